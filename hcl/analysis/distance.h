/* hcl/analysis/distance.h - how many iterations of a flattened nest part two accesses that meet. */
#ifndef HCL__ANALYSIS_DISTANCE_H
#define HCL__ANALYSIS_DISTANCE_H

#include "address.h"
#include "dependence.h"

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

/* No more than the iterations of the flattened nest between two accesses that meet, when the
 * counter `level` is the outermost to differ; or INT64_MAX. Each counter's least gap is found apart
 * from the others', since a longer outer gap may come with a shorter inner one. */
static int64_t hcl__distance_at(hcl__ctx *ctx, hcl__nodes nest, int level, hcl__access from,
                                hcl__access to) {
    hcl__gap *gaps = HCL__NEW(ctx, hcl__gap, nest.count - level);
    int64_t distance;
    gaps[0] = (hcl__gap){nest.at[level], 1, INT64_MAX};
    if (!hcl__may_meet(ctx, from, to, 1, gaps, &distance))
        return INT64_MAX;
    gaps[0].least = distance;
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
        gaps[k] = (hcl__gap){loop, INT64_MIN, INT64_MAX};
        distance = hcl__min64(distance, INT32_MAX) * trips + lo;
    }
    return hcl__min64(distance, INT32_MAX);
}

#endif
