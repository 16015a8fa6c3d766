/* hcl/schedule/stream_transfer.h - rewrites one end of a stream to use a local tensor, and to push
 * or pop its elements at the place that schedule/stream_end.h found. */
#ifndef HCL__SCHEDULE_STREAM_TRANSFER_H
#define HCL__SCHEDULE_STREAM_TRANSFER_H

#include "stream_end.h"

/* The elements that an end holds at a time, in `local`. */
typedef struct {
    const hcl__stream_end *end;
    hcl__sym local;
    hcl__region held;
    const hcl__pace *repeat; /* the outermost loop that comes back to a box, or NULL */
} hcl__holding;

static int64_t hcl__word_elements(const hcl__stream_end *end) {
    int64_t count = 1;
    for (int d = end->rank; d < end->tensor->rank; d++)
        count *= end->tensor->dims[d];
    return count;
}

/* Every box visited inside a repeating loop is needed again, so all of them are held. */
static void hcl__widen_holding(hcl__ctx *ctx, hcl__holding *holding, const hcl__pace *pace) {
    int dim = pace->digit.dim;
    int64_t reach = pace->digit.scale * (pace->digit.count - 1);
    hcl__affine origin = hcl__affine_of(ctx, holding->held.origin[dim]);
    hcl__add_scaled(ctx, &origin, pace->turns, -pace->digit.scale);
    origin.constant += hcl__min64(reach, 0);
    holding->held.origin[dim] = hcl__affine_expr(ctx, origin);
    holding->held.extent[dim] += llabs(reach);
}

static hcl__holding hcl__plan_holding(hcl__ctx *ctx, const hcl__stream_end *end) {
    hcl__sym tensor = end->tensor;
    hcl__holding holding = {.end = end, .held = end->box};
    HCL__EACH(i, end->paces) {
        const hcl__pace *pace = &end->paces.at[i];
        if (holding.repeat && pace->digit.count)
            hcl__widen_holding(ctx, &holding, pace);
        if (!holding.repeat && pace->repeats)
            holding.repeat = pace;
    }
    int64_t elements = 1;
    for (int d = 0; d < tensor->rank; d++) {
        if (holding.held.extent[d] >= tensor->dims[d] && holding.held.origin[d]->op == HCL__CONST) {
            holding.held.origin[d] = hcl__const(ctx, 0);
            holding.held.extent[d] = tensor->dims[d];
        }
        elements *= holding.held.extent[d];
    }
    const char *name = hcl__format(ctx, "%s_%s", tensor->name,
                                   elements == 1   ? "value"
                                   : end->produces ? "out"
                                                   : "in");
    hcl__symbol *local =
        hcl__new_buffer(ctx, name, tensor, elements > 1 ? tensor->rank : 0, holding.held.extent);
    local->site = tensor->site;
    /* A copy of all of it stands for the tensor, and takes its partitions. */
    if (!hcl__is_argument(tensor->origin) && elements > 1 && tensor->rank == tensor->origin->rank &&
        !memcmp(local->dims, tensor->dims, (size_t)tensor->rank * sizeof(int64_t)))
        local->origin = tensor->origin;
    holding.local = local;
    return holding;
}

/* Counters that visit words, and the first element of each. */
typedef struct {
    hcl__symbols counters;
    hcl__ir element[HCL_MAX_RANK];
} hcl__word_sweep;

/* Visits the end's box; or, if the end holds the whole tensor, may follow another's `order`. */
static hcl__word_sweep hcl__sweep_words(hcl__ctx *ctx, const hcl__stream_end *end,
                                        const hcl__traversal *order) {
    hcl__word_sweep sweep = {0};
    for (int d = 0; d < end->tensor->rank; d++)
        sweep.element[d] = order ? hcl__const(ctx, order->first[d]) : end->box.origin[d];
    hcl__digits digits = order ? hcl__normal_digits(ctx, order->digits) : hcl__box_digits(ctx, end);
    HCL__EACH(i, digits) {
        hcl__digit digit = digits.at[i];
        hcl__sym counter = hcl__new_index(ctx, hcl__format(ctx, "i%d", digit.dim), digit.count);
        hcl__affine moved = hcl__affine_of(ctx, sweep.element[digit.dim]);
        hcl__add_term(ctx, &moved, hcl__var(ctx, counter), digit.scale);
        sweep.element[digit.dim] = hcl__affine_expr(ctx, moved);
        HCL__APPEND(ctx, sweep.counters, counter);
    }
    return sweep;
}

/* Moves the sweep to element `index` of its word. */
static const hcl__ir *hcl__element_of_word(hcl__ctx *ctx, const hcl__stream_end *end,
                                           hcl__word_sweep *sweep, int64_t index) {
    for (int d = end->tensor->rank - 1; d >= end->rank; d--) {
        sweep->element[d] = hcl__const(ctx, index % end->tensor->dims[d]);
        index /= end->tensor->dims[d];
    }
    return sweep->element;
}

static hcl__ir hcl__for_each_word(hcl__ctx *ctx, const hcl__stream_end *end,
                                  const hcl__word_sweep *sweep, hcl__ir wanted, hcl__ir body) {
    hcl__ir nest = hcl__nest_over(ctx, sweep->counters, (hcl__loop){.pipelined = true},
                                  hcl__when(ctx, wanted, body));
    return hcl__when(ctx, hcl__all_due(ctx, end), nest);
}

/* Pushes the words of the box that a consumer visits; the rest never enter the FIFO. */
static hcl__ir hcl__push_box(hcl__ctx *ctx, const hcl__stream_end *end, hcl__sym channel,
                             const hcl__traversal *consumer, bool in_its_order) {
    hcl__type type = end->tensor->type;
    hcl__word_sweep sweep = hcl__sweep_words(ctx, end, in_its_order ? consumer : NULL);
    hcl__ir word = hcl__load(ctx, end->tensor, hcl__element_of_word(ctx, end, &sweep, 0));
    for (int64_t i = 1; i < hcl__word_elements(end); i++) {
        hcl__ir next = hcl__raw_bits(
            ctx, type, hcl__load(ctx, end->tensor, hcl__element_of_word(ctx, end, &sweep, i)));
        next = hcl__binary_const(ctx, HCL__SHL, next, i * type.bits);
        word = hcl__binary(ctx, HCL__OR, i == 1 ? hcl__raw_bits(ctx, type, word) : word, next);
    }
    hcl__ir wanted = in_its_order ? hcl__inside_tensor(ctx, end->tensor, sweep.element)
                                  : hcl__visits_element(ctx, consumer, sweep.element);
    return hcl__for_each_word(ctx, end, &sweep, wanted,
                              hcl__node_of(ctx, HCL__PUSH, channel, 1, &word));
}

static hcl__ir hcl__pop_box(hcl__ctx *ctx, const hcl__stream_end *end, hcl__sym channel,
                            const hcl__traversal *order) {
    hcl__type type = end->tensor->type;
    hcl__word_sweep sweep = hcl__sweep_words(ctx, end, order);
    hcl__ir word = hcl__node_of(ctx, HCL__POP, channel, 0, NULL);
    hcl__nodes steps = {0};
    int64_t count = hcl__word_elements(end);
    if (count > 1) {
        hcl__sym held = hcl__new_holder(ctx, HCL__VALUE_SYMBOL,
                                        hcl__format(ctx, "%s_word", end->tensor->name), word);
        HCL__APPEND(ctx, steps, hcl__let(ctx, held, word));
        word = hcl__var(ctx, held);
    }
    for (int64_t i = 0; i < count; i++) {
        hcl__ir value = count > 1 ? hcl__from_bits(ctx, type, word, i * type.bits) : word;
        HCL__APPEND(ctx, steps,
                    hcl__store(ctx, end->tensor, hcl__element_of_word(ctx, end, &sweep, i), value));
    }
    return hcl__for_each_word(ctx, end, &sweep, hcl__inside_tensor(ctx, end->tensor, sweep.element),
                              hcl__block(ctx, steps));
}

/* Copies each finished box into the tensor itself, for readers that take no stream. */
static hcl__ir hcl__keep_box(hcl__ctx *ctx, const hcl__holding *holding) {
    const hcl__stream_end *end = holding->end;
    hcl__sweep sweep = hcl__sweep_over(ctx, end->tensor->rank, &end->box);
    for (int d = 0; d < end->tensor->rank; d++)
        sweep.local[d] =
            hcl__affine_expr(ctx, hcl__difference(ctx, sweep.global[d], holding->held.origin[d]));
    hcl__ir copy =
        hcl__store(ctx, end->tensor, sweep.global, hcl__load(ctx, holding->local, sweep.local));
    hcl__word_sweep elements = {.counters = sweep.counters};
    return hcl__for_each_word(ctx, end, &elements,
                              hcl__inside_tensor(ctx, end->tensor, sweep.global), copy);
}

static hcl__ir hcl__use_holding(hcl__ctx *ctx, const hcl__holding *holding, hcl__ir code) {
    hcl__redirection to_local = {holding->end->tensor, holding->local, holding->held.origin, NULL};
    return hcl__redirect(ctx, code, hcl__place_of(holding->end)->facts, &to_local);
}

/* The end's whole statement, with `code` at the place and the local tensor declared around it. */
static hcl__ir hcl__rebuild_end(hcl__ctx *ctx, const hcl__holding *holding, hcl__ir code,
                                bool zeroed) {
    const hcl__stream_end *end = holding->end;
    const hcl__pace *repeat = holding->repeat;
    hcl__ir clear = zeroed ? hcl__clear(ctx, holding->local) : hcl__nothing(ctx);
    int declared_at = repeat ? repeat->stop : end->way.count - 1;
    for (int i = end->way.count - 1; i >= 0; i--) {
        if (zeroed && i == declared_at && repeat && repeat->begins) {
            code = hcl__seq(ctx, HCL__KIDS(hcl__when(ctx, repeat->begins, clear), code));
            clear = hcl__nothing(ctx);
        }
        if (i < end->way.count - 1)
            code = hcl__with_kid(ctx, end->way.at[i].node, end->way.at[i].kid, code);
        if (i == declared_at)
            code = hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, holding->local), clear, code));
    }
    return code;
}

#endif
