"""The lessons in examples/ do what they say."""

import numpy as np

import support


def test_the_first_design_is_a_running_mean(rng):
    samples = rng.integers(-(2**15), 2**15, 1024)
    mean = support.generator_file("examples/01_first_design.c").run(
        "sim", {"samples": samples}, "mean"
    )
    np.testing.assert_array_equal(mean, np.convolve(samples, [1, 1, 1, 1], "valid") >> 2)
