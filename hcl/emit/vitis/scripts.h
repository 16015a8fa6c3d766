/* hcl/emit/vitis/scripts.h - a Vitis project's Makefile, link configuration, Tcl script and README.
 */
#ifndef HCL__EMIT_VITIS_SCRIPTS_H
#define HCL__EMIT_VITIS_SCRIPTS_H

#include "../main.h"

/* The most kernel interfaces that v++ connects to one bank of memory. */
enum { HCL__BUNDLES_PER_BANK = 15 };

/* Fills each bank before the next, which lies further across the chip. Ports that share a buffer
 * must share its bank. */
static void hcl__write_bank_choices(hcl__project_writer *w, hcl__text *lines) {
    hcl__ctx *ctx = w->ctx;
    int count = w->parts[w->plan.kernels.at[0].part].interface.ports.count, bank = 0, used = 0;
    int *sharers = HCL__NEW(ctx, int, count), *banks = HCL__NEW(ctx, int, count);
    bool fits = true;
    HCL__EACH(i, w->parts[w->plan.kernels.at[0].part].interface.ports)
        sharers[w->parts[w->plan.kernels.at[0].part].interface.ports.at[i].owner]++;
    HCL__EACH(i, w->parts[w->plan.kernels.at[0].part].interface.ports) {
        const hcl__interface_port *port =
            &w->parts[w->plan.kernels.at[0].part].interface.ports.at[i];
        if (!port->bundle)
            continue;
        if (used && used + sharers[i] > HCL__BUNDLES_PER_BANK && port->owner == i)
            bank++, used = 0;
        used += sharers[i];
        fits = fits && bank < w->platform->ddr_banks && used <= HCL__BUNDLES_PER_BANK;
        banks[i] = port->owner == i ? bank % w->platform->ddr_banks : banks[port->owner];
        hcl__write(ctx, lines, "# %s\nsp=%s_1.m_axi_%s:DDR[%d]\n", port->identifier,
                   w->parts[w->plan.kernels.at[0].part].interface.kernel, port->bundle, banks[i]);
    }
    if (!fits)
        hcl__notice(ctx, (hcl__site){0},
                    "the kernel has more memory ports than the %d banks of %s take, at %d each, so "
                    "v++ will not link it" HCL__HELP
                    "partition on-chip copies from hcl_buffer_at, not the arguments",
                    w->platform->ddr_banks, w->platform->name, HCL__BUNDLES_PER_BANK);
}

static void hcl__fill_connections(hcl__project_writer *w) {
    hcl__text lines = {0};
    hcl__write(w->ctx, &lines, "nk=%s:1\n", w->parts[w->plan.kernels.at[0].part].interface.kernel);
    if (w->platform->ddr_banks)
        hcl__write_bank_choices(w, &lines);
    hcl__fill_hole(w, "CONNECTIONS", lines.chars);
}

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

static void hcl__add_vitis_scripts(hcl__project_writer *w) {
    hcl__fill_hole(w, "PLATFORM", w->platform->name);
    hcl__fill_hole(w, "BOARD", w->platform->board);
    hcl__fill_hole(w, "PART", w->platform->part);
    hcl__fill_number(w, "CLOCK_MHZ", w->platform->clock_mhz);
    hcl__fill_connections(w);
    hcl__fill_board_flow(w);
    hcl__fill_readme_arguments(w);
    hcl__add_project_file(w, "Makefile", hcl__template_vitis_makefile);
    hcl__add_project_file(w, "link.cfg", hcl__template_vitis_link_cfg);
    hcl__add_project_file(w, "hls.tcl", hcl__template_vitis_hls_tcl);
    hcl__add_project_file(w, "README.md", hcl__template_vitis_readme_md);
}

#endif
