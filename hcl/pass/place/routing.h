/* hcl/pass/place/routing.h - hands each request to the parts that hold what it names. */
#ifndef HCL__PASS_PLACE_ROUTING_H
#define HCL__PASS_PLACE_ROUTING_H

#include "../../ir/system.h"
#include "../../schedule/request.h"

/* Notes the origin of all that the code names, in the modules that it calls too. */
static void hcl__note_named(hcl__ctx *ctx, const hcl__program *program, hcl__ir node,
                            hcl__map *named) {
    bool is_new = node->symbol && !hcl__get(named, node->symbol->origin);
    if (is_new)
        hcl__put(ctx, named, node->symbol->origin, node->symbol);
    if (is_new && node->op == HCL__CALL) {
        const hcl__function *callee = hcl__function_of(program, node->symbol);
        HCL__EACH(i, callee->params)
            hcl__put(ctx, named, callee->params.at[i]->origin, callee->params.at[i]);
        hcl__note_named(ctx, program, callee->body, named);
    }
    for (int i = 0; i < node->count; i++)
        hcl__note_named(ctx, program, node->kids[i], named);
}

/* A buffer, and the stage that copies it, are where the stage is that asked for it. */
static hcl__sym hcl__anchor_of_request(const hcl__request *request) {
    hcl__sym anchor = request->stage ? request->stage : request->tensor;
    while (anchor->is_buffer || (anchor->computes && anchor->computes->is_buffer))
        anchor = anchor->is_buffer ? anchor->parent : anchor->computes;
    return anchor;
}

static bool hcl__needs_the_device(hcl__request_kind kind) {
    return kind == HCL__ASK_PIPELINE || kind == HCL__ASK_PARALLEL ||
           kind == HCL__ASK_DOUBLE_BUFFER || kind == HCL__ASK_PARTITION ||
           kind == HCL__ASK_STORAGE || kind == HCL__ASK_STREAM || kind == HCL__ASK_DATAFLOW ||
           kind == HCL__ASK_TO;
}

/* A producer can move only among the statements of its own part. */
static void hcl__check_stays_in_part(hcl__ctx *ctx, const hcl__system *system,
                                     const hcl__request *request) {
    bool moves = request->kind == HCL__ASK_COMPUTE_AT || request->kind == HCL__ASK_INLINE;
    if (moves && hcl__index_of(system->tensors, request->tensor) >= system->arguments.count)
        hcl__fail(ctx, request->site,
                  "%s cannot move '%s': it is stored, to pass from one side to the other" HCL__HELP
                  "remove this request, or place the hcl_to calls so that it runs with its readers",
                  hcl__request_calls[request->kind], request->tensor->name);
}

static void hcl__route_request(hcl__ctx *ctx, const hcl__system *system, const hcl__map *named,
                               hcl__request *request, hcl__schedule *schedules) {
    hcl__sym anchor = hcl__anchor_of_request(request);
    bool taken = false, is_on_host = false;
    int first_on_device = -1;
    hcl__check_stays_in_part(ctx, system, request);
    HCL__EACH(i, system->parts) {
        bool on_host = system->parts.at[i].on_host, holds = hcl__get(&named[i], anchor) != NULL;
        first_on_device = first_on_device < 0 && !on_host ? i : first_on_device;
        is_on_host |= holds && on_host;
        if (holds && !(on_host && hcl__needs_the_device(request->kind))) {
            HCL__APPEND(ctx, schedules[i].requests, request);
            taken = true;
        }
    }
    if (!taken && is_on_host && request->kind != HCL__ASK_TO)
        hcl__fail(ctx, request->site,
                  "%s cannot act on '%s', which is placed on the host" HCL__HELP
                  "remove this request, or change the hcl_to calls that put it there",
                  hcl__request_calls[request->kind], anchor->name);
    /* What no part holds is refused there, as it would be with no placement. */
    if (!taken && !is_on_host)
        HCL__APPEND(ctx, schedules[first_on_device].requests, request);
}

/* A schedule for each part. At least one part is on the device. */
static hcl__schedule *hcl__route_requests(hcl__ctx *ctx, const hcl__system *system,
                                          hcl__requests requests) {
    hcl__schedule *schedules = HCL__NEW(ctx, hcl__schedule, system->parts.count);
    hcl__map *named = HCL__NEW(ctx, hcl__map, system->parts.count);
    HCL__EACH(i, system->parts) {
        const hcl__program *program = &system->parts.at[i].program;
        hcl__note_named(ctx, program, hcl__top(program)->body, &named[i]);
    }
    HCL__EACH(i, requests)
        hcl__route_request(ctx, system, named, requests.at[i], schedules);
    return schedules;
}

#endif
