"""tools/hcl_project.py, on projects that make has built."""

import math
import random
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import support
import vendor

sys.path.append(str(support.ROOT / "tools"))
import hcl_project

COUNT = 6
# Each type, with its bits, its fraction, and whether it is signed.
NUMBERS = {
    "hcl_uint(1)": (1, 0, False),
    "hcl_int(10)": (10, 0, True),
    "hcl_int(64)": (64, 0, True),
    "hcl_uint(64)": (64, 0, False),
    "hcl_int(130)": (130, 0, True),
    "hcl_uint(128)": (128, 0, False),
    "hcl_fixed(12, 8)": (12, 8, True),
    "hcl_fixed(8, -3)": (8, -3, True),
    "hcl_ufixed(53, 20)": (53, 20, False),
    "hcl_fixed(60, 30)": (60, 30, True),
    "hcl_round(hcl_fixed(100, 70))": (100, 70, True),
    "hcl_round(hcl_int(7))": (7, 0, True),
    "hcl_round_even(hcl_fixed(9, 2))": (9, 2, True),
    "hcl_saturate(hcl_uint(5))": (5, 0, False),
    "hcl_saturate(hcl_round_even(hcl_int(64)))": (64, 0, True),
    "hcl_saturate(hcl_round(hcl_fixed(16, 4)))": (16, 4, True),
}


def build(generator, folder, *args):
    project = generator.emit(folder, *args)
    env = {"HCL_AP_INCLUDE": support.ap_include(), "CXXFLAGS": "-O0", "CFLAGS": "-O0"}
    vendor.must_make(project, f"PRECOMPILED={support.CACHE}/python-headers", env=env)
    return project


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    """Gives back each input, and then its raw bits as the kernel saw them."""
    inputs = "".join(f"HCL_INPUT(x{i}, {type_}, {COUNT});\n" for i, type_ in enumerate(NUMBERS))
    outputs = "".join(
        f"""HCL_COMPUTE(y{i}, {type_}, (j, {COUNT})) {{ HCL_YIELD(x{i}[j]); }}
        HCL_COMPUTE(z{i}, hcl_uint({bits}), (j, {COUNT})) {{
            HCL_YIELD(bitcast(hcl_uint({bits}), x{i}[j]));
        }}
        HCL_OUTPUT(y{i}, z{i});\n"""
        for i, (type_, (bits, _, _)) in enumerate(NUMBERS.items())
    )
    project = build(support.design(inputs + outputs), tmp_path_factory.mktemp("numbers"))
    with hcl_project.load(project) as design:
        yield design


def limits(type_):
    bits, _, signed = NUMBERS[type_]
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)


def narrowed(type_, value):
    """The raw value, or None if it must be refused."""
    (least, greatest), saturates = limits(type_), "saturate" in type_
    if not math.isfinite(value):
        return (least if value < 0 else greatest if value > 0 else 0) if saturates else None
    scaled = Fraction(value) * Fraction(2) ** NUMBERS[type_][1]
    if "fixed" not in type_ and "round" not in type_ and scaled.denominator > 1:
        return None
    half = Fraction(1, 2) if "round" in type_ else 0
    whole = round(scaled) if "round_even" in type_ else math.floor(scaled + half)
    held = min(max(whole, least), greatest)
    return held if saturates or held == whole else None


def through(design, type_, values, raw=False):
    place = list(NUMBERS).index(type_)
    inputs = [values if i == place else np.zeros(COUNT, int) for i in range(len(NUMBERS))]
    return (design.raw if raw else design)(*inputs)[2 * place : 2 * place + 2]


@pytest.mark.parametrize("type_", NUMBERS)
def test_values_of_any_dtype_are_narrowed_as_a_store_would(numbers, type_):
    bits, fraction, _ = NUMBERS[type_]
    step, chance = Fraction(2) ** -fraction, random.Random(type_)
    centres = [0, 1, -2, *limits(type_), *(chance.randint(*limits(type_)) for _ in range(2))]
    exact = [(centre + Fraction(n, 4)) * step for centre in centres for n in range(-4, 5)]
    cases = [[value] * COUNT for value in [*exact, math.inf, math.nan, 10**40]]
    reals = [*map(float, exact), -1e-30, 0.49999999999999994, 1e30, -math.inf, math.nan]
    with np.errstate(over="ignore"):
        cases += [np.full(COUNT, real, dtype) for real in reals for dtype in ["f8", ">f4"]]
    for dtype in map(np.iinfo, ["i1", "u1", "i8", "u8"]):
        wholes = {dtype.min, dtype.max, *map(int, exact)}
        cases += [np.full(COUNT, n, dtype.dtype) for n in wholes if dtype.min <= n <= dtype.max]
    for values in [*cases, np.ones(COUNT, bool)]:
        wanted = narrowed(type_, values[0] if isinstance(values, list) else values[0].item())
        if wanted is None:
            with pytest.raises(
                ValueError, match=r"x\d+\[0\] is .*, which is (outside|not a whole)"
            ):
                through(numbers, type_, values)
            continue
        same, pattern = through(numbers, type_, values)
        assert pattern.tolist() == [wanted % 2**bits] * COUNT, values
        assert same.tolist() == [wanted * step] * COUNT, values


@pytest.mark.parametrize("type_", NUMBERS)
def test_raw_values_are_never_rounded_or_saturated(numbers, type_):
    least, greatest = limits(type_)
    values = [least, greatest, 0, 1, least // 3, greatest // 3]
    assert through(numbers, type_, values, raw=True)[0].tolist() == values
    for wrong in [least - 1, greatest + 1, 0.5]:
        with pytest.raises(ValueError, match=r"\[5\] is"):
            through(numbers, type_, [*values[:5], wrong], raw=True)


MIXED = r"""
    HCL_PARAM(STEP, 1);
    HCL_STRUCT(pair, (re, hcl_fixed(12, 4)), (im, hcl_int(5)));
    HCL_STRUCT(record, (at, pair), (weight, hcl_float(32)), (id, hcl_int(70)));
    HCL_INPUT(gain, hcl_float(32));
    HCL_INPUT(A, hcl_int(10), 2, 4);
    HCL_INPUT(P, pair, 2);
    HCL_INPUT(R, record, 2);
    HCL_INPUT(calls, hcl_uint(8));
    hcl_name(calls, "n \"\303\251\"\\\n");
    HCL_COMPUTE(B, hcl_float(64), (y, 2), (x, 4)) { HCL_YIELD(gain * A[y][x]); }
    HCL_COMPUTE(S, record, (i, 2)) {
        HCL_YIELD(record(pair(R[i].at.re + P[i].re, P[i].im), -R[i].weight, R[i].id - 1));
    }
    HCL_STAGE(count) {
        HCL_ASSERT(calls != 200, "too many");
        HCL_IF(calls == 100) { HCL_PRINT("a hundred\n"); }
        HCL_DO(calls += STEP);
    }
    HCL_OUTPUT(calls, B, S);
    HCL_SCHEDULE(banks) { hcl_partition(A, 1, .cyclic = 2); }
"""
ODD_NAME = 'n "é"\\\n'
RECORD = [("id", object), ("at", [("re", "f8"), ("im", "i8")]), ("weight", "f8")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return build(support.design(MIXED, name="mixed"), tmp_path_factory.mktemp("a b'c[d]"))


@pytest.fixture
def mixed(project):
    with hcl_project.load(project) as design:
        yield design


def inputs(**changes):
    usual = {
        "gain": 0.5,
        "A": np.arange(-4, 4).reshape(4, 2).T,
        "P": np.array([1.5 - 3j, -2 + 15j]),
    }
    usual["R"] = np.array([(-(2**68), (0.25, 1), 1.5), (5, (-100, -16), -0.0)], RECORD)
    return usual | {ODD_NAME: changes.pop("calls", 7)} | changes


def test_the_library_describes_its_arguments(mixed):
    assert [(a.name, a.role, a.shape, a.type.bits) for a in mixed.arguments] == [
        ("gain", "input", (), 32),
        ("A", "input", (2, 4), 10),
        ("P", "input", (2,), 17),
        ("R", "input", (2,), 119),
        (ODD_NAME, "in-out", (), 8),
        ("B", "output", (2, 4), 64),
        ("S", "output", (2,), 119),
    ]
    assert [(f.name, f.offset) for f in mixed.arguments[3].type.fields][1:] == [
        ("weight", 17),
        ("id", 49),
    ]
    assert "input A: int10[2][4]" in repr(mixed)


def test_a_design_is_called_like_a_function(mixed):
    count = np.array(7, np.uint8)
    calls, b, s = mixed(**inputs(calls=count))
    assert (count, calls) == (7, 8) and mixed.kernel_ms > 0
    assert b.dtype == np.float64 and (b == inputs()["A"] / 2).all()
    assert s.tolist() == [((1.75, -3), -1.5, -(2**68) - 1), ((-102.0, 15), 0.0, 4)]
    assert mixed(*inputs(R=s).values())[2]["id"].tolist() == [-(2**68) - 2, 3]
    packed = mixed.raw(**inputs(P=[1 << 12, 3], R=[5 << 49, 1 << 49]))[2]
    assert packed.tolist() == [4 << 49 | 1 << 48 | 1 << 12, 1 << 48 | 3]


@pytest.mark.parametrize(
    "changes, error, words",
    [
        ({"A": np.zeros((4, 2), int)}, ValueError, r"'A' has the shape \(4, 2\), .* \(2, 4\)"),
        ({"gain": [1.0]}, ValueError, r"'gain' has the shape \(1,\)"),
        ({"A": np.full((2, 4), "1")}, TypeError, "'A' takes real numbers for int10, .* <U1"),
        ({"A": np.zeros((2, 4), complex)}, TypeError, "but was given complex128"),
        ({"gain": None}, TypeError, "'gain' takes numbers, but holds None"),
        ({"A": np.eye(2, 4, 2, int)[::-1] * 512}, ValueError, r"A\[0\]\[3\] is 512, .*-512 to 511"),
        ({"gain": 1e39}, ValueError, "gain is 1e.39, which is outside the range of float32"),
        ({"gain": 10**400}, ValueError, "outside the range of float32"),
        ({"P": [1, 2]}, TypeError, "'P' takes a structured array with the fields re, im"),
        ({"P": np.zeros(2, [("re", int, 2), ("im", int)])}, TypeError, "one number in each"),
        ({"P": [0, 200 + 0j]}, ValueError, r"P\[1\].re is 200.0, .*-128.0 to 127.9375"),
        ({"B": 0}, TypeError, "'B' is none of them"),
    ],
)
def test_a_bad_argument_is_refused(mixed, changes, error, words):
    with pytest.raises(error, match=words):
        mixed(**inputs(**changes))


def test_each_input_is_given_once(mixed):
    for args, named, words in [
        ([1], {}, "'A' is missing"),
        ([1], inputs(), "'gain' was given twice"),
        ([1] * 6, {}, "6 were given"),
    ]:
        with pytest.raises(TypeError, match=words):
            mixed(*args, **named)


def test_prints_appear_and_a_failed_assertion_is_an_exception(mixed, capfd):
    with pytest.raises(hcl_project.DeviceError, match=r"gen.c:\d+: .*assertion failed: too many"):
        mixed(**inputs(calls=200))
    assert mixed(**inputs(calls=100))[0] == 101
    assert capfd.readouterr().out == "a hundred\n"
    mixed.close()
    with pytest.raises(hcl_project.DeviceError, match="has been closed"):
        mixed(**inputs())


def test_threads_share_a_design(mixed):
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda n: mixed(**inputs(calls=n))[0], range(99))
    assert list(counts) == list(range(1, 100))


def test_a_project_that_was_rebuilt_is_loaded_anew(project, tmp_path):
    shutil.copytree(project, tmp_path / "copy")
    old = hcl_project.load(tmp_path / "copy")
    new = hcl_project.load(build(support.design(MIXED, name="mixed"), tmp_path / "copy", "STEP=5"))
    assert (old(**inputs())[0], new(**inputs())[0]) == (8, 12)


def test_what_cannot_be_loaded_says_why(project, tmp_path):
    def refused(folder, words, *args):
        with pytest.raises(hcl_project.DeviceError, match=words):
            hcl_project.load(folder, *args)

    refused(tmp_path, "not a project that hcl emitted")
    refused(project, "not built for the mode 'hw'; run make hw", "hw")
    with pytest.raises(ValueError, match="must be cpu, sw_emu, hw_emu or hw"):
        hcl_project.load(project, "sim")
    later = (project / "description.c").read_text().replace(r"version\": 1", r"version\": 2")
    sources = {"in version 2, but this module reads version 1": later, "not the library": "int x;"}
    for i, (words, source) in enumerate({**sources, "cannot load": ""}.items()):
        library = tmp_path / str(i) / "build/sw_emu/libx.so"
        library.parent.mkdir(parents=True)
        library.touch()
        (tmp_path / str(i) / "description.c").write_text(source)
        if source:
            support.succeed("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=source)
        refused(tmp_path / str(i), words)


SCRIPT = """
import sys, hcl_project
scale = hcl_project.load(sys.argv[1], sys.argv[2])
total, B = scale(-1.5, [[0, 1, 2, 3], [-2, -4, 400, -400]], 2**100)
print(total, B.tolist())
"""
PRINTED = f"{2**100} [[0, -2, -3, -5], [3, 6, -512, 511]]\n"


def run_script(project, mode, env):
    env = {**env, "PYTHONPATH": support.ROOT / "tools"}
    return support.succeed(sys.executable, "-c", SCRIPT, project, mode, env=env).stdout


def test_a_board_is_called_alike(tmp_path):
    project = support.generator_file("tests/golden/scale.c").emit(tmp_path / "project")
    library = vendor.xrt_double(project)
    env = vendor.Tools(tmp_path).env | {"XILINX_XRT": vendor.xrt_root(tmp_path / "xrt", library)}
    env |= {"LD_LIBRARY_PATH": library, "XRT_DOUBLE_MODE_LOG": tmp_path / "mode", "CFLAGS": "-O0"}
    for mode, setting in [("hw_emu", "hw_emu"), ("hw", "unset")]:
        vendor.must_make(project, mode, env=env)
        assert run_script(project, mode, env | {"XCL_EMULATION_MODE": "left over"}) == PRINTED
        assert (tmp_path / "mode").read_text() == setting


@pytest.mark.parametrize("backend", support.OPENCL)
def test_an_opencl_project_is_called_alike(backend, tmp_path):
    emulator = support.emulator()
    scale = support.generator_file("tests/golden/scale.c")
    vendor.must_make(scale.emit(tmp_path, *support.OPENCL[backend]), env={"CFLAGS": "-O0"})
    try:
        printed = run_script(tmp_path, "sw_emu", emulator)
    except AssertionError as failure:  # NumPy has loaded an older libstdc++ than the emulator needs
        library = re.search(r"start Python with LD_PRELOAD=(\S+)", str(failure))[1]
        printed = run_script(tmp_path, "sw_emu", emulator | {"LD_PRELOAD": library})
    assert printed == PRINTED
