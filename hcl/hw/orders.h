/* hcl/hw/orders.h - the order that gates must keep because they use one holder.
 *
 * In Verilog a word is never read in the cycle in which it is written, so that a block RAM needs no
 * logic around it. Of a vendor's tool only the flow of values is assumed: it renames what would
 * otherwise be overwritten, ignores guards, and keeps in a register an element that every iteration
 * addresses. */
#ifndef HCL__HW_ORDERS_H
#define HCL__HW_ORDERS_H

#include "../analysis/distance.h"
#include "../target/latency.h"
#include "wiring.h"

/* `to` starts at least `latency` cycles after `from` did, `distance` iterations earlier. */
typedef struct {
    hcl__gate *from, *to;
    int64_t latency, distance;
    bool is_bound; /* the distance may be longer: the solver is asked only if that would help */
} hcl__gate_order;

typedef HCL__LIST(hcl__gate_order) hcl__gate_orders;

/* A block, with what it is built and scheduled from. */
typedef struct {
    hcl__hw_block *block;
    hcl__wirer *wiring;
    hcl__nodes nest; /* the loops that it is the body of, outermost first */
} hcl__block_plan;

static bool hcl__is_pipeline(const hcl__hw_block *block) {
    return block->loop && block->loop->as.loop->pipelined;
}

/* ---- Distances ---- */

static const hcl__facts *hcl__without_guards(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    hcl__nodes inside = {0};
    for (; !hcl__is_fact_of(facts, loop); facts = facts->outer)
        if (!hcl__is_guard(facts))
            HCL__APPEND(ctx, inside, facts->node);
    while (inside.count)
        facts = hcl__knowing(ctx, facts, inside.at[--inside.count], true);
    return facts;
}

static int64_t hcl__touch_distance(const hcl__block_plan *plan, hcl__address from,
                                   hcl__address to) {
    hcl__ctx *ctx = plan->wiring->premises->ctx;
    bool is_exact = plan->wiring->premises->hardware->is_exact;
    if (hcl__never_meet(from, to))
        return INT64_MAX;
    if (hcl__is_private_to(from.access, plan->block->loop)) /* iterations share its memory */
        return is_exact ? 1 : INT64_MAX;
    hcl__mark mark = hcl__mark_arena(ctx);
    if (!is_exact) {
        from.access.facts = hcl__without_guards(ctx, from.access.facts, plan->block->loop);
        to.access.facts = hcl__without_guards(ctx, to.access.facts, plan->block->loop);
    }
    int64_t least = INT64_MAX;
    for (int level = plan->nest.count - 1; level >= 0 && least > 1; level--)
        least = hcl__min64(least, hcl__distance_at(ctx, plan->nest, level, from.access, to.access));
    hcl__release_to(ctx, mark);
    return least;
}

/* The fewest iterations after which `to` may touch a word that `from` did; at most INT32_MAX. */
static int64_t hcl__gate_distance(const hcl__block_plan *plan, const hcl__gate *from,
                                  const hcl__gate *to) {
    int64_t least = INT32_MAX;
    HCL__EACH(i, from->touches)
        for (int j = 0; j < to->touches.count && least > 1; j++)
            least = hcl__min64(least, hcl__touch_distance(plan, from->touches.at[i].address,
                                                          to->touches.at[j].address));
    return least;
}

/* ---- Bypasses ---- */

/* Keeps the store's latest word in registers, from which the load takes it if their addresses are
 * equal. The memory then has an iteration longer, and a histogram can take a sample a cycle. */
static void hcl__bypass_memory(hcl__wirer *w, hcl__gate **load, const hcl__gate *store,
                               hcl__holder *const *latest) {
    hcl__graph *g = &w->path.graph;
    hcl__gate *result = *load, *found[3];
    *load = hcl__add_gate(g, *result);
    (*load)->bypassed = store;
    for (int i = 0; i < 3; i++)
        found[i] = hcl__register_as_found(g, latest[i]);
    hcl__gate *same =
        hcl__compute_gate(g, HCL__EQ, hcl__one_bit, NULL, found[0], result->operands[0]);
    *result = (hcl__gate){.kind = HCL__COMPUTE_GATE,
                          .op = HCL__SELECT,
                          .type = result->type,
                          .index = -1,
                          .name = result->name,
                          .count = 3,
                          .operands = {hcl__and_gate(g, found[2], same), found[1], *load}};
}

/* `before` is the straight code that leads to the pipeline. */
static void hcl__add_bypasses(const hcl__block_plan *plan, hcl__wirer *before, hcl__gates effects) {
    hcl__wirer *w = plan->wiring;
    hcl__gate *store = NULL;
    hcl__holder *latest[3] = {NULL};
    HCL__EACH(i, effects)
        if (effects.at[i]->kind == HCL__STORE_GATE) {
            if (store)
                return;
            store = effects.at[i];
        }
    for (int i = 0; store && effects.at[i] != store; i++) {
        if (hcl__gate_distance(plan, store, effects.at[i]) > 1)
            continue;
        if (!latest[0]) {
            static const char *const roles[] = {"address", "word", "valid"};
            hcl__type types[] = {hcl__address_type(store->holder), store->holder->type,
                                 hcl__one_bit};
            hcl__gate *values[] = {store->operands[0], store->operands[1],
                                   hcl__number_gate(&w->path.graph, 1)};
            for (int k = 0; k < 3; k++) {
                const char *name =
                    hcl__format(w->premises->ctx, "%s_last_%s", store->holder->name, roles[k]);
                latest[k] = hcl__add_register(w->premises, name, types[k]);
                hcl__write_register(&w->path, latest[k], values[k], store->guard, store->node);
            }
            hcl__write_register(&before->path, latest[2], hcl__number_gate(&before->path.graph, 0),
                                NULL, NULL);
        }
        hcl__bypass_memory(w, &effects.at[i], store, latest);
    }
}

/* ---- Orders ---- */

/* The cycles that `to` must follow `from` by, if they touch one word; -1 if it need not follow. */
static int hcl__cycles_between(const hcl__hardware *hardware, const hcl__gate *from,
                               const hcl__gate *to) {
    if (from->kind == HCL__LOAD_GATE && to->kind == HCL__LOAD_GATE)
        return -1;
    if (hardware->is_exact)
        return 1;
    if (hcl__is_channel_holder(from->holder)) /* its turns are counted apart */
        return 0;
    if (from->kind != HCL__STORE_GATE || to->kind != HCL__LOAD_GATE)
        return -1;
    if (from->operands[0]->is_fixed)
        return 0;
    return from->holder->kind == HCL__RAM ? HCL__RAM_LATENCY : HCL__ROUND_TRIP_LATENCY;
}

static void hcl__order_pair(const hcl__block_plan *plan, hcl__gate_orders *orders,
                            hcl__gate_order order) {
    const hcl__premises *premises = plan->wiring->premises;
    order.latency = hcl__cycles_between(premises->hardware, order.from, order.to);
    if (order.distance && order.to->bypassed == order.from)
        order.distance = 2;
    if (order.latency >= 0 && (!order.distance || hcl__is_pipeline(plan->block)))
        HCL__APPEND(premises->ctx, *orders, order);
}

/* Pairs would be too many for a long list, which therefore keeps its order as a channel does. */
static void hcl__order_effects(const hcl__block_plan *plan, hcl__gate_orders *orders,
                               hcl__gates effects) {
    enum { hcl__most_pairs = 1 << 14 };
    int64_t stores = 0;
    HCL__EACH(i, effects)
        stores += effects.at[i]->kind == HCL__STORE_GATE;
    if (hcl__is_channel_holder(effects.at[0]->holder) || stores * effects.count > hcl__most_pairs) {
        int latency = plan->wiring->premises->hardware->is_exact;
        HCL__EACH(i, effects)
            if (i || (hcl__is_pipeline(plan->block) && effects.count > 1))
                HCL__APPEND(plan->wiring->premises->ctx, *orders,
                            (hcl__gate_order){effects.at[(i ? i : effects.count) - 1],
                                              effects.at[i], latency, !i, false});
        return;
    }
    for (int i = 0; stores && i < effects.count; i++)
        HCL__EACH(j, effects) {
            hcl__gate *from = effects.at[i], *to = effects.at[j];
            if (i < j && hcl__gates_interfere(from, to))
                hcl__order_pair(plan, orders, (hcl__gate_order){from, to, 0, 0, false});
            else if (i != j)
                hcl__order_pair(plan, orders, (hcl__gate_order){from, to, 0, 1, true});
        }
}

/* Outside a pipeline a pop waits for the push before it, which may be what it is an answer to. */
static void hcl__order_exchanges(hcl__ctx *ctx, hcl__gate_orders *orders, hcl__gates made) {
    hcl__gate *push = NULL;
    HCL__EACH(i, made) {
        hcl__gate *gate = made.at[i];
        if (gate->is_live && gate->kind == HCL__PUSH_GATE && gate->holder->kind == HCL__FIFO)
            push = gate;
        if (push && gate->kind == HCL__POP_GATE && gate->holder->kind == HCL__FIFO)
            HCL__APPEND(ctx, *orders, (hcl__gate_order){push, gate, 1, 0, false});
    }
}

static hcl__gate_orders hcl__orders_of(const hcl__block_plan *plan) {
    hcl__ctx *ctx = plan->wiring->premises->ctx;
    const hcl__block_effects *path = &plan->wiring->path;
    hcl__gate_orders orders = {0};
    HCL__EACH(i, path->used) {
        hcl__gates live = {0};
        HCL__EACH(j, path->used.at[i]->effects)
            if (path->used.at[i]->effects.at[j]->is_live)
                HCL__APPEND(ctx, live, path->used.at[i]->effects.at[j]);
        if (live.count > 1)
            hcl__order_effects(plan, &orders, live);
    }
    HCL__EACH(i, plan->block->gates) {
        hcl__gate *read = plan->block->gates.at[i];
        if (read->kind != HCL__READ_GATE || read->is_steady)
            continue;
        hcl__gate *write = ((hcl__holder_use *)hcl__get(&path->uses, read->holder))->effects.at[0];
        int latency = plan->wiring->premises->hardware->is_exact;
        if (latency)
            HCL__APPEND(ctx, orders, (hcl__gate_order){read, write, 0, 0, false});
        if (hcl__is_pipeline(plan->block))
            HCL__APPEND(ctx, orders, (hcl__gate_order){write, read, latency, 1, false});
    }
    if (!hcl__is_pipeline(plan->block))
        hcl__order_exchanges(ctx, &orders, path->graph.gates);
    return orders;
}

#endif
