/* hcl/emit/prints.h - the part of prints and assertions that all C-like languages share. */
#ifndef HCL__EMIT_PRINTS_H
#define HCL__EMIT_PRINTS_H

#include "../eval/messages.h"
#include "source.h"

typedef struct {
    hcl__text format, arguments;
} hcl__printf_call;

/* The flags that have an effect; compilers warn of the others. */
static const char *hcl__effective_flags(hcl__ctx *ctx, hcl__print_conversion how) {
    bool is_integer = strchr("diuxXoc", how.letter) != NULL;
    hcl__text flags = {0};
    for (const char *flag = how.flags; *flag; flag++) {
        bool idle = how.letter == 'c' && *flag != '-';
        idle |= strchr("+ ", *flag) && strchr("uxXo", how.letter);
        idle |= *flag == ' ' && strchr(how.flags, '+');
        idle |= *flag == '#' && strchr("diu", how.letter);
        idle |= *flag == '0' && (strchr(how.flags, '-') || (is_integer && how.precision >= 0));
        if (!idle)
            hcl__write(ctx, &flags, "%c", *flag);
    }
    return hcl__chars(&flags);
}

static void hcl__add_conversion(hcl__ctx *ctx, hcl__printf_call *call, hcl__print_conversion how,
                                const char *length, const char *argument) {
    hcl__write(ctx, &call->format, "%%%s", hcl__effective_flags(ctx, how));
    if (how.width)
        hcl__write(ctx, &call->format, "%d", how.width);
    if (how.precision >= 0 && how.letter != 'c')
        hcl__write(ctx, &call->format, ".%d", how.precision);
    hcl__write(ctx, &call->format, "%s%c", length, how.letter);
    hcl__write(ctx, &call->arguments, ", %s", argument);
}

/* A line that is left out where the macro is defined. A run of them shares one guard. */
static void hcl__simulation_only(hcl__source *s, const char *macro, const char *line) {
    hcl__text *text = &s->text;
    size_t closer = strlen("#endif\n");
    if (text->length >= closer && !strcmp(text->chars + text->length - closer, "#endif\n"))
        text->length -= closer;
    else
        hcl__source_line(s, "#ifndef %s", macro);
    hcl__source_line(s, "%s", line);
    hcl__source_line(s, "#endif");
}

/* The file's folder is left out, so that the text does not depend on how the generator was built.
 */
static const char *hcl__place_text(hcl__ctx *ctx, hcl__site site) {
    const char *file = site.file ? site.file : "", *slash = strrchr(file, '/');
    return hcl__format(ctx, "%s:%d", slash ? slash + 1 : file, site.line);
}

#endif
