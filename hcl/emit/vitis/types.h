/* hcl/emit/vitis/types.h - the C++ types of a Vitis kernel, and the types that C++ and AMD's
 * headers give to operations on them. Widths of 8, 16, 32 and 64 bits are C's own; the rest are
 * ap_int. */
#ifndef HCL__EMIT_VITIS_TYPES_H
#define HCL__EMIT_VITIS_TYPES_H

#include "../../ir/ranges.h"

typedef struct {
    hcl__kind kind;
    int bits; /* 1 without `is_ap` is bool */
    bool is_ap;
} hcl__cpp_type;

static const hcl__cpp_type hcl__cpp_bool = {HCL__UINT, 1, false},
                           hcl__cpp_int = {HCL__INT, 32, false};

static bool hcl__same_cpp_type(hcl__cpp_type a, hcl__cpp_type b) {
    return a.kind == b.kind && a.bits == b.bits && a.is_ap == b.is_ap;
}

static hcl__cpp_type hcl__ap_type(hcl__type type) {
    return (hcl__cpp_type){type.kind, type.bits, true};
}

/* The type of storage. It depends on nothing else, so that any slice suits any parameter. */
static hcl__cpp_type hcl__cpp_type_of(hcl__type type) {
    bool standard = type.bits == 8 || type.bits == 16 || type.bits == 32 || type.bits == 64;
    return (hcl__cpp_type){type.kind, type.bits, hcl__is_integer(type) && !standard};
}

static bool hcl__cpp_holds(hcl__cpp_type type, hcl__range range) {
    return hcl__fits(range, hcl__scalar_type(type.kind, type.bits));
}

/* The plainest type in which to compute on values of the range. Synthesis trims unused bits. */
static hcl__cpp_type hcl__carrier_for(hcl__range range) {
    static const hcl__cpp_type plain[] = {
        {HCL__INT, 32, false}, {HCL__INT, 64, false}, {HCL__UINT, 64, false}};
    for (int i = 0; i < HCL__COUNT_OF(plain); i++)
        if (hcl__cpp_holds(plain[i], range))
            return plain[i];
    return hcl__ap_type(hcl__type_for(range));
}

static hcl__cpp_type hcl__promoted(hcl__cpp_type type) {
    return !type.is_ap && type.bits < 32 ? hcl__cpp_int : type;
}

/* C's usual arithmetic conversions. */
static hcl__cpp_type hcl__usual_type(hcl__cpp_type a, hcl__cpp_type b) {
    a = hcl__promoted(a);
    b = hcl__promoted(b);
    return a.bits > b.bits || (a.bits == b.bits && a.kind == HCL__UINT) ? a : b;
}

/* Of + - * / % & | ^ with at least one ap_int operand; a C integer counts at its own width. */
static hcl__cpp_type hcl__ap_result_type(hcl__op op, hcl__cpp_type a, hcl__cpp_type b) {
    bool a_signed = a.kind == HCL__INT, b_signed = b.kind == HCL__INT;
    int b_bits = b.bits + (a_signed && !b_signed);
    int both = (int)hcl__max64(a.bits + (b_signed && !a_signed), b_bits);
    hcl__kind kind = a_signed || b_signed ? HCL__INT : HCL__UINT;
    switch (op) {
    case HCL__ADD: return (hcl__cpp_type){kind, both + 1, true};
    case HCL__SUB: return (hcl__cpp_type){HCL__INT, both + 1, true};
    case HCL__MUL: return (hcl__cpp_type){kind, a.bits + b.bits, true};
    case HCL__DIV: return (hcl__cpp_type){kind, a.bits + b_signed, true};
    case HCL__MOD: return (hcl__cpp_type){a.kind, (int)hcl__min64(a.bits, b_bits), true};
    default: return (hcl__cpp_type){kind, both, true};
    }
}

static const char *hcl__cpp_type_name(hcl__ctx *ctx, hcl__cpp_type type) {
    const char *sign = type.kind == HCL__UINT ? "u" : "";
    if (type.kind == HCL__VOID)
        return "void";
    if (type.kind == HCL__FLOAT)
        return type.bits == 32 ? "float" : "double";
    if (type.is_ap)
        return hcl__format(ctx, "ap_%sint<%d>", sign, type.bits);
    if (type.bits == 1 || hcl__same_cpp_type(type, hcl__cpp_int))
        return type.bits == 1 ? "bool" : "int";
    return hcl__format(ctx, "%sint%d_t", sign, type.bits);
}

#endif
