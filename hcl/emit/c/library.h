/* hcl/emit/c/library.h - the names of types, and the pieces of templates/c/library.c.in that a file
 * uses. A piece is named hcl_NAME_T or hcl_NAME_T_S, and comes after those that it calls. */
#ifndef HCL__EMIT_C_LIBRARY_H
#define HCL__EMIT_C_LIBRARY_H

#include "../templates.h"
#include "printer.h"

/* Wider loops would be too large to unroll. */
enum { HCL__MOST_UNROLLED_BITS = 1024 };

static const char *hcl__c_piece(hcl__c_file *f, const char *name, hcl__type t, hcl__type s);

static const char *hcl__c_helper(hcl__c_file *f, const char *name, hcl__type type) {
    return hcl__c_piece(f, name, type, (hcl__type){0});
}

static const char *hcl__c_type(hcl__c_file *f, hcl__type type) {
    if (type.kind == HCL__VOID)
        return "void";
    if (type.kind == HCL__FLOAT) {
        f->has_floats = true;
        f->has_doubles |= type.bits == 64;
        return type.bits == 32 ? "float" : "double";
    }
    if (type.bits != hcl__container_of(type).bits || type.lanes > 1)
        hcl__internal_error(f->ctx, "a type that is not legal reached the printer");
    if (!hcl__is_wide(type))
        return f->dialect
            ->integers[type.kind == HCL__UINT][hcl__int_log2(hcl__int_of(type.bits / 8))];
    hcl__c_helper(f, "type", hcl__as_unsigned(type));
    return hcl__format(f->ctx, "%s_t", hcl__short_type_name(f->ctx, type));
}

/* Whether the first word of `kinds` has the type's letter. */
static bool hcl__piece_serves(const char *kinds, hcl__type type) {
    const char *letters = hcl__is_wide(type) ? "IU" : "iu";
    int letter = type.kind == HCL__FLOAT ? 'f' : letters[type.kind == HCL__UINT];
    return memchr(kinds, letter, strcspn(kinds, " ")) != NULL;
}

/* The piece's first line. */
static const char *const *hcl__find_piece(hcl__ctx *ctx, const char *name, hcl__type t,
                                          hcl__type s) {
    const char *head = hcl__format(ctx, "//: %s ", name);
    for (const char *const *line = hcl__template_c_library_c; *line; line++) {
        if (strncmp(*line, head, strlen(head)) != 0)
            continue;
        const char *first = *line + strlen(head), *second = strchr(first, ' ');
        if (hcl__piece_serves(first, t) && (!second || hcl__piece_serves(second + 1, s)))
            return line + 1;
    }
    hcl__internal_error(ctx, hcl__format(ctx, "the C library has no '%s' for this type", name));
}

static hcl__map hcl__piece_holes(hcl__c_file *f, hcl__type t, hcl__type s) {
    hcl__ctx *ctx = f->ctx;
    bool unrolls = t.bits <= HCL__MOST_UNROLLED_BITS && s.bits <= HCL__MOST_UNROLLED_BITS;
    const char *const fillings[][2] = {
        {"T", hcl__short_type_name(ctx, t)},
        {"UT", hcl__short_type_name(ctx, hcl__as_unsigned(t))},
        {"S", hcl__short_type_name(ctx, s)},
        {"TYPE", hcl__c_type(f, t)},
        {"UTYPE", hcl__c_type(f, hcl__as_unsigned(t))},
        {"STYPE", hcl__c_type(f, s)},
        {"WORD", hcl__c_type(f, hcl__c_word)},
        {"TOP", hcl__c_type(f, hcl__scalar_type(t.kind == HCL__INT ? HCL__INT : HCL__UINT, 64))},
        {"BITS", hcl__format(ctx, "%d", t.bits)},
        {"SBITS", hcl__format(ctx, "%d", s.bits)},
        {"N", hcl__format(ctx, "%d", t.bits / 64)},
        {"LAST", hcl__format(ctx, "%d", t.bits / 64 - 1)},
        {"DIGITS", t.bits == 32 ? "24" : "53"},
        {"LEAST", t.bits == 32 ? "149" : "1074"}, /* the least float is 2^-LEAST */
        {"F", t.bits == 32 ? f->dialect->float_suffix : ""},
        {"UNROLL", unrolls ? f->dialect->unroll : ""}};
    hcl__map holes = {.by_text = true};
    for (int i = 0; i < HCL__COUNT_OF(fillings); i++)
        hcl__put(ctx, &holes, fillings[i][0], fillings[i][1]);
    return holes;
}

/* Reads "_u128" and moves past it; gives void if the text has no such thing. */
static hcl__type hcl__read_short_type(const char **text) {
    if (**text != '_')
        return (hcl__type){0};
    char letter = (*text)[1], *end;
    int bits = (int)strtol(*text + 2, &end, 10);
    *text = end;
    return hcl__scalar_type(letter == 'f'   ? HCL__FLOAT
                            : letter == 'u' ? HCL__UINT
                                            : HCL__INT,
                            bits);
}

static void hcl__add_called_pieces(hcl__c_file *f, const char *text) {
    for (const char *at = text; (at = strstr(at, "hcl_")) != NULL;) {
        int length = (int)strcspn(at += strlen("hcl_"), "_");
        const char *name = hcl__format(f->ctx, "%.*s", length, at);
        at += length;
        hcl__type t = hcl__read_short_type(&at);
        hcl__c_piece(f, name, t, hcl__read_short_type(&at));
    }
    if (strstr(text, "ROUND_"))
        hcl__c_helper(f, "rounding", hcl__c_word);
    f->has_doubles |= strstr(text, "(double)") != NULL;
}

/* Adds the piece if it is new, and returns its identifier. `s` is void for a piece of one type. */
static const char *hcl__c_piece(hcl__c_file *f, const char *name, hcl__type t, hcl__type s) {
    hcl__ctx *ctx = f->ctx;
    const char *identifier =
        hcl__format(ctx, "hcl_%s_%s%s%s", name, hcl__short_type_name(ctx, t), s.bits ? "_" : "",
                    s.bits ? hcl__short_type_name(ctx, s) : "");
    if (hcl__get(&f->pieces, identifier))
        return identifier;
    hcl__put(ctx, &f->pieces, identifier, identifier);
    hcl__map holes = hcl__piece_holes(f, t, s);
    hcl__text text = {0};
    for (const char *const *line = hcl__find_piece(ctx, name, t, s); *line && **line; line++)
        if (!strstr(*line, "@UNROLL@") || *(const char *)hcl__get(&holes, "UNROLL"))
            hcl__expand_line(ctx, &text, *line, &holes);
    hcl__add_called_pieces(f, text.chars);
    hcl__write(ctx, &f->library, "\n%s", text.chars);
    return identifier;
}

#endif
