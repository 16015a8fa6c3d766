/* hcl/pass/memory/targets.h - the memories that a request about a tensor acts on.
 *
 * Those are all that were derived from the tensor. A module's parameter has no memory of its own,
 * so it stands for each tensor that a call passes. */
#ifndef HCL__PASS_MEMORY_TARGETS_H
#define HCL__PASS_MEMORY_TARGETS_H

#include "../../ir/program.h"

/* The request means the dimensions of `tensor` from `first` on. */
typedef struct {
    hcl__sym tensor;
    int first;
} hcl__memory_target;

typedef HCL__LIST(hcl__memory_target) hcl__memory_targets;

typedef struct {
    hcl__map declared; /* origin -> hcl__symbols */
    hcl__map passed;   /* parameter of a module -> hcl__memory_targets, the slices that it takes */
    hcl__map gained;   /* origin -> int, the dimensions that a reshape added */
} hcl__memory_index;

static void hcl__add_target(hcl__ctx *ctx, hcl__memory_targets *all, hcl__memory_target target) {
    HCL__EACH(i, *all)
        if (all->at[i].tensor == target.tensor && all->at[i].first == target.first)
            return;
    HCL__APPEND(ctx, *all, target);
}

static void hcl__index_declared(hcl__ctx *ctx, hcl__memory_index *index, hcl__sym symbol) {
    hcl__symbols *derived = HCL__RECORD(ctx, &index->declared, symbol->origin, hcl__symbols);
    HCL__APPEND(ctx, *derived, symbol);
}

static void hcl__index_memories_in(hcl__ctx *ctx, hcl__memory_index *index,
                                   const hcl__program *program, hcl__ir node) {
    if (node->op == HCL__ALLOC)
        hcl__index_declared(ctx, index, node->symbol);
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (kid->op == HCL__REF) {
            hcl__sym param = hcl__function_of(program, node->symbol)->params.at[i];
            hcl__add_target(ctx, hcl__get(&index->passed, param),
                            (hcl__memory_target){kid->symbol, kid->count});
        }
        if (hcl__is_statement(kid) || kid->traits & HCL__CALLS)
            hcl__index_memories_in(ctx, index, program, kid);
    }
}

static hcl__memory_index hcl__index_memories(hcl__ctx *ctx, const hcl__program *program) {
    hcl__memory_index index = {0};
    HCL__EACH(i, program->tables)
        hcl__index_declared(ctx, &index, program->tables.at[i]->symbol);
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        HCL__EACH(j, function->params) {
            hcl__sym param = function->params.at[j];
            hcl__index_declared(ctx, &index, param);
            if (function != hcl__top(program) && param->kind != HCL__VALUE_SYMBOL)
                HCL__RECORD(ctx, &index.passed, param, hcl__memory_targets);
        }
        hcl__index_memories_in(ctx, &index, program, function->body);
    }
    return index;
}

static void hcl__collect_targets(hcl__ctx *ctx, const hcl__memory_index *index,
                                 hcl__memory_target target, hcl__memory_targets *found) {
    const hcl__memory_targets *passed = hcl__get(&index->passed, target.tensor);
    if (!passed) {
        hcl__add_target(ctx, found, target);
        return;
    }
    HCL__EACH(i, *passed) {
        hcl__memory_target slice = {passed->at[i].tensor, passed->at[i].first + target.first};
        hcl__collect_targets(ctx, index, slice, found);
    }
}

/* A local that hcl_reorder expanded has leading dimensions that the user does not count. */
static hcl__memory_targets hcl__targets_of(hcl__ctx *ctx, const hcl__memory_index *index,
                                           hcl__sym origin) {
    hcl__memory_targets found = {0};
    const hcl__symbols *derived = hcl__get(&index->declared, origin);
    const int *gained = hcl__get(&index->gained, origin);
    for (int i = 0; derived && i < derived->count; i++) {
        hcl__sym symbol = derived->at[i];
        int added = symbol->rank - origin->rank - (gained ? *gained : 0);
        bool expanded = added > 0 && !hcl__get(&index->passed, symbol);
        hcl__collect_targets(ctx, index, (hcl__memory_target){symbol, expanded ? added : 0},
                             &found);
    }
    return found;
}

#endif
