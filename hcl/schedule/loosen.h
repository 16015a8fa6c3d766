/* hcl/schedule/loosen.h - frees the statements of a block from its lets and its guard, so that they
 * can be put under different guards, or in different processes. */
#ifndef HCL__SCHEDULE_LOOSEN_H
#define HCL__SCHEDULE_LOOSEN_H

#include "../ir/walk.h"

/* Writes out each small pure let of the block, and makes each other one a variable. Only the lets
 * from statement `first` up to `end` are touched. */
static hcl__nodes hcl__without_lets(hcl__ctx *ctx, hcl__nodes block, int first, int end) {
    hcl__substitution with = {0};
    hcl__nodes result = {0};
    HCL__EACH(i, block) {
        hcl__ir node =
            with.values.count ? hcl__substitute_all(ctx, block.at[i], &with) : block.at[i];
        if (node->op != HCL__LET || i < first || i >= end) {
            HCL__APPEND(ctx, result, node);
            continue;
        }
        hcl__ir value = hcl__last(node);
        if (!hcl__is_pure(value) || value->size > 100) {
            hcl__symbol *variable = hcl__derive(ctx, node->symbol);
            variable->kind = HCL__TENSOR_SYMBOL;
            variable->is_buffer = true;
            ctx->site = node->site;
            HCL__APPEND(ctx, result, hcl__allocate(ctx, variable));
            HCL__APPEND(ctx, result, hcl__store(ctx, variable, NULL, value));
            value = hcl__load(ctx, variable, NULL);
        }
        hcl__put(ctx, &with.values, node->symbol, value);
    }
    return result;
}

/* The statement under the guard; a declaration stays outside it. */
static hcl__ir hcl__guard_statement(hcl__ctx *ctx, hcl__ir test, hcl__ir statement) {
    return statement->op == HCL__ALLOC ? statement : hcl__when(ctx, test, statement);
}

/* A loop's body as statements with no lets among them. A pure guard around all of it, as a split
 * leaves, goes around each. A stage is opened too if `opens`, which may be NULL, says so. */
static hcl__nodes hcl__loosened(hcl__ctx *ctx, hcl__ir body,
                                bool (*opens)(hcl__ir stage, const void *env), const void *env) {
    hcl__nodes block = hcl__statements(ctx, body), result = {0};
    block = hcl__without_lets(ctx, block, 0, block.count);
    HCL__EACH(i, block) {
        hcl__ir node = block.at[i], test = hcl__const(ctx, 1);
        hcl__nodes inner = {0};
        if (hcl__is_pure_guard(node)) {
            test = node->kids[HCL__TEST];
            inner = hcl__loosened(ctx, node->kids[HCL__THEN], opens, env);
        } else if (node->op == HCL__STAGE && opens && opens(node, env)) {
            inner = hcl__loosened(ctx, hcl__last(node), opens, env);
        } else {
            HCL__APPEND(ctx, inner, node);
        }
        HCL__EACH(j, inner)
            HCL__APPEND(ctx, result, hcl__guard_statement(ctx, test, inner.at[j]));
    }
    return result;
}

#endif
