/* hcl/pass/streams.h - turns each streamed tensor into channels, in the block that declares it.
 *
 * Requires reuse buffers, so that a stencil reads each element once. The statements stay in
 * sequence, as if the channels had no bound, until pass/processes.h. */
#ifndef HCL__PASS_STREAMS_H
#define HCL__PASS_STREAMS_H

#include "../schedule/inline_calls.h"
#include "../schedule/loosen.h"
#include "../schedule/stream_ports.h"
#include "lowering.h"

typedef struct {
    hcl__program *program;
    hcl__map requests; /* origin of a tensor -> the requests that stream it */
} hcl__streamer;

typedef struct {
    hcl__streamer *streamer;
    hcl__nodes block;
    hcl__block_usage usage;
    bool is_top; /* the top function's body, which also owns the arguments and tables */
} hcl__stream_block;

/* The requests for a tensor that the block owns, or NULL. */
static const hcl__requests *hcl__streams_of(const hcl__stream_block *b, hcl__sym tensor) {
    const hcl__symbol_users *usage = hcl__get(&b->usage.by_symbol, tensor);
    bool owned = usage && tensor->kind == HCL__TENSOR_SYMBOL && (usage->declared >= 0 || b->is_top);
    return owned ? hcl__get(&b->streamer->requests, tensor->origin) : NULL;
}

static bool hcl__passes_stream(hcl__ir call, const void *block) {
    for (int i = 0; call->op == HCL__CALL && i < call->count; i++)
        if (call->kids[i]->op == HCL__REF && hcl__streams_of(block, call->kids[i]->symbol))
            return true;
    return false;
}

/* A call that takes a stream becomes a stage with the module's code, since each end is rewritten
 * for its own order. The stage still answers to the module's handle. */
static hcl__ir hcl__open_calls(hcl__ctx *ctx, hcl__stream_block *b, hcl__ir statement) {
    hcl__ir call = hcl__find(statement, hcl__passes_stream, b);
    if (!call)
        return statement;
    hcl__ir code = hcl__inline_calls(ctx, b->streamer->program, hcl__code_of(statement),
                                     hcl__passes_stream, b);
    hcl__symbol *stage = hcl__derive(ctx, call->symbol);
    stage->kind = HCL__STAGE_SYMBOL;
    code = hcl__stage_node(ctx, stage, code);
    return statement->op == HCL__STAGE ? hcl__with_last(ctx, statement, code) : code;
}

static void hcl__reindex(hcl__ctx *ctx, hcl__stream_block *b) {
    hcl__nodes flat = hcl__statements(ctx, hcl__block(ctx, b->block));
    b->block =
        (hcl__nodes){hcl__copy(ctx, flat.at, (size_t)flat.count * sizeof(hcl__ir)), flat.count, 0};
    b->usage = hcl__find_users(ctx, b->block);
}

/* Makes each statement that uses a stream one that can be wrapped in a stage. */
static void hcl__open_ends(hcl__ctx *ctx, hcl__stream_block *b) {
    for (int i = 0; i < b->block.count; i++) {
        bool uses_stream = false;
        HCL__EACH(j, b->usage.uses[i])
            uses_stream |= hcl__streams_of(b, b->usage.uses[i].at[j].symbol) != NULL;
        if (uses_stream && b->block.at[i]->op == HCL__LET) {
            b->block = hcl__without_lets(ctx, b->block, i, i + 1);
            hcl__reindex(ctx, b);
        } else if (uses_stream) {
            b->block.at[i] = hcl__open_calls(ctx, b, b->block.at[i]);
        }
    }
}

static bool hcl__any_asks_for(hcl__requests requests, hcl__ir consumer) {
    HCL__EACH(i, requests)
        if (hcl__asks_for(requests.at[i], consumer))
            return true;
    return false;
}

static hcl__stream_plan hcl__plan_stream(hcl__ctx *ctx, const hcl__stream_block *b,
                                         const hcl__symbol_users *usage) {
    hcl__stream_plan plan = {.block = b->block,
                             .requests = *hcl__streams_of(b, usage->symbol),
                             .tensor = usage->symbol,
                             .declared = usage->declared,
                             .cleared = -1,
                             .keeps_array = usage->declared < 0};
    int last_writer = hcl__last_writer(usage);
    ctx->site = plan.requests.at[0]->site;
    HCL__EACH(i, usage->users) {
        int index = usage->users.at[i].statement;
        if (i == 0 && b->block.at[index]->op == HCL__CLEAR)
            plan.cleared = index;
        else if (!hcl__access_to(b->block.at[index], usage->symbol)) /* an opened call ignored it */
            continue;
        else if (i <= last_writer)
            HCL__APPEND(ctx, plan.producers, index);
        else if (hcl__any_asks_for(plan.requests, b->block.at[index]))
            HCL__APPEND(ctx, plan.consumers, index);
        else
            plan.keeps_array = true;
    }
    return plan;
}

/* Hands the requests on to a copy where the tensor lacks a producer or a consumer. */
static bool hcl__add_port_stage(hcl__ctx *ctx, hcl__stream_block *b,
                                const hcl__symbol_users *usage) {
    hcl__stream_plan plan = hcl__plan_stream(ctx, b, usage);
    hcl__sym copy = NULL;
    if (!plan.producers.count && plan.consumers.count)
        copy = hcl__add_loader(ctx, &plan);
    else if (plan.producers.count && !plan.consumers.count && plan.tensor->is_output &&
             hcl__any_asks_for(plan.requests, hcl__nothing(ctx)))
        copy = hcl__add_storer(ctx, &plan);
    if (copy) {
        hcl__put(ctx, &b->streamer->requests, copy, hcl__streams_of(b, plan.tensor));
        hcl__put(ctx, &b->streamer->requests, plan.tensor->origin, NULL);
    }
    return copy != NULL;
}

static hcl__ir hcl__connect_block(hcl__ctx *ctx, hcl__stream_block *b) {
    hcl__open_ends(ctx, b);
    HCL__EACH(i, b->usage.all) {
        const hcl__symbol_users *usage = b->usage.all.at[i];
        if (hcl__streams_of(b, usage->symbol) && hcl__add_port_stage(ctx, b, usage)) {
            hcl__reindex(ctx, b);
            i = -1;
        }
    }
    hcl__nodes channels = {0};
    HCL__EACH(i, b->usage.all) {
        if (!hcl__streams_of(b, b->usage.all.at[i]->symbol))
            continue;
        hcl__stream_plan plan = hcl__plan_stream(ctx, b, b->usage.all.at[i]);
        if (plan.producers.count && plan.consumers.count)
            HCL__APPEND(ctx, channels, hcl__connect_stream(ctx, &plan));
    }
    return hcl__seq(ctx, HCL__KIDS(hcl__block(ctx, channels), hcl__block(ctx, b->block)));
}

static hcl__ir hcl__connect_streams_in(hcl__ctx *ctx, hcl__ir node, hcl__streamer *streamer,
                                       bool is_top);

static hcl__ir hcl__connect_inner_streams(hcl__ctx *ctx, hcl__ir node, void *streamer) {
    return hcl__is_statement(node) ? hcl__connect_streams_in(ctx, node, streamer, false) : node;
}

static hcl__ir hcl__connect_streams_in(hcl__ctx *ctx, hcl__ir node, hcl__streamer *streamer,
                                       bool is_top) {
    bool owns_stream = is_top;
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++)
        owns_stream |= node->kids[i]->op == HCL__ALLOC &&
                       hcl__get(&streamer->requests, node->kids[i]->symbol->origin);
    node = hcl__map_kids(ctx, node, hcl__connect_inner_streams, streamer);
    if (!owns_stream)
        return node;
    hcl__stream_block block = {
        .streamer = streamer, .block = hcl__statements(ctx, node), .is_top = is_top};
    hcl__reindex(ctx, &block);
    return hcl__connect_block(ctx, &block);
}

static _Noreturn void hcl__refuse_unmet_stream(hcl__ctx *ctx, const hcl__program *program,
                                               const hcl__request *request) {
    const char *why = "it is never stored, since it was inlined or nothing uses it" HCL__HELP
                      "remove this request";
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        if (hcl__find(function->body, hcl__has_origin, request->tensor))
            why = request->stage
                      ? hcl__format(ctx,
                                    "'%s' does not read it after the last statement that writes it "
                                    "has ended" HCL__HELP
                                    "name a stage that follows its producer and reads it",
                                    request->stage->name)
                      : "nothing reads it after the last statement that writes it has ended, so it "
                        "has no consumer" HCL__HELP
                        "a stream joins two stages: write and read it in different ones, and pass "
                        "no value in it between iterations of a loop around them";
    }
    for (int i = 0; i < program->functions.count - 1; i++)
        if (hcl__index_of(program->functions.at[i].params, request->tensor) >= 0)
            why = "it is a module's argument" HCL__HELP "stream the tensor that the caller passes";
    hcl__refuse_stream(ctx, request, why);
}

static bool hcl__asks_for_stream(const hcl__request *request) {
    return request->kind == HCL__ASK_STREAM ||
           (request->kind == HCL__ASK_TO && request->as.to.streams);
}

static hcl__program hcl__lower_streams(hcl__ctx *ctx, hcl__program program,
                                       const hcl__lowering *lowering) {
    hcl__program result = hcl__copy_program(ctx, program);
    hcl__streamer streamer = {.program = &result};
    HCL__EACH(i, lowering->requests)
        if (hcl__asks_for_stream(lowering->requests.at[i])) {
            hcl__requests *own = HCL__RECORD(ctx, &streamer.requests,
                                             lowering->requests.at[i]->tensor, hcl__requests);
            HCL__APPEND(ctx, *own, lowering->requests.at[i]);
        }
    if (!streamer.requests.count)
        return program;
    HCL__EACH(i, result.functions)
        result.functions.at[i].body = hcl__connect_streams_in(
            ctx, result.functions.at[i].body, &streamer, i == result.functions.count - 1);
    HCL__EACH(i, lowering->requests)
        if (lowering->requests.at[i]->kind == HCL__ASK_STREAM &&
            !lowering->requests.at[i]->honoured)
            hcl__refuse_unmet_stream(ctx, &program, lowering->requests.at[i]);
    return result;
}

#endif
