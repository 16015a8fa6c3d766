"""Whole designs in Verilog: their results against NumPy, and their measured cycles."""

import json
import re

import numpy as np

import support
import test_generators as models
import test_golden
import verilog
from support import ECP5, ICE40

PICTURE = ["H=40", "W=1024"]


def test_edges_takes_a_pixel_a_cycle_and_stays_right_under_stalls(rng):
    edges, image = models.generator("edges"), rng.integers(0, 256, (40, 1024), dtype=np.uint8)
    assert edges.cycles(*PICTURE, *ECP5) <= 1.02 * image.size
    for way in [verilog.in_verilator, verilog.stalled_and_twice]:
        np.testing.assert_array_equal(
            way(edges, {"img": image}, "out", *PICTURE), models.edges(image)
        )


def test_the_kernel_of_edges(tmp_path, rng):
    edges, image = models.generator("edges"), rng.integers(0, 256, (8, 10), dtype=np.uint8)
    test_golden.compare("edges.v", verilog.clean_kernel(edges, tmp_path, "H=8", "W=10", *ICE40))
    [out] = verilog.in_icarus(edges, {"img": image}, ["out"], "H=8", "W=10")
    np.testing.assert_array_equal(out, models.edges(image))


def with_lanes(lanes):
    source = (support.ROOT / "generators" / "edges.c").read_text()
    both = f'hcl_vectorize(blur, "x", {lanes}); hcl_vectorize(out, "x", {lanes});'
    return support.Generator(source.replace("hcl_stream(blur);", f"hcl_stream(blur); {both}"))


def test_edges_with_eight_lanes_takes_eight_pixels_a_cycle(rng):
    image = rng.integers(0, 256, (40, 1024), dtype=np.uint8)
    assert with_lanes(8).cycles(*PICTURE, *ECP5) <= 1.05 / 8 * image.size
    out = verilog.stalled_and_twice(with_lanes(8), {"img": image}, "out", *PICTURE)
    np.testing.assert_array_equal(out, models.edges(image))


def pipelined_intervals(generator, loop, *args):
    found = re.findall(
        rf"// ---- Loop (?:\w+, )*{loop} .*II = (\d+)", generator.kernel(*args, *ECP5)
    )
    return set(found)


def test_gemm_adds_floats_in_order_at_ii_1(rng):
    gemm, sizes = models.generator("gemm"), ["M=16", "K=5", "N=12"]
    a, b = rng.normal(size=(16, 5)).astype("f4"), rng.normal(size=(5, 12)).astype("f4")
    c = verilog.stalled_and_twice(gemm, {"A": a, "B": b}, "C", *sizes)
    np.testing.assert_array_equal(c, sum(np.outer(a[:, k], b[k]) for k in range(5)), strict=True)
    assert pipelined_intervals(gemm, "j") == {"1"}


def test_gemm_in_fixed_point_at_ii_1(rng):
    gemm, options = models.generator("gemm"), ["M=20", "K=5", "N=7", "--scheme", "q16"]
    a, b = rng.uniform(-128, 128, (20, 5)), rng.uniform(-128, 128, (5, 7))
    c = verilog.stalled_and_twice(gemm, {"A": a, "B": b}, "C", *options)
    exact = np.floor(a * 256).astype(np.int64) @ np.floor(b * 256).astype(np.int64)
    np.testing.assert_array_equal(c, exact.astype(np.int32) / 65536)
    assert pipelined_intervals(gemm, "j", "--scheme", "q16") == {"1"}


def test_digits_at_ii_1(rng):
    digits, sizes = models.generator("digits"), ["TESTS=20", "SAMPLES=12"]
    train = rng.integers(0, 2**49, (10, 12), dtype=np.uint64)
    test = rng.integers(0, 2**49, 20, dtype=np.uint64)
    labels = verilog.stalled_and_twice(digits, {"train": train, "test": test}, "label", *sizes)
    np.testing.assert_array_equal(labels, models.digits(train, test))
    assert pipelined_intervals(digits, "n") == {"1"}


def test_a_double_buffer_hides_a_fill_that_is_as_long_as_the_use():
    rows = support.design("""
        HCL_PARAM(DOUBLE, 0);
        HCL_INPUT(X, hcl_int(8), 32, 64);
        HCL_COMPUTE(Y, hcl_int(9), (j, 32), (i, 64)) { HCL_YIELD(X[j][63 - i] + 1); }
        HCL_OUTPUT(Y);
        hcl_tensor row = hcl_buffer_at(X, Y, "j");
        hcl_pipeline(Y, "i");
        if (DOUBLE)
            hcl_double_buffer(row);
    """)
    assert rows.cycles("DOUBLE=1", *ECP5) <= 0.6 * rows.cycles(*ECP5)
    rows.check("hw_emu", "DOUBLE=1", *ECP5, "--stalls")


def test_storage_is_what_was_asked_for_or_is_refused(tmp_path):
    support.need_tool("yosys")
    generator = support.design("""
        HCL_PARAM(IN_LUTS, 0);
        HCL_INPUT(A, hcl_uint(4), 16);
        HCL_COMPUTE(T, hcl_uint(4), (i, 16)) { HCL_YIELD(A[i] + 1); }
        HCL_COMPUTE(B, hcl_uint(4), (i, 16)) { HCL_YIELD(T[15 - i]); }
        HCL_OUTPUT(B);
        hcl_storage(T, IN_LUTS ? HCL_LUTRAM : HCL_BRAM);
    """)
    for args, cell in [(ICE40, "SB_RAM40_4K=1"), (["IN_LUTS=1", *ECP5], "TRELLIS_DPR16X4=1")]:
        project = generator.emit(tmp_path / args[-1], *args)
        assert cell in support.succeed("make", "synth", cwd=project).stdout
    generator.refuses("emit", "IN_LUTS=1", *ICE40, at="hcl_storage", words="no LUT RAM to hold 'T'")


def test_any_name_is_legal_and_stays_text(tmp_path):
    names = ["wire", "clk", "done", "unused", "A_tdata", "A", "verilator lint_off", "*/ `x\\", "9",
             "gen_kernel", "name", "logic", "hcl_fifo", "x_loop_valid", "i", "ending"]  # fmt: skip
    inputs = "".join(
        f"HCL_INPUT(S{k}, hcl_uint(4)); hcl_name(S{k}, {json.dumps(name)});"
        for k, name in enumerate(names)
    )
    generator = support.design(f"""{inputs}
        HCL_STRUCT(verilator, (synopsys, hcl_uint(4)), (translate_off, hcl_uint(4)));
        HCL_INPUT(module, hcl_uint(8), 6);
        HCL_COMPUTE(reg, verilator, (begin, 6)) {{ HCL_YIELD(verilator(module[begin], 3)); }}
        HCL_DEF(always, hcl_uint(8)) {{
            HCL_ARG(start, hcl_uint(8));
            HCL_RETURN(sum((posedge, 6), reg[posedge].synopsys * start));
        }}
        HCL_COMPUTE(output, hcl_uint(16), (x, 6)) {{
            HCL_LET(assign, {" + ".join(f"S{k}" for k in range(len(names)))});
            HCL_YIELD(always(assign) + reg[5 - x].translate_off + assign);
        }}
        HCL_OUTPUT(output);
    """)
    verilog.clean_kernel(generator, tmp_path)
    generator.check("hw_emu", *ECP5)
