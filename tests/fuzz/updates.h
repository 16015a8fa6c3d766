/* tests/fuzz/updates.h - random imperative stages and modules. Each reads `source` and returns its
 * result. */
#ifndef FUZZ_UPDATES_H
#define FUZZ_UPDATES_H

#include "computes.h"

static Stage *open_stage(void) {
    const char *name = fresh_name("s");
    LINE("HCL_STAGE(%s) {", name);
    return note_stage(name, name);
}

static void close_blocks(int count) {
    while (count--)
        LINE("}");
}

static bool wraps(const char *type) {
    return starts_with(type, "hcl_int") || starts_with(type, "hcl_uint");
}

/* The subscripts of a neighbour, up to `reach` away. */
static const char *neighbour(Shape shape, const int *reach) {
    hcl__text at = {0};
    for (int d = 0; d < shape.rank; d++)
        hcl__write(&arena, &at, "[%s]", shifted(axis_name(shape, d), between(-reach[d], reach[d])));
    return at.chars;
}

/* In place, from neighbours in any direction, so that some orders of its loops are legal. */
static Tensor *update_in_place(Tensor *target, Tensor *source) {
    Shape shape = source->shape;
    Stage *stage = open_stage();
    hcl__strings axes = {0};
    int reach[MAX_RANK] = {0};
    for (int d = 0; d < shape.rank; d++) {
        int first = reach[d] =
            shape.dims[d] < 4 || chance(25) ? 0 : 1 + (shape.dims[d] > 6 && chance(30));
        int end = shape.dims[d] - first, step = chance(85) ? 1 : 2;
        const char *name = axis_name(shape, d);
        APPEND(axes, chance(85) ? FORMAT("(%s, %d, %d, %d)", name, first, end, step)
                                : FORMAT("(%s, %d, %d, %d)", name, end - 1, first - 1, -step));
        note_loop(stage, name, end - first, reach[d] ? ORDERED_VALUE : NOTHING);
    }
    note_read(stage, source, SCATTERED);
    note_write(stage, target, false);
    LINE("HCL_FOR(%s) {", joined(axes, ", "));
    bool guarded = chance(25);
    if (guarded)
        LINE("HCL_IF(%s) {", coordinate_test(shape));
    for (int count = between(1, 2); count > 0; count--) {
        const char *place =
            number_at(target, chance(75) ? own_subscripts(shape) : neighbour(shape, reach));
        const char *near = neighbour(shape, reach), *old = number_at(target, near);
        const char *own = number_at(source, own_subscripts(shape)), *value = combined(old, own);
        LINE("HCL_DO(%s %s %s);", place, ONE_OF("=", "=", "+="), value);
    }
    close_blocks(2 + guarded);
    return target;
}

static Tensor *add_recurrence(Tensor *source) {
    return update_in_place(chance(50) ? source : new_input(number_type(), source->shape), source);
}

/* A stage is read only after its own input has changed, so it cannot be computed late. */
static Tensor *add_snapshot(Tensor *source) {
    Tensor *before = add_pointwise(source);
    update_in_place(source, source);
    return add_join(before);
}

/* A stencil that adds straight into its result. */
static Tensor *add_accumulation(Tensor *source) {
    Stencil s = random_stencil(source);
    const char *table = new_table(s.taps);
    Tensor *target = new_storage(number_type(), s.result, NULL);
    Stage *stage = open_stage();
    note_axes(stage, s.result, NOTHING);
    note_window(stage, &s);
    note_write(stage, target, true);
    const char *taps = note_tap_loops(
        stage, &s, wraps(target->type) && !is_float(source) ? EXACT_SUM : ORDERED_VALUE);
    LINE("HCL_FOR(%s%s%s) {", axes_text(s.result), *taps ? ", " : "", taps);
    LINE("HCL_DO(%s%s += %s);", target->name, own_subscripts(s.result), weighted_tap(&s, table));
    close_blocks(2);
    return target;
}

/* Every element goes into one of a few, by an update that may or may not commute. */
static Tensor *add_fold(Tensor *source) {
    Shape shape = source->shape;
    int bins = between(1, 6), kind = below(6);
    Tensor *target = new_storage(number_type(), (Shape){1, {bins}}, NULL);
    Stage *stage = open_stage();
    note_axes(stage, shape,
              kind < 3 && wraps(target->type) && !is_float(source) ? EXACT_SUM : ORDERED_VALUE);
    note_read(stage, source, IN_ORDER);
    note_write(stage, target, false);
    const char *value = number_at(source, own_subscripts(shape));
    const char *bin =
        chance(50) ? FORMAT("cast(hcl_uint(5), %s)", value) : axis_name(shape, below(shape.rank));
    const char *place = FORMAT("%s[%s %% %d]", target->name, bin, bins);
    const char *updates[] = {
        "+= 1 +", "-=", "+= 3 *", FORMAT("= 3 * %s +", place), FORMAT("= -%s +", place), "="};
    LINE("HCL_FOR(%s) {", axes_text(shape));
    LINE("HCL_DO(%s %s %s);", place, updates[kind], value);
    close_blocks(2);
    return target;
}

/* Opens the loops over all axes but the last; returns how many blocks that is. */
static int open_rows(Stage *stage, Shape shape, Carried carries) {
    for (int d = 0; d < shape.rank - 1; d++) {
        LINE("HCL_FOR((%s, %d)) {", axis_name(shape, d), shape.dims[d]);
        note_loop(stage, axis_name(shape, d), shape.dims[d], carries);
    }
    return shape.rank - 1;
}

/* An imperfect nest: a variable runs along each row, and may live on into the next. */
static Tensor *add_scan(Tensor *source) {
    Shape shape = source->shape;
    int last = shape.rank - 1, size = shape.dims[last];
    Tensor *target = new_storage(element_type(), shape, NULL);
    Stage *stage = open_stage();
    const char *state = fresh_name("v"),
               *first = number_at(source, subscripts_with(shape, last, "0"));
    const char *type = number_type(),
               *ends[] = {FORMAT("%d", size), FORMAT("min(y + 2, %d)", size),
                          FORMAT("min(cast(hcl_uint(4), %s), %d)", first, size)};
    bool lives_on = chance(20), stops = chance(25), finishes = chance(40);
    if (lives_on)
        LINE("HCL_VAR(%s, %s, 1);", state, type);
    int depth = open_rows(stage, shape, lives_on ? ORDERED_VALUE : NOTHING);
    if (!lives_on)
        LINE("HCL_VAR(%s, %s, %s);", state, type, chance(50) ? first : "0");
    int end = chance(70) ? 0 : between(last ? 1 : 2, 2);
    LINE("HCL_FOR((x, %s)) {", ends[end]);
    note_loop(stage, "x", size, stops ? EARLY_EXIT : ORDERED_VALUE);
    const char *value = number_at(source, own_subscripts(shape));
    if (stops) {
        LINE("HCL_IF(cast(hcl_uint(3), %s) == %d) {", value, below(8));
        LINE("HCL_BREAK();");
        LINE("}");
    }
    LINE("HCL_DO(%s = %s);", state, combined(state, value));
    LINE("HCL_DO(%s%s = %s);", target->name, own_subscripts(shape), as_element(target, state));
    LINE("}");
    if (finishes)
        LINE("HCL_DO(%s += %s);", number_at(target, subscripts_with(shape, last, "0")), state);
    close_blocks(depth + 1);
    bool regular = !stops && !finishes && !end;
    note_read(stage, source, regular ? IN_ORDER : SCATTERED);
    note_write(stage, target, regular);
    return target;
}

/* A compute with locals, and a loop that runs as long as the data says. */
static Tensor *add_iteration(Tensor *source) {
    Stage *stage = open_compute(element_type(), source->shape, NULL);
    const char *rest = fresh_name("v"), *counts = fresh_name("v");
    note_read(stage, source, IN_ORDER);
    note_loop(stage, "while", 4, NO_COUNTER);
    LINE("HCL_VAR(%s, hcl_uint(7), %s);", rest, number_at(source, own_subscripts(source->shape)));
    LINE("HCL_TENSOR(%s, hcl_uint(8), 2);", counts);
    LINE("HCL_WHILE(%s > %d) {", rest, below(9));
    LINE("HCL_DO(%s[%s & 1] += %s);", counts, rest, rest);
    LINE("HCL_DO(%s /= 3);", rest);
    LINE("}");
    return close_compute(stage, FORMAT("(%s[0] - %s[1] + %s)", counts, counts, rest));
}

/* One step from a row, or a tile, to another. */
static Tensor *add_step(Stage *parent, Tensor *from, const char *prefix, Shape shape) {
    bool mirrors = chance(40);
    int last = shape.rank - 1;
    const char *at =
        subscripts_with(shape, mirrors ? last : -1, FORMAT("%d - x", shape.dims[last] - 1));
    Stage *stage = open_compute(element_type(), shape, parent);
    note_read(stage, from, mirrors || *prefix ? SCATTERED : IN_ORDER);
    return close_compute(stage, number_at(from, FORMAT("%s%s", prefix, at)));
}

/* Load, compute and store, as stages inside a loop over rows. */
static Tensor *add_row_steps(Tensor *source) {
    if (source->shape.rank < 2)
        return add_stencil(source);
    Shape row = row_shape(source->shape);
    Tensor *target = new_storage(element_type(), source->shape, NULL);
    Stage *stage = open_stage();
    bool feeds_back = chance(15);
    stage->has_steps = true;
    note_loop(stage, "n", source->shape.dims[0], feeds_back ? ORDERED_VALUE : NOTHING);
    LINE("HCL_FOR((n, %d)) {", source->shape.dims[0]);
    Tensor *step =
        add_step(stage, feeds_back ? target : source, feeds_back ? "[max(n - 1, 0)]" : "[n]", row);
    for (int count = below(3); count > 0; count--)
        step = add_step(stage, step, "", row);
    note_axes(stage, row, NOTHING);
    note_read(stage, step, IN_ORDER);
    note_write(stage, target, !feeds_back);
    const char *value = number_at(step, own_subscripts(row));
    if (feeds_back) {
        note_read(stage, source, IN_ORDER);
        value = FORMAT("(%s + %s)", value, number_at(source, FORMAT("[n]%s", own_subscripts(row))));
    }
    LINE("HCL_FOR(%s) {", axes_text(row));
    LINE("HCL_DO(%s[n]%s = %s);", target->name, own_subscripts(row), as_element(target, value));
    close_blocks(3);
    return target;
}

static Stage *open_module(const char *type) {
    const char *name = fresh_name("f");
    Stage *module = note_stage(name, name);
    module->is_module = true;
    LINE("HCL_DEF(%s, %s) {", name, type);
    return module;
}

static Tensor *new_parameter(const char *type, Shape shape) {
    Tensor *parameter = HCL__NEW(&arena, Tensor, 1);
    const char *name = fresh_name("a");
    *parameter = (Tensor){name, NULL, type, shape, .is_argument = true};
    LINE("HCL_ARG(%s, %s%s);", name, type, dims_text(shape));
    return parameter;
}

/* A module that fills one tensor from another, called on the whole or on each row. */
static Tensor *add_call(Tensor *source) {
    bool by_rows = source->shape.rank > 1 && chance(50);
    Shape shape = by_rows ? row_shape(source->shape) : source->shape;
    Stage *module = open_module("hcl_void");
    Tensor *from = new_parameter(source->type, shape), *to = new_parameter(element_type(), shape);
    if (chance(40))
        from = add_step(module, from, "", shape);
    note_axes(module, shape, NOTHING);
    note_read(module, from, IN_ORDER);
    const char *value = number_at(from, own_subscripts(shape));
    LINE("HCL_FOR(%s) {", axes_text(shape));
    LINE("HCL_DO(%s%s = %s);", to->name, own_subscripts(shape),
         as_element(to, varied(value, shape)));
    close_blocks(2);
    Tensor *target = new_storage(to->type, source->shape, NULL);
    Stage *stage = open_stage();
    note_read(stage, source, from->is_argument ? IN_ORDER : SCATTERED);
    note_write(stage, target, true);
    if (by_rows) {
        note_loop(stage, "n", source->shape.dims[0], NOTHING);
        LINE("HCL_FOR((n, %d)) {", source->shape.dims[0]);
    }
    LINE("HCL_DO(%s(%s%s, %s%s));", module->name, source->name, by_rows ? "[n]" : "", target->name,
         by_rows ? "[n]" : "");
    close_blocks(1 + by_rows);
    return target;
}

/* A module that takes two rows of one tensor, and writes two of another. */
static Tensor *add_row_pairs(Tensor *source) {
    int last = source->shape.dims[0] - 1;
    if (source->shape.rank < 2 || !last)
        return add_call(source);
    Shape row = row_shape(source->shape);
    const char *type = number_type(), *at = own_subscripts(row), *values[2];
    Stage *module = open_module("hcl_void");
    for (int i = 0; i < 2; i++)
        values[i] = number_at(new_parameter(source->type, row), at);
    Tensor *first = new_parameter(type, row), *second = new_parameter(type, row);
    note_axes(module, row, NOTHING);
    LINE("HCL_FOR(%s) {", axes_text(row));
    LINE("HCL_DO(%s%s = %s);", first->name, at, combined(values[0], values[1]));
    LINE("HCL_DO(%s%s += %s);", second->name, at, varied(values[1], row));
    close_blocks(2);
    Tensor *target = new_storage(type, source->shape, NULL);
    Stage *stage = open_stage();
    note_read(stage, source, SCATTERED);
    note_write(stage, target, false);
    note_loop(stage, "n", last, ORDERED_VALUE);
    LINE("HCL_FOR((n, %d)) {", last);
    LINE("HCL_DO(%s(%s[n], %s[%s], %s[n + 1], %s[n]));", module->name, source->name, source->name,
         ONE_OF("n", "n + 1", "0"), target->name, target->name);
    close_blocks(2);
    return target;
}

/* A module for expressions to call, which may return from inside a loop. */
static const char *add_helper(void) {
    Stage *module = open_module(number_type());
    const char *value = new_parameter(number_type(), (Shape){0})->name;
    if (chance(50)) {
        note_loop(module, "k", 3, EARLY_EXIT);
        LINE("HCL_FOR((k, 3)) {");
        LINE("HCL_IF(cast(hcl_uint(2), %s) == k) {", value);
        LINE("HCL_RETURN(%s - k);", value);
        close_blocks(2);
    }
    LINE("HCL_RETURN(%s);", varied(value, (Shape){0}));
    LINE("}");
    return module->name;
}

#endif
