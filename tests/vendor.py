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


def kernel_signatures(project):
    """Of each kernel, each parameter's name, its type and whether it is an array."""
    text = (project / "kernel.cpp").read_text()
    parameter = r"(?:const\s+)?([\w<>:]+)\s+&?(\w+)((?:\[\d+\])*)"
    return {
        name: [(param, kind, bool(dims)) for kind, param, dims in re.findall(parameter, params)]
        for name, params in re.findall(r'extern "C"\s*void (\w+)\((.*?)\)\s*{', text, re.DOTALL)
    }


def kernel_signature(project):
    """The name and the parameters of the one kernel."""
    [signature] = kernel_signatures(project).items()
    return signature


def is_stream(kind):
    return kind.startswith("hls::stream")


def wiring(project):
    """From link.cfg: the bank of each (kernel, port), and each stream's two, the writer's first."""
    text, lines = (project / "kernel.cpp").read_text(), (project / "link.cfg").read_text()
    instances = re.findall(r"^nk=(\w+):1:?(\w*)$", lines, re.MULTILINE)
    kernels = {instance or f"{kernel}_1": kernel for kernel, instance in instances}
    assert list(kernels.values()) == list(kernel_signatures(project))
    ports = {
        (kernel, bundle): port
        for kernel, body in re.findall(r'^extern "C" void (\w+)(.*?)^}', text, re.M | re.S)
        for port, bundle in re.findall(r"interface m_axi port=(\w+) .*bundle=(\w+)", body)
    }
    banks = {
        (kernels[instance], ports[kernels[instance], bundle]): bank
        for instance, bundle, bank in re.findall(r"^sp=(\w+)\.m_axi_(\w+):(.*)$", lines, re.M)
    }
    ends = re.findall(r"^stream_connect=(\w+)\.(\w+):(\w+)\.(\w+)(?::\d+)?$", lines, re.M)
    return banks, [((kernels[a], out), (kernels[b], into)) for a, out, b, into in ends]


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


def kernel_list(project):
    """The macro that tells xrt_double.cpp of the kernels."""
    banks, streams = wiring(project)
    wires = {port: sorted(set(banks.values())).index(bank) for port, bank in banks.items()}
    wires |= {port: number for number, ends in enumerate(streams) for port in ends}
    rows = []
    for kernel, params in kernel_signatures(project).items():
        assert all((kernel, name) in wires for name, kind, _ in params if is_stream(kind))
        lists = [
            [str(wires.get((kernel, name), 0)) for name, _, _ in params],
            [f'"{a}"' for (a, _), (b, _) in streams if b == kernel],
            [f'"{b}"' for (a, _), (b, _) in streams if a == kernel],
        ]
        braced = ", ".join("{" + ", ".join(items) + "}" for items in lists)
        rows.append(f"KERNEL({kernel}, {len(params)}, {braced})")
    return f"#define KERNELS {' '.join(rows)}\n"


def xrt_double(project):
    """A folder with a library that takes XRT's place, and runs the project's kernels."""
    need_xrt()
    source = support.ROOT / "tests" / "xrt_double.cpp"
    kernel, kernels = project / "kernel.cpp", kernel_list(project)

    def build(path):
        path.mkdir(exist_ok=True)
        (path / "kernels.h").write_text(kernels)
        support.succeed(
            *[support.need_tool("g++"), "-std=c++17", "-shared", "-fPIC", "-ffp-contract=off"],
            *["-isystem", support.ap_include(), "-isystem", XRT_HEADERS],
            *["-include", kernel, "-include", path / "kernels.h", source],
            *["-Wl,-soname,libxrt_coreutil.so.2", "-o", path / "libxrt_coreutil.so.2"],
        )
        (path / "libxrt_coreutil.so").symlink_to("libxrt_coreutil.so.2")

    key = support.digest(source.read_text(), kernel.read_text(), kernels)
    return support.cached(key, "lib", build)


def kernel_metadata(kernel, params, base):
    args = ""
    for i, (name, kind, is_array) in enumerate(params):
        size = 8 if is_array or kind in ("double", "int64_t", "uint64_t") else 4
        port, qualifier = ("MEMORY", 1) if is_array else ("CONTROL", 0)
        if is_stream(kind):
            port, qualifier, kind = "STREAM", 4, "stream&amp;"
        args += (
            f'<arg name="{name}" id="{i}" port="{port}" '
            f'size="{size:#x}" offset="{16 + 16 * i:#x}" hostOffset="0x0" hostSize="{size:#x}" '
            f'type="{"void*" if is_array else kind}" addressQualifier="{qualifier}"/>'
        )
    ports = "".join(
        f'<port name="{name}" mode="{mode}" range="0x1000" dataWidth="32" '
        f'portType="{"stream" if name == "STREAM" else "addressable"}" base="0x0"/>'
        for name, mode in [("MEMORY", "master"), ("CONTROL", "slave"), ("STREAM", "read_only")]
    )
    instance = (
        f'<instance name="{kernel}_1"><addrRemap base="{base:#x}" port="CONTROL"/></instance>'
    )
    return f'<kernel name="{kernel}">{ports}{args}{instance}</kernel>'


def made_up_xclbin(kernels):
    """A binary that describes the kernels but holds no logic, in the layout of XRT's xclbin.h."""
    metadata, memories, connectivity, layout = 2, 6, 7, 8
    ddr4, ip_kernel = 1, 1
    units, wires, described = b"", [], ""
    for number, (kernel, params) in enumerate(kernels.items()):
        base = 0x10000 * (number + 1)
        units += struct.pack("<IIQ64s", ip_kernel, 0, base, f"{kernel}:{kernel}_1".encode())
        wires += [struct.pack("<3i", i, number, 0) for i, param in enumerate(params) if param[2]]
        described += kernel_metadata(kernel, params, base)
    described = f"<project><platform><device><core>{described}</core></device></platform></project>"
    sections = {
        memories: struct.pack("<i4xBB6xQQ16s", 1, ddr4, 1, 1 << 20, 0, b"bank0"),
        layout: struct.pack("<i4x", len(kernels)) + units,
        connectivity: struct.pack("<i", len(wires)) + b"".join(wires),
        metadata: described.encode(),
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
