// A low-pass FIR filter between two AXI streams.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>
#include <stdlib.h>

// A sinc under a Hamming window, with a gain of 1. The cutoff is a fraction of the sample rate.
static void design_low_pass(double *taps, int count, double cutoff) {
    const double pi = acos(-1);
    double gain = 0;
    for (int k = 0; k < count; k++) {
        double t = k - (count - 1) / 2.0, window = 0.54 + 0.46 * cos(2 * pi * t / fmax(count - 1, 1));
        gain += taps[k] = window * (t == 0 ? 2 * cutoff : sin(2 * pi * cutoff * t) / (pi * t));
    }
    for (int k = 0; k < count; k++)
        taps[k] /= gain;
}

HCL_GENERATOR(fir) {
    HCL_PARAM(N, 16384);
    HCL_PARAM(TAPS, 31);
    HCL_PARAM(CUTOFF_PERCENT, 11);

    double *response = calloc(TAPS > 0 ? TAPS : 1, sizeof *response);
    if (!response)
        return;
    design_low_pass(response, TAPS, CUTOFF_PERCENT / 100.0);
    HCL_CONST_FROM(taps, hcl_float(32), (TAPS), response);
    free(response);

    HCL_INPUT(samples, hcl_float(32), N);
    HCL_COMPUTE(filtered, hcl_float(32), (n, N)) {
        HCL_YIELD(sum((k, TAPS), taps[k] * (n >= k ? samples[n - k] : 0)));
    }
    HCL_OUTPUT(filtered);

    HCL_SCHEME(q15) {
        hcl_quantize(samples, hcl_saturate(hcl_fixed(16, 15)));
        hcl_quantize(taps, hcl_fixed(18, 16));
        hcl_quantize(filtered, hcl_saturate(hcl_round(hcl_fixed(16, 15))));
    }

    // One sample a cycle.
    HCL_SCHEDULE(fpga) {
        hcl_reuse_at(samples, filtered, "n");
        hcl_pipeline(filtered, "n", .ii = 1);
        hcl_to(samples, HCL_DEVICE, .mode = HCL_STREAM);
        hcl_to(filtered, HCL_HOST, .mode = HCL_STREAM);
    }

    HCL_SCHEDULE(cpu) {
        hcl_vectorize(filtered, "n", 32);
    }
}
