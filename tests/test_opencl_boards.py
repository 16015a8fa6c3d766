"""The OpenCL back ends' flows for boards. Recorders take the place of the vendors' compilers, and
those that must give a real binary get it from Intel's emulator, which then plays the board."""

import functools
import shlex

import numpy as np
import pytest

import support
import vendor

AWKWARD = "a b'c\"d$e$(f)%g#h"
INTEL_BOARDS = {"arria10": "pac_a10", "stratix10": "pac_s10_dc"}
AMD = support.OPENCL["amd"]
CLEAN = dict.fromkeys(["AOC_BOARD", "AOC_FLAGS", "VITIS_COMPILER", "VPP_FLAGS"])
INTEL_TOOLS = {"aoc": vendor.WRITE_OUTPUT, "aocl": '[ "$1" != link-config ] || echo -lOpenCL'}
READ_WRITE, USE_HOST_POINTER = 1, 8

# P and Q run at once, and Y waits for them.
DESIGN = """
    HCL_PARAM(BANKS, 1);
    HCL_INPUT(X, hcl_int(8), 100);
    HCL_INPUT(gain, hcl_int(5));
    HCL_COMPUTE(P, hcl_int(16), (i, 100)) { HCL_YIELD(X[i] * gain); }
    HCL_COMPUTE(Q, hcl_int(16), (i, 100)) { HCL_YIELD(P[i] + i); }
    HCL_COMPUTE(Y, hcl_int(32), (i, 100)) { HCL_YIELD(Q[99 - i]); }
    HCL_OUTPUT(Y);
    hcl_stream(P);
    hcl_to(X, HCL_DEVICE, .memory = BANKS ? "DDR[1]" : NULL);
"""
KERNELS = ["P_kernel", "Q_kernel", "Y_kernel"]


@functools.cache
def design():
    return support.design(DESIGN)


def helper(name, *options):
    source = support.ROOT / "tests" / f"{name}.c"
    command = [support.CC, *support.WARNINGS, source, *options]
    key = support.digest(source.read_text(), options)
    return support.cached(key, name, lambda path: support.succeed(*command, "-o", path))


def recorders(folder, without=(), **actions):
    support.need_opencl()
    tools = vendor.Tools(folder, without, {**INTEL_TOOLS, **actions})
    tools.env |= {**CLEAN, "CFLAGS": vendor.STRICT}
    return tools


def calls_of(tools, program):
    return [" ".join(call[1:]) for call in tools.take_calls() if call[0] == program]


# ---- Command lines ----


@pytest.mark.parametrize("platform", INTEL_BOARDS)
def test_each_flow_of_aoc(platform, tmp_path):
    project, tools = design().emit(tmp_path / AWKWARD, "--platform", platform), recorders(tmp_path)
    vendor.must_make(project, "emulator", "report", "hw_emu", "hw", env=tools.env)
    common = f"-board={INTEL_BOARDS[platform]} -DHCL_SYNTHESIS -no-interleaving=default"
    assert calls_of(tools, "aoc") == [
        "-march=emulator kernel.cl -o build/emulator/gen.aocx",
        f"{common} -rtl -report kernel.cl -o build/report/gen.aocr",
        f"{common} -march=simulator kernel.cl -o build/hw_emu/gen.aocx",
        f"{common} -v -report kernel.cl -o build/hw/gen.aocx",
    ]
    vendor.must_make(project, "hw", "program", env=tools.env)
    assert tools.take_calls() == [["aocl", "program", "acl0", "build/hw/gen.aocx"]]
    runs = vendor.must_make(project, "-n", "run_hw_emu", "run_hw", "ARGS=-h").stdout
    assert "MPSIM_DEVICE_INTELFPGA=1 build/aocl/host --binary build/hw_emu/gen.aocx -h" in runs
    assert "-u CL_CONTEXT_MPSIM_DEVICE_INTELFPGA build/aocl/host --binary build/hw/gen." in runs


def test_aoc_interleaves_unless_a_bank_is_named_and_takes_another_board(tmp_path):
    project = design().emit(tmp_path / "p", "--platform", "arria10", "BANKS=0")
    tools = recorders(tmp_path)
    vendor.must_make(project, "report", env={**tools.env, "AOC_BOARD": AWKWARD, "AOC_FLAGS": "-g"})
    assert tools.take_calls()[0][:5] == [
        "aoc",
        f"-board={AWKWARD}",
        "-DHCL_SYNTHESIS",
        "-g",
        "-rtl",
    ]


def amd_steps(target, board, compile_flags, link_flags):
    at = f"build/{target}"
    common = f"-t {target} --platform {board} --temp_dir {at}/temp --log_dir {at}/logs"
    common += f" --report_dir {at}/reports"
    steps = [
        f"-c -k {k} -DHCL_SYNTHESIS {compile_flags.format(k=k)} -o {at}/{k}.xo kernel.cl"
        for k in KERNELS
    ]
    objects = " ".join(f"{at}/{k}.xo" for k in KERNELS)
    steps.append(f"-l {link_flags} -o {at}/kernel.link.xclbin {objects}")
    return [f"{common} {step}" for step in steps]


@pytest.mark.parametrize(
    "platform, mhz",
    [("u280", 300), ("u250", 300), ("aws-f1", 250), ("zcu102", 150), ("zc706", 100)],
)
def test_vitis_compiles_each_kernel_and_links_them(platform, mhz, tmp_path):
    is_zynq = platform.startswith("zc")
    project = design().emit(
        tmp_path / AWKWARD, *AMD, "--platform", platform, f"BANKS={+(not is_zynq)}"
    )
    tools = recorders(tmp_path)
    sysroot = vendor.xrt_root(tmp_path / "root" / "usr").parent
    env = {**tools.env, "VITIS_PLATFORM": "board", "SYSROOT": sysroot, "EDGE_COMMON_SW": "linux"}
    flags = f"--hls.clock {mhz}000000:{{k}} --hls.max_memory_ports {{k}}"
    for target in ["hw_emu", "hw"]:
        vendor.must_make(project, target, env=env)
        *steps, packaging = calls_of(tools, "v++")
        assert steps == amd_steps(target, "board", flags, "--config link.cfg")
        assert f" -p --package.out_dir build/{target}/package " in packaging
        assert ("--package.sd_file build/xrt/host" in packaging) == is_zynq
    libraries = support.succeed("readelf", "-d", project / "build/xrt/host").stdout
    assert ("libxilinxopencl" if is_zynq else "libOpenCL") in libraries
    assert ("sp=" in (project / "link.cfg").read_text()) != is_zynq


def test_xocc_takes_the_link_configuration_as_options(tmp_path):
    project = design().emit(tmp_path / "p", *AMD)
    tools = recorders(tmp_path, ["v++"], xocc=vendor.WRITE_OUTPUT)
    vendor.must_make(project, "build/hw/gen.xclbin", env={**tools.env, "VITIS_PLATFORM": "board"})
    links = "--nk P_kernel:1 --sp P_kernel_1.X:DDR[1] --nk Q_kernel:1 --sp Q_kernel_1.Q:DDR[0]"
    links += " --nk Y_kernel:1 --sp Y_kernel_1.Q:DDR[0] --sp Y_kernel_1.Y:DDR[0]"
    flags = "--kernel_frequency 300 --max_memory_ports {k}"
    assert calls_of(tools, "xocc") == amd_steps("hw", "board", flags, links)
    assert (project / "build/hw/gen.xclbin").exists()


@pytest.mark.parametrize(
    "target, absent, words",
    [
        ("intel", "aoc", ["needs aoc,", "FPGA SDK for OpenCL", "pac_a10"]),
        ("intel", "aocl", ["needs aocl,"]),
        ("amd", "v++", ["needs v++", "2023.1 or older"]),
    ],
)
def test_a_missing_tool_says_what_to_install(target, absent, words, tmp_path):
    args, env = support.OPENCL[target], recorders(tmp_path, [absent]).env
    design().refuses("run", "--mode", "hw", *args, words=words, status=3, env=env)


@pytest.mark.parametrize(
    "platform, backend, others",
    [
        ("u280", "intel-opencl", "one of arria10, stratix10\n"),
        ("arria10", "xilinx-opencl", "one of u280, u250, aws-f1, zcu102, zc706\n"),
        ("cpu", "intel-opencl", "arria10"),
    ],
)
def test_a_back_end_builds_only_for_its_vendors_boards(platform, backend, others):
    words = [f"{backend} cannot build for '{platform}'", others]
    design().refuses("--platform", platform, "--backend", backend, words=words, status=2)


# ---- The host that loads a binary ----


class Board:
    """The generator's mode hw, with the emulator under the name of the vendor's platform."""

    def __init__(self, folder, name):
        self.name, self.log = name, folder / "log"
        self.env = support.emulator()
        compiler = shlex.quote(str(helper("opencl_compiler", "-lOpenCL")))
        compile_ = f'cat prelude.cl kernel.cl | {compiler} "-cl-opt-disable -DHCL_SYNTHESIS"'
        find_output = 'for word; do [ "$last" != -o ] || out=$word; last=$word; done\n'
        actions = {
            "aoc": f'{find_output}{compile_} >"$out"',
            "v++": f'{find_output}case "$*" in *" -p "*) {compile_};; esac >"$out"',
        }
        spy = helper("opencl_spy", "-c", "-fPIC", "-fvisibility=hidden")
        self.env |= recorders(folder, **actions).env
        self.env |= {
            "HCL_CACHE": folder / "cache",
            "XILINX_XRT": "/usr",
            "CFLAGS": f"{vendor.STRICT} -fsanitize=undefined -fno-sanitize-recover=all",
            "LDFLAGS": f"-fsanitize=undefined {spy}",
            "SPY_LOG": self.log,
            "SPY_PLATFORM": {"intel": "Intel(R) FPGA SDK for OpenCL(TM)", "amd": "Xilinx"}[name],
            support.DEPTH_MODE: "strict",
        }
        self.x = np.arange(-50, 50)
        inputs = support.save_inputs({"X": self.x, "gain": np.array(-7)}, folder)
        options = [*support.OPENCL[name], *inputs, "--out", f"Y={folder}/y.npy", "--repeat", 2]
        design().succeeds("run", "--mode", "hw", *options, env=self.env)
        self.y = np.load(folder / "y.npy")
        self.calls = [(c, int(a), int(b)) for c, a, b in map(str.split, self.log.open())]
        [self.host] = folder.glob("cache/*/build/*/host")
        [self.binary] = folder.glob("cache/*/build/hw/gen.*")

    def fails(self, status, words, *args, **env):
        done = support.execute(self.host, *args, env={**self.env, **env})
        assert done.returncode == status and words in done.stderr, done.stderr


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    return functools.cache(lambda name: Board(tmp_path_factory.mktemp("board"), name))


@pytest.fixture(params=support.OPENCL)
def board(request, boards):
    return boards(request.param)


def test_the_host_runs_a_binary(board):
    np.testing.assert_array_equal(board.y, (board.x * -7 + np.arange(100))[::-1])


def test_kernels_have_their_own_queues_and_all_start_before_any_wait(board):
    names = [call for call, _, _ in board.calls if call != "buffer"]
    assert names == ["write", "finish", *["task"] * 3, *["finish"] * 3, "read"] * 2
    tasks = [(queue, waits) for call, queue, waits in board.calls if call == "task"]
    assert len({queue for queue, _ in tasks}) == 3
    assert [waits > 0 for _, waits in tasks[:3]] == [False, False, True]


def test_buffers_are_made_before_any_run_aligned_and_in_their_banks(board):
    names = [call for call, _, _ in board.calls]
    assert "buffer" not in names[names.index("write") :]
    flags = sorted({(size, flags) for call, size, flags in board.calls if call == "buffer"})
    plain = READ_WRITE if board.name == "intel" else READ_WRITE | USE_HOST_POINTER
    second_bank = 2 << 16 if board.name == "intel" else 0
    assert flags == [(100, plain | second_bank), (200, plain), (400, plain)]
    assert {at % 64 for call, _, at in board.calls if call in ("read", "write")} == {0}


def test_a_missing_or_wrong_binary_board_or_runtime(board, tmp_path):
    board.fails(2, "no binary was given")
    board.fails(1, "cannot read 'absent': No such file", "--binary", "absent")
    board.fails(1, "Is a directory", "--binary", tmp_path)
    board.fails(1, "was it built for this board?", "--binary", support.ROOT / "README.md")
    board.fails(3, "there is no board 7", "--binary", board.binary, "--board", 7)
    remedy = "init_opencl.sh" if board.name == "intel" else "XRT"
    board.fails(3, remedy, "--binary", board.binary, SPY_PLATFORM=None)


@pytest.mark.parametrize(
    "call, words",
    [
        ("buffer 1", "cannot allocate the 100 bytes of 'X' on the board: CL_MEM_OBJECT"),
        ("write 1", "cannot copy 'X' to the board: CL_OUT_OF_RESOURCES"),
        ("task 2", "cannot start the kernel 'Q_kernel'"),  # while P waits for it
        ("finish 4", "the kernel 'Y_kernel' did not complete"),
        ("read 1", "cannot copy 'Y' from the board"),
    ],
)
def test_a_call_that_fails_is_named(boards, call, words):
    board = boards("intel")
    board.fails(1, words, "--binary", board.binary, SPY_FAIL=call)


def test_a_binary_of_another_design(board, tmp_path):
    command = f"{shlex.quote(str(helper('opencl_compiler', '-lOpenCL')))} -cl-opt-disable >other"
    source = "kernel void P_kernel(char wrong) {}" if board.name == "amd" else "kernel void f() {}"
    support.succeed("sh", "-c", command, input=source, cwd=tmp_path, env=board.env)
    board.fails(1, "is the binary that of this design?", "--binary", tmp_path / "other")
