// The Vitis HLS kernel of lenet, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>
#include <hls_stream.h>

#include <algorithm>
#include <cstdint>

// b1 is fixed(16,11).
// w1 is fixed(8,7).
// images is ufixed(8,8).
// conv1_fifo is saturate(round(ufixed(8,4))).
static void conv1_process(const int16_t b1[2], const int8_t w1[5][5][1][2],
        const uint8_t images[2][12][12][1], hls::stream<uint8_t> &conv1_fifo) {
#pragma HLS inline off
    int16_t b1_local[2]; // fixed(16,11)
    load_b1_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline II=1
        b1_local[i0] = b1[i0];
    }

    int8_t w1_local[5][5][1][2]; // fixed(8,7)
#pragma HLS array_partition variable=w1_local complete dim=1
#pragma HLS array_partition variable=w1_local complete dim=2
    load_w1_i0: for (int i0 = 0; i0 < 5; i0++) {
        load_w1_i1: for (int i1 = 0; i1 < 5; i1++) {
            load_w1_i3: for (int i3 = 0; i3 < 2; i3++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                w1_local[i0][i1][0][i3] = w1[i0][i1][0][i3];
            }
        }
    }

    uint8_t images_lines[1][4][12][1]; // ufixed(8,8); keeps images from earlier steps along y
#pragma HLS array_partition variable=images_lines complete dim=2
    uint8_t images_window[1][5][5][1]; // ufixed(8,8); slides over images along x
#pragma HLS array_partition variable=images_window complete dim=2
#pragma HLS array_partition variable=images_window complete dim=3
    conv1_n: for (int n = 0; n < 2; n++) {
        conv1_y: for (int y = 0; y < 14; y++) {
            conv1_xo: for (int x = 0; x < 14; x++) {
                conv1_o: for (int o = 0; o < 2; o++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                    if (o == 0) {
                        images_window[0][0][0][0] = images_window[0][0][1][0];
                        images_window[0][0][1][0] = images_window[0][0][2][0];
                        images_window[0][0][2][0] = images_window[0][0][3][0];
                        images_window[0][0][3][0] = images_window[0][0][4][0];
                        images_window[0][1][0][0] = images_window[0][1][1][0];
                        images_window[0][1][1][0] = images_window[0][1][2][0];
                        images_window[0][1][2][0] = images_window[0][1][3][0];
                        images_window[0][1][3][0] = images_window[0][1][4][0];
                        images_window[0][2][0][0] = images_window[0][2][1][0];
                        images_window[0][2][1][0] = images_window[0][2][2][0];
                        images_window[0][2][2][0] = images_window[0][2][3][0];
                        images_window[0][2][3][0] = images_window[0][2][4][0];
                        images_window[0][3][0][0] = images_window[0][3][1][0];
                        images_window[0][3][1][0] = images_window[0][3][2][0];
                        images_window[0][3][2][0] = images_window[0][3][3][0];
                        images_window[0][3][3][0] = images_window[0][3][4][0];
                        images_window[0][4][0][0] = images_window[0][4][1][0];
                        images_window[0][4][1][0] = images_window[0][4][2][0];
                        images_window[0][4][2][0] = images_window[0][4][3][0];
                        images_window[0][4][3][0] = images_window[0][4][4][0];
                        images_window[0][4][4][0] = y < 12 && x < 12 ? images[n][y][x][0] : 0;
                        if (x < 12) {
                            images_window[0][0][4][0] = images_lines[0][0][x][0];
                            images_window[0][1][4][0] = images_lines[0][1][x][0];
                            images_window[0][2][4][0] = images_lines[0][2][x][0];
                            images_window[0][3][4][0] = images_lines[0][3][x][0];
                            images_lines[0][0][x][0] = images_window[0][1][4][0];
                            images_lines[0][1][x][0] = images_window[0][2][4][0];
                            images_lines[0][2][x][0] = images_window[0][3][4][0];
                            images_lines[0][3][x][0] = images_window[0][4][4][0];
                        }
                    }
                    if (y >= 2 && x >= 2) {
                        const ap_int<21> conv1_sum = (y >= 4 && x >= 4 ? images_window[0][0][0][0] :
                                0) * w1_local[0][0][0][o] +
                                (y >= 4 && x >= 3 ? images_window[0][0][1][0] :
                                0) * w1_local[0][1][0][o] + (y >= 4 ? images_window[0][0][2][0] :
                                0) * w1_local[0][2][0][o] +
                                (y >= 4 && x < 13 ? images_window[0][0][3][0] :
                                0) * w1_local[0][3][0][o] +
                                (y >= 4 && x < 12 ? images_window[0][0][4][0] :
                                0) * w1_local[0][4][0][o] +
                                (y >= 3 && x >= 4 ? images_window[0][1][0][0] :
                                0) * w1_local[1][0][0][o] +
                                (y >= 3 && x >= 3 ? images_window[0][1][1][0] :
                                0) * w1_local[1][1][0][o] + (y >= 3 ? images_window[0][1][2][0] :
                                0) * w1_local[1][2][0][o] +
                                (y >= 3 && x < 13 ? images_window[0][1][3][0] :
                                0) * w1_local[1][3][0][o] +
                                (y >= 3 && x < 12 ? images_window[0][1][4][0] :
                                0) * w1_local[1][4][0][o] + (x >= 4 ? images_window[0][2][0][0] :
                                0) * w1_local[2][0][0][o] + (x >= 3 ? images_window[0][2][1][0] :
                                0) * w1_local[2][1][0][o] + images_window[0][2][2][0] *
                                w1_local[2][2][0][o] + (x < 13 ? images_window[0][2][3][0] :
                                0) * w1_local[2][3][0][o] + (x < 12 ? images_window[0][2][4][0] :
                                0) * w1_local[2][4][0][o] +
                                (y < 13 && x >= 4 ? images_window[0][3][0][0] :
                                0) * w1_local[3][0][0][o] +
                                (y < 13 && x >= 3 ? images_window[0][3][1][0] :
                                0) * w1_local[3][1][0][o] + (y < 13 ? images_window[0][3][2][0] :
                                0) * w1_local[3][2][0][o] +
                                (y < 13 && x < 13 ? images_window[0][3][3][0] :
                                0) * w1_local[3][3][0][o] +
                                (y < 13 && x < 12 ? images_window[0][3][4][0] :
                                0) * w1_local[3][4][0][o] +
                                (y < 12 && x >= 4 ? images_window[0][4][0][0] :
                                0) * w1_local[4][0][0][o];
                        conv1_fifo.write(std::min(std::max<int>((conv1_sum +
                                (y < 12 && x >= 3 ? images_window[0][4][1][0] :
                                0) * w1_local[4][1][0][o] + (y < 12 ? images_window[0][4][2][0] :
                                0) * w1_local[4][2][0][o] +
                                (y < 12 && x < 13 ? images_window[0][4][3][0] :
                                0) * w1_local[4][3][0][o] +
                                (y < 12 && x < 12 ? images_window[0][4][4][0] :
                                0) * w1_local[4][4][0][o] + b1_local[o] * 16 + 1024) >> 11, 0),
                                255));
                    }
                }
            }
        }
    }
}

// conv1_fifo is saturate(round(ufixed(8,4))).
static void pool1_process(hls::stream<uint8_t> &conv1_fifo, hls::stream<uint16_t> &pool1_fifo) {
#pragma HLS inline off
    pool1_n: for (int n = 0; n < 2; n++) {
#pragma HLS pipeline off
        uint8_t conv1_planes[1][1][12][2]; // saturate(round(ufixed(8,4))); keeps conv1 from earlier steps along y
        uint8_t conv1_lines[1][2][1][2]; // saturate(round(ufixed(8,4))); keeps conv1 from earlier steps along x
#pragma HLS array_partition variable=conv1_lines complete dim=2
        uint8_t conv1_window[1][2][2][1]; // saturate(round(ufixed(8,4))); slides over conv1 along o
#pragma HLS array_partition variable=conv1_window complete dim=2
#pragma HLS array_partition variable=conv1_window complete dim=3
        uint8_t pool1_out[1][6][6][2]; // saturate(round(ufixed(8,4)))
#pragma HLS array_partition variable=pool1_out complete dim=4
        pool1_y: for (int y = 0; y < 12; y++) {
            pool1_x: for (int x = 0; x < 12; x++) {
                pool1_o: for (int o = 0; o < 2; o++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                    conv1_window[0][1][1][0] = conv1_fifo.read();
                    conv1_window[0][0][1][0] = conv1_planes[0][0][x][o];
                    conv1_planes[0][0][x][o] = conv1_window[0][1][1][0];
                    conv1_window[0][0][0][0] = conv1_lines[0][0][0][o];
                    conv1_window[0][1][0][0] = conv1_lines[0][1][0][o];
                    conv1_lines[0][0][0][o] = conv1_window[0][0][1][0];
                    conv1_lines[0][1][0][o] = conv1_window[0][1][1][0];
                    if (y >= 1 && (y - 1) % 2 == 0 && x >= 1 && (x - 1) % 2 == 0) {
                        pool1_out[0][(y - 1) / 2][(x - 1) / 2][o] =
                                std::max(std::max(std::max(conv1_window[0][0][0][0],
                                conv1_window[0][0][1][0]), conv1_window[0][1][0][0]),
                                conv1_window[0][1][1][0]);
                    }
                }
            }
        }
        pool1_i1: for (int i1 = 0; i1 < 6; i1++) {
            pool1_i2: for (int i2 = 0; i2 < 6; i2++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                pool1_fifo.write(pool1_out[0][i1][i2][0] | (pool1_out[0][i1][i2][1] << 8));
            }
        }
    }
}

// b2 is fixed(16,11).
// w2 is fixed(8,7).
// conv2_fifo is saturate(round(ufixed(8,4))).
static void conv2_process(const int16_t b2[2], const int8_t w2[5][5][2][2],
        hls::stream<uint16_t> &pool1_fifo, hls::stream<uint8_t> &conv2_fifo) {
#pragma HLS inline off
    int16_t b2_local[2]; // fixed(16,11)
    load_b2_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline II=1
        b2_local[i0] = b2[i0];
    }

    int8_t w2_local[5][5][2][2]; // fixed(8,7)
#pragma HLS array_partition variable=w2_local complete dim=2
#pragma HLS array_partition variable=w2_local complete dim=3
    load_w2_i0: for (int i0 = 0; i0 < 5; i0++) {
        load_w2_i1: for (int i1 = 0; i1 < 5; i1++) {
            load_w2_i2: for (int i2 = 0; i2 < 2; i2++) {
                load_w2_i3: for (int i3 = 0; i3 < 2; i3++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                    w2_local[i0][i1][i2][i3] = w2[i0][i1][i2][i3];
                }
            }
        }
    }

    conv2_n: for (int n = 0; n < 2; n++) {
#pragma HLS pipeline off
        uint8_t pool1_lines[1][4][6][2]; // saturate(round(ufixed(8,4))); keeps pool1 from earlier steps along y
#pragma HLS array_partition variable=pool1_lines complete dim=2
#pragma HLS array_partition variable=pool1_lines complete dim=4
        uint8_t pool1_window[1][5][5][2]; // saturate(round(ufixed(8,4))); slides over pool1 along x
#pragma HLS array_partition variable=pool1_window complete dim=2
#pragma HLS array_partition variable=pool1_window complete dim=3
#pragma HLS array_partition variable=pool1_window complete dim=4
        conv2_y: for (int y = 0; y < 6; y++) {
#pragma HLS pipeline off
            conv2_x: for (int x = 0; x < 6; x++) {
#pragma HLS pipeline off
                const uint16_t pool1_word = pool1_fifo.read();
                pool1_window[0][0][0][0] = pool1_window[0][0][1][0];
                pool1_window[0][0][1][0] = pool1_window[0][0][2][0];
                pool1_window[0][0][2][0] = pool1_window[0][0][3][0];
                pool1_window[0][0][3][0] = pool1_window[0][0][4][0];
                pool1_window[0][1][0][0] = pool1_window[0][1][1][0];
                pool1_window[0][1][1][0] = pool1_window[0][1][2][0];
                pool1_window[0][1][2][0] = pool1_window[0][1][3][0];
                pool1_window[0][1][3][0] = pool1_window[0][1][4][0];
                pool1_window[0][2][0][0] = pool1_window[0][2][1][0];
                pool1_window[0][2][1][0] = pool1_window[0][2][2][0];
                pool1_window[0][2][2][0] = pool1_window[0][2][3][0];
                pool1_window[0][2][3][0] = pool1_window[0][2][4][0];
                pool1_window[0][3][0][0] = pool1_window[0][3][1][0];
                pool1_window[0][3][1][0] = pool1_window[0][3][2][0];
                pool1_window[0][3][2][0] = pool1_window[0][3][3][0];
                pool1_window[0][3][3][0] = pool1_window[0][3][4][0];
                pool1_window[0][4][0][0] = pool1_window[0][4][1][0];
                pool1_window[0][4][1][0] = pool1_window[0][4][2][0];
                pool1_window[0][4][2][0] = pool1_window[0][4][3][0];
                pool1_window[0][4][3][0] = pool1_window[0][4][4][0];
                pool1_window[0][4][4][0] = pool1_word;
                pool1_window[0][0][4][0] = pool1_lines[0][0][x][0];
                pool1_window[0][1][4][0] = pool1_lines[0][1][x][0];
                pool1_window[0][2][4][0] = pool1_lines[0][2][x][0];
                pool1_window[0][3][4][0] = pool1_lines[0][3][x][0];
                pool1_lines[0][0][x][0] = pool1_window[0][1][4][0];
                pool1_lines[0][1][x][0] = pool1_window[0][2][4][0];
                pool1_lines[0][2][x][0] = pool1_window[0][3][4][0];
                pool1_lines[0][3][x][0] = pool1_window[0][4][4][0];
                pool1_window[0][0][0][1] = pool1_window[0][0][1][1];
                pool1_window[0][0][1][1] = pool1_window[0][0][2][1];
                pool1_window[0][0][2][1] = pool1_window[0][0][3][1];
                pool1_window[0][0][3][1] = pool1_window[0][0][4][1];
                pool1_window[0][1][0][1] = pool1_window[0][1][1][1];
                pool1_window[0][1][1][1] = pool1_window[0][1][2][1];
                pool1_window[0][1][2][1] = pool1_window[0][1][3][1];
                pool1_window[0][1][3][1] = pool1_window[0][1][4][1];
                pool1_window[0][2][0][1] = pool1_window[0][2][1][1];
                pool1_window[0][2][1][1] = pool1_window[0][2][2][1];
                pool1_window[0][2][2][1] = pool1_window[0][2][3][1];
                pool1_window[0][2][3][1] = pool1_window[0][2][4][1];
                pool1_window[0][3][0][1] = pool1_window[0][3][1][1];
                pool1_window[0][3][1][1] = pool1_window[0][3][2][1];
                pool1_window[0][3][2][1] = pool1_window[0][3][3][1];
                pool1_window[0][3][3][1] = pool1_window[0][3][4][1];
                pool1_window[0][4][0][1] = pool1_window[0][4][1][1];
                pool1_window[0][4][1][1] = pool1_window[0][4][2][1];
                pool1_window[0][4][2][1] = pool1_window[0][4][3][1];
                pool1_window[0][4][3][1] = pool1_window[0][4][4][1];
                pool1_window[0][4][4][1] = pool1_word >> 8;
                pool1_window[0][0][4][1] = pool1_lines[0][0][x][1];
                pool1_window[0][1][4][1] = pool1_lines[0][1][x][1];
                pool1_window[0][2][4][1] = pool1_lines[0][2][x][1];
                pool1_window[0][3][4][1] = pool1_lines[0][3][x][1];
                pool1_lines[0][0][x][1] = pool1_window[0][1][4][1];
                pool1_lines[0][1][x][1] = pool1_window[0][2][4][1];
                pool1_lines[0][2][x][1] = pool1_window[0][3][4][1];
                pool1_lines[0][3][x][1] = pool1_window[0][4][4][1];
                if (y >= 4 && x >= 4) {
                    ap_int<22> conv2_sum;
                    uint8_t conv2_value; // saturate(round(ufixed(8,4)))
                    conv2_or: for (int o = 0; o < 2; o++) {
                        conv2_r: for (int r = 0; r < 5; r++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                            if (r == 0) {
                                conv2_sum = 0;
                            }
                            conv2_sum = conv2_sum + pool1_window[0][r][0][0] *
                                    w2_local[r][0][0][o] + pool1_window[0][r][0][1] *
                                    w2_local[r][0][1][o] + pool1_window[0][r][1][0] *
                                    w2_local[r][1][0][o] + pool1_window[0][r][1][1] *
                                    w2_local[r][1][1][o] + pool1_window[0][r][2][0] *
                                    w2_local[r][2][0][o] + pool1_window[0][r][2][1] *
                                    w2_local[r][2][1][o] + pool1_window[0][r][3][0] *
                                    w2_local[r][3][0][o] + pool1_window[0][r][3][1] *
                                    w2_local[r][3][1][o] + pool1_window[0][r][4][0] *
                                    w2_local[r][4][0][o] + pool1_window[0][r][4][1] *
                                    w2_local[r][4][1][o];
                            if (r == 4) {
                                conv2_value =
                                        std::min(std::max<int>((conv2_sum + b2_local[o] + 64) >> 7,
                                        0), 255);
                            }
                            if (r == 4) {
                                conv2_fifo.write(conv2_value);
                            }
                        }
                    }
                }
            }
        }
    }
}

// conv2_fifo is saturate(round(ufixed(8,4))).
// pool2_fifo is saturate(round(ufixed(8,4))).
static void pool2_process(hls::stream<uint8_t> &conv2_fifo, hls::stream<uint8_t> &pool2_fifo) {
#pragma HLS inline off
    uint8_t conv2_planes[1][1][2][2]; // saturate(round(ufixed(8,4))); keeps conv2 from earlier steps along y
    uint8_t conv2_lines[1][2][1][2]; // saturate(round(ufixed(8,4))); keeps conv2 from earlier steps along x
#pragma HLS array_partition variable=conv2_lines complete dim=2
    uint8_t conv2_window[1][2][2][1]; // saturate(round(ufixed(8,4))); slides over conv2 along o
#pragma HLS array_partition variable=conv2_window complete dim=2
#pragma HLS array_partition variable=conv2_window complete dim=3
    uint8_t pool2_out[1][1][1][2]; // saturate(round(ufixed(8,4)))
    pool2_n: for (int n = 0; n < 2; n++) {
        pool2_y: for (int y = 0; y < 2; y++) {
            pool2_x: for (int x = 0; x < 2; x++) {
                pool2_o: for (int o = 0; o < 2; o++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                    conv2_window[0][1][1][0] = conv2_fifo.read();
                    conv2_window[0][0][1][0] = conv2_planes[0][0][x][o];
                    conv2_planes[0][0][x][o] = conv2_window[0][1][1][0];
                    conv2_window[0][0][0][0] = conv2_lines[0][0][0][o];
                    conv2_window[0][1][0][0] = conv2_lines[0][1][0][o];
                    conv2_lines[0][0][0][o] = conv2_window[0][0][1][0];
                    conv2_lines[0][1][0][o] = conv2_window[0][1][1][0];
                    if (y >= 1 && y != 0 && x >= 1 && x != 0) {
                        pool2_out[0][0][0][o] = std::max(std::max(std::max(conv2_window[0][0][0][0],
                                conv2_window[0][0][1][0]), conv2_window[0][1][0][0]),
                                conv2_window[0][1][1][0]);
                        if (y != 0 && x != 0) {
                            pool2_fifo.write(pool2_out[0][0][0][o]);
                        }
                    }
                }
            }
        }
    }
}

// pool2_fifo is saturate(round(ufixed(8,4))).
// flat_fifo is saturate(round(ufixed(8,4))).
static void flat_process(hls::stream<uint8_t> &pool2_fifo, hls::stream<uint8_t> &flat_fifo) {
#pragma HLS inline off
    flat_i0: for (int i0 = 0; i0 < 2; i0++) {
        flat_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const uint8_t flat_value = pool2_fifo.read(); // saturate(round(ufixed(8,4)))
            flat_fifo.write(flat_value);
        }
    }
}

static void load_w3_process(const uint16_t w3[4], hls::stream<uint16_t> &w3_words) {
#pragma HLS inline off
    load_w3_i0: for (int i0 = 0; i0 < 4; i0++) {
#pragma HLS pipeline II=1
        w3_words.write(w3[i0]);
    }
}

static void unpack_w3_process(hls::stream<uint16_t> &w3_words, hls::stream<uint16_t> &w3_fifo) {
#pragma HLS inline off
    uint16_t word;
    unpack_w3_i0: for (int i0 = 0; i0 < 4; i0++) {
#pragma HLS pipeline II=1
        word = w3_words.read();
        w3_fifo.write(uint8_t(word) | ((word >> 8) << 8));
    }
}

// b3 is fixed(16,11).
// flat_fifo is saturate(round(ufixed(8,4))).
// dense1_fifo is saturate(round(ufixed(8,4))).
static void dense1_process(hls::stream<uint16_t> &w3_fifo, const int16_t b3[4],
        hls::stream<uint8_t> &flat_fifo, hls::stream<uint8_t> &dense1_fifo) {
#pragma HLS inline off
    int8_t w3_local[4][2]; // fixed(8,7)
#pragma HLS array_partition variable=w3_local complete dim=2
    load_w3_i0: for (int i0 = 0; i0 < 4; i0++) {
#pragma HLS pipeline off
        const uint16_t w3_word = w3_fifo.read();
        const int8_t w3_in_0_0 = w3_word; // fixed(8,7)
        const int8_t w3_in_0_1 = w3_word >> 8; // fixed(8,7)
        load_w3_i1: for (int i1 = 0; i1 < 1; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
            w3_local[i0][0] = w3_in_0_0;
            w3_local[i0][1] = w3_in_0_1;
        }
    }

    int16_t b3_local[4]; // fixed(16,11)
    load_b3_i0: for (int i0 = 0; i0 < 4; i0++) {
#pragma HLS pipeline II=1
        b3_local[i0] = b3[i0];
    }

    dense1_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline off
        uint8_t flat_local[1][2]; // saturate(round(ufixed(8,4)))
#pragma HLS array_partition variable=flat_local complete dim=2
        load_flat_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
            flat_local[0][i1] = flat_fifo.read();
        }
        ap_int<17> dense1_sum;
        uint8_t dense1_value; // saturate(round(ufixed(8,4)))
        dense1_oio: for (int o = 0; o < 4; o++) {
            dense1_io: for (int io = 0; io < 1; io++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                dense1_sum = flat_local[0][0] * w3_local[o][0] + flat_local[0][1] * w3_local[o][1];
                dense1_value = std::min(std::max<int>((dense1_sum + b3_local[o] + 64) >> 7, 0),
                        255);
                if (io == 0) {
                    dense1_fifo.write(dense1_value);
                }
            }
        }
    }
}

static void load_w4_process(const uint16_t w4[6], hls::stream<uint16_t> &w4_words) {
#pragma HLS inline off
    load_w4_i0: for (int i0 = 0; i0 < 6; i0++) {
#pragma HLS pipeline II=1
        w4_words.write(w4[i0]);
    }
}

static void unpack_w4_process(hls::stream<uint16_t> &w4_words, hls::stream<uint16_t> &w4_fifo) {
#pragma HLS inline off
    uint16_t word;
    unpack_w4_i0: for (int i0 = 0; i0 < 3; i0++) {
        unpack_w4_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            word = w4_words.read();
            w4_fifo.write(uint8_t(word) | ((word >> 8) << 8));
        }
    }
}

// b4 is fixed(16,11).
// dense1_fifo is saturate(round(ufixed(8,4))).
// dense2_fifo is saturate(round(ufixed(8,4))).
static void dense2_process(hls::stream<uint16_t> &w4_fifo, const int16_t b4[3],
        hls::stream<uint8_t> &dense1_fifo, hls::stream<uint8_t> &dense2_fifo) {
#pragma HLS inline off
    int8_t w4_local[3][4]; // fixed(8,7)
#pragma HLS array_partition variable=w4_local cyclic factor=2 dim=2
    load_w4_i0: for (int i0 = 0; i0 < 3; i0++) {
        load_w4_i1: for (int i1 = 0; i1 < 2; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            const uint16_t w4_word = w4_fifo.read();
            w4_local[i0][2 * i1] = w4_word;
            w4_local[i0][2 * i1 + 1] = w4_word >> 8;
        }
    }

    int16_t b4_local[3]; // fixed(16,11)
    load_b4_i0: for (int i0 = 0; i0 < 3; i0++) {
#pragma HLS pipeline II=1
        b4_local[i0] = b4[i0];
    }

    dense2_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline off
        uint8_t dense1_local[1][4]; // saturate(round(ufixed(8,4)))
#pragma HLS array_partition variable=dense1_local cyclic factor=2 dim=2
        load_dense1_i1: for (int i1 = 0; i1 < 4; i1++) {
#pragma HLS pipeline II=1
            dense1_local[0][i1] = dense1_fifo.read();
        }
        ap_int<18> dense2_sum;
        uint8_t dense2_value; // saturate(round(ufixed(8,4)))
        dense2_oio: for (int o = 0; o < 3; o++) {
            dense2_io: for (int io = 0; io < 2; io++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                if (io == 0) {
                    dense2_sum = 0;
                }
                dense2_sum = dense2_sum + dense1_local[0][2 * io] * w4_local[o][2 * io] +
                        dense1_local[0][2 * io + 1] * w4_local[o][2 * io + 1];
                if (io != 0) {
                    dense2_value = std::min(std::max<int>((dense2_sum + b4_local[o] + 64) >> 7, 0),
                            255);
                }
                if (io == 1) {
                    dense2_fifo.write(dense2_value);
                }
            }
        }
    }
}

// w5 is fixed(8,7).
// b5 is fixed(16,11).
// dense2_fifo is saturate(round(ufixed(8,4))).
// scores_fifo is fixed(19,11).
static void scores_process(const int8_t w5[10][3], const int16_t b5[10],
        hls::stream<uint8_t> &dense2_fifo, hls::stream<ap_int<19>> &scores_fifo,
        int32_t scores[2][10]) {
#pragma HLS inline off
    int8_t w5_local[10][3]; // fixed(8,7)
    load_w5_i0: for (int i0 = 0; i0 < 10; i0++) {
        load_w5_i1: for (int i1 = 0; i1 < 3; i1++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
            w5_local[i0][i1] = w5[i0][i1];
        }
    }

    int16_t b5_local[10]; // fixed(16,11)
    load_b5_i0: for (int i0 = 0; i0 < 10; i0++) {
#pragma HLS pipeline II=1
        b5_local[i0] = b5[i0];
    }

    scores_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline off
        uint8_t dense2_local[1][3]; // saturate(round(ufixed(8,4)))
        load_dense2_i1: for (int i1 = 0; i1 < 3; i1++) {
#pragma HLS pipeline II=1
            dense2_local[0][i1] = dense2_fifo.read();
        }
        ap_int<18> scores_sum;
        ap_int<18> scores_value; // fixed(18,11)
        scores_oio: for (int o = 0; o < 10; o++) {
            scores_io: for (int io = 0; io < 3; io++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten
                if (io == 0) {
                    scores_sum = 0;
                }
                scores_sum += dense2_local[0][io] * w5_local[o][io];
                if (io == 2) {
                    scores_value = scores_sum + b5_local[o];
                }
                if (io == 2) {
                    scores_fifo.write(scores_value);
                    scores[i0][o] = scores_value;
                }
            }
        }
    }
}

// scores_fifo is fixed(19,11).
static void labels_process(hls::stream<ap_int<19>> &scores_fifo, uint8_t labels[2]) {
#pragma HLS inline off
    labels_i0: for (int i0 = 0; i0 < 2; i0++) {
#pragma HLS pipeline off
        ap_uint<4> labels_argmax = 0;
        ap_int<19> labels_best = -262144;
        labels_k: for (int k = 0; k < 10; k++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
            const ap_int<19> labels_term = scores_fifo.read();
            if (k == 0 || labels_best < labels_term) {
                labels_best = labels_term;
                labels_argmax = k;
            }
        }
        labels[i0] = labels_argmax;
    }
}

// images is ufixed(8,8).
// w1 is fixed(8,7).
// b1 is fixed(16,11).
// w2 is fixed(8,7).
// b2 is fixed(16,11).
// b3 is fixed(16,11).
// b4 is fixed(16,11).
// w5 is fixed(8,7).
// b5 is fixed(16,11).
// scores is fixed(19,11).
extern "C" void lenet_kernel(const uint8_t images[2][12][12][1], const int8_t w1[5][5][1][2],
        const int16_t b1[2], const int8_t w2[5][5][2][2], const int16_t b2[2], const uint16_t w3[4],
        const int16_t b3[4], const uint16_t w4[6], const int16_t b4[3], const int8_t w5[10][3],
        const int16_t b5[10], int32_t scores[2][10], uint8_t labels[2]) {
#pragma HLS interface m_axi port=images offset=slave bundle=gmem0 depth=288
#pragma HLS interface m_axi port=w1 offset=slave bundle=gmem1 depth=50
#pragma HLS interface m_axi port=b1 offset=slave bundle=gmem2 depth=2
#pragma HLS interface m_axi port=w2 offset=slave bundle=gmem3 depth=100
#pragma HLS interface m_axi port=b2 offset=slave bundle=gmem4 depth=2
#pragma HLS interface m_axi port=w3 offset=slave bundle=gmem5 depth=4 max_widen_bitwidth=16
#pragma HLS interface m_axi port=b3 offset=slave bundle=gmem6 depth=4
#pragma HLS interface m_axi port=w4 offset=slave bundle=gmem7 depth=6 max_widen_bitwidth=16
#pragma HLS interface m_axi port=b4 offset=slave bundle=gmem8 depth=3
#pragma HLS interface m_axi port=w5 offset=slave bundle=gmem9 depth=30
#pragma HLS interface m_axi port=b5 offset=slave bundle=gmem10 depth=10
#pragma HLS interface m_axi port=scores offset=slave bundle=gmem11 depth=20
#pragma HLS interface m_axi port=labels offset=slave bundle=gmem12 depth=2
#pragma HLS interface s_axilite port=images bundle=control
#pragma HLS interface s_axilite port=w1 bundle=control
#pragma HLS interface s_axilite port=b1 bundle=control
#pragma HLS interface s_axilite port=w2 bundle=control
#pragma HLS interface s_axilite port=b2 bundle=control
#pragma HLS interface s_axilite port=w3 bundle=control
#pragma HLS interface s_axilite port=b3 bundle=control
#pragma HLS interface s_axilite port=w4 bundle=control
#pragma HLS interface s_axilite port=b4 bundle=control
#pragma HLS interface s_axilite port=w5 bundle=control
#pragma HLS interface s_axilite port=b5 bundle=control
#pragma HLS interface s_axilite port=scores bundle=control
#pragma HLS interface s_axilite port=labels bundle=control
#pragma HLS interface s_axilite port=return bundle=control

#pragma HLS dataflow
    hls::stream<uint8_t> conv1_fifo("conv1_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=conv1_fifo depth=2
    hls::stream<uint16_t> pool1_fifo("pool1_fifo");
#pragma HLS stream variable=pool1_fifo depth=60
    hls::stream<uint8_t> conv2_fifo("conv2_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=conv2_fifo depth=2
    hls::stream<uint8_t> pool2_fifo("pool2_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=pool2_fifo depth=2
    hls::stream<uint8_t> flat_fifo("flat_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=flat_fifo depth=2
    hls::stream<uint16_t> w3_words("w3_words");
#pragma HLS stream variable=w3_words depth=2
    hls::stream<uint16_t> w3_fifo("w3_fifo");
#pragma HLS stream variable=w3_fifo depth=2
    hls::stream<uint8_t> dense1_fifo("dense1_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=dense1_fifo depth=4
    hls::stream<uint16_t> w4_words("w4_words");
#pragma HLS stream variable=w4_words depth=2
    hls::stream<uint16_t> w4_fifo("w4_fifo");
#pragma HLS stream variable=w4_fifo depth=2
    hls::stream<uint8_t> dense2_fifo("dense2_fifo"); // saturate(round(ufixed(8,4)))
#pragma HLS stream variable=dense2_fifo depth=3
    hls::stream<ap_int<19>> scores_fifo("scores_fifo"); // fixed(19,11)
#pragma HLS stream variable=scores_fifo depth=2
    conv1_process(b1, w1, images, conv1_fifo);
    pool1_process(conv1_fifo, pool1_fifo);
    conv2_process(b2, w2, pool1_fifo, conv2_fifo);
    pool2_process(conv2_fifo, pool2_fifo);
    flat_process(pool2_fifo, flat_fifo);
    load_w3_process(w3, w3_words);
    unpack_w3_process(w3_words, w3_fifo);
    dense1_process(w3_fifo, b3, flat_fifo, dense1_fifo);
    load_w4_process(w4, w4_words);
    unpack_w4_process(w4_words, w4_fifo);
    dense2_process(w4_fifo, b4, dense1_fifo, dense2_fifo);
    scores_process(w5, b5, dense2_fifo, scores_fifo, scores);
    labels_process(scores_fifo, labels);
}
