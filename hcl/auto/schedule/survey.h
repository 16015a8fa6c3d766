/* hcl/auto/schedule/survey.h - a design as a tree of loops, with what each does to each tensor.
 *
 * The loops of a module stand below each call of it. Facts that need the solver are found when they
 * are first asked for. Requires reductions that are loops already. */
#ifndef HCL__AUTO_SCHEDULE_SURVEY_H
#define HCL__AUTO_SCHEDULE_SURVEY_H

#include "../../hw/homes.h"
#include "../../ir/system.h"
#include "../../schedule/parallel.h"
#include "../../schedule/unroll.h"
#include "../../schedule/window.h"
#include "area.h"

enum { HCL__DEEPEST_LEVEL = 62, HCL__MOST_LEVELS = 20000, HCL__ASSUMED_TRIPS = 64 };
enum { HCL__MOST_CALLED_NODES = 200000 };

typedef struct hcl__level hcl__level;
typedef HCL__LIST(hcl__level *) hcl__levels;

/* An access, and as bits by depth the loops that move it. */
typedef struct {
    hcl__ir node;
    hcl__level *level; /* the innermost around it */
    uint64_t movers[HCL_MAX_RANK], all_movers;
    bool is_irregular; /* data chooses the element */
    double choices;    /* among how many */
} hcl__moved_access;

/* What one loop does to one tensor. */
typedef struct {
    hcl__sym tensor;
    hcl__level *level;
    hcl__accesses accesses;
    HCL__LIST(const hcl__moved_access *) touches; /* the accesses that differ */
    unsigned access;
    uint64_t movers[HCL_MAX_RANK], all_movers;
    bool is_irregular;
    bool is_local;    /* each iteration has its own */
    bool is_off_chip; /* an argument, or a module's name for one */

    const hcl__region *box;
    const hcl__slide *slide;
    bool has_tried_to_slide;
    struct hcl__raster *raster; /* of a nest that starts with this loop */
    int64_t distance; /* of the nearest flow to a later iteration; -1 for none; 0 if not known */
} hcl__loop_use;

struct hcl__level {
    hcl__ir loop; /* NULL for the root, which is the whole design */
    const hcl__facts *facts, *inside;
    hcl__sym stage; /* that a request would name; NULL if there is none */
    hcl__level *parent;
    hcl__level *outer; /* the parent, if that is a loop of the same function */
    hcl__levels kids;
    int index, depth;    /* the index counts loops in program order, from 1 */
    double trips, turns; /* of one run, and of all */
    bool is_fixed;       /* its trips are constant */
    bool is_rigid;       /* no pipeline can hold it */
    bool holds_directed; /* the user has made a step of its own of some loop inside */
    hcl__area area;      /* of its body, inner loops aside */
    double latency;      /* likewise; 0 if the body is only loops */
    HCL__LIST(hcl__loop_use *) uses;
    hcl__map use_of;
    int independence; /* 1, or -1 if its iterations depend on each other; 0 if not known */
    struct hcl__nest_options *options;
};

typedef struct {
    hcl__ctx *ctx;
    const hcl__program *program;
    hcl__hardware hardware;
    hcl__levels levels; /* in program order */
    hcl__level *root;
    int64_t called; /* nodes met in modules, which can double at each level of calls */
} hcl__survey;

/* Where the walk stands. */
typedef struct {
    hcl__level *level, *outer;
    hcl__sym stage;
    const hcl__facts *facts;
    bool in_subscript;
} hcl__survey_point;

static uint64_t hcl__level_bit(const hcl__level *level) {
    return (uint64_t)1 << level->depth;
}

static hcl__loop_use *hcl__use_at(const hcl__level *level, hcl__sym tensor) {
    return hcl__get(&level->use_of, tensor);
}

static hcl__loop_use *hcl__note_use(hcl__survey *s, hcl__level *level, hcl__sym tensor) {
    hcl__loop_use *use = HCL__RECORD(s->ctx, &level->use_of, tensor, hcl__loop_use);
    if (!use->tensor) {
        *use = (hcl__loop_use){.tensor = tensor, .level = level};
        use->is_off_chip = hcl__medium_of(hcl__home_of(&s->hardware, tensor)) == HCL__OFF_CHIP;
        HCL__APPEND(s->ctx, level->uses, use);
    }
    return use;
}

static uint64_t hcl__movers_of(hcl__moved_access *touch, const hcl__facts *facts, hcl__ir node) {
    hcl__ir declared = node->op == HCL__VAR ? hcl__declaration_of(facts, node->symbol) : NULL;
    uint64_t movers = 0;
    for (hcl__level *level = touch->level; declared && level; level = level->outer)
        if (level->loop == declared)
            return hcl__level_bit(level);
    if (declared || (node->op == HCL__LOAD && !node->symbol->table)) {
        touch->is_irregular = true;
        return 2 * hcl__level_bit(touch->level) - 1;
    }
    for (int i = 0; i < node->count; i++)
        movers |= hcl__movers_of(touch, facts, node->kids[i]);
    return movers;
}

static void hcl__note_touch(hcl__survey *s, hcl__survey_point at, hcl__ir node) {
    hcl__ctx *ctx = s->ctx;
    hcl__access access = {node, at.facts};
    hcl__moved_access *touch = HCL__NEW(ctx, hcl__moved_access, 1);
    *touch = (hcl__moved_access){.node = node, .level = at.outer, .choices = 1};
    for (int d = 0; d < hcl__subscript_count(node); d++) {
        hcl__moved_access own = {.level = at.outer};
        touch->movers[d] = hcl__movers_of(&own, at.facts, hcl__subscript_at(ctx, access, d));
        touch->all_movers |= touch->movers[d];
        touch->is_irregular |= own.is_irregular;
        touch->choices *= own.is_irregular ? (double)node->symbol->dims[d] : 1;
    }
    for (hcl__level *level = at.outer; level; level = level->outer) {
        hcl__loop_use *use = hcl__note_use(s, level, node->symbol);
        bool is_new = true;
        for (int i = 0; is_new && i < use->touches.count; i++)
            is_new = !hcl__same_expr(use->touches.at[i]->node, node);
        if (is_new)
            HCL__APPEND(ctx, use->touches, touch);
        HCL__APPEND(ctx, use->accesses, access);
        use->access |= hcl__own_access(node);
        use->is_irregular |= touch->is_irregular;
        use->all_movers |= touch->all_movers;
        for (int d = 0; d < node->symbol->rank; d++)
            use->movers[d] |= touch->movers[d];
    }
}

static hcl__level *hcl__new_level(hcl__survey *s, hcl__survey_point at, hcl__ir loop) {
    hcl__ctx *ctx = s->ctx;
    hcl__level *level = HCL__NEW(ctx, hcl__level, 1);
    const hcl__loop *marks = loop->as.loop;
    int64_t trips = HCL__ASSUMED_TRIPS;
    *level = (hcl__level){.loop = loop,
                          .facts = at.facts,
                          .stage = at.stage,
                          .parent = at.level,
                          .outer = at.outer,
                          .index = s->levels.count + 1,
                          .depth = at.level->depth + 1};
    level->is_fixed = hcl__const_trips(loop, &trips);
    if (!level->is_fixed && loop->op == HCL__FOR) {
        hcl__ir span = hcl__binary(ctx, HCL__SUB, loop->kids[HCL__HI], loop->kids[HCL__LO]);
        trips = hcl__int_saturated(hcl__bounds_of(ctx, at.facts, span).hi);
    }
    level->is_rigid = loop->op == HCL__WHILE || (!level->is_fixed && trips > HCL__ASSUMED_TRIPS);
    level->trips = (double)(level->is_rigid && trips > 4096 ? HCL__ASSUMED_TRIPS : trips);
    level->trips = fmax(level->trips, 1);
    level->turns = at.level->turns * level->trips;
    level->is_fixed &= !(hcl__last(loop)->traits & HCL__JUMPS);
    bool is_copy = at.stage && at.stage->computes && at.stage->computes->is_buffer;
    if (hcl__pipelined_by_request(marks) || marks->overlapped || is_copy)
        for (hcl__level *around = at.level; around; around = around->parent)
            around->holds_directed = true;
    HCL__APPEND(ctx, at.level->kids, level);
    HCL__APPEND(ctx, s->levels, level);
    return level;
}

/* Returns the cycles that the node takes, its loops aside. */
static double hcl__survey_node(hcl__survey *s, hcl__survey_point at, hcl__ir node) {
    bool is_loop = hcl__is_loop(node);
    bool is_full = at.level->depth == HCL__DEEPEST_LEVEL || s->levels.count > HCL__MOST_LEVELS;
    if ((is_loop && is_full) ||
        (node->op == HCL__CALL && (is_full || s->called > HCL__MOST_CALLED_NODES))) {
        at.level->is_rigid = at.level->holds_directed = true;
        return 1;
    }
    if (is_loop)
        at.level = at.outer = hcl__new_level(s, at, node);
    if (node->op == HCL__STAGE)
        at.stage = node->symbol->origin;
    for (hcl__level *level = at.outer; node->op == HCL__ALLOC && level; level = level->outer)
        hcl__note_use(s, level, node->symbol)->is_local = true;
    if (node->op == HCL__ALLOC && node->symbol->rank)
        hcl__add_area(&at.level->area, hcl__whole_memory_area(s->hardware.platform, node->symbol),
                      1);
    double latency = 0;
    hcl__survey_point inner = at;
    for (int i = 0; i < node->count; i++) {
        inner.facts = hcl__facts_at_kid(s->ctx, node, i, inner.facts);
        inner.in_subscript =
            at.in_subscript || (hcl__is_access(node) && i < hcl__subscript_count(node));
        double own = hcl__survey_node(s, inner, node->kids[i]);
        latency = node->op == HCL__SEQ ? latency + own : fmax(latency, own);
    }
    if (is_loop) {
        at.level->inside = inner.facts;
        at.level->latency = latency;
        hcl__add_area(&at.level->area, hcl__logic_area(12, 0), 1);
        return 0;
    }
    if (node->op == HCL__CALL) {
        hcl__survey_point callee = {.level = at.level, .stage = node->symbol->origin};
        hcl__ir body = hcl__function_of(s->program, node->symbol)->body;
        s->called += body->size;
        latency += hcl__survey_node(s, callee, body);
    }
    if (hcl__is_access(node) && at.outer)
        hcl__note_touch(s, at, node);
    if (!at.in_subscript)
        hcl__add_area(&at.level->area, hcl__rough_area(s->hardware.platform, node), 1);
    at.level->area.of[HCL__OF_NODES]++;
    double memory = hcl__is_access(node) ? (node->symbol->rank ? 1 : 0.25) : 0;
    return latency + memory + hcl__operator_latency(s->hardware.platform, node);
}

/* Of the parts that the accelerator runs. */
static hcl__survey hcl__survey_of(hcl__ctx *ctx, const hcl__system *system, hcl__target target) {
    hcl__survey s = {.ctx = ctx, .root = HCL__NEW(ctx, hcl__level, 1)};
    s.root->trips = s.root->turns = 1;
    HCL__EACH(i, system->parts) {
        if (system->parts.at[i].on_host)
            continue;
        s.program = &system->parts.at[i].program;
        s.hardware = hcl__hardware_of(ctx, target, s.program);
        HCL__EACH(j, s.program->tables)
            hcl__survey_node(&s, (hcl__survey_point){.level = s.root}, s.program->tables.at[j]);
        hcl__survey_node(&s, (hcl__survey_point){.level = s.root}, hcl__top(s.program)->body);
    }
    return s;
}

/* ---- Questions ---- */

static bool hcl__is_level_within(const hcl__level *level, const hcl__level *around) {
    while (level->depth > around->depth)
        level = level->parent;
    return level == around;
}

/* Whether the loop's body is one loop, so that a pipeline runs both as one. */
static bool hcl__is_perfect(const hcl__level *level) {
    return level->kids.count == 1 && level->latency == 0 && level->kids.at[0]->is_fixed &&
           level->kids.at[0]->outer;
}

static bool hcl__is_independent(hcl__ctx *ctx, hcl__level *level) {
    if (!level->independence)
        level->independence = level->loop->op == HCL__FOR && !level->loop->as.loop->reduces &&
                                      !(level->loop->traits & HCL__SPEAKS) &&
                                      !hcl__why_serial(ctx, level->facts, level->loop)
                                  ? 1
                                  : -1;
    return level->independence > 0;
}

/* What one iteration touches. */
static const hcl__region *hcl__box_of(hcl__ctx *ctx, hcl__loop_use *use) {
    if (!use->box) {
        hcl__region box = hcl__region_of(ctx, use->accesses, use->level->inside);
        use->box = hcl__copy(ctx, &box, sizeof box);
    }
    return use->box;
}

/* A wide window for a few reads would be a long shift register. */
static bool hcl__is_sparse(const hcl__loop_use *use, const hcl__slide *slide) {
    double reads = 0;
    HCL__EACH(i, use->touches) {
        double own = 1;
        for (const hcl__level *at = use->touches.at[i]->level; at != use->level; at = at->outer)
            own *= use->touches.at[i]->all_movers & hcl__level_bit(at) ? at->trips : 1;
        reads += own;
    }
    return (double)hcl__span_width(slide->reach) > fmax(32, 8 * reads);
}

/* How the loop moves over the tensor; NULL unless it is by a constant step in one dimension. */
static const hcl__slide *hcl__slide_of(hcl__ctx *ctx, hcl__loop_use *use) {
    hcl__slide slide = {.loop = use->level->loop};
    if (!use->has_tried_to_slide && !use->is_irregular &&
        use->all_movers & hcl__level_bit(use->level) &&
        !hcl__measure_slide(ctx, &slide, use->accesses, use->level->inside) &&
        !hcl__is_sparse(use, &slide))
        use->slide = hcl__copy(ctx, &slide, sizeof slide);
    use->has_tried_to_slide = true;
    return use->slide;
}

/* In how many iterations the loop reads back what it wrote; 0 if it never does. */
static int64_t hcl__distance_of(hcl__ctx *ctx, hcl__loop_use *use) {
    if (use->is_local || use->access != (HCL__READS | HCL__WRITES))
        return 0;
    hcl__dependence found;
    hcl__gap later = {use->level->loop, 1, INT64_MAX};
    if (!use->distance)
        use->distance = hcl__find_dependence(ctx, use->accesses, use->accesses, later, true, &found)
                            ? hcl__max64(found.distance, 1)
                            : -1;
    return hcl__max64(use->distance, 0);
}

#endif
