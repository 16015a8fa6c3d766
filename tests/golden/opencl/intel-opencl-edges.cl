// The OpenCL kernels of edges, for arria10. Written by hcl: change the generator, not this file.

#pragma OPENCL EXTENSION cl_intel_channels : enable

channel uchar blur_fifo_channel __attribute__((depth(2)));

__attribute__((max_global_work_dim(0)))
kernel void blur_kernel(global const uchar (*restrict img)[23]) {
    uchar img_lines[23][2] __attribute__((numbanks(2), bankwidth(1))); // keeps img from earlier steps along y
    uchar img_window[3][3] __attribute__((register)); // slides over img along x
#pragma loop_coalesce 2
    for (int y = 0; y < 19; y++) {
#pragma ivdep safelen(23) array(img_lines)
        for (int x = 0; x < 23; x++) {
            img_window[0][0] = img_window[0][1];
            img_window[0][1] = img_window[0][2];
            img_window[1][0] = img_window[1][1];
            img_window[1][1] = img_window[1][2];
            img_window[2][0] = img_window[2][1];
            img_window[2][1] = img_window[2][2];
            img_window[2][2] = img[y][x];
            img_window[0][2] = img_lines[x][0];
            img_window[1][2] = img_lines[x][1];
            img_lines[x][0] = img_window[1][2];
            img_lines[x][1] = img_window[2][2];
            if (2 <= y && 2 <= x) {
                write_channel_intel(blur_fifo_channel,
                        (uchar)(((int)img_window[0][0] + (int)img_window[0][1] * 2 +
                        (int)img_window[0][2] + (int)img_window[1][0] * 2 +
                        (int)img_window[1][1] * 4 + (int)img_window[1][2] * 2 +
                        (int)img_window[2][0] + (int)img_window[2][1] * 2 +
                        (int)img_window[2][2]) >> 4));
            }
        }
    }
}

__attribute__((max_global_work_dim(0)))
kernel void out_kernel(global uchar (*restrict out)[19]) {
    uchar blur_lines[21][2] __attribute__((numbanks(2), bankwidth(1))); // keeps blur from earlier steps along y
    uchar blur_window[3][3] __attribute__((register)); // slides over blur along x
#pragma loop_coalesce 2
    for (int y = 0; y < 17; y++) {
#pragma ivdep safelen(21) array(blur_lines)
#pragma ii 1
        for (int x = 0; x < 21; x++) {
            blur_window[0][0] = blur_window[0][1];
            blur_window[0][1] = blur_window[0][2];
            blur_window[1][0] = blur_window[1][1];
            blur_window[1][1] = blur_window[1][2];
            blur_window[2][0] = blur_window[2][1];
            blur_window[2][1] = blur_window[2][2];
            blur_window[2][2] = read_channel_intel(blur_fifo_channel);
            blur_window[0][2] = blur_lines[x][0];
            blur_window[1][2] = blur_lines[x][1];
            blur_lines[x][0] = blur_window[1][2];
            blur_lines[x][1] = blur_window[2][2];
            if (2 <= y && 2 <= x) {
                const int gx = (int)blur_window[0][2] - (int)blur_window[0][0] -
                        (int)blur_window[1][0] * 2 + (int)blur_window[1][2] * 2 -
                        (int)blur_window[2][0] + (int)blur_window[2][2];
                const int gy = -(int)blur_window[0][0] - (int)blur_window[0][1] * 2 -
                        (int)blur_window[0][2] + (int)blur_window[2][0] +
                        (int)blur_window[2][1] * 2 + (int)blur_window[2][2];
                out[y - 2][x - 2] = (uchar)min((int)abs(gx) + (int)abs(gy), 255);
            }
        }
    }
}
