/* hcl/hw/sinking.h - moves a scheduled gate nearer to its users, where that saves registers.
 *
 * A value is carried in a register for each cycle that it waits. So a gate should start late if its
 * result is wider than what it would make wait instead, as a loaded word is than its address.
 *
 * Along a shift register no one move saves anything, but all together do: each word then waits only
 * for the next one's user. So a bolder sinking is tried too, and kept if it carries fewer bits. */
#ifndef HCL__HW_SINKING_H
#define HCL__HW_SINKING_H

#include "modulo.h"

/* What a gate's users and orders leave it. */
typedef struct {
    int first_use, last_use;
    int deadline; /* for its result, within the cycle of the first use */
    int64_t latest_start;
    hcl__gate *write; /* of a register's read in a bold sinking: it follows the read */
} hcl__leeway;

static bool hcl__sinking_pays(const hcl__gate *gate, const hcl__leeway *leeways, int start) {
    int64_t saved = (int64_t)gate->type.bits * (start - gate->start);
    for (int i = 0; i <= gate->count; i++) {
        const hcl__gate *input = hcl__gate_input(gate, i);
        if (input && !input->is_fixed)
            saved -= input->type.bits * hcl__max64(start - leeways[input->index].last_use, 0);
    }
    return saved >= 0;
}

static bool hcl__has_wider_input(const hcl__gate *gate) {
    for (int i = 0; i < gate->count; i++)
        if (!gate->operands[i]->is_fixed && gate->operands[i]->type.bits > gate->type.bits)
            return true;
    return false;
}

/* Returns whether it moved. */
static bool hcl__sink_gate(const hcl__scheduler *s, hcl__gate *gate, const hcl__leeway *leeways,
                           bool is_bold) {
    const hcl__leeway *own = &leeways[gate->index];
    const hcl__hw_block *block = s->plan->block;
    int needs = gate->latency ? hcl__fetch_delay(&s->delays, gate) : s->timings[gate->index].delay;
    int start = own->first_use - gate->latency - (needs > own->deadline);
    start = (int)hcl__min64(start, own->latest_start);
    if (hcl__needs_a_port(gate)) /* which stays its own only in step with the interval */
        start = hcl__is_pipeline(block) ? start - (start - gate->start) % block->ii : 0;
    if (start <= gate->start ||
        !(hcl__sinking_pays(gate, leeways, start) || (is_bold && !hcl__has_wider_input(gate))))
        return false;
    gate->start = start;
    if (own->write && own->write->start < start)
        own->write->start = start;
    return true;
}

static hcl__leeway *hcl__leeways_of(const hcl__scheduler *s, bool is_bold) {
    const hcl__hw_block *block = s->plan->block;
    hcl__leeway *leeways = HCL__NEW(s->ctx, hcl__leeway, block->gates.count);
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        leeways[i] = (hcl__leeway){.first_use = INT32_MAX, .latest_start = INT32_MAX};
        for (int k = 0; k <= gate->count; k++) {
            const hcl__gate *input = hcl__gate_input(gate, k);
            if (input && leeways[input->index].last_use < gate->start)
                leeways[input->index].last_use = gate->start;
        }
    }
    HCL__EACH(i, s->orders) {
        hcl__gate_order order = s->orders.at[i];
        hcl__leeway *own = &leeways[order.from->index];
        int64_t latest = order.to->start - order.latency + block->ii * order.distance;
        if (is_bold && order.from->kind == HCL__READ_GATE)
            own->write = order.to;
        else
            own->latest_start = hcl__min64(own->latest_start, latest);
    }
    return leeways;
}

/* Returns whether any gate moved. */
static bool hcl__sink_each_gate(const hcl__scheduler *s, bool is_bold) {
    const hcl__hw_block *block = s->plan->block;
    hcl__mark mark = hcl__mark_arena(s->ctx);
    hcl__leeway *leeways = hcl__leeways_of(s, is_bold);
    bool moved = false;
    for (int i = block->gates.count - 1; i >= 0; i--) {
        hcl__gate *gate = block->gates.at[i];
        bool is_free = gate->kind == HCL__COMPUTE_GATE || gate->kind == HCL__LOAD_GATE ||
                       (gate->kind == HCL__READ_GATE && !gate->is_steady);
        if (is_free)
            moved |= hcl__sink_gate(s, gate, leeways, is_bold);
        bool is_chained =
            !gate->latency && leeways[i].first_use == gate->start && gate->kind != HCL__POP_GATE;
        int deadline = is_chained ? leeways[i].deadline : s->delays.period;
        for (int k = 0; k <= gate->count; k++) {
            const hcl__gate *input = hcl__gate_input(gate, k);
            if (!input)
                continue;
            hcl__leeway *leeway = &leeways[input->index];
            int wanted = (int)hcl__max64(deadline - hcl__delay_after_input(s, gate, k), 0);
            if (gate->start < leeway->first_use ||
                (gate->start == leeway->first_use && wanted < leeway->deadline))
                leeway->deadline = wanted;
            leeway->first_use = (int)hcl__min64(leeway->first_use, gate->start);
            leeway->last_use = (int)hcl__max64(leeway->last_use, gate->start);
        }
    }
    hcl__release_to(s->ctx, mark);
    return moved;
}

static int64_t hcl__bits_that_wait(const hcl__scheduler *s) {
    const hcl__leeway *leeways = hcl__leeways_of(s, false);
    int64_t bits = 0;
    HCL__EACH(i, s->plan->block->gates) {
        const hcl__gate *gate = s->plan->block->gates.at[i];
        if (!gate->is_fixed)
            bits += gate->type.bits * hcl__max64(leeways[i].last_use - hcl__gate_ready(gate), 0);
    }
    return bits;
}

static void hcl__sink_gates(const hcl__scheduler *s) {
    enum { hcl__few_bits = 1024 };
    hcl__gates gates = s->plan->block->gates;
    hcl__sink_each_gate(s, false);
    int64_t before = s->is_exact && hcl__is_pipeline(s->plan->block) ? hcl__bits_that_wait(s) : 0;
    if (before < hcl__few_bits)
        return;
    int *starts = HCL__NEW(s->ctx, int, gates.count);
    HCL__EACH(i, gates)
        starts[i] = gates.at[i]->start;
    while (hcl__sink_each_gate(s, true))
        continue;
    if (hcl__bits_that_wait(s) < before * 3 / 4)
        return;
    HCL__EACH(i, gates)
        gates.at[i]->start = starts[i];
}

#endif
