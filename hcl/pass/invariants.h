/* hcl/pass/invariants.h - reads an input once, before a pipeline, if every iteration would read the
 * same element.
 *
 *     for n pipelined: f(A[t], n)      =>      A_element = A[t]; for n pipelined: f(A_element, n)
 *
 * Each read of an argument is a transaction on its bus. The read leaves its guards, so only one
 * that can never be out of range is moved. Requires the pass "nests". */
#ifndef HCL__PASS_INVARIANTS_H
#define HCL__PASS_INVARIANTS_H

#include "lowering.h"

typedef struct {
    hcl__map outside; /* the symbols that the pipeline uses and does not declare */
    hcl__nodes lets;
} hcl__hoister;

static bool hcl__varies_in_pipeline(hcl__ir node, const void *outside) {
    return node->op == HCL__VAR && !hcl__get(outside, node->symbol);
}

static bool hcl__is_invariant_read(const hcl__hoister *h, hcl__ir node) {
    if (node->op != HCL__LOAD || !node->count || !node->symbol->is_input || node->symbol->is_output)
        return false;
    for (int d = 0; d < node->count; d++)
        if (!hcl__is_pure(node->kids[d]) ||
            !hcl__range_within(node->kids[d]->range, hcl__range_of(0, node->symbol->dims[d] - 1)) ||
            hcl__find(node->kids[d], hcl__varies_in_pipeline, &h->outside))
            return false;
    return true;
}

static hcl__ir hcl__hoist_reads(hcl__ctx *ctx, hcl__ir node, void *hoister) {
    hcl__hoister *h = hoister;
    if (!(node->traits & HCL__READS))
        return node;
    if (!hcl__is_invariant_read(h, node))
        return hcl__map_kids(ctx, node, hcl__hoist_reads, h);
    HCL__EACH(i, h->lets)
        if (hcl__same_expr(h->lets.at[i]->kids[0], node))
            return hcl__var(ctx, h->lets.at[i]->symbol);
    const char *name = hcl__format(ctx, "%s_element", node->symbol->name);
    hcl__symbol *held = hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, name, node->symbol->format);
    HCL__APPEND(ctx, h->lets, hcl__let(ctx, held, node));
    return hcl__var(ctx, held);
}

/* Whether the loop is pipelined, or is an outer counter of one that is. */
static bool hcl__starts_pipeline(hcl__ir loop) {
    if (loop->op != HCL__FOR && loop->op != HCL__WHILE)
        return false;
    hcl__ir body = hcl__last(loop);
    while (body->op == HCL__STAGE)
        body = body->kids[0];
    return loop->as.loop->pipelined ||
           (body->op == HCL__FOR && body->as.loop->joined && hcl__starts_pipeline(body));
}

static hcl__ir hcl__hoist_from_pipelines(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    if (!hcl__starts_pipeline(node))
        return hcl__map_kids(ctx, node, hcl__hoist_from_pipelines, env);
    hcl__hoister h = {0};
    hcl__uses uses = hcl__free_uses(ctx, node);
    HCL__EACH(i, uses)
        hcl__put(ctx, &h.outside, uses.at[i].symbol, node);
    node = hcl__with_last(ctx, node, hcl__hoist_reads(ctx, hcl__last(node), &h));
    HCL__APPEND(ctx, h.lets, node);
    return hcl__block(ctx, h.lets);
}

static hcl__program hcl__hoist_invariant_reads(hcl__ctx *ctx, hcl__program program,
                                               const hcl__lowering *lowering) {
    (void)lowering;
    return hcl__map_bodies(ctx, program, hcl__hoist_from_pipelines, NULL);
}

#endif
