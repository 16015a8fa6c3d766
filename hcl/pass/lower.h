/* hcl/pass/lower.h - the passes, in order. */
#ifndef HCL__PASS_LOWER_H
#define HCL__PASS_LOWER_H

#include "../base/choices.h"
#include "../ir/verify.h"
#include "borders.h"
#include "buffers.h"
#include "clears.h"
#include "deinterleave.h"
#include "fifos.h"
#include "flatten.h"
#include "hardware/calls.h"
#include "hardware/modules.h"
#include "hardware/movers.h"
#include "hardware/overlapped.h"
#include "hardware/sequences.h"
#include "intervals.h"
#include "invariants.h"
#include "kernels.h"
#include "layouts.h"
#include "legalise.h"
#include "loops.h"
#include "lowering.h"
#include "memories.h"
#include "messages.h"
#include "narrow.h"
#include "nests.h"
#include "outline.h"
#include "overlap.h"
#include "ports.h"
#include "processes.h"
#include "reductions.h"
#include "regions.h"
#include "scopes.h"
#include "simplify.h"
#include "streams.h"
#include "strength.h"
#include "tasks.h"
#include "transfers.h"
#include "units.h"
#include "unroll.h"
#include "vectorize.h"

/* Leaves the algorithm as written, so that `ir --after` can show it. */
static hcl__program hcl__as_written(hcl__ctx *ctx, hcl__program program,
                                    const hcl__lowering *lowering) {
    (void)ctx, (void)lowering;
    return program;
}

static const struct {
    const char *name;
    hcl__pass *run;
} hcl__passes[] = {
    {"algorithm", hcl__as_written},
    {"reductions", hcl__expand_reductions},
    {"loops", hcl__schedule_loops},
    {"buffers", hcl__add_buffers},
    {"transfers", hcl__arrange_transfers},
    {"scopes", hcl__narrow_scopes},
    {"streams", hcl__lower_streams},
    {"clears", hcl__lower_clears},
    {"processes", hcl__form_processes},
    {"overlap", hcl__overlap_iterations},
    {"units", hcl__replicate_units},
    {"layouts", hcl__mark_layouts},
    {"lanes", hcl__prepare_lanes},
    {"unroll", hcl__unroll_loops},
    {"modules", hcl__inline_straight_modules},
    {"simplify", hcl__simplify_program},
    {"regions", hcl__make_regions_canonical},
    {"memories", hcl__lay_out_memories},
    {"nests", hcl__join_nests},
    {"invariants", hcl__hoist_invariant_reads},
    {"intervals", hcl__foresee_intervals},
    {"movers", hcl__remove_movers},
    {"fifos", hcl__size_fifos},
    {"messages", hcl__order_messages},
    {"borders", hcl__separate_borders},
    {"narrow", hcl__narrow_program},
    {"vectorize", hcl__vectorize_lanes},
    {"ports", hcl__assign_ports},
    {"outline", hcl__outline_processes},
    {"kernels", hcl__divide_into_kernels},
    {"flatten", hcl__flatten_arrays},
    {"deinterleave", hcl__deinterleave},
    {"strength", hcl__reduce_strength},
    {"legalise", hcl__legalise},
    {"tasks", hcl__make_tasks},
    {"reads", hcl__order_port_reads},
    {"sequences", hcl__mark_sequential_ports},
    {"tokens", hcl__pass_tokens},
    {"calls", hcl__specialise_calls},
    {"timing", hcl__check_built_intervals},
    {"depths", hcl__size_built_fifos},
};

/* The index of the named pass. */
static int hcl__pass_named(hcl__ctx *ctx, const char *name) {
    hcl__strings names = {0};
    for (int i = 0; i < HCL__COUNT_OF(hcl__passes); i++) {
        if (!strcmp(hcl__passes[i].name, name))
            return i;
        HCL__APPEND(ctx, names, hcl__passes[i].name);
    }
    hcl__fail_with(ctx, HCL_BAD_USAGE,
                   "there is no pass named '%s'" HCL__HELP "%sthe passes are %s", name,
                   hcl__suggestion(ctx, name, names), hcl__comma_list(ctx, names));
}

static void hcl__check_honoured(hcl__ctx *ctx, hcl__requests requests) {
    HCL__EACH(i, requests)
        if (!requests.at[i]->honoured) {
            ctx->site = requests.at[i]->site;
            hcl__internal_error(ctx, "no pass carried out this request");
        }
}

/* Runs the passes up to the one named `last`, or all if that is NULL. The schedule may be NULL. */
static hcl__program hcl__lower(hcl__ctx *ctx, hcl__program program, const hcl__schedule *schedule,
                               hcl__target target, const char *last) {
    hcl__lowering lowering = {.target = target};
    for (int i = 0; schedule && i < schedule->requests.count; i++) {
        hcl__request *request = hcl__copy(ctx, schedule->requests.at[i], sizeof *request);
        HCL__APPEND(ctx, lowering.requests, request);
    }
    int count = last ? hcl__pass_named(ctx, last) + 1 : HCL__COUNT_OF(hcl__passes);
    for (int i = 0; i < count; i++) {
        hcl__program before = program;
        program = hcl__passes[i].run(ctx, program, &lowering);
        if (!i || !hcl__same_program(&before, &program))
            hcl__verify(ctx, &program, hcl__passes[i].name);
    }
    if (!last)
        hcl__check_honoured(ctx, lowering.requests);
    return program;
}

#endif
