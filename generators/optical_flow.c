// Lucas-Kanade optical flow over five frames: one chain of streams and line buffers.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>

// Filters each channel along y or along x. It gives 0 where the taps would leave the picture.
static hcl_tensor filter(const char *name, hcl_tensor image, hcl_tensor taps, char axis) {
    const int H = hcl_dim(image, 0), W = hcl_dim(image, 1), r = hcl_dim(taps, 0) / 2;
    HCL_BIND(image, taps, H, W, r);
    HCL_COMPUTE(filtered, hcl_float(32), (y, H), (x, W), (c, hcl_dim(image, 2))) {
        if (axis == 'y')
            HCL_YIELD(y < r || y >= H - r ? 0 : sum((k, 2 * r + 1), taps[k] * image[y + k - r][x][c]));
        else
            HCL_YIELD(x < r || x >= W - r ? 0 : sum((k, 2 * r + 1), taps[k] * image[y][x + k - r][c]));
    }
    hcl_name(filtered, name);
    return filtered;
}

// For `tune`: the mean distance between two flows, in pixels. Where a window has little texture
// even floats give noise, so this leaves out what seems to move over 5 pixels a frame.
static double distance(const double *got, const double *exact, size_t count) {
    double total = 0, pixels = 0;
    for (size_t i = 0; i < count; i += 2)
        if (hypot(exact[i], exact[i + 1]) <= 5) {
            total += hypot(got[i] - exact[i], got[i + 1] - exact[i + 1]);
            pixels++;
        }
    return total / fmax(pixels, 1);
}

HCL_GENERATOR(optical_flow) {
    HCL_PARAM(H, 436);
    HCL_PARAM(W, 1024);
    const hcl_type real = hcl_float(32);

    HCL_INPUT(frames, hcl_uint(8), 5, H, W);
    HCL_CONST(slope, hcl_int(5), (5), 1, -8, 0, 8, -1);
    HCL_CONST(scale, real, (1), 1.0 / (12 * 255));
    HCL_CONST(wide, real, (7), 0.0755, 0.133, 0.1869, 0.2903, 0.1869, 0.133, 0.0755);
    HCL_CONST(narrow, real, (3), 0.3243, 0.3513, 0.3243);

    // The channels are the derivatives along x, y and time.
    HCL_COMPUTE(middle, hcl_uint(8), (y, H), (x, W)) { HCL_YIELD(frames[2][y][x]); }
    HCL_COMPUTE(gradient, real, (y, H), (x, W), (c, 3)) {
        HCL_LET(edge, y < 2 || y >= H - 2 || x < 2 || x >= W - 2);
        HCL_YIELD(scale[0] * (c == 2 ? sum((k, 5), slope[k] * frames[k][y][x])
                              : edge ? 0
                              : c == 0 ? sum((k, 5), slope[k] * middle[y][x + k - 2])
                                       : sum((k, 5), slope[k] * middle[y + k - 2][x])));
    }
    hcl_tensor smooth_y = filter("smooth_y", gradient, wide, 'y');
    hcl_tensor smooth = filter("smooth", smooth_y, wide, 'x');
    HCL_BIND(smooth);

    // The channels are xx, yy, xy, xz and yz.
    HCL_CONST(pairs, hcl_uint(2), (5, 2), 0, 0, 1, 1, 0, 1, 0, 2, 1, 2);
    HCL_COMPUTE(product, real, (y, H), (x, W), (c, 5)) {
        HCL_YIELD(smooth[y][x][pairs[c][0]] * smooth[y][x][pairs[c][1]]);
    }
    hcl_tensor tensor_y = filter("tensor_y", product, narrow, 'y');
    hcl_tensor tensor = filter("tensor", tensor_y, narrow, 'x');
    HCL_BIND(tensor);

    HCL_COMPUTE(flow, real, (y, H), (x, W), (c, 2)) {
        HCL_LET(xx, tensor[y][x][0]);
        HCL_LET(yy, tensor[y][x][1]);
        HCL_LET(xy, tensor[y][x][2]);
        HCL_LET(xz, tensor[y][x][3]);
        HCL_LET(yz, tensor[y][x][4]);
        HCL_VAR(det, real, xx * yy - xy * xy);
        HCL_VAR(cross, real, c == 0 ? yz * xy - xz * yy : xz * xy - yz * xx);
        HCL_YIELD(y < 2 || y >= H - 2 || x < 2 || x >= W - 2 ? 0 : div(hcl_type_of(flow), cross, det));
    }
    HCL_OUTPUT(flow);
    HCL_METRIC(distance);

    // The solution divides small differences of products, so those keep the most bits.
    HCL_SCHEME(fixed) {
        hcl_quantize(scale, hcl_ufixed(12, 23));
        hcl_quantize(wide, hcl_ufixed(10, 11));
        hcl_quantize(narrow, hcl_ufixed(8, 9));
        hcl_quantize(gradient, hcl_round(hcl_fixed(16, 15)));
        hcl_quantize(smooth_y, hcl_round(hcl_fixed(18, 17)));
        hcl_quantize(smooth, hcl_round(hcl_fixed(18, 17)));
        hcl_quantize(product, hcl_fixed(32, 31));
        hcl_quantize(tensor_y, hcl_fixed(32, 31));
        hcl_quantize(tensor, hcl_fixed(32, 31));
        hcl_quantize(hcl_find_tensor("flow.det"), hcl_fixed(52, 51));
        hcl_quantize(hcl_find_tensor("flow.cross"), hcl_fixed(53, 51));
        hcl_quantize(flow, hcl_saturate(hcl_fixed(16, 12)));
    }

    // One pixel a cycle.
    HCL_SCHEDULE(fpga) {
        hcl_partition(frames, 0);
        hcl_reuse_at(hcl_reuse_at(middle, gradient, "y"), gradient, "x");
        hcl_reuse_at(gradient, smooth_y, "y");
        hcl_reuse_at(smooth_y, smooth, "x");
        hcl_reuse_at(product, tensor_y, "y");
        hcl_reuse_at(tensor_y, tensor, "x");
        hcl_tensor chain[] = {middle, gradient, smooth_y, smooth, product, tensor_y, tensor};
        for (int i = 0; i < 7; i++) {
            hcl_stream(chain[i]);
            hcl_pipeline(chain[i], "x", .ii = 1);
        }
        hcl_pipeline(flow, "x", .ii = 1);
        hcl_to(flow, HCL_HOST);
    }

    // Strips of 32 rows go through the whole chain while they are in the cache.
    HCL_SCHEDULE(cpu) {
        hcl_inline(middle);
        hcl_split(flow, "y", 32);
        hcl_parallel(flow, "yo");
        hcl_tensor chain[] = {flow, tensor, tensor_y, product, smooth, smooth_y, gradient};
        for (int i = 1; i < 7; i++)
            hcl_compute_at(chain[i], flow, "yo");
        for (int i = 0; i < 7; i++) {
            hcl_unroll(chain[i], "c");
            hcl_vectorize(chain[i], "x", 8);
        }
    }
}
