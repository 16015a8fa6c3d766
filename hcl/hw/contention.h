/* hcl/hw/contention.h - how many accesses one iteration makes to the busiest bank of a memory.
 *
 * Accesses share a port if they have one address, or stand in branches that exclude each other.
 * Two whose banks cannot be told apart are counted as if they had the same. */
#ifndef HCL__HW_CONTENTION_H
#define HCL__HW_CONTENTION_H

#include "../analysis/address.h"
#include "homes.h"

enum {
    HCL__RAM_PORTS = 2,
    HCL__TURNS_SEARCHED = 64 /* for one to share; it bounds the time that a huge body takes */
};

static bool hcl__can_share_port(hcl__address earlier, hcl__address later) {
    hcl__access a = earlier.access, b = later.access;
    if (hcl__are_exclusive(a.facts, b.facts))
        return true;
    if (!hcl__is_access(a.node) || hcl__compare_addresses(earlier, later) != HCL__SAME_ELEMENT)
        return false;
    /* A read of what was just written is forwarded. */
    return a.node->op == b.node->op ||
           (a.node->op == HCL__STORE && hcl__is_reached_with(a.facts, b.facts));
}

static bool hcl__can_join_turn(hcl__addresses turn, hcl__address address) {
    HCL__EACH(i, turn)
        if (!hcl__can_share_port(turn.at[i], address))
            return false;
    return true;
}

/* How often the accesses, or the pushes or pops, take a port that is common to them. */
static int hcl__turns_at_port(hcl__ctx *ctx, hcl__addresses all) {
    hcl__addresses *turns = HCL__NEW(ctx, hcl__addresses, all.count);
    int count = 0;
    HCL__EACH(i, all) {
        int turn = (int)hcl__max64(count - HCL__TURNS_SEARCHED, 0);
        while (turn < count && !hcl__can_join_turn(turns[turn], all.at[i]))
            turn++;
        count += turn == count;
        HCL__APPEND(ctx, turns[turn], all.at[i]);
    }
    return count;
}

static hcl__affine hcl__row_major_form(hcl__ctx *ctx, hcl__address address) {
    hcl__sym tensor = address.access.node->symbol;
    hcl__affine flat = {0};
    int64_t unit = 1;
    for (int d = tensor->rank - 1; d >= 0; unit *= tensor->dims[d--])
        hcl__add_scaled(ctx, &flat, hcl__affine_expr(ctx, address.subscripts[d]), unit);
    return flat;
}

/* Whether the accesses always run together and fill an aligned run of `length` elements. */
static bool hcl__fill_aligned_run(hcl__ctx *ctx, hcl__addresses all, int64_t length) {
    hcl__affine first = hcl__row_major_form(ctx, all.at[0]);
    bool fills = !(length & (length - 1));
    HCL__EACH(i, first.terms)
        fills &= first.terms.at[i].scale % length == 0;
    for (int i = 1; fills && i < all.count; i++) {
        hcl__affine own = hcl__row_major_form(ctx, all.at[i]);
        fills = hcl__same_terms(own, first) &&
                hcl__floor_div(own.constant, length) == hcl__floor_div(first.constant, length) &&
                hcl__nearest_guard(all.at[i].access.facts) ==
                    hcl__nearest_guard(all.at[0].access.facts);
    }
    return fills;
}

/* The same for an argument, whose bus carries an aligned run of neighbours as one word. */
static int hcl__turns_on_bus(hcl__ctx *ctx, hcl__addresses all, int bus_bits) {
    int elements = hcl__turns_at_port(ctx, all);
    if (elements < 2 || !bus_bits || !hcl__fill_aligned_run(ctx, all, elements))
        return elements;
    int64_t bits = 8 * (int64_t)hcl__element_bytes(all.at[0].access.node->symbol->type);
    return (int)hcl__min64(hcl__ceil_div(elements * bits, bus_bits), elements);
}

/* Subscripts with the same `base` are in one bank exactly if their `offset`s are equal. */
typedef struct {
    hcl__affine base;
    int64_t offset;
} hcl__bank_choice;

static hcl__bank_choice hcl__bank_along(hcl__ctx *ctx, hcl__address address,
                                        const hcl__memory *memory, int dim) {
    hcl__ir node = address.access.node;
    hcl__affine form = address.subscripts[dim], base = {0};
    int64_t banks = memory->dims[dim].banks;
    if (memory->dims[dim].kind == HCL__CYCLIC) {
        HCL__EACH(i, form.terms)
            hcl__add_term(ctx, &base, form.terms.at[i].atom, form.terms.at[i].scale % banks);
        return (hcl__bank_choice){base,
                                  form.constant - hcl__floor_div(form.constant, banks) * banks};
    }
    int64_t size = hcl__ceil_div(node->symbol->dims[dim], banks);
    int64_t first = hcl__floor_div(hcl__int_saturated(node->kids[dim]->range.lo), size);
    if (first == hcl__floor_div(hcl__int_saturated(node->kids[dim]->range.hi), size))
        return (hcl__bank_choice){base, first};
    int64_t offset = hcl__floor_div(form.constant, size);
    form.constant -= form.terms.count ? offset * size : form.constant;
    return (hcl__bank_choice){form, offset};
}

static int hcl__contention_from(hcl__ctx *ctx, hcl__addresses all, const hcl__memory *memory,
                                int dim) {
    int rank = all.count ? all.at[0].access.node->symbol->rank : 0;
    while (dim < rank && hcl__banks_along(memory, dim) == 1)
        dim++;
    if (dim == rank || all.count == 1)
        return hcl__turns_at_port(ctx, all);
    hcl__bank_choice *choices = HCL__NEW(ctx, hcl__bank_choice, all.count);
    int *family = HCL__NEW(ctx, int, all.count); /* the first access with the same base */
    int *busiest = HCL__NEW(ctx, int, all.count), total = 0;
    HCL__EACH(i, all) {
        choices[i] = hcl__bank_along(ctx, all.at[i], memory, dim);
        while (choices[family[i]].base.constant != choices[i].base.constant ||
               !hcl__same_terms(choices[family[i]].base, choices[i].base))
            family[i]++;
    }
    HCL__EACH(i, all) {
        int own = family[i];
        hcl__addresses bank = {0};
        for (int j = i; own >= 0 && j < all.count; j++)
            if (family[j] == own && choices[j].offset == choices[i].offset) {
                HCL__APPEND(ctx, bank, all.at[j]);
                family[j] = -1;
            }
        int turns = bank.count ? hcl__contention_from(ctx, bank, memory, dim + 1) : 0;
        if (bank.count && turns > busiest[own]) {
            total += turns - busiest[own];
            busiest[own] = turns;
        }
    }
    return total;
}

/* The accesses are the loads and stores of one tensor, in the order in which they run. */
static int hcl__contention(hcl__ctx *ctx, hcl__addresses all, const hcl__memory *memory) {
    hcl__mark mark = hcl__mark_arena(ctx);
    int turns = hcl__contention_from(ctx, all, memory, 0);
    hcl__release_to(ctx, mark);
    return turns;
}

#endif
