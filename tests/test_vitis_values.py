"""The compiled kernel is exact where C++ or AMD's headers, used plainly, would not be.

Each case is an expression, the types of its operands, and Python's version of it. It runs on every
pair of their extreme values."""

import functools
import itertools
import math
import re
import struct
from fractions import Fraction

import numpy as np
import pytest

import kernels
import support

COUNT = 18 * 18


def truncated(a, b):
    return int(Fraction(a, b)) if b else 0


def remainder(a, b):
    return a - truncated(a, b) * b if b else 0


def single(value):
    """An exact number, rounded once to 24 bits."""
    value = Fraction(value)
    if not value:
        return 0.0
    length = abs(value.numerator).bit_length() - value.denominator.bit_length() + 1
    unit = Fraction(2) ** max(length - 24, -149)
    rounded = round(value / unit) * unit
    return float(rounded) if abs(rounded) < 2**128 else math.inf if value > 0 else -math.inf


def saturated(real, name, rounding, scale=1):
    low, high = limits(name)
    if not math.isfinite(real):
        return 0 if math.isnan(real) else low if real < 0 else high
    return min(max(rounding(Fraction(real) * scale), low), high)


def half_up(value):
    return math.floor(value + Fraction(1, 2))


def raw(fixed, expression):
    """The scaled integer of a fixed-point result."""
    return f"bitcast(hcl_int(12), cast({fixed}, {expression}))"


# name: (type of a, type of b, type of the result, expression, meaning)
CASES = {
    "less_than_unsigned_32": ("s5", "u32", "u1", "a < b", lambda a, b: a < b),
    "less_than_unsigned_40": ("s8", "u40", "u1", "b <= a", lambda a, b: b <= a),
    "less_in_c_types": ("s32", "u32", "u1", "a < b", lambda a, b: a < b),
    "equal_at_64": ("s64", "u64", "u1", "a == b", lambda a, b: a == b),
    "equal_beyond_64": ("s7", "u70", "u1", "a != b", lambda a, b: a != b),
    "quotient_of_mixed_signs": ("s64", "u64", "s65", "a / b", truncated),
    "remainder_of_mixed_signs": ("u64", "s9", "s65", "a % b", remainder),
    "most_negative_by_minus_one": ("s32", "s32", "s33", "a / b", truncated),
    "most_negative_remainder": ("s64", "s64", "s64", "a % b", remainder),
    "wide_remainder": ("u100", "u80", "u80", "a % b", remainder),
    "wide_quotient": ("s100", "s80", "s101", "a / b", truncated),
    "wide_by_a_constant": ("s100", "u1", "s100", "a / 10", lambda a, b: truncated(a, 10)),
    "wide_truth": ("u100", "s8", "s8", "a ? b : 1", lambda a, b: b if a else 1),
    "wide_not": ("u100", "s70", "u1", "!a || !b", lambda a, b: not a or not b),
    "wide_to_double": ("s100", "u1", "f64", "a", lambda a, b: float(a)),
    "wide_to_single": ("u200", "u1", "f32", "a", lambda a, b: single(a)),
    "single_rounds_once": ("u64", "u1", "f32", "a", lambda a, b: single(a)),
    "to_subnormal": (
        *("s200", "u1", "f32", "bitcast(hcl_fixed(200, 190), a)"),
        lambda a, b: single(Fraction(a, 2**190)),
    ),
    "small_negative_to_integer": ("f32", "u1", "s5", "a", lambda a, b: saturated(a, "s5", int)),
    "float_to_unsigned": ("f64", "u1", "u64", "a", lambda a, b: saturated(a, "u64", int)),
    "float_to_wide": ("f64", "u1", "s100", "a", lambda a, b: saturated(a, "s100", int)),
    "float_to_one_bit": ("f32", "u1", "s1", "a", lambda a, b: saturated(a, "s1", int)),
    "float_to_fixed_floors": (
        *("f32", "u1", "s12", raw("hcl_fixed(12, 4)", "a")),
        lambda a, b: saturated(a, "s12", math.floor, 16),
    ),
    "float_rounds_half_up": (
        *("f64", "u1", "s12", raw("hcl_round(hcl_fixed(12, 0))", "a")),
        lambda a, b: saturated(a, "s12", half_up),
    ),
    "float_rounds_half_even": (
        *("f32", "u1", "s12", raw("hcl_round_even(hcl_fixed(12, 0))", "a")),
        lambda a, b: saturated(a, "s12", round),
    ),
    "integer_over_fixed": (
        *("s8", "s8", "s16", "div(hcl_int(16), a, bitcast(hcl_fixed(8, 4), b))"),
        lambda a, b: 16 * a // b if b else 0,
    ),
    "fraction_to_integer": (
        *("s8", "u1", "s8", "bitcast(hcl_fixed(8, 8), a)"),
        lambda a, b: a >> 8,
    ),
    "one_signed_bit": ("s1", "u1", "s3", "(a == 1) + a * b", lambda a, b: a * b),
    "one_unsigned_bit_wraps": ("u8", "u1", "u8", "cast(hcl_uint(1), a)", lambda a, b: a & 1),
    "one_shifted_far": ("u1", "u6", "u64", "1 << b", lambda a, b: 1 << b),
    "shift_keeps_bits": ("s9", "u7", "s136", "a << b", lambda a, b: a << b),
    "shift_past_the_width": ("s32", "u8", "s32", "a >> b", lambda a, b: a >> b),
    "shift_count_past_32_bits": ("s70", "u40", "s70", "a >> b", lambda a, b: a >> min(b, 70)),
    "arms_of_two_types": ("s5", "u33", "s34", "a < 0 ? a + a : b", lambda a, b: [b, a + a][a < 0]),
    "extreme_of_two_types": ("s5", "u64", "s65", "min(a, b)", min),
    "product_of_shorts": ("u16", "u16", "u32", "a * b", lambda a, b: a * b),
    "product_of_longs": ("s64", "u64", "s128", "a * b", lambda a, b: a * b),
    "difference_of_unsigned": ("u32", "u32", "s33", "a - b", lambda a, b: a - b),
    "negated": ("s32", "u64", "s66", "-a + -b", lambda a, b: -a - b),
    "magnitude": ("s32", "s64", "u65", "abs(a) + abs(b)", lambda a, b: abs(a) + abs(b)),
    "bits_of_mixed_signs": ("s8", "u32", "s33", "a ^ b", lambda a, b: a ^ b),
    "wide_popcount": ("u100", "u1", "u7", "popcount(a)", lambda a, b: a.bit_count()),
    "widest_intermediate": (
        *("u1024", "u1024", "u1024", "(a * a * b * b) >> 3072"),
        lambda a, b: (a * a * b * b) >> 3072,
    ),
}

REALS = [0, -0.0, -0.25, -1e-30, 0.5, -0.5, 1.5, -1.5, 2.5, -2.75, 15.99, -16.5, 2.0**63, 2.0**64]
REALS += [-(2.0**99), math.inf, -math.inf, math.nan]

# ap_int divides the first of these by the second wrongly.
AWKWARD = [0xFFFFFFFFFFFFFFFFFFFECAE66, 2**80 - 1, 2**64, 2**32, 2**63 + 2**39 + 1, 3 << 40, 2**31]


def limits(name):
    bits = int(name[1:])
    return (0, 2**bits - 1) if name[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def samples(name):
    if name[0] == "f":
        return [struct.unpack("f", struct.pack("f", real))[0] for real in REALS]
    low, high = limits(name)
    values = [0, 1, -1, 2, 7, -3, low, low + 1, high, high - 1, high // 3, *AWKWARD]
    return [(value - low) % (high - low + 1) + low for value in values]


def c_type(name):
    return f"hcl_{dict(s='int', u='uint', f='float')[name[0]]}({name[1:]})"


def to_array(values, name):
    if name[0] != "f" and int(name[1:]) > 64:
        return support.to_words(values, int(name[1:]))
    return np.array(values, dtype={"s": np.int64, "u": np.uint64, "f": np.float64}[name[0]])


def operands(case):
    return list(itertools.product(samples(CASES[case][0]), samples(CASES[case][1])))


@functools.cache
def generator():
    lines = []
    for case, (a, b, result, expression, _) in CASES.items():
        expression = re.sub(r"\b[ab]\b", rf"{case}_\g<0>[i]", expression)
        lines += [f"HCL_INPUT({case}_a, {c_type(a)}, {COUNT});"]
        lines += [f"HCL_INPUT({case}_b, {c_type(b)}, {COUNT});"]
        lines += [f"HCL_COMPUTE({case}, {c_type(result)}, (i, {COUNT})) HCL_YIELD({expression});"]
        lines += [f"HCL_OUTPUT({case});"]
    return support.design("\n".join(lines))


@functools.cache
def results():
    inputs = {}
    for case, types in CASES.items():
        for letter, values, name in zip(
            "ab", zip(*operands(case), strict=True), types, strict=False
        ):
            inputs[f"{case}_{letter}"] = to_array(values, name)
    return dict(zip(CASES, generator().run("sw_emu", inputs, CASES), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_the_kernel_agrees_with_python(case):
    *_, result, _, meaning = CASES[case]
    got = results()[case]
    if result[0] != "f" and int(result[1:]) > 64:
        got = support.from_words(got, result[0] == "s")
    for (a, b), value in zip(operands(case), got.tolist(), strict=True):
        assert value == meaning(a, b), f"a = {a}, b = {b}"


def test_that_kernel_gives_no_warning_and_raises_the_width_limit():
    kernel = generator().kernel()
    kernels.assert_clean(kernel)
    assert re.search(r"#define AP_INT_MAX_W 4096\n\n#include <ap_int.h>", kernel)


def test_floats_are_not_fused_even_where_the_compiler_is_told_to():
    kernel = support.design("""
        HCL_INPUT(A, hcl_float(32), 4);
        HCL_COMPUTE(B, hcl_float(32), (i, 2)) { HCL_YIELD(A[i] * A[i + 1] + A[i + 2]); }
        HCL_OUTPUT(B);
    """).kernel()
    machine = support.succeed(support.need_tool("g++"), "-dumpmachine").stdout
    options = ["-S", "-ffp-contract=fast", *(["-mfma"] if "x86" in machine else [])]
    unguarded = re.sub(r"#pragma (GCC|STDC).*", "", kernel)
    assert "fmadd" in kernels.compile_strictly(unguarded, *options).read_text()
    assert "fmadd" not in kernels.compile_strictly(kernel, *options).read_text()


FORMATS = [
    "%d",
    "%+6d",
    "%-5d|",
    "%.0d",
    "% 040i",
    "%u",
    "%#x",
    "%#034X",
    "%#o",
    "%-+ 0#9.3x",
    "%.2f",
]


SPEAKING_CALLS = r"""
    HCL_DEF(say, hcl_int(9)) { HCL_ARG(a, hcl_int(9)); HCL_PRINT("<%d>", a); HCL_RETURN(a); }
    HCL_PRINT("%d %d\n", say(1) - say(2), say(3) > 0 ? say(4) * say(5) : say(6));
"""


def test_prints_say_what_the_interpreter_says(tmp_path):
    types = ["hcl_int(5)", "hcl_uint(64)", "hcl_int(40)", "hcl_int(100)", "hcl_fixed(90, 7)"]
    lines = []
    for k, name in enumerate(types):
        values = ", ".join([f"A{k}[i]"] * len(FORMATS))
        lines += [f"HCL_INPUT(A{k}, {name}, 4);"]
        lines += [f'{{ HCL_FOR((i, 4)) HCL_PRINT("{" ".join(FORMATS)}\\n", {values}); }}']
    lines += [r'HCL_PRINT("100%% \"?\?/\\ %c %g\n", A0[0] + 65, cast(hcl_float(32), A0[1]));']
    generator = support.design(SPEAKING_CALLS + "\n".join(lines))
    inputs = {f"A{k}": np.array([0, 9, 15, 1 if k == 1 else -11]) for k in range(len(types))}
    inputs["A3"] = support.to_words([0, 2**99 - 1, -(2**99), -11], 100)
    words = support.save_inputs(inputs, tmp_path)
    said = [generator.succeeds("run", "--mode", m, *words).stdout for m in ["reference", "sw_emu"]]
    assert said[0] == said[1]
    assert said[1].startswith("<1><2><3><4><5>-1 20\n")
    assert f"{-(2**99)} " in said[1] and f" {2**99 - 1:#x} " in said[1]
    assert said[1].endswith('100% "??/\\ A 9\n')
    kernels.assert_clean(generator.kernel())
