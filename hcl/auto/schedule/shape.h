/* hcl/auto/schedule/shape.h - one way to build a nest: its pipeline, its copies and its memories.
 *
 * For a matrix product, with `inner` the loop k:
 *
 *     HCL__NESTED     for i: for j: { s = 0; for k pipelined: s += ...; C[i][j] = s }
 *     HCL__FUSED      for i: for jk pipelined: { if k == 0: s = 0; s += ...; if k == last: ... }
 *     HCL__SWAPPED    for i: { ...; for k: for j pipelined: s[j] += ...; ... }
 *
 * All that lies inside `inner` is unrolled. Lanes copy the pipelined loop's body; units are
 * iterations of an outer loop, which are moved innermost and unrolled there. */
#ifndef HCL__AUTO_SCHEDULE_SHAPE_H
#define HCL__AUTO_SCHEDULE_SHAPE_H

#include "flows.h"

typedef enum { HCL__NESTED, HCL__FUSED, HCL__SWAPPED } hcl__nest_order;

/* How a tensor keeps up with the pipeline. */
typedef struct {
    hcl__sym tensor;
    double turns;                /* accesses in an iteration, as written */
    const hcl__level *buffer;    /* a copy is made before this loop; or NULL */
    const hcl__level *window;    /* the outermost loop that slides over it; or NULL */
    int64_t ports[HCL_MAX_RANK]; /* banks of an argument; 0 for none */
    int64_t copy_lanes;          /* elements that the copy takes in a cycle; 0 for one */
    bool is_doubled, is_in_registers, leaves_order;
    int64_t
        word; /* of a stream: the part of a row that an iteration moves; 0 for one element or all */
    hcl__raster outer_window; /* of an argument, whose window moves outside the pipelined loop */
    bool slides_in_fusion;    /* a stream whose window moves with the top loop */
    bool is_fitful;           /* a stream that the nest uses in fits and starts */
    bool is_in_order;         /* an argument that it sweeps once */

    double ii, stretch;   /* what it allows; how many times more iterations its window takes */
    double delay, starts; /* cycles outside the pipeline; how often that must drain for them */
    hcl__area area;
} hcl__feed;

typedef struct {
    hcl__level *inner;
    hcl__level *top;    /* the outermost loop whose own statements are pipelined */
    hcl__level *jammed; /* that gives the units; or NULL */
    hcl__nest_order order;
    int64_t lanes, units;
    bool wants_registers; /* for what it updates */

    HCL__LIST(hcl__feed) feeds;
    double iterations, ii;
    double busy, cycles; /* in the pipeline, and with its copies; of all runs */
    hcl__area area;
    double weight;     /* that area as one number */
    int64_t stated_ii; /* 0 if that has not been tried, and -1 if it was no use */
    int serial;
    bool has_flows, leaves_order, is_refused;
} hcl__shape;

typedef HCL__LIST(hcl__shape *) hcl__shapes;

static hcl__level *hcl__pipelined_level(const hcl__shape *shape) {
    return shape->order == HCL__SWAPPED ? shape->top : shape->inner;
}

/* How many iterations of a loop of the nest run at once. */
static double hcl__copies_in(const hcl__shape *shape, const hcl__level *level) {
    if (level->depth > shape->inner->depth)
        return level->trips;
    if (level == hcl__pipelined_level(shape))
        return (double)shape->lanes;
    return level == shape->jammed ? (double)shape->units : 1;
}

/* The same for several loops around `from`, given as bits. */
static double hcl__copies_among(const hcl__shape *shape, const hcl__level *from, uint64_t loops) {
    double copies = 1;
    for (; from; from = from->outer)
        copies *= loops & hcl__level_bit(from) ? hcl__copies_in(shape, from) : 1;
    return copies;
}

/* How many times fewer the loop's iterations become; a last, partial round counts in full. */
static double hcl__speedup_of(const hcl__level *level, int64_t factor) {
    return level ? level->trips / ceil(level->trips / (double)factor) : 1;
}

/* The iterations of a loop that is not the pipelined one, in all its runs. */
static double hcl__turns_in(const hcl__shape *shape, const hcl__level *level) {
    bool is_shared = shape->jammed && level->depth >= shape->jammed->depth;
    return level->turns / (is_shared ? hcl__speedup_of(shape->jammed, shape->units) : 1);
}

#endif
