"""hcl_stream and hcl_stream_to: right values, and each element through a FIFO once."""

import re

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()


def pair(producer, consumer, schedule="hcl_stream(P);", inputs="INPUT(X, 6, 8);"):
    """P from X, then Y from P. Each stage is (its axes, its term)."""
    return f"""{inputs}
    HCL_COMPUTE(P, I32, {producer[0]}) {{ HCL_YIELD({producer[1]}); }}
    HCL_COMPUTE(Y, I32, {consumer[0]}) {{ HCL_YIELD({consumer[1]}); }}
    HCL_OUTPUT(Y);
    {schedule}"""


GRID = "(y, 6), (x, 8)"
TRIPLE, PLUS_X = (GRID, "3 * X[y][x]"), (GRID, "P[y][x] + x")
TRANSPOSED = ("(y, 8), (x, 6)", "P[x][y]")

for case, requests in {
    "plain": "",
    "with_a_depth": "hcl_stream(P, .depth = 5);",
    "split_unevenly": 'hcl_split(P, "x", 3); hcl_split(Y, "x", 5); hcl_split(Y, "y", 4);',
    "tiled_alike": 'hcl_tile(P, "y", "x", 4, 3); hcl_tile(Y, "y", "x", 4, 3);',
    "by_columns": 'hcl_reorder(P, "x", "y"); hcl_reorder(Y, "x", "y");',
    "fused": 'hcl_fuse(P, "y", "x"); hcl_pipeline(P, "yx");',
    "rows_as_words": 'hcl_pipeline(P, "y"); hcl_pipeline(Y, "y");',
    "runs_as_words": 'hcl_unroll(P, "x", .factor = 4); hcl_unroll(Y, "x", .factor = 4);',
    "words_at_one_end": 'hcl_unroll(P, "x");',
    "into_a_buffer": 'hcl_buffer_at(P, Y, "y");',
    "out_of_a_buffer": 'hcl_buffer_at(P, P, "y");',
    "with_both_ports": "hcl_stream(X); hcl_stream(Y);",
    "with_tiled_ports": """hcl_stream(X); hcl_stream(Y);
        hcl_tile(P, "y", "x", 4, 3); hcl_tile(Y, "y", "x", 4, 3);""",
}.items():
    CASES.works(
        case, pair(TRIPLE, PLUS_X, "hcl_stream(P);" + requests), lambda X: 3 * X + np.arange(8)
    )

CASES.works(
    "under_a_condition",
    pair(
        ("(i, 13)", "3 * X[i]"),
        ("(i, 17)", "i >= 2 && i < 15 ? P[i - 2] : 0"),
        inputs="INPUT(X, 13);",
    ),
    lambda X: np.pad(3 * X, 2),
)
CASES.works(
    "under_a_test_of_data",
    pair(TRIPLE, (GRID, "K[x] > 0 ? P[y][x] : y"), inputs="INPUT(X, 6, 8); INPUT(K, 8);"),
    lambda X, K: np.where(K > 0, 3 * X, np.arange(6)[:, None]),
)
CASES.works(
    "used_many_times",
    pair(
        ("(i, 7)", "X[i] - 4"),
        ("(i, 7)", "sum((k, 5), P[i] * K[k])"),
        inputs="INPUT(X, 7); INPUT(K, 5);",
    ),
    lambda X, K: (X - 4) * K.sum(),
)
CASES.works(
    "upsampled",
    pair(TRIPLE, ("(y, 12), (x, 16)", "P[y / 2][x / 2]")),
    lambda X: (3 * X).repeat(2, 0).repeat(2, 1),
)
CASES.works(
    "partly_unread", pair(TRIPLE, ("(y, 2), (x, 3)", "P[2*y+1][3*x]")), lambda X: 3 * X[1:4:2, ::3]
)
for case, element in {
    "flattened": "P[i / 8][i % 8]",
    "flattened_by_bits": "P[i >> 3][i & 7]",
}.items():
    CASES.works(case, pair(TRIPLE, ("(i, 48)", element)), lambda X: 3 * X.ravel())
CASES.works(
    "flattened_inside_a_sum",
    pair(
        ("(y, 2), (x, 4), (c, 3)", "X[y][x] + c"),
        ("(o, 5)", "sum((k, 24), P[k / 12][k % 12 / 3][k % 3] * K[o][k])"),
        'hcl_stream(P); hcl_reorder(Y, "k", "o");',
        inputs="INPUT(X, 2, 4); INPUT(K, 5, 24);",
    ),
    lambda X, K: K @ (X[..., None] + np.arange(3)).ravel(),
)
CASES.works(
    "flattened_from_words",
    pair(
        ("(y, 2), (x, 4), (c, 3)", "X[y][x] + c"),
        ("(i, 24)", "P[i / 12][i / 3 % 4][i % 3]"),
        'hcl_stream(P); hcl_pipeline(P, "x");',
        inputs="INPUT(X, 2, 4);",
    ),
    lambda X: (X[..., None] + np.arange(3)).ravel(),
)
CASES.works(
    "folded_and_accumulated",
    """INPUT(X, 24);
    HCL_TENSOR(P, I32, 2, 4);
    HCL_STAGE(S) { HCL_FOR((i, 24)) { HCL_DO(P[i / 12][i / 3 % 4] += X[i]); } }
    HCL_COMPUTE(Y, I32, (y, 2), (x, 4)) { HCL_YIELD(P[y][x]); }
    HCL_OUTPUT(Y);
    hcl_stream(P);""",
    lambda X: X.reshape(2, 4, 3).sum(2),
)
CASES.works(
    "flattened_many_times",
    pair(TRIPLE, ("(o, 2), (i, 48)", "P[i / 8][i % 8] + o")),
    lambda X: 3 * X.ravel() + np.arange(2)[:, None],
)
CASES.works(
    "flattened_by_columns",
    pair(TRIPLE, ("(i, 48)", "P[i % 6][i / 6]"), 'hcl_stream(P); hcl_reorder(P, "x", "y");'),
    lambda X: 3 * X.T.ravel(),
)
CASES.works(
    "flattened_against_the_order",
    pair(TRIPLE, ("(i, 48)", "P[i % 6][i / 6]")),
    lambda X: 3 * X.T.ravel(),
)
CASES.works("reduced", pair(TRIPLE, ("(y, 6)", "sum((x, 8), P[y][x])")), lambda X: 3 * X.sum(1))
CASES.works(
    "transposed_through_a_buffer",
    pair(TRIPLE, TRANSPOSED, "hcl_stream(P); hcl_buffer_at(P, Y, NULL);"),
    lambda X: 3 * X.T,
)
CASES.works(
    "looked_up",
    pair(("(i, 8)", "X[i] * 2"), ("(i, 5)", "P[K[i] & 7]"), inputs="INPUT(X, 8); INPUT(K, 5);"),
    lambda X, K: 2 * X[K & 7],
)
CASES.works(
    "input_read_by_both_ends",
    pair(TRIPLE, (GRID, "P[y][x] - X[5 - y][x]")),
    lambda X: 3 * X - X[::-1],
)
CASES.works(
    "input_by_columns",
    pair(("(y, 8), (x, 6)", "X[x][y]"), ("(y, 8), (x, 6)", "P[y][x]"), "hcl_stream(X);"),
    lambda X: X.T,
)

PRODUCT = """INPUT(U, 4, 5); INPUT(V, 5, 6);
    HCL_TENSOR(P, I32, 4, 6);
    HCL_STAGE(S) { HCL_FOR((i, 4), (j, 6), (k, 5)) { HCL_DO(P[i][j] += U[i][k] * V[k][j]); } }
    HCL_COMPUTE(Y, I32, (i, 4), (j, 6)) { HCL_YIELD(P[i][j] + 1); }
    HCL_OUTPUT(Y);
    hcl_stream(P);"""
for case, requests in {
    "accumulated": "",
    "accumulated_by_rows": 'hcl_reorder(S, "i", "k", "j");',
    "accumulated_outermost": 'hcl_reorder(S, "k", "i", "j");',
}.items():
    CASES.works(case, PRODUCT + requests, lambda U, V: U @ V + 1)

FILTER = """INPUT(X, 10, 6); INPUT(K, 7, 1);
    HCL_COMPUTE(P, I32, (y, 10), (x, 6)) { HCL_YIELD(X[y][x] + 1); }
    HCL_COMPUTE(F, I32, (y, 10), (x, 6)) {
        HCL_YIELD(sum((r, 7), (y + r >= 3 && y + r < 13 ? P[y + r - 3][x] : 0) * K[r][0]));
    }
    HCL_COMPUTE(Y, I32, (y, 10), (x, 6)) { HCL_YIELD(2 * F[y][x]); }
    HCL_OUTPUT(Y);
    hcl_pipeline(F, "x");"""
STREAMS, LINES = "hcl_stream(P); hcl_stream(F);", 'hcl_reuse_at(P, F, "y");'
for case, requests in {"stream_first": STREAMS + LINES, "reuse_first": LINES + STREAMS}.items():
    CASES.works(
        case, FILTER + requests, lambda X, K: 2 * correlate(np.pad(X + 1, ((3, 3), (0, 0))), K)
    )

FORK = """INPUT(X, 9);
    HCL_COMPUTE(P, I32, (i, 9)) { HCL_YIELD(X[i] + 5); }
    HCL_COMPUTE(U, I32, (i, 9)) { HCL_YIELD(2 * P[i]); }
    HCL_COMPUTE(V, I32, (i, 9)) { HCL_YIELD(P[8 - i]); }
    HCL_COMPUTE(Y, I32, (i, 9)) { HCL_YIELD(U[i] - V[i] + P[i]); }
    HCL_OUTPUT(Y);
    """
for case, requests in {
    "to_one_consumer": "hcl_stream_to(P, U);",
    "beside_shared_arrays": "hcl_stream_to(P, U); hcl_stream(U); hcl_stream(V);",
}.items():
    CASES.works(case, FORK + requests, lambda X: 3 * (X + 5) - (X[::-1] + 5))

CASES.works(
    "that_is_also_an_output",
    pair(TRIPLE, PLUS_X, "HCL_OUTPUT(P); hcl_stream(P);"),
    lambda X: 3 * X + np.arange(8),
)
CASES.works(
    "updated_in_place",
    """HCL_INPUT(Y, I32, 9); INPUT(X, 9);
    HCL_STAGE(S) { HCL_FOR((i, 9)) { HCL_DO(Y[i] += X[i]); } }
    HCL_OUTPUT(Y);
    hcl_stream(X); hcl_stream(Y);""",
    lambda Y, X: X + Y,
)
CASES.works(
    "of_structs",
    """HCL_STRUCT(pair, (low, I8), (high, hcl_int(12)));
    INPUT(X, 9);
    HCL_COMPUTE(P, pair, (i, 9)) { HCL_YIELD(pair(X[i], 5 * X[i])); }
    HCL_COMPUTE(Y, I32, (i, 9)) { HCL_YIELD(P[i].high - P[i].low); }
    HCL_OUTPUT(Y);
    hcl_stream(P);""",
    lambda X: 4 * X,
)
MODULES = """HCL_DEF(scale, hcl_void) {
        HCL_ARG(a, I32, 7); HCL_ARG(b, I32, 7); HCL_ARG(k, I8);
        HCL_FOR((i, 7)) { HCL_DO(b[i] = a[i] * k); }
    }
    HCL_INPUT(X, I32, 7);
    HCL_TENSOR(P, I32, 7); HCL_TENSOR(Q, I32, 7); HCL_TENSOR(Y, I32, 7);
    HCL_DO(scale(X, P, 2)); HCL_DO(scale(P, Q, 3)); HCL_DO(scale(Q, Y, 5));
    HCL_OUTPUT(Y);
    hcl_pipeline(scale, "i");
    """
CASES.works("between_calls", MODULES + "hcl_stream(P); hcl_stream(Q);", lambda X: 30 * X)
CASES.works("to_a_module", MODULES + "hcl_stream_to(P, scale);", lambda X: 30 * X)
CASES.works(
    "inside_a_module",
    """HCL_DEF(twice, hcl_void) {
        HCL_ARG(a, I8, 5); HCL_ARG(b, I32, 5);
        HCL_COMPUTE(P, I32, (i, 5)) { HCL_YIELD(2 * a[i]); }
        HCL_FOR((j, 5)) { HCL_DO(b[j] = P[j] + j); }
        hcl_stream(P);
    }
    INPUT(X, 3, 5);
    HCL_TENSOR(Y, I32, 3, 5);
    HCL_FOR((t, 3)) { HCL_DO(twice(X[t], Y[t])); }
    HCL_OUTPUT(Y);""",
    lambda X: 2 * X + np.arange(5),
)
CASES.works(
    "inside_a_loop",
    """INPUT(X, 3, 5);
    HCL_TENSOR(P, I32, 5); HCL_TENSOR(Y, I32, 3, 5);
    HCL_STAGE(S) {
        HCL_FOR((t, 3)) {
            HCL_FOR((i, 5)) { HCL_DO(P[i] = X[t][i] - t); }
            HCL_LET(first, X[t][0]);
            HCL_FOR((j, 5)) { HCL_DO(Y[t][j] = P[j] * first); }
        }
    }
    HCL_OUTPUT(Y);
    hcl_stream(P);""",
    lambda X: (X - np.arange(3)[:, None]) * X[:, :1],
)
CASES.works(
    "of_a_moved_stage",
    pair(TRIPLE, PLUS_X, 'hcl_compute_at(P, Y, "y"); hcl_stream(P);'),
    lambda X: 3 * X + np.arange(8),
)

HERE = "hcl_stream(P); // here"
CASES.refused(
    "read_transposed", pair(TRIPLE, TRANSPOSED, HERE), "'P' writes P[0][1]", "'Y' reads P[1][0]"
)
CASES.refused(
    "tiled_at_one_end",
    pair(TRIPLE, PLUS_X, 'hcl_tile(Y, "y", "x", 2, 4);' + HERE),
    "word 4",
    "P[0][4]",
    "P[1][0]",
)
CASES.refused("read_backwards", FORK + HERE, "'V' reads P[8]")
CASES.refused("to_a_stranger", FORK + "hcl_stream_to(U, V); // here", "'V' does not read it")
CASES.refused("after_inlining", pair(TRIPLE, PLUS_X, "hcl_inline(P);" + HERE), "hcl_stream at line")
CASES.refused(
    "with_two_depths",
    pair(TRIPLE, PLUS_X, "hcl_stream(P, .depth = 4);\nhcl_stream(P, .depth = 5); // here"),
    "another depth",
)
CASES.refused(
    "of_a_parameter",
    MODULES + 'hcl_stream(hcl_find_tensor("scale.a")); // here',
    "module's argument",
)
CASES.refused(
    "back_into_its_source",
    """INPUT(X, 9);
    HCL_COMPUTE(P, I8, (i, 9)) { HCL_YIELD(X[8 - i]); }
    HCL_STAGE(S) { HCL_FOR((i, 9)) { HCL_DO(X[i] = P[i]); } }
    HCL_OUTPUT(X);"""
    + HERE,
    "cannot run at once",
    "'X'",
)
CASES.refused(
    "with_no_consumer",
    """INPUT(X, 9); HCL_TENSOR(P, I32, 9); HCL_TENSOR(Y, I32, 9);
    HCL_STAGE(S) { HCL_FOR((i, 1, 9)) { HCL_DO(P[i] = P[i-1] + X[i]); HCL_DO(Y[i] = P[i]); } }
    HCL_OUTPUT(Y);"""
    + HERE,
    "no consumer",
)
CASES.refused(
    "across_a_break",
    """INPUT(X, 3, 5); HCL_TENSOR(Y, I32, 3, 5);
    HCL_FOR((t, 3)) {
        HCL_COMPUTE(P, I32, (i, 5)) { HCL_YIELD(X[t][i]); }
        HCL_IF(X[t][0] < 0) { HCL_BREAK(); }
        HCL_FOR((j, 5)) { HCL_DO(Y[t][j] = P[j]); }
        hcl_stream(P); // here
    }
    HCL_OUTPUT(Y);""",
    "may break or return",
)


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)


def test_the_emitted_kernels_equal_the_reference():
    CASES.generator.check("sw_emu")


@pytest.mark.parametrize("name", CASES.messages)
def test_refusal(name):
    CASES.assert_refused(name)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *[(name, 48) for name in ("plain", "split_unevenly", "tiled_alike", "by_columns", "fused")],
        *[(name, 48) for name in ("under_a_test_of_data", "upsampled", "reduced")],
        *[(name, 24) for name in ("accumulated", "accumulated_by_rows", "accumulated_outermost")],
        ("rows_as_words", 6),
        ("words_at_one_end", 6),
        ("runs_as_words", 12),
        ("under_a_condition", 13),
        ("used_many_times", 7),
        ("partly_unread", 6),
        ("of_structs", 9),
        ("stream_first", 60),
        ("reuse_first", 60),
        ("between_calls", 7),
    ],
)
def test_each_word_is_pushed_once_and_popped_once(name, words):
    counts = CASES.traffic(name).counts
    assert (counts["push", "P_fifo"], counts["pop", "P_fifo"]) == (words, words)


@pytest.mark.parametrize(
    ("name", "arrays"),
    [
        *[(name, []) for name in ("plain", "split_unevenly", "tiled_alike", "with_tiled_ports")],
        *[(name, []) for name in ("accumulated", "used_many_times", "between_calls", "reduced")],
        *[(name, []) for name in ("flattened", "flattened_by_bits", "flattened_by_columns")],
        ("flattened_inside_a_sum", [5]),
        ("flattened_from_words", [3]),
        ("folded_and_accumulated", []),
        ("upsampled", [8]),
        ("accumulated_by_rows", [6]),
        ("reuse_first", [36, 7]),
    ],
)
def test_no_frame_is_held(name, arrays):
    sizes = [np.prod(shape) for shape in CASES.arrays(name).values()]
    assert [size for size in sizes if size > 1] == arrays
    assert CASES.notices(name) == ""


@pytest.mark.parametrize("name", ["looked_up", "accumulated_outermost"])
def test_an_end_that_must_hold_everything_says_so(name):
    assert "'P' is streamed, but" in CASES.notices(name)


def test_the_order_of_stream_and_reuse_makes_no_difference():
    first, second = (CASES.ir(name) for name in ("stream_first", "reuse_first"))
    assert first == second


def test_a_stated_depth_reaches_the_kernel():
    kernel = CASES.generator.kernel(CASES.choice("with_a_depth"))
    assert re.search(r"pragma HLS stream variable=P_fifo\w* depth=5\b", kernel, re.IGNORECASE)
