/* hcl/emit/verilog/benches.h - what stands around the top modules: the glue to Verilator's models,
 * the test bench for Icarus, and the shell that fits any design to a few pins. */
#ifndef HCL__EMIT_VERILOG_BENCHES_H
#define HCL__EMIT_VERILOG_BENCHES_H

#include "pins.h"

static void hcl__add_models(hcl__project_writer *w, hcl__pinouts pinouts) {
    hcl__ctx *ctx = w->ctx;
    hcl__text includes = {0}, cases = {0};
    HCL__EACH(k, pinouts) {
        const hcl__pinout *top = &pinouts.at[k];
        hcl__write(ctx, &includes, "#include \"V%s__Syms.h\"\n", top->module);
        hcl__write(ctx, &cases,
                   "    case %d: {\n        auto *top = (new SimulationOf<V%s>(m, seed))->top;\n",
                   k, top->module);
        HCL__EACH(i, top->pins)
            hcl__write(ctx, &cases, "        *pin++ = &top->%s;\n", top->pins.at[i].signal.name);
        hcl__write(ctx, &cases, "        break;\n    }\n");
    }
    hcl__fill_hole(w, "MODEL_INCLUDES", hcl__chars(&includes));
    hcl__fill_hole(w, "MODEL_CASES", hcl__chars(&cases));
    hcl__add_project_file(w, "models.cpp", hcl__template_verilog_models_cpp);
}

/* A line of formats, and then the signals. */
static const char *hcl__hex_call(hcl__ctx *ctx, const char *head, hcl__strings signals,
                                 const char *tail) {
    hcl__text formats = {0}, call = {0};
    HCL__EACH(i, signals)
        hcl__write_item(ctx, &formats, " ", "%h");
    hcl__write_items(ctx, &call, hcl__format(ctx, "%s\"%s\", ", head, formats.chars), signals,
                     tail);
    return call.chars;
}

/* Its signals have a prefix, since a port may have any name. */
static const char *hcl__icarus_bench(hcl__project_writer *w, const hcl__pinout *top) {
    hcl__ctx *ctx = w->ctx;
    hcl__text signals = {0}, instance = {0};
    hcl__strings sides[2] = {{0}}, connections = {0};
    HCL__APPEND(ctx, connections, ".clk(clk)");
    HCL__EACH(i, top->pins) {
        hcl__signal signal = top->pins.at[i].signal;
        hcl__write(ctx, &signals, "    %s [%d:0] pin_%s;\n", signal.is_output ? "wire" : "reg ",
                   signal.bits - 1, signal.name);
        hcl__add_item(ctx, &sides[signal.is_output], "pin_%s", signal.name);
        hcl__add_item(ctx, &connections, ".%s(pin_%s)", signal.name, signal.name);
    }
    hcl__write_items(ctx, &instance, hcl__format(ctx, "    %s kernel (", top->module), connections,
                     ");");
    hcl__fill_hole(w, "KERNEL", top->module);
    hcl__fill_hole(w, "BENCH_SIGNALS", signals.chars);
    hcl__fill_hole(w, "INSTANCE", instance.chars);
    hcl__fill_hole(w, "BENCH_READ",
                   hcl__hex_call(ctx, "        while ($fscanf(STDIN, ", sides[0], ") > 0) begin"));
    hcl__fill_hole(w, "BENCH_WRITE", hcl__hex_call(ctx, "            $display(", sides[1], ");"));
    return hcl__expand_template(ctx, hcl__template_verilog_testbench_sv, &w->holes);
}

static void hcl__add_icarus_benches(hcl__project_writer *w, hcl__pinouts pinouts) {
    hcl__text text = {0};
    HCL__EACH(k, pinouts)
        hcl__write_item(w->ctx, &text, "\n", hcl__icarus_bench(w, &pinouts.at[k]));
    HCL__APPEND(w->ctx, w->files, (hcl__file){"testbench.sv", hcl__chars(&text)});
}

static void hcl__add_shell(hcl__project_writer *w, hcl__pinouts pinouts) {
    hcl__ctx *ctx = w->ctx;
    hcl__text instances = {0};
    int used[2] = {0};
    HCL__EACH(k, pinouts) {
        const hcl__pinout *top = &pinouts.at[k];
        hcl__strings connections = {0};
        HCL__APPEND(ctx, connections, ".clk(clk), .rst(reset)");
        for (int i = 1; i < top->pins.count; i++) {
            hcl__signal signal = top->pins.at[i].signal;
            hcl__add_item(ctx, &connections, ".%s(%s[%d+:%d])", signal.name,
                          signal.is_output ? "outputs" : "inputs", used[signal.is_output],
                          signal.bits);
            used[signal.is_output] += signal.bits;
        }
        hcl__write_items(ctx, &instances, hcl__format(ctx, "    %s kernel_%d (", top->module, k),
                         connections, ");");
    }
    if (used[1] % 3)
        hcl__write(ctx, &instances, "    assign outputs[3*FOLDS-1:%d] = 0;\n", used[1]);
    hcl__fill_number(w, "INPUT_BITS", used[0]);
    hcl__fill_number(w, "OUTPUT_BITS", used[1]);
    hcl__fill_hole(w, "INSTANCES", hcl__chars(&instances));
    hcl__add_project_file(w, "shell.v", hcl__template_verilog_shell_v);
}

#endif
