/* tests/fuzz/nests.h - a free-form stage: three loops, with declarations, branches, stores and
 * further loops before, between and after them. */
#ifndef FUZZ_NESTS_H
#define FUZZ_NESTS_H

#include "updates.h"

/* Passed by value, so that what a block declares ends with it. */
typedef struct {
    Tensor *source, *target; /* the target has one more element than each loop has trips */
    int depth;               /* of the loops around this point */
    hcl__strings values, places;
} Scope;

static const char *counter_or_constant(const Scope *s, int d, int size) {
    return d < s->depth ? axis_name(s->target->shape, d) : FORMAT("%d", below(size));
}

/* Mostly the iteration's own element. */
static const char *target_element(const Scope *s) {
    hcl__text at = {0};
    for (int d = 0; d < MAX_RANK; d++) {
        const char *index = counter_or_constant(s, d, s->target->shape.dims[d]);
        if (d < s->depth && chance(15))
            index = chance(70) ? shifted(index, 1) : chance(50) ? "0" : FORMAT("%s / 2", index);
        hcl__write(&arena, &at, "[%s]", index);
    }
    return number_at(s->target, at.chars);
}

static const char *source_element(const Scope *s) {
    hcl__text at = {0};
    for (int d = 0; d < s->source->shape.rank; d++) {
        const char *index = counter_or_constant(s, s->depth ? below(s->depth) : 0, 9);
        hcl__write(&arena, &at, "[%s %% %d]", index, s->source->shape.dims[d]);
    }
    return number_at(s->source, at.chars);
}

static const char *any_operand(const Scope *s) {
    if (s->values.count && chance(50))
        return ANY(s->values);
    return chance(20) ? target_element(s) : source_element(s);
}

static const char *any_value(const Scope *s) {
    const char *first = any_operand(s);
    return chance(50) ? first : combined(first, any_operand(s));
}

static const char *any_test(const Scope *s) {
    if (!s->depth || chance(40))
        return FORMAT("cast(hcl_uint(2), %s) != 1", any_operand(s));
    const char *counter = counter_or_constant(s, below(s->depth), 1);
    const char *other = counter_or_constant(s, below(MAX_RANK), 3);
    return FORMAT("%s %s %s", counter, ONE_OF("<=", ">=", "!=", "% 2 =="), other);
}

static void declare_local(Scope *s) {
    const char *name = fresh_name("v"), *value = any_value(s), *type = number_type();
    int kind = below(4);
    if (kind == 0) {
        LINE("HCL_LET(%s, %s);", name, value);
    } else if (kind == 1) {
        LINE("HCL_TENSOR(%s, %s, 2);", name, type);
        APPEND(s->places, FORMAT("%s[%s %% 2]", name, counter_or_constant(s, below(MAX_RANK), 2)));
        name = FORMAT("%s[%d]", name, below(2));
    } else {
        LINE("HCL_VAR(%s, %s, %s);", name, type, value);
        APPEND(s->places, name);
    }
    APPEND(s->values, name);
}

static void write_store(const Scope *s) {
    const char *place = s->places.count && chance(40) ? ANY(s->places) : target_element(s);
    const char *value = any_value(s);
    LINE("HCL_DO(%s %s %s);", place, ONE_OF("=", "+=", "+=", "-="), value);
}

/* Bounds within [0, size): constant, triangular, from data, or counting down. */
static void open_loop(const Scope *s) {
    int size = s->target->shape.dims[s->depth] - 1;
    const char *name = axis_name(s->target->shape, s->depth);
    int level = s->depth ? below(s->depth) : 0;
    const char *outer = counter_or_constant(s, level, size);
    bool fits = s->target->shape.dims[level] <= size + 1;
    switch (below(14)) {
    case 0: LINE("HCL_FOR((%s, %s, %d)) {", name, outer, size); break;
    case 1:
    case 7:
        LINE("HCL_FOR((%s, %s)) {", name,
             fits ? shifted(outer, 1) : FORMAT("min(%s, %d)", outer, size));
        break;
    case 2: LINE("HCL_FOR((%s, %s / 2, min(2 * %s + 1, %d))) {", name, outer, outer, size); break;
    case 3:
        LINE("HCL_FOR((%s, min(cast(hcl_uint(3), %s), %d))) {", name, any_operand(s), size);
        break;
    case 4: LINE("HCL_FOR((%s, cast(hcl_uint(2), %s), %d)) {", name, any_operand(s), size); break;
    case 5: LINE("HCL_FOR((%s, %d, -1, -1)) {", name, size - 1); break;
    case 6: LINE("HCL_FOR((%s, 1, %d, 2)) {", name, size); break;
    default: LINE("HCL_FOR((%s, %d)) {", name, size);
    }
}

static void write_side_statements(Scope *s) {
    while (chance(40)) {
        int kind = below(10);
        Scope inner = *s;
        if (kind < 5) {
            declare_local(s);
            continue;
        }
        if (kind == 5)
            LINE("HCL_IF(%s) {", any_test(s));
        bool loops = kind == 6 && s->depth < MAX_RANK;
        if (loops)
            open_loop(s);
        inner.depth += loops;
        write_store(&inner);
        close_blocks(kind == 5 || loops);
    }
}

static void write_level(Scope s) {
    write_side_statements(&s);
    if (s.depth == MAX_RANK) {
        write_store(&s);
    } else if (chance(15)) {
        bool in_else = chance(30);
        LINE("HCL_IF(%s) {", any_test(&s));
        if (in_else) {
            write_store(&s);
            LINE("}");
            LINE("HCL_ELSE {");
        }
        write_level(s);
        LINE("}");
    } else {
        open_loop(&s);
        s.depth++;
        write_level(s);
        s.depth--;
        LINE("}");
    }
    write_side_statements(&s);
    if (s.places.count && chance(40))
        LINE("HCL_DO(%s += %s);", target_element(&s), s.places.at[s.places.count - 1]);
}

static Tensor *add_free_nest(Tensor *source) {
    Shape shape = {.rank = MAX_RANK};
    for (int d = 0; d < MAX_RANK; d++)
        shape.dims[d] = between(3, 6);
    Scope s = {.source = source, .target = new_storage(number_type(), shape, NULL)};
    Stage *stage = open_stage();
    note_axes(stage, shape, NOTHING);
    note_read(stage, source, SCATTERED);
    note_write(stage, s.target, false);
    write_level(s);
    LINE("}");
    return s.target;
}

#endif
