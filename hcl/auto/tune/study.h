/* hcl/auto/tune/study.h - what the parts of the tuner share: its question, data and trials.
 *
 * The design as declared is the base. Its outputs are the exact ones, and its context holds the
 * tuner's memory and error. A trial builds the design again with other formats, and measures it. */
#ifndef HCL__AUTO_TUNE_STUDY_H
#define HCL__AUTO_TUNE_STUDY_H

#include "../../hw/figures.h"
#include "../../run/build.h"

enum { HCL__MOST_LIMITS = 8 };

/* Both ends are included, and 0 lies between them. */
typedef struct {
    double lo, hi;
} hcl__extremes;

/* Declarations that have one format: a tensor, and the module arguments that it is passed as. */
typedef struct {
    hcl__symbols members;
    hcl_type declared;
    const char *why_kept; /* NULL if the search may change it */
    bool is_kept_by_user;
    bool is_table, is_converted; /* its values are narrowed beforehand, so how costs nothing */
    hcl__extremes seen, constants;
    double reaches; /* the sum of each sample's greatest magnitude */
    int samples_seen;
    double headroom;   /* by which a format that wraps must exceed what was seen */
    bool has_sentinel; /* a value such as HUGE_VAL, which need only stay the greatest */
    bool stays_whole;  /* an integer whose uses refuse fixed point */
} hcl__knob;

/* A format, relative to a knob's range. */
typedef struct {
    int fraction;
    int clipped; /* high bits fewer than the range needs; negative for spare ones */
    hcl__rounding rounding;
    bool saturates;
    bool as_declared;
} hcl__dial;

typedef enum {
    HCL__LARGEST_ERROR,
    HCL__RMS_ERROR,
    HCL__PSNR,
    HCL__AGREEMENT,
    HCL__OWN_METRIC
} hcl__metric_kind;

typedef struct {
    const char *text, *name; /* as given, and without the value */
    hcl__metric_kind kind;
    hcl_metric *function;
    int output; /* the argument that it is about; -1 for every output */
    double bound;
} hcl__quality_limit;

/* Samples that guide the search, and those that only check its result. */
typedef enum { HCL__SEARCHED, HCL__HELD_OUT } hcl__sample_role;

/* An input's data files, or an output's exact arrays: one for each sample, or one for all. */
typedef struct {
    const char *path;
    hcl__text bytes;
} hcl__sample_file;

typedef HCL__LIST(hcl__sample_file) hcl__sample_files;

/* Only doubles, which the journal stores in this order. */
typedef struct {
    double cost;
    hcl__resources resources;
    double errors[HCL__MOST_LIMITS][2]; /* by limit and role */
} hcl__measures;

typedef struct {
    const char *refusal; /* the first line of the error, if it could not be built or run */
    hcl__measures measures;
} hcl__verdict;

typedef struct {
    const hcl__dial *dials;  /* one for each knob */
    const hcl_type *formats; /* likewise */
    const char *code;        /* those as text */
    const char *key;         /* stands for them and the study */
    const hcl__verdict *verdict;
    double cost;      /* with a little for each bit, since RAMs and DSPs come whole */
    double strain[2]; /* the worst error over its limit, so up to 1 is met; by role */
    int width;        /* if it is one for all knobs; else 0 */
    bool is_repair;   /* of a scheme that failed on the held-out samples */
} hcl__trial;

typedef HCL__LIST(hcl__trial *) hcl__trials;

typedef struct {
    hcl__ctx *ctx;
    hcl_design *base;
    void (*body)(void *user);
    hcl_tune_options options;

    HCL__LIST(hcl__knob) knobs;
    HCL__LIST(hcl__quality_limit) limits;
    hcl__sample_files *files; /* by argument: the inputs, and then again the outputs */
    int sample_count;
    int64_t loop_budget;  /* ends a loop that coarse numbers make endless */
    uint64_t fingerprint; /* of all that a trial's verdict depends on, but its formats */

    hcl__trials trials; /* that have ended, in the order in which they were asked for */
    hcl__map by_code;
    hcl__map by_key; /* the verdicts in the journal */
    int journal;     /* its descriptor */
    const char *work_folder;

    struct hcl__trial_runner *runners; /* one for each job */
    const char *phase;
    double started, told_at;
    int resumed;        /* how many of the trials an earlier run made */
    bool is_too_strict; /* no width for all knobs meets the limits */
    bool out_of_time, line_is_open;
} hcl__study;

static hcl__strings hcl__strings_until_null(const char *const *list) {
    hcl__strings strings = {(const char **)list, 0, 0};
    while (list && list[strings.count])
        strings.count++;
    return strings;
}

static const char *const hcl__budget_names[] = {"luts", "flip_flops", "block_rams", "dsps"};

/* As --resources takes it; NULL for the default. */
static const char *hcl__resources_option(hcl__ctx *ctx, hcl_budget budget) {
    const int64_t counts[] = {budget.luts, budget.flip_flops, budget.block_rams, budget.dsps};
    hcl__text text = {0};
    if (budget.share > 0)
        hcl__write(ctx, &text, ",%.10g%%", 100 * budget.share);
    for (int i = 0; i < HCL__COUNT_OF(counts); i++)
        if (counts[i])
            hcl__write(ctx, &text, ",%s=%" PRId64, hcl__budget_names[i], hcl__max64(counts[i], 0));
    return text.length ? text.chars + 1 : NULL;
}

/* "file:line: cause", of a design that has failed. */
static const char *hcl__cause_of_failure(hcl__ctx *ctx, const hcl_design *design) {
    const char *error = hcl_error(design), *label = strstr(error, "error: ");
    const char *cause = label + strlen("error: ");
    return hcl__format(ctx, "%.*s%.*s", (int)(label - error), error, (int)strcspn(cause, "\n"),
                       cause);
}

#endif
