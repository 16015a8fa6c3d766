"""The Makefile and the Tcl script of each platform, run against recorders of AMD's tools."""

import pytest

import support
import vendor

AWKWARD = "a b'c\"d$e$(f)%g#h"
BOARDS = {
    "u280": ("xilinx_u280_gen3x16_xdma_1_202211_1", "xcu280-fsvh2892-2L-e", 300),
    "u250": ("xilinx_u250_gen3x16_xdma_4_1_202210_1", "xcu250-figd2104-2L-e", 300),
    "aws-f1": ("xilinx_aws-vu9p-f1_shell-v04261818_201920_2", "xcvu9p-flgb2104-2-i", 250),
    "zcu102": ("xilinx_zcu102_base_202310_1", "xczu9eg-ffvb1156-2-e", 150),
    "zc706": ("xilinx_zc706_base_202020_1", "xc7z045ffg900-2", 100),
}
ARM = {"zcu102": ("aarch64-linux-gnu", "Image"), "zc706": ("arm-linux-gnueabihf", "uImage")}


@pytest.fixture
def emit(tmp_path):
    generator = support.generator_file("tests/golden/scale.c")
    return lambda platform="u280": generator.emit(tmp_path / AWKWARD, "--platform", platform)


def vpp(target, board, *words):
    at = f"build/{target}"
    folders = f"--temp_dir {at}/temp --log_dir {at}/logs --report_dir {at}/reports"
    return ["v++", "-t", target, "--platform", board, *folders.split(), *words]


def vitis_calls(platform, target, *packaging):
    board, _, mhz = BOARDS[platform]
    at, xo = f"build/{target}", f"build/{target}/scale_kernel.xo"
    steps = [
        f"-c -k scale_kernel --hls.clock {mhz}000000:scale_kernel -o {xo} kernel.cpp",
        f"-l --config link.cfg -o {at}/kernel.link.xclbin {xo}",
    ]
    package = ["-p", "--package.out_dir", f"{at}/package", *packaging]
    package += ["-o", f"{at}/scale.xclbin", f"{at}/kernel.link.xclbin"]
    return [vpp(target, board, *words) for words in [*map(str.split, steps), package]]


def assert_links_against_xrt(project):
    listing = support.succeed("nm", "-u", project / "build/xrt/host").stdout
    assert "xrtRunStart" in listing and "scale_kernel" not in listing


@pytest.mark.parametrize("platform", ["u280", "u250", "aws-f1"])
def test_a_card_is_built_for_emulation_and_hardware(emit, platform, tmp_path):
    project, tools = emit(platform), vendor.Tools(tmp_path)
    env = {**tools.env, "XILINX_XRT": vendor.xrt_root(tmp_path / f"xrt {AWKWARD}")}
    env["CFLAGS"] = vendor.STRICT
    vendor.must_make(project, "hw_emu", env=env)
    emconfig = ["emconfigutil", "--platform", BOARDS[platform][0], "--od", "build/xrt"]
    assert tools.take_calls() == [*vitis_calls(platform, "hw_emu"), emconfig]
    assert_links_against_xrt(project)
    vendor.must_make(project, "hw", "hw_emu", env=env)
    assert tools.take_calls() == vitis_calls(platform, "hw")
    vendor.must_make(project, "--what-if=link.cfg", "hw", env=env)
    assert tools.take_calls() == vitis_calls(platform, "hw")[1:]
    vendor.must_make(project, "clean")
    assert not (project / "build").exists()


@pytest.mark.parametrize("platform", ARM)
def test_a_zynq_is_cross_compiled_and_packaged(emit, platform, tmp_path):
    project, tools = emit(platform), vendor.Tools(tmp_path)
    triple, image = ARM[platform]
    sysroot = vendor.xrt_root(tmp_path / f"root {AWKWARD}" / "usr").parent
    env = {**tools.env, "CFLAGS": vendor.STRICT}
    assert "SYSROOT" in vendor.make(project, "host", env=env).stderr
    env.update(SYSROOT=sysroot, EDGE_COMMON_SW=AWKWARD)
    for target in ["hw", "hw_emu"]:
        vendor.must_make(project, target, "SD_FILES=README.md", env=env)
        calls = tools.take_calls()
        packaging = ["--package.rootfs", f"{AWKWARD}/rootfs.ext4"]
        packaging += ["--package.kernel_image", f"{AWKWARD}/{image}"]
        packaging += ["--package.sd_file", "build/xrt/host", "--package.sd_file", "README.md"]
        assert [c for c in calls if c[0] == "v++"] == vitis_calls(platform, target, *packaging)
        compiles = [call[1] for call in calls if call[0] == f"{triple}-gcc"]
        assert compiles == [f"--sysroot={sysroot}"] * (3 if target == "hw" else 0)
    assert_links_against_xrt(project)
    assert "sp=" not in (project / "link.cfg").read_text()


def test_f1_takes_its_platform_from_aws_and_asks_for_an_image(emit, tmp_path):
    project, tools = emit("aws-f1"), vendor.Tools(tmp_path)
    env = {**tools.env, "AWS_PLATFORM": AWKWARD, "VITIS_DIR": tmp_path}
    assert "S3_BUCKET" in vendor.make(project, "afi", env=env).stderr
    assert [call[4] for call in tools.take_calls()] == [AWKWARD] * 3
    vendor.must_make(project, "afi", "S3_BUCKET=mine", env=env)
    words = "-xclbin=scale.xclbin -o=scale -s3_bucket=mine -s3_dcp_key=scale/dcp"
    assert tools.take_calls() == [
        ["create_vitis_afi.sh", *words.split(), "-s3_logs_key=scale/logs"]
    ]
    assert (project / "build/hw/scale.awsxclbin").exists()


def test_several_kernels_are_compiled_apart_and_linked_into_one_binary(tmp_path):
    project = support.generator_file("tests/golden/divided.c").emit(tmp_path / "project")
    tools, board = vendor.Tools(tmp_path), BOARDS["u280"][0]
    vendor.must_make(project, "build/hw/divided.xclbin", env=tools.env)
    kernels = ["divided_load_A_kernel", "divided_kernel", "divided_kernel2"]
    steps = [f"-c -k {k} --hls.clock 300000000:{k} -o build/hw/{k}.xo kernel.cpp" for k in kernels]
    objects = " ".join(f"build/hw/{k}.xo" for k in kernels)
    steps.append(f"-l --config link.cfg -o build/hw/kernel.link.xclbin {objects}")
    assert tools.take_calls()[:-1] == [vpp("hw", board, *step.split()) for step in steps]


def test_hls_takes_the_first_region_or_the_kernel_that_is_named(tmp_path):
    project = support.generator_file("tests/golden/divided.c").emit(tmp_path / "project")
    env = vendor.Tools(tmp_path, actions={"vitis-run": 'echo "$HLS_KERNEL"'}).env
    assert vendor.must_make(project, "-s", "synth", env=env).stdout == "divided_kernel\n"
    named = vendor.must_make(project, "-s", "synth", "KERNEL=divided_kernel2", env=env).stdout
    assert named == "divided_kernel2\n"
    assert "set_top|divided_kernel2\n" in run_tcl(project, HLS_KERNEL="divided_kernel2").stdout


def test_the_platform_and_more_options_can_be_given(emit, tmp_path):
    tools = vendor.Tools(tmp_path)
    env = {**tools.env, "VITIS_PLATFORM": AWKWARD, "VPP_FLAGS": "-g"}
    vendor.must_make(emit(), "build/hw/scale_kernel.xo", env=env)
    assert tools.take_calls()[0][:13] == vpp("hw", AWKWARD, "-g", "-c")


@pytest.mark.parametrize("platform, binary", [("u280", "xclbin"), ("aws-f1", "awsxclbin")])
def test_the_run_targets_choose_binary_and_mode(emit, platform, binary):
    lines = vendor.must_make(emit(platform), "-n", "run_hw_emu", "run_hw", "ARGS=-h").stdout
    assert "XCL_EMULATION_MODE=hw_emu build/xrt/host --binary build/hw_emu/scale.xclbin -h" in lines
    assert f"-u XCL_EMULATION_MODE build/xrt/host --binary build/hw/scale.{binary} -h" in lines


def test_a_failed_step_leaves_nothing_that_looks_made(emit, tmp_path):
    tools = vendor.Tools(tmp_path, actions={"v++": vendor.WRITE_OUTPUT + "; exit 1"})
    project = emit()
    assert vendor.make(project, "hw", env=tools.env).returncode != 0
    assert not list((project / "build/hw").iterdir())


def test_emulation_says_how_to_get_the_headers(emit):
    done = vendor.make(emit(), "sw_emu")
    assert done.returncode != 0 and "set HCL_AP_INCLUDE" in done.stderr


@pytest.mark.parametrize(
    "without, command",
    [((), "vitis-run --mode hls --tcl hls.tcl"), (["vitis-run"], "vitis_hls -f hls.tcl")],
)
def test_hls_runs_under_whichever_launcher_is_installed(emit, without, command, tmp_path):
    tools = vendor.Tools(tmp_path, without)
    done = vendor.must_make(emit(), "-s", "csim", "synth", "ARGS=--in A=a.npy", env=tools.env)
    assert tools.take_calls() == [command.split()] * 2
    assert done.stdout == "csim:--in A=a.npy\nsynth:--in A=a.npy\n"


# Prints each command that Tcl itself lacks, and checks the files that it names.
RECORD_TCL = """
proc unknown {args} {
    if {[lindex $args 0] eq "add_files" && ![file exists [lindex $args end-2]]} { error $args }
    if {[lindex $args end-1] eq "-argv"} {
        set args [concat [lrange $args 0 end-1] [lindex $args end]]
    }
    puts [join $args |]
}
source [lindex $argv 0]
"""


def run_tcl(project, **env):
    script = project.parent / "record.tcl"
    script.write_text(RECORD_TCL)
    return support.execute(support.need_tool("tclsh"), script, project / "hls.tcl", env=env)


@pytest.mark.parametrize("platform", BOARDS)
def test_the_tcl_script_sets_up_the_platform(emit, platform):
    _, part, mhz = BOARDS[platform]
    assert run_tcl(emit(platform), HLS_STEP=None).stdout.splitlines() == [
        "open_project|-reset|synth",
        "set_top|scale_kernel",
        "add_files|../../kernel.cpp|-cflags|-std=c++14 -ffp-contract=off",
        "add_files|-tb|../../emulation.cpp|-cflags|-std=c++14",
        "add_files|-tb|../../host.c|-cflags|-std=c11 -ffp-contract=off",
        "add_files|-tb|../../main.c|-cflags|-std=c11",
        "open_solution|-reset|solution|-flow_target|vitis",
        f"set_part|{part}",
        f"create_clock|-period|{mhz}MHz",
        "csynth_design",
    ]


def test_the_tcl_script_takes_each_step(emit):
    project = emit()
    bench = f"-ldflags|-pthread|-argv|--dir|{project}|--in|A=a.npy"
    for step, commands in {
        "csim": [f"csim_design|{bench}"],
        "cosim": ["csynth_design", f"cosim_design|{bench}"],
        "export": ["csynth_design", "export_design|-format|xo"],
    }.items():
        done = run_tcl(project, HLS_STEP=step, HLS_ARGS="--in A=a.npy")
        assert done.stdout.splitlines()[9:] == commands, done.stderr
    done = run_tcl(project, HLS_STEP="route")
    assert done.returncode != 0 and "must be csim, synth, cosim or export" in done.stderr


def test_the_test_bench_builds_with_the_scripts_flags_alone(emit, tmp_path):
    """C simulation compiles the same files, away from their folder and with no Makefile."""
    project = emit()
    clang = support.need_tool("clang")
    support.succeed(
        clang, "-std=c11", *vendor.STRICT.split(), "-c", *project.glob("*.c"), cwd=tmp_path
    )
    objects = [*project.glob("*.cpp"), "host.o", "main.o"]
    support.succeed(
        "g++", "-std=c++14", f"-I{support.ap_include()}", *objects, "-pthread", cwd=tmp_path
    )
    support.succeed(tmp_path / "a.out", "--dir", project, "--out", "B=b.npy")
    assert (project / "b.npy").exists()


def test_the_embedded_templates_are_up_to_date():
    support.succeed(support.ROOT / "tools/embed.py", "--check")
