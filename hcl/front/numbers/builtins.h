/* hcl/front/numbers/builtins.h - the built-in functions and reductions. */
#ifndef HCL__FRONT_NUMBERS_BUILTINS_H
#define HCL__FRONT_NUMBERS_BUILTINS_H

#include "operators.h"
#include "parts.h"

/* ---- Functions ---- */

typedef struct {
    hcl__ctx *ctx;
    const char *user; /* the function's name, quoted */
    hcl__op op;
    int count;
    hcl__value *arguments;
} hcl__builtin_call;

static void hcl__need_numbers(const hcl__builtin_call *call) {
    for (int i = 0; i < call->count; i++)
        hcl__need_number(call->ctx, call->arguments[i], call->user);
}

static hcl__value hcl__builtin_arithmetic(const hcl__builtin_call *call) {
    hcl__need_numbers(call);
    if (call->count == 1)
        return hcl__unary_arithmetic(call->ctx, call->op, call->arguments[0]);
    return hcl__arithmetic(call->ctx, call->op, call->arguments[0], call->arguments[1]);
}

static hcl__value hcl__builtin_clamp(const hcl__builtin_call *call) {
    hcl__need_numbers(call);
    hcl__meet_as_floats(call->ctx, call->count, call->arguments);
    hcl__value raised =
        hcl__arithmetic(call->ctx, HCL__MAX, call->arguments[0], call->arguments[1]);
    return hcl__arithmetic(call->ctx, HCL__MIN, raised, call->arguments[2]);
}

static hcl__value hcl__builtin_math(const hcl__builtin_call *call) {
    hcl__need_numbers(call);
    hcl__value a = call->arguments[0], b = call->arguments[call->count - 1];
    bool reals = call->count == 1 ? a.untyped : hcl__are_source_reals(a, b);
    if (!reals && !hcl__is_float_value(a) && !hcl__is_float_value(b))
        hcl__fail(call->ctx, call->ctx->site,
                  "%s needs a float, not %s" HCL__HELP
                  "convert the operand with cast(hcl_float(32), e), or look the result up in a "
                  "table",
                  call->user, hcl__describe_value(call->ctx, a.untyped ? b : a));
    return hcl__builtin_arithmetic(call);
}

static hcl__value hcl__builtin_concat(const hcl__builtin_call *call) {
    return hcl__concat_of(call->ctx, call->count, call->arguments);
}

static hcl__value hcl__builtin_popcount(const hcl__builtin_call *call) {
    return hcl__popcount_of(call->ctx, call->arguments[0]);
}

static hcl__value hcl__builtin_slice(const hcl__builtin_call *call) {
    int width = call->count == 2 ? 1 : hcl__slice_width(call->ctx, call->arguments[2]);
    return hcl__bits_of(call->ctx, call->user, call->arguments[0], call->arguments[1], width);
}

typedef struct {
    const char *name, *parameters;
    int count; /* 0 for any number but none */
    hcl__value (*build)(const hcl__builtin_call *call);
    hcl__op op;
} hcl__builtin;

static const hcl__builtin *hcl__builtin_named(const char *name) {
    static const hcl__builtin builtins[] = {
        {"min", "a, b", 2, hcl__builtin_arithmetic, HCL__MIN},
        {"max", "a, b", 2, hcl__builtin_arithmetic, HCL__MAX},
        {"abs", "e", 1, hcl__builtin_arithmetic, HCL__ABS},
        {"clamp", "e, least, most", 3, hcl__builtin_clamp, HCL__MIN},
        {"concat", "high, ..., low", 0, hcl__builtin_concat, HCL__OR},
        {"popcount", "e", 1, hcl__builtin_popcount, HCL__POPCOUNT},
        {"bit", "e, position", 2, hcl__builtin_slice, HCL__SHR},
        {"bits", "e, low, count", 3, hcl__builtin_slice, HCL__SHR},
        {"sqrt", "e", 1, hcl__builtin_math, HCL__SQRT},
        {"exp", "e", 1, hcl__builtin_math, HCL__EXP},
        {"log", "e", 1, hcl__builtin_math, HCL__LOG},
        {"pow", "base, exponent", 2, hcl__builtin_math, HCL__POW},
        {"sin", "e", 1, hcl__builtin_math, HCL__SIN},
        {"cos", "e", 1, hcl__builtin_math, HCL__COS},
        {"tanh", "e", 1, hcl__builtin_math, HCL__TANH},
        {"floor", "e", 1, hcl__builtin_math, HCL__FLOOR},
        {"ceil", "e", 1, hcl__builtin_math, HCL__CEIL}};
    for (int i = 0; i < HCL__COUNT_OF(builtins); i++)
        if (!strcmp(builtins[i].name, name))
            return &builtins[i];
    return NULL;
}

static bool hcl__is_builtin(const char *name) {
    return hcl__builtin_named(name) != NULL;
}

static hcl__value hcl__call_builtin(hcl__ctx *ctx, const char *name, int count,
                                    const hcl__value *arguments) {
    const hcl__builtin *builtin = hcl__builtin_named(name);
    if (builtin->count ? count != builtin->count : count < 1)
        hcl__fail(ctx, ctx->site, "'%s' cannot take %d argument%s" HCL__HELP "write %s(%s)", name,
                  count, count == 1 ? "" : "s", name, builtin->parameters);
    hcl__builtin_call call = {ctx, hcl__format(ctx, "'%s'", name), builtin->op, count,
                              hcl__copy(ctx, arguments, (size_t)count * sizeof *arguments)};
    return builtin->build(&call);
}

/* ---- Reductions ---- */

static bool hcl__reduction_named(const char *name, hcl__reduction *reduction) {
    for (int i = 0; i < HCL__COUNT_OF(hcl__reduction_spellings); i++)
        if (!strcmp(hcl__reduction_spellings[i], name)) {
            *reduction = (hcl__reduction)i;
            return true;
        }
    return false;
}

static hcl__ir hcl__reduction_over(hcl__ctx *ctx, hcl__reduction reduction, int count,
                                   const hcl__ir *axes, hcl__ir term) {
    hcl__nodes kids = {(hcl__ir *)axes, count, 0};
    HCL__APPEND(ctx, kids, term);
    if (reduction >= HCL__ARGMIN)
        HCL__APPEND(ctx, kids, hcl__var(ctx, axes[0]->symbol));
    return hcl__make(ctx, (hcl__node){.op = HCL__REDUCE,
                                      .count = kids.count,
                                      .kids = kids.at,
                                      .as.reduction = reduction});
}

/* Each factor brings its fraction bits. Where their number varies, the product is scaled as if
 * the missing factors were ones. */
static hcl__value hcl__fixed_product(hcl__ctx *ctx, int count, const hcl__ir *axes,
                                     hcl__value term) {
    hcl__ir factors = hcl__reduction_over(ctx, HCL__SUM, count, axes, hcl__const(ctx, 1));
    int64_t most = hcl__min64(hcl__int_saturated(factors->range.hi), INT32_MAX), trips;
    int fraction = hcl__checked_fraction(ctx, most * term.format.fraction);
    hcl__ir product = hcl__reduction_over(ctx, HCL__PRODUCT, count, axes, term.node);
    bool varies = false;
    for (int i = 0; i < count; i++)
        varies |= !hcl__const_trips(axes[i], &trips);
    if (varies) {
        hcl__ir missing = hcl__binary(ctx, HCL__SUB, hcl__const(ctx, most), factors);
        product = hcl__binary(ctx, HCL__SHL, product,
                              hcl__binary_const(ctx, HCL__MUL, missing, term.format.fraction));
    }
    return hcl__exact_value(product, fraction, true);
}

static void hcl__check_axes(hcl__ctx *ctx, hcl__reduction reduction, int count,
                            const hcl__ir *axes) {
    const char *name = hcl__reduction_spellings[reduction];
    if (reduction >= HCL__ARGMIN && count != 1)
        hcl__fail(ctx, ctx->site,
                  "'%s' gives one index, so it takes one axis, not %d" HCL__HELP
                  "run one axis over all the elements, and divide the index afterwards",
                  name, count);
    for (int i = 0; reduction > HCL__PRODUCT && i < count; i++)
        if (hcl__int_is(hcl__most_trips(ctx, axes[i]), 0))
            hcl__fail(ctx, ctx->site,
                      "'%s' has no terms, because its axis '%s' is empty" HCL__HELP
                      "give the axis at least one value",
                      name, axes[i]->symbol->name);
}

static hcl__value hcl__reduce_value(hcl__ctx *ctx, hcl__reduction reduction, int count,
                                    const hcl__ir *axes, hcl__value term) {
    hcl__need_number(ctx, term, hcl__format(ctx, "'%s'", hcl__reduction_spellings[reduction]));
    hcl__check_axes(ctx, reduction, count, axes);
    term = hcl__exactly(ctx, term);
    if (reduction == HCL__PRODUCT && term.format.fraction > 0)
        return hcl__fixed_product(ctx, count, axes, term);
    if (reduction == HCL__PRODUCT && term.format.fraction < 0)
        term = hcl__exact_value(hcl__scaled_up(ctx, term.node, -term.format.fraction), 0, true);
    hcl__ir node = hcl__reduction_over(ctx, reduction, count, axes, term.node);
    return reduction >= HCL__ARGMIN ? hcl__integer_value(node) : hcl__value_like(term, node);
}

#endif
