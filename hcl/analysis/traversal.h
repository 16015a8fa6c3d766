/* hcl/analysis/traversal.h - an order in which elements of a tensor are visited, without data.
 *
 * It is an odometer: each digit counts from 0 and moves one subscript by its scale, the last digit
 * fastest. Places outside the tensor are passed over. */
#ifndef HCL__ANALYSIS_TRAVERSAL_H
#define HCL__ANALYSIS_TRAVERSAL_H

#include "affine.h"

typedef struct {
    int dim;
    int64_t scale, count;
} hcl__digit;

typedef HCL__LIST(hcl__digit) hcl__digits;

typedef struct {
    int rank;
    const int64_t *dims;
    int64_t first[HCL_MAX_RANK];
    hcl__digits digits;
} hcl__traversal;

/* Drops digits that never turn, and joins neighbours that count as one. */
static hcl__digits hcl__normal_digits(hcl__ctx *ctx, hcl__digits digits) {
    hcl__digits normal = {0};
    HCL__EACH(i, digits) {
        hcl__digit digit = digits.at[i], *last = normal.count ? &normal.at[normal.count - 1] : NULL;
        if (digit.count == 1)
            continue;
        if (last && last->dim == digit.dim && last->scale == digit.scale * digit.count)
            *last = (hcl__digit){digit.dim, digit.scale, last->count * digit.count};
        else
            HCL__APPEND(ctx, normal, digit);
    }
    return normal;
}

/* The values that one subscript takes: `least` plus digits of positive, falling scales. */
typedef struct {
    int64_t least;
    hcl__digits digits;
} hcl__comb;

static hcl__comb hcl__comb_of(hcl__ctx *ctx, const hcl__traversal *walk, int dim) {
    hcl__comb comb = {.least = walk->first[dim]};
    HCL__EACH(i, walk->digits) {
        hcl__digit digit = walk->digits.at[i];
        if (digit.dim != dim)
            continue;
        comb.least += hcl__min64(0, digit.scale * (digit.count - 1));
        digit.scale = llabs(digit.scale);
        HCL__APPEND(ctx, comb.digits, digit);
        for (int j = comb.digits.count - 1; j > 0 && comb.digits.at[j - 1].scale < digit.scale;
             j--) {
            comb.digits.at[j] = comb.digits.at[j - 1];
            comb.digits.at[j - 1] = digit;
        }
    }
    comb.digits = hcl__normal_digits(ctx, comb.digits);
    return comb;
}

/* One more than the most that the digits from `from` on can add. */
static int64_t hcl__comb_reach(hcl__comb comb, int from) {
    int64_t reach = 1;
    for (int i = from; i < comb.digits.count; i++)
        reach += comb.digits.at[i].scale * (comb.digits.at[i].count - 1);
    return reach;
}

static bool hcl__visits_at_most_once(hcl__ctx *ctx, const hcl__traversal *walk) {
    for (int d = 0; d < walk->rank; d++) {
        hcl__comb comb = hcl__comb_of(ctx, walk, d);
        HCL__EACH(i, comb.digits)
            if (comb.digits.at[i].scale < hcl__comb_reach(comb, i + 1))
                return false;
    }
    return true;
}

static bool hcl__visits_all(hcl__ctx *ctx, const hcl__traversal *walk) {
    for (int d = 0; d < walk->rank; d++) {
        hcl__comb comb = hcl__comb_of(ctx, walk, d);
        bool dense =
            comb.digits.count == 0 || (comb.digits.count == 1 && comb.digits.at[0].scale == 1);
        if (!dense || comb.least > 0 || comb.least + hcl__comb_reach(comb, 0) < walk->dims[d])
            return false;
    }
    return true;
}

/* The test that the traversal, which visits at most once, comes to an element of the tensor. */
static hcl__ir hcl__visits_element(hcl__ctx *ctx, const hcl__traversal *walk,
                                   const hcl__ir *subscripts) {
    hcl__ir test = hcl__const(ctx, 1);
    for (int d = 0; d < walk->rank; d++) {
        hcl__comb comb = hcl__comb_of(ctx, walk, d);
        int64_t end = hcl__min64(comb.least + hcl__comb_reach(comb, 0), walk->dims[d]);
        test =
            hcl__both(ctx, test, hcl__between(ctx, subscripts[d], hcl__max64(comb.least, 0), end));
        hcl__ir rest = hcl__tidy(ctx, hcl__plus(ctx, subscripts[d], -comb.least));
        HCL__EACH(i, comb.digits) {
            int64_t reach = hcl__comb_reach(comb, i + 1), scale = comb.digits.at[i].scale;
            rest = hcl__binary_const(ctx, HCL__MOD, rest, scale);
            if (reach < scale)
                test = hcl__both(ctx, test,
                                 reach == 1 ? hcl__binary_const(ctx, HCL__EQ, rest, 0)
                                            : hcl__binary_const(ctx, HCL__LT, rest, reach));
        }
    }
    return test;
}

static bool hcl__comb_holds(hcl__comb comb, int64_t value) {
    int64_t rest = value - comb.least;
    HCL__EACH(i, comb.digits) {
        if (rest < 0 || rest >= hcl__comb_reach(comb, i))
            return false;
        rest %= comb.digits.at[i].scale;
    }
    return rest == 0;
}

/* If the traversal sorts elements by one subscript after another: for each dimension, its place in
 * that order counted from 1, negative if it descends, and 0 if the subscript never moves. */
static bool hcl__sort_keys(hcl__digits digits, int *keys) {
    HCL__EACH(i, digits) {
        hcl__digit digit = digits.at[i];
        int sign = digit.scale > 0 ? 1 : -1;
        if (!keys[digit.dim])
            keys[digit.dim] = sign * (i + 1);
        else if (digits.at[i - 1].dim != digit.dim ||
                 digits.at[i - 1].scale * sign < digit.scale * sign)
            return false;
    }
    return true;
}

static bool hcl__sort_alike(const hcl__traversal *all, hcl__digits all_digits,
                            hcl__digits some_digits) {
    int all_keys[HCL_MAX_RANK] = {0}, some_keys[HCL_MAX_RANK] = {0};
    if (!hcl__sort_keys(all_digits, all_keys) || !hcl__sort_keys(some_digits, some_keys))
        return false;
    for (int d = 0; d < all->rank; d++)
        for (int e = 0; e < all->rank; e++) {
            if (!some_keys[d] || !some_keys[e] || all->dims[d] == 1 || all->dims[e] == 1)
                continue;
            if (all_keys[d] * some_keys[d] <= 0 ||
                (abs(all_keys[d]) < abs(all_keys[e])) != (abs(some_keys[d]) < abs(some_keys[e])))
                return false;
        }
    return true;
}

static bool hcl__same_odometer(const hcl__traversal *a, hcl__digits a_digits,
                               const hcl__traversal *b, hcl__digits b_digits) {
    if (a_digits.count != b_digits.count || memcmp(a->first, b->first, sizeof a->first) != 0)
        return false;
    HCL__EACH(i, a_digits) {
        hcl__digit left = a_digits.at[i], right = b_digits.at[i];
        if (left.dim != right.dim || left.scale != right.scale || left.count != right.count)
            return false;
    }
    return true;
}

typedef struct {
    const hcl__traversal *walk;
    int64_t *turns;
    int64_t at[HCL_MAX_RANK];
} hcl__odometer;

static bool hcl__turn(hcl__ctx *ctx, hcl__odometer *meter) {
    hcl__digits digits = meter->walk->digits;
    if (!meter->turns) {
        meter->turns = HCL__NEW(ctx, int64_t, digits.count + 1);
        memcpy(meter->at, meter->walk->first, sizeof meter->at);
        return true;
    }
    for (int i = digits.count - 1; i >= 0; i--) {
        meter->at[digits.at[i].dim] += digits.at[i].scale;
        if (++meter->turns[i] < digits.at[i].count)
            return true;
        meter->at[digits.at[i].dim] -= digits.at[i].scale * digits.at[i].count;
        meter->turns[i] = 0;
    }
    return false;
}

/* Goes on to the next element of the tensor that the combs hold. */
static bool hcl__next_element(hcl__ctx *ctx, hcl__odometer *meter, const hcl__comb *combs) {
    while (hcl__turn(ctx, meter)) {
        bool wanted = true;
        for (int d = 0; wanted && d < meter->walk->rank; d++)
            wanted = meter->at[d] >= 0 && meter->at[d] < meter->walk->dims[d] &&
                     hcl__comb_holds(combs[d], meter->at[d]);
        if (wanted)
            return true;
    }
    return false;
}

typedef struct {
    int64_t position; /* counted from 0 */
    int64_t offered[HCL_MAX_RANK], wanted[HCL_MAX_RANK];
} hcl__disagreement;

/* Whether `all`, which visits every element once, visits those of `some` in the same order. Only
 * unlike odometers are run, element by element, and then the first difference is given. */
static bool hcl__orders_agree(hcl__ctx *ctx, const hcl__traversal *all, const hcl__traversal *some,
                              hcl__disagreement *first) {
    hcl__digits all_digits = hcl__normal_digits(ctx, all->digits),
                some_digits = hcl__normal_digits(ctx, some->digits);
    if (hcl__sort_alike(all, all_digits, some_digits) ||
        hcl__same_odometer(all, all_digits, some, some_digits))
        return true;
    hcl__comb combs[HCL_MAX_RANK] = {{0}};
    for (int d = 0; d < some->rank; d++)
        combs[d] = hcl__comb_of(ctx, some, d);
    hcl__odometer offered = {.walk = all}, wanted = {.walk = some};
    for (first->position = 0; hcl__next_element(ctx, &wanted, combs); first->position++) {
        hcl__next_element(ctx, &offered, combs);
        memcpy(first->offered, offered.at, sizeof offered.at);
        memcpy(first->wanted, wanted.at, sizeof wanted.at);
        if (memcmp(offered.at, wanted.at, sizeof wanted.at) != 0)
            return false;
    }
    return true;
}

#endif
