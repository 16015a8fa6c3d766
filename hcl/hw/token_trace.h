/* hcl/hw/token_trace.h - the pushes, pops and delays of one process, in order, without its data.
 *
 * The process is sliced down to its loops, guards and channel operations, and the interpreter runs
 * the slice an event at a time. Unless it holds a region with FIFOs of its own, its only state is
 * its counters. Requires that whether a channel is used never depends on data. */
#ifndef HCL__HW_TOKEN_TRACE_H
#define HCL__HW_TOKEN_TRACE_H

#include "../analysis/facts.h"
#include "../eval/interpreter.h"
#include "timing.h"

/* The margin for vendor tools, whose pipelines may be deeper than hcl's own estimate: each is taken
 * to be this many times as deep, and this many cycles more. */
enum { HCL__LATENCY_FACTOR = 2, HCL__LATENCY_MARGIN = 4 };

typedef struct {
    struct hcl__token_link *link; /* NULL for a delay */
    bool pushes;
    int64_t cycles; /* of a delay; or from the start of an iteration until its push */
} hcl__token_event;

typedef struct {
    hcl__ctx *ctx;
    const hcl__platform *platform;
    const hcl__map *links; /* the channels to follow */
    hcl__sym channel;      /* that the slice pushes the indices of its events into */
    hcl__map nested;       /* channel of a region inside the process -> its stand-in */
    hcl__map declarations; /* value symbol -> its LET or FOR */
    hcl__map needed;       /* the counters that the slice uses */
    hcl__map unknown;      /* the value symbols whose values depend on data */
    int64_t latency;       /* of the pipeline being sliced */
    HCL__LIST(hcl__token_event) events;
    hcl__vm *vm;
    hcl__queue *queue;
    hcl__task *task; /* that gave the last event */
} hcl__token_trace;

static hcl__ir hcl__trace_event(hcl__token_trace *t, hcl__token_event event) {
    if (!event.link && !event.cycles)
        return hcl__nothing(t->ctx);
    HCL__APPEND(t->ctx, t->events, event);
    hcl__ir index = hcl__const(t->ctx, t->events.count - 1);
    return hcl__node_of(t->ctx, HCL__PUSH, t->channel, 1, &index);
}

static hcl__ir hcl__trace_delay(hcl__token_trace *t, int64_t cycles) {
    return hcl__trace_event(t, (hcl__token_event){.cycles = cycles});
}

static bool hcl__uses_traced_link(hcl__ir node, const void *trace) {
    const hcl__token_trace *t = trace;
    return node->symbol && (hcl__get(t->links, node->symbol) || hcl__get(&t->nested, node->symbol));
}

static bool hcl__is_traced(const hcl__token_trace *t, hcl__ir node) {
    return node->traits & HCL__SIGNALS && hcl__find(node, hcl__uses_traced_link, t);
}

static bool hcl__is_unknown_to_trace(hcl__ir node, const void *trace) {
    const hcl__token_trace *t = trace;
    return !hcl__is_pure(node) || (node->op == HCL__VAR && hcl__get(&t->unknown, node->symbol));
}

static _Noreturn void hcl__untraceable(hcl__ctx *ctx, hcl__ir node) {
    ctx->site = node->site;
    hcl__internal_error(ctx, "the use of a FIFO depends on data, so it cannot be sized");
}

/* The expression in terms of counters. */
static hcl__ir hcl__traced_value(hcl__ctx *ctx, hcl__ir expr, void *trace) {
    hcl__token_trace *t = trace;
    if (hcl__is_unknown_to_trace(expr, t))
        hcl__untraceable(ctx, expr);
    if (expr->op != HCL__VAR)
        return hcl__map_kids(ctx, expr, hcl__traced_value, t);
    hcl__ir declaration = hcl__get(&t->declarations, expr->symbol);
    if (declaration->op == HCL__LET)
        return hcl__traced_value(ctx, declaration->kids[0], t);
    hcl__put(ctx, &t->needed, expr->symbol, expr);
    return expr;
}

static hcl__ir hcl__traced_loop(hcl__token_trace *t, hcl__ir loop, hcl__ir body) {
    hcl__ir lo = hcl__traced_value(t->ctx, loop->kids[HCL__LO], t);
    hcl__ir hi = hcl__traced_value(t->ctx, loop->kids[HCL__HI], t);
    return hcl__for(t->ctx, loop->symbol, lo, hi, body);
}

/* What an iteration of the loop takes, apart from the loops inside it. */
static int64_t hcl__own_iteration_cycles(hcl__token_trace *t, hcl__ir loop) {
    if (loop->as.loop->pipelined)
        return hcl__max64(loop->as.loop->interval, 1);
    if (hcl__last(loop)->traits & HCL__LOOPS)
        return hcl__last(loop)->op != HCL__FOR || !hcl__last(loop)->as.loop->joined;
    return hcl__pipeline_depth(t->ctx, t->platform, hcl__last(loop));
}

/* Roughly; a loop whose length depends on data counts once. */
static int64_t hcl__untraced_cycles(hcl__token_trace *t, hcl__ir node) {
    const int64_t most = (int64_t)1 << 30;
    int64_t cycles = 0, trips = 1;
    for (int i = 0; i < node->count && node->traits & HCL__LOOPS; i++) {
        int64_t part = hcl__untraced_cycles(t, node->kids[i]);
        cycles = node->op == HCL__SEQ ? cycles + part : hcl__max64(cycles, part);
    }
    if (node->op == HCL__FOR || node->op == HCL__WHILE) {
        hcl__const_trips(node, &trips);
        cycles = hcl__min64(trips, most) * (cycles + hcl__own_iteration_cycles(t, node));
    }
    return hcl__min64(cycles, most);
}

static hcl__ir hcl__slice_to_tokens(hcl__token_trace *t, hcl__ir block);

static hcl__ir hcl__slice_loop_to_tokens(hcl__token_trace *t, hcl__ir loop) {
    hcl__ctx *ctx = t->ctx;
    if (loop->op == HCL__WHILE || hcl__last(loop)->traits & HCL__JUMPS)
        hcl__untraceable(ctx, loop);
    int64_t outer = t->latency;
    if (loop->as.loop->pipelined)
        t->latency = HCL__LATENCY_FACTOR * hcl__pipeline_depth(ctx, t->platform, hcl__last(loop)) +
                     HCL__LATENCY_MARGIN;
    hcl__ir body = hcl__slice_to_tokens(t, hcl__last(loop));
    hcl__ir delay = hcl__trace_delay(t, hcl__own_iteration_cycles(t, loop));
    t->latency = outer;
    return hcl__traced_loop(t, loop, hcl__seq(ctx, HCL__KIDS(body, delay)));
}

static bool hcl__allocates_channel(hcl__ir node) {
    return node->op == HCL__ALLOC && node->symbol->kind == HCL__CHANNEL_SYMBOL;
}

/* The region keeps its own FIFOs, which must be sized already, and its processes take turns as
 * those allow. If the outer FIFOs serve for one order of turns, they serve for all. */
static hcl__ir hcl__slice_region_to_tokens(hcl__token_trace *t, hcl__ir region) {
    hcl__ctx *ctx = t->ctx;
    bool has_fifos = false;
    for (int i = 0; i < region->count; i++)
        has_fifos = has_fifos || hcl__allocates_channel(region->kids[i]);
    if (!has_fifos)
        return hcl__slice_to_tokens(t, hcl__seq(ctx, region->count, region->kids));
    hcl__nodes parts = hcl__statements(ctx, hcl__with_handshakes(ctx, region, NULL));
    hcl__nodes slice = {0}, processes = {0};
    HCL__EACH(i, parts)
        if (hcl__allocates_channel(parts.at[i])) {
            hcl__sym stand_in = hcl__derive(ctx, t->channel);
            hcl__put(ctx, &t->nested, parts.at[i]->symbol, stand_in);
            HCL__APPEND(ctx, slice, hcl__with_symbol(ctx, parts.at[i], stand_in));
        }
    hcl__ir par = parts.at[parts.count - 1];
    for (int i = 0; i < par->count; i++) {
        hcl__ir body = hcl__slice_to_tokens(t, hcl__last(par->kids[i]));
        HCL__APPEND(ctx, processes, hcl__with_last(ctx, par->kids[i], body));
    }
    HCL__APPEND(ctx, slice, hcl__with_kids(ctx, par, processes.count, processes.at));
    return hcl__block(ctx, slice);
}

/* `transfer` is a PUSH or a POP. */
static hcl__ir hcl__slice_transfer(hcl__token_trace *t, hcl__ir transfer) {
    hcl__ctx *ctx = t->ctx;
    bool pushes = transfer->op == HCL__PUSH;
    hcl__sym stand_in = hcl__get(&t->nested, transfer->symbol);
    if (!stand_in)
        return hcl__trace_event(t, (hcl__token_event){hcl__get(t->links, transfer->symbol), pushes,
                                                      pushes ? t->latency : 0});
    if (pushes)
        return hcl__node_of(ctx, HCL__PUSH, stand_in, HCL__KIDS(hcl__const(ctx, 0)));
    hcl__ir pop = hcl__with_symbol(ctx, transfer, stand_in);
    return hcl__let(ctx, hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "token", pop), pop);
}

static hcl__ir hcl__slice_statement_to_tokens(hcl__token_trace *t, hcl__ir node) {
    hcl__ctx *ctx = t->ctx;
    bool guards_loop = node->op == HCL__IF && node->traits & HCL__LOOPS &&
                       !hcl__find(node->kids[HCL__TEST], hcl__is_unknown_to_trace, t);
    if (!guards_loop && !hcl__is_traced(t, node))
        return hcl__trace_delay(t, hcl__untraced_cycles(t, node));
    switch (node->op) {
    case HCL__CALL: hcl__untraceable(ctx, node);
    case HCL__FOR:
    case HCL__WHILE: return hcl__slice_loop_to_tokens(t, node);
    case HCL__DATAFLOW: return hcl__slice_region_to_tokens(t, node);
    case HCL__PUSH: return hcl__slice_transfer(t, node);
    case HCL__LET:
    case HCL__STORE: return hcl__slice_transfer(t, hcl__last(node));
    case HCL__IF: {
        hcl__ir if_so = hcl__slice_to_tokens(t, node->kids[HCL__THEN]);
        hcl__ir if_not = hcl__slice_to_tokens(t, node->kids[HCL__ELSE]);
        return hcl__if(ctx, hcl__traced_value(ctx, node->kids[HCL__TEST], t), if_so, if_not);
    }
    default: return hcl__slice_to_tokens(t, hcl__seq(ctx, node->count, node->kids));
    }
}

static void hcl__note_declaration(hcl__token_trace *t, hcl__ir node) {
    if (node->op != HCL__LET && node->op != HCL__FOR)
        return;
    hcl__put(t->ctx, &t->declarations, node->symbol, node);
    for (int i = 0; i < (node->op == HCL__FOR ? 2 : 1); i++)
        if (hcl__find(node->kids[i], hcl__is_unknown_to_trace, t))
            hcl__put(t->ctx, &t->unknown, node->symbol, node);
}

static hcl__ir hcl__slice_to_tokens(hcl__token_trace *t, hcl__ir block) {
    hcl__nodes statements = hcl__statements(t->ctx, block), slices = {0};
    HCL__EACH(i, statements) {
        hcl__note_declaration(t, statements.at[i]);
        hcl__ir slice = hcl__slice_statement_to_tokens(t, statements.at[i]);
        HCL__APPEND(t->ctx, slices, slice);
    }
    return hcl__block(t->ctx, slices);
}

/* Slices the process, inside those loops around its region whose counters it uses. */
static hcl__ir hcl__slice_in_context(hcl__token_trace *t, hcl__ir process,
                                     const hcl__facts *facts) {
    hcl__nodes context = {0};
    for (; facts; facts = facts->outer)
        HCL__APPEND(t->ctx, context, facts->node);
    for (int i = context.count - 1; i >= 0; i--)
        hcl__note_declaration(t, context.at[i]);
    hcl__ir slice = hcl__slice_to_tokens(t, hcl__last(process));
    HCL__EACH(i, context)
        if (context.at[i]->op == HCL__FOR && hcl__get(&t->needed, context.at[i]->symbol))
            slice = hcl__traced_loop(t, context.at[i], slice);
    return slice;
}

/* `facts` hold at the region, which is in a function with these parameters. */
static hcl__token_trace hcl__start_token_trace(hcl__ctx *ctx, const hcl__platform *platform,
                                               const hcl__map *links, hcl__ir process,
                                               const hcl__facts *facts, hcl__symbols params) {
    hcl__token_trace t = {.ctx = ctx, .platform = platform, .links = links};
    t.channel = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, "events",
                                (hcl_type){.kind = HCL__INT, .bits = 32});
    HCL__EACH(i, params)
        if (params.at[i]->kind == HCL__VALUE_SYMBOL)
            hcl__put(ctx, &t.unknown, params.at[i], process);
    hcl__function slice = {.symbol = process->symbol};
    slice.body = hcl__slice_in_context(&t, process, facts);
    HCL__APPEND(ctx, slice.params, t.channel);
    hcl__program program = {0};
    HCL__APPEND(ctx, program.functions, slice);
    t.vm = hcl__new_vm(ctx, hcl__compile_program(ctx, &program), (hcl__eval_options){0});
    t.queue = hcl__new_queue(ctx, hcl__allocate(ctx, t.channel));
    t.queue->depth = 0; /* so that the slice stops at every push */
    t.vm->root.frame[HCL__FIRST_PARAM_SLOT].queue = t.queue;
    return t;
}

/* NULL after the last. */
static const hcl__token_event *hcl__next_token_event(hcl__token_trace *t) {
    for (register hcl__task *task = t->task; task || t->vm->ready.count; task = NULL) {
        t->task = task = task ? task : t->vm->ready.at[--t->vm->ready.count];
        hcl__execute(t->vm, task, INT64_MAX);
        if (t->queue->waiting) {
            t->queue->waiting = NULL;
            return &t->events.at[task->frame[task->next++->to].integer];
        }
    }
    if (!t->vm->root.ended)
        hcl__internal_error(t->ctx, "a region inside a process deadlocks on its own");
    return NULL;
}

#endif
