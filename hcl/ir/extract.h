/* hcl/ir/extract.h - makes a function of a statement.
 *
 * Values go by value, tensors and channels by reference, and tables stay global. */
#ifndef HCL__IR_EXTRACT_H
#define HCL__IR_EXTRACT_H

#include "program.h"

static bool hcl__pushes_to(hcl__ir node, const void *channel) {
    return node->op == HCL__PUSH && node->symbol == channel;
}

/* Sources, then destinations, then values. */
static hcl__uses hcl__uses_as_parameters(hcl__ctx *ctx, hcl__ir body) {
    hcl__uses uses = hcl__free_uses(ctx, body), groups[3] = {{0}};
    HCL__EACH(i, uses) {
        hcl__use use = uses.at[i];
        bool is_destination =
            use.access & HCL__WRITES ||
            (use.access & HCL__SIGNALS && hcl__find(body, hcl__pushes_to, use.symbol));
        int group = use.symbol->kind == HCL__VALUE_SYMBOL ? 2 : is_destination;
        if (!use.symbol->table)
            HCL__APPEND(ctx, groups[group], use);
    }
    for (int group = 1; group < 3; group++)
        HCL__EACH(i, groups[group])
            HCL__APPEND(ctx, groups[0], groups[group].at[i]);
    return groups[0];
}

/* Both banks of a double buffer arrive by one parameter, which is named for their tensor. */
static hcl__sym hcl__parameter_for(hcl__ctx *ctx, hcl__sym used) {
    hcl__symbol *param = hcl__derive(ctx, used);
    if (used->is_bank)
        param->name = used->origin->name;
    return param;
}

/* Fills in the function, and returns the call that does what the statement did. */
static hcl__ir hcl__extract_function(hcl__ctx *ctx, hcl__ir body, const char *name, hcl__sym parent,
                                     hcl__function *function) {
    hcl__symbol *symbol = hcl__new_symbol(ctx, HCL__FUNCTION_SYMBOL, name, (hcl_type){0});
    symbol->parent = parent;
    symbol->is_outlined = true;
    symbol->has_messages = body->traits & HCL__SPEAKS;
    *function = (hcl__function){.symbol = symbol};
    hcl__substitution with = {0};
    hcl__nodes arguments = {0};
    hcl__uses uses = hcl__uses_as_parameters(ctx, body);
    HCL__EACH(i, uses) {
        hcl__sym used = uses.at[i].symbol, param = hcl__parameter_for(ctx, used);
        hcl__put(ctx, &with.symbols, used, param);
        HCL__APPEND(ctx, function->params, param);
        HCL__APPEND(ctx, arguments,
                    used->kind == HCL__VALUE_SYMBOL
                        ? hcl__var(ctx, used)
                        : hcl__ref(ctx, used, uses.at[i].access, 0, NULL));
    }
    function->body = hcl__substitute_all(ctx, body, &with);
    return hcl__node_of(ctx, HCL__CALL, symbol, arguments.count, arguments.at);
}

#endif
