"""Long builds and runs: their progress, their time limits, and the cache's bounds."""

import contextlib
import os
import pty
import re
import subprocess

import pytest

import support
import vendor
import watching

# Answers as a host does, without running anything.
SERVE = 'while head -c 8 /dev/zero >&3 && [ -n "$(head -c 1 <&3)" ]; do :; done'
INSTALL = """for kind in sw_emu xrt; do mkdir -p build/$kind; cp "$HOST" build/$kind/host; done"""


@pytest.fixture(scope="module")
def sized():
    return support.design("""
        HCL_PARAM(N, 1);
        HCL_INPUT(A, hcl_int(8), N);
        HCL_COMPUTE(B, hcl_int(8), (i, N)) { HCL_YIELD(A[i]); }
        HCL_OUTPUT(B);
    """)


@pytest.fixture
def machine(tmp_path):
    """Gives the environment in which make and the host are these shell scripts."""

    def environment(host=SERVE, make=""):
        (tmp_path / "host").write_text(f"#!/bin/sh\n{host}\n")
        (tmp_path / "host").chmod(0o755)
        env = vendor.Tools(tmp_path, actions={"make": f"{make}\n{INSTALL}"}).env
        env |= {"HOST": tmp_path / "host", "HCL_CACHE": tmp_path / "cache", "XILINX_XRT": "set"}
        return env | {"HCL_AP_INCLUDE": support.ap_include(), "HERE": tmp_path}

    return environment


@contextlib.contextmanager
def running(generator, *args, env, stderr=subprocess.PIPE):
    env = {name: str(value) for name, value in (os.environ | env).items() if value is not None}
    command = [generator.program, *args]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(descriptor, pattern):
    text = ""
    while not re.search(pattern, text):
        more = os.read(descriptor, 4096).decode()
        assert more, text
        text += more
    return text


def await_mark(path):
    return int(watching.eventually(lambda: path.exists() and path.read_text()))


# ---- Progress ----

STEPS = """echo 'v++ -l -o kernel.xclbin'; echo 'INFO: chatter'
echo '[12:00:01] Run vpl: Step synth: Started'; echo $$ >"$HERE/started"
until [ -e "$HERE/go" ]; do sleep 0.02; done"""


def test_a_long_build_shows_its_steps_as_they_begin_and_keeps_its_log(sized, machine, tmp_path):
    env = machine(make=STEPS)
    with running(sized, "run", "--mode=hw", env=env) as first:
        said = read_until(first.stderr.fileno(), "Step synth: Started\n")
        assert re.search(r"\n  \[\d:\d\d:\d\d\] v\+\+ -l", said) and "chatter" not in said
        with running(sized, "run", "--mode=hw", env=env) as second:
            read_until(second.stderr.fileno(), "waiting for another run's build")
            (tmp_path / "go").touch()
            assert first.wait() == second.wait() == 0
    with open(re.search("the log is (.*)", said)[1]) as log:
        assert "INFO: chatter" in log.read()
    assert (tmp_path / "record").read_text().count("make") == 1


def test_a_terminal_shows_one_changing_line_and_is_left_clean(sized, machine, tmp_path):
    screen, terminal = pty.openpty()
    env = machine(make=STEPS) | {"TERM": "xterm"}
    with running(sized, "run", "--mode=sw_emu", env=env, stderr=terminal) as process:
        assert "\n" not in read_until(screen, "Step synth: Started")
        (tmp_path / "go").touch()
        read_until(screen, r"\r\x1b\[Knote: the input")
        assert process.wait() == 0
    os.close(screen)
    os.close(terminal)


def test_a_build_ends_with_its_generator_and_is_then_made_again(sized, machine, tmp_path):
    env = machine(make=f"sleep 600 &\n{STEPS}")
    with running(sized, "run", "--mode=hw", env=env):
        group = os.getpgid(await_mark(tmp_path / "started"))
    watching.eventually(lambda: not watching.group_members(group))
    (tmp_path / "go").touch()
    assert "building with Vitis" in sized.succeeds("run", "--mode=hw", env=env).stderr


# ---- Time limits ----

SIMULATOR = """sh -c 'trap "" TERM; echo $$ >"$HERE/started"; exec sleep 600' &
until [ -s "$HERE/started" ]; do sleep 0.02; done"""


@pytest.mark.parametrize(
    "rest, words",
    [
        ("wait", ["the device did not open within 2 s", "may hold the device"]),
        ("head -c 8 /dev/zero >&3; wait", ["did not finish within 2 s", "deadlock", "mode sim"]),
        ("head -c 8 /dev/zero >&3; yes; wait", ["did not finish within 2 s"]),
        ("exit 5", ["failed with status 5"]),
    ],
)
def test_a_host_that_fails_takes_its_simulator_with_it(sized, machine, rest, words, tmp_path):
    env = machine(host=f"{SIMULATOR}\n{rest}")
    sized.refuses("check", "--mode=hw_emu", "--timeout=2", env=env, words=words)
    simulator = await_mark(tmp_path / "started")
    watching.eventually(lambda: simulator not in watching.living())
    assert not list(tmp_path.glob("cache/*/hcl-*"))


def test_cycles_are_printed_or_said_to_be_unknown(sized, machine, tmp_path):
    env = machine(host=f'{SERVE}\ncp "$HERE/profile_kernels.csv" .')
    done = sized.succeeds("run", "--mode=hw_emu", env=env)
    assert "cycles=" not in done.stdout and "did not tell the run's cycles" in done.stderr
    (tmp_path / "profile_kernels.csv").write_text("Compute Unit, Running Time (us)\nk_1,2.004,0\n")
    done = sized.succeeds("run", "--mode=hw_emu", "--platform=aws-f1", env=env)
    assert done.stdout.endswith("\ncycles=501\n") and "did not tell" not in done.stderr


@pytest.mark.parametrize(
    "args, cycles",
    [
        (["--schedule=streams"], ["cycles=600"]),
        (["--schedule=detour"], ["cycles=900"]),
        (["--schedule=both"], []),
        (["--schedule=none", *support.OPENCL["amd"]], []),
    ],
)
def test_cycles_add_up_only_where_kernels_take_turns(machine, args, cycles, tmp_path):
    generator = support.design("""
        HCL_INPUT(A, hcl_int(8), 4);
        HCL_COMPUTE(B, hcl_int(8), (i, 4)) { HCL_YIELD(A[i] + 1); }
        HCL_COMPUTE(C, hcl_int(8), (i, 4)) { HCL_YIELD(B[i] + 1); }
        HCL_COMPUTE(D, hcl_int(8), (i, 4)) { HCL_YIELD(C[i] + 1); }
        HCL_OUTPUT(D);
        HCL_SCHEDULE(streams) { hcl_to(A, HCL_DEVICE, .mode = HCL_STREAM); }
        HCL_SCHEDULE(detour) { hcl_to(B, HCL_HOST); hcl_to(C, HCL_DEVICE); }
        HCL_SCHEDULE(both) {
            hcl_to(A, HCL_DEVICE, .mode = HCL_STREAM);
            hcl_to(B, HCL_HOST);
            hcl_to(C, HCL_DEVICE);
        }
    """)
    (tmp_path / "profile_kernels.csv").write_text("Compute Unit, Running Time (us)\na,2,0\nb,1,0\n")
    env = machine(host=f'{SERVE}\ncp "$HERE/profile_kernels.csv" .')
    done = generator.succeeds("run", "--mode=hw_emu", *args, env=env)
    assert done.stdout.splitlines()[1:] == cycles


# ---- The cache ----


def kept(cache, mode):
    """The N of each build."""
    headers = cache.glob(f"*-{mode}-*/gen.h")
    return sorted(int(re.search(r"A: int8\[(\d+)\]", path.read_text())[1]) for path in headers)


def test_the_cache_keeps_the_builds_that_were_used_last(sized, machine, tmp_path):
    env, cache = machine() | {"HCL_CACHE_BUILDS": 3}, tmp_path / "cache"
    (cache / "mine-sw_emu-notes").mkdir(parents=True)
    sized.succeeds("run", "--mode=hw", "N=9", env=env)
    for n in [1, 2, 3, 1, 4, 5]:
        sized.succeeds("run", "--mode=sw_emu", f"N={n}", env=env)
    assert kept(cache, "sw_emu") == [1, 4, 5] and kept(cache, "hw") == [9]
    assert len(list(cache.glob("*-sw_emu-*"))) == 4 and (cache / "mine-sw_emu-notes").exists()
    line = ["run", "--mode=sw_emu", "N=6"]
    sized.refuses(*line, status=2, env=env | {"HCL_CACHE_BUILDS": "0"}, words="cannot be '0'")


def test_the_cache_is_bounded_by_default(sized, machine, tmp_path):
    bounds = {"x-sw_emu": 256, "x-hw_emu": 8, "x-hw": 16, "headers": 4}
    for kind in bounds:
        for key in range(260):
            (tmp_path / "cache" / f"{kind}-{key:016x}").mkdir(parents=True)
    sized.succeeds("run", "--mode=sw_emu", env=machine())
    for kind, most in bounds.items():
        assert len(list(tmp_path.glob(f"cache/{kind.replace('x', '*')}-*"))) == most


def test_a_build_stays_while_its_host_runs(sized, machine, tmp_path):
    wait = 'echo $$ >"$HERE/started"; until [ -e "$HERE/go" ]; do sleep 0.02; done'
    env = machine(host=f'[ -z "$SLOW" ] || {{ {wait}; }}\n{SERVE}') | {"HCL_CACHE_BUILDS": 1}
    with running(sized, "run", "--mode=sw_emu", "N=1", env=env | {"SLOW": 1}) as slow:
        await_mark(tmp_path / "started")
        sized.succeeds("run", "--mode=sw_emu", "N=2", env=env)
        assert kept(tmp_path / "cache", "sw_emu") == [1, 2]
        (tmp_path / "go").touch()
        assert slow.wait() == 0
    sized.succeeds("run", "--mode=sw_emu", "N=3", env=env)
    assert kept(tmp_path / "cache", "sw_emu") == [3]


def test_generators_evict_each_others_builds_safely(sized, machine):
    env = machine() | {"HCL_CACHE_BUILDS": 1}
    script = 'for n in 1 2 3 1 2 3 1 2; do "$0" run --mode sw_emu N=$n || exit; done'
    both = f"({script}) & ({script}) || exit; wait $!"
    support.succeed("sh", "-c", both, sized.program, env=env)
