/* Operators for tensors of any rank, written with the typed builders and compared with plain C.
 * Prints each rank at which they agree. */
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <string.h>

enum { MOST = 512 };

typedef struct {
    int rank, count;
    int64_t dims[HCL_MAX_RANK];
    int16_t bias[MOST];
} problem;

static int shape_of(hcl_tensor x, int64_t *dims) {
    for (int d = 0; d < hcl_rank(x); d++)
        dims[d] = hcl_dim(x, d);
    return hcl_rank(x);
}

/* x + bias where that is positive, and else a quarter of it. */
static hcl_tensor leaky(hcl_tensor x, hcl_tensor bias) {
    int64_t dims[HCL_MAX_RANK];
    hcl_expr index[HCL_MAX_RANK];
    int rank = shape_of(x, dims);
    hcl_tensor y = hcl_begin_compute("leaky", hcl_type_of(x), rank, dims, index);
    hcl_expr sum = hcl_let("sum", hcl_apply("+", hcl_element(x, index), hcl_element(bias, index)));
    hcl_begin_if(hcl_apply(">", sum, hcl_integer(0)));
    hcl_yield(sum);
    hcl_end();
    hcl_begin_else();
    hcl_yield(hcl_cast(hcl_round(hcl_int(16)), hcl_apply("*", sum, hcl_real(0.25))));
    hcl_end();
    hcl_end();
    return y;
}

/* Sums magnitudes over all dimensions but the first. Macros and typed builders mix. */
static hcl_tensor row_norms(hcl_tensor x) {
    HCL_COMPUTE(norms, hcl_int(32), (i, hcl_dim(x, 0))) {
        hcl_expr index[HCL_MAX_RANK] = {i};
        for (int d = 1; d < hcl_rank(x); d++)
            index[d] = hcl_axis("r", hcl_integer(0), hcl_integer(hcl_dim(x, d)));
        hcl_expr total = hcl_apply("abs", hcl_element(x, index));
        if (hcl_rank(x) > 1)
            total = hcl_reduce("sum", hcl_rank(x) - 1, index + 1, total);
        HCL_BIND(total);
        HCL_YIELD(total + 1);
    }
    return norms;
}

/* Folds the elements from last to first, and then halves the result until it is odd or zero. */
static hcl_tensor backward_hash(hcl_tensor x) {
    hcl_tensor result = hcl_zeros("hash", hcl_uint(32), 0, NULL);
    hcl_expr hash = hcl_element(result, NULL), index[HCL_MAX_RANK];
    hcl_begin_stage("fold");
    for (int d = 0; d < hcl_rank(x); d++)
        index[d] = hcl_begin_for("k", hcl_integer(hcl_dim(x, d) - 1), hcl_integer(-1), -1);
    hcl_assign(hash, hcl_apply("-", hcl_apply("*", hash, hcl_integer(6)), hcl_element(x, index)));
    for (int d = 0; d < hcl_rank(x); d++)
        hcl_end();
    hcl_expr even = hcl_apply("!", hcl_apply("bit", hash, hcl_integer(0)));
    hcl_begin_while(hcl_apply("?:", even, hash, hcl_integer(0)));
    hcl_assign(hash, hcl_apply(">>", hash, hcl_integer(1)));
    hcl_end();
    hcl_end();
    return result;
}

static void network(void *user) {
    const problem *p = user;
    const int16_t *bias = p->bias;
    hcl_tensor x = hcl_input("x", hcl_int(16), p->rank, p->dims);
    hcl_tensor y = leaky(x, hcl_table("bias", hcl_int(8), p->rank, p->dims, bias));
    hcl_tensor norms = row_norms(y);
    HCL_OUTPUT(y, norms, backward_hash(y));
}

typedef struct {
    int16_t y[MOST];
    int32_t norms[3];
    uint32_t hash;
} results;

static results in_plain_c(const problem *p, const int16_t *x) {
    results r = {.norms = {1, 1, 1}};
    for (int i = p->count - 1; i >= 0; i--) {
        int sum = x[i] + p->bias[i];
        r.y[i] = (int16_t)(sum > 0 ? sum : (sum + 4002) / 4 - 1000);
        r.norms[i / (p->count / 3)] += r.y[i] < 0 ? -r.y[i] : r.y[i];
        r.hash = r.hash * 6 - (uint32_t)r.y[i];
    }
    while (r.hash && r.hash % 2 == 0)
        r.hash /= 2;
    return r;
}

static bool agrees(int rank, hcl_mode mode) {
    problem p = {.rank = rank, .count = 1};
    int16_t x[MOST] = {0};
    for (int d = 0; d < rank; d++) {
        p.dims[d] = d ? 1 + (d != 2) : 3;
        p.count *= (int)p.dims[d];
    }
    for (int i = 0; i < p.count; i++) {
        x[i] = (int16_t)((i * 7919 + rank) % 2001 - 1000);
        p.bias[i] = (int16_t)(i * 37 % 256 - 128);
    }
    results expected = in_plain_c(&p, x), got = {0};
    hcl_design *design = hcl_build("network", network, &(hcl_build_options){.user = &p});
    void *arrays[] = {x, got.y, got.norms, &got.hash};
    if (hcl_run(design, arrays, &(hcl_run_options){.mode = mode}) != HCL_OK)
        fprintf(stderr, "%s\n", hcl_error(design));
    hcl_free(design);
    return !memcmp(&got, &expected, sizeof got);
}

HCL_DESIGN(empty) {}

int main(void) {
    for (int rank = 1; rank <= HCL_MAX_RANK; rank++)
        if (agrees(rank, HCL_REFERENCE) && agrees(rank, HCL_SIM))
            printf("%d\n", rank);
    /* A design that fails leaves the process running, and builders outside a body do nothing. */
    hcl_design *design = hcl_build("empty", empty, NULL);
    bool failed = hcl_status_of(design) == HCL_FAILED;
    hcl_free(design);
    row_norms((hcl_tensor){0});
    return !failed;
}
