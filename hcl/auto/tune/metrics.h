/* hcl/auto/tune/metrics.h - reads the quality limits, and measures outputs against them. */
#ifndef HCL__AUTO_TUNE_METRICS_H
#define HCL__AUTO_TUNE_METRICS_H

#include "samples.h"

/* In the order of hcl__metric_kind. */
static const char *const hcl__metric_names[] = {"max", "rms", "psnr", "agreement"};

static void hcl__choose_metric(const hcl__study *study, hcl__quality_limit *limit,
                               const char *name) {
    const hcl_design *base = study->base;
    hcl__strings names = {0};
    HCL__EACH(i, base->metrics)
        HCL__APPEND(study->ctx, names, base->metrics.at[i].name);
    for (int i = 0; i < HCL__COUNT_OF(hcl__metric_names); i++)
        HCL__APPEND(study->ctx, names, hcl__metric_names[i]);
    int index = hcl__chosen(study->ctx, "metric", name, names), own = base->metrics.count;
    limit->kind = index < own ? HCL__OWN_METRIC : (hcl__metric_kind)(index - own);
    limit->function = index < own ? base->metrics.at[index].function : NULL;
}

/* [OUTPUT:]METRIC=VALUE */
static hcl__quality_limit hcl__read_limit(const hcl__study *study, const char *text) {
    hcl__ctx *ctx = study->ctx;
    const char *equals = strrchr(text, '=');
    hcl__quality_limit limit = {.text = text, .output = -1};
    char *end = NULL;
    limit.bound = equals ? strtod(equals + 1, &end) : 0;
    if (!equals || end == equals + 1 || (*end && strcmp(end, "%") != 0) || !isfinite(limit.bound) ||
        limit.bound < 0)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "'%s' is not a limit" HCL__HELP
                       "write METRIC=VALUE, with a number that is not negative, as in rms=0.01",
                       text);
    limit.name = hcl__format(ctx, "%.*s", (int)(equals - text), text);
    const char *colon = strrchr(limit.name, ':');
    hcl__choose_metric(study, &limit, colon ? colon + 1 : limit.name);
    if (colon) {
        const char *flag = hcl__format(ctx, "%.*s=.", (int)(colon - limit.name), limit.name);
        limit.output = hcl__read_data_flag(study->base, flag, false).argument;
    }
    limit.bound /= *end ? 100 : 1;
    if (limit.kind == HCL__AGREEMENT ? limit.bound > 1 : *end && limit.kind != HCL__OWN_METRIC)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the value of '%s' does not suit its metric" HCL__HELP
                       "agreement takes a share, such as 0.99 or 99%%; max and rms are in the "
                       "outputs' own units, and psnr is in dB",
                       text);
    return limit;
}

static void hcl__read_limits(hcl__study *study) {
    hcl__strings texts = hcl__strings_until_null(study->options.limits);
    if (texts.count < 1 || texts.count > HCL__MOST_LIMITS)
        hcl__fail_with(study->ctx, HCL_BAD_USAGE,
                       "tuning takes 1 to %d quality limits, but is given %d" HCL__HELP
                       "give one such as --limit max=0.5, rms=0.01, psnr=40 or agreement=99%%",
                       HCL__MOST_LIMITS, texts.count);
    HCL__EACH(i, texts)
        HCL__APPEND(study->ctx, study->limits, hcl__read_limit(study, texts.at[i]));
}

/* The error over the most that the limit allows, in units that halve with one more bit. */
static double hcl__strain_of(const hcl__quality_limit *limit, double measured) {
    if (limit->kind == HCL__PSNR)
        return pow(10, (limit->bound - measured) / 20);
    double error = limit->kind == HCL__AGREEMENT ? 1 - measured : measured;
    double allowed = limit->kind == HCL__AGREEMENT ? 1 - limit->bound : limit->bound;
    return error <= 0 ? 0 : allowed > 0 ? error / allowed : 2 + error;
}

/* The inverse, for a limit that allows some error. */
static double hcl__error_at_strain(const hcl__quality_limit *limit, double strain) {
    if (limit->kind == HCL__PSNR)
        return limit->bound - 20 * log10(strain);
    return limit->kind == HCL__AGREEMENT ? 1 - strain * (1 - limit->bound) : strain * limit->bound;
}

/* ---- Measuring ---- */

/* The values of one sample's outputs, a field at a time. */
typedef struct {
    double *got, *exact, *errors;
    int64_t *starts; /* by argument, and one more for the end */
} hcl__output_values;

typedef struct {
    double amount, count, peak;
} hcl__error_tally;

static bool hcl__limit_covers(const hcl__study *study, const hcl__quality_limit *limit, int i) {
    return limit->output < 0 ? study->base->algorithm.arguments.at[i]->is_output
                             : limit->output == i;
}

/* Two NaNs agree, and so do two like infinities. Doubles would hide the low bits of wide values. */
static double hcl__error_between(hcl__ctx *ctx, hcl_type a, hcl__int raw_a, hcl_type b,
                                 hcl__int raw_b) {
    if (a.kind != HCL__FLOAT && b.kind != HCL__FLOAT) {
        int fraction = (int)hcl__max64(a.fraction, b.fraction);
        hcl__int gap = hcl__int_apply(ctx, hcl__int_shift(ctx, raw_a, fraction - a.fraction), '-',
                                      hcl__int_shift(ctx, raw_b, fraction - b.fraction));
        return fabs(hcl__int_to_float(gap, fraction, 64));
    }
    double x = hcl__real_of_raw(a, raw_a), y = hcl__real_of_raw(b, raw_b);
    return x == y || (isnan(x) && isnan(y)) ? 0 : isnan(x - y) ? HUGE_VAL : fabs(x - y);
}

static hcl__output_values hcl__compare_outputs(const hcl__study *study, hcl_design *design,
                                               void *const *arrays, int sample) {
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols arguments = design->algorithm.arguments;
    int64_t *starts = HCL__NEW(ctx, int64_t, arguments.count + 1);
    HCL__EACH(i, arguments)
        starts[i + 1] = starts[i] + arguments.at[i]->is_output *
                                        hcl__element_count(arguments.at[i]) *
                                        hcl__data_of(design, i, NULL).leaves.count;
    int64_t total = starts[arguments.count];
    double *all = HCL__NEW(ctx, double, 3 * total);
    hcl__output_values values = {all, all + total, all + 2 * total, starts};
    HCL__EACH(i, arguments) {
        if (!arguments.at[i]->is_output)
            continue;
        hcl__data got = hcl__data_of(design, i, arrays[i]);
        hcl__data exact = {.ctx = ctx,
                           .tensor = study->base->algorithm.arguments.at[i],
                           .array = hcl__exact_arrays(study, i)->at[sample].bytes.chars};
        hcl__add_leaves(ctx, &exact.leaves, "", exact.tensor->format, 0);
        for (int64_t n = 0, fields = got.leaves.count; n < starts[i + 1] - starts[i]; n++) {
            const hcl__leaf *a = &got.leaves.at[n % fields], *b = &exact.leaves.at[n % fields];
            hcl__int x = hcl__get_leaf(&got, a, n / fields),
                     y = hcl__get_leaf(&exact, b, n / fields);
            values.got[starts[i] + n] = hcl__real_of_raw(a->format, x);
            values.exact[starts[i] + n] = hcl__real_of_raw(b->format, y);
            values.errors[starts[i] + n] = hcl__error_between(ctx, a->format, x, b->format, y);
        }
    }
    return values;
}

/* How many values count as one: for agreement, a row of scores. An integer is a label itself. */
static int64_t hcl__values_per_item(const hcl__quality_limit *limit, hcl__sym output) {
    bool scores = output->format.kind == HCL__FLOAT || output->format.fixed_point;
    return limit->kind == HCL__AGREEMENT && scores && output->rank ? output->dims[output->rank - 1]
                                                                   : 1;
}

static int64_t hcl__first_greatest(const double *scores, int64_t count) {
    int64_t best = 0;
    for (int64_t i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

static void hcl__tally_item(hcl__error_tally *tally, hcl__metric_kind kind,
                            const hcl__output_values *values, int64_t at, int64_t width) {
    double error = values->errors[at];
    tally->count++;
    if (isfinite(values->exact[at]))
        tally->peak = fmax(tally->peak, fabs(values->exact[at]));
    if (kind == HCL__LARGEST_ERROR)
        tally->amount = fmax(tally->amount, error);
    else if (kind != HCL__AGREEMENT)
        tally->amount += error * error;
    else if (width == 1)
        tally->amount += error == 0;
    else
        tally->amount += hcl__first_greatest(values->got + at, width) ==
                         hcl__first_greatest(values->exact + at, width);
}

/* Of a lone sample, the last quarter of each output is held out; but not from the user's function,
 * which may rely on the shape. `tallies` has one for each role. */
static void hcl__tally_sample(const hcl__study *study, const hcl__quality_limit *limit,
                              const hcl__output_values *values, int sample,
                              hcl__error_tally *tallies) {
    hcl__symbols arguments = study->base->algorithm.arguments;
    hcl__sample_role role = hcl__role_of_sample(study, sample);
    if (limit->function) {
        int64_t first = limit->output < 0 ? 0 : values->starts[limit->output];
        int64_t end = values->starts[limit->output < 0 ? arguments.count : limit->output + 1];
        double error =
            limit->function(values->got + first, values->exact + first, (size_t)(end - first));
        tallies[role].amount += isnan(error) ? HUGE_VAL : error;
        tallies[role].count++;
        return;
    }
    HCL__EACH(i, arguments) {
        if (!hcl__limit_covers(study, limit, i))
            continue;
        hcl_type format = arguments.at[i]->format;
        int64_t width = hcl__values_per_item(limit, arguments.at[i]);
        int64_t items = (values->starts[i + 1] - values->starts[i]) / width;
        int64_t whole = study->sample_count > 1 ? items : items - items / 4;
        for (int64_t n = 0; n < items; n++)
            hcl__tally_item(&tallies[n < whole ? role : HCL__HELD_OUT], limit->kind, values,
                            values->starts[i] + n * width, width);
        if (format.kind == HCL__UINT && format.bits <= 16 && !format.fixed_point && !format.record)
            tallies[HCL__SEARCHED].peak = fmax(tallies[0].peak, ldexp(1, format.bits) - 1);
    }
}

/* NaN if nothing had the role. Both roles share the peak of the searched samples. */
static double hcl__error_of_tallies(hcl__metric_kind kind, const hcl__error_tally *tallies,
                                    int role) {
    if (tallies[role].count == 0)
        return NAN;
    double mean = tallies[role].amount / tallies[role].count;
    switch (kind) {
    case HCL__LARGEST_ERROR: return tallies[role].amount;
    case HCL__RMS_ERROR: return sqrt(mean);
    case HCL__PSNR:
        return mean == 0 ? HUGE_VAL : 20 * log10(tallies[HCL__SEARCHED].peak / sqrt(mean));
    default: return mean;
    }
}

#endif
