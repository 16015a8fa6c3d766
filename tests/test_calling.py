"""A C program that calls a design many times, and the host process that serves it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import support
import vendor
import watching

MODES = {"sim": 0, "reference": 1, "sw_emu": 3, "hw_emu": 4, "hw": 5}


class Caller:
    """tests/caller.c, running."""

    def __init__(self, mode="sw_emu", env=None, **options):
        source = (support.ROOT / "tests" / "caller.c").read_text()
        program = support.compile_program(source, "caller.c", ("-pthread",))
        usual = {"HCL_CACHE": support.CACHE / "projects", "HCL_AP_INCLUDE": support.ap_include()}
        merged = {**os.environ, **usual, **(env or {})}
        options["env"] = {name: str(value) for name, value in merged.items() if value is not None}
        self.process = subprocess.Popen(
            [program, str(MODES[mode])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )
        self.pid = self.process.pid
        self.tell("free")
        self.at_first = watching.descriptors(self.pid)

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    def answer(self):
        lines = []
        while (line := self.process.stdout.readline()) != "done\n":
            assert line, "the caller has ended"
            lines.append(line)
        return "".join(lines).strip()

    def tell(self, line):
        self.send(line)
        return self.answer()

    def run(self, place=0, spin=1, repeat=0, timeout_ms=0):
        return self.tell(f"run {place} {spin} {repeat} {timeout_ms}")

    def host(self):
        return watching.children(self.pid)["host"]

    def hang(self):
        """Returns the host, once it is in a loop that never ends."""
        self.send("run 0 2 0 0")
        assert self.process.stdout.readline() == "spinning\n"
        return self.host()

    def assert_holds_nothing(self):
        assert not any(
            path.read_text() for path in Path(f"/proc/{self.pid}").glob("task/*/children")
        )
        assert not watching.children(self.pid)
        assert not watching.maps_shared_memory(self.pid)
        assert watching.descriptors(self.pid) == self.at_first


@pytest.fixture
def start():
    callers = []
    yield lambda *args, **options: callers.append(Caller(*args, **options)) or callers[-1]
    for caller in callers:
        caller.process.communicate(timeout=support.TIMEOUT)
        assert caller.process.returncode in (0, -signal.SIGKILL)


@pytest.fixture
def caller(start):
    """It has made one call."""
    started = start()
    assert started.run() == "right"
    return started


def test_many_calls_in_each_mode(start, mode):
    caller = start(mode)
    assert [caller.run(place, repeat=place % 3) for place in range(9)] == ["right"] * 9
    assert caller.tell("cycles") == "0"


def test_one_host_serves_every_call_until_the_design_is_freed(caller):
    started, held = watching.children(caller.pid), watching.descriptors(caller.pid)
    assert watching.maps_shared_memory(caller.pid) and watching.maps_shared_memory(caller.host())
    assert [caller.run(place) for place in range(20)] == ["right"] * 20
    assert watching.children(caller.pid) == started
    assert watching.descriptors(caller.pid) == held
    caller.tell("free")
    caller.assert_holds_nothing()


def test_a_crash_leaves_the_arrays_as_they_were_and_nothing_behind(caller):
    said = caller.run(place=2**32 - 1)
    assert re.match(r"untouched error: the host died of signal (7|11) in the mode 'sw_emu'", said)
    assert "help: the mode sim checks every subscript" in said
    caller.assert_holds_nothing()
    assert caller.run() == said
    caller.tell("free")
    assert caller.run() == "right"


def test_a_failed_assertion_leaves_the_arrays_as_they_were(caller):
    said = caller.run(spin=7)
    assert re.match(r"untouched caller.c:\d+: error: assertion failed: not seven\n  help: ", said)
    caller.assert_holds_nothing()


@pytest.mark.parametrize("when", ["idle", "running"])
def test_a_host_that_is_killed_is_reported(caller, when):
    host = caller.host() if when == "idle" else caller.hang()
    os.kill(host, signal.SIGKILL)
    watching.eventually(lambda: host not in watching.living())
    said = caller.run() if when == "idle" else caller.answer()
    assert said.startswith("untouched error: the host died of signal 9") and "memory" in said
    caller.assert_holds_nothing()


def test_a_hang_times_out(caller):
    said = caller.run(spin=4, timeout_ms=200)
    assert said.startswith("untouched error: timed out: the run did not finish within 0.2 s")
    assert "a loop that never ends" in said and "--timeout SECONDS" in said
    caller.assert_holds_nothing()


@pytest.mark.parametrize("when", ["idle", "running"])
def test_the_host_ends_when_the_caller_dies(caller, when):
    group = os.getpgid(caller.host() if when == "idle" else caller.hang())
    assert group != os.getpgid(caller.pid) and watching.group_members(group)
    caller.process.kill()
    watching.eventually(lambda: not watching.group_members(group))


def test_threads_call_their_own_designs_at_once(start):
    caller = start()
    assert caller.tell("threads").split() == ["60"] * 4
    caller.assert_holds_nothing()


def test_a_forked_caller_starts_its_own_host_and_spares_the_first(caller):
    host = caller.host()
    assert caller.tell("fork") == "right"
    assert caller.run() == "right" and caller.host() == host


def test_the_host_does_not_hold_the_callers_files(start, tmp_path):
    with open(tmp_path / "private", "w") as file:
        caller = start(pass_fds=[file.fileno()])
    assert caller.run() == "right"
    for pid in watching.children(caller.pid).values():
        assert not [name for name in watching.descriptors(pid) if re.search("private|pipe", name)]


def test_a_timeout_must_be_usable(start):
    assert "out of range" in start().run(timeout_ms=-1)
    scale = support.generator_file("tests/golden/scale.c")
    scale.refuses("run", "--timeout", "soon", status=2, words="--timeout cannot be 'soon'")
    assert "timeout has no effect in the mode 'sim'" in scale.succeeds("run", "--timeout=5").stderr


def test_a_generator_runs_with_its_standard_streams_closed():
    scale = support.generator_file("tests/golden/scale.c")
    env = {"HCL_CACHE": support.CACHE / "projects", "HCL_AP_INCLUDE": support.ap_include()}
    done = support.succeed("sh", "-c", '"$0" check --mode sw_emu <&- 2>&-', scale.program, env=env)
    assert done.stdout.startswith("ok")


# ---- On a board ----


@pytest.fixture
def board(start, tmp_path):
    """The environment of a machine with recorders for Vitis, and the double for XRT."""
    emulated = start()
    emulated.run()
    project = Path(os.readlink(f"/proc/{emulated.host()}/cwd"))
    library = vendor.xrt_double(project)
    tools = vendor.Tools(tmp_path)
    tools.env |= {"XILINX_XRT": vendor.xrt_root(tmp_path / "xrt", library), "CFLAGS": "-O0"}
    tools.env |= {"LD_LIBRARY_PATH": library, "HCL_CACHE": tmp_path / "cache"}
    return tools


def wrap_host(cache, script):
    """Has the one built host run inside a script, as "$0.real"."""
    (host,) = cache.glob("*/build/xrt/host")
    host.rename(f"{host}.real")
    host.write_text(f"#!/bin/sh\n{script}\n")
    host.chmod(0o755)


def test_the_board_is_opened_once_and_works_in_the_shared_memory(start, board, tmp_path):
    assert start("hw", board.env).run() == "right"
    wrap_host(tmp_path / "cache", f'exec "$0.real" "$@" 2>"{tmp_path}/log"')
    board.take_calls()
    for fails in ["", "xrtBOAllocUserPtr"]:
        caller = start("hw", {**board.env, "XRT_DOUBLE_FAILS": fails})
        assert [caller.run(place) for place in range(5)] == ["right"] * 5
        caller.tell("free")
        log = (tmp_path / "log").read_text().split()
        assert log.count("xrtDeviceLoadXclbinFile") == 1 and log[-1] == "xrtDeviceClose"
        assert log.count("xrtBOAllocUserPtr") == 3
        assert log.count("xrtBOSync:to") == log.count("xrtBOSync:from") == 2 * 5
    assert not board.take_calls()


PROFILE = """Compute Units: Running Time and Stalls
Compute Unit, Running Time (us), Intra-Kernel Dataflow Stalls (%), External Memory Stalls (%)
first_1,120.600,0.000,2.500
second_1,20.090,0.000,0.000

Functions: Running Time and Stalls
Compute Unit, Function, Running Time (us)
first_1,7,55.000
"""


def test_hardware_emulation_tells_its_cycles(start, board, tmp_path):
    """The table is laid out as AMD's simulator writes it: when it ends, if waveforms are on."""
    caller = start("hw_emu", board.env)
    assert caller.run() == "right" and caller.tell("cycles") == "0"
    assert all("-g" in call for call in board.take_calls() if call[0] == "v++")
    (tmp_path / "profile").write_text(PROFILE)
    report = (
        f'grep -qx debug_mode=batch "$XRT_INI_PATH" && cp "{tmp_path}/profile" profile_kernels.csv'
    )
    wrap_host(tmp_path / "cache", f'"$0.real" "$@" && {report}')
    assert [caller.run(), caller.run(repeat=2)] == ["right"] * 2
    assert [caller.tell("cycles"), caller.tell("cycles")] == [str(1206 * 300 // 10 // 3)] * 2
    caller.assert_holds_nothing()
    assert caller.run() == "right" and caller.tell("cycles") == str(1206 * 300 // 10)
    assert not list((tmp_path / "cache").glob("*/hcl-*"))


# ---- The manual ----


def example(language):
    page = (support.ROOT / "docs" / "calling.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_manuals_python_program(tmp_path):
    (tmp_path / "gemm").symlink_to(support.generator_file("generators/gemm.c").program)
    env = {**vendor.CLEAN, "HCL_AP_INCLUDE": support.ap_include(), "CXXFLAGS": "-O0"}
    env |= {"PRECOMPILED": support.CACHE / "python-headers", "PYTHONPATH": support.ROOT / "tools"}
    support.succeed("sh", "-c", example("sh"), cwd=tmp_path, env=env)
    printed = support.succeed(sys.executable, "-c", example("python"), cwd=tmp_path, env=env).stdout
    assert re.match(r"<gemm\(input A: fixed\(16,8\)\[64\]\[64\], .*\n0.25 ", printed)


# ---- What a call costs ----

ATTACHES = r"""
#include "scale.h"
#include <stdio.h>

static _Alignas(4096) int16_t pages[2][2048] = {{1, 2, 3, 4, 5, 6, 7, 8}};

static void tell(int status) {
    printf("%d %s\n", status, status ? scale_error() : "");
}

int main(void) {
    int16_t *A = pages[0], *B = pages[1], other[8];
    uint64_t total[3] = {0};
    scale_device *device;
    scale_open(&device, NULL, 0);
    tell(scale_attach(NULL, NULL));
    tell(scale_attach(device, NULL));
    tell(scale_attach(device, (void *[]){NULL, A, NULL, B + 1}));
    tell(scale_attach(device, (void *[]){NULL, NULL, NULL, B}));
    tell(scale_attach(device, (void *[]){NULL, NULL, NULL, B}));
    tell(scale_run(device, 512, A, total, other));
    tell(scale_run(device, 512, B, total, B));
    tell(scale_run(device, 512, A, total, B));
    printf("%d %d %d\n", B[0], B[7], (int)total[0]);
    return scale_close(device);
}
"""


def test_attached_arrays_must_be_whole_pages_and_be_given_to_every_run(tmp_path):
    project = vendor.built(support.generator_file("tests/golden/scale.c"), "sw_emu")
    library = ["-xnone", project / "build/sw_emu/libscale.a", "-lstdc++", "-lm", "-pthread"]
    flags = [*vendor.SANITIZERS.split(), "-iquote", project, "-xc", "-"]
    support.succeed("gcc", *flags, *library, "-o", tmp_path / "attaches", input=ATTACHES)
    assert support.succeed(tmp_path / "attaches").stdout.splitlines() == [
        "2 the device is not open",
        "2 the list of arrays is NULL",
        "2 the array for 'B' does not start at a multiple of 4096 bytes",
        "0 ",
        "2 arrays are already attached",
        *["2 'B' must be given its attached array, and no other argument may"] * 2,
        "0 ",
        "2 16 1",
    ]


def test_a_repeated_call_copies_each_argument_once_and_starts_nothing(tmp_path, monkeypatch):
    """The banks of a partitioned argument are dealt out by the host, which is a second copy."""
    monkeypatch.syspath_prepend(support.ROOT / "tools")
    monkeypatch.setenv("HCL_AP_INCLUDE", str(support.ap_include()))
    benchmark = support.need_module("benchmark_calls")
    (tmp_path / "moves.c").write_text(f"""{support.PRELUDE}
        HCL_GENERATOR(moves) {{
            HCL_PARAM(BANKS, 0);
            HCL_INPUT(A, hcl_int(12), 50001);
            HCL_INPUT(kept, hcl_uint(32), 50001);
            HCL_COMPUTE(B, hcl_int(16), (i, 50001)) {{ HCL_YIELD(A[i] + 1); }}
            HCL_STAGE(add) {{ HCL_FOR((i, 50001)) {{ HCL_DO(kept[i] += 1); }} }}
            HCL_OUTPUT(kept, B);
            HCL_SCHEDULE(fpga) {{
                hcl_to(B, HCL_HOST, .width = 128);
                if (BANKS)
                    hcl_partition(A, 0, .cyclic = BANKS);
            }}
        }}""")
    a, whole = 2 * 50001, (2 + 4 + 4 + 2) * 50001
    bench = benchmark.Bench(tmp_path, support.CACHE / "projects")
    bench.prepare("-O0")

    def assert_copies(command, by_caller, by_host, programs):
        list(bench.calls(command, 1, counted=False))
        first, *later = bench.calls(command, 4, counted=True)
        assert first.programs == programs
        for call in later:  # bookkeeping copies a few bytes too
            assert call.programs == 0
            assert 0 <= call.copied_by_caller - by_caller < 4000
            assert 0 <= call.copied_by_host - by_host < 100

    for banks in [0, 3]:
        command = bench.c_caller(tmp_path / "moves.c", "u280", [f"BANKS={banks}"])
        assert_copies(command, whole, a if banks else 0, programs=2)
        assert benchmark.bytes_each_way(bench.last_project("moves")) == whole
        assert_copies(benchmark.python_caller(bench.last_project("moves")), whole, 0, programs=0)
