/* hcl/eval/arguments.h - copies the caller's arrays to the top function's parameters and back. */
#ifndef HCL__EVAL_ARGUMENTS_H
#define HCL__EVAL_ARGUMENTS_H

#include "machine.h"

/* Ports that hold the same elements in the same way share their slots, as they would share memory.
 */
static int *hcl__find_port_owners(hcl__ctx *ctx, const hcl__program *program) {
    int *owners = HCL__NEW(ctx, int, program->ports.count);
    hcl__map firsts = {.by_text = true};
    HCL__EACH(i, program->ports) {
        const hcl__port *port = &program->ports.at[i];
        hcl__sym param = hcl__top(program)->params.at[i];
        int rank = program->arguments.at[port->argument]->rank;
        const char *key = hcl__format(
            ctx, "%d %s %" PRId64 "%s%s%s", port->argument, hcl__type_name(ctx, param->type),
            hcl__element_count(param), hcl__bracketed(ctx, port->first, rank),
            hcl__bracketed(ctx, port->step, rank), hcl__bracketed(ctx, port->extent, rank));
        const int *first = param->kind == HCL__TENSOR_SYMBOL ? hcl__get(&firsts, key) : NULL;
        owners[i] = first ? *first : i;
        if (param->kind == HCL__TENSOR_SYMBOL)
            hcl__put(ctx, &firsts, key, &owners[i]);
    }
    return owners;
}

typedef struct {
    const hcl__port *port;
    hcl__sym argument, param;
    char *array;
    hcl__slot *next; /* of the parameter */
    bool outward;
} hcl__port_copy;

static void hcl__copy_port_element(hcl__port_copy *copy, int64_t index) {
    hcl__type stored = copy->argument->type;
    size_t bytes = hcl__element_bytes(stored);
    char *element = copy->array + (size_t)index * bytes;
    if (copy->outward) {
        hcl__wrap_slots(copy->next, stored);
        memcpy(element, copy->next, bytes);
    } else {
        hcl__unpack_element(copy->next, copy->param->type, element, stored);
    }
    copy->next += hcl__slots_for(copy->param->type);
}

/* `outer` is the row-major index over the dimensions before `d`. */
static void hcl__copy_port(hcl__port_copy *copy, int d, int64_t outer) {
    if (d == copy->argument->rank) {
        hcl__copy_port_element(copy, outer);
        return;
    }
    int64_t first = outer * copy->argument->dims[d] + copy->port->first[d];
    for (int64_t i = 0; i < copy->port->extent[d]; i++)
        hcl__copy_port(copy, d + 1, first + copy->port->step[d] * i);
}

static hcl__port_copy hcl__plan_port_copy(const hcl__program *program, int index,
                                          void *const *arrays, hcl__slot *slots) {
    const hcl__port *port = &program->ports.at[index];
    return (hcl__port_copy){.port = port,
                            .argument = program->arguments.at[port->argument],
                            .param = hcl__top(program)->params.at[index],
                            .array = arrays[port->argument],
                            .next = slots};
}

/* Returns the slots of each parameter. */
static hcl__slot **hcl__pass_arguments(hcl__vm *vm, void *const *arrays) {
    const hcl__program *program = &vm->bytecode->program;
    hcl__slot **held = HCL__NEW(vm->ctx, hcl__slot *, program->ports.count);
    hcl__slot *next = vm->root.frame + HCL__FIRST_PARAM_SLOT;
    HCL__EACH(i, program->ports) {
        hcl__sym param = hcl__top(program)->params.at[i];
        int owner = vm->bytecode->port_owners[i];
        vm->ctx->site = param->site;
        if (param->kind == HCL__VALUE_SYMBOL) {
            held[i] = next;
            next += hcl__slots_for(param->type);
        } else {
            held[i] =
                owner == i ? HCL__NEW(vm->ctx, hcl__slot, hcl__tensor_slots(param)) : held[owner];
            (next++)->slots = held[i];
        }
        hcl__port_copy copy = hcl__plan_port_copy(program, i, arrays, held[i]);
        if (owner == i && copy.argument->is_input)
            hcl__copy_port(&copy, 0, 0);
        else if (owner == i && vm->options.poison)
            hcl__poison_slots(vm, held[i], (uint64_t)hcl__tensor_slots(param), param->type);
    }
    return held;
}

static void hcl__return_results(const hcl__bytecode *bytecode, void *const *arrays,
                                hcl__slot *const *held) {
    HCL__EACH(i, bytecode->program.ports) {
        hcl__port_copy copy = hcl__plan_port_copy(&bytecode->program, i, arrays, held[i]);
        copy.outward = true;
        if (bytecode->port_owners[i] == i && copy.argument->is_output &&
            copy.param->kind == HCL__TENSOR_SYMBOL)
            hcl__copy_port(&copy, 0, 0);
    }
}

#endif
