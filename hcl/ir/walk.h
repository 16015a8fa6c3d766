/* hcl/ir/walk.h - visiting and rewriting trees.
 *
 * A rewrite names only the nodes that it cares about and leaves the rest to hcl__map_kids, which
 * returns the same node if no child changed. So pointer equality means "unchanged". */
#ifndef HCL__IR_WALK_H
#define HCL__IR_WALK_H

#include "../base/map.h"
#include "build.h"

typedef hcl__ir hcl__rewriter(hcl__ctx *ctx, hcl__ir node, void *env);

/* A substitution keeps a child's value but may widen its range, as when a guard is all that keeps
 * a split counter in bounds. Where the parent needs a value that fits, a cast says that it does. */
static hcl__ir hcl__refit(hcl__ctx *ctx, hcl__ir parent, int index, hcl__ir kid) {
    hcl__ir old = parent->kids[index];
    if (!hcl__is_integer(kid->type) || !hcl__is_integer(old->type) || kid->op == HCL__REF)
        return kid;
    switch (parent->op) {
    case HCL__STORE:
    case HCL__PUSH:
        return index == parent->count - 1 ? hcl__cast(ctx, parent->symbol->type, kid) : kid;
    case HCL__IF:
    case HCL__SELECT: return index == HCL__TEST ? hcl__cast(ctx, old->type, kid) : kid;
    case HCL__SHL: return index == 1 ? hcl__cast(ctx, old->type, kid) : kid;
    case HCL__WHILE:
    case HCL__ASSERT:
    case HCL__ANDALSO:
    case HCL__ORELSE:
    case HCL__NOT:
    case HCL__CALL:
    case HCL__RETURN:
    case HCL__BITCAST: return hcl__cast(ctx, old->type, kid);
    default: return kid;
    }
}

/* The node with new children that have the values of its own. */
static hcl__ir hcl__with_values(hcl__ctx *ctx, hcl__ir node, hcl__ir *kids) {
    bool changed = false;
    for (int i = 0; i < node->count; i++)
        if (kids[i] != node->kids[i]) {
            kids[i] = hcl__refit(ctx, node, i, kids[i]);
            changed = true;
        }
    return changed ? hcl__with_kids(ctx, node, node->count, kids) : node;
}

/* Visits the children in order, each with the context at that child's line. */
static hcl__ir hcl__map_kids(hcl__ctx *ctx, hcl__ir node, hcl__rewriter *rewrite, void *env) {
    hcl__site outer = ctx->site;
    hcl__ir *kids = NULL;
    for (int i = 0; i < node->count; i++) {
        ctx->site = node->kids[i]->site;
        hcl__ir kid = rewrite(ctx, node->kids[i], env);
        if (kid != node->kids[i] && !kids)
            kids = hcl__copy(ctx, node->kids, (size_t)node->count * sizeof(hcl__ir));
        if (kid != node->kids[i])
            kids[i] = hcl__refit(ctx, node, i, kid);
    }
    ctx->site = outer;
    return kids ? hcl__with_kids(ctx, node, node->count, kids) : node;
}

/* The first node, parents before children, for which `test` holds; or NULL. */
static hcl__ir hcl__find(hcl__ir node, bool (*test)(hcl__ir node, const void *env),
                         const void *env) {
    if (test(node, env))
        return node;
    for (int i = 0; i < node->count; i++) {
        hcl__ir found = hcl__find(node->kids[i], test, env);
        if (found)
            return found;
    }
    return NULL;
}

static bool hcl__is_same_node(hcl__ir node, const void *other) {
    return node == other;
}

static bool hcl__names_symbol(hcl__ir node, const void *symbol) {
    return node->symbol == symbol;
}

static bool hcl__mentions(hcl__ir node, hcl__sym symbol) {
    return hcl__find(node, hcl__names_symbol, symbol) != NULL;
}

/* What the tree does to the symbol: any of HCL__READS, HCL__WRITES and HCL__SIGNALS. */
static unsigned hcl__access_to(hcl__ir node, hcl__sym symbol) {
    unsigned access = node->symbol == symbol ? hcl__own_access(node) : 0;
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & (HCL__READS | HCL__WRITES | HCL__SIGNALS))
            access |= hcl__access_to(node->kids[i], symbol);
    return access;
}

/* The first access in `reader` to a tensor that `writer` writes, or NULL. */
static hcl__ir hcl__read_of_written(hcl__ir reader, hcl__ir writer) {
    if (!(reader->traits & HCL__READS) || !(writer->traits & HCL__WRITES))
        return NULL;
    if (hcl__own_access(reader) & HCL__READS &&
        hcl__access_to(writer, reader->symbol) & HCL__WRITES)
        return reader;
    for (int i = 0; i < reader->count; i++) {
        hcl__ir found = hcl__read_of_written(reader->kids[i], writer);
        if (found)
            return found;
    }
    return NULL;
}

/* A value, tensor or channel that a tree uses and does not declare, and what it does to it. */
typedef struct {
    hcl__sym symbol;
    unsigned access;
} hcl__use;

typedef HCL__LIST(hcl__use) hcl__uses;

static void hcl__collect_uses(hcl__ctx *ctx, hcl__ir node, hcl__map *places, hcl__uses *uses) {
    hcl__sym symbol = node->symbol;
    if (symbol && symbol->kind != HCL__STAGE_SYMBOL && symbol->kind != HCL__FUNCTION_SYMBOL) {
        int *place = HCL__RECORD(ctx, places, symbol, int); /* its index + 1; -1 if it is local */
        if (!*place && hcl__declares(node)) {
            *place = -1;
        } else if (!*place) {
            HCL__APPEND(ctx, *uses, (hcl__use){symbol, 0});
            *place = uses->count;
        }
        if (*place > 0 && uses->at)
            uses->at[*place - 1].access |= hcl__own_access(node);
    }
    for (int i = 0; i < node->count; i++)
        hcl__collect_uses(ctx, node->kids[i], places, uses);
}

/* In order of first use; constant tables are among them. */
static hcl__uses hcl__free_uses(hcl__ctx *ctx, hcl__ir node) {
    hcl__map places = {0};
    hcl__uses uses = {0};
    hcl__collect_uses(ctx, node, &places, &uses);
    return uses;
}

static bool hcl__same_attributes(hcl__ir a, hcl__ir b) {
    switch (a->op) {
    case HCL__CONST: return hcl__int_compare(a->range.lo, b->range.lo) == 0;
    case HCL__REAL: return a->as.real == b->as.real && !signbit(a->as.real) == !signbit(b->as.real);
    case HCL__TO_FLOAT:
    case HCL__TO_INT:
        return a->as.conversion.fraction == b->as.conversion.fraction &&
               a->as.conversion.rounding == b->as.conversion.rounding;
    case HCL__REDUCE: return a->as.reduction == b->as.reduction;
    case HCL__SHUFFLE:
        return !memcmp(a->as.picks, b->as.picks, (size_t)a->type.lanes * sizeof(int));
    default: return true;
    }
}

/* Whether two expressions are written the same. */
static bool hcl__same_expr(hcl__ir a, hcl__ir b) {
    if (a == b)
        return true;
    if (a->op != b->op || a->symbol != b->symbol || a->size != b->size || a->count != b->count ||
        !hcl__same_type(a->type, b->type) || !hcl__same_attributes(a, b))
        return false;
    for (int i = 0; i < a->count; i++)
        if (!hcl__same_expr(a->kids[i], b->kids[i]))
            return false;
    return true;
}

/* A zeroed substitution changes nothing. */
typedef struct {
    hcl__map values;  /* value symbol -> the expression that replaces it */
    hcl__map symbols; /* symbol -> the symbol that replaces it */
    bool fresh;       /* derives a new symbol for each declaration, so that the result is a copy */
} hcl__substitution;

static hcl__ir hcl__substitute_all(hcl__ctx *ctx, hcl__ir node, void *substitution) {
    hcl__substitution *with = substitution;
    hcl__ir value = node->op == HCL__VAR ? hcl__get(&with->values, node->symbol) : NULL;
    if (value)
        return value;
    if (with->fresh && hcl__declares(node))
        hcl__put(ctx, &with->symbols, node->symbol, hcl__derive(ctx, node->symbol));
    hcl__sym symbol = node->symbol ? hcl__get(&with->symbols, node->symbol) : NULL;
    return hcl__map_kids(ctx, symbol ? hcl__with_symbol(ctx, node, symbol) : node,
                         hcl__substitute_all, with);
}

/* Wherever the result is evaluated, the value must lie within the symbol's range. */
static hcl__ir hcl__substitute(hcl__ctx *ctx, hcl__ir node, hcl__sym symbol, hcl__ir value) {
    hcl__substitution with = {0};
    hcl__put(ctx, &with.values, symbol, value);
    return hcl__substitute_all(ctx, node, &with);
}

static hcl__ir hcl__replace_symbol(hcl__ctx *ctx, hcl__ir node, hcl__sym old,
                                   hcl__sym replacement) {
    hcl__substitution with = {0};
    hcl__put(ctx, &with.symbols, old, replacement);
    return hcl__substitute_all(ctx, node, &with);
}

/* A copy with declarations of its own; `symbol`, if not NULL, is replaced by `value` in it. */
static hcl__ir hcl__instantiate(hcl__ctx *ctx, hcl__ir node, hcl__sym symbol, hcl__ir value) {
    hcl__substitution with = {.fresh = true};
    if (symbol)
        hcl__put(ctx, &with.values, symbol, value);
    return hcl__substitute_all(ctx, node, &with);
}

static hcl__ir hcl__swap_node(hcl__ctx *ctx, hcl__ir node, void *pair) {
    const hcl__ir *nodes = pair;
    if (node == nodes[0])
        return nodes[1];
    return node->size > nodes[0]->size ? hcl__map_kids(ctx, node, hcl__swap_node, pair) : node;
}

/* Replaces the very node `old`, wherever it stands. */
static hcl__ir hcl__replace_node(hcl__ctx *ctx, hcl__ir root, hcl__ir old, hcl__ir replacement) {
    return hcl__swap_node(ctx, root, (hcl__ir[]){old, replacement});
}

#endif
