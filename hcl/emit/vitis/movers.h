/* hcl/emit/vitis/movers.h - takes the processes that feed and drain AXI streams out of a program.
 *
 *     def f(X: int8[8]):                         def f(X_stream: channel<int8>):
 *       dataflow:                          =>      dataflow:
 *         alloc X_stream: channel<int8>              unpack_X(&X_stream)
 *         load_X(&X, &X_stream)
 *         unpack_X(&X_stream)
 *
 * Each stream becomes a parameter in place of its tensor, up to the top function. Requires
 * outlined processes. */
#ifndef HCL__EMIT_VITIS_MOVERS_H
#define HCL__EMIT_VITIS_MOVERS_H

#include "../../pass/ports.h"

typedef struct {
    int place;        /* of its tensor, among the function's parameters as they were */
    hcl__ir channel;  /* its ALLOC, of the symbol that is now a parameter */
    hcl__sym process; /* the function that moves the words */
    bool loads;
} hcl__mover_end;

typedef HCL__LIST(hcl__mover_end) hcl__mover_ends;

typedef struct {
    hcl__map ends; /* function symbol -> hcl__mover_ends, in the order of its new parameters */
    const hcl__function *function;
    hcl__mover_ends found;
} hcl__mover_remover;

/* The place in the call of the stream's own port; -1 if it is not the stream's mover. */
static int hcl__moved_argument(hcl__ir process, hcl__sym channel) {
    hcl__ir call = process->op == HCL__PROCESS ? process->kids[0] : NULL;
    for (int i = 0; call && call->count == 2 && i < 2; i++)
        if (call->kids[i]->op == HCL__REF && call->kids[1 - i]->symbol == channel &&
            call->kids[i]->symbol->origin == channel->parent)
            return i;
    return -1;
}

static hcl__ir hcl__region_without_movers(hcl__ctx *ctx, hcl__mover_remover *r, hcl__ir region) {
    bool *leaves = HCL__NEW(ctx, bool, region->count);
    hcl__nodes kept = {0};
    for (int i = 0; i < region->count; i++) {
        hcl__ir alloc = region->kids[i];
        if (alloc->op != HCL__ALLOC || !alloc->symbol->is_axi_stream)
            continue;
        int j = 0, at = -1;
        while (j < region->count && (at = hcl__moved_argument(region->kids[j], alloc->symbol)) < 0)
            j++;
        if (at < 0)
            hcl__internal_error(ctx, "an AXI stream has no mover of its own");
        hcl__ir call = region->kids[j]->kids[0], port = call->kids[at];
        HCL__APPEND(ctx, r->found,
                    (hcl__mover_end){hcl__index_of(r->function->params, port->symbol), alloc,
                                     call->symbol, !(hcl__own_access(port) & HCL__WRITES)});
        leaves[i] = leaves[j] = true;
    }
    for (int i = 0; i < region->count; i++)
        if (!leaves[i])
            HCL__APPEND(ctx, kept, region->kids[i]);
    return hcl__with_kids(ctx, region, kept.count, kept.at);
}

/* The caller takes the callee's streams as parameters of its own. */
static hcl__ir hcl__call_with_streams(hcl__ctx *ctx, hcl__mover_remover *r, hcl__ir call,
                                      const hcl__mover_ends *ends) {
    hcl__nodes arguments = {0};
    for (int i = 0, next = 0; i < call->count; i++) {
        if (next == ends->count || ends->at[next].place != i)
            HCL__APPEND(ctx, arguments, call->kids[i]);
        for (; next < ends->count && ends->at[next].place == i; next++) {
            hcl__mover_end end = ends->at[next];
            hcl__sym channel = hcl__derive(ctx, end.channel->symbol);
            end.place = hcl__index_of(r->function->params, call->kids[i]->symbol);
            end.channel = hcl__with_symbol(ctx, end.channel, channel);
            HCL__APPEND(ctx, r->found, end);
            HCL__APPEND(ctx, arguments, hcl__ref(ctx, channel, HCL__SIGNALS, 0, NULL));
        }
    }
    return hcl__with_kids(ctx, call, arguments.count, arguments.at);
}

static hcl__ir hcl__code_without_movers(hcl__ctx *ctx, hcl__ir node, void *remover) {
    hcl__mover_remover *r = remover;
    const hcl__mover_ends *ends = node->op == HCL__CALL ? hcl__get(&r->ends, node->symbol) : NULL;
    if (ends && ends->count)
        return hcl__call_with_streams(ctx, r, node, ends);
    if (node->op == HCL__DATAFLOW)
        node = hcl__region_without_movers(ctx, r, node);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__code_without_movers, r) : node;
}

static void hcl__function_without_movers(hcl__ctx *ctx, hcl__mover_remover *r,
                                         hcl__function *function) {
    hcl__mover_ends *ends = HCL__RECORD(ctx, &r->ends, function->symbol, hcl__mover_ends);
    hcl__symbols params = {0};
    r->function = function;
    r->found = (hcl__mover_ends){0};
    function->body = hcl__code_without_movers(ctx, function->body, r);
    HCL__EACH(i, function->params) {
        int before = params.count;
        HCL__EACH(j, r->found)
            if (r->found.at[j].place == i) {
                HCL__APPEND(ctx, *ends, r->found.at[j]);
                HCL__APPEND(ctx, params, r->found.at[j].channel->symbol);
            }
        if (params.count == before)
            HCL__APPEND(ctx, params, function->params.at[i]);
        else if (hcl__mentions(function->body, function->params.at[i]))
            hcl__internal_error(ctx, "an AXI stream's port has another user");
    }
    function->params = params;
}

/* The result's ports no longer match its parameters: `streams` says how they differ. */
static hcl__program hcl__without_movers(hcl__ctx *ctx, hcl__program program,
                                        hcl__mover_ends *streams) {
    hcl__mover_remover r = {0};
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions)
        hcl__function_without_movers(ctx, &r, &program.functions.at[i]);
    *streams = *(const hcl__mover_ends *)hcl__get(&r.ends, hcl__top(&program)->symbol);
    return hcl__without_uncalled(ctx, program);
}

#endif
