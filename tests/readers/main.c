/* tests/readers/main.c - libFuzzer's way into the parser and the readers of files. One program
 * holds every target, since the library is slow to build, and HCL_FUZZ_TARGET chooses. See
 * docs/fuzzing.md. */
#define _GNU_SOURCE
#define HCL__SEPARATE_ALLOCATIONS
#include <stdint.h>
#include <stdio.h>

/* To build faster, what no target calls is left out, and what reads no input is not instrumented.
 */
#pragma clang attribute push(__attribute__((internal_linkage)), apply_to = function)
#include "../../hcl.h"
#pragma clang attribute pop

#include "../../hcl/front/body.h"
#include "../../hcl/run/publish.h"

#define PLAIN __attribute__((no_sanitize("address", "undefined", "coverage")))
#pragma clang attribute push(PLAIN, apply_to = function)
#include "../../hcl/pass/lower.h"
#include "../../hcl/schedule/record.h"
#pragma clang attribute pop

#include "data.h"
#include "expression.h"
#include "records.h"

#pragma clang attribute push(PLAIN, apply_to = function)
#include "../../hcl/implementation.h"
#pragma clang attribute pop

static const struct {
    const char *name;
    void (*run)(hcl__text input);
} targets[] = {
    {"csv", fuzz_csv},         {"expression", fuzz_expression}, {"host", fuzz_host},
    {"journal", fuzz_journal}, {"manifest", fuzz_manifest},     {"netpbm", fuzz_netpbm},
    {"npy", fuzz_npy},         {"profile", fuzz_profile},       {"synthesis", fuzz_synthesis}};

static void (*target)(hcl__text input);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *name = getenv("HCL_FUZZ_TARGET");
    for (int i = 0; name && i < HCL__COUNT_OF(targets); i++)
        if (!strcmp(name, targets[i].name))
            target = targets[i].run;
    scratch_folder = getenv("HCL_FUZZ_FOLDER");
    nowhere = fopen("/dev/null", "w");
    insist(target && scratch_folder && nowhere, "there is a target and a folder",
           "start this program with tools/fuzz-readers");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    hcl__text input = {.chars = hcl__alloc(&arena, count + 1, 1), .length = count};
    memcpy(input.chars, bytes, count);
    target(input);
    hcl__free_context(&arena);
    arena.notices = NULL;
    return 0;
}
