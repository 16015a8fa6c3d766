/* hcl/ir/type.h - the IR's types, and the ranges that they hold.
 *
 * The IR computes on integers and floats only. The builders turn fixed point, rounding, saturation
 * and structs into integer operations, so no pass or back end knows those rules. A declaration
 * keeps the user's hcl_type, its "format", for data files and comments. */
#ifndef HCL__IR_TYPE_H
#define HCL__IR_TYPE_H

#include "../base/integer.h"

typedef struct {
    hcl__kind kind;
    int bits;
    int lanes; /* 1 for a scalar */
} hcl__type;

/* Both ends are included. */
typedef struct {
    hcl__int lo, hi;
} hcl__range;

typedef struct {
    const char *name;
    hcl_type format;
    int offset; /* of its lowest bit */
} hcl__field;

typedef struct hcl__record {
    const char *name;
    const hcl__field *fields;
    int count;
} hcl__record;

static hcl__type hcl__scalar_type(hcl__kind kind, int bits) {
    return (hcl__type){kind, bits, 1};
}

static hcl__type hcl__type_of_format(hcl_type format) {
    return hcl__scalar_type(format.kind, format.bits);
}

static hcl_type hcl__format_of_type(hcl__type type) {
    return (hcl_type){.kind = type.kind, .bits = type.bits};
}

static bool hcl__is_integer(hcl__type type) {
    return type.kind == HCL__INT || type.kind == HCL__UINT;
}

static bool hcl__same_type(hcl__type a, hcl__type b) {
    return a.kind == b.kind && a.bits == b.bits && a.lanes == b.lanes;
}

static hcl__range hcl__range_of(int64_t lo, int64_t hi) {
    return (hcl__range){hcl__int_of(lo), hcl__int_of(hi)};
}

/* All that an integer type holds; [0, 0] for any other type. */
static hcl__range hcl__full_range(hcl__ctx *ctx, hcl__type type) {
    if (!hcl__is_integer(type))
        return hcl__range_of(0, 0);
    hcl__int limit = hcl__power_of_two(ctx, type.bits - (type.kind == HCL__INT));
    hcl__int lo = type.kind == HCL__INT ? hcl__int_negate(ctx, limit) : hcl__int_of(0);
    return (hcl__range){lo, hcl__int_plus(ctx, limit, -1)};
}

/* The narrowest type that holds the range; unsigned where it can be. */
static hcl__type hcl__type_for(hcl__range range) {
    int length = (int)hcl__max64(hcl__int_length(range.lo), hcl__int_length(range.hi));
    if (hcl__int_negative(range.lo))
        return hcl__scalar_type(HCL__INT, length + 1);
    return hcl__scalar_type(HCL__UINT, length ? length : 1);
}

static bool hcl__fits(hcl__range range, hcl__type type) {
    if (type.kind == HCL__UINT && hcl__int_negative(range.lo))
        return false;
    int room = type.bits - (type.kind == HCL__INT);
    return hcl__int_length(range.lo) <= room && hcl__int_length(range.hi) <= room;
}

static bool hcl__range_within(hcl__range inner, hcl__range outer) {
    return !hcl__int_less(inner.lo, outer.lo) && !hcl__int_less(outer.hi, inner.hi);
}

static bool hcl__range_is_point(hcl__range range) {
    return hcl__int_compare(range.lo, range.hi) == 0;
}

static hcl__range hcl__range_union(hcl__range a, hcl__range b) {
    return (hcl__range){hcl__int_min(a.lo, b.lo), hcl__int_max(a.hi, b.hi)};
}

static const char *hcl__format_name(hcl__ctx *ctx, hcl_type format) {
    if (format.record)
        return format.record->name;
    if (format.kind == HCL__VOID)
        return "void";
    if (format.kind == HCL__FLOAT)
        return hcl__format(ctx, "float%d", format.bits);
    const char *sign = format.kind == HCL__UINT ? "u" : "";
    const char *name = format.fixed_point
                           ? hcl__format(ctx, "%sfixed(%d,%d)", sign, format.bits, format.fraction)
                           : hcl__format(ctx, "%sint%d", sign, format.bits);
    if (format.rounding != HCL__DOWN)
        name = hcl__format(ctx, "%s(%s)", format.rounding == HCL__HALF_UP ? "round" : "round_even",
                           name);
    return format.saturates ? hcl__format(ctx, "saturate(%s)", name) : name;
}

static const char *hcl__type_name(hcl__ctx *ctx, hcl__type type) {
    const char *name = hcl__format_name(ctx, hcl__format_of_type(type));
    return type.lanes > 1 ? hcl__format(ctx, "%sx%d", name, type.lanes) : name;
}

#endif
