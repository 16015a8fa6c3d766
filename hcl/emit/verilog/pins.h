/* hcl/emit/verilog/pins.h - the ports of the top modules, as the host, the simulators and the shell
 * see them. */
#ifndef HCL__EMIT_VERILOG_PINS_H
#define HCL__EMIT_VERILOG_PINS_H

#include "../holes.h"
#include "signals.h"

typedef struct {
    hcl__signal signal;
    const hcl__holder *holder; /* NULL for rst, start and done */
} hcl__pin;

typedef struct {
    const char *module;
    HCL__LIST(hcl__pin) pins; /* all but the clock, in the order of templates/host-pins.h */
} hcl__pinout;

typedef HCL__LIST(hcl__pinout) hcl__pinouts;

static hcl__pinout hcl__pinout_of(hcl__ctx *ctx, const hcl__circuit *circuit, const char *module) {
    static const char *const controls[] = {"rst", "start", "done"};
    const hcl__hw_machine *top = circuit->machines.at[circuit->machines.count - 1];
    const hcl__signals *signals = hcl__module_signals(ctx, top, module, true);
    hcl__pinout pinout = {.module = module};
    for (int i = 0; i < HCL__COUNT_OF(controls); i++)
        HCL__APPEND(ctx, pinout.pins,
                    (hcl__pin){.signal = {controls[i], .bits = 1, .is_output = i == 2}});
    HCL__EACH(i, top->holders)
        HCL__EACH(j, signals[i])
            HCL__APPEND(ctx, pinout.pins, (hcl__pin){signals[i].at[j], top->holders.at[i]});
    return pinout;
}

/* As `enum role` of templates/host-pins.h. */
static const char *hcl__pin_role(hcl__ctx *ctx, hcl__pin pin) {
    static const char *const roles[] = {
        [HCL__VALUE] = "VALUE",      [HCL__RADDR] = "READ_ADDRESS",  [HCL__REN] = "READ_ENABLE",
        [HCL__RDATA] = "READ_DATA",  [HCL__WADDR] = "WRITE_ADDRESS", [HCL__WEN] = "WRITE_ENABLE",
        [HCL__WDATA] = "WRITE_DATA", [HCL__TDATA] = "DATA",          [HCL__TVALID] = "VALID",
        [HCL__TREADY] = "READY",     [HCL__TLAST] = "LAST"};
    if (!pin.holder)
        return "CONTROL";
    const char *side = pin.signal.role < HCL__TDATA ? "" : pin.holder->write_ports ? "OUT_" : "IN_";
    return hcl__format(ctx, "%s%s", side, roles[pin.signal.role]);
}

static bool hcl__pin_has_data(hcl__pin pin) {
    hcl__signal_role role = pin.signal.role;
    return pin.holder &&
           (role == HCL__VALUE || role == HCL__RDATA || role == HCL__WDATA || role == HCL__TDATA);
}

static int64_t hcl__pin_words(hcl__pin pin) {
    return pin.holder->kind == HCL__REGISTER ? 1 : pin.holder->words;
}

static void hcl__write_pin_row(hcl__ctx *ctx, hcl__text *rows, hcl__pin pin) {
    hcl__strings items = {0};
    hcl__add_item(ctx, &items, "\"%s\", %s, .bits = %d%s", pin.signal.name, hcl__pin_role(ctx, pin),
                  pin.signal.bits, pin.signal.is_output ? ", .is_output = true" : "");
    if (pin.holder)
        hcl__add_item(ctx, &items, ".parameter = %d", pin.holder->parameter);
    if (pin.signal.port)
        hcl__add_item(ctx, &items, ".port = %d", pin.signal.port);
    if (hcl__pin_has_data(pin)) {
        hcl__type type = pin.holder->type;
        hcl__add_item(ctx, &items, ".words = %" PRId64 ", .size = %zu, .value_bits = %d%s",
                      hcl__pin_words(pin), hcl__element_bytes(type), type.bits,
                      type.kind == HCL__INT ? ", .is_signed = true" : "");
    }
    hcl__write_items(ctx, rows, "    {", items, "},");
}

/* The tables of host.c. */
static void hcl__fill_pinouts(hcl__project_writer *w, hcl__pinouts pinouts) {
    hcl__ctx *ctx = w->ctx;
    hcl__text text = {0};
    hcl__strings all = {0};
    HCL__EACH(k, pinouts) {
        hcl__write(ctx, &text, "static const struct pin pins_%d[] = {\n", k);
        HCL__EACH(i, pinouts.at[k].pins)
            hcl__write_pin_row(ctx, &text, pinouts.at[k].pins.at[i]);
        hcl__write(ctx, &text, "};\n\n");
        hcl__add_item(ctx, &all, "{pins_%d, %d}", k, pinouts.at[k].pins.count);
    }
    hcl__write_items(ctx, &text, "static const struct pinout pinouts[] = {", all,
                     all.count ? "};" : "{0}};");
    hcl__fill_hole(w, "PINOUTS", text.chars);
}

/* The table of README.md. */
static void hcl__fill_port_rows(hcl__project_writer *w, hcl__pinouts pinouts) {
    hcl__text rows = {0};
    HCL__EACH(k, pinouts)
        HCL__EACH(i, pinouts.at[k].pins) {
            hcl__pin pin = pinouts.at[k].pins.at[i];
            hcl__signal_role role = pin.signal.role;
            if (hcl__pin_has_data(pin))
                hcl__write(w->ctx, &rows, "| `%s` | `%s` | %s %s | %" PRId64 " | %d |\n",
                           pinouts.at[k].module, pin.signal.name,
                           role == HCL__TDATA                  ? "AXI4-Stream"
                           : pin.holder->kind == HCL__REGISTER ? "value"
                                                               : "memory",
                           pin.signal.is_output ? "out" : "in", hcl__pin_words(pin),
                           pin.holder->type.bits);
        }
    hcl__fill_hole(w, "PORT_ROWS", hcl__chars(&rows));
}

#endif
