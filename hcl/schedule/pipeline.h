/* hcl/schedule/pipeline.h - hcl_pipeline marks loops. The passes "unroll", "memories", "nests" and
 * "intervals" then unroll the inside, partition buffers, flatten the nest and check the .ii. */
#ifndef HCL__SCHEDULE_PIPELINE_H
#define HCL__SCHEDULE_PIPELINE_H

#include "unroll.h"

static hcl__ir hcl__mark_pipelined(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                   void *env) {
    (void)env;
    hcl__loop marks = *loop->as.loop;
    if (marks.unroll == HCL__COMPLETELY && marks.site.file)
        hcl__refuse_unrolled_pipeline(ctx, request->site, loop);
    if (marks.ii && request->amount && marks.ii != request->amount)
        hcl__fail(ctx, request->site,
                  "loop '%s' is already pipelined with .ii = %" PRId64 HCL__HELP
                  "keep one of the two requests",
                  hcl__loop_name(loop), marks.ii);
    if (marks.ii)
        return loop;
    marks.pipelined = true;
    marks.unroll = hcl__max64(marks.unroll, 0);
    marks.ii = request->amount;
    marks.site = request->site;
    return hcl__with_loop(ctx, loop, marks);
}

static void hcl__apply_pipeline(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_requested_loops(ctx, draft, request, hcl__mark_pipelined, NULL);
}

#endif
