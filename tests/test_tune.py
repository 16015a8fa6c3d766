"""`tune` finds schemes whose errors, recomputed here with NumPy, are those that it reports."""

import re
import xml.etree.ElementTree as ET
from types import SimpleNamespace

import numpy as np
import pytest

import support

TAPS = np.array([0.11, -0.37, 0.83, 0.29], np.float32)
FILTER = """
    HCL_INPUT(x, hcl_float(32), 35);
    HCL_CONST(taps, hcl_float(32), (4), 0.11, -0.37, 0.83, 0.29);
    HCL_COMPUTE(y, hcl_float(32), (n, 32)) { HCL_YIELD(sum((k, 4), taps[k] * x[n + k])); }
    HCL_OUTPUT(y);
    HCL_METRIC(mean_error);
    HCL_SCHEDULE(fpga) {
        hcl_reuse_at(x, y, "n");
        hcl_pipeline(y, "n");
    }
"""
MEAN_ERROR = """
#include <math.h>
static double mean_error(const double *got, const double *exact, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += fabs(got[i] - exact[i]);
    return total / (double)count;
}
"""
SIGNALS = np.random.default_rng(1).uniform(-3, 3, (8, 35))
SEARCHED, HELD_OUT = [0, 1, 2, 4, 5, 6], [3, 7]


def save(folder, name, samples):
    words = []
    for i, sample in enumerate(samples):
        np.save(folder / f"{name}{i}.npy", sample)
        words += ["--in", f"{name}={folder}/{name}{i}.npy"]
    return words


def read_results(done):
    """Each row of the table as numbers, the rows by their remarks, and the scheme."""
    lines = re.findall(r"^( +\d+ .*?)(?:  ([a-z].*))?$", done.stdout, re.MULTILINE)
    rows = [[float("nan" if cell == "-" else cell) for cell in line.split()] for line, _ in lines]
    named = {
        name: row
        for row, (_, remark) in zip(rows, lines, strict=True)
        for name in ["chosen", "closest", "single", "declared"]
        if name in remark
    }
    scheme = re.search(r"HCL_SCHEME.*^}\n", done.stdout, re.DOTALL | re.MULTILINE)
    return SimpleNamespace(rows=rows, scheme=scheme and scheme[0], **named)


def tune(gen, folder, *args):
    return read_results(gen.succeeds("tune", *args, cwd=folder))


def filtered(signals):
    return np.array([np.correlate(x.astype(np.float32), TAPS) for x in signals])


def run_scheme(gen, name, samples, output, scheme="tuned"):
    return np.array([gen.run("sim", {name: x}, output, "--scheme", scheme) for x in samples])


@pytest.fixture(scope="module")
def gen():
    return support.design(FILTER, MEAN_ERROR)


@pytest.fixture(scope="module")
def tuned(gen, tmp_path_factory):
    """One search under four limits, and the errors of its two schemes once they are pasted."""
    folder = tmp_path_factory.mktemp("tuned")
    limits = ["rms=0.01", "y:max=0.04", "psnr=45", "mean_error=0.008"]
    done = gen.succeeds(
        "tune", *[f"--limit={limit}" for limit in limits], *save(folder, "x", SIGNALS), cwd=folder
    )
    results = read_results(done)
    single = (folder / "gen.tune" / "single-width.h").read_text()
    pasted = support.design(FILTER + results.scheme + single, MEAN_ERROR)
    errors = run_scheme(pasted, "x", SIGNALS, "y") - filtered(SIGNALS)
    return SimpleNamespace(**locals())


def test_the_pasted_scheme_has_the_reported_errors(tuned):
    peak = abs(filtered(SIGNALS)[SEARCHED]).max()
    for column, samples in enumerate([SEARCHED, HELD_OUT]):
        errors = tuned.errors[samples]
        rms = np.sqrt((errors**2).mean())
        expected = [rms, abs(errors).max(), 20 * np.log10(peak / rms), abs(errors).mean()]
        assert tuned.results.chosen[5 + column :: 2] == pytest.approx(expected, rel=1e-3)
        assert rms <= 0.01 and expected[1] <= 0.04 and expected[2] >= 45 and expected[3] <= 0.008
    assert "8 samples, with 2 held out" in tuned.done.stdout
    assert "hcl_float" not in tuned.results.scheme


def test_the_pasted_scheme_has_the_reported_cost_which_is_below_one_widths(tuned, tmp_path):
    results = tuned.results
    assert results.chosen[0] < results.single[0] < results.declared[0]
    for scheme, row in [("tuned", results.chosen), ("single_width", results.single)]:
        keep = ["--keep=x", "--keep=taps", "--keep=y"]
        again = tune(tuned.pasted, tmp_path, "--limit=rms=1", "--scheme", scheme, *keep)
        assert again.declared[:5] == row[:5]
    assert len(set(re.findall(r"fixed\((\d+),", tuned.single))) == 1


def test_the_front_is_a_table_and_a_plot(tuned):
    costs = [row[0] for row in tuned.results.rows]
    assert len(costs) > 6 and costs == sorted(costs)
    assert tuned.results.rows[0][5] > 0.01
    plot = ET.parse(tuned.folder / "gen.tune" / "front.svg").getroot()
    dots = plot.findall("{*}circle")
    assert len(dots) > 20
    assert all(0 < int(dot.get("cx")) < 730 and 0 < int(dot.get("cy")) < 465 for dot in dots)
    assert {"limit", "chosen", "best width"} <= {text.text for text in plot.findall("{*}text")}
    assert (tuned.folder / "gen.tune" / "scheme.h").read_text() == tuned.results.scheme
    assert re.search(r"descent: \d+ trials, least cost \d+", tuned.done.stderr)


def test_held_out_samples_do_not_guide_the_search_but_can_fail_it(gen, tmp_path):
    loud = [*SIGNALS[:3], 1000 * SIGNALS[3]]
    done = gen("tune", "--limit", "rms=0.01", *save(tmp_path, "x", loud), cwd=tmp_path)
    closest = read_results(done).closest
    assert done.returncode == 1 and closest[5] <= 0.01 < closest[6]
    assert "no scheme meets the limit on the held-out samples" in done.stderr


def test_a_scheme_is_widened_for_held_out_samples_that_overflow_it(gen, tmp_path):
    loud = np.array([*SIGNALS[:3], 2 * SIGNALS[3]])
    done = gen.succeeds("tune", "--limit", "max=0.05", *save(tmp_path, "x", loud), cwd=tmp_path)
    assert "met it only on the searched samples" in done.stdout
    pasted = support.design(FILTER + read_results(done).scheme, MEAN_ERROR)
    assert abs(run_scheme(pasted, "x", loud[3:], "y") - filtered(loud[3:])).max() <= 0.05


def test_a_lone_sample_has_the_end_of_its_output_held_out(gen, tmp_path):
    np.savetxt(tmp_path / "x.csv", SIGNALS[0])
    done = gen.succeeds("tune", "--limit=rms=0.01", "--in=x=x.csv", "--keep=y", cwd=tmp_path)
    assert "the last quarter of each output held out" in done.stdout
    results = read_results(done)
    assert 'hcl_find_tensor("y"), hcl_float(32)' in results.scheme
    pasted = support.design(FILTER + results.scheme, MEAN_ERROR)
    squares = (run_scheme(pasted, "x", SIGNALS[:1], "y") - filtered(SIGNALS[:1]))[0] ** 2
    expected = np.sqrt([squares[:24].mean(), squares[24:].mean()])
    assert results.chosen[5:] == pytest.approx(expected, rel=1e-3)


def test_it_says_when_the_declared_types_are_cheapest(gen):
    done = gen.succeeds("tune", "--limit", "rms=0.01", "--keep", "taps", "--keep", "y")
    assert "Nothing that meets rms=0.01 was found to cost less" in done.stdout
    assert "fixed" not in read_results(done).scheme


def test_an_impossible_limit_gives_the_closest(gen, tmp_path):
    done = gen("tune", "--limit", "max=0", cwd=tmp_path)
    results = read_results(done)
    assert done.returncode == 1 and "error: no scheme meets the limit" in done.stderr
    assert 0 < results.closest[5] < 1e-6 and results.closest[0] < results.declared[0]
    assert "hcl_fixed" in results.scheme and "so it is random (seed 0)" in done.stderr


AWKWARD = """
    HCL_STRUCT(pair, (lo, hcl_uint(4)), (hi, hcl_uint(4)));
    HCL_INPUT(A, hcl_float(32), 4, 4);
    HCL_INPUT(which, hcl_int(32), 4);
    HCL_DEF(least, hcl_float(32)) {
        HCL_ARG(row, hcl_float(32), 4);
        HCL_ARG(bias, hcl_float(32));
        HCL_VAR(best, hcl_float(32), 1e30);
        HCL_FOR((j, 4)) { HCL_DO(best = min(best, row[j])); }
        HCL_RETURN(best + bias);
    }
    HCL_COMPUTE(packed, pair, (i, 4)) { HCL_YIELD(pair(which[i] & 3, i)); }
    HCL_COMPUTE(B, hcl_float(32), (i, 4)) {
        HCL_VAR(square, hcl_float(32), A[i][0] * A[i][0]);
        HCL_VAR(never, hcl_int(8), A[i][0] > 100);
        HCL_VAR(rest, hcl_float(32), abs(A[i][1]));
        HCL_WHILE(rest > 0.5) { HCL_DO(rest -= 0.25); }
        HCL_YIELD(least(A[packed[i].lo], A[i][2]) + sqrt(square) + never + rest);
    }
    hcl_name(B, "odd \\"name\\"");
    HCL_OUTPUT(B);
    HCL_SCHEME(tuned) { hcl_quantize(which, hcl_int(1)); }
"""


def test_declarations_that_resist_a_scheme_are_coped_with(tmp_path):
    rng = np.random.default_rng(2)
    A, which = rng.integers(-64, 64, (4, 4, 4)) / 16, np.array([3, 1, 2, 7])
    inputs = [*save(tmp_path, "A", A), *save(tmp_path, "which", [which])]
    gen = support.design(AWKWARD)
    done = gen.succeeds("tune", "--limit", "max=0.01", *inputs, cwd=tmp_path)
    scheme = read_results(done).scheme
    types = dict(re.findall(r'(\w+)"\), (.*)\);', scheme))
    assert types["square"] == "hcl_float(32)" and types["never"] == "hcl_int(8)"
    assert types["row"] == types["A"] and "fixed" in types["A"]
    assert "saturate" in types["best"] and re.search(r"uint\([23]\)", types["which"])
    assert re.search(rf"square' stays float32: gen.c:{gen.line_of('sqrt')}: .*sqrt", done.stderr)
    assert "'packed' is a struct" in done.stderr and "no range" in done.stderr
    pasted = support.design(AWKWARD + scheme)
    for a in A:
        got = pasted.run("sim", {"A": a, "which": which}, 'odd "name"', "--scheme", "tuned2")
        rest = abs(a[:, 1]) - 0.25 * np.ceil(np.maximum(abs(a[:, 1]) - 0.5, 0) / 0.25)
        assert abs(got - (a[which & 3].min(1) + a[:, 2] + abs(a[:, 0]) + rest)).max() <= 0.01


CLASSIFIER = """
    HCL_INPUT(x, hcl_float(32), 50, 3);
    HCL_COMPUTE(scores, hcl_float(32), (n, 50), (c, 3)) { HCL_YIELD(x[n][c] * (x[n][2 - c] + 1)); }
    HCL_COMPUTE(label, hcl_int(32), (n, 50)) { HCL_YIELD(argmax((c, 3), x[n][c])); }
    HCL_OUTPUT(scores, label);
"""


def test_agreement_counts_labels_and_rows_of_scores(tmp_path):
    x = np.random.default_rng(3).normal(size=(4, 50, 3)).clip(-2, 2).astype(np.float32)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "README").write_text("not a sample")
    save(tmp_path / "data", "x", x)
    limits = ["--limit", "scores:agreement=90%", "--limit", "label:agreement=0.94"]
    results = tune(support.design(CLASSIFIER), tmp_path, *limits, "--in", "x=data")
    pasted = support.design(CLASSIFIER + results.scheme)
    outputs = [pasted.run("sim", {"x": one}, ["scores", "label"], "--scheme", "tuned") for one in x]
    scores, labels = zip(*outputs, strict=True)
    rows = np.argmax(scores, 2) == (x * x[..., ::-1] + x).argmax(2)
    same = np.array(labels) == x.argmax(2)
    expected = [rows[:3].mean(), rows[3].mean(), same[:3].mean(), same[3].mean()]
    assert results.chosen[5:] == pytest.approx(expected, rel=1e-5)
    assert 0.9 <= expected[0] < 1 and expected[3] >= 0.94


def test_no_error_means_none_even_beyond_a_double(tmp_path):
    body = """
        HCL_INPUT(a, hcl_uint(64), 8);
        HCL_COMPUTE(b, hcl_uint(100), (i, 8)) { HCL_YIELD(a[i] * 3); }
        HCL_OUTPUT(b);
    """
    scheme = tune(support.design(body), tmp_path, "--limit", "max=0").scheme
    assert "hcl_uint(64)" in scheme and "hcl_uint(66)" in scheme


def test_psnr_of_pixels_has_the_peak_of_their_type(tmp_path):
    body = """
        HCL_INPUT(a, hcl_uint(8), 65);
        HCL_COMPUTE(b, hcl_uint(8), (i, 64)) { HCL_YIELD(a[i] * a[i + 1] >> 8); }
        HCL_OUTPUT(b);
    """
    a = np.random.default_rng(4).integers(0, 120, (2, 65))
    results = tune(support.design(body), tmp_path, "--limit=psnr=40", *save(tmp_path, "a", a))
    got = run_scheme(support.design(body + results.scheme), "a", a, "b")
    rms = np.sqrt(((got - (a[:, :-1] * a[:, 1:] >> 8)) ** 2.0).mean(1))
    assert results.chosen[5:] == pytest.approx(20 * np.log10(255 / rms), rel=1e-4)


@pytest.mark.parametrize(
    "line, words",
    [
        ("", "1 to 8 quality limits, but is given 0"),
        ("--limit rms", "'rms' is not a limit"),
        ("--limit rms=-1", "is not a limit"),
        ("--limit rms=0.1x", "is not a limit"),
        ("--limit rsm=1", "did you mean 'rms'? the metrics are mean_error, max"),
        ("--limit x:rms=1", "no output named 'x'"),
        ("--limit agreement=99", "such as 0.99 or 99%"),
        ("--limit rms=1%", "does not suit its metric"),
        ("--limit rms=1 --keep tap", "did you mean 'taps'?"),
        ("--limit rms=1 --platform cpu", "makes no hardware"),
        ("--limit rms=1 --jobs 0", "--jobs cannot be '0'"),
        ("--limit rms=1 --mode sim", "--mode is not an option of 'tune'"),
    ],
)
def test_bad_usage(gen, line, words):
    gen.refuses("tune", *line.split(), words=words, status=2)


def test_bad_samples_are_refused_before_anything_is_written(gen, tmp_path):
    limit = ["tune", "--limit", "rms=1"]
    gen.refuses(*limit, "--in", f"x={tmp_path}", words="holds no data file")
    gen.refuses(*limit, "--in", "x=none.npy", words="cannot read 'none.npy'")
    gen.refuses(*limit, *save(tmp_path, "x", [SIGNALS[0], TAPS]), words="x1.npy: the file's shape")
    uneven = [*save(tmp_path, "A", np.ones((3, 4, 4))), *save(tmp_path, "which", np.ones((2, 4)))]
    words = "'A' has 3 samples, but 'which' has 2"
    support.design(AWKWARD).refuses(*limit, *uneven, words=words, status=2)


def test_designs_that_cannot_be_tuned(tmp_path):
    gen = support.design("""
        HCL_PARAM(OUTPUT, 1);
        HCL_STRUCT(pair, (lo, hcl_uint(4)), (hi, hcl_uint(4)));
        HCL_INPUT(a, hcl_uint(8), 4);
        HCL_TENSOR(spare, hcl_uint(8), 4);
        HCL_COMPUTE(b, hcl_uint(8), (i, 4)) { HCL_YIELD(a[3 - i]); }
        HCL_COMPUTE(c, hcl_uint(8), (i, 4)) { HCL_YIELD(b[3 - i]); }
        HCL_PRINT("%d", c[0]);
        if (OUTPUT)
            HCL_OUTPUT(c);
        HCL_SCHEME(packed) { hcl_quantize(spare, pair); }
        HCL_SCHEDULE(wrong) { hcl_stream(b); }
    """)
    limit = ["tune", "--limit", "rms=1"]
    gen.refuses(*limit, "OUTPUT=0", words="has no output, or nothing to tune")
    gen.refuses(*limit, "--scheme", "packed", at="HCL_TENSOR", words="gives 'spare' a struct")
    gen.refuses(*limit, "-o", tmp_path, words=["refused as declared, and in every", "'b'"])


def test_the_programs_in_the_manual_run(tmp_path):
    page = (support.ROOT / "docs" / "tuning.md").read_text()
    generator, caller = re.findall(r"```c\n(#define.*?)```", page, re.DOTALL)
    done = support.Generator(generator).succeeds("tune", "--limit", "mean_error=0.001")
    assert read_results(done).chosen[6] <= 0.001
    support.succeed(support.compile_program(caller), cwd=tmp_path)
    assert "float" not in support.kernel_text(tmp_path / "square.prj")
