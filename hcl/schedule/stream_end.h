/* hcl/schedule/stream_end.h - where a producer can push a tensor's elements, or a consumer pop
 * them.
 *
 * The place is the deepest statement that holds all the accesses and that, as the loops around it
 * run, touches boxes that never overlap. Loops that come back to a box only repeat it: it is pushed
 * the last time, popped the first time, and kept in a local tensor meanwhile. Those loops must be
 * sure to run, so the order depends on no data. The whole statement is always such a place. */
#ifndef HCL__SCHEDULE_STREAM_END_H
#define HCL__SCHEDULE_STREAM_END_H

#include "../analysis/traversal.h"
#include "local.h"

/* A statement on the way down to the accesses. */
typedef struct {
    hcl__ir node;
    const hcl__facts *facts;
    int kid; /* the next on the way */
} hcl__stop;

/* What one loop around the place does. */
typedef struct {
    int stop;
    hcl__digit digit;       /* of count 0 if the loop moves no subscript */
    hcl__ir turns;          /* the digit's value */
    bool is_one_of_several; /* digits of the loop's counter */
    bool repeats;           /* more than one iteration has the same box */
    hcl__ir begins;         /* true in the first of those */
    hcl__ir due;            /* true in the one that pushes or pops */
} hcl__pace;

typedef HCL__LIST(hcl__pace) hcl__paces;

typedef struct {
    hcl__sym tensor;
    bool produces;
    int rank;                 /* without the last dimensions that travel as one word */
    HCL__LIST(hcl__stop) way; /* the place is the last */
    hcl__paces paces;
    hcl__accesses accesses;
    hcl__region box;
    hcl__traversal order;
} hcl__stream_end;

/* The one child that holds all the accesses, if the way down may pass through it; else -1. */
static int hcl__way_down(hcl__ir node, hcl__sym tensor) {
    int64_t trips = 0;
    bool passes = node->op == HCL__SEQ || node->op == HCL__STAGE || node->op == HCL__IF ||
                  (node->op == HCL__FOR && hcl__const_trips(node, &trips) && trips > 0 &&
                   hcl__fits(node->symbol->range, hcl__scalar_type(HCL__INT, 32)) &&
                   !(hcl__last(node)->traits & HCL__JUMPS));
    int found = -1;
    for (int i = 0; passes && i < node->count; i++)
        if (hcl__access_to(node->kids[i], tensor)) {
            passes = found < 0 && hcl__is_statement(node->kids[i]);
            found = i;
        }
    return passes ? found : -1;
}

static void hcl__find_way(hcl__ctx *ctx, hcl__stream_end *end, hcl__ir node) {
    const hcl__facts *facts = NULL;
    for (;;) {
        int kid = hcl__way_down(node, end->tensor);
        HCL__APPEND(ctx, end->way, (hcl__stop){node, facts, kid});
        if (kid < 0)
            return;
        for (int i = 0; i <= kid; i++)
            facts = hcl__facts_at_kid(ctx, node, i, facts);
        node = node->kids[kid];
    }
}

static const hcl__stop *hcl__place_of(const hcl__stream_end *end) {
    return &end->way.at[end->way.count - 1];
}

static hcl__span hcl__counter_span(hcl__ir loop) {
    return (hcl__span){loop->kids[HCL__LO]->range.lo.small,
                       loop->kids[HCL__HI]->range.lo.small - 1};
}

/* A subscript (counter + c) / n turns once in n iterations, or in each that a guard lets through.
 * Returns the first value of the quotient, or -1 if some access falls in an incomplete turn. */
static int64_t hcl__pace_quotient(hcl__ctx *ctx, const hcl__stream_end *end, hcl__pace *pace,
                                  hcl__ir atom) {
    hcl__ir loop = end->way.at[pace->stop].node, dividend = atom->kids[0];
    hcl__affine form = hcl__affine_of(ctx, dividend);
    int64_t divisor = hcl__constant_divisor(atom);
    if (form.terms.count != 1 || hcl__scale_of(form, loop->symbol) != 1)
        return -1;
    hcl__ir phase = hcl__binary_const(ctx, HCL__MOD, dividend, divisor);
    pace->begins = hcl__binary_const(ctx, HCL__EQ, phase, 0);
    pace->repeats = !hcl__proves(ctx, hcl__place_of(end)->facts, pace->begins);
    int64_t due = end->produces && pace->repeats ? divisor - 1 : 0;
    hcl__span values = hcl__counter_span(loop);
    int64_t first = hcl__ceil_div(hcl__max64(values.lo + form.constant, 0), divisor);
    int64_t after = hcl__floor_div(values.hi + form.constant - due, divisor) + 1;
    hcl__ir complete = hcl__between(ctx, dividend, first * divisor, after * divisor);
    pace->due = hcl__both(ctx, complete, hcl__binary_const(ctx, HCL__EQ, phase, due));
    pace->digit.count = after - first;
    HCL__EACH(i, end->accesses)
        if (!hcl__proves(ctx, end->accesses.at[i].facts, complete))
            return -1;
    return after > first ? first : -1;
}

/* The digit `counter / weight % count` of a counter that runs from 0. */
typedef struct {
    int64_t weight, count;
} hcl__counter_digit;

/* The digit that the quotients and remainders of `atom` take out, or one of count 0. */
static hcl__counter_digit hcl__digit_taken_by(hcl__ir atom, hcl__ir loop) {
    if (atom->op == HCL__VAR && atom->symbol == loop->symbol && !hcl__counter_span(loop).lo)
        return (hcl__counter_digit){1, hcl__span_width(hcl__counter_span(loop))};
    int64_t divisor = hcl__constant_divisor(atom), modulus = hcl__constant_modulus(atom);
    int64_t by = divisor ? divisor : modulus;
    if (!by)
        return (hcl__counter_digit){0};
    hcl__counter_digit whole = hcl__digit_taken_by(atom->kids[0], loop);
    if (!whole.count || whole.count % by)
        return (hcl__counter_digit){0};
    return divisor ? (hcl__counter_digit){whole.weight * by, whole.count / by}
                   : (hcl__counter_digit){whole.weight, by};
}

/* A loop whose counter the subscripts take apart, as in A[i / 6][i % 6], paces like a nest. Returns
 * a pace for each digit, from the highest down; the digits that are left only repeat the last. */
static hcl__paces hcl__paces_of_digits(hcl__ctx *ctx, const hcl__stream_end *end, int stop) {
    hcl__ir loop = end->way.at[stop].node;
    hcl__paces paces = {0};
    int64_t left = hcl__span_width(hcl__counter_span(loop));
    for (int before = -1; before < paces.count && left > 1;) {
        before = paces.count;
        for (int d = 0; d < end->rank; d++) {
            hcl__affine origin = hcl__affine_of(ctx, end->box.origin[d]);
            HCL__EACH(i, origin.terms) {
                hcl__term term = origin.terms.at[i];
                hcl__counter_digit taken = hcl__digit_taken_by(term.atom, loop);
                if (taken.count < 2 || taken.weight * taken.count != left ||
                    llabs(term.scale) > INT32_MAX)
                    continue;
                left = taken.weight;
                HCL__APPEND(ctx, paces,
                            (hcl__pace){.stop = stop,
                                        .digit = {d, term.scale, taken.count},
                                        .turns = term.atom,
                                        .is_one_of_several = true,
                                        .due = hcl__const(ctx, 1)});
            }
        }
    }
    if (paces.count < 2)
        return (hcl__paces){0};
    if (left > 1) {
        hcl__pace *last = &paces.at[paces.count - 1];
        hcl__ir phase = hcl__binary_const(ctx, HCL__MOD, hcl__var(ctx, loop->symbol), left);
        last->repeats = true;
        last->begins = hcl__binary_const(ctx, HCL__EQ, phase, 0);
        last->due = hcl__binary_const(ctx, HCL__EQ, phase, end->produces ? left - 1 : 0);
    }
    return paces;
}

/* Gives one term of the box's origin to the loop that moves it. */
static bool hcl__pace_term(hcl__ctx *ctx, hcl__stream_end *end, int dim, hcl__term term) {
    HCL__EACH(i, end->paces)
        if (end->paces.at[i].is_one_of_several && end->paces.at[i].digit.dim == dim &&
            hcl__same_expr(end->paces.at[i].turns, term.atom))
            return true;
    HCL__EACH(i, end->paces) {
        hcl__pace *pace = &end->paces.at[i];
        hcl__ir loop = end->way.at[pace->stop].node;
        if (!hcl__mentions(term.atom, loop->symbol))
            continue;
        hcl__span values = hcl__counter_span(loop);
        if (pace->digit.count || llabs(term.scale) > INT32_MAX)
            return false;
        *pace = (hcl__pace){.stop = pace->stop,
                            .digit = {dim, term.scale, hcl__span_width(values)},
                            .due = hcl__const(ctx, 1)};
        if (term.atom->op != HCL__VAR) {
            values.lo = hcl__constant_divisor(term.atom)
                            ? hcl__pace_quotient(ctx, end, pace, term.atom)
                            : -1;
            if (values.lo < 0)
                return false;
        }
        pace->turns = hcl__plus(ctx, term.atom, -values.lo);
        end->order.first[dim] += term.scale * values.lo;
        return true;
    }
    return false;
}

/* Until a subscript is found to move with it, each loop repeats. */
static void hcl__begin_paces(hcl__ctx *ctx, hcl__stream_end *end) {
    end->paces.count = 0;
    for (int i = 0; i < end->way.count - 1; i++) {
        hcl__ir loop = end->way.at[i].node;
        if (loop->op != HCL__FOR)
            continue;
        hcl__paces digits = hcl__paces_of_digits(ctx, end, i);
        HCL__EACH(j, digits)
            HCL__APPEND(ctx, end->paces, digits.at[j]);
        if (digits.count)
            continue;
        hcl__span values = hcl__counter_span(loop);
        hcl__ir due = hcl__binary_const(ctx, HCL__EQ, hcl__var(ctx, loop->symbol),
                                        end->produces ? values.hi : values.lo);
        HCL__APPEND(ctx, end->paces,
                    (hcl__pace){.stop = i, .repeats = values.lo < values.hi, .due = due});
    }
}

static hcl__digits hcl__box_digits(hcl__ctx *ctx, const hcl__stream_end *end) {
    hcl__digits digits = {0};
    for (int d = 0; d < end->rank; d++)
        if (end->box.extent[d] > 1)
            HCL__APPEND(ctx, digits, (hcl__digit){d, 1, end->box.extent[d]});
    return digits;
}

static bool hcl__find_order(hcl__ctx *ctx, hcl__stream_end *end) {
    hcl__begin_paces(ctx, end);
    end->order = (hcl__traversal){.rank = end->rank, .dims = end->tensor->dims};
    for (int d = 0; d < end->rank; d++) {
        hcl__affine origin = hcl__affine_of(ctx, end->box.origin[d]);
        end->order.first[d] = origin.constant;
        HCL__EACH(i, origin.terms)
            if (!hcl__pace_term(ctx, end, d, origin.terms.at[i]))
                return false;
    }
    HCL__EACH(i, end->paces)
        if (end->paces.at[i].digit.count)
            HCL__APPEND(ctx, end->order.digits, end->paces.at[i].digit);
    hcl__digits inner = hcl__box_digits(ctx, end);
    HCL__EACH(i, inner)
        HCL__APPEND(ctx, end->order.digits, inner.at[i]);
    return hcl__visits_at_most_once(ctx, &end->order) &&
           (!end->produces || hcl__visits_all(ctx, &end->order));
}

static hcl__ir hcl__all_due(hcl__ctx *ctx, const hcl__stream_end *end) {
    hcl__ir due = hcl__const(ctx, 1);
    HCL__EACH(i, end->paces)
        due = hcl__both(ctx, due, end->paces.at[i].due);
    return due;
}

static bool hcl__is_stranger(hcl__ir node, const void *facts) {
    hcl__ir declaration = node->op == HCL__VAR ? hcl__declaration_of(facts, node->symbol) : node;
    return !declaration || declaration->op == HCL__LET;
}

/* The guards around the place must let through every iteration that has something to transfer. */
static bool hcl__guards_allow(hcl__ctx *ctx, const hcl__stream_end *end) {
    const hcl__facts *around = hcl__place_of(end)->facts, *needed = NULL;
    HCL__EACH(i, end->paces)
        needed = hcl__knowing(ctx, needed, end->way.at[end->paces.at[i].stop].node, true);
    needed = hcl__knowing(ctx, needed, hcl__all_due(ctx, end), true);
    for (int d = 0; d < end->rank; d++)
        needed = hcl__knowing(
            ctx, needed,
            hcl__between(ctx, end->box.origin[d], 1 - end->box.extent[d], end->tensor->dims[d]),
            true);
    for (const hcl__facts *fact = around; fact; fact = fact->outer) {
        if (!hcl__is_guard(fact))
            continue;
        hcl__ir test = hcl__resolve(ctx, around, fact->node);
        if (!hcl__is_pure(test) || hcl__find(test, hcl__is_stranger, around) ||
            !hcl__proves(ctx, needed, fact->holds ? test : hcl__unary(ctx, HCL__NOT, test)))
            return false;
    }
    return true;
}

static bool hcl__try_place(hcl__ctx *ctx, hcl__stream_end *end) {
    const hcl__stop *place = hcl__place_of(end);
    end->accesses = hcl__accesses_in(ctx, place->node, place->facts, end->tensor);
    end->box = hcl__region_of(ctx, end->accesses, place->facts);
    for (int d = end->rank; d < end->tensor->rank; d++) {
        end->box.origin[d] = hcl__const(ctx, 0);
        end->box.extent[d] = end->tensor->dims[d];
    }
    if (!hcl__find_order(ctx, end))
        return false;
    /* Outside a loop that only repeats, no guard is needed. */
    return (!end->paces.count || end->paces.at[end->paces.count - 1].digit.count) &&
           hcl__guards_allow(ctx, end);
}

/* Such an end has no loops that hcl_reorder could put in another order. */
static bool hcl__takes_a_counter_apart(const hcl__stream_end *end) {
    HCL__EACH(i, end->paces)
        if (end->paces.at[i].is_one_of_several)
            return true;
    return false;
}

/* Transfers all of the tensor before or after the stage's body. */
static hcl__stream_end hcl__whole_end(hcl__ctx *ctx, hcl__ir body, hcl__sym tensor, bool produces,
                                      int rank) {
    hcl__stream_end end = {.tensor = tensor,
                           .produces = produces,
                           .rank = rank,
                           .box = hcl__whole_region(ctx, tensor)};
    HCL__APPEND(ctx, end.way, (hcl__stop){body, NULL, -1});
    hcl__find_order(ctx, &end);
    return end;
}

static hcl__stream_end hcl__find_end(hcl__ctx *ctx, hcl__ir body, hcl__sym tensor, bool produces,
                                     int rank) {
    hcl__stream_end end = {.tensor = tensor, .produces = produces, .rank = rank};
    for (hcl__find_way(ctx, &end, body); end.way.count; end.way.count--)
        if (hcl__try_place(ctx, &end))
            return end;
    return hcl__whole_end(ctx, body, tensor, produces, rank);
}

#endif
