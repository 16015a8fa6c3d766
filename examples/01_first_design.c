// A first design: the algorithm, then a schedule that cannot change its result.
//
//     cc -std=c11 -I. examples/01_first_design.c -lm -o smooth
//     ./smooth check    compares the scheduled design with the algorithm
//     ./smooth          writes smooth.prj/
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(smooth) {
    HCL_PARAM(N, 1024);

    HCL_INPUT(samples, hcl_int(16), N);
    HCL_COMPUTE(mean, hcl_int(16), (i, N - 3)) {
        HCL_YIELD(sum((k, 4), samples[i + k]) >> 2);
    }
    HCL_OUTPUT(mean);

    // A window of four registers, so that each sample is read once and a mean leaves each cycle.
    HCL_SCHEDULE(fpga) {
        hcl_reuse_at(samples, mean, "i");
        hcl_pipeline(mean, "i", .ii = 1);
    }
}
