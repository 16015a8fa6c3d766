"""A generator's commands, options, exit statuses and usage errors."""

import os
import re
import resource
import signal

import numpy as np
import pytest

import support

SCALE = """
    HCL_PARAM(N, 12);
    HCL_INPUT(A, hcl_int(16), N);
    HCL_INPUT(gain, hcl_uint(4));
    HCL_INPUT(total, hcl_int(32), 1);
    HCL_COMPUTE(B, hcl_int(32), (i, N)) { HCL_YIELD(A[i] * gain); }
    HCL_STAGE(add) { HCL_FOR((i, N)) { HCL_DO(total[0] += B[i]); } }
    HCL_OUTPUT(B, total);
    HCL_SCHEME(tiny) { hcl_quantize(B, hcl_int(8)); }
    HCL_SCHEDULE(split) { hcl_split(B, "i", 4); }
    HCL_SCHEDULE(piped) { hcl_pipeline(B, "i"); }
    HCL_SCHEDULE(wrong) { hcl_split(B, "nowhere", 4); }
"""
INPUTS = {"A": np.arange(12) * 10, "gain": 3, "total": [5]}


@pytest.fixture(scope="module")
def gen():
    return support.design(SCALE, name="scale")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_help_lists_the_options_and_what_the_design_declares(gen):
    text = gen.succeeds("--help", "N=7", "--schedule", "wrong").stdout
    for words in ["N=7 (by default 12)", "A: int16[7]", "gain: uint4\n", "in-out     total"]:
        assert words in text
    assert "Schedules: split, piped, wrong\nSchemes: tiny\nPlatforms: u280, " in text
    assert gen.succeeds("-h").stdout == gen.succeeds("run", "--help").stdout
    manual = (support.ROOT / "docs" / "command-line.md").read_text()
    for option in re.findall(r"^  (-[-a-z]+)", text, re.MULTILINE):
        assert f"`{option}" in manual


def test_the_manual_lists_the_passes_in_order(gen):
    passes = re.search(r"the passes are (.*)", gen("ir", "--after", "none").stderr)[1]
    manual = (support.ROOT / "docs" / "internals.md").read_text()
    assert re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE) == passes.split(", ")


def test_version(gen):
    assert re.fullmatch(r"hcl \d+\.\d+\.\d+\n", gen.succeeds("--version").stdout)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("emti", "did you mean 'emit'?"),
        ("run check", "unexpected 'check'"),
        ("run N 4", "PARAM=VALUE without spaces"),
        ("--shedule none", "did you mean '--schedule'?"),
        ("--schedule", "--schedule needs a value"),
        ("--schedule --flatten", "--schedule needs a value"),
        ("--schedule=", "--schedule needs a value"),
        ("--flatten=1", "--flatten takes no value"),
        (
            "--schedule pipd",
            "did you mean 'piped'? the schedules are split, piped, wrong, none, auto",
        ),
        ("--scheme big", "the schemes are tiny"),
        ("--platform u281", "did you mean 'u280'?"),
        ("--backend vhdl", "the back ends are vitis-hls"),
        ("--platform arria10 --backend vitis-hls", "cannot build for 'arria10'"),
        ("M=3", "the parameters are N"),
        ("N=", "whole number"),
        ("N=1.5", "whole number"),
        ("N=4294967300", "whole number"),
        ("--mode sim", "--mode is not an option of 'emit'"),
        ("run -o x", "-o is not an option of 'run'"),
        ("check --out B=b.npy", "--out is not an option of 'check'"),
        ("ir --seed 1", "--seed is not an option of 'ir'"),
        ("ir --after simplfy", "the passes are algorithm, "),
        ("run --mode sw-emu", "did you mean 'sw_emu'?"),
        ("run --seed -1", "--seed cannot be '-1'"),
        ("run --repeat 0", "from 1 to"),
        ("run --threads two", "--threads cannot be 'two'"),
        ("run --in a.npy", "write --in A=FILE"),
        ("run --in A=", "write --in A=FILE"),
        ("run --in B=b.npy", "the inputs are A, gain, total"),
        ("run --out A=a.npy", "no output named 'A'"),
        ("run --in A=a.npy --in A=b.npy", "'A' is given twice"),
        ("run --out B=b.npy --out total=b.npy", "two outputs would go to 'b.npy'"),
        ("run --out B=b.npy --out total=./b.npy", "two outputs would go to './b.npy'"),
    ],
)
def test_bad_usage(gen, line, words):
    gen.refuses(*line.split(), words=words, status=2)


@pytest.mark.parametrize("command", ["emit", "run", "check", "ir"])
def test_a_refused_design_gives_1_and_leaves_nothing(gen, command):
    gen.refuses(command, "--schedule", "wrong", at='"nowhere"')
    gen.refuses(command, "N=0", at="HCL_INPUT(A")


def test_a_missing_tool_gives_3(gen):
    absent = {"HCL_AP_INCLUDE": None, "XILINX_HLS": None, "XILINX_VITIS": None}
    gen.refuses("run", "--mode", "sw_emu", env=absent, status=3, words="HCL_AP_INCLUDE")


def test_options_choose_parameters_schedules_and_schemes(gen):
    assert "for io in [0, 3)" in gen.ir(after="loops")
    assert "for io in [0, 5)" in gen.ir("N=20", after="loops")
    assert "for io" not in gen.ir(after="algorithm")
    assert " pipeline" in gen.ir("--schedule=piped")
    assert not re.search("for io|pipeline", gen.ir("--schedule", "none"))
    b = gen.run("sim", INPUTS, "B", "--scheme", "tiny")
    np.testing.assert_array_equal(b, (INPUTS["A"] * 3).astype(np.int8), strict=True)


def test_run_prints_a_summary_if_no_file_is_named(gen, tmp_path):
    done = gen.succeeds("run", *support.save_inputs(INPUTS, tmp_path))
    assert re.search(
        r"^B: int32\[12\] = 0 30 60 90 120 150 180 210 \.\.\. \(hash", done.stdout, re.M
    )
    assert "total: int32[1] = 1985\n" in done.stdout
    assert not done.stderr


def test_an_input_that_is_not_given_is_seeded(gen):
    done = gen.succeeds("run", "--seed", "7")
    assert "note: the input 'gain' was not given, so it is random (seed 7)" in done.stderr
    assert done.stdout == gen.succeeds("run", "--seed=7", "--mode", "reference").stdout
    assert done.stdout != gen.succeeds("run", "--seed", "8").stdout


def test_repeats_start_from_the_same_inputs(gen, mode, tmp_path):
    words = ["run", "--mode", mode, "--repeat", 3, *support.save_inputs(INPUTS, tmp_path)]
    done = gen.succeeds(*words)
    assert "total: int32[1] = 1985\n" in done.stdout
    assert float(re.search(r"^median_ms=(.*)$", done.stdout, re.MULTILINE)[1]) >= 0


def test_an_option_with_no_effect_is_noted(gen):
    assert "threads has no effect" in gen.succeeds("run", "--threads", "2").stderr


def test_outputs_are_written_all_or_none(gen):
    gen.refuses("run", "--out", "B=b.npy", "--out", "total=absent/t.npy", words="cannot write")
    gen.refuses("run", "--out", "B=b.npy", "--out", "total=t.png", words="extension")
    gen.refuses("run", "--in", "A=absent.npy", "--out", "B=b.npy", words="cannot read")


def test_a_full_standard_output_is_an_error(gen):
    done = support.execute("sh", "-c", '"$0" run >/dev/full', gen.program)
    assert done.returncode == 1 and "cannot write the standard output" in done.stderr


def test_emit_is_the_default_and_names_its_folder(gen, tmp_path):
    assert gen.succeeds(cwd=tmp_path).stdout == "wrote scale.prj\n"
    other = gen.emit(tmp_path / "a b" / "c'$d")
    assert {"kernel.cpp", "scale.h", "Makefile"} <= set(contents(other))
    assert contents(other) == contents(tmp_path / "scale.prj")


def test_emitting_again_touches_only_what_changed(gen, tmp_path):
    gen.emit(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    gen.emit(tmp_path, "--schedule", "piped")
    changed = {path.name for path in tmp_path.iterdir() if path.stat().st_mtime > 1}
    assert "kernel.cpp" in changed and not changed & {"scale.h", "Makefile", "notes.txt"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Makefile", "has been edited"),
        (".hcl-manifest", "is damaged"),
        (None, "not written by hcl"),
    ],
)
def test_the_users_work_is_overwritten_only_by_force(gen, tmp_path, name, words):
    if name:
        gen.emit(tmp_path)
    (tmp_path / (name or "kernel.cpp")).write_text("mine")
    before = contents(tmp_path)
    gen.refuses("-o", tmp_path, "N=5", words=[words, "--force"])
    assert contents(tmp_path) == before
    assert b"mine" not in contents(gen.emit(tmp_path, "N=5", "--force")).values()


def test_files_of_an_earlier_project_go_unless_they_were_edited(gen, tmp_path):
    gen.emit(tmp_path)
    renamed = support.design(SCALE, name="other")
    assert not {name for name in contents(renamed.emit(tmp_path)) if "scale" in name}
    (tmp_path / "other.h").write_text("mine")
    assert "other.h' is no longer part" in gen.succeeds("-o", tmp_path).stderr
    assert (tmp_path / "other.h").read_text() == "mine"


def test_a_full_disk_leaves_no_partial_project(gen, tmp_path):
    def with_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    gen.refuses("emit", words="cannot write", preexec_fn=with_little_room)
    before = contents(gen.emit(tmp_path))
    many = ["N=5", "--platform", "zcu102"]
    gen.refuses("-o", tmp_path, *many, words="cannot write", preexec_fn=with_little_room)
    assert contents(tmp_path) == before


def test_a_folder_that_cannot_be_made(gen, tmp_path):
    (tmp_path / "file").touch()
    gen.refuses("-o", tmp_path / "file" / "project", words="cannot write")


def test_check_says_that_the_modes_agree(gen):
    assert gen.check("sim").stdout == "ok: sim agrees with the reference\n"
    assert gen.check("sim", "--seed", "5", inputs=INPUTS).stdout.startswith("ok: ")


def test_check_reports_the_first_difference():
    gen = support.design("""
        HCL_INPUT(A, hcl_float(32), 2, 4, 4);
        HCL_COMPUTE(S, hcl_float(32), (i, 2)) { HCL_YIELD(sum((r, 4), (c, 4), A[i][r][c])); }
        HCL_OUTPUT(S);
        HCL_SCHEDULE(swapped) { hcl_reassociate(S); hcl_reorder(S, "c", "r"); }
    """)
    a = np.zeros((2, 4, 4), np.float32)
    a[1, 0, 0], a[1, 0, 1], a[1, 1, 0] = 2**30, -(2**30), 1
    words = "mismatch: S[1] is 0.0 in sim, but 1.0 in the reference"
    gen.refuses("check", inputs={"A": a}, at="HCL_COMPUTE", words=words)


def test_check_softens_only_inputs_on_which_the_reference_fails():
    gen = support.design("""
        HCL_PARAM(LEAST, 0);
        HCL_INPUT(table, hcl_int(32), 16);
        HCL_INPUT(index, hcl_int(32), 8);
        HCL_INPUT(turns, hcl_uint(40));
        HCL_COMPUTE(B, hcl_int(32), (i, 8)) {
            HCL_ASSERT(index[i] >= LEAST, "large enough");
            HCL_YIELD(table[index[i]] + sum((k, turns), k & 1));
        }
        HCL_OUTPUT(B);
    """)
    notices = gen.check().stderr
    assert "values of 'index'" in notices and "values of 'turns'" in notices
    assert "'table'" not in notices
    gen.refuses("check", "LEAST=15", words=["nothing was checked", "--in"])
    given = {"table": range(16), "index": [16] * 8, "turns": 0}
    gen.refuses("check", inputs=given, at="table[index[i]]", words="table[16] is out of range")
