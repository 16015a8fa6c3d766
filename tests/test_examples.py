"""The lessons in examples/ do what they say."""

import re
import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import support
import vendor

EXAMPLES = support.ROOT / "examples"
LESSONS = sorted(EXAMPLES.glob("*.c"))


def lesson(number):
    return support.generator_file(LESSONS[number - 1])


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_short_and_listed_and_its_commands_work(path):
    source = path.read_text()
    assert source.count("\n") <= 40
    assert f"({path.name})" in (EXAMPLES / "README.md").read_text()
    name = re.search(rf"cc -std=c11 -I. examples/{path.name} -lm -o (\w+)", source)[1]
    commands = re.findall(rf"^//     \./{name}((?: \S+)*)", source, re.MULTILINE)
    assert commands
    for command in commands:
        support.generator_file(path).succeeds(*command.split())


def test_the_first_design_is_a_running_mean(rng):
    samples = rng.integers(-(2**15), 2**15, 1024)
    mean = lesson(1).run("sim", {"samples": samples}, "mean")
    np.testing.assert_array_equal(mean, np.convolve(samples, [1, 1, 1, 1], "valid") >> 2)


def test_imperative_code_finds_the_median(rng):
    pixels = rng.integers(0, 256, 1000) ** 2 >> 8
    assert lesson(2).run("sim", {"pixels": pixels}, "middle") == np.sort(pixels)[499]


def test_a_scheme_turns_floats_into_fixed_point(rng):
    rgb, weights = rng.integers(0, 256, (1024, 3)) / 256, np.array([0.299, 0.587, 0.114])
    np.testing.assert_allclose(lesson(3).run("sim", {"rgb": rgb}, "grey"), rgb @ weights, 1e-6)
    grey = lesson(3).run("sim", {"rgb": rgb}, "grey", "--scheme", "fixed")
    np.testing.assert_array_equal(grey * 256, np.floor(rgb @ np.round(weights * 1024) / 4 + 0.5))


@pytest.mark.parametrize("schedule", ["fpga", "cpu"])
def test_loop_schedules_keep_the_product(schedule, rng):
    a, b = rng.integers(-128, 128, (2, 10, 10))
    c = lesson(4).run("sim", {"A": a, "B": b}, "C", "N=10", "--schedule", schedule)
    np.testing.assert_array_equal(c, a @ b)
    assert "interval" not in lesson(4).ir()


def test_reuse_dilates(rng):
    image = rng.integers(0, 256, (48, 64))
    expected = sliding_window_view(np.pad(image, 1, "edge"), (3, 3)).max((2, 3))
    np.testing.assert_array_equal(lesson(5).run("sim", {"image": image}, "brightest"), expected)
    assert "image_lines" in lesson(5).ir() and "image_window" in lesson(5).ir()


def test_streams_find_peaks(rng):
    samples = rng.integers(-2048, 2048, 1024)
    level = sliding_window_view(samples**2, 8).sum(1) >> 3
    is_peak = lesson(6).run("sim", {"samples": samples}, "is_peak")
    np.testing.assert_array_equal(is_peak, samples[:-7] ** 2 > 2 * level)
    assert len(re.findall(r"alloc power\w*: channel", lesson(6).ir())) == 2


def test_double_buffers_shuffle(rng):
    rows, order = rng.integers(-999, 999, (16, 64)), rng.permutation(64)
    shuffled = lesson(7).run("sim", {"rows": rows, "order": order}, "shuffled")
    np.testing.assert_array_equal(shuffled, rows[:, order])
    assert "rows_local_pong" in lesson(7).ir()


def test_lanes_blend(rng):
    front, back = rng.integers(0, 256, (2, 4096))
    mixed = lesson(8).run("sim", {"front": front, "back": back, "alpha": 0.375}, "mixed")
    np.testing.assert_array_equal(mixed, np.floor(0.375 * front + 0.625 * back + 0.5))
    assert "front: uint32[1024]" in lesson(8).ir("LANES=4")


def test_modules_measure_distances(rng):
    points, (home, work) = rng.integers(0, 256, (100, 16)), rng.integers(0, 256, (2, 16))
    nearer = lesson(9).run("sim", {"points": points, "home": home, "work": work}, "nearer_home")
    np.testing.assert_array_equal(nearer, abs(points - home).sum(1) < abs(points - work).sum(1))
    assert lesson(9).ir().count("def distance") == 1


def test_the_host_takes_the_square_root(rng):
    samples = rng.integers(-(2**15), 2**15, (8, 256))
    rms = lesson(10).run("sim", {"samples": samples}, "rms")
    np.testing.assert_array_equal(rms, np.sqrt((samples**2).mean(1)))
    assert "sqrt" not in lesson(10).kernel()


def test_c_and_python_call_one_design(tmp_path):
    project = tmp_path / "scale.prj"
    assert lesson(11).succeeds(project).stdout == "5 -10 250 32767\n"
    env = {"HCL_AP_INCLUDE": support.ap_include(), "CXXFLAGS": "-O0", "CFLAGS": "-O0"}
    vendor.must_make(project, f"PRECOMPILED={support.CACHE}/python-headers", "sw_emu", env=env)
    script = [sys.executable, EXAMPLES / "11_calling.py", project]
    done = support.succeed(*script, env={"PYTHONPATH": support.ROOT / "tools"})
    assert done.stdout == "5 -10 250 32767\n"


def test_operators_find_edges(rng):
    image = rng.integers(0, 256, (1, 32, 32)) / 256
    windows = sliding_window_view(np.pad(image[0], 1), (3, 3))
    slopes = (windows * np.outer([1, 2, 1], [-1, 0, 1])).sum((2, 3))
    expected = np.tanh(slopes.reshape(1, 16, 2, 16, 2).max((2, 4)))
    np.testing.assert_allclose(lesson(12).run("sim", {"image": image}, "edges"), expected, 0, 2**-7)
