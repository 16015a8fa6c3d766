/* hcl/pass/deinterleave.h - makes the accesses of vector code dense. Requires flat arrays.
 *
 *     B[ramp<4>(i, 2)] = a; B[ramp<4>(i + 1, 2)] = b    =>    B[ramp<8>(i, 1)] = shuffle(a, b)
 *     f(ramp<8>(2 * i, 1) / 2, ramp<8>(2 * i, 1) % 2)   =>    shuffle(f(r, 0), f(r, 1))
 *     A[ramp<4>(i, 2)]                      =>    shuffle(A[ramp<4>(i, 1)], A[ramp<4>(i + 3, 1)])
 *
 * No store moves across control flow or another access to its tensor, and no load leaves its
 * tensor. */
#ifndef HCL__PASS_DEINTERLEAVE_H
#define HCL__PASS_DEINTERLEAVE_H

#include "lowering.h"
#include "vector/registers.h"

/* The most vectors that are joined into one, and the most ways in which one is split. */
enum { HCL__MAX_JOINED = 16, HCL__MAX_PERIOD = 4 };

/* With a longer stride, dense loads would cost more than a gather. */
enum { HCL__MAX_STRIDE = 8 };

static hcl__ir hcl__dense_index(hcl__ctx *ctx, hcl__ir base, int64_t offset, int lanes) {
    return hcl__ramp(ctx, hcl__tidy(ctx, hcl__plus(ctx, base, offset)), hcl__const(ctx, 1), lanes);
}

static bool hcl__is_dense(hcl__ir index) {
    return index->op == HCL__RAMP && hcl__is_const(index->kids[1], 1);
}

static bool hcl__is_scattered(hcl__ir access, hcl__op op) {
    return access->op == op && access->symbol->rank == 1 && access->kids[0]->type.lanes > 1 &&
           !hcl__is_dense(access->kids[0]);
}

/* ---- Stores ---- */

/* For each element from the least on, the lane that it takes; NULL unless each takes just one. */
static int *hcl__lanes_by_element(hcl__ctx *ctx, const hcl__lane_offsets *spread) {
    int count = spread->offsets.count;
    if (spread->most - spread->least + 1 != count)
        return NULL;
    int *picks = hcl__every_nth(ctx, -1, 0, count);
    HCL__EACH(lane, spread->offsets) {
        int *pick = &picks[spread->offsets.at[lane] - spread->least];
        if (*pick >= 0)
            return NULL;
        *pick = lane;
    }
    return picks;
}

/* A dense store is worth joining only as a row of a transpose. */
static bool hcl__may_join(hcl__ir store) {
    return store->op == HCL__STORE && store->symbol->rank == 1 && store->kids[0]->type.lanes > 1 &&
           !(store->traits & (HCL__SPEAKS | HCL__SIGNALS)) &&
           (!hcl__is_dense(store->kids[0]) || hcl__is_scattered(store->kids[1], HCL__LOAD));
}

/* The last statement of the longest run of stores from `first` on that fills an interval, or -1. */
static int hcl__end_of_run(hcl__ctx *ctx, hcl__nodes block, int first, hcl__lane_offsets *filled) {
    hcl__sym tensor = block.at[first]->symbol;
    hcl__lane_offsets spread = {0};
    int end = -1;
    for (int i = first, count = 0; i < block.count && count < HCL__MAX_JOINED; i++) {
        hcl__ir next = block.at[i];
        if ((next->op != HCL__STORE && next->op != HCL__LET && next->op != HCL__ALLOC &&
             !hcl__is_empty(next)) ||
            next->traits & (HCL__SIGNALS | HCL__CALLS) ||
            (i > first && hcl__access_to(next, tensor) & HCL__READS))
            break;
        if (next->symbol != tensor)
            continue;
        if (!hcl__may_join(next) || !hcl__add_offsets(ctx, &spread, next->kids[0]))
            break;
        if ((count++ || !hcl__is_dense(next->kids[0])) && hcl__lanes_by_element(ctx, &spread)) {
            *filled = spread;
            end = i;
        }
    }
    return end;
}

/* Lanes of several loads of one tensor are one load. */
static hcl__ir hcl__joined_value(hcl__ctx *ctx, hcl__nodes values, const int *picks, int lanes) {
    hcl__nodes indices = {0};
    HCL__EACH(i, values)
        if (hcl__is_scattered(values.at[i], HCL__LOAD) &&
            values.at[i]->symbol == values.at[0]->symbol)
            HCL__APPEND(ctx, indices, values.at[i]->kids[0]);
    if (indices.count < values.count)
        return hcl__shuffle(ctx, values, picks, lanes);
    return hcl__with_kid(ctx, values.at[0], 0, hcl__shuffle(ctx, indices, picks, lanes));
}

/* The last store of a run becomes the dense one. The others leave their values for it. */
static void hcl__join_run(hcl__ctx *ctx, hcl__nodes block, int first) {
    hcl__lane_offsets spread;
    hcl__sym tensor = block.at[first]->symbol;
    int end = hcl__end_of_run(ctx, block, first, &spread), last_write = -1;
    hcl__nodes values = {0};
    for (int i = first; i < end; i++)
        last_write =
            block.at[i]->op == HCL__STORE && block.at[i]->symbol != tensor ? i : last_write;
    for (int i = first; i <= end; i++) {
        if (block.at[i]->symbol != tensor)
            continue;
        hcl__ir value = hcl__last(block.at[i]);
        hcl__sym held =
            i < last_write ? hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "part", value) : NULL;
        block.at[i] = held ? hcl__let(ctx, held, value) : hcl__nothing(ctx);
        HCL__APPEND(ctx, values, held ? hcl__var(ctx, held) : value);
    }
    if (end < 0)
        return;
    int lanes = spread.offsets.count;
    hcl__ir index = hcl__dense_index(ctx, spread.base, spread.least, lanes);
    block.at[end] =
        hcl__store(ctx, tensor, &index,
                   hcl__joined_value(ctx, values, hcl__lanes_by_element(ctx, &spread), lanes));
}

/* Whether the store copies the column that lies `step` after the one that `first` copies. */
static bool hcl__copies_column(hcl__ctx *ctx, hcl__ir store, hcl__ir first, int step) {
    if (store->op != HCL__STORE || !hcl__is_scattered(hcl__last(store), HCL__LOAD))
        return false;
    hcl__ir load = hcl__last(store), index = load->kids[0], start = hcl__last(first)->kids[0];
    if (index->op != HCL__RAMP || !hcl__is_pure(index) || load->symbol == store->symbol ||
        load->symbol != hcl__last(first)->symbol || index->type.lanes != start->type.lanes ||
        !hcl__same_expr(index->kids[1], start->kids[1]))
        return false;
    hcl__affine apart = hcl__difference(ctx, index->kids[0], start->kids[0]);
    return !apart.terms.count && apart.constant == step;
}

/* Stores that copy neighbouring columns of a wide array take them from one load of each row. */
static void hcl__transpose_tile(hcl__ctx *ctx, hcl__nodes block, int first) {
    int count = 0;
    while (first + count < block.count &&
           hcl__copies_column(ctx, block.at[first + count], block.at[first], count))
        count++;
    hcl__ir column = count > 1 ? hcl__last(block.at[first]) : NULL;
    if (!column ||
        hcl__range_within(column->kids[0]->kids[1]->range, hcl__range_of(0, HCL__MAX_STRIDE)))
        return;
    int lanes = column->type.lanes;
    hcl__nodes lets = {0}, rows = {0};
    for (int lane = 0; lane < lanes; lane++) {
        hcl__ir start = hcl__pick(ctx, column->kids[0], hcl__every_nth(ctx, lane, 0, 1), 1);
        hcl__ir row = hcl__with_kid(ctx, column, 0, hcl__dense_index(ctx, start, 0, count));
        hcl__sym held = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "row", row);
        HCL__APPEND(ctx, lets, hcl__let(ctx, held, row));
        HCL__APPEND(ctx, rows, hcl__var(ctx, held));
    }
    for (int i = 0; i < count; i++) {
        hcl__ir value = hcl__shuffle(ctx, rows, hcl__every_nth(ctx, i, count, lanes), lanes);
        block.at[first + i] = hcl__with_last(ctx, block.at[first + i], value);
    }
    HCL__APPEND(ctx, lets, block.at[first]);
    block.at[first] = hcl__block(ctx, lets);
}

static hcl__ir hcl__join_stores(hcl__ctx *ctx, hcl__ir node, void *unused) {
    hcl__nodes all = hcl__statements(ctx, node), block = {0};
    HCL__EACH(i, all)
        HCL__APPEND(ctx, block, all.at[i]);
    HCL__EACH(i, block) {
        ctx->site = block.at[i]->site;
        hcl__transpose_tile(ctx, block, i);
        if (hcl__may_join(block.at[i]))
            hcl__join_run(ctx, block, i);
        else if (block.at[i]->op != HCL__SEQ && block.at[i]->count &&
                 hcl__is_statement(hcl__last(block.at[i])) &&
                 block.at[i]->kids[0]->type.lanes <= 1) /* a mask is for lanes as they are */
            block.at[i] = hcl__map_kids(ctx, block.at[i], hcl__join_stores, unused);
    }
    return hcl__is_statement(node) ? hcl__block(ctx, block) : node;
}

/* ---- Quotients and remainders ---- */

/* After how many lanes the expression's divisions repeat, or 1. A shuffle here is an interleave. */
static int hcl__period_of(hcl__ir expr) {
    int64_t stride, by = hcl__ramp_divisor(expr, &stride);
    int period = by && by <= HCL__MAX_PERIOD && stride % by ? (int)by : 1;
    if (expr->op == HCL__SHUFFLE)
        return expr->count <= HCL__MAX_PERIOD && expr->kids[0]->op == HCL__VAR ? expr->count : 1;
    for (int i = 0; i < expr->count; i++)
        period = (int)hcl__max64(period, hcl__period_of(expr->kids[i]));
    return period < expr->type.lanes ? period : 1;
}

/* With `lets`, each part gets a name, so that the uses of the value can take the parts. */
static hcl__ir hcl__as_interleave(hcl__ctx *ctx, hcl__ir value, const char *name,
                                  hcl__nodes *lets) {
    int period = hcl__period_of(value), lanes = value->type.lanes;
    int *picks = HCL__NEW(ctx, int, lanes);
    hcl__nodes parts = {0};
    for (int first = 0, done = 0; first < period; first++) {
        int count = (lanes - first + period - 1) / period;
        hcl__ir part = hcl__pick(ctx, value, hcl__every_nth(ctx, first, period, count), count);
        for (int i = 0; i < count; i++)
            picks[first + period * i] = done++;
        if (lets) {
            hcl__sym held = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, part);
            HCL__APPEND(ctx, *lets, hcl__let(ctx, held, part));
            part = hcl__var(ctx, held);
        }
        HCL__APPEND(ctx, parts, part);
    }
    return hcl__shuffle(ctx, parts, picks, lanes);
}

/* `split` maps a let to the interleave of its parts. */
static hcl__ir hcl__split_periods(hcl__ctx *ctx, hcl__ir node, void *split) {
    if (node->op == HCL__VAR && hcl__get(split, node->symbol))
        return hcl__get(split, node->symbol);
    node = hcl__fold_picked(ctx, hcl__map_kids(ctx, node, hcl__split_periods, split));
    if ((node->op != HCL__LET && node->op != HCL__STORE) || hcl__last(node)->type.lanes == 1 ||
        hcl__last(node)->op == HCL__SHUFFLE || hcl__period_of(hcl__last(node)) == 1)
        return node;
    if (node->op == HCL__STORE) {
        hcl__ir value = hcl__as_interleave(ctx, hcl__last(node), NULL, NULL);
        return hcl__with_last(ctx, node, hcl__cast(ctx, node->symbol->type, value));
    }
    hcl__nodes lets = {0};
    hcl__put(ctx, split, node->symbol,
             hcl__as_interleave(ctx, node->kids[0], node->symbol->name, &lets));
    return hcl__block(ctx, lets);
}

/* ---- Loads ---- */

/* Takes in the `count` elements from `least` on, if they hold those read and lie in the tensor. */
static bool hcl__read_also(hcl__lane_offsets *spread, hcl__sym tensor, int64_t least,
                           int64_t count) {
    int64_t most = least + count - 1;
    hcl__range base = spread->base->range;
    if (most < spread->most ||
        (least < spread->least && hcl__int_less(base.lo, hcl__int_of(-least))) ||
        (most > spread->most && hcl__int_less(hcl__int_of(tensor->dims[0] - 1 - most), base.hi)))
        return false;
    spread->least = least;
    spread->most = most;
    return true;
}

/* Prefers whole periods of a stride, so that the loads of a pixel's other channels are the same. */
static void hcl__round_to_vectors(hcl__lane_offsets *spread, hcl__sym tensor) {
    int lanes = spread->offsets.count;
    int64_t stride = hcl__max64((spread->most - spread->least) / (lanes - 1), 1);
    if (!hcl__read_also(spread, tensor, hcl__floor_div(spread->least, stride) * stride,
                        stride * lanes) &&
        spread->most - spread->least < lanes)
        hcl__read_also(spread, tensor, spread->most - lanes + 1, lanes);
}

/* The last vector ends with the last element, and so may overlap the one before. */
static hcl__ir hcl__load_densely(hcl__ctx *ctx, hcl__ir load) {
    hcl__lane_offsets spread = {0};
    int lanes = load->type.lanes;
    if (!hcl__add_offsets(ctx, &spread, load->kids[0]) ||
        spread.most - spread.least >= (int64_t)lanes * HCL__MAX_STRIDE)
        return load;
    hcl__round_to_vectors(&spread, load->symbol);
    int span = (int)(spread.most - spread.least + 1), width = span < lanes ? span : lanes;
    hcl__nodes sources = {0};
    for (int at = 0; at < span; at += width) {
        int64_t first = spread.least + hcl__min64(at, span - width);
        HCL__APPEND(ctx, sources,
                    hcl__with_kid(ctx, load, 0, hcl__dense_index(ctx, spread.base, first, width)));
    }
    int *picks = HCL__NEW(ctx, int, lanes);
    HCL__EACH(i, spread.offsets) {
        int at = (int)(spread.offsets.at[i] - spread.least);
        picks[i] = at < span / width * width ? at : at + sources.count * width - span;
    }
    return hcl__shuffle(ctx, sources, picks, lanes);
}

/* The elements between those that a thread reads may be another's to write, if `threads` does. */
static hcl__ir hcl__make_loads_dense(hcl__ctx *ctx, hcl__ir node, void *threads) {
    if (!(node->traits & HCL__READS))
        return node;
    bool starts_threads = !threads && node->op == HCL__FOR && node->as.loop->units;
    hcl__uses uses = starts_threads ? hcl__free_uses(ctx, node) : (hcl__uses){0};
    node = hcl__map_kids(ctx, node, hcl__make_loads_dense, starts_threads ? &uses : threads);
    if (!hcl__is_scattered(node, HCL__LOAD))
        return node;
    uses = threads ? *(const hcl__uses *)threads : uses;
    HCL__EACH(i, uses)
        if (uses.at[i].symbol == node->symbol && uses.at[i].access & HCL__WRITES)
            return node;
    return hcl__load_densely(ctx, node);
}

static hcl__ir hcl__deinterleave_body(hcl__ctx *ctx, hcl__ir body, void *unused) {
    if (!hcl__find(body, hcl__is_vector, NULL))
        return body;
    body = hcl__join_stores(ctx, hcl__split_periods(ctx, body, &(hcl__map){0}), unused);
    return hcl__keep_tiles_in_registers(ctx, hcl__make_loads_dense(ctx, body, NULL));
}

static hcl__program hcl__deinterleave(hcl__ctx *ctx, hcl__program program,
                                      const hcl__lowering *lowering) {
    (void)lowering;
    return hcl__map_bodies(ctx, program, hcl__deinterleave_body, NULL);
}

#endif
