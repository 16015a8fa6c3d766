/* hcl/emit/tables.h - lays out the initialiser of a constant table, a row to a line or more. */
#ifndef HCL__EMIT_TABLES_H
#define HCL__EMIT_TABLES_H

#include "source.h"

typedef const char *hcl__literal_printer(hcl__source *source, hcl__ir constant);

/* Entries from `first` on, as many as the last dimension has. They are filled into lines that start
 * at `margin`. */
static void hcl__write_row(hcl__source *s, hcl__sym table, int64_t first, int margin,
                           hcl__literal_printer *literal) {
    int column = margin;
    for (int64_t i = 0; i < table->dims[table->rank - 1]; i++) {
        const char *text = literal(s, hcl__table_entry(s->ctx, table, first + i));
        int length = (int)strlen(text) + 2;
        if (i && column + length > HCL__LINE_WIDTH) {
            hcl__write(s->ctx, &s->text, ",\n%*s", margin, "");
            column = margin;
        } else if (i) {
            hcl__write(s->ctx, &s->text, ", ");
        }
        hcl__write(s->ctx, &s->text, "%s", text);
        column += length;
    }
}

/* The inside of the braces for dimension `d`; `outer` is the row-major index of those before it. */
static void hcl__write_rows(hcl__source *s, hcl__sym table, int d, int64_t outer,
                            hcl__literal_printer *literal) {
    int margin = (s->depth + 1) * HCL__INDENT_WIDTH + d;
    if (d == table->rank - 1) {
        hcl__write_row(s, table, outer * table->dims[d], margin, literal);
        return;
    }
    for (int64_t i = 0; i < table->dims[d]; i++) {
        hcl__write(s->ctx, &s->text, "%s%*s{", i ? ",\n" : "", i ? margin : 0, "");
        hcl__write_rows(s, table, d + 1, outer * table->dims[d] + i, literal);
        hcl__write(s->ctx, &s->text, "}");
    }
}

/* `declaration` is all before the equals sign, and `remark` ends its line. */
static void hcl__source_table(hcl__source *s, hcl__sym table, const char *declaration,
                              const char *remark, hcl__literal_printer *literal) {
    if (!table->rank) {
        hcl__source_line(s, "%s = %s;%s", declaration,
                         literal(s, hcl__table_entry(s->ctx, table, 0)), remark);
        return;
    }
    if (table->rank == 1 && table->dims[0] <= 16) {
        hcl__text entries = {0};
        for (int i = 0; i < table->dims[0]; i++)
            hcl__write_item(s->ctx, &entries, ", ", literal(s, hcl__table_entry(s->ctx, table, i)));
        hcl__source_line(s, "%s = {%s};%s", declaration, entries.chars, remark);
        return;
    }
    hcl__source_line(s, "%s = {%s", declaration, remark);
    hcl__write(s->ctx, &s->text, "%*s", (s->depth + 1) * HCL__INDENT_WIDTH, "");
    hcl__write_rows(s, table, 0, 0, literal);
    hcl__write(s->ctx, &s->text, "};\n");
}

#endif
