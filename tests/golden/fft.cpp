// The Vitis HLS kernel of fft, for u280. Written by hcl: change the generator, not this file.

#include <ap_int.h>

#include <cstdint>

static const int16_t roots_table[4][2] = { // round_even(fixed(16,14))
    {16384, 0},
    {11585, -11585},
    {0, -16384},
    {-11585, -11585}};

// signal is pair.
// frame is pair.
static void frame_process(const uint32_t signal[5][8], uint32_t frame[8], int f) {
#pragma HLS inline off
    frame_n: for (int n = 0; n < 8; n++) {
#pragma HLS pipeline II=1
        frame[n] = signal[f][n];
    }
}

// frame is pair.
// to is pair.
static void butterflies_process(const uint32_t frame[8], uint32_t to[8]) {
#pragma HLS inline off
    butterflies_j: for (int j = 0; j < 4; j++) {
#pragma HLS pipeline II=1
        const uint32_t a = frame[j];
        const uint32_t b = frame[j + 4];
        const int16_t c = roots_table[j][0]; // fixed(16,14)
        const int16_t s = roots_table[j][1]; // fixed(16,14)
        const ap_int<17> re = int16_t(a) - int16_t(b); // fixed(17,14)
        const ap_int<17> im = int16_t(a >> 16) - int16_t(b >> 16); // fixed(17,14)
        const ap_int<17> unrounded = int16_t(a) + int16_t(b);
        const ap_int<17> unrounded_1 = int16_t(a >> 16) + int16_t(b >> 16);
        to[2 * j] = uint16_t((unrounded + ((unrounded >> 1) & 1)) >> 1) |
                (int64_t(uint16_t((unrounded_1 + ((unrounded_1 >> 1) & 1)) >> 1)) << 16);
        const ap_int<31> unrounded_2 = re * c - im * s;
        const ap_int<31> unrounded_3 = re * s + im * c;
        to[2 * j + 1] = uint16_t((unrounded_2 + (((unrounded_2 >> 15) & 1) + 16383)) >> 15) |
                (int64_t(uint16_t((unrounded_3 +
                (((unrounded_3 >> 15) & 1) + 16383)) >> 15)) << 16);
    }
}

// to is pair.
// to_1 is pair.
static void butterflies_1_process(const uint32_t to[8], uint32_t to_1[8]) {
#pragma HLS inline off
    butterflies_1_j: for (int j = 0; j < 4; j++) {
#pragma HLS pipeline II=1
        const uint32_t a = to[j];
        const uint32_t b = to[j + 4];
        const int16_t c = roots_table[2 * (j >> 1)][0]; // fixed(16,14)
        const int16_t s = roots_table[2 * (j >> 1)][1]; // fixed(16,14)
        const ap_int<17> re = int16_t(a) - int16_t(b); // fixed(17,14)
        const ap_int<17> im = int16_t(a >> 16) - int16_t(b >> 16); // fixed(17,14)
        const ap_int<17> unrounded = int16_t(a) + int16_t(b);
        const ap_int<17> unrounded_1 = int16_t(a >> 16) + int16_t(b >> 16);
        to_1[2 * j] = uint16_t((unrounded + ((unrounded >> 1) & 1)) >> 1) |
                (int64_t(uint16_t((unrounded_1 + ((unrounded_1 >> 1) & 1)) >> 1)) << 16);
        const ap_int<31> unrounded_2 = re * c - im * s;
        const ap_int<31> unrounded_3 = re * s + im * c;
        to_1[2 * j + 1] = uint16_t((unrounded_2 + (((unrounded_2 >> 15) & 1) + 16383)) >> 15) |
                (int64_t(uint16_t((unrounded_3 +
                (((unrounded_3 >> 15) & 1) + 16383)) >> 15)) << 16);
    }
}

// to_1 is pair.
// to_2 is pair.
static void butterflies_2_process(const uint32_t to_1[8], uint32_t to_2[8]) {
#pragma HLS inline off
    butterflies_2_j: for (int j = 0; j < 4; j++) {
#pragma HLS pipeline II=1
        const uint32_t a = to_1[j];
        const uint32_t b = to_1[j + 4];
        const ap_int<17> re = int16_t(a) - int16_t(b); // fixed(17,14)
        const ap_int<17> im = int16_t(a >> 16) - int16_t(b >> 16); // fixed(17,14)
        const ap_int<17> unrounded = int16_t(a) + int16_t(b);
        const ap_int<17> unrounded_1 = int16_t(a >> 16) + int16_t(b >> 16);
        to_2[2 * j] = uint16_t((unrounded + ((unrounded >> 1) & 1)) >> 1) |
                (int64_t(uint16_t((unrounded_1 + ((unrounded_1 >> 1) & 1)) >> 1)) << 16);
        const ap_int<31> unrounded_2 = re * 16384;
        const ap_int<31> unrounded_3 = im * 16384;
        to_2[2 * j + 1] = uint16_t((unrounded_2 + (((unrounded_2 >> 15) & 1) + 16383)) >> 15) |
                (int64_t(uint16_t((unrounded_3 +
                (((unrounded_3 >> 15) & 1) + 16383)) >> 15)) << 16);
    }
}

// to_2 is pair.
// spectrum is pair.
static void compute_spectrum_process(const uint32_t to_2[8], uint32_t spectrum[5][8], int f) {
#pragma HLS inline off
    transform_k: for (int k = 0; k < 8; k++) {
#pragma HLS pipeline II=1
        spectrum[f][k] = to_2[4 * (k & 1) + 2 * ((k >> 1) & 1) + (k >> 2)];
    }
}

// signal is pair.
// spectrum is pair.
extern "C" void fft_kernel(const uint32_t signal[5][8], uint32_t spectrum[5][8]) {
#pragma HLS interface m_axi port=signal offset=slave bundle=gmem0 depth=40
#pragma HLS interface m_axi port=spectrum offset=slave bundle=gmem1 depth=40
#pragma HLS interface s_axilite port=signal bundle=control
#pragma HLS interface s_axilite port=spectrum bundle=control
#pragma HLS interface s_axilite port=return bundle=control

    transform_f: for (int f = 0; f < 5; f++) {
#pragma HLS dataflow
        uint32_t frame[8]; // pair
        uint32_t to[8]; // pair
#pragma HLS array_partition variable=to cyclic factor=2 dim=1
        uint32_t to_1[8]; // pair
#pragma HLS array_partition variable=to_1 cyclic factor=2 dim=1
        uint32_t to_2[8]; // pair
#pragma HLS array_partition variable=to_2 cyclic factor=2 dim=1
        frame_process(signal, frame, f);
        butterflies_process(frame, to);
        butterflies_1_process(to, to_1);
        butterflies_2_process(to_1, to_2);
        compute_spectrum_process(to_2, spectrum, f);
    }
}
