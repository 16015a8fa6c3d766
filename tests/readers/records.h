/* tests/readers/records.h - the files that hcl or a synthesis leaves for a later run to read. */
#ifndef READERS_RECORDS_H
#define READERS_RECORDS_H

#include "../../hcl/auto/tune/journal.h"
#include "../../hcl/run/profile.h"
#include "../../hcl/run/publish.h"
#include "../../hcl/run/report/synthesis.h"
#include "trial.h"

static void publish(void *state) {
    (void)state;
    hcl__files files = {0};
    HCL__APPEND(&arena, files, (hcl__file){"kernel.c", "new"});
    hcl__publish_files(&arena, scratch_folder, HCL__MANIFEST_NAME, files, false);
}

/* A file may go only if the manifest has its hash. */
static void fuzz_manifest(hcl__text input) {
    static const char *const names[] = {"kernel.c", "notes"};
    put_file(HCL__MANIFEST_NAME, input.chars, input.length);
    for (int i = 0; i < HCL__COUNT_OF(names); i++)
        put_file(names[i], "old", 3);
    attempt(publish, NULL);
    for (int i = 0; i < HCL__COUNT_OF(names); i++) {
        hcl__text now = {0};
        hcl__try_read_file(&arena, hcl__join_path(&arena, scratch_folder, names[i]), &now);
        insist(!strcmp(hcl__chars(&now), "old") ||
                   strstr(input.chars, hcl__manifest_line(&arena, names[i], "old", 3)),
               "the user's file stays", names[i]);
    }
}

static void open_journal(void *study) {
    hcl__open_journal(study, (uint64_t[HCL__STUDY_PARTS]){1, 2, 3, 4});
}

/* Each line also comes with the hash that it needs, which no mutation would find. */
static void fuzz_journal(hcl__text input) {
    hcl__text journal = {0};
    hcl__write_bytes(&arena, &journal, input.chars, input.length);
    hcl__write(&arena, &journal, "\n");
    for (const char *line = input.chars; (line = strchr(line, '\n'));) {
        line++;
        const char *text = hcl__format(&arena, "%.*s", (int)strcspn(line, "\n"), line);
        hcl__write(&arena, &journal, "%s", hcl__sealed_line(&arena, text));
    }
    put_file("journal", journal.chars, journal.length);
    hcl__study study = {.ctx = &arena,
                        .options = {.folder = scratch_folder, .progress = nowhere},
                        .by_key.by_text = true};
    attempt(open_journal, &study);
    if (study.journal)
        close(study.journal);
}

/* JSON has no way to print the others. */
static void insist_finite(const double *figures, int count) {
    for (int i = 0; i < count; i++)
        insist(isfinite(figures[i]), "every figure is finite", hcl__format(&arena, "figure %d", i));
}

static void read_synthesis(void *path) {
    hcl__synthesis s = hcl__read_synthesis(&arena, path);
    double figures[] = {s.used.luts, s.used.flip_flops, s.used.block_rams,
                        s.used.dsps, s.chip_luts,       s.cycles,
                        s.mhz};
    insist_finite(figures, HCL__COUNT_OF(figures));
    HCL__EACH(i, s.loops) {
        hcl__synthesized_loop loop = s.loops.at[i];
        insist_finite((double[]){loop.trips, loop.cycles, loop.ii, loop.depth}, 4);
    }
}

static void fuzz_synthesis(hcl__text input) {
    attempt(read_synthesis, put_file("report", input.chars, input.length));
}

static void fuzz_profile(hcl__text input) {
    put_file("profile_kernels.csv", input.chars, input.length);
    insist_finite((double[]){hcl__busy_microseconds(&arena, scratch_folder, HCL__ONE_BY_ONE)}, 1);
}

#endif
