// The designs of tools/benchmark_cpu.py that generators/ does not have with a schedule for a CPU.
#define HCL_IMPLEMENTATION
#include "hcl.h"

enum { H = 1080, W = 1920 };

static void by_rows(hcl_tensor image) {
    hcl_vectorize(image, "x", 32);
    hcl_parallel(image, "y");
}

static void blur(void) {
    const hcl_type u16 = hcl_uint(16);
    HCL_INPUT(img, u16, H + 2, W + 2);
    HCL_COMPUTE(rows, u16, (y, H + 2), (x, W)) {
        HCL_YIELD(cast(hcl_uint(16), img[y][x] + img[y][x + 1] + img[y][x + 2]) / 3);
    }
    HCL_COMPUTE(out, u16, (y, H), (x, W)) {
        HCL_YIELD(cast(hcl_uint(16), rows[y][x] + rows[y + 1][x] + rows[y + 2][x]) / 3);
    }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(cpu) {
        hcl_inline(rows);
        hcl_split(out, "y", 4);
        hcl_reorder(out, "yo", "x", "yi");
        hcl_unroll(out, "yi");
        hcl_vectorize(out, "x", 32);
        hcl_parallel(out, "yo");
    }
}

static void grey(void) {
    HCL_INPUT(rgb, hcl_uint(8), H, W, 3);
    HCL_COMPUTE(out, hcl_uint(8), (y, H), (x, W)) {
        HCL_YIELD((77 * rgb[y][x][0] + 150 * rgb[y][x][1] + 29 * rgb[y][x][2]) >> 8);
    }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(cpu) { by_rows(out); }
}

static void planar(void) {
    HCL_INPUT(rgb, hcl_uint(8), H, W, 3);
    HCL_COMPUTE(out, hcl_uint(8), (c, 3), (y, H), (x, W)) { HCL_YIELD(rgb[y][x][c]); }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(cpu) {
        hcl_reorder(out, "y", "x", "c");
        hcl_unroll(out, "c");
        by_rows(out);
    }
}

static void packed(void) {
    HCL_INPUT(planes, hcl_uint(8), 3, H, W);
    HCL_COMPUTE(out, hcl_uint(8), (y, H), (x, W), (c, 3)) { HCL_YIELD(planes[c][y][x]); }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(cpu) {
        hcl_unroll(out, "c");
        by_rows(out);
    }
}

static void upsample(void) {
    HCL_INPUT(img, hcl_uint(8), H / 2, W / 2);
    HCL_COMPUTE(out, hcl_uint(8), (y, H), (x, W)) { HCL_YIELD(img[y / 2][x / 2]); }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(cpu) {
        hcl_vectorize(out, "x", 64);
        hcl_parallel(out, "y");
    }
}

// Tiles of 4 x 16 sums stay in registers. A panel of B has G rows side by side, as Halide's has.
static void gemm(int N, hcl_type factor, hcl_type result, int G) {
    HCL_BIND(N, G);
    HCL_INPUT(A, factor, N, N);
    HCL_INPUT(B, factor, N, N);
    HCL_COMPUTE(panel, factor, (k, N / G), (j, N), (g, G)) { HCL_YIELD(B[G * k + g][j]); }
    HCL_COMPUTE(C, result, (i, N), (j, N)) {
        HCL_YIELD(sum((k, N / G), (g, G), A[i][G * k + g] * panel[k][j][g]));
    }
    HCL_OUTPUT(C);
    HCL_SCHEDULE(cpu) {
        hcl_tile(C, "i", "j", 4, 16);
        hcl_reorder(C, "jo", "io", "k", "g", "ii", "ji");
        hcl_compute_at(panel, C, "jo");
        hcl_unroll(panel, "g");
        hcl_vectorize(panel, "j", 16);
        hcl_unroll(C, "g");
        hcl_unroll(C, "ii");
        hcl_vectorize(C, "ji", 16);
        hcl_parallel(C, "jo");
    }
}

// As generators/digits.c, with a lane for each test.
static void digits(void) {
    const int TESTS = 180, SAMPLES = 1800;
    const hcl_type bitmap = hcl_uint(49), distance = hcl_uint(6);
    HCL_BIND(TESTS, SAMPLES);
    HCL_INPUT(train, bitmap, 10, SAMPLES);
    HCL_INPUT(test, bitmap, TESTS);
    HCL_TENSOR(nearest, distance, TESTS, 10, 3);
    HCL_STAGE(search) {
        HCL_FOR((d, 10), (t, TESTS)) {
            HCL_COMPUTE(best, distance, (k, 3)) { HCL_YIELD(50); }
            HCL_FOR((n, SAMPLES)) {
                HCL_VAR(carry, distance, popcount(train[d][n] ^ test[t]));
                HCL_FOR((k, 3)) {
                    HCL_LET(held, best[k]);
                    HCL_DO(best[k] = min(carry, held));
                    HCL_DO(carry = max(carry, held));
                }
            }
            HCL_FOR((rank, 3)) { HCL_DO(nearest[t][d][rank] = best[rank]); }
        }
    }
    HCL_COMPUTE(label, hcl_uint(4), (t, TESTS)) {
        HCL_TENSOR(votes, hcl_uint(2), 10);
        HCL_FOR((k, 3)) { HCL_DO(votes[argmin((d, 10), nearest[t][d][k])] += 1); }
        HCL_YIELD(argmax((d, 10), votes[d]));
    }
    HCL_OUTPUT(label);
    HCL_SCHEDULE(cpu) {
        hcl_vectorize(search, "t", 32);
        hcl_parallel(search, "d");
    }
}

HCL_GENERATOR(work) {
    HCL_PARAM(WORK, 0);
    switch (WORK) {
    case 0: blur(); break;
    case 1: grey(); break;
    case 2: planar(); break;
    case 3: packed(); break;
    case 4: upsample(); break;
    case 5: gemm(512, hcl_float(32), hcl_float(32), 1); break;
    case 6: gemm(256, hcl_fixed(16, 8), hcl_fixed(32, 16), 2); break;
    default: digits();
    }
}
