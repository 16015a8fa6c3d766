/* hcl/emit/vitis/units.h - the Vitis kernels of a system. Each part on the device is one, and so is
 * the mover of each of its AXI streams. Their C++, the host's calls and link.cfg all come from
 * this.
 */
#ifndef HCL__EMIT_VITIS_UNITS_H
#define HCL__EMIT_VITIS_UNITS_H

#include "../plan.h"
#include "movers.h"
#include "words.h"

typedef struct {
    hcl__program program;
    hcl__interface interface; /* a port whose parameter is a channel is an AXI stream */
    hcl__kernel kernel;       /* with an argument for each of those ports */
    bool is_mover;
} hcl__vitis_unit;

typedef HCL__LIST(hcl__vitis_unit) hcl__vitis_units;

typedef struct {
    const char *prefix;
    hcl__names kernels;
    int parts;              /* so far */
    hcl__vitis_units units; /* in the order of the host's kernels */
} hcl__unit_maker;

static hcl__vitis_unit hcl__new_unit(hcl__ctx *ctx, hcl__unit_maker *m, const char *name) {
    const char *suffix = m->parts > 1 ? hcl__format(ctx, "_kernel%d", m->parts) : "_kernel";
    const char *identifier = hcl__claim_name(&m->kernels, name, suffix);
    return (hcl__vitis_unit){.interface = {m->prefix, .kernel = identifier},
                             .kernel.identifier = identifier};
}

/* `param` takes the part's port of that index. */
static void hcl__add_unit_port(hcl__ctx *ctx, hcl__vitis_unit *unit, const hcl__interface *whole,
                               int index, hcl__sym param, bool may_write) {
    hcl__interface_port port = whole->ports.at[index];
    port.param = param;
    port.from_device &= may_write;
    HCL__APPEND(ctx, unit->interface.ports, port);
    HCL__APPEND(ctx, unit->kernel.arguments,
                (hcl__kernel_argument){HCL__PASSES_PORT, index, param, port.from_device});
}

static void hcl__add_unit_stream(hcl__ctx *ctx, hcl__vitis_unit *unit, hcl__interface_port stream,
                                 int index, hcl__sym param, bool writes) {
    stream.param = param;
    HCL__APPEND(ctx, unit->interface.ports, stream);
    HCL__APPEND(ctx, unit->kernel.arguments,
                (hcl__kernel_argument){HCL__PASSES_STREAM, index, param, writes});
}

static hcl__vitis_unit hcl__mover_unit(hcl__ctx *ctx, hcl__unit_maker *m,
                                       const hcl__program *program, const hcl__interface *whole,
                                       hcl__mover_end end, hcl__interface_port stream, int index) {
    const hcl__function *function = hcl__function_of(program, end.process);
    hcl__vitis_unit unit =
        hcl__new_unit(ctx, m,
                      hcl__format(ctx, "%s_%s_%s", m->prefix, end.loads ? "load" : "store",
                                  whole->ports.at[end.place].identifier));
    unit.is_mover = true;
    HCL__APPEND(ctx, unit.program.functions, *function);
    HCL__EACH(i, function->params) {
        hcl__sym param = function->params.at[i];
        if (param->kind == HCL__CHANNEL_SYMBOL)
            hcl__add_unit_stream(ctx, &unit, stream, index, param, end.loads);
        else
            hcl__add_unit_port(ctx, &unit, whole, end.place, param, !end.loads);
    }
    return unit;
}

static void hcl__add_unit(hcl__ctx *ctx, hcl__unit_maker *m, hcl__launch *launch,
                          hcl__vitis_unit unit) {
    HCL__APPEND(ctx, m->units, unit);
    HCL__APPEND(ctx, launch->kernels, unit.kernel);
}

/* Writers of streams come before their readers, so that emulation can run them in turn. */
static hcl__part_code hcl__add_units(hcl__ctx *ctx, hcl__unit_maker *m,
                                     const hcl__program *program) {
    m->parts++;
    hcl__names names = hcl__new_names(ctx, hcl__vitis_words);
    hcl__vitis_unit unit = hcl__new_unit(ctx, m, m->prefix);
    hcl__put(ctx, &names.taken, unit.interface.kernel, unit.interface.kernel);
    hcl__part_code code = {.interface = hcl__describe_interface(&names, m->prefix, program)};
    hcl__vitis_units stores = {0};
    hcl__mover_ends ends;
    unit.program = hcl__without_movers(ctx, *program, &ends);
    int next = 0;
    HCL__EACH(i, code.interface.ports) {
        const hcl__interface_port *port = &code.interface.ports.at[i];
        if (next == ends.count || ends.at[next].place != i)
            hcl__add_unit_port(ctx, &unit, &code.interface, i, port->param, true);
        for (; next < ends.count && ends.at[next].place == i; next++) {
            hcl__mover_end end = ends.at[next];
            hcl__interface_port stream = {.argument = port->argument, .count = port->count};
            stream.identifier =
                hcl__claim_name(&names, port->identifier, end.loads ? "_in" : "_out");
            hcl__add_unit_stream(ctx, &unit, stream, next, end.channel->symbol, !end.loads);
            HCL__APPEND(ctx, code.launch.channels, end.channel);
            hcl__vitis_unit mover =
                hcl__mover_unit(ctx, m, program, &code.interface, end, stream, next);
            if (end.loads)
                hcl__add_unit(ctx, m, &code.launch, mover);
            else
                HCL__APPEND(ctx, stores, mover);
        }
    }
    hcl__add_unit(ctx, m, &code.launch, unit);
    HCL__EACH(i, stores)
        hcl__add_unit(ctx, m, &code.launch, stores.at[i]);
    return code;
}

#endif
