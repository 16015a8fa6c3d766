/* hcl/run/arrays.h - refuses arrays from the caller that modes could read in different ways. */
#ifndef HCL__RUN_ARRAYS_H
#define HCL__RUN_ARRAYS_H

#include "values.h"

/* Each size is a constant, so that the compiler makes a load of it and not a call. */
static uint64_t hcl__load_word(const char *from, size_t bytes) {
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t whole;
    switch (bytes) {
    case 1: return memcpy(&byte, from, 1), byte;
    case 2: return memcpy(&half, from, 2), half;
    case 4: return memcpy(&word, from, 4), word;
    default: return memcpy(&whole, from, 8), whole;
    }
}

/* Only an element's last word, or the whole of a smaller one, can hold padding. */
static void hcl__check_padding(const hcl__data *data) {
    hcl__type type = data->tensor->type;
    size_t bytes = hcl__element_bytes(type), last = bytes < 8 ? bytes : 8;
    int used = (type.bits - 1) % 64 + 1 - (type.kind == HCL__INT);
    if ((size_t)type.bits == 8 * bytes)
        return;
    uint64_t all_set = UINT64_MAX >> (64 - 8 * last) >> used;
    for (int64_t i = 0, count = hcl__element_count(data->tensor); i < count; i++) {
        uint64_t word =
            hcl__load_word((const char *)data->array + (size_t)(i + 1) * bytes - last, last);
        if (word >> used && !(type.kind == HCL__INT && word >> used == all_set))
            hcl__fail_with(data->ctx, HCL_FAILED,
                           "%s is outside the range of %s" HCL__HELP
                           "%s-extend each value from %d bits to the %zu bits that it is stored in",
                           hcl__element_name(data, "", i),
                           hcl__format_name(data->ctx, data->tensor->format),
                           type.kind == HCL__INT ? "sign" : "zero", type.bits, 8 * bytes);
    }
}

static void hcl__check_arrays(hcl_design *design, void *const *arrays) {
    hcl__symbols arguments = design->algorithm.arguments;
    HCL__EACH(i, arguments) {
        hcl__sym tensor = arguments.at[i];
        if (!arrays || !arrays[i])
            hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                           "the array for '%s' is NULL" HCL__HELP
                           "give one array for each argument, outputs last",
                           tensor->name);
        for (int j = 0; j < i; j++)
            if ((tensor->is_output || arguments.at[j]->is_output) &&
                (uintptr_t)arrays[i] < (uintptr_t)arrays[j] + hcl__tensor_bytes(arguments.at[j]) &&
                (uintptr_t)arrays[j] < (uintptr_t)arrays[i] + hcl__tensor_bytes(tensor))
                hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                               "the arrays for '%s' and '%s' overlap" HCL__HELP
                               "give each output an array of its own",
                               arguments.at[j]->name, tensor->name);
        hcl__data data = hcl__data_of(design, i, arrays[i]);
        if (tensor->is_input)
            hcl__check_padding(&data);
    }
}

#endif
