/* hcl/schedule/stream_ports.h - gives a streamed tensor the producer or consumer that it lacks.
 *
 * An input or a table gets a stage that loads it, and an output that nothing reads gets one that
 * stores it. The stream then carries a copy, which these stages visit in the other end's order. */
#ifndef HCL__SCHEDULE_STREAM_PORTS_H
#define HCL__SCHEDULE_STREAM_PORTS_H

#include "stream.h"

static hcl__sym hcl__streamed_copy(hcl__ctx *ctx, hcl__sym tensor) {
    hcl__symbol *copy = hcl__new_buffer(ctx, tensor->name, tensor, tensor->rank, tensor->dims);
    copy->site = tensor->site;
    return copy;
}

/* A stage that copies between the tensor and its copy, in the order of `other` where that takes
 * every element, and else in row-major order. */
static hcl__ir hcl__port_stage(hcl__ctx *ctx, hcl__sym tensor, hcl__sym copy, hcl__ir other,
                               bool loads) {
    int rank = hcl__rank_outside_word(ctx, hcl__accesses_in(ctx, other, NULL, tensor));
    hcl__stream_end end = hcl__find_end(ctx, hcl__code_of(other), tensor, !loads, rank);
    if (!hcl__visits_all(ctx, &end.order))
        end = hcl__whole_end(ctx, other, tensor, !loads, rank);
    hcl__word_sweep sweep = hcl__sweep_words(ctx, &end, &end.order);
    hcl__nodes copies = {0};
    for (int64_t i = 0; i < hcl__word_elements(&end); i++) {
        const hcl__ir *at = hcl__element_of_word(ctx, &end, &sweep, i);
        hcl__ir value = hcl__load(ctx, loads ? tensor : copy, at);
        HCL__APPEND(ctx, copies, hcl__store(ctx, loads ? copy : tensor, at, value));
    }
    hcl__ir body =
        hcl__when(ctx, hcl__inside_tensor(ctx, tensor, sweep.element), hcl__block(ctx, copies));
    body = hcl__nest_over(ctx, sweep.counters, (hcl__loop){.pipelined = true}, body);
    return hcl__stage_node(ctx, hcl__new_stage(ctx, loads ? "load" : "store", tensor), body);
}

static void hcl__prepend(hcl__ctx *ctx, hcl__ir *statement, hcl__ir first) {
    *statement = hcl__seq(ctx, HCL__KIDS(first, *statement));
}

/* Returns the copy. The statements that change may become blocks. */
static hcl__sym hcl__add_loader(hcl__ctx *ctx, const hcl__stream_plan *plan) {
    hcl__sym copy = hcl__streamed_copy(ctx, plan->tensor);
    hcl__ir *first = &plan->block.at[plan->consumers.at[0]];
    hcl__ir load = hcl__port_stage(ctx, plan->tensor, copy, *first, true);
    HCL__EACH(i, plan->consumers) {
        hcl__ir *consumer = &plan->block.at[plan->consumers.at[i]];
        *consumer = hcl__replace_symbol(ctx, *consumer, plan->tensor, copy);
    }
    hcl__prepend(ctx, first, hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, copy), load)));
    return copy;
}

static hcl__sym hcl__add_storer(hcl__ctx *ctx, const hcl__stream_plan *plan) {
    hcl__sym tensor = plan->tensor, copy = hcl__streamed_copy(ctx, tensor);
    hcl__ir *first = &plan->block.at[plan->cleared >= 0 ? plan->cleared : plan->producers.at[0]];
    hcl__ir *last = &plan->block.at[hcl__end_index(plan, 0)];
    hcl__ir store = hcl__port_stage(ctx, tensor, copy, *last, false);
    if (plan->cleared >= 0)
        *first = hcl__with_symbol(ctx, *first, copy);
    HCL__EACH(i, plan->producers) {
        hcl__ir *producer = &plan->block.at[plan->producers.at[i]];
        *producer = hcl__replace_symbol(ctx, *producer, tensor, copy);
    }
    *last = hcl__seq(ctx, HCL__KIDS(*last, store));
    if (tensor->is_input)
        hcl__prepend(ctx, first,
                     hcl__stage_node(ctx, hcl__new_stage(ctx, "load", tensor),
                                     hcl__copy_tensor(ctx, copy, tensor)));
    hcl__prepend(ctx, first, hcl__allocate(ctx, copy));
    return copy;
}

#endif
