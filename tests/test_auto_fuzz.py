"""Automatic schedules of the fuzzer's random designs."""

import pytest

import support
from test_fuzz import fuzz


@pytest.mark.parametrize(
    "line", ["whole", "whole --platform ecp5-85k", "whole --platform cpu", "partial"]
)
def test_random_designs_are_scheduled_rightly(line):
    text = fuzz("--cases", 8 if support.FLAGS else 40, "--auto", *line.split())
    assert " 0 failed" in text and ("partial" in line or " 0 refused" in text)


def test_random_stencils_take_a_cycle_a_pixel():
    text = fuzz("--cases", 2 if support.FLAGS else 8, "--auto", "stencils")
    assert " 0 refused, 0 failed" in text
