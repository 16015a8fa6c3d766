/* The host library of divided. Written by hcl. */
#define _POSIX_C_SOURCE 200809L

#include "divided.h"

/* This comes before the other headers, whose macros could take an argument's name. */
int divided_run(divided_device *device, const int8_t *A, int16_t *B) {
    void *const arrays[] = {(void *)A, B};
    return divided_run_arrays(device, arrays);
}

#include "host-stages.h"

/* With USE_XRT defined it drives a board. Otherwise it calls kernel.cpp, compiled for this CPU. */
#ifdef USE_XRT
#include "host-xrt.h"
#else
#define EMULATE divided_emulate
#include "host-emulation.h"
#endif

#include "host-steps.h"

static const struct array arrays[] = {
    [0] = {.name = "A", .bytes = 100},
    [1] = {.name = "B", .bytes = 200, .written_early = true},
    [2] = {.name = "squares", .bytes = 200},
    [3] = {.name = "mean", .bytes = 2},
};

static const struct buffer buffers[] = {
    [0] = {.name = "A", .place = ON_BOARD, .bytes = 100, .array = 0, .host_size = 1, .port_size = 1,
           .axes = {{100, 1}}},
    [1] = {.name = "squares", .place = ON_BOARD, .bytes = 200, .array = 2,
           .host_size = 2, .port_size = 2, .axes = {{100, 1}}},
    [2] = {.name = "squares", .place = IN_PLACE, .bytes = 200, .array = 2},
    [3] = {.name = "mean", .place = IN_PLACE, .bytes = 2, .array = 3},
    [4] = {.name = "B", .place = ON_BOARD, .bytes = 200, .bank = "HBM[0:3]", .array = 1,
           .host_size = 2, .port_size = 2, .axes = {{100, 1}}},
    [5] = {.name = "mean", .place = ON_BOARD, .bytes = 2, .array = 3,
           .host_size = 2, .port_size = 2},
};

static const struct kernel kernels[] = {
    [0] = {.name = "divided_load_A_kernel", .buffers = {2, (const int[]){0, STREAM}}},
    [1] = {.name = "divided_kernel", .buffers = {2, (const int[]){STREAM, 1}}},
    [2] = {.name = "divided_kernel2", .buffers = {3, (const int[]){4, 1, 5}}},
};

static const struct step steps[] = {
    {SEND, .buffer = 0}, /* A */
    {LAUNCH, .first = 0, .count = 2},
    {FETCH, .buffer = 1}, /* squares */
    {COMPUTE, .stages = divided_on_host, .buffers = {2, (const int[]){2, 3}}},
    {SEND, .buffer = 5}, /* mean */
    {LAUNCH, .first = 2, .count = 1},
    {FETCH, .buffer = 4}, /* B */
};

static const struct design design = {
    .argument_count = 2,
    .arrays = arrays, .array_count = 4,
    .buffers = buffers, .buffer_count = 6,
    .kernels = kernels, .kernel_count = 3,
    .steps = steps, .step_count = 7,
    .kernel_stack_mib = 16, .host_stack_mib = 16,
};

struct divided_device {
    struct session session;
};

int divided_open(divided_device **device, const char *binary, unsigned index) {
    if (!device)
        return fail(BAD_USAGE, "the place for the device is NULL");
    *device = calloc(1, sizeof **device);
    if (!*device)
        return fail(FAILED, "out of memory");
    int status = open_session(&(*device)->session, &design, binary, index);
    if (status != SUCCESS) {
        divided_close(*device);
        *device = NULL;
    }
    return status;
}

int divided_run_arrays(divided_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return run_session(&device->session, given);
}

int divided_attach(divided_device *device, void *const *given) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    return attach_arrays(&device->session, given);
}

double divided_kernel_ms(const divided_device *device) {
    return device ? device->session.ms : 0;
}

int divided_close(divided_device *device) {
    if (!device)
        return SUCCESS;
    bool closed = close_session(&device->session);
    free(device);
    return closed ? SUCCESS : fail(FAILED, "the device did not close cleanly");
}

const char *divided_error(void) {
    return last_failure;
}
