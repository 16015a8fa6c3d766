"""Reductions as loops: where they stand, and what they start from."""

import re

import numpy as np

import support


def test_a_reduction_runs_only_under_its_guards(rng, mode):
    gen = support.design("""
        HCL_INPUT(A, hcl_int(8), 8);
        HCL_TENSOR(B, hcl_int(16), 5, 8);
        HCL_STAGE(work) {
            HCL_FOR((i, 8)) {
                HCL_DO(B[0][i] = i < 6 ? sum((r, 3), A[i + r]) : -1);
                HCL_DO(B[1][i] = i < 6 && reduce_max((r, 3), A[i + r]) > 50);
                HCL_DO(B[2][i] = i < 2 || prod((r, 3), A[i - r]) > 0);
                HCL_IF(i > 5) { HCL_DO(B[3][i] = 9); }
                HCL_ELIF(argmin((r, 3), A[i + r]) == 1) { HCL_DO(B[3][i] = 1); }
            }
            HCL_VAR(n, hcl_uint(4), 0);
            HCL_WHILE(n < 7 && sum((r, 2), A[n + r]) != 0) { HCL_DO(n += 1); }
            HCL_FOR((j, sum((r, 4), A[r] > 0))) { HCL_DO(B[4][j] = n); }
        }
        HCL_OUTPUT(B);
    """)
    a = rng.integers(1, 128, 8) * np.array([1, -1, 1, 1, 1, 1, -1, 1])
    a[6] = -a[5]
    n = next(n for n in range(7) if a[n] + a[n + 1] == 0)
    expected = [
        [a[i : i + 3].sum() if i < 6 else -1 for i in range(8)],
        [i < 6 and a[i : i + 3].max() > 50 for i in range(8)],
        [i < 2 or a[i - 2 : i + 1].prod() > 0 for i in range(8)],
        [9 if i > 5 else a[i : i + 3].argmin() == 1 for i in range(8)],
        [n] * 3 + [0] * 5,
    ]
    assert (gen.run(mode, {"A": a}, "B") == expected).all()


def test_a_float_extreme_starts_from_its_first_term(mode):
    gen = support.design("""
        HCL_INPUT(A, hcl_float(32), 4, 3);
        HCL_COMPUTE(least, hcl_float(32), (i, 4)) { HCL_YIELD(reduce_min((r, 3), A[i][r])); }
        HCL_COMPUTE(place, hcl_int(4), (i, 4)) { HCL_YIELD(argmax((r, i & 1, 3), A[i][r])); }
        HCL_OUTPUT(least, place);
    """)
    nan, inf = np.nan, np.inf
    a = np.array([[nan, 1, 2], [5, -inf, -inf], [inf, nan, inf], [3, nan, 2]], np.float32)
    least, place = gen.run(mode, {"A": a}, ["least", "place"])
    np.testing.assert_array_equal(least, [nan, -inf, inf, 2])
    assert place.tolist() == [0, 1, 0, 1]


def test_only_an_extreme_that_can_be_empty_is_checked():
    gen = support.design("""
        HCL_INPUT(n, hcl_uint(2));
        HCL_INPUT(A, hcl_int(8), 4);
        HCL_COMPUTE(B, hcl_int(12), (i, 1)) {
            HCL_LET(never, reduce_min((r, n + 1), A[r]) + sum((r, n), A[r]));
            HCL_YIELD(never + reduce_max((r, n), A[r]));
        }
        HCL_OUTPUT(B);
    """)
    assert gen.ir().count("assert") == 1
    assert gen.run("sim", {"n": 2, "A": [4, 7, -1, 90]}, "B").tolist() == [-1 + 11 + 7]
    gen.refuses("run", inputs={"n": 0, "A": [1, 2, 3, 4]}, at="reduce_max", words="no terms")


def test_each_use_of_a_formula_has_loops_of_its_own_in_the_order_written(rng):
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(8), 8);
        HCL_COMPUTE(B, hcl_int(32), (i, 2)) {
            hcl_expr total = HCL_EXPR(sum((r, 3), A[i + r]));
            HCL_BIND(total);
            HCL_YIELD(total * sum((r, 5), A[r]) - total);
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(second) { hcl_unroll(B, "r#2"); }
        HCL_SCHEDULE(third) { hcl_unroll(B, "r#3"); }
    """)
    a = rng.integers(0, 256, 8)
    for schedule, trips in (("second", ["3", "3"]), ("third", ["3", "5"])):
        assert re.findall(r"for r\S* in \[0, (\d)\)", gen.ir("--schedule", schedule)) == trips
        b = gen.run("sim", {"A": a}, "B", "--schedule", schedule)
        assert b.tolist() == [a[i : i + 3].sum() * (a[:5].sum() - 1) for i in range(2)]
