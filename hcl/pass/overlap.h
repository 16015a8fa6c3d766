/* hcl/pass/overlap.h - carries out hcl_double_buffer, along the loop whose body declares the
 * tensor.
 *
 * Requires processes: what passes between those of an overlapped loop has two banks already. */
#ifndef HCL__PASS_OVERLAP_H
#define HCL__PASS_OVERLAP_H

#include "../schedule/double_buffer.h"
#include "../schedule/local.h"
#include "../schedule/loosen.h"
#include "lowering.h"

typedef struct {
    hcl__map doubled; /* origin of a tensor -> its hcl_double_buffer */
    hcl__program result;
    hcl__sym owner; /* the innermost stage or function */
    bool in_parallel_loop;
} hcl__doubler;

/* Whether the statement declares a tensor that is to be doubled, outside any loop of its own. */
static bool hcl__declares_doubled(hcl__ir node, const void *doubled) {
    if (node->op == HCL__ALLOC)
        return hcl__request_to_double(doubled, node->symbol) != NULL;
    for (int i = 0;
         (node->op == HCL__SEQ || node->op == HCL__STAGE || node->op == HCL__IF) && i < node->count;
         i++)
        if (hcl__declares_doubled(node->kids[i], doubled))
            return true;
    return false;
}

/* Why the loop cannot be rewritten, with a help line; or NULL. */
static const char *hcl__overlap_obstacle(hcl__ctx *ctx, hcl__ir loop) {
    const hcl__loop *marks = loop->as.loop;
    const char *name = hcl__loop_name(loop);
    if (loop->op == HCL__WHILE || hcl__last(loop)->traits & HCL__JUMPS)
        return hcl__format(
            ctx,
            "each iteration of '%s' decides whether there is another to fill for" HCL__HELP
            "write it as an HCL_FOR with no HCL_BREAK or HCL_RETURN",
            name);
    if (marks->pipelined || marks->unroll || marks->units)
        return hcl__format(ctx,
                           "its loop '%s' is %s" HCL__HELP
                           "remove one of the two requests; .split unrolls a double buffer's loop",
                           name,
                           marks->pipelined ? "pipelined"
                           : marks->unroll  ? "unrolled"
                                            : "parallel");
    if (marks->joined)
        return hcl__format(ctx,
                           "another buffer lies between the counters of its fused loop" HCL__HELP
                           "leave '%s' unfused",
                           name);
    return NULL;
}

/* Meets the requests of the loop's tensors, and returns their .split. */
static int64_t hcl__agree_on_split(hcl__ctx *ctx, hcl__phases *phases) {
    const hcl__request *stated = NULL;
    HCL__EACH(i, phases->usage.all) {
        hcl__request *request = hcl__doubling_of(phases, phases->usage.all.at[i]);
        if (!request)
            continue;
        request->honoured = true;
        phases->request = phases->request ? phases->request : request;
        if (stated && request->amount && request->amount != stated->amount)
            hcl__refuse_double_buffer(
                ctx, request,
                hcl__format(ctx,
                            "line %d gives the same loop another .split" HCL__HELP "state it once",
                            stated->site.line));
        stated = request->amount ? request : stated;
    }
    return stated ? stated->amount : 0;
}

static hcl__ir hcl__double_buffer_loop(hcl__ctx *ctx, hcl__ir loop, hcl__doubler *doubler) {
    const hcl__map *doubled = &doubler->doubled;
    hcl__phases phases = {.loop = loop, .doubled = doubled};
    phases.block = hcl__loosened(ctx, hcl__last(loop), hcl__declares_doubled, doubled);
    hcl__assign_phases(ctx, &phases);
    int64_t split = hcl__agree_on_split(ctx, &phases);
    if (!phases.request)
        return loop;
    ctx->site = phases.request->site;
    const char *obstacle = hcl__overlap_obstacle(ctx, loop);
    if (obstacle)
        hcl__refuse_double_buffer(ctx, phases.request, obstacle);
    hcl__check_phases(ctx, &phases);
    return hcl__overlap_phases(ctx, &phases, split, doubler->owner,
                               doubler->in_parallel_loop ? NULL : &doubler->result);
}

static void hcl__meet_by_dataflow(hcl__ctx *ctx, hcl__ir region, const hcl__map *doubled) {
    for (int i = 0; i < region->count; i++) {
        if (region->kids[i]->op != HCL__ALLOC || !hcl__declares_doubled(region->kids[i], doubled))
            continue;
        hcl__request *request = hcl__get(doubled, region->kids[i]->symbol->origin);
        if (request->amount)
            hcl__refuse_double_buffer(ctx, request,
                                      "hcl_dataflow gives it two banks already, and leaves no "
                                      "steady state for .split to unroll" HCL__HELP
                                      "remove the .split, or the hcl_dataflow");
        request->honoured = true;
    }
}

static hcl__ir hcl__double_buffers_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__doubler *doubler = env;
    const hcl__map *doubled = &doubler->doubled;
    if (!(node->traits & HCL__LOOPS))
        return node;
    if (hcl__is_loop(node) &&
        hcl__declares_doubled(hcl__last(hcl__innermost_counter(node)), doubled))
        node = hcl__single_counter(ctx, node);
    hcl__sym outer = doubler->owner;
    bool in_parallel_loop = doubler->in_parallel_loop;
    doubler->in_parallel_loop |= node->op == HCL__FOR && node->as.loop->units;
    doubler->owner = node->op == HCL__STAGE ? node->symbol : outer;
    node = hcl__map_kids(ctx, node, hcl__double_buffers_in, doubler);
    doubler->owner = outer;
    doubler->in_parallel_loop = in_parallel_loop;
    if (hcl__is_overlapped_loop(node))
        hcl__meet_by_dataflow(ctx, hcl__last(node), doubled);
    if (!hcl__is_loop(node) || !hcl__declares_doubled(hcl__last(node), doubled))
        return node;
    return hcl__double_buffer_loop(ctx, node, doubler);
}

static _Noreturn void hcl__refuse_unmet_double_buffer(hcl__ctx *ctx, const hcl__request *request) {
    hcl__refuse_double_buffer(ctx, request,
                              "it is not a tensor that each iteration of a loop fills in one step "
                              "and uses in the next" HCL__HELP
                              "pass what hcl_buffer_at returns for a loop, or a stage that "
                              "hcl_compute_at moved; do not also stream it");
}

static hcl__program hcl__overlap_iterations(hcl__ctx *ctx, hcl__program program,
                                            const hcl__lowering *lowering) {
    hcl__doubler doubler = {.result = hcl__copy_program(ctx, program)};
    HCL__EACH(i, lowering->requests) {
        hcl__request *request = lowering->requests.at[i];
        if (request->kind != HCL__ASK_DOUBLE_BUFFER)
            continue;
        const hcl__request *earlier = hcl__get(&doubler.doubled, request->tensor);
        if (earlier)
            hcl__refuse_double_buffer(ctx, request,
                                      hcl__format(ctx,
                                                  "line %d does that already" HCL__HELP
                                                  "keep one of the two requests",
                                                  earlier->site.line));
        hcl__put(ctx, &doubler.doubled, request->tensor, request);
    }
    if (!doubler.doubled.count)
        return program;
    doubler.result.functions.count = 0;
    HCL__EACH(i, program.functions) {
        hcl__function function = program.functions.at[i];
        doubler.owner = function.symbol;
        function.body = hcl__double_buffers_in(ctx, function.body, &doubler);
        HCL__APPEND(ctx, doubler.result.functions, function);
    }
    HCL__EACH(i, lowering->requests)
        if (lowering->requests.at[i]->kind == HCL__ASK_DOUBLE_BUFFER &&
            !lowering->requests.at[i]->honoured)
            hcl__refuse_unmet_double_buffer(ctx, lowering->requests.at[i]);
    return doubler.result;
}

#endif
