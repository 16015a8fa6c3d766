/* Describes a kernel's ports, and copies the caller's arrays to their memory and back.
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
#include <time.h>

enum { SUCCESS, FAILED, BAD_USAGE, NO_DEVICE };
enum { TO_DEVICE = 1, FROM_DEVICE = 2, BOTH_WAYS = 3 };
enum { MAX_AXES = 8 };

enum passing {
    IN_BUFFER,
    IN_SHARED_BUFFER, /* that of the earlier port `owner` */
    AS_INTEGER,
    AS_REAL
};

/* A parameter of the kernel. It holds an argument, or one bank of a partitioned argument. */
struct port {
    const char *name;
    int argument, direction;
    enum passing passing;
    int owner;
    size_t bytes;
    size_t host_size, port_size; /* of one element; the port's may be padded */
    bool is_signed;

    /* The argument's elements that it holds: from `first`, along each axis, outermost first. */
    size_t first;
    struct axis {
        size_t extent, stride;
    } axes[MAX_AXES + 1]; /* an extent of 0 ends them */
};

struct kernel {
    const char *name;
    const struct port *ports;
    int port_count;

    /* For software emulation. */
    void (*call)(void *const *memory);
    size_t stack_mib;
};

static _Thread_local char last_failure[1024];

static int fail(int status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(last_failure, sizeof last_failure, format, values);
    va_end(values);
    return status;
}

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static bool moves(const struct port *port, int direction) {
    return port->passing != IN_SHARED_BUFFER && (port->direction & direction);
}

/* Copies the elements that `axis` and those inside it reach from `host`. Returns the place in the
 * port's memory that follows them. */
static char *copy_axes(const struct port *port, const struct axis *axis, char *host, char *memory,
                       int direction) {
    size_t size = port->host_size, padding = port->port_size - size;
    if (axis->extent && (axis->stride != 1 || padding)) {
        for (size_t i = 0; i < axis->extent; i++)
            memory = copy_axes(port, axis + 1, host + i * axis->stride * size, memory, direction);
        return memory;
    }
    size *= axis->extent ? axis->extent : 1;
    if (direction == TO_DEVICE) {
        memcpy(memory, host, size);
        memset(memory + size, port->is_signed && (host[size - 1] & 0x80) ? 0xff : 0, padding);
    } else {
        memcpy(host, memory, size);
    }
    return memory + size + padding;
}

static void copy_port(const struct port *port, void *const *arrays, void *memory, int direction) {
    char *host = (char *)arrays[port->argument] + port->first * port->host_size;
    if (moves(port, direction))
        copy_axes(port, port->axes, host, memory, direction);
}

static int pack_ports(const struct kernel *kernel, void *const *arrays, void *const *memory) {
    for (int i = 0; i < kernel->port_count; i++) {
        const struct port *port = &kernel->ports[i];
        if (!arrays || !arrays[port->argument])
            return fail(BAD_USAGE, "the array for '%s' is NULL", port->name);
        copy_port(port, arrays, memory[i], TO_DEVICE);
    }
    return SUCCESS;
}

static void unpack_ports(const struct kernel *kernel, void *const *arrays, void *const *memory) {
    for (int i = 0; i < kernel->port_count; i++)
        copy_port(&kernel->ports[i], arrays, memory[i], FROM_DEVICE);
}

#endif
