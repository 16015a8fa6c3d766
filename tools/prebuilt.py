"""Builds the programs in generators/ against one copy of the library, for the other tools."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMPILER = [os.environ.get("CC", "cc"), "-std=c11", f"-I{ROOT}"]


def run(*argv: str | Path) -> str:
    """What the command prints. If it fails, so does the tool."""
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, argv))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--built",
        type=Path,
        metavar="FOLDER",
        help="takes generators from here, such as CMake's build folder, and compiles none",
    )


def source_of(name: str) -> Path:
    """A generator, or a lesson, whose name starts with its number."""
    return ROOT / ("examples" if name[0].isdigit() else "generators") / f"{name}.c"


def compile_library(library: Path, *flags: str) -> Path:
    run(*COMPILER, *flags, "-DHCL_IMPLEMENTATION", "-xc", "-c", ROOT / "hcl.h", "-o", library)
    return library


def link(source: Path, library: Path, program: Path) -> Path:
    run(*COMPILER, "-DHCL_PREBUILT", source, library, "-lm", "-o", program)
    return program


def generator(name: str, built: Path | None, scratch: Path) -> Path:
    """The program for generators/NAME.c: the one in `built`, or else one compiled in `scratch`."""
    if built:
        if not (built / name).is_file():
            sys.exit(f"{built} has no program {name}: build it, or leave out --built")
        return (built / name).resolve()
    library, program = scratch / "hcl.o", scratch / name
    if not library.exists():
        compile_library(library)
    return program if program.exists() else link(source_of(name), library, program)
