/* hcl/emit/project.h - every file of a lowered design's project. */
#ifndef HCL__EMIT_PROJECT_H
#define HCL__EMIT_PROJECT_H

#include "../hw/synthesizable.h"
#include "cpu/project.h"
#include "opencl/project.h"
#include "verilog/project.h"
#include "vitis/project.h"

/* The kernel comes first. */
static hcl__files hcl__project_files(hcl__ctx *ctx, const char *name, const hcl__system *system,
                                     hcl__target target) {
    HCL__EACH(i, system->parts)
        if (target.backend == HCL__VERILOG && !system->parts.at[i].on_host)
            hcl__check_synthesizable(ctx, &system->parts.at[i].program, target.platform);
    hcl__project_writer w = {ctx,
                             system,
                             target.platform,
                             hcl__identifier_stem(ctx, name),
                             HCL__NEW(ctx, hcl__part_code, system->parts.count),
                             .holes.by_text = true};
    hcl__fill_hole(&w, "NAME", w.prefix);
    hcl__fill_hole(&w, "AFTER_RUNS", "");
    if (target.backend == HCL__C)
        hcl__add_cpu_project(&w);
    else if (target.backend == HCL__VERILOG)
        hcl__add_verilog_project(&w, target);
    else if (hcl__is_opencl(target.backend))
        hcl__add_opencl_project(&w, target);
    else
        hcl__add_vitis_project(&w, target);
    return w.files;
}

#endif
