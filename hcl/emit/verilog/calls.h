/* hcl/emit/verilog/calls.h - calls, and the copies of modules that serve them.
 *
 * A copy that serves several calls is switched to the holders of the one that is under way. */
#ifndef HCL__EMIT_VERILOG_CALLS_H
#define HCL__EMIT_VERILOG_CALLS_H

#include "holders.h"

static const char *hcl__machine_name(const hcl__hw_machine *machine) {
    return machine->function->symbol->name;
}

static hcl__module_copy *hcl__copy_for(hcl__rtl *m, const hcl__hw_step *call) {
    HCL__EACH(i, m->copies)
        if (m->copies.at[i]->callee == call->callee && m->copies.at[i]->number == call->instance)
            return m->copies.at[i];
    hcl__module_copy *copy = HCL__NEW(m->ctx, hcl__module_copy, 1);
    *copy = (hcl__module_copy){.callee = call->callee, .number = call->instance};
    HCL__APPEND(m->ctx, m->copies, copy);
    return copy;
}

static hcl__signals hcl__parameter_signals(const hcl__rtl *m, const hcl__hw_machine *callee,
                                           const hcl__holder *parameter) {
    const hcl__module_face *face = hcl__get(m->faces, callee);
    return face->signals[parameter->index];
}

static void hcl__declare_copy(hcl__rtl *m, hcl__module_copy *copy) {
    const hcl__hw_machine *callee = copy->callee;
    const char *stem = hcl__claim_name(&m->names, hcl__machine_name(callee), "");
    copy->name = hcl__claim_name(&m->names, stem, "_inst");
    copy->done = hcl__control_bit(m, "wire", stem, "_done", NULL).text;
    HCL__EACH(h, callee->holders) {
        hcl__signals signals = hcl__parameter_signals(m, callee, callee->holders.at[h]);
        HCL__EACH(i, signals) {
            const hcl__signal *signal = &signals.at[i];
            if (!signal->is_output)
                continue;
            const char *name =
                hcl__claim_name(&m->names, hcl__format(m->ctx, "%s_%s", stem, signal->name), "");
            hcl__put(m->ctx, &copy->outputs, signal,
                     hcl__declare_net(m, "wire", name, 0, signal->bits, NULL));
        }
    }
}

/* A net as a value of the type, cut or extended to `bits`. */
static hcl__code hcl__resized_net(hcl__rtl *m, hcl__net *net, hcl__type type, int bits) {
    if (bits <= net->bits)
        return hcl__net_bits(m, net, 0, bits);
    hcl__code fill = hcl__sized(m->ctx, 0, bits - net->bits);
    if (type.kind == HCL__INT)
        fill = hcl__repeated_bit(m->ctx, hcl__net_bits(m, net, net->bits - 1, 1), bits - net->bits);
    return hcl__joined_bits(m->ctx, fill, hcl__whole_net(m, net));
}

/* Passes on what the callee asks of one port; `enable` is that port's ren or wen. */
static void hcl__forward_port(hcl__rtl *m, const hcl__module_copy *copy,
                              const hcl__hw_binding *binding, const hcl__signal *enable,
                              hcl__code calling) {
    hcl__ctx *ctx = m->ctx;
    hcl__signals signals = hcl__parameter_signals(m, copy->callee, binding->parameter);
    const hcl__holder *holder = binding->holder;
    bool writes = enable->role == HCL__WEN;
    const hcl__signal *address =
        hcl__signal_for(signals, writes ? HCL__WADDR : HCL__RADDR, enable->port);
    hcl__port_use use = {0};
    use.enable = hcl__bit_and(ctx, calling, hcl__whole_net(m, hcl__get(&copy->outputs, enable)));
    use.select = use.enable;
    if (address) {
        int bits = hcl__address_bits(holder);
        use.address = hcl__resized_net(m, hcl__get(&copy->outputs, address),
                                       hcl__scalar_type(HCL__UINT, bits), bits);
        if (binding->value)
            use.address = hcl__rtl_infix(ctx, hcl__steady_bits(m, binding->value, bits), HCL__ADD,
                                         use.address);
    }
    if (writes)
        use.data = hcl__resized_net(
            m, hcl__get(&copy->outputs, hcl__signal_for(signals, HCL__WDATA, enable->port)),
            binding->parameter->type, holder->type.bits);
    int first = writes ? binding->first_write_port : binding->first_read_port;
    hcl__use_port(m, holder, writes, first + enable->port, use);
}

static void hcl__bind_signals(hcl__rtl *m, hcl__module_copy *copy, const hcl__hw_binding *binding,
                              hcl__code calling) {
    hcl__signals signals = hcl__parameter_signals(m, copy->callee, binding->parameter);
    const hcl__holder *holder = binding->holder;
    HCL__EACH(i, signals) {
        const hcl__signal *signal = &signals.at[i];
        if (holder && (signal->role == HCL__REN || signal->role == HCL__WEN))
            hcl__forward_port(m, copy, binding, signal, calling);
        if (signal->is_output)
            continue;
        hcl__port_use use = {.select = calling};
        int port = signal->role == HCL__RDATA ? binding->first_read_port + signal->port : 0;
        use.data = holder ? hcl__resized_net(m, hcl__holder_net(m, holder, signal->role, port),
                                             holder->type, signal->bits)
                          : hcl__steady_bits(m, binding->value, signal->bits);
        hcl__port_uses *uses = HCL__RECORD(m->ctx, &copy->inputs, signal, hcl__port_uses);
        HCL__APPEND(m->ctx, *uses, use);
    }
}

static void hcl__print_copy(hcl__rtl *m, const hcl__module_copy *copy) {
    const hcl__hw_machine *callee = copy->callee;
    const hcl__module_face *face = hcl__get(m->faces, callee);
    hcl__text row = {0};
    hcl__rtl_line(m, "%s %s (", face->name, copy->name);
    hcl__write(m->ctx, &row, ".clk(clk), .rst(rst), .start(%s), .done(%s)", copy->starts.chars,
               copy->done);
    HCL__EACH(h, callee->holders) {
        hcl__signals signals = face->signals[h];
        HCL__EACH(i, signals) {
            const hcl__signal *signal = &signals.at[i];
            const hcl__net *net = hcl__get(&copy->outputs, signal);
            const hcl__port_uses *uses = hcl__get(&copy->inputs, signal);
            if (!i) {
                hcl__rtl_line(m, "    %s,", row.chars);
                row.length = 0;
            }
            hcl__write(m->ctx, &row, "%s.%s(%s)", i ? ", " : "", signal->name,
                       net ? net->name
                           : hcl__merged_uses(m->ctx, *uses, HCL__WDATA, signal->bits).text);
        }
    }
    hcl__rtl_line(m, "    %s);", row.chars);
}

static hcl__code hcl__print_call_step(hcl__rtl *m, const hcl__hw_step *call, hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    hcl__module_copy *copy = hcl__copy_for(m, call);
    const char *name = hcl__machine_name(call->callee);
    bool is_shared = copy->calls > 1 || copy->name;
    hcl__rtl_heading(
        m, hcl__format(ctx, "---- %s '%s'",
                       call->callee->function->symbol->is_outlined ? "Process" : "Call of", name));
    if (!copy->name)
        hcl__declare_copy(m, copy);
    hcl__code start = hcl__pulse_after(m, name, "_start", go);
    hcl__code calling = hcl__atom("1'b1"), done = hcl__atom(copy->done);
    hcl__write_item(ctx, &copy->starts, " || ", start.text);
    if (is_shared) {
        calling = hcl__control_bit(m, "reg", name, "_called", NULL);
        hcl__drive_control(
            m, calling, 1,
            hcl__bit_or(ctx, go, hcl__bit_and(ctx, calling, hcl__bit_not(ctx, done))));
        done = hcl__control_bit(m, "wire", name, "_returns", hcl__bit_and(ctx, calling, done).text);
    }
    HCL__EACH(i, call->bindings)
        hcl__bind_signals(m, copy, &call->bindings.at[i], calling);
    if (!--copy->calls)
        hcl__print_copy(m, copy);
    return done;
}

#endif
