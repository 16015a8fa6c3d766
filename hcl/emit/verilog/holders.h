/* hcl/emit/verilog/holders.h - registers, memories, tables and FIFOs, and the merging of their
 * uses.
 *
 * They are declared before the steps and driven after them, when all their users are known. */
#ifndef HCL__EMIT_VERILOG_HOLDERS_H
#define HCL__EMIT_VERILOG_HOLDERS_H

#include "../../hw/handover.h"
#include "../remarks.h"
#include "../templates.h"
#include "values.h"

static void hcl__wire_holder(hcl__rtl *m, const hcl__holder *holder, hcl__signals signals) {
    hcl__wiring *wiring = hcl__wiring_of(m, holder);
    wiring->signals = signals;
    wiring->nets = HCL__NEW(m->ctx, hcl__net *, signals.count);
    wiring->reads = HCL__NEW(m->ctx, hcl__port_uses, holder->read_ports + 1);
    wiring->writes = HCL__NEW(m->ctx, hcl__port_uses, holder->write_ports + 1);
    HCL__EACH(i, signals)
        wiring->nets[i] = hcl__new_net(m, signals.at[i].name, 0, signals.at[i].bits);
}

/* In brackets, since it may start with a user's word, which a tool might take for a pragma. */
static const char *hcl__holder_remark(hcl__ctx *ctx, const hcl__holder *holder) {
    const char *remark = holder->symbol ? hcl__format_remark(ctx, holder->symbol) : "";
    return *remark ? hcl__format(ctx, " // (%s)", remark + strlen(" // ")) : "";
}

static const char *hcl__table_word(hcl__ctx *ctx, const hcl__holder *table, int64_t at) {
    return hcl__sized_literal(ctx, hcl__constant_bits(table->contents[at]), table->type.bits).text;
}

static void hcl__print_logic_table(hcl__rtl *m, const hcl__holder *table, const char *name) {
    hcl__ctx *ctx = m->ctx;
    int bits = hcl__address_bits(table);
    const char *address = hcl__claim_name(&m->names, name, "_index");
    hcl__rtl_line(m, "function %s%s(input %s%s);%s", hcl__bit_range(ctx, 0, table->type.bits), name,
                  hcl__bit_range(ctx, 0, bits), address, hcl__holder_remark(ctx, table));
    hcl__rtl_line(m, "    case (%s)", address);
    for (int64_t at = 0; at < table->words; at++)
        hcl__rtl_line(m, "        %s: %s = %s;",
                      at + 1 < table->words ? hcl__sized(ctx, at, bits).text : "default", name,
                      hcl__table_word(ctx, table, at));
    hcl__rtl_line(m, "    endcase");
    hcl__rtl_line(m, "endfunction");
}

/* No schedule uses a word that is read while it is written, so synthesis need not guard that. */
static void hcl__declare_ram(hcl__rtl *m, const hcl__holder *ram, const char *name) {
    static const char *const styles[] = {[HCL_BRAM] = "block",
                                         [HCL_URAM] = "ultra",
                                         [HCL_LUTRAM] = "distributed",
                                         [HCL_REGISTERS] = "registers"};
    hcl__ctx *ctx = m->ctx;
    hcl__rtl_line(
        m, "(* no_rw_check%s *) reg %s%s [0:%" PRId64 "];%s",
        ram->storage ? hcl__format(ctx, ", ram_style = \"%s\"", styles[ram->storage]) : "",
        hcl__bit_range(ctx, 0, ram->type.bits), name, ram->words - 1, hcl__holder_remark(ctx, ram));
    hcl__text line = {0};
    for (int64_t at = 0; ram->contents && at < ram->words; at++) {
        hcl__write(ctx, &line, "%s[%" PRId64 "] = %s; ", name, at, hcl__table_word(ctx, ram, at));
        if (line.length > 56 || at + 1 == ram->words) {
            hcl__rtl_line(m, "initial begin %send", line.chars);
            line.length = 0;
        }
    }
}

/* Whether any word of it can be both put there and read. */
static bool hcl__is_live_ram(const hcl__holder *holder) {
    return holder->kind == HCL__RAM && holder->read_ports &&
           (holder->write_ports || holder->contents);
}

static void hcl__declare_register(hcl__rtl *m, const hcl__holder *holder) {
    hcl__wiring *wiring = hcl__wiring_of(m, holder);
    const char *name = hcl__claim_name(&m->names, holder->name, "");
    int bits = holder->type.bits;
    hcl__wire_holder(m, holder, (hcl__signals){0});
    wiring->value = hcl__new_net(m, name, 0, bits);
    hcl__rtl_line(m, "%s %s%s%s%s;%s", wiring->writers ? "reg " : "wire",
                  hcl__bit_range(m->ctx, 0, bits), name, wiring->writers ? "" : " = ",
                  wiring->writers ? "" : hcl__sized(m->ctx, 0, bits).text,
                  hcl__holder_remark(m->ctx, holder));
}

static void hcl__declare_holder(hcl__rtl *m, const hcl__holder *holder) {
    hcl__wiring *wiring = hcl__wiring_of(m, holder);
    hcl__holder whole = *holder;
    if (holder->kind == HCL__REGISTER) {
        if (holder->read_ports || wiring->writers)
            hcl__declare_register(m, holder);
        return;
    }
    if (!holder->read_ports && !holder->write_ports && holder->kind != HCL__LOGIC_TABLE)
        return;
    bool is_queue = hcl__is_channel_holder(holder);
    wiring->name = hcl__claim_name(&m->names, holder->name, is_queue ? "_inst" : "");
    if (holder->kind == HCL__LOGIC_TABLE) {
        hcl__print_logic_table(m, holder, wiring->name);
        return;
    }
    if (is_queue)
        whole.read_ports = whole.write_ports = 1;
    else if (hcl__is_live_ram(holder))
        hcl__declare_ram(m, holder, wiring->name);
    hcl__wire_holder(m, &whole, hcl__name_signals(&m->names, &whole, false));
    HCL__EACH(i, wiring->signals) {
        hcl__signal signal = wiring->signals.at[i];
        bool is_register = signal.role == HCL__RDATA && hcl__is_live_ram(holder);
        hcl__rtl_line(m, "%s %s%s;", is_register ? "reg " : "wire",
                      hcl__bit_range(m->ctx, 0, signal.bits), signal.name);
    }
}

/* By halves, since each join copies its text, and an unrolled loop has thousands of uses. */
static hcl__code hcl__any_use(hcl__ctx *ctx, const hcl__port_use *uses, int count, bool enables) {
    if (count == 1)
        return enables ? uses->enable : uses->select;
    int half = count / 2;
    hcl__code first = hcl__any_use(ctx, uses, half, enables);
    return hcl__bit_or(ctx, first, hcl__any_use(ctx, uses + half, count - half, enables));
}

/* Whichever use is selected gives the address or data; where two are, the later one does. A long
 * chain of choices is halved, since it would overflow the stack of Verilator's parser. */
static hcl__code hcl__chosen_use(hcl__ctx *ctx, const hcl__port_use *uses, int count,
                                 bool is_address) {
    enum { hcl__longest_chain = 256 };
    if (count == 1)
        return is_address ? uses->address : uses->data;
    int later = count > hcl__longest_chain ? count / 2 : 1, earlier = count - later;
    hcl__code test = hcl__any_use(ctx, uses + earlier, later, false);
    hcl__code given = hcl__chosen_use(ctx, uses + earlier, later, is_address);
    return hcl__choice_code(ctx, test, given, hcl__chosen_use(ctx, uses, earlier, is_address));
}

static hcl__code hcl__merged_uses(hcl__ctx *ctx, hcl__port_uses uses, hcl__signal_role role,
                                  int bits) {
    if (!uses.count)
        return hcl__sized(ctx, 0, bits);
    if (role == HCL__REN || role == HCL__WEN)
        return hcl__any_use(ctx, uses.at, uses.count, true);
    return hcl__chosen_use(ctx, uses.at, uses.count, role == HCL__RADDR || role == HCL__WADDR);
}

static void hcl__drive_requests(hcl__rtl *m, const hcl__holder *holder) {
    const hcl__wiring *wiring = hcl__wiring_of(m, holder);
    HCL__EACH(i, wiring->signals) {
        hcl__signal signal = wiring->signals.at[i];
        const hcl__port_uses *uses =
            hcl__signal_roles[signal.role].is_write ? wiring->writes : wiring->reads;
        if (!signal.is_output)
            continue;
        hcl__rtl_line(m, "assign %s = %s;", signal.name,
                      hcl__merged_uses(m->ctx, uses[signal.port], signal.role, signal.bits).text);
        if (holder->parameter >= 0 && !wiring->name)
            hcl__whole_net(m, wiring->nets[i]);
    }
}

static const char *hcl__holder_signal(hcl__rtl *m, const hcl__holder *holder, hcl__signal_role role,
                                      int port) {
    hcl__net *net = hcl__holder_net(m, holder, role, port);
    return hcl__signal_roles[role].is_request ? hcl__whole_net(m, net).text : net->name;
}

static void hcl__drive_ram(hcl__rtl *m, const hcl__holder *ram) {
    const char *name = hcl__wiring_of(m, ram)->name;
    if (!hcl__is_live_ram(ram)) {
        for (int port = 0; port < ram->read_ports; port++)
            hcl__rtl_line(m, "assign %s = %s;", hcl__holder_signal(m, ram, HCL__RDATA, port),
                          hcl__sized(m->ctx, 0, ram->type.bits).text);
        return;
    }
    hcl__rtl_line(m, "always @(posedge clk) begin");
    for (int port = 0; port < ram->write_ports; port++)
        hcl__rtl_line(m, "    if (%s) %s[%s] <= %s;", hcl__holder_signal(m, ram, HCL__WEN, port),
                      name, hcl__holder_signal(m, ram, HCL__WADDR, port),
                      hcl__holder_signal(m, ram, HCL__WDATA, port));
    for (int port = 0; port < ram->read_ports; port++)
        hcl__rtl_line(m, "    if (%s) %s <= %s[%s];", hcl__holder_signal(m, ram, HCL__REN, port),
                      hcl__holder_signal(m, ram, HCL__RDATA, port), name,
                      hcl__holder_signal(m, ram, HCL__RADDR, port));
    hcl__rtl_line(m, "end");
}

static void hcl__print_fifo(hcl__rtl *m, const hcl__holder *fifo, int64_t depth) {
    const hcl__wiring *wiring = hcl__wiring_of(m, fifo);
    bool is_ram = depth > HCL__DEEPEST_REGISTERS;
    hcl__use_fixed_module(m, is_ram ? hcl__template_verilog_hcl_ram_fifo_v
                                    : hcl__template_verilog_hcl_fifo_v);
    hcl__text ports = {0};
    HCL__EACH(i, wiring->signals) {
        hcl__signal_role role = wiring->signals.at[i].role;
        hcl__write(m->ctx, &ports, ", .%s(%s)", hcl__signal_roles[role].suffix + 1,
                   hcl__holder_signal(m, fifo, role, 0));
    }
    hcl__rtl_line(m, "hcl_%sfifo #(.WIDTH(%d), .DEPTH(%" PRId64 ")) %s (.clk(clk), .rst(rst)%s);",
                  is_ram ? "ram_" : "", fifo->type.bits, depth, wiring->name, ports.chars);
}

/* Of a register that several steps write. */
static void hcl__drive_register(hcl__rtl *m, const hcl__wiring *wiring) {
    hcl__rtl_line(m, "always @(posedge clk) begin");
    HCL__EACH(i, wiring->writes[0]) {
        hcl__port_use use = wiring->writes[0].at[i];
        hcl__rtl_line(m, "    %s", hcl__clocked(m->ctx, use.enable, wiring->value->name, use.data));
    }
    hcl__rtl_line(m, "end");
}

static void hcl__drive_holder(hcl__rtl *m, const hcl__holder *holder) {
    const hcl__wiring *wiring = hcl__wiring_of(m, holder);
    if (holder->kind == HCL__REGISTER ? !wiring->writes || !wiring->writes[0].count
                                      : !wiring->signals.count) {
        hcl__drive_requests(m, holder); /* a parameter that could be written, but is not */
        return;
    }
    hcl__rtl_heading(m, hcl__format(m->ctx, "Uses of '%s'", holder->name));
    hcl__drive_requests(m, holder);
    if (holder->parameter >= 0)
        return;
    if (holder->kind == HCL__REGISTER)
        hcl__drive_register(m, wiring);
    else if (holder->kind == HCL__FIFO)
        hcl__print_fifo(m, holder, holder->words);
    else
        hcl__drive_ram(m, holder);
}

#endif
