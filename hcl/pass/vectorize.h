/* hcl/pass/vectorize.h - the passes "lanes" and "vectorize", which carry out hcl_vectorize.
 *
 * In hardware a lane is a copy of the body, so "lanes" leaves most to be unrolled. Lanes that hold
 * a loop share it: they become vectors, and at once scalars again.
 *
 * For a processor the lanes stay a loop, with calls inlined and short loops unrolled, so that
 * "simplify" and "narrow" work on scalars. "vectorize" then makes the vectors. */
#ifndef HCL__PASS_VECTORIZE_H
#define HCL__PASS_VECTORIZE_H

#include "../ir/lanes.h"
#include "units.h"
#include "vector/partials.h"
#include "vector/widen.h"

/* A processor's lanes unroll a loop of so many trips, up to so many copies of a statement. */
enum { HCL__SHORT_LOOP = 16, HCL__SHORT_NEST = 81 };

static bool hcl__is_any_call(hcl__ir call, const void *unused) {
    (void)call, (void)unused;
    return true;
}

static void hcl__lanes_take_turns(hcl__ctx *ctx, hcl__ir loop, const char *why) {
    if (why)
        hcl__notice(ctx, loop->as.loop->site, "the lanes of this loop take turns, since %s", why);
}

/* `env` is the most copies of a statement so far, which the inner loops multiply. */
static hcl__ir hcl__unroll_short_loops(hcl__ctx *ctx, hcl__ir node, void *env) {
    int64_t *most = env, copies = 1, trips;
    if (!(node->traits & HCL__LOOPS))
        return node;
    node = hcl__map_kids(ctx, node, hcl__unroll_short_loops, &copies);
    if (hcl__is_loop(node)) {
        hcl__loop marks = *node->as.loop;
        bool is_short = hcl__const_trips(node, &trips) && trips <= HCL__SHORT_LOOP &&
                        !marks.pipelined && !marks.units && !marks.overlapped && !marks.joined &&
                        !hcl__joined_to(node) && copies * trips <= HCL__SHORT_NEST &&
                        copies * trips * hcl__last(node)->size < 20000;
        marks.unroll = is_short && !marks.unroll ? HCL__COMPLETELY : marks.unroll;
        copies = is_short ? copies * trips : HCL__SHORT_NEST + 1;
        node = hcl__with_loop(ctx, node, marks);
    }
    *most = hcl__max64(*most, copies);
    return node;
}

typedef struct {
    const hcl__program *program;
    bool is_native, in_pipeline;
} hcl__lane_plan;

static hcl__ir hcl__plan_lanes(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts, void *env) {
    if (!hcl__holds_lanes(node))
        return node;
    hcl__lane_plan plan = *(const hcl__lane_plan *)env;
    hcl__loop marks = hcl__is_loop(node) ? *node->as.loop : hcl__plain_loop;
    plan.in_pipeline |= marks.pipelined && !plan.is_native;
    node = hcl__map_kids_informed(ctx, node, facts, hcl__plan_lanes, &plan);
    if (plan.is_native && marks.pipelined) {
        marks.pipelined = false; /* which would unroll the lanes */
        marks.ii = 0;
        return hcl__with_loop(ctx, node, marks);
    }
    if (!marks.vectorized || plan.in_pipeline)
        return node;
    hcl__ir inlined = hcl__with_last(
        ctx, node, hcl__inline_calls(ctx, plan.program, hcl__last(node), hcl__is_any_call, NULL));
    if (plan.is_native && !(node->traits & HCL__SIGNALS) && !hcl__holds_lanes(hcl__last(inlined))) {
        marks.unroll = 0;
        hcl__ir body = hcl__unroll_short_loops(ctx, hcl__last(inlined), &(int64_t){1});
        return hcl__with_loop(ctx, hcl__with_last(ctx, node, body), marks);
    }
    const char *why = plan.is_native && node->traits & HCL__SIGNALS ? "they share a FIFO" : NULL;
    hcl__ir vectors = hcl__find(inlined, hcl__stays_a_loop, NULL)
                          ? hcl__widen_loop(ctx, facts, inlined, false, &why)
                          : NULL;
    hcl__lanes_take_turns(ctx, node, why);
    return vectors ? hcl__scalar_block(ctx, &(hcl__lane_symbols){0}, (hcl__lane_mask){0}, vectors)
                   : node;
}

/* Callees come first, so what is inlined has been planned. */
static hcl__program hcl__prepare_lanes(hcl__ctx *ctx, hcl__program program,
                                       const hcl__lowering *lowering) {
    program = hcl__copy_program(ctx, program);
    hcl__lane_plan plan = {&program, lowering->target.backend == HCL__C, false};
    HCL__EACH(i, program.functions) {
        hcl__ir body = program.functions.at[i].body;
        body = plan.is_native ? body : hcl__add_accumulators(ctx, body, NULL, NULL);
        program.functions.at[i].body = hcl__plan_lanes(ctx, body, NULL, &plan);
    }
    return program;
}

static hcl__ir hcl__make_vectors(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts, void *env) {
    if (!hcl__holds_lanes(node))
        return node;
    if (!hcl__is_lane_loop(node, NULL))
        return hcl__map_kids_informed(ctx, node, facts, hcl__make_vectors, env);
    const char *why;
    hcl__ir vectors = hcl__widen_loop(ctx, facts, node, true, &why);
    hcl__lanes_take_turns(ctx, node, why);
    return vectors ? vectors : hcl__with_loop(ctx, node, hcl__plain_loop);
}

static hcl__ir hcl__vectorize_body(hcl__ctx *ctx, hcl__ir body, void *unused) {
    return hcl__make_vectors(ctx, hcl__add_accumulators(ctx, body, NULL, NULL), NULL, unused);
}

/* In hardware no loop of lanes is left by now. */
static hcl__program hcl__vectorize_lanes(hcl__ctx *ctx, hcl__program program,
                                         const hcl__lowering *lowering) {
    (void)lowering;
    return hcl__map_bodies(ctx, program, hcl__vectorize_body, NULL);
}

#endif
