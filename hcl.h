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
#pragma GCC system_header /* the macros use designated initialisers, and leave fields out */
extern "C" {
#endif

/* A place in the user's program. Every builder records one, for diagnostics. */
typedef struct {
    const char *file;
    const char *function; /* NULL for a line that is no part of the algorithm */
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

/* Integers and fixed point have 1 to 1024 bits, and floats 32 or 64. A type is checked where it is
 * used. Narrowing to it drops low bits, toward minus infinity, and then wraps. */
hcl_type hcl_int(int bits);
hcl_type hcl_uint(int bits);
hcl_type hcl_fixed(int bits, int fraction_bits);
hcl_type hcl_ufixed(int bits, int fraction_bits);
hcl_type hcl_float(int bits);
/* The same type, but narrowing saturates, rounds half up, or rounds half to even. */
hcl_type hcl_saturate(hcl_type type);
hcl_type hcl_round(hcl_type type);
hcl_type hcl_round_even(hcl_type type);
/* The result of a module that returns nothing. */
#define hcl_void HCL__OPTIONS(hcl_type, .kind = HCL__VOID)

typedef struct {
    int bits, fraction_bits; /* `bits` is 0 for hcl_void, which an option that is not given holds */
    bool is_signed, is_float, is_struct;
} hcl_type_info;

hcl_type_info hcl_describe(hcl_type type);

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

/* A formula: it is evaluated at each use, and is valid inside the blocks of the names in it. */
typedef struct {
    const struct hcl__phrase *phrase;
    uint64_t design;
} hcl_expr;

/* ---- Builders ------------------------------------------------------------------------------- */

/* Types, dims and the extents of HCL_COMPUTE are C values. Every `e`, and the bounds of HCL_FOR, is
 * a design expression: C's syntax, parsed when the generator runs. Each declared name is also a C
 * variable. Expressions know it to the end of its HCL block, in the C function that declared it.
 * Never leave a block by C's break, return or goto. See docs/language.md. */

/* HCL_GENERATOR(name) {...} is a design, and a `main` with the generator's command line. */
#define HCL_GENERATOR(name) HCL__GENERATOR(#name, hcl__body_of_##name)
/* HCL_DESIGN(name) {...} defines the function `name`, a body for hcl_build or hcl_main. */
#define HCL_DESIGN(name) HCL__DESIGN(name)
/* A `const int` that expressions know too; NAME=VALUE on the command line overrides it. */
#define HCL_PARAM(name, value) HCL__NAMED(const int, name, hcl__new_param(HCL__HERE, #name, value))

/* HCL_INPUT(A, type, dims...): an argument; with no dims, a scalar. */
#define HCL_INPUT(name, ...) HCL__DECLARE(HCL__AS_INPUT, name, __VA_ARGS__)
/* HCL_OUTPUT(tensors...): the results. An input that is named here may be written. */
#define HCL_OUTPUT(...) hcl__mark_outputs(HCL__HERE, HCL__ARRAY(hcl_tensor, __VA_ARGS__))
/* HCL_TENSOR(T, type, dims...): storage, zero each time this line is reached. */
#define HCL_TENSOR(name, ...) HCL__DECLARE(HCL__AS_STORAGE, name, __VA_ARGS__)
/* HCL_CONST(K, type, (dims), values...): a table of C numbers, in row-major order. */
#define HCL_CONST(name, type, dims, ...) HCL__TABLE(name, type, dims, HCL__LISTED(__VA_ARGS__))
/* The same from a C array of numbers, flat or of up to four dimensions, or from a pointer. */
#define HCL_CONST_FROM(name, type, dims, array) HCL__TABLE(name, type, dims, HCL__NUMBERS_IN(array))
/* HCL_STRUCT(T, (field, type)...): a packed type, with its first field in the low bits. */
#define HCL_STRUCT(name, ...) HCL__STRUCT(name, __VA_ARGS__)

/* HCL_COMPUTE(B, type, (y, H), (x, W)) {...}: a tensor and the stage that defines it. */
#define HCL_COMPUTE(name, ...) HCL__COMPUTE(name, __VA_ARGS__)
/* Gives the element its value, once on every path. */
#define HCL_YIELD(...) hcl_yield(HCL_EXPR(__VA_ARGS__))
/* HCL_STAGE(name) {...}: statements that a schedule can name. */
#define HCL_STAGE(name) HCL__STAGE_BLOCK(name)
/* HCL_FOR((i, n), (j, lo, hi), (k, lo, hi, step)) {...}: nested loops; `hi` is excluded. */
#define HCL_FOR(...) HCL__LOOPS_BLOCK(__VA_ARGS__)
#define HCL_WHILE(...) HCL__BLOCK_OF(hcl_begin_while(HCL_EXPR(__VA_ARGS__)))
/* Leaves the innermost loop. */
#define HCL_BREAK() hcl__add_break(HCL__HERE)
#define HCL_IF(...) HCL__BLOCK_OF(hcl_begin_if(HCL_EXPR(__VA_ARGS__)))
#define HCL_ELIF(...) HCL__BLOCK_OF(hcl__begin_elif(HCL__HERE, HCL_EXPR(__VA_ARGS__)))
#define HCL_ELSE HCL__BLOCK_OF(hcl_begin_else())

/* HCL_LET(v, e): the value that `e` has here, in its exact type. */
#define HCL_LET(name, ...) HCL__KNOWN(hcl_expr, name, hcl_let(#name, HCL_EXPR(__VA_ARGS__)))
/* HCL_VAR(v, type, e): a variable, which is a tensor of rank 0. */
#define HCL_VAR(name, type, ...) \
    HCL__KNOWN(hcl_tensor, name, hcl__new_variable(HCL__HERE, #name, type, HCL_EXPR(__VA_ARGS__)))
/* An assignment (=, +=, ++ and the rest), or a call. */
#define HCL_DO(...) hcl__parse_statement(HCL__HERE, HCL__TEXT(__VA_ARGS__))

/* HCL_DEF(f, type or hcl_void) {...}: a module, emitted once however often it is called. */
#define HCL_DEF(name, type) HCL__MODULE(name, type)
/* HCL_ARG(a, type, dims...): its next argument. A scalar goes by value, a tensor by reference. */
#define HCL_ARG(name, ...) HCL__DECLARE(HCL__AS_ARGUMENT, name, __VA_ARGS__)
/* HCL_RETURN(e), or HCL_RETURN() in a module that returns nothing. */
#define HCL_RETURN(...) hcl__add_return(HCL__HERE, HCL__TEXT(__VA_ARGS__))

/* HCL_PRINT("format", e...) and HCL_ASSERT(e, "text") are left out of synthesized hardware. */
#define HCL_PRINT(...) \
    hcl__add_print(HCL__HERE, HCL__FIRST(__VA_ARGS__, 0), HCL__TEXT(HCL__REST(__VA_ARGS__, )))
#define HCL_ASSERT(e, text) hcl__add_assert(HCL__HERE, HCL_EXPR(e), text)

/* A design expression as an hcl_expr, for C code to pass around. */
#define HCL_EXPR(...) hcl__parse_expression(HCL__HERE, HCL__TEXT(__VA_ARGS__))
/* Makes the current values of C variables known to expressions: numbers, types, tensors, modules
 * and formulas. It may replace only an earlier binding. */
#define HCL_BIND(...) ((void)(HCL__MAP(HCL__BIND_ONE, __VA_ARGS__)))
/* HCL_SCOPE {...} ends the names declared or bound in it; a recursive helper needs that. */
#define HCL_SCOPE HCL__SCOPE_BLOCK(HCL__JOIN(hcl__in_scope_, __LINE__))

/* HCL_SCHEME(name) {...} holds hcl_quantize calls, and runs only if it is chosen. The body is then
 * run again with those types, so it must do the same each time. */
#define HCL_SCHEME(name) HCL__CHOICE(hcl__in_scheme_##name, hcl__begin_scheme(HCL__HERE, #name))
#define hcl_quantize(tensor, type) hcl__quantize(HCL__HERE, tensor, type)
/* HCL_METRIC(f) lets a limit of `tune` name the C function `f`. That is given the values of a
 * sample's outputs, in order, with a scheme and without. It returns their error, 0 for none. */
#define HCL_METRIC(function) hcl__add_metric(HCL__HERE, #function, function)
typedef double hcl_metric(const double *got, const double *exact, size_t count);
/* HCL_SCHEDULE(name) {...} runs only if it is chosen; the first is the default. */
#define HCL_SCHEDULE(name) \
    HCL__CHOICE(hcl__in_schedule_##name, hcl__begin_schedule(HCL__HERE, #name))

/* Renames a tensor, stage or module in the output; a name that is taken gets _1, _2 and so on. */
#define hcl_name(s, name) hcl__rename(HCL__HERE, (s).handle, name)
/* By the path of names from the top, such as "stage.inner". */
#define hcl_find_tensor(path) hcl__find_tensor(HCL__HERE, path)
#define hcl_find_stage(path) hcl__find_stage(HCL__HERE, path)

/* ---- Typed builders ------------------------------------------------------------------------- */

/* What the macros and the parser call, for C code that works on tensors of any rank. They make no
 * name known to expressions. `dims` is an array of int64_t, and `index` and `axes` of hcl_expr. */

/* These three can stand in design expressions too. */
#define hcl_rank(tensor) hcl__rank_of(HCL__HERE, tensor)
#define hcl_dim(tensor, dim) hcl__dim_of(HCL__HERE, tensor, dim)
#define hcl_type_of(tensor) hcl__type_of(HCL__HERE, tensor)
/* The name that a tensor, stage or module has in the output. It lasts as long as the design. */
#define hcl_name_of(s) hcl__own_name(HCL__HERE, (s).handle)
/* Whether the handle is zero: an option that is not given, or a result after an error. */
#define hcl_is_empty(s) (!(s).handle.design)

#define hcl_integer(value) hcl__integer_expr(HCL__HERE, value)
#define hcl_real(value) hcl__real_expr(HCL__HERE, value)
/* hcl_element(tensor, index), with one entry for each dimension. */
#define hcl_element(tensor, ...) hcl__element_expr(HCL__HERE, tensor, __VA_ARGS__)
/* hcl_apply("+", a, b): an operator, "?:", or a built-in function that takes no type. */
#define hcl_apply(operation, ...) \
    hcl__apply_expr(HCL__HERE, operation, HCL__ARRAY(hcl_expr, __VA_ARGS__))
#define hcl_cast(type, e) hcl__cast_expr(HCL__HERE, type, e)
/* A counter from `lo` up to `hi`, excluded, for hcl_reduce("sum", count, axes, term). */
#define hcl_axis(name, lo, hi) hcl__axis_expr(HCL__HERE, name, lo, hi)
#define hcl_reduce(reduction, ...) hcl__reduce_expr(HCL__HERE, reduction, __VA_ARGS__)

/* hcl_input(name, type, rank, dims), hcl_zeros and hcl_arg are HCL_INPUT, HCL_TENSOR and HCL_ARG.
 */
#define hcl_input(name, ...) hcl__new_tensor(HCL__HERE, HCL__AS_INPUT, name, __VA_ARGS__)
#define hcl_zeros(name, ...) hcl__new_tensor(HCL__HERE, HCL__AS_STORAGE, name, __VA_ARGS__)
#define hcl_arg(name, ...) hcl__new_tensor(HCL__HERE, HCL__AS_ARGUMENT, name, __VA_ARGS__)
/* HCL_CONST_FROM. */
#define hcl_table(name, type, rank, dims, array) \
    hcl__new_table(HCL__HERE, name, type, rank, dims, HCL__NUMBERS_IN(array))
#define hcl_let(name, e) hcl__add_let(HCL__HERE, name, e)
#define hcl_assign(place, e) hcl__add_assignment(HCL__HERE, place, e)
#define hcl_yield(e) hcl__add_yield(HCL__HERE, e)

/* Each of these opens a block, and hcl_end() closes the innermost.
 * hcl_begin_compute(name, type, rank, dims, index) returns the tensor, and fills `index` with the
 * counters of its loops, which are named i0, i1 and so on. */
#define hcl_begin_compute(name, ...) hcl__begin_compute(HCL__HERE, NULL, name, __VA_ARGS__)
/* The same, with the loops' names, an array of strings, before the tensor's. */
#define hcl_begin_compute_over(...) hcl__begin_compute(HCL__HERE, __VA_ARGS__)
#define hcl_begin_stage(name) hcl__begin_stage(HCL__HERE, name)
/* Returns the counter. */
#define hcl_begin_for(name, lo, hi, step) hcl__begin_for(HCL__HERE, name, lo, hi, step)
#define hcl_begin_while(e) hcl__begin_while(HCL__HERE, e)
#define hcl_begin_if(e) hcl__begin_if(HCL__HERE, e)
/* Follows the hcl_end() of an hcl_begin_if. */
#define hcl_begin_else() hcl__begin_else(HCL__HERE)
#define hcl_end() hcl__end_block(HCL__HERE)

/* An operator is a helper whose macro passes it HCL_HERE. In the block that it opens with that,
 * every error and note is given at the caller's line. Names end with the block, as in HCL_SCOPE. */
typedef hcl__site hcl_site;
#define HCL_HERE HCL__HERE
void hcl_begin_operator(hcl_site caller);
/* hcl_refuse("cause" HCL_HELP "remedy", values...), with printf's conversions, fails the design. */
#define hcl_refuse(...) hcl__refuse_design(HCL__HERE, __VA_ARGS__)
#define HCL_HELP "\n  help: "

#include "hcl/macros.h"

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
    hcl__reorder(HCL__HERE, (s).handle, HCL__ITEMS(const char *, __VA_ARGS__, (const char *)0))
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
#define hcl_reshape(tensor, ...)                                      \
    hcl__reshape(HCL__HERE, tensor, HCL__ITEMS(int64_t, __VA_ARGS__), \
                 HCL__LENGTH(int64_t, __VA_ARGS__))
/* Chooses the kind of on-chip memory. */
#define hcl_storage(tensor, kind) hcl__storage(HCL__HERE, tensor, kind)
/* hcl_stream(t): a FIFO to each consumer. Option: .depth, which is otherwise inferred. */
#define hcl_stream(...) \
    hcl__stream(HCL__HERE, HCL__OPTIONS(hcl__stream_options, .tensor = __VA_ARGS__))
/* hcl_stream_to(t, s): a FIFO to that consumer alone. Option: .depth. */
#define hcl_stream_to(t, ...)                            \
    hcl__stream_to(                                      \
        HCL__HERE, t, HCL__FIRST(__VA_ARGS__, 0).handle, \
        HCL__OPTIONS(hcl__stream_options, .tensor = {{0, 0}}, HCL__REST(__VA_ARGS__, )))
/* hcl_to(t, HCL_DEVICE or HCL_HOST). Options: .mode, .memory, .width. */
#define hcl_to(tensor, ...) \
    hcl__to(HCL__HERE, tensor, HCL__OPTIONS(hcl__to_options, .side = __VA_ARGS__))
/* Overlaps the stages inside the loop across its iterations. */
#define hcl_dataflow(s, loop) hcl__dataflow(HCL__HERE, (s).handle, loop)
/* Lets the stage's float reductions be reordered, which may change their results. */
#define hcl_reassociate(s) hcl__reassociate(HCL__HERE, (s).handle)
/* Finishes the whole design's schedule, around the other requests. Its options are the fields of
 * hcl_budget. See docs/auto.md. */
#define hcl_autoschedule(...) \
    hcl__autoschedule(HCL__HERE, HCL__OPTIONS(hcl__autoschedule_options, .none = 0, __VA_ARGS__))

/* What an automatic schedule may take of an FPGA: a share of each resource, by default 0.75, or a
 * number of it. A negative number allows none. */
typedef struct {
    double share;
    int64_t luts, flip_flops, block_rams, dsps;
} hcl_budget;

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

typedef struct {
    int none;
    double share;
    int64_t luts, flip_flops, block_rams, dsps;
} hcl__autoschedule_options;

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
void hcl__autoschedule(hcl__site site, hcl__autoschedule_options options);

/* ---- Building and running designs ----------------------------------------------------------- */

typedef struct hcl_design hcl_design;

/* These are also a generator's exit statuses. */
typedef enum { HCL_OK, HCL_FAILED, HCL_BAD_USAGE, HCL_MISSING_TOOL } hcl_status;

typedef enum { HCL_SIM, HCL_REFERENCE, HCL_CPU, HCL_SW_EMU, HCL_HW_EMU, HCL_HW } hcl_mode;

/* Use designated initialisers here and below: zero is the default, and fields may be added. */
typedef struct {
    const char *const *params; /* "N=128" and so on, ended by NULL */
    const char *schedule;      /* a name, "none" or "auto"; by default the first */
    const char *scheme;
    const char *platform;
    const char *backend;
    bool flatten;      /* one-dimensional arrays in the kernel */
    void *user;        /* passed to the body */
    hcl_budget budget; /* of an automatic schedule; it overrides hcl_autoschedule's */
} hcl_build_options;

typedef struct {
    hcl_mode mode;
    uint64_t seed;  /* of random inputs, and of the order in which processes take turns */
    int repeat;     /* runs the kernel this often on the same inputs, for hcl_median_ms */
    int threads;    /* for HCL_CPU; by default one for each processor */
    FILE *messages; /* where HCL_PRINT writes; by default stdout */
    double timeout; /* seconds for a run in HCL_CPU and later modes; by default, to suit its work */
    /* These two are for HCL_HW_EMU with the Verilog back end. */
    bool stalls;          /* holds up every stream at random */
    const char *waveform; /* a VCD file to write */
} hcl_run_options;

typedef struct {
    bool force; /* overwrites files that hcl did not write, or that were edited since */
} hcl_emit_options;

typedef enum { HCL_REPORT_TEXT, HCL_REPORT_JSON, HCL_REPORT_DOT } hcl_report_format;

typedef struct {
    hcl_report_format format;
    const char *directory; /* the project whose synthesis to show, if any; by default NAME.prj */
    const char *synthesis; /* or else that: a csynth.xml, or the JSON of nextpnr or Yosys */
} hcl_report_options;

/* The lists are ended by NULL, and hold what the options of the command `tune` take. */
typedef struct {
    const char *const *limits;   /* "rms=0.01" and so on; at least one */
    const char *const *inputs;   /* "TENSOR=FILE" */
    void *const *const *samples; /* or else each sample's arrays, as for hcl_check */
    const char *const *keep;     /* paths of declarations whose types stay */
    uint64_t seed;               /* of the inputs that are not given */
    double budget;               /* seconds, after which no trial starts */
    int jobs;                    /* trials at a time; more than one run in forked processes */
    const char *launcher;        /* a shell command that runs the trials, such as "srun" */
    const char *program;         /* for a launcher: one that calls hcl_main with the same body */
    const char *folder;          /* of the journal and the plot; by default NAME.tune */
    bool force;                  /* as in hcl_emit_options */
    FILE *results, *progress;    /* by default stdout and stderr */
} hcl_tune_options;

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
/* Searches for the cheapest number formats that meet the limits, and prints them. Gives what
 * hcl_build would with that scheme, or a failed design if there is none. See docs/tuning.md. */
hcl_design *hcl_tune(const char *name, void (*body)(void *user), const hcl_build_options *build,
                     const hcl_tune_options *options);
void hcl_free(hcl_design *design);

/* An error sticks to its design, and later calls do nothing. The text is NULL if there is none. */
hcl_status hcl_status_of(const hcl_design *design);
const char *hcl_error(const hcl_design *design);
/* Remarks that are not errors, a line or two each; "" if there are none. */
const char *hcl_notices(const hcl_design *design);
/* An automatic schedule as an HCL_SCHEDULE block, with its reasons; "" if there is none. */
const char *hcl_schedule_text(const hcl_design *design);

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
/* Runs the design on one array per argument; a scalar is an array of one. From HCL_SW_EMU on, the
 * first call builds the project and starts its host, which stays until hcl_free. */
hcl_status hcl_run(hcl_design *design, void *const *arrays, const hcl_run_options *options);
/* The median time of the kernel in the last hcl_run. */
double hcl_median_ms(const hcl_design *design);
/* The mean cycles of the runs in HCL_HW_EMU since this was last asked; 0 if they are not known. A
 * simulator that tells them only as it ends is ended, and the next run starts another. */
int64_t hcl_cycles(hcl_design *design);
/* Compares a mode with the reference. `arrays`, or any entry of it, may be NULL: such inputs take
 * seeded random and extreme values. */
hcl_status hcl_check(hcl_design *design, void *const *arrays, const hcl_run_options *options);
/* Prints the IR after the named pass, or after the last one if `after` is NULL. */
hcl_status hcl_print_ir(hcl_design *design, const char *after, FILE *out);
/* Prints the estimated cycles, loops, FIFOs, traffic and resources. See docs/report.md. */
hcl_status hcl_report(hcl_design *design, FILE *out, const hcl_report_options *options);

/* A generator's command line; returns its exit status. */
int hcl_main(const char *name, void (*body)(void *user), int argc, char **argv);

#ifdef __cplusplus
}
#include "hcl/cplusplus.h"
#endif
#endif /* HCL_H */

#if defined(HCL_IMPLEMENTATION) && !defined(HCL_PREBUILT)
#ifdef __cplusplus
#error "hcl is implemented in C: define HCL_IMPLEMENTATION in a C file, or link hcl::prebuilt"
#else
#include "hcl/implementation.h"
#endif
#endif
