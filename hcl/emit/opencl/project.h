/* hcl/emit/opencl/project.h - what a project for either OpenCL has of its own: kernel.cl, the
 * runtime and the scripts. AMD's boards are built for as with Vitis HLS, by the same rules. */
#ifndef HCL__EMIT_OPENCL_PROJECT_H
#define HCL__EMIT_OPENCL_PROJECT_H

#include "../banks.h"
#include "../host.h"
#include "../vitis/scripts.h"
#include "kernels.h"

/* The kernels of every part are in one file, and so in one binary. */
static const hcl__c_file *hcl__add_opencl_kernels(hcl__project_writer *w, hcl__backend backend) {
    hcl__ctx *ctx = w->ctx;
    hcl__c_file *file = hcl__new_c_file(ctx, backend);
    HCL__EACH(i, w->system->parts) {
        const hcl__program *program = &w->system->parts.at[i].program;
        if (w->system->parts.at[i].on_host)
            continue;
        hcl__names names = hcl__new_names(ctx, "");
        w->parts[i].interface = hcl__describe_interface(&names, w->prefix, program);
        w->parts[i].launch = hcl__add_kernels(file, program);
    }
    const char *text =
        hcl__format(ctx,
                    "// The OpenCL kernels of %s, for %s. Written by hcl: change the "
                    "generator, not this file.\n\n%s",
                    w->prefix, w->platform->name, hcl__c_file_text(file));
    HCL__APPEND(ctx, w->files, (hcl__file){"kernel.cl", text});
    return file;
}

/* aoc spreads every buffer over all banks, unless it is told that the host chooses. */
static void hcl__fill_intel_flow(hcl__project_writer *w) {
    bool names_a_bank = false;
    HCL__EACH(i, w->plan.buffers)
        names_a_bank = names_a_bank || w->plan.buffers.at[i].crossing.memory;
    hcl__fill_hole(w, "BANK_FLAGS", names_a_bank ? " -no-interleaving=default" : "");
    hcl__fill_from_template(w, "VENDOR_RULES", hcl__template_opencl_intel_mk);
    hcl__fill_from_template(w, "VENDOR_STEPS", hcl__template_opencl_intel_md);
}

static void hcl__add_opencl_link(hcl__project_writer *w, const hcl__c_file *file) {
    hcl__ctx *ctx = w->ctx;
    hcl__strings banks = hcl__choose_banks(w);
    hcl__text lines = {0};
    HCL__EACH(k, w->plan.kernels) {
        const hcl__host_kernel *planned = &w->plan.kernels.at[k];
        const char *kernel = planned->kernel->identifier;
        hcl__write(ctx, &lines, "nk=%s:1\n", kernel);
        HCL__EACH(i, planned->buffers) {
            hcl__sym param = planned->kernel->arguments.at[i].param;
            const char *bank = banks.at[planned->buffers.at[i]];
            const char *name = param ? hcl__get(&file->source.identifiers, param) : "failure";
            if (bank)
                hcl__write(ctx, &lines, "sp=%s_1.%s:%s\n", kernel, name, bank);
        }
    }
    hcl__fill_hole(w, "CONNECTIONS", hcl__chars(&lines));
    hcl__add_project_file(w, "link.cfg", hcl__template_vitis_link_cfg);
}

/* A Zynq's Linux has XRT's own library, but no loader that finds it. */
static void hcl__fill_amd_flow(hcl__project_writer *w) {
    hcl__text kernels = {0};
    HCL__EACH(k, w->plan.kernels)
        hcl__write_item(w->ctx, &kernels, k % 4 ? " " : " \\\n    ",
                        w->plan.kernels.at[k].kernel->identifier);
    hcl__fill_hole(w, "KERNELS", hcl__chars(&kernels));
    hcl__fill_number(w, "CLOCK_MHZ", w->platform->clock_mhz);
    hcl__fill_hole(w, "OPENCL_LIBRARY",
                   hcl__host_is_embedded(w->platform) ? "-lxilinxopencl" : "-lOpenCL");
    hcl__fill_board_flow(w);
    hcl__fill_from_template(w, "VENDOR_RULES", hcl__template_opencl_amd_mk);
    hcl__fill_from_template(w, "VENDOR_STEPS", hcl__template_opencl_amd_md);
}

static void hcl__add_opencl_project(hcl__project_writer *w, hcl__target target) {
    bool is_intel = target.backend == HCL__INTEL_OPENCL;
    hcl__fill_hole(w, "VENDOR", is_intel ? "Intel" : "AMD");
    hcl__fill_hole(w, "VENDOR_MACRO", is_intel ? "INTEL_OPENCL" : "AMD_OPENCL");
    hcl__fill_hole(w, "PLATFORM", w->platform->name);
    hcl__fill_hole(w, "BOARD", w->platform->board);
    const hcl__c_file *file = hcl__add_opencl_kernels(w, target.backend);
    hcl__add_project_file(w, "prelude.cl",
                          is_intel ? hcl__template_opencl_intel_prelude_cl
                                   : hcl__template_opencl_amd_prelude_cl);
    hcl__add_host_library(w, hcl__template_opencl_runtime_c);
    hcl__add_project_file(w, "host-opencl.h", hcl__template_host_opencl_h);
    hcl__add_project_file(w, "host-program.h", hcl__template_host_program_h);
    hcl__add_host_program(w);
    if (is_intel) {
        hcl__fill_intel_flow(w);
    } else {
        hcl__fill_amd_flow(w);
        hcl__add_opencl_link(w, file);
    }
    hcl__fill_readme_arguments(w);
    hcl__add_project_file(w, "Makefile", hcl__template_opencl_makefile);
    hcl__add_project_file(w, "README.md", hcl__template_opencl_readme_md);
}

#endif
