/* hcl/schedule/compute_at.h - hcl_compute_at: moves a producer into its consumer's loop.
 *
 * Each iteration computes, into a tensor of that size, the box that it reads, halo included. A
 * guard keeps the producer inside its own domain, so the move adds no access that the algorithm
 * does not make. Requires the producer's loops as HCL_COMPUTE made them; schedule/order.h sees to
 * that by putting its other requests later. */
#ifndef HCL__SCHEDULE_COMPUTE_AT_H
#define HCL__SCHEDULE_COMPUTE_AT_H

#include "../ir/print.h"
#include "local.h"
#include "loops.h"

typedef struct {
    hcl__request *request;
    hcl__ir producer; /* its STAGE */
    int moved;        /* into this many loops */
} hcl__move;

static _Noreturn void hcl__refuse_move(hcl__ctx *ctx, const hcl__request *request,
                                       const char *why) {
    hcl__fail(ctx, request->site, "cannot compute '%s' at '%s' of '%s': %s", request->tensor->name,
              request->loops.at[0], request->stage->name, why);
}

/* The producer's nest from dimension `dim` inward, over the box. */
static hcl__ir hcl__nest_over_box(hcl__ctx *ctx, const hcl__move *move, hcl__ir node, int dim,
                                  const hcl__region *box, hcl__substitution *with, hcl__ir inside) {
    hcl__sym tensor = move->request->tensor;
    if (dim == tensor->rank)
        return hcl__when(ctx, inside, hcl__substitute_all(ctx, node, with));
    int64_t trips;
    if (node->op != HCL__FOR || !hcl__const_trips(node, &trips) || trips != tensor->dims[dim])
        hcl__refuse_move(ctx, move->request,
                         "an earlier request has rewritten its loops" HCL__HELP
                         "make this request before those on the stage around it");
    hcl__sym counter = hcl__new_index(ctx, node->symbol->name, box->extent[dim]);
    hcl__ir coordinate =
        hcl__tidy(ctx, hcl__binary(ctx, HCL__ADD, box->origin[dim], hcl__var(ctx, counter)));
    hcl__put(ctx, &with->values, node->symbol, coordinate);
    inside = hcl__both(ctx, inside, hcl__between(ctx, coordinate, 0, trips));
    hcl__ir body = hcl__nest_over_box(ctx, move, hcl__last(node), dim + 1, box, with, inside);
    return hcl__with_loop(ctx, hcl__for_all(ctx, counter, body), *node->as.loop);
}

static hcl__ir hcl__compute_before(hcl__ctx *ctx, hcl__ir body, void *env) {
    hcl__move *move = env;
    hcl__sym tensor = move->request->tensor;
    hcl__accesses reads = hcl__accesses_in(ctx, body, NULL, tensor);
    if (!reads.count)
        return body;
    hcl__region box = hcl__region_of(ctx, reads, NULL);
    hcl__sym local = hcl__shaped(ctx, tensor, tensor->rank, box.extent);
    hcl__substitution with = {.fresh = true};
    hcl__ir nest = hcl__nest_over_box(ctx, move, hcl__last(move->producer), 0, &box, &with,
                                      hcl__const(ctx, 1));
    hcl__ir both = hcl__seq(ctx, HCL__KIDS(hcl__with_last(ctx, move->producer, nest), body));
    both = hcl__redirect(ctx, both, NULL, &(hcl__redirection){tensor, local, box.origin, NULL});
    move->moved++;
    return hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, local), both));
}

static hcl__ir hcl__compute_in_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                    void *env) {
    (void)request;
    return hcl__edit_iteration(ctx, loop, hcl__compute_before, env);
}

static hcl__ir hcl__drop_producer(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__move *move = env;
    if (node == move->producer || (node->op == HCL__ALLOC && node->symbol == move->request->tensor))
        return hcl__nothing(ctx);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__drop_producer, env) : node;
}

static void hcl__check_unchanged(hcl__ctx *ctx, const hcl__move *move, hcl__ir passed) {
    hcl__ir read = hcl__read_of_written(move->producer, passed);
    if (read)
        hcl__refuse_move(
            ctx, move->request,
            hcl__format(ctx,
                        "it reads %s, and '%s' is written (line %d) before that loop ends" HCL__HELP
                        "have that write go to another tensor, or leave '%s' where it is",
                        hcl__expr_text(ctx, read), read->symbol->name, passed->site.line,
                        move->request->tensor->name));
}

static bool hcl__holds_producer(hcl__ir node, const void *producer) {
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++)
        if (node->kids[i] == producer)
            return true;
    return false;
}

/* Nothing that the producer reads may change between its place and the end of its last reader. */
static void hcl__check_passage(hcl__ctx *ctx, const hcl__draft *draft, const hcl__move *move,
                               int item, int last_item) {
    hcl__sym tensor = move->request->tensor;
    hcl__ir block = hcl__find(draft->items.at[item], hcl__holds_producer, move->producer);
    bool before_reader = last_item > item;
    for (int i = block ? block->count - 1 : 0; block && block->kids[i] != move->producer; i--) {
        before_reader = before_reader || hcl__mentions(block->kids[i], tensor);
        if (before_reader)
            hcl__check_unchanged(ctx, move, block->kids[i]);
    }
    hcl__uses inputs = hcl__free_uses(ctx, move->producer);
    HCL__EACH(i, inputs) {
        const hcl__ints *users = inputs.at[i].symbol == tensor
                                     ? NULL
                                     : hcl__get(&draft->users, inputs.at[i].symbol->origin);
        for (int j = 0; users && j < users->count; j++)
            if (users->at[j] > item && users->at[j] <= last_item)
                hcl__check_unchanged(ctx, move, draft->items.at[users->at[j]]);
    }
}

static bool hcl__is_stage(hcl__ir node, const void *stage) {
    return node->op == HCL__STAGE && node->symbol == stage;
}

/* Finds the producer's stage, and returns its item. */
static int hcl__find_producer(hcl__ctx *ctx, const hcl__draft *draft, hcl__move *move) {
    const hcl__request *request = move->request;
    hcl__sym tensor = request->tensor;
    hcl__ints places = hcl__users_of(ctx, draft, tensor->computed_by);
    if (!places.count)
        hcl__stage_is_gone(ctx, request, tensor->computed_by);
    if (tensor->is_output)
        hcl__refuse_move(ctx, request,
                         "it is an output, so all of it must be computed and kept" HCL__HELP
                         "join the two stages with hcl_stream instead");
    move->producer = hcl__find(draft->items.at[places.at[0]], hcl__is_stage, tensor->computed_by);
    if (hcl__find(move->producer, hcl__is_stage, request->stage))
        hcl__refuse_move(ctx, request,
                         "that loop lies inside it" HCL__HELP "name a stage that reads it");
    if (!hcl__mentions(move->producer, tensor))
        hcl__refuse_move(
            ctx, request,
            "an earlier request has moved it already" HCL__HELP
            "give each stage one hcl_compute_at, before any reordering of the loops around it");
    return places.at[0];
}

static bool hcl__writes_symbol(hcl__ir node, const void *tensor) {
    return node->symbol == tensor && hcl__own_access(node) & HCL__WRITES;
}

static hcl__ir hcl__check_producer_is_outside(hcl__ctx *ctx, const hcl__request *request,
                                              hcl__ir body, void *env) {
    hcl__nodes loops = hcl__loops_named(ctx, request, body, request->loops.at[0]);
    HCL__EACH(i, loops)
        if (hcl__find(loops.at[i], hcl__is_stage, request->tensor->computed_by))
            hcl__refuse_move(ctx, request,
                             "it is inside that loop already" HCL__HELP
                             "name a loop further in, or remove this request");
    (void)env;
    return body;
}

static void hcl__apply_compute_at(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__sym tensor = request->tensor;
    hcl__move move = {.request = request};
    int item = hcl__find_producer(ctx, draft, &move);
    hcl__edit_stage(ctx, draft, request, hcl__check_producer_is_outside, NULL);
    hcl__ints users = hcl__users_of(ctx, draft, tensor);
    hcl__check_passage(ctx, draft, &move, item, users.at[users.count - 1]);
    HCL__EACH(i, users) {
        hcl__ir rest = hcl__drop_producer(ctx, draft->items.at[users.at[i]], &move);
        hcl__ir write = hcl__find(rest, hcl__writes_symbol, tensor);
        if (write)
            hcl__refuse_move(ctx, request,
                             hcl__format(ctx,
                                         "line %d writes it too" HCL__HELP
                                         "have that write go to another tensor",
                                         write->site.line));
        hcl__set_item(ctx, draft, users.at[i], rest);
    }
    hcl__edit_requested_loops(ctx, draft, request, hcl__compute_in_loop, &move);
    if (!move.moved)
        hcl__refuse_move(ctx, request,
                         "nothing inside that loop reads it" HCL__HELP
                         "name a stage that reads it, or first move its readers into that loop");
    HCL__EACH(i, users) {
        hcl__ir read = hcl__find(draft->items.at[users.at[i]], hcl__names_symbol, tensor);
        if (read)
            hcl__refuse_move(ctx, request,
                             hcl__format(ctx,
                                         "line %d reads %s outside that loop" HCL__HELP
                                         "move that reader into the loop too, name a loop further "
                                         "out, or use hcl_stream",
                                         read->site.line, hcl__expr_text(ctx, read)));
    }
}

#endif
