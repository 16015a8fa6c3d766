// The work of tools/benchmark_cpu.py as plain loops. Each function takes its inputs, then its result.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { H = 1080, W = 1920 };

static int least(int a, int b) { return a < b ? a : b; }

void edges(const uint8_t (*restrict img)[W], uint8_t (*restrict out)[W - 4]) {
    static uint8_t b[H - 2][W - 2];
    for (int y = 0; y < H - 2; y++)
        for (int x = 0; x < W - 2; x++)
            b[y][x] = (img[y][x] + 2 * img[y][x + 1] + img[y][x + 2] +
                       2 * img[y + 1][x] + 4 * img[y + 1][x + 1] + 2 * img[y + 1][x + 2] +
                       img[y + 2][x] + 2 * img[y + 2][x + 1] + img[y + 2][x + 2]) >> 4;
    for (int y = 0; y < H - 4; y++)
        for (int x = 0; x < W - 4; x++) {
            int gx = b[y][x + 2] - b[y][x] + 2 * (b[y + 1][x + 2] - b[y + 1][x]) +
                     b[y + 2][x + 2] - b[y + 2][x];
            int gy = b[y + 2][x] - b[y][x] + 2 * (b[y + 2][x + 1] - b[y][x + 1]) +
                     b[y + 2][x + 2] - b[y][x + 2];
            out[y][x] = least(abs(gx) + abs(gy), 255);
        }
}

void blur(const uint16_t (*restrict img)[W + 2], uint16_t (*restrict out)[W]) {
    static uint16_t rows[H + 2][W];
    for (int y = 0; y < H + 2; y++)
        for (int x = 0; x < W; x++)
            rows[y][x] = (uint16_t)(img[y][x] + img[y][x + 1] + img[y][x + 2]) / 3;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            out[y][x] = (uint16_t)(rows[y][x] + rows[y + 1][x] + rows[y + 2][x]) / 3;
}

void bayer(const uint8_t (*restrict raw)[W], uint8_t (*restrict rgb)[W / 2][3]) {
    for (int y = 0; y < H / 2; y++)
        for (int x = 0; x < W / 2; x++) {
            rgb[y][x][0] = least(raw[2 * y][2 * x] * 7 >> 2, 255);
            rgb[y][x][1] = (raw[2 * y][2 * x + 1] + raw[2 * y + 1][2 * x] + 1) >> 1;
            rgb[y][x][2] = least(raw[2 * y + 1][2 * x + 1] * 3 >> 1, 255);
        }
}

void grey(const uint8_t (*restrict rgb)[3], uint8_t *restrict out) {
    for (int i = 0; i < H * W; i++)
        out[i] = (77 * rgb[i][0] + 150 * rgb[i][1] + 29 * rgb[i][2]) >> 8;
}

void planar(const uint8_t (*restrict rgb)[3], uint8_t (*restrict out)[H * W]) {
    for (int i = 0; i < H * W; i++)
        for (int c = 0; c < 3; c++)
            out[c][i] = rgb[i][c];
}

void packed(const uint8_t (*restrict planes)[H * W], uint8_t (*restrict out)[3]) {
    for (int i = 0; i < H * W; i++)
        for (int c = 0; c < 3; c++)
            out[i][c] = planes[c][i];
}

void upsample(const uint8_t (*restrict img)[W / 2], uint8_t (*restrict out)[W]) {
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W / 2; x++)
            out[y][2 * x] = out[y][2 * x + 1] = img[y / 2][x];
}

#define GEMM(name, N, FACTOR, SUM) \
    void name(const FACTOR (*restrict a)[N], const FACTOR (*restrict b)[N], SUM (*restrict c)[N]) { \
        memset(c, 0, N * sizeof *c); \
        for (int i = 0; i < N; i++) \
            for (int k = 0; k < N; k++) \
                for (int j = 0; j < N; j++) \
                    c[i][j] += a[i][k] * b[k][j]; \
    }

GEMM(gemm_float, 512, float, float)
GEMM(gemm_fixed, 256, int16_t, uint32_t)

void digits(const uint64_t (*train)[1800], const uint64_t *test, uint8_t *label) {
    for (int t = 0; t < 180; t++) {
        int best[10][3], votes[10] = {0};
        for (int d = 0; d < 10; d++) {
            best[d][0] = best[d][1] = best[d][2] = 50;
            for (int n = 0; n < 1800; n++) {
                int carry = __builtin_popcountll(train[d][n] ^ test[t]);
                for (int k = 0; k < 3; k++) {
                    int held = best[d][k];
                    best[d][k] = least(carry, held);
                    carry = carry < held ? held : carry;
                }
            }
        }
        for (int k = 0; k < 3; k++) {
            int nearest = 0;
            for (int d = 1; d < 10; d++)
                nearest = best[d][k] < best[nearest][k] ? d : nearest;
            votes[nearest]++;
        }
        label[t] = 0;
        for (int d = 1; d < 10; d++)
            label[t] = votes[d] > votes[label[t]] ? d : label[t];
    }
}
