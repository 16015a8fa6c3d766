/* hcl/run/npy.h - NumPy's .npy files, of versions 1 to 3.
 *
 * Fixed point is stored as real values and a struct as a structured dtype. What no dtype holds
 * exactly is stored as its raw bits, in uint64 words, low word first, along one more axis. */
#ifndef HCL__RUN_NPY_H
#define HCL__RUN_NPY_H

#include "../emit/dtype.h"
#include "values.h"

enum { HCL__NPY_MAX_RANK = 64, HCL__NPY_MAX_NESTING = 64 };

/* One number within an item of the file. */
typedef struct {
    const char *path;
    char kind; /* b, i, u or f */
    bool big_endian;
    size_t offset, size;
    int64_t words; /* the extent of its own axis; 0 if it has none */
} hcl__npy_column;

typedef struct {
    const hcl__data *data;
    const char *next; /* in the header */
    HCL__LIST(hcl__npy_column) columns;
    size_t item_size;
    bool fortran_order, is_complex;
    int rank;
    int64_t dims[HCL__NPY_MAX_RANK];
} hcl__npy;

/* ---- The header, which is a Python literal ---- */

static _Noreturn void hcl__npy_damaged(const hcl__npy *npy) {
    hcl__refuse_file(npy->data, "the header of this .npy file is damaged",
                     "write it again with numpy.save");
}

static bool hcl__npy_accept(hcl__npy *npy, const char *token) {
    npy->next += strspn(npy->next, " \t\r\n,");
    bool found = !strncmp(npy->next, token, strlen(token));
    npy->next += found ? strlen(token) : 0;
    return found;
}

static void hcl__npy_expect(hcl__npy *npy, const char *token) {
    if (!hcl__npy_accept(npy, token))
        hcl__npy_damaged(npy);
}

static const char *hcl__npy_string(hcl__npy *npy) {
    if (!hcl__npy_accept(npy, "\""))
        hcl__npy_expect(npy, "'");
    const char *start = npy->next, *end = strchr(start, start[-1]);
    if (!end)
        hcl__npy_damaged(npy);
    npy->next = end + 1;
    return hcl__format(npy->data->ctx, "%.*s", (int)(end - start), start);
}

/* After its opening bracket. Returns the rank. */
static int hcl__npy_shape(hcl__npy *npy, int64_t *dims) {
    int rank = 0;
    while (!hcl__npy_accept(npy, ")")) {
        size_t digits = strspn(npy->next, "0123456789");
        if (digits < 1 || digits > 18 || rank == HCL__NPY_MAX_RANK)
            hcl__npy_damaged(npy);
        dims[rank++] = strtoll(npy->next, NULL, 10);
        npy->next += digits + (npy->next[digits] == 'L');
    }
    return rank;
}

static void hcl__npy_add_column(hcl__npy *npy, hcl__npy_column column) {
    column.offset = npy->item_size;
    npy->item_size += column.size;
    if (column.kind != 'V')
        HCL__APPEND(npy->data->ctx, npy->columns, column);
}

static void hcl__npy_scalar_type(hcl__npy *npy, const char *path) {
    const char *name = hcl__npy_string(npy), *code = name + strspn(name, "<>|=");
    size_t size = *code && strlen(code) < 8 ? strtoul(code + 1, NULL, 10) : 0;
    hcl__npy_column column = {.path = path, .kind = *code, .big_endian = *name == '>'};
    npy->is_complex = *code == 'c' && !*path;
    if (npy->is_complex)
        column.kind = 'f', size /= 2;
    bool usual = size == 2 || size == 4 || size == 8;
    if (!(column.kind == 'V' && *path && size < 0x10000) &&
        !(column.kind == 'f' && (usual || size == sizeof(long double))) &&
        !((usual || size == 1) && strchr("biu", column.kind)))
        hcl__refuse_file(npy->data,
                         hcl__format(npy->data->ctx, "the dtype '%.40s' is not numeric", name),
                         "convert the array with astype; for integers of over 64 bits, use uint64 "
                         "words along one more axis, or a CSV file");
    column.size = size;
    for (int part = 0; part <= npy->is_complex; part++)
        hcl__npy_add_column(npy, column);
}

/* A field's own shape, which only raw words may have. */
static void hcl__npy_field_shape(hcl__npy *npy, int first_column) {
    int64_t dims[HCL__NPY_MAX_RANK];
    int rank = hcl__npy_shape(npy, dims);
    if (rank != 1 || dims[0] < 1 || dims[0] > HCL__MAX_WORDS ||
        npy->columns.count != first_column + 1)
        hcl__refuse_file(npy->data, "a field of the dtype is itself an array",
                         "give each field of the struct one number");
    npy->columns.at[first_column].words = dims[0];
    npy->item_size += (size_t)(dims[0] - 1) * npy->columns.at[first_column].size;
}

static void hcl__npy_type(hcl__npy *npy, const char *path, int depth) {
    if (!hcl__npy_accept(npy, "[")) {
        hcl__npy_scalar_type(npy, path);
        return;
    }
    if (depth > HCL__NPY_MAX_NESTING)
        hcl__npy_damaged(npy);
    while (!hcl__npy_accept(npy, "]")) {
        hcl__npy_expect(npy, "(");
        int first_column = npy->columns.count;
        const char *name = hcl__npy_string(npy);
        hcl__npy_type(npy, hcl__format(npy->data->ctx, "%s.%.200s", path, name), depth + 1);
        if (hcl__npy_accept(npy, "("))
            hcl__npy_field_shape(npy, first_column);
        hcl__npy_expect(npy, ")");
    }
}

static void hcl__npy_header(hcl__npy *npy) {
    unsigned seen = 0;
    hcl__npy_expect(npy, "{");
    while (!hcl__npy_accept(npy, "}")) {
        const char *key = hcl__npy_string(npy);
        hcl__npy_expect(npy, ":");
        if (!strcmp(key, "descr") && !(seen & 1)) {
            hcl__npy_type(npy, "", 0);
            seen |= 1;
        } else if (!strcmp(key, "shape")) {
            hcl__npy_expect(npy, "(");
            npy->rank = hcl__npy_shape(npy, npy->dims);
            seen |= 2;
        } else if (!strcmp(key, "fortran_order")) {
            npy->fortran_order = hcl__npy_accept(npy, "True");
            hcl__npy_expect(npy, npy->fortran_order ? "" : "False");
            seen |= 4;
        } else {
            hcl__npy_damaged(npy);
        }
    }
    if (seen != 7 || !npy->columns.count)
        hcl__npy_damaged(npy);
}

/* ---- Reading ---- */

static double hcl__half_to_real(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), mantissa = (int)(bits & 1023);
    double size = exponent ? ldexp(mantissa + 1024, exponent - 25) : ldexp(mantissa, -24);
    if (exponent == 31)
        size = mantissa ? (double)NAN : HUGE_VAL;
    return bits >> 15 ? -size : size;
}

/* Keeps the digits that a double would lose. */
static hcl__datum hcl__datum_of_long_double(hcl__ctx *ctx, const void *bytes) {
    long double value;
    memcpy(&value, bytes, sizeof value);
    if (!isfinite(value) || value == 0)
        return (hcl__datum){.is_real = true, .real = (double)value};
    int exponent = 0;
    value = frexpl(value, &exponent);
    double high = (double)value, low = (double)(value - high);
    hcl__int scaled = hcl__int_apply(ctx, hcl__int_of_float(ctx, high, 120, HCL__DOWN, 128, true),
                                     '+', hcl__int_of_float(ctx, low, 120, HCL__DOWN, 128, true));
    exponent = (int)hcl__max64(-2000, hcl__min64(exponent, 2000)); /* beyond every type */
    return (hcl__datum){.scaled = scaled, .fraction = 120 - exponent};
}

static void hcl__npy_load(const hcl__npy_column *column, const char *bytes, void *native) {
    for (size_t i = 0; i < column->size; i++)
        ((char *)native)[i] = bytes[column->big_endian ? column->size - 1 - i : i];
}

static hcl__datum hcl__npy_datum(hcl__ctx *ctx, const hcl__npy_column *column, const char *bytes) {
    uint64_t bits[2] = {0};
    hcl__npy_load(column, bytes, bits);
    hcl__type type =
        hcl__scalar_type(column->kind == 'i' ? HCL__INT : HCL__UINT, 8 * (int)column->size);
    if (column->kind == 'b')
        return (hcl__datum){.scaled = hcl__int_of(bits[0] != 0)};
    if (column->kind != 'f')
        return (hcl__datum){.scaled = hcl__get_element(ctx, type, bits, 0)};
    if (column->size > 8)
        return hcl__datum_of_long_double(ctx, bits);
    return (hcl__datum){.is_real = true,
                        .real = column->size == 2 ? hcl__half_to_real(bits[0])
                                                  : hcl__get_real(type, bits, 0)};
}

static hcl__datum hcl__npy_raw_datum(hcl__ctx *ctx, const hcl__npy_column *column, hcl_type format,
                                     const char *bytes, size_t stride) {
    uint64_t words[HCL__MAX_WORDS];
    int count = (int)column->words;
    for (int i = 0; i < count; i++)
        hcl__npy_load(column, bytes + (size_t)i * stride, &words[i]);
    words[count] = 0;
    return (hcl__datum){.scaled = hcl__int_of_words(ctx, words, count + (format.kind != HCL__INT)),
                        .fraction = format.fraction};
}

static bool hcl__npy_holds_words(const hcl__npy_column *column, int64_t count, hcl_type format) {
    return column->kind == 'u' && column->size == 8 && count && count == hcl__npy_words(format);
}

/* The column of each leaf: by name, or a complex number's two parts in order. */
static const hcl__npy_column **hcl__npy_match(const hcl__npy *npy, hcl__leaves leaves) {
    hcl__ctx *ctx = npy->data->ctx;
    const hcl__npy_column **found = HCL__NEW(ctx, const hcl__npy_column *, leaves.count);
    bool matches = npy->columns.count == leaves.count;
    hcl__text wanted = {0}, given = {0};
    HCL__EACH(i, leaves) {
        HCL__EACH(j, npy->columns)
            if (npy->is_complex ? i == j : !strcmp(npy->columns.at[j].path, leaves.at[i].path))
                found[i] = &npy->columns.at[j];
        matches = matches && found[i] &&
                  (!found[i]->words ||
                   hcl__npy_holds_words(found[i], found[i]->words, leaves.at[i].format));
        hcl__write(ctx, &wanted, " %s", *leaves.at[i].path ? leaves.at[i].path : "one number");
    }
    if (matches)
        return found;
    HCL__EACH(j, npy->columns) {
        const hcl__npy_column *column = &npy->columns.at[j];
        hcl__write(ctx, &given, " %s%s", *column->path ? column->path : "one real number",
                   hcl__bracketed(ctx, &column->words, column->words > 0));
    }
    hcl__refuse_file(npy->data,
                     hcl__format(ctx, "an item of the file has%s, but an element of '%s' has%s",
                                 npy->is_complex ? " a complex number" : given.chars,
                                 npy->data->tensor->name, wanted.chars),
                     "save a struct with a structured dtype of the same field names, and any "
                     "other type with a plain one");
}

/* Where the file has the element that is at `index` in row-major order. */
static size_t hcl__npy_position(const hcl__npy *npy, int64_t index) {
    if (!npy->fortran_order)
        return (size_t)index;
    int64_t position = 0;
    for (int d = npy->rank - 1; d >= 0; d--) {
        position = position * npy->dims[d] + index % npy->dims[d];
        index /= npy->dims[d];
    }
    return (size_t)position;
}

static void hcl__npy_items(hcl__npy *npy, const char *items, size_t available) {
    const hcl__data *data = npy->data;
    hcl__npy_column *first = &npy->columns.at[0];
    hcl__leaves leaves = data->leaves;
    if (!*first->path && first->kind != 'f') { /* plain integers give a struct's packed bits */
        leaves = (hcl__leaves){0};
        hcl_type format = data->tensor->format;
        format.record = NULL;
        hcl__add_leaves(data->ctx, &leaves, "", format, 0);
    }
    const hcl__npy_column **columns = hcl__npy_match(npy, leaves);
    size_t count = (size_t)hcl__element_count(data->tensor), item = npy->item_size;
    size_t step = item, word_stride = 8;
    if (!*first->path && npy->rank == data->tensor->rank + 1 &&
        hcl__npy_holds_words(first, npy->dims[npy->rank - 1], leaves.at[0].format)) {
        first->words = npy->dims[--npy->rank];
        item *= (size_t)first->words;
        step = npy->fortran_order ? 8 : item;
        word_stride = npy->fortran_order ? 8 * count : 8;
    }
    if (!hcl__has_shape(data->tensor, npy->dims, npy->rank))
        hcl__refuse_shape(data, npy->dims, npy->rank, "");
    if (available / item != count || available % item)
        hcl__refuse_file(data,
                         hcl__format(data->ctx, "the array needs %zu bytes, but the file has %zu",
                                     count * item, available),
                         "the file was cut short or added to; write it again with numpy.save");
    for (int64_t index = 0; index < (int64_t)count; index++)
        HCL__EACH(i, leaves) {
            const char *bytes = items + hcl__npy_position(npy, index) * step + columns[i]->offset;
            hcl__store_datum(data, &leaves.at[i], index,
                             columns[i]->words
                                 ? hcl__npy_raw_datum(data->ctx, columns[i], leaves.at[i].format,
                                                      bytes, word_stride)
                                 : hcl__npy_datum(data->ctx, columns[i], bytes));
        }
}

/* The file starts with the format's six magic bytes. */
static void hcl__read_npy(const hcl__data *data, hcl__text file) {
    hcl__npy npy = {.data = data};
    if (file.length < 12 || file.chars[6] < 1 || file.chars[6] > 3)
        hcl__npy_damaged(&npy);
    size_t start = file.chars[6] == 1 ? 10 : 12;
    uint32_t length = 0;
    memcpy(&length, file.chars + 8, start - 8);
    if (length > file.length - start || length > 0x100000)
        hcl__npy_damaged(&npy);
    npy.next = hcl__format(data->ctx, "%.*s", (int)length, file.chars + start);
    hcl__npy_header(&npy);
    hcl__npy_items(&npy, file.chars + start + length, file.length - start - length);
}

/* ---- Writing ---- */

static void hcl__write_npy_header(hcl__ctx *ctx, hcl__text *file, hcl__sym tensor) {
    hcl__text header = {0};
    hcl__write(ctx, &header, "{'descr': ");
    hcl__npy_describe(ctx, &header, tensor->format);
    hcl__write(ctx, &header, ", 'fortran_order': False, 'shape': (");
    for (int d = 0; d < tensor->rank; d++)
        hcl__write(ctx, &header, "%" PRId64 ", ", tensor->dims[d]);
    if (!tensor->format.record && hcl__npy_words(tensor->format))
        hcl__write(ctx, &header, "%d, ", hcl__npy_words(tensor->format));
    hcl__write(ctx, &header, "), }");
    bool plain = header.length < 0xff00;
    for (size_t i = 0; i < header.length; i++)
        plain = plain && !(header.chars[i] & 0x80);
    size_t start = plain ? 10 : 12;
    hcl__write(ctx, &header, "%*s\n", (int)(63 - (start + header.length) % 64), "");
    uint32_t length = (uint32_t)header.length;
    hcl__write_bytes(ctx, file, plain ? "\x93NUMPY\1\0" : "\x93NUMPY\3\0", 8);
    hcl__write_bytes(ctx, file, &length, start - 8);
    hcl__write_bytes(ctx, file, header.chars, header.length);
}

static void hcl__write_npy(const hcl__data *data, hcl__text *file) {
    hcl__write_npy_header(data->ctx, file, data->tensor);
    if (!data->tensor->format.record && !hcl__npy_as_real(data->tensor->format)) {
        hcl__write_bytes(data->ctx, file, data->array, hcl__tensor_bytes(data->tensor));
        return;
    }
    for (int64_t index = 0; index < hcl__element_count(data->tensor); index++)
        HCL__EACH(i, data->leaves) {
            hcl_type format = data->leaves.at[i].format;
            hcl__int raw = hcl__get_leaf(data, &data->leaves.at[i], index);
            if (hcl__npy_as_real(format)) {
                double real = hcl__real_of_raw(format, raw);
                hcl__write_bytes(data->ctx, file, &real, sizeof real);
                continue;
            }
            uint64_t words[HCL__MAX_WORDS];
            hcl__set_element(hcl__type_of_format(format), words, 0, raw);
            hcl__write_bytes(data->ctx, file, words,
                             hcl__element_bytes(hcl__type_of_format(format)));
        }
}

#endif
