"""hcl_compute_at: the region of the producer that each iteration needs, halo included."""

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()

STENCIL = """INPUT(X, 9, 11); INPUT(K, 3, 3);
    HCL_COMPUTE(P, I32, (y, 9), (x, 11)) { HCL_YIELD(X[y][x] + y - x); }
    HCL_COMPUTE(Y, I32, (y, 7), (x, 9)) {
        HCL_YIELD(sum((r, 3), (c, 3), P[y + r][x + c] * K[r][c]));
    }
    HCL_OUTPUT(Y);
    """
SKEW = np.arange(9)[:, None] - np.arange(11)
HALOS = {
    "at_a_row": ('hcl_compute_at(P, Y, "y");', (3, 11)),
    "at_a_pixel": ('hcl_compute_at(P, Y, "x");', (3, 3)),
    "at_a_tap": ('hcl_compute_at(P, Y, "r");', (1, 3)),
    "at_a_strip": ('hcl_split(Y, "y", 4); hcl_compute_at(P, Y, "yo");', (6, 11)),
    "at_a_tile": ('hcl_tile(Y, "y", "x", 3, 4); hcl_compute_at(P, Y, "xo");', (5, 6)),
    "at_a_fused_loop": ('hcl_fuse(Y, "y", "x"); hcl_compute_at(P, Y, "yx");', (3, 3)),
    "at_a_column": ('hcl_reorder(Y, "x", "y"); hcl_compute_at(P, Y, "x");', (9, 3)),
}
for case, (requests, _) in HALOS.items():
    CASES.works(case, STENCIL + requests, lambda X, K: correlate(X + SKEW, K))

CASES.works(
    "with_a_clamped_border",
    """INPUT(X, 10);
    HCL_COMPUTE(P, I32, (i, 10)) { HCL_YIELD(2 * X[i]); }
    HCL_COMPUTE(Y, I32, (i, 10)) { HCL_YIELD(P[max(i - 1, 0)] - P[min(i + 1, 9)]); }
    HCL_OUTPUT(Y);
    hcl_compute_at(P, Y, "i");""",
    lambda X: correlate(np.pad(2 * X, 1, mode="edge"), [1, 0, -1]),
)

ROWS = """INPUT(X, 42);
    HCL_COMPUTE(P, I32, (i, 42)) { HCL_YIELD(X[i] + 2); }
    HCL_COMPUTE(Y, I32, (a, 6), (b, 7)) { HCL_YIELD(P[7 * a + b] - a); }
    HCL_OUTPUT(Y);
    """
for case, requests in {"unsplit": "", "split_first": 'hcl_split(P, "i", 7);'}.items():
    CASES.works(
        case,
        ROWS + requests + 'hcl_compute_at(P, Y, "b");',
        lambda X: (X + 2).reshape(6, 7) - np.arange(6)[:, None],
    )

CASES.works(
    "with_factors_that_divide_nothing",
    """INPUT(X, 53);
    HCL_COMPUTE(P, I32, (i, 53)) { HCL_YIELD(X[i] + 1); }
    HCL_COMPUTE(Y, I32, (i, 53)) { HCL_YIELD(2 * P[i]); }
    HCL_OUTPUT(Y);
    hcl_split(Y, "i", 20); hcl_compute_at(P, Y, "io"); hcl_split(P, "i", 6);""",
    lambda X: 2 * (X + 1),
)

CHAIN = """INPUT(X, 12);
    HCL_COMPUTE(P, I32, (i, 11)) { HCL_YIELD(X[i] + X[i + 1]); }
    HCL_COMPUTE(Q, I32, (j, 10)) { HCL_YIELD(P[j] + P[j + 1]); }
    HCL_COMPUTE(Y, I32, (k, 9)) { HCL_YIELD(Q[k] + Q[k + 1]); }
    HCL_OUTPUT(Y);
    """
for case, requests in {
    "chain_in_order": 'hcl_compute_at(P, Q, "j"); hcl_compute_at(Q, Y, "k");',
    "chain_backwards": 'hcl_compute_at(Q, Y, "k"); hcl_compute_at(P, Q, "j");',
    "both_at_the_last": 'hcl_compute_at(P, Y, "k"); hcl_compute_at(Q, Y, "k");',
    "past_an_inlined_stage": 'hcl_compute_at(P, Y, "k"); hcl_inline(Q);',
}.items():
    CASES.works(case, CHAIN + requests, lambda X: correlate(X, [1, 3, 3, 1]))

CASES.refused(
    "of_an_output", CHAIN + 'HCL_OUTPUT(Q); hcl_compute_at(Q, Y, "k"); // here', "is an output"
)
CASES.refused(
    "past_its_reader", CHAIN + 'hcl_compute_at(P, Y, "k"); // here', "nothing inside that loop"
)
CASES.refused("into_itself", CHAIN + 'hcl_compute_at(P, P, "i"); // here', "lies inside it")
CASES.refused(
    "twice",
    STENCIL + 'hcl_compute_at(P, Y, "y");\nhcl_compute_at(P, Y, "x"); // here',
    "moved it already",
)
CASES.refused(
    "with_another_reader",
    CHAIN
    + """HCL_COMPUTE(Z, I32, (i, 3)) { HCL_YIELD(Q[i]); }
    HCL_OUTPUT(Z);
    hcl_compute_at(Q, Y, "k"); // here""",
    "outside that loop",
)
CASES.refused(
    "past_a_write_of_its_input",
    """INPUT(X, 8);
    HCL_COMPUTE(P, I8, (i, 8)) { HCL_YIELD(X[7 - i]); }
    HCL_STAGE(S) { HCL_FOR((i, 8)) { HCL_DO(X[i] = P[i]); } }
    HCL_OUTPUT(X);
    hcl_compute_at(P, S, "i"); // here""",
    "'X' is written",
)
CASES.refused(
    "out_of_its_own_loop",
    """INPUT(X, 4, 3); HCL_TENSOR(Y, I32, 4);
    HCL_STAGE(S) {
        HCL_FOR((t, 4)) {
            HCL_COMPUTE(P, I32, (i, 3)) { HCL_YIELD(X[t][i]); }
            HCL_DO(Y[t] = P[1]);
            hcl_compute_at(P, S, "t"); // here
        }
    }
    HCL_OUTPUT(Y);""",
    "inside that loop already",
)
CASES.refused(
    "that_is_updated",
    """INPUT(X, 8);
    HCL_COMPUTE(P, I32, (i, 8)) { HCL_YIELD(X[i]); }
    HCL_DO(P[3] += 1);
    HCL_COMPUTE(Y, I32, (i, 8)) { HCL_YIELD(P[i]); }
    HCL_OUTPUT(Y);
    hcl_compute_at(P, Y, "i"); // here""",
    "writes it too",
)


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)


def test_the_emitted_kernels_equal_the_reference():
    CASES.generator.check("sw_emu")


@pytest.mark.parametrize("name", CASES.messages)
def test_refusal(name):
    CASES.assert_refused(name)


@pytest.mark.parametrize("name", HALOS)
def test_the_producer_holds_one_region(name):
    assert CASES.arrays(name)["P"] == HALOS[name][1]


def test_a_partial_tile_stays_inside_the_input():
    name = "with_factors_that_divide_nothing"
    assert CASES.traffic(name).elements("read", "X") == list(np.ndindex(53))
    assert CASES.arrays(name)["P"] == (20,)
