// K-means clustering: each round labels every point with its nearest mean, then moves the means.
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <math.h>

// The narrowest type that holds every number from 0 to `most`.
static hcl_type up_to(double most) { return hcl_uint(1 + ilogb(fmax(most, 1))); }

HCL_GENERATOR(kmeans) {
    HCL_PARAM(N, 4096);
    HCL_PARAM(DIM, 4);
    HCL_PARAM(K, 8);
    HCL_PARAM(ROUNDS, 16);

    HCL_INPUT(points, hcl_uint(8), N, DIM);
    HCL_INPUT(means, hcl_uint(8), K, DIM);  // a first guess, which the result replaces
    HCL_TENSOR(label, up_to(K - 1), N);

    HCL_STAGE(cluster) {
        HCL_FOR((pass, ROUNDS)) {
            HCL_TENSOR(sums, up_to(255.0 * N), K, DIM);
            HCL_TENSOR(counts, up_to(N), K);
            HCL_FOR((n, N)) {
                HCL_LET(nearest, argmin((k, K), sum((d, DIM), (points[n][d] - means[k][d]) *
                                                              (points[n][d] - means[k][d]))));
                HCL_DO(label[n] = nearest);
                HCL_DO(counts[nearest] += 1);
                HCL_FOR((d, DIM)) { HCL_DO(sums[nearest][d] += points[n][d]); }
            }
            HCL_FOR((mean, K), (axis, DIM)) {
                HCL_IF(counts[mean] > 0) { HCL_DO(means[mean][axis] = sums[mean][axis] / counts[mean]); }
            }
        }
    }
    HCL_OUTPUT(means, label);

    // One point a cycle, on K * DIM multipliers. The points cross their port once.
    HCL_SCHEDULE(fpga) {
        hcl_pipeline(hcl_buffer_at(points, cluster, NULL), "i0");
        hcl_buffer_at(means, cluster, NULL);
        hcl_partition(hcl_find_tensor("cluster.sums"), HCL_ALL_DIMS);
        hcl_partition(hcl_find_tensor("cluster.counts"), HCL_ALL_DIMS);
        hcl_pipeline(cluster, "n", .ii = 1);
        hcl_pipeline(cluster, "axis");
    }
}
