/* hcl/hw/blocks.h - from wired code to blocks: what is needed is kept, and given cycles. */
#ifndef HCL__HW_BLOCKS_H
#define HCL__HW_BLOCKS_H

#include "../schedule/joined.h"
#include "sinking.h"
#include "straighten.h"

typedef HCL__LIST(hcl__block_plan) hcl__block_plans;

/* ---- Wiring a loop ---- */

/* The loop and the counters that are joined to it. */
static hcl__nodes hcl__counters_of(hcl__ctx *ctx, hcl__ir loop) {
    hcl__nodes nest = {0};
    for (; loop; loop = loop->op == HCL__FOR ? hcl__joined_to(loop) : NULL)
        HCL__APPEND(ctx, nest, loop);
    return nest;
}

/* Wires the body of a straightened nest that holds no other loop. `before` is the code that leads
 * to it, and `facts` are those at it. The caller gives the counters their bounds. */
static hcl__block_plan hcl__wire_loop(hcl__wirer *before, hcl__nodes nest, const hcl__facts *facts,
                                      const hcl__map *flags) {
    hcl__premises *premises = before->premises;
    hcl__ctx *ctx = premises->ctx;
    hcl__block_plan plan = {HCL__NEW(ctx, hcl__hw_block, 1), hcl__new_wirer(premises), nest};
    hcl__wirer *w = plan.wiring;
    HCL__EACH(i, nest) {
        hcl__ir loop = plan.block->loop = nest.at[i];
        facts = hcl__knowing(ctx, facts, loop, true);
        if (loop->op == HCL__WHILE)
            continue;
        hcl__holder *holder = hcl__sole_holder(premises, loop->symbol);
        hcl__gate counter = {.kind = HCL__COUNTER_GATE, .type = holder->type, .holder = holder};
        hcl__put(ctx, &w->values, loop->symbol, hcl__add_gate(&w->path.graph, counter));
        HCL__APPEND(ctx, plan.block->counters, (hcl__hw_counter){.holder = holder, .loop = loop});
    }
    hcl__wire_statement(w, hcl__last(plan.block->loop), (hcl__reach){facts, NULL});
    hcl__sym flag = hcl__get(flags, plan.block->loop);
    if (flag) {
        hcl__gate *stops = hcl__wire_truth(w, hcl__load(ctx, flag, NULL), (hcl__reach){0});
        hcl__add_gate(&w->path.graph, (hcl__gate){.kind = HCL__EXIT_GATE, .guard = stops});
    }
    if (premises->hardware->is_exact && hcl__is_pipeline(plan.block))
        HCL__EACH(i, w->path.used)
            hcl__add_bypasses(&plan, before, w->path.used.at[i]->effects);
    hcl__commit_registers(&w->path);
    return plan;
}

/* ---- What is needed ---- */

/* A gate is needed if it acts on the world outside, or feeds a gate or a holder that is needed. */
typedef struct {
    hcl__ctx *ctx;
    hcl__map writers; /* holder -> hcl__gates */
    hcl__map needed;  /* holders */
    hcl__gates pending;
} hcl__liveness;

static void hcl__need_gate(hcl__liveness *l, hcl__gate *gate) {
    if (gate && !gate->is_live) {
        gate->is_live = true;
        HCL__APPEND(l->ctx, l->pending, gate);
    }
}

static void hcl__need_holder(hcl__liveness *l, const hcl__holder *holder) {
    const hcl__gates *writers = hcl__get(&l->writers, holder);
    if (hcl__get(&l->needed, holder))
        return;
    hcl__put(l->ctx, &l->needed, holder, holder);
    for (int i = 0; writers && i < writers->count; i++)
        hcl__need_gate(l, writers->at[i]);
}

/* This comes before any holder is said to be needed. */
static void hcl__survey_effects(hcl__liveness *l, const hcl__wirer *w) {
    HCL__EACH(i, w->path.used)
        HCL__EACH(j, w->path.used.at[i]->effects) {
            hcl__gate *gate = w->path.used.at[i]->effects.at[j];
            hcl__gates *writers = HCL__RECORD(l->ctx, &l->writers, gate->holder, hcl__gates);
            if (hcl__is_channel_holder(gate->holder))
                hcl__need_gate(l, gate);
            else if (hcl__gate_gives_data(gate))
                HCL__APPEND(l->ctx, *writers, gate);
        }
    HCL__EACH(i, w->path.graph.gates)
        if (w->path.graph.gates.at[i]->kind == HCL__EXIT_GATE)
            hcl__need_gate(l, w->path.graph.gates.at[i]);
}

static void hcl__spread_needs(hcl__liveness *l) {
    while (l->pending.count) {
        const hcl__gate *gate = l->pending.at[--l->pending.count];
        for (int i = 0; i <= gate->count; i++)
            hcl__need_gate(l, hcl__gate_input(gate, i));
        if (gate->holder)
            hcl__need_holder(l, gate->holder);
    }
}

/* ---- Scheduling ---- */

static void hcl__list_gate(const hcl__block_plan *plan, hcl__gate *gate) {
    if (!gate || gate->index >= 0)
        return;
    gate->is_fixed = gate->kind == HCL__CONSTANT_GATE || gate->kind == HCL__COMPUTE_GATE;
    for (int i = 0; i <= gate->count; i++) {
        hcl__list_gate(plan, hcl__gate_input(gate, i));
        gate->is_fixed &= i == gate->count || gate->operands[i]->is_fixed;
    }
    if (gate->kind == HCL__READ_GATE) {
        const hcl__holder_use *use = hcl__get(&plan->wiring->path.uses, gate->holder);
        gate->is_fixed = gate->is_steady = !use->effects.count;
    }
    gate->index = plan->block->gates.count;
    HCL__APPEND(plan->wiring->premises->ctx, plan->block->gates, gate);
}

/* Lists the gates that are needed, and schedules them. A stated interval may not have been kept. */
static void hcl__schedule_block(const hcl__block_plan *plan) {
    hcl__hw_block *block = plan->block;
    hcl__gates made = plan->wiring->path.graph.gates;
    HCL__EACH(i, made)
        if (made.at[i]->is_live)
            hcl__list_gate(plan, made.at[i]);
    hcl__scheduler s = hcl__new_scheduler(plan);
    if (hcl__is_pipeline(block))
        hcl__schedule_pipeline(&s);
    else
        hcl__schedule_at(&s, 0);
    block->depth = 1;
    HCL__EACH(i, block->gates)
        block->depth = (int)hcl__max64(block->depth, block->gates.at[i]->start + 1);
    if (!hcl__is_pipeline(block)) {
        block->ii = block->depth;
        block->limit.kind = block->loop ? HCL__NOT_PIPELINED : HCL__NO_LIMIT;
        block->limit.cause = block->loop ? "it is not pipelined" : NULL;
    }
    if (s.is_exact)
        hcl__sink_gates(&s);
}

static void hcl__require_stated_interval(hcl__ctx *ctx, const hcl__hw_block *block) {
    const hcl__loop *marks = hcl__is_pipeline(block) ? block->loop->as.loop : NULL;
    if (marks && marks->ii && block->ii > marks->ii)
        hcl__fail(ctx, marks->site,
                  "loop '%s' cannot reach .ii = %" PRId64 ": %s" HCL__HELP "%s; or give .ii = %d",
                  hcl__loop_name(block->loop), marks->ii, block->limit.cause, block->limit.remedy,
                  block->ii);
}

/* Schedules one pipeline apart from its function, all of whose holders are taken to be needed.
 * `loop` is its outermost counter, and `facts` are those at it. */
static const hcl__hw_block *hcl__schedule_alone(hcl__ctx *ctx, const hcl__hardware *hardware,
                                                const hcl__facts *facts, hcl__ir loop) {
    hcl__premises *premises = HCL__NEW(ctx, hcl__premises, 1);
    *premises = (hcl__premises){.ctx = ctx, .hardware = hardware, .is_rough = !hardware->is_exact};
    hcl__map flags = {0};
    hcl__site site = ctx->site;
    hcl__ir code = hcl__straighten(ctx, hardware, hcl__returns_as_breaks(ctx, loop, NULL), &flags);
    hcl__block_plan plan = hcl__wire_loop(
        hcl__new_wirer(premises),
        hcl__counters_of(ctx, code->op == HCL__SEQ ? hcl__last(code) : code), facts, &flags);
    hcl__liveness l = {.ctx = ctx};
    hcl__survey_effects(&l, plan.wiring);
    HCL__EACH(i, premises->holders)
        hcl__need_holder(&l, premises->holders.at[i]);
    hcl__spread_needs(&l);
    hcl__schedule_block(&plan);
    ctx->site = site;
    return plan.block;
}

/* The numbers alone, for weighing one form of a pipeline against another. It keeps no memory. */
typedef struct {
    int ii, port_ii, depth;
} hcl__tempo;

static hcl__tempo hcl__tempo_of(hcl__ctx *ctx, const hcl__hardware *hardware,
                                const hcl__facts *facts, hcl__ir loop) {
    hcl__mark mark = hcl__mark_arena(ctx);
    const hcl__hw_block *block = hcl__schedule_alone(ctx, hardware, facts, loop);
    hcl__tempo pace = {block->ii, block->port_ii, block->depth};
    hcl__release_to(ctx, mark);
    return pace;
}

#endif
