/* hcl/pass/buffers.h - carries out hcl_buffer_at and hcl_reuse_at, in the order given.
 *
 * Requires loops that are already split, ordered and moved, since a buffer's size follows them. */
#ifndef HCL__PASS_BUFFERS_H
#define HCL__PASS_BUFFERS_H

#include "../schedule/buffer_at.h"
#include "../schedule/reuse_at.h"
#include "loops.h"

typedef struct {
    hcl__map waiting; /* the loop requests that this pass applies, and their stages */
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
    hcl__buffer_requests all = {.waiting = hcl__requests_after_buffers(ctx, requests)};
    HCL__EACH(i, requests) {
        hcl__request *request = requests.at[i];
        if (request->kind == HCL__ASK_REUSE_AT)
            hcl__group_reuse(ctx, &all, request);
        if (request->kind == HCL__ASK_COMPUTE_AT)
            hcl__put(ctx, &all.moves, request->tensor->computed_by, request);
    }
    return all;
}

static void hcl__add_buffer(hcl__ctx *ctx, hcl__draft *draft, const hcl__buffer_requests *all,
                            hcl__request *request) {
    const hcl__requests *group = hcl__get(&all->groups, request->buffer);
    if (!group)
        hcl__apply_buffer_at(ctx, draft, request,
                             !hcl__get(&all->waiting, request->buffer->computed_by));
    else if (group->at[0] == request)
        hcl__apply_reuse(ctx, draft, *group, hcl__get(&all->moves, request->stage));
}

static hcl__program hcl__add_buffers(hcl__ctx *ctx, hcl__program program,
                                     const hcl__lowering *lowering) {
    bool any = false;
    HCL__EACH(i, lowering->requests)
        any |= lowering->requests.at[i]->buffer != NULL;
    if (!any)
        return program;
    hcl__buffer_requests all = hcl__sort_buffer_requests(ctx, lowering->requests);
    hcl__draft draft = hcl__open_draft(ctx, program);
    draft.requests = lowering->requests;
    hcl__requests pending = {0};
    HCL__EACH(i, lowering->requests) {
        hcl__request *request = lowering->requests.at[i];
        if (hcl__get(&all.waiting, request))
            HCL__APPEND(ctx, pending, request);
        if (!request->buffer)
            continue;
        hcl__apply_loop_requests(ctx, &draft, pending);
        pending.count = 0;
        hcl__add_buffer(ctx, &draft, &all, request);
    }
    hcl__apply_loop_requests(ctx, &draft, pending);
    return hcl__close_draft(ctx, &draft);
}

#endif
