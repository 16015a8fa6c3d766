// A radix-2 FFT of each frame, divided by its length so that nothing overflows.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>
#include <stdlib.h>

// The first half of the n roots of unity, clockwise, as cosines and sines.
static hcl_tensor roots_of_unity(hcl_type type, int n) {
    double *parts = malloc(n * sizeof *parts);
    for (int k = 0; parts && k < n / 2; k++) {
        parts[2 * k] = cos(2 * acos(-1) * k / n);
        parts[2 * k + 1] = -sin(2 * acos(-1) * k / n);
    }
    HCL_CONST_FROM(roots, type, (n / 2, 2), parts);
    free(parts);
    return roots;
}

HCL_GENERATOR(fft) {
    HCL_PARAM(FRAMES, 128);
    HCL_PARAM(LOG_N, 8);
    HCL_PARAM(BITS, 16);
    if (LOG_N < 1 || LOG_N > 20) {
        hcl_refuse("a frame cannot have 2^%d samples" HCL_HELP "give LOG_N from 1 to 20", LOG_N);
        return;
    }
    const int N = 1 << LOG_N;
    const hcl_type real = hcl_round_even(hcl_fixed(BITS, BITS - 2));
    HCL_STRUCT(pair, (re, real), (im, real));
    hcl_tensor roots = roots_of_unity(real, N);
    HCL_BIND(N, roots);

    HCL_INPUT(signal, pair, FRAMES, N);  // of modulus below 2
    HCL_TENSOR(spectrum, pair, FRAMES, N);
    HCL_STAGE(transform) {
        HCL_FOR((f, FRAMES)) {
            HCL_COMPUTE(frame, pair, (n, N)) { HCL_YIELD(signal[f][n]); }
            HCL_SCHEDULE(fpga) { hcl_pipeline(frame, "n"); }

            // In Pease's form every pass reads and writes in the same pattern.
            hcl_tensor from = frame;
            for (int pass = 0; pass < LOG_N; pass++) HCL_SCOPE {
                HCL_BIND(from, pass);
                HCL_TENSOR(to, pair, N);
                HCL_STAGE(butterflies) {
                    HCL_FOR((j, N / 2)) {
                        HCL_LET(a, from[j]);
                        HCL_LET(b, from[j + N / 2]);
                        HCL_LET(c, roots[j >> pass << pass][0]);
                        HCL_LET(s, roots[j >> pass << pass][1]);
                        HCL_LET(re, a.re - b.re);
                        HCL_LET(im, a.im - b.im);
                        HCL_DO(to[2 * j] = pair((a.re + b.re) * 0.5, (a.im + b.im) * 0.5));
                        HCL_DO(to[2 * j + 1] = pair((re * c - im * s) * 0.5, (re * s + im * c) * 0.5));
                    }
                }
                HCL_SCHEDULE(fpga) {
                    hcl_partition(to, 0, .cyclic = 2);
                    hcl_pipeline(butterflies, "j", .ii = 1);
                }
                from = to;
            }

            // That leaves each frequency at the address with its bits reversed.
            HCL_BIND(from);
            HCL_FOR((k, N)) {
                HCL_DO(spectrum[f][k] = from[sum((i, LOG_N), (k >> i & 1) << (LOG_N - 1 - i))]);
            }
        }
    }
    HCL_OUTPUT(spectrum);

    // One sample a cycle: each pass has its own butterfly, and works on its own frame.
    HCL_SCHEDULE(fpga) {
        hcl_pipeline(transform, "k");
        hcl_dataflow(transform, "f");
    }
}
