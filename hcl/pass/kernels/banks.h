/* hcl/pass/kernels/banks.h - lays out partitioned arrays for Intel's compiler, which divides only
 * the last dimension, cyclically and by a power of two.
 *
 *     lines[3][1024], complete in 0    =>    lines[1024][4], complete in 1
 *     lines[r][x]                      =>    lines[x][r]
 *
 * A module that is given such an array is inlined, as aoc would do anyway. */
#ifndef HCL__PASS_KERNELS_BANKS_H
#define HCL__PASS_KERNELS_BANKS_H

#include "../../schedule/inline_calls.h"
#include "../flatten.h"
#include "../ports.h"

typedef struct {
    hcl__map allocs; /* array -> its ALLOC, as it was */
    hcl__map arrays; /* array -> the one that replaces it */
    hcl__map passed; /* those with a subscript that prints, and so cannot be written twice */
} hcl__bank_mover;

static int64_t hcl__all_banks(hcl__ir alloc) {
    int64_t banks = 1;
    for (int d = 0; d < alloc->symbol->rank; d++)
        banks *= hcl__banks_along(alloc->as.memory, d);
    return banks;
}

static bool hcl__suits_intel(hcl__ir alloc) {
    int64_t banks = hcl__all_banks(alloc);
    if (banks == 1 || hcl__is_built_of_registers(alloc))
        return true;
    int last = alloc->symbol->rank - 1;
    int64_t extent = alloc->symbol->dims[last];
    return banks == hcl__banks_along(alloc->as.memory, last) && !alloc->symbol->table &&
           banks == hcl__power_of_two_from(banks) && extent % banks == 0 &&
           (banks == extent || alloc->as.memory->dims[last].kind == HCL__CYCLIC);
}

static hcl__ir hcl__allocate_banks_last(hcl__ctx *ctx, hcl__bank_mover *m, hcl__ir alloc) {
    hcl__sym old = alloc->symbol;
    hcl__memory memory = {.storage = alloc->as.memory->storage, .site = alloc->as.memory->site};
    hcl__symbol *array = hcl__derive(ctx, old);
    array->rank = 0;
    for (int d = 0; d < old->rank; d++) {
        int64_t size = hcl__ceil_div(old->dims[d], hcl__banks_along(alloc->as.memory, d));
        if (size > 1)
            array->dims[array->rank++] = size;
    }
    if (old->table || hcl__get(&m->passed, old) || array->rank == HCL_MAX_RANK) {
        hcl__notice(
            ctx, memory.site.file ? memory.site : old->site,
            "intel-opencl cannot state the partition of '%s', so its compiler chooses the banks",
            old->origin->name);
        return hcl__allocate_as(ctx, old, memory);
    }
    int64_t banks = hcl__power_of_two_from(hcl__all_banks(alloc));
    memory.dims[array->rank].kind = HCL__COMPLETE;
    memory.dims[array->rank].banks = array->dims[array->rank] = banks;
    array->rank++;
    hcl__put(ctx, &m->allocs, old, alloc);
    hcl__put(ctx, &m->arrays, old, array);
    return hcl__allocate_as(ctx, array, memory);
}

static hcl__ir hcl__move_banks_last(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__bank_mover *m = env;
    if (node->op == HCL__ALLOC)
        return hcl__suits_intel(node) ? node : hcl__allocate_banks_last(ctx, m, node);
    node = hcl__map_kids(ctx, node, hcl__move_banks_last, m);
    hcl__ir alloc = hcl__is_access(node) ? hcl__get(&m->allocs, node->symbol) : NULL;
    if (!alloc)
        return node;
    hcl__ir subscripts[HCL_MAX_RANK], zero = hcl__const(ctx, 0), bank = zero;
    int count = 0;
    for (int d = 0; d < node->symbol->rank; d++) {
        int64_t banks = hcl__banks_along(alloc->as.memory, d);
        int64_t size = hcl__ceil_div(node->symbol->dims[d], banks);
        bool in_blocks = alloc->as.memory->dims[d].kind == HCL__BLOCK || size == 1;
        int64_t radix = in_blocks ? size : banks;
        hcl__ir high = hcl__binary_const(ctx, HCL__DIV, node->kids[d], radix);
        hcl__ir low = radix == 1 ? zero : hcl__binary_const(ctx, HCL__MOD, node->kids[d], radix);
        if (size > 1)
            subscripts[count++] = hcl__tidy(ctx, in_blocks ? low : high);
        bank = hcl__append_digit(ctx, bank, banks, in_blocks ? high : low);
    }
    subscripts[count++] = hcl__tidy(ctx, bank);
    return hcl__with_address(ctx, node, hcl__get(&m->arrays, node->symbol), count, subscripts);
}

static void hcl__find_unsuited(hcl__ctx *ctx, hcl__ir node, hcl__map *allocs) {
    if (node->op == HCL__ALLOC && !hcl__suits_intel(node))
        hcl__put(ctx, allocs, node->symbol, node);
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            hcl__find_unsuited(ctx, node->kids[i], allocs);
}

static bool hcl__passes_one_of(hcl__ir call, const void *arrays) {
    for (int i = 0; i < call->count; i++)
        if (call->kids[i]->op == HCL__REF && hcl__get(arrays, call->kids[i]->symbol))
            return true;
    return false;
}

static hcl__program hcl__bank_for_intel(hcl__ctx *ctx, hcl__program program) {
    program = hcl__copy_program(ctx, program);
    program.tables =
        hcl__map_tables(ctx, program.tables, hcl__move_banks_last, &(hcl__bank_mover){0});
    HCL__EACH(i, program.functions) {
        hcl__ir *body = &program.functions.at[i].body;
        hcl__map unsuited = {0};
        hcl__bank_mover m = {0};
        hcl__find_unsuited(ctx, *body, &unsuited);
        if (!unsuited.count)
            continue;
        *body = hcl__inline_calls(ctx, &program, *body, hcl__passes_one_of, &unsuited);
        hcl__mark_passed(ctx, *body, &m.passed);
        *body = hcl__move_banks_last(ctx, *body, &m);
    }
    return hcl__without_uncalled(ctx, program);
}

#endif
