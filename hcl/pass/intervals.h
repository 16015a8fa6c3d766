/* hcl/pass/intervals.h - notes the interval of each pipeline, and refuses a stated .ii that a
 * recurrence or a port prevents.
 *
 * Requires the layout of memories and the shape that "nests" gives. */
#ifndef HCL__PASS_INTERVALS_H
#define HCL__PASS_INTERVALS_H

#include "../analysis/rewrite.h"
#include "../hw/interval.h"
#include "../schedule/joined.h"
#include "lowering.h"

static const char *hcl__port_limit_text(hcl__ctx *ctx, const hcl__hardware *hardware,
                                        hcl__bottleneck port) {
    hcl__sym symbol = port.access->symbol;
    hcl__home home = hcl__home_of(hardware, symbol);
    const char *verb = hcl__is_statement(port.access) ? "writes" : "reads";
    if (symbol->kind == HCL__CHANNEL_SYMBOL)
        return hcl__format(ctx,
                           "an iteration %s the FIFO '%s' %d times, and its port moves one word a "
                           "cycle" HCL__HELP "unroll its producer and its consumers alike, so "
                           "that those elements travel as one word",
                           verb, symbol->name, port.turns);
    if (hcl__medium_of(home) == HCL__OFF_CHIP)
        return hcl__format(ctx,
                           "an iteration %s the argument '%s' %d times, and its port moves one "
                           "word a cycle" HCL__HELP
                           "keep those elements on chip with hcl_buffer_at or hcl_reuse_at, or add "
                           "ports with hcl_partition",
                           verb, home.tensor->name, port.turns);
    return hcl__format(ctx,
                       "an iteration makes %d accesses to one bank of '%s', which has %d "
                       "ports" HCL__HELP "spread them over more banks with hcl_partition",
                       port.turns, home.tensor->name, HCL__RAM_PORTS);
}

static const char *hcl__slow_step_text(hcl__ctx *ctx, hcl__ir step) {
    if (hcl__is_access(step))
        return hcl__access_text(ctx, step);
    if (step->symbol)
        return hcl__format(ctx, "the %s of '%s' (line %d)", hcl__ops[step->op].spelling,
                           step->symbol->name, step->site.line);
    return hcl__format(ctx, "the %s '%s' (line %d)",
                       step->kids[0]->type.kind == HCL__FLOAT ? "float" : "integer",
                       hcl__ops[step->op].spelling, step->site.line);
}

static const char *hcl__recurrence_text(hcl__ctx *ctx, hcl__recurrence cycle) {
    const char *slowest = hcl__slow_step_text(ctx, cycle.slowest);
    if (!cycle.carrier)
        return hcl__format(ctx,
                           "its exit test is a recurrence of %" PRId64 " cycles, in which the "
                           "slowest step is %s" HCL__HELP "run the loop a fixed number of times",
                           cycle.latency, slowest);
    const char *remedy = "use hcl_reorder to bring a loop whose iterations are independent "
                         "innermost, and pipeline that";
    if (hcl__is_access(cycle.slowest))
        remedy = "keep it in registers, with hcl_partition (after hcl_buffer_at, for an argument)";
    else if (cycle.slowest->type.kind == HCL__FLOAT)
        remedy = hcl__format(
            ctx, "%s (with hcl_reassociate, hcl_vectorize gives a float sum a part in each lane)",
            remedy);
    return hcl__format(ctx,
                       "a recurrence through '%s' takes %" PRId64 " cycles at distance %" PRId64
                       ", in which the slowest step is %s" HCL__HELP "%s",
                       cycle.carrier->symbol->name, cycle.latency, cycle.distance, slowest, remedy);
}

static hcl__ir hcl__check_intervals_in(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                       void *hardware) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    hcl__ir inner = hcl__is_loop(node) ? hcl__innermost_counter(node) : NULL;
    if (!inner || !inner->as.loop->pipelined)
        return hcl__map_kids_informed(ctx, node, facts, hcl__check_intervals_in, hardware);
    hcl__loop marks = *inner->as.loop;
    hcl__least_interval least = hcl__least_interval_of(ctx, hardware, facts, node);
    if (marks.ii && marks.ii < least.ii)
        hcl__fail(
            ctx, marks.site, "loop '%s' cannot reach .ii = %" PRId64 ": %s; or give .ii = %" PRId64,
            hcl__loop_name(inner), marks.ii,
            least.recurrence.ii >= least.port.ii ? hcl__recurrence_text(ctx, least.recurrence)
                                                 : hcl__port_limit_text(ctx, hardware, least.port),
            least.ii);
    marks.interval = hcl__max64(marks.ii, least.ii);
    return hcl__replace_node(ctx, node, inner, hcl__with_loop(ctx, inner, marks));
}

static hcl__ir hcl__check_function_intervals(hcl__ctx *ctx, hcl__ir body, void *hardware) {
    return hcl__check_intervals_in(ctx, body, NULL, hardware);
}

static hcl__program hcl__check_intervals(hcl__ctx *ctx, hcl__program program,
                                         const hcl__lowering *lowering) {
    if (lowering->target.backend == HCL__C) /* a processor has no such interval */
        return program;
    hcl__hardware hardware = hcl__hardware_of(ctx, lowering->target.platform, &program);
    return hcl__map_bodies(ctx, program, hcl__check_function_intervals, &hardware);
}

#endif
