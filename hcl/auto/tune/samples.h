/* hcl/auto/tune/samples.h - gathers the sample inputs, and says which are held out.
 *
 * A sample is kept as a data file, which each trial reads in its own formats, as `run` would. */
#ifndef HCL__AUTO_TUNE_SAMPLES_H
#define HCL__AUTO_TUNE_SAMPLES_H

#include "../../run/data.h"
#include "../../run/samples.h"
#include "study.h"

enum { HCL__RANDOM_SAMPLE_COUNT = 8 };

/* The last, and every fourth before it. A lone sample is divided by metrics.h instead. */
static hcl__sample_role hcl__role_of_sample(const hcl__study *study, int sample) {
    int after = study->sample_count - 1 - sample;
    return study->sample_count > 1 && after % 4 == 0 && sample ? HCL__HELD_OUT : HCL__SEARCHED;
}

static const hcl__sample_file *hcl__file_of_sample(const hcl__study *study, int argument,
                                                   int sample) {
    hcl__sample_files files = study->files[argument];
    return &files.at[files.count > 1 ? sample : 0];
}

static void hcl__add_sample_array(hcl__study *study, int argument, void *array) {
    hcl__data data = hcl__data_of(study->base, argument, array);
    hcl__sample_file file = {.path = "a sample"};
    hcl__check_padding(&data);
    hcl__write_npy(&data, &file.bytes);
    HCL__APPEND(study->ctx, study->files[argument], file);
}

/* The path itself, or the data files of a folder in the order of their names. */
static hcl__strings hcl__data_files_at(hcl__ctx *ctx, const char *path) {
    hcl__strings paths = {0}, names = hcl__names_in_folder(ctx, path);
    if (!names.count) {
        HCL__APPEND(ctx, paths, path);
        return paths;
    }
    HCL__EACH(i, names) {
        const char *name = names.at[i];
        if (*name != '.' && (hcl__names_table(name) || hcl__has_extension(name, "npy") ||
                             hcl__has_extension(name, "pgm") || hcl__has_extension(name, "ppm")))
            HCL__APPEND(ctx, paths, hcl__join_path(ctx, path, name));
    }
    if (!paths.count)
        hcl__fail_with(ctx, HCL_FAILED,
                       "the folder '%s' holds no data file" HCL__HELP
                       "put a .npy, .pgm, .ppm or .csv file there for each sample",
                       path);
    return paths;
}

static void hcl__add_given_samples(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__symbols arguments = study->base->algorithm.arguments;
    hcl__strings inputs = hcl__strings_until_null(study->options.inputs);
    HCL__EACH(i, inputs) {
        hcl__data_flag flag = hcl__read_data_flag(study->base, inputs.at[i], true);
        hcl__strings paths = hcl__data_files_at(ctx, flag.path);
        HCL__EACH(j, paths)
            HCL__APPEND(ctx, study->files[flag.argument],
                        (hcl__sample_file){paths.at[j], hcl__read_file(ctx, paths.at[j])});
    }
    for (void *const *const *sample = study->options.samples; sample && *sample; sample++)
        HCL__EACH(i, arguments)
            if (arguments.at[i]->is_input && (*sample)[i])
                hcl__add_sample_array(study, i, (*sample)[i]);
}

/* 1 if no input has more than one. */
static int hcl__count_given_samples(const hcl__study *study) {
    hcl__symbols arguments = study->base->algorithm.arguments;
    int count = 1, first = 0;
    HCL__EACH(i, arguments) {
        int own = study->files[i].count;
        if (own > 1 && count > 1 && own != count)
            hcl__fail_with(study->ctx, HCL_BAD_USAGE,
                           "'%s' has %d samples, but '%s' has %d" HCL__HELP
                           "give each input as many, or one that all samples share",
                           arguments.at[first]->name, count, arguments.at[i]->name, own);
        if (own > 1)
            count = own, first = i;
    }
    return count;
}

static void hcl__gather_samples(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__symbols arguments = study->base->algorithm.arguments;
    hcl__add_given_samples(study);
    study->sample_count = hcl__count_given_samples(study);
    HCL__EACH(i, arguments) {
        if (!arguments.at[i]->is_input || study->files[i].count)
            continue;
        if (study->sample_count == 1)
            study->sample_count = HCL__RANDOM_SAMPLE_COUNT;
        void *array = hcl__alloc(ctx, hcl__tensor_bytes(arguments.at[i]), 1);
        hcl__data data = hcl__data_of(study->base, i, array);
        hcl__sampler sampler = hcl__sampler_for(study->options.seed, 0, i);
        for (int sample = 0; sample < study->sample_count; sample++) {
            hcl__sampler own = {.state = hcl__random(&sampler.state)};
            hcl__fill_with_samples(&data, own);
            hcl__add_sample_array(study, i, array);
        }
        hcl__notice(ctx, (hcl__site){0},
                    "the input '%s' was not given, so it is random (seed %" PRIu64
                    "), and the scheme suits such data only",
                    arguments.at[i]->name, study->options.seed);
    }
}

/* An array for each argument of the design, in its own context, with the sample in the inputs. */
static void **hcl__arrays_of_sample(const hcl__study *study, hcl_design *design, int sample) {
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols arguments = design->algorithm.arguments;
    void **arrays = HCL__NEW(ctx, void *, arguments.count);
    HCL__EACH(i, arguments) {
        arrays[i] = hcl__alloc(ctx, hcl__tensor_bytes(arguments.at[i]), 1);
        if (!arguments.at[i]->is_input)
            continue;
        const hcl__sample_file *file = hcl__file_of_sample(study, i, sample);
        hcl__data data = hcl__data_of(design, i, arrays[i]);
        hcl__text copy = {0}; /* a reader may cut it up */
        hcl__write_bytes(ctx, &copy, file->bytes.chars, file->bytes.length);
        data.path = file->path;
        hcl__decode_data(&data, copy);
    }
    return arrays;
}

/* Where study->files keeps the exact arrays of an output, which may be an input too. */
static hcl__sample_files *hcl__exact_arrays(const hcl__study *study, int argument) {
    return &study->files[study->base->algorithm.arguments.count + argument];
}

#endif
