"""The work of benchmark_cpu.py in Halide, with the same arithmetic and several schedules for each.

A function takes the inputs and the number of a schedule, and returns the result. Halide lists
dimensions from the innermost.
"""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

hl: Any = importlib.import_module("halide")
x, y, c, xo, xi, yo, yi = (hl.Var(name) for name in ["x", "y", "c", "xo", "xi", "yo", "yi"])
TARGET = hl.Target("host-no_asserts-no_bounds_query-no_runtime-strict_float")


def by_rows(out: Any, lanes: int) -> Any:
    out.vectorize(x, lanes).parallel(y, 8)
    return out


def stage_loads(source: Any, out: Any, lanes: int) -> None:
    """Loads interleaved pixels once, as dense vectors."""
    staged = source.in_()
    staged.compute_at(out, x).reorder_storage(hl._1, hl._0, hl._2)
    staged.unroll(hl._0).vectorize(hl._1, lanes)


def two_stencils(first: Any, out: Any, schedule: int, lanes: int) -> Any:
    out.split(y, yo, yi, 32).vectorize(x, lanes).parallel(yo)
    if schedule == 0:
        first.compute_at(out, yo).vectorize(x, lanes)
    else:
        first.store_at(out, yo).compute_at(out, yi).vectorize(x, lanes)
    return out


def edges(img: Any, schedule: int) -> Any:
    def window(source: Any, rows: list[int], columns: list[int]) -> Any:
        taps = [(i, j, a * b) for j, a in enumerate(rows) for i, b in enumerate(columns) if a * b]
        return sum(hl.i16(source[x + i, y + j]) * weight for i, j, weight in taps)

    smooth, out = hl.Func(), hl.Func()
    smooth[x, y] = hl.u8(window(img, [1, 2, 1], [1, 2, 1]) >> 4)
    gx, gy = window(smooth, [1, 2, 1], [-1, 0, 1]), window(smooth, [-1, 0, 1], [1, 2, 1])
    out[x, y] = hl.u8(hl.min(hl.abs(gx) + hl.abs(gy), 255))
    return two_stencils(smooth, out, schedule % 2, 32 if schedule < 2 else 16)


def blur(img: Any, schedule: int) -> Any:
    rows, out = hl.Func(), hl.Func()
    rows[x, y] = (img[x, y] + img[x + 1, y] + img[x + 2, y]) / 3
    out[x, y] = (rows[x, y] + rows[x, y + 1] + rows[x, y + 2]) / 3
    if schedule < 2:
        return two_stencils(rows, out, schedule, 32)
    out.tile(x, y, xi, yi, 32, 4).vectorize(xi).unroll(yi).parallel(y, 2)
    return out


def bayer(raw: Any, schedule: int) -> Any:
    def gain(value: Any, factor: int, places: int) -> Any:
        return hl.u8(hl.min(hl.u16(value) * factor >> places, 255))

    out = hl.Func()
    green = hl.u8((hl.u16(raw[2 * x + 1, 2 * y]) + raw[2 * x, 2 * y + 1] + 1) >> 1)
    red, blue = gain(raw[2 * x, 2 * y], 7, 2), gain(raw[2 * x + 1, 2 * y + 1], 3, 1)
    out[c, x, y] = hl.mux(c, [red, green, blue])
    by_rows(out.unroll(c), 16 if schedule == 1 else 32)
    if schedule == 2:
        raw.in_().compute_at(out, x).vectorize(hl._0, 64).unroll(hl._1)
    return out


def grey(rgb: Any, schedule: int) -> Any:
    out = hl.Func()
    out[x, y] = hl.u8(sum(hl.u16(rgb[i, x, y]) * w for i, w in enumerate([77, 150, 29])) >> 8)
    lanes = 16 if schedule == 1 else 32
    by_rows(out, lanes)
    if schedule == 2:
        stage_loads(rgb, out, lanes)
    return out


def planar(rgb: Any, schedule: int) -> Any:
    out = hl.Func()
    out[x, y, c] = rgb[c, x, y]
    lanes = 16 if schedule == 1 else 32
    by_rows(out.reorder(c, x, y).unroll(c), lanes)
    if schedule == 2:
        stage_loads(rgb, out, lanes)
    return out


def packed(planes: Any, schedule: int) -> Any:
    out = hl.Func()
    out[c, x, y] = planes[x, y, c]
    return by_rows(out.unroll(c), [32, 16, 64][schedule])


def upsample(img: Any, schedule: int) -> Any:
    out = hl.Func()
    out[x, y] = img[x / 2, y / 2]
    if schedule < 2:
        return by_rows(out, [32, 64][schedule])
    out.tile(x, y, xi, yi, 64, 2).vectorize(xi).unroll(yi).parallel(y, 4)
    return out


def gemm(a: Any, b: Any, rows: int, in_pairs: bool) -> Any:
    """Sums in order, in tiles of `rows` x 16, from a packed panel of b."""
    panel, total, out, k = hl.Func(), hl.Func(), hl.Func(), hl.RDom([(0, a.width())])
    widen = hl.f32 if a.type().is_float() else hl.i32
    step = 2 if in_pairs else 1
    panel[c, x, y] = b[x, step * y + c]
    total[x, y] = widen(0)
    total[x, y] += widen(a[k.x, y]) * widen(panel[k.x % step, x, k.x / step])
    out[x, y] = total[x, y]
    out.tile(x, y, xo, yo, xi, yi, 16, rows).reorder(xi, yi, yo, xo)
    out.vectorize(xi).unroll(yi).parallel(xo)
    panel.compute_at(out, xo).bound(c, 0, step).unroll(c).vectorize(x)
    total.compute_at(out, yo).vectorize(x).unroll(y)
    ko, ki = hl.RVar("ko"), hl.RVar("ki")
    update = total.update().split(k.x, ko, ki, step)
    if in_pairs:
        update.reorder(ki, x, y, ko).atomic().vectorize(ki).vectorize(x).unroll(y)
    else:
        update.reorder(x, y, ki, ko).vectorize(x).unroll(y).unroll(ki)
    return out


def gemm_float(a: Any, b: Any, schedule: int) -> Any:
    return gemm(a, b, 4 + schedule, False)


def gemm_fixed(a: Any, b: Any, schedule: int) -> Any:
    return gemm(a, b, 6 if schedule == 2 else 4, schedule > 0)


def digits(train: Any, test: Any, schedule: int) -> Any:
    best, winner, votes, label = (hl.Func() for _ in range(4))
    n, d = hl.RDom([(0, 1800)]), hl.RDom([(0, 10)])
    best[x, y] = (hl.u8(50),) * 3
    carry, ranks = hl.u8(hl.popcount(train[n.x, y] ^ test[x])), []
    for held in (best[x, y][rank] for rank in range(3)):
        ranks.append(hl.min(carry, held))
        carry = hl.max(carry, held)
    best[x, y] = tuple(ranks)
    nearest = best.in_()
    winner[x, c] = hl.argmin(d, hl.mux(c, [nearest[x, d.x][rank] for rank in range(3)]))[0]
    votes[x, y] = sum(hl.u8(winner[x, rank] == y) for rank in range(3))
    label[x] = hl.u8(hl.argmax(d, votes[x, d.x])[0])
    winner.compute_root()
    nearest.compute_root().vectorize(x, [32, 16, 8][schedule]).parallel(y)
    best.compute_at(nearest, x).vectorize(x).update().vectorize(x)
    return label


SCHEDULES = 3


def fix_shape(buffer: Any, array: NDArray[Any]) -> None:
    """hcl knows every size too."""
    for i, (extent, stride) in enumerate(zip(array.shape[::-1], array.strides[::-1], strict=True)):
        buffer.dim(i).set_bounds(0, extent).set_stride(stride // array.itemsize)


def compile_object(name: str, schedule: int, arrays: list[NDArray[Any]], folder: Path) -> Path:
    """Its function is NAME_SCHEDULE. The last array is the result."""
    kinds = {"i": hl.Int, "u": hl.UInt, "f": hl.Float}
    inputs = [hl.ImageParam(kinds[a.dtype.kind](8 * a.itemsize), a.ndim) for a in arrays[:-1]]
    define: Callable[..., Any] = globals()[name]
    out = define(*inputs, schedule)
    for buffer, array in zip([*inputs, out.output_buffer()], arrays, strict=True):
        fix_shape(buffer, array)
    for var, extent in zip(out.args(), arrays[-1].shape[::-1], strict=True):
        out.bound(var, 0, extent)
    path = folder / f"{name}_{schedule}.o"
    out.compile_to_object(str(path), inputs, path.stem, TARGET)
    return path


def compile_runtime(folder: Path) -> Path:
    nothing = hl.Func()
    nothing[x] = 0
    nothing.compile_to_object(str(folder / "runtime.o"), [], "nothing", hl.Target("host"))
    return folder / "runtime.o"
