/* hcl/pass/outline.h - give each process, and each dataflow region, a function of its own.
 *
 *     process blur: for y ...      =>      process blur: blur(&img, &pixels)
 *
 * Synthesis tools run functions side by side, not statements, and want a region to be all that its
 * function does. Values go by value, tensors and channels by reference, and tables stay global.
 * Processes of one name that differ only in their arguments share a function, as the two halves of
 * a double buffer do. */
#ifndef HCL__PASS_OUTLINE_H
#define HCL__PASS_OUTLINE_H

#include "../ir/alike.h"
#include "lowering.h"

typedef struct {
    hcl__program result;
    hcl__sym owner; /* the innermost stage, process or function */
    hcl__map made;  /* name -> hcl__ints, the places in the result of the functions so named */
} hcl__outliner;

static hcl__ir hcl__outline_body(hcl__ctx *ctx, hcl__ir body, hcl__outliner *o);

/* Returns the function's symbol, or that of an earlier one which does the same. */
static hcl__sym hcl__add_outlined(hcl__ctx *ctx, hcl__outliner *o, hcl__function function) {
    enum { hcl__most_compared = 16 };
    hcl__ints *places = HCL__RECORD(ctx, &o->made, function.symbol->name, hcl__ints);
    for (int i = (int)hcl__max64(places->count - hcl__most_compared, 0); i < places->count; i++)
        if (hcl__can_stand_for(ctx, &o->result.functions.at[places->at[i]], &function))
            return o->result.functions.at[places->at[i]].symbol;
    HCL__APPEND(ctx, *places, o->result.functions.count);
    HCL__APPEND(ctx, o->result.functions, function);
    return function.symbol;
}

/* Both banks of a double buffer arrive by one parameter, which is named for their tensor. */
static hcl__sym hcl__parameter_for(hcl__ctx *ctx, hcl__sym used) {
    hcl__symbol *param = hcl__derive(ctx, used);
    if (used->is_bank)
        param->name = used->origin->name;
    return param;
}

/* Moves the statement into a new function, and returns the call. */
static hcl__ir hcl__move_to_function(hcl__ctx *ctx, hcl__outliner *o, hcl__ir body,
                                     const char *role) {
    hcl__symbol *symbol = hcl__new_symbol(
        ctx, HCL__FUNCTION_SYMBOL, hcl__format(ctx, "%s_%s", o->owner->name, role), (hcl_type){0});
    symbol->is_outlined = true;
    symbol->has_messages = body->traits & HCL__SPEAKS;
    hcl__function function = {.symbol = symbol};
    hcl__substitution with = {0};
    hcl__nodes arguments = {0};
    hcl__uses uses = hcl__free_uses(ctx, body);
    HCL__EACH(i, uses) {
        hcl__sym used = uses.at[i].symbol;
        if (used->table)
            continue;
        hcl__sym param = hcl__parameter_for(ctx, used);
        hcl__put(ctx, &with.symbols, used, param);
        HCL__APPEND(ctx, function.params, param);
        HCL__APPEND(ctx, arguments,
                    used->kind == HCL__VALUE_SYMBOL
                        ? hcl__var(ctx, used)
                        : hcl__ref(ctx, used, uses.at[i].access, 0, NULL));
    }
    function.body = hcl__outline_body(ctx, hcl__substitute_all(ctx, body, &with), o);
    return hcl__node_of(ctx, HCL__CALL, hcl__add_outlined(ctx, o, function), arguments.count,
                        arguments.at);
}

static bool hcl__is_overlapped_loop(hcl__ir node) {
    return node->op == HCL__FOR && node->as.loop->overlapped;
}

/* An overlapped loop, which starts from 0, may end only at a constant or at a parameter. */
static bool hcl__has_computed_end(hcl__ir node) {
    return hcl__is_overlapped_loop(node) && node->kids[HCL__HI]->op != HCL__CONST &&
           node->kids[HCL__HI]->op != HCL__VAR;
}

static hcl__ir hcl__outline_statement(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__outliner *o = env;
    if (!hcl__is_statement(node))
        return node;
    if (hcl__has_computed_end(node)) {
        hcl__sym end = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "count", node->kids[HCL__HI]);
        hcl__ir let = hcl__let(ctx, end, node->kids[HCL__HI]);
        hcl__ir loop = hcl__with_kid(ctx, node, HCL__HI, hcl__var(ctx, end));
        return hcl__seq(ctx, HCL__KIDS(let, hcl__outline_statement(ctx, loop, o)));
    }
    if (node->op == HCL__DATAFLOW || hcl__is_overlapped_loop(node))
        return hcl__move_to_function(ctx, o, node, "region");
    hcl__sym outer = o->owner;
    if (node->op == HCL__STAGE || node->op == HCL__PROCESS)
        o->owner = node->symbol;
    if (node->op == HCL__PROCESS)
        node = hcl__with_last(ctx, node, hcl__move_to_function(ctx, o, node->kids[0], "process"));
    else
        node = hcl__map_kids(ctx, node, hcl__outline_statement, o);
    o->owner = outer;
    return node;
}

/* A region that is a function's whole body stays where it is. */
static hcl__ir hcl__outline_body(hcl__ctx *ctx, hcl__ir body, hcl__outliner *o) {
    if (body->op == HCL__DATAFLOW)
        return hcl__map_kids(ctx, body, hcl__outline_statement, o);
    if (body->op != HCL__STAGE && (!hcl__is_overlapped_loop(body) || hcl__has_computed_end(body)))
        return hcl__outline_statement(ctx, body, o);
    hcl__sym outer = o->owner;
    if (body->op == HCL__STAGE)
        o->owner = body->symbol;
    body = hcl__with_last(ctx, body, hcl__outline_body(ctx, hcl__last(body), o));
    o->owner = outer;
    return body;
}

static hcl__program hcl__outline_processes(hcl__ctx *ctx, hcl__program program,
                                           const hcl__lowering *lowering) {
    (void)lowering;
    hcl__outliner o = {.result = hcl__copy_program(ctx, program), .made.by_text = true};
    o.result.functions.count = 0;
    HCL__EACH(i, program.functions) {
        hcl__function function = program.functions.at[i];
        o.owner = function.symbol;
        ctx->site = function.symbol->site;
        function.body = hcl__outline_body(ctx, function.body, &o);
        HCL__APPEND(ctx, o.result.functions, function);
    }
    return o.result;
}

#endif
