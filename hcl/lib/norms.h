/* hcl/lib/norms.h - batch norm, for inference, and local response norm across channels.
 *
 * Without a float among their tensors they use no floats, come within one step of the result's
 * type, and saturate. Loops: i0, i1 and so on. */
#ifndef HCL__LIB_NORMS_H
#define HCL__LIB_NORMS_H

#include "activations.h"

/* hcl_op_batch_norm(t, axis, gamma, beta, mean, variance) is
 * (t - mean) * gamma / sqrt(variance + epsilon) + beta. The compute NAME_scale holds each channel's
 * factor. Options: .epsilon (1e-5), .type, .name. */
#define hcl_op_batch_norm(t, ...) \
    hcl__op_batch_norm(HCL_HERE, t, (hcl__op_batch_norm_options){.axis = __VA_ARGS__})
/* hcl_op_local_response_norm(t, axis, size) is t / (k + alpha / size * sum of squares)^beta, over
 * the loop `k` of neighbours. Options: .alpha (1e-4), .beta (0.75), .k (1), .type, .name. */
#define hcl_op_local_response_norm(t, axis, ...) \
    hcl__op_response_norm(HCL_HERE, t, axis, (hcl__op_response_options){.size = __VA_ARGS__})

/* An option that is not given is 0. */
static inline bool hcl__op_settle_positive(const char *op, const char *option, double *value,
                                           double usual) {
    *value = *value == 0 ? usual : *value;
    if (*value >= 1e-30 && *value <= 1e30)
        return true;
    hcl_refuse("%s cannot have .%s = %g" HCL_HELP "give a number from 1e-30 to 1e30", op, option,
               *value);
    return false;
}

/* ---- Batch norm ---- */

typedef struct {
    int axis;
    hcl_tensor gamma, beta, mean, variance;
    double epsilon;
    hcl_type type;
    const char *name;
} hcl__op_batch_norm_options;

/* a / sqrt(b), toward zero, for a and b above 0: the greatest root for which root^2 * b <= a^2. It
 * is found a bit at a time, with additions alone. Setting the bit of value v adds `cross + square`
 * to root^2 * b, where cross is 2 * root * v * b and square is v^2 * b. */
static inline hcl_expr hcl__op_over_root(hcl_type result, hcl_expr a, hcl_type of_a, hcl_expr b,
                                         hcl_type of_b) {
    int magnitude = hcl__op_magnitude(result), fraction = hcl__op_fraction(result);
    int count = magnitude + fraction;
    hcl_type wide = hcl__op_format(
        false,
        2 * hcl__op_max(hcl__op_magnitude(of_a),
                        magnitude + hcl__op_max(hcl__op_magnitude(of_b), 0)) +
            2,
        hcl__op_max(2 * hcl__op_fraction(of_a), hcl__op_fraction(of_b) + 2 * fraction));
    hcl_expr first = hcl__op_constant(ldexp(1, 2 * magnitude - 2), 2 - 2 * magnitude);
    HCL_BIND(a, b, first, count);
    HCL_VAR(rest, wide, a * a);
    HCL_VAR(cross, wide, 0);
    HCL_VAR(square, wide, b * first);
    HCL_VAR(root, hcl_uint(count), 0);
    HCL_FOR((digit, count)) {
        HCL_LET(fits, cross + square <= rest);
        HCL_DO(root = 2 * root + fits);
        HCL_DO(rest -= fits ? cross + square : 0);
        HCL_DO(cross = (cross >> 1) + (fits ? square : 0));
        HCL_DO(square >>= 2);
    }
    return hcl__op_from_bits(hcl_ufixed(count, fraction), HCL_EXPR(root));
}

static inline hcl_expr hcl__op_fixed_scale(const hcl__op_batch_norm_options *o, hcl_type type,
                                           hcl_expr channel) {
    int exponent;
    frexp(o->epsilon, &exponent);
    hcl_type of_epsilon = hcl_ufixed(25, 24 - exponent);
    hcl_type of_sum =
        hcl__op_sum_type(hcl__op_common_type(hcl_type_of(o->variance), of_epsilon), 2);
    hcl_expr gamma = hcl_let("gamma", hcl_element(o->gamma, &channel));
    hcl_expr sum = hcl_apply("+", hcl__op_with(hcl_element(o->variance, &channel), "max", 0),
                             hcl__op_constant(o->epsilon, 24 - exponent));
    hcl_expr size = hcl__op_over_root(type, gamma, hcl_type_of(o->gamma), sum, of_sum);
    HCL_BIND(gamma, size);
    return HCL_EXPR(gamma < 0 ? -size : size);
}

/* `type` is a float, or holds the factors precisely enough. */
static inline hcl_tensor hcl__op_channel_scales(const hcl__op_batch_norm_options *o,
                                                hcl_type type) {
    hcl__op_text name = hcl__op_part_name(o->name, "scale");
    hcl__op_nest nest = hcl__op_begin_map(o->gamma, name.text, type);
    hcl_expr channel = nest.index.at[0];
    if (!hcl__op_is_float(type) && !hcl__op_is_float(hcl_type_of(nest.result)))
        return hcl__op_end_nest(nest, hcl__op_fixed_scale(o, hcl_type_of(nest.result), channel));
    type = hcl__op_common_type(type, hcl_type_of(nest.result));
    hcl_expr sum =
        hcl_apply("+", hcl_cast(type, hcl_element(o->variance, &channel)), hcl_real(o->epsilon));
    return hcl__op_end_nest(
        nest, hcl_apply("/", hcl_element(o->gamma, &channel), hcl_apply("sqrt", sum)));
}

static inline hcl_tensor hcl__op_batch_norm(hcl_site caller, hcl_tensor input,
                                            hcl__op_batch_norm_options o) {
    hcl_begin_operator(caller);
    const char *op = "hcl_op_batch_norm", *roles[] = {"gamma", "beta", "mean", "variance"};
    const hcl_tensor vectors[] = {o.gamma, o.beta, o.mean, o.variance};
    if (!hcl__op_find_axis(op, input, &o.axis) ||
        !hcl__op_settle_positive(op, "epsilon", &o.epsilon, 1e-5))
        return (hcl_tensor){0};
    o.name = hcl__op_name(o.name, "batch_norm");
    o.type = hcl__op_type(o.type, hcl_type_of(input));
    hcl_type scale = hcl__op_common_type(hcl_type_of(input), o.type);
    for (int i = 0; i < 4; i++) {
        if (!hcl__op_is_vector(op, roles[i], vectors[i], hcl_dim(input, o.axis)))
            return (hcl_tensor){0};
        scale = hcl__op_common_type(scale, hcl_type_of(vectors[i]));
    }
    if (!hcl__op_is_float(scale)) {
        int spread =
            hcl__op_magnitude(hcl__op_common_type(hcl_type_of(input), hcl_type_of(o.mean))) + 1;
        int magnitude =
            hcl__op_magnitude(hcl_type_of(o.gamma)) + hcl__op_log2(1.001 / sqrt(o.epsilon));
        scale = hcl__op_format(true, hcl__op_max(magnitude, 1),
                               hcl__op_max(spread + hcl__op_fraction(o.type) + 1, 0));
    }
    hcl_tensor scales = hcl__op_channel_scales(&o, scale);
    hcl__op_nest nest = hcl__op_begin_map(input, o.name, o.type);
    const hcl_expr *channel = &nest.index.at[o.axis];
    hcl_expr centred = hcl_apply("-", hcl__op_at(input, nest.index), hcl_element(o.mean, channel));
    hcl_expr scaled = hcl_apply("*", centred, hcl_element(scales, channel));
    return hcl__op_finish_nearest(nest, hcl_apply("+", scaled, hcl_element(o.beta, channel)));
}

/* ---- Local response norm ---- */

typedef struct {
    int size;
    double alpha, beta, k;
    hcl_type type;
    const char *name;
} hcl__op_response_options;

/* An even window has one neighbour more after its centre than before. */
static inline hcl_expr hcl__op_energy(hcl_tensor input, hcl_type type, hcl__op_index index,
                                      int axis, int size) {
    hcl_expr k = hcl__op_axis_below("k", size);
    hcl_expr at = hcl__op_with(hcl_apply("+", index.at[axis], k), "-", (size - 1) / 2);
    hcl_expr x = hcl_cast(type, hcl__op_along(input, index, axis, at));
    int extent = hcl_dim(input, axis);
    HCL_BIND(at, x, extent);
    return hcl_reduce("sum", 1, &k, HCL_EXPR(at >= 0 && at < extent ? x * x : 0));
}

static inline double hcl__op_power_at(double x, double beta) {
    return pow(1 + x, -beta);
}

/* (k + alpha / size * energy)^-beta, within half of 2^-step. The base over k is m * 2^e, with m
 * from 1 to 2: a curve gives m^-beta, and a table (k * 2^e)^-beta. Those two, the base's constant
 * and the bits dropped from m each add a quarter of that. */
static inline hcl_expr hcl__op_fixed_response(const hcl__op_response_options *o, hcl_expr energy,
                                              int magnitude, int step) {
    double rate = o->alpha / o->size / o->k, greatest = pow(o->k, -o->beta),
           factors[1 << HCL__OP_PIECE_BITS];
    int precision = hcl__op_max(step, 0) + 3 + hcl__op_log2(greatest),
        slope = hcl__op_log2(o->beta);
    int octaves = hcl__op_log2(1 + 1.001 * rate * o->size * ldexp(1, 2 * magnitude)) + 1, exponent;
    if (!hcl__op_can_reach("hcl_op_local_response_norm", hcl__op_max(precision, octaves / 5)))
        return energy;
    for (int e = 0; e < octaves; e++)
        factors[e] = pow(ldexp(o->k, e), -o->beta);
    frexp(rate, &exponent);
    hcl__op_curve curve = {
        .at = hcl__op_power_at, .parameter = o->beta, .fraction = precision + slope};
    hcl_expr constant = hcl__op_constant(rate, curve.fraction + 1 - exponent);
    hcl_tensor table = hcl__op_real_table("octaves", factors, octaves, hcl__op_max(step, 0) + 3);
    hcl_type of_base = hcl__op_format(false, octaves, curve.fraction + 1);
    HCL_BIND(energy, constant, table, of_base);
    hcl_expr base = hcl_let("base", HCL_EXPR(cast(of_base, 1 + constant * energy)));
    hcl_expr octave = hcl_integer(0);
    for (int e = 1; e < octaves; e++)
        octave = hcl_apply("+", octave, hcl_apply(">=", base, hcl__op_constant(ldexp(1, e), -e)));
    octave = hcl_let("octave", octave);
    HCL_BIND(base, octave);
    return hcl_apply("*", hcl__op_approximate(curve, HCL_EXPR((base >> octave) - 1), precision),
                     HCL_EXPR(table[octave]));
}

static inline hcl_tensor hcl__op_response_norm(hcl_site caller, hcl_tensor input, int axis,
                                               hcl__op_response_options o) {
    hcl_begin_operator(caller);
    const char *op = "hcl_op_local_response_norm";
    if (!hcl__op_find_axis(op, input, &axis) ||
        !hcl__op_settle_positive(op, "alpha", &o.alpha, 1e-4) ||
        !hcl__op_settle_positive(op, "beta", &o.beta, 0.75) ||
        !hcl__op_settle_positive(op, "k", &o.k, 1))
        return (hcl_tensor){0};
    if (o.size < 1)
        return HCL__OP_REFUSE("%s cannot have the size %d" HCL_HELP "give at least 1", op, o.size);
    hcl_type type = hcl_type_of(input);
    hcl__op_nest nest = hcl__op_begin_map(input, hcl__op_name(o.name, "local_response_norm"),
                                          hcl__op_type(o.type, type));
    hcl_type working = hcl__op_working_type(input, nest.result);
    bool is_float = hcl__op_is_float(working);
    hcl_expr energy = hcl__op_energy(input, is_float ? working : type, nest.index, axis, o.size);
    hcl_expr x = hcl__op_at(input, nest.index);
    if (is_float) {
        hcl_expr base =
            hcl_apply("+", hcl_real(o.k), hcl_apply("*", hcl_real(o.alpha / o.size), energy));
        return hcl__op_finish_nearest(nest,
                                      hcl_apply("/", x, hcl_apply("pow", base, hcl_real(o.beta))));
    }
    int magnitude = hcl__op_magnitude(type);
    hcl_expr factor =
        hcl__op_fixed_response(&o, energy, magnitude, magnitude + hcl__op_step_bits(nest.result));
    return hcl__op_finish_nearest(nest, hcl_apply("*", x, factor));
}

#endif
