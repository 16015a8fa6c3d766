/* hcl/auto/tune/tune.h - searches number formats: hcl_tune, and the command of a single trial. */
#ifndef HCL__AUTO_TUNE_TUNE_H
#define HCL__AUTO_TUNE_TUNE_H

#include "observe.h"
#include "results.h"
#include "snapshots.h"

#define HCL__OWN_PROGRAM "/proc/self/exe"

static void hcl__complete_tune_options(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl_tune_options *options = &study->options;
    if (study->base->target.backend == HCL__C)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the back end 'c' makes no hardware, so there is no cost to lower" HCL__HELP
                       "tune for an FPGA's platform; the scheme then serves any");
    if (options->jobs < 0 || options->jobs > 4096 || !(options->budget >= 0) ||
        (options->folder && !*options->folder) || (options->inputs && options->samples))
        hcl__fail_with(
            ctx, HCL_BAD_USAGE,
            "hcl_tune_options has a field out of range, or both inputs and samples" HCL__HELP
            "give at most 4096 jobs, no negative number or empty name, and files or "
            "arrays");
    if (options->launcher && !(options->program && access(options->program, X_OK) == 0))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "a launcher needs a program to run" HCL__HELP
                       "set .program to the path of one that calls hcl_main with the same body");
    options->program =
        options->launcher ? hcl__resolve_path(ctx, options->program) : HCL__OWN_PROGRAM;
    options->folder =
        options->folder ? options->folder : hcl__format(ctx, "%s.tune", study->base->name);
    options->results = options->results ? options->results : stdout;
    options->progress = options->progress ? options->progress : stderr;
}

/* All that a single trial needs too. */
static void hcl__set_up_study(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__complete_tune_options(study);
    hcl__read_limits(study);
    hcl__find_knobs(study);
    hcl__symbols arguments = study->base->algorithm.arguments;
    if (!study->knobs.count || !arguments.count || !arguments.at[arguments.count - 1]->is_output)
        hcl__fail_with(ctx, HCL_FAILED,
                       "the design '%s' has no output, or nothing to tune" HCL__HELP
                       "name its results with HCL_OUTPUT, and declare numbers outside structs",
                       study->base->name);
    study->files = HCL__NEW(ctx, hcl__sample_files, 2 * arguments.count);
}

/* The figures that are printed come from this very run, whatever the journal says. */
static void hcl__confirm_verdict(const hcl__study *study, const hcl__trial *trial) {
    hcl__verdict verdict = hcl__run_trial(study, trial->formats);
    hcl__trial again = *trial;
    hcl__judge_trial(study, &again, &verdict);
    double strain = hcl__worst_strain(trial), now = hcl__worst_strain(&again);
    if (again.cost != trial->cost || (now != strain && !(fabs(now - strain) <= 1e-3 * strain)))
        hcl__fail_with(study->ctx, HCL_FAILED,
                       "the chosen scheme gives other figures now than in its trial" HCL__HELP
                       "the body and the metric must do the same each time; if what they read has "
                       "changed, remove '%s'",
                       hcl__journal_path(study));
}

static _Noreturn void hcl__fail_unmet(const hcl__study *study, const hcl__tune_outcome *outcome) {
    hcl__fail_with(
        study->ctx, HCL_FAILED, "no scheme meets the limit%s" HCL__HELP "%s",
        outcome->rejected ? " on the held-out samples" : " for less than the declared types cost",
        study->out_of_time  ? "run it again to go on, or give it a longer --budget"
        : outcome->rejected ? "give more samples, so that those searched cover every case"
                            : "loosen the limit, or use the design as declared");
}

/* Leaves the design in the winning formats in `winner`. */
static hcl_status hcl__conduct_study(hcl__study *study, hcl_design **winner) {
    HCL__ENTER_DESIGN(study->base);
    study->ctx = ctx;
    hcl__set_up_study(study);
    if (*hcl_schedule_text(study->base))
        hcl__notice(ctx, (hcl__site){0},
                    "each trial is scheduled anew, and may spend its saving on speed; to compare "
                    "costs at one speed, paste the schedule and tune with that");
    hcl__gather_samples(study);
    hcl__observe_base(study);
    uint64_t parts[HCL__STUDY_PARTS];
    hcl__text snapshot = hcl__snapshot_of_samples(study);
    hcl__take_fingerprint(study, study->options.program, snapshot, parts);
    hcl__open_journal(study, parts);
    if (study->options.launcher)
        hcl__write_work_file(study, "samples", snapshot.chars, snapshot.length);
    study->runners = HCL__NEW(ctx, hcl__trial_runner, hcl__runner_count(study));
    hcl__search_formats(study);
    hcl__erase_tune_progress(study);
    hcl__remove_tree(study->work_folder);
    if (study->resumed)
        hcl__notice(ctx, (hcl__site){0}, "%d of the %d trials came from the journal",
                    study->resumed, study->trials.count);
    hcl__tune_outcome outcome = hcl__choose_winner(study);
    if (!outcome.front.count)
        hcl__fail_with(ctx, HCL_FAILED,
                       "the design is refused as declared, and in every scheme tried: %s" HCL__HELP
                       "mend that first, or tune with another --schedule",
                       outcome.declared->verdict->refusal ? outcome.declared->verdict->refusal
                                                          : "the metric is not finite");
    if (outcome.chosen)
        hcl__confirm_verdict(study, outcome.chosen);
    hcl__tell_outcome(study, &outcome);
    if (!outcome.is_met)
        hcl__fail_unmet(study, &outcome);
    *winner = hcl__build_in_formats(study, outcome.chosen->formats);
    return HCL_OK;
}

/* Its base has a scheme, if only an empty one, so that the declarations have keys. */
static hcl__study hcl__new_study(const char *name, void (*body)(void *user),
                                 const hcl_build_options *build, const hcl_tune_options *options,
                                 hcl__scheme *empty) {
    *empty = (hcl__scheme){.by_declaration.by_text = true};
    hcl_design *base = hcl__build_with(name, body, build, empty);
    if (base)
        base->body = body;
    return (hcl__study){.base = base,
                        .body = body,
                        .options = options ? *options : (hcl_tune_options){0},
                        .by_code.by_text = true,
                        .by_key.by_text = true,
                        .started = hcl__seconds()};
}

static hcl_status hcl__hand_notices_to(hcl_design *design, const hcl_design *from) {
    HCL__ENTER_DESIGN(design);
    ctx->notices = hcl__format(ctx, "%s", hcl_notices(from));
    return HCL_OK;
}

hcl_design *hcl_tune(const char *name, void (*body)(void *user), const hcl_build_options *build,
                     const hcl_tune_options *options) {
    hcl__scheme empty;
    hcl__study study = hcl__new_study(name, body, build, options, &empty);
    hcl_design *winner = NULL;
    hcl__conduct_study(&study, &winner);
    hcl__stop_runners(&study);
    hcl__erase_tune_progress(&study);
    hcl__close_descriptor(&study.journal);
    if (!winner)
        return study.base;
    hcl__hand_notices_to(winner, study.base);
    hcl_free(study.base);
    return winner;
}

/* ---- A single trial, for a launcher ---- */

/* `order` is KEY:CODE, and the options' folder is the work folder. */
static hcl_status hcl__obey_trial_order(hcl__study *study, const char *order) {
    HCL__ENTER_DESIGN(study->base);
    study->ctx = ctx;
    hcl__set_up_study(study);
    study->work_folder = study->options.folder;
    uint64_t parts[HCL__STUDY_PARTS];
    hcl__text snapshot = hcl__read_file(ctx, hcl__join_path(ctx, study->work_folder, "samples"));
    hcl__take_fingerprint(study, study->options.program, snapshot, parts);
    const char *code = strchr(order, ':') ? strchr(order, ':') + 1 : "";
    const char *key = hcl__key_of_code(study, code);
    const hcl_type *formats = hcl__formats_of_code(study, code);
    if (!formats || strncmp(order, key, strlen(key)) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "this trial is for another design, program or samples" HCL__HELP
                       "leave --trial to the tuner, and the generator unchanged while it runs");
    hcl__restore_samples(study, snapshot);
    hcl__verdict verdict = hcl__run_trial(study, formats);
    hcl__leave_verdict(study, key, &verdict);
    return HCL_OK;
}

/* Gives the base design, for its status. */
static hcl_design *hcl__single_trial(const char *name, void (*body)(void *user),
                                     const hcl_build_options *build,
                                     const hcl_tune_options *options, const char *order) {
    hcl__scheme empty;
    hcl__study study = hcl__new_study(name, body, build, options, &empty);
    hcl__obey_trial_order(&study, order);
    return study.base;
}

#endif
