/* hcl/run/make.h - builds a project once, in a folder that is named after all that goes into it.
 *
 * Generators that want the same build take turns at its lock. A folder counts only once it is
 * marked as built, so a build that was interrupted starts again. */
#ifndef HCL__RUN_MAKE_H
#define HCL__RUN_MAKE_H

#include "cache.h"
#include "flow.h"
#include "progress.h"

/* The descriptors of a build, which outlast a failure so that their owner can close them. */
typedef struct {
    int project, precompiled; /* hold those entries of the cache */
    int turn, log;
} hcl__build_locks;

static void hcl__write_build_file(hcl__ctx *ctx, const char *folder, hcl__file file) {
    const char *path = hcl__join_path(ctx, folder, file.name);
    if (!hcl__write_draft(&(hcl__replacement){path, path, file.text, strlen(file.text)}))
        hcl__cannot_write(ctx, path, errno);
}

/* The lines of a log from its first error on, or else its end, indented. */
static const char *hcl__log_excerpt(hcl__ctx *ctx, const char *log) {
    enum { hcl__most_lines = 8, hcl__longest_line = 240 };
    hcl__strings lines = {0};
    int first = -1;
    for (const char *next = log; *next; next += *next == '\n') {
        int length = (int)strcspn(next, "\n");
        const char *line = hcl__format(ctx, "%.*s", length, next);
        if (first < 0 && (strstr(line, "error: ") || strstr(line, "ERROR")))
            first = lines.count;
        HCL__APPEND(ctx, lines, line);
        next += length;
    }
    hcl__text excerpt = {0};
    first = first < 0 ? (int)hcl__max64(0, lines.count - hcl__most_lines) : first;
    for (int i = first; i < lines.count && i < first + hcl__most_lines; i++)
        hcl__write(ctx, &excerpt, "\n    %.*s", hcl__longest_line, lines.at[i]);
    return hcl__chars(&excerpt);
}

/* The strings, and then NULL. */
static const char *const *hcl__ended_list(hcl__ctx *ctx, hcl__strings strings) {
    const char **copy = HCL__NEW(ctx, const char *, strings.count + 1);
    HCL__EACH(i, strings)
        copy[i] = strings.at[i];
    return copy;
}

static hcl__command hcl__make_command(hcl__ctx *ctx, const hcl__flow *flow, const char *folder) {
    hcl__strings argv = {0}, environment = {0};
    HCL__APPEND(ctx, argv, "make");
    HCL__APPEND(ctx, argv, flow->goal);
    HCL__EACH(i, flow->make_arguments)
        HCL__APPEND(ctx, argv, flow->make_arguments.at[i]);
    HCL__APPEND(ctx, environment, "MAKEFLAGS"); /* those of a make that runs the generator */
    HCL__EACH(i, flow->make_environment)
        HCL__APPEND(ctx, environment, flow->make_environment.at[i]);
    return (hcl__command){hcl__ended_list(ctx, argv), hcl__ended_list(ctx, environment),
                          .folder = folder};
}

static void hcl__run_make(hcl__ctx *ctx, const hcl__flow *flow, const char *folder,
                          hcl__build_locks *locks) {
    const char *log = hcl__join_path(ctx, folder, "build.log");
    const char *mode = hcl__mode_names[flow->mode];
    locks->log = hcl__keep_descriptor(open(log, O_WRONLY | O_CREAT | O_TRUNC, 0666));
    if (!locks->log)
        hcl__cannot_write(ctx, log, errno);
    hcl__command command = hcl__make_command(ctx, flow, folder);
    command.descriptors[STDOUT_FILENO] = command.descriptors[STDERR_FILENO] = locks->log;
    if (flow->vendor)
        fprintf(stderr, "note: building with %s, which can take hours; the log is %s\n",
                flow->vendor, log);
    hcl__process make = {0};
    int cause = hcl__start_process(ctx, &make, command);
    if (cause)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot start make: %s" HCL__HELP "end some programs, and try again",
                       strerror(cause));
    if (hcl__follow_build(&make, log, flow->vendor != NULL) == 0)
        return;
    hcl__text said = {0};
    hcl__try_read_file(ctx, log, &said);
    hcl__fail_with(ctx, HCL_FAILED,
                   "the project did not build for the mode '%s':%s" HCL__HELP
                   "the whole log is '%s', and the project is beside it",
                   mode, hcl__log_excerpt(ctx, hcl__chars(&said)), log);
}

static bool hcl__is_built(hcl__ctx *ctx, const hcl__flow *flow, const char *folder) {
    return hcl__path_exists(hcl__join_path(ctx, folder, "built")) &&
           hcl__path_exists(hcl__join_path(ctx, folder, flow->host));
}

static void hcl__wait_for_turn(hcl__ctx *ctx, const hcl__flow *flow, const char *folder,
                               int *turn) {
    const char *path = hcl__join_path(ctx, folder, "lock");
    *turn = hcl__keep_descriptor(open(path, O_RDWR | O_CREAT, 0666));
    if (!*turn)
        hcl__cannot_write(ctx, path, errno);
    if (flock(*turn, LOCK_EX | LOCK_NB) != 0 && flow->vendor)
        fprintf(stderr, "note: waiting for another run's build; the log is %s/build.log\n", folder);
    while (flock(*turn, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

/* Leaves only the project held. */
static void hcl__finish_build(hcl__build_locks *locks) {
    if (locks->turn)
        flock(locks->turn, LOCK_UN); /* a copy of this program may have inherited it */
    hcl__close_descriptor(&locks->turn);
    hcl__close_descriptor(&locks->log);
    hcl__close_descriptor(&locks->precompiled);
}

/* Returns the folder of the built project. */
static const char *hcl__build_in_cache(hcl__ctx *ctx, const char *name, hcl__files files,
                                       const hcl__flow *flow, hcl__build_locks *locks) {
    uint64_t key = flow->key;
    HCL__EACH(i, files)
        key = hcl__hash_piece(hcl__hash_piece(key, files.at[i].name), files.at[i].text);
    const char *cache = hcl__cache_folder(ctx);
    const char *folder = hcl__format(ctx, "%s/%s-%s-%016" PRIx64, cache,
                                     hcl__identifier_stem(ctx, name), flow->kind, key);
    hcl__hold_cache_entry(ctx, folder, &locks->project);
    if (!hcl__is_built(ctx, flow, folder))
        hcl__wait_for_turn(ctx, flow, folder, &locks->turn);
    if (locks->turn && !hcl__is_built(ctx, flow, folder)) {
        if (flow->precompiled)
            hcl__hold_cache_entry(ctx, hcl__join_path(ctx, cache, flow->precompiled),
                                  &locks->precompiled);
        hcl__prune_cache(ctx, cache);
        remove(hcl__join_path(ctx, folder, "built"));
        hcl__remove_tree(hcl__join_path(ctx, folder, "build"));
        HCL__EACH(i, files)
            hcl__write_build_file(ctx, folder, files.at[i]);
        hcl__run_make(ctx, flow, folder, locks);
        hcl__write_build_file(ctx, folder, (hcl__file){"built", ""});
    }
    hcl__finish_build(locks);
    return folder;
}

#endif
