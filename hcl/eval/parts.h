/* hcl/eval/parts.h - interprets the parts of a system in turn, as its host would run them. */
#ifndef HCL__EVAL_PARTS_H
#define HCL__EVAL_PARTS_H

#include "../ir/system.h"
#include "interpreter.h"

typedef struct {
    hcl__system system;
    hcl__bytecode **parts;
} hcl__simulation;

static const hcl__simulation *hcl__compile_system(hcl__ctx *ctx, hcl__system system) {
    hcl__simulation simulation = {system, HCL__NEW(ctx, hcl__bytecode *, system.parts.count)};
    HCL__EACH(i, system.parts)
        simulation.parts[i] = hcl__compile_program(ctx, &system.parts.at[i].program);
    return hcl__copy(ctx, &simulation, sizeof simulation);
}

/* As hcl__interpret does. The parts work on copies, which have room for a packed port's padding. */
static void hcl__interpret_parts(hcl__ctx *ctx, const hcl__simulation *simulation,
                                 void *const *arrays, hcl__eval_options options) {
    const hcl__system *system = &simulation->system;
    void **held = HCL__NEW(ctx, void *, system->tensors.count);
    HCL__EACH(i, system->tensors) {
        size_t bytes = hcl__tensor_bytes(system->tensors.at[i]);
        held[i] = hcl__alloc(ctx, 1, bytes + HCL__WIDEST_PORT / 8);
        if (system->tensors.at[i]->is_input)
            memcpy(held[i], arrays[i], bytes);
    }
    HCL__EACH(i, system->parts) {
        hcl__ints tensors = system->parts.at[i].tensors;
        void **own = HCL__NEW(ctx, void *, tensors.count);
        HCL__EACH(j, tensors)
            own[j] = held[tensors.at[j]];
        hcl__interpret(ctx, simulation->parts[i], own, options);
    }
    HCL__EACH(i, system->arguments)
        if (system->arguments.at[i]->is_output)
            memcpy(arrays[i], held[i], hcl__tensor_bytes(system->arguments.at[i]));
}

#endif
