/* hcl/schedule/parallel.h - hcl_parallel: marks a loop whose iterations are independent.
 *
 * A later request may change the loop, so the mark is checked once all have been applied.
 * pass/units.h makes the units of an FPGA. */
#ifndef HCL__SCHEDULE_PARALLEL_H
#define HCL__SCHEDULE_PARALLEL_H

#include "../analysis/dependence.h"
#include "fuse.h"

static hcl__ir hcl__mark_parallel(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                  void *env) {
    (void)env;
    if (loop->op == HCL__WHILE)
        hcl__fail(ctx, request->site,
                  "the while loop of '%s' cannot be parallel: each iteration decides whether there "
                  "is another" HCL__HELP "write it as an HCL_FOR",
                  request->stage->name);
    hcl__loop marks = *loop->as.loop;
    int64_t units = request->amount ? request->amount : HCL__COMPLETELY;
    if (marks.units && marks.units != units)
        hcl__fail(ctx, request->site,
                  "loop '%s' is already parallel, with another .factor" HCL__HELP
                  "keep one of the two requests",
                  hcl__loop_name(loop));
    marks.units = units;
    if (!marks.site.file) /* else a refused pipeline or unrolling still points at its own line */
        marks.site = request->site;
    return hcl__with_loop(ctx, loop, marks);
}

static void hcl__apply_parallel(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_requested_loops(ctx, draft, request, hcl__mark_parallel, NULL);
}

/* Why the iterations of the loop, with all its counters, may not run at once; or NULL. */
static const char *hcl__why_serial(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    for (hcl__ir counter = loop; counter; counter = hcl__joined_to(counter)) {
        hcl__dependence found;
        if (hcl__last(counter)->traits & HCL__JUMPS)
            return "a break or return leaves it early";
        if (hcl__carried_dependence(ctx, facts, counter, true, &found) ||
            hcl__carried_dependence(ctx, facts, counter, false, &found))
            return hcl__dependence_text(ctx, found);
        facts = hcl__knowing(ctx, facts, counter, true);
    }
    return NULL;
}

/* The call that the loop's mark came from. Splitting may have renamed the loop since, and inlining
 * moved it out of its module, so this is the best match. */
static const hcl__request *hcl__parallel_request(hcl__requests requests, hcl__sym stage,
                                                 hcl__ir loop) {
    const hcl__request *best = NULL;
    int best_score = -1;
    HCL__EACH(i, requests) {
        const hcl__request *request = requests.at[i];
        if (request->kind != HCL__ASK_PARALLEL)
            continue;
        const char *name = request->loops.at[0];
        int score = 2 * (request->stage == stage) +
                    !strncmp(name, hcl__loop_name(loop), strcspn(name, "#"));
        if (score >= best_score) {
            best = request;
            best_score = score;
        }
    }
    return best;
}

static void hcl__check_parallel_in(hcl__ctx *ctx, hcl__requests requests, hcl__sym stage,
                                   const hcl__facts *facts, hcl__ir node) {
    const char *why =
        node->op == HCL__FOR && node->as.loop->units ? hcl__why_serial(ctx, facts, node) : NULL;
    if (why) {
        const hcl__request *request = hcl__parallel_request(requests, stage, node);
        hcl__fail(
            ctx, request->site,
            "'%s' of '%s' cannot be parallel: %s" HCL__HELP
            "choose a loop whose iterations are independent, or use hcl_unroll or hcl_pipeline",
            hcl__loop_name(node), request->stage->name, why);
    }
    for (int i = 0; i < node->count; i++) {
        facts = hcl__facts_at_kid(ctx, node, i, facts);
        if (node->kids[i]->traits & HCL__LOOPS)
            hcl__check_parallel_in(ctx, requests,
                                   node->op == HCL__STAGE ? node->symbol->origin : stage, facts,
                                   node->kids[i]);
    }
}

/* Refuses a parallel loop whose iterations are not independent. */
static void hcl__check_parallel(hcl__ctx *ctx, const hcl__draft *draft, hcl__requests requests) {
    bool any = false;
    HCL__EACH(i, requests)
        any |= requests.at[i]->kind == HCL__ASK_PARALLEL;
    for (int i = 0; any && i < draft->items.count; i++) {
        hcl__sym module =
            i < hcl__first_top_item(draft) ? draft->program.functions.at[i].symbol : NULL;
        hcl__check_parallel_in(ctx, requests, module, NULL, draft->items.at[i]);
    }
}

#endif
