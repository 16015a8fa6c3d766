/* hcl/run/numeral.h - numbers written as text, read exactly and whatever the locale. */
#ifndef HCL__RUN_NUMERAL_H
#define HCL__RUN_NUMERAL_H

#include "../emit/dtype.h"
#include "values.h"

/* Enough for every digit of the widest fixed point. */
enum { HCL__MAX_DIGITS = 1400 };

typedef struct {
    enum { HCL__NO_NUMERAL, HCL__DECIMAL_NUMERAL, HCL__HEX_NUMERAL, HCL__NOT_FINITE } form;
    bool negative;
    char digits[HCL__MAX_DIGITS + 1]; /* without the mark; or "inf" or "nan" */
    int exponent;                     /* of ten */
    char mark;                        /* '.', ',' or none */
    bool may_group;                   /* the mark could part thousands, as in 1,234 */
} hcl__numeral;

static bool hcl__equals_in_any_case(const char *a, const char *b) {
    for (; *b; a++, b++)
        if (*a != *b && !((*a ^ *b) == 0x20 && (*a | 0x20) >= 'a' && (*a | 0x20) <= 'z'))
            return false;
    return !*a;
}

static void hcl__scan_decimal(const char *text, hcl__numeral *numeral) {
    size_t whole = strspn(text, "0123456789"), fraction = 0;
    const char *next = text + whole;
    memcpy(numeral->digits, text, whole);
    if (*next == '.' || *next == ',') {
        numeral->mark = *next++;
        fraction = strspn(next, "0123456789");
        memcpy(numeral->digits + whole, next, fraction);
        next += fraction;
    }
    numeral->digits[whole + fraction] = '\0';
    numeral->may_group = fraction == 3 && whole >= 1 && whole <= 3 && *text != '0' && !*next;
    numeral->exponent = -(int)fraction;
    if (*next == 'e' || *next == 'E') {
        const char *digits = next + 1 + (next[1] == '+' || next[1] == '-');
        size_t count = strspn(digits, "0123456789");
        if (count < 1 || count > 6)
            return;
        numeral->exponent += (int)strtol(next + 1, NULL, 10);
        next = digits + count;
    }
    if (whole + fraction && !*next)
        numeral->form = HCL__DECIMAL_NUMERAL;
}

static void hcl__scan_numeral(const char *text, hcl__numeral *numeral) {
    static const char *const words[][2] = {
        {"false", "0"}, {"true", "1"}, {"inf", "inf"}, {"infinity", "inf"}, {"nan", "nan"}};
    numeral->form = HCL__NO_NUMERAL;
    numeral->mark = '\0';
    numeral->exponent = 0;
    bool typeset_minus = !strncmp(text, "\xe2\x88\x92", 3);
    numeral->negative = typeset_minus || *text == '-';
    text += typeset_minus ? 3 : *text == '-' || *text == '+';
    for (int i = 0; *text > '9' && i < HCL__COUNT_OF(words); i++)
        if (hcl__equals_in_any_case(text, words[i][0]))
            text = words[i][1];
    size_t length = strlen(text);
    if (length > HCL__MAX_DIGITS)
        return;
    if (!strcmp(text, "inf") || !strcmp(text, "nan")) {
        numeral->form = HCL__NOT_FINITE;
        memcpy(numeral->digits, text, length + 1);
    } else if (length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        if (strspn(text + 2, "0123456789abcdefABCDEF") == length - 2)
            numeral->form = HCL__HEX_NUMERAL;
        memcpy(numeral->digits, text + 2, length - 1);
    } else {
        hcl__scan_decimal(text, numeral);
    }
}

static hcl__int hcl__times_power(hcl__ctx *ctx, hcl__int value, int base, int exponent) {
    while (exponent > 0) {
        int64_t factor = 1;
        for (int i = 0; i < 15 && exponent > 0; i++, exponent--)
            factor *= base;
        value = hcl__int_apply(ctx, value, '*', hcl__int_of(factor));
    }
    return value;
}

static hcl__int hcl__int_of_digits(hcl__ctx *ctx, const char *digits, int base) {
    hcl__int value = hcl__int_of(0);
    for (char group[16]; *digits; digits += strlen(group)) {
        snprintf(group, sizeof group, "%.15s", digits);
        value = hcl__int_plus(ctx, hcl__times_power(ctx, value, base, (int)strlen(group)),
                              strtoll(group, NULL, base));
    }
    return value;
}

/* Keeps two bits more than the format, the last of which says whether any further ones are set, so
 * that narrowing it gives what narrowing the true value would. */
static hcl__datum hcl__exact_datum(hcl__ctx *ctx, const hcl__numeral *numeral, hcl_type format) {
    int base = numeral->form == HCL__HEX_NUMERAL ? 16 : 10;
    hcl__datum datum = {.scaled = hcl__int_of_digits(ctx, numeral->digits, base)};
    datum.scaled = hcl__times_power(ctx, datum.scaled, 10, numeral->exponent);
    if (numeral->exponent < 0) {
        datum.fraction = (int)hcl__max64(format.fraction, 0) + 2;
        hcl__int divisor = hcl__times_power(ctx, hcl__int_of(1), 10, -numeral->exponent);
        hcl__int dividend = hcl__int_shift(ctx, datum.scaled, datum.fraction);
        bool inexact = !hcl__int_is(hcl__int_apply(ctx, dividend, '%', divisor), 0);
        datum.scaled = hcl__int_apply(ctx, hcl__int_apply(ctx, dividend, '/', divisor), '|',
                                      hcl__int_of(inexact));
    }
    datum.scaled = numeral->negative ? hcl__int_negate(ctx, datum.scaled) : datum.scaled;
    return datum;
}

/* Where a double holds the format, a fraction is read as the nearest double. Programs print doubles
 * with just enough digits for that, and rounding those digits down would lose a bit. */
static hcl__datum hcl__datum_of_numeral(hcl__ctx *ctx, const hcl__numeral *numeral,
                                        hcl_type format) {
    int magnitude = (int)strlen(numeral->digits) + numeral->exponent;
    bool within_reach = magnitude > -400 && magnitude < 700;
    if (numeral->form == HCL__HEX_NUMERAL ||
        (numeral->form == HCL__DECIMAL_NUMERAL && format.kind != HCL__FLOAT && within_reach &&
         (format.bits > HCL__DOUBLE_BITS || !numeral->exponent)))
        return hcl__exact_datum(ctx, numeral, format);
    char text[HCL__MAX_DIGITS + 20];
    snprintf(text, sizeof text, "%s%se%d", numeral->negative ? "-" : "", numeral->digits,
             numeral->exponent);
    double real = strtod(text, NULL);
    if (isinf(real) && numeral->form != HCL__NOT_FINITE)
        return (hcl__datum){.scaled = hcl__int_of(real < 0 ? -1 : 1), .fraction = -1100};
    if (format.kind == HCL__FLOAT && format.bits == 32 && isfinite(strtof(text, NULL)))
        real = strtof(text, NULL);
    return (hcl__datum){.is_real = true, .real = real};
}

/* Reads digits and a point, whatever the locale. `text` may be NULL. */
static double hcl__leading_number(const char *text) {
    double value = 0, scale = 1;
    text = text ? text + strspn(text, " \t\r\n:") : "";
    if (*text < '0' || *text > '9')
        return -1;
    for (bool in_fraction = false; (*text >= '0' && *text <= '9') || *text == '.'; text++) {
        scale *= in_fraction ? 10 : 1;
        in_fraction |= *text == '.';
        value = *text == '.' ? value : value * 10 + (*text - '0');
    }
    return value / scale <= 0x1p62 ? value / scale : -1;
}

#endif
