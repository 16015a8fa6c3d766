/* hcl/run/samples.h - seeded values for inputs that the user did not give. */
#ifndef HCL__RUN_SAMPLES_H
#define HCL__RUN_SAMPLES_H

#include "../base/random.h"
#include "values.h"

#include <float.h>

typedef enum {
    HCL__UNIFORM_SAMPLES,
    HCL__SAMPLES_OF_ANY_SIZE, /* small values are as likely as large ones */
    HCL__EXTREME_SAMPLES,
    HCL__GREATEST_SAMPLES,
    HCL__LEAST_SAMPLES,
    HCL__SAMPLE_STYLES
} hcl__sample_style;

static const char *const hcl__sample_style_names[] = {"random", "random, of every size", "extreme",
                                                      "all greatest", "all least"};

/* Ever narrower spans of raw values, for inputs that serve as subscripts or counts. Gentleness n
 * picks the nth; 0 leaves the style alone. */
static const struct {
    int least, most;
} hcl__gentle_spans[] = {{0, 127}, {1, 15}, {0, 3}, {0, 1}, {1, 1}, {0, 0}};

typedef struct {
    uint64_t state;
    hcl__sample_style style;
    int gentleness;
    bool subnormals;
} hcl__sampler;

static int hcl__random_below(hcl__sampler *sampler, int count) {
    return (int)(hcl__random(&sampler->state) % (uint64_t)count);
}

static double hcl__sample_real(hcl__sampler *sampler, bool single) {
    double greatest = single ? FLT_MAX : DBL_MAX, tiny = single ? FLT_MIN : DBL_MIN;
    double unit = ldexp((double)(hcl__random(&sampler->state) >> 11), -53);
    double sign = hcl__random_below(sampler, 2) ? -1 : 1;
    const double extremes[] = {0,        1,  greatest, tiny, sampler->subnormals ? tiny / 8 : tiny,
                               HUGE_VAL, NAN};
    if (sampler->gentleness) {
        int least = hcl__gentle_spans[sampler->gentleness - 1].least;
        return least + unit * (hcl__gentle_spans[sampler->gentleness - 1].most - least);
    }
    switch (sampler->style) {
    case HCL__UNIFORM_SAMPLES: return sign * unit;
    case HCL__SAMPLES_OF_ANY_SIZE: return sign * ldexp(unit, hcl__random_below(sampler, 41) - 20);
    case HCL__EXTREME_SAMPLES:
        return sign * extremes[hcl__random_below(sampler, HCL__COUNT_OF(extremes))];
    case HCL__GREATEST_SAMPLES: return greatest;
    default: return -greatest;
    }
}

static hcl__int hcl__sample_bits(hcl__ctx *ctx, hcl__sampler *sampler, int bits, bool is_signed) {
    uint64_t words[HCL__MAX_WORDS];
    int count = bits / 64 + 1;
    for (int i = 0; i < count; i++)
        words[i] = hcl__random(&sampler->state);
    hcl__words_wrap(words, count, bits, is_signed);
    return hcl__int_of_words(ctx, words, count);
}

/* May lie outside the leaf's range. */
static hcl__int hcl__sample_integer(hcl__ctx *ctx, hcl__sampler *sampler, const hcl__leaf *leaf) {
    int bits = leaf->format.bits;
    bool is_signed = leaf->format.kind == HCL__INT;
    if (sampler->gentleness) {
        int least = hcl__gentle_spans[sampler->gentleness - 1].least;
        int most = hcl__gentle_spans[sampler->gentleness - 1].most;
        return hcl__int_of(least + hcl__random_below(sampler, most - least + 1));
    }
    switch (sampler->style) {
    case HCL__UNIFORM_SAMPLES: return hcl__sample_bits(ctx, sampler, bits, is_signed);
    case HCL__SAMPLES_OF_ANY_SIZE:
        return hcl__sample_bits(ctx, sampler, 1 + hcl__random_below(sampler, bits), is_signed);
    case HCL__EXTREME_SAMPLES: {
        const hcl__int ends[] = {leaf->range.lo, leaf->range.hi, hcl__int_of(0)};
        hcl__int end = ends[hcl__random_below(sampler, HCL__COUNT_OF(ends))];
        return hcl__int_plus(ctx, end, hcl__random_below(sampler, 3) - 1);
    }
    case HCL__GREATEST_SAMPLES: return leaf->range.hi;
    default: return leaf->range.lo;
    }
}

static void hcl__fill_with_samples(const hcl__data *data, hcl__sampler sampler) {
    hcl__ctx *ctx = data->ctx;
    memset(data->array, 0, hcl__tensor_bytes(data->tensor));
    for (int64_t index = 0, count = hcl__element_count(data->tensor); index < count; index++)
        HCL__EACH(i, data->leaves) {
            const hcl__leaf *leaf = &data->leaves.at[i];
            hcl__int raw =
                leaf->format.kind == HCL__FLOAT
                    ? hcl__raw_of_real(ctx, leaf->format,
                                       hcl__sample_real(&sampler, leaf->format.bits == 32))
                    : hcl__int_min(
                          hcl__int_max(hcl__sample_integer(ctx, &sampler, leaf), leaf->range.lo),
                          leaf->range.hi);
            hcl__set_leaf(data, leaf, index, raw);
        }
}

/* Each argument has its own sequence in each round, whichever others were given. */
static hcl__sampler hcl__sampler_for(uint64_t seed, int round, int argument) {
    uint64_t state = hcl__random(&seed) + ((uint64_t)round << 32) + (uint64_t)argument;
    return (hcl__sampler){.state = hcl__random(&state), .style = (hcl__sample_style)round};
}

#endif
