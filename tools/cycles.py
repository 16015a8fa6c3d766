#!/usr/bin/env python3
"""Measures the cycles of each generator's Verilog, and prints them as a table. Needs Verilator.

Every run must give the reference's outputs. The exit status is 1 if a streaming design, as it is
written, is over a tenth above its bound.
"""

import argparse
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import prebuilt

PAGE = prebuilt.ROOT / "docs" / "generators.md"
STREAMING_SLACK = 1.1


@dataclass(frozen=True)
class Case:
    name: str
    options: str
    bound: int
    cause: str
    schedule: str = "fpga"
    streams: bool = True

    @property
    def title(self) -> str:
        return f"`{self.name}`" + ("" if self.schedule == "fpga" else f", `{self.schedule}`")


CASES = [
    Case("optical_flow", "H=128 W=256", 128 * 256, "a pixel a cycle"),
    Case("optical_flow", "H=128 W=256 --scheme fixed", 128 * 256, "a pixel a cycle"),
    Case("edges", "H=436 W=1024", 436 * 1024, "a pixel a cycle"),
    Case("edges", "H=436 W=1024", 436 * 1024 // 8, "8 pixels a cycle", "lanes"),
    Case("bayer", "H=1080 W=1920", 1080 * 1920, "a sample a cycle"),
    Case("jacobi", "H=256 W=256 STEPS=4 LANES=4", 256 * 256 // 4, "4 points a cycle"),
    Case("fir", "N=16384 TAPS=31", 16384, "a sample a cycle"),
    Case("cordic", "N=4096 STEPS=16", 4096, "an angle a cycle"),
    Case("fft", "FRAMES=128 LOG_N=8", 128 * 256, "a sample a cycle"),
    Case("smith_waterman", "PAIRS=64 M=32 N=1024", 64 * 1024, "a letter a cycle"),
    Case("kmeans", "N=4096 DIM=4 K=8 ROUNDS=16", 16 * 4096, "32 multipliers", streams=False),
    Case("gemm", "M=64 N=64 K=64", 64**3 // 8, "8 multipliers", streams=False),
    Case("lenet", "N=16", 16 * 10 * 10 * 16 * 5, "30 multipliers in conv2", streams=False),
    Case("digits", "TESTS=180 SAMPLES=1800", 180 * 1800, "10 banks of samples", streams=False),
]


def measure(program: Path, case: Case, schedule: str, platform: str) -> int:
    run = [str(program), "run", *case.options.split()]
    mode = ["--mode", "hw_emu", "--platform", platform, "--schedule", schedule]
    parts = re.split(r"cycles=(\d+).*\n", prebuilt.run(*run, *mode))
    # With no --out, a run prints a hash of each output.
    if parts[0] + parts[2] != prebuilt.run(*run, "--mode", "reference"):
        sys.exit(f"{case.name} {case.options} --schedule {schedule} differs from the reference")
    return int(parts[1])


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |\n"


def update(page: Path, table: str) -> None:
    pattern = r"^\| Generator \| Options .*\n(\|.*\n)*"
    page.write_text(re.sub(pattern, lambda _: table, page.read_text(), flags=re.MULTILINE))


def parse_with(parser: argparse.ArgumentParser, page: Path) -> argparse.Namespace:
    """Adds the options that choose cases and update the page's table, and parses them all."""
    parser.add_argument("names", nargs="*", metavar="GENERATOR", help="by default all")
    parser.add_argument("--platform", default="ecp5-85k")
    parser.add_argument("--update", action="store_true", help=f"rewrites the table in {page.name}")
    prebuilt.add_option(parser)
    options = parser.parse_args()
    known = sorted({case.name for case in CASES})
    for name in set(options.names) - set(known):
        parser.error(f"there is no generator {name}; there are {', '.join(known)}")
    if options.update and options.names:
        parser.error("--update takes the whole table")
    return options


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--schedule",
        action="append",
        help="one to measure beside the written one, such as auto; by default none. May repeat",
    )
    parser.add_argument("--written", action="store_true", help="measures the written one alone")
    options = parse_with(parser, PAGE)
    if options.update and (options.schedule or options.written):
        parser.error("--update takes the whole table, with its usual columns")
    return options


def main() -> int:
    options = parse()
    others = [] if options.written else options.schedule or ["none"]
    heads = ["Unscheduled" if other == "none" else f"`{other}`" for other in others]
    table = row("Generator", "Options", *heads, "Scheduled", "Bound", "Ratio", "The bound is")
    table += row("---", "---", *["---:"] * (len(others) + 3), "---")
    print(table, end="", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for case in CASES:
            if options.names and case.name not in options.names:
                continue
            program = prebuilt.generator(case.name, options.built, Path(scratch))
            cycles = [measure(program, case, s, options.platform) for s in [*others, case.schedule]]
            ratio = cycles[-1] / case.bound
            missed |= case.streams and ratio > STREAMING_SLACK
            figures = [f"{count:,}" for count in [*cycles, case.bound]]
            line = row(case.title, f"`{case.options}`", *figures, f"{ratio:.3f}", case.cause)
            print(line, end="", flush=True)
            table += line
    if options.update:
        update(PAGE, table)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
