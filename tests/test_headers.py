"""The library as a guest in other people's programs, and the order of its layers."""

import graphlib
import re

import pytest

import support
from support import ROOT

LAYERS = ["base", "ir", "target", "analysis", "eval", "front", "schedule", "hw", "pass", "emit"]
LAYERS += ["auto/schedule", "run", "auto/tune", "cli", "lib"]
HEADERS = sorted(p for p in (ROOT / "hcl").glob("*/**/*.h") if "templates" not in p.parts)
COMPILERS = ["gcc", "clang"]
STRICT = [*support.WARNINGS, f"-I{ROOT}"]


def includes(header):
    names = re.findall(r'^#include "(.*)"', header.read_text(), re.MULTILINE)
    return [(header.parent / name).resolve() for name in names]


def reached_from(*first):
    reached, waiting = set(), list(first)
    while waiting:
        header = waiting.pop()
        if header not in reached:
            reached.add(header)
            waiting += includes(header) if header != ROOT / "hcl.h" else []
    return reached


def layer(header):
    parts = header.relative_to(ROOT / "hcl").parts
    return LAYERS.index("/".join(parts[:2]) if parts[0] == "auto" else parts[0])


def test_a_header_includes_only_its_own_and_earlier_layers():
    upward = [
        f"{header} includes {included}"
        for header in HEADERS
        for included in includes(header)
        if included.parent != ROOT and layer(included) > layer(header)
    ]
    assert not upward


def test_the_operators_use_the_public_interface_alone():
    operators = set((ROOT / "hcl" / "lib").glob("*.h"))
    assert {name for header in operators for name in includes(header)} <= {
        *operators,
        ROOT / "hcl.h",
    }


def test_a_circuit_is_built_without_the_model_that_estimates_it():
    builder = [ROOT / "hcl" / "hw" / "build.h", ROOT / "hcl" / "emit" / "verilog" / "project.h"]
    assert not [header for header in reached_from(*builder) if header.parent.name == "model"]


def test_no_headers_include_each_other():
    graphlib.TopologicalSorter(
        {header: [h for h in includes(header) if h.parent != ROOT] for header in HEADERS}
    ).prepare()


def test_the_manual_lists_the_layers_in_this_order():
    page = (ROOT / "docs" / "internals.md").read_text()
    assert (
        re.findall(r"^\| `([\w/]+)/` \|", page.split("## Layers")[1].split("\n## ")[0], re.M)
        == LAYERS
    )


def test_every_header_is_part_of_the_library():
    assert not set(HEADERS) - reached_from(
        ROOT / "hcl" / "implementation.h", ROOT / "hcl" / "lib.h"
    )


def test_every_header_compiles_alone():
    options = ["-Wno-unused-function", "-Wno-unused-const-variable", "-fsyntax-only", "-xc"]
    support.succeed(support.need_tool("gcc"), *STRICT, *options, *HEADERS)


def test_the_library_exports_only_what_its_header_declares():
    listing = support.succeed("nm", "-g", "--defined-only", support.implementation()).stdout
    exported = set(re.findall(r"^[0-9a-f]+ \w (\w+)$", listing, re.MULTILINE))
    assert "hcl_build" in exported
    interface = (ROOT / "hcl.h").read_text() + (ROOT / "hcl" / "macros.h").read_text()
    assert not exported - set(re.findall(r"\b(hcl_\w+)\(", interface))


FIRST_LINES = {
    "stdio": "#include <stdio.h>",
    "gnu": "#define _GNU_SOURCE\n#include <unistd.h>\n#include <signal.h>",
    "maths": "#include <complex.h>\n#include <tgmath.h>\n#include <iso646.h>",
    "macros": "#define min(a, b) 0\n#define max(a, b) 0\n"
    + "".join(f"#define {name} 64\n" for name in [*"ABCDHKMNTWY", "SIZE", "WIDTH", "MAX"]),
    "globals": "int count, name, data, node, size, i;",
}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("first", FIRST_LINES)
def test_the_library_compiles_after(first, compiler):
    source = f"{FIRST_LINES[first]}\n{support.PRELUDE}"
    support.succeed(support.need_tool(compiler), *STRICT, "-fsyntax-only", "-xc", "-", input=source)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_interface_can_be_included_from_cpp(compiler):
    options = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}", "-fsyntax-only", "-xc++", "-"]
    source = '#include "hcl.h"\nint f() { return hcl_argument_count(nullptr); }'
    support.succeed(support.need_tool(compiler), *options, input=source)


def test_gcc_and_clang_build_generators_that_emit_the_same_bytes(tmp_path):
    build = [support.need_tool("clang"), *STRICT, "-DHCL__WARN_OF_SHADOWS"]
    library, program = tmp_path / "hcl.o", tmp_path / "program"
    support.succeed(*build, "-xc", "-c", "-", "-o", library, input=support.PRELUDE)
    for source in sorted((ROOT / "generators").glob("*.c")):
        schedule = [] if source.stem == "edges" else ["--schedule", "none"]
        sizes = ["H=16", "W=16"] if source.stem == "bayer" else []
        support.succeed(*build, "-DHCL_PREBUILT", source, library, "-lm", "-o", program)
        support.succeed(program, *schedule, *sizes, cwd=tmp_path)
        usual = support.generator_file(source).emit(tmp_path / source.stem, *schedule, *sizes)
        for file in usual.iterdir():
            assert file.read_text() == (tmp_path / f"{source.stem}.prj" / file.name).read_text()


def test_the_commands_of_the_readme_work(tmp_path):
    readme = (ROOT / "README.md").read_text()
    for name in ["hcl.h", "hcl", "examples"]:
        (tmp_path / name).symlink_to(ROOT / name)
    support.succeed("sh", "-ec", re.search(r"```sh\n(.*?)```", readme, re.DOTALL)[1], cwd=tmp_path)
    assert "pipeline II=1" in (tmp_path / "smooth.prj" / "kernel.cpp").read_text()
    for command in re.findall(r"^\| `(\./smooth.*?)`", readme, re.MULTILINE):
        support.succeed("sh", "-c", command, cwd=tmp_path)
    assert (tmp_path / "ice.prj" / "kernel.v").exists()
