// Double buffers: fetch the next tile while this one is in use.
//
//     cc -std=c11 -I. examples/07_double_buffers.c -lm -o shuffle
//     ./shuffle ir    shows rows_local_ping and rows_local_pong
#define HCL_IMPLEMENTATION
#include "hcl.h"

HCL_GENERATOR(shuffle) {
    HCL_PARAM(ROWS, 16);

    HCL_INPUT(rows, hcl_int(16), ROWS, 64);
    HCL_INPUT(order, hcl_uint(6), 64);

    // Data decides the order of reading, so a row cannot stream: it has to be on chip.
    HCL_COMPUTE(shuffled, hcl_int(16), (y, ROWS), (x, 64)) { HCL_YIELD(rows[y][order[x]]); }
    HCL_OUTPUT(shuffled);

    HCL_SCHEDULE(fpga) {
        hcl_buffer_at(order, shuffled, NULL);                 // copied once
        hcl_tensor row = hcl_buffer_at(rows, shuffled, "y");  // copied in each iteration of y
        hcl_double_buffer(row);                               // ... during the one before
        hcl_pipeline(shuffled, "x");
    }
}
