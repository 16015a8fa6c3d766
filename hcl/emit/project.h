/* hcl/emit/project.h - every file of a lowered design's project. */
#ifndef HCL__EMIT_PROJECT_H
#define HCL__EMIT_PROJECT_H

#include "../ir/system.h"
#include "host.h"
#include "main.h"
#include "opencl/kernels.h"
#include "vitis/kernel.h"
#include "vitis/scripts.h"

static void hcl__require_backend(hcl__ctx *ctx, hcl__target target) {
    if (target.backend != HCL__VITIS_HLS)
        hcl__fail_with(ctx, HCL_FAILED,
                       "the back end '%s' is unsupported in this version" HCL__HELP
                       "use vitis-hls, with one of AMD's platforms such as u280",
                       hcl__backend_names[target.backend]);
}

/* The kernel comes first. */
static hcl__files hcl__project_files(hcl__ctx *ctx, const char *name, const hcl__system *system,
                                     hcl__target target) {
    hcl__require_backend(ctx, target);
    const hcl__program *program = &system->parts.at[0].program;
    bool is_plain = system->parts.count == 1;
    HCL__EACH(i, program->ports) {
        hcl__crossing crossing = program->ports.at[i].crossing;
        is_plain &= crossing.mode == HCL_BURST && !crossing.memory && !crossing.width;
    }
    if (!is_plain)
        hcl__fail_with(ctx, HCL_FAILED,
                       "a project with this placement is unsupported in this version" HCL__HELP
                       "use the mode sim");
    hcl__names names = hcl__new_names(ctx, hcl__vitis_words);
    hcl__project_writer w = {ctx, program, target.platform, .holes.by_text = true};
    w.interface = hcl__describe_interface(&names, name, program);
    hcl__file kernel = {"kernel.cpp", hcl__vitis_kernel(ctx, program, &w.interface, target)};
    HCL__APPEND(ctx, w.files, kernel);
    hcl__fill_hole(&w, "NAME", w.interface.prefix);
    hcl__fill_hole(&w, "KERNEL", w.interface.kernel);
    hcl__add_host_library(&w);
    hcl__add_host_program(&w);
    hcl__add_vitis_scripts(&w);
    return w.files;
}

#endif
