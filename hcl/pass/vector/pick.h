/* hcl/pass/vector/pick.h - some of the lanes of an expression, computed without the others.
 *
 *     the odd lanes of  uint8(A[ramp<8>(2 * i, 1) / 2] + B[ramp<8>(i, 1)])
 *     are               uint8(A[ramp<4>(i, 1)] + B[ramp<4>(i + 1, 2)]) */
#ifndef HCL__PASS_VECTOR_PICK_H
#define HCL__PASS_VECTOR_PICK_H

#include "../../analysis/divide.h"
#include "../../ir/vectors.h"

static int *hcl__every_nth(hcl__ctx *ctx, int first, int step, int count) {
    int *picks = HCL__NEW(ctx, int, count);
    for (int i = 0; i < count; i++)
        picks[i] = first + step * i;
    return picks;
}

/* The constant by which a /, %, >> or & divides a ramp that is not negative, or 0. */
static int64_t hcl__ramp_divisor(hcl__ir node, int64_t *stride) {
    int64_t by;
    if ((node->op != HCL__DIV && node->op != HCL__MOD && node->op != HCL__SHR &&
         node->op != HCL__AND) ||
        node->kids[0]->op != HCL__RAMP || node->kids[1]->op != HCL__BROADCAST ||
        !hcl__is_pure(node) || hcl__int_negative(node->kids[0]->range.lo) ||
        !hcl__const_value(node->kids[0]->kids[1], stride) ||
        !hcl__const_value(node->kids[1]->kids[0], &by) || by < 1 || by > INT32_MAX)
        return 0;
    if (node->op == HCL__SHR)
        return by < 31 ? (int64_t)1 << by : 0;
    return node->op != HCL__AND ? by : by & (by + 1) ? 0 : by + 1;
}

/* As hcl__fold_lanes, and also for what picking lanes makes the same in all of them. */
static hcl__ir hcl__fold_picked(hcl__ctx *ctx, hcl__ir node) {
    int64_t stride, by = hcl__ramp_divisor(node, &stride);
    int lanes = node->type.lanes;
    if (by && stride % by == 0) {
        hcl__ir quotient, remainder;
        hcl__divide_subscript(ctx, node->kids[0]->kids[0], by, &quotient, &remainder);
        if (node->op == HCL__MOD || node->op == HCL__AND)
            return hcl__broadcast(ctx, remainder, lanes);
        return hcl__ramp(ctx, quotient, hcl__const(ctx, stride / by), lanes);
    }
    if (!node->count || node->kids[0]->op != HCL__BROADCAST)
        return hcl__fold_lanes(ctx, node);
    hcl__ir first = node->kids[0]->kids[0];
    if (node->op == HCL__SELECT || node->op == HCL__CAST || node->op == HCL__LOAD)
        return hcl__broadcast(ctx, hcl__with_kid(ctx, node, 0, first), lanes);
    if ((node->op == HCL__ANDALSO || node->op == HCL__ORELSE) && first->op == HCL__CONST)
        return node->kids[hcl__is_const(first, node->op == HCL__ANDALSO)];
    return hcl__fold_lanes(ctx, node);
}

static hcl__ir hcl__pick(hcl__ctx *ctx, hcl__ir expr, const int *picks, int count);

static hcl__ir hcl__pick_shuffled(hcl__ctx *ctx, hcl__ir shuffle, const int *picks, int count) {
    int *through = HCL__NEW(ctx, int, count), *own = HCL__NEW(ctx, int, count);
    for (int i = 0; i < count; i++)
        through[i] = shuffle->as.picks[picks[i]];
    for (int source = 0, first = 0; source < shuffle->count; source++) {
        int lanes = shuffle->kids[source]->type.lanes, taken = 0;
        for (int i = 0; i < count; i++) {
            own[i] = through[i] - first;
            taken += own[i] >= 0 && own[i] < lanes;
        }
        if (taken == count)
            return hcl__pick(ctx, shuffle->kids[source], own, count);
        first += lanes;
    }
    return hcl__shuffle(ctx, (hcl__nodes){(hcl__ir *)shuffle->kids, shuffle->count, 0}, through,
                        count);
}

/* The picks must outlive the result. No function that the expression calls takes a vector. */
static hcl__ir hcl__pick(hcl__ctx *ctx, hcl__ir expr, const int *picks, int count) {
    int step = count > 1 ? picks[1] - picks[0] : 1;
    bool is_even = true;
    for (int i = 0; i < count; i++)
        is_even &= picks[i] == picks[0] + step * i;
    if (expr->type.lanes == 1 || expr->op == HCL__BROADCAST)
        return hcl__broadcast(ctx, expr->type.lanes == 1 ? expr : expr->kids[0], count);
    if (is_even && step == 1 && count == expr->type.lanes)
        return expr;
    if (expr->op == HCL__SHUFFLE)
        return hcl__pick_shuffled(ctx, expr, picks, count);
    if (expr->op == HCL__RAMP && is_even && hcl__is_pure(expr)) {
        hcl__ir skipped = hcl__binary_const(ctx, HCL__MUL, expr->kids[1], picks[0]);
        hcl__ir base = hcl__tidy(ctx, hcl__binary(ctx, HCL__ADD, expr->kids[0], skipped));
        return hcl__ramp(ctx, base, hcl__binary_const(ctx, HCL__MUL, expr->kids[1], step), count);
    }
    if (!expr->count || expr->op == HCL__RAMP || expr->traits & (HCL__SPEAKS | HCL__COMPOUND))
        return hcl__shuffle(ctx, (hcl__nodes){&expr, 1, 0}, picks, count);
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, expr->count);
    for (int i = 0; i < expr->count; i++)
        kids[i] = expr->kids[i]->type.lanes > 1 ? hcl__pick(ctx, expr->kids[i], picks, count)
                                                : expr->kids[i];
    return hcl__fold_picked(ctx, hcl__with_values(ctx, expr, kids));
}

/* One lane of a subscript. Writing a % n as a - a / n * n undoes the division of a fused loop. */
static hcl__affine hcl__form_of_lane(hcl__ctx *ctx, hcl__ir index, int lane) {
    hcl__affine all =
        hcl__affine_of(ctx, hcl__pick(ctx, index, hcl__every_nth(ctx, lane, 0, 1), 1));
    hcl__affine form = {.constant = all.constant};
    HCL__EACH(i, all.terms) {
        hcl__term term = all.terms.at[i];
        int64_t whole;
        if (index->op == HCL__RAMP || term.atom->op != HCL__MOD ||
            !hcl__scaled_const(term.atom->kids[1], term.scale, &whole) || !whole) {
            hcl__add_term(ctx, &form, term.atom, term.scale);
            continue;
        }
        hcl__add_scaled(ctx, &form, term.atom->kids[0], term.scale);
        hcl__add_term(ctx, &form, hcl__node_of(ctx, HCL__DIV, NULL, 2, term.atom->kids), -whole);
    }
    return form;
}

/* Lanes of a subscript that are `base` plus constants. */
typedef struct {
    hcl__ir base;
    HCL__LIST(int64_t) offsets;
    int64_t least, most;
} hcl__lane_offsets;

/* Adds the subscript's lanes; returns false if they do not lie at constant offsets. */
static bool hcl__add_offsets(hcl__ctx *ctx, hcl__lane_offsets *spread, hcl__ir index) {
    if (!hcl__is_pure(index))
        return false;
    for (int lane = 0; lane < index->type.lanes; lane++) {
        hcl__affine form = hcl__form_of_lane(ctx, index, lane);
        if (!spread->base) {
            spread->base = hcl__affine_expr(ctx, (hcl__affine){form.terms, 0});
            spread->least = spread->most = form.constant;
        }
        hcl__add_scaled(ctx, &form, spread->base, -1);
        if (form.terms.count)
            return false;
        HCL__APPEND(ctx, spread->offsets, form.constant);
        spread->least = hcl__min64(spread->least, form.constant);
        spread->most = hcl__max64(spread->most, form.constant);
    }
    return true;
}

#endif
