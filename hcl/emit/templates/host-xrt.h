/* Drives a board, or its hardware emulation, through the C API of AMD's runtime, XRT. */
#ifndef HOST_XRT_H
#define HOST_XRT_H

#include "host-ports.h"

#include <errno.h>
#include <unistd.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

struct board {
    xrtDeviceHandle device;
    xuid_t binary;
};

struct binding {
    xrtBufferHandle buffer; /* NULL unless the port has one of its own */
    union {
        uint32_t word;
        uint64_t long_word;
        float single;
        double real;
    } value;
};

/* A kernel that is ready to run. */
struct unit {
    const struct kernel *kernel;
    xrtKernelHandle handle;
    xrtRunHandle run;
    struct binding *bindings; /* of each port */
    void **memory;            /* of each port: its mapped buffer, or its value */
    double ms;
};

static int open_board(struct board *board, const char *binary, unsigned index) {
    if (!binary)
        return fail(BAD_USAGE, "no binary was given to program the board with");
    if (access(binary, R_OK) != 0)
        return fail(FAILED, "cannot read '%s': %s", binary, strerror(errno));
#if !defined(__arm__) && !defined(__aarch64__)
    if (!getenv("XILINX_XRT")) /* XRT would abort */
        return fail(NO_DEVICE, "XILINX_XRT is not set; source XRT's setup.sh");
#endif
    board->device = xrtDeviceOpen(index);
    if (!board->device)
        return fail(NO_DEVICE, "cannot open board %u; 'xbutil examine' lists the boards", index);
    if (xrtDeviceLoadXclbinFile(board->device, binary) != 0 ||
        xrtDeviceGetXclbinUUID(board->device, board->binary) != 0)
        return fail(FAILED, "cannot program board %u with '%s'; was it built for this platform?",
                    index, binary);
    return SUCCESS;
}

static bool close_board(struct board *board) {
    return !board->device || xrtDeviceClose(board->device) == 0;
}

/* Takes whole pages of the memory bank that the port is wired to. */
static bool allocate_buffer(struct unit *unit, struct board *board, int i) {
    int bank = xrtKernelArgGroupId(unit->handle, i);
    if (bank < 0)
        return false;
    size_t bytes = (unit->kernel->ports[i].bytes + 4095) / 4096 * 4096;
    xrtBufferHandle buffer =
        xrtBOAlloc(board->device, bytes, XRT_BO_FLAGS_NONE, (xrtMemoryGroup)bank);
    unit->bindings[i].buffer = buffer;
    unit->memory[i] = buffer ? xrtBOMap(buffer) : NULL;
    return unit->memory[i] != NULL;
}

static int open_unit(struct unit *unit, struct board *board, const struct kernel *kernel) {
    unit->kernel = kernel;
    unit->bindings = calloc((size_t)kernel->port_count + 1, sizeof *unit->bindings);
    unit->memory = calloc((size_t)kernel->port_count + 1, sizeof *unit->memory);
    if (!unit->bindings || !unit->memory)
        return fail(FAILED, "out of memory");
    unit->handle = xrtPLKernelOpen(board->device, board->binary, kernel->name);
    unit->run = unit->handle ? xrtRunOpen(unit->handle) : NULL;
    if (!unit->run)
        return fail(FAILED, "cannot open the kernel '%s'; is the binary that of this design?",
                    kernel->name);
    for (int i = 0; i < kernel->port_count; i++) {
        const struct port *port = &kernel->ports[i];
        if (port->passing != IN_BUFFER)
            unit->memory[i] = &unit->bindings[i].value;
        else if (!allocate_buffer(unit, board, i))
            return fail(FAILED, "cannot allocate the %zu bytes of '%s' on the board", port->bytes,
                        port->name);
    }
    return SUCCESS;
}

static bool close_unit(struct unit *unit) {
    int failures = unit->run && xrtRunClose(unit->run) != 0;
    for (int i = 0; unit->bindings && i < unit->kernel->port_count; i++)
        failures += unit->bindings[i].buffer && xrtBOFree(unit->bindings[i].buffer) != 0;
    failures += unit->handle && xrtKernelClose(unit->handle) != 0;
    free(unit->bindings);
    free(unit->memory);
    return !failures;
}

/* XRT takes the value as a variable argument, of the type that the binary names. */
static int set_argument(const struct unit *unit, int i) {
    const struct port *port = &unit->kernel->ports[i];
    const struct binding *own = &unit->bindings[i];
    if (port->passing == IN_BUFFER)
        return xrtRunSetArg(unit->run, i, own->buffer);
    if (port->passing == IN_SHARED_BUFFER)
        return xrtRunSetArg(unit->run, i, unit->bindings[port->owner].buffer);
    if (port->passing == AS_REAL)
        return xrtRunSetArg(unit->run, i,
                            port->bytes == 4 ? (double)own->value.single : own->value.real);
    return port->bytes == 4 ? xrtRunSetArg(unit->run, i, own->value.word)
                            : xrtRunSetArg(unit->run, i, own->value.long_word);
}

static int transfer(const struct unit *unit, int direction) {
    bool sends = direction == TO_DEVICE;
    for (int i = 0; i < unit->kernel->port_count; i++) {
        const struct port *port = &unit->kernel->ports[i];
        if (port->passing == IN_BUFFER && moves(port, direction) &&
            xrtBOSync(unit->bindings[i].buffer,
                      sends ? XCL_BO_SYNC_BO_TO_DEVICE : XCL_BO_SYNC_BO_FROM_DEVICE, port->bytes,
                      0) != 0)
            return fail(FAILED, "cannot copy '%s' %s the board", port->name, sends ? "to" : "from");
    }
    return SUCCESS;
}

static int run_unit(struct unit *unit) {
    for (int i = 0; i < unit->kernel->port_count; i++)
        if (set_argument(unit, i) != 0)
            return fail(FAILED, "cannot pass '%s'; is the binary that of this design?",
                        unit->kernel->ports[i].name);
    if (transfer(unit, TO_DEVICE) != SUCCESS)
        return FAILED;
    double start = now_ms();
    if (xrtRunStart(unit->run) != 0)
        return fail(FAILED, "cannot start the kernel '%s'", unit->kernel->name);
    enum ert_cmd_state state = xrtRunWait(unit->run);
    unit->ms = now_ms() - start;
    if (state != ERT_CMD_STATE_COMPLETED)
        return fail(FAILED, "the kernel '%s' did not complete; its state in XRT is %d",
                    unit->kernel->name, (int)state);
    return transfer(unit, FROM_DEVICE);
}

#endif
