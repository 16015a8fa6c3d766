/* hcl/emit/vitis/printer.h - the state of the Vitis printer, and C++ expressions with their types.
 *
 * The text of an expression has exactly the node's value, in whatever type C++ gives it. The
 * printer follows those types, and adds a cast only where an operation would otherwise lose
 * something. */
#ifndef HCL__EMIT_VITIS_PRINTER_H
#define HCL__EMIT_VITIS_PRINTER_H

#include "../code.h"
#include "../roles.h"
#include "../source.h"
#include "helpers.h"
#include "types.h"

typedef struct {
    hcl__source source;
    hcl__ctx *ctx;
    hcl__roles roles;
    hcl__map types;         /* value symbol -> the hcl__cpp_type that it was declared with */
    hcl__map functions;     /* function symbol -> hcl__function */
    hcl__map tables;        /* table -> its ALLOC */
    hcl__map global_tables; /* table -> its identifier, once it is printed */
    hcl__sym function;      /* the one being printed */
    unsigned uses;
    int widest; /* of the ap_int types, those of intermediate results included */
} hcl__vitis;

typedef struct {
    hcl__code code;
    hcl__cpp_type type;
    hcl__range range;
    bool is_literal;
} hcl__cpp;

static void hcl__note_width(hcl__vitis *v, int bits) {
    v->widest = (int)hcl__max64(v->widest, bits);
}

static const char *hcl__spell_type(hcl__vitis *v, hcl__cpp_type type) {
    hcl__note_width(v, type.bits);
    if (type.kind == HCL__FLOAT)
        v->uses |= HCL__USES_FLOATS;
    return hcl__cpp_type_name(v->ctx, type);
}

static hcl__cpp hcl__cpp_atom(const char *text, hcl__cpp_type type, hcl__range range) {
    return (hcl__cpp){hcl__atom(text), type, range, false};
}

/* Wraps an integer that the type does not hold. */
static hcl__cpp hcl__cpp_cast(hcl__vitis *v, hcl__cpp_type type, hcl__cpp a) {
    if (hcl__same_cpp_type(type, a.type))
        return a;
    const char *text = hcl__format(v->ctx, "%s(%s)", hcl__spell_type(v, type), a.code.text);
    return hcl__cpp_atom(text, type, a.range);
}

/* The value as an ap_int that is just wide enough. */
static hcl__cpp hcl__as_ap(hcl__vitis *v, hcl__cpp a) {
    return a.type.is_ap ? a : hcl__cpp_cast(v, hcl__ap_type(hcl__type_for(a.range)), a);
}

/* The value in one of C's own types, which must be able to hold it. */
static hcl__cpp hcl__as_plain(hcl__vitis *v, hcl__cpp a) {
    return a.type.is_ap ? hcl__cpp_cast(v, hcl__carrier_for(a.range), a) : a;
}

/* `as_bits` prefers hexadecimal, in which a literal of 32 bits is unsigned. */
static hcl__cpp hcl__cpp_integer(hcl__vitis *v, hcl__int value, bool as_bits) {
    hcl__ctx *ctx = v->ctx;
    hcl__range range = hcl__point(value);
    hcl__cpp_type type = hcl__carrier_for(hcl__point(hcl__int_abs(ctx, value)));
    const char *text;
    if (hcl__int_is(value, INT64_MIN)) {
        type.kind = HCL__INT;
        text = "INT64_MIN";
    } else if (hcl__carrier_for(range).is_ap) {
        type = hcl__carrier_for(range);
        text = hcl__format(ctx, "%s(\"%s\", 16)", hcl__spell_type(v, type),
                           hcl__hexadecimal(ctx, value));
    } else if (type.kind == HCL__UINT || (as_bits && value.small > 9)) {
        if (hcl__int_length(value) == 32)
            type = (hcl__cpp_type){HCL__UINT, 32, false};
        text = hcl__format(ctx, "%s%s", hcl__hexadecimal(ctx, value),
                           type.kind == HCL__UINT ? "u" : "");
    } else {
        text = hcl__int_decimal(ctx, value);
    }
    return (hcl__cpp){hcl__atom(text), type, range, true};
}

/* A value is a bool if it is a truth and an int if it only counts, and otherwise like storage. */
static hcl__cpp_type hcl__declared_type(const hcl__vitis *v, hcl__sym symbol) {
    const hcl__cpp_type *chosen = hcl__get(&v->types, symbol);
    if (chosen)
        return *chosen;
    if (symbol->kind == HCL__VALUE_SYMBOL && symbol->type.kind == HCL__UINT &&
        symbol->type.bits == 1 && !hcl__serves_as_index(&v->roles, symbol))
        return hcl__cpp_bool;
    if (hcl__serves_as_index(&v->roles, symbol) && hcl__cpp_holds(hcl__cpp_int, symbol->range))
        return hcl__cpp_int;
    return hcl__cpp_type_of(symbol->type);
}

static void hcl__choose_type(hcl__vitis *v, hcl__sym symbol, hcl__cpp_type type) {
    hcl__put(v->ctx, &v->types, symbol, hcl__copy(v->ctx, &type, sizeof type));
}

#endif
