/* hcl/pass/memory/bank_ports.h - gives each bank of a partitioned argument a port of its own.
 *
 *     def f(A: int8[4][6])   =>   def f(A_0: int8[4][3], A_1: int8[4][3])
 *
 * The caller still passes one array, which the host deals out as the ports say. */
#ifndef HCL__PASS_MEMORY_BANK_PORTS_H
#define HCL__PASS_MEMORY_BANK_PORTS_H

#include "relayout.h"

enum { HCL__MAX_BANK_PORTS = 512 };

/* A bank's elements in the row-major order of the argument: `first`, plus steps, innermost first.
 */
typedef struct {
    int64_t first;
    int count;
    struct {
        int64_t stride, extent;
    } steps[HCL_MAX_RANK];
} hcl__bank_walk;

static hcl__bank_walk hcl__walk_of_bank(const hcl__layout *layout, int64_t index) {
    hcl__bank_walk walk = {0};
    for (int d = layout->whole->rank - 1; d >= 0; d--) {
        int64_t unit = hcl__product_from(layout->whole->dims, d + 1, layout->whole->rank);
        hcl__bank_share share = hcl__share_of_bank(layout, d, hcl__bank_digit(layout, index, d));
        int last = walk.count - 1;
        walk.first += unit * share.first;
        if (last >= 0 && walk.steps[last].stride * walk.steps[last].extent == unit * share.step) {
            walk.steps[last].extent *= share.extent;
        } else if (share.extent > 1) {
            walk.steps[walk.count].stride = unit * share.step;
            walk.steps[walk.count++].extent = share.extent;
        }
    }
    return walk;
}

/* Deals the steps out to the argument's own dimensions. Only after a reshape can that fail. */
static bool hcl__port_for_walk(hcl__sym argument, hcl__bank_walk walk, hcl__port *port) {
    int next = 0;
    for (int d = argument->rank - 1; d >= 0; d--) {
        int64_t unit = hcl__product_from(argument->dims, d + 1, argument->rank);
        int64_t room = argument->dims[d];
        port->first[d] = walk.first / unit % room;
        port->step[d] = port->extent[d] = 1;
        if (next == walk.count || walk.steps[next].stride >= unit * room)
            continue;
        int64_t step = walk.steps[next].stride / unit, extent = walk.steps[next].extent;
        if (walk.steps[next].stride % unit)
            return false;
        port->step[d] = step;
        if (port->first[d] + step * (extent - 1) < room) {
            port->extent[d] = extent;
            next++;
            continue;
        }
        if (room % step || port->first[d] >= step || extent % (room / step))
            return false;
        port->extent[d] = room / step;
        walk.steps[next].stride = unit * room;
        walk.steps[next].extent /= port->extent[d];
    }
    return next == walk.count;
}

static hcl__port hcl__port_of_bank(hcl__ctx *ctx, hcl__sym argument, const hcl__layout *layout,
                                   int index, hcl__port port) {
    if (hcl__is_shaped(argument, layout->whole->rank, layout->whole->dims)) {
        for (int d = 0; d < argument->rank; d++) {
            hcl__bank_share share =
                hcl__share_of_bank(layout, d, hcl__bank_digit(layout, index, d));
            port.first[d] = share.first;
            port.step[d] = share.step;
            port.extent[d] = share.extent;
        }
    } else if (!hcl__port_for_walk(argument, hcl__walk_of_bank(layout, index), &port)) {
        hcl__fail(
            ctx, layout->banking.site,
            "cannot give each bank of the reshaped argument '%s' a port: a bank is not evenly "
            "spaced in its declared shape %s" HCL__HELP
            "declare it in the new shape, or partition the copy that hcl_buffer_at returns",
            argument->name, hcl__bracketed(ctx, argument->dims, argument->rank));
    }
    return port;
}

static const hcl__layout *hcl__layout_of_port(hcl__ctx *ctx, hcl__sym param, hcl__memory banking) {
    int64_t banks = hcl__banks_from(&(hcl__layout){.whole = param, .banking = banking}, 0);
    if (banks > HCL__MAX_BANK_PORTS)
        hcl__fail(ctx, banking.site,
                  "the argument '%s' would need %" PRId64 " ports, one a bank, and the limit is "
                  "%d" HCL__HELP "give .cyclic or .block, or partition the copy that hcl_buffer_at "
                  "returns",
                  param->name, banks, HCL__MAX_BANK_PORTS);
    return hcl__new_layout(ctx, param, param->rank, param->dims, banking);
}

static hcl__program hcl__split_ports(hcl__ctx *ctx, hcl__program program) {
    hcl__program result = program;
    hcl__map layouts = {0};
    memset(&result.ports, 0, sizeof result.ports);
    HCL__EACH(i, program.ports) {
        hcl__port port = program.ports.at[i];
        if (!port.banking) {
            HCL__APPEND(ctx, result.ports, port);
            continue;
        }
        hcl__sym param = hcl__top(&program)->params.at[i];
        const hcl__layout *layout = hcl__layout_of_port(ctx, param, *port.banking);
        hcl__put(ctx, &layouts, param, layout);
        port.banking = NULL;
        HCL__EACH(k, layout->banks)
            HCL__APPEND(
                ctx, result.ports,
                hcl__port_of_bank(ctx, program.arguments.at[port.argument], layout, k, port));
    }
    return layouts.count ? hcl__apply_layouts(ctx, result, layouts) : program;
}

#endif
