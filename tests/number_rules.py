"""The number rules of docs/numbers.md in Python, as an oracle that shares nothing with hcl.

An integer or fixed-point value is a Fraction, and a float is a NumPy scalar of its width.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

import support

TWO = Fraction(2)
ROUNDINGS = {
    "": math.floor,
    "round": lambda x: math.floor(x + Fraction(1, 2)),
    "round_even": round,
}


def is_float(value):
    return isinstance(value, np.floating)


def quotient(a, b):
    """The exact quotient, which is 0 for a zero divisor."""
    return Fraction(a) / b if b else Fraction(0)


@dataclass(frozen=True)
class Exact:
    """An integer type, or fixed point if `fraction` is given."""

    bits: int
    signed: bool = True
    fraction: int | None = None
    rounding: str = ""
    saturates: bool = False

    def __str__(self):
        sign = "" if self.signed else "u"
        text = f"hcl_{sign}int({self.bits})"
        if self.fraction is not None:
            text = f"hcl_{sign}fixed({self.bits}, {self.fraction})"
        text = f"hcl_{self.rounding}({text})" if self.rounding else text
        return f"hcl_saturate({text})" if self.saturates else text

    @property
    def step(self):
        return TWO ** -(self.fraction or 0)

    @property
    def least(self):
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def most(self):
        return self.least + (1 << self.bits) - 1

    def from_bits(self, raw):
        return ((raw - self.least) % (1 << self.bits) + self.least) * self.step

    def to_bits(self, value):
        return int(value / self.step) % (1 << self.bits)

    def saturated(self, raw):
        return min(max(raw, self.least), self.most) * self.step

    def narrow(self, value):
        if not is_float(value):
            raw = ROUNDINGS[self.rounding](value / self.step)
            return self.saturated(raw) if self.saturates else self.from_bits(raw)
        as_in_c = self.fraction is None and not self.rounding
        return self.from_real(float(value), math.trunc if as_in_c else ROUNDINGS[self.rounding])

    def nearest(self, real):
        """What a real in the source becomes."""
        return self.from_real(real, ROUNDINGS[self.rounding or "round_even"])

    def from_real(self, real, rounding):
        if math.isnan(real):
            return Fraction(0)
        return self.saturated(real if math.isinf(real) else rounding(Fraction(real) / self.step))

    @property
    def filed_as_words(self):
        return self.bits > (64 if self.fraction is None else 53)

    def to_array(self, values):
        if self.filed_as_words:
            return support.to_words([int(value / self.step) for value in values], self.bits)
        if self.fraction is not None:
            return np.array([float(value) for value in values])
        return np.array([int(value) for value in values], np.int64 if self.signed else np.uint64)

    def from_array(self, array):
        if self.filed_as_words:
            return [raw * self.step for raw in support.from_words(array, self.signed)]
        return [Fraction(value) for value in array.tolist()]


@dataclass(frozen=True)
class Float:
    bits: int

    def __str__(self):
        return f"hcl_float({self.bits})"

    @property
    def dtype(self):
        return np.dtype(f"f{self.bits // 8}")

    def from_bits(self, raw):
        return np.frombuffer(raw.to_bytes(self.bits // 8, "little"), self.dtype)[0]

    def to_bits(self, value):
        return int.from_bytes(value.tobytes(), "little")

    def narrow(self, value):
        """Rounds once, to nearest even."""
        if is_float(value) or value == 0:
            return self.dtype.type(float(value))
        info, size = np.finfo(self.dtype), abs(Fraction(value))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < TWO**exponent
        step = TWO ** (max(exponent, info.minexp) - info.nmant)
        size = round(size / step) * step
        real = math.inf if size >= TWO**info.maxexp else float(size)
        return self.dtype.type(-real if value < 0 else real)

    def nearest(self, real):
        return self.dtype.type(real)

    def to_array(self, values):
        return np.array(values, self.dtype)

    def from_array(self, array):
        return list(array)


def same(a, b):
    """Bit for bit, but for a NaN's payload."""
    if is_float(a):
        return a.tobytes() == b.tobytes() or bool(np.isnan(a) and np.isnan(b))
    return a == b
