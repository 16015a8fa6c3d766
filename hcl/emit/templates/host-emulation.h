/* Software emulation: the kernels are functions of this program, and their buffers are on the heap.
 */
#ifndef HOST_EMULATION_H
#define HOST_EMULATION_H

#include "host-ports.h"
#include "host-worker.h"

/* In emulation.cpp. Runs the launch that starts with that kernel, and returns NULL or the message
 * of a failed assertion. */
const char *EMULATE(int first, void *const *memory);

struct board {
    const struct design *design;
    void **memory;
    struct worker worker;
    int first;
};

static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index) {
    (void)binary, (void)index;
    board->design = design;
    board->memory = memory;
    for (int i = 0; i < design->buffer_count; i++) {
        const struct buffer *buffer = &design->buffers[i];
        if (buffer->place != ON_BOARD)
            continue;
        if (posix_memalign(&memory[i], 4096, buffer->bytes) != 0)
            return fail(FAILED, "no memory for the %zu bytes of '%s'", buffer->bytes, buffer->name);
        memset(memory[i], 0xa5, buffer->bytes); /* a board's memory is not zero either */
    }
    return start_worker(&board->worker, design->kernel_stack_mib);
}

static bool close_board(struct board *board) {
    stop_worker(&board->worker);
    for (int i = 0; board->design && i < board->design->buffer_count; i++)
        if (board->design->buffers[i].place == ON_BOARD)
            free(board->memory[i]);
    return true;
}

static int adopt(struct board *board, int buffer, void *pages) {
    board->memory[buffer] = pages;
    return SUCCESS;
}

static int transfer(struct board *board, int buffer, int direction) {
    (void)board, (void)buffer, (void)direction;
    return SUCCESS;
}

static const char *call_kernels(void *argument) {
    const struct board *board = argument;
    return EMULATE(board->first, board->memory);
}

static int launch(struct board *board, int first, int count) {
    (void)count;
    board->first = first;
    return delegate(&board->worker, call_kernels, board);
}

#endif
