/* hcl/emit/launch.h - the one description of an OpenCL program's kernels, from which both their
 * signatures and the host's calls are written. It needs the form that pass/kernels.h gives.
 *
 * A host makes a buffer for each port of emit/interface.h and each scratch buffer, enqueues every
 * kernel in order, each behind those that it waits for, and only then waits for them all. Kernels
 * that do not wait for each other must be able to run at once. */
#ifndef HCL__EMIT_LAUNCH_H
#define HCL__EMIT_LAUNCH_H

#include "interface.h"

typedef enum {
    HCL__PASSES_PORT,    /* its buffer, or its value */
    HCL__PASSES_SCRATCH, /* a buffer that the host neither fills nor reads */
    HCL__PASSES_FAILURE, /* a buffer of one int32_t: see `assertions` */
    HCL__PASSES_STREAM   /* nothing: in Vitis a channel is a port, which the linker wires */
} hcl__passed;

typedef struct {
    hcl__passed passes;
    int index;      /* of the port, the scratch buffer or the channel */
    hcl__sym param; /* NULL for the failure */
    bool is_written;
} hcl__kernel_argument;

typedef struct {
    const char *identifier;
    hcl__ir call; /* in the top function */
    HCL__LIST(hcl__kernel_argument) arguments;
    hcl__ints waits; /* the earlier kernels that must end before it starts */
} hcl__kernel;

typedef struct {
    HCL__LIST(hcl__kernel) kernels;
    hcl__symbols scratch; /* each takes hcl__tensor_bytes */
    hcl__nodes channels;  /* their ALLOCs; no host sees them */
    /* If there are any, the host zeroes the failure before a run. A value of n afterwards means
     * that the run failed, with the message assertions[n - 1]. The printer lists them. */
    hcl__strings assertions;
} hcl__launch;

static bool hcl__is_assertion(hcl__ir node, const void *unused) {
    (void)unused;
    return node->op == HCL__ASSERT;
}

/* AMD's tools keep a kernel's name twice in 64 characters, so it is cut short. */
static hcl__kernel hcl__describe_kernel(hcl__names *names, const hcl__program *program,
                                        const hcl__launch *launch, hcl__ir call) {
    hcl__ctx *ctx = names->ctx;
    const char *name = hcl__format(ctx, "%.20s", hcl__identifier_stem(ctx, call->symbol->name));
    hcl__kernel kernel = {.identifier = hcl__claim_name(names, name, "_kernel"), .call = call};
    for (int i = 0; i < call->count; i++) {
        hcl__sym given = call->kids[i]->symbol;
        int port = hcl__index_of(hcl__top(program)->params, given);
        hcl__kernel_argument argument = {port < 0 ? HCL__PASSES_SCRATCH : HCL__PASSES_PORT,
                                         port < 0 ? hcl__index_of(launch->scratch, given) : port,
                                         hcl__function_of(program, call->symbol)->params.at[i],
                                         (hcl__own_access(call->kids[i]) & HCL__WRITES) != 0};
        if (given->kind != HCL__CHANNEL_SYMBOL)
            HCL__APPEND(ctx, kernel.arguments, argument);
    }
    if (call->traits & HCL__SPEAKS && hcl__program_has(program, hcl__is_assertion))
        HCL__APPEND(ctx, kernel.arguments,
                    (hcl__kernel_argument){HCL__PASSES_FAILURE, .is_written = true});
    return kernel;
}

/* A step is a call or a DATAFLOW of calls. Its kernels wait for those from `previous` on. */
static void hcl__describe_step(hcl__names *names, const hcl__program *program, hcl__launch *launch,
                               hcl__ir step, int previous) {
    hcl__ctx *ctx = names->ctx;
    int first = launch->kernels.count;
    for (int i = 0; i < (step->op == HCL__DATAFLOW ? step->count : 1); i++) {
        hcl__ir part = step->op == HCL__DATAFLOW ? step->kids[i] : step;
        if (part->op == HCL__ALLOC && part->symbol->kind == HCL__CHANNEL_SYMBOL) {
            HCL__APPEND(ctx, launch->channels, part);
        } else if (part->op == HCL__ALLOC) {
            HCL__APPEND(ctx, launch->scratch, part->symbol);
        } else {
            hcl__ir call = part->op == HCL__PROCESS ? part->kids[0] : part;
            hcl__kernel kernel = hcl__describe_kernel(names, program, launch, call);
            for (int k = previous; k < launch->kernels.count; k++)
                if (k < first || hcl__read_of_written(call, launch->kernels.at[k].call))
                    HCL__APPEND(ctx, kernel.waits, k);
            HCL__APPEND(ctx, launch->kernels, kernel);
        }
    }
}

/* Claims the kernels' identifiers in `names`, where they stay in scope. */
static hcl__launch hcl__describe_launch(hcl__names *names, const hcl__program *program) {
    hcl__launch launch = {0};
    hcl__nodes steps = hcl__statements(names->ctx, hcl__top(program)->body);
    int previous = 0;
    HCL__EACH(i, steps) {
        int first = launch.kernels.count;
        hcl__describe_step(names, program, &launch, steps.at[i], previous);
        previous = launch.kernels.count > first ? first : previous;
    }
    return launch;
}

#endif
