/* tests/fuzz/computes.h - random declarative stages. Each reads `source` and returns its result. */
#ifndef FUZZ_COMPUTES_H
#define FUZZ_COMPUTES_H

#include "values.h"

static Stage *open_compute(const char *type, Shape shape, Stage *parent) {
    Tensor *tensor = note_tensor("t", type, shape, parent);
    Stage *stage = note_stage(tensor->name, tensor->handle);
    stage->is_compute = true;
    stage->parent = parent;
    note_write(stage, tensor, true);
    note_axes(stage, shape, NOTHING);
    LINE("HCL_COMPUTE(%s, %s, %s) {", tensor->name, type, axes_text(shape));
    return stage;
}

static void yield(const Stage *stage, const char *value) {
    LINE("HCL_YIELD(%s);", as_element(stage->writes, value));
}

static Tensor *close_compute(const Stage *stage, const char *value) {
    Shape shape = stage->writes->shape;
    if (chance(25)) {
        const char *name = fresh_name("v");
        LINE("HCL_LET(%s, %s);", name, value);
        value = name;
    }
    if (chance(12)) {
        LINE("HCL_IF(%s) {", chance(50) ? coordinate_test(shape) : FORMAT("%s > 3", value));
        yield(stage, varied(value, shape));
        LINE("}");
        LINE("HCL_ELSE {");
        yield(stage, small_operand(shape));
        LINE("}");
    } else {
        yield(stage, varied(value, shape));
    }
    LINE("}");
    return stage->writes;
}

/* An earlier tensor that covers the source's shape, which closes a diamond; or else a new input. */
static Tensor *partner_of(const Tensor *source) {
    HCL__LIST(Tensor *) fitting = {0};
    HCL__EACH(i, sketch.tensors) {
        Tensor *other = sketch.tensors.at[i];
        bool fits = other != source && !other->is_local && other->shape.rank == source->shape.rank;
        for (int d = 0; fits && d < other->shape.rank; d++)
            fits = other->shape.dims[d] >= source->shape.dims[d];
        if (fits)
            APPEND(fitting, other);
    }
    return fitting.count ? ANY(fitting) : new_input(element_type(), source->shape);
}

static Tensor *add_pointwise(Tensor *source) {
    Stage *stage = open_compute(element_type(), source->shape, NULL);
    note_read(stage, source, IN_ORDER);
    return close_compute(stage, number_at(source, own_subscripts(source->shape)));
}

static Tensor *add_join(Tensor *source) {
    Shape shape = source->shape;
    Tensor *other = partner_of(source);
    Stage *stage = open_compute(element_type(), shape, NULL);
    hcl__text at = {0};
    for (int d = 0; d < shape.rank; d++)
        hcl__write(&arena, &at, "[%s]",
                   shifted(axis_name(shape, d), between(0, other->shape.dims[d] - shape.dims[d])));
    note_read(stage, source, IN_ORDER);
    note_read(stage, other, IN_ORDER);
    const char *first = number_at(source, own_subscripts(shape)),
               *second = number_at(other, at.chars);
    return close_compute(stage, combined(first, second));
}

/* ---- Stencils ---- */

typedef enum { VALID, GUARDED, CLAMPED } Border;

typedef struct {
    Tensor *source;
    Shape result, taps;
    int stride[MAX_RANK], dilation[MAX_RANK], padding[MAX_RANK];
    Border border;
    bool flips; /* a convolution, and not a correlation */
} Stencil;

static Stencil random_stencil(Tensor *source) {
    Stencil s = {source, source->shape, source->shape,
                 .border = chance(50) ? VALID : (Border)between(1, 2)};
    int sure = below(source->shape.rank);
    s.flips = chance(15);
    for (int d = 0; d < source->shape.rank; d++) {
        int size = source->shape.dims[d];
        s.taps.dims[d] = d == sure || chance(90 - 15 * source->shape.rank) ? between(2, 3) : 1;
        s.stride[d] = chance(20) ? between(2, 3) : 1;
        s.dilation[d] = chance(15) ? 2 : 1;
        while (s.border == VALID && (s.taps.dims[d] - 1) * s.dilation[d] >= size)
            s.taps.dims[d]--;
        int span = (s.taps.dims[d] - 1) * s.dilation[d];
        s.padding[d] = s.border == VALID ? 0 : chance(70) ? (span + 1) / 2 : below(span + 1);
        s.result.dims[d] = (size - 1 - (s.border == VALID ? span : 0)) / s.stride[d] + 1;
    }
    return s;
}

static const char *scaled(int scale, const char *index) {
    return scale == 1 ? index : FORMAT("%d * %s", scale, index);
}

static const char *tap_axis(Shape shape, int d) {
    return FORMAT("r%s", axis_name(shape, d));
}

/* One tap: at the place that `fixed` gives, or if that is NULL at the counters of the taps. */
static const char *stencil_tap(const Stencil *s, const int *fixed) {
    hcl__text at = {0};
    hcl__strings guards = {0};
    for (int d = 0; d < s->result.rank; d++) {
        const char *index = scaled(s->stride[d], axis_name(s->result, d));
        int size = s->source->shape.dims[d];
        if (!fixed && s->taps.dims[d] > 1)
            index = FORMAT("%s %s %s", index, s->flips ? "-" : "+",
                           scaled(s->dilation[d], tap_axis(s->result, d)));
        int start = fixed ? fixed[d] : s->flips * (s->taps.dims[d] - 1);
        index = shifted(index, start * s->dilation[d] - s->padding[d]);
        if (s->taps.dims[d] > 1 && s->border == GUARDED)
            APPEND(guards, FORMAT("%s >= 0 && %s < %d", index, index, size));
        if (s->taps.dims[d] > 1 && s->border == CLAMPED)
            index = FORMAT("clamp(%s, 0, %d)", index, size - 1);
        hcl__write(&arena, &at, "[%s]", index);
    }
    const char *tap = number_at(s->source, at.chars);
    return guards.count ? FORMAT("(%s ? %s : %d)", joined(guards, " && "), tap, below(2)) : tap;
}

/* Notes the loops over the taps, and returns their axes; "" if there is but one tap. */
static const char *note_tap_loops(Stage *stage, const Stencil *s, Carried carries) {
    hcl__strings axes = {0};
    for (int d = 0; d < s->taps.rank; d++)
        if (s->taps.dims[d] > 1) {
            note_loop(stage, tap_axis(s->taps, d), s->taps.dims[d], carries);
            APPEND(axes, FORMAT("(%s, %d)", tap_axis(s->taps, d), s->taps.dims[d]));
        }
    return joined(axes, ", ");
}

static const char *weighted_tap(const Stencil *s, const char *table) {
    hcl__text at = {0};
    for (int d = 0; d < s->taps.rank; d++)
        hcl__write(&arena, &at, "[%s]", s->taps.dims[d] > 1 ? tap_axis(s->taps, d) : "0");
    return FORMAT("(%s * %s%s)", stencil_tap(s, NULL), table, at.chars);
}

static void note_window(Stage *stage, const Stencil *s) {
    Read *window = note_read(stage, s->source, element_count(s->taps) > 1 ? WINDOW : IN_ORDER);
    for (int d = 0; d < s->taps.rank; d++)
        window->slides[d] = s->taps.dims[d] > 1;
}

/* The first tap, the last and perhaps another, written out. */
static const char *listed_taps(const Stencil *s) {
    const char *value = NULL;
    for (int i = 0, count = between(2, 3); i < count; i++) {
        int at[MAX_RANK] = {0};
        for (int d = 0; d < s->taps.rank; d++)
            at[d] = i < 2 ? i * (s->taps.dims[d] - 1) : below(s->taps.dims[d]);
        const char *tap = stencil_tap(s, at);
        if (i == 2 && chance(50))
            tap = FORMAT("(%s ? %s : 0)", coordinate_test(s->result), tap);
        value = value ? combined(value, tap) : tap;
    }
    return value;
}

static Tensor *add_stencil(Tensor *source) {
    Stencil s = random_stencil(source);
    bool listed = element_count(s.taps) == 1 || chance(30), pools = chance(20);
    const char *table = listed || pools ? NULL : new_table(s.taps);
    bool in_floats = table && chance(30);
    Stage *stage = open_compute(in_floats ? "hcl_float(32)" : element_type(), s.result, NULL);
    note_window(stage, &s);
    if (listed)
        return close_compute(stage, listed_taps(&s));
    stage->sums_exactly = in_floats && chance(50);
    bool rounds = in_floats ? !stage->sums_exactly : is_float(source);
    const char *axes = note_tap_loops(stage, &s, rounds ? ORDERED_VALUE : EXACT_SUM);
    const char *term = pools ? stencil_tap(&s, NULL) : weighted_tap(&s, table);
    if (in_floats) /* terms of like size, so that the order of a sum that rounds shows */
        term = FORMAT("(cast(hcl_float(32), cast(hcl_int(12), %s)) / %d)", term, rounds ? 7 : 8);
    return close_compute(stage, FORMAT("%s(%s, %s)", pools ? "reduce_max" : "sum", axes, term));
}

/* ---- Reductions and rearrangements ---- */

/* The shape's own subscripts, but for one. */
static const char *subscripts_with(Shape shape, int dim, const char *index) {
    hcl__text at = {0};
    for (int d = 0; d < shape.rank; d++)
        hcl__write(&arena, &at, "[%s]", d == dim ? index : axis_name(shape, d));
    return at.chars;
}

/* Along one axis: all of it, or up to the element's own place. */
static Tensor *add_reduction(Tensor *source) {
    Shape shape = source->shape;
    int dim = below(shape.rank), size = shape.dims[dim];
    bool running = chance(30);
    shape.dims[dim] = running ? size : between(1, 2);
    const char *kind = ONE_OF("sum", "sum", "sum", "reduce_min", "argmax", "prod");
    const char *end = running ? FORMAT("%s + 1", axis_name(shape, dim)) : FORMAT("%d", size);
    Stage *stage = open_compute(element_type(), shape, NULL);
    note_read(stage, source, SCATTERED);
    note_loop(stage, "k", size, is_float(source) || *kind == 'a' ? ORDERED_VALUE : EXACT_SUM);
    const char *term = number_at(source, subscripts_with(shape, dim, "k"));
    term = *kind == 'p' ? FORMAT("(cast(hcl_int(3), %s) | 1)", term) : varied(term, shape);
    return close_compute(stage, FORMAT("%s((k, %s), %s)", kind, end, term));
}

static Tensor *add_product(Tensor *source) {
    Shape shape = source->shape;
    int last = shape.rank - 1, size = shape.dims[last];
    shape.dims[last] = between(2, 7);
    Tensor *weights = new_input(number_type(), (Shape){2, {size, shape.dims[last]}});
    Stage *stage = open_compute(element_type(), shape, NULL);
    note_read(stage, source, SCATTERED);
    note_read(stage, weights, SCATTERED);
    note_loop(stage, "k", size, is_float(source) || is_float(weights) ? ORDERED_VALUE : EXACT_SUM);
    const char *left = number_at(source, subscripts_with(shape, last, "k"));
    return close_compute(stage, FORMAT("sum((k, %d), %s * %s[k][x])", size, left, weights->name));
}

static Tensor *add_transpose(Tensor *source) {
    Shape shape = source->shape;
    hcl__text at = {0};
    int turn = between(1, 2);
    for (int d = 0; d < shape.rank; d++) {
        shape.dims[(d + turn) % shape.rank] = source->shape.dims[d];
        hcl__write(&arena, &at, "[%s]", axis_name(shape, (d + turn) % shape.rank));
    }
    Stage *stage = open_compute(element_type(), shape, NULL);
    note_read(stage, source, turn % shape.rank ? SCATTERED : IN_ORDER);
    return close_compute(stage, number_at(source, at.chars));
}

/* One axis is padded, repeated, mirrored, rotated, or read where the data says. */
static Tensor *add_resampling(Tensor *source) {
    Shape shape = source->shape;
    int dim = below(shape.rank), size = shape.dims[dim], kind = below(5), margin = between(1, 2);
    const char *axis = axis_name(shape, dim), *own = number_at(source, own_subscripts(shape));
    const char *indices[] = {shifted(axis, -margin), FORMAT("%s / 2", axis),
                             FORMAT("%d - %s", size - 1, axis),
                             FORMAT("(%s + %d) %% %d", axis, margin, size),
                             FORMAT("cast(hcl_uint(6), %s) %% %d", own, size)};
    shape.dims[dim] = kind == 0               ? size + margin + below(3)
                      : kind == 1 && size < 9 ? 2 * size
                                              : size;
    Stage *stage = open_compute(element_type(), shape, NULL);
    note_read(stage, source,
              kind == 0 || (kind == 1 && dim == shape.rank - 1) ? IN_ORDER : SCATTERED);
    const char *value = number_at(source, subscripts_with(shape, dim, indices[kind]));
    if (kind == 0)
        value = FORMAT("(%s >= %d && %s < %d ? %s : 0)", axis, margin, axis, size + margin, value);
    return close_compute(stage, value);
}

/* The same elements in the same order, with two axes made of one, or one of two. */
static Tensor *add_regrouping(Tensor *source) {
    Shape from = source->shape;
    if (from.rank == 3 || from.dims[0] == 1 || element_count(from) > 40)
        return add_transpose(source);
    int width = from.rank == 2 ? from.dims[1] : between(2, from.dims[0] < 4 ? from.dims[0] : 4);
    Shape shape = from.rank == 2 ? (Shape){1, {element_count(from)}}
                                 : (Shape){2, {from.dims[0] / width, width}};
    Stage *stage = open_compute(element_type(), shape, NULL);
    note_read(stage, source, IN_ORDER);
    const char *at =
        from.rank == 2 ? FORMAT("[x / %d][x %% %d]", width, width) : FORMAT("[%d * y + x]", width);
    return close_compute(stage, number_at(source, at));
}

#endif
