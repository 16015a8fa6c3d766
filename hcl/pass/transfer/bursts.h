/* hcl/pass/transfer/bursts.h - whether the accesses to a port make bursts, and how a buffer's copy
 * is made to.
 *
 * A burst needs one access a direction in the innermost loop, at ascending addresses with no gap,
 * under no condition, in a loop whose length is known when it starts. */
#ifndef HCL__PASS_TRANSFER_BURSTS_H
#define HCL__PASS_TRANSFER_BURSTS_H

#include "../../analysis/dependence.h"
#include "../../schedule/local.h"

/* The element's row-major index. */
static hcl__affine hcl__flat_index(hcl__ctx *ctx, hcl__sym tensor, const hcl__ir *subscripts,
                                   const hcl__facts *facts) {
    hcl__affine index = {0};
    int64_t pitch = hcl__element_count(tensor);
    for (int d = 0; d < tensor->rank; d++) {
        pitch /= tensor->dims[d];
        hcl__add_scaled(ctx, &index, hcl__resolve(ctx, facts, subscripts[d]), pitch);
    }
    return index;
}

static bool hcl__steps_by_one(hcl__ctx *ctx, hcl__affine index, const hcl__facts *facts,
                              const hcl__facts *loop) {
    hcl__add_term(ctx, &index, hcl__var(ctx, loop->node->symbol), -1);
    return hcl__is_held(hcl__affine_expr(ctx, index), facts, loop->outer);
}

/* The loop in which the access runs at every iteration, or NULL. */
static const hcl__facts *hcl__burst_loop(hcl__access access) {
    const hcl__facts *loop = access.facts;
    while (loop && (loop->node->op == HCL__LET || loop->node->op == HCL__ALLOC))
        loop = loop->outer;
    if (!loop || loop->node->op != HCL__FOR || loop->node->as.loop->unroll ||
        loop->node->as.loop->units || hcl__last(loop->node)->traits & HCL__JUMPS)
        return NULL;
    bool is_inner = !loop->node->as.loop->joined;
    for (const hcl__facts *outer = loop->outer; outer; outer = outer->outer)
        if (hcl__is_loop(outer->node)) {
            if (is_inner && outer->node->as.loop->pipelined)
                return NULL;
            is_inner |= !outer->node->as.loop->joined;
        }
    return loop;
}

static bool hcl__is_burst(hcl__ctx *ctx, hcl__access access) {
    const hcl__facts *loop = hcl__burst_loop(access);
    hcl__sym port = access.node->symbol;
    if (!loop ||
        !hcl__steps_by_one(ctx, hcl__flat_index(ctx, port, access.node->kids, access.facts),
                           access.facts, loop))
        return false;
    hcl__accesses all = hcl__accesses_in(ctx, hcl__last(loop->node), loop, port);
    hcl__dependence found;
    return all.count == 1 ||
           (all.count == 2 && all.at[0].node->op != all.at[1].node->op &&
            !hcl__find_dependence(ctx, all, all, (hcl__gap){loop->node, 1, INT64_MAX}, false,
                                  &found));
}

static bool hcl__is_in_a_loop(const hcl__facts *facts) {
    while (facts && !hcl__is_loop(facts->node))
        facts = facts->outer;
    return facts != NULL;
}

static bool hcl__has_argument(hcl__ir call, const void *ref) {
    for (int i = 0; call->op == HCL__CALL && i < call->count; i++)
        if (call->kids[i] == ref)
            return true;
    return false;
}

/* A clear is a burst, and a lone element gains nothing from one. */
static bool hcl__makes_bursts(hcl__ctx *ctx, const hcl__program *program, hcl__ir code,
                              hcl__sym port) {
    hcl__accesses accesses = hcl__accesses_in(ctx, code, NULL, port);
    HCL__EACH(i, accesses) {
        hcl__ir node = accesses.at[i].node,
                call = node->op == HCL__REF ? hcl__find(code, hcl__has_argument, node) : NULL;
        const hcl__function *callee = call ? hcl__function_of(program, call->symbol) : NULL;
        for (int j = 0; callee && j < call->count; j++)
            if (call->kids[j] == node &&
                !hcl__makes_bursts(ctx, program, callee->body, callee->params.at[j]))
                return false;
        if (!call && node->op != HCL__CLEAR && hcl__is_in_a_loop(accesses.at[i].facts) &&
            !hcl__is_burst(ctx, accesses.at[i]))
            return false;
    }
    return true;
}

/* ---- Copy loops ---- */

/* The innermost loop of a buffer's copy, if the schedule left it as hcl made it. */
static bool hcl__is_plain_copy_loop(hcl__ir node, hcl__sym port) {
    if (node->op != HCL__FOR || !node->as.loop->pipelined || node->as.loop->site.file)
        return false;
    hcl__ir copy = hcl__last(node);
    if (copy->op == HCL__IF && hcl__is_empty(copy->kids[HCL__ELSE]))
        copy = copy->kids[HCL__THEN];
    return copy->op == HCL__STORE && hcl__last(copy)->op == HCL__LOAD &&
           (copy->symbol == port || hcl__last(copy)->symbol == port);
}

typedef struct {
    hcl__sym counter;
    hcl__ir lo, hi, around, within; /* the last two are what is left of the guard */
} hcl__trimmed_loop;

static void hcl__trim_by(hcl__ctx *ctx, hcl__trimmed_loop *loop, hcl__ir test) {
    if (test->op == HCL__ANDALSO) {
        hcl__trim_by(ctx, loop, test->kids[0]);
        hcl__trim_by(ctx, loop, test->kids[1]);
        return;
    }
    if (!hcl__mentions(test, loop->counter)) {
        loop->around = hcl__both(ctx, loop->around, test);
        return;
    }
    /* The test is that scale * counter + rest >= 0. */
    bool compares = test->op == HCL__LT || test->op == HCL__LE;
    hcl__affine rest =
        compares ? hcl__difference(ctx, test->kids[1], test->kids[0]) : (hcl__affine){0};
    int64_t scale = hcl__scale_of(rest, loop->counter);
    rest.constant -= test->op == HCL__LT;
    hcl__add_term(ctx, &rest, hcl__var(ctx, loop->counter), -scale);
    hcl__ir bound = hcl__affine_expr(ctx, rest);
    if (llabs(scale) != 1 || hcl__mentions(bound, loop->counter))
        loop->within = hcl__both(ctx, loop->within, test);
    else if (scale > 0)
        loop->lo =
            hcl__binary(ctx, HCL__MAX, loop->lo, hcl__tidy(ctx, hcl__unary(ctx, HCL__NEG, bound)));
    else
        loop->hi = hcl__binary(ctx, HCL__MIN, loop->hi, hcl__tidy(ctx, hcl__plus(ctx, bound, 1)));
}

/* Moves the guards that keep a copy inside the port's tensor into its loop's bounds. */
static hcl__ir hcl__trim_copies(hcl__ctx *ctx, hcl__ir node, void *port) {
    if (!(node->traits & HCL__LOOPS) ||
        (hcl__is_loop(node) && node->as.loop->pipelined && node->as.loop->site.file))
        return node;
    if (!hcl__is_plain_copy_loop(node, port) || hcl__last(node)->op != HCL__IF)
        return hcl__map_kids(ctx, node, hcl__trim_copies, port);
    hcl__ir always = hcl__const(ctx, 1), guard = hcl__last(node);
    hcl__trimmed_loop loop = {node->symbol, node->kids[HCL__LO], node->kids[HCL__HI], always,
                              always};
    hcl__trim_by(ctx, &loop, guard->kids[HCL__TEST]);
    hcl__ir body = hcl__when(ctx, loop.within, guard->kids[HCL__THEN]);
    return hcl__when(ctx, loop.around,
                     hcl__with_kids(ctx, node, HCL__KIDS(loop.lo, loop.hi, body)));
}

#endif
