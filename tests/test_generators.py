"""The generators in generators/ against NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import support

UNSCHEDULED = ["--schedule", "none"]


def generator(name):
    return support.generator_file(f"generators/{name}.c")


def correlate(image, kernel):
    return np.einsum("yxrc,rc->yx", sliding_window_view(image.astype(np.int64), (3, 3)), kernel)


def edges(image):
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    blur = correlate(image, np.outer([1, 2, 1], [1, 2, 1])) >> 4
    return np.minimum(abs(correlate(blur, sobel)) + abs(correlate(blur, sobel.T)), 255)


def digits(train, test):
    distances = np.bitwise_count(train[None] ^ test[:, None, None])
    winners = np.sort(distances, axis=2)[:, :, :3].argmin(axis=1)
    return [np.bincount(row, minlength=10).argmax() for row in winners]


@pytest.mark.parametrize("flags", [[], ["--flatten"]], ids=["nested", "flat"])
def test_edges(mode, flags, rng):
    image = rng.integers(0, 64, (19, 23), dtype=np.uint8)
    image[6:12, 8:16] = 255
    out = generator("edges").run(mode, {"img": image}, "out", "H=19", "W=23", *flags)
    assert out.dtype == np.uint8
    np.testing.assert_array_equal(out, edges(image))


def test_digits(mode, rng):
    train = rng.integers(0, 2**49, (10, 12), dtype=np.uint64)
    test = rng.integers(0, 2**49, 20, dtype=np.uint64)
    sizes = ["TESTS=20", "SAMPLES=12", *UNSCHEDULED]
    labels = generator("digits").run(mode, {"train": train, "test": test}, "label", *sizes)
    np.testing.assert_array_equal(labels, digits(train, test))


def test_gemm_adds_floats_in_order(mode, rng):
    a, b = rng.normal(size=(5, 9)).astype("f4"), rng.normal(size=(9, 7)).astype("f4")
    c = generator("gemm").run(mode, {"A": a, "B": b}, "C", "M=5", "K=9", "N=7", *UNSCHEDULED)
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(9)), strict=True)


def test_gemm_in_fixed_point(mode, rng):
    a, b = rng.uniform(-128, 128, (5, 9)), rng.uniform(-128, 128, (9, 7))
    a[0], b[:, 0] = -128, -128  # a sum that wraps
    options = ["M=5", "K=9", "N=7", "--scheme", "q16", *UNSCHEDULED]
    c = generator("gemm").run(mode, {"A": a, "B": b}, "C", *options)
    exact = np.floor(a * 256).astype(np.int64) @ np.floor(b * 256).astype(np.int64)
    np.testing.assert_array_equal(c, exact.astype(np.int32) / 65536)


def test_bayer(mode, rng):
    raw = rng.integers(0, 256, (10, 14))
    red = np.minimum(raw[::2, ::2] * 7 // 4, 255)
    green = (raw[::2, 1::2] + raw[1::2, ::2] + 1) // 2
    blue = np.minimum(raw[1::2, 1::2] * 3 // 2, 255)
    rgb = generator("bayer").run(mode, {"raw": raw}, "rgb", "H=10", "W=14", *UNSCHEDULED)
    np.testing.assert_array_equal(rgb, np.dstack([red, green, blue]))
