/* tests/opencl_compiler.c - compiles standard input for the first OpenCL device, and writes the
 * binary to standard output. It does the work of aoc and v++ in their stand-ins. Its one argument
 * is the build's options. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static void require(cl_int code, const char *step) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "error: cannot %s: %d\n", step, (int)code);
        exit(1);
    }
}

int main(int argc, char **argv) {
    static char source[1 << 20], log[1 << 20];
    static unsigned char binary[1 << 24];
    const char *text = source;
    unsigned char *place = binary;
    size_t size = fread(source, 1, sizeof source, stdin);
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
    require(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "make a context");
    cl_program program = clCreateProgramWithSource(context, 1, &text, &size, &code);
    require(code, "read the source");
    code = clBuildProgram(program, 1, &device, argc > 1 ? argv[1] : "", NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
    require(code, "compile");
    require(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL),
            "size it");
    require(size > sizeof binary, "hold the binary");
    require(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, NULL), "take it");
    return fwrite(binary, 1, size, stdout) != size;
}
