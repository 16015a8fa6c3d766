/* hcl/emit/vitis/emulation.h - emulation.cpp, through which a host in C calls the kernels' C++. */
#ifndef HCL__EMIT_VITIS_EMULATION_H
#define HCL__EMIT_VITIS_EMULATION_H

#include "../holes.h"
#include "types.h"

typedef struct {
    hcl__text prototypes, launches;
    bool has_streams;
} hcl__emulator;

static const char *hcl__stream_type(hcl__ctx *ctx, hcl__sym channel) {
    return hcl__format(ctx, "hls::stream<%s>",
                       hcl__cpp_type_name(ctx, hcl__cpp_type_of(channel->type)));
}

static void hcl__emulate_kernel(hcl__project_writer *w, hcl__emulator *e,
                                const hcl__host_kernel *kernel) {
    hcl__ctx *ctx = w->ctx;
    const char *identifier = kernel->kernel->identifier;
    hcl__strings params = {0}, values = {0};
    HCL__EACH(i, kernel->buffers) {
        hcl__kernel_argument argument = kernel->kernel->arguments.at[i];
        int buffer = kernel->buffers.at[i];
        if (argument.passes == HCL__PASSES_STREAM) {
            hcl__add_item(ctx, &params, "%s &", hcl__stream_type(ctx, argument.param));
            hcl__add_item(ctx, &values, "stream_%d", argument.index);
        } else if (w->plan.buffers.at[buffer].place == HCL__ON_BOARD) {
            hcl__add_item(ctx, &params, "void *");
            hcl__add_item(ctx, &values, "memory[%d]", buffer);
        } else {
            const char *type = hcl__stored_c_type(ctx, argument.param->type);
            hcl__add_item(ctx, &params, "%s", type);
            hcl__add_item(ctx, &values, "*static_cast<%s *>(memory[%d])", type, buffer);
        }
    }
    hcl__write_items(ctx, &e->prototypes, hcl__format(ctx, "void %s(", identifier), params, ");");
    hcl__write_items(ctx, &e->launches, hcl__format(ctx, "        %s(", identifier), values, ");");
}

static void hcl__emulate_launch(hcl__project_writer *w, hcl__emulator *e,
                                const hcl__host_step *step) {
    hcl__ctx *ctx = w->ctx;
    const hcl__launch *launch = &w->parts[step->part].launch;
    hcl__write(ctx, &e->launches, "    case %d: {\n", step->first);
    HCL__EACH(i, launch->channels) {
        hcl__sym channel = launch->channels.at[i]->symbol;
        e->has_streams = true;
        hcl__write(ctx, &e->launches, "        %s stream_%d(\"%s\");\n",
                   hcl__stream_type(ctx, channel), i, hcl__identifier_stem(ctx, channel->name));
    }
    HCL__EACH(i, launch->kernels)
        hcl__emulate_kernel(w, e, &w->plan.kernels.at[step->first + i]);
    hcl__write(ctx, &e->launches, "        break;\n    }\n");
}

static void hcl__add_emulation(hcl__project_writer *w) {
    hcl__emulator e = {0};
    hcl__text includes = {0};
    HCL__EACH(i, w->plan.steps)
        if (w->plan.steps.at[i].action == HCL__LAUNCH)
            hcl__emulate_launch(w, &e, &w->plan.steps.at[i]);
    if (e.has_streams)
        hcl__write(w->ctx, &includes, "#include <ap_int.h>\n#include <hls_stream.h>\n\n");
    hcl__write(w->ctx, &includes, "#include <cstdint>\n#include <cstdio>\n#include <exception>");
    hcl__fill_hole(w, "EMULATION_INCLUDES", includes.chars);
    hcl__fill_hole(w, "KERNEL_PROTOTYPES", e.prototypes.chars);
    hcl__fill_hole(w, "LAUNCHES", e.launches.chars);
    hcl__add_project_file(w, "emulation.cpp", hcl__template_vitis_emulation_cpp);
}

#endif
