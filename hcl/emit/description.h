/* hcl/emit/description.h - the JSON in which a project's shared library describes its arguments. */
#ifndef HCL__EMIT_DESCRIPTION_H
#define HCL__EMIT_DESCRIPTION_H

#include "holes.h"

/* tools/hcl_project.py reads this version. */
enum { HCL__DESCRIPTION_VERSION = 1 };

static const char *hcl__json_string(hcl__ctx *ctx, const char *chars) {
    hcl__text text = {0};
    for (const unsigned char *c = (const unsigned char *)chars; *c; c++)
        hcl__write(ctx, &text, *c < ' ' ? "\\u%04x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    return hcl__format(ctx, "\"%s\"", hcl__chars(&text));
}

/* Adds the members that describe a format to an object that is open, and ends with `tail`. */
static void hcl__describe_format(hcl__ctx *ctx, hcl__strings *lines, int indent, hcl_type format,
                                 const char *tail) {
    static const char *const kinds[] = {
        [HCL__INT] = "signed", [HCL__UINT] = "unsigned", [HCL__FLOAT] = "float"};
    hcl__add_item(ctx, lines, "%*s\"type\": %s, \"kind\": \"%s\", \"bits\": %d%s", indent, "",
                  hcl__json_string(ctx, hcl__format_name(ctx, format)),
                  format.record ? "struct" : kinds[format.kind], format.bits,
                  format.record ? ", \"fields\": [" : "");
    for (int i = 0; format.record && i < format.record->count; i++) {
        const hcl__field *field = &format.record->fields[i];
        hcl__add_item(ctx, lines, "%*s{\"name\": %s, \"offset\": %d,", indent + 1, "",
                      hcl__json_string(ctx, field->name), field->offset);
        hcl__describe_format(ctx, lines, indent + 2, field->format,
                             i + 1 < format.record->count ? "}," : "}]");
    }
    hcl__text last = {0};
    hcl__write(ctx, &last, "%s", lines->at[--lines->count]);
    if (format.fixed_point)
        hcl__write(ctx, &last, ", \"fraction\": %d", format.fraction);
    if (format.rounding != HCL__DOWN)
        hcl__write(ctx, &last, ", \"rounding\": \"half_%s\"",
                   format.rounding == HCL__HALF_UP ? "up" : "even");
    hcl__add_item(ctx, lines, "%s%s%s", last.chars, format.saturates ? ", \"saturates\": true" : "",
                  tail);
}

static void hcl__add_description(hcl__project_writer *w, hcl__symbols arguments,
                                 hcl__strings labels) {
    hcl__ctx *ctx = w->ctx;
    hcl__strings lines = {0};
    hcl__add_item(ctx, &lines, "{\"version\": %d, \"prefix\": \"%s\", \"arguments\": [",
                  HCL__DESCRIPTION_VERSION, (const char *)hcl__get(&w->holes, "NAME"));
    HCL__EACH(i, arguments) {
        hcl__sym argument = arguments.at[i];
        hcl__text shape = {0};
        for (int d = 0; d < argument->rank; d++)
            hcl__write_item(ctx, &shape, ", ", hcl__format(ctx, "%" PRId64, argument->dims[d]));
        hcl__add_item(ctx, &lines, " {\"name\": %s, \"role\": \"%s\", \"shape\": [%s],",
                      hcl__json_string(ctx, labels.at[i]), hcl__argument_role(argument),
                      hcl__chars(&shape));
        hcl__describe_format(ctx, &lines, 2, argument->format,
                             i + 1 < arguments.count ? "}," : "}");
    }
    HCL__APPEND(ctx, lines, "]}");
    hcl__text rows = {0};
    HCL__EACH(i, lines)
        hcl__write(ctx, &rows, "    %s,\n", hcl__string_literal(ctx, lines.at[i]));
    hcl__fill_hole(w, "DESCRIPTION", rows.chars);
    hcl__add_project_file(w, "description.c", hcl__template_description_c);
}

#endif
