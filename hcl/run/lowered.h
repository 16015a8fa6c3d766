/* hcl/run/lowered.h - the lowered design, made on first need, and its project and text. */
#ifndef HCL__RUN_LOWERED_H
#define HCL__RUN_LOWERED_H

#include "../emit/project.h"
#include "../eval/parts.h"
#include "../hw/capacity.h"
#include "../ir/print.h"
#include "../pass/place.h"
#include "call.h"
#include "host.h"
#include "publish.h"

typedef struct hcl__runner {
    const hcl__system *lowered, *native; /* for the design's target, and for a processor */
    const hcl__simulation *reference, *simulation;
    hcl__host *hosts[HCL_HW + 1]; /* by mode */
    bool is_measured;             /* against the chip's capacity */
    double median_ms;
    int64_t cycles;
} hcl__runner;

static hcl__runner *hcl__runner_of(hcl_design *design) {
    if (!design->runner)
        design->runner = HCL__NEW(&design->ctx, hcl__runner, 1);
    return design->runner;
}

static void hcl__stop_hosts(const hcl__runner *runner) {
    for (int mode = 0; runner && mode < HCL__COUNT_OF(runner->hosts); mode++)
        if (runner->hosts[mode]) {
            hcl__dismiss_host(runner->hosts[mode]);
            hcl__release_host(runner->hosts[mode]);
        }
}

/* `last` is as for hcl__lower. */
static hcl__system hcl__lower_design(hcl_design *design, const char *last) {
    return hcl__lower_system(&design->ctx, design->algorithm, design->schedule, design->target,
                             last);
}

static const hcl__system *hcl__lowered(hcl_design *design) {
    hcl__runner *runner = hcl__runner_of(design);
    if (!runner->lowered) {
        hcl__system lowered = hcl__lower_design(design, NULL);
        runner->lowered = hcl__copy(&design->ctx, &lowered, sizeof lowered);
    }
    return runner->lowered;
}

static const hcl__system *hcl__lowered_natively(hcl_design *design) {
    hcl__runner *runner = hcl__runner_of(design);
    if (design->target.backend == HCL__C)
        return hcl__lowered(design);
    if (!runner->native) {
        hcl__system native = hcl__lower_system(&design->ctx, design->algorithm, design->schedule,
                                               hcl__on_processor(design->target), NULL);
        runner->native = hcl__copy(&design->ctx, &native, sizeof native);
    }
    return runner->native;
}

/* As hcl__check_capacity does. The design must be lowered. */
static void hcl__check_parts_fit(hcl_design *design, bool refuse) {
    const hcl__system *system = design->runner->lowered;
    hcl__program all = {0}; /* the kernels of every part share the chip */
    if (system->is_native)
        return;
    HCL__EACH(i, system->parts) {
        const hcl__program *program = &system->parts.at[i].program;
        for (int j = 0; !system->parts.at[i].on_host && j < program->tables.count; j++)
            HCL__APPEND(&design->ctx, all.tables, program->tables.at[j]);
        for (int j = 0; !system->parts.at[i].on_host && j < program->functions.count; j++)
            HCL__APPEND(&design->ctx, all.functions, program->functions.at[j]);
    }
    hcl__check_capacity(&design->ctx, &all, design->target, refuse);
}

hcl_status hcl_emit(hcl_design *design, const char *directory, const hcl_emit_options *options) {
    HCL__ENTER_DESIGN(design);
    if (directory && !*directory)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the name of the project's folder is empty" HCL__HELP
                       "name a folder; '.' is the current one");
    const hcl__system *lowered = hcl__lowered(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__check_parts_fit(design, true);
    hcl__files files = hcl__project_files(ctx, design->name, lowered, design->target);
    hcl__publish_files(ctx, directory ? directory : hcl__format(ctx, "%s.prj", design->name),
                       HCL__MANIFEST_NAME, files, options && options->force);
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

hcl_status hcl_print_ir(hcl_design *design, const char *after, FILE *out) {
    HCL__ENTER_DESIGN(design);
    hcl__system system = after ? hcl__lower_design(design, after) : *hcl__lowered(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__print_whole(ctx, out, hcl__system_text(ctx, &system), "IR");
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

#endif
