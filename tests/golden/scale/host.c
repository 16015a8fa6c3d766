/* The host library of scale. Written by hcl.
 *
 * With USE_XRT defined it drives a board. Otherwise it calls kernel.cpp, compiled for this CPU. */
#define _POSIX_C_SOURCE 200809L

#include "scale.h"

/* This comes before the other headers, whose macros could take an argument's name. */
int scale_run(scale_device *device, int16_t gain, const int16_t *A, uint64_t *total, int16_t *B) {
    void *const arrays[] = {&gain, (void *)A, total, B};
    return scale_run_arrays(device, arrays);
}

#ifdef USE_XRT
#include "host-xrt.h"
#else
#include "host-emulation.h"

void scale_kernel(int32_t, const int16_t *, const int16_t *, void *, int16_t *);

static void call_directly(void *const *memory) {
    scale_kernel(*(int32_t *)memory[0], memory[1], memory[2], memory[3], memory[4]);
}
#endif

static const struct port ports[] = {
    {.name = "gain", .argument = 0, .direction = TO_DEVICE, .passing = AS_INTEGER, .bytes = 4,
     .host_size = 2, .port_size = 4, .is_signed = true},
    {.name = "A_0", .argument = 1, .direction = TO_DEVICE, .bytes = 8,
     .host_size = 2, .port_size = 2, .axes = {{4, 2}}},
    {.name = "A_1", .argument = 1, .direction = TO_DEVICE, .bytes = 8,
     .host_size = 2, .port_size = 2, .first = 1, .axes = {{4, 2}}},
    {.name = "total", .argument = 2, .direction = BOTH_WAYS, .bytes = 32,
     .host_size = 24, .port_size = 32, .is_signed = true},
    {.name = "B", .argument = 3, .direction = FROM_DEVICE, .bytes = 16,
     .host_size = 2, .port_size = 2, .axes = {{8, 1}}},
};

static const struct kernel kernel = {
    .name = "scale_kernel",
    .ports = ports,
    .port_count = 5,
#ifndef USE_XRT
    .call = call_directly,
    .stack_mib = 16,
#endif
};

struct scale_device {
    struct board board;
    struct unit unit;
};

int scale_open(scale_device **device, const char *binary, unsigned index) {
    if (!device)
        return fail(BAD_USAGE, "the place for the device is NULL");
    *device = calloc(1, sizeof **device);
    if (!*device)
        return fail(FAILED, "out of memory");
    int status = open_board(&(*device)->board, binary, index);
    if (status == SUCCESS)
        status = open_unit(&(*device)->unit, &(*device)->board, &kernel);
    if (status != SUCCESS) {
        scale_close(*device);
        *device = NULL;
    }
    return status;
}

int scale_run_arrays(scale_device *device, void *const *arrays) {
    if (!device)
        return fail(BAD_USAGE, "the device is not open");
    int status = pack_ports(&kernel, arrays, device->unit.memory);
    if (status == SUCCESS)
        status = run_unit(&device->unit);
    if (status == SUCCESS)
        unpack_ports(&kernel, arrays, device->unit.memory);
    return status;
}

double scale_kernel_ms(const scale_device *device) {
    return device ? device->unit.ms : 0;
}

int scale_close(scale_device *device) {
    if (!device)
        return SUCCESS;
    bool closed = close_unit(&device->unit);
    closed = close_board(&device->board) && closed;
    free(device);
    return closed ? SUCCESS : fail(FAILED, "the device did not close cleanly");
}

const char *scale_error(void) {
    return last_failure;
}
