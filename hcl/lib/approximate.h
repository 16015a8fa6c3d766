/* hcl/lib/approximate.h - smooth functions and real constants in fixed point, to any precision that
 * a double can state.
 *
 * The argument's top bits choose one of at most 256 pieces, and the rest go into that piece's
 * polynomial, which interpolates at Chebyshev's points. The degree is the least that is precise
 * enough, since each costs a multiplier; an argument of up to 8 bits needs none. */
#ifndef HCL__LIB_APPROXIMATE_H
#define HCL__LIB_APPROXIMATE_H

#include "formats.h"

enum { HCL__OP_PIECE_BITS = 8, HCL__OP_MAX_DEGREE = 8, HCL__OP_MAX_PRECISION = 46 };

/* What stores a value so that narrowing adds at most half a step. */
static inline hcl_expr hcl__op_nearest(hcl_type type, hcl_expr value) {
    return hcl_cast(hcl__op_is_float(type) ? type : hcl_saturate(hcl_round(type)), value);
}

/* The nearest multiple of 2^-fraction, in as few bits as hold it. */
static inline hcl_expr hcl__op_constant(double value, int fraction) {
    int exponent;
    frexp(value, &exponent);
    fraction = hcl__op_min(fraction, 53 - exponent);
    double steps = round(ldexp(value, fraction));
    if (steps == 0)
        return hcl_integer(0);
    for (; fmod(steps, 2) == 0; fraction--)
        steps /= 2;
    hcl_type type = hcl_fixed(hcl__op_log2(fabs(steps)) + 2, fraction);
    return hcl_cast(type, hcl_real(ldexp(steps, -fraction)));
}

static inline bool hcl__op_can_reach(const char *op, int precision) {
    if (precision > HCL__OP_MAX_PRECISION)
        hcl_refuse("%s would need tables of %d fraction bits, and makes at most %d" HCL_HELP
                   "use narrower types, or floats",
                   op, precision, HCL__OP_MAX_PRECISION);
    return precision <= HCL__OP_MAX_PRECISION;
}

/* A function, with values from 0 to 1, of an unsigned argument that is below 2^magnitude. */
typedef struct {
    double (*at)(double argument, double parameter);
    double parameter;
    int magnitude, fraction; /* of the argument */
    int piece_bits, degree;
} hcl__op_curve;

/* `t` runs from 0 to 1 across the piece. */
static inline double hcl__op_curve_at(const hcl__op_curve *curve, int piece, double t) {
    return curve->at(ldexp(piece + t, curve->magnitude - curve->piece_bits), curve->parameter);
}

static inline bool hcl__op_is_plain_table(const hcl__op_curve *curve) {
    return curve->piece_bits == curve->magnitude + curve->fraction;
}

/* The coefficients of t^0, t^1 and so on: Newton's divided differences, multiplied out. */
static inline void hcl__op_fit_piece(const hcl__op_curve *curve, int piece, double *c) {
    double nodes[HCL__OP_MAX_DEGREE + 1];
    int degree = curve->degree;
    for (int i = 0; i <= degree; i++) {
        double angle = acos(-1.0) * (i + 0.5) / (degree + 1);
        nodes[i] = hcl__op_is_plain_table(curve) ? 0 : (1 - cos(angle)) / 2;
        c[i] = hcl__op_curve_at(curve, piece, nodes[i]);
    }
    for (int order = 1; order <= degree; order++)
        for (int i = degree; i >= order; i--)
            c[i] = (c[i] - c[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int k = degree - 1; k >= 0; k--)
        for (int i = k; i < degree; i++)
            c[i] -= nodes[k] * c[i + 1];
}

/* The error of such a polynomial peaks at the ends of its piece, and between its nodes. */
static inline bool hcl__op_fits_within(const hcl__op_curve *curve, double limit) {
    for (int piece = 0; piece < 1 << curve->piece_bits; piece++) {
        double c[HCL__OP_MAX_DEGREE + 1];
        hcl__op_fit_piece(curve, piece, c);
        for (int sample = 0; sample <= 64; sample++) {
            double t = sample / 64.0, value = 0;
            for (int i = curve->degree; i >= 0; i--)
                value = value * t + c[i];
            if (!(fabs(value - hcl__op_curve_at(curve, piece, t)) <= 0.95 * limit))
                return false;
        }
    }
    return true;
}

static inline bool hcl__op_choose_pieces(hcl__op_curve *curve, double limit) {
    int most = hcl__op_min(curve->magnitude + curve->fraction, HCL__OP_PIECE_BITS);
    for (curve->degree = 0; curve->degree <= HCL__OP_MAX_DEGREE; curve->degree++)
        for (curve->piece_bits = 1; curve->piece_bits <= most; curve->piece_bits++)
            if (hcl__op_is_plain_table(curve) || hcl__op_fits_within(curve, limit))
                return true;
    return false;
}

/* A table of the reals, rounded to `fraction` bits, in the narrowest type that holds them. */
static inline hcl_tensor hcl__op_real_table(const char *name, double *values, int64_t count,
                                            int fraction) {
    double steps = 1;
    bool is_signed = false;
    for (int i = 0; i < count; i++) {
        values[i] = round(ldexp(values[i], fraction));
        is_signed |= values[i] < 0;
        steps = fmax(steps, fabs(values[i]) + 1);
        values[i] = ldexp(values[i], -fraction);
    }
    hcl_type type =
        hcl__op_format(is_signed, hcl__op_log2(steps * (1 + 0x1p-50)) - fraction, fraction);
    return hcl_table(name, type, 1, &count, values);
}

static inline hcl_tensor hcl__op_coefficients(const hcl__op_curve *curve, int power, int fraction) {
    double values[1 << HCL__OP_PIECE_BITS], c[HCL__OP_MAX_DEGREE + 1];
    for (int piece = 0; piece < 1 << curve->piece_bits; piece++) {
        hcl__op_fit_piece(curve, piece, c);
        values[piece] = c[power];
    }
    char name[32];
    snprintf(name, sizeof name, "curve%d", power);
    return hcl__op_real_table(name, values, 1 << curve->piece_bits, fraction);
}

/* Drops the fraction bits beyond those given. */
static inline hcl_expr hcl__op_shortened(hcl_expr value, int fraction) {
    return hcl_cast(hcl_fixed(fraction + 8, fraction), value);
}

/* The curve's value, within 2^-precision, at the argument as it saturates to the curve's format:
 * half of that error is the polynomial's, and half that of rounding. It adds statements. */
static inline hcl_expr hcl__op_approximate(hcl__op_curve curve, hcl_expr argument, int precision) {
    if (!hcl__op_choose_pieces(&curve, ldexp(0.5, -precision))) {
        hcl_refuse("no table of polynomials comes within 2^-%d of this function" HCL_HELP
                   "use narrower types, or floats",
                   precision);
        return argument;
    }
    int bits = curve.magnitude + curve.fraction, rest = bits - curve.piece_bits;
    int fraction = precision + hcl__op_log2(3 * curve.degree + 1);
    hcl_expr held =
        hcl_let("argument", hcl_cast(hcl_saturate(hcl_ufixed(bits, curve.fraction)), argument));
    HCL_BIND(held, bits, rest);
    hcl_expr piece = HCL_EXPR(bitcast(hcl_uint(bits), held) >> rest);
    hcl_expr value = hcl_element(hcl__op_coefficients(&curve, curve.degree, fraction), &piece);
    for (int power = curve.degree - 1; power >= 0; power--) {
        hcl_expr t =
            hcl__op_from_bits(hcl_ufixed(rest, rest), HCL_EXPR(bitcast(hcl_uint(bits), held)));
        value = hcl_apply("+", hcl_element(hcl__op_coefficients(&curve, power, fraction), &piece),
                          hcl__op_shortened(hcl_apply("*", value, t), fraction));
    }
    return hcl_let("curve", value);
}

/* For a function whose slope is at most 1, and which is within 2^-precision of its limit from
 * `settled` on. The argument has the type, or its magnitude. Dropping its low bits, or else its
 * high ones, adds at most 2^-precision to the error. */
static inline hcl__op_curve hcl__op_fading_curve(double (*at)(double, double), hcl_type type,
                                                 double settled, int precision) {
    int magnitude = hcl__op_min(hcl__op_log2(settled + 1), hcl__op_magnitude(type) + 1);
    return (hcl__op_curve){.at = at,
                           .magnitude = hcl__op_max(magnitude, 1),
                           .fraction =
                               hcl__op_max(hcl__op_min(hcl__op_fraction(type), precision), 0)};
}

#endif
