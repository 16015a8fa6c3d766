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

/* ---- Snapshots, which carry the samples to trials on other machines ---- */

static void hcl__write_sized(hcl__ctx *ctx, hcl__text *file, const void *bytes, uint64_t count) {
    hcl__write_bytes(ctx, file, &count, sizeof count);
    hcl__write_bytes(ctx, file, bytes, count);
}

/* Empty past the end. */
static hcl__text hcl__take_sized(hcl__ctx *ctx, hcl__text *rest) {
    hcl__text piece = {0};
    uint64_t count = 0;
    size_t head = rest->length < sizeof count ? 0 : sizeof count;
    memcpy(&count, rest->chars, head);
    count = count <= rest->length - head ? count : 0;
    hcl__write_bytes(ctx, &piece, rest->chars + head, count);
    *rest = (hcl__text){rest->chars + head + count, rest->length - head - count, 0};
    return piece;
}

static void hcl__write_count(hcl__ctx *ctx, hcl__text *file, int64_t count) {
    const char *digits = hcl__format(ctx, "%" PRId64, count);
    hcl__write_sized(ctx, file, digits, strlen(digits));
}

static int64_t hcl__take_count(hcl__ctx *ctx, hcl__text *rest) {
    return strtoll(hcl__take_sized(ctx, rest).chars, NULL, 10);
}

/* Of a path it keeps only what chooses the reader, so that a file may move. */
static hcl__text hcl__snapshot_of_samples(const hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__text file = {0};
    hcl__write_count(ctx, &file, study->sample_count);
    hcl__write_count(ctx, &file, study->loop_budget);
    for (int i = 0; i < 2 * study->base->algorithm.arguments.count; i++) {
        hcl__write_count(ctx, &file, study->files[i].count);
        HCL__EACH(j, study->files[i]) {
            hcl__sample_file own = study->files[i].at[j];
            hcl__write_count(ctx, &file, hcl__names_table(own.path));
            hcl__write_sized(ctx, &file, own.bytes.chars, own.bytes.length);
        }
    }
    return file;
}

static void hcl__restore_samples(hcl__study *study, hcl__text file) {
    hcl__ctx *ctx = study->ctx;
    study->sample_count = (int)hcl__take_count(ctx, &file);
    study->loop_budget = hcl__take_count(ctx, &file);
    for (int i = 0; i < 2 * study->base->algorithm.arguments.count; i++)
        for (int64_t left = hcl__take_count(ctx, &file); left > 0; left--) {
            const char *path = hcl__take_count(ctx, &file) ? "a sample.csv" : "a sample";
            HCL__APPEND(ctx, study->files[i],
                        (hcl__sample_file){path, hcl__take_sized(ctx, &file)});
        }
}

/* Where study->files keeps the exact arrays of an output, which may be an input too. */
static hcl__sample_files *hcl__exact_arrays(const hcl__study *study, int argument) {
    return &study->files[study->base->algorithm.arguments.count + argument];
}

#endif
