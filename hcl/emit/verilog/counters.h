/* hcl/emit/verilog/counters.h - the counters of loops.
 *
 * Beside each is a register that says whether it has its last value, worked out a step ahead, so
 * that no comparison lies between a counter and the control of its loop. */
#ifndef HCL__EMIT_VERILOG_COUNTERS_H
#define HCL__EMIT_VERILOG_COUNTERS_H

#include "values.h"

/* hi - less, in the counter's width. */
static hcl__code hcl__before_end(hcl__rtl *m, const hcl__hw_counter *counter, int less) {
    hcl__ctx *ctx = m->ctx;
    int bits = counter->holder->type.bits;
    if (counter->hi->kind == HCL__CONSTANT_GATE)
        return hcl__sized_literal(ctx, hcl__int_plus(ctx, counter->hi->node->range.lo, -less),
                                  bits);
    return hcl__rtl_infix(ctx, hcl__steady_bits(m, counter->hi, bits), HCL__SUB,
                          hcl__sized(ctx, less, bits));
}

static bool hcl__has_fixed_bounds(const hcl__hw_counter *counter) {
    return counter->lo->kind == HCL__CONSTANT_GATE && counter->hi->kind == HCL__CONSTANT_GATE;
}

static hcl__code hcl__makes_a_trip(hcl__rtl *m, const hcl__hw_counter *counter) {
    if (!hcl__has_fixed_bounds(counter))
        return hcl__compared_gates(&(hcl__datapath){.m = m}, 0, counter->lo, HCL__LT, counter->hi);
    return hcl__sized(m->ctx,
                      hcl__int_less(counter->lo->node->range.lo, counter->hi->node->range.lo), 1);
}

static hcl__code hcl__declare_last(hcl__rtl *m, const hcl__hw_counter *counter) {
    return hcl__control_bit(m, "reg", counter->holder->name, "_last", NULL);
}

/* It takes its first value at `go`, and the next, or the first again, at `step`. */
static void hcl__print_counter(hcl__rtl *m, const hcl__hw_counter *counter, hcl__code last,
                               hcl__code go, hcl__code step) {
    hcl__ctx *ctx = m->ctx;
    const hcl__holder *holder = counter->holder;
    int bits = holder->type.bits;
    hcl__code value = hcl__whole_net(m, hcl__holder_net(m, holder, HCL__VALUE, 0));
    hcl__code lo = hcl__steady_bits(m, counter->lo, bits), end = hcl__before_end(m, counter, 1);
    hcl__code enable = hcl__bit_or(ctx, go, step), restarts = hcl__bit_or(ctx, go, last);
    hcl__code next = hcl__choice_code(
        ctx, restarts, lo, hcl__rtl_infix(ctx, value, HCL__ADD, hcl__sized(ctx, 1, bits)));

    hcl__code is_single = hcl__rtl_infix(ctx, lo, HCL__EQ, end);
    if (hcl__has_fixed_bounds(counter))
        is_single = hcl__sized(ctx, !strcmp(lo.text, end.text), 1);
    hcl__code nears_end = hcl__rtl_infix(ctx, value, HCL__EQ, hcl__before_end(m, counter, 2));

    hcl__rtl_line(m, "always @(posedge clk)");
    hcl__rtl_line(m, "    if (%s) begin", enable.text);
    if (hcl__has_one_writer(m, holder))
        hcl__rtl_line(m, "        %s <= %s;", value.text, next.text);
    else
        hcl__use_port(m, holder, true, 0, (hcl__port_use){enable, enable, .data = next});
    hcl__rtl_line(m, "        %s <= %s;", last.text,
                  hcl__choice_code(ctx, restarts, is_single, nears_end).text);
    hcl__rtl_line(m, "    end");
}

#endif
