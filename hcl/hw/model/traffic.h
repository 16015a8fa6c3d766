/* hcl/hw/model/traffic.h - the elements that a program reads and writes of each tensor, and the
 * words that pass through each FIFO. */
#ifndef HCL__HW_MODEL_TRAFFIC_H
#define HCL__HW_MODEL_TRAFFIC_H

#include "../../ir/system.h"
#include "count.h"
#include "sketch_program.h"

static bool hcl__names_a_tensor_row(const hcl__estimate *figures, const char *name) {
    HCL__EACH(i, figures->tensors)
        if (!strcmp(figures->tensors.at[i].name, name))
            return true;
    return false;
}

static hcl__tensor_figures *hcl__tensor_row(hcl__ctx *ctx, hcl__estimate *figures, hcl__sym tensor,
                                            bool is_off_chip) {
    HCL__EACH(i, figures->tensors)
        if (figures->tensors.at[i].tensor->origin == tensor->origin &&
            figures->tensors.at[i].is_off_chip == is_off_chip)
            return &figures->tensors.at[i];
    const char *stem = (tensor->purpose ? tensor : tensor->origin)->name;
    bool is_copy = hcl__is_argument(tensor->origin);
    HCL__EACH(i, figures->tensors)
        is_copy |= figures->tensors.at[i].is_off_chip && !strcmp(figures->tensors.at[i].name, stem);
    if (!is_off_chip && is_copy)
        stem = hcl__format(ctx, "%s_on_chip", tensor->origin->name);
    const char *name = stem;
    for (int i = 1; hcl__names_a_tensor_row(figures, name); i++)
        name = hcl__format(ctx, "%s_%d", stem, i);
    HCL__APPEND(ctx, figures->tensors,
                (hcl__tensor_figures){.tensor = tensor->origin, name, is_off_chip});
    return &figures->tensors.at[figures->tensors.count - 1];
}

static hcl__fifo_figures *hcl__fifo_row(hcl__ctx *ctx, hcl__estimate *figures, hcl__ir alloc) {
    HCL__EACH(i, figures->fifos)
        if (figures->fifos.at[i].channel == alloc->symbol)
            return &figures->fifos.at[i];
    hcl__fifo_figures row = {.channel = alloc->symbol, .depth = alloc->as.memory->depth};
    row.bits = alloc->symbol->type.bits;
    HCL__APPEND(ctx, figures->fifos, row);
    return &figures->fifos.at[figures->fifos.count - 1];
}

/* How many elements one access to a parameter of the top function moves. */
static double hcl__elements_of_port_word(const hcl__program *program, int port, hcl__sym tensor) {
    hcl__sym argument = program->arguments.at[program->ports.at[port].argument];
    double held = 1, words = (double)hcl__element_count(hcl__top(program)->params.at[port]);
    for (int d = 0; d < argument->rank; d++)
        held *= (double)program->ports.at[port].extent[d];
    int stored = 8 * (int)hcl__element_bytes(tensor->type);
    int packed = argument->type.bits > stored ? argument->type.bits / stored : 1;
    return packed * (held > words ? ceil(held / words) : held / words);
}

/* A FIFO's word may hold several, and a wide integer may have been cut into several words. */
static double hcl__elements_of_word(hcl__sym symbol) {
    int word = symbol->type.bits, element = symbol->origin->type.bits;
    if (element > 64 && word == 64)
        return 1 / ceil(element / 64.0);
    int packed = symbol->kind == HCL__CHANNEL_SYMBOL && word > element ? word / element : 1;
    return packed;
}

static bool hcl__rests_on_assumption(const hcl__sketch *sketch) {
    while (sketch && !sketch->is_assumed)
        sketch = sketch->parent;
    return sketch != NULL;
}

static void hcl__add_access(hcl__ctx *ctx, const hcl__system *system, const hcl__part *part,
                            hcl__sketched_access access, hcl__estimate *figures) {
    hcl__sym symbol = access.symbol, stage = access.act->stage;
    bool writes = hcl__is_statement(access.node);
    int port = hcl__index_of(hcl__top(&part->program)->params, symbol);
    double elements = hcl__elements_of_word(symbol);
    if (symbol->kind == HCL__CHANNEL_SYMBOL) {
        bool is_plain = symbol->origin->kind == HCL__CHANNEL_SYMBOL;
        if (is_plain && symbol->type.bits == 1) /* it only tells processes their turns */
            return;
        hcl__fifo_figures *fifo = hcl__fifo_row(ctx, figures, access.alloc);
        *(writes ? &fifo->writer : &fifo->reader) = stage;
        fifo->words += writes ? access.act->runs : 0;
        if (is_plain)
            return;
    } else if (port >= 0) {
        symbol = system->tensors.at[part->tensors.at[part->program.ports.at[port].argument]];
        elements = hcl__elements_of_port_word(&part->program, port, symbol);
    }
    bool is_off_chip = port >= 0 || (access.alloc && access.alloc->as.memory->is_off_chip);
    hcl__tensor_figures *row = hcl__tensor_row(ctx, figures, symbol, is_off_chip);
    *(writes ? &row->writes : &row->reads) += elements * access.act->runs;
    row->is_bound |= hcl__rests_on_assumption(access.act);
    hcl__symbols *users = writes ? &row->writers : &row->readers;
    if (symbol->kind != HCL__CHANNEL_SYMBOL && hcl__index_of(*users, stage->origin) < 0)
        HCL__APPEND(ctx, *users, stage->origin);
}

/* Counts every run of the sketch, and notes what was not counted in full. */
static double hcl__count_all(hcl__counting *counting, hcl__sketch *root, hcl__assumptions *notes) {
    double cycles = hcl__count_sketch(counting, root, 1);
    if (counting->sampled)
        hcl__note_assumption(counting->ctx, notes, counting->sampled->site,
                             "this loop has too many unlike turns to count each; some are sampled");
    return cycles;
}

/* Returns the sketcher, whose loops have been counted. */
static hcl__sketcher hcl__add_traffic(hcl__ctx *ctx, const hcl__system *system,
                                      const hcl__part *part, hcl__estimate *figures) {
    hcl__program_sketcher p = {.s = {ctx, .assumptions = figures->caveats},
                               .program = &part->program,
                               .wanted = HCL__READS | HCL__WRITES | HCL__SIGNALS};
    hcl__sketch *root = hcl__sketch_program(&p);
    hcl__count_all(&(hcl__counting){.ctx = ctx}, root, &p.s.assumptions);
    figures->caveats = p.s.assumptions;
    HCL__EACH(i, part->tensors) {
        hcl__sym tensor = system->tensors.at[part->tensors.at[i]];
        if (tensor->rank || tensor->is_output)
            hcl__tensor_row(ctx, figures, tensor, true);
    }
    HCL__EACH(i, p.accesses)
        hcl__add_access(ctx, system, part, p.accesses.at[i], figures);
    return p.s;
}

#endif
