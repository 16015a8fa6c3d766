/* hcl/emit/vitis/scripts.h - a Vitis project's Makefile, link configuration, Tcl script and README.
 */
#ifndef HCL__EMIT_VITIS_SCRIPTS_H
#define HCL__EMIT_VITIS_SCRIPTS_H

#include "../main.h"
#include "link.h"

static bool hcl__host_is_embedded(const hcl__platform *platform) {
    return platform->host == HCL__ARM64_HOST || platform->host == HCL__ARM32_HOST;
}

static const char *hcl__cross_prefix(const hcl__platform *platform) {
    return platform->host == HCL__ARM64_HOST ? "aarch64-linux-gnu-" : "arm-linux-gnueabihf-";
}

/* Of the file that the host programs the board with. */
static const char *hcl__binary_extension(const hcl__platform *platform) {
    return platform->host == HCL__CLOUD_HOST ? "awsxclbin" : "xclbin";
}

static void hcl__fill_board_flow(hcl__project_writer *w) {
    const hcl__platform *platform = w->platform;
    hcl__fill_hole(w, "BINARY_EXTENSION", hcl__binary_extension(platform));
    if (hcl__host_is_embedded(platform)) {
        hcl__fill_hole(w, "CROSS_COMPILE", hcl__cross_prefix(platform));
        hcl__fill_hole(w, "LINUX_IMAGE", platform->host == HCL__ARM64_HOST ? "Image" : "uImage");
        hcl__fill_from_template(w, "BOARD_RULES", hcl__template_vitis_zynq_mk);
        hcl__fill_from_template(w, "BOARD_STEPS", hcl__template_vitis_zynq_md);
    } else if (platform->host == HCL__CLOUD_HOST) {
        hcl__fill_from_template(w, "CARD_RULES", hcl__template_vitis_card_mk);
        hcl__fill_from_template(w, "BOARD_RULES", hcl__template_vitis_f1_mk);
        hcl__fill_from_template(w, "BOARD_STEPS", hcl__template_vitis_f1_md);
    } else {
        hcl__fill_from_template(w, "BOARD_RULES", hcl__template_vitis_card_mk);
        hcl__fill_from_template(w, "BOARD_STEPS", hcl__template_vitis_card_md);
    }
}

/* The README's table of arguments, and its example of the host's options. */
static void hcl__fill_readme_arguments(hcl__project_writer *w) {
    hcl__ctx *ctx = w->ctx;
    hcl__strings labels = hcl__argument_labels(ctx, w->system->arguments);
    hcl__text rows = {0}, example = {0};
    HCL__EACH(i, labels) {
        hcl__sym argument = w->system->arguments.at[i];
        const char *label = hcl__comment_text(ctx, labels.at[i]);
        const char *stem = hcl__identifier_stem(ctx, label);
        const char *word = strcmp(stem, label) ? hcl__path_for_shell(ctx, label) : label;
        hcl__write(ctx, &rows, "| `%s` | %s | `%s` |\n", label, hcl__argument_role(argument),
                   hcl__argument_type_text(ctx, argument));
        if (argument->is_input)
            hcl__write(ctx, &example, " --in %s=%s.npy", word, stem);
        if (argument->is_output)
            hcl__write(ctx, &example, " --out %s=%s%s.npy", word, stem,
                       argument->is_input ? "_new" : "");
    }
    hcl__fill_hole(w, "ARGUMENT_ROWS", hcl__chars(&rows));
    hcl__fill_hole(w, "EXAMPLE_ARGS", hcl__chars(&example));
}

/* KERNEL is the one that Vitis HLS takes by default: the first that is no mover. */
static void hcl__fill_kernel_names(hcl__project_writer *w, hcl__vitis_units units) {
    hcl__text all = {0};
    int first = 0;
    while (units.at[first].is_mover)
        first++;
    HCL__EACH(i, units)
        hcl__write_item(w->ctx, &all, " ", units.at[i].kernel.identifier);
    hcl__fill_hole(w, "KERNEL", units.at[first].kernel.identifier);
    hcl__fill_hole(w, "KERNELS", all.chars);
}

static void hcl__add_vitis_scripts(hcl__project_writer *w, hcl__vitis_units units) {
    hcl__fill_kernel_names(w, units);
    hcl__fill_hole(w, "PLATFORM", w->platform->name);
    hcl__fill_hole(w, "BOARD", w->platform->board);
    hcl__fill_hole(w, "PART", w->platform->part);
    hcl__fill_number(w, "CLOCK_MHZ", w->platform->clock_mhz);
    hcl__fill_connections(w, units);
    hcl__fill_board_flow(w);
    hcl__fill_readme_arguments(w);
    hcl__add_project_file(w, "Makefile", hcl__template_vitis_makefile);
    hcl__add_project_file(w, "link.cfg", hcl__template_vitis_link_cfg);
    hcl__add_project_file(w, "hls.tcl", hcl__template_vitis_hls_tcl);
    hcl__add_project_file(w, "README.md", hcl__template_vitis_readme_md);
}

#endif
