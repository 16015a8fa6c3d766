/* hcl/front/numbers/literals.h - C's number tokens, read whatever the locale.
 *
 * An integer is exact at any length, so its suffix changes nothing. */
#ifndef HCL__FRONT_NUMBERS_LITERALS_H
#define HCL__FRONT_NUMBERS_LITERALS_H

#include "reals.h"

static _Noreturn void hcl__bad_literal(hcl__ctx *ctx, const char *token) {
    hcl__fail(ctx, ctx->site,
              "'%s' is not a number" HCL__HELP
              "write it as C does: 42, 0x2a, 0b101010, 052 (octal), 0.5 or 1e-3",
              token);
}

static size_t hcl__digit_span(const char *text, int base) {
    return strspn(text, base == 16  ? "0123456789abcdefABCDEF"
                        : base == 8 ? "01234567"
                        : base == 2 ? "01"
                                    : "0123456789");
}

static hcl__value hcl__integer_literal(hcl__ctx *ctx, const char *token, const char *digits,
                                       int base) {
    size_t count = hcl__digit_span(digits, base), suffix = strspn(digits + count, "uUlL");
    if (!count || suffix > 3 || digits[count + suffix])
        hcl__bad_literal(ctx, token);
    hcl__int integer = hcl__int_of(0);
    for (size_t i = 0; i < count; i++) {
        int digit = digits[i] <= '9' ? digits[i] - '0' : (digits[i] | ' ') - 'a' + 10;
        integer = hcl__int_plus(ctx, hcl__int_apply(ctx, integer, '*', hcl__int_of(base)), digit);
    }
    return hcl__integer_constant(ctx, integer);
}

/* Moves `*text` past the exponent, if one stands there. */
static int64_t hcl__literal_exponent(const char **text, int base) {
    if ((**text | ' ') != (base == 16 ? 'p' : 'e'))
        return 0;
    const char *number = *text + 1, *digits = number + (*number == '+' || *number == '-');
    if (!hcl__digit_span(digits, 10))
        return 0;
    *text = digits + hcl__digit_span(digits, 10);
    return hcl__max64(INT32_MIN, hcl__min64(strtoll(number, NULL, 10), INT32_MAX));
}

/* The point goes into the exponent, because strtod looks for the locale's. */
static hcl__value hcl__real_token(hcl__ctx *ctx, const char *token, const char *digits, int base) {
    int whole = (int)hcl__digit_span(digits, base);
    const char *fraction = digits + whole + (digits[whole] == '.');
    int places = (int)hcl__digit_span(fraction, base);
    const char *suffix = fraction + places;
    int64_t exponent =
        hcl__literal_exponent(&suffix, base) - (int64_t)places * (base == 16 ? 4 : 1);
    if (!(whole + places) || (base == 16 && suffix == fraction + places) ||
        (*suffix && (suffix[1] || !strchr("fFlL", *suffix))))
        hcl__bad_literal(ctx, token);
    const char *plain = hcl__format(ctx, "%s%.*s%.*s%c%" PRId64, base == 16 ? "0x" : "", whole,
                                    digits, places, fraction, base == 16 ? 'p' : 'e', exponent);
    bool single = (*suffix | ' ') == 'f';
    double real = single ? strtof(plain, NULL) : strtod(plain, NULL);
    if (isinf(real))
        hcl__fail(ctx, ctx->site,
                  "%s is too large for a C %s" HCL__HELP
                  "write a smaller number, or bind a double that holds infinity",
                  token, single ? "float" : "double");
    return hcl__real_constant(ctx, real);
}

static hcl__value hcl__literal(hcl__ctx *ctx, const char *text, size_t length) {
    const char *token = hcl__format(ctx, "%.*s", (int)length, text);
    int prefix = token[0] == '0' ? token[1] | ' ' : 0;
    if (prefix == 'x')
        return strpbrk(token, ".pP") ? hcl__real_token(ctx, token, token + 2, 16)
                                     : hcl__integer_literal(ctx, token, token + 2, 16);
    if (prefix == 'b')
        return hcl__integer_literal(ctx, token, token + 2, 2);
    if (strpbrk(token, ".eE"))
        return hcl__real_token(ctx, token, token, 10);
    return hcl__integer_literal(ctx, token, token, token[0] == '0' ? 8 : 10);
}

#endif
