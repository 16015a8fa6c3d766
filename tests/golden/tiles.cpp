// The Vitis HLS kernel of tiles, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

static void load_A(const int8_t A[8][4], int8_t A_local[2][4], int io) {
#pragma HLS inline off
    if (io < 4) {
        load_A_i0: for (int i0 = 0; i0 < 2; i0++) {
            load_A_i1: for (int i1 = 0; i1 < 4; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                A_local[i0][i1] = A[2 * io + i0][i1];
            }
        }
    }
}

static void compute_C(const int8_t A_local[2][4], const int8_t B_local[4][6], int32_t C[8][6],
        int io) {
#pragma HLS inline off
    C_ii: for (int ii = 0; ii < 2; ii++) {
        C_j: for (int j = 0; j < 6; j++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            C[2 * io + ii][j] = A_local[ii][0] * B_local[0][j] + A_local[ii][1] * B_local[1][j] +
                    A_local[ii][2] * B_local[2][j] + A_local[ii][3] * B_local[3][j];
        }
    }
}

extern "C" void tiles_kernel(const int8_t A[8][4], const int8_t B[4][6], int32_t C[8][6]) {
#pragma HLS interface m_axi port=A offset=slave bundle=gmem0 depth=32
#pragma HLS interface m_axi port=B offset=slave bundle=gmem1 depth=24
#pragma HLS interface m_axi port=C offset=slave bundle=gmem2 depth=48
#pragma HLS interface s_axilite port=A bundle=control
#pragma HLS interface s_axilite port=B bundle=control
#pragma HLS interface s_axilite port=C bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    int8_t B_local[4][6];
#pragma HLS array_partition variable=B_local complete dim=1
    load_B_i0: for (int i0 = 0; i0 < 4; i0++) {
        load_B_i1: for (int i1 = 0; i1 < 6; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            B_local[i0][i1] = B[i0][i1];
        }
    }

    int8_t A_local_ping[2][4]; // for even iterations
#pragma HLS array_partition variable=A_local_ping complete dim=2
    int8_t A_local_pong[2][4]; // for odd iterations
#pragma HLS array_partition variable=A_local_pong complete dim=2
    load_A(A, A_local_ping, 0);
    C_io: for (int io = 0; io < 4; io++) {
#pragma HLS pipeline off
        if ((io & 1) == 0) {
            // These calls are independent, so they overlap.
            load_A(A, A_local_pong, io + 1);
            compute_C(A_local_ping, B_local, C, io);
        } else {
            // These calls are independent, so they overlap.
            load_A(A, A_local_ping, io + 1);
            compute_C(A_local_pong, B_local, C, io);
        }
    }
}
