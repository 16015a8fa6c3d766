/* hcl/hw/modulo.h - the operation scheduler: gives each gate of a block its cycle and its port.
 *
 * Gates start as early as they can, and share a cycle while their delays fit in it. In a pipeline
 * they are then put off, pass after pass, until every order between iterations is kept and no port
 * is wanted twice in one cycle modulo the interval. Gates that put each other off for ever are a
 * recurrence, and a longer interval is tried. */
#ifndef HCL__HW_MODULO_H
#define HCL__HW_MODULO_H

#include "delays.h"
#include "limits.h"

enum { HCL__MAX_BUILT_INTERVAL = 8192 };

/* The ports of one holder, for reads or for writes. */
typedef struct {
    int turns;
    hcl__ints taken; /* in each cycle */
} hcl__port_table;

typedef struct {
    HCL__LIST(hcl__gate_order *) orders; /* that it must keep */
    hcl__port_table *ports;
    int delay;
    int arrival;           /* of its result, within that cycle */
    hcl__gate_order cause; /* what kept it from starting earlier; `from` is NULL if nothing did */
    int visit;
} hcl__gate_timing;

typedef struct {
    hcl__ctx *ctx;
    const hcl__block_plan *plan;
    bool is_exact;
    hcl__delays delays;
    hcl__gate_orders orders;
    hcl__gate_timing *timings; /* by index */
    HCL__LIST(hcl__port_table *) tables;
    int visits;
} hcl__scheduler;

static hcl__scheduler hcl__new_scheduler(const hcl__block_plan *plan) {
    hcl__ctx *ctx = plan->wiring->premises->ctx;
    const hcl__hardware *hardware = plan->wiring->premises->hardware;
    hcl__gates gates = plan->block->gates;
    hcl__scheduler s = {.ctx = ctx, .plan = plan, .is_exact = hardware->is_exact};
    s.delays = hardware->is_exact ? hcl__delays_of(hardware->platform) : (hcl__delays){0};
    s.orders = hcl__orders_of(plan);
    s.timings = HCL__NEW(ctx, hcl__gate_timing, gates.count);
    HCL__EACH(i, s.orders)
        HCL__APPEND(ctx, s.timings[s.orders.at[i].to->index].orders, &s.orders.at[i]);
    hcl__map tables = {0};
    HCL__EACH(i, gates) {
        gates.at[i]->latency = hcl__gate_latency(hardware, gates.at[i]);
        if (!hcl__needs_a_port(gates.at[i]) || (!s.is_exact && hcl__is_pipeline(plan->block)))
            continue;
        s.timings[i].ports =
            HCL__RECORD(ctx, &tables, hcl__ports_for(gates.at[i]), hcl__port_table);
        if (!s.timings[i].ports->turns++)
            HCL__APPEND(ctx, s.tables, s.timings[i].ports);
    }
    return s;
}

/* ---- One pass ---- */

/* What the gate takes of the cycle after that input has arrived. */
static int hcl__delay_after_input(const hcl__scheduler *s, const hcl__gate *gate, int index) {
    int delay = s->timings[gate->index].delay;
    return index < gate->count ? delay : (int)hcl__max64(delay, hcl__guard_delay(&s->delays, gate));
}

static void hcl__start_no_sooner(hcl__gate_timing *timing, int64_t *cycle, int64_t wanted,
                                 hcl__gate_order cause) {
    if (wanted > *cycle || (wanted == *cycle && !timing->cause.from)) {
        *cycle = wanted;
        timing->cause = cause;
    }
}

/* A second read port may cost a second copy of the RAM, so Verilog takes one only to keep `ii`. */
static int64_t hcl__first_free_port(hcl__scheduler *s, hcl__gate *gate, int64_t cycle, int ii) {
    hcl__port_table *table = s->timings[gate->index].ports;
    int ports = !s->is_exact || (ii && table->turns > ii) ? hcl__most_ports(gate) : 1;
    for (;; cycle++) {
        int64_t slot = ii ? cycle % ii : cycle;
        while (table->taken.count <= slot)
            HCL__APPEND(s->ctx, table->taken, 0);
        if (table->taken.at[slot] < ports) {
            gate->port = table->taken.at[slot]++;
            return cycle;
        }
    }
}

/* `ii` is 0 if iterations do not overlap. Returns whether the gate moved. */
static bool hcl__place_gate(hcl__scheduler *s, hcl__gate *gate, int ii) {
    hcl__gate_timing *timing = &s->timings[gate->index];
    int64_t cycle = gate->start;
    timing->cause.from = NULL;
    HCL__EACH(i, timing->orders) {
        hcl__gate_order *order = timing->orders.at[i];
        if (order->is_bound && order->from->start + order->latency - ii * order->distance > cycle) {
            order->distance =
                hcl__max64(order->distance, hcl__gate_distance(s->plan, order->from, gate));
            order->is_bound = false;
        }
        hcl__start_no_sooner(timing, &cycle,
                             order->from->start + order->latency - ii * order->distance, *order);
    }
    for (int i = 0; i <= gate->count; i++) {
        hcl__gate *input = hcl__gate_input(gate, i);
        if (!input || input->is_steady)
            continue;
        int arrival = s->timings[input->index].arrival, rest = hcl__delay_after_input(s, gate, i);
        int latency = input->latency + (arrival && rest && arrival + rest > s->delays.period);
        hcl__start_no_sooner(timing, &cycle, input->start + latency,
                             (hcl__gate_order){input, gate, latency, 0, false});
    }
    if (timing->ports) {
        int64_t granted = hcl__first_free_port(s, gate, cycle, ii);
        timing->cause.latency += granted - cycle;
        cycle = granted;
    }
    timing->arrival = 0;
    for (int i = 0; i < gate->count && !gate->latency; i++)
        if (hcl__gate_ready(gate->operands[i]) == cycle)
            timing->arrival =
                (int)hcl__max64(timing->arrival, s->timings[gate->operands[i]->index].arrival);
    timing->arrival += (gate->latency ? 0 : timing->delay) + hcl__fetch_delay(&s->delays, gate);
    bool moved = cycle != gate->start;
    gate->start = (int)cycle;
    return moved;
}

/* Returns the last gate that moved, or NULL. */
static hcl__gate *hcl__place_gates(hcl__scheduler *s, int ii) {
    hcl__gate *moved = NULL;
    HCL__EACH(i, s->tables)
        s->tables.at[i]->taken.count = 0;
    HCL__EACH(i, s->plan->block->gates)
        if (hcl__place_gate(s, s->plan->block->gates.at[i], ii))
            moved = s->plan->block->gates.at[i];
    return moved;
}

/* ---- One interval ---- */

/* Follows causes back from the gate, up to one that has none or was passed before. */
static hcl__interval_limit hcl__trace_causes(hcl__scheduler *s, hcl__gate **gate,
                                             hcl__ir *slowest) {
    hcl__interval_limit path = {.kind = HCL__RECURRENCE_LIMIT};
    int64_t longest = -1;
    s->visits++;
    for (hcl__gate_timing *timing = &s->timings[(*gate)->index];
         timing->cause.from && timing->visit != s->visits; timing = &s->timings[(*gate)->index]) {
        hcl__gate_order cause = timing->cause;
        timing->visit = s->visits;
        path.latency += cause.latency;
        path.distance += cause.distance;
        if (cause.distance && cause.from->node)
            path.node = cause.from->node;
        int64_t cycles = cause.from->kind == HCL__STORE_GATE ? cause.latency : cause.from->latency;
        int64_t time = cycles * INT32_MAX + s->timings[cause.from->index].delay;
        if (cause.from->node && cause.from->kind != HCL__WRITE_GATE && time > longest) {
            longest = time;
            *slowest = cause.from->node;
        }
        *gate = cause.from;
    }
    return path;
}

/* Whether the gate is put off by a recurrence that is too slow for the interval. */
static bool hcl__finds_recurrence(hcl__scheduler *s, hcl__gate *gate, int ii) {
    hcl__ir slowest = NULL;
    hcl__trace_causes(s, &gate, &slowest);
    if (!s->timings[gate->index].cause.from)
        return false;
    slowest = NULL;
    hcl__interval_limit limit = hcl__trace_causes(s, &gate, &slowest);
    if (!limit.node || limit.latency <= ii * limit.distance)
        return false;
    hcl__explain_recurrence(s->ctx, &limit, slowest);
    s->plan->block->limit = limit;
    return true;
}

static bool hcl__finds_late_exit(hcl__scheduler *s, int ii) {
    hcl__hw_block *block = s->plan->block;
    HCL__EACH(i, block->gates) {
        hcl__gate *gate = block->gates.at[i];
        int cycles = gate->start + s->is_exact;
        if (gate->kind != HCL__EXIT_GATE || cycles <= ii)
            continue;
        hcl__ir slowest = NULL;
        block->limit =
            (hcl__interval_limit){HCL__EXIT_LIMIT, block->loop, .latency = cycles, .distance = 1};
        hcl__trace_causes(s, &gate, &slowest);
        hcl__explain_recurrence(s->ctx, &block->limit, slowest);
        return true;
    }
    return false;
}

/* Whether the interval can be kept. If it cannot, the block's limit says why. A chain can slip once
 * and then fit, so a recurrence counts only when it is seen in several passes running. */
static bool hcl__schedule_at(hcl__scheduler *s, int ii) {
    hcl__hw_block *block = s->plan->block;
    hcl__interval_limit known = block->limit;
    HCL__EACH(i, block->gates) {
        block->gates.at[i]->start = 0;
        s->timings[i].delay = hcl__gate_delay(&s->delays, block->gates.at[i]);
    }
    int sightings = 0;
    hcl__gate *moved = hcl__place_gates(s, ii);
    for (int passes = 0; moved || !passes; passes++) {
        moved = hcl__place_gates(s, ii);
        sightings = moved && ii && hcl__finds_recurrence(s, moved, ii) ? sightings + 1 : 0;
        if (sightings > 3 || (ii && passes > s->orders.count + 8))
            return false;
    }
    block->limit = known;
    return !ii || !hcl__finds_late_exit(s, ii);
}

static int hcl__least_interval_from(hcl__scheduler *s, int ii) {
    const hcl__interval_limit *limit = &s->plan->block->limit;
    while (!hcl__schedule_at(s, ii))
        ii = (int)hcl__max64(ii + 1,
                             limit->distance ? hcl__ceil_div(limit->latency, limit->distance) : 0);
    return ii;
}

/* Keeps a stated interval at a slower clock, if only the delay of logic stands in its way. Returns
 * the least interval that any clock allows. */
static int hcl__stretch_cycle(hcl__scheduler *s, int stated) {
    int period = s->delays.period;
    s->delays.period = 1 << 28;
    int ii = hcl__least_interval_from(s, stated);
    if (ii > stated)
        return ii;
    do
        s->delays.period = period += period / 8;
    while (!hcl__schedule_at(s, stated));
    s->plan->block->mhz = (int)hcl__max64(1000000 / (period + s->delays.flip_flop), 1);
    return ii;
}

/* The interval is the stated one if that can be kept, and otherwise the least above it that can. */
static void hcl__schedule_pipeline(hcl__scheduler *s) {
    hcl__hw_block *block = s->plan->block;
    int stated = (int)hcl__min64(block->loop->as.loop->ii, INT32_MAX / 2);
    if (s->is_exact && stated > HCL__MAX_BUILT_INTERVAL)
        hcl__fail(s->ctx, block->loop->as.loop->site,
                  "loop '%s' cannot have .ii = %" PRId64 ": in Verilog each cycle of it takes a "
                  "flip-flop, and the limit is %d" HCL__HELP
                  "leave .ii out: a stream that is fed slowly paces the loop",
                  hcl__loop_name(block->loop), block->loop->as.loop->ii, HCL__MAX_BUILT_INTERVAL);
    block->limit = hcl__busiest_port(s->plan);
    block->port_ii = hcl__port_interval(block->limit);
    if (!s->is_exact || stated < block->port_ii)
        block->ii = hcl__least_interval_from(s, (int)hcl__max64(stated, block->port_ii));
    else
        block->ii = hcl__schedule_at(s, stated) ? stated : hcl__stretch_cycle(s, stated);
    if (block->ii == stated && (stated > block->port_ii || block->limit.kind != HCL__PORT_LIMIT))
        block->limit = (hcl__interval_limit){0};
    if (!block->limit.cause && block->ii > hcl__max64(stated, 1))
        block->limit = (hcl__interval_limit){
            HCL__PORT_LIMIT, block->loop,
            .cause = "its accesses cannot both take turns at their ports and keep their order",
            .remedy = "spread them over more banks with hcl_partition"};
}

#endif
