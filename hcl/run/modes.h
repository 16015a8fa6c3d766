/* hcl/run/modes.h - runs a design in one of its modes. */
#ifndef HCL__RUN_MODES_H
#define HCL__RUN_MODES_H

#include "../base/process.h"
#include "arrays.h"
#include "lowered.h"
#include "project.h"

/* A Verilog kernel's source is its RTL, so its sw_emu becomes hw_emu. */
static void hcl__check_simulator_options(hcl_design *design, hcl_run_options *options) {
    hcl__ctx *ctx = &design->ctx;
    bool is_verilog = design->target.backend == HCL__VERILOG;
    if (is_verilog && options->mode == HCL_HW)
        hcl__fail_with(
            ctx, HCL_MISSING_TOOL,
            "the back end 'verilog' has no link from a host to a board, so it cannot run "
            "in the mode 'hw'" HCL__HELP
            "use the mode hw_emu; or emit the project, and run make bitstream there");
    if (is_verilog && options->mode == HCL_SW_EMU)
        options->mode = HCL_HW_EMU;
    if ((options->stalls || options->waveform) && !(is_verilog && options->mode == HCL_HW_EMU))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "only a simulation of Verilog can %s" HCL__HELP
                       "use the mode hw_emu with the back end verilog",
                       options->stalls ? "stall the streams" : "write a waveform");
}

/* A project for a processor has nothing to emulate, so its sw_emu becomes cpu. */
static void hcl__check_run_options(hcl_design *design, hcl_run_options *options) {
    hcl__ctx *ctx = &design->ctx;
    if ((unsigned)options->mode > HCL_HW || options->repeat < 0 || options->threads < 0 ||
        options->threads > 4096 || !(options->timeout >= 0))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "a field of hcl_run_options is out of range" HCL__HELP
                       "use one of hcl_mode's names, and numbers that are not negative, with at "
                       "most 4096 threads");
    if (design->target.backend == HCL__C && options->mode > HCL_SW_EMU)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the back end 'c' makes no hardware, so it has no mode '%s'" HCL__HELP
                       "use the mode cpu, or an FPGA's platform and back end",
                       hcl__mode_names[options->mode]);
    if (design->target.backend == HCL__C && options->mode == HCL_SW_EMU)
        options->mode = HCL_CPU;
    hcl__check_simulator_options(design, options);
    if (options->threads && options->mode != HCL_CPU)
        hcl__notice(ctx, (hcl__site){0}, "the number of threads has no effect in the mode '%s'",
                    hcl__mode_names[options->mode]);
    if (options->timeout > 0 && options->mode < HCL_CPU)
        hcl__notice(ctx, (hcl__site){0}, "the timeout has no effect in the mode '%s'",
                    hcl__mode_names[options->mode]);
}

/* Makes all that the mode keeps between runs, so that a run's own memory can be wound back. */
static void hcl__prepare_mode(hcl_design *design, hcl_mode mode) {
    hcl__ctx *ctx = &design->ctx;
    hcl__runner *runner = hcl__runner_of(design);
    if (mode == HCL_REFERENCE) {
        if (!runner->reference)
            runner->reference = hcl__compile_system(ctx, hcl__undivided(ctx, design->algorithm));
        return;
    }
    if (mode >= HCL_CPU && !runner->hosts[mode])
        runner->hosts[mode] = HCL__NEW(ctx, hcl__host, 1);
    if (mode == HCL_CPU) {
        hcl__lowered_natively(design);
        return;
    }
    const hcl__system *lowered = hcl__lowered(design);
    if (mode == HCL_SIM && !runner->simulation)
        runner->simulation = hcl__compile_system(ctx, *lowered);
    if (runner->is_measured)
        return;
    runner->is_measured = true;
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__check_parts_fit(design, false);
    hcl__close_scratch(ctx, scratch);
}

static int hcl__compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Each repeat starts from the same inputs, and only the first prints. */
static void hcl__interpret_repeatedly(hcl_design *design, void *const *arrays,
                                      const hcl_run_options *options, double *times, int count) {
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols arguments = design->algorithm.arguments;
    bool simulates = options->mode == HCL_SIM;
    void **saved = HCL__NEW(ctx, void *, arguments.count);
    HCL__EACH(i, arguments)
        if (count > 1 && arguments.at[i]->is_input && arguments.at[i]->is_output)
            saved[i] = hcl__copy(ctx, arrays[i], hcl__tensor_bytes(arguments.at[i]));
    for (int run = 0; run < count; run++) {
        HCL__EACH(i, arguments)
            if (saved[i])
                memcpy(arrays[i], saved[i], hcl__tensor_bytes(arguments.at[i]));
        hcl__scratch scratch = hcl__open_scratch(ctx);
        double start = hcl__seconds();
        hcl__interpret_parts(
            ctx, simulates ? design->runner->simulation : design->runner->reference, arrays,
            (hcl__eval_options){.seed = options->seed,
                                .messages = run ? NULL : options->messages,
                                .poison = simulates});
        times[run] = 1000 * (hcl__seconds() - start);
        hcl__close_scratch(ctx, scratch);
    }
}

/* The mode must be prepared. With no file for messages, they are dropped. Returns the kernel's
 * median time in ms. */
static double hcl__run_mode(hcl_design *design, void *const *arrays,
                            const hcl_run_options *options) {
    int count = options->repeat ? options->repeat : 1;
    double *times = HCL__NEW(&design->ctx, double, count);
    if (options->mode == HCL_SIM || options->mode == HCL_REFERENCE)
        hcl__interpret_repeatedly(design, arrays, options, times, count);
    else
        hcl__run_project(design, arrays, options, times, count);
    qsort(times, (size_t)count, sizeof *times, hcl__compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

hcl_status hcl_run(hcl_design *design, void *const *arrays, const hcl_run_options *options) {
    HCL__ENTER_DESIGN(design);
    hcl_run_options chosen = options ? *options : (hcl_run_options){0};
    chosen.messages = chosen.messages ? chosen.messages : stdout;
    hcl__check_run_options(design, &chosen);
    hcl__prepare_mode(design, chosen.mode);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__check_arrays(design, arrays);
    design->runner->median_ms = hcl__run_mode(design, arrays, &chosen);
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

double hcl_median_ms(const hcl_design *design) {
    return design && design->runner ? design->runner->median_ms : 0;
}

#endif
