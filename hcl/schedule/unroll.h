/* hcl/schedule/unroll.h - hcl_unroll marks loops. They stay loops until pass/unroll.h, so that
 * later requests can still name them and see their counters. */
#ifndef HCL__SCHEDULE_UNROLL_H
#define HCL__SCHEDULE_UNROLL_H

#include "draft.h"
#include "loops.h"

/* Whether the user asked for the pipeline; hcl's own copy loops are pipelined with no site. */
static bool hcl__pipelined_by_request(const hcl__loop *loop) {
    return loop->pipelined && loop->site.file;
}

static _Noreturn void hcl__refuse_unrolled_pipeline(hcl__ctx *ctx, hcl__site site, hcl__ir loop) {
    hcl__fail(ctx, site,
              "loop '%s' cannot be both pipelined and unrolled completely: no loop would be "
              "left" HCL__HELP "give hcl_unroll a .factor, or pipeline the loop around it",
              hcl__loop_name(loop));
}

static hcl__ir hcl__mark_unrolled(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                  void *env) {
    (void)env;
    hcl__loop marks = *loop->as.loop;
    int64_t factor = request->amount ? request->amount : HCL__COMPLETELY;
    if (marks.unroll && marks.unroll != factor)
        hcl__fail(ctx, request->site,
                  "loop '%s' is already unrolled %s" HCL__HELP
                  "keep one request, or split the loop and unroll each part",
                  hcl__loop_name(loop),
                  marks.unroll < 0 ? "completely" : hcl__format(ctx, "by %" PRId64, marks.unroll));
    if (factor == HCL__COMPLETELY && hcl__pipelined_by_request(&marks))
        hcl__refuse_unrolled_pipeline(ctx, request->site, loop);
    if (factor == HCL__COMPLETELY && loop->op == HCL__WHILE)
        hcl__fail(ctx, request->site,
                  "a while loop cannot be unrolled completely: nothing bounds it" HCL__HELP
                  "give a .factor, or write it as an HCL_FOR with an HCL_BREAK");
    marks.unroll = factor;
    marks.pipelined &= factor != HCL__COMPLETELY;
    if (!hcl__pipelined_by_request(&marks)) /* else a refused .ii still points at its own line */
        marks.site = request->site;
    return hcl__with_loop(ctx, loop, marks);
}

static void hcl__apply_unroll(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_requested_loops(ctx, draft, request, hcl__mark_unrolled, NULL);
}

#endif
