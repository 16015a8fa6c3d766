/* hcl/target/platform.h - the boards and back ends that a design can be built for. */
#ifndef HCL__TARGET_PLATFORM_H
#define HCL__TARGET_PLATFORM_H

#include "../base/context.h"

typedef enum {
    HCL__VITIS_HLS,
    HCL__XILINX_OPENCL,
    HCL__INTEL_OPENCL,
    HCL__VERILOG,
    HCL__C
} hcl__backend;

static const char *const hcl__backend_names[] = {"vitis-hls", "xilinx-opencl", "intel-opencl",
                                                 "verilog", "c"};

static bool hcl__is_opencl(hcl__backend backend) {
    return backend == HCL__XILINX_OPENCL || backend == HCL__INTEL_OPENCL;
}

static bool hcl__has_only_c_types(hcl__backend backend) {
    return hcl__is_opencl(backend) || backend == HCL__C;
}

/* Where the host program runs. */
typedef enum {
    HCL__NO_HOST,
    HCL__CARD_HOST,  /* in the computer that holds the card */
    HCL__CLOUD_HOST, /* likewise, but the provider makes the image that it loads */
    HCL__ARM64_HOST, /* on the chip's own processor */
    HCL__ARM32_HOST
} hcl__host_kind;

typedef struct {
    const char *name;
    hcl__backend backend; /* the default */
    const char *part;     /* the chip */
    const char *board;    /* the vendor's name for its platform or board package */
    hcl__host_kind host;
    int ddr_banks, hbm_banks, plram_banks; /* that a link configuration may choose among */
    int ddr_gib;                           /* in each bank */
    int clock_mhz;                         /* that kernels are built for */
    int64_t block_rams, block_ram_bits;    /* of the whole chip; no RAM at all means no limit */
    int64_t ultra_rams;                    /* of 288 Kb */
    int64_t luts, flip_flops, dsps; /* an iCE40's logic cell is one of each of the first two */
} hcl__platform;

/* The first is the default. */
static const hcl__platform hcl__platforms[] = {
    {"u280", HCL__VITIS_HLS, "xcu280-fsvh2892-2L-e", "xilinx_u280_gen3x16_xdma_1_202211_1",
     HCL__CARD_HOST, 2, 32, 6, 16, 300, 4032, 18432, 960, 1303680, 2607360, 9024},
    {"u250", HCL__VITIS_HLS, "xcu250-figd2104-2L-e", "xilinx_u250_gen3x16_xdma_4_1_202210_1",
     HCL__CARD_HOST, 4, 0, 4, 16, 300, 5376, 18432, 1280, 1728000, 3456000, 12288},
    {"aws-f1", HCL__VITIS_HLS, "xcvu9p-flgb2104-2-i", "xilinx_aws-vu9p-f1_shell-v04261818_201920_2",
     HCL__CLOUD_HOST, 4, 0, 3, 16, 250, 4320, 18432, 960, 1182240, 2364480, 6840},
    {"zcu102", HCL__VITIS_HLS, "xczu9eg-ffvb1156-2-e", "xilinx_zcu102_base_202310_1",
     HCL__ARM64_HOST, 0, 0, 0, 0, 150, 1824, 18432, 0, 274080, 548160, 2520},
    {"zc706", HCL__VITIS_HLS, "xc7z045ffg900-2", "xilinx_zc706_base_202020_1", HCL__ARM32_HOST, 0,
     0, 0, 0, 100, 1090, 18432, 0, 218600, 437200, 900},
    {"arria10", HCL__INTEL_OPENCL, "10AX115N2F40E2LG", "pac_a10", HCL__CARD_HOST, 2, 0, 0, 4, 240,
     2713, 20480, 0, 854400, 1708800, 1518},
    {"stratix10", HCL__INTEL_OPENCL, "1SX280HN2F43E2VG", "pac_s10_dc", HCL__CARD_HOST, 4, 0, 0, 8,
     300, 11721, 20480, 0, 1866240, 3732480, 5760},
    {"ecp5-85k", HCL__VERILOG, "LFE5U-85F", NULL, HCL__NO_HOST, 0, 0, 0, 0, 100, 208, 18432, 0,
     83640, 83640, 156},
    {"ice40-hx8k", HCL__VERILOG, "iCE40HX8K", NULL, HCL__NO_HOST, 0, 0, 0, 0, 100, 32, 4096, 0,
     7680, 7680, 0},
    {"cpu", HCL__C, NULL, NULL, HCL__NO_HOST, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
};

/* A vendor's back end serves only that vendor's boards. */
static bool hcl__builds_for(hcl__backend backend, const hcl__platform *platform) {
    if (backend == HCL__VERILOG || backend == HCL__C)
        return true;
    return platform->backend == (backend == HCL__XILINX_OPENCL ? HCL__VITIS_HLS : backend);
}

/* A processor has no clock for kernels. */
static int hcl__simulated_mhz(const hcl__platform *platform) {
    return platform->clock_mhz ? platform->clock_mhz : 100;
}

typedef enum { HCL__ICE40_FABRIC, HCL__ECP5_FABRIC, HCL__VENDOR_FABRIC } hcl__fabric;

static hcl__fabric hcl__fabric_of(const hcl__platform *platform) {
    if (platform->backend != HCL__VERILOG)
        return HCL__VENDOR_FABRIC;
    return platform->dsps ? HCL__ECP5_FABRIC : HCL__ICE40_FABRIC;
}

/* All that lowering needs to know of where the design goes. */
typedef struct {
    const hcl__platform *platform;
    hcl__backend backend;
    bool flatten;
} hcl__target;

static hcl__target hcl__on_processor(hcl__target target) {
    return (hcl__target){&hcl__platforms[HCL__COUNT_OF(hcl__platforms) - 1], HCL__C,
                         target.flatten};
}

#endif
