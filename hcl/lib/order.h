/* hcl/lib/order.h - sort and argmax along an axis, as stages and as modules. */
#ifndef HCL__LIB_ORDER_H
#define HCL__LIB_ORDER_H

#include "formats.h"

/* hcl_op_sort(t, axis) is stable. Options: .descending, .merge, .name. */
#define hcl_op_sort(t, ...) hcl__op_sort(HCL_HERE, t, (hcl__op_sort_options){.axis = __VA_ARGS__})
/* hcl_op_sort_module(shape, axis) is called as f(input, result). */
#define hcl_op_sort_module(shape, ...) \
    hcl__op_sort_module(HCL_HERE, shape, (hcl__op_sort_options){.axis = __VA_ARGS__})
/* hcl_op_argmax(t, axis) gives the first place of the greatest. Options: .type, .name. */
#define hcl_op_argmax(t, ...) \
    hcl__op_argmax(HCL_HERE, t, (hcl__op_argmax_options){.axis = __VA_ARGS__})
/* hcl_op_argmax_module(shape, axis) is called as f(input, result); for a vector, f(input) returns
 * the place. */
#define hcl_op_argmax_module(shape, ...) \
    hcl__op_argmax_module(HCL_HERE, shape, (hcl__op_argmax_options){.axis = __VA_ARGS__})

/* ---- Sort ---- */

typedef struct {
    int axis;
    bool descending, merge;
    const char *name;
} hcl__op_sort_options;

/* One line of a sort. */
typedef struct {
    hcl_tensor input, result;
    hcl__op_index line;
    hcl__op_sort_options options;
} hcl__op_sorter;

/* Whether `a` must go before `b`. As in NumPy, NaN is the greatest. */
static inline hcl_expr hcl__op_precedes(const hcl__op_sorter *sorter, hcl_expr a, hcl_expr b) {
    hcl_expr low = sorter->options.descending ? b : a, high = sorter->options.descending ? a : b;
    HCL_BIND(low, high);
    if (hcl__op_is_float(hcl_type_of(sorter->input)))
        return HCL_EXPR(low < high || (high != high && low == low));
    return HCL_EXPR(low < high);
}

static inline hcl_expr hcl__op_on_line(const hcl__op_sorter *sorter, hcl_tensor tensor,
                                       hcl_expr position) {
    return hcl__op_along(tensor, sorter->line, sorter->options.axis, position);
}

/* Each element moves those that it precedes up by a place. Every place compares on its own, so with
 * `held` in registers one element goes in each cycle. */
static inline void hcl__op_insertion_sort(const hcl__op_sorter *sorter, int length) {
    HCL_BIND(length);
    HCL_TENSOR(held, hcl_type_of(sorter->input), length);
    HCL_FOR((take, length)) {
        hcl_expr next = hcl_let("next", hcl__op_on_line(sorter, sorter->input, take));
        HCL_BIND(next);
        HCL_FOR((place, length)) {
            HCL_LET(k, length - 1 - place);
            hcl_expr before_lower = hcl__op_precedes(sorter, next, HCL_EXPR(held[max(k - 1, 0)]));
            hcl_expr before_own = hcl__op_precedes(sorter, next, HCL_EXPR(held[k]));
            HCL_BIND(before_lower, before_own);
            HCL_IF(k > 0 && k <= take && before_lower) {
                HCL_DO(held[k] = held[max(k - 1, 0)]);
            }
            HCL_ELIF(k == take || (k < take && before_own)) {
                HCL_DO(held[k] = next);
            }
        }
    }
    HCL_FOR((give, length)) {
        hcl_assign(hcl__op_on_line(sorter, sorter->result, give), HCL_EXPR(held[give]));
    }
}

/* Each pass merges pairs of runs from one half of `held` into the other. */
static inline void hcl__op_merge_sort(const hcl__op_sorter *sorter, int length) {
    int passes = hcl__op_log2(length);
    hcl_type cursor = hcl_uint(passes + 2);
    HCL_BIND(length, passes);
    HCL_TENSOR(held, hcl_type_of(sorter->input), 2, length);
    HCL_FOR((take, length)) {
        hcl_assign(HCL_EXPR(held[0][take]), hcl__op_on_line(sorter, sorter->input, take));
    }
    HCL_FOR((pass, passes)) {
        HCL_VAR(left, cursor, 0);
        HCL_VAR(right, cursor, 0);
        HCL_FOR((place, length)) {
            HCL_LET(start, place >> (pass + 1) << (pass + 1));
            HCL_LET(middle, min(start + (1 << pass), length));
            HCL_IF(place == start) {
                HCL_DO(left = start);
                HCL_DO(right = middle);
            }
            HCL_LET(a, held[pass & 1][min(left, length - 1)]);
            HCL_LET(b, held[pass & 1][min(right, length - 1)]);
            hcl_expr b_first = hcl__op_precedes(sorter, b, a);
            HCL_BIND(b_first);
            HCL_LET(from_right,
                    left >= middle || (right < min(start + (2 << pass), length) && b_first));
            HCL_DO(held[1 - (pass & 1)][place] = from_right ? b : a);
            HCL_DO(left += !from_right);
            HCL_DO(right += from_right);
        }
    }
    HCL_FOR((give, length)) {
        hcl_assign(hcl__op_on_line(sorter, sorter->result, give), HCL_EXPR(held[passes & 1][give]));
    }
}

static inline void hcl__op_sort_lines(hcl_tensor input, hcl_tensor result, hcl__op_sort_options o) {
    if (!hcl__op_find_axis("hcl_op_sort", input, &o.axis))
        return;
    hcl_op_shape shape = hcl__op_shape(input);
    hcl__op_sorter sorter = {input, result, hcl__op_begin_lines(shape, o.axis), o};
    int length = (int)shape.dims[o.axis];
    (o.merge && length > 1 ? hcl__op_merge_sort : hcl__op_insertion_sort)(&sorter, length);
    hcl__op_end_lines(shape);
}

static inline hcl_tensor hcl__op_sort(hcl_site caller, hcl_tensor input, hcl__op_sort_options o) {
    hcl_begin_operator(caller);
    hcl_tensor result = hcl__op_begin_stage(hcl__op_name(o.name, "sort"), hcl__op_shape(input));
    hcl__op_sort_lines(input, result, o);
    hcl_end();
    hcl_end();
    return result;
}

static inline hcl_module hcl__op_sort_module(hcl_site caller, hcl_op_shape shape,
                                             hcl__op_sort_options o) {
    hcl_begin_operator(caller);
    HCL_DEF(arrange, hcl_void) {
        hcl_name(arrange, hcl__op_name(o.name, "sort"));
        hcl_tensor input = hcl__op_argument("input", shape);
        hcl__op_sort_lines(input, hcl__op_argument("result", hcl__op_shape(input)), o);
    }
    hcl_end();
    return arrange;
}

/* ---- Argmax ---- */

typedef struct {
    int axis;
    hcl_type type;
    const char *name;
} hcl__op_argmax_options;

static inline hcl_type hcl__op_place_type(hcl_type given, int64_t length) {
    return hcl__op_type(given, hcl_uint(hcl__op_max(hcl__op_log2((double)length), 1)));
}

static inline hcl_expr hcl__op_best_place(hcl_tensor input, hcl__op_index others, int axis) {
    hcl_expr k = hcl__op_axis_below("k", hcl_dim(input, axis));
    return hcl_reduce("argmax", 1, &k,
                      hcl__op_along(input, hcl__op_make_room(others, axis), axis, k));
}

static inline hcl_tensor hcl__op_best_places(hcl_tensor input, hcl__op_argmax_options o,
                                             bool in_module) {
    if (!hcl__op_find_axis("hcl_op_argmax", input, &o.axis))
        return (hcl_tensor){0};
    hcl_op_shape shape = hcl__op_without(hcl__op_shape(input), o.axis);
    shape.type = hcl__op_place_type(o.type, hcl_dim(input, o.axis));
    hcl__op_nest nest = in_module
                            ? hcl__op_begin_filling(shape, NULL)
                            : hcl__op_begin_compute(hcl__op_name(o.name, "argmax"), shape, NULL);
    return hcl__op_end_nest(nest, hcl__op_best_place(input, nest.index, o.axis));
}

static inline hcl_tensor hcl__op_argmax(hcl_site caller, hcl_tensor input,
                                        hcl__op_argmax_options o) {
    hcl_begin_operator(caller);
    hcl_tensor result = hcl__op_best_places(input, o, false);
    hcl_end();
    return result;
}

static inline hcl_module hcl__op_argmax_module(hcl_site caller, hcl_op_shape shape,
                                               hcl__op_argmax_options o) {
    hcl_begin_operator(caller);
    HCL_DEF(find, shape.rank == 1 ? hcl__op_place_type(o.type, shape.dims[0]) : hcl_void) {
        hcl_name(find, hcl__op_name(o.name, "argmax"));
        hcl_tensor input = hcl__op_argument("input", shape);
        if (shape.rank != 1) {
            hcl__op_best_places(input, o, true);
        } else if (hcl__op_find_axis("hcl_op_argmax", input, &o.axis)) {
            hcl_expr place = hcl__op_best_place(input, (hcl__op_index){0}, 0);
            HCL_BIND(place);
            HCL_RETURN(place);
        }
    }
    hcl_end();
    return find;
}

#endif
