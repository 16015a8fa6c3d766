/* hcl/pass/simplify/algebra.h - rewrites of one operation whose operands are simple already.
 *
 * Integers are exact, so all their algebra holds; it is used where the result is shorter, and data
 * arithmetic keeps the user's order. Floats fold only where IEEE 754 fixes the result. Each rule
 * gives a node of the same value, or NULL. */
#ifndef HCL__PASS_SIMPLIFY_ALGEBRA_H
#define HCL__PASS_SIMPLIFY_ALGEBRA_H

#include "../../analysis/affine.h"
#include "known.h"

static hcl__ir hcl__reduce_node(hcl__known *k, hcl__ir node);

static hcl__ir hcl__reduced(hcl__known *k, hcl__op op, hcl__ir a, hcl__ir b) {
    return hcl__reduce_node(k, b ? hcl__binary(k->ctx, op, a, b) : hcl__unary(k->ctx, op, a));
}

/* Arithmetic on counters, which may be rearranged at will. */
static bool hcl__is_index_arithmetic(hcl__ir node) {
    return hcl__is_pure(node) && node->size <= 64 && hcl__is_integer(hcl__last(node)->type);
}

static hcl__ir hcl__if_shorter(hcl__ir node, hcl__ir other) {
    return other->size < node->size ? other : NULL;
}

/* ---- Floats ---- */

static bool hcl__is_real(hcl__ir node, double value) {
    return node->op == HCL__REAL && node->as.real == value &&
           !signbit(node->as.real) == !signbit(value);
}

/* A double has room to round each of these to 32 bits afterwards with no second error. */
static double hcl__exact_real_result(hcl__op op, double a, double b) {
    switch (op) {
    case HCL__ADD: return a + b;
    case HCL__SUB: return a - b;
    case HCL__MUL: return a * b;
    case HCL__DIV: return b == 0 ? NAN : a / b;
    case HCL__MIN: return b < a ? b : a;
    case HCL__MAX: return a < b ? b : a;
    case HCL__ABS: return fabs(a);
    case HCL__SQRT: return a < 0 ? NAN : sqrt(a);
    case HCL__FLOOR: return floor(a);
    case HCL__CEIL: return ceil(a);
    case HCL__EQ: return a == b;
    case HCL__NE: return a != b;
    case HCL__LT: return a < b;
    case HCL__LE: return a <= b;
    default: return NAN;
    }
}

static hcl__ir hcl__reduce_float(hcl__known *k, hcl__ir node) {
    hcl__ir a = node->kids[0], b = hcl__last(node);
    hcl__op op = node->op;
    if (a->op == HCL__REAL && b->op == HCL__REAL) {
        double result = hcl__exact_real_result(op, a->as.real, b->as.real);
        if (isnan(result))
            return NULL;
        return hcl__is_integer(node->type) ? hcl__const(k->ctx, result != 0)
                                           : hcl__real(k->ctx, node->type.bits, result);
    }
    if (((op == HCL__MUL || op == HCL__DIV) && hcl__is_real(b, 1)) ||
        (op == HCL__SUB && hcl__is_real(b, 0)))
        return a;
    if (op == HCL__MUL && hcl__is_real(a, 1))
        return b;
    if (op == HCL__MUL && (hcl__is_real(a, -1) || hcl__is_real(b, -1)))
        return hcl__reduced(k, HCL__NEG, a->op == HCL__REAL ? b : a, NULL);
    if ((op == HCL__ADD || op == HCL__SUB) && b->op == HCL__NEG)
        return hcl__reduced(k, op == HCL__ADD ? HCL__SUB : HCL__ADD, a, b->kids[0]);
    return op == HCL__NEG && a->op == HCL__NEG ? a->kids[0] : NULL;
}

static hcl__ir hcl__reduce_bitcast(hcl__ctx *ctx, hcl__ir node) {
    hcl__ir a = node->kids[0];
    uint64_t element = 0;
    if (a->op == HCL__BITCAST && a->type.bits == node->type.bits)
        return a->kids[0];
    if (a->op == HCL__REAL && !isnan(a->as.real)) {
        hcl__set_real(a->type, &element, 0, a->as.real);
        return hcl__big_const(ctx, hcl__get_element(ctx, node->type, &element, 0));
    }
    if (a->op != HCL__CONST)
        return NULL;
    hcl__int_to_words(a->range.lo, &element, 1);
    double real = hcl__get_real(node->type, &element, 0);
    return isnan(real) ? NULL : hcl__real(ctx, node->type.bits, real);
}

/* ---- Integers ---- */

static bool hcl__is_negative_const(hcl__ir node) {
    return node->op == HCL__CONST && hcl__int_negative(node->range.lo);
}

/* What the node is the negation of, if it is written with a minus sign. */
static hcl__ir hcl__without_minus(hcl__ctx *ctx, hcl__ir node) {
    if (node->op == HCL__NEG)
        return node->kids[0];
    if (hcl__is_negative_const(node))
        return hcl__unary(ctx, HCL__NEG, node);
    for (int i = 0; node->op == HCL__MUL && i < 2; i++)
        if (hcl__is_negative_const(node->kids[i]))
            return hcl__with_kid(ctx, node, i, hcl__unary(ctx, HCL__NEG, node->kids[i]));
    return NULL;
}

static hcl__ir hcl__reduce_sum(hcl__known *k, hcl__ir node) {
    hcl__ctx *ctx = k->ctx;
    hcl__ir a = node->kids[0], b = node->kids[1], plain = hcl__without_minus(ctx, b);
    bool adds = node->op == HCL__ADD;
    if (plain)
        return hcl__reduced(k, adds ? HCL__SUB : HCL__ADD, a, plain);
    if (!adds && hcl__is_const(a, 0))
        return hcl__reduced(k, HCL__NEG, b, NULL);
    if (!adds && hcl__is_silent(a) && hcl__same_expr(a, b))
        return hcl__const(ctx, 0);
    if (adds && hcl__is_silent(node) && (plain = hcl__without_minus(ctx, a)))
        return hcl__reduced(k, HCL__SUB, b, plain);
    if (b->op == HCL__CONST && (a->op == HCL__ADD || a->op == HCL__SUB) &&
        a->kids[1]->op == HCL__CONST) {
        hcl__ir both = hcl__binary(ctx, a->op == node->op ? HCL__ADD : HCL__SUB, a->kids[1], b);
        return hcl__reduced(k, a->op, a->kids[0], both);
    }
    return hcl__is_index_arithmetic(node) ? hcl__if_shorter(node, hcl__tidy(ctx, node)) : NULL;
}

static hcl__ir hcl__reduce_product(hcl__known *k, hcl__ir node) {
    for (int i = 0; i < 2; i++) {
        hcl__ir factor = node->kids[i], other = node->kids[1 - i];
        if (hcl__is_const(factor, -1))
            return hcl__reduced(k, HCL__NEG, other, NULL);
        for (int j = 0; factor->op == HCL__CONST && other->op == HCL__MUL && j < 2; j++)
            if (other->kids[j]->op == HCL__CONST)
                return hcl__reduce_node(
                    k, hcl__with_kid(k->ctx, other, j,
                                     hcl__binary(k->ctx, HCL__MUL, other->kids[j], factor)));
    }
    return NULL;
}

/* Takes the multiples of the divisor out of a division: (8 * xo + xi) / 8 is xo + xi / 8. */
static hcl__ir hcl__reduce_division(hcl__known *k, hcl__ir node, int64_t divisor) {
    hcl__ctx *ctx = k->ctx;
    bool truncates = node->op == HCL__DIV || node->op == HCL__MOD;
    if (truncates && !hcl__surely_at_most(k, hcl__const(ctx, 0), node->kids[0]))
        return NULL;
    hcl__affine all = hcl__affine_of(ctx, node->kids[0]), whole = {0}, part = {0};
    HCL__EACH(i, all.terms) {
        hcl__term term = all.terms.at[i];
        bool divides = term.scale % divisor == 0;
        hcl__add_term(ctx, divides ? &whole : &part, term.atom,
                      divides ? term.scale / divisor : term.scale);
    }
    part.constant = all.constant;
    hcl__range range = hcl__range_here(k, hcl__affine_expr(ctx, part));
    if (!hcl__int_is_short(range.lo))
        return NULL;
    whole.constant = hcl__floor_div(range.lo.small, divisor);
    part.constant -= whole.constant * divisor;
    bool ends = hcl__int_less(range.hi, hcl__int_of((whole.constant + 1) * divisor));
    hcl__ir rest = hcl__affine_expr(ctx, part);
    rest = ends ? rest : hcl__with_kid(ctx, node, 0, rest);
    if (node->op == HCL__MOD || node->op == HCL__AND)
        return ends ? rest : hcl__if_shorter(node, rest);
    if (ends)
        return hcl__affine_expr(ctx, whole);
    hcl__add_term(ctx, &whole, rest, 1);
    return hcl__if_shorter(node, hcl__affine_expr(ctx, whole));
}

/* Whether an arm of the choice was shifted left to meet the others, which a right shift undoes. */
static bool hcl__has_shifted_arm(hcl__ir node) {
    if (node->op == HCL__SELECT)
        return hcl__has_shifted_arm(node->kids[HCL__THEN]) ||
               hcl__has_shifted_arm(node->kids[HCL__ELSE]);
    return node->op == HCL__SHL && node->kids[1]->op == HCL__CONST;
}

/* DIV, MOD, SHL, SHR or AND, with a constant on the right. */
static hcl__ir hcl__reduce_by_const(hcl__known *k, hcl__ir node) {
    hcl__ctx *ctx = k->ctx;
    hcl__ir a = node->kids[0], b = node->kids[1];
    hcl__op op = node->op;
    bool shifts = op == HCL__SHL || op == HCL__SHR;
    if (shifts && (a->op == op || a->op == HCL__SHL) && a->kids[1]->op == HCL__CONST) {
        hcl__ir count = hcl__binary(ctx, a->op == op ? HCL__ADD : HCL__SUB, b, a->kids[1]);
        return hcl__is_negative_const(count)
                   ? hcl__reduced(k, HCL__SHL, a->kids[0], hcl__unary(ctx, HCL__NEG, count))
                   : hcl__reduced(k, op, a->kids[0], count);
    }
    if (op == HCL__SHR && a->op == HCL__SELECT && hcl__has_shifted_arm(a)) {
        hcl__ir if_so = hcl__reduced(k, op, a->kids[HCL__THEN], b);
        return hcl__select(ctx, a->kids[HCL__TEST], if_so,
                           hcl__reduced(k, op, a->kids[HCL__ELSE], b));
    }
    hcl__int modulus = hcl__int_plus(ctx, b->range.lo, op == HCL__AND);
    if (op == HCL__SHL || (op == HCL__AND && hcl__int_log2(modulus) < 0))
        return op == HCL__AND && hcl__is_const(b, -1) ? a : NULL;
    if ((op == HCL__AND || op == HCL__MOD) && !hcl__int_negative(a->range.lo) &&
        hcl__int_less(a->range.hi, modulus))
        return a;
    if (!hcl__is_index_arithmetic(node) || !hcl__int_is_short(modulus) || modulus.small < 1 ||
        (shifts && modulus.small > 30))
        return NULL;
    return hcl__reduce_division(k, node, shifts ? (int64_t)1 << modulus.small : modulus.small);
}

static hcl__ir hcl__reduce_extreme(hcl__known *k, hcl__ir node) {
    hcl__ir a = node->kids[0], b = node->kids[1];
    bool least = node->op == HCL__MIN;
    if (!hcl__is_silent(node))
        return NULL;
    if (hcl__same_expr(a, b) || hcl__surely_at_most(k, a, b))
        return least ? a : b;
    if (hcl__surely_at_most(k, b, a))
        return least ? b : a;
    return NULL;
}

/* A wrap to at least `bits` bits changes none of the low `bits` bits. */
static hcl__ir hcl__without_wrap(hcl__ir node, int bits) {
    return node->op == HCL__CAST && node->type.bits >= bits ? node->kids[0] : node;
}

static hcl__ir hcl__reduce_cast(hcl__known *k, hcl__ir node) {
    hcl__ir a = hcl__without_wrap(node->kids[0], node->type.bits);
    bool is_sum = a->op == HCL__ADD || a->op == HCL__SUB;
    if (is_sum && a->kids[0]->type.bits == node->type.bits) {
        hcl__ir so_far = hcl__without_wrap(a->kids[0], node->type.bits);
        if (so_far->op == HCL__ADD || so_far->op == HCL__SUB)
            a = hcl__with_kid(k->ctx, a, 0, so_far);
    }
    return hcl__fits(hcl__range_here(k, a), node->type) ? a : hcl__with_last(k->ctx, node, a);
}

/* ---- Truths ---- */

/* Gathers the terms of both sides: 0 <= x - 2 is 2 <= x. */
static hcl__ir hcl__balanced(hcl__ctx *ctx, hcl__ir node) {
    hcl__affine all = hcl__difference(ctx, node->kids[0], node->kids[1]), sides[2] = {0};
    HCL__EACH(i, all.terms)
        hcl__add_term(ctx, &sides[all.terms.at[i].scale < 0], all.terms.at[i].atom,
                      llabs(all.terms.at[i].scale));
    bool to_right = sides[0].terms.count && (!sides[1].terms.count || all.constant < 0);
    sides[to_right].constant = to_right ? -all.constant : all.constant;
    hcl__ir left = hcl__affine_expr(ctx, sides[0]), right = hcl__affine_expr(ctx, sides[1]);
    bool flips = left->op == HCL__CONST && (node->op == HCL__EQ || node->op == HCL__NE);
    return hcl__binary(ctx, node->op, flips ? right : left, flips ? left : right);
}

static hcl__ir hcl__reduce_comparison(hcl__known *k, hcl__ir node) {
    hcl__ctx *ctx = k->ctx;
    hcl__ir a = node->kids[0], b = node->kids[1];
    if (hcl__is_silent(a) && hcl__same_expr(a, b))
        return hcl__const(ctx, node->op == HCL__EQ || node->op == HCL__LE);
    if ((node->op == HCL__EQ || node->op == HCL__NE) && hcl__is_truth(a) && b->op == HCL__CONST &&
        hcl__is_truth(b))
        return hcl__is_const(b, node->op == HCL__EQ) ? a : hcl__reduced(k, HCL__NOT, a, NULL);
    if (!hcl__is_index_arithmetic(node))
        return NULL;
    hcl__ir shorter = node->size > 3 ? hcl__if_shorter(node, hcl__balanced(ctx, node)) : NULL;
    if (shorter)
        return hcl__reduce_node(k, shorter);
    if (hcl__surely(k, node))
        return hcl__const(ctx, 1);
    return hcl__surely(k, hcl__unary(ctx, HCL__NOT, node)) ? hcl__const(ctx, 0) : NULL;
}

static hcl__ir hcl__reduce_not(hcl__ctx *ctx, hcl__ir a) {
    if (a->op == HCL__NOT)
        return a->kids[0];
    if (a->op == HCL__EQ || a->op == HCL__NE)
        return hcl__binary(ctx, a->op == HCL__EQ ? HCL__NE : HCL__EQ, a->kids[0], a->kids[1]);
    /* With a NaN, neither order holds. */
    if ((a->op == HCL__LT || a->op == HCL__LE) && hcl__is_integer(a->kids[0]->type) &&
        hcl__is_silent(a))
        return hcl__binary(ctx, a->op == HCL__LT ? HCL__LE : HCL__LT, a->kids[1], a->kids[0]);
    return NULL;
}

static hcl__ir hcl__reduce_select(hcl__known *k, hcl__ir node) {
    hcl__ctx *ctx = k->ctx;
    hcl__ir test = node->kids[HCL__TEST], a = node->kids[HCL__THEN], b = node->kids[HCL__ELSE];
    if (hcl__is_silent(test) && hcl__same_expr(a, b))
        return a;
    if (test->op == HCL__NOT)
        return hcl__reduce_node(k, hcl__select(ctx, test->kids[0], b, a));
    if (hcl__is_const(a, 1) && hcl__is_const(b, 0))
        return test;
    if (hcl__is_const(a, 0) && hcl__is_const(b, 1))
        return hcl__reduced(k, HCL__NOT, test, NULL);
    return NULL;
}

/* ---- Any node ---- */

static hcl__ir hcl__reduce_table_load(hcl__ctx *ctx, hcl__ir load) {
    int64_t place = load->symbol->table ? hcl__constant_place(load) : -1;
    hcl__ir entry = place < 0 ? NULL : hcl__table_entry(ctx, load->symbol, place);
    return entry && entry->op == HCL__REAL && isnan(entry->as.real) ? NULL : entry;
}

static hcl__ir hcl__apply_rules(hcl__known *k, hcl__ir node) {
    hcl__ir a = node->count ? node->kids[0] : NULL;
    if (node->op == HCL__LOAD)
        return hcl__reduce_table_load(k->ctx, node);
    if (!a)
        return NULL;
    if (hcl__ops[node->op].accepts < HCL__ON_OTHER && a->type.kind == HCL__FLOAT)
        return hcl__reduce_float(k, node);
    switch (node->op) {
    case HCL__ADD:
    case HCL__SUB: return hcl__reduce_sum(k, node);
    case HCL__MUL: return hcl__reduce_product(k, node);
    case HCL__DIV:
    case HCL__MOD:
    case HCL__SHL:
    case HCL__SHR:
    case HCL__AND: return node->kids[1]->op == HCL__CONST ? hcl__reduce_by_const(k, node) : NULL;
    case HCL__MIN:
    case HCL__MAX: return hcl__reduce_extreme(k, node);
    case HCL__NEG: return hcl__without_minus(k->ctx, a);
    case HCL__ABS: return hcl__surely_at_most(k, hcl__const(k->ctx, 0), a) ? a : NULL;
    case HCL__EQ:
    case HCL__NE:
    case HCL__LT:
    case HCL__LE: return hcl__reduce_comparison(k, node);
    case HCL__NOT: return hcl__reduce_not(k->ctx, a);
    case HCL__SELECT: return hcl__reduce_select(k, node);
    case HCL__CAST: return hcl__is_integer(node->type) ? hcl__reduce_cast(k, node) : NULL;
    case HCL__BITCAST: return hcl__reduce_bitcast(k->ctx, node);
    default: return NULL;
    }
}

static hcl__ir hcl__reduce_node(hcl__known *k, hcl__ir node) {
    if (node->op == HCL__CONST || node->op == HCL__REF || node->type.lanes > 1)
        return node;
    if (hcl__is_integer(node->type) && hcl__range_is_point(node->range) && hcl__is_silent(node))
        return hcl__big_const(k->ctx, node->range.lo);
    hcl__ir simpler = hcl__apply_rules(k, node);
    return simpler ? simpler : node;
}

#endif
