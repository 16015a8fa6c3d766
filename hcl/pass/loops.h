/* hcl/pass/loops.h - carries out the requests that rewrite or mark loops, in the order given.
 *
 * Requires reductions that are loops already. */
#ifndef HCL__PASS_LOOPS_H
#define HCL__PASS_LOOPS_H

#include "../schedule/dataflow.h"
#include "../schedule/inline.h"
#include "../schedule/order.h"
#include "../schedule/parallel.h"
#include "../schedule/pipeline.h"
#include "../schedule/tile.h"
#include "../schedule/vectorize.h"
#include "lowering.h"

typedef void hcl__primitive(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request);

/* NULL for a request that a later pass carries out. */
static hcl__primitive *hcl__primitive_for(hcl__request_kind kind) {
    switch (kind) {
    case HCL__ASK_SPLIT: return hcl__apply_split;
    case HCL__ASK_TILE: return hcl__apply_tile;
    case HCL__ASK_REORDER: return hcl__apply_reorder;
    case HCL__ASK_FUSE: return hcl__apply_fuse;
    case HCL__ASK_VECTORIZE: return hcl__apply_vectorize;
    case HCL__ASK_PARALLEL: return hcl__apply_parallel;
    case HCL__ASK_REASSOCIATE: return hcl__apply_reassociate;

    case HCL__ASK_UNROLL: return hcl__apply_unroll;
    case HCL__ASK_PIPELINE: return hcl__apply_pipeline;

    case HCL__ASK_INLINE: return hcl__apply_inline;
    case HCL__ASK_COMPUTE_AT: return hcl__apply_compute_at;
    case HCL__ASK_DATAFLOW: return hcl__apply_dataflow;
    default: return NULL;
    }
}

/* Applies, in order, those of the requests that belong to this pass. */
static void hcl__apply_loop_requests(hcl__ctx *ctx, hcl__draft *draft, hcl__requests requests) {
    HCL__EACH(i, requests) {
        hcl__primitive *apply = hcl__primitive_for(requests.at[i]->kind);
        ctx->site = requests.at[i]->site;
        if (apply)
            apply(ctx, draft, requests.at[i]);
    }
    hcl__check_parallel(ctx, draft, requests);
    hcl__check_lanes(ctx, draft, requests);
}

/* The stage that fills or empties a buffer does not exist until the buffer is made. */
static bool hcl__acts_on_copy(const hcl__request *request) {
    return request->stage && request->stage->computes && request->stage->computes->is_buffer;
}

static bool hcl__renames_loop_of(const hcl__request *request, hcl__requests buffers) {
    bool renames = request->kind == HCL__ASK_SPLIT || request->kind == HCL__ASK_TILE ||
                   request->kind == HCL__ASK_FUSE;
    for (int i = 0; renames && i < buffers.count; i++)
        HCL__EACH(j, request->loops)
            if (buffers.at[i]->loops.count &&
                !strcmp(buffers.at[i]->loops.at[0], request->loops.at[j]))
                return true;
    return false;
}

/* The loop requests that wait for a buffer: those on its copy; and one that splits or fuses the
 * loop that it was placed at, with all later ones of that stage. */
static hcl__map hcl__requests_after_buffers(hcl__ctx *ctx, hcl__requests requests) {
    hcl__map waiting = {0}, buffers = {0}; /* the first holds those requests and their stages */
    HCL__EACH(i, requests) {
        hcl__request *request = requests.at[i];
        hcl__requests *made =
            request->stage ? HCL__RECORD(ctx, &buffers, request->stage, hcl__requests) : NULL;
        if (made && request->buffer)
            HCL__APPEND(ctx, *made, request);
        if (!made || !hcl__primitive_for(request->kind))
            continue;
        if (hcl__acts_on_copy(request) || hcl__get(&waiting, request->stage) ||
            hcl__renames_loop_of(request, *made)) {
            hcl__put(ctx, &waiting, request, request);
            hcl__put(ctx, &waiting, request->stage, request);
        }
    }
    return waiting;
}

static hcl__program hcl__schedule_loops(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    hcl__map waiting = hcl__requests_after_buffers(ctx, lowering->requests);
    hcl__requests requests = {0};
    HCL__EACH(i, lowering->requests)
        if (!hcl__get(&waiting, lowering->requests.at[i]))
            HCL__APPEND(ctx, requests, lowering->requests.at[i]);
    if (!requests.count)
        return program;
    hcl__draft draft = hcl__open_draft(ctx, program);
    draft.requests = lowering->requests;
    hcl__apply_loop_requests(ctx, &draft, hcl__order_requests(ctx, &draft, requests));
    return hcl__close_draft(ctx, &draft);
}

#endif
