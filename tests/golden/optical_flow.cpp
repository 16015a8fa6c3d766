// The Vitis HLS kernel of optical_flow, for u280. Written by hcl: change the generator, not this file.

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

static void middle_process(const uint8_t frames_2[12][14], hls::stream<uint8_t> &middle_fifo) {
#pragma HLS inline off
    middle_y: for (int y = 0; y < 12; y++) {
        middle_x: for (int x = 0; x < 14; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            middle_fifo.write(frames_2[y][x]);
        }
    }
}

static void gradient_process(hls::stream<uint8_t> &middle_fifo, const uint8_t frames_0[12][14],
        const uint8_t frames_1[12][14], const uint8_t frames_3[12][14],
        const uint8_t frames_4[12][14], hls::stream<ap_uint<96>> &gradient_fifo) {
#pragma HLS inline off
    uint8_t middle_lines[4][14]; // keeps middle from earlier steps along y
#pragma HLS array_partition variable=middle_lines complete dim=1
    uint8_t middle_window[5][5]; // slides over middle along x
#pragma HLS array_partition variable=middle_window complete dim=0
    gradient_y: for (int y = 0; y < 14; y++) {
        gradient_x: for (int x = 0; x < 16; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            middle_window[0][0] = middle_window[0][1];
            middle_window[0][1] = middle_window[0][2];
            middle_window[0][2] = middle_window[0][3];
            middle_window[0][3] = middle_window[0][4];
            middle_window[1][0] = middle_window[1][1];
            middle_window[1][1] = middle_window[1][2];
            middle_window[1][2] = middle_window[1][3];
            middle_window[1][3] = middle_window[1][4];
            middle_window[2][0] = middle_window[2][1];
            middle_window[2][1] = middle_window[2][2];
            middle_window[2][2] = middle_window[2][3];
            middle_window[2][3] = middle_window[2][4];
            middle_window[3][0] = middle_window[3][1];
            middle_window[3][1] = middle_window[3][2];
            middle_window[3][2] = middle_window[3][3];
            middle_window[3][3] = middle_window[3][4];
            middle_window[4][0] = middle_window[4][1];
            middle_window[4][1] = middle_window[4][2];
            middle_window[4][2] = middle_window[4][3];
            middle_window[4][3] = middle_window[4][4];
            uint8_t middle_value;
            if (y < 12 && x < 14) {
                middle_value = middle_fifo.read();
            }
            middle_window[4][4] = y < 12 && x < 14 ? middle_value : 0;
            if (x < 14) {
                middle_window[0][4] = middle_lines[0][x];
                middle_window[1][4] = middle_lines[1][x];
                middle_window[2][4] = middle_lines[2][x];
                middle_window[3][4] = middle_lines[3][x];
                middle_lines[0][x] = middle_window[1][4];
                middle_lines[1][x] = middle_window[2][4];
                middle_lines[2][x] = middle_window[3][4];
                middle_lines[3][x] = middle_window[4][4];
            }
            if (y >= 2 && x >= 2) {
                gradient_fifo.write(hcl::bits_of(0.0003267974f * float(y < 4 || y >= 12 || x < 4 ||
                        x >= 14 ? 0 : middle_window[2][0] - 8 * middle_window[2][1] +
                        8 * middle_window[2][3] - middle_window[2][4])) |
                        (uint64_t(hcl::bits_of(0.0003267974f * float(y < 4 || y >= 12 || x < 4 ||
                        x >= 14 ? 0 : middle_window[0][2] - 8 * middle_window[1][2] +
                        8 * middle_window[3][2] - middle_window[4][2]))) << 32) |
                        (ap_uint<96>(hcl::bits_of(0.0003267974f * float(frames_0[y - 2][x - 2] -
                        8 * frames_1[y - 2][x - 2] + 8 * frames_3[y - 2][x - 2] -
                        frames_4[y - 2][x - 2]))) << 64));
            }
        }
    }
}

static void smooth_y_process(hls::stream<ap_uint<96>> &gradient_fifo,
        hls::stream<ap_uint<96>> &smooth_y_fifo) {
#pragma HLS inline off
    float gradient_lines[6][14][3]; // keeps gradient from earlier steps along y
#pragma HLS array_partition variable=gradient_lines complete dim=1
#pragma HLS array_partition variable=gradient_lines complete dim=3
    float gradient_window[7][1][3]; // slides over gradient along x
#pragma HLS array_partition variable=gradient_window complete dim=1
#pragma HLS array_partition variable=gradient_window complete dim=3
    smooth_y_y: for (int y = 0; y < 15; y++) {
        smooth_y_x: for (int x = 0; x < 14; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            float gradient_in[1][1][3];
#pragma HLS array_partition variable=gradient_in complete dim=3
            if (y < 12) {
                const ap_uint<96> gradient_word = gradient_fifo.read();
                gradient_in[0][0][0] = hcl::from_bits<float>(uint32_t(gradient_word));
                gradient_in[0][0][1] = hcl::from_bits<float>(uint64_t(gradient_word) >> 32);
                gradient_in[0][0][2] = hcl::from_bits<float>(gradient_word >> 64);
            }
            gradient_window[6][0][0] = y < 12 ? gradient_in[0][0][0] : 0.0f;
            gradient_window[0][0][0] = gradient_lines[0][x][0];
            gradient_window[1][0][0] = gradient_lines[1][x][0];
            gradient_window[2][0][0] = gradient_lines[2][x][0];
            gradient_window[3][0][0] = gradient_lines[3][x][0];
            gradient_window[4][0][0] = gradient_lines[4][x][0];
            gradient_window[5][0][0] = gradient_lines[5][x][0];
            gradient_lines[0][x][0] = gradient_window[1][0][0];
            gradient_lines[1][x][0] = gradient_window[2][0][0];
            gradient_lines[2][x][0] = gradient_window[3][0][0];
            gradient_lines[3][x][0] = gradient_window[4][0][0];
            gradient_lines[4][x][0] = gradient_window[5][0][0];
            gradient_lines[5][x][0] = gradient_window[6][0][0];
            gradient_window[6][0][1] = y < 12 ? gradient_in[0][0][1] : 0.0f;
            gradient_window[0][0][1] = gradient_lines[0][x][1];
            gradient_window[1][0][1] = gradient_lines[1][x][1];
            gradient_window[2][0][1] = gradient_lines[2][x][1];
            gradient_window[3][0][1] = gradient_lines[3][x][1];
            gradient_window[4][0][1] = gradient_lines[4][x][1];
            gradient_window[5][0][1] = gradient_lines[5][x][1];
            gradient_lines[0][x][1] = gradient_window[1][0][1];
            gradient_lines[1][x][1] = gradient_window[2][0][1];
            gradient_lines[2][x][1] = gradient_window[3][0][1];
            gradient_lines[3][x][1] = gradient_window[4][0][1];
            gradient_lines[4][x][1] = gradient_window[5][0][1];
            gradient_lines[5][x][1] = gradient_window[6][0][1];
            gradient_window[6][0][2] = y < 12 ? gradient_in[0][0][2] : 0.0f;
            gradient_window[0][0][2] = gradient_lines[0][x][2];
            gradient_window[1][0][2] = gradient_lines[1][x][2];
            gradient_window[2][0][2] = gradient_lines[2][x][2];
            gradient_window[3][0][2] = gradient_lines[3][x][2];
            gradient_window[4][0][2] = gradient_lines[4][x][2];
            gradient_window[5][0][2] = gradient_lines[5][x][2];
            gradient_lines[0][x][2] = gradient_window[1][0][2];
            gradient_lines[1][x][2] = gradient_window[2][0][2];
            gradient_lines[2][x][2] = gradient_window[3][0][2];
            gradient_lines[3][x][2] = gradient_window[4][0][2];
            gradient_lines[4][x][2] = gradient_window[5][0][2];
            gradient_lines[5][x][2] = gradient_window[6][0][2];
            if (y >= 3) {
                smooth_y_fifo.write(hcl::bits_of(y < 6 || y >= 12 ? 0.0f :
                        0.0f + 0.0755f * gradient_window[0][0][0] +
                        0.133f * gradient_window[1][0][0] + 0.1869f * gradient_window[2][0][0] +
                        0.2903f * gradient_window[3][0][0] + 0.1869f * gradient_window[4][0][0] +
                        0.133f * gradient_window[5][0][0] + 0.0755f * gradient_window[6][0][0]) |
                        (uint64_t(hcl::bits_of(y < 6 || y >= 12 ? 0.0f :
                        0.0f + 0.0755f * gradient_window[0][0][1] +
                        0.133f * gradient_window[1][0][1] + 0.1869f * gradient_window[2][0][1] +
                        0.2903f * gradient_window[3][0][1] + 0.1869f * gradient_window[4][0][1] +
                        0.133f * gradient_window[5][0][1] +
                        0.0755f * gradient_window[6][0][1])) << 32) |
                        (ap_uint<96>(hcl::bits_of(y < 6 || y >= 12 ? 0.0f :
                        0.0f + 0.0755f * gradient_window[0][0][2] +
                        0.133f * gradient_window[1][0][2] + 0.1869f * gradient_window[2][0][2] +
                        0.2903f * gradient_window[3][0][2] + 0.1869f * gradient_window[4][0][2] +
                        0.133f * gradient_window[5][0][2] +
                        0.0755f * gradient_window[6][0][2])) << 64));
            }
        }
    }
}

static void smooth_process(hls::stream<ap_uint<96>> &smooth_y_fifo,
        hls::stream<ap_uint<96>> &smooth_fifo) {
#pragma HLS inline off
    float smooth_y_window[1][7][3]; // slides over smooth_y along x
#pragma HLS array_partition variable=smooth_y_window complete dim=2
#pragma HLS array_partition variable=smooth_y_window complete dim=3
    smooth_y: for (int y = 0; y < 12; y++) {
        smooth_x: for (int x = 0; x < 17; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            float smooth_y_in[1][1][3];
#pragma HLS array_partition variable=smooth_y_in complete dim=3
            if (x < 14) {
                const ap_uint<96> smooth_y_word = smooth_y_fifo.read();
                smooth_y_in[0][0][0] = hcl::from_bits<float>(uint32_t(smooth_y_word));
                smooth_y_in[0][0][1] = hcl::from_bits<float>(uint64_t(smooth_y_word) >> 32);
                smooth_y_in[0][0][2] = hcl::from_bits<float>(smooth_y_word >> 64);
            }
            smooth_y_window[0][0][0] = smooth_y_window[0][1][0];
            smooth_y_window[0][1][0] = smooth_y_window[0][2][0];
            smooth_y_window[0][2][0] = smooth_y_window[0][3][0];
            smooth_y_window[0][3][0] = smooth_y_window[0][4][0];
            smooth_y_window[0][4][0] = smooth_y_window[0][5][0];
            smooth_y_window[0][5][0] = smooth_y_window[0][6][0];
            smooth_y_window[0][6][0] = x < 14 ? smooth_y_in[0][0][0] : 0.0f;
            smooth_y_window[0][0][1] = smooth_y_window[0][1][1];
            smooth_y_window[0][1][1] = smooth_y_window[0][2][1];
            smooth_y_window[0][2][1] = smooth_y_window[0][3][1];
            smooth_y_window[0][3][1] = smooth_y_window[0][4][1];
            smooth_y_window[0][4][1] = smooth_y_window[0][5][1];
            smooth_y_window[0][5][1] = smooth_y_window[0][6][1];
            smooth_y_window[0][6][1] = x < 14 ? smooth_y_in[0][0][1] : 0.0f;
            smooth_y_window[0][0][2] = smooth_y_window[0][1][2];
            smooth_y_window[0][1][2] = smooth_y_window[0][2][2];
            smooth_y_window[0][2][2] = smooth_y_window[0][3][2];
            smooth_y_window[0][3][2] = smooth_y_window[0][4][2];
            smooth_y_window[0][4][2] = smooth_y_window[0][5][2];
            smooth_y_window[0][5][2] = smooth_y_window[0][6][2];
            smooth_y_window[0][6][2] = x < 14 ? smooth_y_in[0][0][2] : 0.0f;
            if (x >= 3) {
                smooth_fifo.write(hcl::bits_of(x < 6 || x >= 14 ? 0.0f :
                        0.0f + 0.0755f * smooth_y_window[0][0][0] +
                        0.133f * smooth_y_window[0][1][0] + 0.1869f * smooth_y_window[0][2][0] +
                        0.2903f * smooth_y_window[0][3][0] + 0.1869f * smooth_y_window[0][4][0] +
                        0.133f * smooth_y_window[0][5][0] + 0.0755f * smooth_y_window[0][6][0]) |
                        (uint64_t(hcl::bits_of(x < 6 || x >= 14 ? 0.0f :
                        0.0f + 0.0755f * smooth_y_window[0][0][1] +
                        0.133f * smooth_y_window[0][1][1] + 0.1869f * smooth_y_window[0][2][1] +
                        0.2903f * smooth_y_window[0][3][1] + 0.1869f * smooth_y_window[0][4][1] +
                        0.133f * smooth_y_window[0][5][1] +
                        0.0755f * smooth_y_window[0][6][1])) << 32) |
                        (ap_uint<96>(hcl::bits_of(x < 6 || x >= 14 ? 0.0f :
                        0.0f + 0.0755f * smooth_y_window[0][0][2] +
                        0.133f * smooth_y_window[0][1][2] + 0.1869f * smooth_y_window[0][2][2] +
                        0.2903f * smooth_y_window[0][3][2] + 0.1869f * smooth_y_window[0][4][2] +
                        0.133f * smooth_y_window[0][5][2] +
                        0.0755f * smooth_y_window[0][6][2])) << 64));
            }
        }
    }
}

static void product_process(hls::stream<ap_uint<96>> &smooth_fifo,
        hls::stream<ap_uint<160>> &product_fifo) {
#pragma HLS inline off
    product_y: for (int y = 0; y < 12; y++) {
        product_x: for (int x = 0; x < 14; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const ap_uint<96> smooth_word = smooth_fifo.read();
            const float smooth_in_0_0_0 = hcl::from_bits<float>(uint32_t(smooth_word));
            const float smooth_in_0_0_1 = hcl::from_bits<float>(uint64_t(smooth_word) >> 32);
            const float smooth_in_0_0_2 = hcl::from_bits<float>(smooth_word >> 64);
            product_fifo.write(hcl::bits_of(smooth_in_0_0_0 * smooth_in_0_0_0) |
                    (uint64_t(hcl::bits_of(smooth_in_0_0_1 * smooth_in_0_0_1)) << 32) |
                    (ap_uint<96>(hcl::bits_of(smooth_in_0_0_0 * smooth_in_0_0_1)) << 64) |
                    (ap_uint<128>(hcl::bits_of(smooth_in_0_0_0 * smooth_in_0_0_2)) << 96) |
                    (ap_uint<160>(hcl::bits_of(smooth_in_0_0_1 * smooth_in_0_0_2)) << 128));
        }
    }
}

static void tensor_y_process(hls::stream<ap_uint<160>> &product_fifo,
        hls::stream<ap_uint<160>> &tensor_y_fifo) {
#pragma HLS inline off
    float product_lines[2][14][5]; // keeps product from earlier steps along y
#pragma HLS array_partition variable=product_lines complete dim=1
#pragma HLS array_partition variable=product_lines complete dim=3
    float product_window[3][1][5]; // slides over product along x
#pragma HLS array_partition variable=product_window complete dim=1
#pragma HLS array_partition variable=product_window complete dim=3
    tensor_y_y: for (int y = 0; y < 13; y++) {
        tensor_y_x: for (int x = 0; x < 14; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            float product_in[1][1][5];
#pragma HLS array_partition variable=product_in complete dim=3
            if (y < 12) {
                const ap_uint<160> product_word = product_fifo.read();
                product_in[0][0][0] = hcl::from_bits<float>(uint32_t(product_word));
                product_in[0][0][1] = hcl::from_bits<float>(uint64_t(product_word) >> 32);
                product_in[0][0][2] = hcl::from_bits<float>(ap_uint<96>(product_word) >> 64);
                product_in[0][0][3] = hcl::from_bits<float>(ap_uint<128>(product_word) >> 96);
                product_in[0][0][4] = hcl::from_bits<float>(product_word >> 128);
            }
            product_window[2][0][0] = y < 12 ? product_in[0][0][0] : 0.0f;
            product_window[0][0][0] = product_lines[0][x][0];
            product_window[1][0][0] = product_lines[1][x][0];
            product_lines[0][x][0] = product_window[1][0][0];
            product_lines[1][x][0] = product_window[2][0][0];
            product_window[2][0][1] = y < 12 ? product_in[0][0][1] : 0.0f;
            product_window[0][0][1] = product_lines[0][x][1];
            product_window[1][0][1] = product_lines[1][x][1];
            product_lines[0][x][1] = product_window[1][0][1];
            product_lines[1][x][1] = product_window[2][0][1];
            product_window[2][0][2] = y < 12 ? product_in[0][0][2] : 0.0f;
            product_window[0][0][2] = product_lines[0][x][2];
            product_window[1][0][2] = product_lines[1][x][2];
            product_lines[0][x][2] = product_window[1][0][2];
            product_lines[1][x][2] = product_window[2][0][2];
            product_window[2][0][3] = y < 12 ? product_in[0][0][3] : 0.0f;
            product_window[0][0][3] = product_lines[0][x][3];
            product_window[1][0][3] = product_lines[1][x][3];
            product_lines[0][x][3] = product_window[1][0][3];
            product_lines[1][x][3] = product_window[2][0][3];
            product_window[2][0][4] = y < 12 ? product_in[0][0][4] : 0.0f;
            product_window[0][0][4] = product_lines[0][x][4];
            product_window[1][0][4] = product_lines[1][x][4];
            product_lines[0][x][4] = product_window[1][0][4];
            product_lines[1][x][4] = product_window[2][0][4];
            if (y >= 1) {
                tensor_y_fifo.write(hcl::bits_of(y < 2 || y >= 12 ? 0.0f :
                        0.0f + 0.3243f * product_window[0][0][0] +
                        0.3513f * product_window[1][0][0] + 0.3243f * product_window[2][0][0]) |
                        (uint64_t(hcl::bits_of(y < 2 || y >= 12 ? 0.0f :
                        0.0f + 0.3243f * product_window[0][0][1] +
                        0.3513f * product_window[1][0][1] +
                        0.3243f * product_window[2][0][1])) << 32) |
                        (ap_uint<96>(hcl::bits_of(y < 2 || y >= 12 ? 0.0f :
                        0.0f + 0.3243f * product_window[0][0][2] +
                        0.3513f * product_window[1][0][2] +
                        0.3243f * product_window[2][0][2])) << 64) |
                        (ap_uint<128>(hcl::bits_of(y < 2 || y >= 12 ? 0.0f :
                        0.0f + 0.3243f * product_window[0][0][3] +
                        0.3513f * product_window[1][0][3] +
                        0.3243f * product_window[2][0][3])) << 96) |
                        (ap_uint<160>(hcl::bits_of(y < 2 || y >= 12 ? 0.0f :
                        0.0f + 0.3243f * product_window[0][0][4] +
                        0.3513f * product_window[1][0][4] +
                        0.3243f * product_window[2][0][4])) << 128));
            }
        }
    }
}

static void tensor_process(hls::stream<ap_uint<160>> &tensor_y_fifo,
        hls::stream<ap_uint<160>> &tensor_fifo) {
#pragma HLS inline off
    float tensor_y_window[1][3][5]; // slides over tensor_y along x
#pragma HLS array_partition variable=tensor_y_window complete dim=2
#pragma HLS array_partition variable=tensor_y_window complete dim=3
    tensor_y: for (int y = 0; y < 12; y++) {
        tensor_x: for (int x = 0; x < 15; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            float tensor_y_in[1][1][5];
#pragma HLS array_partition variable=tensor_y_in complete dim=3
            if (x < 14) {
                const ap_uint<160> tensor_y_word = tensor_y_fifo.read();
                tensor_y_in[0][0][0] = hcl::from_bits<float>(uint32_t(tensor_y_word));
                tensor_y_in[0][0][1] = hcl::from_bits<float>(uint64_t(tensor_y_word) >> 32);
                tensor_y_in[0][0][2] = hcl::from_bits<float>(ap_uint<96>(tensor_y_word) >> 64);
                tensor_y_in[0][0][3] = hcl::from_bits<float>(ap_uint<128>(tensor_y_word) >> 96);
                tensor_y_in[0][0][4] = hcl::from_bits<float>(tensor_y_word >> 128);
            }
            tensor_y_window[0][0][0] = tensor_y_window[0][1][0];
            tensor_y_window[0][1][0] = tensor_y_window[0][2][0];
            tensor_y_window[0][2][0] = x < 14 ? tensor_y_in[0][0][0] : 0.0f;
            tensor_y_window[0][0][1] = tensor_y_window[0][1][1];
            tensor_y_window[0][1][1] = tensor_y_window[0][2][1];
            tensor_y_window[0][2][1] = x < 14 ? tensor_y_in[0][0][1] : 0.0f;
            tensor_y_window[0][0][2] = tensor_y_window[0][1][2];
            tensor_y_window[0][1][2] = tensor_y_window[0][2][2];
            tensor_y_window[0][2][2] = x < 14 ? tensor_y_in[0][0][2] : 0.0f;
            tensor_y_window[0][0][3] = tensor_y_window[0][1][3];
            tensor_y_window[0][1][3] = tensor_y_window[0][2][3];
            tensor_y_window[0][2][3] = x < 14 ? tensor_y_in[0][0][3] : 0.0f;
            tensor_y_window[0][0][4] = tensor_y_window[0][1][4];
            tensor_y_window[0][1][4] = tensor_y_window[0][2][4];
            tensor_y_window[0][2][4] = x < 14 ? tensor_y_in[0][0][4] : 0.0f;
            if (x >= 1) {
                tensor_fifo.write(hcl::bits_of(x < 2 || x >= 14 ? 0.0f :
                        0.0f + 0.3243f * tensor_y_window[0][0][0] +
                        0.3513f * tensor_y_window[0][1][0] + 0.3243f * tensor_y_window[0][2][0]) |
                        (uint64_t(hcl::bits_of(x < 2 || x >= 14 ? 0.0f :
                        0.0f + 0.3243f * tensor_y_window[0][0][1] +
                        0.3513f * tensor_y_window[0][1][1] +
                        0.3243f * tensor_y_window[0][2][1])) << 32) |
                        (ap_uint<96>(hcl::bits_of(x < 2 || x >= 14 ? 0.0f :
                        0.0f + 0.3243f * tensor_y_window[0][0][2] +
                        0.3513f * tensor_y_window[0][1][2] +
                        0.3243f * tensor_y_window[0][2][2])) << 64) |
                        (ap_uint<128>(hcl::bits_of(x < 2 || x >= 14 ? 0.0f :
                        0.0f + 0.3243f * tensor_y_window[0][0][3] +
                        0.3513f * tensor_y_window[0][1][3] +
                        0.3243f * tensor_y_window[0][2][3])) << 96) |
                        (ap_uint<160>(hcl::bits_of(x < 2 || x >= 14 ? 0.0f :
                        0.0f + 0.3243f * tensor_y_window[0][0][4] +
                        0.3513f * tensor_y_window[0][1][4] +
                        0.3243f * tensor_y_window[0][2][4])) << 128));
            }
        }
    }
}

static void flow_process(hls::stream<ap_uint<160>> &tensor_fifo, hls::stream<uint64_t> &flow_fifo) {
#pragma HLS inline off
    flow_y: for (int y = 0; y < 12; y++) {
        flow_x: for (int x = 0; x < 14; x++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const ap_uint<160> tensor_word = tensor_fifo.read();
            const float tensor_in_0_0_0 = hcl::from_bits<float>(uint32_t(tensor_word));
            const float tensor_in_0_0_1 = hcl::from_bits<float>(uint64_t(tensor_word) >> 32);
            const float tensor_in_0_0_2 = hcl::from_bits<float>(ap_uint<96>(tensor_word) >> 64);
            const float tensor_in_0_0_3 = hcl::from_bits<float>(ap_uint<128>(tensor_word) >> 96);
            const float tensor_in_0_0_4 = hcl::from_bits<float>(tensor_word >> 128);
            const float det = tensor_in_0_0_0 * tensor_in_0_0_1 - tensor_in_0_0_2 * tensor_in_0_0_2;
            const float cross = tensor_in_0_0_4 * tensor_in_0_0_2 -
                    tensor_in_0_0_3 * tensor_in_0_0_1;
            const float det_1 = tensor_in_0_0_0 * tensor_in_0_0_1 -
                    tensor_in_0_0_2 * tensor_in_0_0_2;
            const float cross_1 = tensor_in_0_0_3 * tensor_in_0_0_2 -
                    tensor_in_0_0_4 * tensor_in_0_0_0;
            flow_fifo.write(hcl::bits_of(y < 2 || y >= 10 || x < 2 || x >= 12 ? 0.0f :
                    cross / det) |
                    (uint64_t(hcl::bits_of(y < 2 || y >= 10 || x < 2 || x >= 12 ? 0.0f :
                    cross_1 / det_1)) << 32));
        }
    }
}

static void pack_flow_process(hls::stream<uint64_t> &flow_fifo, hls::stream<uint64_t> &flow_words) {
#pragma HLS inline off
    pack_flow_i0: for (int i0 = 0; i0 < 12; i0++) {
        pack_flow_i1: for (int i1 = 0; i1 < 14; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const uint64_t flow_word = flow_fifo.read();
            flow_words.write(uint32_t(flow_word) | ((flow_word >> 32) << 32));
        }
    }
}

static void store_flow_process(hls::stream<uint64_t> &flow_words, uint64_t flow[168]) {
#pragma HLS inline off
    store_flow_i0: for (int i0 = 0; i0 < 168; i0++) {
#pragma HLS pipeline II=1
        flow[i0] = flow_words.read();
    }
}

extern "C" void optical_flow_kernel(const uint8_t frames_2[12][14], uint64_t flow[168],
        const uint8_t frames_0[12][14], const uint8_t frames_1[12][14],
        const uint8_t frames_3[12][14], const uint8_t frames_4[12][14]) {
#pragma HLS interface m_axi port=frames_2 offset=slave bundle=gmem0 depth=168
#pragma HLS interface m_axi port=flow offset=slave bundle=gmem1 depth=168 max_widen_bitwidth=64 max_write_burst_length=64 num_write_outstanding=8
#pragma HLS interface m_axi port=frames_0 offset=slave bundle=gmem2 depth=168
#pragma HLS interface m_axi port=frames_1 offset=slave bundle=gmem3 depth=168
#pragma HLS interface m_axi port=frames_3 offset=slave bundle=gmem4 depth=168
#pragma HLS interface m_axi port=frames_4 offset=slave bundle=gmem5 depth=168
#pragma HLS interface s_axilite port=frames_2 bundle=control
#pragma HLS interface s_axilite port=flow bundle=control
#pragma HLS interface s_axilite port=frames_0 bundle=control
#pragma HLS interface s_axilite port=frames_1 bundle=control
#pragma HLS interface s_axilite port=frames_3 bundle=control
#pragma HLS interface s_axilite port=frames_4 bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<uint8_t> middle_fifo("middle_fifo");
#pragma HLS stream variable=middle_fifo depth=2
    hls::stream<ap_uint<96>> gradient_fifo("gradient_fifo");
#pragma HLS stream variable=gradient_fifo depth=2
    hls::stream<ap_uint<96>> smooth_y_fifo("smooth_y_fifo");
#pragma HLS stream variable=smooth_y_fifo depth=2
    hls::stream<ap_uint<96>> smooth_fifo("smooth_fifo");
#pragma HLS stream variable=smooth_fifo depth=2
    hls::stream<ap_uint<160>> product_fifo("product_fifo");
#pragma HLS stream variable=product_fifo depth=2
    hls::stream<ap_uint<160>> tensor_y_fifo("tensor_y_fifo");
#pragma HLS stream variable=tensor_y_fifo depth=2
    hls::stream<ap_uint<160>> tensor_fifo("tensor_fifo");
#pragma HLS stream variable=tensor_fifo depth=2
    hls::stream<uint64_t> flow_fifo("flow_fifo");
#pragma HLS stream variable=flow_fifo depth=2
    hls::stream<uint64_t> flow_words("flow_words");
#pragma HLS stream variable=flow_words depth=2
    middle_process(frames_2, middle_fifo);
    gradient_process(middle_fifo, frames_0, frames_1, frames_3, frames_4, gradient_fifo);
    smooth_y_process(gradient_fifo, smooth_y_fifo);
    smooth_process(smooth_y_fifo, smooth_fifo);
    product_process(smooth_fifo, product_fifo);
    tensor_y_process(product_fifo, tensor_y_fifo);
    tensor_process(tensor_y_fifo, tensor_fifo);
    flow_process(tensor_fifo, flow_fifo);
    pack_flow_process(flow_fifo, flow_words);
    store_flow_process(flow_words, flow);
}
