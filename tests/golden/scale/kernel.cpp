// The Vitis HLS kernel of scale, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <algorithm>
#include <cstdint>

// gain is fixed(12,8).
extern "C" void scale_kernel(int32_t gain, const int16_t A_0[2][2], const int16_t A_1[2][2],
        ap_int<256> total[1], int16_t B[2][4]) {
#pragma HLS interface m_axi port=A_0 offset=slave bundle=gmem0 depth=4
#pragma HLS interface m_axi port=A_1 offset=slave bundle=gmem1 depth=4
#pragma HLS interface m_axi port=total offset=slave bundle=gmem2 depth=1
#pragma HLS interface m_axi port=B offset=slave bundle=gmem3 depth=8
#pragma HLS interface s_axilite port=gain bundle=control
#pragma HLS interface s_axilite port=A_0 bundle=control
#pragma HLS interface s_axilite port=A_1 bundle=control
#pragma HLS interface s_axilite port=total bundle=control
#pragma HLS interface s_axilite port=B bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    B_y: for (int y = 0; y < 2; y++) {
#pragma HLS pipeline II=1
        B[y][0] = std::min(std::max<int>((ap_int<12>(gain) * ap_int<10>(A_0[y][0])) >> 8, -512),
                511);
        B[y][1] = std::min(std::max<int>((ap_int<12>(gain) * ap_int<10>(A_1[y][0])) >> 8, -512),
                511);
        B[y][2] = std::min(std::max<int>((ap_int<12>(gain) * ap_int<10>(A_0[y][1])) >> 8, -512),
                511);
        B[y][3] = std::min(std::max<int>((ap_int<12>(gain) * ap_int<10>(A_1[y][1])) >> 8, -512),
                511);
    }

    total[0] = ap_int<130>(ap_int<130>(total[0]) + ap_int<10>(A_0[0][0]));
}
