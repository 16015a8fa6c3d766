/* hcl/lib/pooling.h - the greatest or the mean of each window of an image. */
#ifndef HCL__LIB_POOLING_H
#define HCL__LIB_POOLING_H

#include "window.h"

/* hcl_op_max_pool2d(image, size), or with .size_y and .size_x. The stride is the size unless it is
 * given, and padding takes no part. Options: those of window.h. */
#define hcl_op_max_pool2d(...) \
    hcl__op_pool2d(HCL_HERE, false, (hcl__op_pool_options){.image = __VA_ARGS__})
/* The same. With .count_padding, padding counts as zeros. */
#define hcl_op_avg_pool2d(...) \
    hcl__op_pool2d(HCL_HERE, true, (hcl__op_pool_options){.image = __VA_ARGS__})

typedef struct {
    hcl_tensor image;
    int size, size_y, size_x;
    bool count_padding;
    HCL__OP_WINDOW_OPTIONS;
} hcl__op_pool_options;

/* How many of the window's rows (0) or columns (1) lie in the image. */
static inline hcl_expr hcl__op_taps_inside(const hcl__op_window *w, hcl__op_index index, int d) {
    hcl_expr start = hcl__op_window_start(w, index, d);
    int64_t size = w->slides[d].size, extent = hcl_dim(w->image, w->row + d);
    HCL_BIND(start, size, extent);
    if (!w->slides[d].before && !w->slides[d].after)
        return hcl_integer(size);
    return HCL_EXPR(clamp(min(start + size, extent) - max(start, 0), 1, size));
}

static inline hcl_expr hcl__op_pooled(const hcl__op_window *w, hcl__op_nest nest, bool averages,
                                      bool count_padding) {
    const hcl_expr taps[] = {hcl__op_axis_below("r", w->slides[0].size),
                             hcl__op_axis_below("c", w->slides[1].size)};
    hcl_expr outside = averages ? hcl_integer(0) : hcl__op_lowest(hcl_type_of(w->image));
    hcl_expr all = hcl_reduce(averages ? "sum" : "reduce_max", 2, taps,
                              hcl__op_tap(w, nest.index, taps, outside));
    if (!averages)
        return all;
    hcl_expr count = count_padding ? hcl_integer(w->slides[0].size * w->slides[1].size)
                                   : hcl_apply("*", hcl__op_taps_inside(w, nest.index, 0),
                                               hcl__op_taps_inside(w, nest.index, 1));
    return hcl__op_divide(hcl_type_of(nest.result), all, count);
}

static inline hcl_tensor hcl__op_pool2d(hcl_site caller, bool averages, hcl__op_pool_options o) {
    hcl_begin_operator(caller);
    const char *op = averages ? "hcl_op_avg_pool2d" : "hcl_op_max_pool2d";
    int rows = hcl__op_either(o.size_y, o.size, 0), columns = hcl__op_either(o.size_x, o.size, 0);
    hcl__op_window w = HCL__OP_WINDOW(op, o.image, o, rows, columns);
    w.slides[0].size = rows;
    w.slides[1].size = columns;
    if (!hcl__op_find_layout(&w) || !hcl__op_fit_window(&w))
        return (hcl_tensor){0};
    for (int d = 0; d < 2; d++)
        if (w.slides[d].before >= w.slides[d].size || w.slides[d].after >= w.slides[d].size)
            return HCL__OP_REFUSE("a window of %s could hold nothing but padding" HCL_HELP
                                  "give padding that is less than the window's size",
                                  op);
    if (o.count_padding && !averages)
        return HCL__OP_REFUSE("hcl_op_max_pool2d has no .count_padding" HCL_HELP
                              "to make the padding count, add it with hcl_op_pad");
    w.shape.type = hcl__op_type(o.type, w.shape.type);
    hcl__op_nest nest = hcl__op_begin_compute(
        hcl__op_name(o.name, averages ? "avg_pool2d" : "max_pool2d"), w.shape, w.loops);
    return hcl__op_finish(nest, hcl__op_pooled(&w, nest, averages, o.count_padding));
}

#endif
