/* hcl/auto/tune/sensitivity.h - shares out the allowed error among the knobs, in a few trials each.
 *
 * Rounding errors add as noise does, and each halves with one more bit. The cost is then least when
 * each knob's share of the squared error is in proportion to the price of one of its bits. Both are
 * measured by making one knob at a time coarse, in a scheme that is otherwise fine. */
#ifndef HCL__AUTO_TUNE_SENSITIVITY_H
#define HCL__AUTO_TUNE_SENSITIVITY_H

#include "dials.h"

typedef struct {
    int next;      /* the fraction to try */
    int least;     /* one above the greatest fraction that was far too coarse */
    int fraction;  /* at which the two below were measured */
    double strain; /* that the knob alone causes */
    double price;  /* of a bit */
    bool is_known;
} hcl__sensitivity;

/* Aims at an error near half the limit: large enough to see, and small enough to be noise. */
static void hcl__learn_sensitivity(hcl__sensitivity *s, const hcl__trial *fine,
                                   const hcl__trial *probe, int k) {
    int bits = probe->formats[k].bits, saved = fine->formats[k].bits - bits;
    double strain = probe->strain[HCL__SEARCHED], floor = fine->strain[HCL__SEARCHED];
    if (strain > 8) {
        s->least = s->next + 1;
        s->next = (s->next + s->fraction + 1) / 2;
        s->is_known = s->next >= s->fraction;
        return;
    }
    s->fraction = probe->formats[k].fraction;
    s->strain = sqrt(fmax(strain * strain - floor * floor, 0));
    s->price = saved > 0 ? (fine->cost - probe->cost) / saved : 0;
    int half = bits / 2;
    double step = s->strain > 0 ? fmin(log2(0.5 / s->strain), half) : half;
    s->next = (int)fmax(s->fraction - fmax(step, 1), s->least);
    s->is_known = s->strain > fmax(0.2, floor) || bits == 1 || s->next == s->fraction;
}

static hcl__sensitivity *hcl__measure_sensitivities(hcl__study *study, const hcl__trial *start,
                                                    const hcl__trial *fine) {
    hcl__sensitivity *all = HCL__NEW(study->ctx, hcl__sensitivity, study->knobs.count);
    HCL__EACH(k, study->knobs)
        all[k] = (hcl__sensitivity){start->formats[k].fraction, INT_MIN, fine->formats[k].fraction,
                                    .is_known = study->knobs.at[k].why_kept ||
                                                study->knobs.at[k].stays_whole};
    for (int pass = 0; pass < 4; pass++) {
        hcl__trials round = {0};
        HCL__EACH(k, study->knobs) {
            hcl__dial dial = hcl__dial_at(&study->knobs.at[k], start->dials[k], all[k].next);
            hcl__propose_trial(study, &round,
                               all[k].is_known ? fine->dials
                                               : hcl__dials_with(study, fine->dials, k, dial));
        }
        hcl__run_round(study, round);
        HCL__EACH(k, study->knobs)
            if (!all[k].is_known)
                hcl__learn_sensitivity(&all[k], fine, round.at[k], k);
    }
    return all;
}

/* By the model, these strain the limits by 2^-spare. */
static const hcl__dial *hcl__balanced_dials(const hcl__study *study, const hcl__trial *start,
                                            const hcl__sensitivity *all, double spare) {
    hcl__dial *dials = hcl__copy_dials(study, start->dials);
    double total = 1;
    HCL__EACH(k, study->knobs)
        total += fmax(all[k].price, 0);
    HCL__EACH(k, study->knobs) {
        double share = fmax(all[k].price / total, 0.01 / study->knobs.count);
        double more =
            all[k].strain > 0 ? log2(all[k].strain / sqrt(share)) + spare : fmax(spare, 0);
        double fraction = fmax(round(all[k].fraction + fmax(more, -3)), all[k].least);
        dials[k] = hcl__dial_at(&study->knobs.at[k], dials[k], (int)fraction);
    }
    return dials;
}

static void hcl__balance_errors(hcl__study *study, const hcl__trial *start) {
    const hcl__trial *fine = hcl__try_dials(study, hcl__widened_dials(study, start->dials, 4, 0));
    const hcl__sensitivity *all =
        hcl__measure_sensitivities(study, start, hcl__meets_limits(fine) ? fine : start);
    for (int first = -4, met = 0; first < 12 && !met; first += 8) {
        hcl__trials round = {0};
        for (int halves = first; halves < first + 8; halves++)
            hcl__propose_trial(study, &round, hcl__balanced_dials(study, start, all, halves / 2.0));
        hcl__run_round(study, round);
        HCL__EACH(i, round)
            met += hcl__meets_limits(round.at[i]);
    }
}

#endif
