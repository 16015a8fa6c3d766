/* Takes a design through its steps, on whichever runtime was included before this. */
#ifndef HOST_STEPS_H
#define HOST_STEPS_H

#include "host-ports.h"
#include "host-worker.h"

#include <setjmp.h>
#include <time.h>

/* An open design. It holds all that a run needs. */
struct session {
    const struct design *design;
    struct board board;
    struct worker worker;
    void **arrays;    /* where each is in this run */
    void **own;       /* of each array: the library's memory for it, or NULL */
    void **memory;    /* of each buffer */
    void **attached;  /* of each argument; NULL until some are */
    void **displaced; /* of each buffer: its memory before that */
    uint64_t *values; /* of each buffer that is passed by value */
    void **ports;     /* of the host's stages */
    const struct step *step;
    double ms;
};

/* ---- Opening and closing ---- */

static void *zeros(int count, size_t size) {
    return calloc((size_t)count + 1, size);
}

static int hold_array(struct session *s, int i) {
    const struct array *array = &s->design->arrays[i];
    s->arrays[i] = s->own[i] = s->own[i] ? s->own[i] : calloc(1, array->bytes);
    if (!s->own[i])
        return fail(FAILED, "no memory for the %zu bytes of '%s'", array->bytes, array->name);
    return SUCCESS;
}

static int open_session(struct session *s, const struct design *design, const char *binary,
                        unsigned index) {
    int most_ports = 0;
    for (int i = 0; i < design->step_count; i++)
        if (most_ports < design->steps[i].buffers.count)
            most_ports = design->steps[i].buffers.count;
    s->design = design;
    s->arrays = zeros(design->array_count, sizeof *s->arrays);
    s->own = zeros(design->array_count, sizeof *s->own);
    s->memory = zeros(design->buffer_count, sizeof *s->memory);
    s->values = zeros(design->buffer_count, sizeof *s->values);
    s->ports = zeros(most_ports, sizeof *s->ports);
    if (!s->arrays || !s->own || !s->memory || !s->values || !s->ports)
        return fail(FAILED, "out of memory");
    for (int i = design->argument_count; i < design->array_count; i++)
        if (design->arrays[i].bytes && hold_array(s, i) != SUCCESS)
            return FAILED;
    for (int i = 0; i < design->buffer_count; i++)
        if (design->buffers[i].place != ON_BOARD)
            s->memory[i] = &s->values[i];
    if (design->host_stack_mib && start_worker(&s->worker, design->host_stack_mib) != SUCCESS)
        return FAILED;
    return open_board(&s->board, design, s->memory, binary, index);
}

static bool close_session(struct session *s) {
    for (int i = 0; s->displaced && i < s->design->buffer_count; i++)
        s->memory[i] = s->displaced[i];
    bool closed = close_board(&s->board);
    stop_worker(&s->worker);
    for (int i = 0; s->own && i < s->design->array_count; i++)
        free(s->own[i]);
    free(s->arrays);
    free(s->own);
    free(s->memory);
    free(s->attached);
    free(s->displaced);
    free(s->values);
    free(s->ports);
    return closed;
}

/* ---- Arrays that serve as buffers ---- */

/* Whether the buffer is an argument's bytes as they are, and perhaps padding after them. */
static bool mirrors_argument(const struct design *design, const struct buffer *buffer) {
    size_t count = buffer->axes[0].extent ? buffer->axes[0].extent : 1;
    return buffer->place == ON_BOARD && buffer->array < design->argument_count &&
           buffer->port_size == buffer->host_size &&
           count * buffer->host_size == design->arrays[buffer->array].bytes &&
           (count == 1 || buffer->axes[0].stride == 1) &&
           (buffer->bytes - 1) / 4096 == (count * buffer->host_size - 1) / 4096;
}

static int attach_arrays(struct session *s, void *const *given) {
    const struct design *design = s->design;
    if (s->attached || !given)
        return fail(BAD_USAGE,
                    given ? "arrays are already attached" : "the list of arrays is NULL");
    for (int i = 0; i < design->argument_count; i++)
        if ((uintptr_t)given[i] % 4096)
            return fail(BAD_USAGE, "the array for '%s' does not start at a multiple of 4096 bytes",
                        design->arrays[i].name);
    s->attached = zeros(design->argument_count, sizeof *s->attached);
    s->displaced = s->attached ? zeros(design->buffer_count, sizeof *s->displaced) : NULL;
    if (!s->displaced)
        return fail(FAILED, "out of memory");
    memcpy(s->attached, given, (size_t)design->argument_count * sizeof *given);
    memcpy(s->displaced, s->memory, (size_t)design->buffer_count * sizeof *s->memory);
    int status = SUCCESS;
    for (int i = 0; status == SUCCESS && i < design->buffer_count; i++)
        if (mirrors_argument(design, &design->buffers[i]) && given[design->buffers[i].array])
            status = adopt(&s->board, i, given[design->buffers[i].array]);
    return status;
}

/* ---- The host's stages ---- */

static _Thread_local jmp_buf way_out;
static _Thread_local const char *failed_assertion;

static inline _Noreturn void assertion_failed(const char *message) {
    failed_assertion = message;
    longjmp(way_out, 1);
}

static const char *compute(void *session) {
    struct session *s = session;
    for (int i = 0; i < s->step->buffers.count; i++)
        s->ports[i] = s->memory[s->step->buffers.at[i]];
    if (setjmp(way_out))
        return failed_assertion;
    s->step->stages(s->ports);
    return NULL;
}

/* ---- The board ---- */

/* A simulator keeps its own time. */
#ifndef BOARD_MS
#define BOARD_MS(board) now_ms()
static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}
#endif

static int send_buffer(struct session *s, int i) {
    const struct buffer *buffer = &s->design->buffers[i];
    copy_buffer(buffer, s->arrays, s->memory[i], TO_DEVICE);
    return buffer->place == ON_BOARD ? transfer(&s->board, i, TO_DEVICE) : SUCCESS;
}

static int fetch_buffer(struct session *s, int i) {
    int status = transfer(&s->board, i, FROM_DEVICE);
    if (status == SUCCESS)
        copy_buffer(&s->design->buffers[i], s->arrays, s->memory[i], FROM_DEVICE);
    return status;
}

static int timed_launch(struct session *s, const struct step *step) {
    double start = BOARD_MS(&s->board);
    int status = launch(&s->board, step->first, step->count);
    s->ms += BOARD_MS(&s->board) - start;
    return status;
}

static int checked_launch(struct session *s, const struct step *step) {
    int32_t *failure = s->memory[step->buffer];
    *failure = 0;
    int status = transfer(&s->board, step->buffer, TO_DEVICE);
    if (status == SUCCESS)
        status = timed_launch(s, step);
    if (status == SUCCESS)
        status = transfer(&s->board, step->buffer, FROM_DEVICE);
    if (status != SUCCESS || !*failure)
        return status;
    if (*failure < 0 || *failure > step->assertion_count)
        return fail(FAILED, "a kernel reported an unknown failure; is the binary this design's?");
    return fail(FAILED, "%s", step->assertions[*failure - 1]);
}

/* ---- A run ---- */

static int take_step(struct session *s, const struct step *step) {
    s->step = step;
    switch (step->action) {
    case SEND: return send_buffer(s, step->buffer);
    case FETCH: return fetch_buffer(s, step->buffer);
    case LAUNCH: return step->assertion_count ? checked_launch(s, step) : timed_launch(s, step);
    default: return delegate(&s->worker, compute, s);
    }
}

static bool overlaps_another(const struct design *design, void *const *given, int i) {
    for (int j = 0; j < design->argument_count; j++)
        if (j != i && (uintptr_t)given[i] < (uintptr_t)given[j] + design->arrays[j].bytes &&
            (uintptr_t)given[j] < (uintptr_t)given[i] + design->arrays[i].bytes)
            return true;
    return false;
}

/* Steps work on the caller's arrays, unless a result would overwrite what a later step reads. */
static int take_arguments(struct session *s, void *const *given) {
    const struct design *design = s->design;
    for (int i = 0; i < design->argument_count; i++) {
        if (!given || !given[i])
            return fail(BAD_USAGE, "the array for '%s' is NULL", design->arrays[i].name);
        if (s->attached && s->attached[i] &&
            (given[i] != s->attached[i] || overlaps_another(design, given, i)))
            return fail(BAD_USAGE,
                        "'%s' must be given its attached array, and no other argument may",
                        design->arrays[i].name);
        s->arrays[i] = given[i];
        if (design->arrays[i].written_early && overlaps_another(design, given, i)) {
            if (hold_array(s, i) != SUCCESS)
                return FAILED;
            memcpy(s->arrays[i], given[i], design->arrays[i].bytes);
        }
    }
    for (int i = 0; i < design->buffer_count; i++)
        if (design->buffers[i].place == IN_PLACE)
            s->memory[i] = s->arrays[design->buffers[i].array];
    return SUCCESS;
}

static int run_session(struct session *s, void *const *given) {
    const struct design *design = s->design;
    int status = take_arguments(s, given);
    s->ms = 0;
    for (int i = 0; status == SUCCESS && i < design->step_count; i++)
        status = take_step(s, &design->steps[i]);
    for (int i = 0; status == SUCCESS && i < design->argument_count; i++)
        if (s->arrays[i] != given[i])
            memcpy(given[i], s->arrays[i], design->arrays[i].bytes);
    return status;
}

#endif
