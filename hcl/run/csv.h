/* hcl/run/csv.h - tables of numbers, as programs, spreadsheets and people save them.
 *
 * A row holds one or more whole trailing dimensions, and a struct takes a column for each field.
 * Rows above the first number are titles or headers. What could be read in two ways is refused. */
#ifndef HCL__RUN_CSV_H
#define HCL__RUN_CSV_H

#include "numeral.h"

typedef struct {
    int line;
    char *text;
    hcl__strings cells;
} hcl__csv_row;

typedef struct {
    const hcl__data *data;
    HCL__LIST(hcl__csv_row) rows, comments;
    hcl__strings header; /* the row above the numbers that names most fields, or else the last */
    char separator;
    /* For the point and for the comma: */
    bool is_decimal[2];            /* some cell shows it to be a decimal mark */
    const char *doubtful_marks[2]; /* a cell in which it could part thousands instead */
    bool comma_in_integer;
} hcl__csv;

/* Drops a byte-order mark, and takes UTF-16 down to ASCII. */
static char *hcl__csv_decode(const hcl__data *data, hcl__text file) {
    bool little = !strncmp(file.chars, "\xff\xfe", 2), big = !strncmp(file.chars, "\xfe\xff", 2);
    if (little || big) {
        file.length = file.length / 2 - 1;
        for (size_t i = 0; i < file.length; i++)
            file.chars[i] = *(file.chars[2 * i + 2 + little] ? "?" : &file.chars[2 * i + 2 + big]);
        file.chars[file.length] = '\0';
    }
    if (strlen(file.chars) != file.length)
        hcl__refuse_file(data, "this is not a text file", "save it as CSV in UTF-8");
    return file.chars + (strncmp(file.chars, "\xef\xbb\xbf", 3) ? 0 : 3);
}

/* A spreadsheet's errors, such as #N/A, start with the same sign. */
static bool hcl__csv_starts_comment(const char *line, const char *c) {
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"};
    for (int i = 0; *c == '#' && i < HCL__COUNT_OF(errors); i++)
        if (!strncmp(c, errors[i], strlen(errors[i])))
            return false;
    return *c == '#' &&
           (c == line || ((c[-1] == ' ' || c[-1] == '\t') && (c[1] < 'A' || c[1] > 'Z')));
}

/* Keeps the lines that hold more than a comment, space and separators. */
static void hcl__csv_lines(hcl__csv *csv, char *next) {
    for (int line = 1; *next; line++) {
        char *text = next;
        next += strcspn(next, "\r\n");
        char *end = next;
        next += !strncmp(next, "\r\n", 2) ? 2 : *next != '\0';
        *end = '\0';
        char *comment = text;
        while (*comment && !hcl__csv_starts_comment(text, comment))
            comment++;
        if (*text == '#' && comment == text)
            HCL__APPEND(csv->data->ctx, csv->comments,
                        (hcl__csv_row){.line = line, .text = text + 1});
        *comment = '\0';
        if (text[strspn(text, " \t,;|\"\x1a")])
            HCL__APPEND(csv->data->ctx, csv->rows, (hcl__csv_row){.line = line, .text = text});
    }
}

/* Judged by the last row, since a title may hold anything. */
static char hcl__csv_separator(const char *text) {
    text += strspn(text, " \t");
    for (const char *candidate = ";|\t,"; *candidate; candidate++) {
        bool quoted = false;
        for (const char *c = text; *c; c++) {
            quoted = quoted != (*c == '"');
            bool pads = *c == '\t' && (c[-1] == ',' || !c[strspn(c, " \t")]);
            if (*c == *candidate && !quoted && !pads)
                return *c;
        }
    }
    return ' ';
}

/* Cuts the row's text into cells, without their quotes and padding, and drops empty last ones. */
static void hcl__csv_cells(hcl__csv *csv, hcl__csv_row *row, char separator) {
    const char *padding = separator == '\t' ? " " : " \t";
    for (char *next = row->text; *next;) {
        next += strspn(next, padding);
        char *cell = next, *end = next;
        for (bool quoted = false; *next && (quoted || *next != separator); next++) {
            quoted = quoted != (*next == '"');
            if (*next != '"')
                *end++ = *next;
        }
        next += *next != '\0';
        while (end > cell && strchr(padding, end[-1]))
            end--;
        *end = '\0';
        HCL__APPEND(csv->data->ctx, row->cells, cell + strspn(cell, padding));
    }
    while (row->cells.count && !*row->cells.at[row->cells.count - 1])
        row->cells.count--;
}

/* A heading may hold numbers after its first cell, unless it is as wide as the table. */
static bool hcl__csv_is_heading(const hcl__csv_row *row, int width) {
    hcl__numeral numeral;
    bool has_words = false;
    HCL__EACH(i, row->cells) {
        hcl__scan_numeral(row->cells.at[i], &numeral);
        if (numeral.form != HCL__NO_NUMERAL)
            return has_words && row->cells.count != width;
        has_words = has_words || *row->cells.at[i];
    }
    return true;
}

/* The field that a heading names, perhaps before a unit in brackets; or NULL. Case counts only if
 * some field has the very name. */
static const hcl__leaf *hcl__csv_field(const hcl__csv *csv, const char *heading) {
    size_t length = strcspn(heading, "([");
    while (length && heading[length - 1] == ' ')
        length--;
    const char *name = hcl__format(csv->data->ctx, "%.*s", (int)length, heading);
    const hcl__leaf *found = NULL;
    HCL__EACH(i, csv->data->leaves) {
        const hcl__leaf *leaf = &csv->data->leaves.at[i];
        if (*leaf->path && (!strcmp(name, leaf->path + 1) ||
                            (!found && hcl__equals_in_any_case(name, leaf->path + 1))))
            found = leaf;
    }
    return found;
}

static int hcl__csv_fields_named(const hcl__csv *csv, hcl__strings cells) {
    int count = 0;
    HCL__EACH(i, cells)
        count += hcl__csv_field(csv, cells.at[i]) != NULL;
    return count;
}

/* A sheet of one column has no separator to set its decimal commas off from. It shows in that the
 * whole numbers have no comma. */
static bool hcl__csv_is_one_column(const hcl__csv *csv) {
    bool has_whole = false;
    HCL__EACH(i, csv->rows) {
        hcl__numeral numeral;
        hcl__scan_numeral(csv->rows.at[i].text, &numeral);
        if (numeral.form == HCL__NO_NUMERAL && (i || strchr(csv->rows.at[i].text, ',')))
            return false;
        has_whole |= numeral.form != HCL__NO_NUMERAL && !numeral.mark;
    }
    return has_whole && csv->data->tensor->rank == 1 && csv->data->leaves.count == 1;
}

static bool hcl__csv_cell_is(const hcl__csv_row *row, int column, int number) {
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    return column < row->cells.count && !strcmp(row->cells.at[column], text);
}

static void hcl__csv_drop_column(hcl__csv_row *row) {
    if (row->cells.count)
        row->cells.at++, row->cells.count--;
}

/* Drops the empty columns left of a table. Then drops the numbers of the rows, which pandas and R
 * write under an empty corner, and with them a header that only numbers the columns. */
static void hcl__csv_drop_margin(hcl__csv *csv) {
    hcl__csv_row *rows = csv->rows.at;
    size_t margin = SIZE_MAX;
    HCL__EACH(i, csv->rows) {
        size_t empty = 0;
        while (empty < (size_t)rows[i].cells.count && !*rows[i].cells.at[empty])
            empty++;
        margin = rows[i].cells.count && empty < margin ? empty : margin;
    }
    HCL__EACH(i, csv->rows)
        for (size_t column = 0; column < margin && rows[i].cells.count; column++)
            hcl__csv_drop_column(&rows[i]);
    if (csv->rows.count < 2 || !rows->cells.count || *rows->cells.at[0])
        return;
    int start = hcl__csv_cell_is(&rows[1], 0, 1);
    for (int i = 1; i < csv->rows.count; i++)
        if (!hcl__csv_cell_is(&rows[i], 0, start + i - 1))
            return;
    bool numbers_columns = true;
    HCL__EACH(i, rows->cells)
        numbers_columns &= !i || hcl__csv_cell_is(rows, i, start + i - 1);
    hcl__numeral numeral;
    hcl__scan_numeral(rows->cells.at[1], &numeral);
    if (!numbers_columns && numeral.form != HCL__NO_NUMERAL)
        return;
    HCL__EACH(i, csv->rows)
        hcl__csv_drop_column(&rows[i]);
    csv->rows.at += numbers_columns;
    csv->rows.count -= numbers_columns;
}

static void hcl__csv_table(hcl__csv *csv) {
    hcl__ctx *ctx = csv->data->ctx;
    int last = csv->rows.count - 1;
    while (last > 0 && !strpbrk(csv->rows.at[last].text, "0123456789,;|\t"))
        last--;
    if (csv->rows.count)
        csv->separator = hcl__csv_separator(csv->rows.at[last].text);
    if (csv->separator == ',' && hcl__csv_is_one_column(csv))
        csv->separator = ' ';
    HCL__EACH(i, csv->rows)
        hcl__csv_cells(csv, &csv->rows.at[i], csv->separator);
    hcl__csv_drop_margin(csv);
    int width = csv->rows.count ? csv->rows.at[last].cells.count : 0;
    for (; csv->rows.count && hcl__csv_is_heading(csv->rows.at, width); csv->rows.count--) {
        hcl__strings cells = (csv->rows.at++)->cells;
        if (csv->header.count < width ||
            hcl__csv_fields_named(csv, cells) >= hcl__csv_fields_named(csv, csv->header))
            csv->header = cells;
    }
    if (!csv->rows.count)
        hcl__refuse_file(csv->data, "no row starts with a number", "give rows of plain numbers");
    const hcl__csv_row *first = csv->rows.at;
    HCL__EACH(i, csv->rows)
        if (csv->rows.at[i].cells.count != first->cells.count)
            hcl__refuse_file(csv->data,
                             hcl__format(ctx, "line %d has %d cells, but line %d has %d",
                                         csv->rows.at[i].line, csv->rows.at[i].cells.count,
                                         first->line, first->cells.count),
                             "give every row as many numbers, and leave no text below them; with "
                             "decimal commas, separate "
                             "them by semicolons or quote them");
}

static void hcl__csv_check_shape(const hcl__csv *csv) {
    hcl__sym tensor = csv->data->tensor;
    int64_t fields = csv->data->leaves.count, columns = csv->rows.at->cells.count, rows = 1;
    for (int d = 0; d <= tensor->rank; d++) {
        if (rows == csv->rows.count && rows * columns == hcl__element_count(tensor) * fields)
            return;
        rows *= d < tensor->rank ? tensor->dims[d] : 1;
    }
    int64_t dims[] = {csv->rows.count, columns % fields ? columns : columns / fields};
    int first = tensor->rank == 1 && dims[0] == 1;
    int rank = tensor->rank == 1 && (first || dims[1] == 1) ? 1 : 2;
    hcl__text remark = {0};
    if (csv->header.count)
        hcl__write(csv->data->ctx, &remark, "; '%.60s', above line %d, was taken for a heading",
                   csv->header.at[0], csv->rows.at->line);
    hcl__numeral corner;
    hcl__scan_numeral(csv->rows.at->cells.at[0], &corner);
    if (corner.form == HCL__NO_NUMERAL)
        hcl__write(csv->data->ctx, &remark, "; if the first column holds labels, remove it");
    bool counts = columns > 1 || csv->rows.count == hcl__element_count(tensor) + 1;
    for (int column = 0; column < columns; column++)
        counts &= hcl__csv_cell_is(csv->rows.at, column, column);
    if (counts)
        hcl__write(csv->data->ctx, &remark, "; if line %d only numbers the columns, remove it",
                   csv->rows.at->line);
    if (fields > 1)
        hcl__write(csv->data->ctx, &remark, "; each element takes %d columns", (int)fields);
    if (csv->separator == ',' && columns == 2 && tensor->rank < 2)
        hcl__write(csv->data->ctx, &remark, "; if the commas are decimal marks, use points");
    hcl__refuse_shape(csv->data, dims + first, rank, hcl__chars(&remark));
}

/* numpy.savetxt writes its header as a comment. */
static void hcl__csv_header_from_comments(hcl__csv *csv) {
    int width = csv->rows.at->cells.count;
    for (int i = 0; i < csv->comments.count && csv->comments.at[i].line < csv->rows.at->line; i++) {
        hcl__csv_row *comment = &csv->comments.at[i];
        hcl__csv_cells(csv, comment, hcl__csv_separator(comment->text));
        if (comment->cells.count == width && hcl__csv_fields_named(csv, comment->cells) == width &&
            hcl__csv_fields_named(csv, csv->header) < width)
            csv->header = comment->cells;
    }
}

/* The leaf of each column of an element: as the header names them, or else in order. */
static const hcl__leaf **hcl__csv_order(const hcl__csv *csv) {
    hcl__leaves leaves = csv->data->leaves;
    const hcl__leaf **order = HCL__NEW(csv->data->ctx, const hcl__leaf *, leaves.count);
    int named = 0;
    bool moved = false;
    for (int column = 0; column < leaves.count && column < csv->header.count; column++) {
        const hcl__leaf *leaf = order[column] = hcl__csv_field(csv, csv->header.at[column]);
        for (int earlier = 0; earlier < column; earlier++)
            leaf = leaf == order[earlier] ? NULL : leaf;
        named += leaf != NULL;
    }
    for (int i = 0; named < leaves.count && i < leaves.count; i++)
        order[i] = &leaves.at[i];
    HCL__EACH(column, csv->header) {
        const hcl__leaf *leaf = hcl__csv_field(csv, csv->header.at[column]);
        moved |= leaf && leaf != order[column % leaves.count] && column < csv->rows.at->cells.count;
    }
    if (moved)
        hcl__refuse_file(csv->data,
                         "the header moves some fields of the struct, and omits or repeats others",
                         "name every field of each element in turn, or give the columns in the "
                         "struct's order");
    return order;
}

static const char *hcl__csv_place(const hcl__csv *csv, const hcl__csv_row *row, int column) {
    return hcl__format(csv->data->ctx, "'%.60s' on line %d, column %d", row->cells.at[column],
                       row->line, column + 1);
}

static hcl__datum hcl__csv_datum(hcl__csv *csv, const hcl__csv_row *row, int column,
                                 hcl_type format) {
    hcl__ctx *ctx = csv->data->ctx;
    hcl__numeral numeral;
    hcl__scan_numeral(row->cells.at[column], &numeral);
    bool integer = format.kind != HCL__FLOAT && !format.fixed_point;
    if (numeral.form == HCL__NO_NUMERAL)
        hcl__refuse_file(csv->data,
                         hcl__format(ctx, "%s is not a number", hcl__csv_place(csv, row, column)),
                         "write numbers such as -12, 0.5, 1e-3 or 0xff, with no labels, units or "
                         "marks between thousands");
    if (numeral.form == HCL__HEX_NUMERAL && !integer)
        hcl__refuse_file(csv->data,
                         hcl__format(ctx, "%s could be a value or the raw bits of %s",
                                     hcl__csv_place(csv, row, column),
                                     hcl__format_name(ctx, format)),
                         "write the value in decimal");
    bool comma = numeral.mark == ',';
    csv->is_decimal[comma] = csv->is_decimal[comma] || (numeral.mark && !numeral.may_group);
    csv->comma_in_integer = csv->comma_in_integer || (comma && integer);
    if (numeral.mark && numeral.may_group && !csv->doubtful_marks[comma])
        csv->doubtful_marks[comma] = hcl__csv_place(csv, row, column);
    return hcl__datum_of_numeral(ctx, &numeral, format);
}

/* Other cells decide; failing those, commas go with semicolons, and points with the rest. */
static bool hcl__csv_trusts_mark(const hcl__csv *csv, bool comma) {
    if (csv->is_decimal[comma] || csv->is_decimal[!comma])
        return !csv->is_decimal[!comma];
    return comma == (csv->separator == ';') && !(comma && csv->comma_in_integer);
}

static void hcl__read_csv(const hcl__data *data, hcl__text file) {
    hcl__csv csv = {.data = data};
    hcl__csv_lines(&csv, hcl__csv_decode(data, file));
    hcl__csv_table(&csv);
    hcl__csv_check_shape(&csv);
    hcl__csv_header_from_comments(&csv);
    const hcl__leaf **order = hcl__csv_order(&csv);
    int64_t cell = 0, fields = data->leaves.count;
    HCL__EACH(i, csv.rows)
        HCL__EACH(column, csv.rows.at[i].cells) {
            const hcl__leaf *leaf = order[cell % fields];
            hcl__store_datum(data, leaf, cell++ / fields,
                             hcl__csv_datum(&csv, &csv.rows.at[i], column, leaf->format));
        }
    for (int comma = 0; comma < 2; comma++)
        if (csv.doubtful_marks[comma] && !hcl__csv_trusts_mark(&csv, comma))
            hcl__refuse_file(data,
                             hcl__format(data->ctx,
                                         "%s could have a decimal mark, or one between "
                                         "thousands",
                                         csv.doubtful_marks[comma]),
                             "leave out marks between thousands, or give the fraction a fourth "
                             "digit");
}

/* One row for each run of the last dimension, or for each element of a vector. */
static void hcl__write_csv(const hcl__data *data, hcl__text *file, char separator) {
    hcl__sym tensor = data->tensor;
    int64_t fields = data->leaves.count;
    int64_t columns = fields * (tensor->rank > 1 ? tensor->dims[tensor->rank - 1] : 1);
    for (int64_t i = 0; tensor->format.record && i < columns; i++)
        hcl__write(data->ctx, file, "%s%c", data->leaves.at[i % fields].path + 1,
                   i + 1 < columns ? separator : '\n');
    for (int64_t i = 0; i < hcl__element_count(tensor) * fields; i++) {
        const hcl__leaf *leaf = &data->leaves.at[i % fields];
        hcl__write(data->ctx, file, "%s%c",
                   hcl__raw_text(data->ctx, leaf->format, hcl__get_leaf(data, leaf, i / fields)),
                   (i + 1) % columns ? separator : '\n');
    }
}

#endif
