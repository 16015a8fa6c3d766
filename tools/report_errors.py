#!/usr/bin/env python3
"""Measures the errors of `report`: its cycles against hw_emu, and its logic against synthesis.

usage: tools/report_errors.py [--folder DIR] [--library FILE] [NAME...]

Prints a Markdown table, and gives status 1 if cycles are out by over 2% or logic by over 30%.
Logic is nextpnr's packed cells on the iCE40, and Yosys's LUTs on the ECP5, of the kernel alone.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

import prebuilt

ICE40, ECP5 = "ice40-hx8k", "ecp5-85k"
CASES = [
    ("edges", "H=20 W=256", ICE40),
    ("edges", "H=20 W=256", ECP5),
    ("edges", "H=8 W=10 --schedule none", ICE40),
    ("cordic", "N=20 STEPS=6 --scheme q14", ICE40),
    ("cordic", "N=20 STEPS=6 --scheme q14", ECP5),
    ("fir", "N=200 TAPS=5 --scheme q15", ECP5),
    ("smith_waterman", "PAIRS=3 M=4 N=12", ICE40),
    ("smith_waterman", "PAIRS=3 M=4 N=12", ECP5),
    ("digits", "TESTS=2 SAMPLES=20 --schedule none", ICE40),
    ("digits", "TESTS=2 SAMPLES=20 --schedule none", ECP5),
    ("bayer", "H=6 W=10 --schedule fpga", ICE40),
    ("bayer", "H=6 W=10 --schedule fpga", ECP5),
    ("gemm", "M=10 N=9 K=4 --scheme q16", ECP5),
    ("gemm", "M=4 N=5 K=6 --schedule none", ECP5),
    # The prices of parts were set without these.
    ("01_first_design", "N=64", ICE40),
    ("02_imperative_code", "N=64", ICE40),
    ("04_loop_schedules", "N=8", ECP5),
    ("05_reuse", "H=16", ECP5),
    ("06_streams", "N=64", ICE40),
    ("07_double_buffers", "ROWS=4", ICE40),
    ("08_lanes", "N=64 LANES=4", ECP5),
    ("09_modules", "N=10", ECP5),
]


def synthesized_logic(program: Path, options: list[str], project: Path) -> int:
    prebuilt.run(program, "emit", "-o", project, *options)
    prebuilt.run("make", "-C", project, "synth")
    figures = project / "build" / "yosys.json"
    if ICE40 in options:
        figures = project / "build" / "packed.json"
        netlist = next(project.glob("build/*.netlist"))
        chip = ["--hx8k", "--package", "ct256"]
        prebuilt.run("nextpnr-ice40", *chip, "--pack-only", "--json", netlist, "--report", figures)
    report = json.loads(prebuilt.run(program, "report", "--json", "--synthesis", figures, *options))
    return int(report["synthesis"][0]["resources"]["luts"])


def measure(program: Path, words: str, platform: str, project: Path) -> bool:
    """Prints a row, and returns whether both errors are within their bounds."""
    options = [*words.split(), "--platform", platform]
    report = json.loads(prebuilt.run(program, "report", "--json", *options))
    run = prebuilt.run(program, "run", "--mode", "hw_emu", *options)
    cycles = int(re.findall(r"^cycles=(\d+)$", run, re.MULTILINE)[0])
    logic, estimate = synthesized_logic(program, options, project), report["resources"]["luts"]
    late, large = report["cycles"] / cycles - 1, estimate / logic - 1
    is_static = not any("assumed" in note for note in report["notes"])
    print(
        f"| `{program.name} {words}` | `{platform}` | {cycles:,} | {late:+.1%}"
        f"{'' if is_static else ' (assumed)'} | {logic:,} | {estimate:,} | {large:+.0%} |",
        flush=True,
    )
    return bool((abs(late) <= 0.02 or not is_static) and abs(large) <= 0.3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=[[], *sorted({case[0] for case in CASES})])
    parser.add_argument("--folder", type=Path, help="keeps the projects, so a rerun is quick")
    parser.add_argument("--library", type=Path, help="hcl, compiled already")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        library = args.library or prebuilt.compile_library(folder / "hcl.o")
        print("| Design | Platform | Cycles | Error | Logic | Estimate | Error |")
        print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
        good = [
            measure(
                prebuilt.link(prebuilt.source_of(name), library, folder / name),
                words,
                platform,
                folder / f"{name}-{i}.prj",
            )
            for i, (name, words, platform) in enumerate(CASES)
            if name in args.names or not args.names
        ]
    return 0 if all(good) else 1


if __name__ == "__main__":
    sys.exit(main())
