/* hcl/auto/tune/search.h - the phases of the search, and the choice of its winner. */
#ifndef HCL__AUTO_TUNE_SEARCH_H
#define HCL__AUTO_TUNE_SEARCH_H

#include "descent.h"
#include "sensitivity.h"
#include "start.h"

static void hcl__begin_phase(hcl__study *study, const char *phase) {
    study->phase = phase;
    if (!study->out_of_time)
        hcl__show_tune_progress(study, 0, true);
}

/* The held-out samples may have gone beyond the ranges that were seen. */
static void hcl__try_spare_bits(hcl__study *study, const hcl__trial *failed) {
    hcl__trials round = {0};
    for (int bits = 1; bits <= 4; bits *= 2)
        for (int where = 1; where <= 3; where++) {
            const hcl__dial *dials = hcl__widened_dials(study, failed->dials, where & 1 ? bits : 0,
                                                        where & 2 ? bits : 0);
            hcl__propose_trial(study, &round, dials)->is_repair = true;
        }
    hcl__run_round(study, round);
}

/* Or they were only somewhat worse. The margin starts at half the gap, since a scheme that was
 * fitted less tightly also has a smaller one. */
static void hcl__search_with_margin(hcl__study *study, const hcl__trial *failed) {
    for (int tries = 0; tries < 3 && failed; tries++) {
        double searched = failed->strain[HCL__SEARCHED], held_out = failed->strain[HCL__HELD_OUT];
        if (held_out <= 1 || held_out > 4)
            return;
        double goal = 0.98 * searched / (tries ? held_out : sqrt(held_out));
        hcl__descend_to(study, goal);
        failed = hcl__cheapest_scheme(study, goal);
    }
}

/* Shows what other limits would cost. */
static void hcl__trace_front(hcl__study *study, const hcl__trial *best) {
    hcl__trials round = {0};
    for (int bits = -4; bits <= 4; bits++)
        hcl__propose_trial(study, &round, hcl__widened_dials(study, best->dials, bits, 0));
    hcl__run_round(study, round);
}

static void hcl__search_formats(hcl__study *study) {
    hcl__begin_phase(study, "a generous scheme");
    hcl__find_fixed_knobs(study);
    int generous = hcl__find_generous_width(study);
    hcl__begin_phase(study, "one width for all");
    hcl__search_single_widths(study, generous);
    const hcl__trial *best = hcl__best_single_width(study, HCL__SEARCHED);
    if (!best)
        return;
    hcl__begin_phase(study, "sensitivities");
    hcl__balance_errors(study, best);
    hcl__begin_phase(study, "descent");
    hcl__descend_to(study, 1);
    hcl__trace_front(study, hcl__cheapest_scheme(study, 1));
    best = hcl__cheapest_scheme(study, 1);
    if (best->strain[HCL__HELD_OUT] > 1) {
        hcl__begin_phase(study, "a margin for the held-out samples");
        hcl__try_spare_bits(study, best);
        hcl__search_with_margin(study, best);
    }
}

/* The trials that no other beats in both cost and searched error, cheapest first. */
static hcl__trials hcl__front_of_trials(const hcl__study *study) {
    hcl__trials front = {0};
    for (const hcl__trial *next = hcl__cheapest_within(study, DBL_MAX); next;
         next = hcl__cheapest_within(study, nextafter(next->strain[HCL__SEARCHED], -1)))
        HCL__APPEND(study->ctx, front, (hcl__trial *)next);
    return front;
}

static double hcl__worst_strain(const hcl__trial *trial) {
    return fmax(trial->strain[HCL__SEARCHED], trial->strain[HCL__HELD_OUT]);
}

typedef struct {
    const hcl__trial *declared, *single; /* the last may be NULL */
    const hcl__trial *chosen; /* the winner, or else the closest; NULL if none could be built */
    hcl__trials front;
    int rejected; /* cheaper ones that failed only on the held-out samples */
    bool is_met;
} hcl__tune_outcome;

static bool hcl__saves_on(const hcl__trial *trial, const hcl__trial *declared) {
    return declared->verdict->refusal ||
           trial->verdict->measures.cost < declared->verdict->measures.cost;
}

/* First one that saves something, then one that strains the limits less, then a cheaper one. */
static bool hcl__is_better_choice(const hcl__trial *trial, const hcl__tune_outcome *outcome) {
    const hcl__trial *best = outcome->chosen, *declared = outcome->declared;
    if (trial == declared || trial->verdict->refusal || !best)
        return trial != declared && !trial->verdict->refusal;
    if (hcl__saves_on(trial, declared) != hcl__saves_on(best, declared))
        return hcl__saves_on(trial, declared);
    double ours = fmax(hcl__worst_strain(trial), 1), theirs = fmax(hcl__worst_strain(best), 1);
    return ours != theirs ? ours < theirs : trial->cost < best->cost;
}

/* Picking among all trials would be searching on the held-out samples, so only the front, the
 * repairs and the single widths stand. */
static hcl__tune_outcome hcl__choose_winner(const hcl__study *study) {
    hcl__tune_outcome outcome = {study->trials.at[0], hcl__best_single_width(study, HCL__HELD_OUT),
                                 .front = hcl__front_of_trials(study)};
    hcl__trials standing = {outcome.front.at, outcome.front.count, 0};
    HCL__EACH(i, study->trials)
        if (study->trials.at[i]->is_repair || study->trials.at[i]->width)
            HCL__APPEND(study->ctx, standing, study->trials.at[i]);
    HCL__EACH(i, standing)
        if (hcl__is_better_choice(standing.at[i], &outcome))
            outcome.chosen = standing.at[i];
    outcome.is_met = outcome.chosen && hcl__worst_strain(outcome.chosen) <= 1 &&
                     hcl__saves_on(outcome.chosen, outcome.declared);
    HCL__EACH(i, outcome.front) {
        const hcl__trial *trial = outcome.front.at[i];
        outcome.rejected += hcl__meets_limits(trial) && trial->strain[HCL__HELD_OUT] > 1 &&
                            (!outcome.is_met || trial->cost < outcome.chosen->cost);
    }
    if (!outcome.is_met && !outcome.rejected && !study->is_too_strict && !study->out_of_time) {
        outcome.chosen = hcl__cheapest_within(study, 1); /* the declared types were already best */
        outcome.is_met = outcome.chosen;
    }
    if (outcome.single == outcome.declared && !outcome.is_met)
        outcome.single = NULL;
    return outcome;
}

#endif
