/* hcl/emit/holes.h - a project in the making: its files so far, and what fills its templates. */
#ifndef HCL__EMIT_HOLES_H
#define HCL__EMIT_HOLES_H

#include "../base/files.h"
#include "../target/platform.h"
#include "plan.h"
#include "source.h"
#include "templates.h"

typedef struct {
    hcl__ctx *ctx;
    const hcl__system *system;
    const hcl__platform *platform;
    const char *prefix;    /* of the host's public names, and the name of its header */
    hcl__part_code *parts; /* one for each of the system's */
    hcl__host_plan plan;
    hcl__map holes;
    hcl__files files;
} hcl__project_writer;

/* A last newline is dropped, since the hole's own line has one. */
static void hcl__fill_hole(hcl__project_writer *w, const char *key, const char *text) {
    int length = (int)strlen(text);
    length -= length && text[length - 1] == '\n';
    hcl__put(w->ctx, &w->holes, key, hcl__format(w->ctx, "%.*s", length, text));
}

static void hcl__fill_number(hcl__project_writer *w, const char *key, int64_t number) {
    hcl__fill_hole(w, key, hcl__format(w->ctx, "%" PRId64, number));
}

static void hcl__fill_from_template(hcl__project_writer *w, const char *key,
                                    const char *const *lines) {
    hcl__fill_hole(w, key, hcl__expand_template(w->ctx, lines, &w->holes));
}

static void hcl__add_project_file(hcl__project_writer *w, const char *name,
                                  const char *const *lines) {
    hcl__file file = {name, hcl__expand_template(w->ctx, lines, &w->holes)};
    HCL__APPEND(w->ctx, w->files, file);
}

/* Writes `head`, the items between commas, and `tail`, over as many lines as they need. Further
 * lines start below the first item, if that leaves them room. */
static void hcl__write_items(hcl__ctx *ctx, hcl__text *text, const char *head, hcl__strings items,
                             const char *tail) {
    int column = (int)strlen(head), margin = column < 50 ? column : 2 * HCL__INDENT_WIDTH;
    hcl__write(ctx, text, "%s", head);
    HCL__EACH(i, items) {
        bool is_last = i == items.count - 1;
        int length = (int)(strlen(items.at[i]) + (is_last ? strlen(tail) : 1));
        bool breaks = column > margin && column + 1 + length > HCL__LINE_WIDTH;
        hcl__write(ctx, text, "%s%*s%s%s", breaks ? "\n" : "", breaks ? margin : i > 0, "",
                   items.at[i], is_last ? "" : ",");
        column = (breaks ? margin : column + (i > 0)) + length;
    }
    hcl__write(ctx, text, "%s\n", tail);
}

HCL__PRINTF(3)
static void hcl__add_item(hcl__ctx *ctx, hcl__strings *items, const char *format, ...) {
    hcl__text item = {0};
    va_list args;
    va_start(args, format);
    hcl__vwrite(ctx, &item, format, args);
    va_end(args);
    HCL__APPEND(ctx, *items, item.chars);
}

static const char *hcl__argument_role(hcl__sym argument) {
    return !argument->is_output ? "input" : argument->is_input ? "in-out" : "output";
}

/* Such as "fixed(16,8)[4][5]", fit for a comment. */
static const char *hcl__argument_type_text(hcl__ctx *ctx, hcl__sym argument) {
    return hcl__format(ctx, "%s%s", hcl__comment_text(ctx, hcl__format_name(ctx, argument->format)),
                       hcl__bracketed(ctx, argument->dims, argument->rank));
}

#endif
