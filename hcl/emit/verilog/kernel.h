/* hcl/emit/verilog/kernel.h - a circuit as Verilog-2005: a module for each machine.
 *
 * The top one speaks AXI4-Stream. Its output streams leave through FIFOs of two words, so tvalid
 * and tdata come from registers and never wait for a tready. */
#ifndef HCL__EMIT_VERILOG_KERNEL_H
#define HCL__EMIT_VERILOG_KERNEL_H

#include "steps.h"

static void hcl__count_writers(hcl__rtl *m, const hcl__hw_step *step) {
    if (step->counter.holder)
        hcl__wiring_of(m, step->counter.holder)->writers++;
    if (step->kind == HCL__BLOCK_STEP) {
        HCL__EACH(i, step->block->counters)
            hcl__wiring_of(m, step->block->counters.at[i].holder)->writers++;
        HCL__EACH(i, step->block->gates)
            if (step->block->gates.at[i]->kind == HCL__WRITE_GATE)
                hcl__wiring_of(m, step->block->gates.at[i]->holder)->writers++;
    }
    if (step->kind == HCL__CALL_STEP)
        hcl__copy_for(m, step)->calls++;
    HCL__EACH(i, step->bindings)
        if (step->bindings.at[i].holder && step->bindings.at[i].parameter->write_ports)
            hcl__wiring_of(m, step->bindings.at[i].holder)->writers++;
    HCL__EACH(i, step->kids)
        hcl__count_writers(m, step->kids.at[i]);
}

/* "'img': 1024 words of uint8" */
static const char *hcl__parameter_remark(hcl__ctx *ctx, const hcl__holder *holder) {
    hcl_type format = hcl__format_of_type(holder->type);
    if (holder->symbol && holder->symbol->format.bits == format.bits)
        format = holder->symbol->format;
    const char *what = holder->kind == HCL__REGISTER ? ""
                       : holder->kind == HCL__FIFO
                           ? "a FIFO of "
                           : hcl__format(ctx, "%" PRId64 " x ", holder->words);
    return hcl__comment_text(
        ctx, hcl__format(ctx, "'%s': %s%s", holder->name, what, hcl__format_name(ctx, format)));
}

static void hcl__print_ports(hcl__rtl *m, const hcl__module_face *face) {
    hcl__ctx *ctx = m->ctx;
    hcl__write(ctx, &m->text,
               "module %s (\n    input  wire clk,\n    input  wire rst,\n"
               "    input  wire start,\n    output wire done",
               face->name);
    HCL__EACH(h, m->machine->holders)
        HCL__EACH(i, face->signals[h]) {
            hcl__signal signal = face->signals[h].at[i];
            hcl__write(ctx, &m->text, ",\n");
            if (!i)
                hcl__rtl_line(m, "// %s", hcl__parameter_remark(ctx, m->machine->holders.at[h]));
            hcl__write(ctx, &m->text, "    %s wire %s%s", signal.is_output ? "output" : "input ",
                       hcl__bit_range(ctx, 0, signal.bits), signal.name);
            hcl__put(ctx, &m->names.taken, signal.name, signal.name);
        }
    hcl__write(ctx, &m->text, "\n);\n");
}

static const char *hcl__axi_name(hcl__signals axi, hcl__signal_role role) {
    return hcl__signal_for(axi, role, 0)->name;
}

/* An input stream is popped as it is. */
static void hcl__wire_axi_input(hcl__rtl *m, const hcl__holder *stream, hcl__signals axi) {
    hcl__signals signals = {0};
    HCL__EACH(i, axi) {
        hcl__signal signal = axi.at[i];
        signal.role = signal.role == HCL__TDATA    ? HCL__RDATA
                      : signal.role == HCL__TVALID ? HCL__RVALID
                                                   : HCL__REN;
        HCL__APPEND(m->ctx, signals, signal);
    }
    hcl__wire_holder(m, stream, signals);
}

/* Returns whether words have yet to be taken. A count down to -1 needs no comparison for tlast. */
static hcl__code hcl__drive_axi_output(hcl__rtl *m, const hcl__holder *stream, hcl__signals axi) {
    hcl__ctx *ctx = m->ctx;
    hcl__code valid = hcl__whole_net(m, hcl__holder_net(m, stream, HCL__RVALID, 0));
    hcl__code taken = hcl__bit_and(ctx, valid, hcl__atom(hcl__axi_name(axi, HCL__TREADY)));
    hcl__use_port(m, stream, false, 0, (hcl__port_use){.enable = taken});
    hcl__drive_holder(m, stream);
    hcl__print_fifo(m, stream, 2);
    hcl__code data = hcl__resized_net(m, hcl__holder_net(m, stream, HCL__RDATA, 0),
                                      hcl__scalar_type(HCL__UINT, stream->type.bits),
                                      hcl__role_bits(stream, HCL__TDATA));
    int bits = hcl__address_bits(stream) + 1;
    hcl__net *left = hcl__declare_net(m, "reg", hcl__claim_name(&m->names, stream->name, "_left"),
                                      0, bits, NULL);
    const char *count = hcl__whole_net(m, left).text;
    hcl__rtl_line(m, "always @(posedge clk) if (start || %s) %s <= start ? %s : %s - %s;",
                  hcl__holder_signal(m, stream, HCL__REN, 0), count,
                  hcl__sized(ctx, stream->words - 2, bits).text, count,
                  hcl__sized(ctx, 1, bits).text);
    hcl__rtl_line(m, "assign %s = %s;", hcl__axi_name(axi, HCL__TDATA), data.text);
    hcl__rtl_line(m, "assign %s = %s;", hcl__axi_name(axi, HCL__TVALID), valid.text);
    hcl__rtl_line(m, "assign %s = %s[%d];", hcl__axi_name(axi, HCL__TLAST), count, bits - 1);
    return valid;
}

static void hcl__print_sink(hcl__rtl *m) {
    hcl__text unread = {0};
    HCL__EACH(i, m->nets) {
        hcl__net *net = m->nets.at[i];
        for (int at = 0, run; at < net->bits; at += run + 1) {
            for (run = 0; at + run < net->bits && !net->is_read[at + run];)
                run++;
            if (run)
                hcl__write(m->ctx, &unread, ", %s", hcl__net_bits(m, net, net->lo + at, run).text);
        }
    }
    if (!unread.length)
        return;
    hcl__rtl_heading(m, "Bits that nothing needs");
    hcl__rtl_line(m, "wire unused = &{1'b0%s};", unread.chars);
}

static void hcl__declare_holders(hcl__rtl *m, const hcl__module_face *face, bool is_top) {
    HCL__EACH(i, m->machine->holders) {
        const hcl__holder *holder = m->machine->holders.at[i];
        bool is_axi = is_top && holder->kind == HCL__STREAM_PORT;
        if (holder->parameter < 0 || (is_axi && holder->write_ports))
            hcl__declare_holder(m, holder);
        else if (is_axi)
            hcl__wire_axi_input(m, holder, face->signals[i]);
        else
            hcl__wire_holder(m, holder, face->signals[i]);
    }
}

static void hcl__print_machine(hcl__rtl *m, const hcl__module_face *face, bool is_top) {
    hcl__ctx *ctx = m->ctx;
    const hcl__hw_machine *machine = m->machine;
    hcl__print_ports(m, face);
    hcl__count_writers(m, machine->body);
    hcl__declare_holders(m, face, is_top);
    hcl__code done = hcl__print_step(m, machine->body, hcl__atom("start"));
    hcl__code is_empty = hcl__atom("1'b1");
    HCL__EACH(i, machine->holders) {
        const hcl__holder *holder = machine->holders.at[i];
        if (is_top && holder->kind == HCL__STREAM_PORT && holder->write_ports)
            is_empty =
                hcl__bit_and(ctx, is_empty,
                             hcl__bit_not(ctx, hcl__drive_axi_output(m, holder, face->signals[i])));
        else
            hcl__drive_holder(m, holder);
    }
    hcl__write(ctx, &m->text, "\n");
    if (is_top) {
        hcl__code ending = hcl__control_bit(m, "reg", "ending", "", NULL);
        hcl__drive_control(m, ending, 1,
                           hcl__bit_or(ctx, done, hcl__bit_and(ctx, ending, hcl__atom("!done"))));
        done = hcl__bit_and(ctx, ending, is_empty);
    }
    hcl__rtl_line(m, "assign done = %s;", done.text);
    hcl__print_sink(m);
    hcl__write(ctx, &m->text, "endmodule\n");
}

/* The top module, which has the identifier `top`, and all that it needs but the units. */
static const char *hcl__verilog_kernel(hcl__ctx *ctx, const hcl__circuit *circuit,
                                       const char *top) {
    static const char *const *const fixed_modules[] = {
        hcl__template_verilog_hcl_fifo_v, hcl__template_verilog_hcl_ram_fifo_v,
        hcl__template_verilog_hcl_delay_v, hcl__template_verilog_hcl_popcount_v};
    hcl__map faces = {0}, fixed = {0};
    hcl__names modules = hcl__new_names(ctx, hcl__verilog_words);
    hcl__text text = {0};
    hcl__write(ctx, &text,
               "// The Verilog kernel %s, which hcl wrote for %s.\n"
               "// verilator lint_off DECLFILENAME\n`default_nettype none\n",
               top, circuit->target.platform->name);
    HCL__EACH(i, circuit->machines) {
        const hcl__hw_machine *machine = circuit->machines.at[i];
        bool is_top = i + 1 == circuit->machines.count;
        const char *name = hcl__claim_name(&modules, hcl__machine_name(machine), "");
        hcl__module_face *face = HCL__RECORD(ctx, &faces, machine, hcl__module_face);
        face->name = is_top ? top : hcl__format(ctx, "%s_%s", top, name);
        face->signals = hcl__module_signals(ctx, machine, top, is_top);
        hcl__rtl m = {.ctx = ctx, .faces = &faces, .fixed = &fixed, .machine = machine};
        m.names = hcl__module_scope(ctx, top);
        m.wirings = HCL__NEW(ctx, hcl__wiring, machine->holders.count);
        hcl__print_machine(&m, face, is_top);
        hcl__write(ctx, &text, "\n%s", m.text.chars);
    }
    for (int i = 0; i < HCL__COUNT_OF(fixed_modules); i++)
        if (hcl__get(&fixed, fixed_modules[i]))
            hcl__write(ctx, &text, "\n%s", hcl__expand_template(ctx, fixed_modules[i], &fixed));
    hcl__write(ctx, &text, "\n`default_nettype wire\n// verilator lint_on DECLFILENAME\n");
    return text.chars;
}

#endif
