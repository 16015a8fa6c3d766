"""The generators in generators/ against NumPy."""

import re
import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import support

UNSCHEDULED = ["--schedule", "none"]
# Each generator at a small size, with its schedule for an FPGA.
SMALL = {
    "bayer": "H=6 W=10 --schedule fpga",
    "cordic": "N=20 STEPS=6 --scheme q14",
    "digits": "TESTS=2 SAMPLES=20",
    "edges": "H=8 W=10",
    "fft": "FRAMES=5 LOG_N=3",
    "fir": "N=20 TAPS=5",
    "gemm": "M=10 N=9 K=4",
    "jacobi": "H=5 W=10 STEPS=2 LANES=2",
    "kmeans": "N=20 DIM=2 K=3 ROUNDS=2",
    "lenet": "N=2 SIDE=12 C1=2 C2=2 F1=4 F2=3 LANES=2",
    "optical_flow": "H=12 W=14",
    "smith_waterman": "PAIRS=3 M=4 N=12",
}
BACK_ENDS = {
    "c": "cpu",
    "vitis-hls": "sw_emu",
    "intel-opencl": "sw_emu --platform arria10",
    "xilinx-opencl": "sw_emu --backend xilinx-opencl",
    "verilog": "hw_emu --platform ecp5-85k --stalls",
}


def generator(name):
    return support.generator_file(f"generators/{name}.c")


def every_way(name, inputs, outputs, options, schedules=("none", "fpga")):
    """The reference's result, which `sim` must repeat under each schedule."""
    gen = generator(name)
    for schedule in schedules:
        gen.check("sim", *options.split(), "--schedule", schedule, inputs=inputs)
    return gen.run("reference", inputs, outputs, *options.split())


@pytest.mark.parametrize("back_end", BACK_ENDS)
@pytest.mark.parametrize("name", SMALL)
def test_every_back_end_agrees(name, back_end):
    generator(name).check(*BACK_ENDS[back_end].split(), *SMALL[name].split())


def test_no_generator_is_left_out():
    assert {path.stem for path in (support.ROOT / "generators").glob("*.c")} == set(SMALL)


@pytest.mark.parametrize(
    "wrong",
    ["cordic STEPS=65", "fft LOG_N=0", "fft LOG_N=21", "fir TAPS=0", "fir CUTOFF_PERCENT=0"],
)
def test_a_parameter_out_of_range_is_refused(wrong):
    name, option = wrong.split()
    generator(name).refuses("emit", option, at="hcl_refuse(", words=option.split("=")[0] + " from")


def correlate(image, kernel):
    return np.einsum("yxrc,rc->yx", sliding_window_view(image.astype(np.int64), (3, 3)), kernel)


def edges(image):
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    blur = correlate(image, np.outer([1, 2, 1], [1, 2, 1])) >> 4
    return np.minimum(abs(correlate(blur, sobel)) + abs(correlate(blur, sobel.T)), 255)


def digits(train, test):
    distances = np.bitwise_count(train[None] ^ test[:, None, None])
    winners = np.sort(distances, axis=2)[:, :, :3].argmin(axis=1)
    return [np.bincount(row, minlength=10).argmax() for row in winners]


@pytest.mark.parametrize("flags", [[], ["--flatten"]], ids=["nested", "flat"])
def test_edges(mode, flags, rng):
    image = rng.integers(0, 64, (19, 23), dtype=np.uint8)
    image[6:12, 8:16] = 255
    out = generator("edges").run(mode, {"img": image}, "out", "H=19", "W=23", *flags)
    assert out.dtype == np.uint8
    np.testing.assert_array_equal(out, edges(image))


def test_digits(mode, rng):
    train = rng.integers(0, 2**49, (10, 12), dtype=np.uint64)
    test = rng.integers(0, 2**49, 20, dtype=np.uint64)
    sizes = ["TESTS=20", "SAMPLES=12", *UNSCHEDULED]
    labels = generator("digits").run(mode, {"train": train, "test": test}, "label", *sizes)
    np.testing.assert_array_equal(labels, digits(train, test))


def test_gemm_adds_floats_in_order(mode, rng):
    a, b = rng.normal(size=(5, 9)).astype("f4"), rng.normal(size=(9, 7)).astype("f4")
    c = generator("gemm").run(mode, {"A": a, "B": b}, "C", "M=5", "K=9", "N=7", *UNSCHEDULED)
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(9)), strict=True)


def test_gemm_in_fixed_point(mode, rng):
    a, b = rng.uniform(-128, 128, (5, 9)), rng.uniform(-128, 128, (9, 7))
    a[0], b[:, 0] = -128, -128  # a sum that wraps
    options = ["M=5", "K=9", "N=7", "--scheme", "q16", *UNSCHEDULED]
    c = generator("gemm").run(mode, {"A": a, "B": b}, "C", *options)
    exact = np.floor(a * 256).astype(np.int64) @ np.floor(b * 256).astype(np.int64)
    np.testing.assert_array_equal(c, exact.astype(np.int32) / 65536)


def test_bayer(mode, rng):
    raw = rng.integers(0, 256, (10, 14))
    red = np.minimum(raw[::2, ::2] * 7 // 4, 255)
    green = (raw[::2, 1::2] + raw[1::2, ::2] + 1) // 2
    blue = np.minimum(raw[1::2, 1::2] * 3 // 2, 255)
    rgb = generator("bayer").run(mode, {"raw": raw}, "rgb", "H=10", "W=14", *UNSCHEDULED)
    np.testing.assert_array_equal(rgb, np.dstack([red, green, blue]))


def test_the_added_schedules_of_edges_gemm_and_bayer():
    generator("edges").check("sim", "H=9", "W=37", "--schedule", "lanes")
    generator("gemm").check("cpu", "M=9", "N=37", "K=5", "--schedule", "cpu")
    generator("bayer").check("sim", "H=7", "W=11", "--schedule", "fpga")


def filtered(image, taps, axis):
    """Adds in the image's own type, in the order of the taps, and leaves a margin of zeros."""
    windows = sliding_window_view(image, len(taps), axis)
    total = sum(image.dtype.type(tap) * windows[..., k] for k, tap in enumerate(taps))
    return np.pad(total, [(len(taps) // 2 * (axis == d),) * 2 for d in range(2)])


def without_margin(image):
    return np.pad(image[2:-2, 2:-2], 2)


WIDE = np.array([0.0755, 0.133, 0.1869, 0.2903, 0.1869, 0.133, 0.0755])
NARROW = np.array([0.3243, 0.3513, 0.3243])


def gradients(frames):
    slope = np.array([1, -8, 0, 8, -1], frames.dtype)
    across = [without_margin(filtered(frames[2], slope, axis)) for axis in (1, 0)]
    return [*across, np.einsum("t,tyx->yx", slope, frames)]


def optical_flow(frames):
    scaled = [g * (1 / (12 * 255)) for g in gradients(frames.astype(np.float32))]
    x, y, z = (filtered(filtered(g, WIDE, 0), WIDE, 1) for g in scaled)
    products = [x * x, y * y, x * y, x * z, y * z]
    xx, yy, xy, xz, yz = (filtered(filtered(p, NARROW, 0), NARROW, 1) for p in products)
    with np.errstate(all="ignore"):
        flow = np.array([yz * xy - xz * yy, xz * xy - yz * xx]) / (xx * yy - xy * xy)
    return np.dstack([without_margin(part) for part in flow])


def optical_flow_in_integers(frames):
    def rounded(value, bits):
        return (value + (1 << bits - 1)) >> bits

    wide, narrow = np.round(WIDE * 2**11), np.round(NARROW * 2**9)
    scaled = [rounded(g * round(2**23 / (12 * 255)), 8) for g in gradients(frames.astype(np.int64))]
    x, y, z = (rounded(filtered(rounded(filtered(g, wide, 0), 9), wide, 1), 11) for g in scaled)
    products = [x * x >> 3, y * y >> 3, x * y >> 3, x * z >> 3, y * z >> 3]
    xx, yy, xy, xz, yz = (filtered(filtered(p, narrow, 0) >> 9, narrow, 1) >> 9 for p in products)
    crosses, det = np.array([yz * xy - xz * yy, xz * xy - yz * xx]) >> 11, (xx * yy - xy * xy) >> 11
    flow = np.where(det, (crosses << 12) // np.where(det, det, 1), 0).clip(-(2**15), 2**15 - 1)
    return np.dstack([without_margin(part) for part in flow]) / 2**12


def test_optical_flow(rng):
    frames = rng.integers(0, 256, (5, 35, 21), dtype=np.uint8)
    flow = every_way("optical_flow", {"frames": frames}, "flow", "H=35 W=21", ["fpga", "cpu"])
    np.testing.assert_array_equal(flow, optical_flow(frames), strict=True)


def test_optical_flow_in_fixed_point(rng):
    frames = rng.integers(0, 256, (5, 20, 24), dtype=np.uint8)
    flow = every_way("optical_flow", {"frames": frames}, "flow", "H=20 W=24 --scheme fixed")
    np.testing.assert_array_equal(flow, optical_flow_in_integers(frames))


def test_optical_flow_holds_no_frame():
    text = generator("optical_flow").ir(after="fifos")
    arrays = re.findall(r"alloc \w+: \w+((?:\[\d+\])+)", text)
    assert max(np.prod(list(map(int, re.findall(r"\d+", dims)))) for dims in arrays) == 6 * 1024 * 3
    assert set(re.findall(r"depth\((\d+)\)", text)) == {"2"}


def test_optical_flow_takes_a_cycle_a_pixel():
    assert generator("optical_flow").cycles("--scheme", "fixed", *support.ECP5) < 1.05 * 436 * 1024


def test_kmeans(rng):
    points = rng.integers(0, 120, (60, 3))
    means = np.vstack([points[:4], [255] * 3])  # the last attracts no point
    inputs, options = {"points": points, "means": means}, "N=60 DIM=3 K=5 ROUNDS=3"
    got = every_way("kmeans", inputs, ["means", "label"], options)
    for _ in range(3):
        label = ((points[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)
        for k in np.unique(label):
            means[k] = points[label == k].mean(axis=0)
    np.testing.assert_array_equal(got[0], means)
    np.testing.assert_array_equal(got[1], label)


def alignment(query, reference):
    """The score, the end and the steps back from it: 1 in both, 2 in the query, 3 in the other."""
    table = np.zeros((len(query) + 1, len(reference) + 1), int)

    def ways_to(i, j):
        worth = 2 if query[i - 1] == reference[j - 1] else -3
        return [0, table[i - 1, j - 1] + worth, table[i - 1, j] - 2, table[i, j - 1] - 2]

    for i, j in np.ndindex(len(query), len(reference)):
        table[i + 1, j + 1] = max(ways_to(i + 1, j + 1))
    j, i = np.unravel_index(table.T.argmax(), table.T.shape)
    end, path = [i, j], []
    while table[i, j]:
        path.append(np.argmax(ways_to(i, j)))
        i, j = i - (path[-1] != 3), j - (path[-1] != 2)
    return table.max(), end, path + [0] * (2 * len(query) - len(path))


def test_smith_waterman(rng):
    query, reference = rng.integers(0, 4, (6, 16)), rng.integers(0, 4, (6, 40))
    reference[0, 24:] = query[0]
    reference[1, :14] = np.delete(query[1], [7, 8])
    reference[2, 9:28] = np.insert(query[2], 8, [0, 1, 2])
    query[3], reference[3] = 0, 1
    inputs, options = {"query": query, "reference": reference}, "PAIRS=6 M=16 N=40"
    got = every_way("smith_waterman", inputs, ["score", "end", "path"], options)
    expected = list(zip(*map(alignment, query, reference), strict=True))
    assert set(np.ravel(expected[2])) == {0, 1, 2, 3}
    for ours, theirs in zip(got, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("passes", [1, 2, 6])
def test_fft(passes, rng):
    n = 2**passes
    signal = (rng.integers(-22000, 22000, (4, n, 2)) / 2**14).view(complex)[..., 0]
    signal[0] = np.round(2**14 * 1.99 * np.exp(2j * np.pi * np.arange(n) / n)) / 2**14
    got = every_way("fft", {"signal": signal}, "spectrum", f"FRAMES=4 LOG_N={passes}")
    assert abs(got["re"] + 1j * got["im"] - np.fft.fft(signal) / n).max() < 2 / 2**14


def cordic(angle, steps):
    """In integers with 29 fraction bits."""
    turns = np.arctan(0.5 ** np.arange(steps))
    side = np.where(angle < 0, -1, 1)
    x, y = 0 * side, side * round(np.cos(turns).prod() * 2**29)
    left = angle - side * round(np.pi / 2 * 2**29)
    for i, turn in enumerate(turns):
        side = np.where(left < 0, -1, 1)
        x, y, left = x - side * (y >> i), y + side * (x >> i), left - side * round(turn * 2**29)
    return np.array([x, y])


def test_cordic():
    angle = np.round(np.linspace(-np.pi, np.pi, 201) * 2**13) / 2**13
    inputs, outputs = {"angle": angle}, ["cosine", "sine"]
    got = every_way("cordic", inputs, outputs, "N=201 STEPS=24", ["fpga", "cpu"])
    np.testing.assert_array_equal(got, cordic((angle * 2**29).astype(np.int64), 24) / 2**29)
    np.testing.assert_allclose(got, [np.cos(angle), np.sin(angle)], rtol=0, atol=2**-22)
    got = every_way("cordic", inputs, outputs, "N=201 --scheme q14")
    np.testing.assert_allclose(got, [np.cos(angle), np.sin(angle)], rtol=0, atol=2 / 2**14)


@pytest.mark.parametrize("scheme", ["", "--scheme fixed"])
def test_jacobi(scheme, rng):
    grid = rng.integers(-(2**15), 2**15, (9, 22)) / 2**14 if scheme else rng.random((9, 22), "f4")
    options = f"H=9 W=22 STEPS=3 {scheme}"
    got = every_way("jacobi", {"grid": grid}, "relaxed", options, ["fpga", "cpu"])
    for _ in range(3):
        mean = ((grid[:-2, 1:-1] + grid[2:, 1:-1]) + (grid[1:-1, :-2] + grid[1:-1, 2:])) / 4
        grid[1:-1, 1:-1] = np.floor(mean * 2**14 + 0.5) / 2**14 if scheme else mean
    np.testing.assert_array_equal(got, grid, strict=True)


def low_pass(count):
    taps = np.sinc(0.22 * (np.arange(count) - (count - 1) / 2)) * np.hamming(count)
    return taps / taps.sum()


@pytest.mark.parametrize("count", [1, 8, 31])
def test_fir(count, rng):
    samples, options = rng.normal(size=70).astype("f4"), f"N=70 TAPS={count}"
    got = every_way("fir", {"samples": samples}, "filtered", options, ["fpga", "cpu"])
    taps = low_pass(count).astype("f4")
    expected = sum(tap * np.pad(samples, (k, 0))[:70] for k, tap in enumerate(taps))
    np.testing.assert_array_equal(got, expected, strict=True)


def test_fir_in_fixed_point(rng):
    samples = rng.integers(-(2**15), 2**15, 120)
    samples[40:80] = 2**15 - 1  # a step, whose overshoot saturates
    got = every_way("fir", {"samples": samples / 2**15}, "filtered", "N=120 --scheme q15")
    exact = np.convolve(samples, np.round(low_pass(31) * 2**16).astype(np.int64))[:120]
    np.testing.assert_array_equal(got * 2**15, ((exact + 2**15) >> 16).clip(-(2**15), 2**15 - 1))


def test_the_flow_of_a_drawn_scene_is_scored(tmp_path):
    (tmp_path / "optical_flow").symlink_to(generator("optical_flow").program)
    tool = [sys.executable, support.ROOT / "tools" / "score_flow.py", "--built", tmp_path]
    picture, env = tmp_path / "flow.png", {"HCL_CACHE": support.CACHE / "projects"}
    done = support.succeed(*tool, "synthetic", "--picture", picture, env=env)
    assert 5 < float(done.stdout.split()[0]) < 10
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert "cannot read frames.npy" in support.execute(*tool, tmp_path).stderr


def test_the_table_of_cycles_has_a_measured_row(tmp_path):
    support.need_verilator()
    (tmp_path / "cordic").symlink_to(generator("cordic").program)
    tool = [sys.executable, support.ROOT / "tools" / "cycles.py", "--built", tmp_path]
    done = support.succeed(*tool, "cordic", env={"HCL_CACHE": support.CACHE / "projects"})
    cells = done.stdout.splitlines()[2].replace(",", "").split("|")
    unscheduled, scheduled, bound = map(int, cells[3:6])
    assert bound == 4096 < scheduled < 1.1 * bound < unscheduled / 10


def test_the_taps_of_a_long_float_sum_wait_in_their_shift_register():
    """Carrying each product to its addition would take 32 * 6 * 15 * 14 / 2 bits."""
    options = ["N=40", "TAPS=15", *support.ECP5]
    delays = re.findall(
        r"hcl_delay #\(\.\w+\((\d+)\), \.\w+\((\d+)\)", generator("fir").kernel(*options)
    )
    assert 0 < sum(int(a) * int(b) for a, b in delays) < 32 * 6 * 15 * 2
    generator("fir").check("hw_emu", *options, "--stalls")
