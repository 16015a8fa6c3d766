// The Vitis HLS kernel of bayer, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <algorithm>
#include <cstdint>

namespace modules {

static uint8_t mean2(uint8_t a, uint8_t b) {
    return (a + b + 1) >> 1;
}

} // namespace modules

static void rgb_process(const uint8_t raw[6][10], hls::stream<ap_uint<24>> &rgb_fifo) {
#pragma HLS inline off
    uint8_t raw_lines[1][10]; // keeps raw from earlier steps along y
    uint8_t raw_window[2][2]; // slides over raw along x
#pragma HLS array_partition variable=raw_window complete dim=0
    rgb_y: for (int y = 0; y < 6; y++) {
        rgb_x: for (int x = 0; x < 10; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            raw_window[0][0] = raw_window[0][1];
            raw_window[1][0] = raw_window[1][1];
            raw_window[1][1] = raw[y][x];
            raw_window[0][1] = raw_lines[0][x];
            raw_lines[0][x] = raw_window[1][1];
            if (y >= 1 && (y - 1) % 2 == 0 && x >= 1 && (x - 1) % 2 == 0) {
                rgb_fifo.write((std::min(raw_window[0][0] * 448, 65280) >> 8) |
                        (modules::mean2(raw_window[0][1], raw_window[1][0]) << 8) |
                        ((std::min(raw_window[1][1] * 384, 65280) >> 8) << 16));
            }
        }
    }
}

static void pack_rgb_process(hls::stream<ap_uint<24>> &rgb_fifo, hls::stream<uint32_t> &rgb_words) {
#pragma HLS inline off
    uint32_t pending = 0;
    pack_rgb_i0: for (int i0 = 0; i0 < 3; i0++) {
        pack_rgb_i1: for (int i1 = 0; i1 < 5; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const ap_uint<24> rgb_word = rgb_fifo.read();
            const ap_uint<48> joined = pending |
                    (ap_uint<48>(uint8_t(rgb_word) | (uint8_t(rgb_word >> 8) << 8) |
                    ((rgb_word >> 16) << 16)) << ((15 * i0 + 3 * i1) % 4 * 8));
            if ((15 * i0 + 3 * i1) % 4 >= 1) {
                rgb_words.write(joined);
                pending = joined >> 32;
            } else {
                pending = joined;
            }
        }
    }

    rgb_words.write(pending);
}

static void store_rgb_process(hls::stream<uint32_t> &rgb_words, uint32_t rgb[12]) {
#pragma HLS inline off
    store_rgb_i0: for (int i0 = 0; i0 < 12; i0++) {
#pragma HLS pipeline II=1
        rgb[i0] = rgb_words.read();
    }
}

extern "C" void bayer_kernel(const uint8_t raw[6][10], uint32_t rgb[12]) {
#pragma HLS interface m_axi port=raw offset=slave bundle=gmem0 depth=60
#pragma HLS interface m_axi port=rgb offset=slave bundle=gmem1 depth=12 max_widen_bitwidth=32
#pragma HLS interface s_axilite port=raw bundle=control
#pragma HLS interface s_axilite port=rgb bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<ap_uint<24>> rgb_fifo("rgb_fifo");
#pragma HLS stream variable=rgb_fifo depth=2
    hls::stream<uint32_t> rgb_words("rgb_words");
#pragma HLS stream variable=rgb_words depth=2
    rgb_process(raw, rgb_fifo);
    pack_rgb_process(rgb_fifo, rgb_words);
    store_rgb_process(rgb_words, rgb);
}
