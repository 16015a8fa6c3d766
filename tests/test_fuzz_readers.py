"""libFuzzer's targets build, and pass on their seeds and on every input that once failed."""

import re

import pytest

import support
from support import ROOT

INPUTS = ROOT / "tests" / "readers" / "inputs"
TARGETS = re.findall(r'{"(\w+)", fuzz_', (INPUTS.parent / "main.c").read_text())


def test_every_folder_of_inputs_has_a_target():
    assert sorted(TARGETS) == sorted(folder.name for folder in INPUTS.iterdir())


@pytest.mark.parametrize("target", TARGETS)
def test_the_kept_inputs_pass(target):
    support.need_tool("clang")
    done = support.succeed(ROOT / "tools" / "fuzz-readers", target, 0, env={"CFLAGS": "-O0 -g1"})
    assert done.stderr.count("Executed ") == len(list((INPUTS / target).iterdir()))
