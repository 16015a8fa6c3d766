/* hcl/hw/limits.h - what limits a pipeline's interval, in the user's words, and what ports allow.
 *
 * In Verilog a RAM bank serves one write and two reads a cycle; with a vendor's tool, any two
 * accesses. An argument's port serves one read and one write, and a FIFO one push and one pop. */
#ifndef HCL__HW_LIMITS_H
#define HCL__HW_LIMITS_H

#include "orders.h"

/* ---- Ports ---- */

static int hcl__port_interval(hcl__interval_limit limit) {
    return limit.kind == HCL__PORT_LIMIT ? (int)hcl__ceil_div(limit.turns, limit.ports) : 1;
}

static void hcl__weigh_port(hcl__interval_limit *worst, hcl__ir node, int turns, int ports) {
    if (hcl__ceil_div(turns, ports) > hcl__port_interval(*worst))
        *worst = (hcl__interval_limit){HCL__PORT_LIMIT, node, .turns = turns, .ports = ports};
}

static bool hcl__needs_a_port(const hcl__gate *gate) {
    return gate->holder && gate->holder->kind != HCL__REGISTER &&
           gate->holder->kind != HCL__LOGIC_TABLE;
}

static int hcl__most_ports(const hcl__gate *gate) {
    return gate->holder->kind == HCL__RAM && gate->kind == HCL__LOAD_GATE ? HCL__RAM_PORTS : 1;
}

/* The count of the holder's ports that the gate takes one of; its address also names them. */
static int *hcl__ports_for(const hcl__gate *gate) {
    return hcl__gate_gives_data(gate) ? &gate->holder->write_ports : &gate->holder->read_ports;
}

static hcl__interval_limit hcl__busiest_built_port(hcl__ctx *ctx, const hcl__hw_block *block) {
    hcl__interval_limit worst = {0};
    hcl__map turns = {0};
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        if (hcl__needs_a_port(gate))
            ++*HCL__RECORD(ctx, &turns, hcl__ports_for(gate), int);
    }
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        if (hcl__needs_a_port(gate))
            hcl__weigh_port(&worst, gate->node, *(int *)hcl__get(&turns, hcl__ports_for(gate)),
                            hcl__most_ports(gate));
    }
    return worst;
}

/* A vendor's tool also widens a port to its bus, so this counts the accesses as they were written.
 */
static hcl__interval_limit hcl__busiest_vendor_port(const hcl__wirer *w) {
    hcl__ctx *ctx = w->premises->ctx;
    hcl__map by_port = {0};
    HCL__LIST(const hcl__addresses *) ports = {0};
    HCL__EACH(i, w->traffic) {
        hcl__ir node = w->traffic.at[i].node;
        const hcl__holder *holder = hcl__sole_holder(w->premises, node->symbol);
        bool is_apart = holder->kind != HCL__RAM && hcl__is_statement(node);
        hcl__addresses *users = HCL__RECORD(
            ctx, &by_port, is_apart ? &holder->write_ports : &holder->read_ports, hcl__addresses);
        if (!users->count)
            HCL__APPEND(ctx, ports, users);
        hcl__address address = {w->traffic.at[i], NULL};
        HCL__APPEND(ctx, *users,
                    hcl__is_access(node) ? hcl__address_of(ctx, address.access) : address);
    }
    hcl__interval_limit worst = {0};
    HCL__EACH(i, ports) {
        hcl__ir node = ports.at[i]->at[0].access.node;
        const hcl__housing *housing = hcl__housing_of(w->premises, node->symbol);
        hcl__holder_kind kind = housing->banks.at[0]->kind;
        if (kind == HCL__RAM)
            hcl__weigh_port(&worst, node, hcl__contention(ctx, *ports.at[i], &housing->banking),
                            HCL__RAM_PORTS);
        else
            hcl__weigh_port(
                &worst, node,
                hcl__turns_on_bus(ctx, *ports.at[i], kind == HCL__FIFO ? 0 : HCL__WIDEST_PORT), 1);
    }
    return worst;
}

static hcl__interval_limit hcl__busiest_port(const hcl__block_plan *plan) {
    hcl__premises *premises = plan->wiring->premises;
    hcl__ctx *ctx = premises->ctx;
    bool is_exact = premises->hardware->is_exact;
    hcl__interval_limit limit = is_exact ? hcl__busiest_built_port(ctx, plan->block)
                                         : hcl__busiest_vendor_port(plan->wiring);
    if (!limit.node)
        return limit;
    const hcl__housing *housing = hcl__housing_of(premises, limit.node->symbol);
    hcl__holder_kind kind = housing->banks.at[0]->kind;
    bool writes = hcl__is_statement(limit.node);
    if (kind == HCL__RAM) {
        const char *what = !is_exact ? "accesses to" : writes ? "writes to" : "reads of";
        const char *ports = !is_exact ? "ports" : writes ? "write port" : "read ports";
        limit.cause =
            hcl__format(ctx, "an iteration makes %d %s one bank of '%s', which has %d %s",
                        limit.turns, what, housing->home.tensor->name, limit.ports, ports);
        limit.remedy = "spread them over more banks with hcl_partition";
        return limit;
    }
    limit.cause = hcl__format(
        ctx, "an iteration %s the %s '%s' %d times, and its port moves one word a cycle",
        writes ? "writes" : "reads", kind == HCL__FIFO ? "FIFO" : "argument",
        housing->home.tensor->name, limit.turns);
    limit.remedy = kind == HCL__FIFO ? "unroll its producer and its consumers alike, so that those "
                                       "elements travel as one word"
                                     : "keep those elements on chip with hcl_buffer_at or "
                                       "hcl_reuse_at, or add ports with hcl_partition";
    return limit;
}

/* ---- Recurrences ---- */

static const char *hcl__slow_step_text(hcl__ctx *ctx, hcl__ir step) {
    if (!step || (!step->count && !step->symbol))
        return "a choice";
    if (hcl__is_access(step))
        return hcl__access_text(ctx, step);
    if (step->symbol)
        return hcl__format(ctx, "the %s of '%s' (line %d)", hcl__ops[step->op].spelling,
                           step->symbol->name, step->site.line);
    return hcl__format(ctx, "the %s '%s' (line %d)",
                       step->kids[0]->type.kind == HCL__FLOAT ? "float" : "integer",
                       hcl__ops[step->op].spelling, step->site.line);
}

/* Fills in the words of a recurrence or an exit, whose slowest operation is given if known. */
static void hcl__explain_recurrence(hcl__ctx *ctx, hcl__interval_limit *limit, hcl__ir slowest) {
    const char *step = hcl__slow_step_text(ctx, slowest);
    if (limit->kind == HCL__EXIT_LIMIT) {
        limit->cause = hcl__format(ctx,
                                   "its exit test is a recurrence of %" PRId64
                                   " cycles, in which the slowest step is %s",
                                   limit->latency, step);
        limit->remedy = "run the loop a fixed number of times";
        return;
    }
    limit->cause = hcl__format(ctx,
                               "a recurrence through '%s' takes %" PRId64
                               " cycles at distance %" PRId64 ", in which the slowest step is %s",
                               limit->node->symbol->name, limit->latency, limit->distance, step);
    limit->remedy = "use hcl_reorder to bring a loop whose iterations are independent innermost, "
                    "and pipeline that";
    if (slowest && hcl__is_access(slowest))
        limit->remedy =
            "keep it in registers, with hcl_partition (after hcl_buffer_at, for an argument)";
    else if (slowest && slowest->type.kind == HCL__FLOAT)
        limit->remedy = hcl__format(
            ctx, "%s (with hcl_reassociate, hcl_vectorize gives a float sum a part in each lane)",
            limit->remedy);
}

#endif
