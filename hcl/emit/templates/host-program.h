/* Finds the OpenCL device, and gives it the kernels: a board's binary, or KERNEL_SOURCE. */
#ifndef HOST_PROGRAM_H
#define HOST_PROGRAM_H

#include "host-ports.h"

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <errno.h>

#ifdef INTEL_OPENCL
enum { IS_INTEL = 1 };
#else
enum { IS_INTEL = 0 };
#endif

#ifdef KERNEL_SOURCE
enum { IS_EMULATED = 1 };
static const unsigned char source[] = {
#include KERNEL_SOURCE
    0};
#else
enum { IS_EMULATED = 0 };
static const unsigned char source[] = "";
#endif

struct program {
    cl_device_id device;
    cl_context context;
    cl_program handle;
};

/* The text lasts until the next call. */
static const char *code_name(cl_int code) {
#define NAMED(constant) \
    case constant: return #constant
    switch (code) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default: break;
    }
#undef NAMED
    static _Thread_local char text[32];
    snprintf(text, sizeof text, "OpenCL error %d", (int)code);
    return text;
}

/* ---- The device ---- */

static int lack_platform(const char *wanted, const char *found, bool is_users_choice) {
    const char *remedy =
        is_users_choice ? "correct HCL_OPENCL_PLATFORM, or unset it"
        : IS_EMULATED
            ? "install Intel's FPGA emulator, whose licence is proprietary:\n"
              "    micromamba create -p $PWD/intel -c conda-forge intel-opencl-rt=2023.2.0 "
              "tbb=2021.10\n"
              "    export OCL_ICD_VENDORS=$PWD/intel/lib/intel-ocl-cpu/libintelocl_emu.so"
        : IS_INTEL ? "install Intel's FPGA runtime for OpenCL, and source its init_opencl.sh"
                   : "install AMD's runtime, XRT, and source its setup.sh";
    bool is_hidden = !IS_EMULATED && !is_users_choice && getenv("OCL_ICD_VENDORS");
    return fail(NO_DEVICE, "no OpenCL platform has '%s' in its name (found: %s); %s%s", wanted,
                *found ? found : "none", remedy,
                is_hidden ? "; or unset OCL_ICD_VENDORS, which may hide it" : "");
}

static int find_platform(cl_platform_id *platform) {
    enum { MOST = 32 };
    const char *choice = getenv("HCL_OPENCL_PLATFORM");
    const char *wanted = choice && *choice ? choice
                         : IS_EMULATED     ? "FPGA Emulation"
                         : IS_INTEL        ? "FPGA SDK"
                                           : "Xilinx";
    cl_platform_id all[MOST];
    cl_uint count = 0;
    char found[400] = "";
    if (clGetPlatformIDs(MOST, all, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < MOST; i++) {
        char name[256] = "";
        clGetPlatformInfo(all[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        if (strstr(name, wanted)) {
            *platform = all[i];
            return SUCCESS;
        }
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%s", used ? ", " : "", name);
    }
    return lack_platform(wanted, found, wanted == choice);
}

static int open_context(struct program *program, unsigned index) {
    enum { MOST = 128 };
    cl_platform_id platform = NULL;
    cl_device_id all[MOST];
    cl_uint count = 0;
    if (find_platform(&platform) != SUCCESS)
        return NO_DEVICE;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST, all, &count) != CL_SUCCESS)
        count = 0;
    if (index >= count || index >= MOST)
        return fail(NO_DEVICE, "there is no board %u, as the runtime finds %u; '%s' lists them",
                    index, (unsigned)count, IS_INTEL ? "aocl diagnose" : "xbutil examine");
    cl_int code;
    program->device = all[index];
    program->context = clCreateContext(NULL, 1, &program->device, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        return fail(NO_DEVICE, "cannot open board %u: %s", index, code_name(code));
    return SUCCESS;
}

/* ---- Emulation ---- */

/* The emulator reads its settings from the environment, and the user's stay. It crawls at the true
 * depths of channels, and would run only 32 kernels at once. */
static void configure_emulator(const struct design *design) {
    char threads[16];
    snprintf(threads, sizeof threads, "%d", design->kernel_count + 32);
    setenv("CL_CONFIG_CPU_TBB_NUM_WORKERS", threads, 0);
    setenv("CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE", "ignore-depth", 0);
}

/* Tells of the build log from its first error. */
static int fail_to_compile(const struct program *program, cl_int code) {
    size_t size = 0;
    clGetProgramBuildInfo(program->handle, program->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return fail(FAILED, "out of memory");
    clGetProgramBuildInfo(program->handle, program->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *start = strstr(log, "error");
    while (start && start > log && start[-1] != '\n')
        start--;
    fail(FAILED, "kernel.cl does not compile: %s\n%s", code_name(code), start ? start : log);
    free(log);
    return FAILED;
}

/* With its optimiser the emulator takes many times as long to compile, which only a long run
 * repays. */
static int compile_source(struct program *program) {
    const char *text = (const char *)source, *given = getenv("HCL_OPENCL_OPTIONS");
    const char *options = given ? given : "-cl-opt-disable";
    cl_int code;
    program->handle = clCreateProgramWithSource(program->context, 1, &text, NULL, &code);
    if (code != CL_SUCCESS)
        return fail(FAILED, "the OpenCL platform takes no source: %s", code_name(code));
    code = clBuildProgram(program->handle, 1, &program->device, options, NULL, NULL);
    return code == CL_SUCCESS ? SUCCESS : fail_to_compile(program, code);
}

/* ---- A board ---- */

static int read_binary(const char *path, unsigned char **bytes, size_t *count) {
    if (!path)
        return fail(BAD_USAGE, "no binary was given to program the board with");
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(FAILED, "cannot read '%s': %s", path, strerror(errno));
    int cause = 0;
    for (size_t room = 1 << 20; !cause && !feof(file); room *= 2) {
        unsigned char *larger = realloc(*bytes, room);
        if (larger) {
            *bytes = larger;
            *count += fread(larger + *count, 1, room - *count, file);
        }
        cause = !larger ? ENOMEM : ferror(file) ? errno : 0;
    }
    fclose(file);
    return cause ? fail(FAILED, "cannot read '%s': %s", path, strerror(cause)) : SUCCESS;
}

static int load_binary(struct program *program, const char *path, const unsigned char *bytes,
                       size_t count) {
    cl_int code;
    program->handle = clCreateProgramWithBinary(program->context, 1, &program->device, &count,
                                                &bytes, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(program->handle, 1, &program->device, "", NULL, NULL);
    if (code != CL_SUCCESS)
        return fail(FAILED, "cannot program the board with '%s': %s; was it built for this board?",
                    path, code_name(code));
    return SUCCESS;
}

/* ---- Either ---- */

static int open_program(struct program *program, const struct design *design, const char *binary,
                        unsigned index) {
    if (IS_EMULATED) {
        configure_emulator(design);
        return open_context(program, 0) == SUCCESS ? compile_source(program) : NO_DEVICE;
    }
    unsigned char *bytes = NULL;
    size_t count = 0;
    int status = read_binary(binary, &bytes, &count);
    if (status == SUCCESS)
        status = open_context(program, index);
    if (status == SUCCESS)
        status = load_binary(program, binary, bytes, count);
    free(bytes);
    return status;
}

static bool close_program(struct program *program) {
    bool closed = !program->handle || clReleaseProgram(program->handle) == CL_SUCCESS;
    return (!program->context || clReleaseContext(program->context) == CL_SUCCESS) && closed;
}

#endif
