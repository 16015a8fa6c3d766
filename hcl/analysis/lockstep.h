/* hcl/analysis/lockstep.h - whether the iterations of a loop can run in step, as lanes do: each
 * statement, and each iteration of an inner loop, runs in all of them before the next.
 *
 * That keeps a dependence between lanes only if it also runs forward in the body. */
#ifndef HCL__ANALYSIS_LOCKSTEP_H
#define HCL__ANALYSIS_LOCKSTEP_H

#include "commute.h"
#include "dependence.h"

static bool hcl__is_lane_loop(hcl__ir node, const void *unused) {
    (void)unused;
    return node->op == HCL__FOR && node->as.loop->vectorized;
}

static bool hcl__holds_lanes(hcl__ir node) {
    return node->traits & HCL__LOOPS && hcl__find(node, hcl__is_lane_loop, NULL);
}

/* The operation with which every access to the tensor updates it, or CONST. `op` is that of the
 * accesses so far, and SEQ before the first. */
static hcl__op hcl__sole_update(hcl__ctx *ctx, hcl__ir node, hcl__sym tensor, hcl__op op) {
    if (node->symbol == tensor) {
        hcl__op own = node->op == HCL__STORE ? hcl__update_op(ctx, node) : HCL__CONST;
        return op == HCL__SEQ || op == own ? own : HCL__CONST;
    }
    for (int i = 0; i < node->count && op != HCL__CONST; i++)
        op = hcl__sole_update(ctx, node->kids[i], tensor, op);
    return op;
}

/* Whether `d->to`, in a later lane, may meet `d->from` and yet come first. */
static bool hcl__overtakes(hcl__ctx *ctx, hcl__dependence *d, bool stands_before) {
    HCL__LIST(hcl__gap) gaps = {0};
    const hcl__facts *common = hcl__common_facts(d->from.facts, d->to.facts);
    for (; common; common = common->outer) {
        if (hcl__is_loop(common->node)) {
            HCL__APPEND(ctx, gaps, (hcl__gap){0});
            memmove(gaps.at + 1, gaps.at, (size_t)(gaps.count - 1) * sizeof *gaps.at);
            gaps.at[0] = (hcl__gap){common->node, 0, 0};
        }
        if (common->node == d->loop)
            break;
    }
    if (!gaps.count)
        return true;
    gaps.at[0] = (hcl__gap){d->loop, 1, INT64_MAX};
    for (int i = 1; i < gaps.count; i++) {
        hcl__ir inner = gaps.at[i].loop;
        gaps.at[i] = (hcl__gap){inner, INT64_MIN, -1};
        if (hcl__may_meet(ctx, d->from, d->to, i + 1, gaps.at, &d->distance))
            return true;
        gaps.at[i] = (hcl__gap){inner, 0, 0};
    }
    return stands_before && hcl__may_meet(ctx, d->from, d->to, gaps.count, gaps.at, &d->distance);
}

/* Finds the nearest dependence that running in step would break. With `commuting`, updates that may
 * change order do not count. */
static bool hcl__breaks_in_step(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop,
                                bool commuting, hcl__dependence *found) {
    hcl__accesses all = hcl__accesses_of_loop(ctx, facts, loop);
    bool any = false;
    for (int i = all.count - 1; i >= 0; i--) { /* a statement's write explains the most */
        hcl__sym tensor = all.at[i].node->symbol;
        if (hcl__is_private_to(all.at[i], loop) ||
            (commuting && (hcl__is_integer(tensor->type) || loop->as.loop->reassociates) &&
             hcl__sole_update(ctx, loop, tensor, HCL__SEQ) != HCL__CONST))
            continue;
        HCL__EACH(j, all) {
            hcl__dependence d = {all.at[i], all.at[j], loop, 1};
            if (!hcl__accesses_conflict(d.from.node, d.to.node, false) ||
                !hcl__overtakes(ctx, &d, j < i) || (any && d.distance >= found->distance))
                continue;
            *found = d;
            any = true;
            if (d.distance == 1)
                return true;
        }
    }
    return any;
}

#endif
