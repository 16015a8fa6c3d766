"""The ready-made Verilog units against the CPU, on a million edge-biased cases each.

Their parameters and latencies come from hcl/target/units.h, as they do in a design."""

import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest

import support

COUNT = 1_000_000
WIDE_COUNT = 10_000  # for what needs Python's integers
UNITS = sorted((support.ROOT / "hcl/emit/templates/verilog/units").glob("*.v"))
FLOAT = ("FLOAT", 32)

ON_FLOATS = {
    "ADD": operator.add,
    "SUB": operator.sub,
    "MUL": operator.mul,
    "DIV": operator.truediv,
    "SQRT": lambda a, _: np.sqrt(a),
    "FLOOR": lambda a, _: np.floor(a),
    "CEIL": lambda a, _: np.ceil(a),
    "MIN": lambda a, b: np.where(b < a, b, a),
    "MAX": lambda a, b: np.where(a < b, b, a),
}
COMPARISONS = {"EQ": operator.eq, "NE": operator.ne, "LT": operator.lt, "LE": operator.le}
# The integer's type, and its fraction bits.
TO_FLOAT = [
    (("INT", 32), 0),
    (("UINT", 64), 170),
    (("INT", 1), 0),
    (("INT", 16), 12),
    (("UINT", 40), -100),
    (("INT", 100), 140),
]
TO_INT = [
    (("INT", 32), 0, "TOWARD_ZERO"),
    (("UINT", 8), 0, "HALF_EVEN"),
    (("INT", 16), 8, "DOWN"),
    (("INT", 12), -3, "HALF_UP"),
    (("INT", 1), 0, "HALF_EVEN"),
    (("UINT", 64), 150, "HALF_UP"),
    (("INT", 100), 20, "DOWN"),
]
# The dividend's type, the divisor's and the result's.
DIVISIONS = [
    ("DIV", ("INT", 32), ("INT", 32), ("INT", 33)),
    ("MOD", ("INT", 16), ("INT", 9), ("INT", 9)),
    ("DIV", ("UINT", 8), ("INT", 20), ("INT", 9)),
    ("MOD", ("UINT", 13), ("UINT", 5), ("UINT", 5)),
    ("DIV", ("INT", 1), ("INT", 1), ("UINT", 1)),
    ("MOD", ("INT", 66), ("UINT", 65), ("INT", 66)),
]
# Operation, types of the operands and of the result, fraction bits, rounding.
CASES = [
    *[(op, FLOAT, FLOAT, FLOAT, 0, "DOWN") for op in ON_FLOATS],
    *[(op, FLOAT, FLOAT, ("UINT", 1), 0, "DOWN") for op in COMPARISONS],
    *[("TO_FLOAT", a, a, FLOAT, fraction, "DOWN") for a, fraction in TO_FLOAT],
    *[("TO_INT", FLOAT, FLOAT, *case) for case in TO_INT],
    *[(*case, 0, "DOWN") for case in DIVISIONS],
]

DESCRIBE = """
#include "hcl/target/units.h"
static void describe(hcl__op op, hcl__type a, hcl__type b, hcl__type y, int fraction,
                     hcl__rounding rounding) {
    hcl__ctx ctx = {0};
    hcl__node node = {.as.conversion = {fraction, rounding}};
    hcl__hw_unit unit = hcl__hw_unit_for(op, a);
    printf("%s|%d|%d|%s\\n", unit.module, unit.latency, hcl__ops[op].arity,
           hcl__unit_parameters(&ctx, op, a, b, y, &node));
    hcl__free_context(&ctx);
}
"""


def describe_units(folder):
    calls = ""
    for op, *types, fraction, rounding in CASES:
        words = ", ".join(f"hcl__scalar_type(HCL__{kind}, {bits})" for kind, bits in types)
        calls += f"describe(HCL__{op}, {words}, {fraction}, HCL__{rounding});\n"
    (folder / "describe.c").write_text(f"{DESCRIBE}int main(void) {{\n{calls}}}\n")
    support.succeed(
        support.CC, "-std=c11", f"-I{support.ROOT}", "describe.c", "-lm", "-odescribe", cwd=folder
    )
    return [line.split("|") for line in support.succeed(folder / "describe").stdout.splitlines()]


def count_of(case):
    return WIDE_COUNT if any(bits > 64 for _, bits in case[1:4]) else COUNT


def word_count(case):
    return (case[3][1] + 31) // 32


def top_module(units):
    """The operands are two floats, and then two integers of 128 bits."""
    text, at = "", 0
    for (module, latency, arity, parameters), case in zip(units, CASES, strict=True):
        _, a, b, y, *_ = case
        first, second = (0, 32) if a == FLOAT else (64, 192)
        clock = "clk" if count_of(case) == COUNT else "brief_clk"
        pins = f".a(operands[{first}+:{a[1]}]), .y(results[{at}+:{y[1]}])"
        pins += f", .b(operands[{second}+:{b[1]}])" if arity == "2" else ""
        pins += f", .clk({clock}), .en(en[0+:{latency}])" if int(latency) else ""
        text += f"{module} {f'#({parameters})' if parameters else ''} unit_{at} ({pins});\n"
        text += f"assign results[{at + y[1]}+:{-y[1] % 32}] = 0;\n" if y[1] % 32 else ""
        at += 32 * word_count(case)
    return f"""module units (input clk, brief_clk, input [95:0] en, input [319:0] operands,
        output [{at - 1}:0] results);\nwire unused = |en | |operands;\n{text}endmodule\n"""


def build_bench(folder):
    support.succeed("verilator", "--cc", "-Wall", "--top", "units", "units.v", *UNITS, cwd=folder)
    root = support.succeed("verilator", "--getenv", "VERILATOR_ROOT").stdout.strip()
    models = sorted(folder.glob("obj_dir/*.cpp"))
    fast = [support.ROOT / "tests/units_bench.cpp", *(p for p in models if "Slow" not in p.name)]
    slow = ["verilated.cpp", "verilated_threads.cpp", *(p for p in models if p not in fast)]
    flags = ["-w", "-pthread", "-Iobj_dir", f"-I{root}/include", f"-I{root}/include/vltstd"]
    for name, paths, level in [("fast", fast, "-O1"), ("slow", slow, "-O0")]:
        (folder / f"{name}.cpp").write_text("".join(f'#include "{path}"\n' for path in paths))
        support.succeed("g++", *flags, level, "-c", f"{name}.cpp", cwd=folder)
    support.succeed("g++", "fast.o", "slow.o", "-pthread", "-o", "bench", cwd=folder)


def patterns(rng, bits):
    """Random bits, runs of ones, single ones, and the neighbours of those."""

    def ones():
        return ~np.uint64(0) >> rng.integers(64 - bits, 64, COUNT).astype(np.uint64)

    noise = rng.integers(0, 2**bits, COUNT, dtype=np.uint64)
    kinds = [noise, noise, noise & ones(), noise & ~ones(), noise | ones(), ones() ^ ones()]
    kinds += [ones() + np.uint64(1), noise & np.uint64(0), ~(noise & ones())]
    values = np.choose(rng.integers(0, len(kinds), COUNT), kinds)
    values += rng.choice([0, 0, 0, 0, 1, -1], COUNT).astype(np.uint64)
    return values & np.uint64(2**bits - 1)


def floats(rng):
    """Pairs whose sums cancel, and whose products and quotients lie at either end of the range."""
    first = np.choose(
        rng.integers(0, 4, COUNT),
        [
            rng.integers(0, 256, COUNT),
            rng.integers(0, 256, COUNT),
            rng.integers(115, 162, COUNT),
            rng.choice([0, 0, 0, 1, 2, 126, 127, 253, 254, 255], COUNT),
        ],
    )
    near, below = rng.integers(-2, 3, COUNT), rng.integers(-27, 3, COUNT)
    related = [first + near, first + below, 127 - first + below, first + 127 - below]
    related += [381 - first + near, first - 127 + near, *[rng.permutation(first)] * 3]
    second = np.choose(rng.integers(0, len(related), COUNT), related).clip(0, 255)
    digits = patterns(rng, 23).astype(np.int64)
    others = np.where(rng.random(COUNT) < 0.2, digits + near, patterns(rng, 23).astype(np.int64))
    return [
        (rng.integers(0, 2, COUNT) << 31 | e << 23 | m & 0x7FFFFF).astype(np.uint32).view("f4")
        for e, m in [(first, digits), (second, others)]
    ]


def integers(rng):
    low = patterns(rng, 64)
    extended = (low.view(np.int64) >> 63).view(np.uint64)
    return np.stack([low, np.where(rng.random(COUNT) < 0.5, extended, patterns(rng, 64))], axis=1)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """The floats, the integers, and each unit's results."""
    support.need_verilator()
    folder = tmp_path_factory.mktemp("units")
    units = describe_units(folder)
    (folder / "units.v").write_text(top_module(units))
    build_bench(folder)
    rng = np.random.default_rng(1)
    reals, wholes = floats(rng), [integers(rng), integers(rng)]
    columns = [column.view(np.uint32).reshape(COUNT, -1) for column in [*reals, *wholes]]
    np.hstack(columns).tofile(folder / "operands")
    plan = [[u[1], count_of(c)] * word_count(c) for u, c in zip(units, CASES, strict=True)]
    support.succeed("./bench", "operands", "results", *itertools.chain(*plan), cwd=folder)
    sizes = np.cumsum([count_of(case) * word_count(case) for case in CASES])
    results = np.split(np.fromfile(folder / "results", np.uint32), sizes[:-1])
    (folder / "results").unlink()
    return reals, wholes, dict(zip(CASES, results, strict=True))


def values_of(words, kind, bits):
    """Python's integers for a sample, if they are wide, and else the CPU's long doubles."""
    if bits > 64:
        values = support.from_words(np.array(words[:WIDE_COUNT]), False) % 2**bits
        return values - (values >> bits - 1 << bits) if kind == "INT" else values
    aligned = words[:, 0] << np.uint64(64 - bits)
    return ((aligned.view(np.int64) if kind == "INT" else aligned) >> 64 - bits).astype("g")


def nearest_float(value):
    if not value:
        return 0.0
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    step = Fraction(2) ** max(exponent - 23, -149)
    return math.copysign(round(value / step) * step, value)


def to_int(reals, kind, bits, fraction, rounding):
    scaled = np.nan_to_num(reals.astype("g") * np.longdouble(2) ** fraction)
    floor = np.floor(scaled)
    rounded = {
        "DOWN": floor,
        "TOWARD_ZERO": np.trunc(scaled),
        "HALF_EVEN": np.rint(scaled),
        "HALF_UP": floor + (scaled >= floor + 0.5) * (scaled != floor),
    }[rounding]
    least = -(2 ** (bits - 1)) if kind == "INT" else 0
    if bits > 64:
        sample = rounded[:WIDE_COUNT].clip(-1e60, 1e60).astype(float)
        return np.array([min(max(int(v), least), least + 2**bits - 1) for v in sample], object)
    return rounded.clip(np.longdouble(least), np.longdouble(least) + np.longdouble(2) ** bits - 1)


def divide(op, a, b):
    quotient = abs(a) // np.where(b == 0, 1, abs(b)) * np.where((a < 0) == (b < 0), 1, -1)
    return np.where(b == 0, 0, quotient if op == "DIV" else a - quotient * b)


def expectation(case, reals, wholes):
    op, a, b, y, fraction, rounding = case
    if op == "TO_INT":
        return to_int(reals[0], *y, fraction, rounding)
    if a == FLOAT:
        return {**ON_FLOATS, **COMPARISONS}[op](*reals)
    left = values_of(wholes[0], *a)
    if op != "TO_FLOAT":
        right = values_of(wholes[1], *b)
        return divide(op, *[v if a[1] > 64 else v.astype(np.int64) for v in (left, right)])
    if a[1] > 64:
        return np.array([nearest_float(Fraction(v, 2**fraction)) for v in left], "f4")
    return (left / np.longdouble(2) ** fraction).astype("f4")


def name_of(case):
    op, a, _, y, *_ = case
    return f"{op}-{a[0]}{a[1]}-{y[0]}{y[1]}".lower()


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_unit_agrees_with_the_cpu(simulated, case):
    reals, wholes, results = simulated
    halves = np.zeros((count_of(case), 4), np.uint32)
    halves[:, : word_count(case)] = results[case].reshape(word_count(case), -1).T
    words = halves.view(np.uint64)
    with np.errstate(all="ignore"):
        expected = expectation(case, reals, wholes)
    if case[3] == FLOAT:
        got = halves[:, 0].view("f4")
        agrees = (got.view("u4") == expected.view("u4")) | (np.isnan(got) & np.isnan(expected))
    else:
        got = values_of(words, *case[3])
        agrees = got == expected
    assert len(agrees) == count_of(case)
    operands = reals if case[1] == FLOAT else wholes
    wrong = np.flatnonzero(~agrees)
    assert not [(operands[0][i], operands[1][i], got[i], expected[i]) for i in wrong[:5]]


def test_the_cases_reach_every_class_of_float(simulated):
    (a, b), *_ = simulated
    with np.errstate(all="ignore"):
        for values in (a, a + b, a * b, a / b):
            subnormal = (abs(values) < np.finfo("f4").tiny) & (values != 0)
            classes = [subnormal, np.isnan(values), np.isinf(values), values == 0]
            assert all(np.count_nonzero(members) > 2000 for members in classes)
