/* hcl/emit/opencl/kernels.h - the channels and kernels of a program, in Intel's or AMD's OpenCL C.
 */
#ifndef HCL__EMIT_OPENCL_KERNELS_H
#define HCL__EMIT_OPENCL_KERNELS_H

#include "../c/file.h"
#include "../launch.h"
#include "spaces.h"

/* AMD allows only lower-case letters and digits. */
static const char *hcl__claim_pipe_name(hcl__c_file *f, hcl__sym channel) {
    hcl__text stem = {0};
    for (const char *c = hcl__identifier_stem(f->ctx, channel->name); *c; c++)
        if (*c != '_')
            hcl__write(f->ctx, &stem, "%c", hcl__is_capital(*c) ? *c - 'A' + 'a' : *c);
    const char *suffix = "pipe";
    for (int number = 1;
         hcl__get(&f->source.names.taken, hcl__format(f->ctx, "%s%s", stem.chars, suffix));
         number++)
        suffix = hcl__format(f->ctx, "pipe%d", number);
    const char *identifier = hcl__claim_name(&f->source.names, stem.chars, suffix);
    hcl__put(f->ctx, &f->source.identifiers, channel, identifier);
    return identifier;
}

static void hcl__declare_channel(hcl__c_file *f, hcl__ir alloc) {
    hcl__sym channel = alloc->symbol;
    bool is_pipe = f->backend == HCL__XILINX_OPENCL;
    const char *name =
        is_pipe ? hcl__claim_pipe_name(f, channel) : hcl__c_declare(f, channel, "_channel");
    /* A wide struct has two names, and Intel's compiler takes only one of them for channels. */
    hcl__type word = hcl__is_wide(channel->type) ? hcl__as_unsigned(channel->type) : channel->type;
    f->has_channels = true;
    if (alloc->as.memory->storage)
        hcl__tell_of_unstated_storage(f, alloc);
    hcl__source_line(&f->source, "%s %s %s __attribute__((%s(%" PRId64 ")));%s",
                     is_pipe ? "pipe" : "channel", hcl__c_type(f, word), name,
                     is_pipe ? "xcl_reqd_pipe_depth" : "depth", alloc->as.memory->depth,
                     hcl__format_remark(f->ctx, channel));
}

static void hcl__opencl_kernel(hcl__c_file *f, const hcl__launch *launch,
                               const hcl__kernel *kernel) {
    hcl__source *s = &f->source;
    const hcl__function *function = hcl__get(&f->functions, kernel->call->symbol);
    HCL__EACH(i, function->params)
        if (function->params.at[i]->kind == HCL__CHANNEL_SYMBOL)
            hcl__put(f->ctx, &s->identifiers, function->params.at[i],
                     hcl__identifier_of(s, kernel->call->kids[i]->symbol));
    hcl__text waits = {0};
    HCL__EACH(i, kernel->waits)
        hcl__write_item(f->ctx, &waits, ", ", launch->kernels.at[kernel->waits.at[i]].identifier);
    if (waits.length)
        hcl__source_line(s, "// Starts after %s.", waits.chars);
    hcl__c_function(f, function, kernel->identifier,
                    f->backend == HCL__INTEL_OPENCL ? "max_global_work_dim(0)"
                                                    : "reqd_work_group_size(1, 1, 1)");
}

/* Adds a fully lowered program to an OpenCL file, and returns how to run it. */
static hcl__launch hcl__add_kernels(hcl__c_file *f, const hcl__program *lowered) {
    hcl__program program = hcl__assign_spaces(f->ctx, lowered, &f->spaces);
    hcl__launch launch = hcl__describe_launch(&f->source.names, &program);
    f->reports_failure = hcl__program_has(&program, hcl__is_assertion);
    f->assertions = (hcl__strings){0};
    HCL__EACH(i, launch.channels)
        hcl__declare_channel(f, launch.channels.at[i]);
    hcl__source_gap(&f->source);
    hcl__c_definitions(f, &program);
    HCL__EACH(i, launch.kernels)
        hcl__opencl_kernel(f, &launch, &launch.kernels.at[i]);
    launch.assertions = f->assertions;
    return launch;
}

#endif
