"""Builds emitted projects by hand, and supplies what stands in for a board and for AMD's tools."""

import re
import shutil
import struct
import tempfile
from pathlib import Path

import numpy as np

import support

PLATFORMS = ["u280", "u250", "aws-f1", "zcu102", "zc706"]
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
# What a machine with Vitis may have set.
CLEAN = dict.fromkeys(["XILINX_HLS", "XILINX_XRT", "XILINX_VITIS", "XCL_EMULATION_MODE"])
CLEAN |= dict.fromkeys(["VITIS_PLATFORM", "AWS_PLATFORM", "SYSROOT", "EDGE_COMMON_SW"])
CLEAN |= dict.fromkeys(["CROSS_COMPILE", "HCL_AP_INCLUDE", "MAKEFLAGS", "CC", "CXX"])
CLEAN |= dict.fromkeys(["CFLAGS", "CXXFLAGS", "LDFLAGS"])


def make(project, *targets, env=None):
    return support.execute(
        support.need_tool("make"), *targets, cwd=project, env={**CLEAN, **(env or {})}
    )


def must_make(project, *targets, env=None):
    done = make(project, *targets, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def built(generator, *targets):
    """The generator's project with these targets made; the host has warnings and sanitizers on."""
    env = {"CFLAGS": f"{STRICT} {SANITIZERS}", "LDFLAGS": SANITIZERS, "CXXFLAGS": "-O0"}
    env["HCL_AP_INCLUDE"] = support.ap_include()
    if "host" in targets:
        need_xrt()
    with tempfile.TemporaryDirectory() as scratch:
        project = generator.emit(scratch)
        texts = [path.read_bytes() for path in sorted(project.iterdir())]

        def build(path):
            shutil.copytree(project, path, dirs_exist_ok=True)
            must_make(path, *targets, env=env)

        return support.cached(support.digest(texts, targets, env), "project", build)


def run_host(program, inputs, outputs, *args, env=None):
    """Returns the finished process, and the outputs by name if it succeeded."""
    with tempfile.TemporaryDirectory() as scratch:
        words = support.save_inputs(inputs, Path(scratch))
        for i, name in enumerate(outputs):
            words += ["--out", f"{name}={scratch}/out{i}.npy"]
        done = support.execute(program, *words, *args, env={**CLEAN, **(env or {})})
        # The program does not tidy up after a bad file, so a failure may leak.
        assert not re.search("ERROR: AddressSanitizer|runtime error", done.stderr), done.stderr
        if done.returncode != 0:
            return done, None
        return done, {name: np.load(f"{scratch}/out{i}.npy") for i, name in enumerate(outputs)}


def kernel_signature(project):
    """The top function's name, and each parameter's name, type and whether it is an array."""
    text = (project / "kernel.cpp").read_text()
    name, params = re.search(r'extern "C"\s*void (\w+)\((.*?)\)\s*{', text, re.DOTALL).groups()
    found = re.findall(r"(?:const\s+)?([\w<>]+)\s+(\w+)((?:\[\d+\])*)", params)
    return name, [(param, kind, bool(dims)) for kind, param, dims in found]


# ---- XRT ----


XRT_HEADERS = Path("/usr/include/xrt")


def need_xrt():
    """The folder of Debian's XRT library."""
    library = next(Path("/usr/lib").glob("*/libxrt_coreutil.so"), None)
    return library.parent if library and XRT_HEADERS.is_dir() else support.missing("libxrt-dev")


def xrt_root(folder, library=None):
    """A folder to name as XILINX_XRT, with Debian's headers, and its library or else another."""
    folder.mkdir(parents=True)
    (folder / "include").symlink_to(XRT_HEADERS)
    (folder / "lib").symlink_to(library or need_xrt())
    return folder


def xrt_double(project):
    """A folder with a library that takes XRT's place, and runs the project's kernel."""
    need_xrt()
    source = support.ROOT / "tests" / "xrt_double.cpp"
    kernel = project / "kernel.cpp"

    def build(path):
        path.mkdir(exist_ok=True)
        support.succeed(
            *[support.need_tool("g++"), "-std=c++17", "-shared", "-fPIC", "-ffp-contract=off"],
            *["-isystem", support.ap_include(), "-isystem", XRT_HEADERS],
            *[f"-DKERNEL={kernel_signature(project)[0]}", "-include", kernel, source],
            *["-Wl,-soname,libxrt_coreutil.so.2", "-o", path / "libxrt_coreutil.so.2"],
        )
        (path / "libxrt_coreutil.so").symlink_to("libxrt_coreutil.so.2")

    return support.cached(support.digest(source.read_text(), kernel.read_text()), "lib", build)


def xclbin_metadata(kernel, params):
    args = ""
    for i, (name, kind, is_array) in enumerate(params):
        size = 8 if is_array or kind in ("double", "int64_t", "uint64_t") else 4
        args += (
            f'<arg name="{name}" id="{i}" port="{"MEMORY" if is_array else "CONTROL"}" '
            f'size="{size:#x}" offset="{16 + 16 * i:#x}" hostOffset="0x0" hostSize="{size:#x}" '
            f'type="{"void*" if is_array else kind}" addressQualifier="{int(is_array)}"/>'
        )
    ports = "".join(
        f'<port name="{name}" mode="{mode}" range="0x1000" dataWidth="32" '
        'portType="addressable" base="0x0"/>'
        for name, mode in [("MEMORY", "master"), ("CONTROL", "slave")]
    )
    instance = f'<instance name="{kernel}_1"><addrRemap base="0x10000" port="CONTROL"/></instance>'
    return (
        f'<project><platform><device><core><kernel name="{kernel}">{ports}{args}{instance}'
        "</kernel></core></device></platform></project>"
    ).encode()


def made_up_xclbin(kernel, params):
    """A binary that describes the kernel but holds no logic, in the layout of XRT's xclbin.h."""
    buffers = [i for i, (_, _, is_array) in enumerate(params) if is_array]
    metadata, memories, connectivity, layout = 2, 6, 7, 8
    ddr4, ip_kernel = 1, 1
    sections = {
        memories: struct.pack("<i4xBB6xQQ16s", 1, ddr4, 1, 1 << 20, 0, b"bank0"),
        layout: struct.pack(
            "<i4xIIQ64s", 1, ip_kernel, 0, 0x10000, f"{kernel}:{kernel}_1".encode()
        ),
        connectivity: struct.pack("<i", len(buffers))
        + b"".join(struct.pack("<3i", i, 0, 0) for i in buffers),
        metadata: xclbin_metadata(kernel, params),
    }
    start = 456 + 40 * len(sections)
    table, body = b"", b""
    for kind, data in sections.items():
        table += struct.pack("<I16s4xQQ", kind, b"", start + len(body), len(data))
        body += data + bytes(-len(data) % 8)
    head = struct.pack("<8si292x", b"xclbin2", -1)
    head += struct.pack("<Q104x16s16xI4x", start + len(body), b"a made-up binary", len(sections))
    return head + table + body


# ---- AMD's tools ----

RECORDER = """#!/bin/sh
printf '%s\\0' "${{0##*/}}" "$@" >>"$RECORD"
echo >>"$RECORD"
{action}
"""
WRITE_OUTPUT = 'while [ $# -gt 1 ]; do [ "$1" != -o ] || echo made >"$2"; shift; done'
ACTIONS = {
    "v++": WRITE_OUTPUT,
    "emconfigutil": 'echo {} >"$4/emconfig.json"',
    "vitis-run": 'echo "$HLS_STEP:$HLS_ARGS"',
    "vitis_hls": 'echo "$HLS_STEP:$HLS_ARGS"',
    "create_vitis_afi.sh": 'echo made >"${2#-o=}.awsxclbin"',
}
# This machine's compiler does a cross compiler's work, so that the host is still built.
for triple in ["aarch64-linux-gnu", "arm-linux-gnueabihf"]:
    ACTIONS[f"{triple}-gcc"] = 'shift; exec cc "$@"'
    ACTIONS[f"{triple}-ar"] = 'exec ar "$@"'


class Tools:
    """Scripts that take the place of AMD's tools, and record how they are called."""

    def __init__(self, folder, without=(), actions=None):
        self.folder, self.record = folder / "tools", folder / "record"
        self.folder.mkdir(parents=True)
        for name, action in {**ACTIONS, **(actions or {})}.items():
            if name not in without:
                (self.folder / name).write_text(RECORDER.format(action=action))
                (self.folder / name).chmod(0o755)
        self.env = {**CLEAN, "PATH": f"{self.folder}:/usr/bin:/bin", "RECORD": self.record}

    def take_calls(self):
        """The words of each call since the last time."""
        lines = self.record.read_text().splitlines() if self.record.exists() else []
        self.record.write_text("")
        return [line.split("\0")[:-1] for line in lines]
