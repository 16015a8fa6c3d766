/* hcl/schedule/record.h - the public schedule calls. Each checks its arguments and records a
 * request; lowering carries the requests out, and refuses at the same line what is not legal. */
#ifndef HCL__SCHEDULE_RECORD_H
#define HCL__SCHEDULE_RECORD_H

#include "../front/builder.h"
#include "crossing.h"
#include "request.h"

static hcl__request *hcl__new_request(hcl_design *design, hcl__request_kind kind) {
    hcl__ctx *ctx = &design->ctx;
    hcl__request *request = HCL__NEW(ctx, hcl__request, 1);
    request->kind = kind;
    ctx->site.function = NULL; /* so no kernel cites this line, and moving it changes nothing */
    request->site = ctx->site;
    request->is_in_block = hcl__enclosing(design->builder, HCL__IN_SCHEDULE) != NULL;
    if (!design->schedule)
        design->schedule = HCL__NEW(ctx, hcl__schedule, 1);
    /* A helper may schedule what it builds, outside any HCL_SCHEDULE; "none" drops that too. */
    if (!design->options.schedule || strcmp(design->options.schedule, "none") != 0)
        HCL__APPEND(ctx, design->schedule->requests, request);
    return request;
}

static hcl__sym hcl__stage_of(hcl_design *design, hcl__handle handle) {
    hcl__sym symbol = hcl__symbol_of(design, handle);
    if (symbol->kind == HCL__STAGE_SYMBOL || symbol->kind == HCL__FUNCTION_SYMBOL)
        return symbol;
    if (!symbol->computed_by)
        hcl__fail(&design->ctx, design->ctx.site,
                  "'%s' is not a stage, and no HCL_COMPUTE defines it" HCL__HELP
                  "name the stage or module whose loops you mean",
                  symbol->name);
    return symbol->computed_by;
}

static const char *hcl__keep_name(hcl__ctx *ctx, const char *name) {
    if (!name || !*name)
        hcl__fail(ctx, ctx->site,
                  "a loop's name is empty" HCL__HELP "give it as a string, such as \"x\"");
    return hcl__format(ctx, "%s", name);
}

static void hcl__name_loop(hcl__ctx *ctx, hcl__request *request, const char *loop) {
    const char *name = hcl__keep_name(ctx, loop);
    HCL__APPEND(ctx, request->loops, name);
}

static hcl__request *hcl__loop_request(hcl_design *design, hcl__request_kind kind,
                                       hcl__handle stage, const char *loop) {
    hcl__request *request = hcl__new_request(design, kind);
    request->stage = hcl__stage_of(design, stage);
    hcl__name_loop(&design->ctx, request, loop);
    return request;
}

static hcl__request *hcl__tensor_request(hcl_design *design, hcl__request_kind kind,
                                         hcl_tensor tensor) {
    hcl__request *request = hcl__new_request(design, kind);
    request->tensor = hcl__symbol_of(design, tensor.handle);
    return request;
}

/* `least` is 0 for an option, where 0 means that it was not given. */
static int64_t hcl__checked_amount(hcl__ctx *ctx, const char *what, int64_t amount, int64_t least) {
    if (amount < least || amount > INT32_MAX)
        hcl__fail(ctx, ctx->site, "%s cannot be %" PRId64 HCL__HELP "give a number from 1 to %d",
                  what, amount, INT32_MAX);
    return amount;
}

static hcl__sym hcl__producer_of(hcl_design *design, hcl__handle handle, const char *call) {
    hcl__sym stage = hcl__stage_of(design, handle);
    if (!stage->computes || stage->computes->is_buffer)
        hcl__fail(&design->ctx, design->ctx.site,
                  "%s cannot move '%s': only an HCL_COMPUTE says how to make each element" HCL__HELP
                  "write it as an HCL_COMPUTE, or join the two with hcl_stream",
                  call, stage->name);
    return stage->computes;
}

/* Stands for a buffer whose shape lowering will find. */
static hcl__symbol *hcl__promise_buffer(hcl__ctx *ctx, hcl__request *request, const char *suffix) {
    hcl__sym tensor = request->tensor;
    hcl__symbol *buffer = hcl__new_buffer(ctx, hcl__format(ctx, "%s_%s", tensor->name, suffix),
                                          tensor, tensor->rank, (int64_t[HCL_MAX_RANK]){0});
    buffer->parent = request->stage;
    request->buffer = buffer;
    return buffer;
}

static hcl__sym hcl__promise_copy(hcl__ctx *ctx, hcl__request *request) {
    hcl__symbol *buffer = hcl__promise_buffer(ctx, request, "local");
    /* The copy is a stage, so that its loops can be scheduled through the buffer's handle. */
    hcl__symbol *copy = hcl__new_symbol(
        ctx, HCL__STAGE_SYMBOL, hcl__format(ctx, "copy_%s", request->tensor->name), (hcl_type){0});
    copy->computes = buffer;
    buffer->computed_by = copy;
    return buffer;
}

void hcl__split(hcl__site site, hcl__handle stage, const char *loop, hcl__split_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_SPLIT, stage, loop);
    request->amount = hcl__checked_amount(ctx, "a split's factor", options.factor, 1);
    request->as.split.outer = options.outer ? hcl__keep_name(ctx, options.outer) : NULL;
    request->as.split.inner = options.inner ? hcl__keep_name(ctx, options.inner) : NULL;
}

void hcl__tile(hcl__site site, hcl__handle stage, const char *y, const char *x, int64_t y_factor,
               int64_t x_factor) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_TILE, stage, y);
    hcl__name_loop(ctx, request, x);
    request->amount = hcl__checked_amount(ctx, "a tile's side", y_factor, 1);
    request->as.second_factor = hcl__checked_amount(ctx, "a tile's side", x_factor, 1);
}

void hcl__reorder(hcl__site site, hcl__handle stage, const char *const *loops) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_REORDER, stage, loops[0]);
    for (int i = 1; loops[i]; i++)
        hcl__name_loop(ctx, request, loops[i]);
}

void hcl__fuse(hcl__site site, hcl__handle stage, const char *outer, const char *inner) {
    HCL__ENTER_BUILDER(site, );
    hcl__name_loop(ctx, hcl__loop_request(design, HCL__ASK_FUSE, stage, outer), inner);
}

void hcl__unroll(hcl__site site, hcl__handle stage, hcl__factor_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_UNROLL, stage, options.loop);
    request->amount = hcl__checked_amount(ctx, ".factor", options.factor, 0);
}

void hcl__pipeline(hcl__site site, hcl__handle stage, hcl__pipeline_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_PIPELINE, stage, options.loop);
    request->amount = hcl__checked_amount(ctx, ".ii", options.ii, 0);
}

void hcl__parallel(hcl__site site, hcl__handle stage, hcl__factor_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_PARALLEL, stage, options.loop);
    request->amount = hcl__checked_amount(ctx, ".factor", options.factor, 0);
}

void hcl__vectorize(hcl__site site, hcl__handle stage, const char *loop, int64_t lanes) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_VECTORIZE, stage, loop);
    request->amount = hcl__checked_amount(ctx, "the number of lanes", lanes, 1);
}

void hcl__compute_at(hcl__site site, hcl__handle producer, hcl__handle consumer, const char *loop) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__loop_request(design, HCL__ASK_COMPUTE_AT, consumer, loop);
    request->tensor = hcl__producer_of(design, producer, "hcl_compute_at");
}

void hcl__inline(hcl__site site, hcl__handle stage) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__new_request(design, HCL__ASK_INLINE);
    request->stage = hcl__stage_of(design, stage);
    if (request->stage->kind != HCL__FUNCTION_SYMBOL)
        request->tensor = hcl__producer_of(design, stage, "hcl_inline");
}

hcl_tensor hcl__reuse_at(hcl__site site, hcl_tensor tensor, hcl__handle stage, const char *loop) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__request *request = hcl__loop_request(design, HCL__ASK_REUSE_AT, stage, loop);
    request->tensor = hcl__symbol_of(design, tensor.handle);
    return (hcl_tensor){hcl__handle_to(design, hcl__promise_buffer(ctx, request, "reuse"))};
}

hcl_tensor hcl__buffer_at(hcl__site site, hcl_tensor tensor, hcl__handle stage, const char *loop) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_BUFFER_AT, tensor);
    request->stage = hcl__stage_of(design, stage);
    if (loop)
        hcl__name_loop(ctx, request, loop);
    return (hcl_tensor){hcl__handle_to(design, hcl__promise_copy(ctx, request))};
}

void hcl__double_buffer(hcl__site site, hcl__double_buffer_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_DOUBLE_BUFFER, options.tensor);
    request->amount = options.split;
    if (options.split < 0 || options.split > 1024 || (options.split > 1 && options.split % 2))
        hcl__fail(ctx, ctx->site,
                  "the .split of a double buffer cannot be %" PRId64 HCL__HELP
                  "give 0, 1 or an even number up to 1024, since the banks take turns",
                  options.split);
}

void hcl__partition(hcl__site site, hcl_tensor tensor, hcl__partition_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_PARTITION, tensor);
    if (options.cyclic && options.block)
        hcl__fail(ctx, ctx->site,
                  "a partition cannot be both .cyclic and .block" HCL__HELP "give one of them");
    request->amount = hcl__checked_amount(ctx, "the number of banks",
                                          options.cyclic ? options.cyclic : options.block, 0);
    request->as.partition.dim = options.dim;
    request->as.partition.kind = options.cyclic  ? HCL__CYCLIC
                                 : options.block ? HCL__BLOCK
                                                 : HCL__COMPLETE;
}

void hcl__reshape(hcl__site site, hcl_tensor tensor, const int64_t *dims, int rank) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_RESHAPE, tensor);
    if (rank > HCL_MAX_RANK)
        hcl__fail(ctx, ctx->site, "'%s' cannot have %d dimensions" HCL__HELP "give at most %d",
                  request->tensor->name, rank, HCL_MAX_RANK);
    request->as.shape.rank = rank;
    for (int d = 0; d < rank; d++)
        request->as.shape.dims[d] = hcl__checked_amount(ctx, "an extent", dims[d], 1);
}

void hcl__storage(hcl__site site, hcl_tensor tensor, hcl_storage_kind kind) {
    HCL__ENTER_BUILDER(site, );
    hcl__tensor_request(design, HCL__ASK_STORAGE, tensor)->as.storage = kind;
    if (kind < HCL_BRAM || kind > HCL_REGISTERS)
        hcl__fail(ctx, ctx->site,
                  "%d is not a kind of storage" HCL__HELP
                  "give HCL_BRAM, HCL_URAM, HCL_LUTRAM or HCL_REGISTERS",
                  (int)kind);
}

void hcl__stream(hcl__site site, hcl__stream_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_STREAM, options.tensor);
    request->amount = hcl__checked_amount(ctx, ".depth", options.depth, 0);
}

void hcl__stream_to(hcl__site site, hcl_tensor tensor, hcl__handle consumer,
                    hcl__stream_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_STREAM, tensor);
    request->stage = hcl__stage_of(design, consumer);
    request->amount = hcl__checked_amount(ctx, ".depth", options.depth, 0);
}

void hcl__to(hcl__site site, hcl_tensor tensor, hcl__to_options options) {
    HCL__ENTER_BUILDER(site, );
    hcl__request *request = hcl__tensor_request(design, HCL__ASK_TO, tensor);
    if (options.side != HCL_DEVICE && options.side != HCL_HOST)
        hcl__fail(ctx, ctx->site, "%d is not a side" HCL__HELP "give HCL_DEVICE or HCL_HOST",
                  (int)options.side);
    request->as.to.side = options.side;
    request->as.to.crossing = hcl__crossing_of(ctx, options);
}

void hcl__dataflow(hcl__site site, hcl__handle stage, const char *loop) {
    HCL__ENTER_BUILDER(site, );
    hcl__loop_request(design, HCL__ASK_DATAFLOW, stage, loop);
}

void hcl__reassociate(hcl__site site, hcl__handle stage) {
    HCL__ENTER_BUILDER(site, );
    hcl__new_request(design, HCL__ASK_REASSOCIATE)->stage = hcl__stage_of(design, stage);
}

#endif
