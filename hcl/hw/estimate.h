/* hcl/hw/estimate.h - the model behind `report`: the figures of a lowered design, without a run. */
#ifndef HCL__HW_ESTIMATE_H
#define HCL__HW_ESTIMATE_H

#include "build.h"
#include "model/area.h"
#include "model/sketch_circuit.h"
#include "model/token_run.h"
#include "model/traffic.h"
#include "overlapped.h"

/* The largest share of the chip that any one kind of resource takes; over 1 if it does not fit. */
static double hcl__share_of_chip(const hcl__platform *platform, hcl__resources used) {
    double share = 0;
    for (int kind = 0; kind < HCL__RESOURCE_KINDS; kind++) {
        double room = hcl__resource_at(hcl__whole_chip(platform), kind);
        share = room > 0 ? fmax(share, hcl__resource_at(used, kind) / room) : share;
    }
    return share;
}

/* A block RAM or a multiplier is worth the LUTs that would stand in for much of it. */
static double hcl__cost_of(const hcl__platform *platform, hcl__resources used) {
    double flip_flop = hcl__fabric_of(platform) == HCL__ICE40_FABRIC ? 0 : 0.5; /* or in a cell */
    double blocks = used.block_rams * (double)platform->block_ram_bits / 100;
    return used.luts + flip_flop * used.flip_flops + blocks + 1500 * used.ultra_rams +
           200 * used.dsps;
}

/* Copies of one loop, as in the calls of a module or the halves of a double buffer, share a row. */
static bool hcl__is_same_loop(const hcl__loop_figures *a, const hcl__loop_figures *b) {
    return a->loop->site.line == b->loop->site.line && a->stage->origin == b->stage->origin &&
           a->level == b->level && a->nest.count == b->nest.count && a->ii == b->ii &&
           a->depth == b->depth && !strcmp(hcl__loop_name(a->loop), hcl__loop_name(b->loop));
}

static void hcl__add_loop_rows(const hcl__sketcher *s, hcl__estimate *figures) {
    int first = figures->loops.count;
    HCL__EACH(i, s->loops) {
        hcl__sketched_loop loop = s->loops.at[i];
        int at = first;
        while (at < figures->loops.count &&
               !hcl__is_same_loop(&figures->loops.at[at], &loop.figures))
            at++;
        if (at == figures->loops.count)
            HCL__APPEND(s->ctx, figures->loops, loop.figures);
        hcl__loop_figures *row = &figures->loops.at[at];
        row->runs = hcl__whole_count((double)row->runs + loop.whole->runs);
        row->trips = hcl__whole_count((double)row->trips + loop.trip->runs);
        row->cycles = hcl__whole_count((double)row->cycles + loop.whole->spent);
    }
    for (int i = first; i < figures->loops.count; i++) {
        hcl__loop_figures *row = &figures->loops.at[i];
        if (!row->ii)
            row->ii = row->depth =
                hcl__whole_count((double)row->cycles / fmax((double)row->trips, 1));
    }
}

static void hcl__add_cycles(hcl__ctx *ctx, const hcl__circuit *circuit, hcl__estimate *figures) {
    hcl__sketcher s = {ctx, .assumptions = figures->assumptions};
    hcl__sketch *root = hcl__sketch_circuit(&s, circuit);
    double cycles = hcl__count_all(&(hcl__counting){ctx, .time_region = hcl__time_region}, root,
                                   &s.assumptions);
    figures->cycles = hcl__whole_count((double)figures->cycles + cycles);
    figures->assumptions = s.assumptions;
    hcl__add_loop_rows(&s, figures);
}

/* `system` was lowered for `target`, which is an FPGA. Without `timed`, only the resources and the
 * cost are filled in. */
static hcl__estimate hcl__estimate_of(hcl__ctx *ctx, const hcl__system *system, hcl__target target,
                                      bool timed) {
    hcl__estimate figures = {0};
    hcl__bill bill = {0};
    HCL__EACH(i, system->parts) {
        const hcl__part *part = &system->parts.at[i];
        if (part->on_host)
            continue;
        hcl__program program = hcl__without_overlapped_loops(ctx, part->program);
        hcl__circuit circuit =
            hcl__circuit_of(ctx, hcl__copy(ctx, &program, sizeof program), target);
        hcl__bill_circuit(ctx, &circuit, &bill);
        if (timed) {
            hcl__add_cycles(ctx, &circuit, &figures);
            hcl__add_traffic(ctx, system, part, &figures);
        }
    }
    figures.resources = hcl__resources_of(&bill, target.platform);
    figures.cost = hcl__cost_of(target.platform, figures.resources);
    return figures;
}

#endif
