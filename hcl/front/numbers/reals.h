/* hcl/front/numbers/reals.h - reals in the source, which have no type until they meet one.
 *
 * Such a value is a C double. `c ? 0.7 : 0.3` has no type either, so the node is a tree of
 * choices with a double at each leaf, and giving it a type converts the leaves. */
#ifndef HCL__FRONT_NUMBERS_REALS_H
#define HCL__FRONT_NUMBERS_REALS_H

#include "formats.h"

enum { HCL__REAL_FRACTION_BITS = 32 };

static hcl__value hcl__untyped_value(hcl__ir node) {
    return (hcl__value){.node = node, .format = hcl__format_of_type(node->type), .untyped = true};
}

static hcl__value hcl__real_constant(hcl__ctx *ctx, double real) {
    return hcl__untyped_value(hcl__real(ctx, 64, real));
}

static hcl__value hcl__typed(hcl__value value) {
    return value.untyped ? hcl__float_value(value.node) : value;
}

/* A single number from the source, which no cast has given a type. */
static bool hcl__is_source_number(hcl__value value) {
    if (value.untyped)
        return value.node->op == HCL__REAL;
    return value.node->op == HCL__CONST && !value.declared && !value.format.fixed_point;
}

static double hcl__source_double(hcl__value number) {
    return number.untyped ? number.node->as.real : hcl__int_to_float(number.node->range.lo, 0, 64);
}

typedef hcl__ir hcl__leaf_rule(hcl__ctx *ctx, double real, void *env);

static hcl__ir hcl__map_reals(hcl__ctx *ctx, hcl__ir node, hcl__leaf_rule *rule, void *env) {
    if (node->op == HCL__REAL)
        return rule(ctx, node->as.real, env);
    hcl__ir if_so = hcl__map_reals(ctx, node->kids[HCL__THEN], rule, env);
    hcl__ir if_not = hcl__map_reals(ctx, node->kids[HCL__ELSE], rule, env);
    return hcl__select(ctx, node->kids[HCL__TEST], if_so, if_not);
}

/* A tie goes to even, unless the type rounds half up. */
static hcl__rounding hcl__nearest_rounding(hcl_type format) {
    return format.rounding == HCL__HALF_UP ? HCL__HALF_UP : HCL__HALF_EVEN;
}

static hcl__ir hcl__nearest_leaf(hcl__ctx *ctx, double real, void *env) {
    const hcl_type *format = env;
    if (format->kind == HCL__FLOAT)
        return hcl__real(ctx, format->bits, real);
    return hcl__convert(ctx, hcl__type_of_format(*format), hcl__real(ctx, 64, real),
                        format->fraction, hcl__nearest_rounding(*format));
}

/* The format's nearest value to a real. */
static hcl__ir hcl__nearest_in(hcl__ctx *ctx, hcl_type format, hcl__value real) {
    return hcl__map_reals(ctx, real.node, hcl__nearest_leaf, &format);
}

/* The fewest fraction bits that hold the real, or -1 if it needs too many. */
static int hcl__fraction_needed(double real) {
    for (int bits = 0; isfinite(real) && bits <= HCL__REAL_FRACTION_BITS; bits++)
        if (ldexp(real, bits) == floor(ldexp(real, bits)))
            return bits;
    return -1;
}

/* With the fewest digits that tell it from its neighbours. */
static const char *hcl__real_in_words(hcl__ctx *ctx, double real) {
    const char *text = hcl__format(ctx, "%g", real);
    for (int digits = 7; digits <= 17 && strtod(text, NULL) != real; digits++)
        text = hcl__format(ctx, "%.*g", digits, real);
    return text;
}

static int hcl__fraction_of_reals(hcl__ctx *ctx, hcl__ir node) {
    if (node->op == HCL__SELECT) {
        int first = hcl__fraction_of_reals(ctx, node->kids[HCL__THEN]);
        return (int)hcl__max64(first, hcl__fraction_of_reals(ctx, node->kids[HCL__ELSE]));
    }
    int bits = hcl__fraction_needed(node->as.real);
    if (bits < 0) {
        const char *text = hcl__real_in_words(ctx, node->as.real);
        hcl__fail(ctx, ctx->site,
                  "%s is not exact in %d fraction bits, and meets no float" HCL__HELP
                  "choose its precision with cast(hcl_fixed(bits, fraction_bits), %s), or "
                  "compute in floats with cast(hcl_float(32), %s)",
                  text, HCL__REAL_FRACTION_BITS, text, text);
    }
    return bits;
}

/* Makes a real fixed point, with the fewest fraction bits; leaves any other value as it is. */
static hcl__value hcl__exactly(hcl__ctx *ctx, hcl__value value) {
    if (!value.untyped)
        return value;
    hcl_type roomy = {.kind = HCL__INT, .bits = 2 * HCL__MAX_DECLARED_BITS};
    roomy.fraction = hcl__fraction_of_reals(ctx, value.node);
    return hcl__exact_value(hcl__nearest_in(ctx, roomy, value), roomy.fraction, true);
}

/* As C computes it. An operation of one operand ignores `b`. */
static double hcl__apply_to_reals(hcl__op op, double a, double b) {
    switch (op) {
    case HCL__ADD: return a + b;
    case HCL__SUB: return a - b;
    case HCL__MUL: return a * b;
    case HCL__DIV: return a / b;
    case HCL__MIN: return b < a ? b : a;
    case HCL__MAX: return a < b ? b : a;
    case HCL__NEG: return -a;
    case HCL__ABS: return fabs(a);
    case HCL__EQ: return a == b;
    case HCL__NE: return a != b;
    case HCL__LT: return a < b;
    case HCL__LE: return a <= b;
    case HCL__SQRT: return sqrt(a);
    case HCL__EXP: return exp(a);
    case HCL__LOG: return log(a);
    case HCL__POW: return pow(a, b);
    case HCL__SIN: return sin(a);
    case HCL__COS: return cos(a);
    case HCL__TANH: return tanh(a);
    case HCL__FLOOR: return floor(a);
    default: return ceil(a);
    }
}

static hcl__ir hcl__unary_leaf(hcl__ctx *ctx, double real, void *op) {
    return hcl__real(ctx, 64, hcl__apply_to_reals(*(hcl__op *)op, real, 0));
}

static hcl__ir hcl__truth_leaf(hcl__ctx *ctx, double real, void *env) {
    (void)env;
    return hcl__const(ctx, real != 0);
}

static hcl__ir hcl__numbered_leaf(hcl__ctx *ctx, double real, void *env) {
    hcl__nodes *leaves = env;
    HCL__APPEND(ctx, *leaves, hcl__real(ctx, 64, real));
    return hcl__const(ctx, leaves->count - 1);
}

/* A choice among reals is fixed by naming which of them it takes. */
static hcl__value hcl__let_reals(hcl__ctx *ctx, const char *name, hcl__value value,
                                 hcl__nodes *statements) {
    hcl__nodes leaves = {0};
    hcl__ir number = hcl__map_reals(ctx, value.node, hcl__numbered_leaf, &leaves);
    hcl__ir taken = hcl__let_value(ctx, name, hcl__integer_value(number), statements).node;
    hcl__ir choice = leaves.at[leaves.count - 1];
    for (int i = leaves.count - 2; i >= 0; i--)
        choice = hcl__select(ctx, hcl__binary_const(ctx, HCL__EQ, taken, i), leaves.at[i], choice);
    return hcl__untyped_value(choice);
}

static hcl__value hcl__let_value(hcl__ctx *ctx, const char *name, hcl__value value,
                                 hcl__nodes *statements) {
    if (value.node->op == HCL__CONST || value.node->op == HCL__REAL)
        return value;
    if (value.untyped)
        return hcl__let_reals(ctx, name, value, statements);
    hcl__symbol *symbol = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, value.node);
    symbol->format.fraction = value.format.fraction;
    symbol->format.fixed_point = value.format.fixed_point;
    HCL__APPEND(ctx, *statements, hcl__let(ctx, symbol, value.node));
    value.node = hcl__var(ctx, symbol);
    return value;
}

#endif
