"""Reading and writing .npy, PGM, PPM and CSV files, against NumPy and Python's fractions."""

import io
import shlex
from fractions import Fraction

import numpy as np
import pytest

import support

# Each argument is in-out and left alone, so a run converts one file into another.
COPY = """
    HCL_PARAM(H, 2);
    HCL_PARAM(W, 3);
    HCL_STRUCT(pair, (re, hcl_fixed(8, 4)), (im, hcl_float(32)));
    HCL_STRUCT(nest, (p, pair), (big, hcl_int(70)));
    HCL_STRUCT(pixel, (r, hcl_uint(8)), (g, hcl_uint(8)), (b, hcl_uint(8)));
    HCL_INPUT(u8, hcl_uint(8), H, W);
    HCL_INPUT(u12, hcl_uint(12), H, W);
    HCL_INPUT(i32, hcl_int(32), H, W);
    HCL_INPUT(f32, hcl_float(32), H, W);
    HCL_INPUT(f64, hcl_float(64), H, W);
    HCL_INPUT(rgb, hcl_uint(8), H, W, 3);
    HCL_INPUT(pixels, pixel, H, W);
    HCL_INPUT(u64, hcl_uint(64), W);
    HCL_INPUT(i100, hcl_int(100), W);
    HCL_INPUT(q4, hcl_fixed(8, 4), W);
    HCL_INPUT(near, hcl_saturate(hcl_round_even(hcl_fixed(8, 4))), W);
    HCL_INPUT(q70, hcl_fixed(80, 70), W);
    HCL_INPUT(pairs, pair, W);
    HCL_INPUT(nests, nest, W);
    HCL_INPUT(one, hcl_int(8));
    HCL_OUTPUT(u8, u12, i32, f32, f64, rgb, pixels, u64, i100, q4, near, q70, pairs, nests, one);
"""
GRID = np.array([[1, 2, 3], [40, 50, 100]])
PAIR = np.dtype([("re", "f8"), ("im", "f4")])


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), **options)
    return file.getvalue()


class Converter:
    def __init__(self, folder):
        self.gen, self.folder = support.design(COPY), folder

    def command(self, tensor, data, source, target):
        """Text is a CSV file, bytes are any file, and the rest goes into a .npy file."""
        path = self.folder / f"in.{source or ('csv' if isinstance(data, str) else 'dat')}"
        data = data.encode() if isinstance(data, str) else data
        path.write_bytes(data if isinstance(data, bytes) else npy(data))
        files = ["--in", f"{tensor}={path}", "--out", f"{tensor}={self.folder}/out.{target}"]
        return ["run", "--mode", "reference", *files]

    def __call__(self, tensor, data, *args, source=None, to="npy"):
        self.gen.succeeds(*self.command(tensor, data, source, to), *args)
        path = self.folder / f"out.{to}"
        return np.load(path) if to == "npy" else path.read_bytes()

    def refuses(self, tensor, data, words, source=None, to="npy"):
        self.gen.refuses(*self.command(tensor, data, source, to), words=words)
        assert not list(self.folder.glob("out.*"))


@pytest.fixture
def convert(tmp_path):
    return Converter(tmp_path)


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i2", "u4", ">u8", "f2", ">f4", "f8", "g"])
def test_npy_of_any_numeric_dtype(convert, dtype):
    got = convert("i32", GRID.astype(dtype))
    np.testing.assert_array_equal(got, GRID.astype("i4"), strict=True)


def test_npy_versions_orders_and_shapes(convert):
    for data in [npy(GRID, version=(2, 0)), npy(GRID, version=(3, 0)), GRID[None, :, :, None]]:
        assert (convert("u8", data) == GRID).all()
    cube = np.arange(18).reshape(2, 3, 3)
    assert (convert("rgb", np.asfortranarray(cube)) == cube).all()
    assert (convert("u8", GRID > 2) == (GRID > 2)).all()
    np.testing.assert_array_equal(convert("one", -7), np.int8(-7), strict=True)


def test_floats_keep_their_bits(convert):
    for tensor, dtype in [("f32", "f4"), ("f64", "f8")]:
        info = np.finfo(dtype)
        edges = [[-0.0, np.inf, info.smallest_subnormal], [info.max, 0.1, np.nan]]
        values = np.array(edges, dtype)
        assert convert(tensor, values).tobytes() == values.tobytes()
        text = convert(tensor, values, to="csv").decode()
        assert convert(tensor, text).tobytes() == values.tobytes()
        assert np.loadtxt(io.StringIO(text), dtype, delimiter=",").tobytes() == values.tobytes()


def test_fixed_point_narrows_as_a_store_would(convert):
    assert convert("q4", [0.1, -0.01, 7.99]).tolist() == [1 / 16, -1 / 16, 127 / 16]
    assert convert("near", [1 / 32, 3 / 32, -100]).tolist() == [0, 2 / 16, -8]
    assert convert("near", [np.nan, np.inf, 3]).tolist() == [0, 127 / 16, 3]


def test_wide_values_lose_no_digit(convert):
    values = [-(2**99), 2**99 - 1, -1]
    words = support.to_words(values, 100)
    assert convert("i100", words, to="csv").split() == [b"%d" % value for value in values]
    assert (convert("i100", "\n".join(map(str, values))) == words).all()
    assert (convert("i100", np.asfortranarray(words)) == words).all()
    assert convert("u64", "18446744073709551615 0xFF 1e19").tolist() == [2**64 - 1, 255, 10**19]
    texts = ["0.1", "-511.999999999999999999999", "3e-15"]
    raw = [Fraction(text) * 2**70 // 1 for text in texts]
    assert support.from_words(convert("q70", ",".join(texts)), True).tolist() == raw
    exact = convert("q70", ",".join(texts), to="csv").decode().split()
    assert [Fraction(text) * 2**70 for text in exact] == raw


def test_structs_go_by_their_field_names(convert):
    pairs = np.array([(0.5, 1.25), (-8, -0.0), (7.9375, 3)], PAIR)
    swapped = np.zeros(3, np.dtype([("im", ">f8"), ("re", "f2")], align=True))
    swapped["re"], swapped["im"] = pairs["re"], pairs["im"]
    text = "Im,RE\n1.25,0.5\n-0,-8\n3,7.9375\n"
    for data in [pairs, swapped, text, convert("pairs", pairs, to="csv").decode()]:
        assert convert("pairs", data).tobytes() == pairs.tobytes()
    assert (convert("pairs", pairs["re"] + 1j * pairs["im"]) == pairs).all()
    nests = np.zeros(3, [("p", PAIR), ("big", "u8", (2,))])
    nests["p"], nests["big"] = pairs, support.to_words([-(2**69), 5, -1], 70)
    np.testing.assert_array_equal(convert("nests", nests), nests, strict=True)


@pytest.mark.parametrize(
    ("tensor", "data", "words"),
    [
        ("u8", GRID * 3, "the value 300 for u8[1][2] is outside the range of uint8"),
        ("u8", -GRID, "it holds 0 to 255"),
        ("u8", GRID / 2, "0.5 for u8[0][0] is not a whole number"),
        ("q4", [0, 8, 0], "it holds -8 to 7.9375"),
        ("q4", [0, np.nan, 0], "the value nan for q4[1]"),
        ("f32", GRID * 1e37, "outside the range of float32"),
        ("i100", support.to_words([0, 2**99, 0], 100), "i100[1] is outside"),
        (
            "u8",
            GRID.T,
            "shape is [3][2], but that of 'u8' is [2][3]\n  help: to fit the file, try H=3 W=2",
        ),
        ("u8", GRID.ravel(), "shape is [6]"),
        ("u8", GRID.astype("U3"), "'<U3' is not numeric"),
        ("u8", npy(GRID.astype(object), allow_pickle=True), "'|O' is not numeric"),
        ("u8", GRID * 1j, "a complex number"),
        ("pairs", np.zeros(3, [("re", "f4"), ("imag", "f4")]), "has .re .imag, but"),
        ("pairs", np.zeros(3, [("re", "f4", (2, 2))]), "itself an array"),
        ("u8", npy(GRID)[:-1], "needs 48 bytes, but the file has 47"),
        ("u8", npy(GRID) + b"x", "cut short or added to"),
        ("u8", npy(GRID)[:40], "header of this .npy file is damaged"),
        ("u8", npy(GRID).replace(b"shape", b"shope"), "damaged"),
        ("u8", b"", "it is empty"),
        ("u8", b"1,2,3\n4,5,6\n", "name ends in .csv"),
        ("u8", b"\x89PNG\r\n", "convert '"),
        ("u8", b"\xff\xd8\xff\xe0", "a JPEG picture"),
        ("rgb", b"BM6\0", "-depth 8 picture.ppm"),
        ("u8", b"P4 3 2 \0\0", "a PBM picture"),
        ("u8", b"\x1f\x8b\x08", "gunzip"),
        ("u8", b"PK\3\4", ".npz"),
        ("u8", b"P5 3 2 255\n12345", "ends too soon"),
        ("u8", b"P5 3 2 255\n1234567", "more follows"),
        ("u8", b"P5 3 2 0\n123456", "from 1 to 65535"),
        ("u8", b"P2 3 2 9 1 2 3 4 5 10", "exceeds its greatest value"),
        ("u8", b"P2 3 x", "a number was expected"),
        ("u8", b"P6 3 2 255\n" + bytes(18), "convert it to a grey PGM"),
        ("pixels", b"P5 3 2 255\n123456", "one sample for each field"),
        ("i32", "1,2,3\n4,5\n", "line 2 has 2 cells, but line 1 has 3"),
        ("i32", "1,2,3\n4,,6\n", "'' on line 2, column 2 is not a number"),
        ("i32", "1,2,3\n4,5 V,6\n", "'5 V' on line 2, column 2"),
        ("i32", "a,1,2,3\nb,4,5,6\n", "if the first column holds labels"),
        ("i32", "1O,2,3\n4,5,6\n", "'1O' on line 1, column 1"),
        ("u64", "n/a\n2\n3\n", "'n/a', above line 2, was taken for a heading"),
        ("u64", "a,b,c\n", "no row starts with a number"),
        ("i32", "1,2,3\n4,5,6\nend\n", "line 3 has 1 cells"),
        ("f64", "1.000;0.25;3\n4;5;0,5\n", "'1.000' on line 1, column 1 could have"),
        ("pairs", "im,real\n1,2\n3,4\n5,6\n", "moves some fields"),
        ("pixels", "r,r,r,g,g,g,b,b,b\n" + "1,2,3,4,5,6,7,8,9\n" * 2, "omits or repeats others"),
        ("i32", "0,1,2\n1,2,3\n4,5,6\n", ["shape is [3][3]", "line 1 only numbers the columns"]),
        ("q4", "0\n1.5\n2\n3\n", "line 1 only numbers the columns"),
        ("i32", ",a,b\n0,2,3\n1,5,6\n", "shape is [2][2]"),
        ("i32", ",2,3\n1,5,6\n", "'' on line 1, column 1"),
        ("i32", "1,2,3\n#N/A,5,6\n", "'#N/A' on line 2"),
        ("q4", "0,5\n1,5\n2,5\n", "if the commas are decimal marks"),
        ("u64", "5\n1,000\n2,000\n", "between thousands"),
        ("i32", '1,2,3\n4,5,"6,000"\n', "between thousands"),
        ("f64", "1;2;3\n4;5;6.000\n", "between thousands"),
        ("q4", "0x10,1,2", "the raw bits"),
        ("f64", "1,2,3\n4,5,1e999\n", "outside the range"),
        ("i32", "1,2,3\0", "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_data_is_refused_with_its_cause(convert, tensor, data, words):
    convert.refuses(tensor, data, ["in.", *([words] if isinstance(words, str) else words)])


def test_pictures_are_read_binary_or_plain(convert):
    raster = GRID.astype("u1").tobytes()
    for data in [
        b"P5\n3 2\n255\n" + raster,
        b"P5\r\n# Created by an editor\r\n3 2\r\n100\r\n" + raster,
        b"P5 3 2 255\n" + raster + b"\n",
        b"P5 3 2 65535\n" + GRID.astype(">u2").tobytes(),
        b"P2\n3 2 # size\n255\n1 2 3\n40 50\n100\n",
    ]:
        assert (convert("u8", data) == GRID).all()
    assert (convert("u8", b"P5 3 2 255\n\n\r #\t\n") == [[10, 13, 32], [35, 9, 10]]).all()


def test_pictures_are_written_as_deep_as_their_type(convert):
    assert convert("u8", GRID, to="pgm") == b"P5\n3 2\n255\n" + GRID.astype("u1").tobytes()
    assert convert("u12", GRID, to="PGM") == b"P5\n3 2\n65535\n" + GRID.astype(">u2").tobytes()
    colour = b"P6\n3 2\n255\n" + bytes(range(18))
    assert (convert("rgb", colour) == np.arange(18).reshape(2, 3, 3)).all()
    assert convert("pixels", colour)["g"].tolist() == [[1, 4, 7], [10, 13, 16]]
    assert convert("rgb", colour, to="ppm") == convert("pixels", colour, to="ppm") == colour


def test_what_is_no_picture_is_not_written_as_one(convert):
    convert.refuses("i32", -GRID, "i32[0][0] is -1, but a picture holds", to="pgm")
    convert.refuses("f32", GRID / 2, "f32[0][0] is 0.5", to="pgm")
    convert.refuses("u8", GRID, "no colour picture", to="ppm")
    convert.refuses("u64", [1, 2, 3], "no grey picture", to="pgm")


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,-3\n4,5,6000",
        "\ufeff1,2.5,-3\r\n4,5,6000\r\n\r\n",
        "1,2.5,-3\r4,5,6e3\r",
        "Weights; layer 1\n\na,b,c\n1,2.5,-3,\n,,,\n4,5,6000,\n",
        "# written by numpy\n 1.000e+00   2.500e+00  -3\n+4 5. 6000 # last\n",
        '"1", "2.5" ,\u22123\n4,5,6000\n',
        "sep=;\n1;2,5;-3\n4;5;6000\n",
        "1\t2,5\t-3\n4\t5\t6000\n",
        "1\n2.5\n-3\n4\n5\n6000\n",
        "1,2.5,-3,4,5,6000",
        ",0,1,2\n0,1,2.5,-3\n1,4,5,6000\n",
        '"","V1","V2","V3"\n"1",1,2.5,-3\n"2",4,5,6000\n',
        ";;;\n;BM 3;;\n;1;2,5;-3\n;4;5;6000\n",
        "P1,P2,P3\n1,2.5,-3\n4,5,6000\n",
    ],
)
def test_tables_as_people_save_them(convert, text):
    assert convert("f64", text).tolist() == [[1, 2.5, -3], [4, 5, 6000]]


@pytest.mark.parametrize(
    "header", ["# im,re", "# im re", "im,re\nV,V", "Im (V),Re [V]", "Run 3\n# re, then\nim,re"]
)
def test_any_header_that_names_the_fields_orders_them(convert, header):
    found = convert("pairs", f"{header}\n1,2\n3,4\n5,6\n")
    assert found["re"].tolist() == [2, 4, 6] and found["im"].tolist() == [1, 3, 5]


def test_a_single_column_with_decimal_commas(convert):
    assert convert("q4", "gain\r\n1,5\r\n2\r\n3,25\r\n").tolist() == [1.5, 2, 3.25]


def test_the_command_that_converts_a_picture_names_it_safely(convert):
    name = "-a b'$(c).PNG"
    (convert.folder / name).write_bytes(b"\x89PNG\r\n")
    error = convert.gen.refuses("run", "--in", f"u8={name}", cwd=convert.folder, words="a PNG")
    words = shlex.split(error.partition("ImageMagick: ")[2].splitlines()[0])
    assert words == ["convert", f"./{name}", "-depth", "8", "-colorspace", "Gray", "picture.pgm"]


SHAPES = """
    HCL_PARAM(K, 3);
    HCL_PARAM(H, 8);
    HCL_PARAM(W, 8);
    HCL_PARAM(N, 4);
    HCL_PARAM(LOG, 3);
    if (N % 2)
        abort();
    HCL_INPUT(same, hcl_int(8), H, W);
    HCL_INPUT(inner, hcl_int(8), H - K + 1, W - 2);
    HCL_INPUT(twice, hcl_int(8), 2 * N, 1);
    HCL_INPUT(square, hcl_int(8), N, N);
    HCL_INPUT(half, hcl_int(8), W / 2);
    HCL_INPUT(power, hcl_int(8), 1 << (LOG & 15));
    HCL_INPUT(fixed, hcl_int(8), 4);
    HCL_OUTPUT(same);
"""


@pytest.mark.parametrize(
    ("tensor", "shape", "fitting"),
    [
        ("same", (436, 1024), "H=436 W=1024"),
        ("inner", (6, 1022), "W=1024"),
        ("inner", (434, 1022), "H=436 W=1024"),
        ("twice", (100,), "N=50"),
        ("square", (6, 6), "N=6"),
        ("half", (50,), "W=100"),
        ("power", (1024,), "LOG=10"),
        ("square", (6, 8), None),
        ("twice", (6,), None),
        ("fixed", (6,), None),
    ],
)
def test_a_wrong_shape_names_the_parameters_that_fit(tensor, shape, fitting):
    gen = support.design(SHAPES, "#include <stdlib.h>")
    inputs = {tensor: np.zeros(shape, "i1")}
    advice = f"try {fitting};" if fitting else "give data of the design's shape"
    gen.refuses("run", inputs=inputs, words=["".join(f"[{n}]" for n in shape), advice])


def test_tables_in_utf16_and_with_tabs(convert):
    text = convert("i32", GRID, to="tsv").decode()
    assert text == "1\t2\t3\n40\t50\t100\n"
    assert (convert("i32", text.encode("utf-16"), source="txt") == GRID).all()


@pytest.mark.parametrize("kind", ["npy", "ppm", "csv"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(convert, rng, kind):
    whole = convert("pixels", np.arange(6).reshape(2, 3) * 0x10203, to=kind)
    whole = npy(whole) if kind == "npy" else whole
    for _ in range(40):
        data = bytearray(whole[: rng.integers(1, 3 * len(whole))])
        for place in rng.integers(0, len(data), 2):
            data[place] = rng.choice(list(b"\0\xff\n ,'\"()[]#-.e09"))
        done = convert.gen(*convert.command("pixels", bytes(data), kind, "npy"))
        assert done.returncode == 0 or (done.returncode == 1 and "help: " in done.stderr), data
