/* hcl/emit/template.h - fixed text with holes, and users' text made safe to stand in code.
 *
 * A template is an array of lines that ends with NULL, since ISO C limits the length of a string.
 * A hole is written @KEY@. What fills it is not searched again, so it may be any text. */
#ifndef HCL__EMIT_TEMPLATE_H
#define HCL__EMIT_TEMPLATE_H

#include "../base/map.h"
#include "../base/text.h"

static void hcl__expand_line(hcl__ctx *ctx, hcl__text *text, const char *line,
                             const hcl__map *holes) {
    for (const char *at; (at = strchr(line, '@')) != NULL;) {
        int length = (int)strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        bool is_hole = length && at[length + 1] == '@';
        const char *filling =
            is_hole ? hcl__get(holes, hcl__format(ctx, "%.*s", length, at + 1)) : "@";
        if (!filling)
            hcl__internal_error(ctx, "a template has a hole that nothing fills");
        hcl__write(ctx, text, "%.*s%s", (int)(at - line), line, filling);
        line = at + (is_hole ? length + 2 : 1);
    }
    hcl__write(ctx, text, "%s\n", line);
}

/* `holes` maps each KEY, by text, to its filling. */
static const char *hcl__expand_template(hcl__ctx *ctx, const char *const *lines,
                                        const hcl__map *holes) {
    hcl__text text = {0};
    for (; *lines; lines++)
        hcl__expand_line(ctx, &text, *lines, holes);
    return hcl__chars(&text);
}

/* A C string literal. A question mark is escaped where it could start a trigraph. */
static const char *hcl__string_literal(hcl__ctx *ctx, const char *chars) {
    hcl__text text = {0};
    hcl__write(ctx, &text, "\"");
    for (const unsigned char *c = (const unsigned char *)chars; *c; c++)
        if (*c == '\n' || *c == '\t')
            hcl__write(ctx, &text, *c == '\n' ? "\\n" : "\\t");
        else if (*c == '"' || *c == '\\' || (*c == '?' && text.chars[text.length - 1] == '?'))
            hcl__write(ctx, &text, "\\%c", *c);
        else
            hcl__write(ctx, &text, *c < ' ' || *c > '~' ? "\\%03o" : "%c", *c);
    hcl__write(ctx, &text, "\"");
    return text.chars;
}

/* Text that can neither end nor continue a comment, in any language that is emitted. */
static const char *hcl__comment_text(hcl__ctx *ctx, const char *chars) {
    char *copy = hcl__copy(ctx, chars, strlen(chars) + 1);
    for (char *c = copy; *c; c++)
        if (*c < ' ' || *c > '~' || strchr("\\*?|`", *c))
            *c = '_';
    return copy;
}

/* The path as one word of a shell command that the user may copy. */
static const char *hcl__path_for_shell(hcl__ctx *ctx, const char *path) {
    hcl__text word = {0};
    for (; *path; path++)
        hcl__write_bytes(ctx, &word, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    return hcl__format(ctx, "'%s'", hcl__chars(&word));
}

/* Adds an item to a list that `separator` divides. */
static void hcl__write_item(hcl__ctx *ctx, hcl__text *list, const char *separator,
                            const char *item) {
    hcl__write(ctx, list, "%s%s", list->length ? separator : "", item);
}

#endif
