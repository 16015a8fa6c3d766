/* hcl/base/files.h - files and folders.
 *
 * Files are replaced by renaming a finished copy, so a full disk or an interruption leaves the old
 * contents. This relies on POSIX but on no feature macro, since the program may have included a
 * system header first; what strict C11 then hides is declared here. */
#ifndef HCL__BASE_FILES_H
#define HCL__BASE_FILES_H

#include "list.h"
#include "text.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

char *(mkdtemp)(char *);
char *(realpath)(const char *, char *);
ssize_t(readlink)(const char *, char *, size_t);

#ifdef SIG_BLOCK
typedef sigset_t hcl__signal_mask;
enum { HCL__BLOCK_SIGNALS = SIG_BLOCK, HCL__SET_SIGNALS = SIG_SETMASK };
#else /* as Linux has them on x86, Arm, POWER and RISC-V */
typedef struct {
    uint64_t words[16];
} hcl__signal_mask;
enum { HCL__BLOCK_SIGNALS = 0, HCL__SET_SIGNALS = 2 };
int(sigprocmask)(int, const hcl__signal_mask *, hcl__signal_mask *);
#endif

/* A text file of a project. The name is relative to the project's folder. */
typedef struct {
    const char *name, *text;
} hcl__file;

typedef HCL__LIST(hcl__file) hcl__files;

/* FNV-1a. Start from 0, or from an earlier result to hash several pieces. */
static uint64_t hcl__hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    hash ^= 0xcbf29ce484222325U;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

static const char *hcl__join_path(hcl__ctx *ctx, const char *folder, const char *name) {
    return hcl__format(ctx, "%s/%s", folder, name);
}

static bool hcl__path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

static bool hcl__is_broken_link(const char *path) {
    char target;
    return !hcl__path_exists(path) && readlink(path, &target, 1) > 0;
}

static bool hcl__is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static int hcl__compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The names in it, sorted, with "." and ".."; none if it cannot be listed. */
static hcl__strings hcl__names_in_folder(hcl__ctx *ctx, const char *path) {
    hcl__strings names = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return names;
    for (const struct dirent *entry; (entry = readdir(folder));)
        HCL__APPEND(ctx, names, hcl__format(ctx, "%s", entry->d_name));
    closedir(folder);
    if (names.count)
        qsort((void *)names.at, (size_t)names.count, sizeof *names.at, hcl__compare_paths);
    return names;
}

/* The path from the root, through no link; unchanged if it does not exist. */
static const char *hcl__resolve_path(hcl__ctx *ctx, const char *path) {
    char resolved[4096];
    return realpath(path, resolved) ? hcl__format(ctx, "%s", resolved) : path;
}

/* Appends the file to `contents`. On failure errno says why. */
static bool hcl__try_read_file(hcl__ctx *ctx, const char *path, hcl__text *contents) {
    struct stat info;
    if (stat(path, &info) != 0)
        return false;
    if (!S_ISREG(info.st_mode)) {
        errno = S_ISDIR(info.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    char *end = hcl__reserve_text(ctx, contents, (size_t)info.st_size);
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t count = fread(end, 1, (size_t)info.st_size, file);
    bool failed = ferror(file);
    fclose(file);
    end[count] = '\0';
    contents->length += count;
    return !failed;
}

/* The contents, which may hold zero bytes and are followed by one. */
static hcl__text hcl__read_file(hcl__ctx *ctx, const char *path) {
    hcl__text contents = {0};
    if (!hcl__try_read_file(ctx, path, &contents))
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot read '%s': %s" HCL__HELP
                       "give the path of a readable, ordinary file",
                       path, strerror(errno));
    return contents;
}

static _Noreturn void hcl__cannot_write(hcl__ctx *ctx, const char *path, int cause) {
    hcl__fail_with(ctx, HCL_FAILED,
                   "cannot write '%s': %s" HCL__HELP
                   "choose a folder that exists, is writable and has room",
                   path, strerror(cause));
}

/* `what` names the text. A NULL stream is stdout. */
static void hcl__print_whole(hcl__ctx *ctx, FILE *out, const char *text, const char *what) {
    out = out ? out : stdout;
    if (fputs(text, out) < 0 || fflush(out) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot print the %s: %s" HCL__HELP "print to a writable file that has room",
                       what, strerror(errno));
}

/* Makes the folder, and those above it that are missing. */
static void hcl__make_folder(hcl__ctx *ctx, const char *path) {
    char *prefix = hcl__copy(ctx, path, strlen(path) + 1);
    for (size_t i = 0; path[i]; i++) {
        if (path[i + 1] && path[i + 1] != '/')
            continue;
        prefix[i + 1] = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST && !hcl__is_folder(prefix))
            hcl__cannot_write(ctx, path, errno);
        prefix[i + 1] = path[i + 1];
    }
    if (!hcl__is_folder(path))
        hcl__cannot_write(ctx, path, ENOTDIR);
}

/* Makes an empty folder with a new name, inside `parent` or, if that is NULL, $TMPDIR. */
static const char *hcl__make_scratch_folder(hcl__ctx *ctx, const char *parent) {
    parent = parent ? parent : getenv("TMPDIR");
    hcl__text path = {0};
    hcl__write(ctx, &path, "%s/hcl-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(path.chars))
        hcl__cannot_write(ctx, path.chars, errno);
    return path.chars;
}

/* Removes a file, or a folder with its contents, as far as it can. It follows no link and never
 * fails, so that it can clean up before a failure. */
static void hcl__remove_tree(const char *path) {
    DIR *folder = unlink(path) == 0 ? NULL : opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char inner[4096];
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name) < (int)sizeof inner)
            hcl__remove_tree(inner);
    }
    closedir(folder);
    rmdir(path);
}

/* A file's next contents, and where they wait until every file of the batch is complete. */
typedef struct {
    const char *path, *draft;
    const void *bytes;
    size_t count;
} hcl__replacement;

typedef struct {
    hcl__replacement *at;
    int count, capacity;
    bool overrides_protection;
    const char *new_folder; /* made for the batch, and removed if that fails; or NULL */
} hcl__replacements;

static void hcl__plan_file(hcl__ctx *ctx, hcl__replacements *batch, const char *path,
                           const void *bytes, size_t count) {
    static atomic_uint drafts;
    path = hcl__resolve_path(ctx, path);
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        hcl__cannot_write(ctx, path, S_ISDIR(info.st_mode) ? EISDIR : ESPIPE);
    /* A rename would not ask. */
    if (!batch->overrides_protection && hcl__path_exists(path) && access(path, W_OK) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot write '%s': %s" HCL__HELP
                       "make it writable, move it away, or choose another place",
                       path, strerror(errno));
    const char *slash = strrchr(path, '/');
    const char *draft = hcl__format(ctx, "%.*s.hcl-%ld-%u.tmp", slash ? (int)(slash + 1 - path) : 0,
                                    path, (long)getpid(), atomic_fetch_add(&drafts, 1));
    HCL__APPEND(ctx, *batch, (hcl__replacement){path, draft, bytes, count});
}

static bool hcl__write_draft(const hcl__replacement *next) {
    FILE *file = fopen(next->draft, "wb");
    if (!file)
        return false;
    bool written = !next->count || fwrite(next->bytes, 1, next->count, file) == next->count;
    written = fclose(file) == 0 && written;
    struct stat old;
    if (written && stat(next->path, &old) == 0)
        chmod(next->draft, old.st_mode & 0777);
    return written;
}

/* Replaces the files in order, once all have been written in full. Signals wait until the end. */
static void hcl__replace_files(hcl__ctx *ctx, hcl__replacements batch) {
    hcl__signal_mask all, before;
    memset(&all, 0xff, sizeof all);
    sigprocmask(HCL__BLOCK_SIGNALS, &all, &before);
    int written = 0, renamed = 0;
    while (written < batch.count && hcl__write_draft(&batch.at[written]))
        written++;
    while (written == batch.count && renamed < batch.count &&
           rename(batch.at[renamed].draft, batch.at[renamed].path) == 0)
        renamed++;
    int cause = errno;
    for (int i = renamed; i < batch.count; i++)
        unlink(batch.at[i].draft);
    if (renamed < batch.count && batch.new_folder)
        rmdir(batch.new_folder);
    sigprocmask(HCL__SET_SIGNALS, &before, NULL);
    if (renamed < batch.count)
        hcl__cannot_write(ctx, batch.at[written < batch.count ? written : renamed].path, cause);
}

#endif
