/* hcl/emit/verilog/values.h - the expressions of a block's gates.
 *
 * A value is asked for as a run of its bits, in a stage. It has a tap for each place where it can
 * be found: the logic that computes it, then registers that each serve for ii stages. A block is
 * gone through twice. Backwards, each request only widens a tap; then forwards, each tap is
 * declared with just the bits that were asked of it, or is written into its only user. */
#ifndef HCL__EMIT_VERILOG_VALUES_H
#define HCL__EMIT_VERILOG_VALUES_H

#include "../../ir/layout.h"
#include "../../target/units.h"
#include "module.h"

typedef struct {
    int lo, hi; /* the bits that are asked for; hi is not one of them */
    int uses;
    hcl__net *net;
    hcl__code code; /* in place of a net */
} hcl__tap;

typedef struct {
    HCL__LIST(hcl__tap) taps;
    const char *name;
} hcl__tapped;

typedef struct {
    hcl__rtl *m;
    const hcl__hw_block *block; /* NULL outside any, where all gates are steady */
    int stride;                 /* the least number of stages between iterations */
    bool is_measuring;
    hcl__tapped *values; /* of each gate */
} hcl__datapath;

static hcl__code hcl__gate_bits(hcl__datapath *d, const hcl__gate *gate, int stage, int lo,
                                int bits);

/* The type of the bits that are really computed. */
static hcl__type hcl__kept_type(const hcl__gate *gate) {
    hcl__op_class accepts = hcl__ops[gate->op].accepts;
    bool is_truth = accepts == HCL__ON_COMPARES || accepts == HCL__ON_TRUTHS;
    if (gate->kind == HCL__COMPUTE_GATE && is_truth)
        return hcl__scalar_type(HCL__UINT, 1);
    if (gate->kind == HCL__CONSTANT_GATE && hcl__is_integer(gate->type))
        return hcl__type_for(gate->node->range);
    return gate->type;
}

static hcl__int hcl__constant_bits(hcl__ir node) {
    if (node->op == HCL__CONST)
        return node->range.lo;
    int64_t bits = 0;
    hcl__set_real(node->type, &bits, 0, node->as.real);
    return hcl__int_of(bits);
}

static bool hcl__gate_constant(const hcl__gate *gate, int64_t *value) {
    return gate->kind == HCL__CONSTANT_GATE && hcl__const_value(gate->node, value);
}

static hcl__hw_unit hcl__unit_of(const hcl__gate *gate) {
    if (gate->kind != HCL__COMPUTE_GATE)
        return (hcl__hw_unit){0};
    if (gate->op == HCL__POPCOUNT)
        return (hcl__hw_unit){"hcl_popcount", 0};
    return hcl__hw_unit_for(gate->op, gate->operands[0]->type);
}

/* Whether the gate only moves its operand's bits, and if so how far to the left. */
static bool hcl__is_rewiring(const hcl__gate *gate, int *shift) {
    *shift = 0;
    if (gate->kind != HCL__COMPUTE_GATE)
        return false;
    if (!hcl__is_shift_op(gate->op))
        return gate->op == HCL__CAST || gate->op == HCL__BITCAST;
    if (gate->operands[1]->kind != HCL__CONSTANT_GATE)
        return false;
    int64_t count = hcl__min64(hcl__int_saturated(gate->operands[1]->node->range.lo), 1 << 16);
    *shift = (int)(gate->op == HCL__SHL ? count : -count);
    return true;
}

static hcl__code hcl__rewired_bits(hcl__datapath *d, const hcl__gate *gate, int stage, int lo,
                                   int bits) {
    int shift;
    hcl__is_rewiring(gate, &shift);
    int zeros = (int)hcl__min64(hcl__max64(shift - lo, 0), bits);
    hcl__code high = {0}, low = {0};
    if (zeros < bits)
        high = hcl__gate_bits(d, gate->operands[0], stage, lo + zeros - shift, bits - zeros);
    if (zeros)
        low = hcl__sized(d->m->ctx, 0, zeros);
    return hcl__joined_bits(d->m->ctx, high, low);
}

/* The last stage in which the tap has the value. Each later one is loaded from it there. */
static int hcl__tap_end(const hcl__datapath *d, const hcl__gate *gate, int tap) {
    int latency = gate->kind == HCL__LOAD_GATE ? gate->holder->kind != HCL__LOGIC_TABLE
                                               : hcl__unit_of(gate).latency;
    bool lasts = gate->kind == HCL__COMPUTE_GATE && latency;
    int end = gate->start + latency + (lasts ? d->stride - 1 : 0);
    return (gate->kind == HCL__COUNTER_GATE ? d->stride - 1 : end) + tap * d->stride;
}

static hcl__code hcl__tap_bits(hcl__datapath *d, const hcl__gate *gate, int index, int lo,
                               int bits) {
    hcl__tapped *value = &d->values[gate->index];
    while (value->taps.count <= index)
        HCL__APPEND(d->m->ctx, value->taps, (hcl__tap){.lo = INT32_MAX});
    hcl__tap *tap = &value->taps.at[index];
    if (!d->is_measuring)
        return tap->net ? hcl__net_bits(d->m, tap->net, lo, bits) : tap->code;
    tap->lo = (int)hcl__min64(tap->lo, lo);
    tap->hi = (int)hcl__max64(tap->hi, lo + bits);
    tap->uses++;
    return hcl__atom("x");
}

static hcl__code hcl__extended_bits(hcl__datapath *d, const hcl__gate *gate, int stage, int lo,
                                    int bits) {
    hcl__ctx *ctx = d->m->ctx;
    hcl__type type = hcl__kept_type(gate);
    int own = (int)hcl__max64(type.bits - lo, 0);
    hcl__code fill = hcl__sized(ctx, 0, bits - own), low = {0};
    if (type.kind == HCL__INT)
        fill = hcl__repeated_bit(ctx, hcl__gate_bits(d, gate, stage, type.bits - 1, 1), bits - own);
    if (own)
        low = hcl__gate_bits(d, gate, stage, lo, own);
    return hcl__joined_bits(ctx, fill, low);
}

/* Of the value in endless two's complement, for the iteration that is in the stage. */
static hcl__code hcl__gate_bits(hcl__datapath *d, const hcl__gate *gate, int stage, int lo,
                                int bits) {
    hcl__ctx *ctx = d->m->ctx;
    int shift, tap = 0;
    if (gate->kind == HCL__CONSTANT_GATE)
        return hcl__sized_literal(ctx, hcl__int_shift(ctx, hcl__constant_bits(gate->node), -lo),
                                  bits);
    if (lo + bits > hcl__kept_type(gate).bits)
        return hcl__extended_bits(d, gate, stage, lo, bits);
    if (gate->kind == HCL__READ_GATE && (gate->is_steady || !d->block))
        return hcl__net_bits(d->m, hcl__holder_net(d->m, gate->holder, HCL__VALUE, 0), lo, bits);
    if (!gate->name && hcl__is_rewiring(gate, &shift))
        return hcl__rewired_bits(d, gate, stage, lo, bits);
    while (hcl__tap_end(d, gate, tap) < stage)
        tap++;
    return hcl__tap_bits(d, gate, tap, lo, bits);
}

/* A bound, a test or an argument of a step. */
static hcl__code hcl__steady_bits(hcl__rtl *m, const hcl__gate *gate, int bits) {
    return hcl__gate_bits(&(hcl__datapath){.m = m}, gate, 0, 0, bits);
}

static hcl__code hcl__operand_bits(hcl__datapath *d, const hcl__gate *gate, int which, int lo,
                                   int bits) {
    return hcl__gate_bits(d, gate->operands[which], gate->start, lo, bits);
}

static hcl__code hcl__as_signed(hcl__ctx *ctx, hcl__code code) {
    return hcl__atom(hcl__format(ctx, "$signed(%s)", code.text));
}

/* The bits that hold the type's values as signed numbers, or as they are. */
static int hcl__bits_as(hcl__type type, bool is_signed) {
    return type.bits + (is_signed && type.kind != HCL__INT);
}

/* Whether `a op b` only asks if a is below 2^k (1) or is not (0); -1 if it does more. */
static int hcl__tests_high_bits(hcl__op op, const hcl__gate *a, const hcl__gate *b, int *k) {
    int64_t limit;
    bool on_right = hcl__gate_constant(b, &limit);
    if ((op != HCL__LT && op != HCL__LE) || (!on_right && !hcl__gate_constant(a, &limit)))
        return -1;
    hcl__type type = hcl__kept_type(on_right ? a : b);
    if (limit < 0 || limit == INT64_MAX || type.kind != HCL__UINT)
        return -1;
    *k = hcl__int_log2(hcl__int_of(limit + ((op == HCL__LE) == on_right)));
    return *k < 0 || *k >= type.bits ? -1 : on_right;
}

static hcl__code hcl__compared_gates(hcl__datapath *d, int stage, const hcl__gate *a, hcl__op op,
                                     const hcl__gate *b) {
    hcl__ctx *ctx = d->m->ctx;
    int k, below = hcl__tests_high_bits(op, a, b, &k);
    if (below >= 0) { /* synthesis would spend a carry chain on it */
        int high = hcl__kept_type(below ? a : b).bits - k;
        return hcl__rtl_infix(ctx, hcl__gate_bits(d, below ? a : b, stage, k, high),
                              below ? HCL__EQ : HCL__NE, hcl__sized(ctx, 0, high));
    }
    hcl__type s = hcl__kept_type(a), t = hcl__kept_type(b);
    bool is_signed = s.kind == HCL__INT || t.kind == HCL__INT;
    int bits = (int)hcl__max64(hcl__bits_as(s, is_signed), hcl__bits_as(t, is_signed));
    hcl__code left = hcl__gate_bits(d, a, stage, 0, bits);
    hcl__code right = hcl__gate_bits(d, b, stage, 0, bits);
    if (is_signed && (op == HCL__LT || op == HCL__LE))
        return hcl__rtl_infix(ctx, hcl__as_signed(ctx, left), op, hcl__as_signed(ctx, right));
    return hcl__rtl_infix(ctx, left, op, right);
}

/* The first or second operand, whichever is less or greater. */
static hcl__code hcl__extreme_bits(hcl__datapath *d, const hcl__gate *gate, int lo, int bits) {
    int less = gate->op == HCL__MIN;
    hcl__code test =
        hcl__compared_gates(d, gate->start, gate->operands[less], HCL__LT, gate->operands[!less]);
    hcl__code second = hcl__operand_bits(d, gate, 1, lo, bits);
    return hcl__choice_code(d->m->ctx, test, second, hcl__operand_bits(d, gate, 0, lo, bits));
}

/* NEG and ABS. */
static hcl__code hcl__resigned_bits(hcl__datapath *d, const hcl__gate *gate, int bits) {
    hcl__ctx *ctx = d->m->ctx;
    hcl__type type = hcl__kept_type(gate->operands[0]);
    if (type.kind == HCL__FLOAT) {
        hcl__code sign = gate->op == HCL__ABS
                             ? hcl__sized(ctx, 0, 1)
                             : hcl__bit_not(ctx, hcl__operand_bits(d, gate, 0, bits - 1, 1));
        return hcl__joined_bits(ctx, sign, hcl__operand_bits(d, gate, 0, 0, bits - 1));
    }
    hcl__code a = hcl__operand_bits(d, gate, 0, 0, bits);
    if (gate->op == HCL__NEG)
        return hcl__prefix_code(ctx, HCL__NEG, a);
    if (type.kind != HCL__INT)
        return a;
    return hcl__choice_code(ctx, hcl__operand_bits(d, gate, 0, type.bits - 1, 1),
                            hcl__prefix_code(ctx, HCL__NEG, a), a);
}

/* Simulators mishandle very wide counts, and any count from 2^16 shifts everything out. */
static hcl__code hcl__shift_count_bits(hcl__datapath *d, const hcl__gate *gate) {
    hcl__ctx *ctx = d->m->ctx;
    int bits = gate->operands[1]->type.bits;
    if (bits <= 17)
        return hcl__operand_bits(d, gate, 1, 0, bits);
    hcl__code is_vast = hcl__rtl_infix(ctx, hcl__operand_bits(d, gate, 1, 16, bits - 16), HCL__NE,
                                       hcl__sized(ctx, 0, bits - 16));
    return hcl__joined_bits(ctx, is_vast, hcl__operand_bits(d, gate, 1, 0, 16));
}

/* Synthesis drops copies of a sign only from a signed product; Verilator has those to 512 bits. */
static bool hcl__computes_signed(const hcl__gate *gate, int bits) {
    if (gate->kind != HCL__COMPUTE_GATE || (gate->op != HCL__SHR && gate->op != HCL__MUL))
        return false;
    bool first = hcl__kept_type(gate->operands[0]).kind == HCL__INT;
    if (gate->op == HCL__SHR)
        return first && gate->operands[1]->kind != HCL__CONSTANT_GATE;
    return bits <= 512 && (first || hcl__kept_type(gate->operands[1]).kind == HCL__INT);
}

/* The bits that are needed of a constant may be all zeros, or all ones. */
static bool hcl__changes_nothing(hcl__ctx *ctx, hcl__op op, hcl__code constant, int bits) {
    hcl__int neutral = hcl__int_wrap(ctx, hcl__int_of(op == HCL__AND ? -1 : 0), bits, false);
    return (op == HCL__ADD || op == HCL__SUB || hcl__is_bitwise_op(op)) &&
           !strcmp(constant.text, hcl__sized_literal(ctx, neutral, bits).text);
}

static hcl__code hcl__binary_bits(hcl__datapath *d, const hcl__gate *gate, int lo, int bits) {
    hcl__ctx *ctx = d->m->ctx;
    int64_t constant;
    hcl__code a = hcl__operand_bits(d, gate, 0, lo, bits);
    if (gate->op == HCL__ADD && hcl__gate_constant(gate->operands[1], &constant) && constant < 0 &&
        constant > INT64_MIN)
        return hcl__rtl_infix(ctx, a, HCL__SUB, hcl__sized(ctx, -constant, bits));
    hcl__code b = hcl__is_shift_op(gate->op) ? hcl__shift_count_bits(d, gate)
                                             : hcl__operand_bits(d, gate, 1, lo, bits);
    if (gate->operands[1]->kind == HCL__CONSTANT_GATE &&
        hcl__changes_nothing(ctx, gate->op, b, bits))
        return a;
    if (!hcl__computes_signed(gate, bits))
        return hcl__rtl_infix(ctx, a, gate->op, b);
    if (gate->op == HCL__SHR)
        return hcl__infix_code(ctx, hcl__as_signed(ctx, a), HCL__SHR, ">>>", b);
    return hcl__rtl_infix(ctx, hcl__as_signed(ctx, a), gate->op, hcl__as_signed(ctx, b));
}

/* Widens the bits that are asked of a gate with no unit to those that its expression gives. */
static void hcl__computed_span(const hcl__gate *gate, int *lo, int *hi) {
    int shift;
    if (hcl__is_rewiring(gate, &shift) || hcl__is_bitwise_op(gate->op) || gate->op == HCL__SELECT ||
        gate->op == HCL__MIN || gate->op == HCL__MAX)
        return;
    *lo = 0;
    if (gate->type.kind == HCL__FLOAT)
        *hi = gate->type.bits;
    else if (gate->op == HCL__SHR)
        *hi = (int)hcl__max64(*hi, hcl__kept_type(gate->operands[0]).bits);
}

static hcl__code hcl__computed_bits(hcl__datapath *d, const hcl__gate *gate, int lo, int bits) {
    hcl__ctx *ctx = d->m->ctx;
    int shift;
    if (hcl__is_rewiring(gate, &shift))
        return hcl__rewired_bits(d, gate, gate->start, lo, bits);
    if (hcl__ops[gate->op].accepts == HCL__ON_COMPARES)
        return hcl__compared_gates(d, gate->start, gate->operands[0], gate->op, gate->operands[1]);
    switch (gate->op) {
    case HCL__NOT: return hcl__bit_not(ctx, hcl__operand_bits(d, gate, 0, 0, 1));
    case HCL__NEG:
    case HCL__ABS: return hcl__resigned_bits(d, gate, bits);
    case HCL__MIN:
    case HCL__MAX: return hcl__extreme_bits(d, gate, lo, bits);
    case HCL__SELECT: {
        hcl__code test = hcl__operand_bits(d, gate, 0, 0, 1);
        hcl__code if_so = hcl__operand_bits(d, gate, 1, lo, bits);
        return hcl__choice_code(ctx, test, if_so, hcl__operand_bits(d, gate, 2, lo, bits));
    }
    default:
        if (gate->count != 2 || gate->type.kind == HCL__FLOAT)
            hcl__internal_error(ctx, "Verilog has no form for an operation");
        return hcl__binary_bits(d, gate, lo, bits);
    }
}

#endif
