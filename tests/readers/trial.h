/* tests/readers/trial.h - what the targets share: a context, a folder, and the verdict on a
 * refusal. */
#ifndef READERS_TRIAL_H
#define READERS_TRIAL_H

#include "../../hcl/base/files.h"

static hcl__ctx arena; /* emptied after each input */
static const char *scratch_folder;
static FILE *nowhere;

static void insist(bool holds, const char *promise, const char *detail) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n%s\n", promise, detail);
    abort();
}

/* A message may quote the input after its cause, and a long one may lose its end. */
static void judge_refusal(const char *error) {
    const char *cause = strstr(error, "error: ") + strlen("error: ");
    insist(strncmp(cause, "internal error", 14) != 0, "no input is an internal error", error);
    insist(strncmp(cause, "out of memory", 13) != 0, "a small input takes little memory", error);
    insist(strstr(error, HCL__HELP) || strlen(error) > 4000, "a refusal has a remedy", error);
}

/* Returns whether the reader accepted its input. */
static bool attempt(void (*reader)(void *state), void *state) {
    jmp_buf on_failure;
    arena.on_failure = &on_failure;
    arena.status = HCL_OK;
    if (!setjmp(on_failure))
        reader(state);
    else
        judge_refusal(arena.error);
    arena.on_failure = NULL;
    return arena.status == HCL_OK;
}

static char *put_file(const char *name, const char *bytes, size_t count) {
    char *path = (char *)hcl__join_path(&arena, scratch_folder, name);
    FILE *file = fopen(path, "wb");
    insist(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0,
           "the scratch folder can be written", path);
    return path;
}

#endif
