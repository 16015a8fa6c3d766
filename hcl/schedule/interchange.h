/* hcl/schedule/interchange.h - moves a loop outside the loop around it: the step of a reorder.
 *
 *     for j:                     alloc s[N]
 *       alloc s; s = 0           for j: s[j] = 0
 *       for k: s += F(j, k)  =>  for k: for j: s[j] += F(j, k)
 *       C[j] = s                 for j: C[j] = s[j]
 *
 * It is legal if no two accesses that change order touch one element, unless both only read it or
 * both belong to updates that commute. */
#ifndef HCL__SCHEDULE_INTERCHANGE_H
#define HCL__SCHEDULE_INTERCHANGE_H

#include "../analysis/commute.h"
#include "../analysis/dependence.h"
#include "../analysis/prove.h"
#include "../ir/fill.h"
#include "fuse.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__facts *facts; /* at the outer loop */
    bool reassociates;
    hcl__cut cut;
    hcl__map updates;    /* the LOAD and the STORE of an update -> that STORE */
    hcl__symbols copies; /* the counters of the loops around what stood before and after */
    const char *refusal; /* a cause and a remedy */
} hcl__interchange;

static bool hcl__decline(hcl__interchange *x, const char *refusal) {
    x->refusal = refusal;
    return false;
}

/* ---- Legality ---- */

/* Gives each LOAD a node of its own, so that one in an update is told from one that is not. */
static hcl__ir hcl__note_updates(hcl__ctx *ctx, hcl__ir node, void *updates) {
    if (!(node->traits & (HCL__READS | HCL__WRITES)))
        return node;
    node = hcl__map_kids(ctx, node, hcl__note_updates, updates);
    if (node->op == HCL__LOAD)
        return hcl__copy(ctx, node, sizeof *node);
    if (node->op == HCL__STORE && hcl__update_op(ctx, node) != HCL__CONST) {
        hcl__put(ctx, updates, node, node);
        hcl__put(ctx, updates, hcl__find(hcl__last(node), hcl__names_symbol, node->symbol), node);
    }
    return node;
}

static bool hcl__are_like_updates(hcl__interchange *x, hcl__ir a, hcl__ir b) {
    hcl__ir first = hcl__get(&x->updates, a), second = hcl__get(&x->updates, b);
    return first && second && hcl__update_op(x->ctx, first) == hcl__update_op(x->ctx, second);
}

/* Describes a dependence that runs backward in the inner loop, with its nearest distance there. */
static const char *hcl__backward_text(hcl__ctx *ctx, hcl__dependence d, hcl__ir inner) {
    hcl__gap gaps[] = {{d.loop, d.distance, d.distance}, {inner, 0, -1}};
    int64_t met = INT32_MIN, clear = 0;
    while (clear - met > 1) {
        gaps[1].least = (met + clear) / 2;
        *(hcl__may_meet(ctx, d.from, d.to, 2, gaps, NULL) ? &met : &clear) = gaps[1].least;
    }
    return hcl__format(ctx, "%s, at distance (%" PRId64 ", %" PRId64 ") in ('%s', '%s')",
                       hcl__conflict_text(ctx, d.from.node, d.to.node), d.distance, met,
                       hcl__loop_name(d.loop), hcl__loop_name(inner));
}

/* Whether nothing in `later` needs to follow `earlier`, as the gaps place them. */
static bool hcl__may_change_order(hcl__interchange *x, hcl__accesses earlier, hcl__accesses later,
                                  int count, const hcl__gap *gaps) {
    hcl__ctx *ctx = x->ctx;
    for (int i = earlier.count - 1; i >= 0; i--) /* a statement's write explains the most */
        HCL__EACH(j, later) {
            hcl__dependence d = {earlier.at[i], later.at[j], gaps[0].loop, 0};
            if (!hcl__accesses_conflict(d.from.node, d.to.node, false) ||
                hcl__get(&x->cut.moved, d.from.node->symbol))
                continue;
            bool alike = hcl__are_like_updates(x, d.from.node, d.to.node);
            if ((alike && (x->reassociates || hcl__is_integer(d.from.node->symbol->type))) ||
                !hcl__may_meet(ctx, d.from, d.to, count, gaps, &d.distance))
                continue;
            const char *remedy =
                alike
                    ? "float arithmetic depends on its order; hcl_reassociate allows the change"
                    : "keep these two loops in their order, or write the results to another tensor";
            const char *cause =
                count > 1 ? hcl__backward_text(ctx, d, gaps[1].loop) : hcl__dependence_text(ctx, d);
            return hcl__decline(
                x, hcl__format(ctx, "%s, and would then come first" HCL__HELP "%s", cause, remedy));
        }
    return true;
}

static bool hcl__interchange_is_legal(hcl__interchange *x) {
    hcl__ctx *ctx = x->ctx;
    const hcl__cut *cut = &x->cut;
    hcl__ir pieces[3] = {hcl__block(ctx, cut->before), hcl__when(ctx, cut->guard, cut->inner),
                         hcl__block(ctx, cut->after)};
    const hcl__facts *inside = x->facts;
    HCL__EACH(i, cut->outside)
        inside = hcl__knowing(ctx, inside, cut->outside.at[i], true);
    inside = hcl__knowing(ctx, inside, cut->loop, true);
    hcl__accesses found[3], nested = {0};
    for (int i = 0; i < 3; i++)
        found[i] =
            hcl__accesses_in(ctx, hcl__note_updates(ctx, pieces[i], &x->updates), inside, NULL);
    HCL__EACH(i, found[1])
        if (hcl__declaration_of(found[1].at[i].facts, cut->inner->symbol))
            HCL__APPEND(ctx, nested, found[1].at[i]);
    hcl__gap gaps[] = {{cut->loop, 1, INT64_MAX}, {cut->inner, INT64_MIN, -1}};
    return hcl__may_change_order(x, nested, nested, 2, gaps) &&
           hcl__may_change_order(x, found[1], found[0], 1, gaps) &&
           hcl__may_change_order(x, found[2], found[0], 1, gaps) &&
           hcl__may_change_order(x, found[2], found[1], 1, gaps);
}

/* ---- A copy of each shared tensor for each iteration ---- */

typedef struct {
    hcl__map tensors; /* symbol -> the one with a further, leading dimension */
    hcl__ir index;
} hcl__expansion;

static hcl__ir hcl__index_expanded(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__expansion *expansion = env;
    node = hcl__map_kids(ctx, node, hcl__index_expanded, env);
    hcl__sym tensor = node->symbol ? hcl__get(&expansion->tensors, node->symbol) : NULL;
    if (!tensor)
        return node;
    if (node->op == HCL__CLEAR) /* a fuse left it inside the loop; it now means one copy alone */
        return hcl__index_expanded(ctx, hcl__zero_fill(ctx, node->symbol, true, 0), env);
    hcl__ir subscripts[HCL_MAX_RANK] = {expansion->index};
    for (int d = 0; d < hcl__subscript_count(node); d++)
        subscripts[d + 1] = node->kids[d];
    return hcl__with_address(ctx, node, tensor, hcl__subscript_count(node) + 1, subscripts);
}

/* Adds the declarations to `result`. */
static bool hcl__expand_shared(hcl__interchange *x, hcl__expansion *expansion, hcl__nodes *result) {
    hcl__ctx *ctx = x->ctx;
    hcl__ir loop = x->cut.loop;
    int64_t most = hcl__int_saturated(hcl__bounds_of(ctx, x->facts, hcl__trip_count(ctx, loop)).hi);
    expansion->index = hcl__affine_expr(
        ctx, hcl__difference(ctx, hcl__var(ctx, loop->symbol), loop->kids[HCL__LO]));
    HCL__EACH(i, x->cut.shared) {
        hcl__ir node = x->cut.shared.at[i];
        hcl__sym old = node->symbol;
        if (node->op == HCL__ALLOC) {
            if (old->rank == HCL_MAX_RANK || most > (1 << 30) / hcl__element_count(old))
                return hcl__decline(
                    x, hcl__format(ctx,
                                   "'%s' would need a copy for each of up to %" PRId64
                                   " iterations, which is too %s" HCL__HELP
                                   "split the outer loop and move only its inner part, or declare "
                                   "'%s' further in",
                                   old->name, most,
                                   old->rank == HCL_MAX_RANK ? "many dimensions" : "large",
                                   old->name));
            hcl__symbol *tensor = hcl__derive(ctx, old);
            memcpy(tensor->dims + 1, old->dims, (size_t)tensor->rank++ * sizeof *old->dims);
            tensor->dims[0] = hcl__max64(most, 1);
            tensor->is_buffer = true;
            hcl__put(ctx, &expansion->tensors, old, tensor);
        }
        HCL__APPEND(ctx, *result, hcl__with_symbol(ctx, node, hcl__get(&expansion->tensors, old)));
    }
    return true;
}

/* ---- The three nests ---- */

/* Makes `slack >= 0` a bound of the outer loop, if that loop's counter is in it just once. */
static bool hcl__tighten_outer(hcl__interchange *x, const hcl__facts *facts, hcl__ir *outer,
                               hcl__affine slack) {
    hcl__ctx *ctx = x->ctx;
    hcl__sym counter = x->cut.loop->symbol;
    int64_t scale = hcl__scale_of(slack, counter);
    hcl__add_term(ctx, &slack, hcl__var(ctx, counter), -scale);
    hcl__ir rest = hcl__affine_expr(ctx, slack);
    if (llabs(scale) != 1 || (*outer)->as.loop->unroll ||
        hcl__varies_in_cut(&x->cut,
                           hcl__substitute(ctx, rest, x->cut.inner->symbol, hcl__const(ctx, 0))))
        return false;
    int end = scale > 0 ? HCL__LO : HCL__HI;
    hcl__ir old = (*outer)->kids[end];
    hcl__ir bound = hcl__tidy(ctx, end ? hcl__plus(ctx, rest, 1) : hcl__unary(ctx, HCL__NEG, rest));
    if (!hcl__proves(ctx, facts, hcl__binary(ctx, HCL__LE, end ? bound : old, end ? old : bound)))
        bound = hcl__binary(ctx, end ? HCL__MIN : HCL__MAX, old, bound);
    *outer = hcl__with_kid(ctx, *outer, end, bound);
    return true;
}

/* What the inner loop's bounds no longer say becomes a bound of the other loop, or else a guard. */
static hcl__ir hcl__swapped_nest(hcl__interchange *x) {
    hcl__ctx *ctx = x->ctx;
    const hcl__cut *cut = &x->cut;
    hcl__ir inner = hcl__widened_inner(cut), outer = cut->loop, guard = cut->guard;
    const hcl__facts *facts = hcl__knowing(ctx, x->facts, inner, true);
    for (int end = HCL__LO; end <= HCL__HI; end++) {
        if (inner->kids[end] == cut->inner->kids[end])
            continue;
        hcl__ir test = hcl__within_inner_bound(cut, end, cut->inner->kids[end]);
        hcl__affine slack = hcl__difference(ctx, test->kids[1], test->kids[0]);
        slack.constant -= test->op == HCL__LT;
        if (!hcl__tighten_outer(x, facts, &outer, slack))
            guard = hcl__both(ctx, guard, test);
    }
    return hcl__with_last(
        ctx, inner, hcl__with_last(ctx, outer, hcl__guard_nest(ctx, guard, hcl__last(inner))));
}

static void hcl__add_side_nest(hcl__interchange *x, hcl__expansion *expansion, hcl__nodes piece,
                               hcl__nodes *result) {
    hcl__ctx *ctx = x->ctx;
    if (!piece.count)
        return;
    hcl__ir loop = hcl__with_last(ctx, x->cut.loop,
                                  hcl__index_expanded(ctx, hcl__block(ctx, piece), expansion));
    hcl__sym counter = hcl__derive(ctx, loop->symbol);
    HCL__APPEND(ctx, x->copies, counter);
    HCL__APPEND(ctx, *result, hcl__replace_symbol(ctx, loop, loop->symbol, counter));
}

static bool hcl__loop_can_move(hcl__interchange *x, hcl__ir loop) {
    const char *name = hcl__loop_name(loop);
    if (hcl__last(loop)->traits & HCL__JUMPS)
        return hcl__decline(x, hcl__format(x->ctx,
                                           "a break or return leaves '%s' early" HCL__HELP
                                           "guard the body with a condition instead",
                                           name));
    if (loop->as.loop->overlapped)
        return hcl__decline(
            x, hcl__format(x->ctx,
                           "line %d has already asked for '%s' to be overlapped" HCL__HELP
                           "reorder first",
                           loop->as.loop->site.line, name));
    return true;
}

/* Adds what replaces the outer loop to `result`; the swapped loops keep their counters. Neither
 * loop is fused. Returns false, with a refusal, if the move may change the result. */
static bool hcl__interchange_loops(hcl__interchange *x, hcl__ir outer, hcl__ir inner,
                                   hcl__nodes *result) {
    hcl__ctx *ctx = x->ctx;
    if (outer->op == HCL__WHILE || inner->op == HCL__WHILE)
        return hcl__decline(x, "a while loop has no counter" HCL__HELP
                               "write it as an HCL_FOR with a guard");
    if (!hcl__loop_can_move(x, outer) || !hcl__loop_can_move(x, inner))
        return false;
    if (!hcl__cut_around(ctx, hcl__hold_bounds(ctx, outer, result), inner, &x->cut))
        hcl__internal_error(ctx, "the loops to swap are not adjacent");
    if (hcl__too_loose_to_widen(&x->cut))
        return hcl__decline(
            x, "the inner loop's bounds depend on data, and have no small limit" HCL__HELP
               "state a limit with min or clamp");
    HCL__EACH(i, x->cut.outside)
        HCL__APPEND(ctx, *result, x->cut.outside.at[i]);
    hcl__expansion expansion = {0};
    if (!hcl__interchange_is_legal(x) || !hcl__expand_shared(x, &expansion, result))
        return false;
    hcl__add_side_nest(x, &expansion, x->cut.before, result);
    hcl__ir swapped = hcl__index_expanded(ctx, hcl__swapped_nest(x), &expansion);
    HCL__APPEND(ctx, *result, swapped);
    hcl__add_side_nest(x, &expansion, x->cut.after, result);
    return true;
}

#endif
