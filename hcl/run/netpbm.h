/* hcl/run/netpbm.h - PGM and PPM pictures, binary or plain, of 8 or 16 bits a sample.
 *
 * A sample is taken as the number that it is, and never scaled by the picture's greatest value. A
 * colour is a last extent of 3, or a struct of three fields. */
#ifndef HCL__RUN_NETPBM_H
#define HCL__RUN_NETPBM_H

#include "values.h"

/* Skips space and comments. */
static const char *hcl__netpbm_skip(const char *next) {
    for (;; next += strcspn(next, "\r\n")) {
        next += strspn(next, " \t\r\n\v\f");
        if (*next != '#')
            return next;
    }
}

static _Noreturn void hcl__netpbm_damaged(const hcl__data *data, const char *how) {
    hcl__refuse_file(data, hcl__format(data->ctx, "the picture is damaged: %s", how),
                     "save it again as a PGM or PPM file of one picture");
}

static int64_t hcl__netpbm_number(const hcl__data *data, const char **next) {
    const char *start = hcl__netpbm_skip(*next);
    size_t digits = strspn(start, "0123456789");
    if (digits < 1 || digits > 9)
        hcl__netpbm_damaged(data, *start ? "a number was expected" : "it ends too soon");
    *next = start + digits;
    return strtol(start, NULL, 10);
}

/* Where the binary samples start. One space ends the header, or a line's end from Windows. */
static const char *hcl__netpbm_raster(const hcl__data *data, const char *next, const char *end,
                                      int64_t bytes) {
    if (*next == '#')
        next += strcspn(next, "\r\n");
    if (end - next <= bytes)
        hcl__netpbm_damaged(data, "it ends too soon");
    return next + 1 + (next[0] == '\r' && next[1] == '\n' && end - next > bytes + 1);
}

/* The file starts with P2, P3, P5 or P6. */
static void hcl__read_netpbm(const hcl__data *data, hcl__text file) {
    bool binary = file.chars[1] >= '5', colour = file.chars[1] == '3' || file.chars[1] == '6';
    const char *next = file.chars + 2, *end = file.chars + file.length;
    int64_t dims[3] = {0, hcl__netpbm_number(data, &next), 3};
    dims[0] = hcl__netpbm_number(data, &next);
    int64_t greatest = hcl__netpbm_number(data, &next);
    if (greatest < 1 || greatest > 0xffff)
        hcl__netpbm_damaged(data, "its greatest value is not from 1 to 65535");
    int fields = data->leaves.count, rank = colour && fields == 1 ? 3 : 2;
    if (fields != 1 && !(fields == 3 && colour))
        hcl__refuse_file(data, "a pixel does not have one sample for each field of the struct",
                         "use a .npy file with a structured dtype");
    if (!hcl__has_shape(data->tensor, dims, rank))
        hcl__refuse_shape(data, dims, rank,
                          colour && data->tensor->rank == 2 && fields == 1
                              ? "; the picture is in colour, so convert it to a grey PGM"
                              : "");
    int64_t count = hcl__element_count(data->tensor) * fields;
    if (binary)
        next = hcl__netpbm_raster(data, next, end, greatest > 0xff ? 2 * count : count);
    for (int64_t i = 0; i < count; i++) {
        int64_t sample = binary ? (unsigned char)*next++ : hcl__netpbm_number(data, &next);
        if (binary && greatest > 0xff)
            sample = sample << 8 | (unsigned char)*next++;
        if (sample > greatest)
            hcl__netpbm_damaged(data, "a sample exceeds its greatest value");
        hcl__store_datum(data, &data->leaves.at[i % fields], i / fields,
                         (hcl__datum){.scaled = hcl__int_of(sample)});
    }
    if ((binary ? next + strspn(next, "\r\n") : hcl__netpbm_skip(next)) != end)
        hcl__netpbm_damaged(data, "more follows its last pixel");
}

/* Fails unless the tensor has the shape of a picture. */
static void hcl__picture_size(const hcl__data *data, bool colour, int64_t size[2]) {
    int64_t dims[HCL_MAX_RANK + 1];
    int rank = data->tensor->rank, kept = colour ? 3 : 2, first = 0;
    memcpy(dims, data->tensor->dims, sizeof data->tensor->dims);
    if (data->leaves.count > 1)
        dims[rank++] = data->leaves.count;
    while (rank - first > kept && dims[first] == 1)
        first++;
    while (rank - first > kept && dims[rank - 1] == 1)
        rank--;
    if (rank - first != kept || (colour ? dims[rank - 1] != 3 : data->leaves.count > 1))
        hcl__refuse_file(
            data,
            hcl__format(data->ctx, "'%s' is %s of %s, which is no %s picture", data->tensor->name,
                        hcl__shape_text(data->ctx, data->tensor->dims, data->tensor->rank),
                        hcl__format_name(data->ctx, data->tensor->format),
                        colour ? "colour" : "grey"),
            "a PGM file holds [H][W], a PPM file [H][W][3], and a .npy or .csv file any shape");
    size[0] = dims[first];
    size[1] = dims[first + 1];
}

static uint16_t hcl__picture_sample(const hcl__data *data, const hcl__leaf *leaf, int64_t index) {
    hcl__int raw = hcl__get_leaf(data, leaf, index);
    hcl__datum datum = {.is_real = leaf->format.kind == HCL__FLOAT,
                        .real = hcl__real_of_raw(leaf->format, raw),
                        .scaled = raw,
                        .fraction = leaf->format.fraction};
    if (!(datum.real >= 0 && datum.real <= 0xffff && hcl__datum_is_whole(data->ctx, datum)))
        hcl__refuse_file(data,
                         hcl__format(data->ctx,
                                     "%s is %s, but a picture holds whole numbers from 0 to 65535",
                                     hcl__element_name(data, leaf->path, index),
                                     hcl__raw_text(data->ctx, leaf->format, raw)),
                         "write a .npy or .csv file");
    return (uint16_t)datum.real;
}

/* Samples take 16 bits if the type is unsigned and of 9 to 16 bits, or if a value needs them. */
static void hcl__write_netpbm(const hcl__data *data, hcl__text *file, bool colour) {
    int64_t size[2], fields = data->leaves.count;
    hcl__picture_size(data, colour, size);
    int64_t count = hcl__element_count(data->tensor) * fields;
    hcl_type format = data->leaves.at[0].format;
    bool deep = format.kind == HCL__UINT && format.bits > 8 && format.bits <= 16;
    uint16_t *samples = HCL__NEW(data->ctx, uint16_t, count);
    for (int64_t i = 0; i < count; i++) {
        samples[i] = hcl__picture_sample(data, &data->leaves.at[i % fields], i / fields);
        deep = deep || samples[i] > 0xff;
    }
    hcl__write(data->ctx, file, "P%d\n%" PRId64 " %" PRId64 "\n%d\n", colour ? 6 : 5, size[1],
               size[0], deep ? 0xffff : 0xff);
    for (int64_t i = 0; i < count; i++) {
        unsigned char bytes[] = {(unsigned char)(samples[i] >> 8), (unsigned char)samples[i]};
        hcl__write_bytes(data->ctx, file, bytes + !deep, deep ? 2 : 1);
    }
}

#endif
