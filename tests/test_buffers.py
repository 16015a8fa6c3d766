"""hcl_buffer_at, hcl_double_buffer and hcl_dataflow."""

import re

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()

PRODUCT = """INPUT(A, 7, 5); INPUT(B, 5, 6);
    HCL_COMPUTE(Y, I32, (i, 7), (j, 6)) { HCL_YIELD(sum((k, 5), A[i][k] * B[k][j])); }
    HCL_OUTPUT(Y);
    """
STRIPS = 'hcl_split(Y, "i", 2);'
ROWS, RESULTS = 'hcl_buffer_at(A, Y, "io")', 'hcl_buffer_at(Y, Y, "io")'
for case, requests in {
    "whole": "hcl_buffer_at(B, Y, NULL);",
    "strips": f"{STRIPS} {ROWS}; {RESULTS};",
    "of_a_buffer": 'hcl_buffer_at(hcl_buffer_at(B, Y, NULL), Y, "j");',
    "at_a_fused_loop": 'hcl_fuse(Y, "i", "j"); hcl_buffer_at(B, Y, "ij");',
    "doubled_along_a_fused_loop": """hcl_fuse(Y, "i", "j");
        hcl_double_buffer(hcl_buffer_at(B, Y, "ij"));""",
    "two_doubled_inputs": f"""{STRIPS} hcl_double_buffer({ROWS});
        hcl_double_buffer(hcl_buffer_at(B, Y, "io"), .split = 2);""",
    "doubled_result": f"{STRIPS} hcl_double_buffer({RESULTS});",
    "three_phases": f"{STRIPS} hcl_double_buffer({ROWS}); hcl_double_buffer({RESULTS});",
    "three_phases_unrolled": f"""{STRIPS} hcl_double_buffer({RESULTS}, .split = 2);
        hcl_double_buffer({ROWS});""",
    "overlapped": f'{STRIPS} {ROWS}; {RESULTS}; hcl_dataflow(Y, "io");',
    "overlapped_and_doubled": f'{STRIPS} hcl_double_buffer({ROWS}); hcl_dataflow(Y, "io");',
    "overlapped_with_a_stream": f"""{STRIPS} hcl_stream({ROWS}); {RESULTS};
        hcl_dataflow(Y, "io");""",
}.items():
    CASES.works(case, PRODUCT + requests, lambda A, B: A @ B)

CASES.works(
    "written_in_part",
    """HCL_INPUT(Y, I32, 4, 9);
    HCL_STAGE(S) { HCL_FOR((t, 4), (i, 0, 9, 2)) { HCL_DO(Y[t][i] = t); } }
    HCL_OUTPUT(Y);
    hcl_buffer_at(Y, S, "t");""",
    lambda Y: np.where(np.arange(9) % 2, Y, np.arange(4)[:, None]),
)
CASES.works(
    "with_a_halo_outside_the_tensor",
    """INPUT(X, 10);
    HCL_COMPUTE(Y, I32, (i, 10)) { HCL_YIELD((i > 0 ? X[i - 1] : 0) + (i < 9 ? X[i + 1] : 0)); }
    HCL_OUTPUT(Y);
    hcl_split(Y, "i", 4); hcl_buffer_at(X, Y, "io");""",
    lambda X: correlate(np.pad(X, 1), [1, 0, 1]),
)

TILES = [(1, 0), (2, 0), (6, 0), (1, 1), (6, 1), (1, 2), (2, 2), (6, 2), (7, 2), (6, 4), (9, 4)]
for tiles, split in TILES:
    CASES.works(
        f"rows_{tiles}_split_{split}",
        f"""INPUT(X, {tiles}, 6);
        HCL_COMPUTE(Y, I32, (t, {tiles})) {{ HCL_YIELD(sum((j, 6), X[t][j])); }}
        HCL_OUTPUT(Y);
        hcl_double_buffer(hcl_buffer_at(X, Y, "t"), .split = {split});""",
        lambda X: X.sum(1),
    )
for split in (0, 1, 2):
    CASES.works(
        f"count_at_run_time_split_{split}",
        f"""INPUT(X, 9, 4); INPUT(N, 1); HCL_TENSOR(Y, I32, 9);
        HCL_STAGE(S) {{ HCL_FOR((t, 1, N[0] & 7), (j, 4)) {{ HCL_DO(Y[t] += X[t][j]); }} }}
        HCL_OUTPUT(Y);
        hcl_double_buffer(hcl_buffer_at(X, S, "t"), .split = {split});""",
        lambda X, N: X.sum(1) * ((np.arange(9) >= 1) & (np.arange(9) < N[0] & 7)),
    )
CASES.works(
    "with_a_scheduled_copy",
    """INPUT(X, 10, 12);
    HCL_COMPUTE(Y, I32, (t, 10), (j, 12)) { HCL_YIELD(X[t][11 - j] + t); }
    HCL_OUTPUT(Y);
    hcl_tensor B = hcl_buffer_at(X, Y, "t");
    hcl_double_buffer(B); hcl_split(B, "i1", 4); hcl_unroll(B, "i1i");""",
    lambda X: X[:, ::-1] + np.arange(10)[:, None],
)
CASES.works(
    "doubled_moved_stage",
    """INPUT(X, 6, 5);
    HCL_COMPUTE(P, I32, (y, 6), (x, 5)) { HCL_YIELD(X[y][x] * 2); }
    HCL_COMPUTE(Y, I32, (y, 5), (x, 5)) { HCL_YIELD(P[y][x] - P[y + 1][4 - x]); }
    HCL_OUTPUT(Y);
    hcl_double_buffer(P); hcl_compute_at(P, Y, "y");""",
    lambda X: 2 * (X[:5] - X[1:, ::-1]),
)

CASES.works(
    "doubled_inside_a_parallel_loop",
    """INPUT(X, 4, 3, 5);
    HCL_COMPUTE(Y, I32, (y, 4), (t, 3)) { HCL_YIELD(sum((j, 5), X[y][t][j])); }
    HCL_OUTPUT(Y);
    hcl_parallel(Y, "y", .factor = 2); hcl_double_buffer(hcl_buffer_at(X, Y, "t"));""",
    lambda X: X.sum(2),
)

TRANSPOSES = """INPUT(X, 6, 3, 5);
    HCL_TENSOR(Y, I32, 6, 5, 3); HCL_TENSOR(in, I8, 3, 5); HCL_TENSOR(out, I8, 5, 3);
    HCL_STAGE(S) {
        HCL_FOR((t, 6)) {
            HCL_STAGE(load) { HCL_FOR((r, 3), (c, 5)) { HCL_DO(in[r][c] = X[t][r][c]); } }
            HCL_STAGE(turn) { HCL_FOR((r, 3), (c, 5)) { HCL_DO(out[c][r] = in[r][c]); } }
            HCL_STAGE(store) { HCL_FOR((c, 5), (r, 3)) { HCL_DO(Y[t][c][r] = out[c][r]); } }
        }
    }
    HCL_OUTPUT(Y);
    """
for case, requests in {
    "own_steps_overlapped": 'hcl_dataflow(S, "t");',
    "own_tensors_doubled": "hcl_double_buffer(in); hcl_double_buffer(out);",
}.items():
    CASES.works(case, TRANSPOSES + requests, lambda X: X.transpose(0, 2, 1))

IN_PLACE = """HCL_INPUT(Y, I32, 6, 4);
    HCL_STAGE(S) { HCL_FOR((t, 1, 6), (j, 4)) { HCL_DO(Y[t][j] += Y[t - %d][j]); } }
    HCL_OUTPUT(Y);
    hcl_tensor B = hcl_buffer_at(Y, S, "t"); (void)B;
    """
for case, requests in {
    "in_place_overlapped": 'hcl_dataflow(S, "t");',
    "in_place_doubled": "hcl_double_buffer(B);",
}.items():
    CASES.works(case, IN_PLACE % 0 + requests, lambda Y: np.vstack([Y[:1], 2 * Y[1:]]))

CASES.refused(
    "doubled_recurrence",
    IN_PLACE % 1 + "hcl_double_buffer(B); // here",
    "element of 'Y'",
    "at distance 1 in 't'",
)
CASES.refused(
    "overlapped_recurrence", IN_PLACE % 1 + 'hcl_dataflow(S, "t"); // here', "'Y", "writes"
)
for case, (requests, words) in {
    "doubled_outside_a_loop": ("hcl_double_buffer(hcl_buffer_at(B, Y, NULL));", "each iteration"),
    "doubled_argument": ("hcl_double_buffer(A);", "each iteration"),
    "odd_split": (f"{STRIPS} hcl_double_buffer({ROWS}, .split = 3);", "cannot be 3"),
    "doubled_in_a_pipeline": (
        f'{STRIPS} hcl_pipeline(Y, "io"); hcl_double_buffer({ROWS});',
        "'io' is pipelined",
    ),
    "with_two_splits": (
        f"{STRIPS} hcl_double_buffer({ROWS}, .split = 1); hcl_double_buffer({RESULTS}, .split=2);",
        "another .split",
    ),
    "split_under_dataflow": (
        f'{STRIPS} hcl_dataflow(Y, "io"); hcl_double_buffer({ROWS}, .split = 2);',
        "two banks already",
    ),
    "one_step_overlapped": ('hcl_dataflow(Y, "i");', "a single step"),
    "buffer_of_nothing": ('hcl_buffer_at(Y, Y, "k");', "nothing there"),
}.items():
    CASES.refused(case, PRODUCT + requests + " // here", words)

SEARCH = """INPUT(X, 5, 4); HCL_TENSOR(Y, I32, 5, 4);
    HCL_STAGE(S) {
        HCL_FOR((t, 5)) {
            HCL_TENSOR(T, I32, 4);
            HCL_FOR((j, 4)) { HCL_DO(T[j] = X[t][j]); HCL_DO(Y[t][j] = T[0]); }
            HCL_IF(X[t][1] < 0) { HCL_BREAK(); }
        }
    }
    HCL_OUTPUT(Y);
    """
for case, (requests, words) in {
    "written_before_a_break": ('hcl_buffer_at(Y, S, "t");', "skip the copy back"),
    "of_a_local": ('hcl_buffer_at(hcl_find_tensor("S.T"), S, "t");', "on chip already"),
    "doubled_with_a_break": ('hcl_double_buffer(hcl_buffer_at(X, S, "t"));', "another to fill"),
    "overlapped_with_a_break": ('hcl_dataflow(S, "t");', "whether there is another"),
}.items():
    CASES.refused(case, SEARCH + requests + " // here", words)


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)


def test_the_emitted_kernels_equal_the_reference():
    CASES.generator.check("sw_emu")


@pytest.mark.parametrize("name", CASES.messages)
def test_refusal(name):
    CASES.assert_refused(name)


def test_a_buffer_moves_each_element_once():
    traffic = CASES.traffic("strips")
    assert traffic.elements("read", "A") == list(np.ndindex(7, 5))
    assert traffic.elements("write", "Y") == list(np.ndindex(7, 6))
    assert traffic.elements("read", "Y") == []
    assert CASES.arrays("strips") == {"A_local": (2, 5), "Y_local": (2, 6)}


@pytest.mark.parametrize(("tiles", "split"), TILES)
def test_every_row_is_loaded_once_and_used_once(tiles, split):
    traffic = CASES.traffic(f"rows_{tiles}_split_{split}")
    assert traffic.elements("read", "X") == list(np.ndindex(tiles, 6))
    assert traffic.elements("write", "Y") == list(np.ndindex(tiles))


def test_a_double_buffer_leaves_the_loop_around_it_parallel():
    choice = CASES.choice("doubled_inside_a_parallel_loop")
    assert CASES.generator.succeeds("ir", choice, "--platform", "cpu").stderr == ""


def test_the_kernel_has_two_separate_banks():
    kernel = CASES.generator.kernel(CASES.choice("with_a_scheduled_copy"))
    assert re.findall(r"^ +\S+ (X_local\w*)\[1\]\[12\];", kernel, re.MULTILINE) == [
        "X_local_ping",
        "X_local_pong",
    ]


def test_an_even_split_leaves_no_test_of_parity():
    assert "& 1" in CASES.ir("rows_6_split_0")
    assert "& 1" not in CASES.ir("rows_9_split_4")


@pytest.mark.parametrize("name", ["own_steps_overlapped", "own_tensors_doubled"])
def test_the_steps_really_interleave(name):
    """A later tile's load comes before an earlier tile's store, and any order gives one result."""
    events = [(verb, int(tile)) for verb, _, tile, *_ in CASES.traffic(name).events]
    last_store = max(i for i, event in enumerate(events) if event == ("write", 0))
    assert events.index(("read", 1)) < last_store
    for seed in range(8):
        CASES.generator.check("sim", CASES.choice(name), "--seed", seed)
