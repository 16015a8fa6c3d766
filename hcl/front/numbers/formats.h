/* hcl/front/numbers/formats.h - which types exist, and the values that have them. */
#ifndef HCL__FRONT_NUMBERS_FORMATS_H
#define HCL__FRONT_NUMBERS_FORMATS_H

#include "value.h"

enum { HCL__MAX_DECLARED_BITS = 1024 };

static void hcl__check_format(hcl__ctx *ctx, hcl_type format) {
    if (format.kind == HCL__VOID)
        hcl__fail(ctx, ctx->site,
                  "a value cannot have the type void" HCL__HELP
                  "give a type such as hcl_int(32); hcl_void is for a module without a result");
    if (format.kind == HCL__FLOAT && format.bits != 32 && format.bits != 64)
        hcl__fail(ctx, ctx->site,
                  "there is no float of %d bits" HCL__HELP
                  "use hcl_float(32), hcl_float(64) or fixed point",
                  format.bits);
    if (format.bits < 1 || format.bits > HCL__MAX_DECLARED_BITS)
        hcl__fail(ctx, ctx->site,
                  "a type cannot have %d bits" HCL__HELP
                  "give it 1 to %d bits; keep wider data in a tensor",
                  format.bits, HCL__MAX_DECLARED_BITS);
    if (format.fraction < -HCL__MAX_DECLARED_BITS || format.fraction > HCL__MAX_DECLARED_BITS)
        hcl__fail(ctx, ctx->site,
                  "a type cannot have %d fraction bits" HCL__HELP "give it -%d to %d of them",
                  format.fraction, HCL__MAX_DECLARED_BITS, HCL__MAX_DECLARED_BITS);
    if ((format.kind == HCL__FLOAT || format.record) &&
        (format.saturates || format.rounding != HCL__DOWN))
        hcl__fail(ctx, ctx->site,
                  "%s cannot be given saturation or rounding" HCL__HELP
                  "hcl_saturate, hcl_round and hcl_round_even apply to integers and fixed point",
                  hcl__format_name(ctx, format));
}

static hcl_type hcl__struct_format(hcl__ctx *ctx, const char *name, int count,
                                   const hcl__field *fields) {
    hcl__field *placed = hcl__copy(ctx, fields, (size_t)count * sizeof *fields);
    int bits = 0;
    for (int i = 0; i < count; i++) {
        hcl__check_format(ctx, fields[i].format);
        for (int j = 0; j < i; j++)
            if (!strcmp(fields[i].name, fields[j].name))
                hcl__fail(ctx, ctx->site,
                          "struct '%s' has two fields named '%s'" HCL__HELP "rename one of them",
                          name, fields[i].name);
        placed[i].offset = bits;
        bits += fields[i].format.bits;
    }
    if (bits < 1 || bits > HCL__MAX_DECLARED_BITS)
        hcl__fail(ctx, ctx->site,
                  "struct '%s' has %d bits" HCL__HELP "give its fields 1 to %d bits in all", name,
                  bits, HCL__MAX_DECLARED_BITS);
    hcl__record record = {name, placed, count};
    return (hcl_type){
        .kind = HCL__UINT, .bits = bits, .record = hcl__copy(ctx, &record, sizeof record)};
}

/* Whether the same bits mean the same in both, however each narrows. */
static bool hcl__same_encoding(hcl_type a, hcl_type b) {
    if (a.kind != b.kind || a.bits != b.bits || a.fraction != b.fraction ||
        a.fixed_point != b.fixed_point || !a.record != !b.record)
        return false;
    if (a.record == b.record)
        return true;
    bool same = !strcmp(a.record->name, b.record->name) && a.record->count == b.record->count;
    for (int i = 0; same && i < a.record->count; i++)
        same = !strcmp(a.record->fields[i].name, b.record->fields[i].name) &&
               hcl__same_encoding(a.record->fields[i].format, b.record->fields[i].format);
    return same;
}

static hcl_type hcl__unsigned_format(int bits) {
    return (hcl_type){.kind = HCL__UINT, .bits = bits};
}

static hcl__value hcl__declared_value(hcl__ir node, hcl_type format) {
    return (hcl__value){.node = node, .format = format, .declared = true};
}

static hcl__value hcl__float_value(hcl__ir node) {
    return hcl__declared_value(node, hcl__format_of_type(node->type));
}

/* node / 2^fraction, as wide as it needs to be. */
static hcl__value hcl__exact_value(hcl__ir node, int fraction, bool fixed_point) {
    hcl__value value = {.node = node, .format = hcl__format_of_type(hcl__type_for(node->range))};
    value.format.fraction = fraction;
    value.format.fixed_point = fixed_point;
    return value;
}

static hcl__value hcl__integer_value(hcl__ir node) {
    return hcl__exact_value(node, 0, false);
}

static hcl__value hcl__integer_constant(hcl__ctx *ctx, hcl__int integer) {
    return hcl__integer_value(hcl__big_const(ctx, integer));
}

/* Another node with the same binary point, or of the same float type. */
static hcl__value hcl__value_like(hcl__value like, hcl__ir node) {
    if (node->type.kind == HCL__FLOAT)
        return hcl__float_value(node);
    return hcl__exact_value(node, like.format.fraction, like.format.fixed_point);
}

static bool hcl__is_float_value(hcl__value value) {
    return value.format.kind == HCL__FLOAT && !value.untyped;
}

/* What a diagnostic calls the value's type. */
static const char *hcl__describe_value(hcl__ctx *ctx, hcl__value value) {
    if (value.untyped)
        return "a real constant";
    if (value.format.record)
        return hcl__format(ctx, "the struct '%s'", value.format.record->name);
    if (value.declared)
        return hcl__format_name(ctx, value.format);
    return value.format.fixed_point ? "a fixed-point value" : "an integer";
}

/* `user` is "'+'", "a condition" and so on. */
static void hcl__need_number(hcl__ctx *ctx, hcl__value value, const char *user) {
    if (value.format.record)
        hcl__fail(ctx, ctx->site,
                  "%s needs a number, not the struct '%s'" HCL__HELP
                  "use a field, such as .%s, or bitcast(hcl_uint(%d), e)",
                  user, value.format.record->name, value.format.record->fields[0].name,
                  value.format.bits);
}

#endif
