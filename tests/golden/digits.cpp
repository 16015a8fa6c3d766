// The Vitis HLS kernel of digits, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

namespace hcl {

template <int W> int popcount(ap_uint<W> a) {
#pragma HLS inline
    int count = 0;
    bits: for (int i = 0; i < W; i++) {
#pragma HLS unroll
        count += a.test(i);
    }
    return count;
}

} // namespace hcl

extern "C" void digits_kernel(const uint64_t train[10][20], const uint64_t test[2],
        uint8_t nearest[2][10][3]) {
#pragma HLS interface m_axi port=train offset=slave bundle=gmem0 depth=200
#pragma HLS interface m_axi port=test offset=slave bundle=gmem1 depth=2
#pragma HLS interface m_axi port=nearest offset=slave bundle=gmem2 depth=60
#pragma HLS interface s_axilite port=train bundle=control
#pragma HLS interface s_axilite port=test bundle=control
#pragma HLS interface s_axilite port=nearest bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    ap_uint<49> train_local[10][20];
#pragma HLS array_partition variable=train_local complete dim=1
    load_train_i0: for (int i0 = 0; i0 < 10; i0++) {
        load_train_i1: for (int i1 = 0; i1 < 20; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            train_local[i0][i1] = train[i0][i1];
        }
    }

    search_t: for (int t = 0; t < 2; t++) {
#pragma HLS pipeline off
        ap_uint<6> best[10][3];
#pragma HLS array_partition variable=best complete dim=0
        best_d: for (int d = 0; d < 10; d++) {
#pragma HLS pipeline off
            best_k: for (int k = 0; k < 3; k++) {
#pragma HLS pipeline off
                best[d][k] = 50;
            }
        }
        const ap_uint<49> test_element = test[t];
        search_n: for (int n = 0; n < 20; n++) {
#pragma HLS pipeline II=1
            ap_uint<6> carry = hcl::popcount<49>(train_local[0][n] ^ test_element);
            const ap_uint<6> held = best[0][0];
            if (carry < held) {
                best[0][0] = carry;
                carry = held;
            }
            const ap_uint<6> held_1 = best[0][1];
            if (carry < held_1) {
                best[0][1] = carry;
                carry = held_1;
            }
            const ap_uint<6> held_2 = best[0][2];
            if (carry < held_2) {
                best[0][2] = carry;
                carry = held_2;
            }
            ap_uint<6> carry_1 = hcl::popcount<49>(train_local[1][n] ^ test_element);
            const ap_uint<6> held_3 = best[1][0];
            if (carry_1 < held_3) {
                best[1][0] = carry_1;
                carry_1 = held_3;
            }
            const ap_uint<6> held_4 = best[1][1];
            if (carry_1 < held_4) {
                best[1][1] = carry_1;
                carry_1 = held_4;
            }
            const ap_uint<6> held_5 = best[1][2];
            if (carry_1 < held_5) {
                best[1][2] = carry_1;
                carry_1 = held_5;
            }
            ap_uint<6> carry_2 = hcl::popcount<49>(train_local[2][n] ^ test_element);
            const ap_uint<6> held_6 = best[2][0];
            if (carry_2 < held_6) {
                best[2][0] = carry_2;
                carry_2 = held_6;
            }
            const ap_uint<6> held_7 = best[2][1];
            if (carry_2 < held_7) {
                best[2][1] = carry_2;
                carry_2 = held_7;
            }
            const ap_uint<6> held_8 = best[2][2];
            if (carry_2 < held_8) {
                best[2][2] = carry_2;
                carry_2 = held_8;
            }
            ap_uint<6> carry_3 = hcl::popcount<49>(train_local[3][n] ^ test_element);
            const ap_uint<6> held_9 = best[3][0];
            if (carry_3 < held_9) {
                best[3][0] = carry_3;
                carry_3 = held_9;
            }
            const ap_uint<6> held_10 = best[3][1];
            if (carry_3 < held_10) {
                best[3][1] = carry_3;
                carry_3 = held_10;
            }
            const ap_uint<6> held_11 = best[3][2];
            if (carry_3 < held_11) {
                best[3][2] = carry_3;
                carry_3 = held_11;
            }
            ap_uint<6> carry_4 = hcl::popcount<49>(train_local[4][n] ^ test_element);
            const ap_uint<6> held_12 = best[4][0];
            if (carry_4 < held_12) {
                best[4][0] = carry_4;
                carry_4 = held_12;
            }
            const ap_uint<6> held_13 = best[4][1];
            if (carry_4 < held_13) {
                best[4][1] = carry_4;
                carry_4 = held_13;
            }
            const ap_uint<6> held_14 = best[4][2];
            if (carry_4 < held_14) {
                best[4][2] = carry_4;
                carry_4 = held_14;
            }
            ap_uint<6> carry_5 = hcl::popcount<49>(train_local[5][n] ^ test_element);
            const ap_uint<6> held_15 = best[5][0];
            if (carry_5 < held_15) {
                best[5][0] = carry_5;
                carry_5 = held_15;
            }
            const ap_uint<6> held_16 = best[5][1];
            if (carry_5 < held_16) {
                best[5][1] = carry_5;
                carry_5 = held_16;
            }
            const ap_uint<6> held_17 = best[5][2];
            if (carry_5 < held_17) {
                best[5][2] = carry_5;
                carry_5 = held_17;
            }
            ap_uint<6> carry_6 = hcl::popcount<49>(train_local[6][n] ^ test_element);
            const ap_uint<6> held_18 = best[6][0];
            if (carry_6 < held_18) {
                best[6][0] = carry_6;
                carry_6 = held_18;
            }
            const ap_uint<6> held_19 = best[6][1];
            if (carry_6 < held_19) {
                best[6][1] = carry_6;
                carry_6 = held_19;
            }
            const ap_uint<6> held_20 = best[6][2];
            if (carry_6 < held_20) {
                best[6][2] = carry_6;
                carry_6 = held_20;
            }
            ap_uint<6> carry_7 = hcl::popcount<49>(train_local[7][n] ^ test_element);
            const ap_uint<6> held_21 = best[7][0];
            if (carry_7 < held_21) {
                best[7][0] = carry_7;
                carry_7 = held_21;
            }
            const ap_uint<6> held_22 = best[7][1];
            if (carry_7 < held_22) {
                best[7][1] = carry_7;
                carry_7 = held_22;
            }
            const ap_uint<6> held_23 = best[7][2];
            if (carry_7 < held_23) {
                best[7][2] = carry_7;
                carry_7 = held_23;
            }
            ap_uint<6> carry_8 = hcl::popcount<49>(train_local[8][n] ^ test_element);
            const ap_uint<6> held_24 = best[8][0];
            if (carry_8 < held_24) {
                best[8][0] = carry_8;
                carry_8 = held_24;
            }
            const ap_uint<6> held_25 = best[8][1];
            if (carry_8 < held_25) {
                best[8][1] = carry_8;
                carry_8 = held_25;
            }
            const ap_uint<6> held_26 = best[8][2];
            if (carry_8 < held_26) {
                best[8][2] = carry_8;
                carry_8 = held_26;
            }
            ap_uint<6> carry_9 = hcl::popcount<49>(train_local[9][n] ^ test_element);
            const ap_uint<6> held_27 = best[9][0];
            if (carry_9 < held_27) {
                best[9][0] = carry_9;
                carry_9 = held_27;
            }
            const ap_uint<6> held_28 = best[9][1];
            if (carry_9 < held_28) {
                best[9][1] = carry_9;
                carry_9 = held_28;
            }
            const ap_uint<6> held_29 = best[9][2];
            if (carry_9 < held_29) {
                best[9][2] = carry_9;
                carry_9 = held_29;
            }
        }
        search_digit: for (int digit = 0; digit < 10; digit++) {
#pragma HLS pipeline off
            search_rank: for (int rank = 0; rank < 3; rank++) {
#pragma HLS pipeline off
                nearest[t][digit][rank] = best[digit][rank];
            }
        }
    }
}
