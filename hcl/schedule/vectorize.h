/* hcl/schedule/vectorize.h - hcl_vectorize: splits off a loop of lanes, which has no name.
 *
 *     for x in [0, 10): S(x)    =>    for x in [0, 3):
 *                                       for lane in [0, 4) vectorized:
 *                                         if 4 * x + lane < 10: S(4 * x + lane)
 *
 * The lanes stay a loop, marked as unrolled too, while buffers and streams are made. */
#ifndef HCL__SCHEDULE_VECTORIZE_H
#define HCL__SCHEDULE_VECTORIZE_H

#include "split.h"

static _Noreturn void hcl__refuse_lanes(hcl__ctx *ctx, const hcl__request *request,
                                        const char *why) {
    hcl__fail(ctx, request->site, "cannot vectorize '%s' of '%s': %s", request->loops.at[0],
              request->stage->name, why);
}

static hcl__ir hcl__vectorize_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                   void *env) {
    (void)env;
    if (loop->op == HCL__WHILE || hcl__last(loop)->traits & HCL__JUMPS)
        hcl__refuse_lanes(ctx, request,
                          "each iteration decides whether there is another" HCL__HELP
                          "write it as an HCL_FOR with no HCL_BREAK or HCL_RETURN");
    hcl__loop marks = *loop->as.loop;
    hcl__splitting split = {.factor = request->amount,
                            .outer = hcl__loop_name(loop),
                            .inner = strcmp(hcl__loop_name(loop), "lane") ? "lane" : "sublane"};
    loop = hcl__single_counter(ctx, hcl__with_loop(ctx, loop, (hcl__loop){.name = marks.name}));
    hcl__ir block = hcl__split_loop(ctx, request, loop, &split);
    hcl__ir vectors = block->op == HCL__SEQ ? hcl__last(block) : block, lanes = hcl__last(vectors);
    hcl__loop lane_marks = {.site = request->site,
                            .reduces = marks.reduces,
                            .unroll = HCL__COMPLETELY,
                            .vectorized = true};
    marks.name = NULL;
    hcl__ir marked = hcl__with_last(ctx, vectors, hcl__with_loop(ctx, lanes, lane_marks));
    return hcl__replace_node(ctx, block, vectors, hcl__with_loop(ctx, marked, marks));
}

static hcl__ir hcl__vectorize_in_stage(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                       void *env) {
    return hcl__edit_loops(ctx, request, body, request->loops.at[0], hcl__vectorize_loop, env);
}

static void hcl__apply_vectorize(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_stage(ctx, draft, request, hcl__vectorize_in_stage, NULL);
}

#endif
