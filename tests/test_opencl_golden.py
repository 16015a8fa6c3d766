"""OpenCL projects against the files in golden/opencl/, which tools/refresh-golden rewrites.

Each back end has a folder of the files that are its own. Another platform is its difference from
that project, and since only its scripts may differ, the first is the one that is run.
"""

import difflib

import pytest

import support
import vendor
from test_golden import GOLDEN, SCALE, TEMPLATES, compare, emitted

PLATFORMS = {"intel-opencl": ["arria10", "stratix10"], "xilinx-opencl": vendor.PLATFORMS}
OTHERS = [(backend, platform) for backend, names in PLATFORMS.items() for platform in names[1:]]


def options(backend, platform=None):
    return ["--backend", backend, "--platform", platform or PLATFORMS[backend][0]]


@pytest.mark.parametrize("backend", PLATFORMS)
def test_the_whole_project(backend, tmp_path):
    known = [*emitted(tmp_path / "vitis").values(), *(p.read_text() for p in TEMPLATES.glob("*.h"))]
    files = emitted(tmp_path / "opencl", *options(backend))
    own = {name: text for name, text in files.items() if text not in known}
    for name, text in own.items():
        compare(f"opencl/{backend}/{name}", text)
    assert {path.name for path in (GOLDEN / "opencl" / backend).iterdir()} == set(own)
    support.generator_file(SCALE).check("sw_emu", *options(backend))


@pytest.mark.parametrize("backend, platform", OTHERS)
def test_another_platform(backend, platform, tmp_path):
    base = emitted(tmp_path / "base", *options(backend))
    other = emitted(tmp_path / "other", *options(backend, platform))
    first, lines = PLATFORMS[backend][0], []
    assert set(base) == set(other)
    for name in base:
        old, new = (files[name].splitlines(keepends=True) for files in (base, other))
        lines += difflib.unified_diff(old, new, f"{first}/{name}", f"{platform}/{name}", n=0)
        assert old[1:] == new[1:] or name in ["Makefile", "README.md", "link.cfg"]
    compare(f"opencl/{backend}-{platform}.diff", "".join(lines))


@pytest.mark.parametrize("backend", PLATFORMS)
def test_kernels_that_a_fifo_joins(backend):
    """test_opencl_runs.py runs these."""
    kernel = support.generator_file("generators/edges.c").kernel("H=19", "W=23", *options(backend))
    compare(f"opencl/{backend}-edges.cl", kernel)
