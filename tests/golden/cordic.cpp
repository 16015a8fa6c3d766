// The Vitis HLS kernel of cordic, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

// angle is fixed(16,13).
// cosine is round(fixed(16,14)).
// sine is round(fixed(16,14)).
extern "C" void cordic_kernel(const int16_t angle[20], int16_t cosine[20], int16_t sine[20]) {
#pragma HLS interface m_axi port=angle offset=slave bundle=gmem0 depth=20
#pragma HLS interface m_axi port=cosine offset=slave bundle=gmem1 depth=20
#pragma HLS interface m_axi port=sine offset=slave bundle=gmem2 depth=20
#pragma HLS interface s_axilite port=angle bundle=control
#pragma HLS interface s_axilite port=cosine bundle=control
#pragma HLS interface s_axilite port=sine bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    rotate_n: for (int n = 0; n < 20; n++) {
#pragma HLS pipeline II=1
        const int16_t target = angle[n]; // fixed(16,13)
        const ap_int<19> y = target < 0 ? -159214 : 159214; // fixed(19,18)
        const ap_int<20> left = (target < 0 ? target + 12868 : target - 12868) * 32; // fixed(20,18)
        const ap_int<19> x = left < 0 ? int(y) : int(-y); // fixed(19,18)
        const ap_int<20> left_1 = left + (left < 0 ? 205887 : -205887); // fixed(20,18)
        const ap_int<18> dx = y >> 1; // fixed(18,18)
        const ap_int<18> dy = x >> 1; // fixed(18,18)
        const ap_int<19> x_1 = x + (left_1 < 0 ? int(dx) : int(-dx)); // fixed(19,18)
        const ap_int<19> y_1 = y + (left_1 < 0 ? int(-dy) : int(dy)); // fixed(19,18)
        const ap_int<20> left_2 = left_1 + (left_1 < 0 ? 121542 : -121542); // fixed(20,18)
        const ap_int<17> dx_1 = y_1 >> 2; // fixed(17,18)
        const ap_int<17> dy_1 = x_1 >> 2; // fixed(17,18)
        const ap_int<20> x_2 = x_1 + (left_2 < 0 ? int(dx_1) : int(-dx_1)); // fixed(20,18)
        const ap_int<20> y_2 = y_1 + (left_2 < 0 ? int(-dy_1) : int(dy_1)); // fixed(20,18)
        const ap_int<20> left_3 = left_2 + (left_2 < 0 ? 64220 : -64220); // fixed(20,18)
        const ap_int<17> dx_2 = y_2 >> 3; // fixed(17,18)
        const ap_int<17> dy_2 = x_2 >> 3; // fixed(17,18)
        const ap_int<20> x_3 = x_2 + (left_3 < 0 ? int(dx_2) : int(-dx_2)); // fixed(20,18)
        const ap_int<20> y_3 = y_2 + (left_3 < 0 ? int(-dy_2) : int(dy_2)); // fixed(20,18)
        const ap_int<20> left_4 = left_3 + (left_3 < 0 ? 32599 : -32599); // fixed(20,18)
        const int16_t dx_3 = y_3 >> 4; // fixed(16,18)
        const int16_t dy_3 = x_3 >> 4; // fixed(16,18)
        const ap_int<20> x_4 = x_3 + (left_4 < 0 ? dx_3 : -dx_3); // fixed(20,18)
        const ap_int<20> y_4 = y_3 + (left_4 < 0 ? -dy_3 : dy_3); // fixed(20,18)
        const ap_int<20> left_5 = left_4 + (left_4 < 0 ? 16363 : -16363); // fixed(20,18)
        const ap_int<15> dx_4 = y_4 >> 5; // fixed(15,18)
        const ap_int<15> dy_4 = x_4 >> 5; // fixed(15,18)
        const ap_int<20> x_5 = x_4 + (left_5 < 0 ? int(dx_4) : int(-dx_4)); // fixed(20,18)
        const ap_int<20> y_5 = y_4 + (left_5 < 0 ? int(-dy_4) : int(dy_4)); // fixed(20,18)
        cosine[n] = (x_5 + 8) >> 4;
        sine[n] = (y_5 + 8) >> 4;
    }
}
