/* hcl/ir/ranges.h - the range of an integer operation, from the ranges of its operands.
 *
 * On single values every rule is exact, so this is also how integer constants fold. */
#ifndef HCL__IR_RANGES_H
#define HCL__IR_RANGES_H

#include "node.h"

static hcl__range hcl__point(hcl__int value) {
    return (hcl__range){value, value};
}

static hcl__int hcl__apply_to_ints(hcl__ctx *ctx, hcl__op op, hcl__int a, hcl__int b) {
    int64_t count = hcl__min64(hcl__int_saturated(b), INT32_MAX);
    if (op == HCL__SHL || op == HCL__SHR)
        return hcl__int_shift(ctx, a, op == HCL__SHL ? count : -count);
    return hcl__int_apply(ctx, a, hcl__ops[op].spelling[0], b);
}

/* For an operation that is monotonic in each operand. */
static hcl__range hcl__corner_range(hcl__ctx *ctx, hcl__op op, hcl__range a, hcl__range b) {
    hcl__range range = hcl__point(hcl__apply_to_ints(ctx, op, a.lo, b.lo));
    range = hcl__range_union(range, hcl__point(hcl__apply_to_ints(ctx, op, a.lo, b.hi)));
    range = hcl__range_union(range, hcl__point(hcl__apply_to_ints(ctx, op, a.hi, b.lo)));
    return hcl__range_union(range, hcl__point(hcl__apply_to_ints(ctx, op, a.hi, b.hi)));
}

static hcl__range hcl__negated_range(hcl__ctx *ctx, hcl__range a) {
    return (hcl__range){hcl__int_negate(ctx, a.hi), hcl__int_negate(ctx, a.lo)};
}

static hcl__range hcl__abs_range(hcl__ctx *ctx, hcl__range a) {
    hcl__range negated = hcl__negated_range(ctx, a);
    return (hcl__range){hcl__int_max(hcl__int_of(0), hcl__int_max(a.lo, negated.lo)),
                        hcl__int_max(a.hi, negated.hi)};
}

static hcl__range hcl__quotient_range(hcl__ctx *ctx, hcl__range a, hcl__range b) {
    if (!hcl__range_within(hcl__range_of(0, 0), b))
        return hcl__corner_range(ctx, HCL__DIV, a, b);
    hcl__range range = hcl__range_of(0, 0);
    if (!hcl__int_is(b.hi, 0))
        range = hcl__range_union(range, a);
    if (!hcl__int_is(b.lo, 0))
        range = hcl__range_union(range, hcl__negated_range(ctx, a));
    return range;
}

static hcl__range hcl__remainder_range(hcl__ctx *ctx, hcl__range a, hcl__range b) {
    hcl__int zero = hcl__int_of(0);
    hcl__int most = hcl__int_max(zero, hcl__int_plus(ctx, hcl__abs_range(ctx, b).hi, -1));
    return (hcl__range){hcl__int_max(hcl__int_min(a.lo, zero), hcl__int_negate(ctx, most)),
                        hcl__int_min(hcl__int_max(a.hi, zero), most)};
}

static hcl__range hcl__bitwise_range(hcl__ctx *ctx, hcl__op op, hcl__range a, hcl__range b) {
    bool a_signed = hcl__int_negative(a.lo), b_signed = hcl__int_negative(b.lo);
    if (op != HCL__AND || (a_signed && b_signed))
        return hcl__full_range(ctx, hcl__type_for(hcl__range_union(a, b)));
    return (hcl__range){hcl__int_of(0),
                        hcl__int_min(a_signed ? b.hi : a.hi, b_signed ? a.hi : b.hi)};
}

static hcl__range hcl__comparison_range(hcl__op op, hcl__range a, hcl__range b) {
    bool may_be_less = hcl__int_less(a.lo, b.hi), may_be_more = hcl__int_less(b.lo, a.hi);
    bool may_be_equal = !hcl__int_less(a.hi, b.lo) && !hcl__int_less(b.hi, a.lo);
    switch (op) {
    case HCL__EQ: return hcl__range_of(!may_be_less && !may_be_more, may_be_equal);
    case HCL__NE: return hcl__range_of(!may_be_equal, may_be_less || may_be_more);
    case HCL__LT: return hcl__range_of(!may_be_equal && !may_be_more, may_be_less);
    default: return hcl__range_of(!may_be_more, may_be_less || may_be_equal);
    }
}

/* An operation of one operand ignores `b`. */
static hcl__range hcl__op_range(hcl__ctx *ctx, hcl__op op, hcl__range a, hcl__range b) {
    bool points = hcl__range_is_point(a) && hcl__range_is_point(b);
    switch (op) {
    case HCL__SUB: return hcl__op_range(ctx, HCL__ADD, a, hcl__negated_range(ctx, b));
    case HCL__ADD:
        return (hcl__range){hcl__int_apply(ctx, a.lo, '+', b.lo),
                            hcl__int_apply(ctx, a.hi, '+', b.hi)};
    case HCL__MUL:
    case HCL__SHL:
    case HCL__SHR: return hcl__corner_range(ctx, op, a, b);
    case HCL__DIV: return hcl__quotient_range(ctx, a, b);
    case HCL__MOD:
        return points ? hcl__corner_range(ctx, op, a, b) : hcl__remainder_range(ctx, a, b);
    case HCL__AND:
    case HCL__OR:
    case HCL__XOR:
        return points ? hcl__corner_range(ctx, op, a, b) : hcl__bitwise_range(ctx, op, a, b);
    case HCL__ANDALSO:
    case HCL__MIN: return (hcl__range){hcl__int_min(a.lo, b.lo), hcl__int_min(a.hi, b.hi)};
    case HCL__ORELSE:
    case HCL__MAX: return (hcl__range){hcl__int_max(a.lo, b.lo), hcl__int_max(a.hi, b.hi)};
    case HCL__NEG: return hcl__negated_range(ctx, a);
    case HCL__NOT: return hcl__op_range(ctx, HCL__SUB, hcl__range_of(1, 1), a);
    case HCL__ABS: return hcl__abs_range(ctx, a);
    case HCL__POPCOUNT:
        if (hcl__range_is_point(a))
            return hcl__point(hcl__int_of(hcl__int_popcount(a.lo)));
        return hcl__range_of(0, hcl__int_length(a.hi));
    default: return hcl__comparison_range(op, a, b);
    }
}

/* The values of a counter that runs from `lo` up to `hi`, excluded. */
static hcl__range hcl__counter_range(hcl__ctx *ctx, hcl__ir lo, hcl__ir hi) {
    return (hcl__range){lo->range.lo,
                        hcl__int_max(lo->range.lo, hcl__int_plus(ctx, hi->range.hi, -1))};
}

/* The most times that a FOR or AXIS can run. */
static hcl__int hcl__most_trips(hcl__ctx *ctx, hcl__ir loop) {
    hcl__int span =
        hcl__int_apply(ctx, loop->kids[HCL__HI]->range.hi, '-', loop->kids[HCL__LO]->range.lo);
    return hcl__int_max(span, hcl__int_of(0));
}

/* Holds the product of any `terms` or fewer values of the range. */
static hcl__range hcl__product_range(hcl__ctx *ctx, hcl__range term, hcl__int terms) {
    hcl__int largest = hcl__abs_range(ctx, term).hi, most = hcl__int_of(1);
    for (int64_t i = 0; i < hcl__int_saturated(terms) && hcl__int_length(largest) > 1; i++) {
        most = hcl__int_apply(ctx, most, '*', largest);
        if (hcl__int_length(most) > HCL__MAX_BITS)
            hcl__too_wide(ctx);
    }
    return (hcl__range){hcl__int_negative(term.lo) ? hcl__int_negate(ctx, most) : hcl__int_of(0),
                        most};
}

/* Holds the result, and every partial result in any order. */
static hcl__range hcl__reduction_range(hcl__ctx *ctx, hcl__ir reduce) {
    hcl__range term = hcl__last(reduce)->range;
    if (reduce->as.reduction != HCL__SUM && reduce->as.reduction != HCL__PRODUCT)
        return term;
    hcl__int terms = hcl__int_of(1);
    for (int i = 0; i < reduce->count - 1; i++)
        terms = hcl__int_apply(ctx, terms, '*', hcl__most_trips(ctx, reduce->kids[i]));
    if (reduce->as.reduction == HCL__PRODUCT)
        return hcl__product_range(ctx, term, terms);
    return hcl__corner_range(ctx, HCL__MUL, term, (hcl__range){hcl__int_of(0), terms});
}

#endif
