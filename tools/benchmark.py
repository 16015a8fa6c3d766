#!/usr/bin/env python3
"""Measures how fast hcl builds, emits and simulates. Run it on a quiet machine.

Each row has its target, and the exit status is 1 if one is missed. Needs a C compiler and make.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EDGES = ROOT / "generators" / "edges.c"
CHAIN = ROOT / "tools" / "chain.c"


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    target: float | None = None

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"at most {self.target:g} {self.unit}"
        line = f"{self.what:<56}{self.value:>9.2f} {self.unit:<4}{verdict}"
        return line + ("  MISSED" if self.missed else "")


def processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Bench:
    folder: Path
    compiler: str
    repeats: int
    clock: Callable[[], float]

    def run(self, *argv: str | Path) -> str:
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, argv))} failed:\n{done.stderr}")
        return done.stdout

    def seconds(self, *argv: str | Path) -> float:
        start = self.clock()
        self.run(*argv)
        return self.clock() - start

    def median(self, *argv: str | Path) -> float:
        return statistics.median(self.seconds(*argv) for _ in range(self.repeats))

    def cc(self, output: str, *words: str | Path) -> list[str | Path]:
        return [self.compiler, "-std=c11", f"-I{ROOT}", *words, "-o", output]

    def emit(self, program: str, *words: str) -> float:
        """Milliseconds for the whole process, each time into a new folder."""
        folders = [tempfile.mkdtemp(dir=self.folder) for _ in range(3 * self.repeats)]
        times = [self.seconds(program, "emit", *words, "-o", folder) for folder in folders]
        return 1000 * statistics.median(times)

    def peak_memory(self, *words: str) -> float:
        """Megabytes, as the chain generator itself reports them."""
        output = self.run("./chain", "emit", *words, "-o", tempfile.mkdtemp(dir=self.folder))
        return int(output.split("VmHWM:")[1].split()[0]) / 1024


def builds(bench: Bench) -> Iterator[Row]:
    yield Row("build edges.c alone", bench.median(*bench.cc("plain", EDGES, "-lm")), "s", 3)
    bench.run(*bench.cc("hcl.o", "-O2", "-DHCL_IMPLEMENTATION", "-xc", "-c", ROOT / "hcl.h"))
    prebuilt = bench.median(*bench.cc("edges", "-DHCL_PREBUILT", EDGES, "hcl.o", "-lm"))
    yield Row("build edges.c against the prebuilt library", prebuilt, "s", 0.3)
    bench.run(*bench.cc("chain", "-DHCL_PREBUILT", CHAIN, "hcl.o", "-lm"))


def edges(bench: Bench) -> Iterator[Row]:
    yield Row("edges emit, unoptimised", bench.emit("./plain"), "ms")
    usual, large = bench.emit("./edges"), bench.emit("./edges", "H=4320", "W=7680")
    yield Row("edges emit", usual, "ms", 10)
    yield Row("edges emit at 8K, against the default size", large / usual, "x", 2)
    yield Row(
        "edges, 1080p through sim", bench.median("./edges", "run", "H=1080", "W=1920"), "s", 5
    )


def native_run(bench: Bench, height: int) -> tuple[float, float, float]:
    """The kernel's and the whole command's milliseconds, and its largest process's megabytes."""
    argv = ["./edges", "run", "--mode", "cpu", "--schedule", "cpu", "--threads", "1"]
    argv += [f"H={height}", "W=1920"]
    kernel = float(bench.run(*argv, "--repeat", "30").split("median_ms=")[1].split()[0])
    quiet = subprocess.DEVNULL
    with subprocess.Popen(argv, cwd=bench.folder, stdout=quiet, stderr=quiet) as process:
        usage = os.wait4(process.pid, 0)[2]
    return kernel, 1000 * bench.median(*argv), usage.ru_maxrss / 1024


def pictures(bench: Bench) -> Iterator[Row]:
    small, large = native_run(bench, 1080), native_run(bench, 10800)
    for what, few, many in zip(["kernel", "command", "memory"], small, large, strict=True):
        yield Row(f"edges natively at 10 x 1080p, {what} against 1080p", many / few, "x", 12)


def chains(bench: Bench) -> Iterator[Row]:
    for schedule, label in [("none", "unscheduled"), ("streamed", "streamed")]:
        few, many = (["--schedule", schedule, f"STAGES={count}"] for count in (100, 1000))
        for what, unit, small, large in [
            ("time", "ms", bench.emit("./chain", *few), bench.emit("./chain", *many)),
            ("memory", "MB", bench.peak_memory(*few), bench.peak_memory(*many)),
        ]:
            yield Row(f"1000 {label} stages, {what}", large, unit)
            yield Row(f"1000 {label} stages, {what} against 100", large / small, "x", 15)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", default=os.environ.get("CC", "cc"), help="the C compiler")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--busy", action="store_true", help="count processor time, not elapsed")
    options = parser.parse_args()
    clock = processor_time if options.busy else time.perf_counter
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HCL_CACHE"] = str(Path(folder) / "cache")
        bench = Bench(Path(folder), options.cc, options.repeats, clock)
        for group in (builds, edges, pictures, chains):
            for row in group(bench):
                print(row, flush=True)
                missed = missed or row.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
