"""Streams that fan out and rejoin: their depths, and what is said of one that is too small."""

import re

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import support

COMPILED = pytest.mark.parametrize("mode", ["sim", "sw_emu"])

TWO_CONSUMERS = """
    HCL_INPUT(X, hcl_int(32), 18);
    HCL_COMPUTE(P, hcl_int(32), (i, 18)) { HCL_YIELD(X[i] + 5); }
    HCL_COMPUTE(U, hcl_int(32), (i, 18)) { HCL_YIELD(2 * P[i]); }
    HCL_COMPUTE(V, hcl_int(32), (i, 18)) { HCL_YIELD(P[i] ^ 9); }
    HCL_COMPUTE(Y, hcl_int(32), (i, 18)) { HCL_YIELD(U[i] - V[i]); }
    HCL_OUTPUT(Y);
    HCL_SCHEDULE(all) { hcl_stream(P); hcl_stream(U); hcl_stream(V); }
"""

UNEQUAL_DELAYS = """
    HCL_PARAM(DEPTH, 0);
    HCL_INPUT(X, hcl_int(32), 40);
    HCL_COMPUTE(P, hcl_int(32), (i, 40)) { HCL_YIELD(X[i] + 1); }
    HCL_COMPUTE(Q, hcl_int(32), (i, 31)) { HCL_YIELD(P[i] + P[i + 9]); }
    HCL_COMPUTE(Y, hcl_int(32), (i, 31)) { HCL_YIELD(Q[i] - P[i]); }
    HCL_OUTPUT(Y);
    HCL_SCHEDULE(all) {
        hcl_reuse_at(P, Q, "i");
        hcl_stream_to(P, Q);
        hcl_stream_to(P, Y, .depth = DEPTH);
        hcl_stream(Q);
    }
"""

# Two stencils in a row, beside a strided one and the picture itself.
DIAMOND = """
    HCL_PARAM(H, 14);
    HCL_PARAM(W, 20);
    HCL_INPUT(img, hcl_uint(8), H, W);
    HCL_COMPUTE(grey, hcl_uint(8), (y, H), (x, W)) { HCL_YIELD(img[y][x] ^ 1); }
    HCL_COMPUTE(soft, hcl_uint(12), (y, H - 2), (x, W - 2)) {
        HCL_YIELD(sum((r, 3), (c, 3), grey[y + r][x + c]));
    }
    HCL_COMPUTE(peak, hcl_uint(12), (y, H - 4), (x, W - 4)) {
        HCL_YIELD(reduce_max((r, 3), (c, 3), soft[y + r][x + c]));
    }
    HCL_COMPUTE(half, hcl_uint(10), (y, H / 2), (x, W / 2)) {
        HCL_YIELD(sum((r, 2), (c, 2), grey[2 * y + r][2 * x + c]));
    }
    HCL_COMPUTE(out, hcl_int(16), (y, H / 2 - 2), (x, W / 2 - 2)) {
        HCL_YIELD(peak[2 * y][2 * x] - half[y][x] * 2 - grey[2 * y][2 * x]);
    }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(fpga) {
        const hcl_tensor stencils[][2] = {{grey, soft}, {soft, peak}, {grey, half}};
        for (int i = 0; i < 3; i++) {
            hcl_tensor stage = stencils[i][1];
            hcl_reuse_at(hcl_reuse_at(stencils[i][0], stage, "y"), stage, "x");
            hcl_pipeline(stage, "x");
            hcl_stream(stage);
        }
        hcl_stream(grey);
        hcl_pipeline(grey, "x");
        hcl_pipeline(out, "x");
    }
"""


def depths(gen, *args):
    """Those that the kernel states, which must be those that sim runs with."""
    stated = re.findall(r"#pragma HLS (?i:stream) .*depth=(\d+)", gen.kernel(*args))
    simulated = re.findall(r"channel<.*depth\((\d+)\)", gen.ir(*args))
    assert sorted(stated) == sorted(simulated)
    return sorted(map(int, stated))


@COMPILED
def test_each_of_two_consumers_has_its_own_fifo(mode, rng):
    gen, x = support.design(TWO_CONSUMERS), rng.integers(-1000, 1000, 18)
    np.testing.assert_array_equal(gen.run(mode, {"X": x}, "Y"), 2 * (x + 5) - ((x + 5) ^ 9))
    assert len(depths(gen)) == 4 and max(depths(gen)) <= 8


@COMPILED
def test_branches_of_unequal_delay_rejoin(mode, rng):
    gen, x = support.design(UNEQUAL_DELAYS), rng.integers(-1000, 1000, 40)
    np.testing.assert_array_equal(gen.run(mode, {"X": x}, "Y"), x[9:] + 1)
    assert len(depths(gen)) == 3 and 9 <= depths(gen)[-1] <= 20


@pytest.mark.parametrize("command", ["emit", "run"])
def test_a_depth_that_is_too_small_is_refused_with_the_least_that_serves(command):
    gen = support.design(UNEQUAL_DELAYS)
    cycle = ["deadlock at depth 2", "'P' waits to write the full FIFO", "'Y' waits to read"]
    error = gen.refuses(command, "DEPTH=2", at=".depth", words=cycle)
    cure = int(re.search(r"a depth of at least (\d+)", error)[1])
    gen.refuses(command, f"DEPTH={cure - 1}", at=".depth", words=f"at least {cure}")
    assert cure in depths(gen, f"DEPTH={cure}")
    for seed in range(5):
        gen.check("sim", f"DEPTH={cure}", "--seed", seed)


@COMPILED
def test_a_diamond_of_stencils(mode, rng):
    image = rng.integers(0, 256, (14, 20))
    grey = image ^ 1
    soft = sliding_window_view(grey, (3, 3)).sum((2, 3))
    peak = sliding_window_view(soft, (3, 3)).max((2, 3))
    half = grey.reshape(7, 2, 10, 2).sum((1, 3))
    expected = peak[::2, ::2] - half[:5, :8] * 2 - grey[:10:2, :16:2]
    np.testing.assert_array_equal(
        support.design(DIAMOND).run(mode, {"img": image}, "out"), expected
    )


def test_a_diamond_holds_a_few_lines_however_tall_the_picture():
    gen = support.design(DIAMOND)
    gen.check("sim", "H=150", "W=300")
    assert sum(depths(gen, "H=150", "W=300")) < 2 * 300 + 50
    assert depths(gen, "H=150", "W=300") == depths(gen, "H=4000000", "W=300")


def test_a_chain_needs_no_more_than_depth_2():
    assert depths(support.generator_file("generators/edges.c"), "H=4320", "W=7680") == [2]
