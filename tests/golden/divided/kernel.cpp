// The Vitis HLS kernel of divided, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <cstdint>

extern "C" void divided_load_A_kernel(const int8_t A[100], hls::stream<int8_t> &A_in) {
#pragma HLS interface m_axi port=A offset=slave bundle=gmem0 depth=100 max_read_burst_length=64 num_read_outstanding=8
#pragma HLS interface axis port=A_in depth=100
#pragma HLS interface s_axilite port=A bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    load_A_i0: for (int i0 = 0; i0 < 100; i0++) {
#pragma HLS pipeline II=1
        A_in.write(A[i0]);
    }
}

static void unpack_A_process(hls::stream<int8_t> &A_stream, hls::stream<int8_t> &A_fifo) {
#pragma HLS inline off
    int8_t word;
    unpack_A_i0: for (int i0 = 0; i0 < 100; i0++) {
#pragma HLS pipeline II=1
        word = A_stream.read();
        A_fifo.write(word);
    }
}

static void squares_process(hls::stream<int8_t> &A_fifo, int16_t squares[100]) {
#pragma HLS inline off
    squares_i: for (int i = 0; i < 100; i++) {
#pragma HLS pipeline off
        const int8_t A_value = A_fifo.read();
        squares[i] = A_value * A_value;
    }
}

extern "C" void divided_kernel(hls::stream<int8_t> &A_in, int16_t squares[100]) {
#pragma HLS interface axis port=A_in depth=100
#pragma HLS interface m_axi port=squares offset=slave bundle=gmem1 depth=100
#pragma HLS interface s_axilite port=squares bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<int8_t> A_fifo("A_fifo");
#pragma HLS stream variable=A_fifo depth=2
    unpack_A_process(A_in, A_fifo);
    squares_process(A_fifo, squares);
}

static void B_process(const int16_t squares[100], const int16_t mean[1],
        hls::stream<int16_t> &B_fifo) {
#pragma HLS inline off
    B_i: for (int i = 0; i < 100; i++) {
#pragma HLS pipeline off
        B_fifo.write(squares[i] - mean[0]);
    }
}

static void pack_B_process(hls::stream<int16_t> &B_fifo, hls::stream<uint64_t> &B_words) {
#pragma HLS inline off
    uint64_t pending = 0;
    pack_B_i0: for (int i0 = 0; i0 < 100; i0++) {
#pragma HLS pipeline II=1
        const int16_t B_value = B_fifo.read();
        const uint64_t joined = pending | (uint64_t(uint16_t(B_value)) << (i0 % 4 * 16));
        if (i0 % 4 >= 3) {
            B_words.write(joined);
            pending = 0;
        } else {
            pending = joined;
        }
    }
}

static void store_B_process(hls::stream<uint64_t> &B_words, uint64_t B[25]) {
#pragma HLS inline off
    store_B_i0: for (int i0 = 0; i0 < 25; i0++) {
#pragma HLS pipeline II=1
        B[i0] = B_words.read();
    }
}

extern "C" void divided_kernel2(uint64_t B[25], const int16_t squares[100], const int16_t mean[1]) {
#pragma HLS interface m_axi port=B offset=slave bundle=gmem0 depth=25 max_widen_bitwidth=64 max_write_burst_length=64 num_write_outstanding=8
#pragma HLS interface m_axi port=squares offset=slave bundle=gmem1 depth=100
#pragma HLS interface m_axi port=mean offset=slave bundle=gmem2 depth=1
#pragma HLS interface s_axilite port=B bundle=control
#pragma HLS interface s_axilite port=squares bundle=control
#pragma HLS interface s_axilite port=mean bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<int16_t> B_fifo("B_fifo");
#pragma HLS stream variable=B_fifo depth=2
    hls::stream<uint64_t> B_words("B_words");
#pragma HLS stream variable=B_words depth=2
    B_process(squares, mean, B_fifo);
    pack_B_process(B_fifo, B_words);
    store_B_process(B_words, B);
}
