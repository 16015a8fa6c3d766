/* hcl/lib/broadcast.h - arithmetic on two tensors whose shapes broadcast, as in NumPy. */
#ifndef HCL__LIB_BROADCAST_H
#define HCL__LIB_BROADCAST_H

#include "formats.h"

/* hcl_op_broadcast("+", a, b), or any other operation of two values that hcl_apply takes.
 * Options: .type, .name. Loops: i0, i1 and so on. */
#define hcl_op_broadcast(...) \
    hcl__op_broadcast(HCL_HERE, (hcl__op_broadcast_options){.operation = __VA_ARGS__})

typedef struct {
    const char *operation;
    hcl_tensor left, right;
    hcl_type type;
    const char *name;
} hcl__op_broadcast_options;

/* Each word of `list` stands between spaces. */
static inline bool hcl__op_is_among(const char *operation, const char *list) {
    char word[12];
    snprintf(word, sizeof word, " %.8s ", operation);
    return strstr(list, word) != NULL;
}

/* The type that holds every result, or hcl_void if the caller must choose. */
static inline hcl_type hcl__op_exact_type(const char *operation, hcl_type a, hcl_type b) {
    hcl_type common = hcl__op_common_type(a, b);
    if (hcl__op_is_among(operation, " == != < <= > >= && || "))
        return hcl_uint(1);
    if (hcl__op_is_float(common) || hcl__op_is_among(operation, " min max & | ^ % "))
        return common;
    if (hcl__op_is_among(operation, " + - "))
        return hcl__op_format(*operation == '-' || hcl_describe(common).is_signed,
                              hcl__op_magnitude(common) + 1, hcl__op_fraction(common));
    if (!strcmp(operation, "*"))
        return hcl__op_product_type(a, b);
    return !strcmp(operation, ">>") ? a : hcl_void;
}

static inline hcl_expr hcl__op_spread(hcl_tensor tensor, hcl__op_index index, int rank) {
    hcl_op_shape shape = hcl__op_shape(tensor);
    for (int d = 0; d < shape.rank && d < rank; d++)
        index.at[d] = shape.dims[d] == 1 ? hcl_integer(0) : index.at[d + rank - shape.rank];
    return hcl__op_at(tensor, index);
}

static inline hcl_tensor hcl__op_broadcast(hcl_site caller, hcl__op_broadcast_options o) {
    hcl_begin_operator(caller);
    const char *operation = o.operation ? o.operation : "";
    hcl_op_shape a = hcl__op_shape(o.left), b = hcl__op_shape(o.right);
    hcl_op_shape shape = a.rank < b.rank ? b : a, shorter = a.rank < b.rank ? a : b;
    for (int d = 0; d < shorter.rank; d++) {
        int64_t *extent = &shape.dims[d + shape.rank - shorter.rank];
        if (*extent == 1)
            *extent = shorter.dims[d];
        if (shorter.dims[d] != 1 && shorter.dims[d] != *extent)
            return HCL__OP_REFUSE("hcl_op_broadcast cannot match %s with %s" HCL_HELP
                                  "counted from the last, their extents must be equal or 1",
                                  hcl__op_quoted(o.left).text, hcl__op_quoted(o.right).text);
    }
    shape.type = hcl__op_type(o.type, hcl__op_exact_type(operation, a.type, b.type));
    if (!hcl_describe(shape.type).bits)
        return HCL__OP_REFUSE("hcl_op_broadcast knows no exact type for '%s'" HCL_HELP
                              "give one with .type",
                              operation);
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "broadcast"), shape, NULL);
    hcl_expr left = hcl__op_spread(o.left, nest.index, shape.rank);
    hcl_expr right = hcl__op_spread(o.right, nest.index, shape.rank);
    if (!strcmp(operation, "/"))
        return hcl__op_finish(nest, hcl__op_divide(hcl_type_of(nest.result), left, right));
    return hcl__op_finish(nest, hcl_apply(operation, left, right));
}

#endif
