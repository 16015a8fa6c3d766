/* hcl/pass/layouts.h - carries out hcl_reshape, and marks what hcl_partition and hcl_storage ask.
 *
 * Reshapes go first, so a partition counts the dimensions of the new shape. An ALLOC takes the
 * marks itself; a port holds them for the pass "memories". Requires that every buffer and FIFO
 * exists and no CLEAR is left, and comes before pipelines inline the modules that requests name. */
#ifndef HCL__PASS_LAYOUTS_H
#define HCL__PASS_LAYOUTS_H

#include "lowering.h"
#include "memory/relayout.h"
#include "memory/targets.h"

/* More than this is slow to synthesize. */
enum { HCL__MANY_BANKS = 4096 };

static bool hcl__asks_for_layout(const hcl__request *request) {
    return request->kind == HCL__ASK_RESHAPE || request->kind == HCL__ASK_PARTITION ||
           request->kind == HCL__ASK_STORAGE;
}

/* The user's name, and that of the memory if it is a module's argument that was named. */
static const char *hcl__target_text(hcl__ctx *ctx, const hcl__request *request, hcl__sym tensor) {
    if (tensor->origin == request->tensor)
        return hcl__format(ctx, "'%s'", tensor->name);
    return hcl__format(ctx, "'%s' (passed as '%s')", tensor->name, request->tensor->name);
}

static _Noreturn void hcl__layouts_conflict(hcl__ctx *ctx, const hcl__request *request,
                                            hcl__sym tensor, const char *what, hcl__site earlier) {
    hcl__fail(ctx, request->site,
              "%s already has another %s, from line %d" HCL__HELP "keep one of the two requests",
              hcl__target_text(ctx, request, tensor), what, earlier.line);
}

/* A FIFO whose words hold the banks side by side is partitioned already. */
static void hcl__check_fifo_layout(hcl__ctx *ctx, const hcl__request *request, hcl__sym channel) {
    hcl__sym tensor = request->tensor;
    int dim = request->as.partition.dim, last = tensor->rank - 1;
    bool partitions = request->kind == HCL__ASK_PARTITION;
    if (partitions && last >= 0 && (dim == last || (dim == HCL_ALL_DIMS && last == 0))) {
        bool cyclic = request->as.partition.kind == HCL__CYCLIC;
        int64_t word = channel->type.bits / tensor->type.bits;
        if (word % (cyclic ? request->amount : hcl__max64(tensor->dims[last], 1)) == 0)
            return;
    }
    hcl__fail(ctx, request->site,
              "cannot %s '%s': it is streamed, and only a FIFO is left of it" HCL__HELP "%s",
              partitions ? "partition" : "reshape", tensor->name,
              partitions ? "partition the buffer that hcl_reuse_at or hcl_buffer_at returns; or "
                           "unroll the last dimension on both sides, to make the FIFO wider"
                         : "remove the hcl_reshape or the stream");
}

/* The arrays that a request acts on, and for hcl_storage the FIFOs too. */
static hcl__memory_targets hcl__layout_targets(hcl__ctx *ctx, const hcl__memory_index *index,
                                               hcl__request *request) {
    hcl__memory_targets all = hcl__targets_of(ctx, index, request->tensor), chosen = {0};
    ctx->site = request->site;
    request->honoured = true;
    HCL__EACH(i, all)
        if (all.at[i].tensor->kind != HCL__CHANNEL_SYMBOL || request->kind == HCL__ASK_STORAGE)
            HCL__APPEND(ctx, chosen, all.at[i]);
    for (int i = 0; !chosen.count && i < all.count; i++)
        hcl__check_fifo_layout(ctx, request, all.at[i].tensor);
    if (!all.count)
        hcl__notice(ctx, request->site, "%s has nothing to act on: the design needs no '%s'",
                    hcl__request_calls[request->kind], request->tensor->name);
    return chosen;
}

static void hcl__require_array(hcl__ctx *ctx, const hcl__request *request,
                               hcl__memory_target target) {
    if (target.first == target.tensor->rank)
        hcl__fail(ctx, request->site,
                  "%s needs an array, and '%s' is a single value" HCL__HELP "remove the call",
                  hcl__request_calls[request->kind], request->tensor->name);
}

/* ---- hcl_reshape ---- */

static void hcl__check_new_shape(hcl__ctx *ctx, const hcl__request *request,
                                 hcl__memory_target target) {
    hcl__sym tensor = target.tensor;
    const int64_t *dims = request->as.shape.dims;
    int rank = request->as.shape.rank;
    int64_t count = hcl__product_from(tensor->dims, target.first, tensor->rank), left = count;
    for (int d = 0; d < rank; d++)
        left = left % dims[d] ? 0 : left / dims[d];
    const char *what =
        hcl__format(ctx, "cannot reshape %s to %s", hcl__target_text(ctx, request, tensor),
                    hcl__bracketed(ctx, dims, rank));
    if (left != 1)
        hcl__fail(ctx, request->site,
                  "%s: it is stored as %s" HCL__HELP "give extents whose product is %" PRId64, what,
                  hcl__bracketed(ctx, tensor->dims + target.first, tensor->rank - target.first),
                  count);
    if (target.first + rank > HCL_MAX_RANK)
        hcl__fail(ctx, request->site,
                  "%s: its memory would have over %d dimensions" HCL__HELP
                  "give at most %d extents",
                  what, HCL_MAX_RANK, HCL_MAX_RANK - target.first);
}

static void hcl__plan_reshape(hcl__ctx *ctx, const hcl__request *request, hcl__memory_target target,
                              hcl__map *layouts) {
    hcl__require_array(ctx, request, target);
    hcl__check_new_shape(ctx, request, target);
    int64_t dims[HCL_MAX_RANK];
    int rank = target.first + request->as.shape.rank;
    for (int d = 0; d < rank; d++)
        dims[d] =
            d < target.first ? target.tensor->dims[d] : request->as.shape.dims[d - target.first];
    const hcl__layout *earlier = hcl__get(layouts, target.tensor);
    if (earlier && !hcl__is_shaped(earlier->whole, rank, dims))
        hcl__layouts_conflict(ctx, request, target.tensor, "shape", earlier->banking.site);
    hcl__layout *layout =
        hcl__new_layout(ctx, target.tensor, rank, dims, (hcl__memory){.site = request->site});
    layout->asked_from = target.first;
    hcl__put(ctx, layouts, target.tensor, layout);
}

/* Leaves the index of the result. */
static hcl__program hcl__reshape_tensors(hcl__ctx *ctx, hcl__program program,
                                         hcl__requests requests, hcl__memory_index *index) {
    hcl__map layouts = {0}, gained = {0};
    HCL__EACH(i, requests) {
        const hcl__request *request = requests.at[i];
        if (request->kind != HCL__ASK_RESHAPE)
            continue;
        hcl__memory_targets targets = hcl__layout_targets(ctx, index, requests.at[i]);
        HCL__EACH(j, targets) {
            hcl__sym tensor = targets.at[j].tensor;
            hcl__plan_reshape(ctx, request, targets.at[j], &layouts);
            *HCL__RECORD(ctx, &gained, tensor->origin, int) =
                targets.at[j].first + request->as.shape.rank - tensor->rank;
        }
    }
    if (!layouts.count)
        return program;
    program = hcl__apply_layouts(ctx, program, layouts);
    *index = hcl__index_memories(ctx, &program);
    index->gained = gained;
    return program;
}

/* ---- hcl_partition and hcl_storage ---- */

/* No bank is left empty. */
static int64_t hcl__banks_asked(hcl__ctx *ctx, const hcl__request *request, hcl__sym tensor,
                                int dim) {
    int64_t extent = tensor->dims[dim], banks = request->amount;
    if (request->as.partition.kind == HCL__COMPLETE)
        return extent;
    banks = request->as.partition.kind == HCL__CYCLIC
                ? hcl__min64(banks, extent)
                : hcl__ceil_div(extent, hcl__ceil_div(extent, banks));
    if (banks < request->amount)
        hcl__notice(ctx, request->site,
                    "a dimension of %s has extent %" PRId64 ", which fills only %" PRId64
                    " of the %" PRId64 " banks",
                    hcl__target_text(ctx, request, tensor), extent, banks, request->amount);
    return banks;
}

static void hcl__plan_partition(hcl__ctx *ctx, const hcl__request *request,
                                hcl__memory_target target, hcl__memory *memory) {
    hcl__sym tensor = target.tensor;
    int dim = request->as.partition.dim, rank = tensor->rank - target.first;
    hcl__require_array(ctx, request, target);
    if (dim != HCL_ALL_DIMS && (dim < 0 || dim >= rank))
        hcl__fail(ctx, request->site,
                  "%s has no dimension %d: it is stored as %s" HCL__HELP
                  "dimensions count from 0, so give at most %d, or HCL_ALL_DIMS",
                  hcl__target_text(ctx, request, tensor), dim,
                  hcl__bracketed(ctx, tensor->dims + target.first, rank), rank - 1);
    double all = 1;
    for (int d = 0; d < tensor->rank; d++) {
        if (dim == HCL_ALL_DIMS ? d >= target.first : d == target.first + dim) {
            int64_t banks = hcl__banks_asked(ctx, request, tensor, d);
            bool differs =
                memory->dims[d].banks != banks ||
                (memory->dims[d].kind != request->as.partition.kind && banks < tensor->dims[d]);
            if (memory->dims[d].kind != HCL__WHOLE && differs)
                hcl__layouts_conflict(ctx, request, tensor, "partition of that dimension",
                                      memory->site);
            memory->dims[d].kind = request->as.partition.kind;
            memory->dims[d].banks = banks;
        }
        all *= (double)hcl__banks_along(memory, d);
    }
    memory->site = request->site;
    if (all > HCL__MANY_BANKS && !hcl__is_argument(tensor))
        hcl__notice(ctx, request->site, "%s has %.0f banks, which will be slow to synthesize",
                    hcl__target_text(ctx, request, tensor), all);
}

/* Why the tensor cannot be built from that kind of memory, with the remedy; or NULL. */
static const char *hcl__storage_obstacle(hcl__sym tensor, const hcl__memory *memory,
                                         hcl_storage_kind kind) {
    if (hcl__is_argument(tensor) && tensor->kind != HCL__CHANNEL_SYMBOL)
        return "an argument of the design is not on the chip" HCL__HELP
               "give hcl_storage the copy that hcl_buffer_at returns";
    if (tensor->table && kind == HCL_URAM)
        return "UltraRAM cannot start with a table's values" HCL__HELP "give HCL_BRAM";
    if (tensor->kind == HCL__CHANNEL_SYMBOL)
        return NULL;
    bool banked = false;
    for (int d = 0; d < tensor->rank; d++) {
        banked |= memory->dims[d].kind != HCL__WHOLE;
        if (kind == HCL_REGISTERS && memory->dims[d].kind != HCL__WHOLE &&
            memory->dims[d].banks < tensor->dims[d])
            return "it is partitioned into banks, and registers have none" HCL__HELP
                   "remove the hcl_partition, or give a kind of RAM";
    }
    if (kind != HCL_REGISTERS && (banked || !tensor->rank) &&
        hcl__has_a_bank_per_element(memory, tensor))
        return "each of its elements is a register of its own" HCL__HELP
               "give HCL_REGISTERS, or leave a dimension that is not partitioned completely";
    return NULL;
}

static void hcl__plan_storage(hcl__ctx *ctx, const hcl__request *request, hcl__memory_target target,
                              hcl__memory *memory) {
    hcl__sym tensor = target.tensor;
    hcl_storage_kind kind = request->as.storage;
    if (memory->storage && memory->storage != kind)
        hcl__layouts_conflict(ctx, request, tensor, "kind of storage", memory->site);
    const char *obstacle = hcl__storage_obstacle(tensor, memory, kind);
    if (tensor->kind == HCL__VALUE_SYMBOL)
        obstacle = "it is passed by value" HCL__HELP "remove the call";
    if (obstacle)
        hcl__fail(ctx, request->site, "cannot choose the storage of %s: %s",
                  hcl__target_text(ctx, request, tensor), obstacle);
    memory->storage = kind;
    memory->site = request->site;
    for (int d = 0; kind == HCL_REGISTERS && d < tensor->rank; d++) {
        memory->dims[d].kind = HCL__COMPLETE;
        memory->dims[d].banks = tensor->dims[d];
    }
}

/* Adds to `memories`, tensor -> hcl__memory, what the requests of one kind ask. */
static void hcl__plan_memories(hcl__ctx *ctx, const hcl__memory_index *index,
                               hcl__requests requests, hcl__request_kind kind, hcl__map *memories) {
    HCL__EACH(i, requests) {
        if (requests.at[i]->kind != kind)
            continue;
        hcl__memory_targets targets = hcl__layout_targets(ctx, index, requests.at[i]);
        HCL__EACH(j, targets)
            (kind == HCL__ASK_STORAGE ? hcl__plan_storage : hcl__plan_partition)(
                ctx, requests.at[i], targets.at[j],
                HCL__RECORD(ctx, memories, targets.at[j].tensor, hcl__memory));
    }
}

static hcl__ir hcl__mark_memories(hcl__ctx *ctx, hcl__ir node, void *memories) {
    const hcl__memory *asked = node->op == HCL__ALLOC ? hcl__get(memories, node->symbol) : NULL;
    if (!asked)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__mark_memories, memories)
                                       : node;
    hcl__memory memory = node->symbol->kind == HCL__CHANNEL_SYMBOL ? *node->as.memory : *asked;
    memory.storage = asked->storage;
    return hcl__allocate_as(ctx, node->symbol, memory);
}

static hcl__program hcl__mark_layouts(hcl__ctx *ctx, hcl__program program,
                                      const hcl__lowering *lowering) {
    bool asked = false;
    HCL__EACH(i, lowering->requests)
        asked |= hcl__asks_for_layout(lowering->requests.at[i]);
    if (!asked)
        return program;
    hcl__memory_index index = hcl__index_memories(ctx, &program);
    program = hcl__reshape_tensors(ctx, program, lowering->requests, &index);
    hcl__map memories = {0};
    hcl__plan_memories(ctx, &index, lowering->requests, HCL__ASK_PARTITION, &memories);
    hcl__plan_memories(ctx, &index, lowering->requests, HCL__ASK_STORAGE, &memories);
    program = hcl__map_bodies(ctx, program, hcl__mark_memories, &memories);
    program.tables = hcl__map_tables(ctx, program.tables, hcl__mark_memories, &memories);
    program.ports.at =
        hcl__copy(ctx, program.ports.at, (size_t)program.ports.count * sizeof(hcl__port));
    HCL__EACH(i, program.ports)
        program.ports.at[i].banking = hcl__get(&memories, hcl__top(&program)->params.at[i]);
    return program;
}

#endif
