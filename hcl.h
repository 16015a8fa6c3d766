/* hcl.h - design FPGA accelerators in C.
 *
 * One file of a program defines HCL_IMPLEMENTATION before it includes this header:
 *
 *     cc -std=c11 -I<root> generator.c -lm
 *
 * -DHCL_PREBUILT overrides that define, to link against an implementation compiled once.
 * Names that start with hcl__ or HCL__, and the fields of types and handles, are private. */
#ifndef HCL_H
#define HCL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define HCL_VERSION "0.1.0"
#define HCL_MAX_RANK 8

#ifdef __cplusplus
extern "C" {
#endif

/* A place in the user's program. Every builder records one, for diagnostics. */
typedef struct {
    const char *file;
    const char *function;
    int line;
} hcl__site;

hcl__site hcl__site_at(const char *file, const char *function, int line);
#define HCL__HERE hcl__site_at(__FILE__, __func__, __LINE__)

/* ---- Types ---------------------------------------------------------------------------------- */

typedef enum { HCL__VOID, HCL__INT, HCL__UINT, HCL__FLOAT } hcl__kind;
typedef enum { HCL__DOWN, HCL__HALF_UP, HCL__HALF_EVEN, HCL__TOWARD_ZERO } hcl__rounding;

/* Fixed point is an integer with fraction bits; a struct is an unsigned integer with fields. */
typedef struct {
    hcl__kind kind;
    int bits;
    int fraction;
    bool fixed_point;
    bool saturates;
    hcl__rounding rounding;
    const struct hcl__record *record;
} hcl_type;

/* ---- Handles -------------------------------------------------------------------------------- */

/* `design` is the serial number of the owner, so that a stale handle is never followed. */
typedef struct {
    const struct hcl__symbol *symbol;
    uint64_t design;
} hcl__handle;

typedef struct {
    hcl__handle handle;
} hcl_tensor;

typedef struct {
    hcl__handle handle;
} hcl_stage;

typedef struct {
    hcl__handle handle;
} hcl_module;

/* ---- Schedules ------------------------------------------------------------------------------ */

/* `s` is a stage, the tensor that a stage computes, or a module. A loop is given by name, and
 * "r#2" picks the second loop named r. Options are designated initialisers. */

/* Makes the loops `xo` and `xi` of `x`. Options: .outer, .inner rename them. */
#define hcl_split(s, loop, ...) \
    hcl__split(HCL__HERE, (s).handle, loop, HCL__OPTIONS(hcl__split_options, .factor = __VA_ARGS__))
/* Splits both loops and orders them yo, xo, yi, xi. */
#define hcl_tile(s, y, x, y_factor, x_factor) \
    hcl__tile(HCL__HERE, (s).handle, y, x, y_factor, x_factor)
/* Orders the named loops, outermost first, in the places that they hold. */
#define hcl_reorder(s, ...) \
    hcl__reorder(HCL__HERE, (s).handle, (const char *const[]){__VA_ARGS__, NULL})
/* Makes one loop `yx` of `y` and the loop `x` inside it. */
#define hcl_fuse(s, outer, inner) hcl__fuse(HCL__HERE, (s).handle, outer, inner)
/* hcl_unroll(s, "r"). Option: .factor unrolls in part. */
#define hcl_unroll(s, ...) \
    hcl__unroll(HCL__HERE, (s).handle, HCL__OPTIONS(hcl__factor_options, .loop = __VA_ARGS__))
/* hcl_pipeline(s, "x"). Option: .ii is met or refused. */
#define hcl_pipeline(s, ...) \
    hcl__pipeline(HCL__HERE, (s).handle, HCL__OPTIONS(hcl__pipeline_options, .loop = __VA_ARGS__))
/* SIMD lanes or a wide datapath; the loop then counts vectors. */
#define hcl_vectorize(s, loop, lanes) hcl__vectorize(HCL__HERE, (s).handle, loop, lanes)
/* hcl_parallel(s, "y"). Option: .factor is the number of units on an FPGA. */
#define hcl_parallel(s, ...) \
    hcl__parallel(HCL__HERE, (s).handle, HCL__OPTIONS(hcl__factor_options, .loop = __VA_ARGS__))
/* Computes, in each iteration of the consumer's loop, the part of the producer that it reads. */
#define hcl_compute_at(producer, consumer, loop) \
    hcl__compute_at(HCL__HERE, (producer).handle, (consumer).handle, loop)
/* Computes each element where it is read, and stores none. */
#define hcl_inline(s) hcl__inline(HCL__HERE, (s).handle)
/* Returns a line or window buffer that slides over the tensor with the loop. */
#define hcl_reuse_at(tensor, s, loop) hcl__reuse_at(HCL__HERE, tensor, (s).handle, loop)
/* Returns an on-chip copy of what one iteration (NULL: the whole stage) reads or writes. */
#define hcl_buffer_at(tensor, s, loop) hcl__buffer_at(HCL__HERE, tensor, (s).handle, loop)
/* hcl_double_buffer(buffer). Option: .split (0, 1 or even) unrolls the steady state. */
#define hcl_double_buffer(...) \
    hcl__double_buffer(HCL__HERE, HCL__OPTIONS(hcl__double_buffer_options, .tensor = __VA_ARGS__))
/* hcl_partition(t, dim or HCL_ALL_DIMS). Complete, unless .cyclic or .block gives the banks. */
#define hcl_partition(tensor, ...) \
    hcl__partition(HCL__HERE, tensor, HCL__OPTIONS(hcl__partition_options, .dim = __VA_ARGS__))
/* hcl_reshape(t, dims...) stores the same elements, in row-major order, in another shape. */
#define hcl_reshape(tensor, ...)                                    \
    hcl__reshape(HCL__HERE, tensor, (const int64_t[]){__VA_ARGS__}, \
                 (int)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))
/* Chooses the kind of on-chip memory. */
#define hcl_storage(tensor, kind) hcl__storage(HCL__HERE, tensor, kind)
/* hcl_stream(t): a FIFO to each consumer. Option: .depth, which is otherwise inferred. */
#define hcl_stream(...) \
    hcl__stream(HCL__HERE, HCL__OPTIONS(hcl__stream_options, .tensor = __VA_ARGS__))
/* hcl_stream_to(t, s): a FIFO to that consumer alone. Option: .depth. */
#define hcl_stream_to(tensor, ...)                                       \
    hcl__stream_to(HCL__HERE, tensor, HCL__FIRST(__VA_ARGS__, 0).handle, \
                   HCL__OPTIONS(hcl__stream_options, HCL__REST(__VA_ARGS__, .tensor = {{0}})))
/* hcl_to(t, HCL_DEVICE or HCL_HOST). Options: .mode, .memory, .width. */
#define hcl_to(tensor, ...) \
    hcl__to(HCL__HERE, tensor, HCL__OPTIONS(hcl__to_options, .side = __VA_ARGS__))
/* Overlaps the stages inside the loop across its iterations. */
#define hcl_dataflow(s, loop) hcl__dataflow(HCL__HERE, (s).handle, loop)
/* Lets the stage's float reductions be reordered, which may change their results. */
#define hcl_reassociate(s) hcl__reassociate(HCL__HERE, (s).handle)

#define HCL_ALL_DIMS (-1)
typedef enum { HCL_BRAM = 1, HCL_URAM, HCL_LUTRAM, HCL_REGISTERS } hcl_storage_kind;
typedef enum { HCL_DEVICE = 1, HCL_HOST } hcl_side;
typedef enum { HCL_BURST, HCL_STREAM } hcl_transfer;

#define HCL__OPTIONS(type, ...) ((type){__VA_ARGS__})
#define HCL__FIRST(first, ...) (first)
#define HCL__REST(first, ...) __VA_ARGS__

typedef struct {
    int64_t factor;
    const char *outer, *inner;
} hcl__split_options;

typedef struct {
    const char *loop;
    int64_t factor;
} hcl__factor_options;

typedef struct {
    const char *loop;
    int64_t ii;
} hcl__pipeline_options;

typedef struct {
    hcl_tensor tensor;
    int64_t split;
} hcl__double_buffer_options;

typedef struct {
    int dim;
    int64_t cyclic, block;
} hcl__partition_options;

typedef struct {
    hcl_tensor tensor;
    int64_t depth;
} hcl__stream_options;

typedef struct {
    hcl_side side;
    hcl_transfer mode;
    const char *memory;
    int64_t width;
} hcl__to_options;

void hcl__split(hcl__site site, hcl__handle stage, const char *loop, hcl__split_options options);
void hcl__tile(hcl__site site, hcl__handle stage, const char *y, const char *x, int64_t y_factor,
               int64_t x_factor);
void hcl__reorder(hcl__site site, hcl__handle stage, const char *const *loops);
void hcl__fuse(hcl__site site, hcl__handle stage, const char *outer, const char *inner);
void hcl__unroll(hcl__site site, hcl__handle stage, hcl__factor_options options);
void hcl__pipeline(hcl__site site, hcl__handle stage, hcl__pipeline_options options);
void hcl__vectorize(hcl__site site, hcl__handle stage, const char *loop, int64_t lanes);
void hcl__parallel(hcl__site site, hcl__handle stage, hcl__factor_options options);
void hcl__compute_at(hcl__site site, hcl__handle producer, hcl__handle consumer, const char *loop);
void hcl__inline(hcl__site site, hcl__handle stage);
hcl_tensor hcl__reuse_at(hcl__site site, hcl_tensor tensor, hcl__handle stage, const char *loop);
hcl_tensor hcl__buffer_at(hcl__site site, hcl_tensor tensor, hcl__handle stage, const char *loop);
void hcl__double_buffer(hcl__site site, hcl__double_buffer_options options);
void hcl__partition(hcl__site site, hcl_tensor tensor, hcl__partition_options options);
void hcl__reshape(hcl__site site, hcl_tensor tensor, const int64_t *dims, int rank);
void hcl__storage(hcl__site site, hcl_tensor tensor, hcl_storage_kind kind);
void hcl__stream(hcl__site site, hcl__stream_options options);
void hcl__stream_to(hcl__site site, hcl_tensor tensor, hcl__handle consumer,
                    hcl__stream_options options);
void hcl__to(hcl__site site, hcl_tensor tensor, hcl__to_options options);
void hcl__dataflow(hcl__site site, hcl__handle stage, const char *loop);
void hcl__reassociate(hcl__site site, hcl__handle stage);

/* ---- Building and running designs ----------------------------------------------------------- */

typedef struct hcl_design hcl_design;

/* These are also a generator's exit statuses. */
typedef enum { HCL_OK, HCL_FAILED, HCL_BAD_USAGE, HCL_MISSING_TOOL } hcl_status;

typedef enum { HCL_SIM, HCL_REFERENCE, HCL_CPU, HCL_SW_EMU, HCL_HW_EMU, HCL_HW } hcl_mode;

/* Use designated initialisers here and below: zero is the default, and fields may be added. */
typedef struct {
    const char *const *params; /* "N=128" and so on, ended by NULL */
    const char *schedule;      /* a name or "none"; by default the first */
    const char *scheme;
    const char *platform;
    const char *backend;
    bool flatten; /* one-dimensional arrays in the kernel */
    void *user;   /* passed to the body */
} hcl_build_options;

typedef struct {
    hcl_mode mode;
    uint64_t seed;  /* of random inputs, and of the order in which processes take turns */
    int repeat;     /* runs the kernel this often on the same inputs, for hcl_median_ms */
    int threads;    /* for HCL_CPU */
    FILE *messages; /* where HCL_PRINT writes; by default stdout */
} hcl_run_options;

typedef struct {
    bool force; /* overwrites files that hcl did not write, or that were edited since */
} hcl_emit_options;

typedef struct {
    const char *name;
    hcl_type type;
    int rank;
    int64_t dims[HCL_MAX_RANK];
    size_t bytes; /* of the whole array */
    bool is_input, is_output;
} hcl_argument;

/* Runs `body` with a new design as this thread's current one; `options` may be NULL. The result
 * is NULL only if memory ran out, and every function below accepts that as a failed design. */
hcl_design *hcl_build(const char *name, void (*body)(void *user), const hcl_build_options *options);
void hcl_free(hcl_design *design);

/* An error sticks to its design, and later calls do nothing. The text is NULL if there is none. */
hcl_status hcl_status_of(const hcl_design *design);
const char *hcl_error(const hcl_design *design);
/* Remarks that are not errors, a line or two each; "" if there are none. */
const char *hcl_notices(const hcl_design *design);

/* Arguments come in declaration order, outputs last. Data is row-major. A value is its raw bits,
 * extended into the smallest of 8, 16, 32 or 64 bits, or into little-endian 64-bit words. */
int hcl_argument_count(const hcl_design *design);
hcl_argument hcl_argument_at(const hcl_design *design, int index);

/* Reads or writes one argument's array; the extension of `path` gives the file format. */
hcl_status hcl_read_data(hcl_design *design, int index, const char *path, void *data);
hcl_status hcl_write_data(hcl_design *design, int index, const char *path, const void *data);

/* Writes the project into `directory` (NULL: NAME.prj), whole or not at all. Files whose text
 * stays the same are not touched, and other files in the directory are kept. */
hcl_status hcl_emit(hcl_design *design, const char *directory, const hcl_emit_options *options);
/* Runs the design on one array per argument; a scalar is an array of one. */
hcl_status hcl_run(hcl_design *design, void *const *arrays, const hcl_run_options *options);
/* The median time of the kernel in the last hcl_run. */
double hcl_median_ms(const hcl_design *design);
/* Compares a mode with the reference. `arrays`, or any entry of it, may be NULL: such inputs take
 * seeded random and extreme values. */
hcl_status hcl_check(hcl_design *design, void *const *arrays, const hcl_run_options *options);
/* Prints the IR after the named pass, or after the last one if `after` is NULL. */
hcl_status hcl_print_ir(hcl_design *design, const char *after, FILE *out);

/* A generator's command line; returns its exit status. */
int hcl_main(const char *name, void (*body)(void *user), int argc, char **argv);

#ifdef __cplusplus
}
#endif
#endif /* HCL_H */

#if defined(HCL_IMPLEMENTATION) && !defined(HCL_PREBUILT)
#include "hcl/implementation.h"
#endif
