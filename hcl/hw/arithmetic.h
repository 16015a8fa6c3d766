/* hcl/hw/arithmetic.h - integer arithmetic as small, shallow logic that can be cut into stages.
 *
 * Sums and other chains become trees. Products become shifted rows, or pieces that each fit one
 * multiplier, and those join the sum around them. A quotient by a constant is a product with its
 * reciprocal. Everything is computed modulo the width of the result, which holds the true value. */
#ifndef HCL__HW_ARITHMETIC_H
#define HCL__HW_ARITHMETIC_H

#include "trees.h"

enum {
    HCL__MULTIPLIER_BITS = 18,
    HCL__MOST_ROWS = 3,    /* of a product that is not worth a multiplier */
    HCL__COUNTED_BITS = 7, /* by one popcount */
};

typedef struct {
    hcl__ctx *ctx;
    bool has_multipliers;
    hcl__sym carried; /* the tensor that the result is stored to, or NULL */
    /* Evaluates an operand now, and gives a value that may then be used freely. */
    hcl__rewriter *name;
    void *env;
} hcl__cheapener;

/* The terms with one odd factor; [1] are subtracted. */
typedef struct {
    hcl__int factor;
    hcl__branches terms[2];
} hcl__like_terms;

typedef struct {
    const hcl__cheapener *cheapener;
    hcl__tree_plan plan;
    hcl__branches terms[2], late[2]; /* [1] are subtracted */
    HCL__LIST(hcl__like_terms) multiples;
    hcl__int constant;
} hcl__chain;

static hcl__chain hcl__new_chain(const hcl__cheapener *c, hcl__op op, int bits) {
    return (hcl__chain){c, {c->ctx, op, bits}, .constant = hcl__int_of(0)};
}

static hcl__ir hcl__named_operand(const hcl__cheapener *c, hcl__ir operand) {
    return operand->op == HCL__CONST ? operand : c->name(c->ctx, operand, c->env);
}

static int hcl__int_low_zeros(hcl__ctx *ctx, hcl__int a) {
    return hcl__int_length(hcl__int_apply(ctx, a, '&', hcl__int_negate(ctx, a))) - 1;
}

/* ---- Products ---- */

/* The bits from `low` up: `count` of them, or all with the sign if there are no more. */
static hcl__ir hcl__piece_of(hcl__ctx *ctx, hcl__ir a, int low, int count) {
    hcl__ir rest = hcl__binary_const(ctx, HCL__SHR, a, low);
    return low + count < a->type.bits ? hcl__cast(ctx, hcl__scalar_type(HCL__UINT, count), rest)
                                      : rest;
}

/* Adds a times a constant, as a row for each of its fewest signed digits, if there are at most
 * `most`. Returns whether it did. */
static bool hcl__add_digit_rows(hcl__chain *sum, hcl__ir a, hcl__int factor, int shift,
                                bool negated, int most) {
    hcl__ctx *ctx = sum->plan.ctx;
    hcl__ints places[2] = {{0}};
    for (; !hcl__int_is(factor, 0) && shift < sum->plan.bits; shift++) {
        int64_t low = hcl__int_apply(ctx, factor, '&', hcl__int_of(3)).small;
        bool subtracts = low == 3 && !hcl__int_is(factor, 3); /* 2 + 1 is cheaper than 4 - 1 */
        if (low & 1)
            HCL__APPEND(ctx, places[subtracts != negated], shift);
        factor = hcl__int_shift(ctx, hcl__int_plus(ctx, factor, subtracts), -1);
    }
    if (places[0].count + places[1].count > most)
        return false;
    for (int sign = 0; sign < 2; sign++)
        HCL__EACH(i, places[sign])
            hcl__add_branch(sum->plan, &sum->terms[sign], a, places[sign].at[i]);
    return true;
}

/* The width of the piece from bit `low` up. Beside a signed operand, an unsigned piece needs one of
 * the multiplier's bits for its sign. */
static int hcl__piece_bits(hcl__ir a, int low, bool is_signed) {
    bool has_sign = a->type.kind == HCL__INT && a->type.bits - low <= HCL__MULTIPLIER_BITS;
    return HCL__MULTIPLIER_BITS - (is_signed && !has_sign);
}

/* Both operands are named, and only `b` may be a constant. */
static void hcl__add_partial_products(hcl__chain *sum, hcl__ir a, hcl__ir b, int shift,
                                      bool negated) {
    hcl__ctx *ctx = sum->plan.ctx;
    int most = sum->cheapener->has_multipliers ? HCL__MOST_ROWS : INT32_MAX;
    if (b->op == HCL__CONST && hcl__add_digit_rows(sum, a, b->range.lo, shift, negated, most))
        return;
    hcl__ir narrow = a->type.bits < b->type.bits ? a : b, wide = narrow == a ? b : a;
    bool is_signed = a->type.kind == HCL__INT || b->type.kind == HCL__INT;
    if (narrow->type.bits <= most) {
        for (int i = 0; i < narrow->type.bits; i++) {
            bool is_sign = narrow->type.kind == HCL__INT && i == narrow->type.bits - 1;
            hcl__ir bit = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, 1),
                                    hcl__binary_const(ctx, HCL__SHR, narrow, i));
            hcl__add_branch(sum->plan, &sum->terms[negated != is_sign],
                            hcl__select(ctx, bit, wide, hcl__const(ctx, 0)), shift + i);
        }
    } else if (wide->type.bits <= hcl__piece_bits(wide, 0, is_signed) &&
               narrow->type.bits <= hcl__piece_bits(narrow, 0, is_signed)) {
        hcl__add_branch(sum->plan, &sum->terms[negated], hcl__binary(ctx, HCL__MUL, a, b), shift);
    } else {
        for (int i = 0, m; i < a->type.bits; i += m) {
            m = hcl__piece_bits(a, i, is_signed);
            for (int j = 0, n; j < b->type.bits && shift + i + j < sum->plan.bits; j += n) {
                n = hcl__piece_bits(b, j, is_signed);
                hcl__add_partial_products(sum, hcl__piece_of(ctx, a, i, m),
                                          hcl__piece_of(ctx, b, j, n), shift + i + j, negated);
            }
        }
    }
}

/* ---- Chains ---- */

/* A variable, which the last iteration may have left, or a partial sum, joins the tree last. */
static void hcl__add_operand(hcl__chain *chain, hcl__ir operand, int shift, bool negated) {
    hcl__ir inner = operand->op == HCL__CAST ? operand->kids[0] : operand;
    bool is_late = inner->op == HCL__LOAD && !inner->count;
    is_late |= inner->op == HCL__VAR && inner->symbol->is_buffer && !chain->terms[0].count;
    is_late |= chain->cheapener->carried && hcl__mentions(operand, chain->cheapener->carried);
    hcl__add_branch(chain->plan, &(is_late ? chain->late : chain->terms)[negated],
                    hcl__named_operand(chain->cheapener, operand), shift);
}

/* Terms with the same odd factor are summed before they are multiplied. */
static void hcl__add_multiple(hcl__chain *sum, hcl__ir operand, hcl__int factor, bool negated) {
    hcl__ctx *ctx = sum->plan.ctx;
    negated ^= hcl__int_negative(factor);
    factor = hcl__int_abs(ctx, factor);
    int shift = hcl__int_is(factor, 0) ? sum->plan.bits : hcl__int_low_zeros(ctx, factor), i = 0;
    factor = hcl__int_shift(ctx, factor, -shift);
    if (!hcl__int_less(hcl__int_of(1), factor)) {
        hcl__add_operand(sum, operand, shift, negated);
        return;
    }
    while (i < sum->multiples.count && hcl__int_compare(sum->multiples.at[i].factor, factor))
        i++;
    if (i == sum->multiples.count)
        HCL__APPEND(ctx, sum->multiples, (hcl__like_terms){.factor = factor});
    hcl__add_branch(sum->plan, &sum->multiples.at[i].terms[negated],
                    hcl__named_operand(sum->cheapener, operand), shift);
}

static bool hcl__is_constant_shift(hcl__ir node) {
    return node->op == HCL__SHL && node->kids[1]->op == HCL__CONST;
}

static void hcl__add_to_sum(hcl__chain *sum, hcl__ir node, bool negated) {
    hcl__ctx *ctx = sum->plan.ctx;
    hcl__ir a = node->count ? node->kids[0] : node, b = node->count ? hcl__last(node) : node;
    if (node->op == HCL__CONST) {
        sum->constant = hcl__int_apply(ctx, sum->constant, negated ? '-' : '+', node->range.lo);
    } else if (node->op == HCL__ADD || node->op == HCL__SUB || node->op == HCL__NEG) {
        if (node->op != HCL__NEG)
            hcl__add_to_sum(sum, a, negated);
        hcl__add_to_sum(sum, b, negated != (node->op != HCL__ADD));
    } else if (node->op == HCL__CAST && node->type.bits >= sum->plan.bits &&
               (a->op == HCL__ADD || a->op == HCL__SUB || a->op == HCL__MUL)) {
        hcl__add_to_sum(sum, a, negated);
    } else if (hcl__is_constant_shift(node)) {
        hcl__add_operand(sum, a, (int)hcl__min64(hcl__int_saturated(b->range.lo), HCL__MAX_BITS),
                         negated);
    } else if (node->op == HCL__MUL && (a->op == HCL__CONST || b->op == HCL__CONST)) {
        hcl__add_multiple(sum, a->op == HCL__CONST ? b : a, (a->op == HCL__CONST ? a : b)->range.lo,
                          negated);
    } else if (node->op == HCL__MUL) {
        a = hcl__named_operand(sum->cheapener, a);
        b = hcl__named_operand(sum->cheapener, b);
        hcl__add_partial_products(sum, a->op == HCL__CONST ? b : a, a->op == HCL__CONST ? a : b, 0,
                                  negated);
    } else if (node->op == HCL__POPCOUNT) {
        a = hcl__named_operand(sum->cheapener, a);
        for (int low = 0; low < a->type.bits; low += HCL__COUNTED_BITS)
            hcl__add_branch(
                sum->plan, &sum->terms[negated],
                hcl__unary(ctx, HCL__POPCOUNT, hcl__piece_of(ctx, a, low, HCL__COUNTED_BITS)), 0);
    } else {
        hcl__add_operand(sum, node, 0, negated);
    }
}

/* Of AND, OR, XOR, MIN or MAX. */
static void hcl__add_to_chain(hcl__chain *chain, hcl__ir node) {
    bool takes_shifts = chain->plan.op == HCL__OR || chain->plan.op == HCL__XOR;
    if (node->op == chain->plan.op) {
        hcl__add_to_chain(chain, node->kids[0]);
        hcl__add_to_chain(chain, node->kids[1]);
    } else if (takes_shifts && hcl__is_constant_shift(node)) {
        hcl__add_to_sum(chain, node, false);
    } else {
        hcl__add_operand(chain, node, 0, false);
    }
}

/* One subtraction serves for all, since it costs more than an addition. */
static hcl__branch hcl__signed_tree(hcl__tree_plan plan, const hcl__branches *terms) {
    hcl__branch added = hcl__tree_of(plan, terms[0]);
    return hcl__join_branches(plan, HCL__SUB, added, hcl__tree_of(plan, terms[1]));
}

static hcl__ir hcl__value_of_chain(hcl__chain *chain, hcl__type type) {
    hcl__tree_plan plan = chain->plan;
    hcl__ctx *ctx = plan.ctx;
    HCL__EACH(i, chain->multiples) {
        hcl__like_terms *like = &chain->multiples.at[i];
        bool negated = !like->terms[0].count;
        hcl__branch all =
            negated ? hcl__tree_of(plan, like->terms[1]) : hcl__signed_tree(plan, like->terms);
        if (all.value)
            hcl__add_partial_products(chain, all.value, hcl__big_const(ctx, like->factor),
                                      all.shift, negated);
    }
    if (hcl__int_is(chain->constant, -1) && !chain->terms[0].count && !chain->late[0].count) {
        /* -1 - a is how the IR writes ~a, which needs no carry. */
        hcl__branch early = hcl__tree_of(plan, chain->terms[1]);
        hcl__branch a =
            hcl__join_branches(plan, HCL__ADD, hcl__tree_of(plan, chain->late[1]), early);
        return hcl__cast(ctx, type,
                         hcl__binary_const(ctx, HCL__XOR, hcl__shifted_branch(ctx, a, 0), -1));
    }
    if (!hcl__int_is(chain->constant, 0))
        hcl__add_branch(plan, &chain->terms[hcl__int_negative(chain->constant)],
                        hcl__big_const(ctx, hcl__int_abs(ctx, chain->constant)), 0);
    hcl__branch late = hcl__signed_tree(plan, chain->late), all;
    if (chain->terms[0].count)
        all = hcl__join_branches(plan, plan.op, late, hcl__signed_tree(plan, chain->terms));
    else
        all = hcl__join_branches(plan, HCL__SUB, late, hcl__tree_of(plan, chain->terms[1]));
    return hcl__cast(ctx, type, hcl__shifted_branch(ctx, all, 0));
}

/* ---- Quotients and remainders ---- */

/* With the reciprocal rounded up, the product errs by less than 1 / divisor, away from zero. */
static hcl__ir hcl__constant_quotient(const hcl__cheapener *c, hcl__ir a, hcl__int divisor) {
    hcl__ctx *ctx = c->ctx;
    hcl__ir zero = hcl__const(ctx, 0), is_negative = zero;
    int places = hcl__int_low_zeros(ctx, divisor);
    if (hcl__int_negative(a->range.lo)) {
        is_negative = hcl__binary(ctx, HCL__LT, a, zero);
    } else {
        a = hcl__binary_const(ctx, HCL__SHR, a, places);
        divisor = hcl__int_shift(ctx, divisor, -places);
    }
    if (hcl__int_log2(divisor) >= 0) {
        hcl__ir bias = hcl__big_const(ctx, hcl__int_plus(ctx, divisor, -1));
        a = hcl__binary(ctx, HCL__ADD, a, hcl__select(ctx, is_negative, bias, zero));
        return hcl__binary_const(ctx, HCL__SHR, a, hcl__int_log2(divisor));
    }
    hcl__int most = hcl__abs_range(ctx, a->range).hi, one, excess;
    places = hcl__int_length(most) - 1;
    do {
        one = hcl__power_of_two(ctx, ++places);
        excess = hcl__int_apply(ctx, divisor, '-', hcl__int_apply(ctx, one, '%', divisor));
    } while (!hcl__int_less(hcl__int_apply(ctx, excess, '*', most), one));
    hcl__ir reciprocal =
        hcl__big_const(ctx, hcl__int_plus(ctx, hcl__int_apply(ctx, one, '/', divisor), 1));
    hcl__type type = hcl__binary(ctx, HCL__MUL, a, reciprocal)->type;
    hcl__chain product = hcl__new_chain(c, HCL__ADD, type.bits);
    hcl__add_partial_products(&product, a, reciprocal, 0, false);
    a = hcl__binary_const(ctx, HCL__SHR, hcl__value_of_chain(&product, type), places);
    return hcl__binary(ctx, HCL__ADD, a, is_negative);
}

static hcl__ir hcl__divide_by_constant(const hcl__cheapener *c, hcl__ir node) {
    hcl__ctx *ctx = c->ctx;
    hcl__ir a = hcl__named_operand(c, node->kids[0]), b = node->kids[1];
    hcl__int divisor = hcl__int_abs(ctx, b->range.lo);
    if (hcl__range_is_point(node->range))
        return hcl__big_const(ctx, node->range.lo);
    hcl__ir quotient = hcl__constant_quotient(c, a, divisor);
    if (node->op == HCL__DIV)
        return hcl__cast(ctx, node->type,
                         hcl__int_negative(b->range.lo) ? hcl__unary(ctx, HCL__NEG, quotient)
                                                        : quotient);
    hcl__chain rest = hcl__new_chain(c, HCL__ADD, node->type.bits);
    hcl__add_branch(rest.plan, &rest.terms[0], a, 0);
    if (quotient->type.bits > node->type.bits)
        quotient = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, node->type.bits), quotient);
    hcl__add_partial_products(&rest, quotient, hcl__big_const(ctx, divisor), 0, true);
    return hcl__value_of_chain(&rest, node->type);
}

/* ---- Adding or subtracting ---- */

/* One adder does both: to subtract, it takes the complement, and a carry from one more low bit.
 * The operands are named. */
static hcl__ir hcl__add_or_subtract(hcl__ctx *ctx, hcl__ir a, hcl__ir b, hcl__ir subtracts) {
    b = hcl__select(ctx, subtracts, hcl__binary_const(ctx, HCL__XOR, b, -1), b);
    a = hcl__binary_const(ctx, HCL__OR, hcl__binary_const(ctx, HCL__SHL, a, 1), 1);
    b = hcl__binary(ctx, HCL__OR, hcl__binary_const(ctx, HCL__SHL, b, 1), subtracts);
    return hcl__binary_const(ctx, HCL__SHR, hcl__binary(ctx, HCL__ADD, a, b), 1);
}

static bool hcl__negates(hcl__ir node, hcl__ir other) {
    return node->op == HCL__NEG && hcl__same_expr(node->kids[0], other);
}

static bool hcl__is_sum_beside_difference(hcl__ir sum, hcl__ir difference) {
    return sum->op == HCL__ADD && difference->op == HCL__SUB && sum->kids[1]->op != HCL__CONST &&
           hcl__same_expr(sum->kids[0], difference->kids[0]) &&
           hcl__same_expr(sum->kids[1], difference->kids[1]);
}

/* Of `t ? a + b : a - b` and `a + (t ? b : -b)`, with either sign first; NULL for other nodes. */
static hcl__ir hcl__sum_of_either_sign(const hcl__cheapener *c, hcl__ir node) {
    bool is_sum = node->op == HCL__ADD || node->op == HCL__SUB;
    hcl__ir choice = is_sum ? node->kids[1] : node;
    if (choice->op != HCL__SELECT)
        return NULL;
    hcl__ir yes = choice->kids[1], no = choice->kids[2], a = NULL;
    bool yes_adds = is_sum ? hcl__negates(no, yes) : hcl__is_sum_beside_difference(yes, no);
    if (!yes_adds && !(is_sum ? hcl__negates(yes, no) : hcl__is_sum_beside_difference(no, yes)))
        return NULL;
    if (is_sum)
        a = hcl__named_operand(c, node->kids[0]);
    hcl__ir test = hcl__named_operand(c, choice->kids[0]);
    if (!is_sum)
        a = hcl__named_operand(c, yes->kids[0]);
    hcl__ir b = hcl__named_operand(c, !is_sum ? yes->kids[1] : yes_adds ? yes : no);
    bool is_inverted = yes_adds != (node->op == HCL__SUB);
    return hcl__add_or_subtract(c->ctx, a, b,
                                is_inverted ? hcl__unary(c->ctx, HCL__NOT, test) : test);
}

/* ---- Expressions ---- */

/* Synthesis would give `a < 0` a carry chain. */
static hcl__ir hcl__sign_bit_of(const hcl__cheapener *c, hcl__ir a) {
    a = hcl__named_operand(c, a);
    if (a->type.kind != HCL__INT)
        return hcl__const(c->ctx, 0);
    return hcl__cast(c->ctx, hcl__scalar_type(HCL__UINT, 1),
                     hcl__binary_const(c->ctx, HCL__SHR, a, a->type.bits - 1));
}

/* An expression of the node's value, in terms of its named operands; or NULL, with nothing named,
 * if the node is not such an operation. */
static hcl__ir hcl__cheapen_arithmetic(const hcl__cheapener *c, hcl__ir node) {
    if (!hcl__is_integer(node->type) || !node->count || !hcl__is_integer(node->kids[0]->type) ||
        hcl__max64(node->type.bits, node->kids[0]->type.bits) > HCL__MAX_BITS / 2 - 8)
        return NULL;
    if (node->op == HCL__LT && hcl__is_const(node->kids[1], 0))
        return hcl__sign_bit_of(c, node->kids[0]);
    if (node->op == HCL__LE && hcl__is_const(node->kids[0], 0))
        return hcl__unary(c->ctx, HCL__NOT, hcl__sign_bit_of(c, node->kids[1]));
    hcl__ir either = hcl__sum_of_either_sign(c, node->op == HCL__CAST ? node->kids[0] : node);
    if (either)
        return hcl__cast(c->ctx, node->type, either);
    hcl__op op = node->op == HCL__CAST ? node->kids[0]->op : node->op;
    hcl__chain chain = hcl__new_chain(c, op, node->type.bits);
    if (op == HCL__ADD || op == HCL__SUB || op == HCL__MUL || node->op == HCL__POPCOUNT) {
        chain.plan.op = HCL__ADD;
        hcl__add_to_sum(&chain, node, false);
        return hcl__value_of_chain(&chain, node->type);
    }
    if ((node->op == HCL__DIV || node->op == HCL__MOD) && node->kids[1]->op == HCL__CONST)
        return hcl__divide_by_constant(c, node);
    if (node->op == HCL__MIN || node->op == HCL__MAX)
        chain.plan.bits = HCL__MAX_BITS;
    else if (node->op != HCL__AND && node->op != HCL__OR && node->op != HCL__XOR)
        return NULL;
    if (node->kids[0]->op != op && node->kids[1]->op != op)
        return NULL;
    hcl__add_to_chain(&chain, node);
    return hcl__value_of_chain(&chain, node->type);
}

#endif
