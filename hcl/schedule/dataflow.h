/* hcl/schedule/dataflow.h - hcl_dataflow marks loops. pass/processes.h then divides the body of
 * each into processes, once buffers and streams have added their stages to it. */
#ifndef HCL__SCHEDULE_DATAFLOW_H
#define HCL__SCHEDULE_DATAFLOW_H

#include "draft.h"
#include "loops.h"

static _Noreturn void hcl__refuse_dataflow(hcl__ctx *ctx, hcl__site site, hcl__ir loop,
                                           const char *why) {
    hcl__fail(ctx, site, "cannot overlap the iterations of '%s': %s", hcl__loop_name(loop), why);
}

static hcl__ir hcl__mark_overlapped(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                    void *env) {
    (void)env;
    if (loop->op == HCL__WHILE || hcl__last(loop)->traits & HCL__JUMPS)
        hcl__refuse_dataflow(ctx, request->site, loop,
                             "each decides whether there is another" HCL__HELP
                             "write it as an HCL_FOR with no HCL_BREAK or HCL_RETURN");
    hcl__loop marks = *loop->as.loop;
    marks.overlapped = true;
    marks.site = request->site;
    return hcl__with_loop(ctx, loop, marks);
}

static void hcl__apply_dataflow(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_requested_loops(ctx, draft, request, hcl__mark_overlapped, NULL);
}

#endif
