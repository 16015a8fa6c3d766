"""generators/lenet.c against a LeNet in NumPy's integers."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import support

SMALL = {"N": 3, "SIDE": 16, "C1": 2, "C2": 3, "F1": 7, "F2": 5, "LANES": 4}
FULL = {"N": 1, "SIDE": 28, "C1": 6, "C2": 16, "F1": 120, "F2": 84}


def raw_arguments(sizes, rng):
    """Weights that keep the activations in range, as a trained network's do."""
    side, c1, c2, f1, f2 = (sizes[name] for name in ["SIDE", "C1", "C2", "F1", "F2"])
    flat = ((side // 2 - 4) // 2) ** 2 * c2
    layers = [(5, 5, 1, c1), (5, 5, c1, c2), (f1, flat), (f2, f1), (10, f2)]
    raw = {"images": rng.integers(0, 256, (sizes["N"], side, side, 1))}
    for i, (shape, outputs) in enumerate(zip(layers, [c1, c2, f1, f2, 10], strict=True), 1):
        spread = 128 * np.sqrt(4 * outputs / np.prod(shape))
        raw[f"w{i}"] = np.clip(rng.normal(0, spread, shape), -128, 127).astype(np.int64)
        raw[f"b{i}"] = rng.integers(-500, 2000, outputs)
    return raw


def activate(sums, fraction):
    """To 4 fraction bits, rounding half up and saturating."""
    return np.clip((sums + 2 ** (fraction - 5)) >> (fraction - 4), 0, 255)


def convolve(images, weights):
    return np.einsum("nyxirc,rcio->nyxo", sliding_window_view(images, (5, 5), (1, 2)), weights)


def pool(x):
    return sliding_window_view(x, (2, 2), (1, 2))[:, ::2, ::2].max((4, 5))


def lenet(raw):
    x = np.pad(raw["images"], [(0, 0), (2, 2), (2, 2), (0, 0)])
    x = pool(activate(convolve(x, raw["w1"]) + raw["b1"] * 16, 15))
    x = pool(activate(convolve(x, raw["w2"]) + raw["b2"], 11)).reshape(len(x), -1)
    x = activate(x @ raw["w3"].T + raw["b3"], 11)
    x = activate(x @ raw["w4"].T + raw["b4"], 11)
    return (x @ raw["w5"].T + raw["b5"]) / 2**11


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        (FULL, "sim"),
        (SMALL, "sim"),
        (SMALL, "reference"),
        (SMALL, "sim --schedule cpu --platform cpu"),
    ],
)
def test_lenet_equals_numpy(sizes, options, rng):
    raw = raw_arguments(sizes, rng)
    inputs = {name: raw[name] / 2 ** {"i": 8, "w": 7, "b": 11}[name[0]] for name in raw}
    mode, *rest = options.split()
    rest += [f"{name}={value}" for name, value in sizes.items()]
    generator = support.generator_file("generators/lenet.c")
    scores, labels = generator.run(mode, inputs, ["scores", "labels"], *rest)
    expected = lenet(raw)
    assert len(np.unique(expected)) == expected.size
    np.testing.assert_array_equal(scores, expected)
    np.testing.assert_array_equal(labels, expected.argmax(1))
