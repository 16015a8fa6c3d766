/* hcl/front/numbers/conversions.h - narrowing a value to a format, and reading its bits as one. */
#ifndef HCL__FRONT_NUMBERS_CONVERSIONS_H
#define HCL__FRONT_NUMBERS_CONVERSIONS_H

#include "operands.h"

static hcl__ir hcl__drop_bits(hcl__ctx *ctx, hcl__ir node, int count, hcl__rounding rounding) {
    if (rounding == HCL__DOWN)
        return hcl__binary_const(ctx, HCL__SHR, node, count);
    hcl__nodes shared = {0};
    hcl__ir bias = hcl__big_const(ctx, hcl__power_of_two(ctx, count - 1));
    if (rounding == HCL__HALF_EVEN) {
        node = hcl__share(ctx, &shared, "unrounded", node);
        hcl__ir odd =
            hcl__binary_const(ctx, HCL__AND, hcl__binary_const(ctx, HCL__SHR, node, count), 1);
        bias = hcl__binary(ctx, HCL__ADD, odd, hcl__plus(ctx, bias, -1));
    }
    hcl__ir biased = hcl__binary(ctx, HCL__ADD, node, bias);
    return hcl__with_shared(ctx, shared, hcl__binary_const(ctx, HCL__SHR, biased, count));
}

/* Leaves out a limit that the node's range cannot pass. */
static hcl__ir hcl__limited_to(hcl__ctx *ctx, hcl__range limits, hcl__ir node) {
    if (hcl__int_less(node->range.lo, limits.lo))
        node = hcl__binary(ctx, HCL__MAX, node, hcl__big_const(ctx, limits.lo));
    if (hcl__int_less(limits.hi, node->range.hi))
        node = hcl__binary(ctx, HCL__MIN, node, hcl__big_const(ctx, limits.hi));
    return node;
}

/* Guards may yet show that the value is legal, so demands.h decides when they are all known. */
static hcl__ir hcl__demanded(hcl__ctx *ctx, const char *name, hcl__ir node,
                             hcl__legal_values demand) {
    if (hcl__range_within(node->range, demand.legal))
        return node;
    hcl__symbol *symbol = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, node);
    symbol->demand = hcl__copy(ctx, &demand, sizeof demand);
    hcl__ir legal = hcl__limited_to(ctx, demand.legal, hcl__var(ctx, symbol));
    return hcl__node_of(ctx, HCL__WITH, symbol, HCL__KIDS(node, legal));
}

static hcl__ir hcl__wrap_or_saturate(hcl__ctx *ctx, hcl_type format, hcl__ir node) {
    hcl__type type = hcl__type_of_format(format);
    return format.saturates ? hcl__limited_to(ctx, hcl__full_range(ctx, type), node)
                            : hcl__cast(ctx, type, node);
}

static hcl__ir hcl__narrow_exact(hcl__ctx *ctx, hcl_type format, hcl__value value) {
    int excess = value.format.fraction - format.fraction;
    hcl__ir node = excess > 0 ? hcl__drop_bits(ctx, value.node, excess, format.rounding)
                              : hcl__scaled_up(ctx, value.node, -excess);
    return hcl__wrap_or_saturate(ctx, format, node);
}

static hcl__ir hcl__narrow_number(hcl__ctx *ctx, hcl_type format, hcl__value value) {
    if (format.kind == HCL__FLOAT)
        return hcl__as_float(ctx, format.bits, value);
    if (value.untyped)
        return hcl__nearest_in(ctx, format, value);
    if (value.format.kind != HCL__FLOAT)
        return hcl__narrow_exact(ctx, format, value);
    bool as_in_c = format.rounding == HCL__DOWN && !format.fixed_point;
    return hcl__convert(ctx, hcl__type_of_format(format), value.node, format.fraction,
                        as_in_c ? HCL__TOWARD_ZERO : format.rounding);
}

static hcl__value hcl__narrow_to(hcl__ctx *ctx, hcl_type format, hcl__value value) {
    hcl__check_format(ctx, format);
    if (!format.record) {
        hcl__need_number(ctx, value, "a conversion");
        return hcl__declared_value(hcl__narrow_number(ctx, format, value), format);
    }
    if (!hcl__same_encoding(format, value.format))
        hcl__fail(ctx, ctx->site,
                  "cannot convert %s to the struct '%s'" HCL__HELP
                  "make one from its fields, as in %s(...), or from %d bits with bitcast",
                  hcl__describe_value(ctx, value), format.record->name, format.record->name,
                  format.bits);
    return hcl__declared_value(value.node, format);
}

/* The unsigned integer that stores the value. */
static hcl__ir hcl__stored_bits(hcl__ctx *ctx, hcl__value value, const char *user) {
    if (!value.declared)
        hcl__fail(ctx, ctx->site,
                  "%s needs to know how wide its operand is, and this one has no declared "
                  "type" HCL__HELP "give it one with cast(type, e)",
                  user);
    return hcl__raw_bits(ctx, hcl__type_of_format(value.format), value.node);
}

/* The value of the format that lies in `word` from bit `low` up. */
static hcl__value hcl__value_in(hcl__ctx *ctx, hcl_type format, hcl__ir word, int low) {
    return hcl__declared_value(hcl__from_bits(ctx, hcl__type_of_format(format), word, low), format);
}

static hcl__value hcl__bitcast_to(hcl__ctx *ctx, hcl_type format, hcl__value value) {
    hcl__check_format(ctx, format);
    hcl__ir word = hcl__stored_bits(ctx, value, "'bitcast'");
    if (format.bits != value.format.bits)
        hcl__fail(ctx, ctx->site,
                  "cannot bitcast the %d bits of %s to the %d bits of %s" HCL__HELP
                  "make the widths equal with cast or bits, or convert the value with cast",
                  value.format.bits, hcl__describe_value(ctx, value), format.bits,
                  hcl__format_name(ctx, format));
    return hcl__value_in(ctx, format, word, 0);
}

/* The constant as the format stores it, or NULL if it is out of range. */
static hcl__ir hcl__table_constant(hcl__ctx *ctx, hcl_type format, hcl__value constant) {
    bool finite = !constant.untyped || isfinite(constant.node->as.real);
    if (format.kind == HCL__FLOAT) {
        hcl__ir real = hcl__as_float(ctx, format.bits, constant);
        return finite && isinf(real->as.real) ? NULL : real;
    }
    hcl_type wider = {.kind = HCL__INT,
                      .bits = format.bits + 2,
                      .fraction = format.fraction,
                      .saturates = true,
                      .rounding = hcl__nearest_rounding(format)};
    hcl__ir raw = hcl__narrow_number(ctx, wider, constant);
    return finite && hcl__fits(raw->range, hcl__type_of_format(format)) ? raw : NULL;
}

static void hcl__set_table_element(hcl__ctx *ctx, const char *name, hcl_type format, void *table,
                                   int64_t index, hcl__value constant) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__ir element = hcl__table_constant(ctx, format, constant);
    if (!element)
        hcl__fail(ctx, ctx->site,
                  "value %" PRId64 " of the table '%s' is %s, which %s cannot hold" HCL__HELP
                  "give the table a wider type, or change the value",
                  index, name,
                  constant.untyped ? hcl__real_in_words(ctx, constant.node->as.real)
                                   : hcl__int_decimal(ctx, constant.node->range.lo),
                  hcl__format_name(ctx, format));
    if (format.kind == HCL__FLOAT)
        hcl__set_real(hcl__type_of_format(format), table, index, element->as.real);
    else
        hcl__set_element(hcl__type_of_format(format), table, index, element->range.lo);
    hcl__release_to(ctx, mark);
}

#endif
