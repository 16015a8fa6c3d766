/* hcl/base/words.h - two's-complement arithmetic on `n` little-endian 64-bit words.
 *
 * Nothing here allocates. A result may be the same array as an operand. */
#ifndef HCL__BASE_WORDS_H
#define HCL__BASE_WORDS_H

#include "context.h"

#include <math.h>

/* The widest intermediate, and room for the product of two of them. */
enum { HCL__MAX_BITS = 4096, HCL__MAX_WORDS = 2 * HCL__MAX_BITS / 64 + 4 };

static bool hcl__words_negative(const uint64_t *a, int n) {
    return a[n - 1] >> 63;
}

/* Word `i` of the endlessly sign-extended value; words below the first are zero. */
static uint64_t hcl__word_at(const uint64_t *a, int n, int64_t i) {
    if (i < 0)
        return 0;
    return i < n ? a[i] : 0 - (a[n - 1] >> 63);
}

static void hcl__words_resize(uint64_t *result, int n, const uint64_t *a, int a_words) {
    for (int i = 0; i < n; i++)
        result[i] = hcl__word_at(a, a_words, i);
}

/* Keeps the low `bits` bits and extends them. */
static void hcl__words_wrap(uint64_t *a, int n, int bits, bool is_signed) {
    if (bits >= 64 * n)
        return;
    bool negative = is_signed && (a[(bits - 1) / 64] >> (bits - 1) % 64 & 1);
    uint64_t fill = negative ? UINT64_MAX : 0, high = UINT64_MAX << bits % 64;
    a[bits / 64] = (a[bits / 64] & ~high) | (fill & high);
    for (int i = bits / 64 + 1; i < n; i++)
        a[i] = fill;
}

static int hcl__words_compare(const uint64_t *a, const uint64_t *b, int n) {
    if (hcl__words_negative(a, n) != hcl__words_negative(b, n))
        return hcl__words_negative(a, n) ? -1 : 1;
    for (int i = n - 1; i >= 0; i--)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* The number of bits below the run of sign bits: 0 for 0 and for -1. */
static int hcl__words_length(const uint64_t *a, int n) {
    uint64_t sign = hcl__word_at(a, n, n);
    while (n > 0 && a[n - 1] == sign)
        n--;
    if (n == 0)
        return 0;
    int length = 64 * (n - 1) + 1;
    uint64_t top = a[n - 1] ^ sign;
    for (int step = 32; step; step /= 2)
        if (top >> step) {
            top >>= step;
            length += step;
        }
    return length;
}

static void hcl__words_add(uint64_t *result, const uint64_t *a, const uint64_t *b, int n) {
    uint64_t carry = 0;
    for (int i = 0; i < n; i++) {
        uint64_t partial = a[i] + carry, sum = partial + b[i];
        carry = partial < carry || sum < partial;
        result[i] = sum;
    }
}

static void hcl__words_sub(uint64_t *result, const uint64_t *a, const uint64_t *b, int n) {
    uint64_t borrow = 0;
    for (int i = 0; i < n; i++) {
        uint64_t difference = a[i] - b[i] - borrow;
        borrow = a[i] < b[i] || (a[i] == b[i] && borrow);
        result[i] = difference;
    }
}

static void hcl__words_negate(uint64_t *result, const uint64_t *a, int n) {
    uint64_t carry = 1;
    for (int i = 0; i < n; i++) {
        result[i] = ~a[i] + carry;
        carry = carry && !result[i];
    }
}

static void hcl__words_abs(uint64_t *result, const uint64_t *a, int n) {
    if (hcl__words_negative(a, n))
        hcl__words_negate(result, a, n);
    else
        hcl__words_resize(result, n, a, n);
}

/* Shifts left by `count`, or arithmetically right if that is negative. */
static void hcl__words_shift(uint64_t *result, const uint64_t *a, int n, int64_t count) {
    uint64_t shifted[HCL__MAX_WORDS];
    int64_t first = hcl__floor_div(-count, 64);
    int offset = (int)(-count - 64 * first);
    for (int i = 0; i < n; i++) {
        uint64_t low = hcl__word_at(a, n, first + i), high = hcl__word_at(a, n, first + i + 1);
        shifted[i] = offset ? low >> offset | high << (64 - offset) : low;
    }
    memcpy(result, shifted, (size_t)n * sizeof *result);
}

/* Multiplication and division work on 32-bit digits, since ISO C has no 128-bit integer.
 * Returns the number of significant digits of the magnitude. */
static int hcl__to_digits(uint32_t *digits, const uint64_t *a, int n) {
    uint64_t magnitude[HCL__MAX_WORDS];
    hcl__words_abs(magnitude, a, n);
    int count = 0;
    for (int i = 0; i < 2 * n; i++) {
        digits[i] = (uint32_t)(magnitude[i / 2] >> i % 2 * 32);
        count = digits[i] ? i + 1 : count;
    }
    return count;
}

static void hcl__from_digits(uint64_t *result, const uint32_t *digits, int n, bool negative) {
    for (int i = 0; i < n; i++, digits += 2)
        result[i] = (uint64_t)digits[1] << 32 | digits[0];
    if (negative)
        hcl__words_negate(result, result, n);
}

static void hcl__words_mul(uint64_t *result, const uint64_t *a, const uint64_t *b, int n) {
    uint32_t left[2 * HCL__MAX_WORDS], right[2 * HCL__MAX_WORDS], product[2 * HCL__MAX_WORDS];
    int left_count = hcl__to_digits(left, a, n), right_count = hcl__to_digits(right, b, n);
    memset(product, 0, (size_t)n * sizeof *result);
    for (int i = 0; i < left_count; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < 2 * n && (j < right_count || carry); j++) {
            carry += (uint64_t)left[i] * right[j] + product[i + j];
            product[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    hcl__from_digits(result, product, n, hcl__words_negative(a, n) != hcl__words_negative(b, n));
}

/* Subtracts `times` the divisor from the `count` + 1 digits of `rest`, if that leaves it
 * non-negative. */
static bool hcl__try_subtract(uint32_t *rest, const uint32_t *divisor, int count, uint64_t times) {
    uint32_t difference[2 * HCL__MAX_WORDS + 1];
    uint64_t owed = 0;
    for (int i = 0; i <= count; i++) {
        owed += i < count ? times * divisor[i] : 0;
        difference[i] = rest[i] - (uint32_t)owed;
        owed = (owed >> 32) + (rest[i] < (uint32_t)owed);
    }
    if (!owed)
        memcpy(rest, difference, (size_t)(count + 1) * sizeof *rest);
    return !owed;
}

/* One step of long division. The leading digits give an estimate that is at most two too large. */
static uint32_t hcl__quotient_digit(uint32_t *rest, const uint32_t *divisor, int count) {
    double top = ldexp(rest[count], 32) + rest[count - 1], lead = divisor[count - 1];
    if (count > 1) {
        top += ldexp(rest[count - 2], -32);
        lead += ldexp(divisor[count - 2], -32);
    }
    uint64_t digit = (uint64_t)fmin(top / lead + 1, UINT32_MAX);
    while (!hcl__try_subtract(rest, divisor, count, digit))
        digit--;
    return (uint32_t)digit;
}

/* Truncates toward zero; a zero divisor gives 0 for both. Either result may be NULL. */
static void hcl__words_divide(uint64_t *quotient, uint64_t *remainder, const uint64_t *a,
                              const uint64_t *b, int n) {
    uint32_t rest[2 * HCL__MAX_WORDS + 1], divisor[2 * HCL__MAX_WORDS], digits[2 * HCL__MAX_WORDS];
    bool a_negative = hcl__words_negative(a, n), b_negative = hcl__words_negative(b, n);
    int rest_count = hcl__to_digits(rest, a, n), count = hcl__to_digits(divisor, b, n);
    rest[rest_count] = 0;
    memset(digits, 0, (size_t)n * sizeof *a);
    if (count == 0)
        memset(rest, 0, (size_t)n * sizeof *a);
    for (int i = rest_count - count; count && i >= 0; i--)
        digits[i] = hcl__quotient_digit(rest + i, divisor, count);
    if (quotient)
        hcl__from_digits(quotient, digits, n, a_negative != b_negative);
    if (remainder)
        hcl__from_digits(remainder, rest, n, a_negative);
}

static int hcl__words_popcount(const uint64_t *a, int n) {
    int ones = 0;
    for (int i = 0; i < n; i++)
        for (uint64_t word = a[i]; word; word &= word - 1)
            ones++;
    return ones;
}

static bool hcl__words_any_below(const uint64_t *a, int n, int bit) {
    for (int i = 0; i < bit / 64 && i < n; i++)
        if (a[i])
            return true;
    return (hcl__word_at(a, n, bit / 64) & ~(UINT64_MAX << bit % 64)) != 0;
}

/* Drops `count` > 0 low bits. */
static void hcl__words_round(uint64_t *a, int n, int count, hcl__rounding rounding) {
    bool half = hcl__word_at(a, n, (count - 1) / 64) >> (count - 1) % 64 & 1;
    bool rest = hcl__words_any_below(a, n, count - 1), negative = hcl__words_negative(a, n);
    hcl__words_shift(a, a, n, -count);
    bool up = (rounding == HCL__HALF_UP && half) ||
              (rounding == HCL__HALF_EVEN && half && (rest || a[0] & 1)) ||
              (rounding == HCL__TOWARD_ZERO && negative && (half || rest));
    for (int i = 0; up && i < n; i++)
        up = ++a[i] == 0;
}

/* a / 2^fraction, rounded once, to nearest even, to a float of 32 or 64 bits. */
static double hcl__words_to_float(const uint64_t *a, int n, int fraction, int float_bits) {
    int precision = float_bits == 32 ? 24 : 53, least_exponent = float_bits == 32 ? -149 : -1074;
    uint64_t magnitude[HCL__MAX_WORDS];
    hcl__words_resize(magnitude, n + 1, a, n);
    hcl__words_abs(magnitude, magnitude, n + 1);
    int excess = hcl__words_length(magnitude, n + 1) - precision;
    int dropped = (int)hcl__max64(0, hcl__max64(excess, least_exponent + fraction));
    if (dropped)
        hcl__words_round(magnitude, n + 1, dropped, HCL__HALF_EVEN);
    double value = ldexp((double)magnitude[0], dropped - fraction);
    if (float_bits == 32 && value >= 0x1p128)
        value = HUGE_VAL;
    return hcl__words_negative(a, n) ? -value : value;
}

/* value * 2^fraction, rounded, then saturated to `bits` bits. NaN gives 0. The result must have
 * room for a sign bit. */
static void hcl__words_from_float(uint64_t *result, int n, double value, int fraction,
                                  hcl__rounding rounding, int bits, bool is_signed) {
    memset(result, 0, (size_t)n * sizeof *result);
    if (isnan(value) || value == 0 || (value < 0 && !is_signed))
        return;
    int exponent = 0, limit = bits - is_signed;
    double mantissa = frexp(value, &exponent);
    if (!isinf(value) && exponent + fraction <= limit) {
        uint64_t digits = (uint64_t)(int64_t)ldexp(mantissa, 53);
        int shift = exponent + fraction - 53;
        if (shift < 0)
            hcl__words_round(&digits, 1, -shift, rounding);
        hcl__words_resize(result, n, &digits, 1);
        hcl__words_shift(result, result, n, hcl__max64(shift, 0));
        if (shift >= 0 || hcl__words_length(&digits, 1) <= limit)
            return;
    }
    memset(result, 0xff, (size_t)n * sizeof *result);
    hcl__words_shift(result, result, n, limit);
    for (int i = 0; value > 0 && i < n; i++)
        result[i] = ~result[i];
}

#endif
