// Jacobi's iteration for the heat equation: a chain of five-point stencils, with a fixed border.
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(jacobi) {
    HCL_PARAM(H, 256);
    HCL_PARAM(W, 256);
    HCL_PARAM(STEPS, 4);
    HCL_PARAM(LANES, 4);

    HCL_INPUT(grid, hcl_float(32), H, W);
    HCL_SCHEME(fixed) { hcl_quantize(grid, hcl_round(hcl_fixed(16, 14))); }

    // This C loop makes a stage for each step, and each brings its part of the schedules.
    hcl_tensor old = grid;
    for (int i = 0; i < STEPS; i++) HCL_SCOPE {
        HCL_BIND(old);
        HCL_COMPUTE(step, hcl_type_of(grid), (y, H), (x, W)) {
            HCL_YIELD(y == 0 || y == H - 1 || x == 0 || x == W - 1
                          ? old[y][x]
                          : ((old[y - 1][x] + old[y + 1][x]) + (old[y][x - 1] + old[y][x + 1])) * 0.25);
        }

        // LANES points a cycle go through all the steps, each of which holds two rows.
        HCL_SCHEDULE(fpga) {
            hcl_vectorize(step, "x", LANES);
            hcl_reuse_at(hcl_reuse_at(old, step, "y"), step, "x");
            hcl_pipeline(step, "x", .ii = 1);
            if (i > 0)
                hcl_stream(old);
        }
        HCL_SCHEDULE(cpu) {
            hcl_vectorize(step, "x", 16);
            hcl_parallel(step, "y");
        }
        old = step;
    }
    hcl_name(old, "relaxed");
    HCL_OUTPUT(old);
}
