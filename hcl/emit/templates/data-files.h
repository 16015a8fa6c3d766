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

static void check_shape(const struct data_file *file, const size_t *dims) {
    size_t given[MAX_FILE_RANK], wanted[MAX_RANK];
    int rank = squeeze(file->tensor->dims, wanted);
    if (squeeze(dims, given) != rank || memcmp(given, wanted, (size_t)rank * sizeof *given) != 0)
        die(EXIT_FAILURE, "%s: the shape is not that of '%s', which --help shows", file->path,
            file->tensor->name);
}

/* ---- NumPy ---- */

/* Fixed point is held as real values, and what no dtype holds exactly as words. */
static struct column own_column(const struct field *field) {
    if (field->bits > (field->is_fixed ? 53 : 64))
        return (struct column){'w', (size_t)(field->bits + 63) / 64 * 8};
    struct column column = {field->kind == SIGNED ? 'i' : 'u', field->is_fixed ? 8 : 1};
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
        float single;
        double real;
    } item;
    uint64_t raw[MAX_WORDS] = {0};
    item.words[0] = 0;
    read_bytes(file, &item, column.size);
    const char *trouble;
    if (column.kind == 'w') {
        trouble = raw_of_words(field, item.words, raw);
    } else if (column.kind == 'f') {
        trouble = raw_of_real(field, column.size == 4 ? (double)item.single : item.real, raw);
    } else {
        uint64_t bits = item.words[0], sign = (uint64_t)1 << (8 * column.size - 1);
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
        next = end + (*end == ',');
    }
    dims[rank] = 0;
    return rank;
}

static struct column plain_column(const struct data_file *file, const char *dtype) {
    struct column column = {0};
    char order = 0, digit = 0, quote = 0;
    sscanf(dtype, "'%c%c%c%c", &order, &column.kind, &digit, &quote);
    if (quote != '\'' || !strchr("<|", order) || !strchr("biuf", column.kind) ||
        !strchr(column.kind == 'f' ? "48" : "1248", digit))
        refuse(file, "the dtype is not a little-endian integer, float32 or float64");
    column.size = (size_t)(digit - '0');
    return column;
}

static void read_npy_items(const struct data_file *file, const char *header) {
    const struct tensor *tensor = file->tensor;
    const char *dtype = header_value(file, header, "'descr':");
    size_t dims[MAX_FILE_RANK + 1];
    int rank = read_npy_shape(file, header, dims);
    if (*header_value(file, header, "'fortran_order':") != 'F')
        refuse(file, "the array is column-major; save numpy.ascontiguousarray of it");
    bool is_struct = tensor->dtype[0] == '[';
    struct column own = own_column(tensor->fields), column = own;
    if (is_struct) {
        char *wanted = drop_spaces(strcpy(allocate(strlen(tensor->dtype) + 1, 1), tensor->dtype));
        if (strncmp(dtype, wanted, strlen(wanted)) != 0)
            die(EXIT_FAILURE, "%s: '%s' needs the dtype %s", file->path, tensor->name,
                tensor->dtype);
        free(wanted);
    } else if (own.kind == 'w' && !strncmp(dtype, "'<u8'", 5) && rank > 0 && rank <= MAX_RANK + 1 &&
               !tensor->dims[rank - 1] && dims[rank - 1] == own.size / 8) {
        dims[rank - 1] = 0;
    } else {
        column = plain_column(file, dtype);
    }
    check_shape(file, dims);
    for (size_t i = 0, count = element_count(tensor); i < count; i++)
        for (int f = 0; f < tensor->field_count; f++)
            read_number(file, i, &tensor->fields[f], f ? own_column(&tensor->fields[f]) : column);
}

static void read_npy(const struct data_file *file) {
    char start[8];
    uint32_t length = 0;
    read_bytes(file, start, sizeof start);
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        refuse(file, "this is not a .npy file");
    read_bytes(file, &length, start[6] == 1 ? 2 : 4);
    if (length > 1 << 20)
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

/* Also takes the one space that follows the number. */
static size_t read_picture_number(const struct data_file *file) {
    int c = read_picture_byte(file);
    for (bool in_comment = false; in_comment || c == '#' || isspace(c); c = read_picture_byte(file))
        in_comment = c == '#' || (in_comment && c != '\n');
    size_t number = 0;
    for (; isdigit(c) && number < 100000000; c = getc(file->stream))
        number = 10 * number + (size_t)(c - '0');
    if (!isspace(c) && c != EOF)
        refuse(file, "the picture is damaged: a number was expected");
    return number;
}

static void read_picture(const struct data_file *file) {
    const struct tensor *tensor = file->tensor;
    int letter = read_picture_byte(file), digit = read_picture_byte(file);
    if (letter != 'P' || !digit || !strchr("2356", digit))
        refuse(file, "this is not a PGM or PPM picture");
    bool binary = digit >= '5', colour = digit == '3' || digit == '6';
    size_t fields = (size_t)tensor->field_count, width = read_picture_number(file);
    size_t height = read_picture_number(file), greatest = read_picture_number(file);
    if (!width || !height || !greatest || greatest > 0xffff)
        refuse(file, "the picture is damaged: its size or greatest value is out of range");
    if (fields != 1 && !(fields == 3 && colour))
        refuse(file, "a pixel does not have one sample for each field of the struct");
    check_shape(file, (size_t[]){height, width, colour && fields == 1 ? 3 : 0, 0});
    for (size_t i = 0, count = element_count(tensor) * fields; i < count; i++) {
        size_t sample = binary ? (size_t)read_picture_byte(file) : read_picture_number(file);
        if (binary && greatest > 0xff)
            sample = sample << 8 | (size_t)read_picture_byte(file);
        uint64_t raw[MAX_WORDS] = {0};
        const struct field *field = &tensor->fields[i % fields];
        store(file, i / fields, field, raw_of_integer(field, false, sample, raw), raw);
    }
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
    for (enum format format = NPY; dot && format <= BIN; format++)
        if (!strcmp(dot, extensions[format]))
            return format;
    die(EXIT_USAGE, "%s: the name does not end in .npy, .pgm, .ppm or .bin", path);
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
    for (int c; (c = getc(file.stream)) != EOF;)
        if (format == NPY || format == BIN || !isspace(c))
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
