// The Vitis HLS kernel of gemm, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

// A is fixed(16,8).
// B is fixed(16,8).
// C is fixed(32,16).
extern "C" void gemm_kernel(const int16_t A[2][4], const int16_t B[4][3], int32_t C[2][3]) {
#pragma HLS interface m_axi port=A offset=slave bundle=gmem0 depth=8
#pragma HLS interface m_axi port=B offset=slave bundle=gmem1 depth=12
#pragma HLS interface m_axi port=C offset=slave bundle=gmem2 depth=6
#pragma HLS interface s_axilite port=A bundle=control
#pragma HLS interface s_axilite port=B bundle=control
#pragma HLS interface s_axilite port=C bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    C_i: for (int i = 0; i < 2; i++) {
#pragma HLS pipeline off
        C_j: for (int j = 0; j < 3; j++) {
#pragma HLS pipeline off
            int32_t C_sum = 0;
            C_k: for (int k = 0; k < 4; k++) {
#pragma HLS pipeline off
                C_sum = int64_t(C_sum) + A[i][k] * B[k][j];
            }
            C[i][j] = C_sum;
        }
    }
}
