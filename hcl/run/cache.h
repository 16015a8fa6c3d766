/* hcl/run/cache.h - the folder of builds, which keeps those that were used last.
 *
 * An entry is a folder named STEM-KIND-KEY or headers-KEY. Whoever uses one holds a shared lock on
 * its file "used", which says when that began. No entry is removed while it is held. */
#ifndef HCL__RUN_CACHE_H
#define HCL__RUN_CACHE_H

#include "toolchain.h"

#include <sys/file.h>

typedef struct {
    const char *path;
    int64_t used_ms;
} hcl__cache_entry;

typedef HCL__LIST(hcl__cache_entry) hcl__cache_entries;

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

static bool hcl__is_open_as(int descriptor, const char *path) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

/* Makes the entry if need be. It is held until `*hold` is closed. */
static void hcl__hold_cache_entry(hcl__ctx *ctx, const char *folder, int *hold) {
    const char *path = hcl__join_path(ctx, folder, "used");
    do { /* again if another generator has just removed it */
        hcl__close_descriptor(hold);
        hcl__make_folder(ctx, folder);
        *hold = hcl__keep_descriptor(open(path, O_RDWR | O_CREAT, 0666));
        if (!*hold && errno != ENOENT)
            hcl__cannot_write(ctx, path, errno);
        while (*hold && flock(*hold, LOCK_SH) != 0 && errno == EINTR)
            continue;
    } while (!*hold || !hcl__is_open_as(*hold, path));
    const char *now = hcl__format(ctx, "%020" PRId64 "\n", (int64_t)(1000 * hcl__seconds()));
    if (write(*hold, now, strlen(now)) < 0)
        hcl__cannot_write(ctx, path, errno);
}

/* Whether the name ends with `kind`, which has its hyphens, and a key. */
static bool hcl__is_cache_entry(const char *name, const char *kind) {
    enum { hcl__key_length = 16 };
    size_t length = strlen(name), ending = strlen(kind) + hcl__key_length;
    return length >= ending && !strncmp(name + length - ending, kind, strlen(kind)) &&
           strspn(name + length - hcl__key_length, "0123456789abcdef") == hcl__key_length;
}

static hcl__cache_entries hcl__list_cache(hcl__ctx *ctx, const char *cache, const char *kind) {
    hcl__cache_entries entries = {0};
    hcl__strings names = hcl__names_in_folder(ctx, cache);
    HCL__EACH(i, names)
        if (hcl__is_cache_entry(names.at[i], kind)) {
            const char *path = hcl__join_path(ctx, cache, names.at[i]);
            hcl__text used = {0};
            hcl__try_read_file(ctx, hcl__join_path(ctx, path, "used"), &used);
            HCL__APPEND(ctx, entries,
                        (hcl__cache_entry){path, strtoll(hcl__chars(&used), NULL, 10)});
        }
    return entries;
}

static int hcl__compare_latest_first(const void *a, const void *b) {
    const hcl__cache_entry *first = a, *second = b;
    return (first->used_ms < second->used_ms) - (first->used_ms > second->used_ms);
}

/* It is renamed first, so that nobody takes half an entry for a whole one. Should the removal be
 * cut short, the new name is that of an entry too. */
static void hcl__evict_unless_held(hcl__ctx *ctx, const char *folder) {
    const char *path = hcl__join_path(ctx, folder, "used"), *name = strrchr(folder, '/') + 1;
    const char *doomed = hcl__format(ctx, "%.*sold.%s", (int)(name - folder), folder, name);
    int hold = hcl__keep_descriptor(open(path, O_RDWR | O_CREAT, 0666));
    if (hold && flock(hold, LOCK_EX | LOCK_NB) == 0 && hcl__is_open_as(hold, path) &&
        rename(folder, doomed) == 0)
        hcl__remove_tree(doomed);
    hcl__close_descriptor(&hold);
}

/* How many builds of each mode to keep; 0 if the user has not said. */
static long hcl__stated_cache_size(hcl__ctx *ctx) {
    const char *text = hcl__setting("HCL_CACHE_BUILDS", NULL);
    char *end = NULL;
    long count = text ? strtol(text, &end, 10) : 0;
    if (text && (*end || count < 1))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "HCL_CACHE_BUILDS cannot be '%s'" HCL__HELP
                       "set it to how many builds of each mode to keep, from 1",
                       text);
    return count;
}

/* Each kind has its own allowance, so that quick builds never displace one that took hours. */
static void hcl__prune_cache(hcl__ctx *ctx, const char *cache) {
    long stated = hcl__stated_cache_size(ctx);
    const struct {
        const char *kind;
        long most;
    } allowances[] = {{"-sw_emu-", stated ? stated : 256},
                      {"-hw_emu-", stated ? stated : 8},
                      {"-hw-", stated ? stated : 16},
                      {"-verilator-", stated ? stated : 256},
                      {"headers-", 4}};
    for (int k = 0; k < HCL__COUNT_OF(allowances); k++) {
        hcl__cache_entries entries = hcl__list_cache(ctx, cache, allowances[k].kind);
        if (entries.count > allowances[k].most)
            qsort(entries.at, (size_t)entries.count, sizeof *entries.at, hcl__compare_latest_first);
        for (long i = allowances[k].most; i < entries.count; i++)
            hcl__evict_unless_held(ctx, entries.at[i].path);
    }
}

#endif
