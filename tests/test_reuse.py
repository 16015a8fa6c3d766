"""hcl_reuse_at: right values, each element fetched once, and buffers no larger than needed."""

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()
BOTH = 'hcl_reuse_at(hcl_reuse_at(X, Y, "y"), Y, "x");'


def stencil(shape, term, schedule=BOTH, inputs="INPUT(X, 9, 11); INPUT(K, 3, 3);"):
    return f"""{inputs}
    HCL_COMPUTE(Y, I32, (y, {shape[0]}), (x, {shape[1]})) {{ HCL_YIELD({term}); }}
    HCL_OUTPUT(Y);
    {schedule}"""


def taps(read):
    return f"sum((r, 3), (c, 3), ({read}) * K[r][c])"


PLAIN = taps("X[y + r][x + c]")
GUARDED = taps("y + r >= 1 && y + r <= 9 && x + c >= 1 && x + c <= 11 ? X[y+r-1][x+c-1] : 0")
CLAMPED = taps("X[clamp(y + r - 1, 0, 8)][clamp(x + c - 1, 0, 10)]")
PIPELINED = BOTH + 'hcl_pipeline(Y, "x", .ii = 1);'

for case, requests in {
    "two_axes": BOTH,
    "pipelined": PIPELINED,
    "inner_first": 'hcl_reuse_at(hcl_reuse_at(X, Y, "x"), Y, "y");',
    "both_on_the_source": 'hcl_reuse_at(X, Y, "y"); hcl_reuse_at(X, Y, "x");',
    "lines_alone": 'hcl_reuse_at(X, Y, "y");',
    "window_alone": 'hcl_reuse_at(X, Y, "x");',
    "columns_outermost": 'hcl_reorder(Y, "x", "y");' + BOTH,
    "fused": BOTH + 'hcl_fuse(Y, "y", "x");',
    "then_split": BOTH + 'hcl_split(Y, "x", 4); hcl_unroll(Y, "xi");',
    "in_tiles": """hcl_tile(Y, "y", "x", 4, 5);
        hcl_reuse_at(hcl_reuse_at(X, Y, "yi"), Y, "xi");""",
    "unrolled_by_two": BOTH + 'hcl_unroll(Y, "x", .factor = 2);',
    "of_a_buffer": 'hcl_reuse_at(hcl_buffer_at(X, Y, "y"), Y, "x");',
}.items():
    CASES.works(case, stencil((7, 9), PLAIN, requests), lambda X, K: correlate(X, K))

IN_PAIRS = """hcl_split(Y, "x", 2);
    hcl_reuse_at(hcl_reuse_at(X, Y, "y"), Y, "xo"); hcl_pipeline(Y, "xo");"""
CASES.works("in_pairs", stencil((7, 9), PLAIN, IN_PAIRS), lambda X, K: correlate(X, K))
CASES.works(
    "in_pairs_with_a_clamped_border",
    stencil((9, 11), CLAMPED, IN_PAIRS),
    lambda X, K: correlate(np.pad(X, 1, mode="edge"), K),
)
CASES.works(
    "in_pairs_with_a_loop_over_channels",
    """INPUT(X, 9, 5);
    HCL_COMPUTE(Y, I32, (x, 8), (c, 5)) { HCL_YIELD(X[x + 1][c] - X[x][c]); }
    HCL_OUTPUT(Y);
    hcl_split(Y, "x", 2); hcl_unroll(Y, "xi"); hcl_reuse_at(X, Y, "xo");""",
    lambda X: np.diff(X, axis=0),
)
CASES.works(
    "in_strided_pairs",
    stencil((4, 5), taps("X[2 * y + r][2 * x + c]"), IN_PAIRS),
    lambda X, K: correlate(X, K, stride=2),
)
CASES.works(
    "strided",
    stencil((4, 5), taps("X[2 * y + r][2 * x + c]"), PIPELINED),
    lambda X, K: correlate(X, K, stride=2),
)
CASES.works(
    "dilated",
    stencil((5, 7), taps("X[y + 2 * r][x + 2 * c]"), PIPELINED),
    lambda X, K: correlate(X, K, dilation=2),
)
CASES.works(
    "zero_border", stencil((9, 11), GUARDED, PIPELINED), lambda X, K: correlate(np.pad(X, 1), K)
)
CASES.works(
    "clamped_border",
    stencil((9, 11), CLAMPED, PIPELINED),
    lambda X, K: correlate(np.pad(X, 1, mode="edge"), K),
)
CASES.works(
    "mirrored_border",
    stencil((8, 10), taps("X[abs(y + r - 1)][abs(x + c - 1)]"), PIPELINED),
    lambda X, K: correlate(np.pad(X, ((1, 0), (1, 0)), mode="reflect"), K),
)
CASES.works(
    "flipped_taps",
    stencil((7, 9), taps("X[y + 2 - r][x + 2 - c]")),
    lambda X, K: correlate(X, K[::-1, ::-1]),
)
CASES.works(
    "descending",
    stencil((7, 9), taps("X[6 - y + r][8 - x + c]")),
    lambda X, K: correlate(X, K)[::-1, ::-1],
)
CASES.works(
    "pooling",
    stencil((4, 5), "reduce_max((r, 2), (c, 2), X[2*y+r][2*x+c])", PIPELINED, "INPUT(X, 8, 10);"),
    lambda X: X.reshape(4, 2, 5, 2).max(axis=(1, 3)),
)
CASES.works(
    "windows_with_gaps",
    stencil((3, 3), "sum((r, 2), (c, 2), X[3*y+r][4*x+c])", BOTH, "INPUT(X, 9, 12);"),
    lambda X: X.reshape(3, 3, 3, 4)[:, :2, :, :2].sum(axis=(1, 3)),
)
CASES.works(
    "index_in_a_condition",
    stencil(
        (6, 7),
        "sum((r, 3), (c, 3), 2*y+r >= 1 && 2*x+c <= 12 ? X[2*y+r][2*x+c] : 0)",
        inputs="INPUT(X, 13, 15);",
    ),
    lambda X: correlate(np.pad(X[1:, :13], ((1, 0), (0, 2))), np.ones((3, 3), int), stride=2),
)
CASES.works(
    "under_a_test_of_data",
    stencil((7, 9), "K[y % 3][x % 3] > 0 ? X[y][x] + X[y + 2][x + 2] : 5"),
    lambda X, K: np.where(np.tile(K, (3, 3))[:7] > 0, X[:7, :9] + X[2:, 2:], 5),
)
CASES.works(
    "inside_a_choice",
    """INPUT(X, 6, 12, 3);
    HCL_COMPUTE(Y, I32, (y, 6), (x, 9), (c, 3)) {
        HCL_YIELD(c == 1 ? X[y][x][c] - X[y][x+3][c] : 2 * X[y][x+1][c] + 7 * X[y][x+2][c]);
    }
    HCL_OUTPUT(Y);
    hcl_reuse_at(X, Y, "x");""",
    lambda X: np.where(np.arange(3) == 1, X[:, :9] - X[:, 3:], 2 * X[:, 1:10] + 7 * X[:, 2:11]),
)
CASES.works(
    "three_axes",
    """INPUT(X, 5, 6, 7); INPUT(K, 2, 3, 2);
    HCL_COMPUTE(Y, I32, (z, 4), (y, 4), (x, 6)) {
        HCL_YIELD(sum((d, 2), (r, 3), (c, 2), X[z + d][y + r][x + c] * K[d][r][c]));
    }
    HCL_OUTPUT(Y);
    hcl_reuse_at(hcl_reuse_at(hcl_reuse_at(X, Y, "z"), Y, "y"), Y, "x");
    hcl_pipeline(Y, "x", .ii = 1);""",
    lambda X, K: correlate(X, K),
)
CASES.works(
    "summed_channels",
    """INPUT(X, 3, 7, 8); INPUT(K, 3, 3, 3);
    HCL_COMPUTE(Y, I32, (y, 5), (x, 6)) {
        HCL_YIELD(sum((d, 3), (r, 3), (c, 3), X[d][y + r][x + c] * K[d][r][c]));
    }
    HCL_OUTPUT(Y);"""
    + BOTH,
    lambda X, K: correlate(X, K)[0],
)
ACCUMULATING = """INPUT(X, 9, 14); INPUT(K, 2, 4);
    HCL_TENSOR(Y, I32, 8, 11);
    HCL_STAGE(S) {
        HCL_FOR((y, 8), (x, 11), (r, 2), (c, 4)) { HCL_DO(Y[y][x] += X[y+r][x+c] * K[r][c]); }
    }
    HCL_OUTPUT(Y);"""
CASES.works(
    "accumulating",
    ACCUMULATING + 'hcl_reuse_at(hcl_reuse_at(X, S, "y"), S, "x");',
    lambda X, K: correlate(X, K),
)
CASES.works(
    "accumulating_after_a_split",
    ACCUMULATING + 'hcl_split(S, "x", 4); hcl_reuse_at(hcl_reuse_at(X, S, "y"), S, "xi");',
    lambda X, K: correlate(X, K),
)
CASES.works(
    "two_consumers_of_a_computed_source",
    """INPUT(X, 8, 9);
    HCL_COMPUTE(P, I32, (y, 8), (x, 9)) { HCL_YIELD(X[y][x] * 3); }
    HCL_COMPUTE(U, I32, (y, 6), (x, 9)) { HCL_YIELD(P[y][x] - P[y + 2][x]); }
    HCL_COMPUTE(Y, I32, (y, 6), (x, 8)) { HCL_YIELD(P[y][x] + P[y + 1][x + 1] + U[y][x]); }
    HCL_OUTPUT(Y);
    hcl_reuse_at(P, U, "y");
    hcl_reuse_at(hcl_reuse_at(P, Y, "y"), Y, "x");""",
    lambda X: 3 * (2 * X[:6, :8] + X[1:7, 1:] - X[2:, :8]),
)
CASES.works(
    "in_a_module",
    """HCL_DEF(smooth, hcl_void) {
        HCL_ARG(a, I8, 10); HCL_ARG(b, I32, 8);
        HCL_FOR((i, 8)) { HCL_DO(b[i] = a[i] + 2 * a[i + 1] + a[i + 2]); }
        hcl_reuse_at(a, smooth, "i");
    }
    INPUT(X, 3, 10);
    HCL_TENSOR(Y, I32, 3, 8);
    HCL_STAGE(S) { HCL_FOR((t, 3)) { HCL_DO(smooth(X[t], Y[t])); } }
    HCL_OUTPUT(Y);""",
    lambda X: correlate(X, [[1, 2, 1]]),
)
MOVED = """INPUT(X, 9, 7);
    HCL_COMPUTE(P, I32, (y, 9), (x, 7)) { HCL_YIELD(X[y][x] + 1); }
    HCL_COMPUTE(Q, I32, (y, 7), (x, 7)) { HCL_YIELD(P[y][x] + P[y + 2][x]); }
    HCL_COMPUTE(Y, I32, (y, 7), (x, 7)) { HCL_YIELD(max(Q[y][x], 0)); }
    HCL_OUTPUT(Y);
    hcl_compute_at(Q, Y, "x");
    """
CASES.works(
    "along_the_consumer_of_a_moved_stage",
    MOVED + 'hcl_reuse_at(P, Y, "y");',
    lambda X: np.maximum(X[:7] + X[2:] + 2, 0),
)
CASES.refused(
    "in_a_moved_stage",
    MOVED + 'hcl_reuse_at(P, Q, "y"); // here',
    "hcl_compute_at at line",
    "hcl_reuse_at",
)

ALONG_X = 'hcl_reuse_at(X, Y, "x"); // here'
for case, (read, words) in {
    "that_stands_still": ("X[y][0]", "no subscript of it moves"),
    "on_a_diagonal": ("X[x][x]", "subscripts 0 and 1 both move"),
    "of_uneven_step": ("X[y][x * x % 11]", "does not move by a constant step"),
    "with_a_fixed_read": ("X[y][x] + X[y][0]", "does not stay near"),
    "that_is_not_read": ("K[0][0] + x", "does not read it"),
}.items():
    CASES.refused(case, stencil((7, 9), read, ALONG_X), "'X' along 'x'", words)
CASES.refused("asked_twice", stencil((7, 9), PLAIN, BOTH + "\n" + ALONG_X), "does that already")
CASES.refused(
    "of_a_parallel_loop",
    stencil((7, 9), PLAIN, 'hcl_parallel(Y, "x", .factor = 2);\n' + ALONG_X),
    "asked to run at once",
)
for case, (loop, words) in {
    "that_is_written": ("HCL_FOR((i, 7)) { HCL_DO(X[i + 1] += X[i]); }", "stale"),
    "left_early": ("HCL_FOR((i, 7)) { HCL_IF(X[i] > X[i+1]) { HCL_BREAK(); } }", "left early"),
    "of_unknown_length": ("HCL_FOR((i, n)) { HCL_DO(T[i] = X[i]); }", "not constants"),
}.items():
    CASES.refused(
        case,
        f"""INPUT(X, 8); HCL_INPUT(n, hcl_uint(3)); HCL_TENSOR(T, I32, 8);
        HCL_STAGE(S) {{ {loop} }}
        HCL_OUTPUT(X, T);
        hcl_reuse_at(X, S, "i"); // here""",
        words,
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
    ("name", "shape"),
    [
        *[(name, (9, 11)) for name in ("two_axes", "pipelined", "inner_first", "lines_alone")],
        *[(name, (9, 11)) for name in ("both_on_the_source", "unrolled_by_two", "strided")],
        *[(name, (9, 11)) for name in ("dilated", "zero_border", "clamped_border")],
        ("under_a_test_of_data", (9, 11)),
        ("pooling", (8, 10)),
        ("in_pairs_with_a_loop_over_channels", (9, 5)),
        ("three_axes", (5, 6, 7)),
        ("inside_a_choice", (6, 12, 3)),
        ("accumulating", (9, 14)),
    ],
)
def test_each_element_is_read_once_in_order(name, shape):
    assert CASES.traffic(name).elements("read", "X") == list(np.ndindex(shape))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("pipelined", (2, 11)),
        ("zero_border", (2, 11)),
        ("clamped_border", (2, 11)),
        ("dilated", (4, 11)),
        ("pooling", (1, 10)),
        ("columns_outermost", (9, 2)),
    ],
)
def test_one_line_less_than_the_window_is_kept(name, lines):
    assert CASES.arrays(name)["X_lines"] == lines


@pytest.mark.parametrize(
    ("name", "steps"),
    [("in_pairs", 6), ("in_pairs_with_a_clamped_border", 7), ("in_strided_pairs", 4)],
)
def test_unrolled_neighbours_advance_the_window_together(name, steps):
    assert f"for xo in [0, {steps})" in CASES.ir(name)
    assert CASES.traffic(name).elements("read", "X") == list(np.ndindex(9, 11))
