/* hcl/front/numbers/parts.h - the parts of a value: slices of its bits, and a struct's fields. */
#ifndef HCL__FRONT_NUMBERS_PARTS_H
#define HCL__FRONT_NUMBERS_PARTS_H

#include "../../base/choices.h"
#include "conversions.h"

/* `low` is not negative, and `part` is an unsigned integer of `count` bits. */
static hcl__value hcl__with_part(hcl__ctx *ctx, hcl__value whole, hcl__ir low, int count,
                                 hcl__ir part) {
    hcl__type type = hcl__type_of_format(whole.format);
    hcl__nodes shared = {0};
    low = hcl__share(ctx, &shared, "position", low);
    hcl__ir all = hcl__big_const(ctx, hcl__int_plus(ctx, hcl__power_of_two(ctx, type.bits), -1));
    hcl__ir ones = hcl__big_const(ctx, hcl__int_plus(ctx, hcl__power_of_two(ctx, count), -1));
    hcl__ir others = hcl__binary(ctx, HCL__XOR, hcl__binary(ctx, HCL__SHL, ones, low), all);
    hcl__ir kept = hcl__binary(ctx, HCL__AND, hcl__raw_bits(ctx, type, whole.node), others);
    hcl__ir word = hcl__binary(ctx, HCL__OR, kept, hcl__binary(ctx, HCL__SHL, part, low));
    return hcl__value_in(ctx, whole.format, hcl__with_shared(ctx, shared, word), 0);
}

/* ---- Bits ---- */

/* Fixed point and structs are taken as they are stored, which needs a declared type. */
static void hcl__need_bits(hcl__ctx *ctx, hcl__value value, const char *user) {
    if (value.format.kind == HCL__FLOAT)
        hcl__fail(ctx, ctx->site,
                  "%s does not apply to %s" HCL__HELP
                  "convert it with cast, or take a float's bits with bitcast(hcl_uint(%d), e)",
                  user, hcl__describe_value(ctx, value), value.format.bits);
    if (value.format.fixed_point)
        hcl__stored_bits(ctx, value, user);
}

static int hcl__slice_width(hcl__ctx *ctx, hcl__value count) {
    int64_t bits;
    if (!hcl__const_value(hcl__integer_of(ctx, count, "the count of 'bits'"), &bits) || bits < 1 ||
        bits > HCL__MAX_DECLARED_BITS)
        hcl__fail(ctx, ctx->site,
                  "the count of 'bits' must be a constant from 1 to %d" HCL__HELP
                  "write bits(e, low, count); for a count that varies, shift and mask",
                  HCL__MAX_DECLARED_BITS);
    return (int)bits;
}

/* A value without a declared width has bits without end. */
static hcl__ir hcl__slice_position(hcl__ctx *ctx, hcl__value whole, hcl__value low, int count) {
    hcl__ir position = hcl__integer_of(ctx, low, "a bit position");
    hcl__range legal = {hcl__int_of(0), hcl__int_max(hcl__int_of(0), position->range.hi)};
    if (!whole.declared)
        return hcl__demanded(
            ctx, "position", position,
            (hcl__legal_values){legal, "a bit position is out of range: it is negative"});
    const char *type = hcl__describe_value(ctx, whole);
    int last = whole.format.bits - count;
    if (last < 0)
        hcl__fail(ctx, ctx->site,
                  "a slice of %d bits is out of range for %s" HCL__HELP
                  "take at most %d bits, or widen the value with cast",
                  count, type, whole.format.bits);
    const char *failure =
        hcl__format(ctx, "a bit position is out of range: %s of %s must start at 0 to %d",
                    count == 1 ? "a bit" : hcl__format(ctx, "%d bits", count), type, last);
    return hcl__demanded(ctx, "position", position,
                         (hcl__legal_values){hcl__range_of(0, last), failure});
}

static hcl__value hcl__bits_of(hcl__ctx *ctx, const char *user, hcl__value whole, hcl__value low,
                               int count) {
    hcl__need_bits(ctx, whole, user);
    hcl__ir position = hcl__slice_position(ctx, whole, low, count);
    return hcl__value_in(ctx, hcl__unsigned_format(count),
                         hcl__binary(ctx, HCL__SHR, whole.node, position), 0);
}

static hcl__value hcl__with_bits(hcl__ctx *ctx, hcl__value whole, hcl__value low, hcl__value count,
                                 hcl__value part) {
    hcl__need_bits(ctx, whole, "an assignment to bits");
    int bits = hcl__slice_width(ctx, count);
    hcl__ir position = hcl__slice_position(ctx, whole, low, bits);
    return hcl__with_part(ctx, whole, position, bits,
                          hcl__narrow_to(ctx, hcl__unsigned_format(bits), part).node);
}

static hcl__value hcl__popcount_of(hcl__ctx *ctx, hcl__value value) {
    hcl__need_bits(ctx, value, "'popcount'");
    hcl__ir word = hcl__int_negative(value.node->range.lo)
                       ? hcl__stored_bits(ctx, value, "'popcount' of a signed value")
                       : value.node;
    return hcl__integer_value(hcl__unary(ctx, HCL__POPCOUNT, word));
}

/* The first part lies highest. */
static hcl__value hcl__concat_of(hcl__ctx *ctx, int count, const hcl__value *parts) {
    hcl__ir word = hcl__const(ctx, 0);
    int bits = 0;
    for (int i = count - 1; i >= 0; i--) {
        hcl__need_bits(ctx, parts[i], "'concat'");
        hcl__ir part = hcl__stored_bits(ctx, parts[i], "'concat'");
        word = hcl__binary(ctx, HCL__OR, hcl__scaled_up(ctx, part, bits), word);
        bits += parts[i].format.bits;
        if (bits > HCL__MAX_BITS)
            hcl__too_wide(ctx);
    }
    return hcl__declared_value(word, hcl__unsigned_format(bits));
}

/* ---- Structs ---- */

static hcl__strings hcl__field_names(hcl__ctx *ctx, const hcl__record *record) {
    hcl__strings names = {0};
    for (int i = 0; i < record->count; i++)
        HCL__APPEND(ctx, names, record->fields[i].name);
    return names;
}

static const hcl__field *hcl__field_named(hcl__ctx *ctx, hcl__value whole, const char *name) {
    const hcl__record *record = whole.format.record;
    if (!record)
        hcl__fail(ctx, ctx->site,
                  "'.%s' needs a struct, not %s" HCL__HELP
                  "declare it with a type from HCL_STRUCT, or bitcast it to one",
                  name, hcl__describe_value(ctx, whole));
    for (int i = 0; i < record->count; i++)
        if (!strcmp(record->fields[i].name, name))
            return &record->fields[i];
    hcl__strings names = hcl__field_names(ctx, record);
    hcl__fail(ctx, ctx->site, "struct '%s' has no field '%s'" HCL__HELP "%suse one of: %s",
              record->name, name, hcl__suggestion(ctx, name, names), hcl__comma_list(ctx, names));
}

static hcl__ir hcl__field_bits(hcl__ctx *ctx, const hcl__field *field, hcl__value value) {
    return hcl__raw_bits(ctx, hcl__type_of_format(field->format),
                         hcl__narrow_to(ctx, field->format, value).node);
}

static hcl__value hcl__struct_value(hcl__ctx *ctx, hcl_type format, int count,
                                    const hcl__value *fields) {
    const hcl__record *record = format.record;
    if (count != record->count)
        hcl__fail(ctx, ctx->site,
                  "struct '%s' needs a value for each field: %d, not %d" HCL__HELP "write %s(%s)",
                  record->name, record->count, count, record->name,
                  hcl__comma_list(ctx, hcl__field_names(ctx, record)));
    hcl__ir word = hcl__const(ctx, 0);
    for (int i = 0; i < count; i++) {
        hcl__ir part = hcl__field_bits(ctx, &record->fields[i], fields[i]);
        word = hcl__binary(ctx, HCL__OR, word, hcl__scaled_up(ctx, part, record->fields[i].offset));
    }
    return hcl__declared_value(word, format);
}

static hcl__value hcl__field_of(hcl__ctx *ctx, hcl__value whole, const char *name) {
    const hcl__field *field = hcl__field_named(ctx, whole, name);
    return hcl__value_in(ctx, field->format, whole.node, field->offset);
}

static hcl__value hcl__with_field(hcl__ctx *ctx, hcl__value whole, const char *name,
                                  hcl__value part) {
    const hcl__field *field = hcl__field_named(ctx, whole, name);
    return hcl__with_part(ctx, whole, hcl__const(ctx, field->offset), field->format.bits,
                          hcl__field_bits(ctx, field, part));
}

#endif
