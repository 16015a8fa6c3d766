/* Drives a board, or its hardware emulation, through the C API of AMD's runtime, XRT. */
#ifndef HOST_XRT_H
#define HOST_XRT_H

#include "host-ports.h"

#include <errno.h>
#include <unistd.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

struct unit {
    xrtKernelHandle handle;
    xrtRunHandle run;
};

struct board {
    const struct design *design;
    void **memory;
    xrtDeviceHandle device;
    xuid_t binary;
    struct unit *units;       /* of each kernel */
    xrtBufferHandle *buffers; /* NULL for one that is not on the board */
    int *banks;               /* of each buffer */
};

static int program_board(struct board *board, const char *binary, unsigned index) {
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

/* Takes whole pages of the memory that link.cfg wires the port to. */
static int allocate_buffer(struct board *board, int i, xrtKernelHandle kernel, int port) {
    const struct buffer *buffer = &board->design->buffers[i];
    int bank = board->banks[i] = xrtKernelArgGroupId(kernel, port);
    if (bank >= 0)
        board->buffers[i] = xrtBOAlloc(board->device, (buffer->bytes + 4095) / 4096 * 4096,
                                       XRT_BO_FLAGS_NONE, (xrtMemoryGroup)bank);
    board->memory[i] = board->buffers[i] ? xrtBOMap(board->buffers[i]) : NULL;
    if (!board->memory[i])
        return fail(FAILED, "cannot allocate the %zu bytes of '%s' %s %s", buffer->bytes,
                    buffer->name, buffer->bank ? "in" : "on",
                    buffer->bank ? buffer->bank : "the board");
    return SUCCESS;
}

static int open_unit(struct board *board, struct unit *unit, const struct kernel *kernel) {
    unit->handle = xrtPLKernelOpen(board->device, board->binary, kernel->name);
    unit->run = unit->handle ? xrtRunOpen(unit->handle) : NULL;
    if (!unit->run)
        return fail(FAILED, "cannot open the kernel '%s'; is the binary that of this design?",
                    kernel->name);
    for (int port = 0; port < kernel->buffers.count; port++) {
        int i = kernel->buffers.at[port];
        if (i != STREAM && !board->memory[i] &&
            allocate_buffer(board, i, unit->handle, port) != SUCCESS)
            return FAILED;
    }
    return SUCCESS;
}

static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index) {
    board->design = design;
    board->memory = memory;
    board->units = calloc((size_t)design->kernel_count, sizeof *board->units);
    board->buffers = calloc((size_t)design->buffer_count + 1, sizeof *board->buffers);
    board->banks = calloc((size_t)design->buffer_count + 1, sizeof *board->banks);
    if (!board->units || !board->buffers || !board->banks)
        return fail(FAILED, "out of memory");
    int status = program_board(board, binary, index);
    for (int i = 0; status == SUCCESS && i < design->kernel_count; i++)
        status = open_unit(board, &board->units[i], &design->kernels[i]);
    return status;
}

static bool close_board(struct board *board) {
    int failures = 0;
    for (int i = 0; board->units && i < board->design->kernel_count; i++)
        failures += board->units[i].run && xrtRunClose(board->units[i].run) != 0;
    for (int i = 0; board->buffers && i < board->design->buffer_count; i++)
        failures += board->buffers[i] && xrtBOFree(board->buffers[i]) != 0;
    for (int i = 0; board->units && i < board->design->kernel_count; i++)
        failures += board->units[i].handle && xrtKernelClose(board->units[i].handle) != 0;
    failures += board->device && xrtDeviceClose(board->device) != 0;
    free(board->units);
    free(board->buffers);
    free(board->banks);
    return !failures;
}

/* Not every platform can reach the user's pages. The buffer then stays as it is. */
static int adopt(struct board *board, int buffer, void *pages) {
    size_t bytes = (board->design->buffers[buffer].bytes + 4095) / 4096 * 4096;
    xrtBufferHandle adopted = xrtBOAllocUserPtr(board->device, pages, bytes, XRT_BO_FLAGS_NONE,
                                                (xrtMemoryGroup)board->banks[buffer]);
    if (adopted) {
        xrtBOFree(board->buffers[buffer]);
        board->buffers[buffer] = adopted;
        board->memory[buffer] = pages;
    }
    return SUCCESS;
}

static int transfer(struct board *board, int buffer, int direction) {
    bool sends = direction == TO_DEVICE;
    if (xrtBOSync(board->buffers[buffer],
                  sends ? XCL_BO_SYNC_BO_TO_DEVICE : XCL_BO_SYNC_BO_FROM_DEVICE,
                  board->design->buffers[buffer].bytes, 0) != 0)
        return fail(FAILED, "cannot copy '%s' %s the board", board->design->buffers[buffer].name,
                    sends ? "to" : "from");
    return SUCCESS;
}

/* XRT takes the value as a variable argument, of the type that the binary names. */
static int set_argument(const struct board *board, xrtRunHandle run, int port, int i) {
    const struct buffer *buffer = &board->design->buffers[i];
    union {
        uint32_t word;
        uint64_t long_word;
        float single;
        double real;
    } value;
    if (buffer->place == ON_BOARD)
        return xrtRunSetArg(run, port, board->buffers[i]);
    memcpy(&value, board->memory[i], sizeof value);
    if (buffer->place == AS_REAL)
        return xrtRunSetArg(run, port, buffer->bytes == 4 ? (double)value.single : value.real);
    return buffer->bytes == 4 ? xrtRunSetArg(run, port, value.word)
                              : xrtRunSetArg(run, port, value.long_word);
}

static int set_arguments(const struct board *board, int k) {
    struct list buffers = board->design->kernels[k].buffers;
    for (int port = 0; port < buffers.count; port++)
        if (buffers.at[port] != STREAM &&
            set_argument(board, board->units[k].run, port, buffers.at[port]) != 0)
            return fail(FAILED, "cannot pass '%s'; is the binary that of this design?",
                        board->design->buffers[buffers.at[port]].name);
    return SUCCESS;
}

/* Only streams join the kernels of a launch, so none has waits. */
static int launch(struct board *board, int first, int count) {
    const struct kernel *kernels = board->design->kernels;
    for (int k = first; k < first + count; k++)
        if (set_arguments(board, k) != SUCCESS)
            return FAILED;
    for (int k = first; k < first + count; k++)
        if (xrtRunStart(board->units[k].run) != 0)
            return fail(FAILED, "cannot start the kernel '%s'", kernels[k].name);
    for (int k = first; k < first + count; k++) {
        enum ert_cmd_state state = xrtRunWait(board->units[k].run);
        if (state != ERT_CMD_STATE_COMPLETED)
            return fail(FAILED, "the kernel '%s' did not complete; its state in XRT is %d",
                        kernels[k].name, (int)state);
    }
    return SUCCESS;
}

#endif
