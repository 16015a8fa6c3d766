/* hcl/hw/model/area_gates.h - the logic and the pipeline registers of a block.
 *
 * Gates are priced last first, so that each is as wide, and is carried as far, as its users ask. */
#ifndef HCL__HW_MODEL_AREA_GATES_H
#define HCL__HW_MODEL_AREA_GATES_H

#include "../../target/prices.h"
#include "../figures.h"
#include "../gates.h"
#include "../handover.h"

typedef struct {
    double parts[HCL__LOGIC_PART_COUNT];
    hcl__resources fixed; /* all but the LUTs */
} hcl__bill;

/* The bits [lo, hi) of a value. */
typedef struct {
    int lo, hi, uses;
} hcl__wanted_bits;

typedef struct {
    HCL__LIST(hcl__wanted_bits) taps; /* the gate's own result, then each register after it */
    const hcl__gate *user;            /* of that result, if there is just one */
} hcl__gate_demand;

typedef struct {
    hcl__ctx *ctx;
    hcl__fabric fabric;
    hcl__bill *bill;
    const hcl__hw_block *block;
    hcl__gate_demand *demands;
    const hcl__gate *user;
} hcl__gate_pricer;

static void hcl__bill_registers(hcl__bill *bill, double bits, double lone) {
    bill->fixed.flip_flops += bits;
    bill->parts[HCL__LONE_REGISTER] += lone;
}

static void hcl__bill_control(hcl__bill *bill, double bits) {
    bill->fixed.flip_flops += bits;
    bill->parts[HCL__CONTROL_BIT] += bits;
}

/* Whether it is only wires, and if so how far to the left they lead. */
static bool hcl__is_only_wires(const hcl__gate *gate, int *shift) {
    int64_t count = 0;
    bool shifts = gate->op == HCL__SHL || gate->op == HCL__SHR;
    if (gate->kind != HCL__COMPUTE_GATE ||
        (shifts
             ? !hcl__is_constant_gate(gate->operands[1]) ||
                   !hcl__const_value(gate->operands[1]->node, &count)
             : gate->op != HCL__BITCAST && (gate->op != HCL__CAST || !hcl__is_integer(gate->type))))
        return false;
    *shift = (int)hcl__min64(count, 1 << 16) * (gate->op == HCL__SHR ? -1 : 1);
    return true;
}

/* The bits that are not constant, or copies of the sign. */
static hcl__wanted_bits hcl__live_bits(const hcl__gate *gate) {
    int shift;
    if (!hcl__is_only_wires(gate, &shift))
        return (hcl__wanted_bits){0, hcl__is_constant_gate(gate) ? 0 : gate->type.bits, 0};
    hcl__wanted_bits live = hcl__live_bits(gate->operands[0]);
    return (hcl__wanted_bits){(int)hcl__max64(live.lo + shift, 0),
                              (int)hcl__max64(hcl__min64(live.hi + shift, gate->type.bits), 0), 0};
}

static void hcl__widen_wanted(hcl__wanted_bits *tap, hcl__wanted_bits more) {
    tap->lo = tap->uses ? (int)hcl__min64(tap->lo, more.lo) : more.lo;
    tap->hi = (int)hcl__max64(tap->hi, more.hi);
    tap->uses++;
}

static void hcl__want_bits(hcl__gate_pricer *p, const hcl__gate *gate, int lo, int hi) {
    int shift, ii = p->block->ii;
    if (!gate || gate->is_steady || hcl__is_constant_gate(gate))
        return;
    lo = (int)hcl__max64(gate->type.kind == HCL__INT ? hcl__min64(lo, gate->type.bits - 1) : lo, 0);
    hi = (int)hcl__min64(hi, gate->type.bits);
    if (lo >= hi)
        return;
    if (hcl__is_only_wires(gate, &shift)) {
        hcl__want_bits(p, gate->operands[0], lo - shift, hi - shift);
        return;
    }
    bool lasts =
        gate->kind == HCL__COUNTER_GATE || (gate->kind == HCL__COMPUTE_GATE && gate->latency);
    int64_t late = p->user->start - hcl__gate_ready(gate) - (lasts ? ii - 1 : 0);
    int64_t tap = hcl__ceil_div(hcl__max64(late, 0), ii);
    hcl__gate_demand *demand = &p->demands[gate->index];
    while (demand->taps.count <= tap)
        HCL__APPEND(p->ctx, demand->taps, (hcl__wanted_bits){0, 0, 0});
    hcl__widen_wanted(&demand->taps.at[tap], (hcl__wanted_bits){lo, hi, 0});
    demand->user = tap ? demand->user : p->user;
}

/* Whether each bit comes from a LUT that feeds nothing else, and so can share its cell. */
static bool hcl__shares_cells(const hcl__gate_pricer *p, const hcl__gate *gate, int stage) {
    int shift;
    while (hcl__is_only_wires(gate, &shift))
        gate = gate->operands[0];
    bool is_logic = gate->kind == HCL__COMPUTE_GATE ||
                    (gate->kind == HCL__LOAD_GATE && gate->holder->kind == HCL__LOGIC_TABLE);
    return is_logic && !gate->latency && gate->start == stage &&
           p->demands[gate->index].taps.count && p->demands[gate->index].taps.at[0].uses == 1;
}

/* Returns the bits that the gate must give. */
static hcl__wanted_bits hcl__bill_taps(hcl__gate_pricer *p, const hcl__gate *gate) {
    hcl__gate_demand *demand = &p->demands[gate->index];
    for (int k = demand->taps.count - 1; k > 0; k--) {
        hcl__wanted_bits tap = demand->taps.at[k];
        hcl__widen_wanted(&demand->taps.at[k - 1], tap);
        bool shares = k == 1 && hcl__shares_cells(p, gate, gate->start);
        hcl__bill_registers(p->bill, tap.hi - tap.lo, shares ? 0 : tap.hi - tap.lo);
    }
    return demand->taps.count ? demand->taps.at[0] : (hcl__wanted_bits){0, 0, 0};
}

/* ---- Operations ---- */

static void hcl__bill_sum(hcl__gate_pricer *p, const hcl__gate *gate, int bits) {
    hcl__wanted_bits a = hcl__live_bits(gate->operands[0]);
    hcl__wanted_bits b = hcl__live_bits(gate->operands[gate->count - 1]);
    int first = gate->op == HCL__ADD ? (int)hcl__max64(a.lo, b.lo) : b.lo;
    double width = (double)hcl__max64(bits - first, 0);
    const hcl__gate_demand *demand = &p->demands[gate->index];
    const hcl__gate *user = demand->taps.at[0].uses == 1 ? demand->user : NULL;
    bool merges =
        user && user->kind == HCL__COMPUTE_GATE && (user->op == HCL__ADD || user->op == HCL__SUB);
    p->bill->parts[HCL__CARRY_CHAIN] += width > 2;
    p->bill->parts[HCL__SUM_BIT] += width;
    p->bill->parts[HCL__MERGED_BIT] += merges ? width : 0;
    p->bill->parts[HCL__NEGATED_BIT] += gate->op == HCL__ADD ? 0 : fmax(fmin(b.hi, bits) - b.lo, 0);
}

static void hcl__bill_product(hcl__gate_pricer *p, const hcl__gate *gate, int bits) {
    int64_t a = hcl__min64(gate->operands[0]->type.bits, bits);
    int64_t b = hcl__min64(gate->operands[1]->type.bits, bits), cut = hcl__max64(a + b - bits, 0);
    int64_t narrow = hcl__min64(a, b), wide = hcl__max64(a, b), factor;
    bool is_vendors = p->fabric == HCL__VENDOR_FABRIC;
    for (int i = 0; is_vendors && i < 2; i++)
        if (hcl__is_constant_gate(gate->operands[i]) &&
            hcl__const_value(gate->operands[i]->node, &factor) && factor > INT64_MIN) {
            int rows = hcl__int_popcount(hcl__int_of(llabs(factor)));
            p->bill->parts[HCL__SUM_BIT] += rows <= 3 ? (rows - 1) * (double)bits : 0;
            if (rows <= 3)
                return;
        }
    int64_t partial_bits = a * b - cut * cut / 2;
    int64_t tiles = hcl__ceil_div(wide, is_vendors ? 27 : 18) * hcl__ceil_div(narrow, 18);
    if (p->fabric == HCL__ICE40_FABRIC || narrow < 2 || (is_vendors && wide <= 8))
        p->bill->parts[HCL__PRODUCT_BIT] += (double)partial_bits;
    else
        p->bill->fixed.dsps += (double)tiles;
}

static void hcl__bill_quotient(hcl__gate_pricer *p, const hcl__gate *gate) {
    double a = gate->operands[0]->type.bits, b = gate->operands[1]->type.bits;
    if (hcl__is_constant_gate(gate->operands[1])) { /* a vendor's; Verilog has a product by now */
        hcl__ir divisor = gate->operands[1]->node;
        p->bill->fixed.dsps +=
            hcl__int_log2(divisor->range.lo) < 0 ? ceil(a / 27) * ceil(a / 18) : 0;
        return;
    }
    double registers = a * (a + 2 * b) - b * b / 2;
    p->bill->parts[HCL__SUM_BIT] += a * (b + 1) + 2 * a + b;
    p->bill->parts[HCL__CHOICE_BIT] += a * b;
    p->bill->parts[HCL__CARRY_CHAIN] += a;
    hcl__bill_registers(p->bill, registers, registers - a * b);
}

static void hcl__bill_comparison(hcl__bill *bill, hcl__op op, const hcl__gate *a,
                                 const hcl__gate *b) {
    hcl__wanted_bits x = hcl__live_bits(a), y = hcl__live_bits(b);
    const hcl__gate *limit = !x.hi ? a : !y.hi ? b : NULL;
    double bits = fmax(x.hi - x.lo, y.hi - y.lo);
    int power = -1;
    if (limit && hcl__is_constant_gate(limit) && !limit->node->range.lo.words &&
        limit->node->range.lo.small < INT64_MAX)
        power = hcl__int_log2(
            hcl__int_of(limit->node->range.lo.small + ((op == HCL__LE) == (limit == b))));
    if (op == HCL__EQ || op == HCL__NE || power >= 0) {
        bill->parts[HCL__EQUAL_BIT] +=
            fmax(x.hi - x.lo + y.hi - y.lo - (op >= HCL__LT ? power : 0), 0);
        return;
    }
    bill->parts[HCL__ORDER_BIT] += bits;
    bill->parts[HCL__CARRY_CHAIN] += bits > 2;
}

/* If `a` is `b` with some bits flipped, as in a step of a CRC, how many; or else `bits`. */
static int hcl__bits_that_differ(const hcl__gate *a, const hcl__gate *b, int bits) {
    if (!hcl__computes(a, HCL__XOR) || a->operands[0] != b ||
        !hcl__is_constant_gate(a->operands[1]))
        return bits;
    hcl__int mask = a->operands[1]->node->range.lo;
    return hcl__int_negative(mask) ? bits : (int)hcl__min64(hcl__int_popcount(mask), bits);
}

static void hcl__bill_choice(hcl__bill *bill, const hcl__gate *a, const hcl__gate *b, int bits) {
    bits = hcl__bits_that_differ(b, a, hcl__bits_that_differ(a, b, bits));
    bool has_constant = hcl__is_constant_gate(a) || hcl__is_constant_gate(b);
    bill->parts[has_constant ? HCL__GATE_BIT : HCL__CHOICE_BIT] += bits;
}

/* A row of choices for each bit of the count, from the operand's width to the result's. */
static void hcl__bill_shift(hcl__bill *bill, const hcl__gate *a, const hcl__gate *count,
                            hcl__wanted_bits wanted) {
    hcl__wanted_bits x = hcl__live_bits(a), by = hcl__live_bits(count);
    double rows = fmin(by.hi, log2(fmax(a->type.bits, wanted.hi)) + 1) - by.lo;
    double width = (fmin(x.hi - x.lo, 2 * wanted.hi) + wanted.hi - wanted.lo) / 2;
    bill->parts[HCL__SHIFT_BIT] += fmax(rows, 0) * width;
}

static void hcl__bill_float(hcl__gate_pricer *p, const hcl__gate *gate) {
    hcl__unit_price price = hcl__float_price(gate->op);
    hcl__type from = gate->operands[0]->type;
    double scale = (from.kind == HCL__FLOAT ? from : gate->type).bits == 64 ? 2.5 : 1;
    if (gate->op == HCL__TO_FLOAT || gate->op == HCL__TO_INT)
        scale *= 0.25 + (gate->op == HCL__TO_INT ? gate->type : from).bits * 0.75 / 32;
    bool is_ice40 = p->fabric == HCL__ICE40_FABRIC;
    p->bill->parts[HCL__UNIT_LUT] += scale * (is_ice40 ? price.ice40_cells : price.luts);
    p->bill->fixed.flip_flops += scale * price.flip_flops;
    p->bill->fixed.dsps += is_ice40 ? 0 : ceil(scale * price.dsps);
}

/* Returns the bits that it needs of its operands. */
static hcl__wanted_bits hcl__bill_operation(hcl__gate_pricer *p, const hcl__gate *gate,
                                            hcl__wanted_bits wanted) {
    const hcl__gate *a = gate->operands[0], *b = gate->operands[gate->count - 1];
    hcl__wanted_bits all = {0, INT32_MAX / 2, 0}, low = {0, wanted.hi, 0};
    double *parts = p->bill->parts;
    int bits = wanted.hi - wanted.lo;
    if (gate->op != HCL__SELECT && (a->type.kind == HCL__FLOAT || gate->type.kind == HCL__FLOAT)) {
        if (gate->op != HCL__NEG && gate->op != HCL__ABS)
            hcl__bill_float(p, gate);
        return all;
    }
    hcl__bill_registers(p->bill, gate->op == HCL__MUL ? gate->latency * bits : 0, 0);
    switch (gate->op) {
    case HCL__ABS: parts[HCL__CHOICE_BIT] += bits; /* fall through */
    case HCL__NEG:
    case HCL__ADD:
    case HCL__SUB: hcl__bill_sum(p, gate, wanted.hi); return gate->op == HCL__ABS ? all : low;
    case HCL__MUL: hcl__bill_product(p, gate, wanted.hi); return low;
    case HCL__DIV:
    case HCL__MOD: hcl__bill_quotient(p, gate); return all;
    case HCL__SHL:
    case HCL__SHR: hcl__bill_shift(p->bill, a, b, wanted); return all;
    case HCL__POPCOUNT: parts[HCL__CHOICE_BIT] += 1.5 * a->type.bits; return all;
    case HCL__MIN:
    case HCL__MAX:
        hcl__bill_comparison(p->bill, HCL__LT, gate->op == HCL__MIN ? b : a,
                             gate->op == HCL__MIN ? a : b);
        hcl__bill_choice(p->bill, a, b, bits);
        return all;
    case HCL__SELECT:
        hcl__want_bits(p, a, 0, 1);
        hcl__bill_choice(p->bill, gate->operands[1], b, bits);
        return wanted;
    case HCL__NOT: return wanted;
    default: break;
    }
    if (hcl__ops[gate->op].accepts == HCL__ON_COMPARES) {
        hcl__bill_comparison(p->bill, gate->op, a, b);
        return all;
    }
    hcl__wanted_bits x = hcl__live_bits(a), y = hcl__live_bits(b);
    parts[HCL__GATE_BIT] +=
        fmax(fmin(fmin(x.hi, y.hi), wanted.hi) - fmax(fmax(x.lo, y.lo), wanted.lo), 0);
    return wanted;
}

static void hcl__bill_gate(hcl__gate_pricer *p, const hcl__gate *gate) {
    hcl__wanted_bits wanted = hcl__bill_taps(p, gate);
    p->user = gate;
    hcl__want_bits(p, gate->guard, 0, 1);
    if (gate->kind == HCL__COMPUTE_GATE && !wanted.uses)
        return;
    if (gate->kind == HCL__LOAD_GATE && gate->holder->kind == HCL__LOGIC_TABLE)
        p->bill->parts[HCL__TABLE_BIT] +=
            fmax((double)gate->holder->words, 8) * (wanted.hi - wanted.lo);
    wanted = gate->kind == HCL__COMPUTE_GATE ? hcl__bill_operation(p, gate, wanted)
                                             : (hcl__wanted_bits){0, INT32_MAX / 2, 0};
    for (int i = gate->kind == HCL__COMPUTE_GATE && gate->op == HCL__SELECT; i < gate->count; i++)
        hcl__want_bits(p, gate->operands[i], wanted.lo, wanted.hi);
}

static void hcl__bill_gates(hcl__ctx *ctx, hcl__fabric fabric, const hcl__hw_block *block,
                            hcl__bill *bill) {
    hcl__gate_pricer p = {
        ctx, fabric, bill, block, HCL__NEW(ctx, hcl__gate_demand, block->gates.count), NULL};
    for (int i = block->gates.count - 1; i >= 0; i--)
        hcl__bill_gate(&p, block->gates.at[i]);
    HCL__EACH(i, block->gates) { /* every register starts as a lone one */
        const hcl__gate *gate = block->gates.at[i];
        if (gate->kind == HCL__WRITE_GATE && hcl__shares_cells(&p, gate->operands[0], gate->start))
            bill->parts[HCL__LONE_REGISTER] -= gate->holder->type.bits;
    }
}

#endif
