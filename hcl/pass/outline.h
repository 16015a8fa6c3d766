/* hcl/pass/outline.h - gives each process, and each dataflow region, a function of its own.
 *
 *     process blur: for y ...      =>      process blur: blur_process(&img, &pixels)
 *
 * Synthesis tools run functions side by side, not statements, and want a region to be all that its
 * function does.
 * Processes of one name that differ only in their arguments share a function, as the two halves of
 * a double buffer do. */
#ifndef HCL__PASS_OUTLINE_H
#define HCL__PASS_OUTLINE_H

#include "../ir/alike.h"
#include "../ir/extract.h"
#include "lowering.h"

typedef struct {
    hcl__program result;
    hcl__sym owner;   /* the innermost stage or function */
    hcl__map made;    /* name -> hcl__ints, the places in the result of the functions so named */
    hcl__map guarded; /* the names of the processes that somewhere run only under a condition */
} hcl__outliner;

static hcl__ir hcl__outline_body(hcl__ctx *ctx, hcl__ir body, hcl__outliner *o);

/* ---- Making functions ---- */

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

/* Moves the statement into a new function, and returns the call. */
static hcl__ir hcl__move_to_function(hcl__ctx *ctx, hcl__outliner *o, hcl__ir body,
                                     const char *name) {
    hcl__function function;
    hcl__ir call = hcl__extract_function(ctx, body, name, o->owner, &function);
    function.body = hcl__outline_body(ctx, function.body, o);
    return hcl__with_symbol(ctx, call, hcl__add_outlined(ctx, o, function));
}

/* ---- Processes ---- */

static void hcl__find_guarded_processes(hcl__ctx *ctx, hcl__ir node, hcl__map *guarded) {
    for (int i = 0; i < node->count && hcl__is_statement(node); i++) {
        hcl__ir kid = node->kids[i];
        if (node->op == HCL__PAR && hcl__is_pure_guard(kid->kids[0]))
            hcl__put(ctx, guarded, kid->symbol->name, kid);
        hcl__find_guarded_processes(ctx, kid, guarded);
    }
}

static hcl__ir hcl__outline_process(hcl__ctx *ctx, hcl__outliner *o, hcl__ir process,
                                    hcl__ir body) {
    const char *name = hcl__format(ctx, "%s_process", process->symbol->name);
    return hcl__with_last(ctx, process, hcl__move_to_function(ctx, o, body, name));
}

/* A guard becomes an argument, so that guarded and plain processes can share a function. The call
 * itself stays unconditional, or it would not overlap with its neighbours. */
static hcl__ir hcl__outline_parallel_process(hcl__ctx *ctx, hcl__ir process, void *outliner) {
    hcl__outliner *o = outliner;
    hcl__ir body = process->kids[0], test = hcl__const(ctx, 1);
    if (body->op == HCL__CALL && body->symbol->is_outlined)
        return process;
    if (!hcl__get(&o->guarded, process->symbol->name))
        return hcl__outline_process(ctx, o, process, body);
    if (hcl__is_pure_guard(body)) {
        test = body->kids[HCL__TEST];
        body = body->kids[HCL__THEN];
    }
    hcl__sym enabled = hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, "enabled", hcl__range_of(0, 1));
    process = hcl__outline_process(ctx, o, process, hcl__when(ctx, hcl__var(ctx, enabled), body));
    return hcl__substitute(ctx, process, enabled, test);
}

/* ---- Regions ---- */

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
        return hcl__move_to_function(ctx, o, node, hcl__format(ctx, "%s_region", o->owner->name));
    if (node->op == HCL__PAR)
        return hcl__map_kids(ctx, node, hcl__outline_parallel_process, o);
    if (node->op == HCL__PROCESS)
        return hcl__outline_process(ctx, o, node, node->kids[0]);
    hcl__sym outer = o->owner;
    if (node->op == HCL__STAGE)
        o->owner = node->symbol;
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
    if (hcl__has_only_c_types(lowering->target.backend))
        return program;
    hcl__outliner o = {
        .result = hcl__copy_program(ctx, program), .made.by_text = true, .guarded.by_text = true};
    o.result.functions.count = 0;
    HCL__EACH(i, program.functions) {
        hcl__function function = program.functions.at[i];
        o.owner = function.symbol;
        ctx->site = function.symbol->site;
        hcl__find_guarded_processes(ctx, function.body, &o.guarded);
        function.body = hcl__outline_body(ctx, function.body, &o);
        HCL__APPEND(ctx, o.result.functions, function);
    }
    return o.result;
}

#endif
