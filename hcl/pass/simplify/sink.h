/* hcl/pass/simplify/sink.h - moves each declaration into the one branch that uses it, unless
 * something on the way writes what it reads. */
#ifndef HCL__PASS_SIMPLIFY_SINK_H
#define HCL__PASS_SIMPLIFY_SINK_H

#include "known.h"

/* One arm of an IF of the block, and the declarations that move into it, last first. */
typedef struct {
    int index;
    hcl__nodes moved;
} hcl__arm;

/* What the statements after this one do to a symbol. */
typedef struct {
    bool is_used;
    hcl__arm *arm;  /* if that alone uses it */
    int next_write; /* the index of the first that writes it, or 0 */
} hcl__later_use;

static void hcl__note_later_uses(hcl__ctx *ctx, hcl__map *uses, hcl__ir node, hcl__arm *arm,
                                 int index) {
    if (node->symbol) {
        hcl__later_use *use = HCL__RECORD(ctx, uses, node->symbol, hcl__later_use);
        use->arm = !use->is_used || use->arm == arm ? arm : NULL;
        use->is_used = true;
        if (hcl__own_access(node) & HCL__WRITES)
            use->next_write = index;
    }
    for (int i = 0; i < node->count; i++)
        hcl__note_later_uses(ctx, uses, node->kids[i], arm, index);
}

static bool hcl__is_written_before(const hcl__map *uses, hcl__ir expr, int index) {
    const hcl__later_use *use = hcl__is_access(expr) ? hcl__get(uses, expr->symbol) : NULL;
    bool written = use && use->next_write && use->next_write < index;
    for (int i = 0; !written && i < expr->count; i++)
        written = hcl__is_written_before(uses, expr->kids[i], index);
    return written;
}

/* Gives what stays at this place in the block. */
static hcl__ir hcl__place_declaration(hcl__ctx *ctx, hcl__map *uses, hcl__ir node, int index) {
    const hcl__later_use *use = hcl__get(uses, node->symbol);
    hcl__arm *arm = use ? use->arm : NULL;
    if (arm && (!hcl__is_silent(node) || node->symbol->kind == HCL__CHANNEL_SYMBOL ||
                hcl__is_written_before(uses, node, arm->index)))
        arm = NULL;
    hcl__note_later_uses(ctx, uses, node, arm, index);
    if (!arm)
        return node;
    HCL__APPEND(ctx, arm->moved, node);
    return hcl__nothing(ctx);
}

static hcl__ir hcl__with_moved(hcl__ctx *ctx, hcl__ir branch, int side, hcl__nodes moved) {
    hcl__nodes all = {0};
    for (int i = moved.count - 1; i >= 0; i--)
        HCL__APPEND(ctx, all, moved.at[i]);
    HCL__APPEND(ctx, all, branch->kids[side]);
    return moved.count ? hcl__with_kid(ctx, branch, side, hcl__block(ctx, all)) : branch;
}

static hcl__ir hcl__sink_in_block(hcl__ctx *ctx, hcl__ir block) {
    hcl__map uses = {0};
    hcl__ir *kids = hcl__copy(ctx, block->kids, (size_t)block->count * sizeof(hcl__ir));
    hcl__arm **arms = HCL__NEW(ctx, hcl__arm *, block->count);
    for (int i = block->count - 1; i >= 0; i--) {
        if (kids[i]->op == HCL__LET || kids[i]->op == HCL__ALLOC) {
            kids[i] = hcl__place_declaration(ctx, &uses, kids[i], i);
        } else if (kids[i]->op == HCL__IF) {
            arms[i] = HCL__NEW(ctx, hcl__arm, 3);
            for (int side = HCL__TEST; side <= HCL__ELSE; side++) {
                arms[i][side].index = i;
                hcl__note_later_uses(ctx, &uses, kids[i]->kids[side],
                                     side == HCL__TEST ? NULL : &arms[i][side], i);
            }
        } else {
            hcl__note_later_uses(ctx, &uses, kids[i], NULL, i);
        }
    }
    for (int i = 0; i < block->count; i++)
        for (int side = HCL__THEN; arms[i] && side <= HCL__ELSE; side++)
            kids[i] = hcl__with_moved(ctx, kids[i], side, arms[i][side].moved);
    return hcl__with_values(ctx, block, kids);
}

static hcl__ir hcl__sink_declarations(hcl__ctx *ctx, hcl__ir node, void *unused) {
    bool declares = false, branches = false;
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++) {
        declares |= node->kids[i]->op == HCL__LET || node->kids[i]->op == HCL__ALLOC;
        branches |= node->kids[i]->op == HCL__IF;
    }
    if (declares && branches)
        node = hcl__sink_in_block(ctx, node);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__sink_declarations, unused)
                                   : node;
}

#endif
