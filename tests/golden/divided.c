// Two kernels with a host stage between them, an AXI stream, a port of words and a chosen bank.
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(divided) {
    HCL_PARAM(HBM, 1);
    HCL_INPUT(A, hcl_int(8), 100);
    HCL_COMPUTE(squares, hcl_int(16), (i, 100)) { HCL_YIELD(A[i] * A[i]); }
    HCL_COMPUTE(mean, hcl_int(16), (i, 1)) { HCL_YIELD(sum((j, 100), squares[j]) / 100); }
    HCL_COMPUTE(B, hcl_int(16), (i, 100)) { HCL_YIELD(squares[i] - mean[0]); }
    HCL_OUTPUT(B);

    HCL_SCHEDULE(placed) {
        hcl_to(A, HCL_DEVICE, .mode = HCL_STREAM);
        hcl_to(mean, HCL_DEVICE);
        hcl_to(B, HCL_HOST, .width = 64, .memory = HBM ? "HBM[0:3]" : NULL);
    }
}
