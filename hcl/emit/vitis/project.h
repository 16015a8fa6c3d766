/* hcl/emit/vitis/project.h - what a Vitis project has of its own: kernels, runtimes and scripts. */
#ifndef HCL__EMIT_VITIS_PROJECT_H
#define HCL__EMIT_VITIS_PROJECT_H

#include "../host.h"
#include "emulation.h"
#include "kernel.h"
#include "scripts.h"

static void hcl__add_vitis_kernels(hcl__project_writer *w, hcl__target target) {
    hcl__ctx *ctx = w->ctx;
    HCL__EACH(i, w->system->parts) {
        const hcl__program *program = &w->system->parts.at[i].program;
        hcl__part_code *code = &w->parts[i];
        if (w->system->parts.at[i].on_host)
            continue;
        hcl__names names = hcl__new_names(ctx, hcl__vitis_words);
        code->interface = hcl__describe_interface(&names, w->prefix, program);
        hcl__kernel kernel = {.identifier = code->interface.kernel};
        bool is_plain = !w->files.count;
        HCL__EACH(j, code->interface.ports) {
            const hcl__interface_port *port = &code->interface.ports.at[j];
            is_plain &= port->slice.crossing.mode == HCL_BURST && !port->slice.crossing.memory;
            HCL__APPEND(
                ctx, kernel.arguments,
                (hcl__kernel_argument){HCL__PASSES_PORT, j, port->param, port->from_device});
        }
        if (!is_plain)
            hcl__fail_with(ctx, HCL_FAILED,
                           "a project with this placement is unsupported in this version" HCL__HELP
                           "use the mode sim");
        HCL__APPEND(ctx, code->launch.kernels, kernel);
        hcl__file file = {"kernel.cpp", hcl__vitis_kernel(ctx, program, &code->interface, target)};
        HCL__APPEND(ctx, w->files, file);
        hcl__fill_hole(w, "KERNEL", kernel.identifier);
    }
}

static void hcl__add_vitis_project(hcl__project_writer *w, hcl__target target) {
    hcl__add_vitis_kernels(w, target);
    hcl__add_host_library(w, hcl__template_vitis_runtime_c);
    hcl__add_project_file(w, "host-emulation.h", hcl__template_host_emulation_h);
    hcl__add_project_file(w, "host-xrt.h", hcl__template_host_xrt_h);
    hcl__add_emulation(w);
    hcl__add_host_program(w);
    hcl__add_vitis_scripts(w);
}

#endif
