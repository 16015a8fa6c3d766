/* hcl/auto/schedule/feed.h - how each tensor keeps up with a pipeline: by a window, a wide port,
 * several ports, a copy on chip, banks or registers. */
#ifndef HCL__AUTO_SCHEDULE_FEED_H
#define HCL__AUTO_SCHEDULE_FEED_H

#include "../../analysis/commute.h"
#include "../../ir/layout.h"
#include "shape.h"

enum {
    HCL__MOST_AUTO_PORTS = 16,       /* of one argument */
    HCL__MOST_AUTO_REGISTERS = 1024, /* elements of one tensor */
    HCL__DRAIN_CYCLES = 6
};

typedef struct {
    hcl__ctx *ctx;
    const hcl__platform *platform;
    const hcl__passages *flows;
    double most_rams; /* for one copy */
} hcl__feeder;

static hcl__level *hcl__outermost_level(hcl__level *level) {
    while (level->outer)
        level = level->outer;
    return level;
}

/* The places along a dimension that one iteration of the pipeline touches, at most. */
static double hcl__spread_along(hcl__ctx *ctx, const hcl__shape *shape, hcl__loop_use *use, int d) {
    hcl__loop_use *inner = hcl__use_at(shape->inner, use->tensor);
    use = inner && inner->accesses.count == use->accesses.count ? inner : use;
    return fmin((double)hcl__box_of(ctx, use)->extent[d] *
                    hcl__copies_among(shape, shape->inner, use->movers[d]),
                (double)use->tensor->dims[d]);
}

static double hcl__accesses_in_turn(hcl__ctx *ctx, const hcl__shape *shape, hcl__loop_use *use) {
    double counts[2] = {0, 0}, box = 1;
    HCL__EACH(i, use->touches) {
        const hcl__moved_access *touch = use->touches.at[i];
        double count = hcl__copies_among(shape, touch->level, touch->all_movers);
        for (int d = touch->node->count; touch->node->op == HCL__REF && d < use->tensor->rank; d++)
            count *= (double)use->tensor->dims[d];
        counts[touch->node->op == HCL__STORE] += count;
    }
    double most = fmax(counts[0], counts[1]);
    for (int d = 0; most > 1 && d < use->tensor->rank; d++)
        box *= hcl__spread_along(ctx, shape, use, d);
    return most > 1 ? fmin(most, box) : most;
}

/* ---- Windows ---- */

/* With `in_order`, rows that do not overlap get a window too, so that each is read in one piece. */
static const hcl__level *hcl__window_level(hcl__ctx *ctx, const hcl__shape *shape,
                                           hcl__loop_use *use, bool in_order) {
    const hcl__level *found = NULL;
    unsigned dims = 0;
    for (hcl__level *level = shape->inner; level && level->stage == shape->inner->stage;
         level = level->outer) {
        hcl__loop_use *own = hcl__use_at(level, use->tensor);
        if (own->is_local || own->access != HCL__READS || level == shape->jammed ||
            own->accesses.count != use->accesses.count || !hcl__slide_of(ctx, own) ||
            dims >> own->slide->dim & 1)
            break;
        dims |= 1U << own->slide->dim;
        if (hcl__needs_window(own, !in_order || level == shape->inner))
            found = level;
    }
    return found;
}

/* Returns the elements that a step of the window takes in, and leaves their box in `spread`. */
static double hcl__price_window(const hcl__feeder *f, const hcl__shape *shape, hcl__feed *feed,
                                double *spread) {
    double taps = 1, line = 1, lines = 0, banks = 0, intake = 1;
    for (const hcl__level *level = shape->inner;; level = level->outer) {
        const hcl__slide *slide = hcl__use_at(level, feed->tensor)->slide;
        bool is_inner = level == shape->inner;
        double width = (double)hcl__span_width(slide->reach);
        double word = is_inner && shape->lanes > 1 ? (double)(shape->lanes * slide->stride)
                                                   : (double)slide->word;
        double positions = (double)hcl__span_width(slide->positions);
        feed->stretch *= ceil(positions / word) / ceil(level->trips / hcl__copies_in(shape, level));
        taps *= width + word - 1;
        lines += is_inner ? 0 : line * (width - 1);
        banks += is_inner ? 0 : width - 1;
        line *= positions;
        spread[slide->dim] = word;
        if (level == feed->window)
            break;
    }
    for (int d = 0; d < feed->tensor->rank; d++)
        intake *= spread[d];
    double others = intake / spread[hcl__use_at(shape->inner, feed->tensor)->slide->dim];
    feed->area = hcl__memory_area(f->platform, feed->tensor, lines * others, banks * intake);
    feed->area.of[HCL__OF_FLIP_FLOPS] += taps * others * feed->tensor->type.bits;
    feed->area.of[HCL__OF_NODES] += 4 * taps * others + 16 * banks * intake;
    return intake;
}

/* ---- Order ---- */

/* The innermost loop of the raster that stays a loop, if the raster needs a window that the
 * pipeline does not slide itself; or NULL. */
static hcl__loop_use *hcl__window_outside(const hcl__shape *shape, hcl__raster raster,
                                          const hcl__feed *feed) {
    hcl__loop_use *last = NULL;
    bool is_needed = false;
    for (int i = 0; i < raster.count && raster.at[i]->level->depth <= shape->inner->depth; i++) {
        last = raster.at[i];
        is_needed |= hcl__needs_window(last, i == raster.count - 1);
    }
    return is_needed && !feed->window ? last : NULL;
}

/* The elements that a step of the loop brings into its window. */
static double hcl__intake_of(const hcl__loop_use *use) {
    double intake = 1;
    for (int d = use->slide->dim + 1; d < use->tensor->rank; d++)
        intake *= (double)use->box->extent[d];
    return intake;
}

static bool hcl__keeps_raster(const hcl__shape *shape, hcl__raster raster, const hcl__feed *feed) {
    if (!raster.count || (shape->order == HCL__SWAPPED && raster.at[0]->access & HCL__READS))
        return false;
    int jammed = hcl__place_in_raster(raster, shape->jammed);
    const hcl__loop_use *outside = hcl__window_outside(shape, raster, feed);
    if (jammed >= 0)
        return raster.at[jammed]->slide->dim == feed->tensor->rank - 1 && !outside && !feed->window;
    if (!outside || shape->order == HCL__NESTED || outside->level->depth < shape->top->depth)
        return true;
    /* A window can move in a fused loop, if it needs no loop of its own for that. */
    return shape->order == HCL__FUSED && outside->level == shape->top &&
           hcl__intake_of(outside) <= 4;
}

/* Such a window moves between the runs of the pipeline. */
static void hcl__price_window_outside(const hcl__shape *shape, hcl__raster raster,
                                      hcl__feed *feed) {
    hcl__loop_use *last = hcl__window_outside(shape, raster, feed);
    if (!last || last->level == shape->inner)
        return;
    double steps = raster.at[0]->level->parent->turns, intake = hcl__intake_of(last);
    for (int i = 0; i <= hcl__place_in_raster(raster, last->level); i++)
        steps *= (double)hcl__span_width(raster.at[i]->slide->positions);
    feed->area.of[HCL__OF_NODES] += 10 * feed->turns;
    feed->area.of[HCL__OF_FLIP_FLOPS] += feed->turns * feed->tensor->type.bits;
    feed->slides_in_fusion = shape->order == HCL__FUSED && last->level == shape->top;
    if (feed->slides_in_fusion) {
        feed->stretch = steps / last->level->turns;
        return;
    }
    feed->starts = last->level->turns;
    feed->delay = steps * (intake > 4 ? intake + HCL__DRAIN_CYCLES : 4);
}

static hcl__raster hcl__argument_raster(hcl__ctx *ctx, const hcl__shape *shape, hcl__sym tensor) {
    hcl__loop_use *use = hcl__use_at(hcl__outermost_level(shape->inner), tensor);
    return use->is_off_chip ? hcl__raster_of(ctx, use) : (hcl__raster){0};
}

/* Whether each iteration takes the next few elements of an argument, as a wide port gives them. */
static bool hcl__takes_words(hcl__ctx *ctx, const hcl__shape *shape, const hcl__feed *feed) {
    hcl__raster raster = hcl__argument_raster(ctx, shape, feed->tensor);
    return hcl__place_in_raster(raster, hcl__pipelined_level(shape)) >= 0 &&
           raster.at[0]->access != (HCL__READS | HCL__WRITES) && hcl__is_argument(feed->tensor) &&
           hcl__keeps_raster(shape, raster, feed) && !hcl__window_outside(shape, raster, feed);
}

/* ---- Arguments ---- */

static double hcl__feed_cycles(const hcl__shape *shape, const hcl__feed *feed) {
    return shape->iterations * feed->stretch * fmax(shape->ii, feed->ii) + feed->delay;
}

static void hcl__keep_better_feed(const hcl__shape *shape, hcl__feed *best, hcl__feed other) {
    bool is_no_larger = true;
    for (int k = 0; k < HCL__AREA_KINDS; k++)
        is_no_larger &= other.area.of[k] <= best->area.of[k];
    if (hcl__feed_cycles(shape, &other) < (is_no_larger ? 1 : 0.98) * hcl__feed_cycles(shape, best))
        *best = other;
}

static hcl__area hcl__bank_area(const hcl__feeder *f, hcl__sym tensor, double elements,
                                double banks) {
    hcl__area area = hcl__memory_area(f->platform, tensor, elements, banks);
    area.of[HCL__OF_LUTS] += 4 * banks;
    return area;
}

/* The loop that hcl_buffer_at names for a copy before this one; NULL for the whole stage. */
static const hcl__level *hcl__level_holding_copy(const hcl__level *before) {
    return before->outer && before->outer->stage == before->stage ? before->outer : NULL;
}

/* A port is widened for a copy that takes a whole input once, by whole rows. */
static int64_t hcl__lanes_of_copy(const hcl__shape *shape, hcl__sym tensor, double elements,
                                  double times) {
    int64_t row = tensor->dims[tensor->rank - 1], lanes = 1;
    if (!tensor->is_input || tensor->is_output || elements < (double)row ||
        elements * times != (double)hcl__element_count(tensor))
        return 0;
    while (elements * times > 0.05 * shape->iterations * shape->ii * (double)lanes && lanes < 8 &&
           row % (2 * lanes) == 0 &&
           16 * lanes * (int64_t)hcl__element_bytes(tensor->type) <= HCL__WIDEST_PORT)
        lanes *= 2;
    return lanes > 1 ? lanes : 0;
}

/* A copy of what the loop `before` touches, made each time that it is reached. */
static bool hcl__price_buffer(const hcl__feeder *f, const hcl__shape *shape, hcl__feed *feed,
                              const hcl__level *before, double turns, double row_turns) {
    const hcl__level *at = hcl__level_holding_copy(before);
    hcl__loop_use *use = hcl__use_at(at ? at : before, feed->tensor);
    if (!before->stage || use->is_local || (at && at->loop->as.loop->joined))
        return false;
    double elements = (double)hcl__element_count(feed->tensor), box = 1;
    for (int d = 0; d < feed->tensor->rank; d++) {
        bool is_moved = use->movers[d] & hcl__level_bit(before) && !at;
        bool has_units = at && shape->jammed && shape->jammed->depth <= at->depth &&
                         use->movers[d] & hcl__level_bit(shape->jammed);
        box *= fmin((double)feed->tensor->dims[d], (double)hcl__box_of(f->ctx, use)->extent[d] *
                                                       (is_moved    ? before->trips
                                                        : has_units ? (double)shape->units
                                                                    : 1));
    }
    elements = fmin(elements, box);
    double times = hcl__turns_in(shape, before->parent);
    feed->copy_lanes = times == 1 ? hcl__lanes_of_copy(shape, feed->tensor, elements, times) : 0;
    double copy = elements / fmax((double)feed->copy_lanes, 1) + HCL__DRAIN_CYCLES;
    turns *= fmax((double)feed->copy_lanes / row_turns, 1);
    feed->buffer = before;
    feed->starts = times;
    feed->delay = times * copy * (use->access == (HCL__READS | HCL__WRITES) ? 2 : 1);
    double busy = shape->iterations * shape->ii;
    feed->is_doubled = at && use->is_off_chip && at->is_fixed && use->access == HCL__READS &&
                       at->trips > hcl__copies_in(shape, at) && feed->delay > 0.03 * busy &&
                       !feed->window && elements > 2 * HCL__DRAIN_CYCLES;
    if (feed->is_doubled)
        feed->delay = fmax(feed->delay - busy, 0) + copy * at->parent->turns + 4 * times;
    hcl__area area = hcl__bank_area(f, feed->tensor, elements, turns);
    hcl__raster raster = hcl__argument_raster(f->ctx, shape, feed->tensor);
    if (turns > 2 && hcl__window_outside(shape, raster, feed)) { /* each tap may be in any bank */
        feed->area.of[HCL__OF_LUTS] += turns * turns * feed->tensor->type.bits;
        feed->delay +=
            turns > 8 ? turns * hcl__window_outside(shape, raster, feed)->level->turns : 0;
    }
    hcl__add_area(&feed->area, area, feed->is_doubled ? 2 : 1);
    feed->area.of[HCL__OF_NODES] += 20 + (feed->is_doubled ? shape->area.of[HCL__OF_NODES] / 4 : 0);
    return feed->area.of[HCL__OF_RAMS] <= f->most_rams;
}

/* A port for each element that an iteration takes. */
static bool hcl__price_ports(hcl__feed *feed, const double *spread) {
    double ports = 1;
    for (int d = 0; d < feed->tensor->rank; d++) {
        int64_t banks = hcl__power_of_two_from((int64_t)ceil(spread[d]));
        feed->ports[d] = banks > 1 ? hcl__min64(banks, feed->tensor->dims[d]) : 0;
        ports *= (double)hcl__min64(banks, feed->tensor->dims[d]);
    }
    feed->area.of[HCL__OF_LUTS] += 40 * ports;
    return ports > 1 && ports <= HCL__MOST_AUTO_PORTS && hcl__is_argument(feed->tensor);
}

static void hcl__feed_from_outside(const hcl__feeder *f, const hcl__shape *shape,
                                   hcl__loop_use *use, hcl__feed *feed, double turns,
                                   const double *spread) {
    const hcl__level *pipelined = hcl__pipelined_level(shape);
    hcl__feed plain = *feed;
    bool is_steady = !(use->all_movers & hcl__level_bit(pipelined)) && use->access == HCL__READS;
    double runs = hcl__turns_in(shape, pipelined->parent), carried = feed->ii;
    if (turns > 1 && is_steady && shape->top == shape->inner) { /* read before the pipeline */
        bool is_moved = use->all_movers & (hcl__level_bit(pipelined) - 1);
        feed->starts = is_moved ? runs : 0;
        feed->delay = fmax(feed->starts, 1) * (turns + HCL__DRAIN_CYCLES);
        feed->area.of[HCL__OF_FLIP_FLOPS] += turns * use->tensor->type.bits;
    } else if (turns > 1 && feed->is_in_order) {
        double bits = 8.0 * (double)hcl__element_bytes(use->tensor->type) * turns;
        feed->ii = fmax(carried, ceil(bits / HCL__WIDEST_PORT));
        hcl__add_area(&feed->area, hcl__logic_area(bits, 0), 1);
        feed->area.of[HCL__OF_NODES] += 8 * turns;
        return;
    } else {
        feed->ii = fmax(turns, carried > 1 ? carried + (f->platform->backend == HCL__VERILOG
                                                            ? 0
                                                            : HCL__ROUND_TRIP_LATENCY)
                                           : 1);
    }
    if (feed->ii == 1 && feed->delay == 0)
        return;
    hcl__feed other = plain;
    other.outer_window = hcl__argument_raster(f->ctx, shape, use->tensor);
    const hcl__loop_use *last = hcl__window_outside(shape, other.outer_window, &plain);
    if (last && last->level != shape->inner && other.outer_window.at[0]->access == HCL__READS &&
        hcl__keeps_raster(shape, other.outer_window, &plain)) {
        hcl__price_window_outside(shape, other.outer_window, &other);
        hcl__keep_better_feed(shape, feed, other);
    }
    other = plain;
    bool is_read_once = shape->iterations * turns <= 2.0 * (double)hcl__element_count(use->tensor);
    if (is_read_once && !use->is_irregular && hcl__price_ports(&other, spread))
        hcl__keep_better_feed(shape, feed, other);
    for (const hcl__level *before = plain.window ? plain.window : shape->top; before;
         before = before->outer) {
        other = plain;
        other.ii =
            use->is_irregular && !other.is_in_registers ? fmax(carried, ceil(turns / 2)) : carried;
        if (hcl__price_buffer(f, shape, &other, before, turns, spread[use->tensor->rank - 1]))
            hcl__keep_better_feed(shape, feed, other);
    }
}

/* ---- Recurrences ---- */

/* From a read of the tensor to the node; negative if the node holds none. */
static double hcl__latency_from(const hcl__platform *platform, hcl__ir node, hcl__sym tensor) {
    double latency = node->op == HCL__LOAD && node->symbol == tensor ? 0 : -1;
    for (int i = 0; i < node->count; i++)
        latency = fmax(latency, hcl__latency_from(platform, node->kids[i], tensor));
    return latency < 0 ? latency : latency + hcl__operator_latency(platform, node);
}

/* The cycles that the updates of one element take, in one iteration. */
static double hcl__update_latency(const hcl__feeder *f, const hcl__shape *shape,
                                  const hcl__loop_use *use) {
    double total = 0;
    HCL__EACH(i, use->touches) {
        const hcl__moved_access *touch = use->touches.at[i];
        if (touch->node->op != HCL__STORE)
            continue;
        double latency = hcl__latency_from(f->platform, touch->node, use->tensor);
        if (latency < 0 && use->tensor->type.kind == HCL__FLOAT &&
            !hcl__is_pure(hcl__last(touch->node)))
            latency = hcl__float_stages(HCL__ADD);
        uint64_t inside = ~(hcl__level_bit(shape->inner) - 1);
        total = fmax(total,
                     latency * hcl__copies_among(shape, touch->level, inside & ~touch->all_movers));
    }
    return total;
}

static bool hcl__may_be_in_registers(const hcl__loop_use *use) {
    return use->tensor->rank && !use->is_off_chip &&
           hcl__element_count(use->tensor) <= HCL__MOST_AUTO_REGISTERS;
}

static double hcl__recurrence_interval(const hcl__feeder *f, const hcl__shape *shape,
                                       hcl__loop_use *use, bool in_registers) {
    double distance = use && use->accesses.count ? (double)hcl__distance_of(f->ctx, use) : 0;
    if (distance == 0)
        return 1;
    bool in_ram = use->tensor->rank && !in_registers;
    if (shape->order == HCL__SWAPPED) {
        distance *= ceil(fmin(shape->top->trips / (double)shape->lanes, HCL__ASSUMED_TRIPS));
        in_ram = true;
    }
    /* hcl's own Verilog passes an update of one element round the RAM. */
    bool is_bypassed =
        f->platform->backend == HCL__VERILOG && use->touches.count == 2 &&
        hcl__reads_stored_element(use->touches.at[0]->node, use->touches.at[1]->node);
    double latency = hcl__update_latency(f, shape, use);
    return fmax(ceil((latency + (in_ram && !is_bypassed ? 2 : latency > 0)) / distance), 1);
}

/* ---- One tensor ---- */

/* An access that data steers is wired to every register that it may choose. */
static double hcl__steering_nodes(const hcl__loop_use *use, double turns) {
    double choices = 1;
    HCL__EACH(i, use->touches)
        choices = fmax(choices, use->touches.at[i]->choices);
    return 2 * turns * (choices - 1);
}

static void hcl__feed_from_chip(const hcl__feeder *f, hcl__loop_use *use, hcl__feed *feed,
                                double turns, bool flows) {
    hcl__sym tensor = use->tensor;
    double elements = (double)hcl__element_count(tensor), bits = tensor->type.bits;
    if (hcl__is_small_table(tensor))
        return;
    if (feed->is_in_registers) {
        double muxes = use->is_irregular ? fmin(turns, 4) : 1;
        hcl__add_area(&feed->area, hcl__logic_area(elements * bits * muxes / 2, 0), 1);
        feed->area.of[HCL__OF_NODES] += elements + hcl__steering_nodes(use, turns);
    } else if (use->is_irregular && turns > 1) {
        bool is_split = turns > elements / 8; /* into registers */
        feed->ii = fmax(feed->ii, is_split ? 1 : ceil(turns / 2));
        feed->area.of[HCL__OF_NODES] += is_split ? hcl__steering_nodes(use, turns) : 0;
    } else if (turns > 2 && !flows) {
        hcl__add_area(&feed->area, hcl__bank_area(f, tensor, elements, turns), 1);
        hcl__add_area(&feed->area, hcl__memory_area(f->platform, tensor, elements, 1), -1);
    }
}

/* The order in which the shape's nest would stream the tensor; empty if it cannot. */
static hcl__raster hcl__raster_at(const hcl__feeder *f, const hcl__shape *shape, hcl__sym tensor) {
    const hcl__passage *flow = hcl__get(&f->flows->of, tensor);
    for (int i = 0; flow && i < flow->ends.count; i++)
        if (hcl__is_level_within(shape->top, flow->ends.at[i]))
            return flow->rasters.at[i];
    return (hcl__raster){0};
}

/* A reader that goes over what it pops many times, several elements at once, takes a copy. */
static void hcl__feed_from_stream(const hcl__feeder *f, const hcl__shape *shape, hcl__raster raster,
                                  hcl__feed *feed) {
    hcl__loop_use *last = raster.at[raster.count - 1], *inside = hcl__sole_inner_use(last);
    feed->is_fitful = hcl__place_in_raster(raster, hcl__pipelined_level(shape)) < 0;
    double word = hcl__copies_in(shape, last->level) * (double)last->slide->stride;
    if (hcl__copies_in(shape, last->level) > 1 &&
        word < (double)feed->tensor->dims[last->slide->dim])
        feed->word = (int64_t)word;
    /* If the other end moves whole rows, gathering one will stand between this loop and the next.
     */
    if (shape->order == HCL__FUSED && last->level == shape->top &&
        last->level->trips <= HCL__MOST_AUTO_PORTS)
        feed->starts = last->level->parent->turns;
    hcl__price_window_outside(shape, raster, feed);
    if (feed->turns > 1 && last->access == HCL__READS && last->level->depth < shape->top->depth &&
        inside && hcl__intake_of(last) > 16 && !feed->window &&
        !hcl__window_outside(shape, raster, feed))
        hcl__price_buffer(f, shape, feed, inside->level, feed->turns, 1);
}

/* `use` is that of the shape's top loop. */
static hcl__feed hcl__feed_of(const hcl__feeder *f, const hcl__shape *shape, hcl__loop_use *use) {
    hcl__ctx *ctx = f->ctx;
    hcl__feed feed = {.tensor = use->tensor, .ii = 1, .stretch = 1};
    hcl__loop_use *inner = hcl__use_at(shape->inner, use->tensor);
    feed.is_in_registers = shape->wants_registers && hcl__may_be_in_registers(use) && inner &&
                           inner->accesses.count && hcl__distance_of(ctx, inner);
    feed.ii = hcl__recurrence_interval(f, shape, inner, feed.is_in_registers);
    if (!use->tensor->rank || !use->accesses.count || use->is_local)
        return feed;
    const hcl__passage *flow = hcl__get(&f->flows->of, use->tensor);
    double turns = feed.turns = hcl__accesses_in_turn(ctx, shape, use), spread[HCL_MAX_RANK];
    for (int d = 0; d < use->tensor->rank; d++)
        spread[d] = turns > 1 ? hcl__spread_along(ctx, shape, use, d) : 1;
    if (shape->order == HCL__NESTED && turns > 1 && !use->tensor->table)
        feed.window = hcl__window_level(ctx, shape, use, flow || use->is_off_chip);
    if (feed.window)
        turns = hcl__price_window(f, shape, &feed, spread);
    hcl__raster raster = hcl__raster_at(f, shape, use->tensor);
    feed.leaves_order = raster.count && !hcl__keeps_raster(shape, raster, &feed);
    feed.is_in_order = use->is_off_chip && hcl__takes_words(ctx, shape, &feed);
    if (raster.count && use->tensor->is_input)
        feed.leaves_order = !feed.is_in_order;
    else if (raster.count && !feed.leaves_order)
        hcl__feed_from_stream(f, shape, raster, &feed);
    if (use->is_off_chip)
        hcl__feed_from_outside(f, shape, use, &feed, turns, spread);
    else
        hcl__feed_from_chip(f, use, &feed, turns, flow && !feed.leaves_order);
    return feed;
}

#endif
