"""What the number rules refuse, and what they say."""

import functools

import numpy as np
import pytest

import support

DECLARATIONS = """
    HCL_PARAM(CASE, 0);
    HCL_STRUCT(Pair, (re, hcl_int(8)), (im, hcl_int(8)));
    HCL_STRUCT(Other, (word, hcl_int(16)));
    HCL_INPUT(a, hcl_int(8));
    HCL_INPUT(n, hcl_uint(32));
    HCL_INPUT(wide, hcl_int(1024));
    HCL_INPUT(q, hcl_fixed(16, 8));
    HCL_INPUT(f, hcl_float(32));
    HCL_INPUT(p, Pair);
    HCL_TENSOR(Y, hcl_int(32), 4);
    HCL_DEF(nothing, hcl_void) { HCL_ARG(ignored, hcl_int(8)); }
"""

# An expression, or else whole statements; then what the diagnostic must say.
CASES = [
    ("HCL_TENSOR(T, hcl_int(0), 1);", "cannot have 0 bits", "1 to 1024"),
    ("HCL_TENSOR(T, hcl_uint(1025), 1);", "cannot have 1025 bits"),
    ("HCL_TENSOR(T, hcl_float(16), 1);", "no float of 16 bits"),
    ("HCL_TENSOR(T, hcl_void, 1);", "void"),
    ("HCL_TENSOR(T, hcl_fixed(8, 2000), 1);", "2000 fraction bits"),
    ("HCL_TENSOR(T, hcl_saturate(hcl_float(32)), 1);", "saturation or rounding"),
    ("HCL_TENSOR(T, hcl_round(Pair), 1);", "Pair cannot be given"),
    ("HCL_STRUCT(T, (x, hcl_int(8)), (x, hcl_int(8)));", "two fields named 'x'"),
    ("HCL_STRUCT(T, (x, hcl_int(1024)), (y, hcl_int(1)));", "'T' has 1025 bits"),
    ("HCL_CONST(K, hcl_uint(8), (2), 255, 256);", "value 1 of the table 'K' is 256", "uint8"),
    ("HCL_CONST(K, hcl_uint(8), (1), -1);", "is -1"),
    ("HCL_CONST(K, hcl_fixed(8, 4), (1), 7.99);", "is 7.99", "fixed(8,4)"),
    ("HCL_CONST(K, hcl_float(32), (1), 1e39);", "is 1e+39", "float32"),
    ("cast(hcl_int(2000), a)", "2000 bits"),
    ("089", "'089' is not a number"),
    ("12abc", "'12abc' is not a number"),
    ("1.5.2", "'1.5.2' is not a number"),
    ("0x1.8", "'0x1.8' is not a number"),
    ("f * 1e999", "too large"),
    ("wide * wide * wide * wide * wide", "more than 4096 bits", "cast"),
    ("prod((r, 1000), a)", "more than 4096 bits"),
    ("concat(wide, wide, wide, wide, a)", "more than 4096 bits"),
    ("a << n", "as large as 4294967295", "4096 bits"),
    ("a << cast(hcl_int(32), n)", "may be negative"),
    ("n >> a", "shift count a may be negative", "unsigned"),
    ("n << -1", "negative"),
    ("sum((r, 4), n >> (r - 1))", "negative"),
    ("n >> q", "a shift count must be an integer, not fixed(16,8)"),
    ("f << 1", "'<<' does not apply to float32"),
    ("1.0 >> 2", "'>>' does not apply to a real constant"),
    ("a * 0.7", "0.7 is not exact in 32 fraction bits", "cast("),
    ("q < 0.1", "0.1 is not exact"),
    ("(a ? 0.5 : 0.3) + q", "0.3 is not exact"),
    ("a / q", "an integer over fixed point", "div(type, a, b)"),
    ("a / 2.0", "an integer over a real constant", "div(type, a, b)"),
    ("1.0 / q", "a real constant over fixed point", "div(type, a, b)"),
    ("f % 2", "'%' does not apply to floats"),
    ("q & 1", "'&' must be an integer, not fixed(16,8)", "bitcast"),
    ("1 | q * 2", "'|' must be an integer, not a fixed-point value"),
    ("~f", "'~' must be an integer, not float32"),
    ("Y[q]", "must be an integer, not fixed(16,8)"),
    ("Y[1.0]", "must be an integer, not a real constant"),
    ("concat(a, a + 1)", "'concat' needs to know how wide", "cast(type, e)"),
    ("concat(a, 1)", "'concat' needs to know how wide"),
    ("popcount(a - 1)", "'popcount' of a signed value needs to know how wide"),
    ("bitcast(hcl_uint(9), a + a)", "'bitcast' needs to know how wide"),
    ("bit(q * q, 0)", "'bit' needs to know how wide"),
    ("bitcast(hcl_float(32), a)", "8 bits of int8", "32 bits of float32"),
    ("bits(f, 0, 8)", "'bits' does not apply to float32", "bitcast(hcl_uint(32), e)"),
    ("bits(a, 0, n)", "must be a constant"),
    ("bits(a, 0, 0)", "must be a constant from 1"),
    ("bits(a, 0, 9)", "9 bits is out of range for int8"),
    ("bit(a, 8)", "out of range", "0 to 7", "it is 8"),
    ("bit(a + 1, -1)", "out of range", "negative"),
    ("sum((r, 5), bits(n, 8 * r, 8))", "8 bits of uint32", "it is 32 when r = 4"),
    ("sqrt(a)", "'sqrt' needs a float, not int8", "cast(hcl_float(32), e)"),
    ("pow(2.0, q)", "'pow' needs a float, not fixed(16,8)"),
    ("min(a, a, a)", "'min' cannot take 3 arguments", "min(a, b)"),
    ("argmin((r, 2), (c, 2), r + c)", "one axis, not 2"),
    ("reduce_max((r, 3, 3), r)", "no terms", "'r'"),
    ("p + 1", "'+' needs a number, not the struct 'Pair'", ".re"),
    ("p", "not the struct 'Pair'"),
    ("nothing(1) + 1", "returns nothing"),
    ("cast(Pair, a).re", "cannot convert int8 to the struct 'Pair'", "Pair(...)"),
    ("cast(Other, p).word", "the struct 'Pair' to the struct 'Other'"),
    ("(a ? p : 0).re", "between the struct 'Pair' and an integer"),
    ("Pair(1).re", "2, not 1", "Pair(re, im)"),
    ("p.x", "no field 'x'", "re, im"),
    ("a.re", "'.re' needs a struct, not int8"),
]


def line_for(index):
    text = CASES[index][0]
    if not text.endswith(";"):
        text = f"HCL_STAGE(work) {{ HCL_DO(Y[0] = {text}); }}"
    return f"if (CASE == {index}) {{ {text} }}"


@functools.cache
def generator():
    lines = "\n".join(map(line_for, range(len(CASES))))
    return support.design(f"{DECLARATIONS}{lines}\nHCL_OUTPUT(Y);")


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case[0] for case in CASES])
def test_a_refusal_names_its_cause(index):
    generator().refuses("ir", f"CASE={index}", at=line_for(index), words=CASES[index][1:])


@pytest.mark.parametrize("interpreted", ["reference", "sim"])
@pytest.mark.parametrize("position", [-1, 29])
def test_a_bit_position_from_data_is_checked_in_the_run(interpreted, position):
    gen = support.design("""
        HCL_INPUT(P, hcl_int(8), 2);
        HCL_INPUT(word, hcl_uint(32));
        HCL_COMPUTE(B, hcl_uint(4), (i, 2)) { HCL_YIELD(bits(word, P[i], 4)); }
        HCL_OUTPUT(B);
    """)
    inputs = {"P": np.array([0, 28]), "word": np.uint32(0x90000005)}
    assert gen.run(interpreted, inputs, "B").tolist() == [5, 9]
    inputs["P"][1] = position
    words = ["out of range", "4 bits of uint32", "0 to 28"]
    gen.refuses("run", "--mode", interpreted, inputs=inputs, at="HCL_YIELD", words=words)


def test_a_bit_position_that_a_guard_keeps_in_range_needs_no_check():
    gen = support.design("""
        HCL_INPUT(word, hcl_uint(8));
        HCL_COMPUTE(B, hcl_uint(1), (i, 12)) {
            HCL_YIELD(i >= 2 && i < 10 ? bit(word, i - 2) : 0);
        }
        HCL_OUTPUT(B);
    """)
    expected = [0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0]
    assert gen.run("sim", {"word": np.uint8(0xC1)}, "B").tolist() == expected
    assert "assert" not in gen.ir()
