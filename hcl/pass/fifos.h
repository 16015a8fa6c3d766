/* hcl/pass/fifos.h - gives every channel its depth, as hw/model/depths.h finds it.
 *
 * The program's own order of pushes and pops comes first. Verilog makes them in the order of its
 * stages and at known times, so there the circuit of the final program is sized again.
 *
 * Requires channels with one writer and one reader. */
#ifndef HCL__PASS_FIFOS_H
#define HCL__PASS_FIFOS_H

#include "../hw/build.h"
#include "../hw/model/depths.h"
#include "../hw/model/sketch_circuit.h"
#include "../hw/model/sketch_program.h"
#include "lowering.h"

/* A channel in a module has a link for each call. */
typedef struct {
    hcl__ir alloc;
    int64_t depth;
    const char *deadlock;
} hcl__sized_channel;

typedef struct {
    hcl__map by_symbol;
    HCL__LIST(hcl__sized_channel *) all;
} hcl__sized_channels;

static void hcl__find_channels(hcl__ctx *ctx, hcl__ir node, hcl__sized_channels *channels) {
    if (node->op == HCL__ALLOC && node->symbol->kind == HCL__CHANNEL_SYMBOL) {
        hcl__sized_channel *channel =
            HCL__RECORD(ctx, &channels->by_symbol, node->symbol, hcl__sized_channel);
        int64_t depth = node->as.memory->depth;
        *channel = (hcl__sized_channel){node, depth ? depth : HCL__PLAIN_DEPTH, NULL};
        HCL__APPEND(ctx, channels->all, channel);
    }
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            hcl__find_channels(ctx, node->kids[i], channels);
}

static void hcl__refuse_stated_depths(hcl__ctx *ctx, const hcl__sized_channels *channels) {
    hcl__text cure = {0};
    const hcl__sized_channel *first = NULL;
    HCL__EACH(i, channels->all) {
        const hcl__sized_channel *channel = channels->all.at[i];
        if (!channel->deadlock)
            continue;
        hcl__write(ctx, &cure, "%s'%s' a depth of at least %" PRId64, first ? ", and " : "",
                   channel->alloc->symbol->name, channel->depth);
        first = first ? first : channel;
    }
    if (first)
        hcl__fail(ctx, first->alloc->as.memory->site,
                  "the FIFO '%s' would deadlock at depth %" PRId64 ": %s" HCL__HELP
                  "give %s, or leave out .depth to have it inferred",
                  first->alloc->symbol->name, first->alloc->as.memory->depth, first->deadlock,
                  hcl__chars(&cure));
}

static void hcl__size_channels(hcl__ctx *ctx, const hcl__program *program, hcl__target target,
                               hcl__sizing_aim aim, const hcl__sized_channels *channels) {
    hcl__hardware hardware = hcl__hardware_of(ctx, target, program);
    hcl__program_sketcher p = {.s.ctx = ctx, .program = program, .wanted = HCL__SIGNALS};
    p.hardware = aim == HCL__FOR_VENDOR_SPEED ? &hardware : NULL;
    hcl__circuit circuit = {0};
    if (aim == HCL__FOR_EXACT_SPEED)
        circuit = hcl__circuit_of(ctx, program, target);
    hcl__sketch *root =
        circuit.program ? hcl__sketch_circuit(&p.s, &circuit) : hcl__sketch_program(&p);
    HCL__EACH(i, p.s.links) {
        const hcl__sized_channel *channel = hcl__get(&channels->by_symbol, p.s.links.at[i]->symbol);
        if (channel && channel->alloc->as.memory->depth_stated)
            p.s.links.at[i]->kind = HCL__STATED_LINK;
    }
    hcl__size_links(ctx, root, aim, target.platform);
    HCL__EACH(i, p.s.links) {
        const hcl__link *link = p.s.links.at[i];
        hcl__sized_channel *channel = hcl__get(&channels->by_symbol, link->symbol);
        if (channel && link->depth + link->spare > channel->depth)
            *channel =
                (hcl__sized_channel){channel->alloc, link->depth + link->spare, link->deadlock};
    }
    hcl__refuse_stated_depths(ctx, channels);
}

static hcl__ir hcl__with_depths(hcl__ctx *ctx, hcl__ir node, void *channels) {
    if (node->op != HCL__ALLOC)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__with_depths, channels)
                                       : node;
    const hcl__sized_channel *channel = hcl__get(channels, node->symbol);
    if (!channel || channel->depth == node->as.memory->depth)
        return node;
    hcl__memory memory = *node->as.memory;
    memory.depth = channel->depth;
    return hcl__allocate_as(ctx, node->symbol, memory);
}

static hcl__program hcl__with_sized_fifos(hcl__ctx *ctx, hcl__program program, hcl__target target,
                                          hcl__sizing_aim aim) {
    hcl__sized_channels channels = {0};
    HCL__EACH(i, program.functions)
        hcl__find_channels(ctx, program.functions.at[i].body, &channels);
    if (!channels.all.count)
        return program;
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__size_channels(ctx, &program, target, aim, &channels);
    hcl__release_to(ctx, mark);
    return hcl__map_bodies(ctx, program, hcl__with_depths, &channels.by_symbol);
}

static hcl__program hcl__size_fifos(hcl__ctx *ctx, hcl__program program,
                                    const hcl__lowering *lowering) {
    hcl__backend backend = lowering->target.backend;
    bool is_vendors = backend != HCL__VERILOG && backend != HCL__C;
    return hcl__with_sized_fifos(ctx, program, lowering->target,
                                 is_vendors ? HCL__FOR_VENDOR_SPEED : HCL__FOR_PROGRESS);
}

static hcl__program hcl__size_built_fifos(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    return hcl__with_sized_fifos(ctx, program, lowering->target, HCL__FOR_EXACT_SPEED);
}

#endif
