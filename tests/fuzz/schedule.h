/* tests/fuzz/schedule.h - a random schedule, made of the plans that designers use: a streaming
 * pipeline, tiles in local buffers, producers moved into consumers, and free play with loops. */
#ifndef FUZZ_SCHEDULE_H
#define FUZZ_SCHEDULE_H

#include "algorithm.h"
#include "requests.h"

static int any_loop(const Stage *stage) {
    return below(stage->loops.count);
}

/* The loop over the last axis of the result, or a later one. */
static int inner_loop(const Stage *stage) {
    int at = stage->loops.count - 1;
    while (at > 0 && strchr("rk", *stage->loops.at[at].name) && chance(90))
        at--;
    return at;
}

static void mark_loops(Stage *stage) {
    if (chance(allowed("pipeline") ? 25 : 70))
        request_vectorize(stage, chance(70) ? inner_loop(stage) : any_loop(stage));
    if (chance(25))
        request_unroll(stage, any_loop(stage));
    if (chance(20))
        request_parallel(stage, any_loop(stage));
    if (chance(50))
        request_pipeline(stage, chance(70) ? inner_loop(stage) : any_loop(stage));
}

static void rewrite_loops(Stage *stage, int count) {
    if (stage->sums_exactly && allowed("reassociate") && chance(80)) {
        LINE("hcl_reassociate(%s);", stage->handle);
        stage->sums_exactly = false;
    }
    while (count-- && stage->loops.count < 7) {
        int at = any_loop(stage), outer = at ? below(at) : 0;
        switch (below(8)) {
        case 0:
        case 1: request_split(stage, at); break;
        case 2: request_tile(stage, outer); break;
        case 3: request_fuse(stage, outer); break;
        case 4: request_reorder(stage, stage->loops.count > 1 ? stage->loops.count - 2 : 0); break;
        case 5: request_vectorize(stage, at); break;
        default: request_reorder(stage, outer);
        }
    }
}

static void plan_loops(Stage *stage) {
    if (reckless && chance(30))
        mark_loops(stage);
    rewrite_loops(stage, between(1, 4));
    mark_loops(stage);
}

static void lay_out_buffer(const char *buffer, int rank) {
    if (chance(15))
        request_partition(buffer, (Shape){.rank = rank > 0});
    else if (chance(10))
        request_storage(buffer);
}

/* The loop over that axis or a part of it, or failing that any. */
static const char *loop_over(const Stage *stage, const char *axis) {
    const char *found = NULL;
    HCL__EACH(i, stage->loops)
        if (starts_with(stage->loops.at[i].name, axis) && (!found || chance(70)))
            found = stage->loops.at[i].name;
    return found ? found : stage->loops.at[any_loop(stage)].name;
}

/* Line buffers and a window for each stencil that the stage reads; returns whether all got one. */
static bool reuse_windows(Stage *stage) {
    bool all = true;
    HCL__EACH(i, stage->reads) {
        Read use = stage->reads.at[i];
        if (use.pattern != WINDOW && !(reckless && chance(15)))
            continue;
        const char *buffer = use.tensor->handle;
        for (int d = 0; d < use.tensor->shape.rank && buffer && stage->loops.count; d++) {
            if (!dares(use.slides[d]))
                continue;
            if (allowed("reuse_at") && chance(95))
                buffer = request_buffer("reuse_at", buffer, stage,
                                        loop_over(stage, axis_name(use.tensor->shape, d)));
            else
                all = false;
        }
        if (buffer != use.tensor->handle)
            lay_out_buffer(buffer, use.tensor->shape.rank);
    }
    return all;
}

/* Splitting and fusing keep the order of the elements, so streams should survive them. */
static void pipeline_in_order(Stage *stage, bool may_rewrite) {
    if (may_rewrite && chance(25) && request_split(stage, inner_loop(stage)) && chance(60))
        request_unroll(stage, inner_loop(stage));
    else if (may_rewrite && chance(10))
        request_fuse(stage, 0);
    else if (chance(10))
        request_unroll(stage, any_loop(stage));
    else if (reckless && chance(20))
        rewrite_loops(stage, 1);
    if (chance(20))
        request_vectorize(stage, inner_loop(stage));
    if (chance(70))
        request_pipeline(stage, inner_loop(stage));
}

static bool has_window(const Stage *stage) {
    HCL__EACH(i, stage->reads)
        if (stage->reads.at[i].pattern == WINDOW)
            return true;
    return false;
}

static void plan_windows(Stage *stage) {
    if (stage->loops.count && chance(10))
        rewrite_loops(stage, 1);
    if (!reuse_windows(stage))
        HCL__EACH(i, stage->reads)
            stage->reads.at[i].pattern = SCATTERED;
    if (stage->loops.count)
        pipeline_in_order(stage, dares(!has_window(stage)));
}

/* A buffer's handle names the stage that fills or empties it. */
static void plan_copy(const char *buffer, Shape shape) {
    Stage copy = {.handle = buffer};
    for (int d = 0; d < shape.rank; d++)
        note_loop(&copy, FORMAT("i%d", d), shape.dims[d], NOTHING);
    rewrite_loops(&copy, below(2));
    if (chance(50))
        request_unroll(&copy, copy.loops.count - 1);
}

/* Local copies of what one tile reads and writes, perhaps in two banks. */
static void plan_buffers(Stage *stage) {
    rewrite_loops(stage, below(3));
    for (int count = between(1, 3); count > 0 && allowed("buffer_at") && stage->reads.count;
         count--) {
        Tensor *tensor = stage->writes && chance(30) ? stage->writes : ANY(stage->reads).tensor;
        int at = chance(20) ? -1 : below((stage->loops.count + 1) / 2);
        if (!tensor->handle || !dares(!tensor->is_claimed && !tensor->is_local))
            continue;
        tensor->is_claimed = chance(80);
        Loop *loop = at < 0 ? NULL : &stage->loops.at[at];
        const char *buffer =
            request_buffer("buffer_at", tensor->handle, stage, loop ? loop->name : NULL);
        if (allowed("double_buffer") && chance(50) &&
            dares(loop && loop->carries < EARLY_EXIT && tensor != stage->writes)) {
            LINE("hcl_double_buffer(%s%s);", buffer,
                 ONE_OF("", "", "", ", .split = 1", ", .split = 2", ", .split = 4"));
            for (int i = 0; i <= at; i++)
                stage->loops.at[i].is_claimed = true;
        }
        lay_out_buffer(buffer, 0);
        if (chance(15))
            plan_copy(buffer, tensor->shape);
    }
    mark_loops(stage);
}

static bool can_move(const Tensor *tensor) {
    return !tensor->is_argument && !tensor->is_updated && !tensor->is_claimed &&
           !tensor->producer->is_planned;
}

static bool is_computed(const Tensor *tensor) {
    return tensor->producer && tensor->producer->is_compute;
}

/* Moves the stage's producers into it, and theirs into them. */
static void plan_moves(Stage *stage) {
    rewrite_loops(stage, below(3));
    if (has_window(stage) && chance(15))
        reuse_windows(stage);
    HCL__EACH(i, stage->reads) {
        Tensor *tensor = stage->reads.at[i].tensor;
        if (!allowed("compute_at") || !is_computed(tensor) ||
            !dares(can_move(tensor) && tensor->readers.count == 1 && !tensor->is_local))
            continue;
        int at = below(stage->loops.count / 2 + 1);
        LINE("hcl_compute_at(%s, %s, \"%s\");", tensor->handle, stage->handle,
             stage->loops.at[at].name);
        tensor->is_claimed = tensor->producer->is_planned = true;
        for (int outer = 0; outer <= at; outer++)
            stage->loops.at[outer].is_claimed |= chance(80);
        if (has_window(tensor->producer) && chance(30))
            plan_windows(tensor->producer);
        else if (chance(10))
            plan_buffers(tensor->producer);
        else if (chance(30))
            plan_moves(tensor->producer);
        else if (chance(40))
            plan_loops(tensor->producer);
    }
    mark_loops(stage);
}

static void plan_dataflow(Stage *stage) {
    if (claim_loop(&stage->loops.at[0], "dataflow",
                   stage->has_steps && (stage->loops.at[0].carries == NOTHING || chance(50))))
        LINE("hcl_dataflow(%s, \"%s\");", stage->handle, stage->loops.at[0].name);
    if (chance(50))
        request_pipeline(stage, stage->loops.count - 1);
}

static void plan_stage(Stage *stage) {
    int kind = below(100);
    stage->is_planned = true;
    if (stage->has_steps ? chance(70) : reckless && chance(5))
        plan_dataflow(stage);
    else if (has_window(stage) && chance(40))
        plan_windows(stage);
    else if (kind < 25)
        plan_buffers(stage);
    else if (kind < 55)
        plan_moves(stage);
    else
        plan_loops(stage);
}

/* What an inlined stage read, its readers now read in some other pattern. */
static void plan_inlining(Stage *stage) {
    Tensor *tensor = stage->writes;
    if (!allowed("inline") || !(stage->is_module || (stage->is_compute && dares(can_move(tensor)))))
        return;
    if (stage->is_module && stage->loops.count && chance(50))
        plan_loops(stage);
    LINE("hcl_inline(%s);", stage->handle);
    stage->is_planned = true;
    HCL__EACH(i, stage->reads)
        stage->reads.at[i].tensor->is_claimed = true;
    if (stage->is_module)
        return;
    tensor->is_claimed = true;
    HCL__EACH(i, tensor->readers) {
        Stage *reader = tensor->readers.at[i];
        reader->sums_exactly = false; /* hcl_reassociate would cover the inlined sums too */
        HCL__EACH(j, reader->reads)
            if (reader->reads.at[j].tensor == tensor)
                reader->reads.at[j].pattern = SCATTERED;
    }
}

static void plan_memory(Tensor *tensor) {
    if (!dares(!tensor->is_claimed))
        return;
    tensor->is_claimed = chance(80);
    Shape shape =
        chance(30) && dares(!tensor->is_argument) ? request_reshape(tensor) : tensor->shape;
    if (chance(70))
        request_partition(tensor->handle, shape);
    if (chance(30) && dares(!tensor->is_argument))
        request_storage(tensor->handle);
}

static bool reads_in_order(const Stage *stage, const Tensor *tensor) {
    HCL__EACH(i, stage->reads)
        if (stage->reads.at[i].tensor == tensor && stage->reads.at[i].pattern == SCATTERED)
            return false;
    return true;
}

/* Moves the last line to a random place after `first`: where a stream stands must not matter. */
static void move_last_line(int first) {
    int at = between(first, sketch.lines.count - 1);
    const char *line = sketch.lines.at[sketch.lines.count - 1];
    memmove(sketch.lines.at + at + 1, sketch.lines.at + at,
            (size_t)(sketch.lines.count - 1 - at) * sizeof line);
    sketch.lines.at[at] = line;
}

static void plan_stream(Tensor *tensor, int first) {
    if (!tensor->producer || !tensor->readers.count ||
        !dares(tensor->in_order && !tensor->is_claimed && !tensor->is_argument))
        return;
    bool all_fit = true;
    HCL__EACH(i, tensor->readers)
        all_fit &= reads_in_order(tensor->readers.at[i], tensor);
    const Stage *reader = ANY(tensor->readers);
    const char *depth = maybe_option(8, "depth", 1, 40);
    if (allowed("stream") && chance(85) && dares(all_fit))
        LINE("hcl_stream(%s%s);", tensor->handle, depth);
    else if (allowed("stream_to") && dares(reads_in_order(reader, tensor)))
        LINE("hcl_stream_to(%s, %s%s);", tensor->handle, reader->handle, depth);
    else
        return;
    tensor->is_claimed = true;
    move_last_line(first);
}

/* Says how arguments cross, and leaves every stage on the device. */
static void plan_ports(void) {
    HCL__EACH(i, sketch.tensors) {
        const Tensor *tensor = sketch.tensors.at[i];
        bool leaves = tensor->producer && !tensor->readers.count;
        if (tensor->is_argument && (leaves || (!tensor->producer && tensor->readers.count)) &&
            chance(70))
            request_move(tensor, leaves);
    }
}

/* Changes sides after some stages. Those on the host get no schedule, unless by recklessness. */
static void plan_sides(void) {
    bool on_host = chance(50);
    HCL__EACH(i, sketch.stages) {
        Stage *stage = sketch.stages.at[i];
        bool crosses = false, wanted = chance(50);
        stage->is_planned |= on_host;
        HCL__EACH(j, sketch.tensors) {
            Tensor *tensor = sketch.tensors.at[j];
            if (tensor->producer != stage)
                continue;
            tensor->is_claimed |= on_host;
            if (wanted && tensor->readers.count &&
                dares(!tensor->is_local && !tensor->is_argument)) {
                request_move(tensor, !on_host);
                crosses = tensor->is_claimed = true;
            }
        }
        on_host ^= crosses;
    }
}

static void write_requests(bool streams, int first) {
    if (allowed("to") && chance(25))
        (chance(50) ? plan_ports : plan_sides)();
    HCL__EACH(i, sketch.stages)
        if (!sketch.stages.at[i]->is_planned && chance(streams ? 4 : 12))
            plan_inlining(sketch.stages.at[i]);
    for (int i = sketch.stages.count - 1; i >= 0; i--) {
        Stage *stage = sketch.stages.at[i];
        if (!dares(!stage->is_planned))
            continue;
        if (streams && !(stage->loops.count && chance(stage->has_steps ? 60 : 12)))
            plan_windows(stage);
        else if (stage->loops.count && (streams || chance(60)))
            plan_stage(stage);
        stage->is_planned |= streams;
    }
    HCL__EACH(i, sketch.tensors) {
        if (streams ? chance(90) : chance(reckless ? 20 : 5))
            plan_stream(sketch.tensors.at[i], first);
        if (chance(12))
            plan_memory(sketch.tensors.at[i]);
    }
}

/* The seed and the excluded primitives decide the case. Its schedule is never empty; if the
 * primitives cannot fill one, there are no lines. */
static Lines write_case(uint64_t seed) {
    for (int tries = 0; tries < 10000; tries++) {
        memset(&sketch, 0, sizeof sketch);
        sketch.random = hcl__random(&seed);
        reckless = chance(20);
        bool streams = (allowed("stream") || allowed("stream_to")) && chance(35);
        write_algorithm(streams && chance(75));
        LINE("HCL_SCHEDULE(fuzzed) {");
        int first = sketch.lines.count;
        write_requests(streams, first);
        LINE("}");
        if (sketch.lines.count > first + 1)
            return sketch.lines;
    }
    return (Lines){0};
}

#endif
