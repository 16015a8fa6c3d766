/* hcl/emit/verilog/signals.h - the names of a Verilog module's ports.
 *
 * Every module has clk, rst (synchronous, high), start and done (pulses of one cycle), and then the
 * signals of each parameter. A memory answers `ren` in the next cycle, and holds `rdata` until the
 * next `ren`. Only the top module speaks AXI4-Stream; `tdata` is padded with zeros to whole bytes.
 */
#ifndef HCL__EMIT_VERILOG_SIGNALS_H
#define HCL__EMIT_VERILOG_SIGNALS_H

#include "../../hw/circuit.h"
#include "../names.h"

/* clang-format off */
/* name, suffix, whether the holder's user drives it, whether it belongs to a write port */
#define HCL__SIGNAL_ROLES(X) \
    X(VALUE,  "",        false, false) /* of a register; an input is held from start to done */ \
    X(RADDR,  "_raddr",  true,  false) \
    X(REN,    "_ren",    true,  false) /* reads a memory, or pops */ \
    X(RDATA,  "_rdata",  false, false) \
    X(RVALID, "_rvalid", false, false) /* a FIFO is not empty */ \
    X(WADDR,  "_waddr",  true,  true) \
    X(WEN,    "_wen",    true,  true)  /* writes a memory or a register, or pushes */ \
    X(WDATA,  "_wdata",  true,  true) \
    X(WREADY, "_wready", false, true)  /* a FIFO is not full */ \
    X(TDATA,  "_tdata",  true,  false) /* these four as in an output */ \
    X(TVALID, "_tvalid", true,  false) \
    X(TREADY, "_tready", false, false) \
    X(TLAST,  "_tlast",  true,  false) /* of outputs only: the last of the holder's words */
/* clang-format on */

#define HCL__ROLE_ENUM(name, suffix, is_request, is_write) HCL__##name,
#define HCL__ROLE_INFO(name, suffix, is_request, is_write) {suffix, is_request, is_write},

typedef enum { HCL__SIGNAL_ROLES(HCL__ROLE_ENUM) } hcl__signal_role;

static const struct {
    const char *suffix;
    bool is_request, is_write;
} hcl__signal_roles[] = {HCL__SIGNAL_ROLES(HCL__ROLE_INFO)};

typedef struct {
    const char *name; /* legal in Verilog and in C++ */
    hcl__signal_role role;
    int port; /* which of the holder's read or write ports */
    int bits;
    bool is_output;
} hcl__signal;

typedef HCL__LIST(hcl__signal) hcl__signals;

/* Keywords of Verilog and SystemVerilog, words that Verilator claims, and the fixed ports. */
static const char hcl__verilog_words[] =
    " accept_on alias always always_comb always_ff always_latch assign assume automatic before"
    " begin bind bins binsof bit buf bufif0 bufif1 byte casex casez cell chandle checker clocking"
    " cmos config constraint context cover covergroup coverpoint cross deassign defparam design"
    " disable dist edge end endcase endchecker endclass endclocking endconfig endfunction"
    " endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram endproperty"
    " endsequence endspecify endtable endtask event eventually expect extends final first_match"
    " force foreach forever fork forkjoin function generate genvar global highz0 highz1 iff ifnone"
    " ignore_bins illegal_bins implements implies import incdir include initial inout input inside"
    " instance integer interconnect interface intersect join join_any join_none large let liblist"
    " library local localparam logic longint macromodule mailbox matches medium modport module nand"
    " negedge nettype nexttime nmos nor noshowcancelled notif0 notif1 null output package packed"
    " parameter pmos posedge primitive priority process program property pull0 pull1 pulldown"
    " pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randomize randsequence"
    " rcmos real realtime ref reg reject_on release repeat rnmos rpmos rtran rtranif0 rtranif1"
    " s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sequence shortint"
    " shortreal showcancelled small soft solve specify specparam string strong strong0 strong1"
    " super supply0 supply1 sync_accept_on sync_reject_on table tagged task throughout time"
    " timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type unique"
    " unique0 until until_with untyped use uwire var vectored wait wait_order wand weak weak0 weak1"
    " wildcard wire with within wor wreal xnor"
    " abort atomic_cancel atomic_commit atomic_noexcept bit_vector cdecl const_iterator contextp"
    " deque eval eval_end_step eval_step eventsPending far hierName huge interrupt iterator list"
    " map modelName name near nextTimeSlot override pascal queue reference rootp sc_clock sc_in"
    " sc_inout sc_out sc_signal sensitive sensitive_neg sensitive_pos set stack synchronized"
    " threads trace traceConfig transaction_safe transaction_safe_dynamic type_info vector vlSelf"
    " vlSymsp clk rst start done unused ";

static int hcl__address_bits(const hcl__holder *memory) {
    return hcl__address_type(memory).bits;
}

static bool hcl__has_role(const hcl__holder *holder, hcl__signal_role role, bool is_axi) {
    if (is_axi)
        return role >= HCL__TDATA && (role != HCL__TLAST || holder->write_ports);
    switch (role) {
    case HCL__VALUE: return holder->kind == HCL__REGISTER;
    case HCL__RADDR:
    case HCL__WADDR: return holder->kind != HCL__REGISTER && !hcl__is_channel_holder(holder);
    case HCL__REN:
    case HCL__RDATA: return holder->kind != HCL__REGISTER;
    case HCL__RVALID:
    case HCL__WREADY: return hcl__is_channel_holder(holder);
    default: return role < HCL__TDATA;
    }
}

static int hcl__role_bits(const hcl__holder *holder, hcl__signal_role role) {
    if (role == HCL__RADDR || role == HCL__WADDR)
        return hcl__address_bits(holder);
    if (role == HCL__TDATA)
        return (holder->type.bits + 7) / 8 * 8;
    return role == HCL__VALUE || role == HCL__RDATA || role == HCL__WDATA ? holder->type.bits : 1;
}

/* Names the signals between a holder and its users, whose outputs they are or are not. */
static hcl__signals hcl__name_signals(hcl__names *names, const hcl__holder *holder, bool is_axi) {
    hcl__signals signals = {0};
    for (int role = 0; role < HCL__COUNT_OF(hcl__signal_roles); role++) {
        const char *suffix = hcl__signal_roles[role].suffix;
        int ports = hcl__signal_roles[role].is_write ? holder->write_ports : holder->read_ports;
        bool is_output = hcl__signal_roles[role].is_request != (is_axi && !holder->write_ports);
        if (!hcl__has_role(holder, role, is_axi))
            continue;
        for (int port = 0; port < (is_axi ? 1 : ports); port++) {
            const char *ending = ports > 1 ? hcl__format(names->ctx, "%s%d", suffix, port) : suffix;
            hcl__signal signal = {hcl__claim_name(names, holder->name, ending), role, port,
                                  hcl__role_bits(holder, role), is_output};
            HCL__APPEND(names->ctx, signals, signal);
        }
    }
    return signals;
}

/* The scope of one module. Verilator lets no signal have the name of the top module. */
static hcl__names hcl__module_scope(hcl__ctx *ctx, const char *top) {
    hcl__names names = hcl__new_names(ctx, hcl__verilog_words);
    hcl__put(ctx, &names.taken, top, top);
    return names;
}

/* The ports of a machine's module: for each holder of a parameter, at its index. */
static hcl__signals *hcl__module_signals(hcl__ctx *ctx, const hcl__hw_machine *machine,
                                         const char *top, bool is_top) {
    hcl__signals *signals = HCL__NEW(ctx, hcl__signals, machine->holders.count);
    hcl__names names = hcl__module_scope(ctx, top);
    HCL__EACH(i, machine->holders) {
        const hcl__holder *holder = machine->holders.at[i];
        if (holder->parameter >= 0)
            signals[i] =
                hcl__name_signals(&names, holder, is_top && holder->kind == HCL__STREAM_PORT);
    }
    return signals;
}

/* NULL if there is none. */
static const hcl__signal *hcl__signal_for(hcl__signals signals, hcl__signal_role role, int port) {
    HCL__EACH(i, signals)
        if (signals.at[i].role == role && signals.at[i].port == port)
            return &signals.at[i];
    return NULL;
}

#endif
