// The host's side of things: a scalar, fixed point, a wide type, an in-out argument and banks.
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(scale) {
    HCL_INPUT(gain, hcl_fixed(12, 8));
    HCL_INPUT(A, hcl_int(10), 2, 4);
    HCL_INPUT(total, hcl_int(130));
    HCL_COMPUTE(B, hcl_saturate(hcl_int(10)), (y, 2), (x, 4)) {
        HCL_YIELD(gain * A[y][x]);
    }
    HCL_STAGE(add) {
        HCL_DO(total += A[0][0]);
    }
    HCL_OUTPUT(total, B);

    HCL_SCHEDULE(banks) {
        hcl_partition(A, 1, .cyclic = 2);
        hcl_unroll(B, "x");
        hcl_pipeline(B, "y");
    }
}
