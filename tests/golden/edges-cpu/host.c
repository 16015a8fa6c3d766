/* The host library of edges. Written by hcl. */
#define _POSIX_C_SOURCE 200809L

#include "edges.h"

/* This comes before the other headers, whose macros could take an argument's name. */
int edges_run(edges_device *device, const uint8_t *img, uint8_t *out) {
    void *const arrays[] = {(void *)img, out};
    return edges_run_arrays(device, arrays);
}

#define KERNEL(verb) edges_kernel_##verb
#include "host-cpu.h"

#include "host-steps.h"

static const struct array arrays[] = {
    [0] = {.name = "img", .bytes = 800},
    [1] = {.name = "out", .bytes = 576, .written_early = true},
};

static const struct buffer buffers[] = {
    [0] = {.name = "img", .place = IN_PLACE, .bytes = 800, .array = 0},
    [1] = {.name = "out", .place = IN_PLACE, .bytes = 576, .array = 1},
};

static const struct kernel kernels[] = {
    [0] = {.name = "edges_kernel", .buffers = {2, (const int[]){0, 1}}},
};

static const struct step steps[] = {
    {LAUNCH, .first = 0, .count = 1},
};

static const struct design design = {
    .argument_count = 2,
    .arrays = arrays, .array_count = 2,
    .buffers = buffers, .buffer_count = 2,
    .kernels = kernels, .kernel_count = 1,
    .steps = steps, .step_count = 1,
    .kernel_stack_mib = 16, .host_stack_mib = 0,
};

struct edges_device {
    struct session session;
};

int edges_open(edges_device **device, const char *binary, unsigned index) {
    if (!device)
        return fail(BAD_USAGE, "the place for the device is NULL");
    *device = calloc(1, sizeof **device);
    if (!*device)
        return fail(FAILED, "out of memory");
    int status = open_session(&(*device)->session, &design, binary, index);
    if (status != SUCCESS) {
        edges_close(*device);
        *device = NULL;
    }
    return status;
}

int edges_run_arrays(edges_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return run_session(&device->session, given);
}

int edges_attach(edges_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return attach_arrays(&device->session, given);
}

double edges_kernel_ms(const edges_device *device) {
    return device ? device->session.ms : 0;
}

int edges_close(edges_device *device) {
    if (!device)
        return SUCCESS;
    bool closed = close_session(&device->session);
    free(device);
    return closed ? SUCCESS : fail(FAILED, "the device did not close cleanly");
}

const char *edges_error(void) {
    return last_failure;
}
