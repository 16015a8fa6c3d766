#!/usr/bin/env python3
"""Measures what a call of a design costs in sw_emu, from C through hcl_run and from Python.

A preloaded library counts the bytes that pass through memcpy, and the programs that start, in the
caller and everything under it. Times come from other runs, without that library. The exit status is
1 if a repeated call starts a program, or copies an argument more than once each way.
"""

import argparse
import math
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import hcl_project

TOOLS = Path(__file__).resolve().parent
ROOT = TOOLS.parent
COUNTS = struct.Struct("3q")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Call:
    ms: float
    kernel_ms: float
    copied_by_caller: int
    copied_by_host: int
    programs: int


@dataclass(frozen=True)
class Bench:
    folder: Path
    cache: Path

    def compile(self, output: str, *words: str | Path) -> Path:
        compiler = os.environ.get("CC", "cc")
        command = [compiler, "-std=c11", f"-I{ROOT}", *words, "-o", self.folder / output]
        subprocess.run(command, check=True)
        return self.folder / output

    def prepare(self, optimisation: str) -> None:
        self.compile("hcl.o", optimisation, "-DHCL_IMPLEMENTATION", "-xc", "-c", ROOT / "hcl.h")
        self.compile(
            "count.so", "-O2", "-fno-builtin", "-shared", "-fPIC", TOOLS / "count_copies.c"
        )

    def c_caller(self, generator: Path, platform: str, params: Sequence[str]) -> Command:
        part = self.compile("part.o", "-DHCL_PREBUILT", "-Dhcl_main=repeat_calls", "-c", generator)
        parts = (TOOLS / "repeat_calls.c", part, self.folder / "hcl.o", "-lm")
        return [self.compile(generator.stem, "-DHCL_PREBUILT", *parts), platform, *params]

    def last_project(self, name: str = "*") -> Path:
        """The one in the cache that was used last."""
        return max(self.cache.glob(f"{name}-sw_emu-*/used"), key=Path.read_text).parent

    def calls(self, caller: Command, count: int, counted: bool) -> Iterator[Call]:
        counts = self.folder / "counts"
        counts.write_bytes(bytes(COUNTS.size))
        env = {**os.environ, "HCL_CACHE": str(self.cache)}
        if counted:
            env |= {"LD_PRELOAD": str(self.folder / "count.so"), "CALL_COUNTS": str(counts)}
        pipe = subprocess.PIPE
        with subprocess.Popen(caller, stdin=pipe, stdout=pipe, env=env, bufsize=0) as process:
            assert process.stdin and process.stdout
            process.stdout.readline()
            for _ in range(count):
                before = COUNTS.unpack(counts.read_bytes())
                process.stdin.write(b"\n")
                ms, kernel_ms = map(float, process.stdout.readline().split() or sys.exit(2))
                after = COUNTS.unpack(counts.read_bytes())
                yield Call(ms, kernel_ms, *(b - a for a, b in zip(before, after, strict=True)))


def python_caller(project: Path) -> Command:
    return [sys.executable, Path(__file__).resolve(), "--answer", project]


def answer_calls(project: Path) -> int:
    """As repeat_calls.c does. The first call's time includes the loading."""
    start = time.perf_counter()
    with hcl_project.load(project) as design:
        loading = time.perf_counter() - start
        inputs = [a for a in design.arguments if a.role != "output"]
        arrays = [np.zeros(a.shape, a.type.raw_dtype) for a in inputs]
        print("ready", flush=True)
        while sys.stdin.readline():
            start = time.perf_counter() - loading
            design.raw(*arrays)
            print(1000 * (time.perf_counter() - start), design.kernel_ms, flush=True)
            loading = 0
    return 0


def bytes_each_way(project: Path) -> int:
    """Of the inputs and the outputs together, with an in-out argument counted as both."""
    with hcl_project.load(project) as design:
        return sum(
            math.prod(a.shape)
            * (a.type.raw_dtype.itemsize if a.type.bits <= 64 else (a.type.bits + 63) // 64 * 8)
            * (2 if a.role == "in-out" else 1)
            for a in design.arguments
        )


def report(bench: Bench, title: str, caller: Command, size: int, repeats: int) -> bool:
    """Returns whether a repeated call copied each argument once, and started nothing."""
    first, *later = bench.calls(caller, 1 + repeats, counted=False)
    counted_first, _, counted = bench.calls(caller, 3, counted=True)
    ms = statistics.median(call.ms for call in later)
    overhead = statistics.median(call.ms - call.kernel_ms for call in later)
    copies = (counted.copied_by_caller + counted.copied_by_host) / size
    print(
        f"{title:<17}{size:>10}{counted.copied_by_caller:>10}{counted.copied_by_host:>9}"
        f"{copies:>7.2f}{counted_first.programs:>6}{counted.programs:>6}"
        f"{first.ms:>9.2f}{ms:>9.2f}{overhead:>9.2f}",
        flush=True,
    )
    return copies < 1.05 and not counted.programs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generators", nargs="*", type=Path, help="by default edges and gemm")
    parser.add_argument("--platform", default="u280")
    parser.add_argument("--repeats", type=int, default=50, help="calls to take the median of")
    parser.add_argument("--answer", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.answer:
        return answer_calls(options.answer)
    met = True
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), Path(folder) / "cache")
        bench.prepare("-O2")
        print(f"{'':<17}{'argument':>10}{'bytes copied by':>19}{'':>7}{'programs':>12}{'ms':>27}")
        print(f"{'':<17}{'bytes':>10}{'caller':>10}{'host':>9}{'copies':>7}", end="")
        print(f"{'first':>6}{'later':>6}{'first':>9}{'later':>9}{'-kernel':>9}")
        for path in options.generators or [ROOT / f"generators/{n}.c" for n in ("edges", "gemm")]:
            caller = bench.c_caller(path, options.platform, [])
            (cold,) = bench.calls(caller, 1, counted=False)
            project = bench.last_project()
            size = bytes_each_way(project)
            print(f"{path.stem + ', building':<65}{cold.ms:>9.0f}")
            met &= report(bench, f"{path.stem}, hcl_run", caller, size, options.repeats)
            met &= report(
                bench, f"{path.stem}, Python", python_caller(project), size, options.repeats
            )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
