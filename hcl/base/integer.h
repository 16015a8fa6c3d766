/* hcl/base/integer.h - exact integers, as immutable values. Only large ones allocate. */
#ifndef HCL__BASE_INTEGER_H
#define HCL__BASE_INTEGER_H

#include "text.h"
#include "words.h"

typedef struct {
    int64_t small;         /* the value; or, with `words`, their number */
    const uint64_t *words; /* NULL exactly when the value fits in 64 signed bits */
} hcl__int;

static hcl__int hcl__int_of(int64_t value) {
    return (hcl__int){value, NULL};
}

static hcl__int hcl__int_of_words(hcl__ctx *ctx, const uint64_t *words, int n) {
    n = hcl__words_length(words, n) / 64 + 1;
    if (n == 1)
        return hcl__int_of((int64_t)words[0]);
    return (hcl__int){n, hcl__copy(ctx, words, (size_t)n * sizeof *words)};
}

static hcl__int hcl__int_of_unsigned(hcl__ctx *ctx, uint64_t value) {
    return hcl__int_of_words(ctx, (uint64_t[]){value, 0}, 2);
}

static int hcl__int_word_count(hcl__int a) {
    return a.words ? (int)a.small : 1;
}

/* Extends or truncates to `n` words. */
static void hcl__int_to_words(hcl__int a, uint64_t *words, int n) {
    uint64_t small = (uint64_t)a.small;
    hcl__words_resize(words, n, a.words ? a.words : &small, hcl__int_word_count(a));
}

static bool hcl__int_is(hcl__int a, int64_t value) {
    return !a.words && a.small == value;
}

static bool hcl__int_negative(hcl__int a) {
    return a.words ? hcl__words_negative(a.words, (int)a.small) : a.small < 0;
}

/* The nearest value that an int64_t holds. */
static int64_t hcl__int_saturated(hcl__int a) {
    if (!a.words)
        return a.small;
    return hcl__int_negative(a) ? INT64_MIN : INT64_MAX;
}

/* The number of bits below the run of sign bits. */
static int hcl__int_length(hcl__int a) {
    uint64_t small = (uint64_t)a.small;
    return hcl__words_length(a.words ? a.words : &small, hcl__int_word_count(a));
}

static int hcl__int_compare(hcl__int a, hcl__int b) {
    if (!a.words && !b.words)
        return (a.small > b.small) - (a.small < b.small);
    if (hcl__int_word_count(a) == hcl__int_word_count(b))
        return hcl__words_compare(a.words, b.words, (int)a.small);
    if (hcl__int_word_count(a) > hcl__int_word_count(b))
        return hcl__int_negative(a) ? -1 : 1;
    return hcl__int_negative(b) ? 1 : -1;
}

static bool hcl__int_less(hcl__int a, hcl__int b) {
    return hcl__int_compare(a, b) < 0;
}

static hcl__int hcl__int_min(hcl__int a, hcl__int b) {
    return hcl__int_less(b, a) ? b : a;
}

static hcl__int hcl__int_max(hcl__int a, hcl__int b) {
    return hcl__int_less(a, b) ? b : a;
}

static _Noreturn void hcl__too_wide(hcl__ctx *ctx) {
    hcl__fail(ctx, ctx->site,
              "an intermediate value would need more than %d bits" HCL__HELP
              "narrow an operand or a shift count with cast(type, e)",
              HCL__MAX_BITS);
}

static bool hcl__int_is_short(hcl__int a) {
    return !a.words && a.small >= INT32_MIN && a.small <= INT32_MAX;
}

static int64_t hcl__short_arithmetic(char sign, int64_t a, int64_t b) {
    switch (sign) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return b ? a / b : 0;
    case '%': return b ? a % b : 0;
    case '&': return a & b;
    case '|': return a | b;
    default: return a ^ b;
    }
}

/* `sign` is one of + - * / % & | ^. Division truncates, and gives 0 for a zero divisor. */
static hcl__int hcl__int_apply(hcl__ctx *ctx, hcl__int a, char sign, hcl__int b) {
    if (hcl__int_is_short(a) && hcl__int_is_short(b))
        return hcl__int_of(hcl__short_arithmetic(sign, a.small, b.small));
    int a_words = hcl__int_word_count(a), b_words = hcl__int_word_count(b);
    int n = sign == '*' ? a_words + b_words : (int)hcl__max64(a_words, b_words) + 1;
    if (n >= HCL__MAX_WORDS)
        hcl__too_wide(ctx);
    uint64_t left[HCL__MAX_WORDS], right[HCL__MAX_WORDS];
    hcl__int_to_words(a, left, n);
    hcl__int_to_words(b, right, n);
    switch (sign) {
    case '+': hcl__words_add(left, left, right, n); break;
    case '-': hcl__words_sub(left, left, right, n); break;
    case '*': hcl__words_mul(left, left, right, n); break;
    case '/': hcl__words_divide(left, NULL, left, right, n); break;
    case '%': hcl__words_divide(NULL, left, left, right, n); break;
    default:
        for (int i = 0; i < n; i++)
            left[i] = (uint64_t)hcl__short_arithmetic(sign, (int64_t)left[i], (int64_t)right[i]);
    }
    return hcl__int_of_words(ctx, left, n);
}

static hcl__int hcl__int_plus(hcl__ctx *ctx, hcl__int a, int64_t b) {
    return hcl__int_apply(ctx, a, '+', hcl__int_of(b));
}

static hcl__int hcl__int_negate(hcl__ctx *ctx, hcl__int a) {
    return hcl__int_apply(ctx, hcl__int_of(0), '-', a);
}

static hcl__int hcl__int_abs(hcl__ctx *ctx, hcl__int a) {
    return hcl__int_negative(a) ? hcl__int_negate(ctx, a) : a;
}

/* a * 2^count, rounded down if the count is negative. */
static hcl__int hcl__int_shift(hcl__ctx *ctx, hcl__int a, int64_t count) {
    if (hcl__int_is(a, 0))
        return a;
    if (hcl__int_is_short(a) && count >= 0 && count < 32)
        return hcl__int_of(a.small * ((int64_t)1 << count));
    int64_t n = hcl__int_word_count(a) + hcl__ceil_div(hcl__max64(count, 0), 64);
    if (n >= HCL__MAX_WORDS)
        hcl__too_wide(ctx);
    uint64_t words[HCL__MAX_WORDS];
    hcl__int_to_words(a, words, (int)n);
    hcl__words_shift(words, words, (int)n, hcl__max64(count, -64 * n));
    return hcl__int_of_words(ctx, words, (int)n);
}

static hcl__int hcl__power_of_two(hcl__ctx *ctx, int64_t exponent) {
    return hcl__int_shift(ctx, hcl__int_of(1), exponent);
}

/* Drops `count` low bits; a negative count appends zeros. */
static hcl__int hcl__int_round(hcl__ctx *ctx, hcl__int a, int count, hcl__rounding rounding) {
    if (count <= 0)
        return hcl__int_shift(ctx, a, -count);
    uint64_t words[HCL__MAX_WORDS];
    hcl__int_to_words(a, words, hcl__int_word_count(a));
    hcl__words_round(words, hcl__int_word_count(a), count, rounding);
    return hcl__int_of_words(ctx, words, hcl__int_word_count(a));
}

static hcl__int hcl__int_wrap(hcl__ctx *ctx, hcl__int a, int bits, bool is_signed) {
    uint64_t words[HCL__MAX_WORDS];
    hcl__int_to_words(a, words, bits / 64 + 1);
    hcl__words_wrap(words, bits / 64 + 1, bits, is_signed);
    return hcl__int_of_words(ctx, words, bits / 64 + 1);
}

static int hcl__int_popcount(hcl__int a) {
    uint64_t small = (uint64_t)a.small;
    return hcl__words_popcount(a.words ? a.words : &small, hcl__int_word_count(a));
}

/* The exponent if `a` is a power of two, else -1. */
static int hcl__int_log2(hcl__int a) {
    return !hcl__int_negative(a) && hcl__int_popcount(a) == 1 ? hcl__int_length(a) - 1 : -1;
}

/* These two are hcl__words_to_float and hcl__words_from_float. */
static double hcl__int_to_float(hcl__int a, int fraction, int float_bits) {
    uint64_t small = (uint64_t)a.small;
    return hcl__words_to_float(a.words ? a.words : &small, hcl__int_word_count(a), fraction,
                               float_bits);
}

static hcl__int hcl__int_of_float(hcl__ctx *ctx, double value, int fraction, hcl__rounding rounding,
                                  int bits, bool is_signed) {
    uint64_t words[HCL__MAX_WORDS];
    hcl__words_from_float(words, bits / 64 + 1, value, fraction, rounding, bits, is_signed);
    return hcl__int_of_words(ctx, words, bits / 64 + 1);
}

static const char *hcl__int_decimal(hcl__ctx *ctx, hcl__int a) {
    if (!a.words)
        return hcl__format(ctx, "%" PRId64, a.small);
    hcl__int group = hcl__int_of(1000000000000000000);
    const char *high = hcl__int_decimal(ctx, hcl__int_apply(ctx, a, '/', group));
    int64_t low = hcl__int_apply(ctx, a, '%', group).small;
    return hcl__format(ctx, "%s%018" PRId64, high, low < 0 ? -low : low);
}

#endif
