"""Both OpenCL back ends in sw_emu, on Intel's FPGA emulator and on PoCL."""

import re
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import support
import test_buffers
import test_fifo_depths
import test_fuzz
import test_generators
import test_placement
import test_reuse
import test_streams
import vendor
from test_generators import generator

STRICT = {support.DEPTH_MODE: "strict"}
SMALL_EDGES = ["H=19", "W=23"]


@pytest.fixture(params=support.OPENCL)
def target(request):
    return support.OPENCL[request.param]


def test_edges(target, rng):
    image = rng.integers(0, 256, (19, 23), dtype=np.uint8)
    out = generator("edges").run("sw_emu", {"img": image}, "out", *SMALL_EDGES, *target)
    np.testing.assert_array_equal(out, test_generators.edges(image))


def test_digits_votes_in_the_host(target, rng):
    inputs = {"train": (10, 12), "test": 20}
    inputs = {name: rng.integers(0, 2**49, dims, dtype=np.uint64) for name, dims in inputs.items()}
    sizes = ["TESTS=20", "SAMPLES=12", *target]
    labels = generator("digits").run("sw_emu", inputs, "label", *sizes)
    np.testing.assert_array_equal(labels, test_generators.digits(**inputs))
    assert "label" not in generator("digits").kernel(*sizes)


def test_gemm(target, rng):
    a, b = rng.normal(size=(32, 16)).astype("f4"), rng.normal(size=(16, 32)).astype("f4")
    c = generator("gemm").run("sw_emu", {"A": a, "B": b}, "C", "M=32", "K=16", "N=32", *target)
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(16)), strict=True)


@pytest.mark.parametrize(
    "module", [test_streams, test_reuse, test_buffers, test_placement], ids=lambda m: m.__name__
)
def test_every_working_case_of(module, target):
    source = module.CASES.generator.source
    if "arria10" in target:  # which has only DDR
        source = re.sub(r"(HBM|PLRAM)\[[\d:]+\]", "DDR[1]", source)
    support.Generator(source).check("sw_emu", *target)


def test_wide_fifos_of_both_signs(target):
    support.design("""
        HCL_INPUT(X, hcl_int(100), 5);
        HCL_COMPUTE(P, hcl_int(100), (i, 5)) { HCL_YIELD(X[i] - 1); }
        HCL_COMPUTE(Q, hcl_uint(100), (i, 5)) { HCL_YIELD(P[i] * 3); }
        HCL_COMPUTE(Y, hcl_int(104), (i, 5)) { HCL_YIELD(Q[i] + i); }
        HCL_OUTPUT(Y);
        hcl_stream(P); hcl_stream(Q);""").check("sw_emu", *target)


def test_the_optimiser_changes_no_result():
    args = ["check", "--mode", "sw_emu", *SMALL_EDGES, *support.OPENCL["intel"]]
    generator("edges").succeeds(*args, env={"HCL_OPENCL_OPTIONS": ""})


def test_python_calls_a_project_on_the_emulator(tmp_path):
    """NumPy has loaded the system's C++ library, which must then serve the emulator too."""
    env = {**support.emulator(), "PYTHONPATH": support.ROOT / "tools"}
    project = generator("edges").emit(tmp_path, *SMALL_EDGES, *support.OPENCL["amd"])
    vendor.must_make(project, f"CFLAGS={vendor.STRICT}")
    script = """import hcl_project, numpy
with hcl_project.load(".") as edges:
    for step in (1, 2):
        ramp = numpy.tile(numpy.arange(23, dtype="u1") * step, (19, 1))
        print(set(edges(ramp).ravel().tolist()))"""
    done = support.succeed(sys.executable, "-c", script, cwd=project, env=env)
    assert done.stdout == "{8}\n{16}\n"


def test_the_fuzzer_samples(target):
    env = {**support.emulator(), "HCL_CACHE": support.CACHE / "projects"}
    text = test_fuzz.fuzz("--cases", 12, "--sw-emu", 12, *target, env=env)
    assert re.search(r"; [1-9] also in sw_emu", text)
    assert support.execute(test_fuzz.fuzzer(), "--platform", "arria").returncode == 2


def test_a_frame_on_the_stack_and_more_kernels_than_the_emulator_has_threads():
    """Each stage blocks on its FIFO until the last has started."""
    gen = support.design("""
        HCL_INPUT(X, hcl_int(32), 4);
        HCL_COMPUTE(frame, hcl_int(32), (i, 3000000)) { HCL_YIELD(X[i % 4] + i); }
        HCL_COMPUTE(first, hcl_int(32), (i, 72)) { HCL_YIELD(frame[i * 37500]); }
        hcl_tensor last = first;
        for (int n = 0; n < 33; n++) {
            HCL_BIND(last);
            HCL_COMPUTE(next, hcl_int(32), (i, 72)) { HCL_YIELD(last[i] + 1); }
            hcl_stream(last);
            last = next;
        }
        HCL_BIND(last);
        HCL_COMPUTE(Y, hcl_int(32), (i, 72)) { HCL_YIELD(last[i]); }
        HCL_OUTPUT(Y);""")
    gen.succeeds("run", "--mode", "sw_emu", *support.OPENCL["intel"], env=STRICT)


# ---- Depths ----


@pytest.mark.parametrize("design, output", [("UNEQUAL_DELAYS", "Y"), ("DIAMOND", "out")])
def test_inferred_depths_hold_in_the_strict_mode(design, output, target, tmp_path):
    """On one small input, since the emulator spins on a full FIFO."""
    gen = support.design(getattr(test_fifo_depths, design).replace("(H, 14)", "(H, 8)"))
    for mode in ["reference", "sw_emu"]:
        out = f"{output}={tmp_path}/{mode}.npy"
        gen.succeeds("run", "--mode", mode, "--out", out, *target, env=STRICT)
    assert (tmp_path / "sw_emu.npy").read_bytes() == (tmp_path / "reference.npy").read_bytes()


def test_a_depth_that_is_too_small_times_out_in_the_strict_mode_alone(tmp_path):
    gen = support.design(test_fifo_depths.UNEQUAL_DELAYS)
    run, env = ["run", "--mode", "sw_emu", *support.OPENCL["intel"]], {"HCL_CACHE": tmp_path}
    gen.succeeds(*run, env=env)
    [kernel] = tmp_path.glob("*/kernel.cl")
    kernel.write_text(re.sub(r"depth\(\d+\)", "depth(2)", kernel.read_text()))
    vendor.must_make(kernel.parent, "sw_emu", "CFLAGS=-O0")
    start = time.monotonic()
    gen.succeeds(*run, env=env)
    limit = round(2 + 3 * (time.monotonic() - start))  # it also bounds the emulator's start
    words = ["did not finish within", "deadlock"]
    gen.refuses(*run, "--timeout", limit, words=words, env={**env, **STRICT})


# ---- Other platforms, and none ----


def pocl(folder):
    driver = Path("/etc/OpenCL/vendors/pocl.icd")
    support.need_opencl()
    if not driver.exists():
        support.missing("pocl-opencl-icd")
    return {"OCL_ICD_VENDORS": driver, "HCL_OPENCL_PLATFORM": "Portable", "POCL_CACHE_DIR": folder}


def test_pocl_agrees_on_kernels_without_fifos(target, tmp_path):
    wide = support.generator_file("tests/golden/scale.c")
    gen = test_reuse.CASES.generator if "arria10" in target else wide
    gen.succeeds("check", "--mode", "sw_emu", *target, env=pocl(tmp_path))


def test_a_missing_emulator_says_what_to_install(target, tmp_path):
    support.need_opencl()
    env = {"OCL_ICD_VENDORS": tmp_path, "HCL_OPENCL_PLATFORM": None}
    words = ["found: none", "intel-opencl-rt=2023.2.0", "proprietary", "export OCL_ICD_VENDORS"]
    args = ["run", "--mode", "sw_emu", *SMALL_EDGES, *target]
    generator("edges").refuses(*args, words=words, status=3, env=env)


@pytest.mark.parametrize(
    "env, words, status",
    [
        ({"HCL_OPENCL_PLATFORM": "Acme"}, ["'Acme'", "found: Intel(R) FPGA Emulation"], 3),
        ({"CFLAGS": "-nostdinc"}, ["CL/cl.h", "ocl-icd-opencl-dev"], 3),
        ({"HCL_OPENCL_OPTIONS": "-Dout=1"}, ["kernel.cl:", "error: expected"], 1),
    ],
)
def test_a_bad_setting(env, words, status):
    args = ["run", "--mode", "sw_emu", *SMALL_EDGES, *support.OPENCL["intel"]]
    generator("edges").refuses(*args, words=words, status=status, env=env)


def test_the_emulator_may_be_named_by_a_relative_path(tmp_path):
    (tmp_path / "intel").symlink_to(support.emulator()["OCL_ICD_VENDORS"].parent)
    args = ["run", "--mode", "sw_emu", *SMALL_EDGES, *support.OPENCL["intel"]]
    env = {"OCL_ICD_VENDORS": "intel/libintelocl_emu.so"}
    generator("edges").succeeds(*args, env=env, cwd=tmp_path)


@pytest.mark.parametrize(
    "slip, error",
    [("#pragma unrol", "unknown pragma"), ("int a[2] __attribute__((bank));", "unknown attribute")],
)
def test_the_emulator_is_made_to_refuse_a_misspelling(slip, error, tmp_path):
    env = support.emulator()
    project = generator("edges").emit(tmp_path, *SMALL_EDGES, *support.OPENCL["intel"])
    (project / "kernel.cl").write_text(f"kernel void f(void) {{\n{slip}\n}}\n")
    assert vendor.make(project, "CFLAGS=-O0").returncode == 0
    done = support.execute(project / "build/sw_emu/host", env=env)
    assert done.returncode == 1 and re.search(f"kernel.cl:2:.*{error}", done.stderr), done.stderr
