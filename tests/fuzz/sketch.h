/* tests/fuzz/sketch.h - the case being written: its lines, its random numbers, and what the writer
 * of the schedule needs to know of the algorithm.
 *
 * C leaves the order of arguments open, so an expression makes at most one random choice: a seed
 * then gives the same case with every compiler. */
#ifndef FUZZ_SKETCH_H
#define FUZZ_SKETCH_H

#include "../../hcl/base/random.h"
#include "source.h"

enum { MAX_RANK = 3 };

typedef struct {
    int rank, dims[MAX_RANK];
} Shape;

typedef struct Stage Stage;

typedef struct {
    const char *name, *handle, *type; /* `handle` is how the schedule spells it */
    Shape shape;
    Stage *producer; /* the last stage to write it, or NULL */
    HCL__LIST(Stage *) readers;
    bool is_argument, is_local;
    bool is_updated; /* written by more than the stage that first defines it */
    bool in_order;   /* its producer finishes the elements in row-major order */
    bool is_claimed; /* by a request that leaves no room for another */
} Tensor;

typedef enum { IN_ORDER, WINDOW, SCATTERED } Pattern;

typedef struct {
    Tensor *tensor;
    Pattern pattern;
    bool slides[MAX_RANK]; /* of a WINDOW: the axes along which it is wider than one */
} Read;

/* What a loop's iterations pass on to later ones. */
typedef enum { NOTHING, EXACT_SUM, ORDERED_VALUE, EARLY_EXIT, NO_COUNTER } Carried;

typedef struct {
    const char *name;
    int trips;
    Carried carries;
    bool is_claimed;
} Loop;

struct Stage {
    const char *name, *handle;
    Tensor *writes;
    HCL__LIST(Loop) loops; /* of its deepest nest, outermost first */
    HCL__LIST(Read) reads;
    Stage *parent;
    bool is_compute, is_module;
    bool has_steps;    /* its outer loop holds several stages */
    bool sums_exactly; /* its float sum gives one result in any order */
    bool is_planned;
};

static struct {
    uint64_t random;
    Lines lines;
    int names;
    HCL__LIST(Tensor *) tensors;
    HCL__LIST(Stage *) stages;
    const char *helper; /* a module that takes and returns a number, or NULL */
    const char *scalar; /* an input, or NULL */
    bool has_struct;
} sketch;

/* ---- Random choices ---- */

static int below(int count) {
    return (int)(hcl__random(&sketch.random) % (uint64_t)count);
}

static int between(int least, int most) {
    return least + below(most - least + 1);
}

static bool chance(int percent) {
    return below(100) < percent;
}

#define PICK(array) ((array)[below(HCL__COUNT_OF(array))])
#define ONE_OF(...) PICK(((const char *const[]){__VA_ARGS__}))
#define ANY(list) ((list).at[below((list).count)])

/* ---- Lines ---- */

#define LINE(...) add_line(FORMAT(__VA_ARGS__))

static void add_line(const char *line) {
    APPEND(sketch.lines, line);
}

static const char *fresh_name(const char *prefix) {
    return FORMAT("%s%d", prefix, ++sketch.names);
}

/* ---- Shapes ---- */

static const char *axis_name(Shape shape, int d) {
    static const char *const names[] = {"z", "y", "x"};
    return names[MAX_RANK - shape.rank + d];
}

static int element_count(Shape shape) {
    int count = 1;
    for (int d = 0; d < shape.rank; d++)
        count *= shape.dims[d];
    return count;
}

static Shape row_shape(Shape shape) {
    return (Shape){shape.rank - 1, {shape.dims[1], shape.dims[2]}};
}

/* ", 4, 5" */
static const char *dims_text(Shape shape) {
    hcl__text text = {0};
    for (int d = 0; d < shape.rank; d++)
        hcl__write(&arena, &text, ", %d", shape.dims[d]);
    return hcl__chars(&text);
}

/* "(y, 4), (x, 5)" */
static const char *axes_text(Shape shape) {
    hcl__strings axes = {0};
    for (int d = 0; d < shape.rank; d++)
        APPEND(axes, FORMAT("(%s, %d)", axis_name(shape, d), shape.dims[d]));
    return joined(axes, ", ");
}

/* "[y][x]" */
static const char *own_subscripts(Shape shape) {
    hcl__text text = {0};
    for (int d = 0; d < shape.rank; d++)
        hcl__write(&arena, &text, "[%s]", axis_name(shape, d));
    return hcl__chars(&text);
}

/* ---- Tensors and stages ---- */

static Tensor *note_tensor(const char *prefix, const char *type, Shape shape, const Stage *parent) {
    Tensor *tensor = HCL__NEW(&arena, Tensor, 1);
    const char *name = fresh_name(prefix);
    *tensor = (Tensor){name, name, type, shape, .is_local = parent != NULL};
    if (parent)
        tensor->handle = FORMAT("hcl_find_tensor(\"%s.%s\")", parent->name, name);
    APPEND(sketch.tensors, tensor);
    return tensor;
}

static Stage *note_stage(const char *name, const char *handle) {
    Stage *stage = HCL__NEW(&arena, Stage, 1);
    *stage = (Stage){.name = name, .handle = handle};
    APPEND(sketch.stages, stage);
    return stage;
}

static void note_loop(Stage *stage, const char *name, int trips, Carried carries) {
    APPEND(stage->loops, (Loop){name, trips, carries, false});
}

static void note_axes(Stage *stage, Shape shape, Carried carries) {
    for (int d = 0; d < shape.rank; d++)
        note_loop(stage, axis_name(shape, d), shape.dims[d], carries);
}

static Read *note_read(Stage *stage, Tensor *tensor, Pattern pattern) {
    if (!tensor->readers.count || tensor->readers.at[tensor->readers.count - 1] != stage)
        APPEND(tensor->readers, stage);
    APPEND(stage->reads, (Read){.tensor = tensor, .pattern = pattern});
    return &stage->reads.at[stage->reads.count - 1];
}

static void note_write(Stage *stage, Tensor *tensor, bool in_order) {
    tensor->is_updated |= tensor->producer || tensor->is_argument;
    tensor->in_order = in_order && !tensor->is_updated;
    tensor->producer = stage;
    stage->writes = tensor;
}

#endif
