#!/usr/bin/env python3
"""Times hcl's native code beside Halide, plain loops and hcl's HLS kernel under ap_int.

All work on the same arrays in this process, and their results must be equal before any is timed.
They then take turns, and each keeps its least time. Needs numpy, halide from PyPI, gcc and make,
and for the last column g++ and AMD's headers. The exit status is 1 if a target is missed.
"""

import argparse
import ctypes
import functools
import importlib.metadata
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
H, W = 1080, 1920
THREADS = (1, 2)
Arrays = list[NDArray[Any]]
Call = Callable[[], object]


@dataclass(frozen=True)
class Work:
    generator: str  # its file, and its parameters
    arrays: str  # the inputs and then the result, each as type:shape
    is_image: bool = True


WORK = {
    "edges": Work(f"generators/edges.c H={H} W={W}", f"u1:{H},{W} u1:{H - 4},{W - 4}"),
    "blur": Work("tools/speed/work.c WORK=0", f"u2:{H + 2},{W + 2} u2:{H},{W}"),
    "bayer": Work("generators/bayer.c", f"u1:{H},{W} u1:{H // 2},{W // 2},3"),
    "grey": Work("tools/speed/work.c WORK=1", f"u1:{H},{W},3 u1:{H},{W}"),
    "planar": Work("tools/speed/work.c WORK=2", f"u1:{H},{W},3 u1:3,{H},{W}"),
    "packed": Work("tools/speed/work.c WORK=3", f"u1:3,{H},{W} u1:{H},{W},3"),
    "upsample": Work("tools/speed/work.c WORK=4", f"u1:{H // 2},{W // 2} u1:{H},{W}"),
    "gemm_float": Work("tools/speed/work.c WORK=5", "f4:512,512 f4:512,512 f4:512,512", False),
    "gemm_fixed": Work("tools/speed/work.c WORK=6", "i2:256,256 i2:256,256 i4:256,256", False),
    "digits": Work("tools/speed/work.c WORK=7", "u8:10,1800 u8:180 u1:180", False),
}


def run(*argv: object) -> None:
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")


def random_array(description: str) -> NDArray[Any]:
    """It starts at a page. An integer of 64 bits is a bitmap of 49."""
    kind, dims = description.split(":")
    dtype, shape = np.dtype(kind), [int(extent) for extent in dims.split(",")]
    room = np.zeros(int(np.prod(shape)) * dtype.itemsize + 4096, np.uint8)
    start = -room.ctypes.data % 4096
    array = room[start : start + room.size - 4096].view(dtype).reshape(shape)
    rng = np.random.default_rng()
    array[...] = rng.normal(size=shape) if dtype.kind == "f" else rng.integers(0, 2**49, shape)
    return array


def pointers_to(arrays: Arrays) -> list[ctypes.c_void_p]:
    return [ctypes.c_void_p(array.ctypes.data) for array in arrays]


# ---- hcl ----


def build_generators(names: list[str], folder: Path) -> None:
    run("gcc", "-DHCL_IMPLEMENTATION", "-xc", "-c", ROOT / "hcl.h", "-o", folder / "hcl.o")
    for source in {ROOT / WORK[name].generator.split()[0] for name in names}:
        files = [source, folder / "hcl.o", "-lm"]
        run("gcc", "-DHCL_PREBUILT", f"-I{ROOT}", *files, "-o", folder / source.stem)


def build_project(name: str, mode: str, folder: Path) -> Path:
    """Returns the shared library. HLS kernels simulate fastest with no schedule."""
    source, *words = WORK[name].generator.split()
    stem, project = Path(source).stem, folder / f"{name}-{mode}"
    words += ["--schedule", "cpu", "--platform", "cpu"] if mode == "cpu" else ["--schedule", "none"]
    run(folder / stem, "emit", *words, "-o", project)
    library = f"build/{mode}/lib{stem}.so"
    run("make", "-C", project, library, "CC=gcc", "CXXFLAGS=-O2", "PRECOMPILED=../headers")
    return project / library


def open_project(path: Path, arrays: Arrays, threads: int) -> Call:
    library, stem, device = ctypes.CDLL(str(path)), path.stem.removeprefix("lib"), ctypes.c_void_p()
    os.environ["HCL_THREADS"] = str(threads)
    if library[f"{stem}_open"](ctypes.byref(device), None, 0):
        sys.exit(f"{path} did not open")
    pointers = (ctypes.c_void_p * len(arrays))(*pointers_to(arrays))
    return functools.partial(library[f"{stem}_run_arrays"], device, pointers)


def find_ap_headers() -> bool:
    package = importlib.util.find_spec("hls4ml")
    if package and package.origin:
        headers = Path(package.origin).parent / "templates" / "vivado" / "ap_types"
        os.environ.setdefault("HCL_AP_INCLUDE", str(headers))
    return "HCL_AP_INCLUDE" in os.environ


# ---- Halide ----


class HalideBuffer(ctypes.Structure):
    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type", ctypes.c_uint8 * 4),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(ctypes.c_int32)),
        ("padding", ctypes.c_void_p),
    )


def halide_buffer(array: NDArray[Any]) -> Any:
    axes = zip(array.shape[::-1], array.strides[::-1], strict=True)
    dims = [n for extent, stride in axes for n in (0, extent, stride // array.itemsize, 0)]
    kind = (ctypes.c_uint8 * 4)("iuf".index(array.dtype.kind), 8 * array.itemsize, 1, 0)
    shape = (ctypes.c_int32 * len(dims))(*dims)
    return ctypes.pointer(HalideBuffer(0, None, array.ctypes.data, 0, kind, array.ndim, shape))


def build_halide(data: dict[str, Arrays], folder: Path) -> tuple[ctypes.CDLL, range]:
    """Compiled ahead of time, so that calls cost what the others' do. Also gives the schedules."""
    peers = importlib.import_module("halide_peers")
    schedules = range(peers.SCHEDULES)
    objects = [peers.compile_object(n, i, data[n], folder) for n in data for i in schedules]
    objects.append(peers.compile_runtime(folder))
    run("gcc", "-shared", *objects, "-pthread", "-ldl", "-o", folder / "halide.so")
    return ctypes.CDLL(str(folder / "halide.so")), schedules


# ---- Measuring ----


def time_of(call: Call) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def require_equal(name: str, calls: dict[str, Call], result: NDArray[Any]) -> None:
    expected = None
    for contestant, call in calls.items():
        result.view(np.uint8)[...] = 0xA5
        call()
        expected = expected or result.tobytes()
        if result.tobytes() != expected:
            sys.exit(f"{name}: the result of {contestant} is not that of {next(iter(calls))}")


def least_times(calls: dict[str, Call], seconds: float) -> dict[str, float]:
    """A turn is several calls, so that threads are awake and caches are the contestant's own.

    hcl gets as many turns as Halide's schedules have together."""
    turns = [name for peer in calls if peer != "hcl" for name in ["hcl"] * peer.isdigit() + [peer]]
    least = dict.fromkeys(calls, float("inf"))
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for name in turns:
            least[name] = min(least[name], *(time_of(calls[name]) for _ in range(5)))
    return least


def report(times: dict[str, dict[str, float]]) -> bool:
    """Returns whether every target is met."""
    columns = ["hcl 1", "Halide 1", "ratio 1", "hcl 2", "Halide 2", "ratio 2", "loops", "ap_int"]
    print(f"| ms | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name, row in times.items():
        row |= {f"ratio {n}": row[f"Halide {n}"] / row[f"hcl {n}"] for n in THREADS}
        cells = [f"{float(f'{row[column]:.3g}'):g}" if column in row else "" for column in columns]
        print(f"| {name} | {' | '.join(cells)} |")
    targets = []
    for n in THREADS:
        ratios = [row[f"ratio {n}"] for row in times.values()]
        targets.append((f"Halide on {n}, geometric mean", statistics.geometric_mean(ratios), 1.0))
        targets.append((f"Halide on {n}, least", min(ratios), 0.8))
    for name, row in times.items():
        if name == "edges":
            targets.append(("plain loops, edges", row["loops"] / row["hcl 1"], 1.5))
        if WORK[name].is_image and "ap_int" in row:
            targets.append((f"ap_int, {name}", row["ap_int"] / row["hcl 1"], 100))
    print()
    for what, ratio, target in targets:
        verdict = "  MISSED" if ratio < target else ""
        print(f"against {what:<32}{ratio:>8.2f}x  at least {target:g}x{verdict}")
    return all(ratio >= target for _, ratio, target in targets)


def measure(options: argparse.Namespace, folder: Path) -> dict[str, dict[str, float]]:
    names = options.work or list(WORK)
    modes = ["cpu", "sw_emu"] if not options.no_ap_int and find_ap_headers() else ["cpu"]
    data = {name: [random_array(text) for text in WORK[name].arrays.split()] for name in names}
    with ThreadPoolExecutor(1) as pool:  # beside Halide's compiler
        generators = pool.submit(build_generators, names, folder)
        built = {(n, m): pool.submit(build_project, n, m, folder) for n in names for m in modes}
        halide, schedules = build_halide(data, folder)
        generators.result()
    flags = ["-O3", "-march=native", "-ffp-contract=off", "-fPIC", "-shared"]
    run("gcc", *flags, ROOT / "tools" / "speed" / "loops.c", "-o", folder / "loops.so")
    loops = ctypes.CDLL(str(folder / "loops.so"))
    times: dict[str, dict[str, float]] = {name: {} for name in names}
    for threads in THREADS:
        halide.halide_set_num_threads(threads)
        for name, arrays in data.items():
            buffers = [halide_buffer(array) for array in arrays]
            calls = {"hcl": open_project(built[name, "cpu"].result(), arrays, threads)}
            calls |= {str(i): functools.partial(halide[f"{name}_{i}"], *buffers) for i in schedules}
            plain = {"loops": functools.partial(loops[name], *pointers_to(arrays))}
            slow = {}
            if threads == 1 and "sw_emu" in modes:
                slow["ap_int"] = open_project(built[name, "sw_emu"].result(), arrays, 1)
            require_equal(name, {**plain, **calls, **slow}, arrays[-1])
            least = least_times({**calls, **(plain if threads == 1 else {})}, options.seconds)
            least |= {contestant: time_of(call) for contestant, call in slow.items()}
            times[name][f"hcl {threads}"] = least.pop("hcl")
            times[name][f"Halide {threads}"] = min(least.pop(str(i)) for i in schedules)
            times[name] |= least
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"some of {', '.join(WORK)}; by default all")
    parser.add_argument("--seconds", type=float, default=1, help="of turns, for each row and count")
    parser.add_argument("--no-ap-int", action="store_true", help="leave out the last column")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build here, and keep it")
    options = parser.parse_args()
    if unknown := set(options.work) - set(WORK):
        parser.error(f"there is no work named {min(unknown)}")
    if not importlib.util.find_spec("halide"):
        sys.exit("Halide is missing: pip install halide")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        times = measure(options, folder)
    print(f"Halide {importlib.metadata.version('halide')}; 1 and 2 are numbers of threads\n")
    return 0 if report(times) else 1


if __name__ == "__main__":
    sys.exit(main())
