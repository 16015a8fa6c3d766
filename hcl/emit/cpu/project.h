/* hcl/emit/cpu/project.h - what a project for a processor has of its own: kernel.c, which the host
 * library launches as its one kernel, and the scripts. */
#ifndef HCL__EMIT_CPU_PROJECT_H
#define HCL__EMIT_CPU_PROJECT_H

#include "../host.h"
#include "../vitis/scripts.h"

static void hcl__add_cpu_project(hcl__project_writer *w) {
    const hcl__program *program = &w->system->parts.at[0].program;
    hcl__c_file *file = hcl__new_c_file(w->ctx, HCL__C);
    file->has_team = true;
    w->parts[0] = hcl__describe_whole_kernel(w, program);
    hcl__fill_hole(w, "ENTRY", hcl__add_c_function(file, program, w->prefix));
    hcl__fill_hole(w, "KERNEL", hcl__c_file_text(file));
    hcl__fill_number(w, "LARGE_ARRAYS", file->large_arrays);
    hcl__fill_hole(w, "KERNEL_HEADERS",
                   file->has_vectors ? "kernel-threads.h kernel-vectors.h" : "kernel-threads.h");
    hcl__add_project_file(w, "kernel.c", hcl__template_cpu_kernel_c);
    hcl__add_project_file(w, "kernel-threads.h", hcl__template_cpu_threads_h);
    if (file->has_vectors)
        hcl__add_project_file(w, "kernel-vectors.h", hcl__template_c_vectors_h);
    hcl__add_host_library(w, hcl__template_cpu_runtime_c);
    hcl__add_project_file(w, "host-cpu.h", hcl__template_host_cpu_h);
    hcl__add_host_program(w);
    hcl__fill_readme_arguments(w);
    hcl__add_project_file(w, "Makefile", hcl__template_cpu_makefile);
    hcl__add_project_file(w, "README.md", hcl__template_cpu_readme_md);
}

#endif
