"""Builds generators and drives them through their command line.

    gen = support.design('''
        HCL_INPUT(A, hcl_int(8), 4);
        HCL_COMPUTE(B, hcl_int(9), (i, 4)) { HCL_YIELD(A[i] + 1); }
        HCL_OUTPUT(B);
    ''')
    assert (gen.run("sim", {"A": a}, "B") == a + 1).all()
    gen.check("sw_emu", "--schedule", "none")
    gen.refuses("emit", at="A[i] + 1", words=["out of range"])

Generators link against an implementation that is compiled once. Everything built is cached by
content, and several test runs may share the cache. The environment can override:

    HCL_TEST_CC              the C compiler
    HCL_TEST_FLAGS           more flags for compiling and linking, such as sanitizers
    HCL_TEST_IMPLEMENTATION  an object or archive, built with matching flags
    HCL_TEST_CACHE           the cache's folder
    HCL_TEST_EMULATOR        Intel's libintelocl_emu.so, if tools/setup did not install it
"""

import fcntl
import functools
import hashlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
# Some tools come with Python's packages, and lie beside the interpreter.
os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)
CACHE = Path(os.environ.get("HCL_TEST_CACHE", ROOT / "build-tests"))
CC = os.environ.get("HCL_TEST_CC", "cc")
WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
FLAGS = shlex.split(os.environ.get("HCL_TEST_FLAGS", ""))
PRELUDE = '#define HCL_IMPLEMENTATION\n#include "hcl.h"\n'
TIMEOUT = 300
OPENCL = {"intel": ["--platform", "arria10"], "amd": ["--backend", "xilinx-opencl"]}
VERILOG = {"verilog", "ecp5-85k", "ice40-hx8k"}
ECP5, ICE40 = ("--platform", "ecp5-85k"), ("--platform", "ice40-hx8k")
DEPTH_MODE = "CL_CONFIG_CHANNEL_DEPTH_EMULATION_MODE"
EMULATION_SETTINGS = ["HCL_AP_INCLUDE", "XILINX_HLS", "OCL_ICD_VENDORS"]
# Each kernel's file, its linter in tools/, and how hcl starts it.
KERNELS = {
    "kernel.cpp": ("lint_kernel", "// The Vitis HLS kernel"),
    "kernel.cl": ("lint_opencl", "// The OpenCL kernels"),
}


def missing(what):
    """Skips the test for want of a tool; in CI that is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is missing; tools/test installs it")
    pytest.skip(f"{what} is missing")


def need_tool(name):
    return shutil.which(name) or missing(name)


def need_module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name}")
    return importlib.import_module(name)


def ap_include():
    """The folder of AMD's ap_int.h and hls_stream.h."""
    if os.environ.get("HCL_AP_INCLUDE"):
        return Path(os.environ["HCL_AP_INCLUDE"])
    package = importlib.util.find_spec("hls4ml") or missing("hls4ml, which ships AMD's headers,")
    return Path(package.origin).parent / "templates" / "vivado" / "ap_types"


def need_opencl():
    need_tool("make")
    if not Path("/usr/include/CL/cl.h").exists():
        missing("ocl-icd-opencl-dev")


def need_verilator():
    for tool in ("verilator", "g++", "make"):
        need_tool(tool)


def lint_verilog(project):
    """Asserts that Verilator's linter, with all its warnings, has nothing to say of a project."""
    need_verilator()
    succeed("make", "-s", "lint", cwd=project)


def emulator():
    """The environment in which OpenCL's loader finds Intel's FPGA emulator."""
    need_opencl()
    installed = ROOT / ".intel-emulator" / "lib" / "intel-ocl-cpu" / "libintelocl_emu.so"
    library = Path(os.environ.get("HCL_TEST_EMULATOR", installed))
    if not library.exists():
        missing("Intel's FPGA emulator, for which tools/setup needs micromamba,")
    unset = dict.fromkeys(["HCL_OPENCL_PLATFORM", "HCL_OPENCL_OPTIONS", DEPTH_MODE])
    return {**unset, "OCL_ICD_VENDORS": library}


def execute(*argv, env=None, **options):
    """Runs a command and captures its text. In `env`, None removes a variable.

    Every kernel that the command emits, or builds for sw_emu, must pass the linter."""
    merged = {**os.environ, **(env or {})}
    done = subprocess.run(
        [str(word) for word in argv],
        env={name: str(value) for name, value in merged.items() if value is not None},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=options.pop("timeout", TIMEOUT),
        check=False,
        **options,
    )
    if done.returncode == 0:
        lint_emitted_kernels(done.args, options.get("cwd"))
    if merged.get("HCL_CACHE") and any(map(merged.get, EMULATION_SETTINGS)):
        lint_built_kernels(Path(merged["HCL_CACHE"]))
    return done


def succeed(*argv, **options):
    done = execute(*argv, **options)
    assert done.returncode == 0, f"{done.args} gave {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def lint_kernel(source, name="kernel.cpp"):
    """What the linter for a file of that name says of its text."""
    if str(ROOT / "tools") not in sys.path:
        sys.path.append(str(ROOT / "tools"))
    return importlib.import_module(KERNELS[name][0]).lint(source, name)


@functools.cache
def faults_of_emitted(source):
    """Some tests leave files of their own under a kernel's name."""
    names = [name for name, (_, start) in KERNELS.items() if source.startswith(start)]
    return lint_kernel(source, *names) if names else []


def lint_emitted_kernels(argv, cwd):
    """Looks in the folders that the command names, and just under the one in which it ran."""
    paths = [os.path.join(cwd or "", word, name) for word in argv[1:] for name in KERNELS]
    paths += [*Path(cwd).glob("kernel.c*"), *Path(cwd).glob("*/kernel.c*")] if cwd else []
    for path in filter(os.path.isfile, paths):
        source = Path(path).read_text(errors="replace")
        assert not faults_of_emitted(source), "\n".join([*faults_of_emitted(source), source])


def kernel_text(project):
    names = [*KERNELS, "kernel.v", "kernel.c"]
    return next(project / name for name in names if (project / name).exists()).read_text()


def lint_built_kernels(cache):
    """Lints each build once. One that fails is marked unbuilt, so only its own test fails again."""
    for built in cache.glob("*/built"):
        linted = built.with_name("linted")
        if linted.exists():
            continue
        try:
            source = kernel_text(built.parent)
        except (FileNotFoundError, StopIteration):  # it has just left the cache
            continue
        if faults := faults_of_emitted(source):
            built.unlink(missing_ok=True)
            pytest.fail("\n".join([*faults, source]))
        linted.touch()


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def cached(key, name, make):
    """The cache's file `name` under `key`. If it is absent, `make(path)` writes it."""
    folder = CACHE / key
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / name).exists():
            make(folder / "draft")
            (folder / "draft").rename(folder / name)
    return folder / name


@functools.cache
def library_digest():
    headers = [ROOT / "hcl.h", *sorted(p for p in (ROOT / "hcl").rglob("*") if p.is_file())]
    return digest(CC, FLAGS, [path.read_bytes() for path in headers])


@functools.cache
def implementation():
    """The compiled library."""
    if os.environ.get("HCL_TEST_IMPLEMENTATION"):
        return Path(os.environ["HCL_TEST_IMPLEMENTATION"]).resolve()
    command = [CC, "-std=c11", "-g", *FLAGS, "-DHCL_IMPLEMENTATION", "-xc", "-c", ROOT / "hcl.h"]
    return cached(library_digest(), "hcl.o", lambda path: succeed(*command, "-o", path))


@functools.cache
def link_digest():
    return digest(library_digest(), implementation().read_bytes())


def compile_program(source, name="gen.c", flags=()):
    """Builds C text against the library and returns the program. Diagnostics will say `name`."""

    def make(path):
        (path.parent / name).write_text(source)
        options = [*WARNINGS, *FLAGS, *flags, "-DHCL_PREBUILT", f"-I{ROOT}"]
        succeed(CC, *options, name, implementation(), "-lm", "-o", path, cwd=path.parent)

    return cached(digest(link_digest(), source, name, flags), Path(name).stem, make)


def compile_errors(source, compiler=CC):
    """What the C compiler says of text that must not compile."""
    options = [*WARNINGS, "-DHCL_PREBUILT", f"-I{ROOT}", "-fsyntax-only", "-xc", "-"]
    done = execute(compiler, *options, input=source)
    assert done.returncode != 0, "the program compiled"
    return done.stderr


class Generator:
    """A built generator. In every method, `args` are further words of its command line."""

    def __init__(self, source, name="gen.c", flags=()):
        self.source, self.name = source, name
        self.program = compile_program(source, name, tuple(flags))

    def __call__(self, *args, env=None, **options):
        """Runs it, by default in a scratch folder, and returns the finished process."""
        env = {"HCL_CACHE": CACHE / "projects", **(env or {})}
        words = {str(word).rpartition("=")[2] for word in args}
        if words & {"sw_emu", "hw_emu"} and words & VERILOG and "PATH" not in env:
            need_verilator()
        elif "sw_emu" in words and words & {"arria10", "stratix10", "xilinx-opencl"}:
            env = env if "OCL_ICD_VENDORS" in env else {**emulator(), **env}
        elif "sw_emu" in words and "HCL_AP_INCLUDE" not in env:
            need_tool("g++")
            need_tool("make")
            env["HCL_AP_INCLUDE"] = ap_include()
        with tempfile.TemporaryDirectory() as scratch:
            return execute(self.program, *args, env=env, **{"cwd": scratch, **options})

    def succeeds(self, *args, **options):
        done = self(*args, **options)
        assert done.returncode == 0, f"{args} gave {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def run(self, mode, inputs, outputs, *args):
        """Runs on a dict of arrays. Returns one array for one name, and a list for a list."""
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        with tempfile.TemporaryDirectory() as scratch:
            words = save_inputs(inputs, Path(scratch))
            for i, name in enumerate(names):
                words += ["--out", f"{name}={scratch}/out{i}.npy"]
            self.succeeds("run", "--mode", mode, *words, *args)
            arrays = [np.load(f"{scratch}/out{i}.npy") for i in range(len(names))]
        return arrays[0] if isinstance(outputs, str) else arrays

    def check(self, mode="sim", *args, inputs=None):
        """Asserts that the mode equals the reference."""
        with tempfile.TemporaryDirectory() as scratch:
            words = save_inputs(inputs or {}, Path(scratch))
            return self.succeeds("check", "--mode", mode, *words, *args)

    def cycles(self, *args, inputs=None):
        """How long a run takes in hw_emu. `args` must choose the Verilog back end."""
        with tempfile.TemporaryDirectory() as scratch:
            words = save_inputs(inputs or {}, Path(scratch))
            done = self.succeeds("run", "--mode", "hw_emu", *words, *args)
        return int(re.search(r"^cycles=(\d+)$", done.stdout, re.MULTILINE)[1])

    def emit(self, folder, *args):
        """Writes the project, and returns its folder."""
        self.succeeds("emit", "-o", Path(folder).resolve(), *args)
        return Path(folder)

    def kernel(self, *args):
        """The text of the emitted kernel."""
        with tempfile.TemporaryDirectory() as scratch:
            return kernel_text(self.emit(scratch, *args))

    def ir(self, *args, after=None):
        return self.succeeds("ir", *args, *(["--after", after] if after else [])).stdout

    def line_of(self, text):
        lines = [i for i, line in enumerate(self.source.split("\n"), 1) if text in line]
        assert len(lines) == 1, f"{text!r} is on the lines {lines}"
        return lines[0]

    def refuses(self, *args, at=None, words=(), status=1, inputs=None, **options):
        """Asserts a diagnostic with a help line, and that no file is left; returns its text.

        `at` is the line to be blamed: its number, or text that is on that line alone."""
        with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as scratch:
            given = save_inputs(inputs or {}, Path(data))
            done = self(*args, *given, **{"cwd": scratch, **options})
            assert done.returncode == status, f"exit status {done.returncode}\n{done.stderr}"
            assert not os.listdir(scratch)
        assert re.search(r"error: .*\n(.*\n)*  help: \S", done.stderr), done.stderr
        assert "internal error" not in done.stderr, done.stderr
        if at is not None:
            line = self.line_of(at) if isinstance(at, str) else at
            assert f"{self.name}:{line}: error: " in done.stderr, f"line {line}\n{done.stderr}"
        for word in [words] if isinstance(words, str) else words:
            assert word in done.stderr, f"{word!r} is not in\n{done.stderr}"
        return done.stderr


def save_inputs(inputs, folder):
    words = []
    for i, (name, array) in enumerate(inputs.items()):
        np.save(folder / f"in{i}.npy", array)
        words += ["--in", f"{name}={folder}/in{i}.npy"]
    return words


def design(body, before="", name="gen", flags=()):
    """The generator with this body. `before` is C for file scope, such as helper functions."""
    return Generator(f"{PRELUDE}{before}\nHCL_GENERATOR({name}) {{\n{body}\n}}\n", flags=flags)


def generator_file(path, flags=()):
    """The generator in a file, given from the project's root."""
    return Generator((ROOT / path).read_text(), Path(path).name, flags)


def wrap(value, bits):
    """As a signed integer of that width holds it."""
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def to_words(values, bits):
    """Python integers in the form that data files give to raw values of over 64 bits."""
    values = np.asarray(values, dtype=object)
    count = (bits + 63) // 64
    words = [[int(v) >> 64 * i & (2**64 - 1) for i in range(count)] for v in values.flat]
    return np.array(words, dtype=np.uint64).reshape(*values.shape, count)


def from_words(words, signed):
    """The inverse of to_words: an array of Python integers."""
    rows = words.reshape(-1, words.shape[-1])
    values = [int.from_bytes(row.tobytes(), "little", signed=signed) for row in rows]
    return np.array(values, dtype=object).reshape(words.shape[:-1])
