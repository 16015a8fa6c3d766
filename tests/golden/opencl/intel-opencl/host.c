/* The host library of scale. Written by hcl. */
#define _POSIX_C_SOURCE 200809L

#include "scale.h"

/* This comes before the other headers, whose macros could take an argument's name. */
int scale_run(scale_device *device, int16_t gain, const int16_t *A, uint64_t *total, int16_t *B) {
    void *const arrays[] = {&gain, (void *)A, total, B};
    return scale_run_arrays(device, arrays);
}

/* With KERNEL_SOURCE defined it emulates the kernels. Otherwise it drives a board. */
#define INTEL_OPENCL
#include "host-opencl.h"

#include "host-steps.h"

static const struct array arrays[] = {
    [0] = {.name = "gain", .bytes = 2},
    [1] = {.name = "A", .bytes = 16},
    [2] = {.name = "total", .bytes = 24},
    [3] = {.name = "B", .bytes = 16},
};

static const struct buffer buffers[] = {
    [0] = {.name = "gain", .place = AS_INTEGER, .bytes = 4, .array = 0,
           .host_size = 2, .port_size = 4, .is_signed = true},
    [1] = {.name = "A_0", .place = ON_BOARD, .bytes = 8, .array = 1, .host_size = 2, .port_size = 2,
           .axes = {{4, 2}}},
    [2] = {.name = "A_1", .place = ON_BOARD, .bytes = 8, .array = 1, .host_size = 2, .port_size = 2,
           .first = 1, .axes = {{4, 2}}},
    [3] = {.name = "total", .place = ON_BOARD, .bytes = 24, .array = 2,
           .host_size = 24, .port_size = 24},
    [4] = {.name = "B", .place = ON_BOARD, .bytes = 16, .array = 3, .host_size = 2, .port_size = 2,
           .axes = {{8, 1}}},
};

static const struct kernel kernels[] = {
    [0] = {.name = "scale_kernel", .buffers = {5, (const int[]){1, 2, 4, 3, 0}}},
};

static const struct step steps[] = {
    {SEND, .buffer = 0}, /* gain */
    {SEND, .buffer = 1}, /* A_0 */
    {SEND, .buffer = 2}, /* A_1 */
    {SEND, .buffer = 3}, /* total */
    {LAUNCH, .first = 0, .count = 1},
    {FETCH, .buffer = 3}, /* total */
    {FETCH, .buffer = 4}, /* B */
};

static const struct design design = {
    .argument_count = 4,
    .arrays = arrays, .array_count = 4,
    .buffers = buffers, .buffer_count = 5,
    .kernels = kernels, .kernel_count = 1,
    .steps = steps, .step_count = 7,
    .kernel_stack_mib = 16, .host_stack_mib = 0,
};

struct scale_device {
    struct session session;
};

int scale_open(scale_device **device, const char *binary, unsigned index) {
    if (!device)
        return fail(BAD_USAGE, "the place for the device is NULL");
    *device = calloc(1, sizeof **device);
    if (!*device)
        return fail(FAILED, "out of memory");
    int status = open_session(&(*device)->session, &design, binary, index);
    if (status != SUCCESS) {
        scale_close(*device);
        *device = NULL;
    }
    return status;
}

int scale_run_arrays(scale_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return run_session(&device->session, given);
}

int scale_attach(scale_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return attach_arrays(&device->session, given);
}

double scale_kernel_ms(const scale_device *device) {
    return device ? device->session.ms : 0;
}

int scale_close(scale_device *device) {
    if (!device)
        return SUCCESS;
    bool closed = close_session(&device->session);
    free(device);
    return closed ? SUCCESS : fail(FAILED, "the device did not close cleanly");
}

const char *scale_error(void) {
    return last_failure;
}
