/* hcl/pass/tasks.h - makes a function of the body of each parallel loop, for threads to call.
 *
 *     for y in [0, 8) units: S(y)    =>    for y in [0, 8) units: task(&A, &B, y)
 *
 * Afterwards a loop has `units` only if it has that form. Requires that pass/units.h has found its
 * iterations independent, and that types are legal. */
#ifndef HCL__PASS_TASKS_H
#define HCL__PASS_TASKS_H

#include "../ir/extract.h"
#include "lowering.h"

typedef struct {
    hcl__program result;
    hcl__sym function, stage; /* the latter may be the function too */
    bool in_task;
} hcl__tasker;

/* Threads count iterations in an int64_t, and no register can be handed to another. */
static bool hcl__can_be_shared(hcl__ctx *ctx, hcl__ir loop) {
    hcl__uses uses = hcl__free_uses(ctx, loop);
    HCL__EACH(i, uses)
        if (uses.at[i].symbol->type.lanes > 1)
            return false;
    return hcl__fits(hcl__range_union(loop->kids[HCL__LO]->range, loop->kids[HCL__HI]->range),
                     hcl__scalar_type(HCL__INT, 60));
}

static hcl__ir hcl__make_tasks_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__tasker *t = env;
    if (!(node->traits & HCL__LOOPS))
        return node;
    bool is_parallel = node->op == HCL__FOR && node->as.loop->units, in_task = t->in_task;
    bool is_shared = is_parallel && !in_task && hcl__can_be_shared(ctx, node);
    hcl__sym stage = t->stage;
    t->stage = node->op == HCL__STAGE ? node->symbol : stage;
    t->in_task |= is_shared;
    node = hcl__map_kids(ctx, node, hcl__make_tasks_in, t);
    t->stage = stage;
    t->in_task = in_task;
    if (is_shared) {
        hcl__function task;
        hcl__ir call = hcl__extract_function(ctx, hcl__last(node), stage->name, t->function, &task);
        HCL__APPEND(ctx, t->result.functions, task);
        return hcl__with_last(ctx, node, call);
    }
    if (!is_parallel)
        return node;
    hcl__loop marks = *node->as.loop;
    if (!in_task)
        hcl__notice(ctx, marks.site,
                    "'%s' runs on one thread, since it lies within lanes, or its counter has over "
                    "60 bits",
                    hcl__loop_name(node));
    marks.units = 0;
    return hcl__with_loop(ctx, node, marks);
}

static hcl__program hcl__make_tasks(hcl__ctx *ctx, hcl__program program,
                                    const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__C)
        return program;
    hcl__tasker t = {.result = hcl__copy_program(ctx, program)};
    t.result.functions.count = 0;
    HCL__EACH(i, program.functions) {
        hcl__function function = program.functions.at[i];
        t.function = t.stage = function.symbol;
        function.body = hcl__make_tasks_in(ctx, function.body, &t);
        HCL__APPEND(ctx, t.result.functions, function);
    }
    return t.result;
}

#endif
