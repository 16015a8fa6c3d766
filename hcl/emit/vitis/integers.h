/* hcl/emit/vitis/integers.h - exact integer operations in C++.
 *
 * C's integers overflow and turn unsigned, so they are widened where the ranges call for it. ap_int
 * grows by itself under + - * & | ^, but not under <<, and it compares and divides operands of
 * mixed sign as C does. Each function takes the range of its result. */
#ifndef HCL__EMIT_VITIS_INTEGERS_H
#define HCL__EMIT_VITIS_INTEGERS_H

#include "printer.h"

typedef struct {
    hcl__cpp a, b;
} hcl__cpp_pair;

static bool hcl__either_is_ap(hcl__cpp_pair p) {
    return p.a.type.is_ap || p.b.type.is_ap;
}

static hcl__range hcl__span_of(hcl__cpp_pair p, hcl__range result) {
    return hcl__range_union(hcl__range_union(p.a.range, p.b.range), result);
}

/* Casts as little as makes two C integers meet in `type`, which is one of C's too. */
static hcl__cpp_pair hcl__meet_in(hcl__vitis *v, hcl__cpp_pair p, hcl__cpp_type type) {
    if (!hcl__same_cpp_type(hcl__usual_type(p.a.type, type), type))
        p.a = hcl__cpp_cast(v, type, p.a);
    if (!hcl__same_cpp_type(hcl__usual_type(p.b.type, type), type))
        p.b = hcl__cpp_cast(v, type, p.b);
    hcl__cpp *widened = p.a.is_literal ? &p.b : &p.a;
    if (!hcl__same_cpp_type(hcl__usual_type(p.a.type, p.b.type), type))
        *widened = hcl__cpp_cast(v, type, *widened);
    return p;
}

/* Operands on which an operation holds every value of `span`. */
static hcl__cpp_pair hcl__widened_for(hcl__vitis *v, hcl__cpp_pair p, hcl__range span) {
    if (hcl__either_is_ap(p) || hcl__cpp_holds(hcl__usual_type(p.a.type, p.b.type), span))
        return p;
    hcl__cpp_type carrier = hcl__carrier_for(span);
    if (!carrier.is_ap)
        return hcl__meet_in(v, p, carrier);
    hcl__cpp *widened = p.a.is_literal ? &p.b : &p.a;
    *widened = hcl__as_ap(v, *widened);
    return p;
}

/* The types of a long chain of ap_int operations outgrow its values, and are then cut back. */
static hcl__cpp hcl__trimmed(hcl__vitis *v, hcl__cpp a) {
    hcl__type needed = hcl__type_for(a.range);
    bool bloated = needed.bits < 64 ? a.type.bits > 64 : a.type.bits > needed.bits + 32;
    if (a.type.is_ap && (bloated || (a.type.bits > 1000 && a.type.bits > needed.bits)))
        return hcl__cpp_cast(v, hcl__ap_type(needed), a);
    return a;
}

static hcl__cpp_pair hcl__arithmetic_operands(hcl__vitis *v, hcl__cpp_pair p, hcl__range range) {
    p.a = hcl__trimmed(v, p.a);
    p.b = hcl__trimmed(v, p.b);
    return hcl__widened_for(v, p, hcl__span_of(p, range));
}

/* The operands must be ready for it. */
static hcl__cpp hcl__cpp_infix(hcl__vitis *v, hcl__op op, hcl__cpp_pair p, hcl__range range) {
    hcl__cpp_type type = hcl__either_is_ap(p) ? hcl__ap_result_type(op, p.a.type, p.b.type)
                                              : hcl__usual_type(p.a.type, p.b.type);
    hcl__note_width(v, type.bits);
    hcl__code code = hcl__infix_code(v->ctx, p.a.code, op, hcl__ops[op].spelling, p.b.code);
    return (hcl__cpp){code, type, range, false};
}

static hcl__cpp hcl__cpp_arithmetic(hcl__vitis *v, hcl__op op, hcl__cpp_pair p, hcl__range range) {
    return hcl__cpp_infix(v, op, hcl__arithmetic_operands(v, p, range), range);
}

static hcl__cpp hcl__cpp_negation(hcl__vitis *v, hcl__cpp a, hcl__range range) {
    hcl__range span = hcl__range_union(a.range, range);
    if (!a.type.is_ap && !hcl__cpp_holds(hcl__promoted(a.type), span))
        a = hcl__carrier_for(span).is_ap ? hcl__as_ap(v, a)
                                         : hcl__cpp_cast(v, hcl__carrier_for(span), a);
    hcl__cpp_type type =
        a.type.is_ap ? (hcl__cpp_type){HCL__INT, a.type.bits + 1, true} : hcl__promoted(a.type);
    hcl__note_width(v, type.bits);
    return (hcl__cpp){hcl__prefix_code(v->ctx, HCL__NEG, a.code), type, range, false};
}

/* `function<type>(a, b)`, which converts both. */
static hcl__cpp hcl__cpp_call_on(hcl__vitis *v, const char *function, hcl__cpp_type type,
                                 hcl__cpp_pair p, hcl__range range) {
    const char *text = hcl__format(v->ctx, "%s<%s>(%s, %s)", function, hcl__spell_type(v, type),
                                   p.a.code.text, p.b.code.text);
    return hcl__cpp_atom(text, type, range);
}

static hcl__cpp hcl__cpp_division(hcl__vitis *v, hcl__op op, hcl__cpp_pair p, hcl__range range) {
    hcl__range span = hcl__span_of(p, hcl__op_range(v->ctx, HCL__DIV, p.a.range, p.b.range));
    if (hcl__int_less(hcl__int_of(0), p.b.range.lo)) {
        hcl__cpp_pair plain = hcl__arithmetic_operands(v, p, span);
        if (!hcl__either_is_ap(plain) || (plain.a.type.bits < 63 && plain.b.type.bits < 63))
            return hcl__cpp_infix(v, op, plain, range);
    }
    /* A divider is as large as its type. */
    hcl__cpp_type type = hcl__cpp_type_of(hcl__type_for(span));
    hcl__note_width(v, type.bits + 2);
    v->uses |= type.bits > 64 ? HCL__USES_WIDE_DIVISION : HCL__USES_DIVISION;
    const char *function = hcl__format(v->ctx, "hcl::%s%s", type.bits > 64 ? "wide_" : "",
                                       op == HCL__DIV ? "div" : "rem");
    return hcl__cpp_call_on(v, function, type, p, range);
}

/* The count must fit an int. A shift has the type of its left operand. */
static hcl__cpp hcl__shift_in_place(hcl__vitis *v, hcl__op op, hcl__cpp_pair p, hcl__range range) {
    hcl__code code =
        hcl__infix_code(v->ctx, p.a.code, op, hcl__ops[op].spelling, hcl__as_plain(v, p.b).code);
    return (hcl__cpp){code, hcl__promoted(p.a.type), range, false};
}

/* C leaves a left shift of a negative number undefined, so that is a product or an ap_int's. */
static hcl__cpp hcl__cpp_left_shift(hcl__vitis *v, hcl__cpp_pair p, hcl__range range) {
    hcl__range span = hcl__range_union(p.a.range, range);
    hcl__cpp_type carrier = hcl__carrier_for(span);
    bool negative = hcl__int_negative(span.lo);
    if (negative && p.b.is_literal && p.b.range.lo.small <= 16 && !carrier.is_ap) {
        p.b = hcl__cpp_integer(v, hcl__power_of_two(v->ctx, p.b.range.lo.small), false);
        return hcl__cpp_arithmetic(v, HCL__MUL, p, range);
    }
    if (p.a.type.is_ap || negative)
        carrier = hcl__ap_type(hcl__type_for(span));
    if (!hcl__cpp_holds(hcl__promoted(p.a.type), span) || (negative && !p.a.type.is_ap))
        p.a = hcl__cpp_cast(v, carrier, p.a);
    return hcl__shift_in_place(v, HCL__SHL, p, range);
}

/* Only an ap_int may be shifted by its width or more, and it sees 32 bits of the count. */
static hcl__cpp hcl__cpp_right_shift(hcl__vitis *v, hcl__cpp_pair p, hcl__range range) {
    if (hcl__int_saturated(p.b.range.hi) >= hcl__promoted(p.a.type).bits)
        p.a = hcl__as_ap(v, p.a);
    if (!hcl__cpp_holds(hcl__cpp_int, p.b.range)) {
        hcl__cpp_pair limited = {p.b, hcl__cpp_integer(v, hcl__int_of(p.a.type.bits), false)};
        hcl__cpp_type type = hcl__carrier_for(p.b.range);
        v->uses |= HCL__USES_ALGORITHM;
        p.b = hcl__cpp_call_on(v, "std::min", type, limited, hcl__range_of(0, p.a.type.bits));
    }
    return hcl__shift_in_place(v, HCL__SHR, p, range);
}

/* Whether C++ would make a signed operand unsigned, to its harm or with a warning. */
static bool hcl__turns_unsigned(hcl__cpp one, hcl__cpp other) {
    if (one.type.kind != HCL__INT || other.type.kind != HCL__UINT || other.type.bits < 32)
        return false;
    if (one.type.is_ap || other.type.is_ap)
        return hcl__int_negative(one.range.lo);
    return one.type.bits <= other.type.bits && (!one.is_literal || hcl__int_negative(one.range.lo));
}

/* Operands that compare, or stand as the arms of a choice, as the integers that they are. */
static hcl__cpp_pair hcl__comparable(hcl__vitis *v, hcl__cpp_pair p) {
    if (!hcl__turns_unsigned(p.a, p.b) && !hcl__turns_unsigned(p.b, p.a))
        return p;
    hcl__cpp_type carrier = hcl__carrier_for(hcl__range_union(p.a.range, p.b.range));
    hcl__cpp *other = p.a.type.kind == carrier.kind ? &p.b : &p.a;
    if (carrier.is_ap)
        carrier.bits = (int)hcl__max64(hcl__type_for(other->range).bits + 1, 2);
    *other = hcl__cpp_cast(v, carrier, *other);
    return p;
}

/* The IR has no > or >=, but a reader expects the constant on the right. */
static hcl__cpp hcl__cpp_comparison(hcl__vitis *v, hcl__op op, hcl__cpp_pair p) {
    if (p.a.type.kind != HCL__FLOAT)
        p = hcl__comparable(v, p);
    const char *spelling = hcl__ops[op].spelling;
    if (p.a.is_literal && !p.b.is_literal) {
        p = (hcl__cpp_pair){p.b, p.a};
        spelling = op == HCL__LT ? ">" : op == HCL__LE ? ">=" : spelling;
    }
    return (hcl__cpp){hcl__infix_code(v->ctx, p.a.code, op, spelling, p.b.code), hcl__cpp_bool,
                      hcl__range_of(0, 1), false};
}

/* The arms of ?: need one type if either is an ap_int. */
static hcl__cpp_pair hcl__choice_arms(hcl__vitis *v, hcl__cpp_pair p) {
    if (hcl__same_cpp_type(p.a.type, p.b.type))
        return p;
    hcl__range span = hcl__range_union(p.a.range, p.b.range);
    hcl__cpp_type type = hcl__carrier_for(span);
    if (!type.is_ap) {
        p.a = hcl__as_plain(v, p.a);
        p.b = hcl__as_plain(v, p.b);
        return hcl__widened_for(v, hcl__comparable(v, p), span);
    }
    if (p.a.type.is_ap && hcl__cpp_holds(p.a.type, span))
        type = p.a.type;
    else if (p.b.type.is_ap && hcl__cpp_holds(p.b.type, span))
        type = p.b.type;
    p.a = hcl__cpp_cast(v, type, p.a);
    p.b = hcl__cpp_cast(v, type, p.b);
    return p;
}

static hcl__cpp hcl__cpp_magnitude(hcl__vitis *v, hcl__cpp a, hcl__range range) {
    if (!hcl__int_negative(a.range.lo))
        return a;
    hcl__cpp_type type = hcl__carrier_for(hcl__range_union(a.range, range));
    hcl__note_width(v, type.bits + 1);
    v->uses |= type.is_ap ? HCL__USES_ABS : HCL__USES_CSTDLIB;
    if (!hcl__same_cpp_type(hcl__promoted(a.type), type))
        a = hcl__cpp_cast(v, type, a);
    const char *text = hcl__format(v->ctx, "%s::abs(%s)", type.is_ap ? "hcl" : "std", a.code.text);
    return hcl__cpp_atom(text, type, range);
}

#endif
