/* hcl/run/data.h - data files. Contents choose the reader, and the extension the writer. */
#ifndef HCL__RUN_DATA_H
#define HCL__RUN_DATA_H

#include "../base/choices.h"
#include "../base/files.h"
#include "../emit/template.h"
#include "arrays.h"
#include "call.h"
#include "csv.h"
#include "netpbm.h"
#include "npy.h"

static bool hcl__has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && hcl__equals_in_any_case(dot + 1, extension);
}

static bool hcl__names_table(const char *path) {
    return hcl__has_extension(path, "csv") || hcl__has_extension(path, "tsv") ||
           hcl__has_extension(path, "txt");
}

/* ImageMagick would take a path that starts with '-' for an option. */
static const char *hcl__conversion_command(const hcl__data *data) {
    hcl__sym tensor = data->tensor;
    hcl_type format = data->leaves.at[0].format;
    bool colour =
        data->leaves.count == 3 || (tensor->rank > 2 && tensor->dims[tensor->rank - 1] == 3);
    const char *path = hcl__format(data->ctx, "%s%s", *data->path == '/' ? "" : "./", data->path);
    return hcl__format(data->ctx, "with ImageMagick: convert %s%s %s",
                       hcl__path_for_shell(data->ctx, path), format.bits <= 8 ? " -depth 8" : "",
                       colour ? "picture.ppm" : "-colorspace Gray picture.pgm");
}

static void hcl__refuse_foreign_file(const hcl__data *data, hcl__text file) {
    static const struct {
        const char *start, *name;
        const char *remedy; /* NULL for a picture */
    } formats[] = {{"\x89PNG", "a PNG picture", NULL},
                   {"\xff\xd8\xff", "a JPEG picture", NULL},
                   {"GIF8", "a GIF picture", NULL},
                   {"II*", "a TIFF picture", NULL},
                   {"MM", "a TIFF picture", NULL},
                   {"BM", "a BMP picture", NULL},
                   {"P1", "a PBM picture", NULL},
                   {"P4", "a PBM picture", NULL},
                   {"P7", "a PAM picture", NULL},
                   {"PK\3\4", "a zip archive, such as a .npz file or a workbook",
                    "save one array with numpy.save, or one sheet as CSV"},
                   {"\xd0\xcf\x11\xe0", "an Excel workbook", "save one sheet as CSV"},
                   {"\x1f\x8b", "a compressed file", "unpack it with gunzip"},
                   {"\x89HDF", "an HDF5 file", "save one array with numpy.save"}};
    /* A table's title may start with the same letters. */
    bool is_table = hcl__names_table(data->path) && strlen(file.chars) == file.length;
    for (int i = 0; i < HCL__COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].start);
        if (!strncmp(file.chars, formats[i].start, length) && !(is_table && length == 2))
            hcl__refuse_file(
                data, hcl__format(data->ctx, "this is %s, which hcl cannot read", formats[i].name),
                formats[i].remedy ? formats[i].remedy : hcl__conversion_command(data));
    }
}

/* Reads into `data`'s array, which must be zero. */
static void hcl__decode_data(const hcl__data *data, hcl__text file) {
    hcl__refuse_foreign_file(data, file);
    if (!strncmp(file.chars, "\x93NUMPY", 6))
        hcl__read_npy(data, file);
    else if (hcl__names_table(data->path))
        hcl__read_csv(data, file);
    else if (file.chars[0] == 'P' && file.chars[1] && strchr("2356", file.chars[1]))
        hcl__read_netpbm(data, file);
    else
        hcl__refuse_file(data, file.length ? "this is not a .npy, PGM or PPM file" : "it is empty",
                         "save it in one of those formats, or as a table whose name ends in .csv");
}

/* Fails if the tensor could not be written there, so that a long run need not be wasted. */
static void hcl__check_destination(const hcl__data *data) {
    int64_t size[2];
    if (hcl__has_extension(data->path, "pgm") || hcl__has_extension(data->path, "ppm"))
        hcl__picture_size(data, hcl__has_extension(data->path, "ppm"), size);
    else if (!hcl__has_extension(data->path, "npy") && !hcl__names_table(data->path))
        hcl__refuse_file(data, "the extension is not that of a format that hcl writes",
                         "use .npy, .pgm, .ppm or .csv; ImageMagick's convert makes PNG or JPEG "
                         "from PGM and PPM");
    const char *slash = strrchr(data->path, '/');
    int length = slash ? (int)(slash + 1 - data->path) : 0;
    if (access(hcl__format(data->ctx, "%.*s.", length, data->path), W_OK) != 0)
        hcl__cannot_write(data->ctx, data->path, errno);
}

static void hcl__plan_data_file(const hcl__data *data, hcl__replacements *batch) {
    hcl__text file = {0};
    hcl__check_destination(data);
    hcl__check_padding(data);
    if (hcl__has_extension(data->path, "npy"))
        hcl__write_npy(data, &file);
    else if (hcl__names_table(data->path))
        hcl__write_csv(data, &file, hcl__has_extension(data->path, "tsv") ? '\t' : ',');
    else
        hcl__write_netpbm(data, &file, hcl__has_extension(data->path, "ppm"));
    hcl__plan_file(data->ctx, batch, data->path, file.chars, file.length);
}

static hcl__data hcl__data_file(hcl_design *design, int index, const char *path,
                                const void *array) {
    if (index < 0 || index >= design->algorithm.arguments.count)
        hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                       "there is no argument %d" HCL__HELP "the design has %d, counted from 0",
                       index, design->algorithm.arguments.count);
    if (!path || !array)
        hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                       "the path or the array of a data file is NULL" HCL__HELP "give both");
    hcl__data data = hcl__data_of(design, index, (void *)array);
    data.path = path;
    return data;
}

/* A file for an argument. */
typedef struct {
    int argument;
    const char *path;
} hcl__data_flag;

/* A name may itself hold '=', so the longest that fits is taken. */
static hcl__data_flag hcl__read_data_flag(hcl_design *design, const char *text, bool is_input) {
    hcl__ctx *ctx = &design->ctx;
    hcl__strings names = {0};
    hcl__data_flag flag = {0};
    HCL__EACH(i, design->algorithm.arguments) {
        hcl__sym tensor = design->algorithm.arguments.at[i];
        size_t length = strlen(tensor->name);
        if (is_input ? !tensor->is_input : !tensor->is_output)
            continue;
        HCL__APPEND(ctx, names, tensor->name);
        if (!strncmp(text, tensor->name, length) && text[length] == '=' &&
            (!flag.path || flag.path <= text + length))
            flag = (hcl__data_flag){i, text + length + 1};
    }
    if (!strchr(text, '=') || (flag.path && !*flag.path))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "'%s' does not name a tensor and a file" HCL__HELP "write %s %s=FILE", text,
                       is_input ? "--in" : "--out", names.count ? names.at[0] : "TENSOR");
    if (!flag.path)
        hcl__chosen(ctx, is_input ? "input" : "output",
                    hcl__format(ctx, "%.*s", (int)strcspn(text, "="), text), names);
    return flag;
}

hcl_status hcl_read_data(hcl_design *design, int index, const char *path, void *data) {
    HCL__ENTER_DESIGN(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__data fresh = hcl__data_file(design, index, path, data);
    fresh.array = hcl__alloc(ctx, hcl__tensor_bytes(fresh.tensor), 1);
    hcl__decode_data(&fresh, hcl__read_file(ctx, path));
    memcpy(data, fresh.array, hcl__tensor_bytes(fresh.tensor));
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

hcl_status hcl_write_data(hcl_design *design, int index, const char *path, const void *data) {
    HCL__ENTER_DESIGN(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__data source = hcl__data_file(design, index, path, data);
    hcl__replacements batch = {0};
    hcl__plan_data_file(&source, &batch);
    hcl__replace_files(ctx, batch);
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

#endif
