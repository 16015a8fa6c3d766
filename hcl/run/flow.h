/* hcl/run/flow.h - how a back end's project is built and started in each mode. */
#ifndef HCL__RUN_FLOW_H
#define HCL__RUN_FLOW_H

#include "toolchain.h"

/* Its paths are relative to the project. */
typedef struct {
    hcl_mode mode;
    const char *vendor;            /* whose tools make the build a long one; or NULL */
    const char *kind;              /* of its entry in the cache */
    const char *goal;              /* of make */
    const char *host;              /* the program */
    const char *binary;            /* that it loads; or NULL */
    const char *precompiled;       /* a folder of the cache that builds share; or NULL */
    hcl__strings make_arguments;   /* after the target */
    hcl__strings make_environment; /* as for hcl__command */
    hcl__strings host_environment; /* likewise */
    uint64_t key;                  /* of all that goes into the build but the project's text */
    bool is_profiled;              /* AMD's simulator can say how long its kernels ran */
} hcl__flow;

static uint64_t hcl__hash_piece(uint64_t hash, const char *text) {
    return hcl__hash_bytes(hash, text, strlen(text) + 1);
}

/* Stands for a file's contents, as it does for make. */
static uint64_t hcl__hash_file_stamp(uint64_t hash, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0)
        return hash;
    int64_t stamp[] = {(int64_t)info.st_size, (int64_t)info.st_mtime};
    return hcl__hash_bytes(hcl__hash_piece(hash, path), stamp, sizeof stamp);
}

/* `names` ends with NULL. */
static uint64_t hcl__hash_settings(uint64_t hash, const char *const *names) {
    for (; *names; names++)
        hash = hcl__hash_piece(hash, hcl__setting(*names, ""));
    return hash;
}

/* At -O1 a kernel compiles as fast as at -O0 and runs ten times as fast. The rest only copies.
 * Three quarters of a small kernel's compilation would go on ap_int.h, so that is precompiled. */
static void hcl__plan_cpp_emulation(hcl__ctx *ctx, hcl__flow *flow) {
    static const char *const settings[] = {"CXX", "CXXFLAGS", NULL};
    const char *headers = hcl__find_ap_headers(ctx);
    uint64_t key = hcl__hash_settings(hcl__hash_piece(0, "-fPIC"), settings);
    key = hcl__hash_file_stamp(key, hcl__join_path(ctx, headers, "ap_int.h"));
    flow->key = hcl__hash_file_stamp(key, hcl__join_path(ctx, headers, "hls_stream.h"));
    flow->host = "build/sw_emu/host";
    flow->precompiled = hcl__format(ctx, "headers-%016" PRIx64, flow->key);
    hcl__add_item(ctx, &flow->make_arguments, "PRECOMPILED=../%s", flow->precompiled);
    hcl__add_item(ctx, &flow->make_environment, "HCL_AP_INCLUDE=%s", headers);
    hcl__add_item(ctx, &flow->make_environment, "CXXFLAGS=%s", hcl__setting("CXXFLAGS", "-O1"));
    hcl__add_item(ctx, &flow->make_environment, "CFLAGS=%s", hcl__setting("CFLAGS", "-O0"));
}

/* The host compiles the kernels as it starts, and runs in another folder than the generator. */
static void hcl__plan_opencl_emulation(hcl__ctx *ctx, hcl__flow *flow) {
    const char *vendors = hcl__setting("OCL_ICD_VENDORS", "");
    flow->host = "build/sw_emu/host";
    hcl__add_item(ctx, &flow->make_environment, "CFLAGS=%s", hcl__setting("CFLAGS", "-O0"));
    if (vendors[0] != '/' && hcl__path_exists(vendors))
        hcl__add_item(ctx, &flow->host_environment, "OCL_ICD_VENDORS=%s",
                      hcl__resolve_path(ctx, vendors));
}

static void hcl__plan_aoc(hcl__ctx *ctx, hcl__flow *flow, const char *stem) {
    static const char *const settings[] = {"INTELFPGAOCLSDKROOT", "AOCL_BOARD_PACKAGE_ROOT",
                                           "AOC_BOARD", "AOC_FLAGS", NULL};
    flow->key = hcl__hash_settings(0, settings);
    flow->vendor = "aoc";
    flow->host = "build/aocl/host";
    flow->binary = hcl__format(ctx, "build/%s/%s.aocx", hcl__mode_names[flow->mode], stem);
    hcl__add_item(ctx, &flow->host_environment, "CL_CONTEXT_MPSIM_DEVICE_INTELFPGA%s",
                  flow->mode == HCL_HW_EMU ? "=1" : "");
}

static void hcl__plan_vitis(hcl__ctx *ctx, hcl__flow *flow, const char *stem,
                            const hcl__platform *platform) {
    static const char *const settings[] = {"XILINX_VITIS", "XILINX_XRT",     "VITIS_PLATFORM",
                                           "AWS_PLATFORM", "VPP_FLAGS",      "SYSROOT",
                                           "SD_FILES",     "EDGE_COMMON_SW", "CROSS_COMPILE",
                                           "XILINX_SDX",   "VITIS_COMPILER", NULL};
    bool emulates = flow->mode == HCL_HW_EMU;
    flow->key = hcl__hash_settings(0, settings);
    flow->vendor = "Vitis";
    flow->host = "build/xrt/host";
    flow->binary = hcl__format(ctx, "build/%s/%s.%s", hcl__mode_names[flow->mode], stem,
                               emulates ? "xclbin" : hcl__binary_extension(platform));
    HCL__APPEND(ctx, flow->host_environment,
                emulates ? "XCL_EMULATION_MODE=hw_emu" : "XCL_EMULATION_MODE");
    flow->is_profiled = emulates;
    if (emulates) /* which keeps the signals that the profile is made from */
        hcl__add_item(ctx, &flow->make_environment, "VPP_FLAGS=-g %s",
                      hcl__setting("VPP_FLAGS", ""));
}

/* The kernel is built for this very processor, and computers may share a cache. */
static void hcl__plan_native(hcl__ctx *ctx, hcl__flow *flow) {
    static const char *const settings[] = {"KERNEL_FLAGS", NULL};
    char line[4096];
    FILE *features = fopen("/proc/cpuinfo", "r");
    flow->key = hcl__hash_settings(0, settings);
    while (features && fgets(line, sizeof line, features) && *line != '\n')
        if (!strncmp(line, "flags", 5) || !strncmp(line, "Features", 8))
            flow->key = hcl__hash_piece(flow->key, line);
    if (features)
        fclose(features);
    flow->host = "build/cpu/host";
    hcl__add_item(ctx, &flow->make_arguments, "-j2");
    hcl__add_item(ctx, &flow->make_environment, "CFLAGS=%s", hcl__setting("CFLAGS", "-O0"));
}

/* Verilator's library and its header take longer to compile than most designs, so they are shared.
 */
static void hcl__plan_verilator(hcl__ctx *ctx, hcl__flow *flow, const hcl_run_options *options) {
    static const char *const settings[] = {"CXX", "CXXFLAGS", "VERILATOR_ROOT", NULL};
    uint64_t key =
        hcl__hash_file_stamp(hcl__hash_settings(0, settings), hcl__find_on_path(ctx, "verilator"));
    flow->kind = "verilator";
    flow->goal = flow->host = options->waveform ? "build/trace/host" : "build/hw_emu/host";
    flow->key =
        hcl__hash_piece(hcl__hash_piece(key, flow->host), hcl__setting("VERILATOR_FLAGS", ""));
    flow->precompiled = hcl__format(ctx, "headers-%016" PRIx64, key);
    hcl__add_item(ctx, &flow->make_arguments, "-j2");
    hcl__add_item(ctx, &flow->make_arguments, "PRECOMPILED=../%s", flow->precompiled);
    hcl__add_item(ctx, &flow->make_arguments, "TRACE=%s", options->waveform ? "1" : "");
    hcl__add_item(ctx, &flow->make_environment, "CFLAGS=%s", hcl__setting("CFLAGS", "-O0"));
    hcl__add_item(ctx, &flow->host_environment, "HCL_SEED=%" PRIu64, options->seed);
    hcl__add_item(ctx, &flow->host_environment, "HCL_STALLS=%d", options->stalls);
    const char *file = options->waveform ? options->waveform : "";
    if (options->waveform && *file != '/') /* the host runs in another folder */
        file = hcl__join_path(ctx, hcl__resolve_path(ctx, "."), file);
    hcl__add_item(ctx, &flow->host_environment, "HCL_WAVEFORM=%s", file);
}

/* Fails if a tool is missing. */
static hcl__flow hcl__plan_flow(hcl__ctx *ctx, const char *name, hcl__target target,
                                const hcl_run_options *options) {
    static const char *const host_settings[] = {"CC", "CFLAGS", "LDFLAGS", NULL};
    hcl_mode mode = options->mode;
    hcl__flow flow = {.mode = mode, .kind = hcl__mode_names[mode], .goal = hcl__mode_names[mode]};
    hcl__need_toolchain(ctx, mode, target);
    if (mode == HCL_CPU)
        hcl__plan_native(ctx, &flow);
    else if (target.backend == HCL__VERILOG)
        hcl__plan_verilator(ctx, &flow, options);
    else if (mode == HCL_SW_EMU && hcl__is_opencl(target.backend))
        hcl__plan_opencl_emulation(ctx, &flow);
    else if (mode == HCL_SW_EMU)
        hcl__plan_cpp_emulation(ctx, &flow);
    else if (target.backend == HCL__INTEL_OPENCL)
        hcl__plan_aoc(ctx, &flow, hcl__identifier_stem(ctx, name));
    else
        hcl__plan_vitis(ctx, &flow, hcl__identifier_stem(ctx, name), target.platform);
    flow.key = hcl__hash_settings(flow.key, host_settings);
    return flow;
}

/* Fails if the project in `folder` is built, but only the user can take the next step. */
static void hcl__need_reachable_board(hcl__ctx *ctx, const hcl__flow *flow,
                                      const hcl__platform *platform, const char *folder) {
    if (flow->vendor && hcl__host_is_embedded(platform))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the design is built, but its host runs on the Arm processor of %s, which a "
                       "generator cannot reach" HCL__HELP
                       "boot build/%s/package/sd_card.img, as README.md in %s explains",
                       platform->name, hcl__mode_names[flow->mode],
                       hcl__path_for_shell(ctx, folder));
    if (flow->mode == HCL_HW && platform->host == HCL__CLOUD_HOST &&
        !hcl__path_exists(hcl__join_path(ctx, folder, flow->binary)))
        hcl__fail_with(
            ctx, HCL_MISSING_TOOL,
            "the design is built, but %s loads only an image that AWS has made" HCL__HELP
            "run make -C %s afi S3_BUCKET=..., and try again once the image is available",
            platform->name, hcl__path_for_shell(ctx, folder));
}

#endif
