/* hcl/front/numbers/operands.h - brings operands to a common form, and names those used twice. */
#ifndef HCL__FRONT_NUMBERS_OPERANDS_H
#define HCL__FRONT_NUMBERS_OPERANDS_H

#include "reals.h"

/* Gives a node that can be used often, and records in `shared` what hcl__with_shared declares. */
static hcl__ir hcl__share(hcl__ctx *ctx, hcl__nodes *shared, const char *name, hcl__ir node) {
    if (node->op == HCL__VAR || node->op == HCL__CONST || node->op == HCL__REAL)
        return node;
    hcl__sym symbol = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, node);
    HCL__APPEND(ctx, *shared, hcl__let(ctx, symbol, node));
    return hcl__var(ctx, symbol);
}

static hcl__ir hcl__with_shared(hcl__ctx *ctx, hcl__nodes shared, hcl__ir result) {
    for (int i = shared.count - 1; i >= 0; i--)
        result = hcl__node_of(ctx, HCL__WITH, shared.at[i]->symbol,
                              HCL__KIDS(shared.at[i]->kids[0], result));
    return result;
}

/* node * 2^count, or the node itself if the count is negative. */
static hcl__ir hcl__scaled_up(hcl__ctx *ctx, hcl__ir node, int64_t count) {
    return hcl__binary_const(ctx, HCL__SHL, node, hcl__max64(count, 0));
}

static hcl__ir hcl__as_float(hcl__ctx *ctx, int bits, hcl__value value) {
    hcl__type type = hcl__scalar_type(HCL__FLOAT, bits);
    if (value.untyped)
        return hcl__nearest_in(ctx, hcl__format_of_type(type), value);
    if (value.format.kind == HCL__FLOAT)
        return hcl__cast(ctx, type, value.node);
    return hcl__convert(ctx, type, value.node, value.format.fraction, HCL__HALF_EVEN);
}

/* Converts all to the widest float among them, if there is one. */
static bool hcl__meet_as_floats(hcl__ctx *ctx, int count, hcl__value *values) {
    int bits = 0;
    for (int i = 0; i < count; i++)
        if (hcl__is_float_value(values[i]))
            bits = (int)hcl__max64(bits, values[i].format.bits);
    for (int i = 0; bits && i < count; i++)
        values[i] = hcl__float_value(hcl__as_float(ctx, bits, values[i]));
    return bits != 0;
}

/* Makes both floats of one width, or else exact numbers with one binary point. */
static void hcl__align(hcl__ctx *ctx, hcl__value pair[2]) {
    if (hcl__meet_as_floats(ctx, 2, pair))
        return;
    hcl__value a = hcl__exactly(ctx, pair[0]), b = hcl__exactly(ctx, pair[1]);
    int fraction = (int)hcl__max64(a.format.fraction, b.format.fraction);
    bool fixed_point = a.format.fixed_point || b.format.fixed_point;
    pair[0] = hcl__exact_value(hcl__scaled_up(ctx, a.node, fraction - a.format.fraction), fraction,
                               fixed_point);
    pair[1] = hcl__exact_value(hcl__scaled_up(ctx, b.node, fraction - b.format.fraction), fraction,
                               fixed_point);
}

/* A binary point that lies further out than any value is wide could meet nothing. */
static int hcl__checked_fraction(hcl__ctx *ctx, int64_t fraction) {
    if (fraction > HCL__MAX_BITS || fraction < -HCL__MAX_BITS)
        hcl__too_wide(ctx);
    return (int)fraction;
}

static hcl__ir hcl__integer_of(hcl__ctx *ctx, hcl__value value, const char *role) {
    hcl__need_number(ctx, value, role);
    if (value.format.kind == HCL__FLOAT || value.format.fraction > 0)
        hcl__fail(ctx, ctx->site,
                  "%s must be an integer, not %s" HCL__HELP
                  "convert it with cast(hcl_int(bits), e)%s",
                  role, hcl__describe_value(ctx, value),
                  value.declared ? ", or take its bits with bitcast" : "");
    return hcl__scaled_up(ctx, value.node, -value.format.fraction);
}

static hcl__ir hcl__truth_of(hcl__ctx *ctx, hcl__value value) {
    hcl__need_number(ctx, value, "a condition");
    if (value.untyped)
        return hcl__map_reals(ctx, value.node, hcl__truth_leaf, NULL);
    if (hcl__is_truth(value.node))
        return value.node;
    return hcl__binary(ctx, HCL__NE, value.node, hcl__zero(ctx, value.node->type));
}

#endif
