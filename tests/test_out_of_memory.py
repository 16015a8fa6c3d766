"""An allocation that fails, wherever it is, gives an error with status 1 and loses no file.

The sanitized library asks the system for each object, so each of them can be refused."""

import re

import pytest

import support

EMIT = ["emit", "-o", "."]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (1, EMIT),
        (1, ["run", "--out", "B=b.csv"]),
        (7, [*EMIT, *support.ECP5]),
        (7, [*EMIT, *support.OPENCL["intel"]]),
        (7, [*EMIT, "--backend", "c"]),
        (1, ["check"]),
        (7, ["report"]),
        (13, ["ir", "--schedule", "auto"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else f"every {value}",
)
def test_each_allocation_may_fail(step, words, tmp_path):
    program = support.generator_file("tests/starved.c", ["-Wl,--wrap=calloc"])
    program.succeeds(10**9, ".", *words, "N=3", cwd=tmp_path)
    done = program.succeeds(step, ".", *words, cwd=tmp_path)
    before, *starved, after = re.findall(r"^state (\d+) (\w+) (\d+)$", done.stdout, re.MULTILINE)
    assert after[0] == "0"
    assert {status for status, _, _ in starved} == {"1"}
    assert done.stderr.count("error: ") == done.stderr.count("error: out of memory") == len(starved)
    assert {files for _, files, _ in starved} <= {before[1], after[1]}
    assert {descriptor for _, _, descriptor in starved} == {before[2]}
