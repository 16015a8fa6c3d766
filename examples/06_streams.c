// Streams: a FIFO replaces the array between two stages, and they then run at once.
//
//     cc -std=c11 -I. examples/06_streams.c -lm -o peaks
//     ./peaks ir       shows three processes, and each FIFO's depth
//     ./peaks check    runs them concurrently, with FIFOs of those depths
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(peaks) {
    HCL_PARAM(N, 1024);

    HCL_INPUT(samples, hcl_int(12), N);
    HCL_COMPUTE(power, hcl_uint(23), (i, N)) { HCL_YIELD(samples[i] * samples[i]); }
    HCL_COMPUTE(level, hcl_uint(23), (i, N - 7)) { HCL_YIELD(sum((k, 8), power[i + k]) >> 3); }
    HCL_COMPUTE(is_peak, hcl_uint(1), (i, N - 7)) { HCL_YIELD(power[i] > 2 * level[i]); }
    HCL_OUTPUT(is_peak);

    // `power` has two readers, so it gets two FIFOs. The one to `is_peak` must hold what `level`
    // reads ahead, or the design would deadlock; hcl works that depth out.
    HCL_SCHEDULE(fpga) {
        hcl_stream(power);
        hcl_stream(level);
        hcl_reuse_at(power, level, "i"); // a FIFO gives each element once, and in order
        hcl_pipeline(power, "i");
        hcl_pipeline(level, "i");
        hcl_pipeline(is_peak, "i");
    }
}
