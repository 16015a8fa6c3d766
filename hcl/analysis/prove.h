/* hcl/analysis/prove.h - what the facts at a point imply. Neither function keeps any memory. */
#ifndef HCL__ANALYSIS_PROVE_H
#define HCL__ANALYSIS_PROVE_H

#include "model.h"

/* Whether the truth is 1 whenever the point is reached; false also means "cannot tell".
 * Proving the constant 0 shows that the point is never reached. */
static bool hcl__proves(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir truth) {
    if (hcl__int_is(truth->range.lo, 1))
        return true;
    if (truth->op == HCL__ANDALSO) /* two small problems are quicker than one with a choice */
        return hcl__proves(ctx, facts, truth->kids[0]) && hcl__proves(ctx, facts, truth->kids[1]);
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__model model = {.problem = hcl__new_problem(ctx)};
    hcl__view view = hcl__new_view(&model, NULL, facts, NULL);
    hcl__assume(&model.problem, hcl__model_truth(&view, truth, false));
    hcl__model_facts(&view, truth->op == HCL__CONST);
    bool proved = hcl__has_no_solution(&model.problem);
    hcl__release_to(ctx, mark);
    return proved;
}

/* Holds the value of an integer expression at the point, and lies within the expression's range. */
static hcl__range hcl__bounds_of(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir expr) {
    if (hcl__range_is_point(expr->range) || expr->op == HCL__LOAD)
        return expr->range;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__model model = {.problem = hcl__new_problem(ctx)};
    hcl__view view = hcl__new_view(&model, NULL, facts, NULL);
    hcl__linear value = hcl__model_value(&view, expr);
    hcl__model_facts(&view, false);
    hcl__interval found = hcl__values_of(&model.problem, value);
    hcl__release_to(ctx, mark);
    hcl__range range = expr->range;
    if (found.lo != INT64_MIN)
        range.lo = hcl__int_max(range.lo, hcl__int_of(found.lo));
    if (found.hi != INT64_MAX)
        range.hi = hcl__int_min(range.hi, hcl__int_of(found.hi));
    /* Any range is right for a point that is never reached. */
    return found.lo > found.hi || hcl__int_less(range.hi, range.lo) ? expr->range : range;
}

#endif
