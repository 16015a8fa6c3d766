/* hcl/emit/verilog/project.h - what a Verilog project has of its own: kernel.v with a top module
 * for each part on the device, the simulators behind the host library, and the scripts. */
#ifndef HCL__EMIT_VERILOG_PROJECT_H
#define HCL__EMIT_VERILOG_PROJECT_H

#include "../../hw/build.h"
#include "../host.h"
#include "../vitis/scripts.h"
#include "benches.h"
#include "kernel.h"

/* Of the packages that the Makefile names, the smaller has this many. */
enum { HCL__PACKAGE_PINS = 205 };

static bool hcl__instantiates(const char *text, const char *module) {
    size_t length = strlen(module);
    for (const char *at = text; (at = strstr(at, module)) != NULL; at++) {
        const char *start = at;
        while (start > text && start[-1] == ' ')
            start--;
        if (start > text && start[-1] == '\n' && at[length] == ' ' &&
            !strchr("<=?:&|^+-*>!", at[length + 1]))
            return true;
    }
    return false;
}

/* Adds the ready-made modules that the text uses. Each comes before those that it needs. */
static void hcl__write_used_units(hcl__project_writer *w, hcl__text *text) {
#define HCL__UNIT(name) \
    { "hcl_" #name, hcl__template_verilog_units_hcl_##name##_v }
    static const struct {
        const char *module, *const *lines;
    } units[] = {HCL__UNIT(divide),       HCL__UNIT(float_add),     HCL__UNIT(float_multiply),
                 HCL__UNIT(float_divide), HCL__UNIT(float_sqrt),    HCL__UNIT(float_whole),
                 HCL__UNIT(float_choose), HCL__UNIT(float_compare), HCL__UNIT(to_float),
                 HCL__UNIT(to_int),       HCL__UNIT(divide_steps),  HCL__UNIT(float_unpack),
                 HCL__UNIT(float_pack),   HCL__UNIT(float_scale),   HCL__UNIT(float_round),
                 HCL__UNIT(leading_zeros)};
#undef HCL__UNIT
    for (int i = 0; i < HCL__COUNT_OF(units); i++)
        if (hcl__instantiates(hcl__chars(text), units[i].module))
            hcl__write(w->ctx, text, "\n%s",
                       hcl__expand_template(w->ctx, units[i].lines, &w->holes));
}

static hcl__pinouts hcl__add_verilog_kernels(hcl__project_writer *w, hcl__target target) {
    hcl__ctx *ctx = w->ctx;
    hcl__pinouts pinouts = {0};
    hcl__text text = {0};
    HCL__EACH(i, w->system->parts) {
        const hcl__program *program = &w->system->parts.at[i].program;
        if (w->system->parts.at[i].on_host)
            continue;
        const char *number = pinouts.count ? hcl__format(ctx, "%d", pinouts.count + 1) : "";
        const char *module = hcl__format(ctx, "%s_kernel%s", w->prefix, number);
        hcl__circuit circuit = hcl__circuit_of(ctx, program, target);
        hcl__write_item(ctx, &text, "\n", hcl__verilog_kernel(ctx, &circuit, module));
        HCL__APPEND(ctx, pinouts, hcl__pinout_of(ctx, &circuit, module));
        w->parts[i] = hcl__describe_whole_kernel(w, program);
        w->parts[i].launch.kernels.at[0].identifier = module;
    }
    hcl__write_used_units(w, &text);
    HCL__APPEND(ctx, w->files, (hcl__file){"kernel.v", hcl__chars(&text)});
    return pinouts;
}

static void hcl__fill_synthesis_rules(hcl__project_writer *w, hcl__pinouts pinouts) {
    if (w->platform->backend != HCL__VERILOG) {
        hcl__fill_from_template(w, "BOARD_RULES", hcl__template_verilog_vendor_mk);
        return;
    }
    const hcl__pinout *only = pinouts.count == 1 ? pinouts.at : NULL;
    int pins = 1;
    for (int i = 0; only && i < only->pins.count; i++)
        pins += only->pins.at[i].signal.bits;
    bool fits = only && pins <= HCL__PACKAGE_PINS;
    if (!fits)
        hcl__add_shell(w, pinouts);
    hcl__fill_hole(w, "TOP", fits ? only->module : "shell");
    hcl__fill_hole(w, "SYNTH_TOP", only ? only->module : "shell");
    hcl__fill_hole(w, "SHELL_FILE", fits ? "" : " shell.v");
    hcl__fill_from_template(w, "FAMILY_SETTINGS",
                            hcl__fabric_of(w->platform) == HCL__ECP5_FABRIC
                                ? hcl__template_verilog_ecp5_mk
                                : hcl__template_verilog_ice40_mk);
    hcl__fill_from_template(w, "BOARD_RULES", hcl__template_verilog_open_mk);
}

static void hcl__add_verilog_project(hcl__project_writer *w, hcl__target target) {
    hcl__ctx *ctx = w->ctx;
    hcl__pinouts pinouts = hcl__add_verilog_kernels(w, target);
    hcl__text kernels = {0};
    int mhz = hcl__simulated_mhz(w->platform);
    HCL__EACH(i, pinouts)
        hcl__write_item(ctx, &kernels, " ", pinouts.at[i].module);
    hcl__fill_hole(w, "KERNELS", hcl__chars(&kernels));
    hcl__fill_hole(w, "PLATFORM", w->platform->name);
    hcl__fill_number(w, "CLOCK_MHZ", mhz);
    hcl__fill_hole(
        w, "AFTER_RUNS",
        hcl__format(ctx,
                    "\n    if (!job.serves) /* the time is that of a clock of %d MHz */"
                    "\n        printf(\"cycles=%%.0f\\n\", %s_kernel_ms(device) * %de3);",
                    mhz, w->prefix, mhz));
    hcl__fill_pinouts(w, pinouts);
    hcl__add_host_library(w, hcl__template_verilog_runtime_c);
    hcl__add_project_file(w, "host-pins.h", hcl__template_host_pins_h);
    hcl__add_project_file(w, "host-bench.h", hcl__template_host_bench_h);
    hcl__add_project_file(w, "host-simulation.h", hcl__template_host_simulation_h);
    hcl__add_project_file(w, "host-verilator.h", hcl__template_host_verilator_h);
    hcl__add_project_file(w, "host-icarus.h", hcl__template_host_icarus_h);
    hcl__add_models(w, pinouts);
    hcl__add_icarus_benches(w, pinouts);
    hcl__add_host_program(w);
    hcl__fill_synthesis_rules(w, pinouts);
    hcl__fill_readme_arguments(w);
    hcl__fill_port_rows(w, pinouts);
    hcl__add_project_file(w, "Makefile", hcl__template_verilog_makefile);
    hcl__add_project_file(w, "README.md", hcl__template_verilog_readme_md);
}

#endif
