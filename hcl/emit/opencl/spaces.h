/* hcl/emit/opencl/spaces.h - gives each tensor parameter an address space.
 *
 * A pointer of OpenCL C 1.2 reaches only one of global, constant and private memory, so a module
 * has a copy for each way in which it is called. */
#ifndef HCL__EMIT_OPENCL_SPACES_H
#define HCL__EMIT_OPENCL_SPACES_H

#include "../../ir/program.h"

typedef struct {
    const hcl__program *program;
    hcl__program result;
    hcl__map *spaces;
    hcl__map copies; /* a function and the spaces of its parameters, as text -> the copy's symbol */
    bool in_top;     /* whose tensors are all buffers of the host's */
} hcl__space_assigner;

static hcl__ir hcl__call_by_spaces(hcl__ctx *ctx, hcl__ir node, void *env);

static const char *hcl__space_of(const hcl__space_assigner *a, hcl__ir argument) {
    if (!hcl__is_access(argument) || argument->op != HCL__REF)
        return NULL;
    if (argument->symbol->table)
        return "constant ";
    return a->in_top ? "global " : hcl__get(a->spaces, argument->symbol);
}

static hcl__sym hcl__callee_for_spaces(hcl__ctx *ctx, hcl__space_assigner *a, hcl__ir call) {
    hcl__text key = {0};
    hcl__write(ctx, &key, "%d", call->symbol->id);
    for (int i = 0; i < call->count; i++) {
        const char *space = hcl__space_of(a, call->kids[i]);
        hcl__write(ctx, &key, ",%s", space ? space : "");
    }
    hcl__sym known = hcl__get(&a->copies, key.chars);
    if (known)
        return known;
    const hcl__function *callee = hcl__function_of(a->program, call->symbol);
    hcl__function copy = {.symbol = hcl__derive(ctx, call->symbol)};
    hcl__substitution with = {.fresh = true};
    HCL__EACH(i, callee->params) {
        hcl__sym param = hcl__derive(ctx, callee->params.at[i]);
        hcl__put(ctx, &with.symbols, callee->params.at[i], param);
        hcl__put(ctx, a->spaces, param, hcl__space_of(a, call->kids[i]));
        HCL__APPEND(ctx, copy.params, param);
    }
    bool in_top = a->in_top;
    a->in_top = false;
    copy.body = hcl__call_by_spaces(ctx, hcl__substitute_all(ctx, callee->body, &with), a);
    a->in_top = in_top;
    HCL__APPEND(ctx, a->result.functions, copy);
    hcl__put(ctx, &a->copies, key.chars, copy.symbol);
    return copy.symbol;
}

static hcl__ir hcl__call_by_spaces(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (!(node->traits & HCL__CALLS))
        return node;
    if (node->op == HCL__CALL)
        node = hcl__with_symbol(ctx, node, hcl__callee_for_spaces(ctx, env, node));
    return hcl__map_kids(ctx, node, hcl__call_by_spaces, env);
}

/* Maps each parameter that is not private to its space's keyword, and a blank, in `spaces`. */
static hcl__program hcl__assign_spaces(hcl__ctx *ctx, const hcl__program *program,
                                       hcl__map *spaces) {
    hcl__space_assigner a = {program, hcl__copy_program(ctx, *program), spaces,
                             .copies.by_text = true, .in_top = true};
    hcl__function top = *hcl__top(program);
    a.result.functions.count = 0;
    top.body = hcl__call_by_spaces(ctx, top.body, &a);
    HCL__APPEND(ctx, a.result.functions, top);
    return a.result;
}

#endif
