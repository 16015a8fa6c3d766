// Imperative code: an HCL_STAGE has variables, updates in place, and control flow at run time.
//
//     cc -std=c11 -I. examples/02_imperative_code.c -lm -o median
//     ./median ir --schedule none    prints the statements that were recorded
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(median) {
    HCL_PARAM(N, 1000);
    const hcl_type counter = hcl_uint(32);

    HCL_INPUT(pixels, hcl_uint(8), N);

    // A compute cannot write where its data says, so a histogram needs a stage.
    HCL_TENSOR(counts, counter, 256); // starts as zeros
    HCL_STAGE(tally) {
        HCL_FOR((i, N)) { HCL_DO(counts[pixels[i]] += 1); }
    }

    // C's own `for` and `if` would run now, in the generator. These run in the hardware.
    HCL_VAR(middle, hcl_uint(8), 0);
    HCL_STAGE(search) {
        HCL_VAR(seen, counter, 0);
        HCL_FOR((level, 256)) {
            HCL_DO(seen += counts[level]);
            HCL_IF(2 * seen >= N) {
                HCL_DO(middle = level);
                HCL_BREAK();
            }
        }
    }
    HCL_OUTPUT(middle);

    HCL_SCHEDULE(fpga) { hcl_pipeline(tally, "i"); }
}
