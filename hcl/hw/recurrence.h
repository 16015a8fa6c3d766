/* hcl/hw/recurrence.h - the cycle of dependences that lets a pipeline start least often.
 *
 * A cycle that takes L cycles to go round and spans D iterations needs an interval of L / D. Only
 * the flow of values counts, so a line buffer that shifts a column has none. As in the vendors'
 * tools, distances ignore guards, and no iteration starts until the last is known not to exit. */
#ifndef HCL__HW_RECURRENCE_H
#define HCL__HW_RECURRENCE_H

#include "../analysis/dependence.h"
#include "timing.h"

typedef struct {
    int64_t ii, latency, distance; /* the rest is set only if `ii` is over 1 */
    hcl__ir carrier;               /* the STORE that a later iteration waits for; NULL: an exit */
    hcl__ir slowest;               /* an operation on the cycle */
} hcl__recurrence;

/* ---- Distances ---- */

static const hcl__facts *hcl__without_guards(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    hcl__nodes inside = {0};
    for (; !hcl__is_fact_of(facts, loop); facts = facts->outer)
        if (!hcl__is_guard(facts))
            HCL__APPEND(ctx, inside, facts->node);
    while (inside.count)
        facts = hcl__knowing(ctx, facts, inside.at[--inside.count], true);
    return facts;
}

/* Whether some subscripts differ by a constant that no values of their terms can make up. */
static bool hcl__never_meet(hcl__address a, hcl__address b) {
    for (int d = 0; d < a.access.node->symbol->rank; d++) {
        int64_t step = 0, apart = a.subscripts[d].constant - b.subscripts[d].constant;
        HCL__EACH(i, a.subscripts[d].terms)
            step = hcl__common_divisor(step, a.subscripts[d].terms.at[i].scale);
        if ((step ? apart % step : apart) && hcl__same_terms(a.subscripts[d], b.subscripts[d]))
            return true;
    }
    return false;
}

/* The fewest times that a FOR runs, if it runs at all. */
static int64_t hcl__fewest_trips(hcl__ctx *ctx, hcl__ir loop) {
    hcl__ir span =
        hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, loop->kids[HCL__HI], loop->kids[HCL__LO]));
    return hcl__min64(hcl__max64(hcl__int_saturated(span->range.lo), 1), INT32_MAX);
}

/* The fewest iterations of the flattened nest between two accesses that meet, when the counter
 * `level` is the outermost to differ; or INT64_MAX. Each inner counter's gap is found by halving.
 */
static int64_t hcl__distance_at(hcl__ctx *ctx, hcl__nodes nest, int level, hcl__access from,
                                hcl__access to) {
    hcl__gap *gaps = HCL__NEW(ctx, hcl__gap, nest.count - level);
    int64_t distance;
    gaps[0] = (hcl__gap){nest.at[level], 1, INT64_MAX};
    if (!hcl__may_meet(ctx, from, to, 1, gaps, &distance))
        return INT64_MAX;
    gaps[0].least = gaps[0].most = distance;
    for (int k = 1; level + k < nest.count; k++) {
        hcl__ir loop = nest.at[level + k];
        int64_t trips = hcl__fewest_trips(ctx, loop), lo = 1 - trips, hi = trips - 1;
        while (lo < hi) {
            gaps[k] = (hcl__gap){loop, INT64_MIN, hcl__floor_div(lo + hi, 2)};
            if (hcl__may_meet(ctx, from, to, k + 1, gaps, NULL))
                hi = gaps[k].most;
            else
                lo = gaps[k].most + 1;
        }
        gaps[k] = (hcl__gap){loop, INT64_MIN, lo};
        distance = hcl__min64(distance, INT32_MAX) * trips + lo;
    }
    return hcl__min64(distance, INT32_MAX);
}

static int64_t hcl__carried_distance(const hcl__timing *t, hcl__address from, hcl__address to) {
    hcl__ir inner = t->nest.at[t->nest.count - 1];
    if (hcl__never_meet(from, to) || hcl__is_private_to(from.access, inner))
        return INT64_MAX;
    if (hcl__is_invariant(t, from) && hcl__is_invariant(t, to))
        return hcl__compare_addresses(from, to) == HCL__APART ? INT64_MAX : 1;
    hcl__mark mark = hcl__mark_arena(t->ctx);
    from.access.facts = hcl__without_guards(t->ctx, from.access.facts, inner);
    to.access.facts = hcl__without_guards(t->ctx, to.access.facts, inner);
    int64_t least = INT64_MAX;
    for (int level = t->nest.count - 1; level >= 0 && least > 1; level--)
        least = hcl__min64(least, hcl__distance_at(t->ctx, t->nest, level, from.access, to.access));
    hcl__release_to(t->ctx, mark);
    return least;
}

static void hcl__carry_cell(hcl__timing *t, const hcl__timed_cell *from,
                            const hcl__timed_cell *to) {
    int64_t distance = hcl__carried_distance(t, from->address, to->address);
    if (distance == INT64_MAX)
        return;
    hcl__wait wait = {from->stores.at[from->stores.count - 1], 0,
                      hcl__write_latency(t, from->address), distance};
    HCL__EACH(i, to->loads) {
        wait.to = to->loads.at[i];
        HCL__APPEND(t->ctx, t->waits, wait);
    }
}

static void hcl__add_carried_waits(hcl__timing *t) {
    HCL__EACH(k, t->written) {
        const hcl__timed_cells *cells = hcl__get(&t->cells, t->written.at[k]);
        HCL__EACH(i, *cells)
            for (int j = 0; cells->at[i].stores.count && j < cells->count; j++)
                if (cells->at[j].loads.count)
                    hcl__carry_cell(t, &cells->at[i], &cells->at[j]);
    }
    HCL__EACH(i, t->exits)
        HCL__APPEND(t->ctx, t->waits, (hcl__wait){t->exits.at[i], 0, 0, 1});
}

/* ---- Cycles ---- */

/* An operation that following `cause` leads back to, or -1. */
static int hcl__operation_on_cycle(const hcl__timing *t, const hcl__wait **cause, int *walk) {
    memset(walk, 0, (size_t)t->operations.count * sizeof *walk);
    HCL__EACH(i, t->operations) {
        int at = i;
        for (; cause[at] && !walk[at]; at = cause[at]->from)
            walk[at] = i + 1;
        if (walk[at] == i + 1)
            return at;
    }
    return -1;
}

static hcl__recurrence hcl__measure_cycle(const hcl__timing *t, const hcl__wait **cause,
                                          int first) {
    hcl__recurrence cycle = {0};
    int64_t longest = -1;
    int at = first;
    do {
        const hcl__wait *wait = cause[at];
        hcl__ir node = t->operations.at[wait->from].node;
        cycle.latency += wait->latency;
        cycle.distance += wait->distance;
        if (wait->distance && wait->to)
            cycle.carrier = node;
        if (node && wait->latency > longest) {
            longest = wait->latency;
            cycle.slowest = node;
        }
        at = wait->from;
    } while (at != first);
    cycle.ii = hcl__ceil_div(cycle.latency, cycle.distance);
    return cycle;
}

/* Delays operations until every wait is kept at the interval `worst->ii`. If they delay each other
 * for ever, it returns true and makes their cycle the worst. */
static bool hcl__find_slower_cycle(const hcl__timing *t, hcl__recurrence *worst) {
    int64_t *start = HCL__NEW(t->ctx, int64_t, t->operations.count);
    const hcl__wait **cause = HCL__NEW(t->ctx, const hcl__wait *, t->operations.count);
    int *walk = HCL__NEW(t->ctx, int, t->operations.count), on_cycle = -1;
    for (bool moved = true; moved && on_cycle < 0;) {
        moved = false;
        HCL__EACH(i, t->waits) {
            const hcl__wait *wait = &t->waits.at[i];
            int64_t ready = start[wait->from] + wait->latency - worst->ii * wait->distance;
            if (ready > start[wait->to]) {
                start[wait->to] = ready;
                cause[wait->to] = wait;
                moved = true;
            }
        }
        on_cycle = hcl__operation_on_cycle(t, cause, walk);
    }
    if (on_cycle >= 0)
        *worst = hcl__measure_cycle(t, cause, on_cycle);
    return on_cycle >= 0;
}

/* Times an iteration of a loop and the counters that are joined to it; `facts` are the loop's. */
static hcl__timing hcl__time_pipeline(hcl__ctx *ctx, hcl__hardware *hardware,
                                      const hcl__facts *facts, hcl__ir loop) {
    hcl__nodes nest = {0};
    hcl__ir iteration = loop;
    if (loop->op == HCL__WHILE)
        HCL__APPEND(ctx, nest, loop);
    for (; iteration->op == HCL__FOR; iteration = hcl__last(iteration)) {
        HCL__APPEND(ctx, nest, iteration);
        facts = hcl__knowing(ctx, facts, iteration, true);
    }
    hcl__timing timing = hcl__time_iteration(ctx, hardware, nest, iteration, facts);
    hcl__add_carried_waits(&timing);
    return timing;
}

static hcl__recurrence hcl__slowest_recurrence(const hcl__timing *t) {
    hcl__recurrence worst = {.ii = 1};
    while (hcl__find_slower_cycle(t, &worst))
        continue;
    return worst;
}

#endif
