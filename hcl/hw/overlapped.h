/* hcl/hw/overlapped.h - makes plain processes of each loop that hcl_dataflow overlaps.
 *
 *     for y overlapped:           =>     alloc T, T.1, full, free
 *       dataflow:                        par:
 *         alloc T                          for y: pop free if y >= 2; fill(T or T.1); push full
 *         fill(T); use(T)                  for y: pop full; use(T or T.1); push free
 *
 * The protocol is the interpreter's. Requires outlined processes, so that the work between the
 * tokens is a call, which has ended before the next token is pushed. */
#ifndef HCL__HW_OVERLAPPED_H
#define HCL__HW_OVERLAPPED_H

#include "../eval/handshake.h"
#include "../ir/program.h"

/* No process is more than two iterations ahead of another that shares a tensor with it. */
enum { HCL__TOKENS_IN_FLIGHT = 2 };

static hcl__ir hcl__without_marks(hcl__ctx *ctx, hcl__ir node, void *unused) {
    if (node->op == HCL__PROCESS)
        node = hcl__instantiate(ctx, node, NULL, NULL);
    if (node->op != HCL__ALLOC)
        return hcl__map_kids(ctx, node, hcl__without_marks, unused);
    if (node->as.memory == &hcl__token_memory)
        return hcl__allocate_as(ctx, node->symbol, (hcl__memory){.depth = HCL__TOKENS_IN_FLIGHT});
    return node;
}

static hcl__ir hcl__without_renewals(hcl__ctx *ctx, hcl__ir node, void *unused) {
    if (node->op == HCL__ALLOC && node->as.memory == &hcl__renewed_memory)
        return hcl__nothing(ctx);
    return hcl__map_kids(ctx, node, hcl__without_renewals, unused);
}

static hcl__ir hcl__overlap_by_tokens(hcl__ctx *ctx, hcl__ir node, void *unused) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    node = hcl__map_kids(ctx, node, hcl__overlap_by_tokens, unused);
    if (!hcl__is_overlapped_loop(node))
        return node;
    ctx->site = node->site;
    if (hcl__last(node)->op == HCL__DATAFLOW) {
        hcl__ir end = node->kids[HCL__HI], let = hcl__nothing(ctx);
        if (end->op != HCL__CONST && end->op != HCL__VAR) { /* one register ends every process */
            let = hcl__let(ctx, hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "count", end), end);
            node = hcl__with_kid(ctx, node, HCL__HI, hcl__var(ctx, let->symbol));
        }
        node = hcl__without_renewals(ctx, hcl__with_handshakes(ctx, hcl__last(node), node), NULL);
        return hcl__seq(ctx, HCL__KIDS(let, hcl__without_marks(ctx, node, NULL)));
    }
    hcl__loop marks = *node->as.loop;
    marks.overlapped = false;
    return hcl__with_loop(ctx, node, marks);
}

static hcl__program hcl__without_overlapped_loops(hcl__ctx *ctx, hcl__program program) {
    return hcl__map_bodies(ctx, program, hcl__overlap_by_tokens, NULL);
}

#endif
