/* hcl/lib/linear.h - conv2d and dense. Their sums are exact, and are narrowed once. */
#ifndef HCL__LIB_LINEAR_H
#define HCL__LIB_LINEAR_H

#include "window.h"

/* hcl_op_conv2d(image, weights). The weights are [O][I][R][C], or [R][C][I][O] for HCL_OP_NHWC, and
 * the sum's loops i, r and c come in that order too. Options: .bias, .groups, .dilation (or _y and
 * _x), and those of window.h. */
#define hcl_op_conv2d(...) hcl__op_conv2d(HCL_HERE, (hcl__op_conv2d_options){.image = __VA_ARGS__})
/* The same from shapes, called as f(image, weights, result) or f(image, weights, bias, result). */
#define hcl_op_conv2d_module(...) \
    hcl__op_conv2d_module(HCL_HERE, (hcl__op_conv2d_module_options){.image = __VA_ARGS__})
/* hcl_op_dense(t, weights) makes [...][O] of [...][I] and [O][I]. Options: .bias, .type, .name.
 * Loops: i0, i1 and so on, then o, and i for the sum. */
#define hcl_op_dense(...) hcl__op_dense(HCL_HERE, (hcl__op_dense_options){.input = __VA_ARGS__})

static inline hcl_type hcl__op_linear_type(hcl_tensor input, hcl_tensor weights, hcl_tensor bias,
                                           int64_t terms) {
    hcl_type product = hcl__op_product_type(hcl_type_of(input), hcl_type_of(weights));
    hcl_type sum = hcl__op_sum_type(product, terms);
    return hcl_is_empty(bias) ? sum
                              : hcl__op_sum_type(hcl__op_common_type(sum, hcl_type_of(bias)), 2);
}

static inline hcl_expr hcl__op_biased(hcl_expr sum, hcl_tensor bias, hcl_expr channel) {
    return hcl_is_empty(bias) ? sum : hcl_apply("+", sum, hcl_element(bias, &channel));
}

/* ---- Convolution ---- */

#define HCL__OP_CONV2D_OPTIONS(operand)       \
    struct {                                  \
        operand image, weights, bias;         \
        int groups;                           \
        int dilation, dilation_y, dilation_x; \
        HCL__OP_WINDOW_OPTIONS;               \
    }

typedef HCL__OP_CONV2D_OPTIONS(hcl_tensor) hcl__op_conv2d_options;
typedef HCL__OP_CONV2D_OPTIONS(hcl_op_shape) hcl__op_conv2d_module_options;

typedef struct {
    hcl__op_window window;
    hcl_tensor weights, bias;
    int groups, dilations[2];
    hcl_type type;
    int inputs; /* the channels that each result reads */
} hcl__op_convolution;

#define HCL__OP_CONVOLUTION(tensor, o)                                                     \
    ((hcl__op_convolution){.window = HCL__OP_WINDOW("hcl_op_conv2d", tensor, o, 1, 1),     \
                           .groups = (o).groups ? (o).groups : 1,                          \
                           .dilations = {hcl__op_either((o).dilation_y, (o).dilation, 1),  \
                                         hcl__op_either((o).dilation_x, (o).dilation, 1)}, \
                           .type = (o).type})

/* Where the weights have o, i, r and c. */
static inline const int *hcl__op_weight_dims(hcl_op_layout layout) {
    static const int dims[2][4] = {{0, 1, 2, 3}, {3, 2, 0, 1}};
    return dims[layout];
}

static inline bool hcl__op_fit_weights(hcl__op_convolution *conv) {
    hcl__op_window *w = &conv->window;
    const int *dims = hcl__op_weight_dims(w->layout);
    hcl_op_shape weights = hcl__op_shape(conv->weights);
    int64_t channels = w->shape.dims[w->channel], outputs = weights.dims[dims[0]];
    if (weights.rank == 4 &&
        (conv->groups < 1 || channels % conv->groups || outputs % conv->groups)) {
        hcl_refuse("hcl_op_conv2d cannot make %d groups of %" PRId64 " input and %" PRId64
                   " output channels" HCL_HELP "give a .groups that divides both",
                   conv->groups, channels, outputs);
        return false;
    }
    if (weights.rank != 4 || weights.dims[dims[1]] * conv->groups != channels) {
        hcl_refuse("the weights %s do not fit the %" PRId64 " channels of %s" HCL_HELP
                   "hcl_op_conv2d takes %s in this .layout, where I is the channels over .groups",
                   hcl__op_quoted(conv->weights).text, channels, hcl__op_quoted(w->image).text,
                   w->layout == HCL_OP_NHWC ? "[R][C][I][O]" : "[O][I][R][C]");
        return false;
    }
    for (int d = 0; d < 2; d++) {
        w->slides[d].size = weights.dims[dims[2 + d]];
        w->slides[d].dilation = conv->dilations[d];
    }
    conv->inputs = (int)weights.dims[dims[1]];
    w->shape.dims[w->channel] = outputs;
    int64_t terms = hcl__op_elements(weights, 0, 4) / outputs;
    w->shape.type =
        hcl__op_type(conv->type, hcl__op_linear_type(w->image, conv->weights, conv->bias, terms));
    return hcl_is_empty(conv->bias) ||
           hcl__op_is_vector("hcl_op_conv2d", "bias", conv->bias, outputs);
}

static inline hcl_expr hcl__op_convolved(const hcl__op_convolution *conv, hcl__op_index index) {
    const hcl__op_window *w = &conv->window;
    hcl_expr o = index.at[w->channel], i = hcl__op_axis_below("i", conv->inputs);
    hcl_expr r = hcl__op_axis_below("r", w->slides[0].size),
             c = hcl__op_axis_below("c", w->slides[1].size);
    hcl_expr group = hcl__op_with(o, "/", w->shape.dims[w->channel] / conv->groups);
    index.at[w->channel] =
        conv->groups == 1 ? i : hcl_apply("+", hcl__op_with(group, "*", conv->inputs), i);
    const hcl_expr taps[] = {r, c}, oirc[] = {o, i, r, c}, rcio[] = {r, c, i, o};
    bool channels_last = w->layout == HCL_OP_NHWC;
    hcl_expr term = hcl_apply("*", hcl__op_tap(w, index, taps, hcl_integer(0)),
                              hcl_element(conv->weights, channels_last ? rcio : oirc));
    return hcl__op_biased(hcl_reduce("sum", 3, channels_last ? rcio : oirc + 1, term), conv->bias,
                          o);
}

static inline bool hcl__op_plan_convolution(hcl__op_convolution *conv) {
    return hcl__op_find_layout(&conv->window) && hcl__op_fit_weights(conv) &&
           hcl__op_fit_window(&conv->window);
}

static inline hcl_tensor hcl__op_conv2d(hcl_site caller, hcl__op_conv2d_options o) {
    hcl_begin_operator(caller);
    hcl__op_convolution conv = HCL__OP_CONVOLUTION(o.image, o);
    conv.weights = o.weights;
    conv.bias = o.bias;
    if (!hcl__op_plan_convolution(&conv))
        return (hcl_tensor){0};
    hcl__op_nest nest =
        hcl__op_begin_compute(hcl__op_name(o.name, "conv2d"), conv.window.shape, conv.window.loops);
    return hcl__op_finish(nest, hcl__op_convolved(&conv, nest.index));
}

static inline hcl_module hcl__op_conv2d_module(hcl_site caller, hcl__op_conv2d_module_options o) {
    hcl_begin_operator(caller);
    HCL_DEF(convolve, hcl_void) {
        hcl_name(convolve, hcl__op_name(o.name, "conv2d"));
        hcl__op_convolution conv = HCL__OP_CONVOLUTION(hcl__op_argument("image", o.image), o);
        conv.weights = hcl__op_argument("weights", o.weights);
        if (o.bias.rank || hcl_describe(o.bias.type).bits)
            conv.bias = hcl__op_argument("bias", o.bias);
        if (hcl__op_plan_convolution(&conv)) {
            hcl__op_nest nest = hcl__op_begin_filling(conv.window.shape, conv.window.loops);
            hcl__op_end_nest(nest, hcl__op_convolved(&conv, nest.index));
        }
    }
    hcl_end();
    return convolve;
}

/* ---- Dense ---- */

typedef struct {
    hcl_tensor input, weights, bias;
    hcl_type type;
    const char *name;
} hcl__op_dense_options;

static inline hcl_tensor hcl__op_dense(hcl_site caller, hcl__op_dense_options o) {
    hcl_begin_operator(caller);
    hcl_op_shape shape = hcl__op_shape(o.input), weights = hcl__op_shape(o.weights);
    int last = shape.rank - 1;
    if (last < 0 || weights.rank != 2 || weights.dims[1] != shape.dims[last])
        return HCL__OP_REFUSE("the weights %s do not fit %s" HCL_HELP
                              "hcl_op_dense takes [...][I] and weights [O][I]; see hcl_op_flatten "
                              "and hcl_op_transpose",
                              hcl__op_quoted(o.weights).text, hcl__op_quoted(o.input).text);
    if (!hcl_is_empty(o.bias) &&
        !hcl__op_is_vector("hcl_op_dense", "bias", o.bias, weights.dims[0]))
        return (hcl_tensor){0};
    const char *loops[HCL_MAX_RANK];
    for (int d = 0; d <= last; d++)
        loops[d] = d == last ? "o" : hcl__op_loop_name(d);
    shape.dims[last] = weights.dims[0];
    shape.type =
        hcl__op_type(o.type, hcl__op_linear_type(o.input, o.weights, o.bias, weights.dims[1]));
    hcl__op_nest nest = hcl__op_begin_compute(hcl__op_name(o.name, "dense"), shape, loops);
    const hcl_expr oi[] = {nest.index.at[last], hcl__op_axis_below("i", weights.dims[1])};
    hcl_expr term =
        hcl_apply("*", hcl__op_along(o.input, nest.index, last, oi[1]), hcl_element(o.weights, oi));
    return hcl__op_finish(nest, hcl__op_biased(hcl_reduce("sum", 1, &oi[1], term), o.bias, oi[0]));
}

#endif
