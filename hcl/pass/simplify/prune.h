/* hcl/pass/simplify/prune.h - removes the computation and storage that nothing uses.
 *
 * Blocks are walked backward, so that a whole dead chain goes in one sweep.
 * Requires that no symbol is declared in two places. */
#ifndef HCL__PASS_SIMPLIFY_PRUNE_H
#define HCL__PASS_SIMPLIFY_PRUNE_H

#include "promote.h"

typedef struct {
    int reads; /* those of a tensor leave out the ones that only feed it */
    int writes;
    bool is_local;  /* a tensor that may go if it is not read */
    bool is_pinned; /* a value that bounds a loop or enters a process, where a load may not do */
    int process;    /* the one that declares a value */
} hcl__usage;

typedef struct {
    hcl__ctx *ctx;
    const hcl__kept *kept;
    hcl__map symbols; /* -> hcl__usage */
    int process;      /* how many lie around this point; -1 in the bounds of a loop */
} hcl__census;

static hcl__usage *hcl__usage_of(hcl__census *census, hcl__sym symbol) {
    return HCL__RECORD(census->ctx, &census->symbols, symbol, hcl__usage);
}

static void hcl__note_process(hcl__census *census, hcl__ir node) {
    if (node->op == HCL__LET) {
        hcl__usage_of(census, node->symbol)->process = census->process;
    } else if (node->op == HCL__VAR) {
        hcl__usage *usage = hcl__usage_of(census, node->symbol);
        usage->is_pinned |= usage->process != census->process;
    }
}

/* `fed` is the tensor that the expression is stored to. */
static void hcl__count_uses(hcl__census *census, hcl__ir node, hcl__sym fed, int change) {
    if (hcl__own_access(node) & HCL__WRITES)
        hcl__usage_of(census, node->symbol)->writes += change;
    if (node->op == HCL__STORE && hcl__is_silent(node))
        fed = node->symbol;
    else if (node->op == HCL__ALLOC)
        hcl__usage_of(census, node->symbol)->is_local = !hcl__is_kept(census->kept, node);
    else if (node->symbol && node->symbol != fed &&
             (node->op == HCL__VAR || node->op == HCL__LOAD || node->op == HCL__REF ||
              node->op == HCL__CALL))
        hcl__usage_of(census, node->symbol)->reads += change;
    if (change > 0)
        hcl__note_process(census, node);
    int process = census->process;
    for (int i = 0; i < node->count; i++) {
        bool bounds = node->op == HCL__FOR && i <= HCL__HI;
        census->process = bounds ? -1 : process + (node->op == HCL__PROCESS);
        hcl__count_uses(census, node->kids[i], fed, change);
    }
    census->process = process;
}

static bool hcl__is_unread(hcl__census *census, hcl__sym symbol) {
    const hcl__usage *usage = hcl__usage_of(census, symbol);
    return !usage->reads && (usage->is_local || symbol->kind == HCL__VALUE_SYMBOL);
}

static bool hcl__does_nothing(hcl__census *census, hcl__ir node) {
    if (!hcl__is_silent(node))
        return false;
    switch (node->op) {
    case HCL__LET:
    case HCL__STORE:
    case HCL__CLEAR: return hcl__is_unread(census, node->symbol);
    case HCL__ALLOC:
        return hcl__is_unread(census, node->symbol) && !hcl__usage_of(census, node->symbol)->writes;
    case HCL__CALL: return !(node->traits & HCL__WRITES);
    case HCL__IF: return hcl__is_empty(node->kids[HCL__THEN]) && hcl__is_empty(hcl__last(node));
    case HCL__FOR:
    case HCL__STAGE: return hcl__is_empty(hcl__last(node));
    default: return false;
    }
}

/* A DATAFLOW, unlike a SEQ, cannot hold an empty statement. */
static hcl__ir hcl__without_gaps(hcl__ctx *ctx, hcl__ir region, hcl__ir *kids) {
    int count = 0;
    for (int i = 0; i < region->count; i++)
        if (!hcl__is_empty(kids[i]))
            kids[count++] = kids[i];
    return count == region->count ? hcl__with_values(ctx, region, kids)
                                  : hcl__with_kids(ctx, region, count, kids);
}

static hcl__ir hcl__prune(hcl__census *census, hcl__ir node) {
    hcl__ctx *ctx = census->ctx;
    if (node->count && hcl__is_statement(hcl__last(node))) {
        hcl__ir *kids = hcl__copy(ctx, node->kids, (size_t)node->count * sizeof(hcl__ir));
        for (int i = node->count - 1; i >= 0 && hcl__is_statement(kids[i]); i--)
            kids[i] = hcl__prune(census, kids[i]);
        node = node->op == HCL__DATAFLOW ? hcl__without_gaps(ctx, node, kids)
                                         : hcl__with_values(ctx, node, kids);
    }
    if (!hcl__does_nothing(census, node))
        return node;
    hcl__count_uses(census, node, NULL, -1);
    return hcl__nothing(ctx);
}

#endif
