#!/usr/bin/env python3
"""Tunes the FIR filter, CORDIC and optical flow, and prints the figures of docs/tuning.md.

With --yosys it pastes each tuned scheme and best single width into its generator, and synthesizes
both for an ECP5.
"""

import argparse
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import prebuilt
import score_flow

SAMPLES, LENGTH, HEIGHT, WIDTH = 8, 512, 24, 32
PLATFORM = ["--platform", "ecp5-85k"]
# The input, the parameters and the limit of each.
STUDIES = {
    "fir": ("samples", [f"N={LENGTH}"], "psnr=60"),
    "cordic": ("angle", [f"N={LENGTH}"], "max=0.001"),
    "optical_flow": ("frames", [f"H={HEIGHT}", f"W={WIDTH}"], "distance=0.02"),
}


def signals(rng: np.random.Generator) -> NDArray[np.float64]:
    """Each is sixteen tones and some noise."""
    speeds, phases = rng.uniform(0, np.pi, (2, SAMPLES, 16, 1))
    tones = np.sin(speeds * np.arange(LENGTH) + 2 * phases).sum(axis=1)
    return np.asarray(np.clip(0.09 * tones + rng.normal(0, 0.1, tones.shape), -1, 0.999))


def crops(rng: np.random.Generator, scene: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """All are random but the first two: of 1000, those that change most over space and time."""
    corners = rng.integers(0, [scene.shape[1] - HEIGHT, scene.shape[2] - WIDTH], (1000, 2))
    some = np.array([scene[:, y : y + HEIGHT, x : x + WIDTH] for y, x in corners])
    time_, down, across = (np.diff(some / 1.0, axis=a).std(axis=(1, 2, 3)) for a in [1, 2, 3])
    return np.asarray(some[[(down * across).argmax(), time_.argmax(), *range(SAMPLES - 2)]])


def samples(name: str, scene: NDArray[np.uint8]) -> NDArray[np.generic]:
    rng = np.random.default_rng(0)
    if name == "cordic":
        return rng.uniform(-np.pi, np.pi, (SAMPLES, LENGTH))
    return signals(rng) if name == "fir" else crops(rng, scene)


def tune(name: str, folder: Path, library: Path, scene: NDArray[np.uint8], jobs: int) -> None:
    tensor, params, limit = STUDIES[name]
    (folder / "samples").mkdir(parents=True, exist_ok=True)
    for i, sample in enumerate(samples(name, scene)):
        np.save(folder / "samples" / f"{i}.npy", sample)
    program = prebuilt.link(prebuilt.source_of(name), library, folder / name)
    options = ["--limit", limit, "--in", f"{tensor}={folder}/samples", f"--jobs={jobs}"]
    start, before = time.monotonic(), sum(os.times()[2:4])
    print(prebuilt.run(program, "tune", *params, *PLATFORM, *options, "-o", folder), end="")
    print(f"{time.monotonic() - start:.0f} s, {sum(os.times()[2:4]) - before:.0f} s of CPU\n")


def synthesize(name: str, folder: Path, library: Path) -> None:
    body = prebuilt.source_of(name).read_text().rstrip().removesuffix("}")
    source = folder / "pasted.c"
    source.write_text(body + '#include "scheme.h"\n#include "single-width.h"\n}\n')
    program = prebuilt.link(source, library, folder / "pasted")
    for scheme in ["single_width", "tuned"]:
        options = [*STUDIES[name][1], *PLATFORM, "--scheme", scheme]
        prebuilt.run(program, "emit", *options, "-o", folder / scheme)
        cells = re.findall(r"^\w+=\d+$", prebuilt.run("make", "-C", folder / scheme, "synth"), re.M)
        print(f"Yosys, {scheme}: {' '.join(cells)}", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--frames", type=Path, help="a 5 x H x W .npy file; by default drawn")
    parser.add_argument("--yosys", action="store_true")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--library", type=Path, help="hcl.h as an object; by default built at -O1")
    parser.add_argument("-o", type=Path, metavar="FOLDER", help="keeps the journals and plots")
    args = parser.parse_args()
    if unknown := set(args.names) - set(STUDIES):
        parser.error(f"there is no study of {', '.join(sorted(unknown))}")
    scene = np.load(args.frames) if args.frames else score_flow.synthesise()[0]
    with tempfile.TemporaryDirectory() as scratch:
        library = args.library or prebuilt.compile_library(Path(scratch) / "hcl.o", "-O1")
        for name in args.names or STUDIES:
            folder = (args.o or Path(scratch)).resolve() / name
            print(f"== {name}", flush=True)
            tune(name, folder, library, scene, args.jobs)
            if args.yosys:
                synthesize(name, folder, library)


if __name__ == "__main__":
    main()
