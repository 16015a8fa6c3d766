/* hcl/emit/vitis/link.h - the lines of link.cfg: an instance of each kernel, the bank of each
 * memory port, and the two ends of each AXI stream. */
#ifndef HCL__EMIT_VITIS_LINK_H
#define HCL__EMIT_VITIS_LINK_H

#include "../banks.h"
#include "units.h"

/* A binary has 63 characters for "kernel:instance", so a long name gets a short instance. */
static bool hcl__has_long_name(const hcl__vitis_unit *unit) {
    return strlen(unit->kernel.identifier) > 30;
}

static const char *hcl__instance_name(hcl__ctx *ctx, hcl__vitis_units units, int index) {
    if (hcl__has_long_name(&units.at[index]))
        return hcl__format(ctx, "k%d", index);
    return hcl__format(ctx, "%s_1", units.at[index].kernel.identifier);
}

/* The kernel that reads a stream is a later one of the same launch, where its name is the same. */
static void hcl__wire_stream(hcl__project_writer *w, hcl__text *lines, hcl__vitis_units units,
                             int writer, int port) {
    hcl__ctx *ctx = w->ctx;
    const hcl__launch *launch = &w->parts[w->plan.kernels.at[writer].part].launch;
    int channel = units.at[writer].kernel.arguments.at[port].index;
    int64_t depth = launch->channels.at[channel]->as.memory->depth;
    const char *name = units.at[writer].interface.ports.at[port].identifier;
    for (int k = writer + 1; k < w->plan.kernels.at[writer].first + launch->kernels.count; k++)
        HCL__EACH(i, units.at[k].kernel.arguments) {
            hcl__kernel_argument argument = units.at[k].kernel.arguments.at[i];
            if (argument.passes == HCL__PASSES_STREAM && argument.index == channel)
                hcl__write(ctx, lines, "stream_connect=%s.%s:%s.%s%s\n",
                           hcl__instance_name(ctx, units, writer), name,
                           hcl__instance_name(ctx, units, k), name,
                           depth > 2 ? hcl__format(ctx, ":%" PRId64, depth) : "");
        }
}

static void hcl__fill_connections(hcl__project_writer *w, hcl__vitis_units units) {
    hcl__ctx *ctx = w->ctx;
    hcl__strings banks = hcl__choose_banks(w);
    hcl__text instances = {0}, memories = {0}, streams = {0};
    HCL__EACH(k, units) {
        const hcl__vitis_unit *unit = &units.at[k];
        const char *instance = hcl__instance_name(ctx, units, k);
        hcl__write(ctx, &instances, "nk=%s:1%s\n", unit->kernel.identifier,
                   hcl__has_long_name(unit) ? hcl__format(ctx, ":%s", instance) : "");
        HCL__EACH(i, unit->interface.ports) {
            const hcl__interface_port *port = &unit->interface.ports.at[i];
            int buffer = w->plan.kernels.at[k].buffers.at[i];
            if (buffer < 0 && unit->kernel.arguments.at[i].is_written)
                hcl__wire_stream(w, &streams, units, k, i);
            else if (buffer >= 0 && banks.at[buffer])
                hcl__write(ctx, &memories, "# %s\nsp=%s.m_axi_%s:%s\n", port->identifier, instance,
                           port->bundle, banks.at[buffer]);
        }
    }
    hcl__fill_hole(
        w, "CONNECTIONS",
        hcl__format(ctx, "%s%s%s", instances.chars, hcl__chars(&memories), hcl__chars(&streams)));
}

#endif
