/* Describes how a design runs, and copies arrays into the memory of ports and back.
 *
 * All of the host library is static, so that one program can hold several designs. */
#ifndef HOST_PORTS_H
#define HOST_PORTS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS, FAILED, BAD_USAGE, NO_DEVICE };
enum { TO_DEVICE, FROM_DEVICE };
enum { MAX_AXES = 8 };

/* An argument of the design, or a tensor that the host hands from one step to another. */
struct array {
    const char *name;
    size_t bytes;       /* 0 if the host never holds it */
    bool written_early; /* a result that is written while other arguments are still in use */
};

enum place {
    ON_BOARD,
    AS_INTEGER, /* passed by value, in 4 or 8 bytes */
    AS_REAL,
    IN_PLACE /* the array itself, for code on the host's processor */
};

/* What ports are given: an array, one bank of it, or memory that only kernels use. */
struct buffer {
    const char *name;
    enum place place;
    size_t bytes;
    const char *bank; /* such as "HBM[0:3]", if the design names one */

    int array;
    size_t host_size, port_size; /* of one element; the port's may be padded */
    bool is_signed;

    /* The array's elements that it holds: from `first`, along each axis, outermost first. */
    size_t first;
    struct axis {
        size_t extent, stride;
    } axes[MAX_AXES + 1]; /* an extent of 0 ends them */
};

struct list {
    int count;
    const int *at;
};

enum { STREAM = -1 }; /* in place of a buffer: the port is wired to another kernel */

struct kernel {
    const char *name;
    struct list buffers; /* one for each parameter */
    struct list waits;   /* the earlier kernels of its launch that must end before it starts */
};

enum action { SEND, FETCH, LAUNCH, COMPUTE };

struct step {
    enum action action;
    int buffer; /* to send or to fetch */

    /* A launch runs `count` kernels, from `first`. If it has assertions, `buffer` is an int32_t in
     * which a kernel leaves the number of one that failed, from 1. */
    int first, count;
    const char *const *assertions;
    int assertion_count;

    /* The host computes by calling `stages` with the memory of each of `buffers`. */
    void (*stages)(void *const *ports);
    struct list buffers;
};

struct design {
    const struct array *arrays; /* the arguments come first */
    const struct buffer *buffers;
    const struct kernel *kernels;
    const struct step *steps;
    int argument_count, array_count, buffer_count, kernel_count, step_count;
    size_t kernel_stack_mib, host_stack_mib; /* the latter is 0 if the host has no stages */
};

/* A runtime defines `struct board`, which starts as zeros, and these functions. */
struct board;

/* Sets memory[i] to the host's view of each buffer i that is ON_BOARD. The rest of `memory` is
 * where the values will be at a launch. It lasts until the board is closed. */
static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index);

/* Makes `pages` the host's view of a buffer, in memory[buffer], if the runtime can. The former view
 * is put back there before the board is closed. */
static int adopt(struct board *board, int buffer, void *pages);

/* Brings a buffer on the board up to date with the host's view of it, or the reverse. */
static int transfer(struct board *board, int buffer, int direction);

/* Starts `count` kernels, from `first`, each after its waits; and only then waits for them all. */
static int launch(struct board *board, int first, int count);

/* It may have been opened only in part, or not at all. */
static bool close_board(struct board *board);

static _Thread_local char last_failure[1024];

static int fail(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(last_failure, sizeof last_failure, format, values);
    va_end(values);
    return status;
}

/* Copies the elements that `axis` and those inside it reach from `host`. Returns the place in the
 * buffer's memory that follows them. */
static char *copy_axes(const struct buffer *buffer, const struct axis *axis, char *host,
                       char *memory, int direction) {
    size_t size = buffer->host_size, padding = buffer->port_size - size;
    if (axis->extent && (axis->stride != 1 || padding)) {
        for (size_t i = 0; i < axis->extent; i++)
            memory = copy_axes(buffer, axis + 1, host + i * axis->stride * size, memory, direction);
        return memory;
    }
    size *= axis->extent ? axis->extent : 1;
    if (direction == TO_DEVICE) {
        memcpy(memory, host, size);
        memset(memory + size, buffer->is_signed && (host[size - 1] & 0x80) ? 0xff : 0, padding);
    } else {
        memcpy(host, memory, size);
    }
    return memory + size + padding;
}

static void copy_buffer(const struct buffer *buffer, void *const *arrays, void *memory,
                        int direction) {
    char *host = (char *)arrays[buffer->array] + buffer->first * buffer->host_size;
    if (host != memory) /* or else the array is attached */
        copy_axes(buffer, buffer->axes, host, memory, direction);
}

#endif
