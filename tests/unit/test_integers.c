/* Wide arithmetic: against the compiler's 128-bit integers, and by identities beyond them. */
#include "programs.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

enum { TRIALS = 20000 };
static uint64_t seed = 1;

static int below(int count) {
    return (int)(hcl__random(&seed) % (uint64_t)count);
}

/* Digits near 0, 2^31 and 2^32 are where carries and the estimates of long division go wrong. */
static uint64_t edgy_digit(void) {
    static const uint32_t edges[] = {0, 0, 1, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    return below(4) ? edges[below(HCL__COUNT_OF(edges))] : (uint32_t)hcl__random(&seed);
}

/* Any value of up to `bits` signed bits. */
static hcl__int edgy(int bits) {
    uint64_t words[HCL__MAX_WORDS];
    int count = bits / 64 + 1;
    for (int i = 0; i < count; i++) {
        words[i] = edgy_digit() << 32;
        words[i] |= edgy_digit();
    }
    hcl__words_wrap(words, count, below(2) ? bits : 1 + below(bits), true);
    return hcl__int_of_words(ctx, words, count);
}

static int128 native(hcl__int a) {
    if (!a.words)
        return a.small;
    assert_int_equal(a.small, 2);
    int128 value = (int128)((uint128)a.words[1] << 64 | a.words[0]);
    assert_true(value < INT64_MIN || value > INT64_MAX);
    return value;
}

static hcl__int apply(hcl__int a, char sign, hcl__int b) {
    return hcl__int_apply(ctx, a, sign, b);
}

static void assert_same(hcl__int a, hcl__int b) {
    if (hcl__int_compare(a, b))
        fail_msg("%s is not %s", hcl__int_decimal(ctx, a), hcl__int_decimal(ctx, b));
}

TEST(arithmetic_equals_that_of_128_bits) {
    for (int trial = 0; trial < TRIALS; trial++) {
        hcl__int a = edgy(127), b = edgy(127);
        int128 x = native(a), y = native(b);
        assert_true(native(apply(a, '+', b)) == x + y);
        assert_true(native(apply(a, '-', b)) == x - y);
        assert_true(native(apply(a, '/', b)) == (y ? x / y : 0));
        assert_true(native(apply(a, '%', b)) == (y ? x % y : 0));
        assert_true(native(apply(a, '&', b)) == (x & y));
        assert_true(native(apply(a, '|', b)) == (x | y));
        assert_true(native(apply(a, '^', b)) == (x ^ y));
        assert_true(native(hcl__int_abs(ctx, a)) == (x < 0 ? -x : x));
        assert_int_equal(hcl__int_compare(a, b), (x > y) - (x < y));
        assert_true(hcl__int_saturated(a) == (x < INT64_MIN   ? INT64_MIN
                                              : x > INT64_MAX ? INT64_MAX
                                                              : x));
        int bits = 1 + below(126);
        hcl__int c = edgy(bits), d = edgy(127 - bits);
        assert_true(native(apply(c, '*', d)) == native(c) * native(d));
        assert_true(native(hcl__int_shift(ctx, c, 127 - bits)) ==
                    native(c) * ((int128)1 << (127 - bits)));
    }
}

TEST(bits_are_counted_and_wrapped_as_in_128_bits) {
    for (int trial = 0; trial < TRIALS; trial++) {
        hcl__int a = edgy(127);
        int128 x = native(a);
        int bits = 1 + below(127), length = 0, ones = 0;
        for (int128 rest = x < 0 ? ~x : x; rest; rest >>= 1)
            length++, ones += (int)(rest & 1);
        assert_int_equal(hcl__int_length(a), length);
        assert_int_equal(hcl__int_log2(a), x > 0 && ones == 1 ? length - 1 : -1);
        assert_true(x < 0 || hcl__int_popcount(a) == ones);
        uint128 high = (uint128)x << (128 - bits);
        assert_true(native(hcl__int_wrap(ctx, a, bits, true)) == (int128)high >> (128 - bits));
        assert_true(native(hcl__int_wrap(ctx, a, bits, false)) == (int128)(high >> (128 - bits)));
    }
}

TEST(each_rounding_follows_from_the_floor_and_the_rest) {
    for (int trial = 0; trial < TRIALS; trial++) {
        hcl__int a = edgy(126);
        int count = 1 + below(125);
        int128 x = native(a), unit = (int128)1 << count, down = x >> count, rest = x - down * unit;
        bool even_up = 2 * rest > unit || (2 * rest == unit && down % 2);
        assert_true(native(hcl__int_shift(ctx, a, -count)) == down);
        assert_true(native(hcl__int_round(ctx, a, count, HCL__DOWN)) == down);
        assert_true(native(hcl__int_round(ctx, a, count, HCL__TOWARD_ZERO)) == x / unit);
        assert_true(native(hcl__int_round(ctx, a, count, HCL__HALF_UP)) ==
                    down + (2 * rest >= unit));
        assert_true(native(hcl__int_round(ctx, a, count, HCL__HALF_EVEN)) == down + even_up);
    }
}

/* By Horner's rule, which shares nothing with the code under test. */
static uint64_t residue(hcl__int a, uint64_t prime) {
    uint64_t words[HCL__MAX_WORDS];
    int count = hcl__int_word_count(a);
    hcl__int_to_words(a, words, count);
    uint128 rest = hcl__int_negative(a) ? prime - 1 : 0;
    while (count--)
        rest = (rest << 64 | words[count]) % prime;
    return (uint64_t)rest;
}

TEST(wide_sums_and_products_agree_modulo_a_prime) {
    const uint64_t prime = 0xffffffffffffffc5;
    for (int trial = 0; trial < TRIALS / 10; trial++) {
        hcl__int a = edgy(HCL__MAX_BITS), b = edgy(HCL__MAX_BITS);
        uint128 x = residue(a, prime), y = residue(b, prime);
        assert_true(residue(apply(a, '*', b), prime) == x * y % prime);
        assert_true(residue(apply(a, '+', b), prime) == (x + y) % prime);
        assert_true(residue(apply(a, '-', b), prime) == (x + prime - y) % prime);
        assert_same(apply(apply(a, '&', b), '+', apply(a, '|', b)), apply(a, '+', b));
        int count = below(HCL__MAX_BITS);
        hcl__int shifted = hcl__int_shift(ctx, a, count);
        assert_same(shifted, apply(a, '*', hcl__power_of_two(ctx, count)));
        assert_same(hcl__int_shift(ctx, shifted, -count), a);
    }
}

TEST(wide_division_leaves_a_smaller_remainder_of_the_dividends_sign) {
    for (int trial = 0; trial < TRIALS; trial++) {
        hcl__mark mark = hcl__mark_arena(ctx);
        int bits = trial % 50 ? 32 * (2 + below(10)) : HCL__MAX_BITS / 2;
        hcl__int b = edgy(bits), a = edgy(bits);
        a = trial % 2 ? edgy(2 * bits) : hcl__int_plus(ctx, apply(a, '*', b), below(3) - 1);
        hcl__int quotient = apply(a, '/', b), rest = apply(a, '%', b);
        if (hcl__int_is(b, 0)) {
            assert_true(hcl__int_is(quotient, 0) && hcl__int_is(rest, 0));
        } else {
            assert_same(apply(apply(quotient, '*', b), '+', rest), a);
            assert_true(hcl__int_less(hcl__int_abs(ctx, rest), hcl__int_abs(ctx, b)));
            assert_true(hcl__int_is(rest, 0) || hcl__int_negative(rest) == hcl__int_negative(a));
        }
        hcl__release_to(ctx, mark);
    }
}

TEST(words_wrap_round_and_may_be_their_own_result) {
    uint64_t least[] = {0, (uint64_t)1 << 63}, minus_one[] = {UINT64_MAX, UINT64_MAX}, rest[2];
    hcl__words_divide(least, rest, least, minus_one, 2);
    assert_true(!least[0] && least[1] == (uint64_t)1 << 63 && !rest[0] && !rest[1]);
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t a[2], b[2];
        hcl__int_to_words(edgy(128), a, 2);
        hcl__int_to_words(edgy(128), b, 2);
        uint128 product = ((uint128)a[1] << 64 | a[0]) * ((uint128)b[1] << 64 | b[0]);
        hcl__words_mul(b, a, b, 2);
        assert_true(b[0] == (uint64_t)product && b[1] == (uint64_t)(product >> 64));
    }
}

TEST(an_integer_becomes_the_nearest_float) {
    for (int trial = 0; trial < TRIALS; trial++) {
        hcl__int a = edgy(127);
        int fraction = below(120);
        assert_true(hcl__int_to_float(a, fraction, 64) == ldexp((double)native(a), -fraction));
        assert_true(hcl__int_to_float(a, fraction, 32) == ldexp((float)native(a), -fraction));
    }
    assert_true(hcl__int_to_float(hcl__int_of(1), 150, 32) == 0);
    assert_true(hcl__int_to_float(hcl__int_of(3), 150, 32) == 0x1p-148);
    assert_true(hcl__int_to_float(hcl__int_of(-3), 1076, 64) == -0x1p-1074);
    hcl__int tie = apply(hcl__power_of_two(ctx, 128), '-', hcl__power_of_two(ctx, 103));
    assert_true(isinf(hcl__int_to_float(tie, 0, 32)));
    assert_true(hcl__int_to_float(hcl__int_plus(ctx, tie, -1), 0, 32) == 0x1.fffffep127);
    assert_true(isinf(hcl__int_to_float(hcl__power_of_two(ctx, 1024), 0, 64)));
}

static double rounded(double value, hcl__rounding rounding) {
    switch (rounding) {
    case HCL__DOWN: return floor(value);
    case HCL__HALF_UP: return ceil(floor(2 * value) / 2);
    case HCL__HALF_EVEN: return nearbyint(value);
    default: return trunc(value);
    }
}

TEST(a_float_is_rounded_and_then_saturated) {
    for (int trial = 0; trial < TRIALS; trial++) {
        double value = (double)native(edgy(100));
        value = ldexp(value, -below(70));
        int fraction = below(20), bits = 1 + below(120), is_signed = below(2);
        hcl__rounding rounding = (hcl__rounding)below(4);
        int128 most = ((int128)1 << (bits - is_signed)) - 1, least = is_signed ? -most - 1 : 0;
        int128 exact = (int128)rounded(ldexp(value, fraction), rounding);
        assert_true(native(hcl__int_of_float(ctx, value, fraction, rounding, bits, is_signed)) ==
                    (exact < least  ? least
                     : exact > most ? most
                                    : exact));
    }
    assert_true(hcl__int_is(hcl__int_of_float(ctx, NAN, 0, HCL__DOWN, 200, true), 0));
    assert_true(hcl__int_is(hcl__int_of_float(ctx, -HUGE_VAL, 0, HCL__DOWN, 8, true), -128));
    assert_true(hcl__int_is(hcl__int_of_float(ctx, -0x1p-1074, 4, HCL__DOWN, 8, true), -1));
    assert_same(hcl__int_of_float(ctx, 0x1p1000, 20, HCL__DOWN, 1024, false),
                hcl__power_of_two(ctx, 1020));
}

TEST(decimals_keep_their_inner_zeros_and_their_sign) {
    hcl__int big = hcl__int_of(-1000000000000000000);
    assert_string_equal(hcl__int_decimal(ctx, hcl__int_plus(ctx, apply(big, '*', big), 7)),
                        "1000000000000000000000000000000000007");
    assert_string_equal(hcl__int_decimal(ctx, hcl__int_negate(ctx, hcl__power_of_two(ctx, 128))),
                        "-340282366920938463463374607431768211456");
    assert_string_equal(hcl__int_decimal(ctx, hcl__int_of(INT64_MIN)), "-9223372036854775808");
}

TEST(a_value_beyond_all_room_is_refused) {
    ASSERT_FAILS(hcl__power_of_two(ctx, INT32_MAX), "would need more than 4096 bits");
    hcl__int large = hcl__power_of_two(ctx, 8000);
    ASSERT_FAILS(apply(large, '*', large), "would need more than 4096 bits");
    assert_true(hcl__int_is(hcl__int_shift(ctx, hcl__int_negate(ctx, large), -INT64_MAX), -1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(arithmetic_equals_that_of_128_bits),
        CASE(bits_are_counted_and_wrapped_as_in_128_bits),
        CASE(each_rounding_follows_from_the_floor_and_the_rest),
        CASE(wide_sums_and_products_agree_modulo_a_prime),
        CASE(wide_division_leaves_a_smaller_remainder_of_the_dividends_sign),
        CASE(words_wrap_round_and_may_be_their_own_result),
        CASE(an_integer_becomes_the_nearest_float),
        CASE(a_float_is_rounded_and_then_saturated),
        CASE(decimals_keep_their_inner_zeros_and_their_sign),
        CASE(a_value_beyond_all_room_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
