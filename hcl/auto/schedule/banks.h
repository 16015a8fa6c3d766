/* hcl/auto/schedule/banks.h - partitions the user's tensors and tables that would hold a pipeline
 * back, as pass/memory/auto_banks.h does hcl's own buffers. Requires unrolled, simplified code. */
#ifndef HCL__AUTO_SCHEDULE_BANKS_H
#define HCL__AUTO_SCHEDULE_BANKS_H

#include "requests.h"

/* The most accesses that a pipeline makes to a bank which cannot serve them; or 0. Some RAMs have
 * only one port that writes. */
static int hcl__unserved_accesses(hcl__ctx *ctx, hcl__claims claims, hcl__memory memory) {
    int most = 0;
    HCL__EACH(i, claims) {
        hcl__demand stores = {0};
        hcl__addresses all = claims.at[i].demand->addresses;
        if (!claims.at[i].demand->pipelined)
            continue;
        HCL__EACH(j, all)
            if (all.at[j].access.node->op == HCL__STORE)
                HCL__APPEND(ctx, stores.addresses, all.at[j]);
        int turns = hcl__claim_contention(ctx, claims.at[i], memory);
        if (turns > HCL__RAM_PORTS ||
            (stores.addresses.count > 1 &&
             hcl__claim_contention(ctx, (hcl__claim){&stores, claims.at[i].first}, memory) > 1))
            most = (int)hcl__max64(most, turns);
    }
    return most;
}

/* The planner gives each access a bank of its own, where two reads could share one. */
static void hcl__share_banks(hcl__ctx *ctx, hcl__claims claims, int turns, int dim,
                             hcl__memory *memory) {
    hcl__memory fewer = *memory;
    fewer.dims[dim].kind = HCL__CYCLIC;
    for (int64_t banks = 2; memory->dims[dim].banks > turns && banks <= turns; banks *= 2) {
        fewer.dims[dim].banks = banks;
        if (!hcl__unserved_accesses(ctx, claims, fewer))
            *memory = fewer;
    }
}

static void hcl__propose_banks_in(hcl__proposal *p, hcl__bank_planner *planner, hcl__ir node) {
    hcl__ctx *ctx = p->scheduler->ctx;
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            hcl__propose_banks_in(p, planner, node->kids[i]);
    hcl__sym tensor = node->symbol;
    if (node->op != HCL__ALLOC || tensor->kind != HCL__TENSOR_SYMBOL || tensor->is_buffer ||
        !tensor->rank || tensor->rank != tensor->origin->rank || hcl__is_small_table(tensor))
        return;
    hcl__claims claims = *hcl__claims_on(ctx, planner, tensor);
    int turns = hcl__unserved_accesses(ctx, claims, *node->as.memory);
    if (!turns)
        return;
    hcl__memory memory = hcl__plan_banks(ctx, tensor, claims, *node->as.memory);
    const char *reason =
        hcl__format(ctx, "an iteration makes %d accesses, more than one RAM serves", turns);
    for (int d = 0; d < tensor->rank; d++)
        if (memory.dims[d].kind != node->as.memory->dims[d].kind) {
            hcl__share_banks(ctx, claims, turns, d, &memory);
            hcl__propose_banks(p, tensor, d, memory.dims[d].kind, memory.dims[d].banks, reason);
        }
}

/* Whether some pipeline may make several accesses to a RAM of the user's. */
static bool hcl__may_need_banks(const hcl__selector *s, const hcl__layout_plan *plan) {
    hcl__shapes shapes = hcl__shapes_of(s, plan);
    HCL__EACH(i, shapes)
        HCL__EACH(j, shapes.at[i]->feeds) {
            hcl__sym tensor = shapes.at[i]->feeds.at[j].tensor;
            const hcl__passage *flow = hcl__get(&s->flows.of, tensor);
            bool is_logic = hcl__is_small_table(tensor);
            if (!hcl__is_argument(tensor) && !tensor->is_buffer && !is_logic &&
                !(flow && plan->streams[flow->index]))
                return true;
        }
    return false;
}

static void hcl__propose_all_banks(hcl__proposal *p, const hcl__program *program) {
    hcl__bank_planner planner = {.program = program, .claims.by_text = true, .plans_all = true};
    hcl__find_all_bank_demands(p->scheduler->ctx, &planner);
    HCL__EACH(i, program->tables)
        hcl__propose_banks_in(p, &planner, program->tables.at[i]);
    HCL__EACH(i, program->functions)
        hcl__propose_banks_in(p, &planner, program->functions.at[i].body);
}

#endif
