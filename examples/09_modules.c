// Modules: a C helper is copied at each use, but an HCL_DEF is emitted once and called.
//
//     cc -std=c11 -I. examples/09_modules.c -lm -o nearer
//     ./nearer ir    shows one `distance`, and two calls of it
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(nearer) {
    HCL_PARAM(N, 100);
    HCL_PARAM(D, 16);
    const hcl_type coordinate = hcl_uint(8);

    // A tensor, or a slice of one, goes by reference; a scalar would go by value.
    HCL_DEF(distance, hcl_uint(32)) {
        HCL_ARG(a, coordinate, D);
        HCL_ARG(b, coordinate, D);
        HCL_RETURN(sum((d, D), abs(a[d] - b[d])));
    }

    HCL_INPUT(points, coordinate, N, D);
    HCL_INPUT(home, coordinate, D);
    HCL_INPUT(work, coordinate, D);
    HCL_COMPUTE(nearer_home, hcl_uint(1), (i, N)) {
        HCL_YIELD(distance(points[i], home) < distance(points[i], work));
    }
    HCL_OUTPUT(nearer_home);

    // A module is scheduled like a stage, for all its calls.
    HCL_SCHEDULE(fpga) { hcl_pipeline(distance, "d"); }
}
