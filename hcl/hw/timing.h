/* hcl/hw/timing.h - one iteration as a graph of operations, each as early as its inputs allow.
 *
 * An operation waits for its operands and for the stores that it may read; a store also waits for
 * its guards, since all else can be computed and thrown away. A loop inside counts as its body.
 * hw/recurrence.h adds the edges that lead from one iteration to a later one. */
#ifndef HCL__HW_TIMING_H
#define HCL__HW_TIMING_H

#include "../analysis/address.h"
#include "../target/latency.h"
#include "homes.h"

typedef struct {
    hcl__ir node; /* NULL for a point at which edges only meet */
    const hcl__facts *facts;
    int64_t start, latency;
} hcl__operation;

/* `to` starts at least `latency` cycles after `from` did, `distance` iterations earlier. */
typedef struct {
    int from, to;
    int64_t latency, distance;
} hcl__wait;

/* An element of a tensor, as one iteration addresses it. */
typedef struct {
    hcl__address address;
    hcl__ints stores; /* in order; each waits for the one before, unless it hides it */
    hcl__ints loads;  /* those that may see what an earlier iteration left */
} hcl__timed_cell;

typedef HCL__LIST(hcl__timed_cell) hcl__timed_cells;

typedef struct {
    hcl__ctx *ctx;
    hcl__hardware *hardware;
    hcl__nodes nest; /* the counters of the pipelined loop, outermost first, if it is known */
    HCL__LIST(hcl__operation) operations; /* operation 0 is the start of the iteration */
    HCL__LIST(hcl__wait) waits;
    hcl__map values;      /* value symbol -> the operation that gives it */
    hcl__map cells;       /* tensor -> hcl__timed_cells */
    hcl__symbols written; /* in order of first store */
    hcl__ints exits;      /* the breaks, returns and tests of while loops */
    int64_t depth;
} hcl__timing;

static int hcl__add_operation(hcl__timing *t, hcl__ir node, const hcl__facts *facts,
                              int64_t latency) {
    HCL__APPEND(t->ctx, t->operations, (hcl__operation){node, facts, 0, latency});
    t->depth = hcl__max64(t->depth, latency);
    return t->operations.count - 1;
}

static void hcl__wait_cycles(hcl__timing *t, int to, int from, int64_t latency) {
    hcl__operation *waiter = &t->operations.at[to];
    HCL__APPEND(t->ctx, t->waits, (hcl__wait){from, to, latency, 0});
    waiter->start = hcl__max64(waiter->start, t->operations.at[from].start + latency);
    t->depth = hcl__max64(t->depth, waiter->start + waiter->latency);
}

static void hcl__wait_for(hcl__timing *t, int to, int from) {
    hcl__wait_cycles(t, to, from, t->operations.at[from].latency);
}

/* Whether every iteration has this same address, so that a register can stand in for it. */
static bool hcl__is_invariant(const hcl__timing *t, hcl__address address) {
    for (int d = 0; d < address.access.node->symbol->rank; d++)
        HCL__EACH(i, address.subscripts[d].terms) {
            hcl__ir atom = address.subscripts[d].terms.at[i].atom;
            hcl__uses uses = hcl__free_uses(t->ctx, atom);
            HCL__EACH(j, uses)
                if (uses.at[j].access || hcl__get(&t->values, uses.at[j].symbol))
                    return false;
        }
    return t->nest.count > 0;
}

static hcl__medium hcl__medium_at(const hcl__timing *t, hcl__address address) {
    hcl__medium medium = hcl__medium_of(hcl__home_of(t->hardware, address.access.node->symbol));
    return medium && hcl__is_invariant(t, address) ? HCL__IN_REGISTERS : medium;
}

/* From the start of a store until a load can start and see it. */
static int64_t hcl__write_latency(const hcl__timing *t, hcl__address address) {
    switch (hcl__medium_at(t, address)) {
    case HCL__IN_REGISTERS: return 0;
    case HCL__IN_RAM: return HCL__RAM_LATENCY;
    default: return hcl__round_trip_latency(t->hardware->platform);
    }
}

static hcl__timed_cell *hcl__element_at(hcl__timing *t, hcl__address address) {
    hcl__timed_cells *cells =
        HCL__RECORD(t->ctx, &t->cells, address.access.node->symbol, hcl__timed_cells);
    for (int i = cells->count - 1; i >= 0; i--)
        if (hcl__compare_addresses(cells->at[i].address, address) == HCL__SAME_ELEMENT)
            return &cells->at[i];
    HCL__APPEND(t->ctx, *cells, (hcl__timed_cell){.address = address});
    return &cells->at[cells->count - 1];
}

/* The cell's latest store that can have run when `facts` hold, or 0. */
static int hcl__latest_store(const hcl__timing *t, const hcl__timed_cell *cell,
                             const hcl__facts *facts) {
    for (int i = cell->stores.count - 1; i >= 0; i--)
        if (!hcl__are_exclusive(t->operations.at[cell->stores.at[i]].facts, facts))
            return cell->stores.at[i];
    return 0;
}

static bool hcl__is_stored_by_now(const hcl__timing *t, const hcl__timed_cell *cell,
                                  const hcl__facts *facts) {
    HCL__EACH(i, cell->stores)
        if (hcl__is_reached_with(t->operations.at[cell->stores.at[i]].facts, facts))
            return true;
    return false;
}

static void hcl__time_load(hcl__timing *t, int load, hcl__address address) {
    static const int latencies[] = {0, HCL__RAM_LATENCY, HCL__PORT_LATENCY};
    const hcl__facts *facts = address.access.facts;
    hcl__timed_cell *own = hcl__element_at(t, address);
    if (!hcl__is_stored_by_now(t, own, facts)) { /* else the value is forwarded */
        t->operations.at[load].latency = latencies[hcl__medium_at(t, address)];
        HCL__APPEND(t->ctx, own->loads, load);
    }
    const hcl__timed_cells *cells = hcl__get(&t->cells, address.access.node->symbol);
    HCL__EACH(i, *cells) {
        const hcl__timed_cell *cell = &cells->at[i];
        int store = hcl__latest_store(t, cell, facts);
        if (store && hcl__compare_addresses(cell->address, address) != HCL__APART)
            hcl__wait_cycles(t, load, store,
                             cell == own ? 0 : hcl__write_latency(t, cell->address));
    }
}

static void hcl__time_store(hcl__timing *t, int store, hcl__address address) {
    hcl__timed_cell *cell = hcl__element_at(t, address);
    if (cell->stores.count) {
        int before = cell->stores.at[cell->stores.count - 1];
        if (!hcl__is_reached_with(address.access.facts, t->operations.at[before].facts))
            hcl__wait_cycles(t, store, before, 0);
    } else if (hcl__index_of(t->written, address.access.node->symbol) < 0) {
        HCL__APPEND(t->ctx, t->written, address.access.node->symbol);
    }
    HCL__APPEND(t->ctx, cell->stores, store);
}

static hcl__timing hcl__time_iteration(hcl__ctx *ctx, hcl__hardware *hardware, hcl__nodes nest,
                                       hcl__ir statement, const hcl__facts *facts);

static int64_t hcl__call_latency(hcl__ctx *ctx, hcl__hardware *hardware, hcl__sym callee) {
    const hcl__function *function = hcl__get(&hardware->functions, callee);
    if (!function)
        return HCL__CALL_LATENCY;
    if (!hcl__get(&hardware->latencies, callee)) {
        int64_t depth =
            hcl__time_iteration(ctx, hardware, (hcl__nodes){0}, function->body, NULL).depth;
        *HCL__RECORD(ctx, &hardware->latencies, callee, int64_t) = depth;
    }
    return *HCL__RECORD(ctx, &hardware->latencies, callee, int64_t);
}

static int64_t hcl__own_latency(hcl__timing *t, hcl__ir node) {
    if (node->op == HCL__CALL)
        return hcl__call_latency(t->ctx, t->hardware, node->symbol);
    if (node->op == HCL__PUSH || node->op == HCL__POP)
        return HCL__CHANNEL_LATENCY;
    return hcl__operator_latency(t->hardware->platform, node);
}

static void hcl__name_result(hcl__timing *t, hcl__sym value, int operation) {
    *HCL__RECORD(t->ctx, &t->values, value, int) = operation;
}

/* Returns the operation that gives the node's value. `guard` is the one that says if it runs. */
static int hcl__time_node(hcl__timing *t, hcl__ir node, const hcl__facts *facts, int guard) {
    if (node->op == HCL__VAR && hcl__get(&t->values, node->symbol))
        return *HCL__RECORD(t->ctx, &t->values, node->symbol, int);
    if (node->traits == 0 && node->count == 0)
        return 0;
    if (node->op == HCL__PRINT || node->op == HCL__ASSERT) /* hardware leaves them out */
        return 0;
    int *operands = HCL__NEW(t->ctx, int, node->count);
    const hcl__facts *inner = facts;
    for (int i = 0; i < node->count; i++) {
        inner = hcl__facts_at_kid(t->ctx, node, i, inner);
        operands[i] = hcl__time_node(t, node->kids[i], inner, guard);
        if (i == 0 && (node->op == HCL__LET || node->op == HCL__WITH))
            hcl__name_result(t, node->symbol, operands[0]);
        if (i == 0 && (node->op == HCL__IF || node->op == HCL__WHILE)) {
            int both = hcl__add_operation(t, NULL, facts, 0);
            hcl__wait_for(t, both, guard);
            hcl__wait_for(t, both, operands[0]);
            guard = both;
            if (node->op == HCL__WHILE)
                HCL__APPEND(t->ctx, t->exits, both);
        }
    }
    bool acts = node->op == HCL__STORE || node->op == HCL__PUSH || node->op == HCL__POP ||
                node->op == HCL__BREAK || node->op == HCL__RETURN || node->op == HCL__CALL;
    if (hcl__is_statement(node) && !acts)
        return 0;
    int self = hcl__add_operation(t, node, facts, hcl__own_latency(t, node));
    if (node->op == HCL__LOAD)
        hcl__time_load(t, self, hcl__address_of(t->ctx, (hcl__access){node, facts}));
    if (node->op == HCL__STORE)
        hcl__time_store(t, self, hcl__address_of(t->ctx, (hcl__access){node, facts}));
    if (node->op == HCL__BREAK || node->op == HCL__RETURN)
        HCL__APPEND(t->ctx, t->exits, self);
    for (int i = 0; i < node->count; i++)
        if (operands[i])
            hcl__wait_for(t, self, operands[i]);
    hcl__wait_for(t, self, acts ? guard : 0);
    return self;
}

static hcl__timing hcl__time_iteration(hcl__ctx *ctx, hcl__hardware *hardware, hcl__nodes nest,
                                       hcl__ir statement, const hcl__facts *facts) {
    hcl__timing timing = {.ctx = ctx, .hardware = hardware, .nest = nest};
    hcl__add_operation(&timing, NULL, facts, 0);
    HCL__EACH(i, nest)
        if (nest.at[i]->op == HCL__FOR)
            hcl__name_result(&timing, nest.at[i]->symbol, 0);
    hcl__time_node(&timing, statement, facts, 0);
    return timing;
}

/* The cycles from the start of one iteration of a loop, or of any statement, to its end. */
static int64_t hcl__pipeline_depth(hcl__ctx *ctx, const hcl__platform *platform,
                                   hcl__ir statement) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__hardware hardware = {.platform = platform};
    int64_t depth = hcl__time_iteration(ctx, &hardware, (hcl__nodes){0}, statement, NULL).depth;
    hcl__release_to(ctx, mark);
    return depth + 1;
}

#endif
