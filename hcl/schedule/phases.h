/* hcl/schedule/phases.h - divides a loop's body at its double buffers, into phases that may each
 * work on another iteration.
 *
 * What reads a double buffer is one phase behind what writes it, and every statement is as late as
 * it can be. So only what a fill needs runs ahead with it. */
#ifndef HCL__SCHEDULE_PHASES_H
#define HCL__SCHEDULE_PHASES_H

#include "../analysis/dependence.h"
#include "../analysis/users.h"
#include "request.h"

typedef struct {
    hcl__ir loop;
    hcl__nodes block;
    hcl__block_usage usage;
    const hcl__map *doubled;     /* origin of a tensor -> its hcl_double_buffer */
    const hcl__request *request; /* the first of this loop's */
    int *lead; /* of each statement: how many iterations it runs ahead of the last phase */
    int count; /* of phases */
} hcl__phases;

static _Noreturn void hcl__refuse_double_buffer(hcl__ctx *ctx, const hcl__request *request,
                                                const char *why) {
    hcl__fail(ctx, request->site, "cannot double-buffer '%s': %s", request->tensor->name, why);
}

static hcl__request *hcl__request_to_double(const hcl__map *doubled, hcl__sym symbol) {
    return symbol->kind == HCL__TENSOR_SYMBOL && !symbol->is_bank
               ? hcl__get(doubled, symbol->origin)
               : NULL;
}

/* The request for a tensor that the block declares, or NULL. */
static hcl__request *hcl__doubling_of(const hcl__phases *phases, const hcl__symbol_users *usage) {
    return usage->declared >= 0 ? hcl__request_to_double(phases->doubled, usage->symbol) : NULL;
}

/* How far one statement's use of a symbol makes it lead. */
static int hcl__lead_for(const hcl__phases *phases, int statement, hcl__use use) {
    const hcl__symbol_users *usage = hcl__get(&phases->usage.by_symbol, use.symbol);
    int lead = 0, last_writer = hcl__doubling_of(phases, usage) ? hcl__last_writer(usage)
                                                                : usage->users.count;
    HCL__EACH(i, usage->users) {
        hcl__user later = usage->users.at[i];
        if (later.statement > statement && hcl__uses_conflict(usage, use.access, later.access))
            lead = (int)hcl__max64(lead, phases->lead[later.statement] + (i > last_writer));
    }
    return lead;
}

static void hcl__assign_phases(hcl__ctx *ctx, hcl__phases *phases) {
    phases->usage = hcl__find_users(ctx, phases->block);
    phases->lead = HCL__NEW(ctx, int, phases->block.count);
    for (int i = phases->block.count - 1; i >= 0; i--) {
        HCL__EACH(j, phases->usage.uses[i])
            phases->lead[i] = (int)hcl__max64(
                phases->lead[i], hcl__lead_for(phases, i, phases->usage.uses[i].at[j]));
        phases->count = (int)hcl__max64(phases->count, phases->lead[i] + 1);
    }
}

/* By how many phases the users of a symbol lie apart. */
static int hcl__phase_spread(const hcl__phases *phases, const hcl__symbol_users *usage) {
    int64_t least = phases->count, most = 0;
    HCL__EACH(i, usage->users) {
        least = hcl__min64(least, phases->lead[usage->users.at[i].statement]);
        most = hcl__max64(most, phases->lead[usage->users.at[i].statement]);
    }
    return (int)hcl__max64(most - least, 0);
}

/* A statement that runs ahead must not touch what it has overtaken. */
static void hcl__check_overtaking(hcl__ctx *ctx, const hcl__phases *phases,
                                  const hcl__symbol_users *usage) {
    const hcl__facts *inside = hcl__knowing(ctx, NULL, phases->loop, true);
    HCL__EACH(i, usage->users)
        HCL__EACH(j, usage->users) {
            int ahead = usage->users.at[i].statement, behind = usage->users.at[j].statement;
            hcl__gap gap = {phases->loop, 1, phases->lead[ahead] - phases->lead[behind]};
            hcl__dependence found;
            if (gap.most > 0 &&
                hcl__find_dependence(
                    ctx, hcl__accesses_in(ctx, phases->block.at[behind], inside, usage->symbol),
                    hcl__accesses_in(ctx, phases->block.at[ahead], inside, usage->symbol), gap,
                    false, &found))
                hcl__refuse_double_buffer(
                    ctx, phases->request,
                    hcl__format(ctx,
                                "the next fill cannot start early, since %s" HCL__HELP
                                "have that write go to another tensor, or keep a single buffer",
                                hcl__dependence_text(ctx, found)));
        }
}

static void hcl__check_phases(hcl__ctx *ctx, const hcl__phases *phases) {
    HCL__EACH(i, phases->usage.all) {
        const hcl__symbol_users *usage = phases->usage.all.at[i];
        const hcl__request *request = hcl__doubling_of(phases, usage);
        int spread = hcl__phase_spread(phases, usage);
        if (request && !spread)
            hcl__refuse_double_buffer(ctx, request,
                                      "no step of the loop reads it after the last that writes it, "
                                      "so there is nothing to overlap" HCL__HELP
                                      "fill it in one nest and use it in the next, as "
                                      "hcl_buffer_at and hcl_compute_at do");
        if (usage->declared >= 0 && spread > 1)
            hcl__refuse_double_buffer(
                ctx, request ? request : phases->request,
                hcl__format(ctx,
                            "'%s' would be in use by %d iterations at once" HCL__HELP
                            "double-buffer fewer tensors of this loop, or use hcl_dataflow",
                            usage->symbol->name, spread + 1));
        if (usage->symbol->kind == HCL__CHANNEL_SYMBOL && spread)
            hcl__refuse_double_buffer(
                ctx, phases->request,
                hcl__format(ctx,
                            "its fill and its use share the FIFO of '%s'" HCL__HELP
                            "remove that stream, or keep a single buffer",
                            usage->symbol->origin->name));
        if (usage->declared < 0 && spread)
            hcl__check_overtaking(ctx, phases, usage);
    }
}

#endif
