/* hcl/run/publish.h - writes a project into a folder that the user may also work in.
 *
 * A manifest there holds the hash of each file as hcl wrote it. That tells hcl's own files, which
 * it may replace or remove, from those that the user made or edited. A file whose text stays the
 * same is not touched, so that make does not repeat a synthesis. While files are being replaced the
 * manifest lists both their versions, so even after a kill none of them looks edited. */
#ifndef HCL__RUN_PUBLISH_H
#define HCL__RUN_PUBLISH_H

#include "../base/files.h"

#define HCL__MANIFEST_NAME ".hcl-manifest"
#define HCL__MANIFEST_HEAD "hcl manifest 1\n"

static const char *hcl__manifest_line(hcl__ctx *ctx, const char *name, const char *text,
                                      size_t length) {
    return hcl__format(ctx, "%016" PRIx64 " %s\n", hcl__hash_bytes(0, text, length), name);
}

static bool hcl__is_as_written(hcl__ctx *ctx, const char *manifest, const char *name,
                               hcl__text contents) {
    return strstr(manifest, hcl__manifest_line(ctx, name, contents.chars, contents.length));
}

static const char *hcl__read_manifest(hcl__ctx *ctx, const char *path, bool force) {
    hcl__text manifest = {0};
    if (!hcl__try_read_file(ctx, path, &manifest))
        return "";
    if (!strncmp(manifest.chars, HCL__MANIFEST_HEAD, strlen(HCL__MANIFEST_HEAD)))
        return manifest.chars;
    if (!force)
        hcl__fail_with(ctx, HCL_FAILED,
                       "'%s' is damaged, or comes from a later version of hcl" HCL__HELP
                       "emit into another folder, or overwrite the project with --force",
                       path);
    return "";
}

static void hcl__plan_project_file(hcl__ctx *ctx, hcl__replacements *batch, const char *folder,
                                   hcl__file file, const char *manifest, bool force) {
    const char *path = hcl__join_path(ctx, folder, file.name);
    size_t length = strlen(file.text);
    bool exists = hcl__path_exists(path);
    if (exists || hcl__is_broken_link(path)) {
        hcl__text old = exists ? hcl__read_file(ctx, path) : (hcl__text){0};
        if (exists && old.length == length && !memcmp(old.chars, file.text, length))
            return;
        if (!force && !(exists && hcl__is_as_written(ctx, manifest, file.name, old)))
            hcl__fail_with(ctx, HCL_FAILED,
                           "'%s' %s, so nothing was written" HCL__HELP
                           "move it away, emit into another folder, or overwrite it with --force",
                           path,
                           strstr(manifest, hcl__format(ctx, " %s\n", file.name))
                               ? "has been edited"
                               : "was not written by hcl");
    }
    hcl__plan_file(ctx, batch, path, file.text, length);
}

/* Removes the files that only the earlier manifest lists. */
static void hcl__remove_stale_files(hcl__ctx *ctx, const char *folder, const char *earlier,
                                    const char *current) {
    for (const char *line = strchr(earlier, '\n'); line; line = strchr(line + 1, '\n')) {
        char name[256];
        hcl__text contents = {0};
        if (sscanf(line, "%*17[\n0-9a-f] %255[^\n]", name) != 1 || strchr(name, '/') ||
            strstr(current, hcl__format(ctx, " %s\n", name)))
            continue;
        const char *path = hcl__join_path(ctx, folder, name);
        if (hcl__try_read_file(ctx, path, &contents) &&
            (!hcl__is_as_written(ctx, earlier, name, contents) || remove(path) != 0))
            hcl__notice(ctx, (hcl__site){0}, "'%s' is no longer part of the project, but was kept",
                        path);
    }
}

/* Writes all the files or none. `force` overwrites the user's files too, even if write-protected.
 * Each command has a manifest of its own, so that none takes another's files for stale. */
static void hcl__publish_files(hcl__ctx *ctx, const char *folder, const char *manifest_name,
                               hcl__files files, bool force) {
    if (!*folder)
        hcl__cannot_write(ctx, folder, ENOENT);
    const char *manifest_path = hcl__join_path(ctx, folder, manifest_name);
    const char *earlier = hcl__read_manifest(ctx, manifest_path, force);
    hcl__replacements batch = {.overrides_protection = force};
    hcl__text manifest = {0};
    hcl__write(ctx, &manifest, HCL__MANIFEST_HEAD);
    HCL__EACH(i, files) {
        hcl__file file = files.at[i];
        hcl__write(ctx, &manifest, "%s",
                   hcl__manifest_line(ctx, file.name, file.text, strlen(file.text)));
    }
    bool changes = strcmp(earlier, manifest.chars) != 0;
    if (changes) {
        const char *both = hcl__format(ctx, "%s%s", manifest.chars,
                                       *earlier ? earlier + strlen(HCL__MANIFEST_HEAD) : "");
        hcl__plan_file(ctx, &batch, manifest_path, both, strlen(both));
    }
    HCL__EACH(i, files)
        hcl__plan_project_file(ctx, &batch, folder, files.at[i], earlier, force);
    if (changes)
        hcl__plan_file(ctx, &batch, manifest_path, manifest.chars, manifest.length);
    batch.new_folder = hcl__path_exists(folder) ? NULL : folder;
    hcl__make_folder(ctx, folder);
    hcl__replace_files(ctx, batch);
    hcl__remove_stale_files(ctx, folder, earlier, manifest.chars);
}

#endif
