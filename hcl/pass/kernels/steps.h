/* hcl/pass/kernels/steps.h - cuts a block before and after each statement that holds a region. */
#ifndef HCL__PASS_KERNELS_STEPS_H
#define HCL__PASS_KERNELS_STEPS_H

#include "../../ir/walk.h"

/* Steps share nothing that the block declares but the tensors of `shared`, a list of ALLOCs. */
typedef struct {
    hcl__nodes shared, steps;
} hcl__steps;

static bool hcl__is_dataflow(hcl__ir node, const void *unused) {
    (void)unused;
    return node->op == HCL__DATAFLOW;
}

static bool hcl__holds_region(hcl__ir node) {
    return hcl__find(node, hcl__is_dataflow, NULL) != NULL;
}

/* Lists the statements, and those of each stage that holds a region in its place. */
static void hcl__open_stages(hcl__ctx *ctx, hcl__ir node, hcl__nodes *statements) {
    if (node->op != HCL__SEQ && (node->op != HCL__STAGE || !hcl__holds_region(node))) {
        HCL__APPEND(ctx, *statements, node);
        return;
    }
    for (int i = 0; i < node->count; i++)
        hcl__open_stages(ctx, node->kids[i], statements);
}

/* Whether a later step can work the value out for itself. */
static bool hcl__is_repeatable(hcl__ctx *ctx, hcl__ir value, const hcl__map *private_values) {
    hcl__uses uses = hcl__free_uses(ctx, value);
    HCL__EACH(i, uses)
        if (hcl__get(private_values, uses.at[i].symbol))
            return false;
    return hcl__is_pure(value) && value->size <= 32;
}

typedef struct {
    hcl__steps result;
    hcl__substitution with;
    hcl__map private_values;
} hcl__block_cutter;

/* What is left in the place of a declaration that a later step needs. */
static hcl__ir hcl__share_with_later_steps(hcl__ctx *ctx, hcl__block_cutter *c, hcl__ir node) {
    if (node->op == HCL__ALLOC) {
        HCL__APPEND(ctx, c->result.shared, node);
        return hcl__nothing(ctx);
    }
    if (hcl__is_repeatable(ctx, node->kids[0], &c->private_values)) {
        hcl__put(ctx, &c->with.values, node->symbol, node->kids[0]);
        return hcl__nothing(ctx);
    }
    hcl__symbol *variable = hcl__derive(ctx, node->symbol);
    variable->kind = HCL__TENSOR_SYMBOL;
    HCL__APPEND(ctx, c->result.shared, hcl__allocate(ctx, variable));
    hcl__put(ctx, &c->with.values, node->symbol, hcl__load(ctx, variable, NULL));
    return hcl__store(ctx, variable, NULL, node->kids[0]);
}

/* Requires that no symbol is declared in two places. */
static hcl__steps hcl__cut_at_regions(hcl__ctx *ctx, hcl__ir block) {
    hcl__nodes all = {0}, step = {0};
    hcl__open_stages(ctx, block, &all);
    int *numbers = HCL__NEW(ctx, int, all.count + 1); /* of each statement's step */
    hcl__map last_steps = {0};                        /* symbol -> that of its last user */
    HCL__EACH(i, all) {
        bool ends =
            i + 1 == all.count || hcl__holds_region(all.at[i]) || hcl__holds_region(all.at[i + 1]);
        numbers[i + 1] = numbers[i] + ends;
        hcl__uses uses = hcl__free_uses(ctx, all.at[i]);
        HCL__EACH(j, uses)
            hcl__put(ctx, &last_steps, uses.at[j].symbol, &numbers[i]);
    }
    hcl__block_cutter c = {0};
    HCL__EACH(i, all) {
        ctx->site = all.at[i]->site;
        hcl__ir node = hcl__substitute_all(ctx, all.at[i], &c.with);
        const int *last = hcl__declares(node) ? hcl__get(&last_steps, node->symbol) : NULL;
        if (last && *last > numbers[i])
            node = hcl__share_with_later_steps(ctx, &c, node);
        else if (node->op == HCL__LET)
            hcl__put(ctx, &c.private_values, node->symbol, node);
        if (!hcl__is_empty(node))
            HCL__APPEND(ctx, step, node);
        if (numbers[i + 1] > numbers[i] && step.count) {
            HCL__APPEND(ctx, c.result.steps, hcl__block(ctx, step));
            step.count = 0;
        }
    }
    return c.result;
}

#endif
