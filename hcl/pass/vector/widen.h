/* hcl/pass/vector/widen.h - turns a loop of lanes into vector statements.
 *
 *     for lane in [0, 4) vectorized:          alloc s: x4
 *       alloc s; s = 0                  =>    s = broadcast<4>(0)
 *       for k: s = s + A[k][i + lane]         for k: s = s + A[broadcast<4>(k)][ramp<4>(i, 1)]
 *
 * What is the same in every lane stays scalar. Each lane gets its own copy of a local. */
#ifndef HCL__PASS_VECTOR_WIDEN_H
#define HCL__PASS_VECTOR_WIDEN_H

#include "../../analysis/lockstep.h"
#include "../../analysis/prove.h"
#include "../../ir/vectors.h"

typedef struct {
    hcl__ctx *ctx;
    hcl__sym lane;   /* the loop's counter */
    hcl__ir ramp;    /* what it becomes */
    bool is_native;  /* for a processor's registers */
    hcl__map values; /* value symbol -> its vector */
    hcl__map locals; /* tensor -> the one that holds a copy for each lane */
    const char *obstacle;
} hcl__widener;

static bool hcl__is_lane_data(hcl__ir node, const void *widener) {
    const hcl__widener *w = widener;
    return node->op == HCL__LOAD ||
           (node->op == HCL__VAR && hcl__get(&w->values, node->symbol) && node->symbol != w->lane);
}

/* A let's range need not hold in a lane that is off. */
static const hcl__facts *hcl__without_lane_lets(hcl__widener *w, const hcl__facts *facts) {
    if (facts->node->op == HCL__FOR && facts->node->symbol == w->lane)
        return facts;
    const hcl__facts *outer = hcl__without_lane_lets(w, facts->outer);
    return facts->node->op == HCL__LET && hcl__get(&w->values, facts->node->symbol)
               ? outer
               : hcl__knowing(w->ctx, outer, facts->node, facts->holds);
}

/* A processor loads in every lane, so a lane that is off must stay inside the tensor too. The facts
 * hold no guard that differs between lanes. */
static hcl__ir hcl__kept_inside(hcl__widener *w, const hcl__facts *facts, hcl__ir scalar,
                                hcl__ir index, int64_t extent) {
    hcl__ctx *ctx = w->ctx;
    scalar = hcl__resolve(ctx, facts, scalar);
    if (!hcl__find(scalar, hcl__is_lane_data, w) &&
        hcl__proves(ctx, hcl__without_lane_lets(w, facts), hcl__between(ctx, scalar, 0, extent)))
        return index;
    return hcl__binary_const(ctx, HCL__MIN, hcl__binary_const(ctx, HCL__MAX, index, 0), extent - 1);
}

/* The lanes of an array lie side by side for a processor, and in separate banks otherwise. */
static hcl__ir hcl__widen_local(hcl__widener *w, hcl__ir alloc) {
    hcl__symbol *copies = hcl__derive(w->ctx, alloc->symbol);
    hcl__memory memory = *alloc->as.memory;
    int lanes = w->ramp->type.lanes;
    if (copies->rank == HCL_MAX_RANK) {
        w->obstacle = hcl__format(w->ctx, "'%s' has too many dimensions", copies->name);
    } else if (copies->rank) {
        for (int d = copies->rank; !w->is_native && d > 0; d--) {
            copies->dims[d] = copies->dims[d - 1];
            memory.dims[d] = memory.dims[d - 1];
        }
        memory.dims[0].kind = w->is_native ? memory.dims[0].kind : HCL__COMPLETE;
        memory.dims[0].banks = w->is_native ? memory.dims[0].banks : lanes;
        copies->dims[w->is_native ? copies->rank : 0] = lanes;
        copies->rank++;
        copies->is_buffer = true;
    } else {
        copies->type.lanes = lanes;
    }
    hcl__put(w->ctx, &w->locals, alloc->symbol, copies);
    return hcl__allocate_as(w->ctx, copies, memory);
}

static hcl__ir hcl__widen_access(hcl__widener *w, hcl__ir access, hcl__ir *kids) {
    hcl__sym copies = hcl__get(&w->locals, access->symbol);
    hcl__ir all[HCL_MAX_RANK + 2];
    int count = 0, rank = hcl__subscript_count(access);
    if (!copies && !rank && access->count && kids[0]->type.lanes > 1)
        w->obstacle = hcl__format(w->ctx, "they all write '%s'", access->symbol->name);
    for (int i = 0; i <= access->count; i++) {
        if (copies && copies->rank > rank && i == (w->is_native ? rank : 0))
            all[count++] = w->ramp;
        if (i < access->count)
            all[count++] = kids[i];
    }
    hcl__sym tensor = copies ? copies : access->symbol;
    if (access->op == HCL__STORE)
        all[count - 1] = hcl__cast(w->ctx, tensor->type, all[count - 1]);
    return hcl__node_of(w->ctx, access->op, tensor, count, all);
}

/* Index arithmetic is written out, so that subscripts show their ramps. */
static hcl__ir hcl__widen_let(hcl__widener *w, hcl__ir let, hcl__ir value) {
    if (hcl__is_pure(value) && value->size <= 40 && !hcl__find(let, hcl__is_lane_data, w)) {
        hcl__put(w->ctx, &w->values, let->symbol, value);
        return hcl__nothing(w->ctx);
    }
    hcl__symbol *vector = hcl__derive(w->ctx, let->symbol);
    vector->type.lanes = value->type.lanes;
    hcl__put(w->ctx, &w->values, let->symbol, hcl__var(w->ctx, vector));
    return hcl__let(w->ctx, vector, value);
}

static const char *hcl__obstacle_in(hcl__ir node, const hcl__ir *kids, bool is_masked) {
    switch (node->op) {
    case HCL__FOR:
    case HCL__WHILE:
        is_masked = kids[0]->type.lanes > 1 || kids[node->count - 2]->type.lanes > 1;
        /* fall through */
    case HCL__BREAK: return is_masked ? "a loop inside them may run longer in some" : NULL;
    case HCL__PAR:
    case HCL__DATAFLOW: return "they hold stages that run at once";
    case HCL__CLEAR:
    case HCL__RETURN:
    case HCL__CALL: return "they hold a call, a return or the clearing of a whole tensor";
    default: return NULL;
    }
}

static hcl__ir hcl__widen(hcl__widener *w, hcl__ir node, const hcl__facts *facts, bool is_masked) {
    hcl__ctx *ctx = w->ctx;
    hcl__ir vector = node->op == HCL__VAR ? hcl__get(&w->values, node->symbol) : NULL;
    if (vector || node->op == HCL__ALLOC)
        return vector ? vector : hcl__widen_local(w, node);
    bool guards = node->op == HCL__IF || node->op == HCL__SELECT || node->op == HCL__ANDALSO ||
                  node->op == HCL__ORELSE;
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++) {
        bool masks = guards && i && kids[0]->type.lanes > 1;
        facts = masks ? facts : hcl__facts_at_kid(ctx, node, i, facts);
        kids[i] = hcl__widen(w, node->kids[i], facts, is_masked || masks);
        if (node->op == HCL__LOAD && is_masked && w->is_native)
            kids[i] = hcl__kept_inside(w, facts, node->kids[i], kids[i], node->symbol->dims[i]);
    }
    ctx->site = node->site;
    w->obstacle = w->obstacle ? w->obstacle : hcl__obstacle_in(node, kids, is_masked);
    if (w->obstacle)
        return node;
    if (node->op == HCL__LET && kids[0]->type.lanes > 1)
        return hcl__widen_let(w, node, kids[0]);
    node = hcl__is_access(node) ? hcl__widen_access(w, node, kids)
                                : hcl__fold_lanes(ctx, hcl__with_values(ctx, node, kids));
    if (w->is_native && node->type.lanes > 1 && node->type.bits > 64)
        w->obstacle = "they compute values of over 64 bits";
    return node;
}

/* Returns NULL, and says why, if the lanes cannot run in step. */
static hcl__ir hcl__widen_loop(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop, bool is_native,
                               const char **why) {
    hcl__widener w = {.ctx = ctx, .lane = loop->symbol, .is_native = is_native};
    hcl__dependence found;
    int64_t lanes;
    *why = NULL;
    if (!hcl__const_trips(loop, &lanes) || lanes < 2)
        return NULL;
    if (loop->traits & (HCL__SIGNALS | HCL__SPEAKS))
        *why = loop->traits & HCL__SIGNALS ? "they share a FIFO" : "they print or assert";
    else if (hcl__breaks_in_step(ctx, facts, loop, false, &found))
        *why =
            hcl__format(ctx, "several may touch one element of '%s'", found.to.node->symbol->name);
    if (*why)
        return NULL;
    w.ramp = hcl__ramp(ctx, loop->kids[HCL__LO], hcl__const(ctx, 1), (int)lanes);
    hcl__put(ctx, &w.values, loop->symbol, w.ramp);
    hcl__ir body = hcl__widen(&w, hcl__last(loop), hcl__knowing(ctx, facts, loop, true), false);
    *why = w.obstacle;
    return *why ? NULL : hcl__instantiate(ctx, body, NULL, NULL);
}

#endif
