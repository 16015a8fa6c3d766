/* hcl/pass/memory/auto_banks.h - partitions the buffers that hcl made, so that the elements which
 * one iteration of a pipelined or unrolled loop touches lie in different banks.
 *
 * Each dimension gets the fewest banks that tell its subscripts apart, and keeps them only if that
 * lowers the contention. A dimension that the user partitioned stays as it is. */
#ifndef HCL__PASS_MEMORY_AUTO_BANKS_H
#define HCL__PASS_MEMORY_AUTO_BANKS_H

#include "../../analysis/solver.h"
#include "../../hw/contention.h"

enum {
    HCL__MAX_AUTO_BANKS = 8192, /* along one dimension */
    HCL__SMALL_BUFFER = 256     /* goes into registers, if banks cannot serve a pipeline */
};

/* The loads and stores of one tensor in one iteration of a loop, those of inner loops aside. */
typedef struct {
    hcl__addresses addresses;
    int stores;
    int allowed; /* accesses to one bank */
    bool pipelined;
} hcl__demand;

/* A demand on the dimensions from `first` on: it may be a module's, on a slice. */
typedef struct {
    const hcl__demand *demand;
    int first;
} hcl__claim;

typedef HCL__LIST(hcl__claim) hcl__claims;

typedef struct {
    const hcl__program *program;
    hcl__map claims; /* a parameter of a module or a buffer, as text -> hcl__claims */
    bool plans_all;  /* the user's tensors too, for the automatic schedule */
    bool has_one_write_port;
} hcl__bank_planner;

/* ---- What each loop needs ---- */

/* Copies of one buffer are laid out alike, so that one function can serve them all. */
static hcl__claims *hcl__claims_on(hcl__ctx *ctx, hcl__bank_planner *planner, hcl__sym tensor) {
    const char *key = hcl__format(ctx, "%d%s", tensor->is_buffer ? tensor->origin->id : tensor->id,
                                  hcl__bracketed(ctx, tensor->dims, tensor->rank));
    return HCL__RECORD(ctx, &planner->claims, key, hcl__claims);
}

static void hcl__add_claim(hcl__ctx *ctx, hcl__claims *all, hcl__claim claim) {
    HCL__EACH(i, *all)
        if (all->at[i].demand == claim.demand && all->at[i].first == claim.first)
            return;
    HCL__APPEND(ctx, *all, claim);
}

static void hcl__inherit_claims(hcl__ctx *ctx, hcl__bank_planner *planner, hcl__ir call) {
    hcl__symbols params = hcl__function_of(planner->program, call->symbol)->params;
    HCL__EACH(i, params) {
        hcl__ir ref = call->kids[i];
        if (ref->op != HCL__REF)
            continue;
        hcl__claims inner = *hcl__claims_on(ctx, planner, params.at[i]);
        hcl__claims *outer = hcl__claims_on(ctx, planner, ref->symbol);
        HCL__EACH(j, inner)
            hcl__add_claim(ctx, outer,
                           (hcl__claim){inner.at[j].demand, inner.at[j].first + ref->count});
    }
}

typedef struct {
    const hcl__loop *marks;
    hcl__map demands; /* tensor -> hcl__demand */
    bool in_module;
} hcl__iteration_demands;

static void hcl__add_demand(hcl__ctx *ctx, hcl__bank_planner *planner, hcl__iteration_demands *step,
                            hcl__access access) {
    hcl__sym tensor = access.node->symbol;
    if (!tensor->rank || !(tensor->is_buffer || step->in_module || planner->plans_all))
        return;
    hcl__demand *demand = HCL__RECORD(ctx, &step->demands, tensor, hcl__demand);
    HCL__APPEND(ctx, demand->addresses, hcl__address_of(ctx, access));
    demand->stores += access.node->op == HCL__STORE;
    demand->pipelined = step->marks->pipelined;
    demand->allowed = demand->pipelined ? (int)hcl__max64(step->marks->ii, 1) : HCL__RAM_PORTS;
    if (!demand->pipelined && demand->stores > 1 && planner->has_one_write_port)
        demand->allowed = 1;
    if (demand->addresses.count == 2)
        hcl__add_claim(ctx, hcl__claims_on(ctx, planner, tensor), (hcl__claim){demand, 0});
}

static void hcl__find_bank_demands(hcl__ctx *ctx, hcl__bank_planner *planner,
                                   hcl__iteration_demands *step, hcl__ir node,
                                   const hcl__facts *facts) {
    hcl__iteration_demands own = {.in_module = step->in_module};
    if (hcl__is_loop(node)) {
        own.marks = node->as.loop;
        step = &own;
    }
    const hcl__facts *inner = facts;
    for (int i = 0; i < node->count; i++) {
        inner = hcl__facts_at_kid(ctx, node, i, inner);
        if (node->kids[i]->traits & (HCL__READS | HCL__WRITES))
            hcl__find_bank_demands(ctx, planner, step, node->kids[i], inner);
    }
    if (node->op == HCL__CALL)
        hcl__inherit_claims(ctx, planner, node);
    if (node->op == HCL__LOAD || node->op == HCL__STORE)
        hcl__add_demand(ctx, planner, step, (hcl__access){node, facts});
}

/* ---- Banks for one dimension ---- */

/* The constants of subscripts that differ in nothing else. */
typedef struct {
    hcl__affine form;
    HCL__LIST(int64_t) constants;
} hcl__subscript_family;

typedef HCL__LIST(hcl__subscript_family) hcl__subscript_families;

static int hcl__by_size(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void hcl__add_families(hcl__ctx *ctx, hcl__subscript_families *all, hcl__addresses addresses,
                              int dim) {
    int start = all->count;
    HCL__EACH(i, addresses) {
        hcl__affine form = addresses.at[i].subscripts[dim];
        int own = start;
        while (own < all->count && !hcl__same_terms(all->at[own].form, form))
            own++;
        if (own == all->count)
            HCL__APPEND(ctx, *all, (hcl__subscript_family){.form = form});
        HCL__APPEND(ctx, all->at[own].constants, form.constant);
    }
    for (int i = start; i < all->count; i++)
        qsort(all->at[i].constants.at, (size_t)all->at[i].constants.count, sizeof(int64_t),
              hcl__by_size);
}

static bool hcl__residues_differ(hcl__ctx *ctx, hcl__subscript_families all, int64_t banks) {
    int *family_in = HCL__NEW(ctx, int, banks);
    HCL__EACH(i, all)
        HCL__EACH(j, all.at[i].constants) {
            const int64_t *constant = &all.at[i].constants.at[j];
            int *bank = &family_in[(*constant % banks + banks) % banks];
            if (*bank == i + 1 && constant[-1] != *constant)
                return false;
            *bank = i + 1;
        }
    return true;
}

/* How the subscripts that stand together lie. */
typedef struct {
    int64_t gap;    /* the least between two; 0 if all are equal */
    int64_t stride; /* divides every step that they take together; 0 if they stay put */
} hcl__spacing;

static hcl__spacing hcl__spacing_of(hcl__subscript_families all) {
    hcl__spacing spacing = {0};
    HCL__EACH(i, all) {
        const hcl__subscript_family *family = &all.at[i];
        for (int j = 1; j < family->constants.count; j++) {
            int64_t gap = family->constants.at[j] - family->constants.at[j - 1];
            if (gap && (!spacing.gap || gap < spacing.gap))
                spacing.gap = gap;
            for (int k = 0; gap && k < family->form.terms.count; k++)
                spacing.stride =
                    hcl__common_divisor(spacing.stride, family->form.terms.at[k].scale);
        }
    }
    return spacing;
}

/* A cyclic factor is a power of two or divides the stride, so that no divider finds the bank. */
static void hcl__separate_along(hcl__ctx *ctx, hcl__claims claims, int64_t extent, int dim,
                                hcl__memory *memory) {
    hcl__subscript_families all = {0};
    HCL__EACH(i, claims)
        if (claims.at[i].first <= dim)
            hcl__add_families(ctx, &all, claims.at[i].demand->addresses, dim - claims.at[i].first);
    hcl__spacing spacing = hcl__spacing_of(all);
    if (!spacing.gap)
        return;
    hcl__banking kind = HCL__BLOCK;
    int64_t banks = hcl__ceil_div(extent, spacing.gap);
    if (hcl__ceil_div(extent, banks) != spacing.gap)
        banks = extent;
    for (int64_t factor = 2; factor < banks && factor <= HCL__MAX_AUTO_BANKS; factor++)
        if ((!(factor & (factor - 1)) || (spacing.stride && spacing.stride % factor == 0)) &&
            hcl__residues_differ(ctx, all, factor)) {
            kind = HCL__CYCLIC;
            banks = factor;
        }
    if (banks > HCL__MAX_AUTO_BANKS)
        return;
    memory->dims[dim].kind = banks == extent ? HCL__COMPLETE : kind;
    memory->dims[dim].banks = banks;
}

/* ---- Banks for a buffer ---- */

static int hcl__claim_contention(hcl__ctx *ctx, hcl__claim claim, hcl__memory memory) {
    for (int d = 0; d + claim.first < HCL_MAX_RANK; d++)
        memory.dims[d] = memory.dims[d + claim.first];
    return hcl__contention(ctx, claim.demand->addresses, &memory);
}

static int64_t hcl__excess_contention(hcl__ctx *ctx, hcl__claims claims, hcl__memory memory) {
    int64_t excess = 0;
    HCL__EACH(i, claims)
        excess += hcl__max64(
            hcl__claim_contention(ctx, claims.at[i], memory) - claims.at[i].demand->allowed, 0);
    return excess;
}

static bool hcl__stalls_a_pipeline(hcl__ctx *ctx, hcl__claims claims, hcl__memory memory) {
    HCL__EACH(i, claims)
        if (claims.at[i].demand->pipelined &&
            hcl__claim_contention(ctx, claims.at[i], memory) >
                HCL__RAM_PORTS * (int64_t)claims.at[i].demand->allowed)
            return true;
    return false;
}

static hcl__memory hcl__plan_banks(hcl__ctx *ctx, hcl__sym buffer, hcl__claims all,
                                   hcl__memory asked) {
    hcl__claims claims = {0};
    HCL__EACH(i, all)
        if (hcl__claim_contention(ctx, all.at[i], asked) > all.at[i].demand->allowed)
            HCL__APPEND(ctx, claims, all.at[i]);
    hcl__memory memory = asked, registers = asked;
    for (int d = 0; d < buffer->rank; d++)
        if (asked.dims[d].kind == HCL__WHOLE && buffer->dims[d] > 1) {
            hcl__separate_along(ctx, all, buffer->dims[d], d, &memory);
            registers.dims[d].kind = HCL__COMPLETE;
            registers.dims[d].banks = buffer->dims[d];
        }
    int64_t least = hcl__excess_contention(ctx, claims, memory);
    for (int d = buffer->rank - 1; d >= 0; d--) {
        hcl__memory fewer = memory;
        fewer.dims[d] = asked.dims[d];
        /* A bank of one element would be a register, and not the RAM that was asked for. */
        if (memory.dims[d].kind != asked.dims[d].kind &&
            ((asked.storage && hcl__has_a_bank_per_element(&memory, buffer)) ||
             hcl__excess_contention(ctx, claims, fewer) <= least))
            memory = fewer;
    }
    bool may_be_registers = !asked.storage && hcl__element_count(buffer) <= HCL__SMALL_BUFFER &&
                            hcl__has_a_bank_per_element(&registers, buffer);
    return may_be_registers && hcl__stalls_a_pipeline(ctx, claims, memory) ? registers : memory;
}

static hcl__ir hcl__bank_buffers_in(hcl__ctx *ctx, hcl__ir node, void *planner) {
    if (node->op != HCL__ALLOC)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__bank_buffers_in, planner)
                                       : node;
    hcl__sym buffer = node->symbol;
    if (!buffer->is_buffer || !buffer->rank)
        return node;
    hcl__claims claims = *hcl__claims_on(ctx, planner, buffer);
    return hcl__allocate_as(ctx, buffer, hcl__plan_banks(ctx, buffer, claims, *node->as.memory));
}

static void hcl__find_all_bank_demands(hcl__ctx *ctx, hcl__bank_planner *planner) {
    const hcl__program *program = planner->program;
    HCL__EACH(i, program->functions) {
        hcl__iteration_demands outside = {.marks = &hcl__plain_loop,
                                          .in_module = i < program->functions.count - 1};
        hcl__find_bank_demands(ctx, planner, &outside, program->functions.at[i].body, NULL);
    }
}

static hcl__program hcl__bank_buffers(hcl__ctx *ctx, hcl__program program, hcl__backend backend) {
    hcl__bank_planner planner = {
        .program = &program, .claims.by_text = true, .has_one_write_port = backend == HCL__VERILOG};
    hcl__find_all_bank_demands(ctx, &planner);
    return hcl__map_bodies(ctx, program, hcl__bank_buffers_in, &planner);
}

#endif
