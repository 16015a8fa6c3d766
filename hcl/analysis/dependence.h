/* hcl/analysis/dependence.h - whether two accesses can touch one element, and how many iterations
 * apart. What cannot be ruled out counts as a dependence.
 *
 * A REF or CLEAR touches a whole slice. A tensor that is allocated inside a loop is new in each
 * iteration. A symbol that neither access's facts declare has one value for both. */
#ifndef HCL__ANALYSIS_DEPENDENCE_H
#define HCL__ANALYSIS_DEPENDENCE_H

#include "../ir/print.h"
#include "model.h"

/* The second access runs from `least` to `most` iterations after the first, of a loop that is in
 * the facts of both. INT64_MIN and INT64_MAX set no limit. */
typedef struct {
    hcl__ir loop;
    int64_t least, most;
} hcl__gap;

/* `to` may touch what `from` touched, at least `distance` iterations of `loop` later. */
typedef struct {
    hcl__access from, to;
    hcl__ir loop;
    int64_t distance;
} hcl__dependence;

static bool hcl__is_fact_of(const hcl__facts *fact, hcl__ir loop) {
    return fact->node == loop || (loop->op == HCL__FOR && fact->node->op == HCL__FOR &&
                                  fact->node->symbol == loop->symbol);
}

/* The facts outside a loop, which is among them. */
static const hcl__facts *hcl__facts_outside(const hcl__facts *facts, hcl__ir loop) {
    while (facts && !hcl__is_fact_of(facts, loop))
        facts = facts->outer;
    return facts ? facts->outer : NULL;
}

/* The tail that two lists have in common. */
static const hcl__facts *hcl__common_facts(const hcl__facts *a, const hcl__facts *b) {
    const hcl__facts *p = a, *q = b;
    while (p != q) { /* after each has gone on to the other's list, they are in step */
        p = p ? p->outer : b;
        q = q ? q->outer : a;
    }
    return p;
}

/* Whether the access's tensor is allocated inside the loop. */
static bool hcl__is_private_to(hcl__access access, hcl__ir loop) {
    for (const hcl__facts *f = access.facts; f && !hcl__is_fact_of(f, loop); f = f->outer)
        if (f->node->op == HCL__ALLOC && f->node->symbol == access.node->symbol)
            return true;
    return false;
}

static int hcl__common_subscripts(hcl__ir a, hcl__ir b) {
    return (int)hcl__min64(hcl__subscript_count(a), hcl__subscript_count(b));
}

/* A REF into a flat tensor says only where its slice starts. */
static bool hcl__has_open_end(hcl__ir access) {
    return access->op == HCL__REF && access->symbol->rank == 1;
}

static bool hcl__subscripts_are_apart(hcl__ir a, hcl__ir b) {
    for (int d = 0; d < hcl__common_subscripts(a, b); d++)
        if (hcl__int_less(a->kids[d]->range.hi, b->kids[d]->range.lo) ||
            hcl__int_less(b->kids[d]->range.hi, a->kids[d]->range.lo))
            return true;
    return false;
}

static void hcl__model_same_element(hcl__view *first, hcl__ir a, hcl__view *second, hcl__ir b) {
    hcl__problem *p = &first->model->problem;
    for (int d = 0; d < hcl__common_subscripts(a, b); d++) {
        hcl__linear here = hcl__model_value(first, a->kids[d]);
        hcl__assume(p, hcl__equated(p, here, hcl__model_value(second, b->kids[d])));
    }
}

/* Returns the number of iterations between the two. */
static hcl__linear hcl__model_gap(hcl__view *first, hcl__view *second, hcl__gap gap) {
    hcl__problem *p = &first->model->problem;
    hcl__linear apart = NULL;
    if (gap.loop->op == HCL__FOR) {
        hcl__linear earlier = hcl__model_symbol(first, gap.loop->symbol);
        apart = hcl__linear_sum(p, hcl__model_symbol(second, gap.loop->symbol), -1, earlier);
    }
    hcl__assume_within(p, apart, gap.least, gap.most);
    return apart;
}

/* Whether the accesses can touch one element with their iterations as the gaps say. The first gap
 * is that of the outermost loop: both are in one iteration of the loops around it, and in any
 * iterations of those inside it that have no gap. With no gaps, they are in one iteration of every
 * loop that their lists of facts share. `distance`, unless NULL, gets the least first gap. */
static bool hcl__may_meet(hcl__ctx *ctx, hcl__access a, hcl__access b, int count,
                          const hcl__gap *gaps, int64_t *distance) {
    bool open = hcl__has_open_end(a.node) || hcl__has_open_end(b.node);
    if (a.node->symbol != b.node->symbol || (!open && hcl__subscripts_are_apart(a.node, b.node)))
        return false;
    for (int i = 0; i < count; i++)
        if ((gaps[i].least > 0 || gaps[i].most < 0) && hcl__is_private_to(a, gaps[i].loop))
            return false;
    const hcl__facts *outside_a =
        count ? hcl__facts_outside(a.facts, gaps[0].loop) : hcl__common_facts(a.facts, b.facts);
    const hcl__facts *outside_b = count ? hcl__facts_outside(b.facts, gaps[0].loop) : outside_a;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__model model = {.problem = hcl__new_problem(ctx)};
    hcl__view shared = hcl__new_view(&model, NULL, outside_a, NULL);
    hcl__view first = hcl__new_view(&model, &shared, a.facts, outside_a);
    hcl__view second = hcl__new_view(&model, &shared, b.facts, outside_b);
    hcl__linear apart = NULL;
    for (int i = count - 1; i >= 0; i--)
        apart = hcl__model_gap(&first, &second, gaps[i]);
    if (!open)
        hcl__model_same_element(&first, a.node, &second, b.node);
    while (hcl__model_facts(&first, false) || hcl__model_facts(&second, false) ||
           hcl__model_facts(&shared, false))
        continue;
    hcl__interval found = hcl__values_from_least(&model.problem, distance ? apart : NULL);
    hcl__release_to(ctx, mark);
    if (distance)
        *distance = count ? hcl__max64(found.lo, gaps[0].least) : 0;
    return found.lo <= found.hi;
}

/* Whether the order of the two matters; with `flow_only`, whether `to` reads what `from` wrote. */
static bool hcl__accesses_conflict(hcl__ir from, hcl__ir to, bool flow_only) {
    unsigned first = hcl__own_access(from), second = hcl__own_access(to);
    if (from->symbol != to->symbol)
        return false;
    return flow_only ? first & HCL__WRITES && second & HCL__READS : (first | second) & HCL__WRITES;
}

/* Finds the nearest dependence from one of the `earlier` accesses to one of the `later`, within
 * the gap. The facts of all of them hold the gap's loop. */
static bool hcl__find_dependence(hcl__ctx *ctx, hcl__accesses earlier, hcl__accesses later,
                                 hcl__gap gap, bool flow_only, hcl__dependence *found) {
    bool any = false;
    HCL__EACH(i, earlier)
        for (int j = 0; j < later.count && gap.least <= gap.most; j++) {
            int64_t distance;
            if (!hcl__accesses_conflict(earlier.at[i].node, later.at[j].node, flow_only) ||
                !hcl__may_meet(ctx, earlier.at[i], later.at[j], 1, &gap, &distance))
                continue;
            *found = (hcl__dependence){earlier.at[i], later.at[j], gap.loop, distance};
            if (distance <= gap.least)
                return true;
            gap.most = distance - 1;
            any = true;
        }
    return any;
}

/* The accesses that run in each iteration of a FOR or WHILE, given the facts at the loop. */
static hcl__accesses hcl__accesses_of_loop(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    if (loop->op == HCL__WHILE)
        return hcl__accesses_in(ctx, loop, facts, NULL);
    return hcl__accesses_in(ctx, hcl__last(loop), hcl__knowing(ctx, facts, loop, true), NULL);
}

/* Finds the nearest dependence from one iteration of a FOR or WHILE to a later one. */
static bool hcl__carried_dependence(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop,
                                    bool flow_only, hcl__dependence *found) {
    hcl__accesses all = hcl__accesses_of_loop(ctx, facts, loop);
    return hcl__find_dependence(ctx, all, all, (hcl__gap){loop, 1, INT64_MAX}, flow_only, found);
}

/* "the write of A[i] (line 7)" */
static const char *hcl__access_text(hcl__ctx *ctx, hcl__ir access) {
    return hcl__format(ctx, "the %s of %s (line %d)",
                       hcl__own_access(access) & HCL__WRITES ? "write" : "read",
                       hcl__expr_text(ctx, access), access->site.line);
}

/* "the read of A[i - 1] (line 7) may touch the same element of 'A' as the write of A[i] (line 7)"
 */
static const char *hcl__conflict_text(hcl__ctx *ctx, hcl__ir from, hcl__ir to) {
    return hcl__format(ctx, "%s may touch the same element of '%s' as %s",
                       hcl__access_text(ctx, to), to->symbol->name, hcl__access_text(ctx, from));
}

/* The same, and then ", at distance 1 in 'i'". */
static const char *hcl__dependence_text(hcl__ctx *ctx, hcl__dependence d) {
    return hcl__format(ctx, "%s, at distance %" PRId64 " in '%s'",
                       hcl__conflict_text(ctx, d.from.node, d.to.node), d.distance,
                       hcl__loop_name(d.loop));
}

#endif
