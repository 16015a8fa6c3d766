// LeNet-5 in 8 bits, from the operator library. The weights are arguments, so files supply them:
//
//     ./lenet run --in images=images.npy --in w1=w1.npy --in b1=b1.npy ... --out labels=labels.npy
#define HCL_IMPLEMENTATION
#include "hcl/lib.h"

// Line buffers and a window, so that the layer reads each element of its input once.
static void slide(hcl_tensor input, hcl_tensor layer) {
    hcl_reuse_at(hcl_reuse_at(input, layer, "y"), layer, "x");
}

// `lanes` multiply-adds a cycle, with no pause between one sum and the next.
static void multiply(hcl_tensor input, hcl_tensor weights, hcl_tensor layer, int lanes) {
    hcl_tensor kept = hcl_buffer_at(weights, layer, NULL);
    hcl_vectorize(kept, "i1", lanes);
    hcl_pipeline(kept, "i1");
    hcl_stream(input, .depth = hcl_dim(input, 1)); // takes the next image meanwhile
    hcl_buffer_at(input, layer, "i0");
    hcl_split(layer, "i", lanes);
    hcl_fuse(layer, "o", "io");
    hcl_pipeline(layer, "oio");
}

HCL_GENERATOR(lenet) {
    HCL_PARAM(N, 16);
    HCL_PARAM(SIDE, 28);
    HCL_PARAM(C1, 6);
    HCL_PARAM(C2, 16);
    HCL_PARAM(F1, 120);
    HCL_PARAM(F2, 84);
    HCL_PARAM(LANES, 8);
    const int last_side = (SIDE / 2 - 4) / 2;
    // Saturating to an unsigned type is the ReLU.
    const hcl_type weight = hcl_fixed(8, 7), bias = hcl_fixed(16, 11),
                   activation = hcl_saturate(hcl_round(hcl_ufixed(8, 4)));

    HCL_INPUT(images, hcl_ufixed(8, 8), N, SIDE, SIDE, 1);
    HCL_INPUT(w1, weight, 5, 5, 1, C1);
    HCL_INPUT(b1, bias, C1);
    HCL_INPUT(w2, weight, 5, 5, C1, C2);
    HCL_INPUT(b2, bias, C2);
    HCL_INPUT(w3, weight, F1, last_side * last_side * C2);
    HCL_INPUT(b3, bias, F1);
    HCL_INPUT(w4, weight, F2, F1);
    HCL_INPUT(b4, bias, F2);
    HCL_INPUT(w5, weight, 10, F2);
    HCL_INPUT(b5, bias, 10);

    hcl_tensor conv1 = hcl_op_conv2d(images, w1, .bias = b1, .padding = 2, .layout = HCL_OP_NHWC,
                                     .type = activation, .name = "conv1");
    hcl_tensor pool1 = hcl_op_max_pool2d(conv1, 2, .layout = HCL_OP_NHWC, .name = "pool1");
    hcl_tensor conv2 = hcl_op_conv2d(pool1, w2, .bias = b2, .layout = HCL_OP_NHWC,
                                     .type = activation, .name = "conv2");
    hcl_tensor pool2 = hcl_op_max_pool2d(conv2, 2, .layout = HCL_OP_NHWC, .name = "pool2");
    hcl_tensor flat = hcl_op_flatten(pool2, .keep = 1, .name = "flat");
    hcl_tensor dense1 = hcl_op_dense(flat, w3, .bias = b3, .type = activation, .name = "dense1");
    hcl_tensor dense2 = hcl_op_dense(dense1, w4, .bias = b4, .type = activation, .name = "dense2");
    hcl_tensor scores = hcl_op_dense(dense2, w5, .bias = b5, .name = "scores");
    hcl_tensor labels = hcl_op_argmax(scores, -1, .name = "labels");
    HCL_OUTPUT(scores, labels);

    // All layers run at once, joined by FIFOs, and each keeps its weights on chip for the batch.
    HCL_SCHEDULE(fpga) {
        const hcl_tensor kept[][2] = {{w1, conv1},  {b1, conv1},  {w2, conv2}, {b2, conv2},
                                      {b3, dense1}, {b4, dense2}, {b5, scores}};
        for (int i = 0; i < 7; i++)
            hcl_buffer_at(kept[i][0], kept[i][1], NULL);
        hcl_stream(conv1);
        hcl_stream(pool1, .depth = 5 * SIDE / 2 * C1); // the rows of the next image's first window
        hcl_stream(conv2);
        hcl_stream(pool2);
        hcl_stream(scores);

        slide(images, conv1); // a whole window a cycle
        hcl_fuse(conv1, "x", "o");
        hcl_pipeline(conv1, "xo");
        slide(conv1, pool1);
        hcl_pipeline(pool1, "o");
        slide(pool1, conv2); // a row of the window a cycle
        hcl_fuse(conv2, "o", "r");
        hcl_pipeline(conv2, "or");
        slide(conv2, pool2);
        hcl_pipeline(pool2, "o");
        hcl_pipeline(flat, "i1");
        multiply(flat, w3, dense1, LANES);
        multiply(dense1, w4, dense2, 2);
        multiply(dense2, w5, scores, 1);
        hcl_pipeline(labels, "k");
    }

    // A thread takes an image through every layer.
    HCL_SCHEDULE(cpu) {
        const hcl_tensor layers[] = {dense2, dense1, flat, pool2, conv2, pool1, conv1};
        for (int i = 0; i < 7; i++)
            hcl_compute_at(layers[i], scores, "i0");
        hcl_vectorize(conv1, "x", 8);
        hcl_vectorize(conv2, "o", 16);
        hcl_vectorize(pool2, "o", 16);
        hcl_vectorize(dense1, "i", 16);
        hcl_vectorize(dense2, "i", 8);
        hcl_parallel(scores, "i0");
    }
}
