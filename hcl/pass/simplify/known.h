/* hcl/pass/simplify/known.h - what the simplifier knows at a point, and how it asks.
 *
 * Ranges answer most questions for nothing. The solver is asked only about an expression that
 * reads no memory and shares a symbol with a guard or a loop bound around it. */
#ifndef HCL__PASS_SIMPLIFY_KNOWN_H
#define HCL__PASS_SIMPLIFY_KNOWN_H

#include "../../analysis/prove.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__facts *facts; /* only loops and pure guards, so that the list stays short */
    hcl__map constrained;    /* value symbol -> how many of those facts mention it */
    hcl__map definitions;    /* value symbol -> the small pure expression that it names */
    int proofs;              /* how many may still be tried */
    int depth;               /* how many facts have been learnt */
} hcl__known;

/* Each `a != b` doubles the solver's cases, and a long chain of HCL_ELIF is made of them. */
enum { HCL__DEEPEST_DISEQUALITY = 16 };

/* Whether nothing is lost if the expression is evaluated later, or never. */
static bool hcl__is_silent(hcl__ir expr) {
    return !(expr->traits & (HCL__SPEAKS | HCL__SIGNALS));
}

static hcl__ir hcl__spell_out(hcl__ctx *ctx, hcl__ir expr, void *definitions) {
    hcl__ir value = expr->op == HCL__VAR ? hcl__get(definitions, expr->symbol) : NULL;
    return value ? value : hcl__map_kids(ctx, expr, hcl__spell_out, definitions);
}

static void hcl__define_value(hcl__known *k, hcl__sym symbol, hcl__ir value) {
    if (!hcl__is_pure(value) || !hcl__is_integer(value->type) || value->size > 30)
        return;
    value = hcl__spell_out(k->ctx, value, &k->definitions);
    if (value->size <= 30)
        hcl__put(k->ctx, &k->definitions, symbol, value);
}

static void hcl__count_constraints(hcl__known *k, hcl__ir node, int change) {
    int64_t trips;
    if (node->op == HCL__FOR && hcl__const_trips(node, &trips))
        return;
    if (node->op == HCL__VAR || node->op == HCL__FOR)
        *HCL__RECORD(k->ctx, &k->constrained, node->symbol, int) += change;
    for (int i = 0; i < node->count; i++)
        if (!hcl__is_statement(node->kids[i]))
            hcl__count_constraints(k, node->kids[i], change);
}

/* Learns a FOR, or that a truth came out as `holds`. Of a truth it keeps the parts that are pure,
 * since memory may change while the fact is in use. */
static void hcl__learn(hcl__known *k, hcl__ir node, bool holds) {
    if (node->op == (holds ? HCL__ANDALSO : HCL__ORELSE) && !hcl__is_pure(node)) {
        hcl__learn(k, node->kids[0], holds);
        hcl__learn(k, node->kids[1], holds);
        return;
    }
    if (node->op != HCL__FOR && (!hcl__is_pure(node) || node->size > 60))
        return;
    if (node->op == (holds ? HCL__NE : HCL__EQ) && k->depth >= HCL__DEEPEST_DISEQUALITY)
        return;
    k->depth++;
    if (node->op != HCL__FOR)
        node = hcl__spell_out(k->ctx, node, &k->definitions);
    k->facts = hcl__knowing(k->ctx, k->facts, node, holds);
    hcl__count_constraints(k, node, 1);
}

static void hcl__forget_since(hcl__known *k, const hcl__facts *outer) {
    for (; k->facts != outer; k->facts = k->facts->outer, k->depth--)
        hcl__count_constraints(k, k->facts->node, -1);
}

static bool hcl__is_constrained(hcl__ir node, const void *constrained) {
    const int *count = node->op == HCL__VAR ? hcl__get(constrained, node->symbol) : NULL;
    return count && *count;
}

/* The expression as the solver should see it, or NULL if asking is not worth the time. */
static hcl__ir hcl__worth_asking(hcl__known *k, hcl__ir expr) {
    if (k->proofs <= 0 || !k->constrained.count || !hcl__is_pure(expr) || expr->size > 60)
        return NULL;
    expr = hcl__spell_out(k->ctx, expr, &k->definitions);
    if (!hcl__find(expr, hcl__is_constrained, &k->constrained))
        return NULL;
    k->proofs--;
    return expr;
}

static bool hcl__surely(hcl__known *k, hcl__ir truth) {
    if (hcl__range_is_point(truth->range))
        return hcl__int_is(truth->range.lo, 1);
    truth = hcl__worth_asking(k, truth);
    return truth && hcl__proves(k->ctx, k->facts, truth);
}

static bool hcl__surely_at_most(hcl__known *k, hcl__ir a, hcl__ir b) {
    return hcl__surely(k, hcl__binary(k->ctx, HCL__LE, a, b));
}

static hcl__range hcl__range_here(hcl__known *k, hcl__ir expr) {
    hcl__ir asked = hcl__worth_asking(k, expr);
    return asked ? hcl__bounds_of(k->ctx, k->facts, asked) : expr->range;
}

/* The symbol, or a narrower one if all its values also lie in `range`. */
static hcl__sym hcl__tightened(hcl__ctx *ctx, hcl__sym symbol, hcl__range range) {
    if (!hcl__is_integer(symbol->type) || symbol->format.record ||
        hcl__range_within(symbol->range, range))
        return symbol;
    range.lo = hcl__int_max(range.lo, symbol->range.lo);
    range.hi = hcl__int_min(range.hi, symbol->range.hi);
    if (hcl__int_less(range.hi, range.lo))
        return symbol; /* it is never reached */
    hcl__symbol *tight = hcl__derive(ctx, symbol);
    tight->range = range;
    tight->format.kind = tight->type.kind = hcl__type_for(range).kind;
    tight->format.bits = tight->type.bits = hcl__type_for(range).bits;
    return tight;
}

#endif
