/* hcl/pass/reductions.h - turns each REDUCE into loops over an accumulator, and each WITH into a
 * LET, so that a schedule finds the axes as loops and no later pass meets either node.
 *
 *     B[i] = sum((r, 3), A[i + r])    =>    alloc B_sum; B_sum = 0
 *                                           for r in [0, 3): B_sum = B_sum + A[i + r]
 *                                           B[i] = B_sum
 *
 * The accumulator holds every partial result, so an integer update commutes. */
#ifndef HCL__PASS_REDUCTIONS_H
#define HCL__PASS_REDUCTIONS_H

#include "../ir/print.h"
#include "../schedule/expand.h"
#include "lowering.h"

typedef struct {
    hcl__ir node;
    int axes;
    hcl__sym result;
    hcl__sym best;    /* the term that ARGMIN or ARGMAX compares with */
    hcl__sym started; /* whether there has been a term, where the counters cannot tell */
    bool may_be_empty;
} hcl__accumulation;

static bool hcl__seeks_least(hcl__ir reduce) {
    return reduce->as.reduction == HCL__LEAST || reduce->as.reduction == HCL__ARGMIN;
}

/* The value that no integer term is worse than; a float has none, because of NaN. */
static hcl__ir hcl__worst_term(hcl__ctx *ctx, hcl__ir reduce, hcl__sym holder) {
    if (!hcl__is_integer(holder->type))
        return hcl__zero(ctx, holder->type);
    return hcl__big_const(ctx, hcl__seeks_least(reduce) ? holder->range.hi : holder->range.lo);
}

/* Whether the term being computed is the first. */
static hcl__ir hcl__is_first_term(hcl__ctx *ctx, const hcl__accumulation *a) {
    if (a->started)
        return hcl__unary(ctx, HCL__NOT, hcl__load(ctx, a->started, NULL));
    hcl__ir first = hcl__const(ctx, 1);
    for (int i = 0; i < a->axes; i++) {
        hcl__ir axis = a->node->kids[i], counter = hcl__var(ctx, axis->symbol);
        first = hcl__both(ctx, first, hcl__binary(ctx, HCL__EQ, counter, axis->kids[HCL__LO]));
    }
    return first;
}

static void hcl__emit_assignment(hcl__expander *x, hcl__sym variable, hcl__ir value) {
    hcl__emit_statement(x, hcl__store(x->ctx, variable, NULL, value));
}

static hcl__ir hcl__name_term(hcl__expander *x, hcl__ir term) {
    return hcl__emit_let(x, hcl__new_temporary(x, HCL__VALUE_SYMBOL, "term", term), term);
}

static void hcl__emit_arg_update(hcl__expander *x, const hcl__accumulation *a, hcl__ir term) {
    hcl__ctx *ctx = x->ctx;
    term = hcl__name_term(x, term);
    hcl__ir best = hcl__load(ctx, a->best, NULL);
    hcl__ir better = hcl__seeks_least(a->node) ? hcl__binary(ctx, HCL__LT, term, best)
                                               : hcl__binary(ctx, HCL__LT, best, term);
    hcl__nodes taken;
    hcl__ir payload = hcl__expand_apart(x, hcl__last(a->node), &taken);
    HCL__APPEND(ctx, taken, hcl__store(ctx, a->best, NULL, term));
    hcl__ir take = hcl__block_ending(ctx, taken, hcl__store(ctx, a->result, NULL, payload));
    hcl__ir test = hcl__binary(ctx, HCL__ORELSE, hcl__is_first_term(ctx, a), better);
    hcl__emit_statement(x, hcl__when(ctx, test, take));
}

static void hcl__emit_update(hcl__expander *x, const hcl__accumulation *a) {
    static const hcl__op combine[] = {HCL__ADD, HCL__MUL, HCL__MIN, HCL__MAX};
    hcl__ctx *ctx = x->ctx;
    hcl__reduction kind = a->node->as.reduction;
    hcl__ir term = hcl__expand(x, a->node->kids[a->axes]), so_far = hcl__load(ctx, a->result, NULL);
    if (a->best) {
        hcl__emit_arg_update(x, a, term);
    } else if (kind <= HCL__PRODUCT || hcl__is_integer(term->type)) {
        hcl__emit_assignment(x, a->result, hcl__binary(ctx, combine[kind], so_far, term));
    } else {
        term = hcl__name_term(x, term);
        hcl__ir later = hcl__binary(ctx, combine[kind], so_far, term);
        hcl__emit_assignment(x, a->result,
                             hcl__select(ctx, hcl__is_first_term(ctx, a), term, later));
    }
    /* Written as a maximum, so that it commutes as the update may. */
    if (a->started)
        hcl__emit_assignment(x, a->started,
                             hcl__binary_const(ctx, HCL__MAX, hcl__load(ctx, a->started, NULL), 1));
}

static void hcl__emit_axes(hcl__expander *x, const hcl__accumulation *a, int index) {
    hcl__ctx *ctx = x->ctx;
    if (index == a->axes) {
        hcl__emit_update(x, a);
        return;
    }
    hcl__ir axis = a->node->kids[index];
    hcl__ir lo = hcl__expand_operand(x, axis, HCL__LO), hi = hcl__expand_operand(x, axis, HCL__HI);
    hcl__nodes outer = x->emitted;
    x->emitted = (hcl__nodes){0};
    hcl__emit_axes(x, a, index + 1);
    hcl__ir loop = hcl__for(ctx, axis->symbol, lo, hi, hcl__block(ctx, x->emitted));
    x->emitted = outer;
    hcl__emit_statement(x, hcl__with_loop(ctx, loop, (hcl__loop){.reduces = true}));
}

static void hcl__emit_variable(hcl__expander *x, hcl__sym variable, hcl__ir value) {
    hcl__emit_statement(x, hcl__allocate(x->ctx, variable));
    hcl__emit_assignment(x, variable, value);
}

/* Finds whether there may be no term, and whether only a flag can tell the first one. */
static void hcl__emit_first_flag(hcl__expander *x, hcl__accumulation *a) {
    bool counters_tell = true;
    for (int i = 0; i < a->axes; i++) {
        hcl__ir lo = a->node->kids[i]->kids[HCL__LO], hi = a->node->kids[i]->kids[HCL__HI];
        a->may_be_empty |= !hcl__int_less(lo->range.hi, hi->range.lo);
        counters_tell &= hcl__is_pure(lo);
    }
    if (counters_tell && !a->may_be_empty)
        return;
    hcl__symbol *started = hcl__new_temporary(x, HCL__TENSOR_SYMBOL, "any", hcl__const(x->ctx, 1));
    started->range = hcl__range_of(0, 1);
    a->started = started;
    hcl__emit_variable(x, started, hcl__const(x->ctx, 0));
}

static hcl__ir hcl__expand_reduce(hcl__expander *x, hcl__ir node) {
    static const char *const roles[] = {"sum", "prod", "min", "max", "argmin", "argmax"};
    hcl__ctx *ctx = x->ctx;
    hcl__reduction kind = node->as.reduction;
    hcl__symbol *result = hcl__new_temporary(x, HCL__TENSOR_SYMBOL, roles[kind], node);
    if (x->statement->op == HCL__LET && x->statement->kids[0] == node)
        result->name = x->statement->symbol->name;
    hcl__accumulation a = {node, node->count - (kind >= HCL__ARGMIN ? 2 : 1), .result = result};
    if (kind > HCL__PRODUCT)
        hcl__emit_variable(x, result, hcl__worst_term(ctx, node, result));
    else if (hcl__is_integer(node->type))
        hcl__emit_variable(x, result, hcl__const(ctx, kind == HCL__PRODUCT));
    else
        hcl__emit_variable(x, result, hcl__real(ctx, node->type.bits, kind == HCL__PRODUCT));
    if (kind >= HCL__ARGMIN) {
        a.best = hcl__new_temporary(x, HCL__TENSOR_SYMBOL, "best", node->kids[a.axes]);
        hcl__emit_variable(x, a.best, hcl__worst_term(ctx, node, a.best));
    }
    if (kind > HCL__PRODUCT)
        hcl__emit_first_flag(x, &a);
    hcl__emit_axes(x, &a, 0);
    if (a.may_be_empty) {
        hcl__ir started = hcl__load(ctx, a.started, NULL);
        hcl__emit_statement(x, hcl__assert(ctx, started, hcl__no_terms_text(ctx, node)));
    }
    return hcl__load(ctx, result, NULL);
}

static hcl__ir hcl__expand_compound(hcl__expander *x, hcl__ir node) {
    if (node->op != HCL__REDUCE && node->op != HCL__WITH)
        return hcl__expand_kids(x, node);
    /* A formula that is used twice is one node, and each use needs declarations of its own. */
    hcl__map *seen = x->env;
    hcl__sym declared = node->op == HCL__WITH ? node->symbol : node->kids[0]->symbol;
    if (hcl__get(seen, declared))
        return hcl__expand_compound(x, hcl__instantiate(x->ctx, node, NULL, NULL));
    hcl__put(x->ctx, seen, declared, declared);
    if (node->op == HCL__REDUCE)
        return hcl__expand_reduce(x, node);
    hcl__emit_let(x, node->symbol, hcl__expand(x, node->kids[0]));
    if (node->symbol->demand)
        hcl__emit_statement(x, hcl__demand_check(x->ctx, node->symbol));
    return hcl__expand(x, hcl__last(node));
}

static hcl__ir hcl__expand_compounds(hcl__ctx *ctx, hcl__ir body, void *seen) {
    hcl__expander x = {ctx, HCL__COMPOUND, hcl__expand_compound, .env = seen};
    return hcl__expand_block(&x, body);
}

static hcl__program hcl__expand_reductions(hcl__ctx *ctx, hcl__program program,
                                           const hcl__lowering *lowering) {
    (void)lowering;
    hcl__map seen = {0};
    return hcl__map_bodies(ctx, program, hcl__expand_compounds, &seen);
}

#endif
