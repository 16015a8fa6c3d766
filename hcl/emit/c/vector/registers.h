/* hcl/emit/c/vector/registers.h - a vector as a list of native registers: naming, resizing, loading
 * and storing them. templates/c/vectors.h has the types and functions that the text uses.
 *
 * Lanes beyond the vector's, in its last register, hold anything and never reach memory. */
#ifndef HCL__EMIT_C_VECTOR_REGISTERS_H
#define HCL__EMIT_C_VECTOR_REGISTERS_H

#include "../../../analysis/affine.h"
#include "../expressions.h"

enum { HCL__REGISTER_BITS = 256 };

static int hcl__lanes_in_register(hcl__type type) {
    return HCL__REGISTER_BITS / type.bits;
}

/* How many of the vector's lanes register `i` holds. */
static int hcl__lanes_used(hcl__type type, int i) {
    int each = hcl__lanes_in_register(type);
    return (int)hcl__min64(each, type.lanes - i * each);
}

/* The narrowest lanes that hold the range; signed if either kind would. */
static hcl__type hcl__lane_type_for(hcl__range range, int lanes) {
    hcl__type type = {HCL__INT, hcl__container_of(hcl__type_for(range)).bits, lanes};
    type.kind = hcl__fits(range, type) ? HCL__INT : HCL__UINT;
    return type;
}

static hcl__type hcl__lane_type(hcl__ir node) {
    return hcl__is_integer(node->type) ? hcl__lane_type_for(node->range, node->type.lanes)
                                       : node->type;
}

static hcl__registers hcl__new_registers(hcl__c_file *f, hcl__type type) {
    int count = (int)hcl__ceil_div(type.lanes, hcl__lanes_in_register(type));
    f->has_vectors = true;
    f->has_floats |= type.kind == HCL__FLOAT;
    type.kind = type.kind == HCL__FLOAT ? HCL__FLOAT : HCL__UINT;
    return (hcl__registers){type, HCL__NEW(f->ctx, hcl__code, count), count};
}

/* "u16x16". */
static const char *hcl__shape_name(hcl__c_file *f, hcl__type type) {
    return hcl__format(f->ctx, "%sx%d", hcl__short_type_name(f->ctx, type),
                       hcl__lanes_in_register(type));
}

/* hcl_NAME_SHAPE(ARGUMENTS). */
HCL__PRINTF(4)
static hcl__code hcl__intrinsic(hcl__c_file *f, const char *name, hcl__type type,
                                const char *format, ...) {
    hcl__text text = {0};
    va_list args;
    va_start(args, format);
    hcl__write(f->ctx, &text, "hcl_%s_%s(", name, hcl__shape_name(f, type));
    hcl__vwrite(f->ctx, &text, format, args);
    hcl__write(f->ctx, &text, ")");
    va_end(args);
    return hcl__atom(text.chars);
}

/* The same bits as another type. */
static hcl__code hcl__reinterpret(hcl__c_file *f, hcl__type type, hcl__code a) {
    const char *text = hcl__operand_text(f->ctx, HCL__NEG, a, false);
    return (hcl__code){hcl__format(f->ctx, "(%s_t)%s", hcl__shape_name(f, type), text), HCL__NEG};
}

static hcl__code hcl__infix(hcl__c_file *f, hcl__code a, hcl__op op, hcl__code b) {
    return hcl__infix_code(f->ctx, a, op, hcl__ops[op].spelling, b);
}

static hcl__code hcl__in_every_lane(hcl__c_file *f, hcl__type type, hcl__ir scalar) {
    return hcl__intrinsic(f, "all", type, "%s",
                          hcl__c_text(f, scalar, hcl__scalar_type(type.kind, type.bits)));
}

/* ---- Names ---- */

/* Declares a variable for each register. One that has no text yet starts as zeros. */
static hcl__registers hcl__name_registers(hcl__c_file *f, const char *qualifier, const char *name,
                                          hcl__registers a) {
    hcl__registers named = hcl__new_registers(f, a.type);
    HCL__EACH(i, a) {
        named.at[i] = hcl__atom(hcl__c_claim(f, name, ""));
        hcl__source_line(&f->source, "%s%s_t %s = %s;", qualifier, hcl__shape_name(f, a.type),
                         named.at[i].text, a.at[i].text ? a.at[i].text : "{0}");
    }
    return named;
}

/* Registers whose text is short enough to repeat. */
static hcl__registers hcl__held(hcl__c_file *f, hcl__registers a) {
    HCL__EACH(i, a)
        if (strpbrk(a.at[i].text, " ("))
            return hcl__name_registers(f, "const ", "v", a);
    return a;
}

static void hcl__assign_registers(hcl__c_file *f, hcl__registers to, hcl__registers from) {
    HCL__EACH(i, to)
        hcl__source_line(&f->source, "%s = %s;", to.at[i].text, from.at[i].text);
}

/* ---- Widths ---- */

static hcl__registers hcl__doubled(hcl__c_file *f, hcl__registers a, hcl__kind kind) {
    hcl__type from = {kind, a.type.bits, a.type.lanes};
    hcl__registers wide = hcl__new_registers(f, (hcl__type){kind, 2 * from.bits, from.lanes});
    a = wide.count > 1 ? hcl__held(f, a) : a;
    HCL__EACH(i, wide)
        wide.at[i] = hcl__intrinsic(f, i % 2 ? "high" : "low", from, "%s", a.at[i / 2].text);
    return wide;
}

/* Clamps lanes of under 64 bits to what the kind holds. */
static hcl__registers hcl__packed(hcl__c_file *f, hcl__registers a, hcl__kind kind) {
    hcl__type to = {a.type.bits == 64 ? HCL__UINT : kind, a.type.bits / 2, a.type.lanes};
    hcl__registers narrow = hcl__new_registers(f, to);
    HCL__EACH(i, narrow)
        narrow.at[i] =
            2 * i + 1 < a.count
                ? hcl__intrinsic(f, "pack", to, "%s, %s", a.at[2 * i].text, a.at[2 * i + 1].text)
                : hcl__intrinsic(f, "pack_one", to, "%s", a.at[2 * i].text);
    return narrow;
}

/* The lanes are the low bits of values in the range; all their bits, if they are to be widened. */
static hcl__registers hcl__resized(hcl__c_file *f, hcl__registers a, hcl__range range, int bits) {
    hcl__kind kind = hcl__int_negative(range.lo) ? HCL__INT : HCL__UINT;
    while (a.type.bits < bits)
        a = hcl__doubled(f, a, kind);
    if (a.type.bits == 64 && bits < 64)
        a = hcl__packed(f, a, kind);
    if (a.type.bits > bits && !hcl__fits(range, hcl__scalar_type(kind, bits))) {
        hcl__registers masked = hcl__new_registers(f, a.type);
        hcl__code ones = hcl__in_every_lane(f, a.type, hcl__const(f->ctx, (1 << bits) - 1));
        HCL__EACH(i, a)
            masked.at[i] = hcl__infix(f, a.at[i], HCL__AND, ones);
        a = masked;
        kind = HCL__UINT;
    }
    while (a.type.bits > bits)
        a = hcl__packed(f, a, kind);
    return a;
}

static hcl__registers hcl__resized_mask(hcl__c_file *f, hcl__registers mask, int bits) {
    return hcl__resized(f, mask, hcl__range_of(-1, 0), bits);
}

/* ---- Memory ---- */

/* Elements that follow each other. */
typedef struct {
    hcl__sym tensor;
    hcl__ir first;
} hcl__stretch;

/* Its tensor is NULL if the node is no dense load or store of elements that fit a lane. */
static hcl__stretch hcl__stretch_of(hcl__ir access) {
    bool is_dense = (access->op == HCL__LOAD || access->op == HCL__STORE) &&
                    access->symbol->rank == 1 && !hcl__is_wide(access->symbol->type) &&
                    access->kids[0]->op == HCL__RAMP && hcl__is_const(access->kids[0]->kids[1], 1);
    return is_dense ? (hcl__stretch){access->symbol, access->kids[0]->kids[0]} : (hcl__stretch){0};
}

static const char *hcl__c_address(hcl__c_file *f, hcl__stretch stretch, int offset) {
    hcl__ir index =
        offset ? hcl__tidy(f->ctx, hcl__plus(f->ctx, stretch.first, offset)) : stretch.first;
    return hcl__format(f->ctx, "&%s[%s]", hcl__identifier_of(&f->source, stretch.tensor),
                       hcl__c_text(f, index, hcl__exact_c_type(index)));
}

/* Widens as it loads, to `bits`, where that reads no further. */
static hcl__registers hcl__load_registers(hcl__c_file *f, hcl__stretch stretch, int lanes,
                                          int bits) {
    hcl__type stored = stretch.tensor->type;
    bool widens = bits > stored.bits && lanes % (HCL__REGISTER_BITS / bits) == 0;
    hcl__registers a =
        hcl__new_registers(f, (hcl__type){stored.kind, widens ? bits : stored.bits, lanes});
    const char *name = widens
                           ? hcl__format(f->ctx, "load_%s_as", hcl__short_type_name(f->ctx, stored))
                       : f->updates_variable ? "load_once"
                                             : "load";
    HCL__EACH(i, a) {
        int each = hcl__lanes_in_register(a.type), used = hcl__lanes_used(a.type, i);
        const char *address = hcl__c_address(f, stretch, i * each);
        a.at[i] = used == each ? hcl__intrinsic(f, name, a.type, "%s", address)
                               : hcl__intrinsic(f, "loadn", a.type, "%s, %d", address, used);
    }
    return a;
}

static void hcl__store_registers(hcl__c_file *f, hcl__stretch stretch, hcl__registers a) {
    HCL__EACH(i, a) {
        int each = hcl__lanes_in_register(a.type), used = hcl__lanes_used(a.type, i);
        const char *both =
            hcl__format(f->ctx, "%s, %s", hcl__c_address(f, stretch, i * each), a.at[i].text);
        hcl__code call = used == each ? hcl__intrinsic(f, "store", a.type, "%s", both)
                                      : hcl__intrinsic(f, "storen", a.type, "%s, %d", both, used);
        hcl__source_line(&f->source, "%s;", call.text);
    }
}

/* Declares an array with an element for each lane. */
static hcl__stretch hcl__lane_array(hcl__c_file *f, hcl__type type, hcl__range range) {
    hcl__type element = hcl__scalar_type(type.kind, type.bits);
    hcl__symbol *array =
        hcl__new_symbol(f->ctx, HCL__TENSOR_SYMBOL, "lanes", hcl__format_of_type(element));
    array->rank = 1;
    array->dims[0] = type.lanes;
    array->range = range;
    const char *name = hcl__c_declare(f, array, "");
    hcl__source_line(&f->source, "%s %s[%d];", hcl__c_type(f, element), name, type.lanes);
    return (hcl__stretch){array, hcl__const(f->ctx, 0)};
}

#endif
