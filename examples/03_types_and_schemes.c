// Types and schemes: write the algorithm once, and choose its number formats apart from it.
//
//     cc -std=c11 -I. examples/03_types_and_schemes.c -lm -o luma
//     ./luma ir                   in floats
//     ./luma ir --scheme fixed    in integers, each as wide as it must be
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(luma) {
    HCL_PARAM(N, 1024);

    HCL_INPUT(rgb, hcl_float(32), N, 3);
    HCL_CONST(weights, hcl_float(32), (3), 0.299, 0.587, 0.114);

    // In fixed point the products and their sum are exact. Bits are lost only in the store.
    HCL_COMPUTE(grey, hcl_type_of(rgb), (i, N)) {
        HCL_YIELD(sum((c, 3), rgb[i][c] * weights[c]));
    }
    HCL_OUTPUT(grey);

    // hcl_ufixed(8, 8) has 8 bits, all of them after the binary point. By default a store drops low
    // bits and wraps; `grey` takes its type from `rgb`, and so rounds and saturates.
    HCL_SCHEME(fixed) {
        hcl_quantize(rgb, hcl_saturate(hcl_round(hcl_ufixed(8, 8))));
        hcl_quantize(weights, hcl_ufixed(10, 10));
    }

    HCL_SCHEDULE(fpga) { hcl_pipeline(grey, "i"); }
}
