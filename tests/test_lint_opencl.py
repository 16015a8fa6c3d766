"""The OpenCL linter accepts sound kernels, and catches each kind of mistake put into them."""

import sys

import pytest

import support

INTEL = """\
#pragma OPENCL EXTENSION cl_intel_channels : enable
channel int words __attribute__((depth(3))); // a comment with a brace {

__attribute__((max_global_work_dim(0)))
kernel void load(global const int *restrict in) {
    int kept[2][8] __attribute__((memory("MLAB"), numbanks(2), bankwidth(4)));
    int taps[3] __attribute__((register));
    #pragma unroll
    for (int i = 0; i < 3; i++)
        taps[i] = 0;
    #pragma ivdep safelen(4) array(kept)
    #pragma ii 1
    for (int x = 0; x < 8; x++) {
        kept[0][x] = in[x];
        write_channel_intel(words, in[x]);
#ifndef HCL_SYNTHESIS
        printf("%d; }\\n", x);
#endif
    }
}

__attribute__((max_global_work_dim(0)))
kernel void store(global int *restrict out) {
    out[0] = read_channel_intel(words);
}
"""

AMD = """\
pipe int words __attribute__((xcl_reqd_pipe_depth(16)));

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void load(global const int *restrict in) {
    int kept[2][8] __attribute__((xcl_array_partition(complete, 1),
                                  xcl_array_partition(cyclic, 4, 2)));
    __attribute__((xcl_pipeline_loop(1)))
    __attribute__((xcl_loop_tripcount(0, 8)))
    load_x: for (int x = 0; x < 8; x++) {
        int word = in[x];
        write_pipe_block(words, &word);
    }
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void store(global int *restrict out) {
    int word;
    read_pipe_block(words, &word);
}
"""

MISTAKES = [
    (INTEL, "#pragma ii 1", "#pragma II 1", "no such pragma"),
    (INTEL, "#pragma ii 1", "#pragma ii 0", "options are wrong"),
    (INTEL, "safelen", "safe_len", "options are wrong"),
    (INTEL, "    out[0]", "#pragma unroll\n    out[0]", "before a loop"),
    (INTEL, "array(kept)", "array(taps)", "does not use taps"),
    (INTEL, "numbanks(2)", "numbanks(3)", "power of two"),
    (INTEL, "numbanks(2)", "num_banks(2)", "no attribute num_banks"),
    (INTEL, "MLAB", "LUTRAM", "cannot take"),
    (INTEL, "((register))", "((register, numbanks(2)))", "no other attribute"),
    (INTEL, " __attribute__((depth(3)))", "", "states no depth"),
    (INTEL, "__attribute__((max_global_work_dim(0)))\nkernel void s", "kernel void s", "needs max"),
    (INTEL, "read_channel_intel(words)", "0", "one that reads it"),
    (INTEL, "taps[i] = 0", "taps[i] = read_channel_intel(words)", "one that reads it"),
    (INTEL, "HCL_SYNTHESIS", "NDEBUG", "must not print"),
    (AMD, "depth(16)", "depth(8)", "from 16 to 32768"),
    (AMD, "depth(16)", "depth(24)", "from 16 to 32768"),
    (AMD, "depth(16)", "depth(65536)", "from 16 to 32768"),
    (AMD, "words", "my_words", "lower-case"),
    (AMD, "words", "Words", "lower-case"),
    (AMD, "pipe int", "channel int", "must be a pipe"),
    (AMD, "    int word;", "    int word = read_pipe(words);", "blocking calls"),
    (AMD, AMD[AMD.index("}\n\n") : AMD.index("    int word;")], "", "two different kernels"),
    (AMD, "xcl_pipeline_loop(1)", "xcl_pipeline(1)", "no attribute xcl_pipeline"),
    (AMD, "    load_x:", "    int y;\n    load_x:", "for this statement"),
    (AMD, "    __attribute__((xcl_pipe", "    a: __attribute__((xcl_pipe", "before its label"),
    (AMD, "cyclic, 4, 2", "cyclic, 2", "cannot take"),
    (AMD, "cyclic, 4, 2", "cyclic, 4, 3", "no dimension 3"),
    (AMD, "cyclic, 4, 2", "block, 9, 2", "exceeds"),
    (AMD, "complete, 1", "complete, 0", "partitioned twice"),
    (AMD, "    load_x:", "#pragma unroll\n    load_x:", "AMD has no such pragma"),
    (AMD, "void store", "void " + "s" * 31, "64 characters"),
]


@pytest.mark.parametrize("kernel", [INTEL, AMD], ids=["intel", "amd"])
def test_a_sound_kernel_passes(kernel):
    assert support.lint_kernel(kernel, "kernel.cl") == []


@pytest.mark.parametrize("kernel, old, new, words", MISTAKES, ids=[m[3] for m in MISTAKES])
def test_a_mistake_is_caught(kernel, old, new, words):
    assert old in kernel
    assert words in "\n".join(support.lint_kernel(kernel.replace(old, new), "kernel.cl"))


def test_the_command_names_file_and_line(tmp_path):
    (tmp_path / "a.cl").write_text(AMD.replace("depth(16)", "depth(2)"))
    linter = support.ROOT / "tools" / "lint_opencl.py"
    done = support.execute(sys.executable, linter, "a.cl", cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("a.cl:1: a pipe's depth")


def test_every_kernel_that_a_test_emits_is_linted(tmp_path):
    text = "// The OpenCL kernels of a\n" + AMD.replace("depth(16)", "depth(2)")
    (tmp_path / "kernel.cl").write_text(text)
    with pytest.raises(AssertionError, match="a pipe's depth"):
        support.execute("true", tmp_path)
