/* hcl/pass/intervals.h - notes the interval of each pipeline, and refuses a stated .ii that a
 * recurrence or a port prevents.
 *
 * Requires the layout of memories and the shape that "nests" gives. In Verilog the interval is
 * built and not foreseen, so there this waits for the final program. */
#ifndef HCL__PASS_INTERVALS_H
#define HCL__PASS_INTERVALS_H

#include "../analysis/rewrite.h"
#include "../hw/blocks.h"
#include "lowering.h"

static hcl__ir hcl__check_intervals_in(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                       void *hardware) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    hcl__ir inner = hcl__is_loop(node) ? hcl__innermost_counter(node) : NULL;
    if (!inner || !inner->as.loop->pipelined)
        return hcl__map_kids_informed(ctx, node, facts, hcl__check_intervals_in, hardware);
    hcl__loop marks = *inner->as.loop;
    hcl__mark mark = hcl__mark_arena(ctx);
    const hcl__hw_block *block = hcl__schedule_alone(ctx, hardware, facts, node);
    hcl__require_stated_interval(ctx, block);
    int mhz = marks.mhz = block->mhz;
    marks.interval = hcl__max64(marks.ii, block->ii);
    marks.depth = block->depth;
    hcl__release_to(ctx, mark);
    if (mhz)
        hcl__notice(ctx, marks.site,
                    "loop '%s' keeps .ii = %" PRId64 " only at a slower clock, of about %d MHz",
                    hcl__loop_name(inner), marks.ii, mhz);
    return hcl__replace_node(ctx, node, inner, hcl__with_loop(ctx, inner, marks));
}

static hcl__ir hcl__check_function_intervals(hcl__ctx *ctx, hcl__ir body, void *hardware) {
    return hcl__check_intervals_in(ctx, body, NULL, hardware);
}

static hcl__program hcl__note_intervals(hcl__ctx *ctx, hcl__program program, hcl__target target) {
    hcl__hardware hardware = hcl__hardware_of(ctx, target, &program);
    return hcl__map_bodies(ctx, program, hcl__check_function_intervals, &hardware);
}

static hcl__program hcl__foresee_intervals(hcl__ctx *ctx, hcl__program program,
                                           const hcl__lowering *lowering) {
    hcl__backend backend = lowering->target.backend;
    if (backend == HCL__C || backend == HCL__VERILOG)
        return program;
    return hcl__note_intervals(ctx, program, lowering->target);
}

static hcl__program hcl__check_built_intervals(hcl__ctx *ctx, hcl__program program,
                                               const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    return hcl__note_intervals(ctx, program, lowering->target);
}

#endif
