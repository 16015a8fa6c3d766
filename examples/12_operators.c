// Operators: hcl/lib.h has the layers of neural networks, and they are scheduled like any stage.
//
//     cc -std=c11 -I. examples/12_operators.c -lm -o features
//     ./features check
#define HCL_IMPLEMENTATION
#include "hcl/lib.h"

HCL_GENERATOR(features) {
    HCL_PARAM(H, 32);
    HCL_PARAM(W, 32);

    HCL_INPUT(image, hcl_ufixed(8, 8), 1, H, W);
    HCL_CONST(sobel, hcl_int(3), (1, 1, 3, 3), -1, 0, 1, -2, 0, 2, -1, 0, 1);

    // With no .type, a convolution keeps every bit. This tanh is a small table, and uses no floats.
    hcl_tensor slopes = hcl_op_conv2d(image, sobel, .padding = 1);
    hcl_tensor steepest = hcl_op_max_pool2d(slopes, 2);
    hcl_tensor edges = hcl_op_tanh(steepest, .type = hcl_fixed(8, 7), .name = "edges");
    HCL_OUTPUT(edges);

    // docs/library.md names each operator's loops.
    HCL_SCHEDULE(fpga) {
        hcl_stream(slopes);
        hcl_stream(steepest);
        hcl_reuse_at(hcl_reuse_at(image, slopes, "y"), slopes, "x");
        hcl_reuse_at(hcl_reuse_at(slopes, steepest, "y"), steepest, "x");
        hcl_pipeline(slopes, "x");
        hcl_pipeline(steepest, "x");
        hcl_pipeline(edges, "i2");
    }
}
