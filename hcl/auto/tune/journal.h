/* hcl/auto/tune/journal.h - keeps the verdict of every finished trial, for a later run.
 *
 * The search is deterministic, so resuming is running it again and finding verdicts here. The file
 * only grows. Each line ends with its own hash, which a torn one fails:
 *
 *     study DESIGN SAMPLES METRICS LIMITS HASH
 *     trial KEY NUMBERS... [REFUSAL] HASH
 *
 * A key covers all that a verdict depends on, so a stale one is never found. A trial in another
 * process leaves its line in a file of the work folder, which the tuner then moves here. */
#ifndef HCL__AUTO_TUNE_JOURNAL_H
#define HCL__AUTO_TUNE_JOURNAL_H

#include "samples.h"

#include <sys/file.h>

#define HCL__JOURNAL_HEAD "hcl tune journal "
#define HCL__JOURNAL_VERSION "1\n"

/* ---- Fingerprints ---- */

enum { HCL__OF_DESIGN, HCL__OF_SAMPLES, HCL__OF_METRICS, HCL__OF_LIMITS, HCL__STUDY_PARTS };

/* Eight bytes at a time, since programs and samples are large. */
static uint64_t hcl__hash_bulk(uint64_t hash, hcl__text text) {
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= text.length; done += sizeof word) {
        memcpy(&word, text.chars + done, sizeof word);
        word ^= hash;
        hash = hcl__random(&word);
    }
    return hcl__hash_bytes(hash, hcl__chars(&text) + done, text.length - done);
}

/* The IR does not show what the body would do in other types, or the user's metric: the program
 * does. `program` is the one that runs the trials. */
static uint64_t hcl__hash_of_design(const hcl__study *study, const char *program) {
    hcl__ctx *ctx = study->ctx;
    const hcl_design *base = study->base;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__text all = {0}, code = {0};
    hcl__write(ctx, &all, "%s %s %d %d %s %s", HCL_VERSION, base->target.platform->name,
               base->target.backend, base->target.flatten,
               base->options.schedule ? base->options.schedule : "",
               hcl__program_text(ctx, &base->algorithm));
    const char *resources = hcl__resources_option(ctx, base->options.budget);
    hcl__write(ctx, &all, "%s ", resources ? resources : "");
    HCL__EACH(i, base->params)
        hcl__write(ctx, &all, "%d ", base->params.at[i].value);
    HCL__EACH(i, base->algorithm.tables) {
        hcl__sym table = base->algorithm.tables.at[i]->symbol;
        hcl__write_bytes(ctx, &all, table->table, hcl__tensor_bytes(table));
    }
    hcl__try_read_file(ctx, program, &code);
    uint64_t hash = hcl__hash_bulk(hcl__hash_bulk(0, all), code);
    hcl__release_to(ctx, mark);
    return hash;
}

/* Fills `parts`. A limit's value bears on the search, but on no verdict. */
static void hcl__take_fingerprint(hcl__study *study, const char *program, hcl__text snapshot,
                                  uint64_t *parts) {
    parts[HCL__OF_DESIGN] = hcl__hash_of_design(study, program);
    parts[HCL__OF_SAMPLES] = hcl__hash_bulk(0, snapshot);
    parts[HCL__OF_METRICS] = parts[HCL__OF_LIMITS] = 0;
    HCL__EACH(i, study->limits) {
        const hcl__quality_limit *limit = &study->limits.at[i];
        parts[HCL__OF_METRICS] = hcl__hash_piece(parts[HCL__OF_METRICS], limit->name);
        parts[HCL__OF_LIMITS] =
            hcl__hash_bytes(parts[HCL__OF_LIMITS], &limit->bound, sizeof limit->bound);
    }
    study->fingerprint = hcl__hash_bytes(0, parts, HCL__OF_LIMITS * sizeof *parts);
}

static const char *hcl__key_of_code(const hcl__study *study, const char *code) {
    return hcl__format(study->ctx, "%016" PRIx64,
                       hcl__hash_bytes(study->fingerprint, code, strlen(code)));
}

/* ---- Lines ---- */

static const char *hcl__sealed_line(hcl__ctx *ctx, const char *text) {
    return hcl__format(ctx, "%s %016" PRIx64 "\n", text, hcl__hash_bytes(0, text, strlen(text)));
}

/* The text of the line that starts there, or "" if it is damaged. */
static const char *hcl__unsealed_line(hcl__ctx *ctx, const char *line) {
    const char *text =
        hcl__format(ctx, "%.*s", (int)hcl__max64((int64_t)strcspn(line, "\n") - 17, 0), line);
    const char *sealed = hcl__sealed_line(ctx, text);
    return strncmp(line, sealed, strlen(sealed) - 1) ? "" : text;
}

enum { HCL__MEASURE_WORDS = sizeof(hcl__measures) / sizeof(uint64_t) };

/* A double is written as its bits, which no locale changes. */
static const char *hcl__verdict_line(hcl__ctx *ctx, const char *key, const hcl__verdict *verdict) {
    hcl__text text = {0};
    uint64_t words[HCL__MEASURE_WORDS];
    memcpy(words, &verdict->measures, sizeof words);
    hcl__write(ctx, &text, "trial %s", key);
    for (int i = 0; i < HCL__MEASURE_WORDS; i++)
        hcl__write(ctx, &text, " %" PRIx64, words[i]);
    if (verdict->refusal)
        hcl__write(ctx, &text, " %s", verdict->refusal);
    return hcl__sealed_line(ctx, text.chars);
}

static void hcl__learn_verdict(hcl__study *study, const char *text) {
    char key[17];
    int used = 0;
    if (sscanf(text, "trial %16s%n", key, &used) != 1)
        return;
    char *next = (char *)text + used;
    uint64_t words[HCL__MEASURE_WORDS];
    for (int i = 0; i < HCL__MEASURE_WORDS; i++)
        words[i] = strtoull(next, &next, 16);
    hcl__verdict *verdict =
        HCL__RECORD(study->ctx, &study->by_key, hcl__format(study->ctx, "%s", key), hcl__verdict);
    memcpy(&verdict->measures, words, sizeof words);
    verdict->refusal = *next ? next + 1 : NULL;
}

/* ---- The file ---- */

static const char *hcl__journal_path(const hcl__study *study) {
    return hcl__join_path(study->ctx, study->options.folder, "journal");
}

static void hcl__append_to_journal(const hcl__study *study, const char *text) {
    for (ssize_t count = 0; *text; text += count)
        if ((count = write(study->journal, text, strlen(text))) < 0)
            hcl__cannot_write(study->ctx, hcl__journal_path(study), errno);
}

static void hcl__record_verdict(hcl__study *study, const char *line) {
    hcl__append_to_journal(study, line);
    hcl__learn_verdict(study, hcl__unsealed_line(study->ctx, line));
}

static void hcl__leave_verdict(const hcl__study *study, const char *key,
                               const hcl__verdict *verdict) {
    hcl__ctx *ctx = study->ctx;
    hcl__replacements batch = {0};
    const char *line = hcl__verdict_line(ctx, key, verdict);
    hcl__plan_file(ctx, &batch, hcl__format(ctx, "%s/%s.verdict", study->work_folder, key), line,
                   strlen(line));
    hcl__replace_files(ctx, batch);
}

/* Listing the folder, unlike asking for a name, is not misled by a network's cache. */
static void hcl__collect_verdicts(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    hcl__strings paths = {0};
    DIR *folder = opendir(study->work_folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (hcl__has_extension(entry->d_name, "verdict"))
            HCL__APPEND(ctx, paths, hcl__join_path(ctx, study->work_folder, entry->d_name));
    if (folder)
        closedir(folder);
    HCL__EACH(i, paths) {
        const char *text = hcl__unsealed_line(ctx, hcl__read_file(ctx, paths.at[i]).chars);
        if (*text)
            hcl__record_verdict(study, hcl__sealed_line(ctx, text));
        unlink(paths.at[i]);
    }
}

/* Returns its text, "" if it is new. Another run cannot open it until this one ends. */
static hcl__text hcl__claim_journal(hcl__study *study) {
    hcl__ctx *ctx = study->ctx;
    const char *path = hcl__journal_path(study), *folder = study->options.folder;
    const char *head = HCL__JOURNAL_HEAD HCL__JOURNAL_VERSION;
    if (hcl__path_exists(hcl__join_path(ctx, folder, HCL__MANIFEST_NAME)) &&
        !hcl__path_exists(path))
        hcl__fail_with(ctx, HCL_FAILED,
                       "'%s' holds other files that hcl wrote, such as a project" HCL__HELP
                       "give the tuner a folder of its own with -o",
                       folder);
    hcl__make_folder(ctx, folder);
    study->journal = hcl__keep_descriptor(open(path, O_RDWR | O_CREAT | O_APPEND, 0666));
    if (!study->journal)
        hcl__cannot_write(ctx, path, errno);
    if (flock(study->journal, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        hcl__fail_with(ctx, HCL_FAILED,
                       "another run of the tuner is using '%s'" HCL__HELP
                       "wait for it, or choose another folder with -o",
                       folder);
    hcl__text text = hcl__read_file(ctx, path);
    if (text.length && strncmp(text.chars, head, strlen(head)) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "'%s' %s" HCL__HELP "move it away, or choose another folder with -o", path,
                       strncmp(text.chars, head, strlen(HCL__JOURNAL_HEAD))
                           ? "is not a journal of the tuner"
                           : "comes from another version of hcl");
    if (!text.length || text.chars[text.length - 1] != '\n')
        hcl__append_to_journal(study, text.length ? "\n" : head);
    return text;
}

/* Both are the texts of `study` lines. */
static void hcl__tell_what_changed(const hcl__study *study, const char *earlier, const char *now) {
    static const char *const changes[HCL__STUDY_PARTS] = {
        "the design, its options or its program have changed", "the samples have changed",
        "the metric has changed", "the limit has changed"};
    int part = 0;
    while (part < HCL__OF_LIMITS &&
           !strncmp(earlier, now, strlen("study") + 17 * (size_t)(part + 1)))
        part++;
    fprintf(study->options.progress, "note: %s since the last run in '%s', so its trials %s\n",
            changes[part], study->options.folder,
            part == HCL__OF_LIMITS ? "are judged anew" : "do not apply");
}

static void hcl__open_journal(hcl__study *study, const uint64_t *parts) {
    hcl__ctx *ctx = study->ctx;
    hcl__text text = hcl__claim_journal(study), now = {0};
    const char *earlier = NULL;
    for (size_t i = 0; i < text.length; i++) {
        if (text.chars[i] != '\n')
            continue;
        const char *line = hcl__unsealed_line(ctx, text.chars + i + 1);
        earlier = strncmp(line, "study ", strlen("study ")) ? earlier : line;
        hcl__learn_verdict(study, line);
    }
    for (int part = 0; part < HCL__STUDY_PARTS; part++)
        hcl__write(ctx, &now, "%s %016" PRIx64, part ? "" : "study", parts[part]);
    if (earlier && strcmp(earlier, now.chars) != 0)
        hcl__tell_what_changed(study, earlier, now.chars);
    if (!earlier || strcmp(earlier, now.chars) != 0)
        hcl__append_to_journal(study, hcl__sealed_line(ctx, now.chars));
    study->work_folder =
        hcl__format(ctx, "%s/work-%016" PRIx64, hcl__resolve_path(ctx, study->options.folder),
                    study->fingerprint);
    hcl__make_folder(ctx, study->work_folder);
    hcl__collect_verdicts(study);
}

#endif
