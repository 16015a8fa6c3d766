"""The emitted host library, in software emulation, on XRT's noop device and on a double of XRT."""

import re
from collections import Counter

import numpy as np
import pytest

import support
import vendor

MIXED = """
    HCL_INPUT(s, hcl_uint(19));
    HCL_INPUT(U, hcl_int(12), 11);
    HCL_INPUT(V, hcl_int(20), 11);
    HCL_INPUT(X, hcl_int(8), 20);
    HCL_INPUT(total, hcl_int(16), 20);
    HCL_INPUT(negated, hcl_int(9), 20);
    HCL_INPUT(small, hcl_int(5));
    HCL_INPUT(large, hcl_int(64));
    HCL_INPUT(single, hcl_float(32));
    HCL_INPUT(real, hcl_float(64));
    HCL_INPUT(huge, hcl_int(130));
    HCL_INPUT(wide, hcl_int(130), 3);
    HCL_INPUT(banked, hcl_int(16), 3, 5, 2);
    HCL_INPUT(calls, hcl_uint(7));

    HCL_COMPUTE(Y, hcl_int(33), (i, 11)) { HCL_YIELD(s * U[i] + V[i]); }
    HCL_STAGE(update) {
        HCL_FOR((i, 20)) {
            HCL_DO(total[i] += X[i]);
            HCL_DO(negated[i] = -X[i]);
        }
        HCL_DO(calls += 1);
    }
    HCL_COMPUTE(wider, hcl_int(140), (i, 3)) { HCL_YIELD(wide[i] * small + huge - large); }
    HCL_COMPUTE(reals, hcl_float(64), (i, 2)) { HCL_YIELD(i ? real : single); }
    HCL_COMPUTE(turned, hcl_int(16), (x, 5), (y, 3)) {
        HCL_YIELD(banked[y][x][0] - banked[y][x][1]);
    }
    HCL_OUTPUT(total, negated, calls, Y, wider, reals, turned);

    HCL_SCHEDULE(banks) {
        hcl_partition(banked, 1, .cyclic = 2);
        hcl_partition(banked, 2);
        hcl_partition(turned, 0, .block = 2);
    }
"""
HUGE, WIDE, LARGE = -(2**129), [2**129 - 1, -(2**128) - 5, -1], -(2**62) - 3


@pytest.fixture(scope="module")
def generator():
    return support.design(MIXED, name="mixed")


@pytest.fixture(scope="module")
def project(generator):
    return vendor.built(generator, "sw_emu", "host")


@pytest.fixture
def inputs(rng):
    return {
        "s": np.array(2**19 - 1),
        "U": rng.integers(-2048, 2048, 11),
        "V": rng.integers(-(2**19), 2**19, 11),
        "X": np.append(rng.integers(-128, 128, 19), -128),
        "total": rng.integers(-9999, 9999, 20),
        "negated": rng.integers(-256, 256, 20),
        "small": np.array(-13),
        "large": np.array(LARGE),
        "single": np.float32(-0.1),
        "real": np.array(1 / 3),
        "huge": support.to_words(HUGE, 130),
        "wide": support.to_words(WIDE, 130),
        "banked": rng.integers(-9999, 9999, (3, 5, 2)),
        "calls": np.array(41),
    }


def expected(inputs):
    return {
        "total": inputs["total"] + inputs["X"],
        "negated": -inputs["X"],
        "calls": np.array(42),
        "Y": inputs["s"] * inputs["U"] + inputs["V"],
        "wider": support.to_words([-13 * w + HUGE - LARGE for w in WIDE], 140),
        "reals": np.array([inputs["single"], 1 / 3]),
        "turned": (inputs["banked"][..., 0] - inputs["banked"][..., 1]).T,
    }


def assert_right(program, inputs, *args, env=None):
    done, outputs = vendor.run_host(program, inputs, expected(inputs), *args, env=env)
    assert done.returncode == 0, done.stderr
    np.testing.assert_equal(outputs, expected(inputs))
    return done


def test_a_project_built_by_hand_gives_the_right_values(project, inputs):
    assert assert_right(project / "build/sw_emu/host", inputs).stdout == ""


def test_each_repeat_starts_from_the_same_inputs(project, inputs):
    done = assert_right(project / "build/sw_emu/host", inputs, "--repeat", 3)
    assert re.fullmatch(r"median_ms=\d+\.\d{6}\n", done.stdout)


def test_the_generator_gives_the_same_values(generator, inputs):
    wanted = expected(inputs)
    outputs = generator.run("sw_emu", inputs, list(wanted), "--repeat", 2)
    np.testing.assert_equal(outputs, list(wanted.values()))


def test_a_scalar_goes_by_value_and_each_array_has_a_bundle_in_a_bank(project):
    _, params = vendor.kernel_signature(project)
    assert params[0] == ("s", "uint32_t", False)
    kernel = (project / "kernel.cpp").read_text()
    bundles = dict(re.findall(r"interface m_axi port=(\w+).*?bundle=(\w+)", kernel))
    assert list(bundles) == [name for name, _, is_array in params if is_array]
    assert len(set(bundles.values())) == len(bundles) > 15
    lines = (project / "link.cfg").read_text()
    banks = dict(re.findall(r"^sp=mixed_kernel_1\.m_axi_(\w+):(.*)$", lines, re.MULTILINE))
    assert list(banks) == list(bundles.values())
    assert Counter(banks.values()) == {"DDR[0]": 15, "DDR[1]": len(bundles) - 15}


def test_more_ports_than_the_banks_take_get_a_notice(tmp_path):
    generator = support.design("""
        HCL_INPUT(A, hcl_int(8), 30, 2);
        HCL_COMPUTE(B, hcl_int(8), (i, 30)) { HCL_YIELD(A[i][0] + A[i][1]); }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(banks) { hcl_partition(A, 0); }
    """)
    assert "more memory ports than the 2 banks of u280" in generator.succeeds("emit").stderr
    assert "memory ports" not in generator.succeeds("emit", "--platform", "u250").stderr


CALLER = r"""
#include "mixed.h"
#include <stdio.h>

int main(void) {
    int16_t U[11] = {-3}, total[20] = {100}, negated[20] = {0}, banked[3][5][2] = {{{9, 2}}};
    int16_t turned[5][3];
    int32_t V[11] = {5};
    int8_t X[20] = {-7};
    uint64_t huge[3] = {1}, wide[3][3] = {{10}}, wider[3][3];
    uint8_t calls = 0;
    int64_t Y[11];
    double reals[2];
    mixed_device *first, *second;
    if (mixed_open(&first, NULL, 0) || mixed_open(&second, NULL, 0))
        return 1;
    for (int i = 0; i < 3; i++)
        if (mixed_run(i % 2 ? first : second, 1000, U, V, X, -2, 4, 0.5f, 0.25, huge, wide[0],
                      banked[0][0], total, negated, &calls, Y, wider[0], reals, turned[0]))
            return 1;
    printf("%d %d %d %d %d %d %g %g %d\n", (int)Y[0], total[0], negated[0], calls, (int)wider[0][0],
           (int)wider[0][2], reals[0], reals[1], turned[0][0]);
    int status = mixed_run(first, 0, U, NULL, X, 0, 0, 0, 0, huge, wide[0], banked[0][0], total,
                           negated, &calls, Y, wider[0], reals, turned[0]);
    printf("%d %s\n", status, mixed_error());
    printf("%d %d %d %d\n", mixed_open(NULL, NULL, 0), mixed_run_arrays(NULL, NULL),
           mixed_run_arrays(first, NULL), mixed_close(NULL));
    return mixed_close(first) || mixed_close(second);
}
"""


@pytest.mark.parametrize("compiler", [("gcc", "-std=c99", "-xc"), ("g++", "-std=c++11", "-xc++")])
def test_a_program_calls_the_library_like_a_function(project, compiler, tmp_path):
    library = ["-xnone", project / "build/sw_emu/libmixed.a", "-lstdc++", "-lm", "-pthread"]
    flags = [*vendor.STRICT.split(), *vendor.SANITIZERS.split(), "-iquote", project]
    support.succeed(*compiler, *flags, "-", *library, "-o", tmp_path / "caller", input=CALLER)
    assert support.succeed(tmp_path / "caller").stdout.splitlines() == [
        "-2995 79 7 3 -23 -1 0.5 0.25 7",
        "2 the array for 'V' is NULL",
        "2 2 2 0",
    ]


@pytest.mark.parametrize("build", ["sw_emu", "xrt"])
def test_the_library_exports_only_names_with_its_prefix(project, build):
    listing = support.succeed("nm", "-g", "--defined-only", project / "build" / build / "host.o")
    ends = ["open", "run", "run_arrays", "attach", "kernel_ms", "close", "error"]
    assert set(listing.stdout.split()[2::3]) == {f"mixed_{end}" for end in ends}


def test_no_designs_name_can_make_a_name_that_the_host_uses(project):
    sources = [project / "host.c", project / "main.c", *project.glob("*-*.h")]
    words = set(re.findall(r"\b\w+\b(?!\.h)", "".join(path.read_text() for path in sources)))
    ending = re.compile(
        r"(?!mixed_).*_(open|run|run_arrays|attach|kernel|kernel_ms|close|error|device)"
    )
    assert not set(filter(ending.fullmatch, words))


# ---- The real XRT ----


@pytest.fixture
def noop(project, tmp_path):
    """Runs the XRT host on the real library, with a binary made for a kernel's signature."""

    def run(kernel, params, board=0, **env):
        (tmp_path / "made.xclbin").write_bytes(vendor.made_up_xclbin({kernel: params}))
        env = {"XILINX_XRT": root, "XCL_EMULATION_MODE": "noop", **env}
        env["ASAN_OPTIONS"] = "detect_leaks=0"  # XRT's own
        words = ["--binary", tmp_path / "made.xclbin", "--board", board, "--repeat", 2]
        return vendor.run_host(project / "build/xrt/host", {}, [], *words, env=env)[0]

    root = vendor.xrt_root(tmp_path / "xrt")
    return run


def test_the_host_runs_on_the_noop_device(project, noop):
    done = noop(*vendor.kernel_signature(project))
    assert done.returncode == 0 and "median_ms=" in done.stdout, done.stderr


def test_the_binary_of_another_design_is_refused(project, noop):
    kernel, params = vendor.kernel_signature(project)
    for done in [noop("other_kernel", params), noop(kernel, params[:-1])]:
        assert done.returncode == 1 and "error: cannot " in done.stderr, done.stderr


def test_a_missing_board_or_runtime_is_status_3(project, noop):
    done = noop(*vendor.kernel_signature(project), board=99, XCL_EMULATION_MODE=None)
    assert done.returncode == 3 and "cannot open board 99" in done.stderr
    done = noop(*vendor.kernel_signature(project), XILINX_XRT=None)
    assert done.returncode == 3 and "XILINX_XRT is not set" in done.stderr


def test_the_xrt_host_needs_a_binary(project):
    done, _ = vendor.run_host(project / "build/xrt/host", {}, [])
    assert done.returncode == 2 and "no binary" in done.stderr
    done, _ = vendor.run_host(project / "build/xrt/host", {}, [], "--binary", "absent.xclbin")
    assert done.returncode == 1 and "cannot read 'absent.xclbin'" in done.stderr


# ---- A double of XRT, which runs the kernel ----


@pytest.fixture
def double(project):
    library = vendor.xrt_double(project)
    return {"LD_LIBRARY_PATH": library, "XILINX_XRT": library.parent}


def test_the_xrt_host_moves_each_array_once_each_way(project, double, inputs):
    words = ["--binary", project / "Makefile", "--repeat", 2]
    calls = Counter(
        assert_right(project / "build/xrt/host", inputs, *words, env=double).stderr.split()
    )
    sent, fetched, both = 5 + 4, 3 + 2, 3  # whole arguments, and the banks of one
    assert calls["xrtBOAlloc"] == calls["xrtBOFree"] == sent + fetched + both
    assert calls["xrtBOSync:to"] == 2 * (sent + both)
    assert calls["xrtBOSync:from"] == 2 * (fetched + both)
    assert calls["xrtDeviceLoadXclbinFile"] == calls["xrtDeviceClose"] == 1


FAILURES = {
    "xrtDeviceOpen": "cannot open board 0",
    "xrtDeviceLoadXclbinFile": "cannot program board 0",
    "xrtDeviceGetXclbinUUID": "cannot program board 0",
    "xrtPLKernelOpen": "cannot open the kernel 'mixed_kernel'",
    "xrtRunOpen": "cannot open the kernel 'mixed_kernel'",
    "xrtKernelArgGroupId": "cannot allocate the 22 bytes of 'U'",
    "xrtBOAlloc": "cannot allocate the 22 bytes of 'U'",
    "xrtBOMap": "cannot allocate the 22 bytes of 'U'",
    "xrtRunSetArg": "cannot pass 's'",
    "xrtBOSync:to": "cannot copy 'U' to the board",
    "xrtRunStart": "cannot start the kernel",
    "xrtRunWait": "did not complete",
    "xrtBOSync:from": "cannot copy 'total' from the board",
    "xrtRunClose": "did not close cleanly",
    "xrtBOFree": "did not close cleanly",
    "xrtKernelClose": "did not close cleanly",
    "xrtDeviceClose": "did not close cleanly",
}


@pytest.mark.parametrize("function", FAILURES)
def test_every_failure_of_xrt_is_reported(project, double, inputs, function):
    env = {**double, "XRT_DOUBLE_FAILS": function}
    words = ["--binary", project / "Makefile"]
    done, _ = vendor.run_host(project / "build/xrt/host", inputs, [], *words, env=env)
    assert done.returncode == (3 if function == "xrtDeviceOpen" else 1)
    assert FAILURES[function] in done.stderr and "Sanitizer" not in done.stderr


# ---- Other shapes of design ----


def test_ports_that_read_one_argument_share_its_buffer(rng):
    generator = support.design("""
        HCL_INPUT(A, hcl_int(8), 16);
        HCL_COMPUTE(B, hcl_int(9), (i, 16)) { HCL_YIELD(A[i] + 1); }
        HCL_COMPUTE(C, hcl_int(16), (i, 16)) { HCL_YIELD(B[i] * A[15 - i]); }
        HCL_OUTPUT(C);
        HCL_SCHEDULE(streams) { hcl_stream(B); }
    """)
    a = rng.integers(-128, 128, 16)
    assert (generator.run("sw_emu", {"A": a}, "C") == (a + 1) * a[::-1]).all()
    project = vendor.built(generator, "host")
    assert len(vendor.kernel_signature(project)[1]) == 3
    env = {"LD_LIBRARY_PATH": vendor.xrt_double(project), "XILINX_XRT": "set"}
    words = ["--binary", project / "Makefile"]
    done, outputs = vendor.run_host(project / "build/xrt/host", {"A": a}, ["C"], *words, env=env)
    assert (outputs["C"] == (a + 1) * a[::-1]).all()
    assert done.stderr.count("xrtBOAlloc") == 2 and done.stderr.count("xrtBOSync:to") == 1


def test_on_chip_arrays_may_exceed_an_ordinary_stack():
    generator = support.design("""
        HCL_INPUT(at, hcl_uint(22), 2);
        HCL_COMPUTE(squares, hcl_uint(64), (i, 1 << 22)) { HCL_YIELD(i * i); }
        HCL_COMPUTE(B, hcl_uint(64), (i, 2)) { HCL_YIELD(squares[at[i]]); }
        HCL_OUTPUT(B);
    """)
    at = np.array([2**22 - 1, 3])
    assert (generator.run("sw_emu", {"at": at}, "B") == at**2).all()
