/* hcl/hw/sinking.h - moves a scheduled gate nearer to its users, where that saves registers.
 *
 * A value is carried in a register for each cycle that it waits. So a gate should start late if its
 * result is wider than what it would make wait instead, as a loaded word is than its address. */
#ifndef HCL__HW_SINKING_H
#define HCL__HW_SINKING_H

#include "modulo.h"

/* What a gate's users and orders leave it. */
typedef struct {
    int first_use, last_use;
    int deadline; /* for its result, within the cycle of the first use */
    int64_t latest_start;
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

static void hcl__sink_gate(const hcl__scheduler *s, hcl__gate *gate, const hcl__leeway *leeways) {
    const hcl__leeway *own = &leeways[gate->index];
    const hcl__hw_block *block = s->plan->block;
    int needs = gate->latency ? hcl__fetch_delay(&s->delays, gate) : s->timings[gate->index].delay;
    int start = own->first_use - gate->latency - (needs > own->deadline);
    start = (int)hcl__min64(start, own->latest_start);
    if (hcl__needs_a_port(gate)) /* which stays its own only in step with the interval */
        start = hcl__is_pipeline(block) ? start - (start - gate->start) % block->ii : 0;
    if (start > gate->start && hcl__sinking_pays(gate, leeways, start))
        gate->start = start;
}

static void hcl__sink_gates(const hcl__scheduler *s) {
    const hcl__hw_block *block = s->plan->block;
    hcl__leeway *leeways = HCL__NEW(s->ctx, hcl__leeway, block->gates.count);
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        leeways[i] = (hcl__leeway){INT32_MAX, 0, 0, INT32_MAX};
        for (int k = 0; k <= gate->count; k++) {
            const hcl__gate *input = hcl__gate_input(gate, k);
            if (input && leeways[input->index].last_use < gate->start)
                leeways[input->index].last_use = gate->start;
        }
    }
    HCL__EACH(i, s->orders) {
        hcl__gate_order order = s->orders.at[i];
        int64_t *latest = &leeways[order.from->index].latest_start;
        *latest = hcl__min64(*latest, order.to->start - order.latency + block->ii * order.distance);
    }
    for (int i = block->gates.count - 1; i >= 0; i--) {
        hcl__gate *gate = block->gates.at[i];
        bool is_free = gate->kind == HCL__COMPUTE_GATE || gate->kind == HCL__LOAD_GATE ||
                       (gate->kind == HCL__READ_GATE && !gate->is_steady);
        if (is_free)
            hcl__sink_gate(s, gate, leeways);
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
}

#endif
