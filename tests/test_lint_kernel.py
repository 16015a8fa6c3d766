"""The kernel linter accepts a sound kernel, and catches each kind of mistake put into it."""

import sys

import pytest

import support

KERNEL = """\
#include <ap_int.h>
#include <hls_stream.h>

static const ap_uint<3> taps_table[2][2] = {
    {1, 2},
    {3, 4}};

static void load(const int in[8][8], hls::stream<int> &words, int row) {
#pragma HLS inline off
    load_x: for (int x = 0; x < 8; x++) {
#pragma HLS pipeline II=1
        words.write(in[row][x]); // a comment with a brace {
#ifndef __SYNTHESIS__
        std::printf("%d; }\\n", x);
#endif
    }
}

static void fill(int kept[8], int at, int value) {
    kept[at] = value;
}

static void keep(hls::stream<int> &words, int kept[8]) {
    ap_uint<5> lines[2][8];
#pragma HLS array_partition variable=lines cyclic factor=2 dim=2
#pragma HLS bind_storage variable=lines type=ram_2p impl=bram
    keep_a: for (int a = 0; a < 2; a++) {
        keep_b: for (int b = 0; b < 4; b++) {
#pragma HLS PIPELINE ii = 2
#pragma HLS loop_flatten
            fill(kept, 4 * a + b, words.read());
        }
    }
}

static void store(const int kept[8], int out[8][8], int row) {
    store_x: for (int x = 0; x < row; x++) {
#pragma HLS pipeline off
#pragma HLS loop_tripcount min=0 max=7
        out[row][x] = kept[x] == taps_table[0][1];
    }
}

static int twice(int a) {
    return 2 * a;
}

extern "C" void source(hls::stream<ap_int<16>> &beats) {
#pragma HLS interface axis port=beats
#pragma HLS interface ap_ctrl_hs port=return
    beats.write(1);
}

extern "C" void top(const int in[8][8], int n,
        int out[8][8]) {
#pragma HLS interface m_axi port=in offset=slave bundle=gmem0 depth=64
#pragma HLS interface m_axi port=out offset=slave bundle=gmem1 depth=64
#pragma HLS interface s_axilite port=in bundle=control
#pragma HLS interface s_axilite port=n bundle=control
#pragma HLS interface s_axilite port=out bundle=control
#pragma HLS interface s_axilite port=return bundle=control
    rows: for (int y = 0; y < n; y++) {
#pragma HLS dataflow
        hls::stream<int> fifo("fifo");
#pragma HLS stream variable=fifo depth=2
        int row[8];
        load(in, fifo, y);
        keep(fifo, row);
        store(row, out, y);
    }
}
"""

STORE = "store(row, out, y);"
MISTAKES = [
    ("pipeline II=1", "pipelined II=1", "unknown pragma"),
    ("inline off", "resource variable=in core=RAM_1P", "unknown pragma"),
    ("II=1", "II=0", "bad value"),
    ("II=1", "II=1 II=2", "repeats"),
    ("II=1", "II=1 enable_flush", "unknown option"),
    ("pipeline off", "pipeline off II=1", "no other option"),
    ("pipeline off", "pipeline off\n#pragma HLS pipeline", "given twice"),
    ("cyclic factor", "type=cyclic factor", "unknown option"),
    ("cyclic factor", "cyclic block factor", "contradicts"),
    ("cyclic factor=2", "complete factor=2", "a factor goes with"),
    ("cyclic factor=2", "cyclic", "a factor goes with"),
    ("factor=2", "factor=9", "more banks"),
    ("dim=2", "dim=3", "no dimension 3"),
    ("variable=lines cyclic", "variable=line cyclic", "'line' is not declared"),
    ("variable=lines cyclic", "variable=row cyclic", "'row' is not declared"),
    ("type=ram_2p", "type=ram_3p", "bad value"),
    ("type=ram_2p", "type=fifo", "cannot be a fifo"),
    ("type=ram_2p", "type=rom_2p", "not constant"),
    ("type=ram_2p ", "", "needs type"),
    ("min=0 max=7", "min=0", "needs max"),
    ("min=0 max=7", "min=8 max=7", "min exceeds max"),
    ("inline off", "dependence variable=in inter", "needs true|false"),
    ("inline off", "unroll", "in a loop's body"),
    ("inline off", "interface m_axi port=in bundle=b depth=1", "outside the top function"),
    ("inline off", "stream variable=row depth=2", "neither a stream nor an array"),
    ("loop_flatten", "inline", "in a function's body"),
    ("static int twice", "#pragma HLS inline\nstatic int twice", "outside any function"),
    ("interface m_axi port=in", "interface port=in m_axi", "mode is not first"),
    ("m_axi port=in", "m_axi port=taps_table", "not declared"),
    ("bundle=gmem1", "bundle=gmem0", "shares its bundle"),
    ("gmem1 depth=64", "gmem1", "needs depth"),
    ("interface s_axilite port=n bundle=control", "inline off", "'n' needs the interface"),
    ("interface s_axilite port=return bundle=control", "inline off", "port=return"),
    ("    rows:", "#pragma HLS array_partition variable=in complete\nrows:", "to the port"),
    ('extern "C" void top', "void top", "ignored outside the top function"),
    ("gmem1 depth=64", "gmem1 depth=64 max_write_burst_length=512", "power of two up to 256"),
    ("gmem1 depth=64", "gmem1 depth=64 max_widen_bitwidth=96", "power of two up to 1024"),
    ("interface axis port=beats", "inline off", "'beats' needs the interface axis"),
    ("stream<ap_int<16>> &beats", "stream<ap_int<11>> &beats", "whole bytes"),
    ("beats.write(1);", "beats.write(beats.read());", "either read or written"),
    ("beats.write(1);", "", "either read or written"),
    ("load(in, fifo, y);", "source(fifo);", "only the host"),
    ("load_x: ", "", "needs a label"),
    ("keep_b: ", "keep_a: ", "needs a label"),
    ("#pragma HLS pipeline off\n", "", "unasked"),
    ("        keep_b:", "#pragma HLS pipeline\nkeep_b:", "must be unrolled"),
    ("        keep_b:", "lines[a][0] = 0;\nkeep_b:", "can be flattened"),
    ("ap_uint<5>", "ap_uint<1025>", "AP_INT_MAX_W"),
    ("#ifndef __SYNTHESIS__", "#ifdef DEBUG", "cannot be synthesised"),
    ("fifo depth=2", "fifo", "no stated depth"),
    ("#pragma HLS dataflow\n", "", "hold all its data"),
    ("HLS dataflow\n", "HLS dataflow\n#pragma HLS pipeline\n", "cannot be pipelined"),
    ("int row[8];", "static int row[8];", "neither static nor initialised"),
    ("int row[8];", "int row[8] = {0};", "neither static nor initialised"),
    (STORE, f"if (y) {{ {STORE} }}", "only declarations and calls"),
    (STORE, f"{STORE} out[0][0] = 1;", "only declarations and calls"),
    (STORE, f"{STORE} twice(y);", "only declarations and calls"),
    (STORE, f"{STORE} return;", "only declarations and calls"),
    (STORE, "store(row, out, y + 1);", "plain names"),
    (STORE, f"{STORE} {STORE}", "'row' has several readers"),
    (STORE, f"{STORE} {STORE}", "'out' has several writers"),
    (STORE, f"{STORE} load(in, fifo, y);", "'in' has several readers"),
    (STORE, f"{STORE} fill(row, y, y);", "'row' has several writers"),
    ("keep(fifo, row);", "", "'row' has no writer"),
    ("keep(fifo, row);", "", "'fifo' has no reader"),
    ("load(in, fifo, y);", STORE, "read before it is written"),
    ("int y = 0", "int y = 1", "from 0 in steps of 1"),
    ("y++", "y += 2", "from 0 in steps of 1"),
    ("y < n", "y < limit", "a constant or an argument"),
    ("    rows:", "    out[0][0] = 0;\n    rows:", "all that its function does"),
]


def test_a_sound_kernel_passes():
    assert support.lint_kernel(KERNEL) == []


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES)
def test_a_mistake_is_caught(right, wrong, message):
    assert KERNEL.count(right) == 1
    faults = support.lint_kernel(KERNEL.replace(right, wrong))
    assert any(message in fault for fault in faults), faults


def test_a_raised_width_limit_counts_only_before_the_headers():
    wide = KERNEL.replace("ap_uint<5>", "ap_uint<2000>")
    assert not support.lint_kernel("#define AP_INT_MAX_W 2000\n" + wide)
    assert support.lint_kernel(wide + "#define AP_INT_MAX_W 2000\n")


def test_the_command_names_file_and_line(tmp_path):
    command = [sys.executable, support.ROOT / "tools/lint_kernel.py", "k.cpp"]
    assert support.execute(*command, cwd=tmp_path).returncode == 2
    (tmp_path / "k.cpp").write_text(KERNEL)
    assert support.succeed(*command, cwd=tmp_path).stdout == ""
    (tmp_path / "k.cpp").write_text(KERNEL.replace("II=1", "II=one"))
    done = support.execute(*command, cwd=tmp_path)
    assert done.returncode == 1
    assert done.stdout == "k.cpp:11: #pragma HLS pipeline II=one: bad value in 'II=one'\n"


def test_a_file_needs_a_kernel():
    assert "one top function" in support.lint_kernel("static void f() {\n}\n")[0]
