// Lanes: one request gives a wide datapath on an FPGA, and SIMD vectors on a processor.
//
//     cc -std=c11 -I. examples/08_lanes.c -lm -o blend
//     ./blend ir LANES=4    shows ports that move four pixels in a word
//     ./blend run --mode cpu --repeat 10
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(blend) {
    HCL_PARAM(N, 4096);
    HCL_PARAM(LANES, 16);

    HCL_INPUT(front, hcl_uint(8), N);
    HCL_INPUT(back, hcl_uint(8), N);
    HCL_INPUT(alpha, hcl_ufixed(8, 8)); // with no dimensions, a scalar given at run time

    // The algorithm speaks of one pixel, whatever the number of lanes.
    HCL_COMPUTE(mixed, hcl_round(hcl_uint(8)), (i, N)) {
        HCL_YIELD(back[i] + alpha * (front[i] - back[i]));
    }
    HCL_OUTPUT(mixed);

    HCL_SCHEDULE(wide) {
        hcl_vectorize(mixed, "i", LANES); // i now counts vectors
        hcl_pipeline(mixed, "i");         // and one leaves each cycle
    }
}
