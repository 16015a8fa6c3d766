/* hcl/hw/delays.h - how long a gate takes: whole cycles, and picoseconds within one.
 *
 * A vendor's tool chains and retimes logic itself, so there only whole cycles count. */
#ifndef HCL__HW_DELAYS_H
#define HCL__HW_DELAYS_H

#include "../target/delays.h"
#include "../target/latency.h"
#include "../target/units.h"
#include "gates.h"
#include "holders.h"

static int hcl__gate_latency(const hcl__hardware *hardware, const hcl__gate *gate) {
    if (gate->kind == HCL__LOAD_GATE && gate->holder->kind != HCL__LOGIC_TABLE)
        return hardware->is_exact || !gate->operands[0]->is_fixed ? HCL__RAM_LATENCY : 0;
    if (gate->kind != HCL__COMPUTE_GATE || gate->op == HCL__SELECT)
        return 0;
    if (hardware->is_exact)
        return hcl__hw_unit_for(gate->op, gate->operands[0]->type).latency;
    return gate->node && gate->node->op == gate->op
               ? hcl__operator_latency(hardware->platform, gate->node)
               : 0;
}

static int hcl__tree_levels(int64_t leaves, int fan_in) {
    int levels = 0;
    for (; leaves > 1; leaves = hcl__ceil_div(leaves, fan_in))
        levels++;
    return levels;
}

static int hcl__adder_delay(const hcl__delays *d, int bits) {
    return d->lut + d->lut / 3 + d->carry * bits;
}

static int hcl__product_delay(const hcl__delays *d, const hcl__gate *gate) {
    const hcl__gate *a = gate->operands[0], *b = gate->operands[1];
    int rows = (int)hcl__min64(a->type.bits, b->type.bits);
    int tiles = (int)(hcl__ceil_div(a->type.bits, 18) * hcl__ceil_div(b->type.bits, 18));
    int adder = hcl__adder_delay(d, gate->type.bits);
    if (d->multiplier && rows > 1)
        return d->multiplier + hcl__tree_levels(tiles, 2) * adder;
    if (hcl__is_integer_constant(b))
        rows = hcl__int_negative(b->node->range.lo) ? rows : hcl__int_popcount(b->node->range.lo);
    return hcl__tree_levels(rows, 2) * 3 * d->lut / 2 + (rows > 1 ? adder : 0);
}

static int hcl__logic_delay(const hcl__delays *d, const hcl__gate *gate) {
    const hcl__gate *a = gate->operands[0], *b = gate->operands[gate->count - 1];
    int bits = (int)hcl__max64(a->type.bits, b->type.bits);
    bool has_constant = a->kind == HCL__CONSTANT_GATE || b->kind == HCL__CONSTANT_GATE;
    if (a->type.kind == HCL__FLOAT && (gate->op == HCL__NEG || gate->op == HCL__ABS))
        return 0;
    if (a->type.kind == HCL__FLOAT && gate->op != HCL__BITCAST)
        return hcl__adder_delay(d, bits) + 3 * d->lut;
    switch (gate->op) {
    case HCL__CAST:
    case HCL__BITCAST:
    case HCL__NOT: return 0;
    case HCL__SHL:
    case HCL__SHR:
        return b->kind == HCL__CONSTANT_GATE ? 0 : d->lut * (int)hcl__min64(b->type.bits, 12);
    case HCL__AND:
    case HCL__OR:
    case HCL__XOR:
        if (has_constant || hcl__fills_low_zeros(a, b) || hcl__fills_low_zeros(b, a))
            return 0;
        return 2 * d->lut / 3;
    case HCL__ANDALSO:
    case HCL__ORELSE: return d->lut / 2;
    case HCL__SELECT: return d->lut;
    case HCL__EQ:
    case HCL__NE: return d->lut * hcl__tree_levels(has_constant ? bits : 2 * bits, 4);
    case HCL__LT:
    case HCL__LE: return hcl__adder_delay(d, bits) + d->lut / 2;
    case HCL__MIN:
    case HCL__MAX:
    case HCL__ABS: return hcl__adder_delay(d, bits) + 3 * d->lut / 2;
    case HCL__MUL: return hcl__product_delay(d, gate);
    case HCL__POPCOUNT: return 3 * d->lut / 2 * hcl__tree_levels(bits, 2);
    default: return hcl__adder_delay(d, gate->type.bits);
    }
}

/* From its operands to its result, or to the first register that it has. */
static int hcl__gate_delay(const hcl__delays *d, const hcl__gate *gate) {
    if (gate->kind == HCL__COMPUTE_GATE)
        return gate->latency ? d->period : hcl__logic_delay(d, gate);
    if (gate->kind == HCL__LOAD_GATE && gate->holder->kind == HCL__LOGIC_TABLE)
        return d->lut * (1 + hcl__tree_levels(hcl__ceil_div(gate->holder->words, 16), 3));
    if (gate->kind == HCL__EXIT_GATE)
        return 2 * d->lut;
    return gate->kind == HCL__STORE_GATE || gate->kind == HCL__LOAD_GATE ? d->lut / 2 : 0;
}

/* How far into a cycle a word from a holder arrives, however early it was asked for. */
static int hcl__fetch_delay(const hcl__delays *d, const hcl__gate *gate) {
    if (gate->kind == HCL__POP_GATE)
        return 2 * d->lut;
    if (gate->kind != HCL__LOAD_GATE || !gate->latency)
        return 0;
    return gate->holder->kind == HCL__RAM ? d->ram : 3 * d->lut;
}

/* What follows the guard in its cycle. That of a push or pop can stall the whole pipeline. */
static int hcl__guard_delay(const hcl__delays *d, const hcl__gate *gate) {
    return gate->holder && hcl__is_channel_holder(gate->holder) ? d->period : d->lut;
}

#endif
