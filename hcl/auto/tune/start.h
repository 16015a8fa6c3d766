/* hcl/auto/tune/start.h - finds a generous scheme that meets the limits, then the best single
 * width.
 *
 * A knob with which the design is refused, or cannot meet the limits, stays as it was declared. */
#ifndef HCL__AUTO_TUNE_START_H
#define HCL__AUTO_TUNE_START_H

#include "dials.h"

enum { HCL__GENEROUS_WIDTH = 32, HCL__MOST_GENEROUS_WIDTH = 128 };

/* Says why the dials will not do, or gives NULL. */
typedef const char *hcl__dial_test(hcl__study *study, const hcl__dial *dials);

/* This costs no trial: it only runs the body. */
static const char *hcl__why_unbuildable(hcl__study *study, const hcl__dial *dials) {
    hcl_design *design = hcl__build_in_formats(study, hcl__formats_of_dials(study, dials));
    const char *cause = hcl_error(design) ? hcl__cause_of_failure(study->ctx, design) : NULL;
    hcl_free(design);
    return cause;
}

static const char *hcl__why_unmet(hcl__study *study, const hcl__dial *dials) {
    const hcl__trial *trial = hcl__try_dials(study, dials);
    if (!trial->verdict || hcl__meets_limits(trial))
        return NULL;
    return trial->verdict->refusal ? trial->verdict->refusal : "no other format meets the limit";
}

/* Changes one knob after another, and keeps those as declared that fail the test. */
static void hcl__keep_what_fails(hcl__study *study, int width, hcl__dial_test *why_not) {
    const hcl__dial *dials = hcl__declared_dials(study);
    HCL__EACH(k, study->knobs) {
        hcl__knob *knob = &study->knobs.at[k];
        if (knob->why_kept)
            continue;
        const hcl__dial *next =
            hcl__dials_with(study, dials, k, hcl__dial_of_width(knob, width, true, false));
        knob->why_kept = why_not(study, next);
        dials = knob->why_kept ? dials : next;
    }
}

static void hcl__find_fixed_knobs(hcl__study *study) {
    HCL__EACH(k, study->knobs) {
        hcl__knob *knob = &study->knobs.at[k];
        if (!knob->why_kept && knob->seen.lo == 0 && knob->seen.hi == 0)
            knob->why_kept = "the samples give it no range";
    }
    if (hcl__why_unbuildable(study, hcl__dials_of_width(study, HCL__GENEROUS_WIDTH, true, false)))
        hcl__keep_what_fails(study, HCL__MOST_GENEROUS_WIDTH, hcl__why_unbuildable);
    const hcl__dial *dials = hcl__dials_of_width(study, HCL__MOST_GENEROUS_WIDTH, true, false);
    HCL__EACH(k, study->knobs) {
        hcl__knob *knob = &study->knobs.at[k];
        if (!knob->why_kept && knob->declared.kind != HCL__FLOAT && !knob->declared.fixed_point)
            knob->stays_whole = hcl__why_unbuildable(
                study, hcl__dials_with(study, dials, k, hcl__dial_at(knob, dials[k], -1)));
    }
}

/* A way of narrowing is any of these. */
enum { HCL__WAY_ROUNDS = 1, HCL__WAY_SATURATES = 2, HCL__NARROWING_WAYS = 4 };

static hcl__trial *hcl__propose_width(hcl__study *study, hcl__trials *round, int width, int way) {
    hcl__trial *trial = hcl__propose_trial(
        study, round,
        hcl__dials_of_width(study, width, way & HCL__WAY_ROUNDS, way & HCL__WAY_SATURATES));
    trial->width = trial->width && trial->width < width ? trial->width : width;
    return trial;
}

/* A width that meets the limits, if need be with some knobs kept. The declared design is the first
 * trial. Before any knob is given up, narrow widths show how near a cheap scheme comes. */
static int hcl__find_generous_width(hcl__study *study) {
    hcl__trials round = {0};
    hcl__propose_trial(study, &round, hcl__declared_dials(study));
    for (int width = HCL__GENEROUS_WIDTH; width <= HCL__MOST_GENEROUS_WIDTH; width *= 2) {
        const hcl__trial *trial = hcl__propose_width(study, &round, width, HCL__WAY_ROUNDS);
        hcl__run_round(study, round);
        if (hcl__meets_limits(trial))
            return width;
    }
    study->is_too_strict = true;
    for (int width = 4; width < HCL__GENEROUS_WIDTH; width += 4)
        hcl__propose_width(study, &round, width, HCL__WAY_ROUNDS);
    hcl__run_round(study, round);
    hcl__keep_what_fails(study, 2 * HCL__GENEROUS_WIDTH, hcl__why_unmet);
    return 2 * HCL__GENEROUS_WIDTH;
}

/* Bisects for each way of narrowing: with or without rounding, and saturation. The widths just
 * above the least are tried too, in case that fails on the held-out samples. */
static void hcl__search_single_widths(hcl__study *study, int generous) {
    int failing[HCL__NARROWING_WAYS] = {0},
        meeting[HCL__NARROWING_WAYS] = {generous, generous, generous, generous};
    for (int span = generous; span > 1; span /= 2) {
        hcl__trials round = {0};
        for (int way = 0; way < HCL__NARROWING_WAYS; way++)
            hcl__propose_width(study, &round, failing[way] + span / 2, way);
        hcl__run_round(study, round);
        for (int way = 0; way < HCL__NARROWING_WAYS; way++)
            *(hcl__meets_limits(round.at[way]) ? &meeting[way] : &failing[way]) =
                failing[way] + span / 2;
    }
    for (int way = 0; way < HCL__NARROWING_WAYS; way++)
        for (int width = meeting[way]; width < meeting[way] + 3; width++) {
            hcl__trials round = {0};
            const hcl__trial *trial = hcl__propose_width(study, &round, width, way);
            hcl__run_round(study, round);
            if (!hcl__meets_limits(trial) || trial->strain[HCL__HELD_OUT] <= 1)
                break;
        }
}

/* The cheapest that meets the limits on the samples of every role up to `last`; or NULL. */
static const hcl__trial *hcl__best_single_width(const hcl__study *study, hcl__sample_role last) {
    const hcl__trial *best = NULL;
    HCL__EACH(i, study->trials) {
        const hcl__trial *trial = study->trials.at[i];
        if (trial->width && hcl__meets_limits(trial) && trial->strain[last] <= 1 &&
            (!best || trial->cost < best->cost))
            best = trial;
    }
    return best;
}

#endif
