/* hcl/emit/banks.h - the memory bank of each buffer on one of AMD's cards. */
#ifndef HCL__EMIT_BANKS_H
#define HCL__EMIT_BANKS_H

#include "../schedule/crossing.h"
#include "holes.h"

/* The most kernel ports that v++ connects to one bank of memory. */
enum { HCL__PORTS_PER_BANK = 15 };

/* Of each buffer, how many of all the kernels' memory ports lead to it. */
static int *hcl__count_memory_ports(hcl__ctx *ctx, const hcl__host_plan *plan) {
    int *counts = HCL__NEW(ctx, int, plan->buffers.count);
    HCL__EACH(k, plan->kernels)
        HCL__EACH(i, plan->kernels.at[k].buffers) {
            int buffer = plan->kernels.at[k].buffers.at[i];
            if (buffer >= 0 && plan->buffers.at[buffer].place == HCL__ON_BOARD)
                counts[buffer]++;
        }
    return counts;
}

/* The first bank with room, since later ones lie further across the chip; or else the emptiest. */
static int hcl__bank_with_room(const int *used, int bank_count, int ports) {
    int emptiest = 0;
    for (int bank = 0; bank < bank_count; bank++) {
        if (used[bank] + ports <= HCL__PORTS_PER_BANK)
            return bank;
        emptiest = used[bank] < used[emptiest] ? bank : emptiest;
    }
    return emptiest;
}

/* For each buffer of the plan, a name such as "DDR[1]"; NULL if there is nothing to choose. */
static hcl__strings hcl__choose_banks(hcl__project_writer *w) {
    hcl__ctx *ctx = w->ctx;
    int bank_count = w->platform->ddr_banks, *used = HCL__NEW(ctx, int, bank_count);
    const int *ports = hcl__count_memory_ports(ctx, &w->plan);
    hcl__strings banks = {0};
    HCL__EACH(i, w->plan.buffers)
        if (w->plan.buffers.at[i].crossing.memory == HCL__DDR)
            used[w->plan.buffers.at[i].crossing.first_bank] += ports[i];
    HCL__EACH(i, w->plan.buffers) {
        hcl__crossing crossing = w->plan.buffers.at[i].crossing;
        if (!crossing.memory && bank_count && ports[i]) {
            crossing.memory = HCL__DDR;
            crossing.first_bank = hcl__bank_with_room(used, bank_count, ports[i]);
            used[crossing.first_bank] += ports[i];
        }
        HCL__APPEND(ctx, banks,
                    crossing.memory && ports[i] ? hcl__banks_text(ctx, crossing) : NULL);
    }
    bool fits = true;
    for (int bank = 0; bank < bank_count; bank++)
        fits = fits && used[bank] <= HCL__PORTS_PER_BANK;
    if (!fits)
        hcl__notice(ctx, (hcl__site){0},
                    "the design has more memory ports than the %d banks of %s take, at %d each, so "
                    "v++ will not link it" HCL__HELP
                    "partition on-chip copies from hcl_buffer_at, not the arguments",
                    bank_count, w->platform->name, HCL__PORTS_PER_BANK);
    return banks;
}

#endif
