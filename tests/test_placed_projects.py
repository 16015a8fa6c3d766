"""The project of a divided design: host stages, several kernels, AXI streams and banks."""

import re
from collections import Counter

import numpy as np
import pytest

import support
import vendor
from scheduled import Cases
from test_placement import CASES


def test_every_case_of_placement_is_emulated():
    CASES.generator.check("sw_emu")


def test_digits_votes_in_the_host(tmp_path, rng):
    generator, sizes = support.generator_file("generators/digits.c"), ["TESTS=2", "SAMPLES=20"]
    train = rng.integers(0, 2**49, (10, 20))
    train[7, :3] = train[7, 0] ^ np.array([0, 1, 6])
    train[4, 5:8] = train[4, 5] ^ np.array([0, 8, 3])
    inputs = {"train": train, "test": np.array([train[7, 0], train[4, 5]])}
    assert list(generator.run("sw_emu", inputs, "label", *sizes)) == [7, 4]
    project = generator.emit(tmp_path, *sizes)
    assert "votes" in (project / "host-stages.h").read_text()
    assert "votes" not in (project / "kernel.cpp").read_text()


# ---- Streams of every kind ----

STREAMS = Cases()
IN, OUT = "HCL_DEVICE, .mode = HCL_STREAM", "HCL_HOST, .mode = HCL_STREAM"
for name, (kind, count) in {
    "bits": ("hcl_uint(1)", 9),
    "odd_width": ("hcl_int(19)", 9),
    "three_words": ("hcl_int(130)", 3),
    "widest": ("hcl_uint(1000)", 2),
    "reals": ("hcl_float(32)", 9),
    "one_element": ("hcl_int(5)", 1),
}.items():
    STREAMS.works(
        name,
        f"""HCL_INPUT(X, {kind}, {count});
        HCL_COMPUTE(Y, {kind}, (i, {count})) {{ HCL_YIELD(X[i] + X[i] - 1); }}
        HCL_OUTPUT(Y);
        hcl_to(X, {IN}); hcl_to(Y, {OUT});""",
        None,
    )
STREAMS.works(
    "in_place_beside_another",
    f"""HCL_INPUT(Y, I32, 7); INPUT(X, 7);
    HCL_TENSOR(Z, I32, 7);
    HCL_STAGE(S) {{ HCL_FOR((i, 7)) {{ HCL_DO(Y[i] += X[i]); HCL_DO(Z[i] = Y[i] + 1); }} }}
    HCL_OUTPUT(Y, Z);
    hcl_to(X, {IN}); hcl_to(Y, {IN}); hcl_to(Y, {OUT}); hcl_to(Z, {OUT});""",
    None,
)
STREAMS.works(
    "into_two_regions",
    f"""INPUT(X, 7);
    HCL_CONST(K, I8, (2), 3, 5);
    HCL_COMPUTE(A, I32, (i, 7)) {{ HCL_YIELD(X[i] * K[i & 1]); }}
    HCL_COMPUTE(B, I32, (i, 7)) {{ HCL_YIELD(A[6 - i]); }}
    HCL_COMPUTE(Y, I32, (i, 7)) {{ HCL_YIELD(B[i] + X[i] + K[i & 1]); }}
    HCL_OUTPUT(Y);
    hcl_to(X, {IN}); hcl_to(A, {OUT}); hcl_to(B, {IN});""",
    None,
)
STREAMS.works(
    "to_two_readers",
    f"""INPUT(X, 7);
    HCL_COMPUTE(A, I32, (i, 7)) {{ HCL_YIELD(X[i] * 3); }}
    HCL_COMPUTE(Y, I32, (i, 7)) {{ HCL_YIELD(A[i] - X[i]); }}
    HCL_OUTPUT(Y);
    hcl_stream(A); hcl_to(X, {IN}); hcl_to(Y, {OUT});""",
    None,
)


def test_streams_of_every_kind_are_emulated():
    STREAMS.generator.check("sw_emu", "--flatten")


@pytest.mark.parametrize("name", STREAMS.expected)
def test_each_stream_is_an_axis_port_with_a_mover_of_its_own(name, tmp_path):
    project = STREAMS.generator.emit(tmp_path, STREAMS.choice(name))
    kernels, (_, streams) = vendor.kernel_signatures(project), vendor.wiring(project)
    ports = [(k, name) for k in kernels for name, kind, _ in kernels[k] if vendor.is_stream(kind)]
    assert sorted(ports) == sorted(end for ends in streams for end in ends)
    asked = STREAMS.sources[name].count("HCL_STREAM") + (name == "into_two_regions")
    assert len(streams) == asked == sum(bool(re.search("_(load|store)_", k)) for k in kernels)
    for (writer, _), (reader, _) in streams:
        assert ("_load_" in writer) != ("_store_" in reader)


def test_an_assertion_between_streams_fails_the_run_with_its_message():
    generator = support.design(f"""
        HCL_INPUT(X, hcl_int(8), 9);
        HCL_COMPUTE(Y, hcl_int(8), (i, 9)) {{ HCL_ASSERT(i < 4, "too far"); HCL_YIELD(X[i]); }}
        HCL_OUTPUT(Y);
        HCL_SCHEDULE(s) {{ hcl_to(X, {IN}); hcl_to(Y, {OUT}); }}
    """)
    done = generator("run", "--mode", "sw_emu")
    assert done.returncode == 1 and "error: assertion failed: too far" in done.stderr


# ---- One design with all of it ----

DIVIDED = """
    HCL_INPUT(X, hcl_int(8), 3, 7);
    HCL_INPUT(W, hcl_int(16), 7);
    HCL_INPUT(limit, hcl_int(12));
    HCL_INPUT(total, hcl_int(32), 3, 7);
    HCL_COMPUTE(A, hcl_int(11), (y, 3), (x, 7)) { HCL_YIELD(X[y][x] + y); }
    HCL_COMPUTE(kept, hcl_int(32), (y, 3), (x, 7)) { HCL_YIELD(A[y][x] * W[x]); }
    HCL_COMPUTE(rows, hcl_int(32), (y, 3)) { HCL_YIELD(sum((x, 7), kept[y][x])); }
    HCL_COMPUTE(mean, hcl_float(32), (i, 1)) {
        HCL_ASSERT(limit != 1, "the host objects");
        HCL_COMPUTE(large, hcl_int(32), (j, 1 << 22)) { HCL_YIELD(rows[j % 3]); }
        HCL_YIELD(large[limit & 0xfff] * 0.5f);
    }
    HCL_STAGE(update) {
        HCL_ASSERT(limit != 2, "the kernel objects");
        HCL_FOR((y, 3), (x, 7)) { HCL_DO(total[y][x] += kept[y][x] - W[6 - x] + (mean[0] > 0)); }
    }
    HCL_COMPUTE(last, hcl_int(8), (y, 3), (x, 7)) { HCL_YIELD(X[2 - y][6 - x] ^ total[y][x] & 1); }
    HCL_OUTPUT(total, last);

    HCL_SCHEDULE(placed) {
        hcl_to(A, HCL_DEVICE, .mode = HCL_STREAM, .width = 128, .memory = "PLRAM[1]");
        hcl_to(W, HCL_DEVICE, .width = 512, .memory = "HBM[4:7]");
        hcl_to(rows, HCL_HOST, .mode = HCL_STREAM, .memory = "DDR[1]");
        hcl_to(mean, HCL_DEVICE);
        hcl_to(total, HCL_DEVICE, .width = 256);
        hcl_to(total, HCL_HOST, .width = 256, .memory = "HBM[2]");
    }
"""
KERNELS = ["split_load_A_kernel", "split_kernel", "split_store_rows_kernel", "split_kernel2"]


@pytest.fixture(scope="module")
def project():
    return vendor.built(support.design(DIVIDED, name="split"), "sw_emu", "host")


def assert_right(program, rng, *args, env=None):
    """The host has sanitizers on, and its arrays end where no whole word does."""
    X, W = rng.integers(-128, 128, (3, 7)), rng.integers(-999, 999, 7)
    total = rng.integers(-9999, 9999, (3, 7))
    inputs = {"X": X, "W": W, "limit": np.array(4), "total": total}
    kept = (X + np.arange(3)[:, None]) * W
    total = total + kept - W[::-1] + (kept[1].sum() > 0)
    expected = {"total": total, "last": X[::-1, ::-1] ^ total & 1}
    done, outputs = vendor.run_host(program, inputs, expected, *args, env=env)
    assert done.returncode == 0, done.stderr
    np.testing.assert_equal(outputs, expected)
    return done


def test_it_is_emulated(project, rng):
    assert_right(project / "build/sw_emu/host", rng, "--repeat", 2)


def test_on_xrt_each_tensor_crosses_at_most_once_each_way(project, rng):
    env = {"LD_LIBRARY_PATH": vendor.xrt_double(project), "XILINX_XRT": "set"}
    words = ["--binary", project / "Makefile", "--repeat", 3]
    calls = Counter(assert_right(project / "build/xrt/host", rng, *words, env=env).stderr.split())
    sent, fetched = ["A", "W", "mean", "total"], ["rows", "total"]
    assert calls["xrtBOSync:to"] == 3 * len(sent) and calls["xrtBOSync:from"] == 3 * len(fetched)
    assert calls["xrtBOAlloc"] == calls["xrtBOFree"] == len({*sent, *fetched, "kept"})
    assert calls["xrtRunOpen"] == len(KERNELS) and calls["xrtRunStart"] == 3 * len(KERNELS)
    assert calls["xrtDeviceLoadXclbinFile"] == 1


def test_a_full_bank_is_named(project):
    env = {"LD_LIBRARY_PATH": vendor.xrt_double(project), "XILINX_XRT": "set"}
    env["XRT_DOUBLE_FAILS"] = "xrtBOAlloc"
    words = ["--binary", project / "Makefile"]
    done, _ = vendor.run_host(project / "build/xrt/host", {}, [], *words, env=env)
    assert done.returncode == 1 and "the 48 bytes of 'A' in PLRAM[1]" in done.stderr


def test_it_runs_on_the_noop_device(project, tmp_path):
    binary = tmp_path / "made.xclbin"
    binary.write_bytes(vendor.made_up_xclbin(vendor.kernel_signatures(project)))
    env = {"XILINX_XRT": vendor.xrt_root(tmp_path / "xrt"), "XCL_EMULATION_MODE": "noop"}
    env["ASAN_OPTIONS"] = "detect_leaks=0"  # XRT's own
    words = ["--binary", binary, "--repeat", 2]
    inputs = {"limit": np.array(0)}
    done, _ = vendor.run_host(project / "build/xrt/host", inputs, [], *words, env=env)
    assert done.returncode == 0 and "median_ms=" in done.stdout, done.stderr


def test_banks_and_streams_reach_the_link_configuration(project):
    load, first, store, second = KERNELS
    assert vendor.wiring(project) == (
        {
            (load, "A"): "PLRAM[1]",
            (first, "W"): "HBM[4:7]",
            (first, "kept"): "DDR[0]",
            (store, "rows"): "DDR[1]",
            (second, "W"): "HBM[4:7]",
            (second, "kept"): "DDR[0]",
            (second, "mean"): "DDR[0]",
            (second, "total"): "HBM[2]",
        },
        [((load, "A_in"), (first, "A_in")), ((first, "rows_out"), (store, "rows_out"))],
    )


def test_a_port_of_words_keeps_its_width_and_bursts_its_own_way():
    kernel = support.design("""
        HCL_INPUT(A, hcl_int(8), 2000); HCL_INPUT(B, hcl_int(8), 2000);
        HCL_COMPUTE(C, hcl_int(16), (i, 2000)) { HCL_YIELD(A[i] * B[i]); }
        HCL_OUTPUT(C);
        HCL_SCHEDULE(s) { hcl_to(A, HCL_DEVICE, .width = 512); hcl_to(C, HCL_HOST, .width = 64); }
    """).kernel()
    assert dict(re.findall(r"m_axi port=(\w+) .* (depth=.*)", kernel)) == {
        "A": "depth=32 max_widen_bitwidth=512 max_read_burst_length=64 num_read_outstanding=8",
        "B": "depth=2000",
        "C": "depth=500 max_widen_bitwidth=64 max_write_burst_length=64 num_write_outstanding=8",
    }


def test_a_long_name_gets_an_instance_that_fits_the_binary(tmp_path):
    project = support.design(DIVIDED, name="a_design_whose_name_is_rather_long").emit(tmp_path)
    lines = re.findall(r"^nk=(\w+):1(:\w+)$", (project / "link.cfg").read_text(), re.MULTILINE)
    assert len(lines) == len(KERNELS) and all(len(a + b) < 64 for a, b in lines)
    assert len(vendor.wiring(project)[1]) == 2


CALLER = r"""
#define _POSIX_C_SOURCE 200809L
#include "split.h"
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int allocations;
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}
int __real_pthread_create(void *thread, void *attributes, void *(*start)(void *), void *argument);
int __wrap_pthread_create(void *thread, void *attributes, void *(*start)(void *), void *argument) {
    allocations++;
    return __real_pthread_create(thread, attributes, start, argument);
}

static split_device *device;

static void run(const char *what, int16_t limit, int in_place) {
    int8_t X[21] = {10, [20] = 40}, last[21] = {0}, *out = in_place ? X : last;
    int16_t W[7] = {2};
    int32_t total[21] = {0};
    int before = allocations, status = split_run(device, X, W, limit, total, out);
    if (status)
        printf("%s: %d %s\n", what, status, split_error());
    else
        printf("%s: %d %d %d, %d new\n", what, total[0], out[0], out[20], allocations - before);
    fflush(stdout);
}

int main(void) {
    if (split_open(&device, NULL, 0))
        return 1;
    run("first", 0, 0);
    run("host", 1, 0);
    run("kernel", 2, 0);
    run("again", 0, 0);
    run("in place", 0, 1);
    run("in place again", 0, 1);
    if (fork() == 0) {
        run("child", 0, 0);
        _exit(split_close(device));
    }
    int status;
    return wait(&status) < 0 || status || split_close(device);
}
"""


def test_a_caller_survives_assertions_and_may_work_in_place(project, tmp_path):
    library = ["-xnone", project / "build/sw_emu/libsplit.a", "-lstdc++", "-lm", "-pthread"]
    flags = ["-xc", *vendor.SANITIZERS.split(), "-Wl,--wrap=calloc,--wrap=pthread_create"]
    flags += ["-iquote", project, "-o", tmp_path / "caller"]
    support.succeed("gcc", *flags, "-", *library, input=CALLER)
    printed = re.sub(r"\S+\.c:\d+", "PLACE", support.succeed(tmp_path / "caller").stdout)
    assert printed.splitlines() == [
        "first: 21 41 11, 0 new",
        "host: 1 PLACE: error: assertion failed: the host objects",
        "kernel: 1 PLACE: error: assertion failed: the kernel objects",
        "again: 21 41 11, 0 new",
        "in place: 21 41 11, 1 new",
        "in place again: 21 41 11, 0 new",
        "child: 21 41 11, 2 new",
    ]
