/* hcl/auto/tune/trial.h - one trial: builds the design in some formats, for its cost and errors.
 *
 * A schedule never changes the result, so the errors come from the algorithm as written. */
#ifndef HCL__AUTO_TUNE_TRIAL_H
#define HCL__AUTO_TUNE_TRIAL_H

#include "../../hw/estimate.h"
#include "metrics.h"
#include "schemes.h"

static void hcl__require_like_arguments(const hcl__study *study, hcl_design *design) {
    hcl__symbols ours = design->algorithm.arguments, theirs = study->base->algorithm.arguments;
    bool alike = ours.count == theirs.count;
    for (int i = 0; alike && i < ours.count; i++) {
        hcl__leaves leaves = {0};
        hcl__add_leaves(&design->ctx, &leaves, "", theirs.at[i]->format, 0);
        alike = ours.at[i]->is_input == theirs.at[i]->is_input &&
                ours.at[i]->is_output == theirs.at[i]->is_output &&
                hcl__has_shape(ours.at[i], theirs.at[i]->dims, theirs.at[i]->rank) &&
                hcl__data_of(design, i, NULL).leaves.count == leaves.count;
    }
    if (!alike)
        hcl__fail_with(&design->ctx, HCL_FAILED, "the design's arguments change with its types");
}

static hcl_status hcl__measure_design(const hcl__study *study, hcl_design *design,
                                      hcl__measures *measures) {
    HCL__ENTER_DESIGN(design);
    hcl__require_like_arguments(study, design);
    hcl__estimate estimate = hcl__estimate_of(ctx, hcl__lowered(design), design->target, false);
    measures->cost = estimate.cost;
    measures->resources = estimate.resources;
    const hcl__bytecode *bytecode = hcl__compile_program(ctx, &design->algorithm);
    hcl__error_tally tallies[HCL__MOST_LIMITS][2] = {0};
    for (int sample = 0; sample < study->sample_count; sample++) {
        hcl__scratch scratch = hcl__open_scratch(ctx);
        void **arrays = hcl__arrays_of_sample(study, design, sample);
        hcl__interpret(ctx, bytecode, arrays,
                       (hcl__eval_options){.loop_budget = study->loop_budget});
        hcl__output_values values = hcl__compare_outputs(study, design, arrays, sample);
        HCL__EACH(i, study->limits)
            hcl__tally_sample(study, &study->limits.at[i], &values, sample, tallies[i]);
        hcl__close_scratch(ctx, scratch);
    }
    HCL__EACH(i, study->limits)
        for (int role = 0; role < 2; role++)
            measures->errors[i][role] =
                hcl__error_of_tallies(study->limits.at[i].kind, tallies[i], role);
    return HCL_OK;
}

static hcl__verdict hcl__run_trial(const hcl__study *study, const hcl_type *formats) {
    hcl__verdict verdict = {0};
    hcl_design *design = hcl__build_in_formats(study, formats);
    if (hcl__measure_design(study, design, &verdict.measures) != HCL_OK)
        verdict = (hcl__verdict){.refusal = hcl__cause_of_failure(study->ctx, design)};
    hcl_free(design);
    return verdict;
}

static void hcl__judge_trial(const hcl__study *study, hcl__trial *trial,
                             const hcl__verdict *verdict) {
    trial->verdict = verdict;
    trial->cost = verdict->refusal ? HUGE_VAL : verdict->measures.cost;
    HCL__EACH(k, study->knobs)
        trial->cost += trial->formats[k].bits / 64.0;
    for (int role = 0; role < 2; role++) {
        trial->strain[role] = verdict->refusal ? HUGE_VAL : 0;
        HCL__EACH(i, study->limits) {
            double error = verdict->measures.errors[i][role];
            if (!isnan(error))
                trial->strain[role] =
                    fmax(trial->strain[role], hcl__strain_of(&study->limits.at[i], error));
        }
    }
}

/* Among the trials from `first` on; NULL if none has so little strain. */
static const hcl__trial *hcl__cheapest_from(const hcl__study *study, int first, double strain) {
    const hcl__trial *best = NULL;
    for (int i = first; i < study->trials.count; i++) {
        const hcl__trial *trial = study->trials.at[i];
        if (trial->strain[HCL__SEARCHED] <= strain && (!best || trial->cost < best->cost))
            best = trial;
    }
    return best;
}

static const hcl__trial *hcl__cheapest_within(const hcl__study *study, double strain) {
    return hcl__cheapest_from(study, 0, strain);
}

/* Leaves out the declared design, which has no dials to turn unless a single width gives it. */
static const hcl__trial *hcl__cheapest_scheme(const hcl__study *study, double strain) {
    return hcl__cheapest_from(study, !study->trials.at[0]->width, strain);
}

static bool hcl__meets_limits(const hcl__trial *trial) {
    return trial->strain[HCL__SEARCHED] <= 1;
}

#endif
