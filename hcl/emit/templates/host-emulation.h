/* Software emulation: the kernel is a function of this program, and its buffers are on the heap. */
#ifndef HOST_EMULATION_H
#define HOST_EMULATION_H

#include "host-ports.h"

#include <pthread.h>

struct board {
    char unused;
};

/* A kernel that is ready to run. */
struct unit {
    const struct kernel *kernel;
    void **memory; /* of each port */
    double ms;
};

static int open_board(struct board *board, const char *binary, unsigned index) {
    (void)board, (void)binary, (void)index;
    return SUCCESS;
}

static bool close_board(struct board *board) {
    (void)board;
    return true;
}

static int open_unit(struct unit *unit, struct board *board, const struct kernel *kernel) {
    (void)board;
    unit->kernel = kernel;
    unit->memory = calloc((size_t)kernel->port_count + 1, sizeof *unit->memory);
    if (!unit->memory)
        return fail(FAILED, "out of memory");
    for (int i = 0; i < kernel->port_count; i++) {
        const struct port *port = &kernel->ports[i];
        if (port->passing == IN_SHARED_BUFFER)
            unit->memory[i] = unit->memory[port->owner];
        else if (posix_memalign(&unit->memory[i], 4096, port->bytes) == 0)
            memset(unit->memory[i], 0xa5, port->bytes); /* a board's memory is not zero either */
        else
            return fail(FAILED, "no memory for the %zu bytes of '%s'", port->bytes, port->name);
    }
    return SUCCESS;
}

static bool close_unit(struct unit *unit) {
    for (int i = 0; unit->memory && i < unit->kernel->port_count; i++)
        if (unit->kernel->ports[i].passing != IN_SHARED_BUFFER)
            free(unit->memory[i]);
    free(unit->memory);
    return true;
}

static void *call_and_time(void *argument) {
    struct unit *unit = argument;
    double start = now_ms();
    unit->kernel->call(unit->memory);
    unit->ms = now_ms() - start;
    return NULL;
}

/* The kernel's on-chip arrays are local variables, so it gets a thread with a stack to match. */
static int run_unit(struct unit *unit) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    int cause = pthread_attr_setstacksize(&attributes, unit->kernel->stack_mib << 20);
    if (!cause)
        cause = pthread_create(&thread, &attributes, call_and_time, unit);
    pthread_attr_destroy(&attributes);
    if (cause)
        return fail(FAILED, "cannot give the kernel a stack of %zu MiB: %s",
                    unit->kernel->stack_mib, strerror(cause));
    pthread_join(thread, NULL);
    return SUCCESS;
}

#endif
