/* hcl/emit/vitis/project.h - what a Vitis project has of its own: kernels, runtimes and scripts. */
#ifndef HCL__EMIT_VITIS_PROJECT_H
#define HCL__EMIT_VITIS_PROJECT_H

#include "../host.h"
#include "emulation.h"
#include "kernel.h"
#include "scripts.h"

static void hcl__add_vitis_project(hcl__project_writer *w, hcl__target target) {
    hcl__ctx *ctx = w->ctx;
    hcl__unit_maker maker = {w->prefix, .kernels = hcl__new_names(ctx, hcl__vitis_words)};
    HCL__EACH(i, w->system->parts)
        if (!w->system->parts.at[i].on_host)
            w->parts[i] = hcl__add_units(ctx, &maker, &w->system->parts.at[i].program);
    HCL__APPEND(ctx, w->files,
                (hcl__file){"kernel.cpp", hcl__vitis_kernels(ctx, maker.units, target)});
    hcl__add_host_library(w, hcl__template_vitis_runtime_c);
    hcl__add_project_file(w, "host-emulation.h", hcl__template_host_emulation_h);
    hcl__add_project_file(w, "host-xrt.h", hcl__template_host_xrt_h);
    hcl__add_emulation(w);
    hcl__add_host_program(w);
    hcl__add_vitis_scripts(w, maker.units);
}

#endif
