// The Vitis HLS kernel of jacobi, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <cstdint>

// Floats round after every operation: no multiply may be fused with an add.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

namespace hcl {

template <typename F> union float_bits;
template <> union float_bits<float> { float real; uint32_t raw; };
template <> union float_bits<double> { double real; uint64_t raw; };

template <typename F> decltype(float_bits<F>::raw) bits_of(F real) {
    float_bits<F> both;
    both.real = real;
    return both.raw;
}

template <typename F> F from_bits(uint64_t raw) {
    float_bits<F> both;
    both.raw = raw;
    return both.real;
}

} // namespace hcl

static void load_grid_process(const uint64_t grid[25], hls::stream<uint64_t> &grid_words) {
#pragma HLS inline off
    load_grid_i0: for (int i0 = 0; i0 < 25; i0++) {
#pragma HLS pipeline II=1
        grid_words.write(grid[i0]);
    }
}

static void unpack_grid_process(hls::stream<uint64_t> &grid_words,
        hls::stream<uint64_t> &grid_fifo) {
#pragma HLS inline off
    uint64_t word;
    unpack_grid_i0: for (int i0 = 0; i0 < 5; i0++) {
        unpack_grid_i1: for (int i1 = 0; i1 < 5; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            word = grid_words.read();
            grid_fifo.write(uint32_t(word) | ((word >> 32) << 32));
        }
    }
}

static void step_process(hls::stream<uint64_t> &grid_fifo, hls::stream<uint64_t> &step_fifo) {
#pragma HLS inline off
    float grid_lines[2][10]; // keeps grid from earlier steps along y
#pragma HLS array_partition variable=grid_lines complete dim=1
#pragma HLS array_partition variable=grid_lines cyclic factor=2 dim=2
    float grid_window[3][5]; // slides over grid along x
#pragma HLS array_partition variable=grid_window complete dim=0
    step_y: for (int y = 0; y < 6; y++) {
        step_x: for (int x = 0; x < 6; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            grid_window[0][0] = grid_window[0][2];
            grid_window[0][1] = grid_window[0][3];
            grid_window[0][2] = grid_window[0][4];
            grid_window[1][0] = grid_window[1][2];
            grid_window[1][1] = grid_window[1][3];
            grid_window[1][2] = grid_window[1][4];
            grid_window[2][0] = grid_window[2][2];
            grid_window[2][1] = grid_window[2][3];
            grid_window[2][2] = grid_window[2][4];
            float grid_in[1][1][2];
#pragma HLS array_partition variable=grid_in complete dim=3
            if (y < 5 && x < 5) {
                const uint64_t grid_word = grid_fifo.read();
                grid_in[0][0][0] = hcl::from_bits<float>(uint32_t(grid_word));
                grid_in[0][0][1] = hcl::from_bits<float>(grid_word >> 32);
            }
            grid_window[2][3] = y < 5 && 2 * x < 10 ? grid_in[0][0][0] : 0.0f;
            if (2 * x < 10) {
                grid_window[0][3] = grid_lines[0][2 * x];
                grid_window[1][3] = grid_lines[1][2 * x];
                grid_lines[0][2 * x] = grid_window[1][3];
                grid_lines[1][2 * x] = grid_window[2][3];
            }
            grid_window[2][4] = y < 5 && 2 * x < 9 ? grid_in[0][0][1] : 0.0f;
            if (2 * x < 9) {
                grid_window[0][4] = grid_lines[0][2 * x + 1];
                grid_window[1][4] = grid_lines[1][2 * x + 1];
                grid_lines[0][2 * x + 1] = grid_window[1][4];
                grid_lines[1][2 * x + 1] = grid_window[2][4];
            }
            if (y >= 1 && x >= 1) {
                step_fifo.write(hcl::bits_of(y == 1 || y == 5 || 2 * x == 2 ? grid_window[1][1] :
                        (grid_window[0][1] + grid_window[2][1] +
                        (grid_window[1][0] + grid_window[1][2])) * 0.25f) |
                        (uint64_t(hcl::bits_of(y == 1 || y == 5 || 2 * x == 10 ? grid_window[1][2] :
                        (grid_window[0][2] + grid_window[2][2] +
                        (grid_window[1][1] + grid_window[1][3])) * 0.25f)) << 32));
            }
        }
    }
}

static void relaxed_process(hls::stream<uint64_t> &step_fifo, hls::stream<uint64_t> &relaxed_fifo) {
#pragma HLS inline off
    float step_lines[2][10]; // keeps step from earlier steps along y
#pragma HLS array_partition variable=step_lines complete dim=1
#pragma HLS array_partition variable=step_lines cyclic factor=2 dim=2
    float step_window[3][5]; // slides over step along x
#pragma HLS array_partition variable=step_window complete dim=0
    relaxed_y: for (int y = 0; y < 6; y++) {
        relaxed_x: for (int x = 0; x < 6; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            step_window[0][0] = step_window[0][2];
            step_window[0][1] = step_window[0][3];
            step_window[0][2] = step_window[0][4];
            step_window[1][0] = step_window[1][2];
            step_window[1][1] = step_window[1][3];
            step_window[1][2] = step_window[1][4];
            step_window[2][0] = step_window[2][2];
            step_window[2][1] = step_window[2][3];
            step_window[2][2] = step_window[2][4];
            float step_in[1][1][2];
#pragma HLS array_partition variable=step_in complete dim=3
            if (y < 5 && x < 5) {
                const uint64_t step_word = step_fifo.read();
                step_in[0][0][0] = hcl::from_bits<float>(uint32_t(step_word));
                step_in[0][0][1] = hcl::from_bits<float>(step_word >> 32);
            }
            step_window[2][3] = y < 5 && 2 * x < 10 ? step_in[0][0][0] : 0.0f;
            if (2 * x < 10) {
                step_window[0][3] = step_lines[0][2 * x];
                step_window[1][3] = step_lines[1][2 * x];
                step_lines[0][2 * x] = step_window[1][3];
                step_lines[1][2 * x] = step_window[2][3];
            }
            step_window[2][4] = y < 5 && 2 * x < 9 ? step_in[0][0][1] : 0.0f;
            if (2 * x < 9) {
                step_window[0][4] = step_lines[0][2 * x + 1];
                step_window[1][4] = step_lines[1][2 * x + 1];
                step_lines[0][2 * x + 1] = step_window[1][4];
                step_lines[1][2 * x + 1] = step_window[2][4];
            }
            if (y >= 1 && x >= 1) {
                relaxed_fifo.write(hcl::bits_of(y == 1 || y == 5 || 2 * x == 2 ? step_window[1][1] :
                        (step_window[0][1] + step_window[2][1] +
                        (step_window[1][0] + step_window[1][2])) * 0.25f) |
                        (uint64_t(hcl::bits_of(y == 1 || y == 5 || 2 * x == 10 ? step_window[1][2] :
                        (step_window[0][2] + step_window[2][2] +
                        (step_window[1][1] + step_window[1][3])) * 0.25f)) << 32));
            }
        }
    }
}

static void pack_relaxed_process(hls::stream<uint64_t> &relaxed_fifo,
        hls::stream<uint64_t> &relaxed_words) {
#pragma HLS inline off
    pack_relaxed_i0: for (int i0 = 0; i0 < 5; i0++) {
        pack_relaxed_i1: for (int i1 = 0; i1 < 5; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const uint64_t relaxed_word = relaxed_fifo.read();
            relaxed_words.write(uint32_t(relaxed_word) | ((relaxed_word >> 32) << 32));
        }
    }
}

static void store_relaxed_process(hls::stream<uint64_t> &relaxed_words, uint64_t relaxed[25]) {
#pragma HLS inline off
    store_relaxed_i0: for (int i0 = 0; i0 < 25; i0++) {
#pragma HLS pipeline II=1
        relaxed[i0] = relaxed_words.read();
    }
}

extern "C" void jacobi_kernel(const uint64_t grid[25], uint64_t relaxed[25]) {
#pragma HLS interface m_axi port=grid offset=slave bundle=gmem0 depth=25 max_widen_bitwidth=64 max_read_burst_length=64 num_read_outstanding=8
#pragma HLS interface m_axi port=relaxed offset=slave bundle=gmem1 depth=25 max_widen_bitwidth=64 max_write_burst_length=64 num_write_outstanding=8
#pragma HLS interface s_axilite port=grid bundle=control
#pragma HLS interface s_axilite port=relaxed bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<uint64_t> grid_words("grid_words");
#pragma HLS stream variable=grid_words depth=2
    hls::stream<uint64_t> grid_fifo("grid_fifo");
#pragma HLS stream variable=grid_fifo depth=2
    hls::stream<uint64_t> step_fifo("step_fifo");
#pragma HLS stream variable=step_fifo depth=2
    hls::stream<uint64_t> relaxed_fifo("relaxed_fifo");
#pragma HLS stream variable=relaxed_fifo depth=2
    hls::stream<uint64_t> relaxed_words("relaxed_words");
#pragma HLS stream variable=relaxed_words depth=2
    load_grid_process(grid, grid_words);
    unpack_grid_process(grid_words, grid_fifo);
    step_process(grid_fifo, step_fifo);
    relaxed_process(step_fifo, relaxed_fifo);
    pack_relaxed_process(relaxed_fifo, relaxed_words);
    store_relaxed_process(relaxed_words, relaxed);
}
