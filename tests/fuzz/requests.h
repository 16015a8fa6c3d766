/* tests/fuzz/requests.h - writes one random request, and keeps track of a stage's loops.
 *
 * Nothing here asks hcl what is legal. A careful schedule avoids what a user would expect to be
 * refused; a reckless one often does not. */
#ifndef FUZZ_REQUESTS_H
#define FUZZ_REQUESTS_H

#include "play.h"
#include "sketch.h"

static const char *const primitives[] = {
    "split",      "tile",   "reorder",   "fuse",      "unroll",        "pipeline",  "parallel",
    "compute_at", "inline", "reuse_at",  "buffer_at", "double_buffer", "partition", "reshape",
    "storage",    "stream", "stream_to", "dataflow",  "reassociate",   "vectorize", "to"};

enum { PRIMITIVE_COUNT = HCL__COUNT_OF(primitives) };

static bool excluded[PRIMITIVE_COUNT];
static bool reckless;

/* -1 if there is none of that name. */
static int primitive_named(const char *name, size_t length) {
    for (int i = 0; i < PRIMITIVE_COUNT; i++)
        if (strlen(primitives[i]) == length && starts_with(name, primitives[i]))
            return i;
    return -1;
}

/* The primitive that a line calls, or -1. */
static int primitive_of(const char *line) {
    const char *call = starts_with(line, "hcl_tensor ") ? strchr(line, '=') + 2 : line;
    return starts_with(call, "hcl_") ? primitive_named(call + 4, strcspn(call + 4, "(")) : -1;
}

static bool allowed(const char *primitive) {
    return !excluded[primitive_named(primitive, strlen(primitive))];
}

static bool dares(bool plausible) {
    return plausible || (reckless && chance(40));
}

/* ", .factor = 3", or nothing. */
static const char *maybe_option(int percent, const char *name, int least, int most) {
    return chance(percent) ? FORMAT(", .%s = %d", name, between(least, most)) : "";
}

/* ---- Loops ---- */

static void insert_loop(Stage *stage, int at, Loop loop) {
    APPEND(stage->loops, loop);
    memmove(stage->loops.at + at + 1, stage->loops.at + at,
            (size_t)(stage->loops.count - 1 - at) * sizeof loop);
    stage->loops.at[at] = loop;
}

static void swap_loops(Stage *stage, int a, int b) {
    Loop first = stage->loops.at[a];
    stage->loops.at[a] = stage->loops.at[b];
    stage->loops.at[b] = first;
}

static void note_split(Stage *stage, int at, int factor) {
    Loop *outer = &stage->loops.at[at], inner = *outer;
    outer->name = FORMAT("%so", inner.name);
    outer->trips = (inner.trips + factor - 1) / factor;
    inner.name = FORMAT("%si", inner.name);
    inner.trips = factor;
    insert_loop(stage, at + 1, inner);
}

static int random_factor(void) {
    return chance(90) ? between(2, 5) : between(1, 13);
}

static bool request_split(Stage *stage, int at) {
    Loop loop = stage->loops.at[at];
    if (!allowed("split") || !dares(loop.carries != NO_COUNTER && !loop.is_claimed))
        return false;
    int factor = random_factor();
    LINE("hcl_split(%s, \"%s\", %d);", stage->handle, loop.name, factor);
    note_split(stage, at, factor);
    return true;
}

/* Whether the loops from `first` to `last` have no exit, and at most so many pass values on. */
static bool loops_are_plain(const Stage *stage, int first, int last, int most_ordered) {
    for (int i = first; i <= last; i++) {
        most_ordered -= stage->loops.at[i].carries == ORDERED_VALUE;
        if (stage->loops.at[i].carries > ORDERED_VALUE || stage->loops.at[i].is_claimed)
            return false;
    }
    return most_ordered >= 0;
}

/* Only the dependence analysis can tell for two ordered loops, so it is asked now and then. */
static bool dares_to_move(const Stage *stage, int first, int last) {
    return dares(loops_are_plain(stage, first, last, chance(50) ? 9 : 1));
}

static void request_tile(Stage *stage, int at) {
    if (!allowed("tile") || at + 1 >= stage->loops.count || !dares_to_move(stage, at, at + 1))
        return;
    int height = random_factor(), width = random_factor();
    LINE("hcl_tile(%s, \"%s\", \"%s\", %d, %d);", stage->handle, stage->loops.at[at].name,
         stage->loops.at[at + 1].name, height, width);
    note_split(stage, at + 1, width);
    note_split(stage, at, height);
    swap_loops(stage, at + 1, at + 2);
}

/* Names some of the loops from `at` inward. */
static void request_reorder(Stage *stage, int at) {
    if (!allowed("reorder") || at + 1 >= stage->loops.count)
        return;
    int last = between(at + 1, stage->loops.count - 1);
    if (!dares_to_move(stage, at, last))
        return;
    hcl__ints places = {0};
    hcl__strings names = {0};
    for (int i = at; i <= last; i++)
        if (i == at || i == last || chance(70))
            APPEND(places, i);
    for (int i = places.count - 1; i > 0; i--)
        swap_loops(stage, places.at[i], places.at[below(i)]);
    HCL__EACH(i, places)
        APPEND(names, FORMAT("\"%s\"", stage->loops.at[places.at[i]].name));
    LINE("hcl_reorder(%s, %s);", stage->handle, joined(names, ", "));
}

static void request_fuse(Stage *stage, int at) {
    if (!allowed("fuse") || at + 1 >= stage->loops.count ||
        !dares(loops_are_plain(stage, at, at + 1, 2)))
        return;
    Loop *outer = &stage->loops.at[at], inner = outer[1];
    LINE("hcl_fuse(%s, \"%s\", \"%s\");", stage->handle, outer->name, inner.name);
    outer->name = FORMAT("%s%s", outer->name, inner.name);
    outer->trips *= inner.trips;
    outer->carries = outer->carries < inner.carries ? inner.carries : outer->carries;
    memmove(outer + 1, outer + 2, (size_t)(--stage->loops.count - at - 1) * sizeof inner);
}

/* Whether unrolling the loops from `first` inward makes a fair amount of code. */
static bool can_unroll_from(const Stage *stage, int first) {
    int copies = 1;
    for (int i = first; i < stage->loops.count; i++) {
        copies *= stage->loops.at[i].trips;
        if (stage->loops.at[i].carries == NO_COUNTER || copies > 40)
            return false;
    }
    return true;
}

/* Returns false if the loop should be left alone. */
static bool claim_loop(Loop *loop, const char *primitive, bool plausible) {
    if (!allowed(primitive) || !dares(plausible && !loop->is_claimed))
        return false;
    return loop->is_claimed = true;
}

static void request_unroll(Stage *stage, int at) {
    Loop *loop = &stage->loops.at[at];
    if (claim_loop(loop, "unroll", true))
        LINE("hcl_unroll(%s, \"%s\"%s);", stage->handle, loop->name,
             maybe_option(loop->carries == NO_COUNTER || loop->trips > 12 ? 100 : 50, "factor", 1,
                          4));
}

static void request_parallel(Stage *stage, int at) {
    Loop *loop = &stage->loops.at[at];
    if (claim_loop(loop, "parallel",
                   loop->carries == NOTHING || (loop->carries == ORDERED_VALUE && chance(15))))
        LINE("hcl_parallel(%s, \"%s\"%s);", stage->handle, loop->name,
             maybe_option(85, "factor", 2, 4));
}

static void request_vectorize(Stage *stage, int at) {
    Loop *loop = &stage->loops.at[at];
    if (!allowed("vectorize") ||
        !dares(loop->carries < ORDERED_VALUE || (loop->carries == ORDERED_VALUE && chance(30))))
        return;
    int lanes = chance(50) ? 2 << below(3) : random_factor();
    LINE("hcl_vectorize(%s, \"%s\", %d);", stage->handle, loop->name, lanes);
    loop->trips = (loop->trips + lanes - 1) / lanes;
}

static void request_pipeline(Stage *stage, int at) {
    Loop *loop = &stage->loops.at[at];
    bool fits = can_unroll_from(stage, at + 1) && !(stage->has_steps && !at);
    if (claim_loop(loop, "pipeline", fits))
        LINE("hcl_pipeline(%s, \"%s\"%s);", stage->handle, loop->name,
             maybe_option(reckless ? 30 : 3, "ii", 1, 9));
}

/* ---- Memories ---- */

/* A buffer's dimensions are not known here, and are given as 0. */
static void request_partition(const char *handle, Shape shape) {
    if (!allowed("partition") || !dares(shape.rank > 0))
        return;
    int dim = shape.rank ? below(shape.rank) : 0, size = shape.dims[dim];
    if (element_count(shape) <= 30 && chance(30))
        LINE("hcl_partition(%s, HCL_ALL_DIMS);", handle);
    else if (size < 2 || (size <= 8 && chance(35)))
        LINE("hcl_partition(%s, %d);", handle, dim);
    else
        LINE("hcl_partition(%s, %d%s);", handle, dim,
             maybe_option(100, ONE_OF("cyclic", "block"), 2, size < 4 ? size : 4));
}

static void request_storage(const char *handle) {
    if (allowed("storage"))
        LINE("hcl_storage(%s, %s);", handle, PICK(storage_kinds));
}

static void request_move(const Tensor *tensor, bool to_host) {
    const char *mode = chance(30) ? ", .mode = HCL_STREAM" : "";
    const char *width = chance(35) ? FORMAT(", .width = %d", 128 << between(0, 2)) : "";
    const char *memory = chance(15) ? FORMAT(", .memory = \"DDR[%d]\"", between(0, 1)) : "";
    LINE("hcl_to(%s, %s%s%s%s);", tensor->handle, to_host ? "HCL_HOST" : "HCL_DEVICE", mode, width,
         memory);
}

/* Returns the new shape. */
static Shape request_reshape(const Tensor *tensor) {
    if (!allowed("reshape"))
        return tensor->shape;
    Shape shape = {.rank = between(1, MAX_RANK)};
    int left = element_count(tensor->shape);
    for (int d = 0; d < shape.rank; d++) {
        shape.dims[d] = d == shape.rank - 1 ? left : between(1, 8);
        while (left % shape.dims[d])
            shape.dims[d]--;
        left /= shape.dims[d];
    }
    LINE("hcl_reshape(%s%s);", tensor->handle, dims_text(shape));
    return shape;
}

/* Of hcl_reuse_at or hcl_buffer_at; returns the buffer's handle. `loop` may be NULL. */
static const char *request_buffer(const char *primitive, const char *tensor, const Stage *stage,
                                  const char *loop) {
    const char *name = fresh_name("b");
    LINE("hcl_tensor %s = hcl_%s(%s, %s, %s);", name, primitive, tensor, stage->handle,
         loop ? FORMAT("\"%s\"", loop) : "NULL");
    return name;
}

#endif
