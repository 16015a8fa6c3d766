/* hcl/run/check.h - compares a mode with the reference, in rounds of seeded inputs.
 *
 * The promise covers only inputs on which the reference runs without error. A round on which it
 * fails proves nothing, so the inputs that cause that are made gentler until it runs. */
#ifndef HCL__RUN_CHECK_H
#define HCL__RUN_CHECK_H

#include "modes.h"
#include "samples.h"

typedef struct {
    hcl_design *design;
    hcl_run_options options;
    void *const *given; /* may be NULL */
    void **inputs, **expected, **actual;
    int *gentleness;     /* of each argument, as the last round that needed any found it */
    bool samples_any;    /* some input was not given */
    bool approximate;    /* the mode may use other exp, log and so on than the reference */
    int64_t loop_budget; /* for the reference */
    int round;
    char failure[1024]; /* why the reference first failed */
} hcl__checker;

static bool hcl__is_approximated(hcl__ir node, const void *unused) {
    (void)unused;
    return node->op == HCL__EXP || node->op == HCL__LOG || node->op == HCL__POW ||
           node->op == HCL__SIN || node->op == HCL__COS || node->op == HCL__TANH;
}

/* Whether extreme data could keep this loop going for very long. */
static bool hcl__may_run_on(hcl__ir node, const void *unused) {
    (void)unused;
    if (node->op != HCL__FOR && node->op != HCL__AXIS)
        return node->op == HCL__WHILE;
    for (int i = 0; i < 2; i++) {
        hcl__range range = node->kids[i]->range;
        if (!hcl__range_is_point(range) &&
            !hcl__range_within(range, hcl__range_of(-0x4000, 0x4000)))
            return true;
    }
    return false;
}

static bool hcl__is_sampled(const hcl__checker *checker, int argument) {
    return checker->design->algorithm.arguments.at[argument]->is_input &&
           !(checker->given && checker->given[argument]);
}

/* Outputs start as noise, so that an element that a mode leaves unwritten shows. */
static void hcl__load_round(const hcl__checker *checker, void **arrays, int noise) {
    hcl__symbols arguments = checker->design->algorithm.arguments;
    HCL__EACH(i, arguments)
        if (arguments.at[i]->is_input)
            memcpy(arrays[i], checker->inputs[i], hcl__tensor_bytes(arguments.at[i]));
        else
            memset(arrays[i], noise, hcl__tensor_bytes(arguments.at[i]));
}

/* Forgets the error, which is no fault of the design's. */
static bool hcl__try_reference(hcl__checker *checker) {
    hcl__ctx *ctx = &checker->design->ctx;
    jmp_buf on_failure, *outer = ctx->on_failure;
    ctx->on_failure = &on_failure;
    if (!setjmp(on_failure))
        hcl__interpret_parts(ctx, checker->design->runner->reference, checker->expected,
                             (hcl__eval_options){.loop_budget = checker->loop_budget});
    ctx->on_failure = outer;
    if (ctx->status == HCL_OK)
        return true;
    if (!checker->samples_any || ctx->is_exhausted)
        longjmp(*outer, 1);
    if (!*checker->failure)
        snprintf(checker->failure, sizeof checker->failure, "%.*s", (int)strcspn(ctx->error, "\n"),
                 ctx->error);
    ctx->status = HCL_OK;
    return false;
}

/* `gentleness` has an entry for each argument, or is NULL. */
static bool hcl__reference_accepts(hcl__checker *checker, const int *gentleness) {
    hcl_design *design = checker->design;
    hcl__scratch scratch = hcl__open_scratch(&design->ctx);
    HCL__EACH(i, design->algorithm.arguments)
        if (hcl__is_sampled(checker, i)) {
            hcl__data data = hcl__data_of(design, i, checker->inputs[i]);
            hcl__sampler sampler = hcl__sampler_for(checker->options.seed, checker->round, i);
            sampler.gentleness = gentleness ? gentleness[i] : 0;
            sampler.subnormals = checker->options.mode < HCL_HW_EMU;
            hcl__fill_with_samples(&data, sampler);
        }
    hcl__load_round(checker, checker->expected, 0);
    bool accepted = hcl__try_reference(checker);
    hcl__close_scratch(&design->ctx, scratch);
    return accepted;
}

/* Softens all inputs alike until the reference runs, then restores those that were not at fault. */
static bool hcl__find_gentler_inputs(hcl__checker *checker) {
    hcl__symbols arguments = checker->design->algorithm.arguments;
    int *gentleness = checker->gentleness, level = 0;
    do {
        if (++level > HCL__COUNT_OF(hcl__gentle_spans))
            return false;
        HCL__EACH(i, arguments)
            gentleness[i] = level;
    } while (!hcl__reference_accepts(checker, gentleness));
    HCL__EACH(i, arguments) {
        gentleness[i] = 0;
        if (hcl__is_sampled(checker, i) && !hcl__reference_accepts(checker, gentleness))
            gentleness[i] = level;
    }
    return hcl__reference_accepts(checker, gentleness);
}

static void hcl__note_gentler_inputs(const hcl__checker *checker) {
    hcl__symbols arguments = checker->design->algorithm.arguments;
    HCL__EACH(i, arguments)
        if (checker->gentleness[i])
            hcl__notice(&checker->design->ctx, (hcl__site){0},
                        "the reference fails or runs on for some values of '%s', so it was also "
                        "kept from %d to %d; give real data to check more",
                        arguments.at[i]->name, hcl__gentle_spans[checker->gentleness[i] - 1].least,
                        hcl__gentle_spans[checker->gentleness[i] - 1].most);
}

/* Leaves the round's inputs and expected outputs, unless no inputs would do. */
static bool hcl__run_reference_round(hcl__checker *checker) {
    bool failed_before = *checker->failure;
    if (hcl__reference_accepts(checker, NULL))
        return true;
    if (!(failed_before && hcl__reference_accepts(checker, checker->gentleness)) &&
        !hcl__find_gentler_inputs(checker))
        return false;
    hcl__note_gentler_inputs(checker);
    return true;
}

/* Floats may differ by a fraction of their size, or of 1 if they are smaller; others by one step.
 */
static bool hcl__within_tolerance(hcl__ctx *ctx, hcl_type format, hcl__int a, hcl__int b) {
    if (format.kind != HCL__FLOAT)
        return hcl__int_less(hcl__int_abs(ctx, hcl__int_apply(ctx, a, '-', b)), hcl__int_of(2));
    double expected = hcl__real_of_raw(format, a), actual = hcl__real_of_raw(format, b);
    return isfinite(expected) &&
           fabs(expected - actual) <= (format.bits == 32 ? 1e-5 : 1e-12) * fmax(1, fabs(expected));
}

static bool hcl__results_agree(const hcl__checker *checker, hcl_type format, hcl__int expected,
                               hcl__int actual) {
    hcl__ctx *ctx = &checker->design->ctx;
    if (!hcl__int_compare(expected, actual) ||
        (isnan(hcl__real_of_raw(format, expected)) && isnan(hcl__real_of_raw(format, actual))))
        return true;
    if (!checker->approximate || !hcl__within_tolerance(ctx, format, expected, actual))
        return false;
    hcl__notice(ctx, (hcl__site){0},
                "some results differ, within the tolerance for exp, log, pow, sin, cos and tanh");
    return true;
}

static const char *hcl__round_name(const hcl__checker *checker) {
    return hcl__format(&checker->design->ctx, "seed %" PRIu64 ", round %d, inputs %s",
                       checker->options.seed, checker->round + 1,
                       checker->samples_any ? hcl__sample_style_names[checker->round] : "as given");
}

static void hcl__compare_output(const hcl__checker *checker, int argument) {
    hcl__data expected = hcl__data_of(checker->design, argument, checker->expected[argument]);
    hcl__data actual = hcl__data_of(checker->design, argument, checker->actual[argument]);
    hcl__ctx *ctx = expected.ctx;
    if (!memcmp(expected.array, actual.array, hcl__tensor_bytes(expected.tensor)))
        return;
    for (int64_t index = 0; index < hcl__element_count(expected.tensor); index++)
        HCL__EACH(i, expected.leaves) {
            const hcl__leaf *leaf = &expected.leaves.at[i];
            hcl__int wanted = hcl__get_leaf(&expected, leaf, index);
            hcl__int found = hcl__get_leaf(&actual, leaf, index);
            if (!hcl__results_agree(checker, leaf->format, wanted, found))
                hcl__fail(ctx, expected.tensor->site,
                          "mismatch: %s is %s in %s, but %s in the reference (%s)" HCL__HELP
                          "only hcl_reassociate may change a result; without it, please report "
                          "this with the generator",
                          hcl__element_name(&expected, leaf->path, index),
                          hcl__raw_text(ctx, leaf->format, found),
                          hcl__mode_names[checker->options.mode],
                          hcl__raw_text(ctx, leaf->format, wanted), hcl__round_name(checker));
        }
    hcl__check_padding(&actual);
}

static void hcl__run_checked_round(const hcl__checker *checker) {
    hcl_design *design = checker->design;
    hcl_run_options options = {.mode = checker->options.mode,
                               .seed = checker->options.seed + (uint64_t)checker->round,
                               .threads = checker->options.threads,
                               .timeout = checker->options.timeout,
                               .stalls = checker->options.stalls,
                               .waveform = checker->options.waveform};
    hcl__scratch scratch = hcl__open_scratch(&design->ctx);
    hcl__load_round(checker, checker->actual, 0xa5);
    hcl__run_mode(design, checker->actual, &options);
    HCL__EACH(i, design->algorithm.arguments)
        if (design->algorithm.arguments.at[i]->is_output)
            hcl__compare_output(checker, i);
    hcl__close_scratch(&design->ctx, scratch);
}

static void hcl__start_checker(hcl__checker *checker) {
    hcl_design *design = checker->design;
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols arguments = design->algorithm.arguments;
    checker->inputs = HCL__NEW(ctx, void *, arguments.count);
    checker->expected = HCL__NEW(ctx, void *, arguments.count);
    checker->actual = HCL__NEW(ctx, void *, arguments.count);
    checker->gentleness = HCL__NEW(ctx, int, arguments.count);
    int64_t elements = 0;
    HCL__EACH(i, arguments) {
        size_t bytes = hcl__tensor_bytes(arguments.at[i]);
        checker->expected[i] = hcl__alloc(ctx, bytes, 1);
        checker->actual[i] = hcl__alloc(ctx, bytes, 1);
        elements += hcl__element_count(arguments.at[i]);
        if (hcl__is_sampled(checker, i)) {
            checker->samples_any = true;
            checker->inputs[i] = hcl__alloc(ctx, bytes, 1);
        } else if (arguments.at[i]->is_input) {
            hcl__data data = hcl__data_of(design, i, checker->given[i]);
            hcl__check_padding(&data);
            checker->inputs[i] = checker->given[i];
        }
    }
    checker->approximate = checker->options.mode > HCL_REFERENCE &&
                           hcl__program_has(&design->algorithm, hcl__is_approximated);
    if (checker->samples_any && hcl__program_has(&design->algorithm, hcl__may_run_on))
        checker->loop_budget = 0x100000 + 0x100 * elements;
}

hcl_status hcl_check(hcl_design *design, void *const *arrays, const hcl_run_options *options) {
    HCL__ENTER_DESIGN(design);
    hcl__checker checker = {.design = design, .given = arrays};
    checker.options = options ? *options : checker.options;
    hcl__check_run_options(design, &checker.options);
    hcl__prepare_mode(design, HCL_REFERENCE);
    hcl__prepare_mode(design, checker.options.mode);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__start_checker(&checker);
    /* On fixed inputs, only the order in which sim's processes take turns can vary. */
    int rounds = checker.samples_any ? HCL__SAMPLE_STYLES : checker.options.mode == HCL_SIM ? 3 : 1;
    for (; checker.round < rounds; checker.round++) {
        bool repeats = checker.round > 0 && !checker.samples_any;
        if (repeats || hcl__run_reference_round(&checker))
            hcl__run_checked_round(&checker);
        else if (checker.round == 0)
            hcl__fail_with(
                ctx, HCL_FAILED,
                "nothing was checked: the reference fails even on small inputs\n  %s" HCL__HELP
                "give inputs on which it runs, with --in TENSOR=FILE",
                checker.failure);
        else
            hcl__notice(ctx, (hcl__site){0}, "the reference failed, so a round was left out (%s)",
                        hcl__round_name(&checker));
    }
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

#endif
