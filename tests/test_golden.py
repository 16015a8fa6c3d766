"""Emitted text against the files in golden/, which tools/refresh-golden rewrites.

Each piece of text is kept once. One project is there whole, but for the files that are copies of
templates. Another platform is its difference from that project, and another design is its kernel.
A golden file shows that text changed, not that it is right, so each design is also run.
"""

import difflib
import os

import pytest

import support
import vendor
from test_generators import SMALL

GOLDEN = support.ROOT / "tests" / "golden"
TEMPLATES = support.ROOT / "hcl" / "emit" / "templates"
SCALE = "tests/golden/scale.c"
DIVIDED = "tests/golden/divided.c"
KERNELS = {
    **{name: f"generators/{name}.c {options}" for name, options in SMALL.items()},
    "edges-flat": "generators/edges.c H=8 W=10 --flatten",
    "gemm-q16": "generators/gemm.c M=2 N=3 K=4 --scheme q16 --schedule none",
    "tiles": "tests/golden/tiles.c",
}


def compare(name, text):
    path = GOLDEN / name
    if os.environ.get("HCL_REFRESH_GOLDEN"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert text == path.read_text(), f"if this change to {name} is meant, run tools/refresh-golden"


def emitted(folder, *args, source=SCALE):
    """The project's files, but for its manifest, which holds only their hashes."""
    project = support.generator_file(source).emit(folder, *args)
    return {path.name: path.read_text() for path in sorted(project.glob("[!.]*"))}


def test_the_whole_project(tmp_path):
    files = emitted(tmp_path)
    for template in TEMPLATES.glob("*.h"):
        if template.name in files:
            assert files.pop(template.name) == template.read_text()
    for name, text in files.items():
        compare(f"scale/{name}", text)
    assert {path.name for path in (GOLDEN / "scale").iterdir()} == set(files)
    support.generator_file(SCALE).check("sw_emu")


@pytest.mark.parametrize("platform", vendor.PLATFORMS[1:])
def test_another_platform(platform, tmp_path):
    base, other = emitted(tmp_path / "base"), emitted(tmp_path / "other", "--platform", platform)
    lines = []
    for name in sorted(base | other):
        old, new = (files.get(name, "").splitlines(keepends=True) for files in (base, other))
        lines += difflib.unified_diff(old, new, f"u280/{name}", f"{platform}/{name}", n=0)
    compare(f"scale-{platform}.diff", "".join(lines))
    support.generator_file(SCALE).check("sw_emu", "--platform", platform)


@pytest.mark.parametrize("platform", vendor.PLATFORMS)
def test_a_divided_design(platform, tmp_path):
    """What placement writes is the same everywhere, but for the banks."""
    args = ["--platform", platform] + ([] if platform == "u280" else ["HBM=0"])
    files = emitted(tmp_path, *args, source=DIVIDED)
    compare(f"divided/link-{platform}.cfg", files["link.cfg"])
    if platform == "u280":
        for name in ["kernel.cpp", "emulation.cpp", "host.c", "host-stages.h"]:
            compare(f"divided/{name}", files[name])
        support.generator_file(DIVIDED).check("sw_emu")


def test_the_project_for_a_processor(tmp_path):
    options = ["H=20", "W=40", "--schedule", "cpu", "--platform", "cpu"]
    generator = support.generator_file("generators/edges.c")
    project = generator.emit(tmp_path, *options)
    for name in ["kernel.c", "host.c", "Makefile", "README.md"]:
        compare(f"edges-cpu/{name}", (project / name).read_text())
    generator.check("cpu", *options)


@pytest.mark.parametrize("name", KERNELS)
def test_the_kernel_of(name):
    path, *args = KERNELS[name].split()
    generator = support.generator_file(path)
    compare(f"{name}.cpp", generator.kernel(*args))
    generator.check("sw_emu", *args)
