/* hcl/analysis/facts.h - what is known at a point of a tree, and the accesses found there. */
#ifndef HCL__ANALYSIS_FACTS_H
#define HCL__ANALYSIS_FACTS_H

#include "../ir/walk.h"

/* A list from the innermost fact outward; NULL knows nothing but the ranges of symbols.
 * The node is a FOR, AXIS or WHILE around the point; a LET, WITH or ALLOC in scope there; or a
 * truth that came out as `holds` on the way. A truth that reads memory may have changed since. */
typedef struct hcl__facts {
    const struct hcl__facts *outer;
    hcl__ir node;
    bool holds;
    const struct hcl__facts *outer_guard; /* the nearest, past any number of declarations */
} hcl__facts;

static bool hcl__is_guard(const hcl__facts *fact) {
    return !hcl__declares(fact->node) && fact->node->op != HCL__WHILE;
}

static const hcl__facts *hcl__nearest_guard(const hcl__facts *facts) {
    return !facts || hcl__is_guard(facts) ? facts : facts->outer_guard;
}

static const hcl__facts *hcl__knowing(hcl__ctx *ctx, const hcl__facts *outer, hcl__ir node,
                                      bool holds) {
    hcl__facts facts = {outer, node, holds, hcl__nearest_guard(outer)};
    return hcl__copy(ctx, &facts, sizeof facts);
}

/* The facts at child `index`, given those at the child before it, or at the node for the first. */
static const hcl__facts *hcl__facts_at_kid(hcl__ctx *ctx, hcl__ir node, int index,
                                           const hcl__facts *before) {
    hcl__ir previous = index ? node->kids[index - 1] : NULL;
    switch (node->op) {
    case HCL__WHILE: return hcl__knowing(ctx, before, previous ? previous : node, true);
    case HCL__FOR:
    case HCL__WITH:
        return index == node->count - 1 ? hcl__knowing(ctx, before, node, true) : before;
    case HCL__ANDALSO:
    case HCL__ORELSE:
        return previous ? hcl__knowing(ctx, before, previous, node->op == HCL__ANDALSO) : before;
    case HCL__IF:
    case HCL__SELECT:
        if (index == HCL__ELSE && before)
            return hcl__knowing(ctx, before->outer, node->kids[HCL__TEST], false);
        return previous ? hcl__knowing(ctx, before, previous, true) : before;
    default:
        if (previous &&
            (previous->op == HCL__LET || previous->op == HCL__ALLOC || previous->op == HCL__AXIS))
            return hcl__knowing(ctx, before, previous, true);
        return before;
    }
}

/* The LET, WITH, ALLOC, FOR or AXIS of the symbol, or NULL if it is declared further out. */
static hcl__ir hcl__declaration_of(const hcl__facts *facts, hcl__sym symbol) {
    for (; facts; facts = facts->outer)
        if (facts->node->symbol == symbol && hcl__declares(facts->node))
            return facts->node;
    return NULL;
}

static hcl__ir hcl__resolve_lets(hcl__ctx *ctx, hcl__ir expr, void *facts) {
    hcl__ir let = expr->op == HCL__VAR ? hcl__declaration_of(facts, expr->symbol) : NULL;
    if (!let || (let->op != HCL__LET && let->op != HCL__WITH) || !hcl__is_pure(let->kids[0]))
        return hcl__map_kids(ctx, expr, hcl__resolve_lets, facts);
    hcl__ir value = hcl__resolve_lets(ctx, let->kids[0], facts);
    return value->size <= 100 ? value : expr; /* a chain of lets can double at each link */
}

/* Writes out the lets that read no memory, so that a subscript shows the counters it depends on. */
static hcl__ir hcl__resolve(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir expr) {
    return hcl__resolve_lets(ctx, expr, (void *)facts);
}

/* A LOAD, STORE, CLEAR or REF, and what is known where it stands. */
typedef struct {
    hcl__ir node;
    const hcl__facts *facts;
} hcl__access;

typedef HCL__LIST(hcl__access) hcl__accesses;

static void hcl__collect_accesses(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                  hcl__sym tensor, hcl__accesses *found) {
    const hcl__facts *inner = facts;
    for (int i = 0; i < node->count; i++) {
        inner = hcl__facts_at_kid(ctx, node, i, inner);
        if (node->kids[i]->traits & (HCL__READS | HCL__WRITES))
            hcl__collect_accesses(ctx, node->kids[i], inner, tensor, found);
    }
    if (hcl__is_access(node) && (!tensor || node->symbol == tensor))
        HCL__APPEND(ctx, *found, (hcl__access){node, facts});
}

/* The accesses to a tensor (NULL: to any), in the order in which they are written to run. */
static hcl__accesses hcl__accesses_in(hcl__ctx *ctx, hcl__ir root, const hcl__facts *facts,
                                      hcl__sym tensor) {
    hcl__accesses found = {0};
    hcl__collect_accesses(ctx, root, facts, tensor, &found);
    return found;
}

#endif
