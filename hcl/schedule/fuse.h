/* hcl/schedule/fuse.h - hcl_fuse: makes two nested loops one loop with two counters.
 *
 *     for y:                  for y as yx:
 *       P(y)           =>       for x in [0, 8) joined:
 *       for x in [0, 8):          if x == 0: P(y)
 *         Q(y, x)                 Q(y, x)
 *
 * Nothing changes order, so this is always legal, and no division is needed. A joined loop is the
 * whole body of the loop around it, and its bounds read no memory and no counter of the nest. */
#ifndef HCL__SCHEDULE_FUSE_H
#define HCL__SCHEDULE_FUSE_H

#include "cut.h"
#include "draft.h"

static _Noreturn void hcl__cannot_fuse(hcl__ctx *ctx, const hcl__request *request,
                                       const char *why) {
    hcl__fail(ctx, request->site, "cannot fuse '%s' and '%s' of '%s': %s", request->loops.at[0],
              request->loops.at[1], request->stage->name, why);
}

static hcl__ir hcl__trip_count(hcl__ctx *ctx, hcl__ir loop) {
    hcl__ir span =
        hcl__affine_expr(ctx, hcl__difference(ctx, loop->kids[HCL__HI], loop->kids[HCL__LO]));
    return hcl__int_negative(span->range.lo) ? hcl__binary_const(ctx, HCL__MAX, span, 0) : span;
}

/* A fused loop as one FOR of the same name and marks, whose counter gives the others by division;
 * any other loop as it is. */
static hcl__ir hcl__single_counter(hcl__ctx *ctx, hcl__ir loop) {
    if (!hcl__joined_to(loop))
        return loop;
    hcl__ir inner = hcl__single_counter(ctx, hcl__joined_to(loop));
    hcl__ir each = hcl__trip_count(ctx, inner), zero = hcl__const(ctx, 0);
    hcl__ir total = hcl__binary(ctx, HCL__MUL, hcl__trip_count(ctx, loop), each);
    hcl__sym counter = hcl__new_counter(ctx, hcl__loop_name(loop), zero, total);
    hcl__substitution with = {0};
    for (int i = 0; i < 2; i++) {
        hcl__ir part = hcl__binary(ctx, i ? HCL__MOD : HCL__DIV, hcl__var(ctx, counter), each);
        hcl__ir of = i ? inner : loop;
        hcl__put(ctx, &with.values, of->symbol,
                 hcl__binary(ctx, HCL__ADD, part, of->kids[HCL__LO]));
    }
    hcl__loop marks = *loop->as.loop;
    marks.name = NULL;
    hcl__ir body = hcl__substitute_all(ctx, hcl__last(inner), &with);
    return hcl__with_loop(ctx, hcl__for(ctx, counter, zero, total, body), marks);
}

static hcl__ir hcl__with_innermost_body(hcl__ctx *ctx, hcl__ir loop, hcl__ir body) {
    hcl__ir next = hcl__joined_to(loop);
    return hcl__with_last(ctx, loop, next ? hcl__with_innermost_body(ctx, next, body) : body);
}

/* The inner loop, holding all of the body that was cut. */
static hcl__ir hcl__sink_into_inner(hcl__cut *cut) {
    hcl__ctx *ctx = cut->ctx;
    hcl__ir loop = hcl__widened_inner(cut), guard = cut->guard;
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    hcl__sym counter = loop->symbol;
    hcl__nodes first = {0}, body = {0};
    HCL__EACH(i, cut->shared)
        if (cut->shared.at[i]->op == HCL__CLEAR)
            HCL__APPEND(ctx, first, cut->shared.at[i]);
    HCL__EACH(i, cut->before)
        HCL__APPEND(ctx, first, cut->before.at[i]);
    if ((first.count || cut->after.count) && !hcl__int_less(lo->range.hi, hi->range.lo)) {
        /* The other statements need one iteration to stand in. */
        hi = hcl__binary(ctx, HCL__MAX, hi, hcl__plus(ctx, lo, 1));
        counter = hcl__new_counter(ctx, counter->name, lo, hi);
    }
    for (int end = HCL__LO; end <= HCL__HI; end++)
        if ((end ? hi : lo) != cut->inner->kids[end])
            guard = hcl__both(ctx, guard, hcl__within_inner_bound(cut, end, cut->inner->kids[end]));
    hcl__ir now = hcl__var(ctx, counter), last = hcl__tidy(ctx, hcl__plus(ctx, hi, -1));
    hcl__add_guarded(ctx, &body, hcl__binary(ctx, HCL__EQ, now, lo), hcl__block(ctx, first));
    HCL__APPEND(ctx, body,
                hcl__substitute(ctx, hcl__when(ctx, guard, hcl__last(loop)), loop->symbol, now));
    hcl__add_guarded(ctx, &body, hcl__binary(ctx, HCL__EQ, now, last), hcl__block(ctx, cut->after));
    hcl__ir sunk = hcl__for(ctx, counter, lo, hi, hcl__block(ctx, body));
    return hcl__with_loop(ctx, sunk,
                          (hcl__loop){.joined = true, .reduces = loop->as.loop->reduces});
}

/* Joins the inner loop's counters to the outer loop one by one. Declarations go to `outside`. */
static hcl__ir hcl__join_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir outer,
                              hcl__ir inner, hcl__nodes *outside) {
    hcl__ir next = hcl__joined_to(inner);
    hcl__cut cut;
    if (!hcl__cut_around(ctx, outer, inner, &cut))
        hcl__cannot_fuse(ctx, request,
                         "another loop lies between them" HCL__HELP
                         "fuse that one first, or move it with hcl_reorder");
    if (hcl__too_loose_to_widen(&cut))
        hcl__cannot_fuse(ctx, request,
                         "the inner loop's bounds depend on data, and have no small limit" HCL__HELP
                         "state a limit with min or clamp, or pipeline the inner loop alone");
    HCL__EACH(i, cut.outside)
        HCL__APPEND(ctx, *outside, cut.outside.at[i]);
    HCL__EACH(i, cut.shared)
        if (cut.shared.at[i]->op == HCL__ALLOC)
            HCL__APPEND(ctx, *outside, cut.shared.at[i]);
    if (next)
        cut.inner =
            hcl__with_last(ctx, cut.inner, hcl__set_joined(ctx, hcl__last(cut.inner), false));
    outer = hcl__with_innermost_body(ctx, outer, hcl__sink_into_inner(&cut));
    return next ? hcl__join_loop(ctx, request, outer, next, outside) : outer;
}

static void hcl__check_fusable(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop) {
    const hcl__loop *marks = loop->as.loop;
    const char *name = hcl__loop_name(loop);
    if (loop->op == HCL__WHILE)
        hcl__cannot_fuse(ctx, request,
                         "a while loop has no counter" HCL__HELP
                         "write it as an HCL_FOR with a guard");
    if (hcl__last(loop)->traits & HCL__BREAKS)
        hcl__cannot_fuse(ctx, request,
                         hcl__format(ctx,
                                     "a break leaves '%s' early" HCL__HELP
                                     "guard the body with a flag instead of breaking",
                                     name));
    if (marks->unroll || marks->units || marks->overlapped)
        hcl__cannot_fuse(ctx, request,
                         hcl__format(ctx,
                                     "line %d has already asked for '%s' to be %s" HCL__HELP
                                     "fuse first, and ask that of the fused loop",
                                     marks->site.line, name,
                                     marks->unroll  ? "unrolled"
                                     : marks->units ? "parallel"
                                                    : "overlapped"));
}

/* The fused loop is pipelined if either was, at the stricter interval. */
static hcl__loop hcl__fused_marks(hcl__ctx *ctx, hcl__ir outer, hcl__ir inner) {
    hcl__loop marks = *outer->as.loop, other = *inner->as.loop;
    marks.name = hcl__format(ctx, "%s%s", hcl__loop_name(outer), hcl__loop_name(inner));
    marks.reduces &= other.reduces;
    if (other.pipelined && (!marks.ii || (other.ii && other.ii < marks.ii))) {
        marks.pipelined = true;
        marks.ii = other.ii;
        marks.site = other.site;
    }
    return marks;
}

typedef struct {
    hcl__nodes inner; /* the loops of the second name */
    int fused;
} hcl__fusion;

static hcl__ir hcl__fuse_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir outer,
                              void *env) {
    hcl__fusion *fusion = env;
    hcl__nodes loops = {0}, outside = {0};
    hcl__ir inner = NULL;
    hcl__collect_loops(ctx, hcl__last(outer), &loops);
    HCL__EACH(i, loops)
        HCL__EACH(j, fusion->inner) {
            if (loops.at[i] != fusion->inner.at[j])
                continue;
            if (inner)
                hcl__cannot_fuse(ctx, request,
                                 hcl__format(ctx,
                                             "the first holds several loops of that name" HCL__HELP
                                             "choose one, as in \"%s#1\"",
                                             hcl__loop_name(inner)));
            inner = loops.at[i];
        }
    if (!inner)
        return outer;
    hcl__check_fusable(ctx, request, outer);
    hcl__check_fusable(ctx, request, inner);
    fusion->fused++;
    hcl__loop marks = hcl__fused_marks(ctx, outer, inner);
    outer = hcl__hold_bounds(ctx, outer, &outside);
    outer = hcl__join_loop(ctx, request, outer, inner, &outside);
    HCL__APPEND(ctx, outside, hcl__with_loop(ctx, outer, marks));
    return hcl__block(ctx, outside);
}

static hcl__ir hcl__fuse_in_stage(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                  void *env) {
    (void)env;
    hcl__fusion fusion = {hcl__loops_named(ctx, request, body, request->loops.at[1]), 0};
    body = hcl__edit_loops(ctx, request, body, request->loops.at[0], hcl__fuse_loop, &fusion);
    if (!fusion.fused)
        hcl__cannot_fuse(ctx, request,
                         "the second is not inside the first" HCL__HELP
                         "name the outer loop first, or use hcl_reorder before this");
    return body;
}

#endif
