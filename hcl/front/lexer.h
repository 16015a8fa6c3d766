/* hcl/front/lexer.h - splits a design expression into C's tokens. */
#ifndef HCL__FRONT_LEXER_H
#define HCL__FRONT_LEXER_H

#include "names.h"

typedef enum {
    HCL__END_TOKEN,
    HCL__NAME_TOKEN,
    HCL__NUMBER_TOKEN,
    HCL__QUOTED_TOKEN,
    HCL__SIGN_TOKEN
} hcl__token_kind;

typedef struct {
    hcl__token_kind kind;
    const char *text;
} hcl__token;

/* As the preprocessor sees one, so that a bad number is one token. */
static size_t hcl__number_length(const char *text) {
    size_t n = 1;
    while (hcl__continues_name(text[n]) || text[n] == '.' ||
           ((text[n] == '+' || text[n] == '-') && strchr("eEpP", text[n - 1])))
        n++;
    return n;
}

static size_t hcl__quoted_length(const char *text) {
    size_t n = 1;
    while (text[n] && text[n] != text[0])
        n += text[n] == '\\' && text[n + 1] ? 2 : 1;
    return n + (text[n] != '\0');
}

static size_t hcl__sign_length(const char *text) {
    if (strchr("<>", text[0]) && text[1] == text[0])
        return text[2] == '=' ? 3 : 2;
    bool doubled = strchr("&|+-", text[0]) && text[1] == text[0];
    bool assigns = strchr("+-*/%&|^<>=!", text[0]) && text[1] == '=';
    return doubled || assigns || (text[0] == '-' && text[1] == '>') ? 2 : 1;
}

static hcl__token_kind hcl__measure_token(const char *text, size_t *length) {
    const char *digit = text + (*text == '.');
    if (*digit >= '0' && *digit <= '9') {
        *length = hcl__number_length(text);
        return HCL__NUMBER_TOKEN;
    }
    if (hcl__starts_name(*text)) {
        for (*length = 1; hcl__continues_name(text[*length]);)
            ++*length;
        return HCL__NAME_TOKEN;
    }
    bool quoted = *text == '"' || *text == '\'';
    *length = quoted ? hcl__quoted_length(text) : hcl__sign_length(text);
    return quoted ? HCL__QUOTED_TOKEN : HCL__SIGN_TOKEN;
}

/* The macros of these headers expand before hcl sees the text, to what it cannot read. */
static void hcl__refuse_header_macros(hcl__ctx *ctx, hcl__token token) {
    const char *text = token.text;
    if (token.kind == HCL__NAME_TOKEN &&
        (!strncmp(text, "__tg_", 5) ||
         hcl__is_listed(text, "__builtin_tgmath __builtin_classify_type __real__ _Generic")))
        hcl__fail(ctx, ctx->site,
                  "a type-generic macro, as from <tgmath.h>, has replaced a function here" HCL__HELP
                  "include <math.h> instead, or #undef the function's name");
    if (token.kind == HCL__NUMBER_TOKEN ? strpbrk(text, "iIjJ") != NULL
                                        : hcl__is_listed(text, "_Complex __builtin_complex"))
        hcl__fail(ctx, ctx->site,
                  "this is a complex number, as from the macro I of <complex.h>" HCL__HELP
                  "use another name, or #undef I; an HCL_STRUCT can hold a complex number");
}

/* The last token is an END_TOKEN. */
static const hcl__token *hcl__tokens_of(hcl__ctx *ctx, const char *text) {
    size_t room = strlen(text) + 1, length = 0;
    HCL__LIST(hcl__token) tokens = {0};
    char *copy = HCL__NEW(ctx, char, 2 * room);
    for (; *(text += strspn(text, " \t\n")); text += length, copy += length + 1) {
        hcl__token token = {hcl__measure_token(text, &length), copy};
        memcpy(copy, text, length);
        hcl__refuse_header_macros(ctx, token);
        HCL__APPEND(ctx, tokens, token);
    }
    HCL__APPEND(ctx, tokens, (hcl__token){HCL__END_TOKEN, ""});
    return tokens.at;
}

#endif
