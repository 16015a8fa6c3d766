/* hcl/pass/vector/partials.h - gives each lane of a reduction an accumulator of its own, which is
 * folded once, after the outermost loop that only updates the result.
 *
 *                                         for lane vectorized: part[lane] = 0
 *     for k:                        =>    for k:
 *       for lane vectorized:                for lane vectorized:
 *         s = s + A[2 * k + lane]             part[lane] = part[lane] + A[2 * k + lane]
 *                                         s = s + (part[0] + part[1]) */
#ifndef HCL__PASS_VECTOR_PARTIALS_H
#define HCL__PASS_VECTOR_PARTIALS_H

#include "../../analysis/lockstep.h"
#include "../../analysis/prove.h"
#include "../../analysis/rewrite.h"
#include "../../schedule/cut.h"

typedef struct {
    hcl__ir scope; /* the loop around which accumulators are made */
    const hcl__facts *facts;
    hcl__ir lanes;       /* the loop of lanes around this point, or NULL */
    hcl__nodes elements; /* the read of each result, and then its accumulator's ALLOC */
    hcl__nodes before, after;
} hcl__accumulating;

/* Whether the node names a symbol that the tree declares. */
static bool hcl__is_local_to(hcl__ir node, const void *tree) {
    return node->symbol && hcl__find(tree, hcl__is_declaration_of, node->symbol);
}

static hcl__ir hcl__neutral_of(hcl__ctx *ctx, hcl__op op, hcl__sym part) {
    if (part->type.kind == HCL__FLOAT)
        return hcl__real(ctx, part->type.bits,
                         op == HCL__ADD   ? -0.0
                         : op == HCL__MUL ? 1
                         : op == HCL__MIN ? INFINITY
                                          : -INFINITY);
    if (op == HCL__MIN || op == HCL__MAX)
        return hcl__big_const(ctx, op == HCL__MIN ? part->range.hi : part->range.lo);
    return hcl__const(ctx, op == HCL__AND ? -1 : op == HCL__MUL);
}

static hcl__ir hcl__folded_parts(hcl__ctx *ctx, hcl__op op, hcl__sym part, int64_t lo, int64_t hi) {
    if (hi - lo == 1)
        return hcl__load(ctx, part, (hcl__ir[]){hcl__const(ctx, lo)});
    hcl__ir left = hcl__folded_parts(ctx, op, part, lo, (lo + hi) / 2);
    hcl__ir right = hcl__folded_parts(ctx, op, part, (lo + hi) / 2, hi);
    return hcl__cast(ctx, part->type, hcl__binary(ctx, op, left, right));
}

static hcl__sym hcl__accumulator_for(hcl__ctx *ctx, hcl__accumulating *a, hcl__ir element,
                                     hcl__op op, int64_t lanes) {
    for (int i = 0; i < a->elements.count; i += 2)
        if (hcl__same_expr(a->elements.at[i], element) &&
            a->elements.at[i + 1]->symbol->dims[0] == lanes)
            return a->elements.at[i + 1]->symbol;
    hcl__sym result = element->symbol;
    hcl__symbol *part =
        hcl__new_buffer(ctx, hcl__format(ctx, "%s_lanes", result->name), result, 1, &lanes);
    part->range = hcl__full_range(ctx, part->type);
    hcl__sym lane = hcl__new_index(ctx, "lane", lanes);
    hcl__ir at = hcl__var(ctx, lane), alloc = hcl__allocate(ctx, part);
    hcl__ir start =
        hcl__for_all(ctx, lane, hcl__store(ctx, part, &at, hcl__neutral_of(ctx, op, part)));
    hcl__ir all = hcl__binary(ctx, op, element, hcl__folded_parts(ctx, op, part, 0, lanes));
    HCL__APPEND(ctx, a->elements, element);
    HCL__APPEND(ctx, a->elements, alloc);
    HCL__APPEND(ctx, a->before, alloc);
    HCL__APPEND(ctx, a->before, hcl__with_loop(ctx, start, *a->lanes->as.loop));
    HCL__APPEND(ctx, a->after, hcl__store(ctx, result, element->kids, all));
    return part;
}

/* Whether the store's element is one and the same throughout the scope, and exists before it. */
static bool hcl__has_fixed_target(hcl__ctx *ctx, const hcl__accumulating *a, hcl__ir store) {
    for (int d = 0; d < store->symbol->rank; d++) {
        hcl__ir index = store->kids[d];
        if (!hcl__is_pure(index) || hcl__find(index, hcl__is_local_to, a->scope) ||
            !hcl__proves(ctx, a->facts, hcl__between(ctx, index, 0, store->symbol->dims[d])))
            return false;
    }
    return hcl__is_integer(store->symbol->type) || a->lanes->as.loop->reassociates;
}

static hcl__ir hcl__accumulate_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__accumulating *a = env;
    int64_t lanes;
    if (!(node->traits & HCL__WRITES) || node->op == HCL__DATAFLOW || node->op == HCL__PAR ||
        (node->op == HCL__FOR && node->as.loop->units))
        return node;
    if (node->op != HCL__STORE) {
        hcl__ir outer = a->lanes;
        a->lanes = hcl__is_lane_loop(node, NULL) ? node : outer;
        node = hcl__map_kids(ctx, node, hcl__accumulate_in, a);
        a->lanes = outer;
        return node;
    }
    if (!a->lanes || !hcl__const_trips(a->lanes, &lanes) || lanes < 2 ||
        !hcl__is_const(a->lanes->kids[HCL__LO], 0) || !hcl__has_fixed_target(ctx, a, node))
        return node;
    hcl__op op = hcl__sole_update(ctx, a->scope, node->symbol, HCL__SEQ);
    if (op == HCL__CONST)
        return node;
    hcl__ir element = hcl__find(hcl__last(node), hcl__names_symbol, node->symbol);
    hcl__sym part = hcl__accumulator_for(ctx, a, element, op, lanes);
    hcl__ir at = hcl__var(ctx, a->lanes->symbol), own = hcl__load(ctx, part, &at);
    return hcl__store(ctx, part, &at, hcl__replace_node(ctx, hcl__last(node), element, own));
}

static hcl__ir hcl__add_accumulators(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                     void *unused) {
    if (!hcl__holds_lanes(node))
        return node;
    hcl__accumulating a = {.scope = node, .facts = facts};
    if (node->op == HCL__FOR && !node->as.loop->joined && !(node->traits & HCL__RETURNS))
        node = hcl__accumulate_in(ctx, node, &a);
    node = hcl__map_kids_informed(ctx, node, facts, hcl__add_accumulators, unused);
    return hcl__seq(ctx, HCL__KIDS(hcl__block(ctx, a.before), node, hcl__block(ctx, a.after)));
}

#endif
