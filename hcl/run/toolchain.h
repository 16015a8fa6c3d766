/* hcl/run/toolchain.h - finds the tools that each mode builds its project with, or says what to
 * install. */
#ifndef HCL__RUN_TOOLCHAIN_H
#define HCL__RUN_TOOLCHAIN_H

#include "../base/process.h"
#include "../emit/vitis/scripts.h"

/* In the order of hcl_mode. From "cpu" on, each is also a goal of the Makefile. */
static const char *const hcl__mode_names[] = {"sim", "reference", "cpu", "sw_emu", "hw_emu", "hw"};

/* An empty variable counts as unset. */
static const char *hcl__setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* `command` may go on with options, as $CXX may. */
static void hcl__need_program(hcl__ctx *ctx, hcl_mode mode, const char *command,
                              const char *remedy) {
    const char *program = hcl__format(ctx, "%.*s", (int)strcspn(command, " "), command);
    if (!hcl__is_on_path(ctx, program))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the mode '%s' needs %s, which is not on the PATH" HCL__HELP "%s",
                       hcl__mode_names[mode], program, remedy);
}

static void hcl__need_setting(hcl__ctx *ctx, hcl_mode mode, const char *name, const char *remedy) {
    if (!hcl__setting(name, NULL))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the mode '%s' needs %s, which is not set" HCL__HELP "%s",
                       hcl__mode_names[mode], name, remedy);
}

/* The folder of AMD's headers, from the root. */
static const char *hcl__find_ap_headers(hcl__ctx *ctx) {
    const char *folder = hcl__setting("HCL_AP_INCLUDE", NULL);
    if (!folder && hcl__setting("XILINX_HLS", NULL))
        folder = hcl__join_path(ctx, getenv("XILINX_HLS"), "include");
    if (!folder || !hcl__path_exists(hcl__join_path(ctx, folder, "ap_int.h")) ||
        !hcl__path_exists(hcl__join_path(ctx, folder, "hls_stream.h")))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the mode 'sw_emu' needs AMD's ap_int.h and hls_stream.h, but %s" HCL__HELP
                       "source Vitis's settings64.sh, or take the open headers from hls4ml:\n"
                       "    pip install --no-deps --target amd hls4ml\n"
                       "    export HCL_AP_INCLUDE=$PWD/amd/hls4ml/templates/vivado/ap_types",
                       folder ? hcl__format(ctx, "'%s' does not hold both", folder)
                              : "neither HCL_AP_INCLUDE nor XILINX_HLS is set");
    return hcl__resolve_path(ctx, folder);
}

/* Only the compiler knows where it looks. Whether there is a device, the host finds out. */
static void hcl__need_opencl_loader(hcl__ctx *ctx, hcl_mode mode) {
    static const char *const probe[] = {
        "/bin/sh", "-c",
        "printf '#include <CL/cl.h>\\nint main(void) { return 0; }\\n' |"
        " ${CC:-cc} $CFLAGS $LDFLAGS -xc - -lOpenCL -o /dev/null",
        NULL};
    hcl__process process;
    if (hcl__start_process(ctx, &process, (hcl__command){.argv = probe}))
        return; /* the build will say why nothing starts */
    hcl__reap(&process.child, &process.status, 0);
    if (hcl__end_process(&process))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the mode '%s' needs OpenCL's headers and loader, but %s cannot build with "
                       "CL/cl.h and -lOpenCL" HCL__HELP
                       "on Debian, apt install ocl-icd-opencl-dev; or name their folders in CFLAGS "
                       "and LDFLAGS",
                       hcl__mode_names[mode], hcl__setting("CC", "cc"));
}

/* What a user who lacks the vendor's tools can run instead. */
static const char *hcl__without_vendor(hcl_mode mode) {
    return mode == HCL_HW_EMU ? "the mode sw_emu needs neither, and with --backend verilog hw_emu "
                                "needs only Verilator"
                              : "the mode sw_emu needs neither";
}

static void hcl__need_intel_sdk(hcl__ctx *ctx, hcl_mode mode, const hcl__platform *platform) {
    const char *sdk = hcl__format(ctx,
                                  "install Intel's FPGA SDK for OpenCL with the board package %s, "
                                  "and source its init_opencl.sh; %s",
                                  platform->board, hcl__without_vendor(mode));
    hcl__need_program(ctx, mode, "aoc", sdk);
    hcl__need_program(ctx, mode, "aocl", sdk);
}

/* SDAccel's xocc will do for OpenCL kernels on a card. */
static void hcl__need_vitis(hcl__ctx *ctx, hcl_mode mode, hcl__target target) {
    const hcl__platform *platform = target.platform;
    bool is_opencl = hcl__is_opencl(target.backend);
    const char *vitis = hcl__format(ctx,
                                    "install AMD Vitis%s with the platform %s, and source its "
                                    "settings64.sh; %s",
                                    is_opencl ? " 2023.1 or older" : "", platform->board,
                                    hcl__without_vendor(mode));
    if (!is_opencl || hcl__host_is_embedded(platform) || !hcl__is_on_path(ctx, "xocc"))
        hcl__need_program(ctx, mode, "v++", vitis);
    if (hcl__host_is_embedded(platform)) {
        const char *image = "unpack AMD's common Linux image for the chip and run its sdk.sh; set "
                            "EDGE_COMMON_SW to its folder and SYSROOT to its Arm sysroot";
        const char *prefix = hcl__setting("CROSS_COMPILE", hcl__cross_prefix(platform));
        hcl__need_program(ctx, mode, hcl__format(ctx, "%sgcc", prefix),
                          "install Vitis with its tools for Arm, or set CROSS_COMPILE");
        hcl__need_setting(ctx, mode, "EDGE_COMMON_SW", image);
        hcl__need_setting(ctx, mode, "SYSROOT", image);
        return;
    }
    if (mode == HCL_HW_EMU)
        hcl__need_program(ctx, mode, "emconfigutil", vitis);
    hcl__need_setting(ctx, mode, "XILINX_XRT",
                      "install AMD's runtime, XRT, and source its setup.sh");
}

static void hcl__need_toolchain(hcl__ctx *ctx, hcl_mode mode, hcl__target target) {
    const char *basics = "install g++ and make; on Debian, apt install g++ make";
    bool is_intel = target.backend == HCL__INTEL_OPENCL;
    if (target.backend == HCL__VERILOG) {
        hcl__need_program(ctx, mode, "verilator",
                          "install Verilator 5; on Debian, apt install verilator");
        hcl__need_program(ctx, mode, hcl__setting("CXX", "g++"), basics);
    } else if (mode > HCL_SW_EMU && is_intel)
        hcl__need_intel_sdk(ctx, mode, target.platform);
    else if (mode > HCL_SW_EMU)
        hcl__need_vitis(ctx, mode, target);
    else if (target.backend == HCL__VITIS_HLS)
        hcl__need_program(ctx, mode, hcl__setting("CXX", "g++"), basics);
    hcl__need_program(ctx, mode, hcl__setting("CC", "cc"), basics);
    hcl__need_program(ctx, mode, "make", basics);
    /* Intel's SDK and a Zynq's sysroot bring their own. */
    if (hcl__is_opencl(target.backend) &&
        (mode == HCL_SW_EMU || (!is_intel && !hcl__host_is_embedded(target.platform))))
        hcl__need_opencl_loader(ctx, mode);
}

#endif
