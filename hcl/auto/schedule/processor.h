/* hcl/auto/schedule/processor.h - finds a schedule for a processor.
 *
 * Pointwise stages are inlined, and the producers of a stencil are computed in its strips. Each
 * nest then gets vectors along the loop that reads and writes the most neighbours, a tile of sums
 * or of cache lines where that saves loads, and threads on its outermost independent loop. */
#ifndef HCL__AUTO_SCHEDULE_PROCESSOR_H
#define HCL__AUTO_SCHEDULE_PROCESSOR_H

#include "requests.h"

enum {
    HCL__CACHED_BYTES = 65536,   /* a smaller tensor is as well kept whole */
    HCL__THREADED_WORK = 200000, /* less is done before the threads have woken */
    HCL__STRIP_ROWS = 16,
    HCL__TILE_OF_SUMS = 4,
    HCL__TILE_OF_LINES = 64
};

typedef struct {
    hcl__phraser phraser;
    hcl__passages flows;
    hcl__map homes; /* nest -> the nest in whose strips it is computed */
    hcl__map halos; /* nest -> the rows that it computes beyond a strip, as a double */
} hcl__cpu_planner;

static bool hcl__is_left_to_hcl(const hcl__cpu_planner *c, hcl__sym symbol) {
    return symbol && !hcl__get(&c->phraser.proposal->scheduler->directed, symbol);
}

static bool hcl__is_movable_flow(const hcl__cpu_planner *c, const hcl__passage *flow) {
    bool is_free = flow->tensor->computed_by && !flow->tensor->is_output &&
                   hcl__is_left_to_hcl(c, flow->tensor);
    HCL__EACH(i, flow->ends)
        is_free = is_free && hcl__is_left_to_hcl(c, flow->ends.at[i]->stage);
    return is_free;
}

/* ---- Stages ---- */

static void hcl__inline_pointwise(hcl__cpu_planner *c, const hcl__passage *flow) {
    const hcl__level *innermost = flow->ends.at[0];
    while (hcl__is_perfect(innermost))
        innermost = innermost->kids.at[0];
    const hcl__loop_use *read = hcl__use_at(flow->ends.at[1], flow->tensor);
    if (flow->ends.count == 2 && !innermost->kids.count && read->accesses.count == 1 &&
        read->touches.at[0]->level->turns <= (double)hcl__element_count(flow->tensor))
        hcl__propose(c->phraser.proposal,
                     (hcl__request){HCL__ASK_INLINE, .stage = flow->tensor->computed_by,
                                    .tensor = flow->tensor},
                     NULL, "each element is read once, so it need not be stored");
}

/* Finds whether all the readers share their strips, and so the producer can too. */
static void hcl__join_strips(hcl__cpu_planner *c, const hcl__passage *flow) {
    hcl__ctx *ctx = c->phraser.ctx;
    const hcl__level *home = NULL;
    double halo = 0;
    for (int i = 1; i < flow->ends.count; i++) {
        const hcl__level *reader = flow->ends.at[i], *own = hcl__get(&c->homes, reader);
        const hcl__loop_use *rows = flow->rasters.at[i].at[0];
        own = own ? own : reader;
        if ((home && own != home) || rows->level != reader)
            return;
        home = own;
        halo = fmax(halo, *HCL__RECORD(ctx, &c->halos, reader, double) +
                              (double)(hcl__span_width(rows->slide->reach) - rows->slide->stride));
    }
    if (!home || hcl__tensor_bytes(flow->tensor) < HCL__CACHED_BYTES || halo > HCL__STRIP_ROWS ||
        !hcl__is_independent(ctx, (hcl__level *)home))
        return;
    hcl__put(ctx, &c->homes, flow->ends.at[0], home);
    *HCL__RECORD(ctx, &c->halos, flow->ends.at[0], double) = halo;
}

static void hcl__propose_strips(hcl__cpu_planner *c, const hcl__level *home) {
    hcl__phraser *w = &c->phraser;
    double halo = -1;
    HCL__EACH(i, c->flows.all)
        if (hcl__get(&c->homes, c->flows.all.at[i]->ends.at[0]) == home)
            halo =
                fmax(halo, *HCL__RECORD(w->ctx, &c->halos, c->flows.all.at[i]->ends.at[0], double));
    int64_t rows = halo > 4 ? 2 * HCL__STRIP_ROWS : HCL__STRIP_ROWS;
    if (halo < 0 || (halo > 0 && home->trips < 2.0 * (double)rows))
        return;
    if (halo > 0 || home->kids.count == 0)
        hcl__propose_split(w, home, home->kids.count ? rows : 256 * rows,
                           "a strip and what it reads stay in the cache");
    hcl__put(w->ctx, &c->homes, home, home);
    HCL__EACH(i, c->flows.all)
        if (hcl__get(&c->homes, c->flows.all.at[i]->ends.at[0]) == home)
            hcl__propose(w->proposal,
                         (hcl__request){HCL__ASK_COMPUTE_AT, .stage = home->stage,
                                        .tensor = c->flows.all.at[i]->tensor},
                         hcl__level_name(w, home), "'%s' is made just before it is read",
                         c->flows.all.at[i]->tensor->name);
}

/* ---- Vectors ---- */

/* Whether the loop takes the access along its row, or leaves it where it is. */
static bool hcl__is_dense_along(const hcl__moved_access *touch, const hcl__level *level) {
    hcl__sym tensor = touch->node->symbol;
    int64_t stride = 1;
    for (int d = tensor->rank - 1; d >= 0; stride *= tensor->dims[d--])
        if (touch->movers[d] & hcl__level_bit(level) && (stride > 8 || touch->is_irregular))
            return false;
    return true;
}

/* The accesses that vectors along the loop would share, less those that they would scatter. */
static double hcl__vector_gain(hcl__ctx *ctx, hcl__level *level, size_t *narrowest) {
    double gain = 0;
    *narrowest = 8;
    HCL__EACH(i, level->uses) {
        const hcl__loop_use *use = level->uses.at[i];
        for (int j = 0; use->tensor->rank && j < use->touches.count; j++) {
            const hcl__moved_access *touch = use->touches.at[j];
            gain += touch->level->turns * (hcl__is_dense_along(touch, level) ? 1 : -0.75);
            if (touch->all_movers & hcl__level_bit(level) &&
                hcl__element_bytes(use->tensor->type) < *narrowest)
                *narrowest = hcl__element_bytes(use->tensor->type);
        }
    }
    if (!level->is_fixed || level->trips < 4 || level->options->holds_rigid || gain <= 0)
        return 0;
    gain *= fmin(level->trips, 16) / 16;
    return hcl__is_independent(ctx, level)     ? gain
           : hcl__only_accumulates(ctx, level) ? 0.6 * gain
                                               : 0;
}

static hcl__level *hcl__heaviest_kid(const hcl__level *level) {
    hcl__level *heaviest = NULL;
    HCL__EACH(i, level->kids)
        if (!heaviest || level->kids.at[i]->options->work > heaviest->options->work)
            heaviest = level->kids.at[i];
    return heaviest;
}

/* Rows of a long sum share their loads; a transpose uses the whole of each cache line. */
static void hcl__propose_tile(hcl__cpu_planner *c, hcl__level *level) {
    hcl__phraser *w = &c->phraser;
    hcl__level *rows = level->outer, *last = level;
    bool shares = false, crosses = false;
    if (!rows || !hcl__is_perfect(rows) || !hcl__has_movable_outer(level) ||
        hcl__get(&c->homes, rows) || !hcl__is_independent(w->ctx, rows) ||
        !hcl__is_independent(w->ctx, level))
        return;
    while (last->kids.count == 1 && hcl__has_movable_outer(last->kids.at[0]))
        last = last->kids.at[0];
    HCL__EACH(i, last->uses)
        HCL__EACH(j, last->uses.at[i]->touches) {
            const hcl__moved_access *touch = last->uses.at[i]->touches.at[j];
            shares |= touch->all_movers & hcl__level_bit(level) &&
                      !(touch->all_movers & hcl__level_bit(rows));
            crosses |= !hcl__is_dense_along(touch, level) && hcl__is_dense_along(touch, rows);
        }
    bool sums = shares && last->turns > 16 * level->turns && rows->trips >= 2 * HCL__TILE_OF_SUMS;
    if (!sums &&
        (!crosses || last != level || fmin(rows->trips, level->trips) < 4 * HCL__TILE_OF_LINES))
        return;
    hcl__request reorder = {HCL__ASK_REORDER, .stage = level->stage};
    const char *inner =
        sums ? hcl__propose_split(w, rows, HCL__TILE_OF_SUMS, "a tile of sums stays in registers")
             : hcl__propose_split(w, rows, HCL__TILE_OF_LINES,
                                  "a tile uses the whole of each cache line");
    hcl__name_levels(w, &reorder.loops, rows, last);
    if (!sums)
        hcl__put(w->ctx, &w->renamed, level->loop,
                 hcl__propose_split(w, level, HCL__TILE_OF_LINES, "its other side"));
    if (hcl__propose(w->proposal, reorder, inner, "the tile's rows share what they load") && sums)
        hcl__propose(w->proposal, (hcl__request){HCL__ASK_UNROLL, .stage = level->stage}, inner,
                     "each row has its own registers");
}

static void hcl__propose_vectors(hcl__cpu_planner *c, hcl__level *nest) {
    hcl__phraser *w = &c->phraser;
    hcl__level *best = NULL;
    size_t bytes = 8, own_bytes = 8;
    double most = 0;
    for (hcl__level *level = nest; level; level = hcl__heaviest_kid(level)) {
        double gain =
            hcl__is_left_to_hcl(c, level->stage) ? hcl__vector_gain(w->ctx, level, &own_bytes) : 0;
        if (gain > most || (gain > 0 && gain == most && hcl__is_independent(w->ctx, level))) {
            most = gain;
            best = level;
            bytes = own_bytes;
        }
    }
    for (hcl__level *level = nest; level && level != best; level = hcl__heaviest_kid(level))
        HCL__EACH(i, level->kids)
            if (level->kids.at[i] != hcl__heaviest_kid(level))
                hcl__propose_vectors(c, level->kids.at[i]);
    if (!best || best->turns < 256)
        return;
    int64_t lanes = hcl__max64(32 / (int64_t)bytes, 16);
    while ((double)lanes > best->trips)
        lanes /= 2;
    hcl__propose_tile(c, best);
    hcl__propose(w->proposal,
                 (hcl__request){HCL__ASK_VECTORIZE, .stage = best->stage, .amount = lanes},
                 hcl__level_name(w, best), "'%s' runs along the rows that it reads and writes",
                 hcl__loop_name(best->loop));
}

/* ---- Threads ---- */

/* `work` counts that of the stages computed inside the nest. */
static void hcl__propose_threads(hcl__cpu_planner *c, hcl__level *level, double work) {
    hcl__phraser *w = &c->phraser;
    if (work / level->parent->turns < HCL__THREADED_WORK || level->loop->as.loop->units)
        return;
    bool is_short = level->trips < 8 && hcl__is_perfect(level) && !hcl__get(&c->homes, level) &&
                    hcl__is_independent(w->ctx, level->kids.at[0]) &&
                    work / level->turns > 4 * HCL__THREADED_WORK;
    const hcl__loop *marks = level->loop->as.loop;
    if (level->stage && level->trips > 1 && !is_short && !marks->unroll && !marks->joined &&
        hcl__is_independent(w->ctx, level)) {
        hcl__map renamed = w->renamed;
        w->renamed = (hcl__map){0}; /* of a tile, the outer part */
        if (hcl__propose(w->proposal, (hcl__request){HCL__ASK_PARALLEL, .stage = level->stage},
                         hcl__level_name(w, level),
                         "its iterations are independent, and long enough to share out"))
            level = NULL;
        w->renamed = renamed;
    }
    for (int i = 0; level && i < level->kids.count; i++)
        hcl__propose_threads(c, level->kids.at[i], level->kids.at[i]->options->work);
}

static void hcl__plan_for_processor(hcl__cpu_planner *c, const hcl__survey *survey) {
    hcl__levels nests = survey->root->kids;
    for (int i = c->flows.all.count - 1; i >= 0; i--)
        if (hcl__is_movable_flow(c, c->flows.all.at[i]) &&
            !c->flows.all.at[i]->ends.at[0]->parent->loop)
            hcl__join_strips(c, c->flows.all.at[i]);
    HCL__EACH(i, nests)
        hcl__propose_strips(c, nests.at[i]);
    HCL__EACH(i, nests) {
        const hcl__level *home = hcl__get(&c->homes, nests.at[i]);
        double work = nests.at[i]->options->work;
        for (int j = 0; home == nests.at[i] && j < i; j++)
            work += hcl__get(&c->homes, nests.at[j]) == home ? nests.at[j]->options->work : 0;
        hcl__propose_vectors(c, nests.at[i]);
        if (!home || home == nests.at[i] || !hcl__get(&c->homes, home))
            hcl__propose_threads(c, nests.at[i], work);
    }
}

/* Surveys the design as the moves leave it. */
static bool hcl__open_cpu_planner(hcl__cpu_planner *c, hcl__proposal *p, hcl__survey *survey) {
    hcl__system system;
    const hcl__auto_move *culprit;
    if (!hcl__try_moves(p->scheduler, p->moves, "buffers", &system, &culprit))
        return false;
    *survey = hcl__survey_of(p->scheduler->ctx, &system, p->scheduler->design->target);
    *c = (hcl__cpu_planner){.phraser = hcl__phraser_for(p, survey)};
    hcl__find_flows(survey->ctx, &c->flows, survey->root);
    hcl__measure_nest(survey->ctx, survey->root);
    return true;
}

static hcl__auto_moves hcl__schedule_processor(hcl__autoscheduler *s) {
    for (int refusals = 0; refusals < HCL__MOST_REFUSALS; refusals++) {
        hcl__proposal p = {.scheduler = s};
        hcl__cpu_planner c;
        hcl__survey survey;
        size_t refused = s->refused.count;
        if (!hcl__open_cpu_planner(&c, &p, &survey))
            break;
        HCL__EACH(i, c.flows.all)
            if (hcl__is_movable_flow(&c, c.flows.all.at[i]))
                hcl__inline_pointwise(&c, c.flows.all.at[i]);
        if (!p.moves.count || hcl__open_cpu_planner(&c, &p, &survey)) {
            hcl__system system;
            const hcl__auto_move *culprit;
            hcl__plan_for_processor(&c, &survey);
            if (hcl__try_moves(s, p.moves, NULL, &system, &culprit))
                return p.moves;
        }
        if (s->refused.count == refused && !p.moves.count)
            break;
        if (s->refused.count == refused) /* a request of the user's, which some move upset */
            hcl__put(s->ctx, &s->refused, p.moves.at[p.moves.count - 1].key, s);
    }
    return (hcl__auto_moves){0};
}

#endif
