// Reuse: line buffers and a window let a stencil read each pixel once.
//
//     cc -std=c11 -I. examples/05_reuse.c -lm -o dilate
//     ./dilate ir H=8 W=8    shows image_lines and image_window
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(dilate) {
    HCL_PARAM(H, 48);
    HCL_PARAM(W, 64);

    HCL_INPUT(image, hcl_uint(8), H, W);

    // The brightest of nine neighbours. Clamped subscripts repeat the border.
    HCL_COMPUTE(brightest, hcl_uint(8), (y, H), (x, W)) {
        HCL_YIELD(reduce_max((r, -1, 2), (c, -1, 2),
                             image[clamp(y + r, 0, H - 1)][clamp(x + c, 0, W - 1)]));
    }
    HCL_OUTPUT(brightest);

    // Without the first two lines hcl refuses the third: nine reads cannot share one port.
    HCL_SCHEDULE(fpga) {
        hcl_tensor lines = hcl_reuse_at(image, brightest, "y"); // two rows, in RAM
        hcl_reuse_at(lines, brightest, "x");                    // 3 x 3, in registers
        hcl_pipeline(brightest, "x", .ii = 1);
    }
}
