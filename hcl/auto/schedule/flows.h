/* hcl/auto/schedule/flows.h - the tensors that pass from one nest to later ones in row-major order,
 * and so could be streams; likewise inputs that several nests sweep. hcl_stream has the last word.
 */
#ifndef HCL__AUTO_SCHEDULE_FLOWS_H
#define HCL__AUTO_SCHEDULE_FLOWS_H

#include "survey.h"

enum { HCL__MOST_HELD_BY_A_STREAM = 1024 };

/* The loops that carry a nest over a tensor once, in row-major order; outermost first. */
typedef struct hcl__raster {
    hcl__loop_use **at;
    int count, capacity;
} hcl__raster;

typedef struct {
    hcl__sym tensor;
    hcl__levels
        ends; /* the nest that writes it, if any, then those that read it; all have one parent */
    HCL__LIST(hcl__raster) rasters; /* of each end */
    int index;
    bool is_refused;
    int64_t depth; /* that was inferred for it */
    int64_t word;  /* that its ends have in common, in the plan being added up; 0 for any */
} hcl__passage;

typedef struct {
    HCL__LIST(hcl__passage *) all;
    hcl__map of; /* by tensor */
} hcl__passages;

/* The use by the one inner loop that makes all the accesses, or NULL. */
static hcl__loop_use *hcl__sole_inner_use(const hcl__loop_use *use) {
    HCL__EACH(i, use->level->kids) {
        hcl__loop_use *inner = hcl__use_at(use->level->kids.at[i], use->tensor);
        if (inner && inner->accesses.count == use->accesses.count)
            return inner;
    }
    return NULL;
}

static hcl__raster hcl__find_raster(hcl__ctx *ctx, hcl__loop_use *use) {
    hcl__raster raster = {0};
    uint64_t swept = 0;
    int dim = -1;
    for (; use; use = hcl__sole_inner_use(use)) {
        if (use->level->trips == 1)
            continue;
        const hcl__slide *slide = hcl__slide_of(ctx, use);
        if (!slide || slide->direction < 0 || slide->dim <= dim)
            break;
        int64_t skipped = 1;
        for (int d = dim + 1; d < slide->dim; d++)
            skipped *= hcl__box_of(ctx, use)->extent[d];
        if (skipped > 1)
            break;
        dim = slide->dim;
        hcl__box_of(ctx, use);
        swept |= (uint64_t)1 << dim;
        HCL__APPEND(ctx, raster, use);
    }
    double held = 1;
    for (int d = 0; raster.count && d < raster.at[0]->tensor->rank; d++)
        held *=
            swept >> d & 1 ? 1 : (double)hcl__box_of(ctx, raster.at[raster.count - 1])->extent[d];
    return held > HCL__MOST_HELD_BY_A_STREAM ? (hcl__raster){0} : raster;
}

/* Empty if the nest has no such order. */
static hcl__raster hcl__raster_of(hcl__ctx *ctx, hcl__loop_use *use) {
    if (!use->raster) {
        hcl__raster raster = hcl__find_raster(ctx, use);
        use->raster = hcl__copy(ctx, &raster, sizeof raster);
    }
    return *use->raster;
}

static int hcl__place_in_raster(hcl__raster raster, const hcl__level *level) {
    HCL__EACH(i, raster)
        if (raster.at[i]->level == level)
            return i;
    return -1;
}

/* Whether reading in order takes a line or a window along this loop. */
static bool hcl__needs_window(const hcl__loop_use *use, bool is_last) {
    return hcl__span_width(use->slide->reach) > (is_last ? use->slide->stride : 1);
}

static bool hcl__is_in_order(hcl__ctx *ctx, hcl__passage *flow, const hcl__level *parent) {
    const hcl__loop_use *around = hcl__use_at(parent, flow->tensor);
    bool is_input = flow->tensor->is_input;
    if (flow->ends.count < 2 || !flow->tensor->rank || flow->tensor->is_buffer ||
        (is_input && flow->tensor->is_output) || (around && !around->is_local))
        return false;
    HCL__EACH(i, flow->ends) {
        hcl__level *end = flow->ends.at[i];
        hcl__loop_use *use = hcl__use_at(end, flow->tensor);
        if (!(use->access & HCL__WRITES) != (i > 0 || is_input) || !end->stage)
            return false;
        hcl__raster raster = hcl__raster_of(ctx, use);
        for (int j = 0; !i && !is_input && j < raster.count; j++)
            if (hcl__needs_window(raster.at[j], true))
                return false;
        if (!raster.count)
            return false;
        HCL__APPEND(ctx, flow->rasters, raster);
    }
    return true;
}

/* Whether one reader needs all that an earlier one makes, as an equaliser needs its histogram. Its
 * FIFO would then hold the whole input. */
static bool hcl__has_late_reader(hcl__ctx *ctx, const hcl__passages *flows,
                                 const hcl__passage *input) {
    hcl__map derived = {0}, late = {0}; /* tensors made from the input; and only after its end */
    hcl__levels nests = input->ends.at[0]->parent->kids;
    HCL__EACH(i, nests) {
        const hcl__level *nest = nests.at[i];
        bool reads = hcl__use_at(nest, input->tensor), follows = reads, waits = false;
        HCL__EACH(j, nest->uses) {
            hcl__sym tensor = nest->uses.at[j]->tensor;
            bool is_derived = hcl__get(&derived, tensor);
            follows |= is_derived;
            waits |= is_derived && (hcl__get(&late, tensor) || !hcl__get(&flows->of, tensor));
        }
        if (reads && waits)
            return true;
        for (int j = 0; follows && j < nest->uses.count; j++) {
            hcl__loop_use *use = nest->uses.at[j];
            if (use->access & HCL__WRITES)
                hcl__put(ctx, &derived, use->tensor, use);
            if (use->access & HCL__WRITES && waits)
                hcl__put(ctx, &late, use->tensor, use);
        }
    }
    return false;
}

static void hcl__find_flows(hcl__ctx *ctx, hcl__passages *flows, const hcl__level *parent) {
    hcl__passages here = {0};
    HCL__EACH(i, parent->kids) {
        hcl__level *nest = parent->kids.at[i];
        hcl__find_flows(ctx, flows, nest);
        HCL__EACH(j, nest->uses) {
            if (nest->uses.at[j]->is_local)
                continue;
            hcl__passage *flow = HCL__RECORD(ctx, &here.of, nest->uses.at[j]->tensor, hcl__passage);
            if (!flow->tensor)
                HCL__APPEND(ctx, here.all, flow);
            flow->tensor = nest->uses.at[j]->tensor;
            HCL__APPEND(ctx, flow->ends, nest);
        }
    }
    HCL__EACH(i, here.all)
        if (!hcl__get(&flows->of, here.all.at[i]->tensor) &&
            hcl__is_in_order(ctx, here.all.at[i], parent)) {
            here.all.at[i]->index = flows->all.count;
            HCL__APPEND(ctx, flows->all, here.all.at[i]);
            hcl__put(ctx, &flows->of, here.all.at[i]->tensor, here.all.at[i]);
        }
    HCL__EACH(i, here.all)
        here.all.at[i]->is_refused =
            here.all.at[i]->tensor->is_input && hcl__has_late_reader(ctx, flows, here.all.at[i]);
}

#endif
