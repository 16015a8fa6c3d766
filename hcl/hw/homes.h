/* hcl/hw/homes.h - what the hardware estimates know of a program: its platform, and the kind of
 * memory behind each tensor. A module's parameter has the poorest memory that any call passes. */
#ifndef HCL__HW_HOMES_H
#define HCL__HW_HOMES_H

#include "../ir/program.h"
#include "../target/platform.h"

/* It is built as logic, once for each read. */
static bool hcl__is_small_table(hcl__sym tensor) {
    return tensor->table && hcl__element_count(tensor) <= 256;
}

typedef struct {
    hcl__memory memory;
    hcl__sym tensor; /* the one declared, which a parameter is a slice of */
} hcl__home;

typedef struct {
    const hcl__platform *platform;
    const hcl__program *program;
    bool is_exact;      /* hcl builds it, in Verilog, and no vendor's tool does */
    hcl__map straight;  /* the modules that hold no loop and call none that does */
    hcl__map homes;     /* tensor -> hcl__home */
    hcl__map functions; /* function symbol -> hcl__function */
} hcl__hardware;

static hcl__home hcl__home_of(const hcl__hardware *hardware, hcl__sym tensor) {
    const hcl__home *home = hcl__get(&hardware->homes, tensor);
    return home ? *home : (hcl__home){.tensor = tensor};
}

static int64_t hcl__banks_along(const hcl__memory *memory, int dim) {
    return memory->dims[dim].kind == HCL__WHOLE ? 1 : memory->dims[dim].banks;
}

static bool hcl__has_a_bank_per_element(const hcl__memory *memory, hcl__sym tensor) {
    for (int d = 0; d < tensor->rank; d++)
        if (hcl__banks_along(memory, d) < tensor->dims[d])
            return false;
    return true;
}

static bool hcl__is_built_of_registers(hcl__ir alloc) {
    const hcl__memory *memory = alloc->as.memory;
    return memory->storage ? memory->storage == HCL_REGISTERS
                           : hcl__has_a_bank_per_element(memory, alloc->symbol);
}

typedef enum { HCL__IN_REGISTERS, HCL__IN_RAM, HCL__OFF_CHIP } hcl__medium;

static hcl__medium hcl__medium_of(hcl__home home) {
    hcl__sym tensor = home.tensor;
    if (hcl__is_argument(tensor))
        return HCL__OFF_CHIP;
    if (home.memory.storage)
        return home.memory.storage == HCL_REGISTERS ? HCL__IN_REGISTERS : HCL__IN_RAM;
    return hcl__is_small_table(tensor) || hcl__has_a_bank_per_element(&home.memory, tensor)
               ? HCL__IN_REGISTERS
               : HCL__IN_RAM;
}

static void hcl__pass_home(hcl__ctx *ctx, hcl__hardware *hardware, hcl__ir ref, hcl__sym param) {
    hcl__home home = hcl__home_of(hardware, ref->symbol), *held = hcl__get(&hardware->homes, param);
    if (hcl__medium_of(home) == HCL__IN_REGISTERS)
        home.memory.storage = HCL_REGISTERS;
    for (int d = 0; d + ref->count < HCL_MAX_RANK; d++)
        home.memory.dims[d] = home.memory.dims[d + ref->count];
    if (!held || hcl__medium_of(home) > hcl__medium_of(*held))
        hcl__put(ctx, &hardware->homes, param, hcl__copy(ctx, &home, sizeof home));
    else if (hcl__medium_of(home) == hcl__medium_of(*held))
        for (int d = 0; d < param->rank; d++)
            if (hcl__banks_along(&home.memory, d) < hcl__banks_along(&held->memory, d))
                held->memory.dims[d] = home.memory.dims[d];
}

static void hcl__find_homes(hcl__ctx *ctx, hcl__hardware *hardware, hcl__ir node) {
    if (node->op == HCL__ALLOC)
        *HCL__RECORD(ctx, &hardware->homes, node->symbol, hcl__home) =
            (hcl__home){*node->as.memory, node->symbol};
    const hcl__function *callee =
        node->op == HCL__CALL ? hcl__get(&hardware->functions, node->symbol) : NULL;
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (callee && hcl__is_access(kid) && kid->op == HCL__REF)
            hcl__pass_home(ctx, hardware, kid, callee->params.at[i]);
        else if (hcl__is_statement(kid) || kid->traits & HCL__CALLS)
            hcl__find_homes(ctx, hardware, kid);
    }
}

static bool hcl__calls_unless_straight(hcl__ir node, const void *straight) {
    return node->op == HCL__CALL && !hcl__get(straight, node->symbol);
}

static hcl__hardware hcl__hardware_of(hcl__ctx *ctx, hcl__target target,
                                      const hcl__program *program) {
    hcl__hardware hardware = {target.platform, program, .is_exact = target.backend == HCL__VERILOG};
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        if (!function->symbol->is_outlined && !(function->body->traits & HCL__LOOPS) &&
            !hcl__find(function->body, hcl__calls_unless_straight, &hardware.straight))
            hcl__put(ctx, &hardware.straight, function->symbol, function);
    }
    HCL__EACH(i, program->tables)
        hcl__find_homes(ctx, &hardware, program->tables.at[i]);
    HCL__EACH(i, program->functions)
        hcl__put(ctx, &hardware.functions, program->functions.at[i].symbol,
                 &program->functions.at[i]);
    for (int i = program->functions.count - 1; i >= 0; i--)
        hcl__find_homes(ctx, &hardware, program->functions.at[i].body);
    return hardware;
}

#endif
