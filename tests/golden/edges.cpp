// The Vitis HLS kernel of edges, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

static void blur_process(const uint8_t img[8][10], hls::stream<uint8_t> &blur_fifo) {
#pragma HLS inline off
    uint8_t img_lines[2][10]; // keeps img from earlier steps along y
#pragma HLS array_partition variable=img_lines complete dim=1
    uint8_t img_window[3][3]; // slides over img along x
#pragma HLS array_partition variable=img_window complete dim=0
    blur_y: for (int y = 0; y < 8; y++) {
        blur_x: for (int x = 0; x < 10; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            img_window[0][0] = img_window[0][1];
            img_window[0][1] = img_window[0][2];
            img_window[1][0] = img_window[1][1];
            img_window[1][1] = img_window[1][2];
            img_window[2][0] = img_window[2][1];
            img_window[2][1] = img_window[2][2];
            img_window[2][2] = img[y][x];
            img_window[0][2] = img_lines[0][x];
            img_window[1][2] = img_lines[1][x];
            img_lines[0][x] = img_window[1][2];
            img_lines[1][x] = img_window[2][2];
            if (y >= 2 && x >= 2) {
                blur_fifo.write((img_window[0][0] + img_window[0][1] * 2 + img_window[0][2] +
                        img_window[1][0] * 2 + img_window[1][1] * 4 + img_window[1][2] * 2 +
                        img_window[2][0] + img_window[2][1] * 2 + img_window[2][2]) >> 4);
            }
        }
    }
}

static void out_process(hls::stream<uint8_t> &blur_fifo, uint8_t out[4][6]) {
#pragma HLS inline off
    uint8_t blur_lines[2][8]; // keeps blur from earlier steps along y
#pragma HLS array_partition variable=blur_lines complete dim=1
    uint8_t blur_window[3][3]; // slides over blur along x
#pragma HLS array_partition variable=blur_window complete dim=0
    out_y: for (int y = 0; y < 6; y++) {
        out_x: for (int x = 0; x < 8; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            blur_window[0][0] = blur_window[0][1];
            blur_window[0][1] = blur_window[0][2];
            blur_window[1][0] = blur_window[1][1];
            blur_window[1][1] = blur_window[1][2];
            blur_window[2][0] = blur_window[2][1];
            blur_window[2][1] = blur_window[2][2];
            blur_window[2][2] = blur_fifo.read();
            blur_window[0][2] = blur_lines[0][x];
            blur_window[1][2] = blur_lines[1][x];
            blur_lines[0][x] = blur_window[1][2];
            blur_lines[1][x] = blur_window[2][2];
            if (y >= 2 && x >= 2) {
                const ap_int<11> gx = blur_window[0][2] - blur_window[0][0] -
                        blur_window[1][0] * 2 + blur_window[1][2] * 2 - blur_window[2][0] +
                        blur_window[2][2];
                const ap_int<11> gy = -blur_window[0][0] - blur_window[0][1] * 2 -
                        blur_window[0][2] + blur_window[2][0] + blur_window[2][1] * 2 +
                        blur_window[2][2];
                out[y - 2][x - 2] = std::min(std::abs(int(gx)) + std::abs(int(gy)), 255);
            }
        }
    }
}

extern "C" void edges_kernel(const uint8_t img[8][10], uint8_t out[4][6]) {
#pragma HLS interface m_axi port=img offset=slave bundle=gmem0 depth=80
#pragma HLS interface m_axi port=out offset=slave bundle=gmem1 depth=24
#pragma HLS interface s_axilite port=img bundle=control
#pragma HLS interface s_axilite port=out bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<uint8_t> blur_fifo("blur_fifo");
#pragma HLS stream variable=blur_fifo depth=2
    blur_process(img, blur_fifo);
    out_process(blur_fifo, out);
}
