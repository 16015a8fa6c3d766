/* hcl/base/context.h - the memory and the error of one design.
 *
 * Everything is allocated, zeroed, from the context and freed with it. A failure records its
 * message and jumps back to the public function that was called, so inner code checks nothing.
 * Code that holds another resource, such as a file, releases it before it fails. */
#ifndef HCL__BASE_CONTEXT_H
#define HCL__BASE_CONTEXT_H

#include "../../hcl.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define HCL__COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Joins the cause and the remedy of a diagnostic. */
#define HCL__HELP HCL_HELP

typedef struct hcl__chunk {
    struct hcl__chunk *previous;
    size_t used, capacity;
    max_align_t bytes[];
} hcl__chunk;

typedef struct {
    hcl__chunk *chunk;
    jmp_buf *on_failure;
    hcl_status status;
    bool is_exhausted; /* the system refused memory, so the error must not be forgotten */
    char error[4096];  /* not allocated, so that it can say that memory ran out */
    const char *notices;
    hcl__site site; /* the user's line that is being worked on; new nodes and symbols take it */
    int symbol_count;
    uint64_t effort,
        most_effort; /* allocations and like steps so far, which stand for time; 0 for no limit */
} hcl__ctx;

/* Opens a public function: returns `failed` if the design has an error or gets one. A public
 * function must not call another, or the user's code, after this and then go on to fail. */
#define HCL__ENTER(ctx, failed)           \
    jmp_buf hcl__on_failure;              \
    if ((ctx)->status != HCL_OK)          \
        return failed;                    \
    (ctx)->on_failure = &hcl__on_failure; \
    if (setjmp(hcl__on_failure))          \
    return failed

static void hcl__write_error(hcl__ctx *ctx, hcl__site site, const char *format, va_list args) {
    int used = site.file ? snprintf(ctx->error, 1024, "%s:%d: error: ", site.file, site.line)
                         : snprintf(ctx->error, 1024, "error: ");
    size_t start = used < 1024 ? (size_t)used : 1023;
    vsnprintf(ctx->error + start, sizeof ctx->error - start, format, args);
}

/* Blames the user's line. `format` is "cause" HCL__HELP "remedy", in the user's names. */
HCL__PRINTF(3)
static _Noreturn void hcl__fail(hcl__ctx *ctx, hcl__site site, const char *format, ...) {
    va_list args;
    va_start(args, format);
    hcl__write_error(ctx, site, format, args);
    va_end(args);
    ctx->status = HCL_FAILED;
    longjmp(*ctx->on_failure, 1);
}

/* Fails for a cause that has no line in the program: a file, an option, a tool. */
HCL__PRINTF(3)
static _Noreturn void hcl__fail_with(hcl__ctx *ctx, hcl_status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    hcl__write_error(ctx, (hcl__site){0}, format, args);
    va_end(args);
    ctx->status = status;
    longjmp(*ctx->on_failure, 1);
}

/* Blames hcl. */
static _Noreturn void hcl__internal_error(hcl__ctx *ctx, const char *what) {
    hcl__fail(ctx, ctx->site,
              "internal error: %s" HCL__HELP "this is a bug in hcl; please report it with the "
              "generator",
              what);
}

static _Noreturn void hcl__out_of_memory(hcl__ctx *ctx) {
    hcl__fail(ctx, ctx->site, "out of memory" HCL__HELP "use smaller tensors, or unroll less");
}

/* Only a search sets a limit, and it takes the failure for a trial that was too long. */
static void hcl__spend_effort(hcl__ctx *ctx) {
    if (++ctx->effort == ctx->most_effort)
        hcl__out_of_memory(ctx);
}

static void hcl__add_chunk(hcl__ctx *ctx, size_t capacity) {
    hcl__chunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk) {
        ctx->is_exhausted = true;
        hcl__out_of_memory(ctx);
    }
    chunk->previous = ctx->chunk;
    chunk->capacity = capacity;
    ctx->chunk = chunk;
}

static void *hcl__alloc(hcl__ctx *ctx, size_t count, size_t size) {
    hcl__spend_effort(ctx);
    if (size && count > SIZE_MAX / 4 / size)
        hcl__out_of_memory(ctx);
    size_t bytes = (count * size + 15) / 16 * 16;
#ifdef HCL__SEPARATE_ALLOCATIONS /* lets AddressSanitizer see each object's end */
    hcl__add_chunk(ctx, count * size);
    ctx->chunk->used = ctx->chunk->capacity;
    return ctx->chunk->bytes;
#endif
    if (!ctx->chunk || ctx->chunk->capacity - ctx->chunk->used < bytes)
        hcl__add_chunk(ctx, bytes > 0x40000 ? bytes : 0x40000);
    void *memory = (char *)ctx->chunk->bytes + ctx->chunk->used;
    ctx->chunk->used += bytes;
    return memory;
}

#define HCL__NEW(ctx, type, count) ((type *)hcl__alloc(ctx, (size_t)(count), sizeof(type)))

static void *hcl__copy(hcl__ctx *ctx, const void *source, size_t bytes) {
    void *copy = hcl__alloc(ctx, bytes, 1);
    return bytes ? memcpy(copy, source, bytes) : copy;
}

/* A point to which the arena can be wound back, when nothing made since is kept. */
typedef struct {
    hcl__chunk *chunk;
    size_t used;
} hcl__mark;

static hcl__mark hcl__mark_arena(const hcl__ctx *ctx) {
    return (hcl__mark){ctx->chunk, ctx->chunk ? ctx->chunk->used : 0};
}

static void hcl__release_to(hcl__ctx *ctx, hcl__mark mark) {
    while (ctx->chunk != mark.chunk) {
        hcl__chunk *previous = ctx->chunk->previous;
        free(ctx->chunk);
        ctx->chunk = previous;
    }
    if (mark.chunk && mark.chunk->used > mark.used) {
        memset((char *)mark.chunk->bytes + mark.used, 0, mark.chunk->used - mark.used);
        mark.chunk->used = mark.used;
    }
}

static void hcl__free_context(hcl__ctx *ctx) {
    hcl__release_to(ctx, (hcl__mark){0});
}

static int64_t hcl__min64(int64_t a, int64_t b) {
    return b < a ? b : a;
}

static int64_t hcl__max64(int64_t a, int64_t b) {
    return a < b ? b : a;
}

/* Both need a positive divisor. */
static int64_t hcl__floor_div(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static int64_t hcl__ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}

static int64_t hcl__common_divisor(int64_t a, int64_t b) {
    return b ? hcl__common_divisor(b, a % b) : llabs(a);
}

static int64_t hcl__power_of_two_from(int64_t least) {
    int64_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

#endif
