"""How a design becomes OpenCL kernels: their order, what passes between them, and what their
compilers are told. Results are NumPy's, in `sim` and on Intel's emulator."""

import re

import numpy as np
import pytest

import support

INTEL, AMD = support.OPENCL["intel"], support.OPENCL["amd"]
PRELUDE = "#define I32 hcl_int(32)\n#define FIND hcl_find_tensor\n"
X = np.arange(24, dtype=np.int8).reshape(4, 6) * 7 % 23 - 9
WIDE = X.astype(np.int32)


def design(body, schedule=""):
    text = f"HCL_INPUT(X, hcl_int(8), 4, 6);\n{body}\nHCL_SCHEDULE(s) {{ {schedule} }}"
    return support.design(text, PRELUDE)


def emitted(gen, folder, *args):
    """The kernels' text, and the notices."""
    notices = gen.succeeds("emit", "-o", folder, *args).stderr
    return (folder / "kernel.cl").read_text(), notices


def kernels(text):
    return re.findall(r"^kernel void (\w+)_kernel", text, re.MULTILINE)


def rows(head="HCL_FOR((t, 4))", before="", term="0", after="", outside=""):
    """A stream inside a loop, with statements around it."""
    return f"""HCL_TENSOR(Y, I32, 4, 6); {outside}
        HCL_STAGE(S) {{ {head} {{
            {before}
            HCL_COMPUTE(P, I32, (j, 6)) {{ HCL_YIELD(X[t][j] * 3 + {term}); }}
            HCL_COMPUTE(Q, I32, (j, 6)) {{ HCL_YIELD(P[j] - j); }}
            HCL_FOR((j, 6)) {{ HCL_DO(Y[t][j] = Q[5 - j]); }}
            {after}
        }} }}
        HCL_OUTPUT(Y);"""


STREAM_P = 'hcl_stream(FIND("S.P"));'
ROWS = (WIDE * 3 - np.arange(6))[:, ::-1]
CARRIED = np.cumsum(np.r_[0, ROWS[:-1, 0]])[:, None]

# name: the design, its schedule, its result, how many kernels it makes, and its notice.
CASES = {
    "steps_around_regions": (
        """HCL_LET(corner, X[3][5] * 2);
        HCL_COMPUTE(A, hcl_int(11), (i, 4), (j, 6)) { HCL_YIELD(X[i][j] + corner); }
        HCL_COMPUTE(B, hcl_int(150), (i, 4), (j, 6)) { HCL_YIELD(A[3 - i][j] << 130); }
        HCL_COMPUTE(C, I32, (i, 4), (j, 6)) { HCL_YIELD((B[i][j] >> 129) + corner); }
        HCL_COMPUTE(D, I32, (i, 4), (j, 6)) { HCL_YIELD(C[i][5 - j] + A[i][j]); }
        HCL_COMPUTE(E, I32, (i, 4), (j, 6)) { HCL_YIELD(D[3 - i][j]); }
        HCL_COMPUTE(F, I32, (i, 4), (j, 6)) { HCL_YIELD(E[i][j] + 1); }
        HCL_COMPUTE(Y, I32, (i, 4), (j, 6)) { HCL_YIELD(F[3 - i][j] - corner); }
        HCL_OUTPUT(Y);""",
        "hcl_stream(B); hcl_stream(E); hcl_partition(A, 0);",
        2 * WIDE[::-1, ::-1] + WIDE + 6 * WIDE[3, 5] + 1,
        7,
        None,
    ),
    "region_in_a_loop": (rows(), STREAM_P, ROWS, 3, None),
    "region_after_a_value": (
        rows(before="HCL_LET(first, X[t][0]); HCL_LET(twice, 2 * t);", term="first + twice"),
        STREAM_P,
        ROWS + WIDE[:, :1] + 2 * np.arange(4)[:, None],
        4,
        None,
    ),
    "region_under_a_condition": (
        rows(head="HCL_FOR((t, X[0][1] + 3, 4)) HCL_IF(X[t][0] != 6)"),
        STREAM_P,
        np.where((np.arange(4) >= WIDE[0, 1] + 3)[:, None] & (WIDE[:, :1] != 6), ROWS, 0),
        4,
        None,
    ),
    "region_in_a_module": (
        """HCL_DEF(f, hcl_void) {
            HCL_ARG(a, hcl_int(8), 6); HCL_ARG(b, I32, 6);
            HCL_COMPUTE(P, I32, (j, 6)) { HCL_YIELD(a[j] * 3); }
            HCL_STAGE(put) { HCL_FOR((j, 6)) { HCL_DO(b[5 - j] = P[j] - j); } }
        }
        HCL_TENSOR(Y, I32, 4, 6);
        HCL_STAGE(S) { HCL_DO(f(X[0], Y[0])); HCL_FOR((t, 1, 4)) { HCL_DO(f(X[t], Y[t])); } }
        HCL_OUTPUT(Y);""",
        'hcl_stream(FIND("f.P"));',
        ROWS,
        4,
        None,
    ),
    "overlapped_loop": (rows(), 'hcl_dataflow(S, "t");', ROWS, 3, None),
    "carried_between_iterations": (
        rows(outside="HCL_VAR(carry, I32, 0);", term="carry", after="HCL_DO(carry = Y[t][0]);"),
        STREAM_P,
        ROWS + CARRIED,
        1,
        "take turns with 'carry'",
    ),
    "loop_that_breaks": (
        rows(after="HCL_IF(X[t][0] == 100) { HCL_BREAK(); }"),
        STREAM_P,
        ROWS,
        1,
        "whether there is another",
    ),
    "condition_that_changes": (
        rows(head="HCL_FOR((t, 4)) HCL_IF(Y[t][0] == 0)"),
        STREAM_P,
        ROWS,
        1,
        "what a condition around them reads",
    ),
    "two_that_assert": (
        rows(before='HCL_ASSERT(X[t][0] < 99, "a");', after='HCL_ASSERT(Y[t][0] < 99, "b");'),
        STREAM_P,
        ROWS,
        1,
        "out of order",
    ),
    "tensor_too_large_to_send": (
        rows(
            before="HCL_COMPUTE(T, hcl_int(8), (k, 40000)) { HCL_YIELD(k + t); }",
            term="T[X[t][j] + 9]",
        ),
        STREAM_P,
        ROWS + (WIDE + 9)[:, ::-1] + np.arange(4)[:, None],
        1,
        "'T' is too large",
    ),
    "double_buffer": (
        "HCL_COMPUTE(Y, I32, (t, 4), (j, 6)) { HCL_YIELD(X[t][5 - j]); } HCL_OUTPUT(Y);",
        'hcl_double_buffer(hcl_buffer_at(X, Y, "t"));',
        WIDE[:, ::-1],
        1,
        "filled and used in turn",
    ),
    "module_on_three_memories": (
        """HCL_DEF(pick, I32) { HCL_ARG(a, hcl_int(8), 6); HCL_ARG(k, I32); HCL_RETURN(a[k]); }
        HCL_CONST(K, hcl_int(8), (6), 1, 2, 3, 4, 5, 6);
        HCL_COMPUTE(L, hcl_int(8), (j, 6)) { HCL_YIELD(-j); }
        HCL_COMPUTE(Y, I32, (t, 4), (j, 6)) {
            HCL_YIELD(pick(X[t], j) * pick(K, j) + pick(L, j) + pick(X[0], j));
        }
        HCL_OUTPUT(Y);""",
        "",
        WIDE * np.arange(1, 7) - np.arange(6) + WIDE[0],
        1,
        None,
    ),
    "names_of_opencl": (
        """HCL_COMPUTE(global, hcl_int(99), (local, 4), (uint, 6)) { HCL_YIELD(X[local][uint]); }
        HCL_COMPUTE(hcl_add_i128, hcl_int(99), (kernel, 4), (float4, 6)) {
            HCL_YIELD(global[kernel][float4] + global[kernel][float4]);
        }
        HCL_COMPUTE(cl_khr_fp64, I32, (pipe, 4), (i128_t, 6)) {
            HCL_YIELD(hcl_add_i128[pipe][i128_t] / 2);
        }
        HCL_COMPUTE(Y, I32, (half, 4), (image2d_t, 6)) {
            HCL_YIELD(cl_khr_fp64[half][image2d_t]);
        }
        HCL_OUTPUT(Y);""",
        "hcl_stream(cl_khr_fp64);",
        WIDE,
        3,
        None,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_kernels_give_the_result(case, tmp_path):
    body, schedule, expected, count, notice = CASES[case]
    gen = design(body, schedule)
    for target in INTEL, AMD:
        text, notices = emitted(gen, tmp_path / target[1], *target)
        assert len(kernels(text)) == count
        assert notice in notices and "help: " in notices if notice else not notices
        for seed in range(3):
            assert (gen.run("sim", {"X": X}, "Y", "--seed", seed, *target) == expected).all()
    assert (gen.run("sw_emu", {"X": X}, "Y", *INTEL) == expected).all()


def test_kernels_wait_for_the_step_before_and_keep_partitions_on_chip(tmp_path):
    text, _ = emitted(design(*CASES["steps_around_regions"][:2]), tmp_path, *AMD)
    assert kernels(text) == ["A", "B", "C", "D", "E", "F", "Y"]
    waits = re.findall(r"// Starts after (.*)\.", text.replace("_kernel", ""))
    assert waits == ["A", "A", "B, C", "D", "D", "E, F"]
    assert text.count("short A[4][6] __attribute__((xcl_array_partition(complete, 1)))") == 3
    assert "pipe u192_t bfifopipe __attribute__((xcl_reqd_pipe_depth(16)));" in text


def test_a_stream_that_cannot_be_kept_whole_is_refused():
    gen = design(
        """HCL_VAR(Y, I32, 0);
        HCL_STAGE(S) { HCL_WHILE(Y < 5) {
            HCL_COMPUTE(P, hcl_uint(1), (i, 2147483647)) { HCL_YIELD(i); }
            HCL_FOR((i, 2147483647)) { HCL_DO(Y += P[i]); }
        } }
        HCL_OUTPUT(Y);""",
        STREAM_P,
    )
    gen.refuses("emit", *INTEL, at="hcl_stream", words=["'P'", "too long to keep whole"])


# ---- Pipes ----

PIPED = """HCL_COMPUTE(P, I32, (i, 4)) { HCL_YIELD(X[i][0]); }
    HCL_COMPUTE(Y, I32, (i, 4)) { HCL_YIELD(P[i]); } HCL_OUTPUT(Y);"""


def test_a_stated_depth_is_kept_or_rounded_up_for_amd(tmp_path):
    gen = design(PIPED, "hcl_stream(P, .depth = 33);")
    text, notices = emitted(gen, tmp_path / "intel", *INTEL)
    assert "__attribute__((depth(33)))" in text and not notices
    text, notices = emitted(gen, tmp_path / "amd", *AMD)
    assert "xcl_reqd_pipe_depth(64)" in text and "'P' gets a depth of 64" in notices


def test_a_pipe_that_is_too_deep_is_refused():
    gen = design(PIPED, "hcl_stream(P, .depth = 32769);")
    gen.refuses("emit", *AMD, at="hcl_stream", words=["'P'", "at most 32768"])


# ---- Attributes ----

MEMORIES = (
    """HCL_CONST(K, I32, (4), 5, 6, 7, 8);
    HCL_COMPUTE(A, I32, (i, 3), (j, 6)) { HCL_YIELD(X[i][j]); }
    HCL_COMPUTE(B, I32, (i, 4), (j, 6)) { HCL_YIELD(A[i % 3][5 - j]); }
    HCL_COMPUTE(C, I32, (i, 4)) { HCL_YIELD(B[3 - i][i] + K[i]); }
    HCL_DEF(f, I32) { HCL_ARG(row, I32, 6); HCL_RETURN(sum((k, 6), row[k])); }
    HCL_COMPUTE(Y, I32, (i, 4), (j, 6)) { HCL_YIELD(C[3 - i] + f(B[i]) + B[i][j]); }
    HCL_OUTPUT(Y);""",
    """hcl_partition(A, 0); hcl_storage(A, HCL_LUTRAM); hcl_storage(C, HCL_REGISTERS);
    hcl_partition(B, 0, .block = 2); hcl_partition(B, 1, .cyclic = 3);
    hcl_partition(K, 0, .cyclic = 2); hcl_pipeline(Y, "j", .ii = 9);""",
)


def test_intel_has_its_banks_in_the_last_dimension(tmp_path):
    gen = design(*MEMORIES)
    text, notices = emitted(gen, tmp_path, *INTEL)
    assert 'int A[6][4] __attribute__((memory("MLAB"), numbanks(4), bankwidth(4)));' in text
    assert "int B[2][2][8] __attribute__((numbanks(8), bankwidth(4)));" in text
    assert "int C[4] __attribute__((register));" in text
    assert "#pragma loop_coalesce 2\n" in text and "#pragma ii 9\n" in text
    assert "cannot state the partition of 'K'" in notices
    b = WIDE[[0, 1, 2, 0], ::-1]
    c = b[::-1].diagonal() + np.arange(5, 9)
    assert (gen.run("sw_emu", {"X": X}, "Y", *INTEL) == (c[::-1] + b.sum(1))[:, None] + b).all()


def test_amd_is_told_of_partitions_and_pipelines(tmp_path):
    text, notices = emitted(design(*MEMORIES), tmp_path, *AMD)
    text = " ".join(text.split())
    assert "xcl_array_partition(block, 2, 1), xcl_array_partition(cyclic, 3, 2)" in text
    assert "int C[4] __attribute__((xcl_array_partition(complete, 0)));" in text
    assert "__attribute__((xcl_pipeline_loop(9))) Y_j: for" in text
    assert "no way to state this kind of memory for 'A'" in notices


@pytest.mark.parametrize(
    ("update", "pragma"),
    [
        ("Y[6 * i + j] += 1", "#pragma ivdep array(Y)"),
        ("Y[j] += 1", "#pragma ivdep safelen(6) array(Y)"),
        ("Y[6 * i + j + 3] += Y[6 * i + j]", "#pragma ivdep safelen(3) array(Y)"),
        ("Y[6 * i + j + 1] += Y[6 * i + j]", None),
        ("Y[X[i][j] & 15] += 1", None),
    ],
)
def test_ivdep_says_only_what_is_proved(update, pragma, tmp_path):
    gen = design(
        f"""HCL_INPUT(Y, I32, 30); HCL_OUTPUT(Y);
        HCL_STAGE(S) {{ HCL_FOR((i, 4), (j, 6)) {{ HCL_DO({update}); }} }}""",
        'hcl_fuse(S, "i", "j"); hcl_pipeline(S, "ij");',
    )
    text, _ = emitted(gen, tmp_path, *INTEL)
    assert re.findall("#pragma ivdep.*", text) == ([pragma] if pragma else [])


# ---- Messages ----


def test_a_kernel_prints_and_fails_as_the_reference_does(tmp_path):
    gen = design(
        r"""HCL_DEF(f, I32) {
            HCL_ARG(a, I32);
            HCL_PRINT("100%% %c %+030d %#x|%.1f\n", a + 70, a << 80, a * 0x123456789, a);
            HCL_ASSERT(a < 12, "too large");
            HCL_RETURN(a);
        }
        HCL_COMPUTE(P, I32, (j, 4)) { HCL_YIELD(f(X[0][j]) - f(X[1][j])); }
        HCL_COMPUTE(Y, I32, (j, 4)) { HCL_YIELD(P[j]); }
        HCL_OUTPUT(Y);""",
        "hcl_stream(P);",
    )
    small = np.abs(X) % 11 + 1
    given = [*support.save_inputs({"X": small}, tmp_path), "--out", f"Y={tmp_path}/Y.npy"]
    assert gen.succeeds("run", "--mode", "sw_emu", *INTEL, *given).stdout == "".join(
        f"100% {a + 70:c} {a << 80:+030d} {a * 0x123456789:#x}|{a:.1f}\n"
        for a in small[:2, :4].T.ravel().tolist()
    )
    failed = gen("run", "--mode", "sw_emu", *INTEL, *support.save_inputs({"X": X}, tmp_path))
    assert failed.returncode == 1
    assert f"gen.c:{gen.line_of('too large')}: error: assertion failed: too large" in failed.stderr
