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
#include "lowering.h"

typedef void hcl__primitive(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request);

/* NULL for a request that a later pass carries out. */
static hcl__primitive *hcl__primitive_for(hcl__request_kind kind) {
    switch (kind) {
    case HCL__ASK_SPLIT: return hcl__apply_split;
    case HCL__ASK_TILE: return hcl__apply_tile;
    case HCL__ASK_REORDER: return hcl__apply_reorder;
    case HCL__ASK_FUSE: return hcl__apply_fuse;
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
}

/* The stage that fills or empties a buffer does not exist until the buffer is made. */
static bool hcl__acts_on_copy(const hcl__request *request) {
    return request->stage && request->stage->computes && request->stage->computes->is_buffer;
}

static hcl__program hcl__schedule_loops(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    hcl__requests requests = {0};
    HCL__EACH(i, lowering->requests)
        if (!hcl__acts_on_copy(lowering->requests.at[i]))
            HCL__APPEND(ctx, requests, lowering->requests.at[i]);
    if (!requests.count)
        return program;
    hcl__draft draft = hcl__open_draft(ctx, program);
    draft.requests = lowering->requests;
    hcl__apply_loop_requests(ctx, &draft, hcl__order_requests(ctx, &draft, requests));
    return hcl__close_draft(ctx, &draft);
}

#endif
