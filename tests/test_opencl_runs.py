"""Both OpenCL back ends in sw_emu, on Intel's FPGA emulator and on PoCL."""

import re
from pathlib import Path

import numpy as np
import pytest

import support
import test_buffers
import test_fuzz
import test_generators
import test_numbers_random
import test_placement
import test_reuse
import test_streams
from test_generators import generator


@pytest.fixture(params=support.OPENCL)
def target(request):
    return support.OPENCL[request.param]


def test_edges(target, rng):
    image = rng.integers(0, 256, (19, 23), dtype=np.uint8)
    out = generator("edges").run("sw_emu", {"img": image}, "out", "H=19", "W=23", *target)
    np.testing.assert_array_equal(out, test_generators.edges(image))


def test_digits_votes_in_the_host(target, rng):
    inputs = {"train": (10, 12), "test": 20}
    inputs = {name: rng.integers(0, 2**49, dims, dtype=np.uint64) for name, dims in inputs.items()}
    sizes = ["TESTS=20", "SAMPLES=12", *target]
    labels = generator("digits").run("sw_emu", inputs, "label", *sizes)
    np.testing.assert_array_equal(labels, test_generators.digits(**inputs))
    assert "label" not in generator("digits").kernel(*sizes)


def test_gemm(target, rng):
    a, b = rng.normal(size=(32, 16)).astype("f4"), rng.normal(size=(16, 32)).astype("f4")
    c = generator("gemm").run("sw_emu", {"A": a, "B": b}, "C", "M=32", "K=16", "N=32", *target)
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(16)), strict=True)


@pytest.mark.parametrize("cases", [test_streams, test_reuse, test_buffers, test_placement])
def test_every_working_case_of(cases, target):
    cases.CASES.generator.check("sw_emu", *target)
