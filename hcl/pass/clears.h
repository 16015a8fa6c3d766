/* hcl/pass/clears.h - replaces each CLEAR with stores of zero, or with nothing where no element can
 * be seen before it is written. */
#ifndef HCL__PASS_CLEARS_H
#define HCL__PASS_CLEARS_H

#include "../analysis/overwrite.h"
#include "../ir/fill.h"
#include "lowering.h"

enum { HCL__MOST_CLEARED_AT_ONCE = 256 };

typedef struct {
    const hcl__program *program;
    hcl__requests requests;
    const hcl__facts *facts;
} hcl__clear_place;

/* What a block does with a tensor that it clears. */
typedef struct {
    bool is_local;
    hcl__ints users; /* its statements that mention the tensor */
} hcl__cleared;

static void hcl__note_cleared_uses(hcl__ctx *ctx, const hcl__map *cleared, hcl__ir node, int user) {
    hcl__cleared *tensor = hcl__is_access(node) ? hcl__get(cleared, node->symbol) : NULL;
    if (tensor && (!tensor->users.count || tensor->users.at[tensor->users.count - 1] != user))
        HCL__APPEND(ctx, tensor->users, user);
    for (int i = 0; i < node->count; i++)
        hcl__note_cleared_uses(ctx, cleared, node->kids[i], user);
}

/* Maps each tensor that the block clears to its hcl__cleared, all in one walk. */
static hcl__map hcl__find_cleared(hcl__ctx *ctx, hcl__ir block) {
    hcl__map cleared = {0};
    for (int i = 0; i < block->count; i++)
        if (block->kids[i]->op == HCL__CLEAR)
            HCL__RECORD(ctx, &cleared, block->kids[i]->symbol, hcl__cleared);
    for (int i = 0; cleared.count && i < block->count; i++) {
        hcl__ir statement = block->kids[i];
        if (statement->op == HCL__ALLOC && hcl__get(&cleared, statement->symbol))
            HCL__RECORD(ctx, &cleared, statement->symbol, hcl__cleared)->is_local = true;
        hcl__note_cleared_uses(ctx, &cleared, statement, i);
    }
    return cleared;
}

static bool hcl__clear_is_seen(hcl__ctx *ctx, hcl__clear_place place, hcl__ir block, int index,
                               const hcl__cleared *tensor) {
    if (!tensor->is_local && block->traits & HCL__JUMPS)
        return true;
    hcl__nodes after = {0};
    HCL__EACH(i, tensor->users)
        if (tensor->users.at[i] > index)
            HCL__APPEND(ctx, after, block->kids[tensor->users.at[i]]);
    return hcl__clear_is_needed(ctx, place.program, place.facts, block->kids[index]->symbol, after,
                                !tensor->is_local);
}

/* A bit for each dimension that will have a bank for each subscript, and so needs no loop. */
static unsigned hcl__dims_cleared_at_once(hcl__requests requests, hcl__sym tensor) {
    unsigned apart = 0, at_once = 0;
    HCL__EACH(i, requests) {
        const hcl__request *request = requests.at[i];
        if (request->tensor != tensor->origin)
            continue;
        if (request->kind == HCL__ASK_RESHAPE || tensor->rank != tensor->origin->rank)
            return 0;
        bool parts =
            request->kind == HCL__ASK_PARTITION && request->as.partition.kind == HCL__COMPLETE;
        for (int d = 0; parts && d < tensor->rank; d++)
            if (request->as.partition.dim == d || request->as.partition.dim == HCL_ALL_DIMS)
                apart |= 1U << d;
        if (request->kind == HCL__ASK_STORAGE && request->as.storage == HCL_REGISTERS)
            apart = ~0U;
    }
    int64_t stores = 1;
    for (int d = tensor->rank - 1; d >= 0; d--)
        if (apart >> d & 1 && stores * tensor->dims[d] <= HCL__MOST_CLEARED_AT_ONCE) {
            stores *= tensor->dims[d];
            at_once |= 1U << d;
        }
    return at_once;
}

static hcl__ir hcl__lower_clears_in(hcl__ctx *ctx, hcl__ir node, hcl__clear_place place,
                                    bool in_pipeline) {
    if (!(node->traits & HCL__WRITES) || node->op == HCL__STORE || node->op == HCL__CALL)
        return node;
    if (node->op == HCL__CLEAR) {
        ctx->site = node->site;
        return hcl__zero_fill(ctx, node->symbol, in_pipeline,
                              hcl__dims_cleared_at_once(place.requests, node->symbol));
    }
    in_pipeline |= hcl__is_loop(node) && node->as.loop->pipelined;
    hcl__map cleared = node->op == HCL__SEQ ? hcl__find_cleared(ctx, node) : (hcl__map){0};
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        place.facts = hcl__facts_at_kid(ctx, node, i, place.facts);
        if (node->op == HCL__SEQ && kid->op == HCL__CLEAR &&
            !hcl__clear_is_seen(ctx, place, node, i, hcl__get(&cleared, kid->symbol)))
            kids[i] = hcl__nothing(ctx);
        else
            kids[i] = hcl__lower_clears_in(ctx, kid, place, in_pipeline);
    }
    return hcl__with_values(ctx, node, kids);
}

static hcl__ir hcl__lower_body_clears(hcl__ctx *ctx, hcl__ir body, void *top) {
    return hcl__lower_clears_in(ctx, body, *(const hcl__clear_place *)top, false);
}

static hcl__program hcl__lower_clears(hcl__ctx *ctx, hcl__program program,
                                      const hcl__lowering *lowering) {
    hcl__clear_place top = {.program = &program, .requests = lowering->requests};
    return hcl__map_bodies(ctx, program, hcl__lower_body_clears, &top);
}

#endif
