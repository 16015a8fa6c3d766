/* hcl/front/design.h - a design, the thread's current one, and the handles into it. */
#ifndef HCL__FRONT_DESIGN_H
#define HCL__FRONT_DESIGN_H

#include "../ir/program.h"
#include "../target/platform.h"

typedef struct {
    const char *name;
    int value, default_value;
} hcl__param;

typedef struct {
    const char *name;
    hcl_metric *function;
} hcl__named_metric;

struct hcl_design {
    hcl__ctx ctx;
    uint64_t serial; /* no other design of this process has it, and it is never 0 */
    const char *name;
    hcl_build_options options; /* with its strings copied into the arena */
    hcl__target target;
    void (*body)(void *user); /* only where it may be run again: by the command line or the tuner */
    struct hcl__scheme *given_scheme; /* by the tuner, in place of one that the body holds */

    /* What the body declared. */
    hcl__program algorithm;
    HCL__LIST(hcl__param) params;
    HCL__LIST(hcl__named_metric) metrics;
    hcl__strings schedule_names, scheme_names;
    const char *chosen_schedule; /* NULL if no HCL_SCHEDULE block ran */

    hcl__site caller;     /* of the outermost open operator, which answers for all inside it */
    hcl__site written_at; /* where the running builder really stands */

    /* Each layer's own state, made on first use. */
    struct hcl__builder *builder;
    struct hcl__schedule *schedule;
    struct hcl__runner *runner;
};

/* The design whose body this thread is running, or NULL. */
static _Thread_local hcl_design *hcl__current;

static hcl__site hcl__site_to_blame(hcl_design *design, hcl__site at) {
    design->written_at = at;
    return design->caller.file ? design->caller : at;
}

/* Opens a builder or a schedule primitive: declares `design` and `ctx`, or returns `failed`. */
#define HCL__ENTER_BUILDER(at, failed)          \
    hcl_design *design = hcl__current;          \
    if (!design)                                \
        return failed;                          \
    hcl__ctx *ctx = &design->ctx;               \
    ctx->site = hcl__site_to_blame(design, at); \
    HCL__ENTER(ctx, failed)

static hcl__handle hcl__handle_to(const hcl_design *design, hcl__sym symbol) {
    return (hcl__handle){symbol, design->serial};
}

static hcl__sym hcl__symbol_of(hcl_design *design, hcl__handle handle) {
    if (handle.design != design->serial)
        hcl__fail(&design->ctx, design->ctx.site,
                  "this handle is empty, or belongs to another design" HCL__HELP
                  "use a tensor, stage or module that this run of the generator declared");
    return handle.symbol;
}

#endif
