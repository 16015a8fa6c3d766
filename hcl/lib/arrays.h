/* hcl/lib/arrays.h - operators that move elements and change none: pad, reshape, flatten,
 * transpose and concatenate. They take any type, structs too. Their loops are i0, i1 and so on. */
#ifndef HCL__LIB_ARRAYS_H
#define HCL__LIB_ARRAYS_H

#include "formats.h"

/* hcl_op_pad(t, .before = {0, 1}, .after = {0, 1}). Options: .mode, .value, .name. */
#define hcl_op_pad(...) hcl__op_pad(HCL_HERE, (hcl__op_pad_options){.input = __VA_ARGS__})
/* hcl_op_reshape(t, {6, -1}), in row-major order; -1 takes what is left. Option: .name. */
#define hcl_op_reshape(t, ...) \
    hcl__op_reshape(HCL_HERE, t, (hcl__op_reshape_options){.dims = __VA_ARGS__})
/* hcl_op_flatten(t). Options: .keep leading dimensions stay, .name. */
#define hcl_op_flatten(...) \
    hcl__op_flatten(HCL_HERE, (hcl__op_flatten_options){.input = __VA_ARGS__})
/* hcl_op_transpose(t, {2, 0, 1}); with no axes it reverses them. Option: .name. */
#define hcl_op_transpose(...) \
    hcl__op_transpose(HCL_HERE, (hcl__op_transpose_options){.input = __VA_ARGS__})
/* hcl_op_concatenate({a, b}, axis), of up to 32 tensors. Options: .type, .name. */
#define hcl_op_concatenate(...) \
    hcl__op_concatenate(HCL_HERE, (hcl__op_concatenate_options){.inputs = __VA_ARGS__})

/* What lies beyond a border: .value, the nearest element, or the mirror image without the border.
 */
typedef enum { HCL_OP_CONSTANT, HCL_OP_EDGE, HCL_OP_REFLECT } hcl_op_border;

/* ---- Pad ---- */

typedef struct {
    hcl_tensor input;
    int before[HCL_MAX_RANK], after[HCL_MAX_RANK];
    hcl_op_border mode;
    double value;
    const char *name;
} hcl__op_pad_options;

static inline bool hcl__op_can_pad(const hcl__op_pad_options *o, hcl_op_shape shape, int d) {
    int most = hcl__op_max(o->before[d], o->after[d]);
    if (o->before[d] < 0 || o->after[d] < 0 || (most && d >= shape.rank))
        hcl_refuse("hcl_op_pad cannot add %d and %d to the axis %d of %s" HCL_HELP
                   "give amounts of 0 or more, one for each dimension",
                   o->before[d], o->after[d], d, hcl__op_quoted(o->input).text);
    else if (o->mode == HCL_OP_REFLECT && most && most >= shape.dims[d])
        hcl_refuse("hcl_op_pad cannot reflect %d elements along the axis %d of %s" HCL_HELP
                   "pad by less than the extent, or in two steps",
                   most, d, hcl__op_quoted(o->input).text);
    else
        return true;
    return false;
}

static inline hcl_expr hcl__op_border_position(hcl_op_border mode, hcl_expr at, int64_t last) {
    HCL_BIND(at, last);
    if (mode == HCL_OP_REFLECT)
        return HCL_EXPR(at < 0 ? -at : at > last ? 2 * last - at : at);
    return mode == HCL_OP_EDGE ? HCL_EXPR(clamp(at, 0, last)) : at;
}

static inline hcl_expr hcl__op_also_inside(hcl_expr inside, hcl_expr at, int64_t extent) {
    HCL_BIND(inside, at, extent);
    return HCL_EXPR(inside && at >= 0 && at < extent);
}

static inline hcl_tensor hcl__op_pad(hcl_site caller, hcl__op_pad_options o) {
    hcl_begin_operator(caller);
    hcl_op_shape from = hcl__op_shape(o.input), shape = from;
    if ((unsigned)o.mode > HCL_OP_REFLECT || (o.mode != HCL_OP_CONSTANT && o.value != 0))
        return HCL__OP_REFUSE("hcl_op_pad cannot have this .mode%s" HCL_HELP
                              "give a .value, or else HCL_OP_EDGE or HCL_OP_REFLECT",
                              o.value != 0 ? " with a .value" : "");
    for (int d = 0; d < HCL_MAX_RANK; d++) {
        if (!hcl__op_can_pad(&o, from, d))
            return (hcl_tensor){0};
        shape.dims[d] += (int64_t)o.before[d] + o.after[d];
    }
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "pad"), shape, NULL);
    hcl__op_index index = nest.index;
    hcl_expr inside = hcl_integer(1);
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] == from.dims[d])
            continue;
        hcl_expr at = hcl__op_with(index.at[d], "-", o.before[d]);
        index.at[d] = hcl__op_border_position(o.mode, at, from.dims[d] - 1);
        if (o.mode == HCL_OP_CONSTANT)
            inside = hcl__op_also_inside(inside, at, from.dims[d]);
    }
    hcl_type type = hcl_type_of(nest.result);
    hcl_expr fill = hcl_describe(type).is_struct && o.value == 0
                        ? hcl__op_from_bits(type, hcl_integer(0))
                        : hcl_cast(type, hcl_real(o.value));
    hcl_expr element = hcl_cast(type, hcl__op_at(o.input, index));
    return hcl__op_finish(nest, hcl_apply("?:", inside, element, fill));
}

/* ---- Reshape and flatten ---- */

typedef struct {
    int64_t dims[HCL_MAX_RANK];
    const char *name;
} hcl__op_reshape_options;

typedef struct {
    hcl_tensor input;
    int keep;
    const char *name;
} hcl__op_flatten_options;

/* The subscript along `axis` of `from`. It depends only on the dimensions of `to` that it overlaps,
 * so that one which both shapes share needs no division. */
static inline hcl_expr hcl__op_regrouped(hcl_op_shape from, int axis, hcl_op_shape to,
                                         hcl__op_index index) {
    int64_t step = hcl__op_elements(from, axis + 1, from.rank), period = step * from.dims[axis];
    int64_t unit = 1, reach = 1;
    hcl_expr offset = hcl_integer(0);
    for (int d = 0; d < to.rank; d++) {
        int64_t stride = hcl__op_elements(to, d + 1, to.rank);
        unit = step % stride == 0 && stride > unit ? stride : unit;
    }
    for (int d = 0; d < to.rank; d++) {
        int64_t stride = hcl__op_elements(to, d + 1, to.rank);
        if (stride % period == 0 || stride < unit)
            continue;
        offset = hcl_apply("+", offset, hcl__op_with(index.at[d], "*", stride / unit));
        reach += stride * (to.dims[d] - 1);
    }
    offset = hcl__op_with(offset, "/", step / unit);
    return reach > period ? hcl__op_with(offset, "%", from.dims[axis]) : offset;
}

static inline hcl_tensor hcl__op_regroup(hcl_tensor input, hcl_op_shape to, const char *name) {
    hcl_op_shape from = hcl__op_shape(input);
    hcl__op_nest nest = hcl__op_begin_compute(name, to, NULL);
    hcl__op_index index = {0};
    for (int d = 0; d < from.rank; d++)
        index.at[d] = hcl__op_regrouped(from, d, to, nest.index);
    return hcl__op_finish(nest, hcl__op_at(input, index));
}

/* Works out the extent that is -1. */
static inline bool hcl__op_holds_exactly(hcl_op_shape *shape, int64_t count) {
    int open = -1;
    for (int d = 0; d < shape->rank; d++) {
        if (shape->dims[d] == -1 && open < 0)
            open = d;
        else if (shape->dims[d] < 1 || count % shape->dims[d])
            return false;
        else
            count /= shape->dims[d];
    }
    if (open >= 0)
        shape->dims[open] = count;
    return open >= 0 || count == 1;
}

static inline hcl_tensor hcl__op_reshape(hcl_site caller, hcl_tensor input,
                                         hcl__op_reshape_options o) {
    hcl_begin_operator(caller);
    hcl_op_shape from = hcl__op_shape(input), to = {.type = from.type};
    for (int d = 0; d < HCL_MAX_RANK; d++)
        if ((to.dims[d] = o.dims[d]) != 0)
            to.rank = d + 1;
    int64_t count = hcl__op_elements(from, 0, from.rank);
    if (!hcl__op_holds_exactly(&to, count))
        return HCL__OP_REFUSE("hcl_op_reshape cannot make %s of %s" HCL_HELP
                              "give extents whose product is %" PRId64 "; one of them may be -1",
                              hcl__op_dims_text(to).text, hcl__op_quoted(input).text, count);
    return hcl__op_regroup(input, to, hcl__op_name(o.name, "reshape"));
}

static inline hcl_tensor hcl__op_flatten(hcl_site caller, hcl__op_flatten_options o) {
    hcl_begin_operator(caller);
    hcl_op_shape shape = hcl__op_shape(o.input);
    if (o.keep < 0 || (o.keep && o.keep >= shape.rank))
        return HCL__OP_REFUSE("hcl_op_flatten cannot keep %d dimensions of %s" HCL_HELP
                              "give a .keep from 0 to one less than the rank",
                              o.keep, hcl__op_quoted(o.input).text);
    shape.dims[o.keep] = hcl__op_elements(shape, o.keep, shape.rank);
    shape.rank = o.keep + 1;
    return hcl__op_regroup(o.input, shape, hcl__op_name(o.name, "flatten"));
}

/* ---- Transpose ---- */

typedef struct {
    hcl_tensor input;
    int axes[HCL_MAX_RANK];
    const char *name;
} hcl__op_transpose_options;

static inline bool hcl__op_settle_axes(int *axes, int rank) {
    bool given = false;
    unsigned seen = 0;
    for (int d = 0; d < HCL_MAX_RANK; d++)
        given |= axes[d] != 0;
    for (int d = 0; d < HCL_MAX_RANK; d++) {
        if (d < rank)
            axes[d] = !given ? rank - 1 - d : axes[d] < 0 ? axes[d] + rank : axes[d];
        if (d < rank ? axes[d] < 0 || axes[d] >= rank : axes[d] != 0)
            return false;
        seen |= d < rank ? 1U << axes[d] : 0;
    }
    return seen + 1 == 1U << rank;
}

static inline hcl_tensor hcl__op_transpose(hcl_site caller, hcl__op_transpose_options o) {
    hcl_begin_operator(caller);
    hcl_op_shape from = hcl__op_shape(o.input), shape = from;
    if (!hcl__op_settle_axes(o.axes, from.rank))
        return HCL__OP_REFUSE("hcl_op_transpose is not given an order of the axes of %s" HCL_HELP
                              "name each of its %d axes once, or none to reverse them",
                              hcl__op_quoted(o.input).text, from.rank);
    for (int d = 0; d < from.rank; d++)
        shape.dims[d] = from.dims[o.axes[d]];
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "transpose"), shape, NULL);
    hcl__op_index index = {0};
    for (int d = 0; d < from.rank; d++)
        index.at[o.axes[d]] = nest.index.at[d];
    return hcl__op_finish(nest, hcl__op_at(o.input, index));
}

/* ---- Concatenate ---- */

enum { HCL__OP_MAX_INPUTS = 32 };

typedef struct {
    hcl_tensor inputs[HCL__OP_MAX_INPUTS];
    int axis;
    hcl_type type;
    const char *name;
} hcl__op_concatenate_options;

static inline bool hcl__op_agree_but_for(hcl_op_shape a, hcl_op_shape b, int axis) {
    for (int d = 0; d < a.rank && d < b.rank; d++)
        if (d != axis && a.dims[d] != b.dims[d])
            return false;
    return a.rank == b.rank;
}

static inline hcl_tensor hcl__op_concatenate(hcl_site caller, hcl__op_concatenate_options o) {
    hcl_begin_operator(caller);
    if (!hcl__op_find_axis("hcl_op_concatenate", o.inputs[0], &o.axis))
        return (hcl_tensor){0};
    hcl_op_shape shape = hcl__op_shape(o.inputs[0]);
    int count = HCL__OP_MAX_INPUTS;
    while (hcl_is_empty(o.inputs[count - 1]))
        count--;
    for (int i = 1; i < count; i++) {
        hcl_op_shape next = hcl__op_shape(o.inputs[i]);
        if (!hcl__op_agree_but_for(shape, next, o.axis))
            return HCL__OP_REFUSE(
                "hcl_op_concatenate cannot join %s and %s along the axis %d" HCL_HELP
                "make their ranks and their other extents the same",
                hcl__op_quoted(o.inputs[0]).text, hcl__op_quoted(o.inputs[i]).text, o.axis);
        shape.type = hcl__op_common_type(shape.type, next.type);
        shape.dims[o.axis] += next.dims[o.axis];
    }
    shape.type = hcl__op_type(o.type, shape.type);
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "concatenate"), shape, NULL);
    hcl_expr position = nest.index.at[o.axis], value = {0};
    int64_t end = shape.dims[o.axis];
    for (int i = count - 1; i >= 0; i--) {
        int64_t start = end - hcl_dim(o.inputs[i], o.axis);
        hcl_expr own =
            hcl__op_along(o.inputs[i], nest.index, o.axis, hcl__op_with(position, "-", start));
        own = hcl_cast(hcl_type_of(nest.result), own);
        value =
            i == count - 1 ? own : hcl_apply("?:", hcl__op_with(position, "<", end), own, value);
        end = start;
    }
    return hcl__op_finish(nest, value);
}

#endif
