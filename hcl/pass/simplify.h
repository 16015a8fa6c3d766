/* hcl/pass/simplify.h - tidies what scheduling and unrolling leave, into code that a person would
 * have written. Each sweep, in simplify/, makes work for the others, so they run in rounds.
 *
 * Nothing here drops, repeats or reorders a POP, PUSH, PRINT or ASSERT that can fail, takes a load
 * out of its guard, or moves code into or out of a process. Requires that no REDUCE or WITH is
 * left.
 */
#ifndef HCL__PASS_SIMPLIFY_H
#define HCL__PASS_SIMPLIFY_H

#include "lowering.h"
#include "simplify/fold.h"
#include "simplify/forward.h"
#include "simplify/sink.h"

/* Both bound the time taken; a design that reaches one is only less tidy. */
enum { HCL__SIMPLIFY_ROUNDS = 8, HCL__PROOFS_PER_STAGE = 2000 };

typedef struct {
    hcl__map seen, renamed;
} hcl__declarations;

/* Two blocks may declare one symbol, and the sweeps count uses by symbol and join blocks. */
static hcl__ir hcl__declare_once(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__declarations *all = env;
    if (hcl__declares(node) && hcl__get(&all->seen, node->symbol))
        hcl__put(ctx, &all->renamed, node->symbol, hcl__derive(ctx, node->symbol));
    else if (hcl__declares(node))
        hcl__put(ctx, &all->seen, node->symbol, node);
    hcl__sym renamed = node->symbol ? hcl__get(&all->renamed, node->symbol) : NULL;
    return hcl__map_kids(ctx, renamed ? hcl__with_symbol(ctx, node, renamed) : node,
                         hcl__declare_once, all);
}

static hcl__ir hcl__simplify_keeping(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir statement,
                                     hcl__kept *kept) {
    statement = hcl__declare_once(ctx, statement, &(hcl__declarations){0});
    hcl__ir before = NULL;
    for (int pass = 0; pass < HCL__SIMPLIFY_ROUNDS && statement != before; pass++) {
        before = statement;
        statement = hcl__fold_sweep(ctx, facts, statement, pass < 2 ? HCL__PROOFS_PER_STAGE : 0);
        statement = hcl__promote_sweep(ctx, statement, kept);
        hcl__census census = {.ctx = ctx, .kept = kept};
        hcl__count_uses(&census, statement, NULL, 1);
        statement = hcl__prune(&census, statement);
        statement = hcl__forward_in(&(hcl__forwarder){.census = &census}, statement, NULL);
        statement = hcl__sink_declarations(ctx, statement, NULL);
    }
    return statement;
}

static hcl__kept hcl__tensors_to_keep(hcl__ctx *ctx, hcl__requests requests) {
    hcl__kept kept = {0};
    HCL__EACH(i, requests) {
        const hcl__request *request = requests.at[i];
        if (request->tensor && !request->honoured)
            hcl__put(ctx, &kept.origins, request->tensor, request);
        if (request->buffer)
            hcl__put(ctx, &kept.origins, request->buffer, request);
    }
    return kept;
}

/* Callers come last, so one walk backward finds every function and table that is still used. */
static hcl__program hcl__simplify_program(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    hcl__kept kept = hcl__tensors_to_keep(ctx, lowering->requests);
    hcl__census census = {.ctx = ctx, .kept = &kept};
    program = hcl__copy_program(ctx, program);
    int first = program.functions.count;
    for (int i = first - 1; i >= 0; i--) {
        hcl__function function = program.functions.at[i];
        if (first < program.functions.count && !hcl__usage_of(&census, function.symbol)->reads)
            continue;
        ctx->site = function.symbol->site;
        function.body = hcl__simplify_keeping(ctx, NULL, function.body, &kept);
        hcl__count_uses(&census, function.body, NULL, 1);
        program.functions.at[--first] = function;
    }
    program.functions.at += first;
    program.functions.capacity = program.functions.count -= first;
    hcl__nodes tables = {0};
    HCL__EACH(i, program.tables)
        if (hcl__usage_of(&census, program.tables.at[i]->symbol)->reads ||
            hcl__is_kept(&kept, program.tables.at[i]))
            HCL__APPEND(ctx, tables, program.tables.at[i]);
    program.tables = tables;
    return program;
}

#endif
