/* hcl/emit/verilog/module.h - the state of one module that is being printed: its lines and nets.
 *
 * Every net is unsigned, and every expression has just the width of the place where it stands, so
 * Verilog's rules for widths and signs never act. A net knows which of its bits were read; the
 * others go to a sink at the module's end, which tells a linter that this is meant. */
#ifndef HCL__EMIT_VERILOG_MODULE_H
#define HCL__EMIT_VERILOG_MODULE_H

#include "../code.h"
#include "../template.h"
#include "signals.h"

/* Its bits are numbered from `lo`, as in the value that they are part of. */
typedef struct {
    const char *name;
    int lo, bits;
    bool *is_read;
} hcl__net;

/* What one user asks of a port. `select` is cheaper than `enable`, and true whenever that is. */
typedef struct {
    hcl__code select, enable, address, data;
} hcl__port_use;

typedef HCL__LIST(hcl__port_use) hcl__port_uses;

/* A holder as its module sees it. */
typedef struct {
    hcl__signals signals;
    hcl__net **nets;                /* of each signal */
    hcl__port_uses *reads, *writes; /* of each port */
    hcl__net *value;                /* of a register */
    const char *name;               /* of an array, a table's function or a FIFO's instance */
    int writers;                    /* of a register: gates, counters and calls */
} hcl__wiring;

/* One copy of a callee. */
typedef struct {
    const hcl__hw_machine *callee;
    int number, calls;
    const char *name;
    const char *done;
    hcl__text starts;
    hcl__map outputs; /* signal -> its net */
    hcl__map inputs;  /* signal -> the hcl__port_uses that give it data */
} hcl__module_copy;

typedef struct {
    const char *name;
    hcl__signals *signals; /* of each holder of a parameter */
} hcl__module_face;

typedef struct {
    hcl__ctx *ctx;
    hcl__map *faces; /* machine -> hcl__module_face */
    hcl__map *fixed; /* the templates that are in use */
    const hcl__hw_machine *machine;
    hcl__names names;
    hcl__text text;
    hcl__wiring *wirings; /* of each holder */
    HCL__LIST(hcl__net *) nets;
    HCL__LIST(hcl__module_copy *) copies;
} hcl__rtl;

/* Writes an indented line. Code that is too long goes on in the next; a comment does not. */
HCL__PRINTF(2) static void hcl__rtl_line(hcl__rtl *m, const char *format, ...) {
    hcl__text whole = {0};
    va_list args;
    va_start(args, format);
    hcl__vwrite(m->ctx, &whole, format, args);
    va_end(args);
    const char *rest = whole.chars, *comment = strstr(rest, "//");
    const char *end = comment ? comment : rest + whole.length;
    int indent = 4, further = 8 + (int)strspn(rest, " ");
    while (end - rest > 100 - indent) {
        int length = 100 - indent;
        while (length > further && (rest[length] != ' ' || !strchr(",|&:?+=", rest[length - 1])))
            length--;
        if (length <= further)
            break;
        hcl__write(m->ctx, &m->text, "%*s%.*s\n", indent, "", length, rest);
        rest += length + 1;
        indent = further;
    }
    hcl__write(m->ctx, &m->text, "%*s%s\n", indent, "", rest);
}

/* Starts a paragraph. The remark starts with hcl's own words, so no tool takes it for a pragma. */
static void hcl__rtl_heading(hcl__rtl *m, const char *remark) {
    hcl__write(m->ctx, &m->text, "\n    // %s\n", hcl__comment_text(m->ctx, remark));
}

/* "[7:0] ", or nothing for one bit. */
static const char *hcl__bit_range(hcl__ctx *ctx, int lo, int bits) {
    return bits == 1 ? "" : hcl__format(ctx, "[%d:%d] ", lo + bits - 1, lo);
}

static hcl__net *hcl__new_net(hcl__rtl *m, const char *identifier, int lo, int bits) {
    hcl__net *net = HCL__NEW(m->ctx, hcl__net, 1);
    *net = (hcl__net){identifier, lo, bits, HCL__NEW(m->ctx, bool, bits)};
    HCL__APPEND(m->ctx, m->nets, net);
    return net;
}

/* `kind` is "wire" or "reg"; `value` may be NULL. */
static hcl__net *hcl__declare_net(hcl__rtl *m, const char *kind, const char *identifier, int lo,
                                  int bits, const char *value) {
    hcl__rtl_line(m, "%-4s %s%s%s%s;", kind, hcl__bit_range(m->ctx, lo, bits), identifier,
                  value ? " = " : "", value ? value : "");
    return hcl__new_net(m, identifier, lo, bits);
}

/* Declares one bit of control, which is sure to be read. */
static hcl__code hcl__control_bit(hcl__rtl *m, const char *kind, const char *name,
                                  const char *suffix, const char *value) {
    const char *identifier = hcl__claim_name(&m->names, name, suffix);
    hcl__declare_net(m, kind, identifier, 0, 1, value)->is_read[0] = true;
    return hcl__atom(identifier);
}

static hcl__code hcl__net_bits(hcl__rtl *m, hcl__net *net, int lo, int bits) {
    if (lo < net->lo || lo + bits > net->lo + net->bits)
        hcl__internal_error(m->ctx, "Verilog reads bits that a net does not have");
    memset(net->is_read + (lo - net->lo), true, (size_t)bits);
    if (bits == net->bits)
        return hcl__atom(net->name);
    return hcl__atom(bits == 1 ? hcl__format(m->ctx, "%s[%d]", net->name, lo)
                               : hcl__format(m->ctx, "%s[%d:%d]", net->name, lo + bits - 1, lo));
}

static hcl__code hcl__whole_net(hcl__rtl *m, hcl__net *net) {
    return hcl__net_bits(m, net, net->lo, net->bits);
}

/* The value's low bits. A small negative number is written as one. */
static hcl__code hcl__sized_literal(hcl__ctx *ctx, hcl__int value, int bits) {
    /* A pipeline's valid bits can be more than any number has. */
    hcl__int wrapped = hcl__int_is(value, 0) ? value : hcl__int_wrap(ctx, value, bits, false);
    if (bits == 1)
        return hcl__atom(hcl__int_is(wrapped, 0) ? "1'b0" : "1'b1");
    if (hcl__int_negative(value) && hcl__int_length(value) < hcl__min64(bits, 24))
        return hcl__atom(hcl__format(ctx, "-%d'd%" PRId64, bits, -value.small));
    if (hcl__int_length(wrapped) < 24)
        return hcl__atom(hcl__format(ctx, "%d'd%" PRId64, bits, wrapped.small));
    return hcl__atom(hcl__format(ctx, "%d'h%s", bits, hcl__hexadecimal(ctx, wrapped) + 2));
}

static hcl__code hcl__sized(hcl__ctx *ctx, int64_t value, int bits) {
    return hcl__sized_literal(ctx, hcl__int_of(value), bits);
}

static hcl__code hcl__repeated_bit(hcl__ctx *ctx, hcl__code bit, int count) {
    return count == 1 ? bit : hcl__atom(hcl__format(ctx, "{%d{%s}}", count, bit.text));
}

/* {high, low}, either of which may be absent. SHUFFLE marks it, so that braces do not nest. */
static hcl__code hcl__joined_bits(hcl__ctx *ctx, hcl__code high, hcl__code low) {
    if (!high.text || !low.text)
        return high.text ? high : low;
    int a = high.outermost == HCL__SHUFFLE, b = low.outermost == HCL__SHUFFLE;
    return (hcl__code){hcl__format(ctx, "{%.*s, %.*s}", (int)strlen(high.text) - 2 * a,
                                   high.text + a, (int)strlen(low.text) - 2 * b, low.text + b),
                       HCL__SHUFFLE};
}

static hcl__code hcl__rtl_infix(hcl__ctx *ctx, hcl__code a, hcl__op op, hcl__code b) {
    return hcl__infix_code(ctx, a, op, hcl__ops[op].spelling, b);
}

static bool hcl__is_level(hcl__code bit, bool level) {
    return !strcmp(bit.text, level ? "1'b1" : "1'b0");
}

static hcl__code hcl__bit_not(hcl__ctx *ctx, hcl__code a) {
    if (hcl__is_level(a, true) || hcl__is_level(a, false))
        return hcl__sized(ctx, hcl__is_level(a, false), 1);
    if (a.outermost == HCL__NOT) /* Verilog has no !! */
        return hcl__atom(a.text + 1);
    return hcl__prefix_code(ctx, HCL__NOT, a);
}

/* `op` is ANDALSO or ORELSE. Only a constant is left out, since a net has been counted as read. */
static hcl__code hcl__bit_logic(hcl__ctx *ctx, hcl__code a, hcl__op op, hcl__code b) {
    bool neutral = op == HCL__ANDALSO;
    if (hcl__is_level(a, neutral) || hcl__is_level(b, neutral))
        return hcl__is_level(a, neutral) ? b : a;
    if (b.outermost == op)
        b.outermost = HCL__VAR;
    return hcl__rtl_infix(ctx, a, op, b);
}

static hcl__code hcl__bit_and(hcl__ctx *ctx, hcl__code a, hcl__code b) {
    return hcl__bit_logic(ctx, a, HCL__ANDALSO, b);
}

static hcl__code hcl__bit_or(hcl__ctx *ctx, hcl__code a, hcl__code b) {
    return hcl__bit_logic(ctx, a, HCL__ORELSE, b);
}

/* "if (enable) target <= value;" */
static const char *hcl__clocked(hcl__ctx *ctx, hcl__code enable, const char *target,
                                hcl__code value) {
    if (hcl__is_level(enable, true))
        return hcl__format(ctx, "%s <= %s;", target, value.text);
    return hcl__format(ctx, "if (%s) %s <= %s;", enable.text, target, value.text);
}

/* Control is all that a reset clears. */
static void hcl__drive_control(hcl__rtl *m, hcl__code target, int bits, hcl__code next) {
    hcl__rtl_line(m, "always @(posedge clk) %s <= rst ? %s : %s;", target.text,
                  hcl__sized(m->ctx, 0, bits).text, next.text);
}

/* A new pulse, in the cycle after `when`. */
static hcl__code hcl__pulse_after(hcl__rtl *m, const char *stem, const char *suffix,
                                  hcl__code when) {
    hcl__code pulse = hcl__control_bit(m, "reg", stem, suffix, NULL);
    hcl__drive_control(m, pulse, 1, when);
    return pulse;
}

static hcl__wiring *hcl__wiring_of(const hcl__rtl *m, const hcl__holder *holder) {
    return &m->wirings[holder->index];
}

static hcl__net *hcl__holder_net(hcl__rtl *m, const hcl__holder *holder, hcl__signal_role role,
                                 int port) {
    const hcl__wiring *wiring = hcl__wiring_of(m, holder);
    if (role == HCL__VALUE && wiring->value)
        return wiring->value;
    const hcl__signal *signal = hcl__signal_for(wiring->signals, role, port);
    if (!signal)
        hcl__internal_error(m->ctx, "a circuit uses a port that its holder does not have");
    return wiring->nets[signal - wiring->signals.at];
}

static void hcl__use_port(hcl__rtl *m, const hcl__holder *holder, bool writes, int port,
                          hcl__port_use use) {
    hcl__wiring *wiring = hcl__wiring_of(m, holder);
    hcl__port_uses *uses = writes ? &wiring->writes[port] : &wiring->reads[port];
    HCL__APPEND(m->ctx, *uses, use);
}

/* Whether the one writer of a register may assign it in a block of its own. */
static bool hcl__has_one_writer(const hcl__rtl *m, const hcl__holder *holder) {
    return holder->parameter < 0 && hcl__wiring_of(m, holder)->writers == 1;
}

static void hcl__use_fixed_module(hcl__rtl *m, const char *const *lines) {
    hcl__put(m->ctx, m->fixed, lines, lines);
}

#endif
