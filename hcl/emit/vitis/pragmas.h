/* hcl/emit/vitis/pragmas.h - the directives of loops, memories and ports.
 *
 * Options are bare words such as `cyclic`, since older releases lack the keyed spellings. */
#ifndef HCL__EMIT_VITIS_PRAGMAS_H
#define HCL__EMIT_VITIS_PRAGMAS_H

#include "../interface.h"
#include "printer.h"

#define HCL__PRAGMA(v, ...) hcl__source_line(&(v)->source, "#pragma HLS " __VA_ARGS__)

/* ---- Loops ---- */

/* For the tools' reports, which otherwise give no latency. */
static void hcl__tripcount_pragma(hcl__vitis *v, hcl__ir loop) {
    int64_t trips;
    if (loop->op == HCL__WHILE ||
        (hcl__const_trips(loop, &trips) && !(hcl__last(loop)->traits & HCL__JUMPS)))
        return;
    int64_t most = hcl__int_saturated(hcl__most_trips(v->ctx, loop));
    int64_t least = hcl__int_saturated(
        hcl__int_apply(v->ctx, loop->kids[HCL__HI]->range.lo, '-', loop->kids[HCL__LO]->range.hi));
    if (hcl__last(loop)->traits & HCL__JUMPS)
        least = hcl__min64(least, 1);
    if (most < INT32_MAX)
        HCL__PRAGMA(v, "loop_tripcount min=%" PRId64 " max=%" PRId64, hcl__max64(least, 0), most);
}

/* Those that no other loop of the block holds. */
static int hcl__loops_in(hcl__ir block) {
    if (hcl__is_loop(block))
        return 1;
    int count = 0;
    for (int i = 0; i < block->count && block->traits & HCL__LOOPS; i++)
        count += hcl__loops_in(block->kids[i]);
    return count;
}

/* Vitis pipelines short loops and flattens perfect nests unasked, so each loop says what it wants.
 * Of a nest of joined loops, the innermost speaks for all. */
static void hcl__loop_pragmas(hcl__vitis *v, hcl__ir loop) {
    const hcl__loop *marks = loop->as.loop;
    hcl__nodes around = v->source.loops;
    hcl__ir outer = around.count > 1 ? around.at[around.count - 2] : NULL;
    hcl__ir body = hcl__inside_stages(hcl__last(loop));
    if (marks->pipelined && hcl__max64(marks->ii, marks->interval))
        HCL__PRAGMA(v, "pipeline II=%" PRId64, marks->ii ? marks->ii : marks->interval);
    else if (marks->pipelined)
        HCL__PRAGMA(v, "pipeline");
    else if (!hcl__joins_loop(loop, body) && body->op != HCL__DATAFLOW)
        HCL__PRAGMA(v, "pipeline off");
    if (outer && hcl__joins_loop(outer, loop) && !hcl__joins_loop(loop, body))
        HCL__PRAGMA(v, "loop_flatten");
    else if (outer && !hcl__joins_loop(outer, loop) && hcl__loops_in(hcl__last(outer)) == 1 &&
             marks->pipelined)
        HCL__PRAGMA(v, "loop_flatten off");
    hcl__tripcount_pragma(v, loop);
}

/* ---- Memories ---- */

static bool hcl__is_split_completely(const hcl__memory *memory, hcl__sym tensor, int d) {
    return memory->storage == HCL_REGISTERS || memory->dims[d].kind == HCL__COMPLETE ||
           (memory->dims[d].kind != HCL__WHOLE && memory->dims[d].banks >= tensor->dims[d]);
}

/* Vitis counts dimensions from 1, and 0 means all. */
static void hcl__partition_pragmas(hcl__vitis *v, hcl__sym tensor, const hcl__memory *memory) {
    const char *name = hcl__identifier_of(&v->source, tensor);
    bool all = tensor->rank > 1;
    for (int d = 0; d < tensor->rank; d++)
        all &= hcl__is_split_completely(memory, tensor, d);
    if (all)
        HCL__PRAGMA(v, "array_partition variable=%s complete dim=0", name);
    for (int d = 0; d < tensor->rank && !all; d++)
        if (hcl__is_split_completely(memory, tensor, d))
            HCL__PRAGMA(v, "array_partition variable=%s complete dim=%d", name, d + 1);
        else if (memory->dims[d].kind != HCL__WHOLE && memory->dims[d].banks > 1)
            HCL__PRAGMA(v, "array_partition variable=%s %s factor=%" PRId64 " dim=%d", name,
                        memory->dims[d].kind == HCL__CYCLIC ? "cyclic" : "block",
                        memory->dims[d].banks, d + 1);
}

static void hcl__memory_pragmas(hcl__vitis *v, hcl__ir alloc) {
    static const char *const kinds[] = {
        [HCL_BRAM] = "bram", [HCL_URAM] = "uram", [HCL_LUTRAM] = "lutram", [HCL_REGISTERS] = "srl"};
    hcl__sym symbol = alloc->symbol;
    const hcl__memory *memory = alloc->as.memory;
    const char *name = hcl__identifier_of(&v->source, symbol), *type = "fifo";
    if (symbol->kind == HCL__CHANNEL_SYMBOL) {
        HCL__PRAGMA(v, "stream variable=%s depth=%" PRId64, name, memory->depth);
    } else {
        hcl__partition_pragmas(v, symbol, memory);
        if (!symbol->rank || memory->storage == HCL_REGISTERS)
            return;
        /* The schedule counts on two ports; LUTs have only one that writes. */
        type = symbol->table ? "rom_2p" : memory->storage == HCL_LUTRAM ? "ram_2p" : "ram_t2p";
    }
    if (memory->storage)
        HCL__PRAGMA(v, "bind_storage variable=%s type=%s impl=%s", name, type,
                    kinds[memory->storage]);
}

/* ---- Ports ---- */

/* A port of words keeps its width. It and a mover's port get longer bursts than the default of 16
 * beats: 64 of the widest fill the 4 KiB that a burst may span, and 8 such bursts a block RAM. */
static const char *hcl__burst_options(hcl__ctx *ctx, const hcl__interface_port *port) {
    bool is_written = port->from_device;
    hcl__crossing crossing = port->slice.crossing;
    hcl__text options = {0};
    if (crossing.width)
        hcl__write(ctx, &options, " max_widen_bitwidth=%d", crossing.width);
    if ((!crossing.width && crossing.mode != HCL_STREAM) || port->count <= 16 ||
        port->param->type.bits > HCL__WIDEST_PORT)
        return hcl__chars(&options);
    if (!is_written || (port->to_device && crossing.mode != HCL_STREAM))
        hcl__write(ctx, &options, " max_read_burst_length=64 num_read_outstanding=8");
    if (is_written)
        hcl__write(ctx, &options, " max_write_burst_length=64 num_write_outstanding=8");
    return options.chars;
}

/* Two tasks cannot share a bundle, so each port has its own. The depth is for cosimulation. */
static void hcl__interface_pragmas(hcl__vitis *v, const hcl__interface *interface) {
    HCL__EACH(i, interface->ports) {
        const hcl__interface_port *port = &interface->ports.at[i];
        if (port->bundle)
            HCL__PRAGMA(v, "interface m_axi port=%s offset=slave bundle=%s depth=%" PRId64 "%s",
                        port->identifier, port->bundle, port->count,
                        hcl__burst_options(v->ctx, port));
        else if (port->param->kind == HCL__CHANNEL_SYMBOL)
            HCL__PRAGMA(v, "interface axis port=%s depth=%" PRId64, port->identifier, port->count);
    }
    HCL__EACH(i, interface->ports)
        if (interface->ports.at[i].param->kind != HCL__CHANNEL_SYMBOL)
            HCL__PRAGMA(v, "interface s_axilite port=%s bundle=control",
                        interface->ports.at[i].identifier);
    HCL__PRAGMA(v, "interface s_axilite port=return bundle=control");
}

#endif
