/* hcl/auto/tune/snapshots.h - the samples as one file, for trials on other machines. */
#ifndef HCL__AUTO_TUNE_SNAPSHOTS_H
#define HCL__AUTO_TUNE_SNAPSHOTS_H

#include "samples.h"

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

#endif
