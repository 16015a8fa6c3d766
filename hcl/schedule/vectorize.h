/* hcl/schedule/vectorize.h - hcl_vectorize: splits off a loop of lanes, which has no name.
 *
 *     for x in [0, 10): S(x)    =>    for x in [0, 3):
 *                                       for lane in [0, 4) vectorized:
 *                                         if 4 * x + lane < 10: S(4 * x + lane)
 *
 * The lanes stay a loop, marked as unrolled too, while buffers and streams are made. A later
 * request may change them, so they are checked once all have been applied. */
#ifndef HCL__SCHEDULE_VECTORIZE_H
#define HCL__SCHEDULE_VECTORIZE_H

#include "../analysis/lockstep.h"
#include "interchange.h"
#include "reassociate.h"
#include "split.h"

enum { HCL__MAX_LANES = 4096 };

static _Noreturn void hcl__refuse_lanes(hcl__ctx *ctx, const hcl__request *request,
                                        const char *why) {
    hcl__fail(ctx, request->site, "cannot vectorize '%s' of '%s': %s", request->loops.at[0],
              request->stage->name, why);
}

static hcl__ir hcl__vectorize_loop(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                                   void *draft) {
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
    if (!hcl__int_less(lanes->symbol->range.hi, hcl__int_of(HCL__MAX_LANES)))
        hcl__refuse_lanes(ctx, request,
                          hcl__format(ctx, "a vector has at most %d lanes" HCL__HELP "use fewer",
                                      HCL__MAX_LANES));
    hcl__loop lane_marks = {.site = request->site,
                            .reduces = marks.reduces,
                            .unroll = HCL__COMPLETELY,
                            .vectorized = true,
                            .reassociates = hcl__is_reassociated(draft, request->stage)};
    marks.name = NULL;
    hcl__ir marked = hcl__with_last(ctx, vectors, hcl__with_loop(ctx, lanes, lane_marks));
    return hcl__replace_node(ctx, block, vectors, hcl__with_loop(ctx, marked, marks));
}

static void hcl__apply_vectorize(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_requested_loops(ctx, draft, request, hcl__vectorize_loop, draft);
}

/* ---- Fusing ---- */

/* Moves the lanes of the first loop to fuse inside the second, if that is legal. */
static hcl__ir hcl__sink_lanes(hcl__ctx *ctx, const hcl__request *request, hcl__ir loop,
                               void *second) {
    const hcl__nodes *named = second;
    hcl__ir lanes = hcl__find(loop, hcl__is_lane_loop, NULL);
    hcl__nodes inside = {0}, moved = {0};
    (void)request;
    if (lanes)
        hcl__collect_loops(ctx, lanes, &inside);
    HCL__EACH(i, inside)
        HCL__EACH(j, *named) {
            hcl__interchange x = {.ctx = ctx, .reassociates = lanes->as.loop->reassociates};
            if (inside.at[i] != named->at[j] || inside.at[i]->op != HCL__FOR ||
                hcl__joined_to(inside.at[i]) || !hcl__cut_around(ctx, lanes, inside.at[i], &x.cut))
                continue;
            bool is_legal = hcl__interchange_loops(&x, lanes, inside.at[i], &moved);
            return is_legal ? hcl__replace_node(ctx, loop, lanes, hcl__block(ctx, moved)) : loop;
        }
    return loop;
}

static hcl__ir hcl__fuse_around_lanes(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                      void *env) {
    hcl__nodes second = hcl__loops_named(ctx, request, body, request->loops.at[1]);
    body = hcl__edit_loops(ctx, request, body, request->loops.at[0], hcl__sink_lanes, &second);
    return hcl__fuse_in_stage(ctx, request, body, env);
}

static void hcl__apply_fuse(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_stage(ctx, draft, request, hcl__fuse_around_lanes, NULL);
}

/* ---- Legality ---- */

static void hcl__check_lane_loop(hcl__ctx *ctx, const hcl__request *request,
                                 const hcl__facts *facts, hcl__ir loop) {
    hcl__dependence d;
    if (!hcl__breaks_in_step(ctx, facts, loop, true, &d))
        return;
    const char *remedy =
        hcl__sole_update(ctx, loop, d.to.node->symbol, HCL__SEQ) != HCL__CONST
            ? "float arithmetic depends on its order; hcl_reassociate allows the change"
        : d.distance > 1 ? hcl__format(ctx, "use at most %" PRId64 " lanes", d.distance)
                         : "choose a loop whose iterations are independent, or use hcl_unroll";
    hcl__refuse_lanes(ctx, request,
                      hcl__format(ctx, "%s, at distance %" PRId64 " in '%s'" HCL__HELP "%s",
                                  hcl__conflict_text(ctx, d.from.node, d.to.node), d.distance,
                                  request->loops.at[0], remedy));
}

/* Refuses the request's lanes if they depend on each other. They are known by their site and their
 * stage, or by the site alone in a module, which may have been inlined. */
static void hcl__check_lanes_in(hcl__ctx *ctx, const hcl__request *request, const hcl__facts *facts,
                                hcl__ir node, bool in_stage) {
    if (in_stage && hcl__is_lane_loop(node, NULL) && node->as.loop->site.line == request->site.line)
        hcl__check_lane_loop(ctx, request, facts, node);
    in_stage |= node->op == HCL__STAGE && node->symbol->origin == request->stage;
    for (int i = 0; i < node->count; i++) {
        facts = hcl__facts_at_kid(ctx, node, i, facts);
        if (node->kids[i]->traits & HCL__LOOPS)
            hcl__check_lanes_in(ctx, request, facts, node->kids[i], in_stage);
    }
}

static void hcl__check_lanes(hcl__ctx *ctx, const hcl__draft *draft, hcl__requests requests) {
    HCL__EACH(i, requests)
        for (int j = 0; requests.at[i]->kind == HCL__ASK_VECTORIZE && j < draft->items.count; j++)
            hcl__check_lanes_in(ctx, requests.at[i], NULL, draft->items.at[j],
                                requests.at[i]->stage->kind == HCL__FUNCTION_SYMBOL);
}

#endif
