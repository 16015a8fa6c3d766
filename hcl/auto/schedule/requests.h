/* hcl/auto/schedule/requests.h - says a plan in the schedule's primitives, each with its reason.
 *
 * A split leaves its loop's name to the outer part, so that "i#2" goes on meaning the same loop. */
#ifndef HCL__AUTO_SCHEDULE_REQUESTS_H
#define HCL__AUTO_SCHEDULE_REQUESTS_H

#include "proposal.h"
#include "select.h"

typedef struct {
    hcl__proposal *proposal;
    hcl__ctx *ctx;
    hcl__map peers;   /* stage -> the loops that requests can name in it */
    hcl__map renamed; /* loop -> the name of the one that stands for it */
    hcl__map fused;   /* loops that have lost their own names */
} hcl__phraser;

static hcl__phraser hcl__phraser_for(hcl__proposal *proposal, const hcl__survey *survey) {
    hcl__phraser w = {proposal, .ctx = survey->ctx};
    hcl__map seen = {0};
    HCL__EACH(i, survey->levels) {
        const hcl__level *level = survey->levels.at[i];
        const hcl__loop *marks = level->loop->as.loop;
        if (!level->stage || marks->joined || marks->vectorized || hcl__get(&seen, level->loop))
            continue;
        hcl__nodes *peers = HCL__RECORD(w.ctx, &w.peers, level->stage, hcl__nodes);
        HCL__APPEND(w.ctx, *peers, level->loop);
        hcl__put(w.ctx, &seen, level->loop, level);
    }
    return w;
}

/* How many loops of the stage have the name; `place` gets that of `loop` among them, from 1. */
static int hcl__namesakes(const hcl__phraser *w, const hcl__level *level, const char *name,
                          int *place) {
    const hcl__nodes *peers = hcl__get(&w->peers, level->stage);
    int count = 0;
    for (int i = 0; peers && i < peers->count; i++) {
        count += !hcl__get(&w->fused, peers->at[i]) && !strcmp(hcl__loop_name(peers->at[i]), name);
        *place = peers->at[i] == level->loop ? count : *place;
    }
    return count;
}

static const char *hcl__level_name(const hcl__phraser *w, const hcl__level *level) {
    while (level->loop->as.loop->joined && level->outer)
        level = level->outer;
    const char *name = hcl__loop_name(level->loop), *renamed = hcl__get(&w->renamed, level->loop);
    int place = 0;
    if (renamed || hcl__namesakes(w, level, name, &place) < 2)
        return renamed ? renamed : name;
    return hcl__format(w->ctx, "%s#%d", name, place);
}

/* Splits a loop, and returns the name of the inner part. */
static const char *hcl__propose_split(hcl__phraser *w, const hcl__level *level, int64_t factor,
                                      const char *reason) {
    const char *own = hcl__loop_name(level->loop), *inner = hcl__format(w->ctx, "%si", own);
    int place = 0, others = 0;
    if (strcmp(own, "i") != 0 && hcl__namesakes(w, level, "i", &others)) /* it may be fused */
        inner = hcl__format(w->ctx, "%s_i", own);
    if (hcl__namesakes(w, level, own, &place) > 1)
        inner = hcl__format(w->ctx, "%s%d", inner, place);
    while (hcl__namesakes(w, level, inner, &others))
        inner = hcl__format(w->ctx, "%si", inner);
    hcl__request split = {HCL__ASK_SPLIT, .stage = level->stage, .amount = factor,
                          .as.split = {own, inner}};
    hcl__propose(w->proposal, split, hcl__level_name(w, level), "%s", reason);
    return inner;
}

/* Adds the names of the loops below `above`, down to `last`. */
static void hcl__name_levels(hcl__phraser *w, hcl__strings *names, const hcl__level *above,
                             const hcl__level *last) {
    if (last == above)
        return;
    hcl__name_levels(w, names, above, last->outer);
    const char *name = hcl__level_name(w, last);
    HCL__APPEND(w->ctx, *names, name);
}

/* ---- Loops ---- */

static void hcl__propose_order(hcl__phraser *w, const hcl__shape *shape) {
    hcl__ctx *ctx = w->ctx;
    const hcl__level *top = shape->top;
    hcl__request reorder = {HCL__ASK_REORDER, .stage = top->stage};
    const char *units = NULL, *swapped = NULL,
               *reason = "those share what the inner loops read, and run side by side";
    if (shape->jammed)
        units = hcl__propose_split(w, shape->jammed, shape->units,
                                   hcl__format(ctx, "%" PRId64 " iterations of '%s' at a time",
                                               shape->units, hcl__loop_name(shape->jammed->loop)));
    if (shape->order == HCL__SWAPPED) {
        int place = 0;
        int64_t tile = HCL__ASSUMED_TRIPS * shape->lanes;
        bool is_tiled = top->trips > 4.0 * (double)tile;
        swapped = hcl__level_name(w, top);
        if (is_tiled || hcl__namesakes(w, top, hcl__loop_name(top->loop), &place) > 1)
            swapped = hcl__propose_split(w, top, is_tiled ? tile : (int64_t)top->trips,
                                         "a tile of results is in progress at a time");
        if (shape->jammed)
            hcl__name_levels(w, &reorder.loops, shape->jammed,
                             swapped == hcl__level_name(w, top) ? top->outer : top);
        reason = hcl__format(
            ctx, "each step of '%s' waits for the last, so independent ones go between them",
            hcl__loop_name(shape->inner->loop));
    }
    if (swapped || units)
        hcl__name_levels(w, &reorder.loops, swapped ? top : shape->jammed, shape->inner);
    if (swapped) {
        HCL__APPEND(ctx, reorder.loops, swapped);
        hcl__put(ctx, &w->renamed, top->loop, swapped);
    }
    if (swapped || units)
        hcl__propose(w->proposal, reorder, units, "%s", reason);
    if (units && shape->order == HCL__FUSED)
        hcl__propose(w->proposal, (hcl__request){HCL__ASK_UNROLL, .stage = top->stage}, units,
                     "they start and finish together too");
}

static void hcl__propose_lanes(hcl__phraser *w, const hcl__shape *shape) {
    hcl__level *level = hcl__pipelined_level(shape);
    if (shape->lanes == 1 || level->loop->as.loop->unroll)
        return;
    if (hcl__is_independent(w->ctx, level))
        hcl__propose(
            w->proposal,
            (hcl__request){HCL__ASK_VECTORIZE, .stage = level->stage, .amount = shape->lanes},
            hcl__level_name(w, level), "the budget has room for %" PRId64 " iterations at once",
            shape->lanes);
    else
        hcl__propose_split(
            w, level, shape->lanes,
            hcl__format(w->ctx, "the budget has room for %" PRId64 " terms at once", shape->lanes));
}

static void hcl__propose_fusion(hcl__phraser *w, const hcl__shape *shape) {
    const char *inner = hcl__level_name(w, shape->inner),
               *whole = hcl__loop_name(shape->inner->loop);
    for (const hcl__level *level = shape->inner; level != shape->top; level = level->outer) {
        hcl__request fuse = {HCL__ASK_FUSE, .stage = level->stage};
        const char *outer = hcl__level_name(w, level->outer);
        HCL__APPEND(w->ctx, fuse.loops, outer);
        hcl__propose(w->proposal, fuse, inner, "the pipeline need not drain between runs of '%s'",
                     whole);
        hcl__put(w->ctx, &w->fused, level->loop, w);
        hcl__put(w->ctx, &w->fused, level->outer->loop, w);
        inner = whole = hcl__format(w->ctx, "%s%s", hcl__loop_name(level->outer->loop), whole);
    }
    hcl__put(w->ctx, &w->renamed, shape->inner->loop, whole);
}

static void hcl__propose_pipeline(hcl__phraser *w, const hcl__shape *shape) {
    const hcl__level *level = hcl__pipelined_level(shape);
    if (hcl__pipelined_by_request(level->loop->as.loop))
        return;
    const char *reason = shape->inner->kids.count ? "the loops inside fit the budget when unrolled"
                                                  : "its iterations overlap at little cost";
    hcl__request pipeline = {HCL__ASK_PIPELINE, .stage = level->stage,
                             .amount = hcl__max64(shape->stated_ii, 0)};
    hcl__propose(w->proposal, pipeline, hcl__level_name(w, level), "%s%s", reason,
                 pipeline.amount ? ", and this interval is worth a slightly slower clock" : "");
}

/* ---- Memories ---- */

static void hcl__propose_window(hcl__phraser *w, hcl__sym source, const hcl__loop_use *use) {
    if (hcl__get(&w->fused, use->level->loop))
        return;
    hcl__request reuse = {HCL__ASK_REUSE_AT, .stage = use->level->stage, .tensor = source};
    hcl__propose(w->proposal, reuse, hcl__level_name(w, use->level),
                 "a window of %" PRId64 " slides along '%s', so each element of '%s' is read once",
                 hcl__span_width(use->slide->reach), hcl__loop_name(use->level->loop),
                 use->tensor->name);
}

static void hcl__propose_windows(hcl__phraser *w, hcl__sym source, const hcl__feed *feed,
                                 const hcl__level *level) {
    if (level != feed->window)
        hcl__propose_windows(w, source, feed, level->outer);
    const hcl__loop_use *use = hcl__use_at(level, feed->tensor);
    if (hcl__span_width(use->slide->reach) > 1)
        hcl__propose_window(w, source, use);
}

/* Returns what the nest then reads. */
static hcl__sym hcl__propose_buffer(hcl__phraser *w, const hcl__feed *feed) {
    hcl__sym tensor = feed->tensor->origin;
    const hcl__level *at = hcl__level_holding_copy(feed->buffer);
    const hcl__request *copy = hcl__propose(
        w->proposal,
        (hcl__request){HCL__ASK_BUFFER_AT, .stage = feed->buffer->stage, .tensor = tensor},
        at ? hcl__level_name(w, at) : NULL,
        feed->turns > 1
            ? "an iteration takes %.0f elements, and one arrives in a cycle"
            : "an iteration updates %.0f element, which is slow to read back from the port",
        feed->turns);
    if (!copy)
        return tensor;
    if (feed->is_doubled)
        hcl__propose(w->proposal, (hcl__request){HCL__ASK_DOUBLE_BUFFER, .tensor = copy->buffer},
                     NULL, "the next part is fetched while this one is used");
    hcl__request request = {HCL__ASK_VECTORIZE, .stage = copy->buffer->computed_by,
                            .amount = feed->copy_lanes};
    int dim = tensor->rank - 1;
    bool takes_rows = feed->copy_lanes == tensor->dims[dim];
    for (dim -= takes_rows; dim > 0 && tensor->dims[dim] == 1;)
        dim--;
    const char *loop = hcl__format(w->ctx, "i%d", dim);
    if (feed->copy_lanes > 1 && dim >= 0 &&
        (takes_rows || hcl__propose(w->proposal, request, loop, "a wide port fills it sooner")))
        hcl__propose(w->proposal, (hcl__request){HCL__ASK_PIPELINE, .stage = request.stage}, loop,
                     "the copy takes %" PRId64 " elements a cycle", feed->copy_lanes);
    return copy->buffer;
}

/* With `banks` 0 the partition is complete. */
static void hcl__propose_banks(hcl__proposal *p, hcl__sym tensor, int dim, hcl__banking kind,
                               int64_t banks, const char *reason) {
    hcl__request request = {HCL__ASK_PARTITION, .tensor = tensor->origin,
                            .amount = kind == HCL__COMPLETE ? 0 : banks,
                            .as.partition = {dim, kind}};
    if (!hcl__get(&p->scheduler->directed, tensor->origin))
        hcl__propose(p, request, NULL, "%s", reason);
}

static void hcl__propose_feed(hcl__phraser *w, const hcl__shape *shape, const hcl__feed *feed) {
    hcl__sym source = feed->buffer ? hcl__propose_buffer(w, feed) : feed->tensor->origin;
    if (feed->window)
        hcl__propose_windows(w, source, feed, shape->inner);
    for (int d = 0; d < feed->tensor->rank; d++)
        if (feed->ports[d])
            hcl__propose_banks(
                w->proposal, feed->tensor, d,
                feed->ports[d] == feed->tensor->dims[d] ? HCL__COMPLETE : HCL__CYCLIC,
                feed->ports[d], "each element that an iteration takes gets a port of its own");
    if (feed->is_in_registers)
        hcl__propose_banks(w->proposal, feed->tensor, HCL_ALL_DIMS, HCL__COMPLETE, 0,
                           "in registers, an update is ready for the next iteration");
}

/* ---- Stages ---- */

static bool hcl__is_unrolled_by(const hcl__layout_plan *plan, const hcl__level *level) {
    const hcl__shape *outermost = NULL;
    for (const hcl__level *around = level; around; around = around->parent)
        outermost = plan->shapes[around->index] ? plan->shapes[around->index] : outermost;
    return outermost && level->depth > outermost->inner->depth;
}

static void hcl__propose_stream(hcl__phraser *w, const hcl__layout_plan *plan, hcl__passage *flow,
                                int64_t depth) {
    if (hcl__get(&w->proposal->scheduler->directed, flow->tensor->origin))
        return;
    for (int i = !flow->tensor->is_input; i < flow->rasters.count; i++)
        HCL__EACH(j, flow->rasters.at[i]) {
            const hcl__loop_use *use = flow->rasters.at[i].at[j];
            if (hcl__needs_window(use, j == flow->rasters.at[i].count - 1) &&
                !hcl__is_unrolled_by(plan, use->level))
                hcl__propose_window(w, flow->tensor->origin, use);
        }
    hcl__request stream = {HCL__ASK_STREAM, .tensor = flow->tensor->origin, .amount = depth};
    if (depth > 2 && hcl__propose(w->proposal, stream, NULL,
                                  "'%s' is read in the order in which it is made, but in fits, "
                                  "which a deep FIFO evens out",
                                  flow->tensor->name))
        return;
    stream.amount = 0;
    hcl__propose(w->proposal, stream, NULL,
                 flow->tensor->is_input
                     ? "the stages that sweep '%s' can then run at once"
                     : "'%s' is read in the order in which it is made, so it need not be stored",
                 flow->tensor->name);
}

/* Windows that move outside the pipelined loop come before any fusion of theirs. */
static void hcl__propose_outer_windows(hcl__phraser *w, const hcl__selector *s,
                                       const hcl__layout_plan *plan, const hcl__shape *shape) {
    HCL__EACH(i, shape->feeds) {
        hcl__sym tensor = shape->feeds.at[i].tensor;
        const hcl__passage *flow = hcl__get(&s->flows.of, tensor);
        hcl__raster raster = shape->feeds.at[i].outer_window;
        if (!raster.count && shape->feeds.at[i].slides_in_fusion && plan->streams[flow->index])
            raster = hcl__raster_at(&(hcl__feeder){.flows = &s->flows}, shape, tensor);
        for (int j = 0; j < raster.count && raster.at[j]->level->depth <= shape->top->depth; j++)
            if (hcl__needs_window(raster.at[j], false) || raster.at[j]->level == shape->top)
                hcl__propose_window(w, tensor->origin, raster.at[j]);
    }
}

static bool hcl__is_fitful(hcl__shapes shapes, hcl__sym tensor) {
    HCL__EACH(i, shapes)
        HCL__EACH(j, shapes.at[i]->feeds)
            if (shapes.at[i]->feeds.at[j].is_fitful &&
                (!tensor || shapes.at[i]->feeds.at[j].tensor == tensor))
                return true;
    return false;
}

/* Once stages are seen to wait for each other, a FIFO also holds a step of their outermost loops,
 * or else a block of RAM. That is for those that work in fits, if any do. 0 leaves it inferred. */
static int64_t hcl__depth_for(const hcl__selector *s, hcl__shapes shapes,
                              const hcl__passage *flow) {
    int64_t step =
        hcl__element_count(flow->tensor) / (int64_t)flow->rasters.at[0].at[0]->level->trips;
    int64_t room = s->survey.hardware.platform->block_ram_bits * 8 / 9 / flow->tensor->type.bits;
    if (!s->deepens_fifos || hcl__is_fitful(shapes, flow->tensor))
        return s->deepens_fifos ? hcl__min64(step, room) : 0;
    return hcl__is_fitful(shapes, NULL) || step == 1 ? 0 : flow->depth + hcl__min64(step, room);
}

/* For an argument that one nest sweeps, or copies; any other would be held whole. */
static void hcl__propose_bursts(hcl__proposal *p, const hcl__survey *survey, hcl__shapes shapes) {
    HCL__EACH(i, shapes)
        HCL__EACH(j, shapes.at[i]->feeds) {
            const hcl__feed *feed = &shapes.at[i]->feeds.at[j];
            hcl__sym tensor = feed->tensor;
            bool is_swept =
                (feed->is_in_order || feed->buffer) && tensor->is_input != tensor->is_output;
            int nests = 0;
            for (int d = 0; d < tensor->rank; d++)
                is_swept &= !feed->ports[d];
            for (int k = 0; is_swept && k < survey->root->kids.count; k++)
                nests += hcl__use_at(survey->root->kids.at[k], tensor) != NULL;
            if (nests == 1 && !hcl__get(&p->scheduler->directed, tensor->origin))
                hcl__propose(p,
                             (hcl__request){HCL__ASK_TO, .tensor = tensor->origin,
                                            .as.to.side = tensor->is_input ? HCL_DEVICE : HCL_HOST},
                             NULL, "it crosses the bus in bursts");
        }
}

/* A module's loops stand below each of its calls, and the first decides. */
static void hcl__shapes_in_force(hcl__ctx *ctx, const hcl__layout_plan *plan,
                                 const hcl__level *level, hcl__map *seen, hcl__shapes *shapes) {
    if (level->loop && hcl__get(seen, level->loop))
        return;
    if (level->loop)
        hcl__put(ctx, seen, level->loop, level);
    if (plan->shapes[level->index])
        HCL__APPEND(ctx, *shapes, plan->shapes[level->index]);
    for (int i = 0; !plan->shapes[level->index] && i < level->kids.count; i++)
        hcl__shapes_in_force(ctx, plan, level->kids.at[i], seen, shapes);
}

static hcl__shapes hcl__shapes_of(const hcl__selector *s, const hcl__layout_plan *plan) {
    hcl__shapes shapes = {0};
    hcl__shapes_in_force(s->ctx, plan, s->survey.root, &(hcl__map){0}, &shapes);
    return shapes;
}

static void hcl__propose_plan(hcl__proposal *p, const hcl__selector *s,
                              const hcl__layout_plan *plan) {
    hcl__phraser w = hcl__phraser_for(p, &s->survey);
    hcl__shapes shapes = hcl__shapes_of(s, plan);
    HCL__EACH(i, shapes) {
        p->owner = shapes.at[i];
        hcl__propose_order(&w, shapes.at[i]);
        hcl__propose_lanes(&w, shapes.at[i]);
        hcl__propose_outer_windows(&w, s, plan, shapes.at[i]);
        if (shapes.at[i]->order == HCL__FUSED)
            hcl__propose_fusion(&w, shapes.at[i]);
        hcl__propose_pipeline(&w, shapes.at[i]);
    }
    p->owner = NULL;
    HCL__EACH(i, shapes)
        HCL__EACH(j, shapes.at[i]->feeds)
            hcl__propose_feed(&w, shapes.at[i], &shapes.at[i]->feeds.at[j]);
    HCL__EACH(i, s->flows.all)
        if (plan->streams[i])
            hcl__propose_stream(&w, plan, s->flows.all.at[i],
                                hcl__depth_for(s, shapes, s->flows.all.at[i]));
    if (p->scheduler->may_add_bursts)
        hcl__propose_bursts(p, &s->survey, shapes);
    HCL__EACH(i, s->survey.levels) {
        const hcl__level *level = s->survey.levels.at[i];
        if (plan->overlaps[level->index] && !hcl__is_unrolled_by(plan, level))
            hcl__propose(p, (hcl__request){HCL__ASK_DATAFLOW, .stage = level->stage},
                         hcl__level_name(&w, level),
                         "its steps can work on different iterations at once");
    }
}

#endif
