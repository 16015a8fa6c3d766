/* hcl/pass/nests.h - flattens the perfect nest around each pipeline, and makes every joined loop
 * the whole body of its parent.
 *
 *     for y: a; for x joined: b; c   =>   for y: for x joined: if x == 0: a; b; if x == last: c
 *
 * Afterwards the bounds of a joined loop are pure and use no counter of its nest, nothing jumps out
 * of the nest, and a pipeline's marks are on its innermost counter. Requires the pass "unroll". */
#ifndef HCL__PASS_NESTS_H
#define HCL__PASS_NESTS_H

#include "../analysis/rewrite.h"
#include "../schedule/joined.h"
#include "invariants.h"

/* ---- Moving statements into the inner loop ---- */

typedef struct {
    hcl__ctx *ctx;
    hcl__ir inner, body; /* the loop, and what takes its place */
    hcl__ir first, last; /* truths: whether this is that iteration of it */
    hcl__nodes hoisted;  /* ALLOCs, which must now outlast an iteration */
} hcl__nest_sinker;

static bool hcl__holds_loop(hcl__ir node, hcl__ir loop) {
    return node->traits & HCL__LOOPS && hcl__find(node, hcl__is_same_node, loop);
}

static void hcl__append_when(hcl__ctx *ctx, hcl__nodes *out, hcl__ir test, hcl__nodes *waiting) {
    if (waiting->count)
        HCL__APPEND(ctx, *out, hcl__when(ctx, test, hcl__block(ctx, *waiting)));
    *waiting = (hcl__nodes){0};
}

/* Gives the value in every iteration. One that reads memory is kept from the first. */
static hcl__ir hcl__kept_from_first(hcl__nest_sinker *s, hcl__nodes *once, const char *name,
                                    hcl__ir value) {
    if (hcl__is_pure(value))
        return value;
    hcl__symbol *held =
        hcl__new_holder(s->ctx, HCL__TENSOR_SYMBOL, hcl__format(s->ctx, "%s_held", name), value);
    held->is_buffer = true;
    HCL__APPEND(s->ctx, s->hoisted, hcl__allocate(s->ctx, held));
    HCL__APPEND(s->ctx, s->hoisted, hcl__store(s->ctx, held, NULL, hcl__zero(s->ctx, held->type)));
    HCL__APPEND(s->ctx, *once, hcl__store(s->ctx, held, NULL, value));
    return hcl__load(s->ctx, held, NULL);
}

static hcl__ir hcl__sunk_statement(hcl__nest_sinker *s, hcl__ir node);

static hcl__ir hcl__sunk_block(hcl__nest_sinker *s, hcl__ir block) {
    hcl__ctx *ctx = s->ctx;
    hcl__nodes out = {0}, waiting = {0};
    int i = 0;
    for (; !hcl__holds_loop(block->kids[i], s->inner); i++) {
        hcl__ir statement = block->kids[i];
        if (statement->op == HCL__ALLOC) {
            HCL__APPEND(ctx, s->hoisted, statement);
        } else if (statement->op == HCL__LET) {
            hcl__ir value =
                hcl__kept_from_first(s, &waiting, statement->symbol->name, hcl__last(statement));
            hcl__append_when(ctx, &out, s->first, &waiting);
            HCL__APPEND(ctx, out, hcl__with_last(ctx, statement, value));
        } else {
            HCL__APPEND(ctx, waiting, statement);
        }
    }
    hcl__append_when(ctx, &out, s->first, &waiting);
    HCL__APPEND(ctx, out, hcl__sunk_statement(s, block->kids[i]));
    while (++i < block->count)
        HCL__APPEND(ctx, waiting, block->kids[i]);
    hcl__append_when(ctx, &out, s->last, &waiting);
    return hcl__block(ctx, out);
}

/* The part of a statement around the inner loop that falls to one iteration of it. */
static hcl__ir hcl__sunk_statement(hcl__nest_sinker *s, hcl__ir node) {
    if (node == s->inner)
        return s->body;
    if (node->op == HCL__STAGE)
        return hcl__with_last(s->ctx, node, hcl__sunk_statement(s, hcl__last(node)));
    return hcl__sunk_block(s, node);
}

/* The loop that the block comes to, bar ALLOCs, pure LETs and stages; or NULL. */
static hcl__ir hcl__sole_loop(hcl__ir block) {
    if (block->op == HCL__FOR)
        return block;
    if ((block->op != HCL__SEQ && block->op != HCL__STAGE) || !block->count)
        return NULL;
    for (int i = 0; i < block->count - 1; i++) {
        hcl__ir statement = block->kids[i];
        if ((statement->op != HCL__ALLOC && statement->op != HCL__LET) || statement->traits)
            return NULL;
    }
    return hcl__sole_loop(hcl__last(block));
}

/* Gives a loop that may be empty one iteration that does nothing, for the statements to run in. */
static hcl__ir hcl__run_at_least_once(hcl__nest_sinker *s, hcl__ir loop) {
    hcl__ctx *ctx = s->ctx;
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    if (hcl__int_less(hcl__int_of(0), hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, hi, lo))->range.lo))
        return loop;
    hcl__ir end = hcl__binary(ctx, HCL__MAX, hi, hcl__plus(ctx, lo, 1));
    hcl__sym counter = hcl__new_counter(ctx, loop->symbol->name, lo, end);
    s->body = hcl__when(ctx, hcl__binary(ctx, HCL__LT, lo, hi),
                        hcl__substitute(ctx, s->body, loop->symbol, hcl__var(ctx, counter)));
    return hcl__with_kid(ctx, hcl__with_symbol(ctx, loop, counter), HCL__HI, end);
}

/* `outer` with `inner` joined to it, after the ALLOCs that had to leave it. */
static hcl__ir hcl__joined_nest(hcl__ctx *ctx, hcl__ir outer, hcl__ir inner) {
    hcl__ir always = hcl__const(ctx, 1);
    hcl__nest_sinker s = {ctx,    inner,  hcl__last(hcl__innermost_counter(inner)),
                          always, always, {0}};
    bool perfect = hcl__sole_loop(hcl__last(outer)) == inner;
    hcl__nodes counters = {0};
    for (hcl__ir loop = inner; loop; loop = hcl__joined_to(loop)) {
        hcl__ir counter = perfect ? loop : hcl__run_at_least_once(&s, loop);
        hcl__ir value = hcl__var(ctx, counter->symbol);
        hcl__ir final = hcl__tidy(ctx, hcl__plus(ctx, counter->kids[HCL__HI], -1));
        s.first = hcl__both(ctx, s.first, hcl__binary(ctx, HCL__EQ, value, counter->kids[HCL__LO]));
        s.last = hcl__both(ctx, s.last, hcl__binary(ctx, HCL__EQ, value, final));
        HCL__APPEND(ctx, counters, hcl__set_joined(ctx, counter, true));
    }
    hcl__ir body = hcl__sunk_statement(&s, hcl__last(outer));
    while (counters.count)
        body = hcl__with_last(ctx, counters.at[--counters.count], body);
    HCL__APPEND(ctx, s.hoisted, hcl__with_last(ctx, outer, body));
    return hcl__block(ctx, s.hoisted);
}

/* ---- Which loops to join ---- */

static bool hcl__declares_for(hcl__ir node, const void *expr) {
    return hcl__declares(node) && hcl__mentions(expr, node->symbol);
}

static bool hcl__guards_loop(hcl__ir node, const void *loop) {
    return node->op == HCL__IF && hcl__holds_loop(node, loop);
}

/* Why `inner` cannot be a counter of `outer`, or NULL if it can. */
static const char *hcl__obstacle_to_joining(hcl__ctx *ctx, hcl__ir outer, hcl__ir inner) {
    hcl__ir last = hcl__innermost_counter(inner);
    if ((hcl__last(outer)->traits | hcl__last(last)->traits) & HCL__JUMPS)
        return "a break or return leaves them";
    for (hcl__ir loop = inner; loop; loop = hcl__joined_to(loop))
        for (int end = HCL__LO; end <= HCL__HI; end++)
            if (loop->kids[end]->op != HCL__CONST &&
                (!hcl__is_pure(loop->kids[end]) ||
                 hcl__find(outer, hcl__declares_for, loop->kids[end])))
                return "the inner bounds are not fixed";
    if (inner->as.loop->overlapped || (outer->as.loop->units < 0 && hcl__last(outer) != inner))
        return "their iterations run at once";
    if (last->as.loop->pipelined &&
        hcl__replace_node(ctx, hcl__last(outer), inner, hcl__nothing(ctx))->traits & HCL__LOOPS)
        return "another loop stands beside the pipelined one";
    if (hcl__find(outer, hcl__guards_loop, inner))
        return "a guard stands between them";
    return NULL;
}

static hcl__tempo hcl__expected_tempo(hcl__ctx *ctx, hcl__hardware *hardware,
                                      const hcl__facts *facts, hcl__ir loop) {
    hcl__nodes lets = {0};
    loop = hcl__without_invariant_reads(ctx, hardware, facts, loop, &lets);
    return hcl__tempo_of(ctx, hardware, facts, loop);
}

/* Flattening saves filling the pipeline anew. But it can bring dependent iterations closer
 * together, and keeps in the pipeline the reads that only the outer loop moves. */
static bool hcl__flattening_pays(hcl__ctx *ctx, hcl__hardware *hardware, const hcl__facts *facts,
                                 hcl__ir nest) {
    int64_t ii = hcl__expected_tempo(ctx, hardware, facts, nest).ii;
    int64_t stated = hcl__innermost_counter(nest)->as.loop->ii;
    if (ii == 1 || stated)
        return ii == 1 || ii <= stated;
    hcl__tempo apart =
        hcl__expected_tempo(ctx, hardware, hcl__knowing(ctx, facts, nest, true), hcl__last(nest));
    double lost = (double)(ii - apart.ii);
    for (hcl__ir loop = hcl__last(nest); loop; loop = hcl__joined_to(loop))
        lost *= (double)hcl__int_saturated(hcl__most_trips(ctx, loop));
    return lost <= (double)apart.depth;
}

static hcl__ir hcl__flatten_around_pipeline(hcl__ctx *ctx, hcl__hardware *hardware,
                                            const hcl__facts *facts, hcl__ir outer) {
    hcl__ir inner = hcl__sole_loop(hcl__last(outer));
    if (!inner || !hcl__innermost_counter(inner)->as.loop->pipelined ||
        hcl__obstacle_to_joining(ctx, outer, inner))
        return outer;
    hcl__ir joined = hcl__joined_nest(ctx, outer, inner);
    hcl__ir nest = joined->op == HCL__SEQ ? hcl__last(joined) : joined;
    return hcl__flattening_pays(ctx, hardware, facts, nest) ? joined : outer;
}

/* Makes plain loops of those in the block that were joined to a loop which does not keep them. */
static hcl__ir hcl__release_joined(hcl__ctx *ctx, hcl__ir block, void *env) {
    if (block->op == HCL__FOR)
        return hcl__set_joined(ctx, block, false);
    bool leads_on = block->traits & HCL__LOOPS && hcl__may_surround_counter(block);
    return leads_on ? hcl__map_kids(ctx, block, hcl__release_joined, env) : block;
}

static hcl__ir hcl__join_nests_in(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                  void *hardware) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    node = hcl__map_kids_informed(ctx, node, facts, hcl__join_nests_in, hardware);
    if (hcl__may_surround_counter(node))
        return node;
    hcl__nodes fused = hcl__loops_joined_to(ctx, node);
    /* A loop that hcl_fuse did not name is not the parent: that was unrolled, or ran only once. */
    if (fused.count && (node->as.loop->name || node->as.loop->joined)) {
        const char *obstacle = fused.count > 1 ? "other requests made copies of the inner one"
                                               : hcl__obstacle_to_joining(ctx, node, fused.at[0]);
        if (!obstacle)
            return hcl__joined_nest(ctx, node, fused.at[0]);
        hcl__notice(ctx, node->as.loop->site, "the loops that were fused as '%s' stay nested: %s",
                    hcl__loop_name(node), obstacle);
    }
    node = hcl__map_kids(ctx, node, hcl__release_joined, NULL);
    return node->op == HCL__FOR ? hcl__flatten_around_pipeline(ctx, hardware, facts, node) : node;
}

static hcl__ir hcl__join_function_nests(hcl__ctx *ctx, hcl__ir body, void *hardware) {
    return hcl__release_joined(ctx, hcl__join_nests_in(ctx, body, NULL, hardware), NULL);
}

static hcl__program hcl__join_nests(hcl__ctx *ctx, hcl__program program,
                                    const hcl__lowering *lowering) {
    hcl__hardware hardware = hcl__hardware_of(ctx, lowering->target, &program);
    return hcl__map_bodies(ctx, program, hcl__join_function_nests, &hardware);
}

#endif
