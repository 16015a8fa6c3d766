/* hcl/hw/interval.h - the least initiation interval of a pipelined loop, and what limits it.
 *
 * A RAM bank serves two accesses a cycle, an argument's port one read and one write, a FIFO one
 * push and one pop, and registers any number. The loop must hold no other, bar joined counters. */
#ifndef HCL__HW_INTERVAL_H
#define HCL__HW_INTERVAL_H

#include "contention.h"
#include "recurrence.h"

/* The memory or FIFO that needs the most cycles; `access` is set only if that is over 1. */
typedef struct {
    int64_t ii;
    int turns; /* at its busiest port or bank */
    hcl__ir access;
} hcl__bottleneck;

typedef struct {
    int64_t ii, depth;
    hcl__bottleneck port;
    hcl__recurrence recurrence;
} hcl__least_interval;

/* The operations of an iteration on one tensor or channel. */
typedef struct {
    hcl__addresses all, reads, writes;
} hcl__traffic;

static void hcl__weigh_port(hcl__bottleneck *worst, hcl__addresses users, int turns, int ports) {
    if (hcl__ceil_div(turns, ports) > worst->ii)
        *worst = (hcl__bottleneck){hcl__ceil_div(turns, ports), turns, users.at[0].access.node};
}

static void hcl__weigh_traffic(const hcl__timing *t, const hcl__traffic *traffic,
                               hcl__bottleneck *worst) {
    hcl__sym symbol = traffic->all.at[0].access.node->symbol;
    hcl__home home = hcl__home_of(t->hardware, symbol);
    if (symbol->kind == HCL__CHANNEL_SYMBOL || hcl__medium_of(home) == HCL__OFF_CHIP) {
        int bus = symbol->kind == HCL__CHANNEL_SYMBOL ? 0 : hcl__bus_bits(t->hardware->platform);
        hcl__weigh_port(worst, traffic->reads, hcl__turns_on_bus(t->ctx, traffic->reads, bus), 1);
        hcl__weigh_port(worst, traffic->writes, hcl__turns_on_bus(t->ctx, traffic->writes, bus), 1);
    } else if (hcl__medium_of(home) == HCL__IN_RAM) {
        int turns = hcl__contention(t->ctx, traffic->all, &home.memory);
        hcl__weigh_port(worst, traffic->all, turns, HCL__RAM_PORTS);
    }
}

static hcl__bottleneck hcl__busiest_port(const hcl__timing *t) {
    hcl__ctx *ctx = t->ctx;
    hcl__map by_symbol = {0};
    HCL__LIST(const hcl__traffic *) in_order = {0};
    HCL__EACH(i, t->operations) {
        hcl__access access = {t->operations.at[i].node, t->operations.at[i].facts};
        if (!access.node || access.node->op == HCL__REF || !hcl__own_access(access.node))
            continue;
        hcl__address address = {access, NULL};
        if (hcl__is_access(access.node))
            address = hcl__address_of(ctx, access);
        hcl__traffic *traffic = HCL__RECORD(ctx, &by_symbol, access.node->symbol, hcl__traffic);
        hcl__addresses *side = hcl__is_statement(access.node) ? &traffic->writes : &traffic->reads;
        if (!traffic->all.count)
            HCL__APPEND(ctx, in_order, traffic);
        HCL__APPEND(ctx, traffic->all, address);
        HCL__APPEND(ctx, *side, address);
    }
    hcl__bottleneck worst = {.ii = 1};
    HCL__EACH(i, in_order)
        hcl__weigh_traffic(t, in_order.at[i], &worst);
    return worst;
}

/* `loop` is the outermost counter of the pipeline, and `facts` are those at it. */
static hcl__least_interval hcl__least_interval_of(hcl__ctx *ctx, hcl__hardware *hardware,
                                                  const hcl__facts *facts, hcl__ir loop) {
    hcl__timing timing = hcl__time_pipeline(ctx, hardware, facts, loop);
    hcl__least_interval least = {.depth = timing.depth, .port = hcl__busiest_port(&timing)};
    least.recurrence = hcl__slowest_recurrence(&timing);
    least.ii = hcl__max64(least.port.ii, least.recurrence.ii);
    return least;
}

#endif
