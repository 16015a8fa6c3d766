// Cosine and sine by CORDIC: each step turns a vector by atan(2^-i), with shifts and additions.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>

HCL_GENERATOR(cordic) {
    HCL_PARAM(N, 4096);
    HCL_PARAM(STEPS, 16);  // each gives about one more bit
    if (STEPS < 1 || STEPS > 64)
        hcl_refuse("cannot take %d steps" HCL_HELP "give STEPS from 1 to 64", STEPS);
    const hcl_type real = hcl_fixed(32, 29);

    double radians[64], gain = 1;
    for (int i = 0; i < 64; i++) {
        radians[i] = atan(ldexp(1, -i));
        gain *= i < STEPS ? cos(radians[i]) : 1;
    }
    HCL_CONST_FROM(turns, real, (64), radians);
    const double half_pi = acos(0);
    HCL_BIND(gain, half_pi);

    HCL_INPUT(angle, real, N);  // radians, from -pi to pi
    HCL_TENSOR(cosine, real, N);
    HCL_TENSOR(sine, real, N);
    HCL_STAGE(rotate) {
        HCL_FOR((n, N)) {
            // The steps reach only 100 degrees, so start a quarter turn toward the angle.
            HCL_LET(target, angle[n]);
            HCL_LET(quarter, cast(hcl_type_of(angle), half_pi));
            HCL_VAR(x, real, 0);
            HCL_VAR(y, real, target < 0 ? -gain : gain);
            HCL_VAR(left, real, target < 0 ? target + quarter : target - quarter);
            HCL_FOR((i, STEPS)) {
                HCL_LET(dx, y >> i);
                HCL_LET(dy, x >> i);
                HCL_DO(x += left < 0 ? dx : -dx);
                HCL_DO(y += left < 0 ? -dy : dy);
                HCL_DO(left += left < 0 ? turns[i] : -turns[i]);
            }
            HCL_DO(cosine[n] = x);
            HCL_DO(sine[n] = y);
        }
    }
    HCL_OUTPUT(cosine, sine);

    HCL_SCHEME(q14) {
        hcl_quantize(angle, hcl_fixed(16, 13));
        hcl_quantize(turns, hcl_ufixed(18, 18));
        hcl_quantize(hcl_find_tensor("rotate.left"), hcl_fixed(20, 18));
        hcl_quantize(hcl_find_tensor("rotate.x"), hcl_fixed(20, 18));
        hcl_quantize(hcl_find_tensor("rotate.y"), hcl_fixed(20, 18));
        hcl_quantize(cosine, hcl_round(hcl_fixed(16, 14)));
        hcl_quantize(sine, hcl_round(hcl_fixed(16, 14)));
    }

    // One angle a cycle, through a copy of the adders for each step.
    HCL_SCHEDULE(fpga) {
        hcl_pipeline(rotate, "n", .ii = 1);
    }

    HCL_SCHEDULE(cpu) {
        hcl_unroll(rotate, "i");
        hcl_vectorize(rotate, "n", 16);
    }
}
