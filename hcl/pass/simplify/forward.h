/* hcl/pass/simplify/forward.h - writes the value of a let where it is used.
 *
 *     let t1 = A[0]; let t2 = t1 + A[1]; push(t2)    =>    push(A[0] + A[1])
 *
 * A value moves only within its block, to its one use, and not past a write to what it reads. A
 * name that the user chose stays, unless it would only be passed on. */
#ifndef HCL__PASS_SIMPLIFY_FORWARD_H
#define HCL__PASS_SIMPLIFY_FORWARD_H

#include "prune.h"

/* A longer expression reads worse than two, and a chain of them would outgrow the stack. */
enum { HCL__LONGEST_FORWARDED = 400, HCL__DEEPEST_FORWARDED = 60 };

typedef struct {
    hcl__ir value;
    hcl__ir *place; /* where the let stands in the block that is being built */
    hcl__ir block;
    int64_t time;
} hcl__offer;

typedef struct {
    hcl__census *census;
    hcl__map offers;   /* value symbol -> hcl__offer */
    hcl__map aliases;  /* value symbol -> the load of a variable that has its final value */
    hcl__map written;  /* tensor -> hcl__write_log */
    int64_t time;      /* counts the writes so far */
    hcl__ir block;     /* the SEQ that the current statement stands in, or NULL */
    hcl__ir statement; /* that statement */
    hcl__ir *previous; /* the place of the one before it */
} hcl__forwarder;

typedef struct {
    int64_t time; /* of the latest */
    int count;
} hcl__write_log;

static bool hcl__is_stale(const hcl__forwarder *f, hcl__ir expr, int64_t time) {
    if (time == f->time || !(expr->traits & HCL__READS))
        return false;
    const hcl__write_log *writes =
        hcl__is_access(expr) ? hcl__get(&f->written, expr->symbol) : NULL;
    bool stale = writes && writes->time > time;
    for (int i = 0; !stale && i < expr->count; i++)
        stale = hcl__is_stale(f, expr->kids[i], time);
    return stale;
}

static bool hcl__may_take(const hcl__forwarder *f, const hcl__offer *offer, hcl__ir use) {
    hcl__ir value = offer->value, statement = f->statement;
    if (offer->block != f->block || statement->op == HCL__WHILE || statement->op == HCL__FOR)
        return false;
    bool is_whole =
        hcl__last(statement) == use || (statement->op == HCL__IF && statement->kids[0] == use);
    if (!hcl__is_silent(value))
        return is_whole && offer->place == f->previous &&
               hcl__range_within(value->range, use->range) &&
               (statement->op == HCL__LET ||
                (statement->op == HCL__STORE && hcl__is_silent(statement)));
    hcl__ir whole = hcl__last(statement);
    is_whole |= whole->op == HCL__CAST && whole->kids[0] == use;
    return (is_whole || use->symbol->is_buffer) && !hcl__is_stale(f, value, offer->time);
}

static hcl__ir hcl__forward_values(hcl__ctx *ctx, hcl__ir expr, void *forwarder) {
    hcl__forwarder *f = forwarder;
    if (expr->op != HCL__VAR)
        return hcl__map_kids(ctx, expr, hcl__forward_values, f);
    const hcl__offer *offer = hcl__get(&f->offers, expr->symbol);
    if (offer && hcl__may_take(f, offer, expr)) {
        *offer->place = hcl__nothing(ctx);
        return offer->value;
    }
    hcl__ir alias = hcl__get(&f->aliases, expr->symbol);
    return alias ? alias : expr;
}

static bool hcl__is_final_accumulator(hcl__forwarder *f, hcl__ir value) {
    if (value->op != HCL__LOAD || value->count || !value->symbol->is_buffer)
        return false;
    const hcl__write_log *so_far = hcl__get(&f->written, value->symbol);
    return so_far && so_far->count == hcl__usage_of(f->census, value->symbol)->writes;
}

static void hcl__offer_let(hcl__forwarder *f, hcl__ir *place) {
    hcl__ctx *ctx = f->census->ctx;
    hcl__sym symbol = (*place)->symbol;
    hcl__ir value = (*place)->kids[0];
    if (hcl__is_integer(symbol->type) && !hcl__fits(value->range, symbol->type))
        return; /* the let says that it is narrower than it looks */
    if (!hcl__usage_of(f->census, symbol)->is_pinned && hcl__is_final_accumulator(f, value)) {
        hcl__put(ctx, &f->aliases, symbol, value);
        *place = hcl__nothing(ctx);
    } else if (hcl__usage_of(f->census, symbol)->reads == 1 &&
               value->size <= HCL__LONGEST_FORWARDED && value->depth <= HCL__DEEPEST_FORWARDED) {
        *HCL__RECORD(ctx, &f->offers, symbol, hcl__offer) =
            (hcl__offer){value, place, f->block, f->time};
    }
}

static void hcl__log_write(hcl__forwarder *f, hcl__ir node) {
    if (!(hcl__own_access(node) & HCL__WRITES))
        return;
    hcl__write_log *writes = HCL__RECORD(f->census->ctx, &f->written, node->symbol, hcl__write_log);
    writes->time = ++f->time;
    writes->count++;
}

static hcl__ir hcl__forward_in(hcl__forwarder *f, hcl__ir node, hcl__ir block) {
    hcl__ctx *ctx = f->census->ctx;
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    f->statement = node;
    f->block = block;
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (!hcl__is_statement(kid)) {
            kids[i] = hcl__forward_values(ctx, kid, f);
            continue;
        }
        f->previous = i ? &kids[i - 1] : NULL;
        kids[i] = hcl__forward_in(f, kid, node->op == HCL__SEQ ? node : NULL);
        f->block = node;
        if (node->op == HCL__SEQ && kids[i]->op == HCL__LET)
            hcl__offer_let(f, &kids[i]);
    }
    hcl__log_write(f, node);
    for (int i = 0; node->op == HCL__CALL && i < node->count; i++)
        hcl__log_write(f, node->kids[i]);
    return hcl__with_values(ctx, node, kids);
}

#endif
