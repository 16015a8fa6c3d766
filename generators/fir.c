// A low-pass FIR filter between two AXI streams.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>

enum { MOST_TAPS = 4096 };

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
    if (TAPS < 1 || TAPS > MOST_TAPS || CUTOFF_PERCENT < 1 || CUTOFF_PERCENT > 50) {
        hcl_refuse("cannot design that filter" HCL_HELP
                   "give TAPS from 1 to %d, and CUTOFF_PERCENT from 1 to 50", MOST_TAPS);
        return;
    }

    double response[MOST_TAPS];
    design_low_pass(response, TAPS, CUTOFF_PERCENT / 100.0);
    HCL_CONST_FROM(taps, hcl_float(32), (TAPS), &response[0]);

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
