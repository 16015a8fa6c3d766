/* hcl/pass/strength.h - cheaper forms of vector arithmetic, for a processor.
 *
 *     a / 3                      =>  a * 43691 >> 17
 *     min(a * 448, 65280) >> 8   =>  min(a * 7, 1020) >> 2
 *     a * 2 + b + c * 2          =>  (a + c) * 2 + b
 *
 * A vector that is only loaded or shuffled also goes to its uses, since the printer can then widen
 * it in the same instruction. Requires flat arrays. */
#ifndef HCL__PASS_STRENGTH_H
#define HCL__PASS_STRENGTH_H

#include "../ir/vectors.h"
#include "lowering.h"

/* How many low bits are zero in every value, up to `most`. */
static int hcl__low_zeros(hcl__ir node, int most) {
    int64_t value;
    int zeros = 0;
    switch (node->op) {
    case HCL__CONST:
        while (zeros < most && hcl__const_value(node, &value) && !((uint64_t)value >> zeros & 1))
            zeros++;
        return zeros;
    case HCL__MUL: return hcl__low_zeros(node->kids[1], most);
    case HCL__BROADCAST: return hcl__low_zeros(node->kids[0], most);
    case HCL__ADD:
    case HCL__SUB:
    case HCL__MIN:
    case HCL__MAX: return hcl__low_zeros(node->kids[0], hcl__low_zeros(node->kids[1], most));
    default: return 0;
    }
}

/* Divides by a power of two that hcl__low_zeros has found. */
static hcl__ir hcl__drop_low_zeros(hcl__ctx *ctx, hcl__ir node, int zeros) {
    if (node->op == HCL__CONST)
        return hcl__binary_const(ctx, HCL__SHR, node, zeros);
    hcl__ir last = hcl__drop_low_zeros(ctx, hcl__last(node), zeros), first = node->kids[0];
    if (node->op == HCL__BROADCAST)
        return hcl__broadcast(ctx, last, node->type.lanes);
    return hcl__binary(ctx, node->op,
                       node->op == HCL__MUL ? first : hcl__drop_low_zeros(ctx, first, zeros), last);
}

/* The reciprocal is rounded up, and has enough places that the error never reaches 1. */
static hcl__ir hcl__by_reciprocal(hcl__ctx *ctx, hcl__ir division, int64_t divisor) {
    hcl__ir a = division->kids[0];
    int64_t most = hcl__int_saturated(a->range.hi);
    if (hcl__int_negative(a->range.lo) || most > INT32_MAX || divisor > most)
        return division;
    for (int places = 0; places < 62; places++) {
        int64_t one = INT64_C(1) << places, reciprocal = hcl__ceil_div(one, divisor);
        if (reciprocal <= UINT32_MAX && (reciprocal * divisor - one) * most < one)
            return hcl__binary_const(ctx, HCL__SHR, hcl__binary_const(ctx, HCL__MUL, a, reciprocal),
                                     places);
    }
    return division;
}

static bool hcl__is_multiple(hcl__ir node, hcl__ir factor) {
    return node->op == HCL__MUL && hcl__same_expr(node->kids[1], factor);
}

/* sum + product or sum - product, if a recent term of the sum has the same factor; else NULL. */
static hcl__ir hcl__share_factor(hcl__ctx *ctx, hcl__ir sum, hcl__op op, hcl__ir product,
                                 int reach) {
    hcl__ir factor = product->kids[1];
    if (hcl__is_multiple(sum, factor))
        return hcl__binary(ctx, HCL__MUL, hcl__binary(ctx, op, sum->kids[0], product->kids[0]),
                           factor);
    if ((sum->op != HCL__ADD && sum->op != HCL__SUB) || !reach)
        return NULL;
    if (hcl__is_multiple(sum->kids[1], factor))
        return hcl__binary(
            ctx, sum->op, sum->kids[0],
            hcl__share_factor(ctx, sum->kids[1], op == sum->op ? HCL__ADD : HCL__SUB, product, 0));
    hcl__ir earlier = hcl__share_factor(ctx, sum->kids[0], op, product, reach - 1);
    return earlier ? hcl__binary(ctx, sum->op, earlier, sum->kids[1]) : NULL;
}

/* Wider sums are left as they are, since their products may be made two at a time. */
static hcl__ir hcl__with_shared_factor(hcl__ctx *ctx, hcl__ir sum) {
    hcl__ir term = sum->kids[1];
    bool may_share = hcl__is_integer(sum->type) && sum->type.bits <= 16 && term->op == HCL__MUL &&
                     term->kids[1]->op == HCL__BROADCAST;
    hcl__ir shared = may_share ? hcl__share_factor(ctx, sum->kids[0], sum->op, term, 64) : NULL;
    return shared ? shared : sum;
}

static bool hcl__only_moves_lanes(hcl__ir node) {
    for (int i = 0; node->op == HCL__SHUFFLE && i < node->count; i++)
        if (node->kids[i]->op != HCL__LOAD || !hcl__only_moves_lanes(node->kids[i]))
            return false;
    return node->op == HCL__SHUFFLE ||
           (node->op == HCL__LOAD && node->count == 1 && node->kids[0]->op == HCL__RAMP &&
            hcl__is_const(node->kids[0]->kids[1], 1) && hcl__is_pure(node->kids[0]));
}

/* Only narrow integers gain, and only while their tensor stays as it is. */
static hcl__ir hcl__forward_moves(hcl__ctx *ctx, hcl__ir block) {
    hcl__substitution with = {0};
    hcl__nodes kept = {0};
    for (int i = 0; i < block->count; i++) {
        hcl__ir statement = block->kids[i];
        if (kept.count < i)
            statement = hcl__substitute_all(ctx, statement, &with);
        bool moves = statement->op == HCL__LET && statement->symbol->type.lanes > 1 &&
                     statement->kids[0]->type.bits <= 16 &&
                     hcl__range_within(statement->kids[0]->range, statement->symbol->range) &&
                     hcl__only_moves_lanes(statement->kids[0]);
        for (int j = i + 1; moves && j < block->count; j++)
            moves = !hcl__read_of_written(statement, block->kids[j]);
        if (moves)
            hcl__put(ctx, &with.values, statement->symbol, statement->kids[0]);
        else
            HCL__APPEND(ctx, kept, statement);
    }
    return kept.count == block->count ? block : hcl__block(ctx, kept);
}

/* Its factors are signed and have 16 bits, and it has more. */
static bool hcl__is_short_product(hcl__ir node) {
    return node->op == HCL__MUL && hcl__is_integer(node->type) && node->type.bits > 16 &&
           hcl__fits(hcl__range_union(node->kids[0]->range, node->kids[1]->range),
                     hcl__scalar_type(HCL__INT, 16));
}

/* The sum in `v = cast(v + p)`, if v is a vector and p such a product; or NULL. */
static hcl__ir hcl__accumulation_in(hcl__ir store) {
    if (store->op != HCL__STORE || store->symbol->type.lanes <= 1 ||
        store->kids[0]->op != HCL__CAST)
        return NULL;
    hcl__ir sum = store->kids[0]->kids[0];
    return sum->op == HCL__ADD && sum->kids[0]->op == HCL__LOAD &&
                   sum->kids[0]->symbol == store->symbol && hcl__is_short_product(sum->kids[1]) &&
                   !hcl__mentions(sum->kids[1], store->symbol)
               ? sum
               : NULL;
}

/* Two updates of one accumulator become one, in the second's place, for the printer to pair. */
static hcl__ir hcl__pair_updates(hcl__ctx *ctx, hcl__ir block) {
    hcl__ir *kids = hcl__copy(ctx, block->kids, (size_t)block->count * sizeof(hcl__ir));
    bool changed = false;
    for (int i = 0; i < block->count; i++) {
        hcl__ir first = hcl__accumulation_in(kids[i]), second = NULL;
        int j = i + 1;
        while (first && j < block->count && !hcl__mentions(kids[j], kids[i]->symbol) &&
               !(kids[j]->traits & HCL__JUMPS) && !hcl__read_of_written(first, kids[j]))
            j++;
        if (first && j < block->count && kids[j]->symbol == kids[i]->symbol)
            second = hcl__accumulation_in(kids[j]);
        if (!second || !hcl__same_type(kids[i]->kids[0]->type, kids[j]->kids[0]->type))
            continue;
        hcl__ir both = hcl__binary(ctx, HCL__ADD, first, second->kids[1]);
        kids[j] = hcl__with_last(ctx, kids[j], hcl__with_last(ctx, kids[j]->kids[0], both));
        kids[i] = hcl__nothing(ctx);
        changed = true;
    }
    return changed ? hcl__seq(ctx, block->count, kids) : block;
}

static hcl__ir hcl__weaken(hcl__ctx *ctx, hcl__ir node, void *unused) {
    node = hcl__map_kids(ctx, node, hcl__weaken, unused);
    int64_t amount;
    if (node->op == HCL__SEQ)
        node = hcl__forward_moves(ctx, node);
    if (node->op == HCL__SEQ)
        return hcl__pair_updates(ctx, node);
    if (node->op == HCL__ADD || node->op == HCL__SUB)
        return hcl__with_shared_factor(ctx, node);
    if ((node->op != HCL__DIV && node->op != HCL__SHR) || node->kids[1]->op != HCL__BROADCAST ||
        !hcl__const_value(node->kids[1]->kids[0], &amount) || amount < 1)
        return node;
    if (node->op == HCL__DIV)
        return hcl__by_reciprocal(ctx, node, amount);
    int zeros = hcl__low_zeros(node->kids[0], (int)hcl__min64(amount, 62));
    return zeros ? hcl__binary_const(ctx, HCL__SHR, hcl__drop_low_zeros(ctx, node->kids[0], zeros),
                                     amount - zeros)
                 : node;
}

static hcl__program hcl__reduce_strength(hcl__ctx *ctx, hcl__program program,
                                         const hcl__lowering *lowering) {
    return lowering->target.backend == HCL__C ? hcl__map_bodies(ctx, program, hcl__weaken, NULL)
                                              : program;
}

#endif
