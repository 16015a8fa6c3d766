/* hcl/pass/vector/tails.h - what becomes of a last vector that has too few elements.
 *
 * If doing an element twice changes nothing, the vector moves inward and overlaps the one before.
 * Otherwise its lanes stay a scalar loop. */
#ifndef HCL__PASS_VECTOR_TAILS_H
#define HCL__PASS_VECTOR_TAILS_H

#include "partials.h"

/* The loop with other bounds, and declarations of its own. */
static hcl__ir hcl__loop_over(hcl__ctx *ctx, hcl__ir loop, hcl__ir lo, hcl__ir hi, hcl__ir body) {
    return hcl__instantiate(ctx, hcl__with_kids(ctx, loop, HCL__KIDS(lo, hi, body)), NULL, NULL);
}

/* What is not negative just when a comparison holds, or a MIN or MAX may give its first operand. */
static bool hcl__slack_of(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir node,
                          hcl__affine *slack) {
    bool flips = node->op == HCL__MAX;
    if ((node->op != HCL__LT && node->op != HCL__LE && node->op != HCL__MIN && !flips &&
         node->op != HCL__EQ && node->op != HCL__NE) ||
        !hcl__is_pure(node) || !hcl__is_integer(node->kids[0]->type))
        return false;
    node = hcl__binary(ctx, HCL__SUB, node->kids[!flips], node->kids[flips]);
    *slack = hcl__affine_of(ctx, hcl__resolve(ctx, facts, node));
    return true;
}

/* For a truth `rest + lane < 0`, or an && that has one, gives that sum and the other operands. */
static bool hcl__find_tail(hcl__ctx *ctx, hcl__ir test, hcl__ir lanes, hcl__affine *slack,
                           hcl__ir *others) {
    for (int i = 0; test->op == HCL__ANDALSO && i < 2; i++)
        if (hcl__is_pure(test) && hcl__find_tail(ctx, test->kids[i], lanes, slack, others)) {
            *others = hcl__with_kid(ctx, test, i, *others);
            return true;
        }
    if ((test->op != HCL__LT && test->op != HCL__LE) || !hcl__slack_of(ctx, NULL, test, slack))
        return false;
    slack->constant -= test->op == HCL__LT;
    *others = hcl__const(ctx, 1);
    return hcl__scale_of(*slack, lanes->symbol) == -1;
}

/* If the lanes from some one on do nothing: what is not negative in the others, and their body. */
static hcl__ir hcl__body_before_tail(hcl__ctx *ctx, hcl__ir lanes, hcl__affine *slack) {
    hcl__ir guard = hcl__last(lanes), others;
    if (guard->op != HCL__IF || !hcl__is_empty(guard->kids[HCL__ELSE]) ||
        !hcl__find_tail(ctx, guard->kids[HCL__TEST], lanes, slack, &others))
        return NULL;
    return hcl__with_kid(ctx, guard, HCL__TEST, others);
}

typedef struct {
    hcl__ir loop;  /* of vectors */
    hcl__ir lanes; /* the loop of lanes around this point, or NULL */
    hcl__ir end;   /* what `count * x + lane` stays under */
    int64_t count;
    hcl__map locals; /* tensor -> 2 + the dimension that the lane subscripts, or 1 if none */
    bool is_stuck;
} hcl__last_vector;

/* Drops the guard from each loop of lanes. The tail is stuck unless all have the same. */
static hcl__ir hcl__drop_tail_guards(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__last_vector *t = env;
    if (!hcl__is_lane_loop(node, NULL))
        return hcl__holds_lanes(node) ? hcl__map_kids(ctx, node, hcl__drop_tail_guards, t) : node;
    hcl__affine slack;
    hcl__ir body = hcl__body_before_tail(ctx, node, &slack);
    int64_t count = 0;
    t->is_stuck |=
        !body || !hcl__is_const(node->kids[HCL__LO], 0) || !hcl__const_trips(node, &count);
    if (t->is_stuck)
        return node;
    hcl__add_term(ctx, &slack, hcl__var(ctx, node->symbol), 1);
    hcl__add_term(ctx, &slack, hcl__var(ctx, t->loop->symbol), count);
    slack.constant++;
    hcl__ir end = hcl__affine_expr(ctx, slack);
    t->is_stuck = hcl__find(end, hcl__is_local_to, t->loop) ||
                  (t->end && (count != t->count || !hcl__same_expr(end, t->end)));
    t->end = end;
    t->count = count;
    return hcl__with_last(ctx, node, body);
}

/* The subscript by which each lane reaches its own part of a local, or -1. */
static int hcl__lane_dimension(hcl__ctx *ctx, hcl__last_vector *t, hcl__ir node) {
    if (!hcl__is_access(node) || !hcl__is_local_to(node, t->loop)) {
        t->is_stuck |= !t->lanes && hcl__own_access(node) & HCL__WRITES; /* even with no lane on */
        return -1;
    }
    int d = t->lanes ? hcl__subscript_count(node) - 1 : -1;
    while (d >= 0 && node->kids[d]->symbol != t->lanes->symbol)
        d--;
    int *earlier = HCL__RECORD(ctx, &t->locals, node->symbol, int);
    t->is_stuck |= *earlier && *earlier != d + 2;
    *earlier = d + 2;
    return d;
}

/* Makes the vector stop at `end`. The tail is stuck if the counters appear other than as
 * `count * x + lane`, or as a lane's place in a local. */
static hcl__ir hcl__move_inward(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__last_vector *t = env;
    hcl__ir outer = t->lanes;
    hcl__affine form = {0};
    if (!hcl__is_statement(node) && hcl__is_integer(node->type))
        form = hcl__affine_of(ctx, node);
    int64_t scale = hcl__scale_of(form, t->loop->symbol);
    int64_t step = outer ? hcl__scale_of(form, outer->symbol) : 0;
    t->is_stuck |= scale != t->count * step;
    if (scale) {
        hcl__add_term(ctx, &form, hcl__var(ctx, t->loop->symbol), -scale);
        HCL__EACH(i, form.terms)
            if (form.terms.at[i].atom->count)
                form.terms.at[i].atom = hcl__move_inward(ctx, form.terms.at[i].atom, t);
        hcl__add_scaled(ctx, &form, hcl__plus(ctx, t->end, -t->count), step);
        return hcl__affine_expr(ctx, form);
    }
    int kept = hcl__lane_dimension(ctx, t, node);
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    t->lanes = hcl__is_lane_loop(node, NULL) ? node : outer;
    for (int i = 0; i < node->count; i++)
        kids[i] = i == kept ? node->kids[i] : hcl__move_inward(ctx, node->kids[i], t);
    t->lanes = outer;
    return hcl__with_values(ctx, node, kids);
}

/* Whether some of its elements may be done again, with others that were in the next vector. */
static bool hcl__may_run_twice(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    hcl__uses uses = hcl__free_uses(ctx, loop);
    hcl__dependence found;
    HCL__EACH(i, uses)
        if (uses.at[i].access == (HCL__READS | HCL__WRITES))
            return false;
    return !(loop->traits & (HCL__SPEAKS | HCL__SIGNALS)) &&
           !hcl__carried_dependence(ctx, facts, loop, false, &found);
}

/* Cuts the last, partial vector off the loop, and returns the vector that takes its place. */
static hcl__ir hcl__shift_tail(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir *vectors) {
    hcl__ir loop = *vectors, zero = hcl__const(ctx, 0);
    hcl__last_vector t = {.loop = loop};
    hcl__ir body = hcl__drop_tail_guards(ctx, hcl__last(loop), &t);
    if (t.is_stuck || !t.count || !hcl__is_const(loop->kids[HCL__LO], 0))
        return hcl__nothing(ctx);
    hcl__ir moved = hcl__move_inward(ctx, body, &t);
    hcl__ir all = hcl__binary_const(ctx, HCL__MUL, loop->kids[HCL__HI], t.count);
    if (t.is_stuck || !hcl__may_run_twice(ctx, facts, loop) ||
        !hcl__proves(ctx, facts, hcl__binary(ctx, HCL__LE, t.end, all)))
        return hcl__nothing(ctx);
    hcl__ir whole =
        hcl__binary_const(ctx, HCL__DIV, hcl__binary(ctx, HCL__MAX, t.end, zero), t.count);
    hcl__ir few = hcl__substitute(ctx, hcl__last(loop), loop->symbol, zero);
    hcl__ir tail = hcl__if(ctx, hcl__binary_const(ctx, HCL__LT, t.end, t.count), few, moved);
    hcl__ir left =
        hcl__binary(ctx, HCL__LT, zero, hcl__binary_const(ctx, HCL__MOD, t.end, t.count));
    *vectors = hcl__loop_over(ctx, loop, zero, whole, body);
    return hcl__instantiate(ctx, hcl__when(ctx, left, tail), NULL, NULL);
}

static hcl__ir hcl__make_tails_scalar(hcl__ctx *ctx, hcl__ir node, void *unused) {
    hcl__affine slack;
    if (!hcl__is_lane_loop(node, NULL))
        return hcl__holds_lanes(node) ? hcl__map_kids(ctx, node, hcl__make_tails_scalar, unused)
                                      : node;
    return hcl__body_before_tail(ctx, node, &slack) ? hcl__with_loop(ctx, node, hcl__plain_loop)
                                                    : node;
}

#endif
