/* hcl/schedule/inline_calls.h - replaces calls with copies of the bodies that they call.
 *
 * Scalar arguments are evaluated once, a tensor parameter becomes the slice that was passed, and a
 * RETURN becomes an assignment that the rest of the body steps round. Each copy has symbols of its
 * own and keeps its loops' directives. Requires that arrays are not yet flat. */
#ifndef HCL__SCHEDULE_INLINE_CALLS_H
#define HCL__SCHEDULE_INLINE_CALLS_H

#include "../ir/program.h"
#include "expand.h"

/* ---- Returns ---- */

typedef struct {
    hcl__ctx *ctx;
    hcl__sym function, result;
    hcl__sym returned; /* a flag, made only if the shape of the code cannot do without it */
} hcl__return_remover;

/* What would run after a statement, were it not for a RETURN in it. */
typedef enum { HCL__NOTHING_FOLLOWS, HCL__CODE_FOLLOWS, HCL__LOOP_FOLLOWS } hcl__sequel;

static bool hcl__always_returns(hcl__ir node) {
    if (!(node->traits & HCL__RETURNS) || node->traits & HCL__BREAKS)
        return false;
    if (node->op == HCL__IF)
        return hcl__always_returns(node->kids[HCL__THEN]) && hcl__always_returns(hcl__last(node));
    if (node->op == HCL__SEQ || node->op == HCL__STAGE)
        return hcl__always_returns(hcl__last(node));
    return node->op == HCL__RETURN;
}

static hcl__sym hcl__return_flag(hcl__return_remover *r) {
    if (!r->returned)
        r->returned = hcl__new_flag(r->ctx, hcl__format(r->ctx, "%s_done", r->function->name));
    return r->returned;
}

static hcl__ir hcl__without_returns(hcl__return_remover *r, hcl__ir node, hcl__sequel sequel);

/* A statement that may return, and then the rest of its block. */
static hcl__ir hcl__step_round(hcl__return_remover *r, hcl__ir first, hcl__ir rest,
                               hcl__sequel sequel) {
    hcl__ctx *ctx = r->ctx;
    if (hcl__is_empty(rest) || hcl__always_returns(first))
        return hcl__without_returns(r, first, sequel);
    if (sequel == HCL__LOOP_FOLLOWS) {
        first = hcl__without_returns(r, first, sequel);
        return hcl__seq(ctx, HCL__KIDS(first, hcl__without_returns(r, rest, sequel)));
    }
    for (int arm = HCL__THEN; first->op == HCL__IF && arm <= HCL__ELSE; arm++)
        if (hcl__always_returns(first->kids[arm])) {
            int other = HCL__THEN + HCL__ELSE - arm;
            hcl__ir longer = hcl__seq(ctx, HCL__KIDS(first->kids[other], rest));
            return hcl__without_returns(r, hcl__with_kid(ctx, first, other, longer), sequel);
        }
    first = hcl__without_returns(r, first, HCL__CODE_FOLLOWS);
    rest = hcl__without_returns(r, rest, sequel);
    hcl__ir running = hcl__unary(ctx, HCL__NOT, hcl__load(ctx, hcl__return_flag(r), NULL));
    return hcl__seq(ctx, HCL__KIDS(first, hcl__when(ctx, running, rest)));
}

static hcl__ir hcl__without_returns(hcl__return_remover *r, hcl__ir node, hcl__sequel sequel) {
    hcl__ctx *ctx = r->ctx;
    if (!(node->traits & HCL__RETURNS))
        return node;
    hcl__ir leave = hcl__break(ctx);
    hcl__nodes out = {0};
    if (node->op == HCL__RETURN) {
        if (node->count)
            HCL__APPEND(ctx, out, hcl__store(ctx, r->result, NULL, node->kids[0]));
        if (sequel != HCL__NOTHING_FOLLOWS)
            HCL__APPEND(ctx, out, hcl__store(ctx, hcl__return_flag(r), NULL, hcl__const(ctx, 1)));
        if (sequel == HCL__LOOP_FOLLOWS)
            HCL__APPEND(ctx, out, leave);
    } else if (node->op == HCL__SEQ) {
        int i = 0;
        for (; !(node->kids[i]->traits & HCL__RETURNS); i++)
            HCL__APPEND(ctx, out, node->kids[i]);
        hcl__ir rest = hcl__seq(ctx, node->count - i - 1, node->kids + i + 1);
        HCL__APPEND(ctx, out, hcl__step_round(r, node->kids[i], rest, sequel));
    } else if (hcl__is_loop(node)) {
        hcl__ir body = hcl__without_returns(r, hcl__last(node), HCL__LOOP_FOLLOWS);
        HCL__APPEND(ctx, out, hcl__with_last(ctx, node, body));
        if (sequel == HCL__LOOP_FOLLOWS)
            HCL__APPEND(ctx, out, hcl__when(ctx, hcl__load(ctx, hcl__return_flag(r), NULL), leave));
    } else {
        for (int i = 0; i < node->count; i++)
            HCL__APPEND(ctx, out, hcl__without_returns(r, node->kids[i], sequel));
        return hcl__with_kids(ctx, node, out.count, out.at);
    }
    return hcl__block(ctx, out);
}

/* Emits the body, and gives the value that it returns, or nothing. */
static hcl__ir hcl__emit_body(hcl__expander *x, hcl__sym function, hcl__ir body) {
    hcl__ctx *ctx = x->ctx;
    hcl__nodes all = hcl__statements(ctx, body);
    hcl__ir last = all.count ? all.at[all.count - 1] : body;
    if (last->op == HCL__RETURN) {
        hcl__ir before = hcl__seq(ctx, all.count - 1, all.at);
        if (!(before->traits & HCL__RETURNS)) {
            hcl__emit_statement(x, before);
            return last->count ? last->kids[0] : hcl__nothing(ctx);
        }
    }
    hcl__return_remover r = {ctx, function, NULL, NULL};
    if (function->type.kind != HCL__VOID) {
        const char *name = hcl__format(ctx, "%s_result", function->name);
        r.result = hcl__new_buffer(ctx, name, function, 0, NULL);
        hcl__emit_statement(x, hcl__allocate(ctx, r.result));
    }
    body = hcl__without_returns(&r, body, HCL__NOTHING_FOLLOWS);
    if (r.returned) {
        /* No C++ compiler can see that the flag leads every path to an assignment. */
        if (r.result)
            hcl__emit_statement(x, hcl__store(ctx, r.result, NULL, hcl__zero(ctx, r.result->type)));
        hcl__emit_statement(x, hcl__allocate(ctx, r.returned));
        hcl__emit_statement(x, hcl__store(ctx, r.returned, NULL, hcl__const(ctx, 0)));
    }
    hcl__emit_statement(x, body);
    return r.result ? hcl__load(ctx, r.result, NULL) : hcl__nothing(ctx);
}

/* ---- Arguments ---- */

/* `slices` maps each tensor or channel parameter to the REF that was passed. */
static hcl__ir hcl__redirect_to_slices(hcl__ctx *ctx, hcl__ir node, void *slices) {
    node = hcl__map_kids(ctx, node, hcl__redirect_to_slices, slices);
    hcl__ir slice = node->symbol ? hcl__get(slices, node->symbol) : NULL;
    if (!slice)
        return node;
    if (!slice->count)
        return hcl__with_symbol(ctx, node, slice->symbol);
    hcl__ir subscripts[HCL_MAX_RANK];
    int count = slice->count + hcl__subscript_count(node);
    for (int d = 0; d < count; d++)
        subscripts[d] = d < slice->count ? slice->kids[d] : node->kids[d - slice->count];
    return hcl__with_address(ctx, node, slice->symbol, count, subscripts);
}

/* The body may write what the subscripts read. */
static hcl__ir hcl__fix_slice(hcl__expander *x, hcl__ir slice) {
    for (int d = 0; d < slice->count; d++) {
        hcl__ir index = slice->kids[d];
        if (hcl__is_pure(index))
            continue;
        hcl__sym name = hcl__new_temporary(x, HCL__VALUE_SYMBOL, "slice", index);
        slice = hcl__with_kid(x->ctx, slice, d, hcl__emit_let(x, name, index));
    }
    return slice;
}

typedef struct {
    const hcl__program *program;
    bool (*wanted)(hcl__ir call, const void *env);
    const void *env;
    int64_t copied; /* nodes */
} hcl__call_inliner;

/* Inlining can double the code at each level. */
static void hcl__count_inlined(hcl__ctx *ctx, int64_t *copied, hcl__ir body, hcl__sym what) {
    *copied += body->size;
    if (*copied > HCL__MAX_EXPRESSION)
        hcl__fail(ctx, ctx->site,
                  "inlining '%s' here makes over %d operations" HCL__HELP
                  "inline less, or pipeline a loop further in",
                  what->name, HCL__MAX_EXPRESSION);
}

static hcl__ir hcl__expand_call(hcl__expander *x, hcl__ir node) {
    hcl__ctx *ctx = x->ctx;
    hcl__call_inliner *inliner = x->env;
    if (node->op != HCL__CALL || !inliner->wanted(node, inliner->env))
        return hcl__expand_kids(x, node);
    const hcl__function *callee = hcl__function_of(inliner->program, node->symbol);
    hcl__count_inlined(ctx, &inliner->copied, callee->body, callee->symbol);
    hcl__substitution with = {.fresh = true};
    hcl__map slices = {0};
    HCL__EACH(i, callee->params) {
        hcl__sym param = callee->params.at[i];
        hcl__ir argument = hcl__expand(x, node->kids[i]);
        if (argument->op == HCL__REF)
            hcl__put(ctx, &slices, param, hcl__fix_slice(x, argument));
        else
            hcl__put(ctx, &with.values, param, hcl__bind_once(x, param, argument));
    }
    hcl__ir body = hcl__substitute_all(ctx, callee->body, &with);
    body = hcl__expand_block(x, hcl__redirect_to_slices(ctx, body, &slices));
    return hcl__emit_body(x, callee->symbol, body);
}

/* Inlines each call that is wanted, and each wanted call that this brings in. */
static hcl__ir hcl__inline_calls(hcl__ctx *ctx, const hcl__program *program, hcl__ir statement,
                                 bool (*wanted)(hcl__ir call, const void *env), const void *env) {
    hcl__call_inliner inliner = {program, wanted, env, 0};
    hcl__expander x = {ctx, HCL__CALLS, hcl__expand_call, .env = &inliner};
    return hcl__expand_block(&x, statement);
}

/* `functions` is a map with their symbols for keys. */
static bool hcl__calls_one_of(hcl__ir node, const void *functions) {
    return node->op == HCL__CALL && hcl__get(functions, node->symbol);
}

#endif
