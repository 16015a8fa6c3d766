/* hcl/analysis/bounds.h - refuses a subscript that is out of range whatever the inputs are.
 *
 * The solver only proposes an iteration. It counts once the bounds and guards on the way to the
 * access have been evaluated for it, so a design that can run is never refused. An access that
 * only data can reach gets a notice, if it could never be in range. */
#ifndef HCL__ANALYSIS_BOUNDS_H
#define HCL__ANALYSIS_BOUNDS_H

#include "../ir/print.h"
#include "prove.h"

enum { HCL__WITNESS_TRIES = 48, HCL__CALLS_CHECKED = 16 };

/* The search for an iteration in which one subscript of an access is out of range. */
typedef struct {
    hcl__ir access;
    int dim;
    bool always;                        /* it is, in every iteration that reaches it */
    HCL__LIST(const hcl__facts *) path; /* innermost first */
    hcl__map values;                    /* of the counters and lets passed so far */
    int tries;
} hcl__witness;

static hcl__ir hcl__evaluate_known(hcl__ctx *ctx, hcl__ir expr, void *values) {
    hcl__ir value = expr->op == HCL__VAR ? hcl__get(values, expr->symbol) : NULL;
    if (value)
        return value;
    expr = hcl__map_kids(ctx, expr, hcl__evaluate_known, values);
    int64_t place = expr->op == HCL__LOAD && expr->symbol->table ? hcl__constant_place(expr) : -1;
    return place < 0 ? expr : hcl__table_entry(ctx, expr->symbol, place);
}

static bool hcl__find_witness(hcl__ctx *ctx, hcl__witness *w, int step, const hcl__facts *facts);

/* Tries the first value of the counter that the facts allow, the last, and then the others. */
static bool hcl__try_iterations(hcl__ctx *ctx, hcl__witness *w, int step, const hcl__facts *facts) {
    hcl__ir loop = w->path.at[step]->node, counter = hcl__var(ctx, loop->symbol);
    hcl__range runs = {hcl__evaluate_known(ctx, loop->kids[HCL__LO], &w->values)->range.hi,
                       hcl__evaluate_known(ctx, loop->kids[HCL__HI], &w->values)->range.lo};
    hcl__range likely = hcl__bounds_of(ctx, facts, counter);
    hcl__int first = hcl__int_max(runs.lo, likely.lo);
    hcl__int last = hcl__int_min(hcl__int_plus(ctx, runs.hi, -1), likely.hi);
    int64_t span = hcl__int_saturated(hcl__int_apply(ctx, last, '-', first));
    for (int i = 0; i <= span && (!i || w->tries-- > 0); i++) {
        hcl__ir value = hcl__big_const(ctx, i == 1 ? last : hcl__int_plus(ctx, first, i - !!i));
        hcl__put(ctx, &w->values, loop->symbol, value);
        hcl__ir chosen = hcl__binary(ctx, HCL__EQ, counter, value);
        if (hcl__find_witness(ctx, w, step - 1, hcl__knowing(ctx, facts, chosen, true)))
            return true;
    }
    return false;
}

/* Follows the path from `step` inward. */
static bool hcl__find_witness(hcl__ctx *ctx, hcl__witness *w, int step, const hcl__facts *facts) {
    for (; step >= 0; step--) {
        const hcl__facts *fact = w->path.at[step];
        hcl__ir node = fact->node;
        if (node->op == HCL__FOR || node->op == HCL__AXIS)
            return hcl__try_iterations(ctx, w, step, facts);
        if (node->op == HCL__LET || node->op == HCL__WITH) {
            hcl__ir value = hcl__evaluate_known(ctx, node->kids[0], &w->values);
            hcl__put(ctx, &w->values, node->symbol, value->op == HCL__CONST ? value : NULL);
        } else if (hcl__is_guard(fact)) {
            hcl__range truth = hcl__evaluate_known(ctx, node, &w->values)->range;
            if (!hcl__range_is_point(truth) || !hcl__int_is(truth.lo, fact->holds))
                return false;
        }
    }
    hcl__range at = hcl__evaluate_known(ctx, w->access->kids[w->dim], &w->values)->range;
    return w->always || hcl__int_negative(at.hi) ||
           !hcl__int_less(at.lo, hcl__int_of(w->access->symbol->dims[w->dim]));
}

/* Such as " when y = 0, x = 7"; empty outside all loops. */
static const char *hcl__witness_text(hcl__ctx *ctx, hcl__witness *w) {
    hcl__text when = {0};
    for (int step = w->path.count - 1; step >= 0; step--) {
        hcl__ir node = w->path.at[step]->node;
        if (node->op == HCL__FOR || node->op == HCL__AXIS)
            hcl__write(ctx, &when, "%s %s = %s", when.length ? "," : " when", node->symbol->name,
                       hcl__expr_text(ctx, hcl__get(&w->values, node->symbol)));
    }
    return hcl__chars(&when);
}

static _Noreturn void hcl__refuse_subscript(hcl__ctx *ctx, hcl__witness *w) {
    hcl__sym tensor = w->access->symbol;
    hcl__text element = {0};
    for (int d = 0; d < hcl__subscript_count(w->access); d++)
        hcl__write(ctx, &element, "[%s]",
                   hcl__expr_text(ctx, hcl__evaluate_known(ctx, w->access->kids[d], &w->values)));
    hcl__fail(ctx, w->access->site,
              "%s is out of range%s: it is element %s, and '%s' has the shape %s" HCL__HELP
              "keep subscript %d from 0 to %" PRId64 ": change the bounds, guard the access, or "
              "clamp the subscript",
              hcl__expr_text(ctx, w->access), hcl__witness_text(ctx, w), element.chars,
              tensor->name, hcl__bracketed(ctx, tensor->dims, tensor->rank), w->dim,
              tensor->dims[w->dim] - 1);
}

/* `certain` says that no jump can pass over the access. */
static void hcl__check_subscript(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir access, int dim,
                                 bool certain) {
    hcl__ir inside = hcl__between(ctx, access->kids[dim], 0, access->symbol->dims[dim]);
    if (hcl__proves(ctx, facts, inside))
        return;
    hcl__witness w = {.access = access, .dim = dim, .tries = HCL__WITNESS_TRIES};
    w.always = hcl__proves(ctx, facts, hcl__unary(ctx, HCL__NOT, inside));
    hcl__mark mark = hcl__mark_arena(ctx);
    for (const hcl__facts *fact = facts; fact; fact = fact->outer)
        HCL__APPEND(ctx, w.path, fact);
    if (certain &&
        hcl__find_witness(ctx, &w, w.path.count - 1, hcl__knowing(ctx, facts, inside, false)))
        hcl__refuse_subscript(ctx, &w);
    hcl__release_to(ctx, mark);
    if (w.always && !hcl__proves(ctx, facts, hcl__const(ctx, 0)))
        hcl__notice(ctx, access->site,
                    "%s is out of range if it is ever reached: '%s' has the shape %s",
                    hcl__expr_text(ctx, access), access->symbol->name,
                    hcl__bracketed(ctx, access->symbol->dims, access->symbol->rank));
}

typedef struct {
    hcl__map functions; /* symbol -> its function */
    hcl__map calls;     /* symbol -> how many of its calls have been checked */
} hcl__bounds_checker;

static void hcl__check_bounds_in(hcl__ctx *ctx, hcl__bounds_checker *checker, hcl__ir node,
                                 const hcl__facts *facts, bool certain);

/* A module is checked where it is called, since its arguments are known there. */
static void hcl__check_callee(hcl__ctx *ctx, hcl__bounds_checker *checker, hcl__ir call,
                              const hcl__facts *facts, bool certain) {
    const hcl__function *callee = hcl__get(&checker->functions, call->symbol);
    if (++*HCL__RECORD(ctx, &checker->calls, call->symbol, int) > HCL__CALLS_CHECKED)
        return;
    HCL__EACH(i, callee->params)
        if (call->kids[i]->op != HCL__REF)
            facts =
                hcl__knowing(ctx, facts, hcl__let(ctx, callee->params.at[i], call->kids[i]), true);
    hcl__check_bounds_in(ctx, checker, callee->body, facts, certain);
}

static void hcl__check_bounds_in(hcl__ctx *ctx, hcl__bounds_checker *checker, hcl__ir node,
                                 const hcl__facts *facts, bool certain) {
    const hcl__facts *inner = facts;
    bool reached = certain;
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (!i || node->kids[i - 1]->op != HCL__ALLOC)
            inner = hcl__facts_at_kid(ctx, node, i, inner);
        /* A jump passes over the rest of a block, and over any later iteration. */
        if (kid->traits & HCL__JUMPS && hcl__is_loop(node))
            reached = false;
        if (kid->traits & (HCL__READS | HCL__WRITES | HCL__CALLS))
            hcl__check_bounds_in(ctx, checker, kid, inner, reached);
        if (kid->traits & HCL__JUMPS && node->op == HCL__SEQ)
            reached = false;
    }
    for (int d = 0; hcl__is_access(node) && d < hcl__subscript_count(node); d++)
        if (!hcl__range_within(node->kids[d]->range, hcl__range_of(0, node->symbol->dims[d] - 1)))
            hcl__check_subscript(ctx, facts, node, d, certain);
    if (node->op == HCL__CALL)
        hcl__check_callee(ctx, checker, node, facts, certain);
}

/* For the algorithm as written. */
static void hcl__check_bounds(hcl__ctx *ctx, const hcl__program *program) {
    hcl__bounds_checker checker = {0};
    HCL__EACH(i, program->functions)
        hcl__put(ctx, &checker.functions, program->functions.at[i].symbol,
                 &program->functions.at[i]);
    hcl__check_bounds_in(ctx, &checker, hcl__top(program)->body, NULL, true);
}

#endif
