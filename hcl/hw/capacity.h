/* hcl/hw/capacity.h - whether a design's arrays and FIFOs can fit on the chip.
 *
 * It counts bits against the whole chip's RAM, with no allowance for the shell or for blocks that
 * are partly used. So a design that fails here cannot be built, and one that passes may not be. */
#ifndef HCL__HW_CAPACITY_H
#define HCL__HW_CAPACITY_H

#include "../ir/program.h"
#include "../target/platform.h"

enum { HCL__ULTRA_RAM_BITS = 288 * 1024 };

/* In doubles, which no sum of tensors overflows. */
typedef struct {
    double bits, largest_bits;
    hcl__ir largest;
} hcl__footprint;

/* Adds up the memories that are bound to `storage`, or all if that is 0. */
static void hcl__add_footprint(hcl__footprint *sum, hcl__ir node, hcl_storage_kind storage) {
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            hcl__add_footprint(sum, node->kids[i], storage);
    if (node->op != HCL__ALLOC || node->as.memory->is_off_chip ||
        (storage && node->as.memory->storage != storage))
        return;
    hcl__sym symbol = node->symbol;
    bool is_channel = symbol->kind == HCL__CHANNEL_SYMBOL;
    double words = (double)(is_channel ? node->as.memory->depth : hcl__element_count(symbol));
    double bits = is_channel || symbol->rank ? words * symbol->type.bits * symbol->type.lanes : 0;
    sum->bits += bits;
    if (bits > sum->largest_bits) {
        sum->largest_bits = bits;
        sum->largest = node;
    }
}

static const char *hcl__memory_size_text(hcl__ctx *ctx, double bits) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    double size = bits / 8;
    int unit = 0;
    for (; size >= 1024 && unit < HCL__COUNT_OF(units) - 1; unit++)
        size /= 1024;
    int64_t tenths = (int64_t)fmin(size * 10 + 0.5, 1e18);
    if (tenths % 10 == 0)
        return hcl__format(ctx, "%" PRId64 " %s", tenths / 10, units[unit]);
    return hcl__format(ctx, "%" PRId64 ".%d %s", tenths / 10, (int)(tenths % 10), units[unit]);
}

static const char *hcl__capacity_remedy(hcl__ir largest, hcl_storage_kind storage) {
    if (storage)
        return "give hcl_storage another kind, or choose a larger --platform";
    if (largest->symbol->kind == HCL__CHANNEL_SYMBOL)
        return "give hcl_stream a smaller .depth, bring the order of its consumers closer "
               "together, or choose a larger --platform";
    if (largest->symbol->is_buffer)
        return "place hcl_buffer_at or hcl_reuse_at at a loop further in, or choose a larger "
               "--platform";
    return "pass it on as it is made with hcl_stream (and hcl_reuse_at for a stencil), make it in "
           "pieces with hcl_compute_at, or choose a larger --platform";
}

/* Returns whether the memories fit. */
static bool hcl__check_room(hcl__ctx *ctx, const hcl__program *program,
                            const hcl__platform *platform, hcl_storage_kind storage, bool refuse) {
    static const char *const kinds[] = {"on-chip memory", "block RAM", "UltraRAM"};
    int64_t room = (storage == HCL_URAM ? 0 : platform->block_rams * platform->block_ram_bits) +
                   (storage == HCL_BRAM ? 0 : platform->ultra_rams * HCL__ULTRA_RAM_BITS);
    hcl__footprint sum = {0};
    HCL__EACH(i, program->tables)
        hcl__add_footprint(&sum, program->tables.at[i], storage);
    HCL__EACH(i, program->functions)
        hcl__add_footprint(&sum, program->functions.at[i].body, storage);
    if (!sum.largest || sum.bits <= (double)room)
        return true;
    hcl__sym symbol = sum.largest->symbol;
    const char *text = hcl__format(
        ctx, "the design needs %s of %s and %s has %s; %s'%s' takes %s" HCL__HELP "%s",
        hcl__memory_size_text(ctx, sum.bits), kinds[storage], platform->name,
        hcl__memory_size_text(ctx, (double)room),
        symbol->kind == HCL__CHANNEL_SYMBOL ? "the FIFO " : "", symbol->name,
        hcl__memory_size_text(ctx, sum.largest_bits), hcl__capacity_remedy(sum.largest, storage));
    if (refuse)
        hcl__fail(ctx, symbol->site, "%s", text);
    hcl__notice(ctx, symbol->site, "%s", text);
    return false;
}

/* Says so, at the largest tensor's line, if the design cannot fit: an error, or else a notice. */
static void hcl__check_capacity(hcl__ctx *ctx, const hcl__program *lowered, hcl__target target,
                                bool refuse) {
    if (!target.platform->block_rams)
        return;
    for (int storage = 0; storage <= HCL_URAM; storage++)
        if (!hcl__check_room(ctx, lowered, target.platform, (hcl_storage_kind)storage, refuse))
            return;
}

#endif
