/* hcl/lib/activations.h - relu, leaky relu, sigmoid, tanh and softmax.
 *
 * Without a float in the input or the result, they use no floats. All but relu then come within one
 * step of the result's type, and saturate. Options: .type, .name. Loops: i0, i1 and so on. */
#ifndef HCL__LIB_ACTIVATIONS_H
#define HCL__LIB_ACTIVATIONS_H

#include "approximate.h"

#define hcl_op_relu(...) hcl__op_relu(HCL_HERE, (hcl__op_unary_options){.input = __VA_ARGS__})
/* hcl_op_leaky_relu(t, slope). */
#define hcl_op_leaky_relu(t, ...) \
    hcl__op_leaky_relu(HCL_HERE, t, (hcl__op_leaky_options){.slope = __VA_ARGS__})
#define hcl_op_sigmoid(...) hcl__op_sigmoid(HCL_HERE, (hcl__op_unary_options){.input = __VA_ARGS__})
#define hcl_op_tanh(...) hcl__op_tanh(HCL_HERE, (hcl__op_unary_options){.input = __VA_ARGS__})
/* hcl_op_softmax(t, axis). The stage NAME_stage has the loops take, weigh and give in each line. */
#define hcl_op_softmax(t, ...) \
    hcl__op_softmax(HCL_HERE, t, (hcl__op_softmax_options){.axis = __VA_ARGS__})

typedef struct {
    hcl_tensor input;
    hcl_type type;
    const char *name;
} hcl__op_unary_options;

typedef struct {
    double slope;
    hcl_type type;
    const char *name;
} hcl__op_leaky_options;

typedef struct {
    int axis;
    hcl_type type;
    const char *name;
} hcl__op_softmax_options;

/* A compute of the input's shape. */
static inline hcl__op_nest hcl__op_begin_map(hcl_tensor input, const char *name, hcl_type type) {
    hcl_op_shape shape = hcl__op_shape(input);
    shape.type = type;
    return hcl__op_begin_compute(name, shape, NULL);
}

/* The widest float of the two tensors, or if neither has one, a type that is no float. */
static inline hcl_type hcl__op_working_type(hcl_tensor input, hcl_tensor result) {
    return hcl__op_common_type(hcl_type_of(input), hcl_type_of(result));
}

/* The usual type of a result whose magnitude is at most 1. */
static inline hcl_type hcl__op_unit_type(hcl_tensor input, bool is_signed) {
    hcl_type type = hcl_type_of(input);
    int bits = hcl__op_min(hcl__op_max(hcl_describe(type).bits, 8), 32);
    return hcl__op_is_float(type) ? type : hcl__op_format(is_signed, 0, bits - is_signed);
}

/* The fraction bits to aim at: one step of the result, or less. */
static inline int hcl__op_step_bits(hcl_tensor result) {
    return hcl__op_max(hcl__op_fraction(hcl_type_of(result)), 0);
}

static inline hcl_tensor hcl__op_finish_nearest(hcl__op_nest nest, hcl_expr value) {
    return hcl__op_finish(nest, hcl__op_nearest(hcl_type_of(nest.result), value));
}

/* ---- Rectifiers ---- */

static inline hcl_tensor hcl__op_relu(hcl_site caller, hcl__op_unary_options o) {
    hcl_begin_operator(caller);
    hcl__op_nest nest = hcl__op_begin_map(o.input, hcl__op_name(o.name, "relu"),
                                          hcl__op_type(o.type, hcl_type_of(o.input)));
    return hcl__op_finish(nest, hcl__op_with(hcl__op_at(o.input, nest.index), "max", 0));
}

static inline hcl_tensor hcl__op_leaky_relu(hcl_site caller, hcl_tensor input,
                                            hcl__op_leaky_options o) {
    hcl_begin_operator(caller);
    if (!isfinite(o.slope))
        return HCL__OP_REFUSE("hcl_op_leaky_relu cannot have the slope %g" HCL_HELP
                              "give a number, such as 0.01",
                              o.slope);
    hcl__op_nest nest = hcl__op_begin_map(input, hcl__op_name(o.name, "leaky_relu"),
                                          hcl__op_type(o.type, hcl_type_of(input)));
    hcl_type working = hcl__op_working_type(input, nest.result);
    int precision = hcl__op_magnitude(hcl_type_of(input)) + hcl__op_step_bits(nest.result);
    hcl_expr slope = hcl__op_is_float(working) ? hcl_cast(working, hcl_real(o.slope))
                                               : hcl__op_constant(o.slope, precision);
    hcl_expr x = hcl_let("x", hcl__op_at(input, nest.index));
    HCL_BIND(x, slope);
    return hcl__op_finish_nearest(nest, HCL_EXPR(x < 0 ? x * slope : x));
}

/* ---- Sigmoid and tanh ---- */

static inline double hcl__op_sigmoid_at(double x, double unused) {
    (void)unused;
    return 1 / (1 + exp(-x));
}

static inline double hcl__op_tanh_at(double x, double unused) {
    (void)unused;
    return (tanh)(x);
}

/* Both are odd about their value at 0, so the tables cover only the positive half. */
static inline hcl_tensor hcl__op_squash(hcl__op_unary_options o, bool is_tanh) {
    hcl__op_nest nest =
        hcl__op_begin_map(o.input, hcl__op_name(o.name, is_tanh ? "tanh" : "sigmoid"),
                          hcl__op_type(o.type, hcl__op_unit_type(o.input, is_tanh)));
    hcl_type working = hcl__op_working_type(o.input, nest.result);
    hcl_expr x = hcl_let("x", hcl__op_at(o.input, nest.index));
    HCL_BIND(x);
    if (hcl__op_is_float(working)) {
        hcl_expr real = hcl_cast(working, x);
        hcl_expr y = is_tanh ? hcl_apply("tanh", real) : hcl_apply("exp", hcl_apply("-", real));
        HCL_BIND(y);
        return hcl__op_finish_nearest(nest, is_tanh ? y : HCL_EXPR(1 / (1 + y)));
    }
    int precision = hcl__op_step_bits(nest.result) + 2;
    if (!hcl__op_can_reach(is_tanh ? "hcl_op_tanh" : "hcl_op_sigmoid", precision))
        return (hcl_tensor){0};
    double settled = log(2.0) * (is_tanh ? (precision + 1) / 2.0 : precision);
    hcl__op_curve curve = hcl__op_fading_curve(is_tanh ? hcl__op_tanh_at : hcl__op_sigmoid_at,
                                               hcl_type_of(o.input), settled, precision);
    hcl_expr y = hcl__op_approximate(curve, hcl_apply("abs", x), precision);
    int mirror = !is_tanh;
    HCL_BIND(y, mirror);
    return hcl__op_finish_nearest(nest, HCL_EXPR(x < 0 ? mirror - y : y));
}

static inline hcl_tensor hcl__op_sigmoid(hcl_site caller, hcl__op_unary_options o) {
    hcl_begin_operator(caller);
    return hcl__op_squash(o, false);
}

static inline hcl_tensor hcl__op_tanh(hcl_site caller, hcl__op_unary_options o) {
    hcl_begin_operator(caller);
    return hcl__op_squash(o, true);
}

/* ---- Softmax ---- */

static inline double hcl__op_decay_at(double x, double unused) {
    (void)unused;
    return exp(-x);
}

/* e to the power of `x - top`. In fixed point it is within twice 2^-precision. */
static inline hcl_expr hcl__op_weight(hcl_type working, hcl_tensor top, hcl_expr x, int precision) {
    hcl_expr greatest = hcl_element(top, NULL);
    if (hcl__op_is_float(working))
        return hcl_apply("exp", hcl_apply("-", hcl_cast(working, x), greatest));
    hcl__op_curve curve =
        hcl__op_fading_curve(hcl__op_decay_at, hcl_type_of(top), log(2.0) * precision, precision);
    return hcl__op_approximate(curve, hcl_apply("-", greatest, x), precision);
}

/* In fixed point each weight is off by under 3 * 2^-precision, and their total is about 1 or more,
 * so a share is off by under `length` times that: under a quarter of a step. The reciprocal adds an
 * eighth. */
static inline void hcl__op_softmax_line(hcl_tensor input, hcl_tensor result, hcl__op_index line,
                                        int axis, int precision) {
    int length = hcl_dim(input, axis);
    hcl_type type = hcl_type_of(input), working = hcl__op_working_type(input, result);
    bool is_float = hcl__op_is_float(working);
    hcl_type weight = is_float ? working : hcl_saturate(hcl__op_format(false, 1, precision));
    hcl_expr lowest = hcl__op_lowest(type);
    HCL_BIND(length, lowest);
    HCL_TENSOR(held, type, length);
    HCL_VAR(top, type, lowest);
    HCL_FOR((take, length)) {
        hcl_expr next = hcl_let("next", hcl__op_along(input, line, axis, take));
        HCL_BIND(next);
        HCL_DO(held[take] = next);
        HCL_DO(top = max(top, next));
    }
    HCL_TENSOR(weights, weight, length);
    HCL_VAR(total, hcl__op_sum_type(weight, length), 0);
    HCL_FOR((weigh, length)) {
        hcl_expr own = hcl__op_weight(working, top, HCL_EXPR(held[weigh]), precision);
        own = hcl_let("weight", hcl_cast(hcl_type_of(weights), own));
        HCL_BIND(own);
        HCL_DO(weights[weigh] = own);
        HCL_DO(total += own);
    }
    hcl_type share = hcl__op_format(false, 1, hcl__op_step_bits(result) + 3);
    hcl_expr scale = is_float
                         ? hcl_integer(1)
                         : hcl_let("scale", hcl__op_divide(share, hcl_integer(1), HCL_EXPR(total)));
    HCL_BIND(scale);
    HCL_FOR((give, length)) {
        hcl_expr value =
            is_float ? HCL_EXPR(weights[give] / total) : HCL_EXPR(weights[give] * scale);
        hcl_assign(hcl__op_along(result, line, axis, give),
                   hcl__op_nearest(hcl_type_of(result), value));
    }
}

static inline hcl_tensor hcl__op_softmax(hcl_site caller, hcl_tensor input,
                                         hcl__op_softmax_options o) {
    hcl_begin_operator(caller);
    if (!hcl__op_find_axis("hcl_op_softmax", input, &o.axis))
        return (hcl_tensor){0};
    hcl_op_shape shape = hcl__op_shape(input);
    shape.type = hcl__op_type(o.type, hcl__op_unit_type(input, false));
    hcl_tensor result = hcl__op_begin_stage(hcl__op_name(o.name, "softmax"), shape);
    int precision = hcl__op_step_bits(result) + 4 + hcl__op_log2((double)shape.dims[o.axis]);
    if (!hcl__op_is_float(hcl__op_working_type(input, result)) &&
        !hcl__op_can_reach("hcl_op_softmax", precision))
        return (hcl_tensor){0};
    hcl__op_softmax_line(input, result, hcl__op_begin_lines(shape, o.axis), o.axis, precision);
    hcl__op_end_lines(shape);
    hcl_end();
    hcl_end();
    return result;
}

#endif
