// Row tiles of a matrix product, prefetched into a double buffer.
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(tiles) {
    HCL_INPUT(A, hcl_int(8), 8, 4);
    HCL_INPUT(B, hcl_int(8), 4, 6);
    HCL_COMPUTE(C, hcl_int(18), (i, 8), (j, 6)) {
        HCL_YIELD(sum((k, 4), A[i][k] * B[k][j]));
    }
    HCL_OUTPUT(C);

    HCL_SCHEDULE(fpga) {
        hcl_split(C, "i", 2);
        hcl_buffer_at(B, C, NULL);
        hcl_double_buffer(hcl_buffer_at(A, C, "io"));
        hcl_pipeline(C, "j");
    }
}
