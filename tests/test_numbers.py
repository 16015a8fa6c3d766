"""Each number rule on values chosen by hand, in every mode.

The cases of a group share one design, so that each group needs one compiled kernel.
"""

import math
from fractions import Fraction

import numpy as np
import pytest

import support
from number_rules import Exact, Float, quotient, same

S8, S32, S128, U8 = Exact(8), Exact(32), Exact(128), Exact(8, False)
F32, F64, Q = Float(32), Float(64), Exact(40, True, 16)
NAN, INF = math.nan, math.inf


def s(bits, **rules):
    return Exact(bits, **rules)


def u(bits, **rules):
    return Exact(bits, False, **rules)


def fix(bits, fraction, **rules):
    return Exact(bits, True, fraction, **rules)


def case(text, kind, expected, **operands):
    """`text` is an expression, or statements that end with one. Operands are (type, value)."""
    return text, kind, expected, operands


SLICES = [0x8000001, 0xFEDCBA9, 0xA5A5A5A, 0xC000003]
FIELDS = "HCL_VAR(w, hcl_uint(112), 0);" + "".join(
    f"HCL_DO(bits(w, {28 * k}, 28) = {name});" for k, name in enumerate("abcd")
)
FIELD_OPERANDS = {name: (u(28), value) for name, value in zip("abcd", SLICES, strict=True)}

EXACT = [
    # Types grow, and mixed signs lose nothing.
    case("a + b", S128, 2**64 - 129, a=(S8, -128), b=(u(64), 2**64 - 1)),
    case("a - b", S32, -255, a=(U8, 0), b=(U8, 255)),
    case("a * b", s(129), (2**64 - 1) ** 2, a=(u(64), 2**64 - 1), b=(u(64), 2**64 - 1)),
    case("-a", S128, 2**63, a=(s(64), -(2**63))),
    case("abs(a)", S128, 2**31, a=(S32, -(2**31))),
    case("a * a >> 1023", u(1024), 2**1023, a=(s(1024), -(2**1023))),
    case("a + b", Q, 99.625, a=(S8, 100), b=(fix(4, 3), -0.375)),
    case("a * 4", S32, 8192, a=(fix(4, -10), 2048)),
    case("a < b", U8, 1, a=(S8, -1), b=(u(32), 1)),
    case("a < b", U8, 1, a=(S8, -1), b=(u(100), 1)),
    case("a == b", U8, 0, a=(s(64), -1), b=(u(64), 2**64 - 1)),
    case("a == 1", U8, 0, a=(s(1), -1)),
    case("!a", U8, 0, a=(u(100), 2**80)),
    case("min(a, b)", S128, -1, a=(S8, -1), b=(u(70), 5)),
    case("clamp(a, -3, 2.5)", Q, 2.5, a=(S8, 9)),
    # A choice keeps the fraction of one side and the range of the other.
    case("c < 3 ? p : q", fix(24, 7), 8000, c=(U8, 2), p=(s(14), 8000), q=(fix(12, 7), -2.375)),
    case("c < 3 ? p : q", fix(24, 7), -2.375, c=(U8, 3), p=(s(14), 8000), q=(fix(12, 7), -2.375)),
    # Narrowing floors and wraps, unless the type says otherwise.
    case("a", fix(18, 11), -37, a=(s(7), -37)),
    case("bitcast(hcl_int(18), cast(hcl_fixed(18, 11), a))", S32, -75776, a=(s(7), -37)),
    case("a", fix(10, 6), -5, a=(s(7), 11)),
    case("a", S8, -1, a=(fix(8, 8), -0.25)),
    case("a", u(1), 0, a=(U8, 2)),
    case("a", s(8, saturates=True), 127, a=(u(100), 2**99)),
    case("a", u(8, saturates=True), 0, a=(S8, -1)),
    case("a", s(8, rounding="round"), -2, a=(Q, -2.5)),
    case("a", s(8, rounding="round"), 3, a=(Q, 2.5)),
    case("a", s(8, rounding="round_even"), 2, a=(Q, 2.5)),
    case("a", s(8, rounding="round_even"), -4, a=(Q, -3.5)),
    case("a", s(8, rounding="round"), -128, a=(Q, 127.5)),
    case("a", s(8, rounding="round", saturates=True), 127, a=(Q, 127.5)),
    # Division truncates, and a zero divisor gives 0.
    *[
        case(text, S32, expected, a=(S32, a), b=(S32, b))
        for a, b, q, r in [(-7, 3, -2, -1), (7, -3, -2, 1), (-7, -3, 2, -1), (7, 3, 2, 1)]
        for text, expected in [("a / b", q), ("a % b", r), (f"{a} / {b}", q), (f"{a} % {b}", r)]
    ],
    case("ramp[a / b + 4]", S32, 20, a=(S8, -7), b=(S8, 3)),
    case("ramp[a % 3 + 4]", S32, 30, a=(S8, -7)),
    case("sum((r, 8), ramp[(r - 7) / 3 + 2] * a)", S32, 90, a=(S8, 1)),
    case("a / b", S32, 0, a=(S32, 7), b=(S32, 0)),
    case("a % b", S32, 0, a=(S32, 7), b=(S32, 0)),
    case("a / b", S128, 2**63, a=(s(64), -(2**63)), b=(S8, -1)),
    case("a / b", S128, -2, a=(s(64), -7), b=(u(64), 3)),
    case(
        "a % b",
        S128,
        0xFFFFFFFFFFFFFFFCAE65,
        a=(u(100), 0xFFFFFFFFFFFFFFFFFFFECAE66),
        b=(u(100), 0xFFFFFFFFFFFFFFFFFFFF),
    ),
    case("a / b", Q, -0.25, a=(fix(8, 2), -1), b=(S8, 3)),
    case("a / b", Q, 2.5, a=(fix(8, 2), 1), b=(fix(8, 3), 0.375)),
    case("a % b", Q, -0.25, a=(fix(8, 2), -1), b=(fix(8, 3), 0.375)),
    case("div(hcl_fixed(16, 4), 100, b)", Q, 33.3125, b=(fix(8, 4), 3)),
    case("div(hcl_int(8), a, 2)", S8, -4, a=(S8, -7)),
    case("div(hcl_round_even(hcl_int(8)), a, 2)", S8, 2, a=(S8, 5)),
    case("div(hcl_round_even(hcl_int(8)), a, 100)", S8, 3, a=(S32, 251)),
    case("div(hcl_float(32), a, 3)", F32, 1 / 3, a=(S8, 1)),
    case("div(hcl_float(32), 1, b)", F32, 0, b=(S8, 0)),
    # Shifts.
    case("1 << n", S128, 2**100, n=(u(7), 100)),
    case("a >> 1", Q, -0.25, a=(fix(8, 2), -0.25)),
    case("a >> n", S32, -1, a=(S32, -5), n=(u(64), 2**63)),
    case("n >= 0 ? a << n : a >> -n", S32, 5, a=(S8, 20), n=(s(4), -2)),
    case("sum((r, 4), (c, r), a << (r - c - 1))", S32, 11, a=(S8, 1)),
    # Bits.
    case("~a", S32, -256, a=(U8, 255)),
    case("a & b", S128, 2**70, a=(S8, -2), b=(u(80), 2**70 + 1)),
    case("popcount(a)", U8, 70, a=(s(70), -1)),
    case("popcount(a ^ b)", U8, 7, a=(U8, 255), b=(u(3), 4)),
    case("concat(a, b, a)", S32, 0xF02F, a=(s(4), -1), b=(U8, 2)),
    case("bits(w, 4, 8)", S32, 243, w=(u(21), 0xF30)),
    case("bit(w, 11)", S32, 1, w=(u(21), 0xF30)),
    case("bit(w, n)", S32, 1, w=(S8, -128), n=(S32, 7)),
    case("bits(a - 1, 60, 8)", S32, 255, a=(U8, 0)),
    case("HCL_VAR(v, hcl_int(8), a); HCL_DO(bit(v, n) = 3); v", S32, -127, a=(S8, 1), n=(U8, 7)),
    *[
        case(FIELDS + text, S32, SLICES[k], **FIELD_OPERANDS)
        for k in range(4)
        for text in [f"bits(w, {28 * k}, 28)", f"w >> {28 * k} & 0xfffffff"]
    ],
    case("bitcast(hcl_uint(48), Pair(a, 1))", S128, 0x3F800000FF80, a=(Q, -0.5)),
    case("HCL_VAR(v, Pair, Pair(1, 2)); HCL_DO(v.re = a); v.re + v.im", F32, 1.5, a=(Q, -0.5)),
    # Literals.
    case("0x10 + 010 + 0b10 + 10uLL", S32, 36),
    case("-1 < 1u", U8, 1),
    case("340282366920938463463374607431768211456 >> 2", S128, 2**126),
    case("0x1.8p1 + .5 + 1e1 + 25e-2f", Q, 13.75),
    # A guard makes an access legal.
    case("n < 8 ? ramp[n] : -1", S32, -1, n=(U8, 200)),
    case("n < 8 && ramp[n] > 0", S32, 0, n=(U8, 200)),
    case("n >= 8 || ramp[n] > 0", S32, 1, n=(U8, 200)),
    # Reductions accumulate exactly, and narrow once.
    case("sum((k, 5), a * b)", fix(16, 8), 0.9375, a=(fix(16, 8), 0.25), b=(fix(16, 8), 0.75)),
    case("sum((k, 4), a * a)", fix(8, 4), 0.0625, a=(fix(8, 4), 0.125)),
    case("sum((k, 4), k < 2 ? a : -a)", s(8, saturates=True), 0, a=(S8, 100)),
    case("sum((k, n), 7)", S32, 0, n=(u(2), 0)),
    case("prod((k, n), a)", Q, 1, n=(u(2), 0), a=(fix(8, 2), 1.5)),
    case("prod((k, n), a)", Q, 2.25, n=(u(2), 2), a=(fix(8, 2), 1.5)),
    case("argmin((k, 2, 8), k % n)", S32, 3, n=(U8, 3)),
    case("argmax((k, 8), k % n)", S32, 2, n=(U8, 3)),
]

REAL = [
    # A real in the source takes the type that it meets.
    case("a * 0.1", F64, float(np.float32(3) * np.float32(0.1)), a=(F32, 3)),
    case("a * 0.1", F64, 3 * 0.1, a=(F64, 3)),
    case("a * 0.1f", F64, 3 * float(np.float32(0.1)), a=(F64, 3)),
    case("a * (1.0 / 3)", F64, 2 * (1 / 3), a=(F64, 2)),
    case("a * sqrt(2.0)", F64, 3 * math.sqrt(2), a=(F64, 3)),
    case("a * 0.75", Q, -2.25, a=(S8, -3)),
    case("a < 2.5", U8, 1, a=(S8, 2)),
    case("0.7", fix(8, 4), 0.6875),
    case("0.73", fix(8, 4), 0.75),
    case("-2.7", S8, -3),
    case("2.5", S8, 2),
    case("2.5", s(8, rounding="round"), 3),
    case("1.0", fix(8, 7), 127 / 128),
    case("c ? 0.73 : -1", fix(8, 4), 0.75, c=(U8, 1)),
    case("HCL_LET(v, c ? 0.73 : -0.1); v", fix(8, 4), -0.125, c=(U8, 0)),
    case("9007199254740993 + 0.5", fix(60, 1), Fraction(2**54 + 3, 2)),
    # Floats: in the order written, never contracted, at the widest width present.
    case("a + b - a", F32, 0, a=(F32, 2**25), b=(F32, 1)),
    case("a * a - b", F64, 0, a=(F64, 1 + 2**-30), b=(F64, 1 + 2**-29)),
    case("a + b", F64, 2**25 + 1, a=(F32, 2**25), b=(F64, 1)),
    case("a + b", F64, 2**24, a=(F32, 0), b=(S32, 2**24 + 1)),
    case("a + 0", F32, 0.0, a=(F32, -0.0)),
    case("a / 0", F32, -INF, a=(F32, -1)),
    case("min(a, b)", F32, NAN, a=(F32, NAN), b=(F32, 1)),
    case("max(b, a)", F32, 1, a=(F32, NAN), b=(F32, 1)),
    case("!(a >= 0) && !(a < 0) && a", U8, 1, a=(F32, NAN)),
    case("a", F64, 2.0**99, a=(u(100), 2**99 + 1)),
    case("a", F32, 2.0**80 + 2.0**57, a=(u(100), 2**80 + 2**56 + 1)),
    case("sum((k, 5), a * b)", F32, 0.9375, a=(F32, 0.25), b=(F32, 0.75)),
    case("sum((k, 3), k ? b : a)", F64, 2**24, a=(F32, 2**24), b=(F32, 1)),
    case("floor(a) * ceil(a)", F32, 6, a=(F32, -2.5)),
    # A float always saturates on its way to an integer or fixed point.
    case("a", S8, -2, a=(F32, -2.75)),
    case("a", S8, 0, a=(F32, -0.25)),
    case("a", s(70), 0, a=(F64, -0.25)),
    case("a", fix(8, 0), -3, a=(F32, -2.25)),
    case("a", fix(8, 1), -2.5, a=(F32, -2.25)),
    case("a", s(8, rounding="round"), 0, a=(F64, 0.49999999999999994)),
    case("a", s(8, rounding="round_even"), -2, a=(F32, -2.5)),
    case("a", S8, 127, a=(F32, 1e30)),
    case("a", u(64), 2**64 - 1, a=(F64, 2.0**64)),
    case("a", s(100), -(2**99), a=(F64, -INF)),
    case("a", U8, 0, a=(F32, -5)),
    case("a", S32, 0, a=(F32, NAN)),
]

GROUPS = {"exact": EXACT, "real": REAL}


def value_in(kind, number):
    return kind.nearest(number) if isinstance(kind, Float) else Fraction(number)


def design_of(cases):
    lines = [
        "HCL_CONST(ramp, hcl_int(8), (8), 0, 10, 20, 30, 40, 50, 60, 70);",
        "HCL_STRUCT(Pair, (re, hcl_fixed(16, 8)), (im, hcl_float(32)));",
    ]
    for k, (text, kind, _, operands) in enumerate(cases):
        statements, _, result = text.rpartition(";")
        lines += [f"HCL_INPUT({name}{k}, {of}, 1);" for name, (of, _) in operands.items()]
        lets = "".join(f"HCL_LET({name}, {name}{k}[0]); " for name in operands)
        body = f"{lets}{statements}; HCL_YIELD({result});"
        lines.append(f"HCL_COMPUTE(Y{k}, {kind}, (i, 1)) {{ {body} }} HCL_OUTPUT(Y{k});")
    return support.design("\n".join(lines))


def results(group, mode):
    cases = GROUPS[group]
    inputs = {
        f"{name}{k}": kind.to_array([value_in(kind, number)])
        for k, (_, _, _, operands) in enumerate(cases)
        for name, (kind, number) in operands.items()
    }
    return design_of(cases).run(mode, inputs, [f"Y{k}" for k in range(len(cases))])


@pytest.mark.parametrize("group", GROUPS)
def test_each_rule(group, mode):
    faults = []
    for (text, kind, expected, operands), array in zip(
        GROUPS[group], results(group, mode), strict=True
    ):
        [got] = kind.from_array(array)
        if not same(got, value_in(kind, expected)):
            faults.append(f"{text} as {kind}, on {operands}: {got}, not {expected}")
    assert not faults, "\n".join(faults)


def test_every_small_integer_keeps_its_value_in_fixed_point_or_wraps(mode):
    gen = support.design("""
        HCL_INPUT(A, hcl_int(7), 128);
        HCL_COMPUTE(kept, hcl_fixed(18, 11), (i, 128)) { HCL_YIELD(A[i]); }
        HCL_COMPUTE(wrapped, hcl_fixed(10, 6), (i, 128)) { HCL_YIELD(A[i]); }
        HCL_OUTPUT(kept, wrapped);
    """)
    a = np.arange(-64, 64)
    kept, wrapped = gen.run(mode, {"A": a}, ["kept", "wrapped"])
    assert (kept == a).all()
    assert (wrapped == (a + 8) % 16 - 8).all()


def test_a_table_keeps_integers_and_rounds_reals_to_nearest():
    gen = support.design("""
        static const unsigned long long large[] = {18446744073709551615u, 9007199254740993u};
        HCL_CONST_FROM(K, hcl_uint(64), (2), large);
        HCL_CONST(R, hcl_fixed(8, 4), (4), 0.73, -0.73, 7.95, -8);
        HCL_COMPUTE(exact, hcl_uint(64), (i, 2)) { HCL_YIELD(K[i]); }
        HCL_COMPUTE(near, hcl_fixed(8, 4), (i, 4)) { HCL_YIELD(R[i]); }
        HCL_OUTPUT(exact, near);
    """)
    exact, near = gen.run("reference", {}, ["exact", "near"])
    assert exact.tolist() == [2**64 - 1, 2**53 + 1]
    assert near.tolist() == [0.75, -0.75, 7.9375, -8]


@pytest.mark.parametrize("interpreted", ["reference", "sim"])
def test_an_operand_is_evaluated_once(interpreted, tmp_path):
    gen = support.design(r"""
        HCL_INPUT(n, hcl_int(8));
        HCL_DEF(f, hcl_int(8)) { HCL_ARG(a, hcl_int(8)); HCL_PRINT("f\n"); HCL_RETURN(a); }
        HCL_TENSOR(Y, hcl_int(8), 3);
        HCL_STAGE(work) {
            HCL_DO(Y[0] = cast(hcl_saturate(hcl_round_even(hcl_int(4))), f(n) * 0.5));
            HCL_DO(Y[1] = div(hcl_int(8), f(n), f(-2)));
            HCL_DO(bits(Y[2], f(n), 2) = f(3));
        }
        HCL_OUTPUT(Y);
    """)
    inputs = {"n": np.int8(5)}
    assert gen.run(interpreted, inputs, "Y").tolist() == [2, -3, 96]
    words = support.save_inputs(inputs, tmp_path)
    assert gen.succeeds("run", "--mode", interpreted, *words).stdout.split().count("f") == 5


def test_nested_roundings_do_not_multiply_the_expression():
    text = "A[i]"
    for _ in range(40):
        text = f"cast(even, div(even, {text} * 1.5, -1))"
    gen = support.design(f"""
        hcl_type even = hcl_saturate(hcl_round_even(hcl_int(30)));
        HCL_BIND(even);
        HCL_INPUT(A, hcl_int(8), 1);
        HCL_COMPUTE(B, even, (i, 1)) {{ HCL_YIELD({text}); }}
        HCL_OUTPUT(B);
    """)
    expected = 3
    for _ in range(40):
        expected = round(expected * Fraction(-3, 2))
    assert gen.run("sim", {"A": np.array([3])}, "B") == expected


@pytest.mark.parametrize("rounding", ["", "round", "round_even"])
def test_div_narrows_the_exact_quotient_of_every_small_pair(rounding):
    kind = fix(12, 1, rounding=rounding)
    gen = support.design(f"""
        HCL_INPUT(A, hcl_int(5), 32);
        HCL_COMPUTE(B, {kind}, (i, 32), (j, 32)) {{ HCL_YIELD(div({kind}, A[i], A[j])); }}
        HCL_OUTPUT(B);
    """)
    values = range(-16, 16)
    expected = [[kind.narrow(quotient(a, b)) for b in values] for a in values]
    assert gen.run("sim", {"A": np.array(values)}, "B").tolist() == expected
