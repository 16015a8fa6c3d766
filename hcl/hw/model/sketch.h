/* hcl/hw/model/sketch.h - a design without its data: what takes time, how often, and which FIFOs it
 * waits for. Calls are written out. Both a program and a circuit can be sketched. */
#ifndef HCL__HW_MODEL_SKETCH_H
#define HCL__HW_MODEL_SKETCH_H

#include "../figures.h"
#include "foreseen.h"

/* For a loop of which nothing is known; and the most that a type's range is trusted to say. */
enum { HCL__GUESSED_TRIPS = 16, HCL__LOOSEST_BOUND = 1 << 16 };

enum { HCL__PLAIN_DEPTH = 2 };

typedef struct hcl__sketch hcl__sketch;
typedef struct hcl__token_actor hcl__token_actor;
typedef struct hcl__token_queue hcl__token_queue;

typedef enum {
    HCL__FIFO_LINK,
    HCL__STATED_LINK, /* a FIFO whose depth is the user's */
    HCL__TURN_LINK    /* tells a process that another has finished with a tensor */
} hcl__link_kind;

typedef struct {
    hcl__link_kind kind;
    hcl__sym symbol;
    int64_t depth, most; /* it grows no further than `most` just to save time */
    int64_t spare;
    hcl__sketch *region;
    hcl__sketch *ends[2]; /* the reader and the writer, among the processes of its region */
    const hcl__sketch *listed[2];
    hcl__token_queue *queue; /* while a run follows it */
    int64_t passed;          /* tokens, in the last run */
    const char *deadlock;    /* the first that a stated depth caused */
} hcl__link;

typedef HCL__LIST(hcl__link *) hcl__links;

typedef struct {
    hcl__link *link;
    bool pushes;
    const hcl__foreseen *guard;
    bool is_due; /* in the iteration that a run is at */
} hcl__transfer;

typedef enum {
    HCL__ACT_SKETCH, /* makes its transfers together, `offset` cycles on; takes `cycles` */
    HCL__SERIES_SKETCH,
    HCL__LOOP_SKETCH,   /* `value` turns of its kid */
    HCL__CHOICE_SKETCH, /* the first kid if `value`, else the second */
    HCL__REGION_SKETCH  /* its kids at once */
} hcl__sketch_kind;

struct hcl__sketch {
    hcl__sketch_kind kind;
    hcl__sketch *parent, *next;
    HCL__LIST(hcl__sketch *) kids;
    hcl__site site;
    hcl__sym stage;
    int level;       /* how many loops are around it */
    uint64_t levels; /* of the counters that it uses */
    int64_t period;  /* a guess at the turns after which its values repeat, or 0 */
    int64_t cycles, offset;
    const hcl__foreseen *value;
    hcl__foreseen *counter;
    bool is_assumed, has_links;
    HCL__LIST(hcl__transfer) transfers; /* of any other kind: one for each end that leads outside */
    hcl__links links;                   /* of a region: those between its kids */

    /* What count.h finds. */
    double runs, spent, each;
    bool is_timed; /* it always takes `each` cycles */
    int64_t work;

    /* Of a run on tokens. */
    bool is_traced;
    hcl__token_actor *actor;
    struct hcl__token_loop *loop;
};

/* A row of the table of loops, with all that its cycles cover and what a trip is. */
typedef struct {
    hcl__loop_figures figures;
    const hcl__sketch *whole, *trip;
} hcl__sketched_loop;

typedef struct {
    hcl__ctx *ctx;
    hcl__sym stage;
    int level;
    hcl__links links;
    HCL__LIST(hcl__sketched_loop) loops;
    hcl__assumptions assumptions;
} hcl__sketcher;

static hcl__sketch *hcl__new_sketch(hcl__sketcher *s, hcl__sketch_kind kind) {
    hcl__sketch made = {.kind = kind, .site = s->ctx->site, .stage = s->stage, .level = s->level};
    return hcl__copy(s->ctx, &made, sizeof made);
}

static hcl__sketch *hcl__sketch_delay(hcl__sketcher *s, int64_t cycles) {
    hcl__sketch *act = hcl__new_sketch(s, HCL__ACT_SKETCH);
    act->cycles = cycles;
    return act;
}

static hcl__link *hcl__new_link(hcl__sketcher *s, hcl__link_kind kind, hcl__sym symbol,
                                int64_t depth) {
    hcl__link link = {.kind = kind, .symbol = symbol, .depth = depth, .most = INT64_MAX};
    hcl__link *made = hcl__copy(s->ctx, &link, sizeof link);
    HCL__APPEND(s->ctx, s->links, made);
    return made;
}

static void hcl__depend_on(hcl__sketch *sketch, const hcl__foreseen *value) {
    sketch->levels |= value ? value->levels : 0;
    sketch->period = hcl__common_period(sketch->period, value ? value->period : 0);
}

static void hcl__add_transfer(hcl__ctx *ctx, hcl__sketch *act, hcl__transfer transfer) {
    HCL__APPEND(ctx, act->transfers, transfer);
    hcl__depend_on(act, transfer.guard);
    act->is_assumed |= !transfer.guard;
}

static hcl__sketch *hcl__sketch_transfer(hcl__sketcher *s, hcl__link *link, bool pushes) {
    hcl__sketch *act = hcl__sketch_delay(s, 0);
    hcl__add_transfer(s->ctx, act,
                      (hcl__transfer){link, pushes, hcl__foreseen_number(s->ctx, 1), false});
    return act;
}

/* The kid must be complete; NULL is left out. Returns the parent. */
static hcl__sketch *hcl__adopt(hcl__ctx *ctx, hcl__sketch *parent, hcl__sketch *kid) {
    if (!kid)
        return parent;
    if (parent->kids.count)
        parent->kids.at[parent->kids.count - 1]->next = kid;
    HCL__APPEND(ctx, parent->kids, kid);
    kid->parent = parent;
    hcl__depend_on(parent, parent->value);
    hcl__depend_on(parent, &(hcl__foreseen){.levels = kid->levels, .period = kid->period});
    parent->has_links |= kid->has_links;
    HCL__EACH(i, kid->transfers) {
        hcl__transfer end = kid->transfers.at[i];
        if (parent->kind == HCL__REGION_SKETCH)
            end.link->ends[end.pushes] = kid;
        if (end.link->listed[end.pushes] != parent)
            HCL__APPEND(ctx, parent->transfers, (hcl__transfer){end.link, end.pushes, NULL, false});
        end.link->listed[end.pushes] = parent;
    }
    return parent;
}

/* To be called when a region has all its kids. */
static hcl__sketch *hcl__close_region(hcl__ctx *ctx, hcl__sketch *region) {
    int open = 0;
    HCL__EACH(i, region->transfers) {
        hcl__transfer end = region->transfers.at[i];
        if (end.link->listed[!end.pushes] != region) {
            region->transfers.at[open++] = end;
        } else if (end.pushes) {
            end.link->region = region;
            HCL__APPEND(ctx, region->links, end.link);
        }
    }
    region->transfers.count = open;
    region->has_links |= region->links.count > 0;
    return region;
}

static hcl__sketch *hcl__sketch_pair(hcl__sketcher *s, hcl__sketch *first, hcl__sketch *second) {
    if (!first || !second)
        return first ? first : second;
    hcl__sketch *series = hcl__new_sketch(s, HCL__SERIES_SKETCH);
    return hcl__adopt(s->ctx, hcl__adopt(s->ctx, series, first), second);
}

static hcl__sketch *hcl__sketch_choice(hcl__sketcher *s, const hcl__foreseen *test,
                                       hcl__sketch *if_so, hcl__sketch *if_not) {
    if (!if_so && !if_not)
        return NULL;
    hcl__sketch *choice = hcl__new_sketch(s, HCL__CHOICE_SKETCH);
    choice->value = test;
    choice->is_assumed = !test;
    hcl__adopt(s->ctx, choice, if_so ? if_so : hcl__sketch_delay(s, 0));
    return hcl__adopt(s->ctx, choice, if_not ? if_not : hcl__sketch_delay(s, 0));
}

/* ---- Loops ---- */

static void hcl__note_assumption(hcl__ctx *ctx, hcl__assumptions *all, hcl__site site,
                                 const char *text) {
    HCL__EACH(i, *all)
        if (all->at[i].site.line == site.line && !strcmp(all->at[i].text, text))
            return;
    HCL__APPEND(ctx, *all, (hcl__assumption){site, text});
}

/* The least extent that the counter subscripts on its own, or `most`. */
static int64_t hcl__extent_indexed(hcl__ir node, hcl__sym counter, int64_t most) {
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        while (kid->op == HCL__CAST)
            kid = kid->kids[0];
        if (hcl__is_access(node) && i < hcl__subscript_count(node) && kid->op == HCL__VAR &&
            kid->symbol == counter)
            most = hcl__min64(most, node->symbol->dims[i]);
        if (kid->traits & (HCL__READS | HCL__WRITES))
            most = hcl__extent_indexed(kid, counter, most);
    }
    return most;
}

static int64_t hcl__assumed_trips(hcl__sketcher *s, hcl__ir loop) {
    int64_t trips = INT64_MAX;
    if (loop->op == HCL__FOR) {
        trips = hcl__int_saturated(hcl__most_trips(s->ctx, loop));
        trips =
            hcl__extent_indexed(loop, loop->symbol, trips > HCL__LOOSEST_BOUND ? INT64_MAX : trips);
    }
    const char *why = trips == INT64_MAX ? "a guess" : "all that its types and subscripts allow";
    trips = trips == INT64_MAX ? HCL__GUESSED_TRIPS : trips;
    hcl__note_assumption(s->ctx, &s->assumptions, loop->site,
                         hcl__format(s->ctx,
                                     "data decides the trips of loop '%s'; %" PRId64 " is %s",
                                     hcl__loop_name(loop), trips, why));
    return trips;
}

/* Starts a loop, whose body is to be sketched next. `*counter` gets the value of its counter. */
static hcl__sketch *hcl__open_loop_sketch(hcl__sketcher *s, hcl__ir node, const hcl__foreseen *lo,
                                          const hcl__foreseen *hi, const hcl__foreseen **counter) {
    hcl__ctx *ctx = s->ctx;
    hcl__sketch *loop = hcl__new_sketch(s, HCL__LOOP_SKETCH);
    loop->site = node->site;
    loop->value = hcl__foresee_pair(ctx, HCL__MAX, hcl__foresee_pair(ctx, HCL__SUB, hi, lo),
                                    hcl__foreseen_number(ctx, 0));
    loop->is_assumed = !loop->value;
    if (loop->is_assumed)
        loop->value = hcl__foreseen_number(ctx, hcl__assumed_trips(s, node));
    if (s->level >= HCL__MOST_NESTED_LOOPS)
        hcl__fail(ctx, node->site, "loops are nested over %d deep" HCL__HELP "fuse some of them",
                  HCL__MOST_NESTED_LOOPS);
    loop->counter = HCL__NEW(ctx, hcl__foreseen, 1);
    *loop->counter = (hcl__foreseen){.op = HCL__VAR,
                                     .range = {0, hcl__max64(loop->value->range.hi - 1, 0)},
                                     .unit = 1,
                                     .levels = 1ULL << s->level++};
    *counter = loop->is_assumed ? NULL : loop->counter;
    if (*counter && (lo->range.lo || lo->range.hi))
        *counter = hcl__foresee_pair(ctx, HCL__ADD, lo, loop->counter);
    return loop;
}

static void hcl__assume_no_exit(hcl__sketcher *s, hcl__sketch *loop, hcl__ir node) {
    if (!loop->is_assumed)
        hcl__note_assumption(s->ctx, &s->assumptions, node->site,
                             hcl__format(s->ctx,
                                         "loop '%s' may be left early; all its trips are counted",
                                         hcl__loop_name(node)));
    loop->is_assumed = true;
}

static hcl__sketch *hcl__close_loop_sketch(hcl__sketcher *s, hcl__sketch *loop, hcl__sketch *body) {
    hcl__adopt(s->ctx, loop, body ? body : hcl__sketch_delay(s, 0));
    s->level--;
    return loop;
}

/* Adds a row before those of the loops inside, and returns its index. */
static int hcl__list_loop(hcl__sketcher *s, hcl__ir loop, int level) {
    hcl__loop_figures figures = {
        .loop = loop, .stage = s->stage, .level = level, .is_pipelined = loop->as.loop->pipelined};
    HCL__APPEND(s->ctx, s->loops, (hcl__sketched_loop){.figures = figures});
    return s->loops.count - 1;
}

#endif
