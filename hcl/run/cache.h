/* hcl/run/cache.h - builds a project once, in a folder that is named after all that goes into it.
 *
 * Generators that want the same build take turns at its lock. A folder counts only once it is
 * marked as built, so a build that was interrupted starts again. */
#ifndef HCL__RUN_CACHE_H
#define HCL__RUN_CACHE_H

#include "toolchain.h"

#include <sys/file.h>

typedef struct {
    hcl_mode mode;
    hcl__files files;
    const char *folder;
    const char *host;               /* the program, within the folder */
    hcl__strings argv, environment; /* of make */
} hcl__project_build;

static const char *hcl__cache_folder(hcl__ctx *ctx) {
    const char *folder = hcl__setting("HCL_CACHE", NULL);
    if (!folder && hcl__setting("XDG_CACHE_HOME", "")[0] == '/')
        folder = hcl__join_path(ctx, getenv("XDG_CACHE_HOME"), "hcl");
    if (!folder && hcl__setting("HOME", NULL))
        folder = hcl__join_path(ctx, getenv("HOME"), ".cache/hcl");
    if (!folder)
        hcl__fail_with(ctx, HCL_FAILED,
                       "there is no folder to build in, as HOME is not set" HCL__HELP
                       "set HCL_CACHE to one");
    hcl__make_folder(ctx, folder);
    return hcl__resolve_path(ctx, folder);
}

static uint64_t hcl__hash_piece(uint64_t hash, const char *text) {
    return hcl__hash_bytes(hash, text, strlen(text) + 1);
}

/* Stands for a file's contents, as it does for make. */
static uint64_t hcl__hash_file_stamp(uint64_t hash, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0)
        return hash;
    int64_t stamp[] = {(int64_t)info.st_size, (int64_t)info.st_mtime};
    return hcl__hash_bytes(hcl__hash_piece(hash, path), stamp, sizeof stamp);
}

/* `names` ends with NULL. */
static uint64_t hcl__hash_settings(uint64_t hash, const char *const *names) {
    for (; *names; names++)
        hash = hcl__hash_piece(hash, hcl__setting(*names, ""));
    return hash;
}

/* At -O1 a kernel compiles as fast as at -O0 and runs ten times as fast. The rest only copies.
 * Three quarters of a small kernel's compilation would go on ap_int.h, so that is precompiled. */
static uint64_t hcl__plan_emulation(hcl__ctx *ctx, hcl__project_build *build) {
    static const char *const settings[] = {"CXX", "CXXFLAGS", NULL};
    const char *headers = hcl__find_ap_headers(ctx);
    uint64_t key = hcl__hash_settings(hcl__hash_piece(0, "-fPIC"), settings);
    key = hcl__hash_file_stamp(key, hcl__join_path(ctx, headers, "ap_int.h"));
    key = hcl__hash_file_stamp(key, hcl__join_path(ctx, headers, "hls_stream.h"));
    hcl__add_item(ctx, &build->environment, "HCL_AP_INCLUDE=%s", headers);
    hcl__add_item(ctx, &build->environment, "CXXFLAGS=%s", hcl__setting("CXXFLAGS", "-O1"));
    hcl__add_item(ctx, &build->environment, "CFLAGS=%s", hcl__setting("CFLAGS", "-O0"));
    hcl__add_item(ctx, &build->argv, "PRECOMPILED=../headers-%016" PRIx64, key);
    return key;
}

static hcl__project_build hcl__plan_build(hcl__ctx *ctx, const char *name, hcl__files files,
                                          hcl_mode mode) {
    static const char *const host_settings[] = {"CC", "CFLAGS", "LDFLAGS", NULL};
    static const char *const vitis_settings[] = {
        "XILINX_VITIS", "XILINX_XRT", "VITIS_PLATFORM", "AWS_PLATFORM",  "VPP_FLAGS",
        "SYSROOT",      "SD_FILES",   "EDGE_COMMON_SW", "CROSS_COMPILE", NULL};
    hcl__project_build build = {.mode = mode, .files = files};
    HCL__APPEND(ctx, build.argv, "make");
    HCL__APPEND(ctx, build.argv, hcl__make_target(mode));
    HCL__APPEND(ctx, build.environment, "MAKEFLAGS="); /* those of a make that runs the generator */
    uint64_t key = mode == HCL_SW_EMU ? hcl__plan_emulation(ctx, &build)
                                      : hcl__hash_settings(0, vitis_settings);
    key = hcl__hash_settings(key, host_settings);
    HCL__EACH(i, files)
        key = hcl__hash_piece(hcl__hash_piece(key, files.at[i].name), files.at[i].text);
    HCL__APPEND(ctx, build.argv, NULL);
    HCL__APPEND(ctx, build.environment, NULL);
    build.folder = hcl__format(ctx, "%s/%s-%s-%016" PRIx64, hcl__cache_folder(ctx),
                               hcl__identifier_stem(ctx, name), hcl__make_target(mode), key);
    build.host = mode == HCL_SW_EMU ? "build/sw_emu/host" : "build/xrt/host";
    return build;
}

/* Returns errno, or 0. It never jumps, so the caller can clean up. */
static int hcl__try_write_file(const char *path, const void *bytes, size_t count) {
    return hcl__write_draft(&(hcl__replacement){path, path, bytes, count}) ? 0 : errno;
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

/* Returns make's exit status, or minus errno if a file could not be written. */
static int hcl__build_unless_built(hcl__ctx *ctx, const hcl__project_build *build,
                                   const char *log) {
    const char *mark = hcl__join_path(ctx, build->folder, "built");
    if (hcl__path_exists(mark) && hcl__path_exists(hcl__join_path(ctx, build->folder, build->host)))
        return 0;
    remove(mark);
    hcl__remove_tree(hcl__join_path(ctx, build->folder, "build"));
    HCL__EACH(i, build->files) {
        hcl__file file = build->files.at[i];
        int cause = hcl__try_write_file(hcl__join_path(ctx, build->folder, file.name), file.text,
                                        strlen(file.text));
        if (cause)
            return -cause;
    }
    if (build->mode != HCL_SW_EMU) /* a notice would be shown only afterwards */
        fprintf(stderr, "note: building with Vitis, which can take hours; the log is %s\n", log);
    int status = hcl__run_command(
        ctx, (hcl__command){build->argv.at, build->environment.at, build->folder, .log = log});
    return status ? status : -hcl__try_write_file(mark, "", 0);
}

static void hcl__build_in_cache(hcl__ctx *ctx, const hcl__project_build *build) {
    const char *log = hcl__join_path(ctx, build->folder, "build.log");
    const char *lock_path = hcl__join_path(ctx, build->folder, "lock");
    hcl__make_folder(ctx, build->folder);
    int lock = open(lock_path, O_RDWR | O_CREAT, 0666);
    if (lock < 0)
        hcl__cannot_write(ctx, lock_path, errno);
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    int status = hcl__build_unless_built(ctx, build, log);
    hcl__text said = {0};
    if (status > 0)
        hcl__try_read_file(ctx, log, &said);
    flock(lock, LOCK_UN); /* another thread's child may have inherited it */
    close(lock);
    if (status < 0)
        hcl__cannot_write(ctx, build->folder, -status);
    if (status)
        hcl__fail_with(ctx, HCL_FAILED,
                       "the project did not build for the mode '%s':%s" HCL__HELP
                       "the whole log is '%s', and the project is beside it",
                       hcl__make_target(build->mode), hcl__log_excerpt(ctx, hcl__chars(&said)),
                       log);
}

#endif
