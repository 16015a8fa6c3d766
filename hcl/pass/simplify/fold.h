/* hcl/pass/simplify/fold.h - a forward sweep that folds expressions and control flow with what the
 * guards and loops around them say. Requires that no symbol is declared in two places. */
#ifndef HCL__PASS_SIMPLIFY_FOLD_H
#define HCL__PASS_SIMPLIFY_FOLD_H

#include "algebra.h"

typedef struct {
    hcl__known known;
    hcl__map values; /* value symbol -> the constant or symbol that replaces it */
    int proofs_per_stage;
    bool in_loop;
} hcl__folder;

static hcl__ir hcl__fold_tree(hcl__ctx *ctx, hcl__ir node, void *folder);

static hcl__ir hcl__fold_assuming(hcl__folder *f, hcl__ir node, hcl__ir fact, bool holds) {
    if (fact->op == HCL__CONST && !hcl__is_const(fact, holds))
        return node; /* it is about to be dropped */
    const hcl__facts *outer = f->known.facts;
    hcl__learn(&f->known, fact, holds);
    node = hcl__fold_tree(f->known.ctx, node, f);
    hcl__forget_since(&f->known, outer);
    return node;
}

/* IF, SELECT, WHILE, ANDALSO and ORELSE: each child after the first knows how the first came out.
 */
static hcl__ir hcl__fold_guarded(hcl__folder *f, hcl__ir node) {
    hcl__ctx *ctx = f->known.ctx;
    hcl__ir kids[3] = {hcl__refit(ctx, node, 0, hcl__fold_tree(ctx, node->kids[0], f))};
    for (int i = 1; i < node->count; i++)
        kids[i] = hcl__fold_assuming(f, node->kids[i], kids[0],
                                     i == HCL__THEN && node->op != HCL__ORELSE);
    return hcl__with_values(ctx, node, kids);
}

/* Subscripts and loop bounds are always written as plain sums. */
static hcl__ir hcl__plain_index(hcl__ctx *ctx, hcl__ir index) {
    if (!index->count || index->type.lanes > 1 || !hcl__is_index_arithmetic(index))
        return index;
    hcl__ir plain = hcl__tidy(ctx, index);
    return plain->size > index->size || hcl__same_expr(plain, index) ? index : plain;
}

static hcl__ir hcl__fold_operands(hcl__folder *f, hcl__ir node) {
    hcl__ctx *ctx = f->known.ctx;
    node = hcl__map_kids(ctx, node, hcl__fold_tree, f);
    for (int d = 0; hcl__is_access(node) && d < hcl__subscript_count(node); d++)
        node = hcl__with_kid(ctx, node, d, hcl__plain_index(ctx, node->kids[d]));
    return node;
}

/* Gives the symbol that takes the place of a counter or let whose values lie in the range. */
static hcl__sym hcl__tighten_value(hcl__folder *f, hcl__sym symbol, hcl__range range) {
    hcl__sym tight = hcl__tightened(f->known.ctx, symbol, range);
    if (tight != symbol)
        hcl__put(f->known.ctx, &f->values, symbol, hcl__var(f->known.ctx, tight));
    return tight;
}

static hcl__ir hcl__fold_binding(hcl__folder *f, hcl__ir let, hcl__ir value) {
    hcl__ctx *ctx = f->known.ctx;
    bool is_trivial = value->op == HCL__CONST || value->op == HCL__REAL || value->op == HCL__VAR;
    if (is_trivial &&
        (value->op != HCL__VAR || hcl__range_within(value->range, let->symbol->range))) {
        hcl__put(ctx, &f->values, let->symbol, value);
        return hcl__nothing(ctx);
    }
    hcl__sym symbol = hcl__tighten_value(f, let->symbol, value->range);
    hcl__define_value(&f->known, symbol, value);
    let = hcl__with_last(ctx, let, value);
    return symbol == let->symbol ? let : hcl__with_symbol(ctx, let, symbol);
}

/* A directive needs a loop to stand on, and joined counters need each other. */
static bool hcl__loop_must_stay(hcl__ir loop) {
    const hcl__loop *asked = loop->as.loop;
    hcl__ir body = hcl__last(loop);
    return asked->pipelined || asked->joined || asked->overlapped || asked->units ||
           body->traits & HCL__BREAKS || (body->op == HCL__FOR && body->as.loop->joined);
}

static hcl__ir hcl__fold_for(hcl__folder *f, hcl__ir loop) {
    hcl__ctx *ctx = f->known.ctx;
    for (int i = HCL__LO; i <= HCL__HI; i++)
        loop = hcl__with_kid(ctx, loop, i,
                             hcl__plain_index(ctx, hcl__fold_tree(ctx, loop->kids[i], f)));
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    hcl__ir trips = hcl__reduced(&f->known, HCL__SUB, hi, lo);
    if (hcl__is_silent(trips) && hcl__surely_at_most(&f->known, trips, hcl__const(ctx, 0)))
        return hcl__nothing(ctx);
    if (hcl__is_const(trips, 1) && !hcl__loop_must_stay(loop)) {
        hcl__ir counter = hcl__fold_binding(f, hcl__let(ctx, loop->symbol, lo), lo);
        return hcl__seq(ctx, HCL__KIDS(counter, hcl__fold_tree(ctx, hcl__last(loop), f)));
    }
    hcl__sym counter = hcl__tighten_value(f, loop->symbol, hcl__counter_range(ctx, lo, hi));
    loop = counter == loop->symbol ? loop : hcl__with_symbol(ctx, loop, counter);
    bool in_loop = f->in_loop;
    f->in_loop = true;
    hcl__ir body = hcl__fold_assuming(f, hcl__last(loop), loop, true);
    f->in_loop = in_loop;
    return hcl__with_last(ctx, loop, body);
}

static bool hcl__same_address(hcl__ir a, hcl__ir b) {
    bool same = a->symbol == b->symbol;
    for (int d = 0; same && a->op != HCL__PUSH && d < a->symbol->rank; d++)
        same = hcl__is_silent(a->kids[d]) && hcl__same_expr(a->kids[d], b->kids[d]);
    return same;
}

static bool hcl__write_one_place(hcl__ir a, hcl__ir b) {
    return a->op == b->op && (a->op == HCL__STORE || a->op == HCL__PUSH) &&
           hcl__same_address(a, b) && hcl__last(a)->op != HCL__POP &&
           hcl__last(b)->op != HCL__POP && a->size + b->size <= 100;
}

static hcl__ir hcl__reduce_if(hcl__known *k, hcl__ir node) {
    hcl__ctx *ctx = k->ctx;
    hcl__ir test = node->kids[HCL__TEST], a = node->kids[HCL__THEN], b = node->kids[HCL__ELSE];
    ctx->site = node->site;
    if (hcl__is_empty(a) && !hcl__is_empty(b))
        return hcl__when(ctx, hcl__reduced(k, HCL__NOT, test, NULL), b);
    if (hcl__is_empty(b) && a->op == HCL__IF && hcl__is_empty(a->kids[HCL__ELSE]))
        return hcl__when(ctx, hcl__both(ctx, test, a->kids[HCL__TEST]), a->kids[HCL__THEN]);
    if (!hcl__write_one_place(a, b) || !hcl__is_silent(test))
        return node;
    hcl__ir value = hcl__reduce_node(k, hcl__select(ctx, test, hcl__last(a), hcl__last(b)));
    return hcl__with_last(ctx, a, hcl__refit(ctx, a, a->count - 1, value));
}

/* Makes one IF of the run, from `*at` on, that has the same pure test. */
static hcl__ir hcl__merge_branches(hcl__ctx *ctx, hcl__ir block, int *at) {
    hcl__ir first = block->kids[(*at)++];
    if (first->op != HCL__IF || !hcl__is_pure(first->kids[HCL__TEST]))
        return first;
    int start = *at - 1;
    while (*at < block->count && block->kids[*at]->op == HCL__IF &&
           hcl__same_expr(block->kids[*at]->kids[HCL__TEST], first->kids[HCL__TEST]))
        ++*at;
    for (int arm = HCL__THEN; *at > start + 1 && arm <= HCL__ELSE; arm++) {
        hcl__nodes parts = {0};
        for (int i = start; i < *at; i++)
            HCL__APPEND(ctx, parts, block->kids[i]->kids[arm]);
        first = hcl__with_kid(ctx, first, arm, hcl__block(ctx, parts));
    }
    return first;
}

static hcl__ir hcl__reduce_block(hcl__ctx *ctx, hcl__ir block) {
    hcl__nodes out = {0};
    for (int at = 0; at < block->count;) {
        hcl__ir statement = hcl__merge_branches(ctx, block, &at);
        HCL__APPEND(ctx, out, statement);
        if (statement->op == HCL__BREAK || statement->op == HCL__RETURN)
            break;
    }
    return out.count == block->count ? block : hcl__block(ctx, out);
}

static hcl__ir hcl__reduce_statement(hcl__folder *f, hcl__ir node) {
    hcl__ctx *ctx = f->known.ctx;
    bool is_idle = false;
    switch (node->op) {
    case HCL__IF: return hcl__reduce_if(&f->known, node);
    case HCL__SEQ: return hcl__reduce_block(ctx, node);
    case HCL__WHILE: is_idle = hcl__is_const(node->kids[HCL__TEST], 0); break;
    case HCL__ASSERT: is_idle = hcl__is_const(node->kids[HCL__TEST], 1); break;
    case HCL__STORE:
        is_idle = hcl__last(node)->op == HCL__LOAD && hcl__same_address(node, hcl__last(node));
        break;
    /* An inner stage with no loop left is a few lines of the loop around it. */
    case HCL__STAGE: return f->in_loop && !(node->traits & HCL__LOOPS) ? hcl__last(node) : node;
    default: break;
    }
    return is_idle ? hcl__nothing(ctx) : node;
}

static hcl__ir hcl__fold_tree(hcl__ctx *ctx, hcl__ir node, void *folder) {
    hcl__folder *f = folder;
    hcl__ir value = node->op == HCL__VAR ? hcl__get(&f->values, node->symbol) : NULL;
    if (node->op == HCL__STAGE && !f->in_loop)
        f->known.proofs = f->proofs_per_stage;
    switch (node->op) {
    case HCL__CONST: return node;
    case HCL__VAR: return hcl__reduce_node(&f->known, value ? value : node);
    case HCL__LET: return hcl__fold_binding(f, node, hcl__fold_tree(ctx, node->kids[0], f));
    case HCL__FOR: return hcl__fold_for(f, node);
    case HCL__IF:
    case HCL__WHILE:
    case HCL__SELECT:
    case HCL__ANDALSO:
    case HCL__ORELSE: node = hcl__fold_guarded(f, node); break;
    default: node = hcl__fold_operands(f, node);
    }
    return hcl__is_statement(node) ? hcl__reduce_statement(f, node)
                                   : hcl__reduce_node(&f->known, node);
}

static hcl__ir hcl__fold_sweep(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir statement,
                               int proofs_per_stage) {
    hcl__folder f = {.known = {.ctx = ctx, .facts = facts, .proofs = proofs_per_stage},
                     .proofs_per_stage = proofs_per_stage};
    for (; facts; facts = facts->outer)
        if (hcl__is_guard(facts) || facts->node->op == HCL__FOR)
            hcl__count_constraints(&f.known, facts->node, 1);
    return hcl__fold_tree(ctx, statement, &f);
}

#endif
