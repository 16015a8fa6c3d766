/* hcl/analysis/model.h - expressions and facts, as linear constraints.
 *
 * Division, remainder, shifts and masks by constants, and wrapping casts, add an unknown. MIN, MAX,
 * ABS and SELECT add one and a choice. Anything else is an unknown within its range, and a fresh
 * one each time if it reads memory. A fact is taken only if it bears on a symbol already in use. */
#ifndef HCL__ANALYSIS_MODEL_H
#define HCL__ANALYSIS_MODEL_H

#include "facts.h"
#include "formula.h"

/* An operation on the same operands is the same unknown, wherever it is met. */
typedef struct {
    hcl__op op;
    hcl__linear a, b, result;
} hcl__modelled;

typedef struct {
    hcl__problem problem;
    HCL__LIST(hcl__modelled) known;
    int steps;
} hcl__model;

/* One execution of a point in the program. Two views with one `outer` see the same values of all
 * that their own facts do not declare. */
typedef struct hcl__view {
    hcl__model *model;
    struct hcl__view *outer;
    HCL__LIST(const hcl__facts *) pending; /* guards and loops; NULL once taken */
    hcl__map declarations;                 /* symbol -> its node */
    hcl__map values;                       /* symbol -> its linear form */
    hcl__nodes selections;                 /* the pure ones met so far */
    hcl__map selected;                     /* one of those -> its linear form */
} hcl__view;

enum { HCL__MAX_MODEL_STEPS = 1000, HCL__MAX_SKIPPED_ALLOCS = 64 };

/* Knows the facts up to `end`, excluded. An outermost view may forget facts, and does so behind a
 * long run of ALLOCs, so that a proof takes no longer in a design of many stages. */
static hcl__view hcl__new_view(hcl__model *model, hcl__view *outer, const hcl__facts *facts,
                               const hcl__facts *end) {
    hcl__ctx *ctx = model->problem.ctx;
    hcl__view view = {.model = model, .outer = outer};
    for (int run = 0; facts != end && (outer || run < HCL__MAX_SKIPPED_ALLOCS);
         facts = facts->outer) {
        hcl__ir node = facts->node;
        int64_t trips;
        run = node->op == HCL__ALLOC ? run + 1 : 0;
        if (hcl__is_guard(facts) || ((node->op == HCL__FOR || node->op == HCL__AXIS) &&
                                     !(hcl__const_trips(node, &trips) && trips)))
            HCL__APPEND(ctx, view.pending, facts);
        if (hcl__declares(node) && node->op != HCL__ALLOC &&
            !hcl__get(&view.declarations, node->symbol))
            hcl__put(ctx, &view.declarations, node->symbol, node);
    }
    return view;
}

static hcl__linear hcl__model_value(hcl__view *view, hcl__ir expr);
static const hcl__formula *hcl__model_truth(hcl__view *view, hcl__ir truth, bool holds);

static hcl__linear hcl__confined(hcl__problem *p, hcl__linear value, hcl__range range) {
    hcl__assume_within(p, value, hcl__int_saturated(range.lo), hcl__int_saturated(range.hi));
    return value;
}

static hcl__linear hcl__unknown_in(hcl__problem *p, hcl__range range) {
    return hcl__confined(p, hcl__new_unknown(p), range);
}

/* The view that declares the symbol, or else the outermost. */
static hcl__view *hcl__owning_view(hcl__view *view, hcl__sym symbol) {
    while (view->outer && !hcl__get(&view->declarations, symbol))
        view = view->outer;
    return view;
}

static hcl__linear hcl__model_symbol(hcl__view *view, hcl__sym symbol) {
    hcl__problem *p = &view->model->problem;
    view = hcl__owning_view(view, symbol);
    hcl__linear value = hcl__get(&view->values, symbol);
    if (value)
        return value;
    hcl__ir declaration = hcl__get(&view->declarations, symbol);
    if (declaration && (declaration->op == HCL__LET || declaration->op == HCL__WITH)) {
        value = hcl__model_value(view, declaration->kids[0]);
        if (!hcl__range_within(declaration->kids[0]->range, symbol->range))
            hcl__confined(p, value, symbol->range);
    } else {
        value = hcl__unknown_in(p, symbol->range);
        if (declaration && declaration->kids[HCL__LO]->op == HCL__CONST &&
            declaration->kids[HCL__HI]->op == HCL__CONST) {
            hcl__range own =
                hcl__counter_range(p->ctx, declaration->kids[HCL__LO], declaration->kids[HCL__HI]);
            if (!hcl__range_within(symbol->range, own))
                hcl__confined(p, value, own);
        }
    }
    hcl__put(p->ctx, &view->values, symbol, value);
    return value;
}

/* Finds the unknown for an operation, or makes it; returns whether it is new. */
static bool hcl__model_operation(hcl__model *model, hcl__op op, hcl__linear a, hcl__linear b,
                                 hcl__linear *result) {
    size_t bytes = (size_t)model->problem.width * sizeof *a;
    for (int i = 0; a && b && i < model->known.count; i++) {
        hcl__modelled old = model->known.at[i];
        if (old.op == op && !memcmp(old.a, a, bytes) && !memcmp(old.b, b, bytes)) {
            *result = old.result;
            return false;
        }
    }
    *result = hcl__new_unknown(&model->problem);
    if (a && b)
        HCL__APPEND(model->problem.ctx, model->known, (hcl__modelled){op, a, b, *result});
    return true;
}

/* a / divisor, which is positive; rounded down, or else toward zero. */
static hcl__linear hcl__model_quotient(hcl__model *model, hcl__linear a, int64_t divisor,
                                       bool floors) {
    hcl__problem *p = &model->problem;
    hcl__linear quotient, zero = hcl__linear_const(p, 0);
    if (!hcl__model_operation(model, floors ? HCL__SHR : HCL__DIV, a, hcl__linear_const(p, divisor),
                              &quotient))
        return quotient;
    hcl__linear rest = hcl__linear_sum(p, a, -divisor, quotient);
    hcl__assume_within(p, rest, floors ? 0 : 1 - divisor, divisor - 1);
    if (!floors) {
        const hcl__formula *above =
            hcl__conjoined(p, hcl__at_most(p, zero, 0, a), hcl__at_most(p, zero, 0, rest));
        const hcl__formula *below =
            hcl__conjoined(p, hcl__at_most(p, a, 1, zero), hcl__at_most(p, rest, 0, zero));
        hcl__assume(p, hcl__disjoined(p, above, below));
    }
    return quotient;
}

static hcl__linear hcl__model_remainder(hcl__model *model, hcl__linear a, int64_t divisor,
                                        bool floors) {
    return hcl__linear_sum(&model->problem, a, -divisor,
                           hcl__model_quotient(model, a, divisor, floors));
}

static hcl__linear hcl__model_extreme(hcl__model *model, hcl__op op, hcl__linear a, hcl__linear b,
                                      hcl__range range) {
    hcl__problem *p = &model->problem;
    hcl__linear result;
    if (!hcl__model_operation(model, op, a, b, &result))
        return result;
    hcl__assume(p, op == HCL__MIN ? hcl__at_most(p, result, 0, a) : hcl__at_most(p, a, 0, result));
    hcl__assume(p, op == HCL__MIN ? hcl__at_most(p, result, 0, b) : hcl__at_most(p, b, 0, result));
    hcl__assume(p, hcl__disjoined(p, hcl__equated(p, result, a), hcl__equated(p, result, b)));
    return hcl__confined(p, result, range);
}

/* A SELECT, or a truth that is used as a number. */
static hcl__linear hcl__model_selection(hcl__view *view, hcl__ir expr) {
    hcl__problem *p = &view->model->problem;
    HCL__EACH(i, view->selections)
        if (hcl__same_expr(view->selections.at[i], expr))
            return hcl__get(&view->selected, view->selections.at[i]);
    hcl__linear result = hcl__unknown_in(p, expr->range);
    const hcl__formula *sides[2];
    bool selects = expr->op == HCL__SELECT;
    for (int holds = 0; holds < 2; holds++) {
        hcl__linear value = selects ? hcl__model_value(view, expr->kids[HCL__ELSE - holds])
                                    : hcl__linear_const(p, holds);
        const hcl__formula *test =
            hcl__model_truth(view, selects ? expr->kids[HCL__TEST] : expr, holds);
        sides[holds] = hcl__conjoined(p, test, hcl__equated(p, result, value));
    }
    hcl__assume(p, hcl__disjoined(p, sides[1], sides[0]));
    if (hcl__is_pure(expr)) {
        HCL__APPEND(p->ctx, view->selections, expr);
        hcl__put(p->ctx, &view->selected, expr, result);
    }
    return result;
}

static hcl__linear hcl__model_cast(hcl__view *view, hcl__ir cast) {
    hcl__problem *p = &view->model->problem;
    if (cast->type.bits > 40 || !hcl__is_pure(cast))
        return hcl__unknown_in(p, cast->range);
    hcl__linear least = hcl__linear_const(p, cast->range.lo.small);
    hcl__linear above = hcl__linear_sum(p, hcl__model_value(view, cast->kids[0]), -1, least);
    hcl__linear wrapped =
        hcl__model_remainder(view->model, above, (int64_t)1 << cast->type.bits, true);
    return hcl__linear_sum(p, least, 1, wrapped);
}

/* `a` op the constant; or NULL if that is not linear. */
static hcl__linear hcl__model_by_const(hcl__model *model, hcl__ir expr, hcl__linear a, int64_t b) {
    hcl__problem *p = &model->problem;
    bool floors = !hcl__int_negative(expr->kids[0]->range.lo), shifts = b >= 0 && b < 60;
    switch (expr->op) {
    case HCL__MUL: return hcl__linear_times(p, b, a);
    case HCL__SHL: return shifts ? hcl__linear_times(p, (int64_t)1 << b, a) : NULL;
    case HCL__SHR: return shifts ? hcl__model_quotient(model, a, (int64_t)1 << b, true) : NULL;
    case HCL__DIV:
        return b ? hcl__linear_times(p, b / llabs(b),
                                     hcl__model_quotient(model, a, llabs(b), floors))
                 : NULL;
    case HCL__MOD: return b ? hcl__model_remainder(model, a, llabs(b), floors) : NULL;
    case HCL__AND:
        return b >= 0 && !(b & (b + 1)) ? hcl__model_remainder(model, a, b + 1, true) : NULL;
    default: return NULL;
    }
}

static hcl__linear hcl__model_binary(hcl__view *view, hcl__ir expr) {
    hcl__model *model = view->model;
    hcl__problem *p = &model->problem;
    hcl__linear a = hcl__model_value(view, expr->kids[0]);
    hcl__linear b = hcl__model_value(view, expr->kids[1]), result = NULL;
    if (expr->op == HCL__ADD || expr->op == HCL__SUB)
        return hcl__linear_sum(p, a, expr->op == HCL__ADD ? 1 : -1, b);
    if (expr->op == HCL__MIN || expr->op == HCL__MAX)
        return hcl__model_extreme(model, expr->op, a, b, expr->range);
    if (hcl__linear_is_const(p, b))
        result = hcl__model_by_const(model, expr, a, b[0]);
    else if (hcl__linear_is_const(p, a) && (expr->op == HCL__MUL || expr->op == HCL__AND))
        result = hcl__model_by_const(model, expr, b, a[0]);
    if (result)
        return result;
    hcl__model_operation(model, expr->op, a, b, &result);
    return hcl__confined(p, result, expr->range);
}

static hcl__linear hcl__model_node(hcl__view *view, hcl__ir expr) {
    hcl__problem *p = &view->model->problem;
    hcl__op_class accepts = hcl__ops[expr->op].accepts;
    if (expr->op == HCL__VAR)
        return hcl__model_symbol(view, expr->symbol);
    if (expr->op == HCL__CAST)
        return hcl__model_cast(view, expr);
    if (expr->op == HCL__SELECT || accepts == HCL__ON_COMPARES || accepts == HCL__ON_TRUTHS)
        return hcl__model_selection(view, expr);
    if (expr->op == HCL__NEG || expr->op == HCL__ABS) {
        hcl__linear a = hcl__model_value(view, expr->kids[0]);
        hcl__linear negated = hcl__linear_times(p, -1, a);
        return expr->op == HCL__NEG
                   ? negated
                   : hcl__model_extreme(view->model, HCL__MAX, a, negated, expr->range);
    }
    return accepts < HCL__ON_OTHER && expr->count == 2 ? hcl__model_binary(view, expr) : NULL;
}

/* The value of an integer expression; of a vector, that of any one lane. */
static hcl__linear hcl__model_value(hcl__view *view, hcl__ir expr) {
    hcl__problem *p = &view->model->problem;
    if (hcl__range_is_point(expr->range))
        return hcl__linear_const(p, hcl__int_saturated(expr->range.lo));
    bool affordable = view->model->steps++ < HCL__MAX_MODEL_STEPS && expr->type.lanes == 1;
    hcl__linear value = affordable ? hcl__model_node(view, expr) : NULL;
    return value ? value : hcl__unknown_in(p, expr->range);
}

static const hcl__formula *hcl__model_comparison(hcl__view *view, hcl__ir truth, bool holds) {
    hcl__problem *p = &view->model->problem;
    if (!hcl__is_integer(truth->kids[0]->type))
        return NULL;
    hcl__linear a = hcl__model_value(view, truth->kids[0]);
    hcl__linear b = hcl__model_value(view, truth->kids[1]);
    if (truth->op == HCL__LT || truth->op == HCL__LE)
        return holds ? hcl__at_most(p, a, truth->op == HCL__LT, b)
                     : hcl__at_most(p, b, truth->op == HCL__LE, a);
    if (holds == (truth->op == HCL__EQ))
        return hcl__equated(p, a, b);
    return hcl__disjoined(p, hcl__at_most(p, a, 1, b), hcl__at_most(p, b, 1, a));
}

/* A formula that is true whenever the truth comes out as `holds`. */
static const hcl__formula *hcl__model_truth(hcl__view *view, hcl__ir truth, bool holds) {
    hcl__problem *p = &view->model->problem;
    if (view->model->steps++ >= HCL__MAX_MODEL_STEPS || truth->type.lanes > 1)
        return NULL;
    if (truth->op == HCL__NOT)
        return hcl__model_truth(view, truth->kids[0], !holds);
    if (truth->op == HCL__ANDALSO || truth->op == HCL__ORELSE) {
        const hcl__formula *a = hcl__model_truth(view, truth->kids[0], holds);
        const hcl__formula *b = hcl__model_truth(view, truth->kids[1], holds);
        return holds == (truth->op == HCL__ANDALSO) ? hcl__conjoined(p, a, b)
                                                    : hcl__disjoined(p, a, b);
    }
    if (hcl__ops[truth->op].accepts == HCL__ON_COMPARES)
        return hcl__model_comparison(view, truth, holds);
    hcl__linear value = hcl__model_value(view, truth);
    return hcl__equated(p, value, hcl__linear_const(p, holds));
}

/* Whether the expression uses a symbol that is in the model, itself or through a few lets. */
static bool hcl__bears_on_model(hcl__view *view, hcl__ir expr, int lets) {
    if (expr->op == HCL__VAR) {
        hcl__view *owner = hcl__owning_view(view, expr->symbol);
        hcl__ir let = hcl__get(&owner->declarations, expr->symbol);
        return hcl__get(&owner->values, expr->symbol) ||
               (let && lets && (let->op == HCL__LET || let->op == HCL__WITH) &&
                hcl__bears_on_model(owner, let->kids[0], lets - 1));
    }
    for (int i = 0; i < expr->count && expr->op != HCL__LOAD; i++)
        if (hcl__bears_on_model(view, expr->kids[i], lets))
            return true;
    return false;
}

/* Takes the fact if it bears on the model, or if `always`; returns whether it did. */
static bool hcl__model_fact(hcl__view *view, const hcl__facts *fact, bool always) {
    hcl__problem *p = &view->model->problem;
    hcl__ir node = fact->node;
    if (hcl__is_guard(fact)) {
        if (!always && !hcl__is_const(node, !fact->holds) && !hcl__bears_on_model(view, node, 3))
            return false;
        hcl__assume(p, hcl__model_truth(view, node, fact->holds));
        return true;
    }
    if (!always && !hcl__get(&view->values, node->symbol) &&
        !hcl__bears_on_model(view, node->kids[HCL__LO], 3) &&
        !hcl__bears_on_model(view, node->kids[HCL__HI], 3))
        return false;
    hcl__linear counter = hcl__model_symbol(view, node->symbol);
    hcl__assume(p, hcl__at_most(p, hcl__model_value(view, node->kids[HCL__LO]), 0, counter));
    hcl__assume(p, hcl__at_most(p, counter, 1, hcl__model_value(view, node->kids[HCL__HI])));
    return true;
}

/* Takes the view's facts that bear on the model, or all of them; returns whether it took any. */
static bool hcl__model_facts(hcl__view *view, bool all) {
    bool took = false;
    HCL__EACH(i, view->pending)
        if (view->pending.at[i] && hcl__model_fact(view, view->pending.at[i], all)) {
            view->pending.at[i] = NULL;
            took = true;
        }
    if (took)
        hcl__model_facts(view, all); /* those may have brought in more symbols */
    return took;
}

#endif
