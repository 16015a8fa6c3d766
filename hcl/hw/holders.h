/* hcl/hw/holders.h - the registers, banks and FIFOs that hold a symbol, and where among them an
 * element lies. */
#ifndef HCL__HW_HOLDERS_H
#define HCL__HW_HOLDERS_H

#include "../analysis/divide.h"
#include "circuit.h"
#include "contention.h"

typedef HCL__LIST(hcl__holder *) hcl__holders;

/* The second is a prime, so that no common stride brings two banks together. */
enum { HCL__MAX_BANKS = 131072, HCL__ROUGH_BANKS = 32749 };

/* The banks are in row-major order. A small table is one holder, however it was partitioned. */
typedef struct {
    hcl__home home;
    hcl__memory banking;
    hcl__holders banks;
} hcl__housing;

static hcl__holder *hcl__new_register(hcl__ctx *ctx, const char *name, hcl__type type) {
    hcl__holder holder = {
        .kind = HCL__REGISTER, .name = name, .type = type, .words = 1, .parameter = -1};
    return hcl__copy(ctx, &holder, sizeof holder);
}

static bool hcl__is_sequential_port(const hcl__program *program, hcl__sym tensor) {
    int port = hcl__index_of(hcl__top(program)->params, tensor);
    return port >= 0 && port < program->ports.count && program->ports.at[port].is_sequential;
}

static hcl__holder_kind hcl__holder_kind_of(const hcl__program *program, hcl__sym symbol,
                                            hcl__home home) {
    if (symbol->kind != HCL__TENSOR_SYMBOL)
        return symbol->kind == HCL__CHANNEL_SYMBOL ? HCL__FIFO : HCL__REGISTER;
    switch (hcl__medium_of(home)) {
    case HCL__IN_REGISTERS: return home.tensor->table ? HCL__LOGIC_TABLE : HCL__REGISTER;
    case HCL__IN_RAM: return HCL__RAM;
    default:
        return hcl__is_sequential_port(program, home.tensor) ? HCL__STREAM_PORT : HCL__MEMORY_PORT;
    }
}

/* The number of subscripts that a bank has along the dimension. */
static int64_t hcl__bank_extent(const hcl__memory *banking, hcl__sym tensor, int dim) {
    return hcl__ceil_div(tensor->dims[dim], hcl__banks_along(banking, dim));
}

/* Words past the end of an uneven bank hold the first element. */
static const hcl__ir *hcl__bank_contents(hcl__ctx *ctx, const hcl__memory *banking,
                                         const hcl__holder *holder, const int64_t *bank) {
    hcl__sym table = holder->symbol;
    hcl__ir *contents = HCL__NEW(ctx, hcl__ir, holder->words);
    for (int64_t word = 0; word < holder->words; word++) {
        int64_t element = 0, unit = 1, rest = word;
        bool exists = true;
        for (int d = table->rank - 1; d >= 0; unit *= table->dims[d--]) {
            int64_t extent = hcl__bank_extent(banking, table, d), place = rest % extent;
            int64_t subscript = banking->dims[d].kind == HCL__CYCLIC
                                    ? place * banking->dims[d].banks + bank[d]
                                    : bank[d] * extent + place;
            exists &= subscript < table->dims[d];
            element += subscript * unit;
            rest /= extent;
        }
        contents[word] = hcl__table_entry(ctx, table, exists ? element : 0);
    }
    return contents;
}

/* In a rough housing, banks beyond HCL__ROUGH_BANKS share the holders of the first. */
static hcl__housing hcl__house(hcl__ctx *ctx, const hcl__program *program, hcl__sym symbol,
                               hcl__home home, bool is_rough) {
    hcl__holder_kind kind = hcl__holder_kind_of(program, symbol, home);
    hcl__housing housing = {.home = home};
    int64_t count = 1, words = 1;
    for (int d = 0; d < symbol->rank; d++) {
        if (kind == HCL__RAM)
            housing.banking.dims[d] = home.memory.dims[d];
        if (kind == HCL__REGISTER) {
            housing.banking.dims[d].kind = HCL__COMPLETE;
            housing.banking.dims[d].banks = symbol->dims[d];
        }
        count *= hcl__banks_along(&housing.banking, d);
        words *= hcl__bank_extent(&housing.banking, symbol, d);
    }
    if (is_rough)
        count = hcl__min64(count, HCL__ROUGH_BANKS);
    if (count > HCL__MAX_BANKS)
        hcl__fail(ctx, home.memory.site.file ? home.memory.site : symbol->site,
                  "'%s' would be %" PRId64 " banks or registers, and the limit is %d" HCL__HELP
                  "keep it in RAM, with fewer banks: give hcl_partition .cyclic or .block",
                  symbol->name, count, HCL__MAX_BANKS);
    for (int64_t i = 0; i < count; i++) {
        int64_t bank[HCL_MAX_RANK], rest = i;
        for (int d = symbol->rank - 1; d >= 0; rest /= hcl__banks_along(&housing.banking, d--))
            bank[d] = rest % hcl__banks_along(&housing.banking, d);
        hcl__holder *holder = hcl__new_register(ctx, symbol->name, symbol->type);
        for (int d = 0; d < symbol->rank; d++)
            if (hcl__banks_along(&housing.banking, d) > 1)
                holder->name = hcl__format(ctx, "%s_%" PRId64, holder->name, bank[d]);
        holder->kind = kind;
        holder->symbol = symbol;
        holder->words = kind == HCL__FIFO ? home.memory.depth : words;
        holder->storage = home.memory.storage;
        if (symbol->table)
            holder->contents = hcl__bank_contents(ctx, &housing.banking, holder, bank);
        HCL__APPEND(ctx, housing.banks, holder);
    }
    return housing;
}

/* The bank along one dimension is `choice + offset`, modulo the banks if they are cyclic.
 * Subscripts that differ by a constant have one `choice`, which shows that they never want the same
 * bank. */
typedef struct {
    hcl__ir choice;
    int64_t offset;
} hcl__bank_selector;

static hcl__bank_selector hcl__bank_selector_of(hcl__ctx *ctx, hcl__address address,
                                                const hcl__memory *banking, int dim) {
    hcl__ir node = address.access.node;
    int64_t banks = hcl__banks_along(banking, dim);
    if (banks == 1 || dim >= hcl__subscript_count(node))
        return (hcl__bank_selector){hcl__const(ctx, 0), 0};
    bool is_cyclic = banking->dims[dim].kind == HCL__CYCLIC;
    int64_t unit = is_cyclic ? banks : hcl__bank_extent(banking, node->symbol, dim);
    hcl__bank_choice along = hcl__bank_along(ctx, address, banking, dim);
    /* Division truncates, so what is divided is first lifted above zero. */
    hcl__ir base = hcl__affine_expr(ctx, along.base);
    hcl__int lift = hcl__int_negate(ctx, hcl__int_min(base->range.lo, hcl__int_of(0)));
    lift = hcl__int_apply(ctx, hcl__int_plus(ctx, lift, unit - 1), '/', hcl__int_of(unit));
    base = hcl__binary(ctx, HCL__ADD, base,
                       hcl__binary_const(ctx, HCL__MUL, hcl__big_const(ctx, lift), unit));
    if (is_cyclic)
        return (hcl__bank_selector){hcl__binary_const(ctx, HCL__MOD, base, unit), along.offset};
    base = hcl__binary_const(ctx, HCL__DIV, base, unit);
    return (hcl__bank_selector){hcl__binary(ctx, HCL__SUB, base, hcl__big_const(ctx, lift)),
                                along.offset};
}

/* The element's address within its bank. */
static hcl__ir hcl__word_address(hcl__ctx *ctx, hcl__address address, const hcl__memory *banking) {
    hcl__sym tensor = address.access.node->symbol;
    hcl__affine flat = {0};
    int64_t unit = 1;
    for (int d = tensor->rank - 1; d >= 0; unit *= hcl__bank_extent(banking, tensor, d--)) {
        hcl__ir place = hcl__affine_expr(ctx, address.subscripts[d]), quotient, remainder;
        int64_t banks = hcl__banks_along(banking, d), extent = hcl__bank_extent(banking, tensor, d);
        if (extent == 1)
            continue;
        if (banks > 1) {
            bool is_cyclic = banking->dims[d].kind == HCL__CYCLIC;
            hcl__divide_subscript(ctx, place, is_cyclic ? banks : extent, &quotient, &remainder);
            place = is_cyclic ? quotient : remainder;
        }
        hcl__add_scaled(ctx, &flat, place, unit);
    }
    return hcl__affine_expr(ctx, flat);
}

#endif
