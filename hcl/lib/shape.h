/* hcl/lib/shape.h - shapes, and the loops over them, for operators of any rank.
 *
 * An operator is a macro that gathers its arguments and options in a struct, and a function that
 * opens a block with hcl_begin_operator. One that refuses returns at once: the error sticks to the
 * design, so the open block no longer matters. */
#ifndef HCL__LIB_SHAPE_H
#define HCL__LIB_SHAPE_H

#include "../../hcl.h"

#include <inttypes.h>
#include <string.h>

/* The type and dimensions of a tensor, such as one that a module will take. */
typedef struct {
    hcl_type type;
    int rank;
    int64_t dims[HCL_MAX_RANK];
} hcl_op_shape;

/* HCL_OP_SHAPE(type, dims...), with at least one dimension. */
#define HCL_OP_SHAPE(type, ...) \
    ((hcl_op_shape){type, (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define hcl_op_shape_of(tensor) hcl__op_shape_at(HCL_HERE, tensor)

static inline hcl_op_shape hcl__op_shape(hcl_tensor tensor) {
    hcl_op_shape shape = {.type = hcl_type_of(tensor), .rank = hcl_rank(tensor)};
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = hcl_dim(tensor, d);
    return shape;
}

static inline hcl_op_shape hcl__op_shape_at(hcl_site caller, hcl_tensor tensor) {
    hcl_begin_operator(caller);
    hcl_op_shape shape = hcl__op_shape(tensor);
    hcl_end();
    return shape;
}

static inline int64_t hcl__op_elements(hcl_op_shape shape, int from, int to) {
    int64_t count = 1;
    for (int d = from; d < to; d++)
        count *= shape.dims[d];
    return count;
}

static inline hcl_op_shape hcl__op_without(hcl_op_shape shape, int axis) {
    shape.rank--;
    for (int d = axis; d < shape.rank; d++)
        shape.dims[d] = shape.dims[d + 1];
    return shape;
}

/* ---- Refusals ---- */

#define HCL__OP_REFUSE(...) (hcl_refuse(__VA_ARGS__), (hcl_tensor){0})

typedef struct {
    char text[320];
} hcl__op_text;

static inline hcl__op_text hcl__op_dims_text(hcl_op_shape shape) {
    hcl__op_text dims = {"a scalar"};
    for (int d = 0, used = 0; d < shape.rank; d++)
        used += snprintf(dims.text + used, 24, "[%" PRId64 "]", shape.dims[d]);
    return dims;
}

/* Such as 'A'[3][4]. */
static inline hcl__op_text hcl__op_quoted(hcl_tensor tensor) {
    hcl__op_text quoted;
    hcl_op_shape shape = hcl__op_shape(tensor);
    snprintf(quoted.text, sizeof quoted.text, "'%.100s'%.200s", hcl_name_of(tensor),
             shape.rank ? hcl__op_dims_text(shape).text : "");
    return quoted;
}

/* Counts a negative axis from the end. */
static inline bool hcl__op_find_axis(const char *op, hcl_tensor tensor, int *axis) {
    int rank = hcl_rank(tensor);
    if (*axis < -rank || *axis >= rank) {
        hcl_refuse("%s is given the axis %d, which %s does not have" HCL_HELP
                   "axes count from 0, or back from -1, which is the last",
                   op, *axis, hcl__op_quoted(tensor).text);
        return false;
    }
    *axis += *axis < 0 ? rank : 0;
    return !hcl_is_empty(tensor);
}

/* For a tensor that has one value for each channel. */
static inline bool hcl__op_is_vector(const char *op, const char *role, hcl_tensor tensor,
                                     int64_t length) {
    if (hcl_rank(tensor) == 1 && hcl_dim(tensor, 0) == length)
        return true;
    hcl_refuse("the %s of %s must have the shape [%" PRId64 "], but is %s" HCL_HELP
               "give one value for each channel of the result",
               role, op, length, hcl__op_quoted(tensor).text);
    return false;
}

/* ---- Subscripts ---- */

typedef struct {
    hcl_expr at[HCL_MAX_RANK];
} hcl__op_index;

static inline hcl_expr hcl__op_at(hcl_tensor tensor, hcl__op_index index) {
    return hcl_element(tensor, index.at);
}

/* The element whose subscript along `axis` is `position` instead. */
static inline hcl_expr hcl__op_along(hcl_tensor tensor, hcl__op_index index, int axis,
                                     hcl_expr position) {
    index.at[axis] = position;
    return hcl_element(tensor, index.at);
}

/* Frees the place of `axis` among subscripts that lack it. */
static inline hcl__op_index hcl__op_make_room(hcl__op_index index, int axis) {
    for (int d = HCL_MAX_RANK - 1; d > axis; d--)
        index.at[d] = index.at[d - 1];
    return index;
}

static inline hcl_expr hcl__op_with(hcl_expr e, const char *operation, int64_t number) {
    return hcl_apply(operation, e, hcl_integer(number));
}

static inline hcl_expr hcl__op_axis_below(const char *name, int64_t extent) {
    return hcl_axis(name, hcl_integer(0), hcl_integer(extent));
}

/* ---- Loops ---- */

static inline const char *hcl__op_name(const char *given, const char *usual) {
    return given ? given : usual;
}

static inline const char *hcl__op_loop_name(int dim) {
    static const char *const names[HCL_MAX_RANK] = {"i0", "i1", "i2", "i3", "i4", "i5", "i6", "i7"};
    return names[dim];
}

static inline hcl_expr hcl__op_begin_loop(const char *name, int64_t extent) {
    return hcl_begin_for(name, hcl_integer(0), hcl_integer(extent), 1);
}

/* The loops that give each element of a result its value: a compute, or in a module, loops that
 * fill its last argument. */
typedef struct {
    hcl_tensor result;
    hcl__op_index index;
    bool fills_argument;
} hcl__op_nest;

/* `loops` may be NULL, for i0, i1 and so on. */
static inline hcl__op_nest hcl__op_begin_compute(const char *name, hcl_op_shape shape,
                                                 const char *const *loops) {
    hcl__op_nest nest = {0};
    nest.result =
        hcl_begin_compute_over(loops, name, shape.type, shape.rank, shape.dims, nest.index.at);
    return nest;
}

static inline hcl_tensor hcl__op_argument(const char *name, hcl_op_shape shape) {
    return hcl_arg(name, shape.type, shape.rank, shape.dims);
}

static inline hcl__op_nest hcl__op_begin_filling(hcl_op_shape shape, const char *const *loops) {
    hcl__op_nest nest = {.result = hcl__op_argument("result", shape), .fills_argument = true};
    for (int d = 0; d < shape.rank; d++)
        nest.index.at[d] =
            hcl__op_begin_loop(loops ? loops[d] : hcl__op_loop_name(d), shape.dims[d]);
    return nest;
}

static inline hcl_tensor hcl__op_end_nest(hcl__op_nest nest, hcl_expr value) {
    if (nest.fills_argument)
        hcl_assign(hcl__op_at(nest.result, nest.index), value);
    else
        hcl_yield(value);
    for (int open = nest.fills_argument ? hcl_rank(nest.result) : 1; open > 0; open--)
        hcl_end();
    return nest.result;
}

/* Ends the operator too. */
static inline hcl_tensor hcl__op_finish(hcl__op_nest nest, hcl_expr value) {
    hcl__op_end_nest(nest, value);
    hcl_end();
    return nest.result;
}

/* Opens a loop for each dimension but `axis`, so that the body works on one line along that. */
static inline hcl__op_index hcl__op_begin_lines(hcl_op_shape shape, int axis) {
    hcl__op_index index = {0};
    for (int d = 0; d < shape.rank; d++)
        if (d != axis)
            index.at[d] = hcl__op_begin_loop(hcl__op_loop_name(d), shape.dims[d]);
    return index;
}

static inline void hcl__op_end_lines(hcl_op_shape shape) {
    for (int d = 1; d < shape.rank; d++)
        hcl_end();
}

/* The name of something that serves the tensor, such as "sort_stage". */
static inline hcl__op_text hcl__op_part_name(const char *name, const char *part) {
    hcl__op_text joined;
    snprintf(joined.text, sizeof joined.text, "%.280s_%.20s", name, part);
    return joined;
}

/* Declares a result that is no compute, and opens the stage that writes it. */
static inline hcl_tensor hcl__op_begin_stage(const char *name, hcl_op_shape shape) {
    hcl_tensor result = hcl_zeros(name, shape.type, shape.rank, shape.dims);
    hcl_begin_stage(hcl__op_part_name(hcl_name_of(result), "stage").text);
    return result;
}

#endif
