"""The back end c and the mode cpu: every schedule as native code, threads, and the project."""

import re
import sys

import numpy as np
import pytest

import support
import test_buffers
import test_generators
import test_placement
import test_reuse
import test_streams
import test_vectorize
import test_wide_datapaths
from test_generators import generator

sys.path.append(str(support.ROOT / "tools"))

CPU = ["--platform", "cpu"]
STRICT = "-Wall -Wextra -Wshadow -Werror"
SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def build(project, kernel_flags, link_flags="", compiler="gcc"):
    support.need_tool(compiler)
    settings = [f"CC={compiler}", f"CFLAGS={STRICT}", f"KERNEL_FLAGS={kernel_flags}"]
    support.succeed("make", "-C", project, "cpu", *settings, f"LDFLAGS={link_flags}")
    return project / "build" / "cpu" / "host"


# ---- Schedules ----


@pytest.mark.parametrize("schedule", ["fpga", "cpu", "none"])
def test_edges(schedule, rng):
    image = rng.integers(0, 256, (41, 75), dtype=np.uint8)
    options = ["H=41", "W=75", "--schedule", schedule]
    out = generator("edges").run("cpu", {"img": image}, "out", *options)
    np.testing.assert_array_equal(out, test_generators.edges(image))


def test_digits_ignores_its_placement(rng):
    inputs = {"train": (10, 12), "test": 20}
    inputs = {name: rng.integers(0, 2**49, dims, dtype=np.uint64) for name, dims in inputs.items()}
    labels = generator("digits").run("cpu", inputs, "label", "TESTS=20", "SAMPLES=12")
    np.testing.assert_array_equal(labels, test_generators.digits(**inputs))


def test_gemm_adds_floats_in_order(rng):
    a, b = rng.normal(size=(32, 16)).astype("f4"), rng.normal(size=(16, 32)).astype("f4")
    c = generator("gemm").run("cpu", {"A": a, "B": b}, "C", "M=32", "K=16", "N=32")
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(16)), strict=True)


def test_bayer():
    generator("bayer").check("cpu", "H=10", "W=150", "--threads", 3)


@pytest.mark.parametrize(
    "cases", [test_streams, test_reuse, test_buffers, test_placement, test_wide_datapaths]
)
def test_every_working_case_of(cases, monkeypatch):
    monkeypatch.setenv("KERNEL_FLAGS", f"-O1 -march=native {STRICT}")
    cases.CASES.generator.check("cpu")


# ---- Registers ----

# Each row is one stage, over 8-bit a and b, 16-bit c and d, 32-bit e, 64-bit g and floats f and h.
LANE_WORK = """
    u8 (a + b + 1) >> 1; u16 (c + c2 + 1) >> 1; u8 min(a + b, 255); u8 min(max(a - b, 0), 255)
    u16 min(max(e >> 9, 0), 65535); u8 abs(a - b); u16 abs(d); u8 abs(s); u8 a * b; i16 s * a
    u16 c / 3; u8 (a + b) / 9; u16 c * c2 >> 16; i16 d * d2 >> 19; i16 d * -77 >> 9; i32 e / 7
    u32 (e & 0xfffffff) / 10; i64 e * e2; u64 cast(hcl_uint(32), e) * c * 3; i8 s >> 3; u8 a >> 2
    u8 a << 3; i32 e >> (a & 31); u32 c << (a & 7); i64 g >> 5; i16 d / s; i16 d % s; u8 g; u16 g
    i8 e; i16 g >> 50; i64 s; u64 c; u8 popcount(a); u8 popcount(c); u8 popcount(g & 0xffffffff)
    u8 popcount(cast(hcl_uint(64), g)); u8 s < a; u8 c <= c2; u8 g < e; i64 min(g, e)
    i64 abs(g >> 1); i100 e * 3; u70 c
    i16 a < 9 || !(f < h) && e != 0 ? d : s; i32 d * d2 + c2 * s; i32 d * d2 + d2 * s + a * d
    i32 D[2 * x] * 300 + D[2 * x + 1] * -7; i32 sum((k, 20), D[x + k] * D[k])
    i16 s * 3 - a - b * 3 + A[x + 1] * 3 - A[x + 2] * 3; i16 a - b * 5 + s * 5 - A[x + 1] * 5
    i32 d * d2; f32 min(f, h); f32 max(f, h); f32 f / h - f * h; f32 sqrt(abs(f)); f32 floor(f)
    f32 ceil(-f); f32 e; f32 g; i16 f * 100; u8 f; i32 f; f64 sqrt(cast(hcl_float(64), f)); u8 x * 7
    u8 A[2 * x]; u16 A[3 * x + 1]; i16 S[4 * x + 3]; u8 A[x / 2]; u16 C[N - 1 - x]; f32 F[2 * x + 1]
    i64 G[2 * x]; u16 C[a]; i32 E[x / 3]; u8 x < 5 ? 0 : A[x - 5]
"""
LANE_INPUTS = {"A": "u8", "S": "i8", "C": "u16", "D": "i16", "E": "i32", "G": "i64", "F": "f32"}
LANE_NAMES = {"a": "A[x]", "b": "A[x + 40]", "s": "S[x]", "f": "F[x]", "h": "F[x + 9]"}
LANE_NAMES |= {name: f"{name.upper()}[x]" for name in "cdeg"}
LANE_NAMES |= {f"{name}2": f"{name.upper()}[x + 3]" for name in "cde"}


def type_named(short):
    return {"u": "hcl_uint", "i": "hcl_int", "f": "hcl_float"}[short[0]] + f"({short[1:]})"


def lane_design():
    lines = ["HCL_PARAM(LANES, 32);", "HCL_PARAM(N, 64);"]
    lines += [f"HCL_INPUT({n}, {type_named(kind)}, 4 * N);" for n, kind in LANE_INPUTS.items()]
    rows = [row.split(maxsplit=1) for row in re.split("[;\n]", LANE_WORK) if row.strip()]
    for i, (kind, text) in enumerate(rows):
        text = re.sub(r"\b[a-hs]2?\b", lambda name: LANE_NAMES[name[0]], text)
        lines.append(f"HCL_COMPUTE(Y{i}, {type_named(kind)}, (x, N)) {{ HCL_YIELD({text}); }}")
        lines.append(f"HCL_OUTPUT(Y{i});")
    calls = "".join(f'hcl_vectorize(Y{i}, "x", LANES);' for i in range(len(rows)))
    return support.design("\n".join([*lines, f"HCL_SCHEDULE(lanes) {{ {calls} }}"]))


@pytest.mark.parametrize(
    ("compiler", "flags", "lanes"),
    [
        ("gcc", "-O3 -march=native", 32),
        ("gcc", "-O1", 12),
        ("clang", "-O2 -march=native", 7),
        ("clang", "-O1", 16),
    ],
)
def test_each_operation_on_registers(compiler, flags, lanes, monkeypatch):
    monkeypatch.setenv("CC", support.need_tool(compiler))
    monkeypatch.setenv("KERNEL_FLAGS", f"{flags} {STRICT}")
    assert "take turns" not in lane_design().check("cpu", f"LANES={lanes}", "N=67").stderr


def test_every_case_of_lanes(monkeypatch):
    monkeypatch.setenv("KERNEL_FLAGS", f"-O1 -march=native {STRICT}")
    test_vectorize.CASES.generator.check("cpu")


def test_no_register_reaches_outside_an_array(tmp_path):
    """The project's own main keeps each argument in a block of its exact size."""
    project = test_vectorize.CASES.generator.emit(tmp_path, *CPU)
    support.succeed(build(project, f"-O0 -march=native {SANITIZE}", SANITIZE))


def test_common_idioms_are_single_instructions(tmp_path):
    kernel = (lane_design().emit(tmp_path, *CPU) / "kernel.c").read_text()
    for name in ["mean_u8x32", "mulhi_u16x16", "mulhi_i16x16", "mul_i64x4", "dot_u32x8"]:
        assert f"hcl_{name}(" in kernel


def test_the_hosts_stages_have_vectors_too():
    support.design("""
        HCL_INPUT(A, hcl_uint(8), 40);
        HCL_COMPUTE(B, hcl_uint(9), (x, 40)) { HCL_YIELD(A[x] + 1); }
        HCL_COMPUTE(C, hcl_uint(8), (x, 40)) { HCL_YIELD(B[x] / 3); }
        HCL_OUTPUT(C);
        HCL_SCHEDULE(s) { hcl_to(B, HCL_HOST); hcl_vectorize(C, "x", 16); }
    """).check("sw_emu")


# ---- Threads ----

THREADED = """
    HCL_PARAM(PRINTS, 0);
    HCL_INPUT(A, hcl_int(16), 50, 300);
    HCL_INPUT(gain, hcl_int(5));
    HCL_DEF(smooth, hcl_int(32)) {
        HCL_ARG(row, hcl_int(32), 300);
        HCL_COMPUTE(pairs, hcl_int(32), (i, 299)) { HCL_YIELD(row[i] + row[i + 1]); }
        HCL_RETURN(reduce_max((i, 299), pairs[i]));
    }
    HCL_COMPUTE(B, hcl_int(32), (y, 50), (x, 300)) { HCL_YIELD(A[y][x] * gain); }
    HCL_COMPUTE(C, hcl_int(32), (y, 50)) {
        HCL_COMPUTE(big, hcl_int(32), (i, 6000)) { HCL_YIELD(B[y][i % 300]); }
        HCL_ASSERT(A[y][0] != 1001, "first kind");
        HCL_ASSERT(A[y][0] != 1002, "second kind");
        if (PRINTS)
            HCL_PRINT("%d ", y);
        HCL_YIELD(smooth(B[y]) + sum((i, 6000), big[i]));
    }
    HCL_OUTPUT(C);
    HCL_SCHEDULE(threads) {
        hcl_fuse(B, "y", "x");
        hcl_parallel(B, "yx");
        hcl_parallel(C, "y");
        hcl_parallel(hcl_find_tensor("smooth.pairs"), "i");
    }
"""


def threaded_inputs(rng):
    a = rng.integers(-1000, 1000, (50, 300)).astype(np.int16)
    b = a.astype(np.int64) * -3
    return {"A": a, "gain": np.int8(-3)}, (b[:, 1:] + b[:, :-1]).max(axis=1) + 20 * b.sum(axis=1)


@pytest.mark.parametrize("threads", [1, 2, 7, 100])
def test_any_number_of_threads(threads, rng):
    inputs, expected = threaded_inputs(rng)
    got = support.design(THREADED).run("cpu", inputs, "C", "--threads", threads, "--repeat", 3)
    np.testing.assert_array_equal(got, expected)


def test_the_earliest_failure_is_reported(rng):
    inputs, _ = threaded_inputs(rng)
    inputs["A"][20, 0], inputs["A"][21:, 0] = 1002, 1001
    options = ["--mode", "cpu", "--threads", 8]
    support.design(THREADED).refuses("run", *options, at="second kind", inputs=inputs)


def test_a_loop_that_prints_stays_in_order(rng, tmp_path):
    words = support.save_inputs(threaded_inputs(rng)[0], tmp_path)
    done = support.design(THREADED).succeeds("run", "--mode", "cpu", "PRINTS=1", *words)
    assert done.stdout.startswith("".join(f"{y} " for y in range(50)))
    assert "'y' runs on one thread: its messages must come in order" in done.stderr


def test_the_threads_have_no_race(rng, tmp_path):
    inputs, expected = threaded_inputs(rng)
    project = support.design(THREADED).emit(tmp_path / "project", *CPU)
    assert (project / "kernel.c").read_text().count("hcl_parallel_for(") == 1 + 3
    host = build(project, "-O1 -fsanitize=thread", "-fsanitize=thread")
    words = [*support.save_inputs(inputs, tmp_path), "--out", f"C={tmp_path}/c.npy"]
    # TSan cannot start under the widest randomisation of addresses.
    done = support.succeed("setarch", "-R", host, *words, "--repeat", 20, env={"HCL_THREADS": 4})
    assert "ThreadSanitizer" not in done.stderr
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), expected)
    refused = support.execute("setarch", "-R", host, env={"HCL_THREADS": "0"})
    assert refused.returncode == 2 and "HCL_THREADS is '0'" in refused.stderr


# ---- The project ----


def test_frames_and_fifos_need_no_stack(tmp_path):
    project = generator("edges").emit(tmp_path, "H=1500", "W=2000", *CPU)
    host = build(project, "-O1")
    support.succeed("sh", "-c", 'ulimit -s 256 && exec "$0"', host)


def test_python_calls_the_shared_library(rng, tmp_path):
    project = generator("edges").emit(tmp_path, "H=41", "W=75", "--schedule", "cpu", *CPU)
    build(project, "-O2 -march=native")
    image = rng.integers(0, 256, (41, 75), dtype=np.uint8)
    with support.need_module("hcl_project").load(project, "cpu") as edges:
        np.testing.assert_array_equal(edges(image), test_generators.edges(image))


def test_a_processor_has_no_hardware_modes():
    edges = generator("edges")
    edges.refuses("run", "--mode", "hw", *CPU, status=2, words="makes no hardware")
    edges.succeeds("check", "--mode=sw_emu", "H=41", "W=75", *CPU, env={"HCL_AP_INCLUDE": None})
