"""Puts many calls of the library's operators in one design, and compares each with NumPy."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import support

INCLUDE = '#include "hcl/lib.h"\n'


def values_of(type_, shape, rng, spread=None):
    """Random values of an hcl type. Without `spread`, a third are its least or greatest."""
    kind, bits, fraction = re.search(r"hcl_(\w+)\((\d+)(?:, (-?\d+))?\)", type_).groups()
    if kind == "float":
        return (rng.normal(size=shape) * (spread or 1)).astype(f"float{bits}")
    step, half = 2.0 ** -int(fraction or 0), 2 ** (int(bits) - 1)
    low, high = (0, 2 * half - 1) if kind[0] == "u" else (-half, half - 1)
    if spread:
        low, high = max(low, -int(spread / step)), min(high, int(spread / step))
    raw = rng.integers(low, high + 1, shape)
    raw = np.where(rng.random(shape) < 1 / 3, rng.choice([low, high], shape), raw)
    return raw * step if fraction else raw


@dataclass
class Expected:
    call: str
    values: np.ndarray
    within: float


class Cases:
    def __init__(self):
        self.rng = np.random.default_rng(1)
        self.lines, self.inputs, self.expected = [], {}, {}

    def input(self, name, type_, *shape, spread=None, values=None):
        """Declares an input, and returns its values."""
        values = values_of(type_, shape, self.rng, spread) if values is None else values
        self.lines.append(f"HCL_INPUT({', '.join(map(str, [name, type_, *np.shape(values)]))});")
        self.inputs[name] = values
        return values

    def output(self, name, values, within=0, call=None):
        self.lines.append(f'hcl_name({name}, "{name}"); HCL_OUTPUT({name});')
        self.expected[name] = Expected(call or name, np.asarray(values), within)

    def expect(self, call, values, within=0):
        """`call` is C that gives a tensor. Returns the name of its variable."""
        name = f"out{len(self.expected)}"
        self.lines.append(f"hcl_tensor {name} = {call};")
        self.output(name, values, within, call)
        return name

    def generator(self):
        return support.design("\n".join(self.lines), before=INCLUDE)

    def verify(self, mode, *args):
        results = self.generator().run(mode, self.inputs, list(self.expected), *args)
        for got, want in zip(results, self.expected.values(), strict=True):
            assert got.shape == want.values.shape, want.call
            if want.within:
                np.testing.assert_allclose(got, want.values, 0, want.within, err_msg=want.call)
            else:
                np.testing.assert_array_equal(got, want.values, want.call)


def windows(image, size, stride, padding=((0, 0), (0, 0)), dilation=(1, 1), fill=0):
    """[...][y][x][r][c] of [...][H][W]."""
    padded = np.pad(image, [(0, 0)] * (image.ndim - 2) + list(padding), constant_values=fill)
    spans = [(n - 1) * d + 1 for n, d in zip(size, dilation, strict=True)]
    views = sliding_window_view(padded, spans, (-2, -1))
    return views[..., :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


def conv2d(image, weights, stride=(1, 1), groups=1, **options):
    views = np.split(windows(image, weights.shape[2:], stride, **options), groups, -5)
    pairs = zip(views, np.split(weights, groups), strict=True)
    return np.concatenate([np.einsum("...iyxrc,oirc->...oyx", v, w) for v, w in pairs], -3)
