"""A short seeded run of the schedule fuzzer, and the fuzzer's own workings."""

import functools
import re

import support

SOURCES = support.ROOT / "tests" / "fuzz"


@functools.cache
def fuzzer():
    version = support.digest([path.read_bytes() for path in sorted(SOURCES.iterdir())])
    flags = ("-Wno-unused-function", f"-I{SOURCES}", f"-DVERSION={version}")
    return support.compile_program((SOURCES / "main.c").read_text(), "fuzz.c", flags)


def fuzz(*args, **options):
    return support.succeed(fuzzer(), *args, **options).stdout


def test_random_schedules_are_refused_or_right_and_every_primitive_is_accepted():
    text = fuzz("--cases", 150 if support.FLAGS else 1500)
    rates = re.findall(r"(?m)^\w+ +\d+ +([\d.]+)% +[\d.]+%$", text)
    listed = re.search(r"primitives\[\] = \{(.*?)\}", (SOURCES / "requests.h").read_text(), re.S)
    assert len(rates) == listed.group(1).count('"') // 2 or support.FLAGS, text
    assert all(float(rate) > 20 for rate in rates) or support.FLAGS, text


def test_a_sample_also_runs_in_sw_emu():
    support.need_tool("g++")
    env = {"HCL_AP_INCLUDE": support.ap_include(), "HCL_CACHE": support.CACHE / "projects"}
    assert re.search(r"; [1-9] also in sw_emu", fuzz("--cases", 12, "--sw-emu", 4, env=env))


def test_a_sample_also_runs_natively_under_sanitizers():
    env = {"HCL_CACHE": support.CACHE / "projects"}
    only = ["--only", "vectorize,parallel,split,compute_at,stream", "--platform", "cpu"]
    assert re.search(r", [1-9] in cpu", fuzz("--cases", 40, "--cpu", 10, *only, env=env))


def test_a_sample_also_runs_as_verilog_with_stalls():
    support.need_verilator()
    env = {"HCL_CACHE": support.CACHE / "projects"}
    assert re.search(r", [1-9]\d* in hw_emu", fuzz("--cases", 120, "--hw-emu", 10, env=env))


def test_only_the_chosen_primitives_are_used():
    text = fuzz("--cases", 30, "--only", "split,fuse")
    assert re.findall(r"(?m)^(\w+) +\d+ +[\d.]+% ", text) == ["split", "fuse"]
    assert support.execute(fuzzer(), "--only", "splat").returncode == 2


def test_a_printed_case_is_a_generator_with_the_same_verdict():
    for seed in range(1, 5):
        text = fuzz("--seed", seed, "--show")
        done = support.Generator(text, "fuzz.c", ["-Wno-unused-variable"])("check")
        assert (done.returncode == 0) == (": accepted" in text), done.stderr
        assert done.returncode == 0 or done.stderr.strip().splitlines()[-1] in text


def test_shrinking_keeps_only_what_the_verdict_needs(tmp_path):
    (tmp_path / "case.c").write_text("""
    HCL_INPUT(in1, hcl_fixed(16, 8), 9, 9);
    HCL_COMPUTE(t2, hcl_float(32), (y, 9), (x, 9)) {
        HCL_YIELD((in1[y][x] * abs(in1[x][y])));
    }
    HCL_STAGE(s3) {
        HCL_FOR((y, 1, 9), (x, 8)) {
            HCL_DO(in1[y][x] = (3 * in1[y - 1][x + 1] + t2[y][x]));
        }
    }
    HCL_OUTPUT(in1);
    HCL_SCHEDULE(fuzzed) {
        hcl_split(t2, "x", 4);
        hcl_reorder(s3, "x", "y");
        hcl_pipeline(s3, "y");
    }
""")
    text = fuzz("--replay", tmp_path / "case.c", "--shrink")
    assert "cannot move 'x' outside 'y'" in text and "(y, 1, 3), (x, 2)" in text
    assert not re.search("t2|hcl_split|hcl_pipeline|hcl_fixed", text)
