// Host and device: say where a tensor crosses, and hcl divides the stages between the two.
//
//     cc -std=c11 -I. examples/10_host_and_device.c -lm -o loudness
//     ./loudness ir    prints each part under "# on the device" or "# on the host"
//     ./loudness       writes loudness.prj/, whose host runs the last stage in C
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(loudness) {
    HCL_PARAM(BLOCKS, 8);
    HCL_PARAM(N, 256);

    HCL_INPUT(samples, hcl_int(16), BLOCKS, N);

    // Much data and simple arithmetic suit the device.
    HCL_COMPUTE(energy, hcl_uint(64), (b, BLOCKS)) {
        HCL_YIELD(sum((i, N), samples[b][i] * samples[b][i]));
    }
    // A square root for each block is not worth its hardware.
    HCL_COMPUTE(rms, hcl_float(64), (b, BLOCKS)) {
        HCL_YIELD(sqrt(cast(hcl_float(64), energy[b]) / N));
    }
    HCL_OUTPUT(rms);

    HCL_SCHEDULE(fpga) {
        hcl_to(samples, HCL_DEVICE, .mode = HCL_STREAM); // an AXI stream, not a memory port
        hcl_to(energy, HCL_HOST);                        // so what reads it runs on the host
        hcl_pipeline(energy, "i");
    }
}
