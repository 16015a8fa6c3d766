"""The command line and the data files of an emitted project's own program."""

import math
from fractions import Fraction

import numpy as np
import pytest

import support
import vendor

# Name: the type, then its bits, fraction bits, signedness, rounding and saturation.
NUMBERS = {
    "i5": ("hcl_int(5)", 5, 0, True, None, False),
    "u64": ("hcl_uint(64)", 64, 0, False, None, False),
    "i64": ("hcl_int(64)", 64, 0, True, None, False),
    "i100": ("hcl_int(100)", 100, 0, True, None, False),
    "clipped": ("hcl_saturate(hcl_round(hcl_uint(6)))", 6, 0, False, "up", True),
    "down": ("hcl_saturate(hcl_fixed(12, 4))", 12, 4, True, "down", True),
    "up": ("hcl_saturate(hcl_round(hcl_fixed(12, 4)))", 12, 4, True, "up", True),
    "even": ("hcl_saturate(hcl_round_even(hcl_fixed(12, 4)))", 12, 4, True, "even", True),
    "fine": ("hcl_saturate(hcl_fixed(128, 70))", 128, 70, True, "down", True),
}
DESIGN = (
    "".join(f"HCL_INPUT({name}, {row[0]}, 64);\n" for name, row in NUMBERS.items())
    + """
    HCL_INPUT(f32, hcl_float(32), 64);
    HCL_INPUT(grey, hcl_uint(8), 2, 3);
    HCL_INPUT(deep, hcl_uint(12), 2, 3);
    HCL_INPUT(colour, hcl_int(10), 2, 2, 3);
    HCL_STRUCT(Point, (x, hcl_fixed(7, 2)), (y, hcl_int(3)));
    HCL_STRUCT(Item, (at, Point), (mass, hcl_float(32)), (id, hcl_int(70)));
    HCL_INPUT(items, Item, 2);
    HCL_INPUT(steps, hcl_uint(8));
    HCL_STAGE(say) { HCL_PRINT("steps %d\\n", steps); }
    HCL_OUTPUT(f32, grey, deep, colour, items, """
    + ", ".join(NUMBERS)
    + ");"
)
ITEM = np.dtype([("at", [("x", "<f8"), ("y", "i1")]), ("mass", "<f4"), ("id", "<u8", (2,))])


@pytest.fixture(scope="module")
def generator():
    return support.design(DESIGN, name="formats")


@pytest.fixture(scope="module")
def host(generator):
    return vendor.built(generator, "sw_emu") / "build/sw_emu/host"


def through(host, name, array):
    done, outputs = vendor.run_host(host, {name: array}, [name])
    assert done.returncode == 0, done.stderr
    return outputs[name]


def refusal(host, *words, inputs=None, status=1):
    done, _ = vendor.run_host(host, inputs or {}, [], *words)
    assert done.returncode == status and "Sanitizer" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]


def narrowed(value, bits, fraction, signed, rounding):
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    if not math.isfinite(value):
        return 0 if math.isnan(value) else high if value > 0 else low
    scaled = Fraction(value) * 2**fraction
    whole = {"up": math.floor(scaled + Fraction(1, 2)), "even": round(scaled)}
    return min(max(whole.get(rounding, math.floor(scaled)), low), high)


@pytest.mark.parametrize("name", [name for name, row in NUMBERS.items() if row[5]])
def test_real_values_are_narrowed_as_a_store_would(host, name, rng):
    _, bits, fraction, signed, rounding, _ = NUMBERS[name]
    edges = [0, -0.0, 1e-300, -1e-300, 1e300, -1e300, math.inf, -math.inf, math.nan, 127.99, -128]
    ties = (np.arange(-8, 8) + 0.5) / 2**fraction
    values = np.concatenate([edges, ties, rng.normal(size=37) * 2.0 ** rng.integers(-80, 70, 37)])
    values[-12:] = rng.normal(size=12) * 60
    found = through(host, name, values)
    raw = support.from_words(found, signed) if bits > 64 else found * 2**fraction
    assert list(raw) == [narrowed(v, bits, fraction, signed, rounding) for v in values.tolist()]


@pytest.mark.parametrize(
    "name, values, dtype",
    [
        ("i5", [-16, 15, -1, 0], "i1 i2 i4 i8 f4 f8 >i2 >f4 >f8"),
        ("i5", [1, 0, 0, 1], "? u1 u2 u4 u8"),
        ("u64", [2**64 - 1, 2**63, 2**53 + 1, 0], "u8"),
        ("i64", [-(2**63), 2**63 - 1, -(2**53) - 1, -1], "i8"),
        ("i100", [-(2**63), 2**63 - 1, -1, 0], "i8"),
    ],
)
def test_integers_of_any_dtype_stay_exact(host, name, values, dtype):
    for code in dtype.split():
        found = through(host, name, np.array(values * 16, dtype=code))
        assert list(support.from_words(found, True) if name == "i100" else found) == values * 16


def test_column_major_arrays_and_capital_extensions(host, tmp_path):
    cube = np.arange(12).reshape(2, 2, 3)
    with open(tmp_path / "IN.NPY", "wb") as file:
        np.save(file, np.asfortranarray(cube))
    support.succeed(host, "--dir", tmp_path, "--in", "colour=IN.NPY", "--out", "colour=OUT.Npy")
    assert (np.load(tmp_path / "OUT.Npy") == cube).all()


def test_floats_round_once(host):
    values = np.array([2**60 + 2**36 + 1, -3] * 32)
    assert list(through(host, "f32", values)[:2]) == [2**60 + 2**37, -3]
    reals = np.array([0.1, -math.inf, math.nan, 1e-45] * 16)
    np.testing.assert_equal(through(host, "f32", reals), reals.astype("f4"))


def test_a_struct_is_a_structured_dtype(host):
    ids = support.to_words([-(2**69), 2**69 - 1], 70)
    items = np.array([((-16, -4), 0.1, ids[0]), ((15.75, 3), -2, ids[1])], dtype=ITEM)
    found = through(host, "items", items)
    assert found.dtype == ITEM and found.tobytes() == items.tobytes()
    assert "'items' needs the dtype [('at'" in refusal(host, inputs={"items": np.zeros(2)})


def test_the_host_and_the_generator_read_each_others_files(generator, host, tmp_path):
    names = [*NUMBERS, "f32", "grey", "deep", "colour", "items"]

    def words(option, stem):
        return [w for name in names for w in (option, f"{name}={tmp_path}/{stem}{name}.npy")]

    support.succeed(host, *words("--out", "first_"))
    generator.succeeds("run", *words("--in", "first_"), *words("--out", "second_"))
    support.succeed(host, *words("--in", "second_"), *words("--expect", "first_"))
    for name in names:
        first, second = (tmp_path / f"{stem}_{name}.npy" for stem in ["first", "second"])
        assert first.read_bytes() == second.read_bytes()
        assert len(set(np.load(first).tobytes())) > 3


@pytest.mark.parametrize(
    "name, array, words",
    [
        ("i5", np.arange(64), "element 16 of 'i5' is outside the range of int5"),
        ("i5", np.full(64, -17), "is outside the range"),
        ("u64", np.full(64, -1), "is outside the range"),
        ("i64", np.full(64, 2**63, dtype="u8"), "is outside the range"),
        ("i100", support.to_words([2**99] * 64, 100), "is outside the range"),
        ("i5", np.full(64, math.nan), "is outside the range"),
        ("f32", np.full(64, 1e39), "is outside the range"),
        ("i5", np.full(64, 0.5), "is not a whole number"),
        ("grey", np.zeros((3, 2)), "the shape is not that of 'grey', [2][3], but [3][2]"),
        ("grey", np.zeros((0, 2)), "the array is empty"),
        ("i100", np.zeros((2, 64), "u8").T, "little-endian and row-major"),
        ("i100", np.zeros((64, 2), ">u8"), "little-endian and row-major"),
        ("grey", np.zeros((2, 3), "f2"), "the dtype is not"),
        ("grey", np.zeros((2, 3), "c8"), "the dtype is not"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(host, name, array, words):
    assert words in refusal(host, inputs={name: array})


@pytest.mark.parametrize(
    "name, given, written",
    [
        ("grey", b"P5 # a comment\n3 2\n255\n\n\0 #\xfe\xff", b"P5\n3 2\n255\n\n\0 #\xfe\xff"),
        ("grey", b"P2\n3 2 99\n1 2 3\n4 5 99", b"P5\n3 2\n255\n\1\2\3\4\5\x63"),
        ("deep", b"P5 3 2 4095 " + b"\x0f\xfe\0\1" * 3, b"P5\n3 2\n65535\n" + b"\x0f\xfe\0\1" * 3),
        ("grey", b"P5\r\n3 2\r\n255\r\n12345 ", b"P5\n3 2\n255\n12345 "),
        ("grey", b"P5\r# old\r3 2#\r255\r\n2345 ", b"P5\n3 2\n255\n\n2345 "),
        ("grey", b"P2 3 2 9 1 2 3 4 5 6 # end", b"P5\n3 2\n255\n\1\2\3\4\5\6"),
        ("colour", b"P6 2 2 255 " + bytes(range(12)), b"P6\n2 2\n255\n" + bytes(range(12))),
    ],
)
def test_pictures_are_read_and_written(host, name, given, written, tmp_path):
    extension = "ppm" if name == "colour" else "pgm"
    (tmp_path / f"in.{extension}").write_bytes(given)
    words = ["--in", f"{name}=in.{extension}", "--out", f"{name}=out.{extension}"]
    support.succeed(host, "--dir", tmp_path, *words)
    assert (tmp_path / f"out.{extension}").read_bytes() == written


NPY = b"\x93NUMPY\1\0"


@pytest.mark.parametrize(
    "name, contents, words",
    [
        ("a.pgm", b"P5 3 2 255 12345", "ends too soon"),
        ("a.pgm", b"P5 3 2 255 1234567", "more follows"),
        ("a.pgm", b"P2 3 2 255 1 2 3 4 5 x", "a number was expected"),
        ("a.pgm", b"P5 3 2 255 \n12345 ", "more follows"),
        ("a.pgm", b"P2 3 2 9 1 2 3 4 5 10", "exceeds its greatest value"),
        ("a.pgm", b"P5 3 2 70000 ", "out of range"),
        ("a.pgm", b"P5 2 3 255 123456", "the shape is not"),
        ("a.pgm", b"P2 3 2 999 1 2 3 4 5 256", "outside the range of uint8"),
        ("a.pgm", b"\x89PNG", "not a PGM or PPM picture"),
        ("a.npy", b"P5 3 2 255 123456", "not a .npy file"),
        ("a.npy", NPY + b"\2\0{}", "damaged"),
        ("a.npy", NPY + b"\x19\0{'descr':'','shape':(2,3 ", "damaged"),
        ("a.npy", NPY + b"\xff\0{", "ends too soon"),
        ("a.bin", b"12345", "ends too soon"),
        ("a.bin", b"123456\n", "more follows"),
    ],
)
def test_a_damaged_file_is_refused(host, name, contents, words, tmp_path):
    (tmp_path / name).write_bytes(contents)
    assert words in refusal(host, "--in", f"grey={tmp_path / name}")


@pytest.mark.parametrize(
    "line, status, words",
    [
        ("--frob 1", 2, "there is no option '--frob'"),
        ("--in", 2, "no value follows '--in'"),
        ("--in gray=a.npy", 2, "'gray=a.npy' is not INPUT=FILE"),
        ("--out steps=a.npy", 2, "is not OUTPUT=FILE"),
        ("--in grey=a.npy --in grey=b.npy", 2, "given twice"),
        ("--repeat 0", 2, "takes a whole number from 1"),
        ("--board -1", 2, "takes a whole number from 0"),
        ("--out grey=a.png", 2, "does not end in .npy"),
        ("--out i5=a.pgm", 1, "a PGM file holds [H][W]"),
        ("--out colour=a.ppm", 1, "whole numbers from 0 to 65535"),
        ("--in grey=absent.npy", 1, "absent.npy: No such file"),
        ("--out grey=absent/a.npy", 1, "absent/a.npy: No such file"),
    ],
)
def test_a_bad_command_line_is_refused(host, line, status, words, tmp_path):
    assert words in refusal(host, "--dir", tmp_path, *line.split(), status=status)
    assert not list(tmp_path.iterdir())


def test_a_mismatch_names_its_element(host, tmp_path):
    np.save(tmp_path / "other.npy", np.array([[0, 1, 2], [3, 9, 5]]))
    inputs = {"grey": np.arange(6).reshape(2, 3)}
    line = refusal(host, "--expect", f"grey={tmp_path}/other.npy", inputs=inputs)
    assert "mismatch: element 4 of 'grey' is 4, but 9 in" in line


def test_help_lists_the_tensors(host):
    assert "in-out  colour: int10[2][2][3]\n" in support.succeed(host, "--help").stdout


def test_only_the_first_repeat_prints(host):
    done, _ = vendor.run_host(host, {"steps": np.array(7)}, [], "--repeat", 3)
    assert done.stdout.startswith("steps 7\nmedian_ms=")
    assert "no file was given for 'grey'" in done.stderr and "'steps'" not in done.stderr
