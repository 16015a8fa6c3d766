/* hcl/lib/formats.h - the types that hold results exactly, for operators that are given none. */
#ifndef HCL__LIB_FORMATS_H
#define HCL__LIB_FORMATS_H

#include "shape.h"

#include <math.h>

static inline int hcl__op_max(int a, int b) {
    return a < b ? b : a;
}

static inline int hcl__op_min(int a, int b) {
    return b < a ? b : a;
}

/* The least n for which 2^n is at least `count`. */
static inline int hcl__op_log2(double count) {
    int bits = 0;
    while (ldexp(1, bits) < count)
        bits++;
    return bits;
}

static inline bool hcl__op_is_float(hcl_type type) {
    return hcl_describe(type).is_float;
}

static inline int hcl__op_fraction(hcl_type type) {
    return hcl_describe(type).fraction_bits;
}

/* No magnitude exceeds 2 to this power. */
static inline int hcl__op_magnitude(hcl_type type) {
    hcl_type_info info = hcl_describe(type);
    return info.bits - info.fraction_bits - info.is_signed;
}

static inline hcl_type hcl__op_format(bool is_signed, int magnitude, int fraction) {
    int bits = hcl__op_max(is_signed + magnitude + fraction, 1);
    if (!fraction)
        return is_signed ? hcl_int(bits) : hcl_uint(bits);
    return is_signed ? hcl_fixed(bits, fraction) : hcl_ufixed(bits, fraction);
}

static inline hcl_type hcl__op_type(hcl_type given, hcl_type usual) {
    hcl_type_info info = hcl_describe(given);
    return info.bits || info.is_signed || info.fraction_bits ? given : usual;
}

/* Holds every value of both; with a float among them, it is the widest float. */
static inline hcl_type hcl__op_common_type(hcl_type a, hcl_type b) {
    hcl_type_info p = hcl_describe(a), q = hcl_describe(b);
    if (p.is_float || q.is_float)
        return hcl_float(hcl__op_max(p.is_float ? p.bits : 0, q.is_float ? q.bits : 0));
    if (p.bits == q.bits && p.fraction_bits == q.fraction_bits && p.is_signed == q.is_signed)
        return a;
    return hcl__op_format(p.is_signed || q.is_signed,
                          hcl__op_max(hcl__op_magnitude(a), hcl__op_magnitude(b)),
                          hcl__op_max(p.fraction_bits, q.fraction_bits));
}

/* Holds a sum of `terms` values of the type. */
static inline hcl_type hcl__op_sum_type(hcl_type type, int64_t terms) {
    if (hcl__op_is_float(type))
        return type;
    return hcl__op_format(hcl_describe(type).is_signed,
                          hcl__op_magnitude(type) + hcl__op_log2((double)terms),
                          hcl__op_fraction(type));
}

static inline hcl_type hcl__op_product_type(hcl_type a, hcl_type b) {
    hcl_type_info p = hcl_describe(a), q = hcl_describe(b);
    if (p.is_float || q.is_float)
        return hcl__op_common_type(a, b);
    int magnitude = hcl__op_magnitude(a) + hcl__op_magnitude(b) + (p.is_signed && q.is_signed);
    return hcl__op_format(p.is_signed || q.is_signed, magnitude, p.fraction_bits + q.fraction_bits);
}

/* The value whose bits are those of the unsigned `raw`. */
static inline hcl_expr hcl__op_from_bits(hcl_type type, hcl_expr raw) {
    hcl_type word = hcl_uint(hcl_describe(type).bits);
    HCL_BIND(type, word, raw);
    return HCL_EXPR(bitcast(type, cast(word, raw)));
}

/* What no value of the type is less than. */
static inline hcl_expr hcl__op_lowest(hcl_type type) {
    hcl_type_info info = hcl_describe(type);
    if (info.is_float)
        return hcl_cast(type, hcl_real(-INFINITY));
    return hcl__op_from_bits(type, hcl__op_with(hcl_integer(info.is_signed), "<<", info.bits - 1));
}

static inline hcl_expr hcl__op_divide(hcl_type type, hcl_expr a, hcl_expr b) {
    HCL_BIND(type, a, b);
    return HCL_EXPR(div(type, a, b));
}

#endif
