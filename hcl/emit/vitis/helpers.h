/* hcl/emit/vitis/helpers.h - the functions that a kernel defines for itself, each only if it is
 * used. They stand in for what C++ lacks, and for what AMD's headers get wrong in C simulation. */
#ifndef HCL__EMIT_VITIS_HELPERS_H
#define HCL__EMIT_VITIS_HELPERS_H

#include "../template.h"

/* What a kernel's text relies on: headers, and then helpers. */
enum {
    HCL__USES_ALGORITHM = 1 << 0,
    HCL__USES_CMATH = 1 << 1,
    HCL__USES_CSTDIO = 1 << 2,
    HCL__USES_CSTDLIB = 1 << 3,
    HCL__USES_LIMITS = 1 << 4,
    HCL__USES_STREAMS = 1 << 5,
    HCL__USES_FLOATS = 1 << 6,
    HCL__USES_ABS = 1 << 7,
    HCL__USES_POPCOUNT = 1 << 8,
    HCL__USES_DIVISION = 1 << 9,
    HCL__USES_WIDE_DIVISION = 1 << 10,
    HCL__USES_FLOAT_BITS = 1 << 11,
    HCL__USES_TO_INT = 1 << 12,
    HCL__USES_TO_FLOAT = 1 << 13,
    HCL__USES_CHECK = 1 << 14,
    HCL__USES_WIDE_TEXT = 1 << 15
};

/* clang-format off */
static const char *const hcl__vitis_abs[] = {
    "template <typename T> T abs(T a) {",
    "    return a < 0 ? T(-a) : a;",
    "}",
    NULL};

static const char *const hcl__vitis_popcount[] = {
    "template <int W> int popcount(ap_uint<W> a) {",
    "#pragma HLS inline",
    "    int count = 0;",
    "    bits: for (int i = 0; i < W; i++) {",
    "#pragma HLS unroll",
    "        count += a.test(i);",
    "    }",
    "    return count;",
    "}",
    NULL};

static const char *const hcl__vitis_division[] = {
    "// A zero divisor gives 0. T holds both operands and their quotient.",
    "template <typename T> T div(T a, T b) {",
    "    return b == 0 ? T(0) : T(a / b);",
    "}",
    "",
    "template <typename T> T rem(T a, T b) {",
    "    return b == 0 ? T(0) : T(a % b);",
    "}",
    NULL};

static const char *const hcl__vitis_wide_division[] = {
    "// In C simulation ap_int's own division of over 64 bits is sometimes wrong, so this goes bit by",
    "// bit. A zero divisor gives 0. T holds both operands and their quotient.",
    "template <typename T> T wide_divide(T a, T b, bool for_remainder) {",
    "    if (b == 0)",
    "        return 0;",
    "#ifdef __SYNTHESIS__",
    "    return for_remainder ? T(a % b) : T(a / b);",
    "#else",
    "    typedef ap_uint<T::width + 1> U;",
    "    const U dividend = a < 0 ? U(-a) : U(a), divisor = b < 0 ? U(-b) : U(b);",
    "    U quotient = 0, rest = 0;",
    "    for (int i = T::width - 1; i >= 0; i--) {",
    "        rest = (rest << 1) | U(dividend.test(i));",
    "        if (rest >= divisor) {",
    "            rest = rest - divisor;",
    "            quotient.set(i);",
    "        }",
    "    }",
    "    if (for_remainder)",
    "        return a < 0 ? T(-rest) : T(rest);",
    "    return (a < 0) != (b < 0) ? T(-quotient) : T(quotient);",
    "#endif",
    "}",
    "",
    "template <typename T> T wide_div(T a, T b) {",
    "    return wide_divide(a, b, false);",
    "}",
    "",
    "template <typename T> T wide_rem(T a, T b) {",
    "    return wide_divide(a, b, true);",
    "}",
    NULL};

static const char *const hcl__vitis_float_bits[] = {
    "template <typename F> union float_bits;",
    "template <> union float_bits<float> { float real; uint32_t raw; };",
    "template <> union float_bits<double> { double real; uint64_t raw; };",
    "",
    "template <typename F> decltype(float_bits<F>::raw) bits_of(F real) {",
    "    float_bits<F> both;",
    "    both.real = real;",
    "    return both.raw;",
    "}",
    "",
    "template <typename F> F from_bits(uint64_t raw) {",
    "    float_bits<F> both;",
    "    both.raw = raw;",
    "    return both.real;",
    "}",
    NULL};

static const char *const hcl__vitis_to_int[] = {
    "enum rounding { down, half_up, half_even, toward_zero };",
    "",
    "// real * 2^Fraction, rounded, and saturated to the ap_int T. NaN gives 0.",
    "template <typename T, rounding Mode, int Fraction = 0, typename F> T to_int(F real) {",
    "    const int W = T::width, places = std::numeric_limits<F>::digits - 1;",
    "    const int bias = std::numeric_limits<F>::max_exponent - 1;",
    "    const uint64_t raw = bits_of(real), one = uint64_t(1) << places;",
    "    const bool negative = raw >> (8 * sizeof(F) - 1);",
    "    const int exponent = (raw >> places) & (2 * bias + 1);",
    "    const uint64_t mantissa = raw % one + (exponent ? one : 0);",
    "    const int shift = std::max(exponent, 1) - bias - places + Fraction;",
    "    if (exponent > 2 * bias && mantissa != one)",
    "        return 0;",
    "",
    "    typedef ap_uint<W + places + 1> U;",
    "    U magnitude;",
    "    if (shift >= 0 || exponent > 2 * bias) {",
    "        magnitude = U(mantissa) << (exponent > 2 * bias ? W : std::min(shift, W));",
    "    } else {",
    "        const int drop = std::min(-shift, places + 2);",
    "        const uint64_t kept = mantissa >> drop, rest = mantissa - (kept << drop);",
    "        const uint64_t half = uint64_t(1) << (drop - 1);",
    "        const bool tie_grows = Mode == half_up ? !negative : kept % 2 != 0;",
    "        const bool nearest_grows = rest > half || (rest == half && tie_grows);",
    "        magnitude = kept + (Mode == down ? negative && rest : Mode != toward_zero && nearest_grows);",
    "    }",
    "",
    "    const bool is_signed = T(-1) < 0;",
    "    const U limit = U(1) << (W - is_signed);",
    "    if (negative)",
    "        return is_signed ? T(-std::min(magnitude, limit)) : T(0);",
    "    return magnitude < limit ? T(magnitude) : T(limit - 1);",
    "}",
    NULL};

static const char *const hcl__vitis_to_float[] = {
    "// a / 2^Fraction, rounded once, to nearest even. ap_int's own conversion sees only 64 bits.",
    "template <typename F, int Fraction, typename T> F to_float(T a) {",
    "    const int digits = std::numeric_limits<F>::digits;",
    "    const int least = std::numeric_limits<F>::min_exponent - digits;",
    "    const int infinite = 2 * std::numeric_limits<F>::max_exponent - 1;",
    "    typedef ap_uint<T::width> U;",
    "    const U magnitude = a < 0 ? U(-a) : U(a);",
    "    if (magnitude == 0)",
    "        return 0;",
    "    int length = 0;",
    "    bits: for (int i = 0; i < T::width; i++) {",
    "#pragma HLS unroll",
    "        length = magnitude.test(i) ? i + 1 : length;",
    "    }",
    "",
    "    const int drop = std::max(length - digits, least + Fraction);",
    "    uint64_t kept = 0;",
    "    if (drop <= 0) {",
    "        kept = magnitude.to_uint64() << -drop;",
    "    } else if (drop <= length) {",
    "        const U halves = magnitude >> (drop - 1);",
    "        const bool inexact = U(halves << (drop - 1)) != magnitude;",
    "        kept = halves.to_uint64() / 2;",
    "        kept += halves.test(0) && (inexact || kept % 2);",
    "    }",
    "    const uint64_t exponent = std::min(drop - Fraction - least, infinite);",
    "    const uint64_t raw =",
    "        std::min((exponent << (digits - 1)) + kept, uint64_t(infinite) << (digits - 1));",
    "    return from_bits<F>(raw | uint64_t(a < 0) << (8 * sizeof(F) - 1));",
    "}",
    NULL};

static const char *const hcl__vitis_check[] = {
    "#ifndef __SYNTHESIS__",
    "inline void check(bool holds, const char *place, const char *what) {",
    "    if (!holds)",
    "        throw std::logic_error(std::string(place) + \": error: assertion failed: \" + what);",
    "}",
    "#endif",
    NULL};

static const char *const hcl__vitis_wide_text[] = {
    "#ifndef __SYNTHESIS__",
    "// What printf would give, if it had integers of every width. A precision of -1 is none.",
    "template <typename T>",
    "std::string text(T a, const std::string &flags, int width, int precision, char letter) {",
    "    const auto has = [&](char flag) { return flags.find(flag) != flags.npos; };",
    "    const unsigned base = letter == 'o' ? 8 : letter == 'x' || letter == 'X' ? 16 : 10;",
    "    const char *alphabet = letter == 'X' ? \"0123456789ABCDEF\" : \"0123456789abcdef\";",
    "    std::string digits, sign = a < 0 ? \"-\" : has('+') ? \"+\" : has(' ') ? \" \" : \"\";",
    "    for (T rest = a; rest != 0; rest = wide_div<T>(rest, base))",
    "        digits.insert(0, 1, alphabet[std::abs(wide_rem<T>(rest, base).to_int())]);",
    "    if (has('#') && base == 16 && a != 0)",
    "        sign = {'0', letter};",
    "    int length = precision < 0 ? 1 : precision;",
    "    if (has('#') && base == 8)",
    "        length = std::max<int>(length, digits.size() + 1);",
    "    if (has('0'))",
    "        length = std::max<int>(length, width - sign.size());",
    "    digits = sign + std::string(std::max<int>(length - digits.size(), 0), '0') + digits;",
    "    const std::string padding(std::max<int>(width - digits.size(), 0), ' ');",
    "    return has('-') ? digits + padding : padding + digits;",
    "}",
    "#endif",
    NULL};
/* clang-format on */

/* Each comes after those that it needs. */
static const struct {
    unsigned use, needs;
    const char *const *lines;
} hcl__vitis_helpers[] = {
    {HCL__USES_ABS, 0, hcl__vitis_abs},
    {HCL__USES_POPCOUNT, 0, hcl__vitis_popcount},
    {HCL__USES_DIVISION, 0, hcl__vitis_division},
    {HCL__USES_WIDE_DIVISION, 0, hcl__vitis_wide_division},
    {HCL__USES_FLOAT_BITS, 0, hcl__vitis_float_bits},
    {HCL__USES_TO_INT, HCL__USES_FLOAT_BITS | HCL__USES_ALGORITHM | HCL__USES_LIMITS,
     hcl__vitis_to_int},
    {HCL__USES_TO_FLOAT, HCL__USES_FLOAT_BITS | HCL__USES_ALGORITHM | HCL__USES_LIMITS,
     hcl__vitis_to_float},
    {HCL__USES_CHECK, 0, hcl__vitis_check},
    {HCL__USES_WIDE_TEXT, HCL__USES_WIDE_DIVISION | HCL__USES_ALGORITHM | HCL__USES_CSTDLIB,
     hcl__vitis_wide_text},
};

static unsigned hcl__with_helpers_needs(unsigned uses) {
    for (int i = HCL__COUNT_OF(hcl__vitis_helpers) - 1; i >= 0; i--)
        if (uses & hcl__vitis_helpers[i].use)
            uses |= hcl__vitis_helpers[i].needs;
    return uses;
}

static void hcl__write_vitis_helpers(hcl__ctx *ctx, hcl__text *text, unsigned uses) {
    if (uses < HCL__USES_ABS)
        return;
    hcl__write(ctx, text, "\nnamespace hcl {\n");
    for (int i = 0; i < HCL__COUNT_OF(hcl__vitis_helpers); i++)
        if (uses & hcl__vitis_helpers[i].use)
            hcl__write(ctx, text, "\n%s",
                       hcl__expand_template(ctx, hcl__vitis_helpers[i].lines, &(hcl__map){0}));
    hcl__write(ctx, text, "\n} // namespace hcl\n");
}

#endif
