"""The printed Verilog is exact at every width and sign, against Python's integers.

Each case is an expression that runs on every pair of its operands' extreme values."""

import functools
import itertools
import re

import pytest

import support
import test_vitis_values as values
import verilog


def needs_no_large_unit(case):
    """The units have tests of their own, and long dividers are slow to build."""
    return "f64" not in case[:3] and not (re.search("[/%]", case[3]) and int(case[0][1:]) > 16)


CASES = {name: case for name, case in values.CASES.items() if needs_no_large_unit(case)} | {
    "quotient_of_mixed_signs": ("s9", "u7", "s10", "a / b", values.truncated),
    "remainder_of_mixed_signs": ("u9", "s5", "s10", "a % b", values.remainder),
    "below_a_power_of_two": (
        "u9",
        "u9",
        "u2",
        "(a < 8) + 2 * (b <= 255)",
        lambda a, b: (a < 8) + 2 * (b <= 255),
    ),
    "above_a_power_of_two": (
        "u9",
        "u9",
        "u2",
        "(a > 1) + 2 * (b >= 256)",
        lambda a, b: (a > 1) + 2 * (b >= 256),
    ),
    "beside_a_power_of_two": (
        "u9",
        "s9",
        "u2",
        "(a <= 2) + 2 * (b < 2)",
        lambda a, b: (a <= 2) + 2 * (b < 2),
    ),
    "middle_bits_of_a_sum": (
        "s20",
        "u9",
        "s5",
        "(a + b) >> 7",
        lambda a, b: support.wrap(a + b >> 7, 5),
    ),
    "middle_bits_of_a_choice": (
        "s20",
        "s30",
        "s9",
        "max(a, b) >> 14",
        lambda a, b: support.wrap(max(a, b) >> 14, 9),
    ),
    "signed_shift_in_a_sum": ("s12", "u3", "s14", "(a >> b) + b", lambda a, b: (a >> b) + b),
    "low_bits_of_a_shift": ("s40", "u6", "s4", "a >> b", lambda a, b: support.wrap(a >> b, 4)),
    "wrapped_twice": (
        "s12",
        "s3",
        "s16",
        "cast(hcl_int(5), a) - cast(hcl_uint(7), b)",
        lambda a, b: support.wrap(a, 5) - b % 128,
    ),
    "negative_constants": (
        "u8",
        "s8",
        "s16",
        "-3 * a + (b ^ -6) - 300",
        lambda a, b: -3 * a + (b ^ -6) - 300,
    ),
    "wide_signed_product": (
        "s1024",
        "s1024",
        "s1024",
        "(a * b) >> 1024",
        lambda a, b: a * b >> 1024,
    ),
    "wide_signed_shift": ("s700", "u10", "s700", "a >> b", lambda a, b: a >> b),
    "wide_signed_order": ("s700", "s600", "s700", "min(a, b)", min),
    "shift_count_past_64_bits": ("s20", "u70", "s20", "a >> b", lambda a, b: a >> min(b, 20)),
    "sign_of_a_float": ("f32", "u1", "u1", "bitcast(hcl_uint(32), -abs(a)) >> 31", lambda a, b: 1),
    "double_constant": (
        "f64",
        "u1",
        "u64",
        "bitcast(hcl_uint(64), b ? abs(a) : -2.5) >> 63",
        lambda a, b: 1 - b,
    ),
}


def operands(case):
    return list(itertools.product(*map(values.samples, CASES[case][:2])))


@functools.cache
def generator():
    """One pipeline, so that a run is short."""
    tensors, stores = [], []
    for case, (a, b, result, expression, _) in CASES.items():
        tensors += [
            f"HCL_INPUT({case}_a, {values.c_type(a)}, {values.COUNT});",
            f"HCL_INPUT({case}_b, {values.c_type(b)}, {values.COUNT});",
            f"HCL_TENSOR({case}, {values.c_type(result)}, {values.COUNT}); HCL_OUTPUT({case});",
        ]
        stores += [
            f"HCL_DO({case}[i] = " + re.sub(r"\b[ab]\b", rf"{case}_\g<0>[i]", expression) + ");"
        ]
    loop = [f"HCL_STAGE(all) {{ HCL_FOR((i, {values.COUNT})) {{", *stores, "} }"]
    return support.design("\n".join([*tensors, *loop, 'hcl_pipeline(all, "i", .ii = 1);']))


@functools.cache
def results():
    inputs = {}
    for case, types in CASES.items():
        for letter, column, name in zip(
            "ab", zip(*operands(case), strict=True), types, strict=False
        ):
            inputs[f"{case}_{letter}"] = values.to_array(column, name)
    return dict(zip(CASES, verilog.in_verilator(generator(), inputs, CASES), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_the_kernel_agrees_with_python(case):
    *_, result, _, meaning = CASES[case]
    got = results()[case]
    if result[0] != "f" and int(result[1:]) > 64:
        got = support.from_words(got, result[0] == "s")
    for (a, b), value in zip(operands(case), got.tolist(), strict=True):
        assert value == meaning(a, b), f"a = {a}, b = {b}"


def test_that_kernel_is_clean(tmp_path):
    assert "$signed(" in verilog.clean_kernel(generator(), tmp_path)
