// The Vitis HLS kernel of gemm, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

// Floats round after every operation: no multiply may be fused with an add.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

static void load_A(const float A[10][4], float A_local[8][4], int io) {
#pragma HLS inline off
    if (io < 2) {
        load_A_i0: for (int i0 = 0; i0 < 8; i0++) {
#pragma HLS pipeline off
            if (8 * io + i0 < 10) {
                load_A_i1: for (int i1 = 0; i1 < 4; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                    A_local[i0][i1] = A[8 * io + i0][i1];
                }
            }
        }
    }
}

static void compute_C(const float A_local[8][4], const float B_local[4][9], float C[10][9],
        bool io) {
#pragma HLS inline off
    float C_local[8][9];
#pragma HLS array_partition variable=C_local complete dim=1
    float C_sum[8][9];
#pragma HLS array_partition variable=C_sum complete dim=1
    C_j: for (int j = 0; j < 9; j++) {
#pragma HLS pipeline II=1
        C_sum[0][j] = 0.0f;
        C_sum[1][j] = 0.0f;
        if (8 * io < 8) {
            C_sum[2][j] = 0.0f;
        }
        if (8 * io < 7) {
            C_sum[3][j] = 0.0f;
        }
        if (8 * io < 6) {
            C_sum[4][j] = 0.0f;
        }
        if (8 * io < 5) {
            C_sum[5][j] = 0.0f;
        }
        if (8 * io < 4) {
            C_sum[6][j] = 0.0f;
        }
        if (8 * io < 3) {
            C_sum[7][j] = 0.0f;
        }
    }

    C_k: for (int k = 0; k < 4; k++) {
        C_j_1: for (int j = 0; j < 9; j++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            C_sum[0][j] += A_local[0][k] * B_local[k][j];
            C_sum[1][j] += A_local[1][k] * B_local[k][j];
            if (8 * io < 8) {
                C_sum[2][j] += A_local[2][k] * B_local[k][j];
            }
            if (8 * io < 7) {
                C_sum[3][j] += A_local[3][k] * B_local[k][j];
            }
            if (8 * io < 6) {
                C_sum[4][j] += A_local[4][k] * B_local[k][j];
            }
            if (8 * io < 5) {
                C_sum[5][j] += A_local[5][k] * B_local[k][j];
            }
            if (8 * io < 4) {
                C_sum[6][j] += A_local[6][k] * B_local[k][j];
            }
            if (8 * io < 3) {
                C_sum[7][j] += A_local[7][k] * B_local[k][j];
            }
        }
    }

    C_j_2: for (int j = 0; j < 9; j++) {
#pragma HLS pipeline II=1
        C_local[0][j] = C_sum[0][j];
        C_local[1][j] = C_sum[1][j];
        if (8 * io < 8) {
            C_local[2][j] = C_sum[2][j];
        }
        if (8 * io < 7) {
            C_local[3][j] = C_sum[3][j];
        }
        if (8 * io < 6) {
            C_local[4][j] = C_sum[4][j];
        }
        if (8 * io < 5) {
            C_local[5][j] = C_sum[5][j];
        }
        if (8 * io < 4) {
            C_local[6][j] = C_sum[6][j];
        }
        if (8 * io < 3) {
            C_local[7][j] = C_sum[7][j];
        }
    }

    store_C_i0: for (int i0 = 0; i0 < 8; i0++) {
#pragma HLS pipeline off
        if (8 * io + i0 < 10) {
            store_C_i1: for (int i1 = 0; i1 < 9; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                C[8 * io + i0][i1] = C_local[i0][i1];
            }
        }
    }
}

extern "C" void gemm_kernel(const float A[10][4], const float B[4][9], float C[10][9]) {
#pragma HLS interface m_axi port=A offset=slave bundle=gmem0 depth=40
#pragma HLS interface m_axi port=B offset=slave bundle=gmem1 depth=36
#pragma HLS interface m_axi port=C offset=slave bundle=gmem2 depth=90
#pragma HLS interface s_axilite port=A bundle=control
#pragma HLS interface s_axilite port=B bundle=control
#pragma HLS interface s_axilite port=C bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    float B_local[4][9];
    load_B_i0: for (int i0 = 0; i0 < 4; i0++) {
        load_B_i1: for (int i1 = 0; i1 < 9; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            B_local[i0][i1] = B[i0][i1];
        }
    }

    float A_local_ping[8][4]; // for even iterations
#pragma HLS array_partition variable=A_local_ping complete dim=1
    float A_local_pong[8][4]; // for odd iterations
#pragma HLS array_partition variable=A_local_pong complete dim=1
    load_A(A, A_local_ping, 0);
    C_io: for (int io = 0; io < 2; io++) {
#pragma HLS pipeline off
        if (io == 0) {
            // These calls are independent, so they overlap.
            load_A(A, A_local_pong, io + 1);
            compute_C(A_local_ping, B_local, C, io != 0);
        } else {
            // These calls are independent, so they overlap.
            load_A(A, A_local_ping, io + 1);
            compute_C(A_local_pong, B_local, C, io != 0);
        }
    }
}
