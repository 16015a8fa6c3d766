/* hcl/auto/tune/results.h - tells what was found: the front, the comparison and the scheme. */
#ifndef HCL__AUTO_TUNE_RESULTS_H
#define HCL__AUTO_TUNE_RESULTS_H

#include "plot.h"

static void hcl__write_sample_roles(const hcl__study *study, const hcl__trial *any,
                                    hcl__text *text) {
    int held_out = 0;
    for (int sample = 0; sample < study->sample_count; sample++)
        held_out += hcl__role_of_sample(study, sample) == HCL__HELD_OUT;
    bool is_checked = false;
    HCL__EACH(i, study->limits)
        is_checked = is_checked || !isnan(any->verdict->measures.errors[i][HCL__HELD_OUT]);
    hcl__write(study->ctx, text, "%d trials on ", study->trials.count);
    if (held_out)
        hcl__write(study->ctx, text, "%d samples, with %d held out.\n\n", study->sample_count,
                   held_out);
    else
        hcl__write(study->ctx, text,
                   "one sample, with %s held out. More would be a better check.\n\n",
                   is_checked ? "the last quarter of each output" : "nothing");
}

static void hcl__write_table_head(const hcl__study *study, hcl__text *text) {
    hcl__write(study->ctx, text, "%9s %8s %8s %6s %6s", "cost", "LUTs", "FFs", "RAMs", "DSPs");
    HCL__EACH(i, study->limits)
        hcl__write(study->ctx, text, " %12s %12s", study->limits.at[i].name, "held out");
    hcl__write(study->ctx, text, "\n");
}

static void hcl__write_table_row(const hcl__study *study, const hcl__tune_outcome *outcome,
                                 const hcl__trial *trial, hcl__text *text) {
    hcl__ctx *ctx = study->ctx;
    const hcl__measures *m = &trial->verdict->measures;
    hcl__write(ctx, text, "%9.0f %8.0f %8.0f %6.0f %6.0f", m->cost, m->resources.luts,
               m->resources.flip_flops, m->resources.block_rams + m->resources.ultra_rams,
               m->resources.dsps);
    HCL__EACH(i, study->limits)
        for (int role = 0; role < 2; role++)
            hcl__write(ctx, text, " %*s",
                       role ? 12 : (int)hcl__max64(12, (int64_t)strlen(study->limits.at[i].name)),
                       isnan(m->errors[i][role]) ? "-"
                                                 : hcl__format(ctx, "%.6g", m->errors[i][role]));
    if (trial == outcome->chosen)
        hcl__write(ctx, text, outcome->is_met ? "  chosen" : "  closest");
    if (trial == outcome->single)
        hcl__write(ctx, text, "  best single width, %d", trial->width);
    if (trial == outcome->declared)
        hcl__write(ctx, text, "  as declared");
    hcl__write(ctx, text, "\n");
}

static int hcl__compare_trial_costs(const void *a, const void *b) {
    const hcl__trial *x = *(hcl__trial *const *)a, *y = *(hcl__trial *const *)b;
    return x->cost != y->cost ? (x->cost > y->cost) - (x->cost < y->cost)
                              : strcmp(x->code, y->code);
}

/* Of the front it shows the cheapest for each doubling of the error, up to far beyond the limit. */
static void hcl__write_front_table(const hcl__study *study, const hcl__tune_outcome *outcome,
                                   hcl__text *text) {
    hcl__trials rows = {0};
    const hcl__trial *named[] = {outcome->chosen, outcome->single, outcome->declared};
    for (int i = 0; i < HCL__COUNT_OF(named); i++)
        if (named[i] && !named[i]->verdict->refusal)
            HCL__APPEND(study->ctx, rows, (hcl__trial *)named[i]);
    double centre = outcome->chosen ? fmax(outcome->chosen->strain[HCL__SEARCHED], 1) : 1;
    for (int log = -6; log <= 6; log++) {
        const hcl__trial *trial = hcl__cheapest_within(study, fmin(ldexp(centre, log), DBL_MAX));
        if (trial)
            HCL__APPEND(study->ctx, rows, (hcl__trial *)trial);
    }
    qsort((void *)rows.at, (size_t)rows.count, sizeof *rows.at, hcl__compare_trial_costs);
    hcl__write_table_head(study, text);
    HCL__EACH(i, rows)
        if (!i || rows.at[i] != rows.at[i - 1])
            hcl__write_table_row(study, outcome, rows.at[i], text);
}

static void hcl__write_verdict(const hcl__study *study, const hcl__tune_outcome *outcome,
                               hcl__text *text) {
    hcl__ctx *ctx = study->ctx;
    const char *limits = hcl__comma_list(ctx, hcl__strings_until_null(study->options.limits));
    if (!outcome->is_met)
        hcl__write(ctx, text, "\nNo scheme that is cheaper than the declared types meets %s.%s\n",
                   limits, outcome->chosen ? " The closest is below." : "");
    else if (!hcl__saves_on(outcome->chosen, outcome->declared))
        hcl__write(ctx, text,
                   "\nNothing that meets %s was found to cost less than the declared types.\n",
                   limits);
    else if (!outcome->single)
        hcl__write(ctx, text, "\nThe chosen scheme meets %s, which no single width does.\n",
                   limits);
    else
        hcl__write(
            ctx, text,
            "\nThe chosen scheme meets %s, and costs %.1f%% less than the best single width.\n",
            limits,
            100 * fmax(0, 1 - outcome->chosen->verdict->measures.cost /
                                  outcome->single->verdict->measures.cost));
    if (outcome->rejected)
        hcl__write(ctx, text, "%d%s on the front met it only on the searched samples.\n",
                   outcome->rejected, outcome->is_met ? " cheaper" : "");
    if (study->out_of_time)
        hcl__write(ctx, text, "The time budget ended the search. Run it again to go on.\n");
}

/* Adds notices for what the user could change to get more. */
static void hcl__note_what_was_kept(const hcl__study *study, const hcl__trial *chosen) {
    HCL__EACH(k, study->knobs) {
        const hcl__knob *knob = &study->knobs.at[k];
        if (knob->why_kept && !knob->is_kept_by_user &&
            (!chosen || hcl__same_format(chosen->formats[k], knob->declared)))
            hcl__notice(study->ctx, knob->members.at[0]->site, "'%s' stays %s: %s",
                        hcl__path_from_top(study->ctx, knob->members.at[0]),
                        hcl__format_name(study->ctx, knob->declared), knob->why_kept);
    }
    HCL__EACH(i, study->trials) {
        const char *refusal = study->trials.at[i]->verdict->refusal;
        if (refusal && strstr(refusal, "internal error"))
            hcl__notice(study->ctx, (hcl__site){0}, "a trial was left out: %s", refusal);
    }
}

/* The results are printed first, since the files may be refused. */
static void hcl__tell_outcome(const hcl__study *study, const hcl__tune_outcome *outcome) {
    hcl__ctx *ctx = study->ctx;
    hcl__text text = {0};
    hcl__files files = {0};
    hcl__write_sample_roles(study, outcome->front.at[0], &text);
    hcl__write_front_table(study, outcome, &text);
    hcl__write_verdict(study, outcome, &text);
    HCL__APPEND(ctx, files, (hcl__file){"front.svg", hcl__plot_of_outcome(study, outcome)});
    if (outcome->chosen) {
        const char *scheme = hcl__scheme_in_c(study, outcome->chosen->formats, "tuned");
        hcl__write(ctx, &text, "\n%s", scheme);
        HCL__APPEND(ctx, files, (hcl__file){"scheme.h", scheme});
    }
    if (outcome->single)
        HCL__APPEND(ctx, files,
                    (hcl__file){"single-width.h",
                                hcl__scheme_in_c(study, outcome->single->formats, "single_width")});
    hcl__note_what_was_kept(study, outcome->chosen);
    if (fputs(text.chars, study->options.results) < 0 || fflush(study->options.results) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot print the results: %s" HCL__HELP
                       "print to a writable file that has room; the finished trials are kept",
                       strerror(errno));
    hcl__publish_files(ctx, study->options.folder, ".hcl-tune-manifest", files,
                       study->options.force);
    hcl__notice(ctx, (hcl__site){0}, "the plot is '%s/front.svg'", study->options.folder);
}

#endif
