/* hcl/analysis/formula.h - linear constraints joined by "and" and "or", solved case by case.
 *
 * Whatever does not fit (too many unknowns or cases, too large a number) is left out, which only
 * adds solutions. */
#ifndef HCL__ANALYSIS_FORMULA_H
#define HCL__ANALYSIS_FORMULA_H

#include "solver.h"

enum { HCL__MAX_COLUMNS = 64, HCL__MAX_CASES = 200 };

/* A row of HCL__MAX_COLUMNS numbers, as the solver reads them. NULL is a value that did not fit. */
typedef const int64_t *hcl__linear;

/* NULL is true. */
typedef struct hcl__formula {
    enum { HCL__NOT_NEGATIVE, HCL__IS_ZERO, HCL__BOTH_HOLD, HCL__EITHER_HOLDS } kind;
    hcl__linear form;
    const struct hcl__formula *first, *second;
} hcl__formula;

typedef struct {
    hcl__ctx *ctx;
    int width;                               /* the columns in use */
    hcl__constraints rows;                   /* all hold */
    HCL__LIST(const hcl__formula *) choices; /* so does one side of each of these */
} hcl__problem;

static hcl__problem hcl__new_problem(hcl__ctx *ctx) {
    return (hcl__problem){.ctx = ctx, .width = HCL__FIRST_UNKNOWN};
}

static hcl__linear hcl__linear_term(hcl__problem *p, int column, int64_t scale) {
    if (scale > HCL__SOLVER_LIMIT || scale < -HCL__SOLVER_LIMIT)
        return NULL;
    int64_t *k = HCL__NEW(p->ctx, int64_t, HCL__MAX_COLUMNS);
    k[column] = scale;
    return k;
}

static hcl__linear hcl__linear_const(hcl__problem *p, int64_t value) {
    return hcl__linear_term(p, 0, value);
}

static hcl__linear hcl__new_unknown(hcl__problem *p) {
    return p->width < HCL__MAX_COLUMNS ? hcl__linear_term(p, p->width++, 1) : NULL;
}

/* a + scale * b */
static hcl__linear hcl__linear_sum(hcl__problem *p, hcl__linear a, int64_t scale, hcl__linear b) {
    if (!a || !b)
        return NULL;
    int64_t *k = hcl__copy(p->ctx, a, HCL__MAX_COLUMNS * sizeof *a);
    for (int j = 0; j < p->width; j++)
        if (b[j] && !hcl__add_product(&k[j], scale, b[j]))
            return NULL;
    return k;
}

static hcl__linear hcl__linear_times(hcl__problem *p, int64_t scale, hcl__linear a) {
    return hcl__linear_sum(p, hcl__linear_const(p, 0), scale, a);
}

static bool hcl__linear_is_const(const hcl__problem *p, hcl__linear a) {
    for (int j = 1; a && j < p->width; j++)
        if (a[j])
            return false;
    return a != NULL;
}

static const hcl__formula *hcl__new_formula(hcl__problem *p, hcl__formula formula) {
    return hcl__copy(p->ctx, &formula, sizeof formula);
}

/* a + margin <= b */
static const hcl__formula *hcl__at_most(hcl__problem *p, hcl__linear a, int margin, hcl__linear b) {
    hcl__linear form = hcl__linear_sum(p, b, -1, a);
    if (margin)
        form = hcl__linear_sum(p, form, -1, hcl__linear_const(p, margin));
    return form ? hcl__new_formula(p, (hcl__formula){.kind = HCL__NOT_NEGATIVE, .form = form})
                : NULL;
}

static const hcl__formula *hcl__equated(hcl__problem *p, hcl__linear a, hcl__linear b) {
    hcl__linear form = hcl__linear_sum(p, a, -1, b);
    return form ? hcl__new_formula(p, (hcl__formula){.kind = HCL__IS_ZERO, .form = form}) : NULL;
}

static const hcl__formula *hcl__conjoined(hcl__problem *p, const hcl__formula *a,
                                          const hcl__formula *b) {
    return a && b ? hcl__new_formula(p, (hcl__formula){HCL__BOTH_HOLD, NULL, a, b}) : a ? a : b;
}

static const hcl__formula *hcl__disjoined(hcl__problem *p, const hcl__formula *a,
                                          const hcl__formula *b) {
    return a && b ? hcl__new_formula(p, (hcl__formula){HCL__EITHER_HOLDS, NULL, a, b}) : NULL;
}

static void hcl__assume(hcl__problem *p, const hcl__formula *formula) {
    if (!formula)
        return;
    if (formula->kind == HCL__BOTH_HOLD) {
        hcl__assume(p, formula->first);
        hcl__assume(p, formula->second);
    } else if (formula->kind == HCL__EITHER_HOLDS) {
        HCL__APPEND(p->ctx, p->choices, formula);
    } else {
        HCL__APPEND(p->ctx, p->rows,
                    (hcl__constraint){(int64_t *)formula->form, formula->kind == HCL__IS_ZERO, 0});
    }
}

static void hcl__assume_within(hcl__problem *p, hcl__linear a, int64_t lo, int64_t hi) {
    hcl__assume(p, hcl__at_most(p, hcl__linear_const(p, lo), 0, a));
    hcl__assume(p, hcl__at_most(p, a, 0, hcl__linear_const(p, hi)));
}

/* Widens the hull by the cases of the choices from `next` on. */
static void hcl__solve_cases(hcl__problem *p, int next, hcl__interval *hull, int *budget) {
    if (hull->lo == INT64_MIN && hull->hi == INT64_MAX)
        return;
    hcl__interval found = hcl__solve(p->ctx, p->rows, p->width);
    if (found.lo > found.hi || (found.lo >= hull->lo && found.hi <= hull->hi))
        return;
    if (next == p->choices.count || (*budget -= 2) < 0) {
        *hull = (hcl__interval){hcl__min64(hull->lo, found.lo), hcl__max64(hull->hi, found.hi)};
        return;
    }
    const hcl__formula *choice = p->choices.at[next];
    int rows = p->rows.count, choices = p->choices.count;
    for (int side = 0; side < 2; side++) {
        hcl__assume(p, side ? choice->second : choice->first);
        hcl__solve_cases(p, next + 1, hull, budget);
        p->rows.count = rows;
        p->choices.count = choices;
    }
}

/* Holds the form's value (NULL: any value) in every solution; lo > hi if there is none. */
static hcl__interval hcl__values_of(hcl__problem *p, hcl__linear form) {
    int rows = p->rows.count, budget = HCL__MAX_CASES;
    hcl__interval hull = {INT64_MAX, INT64_MIN};
    hcl__assume(p, hcl__equated(p, hcl__linear_term(p, HCL__OBJECTIVE, 1), form));
    hcl__solve_cases(p, 0, &hull, &budget);
    p->rows.count = rows;
    return hull;
}

static bool hcl__has_no_solution(hcl__problem *p) {
    hcl__interval hull = hcl__values_of(p, NULL);
    return hull.lo > hull.hi;
}

/* hcl__values_of, with a few of the least values tried one by one: elimination forgets that a
 * value must be, say, even. */
static hcl__interval hcl__values_from_least(hcl__problem *p, hcl__linear form) {
    hcl__interval found = hcl__values_of(p, form);
    for (int tries = 0; form && tries < 4 && found.lo != INT64_MIN && found.lo <= found.hi;
         tries++) {
        int rows = p->rows.count;
        hcl__assume(p, hcl__equated(p, form, hcl__linear_const(p, found.lo)));
        bool excluded = hcl__has_no_solution(p);
        p->rows.count = rows;
        if (!excluded)
            break;
        found.lo++;
    }
    return found;
}

#endif
