/* hcl/schedule/local.h - local copies of a box of a tensor: redirecting accesses to one, and the
 * loops that visit its elements. */
#ifndef HCL__SCHEDULE_LOCAL_H
#define HCL__SCHEDULE_LOCAL_H

#include "../analysis/region.h"
#include "../analysis/rewrite.h"
#include "draft.h"
#include "joined.h"

static bool hcl__accesses_origin(hcl__ir node, const void *origin) {
    return hcl__is_access(node) && node->symbol->origin == origin;
}

/* What the user's tensor has become in this tree, or NULL if nothing there touches it. */
static hcl__sym hcl__tensor_in(hcl__ir tree, hcl__sym origin) {
    hcl__ir access = hcl__find(tree, hcl__accesses_origin, origin);
    return access ? access->symbol : NULL;
}

static bool hcl__allocates_origin(hcl__ir node, const void *origin) {
    return node->op == HCL__ALLOC && node->symbol->origin == origin;
}

/* Gives a buffer's handle, or a tensor, the shape that lowering found for it. */
static hcl__symbol *hcl__shaped(hcl__ctx *ctx, hcl__sym symbol, int rank, const int64_t *extents) {
    hcl__symbol *shaped = hcl__derive(ctx, symbol);
    shaped->is_buffer = true;
    shaped->rank = rank; /* hcl_reorder may have given the source more */
    for (int d = 0; d < shaped->rank; d++)
        shaped->dims[d] = extents[d];
    return shaped;
}

/* A subscript of `to` is scale * (that of `from` - origin). `to` may be a variable. */
typedef struct {
    hcl__sym from, to;
    const hcl__ir *origin;
    const int *scales; /* NULL if all are 1 */
} hcl__redirection;

static hcl__ir hcl__redirect(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                             void *redirection) {
    const hcl__redirection *how = redirection;
    if (!(node->traits & (HCL__READS | HCL__WRITES)) && node->op != HCL__CALL &&
        node->op != HCL__REF)
        return node;
    node = hcl__map_kids_informed(ctx, node, facts, hcl__redirect, redirection);
    if (!hcl__is_access(node) || node->symbol != how->from)
        return node;
    hcl__ir subscripts[HCL_MAX_RANK];
    int count = how->to->rank ? hcl__subscript_count(node) : 0;
    for (int d = 0; d < count; d++) {
        hcl__affine offset = {0};
        int scale = how->scales ? how->scales[d] : 1;
        hcl__add_scaled(ctx, &offset, hcl__resolve(ctx, facts, node->kids[d]), scale);
        hcl__add_scaled(ctx, &offset, how->origin[d], -scale);
        subscripts[d] = how->to->dims[d] == 1 ? hcl__const(ctx, 0) : hcl__affine_expr(ctx, offset);
    }
    return hcl__with_address(ctx, node, how->to, count, subscripts);
}

static hcl__ir hcl__inside_tensor(hcl__ctx *ctx, hcl__sym tensor, const hcl__ir *subscripts) {
    hcl__ir test = hcl__const(ctx, 1);
    for (int d = 0; d < tensor->rank; d++)
        test = hcl__both(ctx, test, hcl__between(ctx, subscripts[d], 0, tensor->dims[d]));
    return test;
}

/* Counters that visit a box in row-major order. */
typedef struct {
    hcl__symbols counters;        /* none for a dimension of extent 1 */
    hcl__ir local[HCL_MAX_RANK];  /* the element, within the box */
    hcl__ir global[HCL_MAX_RANK]; /* and within the tensor */
} hcl__sweep;

static hcl__sweep hcl__sweep_over(hcl__ctx *ctx, int rank, const hcl__region *region) {
    hcl__sweep sweep = {0};
    for (int d = 0; d < rank; d++) {
        sweep.local[d] = hcl__const(ctx, 0);
        if (region->extent[d] > 1) {
            hcl__sym counter = hcl__new_index(ctx, hcl__format(ctx, "i%d", d), region->extent[d]);
            HCL__APPEND(ctx, sweep.counters, counter);
            sweep.local[d] = hcl__var(ctx, counter);
        }
        sweep.global[d] =
            hcl__tidy(ctx, hcl__binary(ctx, HCL__ADD, region->origin[d], sweep.local[d]));
    }
    return sweep;
}

/* The innermost loop takes the directives. */
static hcl__ir hcl__nest_over(hcl__ctx *ctx, hcl__symbols counters, hcl__loop innermost,
                              hcl__ir body) {
    for (int i = counters.count - 1; i >= 0; i--) {
        body = hcl__for_all(ctx, counters.at[i], body);
        if (i == counters.count - 1)
            body = hcl__with_loop(ctx, body, innermost);
    }
    return body;
}

/* A pipelined copy between two tensors of one shape. */
static hcl__ir hcl__copy_tensor(hcl__ctx *ctx, hcl__sym to, hcl__sym from) {
    hcl__region all = hcl__whole_region(ctx, from);
    hcl__sweep sweep = hcl__sweep_over(ctx, from->rank, &all);
    hcl__ir copy = hcl__store(ctx, to, sweep.local, hcl__load(ctx, from, sweep.local));
    return hcl__nest_over(ctx, sweep.counters, (hcl__loop){.pipelined = true}, copy);
}

static hcl__symbol *hcl__new_stage(hcl__ctx *ctx, const char *verb, hcl__sym tensor) {
    return hcl__new_symbol(ctx, HCL__STAGE_SYMBOL, hcl__format(ctx, "%s_%s", verb, tensor->name),
                           (hcl_type){0});
}

static hcl__ir hcl__stage_node(hcl__ctx *ctx, hcl__sym stage, hcl__ir body) {
    return hcl__node_of(ctx, HCL__STAGE, stage, 1, &body);
}

/* Rewrites what one iteration of a loop runs. That of a fused loop is its last counter's body. */
static hcl__ir hcl__edit_iteration(hcl__ctx *ctx, hcl__ir loop, hcl__rewriter *edit, void *env) {
    hcl__nodes joined = hcl__loops_joined_to(ctx, loop);
    if (!joined.count)
        return hcl__with_last(ctx, loop, edit(ctx, hcl__last(loop), env));
    HCL__EACH(i, joined)
        loop = hcl__replace_node(ctx, loop, joined.at[i],
                                 hcl__edit_iteration(ctx, joined.at[i], edit, env));
    return loop;
}

#endif
