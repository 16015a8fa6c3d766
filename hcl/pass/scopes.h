/* hcl/pass/scopes.h - moves a tensor's declaration into the one stage or loop that uses it.
 *
 *     alloc T[8][6]; for t: T[t][..] = ..; .. = T[t][..]   =>   for t: alloc T[1][6]; ...
 *
 * Streams, double buffers and hcl_dataflow join statements of the block that declares a tensor, so
 * this is done for their tensors alone. It enters a loop only if no iteration reads what another
 * wrote. */
#ifndef HCL__PASS_SCOPES_H
#define HCL__PASS_SCOPES_H

#include "../analysis/overwrite.h"
#include "../analysis/users.h"
#include "../schedule/local.h"
#include "lowering.h"

typedef struct {
    const hcl__program *program;
    hcl__map wanted; /* origins of the tensors that are streamed or have two banks */
} hcl__scoper;

static bool hcl__overlaps_iterations(hcl__ir node, const void *env) {
    (void)env;
    return hcl__is_overlapped_loop(node);
}

/* The loop with a tensor for each iteration, or NULL if values pass between them. */
static hcl__ir hcl__declare_in_loop(hcl__ctx *ctx, const hcl__scoper *scoper, hcl__ir loop,
                                    hcl__sym tensor) {
    hcl__ir body = hcl__last(loop);
    for (int i = 0; i < loop->count - 1; i++)
        if (hcl__mentions(loop->kids[i], tensor))
            return NULL;
    if (hcl__clear_is_needed(ctx, scoper->program, hcl__knowing(ctx, NULL, loop, true), tensor,
                             hcl__statements(ctx, body), false))
        return NULL;
    hcl__region box = hcl__region_of(ctx, hcl__accesses_in(ctx, body, NULL, tensor), NULL);
    if (memcmp(box.extent, tensor->dims, (size_t)tensor->rank * sizeof(int64_t)) != 0) {
        hcl__sym part = hcl__shaped(ctx, tensor, tensor->rank, box.extent);
        body = hcl__redirect(ctx, body, NULL, &(hcl__redirection){tensor, part, box.origin, NULL});
        tensor = part;
    }
    return hcl__with_last(ctx, loop, hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, tensor), body)));
}

/* The statement with the declaration inside it, or NULL if it cannot go there. */
static hcl__ir hcl__declare_in(hcl__ctx *ctx, const hcl__scoper *scoper, hcl__ir user,
                               hcl__sym tensor, hcl__ir declaration) {
    if (hcl__is_loop(user))
        return hcl__declare_in_loop(ctx, scoper, user, tensor);
    int kid = user->op == HCL__STAGE ? 0 : HCL__THEN;
    if (user->op != HCL__STAGE &&
        (user->op != HCL__IF || hcl__mentions(user->kids[HCL__TEST], tensor) ||
         hcl__mentions(user->kids[HCL__ELSE], tensor)))
        return NULL;
    return hcl__with_kid(ctx, user, kid, hcl__seq(ctx, HCL__KIDS(declaration, user->kids[kid])));
}

static void hcl__narrow_scope(hcl__ctx *ctx, const hcl__scoper *scoper, hcl__nodes block,
                              const hcl__symbol_users *usage) {
    int count = usage->users.count;
    if (usage->declared < 0 || count < 1 || count > 2)
        return;
    int first = usage->users.at[0].statement, last = usage->users.at[count - 1].statement;
    if (count == 2 && block.at[first]->op != HCL__CLEAR)
        return;
    hcl__ir user = block.at[last], clear = count == 2 ? block.at[first] : hcl__nothing(ctx);
    if (!hcl__get(&scoper->wanted, usage->symbol->origin) &&
        !hcl__find(user, hcl__overlaps_iterations, NULL))
        return;
    ctx->site = block.at[usage->declared]->site;
    user = hcl__declare_in(ctx, scoper, user, usage->symbol,
                           hcl__seq(ctx, HCL__KIDS(block.at[usage->declared], clear)));
    if (!user)
        return;
    block.at[usage->declared] = block.at[first] = hcl__nothing(ctx);
    block.at[last] = user;
}

static hcl__ir hcl__narrow_scopes_in(hcl__ctx *ctx, hcl__ir node, void *scoper) {
    if (!hcl__is_statement(node) || !(node->traits & HCL__WRITES))
        return node;
    if (node->op == HCL__SEQ) {
        hcl__nodes block = {hcl__copy(ctx, node->kids, (size_t)node->count * sizeof(hcl__ir)),
                            node->count, 0};
        hcl__block_usage usage = hcl__find_users(ctx, block);
        HCL__EACH(i, usage.all)
            hcl__narrow_scope(ctx, scoper, block, usage.all.at[i]);
        HCL__EACH(i, block)
            block.at[i] = hcl__narrow_scopes_in(ctx, block.at[i], scoper);
        return hcl__block(ctx, block);
    }
    return hcl__map_kids(ctx, node, hcl__narrow_scopes_in, scoper);
}

static hcl__program hcl__narrow_scopes(hcl__ctx *ctx, hcl__program program,
                                       const hcl__lowering *lowering) {
    hcl__scoper scoper = {.program = &program};
    bool any = false;
    HCL__EACH(i, lowering->requests) {
        const hcl__request *request = lowering->requests.at[i];
        if (request->kind == HCL__ASK_STREAM || request->kind == HCL__ASK_DOUBLE_BUFFER)
            hcl__put(ctx, &scoper.wanted, request->tensor, request);
        any |= request->kind == HCL__ASK_DATAFLOW;
    }
    if (!any && !scoper.wanted.count)
        return program;
    return hcl__map_bodies(ctx, program, hcl__narrow_scopes_in, &scoper);
}

#endif
