// Calling from C: HCL_DESIGN has no `main`, so a program builds the design and runs it on its own
// arrays. 11_calling.py calls the same design from Python.
//
//     cc -std=c11 -I. examples/11_calling.c -lm -o scale
//     ./scale              runs it in the simulator
//     ./scale scale.prj    also writes the project
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_DESIGN(scale) {
    HCL_INPUT(gain, hcl_fixed(8, 4));
    HCL_INPUT(A, hcl_int(16), 4);
    HCL_COMPUTE(B, hcl_saturate(hcl_int(16)), (i, 4)) { HCL_YIELD(gain * A[i]); }
    HCL_OUTPUT(B);
}

int main(int argc, char **argv) {
    hcl_design *design = hcl_build("scale", scale, NULL);

    // One array for each argument, outputs last. Fixed point is given as its bits: 40 / 16 is 2.5.
    int8_t gain = 40;
    int16_t a[4] = {2, -4, 100, 30000}, b[4];
    const hcl_run_options options = {.mode = HCL_SIM}; // or HCL_CPU, HCL_HW_EMU, HCL_HW...
    if (hcl_run(design, (void *[]){&gain, a, b}, &options) == HCL_OK)
        printf("%d %d %d %d\n", b[0], b[1], b[2], b[3]);
    if (argc > 1)
        hcl_emit(design, argv[1], NULL);

    // An error sticks to the design, so one test at the end is enough.
    hcl_status status = hcl_status_of(design);
    if (status != HCL_OK)
        fprintf(stderr, "%s\n", hcl_error(design));
    hcl_free(design);
    return (int)status;
}
