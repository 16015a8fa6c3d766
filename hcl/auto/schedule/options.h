/* hcl/auto/schedule/options.h - lists the shapes that each nest could take, with rough figures. */
#ifndef HCL__AUTO_SCHEDULE_OPTIONS_H
#define HCL__AUTO_SCHEDULE_OPTIONS_H

#include "feed.h"

enum { HCL__MOST_AUTO_LANES = 64 };

typedef struct hcl__nest_options {
    hcl__shapes shapes; /* those whose top is this loop */
    hcl__area unrolled; /* of one iteration, with all inner loops unrolled */
    double depth;       /* of that iteration */
    double work;        /* of all its runs, in turn */
    double weight;      /* of its own statements, as written */
    bool holds_rigid, may_overlap;
} hcl__nest_options;

typedef struct {
    hcl__feeder feeder;
    const hcl__map *directed; /* the stages that the user's requests name */
    hcl__area limit;          /* a shape far beyond this is not listed */
    int *count;               /* of the shapes so far */
} hcl__lister;

static void hcl__measure_nest(hcl__ctx *ctx, hcl__level *level) {
    hcl__nest_options *own = level->options = HCL__NEW(ctx, hcl__nest_options, 1);
    own->unrolled = level->area;
    own->depth = level->latency;
    own->work = level->turns * (level->latency + 1);
    HCL__EACH(i, level->kids) {
        hcl__level *kid = level->kids.at[i];
        hcl__measure_nest(ctx, kid);
        hcl__add_area(&own->unrolled, kid->options->unrolled, kid->trips);
        double step = kid->latency > 4 && kid->loop->as.loop->reduces ? 4 : 0.3;
        own->depth += kid->options->depth + step * (kid->trips - 1);
        own->work += kid->options->work;
        own->holds_rigid |= kid->is_rigid || kid->options->holds_rigid;
    }
}

static hcl__area hcl__datapath_area(const hcl__shape *shape) {
    hcl__area area = {0};
    double copies = (double)shape->units, lanes = (double)shape->lanes;
    hcl__add_area(&area, shape->inner->options->unrolled, copies * lanes);
    for (const hcl__level *level = shape->inner; level != shape->top; level = level->outer)
        hcl__add_area(&area, level->outer->area,
                      shape->order == HCL__SWAPPED ? copies * lanes : copies);
    return area;
}

static void hcl__price_shape(const hcl__feeder *f, hcl__shape *shape) {
    hcl__level *pipelined = hcl__pipelined_level(shape), *flattened = shape->top;
    double per_turn = hcl__speedup_of(pipelined, shape->lanes), stretch = 1, delay = 0;
    while (shape->order != HCL__SWAPPED && flattened->outer && hcl__is_perfect(flattened->outer))
        flattened = flattened->outer;
    double starts = hcl__turns_in(shape, flattened->parent);
    shape->iterations = hcl__turns_in(shape, shape->inner) / per_turn;
    shape->ii = 1;
    HCL__EACH(i, shape->top->uses) {
        hcl__feed feed = hcl__feed_of(f, shape, shape->top->uses.at[i]);
        const hcl__passage *flow = hcl__get(&f->flows->of, feed.tensor);
        shape->has_flows |= flow && !feed.leaves_order;
        shape->ii = fmax(shape->ii, feed.ii);
        stretch = fmax(stretch, feed.stretch);
        starts = fmax(starts, feed.starts);
        delay += feed.delay;
        hcl__add_area(&shape->area, feed.area, 1);
        if (feed.tensor->rank)
            HCL__APPEND(f->ctx, shape->feeds, feed);
    }
    for (int i = 0; shape->jammed && i < shape->jammed->uses.count; i++) {
        hcl__feed feed = {.tensor = shape->jammed->uses.at[i]->tensor};
        if (!hcl__use_at(shape->top, feed.tensor) && hcl__raster_at(f, shape, feed.tensor).count) {
            feed.leaves_order =
                !hcl__keeps_raster(shape, hcl__raster_at(f, shape, feed.tensor), &feed);
            feed.is_fitful = true;
            HCL__APPEND(f->ctx, shape->feeds, feed);
        }
    }
    double depth = shape->inner->options->depth + 3;
    shape->busy = shape->iterations * stretch * shape->ii + starts * depth;
    if (shape->order == HCL__SWAPPED && shape->top->latency > 0)
        delay += 2 * (hcl__turns_in(shape, shape->top) / per_turn + starts * HCL__DRAIN_CYCLES);
    shape->cycles = shape->busy + delay;
}

/* Returns the shape, or NULL if it is too large to be worth listing. */
static hcl__shape *hcl__list_shape(const hcl__lister *l, hcl__shape shape) {
    shape.area = hcl__datapath_area(&shape);
    bool is_least = shape.lanes * shape.units == 1 && !shape.inner->kids.count;
    bool is_forced = hcl__pipelined_by_request(shape.inner->loop->as.loop);
    for (int k = 0; !is_least && !is_forced && k < HCL__AREA_KINDS; k++)
        if (shape.area.of[k] > (k == HCL__OF_NODES ? l->limit.of[k] : 6 * l->limit.of[k] + 64))
            return NULL;
    hcl__price_shape(&l->feeder, &shape);
    shape.serial = ++*l->count;
    hcl__shape *kept = hcl__copy(l->feeder.ctx, &shape, sizeof shape);
    HCL__APPEND(l->feeder.ctx, shape.top->options->shapes, kept);
    return kept;
}

/* The next factor worth trying: a power of two, or one that leaves no lane idle. 0 after the last.
 */
static int64_t hcl__next_factor(const hcl__level *level, int64_t factor, bool powers_only) {
    int64_t trips = (int64_t)fmin(level->trips, 1e15);
    for (int64_t next = factor + 1; next <= hcl__min64(trips, HCL__MOST_AUTO_LANES); next++)
        if (!(next & (next - 1)) ? trips % next == 0 || trips > 2 * next
                                 : !powers_only && trips % next == 0 && (trips <= 64 || next <= 12))
            return next;
    return 0;
}

/* Whether all that the loop carries are integer sums and the like, which copies can share. */
static bool hcl__only_accumulates(hcl__ctx *ctx, hcl__level *level) {
    HCL__EACH(i, level->uses) {
        hcl__loop_use *use = level->uses.at[i];
        if (use->is_local || !(use->access & HCL__WRITES))
            continue;
        HCL__EACH(j, use->accesses) {
            hcl__ir node = use->accesses.at[j].node;
            if (node->op == HCL__STORE &&
                (use->all_movers & hcl__level_bit(level) || !hcl__is_integer(use->tensor->type) ||
                 hcl__update_op(ctx, node) == HCL__CONST))
                return false;
        }
    }
    return !(level->loop->traits & HCL__SPEAKS);
}

static void hcl__list_lanes(const hcl__lister *l, hcl__shape shape, bool is_free) {
    hcl__ctx *ctx = l->feeder.ctx;
    hcl__level *level = hcl__pipelined_level(&shape);
    const hcl__shape *first = hcl__list_shape(l, shape);
    if (!first || !is_free || !level->is_fixed ||
        !(hcl__is_independent(ctx, level) || hcl__only_accumulates(ctx, level)))
        return;
    bool powers_only = first->has_flows && level->trips > 16;
    for (double best = first->cycles;
         (shape.lanes = hcl__next_factor(level, shape.lanes, powers_only)) != 0;) {
        const hcl__shape *wider =
            (double)shape.lanes < level->trips ? hcl__list_shape(l, shape) : NULL;
        if (!wider || wider->cycles > 1.5 * best)
            return;
        best = fmin(best, wider->cycles);
    }
}

/* Units pay where they share a read, or where the pipelined loop cannot have lanes. */
static bool hcl__is_worth_jamming(hcl__ctx *ctx, const hcl__shape *shape, hcl__level *level) {
    bool shares = !hcl__is_independent(ctx, hcl__pipelined_level(shape));
    HCL__EACH(i, shape->inner->uses) {
        const hcl__loop_use *use = shape->inner->uses.at[i];
        shares |= use->access == HCL__READS && use->tensor->rank && !use->is_local &&
                  use->all_movers & hcl__level_bit(hcl__pipelined_level(shape)) &&
                  !(use->all_movers & hcl__level_bit(level));
    }
    return shares && level->is_fixed && hcl__is_independent(ctx, level);
}

static bool hcl__is_heaviest_kid(const hcl__level *level) {
    HCL__EACH(i, level->parent->kids)
        if (level->parent->kids.at[i] != level &&
            level->parent->kids.at[i]->options->work >= level->options->work)
            return false;
    return true;
}

/* Whether requests can move this loop and the one around it past each other. */
static bool hcl__has_movable_outer(const hcl__level *level) {
    return level->outer && level->outer->stage == level->stage && level->is_fixed &&
           level->outer->is_fixed && hcl__is_heaviest_kid(level);
}

static void hcl__list_units(const hcl__lister *l, hcl__shape shape, bool is_free) {
    hcl__list_lanes(l, shape, is_free);
    for (hcl__level *level = shape.inner; is_free && hcl__has_movable_outer(level);) {
        shape.jammed = level = level->outer;
        bool is_within = level->depth > shape.top->depth - (shape.order == HCL__SWAPPED);
        if ((is_within && (shape.order != HCL__FUSED || level->outer != shape.top)) ||
            !hcl__is_worth_jamming(l->feeder.ctx, &shape, level))
            continue;
        for (shape.units = 1; (shape.units = hcl__next_factor(level, shape.units, false)) != 0;) {
            hcl__shape own = shape;
            /* A loop that runs once is dropped, so the next one out must be fused instead. */
            if (shape.order == HCL__FUSED && level == shape.top &&
                (double)shape.units == level->trips && hcl__has_movable_outer(level) &&
                level->outer->kids.count == 1)
                own.top = level->outer;
            hcl__list_lanes(l, own, true);
        }
    }
}

/* Whether a stream may put steps into the loop's body: to move its window, or to gather a row. */
static bool hcl__slides_a_stream(const hcl__lister *l, const hcl__level *level, hcl__level *inner,
                                 bool has_fused) {
    hcl__shape shape = {inner, .top = inner};
    HCL__EACH(i, level->uses) {
        hcl__feed feed = {.tensor = level->uses.at[i]->tensor};
        hcl__raster raster = hcl__raster_at(&l->feeder, &shape, feed.tensor);
        hcl__raster swept =
            raster.count ? raster : hcl__argument_raster(l->feeder.ctx, &shape, feed.tensor);
        if (hcl__window_outside(&shape, swept, &feed) == level->uses.at[i] ||
            (has_fused && raster.count > 1 &&
             hcl__place_in_raster(raster, level) == raster.count - 2))
            return true;
    }
    return false;
}

static void hcl__list_orders(const hcl__lister *l, hcl__shape shape, bool is_free) {
    hcl__ctx *ctx = l->feeder.ctx;
    int listed = shape.inner->options->shapes.count;
    hcl__list_units(l, shape, is_free);
    if (!is_free || listed == shape.inner->options->shapes.count)
        return;
    bool is_slow = false;
    HCL__EACH(i, shape.inner->uses)
        is_slow |= hcl__recurrence_interval(&l->feeder, &shape, shape.inner->uses.at[i],
                                            shape.wants_registers) > 1;
    bool has_fused = false;
    for (hcl__level *level = shape.inner;
         hcl__has_movable_outer(level) && level->outer->kids.count == 1;) {
        shape.top = level = level->outer;
        shape.order = HCL__FUSED;
        bool slides = hcl__slides_a_stream(l, level, shape.inner, has_fused);
        if ((!has_fused && !hcl__is_perfect(level) && level->latency > 0) || slides)
            hcl__list_units(l, shape, true);
        has_fused |= !hcl__is_perfect(level);
        shape.order = HCL__SWAPPED;
        if (is_slow && !shape.wants_registers && hcl__is_independent(ctx, level)) {
            hcl__list_units(l, shape, true);
            is_slow = false;
        }
    }
}

static void hcl__list_options(const hcl__lister *l, hcl__level *level) {
    const hcl__loop *marks = level->loop->as.loop;
    bool is_forced = hcl__pipelined_by_request(marks);
    bool is_taken = marks->unroll == HCL__COMPLETELY || marks->overlapped || marks->units ||
                    (marks->pipelined && !is_forced) || level->holds_directed;
    HCL__EACH(i, level->kids)
        is_taken |= level->kids.at[i]->loop->as.loop->joined && !is_forced;
    if (is_forced || (level->stage && !is_taken && !level->options->holds_rigid)) {
        hcl__shape shape = {level, level, .lanes = hcl__max64(marks->unroll, 1), .units = 1};
        bool is_free = !hcl__get(l->directed, level->stage);
        hcl__list_orders(l, shape, is_free);
        HCL__EACH(i, level->uses)
            shape.wants_registers |= hcl__may_be_in_registers(level->uses.at[i]) &&
                                     hcl__distance_of(l->feeder.ctx, level->uses.at[i]);
        if (shape.wants_registers)
            hcl__list_orders(l, shape, is_free);
    }
    level->options->may_overlap = level->stage && level->kids.count > 1 && level->is_fixed &&
                                  level->trips > 1 && !marks->overlapped && !marks->unroll &&
                                  !marks->units && !is_forced &&
                                  hcl__is_independent(l->feeder.ctx, level);
    for (int i = 0; !is_forced && i < level->kids.count; i++)
        hcl__list_options(l, level->kids.at[i]);
}

#endif
