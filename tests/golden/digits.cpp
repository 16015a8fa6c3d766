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
        uint8_t label[2]) {
#pragma HLS interface m_axi port=train offset=slave bundle=gmem0 depth=200
#pragma HLS interface m_axi port=test offset=slave bundle=gmem1 depth=2
#pragma HLS interface m_axi port=label offset=slave bundle=gmem2 depth=2
#pragma HLS interface s_axilite port=train bundle=control
#pragma HLS interface s_axilite port=test bundle=control
#pragma HLS interface s_axilite port=label bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    ap_uint<6> nearest[2][10][3];
    search_t: for (int t = 0; t < 2; t++) {
#pragma HLS pipeline off
        ap_uint<6> best[10][3];
        best_d: for (int d = 0; d < 10; d++) {
#pragma HLS pipeline off
            best_k: for (int k = 0; k < 3; k++) {
#pragma HLS pipeline off
                best[d][k] = 50;
            }
        }
        search_n: for (int n = 0; n < 20; n++) {
#pragma HLS pipeline off
            search_d: for (int d = 0; d < 10; d++) {
#pragma HLS pipeline off
                ap_uint<6> carry = hcl::popcount<49>(ap_uint<49>(train[d][n]) ^
                        ap_uint<49>(test[t]));
                search_k: for (int k = 0; k < 3; k++) {
#pragma HLS pipeline off
                    const ap_uint<6> held = best[d][k];
                    if (carry < held) {
                        best[d][k] = carry;
                        carry = held;
                    }
                }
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

    label_t: for (int t = 0; t < 2; t++) {
#pragma HLS pipeline off
        ap_uint<2> votes[10];
        label_clear_i: for (int clear_i = 0; clear_i < 10; clear_i++) {
#pragma HLS pipeline II=1
            votes[clear_i] = 0;
        }
        label_k: for (int k = 0; k < 3; k++) {
#pragma HLS pipeline off
            ap_uint<4> index = 9;
            ap_uint<6> index_best = 63;
            label_d: for (int d = 0; d < 10; d++) {
#pragma HLS pipeline off
                const ap_uint<6> index_term = nearest[t][d][k];
                if (d == 0 || index_term < index_best) {
                    index_best = index_term;
                    index = d;
                }
            }
            votes[index] += 1;
        }
        ap_uint<4> label_argmax = 0;
        ap_uint<2> label_best = 0;
        label_d_1: for (int d = 0; d < 10; d++) {
#pragma HLS pipeline off
            const ap_uint<2> label_term = votes[d];
            if (d == 0 || label_best < label_term) {
                label_best = label_term;
                label_argmax = d;
            }
        }
        label[t] = label_argmax;
    }
}
