/* Designs that are each extreme in one way, of a size N. The environment's EXTREME names one. */
#define HCL_IMPLEMENTATION
#include "hcl.h"

#include <stdlib.h>
#include <string.h>

#define BYTE hcl_uint(8)
#define WORD hcl_uint(32)

/* ---- Shapes ---- */

static void rank(int N) {
    int64_t dims[16] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
    hcl_expr index[16];
    hcl_tensor A = hcl_input("A", BYTE, N, dims);
    hcl_tensor B = hcl_begin_compute("B", BYTE, N, dims, index);
    hcl_yield(hcl_apply("+", hcl_element(A, index), hcl_integer(1)));
    hcl_end();
    HCL_OUTPUT(B);
}

static void elements(int N) {
    HCL_INPUT(A, BYTE, N);
    HCL_COMPUTE(B, BYTE, (i, N)) {
        HCL_YIELD(A[i] + 1);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i");
    }
}

static void extents(int N) {
    HCL_INPUT(A, BYTE, N, N, N, N);
    HCL_COMPUTE(B, BYTE) {
        HCL_YIELD(A[0][0][0][0]);
    }
    HCL_OUTPUT(B);
}

static void trips(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, BYTE, 4);
    HCL_TENSOR(B, WORD);
    HCL_STAGE(S) {
        HCL_FOR((i, N), (j, N), (k, N), (l, N)) {
            HCL_DO(B += A[(i ^ j ^ k ^ l) & 3]);
        }
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(S, "l");
    }
}

static void scratch(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, WORD, 4);
    HCL_COMPUTE(T, WORD, (i, N)) {
        HCL_YIELD(A[i & 3] + i);
    }
    HCL_COMPUTE(B, WORD, (i, 4)) {
        HCL_YIELD(T[A[i] % N]);
    }
    HCL_OUTPUT(B);
}

static void bits(int N) {
    HCL_INPUT(A, hcl_uint(N), 4);
    HCL_COMPUTE(B, hcl_uint(N), (i, 4)) {
        HCL_YIELD(A[i] * A[0] / (A[1] | 1) + popcount(A[i]));
    }
    HCL_OUTPUT(B);
}

static void table(int N) {
    HCL_BIND(N);
    unsigned *values = calloc((size_t)N, sizeof *values);
    for (int i = 0; i < N; i++)
        values[i] = (unsigned)i * 2654435761U >> 24;
    HCL_CONST_FROM(K, BYTE, (N), values);
    free(values);
    HCL_INPUT(A, WORD, 4);
    HCL_COMPUTE(B, BYTE, (i, 4)) {
        HCL_YIELD(K[A[i] % N]);
    }
    HCL_OUTPUT(B);
}

/* ---- Nesting ---- */

static void nested(int N, bool loops) {
    HCL_INPUT(A, WORD, 4);
    HCL_TENSOR(B, WORD);
    for (int n = 0; n < N; n++) {
        HCL_BIND(n);
        if (loops)
            hcl_begin_for("i", hcl_integer(0), hcl_integer(n % 50 ? 1 : 2), 1);
        else
            hcl_begin_if(HCL_EXPR(A[n % 4] > n));
        HCL_DO(B += A[n % 4]);
    }
    for (int n = 0; n < N; n++)
        hcl_end();
    HCL_OUTPUT(B);
}

static void branches(int N) {
    nested(N, false);
}

static void loops(int N) {
    nested(N, true);
}

static void varying_loops(int N) {
    HCL_INPUT(A, WORD, 4);
    HCL_TENSOR(B, WORD);
    for (int n = 0; n < N; n++) {
        HCL_BIND(n);
        hcl_begin_for("i", hcl_integer(0), HCL_EXPR(1 + (A[n % 4] == n)), 1);
    }
    HCL_DO(B += A[0]);
    for (int n = 0; n < N; n++)
        hcl_end();
    HCL_OUTPUT(B);
}

static void cases(int N) {
    HCL_INPUT(a, hcl_uint(11));
    HCL_TENSOR(B, WORD);
    HCL_IF(a == 0) {
        HCL_DO(B = 7);
    }
    for (int n = 1; n < N; n++) {
        HCL_BIND(n);
        HCL_ELIF(a == n) {
            HCL_DO(B = n * n);
        }
    }
    HCL_OUTPUT(B);
}

static void chain(int N) {
    HCL_INPUT(A, BYTE, N);
    hcl_expr total = hcl_integer(0);
    for (int n = 0; n < N; n++) {
        HCL_BIND(n, total);
        total = HCL_EXPR(total + A[n]);
    }
    HCL_COMPUTE(B, WORD) {
        hcl_yield(total);
    }
    HCL_OUTPUT(B);
}

static void choices(int N) {
    HCL_INPUT(a, hcl_uint(11));
    hcl_expr chosen = hcl_integer(0);
    for (int n = 0; n < N; n++) {
        HCL_BIND(n, chosen);
        chosen = HCL_EXPR(a == n ? n * n : chosen);
    }
    HCL_COMPUTE(B, WORD) {
        hcl_yield(chosen);
    }
    HCL_OUTPUT(B);
}

static void doubling(int N) {
    HCL_INPUT(a, WORD);
    hcl_expr e = HCL_EXPR(a);
    for (int n = 0; n < N; n++) {
        HCL_BIND(e);
        e = HCL_EXPR(e ^ (e >> 1));
    }
    HCL_COMPUTE(B, WORD) {
        hcl_yield(e);
    }
    HCL_OUTPUT(B);
}

static void modules(int N, bool twice) {
    HCL_DEF(first, WORD) {
        HCL_ARG(x, WORD);
        HCL_RETURN(x * 3 + 1);
    }
    hcl_module inner = first;
    for (int n = 1; n < N; n++) {
        HCL_SCOPE {
            HCL_BIND(inner, n);
            HCL_DEF(outer, WORD) {
                HCL_ARG(x, WORD);
                hcl_expr y = twice ? HCL_EXPR(inner(inner(x) ^ n)) : HCL_EXPR(inner(x) ^ n);
                HCL_BIND(y);
                HCL_RETURN(y);
            }
            inner = outer;
        }
    }
    HCL_BIND(inner);
    HCL_INPUT(A, WORD, 4);
    HCL_COMPUTE(B, WORD, (i, 4)) {
        HCL_YIELD(inner(A[i]));
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i");
    }
}

static void calls(int N) {
    modules(N, false);
}

static void call_tree(int N) {
    modules(N, true);
}

/* ---- Length ---- */

static void statements(int N) {
    HCL_INPUT(a, WORD);
    HCL_TENSOR(B, WORD);
    for (int n = 0; n < N; n++) {
        HCL_BIND(n);
        HCL_DO(B = (B >> 1) + (a ^ n));
    }
    HCL_OUTPUT(B);
}

static void lets(int N) {
    HCL_INPUT(a, WORD);
    hcl_expr e = HCL_EXPR(a);
    for (int n = 0; n < N; n++) {
        HCL_BIND(e, n);
        e = hcl_let("v", HCL_EXPR((e ^ (e >> 1)) ^ n));
    }
    HCL_COMPUTE(B, WORD) {
        hcl_yield(e);
    }
    HCL_OUTPUT(B);
}

static void pipeline_of(int N, bool streams, bool inlines) {
    HCL_INPUT(A, BYTE, 16);
    hcl_tensor last = A;
    for (int n = 0; n < N; n++) {
        HCL_SCOPE {
            HCL_BIND(last, n);
            HCL_COMPUTE(T, BYTE, (i, 16)) {
                HCL_YIELD(last[i] * 3 + n);
            }
            HCL_SCHEDULE(fast) {
                if (inlines && n < N - 1)
                    hcl_inline(T);
                else
                    hcl_pipeline(T, "i");
                if (streams && n < N - 1)
                    hcl_stream(T);
            }
            last = T;
        }
    }
    HCL_OUTPUT(last);
}

static void stages(int N) {
    pipeline_of(N, false, false);
}

static void streams(int N) {
    pipeline_of(N, true, false);
}

static void inlined(int N) {
    pipeline_of(N, false, true);
}

static void arguments(int N) {
    HCL_TENSOR(B, WORD);
    for (int n = 0; n < N; n++) {
        hcl_tensor A = hcl_input("A", BYTE, 1, (int64_t[]){4});
        HCL_BIND(A, n);
        HCL_DO(B += A[n % 4]);
    }
    HCL_OUTPUT(B);
}

static void name(int N) {
    char *text = memset(calloc((size_t)N + 1, 1), 'n', (size_t)N);
    HCL_INPUT(A, BYTE, 4);
    HCL_COMPUTE(B, BYTE, (i, 4)) {
        HCL_YIELD(A[i] + 1);
    }
    hcl_name(B, text);
    free(text);
    HCL_OUTPUT(B);
}

/* ---- Schedules ---- */

static hcl_tensor increment(int N) {
    HCL_INPUT(A, BYTE, N);
    HCL_COMPUTE(B, BYTE, (i, N)) {
        HCL_YIELD(A[i] + 1);
    }
    HCL_OUTPUT(B);
    return B;
}

static void unroll(int N) {
    hcl_tensor B = increment(N);
    HCL_SCHEDULE(fast) {
        hcl_unroll(B, "i");
    }
}

static void lanes(int N) {
    hcl_tensor B = increment(16384);
    HCL_SCHEDULE(fast) {
        hcl_vectorize(B, "i", N);
    }
}

static void units(int N) {
    HCL_INPUT(A, BYTE, N, 4);
    HCL_COMPUTE(B, BYTE, (y, N), (x, 4)) {
        HCL_YIELD(A[y][x] + 1);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_parallel(B, "y", .factor = N);
    }
}

static void split(int N) {
    hcl_tensor B = increment(10);
    HCL_SCHEDULE(fast) {
        hcl_split(B, "i", N);
    }
}

static void interval(int N) {
    hcl_tensor B = increment(4);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i", .ii = N);
    }
}

static void taps(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, BYTE, N + 3);
    HCL_COMPUTE(B, WORD, (i, 4)) {
        HCL_YIELD(sum((k, N), A[i + k] * (k % 7)));
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i");
    }
}

static void reversed_taps(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, BYTE, N + 3);
    HCL_COMPUTE(B, WORD, (i, 4)) {
        HCL_YIELD(sum((k, N), A[i + N - 1 - k] * (k % 7)));
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_pipeline(B, "i");
    }
}

static void window(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, BYTE, N + 3);
    HCL_COMPUTE(B, WORD, (i, 4)) {
        HCL_YIELD(sum((k, N), A[i + k] * (k % 7)));
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_reuse_at(A, B, "i");
        hcl_pipeline(B, "i");
    }
}

static void histogram(int N, int banks) {
    HCL_BIND(N);
    HCL_INPUT(A, WORD, 8);
    HCL_TENSOR(T, BYTE, N);
    HCL_STAGE(S) {
        HCL_FOR((i, 8)) {
            HCL_DO(T[A[i] % N] += 1);
        }
    }
    HCL_COMPUTE(B, BYTE, (i, 8)) {
        HCL_YIELD(T[A[i] % N]);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        if (banks)
            hcl_partition(T, 0, .cyclic = banks);
        else
            hcl_partition(T, 0);
        hcl_pipeline(S, "i");
    }
}

static void registers(int N) {
    histogram(N, 0);
}

static void banks(int N) {
    histogram(4 * N, N);
}

static void scatter(int N) {
    HCL_BIND(N);
    HCL_INPUT(A, WORD, N);
    HCL_TENSOR(T, BYTE, N);
    HCL_STAGE(S) {
        HCL_FOR((i, N)) {
            HCL_DO(T[A[i] % N] += 1);
        }
    }
    HCL_COMPUTE(B, BYTE, (i, N)) {
        HCL_YIELD(T[i]);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_partition(T, 0);
        hcl_unroll(S, "i");
    }
}

static void depth(int N) {
    HCL_INPUT(A, BYTE, 16);
    HCL_COMPUTE(T, BYTE, (i, 16)) {
        HCL_YIELD(A[i] + 1);
    }
    HCL_COMPUTE(B, BYTE, (i, 16)) {
        HCL_YIELD(T[i] * 3);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(fast) {
        hcl_stream(T, .depth = N);
    }
}

#define DESIGN(function) \
    { #function, function }

static const struct {
    const char *name;
    void (*build)(int N);
} designs[] = {DESIGN(rank),    DESIGN(elements),      DESIGN(extents),      DESIGN(trips),
               DESIGN(scratch), DESIGN(bits),          DESIGN(table),        DESIGN(branches),
               DESIGN(loops),   DESIGN(varying_loops), DESIGN(cases),        DESIGN(chain),
               DESIGN(choices), DESIGN(doubling),      DESIGN(calls),        DESIGN(call_tree),
               DESIGN(lets),    DESIGN(statements),    DESIGN(stages),       DESIGN(streams),
               DESIGN(inlined), DESIGN(arguments),     DESIGN(name),         DESIGN(unroll),
               DESIGN(lanes),   DESIGN(units),         DESIGN(split),        DESIGN(interval),
               DESIGN(taps),    DESIGN(window),        DESIGN(registers),    DESIGN(banks),
               DESIGN(scatter), DESIGN(depth),         DESIGN(reversed_taps)};

HCL_GENERATOR(extremes) {
    HCL_PARAM(N, 4);
    const char *wanted = getenv("EXTREME");
    for (size_t i = 0; wanted && i < sizeof designs / sizeof *designs; i++)
        if (!strcmp(designs[i].name, wanted))
            designs[i].build(N);
}
