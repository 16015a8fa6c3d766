/* hcl/hw/gates.h - making the gates of a block. Equal gates are one gate, and constants fold. */
#ifndef HCL__HW_GATES_H
#define HCL__HW_GATES_H

#include "circuit.h"

typedef struct {
    hcl__ctx *ctx;
    hcl__gates gates; /* all that were made, used or not */
    hcl__map alike;   /* a hash of operands -> a chain of gates */
    int most_gates;   /* 0 for no limit */
} hcl__graph;

enum { HCL__MAX_GATES = 1000000 };

static const hcl__type hcl__one_bit = {HCL__UINT, 1, 1};

static hcl__gate *hcl__add_gate(hcl__graph *g, hcl__gate draft) {
    if (g->gates.count == g->most_gates && g->most_gates)
        hcl__fail(g->ctx, g->ctx->site,
                  "the circuit of this code has over %d gates" HCL__HELP
                  "unroll less; and keep an array whose subscripts depend on data in fewer banks, "
                  "since each access to it needs gates for every bank",
                  g->most_gates);
    hcl__gate *gate = hcl__copy(g->ctx, &draft, sizeof draft);
    gate->index = -1;
    gate->serial = g->gates.count + 1;
    for (int i = 0; i < gate->count; i++)
        gate->latest_input = (int)hcl__max64(gate->latest_input, gate->operands[i]->latest_input);
    if (gate->kind == HCL__LOAD_GATE || gate->kind == HCL__POP_GATE)
        gate->latest_input = gate->serial;
    HCL__APPEND(g->ctx, g->gates, gate);
    return gate;
}

static bool hcl__gates_are_alike(const hcl__gate *a, const hcl__gate *b) {
    if (a->kind != b->kind || a->op != b->op || a->holder != b->holder ||
        !hcl__same_type(a->type, b->type) ||
        memcmp(a->operands, b->operands, sizeof a->operands) != 0)
        return false;
    bool has_attributes =
        a->kind == HCL__CONSTANT_GATE || a->op == HCL__TO_FLOAT || a->op == HCL__TO_INT;
    return !has_attributes || (a->node && b->node && hcl__same_attributes(a->node, b->node));
}

/* For a gate with no effect. */
static hcl__gate *hcl__shared_gate(hcl__graph *g, hcl__gate draft) {
    uintptr_t hash = (uintptr_t)draft.holder;
    if (draft.kind == HCL__CONSTANT_GATE)
        hash = (uintptr_t)hcl__int_saturated(draft.node->range.lo);
    for (int i = 0; i < draft.count; i++)
        hash = hash * 1000003 + (uintptr_t)draft.operands[i]->serial;
    const void *key = (const void *)(2 * hash + 1); /* NOLINT(performance-no-int-to-ptr) */
    draft.next_alike = hcl__get(&g->alike, key);
    for (hcl__gate *gate = draft.next_alike; gate; gate = gate->next_alike)
        if (hcl__gates_are_alike(gate, &draft))
            return gate;
    hcl__gate *gate = hcl__add_gate(g, draft);
    hcl__put(g->ctx, &g->alike, key, gate);
    return gate;
}

static hcl__gate *hcl__constant_gate(hcl__graph *g, hcl__ir value) {
    return hcl__shared_gate(g, (hcl__gate){.kind = HCL__CONSTANT_GATE,
                                           .op = value->op,
                                           .type = value->type,
                                           .node = value,
                                           .is_steady = true});
}

static hcl__gate *hcl__number_gate(hcl__graph *g, int64_t value) {
    return hcl__constant_gate(g, hcl__const(g->ctx, value));
}

static bool hcl__is_integer_constant(const hcl__gate *gate) {
    return gate->kind == HCL__CONSTANT_GATE && gate->op == HCL__CONST;
}

static bool hcl__gate_is(const hcl__gate *gate, int64_t value) {
    return gate && hcl__is_integer_constant(gate) && hcl__is_const(gate->node, value);
}

static bool hcl__computes(const hcl__gate *gate, hcl__op op) {
    return gate && gate->kind == HCL__COMPUTE_GATE && gate->op == op;
}

static bool hcl__type_holds(hcl__type outer, hcl__type inner) {
    if (outer.kind == inner.kind)
        return inner.bits <= outer.bits;
    return outer.kind == HCL__INT && inner.kind == HCL__UINT && inner.bits < outer.bits;
}

/* What an integer operation of one or two operands comes to, or NULL. */
static hcl__gate *hcl__folded_gate(hcl__graph *g, hcl__op op, hcl__type type, hcl__gate *a,
                                   hcl__gate *b) {
    if (op == HCL__CAST && hcl__type_holds(type, a->type))
        return a;
    bool is_plain = op == HCL__CAST || (hcl__ops[op].accepts < HCL__ON_OTHER && op != HCL__SHL);
    if (is_plain && hcl__is_integer_constant(a) && hcl__is_integer_constant(b)) {
        hcl__range value = a->node->range;
        if (op != HCL__CAST)
            value = hcl__op_range(g->ctx, op, value, b->node->range);
        hcl__int wrapped = hcl__int_wrap(g->ctx, value.lo, type.bits, type.kind == HCL__INT);
        return hcl__constant_gate(g, hcl__big_const(g->ctx, wrapped));
    }
    if ((op == HCL__ADD || op == HCL__OR || op == HCL__XOR) &&
        (hcl__gate_is(a, 0) || hcl__gate_is(b, 0))) {
        hcl__gate *other = hcl__gate_is(a, 0) ? b : a;
        return hcl__type_holds(type, other->type) ? other : NULL;
    }
    return NULL;
}

/* The exponent of a constant that is a power of two, or else -1. */
static int hcl__gate_log2(const hcl__gate *gate) {
    return hcl__is_integer_constant(gate) ? hcl__int_log2(gate->node->range.lo) : -1;
}

/* Whether the unsigned `low` lies within the zeros that a shift left in `high`. */
static bool hcl__fills_low_zeros(const hcl__gate *high, const hcl__gate *low) {
    return hcl__computes(high, HCL__SHL) && hcl__is_integer_constant(high->operands[1]) &&
           low->type.kind == HCL__UINT &&
           low->type.bits <= hcl__int_saturated(high->operands[1]->node->range.lo);
}

/* `b` is NULL for an operation of one operand. */
static hcl__gate *hcl__compute_gate(hcl__graph *g, hcl__op op, hcl__type type, hcl__ir node,
                                    hcl__gate *a, hcl__gate *b) {
    if (hcl__is_integer(type) && hcl__is_integer(a->type)) {
        hcl__gate *folded = hcl__folded_gate(g, op, type, a, b ? b : a);
        if (folded)
            return folded;
        if (op == HCL__MUL && hcl__is_integer_constant(a))
            return hcl__compute_gate(g, op, type, node, b, a);
        if (op == HCL__MUL && hcl__gate_log2(b) >= 0)
            return hcl__compute_gate(g, HCL__SHL, type, node, a,
                                     hcl__number_gate(g, hcl__gate_log2(b)));
        if (op == HCL__DIV && a->type.kind == HCL__UINT && hcl__gate_log2(b) >= 0)
            return hcl__compute_gate(g, HCL__SHR, type, node, a,
                                     hcl__number_gate(g, hcl__gate_log2(b)));
        if (op == HCL__MOD && a->type.kind == HCL__UINT && hcl__gate_log2(b) > 0) {
            int bits = (int)hcl__min64(hcl__gate_log2(b), type.bits);
            return hcl__compute_gate(g, HCL__CAST, hcl__scalar_type(HCL__UINT, bits), node, a,
                                     NULL);
        }
        if (op == HCL__ADD && (hcl__fills_low_zeros(a, b) || hcl__fills_low_zeros(b, a)))
            op = HCL__OR;
    }
    return hcl__shared_gate(g, (hcl__gate){.kind = HCL__COMPUTE_GATE,
                                           .op = op,
                                           .type = type,
                                           .node = node,
                                           .count = b ? 2 : 1,
                                           .operands = {a, b}});
}

/* The value, in a type that `type` holds. */
static hcl__gate *hcl__gate_within(hcl__graph *g, hcl__type type, hcl__gate *gate) {
    return hcl__is_integer(type) ? hcl__compute_gate(g, HCL__CAST, type, NULL, gate, NULL) : gate;
}

#endif
