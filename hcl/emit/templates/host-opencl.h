/* Runs the kernels through OpenCL 1.2: from a binary on a board, or from source on an emulator.
 *
 * The including file defines INTEL_OPENCL or AMD_OPENCL, and for emulation KERNEL_SOURCE. */
#ifndef HOST_OPENCL_H
#define HOST_OPENCL_H

#include "host-program.h"

struct board {
    const struct design *design;
    void **memory;
    struct program program;
    cl_mem *buffers; /* of each buffer that is on the board */

    /* Kernels that a channel joins must run at once, so each has its own queue. */
    cl_kernel *kernels;
    cl_command_queue *queues, transfers;
    cl_event *ends, *waits;
    bool is_stuck; /* after a launch that failed part way, some kernels may never end */
};

/* ---- Opening and closing ---- */

/* AMD's runtime finds a buffer's bank from the kernels that take it, and works in the host's pages.
 * Intel's is told the bank, as CL_CHANNEL_1_INTELFPGA for "DDR[0]" and so on. */
static cl_mem_flags buffer_flags(const struct buffer *buffer) {
    if (IS_EMULATED)
        return CL_MEM_READ_WRITE;
    if (!IS_INTEL)
        return CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
    cl_mem_flags channel = buffer->bank ? strtoul(buffer->bank + strlen("DDR["), NULL, 10) + 1 : 0;
    return CL_MEM_READ_WRITE | channel << 16;
}

/* For direct memory access, Intel's runtime wants 64-byte boundaries and AMD's whole pages. */
static int create_buffer(struct board *board, int i) {
    const struct buffer *buffer = &board->design->buffers[i];
    if (posix_memalign(&board->memory[i], 4096, (buffer->bytes + 4095) / 4096 * 4096) != 0)
        return fail(FAILED, "no memory for the %zu bytes of '%s'", buffer->bytes, buffer->name);
    cl_int code;
    cl_mem_flags flags = buffer_flags(buffer);
    board->buffers[i] =
        clCreateBuffer(board->program.context, flags, buffer->bytes,
                       flags & CL_MEM_USE_HOST_PTR ? board->memory[i] : NULL, &code);
    if (code != CL_SUCCESS)
        return fail(FAILED, "cannot allocate the %zu bytes of '%s' on the board: %s", buffer->bytes,
                    buffer->name, code_name(code));
    return SUCCESS;
}

static int create_queue(struct board *board, cl_command_queue *queue) {
    cl_int code;
    *queue = clCreateCommandQueue(board->program.context, board->program.device, 0, &code);
    return code == CL_SUCCESS ? SUCCESS : fail(FAILED, "cannot make a queue: %s", code_name(code));
}

/* Passes the kernel's buffers, or else its values. */
static int set_arguments(struct board *board, int k, bool of_buffers) {
    const struct kernel *kernel = &board->design->kernels[k];
    for (int i = 0; i < kernel->buffers.count; i++) {
        int number = kernel->buffers.at[i];
        const struct buffer *buffer = &board->design->buffers[number];
        if ((buffer->place == ON_BOARD) != of_buffers)
            continue;
        cl_int code = clSetKernelArg(board->kernels[k], (cl_uint)i,
                                     of_buffers ? sizeof(cl_mem) : buffer->bytes,
                                     of_buffers ? &board->buffers[number] : board->memory[number]);
        if (code != CL_SUCCESS)
            return fail(FAILED, "cannot pass '%s' to '%s': %s; is the binary that of this design?",
                        buffer->name, kernel->name, code_name(code));
    }
    return SUCCESS;
}

static int create_kernel(struct board *board, int k) {
    const char *name = board->design->kernels[k].name;
    cl_int code;
    board->kernels[k] = clCreateKernel(board->program.handle, name, &code);
    if (code != CL_SUCCESS)
        return fail(FAILED, "cannot open the kernel '%s': %s; is the binary that of this design?",
                    name, code_name(code));
    int status = create_queue(board, &board->queues[k]);
    return status == SUCCESS ? set_arguments(board, k, true) : status;
}

/* A board's memory is not zero either. */
static int soil_buffer(struct board *board, int i) {
    memset(board->memory[i], 0xa5, board->design->buffers[i].bytes);
    return transfer(board, i, TO_DEVICE);
}

static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index) {
    size_t kernel_count = (size_t)design->kernel_count + 1;
    board->memory = memory;
    board->buffers = calloc((size_t)design->buffer_count + 1, sizeof(cl_mem));
    board->kernels = calloc(kernel_count, sizeof(cl_kernel));
    board->queues = calloc(kernel_count, sizeof(cl_command_queue));
    board->ends = calloc(kernel_count, sizeof(cl_event));
    board->waits = calloc(kernel_count, sizeof(cl_event));
    if (!board->buffers || !board->kernels || !board->queues || !board->ends || !board->waits)
        return fail(FAILED, "out of memory");
    board->design = design;
    if (!design->kernel_count)
        return SUCCESS;

    int status = open_program(&board->program, design, binary, index);
    if (status == SUCCESS)
        status = create_queue(board, &board->transfers);
    for (int i = 0; status == SUCCESS && i < design->buffer_count; i++)
        if (design->buffers[i].place == ON_BOARD)
            status = create_buffer(board, i);
    for (int k = 0; status == SUCCESS && k < design->kernel_count; k++)
        status = create_kernel(board, k);
    for (int i = 0; IS_EMULATED && status == SUCCESS && i < design->buffer_count; i++)
        if (design->buffers[i].place == ON_BOARD)
            status = soil_buffer(board, i);
    return status;
}

/* A buffer that works in the host's pages is made again, on the new ones. */
static int adopt(struct board *board, int buffer, void *pages) {
    const struct buffer *described = &board->design->buffers[buffer];
    cl_mem_flags flags = buffer_flags(described);
    int status = SUCCESS;
    if (flags & CL_MEM_USE_HOST_PTR) {
        cl_mem adopted =
            clCreateBuffer(board->program.context, flags, described->bytes, pages, NULL);
        if (!adopted)
            return SUCCESS;
        clReleaseMemObject(board->buffers[buffer]);
        board->buffers[buffer] = adopted;
        for (int k = 0; status == SUCCESS && k < board->design->kernel_count; k++)
            status = set_arguments(board, k, true);
    }
    board->memory[buffer] = pages;
    return status;
}

static bool close_board(struct board *board) {
    if (board->is_stuck) /* releasing them would wait for ever */
        return false;
    int failures = board->transfers && clReleaseCommandQueue(board->transfers) != CL_SUCCESS;
    for (int k = 0; board->design && k < board->design->kernel_count; k++) {
        failures += board->queues[k] && clReleaseCommandQueue(board->queues[k]) != CL_SUCCESS;
        failures += board->kernels[k] && clReleaseKernel(board->kernels[k]) != CL_SUCCESS;
    }
    for (int i = 0; board->design && i < board->design->buffer_count; i++) {
        failures += board->buffers[i] && clReleaseMemObject(board->buffers[i]) != CL_SUCCESS;
        if (board->design->buffers[i].place == ON_BOARD)
            free(board->memory[i]);
    }
    failures += !close_program(&board->program);
    free(board->buffers);
    free(board->kernels);
    free(board->queues);
    free(board->ends);
    free(board->waits);
    return !failures;
}

/* ---- Running ---- */

static int refuse_if_stuck(const struct board *board) {
    return board->is_stuck ? fail(FAILED, "an earlier run left kernels waiting") : SUCCESS;
}

static int transfer(struct board *board, int buffer, int direction) {
    const struct buffer *described = &board->design->buffers[buffer];
    bool sends = direction == TO_DEVICE;
    if (refuse_if_stuck(board) != SUCCESS)
        return FAILED;
    cl_int code = sends
                      ? clEnqueueWriteBuffer(board->transfers, board->buffers[buffer], CL_TRUE, 0,
                                             described->bytes, board->memory[buffer], 0, NULL, NULL)
                      : clEnqueueReadBuffer(board->transfers, board->buffers[buffer], CL_TRUE, 0,
                                            described->bytes, board->memory[buffer], 0, NULL, NULL);
    /* A blocking write has only taken the data, and the kernels are on other queues. */
    if (code == CL_SUCCESS && sends)
        code = clFinish(board->transfers);
    if (code != CL_SUCCESS)
        return fail(FAILED, "cannot copy '%s' %s the board: %s", described->name,
                    sends ? "to" : "from", code_name(code));
    return SUCCESS;
}

static int start_kernel(struct board *board, int k) {
    const struct kernel *kernel = &board->design->kernels[k];
    for (int i = 0; i < kernel->waits.count; i++)
        board->waits[i] = board->ends[kernel->waits.at[i]];
    cl_int code = clEnqueueTask(board->queues[k], board->kernels[k], (cl_uint)kernel->waits.count,
                                kernel->waits.count ? board->waits : NULL, &board->ends[k]);
    if (code == CL_SUCCESS)
        code = clFlush(board->queues[k]);
    if (code != CL_SUCCESS)
        return fail(FAILED, "cannot start the kernel '%s': %s", kernel->name, code_name(code));
    return SUCCESS;
}

/* It is clFinish that brings out what a kernel printed. */
static int await_kernel(struct board *board, int k) {
    cl_int state = CL_COMPLETE, code = clFinish(board->queues[k]);
    if (code == CL_SUCCESS)
        code = clGetEventInfo(board->ends[k], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                              &state, NULL);
    clReleaseEvent(board->ends[k]);
    if (code != CL_SUCCESS || state < 0)
        return fail(FAILED, "the kernel '%s' did not complete: %s", board->design->kernels[k].name,
                    code_name(code != CL_SUCCESS ? code : state));
    return SUCCESS;
}

static int launch(struct board *board, int first, int count) {
    int status = refuse_if_stuck(board);
    for (int k = first; status == SUCCESS && k < first + count; k++)
        status = set_arguments(board, k, false);
    if (status != SUCCESS)
        return status;
    if (IS_EMULATED) /* the host's prints come before the kernels' */
        fflush(stdout);
    for (int k = first; status == SUCCESS && k < first + count; k++)
        status = start_kernel(board, k);
    for (int k = first; status == SUCCESS && k < first + count; k++)
        status = await_kernel(board, k);
    board->is_stuck = status != SUCCESS;
    return status;
}

#endif
