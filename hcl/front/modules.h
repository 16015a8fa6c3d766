/* hcl/front/modules.h - turns a finished HCL_DEF into a function, and makes its calls.
 *
 * What the body uses from outside becomes further parameters, which every call passes. A scalar is
 * built as a variable, and becomes a value once it is known that nothing writes it. */
#ifndef HCL__FRONT_MODULES_H
#define HCL__FRONT_MODULES_H

#include "../analysis/prove.h"
#include "../ir/print.h"
#include "phrase.h"

typedef struct {
    hcl__uses declared; /* the HCL_ARGs */
    hcl__uses captured;
    int depth; /* of its body, with those of the modules that it calls */
} hcl__signature;

/* ---- Scalars ---- */

typedef struct {
    hcl__map values; /* variable or let -> the expression that replaces it */
    const hcl__map *held_bounds;
} hcl__scalar_reads;

static void hcl__read_as(hcl__ctx *ctx, hcl__scalar_reads *reads, hcl__sym variable,
                         hcl__sym value) {
    hcl__put(ctx, &reads->values, variable, hcl__var(ctx, value));
}

/* A loop bound that was held in a LET only because it read such a scalar goes back in its place. */
static hcl__ir hcl__read_scalars(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__scalar_reads *reads = env;
    bool is_read = node->op == HCL__LOAD || node->op == HCL__VAR;
    hcl__ir value = is_read ? hcl__get(&reads->values, node->symbol) : NULL;
    if (value)
        return value;
    node = hcl__map_kids(ctx, node, hcl__read_scalars, env);
    if (node->op != HCL__LET || !hcl__get(reads->held_bounds, node->symbol) ||
        !hcl__is_pure(node->kids[0]))
        return node;
    hcl__put(ctx, &reads->values, node->symbol, node->kids[0]);
    return hcl__nothing(ctx);
}

/* The very symbol changes its kind, since the user's handle names it. */
static void hcl__make_value(hcl__ctx *ctx, hcl__scalar_reads *reads, hcl__sym variable) {
    ((hcl__symbol *)variable)->kind = HCL__VALUE_SYMBOL;
    hcl__read_as(ctx, reads, variable, variable);
}

/* ---- Definitions ---- */

static bool hcl__never_falls_off(hcl__ir node) {
    switch (node->op) {
    case HCL__RETURN: return true;
    case HCL__STAGE: return hcl__never_falls_off(hcl__last(node));
    case HCL__IF:
        return hcl__never_falls_off(node->kids[HCL__THEN]) &&
               hcl__never_falls_off(node->kids[HCL__ELSE]);
    case HCL__WHILE:
        return hcl__is_const(node->kids[HCL__TEST], 1) && !(hcl__last(node)->traits & HCL__BREAKS);
    case HCL__SEQ:
        for (int i = 0; i < node->count; i++)
            if (hcl__never_falls_off(node->kids[i]))
                return true;
        return false;
    default: return false;
    }
}

/* A parameter like the symbol, but with an identity of its own. */
static hcl__symbol *hcl__parameter_like(hcl__ctx *ctx, hcl__sym symbol, hcl__sym module,
                                        hcl__symbol_kind kind) {
    hcl__symbol *parameter = hcl__new_buffer(ctx, symbol->name, symbol, symbol->rank, symbol->dims);
    parameter->kind = kind;
    parameter->is_buffer = false;
    parameter->parent = module;
    return parameter;
}

static bool hcl__goes_by_value(hcl__use use) {
    return !use.symbol->rank && !(use.access & HCL__WRITES);
}

/* Adds the HCL_ARGs to the function. A scalar that is written starts as a copy of its argument. */
static void hcl__add_declared(hcl__ctx *ctx, hcl__function *function, hcl__signature *signature,
                              hcl__symbols arguments, hcl__scalar_reads *reads) {
    hcl__nodes body = {0};
    HCL__EACH(i, arguments) {
        hcl__use use = {arguments.at[i], hcl__access_to(function->body, arguments.at[i])};
        hcl__sym parameter = use.symbol;
        if (hcl__goes_by_value(use)) {
            hcl__make_value(ctx, reads, parameter);
        } else if (!parameter->rank) {
            parameter = hcl__parameter_like(ctx, parameter, function->symbol, HCL__VALUE_SYMBOL);
            HCL__APPEND(ctx, body, hcl__allocate(ctx, use.symbol));
            hcl__ir given = hcl__var(ctx, parameter);
            HCL__APPEND(ctx, body, hcl__node_of(ctx, HCL__STORE, use.symbol, 1, &given));
        }
        HCL__APPEND(ctx, signature->declared, use);
        HCL__APPEND(ctx, function->params, parameter);
    }
    HCL__APPEND(ctx, body, function->body);
    function->body = hcl__block(ctx, body);
}

static void hcl__add_captured(hcl__ctx *ctx, hcl__function *function, hcl__signature *signature,
                              hcl__scalar_reads *reads) {
    hcl__uses uses = hcl__free_uses(ctx, function->body);
    hcl__substitution tensors = {0};
    HCL__EACH(i, uses) {
        hcl__use use = uses.at[i];
        if (use.symbol->table || hcl__index_of(function->params, use.symbol) >= 0)
            continue;
        bool by_value = hcl__goes_by_value(use);
        hcl__sym parameter = hcl__parameter_like(ctx, use.symbol, function->symbol,
                                                 by_value ? HCL__VALUE_SYMBOL : HCL__TENSOR_SYMBOL);
        if (by_value)
            hcl__read_as(ctx, reads, use.symbol, parameter);
        else
            hcl__put(ctx, &tensors.symbols, use.symbol, parameter);
        HCL__APPEND(ctx, signature->captured, use);
        HCL__APPEND(ctx, function->params, parameter);
    }
    function->body = hcl__substitute_all(ctx, function->body, &tensors);
}

/* Some passes recurse into what is called, so this bounds their stack. */
enum { HCL__MAX_DEPTH_WITH_CALLS = 20000 };

static int hcl__depth_with_calls(const hcl__map *modules, hcl__ir node) {
    if (!(node->traits & HCL__CALLS))
        return node->depth;
    const hcl__signature *callee = node->op == HCL__CALL ? hcl__get(modules, node->symbol) : NULL;
    int64_t depth = callee ? callee->depth : 0;
    for (int i = 0; i < node->count; i++)
        depth = hcl__max64(depth, hcl__depth_with_calls(modules, node->kids[i]));
    return (int)depth + 1;
}

static void hcl__finish_module(hcl_design *design, const hcl__user_block *block, hcl__ir body) {
    hcl__ctx *ctx = &design->ctx;
    hcl__function function = {.symbol = block->owner, .body = body};
    if (function.symbol->type.kind != HCL__VOID && !hcl__never_falls_off(body))
        hcl__fail(ctx, block->site,
                  "'%s' can reach its end without returning a value" HCL__HELP
                  "end every path with an HCL_RETURN",
                  function.symbol->name);
    hcl__signature *signature =
        HCL__RECORD(ctx, &design->builder->modules, function.symbol, hcl__signature);
    signature->depth = hcl__depth_with_calls(&design->builder->modules, body);
    if (signature->depth > HCL__MAX_DEPTH_WITH_CALLS)
        hcl__fail(ctx, block->site,
                  "'%s' nests over %d deep, with the modules that it calls" HCL__HELP
                  "call them one after another, or from a loop",
                  function.symbol->name, HCL__MAX_DEPTH_WITH_CALLS);
    hcl__scalar_reads reads = {.held_bounds = &design->builder->held_bounds};
    hcl__add_declared(ctx, &function, signature, block->symbols, &reads);
    hcl__add_captured(ctx, &function, signature, &reads);
    function.body = hcl__read_scalars(ctx, function.body, &reads);
    ((hcl__symbol *)function.symbol)->has_messages = body->traits & HCL__SPEAKS; /* no call yet */
    HCL__APPEND(ctx, design->algorithm.functions, function);
}

/* ---- Calls ---- */

static hcl__ir hcl__slice_argument(hcl__ctx *ctx, hcl__sym module, hcl__use use,
                                   hcl__phrase given) {
    hcl__sym parameter = use.symbol, tensor = given->symbol;
    const char *wanted = hcl__format(ctx, "%s%s", hcl__format_name(ctx, parameter->format),
                                     hcl__bracketed(ctx, parameter->dims, parameter->rank));
    if (given->kind != HCL__TENSOR_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "the argument '%s' of '%s' is a tensor, but is not given one" HCL__HELP
                  "pass a tensor, or a slice such as A[i], of %s",
                  parameter->name, module->name, wanted);
    int count = given->as.subscripts.count;
    if (!hcl__same_format(tensor->format, parameter->format) ||
        tensor->rank - count != parameter->rank ||
        memcmp(tensor->dims + count, parameter->dims, (size_t)parameter->rank * sizeof(int64_t)) !=
            0)
        hcl__fail(ctx, ctx->site,
                  "the argument '%s' of '%s' is %s, but is given %s%s from '%s'" HCL__HELP
                  "a tensor goes by reference, so make its type and shape the same",
                  parameter->name, module->name, wanted, hcl__format_name(ctx, tensor->format),
                  hcl__bracketed(ctx, tensor->dims + count, tensor->rank - count), tensor->name);
    return hcl__ref(ctx, tensor, use.access ? use.access : HCL__READS, count,
                    given->as.subscripts.at);
}

static hcl__ir hcl__captured_argument(hcl_design *design, hcl__use use) {
    hcl__ctx *ctx = &design->ctx;
    hcl__check_exists(design, use.symbol);
    if (use.symbol->kind == HCL__VALUE_SYMBOL)
        return hcl__var(ctx, use.symbol);
    return hcl__goes_by_value(use) ? hcl__load(ctx, use.symbol, NULL)
                                   : hcl__ref(ctx, use.symbol, use.access, 0, NULL);
}

static bool hcl__may_clash(hcl__ir a, hcl__ir b) {
    return a->op == HCL__REF && b->op == HCL__REF && a->symbol == b->symbol &&
           (a->as.access | b->as.access) & HCL__WRITES;
}

static hcl__phrase hcl__call_phrase(hcl_design *design, hcl__sym module, int count,
                                    const hcl__phrase *given) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__signature *signature = hcl__get(&design->builder->modules, module);
    if (!signature)
        hcl__fail(ctx, ctx->site,
                  "'%s' is called inside its own HCL_DEF" HCL__HELP
                  "hardware has no recursion: write a loop, or a recursive C helper",
                  module->name);
    if (count != signature->declared.count)
        hcl__fail(ctx, ctx->site,
                  "'%s' takes %d argument%s, but is given %d" HCL__HELP
                  "give one for each HCL_ARG of the module at line %d",
                  module->name, signature->declared.count,
                  signature->declared.count == 1 ? "" : "s", count, module->site.line);
    hcl__ir *arguments = HCL__NEW(ctx, hcl__ir, count + signature->captured.count);
    HCL__EACH(i, signature->declared) {
        hcl__use use = signature->declared.at[i];
        arguments[i] =
            use.symbol->rank
                ? hcl__slice_argument(ctx, module, use, given[i])
                : hcl__narrow_to(ctx, use.symbol->format, hcl__phrase_value(ctx, given[i])).node;
    }
    HCL__EACH(i, signature->captured)
        arguments[count++] = hcl__captured_argument(design, signature->captured.at[i]);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            design->builder->passes_one_tensor_twice |= hcl__may_clash(arguments[i], arguments[j]);
    hcl__ir call = hcl__node_of(ctx, HCL__CALL, module, count, arguments);
    return hcl__value_phrase(ctx, hcl__declared_value(call, module->format));
}

static void hcl__check_disjoint(hcl__ctx *ctx, hcl__ir call, hcl__ir a, hcl__ir b,
                                const hcl__facts *facts) {
    hcl__ir apart = hcl__const(ctx, 0);
    for (int d = 0; d < a->count && d < b->count; d++)
        apart =
            hcl__binary(ctx, HCL__ORELSE, apart, hcl__binary(ctx, HCL__NE, a->kids[d], b->kids[d]));
    if (!hcl__proves(ctx, facts, apart))
        hcl__fail(ctx, call->site,
                  "'%s' writes to '%s', and reaches it both as %s and as %s, which may "
                  "overlap" HCL__HELP "pass a copy, or slices whose subscripts provably differ",
                  call->symbol->name, a->symbol->name, hcl__expr_text(ctx, a) + 1,
                  hcl__expr_text(ctx, b) + 1);
}

/* Refuses a call whose written argument may overlap another. */
static void hcl__check_overlaps(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts) {
    const hcl__facts *inner = facts;
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        inner = hcl__facts_at_kid(ctx, node, i, inner);
        if (kid->traits & HCL__CALLS && kid->traits & HCL__WRITES)
            hcl__check_overlaps(ctx, kid, inner);
        for (int j = 0; node->op == HCL__CALL && j < i; j++)
            if (hcl__may_clash(node->kids[j], kid))
                hcl__check_disjoint(ctx, node, node->kids[j], kid, facts);
    }
}

#endif
