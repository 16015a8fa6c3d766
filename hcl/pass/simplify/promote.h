/* hcl/pass/simplify/promote.h - turns a store into a let where nothing needs it to reach memory.
 *
 *     t = A[0]; t = t + A[1]; B[i] = t    =>    let t1 = A[0]; let t2 = t1 + A[1]; B[i] = t2
 *
 * That is so if its block goes on to overwrite the element, or ends the tensor's life, and every
 * access in between is known to touch that element or known not to. A stored constant is passed on
 * even where the store stays. Each block is walked twice: to decide, and then to rewrite. */
#ifndef HCL__PASS_SIMPLIFY_PROMOTE_H
#define HCL__PASS_SIMPLIFY_PROMOTE_H

#include "known.h"

/* The tensors that a later pass must still find. */
typedef struct {
    hcl__map origins;
} hcl__kept;

static bool hcl__is_kept(const hcl__kept *kept, hcl__ir alloc) {
    hcl__sym tensor = alloc->symbol;
    bool asked = alloc->as.memory->storage || tensor->kind == HCL__CHANNEL_SYMBOL;
    for (int d = 0; d < tensor->rank; d++)
        asked |= alloc->as.memory->dims[d].kind != HCL__WHOLE;
    return asked || hcl__get(&kept->origins, tensor->origin);
}

/* The latest store to an element. */
typedef struct {
    hcl__ir value; /* what to read instead, or NULL */
    bool is_needless, is_overwritten;
} hcl__cell;

/* The elements of a tensor that the block has stored since the last access that it could not tell
 * apart from them. Their subscripts differ from those of `pattern` only in constants. */
typedef struct {
    hcl__ir pattern;
    hcl__map cells; /* text of those constants -> hcl__cell */
    int epoch;      /* of the block, when the first was stored */
    bool dies;      /* the block declares the tensor, and nothing later needs it */
} hcl__stored;

typedef struct {
    hcl__ctx *ctx;
    hcl__map tensors; /* -> hcl__stored */
    int epoch;        /* counts the jumps, after which code outside the block may read memory */
    bool finds_constants;
} hcl__promoter;

static bool hcl__fits_pattern(const hcl__promoter *p, const hcl__stored *stored, hcl__ir access) {
    bool fits = stored->pattern && (stored->dies || stored->epoch == p->epoch);
    for (int d = 0; fits && d < access->symbol->rank; d++) {
        hcl__ir a = stored->pattern->kids[d], b = access->kids[d];
        fits = (a->op == HCL__CONST && b->op == HCL__CONST) ||
               (hcl__is_pure(a) && a->type.lanes == 1 && hcl__same_expr(a, b));
    }
    return fits;
}

/* "_1_2" for the constant subscripts of t[1][i][2]. */
static const char *hcl__cell_suffix(hcl__ctx *ctx, hcl__ir access) {
    const char *suffix = "";
    for (int d = 0; d < access->symbol->rank; d++)
        if (access->kids[d]->op == HCL__CONST)
            suffix =
                hcl__format(ctx, "%s_%s", suffix, hcl__int_decimal(ctx, access->kids[d]->range.lo));
    return suffix;
}

static void hcl__forget_written(hcl__promoter *p, hcl__ir node, unsigned accesses) {
    hcl__stored *stored =
        hcl__own_access(node) & accesses ? hcl__get(&p->tensors, node->symbol) : NULL;
    if (stored)
        stored->pattern = NULL;
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & accesses)
            hcl__forget_written(p, node->kids[i], accesses);
}

static hcl__ir hcl__read_stored(hcl__ctx *ctx, hcl__ir node, void *promoter) {
    hcl__promoter *p = promoter;
    if (!(node->traits & (HCL__READS | HCL__WRITES)))
        return node;
    if (node->op == HCL__PAR || node->op == HCL__DATAFLOW) {
        hcl__forget_written(p, node, HCL__READS | HCL__WRITES);
        return node;
    }
    if (hcl__is_loop(node))
        hcl__forget_written(p, node, HCL__WRITES);
    hcl__ir result = hcl__map_kids(ctx, node, hcl__read_stored, p);
    hcl__stored *stored = hcl__is_access(node) ? hcl__get(&p->tensors, node->symbol) : NULL;
    if (!stored)
        return result;
    if (node->op != HCL__LOAD || !hcl__fits_pattern(p, stored, node)) {
        stored->pattern = NULL;
        return result;
    }
    const hcl__cell *cell = hcl__get(&stored->cells, hcl__cell_suffix(ctx, node));
    p->finds_constants |= cell && cell->value;
    return cell && cell->value ? cell->value : result;
}

/* `cell` is this store's; the first walk finds whether it is needless, and the second uses that. */
static hcl__ir hcl__promote_store(hcl__promoter *p, hcl__ir store, hcl__cell *cell) {
    hcl__ctx *ctx = p->ctx;
    hcl__ir result = hcl__map_kids(ctx, store, hcl__read_stored, p), value = hcl__last(result);
    hcl__stored *stored = HCL__RECORD(ctx, &p->tensors, store->symbol, hcl__stored);
    if (!hcl__fits_pattern(p, stored, store))
        *stored = (hcl__stored){store, {.by_text = true}, p->epoch, stored->dies};
    if (!hcl__fits_pattern(p, stored, store))
        return result;
    const char *suffix = hcl__cell_suffix(ctx, store);
    hcl__cell *previous = hcl__get(&stored->cells, suffix);
    if (previous)
        previous->is_needless = previous->is_overwritten = true;
    hcl__put(ctx, &stored->cells, suffix, cell);
    cell->value = value->op == HCL__CONST || value->op == HCL__REAL ? value : NULL;
    if (!cell->is_needless)
        return result;
    ctx->site = store->site;
    const char *name = hcl__format(ctx, "%s%s", store->symbol->name, suffix);
    hcl__symbol *symbol = hcl__new_buffer(ctx, name, store->symbol, 0, NULL);
    symbol->kind = HCL__VALUE_SYMBOL;
    symbol->is_buffer = store->symbol->is_buffer || cell->is_overwritten || store->symbol->rank;
    cell->value = cell->value ? cell->value : hcl__var(ctx, symbol);
    return hcl__let(ctx, symbol, value);
}

/* Gives whether a second walk would change anything. */
static bool hcl__walk_stores(hcl__ctx *ctx, const hcl__kept *kept, hcl__ir block, hcl__cell *cells,
                             hcl__ir *out) {
    hcl__promoter p = {.ctx = ctx};
    for (int i = 0; i < block->count; i++) {
        hcl__ir node = block->kids[i];
        if (node->op == HCL__ALLOC && !hcl__is_kept(kept, node))
            HCL__RECORD(ctx, &p.tensors, node->symbol, hcl__stored)->dies = true;
        out[i] = node->op == HCL__STORE ? hcl__promote_store(&p, node, &cells[i])
                                        : hcl__read_stored(ctx, node, &p);
        p.epoch += (node->traits & HCL__JUMPS) != 0;
    }
    bool changes = p.finds_constants;
    for (int i = 0; i < block->count; i++) {
        hcl__ir node = block->kids[i];
        const hcl__stored *stored =
            node->op == HCL__STORE ? hcl__get(&p.tensors, node->symbol) : NULL;
        if (stored && stored->dies && stored->pattern)
            cells[i].is_needless |=
                hcl__get(&stored->cells, hcl__cell_suffix(ctx, node)) == &cells[i];
        changes |= cells[i].is_needless;
    }
    return changes;
}

static hcl__ir hcl__promote_sweep(hcl__ctx *ctx, hcl__ir node, void *kept) {
    if (!(node->traits & HCL__WRITES) || node->op == HCL__STORE)
        return node;
    node = hcl__map_kids(ctx, node, hcl__promote_sweep, kept);
    bool stores = false;
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++)
        stores |= node->kids[i]->op == HCL__STORE;
    if (!stores)
        return node;
    hcl__cell *cells = HCL__NEW(ctx, hcl__cell, node->count);
    hcl__ir *out = HCL__NEW(ctx, hcl__ir, node->count);
    if (!hcl__walk_stores(ctx, kept, node, cells, out))
        return node;
    hcl__walk_stores(ctx, kept, node, cells, out);
    return hcl__seq(ctx, node->count, out);
}

#endif
