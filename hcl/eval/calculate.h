/* hcl/eval/calculate.h - the operations that have no instruction of their own: those on wide
 * integers, most on floats, and conversions.
 *
 * Operands may be poison that lies outside every range, so no value may cause undefined behaviour.
 * The result may be in the same place as an operand. */
#ifndef HCL__EVAL_CALCULATE_H
#define HCL__EVAL_CALCULATE_H

#include "bytecode.h"

static double hcl__slot_real(const hcl__slot *slot, hcl__type type) {
    return type.bits == 32 ? slot->single : slot->real;
}

static bool hcl__order_satisfies(hcl__op op, bool less, bool equal) {
    if (op == HCL__EQ || op == HCL__NE)
        return equal == (op == HCL__EQ);
    return less || (equal && op == HCL__LE);
}

/* A double has over twice the digits of a float, so the exact operations round alike through it. */
static double hcl__calculate_real(hcl__op op, double a, double b, bool single) {
    switch (op) {
    case HCL__DIV: return a / b;
    case HCL__SQRT: return sqrt(a);
    case HCL__FLOOR: return floor(a);
    case HCL__CEIL: return ceil(a);
    case HCL__EXP: return single ? expf((float)a) : exp(a);
    case HCL__LOG: return single ? logf((float)a) : log(a);
    case HCL__POW: return single ? powf((float)a, (float)b) : pow(a, b);
    case HCL__SIN: return single ? sinf((float)a) : sin(a);
    case HCL__COS: return single ? cosf((float)a) : cos(a);
    case HCL__TANH: return single ? tanhf((float)a) : tanh(a);
    default: return a; /* a cast */
    }
}

static void hcl__calculate_on_floats(const hcl__calculation *how, hcl__slot *to, const hcl__slot *a,
                                     const hcl__slot *b) {
    double left = hcl__slot_real(a, how->a), right = hcl__slot_real(b, how->b);
    uint64_t sign = (uint64_t)1 << (how->a.bits - 1);
    hcl__type result = how->result;
    switch (how->op) {
    case HCL__MIN: *to = right < left ? *b : *a; break;
    case HCL__MAX: *to = left < right ? *b : *a; break;
    case HCL__NEG: to->bits = a->bits ^ sign; break;
    case HCL__ABS: to->bits = a->bits & ~sign; break;
    case HCL__BITCAST:
        to->bits = a->bits;
        hcl__wrap_slots(to, result);
        break;
    case HCL__TO_INT:
        hcl__words_from_float(&to->bits, hcl__slots_for(result), left, how->fraction, how->rounding,
                              result.bits, result.kind == HCL__INT);
        break;
    default:
        if (hcl__ops[how->op].accepts == HCL__ON_COMPARES)
            to->bits = hcl__order_satisfies(how->op, left < right, left == right);
        else
            hcl__set_real(result, to, 0,
                          hcl__calculate_real(how->op, left, right, result.bits == 32));
    }
}

/* A count past the width has the same effect as the width. */
static int64_t hcl__shift_count(const uint64_t *count, int n) {
    if (hcl__words_negative(count, n) || hcl__words_length(count, n) > 31)
        return 64 * (int64_t)n;
    return (int64_t)count[0];
}

/* Leaves the result in `a`. */
static void hcl__calculate_on_words(hcl__op op, uint64_t *a, const uint64_t *b, int n) {
    uint64_t small = 0;
    switch (op) {
    case HCL__CAST: break;
    case HCL__ADD: hcl__words_add(a, a, b, n); break;
    case HCL__SUB: hcl__words_sub(a, a, b, n); break;
    case HCL__MUL: hcl__words_mul(a, a, b, n); break;
    case HCL__DIV: hcl__words_divide(a, NULL, a, b, n); break;
    case HCL__MOD: hcl__words_divide(NULL, a, a, b, n); break;
    case HCL__NEG: hcl__words_negate(a, a, n); break;
    case HCL__ABS: hcl__words_abs(a, a, n); break;
    case HCL__SHL: hcl__words_shift(a, a, n, hcl__shift_count(b, n)); break;
    case HCL__SHR: hcl__words_shift(a, a, n, -hcl__shift_count(b, n)); break;
    case HCL__MIN:
    case HCL__MAX:
        if ((hcl__words_compare(b, a, n) < 0) == (op == HCL__MIN))
            hcl__words_resize(a, n, b, n);
        break;
    case HCL__AND:
    case HCL__OR:
    case HCL__XOR:
        for (int i = 0; i < n; i++)
            a[i] = op == HCL__AND ? a[i] & b[i] : op == HCL__OR ? a[i] | b[i] : a[i] ^ b[i];
        break;
    default: {
        int order = hcl__words_compare(a, b, n);
        small = op == HCL__POPCOUNT ? (uint64_t)hcl__words_popcount(a, n)
                                    : hcl__order_satisfies(op, order < 0, order == 0);
        hcl__words_resize(a, n, &small, 1);
    }
    }
}

static void hcl__calculate(const hcl__calculation *how, hcl__slot *to, const hcl__slot *a,
                           const hcl__slot *b) {
    if (how->a.kind == HCL__FLOAT) {
        hcl__calculate_on_floats(how, to, a, b);
        return;
    }
    int a_slots = hcl__slots_for(how->a), b_slots = hcl__slots_for(how->b);
    if (how->op == HCL__TO_FLOAT) {
        double real = hcl__words_to_float(&a->bits, a_slots, how->fraction, how->result.bits);
        hcl__set_real(how->result, to, 0, real);
    } else if (how->op == HCL__BITCAST) {
        *to = *a;
    } else {
        int slots = hcl__slots_for(how->result);
        int n = (int)hcl__max64(slots, hcl__max64(a_slots, b_slots));
        uint64_t left[HCL__MAX_WORDS], right[HCL__MAX_WORDS];
        hcl__words_resize(left, n, &a->bits, a_slots);
        hcl__words_resize(right, n, &b->bits, b_slots);
        hcl__calculate_on_words(how->op, left, right, n);
        hcl__words_resize(&to->bits, slots, left, n);
        if (how->op == HCL__CAST)
            hcl__wrap_slots(to, how->result);
    }
}

#endif
