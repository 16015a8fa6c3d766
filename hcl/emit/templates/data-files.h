/* Reads and writes a tensor as a NumPy .npy file, a PGM or PPM picture, or a .bin file of its raw
 * array. A fault in a file ends the program. */
#ifndef DATA_FILES_H
#define DATA_FILES_H

#include "data-values.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_FILE_RANK = 64 };

struct data_file {
    const char *path;
    FILE *stream;
    const struct tensor *tensor;
    char *array;
};

/* How a .npy file holds one number. */
struct column {
    char kind; /* b, i, u or f, as NumPy has them; or w for raw 64-bit words */
    size_t size;
    bool big_endian;
};

static _Noreturn void refuse(const struct data_file *file, const char *cause) {
    die(EXIT_FAILURE, "%s: %s", file->path, cause);
}

static void read_bytes(const struct data_file *file, void *bytes, size_t count) {
    if (fread(bytes, 1, count, file->stream) != count)
        refuse(file, ferror(file->stream) ? strerror(errno) : "the file ends too soon");
}

static void store(const struct data_file *file, size_t index, const struct field *field,
                  const char *trouble, const void *raw) {
    const struct tensor *tensor = file->tensor;
    if (trouble)
        die(EXIT_FAILURE, "%s: element %zu of '%s' %s %s", file->path, index, tensor->name, trouble,
            tensor->type);
    set_raw(tensor, field, file->array + index * tensor->size, raw);
}

/* Drops the extents of 1 from a shape that 0 ends. Returns its rank. */
static int squeeze(const size_t *dims, size_t *squeezed) {
    int rank = 0;
    for (; *dims; dims++)
        if (*dims != 1)
            squeezed[rank++] = *dims;
    return rank;
}

/* `text` has room for the longest shape. */
static const char *shape_text(const size_t *dims, char *text) {
    char *end = text + sprintf(text, "%s", *dims ? "" : "a scalar");
    for (; *dims; dims++)
        end += sprintf(end, "[%zu]", *dims);
    return text;
}

static void check_shape(const struct data_file *file, const size_t *dims) {
    size_t given[MAX_FILE_RANK], wanted[MAX_RANK];
    char texts[2][24 * MAX_FILE_RANK];
    int rank = squeeze(file->tensor->dims, wanted);
    if (squeeze(dims, given) != rank || memcmp(given, wanted, (size_t)rank * sizeof *given) != 0)
        die(EXIT_FAILURE,
            "%s: the shape is not that of '%s', %s, but %s; for another size, emit the project "
            "with other parameters",
            file->path, file->tensor->name, shape_text(file->tensor->dims, texts[0]),
            shape_text(dims, texts[1]));
}

/* ---- NumPy ---- */

/* Fixed point is held as real values, and what no dtype holds exactly as words. */
static struct column own_column(const struct field *field) {
    if (field->bits > (field->is_fixed ? 53 : 64))
        return (struct column){'w', (size_t)(field->bits + 63) / 64 * 8, false};
    struct column column = {field->kind == SIGNED ? 'i' : 'u', field->is_fixed ? 8 : 1, false};
    if (field->is_fixed || field->kind == REAL)
        column.kind = 'f';
    while (8 * column.size < (size_t)field->bits)
        column.size *= 2;
    return column;
}

static void read_number(const struct data_file *file, size_t index, const struct field *field,
                        struct column column) {
    union {
        uint64_t words[MAX_WORDS];
        unsigned char bytes[8];
        float single;
        double real;
    } item;
    uint64_t raw[MAX_WORDS] = {0};
    item.words[0] = 0;
    if (column.big_endian)
        for (size_t i = column.size; i--;)
            read_bytes(file, &item.bytes[i], 1);
    else
        read_bytes(file, &item, column.size);
    const char *trouble;
    if (column.kind == 'w') {
        trouble = raw_of_words(field, item.words, raw);
    } else if (column.kind == 'f') {
        trouble = raw_of_real(field, column.size == 4 ? (double)item.single : item.real, raw);
    } else {
        uint64_t bits = item.words[0], sign = (uint64_t)1 << (8 * column.size - 1);
        bits = column.kind == 'b' ? bits != 0 : bits;
        bool negative = column.kind == 'i' && (bits & sign);
        trouble = raw_of_integer(field, negative, negative ? 2 * sign - bits : bits, raw);
    }
    store(file, index, field, trouble, raw);
}

static char *drop_spaces(char *text) {
    char *end = text;
    for (const char *c = text; *c; c++)
        if (*c != ' ')
            *end++ = *c;
    *end = '\0';
    return text;
}

static const char *header_value(const struct data_file *file, const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        refuse(file, "the header of this .npy file is damaged");
    return found + strlen(key);
}

/* Returns the rank, and ends the extents with 0. */
static int read_npy_shape(const struct data_file *file, const char *header, size_t *dims) {
    int rank = 0;
    for (const char *next = header_value(file, header, "'shape':("); *next != ')'; rank++) {
        char *end;
        dims[rank] = strtoul(next, &end, 10);
        if (!dims[rank] || rank == MAX_FILE_RANK)
            refuse(file, "the array is empty, or its header is damaged");
        end += *end == 'L';
        next = end + (*end == ',');
    }
    dims[rank] = 0;
    return rank;
}

static struct column plain_column(const struct data_file *file, const char *dtype) {
    struct column column = {0};
    char order = 0, digit = 0, quote = 0;
    sscanf(dtype, "'%c%c%c%c", &order, &column.kind, &digit, &quote);
    if (quote != '\'' || !strchr("<>|", order) || !strchr("biuf", column.kind) ||
        !strchr(column.kind == 'f' ? "48" : "1248", digit))
        refuse(file, "the dtype is not an integer, float32 or float64; convert it with astype");
    column.big_endian = order == '>';
    column.size = (size_t)(digit - '0');
    return column;
}

/* The row-major index of the element that is at `position` in column-major order. */
static size_t row_major_index(const size_t *dims, size_t position) {
    size_t index = 0;
    for (; *dims; position /= *dims++)
        index = index * *dims + position % *dims;
    return index;
}

static void read_npy_items(const struct data_file *file, const char *header) {
    const struct tensor *tensor = file->tensor;
    const char *dtype = header_value(file, header, "'descr':");
    size_t dims[MAX_FILE_RANK + 1];
    int rank = read_npy_shape(file, header, dims);
    bool column_major = *header_value(file, header, "'fortran_order':") != 'F';
    int own_rank = 0;
    while (tensor->dims[own_rank])
        own_rank++;
    bool is_struct = tensor->dtype[0] == '[';
    struct column own = own_column(tensor->fields), column = own;
    if (is_struct) {
        char *wanted = drop_spaces(strcpy(allocate(strlen(tensor->dtype) + 1, 1), tensor->dtype));
        if (strncmp(dtype, wanted, strlen(wanted)) != 0)
            die(EXIT_FAILURE, "%s: '%s' needs the dtype %s", file->path, tensor->name,
                tensor->dtype);
        free(wanted);
    } else if (own.kind == 'w' && *dtype && dtype[1] && !strncmp(dtype + 2, "u8'", 3) &&
               rank == own_rank + 1 && dims[rank - 1] == own.size / 8) {
        if (column_major || dtype[1] == '>')
            refuse(file, "raw words must be little-endian and row-major; save "
                         "numpy.ascontiguousarray(array, '<u8')");
        dims[rank - 1] = 0;
    } else {
        column = plain_column(file, dtype);
    }
    check_shape(file, dims);
    for (size_t i = 0, count = element_count(tensor); i < count; i++)
        for (int f = 0; f < tensor->field_count; f++)
            read_number(file, column_major ? row_major_index(dims, i) : i, &tensor->fields[f],
                        f ? own_column(&tensor->fields[f]) : column);
}

static void read_npy(const struct data_file *file) {
    char start[8];
    uint32_t length = 0;
    read_bytes(file, start, sizeof start);
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        refuse(file, "this is not a .npy file");
    read_bytes(file, &length, start[6] == 1 ? 2 : 4);
    if (length > 1 << 20 || start[6] < 1 || start[6] > 3)
        refuse(file, "the header of this .npy file is damaged");
    char *header = allocate(length + 1, 1);
    read_bytes(file, header, length);
    read_npy_items(file, drop_spaces(header));
    free(header);
}

static void write_npy_header(const struct data_file *file) {
    const struct tensor *tensor = file->tensor;
    char *header = allocate(strlen(tensor->dtype) + 512, 1), *end = header;
    end += sprintf(end, "{'descr': %s, 'fortran_order': False, 'shape': (", tensor->dtype);
    for (const size_t *dim = tensor->dims; *dim; dim++)
        end += sprintf(end, "%zu, ", *dim);
    if (tensor->dtype[0] != '[' && own_column(tensor->fields).kind == 'w')
        end += sprintf(end, "%zu, ", tensor->size / 8);
    end += sprintf(end, "), }");
    bool is_plain = end - header < 0xff00; /* then version 1 will do, which every reader knows */
    for (const char *c = header; *c; c++)
        is_plain = is_plain && !(*c & 0x80);
    end += sprintf(end, "%*s\n", (int)(63 - ((is_plain ? 10 : 12) + (end - header)) % 64), "");
    uint32_t length = (uint32_t)(end - header);
    fwrite(is_plain ? "\x93NUMPY\1\0" : "\x93NUMPY\3\0", 1, 8, file->stream);
    fwrite(&length, is_plain ? 2 : 4, 1, file->stream);
    fputs(header, file->stream);
    free(header);
}

static void write_npy(const struct data_file *file) {
    const struct tensor *tensor = file->tensor;
    write_npy_header(file);
    for (size_t i = 0, count = element_count(tensor); i < count; i++)
        for (int f = 0; f < tensor->field_count; f++) {
            const struct field *field = &tensor->fields[f];
            const char *element = file->array + i * tensor->size;
            struct column column = own_column(field);
            union {
                uint64_t words[MAX_WORDS];
                double real;
            } item;
            if (field->is_fixed && column.kind == 'f')
                item.real = get_real(field, element);
            else
                get_raw(field, element, &item, column.size);
            fwrite(&item, 1, column.size, file->stream);
        }
}

/* ---- Pictures: a colour is a last extent of 3, or a struct of three fields ---- */

static int read_picture_byte(const struct data_file *file) {
    unsigned char byte;
    read_bytes(file, &byte, 1);
    return byte;
}

/* Returns the next byte that is in no comment. */
static int skip_comment(const struct data_file *file, int c) {
    if (c == '#')
        while (c != '\n' && c != '\r' && c != EOF)
            c = getc(file->stream);
    return c;
}

/* Leaves the space that follows the number. */
static size_t read_picture_number(const struct data_file *file) {
    int c;
    do
        c = skip_comment(file, read_picture_byte(file));
    while (isspace(c));
    bool found = isdigit(c);
    size_t number = 0;
    for (; isdigit(c) && number < 100000000; c = getc(file->stream))
        number = 10 * number + (size_t)(c - '0');
    c = skip_comment(file, c);
    if (!found || (!isspace(c) && c != EOF))
        refuse(file, "the picture is damaged: a number was expected");
    ungetc(c, file->stream);
    return number;
}

/* One space ends the header, or a line's end from Windows: the length of the file says which. */
static void skip_to_raster(const struct data_file *file, size_t bytes) {
    if (read_picture_byte(file) != '\r')
        return;
    long start = ftell(file->stream);
    bool has_newline = read_picture_byte(file) == '\n';
    if (start < 0 || fseek(file->stream, 0, SEEK_END) != 0)
        refuse(file, "a picture from a pipe must end its header with a plain newline");
    bool has_room = (size_t)(ftell(file->stream) - start) > bytes;
    fseek(file->stream, start + (has_newline && has_room), SEEK_SET);
}

/* Only a line's end may follow binary samples: anything else may mean that they were shifted. */
static void finish_picture(const struct data_file *file, bool binary) {
    for (int c; (c = getc(file->stream)) != EOF;)
        if (binary ? c != '\r' && c != '\n' : (c = skip_comment(file, c)) != EOF && !isspace(c))
            refuse(file, "more follows the last element");
}

static void read_picture(const struct data_file *file) {
    const struct tensor *tensor = file->tensor;
    int letter = read_picture_byte(file), digit = read_picture_byte(file);
    if (letter != 'P' || !digit || !strchr("2356", digit))
        refuse(
            file,
            "this is not a PGM or PPM picture; ImageMagick's convert makes one from PNG or JPEG");
    bool binary = digit >= '5', colour = digit == '3' || digit == '6';
    size_t fields = (size_t)tensor->field_count, width = read_picture_number(file);
    size_t height = read_picture_number(file), greatest = read_picture_number(file);
    if (!width || !height || !greatest || greatest > 0xffff)
        refuse(file, "the picture is damaged: its size or greatest value is out of range");
    if (fields != 1 && !(fields == 3 && colour))
        refuse(file, "a pixel does not have one sample for each field of the struct");
    check_shape(file, (size_t[]){height, width, colour && fields == 1 ? 3 : 0, 0});
    size_t count = element_count(tensor) * fields;
    if (binary)
        skip_to_raster(file, greatest > 0xff ? 2 * count : count);
    for (size_t i = 0; i < count; i++) {
        size_t sample = binary ? (size_t)read_picture_byte(file) : read_picture_number(file);
        if (binary && greatest > 0xff)
            sample = sample << 8 | (size_t)read_picture_byte(file);
        if (sample > greatest)
            refuse(file, "the picture is damaged: a sample exceeds its greatest value");
        uint64_t raw[MAX_WORDS] = {0};
        const struct field *field = &tensor->fields[i % fields];
        store(file, i / fields, field, raw_of_integer(field, false, sample, raw), raw);
    }
    finish_picture(file, binary);
}

static void picture_size(const struct data_file *file, bool colour, size_t size[2]) {
    const struct tensor *tensor = file->tensor;
    size_t dims[MAX_RANK + 1], *first = dims;
    int rank = 0, kept = colour ? 3 : 2;
    for (; tensor->dims[rank]; rank++)
        dims[rank] = tensor->dims[rank];
    if (tensor->field_count > 1)
        dims[rank++] = (size_t)tensor->field_count;
    while (rank > kept && *first == 1)
        first++, rank--;
    while (rank > kept && first[rank - 1] == 1)
        rank--;
    if (rank != kept || (colour ? first[2] != 3 : tensor->field_count > 1))
        refuse(file, "a PGM file holds [H][W] and a PPM file [H][W][3]; write a .npy file");
    memcpy(size, first, 2 * sizeof *size);
}

static unsigned picture_sample(const struct data_file *file, size_t i) {
    const struct tensor *tensor = file->tensor;
    size_t fields = (size_t)tensor->field_count;
    double value = get_real(&tensor->fields[i % fields], file->array + i / fields * tensor->size);
    if (!(value >= 0 && value <= 0xffff) || floor(value) < value)
        refuse(file, "a picture holds whole numbers from 0 to 65535; write a .npy file");
    return (unsigned)value;
}

/* Samples take 16 bits if the type is unsigned and of 9 to 16 bits, or if a value needs them. */
static bool needs_deep_samples(const struct data_file *file) {
    const struct field *field = file->tensor->fields;
    bool deep = field->kind == UNSIGNED && field->bits > 8 && field->bits <= 16;
    size_t count = element_count(file->tensor) * (size_t)file->tensor->field_count;
    for (size_t i = 0; i < count; i++)
        deep = picture_sample(file, i) > 0xff || deep;
    return deep;
}

static void write_picture(const struct data_file *file, bool colour, bool deep) {
    size_t size[2];
    picture_size(file, colour, size);
    fprintf(file->stream, "P%d\n%zu %zu\n%d\n", colour ? 6 : 5, size[1], size[0],
            deep ? 0xffff : 0xff);
    for (size_t i = 0; i < size[0] * size[1] * (colour ? 3 : 1); i++) {
        unsigned sample = picture_sample(file, i);
        if (deep)
            putc((int)(sample >> 8), file->stream);
        putc((int)(sample & 0xff), file->stream);
    }
}

/* ---- Any format, by the file's extension ---- */

enum format { NPY, PGM, PPM, BIN };

static enum format format_of(const char *path) {
    static const char *const extensions[] = {".npy", ".pgm", ".ppm", ".bin"};
    const char *dot = strrchr(path, '.');
    char extension[6] = "";
    for (size_t i = 0; dot && dot[i] && i + 1 < sizeof extension; i++)
        extension[i] = (char)tolower((unsigned char)dot[i]);
    for (enum format format = NPY; format <= BIN; format++)
        if (!strcmp(extension, extensions[format]))
            return format;
    die(EXIT_USAGE,
        "%s: the name does not end in .npy, .pgm, .ppm or .bin. ImageMagick's convert turns PNG "
        "and "
        "JPEG into PGM or PPM, and NumPy a table into .npy",
        path);
}

/* The array must be zero. */
static void read_tensor(const char *path, const struct tensor *tensor, void *array) {
    enum format format = format_of(path);
    struct data_file file = {path, fopen(path, "rb"), tensor, array};
    if (!file.stream)
        refuse(&file, strerror(errno));
    if (format == NPY)
        read_npy(&file);
    else if (format == BIN)
        read_bytes(&file, array, tensor_bytes(tensor));
    else
        read_picture(&file);
    if (getc(file.stream) != EOF)
        refuse(&file, "more follows the last element");
    fclose(file.stream);
}

/* Refuses a format that cannot hold the tensor, so that a long run need not be wasted. */
static void check_destination(const char *path, const struct tensor *tensor) {
    enum format format = format_of(path);
    size_t size[2];
    if (format == PGM || format == PPM)
        picture_size(&(struct data_file){.path = path, .tensor = tensor}, format == PPM, size);
}

/* Writes into `draft` what `path` is to hold. */
static void write_tensor(const char *path, const char *draft, const struct tensor *tensor,
                         void *array) {
    enum format format = format_of(path);
    struct data_file file = {path, NULL, tensor, array};
    bool deep = (format == PGM || format == PPM) && needs_deep_samples(&file);
    file.stream = fopen(draft, "wb");
    if (!file.stream)
        refuse(&file, strerror(errno));
    if (format == NPY)
        write_npy(&file);
    else if (format == BIN)
        fwrite(array, 1, tensor_bytes(tensor), file.stream);
    else
        write_picture(&file, format == PPM, deep);
    bool failed = ferror(file.stream);
    if (fclose(file.stream) != 0 || failed)
        refuse(&file, strerror(errno));
}

#endif
