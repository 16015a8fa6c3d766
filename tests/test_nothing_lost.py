"""Files outlast a full disk, a closed folder and an interruption; paths and names stay text."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import support
import vendor

PAIR = """
    HCL_PARAM(N, 600);
    HCL_INPUT(A, hcl_int(12), N);
    HCL_COMPUTE(S, hcl_int(12), (i, 1)) { HCL_YIELD(A[0]); }
    HCL_COMPUTE(B, hcl_int(40), (i, N)) { HCL_YIELD(3 * A[i]); }
    HCL_OUTPUT(S, B);
"""
# Raises the signal $SIGNAL in place of the rename that $RENAMES others have come before.
INTERRUPTER = """
#include <signal.h>
#include <stdlib.h>
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to) {
    static int renames;
    if (getenv("SIGNAL") && renames++ == atoi(getenv("RENAMES"))) {
        signal(atoi(getenv("SIGNAL")), SIG_DFL);
        raise(atoi(getenv("SIGNAL")));
    }
    return __real_rename(from, to);
}
"""
OUTPUTS = ["--out", "S=s.npy", "--out", "B=b.npy"]
EARLIER = {"s.npy": b"earlier", "b.npy": b"results"}
CPU = ["--backend", "c"]
AWKWARD = "a b'c\"d$e$(f)%g#h\\i;j*"


@pytest.fixture(scope="module")
def gen():
    return support.design(PAIR, INTERRUPTER, flags=["-Wl,--wrap=rename"])


@pytest.fixture(scope="module")
def host(gen, tmp_path_factory):
    project = gen.emit(tmp_path_factory.mktemp("project"), *CPU)
    vendor.must_make(project, "build/cpu/host", env={"CFLAGS": vendor.STRICT})
    return project / "build/cpu/host"


@pytest.fixture(params=["generator", "host"])
def runner(request, gen):
    """The start of a command that runs the design."""
    return (
        [gen.program, "run"] if request.param == "generator" else [request.getfixturevalue("host")]
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def fill(folder, files=EARLIER):
    for name, data in files.items():
        (folder / name).write_bytes(data)


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


# ---- Projects ----


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_until_the_project_is_whole(gen, number, tmp_path):
    project = gen.emit(tmp_path / "project")
    done = gen("-o", project, "N=5", env={"SIGNAL": int(number), "RENAMES": 2})
    assert done.returncode == -number
    assert contents(project) == contents(gen.emit(tmp_path / "whole", "N=5"))


@pytest.mark.parametrize("renames", [0, 1, 2, 4])
@pytest.mark.parametrize("is_new", [False, True])
def test_after_a_kill_no_file_is_taken_for_the_users(gen, renames, is_new, tmp_path):
    project = tmp_path / "project" if is_new else gen.emit(tmp_path / "project")
    done = gen("-o", project, "N=5", env={"SIGNAL": int(signal.SIGKILL), "RENAMES": renames})
    assert done.returncode == -signal.SIGKILL
    whole = contents(gen.emit(tmp_path / "whole", "N=7"))
    assert whole.items() <= contents(gen.emit(project, "N=7")).items()


@pytest.mark.parametrize("choice", [(), CPU, support.ECP5, *support.OPENCL.values()])
def test_a_project_outlasts_a_full_disk_and_an_idle_emit(gen, choice, tmp_path):
    before = contents(gen.emit(tmp_path, *choice))
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    gen.refuses("-o", tmp_path, "N=5", *choice, words="cannot write", preexec_fn=room_for(2000))
    assert contents(gen.emit(tmp_path, *choice)) == before
    assert {path.stat().st_mtime for path in tmp_path.iterdir()} == {1}


def test_a_manifest_of_the_first_release_is_understood(gen, tmp_path):
    def fnv1a(data):
        value = 0xCBF29CE484222325
        for byte in data:
            value = (value ^ byte) * 0x100000001B3 % 2**64
        return value

    files = {"kernel.cpp": b"an older kernel", "retired.h": b"an older header"}
    lines = "".join(f"{fnv1a(data):016x} {name}\n" for name, data in files.items())
    fill(tmp_path, {**files, ".hcl-manifest": f"hcl manifest 1\n{lines}".encode()})
    assert contents(gen.emit(tmp_path)) == contents(gen.emit(tmp_path / "whole"))


def test_a_link_that_leads_nowhere_is_the_users(gen, tmp_path):
    (tmp_path / "Makefile").symlink_to("unmounted/Makefile")
    gen.refuses("-o", tmp_path, words="not written by hcl")
    assert os.listdir(tmp_path) == ["Makefile"] and (tmp_path / "Makefile").is_symlink()


def test_the_tuners_files_outlast_an_emit_a_full_disk_and_a_new_search(tmp_path):
    gen = support.design(PAIR)
    tune = ["tune", "N=4", "-o", tmp_path, "--limit"]
    gen.succeeds(*tune, "max=0")
    before = contents(tmp_path)
    assert before.items() <= contents(gen.emit(tmp_path)).items()
    gen.refuses(*tune, "max=900", words="cannot write", preexec_fn=room_for(200))
    assert before.items() <= contents(tmp_path).items()
    (tmp_path / "scheme.h").write_text("mine")
    gen.refuses(*tune, "max=900", words="has been edited")
    assert (tmp_path / "scheme.h").read_text() == "mine"


# ---- Outputs ----


def test_outputs_outlast_a_full_disk(runner, tmp_path):
    fill(tmp_path)
    done = support.execute(*runner, *OUTPUTS, cwd=tmp_path, preexec_fn=room_for(2000))
    assert done.returncode == 1 and "File too large" in done.stderr
    assert contents(tmp_path) == EARLIER


def test_an_output_keeps_its_link_and_its_mode(runner, tmp_path):
    fill(tmp_path)
    (tmp_path / "b.npy").chmod(0o640)
    (tmp_path / AWKWARD).mkdir()
    link = tmp_path / AWKWARD / f"{AWKWARD}.npy"
    link.symlink_to("../b.npy")
    support.succeed(*runner, "--out", f"B={link}")
    assert link.is_symlink() and np.load(tmp_path / "b.npy").shape == (600,)
    assert (tmp_path / "b.npy").stat().st_mode & 0o777 == 0o640
    assert set(contents(tmp_path)) == set(EARLIER)


def test_a_signal_waits_until_all_outputs_are_written(gen, tmp_path):
    fill(tmp_path)
    done = gen("run", *OUTPUTS, cwd=tmp_path, env={"SIGNAL": int(signal.SIGINT), "RENAMES": 1})
    assert done.returncode == -signal.SIGINT and set(contents(tmp_path)) == set(EARLIER)
    assert np.load(tmp_path / "b.npy")[0] == 3 * np.load(tmp_path / "s.npy")[0]


def test_a_host_that_is_stopped_between_outputs_has_replaced_none(host, tmp_path):
    fill(tmp_path, {"s.npy": b"earlier"})
    os.mkfifo(tmp_path / "b.npy")
    with subprocess.Popen([host, *OUTPUTS], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not list(tmp_path.glob(".hcl-*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert (tmp_path / "s.npy").read_bytes() == b"earlier"


def test_a_host_writes_into_a_pipe(host, tmp_path):
    os.mkfifo(tmp_path / "pipe.bin")
    with ThreadPoolExecutor() as pool:
        data = pool.submit((tmp_path / "pipe.bin").read_bytes)
        support.succeed(host, "--out", "B=pipe.bin", cwd=tmp_path)
    assert len(data.result()) == 600 * 8


@pytest.fixture
def commoner():
    """A folder that anyone can enter, and a way to run a program there without root's rights."""
    with tempfile.TemporaryDirectory() as name:
        top, folder = Path(name), Path(name) / "work"
        top.chmod(0o755)
        folder.mkdir()

        def run(program, *args):
            user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
            return support.execute(shutil.copy(program, top), *args, cwd=folder, **user)

        yield folder, run


@pytest.mark.parametrize(("of_folder", "of_file"), [(0o555, 0o666), (0o777, 0o444)])
def test_what_is_write_protected_stays(gen, runner, commoner, of_folder, of_file):
    folder, run = commoner
    fill(gen.emit(folder))
    before = contents(folder)
    for path in folder.iterdir():
        path.chmod(of_file if path.name in ("b.npy", "kernel.cpp") else 0o666)
    folder.chmod(of_folder)
    for done in [run(*runner, *OUTPUTS), run(gen.program, "-o", ".", "N=5")]:
        assert done.returncode == 1 and "Permission denied" in done.stderr
    assert contents(folder) == before


def test_force_replaces_a_protected_file_and_a_link_that_leads_nowhere(gen, commoner, tmp_path):
    folder, run = commoner
    gen.emit(folder).chmod(0o777)
    for path in folder.iterdir():
        path.chmod(0o444)
    (folder / "Makefile").unlink()
    (folder / "Makefile").symlink_to("unmounted/Makefile")
    done = run(gen.program, "-o", ".", "N=5", "--force")
    assert done.returncode == 0, done.stderr
    assert contents(folder) == contents(gen.emit(tmp_path, "N=5"))
    assert (folder / "kernel.cpp").stat().st_mode & 0o777 == 0o444


def test_a_waveform_outlasts_a_full_disk(tmp_path):
    gen = support.design(PAIR)
    path = tmp_path / f"{AWKWARD}.vcd"
    run = ["run", "--mode", "hw_emu", *support.ECP5, "--waveform"]
    gen.succeeds(*run, path)
    before = contents(tmp_path)
    assert list(before) == [path.name] and b"$enddefinitions" in before[path.name]
    words = ["cannot write the waveform", "File too large"]
    gen.refuses(*run, path, words=words, preexec_fn=room_for(len(before[path.name]) // 2))
    assert contents(tmp_path) == before
    gen.refuses(*run, tmp_path / "absent" / "a.vcd", words=[words[0], "No such file"])


# ---- Text ----

TEXT = "a b'c\"d $e $(f) `g` %s %n \\ */ /* ??/ @NAME@ // é\n#error\rz\\"


def literal(text):
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


@pytest.fixture(scope="module")
def odd():
    """Its file, and everything in it that can be, is named TEXT."""
    return support.Generator(f"""{support.PRELUDE}#define TEXT {literal(TEXT)}
        #line 1 {literal(TEXT.splitlines()[0] + ".c")}
        static void body(void *user) {{
            (void)user;
            HCL_INPUT(A, hcl_int(8), 4);
            HCL_INPUT(k, hcl_int(8));
            HCL_CONST(K, hcl_int(8), (4), 1, 2, 3, 5);
            HCL_DEF(f, hcl_int(12)) {{
                HCL_ARG(a, hcl_int(8));
                HCL_VAR(v, hcl_int(12), 0);
                HCL_FOR((j, 3)) {{ HCL_DO(v += a); }}
                HCL_RETURN(v);
                hcl_name(a, TEXT), hcl_name(v, TEXT);
            }}
            HCL_COMPUTE(T, hcl_int(16), (i, 4)) {{ HCL_YIELD(f(A[i]) * K[i]); }}
            HCL_COMPUTE(U, hcl_int(16), (i, 4)) {{ HCL_YIELD(T[i] + 1); }}
            HCL_TENSOR(B, hcl_int(18), 4);
            HCL_STAGE(s) {{
                hcl_expr i = hcl_begin_for(TEXT, hcl_integer(0), hcl_integer(4), 1);
                HCL_BIND(i);
                HCL_DO(B[i] = hcl_rank(U) * U[3 - i] + k);
                hcl_end();
                HCL_ASSERT(k != 77, TEXT);
                HCL_IF(k == 66) {{ HCL_PRINT({literal(TEXT.replace("%", "%%"))} "%d", k); }}
            }}
            HCL_OUTPUT(B);
            hcl_name(A, TEXT), hcl_name(K, TEXT), hcl_name(f, TEXT), hcl_name(T, TEXT);
            hcl_name(U, TEXT), hcl_name(s, TEXT), hcl_name(B, TEXT);
            HCL_SCHEDULE(only) {{
                hcl_stream(T);
                hcl_pipeline(s, TEXT);
            }}
        }}
        int main(int argc, char **argv) {{ return hcl_main(TEXT, body, argc, argv); }}
    """)


@pytest.mark.parametrize(
    ("mode", "choice"),
    [("cpu", CPU), ("sw_emu", ()), ("hw_emu", support.ICE40)]
    + [("sw_emu", choice) for choice in support.OPENCL.values()],
)
def test_names_and_messages_stay_text(odd, mode, choice, tmp_path):
    def run(k):
        words = support.save_inputs({TEXT: np.arange(4), "k": np.array(k)}, tmp_path)
        return odd("run", "--mode", mode, *choice, *words, "--out", f"{TEXT}_6={tmp_path}/b.npy")

    done = run(66)
    assert done.returncode == 0, done.stderr
    assert np.load(tmp_path / "b.npy").tolist() == [112, 85, 73, 67]
    if mode != "hw_emu":
        assert done.stdout == TEXT.replace("\r", "\n") + "66"
        assert f"assertion failed: {TEXT}".replace("\r", "\n") in run(77).stderr


def test_verilog_is_linted_simulated_and_synthesized_wherever_it_is(odd, tmp_path):
    for tool in ["iverilog", "yosys"]:
        support.need_tool(tool)
    project = odd.emit(tmp_path / AWKWARD, *support.ICE40)
    support.lint_verilog(project)
    vendor.must_make(project, "run_icarus", "synth", env={"CFLAGS": vendor.STRICT})


@pytest.mark.parametrize(("mode", "choice"), [("cpu", ()), ("hw_emu", support.ECP5)])
def test_generators_share_a_cache_at_once(mode, choice, tmp_path):
    """Two want the same build, and the third another, in a cache that has room for one."""
    gen = support.design(PAIR)
    cache = tmp_path / AWKWARD
    env = {"HCL_CACHE": cache, "HCL_CACHE_BUILDS": 1}

    def check(size):
        return gen.succeeds("check", "--mode", mode, f"N={size}", *choice, env=env).stdout

    with ThreadPoolExecutor() as pool:
        assert all(said.startswith("ok") for said in pool.map(check, [2, 2, 3]))
    assert 1 <= len(list(cache.glob("gen-*/built"))) <= 2
