// Loop schedules: split, reorder and pipeline loops by name. The result stays the same.
//
//     cc -std=c11 -I. examples/04_loop_schedules.c -lm -o product
//     ./product ir --schedule none    three plain loops
//     ./product ir                    the loops as they are built
//     ./product check
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(product) {
    HCL_PARAM(N, 32);

    HCL_INPUT(A, hcl_int(8), N, N);
    HCL_INPUT(B, hcl_int(8), N, N);
    HCL_COMPUTE(C, hcl_int(32), (i, N), (j, N)) {
        HCL_YIELD(sum((k, N), A[i][k] * B[k][j]));
    }
    HCL_OUTPUT(C);

    // Four multiply-adds a cycle.
    HCL_SCHEDULE(fpga) {
        hcl_split(C, "j", 4);                  // j becomes jo and ji; 4 need not divide N
        hcl_reorder(C, "k", "jo", "ji");       // the sum's loop is a loop like any other
        hcl_pipeline(C, "jo");                 // unrolls ji, which is inside it
        hcl_buffer_at(B, C, NULL);             // on chip, in banks that give four at once
    }

    // A design may have several schedules: choose this one with --schedule cpu.
    HCL_SCHEDULE(cpu) {
        hcl_reorder(C, "k", "j");
        hcl_vectorize(C, "j", 8);
        hcl_parallel(C, "i");
    }
}
