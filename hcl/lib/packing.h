/* hcl/lib/packing.h - neighbours along an axis side by side in one word, the first in the low bits,
 * and back again. The elements may have any type. The loops are i0, i1 and so on. */
#ifndef HCL__LIB_PACKING_H
#define HCL__LIB_PACKING_H

#include "formats.h"

/* hcl_op_pack(t, axis, count) puts `count` elements in each unsigned word. Option: .name. */
#define hcl_op_pack(t, axis, ...) \
    hcl__op_pack(HCL_HERE, t, axis, (hcl__op_pack_options){.count = __VA_ARGS__})
/* hcl_op_unpack(t, axis, type) cuts each word into elements of the type. Option: .name. */
#define hcl_op_unpack(t, axis, ...) \
    hcl__op_unpack(HCL_HERE, t, axis, (hcl__op_unpack_options){.type = __VA_ARGS__})

typedef struct {
    int count;
    const char *name;
} hcl__op_pack_options;

typedef struct {
    hcl_type type;
    const char *name;
} hcl__op_unpack_options;

static inline hcl_expr hcl__op_bits_of(hcl_type type, hcl_expr value) {
    hcl_type word = hcl_uint(hcl_describe(type).bits);
    HCL_BIND(word, value);
    return HCL_EXPR(bitcast(word, value));
}

static inline hcl_tensor hcl__op_pack(hcl_site caller, hcl_tensor input, int axis,
                                      hcl__op_pack_options o) {
    hcl_begin_operator(caller);
    if (!hcl__op_find_axis("hcl_op_pack", input, &axis))
        return (hcl_tensor){0};
    hcl_op_shape shape = hcl__op_shape(input);
    int width = hcl_describe(shape.type).bits;
    if (o.count < 1 || shape.dims[axis] % o.count || o.count > 1024 / width)
        return HCL__OP_REFUSE("hcl_op_pack cannot make words of %d along the axis %d of %s" HCL_HELP
                              "give a count that divides the extent, of at most %d, which fills "
                              "1024 bits; hcl_op_pad can lengthen the axis",
                              o.count, axis, hcl__op_quoted(input).text, 1024 / width);
    shape.dims[axis] /= o.count;
    shape.type = hcl_uint(o.count * width);
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "pack"), shape, NULL);
    hcl_expr first = hcl__op_with(nest.index.at[axis], "*", o.count), word = hcl_integer(0);
    for (int k = 0; k < o.count; k++) {
        hcl_expr element = hcl__op_along(input, nest.index, axis, hcl__op_with(first, "+", k));
        hcl_expr part = hcl__op_bits_of(hcl_type_of(input), element);
        word = hcl_apply("|", word, hcl__op_with(part, "<<", k * width));
    }
    return hcl__op_finish(nest, word);
}

static inline hcl_tensor hcl__op_unpack(hcl_site caller, hcl_tensor input, int axis,
                                        hcl__op_unpack_options o) {
    hcl_begin_operator(caller);
    if (!hcl__op_find_axis("hcl_op_unpack", input, &axis))
        return (hcl_tensor){0};
    hcl_op_shape shape = hcl__op_shape(input);
    int whole = hcl_describe(shape.type).bits, width = hcl_describe(o.type).bits;
    if (width < 1 || whole % width)
        return HCL__OP_REFUSE(
            "hcl_op_unpack cannot cut the %d bits of '%s' into parts of %d" HCL_HELP
            "give a type whose width divides that of the words",
            whole, hcl_name_of(input), width);
    int count = whole / width;
    shape.dims[axis] *= count;
    shape.type = o.type;
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "unpack"), shape, NULL);
    hcl_expr position = nest.index.at[axis];
    hcl_expr word = hcl__op_along(input, nest.index, axis, hcl__op_with(position, "/", count));
    hcl_expr low = hcl__op_with(hcl__op_with(position, "%", count), "*", width);
    word = hcl__op_bits_of(hcl_type_of(input), word);
    return hcl__op_finish(nest, hcl__op_from_bits(o.type, hcl_apply(">>", word, low)));
}

#endif
