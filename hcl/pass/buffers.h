/* hcl/pass/buffers.h - carries out hcl_buffer_at and hcl_reuse_at, in the order given.
 *
 * Requires loops that are already split, ordered and moved, since a buffer's size follows them. */
#ifndef HCL__PASS_BUFFERS_H
#define HCL__PASS_BUFFERS_H

#include "../schedule/buffer_at.h"
#include "../schedule/reuse_at.h"
#include "loops.h"

typedef struct {
    hcl__map on_copy; /* a buffer's copying stage -> the loop requests on it */
    hcl__map moves;   /* stage -> its hcl_compute_at */
    hcl__map leaders; /* stage -> the first hcl_reuse_at of each tensor there */
    hcl__map groups;  /* the buffer that an hcl_reuse_at returned -> the requests of its group */
} hcl__buffer_requests;

/* Requests on one stage slide one window if they name one tensor, or buffers of each other. */
static void hcl__group_reuse(hcl__ctx *ctx, hcl__buffer_requests *all, hcl__request *request) {
    hcl__requests *leaders = HCL__RECORD(ctx, &all->leaders, request->stage, hcl__requests);
    hcl__requests *group = hcl__get(&all->groups, request->tensor);
    if (group && group->at[0]->stage != request->stage)
        group = NULL;
    HCL__EACH(i, *leaders)
        if (leaders->at[i]->tensor == request->tensor)
            group = hcl__get(&all->groups, leaders->at[i]->buffer);
    if (!group) {
        group = HCL__NEW(ctx, hcl__requests, 1);
        HCL__APPEND(ctx, *leaders, request);
    }
    HCL__APPEND(ctx, *group, request);
    hcl__put(ctx, &all->groups, request->buffer, group);
}

static hcl__buffer_requests hcl__sort_buffer_requests(hcl__ctx *ctx, hcl__requests requests) {
    hcl__buffer_requests all = {0};
    HCL__EACH(i, requests) {
        hcl__request *request = requests.at[i];
        if (request->kind == HCL__ASK_REUSE_AT)
            hcl__group_reuse(ctx, &all, request);
        if (request->kind == HCL__ASK_COMPUTE_AT)
            hcl__put(ctx, &all.moves, request->tensor->computed_by, request);
        if (hcl__acts_on_copy(request) && hcl__primitive_for(request->kind)) {
            hcl__requests *own = HCL__RECORD(ctx, &all.on_copy, request->stage, hcl__requests);
            HCL__APPEND(ctx, *own, request);
        }
    }
    return all;
}

static void hcl__add_buffer(hcl__ctx *ctx, hcl__draft *draft, const hcl__buffer_requests *all,
                            hcl__request *request) {
    if (request->kind == HCL__ASK_BUFFER_AT) {
        const hcl__requests *own = hcl__get(&all->on_copy, request->buffer->computed_by);
        hcl__apply_buffer_at(ctx, draft, request, !own);
        if (own)
            hcl__apply_loop_requests(ctx, draft, *own);
        return;
    }
    const hcl__requests *group = hcl__get(&all->groups, request->buffer);
    if (group->at[0] == request)
        hcl__apply_reuse(ctx, draft, *group, hcl__get(&all->moves, request->stage));
}

static hcl__program hcl__add_buffers(hcl__ctx *ctx, hcl__program program,
                                     const hcl__lowering *lowering) {
    hcl__requests makers = {0};
    HCL__EACH(i, lowering->requests)
        if (lowering->requests.at[i]->buffer)
            HCL__APPEND(ctx, makers, lowering->requests.at[i]);
    if (!makers.count)
        return program;
    hcl__buffer_requests all = hcl__sort_buffer_requests(ctx, lowering->requests);
    hcl__draft draft = hcl__open_draft(ctx, program);
    draft.requests = lowering->requests;
    HCL__EACH(i, makers)
        hcl__add_buffer(ctx, &draft, &all, makers.at[i]);
    return hcl__close_draft(ctx, &draft);
}

#endif
