/* A processor in place of a board: the kernel is a function, and works on the caller's arrays. */
#ifndef HOST_CPU_H
#define HOST_CPU_H

#include "host-ports.h"

#include <unistd.h>

/* In kernel.c. A run returns NULL, or the cause of a failure. */
struct hcl_team *KERNEL(open)(int threads);
const char *KERNEL(run)(struct hcl_team *team, void *const *ports);
void KERNEL(close)(struct hcl_team *team);

enum { MOST_THREADS = 4096 };

struct board {
    const struct kernel *kernel;
    void **memory, **ports;
    struct hcl_team *team;
};

static int count_threads(long *count) {
    const char *text = getenv("HCL_THREADS");
    if (!text || !*text) {
        *count = sysconf(_SC_NPROCESSORS_ONLN);
        *count = *count < 1 ? 1 : *count > MOST_THREADS ? MOST_THREADS : *count;
        return SUCCESS;
    }
    char *end;
    *count = strtol(text, &end, 10);
    if (*end || *count < 1 || *count > MOST_THREADS)
        return fail(BAD_USAGE, "HCL_THREADS is '%s', but must be a number from 1 to %d", text,
                    MOST_THREADS);
    return SUCCESS;
}

static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index) {
    (void)binary, (void)index;
    long threads;
    if (count_threads(&threads) != SUCCESS)
        return BAD_USAGE;
    board->kernel = design->kernels;
    board->memory = memory;
    board->ports = calloc((size_t)board->kernel->buffers.count + 1, sizeof *board->ports);
    board->team = KERNEL(open)((int)threads);
    return board->ports && board->team ? SUCCESS : fail(FAILED, "out of memory");
}

static bool close_board(struct board *board) {
    if (board->team)
        KERNEL(close)(board->team);
    free(board->ports);
    return true;
}

/* No buffer is on a board, so there is none to adopt or to transfer. */
static int adopt(struct board *board, int buffer, void *pages) {
    (void)board, (void)buffer, (void)pages;
    return SUCCESS;
}

static int transfer(struct board *board, int buffer, int direction) {
    (void)board, (void)buffer, (void)direction;
    return SUCCESS;
}

static int launch(struct board *board, int first, int count) {
    (void)first, (void)count;
    for (int i = 0; i < board->kernel->buffers.count; i++)
        board->ports[i] = board->memory[board->kernel->buffers.at[i]];
    const char *failure = KERNEL(run)(board->team, board->ports);
    return failure ? fail(FAILED, "%s", failure) : SUCCESS;
}

#endif
