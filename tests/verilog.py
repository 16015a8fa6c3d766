"""Runs and lints the Verilog that a generator emits."""

import tempfile
from pathlib import Path

import numpy as np

import support
from support import ECP5


def in_verilator(generator, inputs, outputs, *args):
    return generator.run("hw_emu", inputs, outputs, *ECP5, *args)


def stalled_and_twice(generator, inputs, outputs, *args):
    return in_verilator(generator, inputs, outputs, "--stalls", "--repeat", "2", *args)


def in_icarus(generator, inputs, outputs, *args):
    """With stalls. Icarus has four states, so this fails if an undefined value is used."""
    support.need_tool("iverilog")
    with tempfile.TemporaryDirectory() as scratch:
        project = generator.emit(scratch, *ECP5, *args)
        support.succeed("make", "icarus", "CFLAGS=-O0", cwd=project)
        words = support.save_inputs(inputs, Path(scratch))
        for i, name in enumerate(outputs):
            words += ["--out", f"{name}=out{i}.npy"]
        support.succeed(project / "build/icarus/host", *words, cwd=project, env={"HCL_STALLS": 1})
        return [np.load(project / f"out{i}.npy") for i in range(len(outputs))]


WAYS = {"verilator": in_verilator, "stalled": stalled_and_twice, "icarus": in_icarus}


def clean_kernel(generator, folder, *args):
    """The text of kernel.v, of which Verilator's linter and Yosys have nothing to say."""
    project = generator.emit(folder, *(args or ECP5))
    support.lint_verilog(project)
    script = "read_verilog kernel.v; hierarchy -check; proc; check -assert"
    support.succeed(support.need_tool("yosys"), "-q", "-p", script, cwd=project)
    return (project / "kernel.v").read_text()
