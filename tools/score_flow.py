#!/usr/bin/env python3
"""Runs generators/optical_flow.c on a scene, and prints its mean error of direction.

The scene's folder holds frames.npy (uint8, 5 x H x W) and true_flow.npy (H x W x 2). Options that
are not listed here go to the generator, such as --scheme fixed or --platform arria10.
"""

import argparse
import struct
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import prebuilt

Reals = NDArray[np.float64]
FASTEST = 5  # pixels a frame; the score leaves out what seems to move faster


def directions(flow: Reals) -> Reals:
    return np.asarray(np.degrees(np.arctan2(-flow[..., 1], -flow[..., 0])))


def is_scored(flow: Reals) -> NDArray[np.bool_]:
    return np.asarray(np.hypot(flow[..., 0], flow[..., 1]) <= FASTEST)


def score(flow: Reals, truth: Reals) -> float:
    """In degrees, as the Rosetta benchmarks measure it."""
    kept = is_scored(flow)
    errors = (directions(flow[kept]) - directions(truth[kept]) + 180) % 360 - 180
    return float(np.abs(errors).mean()) if kept.any() else np.nan


def synthesise(height: int = 160, width: int = 256) -> tuple[NDArray[np.uint8], Reals]:
    """Five frames and their true flow: a drifting ground, a turning disc and a sliding square."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:height, :width]
    z, size = x + 1j * y, 0.3 * min(height, width)
    disc, square = complex(0.3 * width, 0.5 * height), complex(0.75 * width, 0.5 * height)
    drift, turn, slide = 0.3 + 0.1j, 1 / size, -0.6 - 0.6j
    waves = rng.uniform(0.15, 0.8, (3, 40)) * np.exp(2j * np.pi * rng.random((3, 40)))
    phases = rng.uniform(0, 2 * np.pi, (3, 40))

    def layers(t: int) -> tuple[NDArray[np.complex128], NDArray[np.int64]]:
        """Which layer each pixel shows at that time, and which point of it."""
        on_disc, on_square = (z - disc) * np.exp(-1j * turn * t), z - square - slide * t
        in_square = np.maximum(abs(on_square.real), abs(on_square.imag)) < 0.7 * size
        layer = np.select([abs(on_disc) < size, in_square], [1, 2])
        return np.choose(layer, [z - drift * t, on_disc, on_square]), layer

    frames = []
    for t in range(-2, 3):
        point, layer = layers(t)
        texture = np.cos((point[..., None] * waves[layer]).real + phases[layer]).sum(axis=2)
        frames.append(np.clip(np.choose(layer, [110, 165, 70]) + 5 * texture, 0, 255))
    motion = np.choose(layers(0)[1], [drift, 1j * turn * (z - disc), slide])
    return np.round(frames).astype(np.uint8), np.dstack([motion.real, motion.imag])


def colours(flow: Reals, top_speed: float) -> Reals:
    """The hue is the direction, and the saturation the speed. What is not scored is black."""
    kept = is_scored(flow)[..., None]
    flow = np.where(kept, flow, 0)
    speed = np.minimum(np.hypot(flow[..., 0], flow[..., 1]) / top_speed, 1)[..., None]
    hue = np.radians(directions(flow)[..., None] - [0, 120, 240])
    return np.where(kept, 255 * (1 - speed * np.clip(0.5 + np.cos(hue), 0, 1)), 0)


def write_png(path: Path, picture: NDArray[np.uint8]) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        check = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + check

    header = struct.pack(">IIBBBBB", picture.shape[1], picture.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in picture), 9)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def draw(path: Path, frame: NDArray[np.uint8], truth: Reals, flow: Reals) -> None:
    top_speed = float(np.percentile(np.hypot(truth[..., 0], truth[..., 1]), 99)) or 1
    gap = np.full((len(frame), 4, 3), 255)
    parts = [np.dstack([frame] * 3), gap, colours(truth, top_speed), gap, colours(flow, top_speed)]
    shades = np.hstack(parts) // 8 * 8  # fewer make a smaller file
    write_png(path, shades.astype(np.uint8))


def load(folder: Path) -> tuple[NDArray[np.uint8], Reals]:
    try:
        frames, truth = (np.load(folder / name) for name in ("frames.npy", "true_flow.npy"))
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read frames.npy and true_flow.npy in {folder}: {error}")
    if frames.ndim != 3 or len(frames) != 5 or truth.shape != (*frames.shape[1:], 2):
        sys.exit(f"the shapes {frames.shape} and {truth.shape} are not 5 x H x W and H x W x 2")
    return frames, truth.astype(np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("scene", help="its folder, or 'synthetic' for one that this tool draws")
    parser.add_argument("--mode", default="cpu", help="the generator's; by default cpu")
    parser.add_argument("--picture", type=Path, help="a PNG: a frame, the true flow and the result")
    prebuilt.add_option(parser)
    options, others = parser.parse_known_args()
    frames, truth = synthesise() if options.scene == "synthetic" else load(Path(options.scene))
    height, width = frames.shape[1:]
    with tempfile.TemporaryDirectory() as scratch:
        given, result = Path(scratch, "frames.npy"), Path(scratch, "flow.npy")
        np.save(given, frames)
        program = prebuilt.generator("optical_flow", options.built, Path(scratch))
        words = [f"H={height}", f"W={width}", "--mode", options.mode, *others]
        files = ["--in", f"frames={given}", "--out", f"flow={result}"]
        print(prebuilt.run(program, "run", *words, *files), end="")
        flow = np.load(result).astype(np.float64)
    print(f"{score(flow, truth):.3f} degrees, over {is_scored(flow).mean():.1%} of the pixels")
    if options.picture:
        draw(options.picture, frames[2], truth, flow)


if __name__ == "__main__":
    main()
