"""Random expressions over random types, against Python's integers and fractions.

HCL_TEST_SEEDS=first:last runs other seeds, or more of them; each makes one design.
"""

import functools
import math
import operator
import os
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest

import support
from number_rules import TWO, Exact, Float, quotient, same

FIRST, LAST = map(int, os.environ.get("HCL_TEST_SEEDS", "1:12").split(":"))
COMPILED = LAST if "HCL_TEST_SEEDS" in os.environ else 2  # g++ takes most of the time
ROWS, INPUTS, CASES = 48, 14, 60

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
ARITHMETIC = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "min({}, {})": lambda a, b: b if b < a else a,
    "max({}, {})": lambda a, b: b if a < b else a,
}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
SMOOTH = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "tanh": np.tanh}
WIDTHS = [1, 2, 7, 8, 9, 16, 24, 31, 32, 33, 53, 54, 63, 64, 65, 80, 100, 127, 128, 129]
REALS = [0.0, 0.5, 1.0, 1.5, 2.5, 0.25, 0.1, 0.7, 0.49999997, 255.5, 1e-3, 1e10, 1e-42, 3e38, 1e300]


class Unfit(Exception):
    """The rules would refuse this expression, so another is drawn."""


@dataclass(frozen=True)
class Expr:
    text: str
    value: Callable  # of a dict that gives each counter
    size: int = 1  # the magnitude is at most 2**size
    fraction: int | None = None  # None for an integer
    float_bits: int = 0
    may_fold: bool = False  # to a constant; a real beside that would stay a real

    def __post_init__(self):
        if self.size + self.point > 3000 or abs(self.point) > 2100 or abs(self.size) > 2100:
            raise Unfit

    @property
    def point(self):
        return self.fraction or 0


def typed(text, kind, value):
    if isinstance(kind, Float):
        return Expr(text, value, float_bits=kind.bits)
    return Expr(text, value, kind.bits - (kind.fraction or 0), kind.fraction)


def cast(kind, e):
    return typed(f"cast({kind}, {e.text})", kind, lambda at: kind.narrow(e.value(at)))


def constant(number, text=None):
    size = abs(number).bit_length()
    return Expr(f"({text or number})", lambda at: Fraction(number), size, may_fold=True)


def mixed(form, function, *operands, **shape):
    """Applies the function after converting the operands to the widest float among them."""
    bits = max(e.float_bits for e in operands)
    convert = Float(bits).narrow if bits else Fraction
    fractions = [e.fraction for e in operands]
    finest = max(e.point for e in operands) if set(fractions) != {None} else None
    plain = {"size": max(e.size for e in operands) + 1, "fraction": finest, "float_bits": bits}
    return Expr(
        form.format(*(e.text for e in operands)),
        lambda at: function(*(convert(e.value(at)) for e in operands)),
        may_fold=all(e.may_fold for e in operands),
        **{**plain, **shape},
    )


def truth(form, function, *operands):
    plain = {"size": 1, "fraction": None, "float_bits": 0}
    return mixed(form, lambda *values: Fraction(bool(function(*values))), *operands, **plain)


class Drawing:
    """One random design. Each `draw_` method makes one kind of expression."""

    def __init__(self, seed, for_verilog=False):
        self.random = random.Random(seed)
        self.for_verilog = for_verilog  # which has no float64 and no smooth functions
        self.floats = [32, 32 if for_verilog else 64]
        self.widest = self.random.choice([20, 70, 70, 140, 140, 1024])
        self.declarations, self.statements, self.axes, self.names = [], [], [], 0
        kinds = [*map(Float, self.floats), *(self.exact_type() for _ in range(INPUTS - 2))]
        self.inputs = {f"X{k}": (kind, self.samples(kind)) for k, kind in enumerate(kinds)}
        for name, kind in [("s0", self.any_type()), ("s1", self.exact_type())]:
            self.inputs[name] = kind, [self.sample(kind)]
        self.rules = [getattr(self, name) for name in dir(self) if name.startswith("draw_")]
        self.rules += [self.draw_arithmetic] * 4 + [self.draw_cast, self.draw_division] * 2
        self.cases = [self.case(f"Y{k}") for k in range(CASES)]

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(list(choices))

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    # Types and data

    def width(self):
        if self.chance(0.6):
            return self.pick(w for w in [*WIDTHS, 256, 512, 1023, 1024] if w <= self.widest)
        return self.random.randint(1, self.pick([12, self.widest]))

    def exact_type(self, bits=None, fixed=0.4):
        bits = bits or self.width()
        fraction = self.random.randint(-4, min(bits + 4, 1024)) if self.chance(fixed) else None
        rounding = self.pick(["", "", "round", "round_even"])
        return Exact(bits, self.chance(0.6), fraction, rounding, self.chance(0.3))

    def any_type(self):
        return Float(self.pick(self.floats)) if self.chance(0.15) else self.exact_type()

    def edgy(self, bits):
        """Long runs of ones and zeros find the faults of carries and of long division."""
        power, near = 1 << self.random.randint(0, bits), self.random.randint(-2, 2)
        noise = self.random.getrandbits(self.random.randint(1, bits))
        ends = [near, (1 << bits - 1) + near, power + near, near - power, noise, -noise]
        return self.pick([*ends, power - noise, self.random.getrandbits(bits)]) % (1 << bits)

    def sample(self, kind):
        if isinstance(kind, Exact) or self.chance(0.15):
            return kind.from_bits(self.edgy(kind.bits))
        scale = 2.0 ** self.random.randint(-8, self.pick([8, 70]))
        reals = [self.pick(REALS), self.pick([math.inf, math.nan, 0.0, 0.3]), scale]
        reals += [self.random.random() * scale, self.random.randint(0, 40) / 4]
        return kind.nearest(self.pick(reals) * self.pick([1, -1]))

    def samples(self, kind):
        return [self.sample(kind) for _ in range(ROWS)]

    # Operands

    def load(self, test=lambda kind: True):
        names = [name for name, (kind, _) in self.inputs.items() if test(kind)]
        if not names:
            raise Unfit
        name = self.pick(names)
        kind, values = self.inputs[name]
        if len(values) == 1:
            return typed(name, kind, lambda at: values[0])
        counters = ["i", *self.axes]
        index = f"({' + '.join(counters)}) % {ROWS}" if self.axes else "i"
        return typed(f"{name}[{index}]", kind, lambda at: values[sum(map(at.get, counters)) % ROWS])

    def leaf(self):
        if self.favourites and self.chance(0.9):
            return self.pick([*self.favourites, constant(self.random.randint(-4, 9))])
        if self.chance(0.72):
            return self.load()
        if self.chance(0.15):
            counter = self.pick(["i", *self.axes])
            return Expr(counter, lambda at: Fraction(at[counter]), 7)
        if self.chance(0.25):
            kind, real = self.any_type(), self.pick(REALS) * self.pick([1, -1])
            return typed(f"cast({kind}, {real!r})", kind, lambda at: kind.nearest(real))
        number = self.edgy(self.pick([3, 8, self.width()])) * self.pick([1, 1, -1])
        e = constant(number, hex(number) if abs(number) > 999 else None)
        return cast(self.any_type(), e) if self.chance(0.3) else e

    def any(self, depth):
        while True:
            try:
                deeper = depth > 0 and self.chance(0.85)
                return self.pick(self.rules)(depth - 1) if deeper else self.leaf()
            except Unfit:
                continue

    def exact(self, depth):
        e = self.any(depth)
        return cast(self.exact_type(), e) if e.float_bits else e

    def integer(self, depth):
        e = self.any(depth)
        return cast(self.exact_type(fixed=0), e) if e.float_bits or e.fraction is not None else e

    def floating(self, depth):
        e = self.any(depth)
        return e if e.float_bits else cast(Float(self.pick(self.floats)), e)

    def declared(self, depth, kind=None):
        kind = kind or self.exact_type()
        if kind in [other for other, _ in self.inputs.values()]:
            return kind, self.load(lambda other: other == kind)
        return kind, cast(kind, self.any(depth))

    def real_beside(self, e):
        if e.float_bits:
            real = self.pick(REALS)
            return Expr(repr(real), lambda at: Float(e.float_bits).nearest(real), 1, None, 32)
        real = Fraction(self.random.randint(-40, 40), 1 << self.pick([0, 1, 3, 10, 32]))
        return Expr(f"({float(real)!r})", lambda at: real, 6, real.denominator.bit_length() - 1)

    def pair(self, depth):
        """Mostly of one class, lest floats take over; sometimes twice the same, for the algebra."""
        a = self.any(depth)
        if self.chance(0.15) and not a.may_fold:
            b = self.real_beside(a)
        elif self.chance(0.08):
            b = a
        else:
            b = self.any(depth) if a.float_bits else self.exact(depth)
        return (a, b) if self.chance(0.5) else (b, a)

    def below(self, depth, limit):
        """An integer from 0 up to the limit, excluded."""
        if self.chance(0.5):
            number = self.random.randrange(limit)
            return constant(number)
        e = self.integer(depth)
        form, function = self.pick(
            [
                (f"(abs({{}}) % {limit})", lambda a: abs(a) % limit),
                (f"clamp({{}}, 0, {limit - 1})", lambda a: Fraction(min(max(a, 0), limit - 1))),
            ]
        )
        return mixed(form, function, e, size=limit.bit_length())

    # Operators

    def draw_arithmetic(self, depth):
        form, (a, b) = self.pick(ARITHMETIC), self.pair(depth)
        if "*" not in form:
            return mixed(form, ARITHMETIC[form], a, b)
        fraction = None if a.fraction is None and b.fraction is None else a.point + b.point
        return mixed(form, operator.mul, a, b, size=a.size + b.size, fraction=fraction)

    def draw_division(self, depth):
        if self.chance(0.2):
            return mixed("({} / {})", operator.truediv, self.floating(depth), self.any(depth))
        a = self.exact(depth)
        if self.chance(0.4):
            b = self.exact(depth)
            return mixed("({} % {})", lambda x, y: y and x - math.trunc(x / y) * y, a, b)
        b, step = self.integer(depth) if a.fraction is None else self.exact(depth), TWO**-a.point
        shape = {"size": a.size + abs(b.point), "fraction": a.fraction}
        return mixed("({} / {})", lambda x, y: int(quotient(x, y) / step) * step, a, b, **shape)

    def draw_div(self, depth):
        kind, a, b = self.any_type(), self.exact(depth), self.exact(depth)
        if abs(a.size) + abs(a.point) + abs(b.size) + 2 * abs(b.point) + kind.bits > 3900:
            raise Unfit
        text = f"div({kind}, {a.text}, {b.text})"
        return typed(text, kind, lambda at: kind.narrow(quotient(a.value(at), b.value(at))))

    def draw_comparison(self, depth):
        sign = self.pick(COMPARISONS)
        return truth(f"({{}} {sign} {{}})", COMPARISONS[sign], *self.pair(depth))

    def condition(self, depth):
        e = self.draw_comparison(depth) if self.chance(0.6) else self.any(depth)
        return truth("{}", lambda value: value != 0, e)

    def draw_logic(self, depth):
        a, b = self.condition(depth), self.condition(depth)
        form, function = self.pick([("({} && {})", min), ("({} || {})", max)])
        e = replace(truth(form, function, a, b), may_fold=a.may_fold)
        return e if self.chance(0.7) else truth("(!{})", operator.not_, a)

    def draw_choice(self, depth):
        test, pair = self.condition(depth), self.pair(depth)
        e = mixed("({} ? {} : {})", lambda c, a, b: a if c else b, test, *pair)
        return replace(e, may_fold=test.may_fold)

    def draw_unary(self, depth):
        if self.chance(0.3):
            return mixed("(~{})", lambda a: -a - 1, self.integer(depth))
        form, function = self.pick([("(-{})", operator.neg), ("abs({})", abs), ("(+{})", None)])
        return mixed(form, function or operator.pos, self.any(depth))

    def draw_bitwise(self, depth):
        sign, a, b = self.pick(BITWISE), self.integer(depth), self.integer(depth)
        return mixed(
            f"({{}} {sign} {{}})", lambda x, y: Fraction(BITWISE[sign](int(x), int(y))), a, b
        )

    def draw_shift(self, depth):
        a, limit = self.exact(depth), self.pick([4, 33, 70, self.widest])
        count, step = self.below(depth, limit), TWO**-a.point
        if self.chance(0.5):
            shape = {"size": a.size + limit, "fraction": a.fraction}
            return mixed("({} << {})", lambda x, n: x * 2 ** int(n), a, count, **shape)
        if self.chance(0.2):
            count = mixed("abs({})", abs, self.integer(depth))
        shape = {"size": max(a.size, -a.point), "fraction": a.fraction}
        return mixed(
            "({} >> {})",
            lambda x, n: (int(x / step) >> min(int(n), 9999)) * step,
            a,
            count,
            **shape,
        )

    # Built-in functions

    def draw_cast(self, depth):
        return cast(self.any_type(), self.any(depth))

    def draw_clamp(self, depth):
        least, most = ARITHMETIC["min({}, {})"], ARITHMETIC["max({}, {})"]
        operands = self.any(depth), self.exact(0), self.any(0)
        return mixed("clamp({}, {}, {})", lambda e, lo, hi: least(most(e, lo), hi), *operands)

    def draw_math(self, depth):
        name = self.pick(["sqrt", "floor", "ceil"])
        return mixed(f"{name}({{}})", getattr(np, name), self.floating(depth))

    def draw_bitcast(self, depth):
        source, e = self.declared(depth, self.any_type())
        if e.float_bits:  # the payload of a NaN may differ
            e = mixed("({0} == {0} ? {0} : 1)", lambda x: x if x == x else type(x)(1), e)
        as_float = source.bits in (32, 64) and self.chance(0.6)
        kind = Float(source.bits) if as_float else self.exact_type(source.bits)
        text = f"bitcast({kind}, {e.text})"
        return typed(text, kind, lambda at: kind.from_bits(source.to_bits(e.value(at))))

    def draw_concat(self, depth):
        (high, a), (low, b) = self.declared(depth), self.declared(depth)

        def value(at):
            return Fraction(high.to_bits(a.value(at)) << low.bits | low.to_bits(b.value(at)))

        return typed(f"concat({a.text}, {b.text})", Exact(high.bits + low.bits, False), value)

    def draw_popcount(self, depth):
        kind, e = self.declared(depth)
        shape = {"size": 11, "fraction": None}
        return mixed("popcount({})", lambda x: Fraction(kind.to_bits(x).bit_count()), e, **shape)

    def slice_of(self, depth, kind):
        """The form of a slice, its position and its type."""
        count = self.pick([1, self.random.randint(1, kind.bits)])
        low = self.below(depth, kind.bits - count + 1)
        form = f"bit({{}}, {low.text})" if count == 1 else f"bits({{}}, {low.text}, {count})"
        return form, low, Exact(count, False)

    def draw_slice(self, depth):
        kind, e = self.declared(depth)
        form, low, part = self.slice_of(depth, kind)

        def value(at):
            return part.from_bits(kind.to_bits(e.value(at)) >> int(low.value(at)))

        return typed(form.format(e.text), part, value)

    def draw_reduction(self, depth):
        name = self.pick(["sum", "prod", "reduce_min", "reduce_max", "argmin", "argmax"])
        axis, most = self.name("r"), self.random.randint(1, 4)
        needs_term = name not in ("sum", "prod")
        extent = self.pick([constant(most), self.below(0, most + 1)])
        if needs_term:
            extent = mixed("max({}, 1)", lambda n: max(n, 1), extent)
        self.axes.append(axis)
        term = self.any(min(depth, 2))
        self.axes.pop()
        start = Float(term.float_bits).narrow if term.float_bits else Fraction

        def value(at):
            terms = [term.value({**at, axis: r}) for r in range(int(extent.value(at)))]
            if not needs_term:
                combine = operator.add if name == "sum" else operator.mul
                return functools.reduce(combine, terms, start(int(name == "prod")))
            best = (min if "min" in name else max)(range(len(terms)), key=terms.__getitem__)
            return Fraction(best) if "arg" in name else terms[best]

        text = f"{name}(({axis}, {extent.text}), {term.text})"
        if "arg" in name:
            return Expr(text, value, 3)
        if name != "prod":
            return Expr(text, value, term.size + 2, term.fraction, term.float_bits)
        if term.point > 0 and extent.text != f"({most})":  # its fraction bits rest on a bound
            return cast(self.exact_type(), Expr(text, value, abs(term.size) * 8, term.point * 8))
        fraction = None if term.fraction is None else max(term.fraction, 0) * most
        return Expr(text, value, max(term.size, 1) * most, fraction, term.float_bits)

    # Statements, which give a name to use

    def state(self, text):
        if self.axes:
            raise Unfit
        self.statements.append(text)

    def draw_let(self, depth):
        name, e = self.name("v"), self.any(depth)
        self.state(f"HCL_LET({name}, {e.text});")
        return replace(e, text=name)

    def variable(self, kind, e):
        name = self.name("v")
        self.state(f"HCL_VAR({name}, {kind}, {e.text});")
        return replace(cast(kind, e), text=name)

    def draw_update(self, depth):
        kind, sign, e = self.any_type(), self.pick("+-"), self.any(depth)
        old, test = self.variable(kind, self.any(depth)), self.condition(0)
        new = cast(kind, mixed("{} {}", ARITHMETIC[f"({{}} {sign} {{}})"], old, e))
        self.state(f"HCL_IF({test.text}) {{ HCL_DO({old.text} {sign}= {e.text}); }}")
        return replace(old, value=lambda at: (new if test.value(at) else old).value(at))

    def draw_slice_store(self, depth):
        kind, e = self.exact_type(), self.any(depth)
        old = self.variable(kind, self.any(depth))
        form, low, part = self.slice_of(0, kind)
        self.state(f"HCL_DO({form.format(old.text)} = {e.text});")

        def value(at):
            shift = int(low.value(at))
            kept = kind.to_bits(old.value(at)) & ~(part.most << shift)
            return kind.from_bits(kept | int(part.narrow(e.value(at))) << shift)

        return replace(old, value=value)

    def draw_struct(self, depth):
        kinds = {field: self.any_type() for field in "abc"}
        if sum(kind.bits for kind in kinds.values()) > 1024:
            raise Unfit
        struct, name, stored, read = self.name("S"), self.name("v"), *map(self.pick, ["abc"] * 2)
        fields = {field: self.any(depth if field == read else 0) for field in kinds}
        self.state(
            f"HCL_VAR({name}, {struct}, {struct}({', '.join(e.text for e in fields.values())}));"
        )
        listed = ", ".join(f"({field}, {kind})" for field, kind in kinds.items())
        self.declarations.append(f"HCL_STRUCT({struct}, {listed});")
        fields[stored] = self.any(0)
        self.state(f"HCL_DO({name}.{stored} = {fields[stored].text});")
        return replace(cast(kinds[read], fields[read]), text=f"{name}.{read}")

    def draw_call(self, depth):
        name, given, result, e = self.name("f"), self.any_type(), self.any_type(), self.any(depth)
        self.declarations.append(
            f"HCL_DEF({name}, {result}) {{ HCL_ARG(a, {given}); HCL_RETURN(a * 3); }}"
        )
        tripled = mixed("{}{}", operator.mul, cast(given, e), constant(3))
        return replace(cast(result, tripled), text=f"{name}({e.text})")

    # The design

    def smooth(self):
        """A function that is only near its true value, so nothing is computed from it."""
        name, e = self.pick([*SMOOTH, "pow"]), self.floating(1)
        if name == "pow":
            return mixed("pow({}, {})", np.power, e, self.any(1))
        return mixed(f"{name}({{}})", SMOOTH[name], e)

    def case(self, output):
        """Half of the outputs keep every bit; the others test what narrowing may leave out."""
        self.statements, self.favourites, smooth = (
            [],
            [],
            self.chance(0.04) and not self.for_verilog,
        )
        if self.chance(0.25):  # the simplifier does most where nothing reads memory
            counter = Expr("i", lambda at: Fraction(at["i"]), 7)
            self.favourites = [counter, counter, self.draw_let(0), constant(self.pick([2, 8, 16]))]
        e = self.smooth() if smooth else self.any(self.pick([1, 1, 2, 2, 3, 4]))
        kind = self.any_type()
        if e.float_bits and (smooth or self.chance(0.5)):
            kind = Float(e.float_bits)
        elif not e.float_bits and abs(e.point) <= 900 and self.chance(0.5):
            kind = Exact(min(max(e.size + e.point + 2, 1), 1024), True, e.fraction)
        text = "\n".join([*self.statements, f"HCL_DO({output}[i] = {e.text});"])
        return output, kind, text, [kind.narrow(e.value({"i": i})) for i in range(ROWS)], smooth

    def body(self):
        lines = [
            f"HCL_INPUT({name}, {kind}, {ROWS});" if values[1:] else f"HCL_INPUT({name}, {kind});"
            for name, (kind, values) in self.inputs.items()
        ]
        lines += self.declarations
        for output, kind, text, _, _ in self.cases:
            lines.append(f"HCL_TENSOR({output}, {kind}, {ROWS});")
            lines.append(f"HCL_STAGE(make_{output}) {{ HCL_FOR((i, {ROWS})) {{\n{text}\n}} }}")
            lines.append(f"HCL_OUTPUT({output});")
        lines.append("HCL_SCHEDULE(plain) {}\nHCL_SCHEDULE(lanes) {")
        for i, (output, *_) in enumerate(self.cases):
            lines.append(f'hcl_vectorize(make_{output}, "i", {[16, 8, 48, 5, 32, 4, 24][i % 7]});')
        lines.append("}")
        return "\n".join(lines)


def close(a, b):
    info = np.finfo(a.dtype)
    return same(a, b) or abs(float(a) - float(b)) <= 8 * float(info.eps * abs(b) + info.tiny)


@functools.lru_cache(maxsize=1)
def drawn(seed, for_verilog):
    with np.errstate(all="ignore"):
        drawing = Drawing(seed, for_verilog)
    return drawing, support.design(drawing.body(), flags=["-Wno-overlength-strings"])


def runs():
    for seed in range(FIRST, LAST + 1):
        for mode in ["reference", "sim", "sw_emu", "cpu"][: 4 if seed <= COMPILED else 2]:
            yield pytest.param(seed, mode, [], id=f"{seed}-{mode}")
        if seed <= COMPILED:
            yield pytest.param(seed, "cpu", ["--schedule", "lanes"], id=f"{seed}-lanes")
        for vendor, target in support.OPENCL.items() if seed <= COMPILED else []:
            yield pytest.param(seed, "sw_emu", target, id=f"{seed}-{vendor}")
        if seed <= COMPILED:
            chip = support.ICE40 if seed % 2 else support.ECP5
            yield pytest.param(seed, "hw_emu", [*chip, "--stalls"], id=f"{seed}-verilog")


@pytest.mark.parametrize(("seed", "mode", "target"), list(runs()))
def test_random_expressions_agree_with_python(seed, mode, target):
    drawing, gen = drawn(seed, mode == "hw_emu")
    inputs = {name: kind.to_array(values) for name, (kind, values) in drawing.inputs.items()}
    inputs = {name: array[0] if len(array) == 1 else array for name, array in inputs.items()}
    arrays = gen.run(mode, inputs, [case[0] for case in drawing.cases], *target)
    faults = []
    for (_, kind, text, expected, smooth), array in zip(drawing.cases, arrays, strict=True):
        got, agree = kind.from_array(array), close if smooth else same
        for i in [i for i in range(ROWS) if not agree(got[i], expected[i])][:1]:
            given = [
                f"  {name} = {values[i % len(values)]} as {of}"
                for name, (of, values) in drawing.inputs.items()
                if re.search(rf"\b{name}\b", text)
            ]
            faults += [text, *given, f"  stored as {kind}: {got[i]}, not {expected[i]}"]
    assert not faults, "\n".join(faults)
