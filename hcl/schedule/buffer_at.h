/* hcl/schedule/buffer_at.h - hcl_buffer_at: an on-chip copy of the box that one iteration touches.
 *
 *     for t: body(A[t][..])   =>   for t: local = A[t][..]; body(local); A[t][..] = local
 *
 * The box may hold more than the body touches. So a buffer that is written back is filled first,
 * unless the body provably writes all of it before anything reads it. */
#ifndef HCL__SCHEDULE_BUFFER_AT_H
#define HCL__SCHEDULE_BUFFER_AT_H

#include "../analysis/overwrite.h"
#include "local.h"

typedef struct {
    const hcl__request *request;
    const hcl__program *program;
    bool pipelines_copies; /* the schedule says nothing of their loops */
    int made;
} hcl__buffering;

static _Noreturn void hcl__refuse_buffer(hcl__ctx *ctx, const hcl__request *request,
                                         const char *why) {
    const char *loop =
        request->loops.count ? hcl__format(ctx, "'%s' of ", request->loops.at[0]) : "";
    hcl__fail(ctx, request->site, "cannot buffer '%s' at %s'%s': %s", request->tensor->name, loop,
              request->stage->name, why);
}

/* The stage that fills the buffer, or empties it. The buffer's handle names both. */
static hcl__ir hcl__copy_box(hcl__ctx *ctx, const hcl__buffering *buffering,
                             const hcl__redirection *how, bool fills) {
    hcl__region box = {0};
    memcpy(box.origin, how->origin, sizeof box.origin);
    memcpy(box.extent, how->to->dims, sizeof box.extent);
    hcl__sweep sweep = hcl__sweep_over(ctx, how->from->rank, &box);
    hcl__ir copy =
        fills ? hcl__store(ctx, how->to, sweep.local, hcl__load(ctx, how->from, sweep.global))
              : hcl__store(ctx, how->from, sweep.global, hcl__load(ctx, how->to, sweep.local));
    copy = hcl__when(ctx, hcl__inside_tensor(ctx, how->from, sweep.global), copy);
    hcl__symbol *stage = hcl__derive(ctx, how->to->computed_by);
    stage->name = hcl__format(ctx, "%s_%s", fills ? "load" : "store", how->from->name);
    hcl__loop innermost = {.pipelined = buffering->pipelines_copies};
    return hcl__stage_node(ctx, stage, hcl__nest_over(ctx, sweep.counters, innermost, copy));
}

static hcl__ir hcl__buffer_body(hcl__ctx *ctx, hcl__ir body, void *env) {
    hcl__buffering *buffering = env;
    const hcl__request *request = buffering->request;
    hcl__sym tensor = hcl__tensor_in(body, request->tensor);
    if (!tensor)
        return body;
    ctx->site = request->site;
    if (hcl__find(body, hcl__allocates_origin, request->tensor))
        hcl__refuse_buffer(ctx, request,
                           "it lives only inside that code, so it is on chip already" HCL__HELP
                           "name a loop further in, or remove this request");
    bool writes = hcl__access_to(body, tensor) & HCL__WRITES;
    if (writes && body->traits & HCL__JUMPS)
        hcl__refuse_buffer(
            ctx, request,
            "a break or return would skip the copy back" HCL__HELP
            "buffer it further out, or replace the jump by a flag that guards what follows");
    hcl__region box = hcl__region_of(ctx, hcl__accesses_in(ctx, body, NULL, tensor), NULL);
    hcl__symbol *local = hcl__shaped(ctx, request->buffer, tensor->rank, box.extent);
    hcl__redirection how = {tensor, local, box.origin, NULL};
    hcl__ir use = hcl__redirect(ctx, body, NULL, &how), fill = hcl__nothing(ctx);
    if (writes)
        use = hcl__seq(ctx, HCL__KIDS(use, hcl__copy_box(ctx, buffering, &how, false)));
    if (!writes || hcl__clear_is_needed(ctx, buffering->program, NULL, local,
                                        hcl__statements(ctx, use), false))
        fill = hcl__copy_box(ctx, buffering, &how, true);
    buffering->made++;
    return hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, local), fill, use));
}

static hcl__ir hcl__buffer_in_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                   void *env) {
    (void)request;
    return hcl__edit_iteration(ctx, loop, hcl__buffer_body, env);
}

static hcl__ir hcl__buffer_in_stage(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                    void *env) {
    if (!request->loops.count)
        return hcl__buffer_body(ctx, body, env);
    return hcl__edit_loops(ctx, request, body, request->loops.at[0], hcl__buffer_in_loop, env);
}

static void hcl__apply_buffer_at(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request,
                                 bool pipelines_copies) {
    hcl__buffering buffering = {request, &draft->program, pipelines_copies, 0};
    hcl__edit_stage(ctx, draft, request, hcl__buffer_in_stage, &buffering);
    if (!buffering.made)
        hcl__refuse_buffer(ctx, request,
                           "nothing there reads or writes it" HCL__HELP
                           "name code that does; if that code now uses a buffer, pass that buffer");
}

#endif
