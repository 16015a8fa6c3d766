// The Vitis HLS kernel of edges, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

static void blur_process(const uint8_t img[80], hls::stream<uint8_t> &blur_fifo) {
#pragma HLS inline off
    uint8_t img_lines[20]; // keeps img from earlier steps along y
#pragma HLS array_partition variable=img_lines block factor=2 dim=1
    uint8_t img_window[9]; // slides over img along x
#pragma HLS array_partition variable=img_window complete dim=1
    blur_y: for (int y = 0; y < 8; y++) {
        blur_x: for (int x = 0; x < 10; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            img_window[0] = img_window[1];
            img_window[1] = img_window[2];
            img_window[3] = img_window[4];
            img_window[4] = img_window[5];
            img_window[6] = img_window[7];
            img_window[7] = img_window[8];
            img_window[8] = img[10 * y + x];
            img_window[2] = img_lines[x];
            img_window[5] = img_lines[x + 10];
            img_lines[x] = img_window[5];
            img_lines[x + 10] = img_window[8];
            if (y >= 2 && x >= 2) {
                blur_fifo.write((img_window[0] + img_window[1] * 2 + img_window[2] +
                        img_window[3] * 2 + img_window[4] * 4 + img_window[5] * 2 + img_window[6] +
                        img_window[7] * 2 + img_window[8]) >> 4);
            }
        }
    }
}

static void out_process(hls::stream<uint8_t> &blur_fifo, uint8_t out[24]) {
#pragma HLS inline off
    uint8_t blur_lines[16]; // keeps blur from earlier steps along y
#pragma HLS array_partition variable=blur_lines block factor=2 dim=1
    uint8_t blur_window[9]; // slides over blur along x
#pragma HLS array_partition variable=blur_window complete dim=1
    out_y: for (int y = 0; y < 6; y++) {
        out_x: for (int x = 0; x < 8; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            blur_window[0] = blur_window[1];
            blur_window[1] = blur_window[2];
            blur_window[3] = blur_window[4];
            blur_window[4] = blur_window[5];
            blur_window[6] = blur_window[7];
            blur_window[7] = blur_window[8];
            blur_window[8] = blur_fifo.read();
            blur_window[2] = blur_lines[x];
            blur_window[5] = blur_lines[x + 8];
            blur_lines[x] = blur_window[5];
            blur_lines[x + 8] = blur_window[8];
            if (y >= 2 && x >= 2) {
                const ap_int<11> gx = blur_window[2] - blur_window[0] - blur_window[3] * 2 +
                        blur_window[5] * 2 - blur_window[6] + blur_window[8];
                const ap_int<11> gy = -blur_window[0] - blur_window[1] * 2 - blur_window[2] +
                        blur_window[6] + blur_window[7] * 2 + blur_window[8];
                out[6 * y + x - 14] = std::min(std::abs(int(gx)) + std::abs(int(gy)), 255);
            }
        }
    }
}

extern "C" void edges_kernel(const uint8_t img[80], uint8_t out[24]) {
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
