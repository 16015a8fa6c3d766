/* hcl/auto/tune/descent.h - improves a scheme by small steps, until none is worth taking.
 *
 * A round measures each step of each knob alone. Then it tries sets of steps that trade error from
 * where it buys little to where it buys much, and last adds whatever single savings still fit. */
#ifndef HCL__AUTO_TUNE_DESCENT_H
#define HCL__AUTO_TUNE_DESCENT_H

#include "dials.h"

typedef enum {
    HCL__TURN_COARSER,
    HCL__TURN_FINER,
    HCL__TURN_TWO_COARSER, /* of a table, whose few values may happen to round well */
    HCL__TURN_ROUNDING,
    HCL__TURN_ROUNDING_FOR_BIT,
    HCL__TURN_TO_EVEN,
    HCL__TURN_SATURATION,
    HCL__TURN_CLIP,
    HCL__TURN_UNCLIP,
    HCL__TURN_COUNT
} hcl__dial_turn;

typedef struct {
    const hcl__trial *trial; /* with this step alone; NULL if it was not tried this round */
    double cost, error;      /* what it adds; the error is the square of the strain */
    bool is_hopeless;        /* until its knob changes */
} hcl__dial_step;

typedef struct {
    hcl__study *study;
    double goal; /* the most strain */
    const hcl__trial *from;
    hcl__dial_step *steps; /* by knob, then turn */
    int count;
} hcl__descent;

/* Unchanged if the turn makes no sense for it. */
static hcl__dial hcl__turned_dial(const hcl__knob *knob, hcl__dial dial, hcl__dial_turn turn) {
    bool rounds = dial.rounding != HCL__DOWN;
    bool is_stored = !knob->is_converted, can_shrink = hcl__format_of_dial(knob, dial).bits > 1;
    hcl__dial next = dial;
    if (turn == HCL__TURN_COARSER || turn == HCL__TURN_FINER)
        next.fraction += turn == HCL__TURN_FINER ? 1 : -can_shrink;
    if (turn == HCL__TURN_TWO_COARSER && knob->is_table)
        next.fraction -= 2 * can_shrink;
    if ((turn == HCL__TURN_ROUNDING || turn == HCL__TURN_ROUNDING_FOR_BIT) && is_stored) {
        next.rounding = rounds ? HCL__DOWN : HCL__HALF_UP;
        next.fraction += turn == HCL__TURN_ROUNDING ? 0 : rounds ? 1 : -can_shrink;
    }
    if (turn == HCL__TURN_TO_EVEN && is_stored && rounds)
        next.rounding = HCL__HALF_EVEN;
    if (turn == HCL__TURN_SATURATION && is_stored && !knob->has_sentinel) {
        next.saturates = !dial.saturates;
        next.clipped = 0;
        if (next.saturates && hcl__whole_bits_for(knob, next) == hcl__whole_bits_for(knob, dial))
            next.clipped = can_shrink;
    }
    if (turn == HCL__TURN_CLIP && dial.saturates)
        next.clipped += can_shrink;
    if (turn == HCL__TURN_UNCLIP && dial.clipped > 0)
        next.clipped--;
    return hcl__dial_at(knob, next, next.fraction);
}

static const hcl__dial *hcl__dials_after_step(const hcl__study *study, const hcl__dial *dials,
                                              int step) {
    int k = step / HCL__TURN_COUNT;
    hcl__dial_turn turn = (hcl__dial_turn)(step % HCL__TURN_COUNT);
    return hcl__dials_with(study, dials, k, hcl__turned_dial(&study->knobs.at[k], dials[k], turn));
}

static void hcl__measure_steps(hcl__descent *d) {
    hcl__trials round = {0};
    double strain = d->from->strain[HCL__SEARCHED];
    for (int i = 0; i < d->count; i++)
        d->steps[i].trial =
            d->steps[i].is_hopeless
                ? NULL
                : hcl__propose_trial(d->study, &round,
                                     hcl__dials_after_step(d->study, d->from->dials, i));
    hcl__run_round(d->study, round);
    for (int i = 0; i < d->count; i++) {
        hcl__dial_step *step = &d->steps[i];
        if (!step->trial)
            continue;
        double after = step->trial->strain[HCL__SEARCHED];
        step->cost = step->trial->cost - d->from->cost;
        step->error = after * after - strain * strain;
        step->is_hopeless = after > 2 || (step->cost >= 0 && step->error > -0.01);
        step->trial = after > 2 ? NULL : step->trial;
    }
}

/* Takes each knob's best step, with error at the given price. Returns the squared strain that they
 * would have if their errors added up. */
static double hcl__choose_steps(const hcl__descent *d, double price, hcl__dial *dials) {
    double error = pow(d->from->strain[HCL__SEARCHED], 2);
    HCL__EACH(k, d->study->knobs) {
        hcl__dial_step best = {.trial = d->from};
        for (int i = k * HCL__TURN_COUNT; i < (k + 1) * HCL__TURN_COUNT; i++)
            if (d->steps[i].trial &&
                d->steps[i].cost + price * d->steps[i].error < best.cost + price * best.error)
                best = d->steps[i];
        dials[k] = best.trial->dials[k];
        error += best.error;
    }
    return error;
}

static void hcl__try_sets_of_steps(const hcl__descent *d) {
    static const double aims[] = {0.7, 0.8, 0.9, 0.95, 1, 1.1, 1.25};
    hcl__trials round = {0};
    for (int i = 0; i < HCL__COUNT_OF(aims); i++) {
        hcl__dial *dials = hcl__copy_dials(d->study, d->from->dials);
        for (int step = -200; step < 40; step++)
            if (hcl__choose_steps(d, d->from->cost * exp2(step / 8.0), dials) <=
                pow(aims[i] * d->goal, 2))
                break;
        hcl__propose_trial(d->study, &round, dials);
    }
    hcl__run_round(d->study, round);
}

/* The step that saves most for its error, of those that met the goal alone; or -1. */
static int hcl__best_saving_step(const hcl__descent *d) {
    int best = -1;
    double most = 0;
    for (int i = 0; i < d->count; i++) {
        const hcl__dial_step *step = &d->steps[i];
        double worth = -step->cost / fmax(step->error, 0.001);
        if (step->trial && step->trial->strain[HCL__SEARCHED] <= d->goal && worth > most)
            best = i, most = worth;
    }
    return best;
}

/* A step that succeeds is taken again. */
static const hcl__trial *hcl__add_single_savings(hcl__descent *d, const hcl__trial *best) {
    for (int step; (step = hcl__best_saving_step(d)) >= 0;) {
        const hcl__trial *next =
            hcl__try_dials(d->study, hcl__dials_after_step(d->study, best->dials, step));
        if (next->strain[HCL__SEARCHED] <= d->goal && next->cost < best->cost)
            best = next;
        else
            d->steps[step].trial = NULL;
    }
    return best;
}

static void hcl__descend_to(hcl__study *study, double goal) {
    hcl__descent d = {study, goal, hcl__cheapest_scheme(study, goal),
                      .count = study->knobs.count * HCL__TURN_COUNT};
    d.steps = HCL__NEW(study->ctx, hcl__dial_step, d.count);
    while (d.from && !study->out_of_time) {
        hcl__measure_steps(&d);
        hcl__try_sets_of_steps(&d);
        const hcl__trial *best = hcl__add_single_savings(&d, hcl__cheapest_scheme(study, goal));
        for (int i = 0; i < d.count; i++)
            if (!hcl__same_format(best->formats[i / HCL__TURN_COUNT],
                                  d.from->formats[i / HCL__TURN_COUNT]))
                d.steps[i].is_hopeless = false;
        d.from = best->cost < 0.998 * d.from->cost ? best : NULL;
    }
}

#endif
