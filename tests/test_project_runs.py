"""The modes that run the emitted project: their cache, their tools and their failures."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import support
import vendor

AWKWARD = "a b'c\"d$e$(f)%g#h"
INPUTS = {"gain": np.array(-1.5), "A": np.arange(-4, 4).reshape(2, 4) * 120, "total": np.array(5)}
SCALED = np.clip(-1.5 * INPUTS["A"], -512, 511)


@pytest.fixture(scope="module")
def scale():
    return support.generator_file("tests/golden/scale.c")


def assert_scales(generator, mode, folder, *args, env):
    folder.mkdir(exist_ok=True)
    words = [*support.save_inputs(INPUTS, folder), "--out", f"B={folder}/b.npy"]
    done = generator.succeeds("run", "--mode", mode, *words, *args, env=env)
    assert (np.load(folder / "b.npy") == SCALED).all()
    return done


def test_generators_share_one_build_wherever_the_folders_are(scale, tmp_path):
    cache, vitis, scratch = (tmp_path / f"{name} {AWKWARD}" for name in ["cache", "hls", "tmp"])
    shutil.copytree(support.ap_include(), vitis / "include")
    scratch.mkdir()
    tools = vendor.Tools(tmp_path, actions={"make": 'exec /usr/bin/make "$@"'})
    env = {**tools.env, "HCL_CACHE": cache, "XILINX_HLS": vitis, "TMPDIR": scratch}
    env["MAKEFLAGS"] = "n"  # as when a make that only prints runs the generator

    def run(name):
        return assert_scales(scale, "sw_emu", tmp_path / name, env=env)

    with ThreadPoolExecutor() as pool:
        assert not any(done.stdout + done.stderr for done in pool.map(run, "abc"))
    run("d")
    assert len(tools.take_calls()) == 1
    assert not list(scratch.iterdir())

    (project,) = cache.glob("scale-sw_emu-*")
    (project / "built").unlink()  # as if the build had been killed
    (project / "build/sw_emu/kernel.o").write_text("half an object")
    run("e")
    assert len(tools.take_calls()) == 1

    env["CFLAGS"] = "-g"
    run("f")
    assert len(list(cache.glob("scale-sw_emu-*"))) == 2
    assert len(list(cache.glob("headers-*/*.gch"))) == 1
    shutil.rmtree(cache)


@pytest.fixture
def scripted(scale, tmp_path):
    """Runs sw_emu with a make whose host is the given shell script."""

    def run(script, status=1, words=(), **env):
        (tmp_path / "host").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "host").chmod(0o755)
        return scale.refuses("run", "--mode=sw_emu", status=status, words=words, env=base | env)

    install = f"mkdir -p build/sw_emu && cp '{tmp_path}/host' build/sw_emu"
    base = vendor.Tools(tmp_path, actions={"make": install}).env
    base |= {"HCL_CACHE": tmp_path / "cache", "HCL_AP_INCLUDE": support.ap_include()}
    return run


def test_a_crash_is_reported(scripted):
    scripted("kill -SEGV $$", words=["died of signal 11", "sim checks every subscript"])


def test_a_failure_of_the_host_is_passed_on(scripted):
    scripted("echo 'error: no board' >&2; exit 3", 3, ["failed with status 3", "error: no board"])


def test_a_host_that_leaves_no_results_has_failed(scripted):
    scripted("exit 0", words="the host failed")


def test_the_cache_is_in_the_users_folder_by_default(scripted, tmp_path):
    places = {"HCL_CACHE": None, "HOME": tmp_path, "XDG_CACHE_HOME": None}
    scripted("exit 1", words=f"{tmp_path}/.cache/hcl/scale-sw_emu-", **places)
    places["XDG_CACHE_HOME"] = tmp_path / "xdg"
    scripted("exit 1", words=f"{tmp_path}/xdg/hcl/scale-sw_emu-", **places)
    scripted("exit 1", words="set HCL_CACHE", **dict.fromkeys(places))
    scripted("exit 1", words="cannot write", HCL_CACHE=tmp_path / "host")


@pytest.mark.parametrize(
    "fault, warning", [("s.read();", "read while empty"), ("s.write(1);", "leftover data")]
)
def test_a_warning_from_amds_streams_is_a_failure(scale, fault, warning, tmp_path):
    """No design has this fault, so it is added to the kernel on its way to the compiler."""
    extra = f"static int fault = [] {{ hls::stream<int> s; {fault} return 0; }}();"
    add = f"printf '%s\\n' '#include <hls_stream.h>' '{extra}' >>kernel.cpp"
    shared = f'PRECOMPILED={support.CACHE / "projects"}/"${{2##*/}}"'
    build = f'cp kernel.cpp kept; {add}; /usr/bin/make "$1" {shared} && mv kept kernel.cpp'
    tools = vendor.Tools(tmp_path, actions={"make": build})
    env = {**tools.env, "HCL_CACHE": tmp_path / "cache", "HCL_AP_INCLUDE": support.ap_include()}
    scale.refuses("run", "--mode=sw_emu", "--out", "B=b.npy", env=env, words=["hang", warning])


def test_a_failed_build_shows_its_error_and_is_tried_again(scale, tmp_path):
    tools = vendor.Tools(
        tmp_path, actions={"make": "seq 50; echo 'a.c:1: error: no'; seq 50; false"}
    )
    env = {**tools.env, "HCL_CACHE": tmp_path / "cache", "HCL_AP_INCLUDE": support.ap_include()}
    for _ in range(2):
        words = ["did not build", ":\n    a.c:1: error: no\n", "build.log"]
        scale.refuses("run", "--mode=sw_emu", env=env, words=words)
    assert len(tools.take_calls()) == 2


def test_missing_headers_are_status_3_with_how_to_get_them(scale, tmp_path):
    for folder, cause in [(None, "neither HCL_AP_INCLUDE nor XILINX_HLS"), (tmp_path, "not hold")]:
        env = {**vendor.CLEAN, "HCL_AP_INCLUDE": folder}
        scale.refuses("run", "--mode=sw_emu", status=3, env=env, words=[cause, "pip install"])


def test_a_missing_compiler_is_status_3(scale, tmp_path):
    env = {**vendor.CLEAN, "PATH": tmp_path}
    scale.refuses("check", "--mode=sw_emu", status=3, env=env, words=["needs g++", "apt install"])


@pytest.mark.parametrize(
    "mode, platform, absent, words",
    [
        ("hw", "u250", "v++", "xilinx_u250_gen3x16"),
        ("hw_emu", "u280", "v++", "with --backend verilog hw_emu needs only Verilator"),
        ("hw_emu", "u280", "emconfigutil", "settings64.sh"),
        ("hw", "aws-f1", "XILINX_XRT", "setup.sh"),
        ("hw", "zc706", "arm-linux-gnueabihf-gcc", "CROSS_COMPILE"),
        ("hw_emu", "zcu102", "SYSROOT", "common Linux image"),
        ("hw", "zcu102", "EDGE_COMMON_SW", "common Linux image"),
    ],
)
def test_a_missing_vendor_tool_is_status_3(scale, mode, platform, absent, words, tmp_path):
    tools = vendor.Tools(tmp_path, without=[absent])
    env = tools.env | dict.fromkeys(["XILINX_XRT", "SYSROOT", "EDGE_COMMON_SW"], "set")
    env |= {absent: None, "PATH": tools.folder}
    line = ["run", "--mode", mode, "--platform", platform]
    scale.refuses(*line, status=3, env=env, words=[f"'{mode}' needs {absent}", words])
    assert not tools.take_calls()


@pytest.fixture
def board(scale, tmp_path):
    """Recorders for Vitis, and the double for XRT."""
    library = vendor.xrt_double(scale.emit(tmp_path / "project"))
    root = vendor.xrt_root(tmp_path / "root" / "usr", library)
    tools = vendor.Tools(tmp_path)
    tools.env |= {"XILINX_XRT": root, "LD_LIBRARY_PATH": library, "HCL_CACHE": tmp_path / AWKWARD}
    tools.env |= {"SYSROOT": root.parent, "EDGE_COMMON_SW": "linux", "VITIS_DIR": tmp_path}
    tools.env |= {"XRT_DOUBLE_MODE_LOG": tmp_path / "mode", "CFLAGS": "-O0"}
    return tools


@pytest.mark.parametrize("mode, setting", [("hw_emu", "hw_emu"), ("hw", "unset")])
def test_hardware_modes_build_once_with_vitis_and_run_on_xrt(scale, board, mode, setting, tmp_path):
    env = {**board.env, "XCL_EMULATION_MODE": "left over"}
    assert "building with Vitis" in assert_scales(scale, mode, tmp_path, env=env).stderr
    assert [call[2] for call in board.take_calls() if call[0] == "v++"] == [mode] * 3
    assert (tmp_path / "mode").read_text() == setting
    assert "building" not in assert_scales(scale, mode, tmp_path, env=env).stderr
    assert not board.take_calls()


def test_f1_runs_once_aws_has_made_the_image(scale, board, tmp_path):
    line = ["run", "--mode=hw", "--platform=aws-f1"]
    said = scale.refuses(*line, status=3, env=board.env, words="an image that AWS has made")
    command = said[said.index("make -C") : said.index("S3_BUCKET")]
    support.succeed("sh", "-c", f"{command} S3_BUCKET=mine", env=board.env)
    assert_scales(scale, "hw", tmp_path, "--platform=aws-f1", env=board.env)


def test_a_zynq_is_built_and_left_for_the_user_to_boot(scale, board):
    line = ["run", "--mode=hw", "--platform=zcu102"]
    scale.refuses(*line, status=3, env=board.env, words=["Arm processor", "sd_card.img"])
    assert "--package.rootfs" in board.take_calls()[-1]


def test_prints_and_failed_assertions_are_those_of_the_interpreter():
    generator = support.design(r"""
        HCL_INPUT(n, hcl_uint(8));
        HCL_COMPUTE(B, hcl_uint(8), (i, 2)) {
            HCL_PRINT("WARNING median_ms=%d%c", n + i, n - n);
            HCL_ASSERT(n + i != 8, "it is: error: 8");
            HCL_YIELD(n);
        }
        HCL_OUTPUT(B);
    """)
    for mode in ["sim", "sw_emu"]:
        said = generator.refuses("run", "--mode", mode, inputs={"n": np.array(7)}, at="HCL_ASSERT")
        assert "error: assertion failed: it is: error: 8\n  help: " in said
    assert "WARNING" not in generator.check("sw_emu", inputs={"n": np.array(1)}).stdout
    sim, emulated = (generator.succeeds("run", "--mode", m).stdout for m in ["sim", "sw_emu"])
    assert sim == emulated and sim.count("\0") == 2
    timed = generator.succeeds("run", "--mode", "sw_emu", "--repeat", 3).stdout
    assert timed.startswith(sim) and float(timed[len(sim) :].removeprefix("median_ms=")) > 0


NAMES = ["a b'c\"d$(e)%s\\", "*/ ??/", "device", "arrays", "x=y", "x", "st_mtime", "int", "é\n#"]


@pytest.mark.parametrize("design", ["host", "2 $(wo)rds %s'\" */"])
def test_names_stay_text(design, tmp_path):
    def literal(text):
        return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'

    body = "".join(
        f"HCL_INPUT(t{i}, hcl_int(8), 2); hcl_name(t{i}, {literal(name)});\n"
        for i, name in enumerate(NAMES)
    )
    terms = " + ".join(f"t{i}[i] * {3**i}" for i in range(len(NAMES)))
    generator = support.Generator(f"""{support.PRELUDE}
        static void body(void *user) {{
            (void)user;
            {body}
            HCL_COMPUTE(B, hcl_int(32), (i, 2)) {{ HCL_YIELD({terms}); }}
            HCL_OUTPUT(B);
        }}
        int main(int argc, char **argv) {{ return hcl_main({literal(design)}, body, argc, argv); }}
    """)
    generator.check("sw_emu")
    project = generator.emit(tmp_path / AWKWARD)
    env = {"CFLAGS": vendor.STRICT, "XILINX_XRT": vendor.xrt_root(tmp_path / "xrt")}
    vendor.must_make(project, "host", env=env)
    listing = support.succeed(project / "build/xrt/host", "--help").stdout
    assert all(f"input   {name}: int8[2]" in listing for name in NAMES)


def test_a_design_may_have_no_arguments(tmp_path):
    generator = support.design(r'HCL_STAGE(say) { HCL_PRINT("%d\n", 6 * 7); }')
    assert generator.succeeds("run", "--mode", "sw_emu").stdout == "42\n"
    env = {"CFLAGS": vendor.STRICT, "XILINX_XRT": vendor.xrt_root(tmp_path / "xrt")}
    vendor.must_make(generator.emit(tmp_path / "project"), "host", env=env)
