/* hcl/base/text.h - strings built in the arena, and notices. A zeroed text is empty. */
#ifndef HCL__BASE_TEXT_H
#define HCL__BASE_TEXT_H

#include "context.h"

typedef struct {
    char *chars;
    size_t length, capacity;
} hcl__text;

static const char *hcl__chars(const hcl__text *text) {
    return text->chars ? text->chars : "";
}

/* Makes room for `extra` characters and a terminator, and returns where they go. */
static char *hcl__reserve_text(hcl__ctx *ctx, hcl__text *text, size_t extra) {
    if (text->length + extra >= text->capacity) {
        size_t capacity = 2 * text->length + extra + 1;
        char *larger = HCL__NEW(ctx, char, capacity);
        if (text->length)
            memcpy(larger, text->chars, text->length);
        text->chars = larger;
        text->capacity = capacity;
    }
    return text->chars + text->length;
}

static void hcl__write_bytes(hcl__ctx *ctx, hcl__text *text, const void *bytes, size_t count) {
    char *end = hcl__reserve_text(ctx, text, count);
    memcpy(end, bytes, count);
    end[count] = '\0';
    text->length += count;
}

static void hcl__vwrite(hcl__ctx *ctx, hcl__text *text, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    char first_try[256];
    size_t length = (size_t)vsnprintf(first_try, sizeof first_try, format, again);
    va_end(again);
    char *end = hcl__reserve_text(ctx, text, length);
    if (length < sizeof first_try)
        memcpy(end, first_try, length + 1);
    else
        vsnprintf(end, length + 1, format, args);
    text->length += length;
}

HCL__PRINTF(3) static void hcl__write(hcl__ctx *ctx, hcl__text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    hcl__vwrite(ctx, text, format, args);
    va_end(args);
}

HCL__PRINTF(2) static const char *hcl__format(hcl__ctx *ctx, const char *format, ...) {
    hcl__text text = {0};
    va_list args;
    va_start(args, format);
    hcl__vwrite(ctx, &text, format, args);
    va_end(args);
    return text.chars;
}

/* Tells the user something that is not an error, once. */
HCL__PRINTF(3) static void hcl__notice(hcl__ctx *ctx, hcl__site site, const char *format, ...) {
    hcl__text text = {0};
    if (site.file)
        hcl__write(ctx, &text, "%s:%d: ", site.file, site.line);
    hcl__write(ctx, &text, "note: ");
    va_list args;
    va_start(args, format);
    hcl__vwrite(ctx, &text, format, args);
    va_end(args);
    const char *earlier = ctx->notices ? ctx->notices : "";
    if (!strstr(earlier, text.chars))
        ctx->notices = hcl__format(ctx, "%s%s\n", earlier, text.chars);
}

static bool hcl__is_listed(const char *word, const char *spaced_words) {
    size_t length = strlen(word);
    for (const char *at = spaced_words; length && (at = strstr(at, word)) != NULL; at++)
        if ((at == spaced_words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

#endif
