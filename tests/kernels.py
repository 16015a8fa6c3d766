"""Compiles emitted Vitis kernels strictly, and takes their text apart."""

import re

import support

STRICT = [
    *["-std=c++14", "-O2", "-Wall", "-Wextra", "-Werror"],
    *[
        "-Wno-unknown-pragmas",
        "-Wno-unused-label",
        "-Wno-uninitialized",
        "-Wno-maybe-uninitialized",
    ],
]


def compile_strictly(kernel, *options):
    """Returns what the compiler writes for the options, such as -S. It must give no warning."""
    command = [support.need_tool("g++"), *STRICT, "-isystem", support.ap_include(), *options]

    def make(path):
        support.succeed(*command, "-xc++", "-", "-o", path, input=kernel)
        path.touch()

    return support.cached(support.digest(command, kernel), "kernel.out", make)


def assert_clean(kernel):
    compile_strictly(kernel, "-fsyntax-only")


def code_of(kernel):
    """Without comments and pragmas, and with each statement on one line."""
    code = re.sub(r"//.*|^#.*", "", kernel, flags=re.MULTILINE)
    return re.sub(r"([;{}]) ", r"\1\n", " ".join(code.split()))


def pragmas_of(kernel):
    return re.findall(r"^#pragma HLS (.*)", kernel, re.MULTILINE)


def pragmas_of_loop(kernel, label):
    found = re.search(rf"\b{label}: .*\n((#pragma.*\n)*)", kernel)
    assert found, kernel
    return pragmas_of(found[1])


def subscripts_of(kernel):
    return set(re.findall(r"\[([^][]*)\]", code_of(kernel)))


def functions_of(kernel):
    return re.findall(r'^(?:static|extern "C") \S+ (\w+)\(', kernel, re.MULTILINE)
