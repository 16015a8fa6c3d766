// The Vitis HLS kernel of smith_waterman, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <algorithm>
#include <cstdint>

static void load_query_process(const uint8_t query[3][4], ap_uint<2> query_local[1][4], int p) {
#pragma HLS inline off
    load_query_i1: for (int i1 = 0; i1 < 4; i1++) {
#pragma HLS pipeline II=1
        query_local[0][i1] = query[p][i1];
    }
}

static void fill_process(const ap_uint<2> query_local[1][4], const uint8_t reference[3][12],
        ap_uint<4> &best, ap_uint<3> &best_i, ap_uint<4> &best_j, ap_uint<2> came_by[12][4],
        int p) {
#pragma HLS inline off
    best = 0;
    best_i = 0;
    best_j = 0;
    ap_uint<4> column[4];
#pragma HLS array_partition variable=column complete dim=1
    column[0] = 0;
    column[1] = 0;
    column[2] = 0;
    column[3] = 0;
    fill_j: for (int j = 0; j < 12; j++) {
#pragma HLS pipeline II=1
        const ap_int<3> by_both = query_local[0][0] == ap_uint<2>(reference[p][j]) ? 2 : -3;
        const ap_uint<2> from_above = std::max(std::max<int>(by_both, -2), 0);
        const ap_uint<4> cell = std::max<int>(from_above, column[0] - 2);
        came_by[j][0] = cell == 0 ? 0 : cell == by_both ? 1 : 3;
        const ap_uint<4> corner = column[0];
        column[0] = cell;
        const ap_int<6> by_both_1 = corner + (query_local[0][1] == ap_uint<2>(reference[p][j]) ? 2 :
                -3);
        const ap_int<5> by_query = cell - 2;
        const ap_uint<5> from_above_1 = std::max(std::max<int>(by_both_1, by_query), 0);
        const ap_uint<5> cell_1 = std::max<int>(from_above_1, column[1] - 2);
        came_by[j][1] = cell_1 == 0 ? 0 : cell_1 == by_both_1 ? 1 : cell_1 == by_query ? 2 : 3;
        const ap_uint<4> corner_1 = column[1];
        const ap_uint<4> above = cell_1;
        column[1] = cell_1;
        const ap_uint<4> peak = std::max(cell, above);
        const ap_int<6> by_both_2 = corner_1 + (query_local[0][2] == ap_uint<2>(reference[p][j]) ?
                2 : -3);
        const ap_int<5> by_query_1 = above - 2;
        const ap_uint<5> from_above_2 = std::max(std::max<int>(by_both_2, by_query_1), 0);
        const ap_uint<5> cell_2 = std::max<int>(from_above_2, column[2] - 2);
        came_by[j][2] = cell_2 == 0 ? 0 : cell_2 == by_both_2 ? 1 : cell_2 == by_query_1 ? 2 : 3;
        const ap_uint<4> corner_2 = column[2];
        const ap_uint<4> above_1 = cell_2;
        column[2] = cell_2;
        const ap_uint<4> peak_1 = std::max(peak, above_1);
        const ap_int<6> by_both_3 = corner_2 + (query_local[0][3] == ap_uint<2>(reference[p][j]) ?
                2 : -3);
        const ap_int<5> by_query_2 = above_1 - 2;
        const ap_uint<5> from_above_3 = std::max(std::max<int>(by_both_3, by_query_2), 0);
        const ap_uint<5> cell_3 = std::max<int>(from_above_3, column[3] - 2);
        came_by[j][3] = cell_3 == 0 ? 0 : cell_3 == by_both_3 ? 1 : cell_3 == by_query_2 ? 2 : 3;
        const ap_uint<4> above_2 = cell_3;
        column[3] = cell_3;
        const ap_uint<4> peak_2 = std::max(peak_1, above_2);
        if (best < peak_2) {
            best = peak_2;
            best_i = peak_1 < above_2 ? 4 : peak < above_1 ? 3 : cell < above ? 2 : cell > 0;
            best_j = j + 1;
        }
    }
}

static void trace_process(const ap_uint<3> &best_i, const ap_uint<4> &best_j,
        const ap_uint<4> &best, const ap_uint<2> came_by[12][4], uint8_t score[3],
        uint8_t end[3][2], uint8_t path[3][8], int p) {
#pragma HLS inline off
    ap_uint<3> i = best_i;
    ap_uint<4> j = best_j;
    score[p] = best;
    end[p][0] = i;
    end[p][1] = j;
    trace_s: for (int s = 0; s < 8; s++) {
#pragma HLS pipeline II=1
        const ap_uint<2> taken = i > 0 && j > 0 ? int(came_by[j - 1][i - 1]) : 0;
        path[p][s] = taken;
        i -= taken == 1 || taken == 2;
        j -= taken == 1 || taken == 3;
    }
}

extern "C" void smith_waterman_kernel(const uint8_t query[3][4], const uint8_t reference[3][12],
        uint8_t score[3], uint8_t end[3][2], uint8_t path[3][8]) {
#pragma HLS interface m_axi port=query offset=slave bundle=gmem0 depth=12
#pragma HLS interface m_axi port=reference offset=slave bundle=gmem1 depth=36
#pragma HLS interface m_axi port=score offset=slave bundle=gmem2 depth=3
#pragma HLS interface m_axi port=end offset=slave bundle=gmem3 depth=6
#pragma HLS interface m_axi port=path offset=slave bundle=gmem4 depth=24
#pragma HLS interface s_axilite port=query bundle=control
#pragma HLS interface s_axilite port=reference bundle=control
#pragma HLS interface s_axilite port=score bundle=control
#pragma HLS interface s_axilite port=end bundle=control
#pragma HLS interface s_axilite port=path bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    align_p: for (int p = 0; p < 3; p++) {
#pragma HLS dataflow
        ap_uint<2> query_local[1][4];
#pragma HLS array_partition variable=query_local complete dim=2
        ap_uint<4> best;
        ap_uint<3> best_i;
        ap_uint<4> best_j;
        ap_uint<2> came_by[12][4];
#pragma HLS array_partition variable=came_by complete dim=2
        load_query_process(query, query_local, p);
        fill_process(query_local, reference, best, best_i, best_j, came_by, p);
        trace_process(best_i, best_j, best, came_by, score, end, path, p);
    }
}
