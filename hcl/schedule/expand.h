/* hcl/schedule/expand.h - replaces parts of expressions with statements that compute them.
 *
 *     B[i] = c ? part : 0    =>    alloc t
 *                                  if c: statements; t = value
 *                                  else: t = 0
 *                                  B[i] = t
 *
 * The statements run exactly when the part would have been evaluated, and in the order written.
 * Those of a part that has a value may write only what they declare, so that the rest of the
 * expression can be evaluated after them. */
#ifndef HCL__SCHEDULE_EXPAND_H
#define HCL__SCHEDULE_EXPAND_H

#include "../ir/walk.h"

typedef struct hcl__expander hcl__expander;

struct hcl__expander {
    hcl__ctx *ctx;
    unsigned traits; /* a node with none of these is left alone */
    /* Emits what the expression or statement needs first, and gives what takes its place. */
    hcl__ir (*expand)(hcl__expander *x, hcl__ir node);
    void *env;
    hcl__nodes emitted; /* the block that is being built */
    hcl__ir statement;  /* the one that is being expanded */
    hcl__nodes known;   /* pairs: a part of that statement, and its value at this point */
};

static void hcl__emit_statement(hcl__expander *x, hcl__ir statement) {
    HCL__APPEND(x->ctx, x->emitted, statement);
}

static hcl__ir hcl__expand(hcl__expander *x, hcl__ir node) {
    if (!(node->traits & x->traits))
        return node;
    hcl__site outer_site = x->ctx->site;
    hcl__ir outer = x->statement;
    hcl__nodes known = x->known;
    x->ctx->site = node->site;
    if (hcl__is_statement(node)) {
        x->statement = node;
        x->known = (hcl__nodes){0};
    }
    hcl__ir result = x->expand(x, node);
    if (hcl__is_statement(node)) {
        x->statement = outer;
        x->known = known;
    }
    x->ctx->site = outer_site;
    return result;
}

/* Expands the node into a block of its own, which is returned in `emitted`. */
static hcl__ir hcl__expand_apart(hcl__expander *x, hcl__ir node, hcl__nodes *emitted) {
    hcl__nodes outer = x->emitted;
    int known = x->known.count;
    x->emitted = (hcl__nodes){0};
    hcl__ir result = hcl__expand(x, node);
    *emitted = x->emitted;
    x->emitted = outer;
    x->known.count = known;
    return result;
}

static hcl__ir hcl__block_ending(hcl__ctx *ctx, hcl__nodes statements, hcl__ir last) {
    if (!statements.count)
        return last;
    HCL__APPEND(ctx, statements, last);
    return hcl__block(ctx, statements);
}

static hcl__ir hcl__expand_block(hcl__expander *x, hcl__ir block) {
    hcl__nodes emitted;
    hcl__ir last = hcl__expand_apart(x, block, &emitted);
    return hcl__block_ending(x->ctx, emitted, last);
}

/* A value or variable of hcl's own, named for what the current statement declares or writes. */
static hcl__symbol *hcl__new_temporary(hcl__expander *x, hcl__symbol_kind kind, const char *role,
                                       hcl__ir value) {
    hcl__sym reader = x->statement->symbol;
    const char *name = reader ? hcl__format(x->ctx, "%s_%s", reader->name, role) : role;
    hcl__symbol *symbol = hcl__new_holder(x->ctx, kind, name, value);
    symbol->is_buffer = true;
    return symbol;
}

/* Evaluates the expression here, once. */
static hcl__ir hcl__emit_let(hcl__expander *x, hcl__sym symbol, hcl__ir value) {
    hcl__emit_statement(x, hcl__let(x->ctx, symbol, value));
    return hcl__var(x->ctx, symbol);
}

/* What to write for `symbol` in a copy of its scope: the value if it is cheap, else its name. */
static hcl__ir hcl__bind_once(hcl__expander *x, hcl__sym symbol, hcl__ir value) {
    if (hcl__is_pure(value) && value->size <= 7)
        return value;
    hcl__symbol *copy = hcl__derive(x->ctx, symbol);
    copy->is_buffer = true;
    return hcl__emit_let(x, copy, value);
}

static hcl__ir hcl__expand_choice(hcl__expander *x, hcl__ir node) {
    hcl__ctx *ctx = x->ctx;
    hcl__ir kids[3] = {hcl__expand(x, node->kids[HCL__TEST])};
    hcl__nodes before[3] = {{0}};
    for (int i = 1; i < node->count; i++)
        kids[i] = hcl__expand_apart(x, node->kids[i], &before[i]);
    if (!before[HCL__THEN].count && !before[HCL__ELSE].count)
        return hcl__with_values(ctx, node, kids);
    hcl__ir test = hcl__refit(ctx, node, HCL__TEST, kids[HCL__TEST]);
    if (node->op != HCL__SELECT)
        kids[HCL__ELSE] = hcl__const(ctx, node->op == HCL__ORELSE);
    if (node->op == HCL__ORELSE)
        test = hcl__unary(ctx, HCL__NOT, test);
    hcl__sym choice = hcl__new_temporary(x, HCL__TENSOR_SYMBOL, "choice", node);
    for (int i = HCL__THEN; i <= HCL__ELSE; i++)
        kids[i] = hcl__block_ending(ctx, before[i], hcl__store(ctx, choice, NULL, kids[i]));
    hcl__emit_statement(x, hcl__allocate(ctx, choice));
    hcl__emit_statement(x, hcl__if(ctx, test, kids[HCL__THEN], kids[HCL__ELSE]));
    return hcl__load(ctx, choice, NULL);
}

/* A test that needs statements moves into the body, since it is evaluated on every trip. */
static hcl__ir hcl__expand_while(hcl__expander *x, hcl__ir loop) {
    hcl__ctx *ctx = x->ctx;
    hcl__nodes before;
    hcl__ir test = hcl__expand_apart(x, loop->kids[HCL__TEST], &before);
    hcl__ir kids[] = {test, hcl__expand_block(x, hcl__last(loop))};
    if (before.count) {
        hcl__ir ended = hcl__unary(ctx, HCL__NOT, hcl__refit(ctx, loop, HCL__TEST, test));
        hcl__ir leave = hcl__when(ctx, ended, hcl__break(ctx));
        HCL__APPEND(ctx, before, leave);
        kids[0] = hcl__const(ctx, 1);
        kids[1] = hcl__block_ending(ctx, before, kids[1]);
    }
    return hcl__with_values(ctx, loop, kids);
}

/* An operand that prints or asserts must do so before the statements of a later operand. */
static hcl__ir hcl__expand_operand(hcl__expander *x, hcl__ir node, int index) {
    hcl__ir value = hcl__expand(x, node->kids[index]);
    if (!(value->traits & HCL__SPEAKS) || value->op == HCL__REF)
        return value;
    for (int i = index + 1; i < node->count; i++)
        if (!hcl__is_statement(node->kids[i]) && node->kids[i]->traits & x->traits)
            return hcl__emit_let(x, hcl__new_temporary(x, HCL__VALUE_SYMBOL, "operand", value),
                                 value);
    return value;
}

/* What `expand` does with a node that it does not replace. */
static hcl__ir hcl__expand_kids(hcl__expander *x, hcl__ir node) {
    if (node->op == HCL__SELECT || node->op == HCL__ANDALSO || node->op == HCL__ORELSE)
        return hcl__expand_choice(x, node);
    if (node->op == HCL__WHILE)
        return hcl__expand_while(x, node);
    hcl__ir *kids = HCL__NEW(x->ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++)
        kids[i] = hcl__is_statement(node->kids[i]) ? hcl__expand_block(x, node->kids[i])
                                                   : hcl__expand_operand(x, node, i);
    return hcl__with_values(x->ctx, node, kids);
}

#endif
