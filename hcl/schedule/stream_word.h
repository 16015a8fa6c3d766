/* hcl/schedule/stream_word.h - which elements of a stream travel together.
 *
 * A FIFO moves one word a cycle. So when either end touches a whole last dimension at once, or an
 * aligned run of one, because its loop is unrolled, those elements share a word. */
#ifndef HCL__SCHEDULE_STREAM_WORD_H
#define HCL__SCHEDULE_STREAM_WORD_H

#include "../analysis/divide.h"
#include "local.h"

enum { HCL__WIDEST_WORD = 1024 };

/* How many iterations of the counter's loop run at once. */
static int64_t hcl__copies_of(const hcl__facts *facts, hcl__ir counter) {
    while (facts && (facts->node->op != HCL__FOR || counter->op != HCL__VAR ||
                     facts->node->symbol != counter->symbol))
        facts = facts->outer;
    int64_t trips;
    if (!facts || !hcl__const_trips(facts->node, &trips))
        return 1;
    int64_t factor = facts->node->as.loop->unroll;
    bool is_inner = !facts->node->as.loop->joined;
    for (facts = facts->outer; facts; facts = facts->outer)
        if (facts->node->op == HCL__FOR) {
            factor = is_inner && facts->node->as.loop->pipelined ? HCL__COMPLETELY : factor;
            is_inner = is_inner || !facts->node->as.loop->joined;
        }
    return factor == HCL__COMPLETELY ? trips : hcl__max64(hcl__min64(factor, trips), 1);
}

static bool hcl__touches_dim_at_once(hcl__ctx *ctx, hcl__accesses accesses, int dim) {
    if (!hcl__all_subscript(accesses, dim))
        return false;
    HCL__EACH(i, accesses) {
        hcl__affine form = hcl__affine_of(ctx, hcl__subscript_at(ctx, accesses.at[i], dim));
        HCL__EACH(j, form.terms) {
            hcl__ir atom = form.terms.at[j].atom;
            int64_t values =
                hcl__int_saturated(hcl__int_apply(ctx, atom->range.hi, '-', atom->range.lo));
            if (hcl__copies_of(accesses.at[i].facts, atom) <= values)
                return false;
        }
    }
    hcl__span span = hcl__span_from(ctx, accesses, dim, hcl__const(ctx, 0));
    return span.lo <= 0 && span.hi >= accesses.at[0].node->symbol->dims[dim] - 1;
}

/* The number of leading dimensions that do not travel as one word. */
static int hcl__rank_outside_word(hcl__ctx *ctx, hcl__accesses accesses) {
    hcl__sym tensor = accesses.at[0].node->symbol;
    int rank = tensor->rank;
    for (int64_t bits = tensor->type.bits; rank > 0; rank--) {
        bits *= tensor->dims[rank - 1];
        if (bits > HCL__WIDEST_WORD || !hcl__touches_dim_at_once(ctx, accesses, rank - 1))
            break;
    }
    return rank;
}

/* The length of the aligned runs along `dim` that the access touches at once, or 1. Each element
 * of a run brings all of the later dimensions with it. */
static int64_t hcl__run_length(hcl__ctx *ctx, hcl__access access, int dim) {
    hcl__sym tensor = access.node->symbol;
    if (dim < 0 || tensor->rank == HCL_MAX_RANK || hcl__subscript_count(access.node) < tensor->rank)
        return 1;
    hcl__affine form = hcl__affine_of(ctx, hcl__subscript_at(ctx, access, dim));
    int64_t length = 1, bits = tensor->type.bits;
    int steps = 0;
    HCL__EACH(i, form.terms)
        if (form.terms.at[i].scale == 1) {
            length = hcl__copies_of(access.facts, form.terms.at[i].atom);
            steps++;
        }
    HCL__EACH(i, form.terms)
        if (form.terms.at[i].scale != 1 && form.terms.at[i].scale % length)
            return 1;
    for (int d = dim + 1; d < tensor->rank; d++)
        bits *= tensor->dims[d];
    bool fits = length < tensor->dims[dim] && length * bits <= HCL__WIDEST_WORD;
    return steps == 1 && fits && form.constant % length == 0 ? length : 1;
}

/* `to` has dimension `dim` of `from` cut into runs, the last of which may be padded. */
typedef struct {
    hcl__sym from, to;
    int dim;
} hcl__run_view;

static hcl__ir hcl__view_in_runs(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__run_view *view = env;
    node = hcl__map_kids(ctx, node, hcl__view_in_runs, env);
    if (node->symbol != view->from)
        return node;
    if (node->op == HCL__ALLOC || node->op == HCL__CLEAR)
        return hcl__with_symbol(ctx, node, view->to);
    int rank = view->from->rank, dim = view->dim;
    hcl__ir subscripts[HCL_MAX_RANK];
    for (int d = 0; d < rank; d++)
        subscripts[d + (d > dim)] = node->kids[d];
    hcl__divide_subscript(ctx, node->kids[dim], view->to->dims[dim + 1], &subscripts[dim],
                          &subscripts[dim + 1]);
    return hcl__with_address(ctx, node, view->to, rank + 1, subscripts);
}

static hcl__run_view hcl__cut_into_runs(hcl__ctx *ctx, hcl__sym tensor, int dim, int64_t length) {
    hcl__symbol *cut = hcl__derive(ctx, tensor);
    for (int d = cut->rank++; d > dim + 1; d--)
        cut->dims[d] = cut->dims[d - 1];
    cut->dims[dim] = hcl__ceil_div(tensor->dims[dim], length);
    cut->dims[dim + 1] = length;
    return (hcl__run_view){tensor, cut, dim};
}

#endif
