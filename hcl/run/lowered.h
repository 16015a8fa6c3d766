/* hcl/run/lowered.h - the lowered design, made on first need, and its project and text. */
#ifndef HCL__RUN_LOWERED_H
#define HCL__RUN_LOWERED_H

#include "../emit/project.h"
#include "../eval/interpreter.h"
#include "../hw/capacity.h"
#include "../ir/print.h"
#include "../pass/lower.h"
#include "call.h"
#include "publish.h"

typedef struct hcl__runner {
    const hcl__program *lowered;
    hcl__bytecode *reference, *simulation;
    double median_ms;
} hcl__runner;

static hcl__runner *hcl__runner_of(hcl_design *design) {
    if (!design->runner)
        design->runner = HCL__NEW(&design->ctx, hcl__runner, 1);
    return design->runner;
}

/* `last` is as for hcl__lower. */
static hcl__program hcl__lower_design(hcl_design *design, const char *last) {
    hcl__require_backend(&design->ctx, design->target);
    return hcl__lower(&design->ctx, design->algorithm, design->schedule, design->target, last);
}

static const hcl__program *hcl__lowered(hcl_design *design) {
    hcl__runner *runner = hcl__runner_of(design);
    if (!runner->lowered) {
        hcl__program lowered = hcl__lower_design(design, NULL);
        runner->lowered = hcl__copy(&design->ctx, &lowered, sizeof lowered);
    }
    return runner->lowered;
}

hcl_status hcl_emit(hcl_design *design, const char *directory, const hcl_emit_options *options) {
    HCL__ENTER_DESIGN(design);
    if (directory && !*directory)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the name of the project's folder is empty" HCL__HELP
                       "name a folder; '.' is the current one");
    const hcl__program *lowered = hcl__lowered(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__check_capacity(ctx, lowered, design->target, true);
    hcl__files files = hcl__project_files(ctx, design->name, lowered, design->target);
    hcl__publish_project(ctx, directory ? directory : hcl__format(ctx, "%s.prj", design->name),
                         files, options && options->force);
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

hcl_status hcl_print_ir(hcl_design *design, const char *after, FILE *out) {
    HCL__ENTER_DESIGN(design);
    hcl__program program = after ? hcl__lower_design(design, after) : *hcl__lowered(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    out = out ? out : stdout;
    if (fputs(hcl__program_text(ctx, &program), out) < 0 || fflush(out) != 0)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot print the IR: %s" HCL__HELP "print to a writable file that has room",
                       strerror(errno));
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

#endif
