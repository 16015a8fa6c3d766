// The Vitis HLS kernel of kmeans, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

namespace hcl {

// A zero divisor gives 0. T holds both operands and their quotient.
template <typename T> T div(T a, T b) {
    return b == 0 ? T(0) : T(a / b);
}

template <typename T> T rem(T a, T b) {
    return b == 0 ? T(0) : T(a % b);
}

} // namespace hcl

extern "C" void kmeans_kernel(const uint8_t points[20][2], uint8_t means[3][2], uint8_t label[20]) {
#pragma HLS interface m_axi port=points offset=slave bundle=gmem0 depth=40
#pragma HLS interface m_axi port=means offset=slave bundle=gmem1 depth=6
#pragma HLS interface m_axi port=label offset=slave bundle=gmem2 depth=20
#pragma HLS interface s_axilite port=points bundle=control
#pragma HLS interface s_axilite port=means bundle=control
#pragma HLS interface s_axilite port=label bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    uint8_t means_local[3][2];
#pragma HLS array_partition variable=means_local complete dim=0
    load_means_i0: for (int i0 = 0; i0 < 3; i0++) {
        load_means_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            means_local[i0][i1] = means[i0][i1];
        }
    }

    uint8_t points_local[20][2];
#pragma HLS array_partition variable=points_local complete dim=2
    load_points_i0: for (int i0 = 0; i0 < 20; i0++) {
#pragma HLS pipeline II=1
        points_local[i0][0] = points[i0][0];
        points_local[i0][1] = points[i0][1];
    }

    cluster_pass: for (int pass = 0; pass < 2; pass++) {
#pragma HLS pipeline off
        ap_uint<13> sums[3][2];
#pragma HLS array_partition variable=sums complete dim=0
        sums[0][0] = 0;
        sums[0][1] = 0;
        sums[1][0] = 0;
        sums[1][1] = 0;
        sums[2][0] = 0;
        sums[2][1] = 0;
        ap_uint<5> counts[3];
#pragma HLS array_partition variable=counts complete dim=1
        counts[0] = 0;
        counts[1] = 0;
        counts[2] = 0;
        cluster_n: for (int n = 0; n < 20; n++) {
#pragma HLS pipeline II=1
            ap_uint<2> nearest;
            ap_int<18> nearest_best = (points_local[n][0] - means_local[0][0]) *
                    (points_local[n][0] - means_local[0][0]) +
                    (points_local[n][1] - means_local[0][1]) * (points_local[n][1] -
                    means_local[0][1]);
            nearest = 0;
            const ap_int<18> nearest_term = (points_local[n][0] - means_local[1][0]) *
                    (points_local[n][0] - means_local[1][0]) +
                    (points_local[n][1] - means_local[1][1]) * (points_local[n][1] -
                    means_local[1][1]);
            if (nearest_term < nearest_best) {
                nearest_best = nearest_term;
                nearest = 1;
            }
            const ap_int<18> nearest_term_1 = (points_local[n][0] - means_local[2][0]) *
                    (points_local[n][0] - means_local[2][0]) +
                    (points_local[n][1] - means_local[2][1]) * (points_local[n][1] -
                    means_local[2][1]);
            if (nearest_term_1 < nearest_best) {
                nearest_best = nearest_term_1;
                nearest = 2;
            }
            label[n] = nearest;
            counts[nearest] += 1;
            sums[nearest][0] += points_local[n][0];
            sums[nearest][1] += points_local[n][1];
        }
        cluster_mean: for (int mean = 0; mean < 3; mean++) {
            cluster_axis: for (int axis = 0; axis < 2; axis++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                if (counts[mean] > 0) {
                    means_local[mean][axis] = hcl::div<ap_uint<13>>(sums[mean][axis], counts[mean]);
                }
            }
        }
    }

    store_means_i0: for (int i0 = 0; i0 < 3; i0++) {
        store_means_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            means[i0][i1] = means_local[i0][i1];
        }
    }
}
