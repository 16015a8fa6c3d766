/* hcl/lib/window.h - a window that slides over an image, for convolution and pooling.
 *
 * The loops are n (if there is a batch), o (the result's channel), y and x, in the layout's order;
 * r and c run over the window's rows and columns. */
#ifndef HCL__LIB_WINDOW_H
#define HCL__LIB_WINDOW_H

#include "formats.h"

/* An image of rank 3 has no batch dimension. */
typedef enum { HCL_OP_NCHW, HCL_OP_NHWC } hcl_op_layout;

/* Options of every window. _y and _x override one direction; each side's own adds to .padding. */
#define HCL__OP_WINDOW_OPTIONS             \
    hcl_op_layout layout;                  \
    int stride, stride_y, stride_x;        \
    int padding, top, bottom, left, right; \
    hcl_type type;                         \
    const char *name

typedef struct {
    int64_t size, stride, dilation, before, after;
} hcl__op_slide;

typedef struct {
    const char *op;
    hcl_tensor image;
    hcl_op_layout layout;
    hcl__op_slide slides[2]; /* along y and x */
    int channel, row;        /* dimensions of the image; the column follows the row */
    const char *loops[4];
    hcl_op_shape shape; /* of the result */
} hcl__op_window;

static inline int hcl__op_either(int own, int shared, int usual) {
    return own ? own : shared ? shared : usual;
}

/* From options. The strides are `y` and `x` unless they are given. */
#define HCL__OP_WINDOW(what, tensor, o, y, x)                                           \
    ((hcl__op_window){                                                                  \
        .op = what,                                                                     \
        .image = tensor,                                                                \
        .layout = (o).layout,                                                           \
        .slides = {{0, hcl__op_either((o).stride_y, (o).stride, y), 1,                  \
                    (int64_t)(o).padding + (o).top, (int64_t)(o).padding + (o).bottom}, \
                   {0, hcl__op_either((o).stride_x, (o).stride, x), 1,                  \
                    (int64_t)(o).padding + (o).left, (int64_t)(o).padding + (o).right}}})

static inline bool hcl__op_find_layout(hcl__op_window *w) {
    w->shape = hcl__op_shape(w->image);
    int rank = w->shape.rank;
    if ((rank != 3 && rank != 4) || (unsigned)w->layout > HCL_OP_NHWC) {
        hcl_refuse("%s cannot take %s as an image" HCL_HELP
                   "give [N][C][H][W], or [N][H][W][C] with .layout = HCL_OP_NHWC; [N] may be "
                   "left out",
                   w->op, hcl__op_quoted(w->image).text);
        return false;
    }
    w->channel = w->layout == HCL_OP_NHWC ? rank - 1 : rank - 3;
    w->row = w->layout == HCL_OP_NHWC ? rank - 3 : rank - 2;
    w->loops[0] = "n";
    w->loops[w->channel] = "o";
    w->loops[w->row] = "y";
    w->loops[w->row + 1] = "x";
    return true;
}

/* Gives the result its height and width. */
static inline bool hcl__op_fit_window(hcl__op_window *w) {
    for (int d = 0; d < 2; d++) {
        hcl__op_slide s = w->slides[d];
        int64_t *extent = &w->shape.dims[w->row + d];
        int64_t span = (s.size - 1) * s.dilation + 1, padded = s.before + *extent + s.after;
        if (s.size < 1 || s.stride < 1 || s.dilation < 1 || s.before < 0 || s.after < 0) {
            hcl_refuse("%s cannot slide its window along %s" HCL_HELP
                       "give a size, stride and dilation of at least 1, and padding of at least 0",
                       w->op, d ? "x" : "y");
            return false;
        }
        if (span > padded) {
            hcl_refuse("the window of %s spans %" PRId64 " %s, but %s has %" PRId64
                       " with its padding" HCL_HELP "add .padding, or check the .layout",
                       w->op, span, d ? "columns" : "rows", hcl__op_quoted(w->image).text, padded);
            return false;
        }
        *extent = (padded - span) / s.stride + 1;
    }
    return true;
}

/* Where the window of the result's element `index` starts in the image, along y (0) or x (1). */
static inline hcl_expr hcl__op_window_start(const hcl__op_window *w, hcl__op_index index, int d) {
    hcl_expr start = hcl__op_with(index.at[w->row + d], "*", w->slides[d].stride);
    return hcl__op_with(start, "-", w->slides[d].before);
}

/* The element at the window's row and column `taps`, or `outside` in the padding. */
static inline hcl_expr hcl__op_tap(const hcl__op_window *w, hcl__op_index index,
                                   const hcl_expr *taps, hcl_expr outside) {
    hcl_expr inside = hcl_integer(1);
    for (int d = 0; d < 2; d++) {
        hcl_expr at = hcl_apply("+", hcl__op_window_start(w, index, d),
                                hcl__op_with(taps[d], "*", w->slides[d].dilation));
        if (w->slides[d].before)
            inside = hcl_apply("&&", inside, hcl__op_with(at, ">=", 0));
        if (w->slides[d].after)
            inside = hcl_apply("&&", inside, hcl__op_with(at, "<", hcl_dim(w->image, w->row + d)));
        index.at[w->row + d] = at;
    }
    return hcl_apply("?:", inside, hcl__op_at(w->image, index), outside);
}

#endif
