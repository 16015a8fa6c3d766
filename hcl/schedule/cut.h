/* hcl/schedule/cut.h - cuts a loop's body in three around a loop inside it, for reorder and fuse.
 *
 *     let a = A[i]              outside: alloc a
 *     if i < 5:                 before:  a = A[i]
 *       for j: B[j] += a   =>   guard:   i < 5     inner: for j: B[j] += a
 *       C[i] = a                after:   if i < 5: C[i] = a
 *
 * The pieces, run in turn, do what the body did, and none declares anything that another uses.
 * The guard and the inner loop's bounds keep their values to the end of the iteration. */
#ifndef HCL__SCHEDULE_CUT_H
#define HCL__SCHEDULE_CUT_H

#include "../analysis/affine.h"
#include "../analysis/prove.h"
#include "joined.h"
#include "loops.h"

typedef struct {
    hcl__ctx *ctx;
    hcl__ir loop;       /* the outer one; if it is fused, all of it */
    hcl__nodes outside; /* LETs that are the same in every iteration */
    hcl__nodes shared;  /* ALLOCs, and their CLEARs, whose contents pass between the pieces */
    hcl__nodes before, after;
    hcl__ir guard, inner;
    hcl__substitution with;
    hcl__map moved; /* the symbols of `outside` and `shared` -> their declarations */
} hcl__cut;

/* The loop with bounds that read no memory; the LETs that do are added to `before`. */
static hcl__ir hcl__hold_bounds(hcl__ctx *ctx, hcl__ir loop, hcl__nodes *before) {
    for (int end = HCL__LO; end <= HCL__HI; end++) {
        if (hcl__is_pure(loop->kids[end]))
            continue;
        const char *name = hcl__format(ctx, "%s_%s", loop->symbol->name, end ? "end" : "start");
        hcl__sym held = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, loop->kids[end]);
        HCL__APPEND(ctx, *before, hcl__let(ctx, held, loop->kids[end]));
        loop = hcl__with_kid(ctx, loop, end, hcl__var(ctx, held));
    }
    return loop;
}

static bool hcl__is_mentioned_in(hcl__ir node, const void *tree) {
    return node->symbol && hcl__mentions(tree, node->symbol);
}

/* Guards the body. So as not to spoil a perfect nest, a guard that reads no memory goes inside the
 * loops whose bounds cannot depend on it. */
static hcl__ir hcl__guard_nest(hcl__ctx *ctx, hcl__ir guard, hcl__ir body) {
    bool passes = body->op == HCL__FOR && !body->as.loop->overlapped && hcl__is_pure(guard);
    for (int end = HCL__LO; passes && end <= HCL__HI; end++)
        passes = hcl__is_pure(body->kids[end]) &&
                 !hcl__find(body->kids[end], hcl__is_mentioned_in, guard);
    if (!passes)
        return hcl__when(ctx, guard, body);
    return hcl__with_last(ctx, body, hcl__guard_nest(ctx, guard, hcl__last(body)));
}

static bool hcl__is_declaration_of(hcl__ir node, const void *symbol) {
    return node->symbol == symbol && hcl__declares(node);
}

/* Whether the expression may differ from one iteration of the outer loop to another. */
static bool hcl__varies_in_cut(const hcl__cut *cut, hcl__ir expr) {
    if (expr->symbol) {
        hcl__ir moved = hcl__get(&cut->moved, expr->symbol);
        if (moved ? moved->op == HCL__ALLOC
                  : hcl__find(cut->loop, hcl__is_declaration_of, expr->symbol) ||
                        hcl__access_to(cut->loop, expr->symbol) & HCL__WRITES)
            return true;
    }
    for (int i = 0; i < expr->count; i++)
        if (hcl__varies_in_cut(cut, expr->kids[i]))
            return true;
    return expr->traits & HCL__SPEAKS;
}

/* Makes a LET or ALLOC known to all the pieces, and returns what is left of it. */
static hcl__ir hcl__share_declaration(hcl__cut *cut, hcl__ir node) {
    hcl__ctx *ctx = cut->ctx;
    int64_t trips;
    if (node->op == HCL__ALLOC) {
        HCL__APPEND(ctx, cut->shared, node);
    } else if (hcl__is_const(cut->guard, 1) && !hcl__joined_to(cut->loop) &&
               hcl__const_trips(cut->loop, &trips) && trips &&
               !(hcl__last(cut->loop)->traits & HCL__JUMPS) &&
               !hcl__varies_in_cut(cut, node->kids[0])) {
        HCL__APPEND(ctx, cut->outside, node);
    } else {
        hcl__sym variable = hcl__new_buffer(ctx, node->symbol->name, node->symbol, 0, NULL);
        hcl__share_declaration(cut, hcl__allocate(ctx, variable));
        hcl__put(ctx, &cut->with.values, node->symbol, hcl__load(ctx, variable, NULL));
        return hcl__store(ctx, variable, NULL, node->kids[0]);
    }
    hcl__put(ctx, &cut->moved, node->symbol, node);
    return hcl__nothing(ctx);
}

static void hcl__add_guarded(hcl__ctx *ctx, hcl__nodes *piece, hcl__ir guard, hcl__ir statement) {
    if (!hcl__is_empty(statement))
        HCL__APPEND(ctx, *piece, hcl__when(ctx, guard, statement));
}

/* Evaluates the expression here, and returns one that keeps that value. */
static hcl__ir hcl__hold_value(hcl__cut *cut, const char *suffix, hcl__ir value) {
    hcl__ctx *ctx = cut->ctx;
    const char *name = hcl__format(ctx, "%s_%s", cut->inner->symbol->name, suffix);
    hcl__sym held = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, value);
    hcl__ir store = hcl__share_declaration(cut, hcl__let(ctx, held, value));
    hcl__add_guarded(ctx, &cut->before, cut->guard, store);
    return hcl__substitute_all(ctx, hcl__var(ctx, held), &cut->with);
}

/* The statements of a block, and in `at` the index of the one that holds the inner loop. A short
 * LET before it that reads no memory is written out, since any piece can compute that again. */
static hcl__nodes hcl__open_block(hcl__cut *cut, hcl__ir block, int *at) {
    hcl__ctx *ctx = cut->ctx;
    hcl__nodes all = hcl__statements(ctx, block), kept = {0};
    *at = -1;
    HCL__EACH(i, all) {
        hcl__ir statement = hcl__substitute_all(ctx, all.at[i], &cut->with);
        if (*at < 0 && hcl__mentions(all.at[i], cut->inner->symbol))
            *at = kept.count;
        if (*at < 0 && statement->op == HCL__LET && hcl__is_pure(statement) &&
            statement->size <= 100)
            hcl__put(ctx, &cut->with.values, statement->symbol, statement->kids[0]);
        else
            HCL__APPEND(ctx, kept, statement);
    }
    return kept;
}

/* Whether a statement from `first` up to `end` uses the symbol for more than clearing it. */
static bool hcl__used_among(hcl__nodes statements, int first, int end, hcl__sym symbol) {
    for (int i = first; i < end; i++)
        if (statements.at[i]->op != HCL__CLEAR && hcl__mentions(statements.at[i], symbol))
            return true;
    return false;
}

/* Adds the statements before `at` to `before`; returns the declarations that can wait. */
static hcl__nodes hcl__cut_before(hcl__cut *cut, hcl__nodes statements, int at) {
    hcl__ctx *ctx = cut->ctx;
    hcl__nodes early = {0}, late = {0};
    for (int i = 0; i < at; i++) {
        hcl__ir statement = hcl__substitute_all(ctx, statements.at[i], &cut->with);
        hcl__sym symbol = statement->symbol;
        bool cleared = i + 1 < at && statement->op == HCL__ALLOC &&
                       statements.at[i + 1]->op == HCL__CLEAR &&
                       statements.at[i + 1]->symbol == symbol;
        if (statement->op == HCL__ALLOC && !hcl__used_among(statements, i + 1, at + 1, symbol)) {
            HCL__APPEND(ctx, late, statement);
            if (cleared)
                HCL__APPEND(ctx, late, statements.at[++i]);
        } else if ((statement->op == HCL__ALLOC || statement->op == HCL__LET) &&
                   hcl__used_among(statements, at, statements.count, symbol)) {
            hcl__ir rest = hcl__share_declaration(cut, statement);
            HCL__APPEND(ctx, early, rest);
            if (cleared)
                HCL__APPEND(ctx, cut->shared, statements.at[++i]);
        } else {
            HCL__APPEND(ctx, early, statement);
        }
    }
    hcl__add_guarded(ctx, &cut->before, cut->guard, hcl__block(ctx, early));
    return late;
}

static bool hcl__cut_block(hcl__cut *cut, hcl__ir block);

static bool hcl__cut_branches(hcl__cut *cut, hcl__ir choice) {
    hcl__ctx *ctx = cut->ctx;
    hcl__ir test = choice->kids[HCL__TEST];
    if (hcl__read_of_written(test, cut->loop) || test->traits & HCL__SPEAKS)
        test = hcl__hold_value(cut, "runs", test);
    bool in_then = hcl__mentions(choice->kids[HCL__THEN], cut->inner->symbol);
    hcl__ir failed = hcl__unary(ctx, HCL__NOT, test);
    hcl__add_guarded(ctx, &cut->before, hcl__both(ctx, cut->guard, in_then ? failed : test),
                     choice->kids[in_then ? HCL__ELSE : HCL__THEN]);
    cut->guard = hcl__both(ctx, cut->guard, in_then ? test : failed);
    return hcl__cut_block(cut, choice->kids[in_then ? HCL__THEN : HCL__ELSE]);
}

static bool hcl__cut_block(hcl__cut *cut, hcl__ir block) {
    hcl__ctx *ctx = cut->ctx;
    int at;
    hcl__nodes statements = hcl__open_block(cut, block, &at);
    hcl__nodes late = hcl__cut_before(cut, statements, at);
    hcl__ir guard = cut->guard, holder = hcl__substitute_all(ctx, statements.at[at], &cut->with);
    if (holder->op == HCL__FOR && holder->symbol == cut->inner->symbol) {
        for (int end = HCL__LO; end <= HCL__HI; end++)
            if (!hcl__is_pure(holder->kids[end]))
                holder =
                    hcl__with_kid(ctx, holder, end,
                                  hcl__hold_value(cut, end ? "end" : "start", holder->kids[end]));
        cut->inner = holder;
    } else if (holder->op != HCL__IF || !hcl__cut_branches(cut, holder)) {
        return false;
    }
    for (int i = at + 1; i < statements.count; i++)
        HCL__APPEND(ctx, late, statements.at[i]);
    hcl__add_guarded(ctx, &cut->after, guard,
                     hcl__substitute_all(ctx, hcl__block(ctx, late), &cut->with));
    return true;
}

/* Returns false if anything but blocks and IFs leads from the loop to the inner one. */
static bool hcl__cut_around(hcl__ctx *ctx, hcl__ir loop, hcl__ir inner, hcl__cut *cut) {
    *cut = (hcl__cut){.ctx = ctx, .loop = loop, .guard = hcl__const(ctx, 1), .inner = inner};
    return hcl__cut_block(cut, hcl__last(hcl__innermost_counter(loop)));
}

/* ---- Bounds of the inner loop that do not depend on the outer ---- */

/* A bound from above, or else from below, of the expression over all iterations. */
static hcl__ir hcl__extreme_in_cut(const hcl__cut *cut, hcl__ir expr, bool above) {
    hcl__ctx *ctx = cut->ctx;
    if (!hcl__varies_in_cut(cut, expr))
        return expr;
    for (hcl__ir loop = cut->loop; loop && expr->op == HCL__VAR; loop = hcl__joined_to(loop))
        if (loop->symbol == expr->symbol && hcl__is_pure(loop->kids[above]))
            return hcl__plus(ctx, loop->kids[above], -above);
    bool scaled = expr->op == HCL__MUL || expr->op == HCL__DIV || expr->op == HCL__SHR;
    if (expr->op == HCL__MUL && expr->kids[0]->op == HCL__CONST)
        expr = hcl__binary(ctx, HCL__MUL, expr->kids[1], expr->kids[0]);
    if (scaled && expr->count == 2 && expr->kids[1]->op == HCL__CONST)
        return hcl__with_kid(
            ctx, expr, 0,
            hcl__extreme_in_cut(cut, expr->kids[0],
                                above != hcl__int_negative(expr->kids[1]->range.lo)));
    if (expr->op != HCL__ADD && expr->op != HCL__SUB && expr->op != HCL__MIN &&
        expr->op != HCL__MAX)
        return hcl__big_const(ctx, above ? expr->range.hi : expr->range.lo);
    hcl__ir left = hcl__extreme_in_cut(cut, expr->kids[0], above);
    return hcl__binary(ctx, expr->op, left,
                       hcl__extreme_in_cut(cut, expr->kids[1], above != (expr->op == HCL__SUB)));
}

/* The inner loop with bounds that cover all its runs. Outside the guard even a bound that does not
 * vary may pass the counter's range, so each is kept to what the counter can be under the guard. */
static hcl__ir hcl__widened_inner(const hcl__cut *cut) {
    hcl__ctx *ctx = cut->ctx;
    hcl__ir loop = cut->inner;
    const hcl__facts *facts =
        hcl__knowing(ctx, hcl__knowing(ctx, NULL, cut->guard, true), loop, true);
    hcl__range room = hcl__bounds_of(ctx, facts, hcl__var(ctx, loop->symbol));
    room.hi = hcl__int_plus(ctx, room.hi, 1);
    for (int end = HCL__LO; end <= HCL__HI; end++) {
        hcl__ir bound = loop->kids[end];
        if (hcl__varies_in_cut(cut, bound))
            bound = hcl__tidy(ctx, hcl__extreme_in_cut(cut, bound, end));
        else if (bound->op == HCL__CONST || hcl__is_const(cut->guard, 1))
            continue;
        if (end ? hcl__int_less(room.hi, bound->range.hi) : hcl__int_less(bound->range.lo, room.lo))
            bound = hcl__binary(ctx, end ? HCL__MIN : HCL__MAX, bound,
                                hcl__big_const(ctx, end ? room.hi : room.lo));
        loop = hcl__with_kid(ctx, loop, end, bound);
    }
    return loop;
}

/* Whether data sets the inner loop's bounds, and could set them so far apart that running over all
 * they might be would take for ever. */
static bool hcl__too_loose_to_widen(const hcl__cut *cut) {
    hcl__ir loop = cut->inner;
    return !(hcl__is_pure(loop->kids[HCL__LO]) && hcl__is_pure(loop->kids[HCL__HI])) &&
           hcl__int_less(hcl__int_of(65536), hcl__most_trips(cut->ctx, loop));
}

/* What keeps the widened loop's counter within one bound of the original. */
static hcl__ir hcl__within_inner_bound(const hcl__cut *cut, int end, hcl__ir bound) {
    hcl__ir counter = hcl__var(cut->ctx, cut->inner->symbol);
    return end == HCL__LO ? hcl__binary(cut->ctx, HCL__LE, bound, counter)
                          : hcl__binary(cut->ctx, HCL__LT, counter, bound);
}

#endif
