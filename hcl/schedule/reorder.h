/* hcl/schedule/reorder.h - hcl_reorder: puts the named loops in the order given.
 *
 * In each nest they take one another's places, and any other loop keeps its own. A nest that has
 * them all must be reordered; one that has only some, such as the one that starts an accumulator,
 * is if it can be. The outermost place is filled first, one interchange at a time: if the last
 * order keeps the dependences, so does each on the way. */
#ifndef HCL__SCHEDULE_REORDER_H
#define HCL__SCHEDULE_REORDER_H

#include "interchange.h"
#include "reassociate.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__request *request;
    bool reassociates;
    int count;        /* of names */
    hcl__map ranks;   /* the key of a named loop -> its place among the names, from 1 */
    hcl__map settled; /* the keys of innermost loops whose nests cannot be reordered */
    bool has_whole_nest;
} hcl__reordering;

/* What a loop is known by while the nest around it is rebuilt. */
static const void *hcl__loop_key(hcl__ir loop) {
    return loop->op == HCL__FOR ? (const void *)loop->symbol : loop->as.loop;
}

/* Gives each of a stage's own loops a key that no other has. */
static hcl__ir hcl__make_keys_unique(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (node->op == HCL__STAGE || !(node->traits & HCL__LOOPS))
        return node;
    node = hcl__map_kids(ctx, node, hcl__make_keys_unique, env);
    if (node->op == HCL__WHILE)
        return hcl__with_loop(ctx, node, *node->as.loop);
    return node->op == HCL__FOR
               ? hcl__replace_symbol(ctx, node, node->symbol, hcl__derive(ctx, node->symbol))
               : node;
}

static int hcl__rank_of_loop(const hcl__reordering *r, hcl__ir loop) {
    const int *rank = hcl__get(&r->ranks, hcl__loop_key(loop));
    return rank ? *rank : 0;
}

static void hcl__rank_loop(hcl__reordering *r, const void *key, int rank) {
    *HCL__RECORD(r->ctx, &r->ranks, key, int) = rank;
}

/* The loop with that key, or NULL; `facts` go from those at the node to those at the loop. */
static hcl__ir hcl__loop_with_key(hcl__ctx *ctx, hcl__ir node, const void *key,
                                  const hcl__facts **facts) {
    if (hcl__is_loop(node) && hcl__loop_key(node) == key)
        return node;
    const hcl__facts *inner = *facts;
    for (int i = 0; i < node->count && node->op != HCL__STAGE && node->traits & HCL__LOOPS; i++) {
        const hcl__facts *deeper = inner = hcl__facts_at_kid(ctx, node, i, inner);
        hcl__ir found = hcl__loop_with_key(ctx, node->kids[i], key, &deeper);
        if (found) {
            *facts = deeper;
            return found;
        }
    }
    return NULL;
}

/* The nest's loops in the order asked for. */
static hcl__nodes hcl__wanted_order(const hcl__reordering *r, hcl__nodes nest) {
    hcl__nodes order = {hcl__copy(r->ctx, nest.at, (size_t)nest.count * sizeof(hcl__ir)),
                        nest.count, 0};
    HCL__EACH(i, order)
        for (int j = i - 1, at = i; j >= 0 && hcl__rank_of_loop(r, order.at[at]); j--)
            if (hcl__rank_of_loop(r, order.at[j]) > hcl__rank_of_loop(r, order.at[at])) {
                hcl__ir moved = order.at[at];
                order.at[at] = order.at[j];
                order.at[at = j] = moved;
            }
    for (int i = nest.count - 1; i >= 0; i--) /* lanes stay inside each loop that they were in */
        for (int outside = 0, at = i; nest.at[i]->as.loop->vectorized && outside < i; outside++)
            for (int j = at + 1; j < order.count; j++)
                if (order.at[j] == nest.at[outside]) {
                    memmove(order.at + at, order.at + at + 1, (size_t)(j - at) * sizeof(hcl__ir));
                    order.at[at = j] = nest.at[i];
                }
    return order;
}

/* Whether the nest has a loop of each name; sets `sorted` if those that it has are in order. */
static bool hcl__has_every_name(const hcl__reordering *r, hcl__nodes nest, bool *sorted) {
    bool *seen = HCL__NEW(r->ctx, bool, r->count + 1);
    int distinct = 0, previous = 0;
    *sorted = true;
    HCL__EACH(i, nest) {
        int rank = hcl__rank_of_loop(r, nest.at[i]);
        if (!rank)
            continue;
        distinct += !seen[rank];
        seen[rank] = true;
        *sorted &= rank >= previous;
        previous = rank;
    }
    return distinct == r->count;
}

/* Finds a nest that is out of order and has every name, or unless `whole` any of them. `nest` holds
 * the loops around the node, and then those down to the last named loop of the nest found. */
static bool hcl__find_unsorted(hcl__reordering *r, hcl__ir node, bool whole, hcl__nodes *nest) {
    if (node->op == HCL__STAGE || !(node->traits & HCL__LOOPS))
        return false;
    bool counts = hcl__is_loop(node) && !node->as.loop->joined, sorted;
    if (counts)
        HCL__APPEND(r->ctx, *nest, node);
    for (int i = 0; i < node->count; i++)
        if (hcl__find_unsorted(r, node->kids[i], whole, nest))
            return true;
    if (counts && hcl__rank_of_loop(r, node)) {
        bool has_all = hcl__has_every_name(r, *nest, &sorted);
        r->has_whole_nest |= has_all;
        if (!sorted && (whole ? has_all : !hcl__get(&r->settled, hcl__loop_key(node))))
            return true;
    }
    nest->count -= counts;
    return false;
}

/* Gives one counter to a fused loop that has to move; returns the body unchanged if none has. */
static hcl__ir hcl__unfuse_moving_loop(hcl__reordering *r, hcl__ir body, hcl__nodes nest,
                                       hcl__nodes order) {
    int first = 0, last = nest.count - 1;
    while (nest.at[first] == order.at[first])
        first++;
    while (nest.at[last] == order.at[last])
        last--;
    for (int i = first; i <= last; i++)
        if (hcl__joined_to(nest.at[i])) {
            hcl__ir single = hcl__single_counter(r->ctx, nest.at[i]);
            hcl__rank_loop(r, single->symbol, hcl__rank_of_loop(r, nest.at[i]));
            return hcl__replace_node(r->ctx, body, nest.at[i], single);
        }
    return body;
}

/* Returns NULL if the swap is not legal and not `required`. */
static hcl__ir hcl__swap_loops(hcl__reordering *r, hcl__ir body, hcl__ir outer, hcl__ir inner,
                               bool required) {
    hcl__ctx *ctx = r->ctx;
    hcl__interchange x = {.ctx = ctx, .reassociates = r->reassociates};
    const hcl__facts *unused = NULL;
    hcl__nodes result = {0};
    outer = hcl__loop_with_key(ctx, body, hcl__loop_key(outer), &x.facts);
    inner = hcl__loop_with_key(ctx, outer, hcl__loop_key(inner), &unused);
    if (!hcl__interchange_loops(&x, outer, inner, &result)) {
        if (required)
            hcl__fail(ctx, r->request->site, "cannot move '%s' outside '%s' in '%s': %s",
                      hcl__loop_name(inner), hcl__loop_name(outer), r->request->stage->name,
                      x.refusal);
        return NULL;
    }
    HCL__EACH(i, x.copies)
        hcl__rank_loop(r, x.copies.at[i], hcl__rank_of_loop(r, outer));
    return hcl__replace_node(ctx, body, outer, hcl__block(ctx, result));
}

static hcl__ir hcl__sort_nest(hcl__reordering *r, hcl__ir body, hcl__nodes nest, bool required) {
    hcl__nodes order = hcl__wanted_order(r, nest);
    hcl__ir sorted = hcl__unfuse_moving_loop(r, body, nest, order), last = nest.at[nest.count - 1];
    if (sorted != body)
        return sorted;
    HCL__EACH(place, order)
        for (int i = nest.count - 1; i > place && sorted; i--)
            if (nest.at[i] == order.at[place]) {
                sorted = hcl__swap_loops(r, sorted, nest.at[i - 1], nest.at[i], required);
                nest.at[i] = nest.at[i - 1];
                nest.at[i - 1] = order.at[place];
            }
    if (!sorted)
        hcl__put(r->ctx, &r->settled, hcl__loop_key(last), last);
    return sorted ? sorted : body;
}

/* The keys of the body's loops are unique, and the named ones are ranked. */
static hcl__ir hcl__sort_loops(hcl__reordering *r, hcl__ir body) {
    for (;;) {
        hcl__nodes nest = {0};
        bool required = hcl__find_unsorted(r, body, true, &nest);
        if (!r->has_whole_nest)
            hcl__fail(r->ctx, r->request->site,
                      "no nest of '%s' has all the loops that %s names" HCL__HELP
                      "name only loops that lie inside one another",
                      r->request->stage->name, hcl__request_calls[r->request->kind]);
        if (!required && !hcl__find_unsorted(r, body, false, &nest))
            return body;
        body = hcl__sort_nest(r, body, nest, required);
    }
}

/* Ranks the loops by the request's names. */
static hcl__reordering hcl__start_reordering(hcl__ctx *ctx, const hcl__draft *draft,
                                             const hcl__request *request, hcl__ir body) {
    hcl__reordering r = {ctx, request, hcl__is_reassociated(draft, request->stage),
                         .count = request->loops.count};
    HCL__EACH(i, request->loops) {
        hcl__nodes named = hcl__loops_named(ctx, request, body, request->loops.at[i]);
        HCL__EACH(j, named) {
            if (hcl__rank_of_loop(&r, named.at[j]))
                hcl__fail(ctx, request->site,
                          "%s names the loop '%s' twice" HCL__HELP "name each loop once",
                          hcl__request_calls[request->kind], hcl__loop_name(named.at[j]));
            hcl__rank_loop(&r, hcl__loop_key(named.at[j]), i + 1);
        }
    }
    return r;
}

static hcl__ir hcl__reorder_in_stage(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                     void *draft) {
    body = hcl__make_keys_unique(ctx, body, NULL);
    hcl__reordering r = hcl__start_reordering(ctx, draft, request, body);
    return hcl__sort_loops(&r, body);
}

static void hcl__apply_reorder(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_stage(ctx, draft, request, hcl__reorder_in_stage, draft);
}

#endif
