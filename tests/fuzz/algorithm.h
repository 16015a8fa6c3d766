/* tests/fuzz/algorithm.h - a random algorithm: a chain of stages, which may branch and rejoin. */
#ifndef FUZZ_ALGORITHM_H
#define FUZZ_ALGORITHM_H

#include "nests.h"

typedef Tensor *StageWriter(Tensor *source);

/* A writer is listed more than once to be chosen more often. */
static StageWriter *const any_stage[] = {
    add_pointwise,  add_join,         add_join,      add_stencil,    add_stencil,    add_stencil,
    add_reduction,  add_product,      add_transpose, add_resampling, add_regrouping, add_recurrence,
    add_recurrence, add_accumulation, add_fold,      add_scan,       add_iteration,  add_row_steps,
    add_row_steps,  add_call,         add_free_nest, add_free_nest,  add_snapshot,   add_row_pairs};
static StageWriter *const image_stage[] = {
    add_pointwise,    add_join,    add_join,      add_join,       add_stencil,
    add_stencil,      add_stencil, add_stencil,   add_resampling, add_regrouping,
    add_accumulation, add_call,    add_row_steps, add_transpose};

static Tensor *earlier_tensor(void) {
    for (;;) {
        Tensor *tensor = ANY(sketch.tensors);
        if (!tensor->is_local)
            return tensor;
    }
}

/* Each result is an output or is read, so that a wrong value anywhere can show. */
static void add_outputs(const Tensor *last) {
    HCL__EACH(i, sketch.tensors) {
        Tensor *tensor = sketch.tensors.at[i];
        if (tensor->is_local || !tensor->producer)
            continue;
        int readers = tensor->readers.count;
        if (tensor == last || tensor->is_argument || !readers ||
            tensor->readers.at[readers - 1] == tensor->producer || chance(5)) {
            tensor->is_argument = true;
            LINE("HCL_OUTPUT(%s);", tensor->name);
        }
    }
}

/* An image pipeline has only stages that streams are likely to suit. */
static void write_algorithm(bool image_pipeline) {
    sketch.has_struct = chance(15);
    if (sketch.has_struct)
        LINE("HCL_STRUCT(pair, (re, hcl_int(9)), (im, %s));",
             ONE_OF("hcl_uint(7)", "hcl_fixed(12, 4)"));
    if (chance(20))
        sketch.helper = add_helper();
    if (chance(20)) {
        sketch.scalar = fresh_name("in");
        LINE("HCL_INPUT(%s, %s);", sketch.scalar, number_type());
    }
    Shape shape = random_shape();
    Tensor *latest = new_input(element_type(), shape);
    for (int count = between(2, 5); count > 0; count--) {
        StageWriter *add_stage = image_pipeline ? PICK(image_stage) : PICK(any_stage);
        latest = add_stage(chance(80) ? latest : earlier_tensor());
    }
    add_outputs(latest);
}

#endif
