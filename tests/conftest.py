"""Fixtures for every test."""

import numpy as np
import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(params=["reference", "sim", "sw_emu"])
def mode(request):
    """Runs the test once in each mode that needs no vendor tool."""
    return request.param
