/* tests/fuzz/values.h - random types, declarations and expressions. */
#ifndef FUZZ_VALUES_H
#define FUZZ_VALUES_H

#include "sketch.h"

static const char *integer_type(void) {
    return ONE_OF("hcl_int(8)", "hcl_uint(8)", "hcl_int(16)", "hcl_int(16)", "hcl_int(32)",
                  "hcl_uint(32)", "hcl_uint(5)", "hcl_int(11)", "hcl_uint(19)", "hcl_int(64)",
                  "hcl_int(70)");
}

static bool avoids_float64; /* which the Verilog back end refuses */

static const char *number_type(void) {
    if (chance(65))
        return integer_type();
    return ONE_OF("hcl_fixed(16, 8)", "hcl_ufixed(12, 3)", "hcl_fixed(20, 4)", "hcl_float(32)",
                  "hcl_float(32)", avoids_float64 ? "hcl_float(32)" : "hcl_float(64)",
                  "hcl_saturate(hcl_int(14))", "hcl_round(hcl_fixed(14, 2))",
                  "hcl_saturate(hcl_round_even(hcl_fixed(24, 1)))");
}

static const char *element_type(void) {
    return sketch.has_struct && chance(30) ? "pair" : number_type();
}

static bool is_struct(const Tensor *tensor) {
    return !strcmp(tensor->type, "pair");
}

static bool is_float(const Tensor *tensor) {
    return starts_with(tensor->type, "hcl_float");
}

static Shape random_shape(void) {
    static const int ranks[] = {1, 1, 2, 2, 2, 2, 2, 3}, longest[] = {0, 24, 11, 6};
    Shape shape = {.rank = PICK(ranks)};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = chance(5) ? 1 : between(3, longest[shape.rank]);
    return shape;
}

static Tensor *new_input(const char *type, Shape shape) {
    Tensor *tensor = note_tensor("in", type, shape, NULL);
    tensor->is_argument = true;
    LINE("HCL_INPUT(%s, %s%s);", tensor->name, type, dims_text(shape));
    return tensor;
}

static Tensor *new_storage(const char *type, Shape shape, const Stage *parent) {
    Tensor *tensor = note_tensor("t", type, shape, parent);
    LINE("HCL_TENSOR(%s, %s%s);", tensor->name, type, dims_text(shape));
    return tensor;
}

/* Returns its name. */
static const char *new_table(Shape shape) {
    const char *name = fresh_name("k");
    hcl__text values = {0};
    for (int i = 0; i < element_count(shape); i++)
        hcl__write(&arena, &values, ", %d", between(-4, 7));
    LINE("HCL_CONST(%s, hcl_int(4), (%s)%s);", name, dims_text(shape) + strlen(", "), values.chars);
    return name;
}

/* An element, or a field of it: a number that can be read or assigned. */
static const char *number_at(const Tensor *tensor, const char *subscripts) {
    return FORMAT("%s%s%s", tensor->name, subscripts,
                  is_struct(tensor) ? ONE_OF(".re", ".im") : "");
}

/* "x", "x + 2" or "x - 1" */
static const char *shifted(const char *index, int offset) {
    return offset ? FORMAT("%s %c %d", index, offset < 0 ? '-' : '+', abs(offset)) : index;
}

/* A truth about the coordinates in a shape. */
static const char *coordinate_test(Shape shape) {
    int d = below(shape.rank), limit = below(shape.dims[d] + 1);
    const char *test =
        FORMAT("%s %s %d", axis_name(shape, d), ONE_OF("<", ">=", "==", "!=", "% 3 <"), limit);
    if (!chance(25))
        return test;
    const char *joint = ONE_OF("&&", "||");
    return FORMAT("(%s %s %s)", test, joint, coordinate_test(shape));
}

/* A constant, a coordinate in the shape, or the design's scalar input. */
static const char *small_operand(Shape shape) {
    if (shape.rank && chance(40))
        return axis_name(shape, below(shape.rank));
    return sketch.scalar && chance(30) ? sketch.scalar : FORMAT("%d", between(1, 9));
}

/* A number that depends on both, whatever their types; each is evaluated on every path. */
static const char *combined(const char *a, const char *b) {
    switch (below(10)) {
    case 0: return FORMAT("(%s * %s)", a, b);
    case 1: return FORMAT("(%s(%s, %s) + %s)", ONE_OF("min", "max"), a, b, a);
    case 2: return FORMAT("(cast(hcl_int(12), %s) ^ cast(hcl_uint(9), %s))", a, b);
    case 3: return FORMAT("(%s < %s ? %s : 3 * %s)", a, b, a, b);
    case 4:
    case 5:
    case 6: return FORMAT("(%s - %s)", a, b);
    default: return FORMAT("(%d * %s + %s)", between(2, 5), a, b);
    }
}

/* A number that depends on `a`, and perhaps on the coordinates in a shape. */
static const char *varied(const char *a, Shape shape) {
    switch (below(12)) {
    case 0: return FORMAT("abs(%s)", a);
    case 1: return FORMAT("(cast(hcl_int(20), %s) %s)", a, ONE_OF(">> 2", "/ 3", "% 7", "& 127"));
    case 2: return sketch.helper ? FORMAT("%s(%s)", sketch.helper, a) : a;
    case 3: return shape.rank ? FORMAT("(%s ? %s : -%s)", coordinate_test(shape), a, a) : a;
    case 4:
    case 5:
    case 6: return combined(a, small_operand(shape));
    default: return a;
    }
}

/* What to store in the tensor for this number. */
static const char *as_element(const Tensor *tensor, const char *value) {
    return is_struct(tensor) ? FORMAT("pair(%s, 1 - %s)", value, value) : value;
}

#endif
