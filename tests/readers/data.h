/* tests/readers/data.h - gives a data file to tensors of every kind, in the library and in the
 * emitted host. Where both read it, they must agree. */
#ifndef READERS_DATA_H
#define READERS_DATA_H

#include "../../hcl/run/data.h"
#include "trial.h"

#include <ctype.h>

/* The host reads from memory here, and its refusals come back. */
static FILE *host_input;
static jmp_buf host_exit;
#define fopen(path, mode) ((void)(path), host_input)
#define fclose(stream) fflush(nowhere)
#define exit(status) longjmp(host_exit, status)
#define calloc(count, size) hcl__alloc(&arena, count, size)
#define free(memory) (void)(memory)
#pragma push_macro("stderr")
#undef stderr
#define stderr nowhere
#include "../../hcl/emit/templates/data-files.h"
#pragma pop_macro("stderr")
#undef fopen
#undef fclose
#undef exit
#undef calloc
#undef free

static HCL_DESIGN(every_kind) {
    HCL_PARAM(H, 2);
    HCL_PARAM(W, 3);
    HCL_STRUCT(pair, (re, hcl_fixed(8, 4)), (im, hcl_float(32)));
    HCL_STRUCT(nest, (p, pair), (big, hcl_int(70)));
    HCL_STRUCT(pixel, (r, hcl_uint(8)), (g, hcl_uint(8)), (b, hcl_uint(8)));
    HCL_INPUT(u12, hcl_uint(12), H, W);
    HCL_INPUT(f32, hcl_float(32), H, W);
    HCL_INPUT(rgb, hcl_uint(8), H, W, 3);
    HCL_INPUT(pixels, pixel, H, W);
    HCL_INPUT(i100, hcl_int(100), W);
    HCL_INPUT(q60, hcl_saturate(hcl_round(hcl_fixed(60, 30))), W);
    HCL_INPUT(near, hcl_saturate(hcl_round_even(hcl_fixed(8, 4))), W);
    HCL_INPUT(pairs, pair, W);
    HCL_INPUT(nests, nest, W);
    HCL_INPUT(wide, hcl_saturate(hcl_fixed(1024, 1000)));
    HCL_INPUT(one, hcl_float(64));
    HCL_OUTPUT(u12, f32, rgb, pixels, i100, q60, near, pairs, nests, wide, one);
}

typedef struct {
    hcl__data data;
    hcl__text file;
} Reading;

static void decode(void *state) {
    const Reading *reading = state;
    hcl__text copy = reading->file; /* the reader of tables cuts it up */
    copy.chars = hcl__copy(&arena, copy.chars, copy.length + 1);
    hcl__decode_data(&reading->data, copy);
}

static struct tensor described_for_host(const hcl__data *data) {
    hcl__text dtype = {0};
    hcl__npy_describe(&arena, &dtype, data->tensor->format);
    struct field *fields = HCL__NEW(&arena, struct field, data->leaves.count);
    HCL__EACH(i, data->leaves) {
        hcl_type f = data->leaves.at[i].format;
        fields[i] = (struct field){.bits = f.bits,
                                   .offset = data->leaves.at[i].offset,
                                   .is_fixed = f.fixed_point,
                                   .saturates = f.saturates,
                                   .fraction = f.fraction};
        fields[i].kind = f.kind == HCL__FLOAT ? REAL : f.kind == HCL__INT ? SIGNED : UNSIGNED;
        fields[i].rounding = f.rounding == HCL__DOWN      ? DOWN
                             : f.rounding == HCL__HALF_UP ? HALF_UP
                                                          : HALF_EVEN;
    }
    struct tensor tensor = {.name = data->tensor->name,
                            .type = "its type",
                            .size = hcl__tensor_bytes(data->tensor) /
                                    (size_t)hcl__element_count(data->tensor),
                            .dtype = dtype.chars,
                            .fields = fields,
                            .field_count = data->leaves.count};
    for (int d = 0; d < data->tensor->rank; d++)
        tensor.dims[d] = (size_t)data->tensor->dims[d];
    return tensor;
}

static bool host_accepts(const char *path, const struct tensor *tensor, void *array) {
    if (setjmp(host_exit))
        return false;
    read_tensor(path, tensor, array);
    return true;
}

static void compare_with_host(const Reading *reading, bool accepted) {
    struct tensor tensor = described_for_host(&reading->data);
    const char *ours = reading->data.array;
    char *theirs = hcl__alloc(&arena, tensor_bytes(&tensor), 1);
    bool is_picture = *reading->file.chars == 'P';
    host_input = fmemopen(reading->file.chars, reading->file.length, "rb");
    bool host_accepted = host_accepts(is_picture ? "a.pgm" : "a.npy", &tensor, theirs);
    if (host_input)
        fclose(host_input);
    for (size_t at = 0; accepted && host_accepted && at < tensor_bytes(&tensor); at += tensor.size)
        for (const struct field *f = tensor.fields; f < tensor.fields + tensor.field_count; f++) {
            uint64_t a[MAX_WORDS], b[MAX_WORDS];
            get_raw(f, ours + at, a, sizeof a);
            get_raw(f, theirs + at, b, sizeof b);
            insist(!memcmp(a, b, sizeof a) ||
                       (isnan(get_real(f, ours + at)) && isnan(get_real(f, theirs + at))),
                   "the host reads the same values", tensor.name);
        }
}

static void read_into_every_kind(const char *path, hcl__text file, bool with_host) {
    static hcl_design *design;
    if (!design)
        design = hcl_build("every_kind", every_kind, NULL);
    insist(hcl_status_of(design) == HCL_OK, "the design builds", hcl_error(design));
    HCL__EACH(i, design->algorithm.arguments) {
        hcl__sym tensor = design->algorithm.arguments.at[i];
        void *array = hcl__alloc(&arena, hcl__tensor_bytes(tensor), 1);
        Reading reading = {{&arena, design, tensor, {0}, array, path}, file};
        hcl__add_leaves(&arena, &reading.data.leaves, "", tensor->format, 0);
        bool accepted = attempt(decode, &reading);
        if (with_host)
            compare_with_host(&reading, accepted);
    }
}

static void fuzz_npy(hcl__text input) {
    if (*input.chars == '\x93')
        read_into_every_kind("a.npy", input, false);
}

static void fuzz_netpbm(hcl__text input) {
    read_into_every_kind("a.pgm", input, false);
}

static void fuzz_csv(hcl__text input) {
    read_into_every_kind("a.csv", input, false);
}

static void fuzz_host(hcl__text input) {
    read_into_every_kind("a.dat", input, true);
}

#endif
