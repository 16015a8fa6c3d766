/* tests/opencl_spy.c - linked into a host, it lists some calls on their way to the real OpenCL.
 *
 *     SPY_LOG       the file for that list
 *     SPY_PLATFORM  the name that the platform is to have
 *     SPY_FAIL      a call that is to fail, and which one of them from 1, such as "task 2" */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

/* Returns whether the call may go ahead. */
static bool note(const char *call, uintmax_t first, uintmax_t second) {
    static long seen;
    const char *path = getenv("SPY_LOG"), *doomed = getenv("SPY_FAIL");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %ju %ju\n", call, first, second);
        fclose(log);
    }
    return !doomed || strncmp(doomed, call, strlen(call)) != 0 ||
           ++seen != strtol(doomed + strlen(call), NULL, 10);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value,
                         size_t *size) {
    const char *name = getenv("SPY_PLATFORM");
    if (what != CL_PLATFORM_NAME || !name)
        return REAL(clGetPlatformInfo)(platform, what, room, value, size);
    snprintf(value, room, "%s", name);
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *code) {
    if (code)
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return note("buffer", bytes, flags) ? REAL(clCreateBuffer)(context, flags, bytes, host, code)
                                        : NULL;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *host, cl_uint count, const cl_event *waits,
                            cl_event *end) {
    return note("write", bytes, (uintptr_t)host)
               ? REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, host, count,
                                            waits, end)
               : CL_OUT_OF_RESOURCES;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void *host, cl_uint count, const cl_event *waits,
                           cl_event *end) {
    return note("read", bytes, (uintptr_t)host)
               ? REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, host, count, waits,
                                           end)
               : CL_OUT_OF_RESOURCES;
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event *waits,
                     cl_event *end) {
    return note("task", (uintptr_t)queue, count)
               ? REAL(clEnqueueTask)(queue, kernel, count, waits, end)
               : CL_OUT_OF_RESOURCES;
}

cl_int clFinish(cl_command_queue queue) {
    return note("finish", (uintptr_t)queue, 0) ? REAL(clFinish)(queue) : CL_OUT_OF_RESOURCES;
}
