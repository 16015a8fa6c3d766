// The OpenCL kernels of edges, for u280. Written by hcl: change the generator, not this file.

pipe uchar blurfifopipe __attribute__((xcl_reqd_pipe_depth(16)));

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void blur_kernel(global const uchar (*restrict img)[23]) {
    uchar img_lines[2][23] __attribute__((xcl_array_partition(complete, 1))); // keeps img from earlier steps along y
    uchar img_window[3][3] __attribute__((xcl_array_partition(complete, 0))); // slides over img along x
    blur_y: for (int y = 0; y < 19; y++) {
        __attribute__((xcl_pipeline_loop(1)))
        blur_x: for (int x = 0; x < 23; x++) {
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
            if (2 <= y && 2 <= x) {
                uchar blur_word = (uchar)(((int)img_window[0][0] + (int)img_window[0][1] * 2 +
                        (int)img_window[0][2] + (int)img_window[1][0] * 2 +
                        (int)img_window[1][1] * 4 + (int)img_window[1][2] * 2 +
                        (int)img_window[2][0] + (int)img_window[2][1] * 2 +
                        (int)img_window[2][2]) >> 4);
                write_pipe_block(blurfifopipe, &blur_word);
            }
        }
    }
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void out_kernel(global uchar (*restrict out)[19]) {
    uchar blur_lines[2][21] __attribute__((xcl_array_partition(complete, 1))); // keeps blur from earlier steps along y
    uchar blur_window[3][3] __attribute__((xcl_array_partition(complete, 0))); // slides over blur along x
    out_y: for (int y = 0; y < 17; y++) {
        __attribute__((xcl_pipeline_loop(1)))
        out_x: for (int x = 0; x < 21; x++) {
            blur_window[0][0] = blur_window[0][1];
            blur_window[0][1] = blur_window[0][2];
            blur_window[1][0] = blur_window[1][1];
            blur_window[1][1] = blur_window[1][2];
            blur_window[2][0] = blur_window[2][1];
            blur_window[2][1] = blur_window[2][2];
            uchar blur_word;
            read_pipe_block(blurfifopipe, &blur_word);
            blur_window[2][2] = blur_word;
            blur_window[0][2] = blur_lines[0][x];
            blur_window[1][2] = blur_lines[1][x];
            blur_lines[0][x] = blur_window[1][2];
            blur_lines[1][x] = blur_window[2][2];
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
