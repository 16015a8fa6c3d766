"""hcl_vectorize on an FPGA: with reuse buffers and streams, a word moves in each cycle."""

import re

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()
GAUSS, SLOPE = np.outer([1, 2, 1], [1, 2, 1]), [[-1, 0, 1]] * 3


def two_stencils(width, first, second):
    return f"""INPUT(X, 7, {width});
    HCL_CONST(G, I8, (3, 3), 1, 2, 1, 2, 4, 2, 1, 2, 1);
    HCL_COMPUTE(P, I8, (y, 5), (x, {width - 2})) {{
        HCL_YIELD(sum((r, 3), (c, 3), X[y + r][x + c] * G[r][c]) >> 4);
    }}
    HCL_COMPUTE(Y, hcl_int(16), (y, 3), (x, {width - 4})) {{
        HCL_YIELD(sum((r, 3), P[y + r][x + 2] - P[y + r][x]));
    }}
    HCL_OUTPUT(Y);
    hcl_stream(P);
    hcl_reuse_at(hcl_reuse_at(X, P, "y"), P, "x"); hcl_reuse_at(hcl_reuse_at(P, Y, "y"), Y, "x");
    hcl_vectorize(P, "x", {first}); hcl_vectorize(Y, "x", {second});
    hcl_pipeline(P, "x", .ii = {1 if first <= second else 0});
    hcl_pipeline(Y, "x", .ii = {1 if second <= first else 0});"""


SHAPES = [(32, 8, 8), (37, 8, 8), (34, 4, 4), (20, 3, 3), (32, 2, 2), (32, 4, 8), (21, 4, 1)]
for shape in SHAPES:
    CASES.works(
        "stencils_{}_lanes_{}_{}".format(*shape),
        two_stencils(*shape),
        lambda X: correlate(correlate(X, GAUSS) >> 4, SLOPE),
    )

LANES = """hcl_reuse_at(hcl_reuse_at(X, Y, "y"), Y, "x");
    hcl_vectorize(Y, "x", 4); hcl_pipeline(Y, "x", .ii = 1);"""
for case, (axes, term, expected) in {
    "clamped": (
        "(y, 6), (x, 22)",
        "sum((r, 3), (c, 3), X[clamp(y + r - 1, 0, 5)][clamp(x + c - 1, 0, 21)])",
        lambda X: correlate(np.pad(X, 1, mode="edge"), np.ones((3, 3), int)),
    ),
    "guarded": (
        "(y, 6), (x, 22)",
        "(y > 0 ? X[y - 1][x] : 0) + (x > 4 ? X[y][x - 5] : 0)",
        lambda X: np.pad(X, ((1, 0), (0, 0)))[:6] + np.pad(X, ((0, 0), (5, 0)))[:, :22],
    ),
    "pooled": (
        "(y, 3), (x, 11)",
        "reduce_max((r, 2), (c, 2), X[2 * y + r][2 * x + c])",
        lambda X: X.reshape(3, 2, 11, 2).max(axis=(1, 3)),
    ),
    "to_three_channels": (
        "(y, 3), (x, 11), (c, 3)",
        "X[2 * y][2 * x] + c * X[2 * y + 1][2 * x + 1]",
        lambda X: X[::2, ::2, None] + np.arange(3) * X[1::2, 1::2, None],
    ),
}.items():
    CASES.works(
        case,
        f"""INPUT(X, 6, 22);
        HCL_COMPUTE(Y, hcl_int(16), {axes}) {{ HCL_YIELD({term}); }}
        HCL_OUTPUT(Y); {LANES}""",
        expected,
    )
CASES.works(
    "two_windows_over_packed_pixels",
    """INPUT(X, 4, 10, 3); INPUT(Z, 4, 10);
    HCL_COMPUTE(Y, I32, (y, 3), (x, 9)) {
        HCL_YIELD(X[y][x][0] + X[y + 1][x + 1][2] - X[y][x][1] + Z[y][x] * Z[y + 1][x + 1]);
    }
    HCL_OUTPUT(Y);
    hcl_reuse_at(Z, Y, "y");"""
    + LANES,
    lambda X, Z: X[:3, :9, 0] + X[1:, 1:, 2] - X[:3, :9, 1] + Z[:3, :9] * Z[1:, 1:],
)


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)


def test_the_emitted_kernels_equal_the_reference():
    CASES.generator.check("sw_emu")


@pytest.mark.parametrize(("width", "lanes"), [(32, 8), (37, 8), (34, 4), (32, 2)])
def test_ports_and_fifos_move_whole_words(width, lanes):
    traffic = CASES.traffic(f"stencils_{width}_lanes_{lanes}_{lanes}")
    assert traffic.elements("read", "X") == list(np.ndindex(-(-7 * width // lanes)))
    assert traffic.elements("write", "Y") == list(np.ndindex(-(-3 * (width - 4) // lanes)))
    assert traffic.counts["push", "P_fifo"] == 5 * -(-(width - 2) // lanes)


@pytest.mark.parametrize(
    "name", [name for name in CASES.expected if not re.search("_4_[81]$", name)]
)
def test_every_pipeline_takes_a_word_a_cycle_and_no_frame_is_held(name):
    assert "interval" not in CASES.ir(name)
    assert CASES.notices(name) == ""
