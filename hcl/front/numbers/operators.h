/* hcl/front/numbers/operators.h - C's operators on values, and div(type, a, b). */
#ifndef HCL__FRONT_NUMBERS_OPERATORS_H
#define HCL__FRONT_NUMBERS_OPERATORS_H

#include "conversions.h"

/* ---- Division ---- */

typedef struct {
    hcl__ir dividend, divisor;
    hcl__nodes shared;
} hcl__ratio;

/* The integers whose quotient is that of the values, times 2^fraction. */
static hcl__ratio hcl__ratio_of(hcl__ctx *ctx, hcl__value a, hcl__value b, int fraction) {
    int shift = fraction - a.format.fraction + b.format.fraction;
    return (hcl__ratio){.dividend = hcl__scaled_up(ctx, a.node, shift),
                        .divisor = hcl__scaled_up(ctx, b.node, -shift)};
}

static hcl__value hcl__truncated_quotient(hcl__ctx *ctx, hcl__value a, hcl__value b, int fraction) {
    hcl__ratio r = hcl__ratio_of(ctx, a, b, fraction);
    return hcl__exact_value(hcl__binary(ctx, HCL__DIV, r.dividend, r.divisor), fraction,
                            a.format.fixed_point);
}

static hcl__ir hcl__below_zero(hcl__ctx *ctx, hcl__ir node) {
    return hcl__int_negative(node->range.lo) ? hcl__binary_const(ctx, HCL__LT, node, 0)
                                             : hcl__const(ctx, 0);
}

static hcl__ir hcl__minus_one_if(hcl__ctx *ctx, hcl__ir truth) {
    return hcl__select(ctx, truth, hcl__const(ctx, -1), hcl__const(ctx, 1));
}

/* Whether just one part is negative. This shares both. */
static hcl__ir hcl__signs_differ(hcl__ctx *ctx, hcl__ratio *r) {
    r->dividend = hcl__share(ctx, &r->shared, "dividend", r->dividend);
    r->divisor = hcl__share(ctx, &r->shared, "divisor", r->divisor);
    return hcl__binary(ctx, HCL__XOR, hcl__below_zero(ctx, r->dividend),
                       hcl__below_zero(ctx, r->divisor));
}

/* Where truncation would round up, the dividend first grows by almost a divisor. Asking for the
 * remainder would cost a second divider. */
static hcl__value hcl__floored_quotient(hcl__ctx *ctx, hcl__value a, hcl__value b, int fraction) {
    if (!hcl__int_negative(a.node->range.lo) && !hcl__int_negative(b.node->range.lo))
        return hcl__truncated_quotient(ctx, a, b, fraction);
    hcl__ratio r = hcl__ratio_of(ctx, a, b, fraction);
    hcl__ir negative = hcl__signs_differ(ctx, &r);
    hcl__ir almost = hcl__binary(ctx, HCL__SUB, r.divisor,
                                 hcl__minus_one_if(ctx, hcl__below_zero(ctx, r.divisor)));
    hcl__ir grown = hcl__binary(ctx, HCL__SUB, r.dividend,
                                hcl__select(ctx, negative, almost, hcl__const(ctx, 0)));
    hcl__ir quotient = hcl__binary(ctx, HCL__DIV, grown, r.divisor);
    return hcl__exact_value(hcl__with_shared(ctx, r.shared, quotient), fraction, true);
}

/* The quotient to `fraction` bits, and half a step further where that is not all of it. It then
 * lies between the same two steps as the exact quotient, so both round alike. */
static hcl__value hcl__marked_quotient(hcl__ctx *ctx, hcl__value a, hcl__value b, int fraction) {
    hcl__ratio r = hcl__ratio_of(ctx, a, b, fraction);
    hcl__ir sign = hcl__minus_one_if(ctx, hcl__signs_differ(ctx, &r));
    hcl__ir whole =
        hcl__binary_const(ctx, HCL__EQ, hcl__binary(ctx, HCL__MOD, r.dividend, r.divisor), 0);
    hcl__ir steps = hcl__scaled_up(ctx, hcl__binary(ctx, HCL__DIV, r.dividend, r.divisor), 1);
    hcl__ir marked =
        hcl__binary(ctx, HCL__ADD, steps, hcl__select(ctx, whole, hcl__const(ctx, 0), sign));
    return hcl__exact_value(hcl__with_shared(ctx, r.shared, marked), fraction + 1, true);
}

/* A value that narrows to the format as the exact quotient does. */
static hcl__value hcl__quotient_for(hcl__ctx *ctx, hcl_type format, hcl__value a, hcl__value b) {
    if (format.kind == HCL__FLOAT) { /* even the least quotient needs a bit more than the float */
        int digits = (format.bits == 32 ? 24 : 53) + 1 + b.node->type.bits;
        return hcl__marked_quotient(ctx, a, b, a.format.fraction - b.format.fraction + digits);
    }
    if (format.rounding == HCL__HALF_EVEN)
        return hcl__marked_quotient(ctx, a, b, format.fraction + 1);
    return hcl__floored_quotient(ctx, a, b, format.fraction + (format.rounding == HCL__HALF_UP));
}

static hcl__value hcl__divide(hcl__ctx *ctx, hcl__value a, hcl__value b) {
    if (a.untyped || (!a.format.fixed_point && (b.format.fixed_point || b.untyped)))
        hcl__fail(ctx, ctx->site,
                  "cannot tell how many fraction bits to keep of %s over %s" HCL__HELP
                  "name the quotient's type with div(type, a, b)",
                  a.untyped ? "a real constant" : "an integer",
                  b.untyped || !b.format.fixed_point ? hcl__describe_value(ctx, b) : "fixed point");
    return hcl__truncated_quotient(ctx, a, hcl__exactly(ctx, b), a.format.fraction);
}

/* ---- Arithmetic and comparisons ---- */

static hcl__value hcl__multiply(hcl__ctx *ctx, hcl__value a, hcl__value b) {
    a = hcl__exactly(ctx, a);
    b = hcl__exactly(ctx, b);
    return hcl__exact_value(hcl__binary(ctx, HCL__MUL, a.node, b.node),
                            hcl__checked_fraction(ctx, a.format.fraction + b.format.fraction),
                            a.format.fixed_point || b.format.fixed_point);
}

static hcl__value hcl__typed_arithmetic(hcl__ctx *ctx, hcl__op op, hcl__value a, hcl__value b) {
    bool floats = hcl__is_float_value(a) || hcl__is_float_value(b);
    if (!floats && op == HCL__MUL)
        return hcl__multiply(ctx, a, b);
    if (!floats && op == HCL__DIV)
        return hcl__divide(ctx, a, b);
    if (floats && op == HCL__MOD)
        hcl__fail(ctx, ctx->site,
                  "'%%' does not apply to floats" HCL__HELP
                  "cast them to integers or fixed point, or write a - floor(a / b) * b");
    hcl__value pair[] = {a, b};
    hcl__align(ctx, pair);
    hcl__ir node = hcl__binary(ctx, op, pair[0].node, pair[1].node);
    return hcl__ops[op].accepts == HCL__ON_COMPARES ? hcl__integer_value(node)
                                                    : hcl__value_like(pair[0], node);
}

static bool hcl__are_source_reals(hcl__value a, hcl__value b) {
    return (a.untyped || b.untyped) && hcl__is_source_number(a) && hcl__is_source_number(b);
}

static bool hcl__has_exact_form(hcl__value number) {
    return !number.untyped || hcl__fraction_needed(number.node->as.real) >= 0;
}

static bool hcl__equals_real(hcl__ctx *ctx, hcl__value constant, double real) {
    hcl__int raw = constant.node->range.lo;
    int fraction = constant.format.fraction;
    if (hcl__int_to_float(raw, fraction, 64) != real || isinf(real))
        return false;
    return !hcl__int_compare(
        raw, hcl__int_of_float(ctx, real, fraction, HCL__DOWN, hcl__int_length(raw) + 2, true));
}

/* Two source numbers, one of them real, give what C gives: 1.0 / 3 is a real too. Only an integer
 * that the double would not do justice to makes the result fixed point. */
static hcl__value hcl__source_arithmetic(hcl__ctx *ctx, hcl__op op, hcl__value a, hcl__value b) {
    double real = hcl__apply_to_reals(op, hcl__source_double(a), hcl__source_double(b));
    bool compares = hcl__ops[op].accepts == HCL__ON_COMPARES;
    if (op != HCL__DIV && op != HCL__POW && a.untyped != b.untyped && hcl__has_exact_form(a) &&
        hcl__has_exact_form(b)) {
        hcl__value exact = hcl__typed_arithmetic(ctx, op, a, b);
        if (!hcl__equals_real(ctx, exact, real))
            return exact;
    }
    return compares ? hcl__integer_constant(ctx, hcl__int_of(real != 0))
                    : hcl__real_constant(ctx, real);
}

static hcl__value hcl__arithmetic(hcl__ctx *ctx, hcl__op op, hcl__value a, hcl__value b) {
    if (op != HCL__MOD && hcl__are_source_reals(a, b))
        return hcl__source_arithmetic(ctx, op, a, b);
    return hcl__typed_arithmetic(ctx, op, a, b);
}

static hcl__value hcl__unary_arithmetic(hcl__ctx *ctx, hcl__op op, hcl__value a) {
    if (a.untyped)
        return hcl__untyped_value(hcl__map_reals(ctx, a.node, hcl__unary_leaf, &op));
    return hcl__value_like(a, hcl__unary(ctx, op, a.node));
}

static hcl__value hcl__divide_to(hcl__ctx *ctx, hcl_type format, hcl__value a, hcl__value b) {
    hcl__check_format(ctx, format);
    hcl__need_number(ctx, a, "'div'");
    hcl__need_number(ctx, b, "'div'");
    if (hcl__is_float_value(a) || hcl__is_float_value(b) ||
        (hcl__are_source_reals(a, b) && !(hcl__has_exact_form(a) && hcl__has_exact_form(b))))
        return hcl__narrow_to(ctx, format, hcl__arithmetic(ctx, HCL__DIV, a, b));
    a = hcl__exactly(ctx, a);
    return hcl__narrow_to(ctx, format, hcl__quotient_for(ctx, format, a, hcl__exactly(ctx, b)));
}

/* ---- Shifts and bitwise operators ---- */

static hcl__ir hcl__count_of_shift(hcl__ctx *ctx, hcl__op op, hcl__value value) {
    hcl__ir count = hcl__integer_of(ctx, value, "a shift count");
    hcl__range legal = {hcl__int_of(0), hcl__int_max(hcl__int_of(0), count->range.hi)};
    if (op == HCL__SHL && hcl__int_saturated(legal.hi) > HCL__MAX_BITS)
        hcl__fail(ctx, ctx->site,
                  "this shift count may be %sas large as %.40s, so the result would need more than "
                  "%d bits" HCL__HELP
                  "bound it, as in clamp(count, 0, 31), or give it a small unsigned type",
                  hcl__int_negative(count->range.lo) ? "negative, or " : "",
                  hcl__int_decimal(ctx, legal.hi), HCL__MAX_BITS);
    return hcl__demanded(ctx, "count", count, (hcl__legal_values){legal, NULL});
}

static hcl__value hcl__shift(hcl__ctx *ctx, hcl__op op, hcl__value a, hcl__value count) {
    if (a.format.kind == HCL__FLOAT)
        hcl__fail(ctx, ctx->site,
                  "'%s' does not apply to %s" HCL__HELP
                  "multiply by a power of two, or cast it to an integer or fixed point",
                  hcl__ops[op].spelling, hcl__describe_value(ctx, a));
    return hcl__value_like(a, hcl__binary(ctx, op, a.node, hcl__count_of_shift(ctx, op, count)));
}

static hcl__ir hcl__bitwise_operand(hcl__ctx *ctx, const char *user, hcl__value value) {
    return hcl__integer_of(ctx, value, hcl__format(ctx, "an operand of %s", user));
}

/* ---- Entry points ---- */

static hcl__value hcl__apply_unary(hcl__ctx *ctx, char sign, hcl__value a) {
    const char user[] = {'\'', sign, '\'', '\0'};
    hcl__need_number(ctx, a, user);
    switch (sign) {
    case '-': return hcl__unary_arithmetic(ctx, HCL__NEG, a);
    case '!': return hcl__integer_value(hcl__unary(ctx, HCL__NOT, hcl__truth_of(ctx, a)));
    case '~':
        return hcl__integer_value(
            hcl__binary(ctx, HCL__SUB, hcl__const(ctx, -1), hcl__bitwise_operand(ctx, user, a)));
    default: return a;
    }
}

static hcl__op hcl__binary_op_spelled(hcl__ctx *ctx, const char *sign) {
    for (int op = HCL__ADD; op <= HCL__ORELSE; op++)
        if (!strcmp(hcl__ops[op].spelling, sign))
            return (hcl__op)op;
    hcl__internal_error(ctx, "an operator is unknown");
}

static hcl__value hcl__apply_binary(hcl__ctx *ctx, const char *sign, hcl__value a, hcl__value b) {
    const char *user = hcl__format(ctx, "'%s'", sign);
    hcl__need_number(ctx, a, user);
    hcl__need_number(ctx, b, user);
    if (!strcmp(sign, ">") || !strcmp(sign, ">="))
        return hcl__arithmetic(ctx, sign[1] ? HCL__LE : HCL__LT, b, a);
    hcl__op op = hcl__binary_op_spelled(ctx, sign);
    if (op == HCL__SHL || op == HCL__SHR)
        return hcl__shift(ctx, op, a, b);
    if (op == HCL__ANDALSO || op == HCL__ORELSE)
        return hcl__integer_value(
            hcl__binary(ctx, op, hcl__truth_of(ctx, a), hcl__truth_of(ctx, b)));
    if (op != HCL__AND && op != HCL__OR && op != HCL__XOR)
        return hcl__arithmetic(ctx, op, a, b);
    hcl__ir left = hcl__bitwise_operand(ctx, user, a);
    return hcl__integer_value(hcl__binary(ctx, op, left, hcl__bitwise_operand(ctx, user, b)));
}

/* Beside a real in a choice, a source integer that a double holds is a real too. */
static hcl__value hcl__as_source_real(hcl__ctx *ctx, hcl__value value) {
    if (value.untyped || !hcl__is_source_number(value) ||
        !hcl__equals_real(ctx, value, hcl__source_double(value)))
        return value;
    return hcl__real_constant(ctx, hcl__source_double(value));
}

static hcl__value hcl__choose(hcl__ctx *ctx, hcl__value test, hcl__value a, hcl__value b) {
    hcl__ir truth = hcl__truth_of(ctx, test);
    if (a.declared && b.declared && hcl__same_encoding(a.format, b.format))
        return hcl__declared_value(hcl__select(ctx, truth, a.node, b.node), a.format);
    if (a.format.record || b.format.record)
        hcl__fail(ctx, ctx->site,
                  "'?:' cannot choose between %s and %s" HCL__HELP
                  "give both sides the same struct type",
                  hcl__describe_value(ctx, a), hcl__describe_value(ctx, b));
    hcl__need_number(ctx, a, "'?:'");
    hcl__need_number(ctx, b, "'?:'");
    hcl__value real_a = hcl__as_source_real(ctx, a), real_b = hcl__as_source_real(ctx, b);
    if ((a.untyped || b.untyped) && real_a.untyped && real_b.untyped)
        return hcl__untyped_value(hcl__select(ctx, truth, real_a.node, real_b.node));
    hcl__value pair[] = {a, b};
    hcl__align(ctx, pair);
    return hcl__value_like(pair[0], hcl__select(ctx, truth, pair[0].node, pair[1].node));
}

#endif
