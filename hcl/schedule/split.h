/* hcl/schedule/split.h - hcl_split: makes an outer and an inner loop of one.
 *
 *     for x in [0, 10): S(x)    =>    for xo in [0, 3):
 *                                       for xi in [0, 4):
 *                                         if 4 * xo + xi < 10: S(4 * xo + xi)
 *
 * Nothing changes order, so this is always legal. The guard is there only if the factor may not
 * divide, and goes inside the perfect nest that it would otherwise interrupt. */
#ifndef HCL__SCHEDULE_SPLIT_H
#define HCL__SCHEDULE_SPLIT_H

#include "../analysis/prove.h"
#include "fuse.h"

typedef struct {
    int64_t factor;
    const char *outer, *inner;   /* NULL for the usual names */
    hcl__symbols outers, inners; /* the counters made so far */
} hcl__splitting;

static hcl__ir hcl__precede_breaks(hcl__ctx *ctx, hcl__ir node, void *statement) {
    if (node->op == HCL__BREAK)
        return hcl__seq(ctx, HCL__KIDS(statement, node));
    return node->traits & HCL__BREAKS ? hcl__map_kids(ctx, node, hcl__precede_breaks, statement)
                                      : node;
}

/* A break in the inner loop must leave the outer one too, so it sets a flag that is declared in
 * `before`. Returns the outer loop's body. */
static hcl__ir hcl__pass_on_breaks(hcl__ctx *ctx, hcl__ir inner, const char *name,
                                   hcl__nodes *before) {
    if (!(hcl__last(inner)->traits & HCL__BREAKS))
        return inner;
    hcl__sym done = hcl__new_flag(ctx, hcl__format(ctx, "%s_done", name));
    HCL__APPEND(ctx, *before, hcl__allocate(ctx, done));
    HCL__APPEND(ctx, *before, hcl__store(ctx, done, NULL, hcl__const(ctx, 0)));
    hcl__ir set = hcl__store(ctx, done, NULL, hcl__const(ctx, 1));
    hcl__ir leave = hcl__break(ctx);
    inner = hcl__with_last(ctx, inner, hcl__precede_breaks(ctx, hcl__last(inner), (void *)set));
    return hcl__seq(ctx, HCL__KIDS(inner, hcl__when(ctx, hcl__load(ctx, done, NULL), leave)));
}

/* The same iterations stay unrolled and pipelined, and parallel ones go to the outer loop. */
static void hcl__share_marks(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                             int64_t factor, hcl__loop *outer, hcl__loop *inner) {
    hcl__loop old = *loop->as.loop;
    if (old.overlapped || (old.unroll > 0 && factor % old.unroll))
        hcl__fail(ctx, request->site,
                  "cannot split '%s' of '%s' by %" PRId64
                  ": line %d has already asked for it to be %s" HCL__HELP
                  "split first, and ask that of one of the parts",
                  hcl__loop_name(loop), request->stage->name, factor, old.site.line,
                  old.overlapped ? "overlapped"
                                 : hcl__format(ctx, "unrolled by %" PRId64, old.unroll));
    *outer = *inner = (hcl__loop){.site = old.site, .reduces = old.reduces};
    outer->units = old.units;
    outer->unroll = old.unroll == HCL__COMPLETELY ? HCL__COMPLETELY : 0;
    inner->unroll = old.unroll == factor ? HCL__COMPLETELY : old.unroll;
    hcl__loop *pipelined = old.unroll == factor ? outer : inner;
    pipelined->pipelined = old.pipelined;
    pipelined->ii = old.ii;
}

static hcl__ir hcl__split_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                               void *env) {
    hcl__splitting *split = env;
    if (loop->op == HCL__WHILE)
        hcl__fail(ctx, request->site,
                  "cannot split the while loop of '%s': it has no counter" HCL__HELP
                  "write it as an HCL_FOR with a break",
                  request->stage->name);
    hcl__loop outer_marks, inner_marks;
    hcl__share_marks(ctx, request, loop, split->factor, &outer_marks, &inner_marks);
    hcl__nodes result = {0};
    loop = hcl__hold_bounds(ctx, hcl__single_counter(ctx, loop), &result);
    const char *name = hcl__loop_name(loop);
    hcl__ir trips = hcl__trip_count(ctx, loop), zero = hcl__const(ctx, 0);
    int64_t factor = hcl__min64(split->factor, hcl__max64(hcl__int_saturated(trips->range.hi), 1));
    hcl__ir tiles = hcl__binary_const(ctx, HCL__DIV, hcl__plus(ctx, trips, factor - 1), factor);
    hcl__sym outer = hcl__new_counter(
        ctx, split->outer ? split->outer : hcl__format(ctx, "%so", name), zero, tiles);
    hcl__sym inner =
        hcl__new_index(ctx, split->inner ? split->inner : hcl__format(ctx, "%si", name), factor);
    if (!strcmp(outer->name, inner->name))
        hcl__fail(ctx, request->site,
                  "both parts of '%s' would be named '%s'" HCL__HELP
                  "give .outer and .inner different names",
                  name, outer->name);
    HCL__APPEND(ctx, split->outers, outer);
    HCL__APPEND(ctx, split->inners, inner);
    hcl__ir body = hcl__last(loop), rest = hcl__binary_const(ctx, HCL__MOD, trips, factor);
    if (!hcl__proves(ctx, NULL, hcl__binary_const(ctx, HCL__EQ, rest, 0)))
        body = hcl__guard_nest(
            ctx, hcl__binary(ctx, HCL__LT, hcl__var(ctx, loop->symbol), loop->kids[HCL__HI]), body);
    hcl__ir start = hcl__binary(ctx, HCL__MUL, hcl__const(ctx, factor), hcl__var(ctx, outer));
    hcl__ir offset = hcl__binary(ctx, HCL__ADD, start, hcl__var(ctx, inner));
    body = hcl__substitute(ctx, body, loop->symbol,
                           hcl__binary(ctx, HCL__ADD, offset, loop->kids[HCL__LO]));
    body = hcl__with_loop(ctx, hcl__for_all(ctx, inner, body), inner_marks);
    body = hcl__pass_on_breaks(ctx, body, name, &result);
    HCL__APPEND(ctx, result,
                hcl__with_loop(ctx, hcl__for(ctx, outer, zero, tiles, body), outer_marks));
    return hcl__block(ctx, result);
}

static void hcl__apply_split(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__splitting split = {.factor = request->amount,
                            .outer = request->as.split.outer,
                            .inner = request->as.split.inner};
    hcl__edit_requested_loops(ctx, draft, request, hcl__split_loop, &split);
}

#endif
