/* hcl/schedule/window.h - how a window slides over a tensor as a nest of loops runs.
 *
 * Each sliding loop moves one subscript by a constant stride. The reads of one iteration lie within
 * `width` places of that, whatever guards, clamps or mirrors they pass through. */
#ifndef HCL__SCHEDULE_WINDOW_H
#define HCL__SCHEDULE_WINDOW_H

#include "../analysis/region.h"
#include "../ir/print.h"
#include "request.h"

/* In iteration a, the reads lie at base + direction * p, for p in stride * a + reach. */
typedef struct {
    hcl__ir loop;
    hcl__request *request; /* NULL for a loop that slides only because one around it does */
    int dim, direction;
    int64_t stride;
    int64_t word; /* positions visited at once: 1, or the stride if the loop holds lanes */
    bool counts_vectors;
    hcl__ir base;
    hcl__span reach;
    hcl__span trips;     /* the values of a */
    hcl__span positions; /* the values of p that must be visited */
    hcl__span stored;    /* those that may lie inside the tensor */
} hcl__slide;

/* Why a loop cannot slide, as a diagnostic with its help line; or NULL. */
static const char *hcl__loop_obstacle(hcl__ir loop) {
    int64_t trips;
    if (!hcl__const_trips(loop, &trips) ||
        !hcl__fits(loop->symbol->range, hcl__scalar_type(HCL__INT, 32)))
        return "the loop's bounds are not constants of up to 32 bits" HCL__HELP
               "give it constant bounds, and guard its body with HCL_IF";
    if (hcl__last(loop)->traits & HCL__JUMPS)
        return "the loop can be left early" HCL__HELP
               "replace HCL_BREAK or HCL_RETURN by a flag that guards the body";
    if (loop->as.loop->units || loop->as.loop->overlapped)
        return "its iterations were asked to run at once, and a window passes from each to the "
               "next" HCL__HELP
               "remove the hcl_parallel or hcl_dataflow of that loop, or use hcl_buffer_at";
    return NULL;
}

/* Finds the one subscript that moves with the loop, and a read in which it does. */
static const char *hcl__find_moving(hcl__ctx *ctx, hcl__slide *slide, hcl__accesses reads,
                                    hcl__access *leader) {
    slide->dim = -1;
    HCL__EACH(i, reads)
        for (int d = 0; d < hcl__subscript_count(reads.at[i].node); d++) {
            if (d == slide->dim ||
                !hcl__mentions(hcl__subscript_at(ctx, reads.at[i], d), slide->loop->symbol))
                continue;
            if (slide->dim >= 0)
                return hcl__format(
                    ctx,
                    "subscripts %d and %d both move with that loop" HCL__HELP
                    "a window slides along one dimension at a time; use hcl_buffer_at",
                    slide->dim, d);
            slide->dim = d;
            *leader = reads.at[i];
        }
    if (slide->dim < 0 || !hcl__all_subscript(reads, slide->dim))
        return "no subscript of it moves with that loop" HCL__HELP
               "to keep it on chip across the loop, use hcl_buffer_at";
    return NULL;
}

/* A read that stays put, or moves at another pace, would make the window as long as the loop. */
static const char *hcl__find_straggler(hcl__ctx *ctx, const hcl__slide *slide, hcl__accesses reads,
                                       hcl__access leader, hcl__ir anchor,
                                       const hcl__facts *inside) {
    int64_t trips = hcl__span_width(slide->trips);
    HCL__EACH(i, reads) {
        hcl__affine own =
            hcl__affine_of(ctx, hcl__anchor(ctx, reads.at[i], slide->dim, inside, true));
        bool follows = hcl__scale_of(own, slide->loop->symbol) == slide->direction * slide->stride;
        int64_t width = hcl__span_width(hcl__offsets_of(ctx, reads.at[i], slide->dim, anchor));
        if (width > HCL__AFFINE_LIMIT / 2 || (!follows && trips > 2 && width >= trips))
            return hcl__format(
                ctx,
                "the read %s (line %d) does not stay near %s as the loop runs" HCL__HELP
                "a window holds neighbouring elements; use hcl_buffer_at",
                hcl__expr_text(ctx, reads.at[i].node), reads.at[i].node->site.line,
                hcl__expr_text(ctx, leader.node));
    }
    return NULL;
}

/* Padding before the tensor need not be visited, and none need be stored. */
static void hcl__find_positions(hcl__slide *slide, int64_t extent) {
    int64_t first_output = slide->stride * slide->trips.lo + slide->reach.hi;
    slide->positions = (hcl__span){slide->stride * slide->trips.lo + slide->reach.lo,
                                   slide->stride * slide->trips.hi + slide->reach.hi};
    slide->stored = slide->positions;
    if (!hcl__is_const(slide->base, 0))
        return;
    hcl__span inside =
        slide->direction > 0 ? (hcl__span){0, extent - 1} : (hcl__span){1 - extent, 0};
    slide->positions.lo = hcl__min64(hcl__max64(slide->positions.lo, inside.lo), first_output);
    slide->stored.lo = slide->positions.lo;
    slide->stored.hi = hcl__max64(slide->stored.lo, hcl__min64(slide->positions.hi, inside.hi));
}

/* The first loop around the read, inside the sliding one, if its iterations are lanes: those of a
 * vector, or unrolled ones that give neighbouring results and share the stride between them. */
static hcl__ir hcl__lanes_of(hcl__ctx *ctx, const hcl__slide *slide, hcl__access read,
                             const hcl__facts *inside) {
    const hcl__facts *first = NULL;
    for (const hcl__facts *fact = read.facts; fact != inside; fact = fact->outer)
        first = fact->node->op == HCL__FOR ? fact : first;
    if (!first)
        return NULL;
    hcl__ir loop = first->node;
    if (loop->as.loop->vectorized)
        return loop;
    int64_t trips;
    /* A loop over a later dimension would fetch the lanes out of row-major order. */
    bool is_last = slide->dim == read.node->symbol->rank - 1;
    bool at_once = (is_last && loop->as.loop->unroll == HCL__COMPLETELY) ||
                   (slide->loop->as.loop->pipelined && !loop->as.loop->joined);
    if (!at_once || loop->as.loop->reduces || !hcl__const_trips(loop, &trips) || trips < 2 ||
        slide->stride % trips)
        return NULL;
    hcl__affine moved = hcl__affine_of(ctx, hcl__anchor(ctx, read, slide->dim, first, true));
    return hcl__scale_of(moved, loop->symbol) == slide->direction * slide->stride / trips ? loop
                                                                                          : NULL;
}

/* Widens a span to whole words. */
static hcl__span hcl__in_whole_words(hcl__span span, int64_t word) {
    return (hcl__span){hcl__floor_div(span.lo, word) * word,
                       (hcl__floor_div(span.hi, word) + 1) * word - 1};
}

/* Fills in a slide whose loop is set; `inside` is the facts in its body. Returns why it cannot. */
static const char *hcl__measure_slide(hcl__ctx *ctx, hcl__slide *slide, hcl__accesses reads,
                                      const hcl__facts *inside) {
    hcl__ir loop = slide->loop;
    hcl__access leader = {0};
    const char *obstacle = hcl__loop_obstacle(loop);
    if (!obstacle)
        obstacle = hcl__find_moving(ctx, slide, reads, &leader);
    if (obstacle)
        return obstacle;
    hcl__ir anchor = hcl__anchor(ctx, leader, slide->dim, inside, true);
    hcl__affine base = hcl__affine_of(ctx, anchor);
    int64_t scale = hcl__scale_of(base, loop->symbol);
    hcl__add_term(ctx, &base, hcl__var(ctx, loop->symbol), -scale);
    slide->base = hcl__affine_expr(ctx, base);
    if (!scale || llabs(scale) > INT32_MAX / 2 || hcl__mentions(slide->base, loop->symbol))
        return hcl__format(ctx,
                           "%s does not move by a constant step" HCL__HELP
                           "split the loop so that each step of its outer part moves the "
                           "subscript, and reuse along that; or use hcl_buffer_at",
                           hcl__expr_text(ctx, leader.node));
    slide->direction = scale < 0 ? -1 : 1;
    slide->stride = llabs(scale);
    slide->trips =
        (hcl__span){loop->kids[HCL__LO]->range.lo.small, loop->kids[HCL__HI]->range.lo.small - 1};
    obstacle = hcl__find_straggler(ctx, slide, reads, leader, anchor, inside);
    hcl__span reach = hcl__span_from(ctx, reads, slide->dim, anchor);
    slide->reach = scale > 0 ? reach : (hcl__span){-reach.hi, -reach.lo};
    hcl__ir lanes = hcl__lanes_of(ctx, slide, leader, inside);
    slide->word = lanes ? slide->stride : 1;
    slide->counts_vectors = lanes && lanes->as.loop->vectorized;
    slide->reach.hi = hcl__in_whole_words(slide->reach, slide->word).hi;
    slide->reach.lo = hcl__min64(slide->reach.lo, slide->reach.hi + 1 - slide->word);
    hcl__find_positions(slide, leader.node->symbol->dims[slide->dim]);
    slide->positions = hcl__in_whole_words(slide->positions, slide->word);
    slide->stored = hcl__in_whole_words(slide->stored, slide->word);
    return obstacle;
}

#endif
