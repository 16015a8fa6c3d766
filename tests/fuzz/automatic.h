/* tests/fuzz/automatic.h - cases that hcl schedules by itself, wholly or in part. */
#ifndef FUZZ_AUTOMATIC_H
#define FUZZ_AUTOMATIC_H

#include "schedule.h"
#include "trial.h"

/* The seed's usual case, with hcl_autoschedule after its requests or in their place. Some budgets
 * are tight. */
static Lines write_automatic_case(uint64_t seed, bool keeps_requests) {
    Lines lines = write_case(seed);
    while (lines.count && !starts_with(lines.at[--lines.count - 1], "HCL_SCHEDULE(") &&
           !keeps_requests)
        continue;
    APPEND(lines, chance(60) ? "hcl_autoschedule();"
                             : FORMAT("hcl_autoschedule(.luts = %d);", 500 << below(6)));
    APPEND(lines, "}");
    return lines;
}

/* Chains and diamonds of stencils, on pictures so large that filling the pipelines takes little. */
static Lines write_stencil_case(uint64_t seed) {
    static StageWriter *const stages[] = {add_stencil, add_stencil, add_stencil,
                                          add_join,    add_join,    add_pointwise};
    static const int ranks[] = {1, 2, 2, 2, 2, 3}, least[] = {0, 6000, 80, 24};
    memset(&sketch, 0, sizeof sketch);
    sketch.random = hcl__random(&seed);
    Shape shape = {.rank = PICK(ranks)};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = least[shape.rank] + below(least[shape.rank] / 2);
    Tensor *latest = new_input(element_type(), shape);
    for (int count = between(2, 5); count > 0; count--)
        latest = PICK(stages)(chance(80) ? latest : earlier_tensor());
    add_outputs(latest);
    LINE("HCL_SCHEDULE(fuzzed) {");
    LINE("hcl_autoschedule();");
    LINE("}");
    return sketch.lines;
}

#endif
