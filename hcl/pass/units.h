/* hcl/pass/units.h - makes the replicated units that hcl_parallel's .factor asks of an FPGA.
 *
 *     for y in [0, 5) units(2):    =>    for y in [0, 2):
 *       for x: S(y, x)                     for x: S(2 * y, x); S(2 * y + 1, x)
 *                                        for x: S(4, x)
 *
 * Sibling loops run in turn in hardware, so plain copies of the body would gain nothing: the units
 * share each inner loop and run it in step. What they cannot share runs in turn, with a notice.
 * A body with no loop left in it is unrolled instead. Requires that buffers and FIFOs are made. */
#ifndef HCL__PASS_UNITS_H
#define HCL__PASS_UNITS_H

#include "../schedule/parallel.h"
#include "unroll.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__request *request;
    hcl__ir loop;
    int count; /* of units */
} hcl__lockstep;

static bool hcl__stays_a_loop(hcl__ir node, const void *unused) {
    (void)unused;
    return hcl__is_loop(node) && node->as.loop->unroll != HCL__COMPLETELY;
}

/* Whether the copies of a statement have one shape, and would take the same path through it. */
static bool hcl__copies_agree(const hcl__lockstep *step, const hcl__ir *copies) {
    hcl__ir first = copies[0];
    if (first->op == HCL__FOR
            ? hcl__last(first)->traits & HCL__BREAKS || first->as.loop->overlapped
            : first->op != HCL__SEQ && first->op != HCL__IF && first->op != HCL__STAGE)
        return false;
    for (int unit = 1; unit < step->count; unit++) {
        if (copies[unit]->op != first->op || copies[unit]->count != first->count)
            return false;
        for (int i = 0; i < first->count && !hcl__is_statement(first->kids[i]); i++)
            if (!hcl__same_expr(first->kids[i], copies[unit]->kids[i]) ||
                first->kids[i]->traits & HCL__SPEAKS)
                return false;
    }
    return true;
}

/* The units are independent, so their statements may be interleaved in any way. */
static hcl__ir hcl__run_in_step(const hcl__lockstep *step, const hcl__ir *copies) {
    hcl__ctx *ctx = step->ctx;
    hcl__ir first = copies[0], inner = hcl__find(first, hcl__stays_a_loop, NULL);
    if (!inner || !hcl__copies_agree(step, copies)) {
        if (inner)
            hcl__notice(ctx, step->request->site,
                        "the units of '%s' take turns in loop '%s' (line %d), since each may run "
                        "it differently",
                        hcl__loop_name(step->loop), hcl__loop_name(inner), inner->site.line);
        return hcl__seq(ctx, step->count, copies);
    }
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, first->count),
            *parts = HCL__NEW(ctx, hcl__ir, step->count);
    for (int i = 0; i < first->count; i++) {
        kids[i] = first->kids[i];
        if (!hcl__is_statement(kids[i]))
            continue;
        for (int unit = 0; unit < step->count; unit++)
            parts[unit] = first->op != HCL__FOR
                              ? copies[unit]->kids[i]
                              : hcl__replace_symbol(ctx, copies[unit]->kids[i],
                                                    copies[unit]->symbol, first->symbol);
        kids[i] = hcl__run_in_step(step, parts);
    }
    return hcl__with_kids(ctx, first, first->count, kids);
}

/* The iterations from `start` on, one to a unit. */
static hcl__ir hcl__round_of_units(hcl__lockstep step, hcl__ir start, int64_t count) {
    hcl__ctx *ctx = step.ctx;
    hcl__ir *copies = HCL__NEW(ctx, hcl__ir, count);
    step.count = (int)count;
    for (int unit = 0; unit < count; unit++)
        copies[unit] = hcl__iteration_at(ctx, step.loop, hcl__plus(ctx, start, unit));
    return count > 1 ? hcl__run_in_step(&step, copies) : hcl__seq(ctx, step.count, copies);
}

/* Full rounds, and then the iterations left over. */
static hcl__ir hcl__rounds_of_units(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                    int64_t units) {
    hcl__nodes block = {0};
    loop = hcl__hold_bounds(ctx, loop, &block);
    hcl__lockstep step = {ctx, request, loop, 0};
    hcl__ir trips = hcl__trip_count(ctx, loop), lo = loop->kids[HCL__LO], zero = hcl__const(ctx, 0);
    units = hcl__min64(units, hcl__max64(hcl__int_saturated(trips->range.hi), 1));
    hcl__count_copies(ctx, (hcl__unroller){.copies = 1}, loop, units);
    hcl__ir rounds = hcl__binary_const(ctx, HCL__DIV, trips, units);
    hcl__sym round = hcl__new_counter(ctx, loop->symbol->name, zero, rounds);
    hcl__ir start = hcl__binary(ctx, HCL__ADD, lo,
                                hcl__binary_const(ctx, HCL__MUL, hcl__var(ctx, round), units));
    hcl__ir body = hcl__round_of_units(step, start, units);
    HCL__APPEND(
        ctx, block,
        hcl__with_kids(ctx, hcl__with_symbol(ctx, loop, round), HCL__KIDS(zero, rounds, body)));
    hcl__ir rest = hcl__tidy(
        ctx, hcl__binary(ctx, HCL__ADD, lo, hcl__binary_const(ctx, HCL__MUL, rounds, units)));
    int64_t left;
    hcl__ir tail = hcl__const_value(trips, &left)
                       ? hcl__round_of_units(step, rest, left % units)
                       : hcl__instantiate(ctx, hcl__with_kid(ctx, loop, HCL__LO, rest), NULL, NULL);
    HCL__APPEND(ctx, block, tail);
    return hcl__block(ctx, block);
}

typedef struct {
    hcl__requests requests;
    hcl__sym stage;
    const hcl__facts *facts;
    bool in_pipeline;
    const hcl__program *threaded; /* the program, if it is for a processor */
} hcl__replicator;

/* A FIFO or a reuse buffer may have come to join iterations that were independent. */
static const char *hcl__why_in_turn(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    return loop->traits & HCL__SIGNALS ? "its iterations share a FIFO"
                                       : hcl__why_serial(ctx, facts, loop);
}

/* On a processor the loop keeps its mark, for pass/tasks.h, if threads may share it. */
static hcl__ir hcl__offer_to_threads(hcl__ctx *ctx, const hcl__replicator *r, hcl__ir loop) {
    const hcl__request *request = hcl__parallel_request(r->requests, r->stage, loop);
    hcl__loop marks = *loop->as.loop;
    const char *why = marks.unroll == HCL__COMPLETELY ? "it is unrolled"
                      : hcl__find(loop, hcl__prints, r->threaded)
                          ? "its messages must come in order"
                          : hcl__why_in_turn(ctx, r->facts, loop);
    if (!why)
        return hcl__single_counter(ctx, loop);
    hcl__notice(ctx, request->site, "'%s' runs on one thread: %s", hcl__loop_name(loop), why);
    marks.units = 0;
    return hcl__with_loop(ctx, loop, marks);
}

static hcl__ir hcl__replicate_loop(hcl__ctx *ctx, const hcl__replicator *r, hcl__ir loop) {
    const hcl__request *request = hcl__parallel_request(r->requests, r->stage, loop);
    hcl__loop marks = *loop->as.loop;
    int64_t units = marks.units;
    ctx->site = request->site;
    marks.units = 0;
    loop = hcl__with_loop(ctx, loop, marks);
    if (r->in_pipeline || marks.unroll == HCL__COMPLETELY || units == 1)
        return loop;
    if (units == HCL__COMPLETELY) {
        hcl__notice(
            ctx, request->site,
            "'%s' of '%s' stays serial on an FPGA; hcl_parallel needs a .factor to replicate it",
            hcl__loop_name(loop), request->stage->name);
        return loop;
    }
    if (marks.overlapped)
        hcl__fail(
            ctx, request->site,
            "loop '%s' cannot be parallel, since hcl_dataflow overlaps its iterations" HCL__HELP
            "remove one of the two requests",
            hcl__loop_name(loop));
    if (!marks.pipelined &&
        hcl__find(hcl__last(hcl__innermost_counter(loop)), hcl__stays_a_loop, NULL)) {
        const char *why = hcl__why_in_turn(ctx, r->facts, loop);
        if (!why)
            return hcl__rounds_of_units(ctx, request, hcl__single_counter(ctx, loop), units);
        hcl__notice(ctx, request->site, "the units of '%s' take turns: %s", hcl__loop_name(loop),
                    why);
    }
    marks.unroll = hcl__max64(marks.unroll, 1) * units;
    return hcl__with_loop(ctx, loop, marks);
}

static hcl__ir hcl__replicate_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    hcl__replicator inner = *(const hcl__replicator *)env;
    inner.stage = node->op == HCL__STAGE ? node->symbol->origin : inner.stage;
    inner.in_pipeline |= hcl__is_loop(node) && node->as.loop->pipelined;
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++) {
        inner.facts = hcl__facts_at_kid(ctx, node, i, inner.facts);
        kids[i] = hcl__replicate_in(ctx, node->kids[i], &inner);
    }
    node = hcl__with_values(ctx, node, kids);
    if (node->op != HCL__FOR || !node->as.loop->units)
        return node;
    return (inner.threaded ? hcl__offer_to_threads : hcl__replicate_loop)(ctx, env, node);
}

static hcl__program hcl__replicate_units(hcl__ctx *ctx, hcl__program program,
                                         const hcl__lowering *lowering) {
    hcl__replicator replicator = {.threaded = lowering->target.backend == HCL__C ? &program : NULL};
    HCL__EACH(i, lowering->requests)
        if (lowering->requests.at[i]->kind == HCL__ASK_PARALLEL)
            HCL__APPEND(ctx, replicator.requests, lowering->requests.at[i]);
    if (!replicator.requests.count)
        return program;
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        replicator.stage = program.functions.at[i].symbol;
        program.functions.at[i].body =
            hcl__replicate_in(ctx, program.functions.at[i].body, &replicator);
    }
    return program;
}

#endif
