/* hcl/hw/model/count.h - how often each part of a sketch runs, and how long it takes.
 *
 * A loop's turns are halved until they provably repeat, so a guard on a counter costs a few steps.
 * Where none do, as in a triangular nest, each is counted, until the loop has used up its
 * allowance. The rest is then found by a rule that is exact for cubics. Where data decides, both
 * sides of a choice are counted as run, and the longer gives the time. */
#ifndef HCL__HW_MODEL_COUNT_H
#define HCL__HW_MODEL_COUNT_H

#include "sketch.h"

enum { HCL__COUNTING_ALLOWANCE = 400000, HCL__FEW_TURNS = 8, HCL__LONGEST_PERIOD = 16 };

typedef struct hcl__counting hcl__counting;

struct hcl__counting {
    hcl__ctx *ctx;
    double (*time_region)(hcl__counting *c, hcl__sketch *region); /* NULL to ignore all waits */
    bool sees_every_region;
    int64_t work;
    const hcl__sketch *sampled; /* the first loop whose turns were not all counted */
};

/* Whether the sketch does the same `step` turns later. */
static bool hcl__sketch_recurs(const hcl__sketch *sketch, const hcl__turn_sweep *sweep) {
    if (!(sketch->levels >> sweep->level & 1))
        return true;
    if (!hcl__recurs(sketch->value, sweep))
        return false;
    if (sketch->kind == HCL__CHOICE_SKETCH && sketch->value) {
        hcl__ends test = hcl__swept(sketch->value, sweep);
        if (test.lo == test.hi)
            return hcl__sketch_recurs(sketch->kids.at[!test.lo], sweep);
    }
    HCL__EACH(i, sketch->transfers)
        if (!hcl__recurs(sketch->transfers.at[i].guard, sweep))
            return false;
    HCL__EACH(i, sketch->kids)
        if (!hcl__sketch_recurs(sketch->kids.at[i], sweep))
            return false;
    return true;
}

static double hcl__count_sketch(hcl__counting *c, hcl__sketch *sketch, double runs);

/* Each of these functions adds `runs` runs to the counts, and returns the cycles of one. */
static double hcl__count_turn(hcl__counting *c, hcl__sketch *loop, int64_t turn, double times,
                              double runs) {
    int64_t before = c->work;
    loop->counter->value = turn;
    double cycles = times * hcl__count_sketch(c, loop->kids.at[0], times * runs);
    loop->work += c->work - before;
    return cycles;
}

/* The turns at each end, and between them Simpson's rule for sums. */
static double hcl__sample_turns(hcl__counting *c, hcl__sketch *loop, int64_t first, int64_t count,
                                double runs) {
    c->sampled = c->sampled ? c->sampled : loop;
    int64_t half = (count - 5) / 2, last = first + 2 + 2 * half;
    double all = 2 * (double)half + 1, side = all * (double)(half + 1) / (6 * (double)half);
    double cycles = hcl__count_turn(c, loop, first + 2 + half, all - 2 * side, runs);
    for (int64_t turn = first; turn < first + count; turn = turn == first + 2 ? last : turn + 1)
        cycles +=
            hcl__count_turn(c, loop, turn, turn == first + 2 || turn == last ? side : 1, runs);
    return cycles;
}

/* After how many of these turns the body repeats itself; 0 if it does not. */
static int64_t hcl__period_of_turns(const hcl__sketch *loop, int64_t first, int64_t count) {
    hcl__turn_sweep sweep = {loop->level, {first, first + count - 1}, 1};
    for (; sweep.step == 1 || sweep.step <= hcl__min64(HCL__LONGEST_PERIOD, count / 32);
         sweep.step++)
        if (hcl__sketch_recurs(loop->kids.at[0], &sweep))
            return sweep.step;
    sweep.step = loop->period;
    return sweep.step && sweep.step <= count / 2 && hcl__sketch_recurs(loop->kids.at[0], &sweep)
               ? sweep.step
               : 0;
}

static double hcl__count_turns(hcl__counting *c, hcl__sketch *loop, int64_t first, int64_t count,
                               double runs) {
    loop->work += 4;
    int64_t period = count > 1 ? hcl__period_of_turns(loop, first, count) : count;
    bool is_spent =
        loop->work > HCL__COUNTING_ALLOWANCE && !(c->sees_every_region && loop->has_links);
    if (period > HCL__LONGEST_PERIOD) {
        int64_t times = count / period;
        return (double)times * hcl__count_turns(c, loop, first, period, runs * (double)times) +
               hcl__count_turns(c, loop, first, count % period, runs);
    }
    if (!period && count > HCL__FEW_TURNS)
        return is_spent ? hcl__sample_turns(c, loop, first, count, runs)
                        : hcl__count_turns(c, loop, first, count / 2, runs) +
                              hcl__count_turns(c, loop, first + count / 2, count - count / 2, runs);
    period = period ? period : count;
    double cycles = 0;
    for (int64_t i = 0; i < period; i++)
        cycles +=
            hcl__count_turn(c, loop, first + i, (double)hcl__ceil_div(count - i, period), runs);
    return cycles;
}

static double hcl__count_kids(hcl__counting *c, hcl__sketch *sketch, double runs) {
    double cycles = 0;
    HCL__EACH(i, sketch->kids) {
        double part = hcl__count_sketch(c, sketch->kids.at[i], runs);
        cycles = sketch->kind == HCL__SERIES_SKETCH ? cycles + part : fmax(cycles, part);
    }
    if (!sketch->links.count || !c->time_region)
        return cycles;
    return sketch->is_timed ? sketch->each : fmax(cycles, c->time_region(c, sketch));
}

/* The counters around the sketch must hold their values. */
static double hcl__count_sketch(hcl__counting *c, hcl__sketch *sketch, double runs) {
    c->work++;
    if (sketch->is_timed && runs == 0)
        return sketch->each;
    if (sketch->kind == HCL__LOOP_SKETCH)
        sketch->each = hcl__count_turns(c, sketch, 0, hcl__value_now(sketch->value), runs);
    else if (sketch->value)
        sketch->each = hcl__count_sketch(c, sketch->kids.at[!hcl__value_now(sketch->value)], runs);
    else
        sketch->each = (double)sketch->cycles + hcl__count_kids(c, sketch, runs);
    sketch->is_timed = !(sketch->levels & ((1ULL << sketch->level) - 1));
    sketch->runs += runs;
    sketch->spent += runs * sketch->each;
    return sketch->each;
}

static int64_t hcl__whole_count(double count) {
    return count < 0x1p63 ? (int64_t)(count + (count < 0x1p52 ? 0.5 : 0)) : INT64_MAX;
}

#endif
