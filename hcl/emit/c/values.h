/* hcl/emit/c/values.h - literals, and conversions between legal types. */
#ifndef HCL__EMIT_C_VALUES_H
#define HCL__EMIT_C_VALUES_H

#include "library.h"

/* An expression, and the type that C gives it. */
typedef struct {
    hcl__code code;
    hcl__type type;
} hcl__c_value;

static hcl__c_value hcl__c_atom(const char *text, hcl__type type) {
    return (hcl__c_value){hcl__atom(text), type};
}

static hcl__c_value hcl__c_call(hcl__c_file *f, hcl__type result, const char *function,
                                const char *arguments) {
    return hcl__c_atom(hcl__format(f->ctx, "%s(%s)", function, arguments), result);
}

/* Extends an integer by its own sign, or keeps its low bits; or rounds a float. */
static hcl__c_value hcl__c_convert(hcl__c_file *f, hcl__c_value a, hcl__type to) {
    hcl__ctx *ctx = f->ctx;
    if (hcl__same_type(a.type, to) || (hcl__is_wide(to) && a.type.bits == to.bits))
        return (hcl__c_value){a.code, to};
    if (hcl__is_wide(to)) {
        if (!hcl__is_wide(a.type))
            a = hcl__c_convert(f, a, hcl__scalar_type(a.type.kind, 64));
        return hcl__c_call(f, to, hcl__c_piece(f, "cast", to, a.type), a.code.text);
    }
    if (hcl__is_wide(a.type)) {
        const char *low = hcl__format(
            ctx, a.code.outermost == HCL__VAR ? "%s.word[0]" : "(%s).word[0]", a.code.text);
        return hcl__c_convert(f, hcl__c_atom(low, hcl__c_word), to);
    }
    const char *operand = hcl__operand_text(ctx, HCL__NEG, a.code, false);
    return (hcl__c_value){{hcl__format(ctx, "(%s)%s", hcl__c_type(f, to), operand), HCL__NEG}, to};
}

/* The type, which is not wide, must hold the value. One of under 32 bits has no literals but int's.
 */
static const char *hcl__c_integer(hcl__c_file *f, hcl__int value, hcl__type type, bool as_bits) {
    hcl__ctx *ctx = f->ctx;
    const char *suffix =
        hcl__format(ctx, "%s%s", type.kind == HCL__UINT && type.bits >= 32 ? "u" : "",
                    type.bits == 64 ? f->dialect->long_suffix : "");
    if (hcl__int_is(value, type.bits == 64 ? INT64_MIN : INT32_MIN))
        return hcl__format(ctx, "(%s%s - 1)", hcl__hexadecimal(ctx, hcl__int_plus(ctx, value, 1)),
                           suffix);
    bool is_hexadecimal = hcl__int_less(hcl__int_of(as_bits ? 9 : INT32_MAX), value);
    return hcl__format(ctx, "%s%s",
                       is_hexadecimal ? hcl__hexadecimal(ctx, value) : hcl__int_decimal(ctx, value),
                       suffix);
}

/* The initialiser of a wide integer, without the words at its end that are zero. */
static const char *hcl__c_words_of(hcl__c_file *f, hcl__int value, hcl__type type) {
    uint64_t words[HCL__MAX_WORDS];
    int count = type.bits / 64;
    hcl__int_to_words(value, words, count);
    while (count > 1 && !words[count - 1])
        count--;
    hcl__text list = {0};
    for (int i = 0; i < count; i++)
        hcl__write_item(
            f->ctx, &list, ", ",
            hcl__c_integer(f, hcl__int_of_unsigned(f->ctx, words[i]), hcl__c_word, true));
    return hcl__format(f->ctx, "{{%s}}", list.chars);
}

/* The value, wrapped into the type. `as_bits` prefers hexadecimal. */
static hcl__c_value hcl__c_literal(hcl__c_file *f, hcl__int value, hcl__type type, bool as_bits) {
    hcl__type word = hcl__scalar_type(HCL__INT, 64);
    if (!hcl__is_wide(type)) {
        value = hcl__int_wrap(f->ctx, value, type.bits, type.kind == HCL__INT);
        return hcl__c_atom(hcl__c_integer(f, value, type, as_bits), type);
    }
    if (!value.words && value.small < 0)
        return hcl__c_convert(f, hcl__c_literal(f, value, word, false), type);
    const char *name = hcl__c_type(f, type);
    return hcl__c_atom(hcl__format(f->ctx, "(%s)%s", name, hcl__c_words_of(f, value, type)), type);
}

#endif
