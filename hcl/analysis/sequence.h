/* hcl/analysis/sequence.h - whether code visits each element of a tensor once, in row-major order.
 *
 * It runs the control flow without data, a whole span of a loop at a time: the counter is a symbol
 * with that span as its range. Where that leaves a guard or an address in doubt, the span is taken
 * in periods if the doubt is about a quotient or a remainder, and is else halved. So the time
 * depends on how irregular the code is, and hardly on the tensor's size. */
#ifndef HCL__ANALYSIS_SEQUENCE_H
#define HCL__ANALYSIS_SEQUENCE_H

#include "../ir/program.h"
#include "divide.h"
#include "region.h"

enum { HCL__SEQUENCE_BUDGET = 400000 }; /* nodes evaluated */

/* Accesses to `length` elements in order from `start`, unless there is a doubt. */
typedef struct {
    hcl__ir start;
    int64_t length;
    hcl__ir doubt; /* an expression whose value would have to be known better */
} hcl__visit;

typedef struct {
    hcl__ctx *ctx;
    const hcl__program *program;
    hcl__map values; /* value symbol -> an expression */
    hcl__sym tensor; /* in the function at hand, where it may be a slice that starts at `offset` */
    hcl__ir offset;
    int64_t budget;
} hcl__sequencer;

/* The divisor or the modulus, of a node that has one and a dividend that is not negative. */
static int64_t hcl__constant_period(hcl__ir node) {
    int64_t n = hcl__max64(hcl__constant_divisor(node), hcl__constant_modulus(node));
    return n && !hcl__int_negative(node->kids[0]->range.lo) ? n : 0;
}

static hcl__ir hcl__value_in_span(hcl__ctx *ctx, hcl__ir expr, void *sequencer) {
    hcl__sequencer *s = sequencer;
    hcl__ir known = expr->op == HCL__VAR ? hcl__get(&s->values, expr->symbol) : NULL;
    if (--s->budget < 0 || !hcl__is_integer(expr->type))
        return expr;
    if (known)
        return hcl__value_in_span(ctx, known, s);
    expr = hcl__map_kids(ctx, expr, hcl__value_in_span, s);
    int64_t n = hcl__constant_period(expr);
    if (n) {
        hcl__ir quotient, remainder, dividend = expr->kids[0];
        hcl__divide_subscript(ctx, dividend, n, &quotient, &remainder);
        if (hcl__range_is_point(quotient->range))
            remainder = hcl__binary(
                ctx, HCL__SUB, dividend,
                hcl__binary_const(ctx, HCL__MUL, hcl__big_const(ctx, quotient->range.lo), n));
        expr = hcl__constant_divisor(expr) ? quotient : remainder;
    }
    for (int i = 0; i < 2 && (expr->op == HCL__MIN || expr->op == HCL__MAX); i++)
        if (!hcl__int_less(expr->kids[!i]->range.lo, expr->kids[i]->range.hi))
            expr = expr->kids[expr->op == HCL__MIN ? i : !i];
    return hcl__range_is_point(expr->range) ? hcl__big_const(ctx, expr->range.lo) : expr;
}

static hcl__visit hcl__no_sequence(hcl__sequencer *s) {
    return (hcl__visit){.doubt = hcl__const(s->ctx, 0)};
}

static hcl__visit hcl__one_after_other(hcl__sequencer *s, hcl__visit first, hcl__visit second) {
    if (first.doubt || (!second.doubt && !second.length))
        return first;
    if (second.doubt || !first.length)
        return second;
    hcl__ir gap = hcl__affine_expr(s->ctx, hcl__difference(s->ctx, second.start, first.start));
    if (!hcl__is_const(gap, first.length))
        return (hcl__visit){.doubt = gap};
    return (hcl__visit){first.start, first.length + second.length, NULL};
}

/* The row-major index of an access's first element. */
static hcl__ir hcl__start_in_span(hcl__sequencer *s, hcl__ir access) {
    hcl__affine index = hcl__affine_of(s->ctx, s->offset);
    int64_t pitch = hcl__element_count(s->tensor);
    for (int d = 0; d < hcl__subscript_count(access); d++) {
        pitch /= s->tensor->dims[d];
        hcl__add_scaled(s->ctx, &index, hcl__value_in_span(s->ctx, access->kids[d], s), pitch);
    }
    return hcl__affine_expr(s->ctx, index);
}

static hcl__visit hcl__visit_of(hcl__sequencer *s, hcl__ir node);

/* The iterations from `lo` on, as `rounds` rounds of `period` each. The doubt may be about the
 * number of the round, which is the symbol left in `*round`. */
static hcl__visit hcl__visit_in_rounds(hcl__sequencer *s, hcl__ir loop, int64_t lo, int64_t rounds,
                                       int64_t period, hcl__sym *round) {
    hcl__ctx *ctx = s->ctx;
    *round = hcl__new_index(ctx, "round", rounds);
    hcl__ir turn = rounds > 1 ? hcl__var(ctx, *round) : hcl__const(ctx, 0);
    hcl__ir first = hcl__binary_const(ctx, HCL__MUL, turn, period);
    hcl__visit all = {0};
    for (int64_t i = 0; i < period && !all.doubt; i++) {
        hcl__put(ctx, &s->values, loop->symbol, hcl__plus(ctx, first, lo + i));
        all = hcl__one_after_other(s, all, hcl__visit_of(s, hcl__last(loop)));
    }
    if (all.doubt || !all.length)
        return all;
    if (all.length > HCL__AFFINE_LIMIT / rounds)
        return hcl__no_sequence(s);
    hcl__affine start = hcl__affine_of(ctx, all.start);
    hcl__add_scaled(ctx, &start, turn, -all.length);
    all = (hcl__visit){hcl__affine_expr(ctx, start), all.length * rounds, NULL};
    return hcl__mentions(all.start, *round) ? (hcl__visit){.doubt = all.start} : all;
}

static bool hcl__is_periodic_in(hcl__ir node, const void *round) {
    return hcl__constant_period(node) && hcl__mentions(node, round);
}

static hcl__visit hcl__visit_in_span(hcl__sequencer *s, hcl__ir loop, int64_t lo, int64_t hi) {
    for (int64_t period = 1; lo < hi;) {
        hcl__sym round;
        int64_t rounds = (hi - lo) / period, factor = 1;
        hcl__visit visit = hcl__visit_in_rounds(s, loop, lo, rounds, period, &round);
        int64_t rest = lo + rounds * period;
        if (visit.doubt && hcl__mentions(visit.doubt, round) && s->budget > 0) {
            hcl__ir periodic = hcl__find(visit.doubt, hcl__is_periodic_in, round);
            if (periodic) {
                int64_t scale = hcl__scale_of(hcl__affine_of(s->ctx, periodic->kids[0]), round);
                factor = hcl__constant_period(periodic);
                factor /= hcl__common_divisor(factor, llabs(scale));
            }
            if (factor > 1 && rounds / factor > 1) {
                period *= factor;
                continue;
            }
            rest = lo + (hi - lo) / 2;
            visit = hcl__visit_in_span(s, loop, lo, rest);
        }
        return visit.doubt ? visit
                           : hcl__one_after_other(s, visit, hcl__visit_in_span(s, loop, rest, hi));
    }
    return (hcl__visit){0};
}

static hcl__visit hcl__visit_of_loop(hcl__sequencer *s, hcl__ir loop) {
    int64_t bounds[2];
    if (loop->op == HCL__WHILE || hcl__last(loop)->traits & HCL__JUMPS)
        return hcl__no_sequence(s);
    for (int i = 0; i < 2; i++) {
        hcl__ir bound = hcl__value_in_span(s->ctx, loop->kids[i], s);
        if (hcl__mentions(loop->kids[i], s->tensor) || !hcl__scaled_const(bound, 1, &bounds[i]))
            return (hcl__visit){.doubt = bound};
    }
    return hcl__visit_in_span(s, loop, bounds[HCL__LO], bounds[HCL__HI]);
}

/* Of an IF, a SELECT, an ANDALSO or an ORELSE. Arms that visit alike need no decision. */
static hcl__visit hcl__visit_of_choice(hcl__sequencer *s, hcl__ir node) {
    hcl__ir none = hcl__nothing(s->ctx), arms[2] = {none, none}; /* by the test's value */
    arms[node->op != HCL__ORELSE] = node->kids[1];
    if (node->count > HCL__ELSE)
        arms[0] = node->kids[HCL__ELSE];
    hcl__ir test = hcl__value_in_span(s->ctx, node->kids[HCL__TEST], s);
    if (test->op == HCL__CONST)
        return hcl__visit_of(s, arms[hcl__is_const(test, 1)]);
    if (hcl__is_pure(test) &&
        hcl__mentions(arms[0], s->tensor) != hcl__mentions(arms[1], s->tensor))
        return (hcl__visit){.doubt = test};
    hcl__visit a = hcl__visit_of(s, arms[0]), b = hcl__visit_of(s, arms[1]);
    if (!a.doubt && !b.doubt && a.length == b.length &&
        (!a.length || hcl__same_expr(a.start, b.start)))
        return a;
    hcl__ir doubt = a.doubt ? a.doubt : b.doubt;
    return (hcl__visit){.doubt = doubt ? hcl__binary(s->ctx, HCL__XOR, test, doubt) : test};
}

static hcl__visit hcl__visit_of_call(hcl__sequencer *s, hcl__ir call, int index) {
    const hcl__function *callee = hcl__function_of(s->program, call->symbol);
    hcl__ir *values = HCL__NEW(s->ctx, hcl__ir, call->count), offset = s->offset;
    hcl__sym tensor = s->tensor;
    hcl__map outer = s->values;
    for (int i = 0; i < call->count; i++)
        if (call->kids[i]->op != HCL__REF && hcl__is_pure(call->kids[i]))
            values[i] = hcl__value_in_span(s->ctx, call->kids[i], s);
    s->offset = hcl__start_in_span(s, call->kids[index]);
    s->tensor = callee->params.at[index];
    s->values = (hcl__map){0};
    for (int i = 0; i < call->count; i++)
        hcl__put(s->ctx, &s->values, callee->params.at[i], values[i]);
    hcl__visit visit = hcl__visit_of(s, callee->body);
    s->tensor = tensor;
    s->offset = offset;
    s->values = outer;
    return visit;
}

/* The children in turn. Hardware may take those of a region, or beside a call, in any order. */
static hcl__visit hcl__visit_of_kids(hcl__sequencer *s, hcl__ir node) {
    bool is_unordered = node->op == HCL__PAR || node->op == HCL__DATAFLOW ||
                        (node->op != HCL__SEQ && node->traits & HCL__CALLS);
    bool may_have_jumped = false;
    hcl__visit all = {0};
    for (int i = 0; i < node->count && !all.doubt; i++) {
        hcl__ir kid = node->kids[i];
        hcl__visit own = hcl__visit_of(s, kid);
        if (kid->op == HCL__REF && kid->symbol == s->tensor)
            own = hcl__one_after_other(s, own, hcl__visit_of_call(s, node, i));
        if (own.length && (may_have_jumped || (is_unordered && all.length)))
            return hcl__no_sequence(s);
        all = hcl__one_after_other(s, all, own);
        may_have_jumped |= kid->traits & HCL__JUMPS;
    }
    return all;
}

static hcl__visit hcl__visit_of(hcl__sequencer *s, hcl__ir node) {
    if (node->op == HCL__LET)
        hcl__put(s->ctx, &s->values, node->symbol, hcl__is_pure(node) ? node->kids[0] : NULL);
    if (!(node->traits & (HCL__READS | HCL__WRITES)) || !hcl__mentions(node, s->tensor))
        return (hcl__visit){0};
    if (--s->budget < 0 || node->op == HCL__PRINT || node->op == HCL__ASSERT)
        return hcl__no_sequence(s);
    switch (node->op) {
    case HCL__FOR:
    case HCL__WHILE: return hcl__visit_of_loop(s, node);
    case HCL__IF:
    case HCL__SELECT:
    case HCL__ANDALSO:
    case HCL__ORELSE: {
        hcl__visit test = hcl__visit_of(s, node->kids[HCL__TEST]);
        return hcl__one_after_other(s, test, hcl__visit_of_choice(s, node));
    }
    default: break;
    }
    hcl__visit kids = hcl__visit_of_kids(s, node);
    if (node->symbol != s->tensor || node->op == HCL__REF)
        return kids;
    return hcl__one_after_other(s, kids, (hcl__visit){hcl__start_in_span(s, node), 1, NULL});
}

/* Whether the code only reads the tensor or only writes it, and each element once, in order. False
 * also means "cannot tell". Requires that no REDUCE, WITH or CLEAR is left. */
static bool hcl__is_swept_once(hcl__ctx *ctx, const hcl__program *program, hcl__ir code,
                               hcl__sym tensor) {
    unsigned access = hcl__access_to(code, tensor);
    if (tensor->kind != HCL__TENSOR_SYMBOL || (access != HCL__READS && access != HCL__WRITES))
        return false;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__sequencer s = {ctx, program, {0}, tensor, hcl__const(ctx, 0), HCL__SEQUENCE_BUDGET};
    hcl__visit all = hcl__visit_of(&s, code);
    bool is_swept = !all.doubt && s.budget > 0 && all.length == hcl__element_count(tensor) &&
                    hcl__is_const(all.start, 0);
    hcl__release_to(ctx, mark);
    return is_swept;
}

#endif
