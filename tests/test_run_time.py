"""What a running design says: its prints, and why it failed."""

import numpy as np
import pytest

import support

FAULTS = """
    HCL_INPUT(fault, hcl_uint(8));
    HCL_INPUT(k, hcl_int(80));
    HCL_INPUT(A, hcl_int(16), 4, 6);
    HCL_TENSOR(B, hcl_int(32), 3);
    HCL_DEF(pick, hcl_int(16)) {
        HCL_ARG(row, hcl_int(16), 6);
        HCL_ARG(at, hcl_int(8));
        HCL_RETURN(row[at]);
    }
    HCL_STAGE(work) {
        HCL_LET(n, cast(hcl_int(8), k));
        HCL_IF(fault == 1) { HCL_FOR((i, 3)) { HCL_DO(B[i] = A[i][n + 2 * i]); } }
        HCL_IF(fault == 2) { HCL_DO(B[n - 1] = 7); }
        HCL_IF(fault == 3) { HCL_DO(B[0] = A[k][0]); }
        HCL_IF(fault == 4) { HCL_DO(B[0] = pick(A[1], n)); }
        HCL_IF(fault == 5) { HCL_DO(B[0] = pick(A[n], 0)); }
        HCL_IF(fault == 6) { HCL_ASSERT(n > 2, "n is 100% \\"large\\""); }
        HCL_IF(fault == 7) { HCL_DO(B[0] = reduce_min((j, n), A[0][j])); }
        HCL_IF(fault == 8) { HCL_DO(B[0] = argmax((j, 2, n), A[1][j])); }
        HCL_IF(fault == 9) {
            HCL_DO(B[0] = sum((j, n), A[2][j]));
            HCL_DO(B[1] = prod((j, n), cast(hcl_uint(2), A[3][j])));
            HCL_DO(B[2] = n >= 0 && n < 6 && A[0][n] ? A[1][n] : -1);
        }
    }
    HCL_OUTPUT(B);
"""


def inputs(fault, k):
    return {"fault": fault, "k": support.to_words(k, 80), "A": np.arange(24).reshape(4, 6)}


@pytest.mark.parametrize("mode", ["reference", "sim"])
@pytest.mark.parametrize(
    ("fault", "k", "at", "words"),
    [
        (1, 3, "fault == 1", "A[2][7] is out of range: 'A' has the shape [4][6]"),
        (2, 0, "fault == 2", "B[-1] is out of range"),
        (3, 2**64, "fault == 3", "A[18446744073709551616][0] is out of range"),
        (4, 6, "row[at]", "row[6] is out of range"),
        (5, 4, "fault == 5", "A[4] is out of range"),
        (6, 2, "fault == 6", 'assertion failed: n is 100% "large"\n'),
        (7, 0, "fault == 7", "reduce_min over 'j' has no terms"),
        (8, 2, "fault == 8", "argmax over 'j' has no terms"),
    ],
)
def test_a_failure_names_its_line_and_writes_nothing(mode, fault, k, at, words):
    command = ["run", "--mode", mode, "--out", "B=b.npy"]
    support.design(FAULTS).refuses(*command, inputs=inputs(fault, k), at=at, words=words)


def test_empty_sums_and_guarded_accesses_are_no_failure(mode):
    assert support.design(FAULTS).run(mode, inputs(9, -5), "B").tolist() == [0, 1, -1]


def test_a_compiled_kernel_reports_a_failed_assertion():
    command = ["run", "--mode", "sw_emu", "--out", "B=b.npy"]
    support.design(FAULTS).refuses(*command, inputs=inputs(6, 2), words='n is 100% "large"')


def test_prints_are_those_of_printf_at_any_width(mode, tmp_path):
    gen = support.design("""
        HCL_INPUT(A, hcl_int(8), 2);
        HCL_INPUT(q, hcl_fixed(16, 8));
        HCL_COMPUTE(B, hcl_float(32), (i, 2)) {
            HCL_PRINT("%d: [%5d] [%-4x] [%+04d] 100%%\\n", i, A[i], A[i], A[i]);
            HCL_YIELD(A[i]);
        }
        HCL_PRINT("%d %.3f %g\\n", A[1] << 70, q, B[0] / 8);
        HCL_OUTPUT(B);
    """)
    words = support.save_inputs({"A": [-3, 100], "q": -1.375}, tmp_path)
    printed = gen.succeeds(
        "run", "--mode", mode, *words, "--out", "B=b.npy", "--repeat", "1"
    ).stdout
    assert printed.splitlines()[:-1] == [
        "0: [   -3] [fd  ] [-003] 100%",
        "1: [  100] [64  ] [+100] 100%",
        f"{100 << 70} -1.375 -0.375",
    ]
