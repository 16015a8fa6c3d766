/* hcl/run/patience.h - how long to wait for a run before taking it to have hung.
 *
 * Emulators spin while they are deadlocked, so only time tells a hang from a long run. The limit
 * grows with a bound on the design's work, at rates far below those of a busy machine. */
#ifndef HCL__RUN_PATIENCE_H
#define HCL__RUN_PATIENCE_H

#include "../base/map.h"
#include "../ir/system.h"
#include "../target/platform.h"

#include <math.h>

typedef struct {
    double steps;  /* operations on one word */
    double pushes; /* to channels */
} hcl__work;

typedef struct {
    double to_open, to_run; /* in seconds */
} hcl__patience;

/* Nothing bounds a while loop, so this many trips are allowed for. */
enum { HCL__TRIPS_OF_A_WHILE = 4096 };

static void hcl__add_work(hcl__work *total, hcl__work more, double times) {
    total->steps = fmin(total->steps + times * more.steps, 1e30);
    total->pushes = fmin(total->pushes + times * more.pushes, 1e30);
}

/* `functions` maps each callee to its work. */
static hcl__work hcl__work_of(hcl__ctx *ctx, hcl__ir node, const hcl__map *functions) {
    double words = 1 + floor(node->type.bits / 64.0);
    hcl__work work = {.steps = words * words * fmax(1, node->type.lanes)};
    work.pushes = node->op == HCL__PUSH;
    if (!hcl__is_statement(node) && !(node->traits & HCL__CALLS)) {
        work.steps *= (double)node->size;
        return work;
    }
    double trips = node->op == HCL__WHILE ? HCL__TRIPS_OF_A_WHILE : 1;
    if (node->op == HCL__FOR)
        trips = (double)hcl__int_saturated(hcl__most_trips(ctx, node));
    for (int i = 0; i < node->count; i++)
        hcl__add_work(&work, hcl__work_of(ctx, node->kids[i], functions), trips);
    if (node->op == HCL__CLEAR)
        work.steps += (double)hcl__element_count(node->symbol);
    const hcl__work *callee = node->op == HCL__CALL ? hcl__get(functions, node->symbol) : NULL;
    if (callee)
        hcl__add_work(&work, *callee, 1);
    return work;
}

static hcl__work hcl__work_of_system(hcl__ctx *ctx, const hcl__system *system) {
    hcl__work total = {0};
    HCL__EACH(i, system->parts) {
        const hcl__program *program = &system->parts.at[i].program;
        hcl__map functions = {0};
        hcl__work work = {0};
        HCL__EACH(j, program->functions) {
            work = hcl__work_of(ctx, program->functions.at[j].body, &functions);
            hcl__put(ctx, &functions, program->functions.at[j].symbol,
                     hcl__copy(ctx, &work, sizeof work));
        }
        hcl__add_work(&total, work, 1);
    }
    return total;
}

/* An RTL simulator may manage only tens of cycles a second. On Intel's emulator each word in a
 * shallow channel can cost a thread its time slice. */
static hcl__patience hcl__default_patience(hcl__ctx *ctx, const hcl__system *system,
                                           hcl__target target, hcl_mode mode) {
    hcl__work work = hcl__work_of_system(ctx, system);
    if (target.backend == HCL__VERILOG)
        return (hcl__patience){600, 120 + 1e-4 * work.steps};
    if (mode == HCL_HW_EMU)
        return (hcl__patience){1800, 1800 + 1e-2 * work.steps};
    double per_push = mode == HCL_SW_EMU && hcl__is_opencl(target.backend) ? 1e-2 : 0;
    return (hcl__patience){600, 60 + 1e-6 * work.steps + per_push * work.pushes};
}

#endif
