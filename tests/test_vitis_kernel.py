"""The text of Vitis kernels: structure, pragmas and names. support.py lints each one as well."""

import re

import numpy as np
import pytest

import kernels
import support
from kernels import code_of, functions_of, pragmas_of, pragmas_of_loop


def generator(name):
    return support.generator_file(f"generators/{name}.c")


def arrays_of(kernel):
    """The shapes of those that are not parameters."""
    found = re.findall(r"^[\w<>]+ (\w+)((?:\[\d+\])+);", code_of(kernel), re.MULTILINE)
    return {name: tuple(map(int, re.findall(r"\d+", dims))) for name, dims in found}


# ---- The generators ----


def test_edges_holds_two_lines_a_stencil_and_no_frame():
    assert arrays_of(generator("edges").kernel()) == {
        "img_lines": (2, 1024),
        "img_window": (3, 3),
        "blur_lines": (2, 1022),
        "blur_window": (3, 3),
    }


def test_edges_has_plain_subscripts_and_no_division():
    kernel = generator("edges").kernel()
    assert {s for s in kernels.subscripts_of(kernel) if not s.isdigit()} == {
        *["x", "y", "x - 2", "y - 2"]
    }
    assert "img_lines[0][x]" in kernel
    assert not re.search(r"[/%]|hcl::", code_of(kernel))


def test_edges_is_a_dataflow_region_of_two_flat_pipelines():
    kernel = generator("edges").kernel()
    assert functions_of(kernel) == ["blur_process", "out_process", "edges_kernel"]
    assert pragmas_of(kernel)[-2:] == ["dataflow", "stream variable=blur_fifo depth=2"]
    for stage in ["blur", "out"]:
        assert pragmas_of_loop(kernel, f"{stage}_y") == []
        assert pragmas_of_loop(kernel, f"{stage}_x") == ["pipeline II=1", "loop_flatten"]
    assert max(map(len, kernel.split("\n"))) <= 100


WATCHED = """
#include <cstdio>
struct watched {
    int y, x;
    operator unsigned char() const { return std::printf("%d %d\\n", y, x); }
};
"""
WATCHER = """
int main() {
    static watched img[6][7];
    static uint8_t out[2][3];
    for (int i = 0; i < 42; i++)
        img[i / 7][i % 7] = {i / 7, i % 7};
    edges_kernel(img, out);
}
"""


def test_edges_reads_each_pixel_once_in_order():
    kernel = generator("edges").kernel("H=6", "W=7").replace("uint8_t img[", "watched img[")
    program = kernels.compile_strictly(WATCHED + kernel + WATCHER)
    reads = support.succeed(program).stdout.splitlines()
    assert reads == [f"{y} {x}" for y in range(6) for x in range(7)]


@pytest.mark.parametrize("schedule", ["fpga", "none"])
def test_flatten_leaves_only_flat_arrays(schedule):
    options = ["H=9", "W=11", "--flatten", "--schedule", schedule]
    kernel = generator("edges").kernel(*options)
    assert "][" not in kernel and "const uint8_t img[99]" in kernel
    assert not re.search(r"[/%]", code_of(kernel))
    generator("edges").check("sw_emu", *options)


def test_flatten_keeps_the_banks_of_a_line_buffer():
    pragmas = pragmas_of(generator("edges").kernel("--flatten"))
    assert "array_partition variable=img_lines block factor=2 dim=1" in pragmas
    assert "array_partition variable=img_window complete dim=1" in pragmas


def test_flatten_interleaves_a_private_array_and_tells_of_a_partition_that_it_drops():
    generator = support.design("""
        HCL_INPUT(A, hcl_int(8), 3, 3, 2);
        HCL_CONST(K, hcl_int(8), (2, 2, 2), 1, 2, 3, 4, 5, 6, 7, 8);
        HCL_COMPUTE(T, hcl_int(16), (z, 3), (y, 3), (x, 2))
            HCL_YIELD(A[z][y][x] * K[z & 1][x][y & 1]);
        HCL_COMPUTE(B, hcl_int(16), (j, 3), (i, 3)) HCL_YIELD(T[i][j][0] - T[j][i][1]);
        HCL_OUTPUT(B);
        HCL_SCHEDULE(fpga) {
            hcl_partition(T, 1, .cyclic = 2);
            hcl_partition(K, 1);
        }
    """)
    said = generator.check("sw_emu", "--flatten").stderr
    line = generator.line_of("hcl_partition(K")
    assert f"gen.c:{line}: note: the partition of 'K' has no equal on a flat array" in said
    kernel = generator.kernel("--flatten")
    assert arrays_of(kernel) == {"T": (24,)}
    assert [pragma for pragma in pragmas_of(kernel) if "variable=" in pragma] == [
        "array_partition variable=T cyclic factor=2 dim=1"
    ]


def test_the_halves_of_a_double_buffer_share_their_functions():
    kernel = generator("gemm").kernel()
    assert functions_of(kernel) == ["load_A", "compute_C", "gemm_kernel"]
    assert "float A_local[8][64], int io)" in kernel
    assert pragmas_of(kernel).count("inline off") == 2
    calls = re.findall(r"^(\w+)\(.*A_local_(p.ng)", code_of(kernel), re.MULTILINE)
    assert calls == [
        ("load_A", "ping"),
        ("load_A", "pong"),
        ("compute_C", "ping"),
        ("load_A", "ping"),
        ("compute_C", "pong"),
    ]
    generator("gemm").check("sw_emu", "M=24", "N=5", "K=3")


def test_halves_that_use_a_fifo_share_functions_too_and_no_stage_name_meets_a_headers():
    generator = support.design("""
        HCL_INPUT(A, hcl_int(8), 6, 4);
        HCL_COMPUTE(P, hcl_int(9), (y, 6), (x, 4)) { HCL_YIELD(A[y][x] + 1); }
        HCL_TENSOR(B, hcl_int(10), 6, 4);
        HCL_STAGE(rows) {
            HCL_FOR((t, 6)) {
                HCL_COMPUTE(row, hcl_int(10), (i, 4)) { HCL_YIELD(P[t][i] - t); }
                HCL_STAGE(signgam) { HCL_FOR((j, 4)) { HCL_DO(B[t][j] = row[3 - j]); } }
            }
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(fpga) {
            hcl_stream(P);
            hcl_double_buffer(hcl_find_tensor("rows.row"));
        }
    """)
    functions = functions_of(generator.kernel())
    assert [name for name in functions if name.startswith("row_")] == ["row_process"]
    assert "signgam_process" in functions
    generator.check("sw_emu")


def test_a_pipeline_does_not_fetch_the_same_input_again():
    code = code_of(generator("digits").kernel())
    assert code.count("test[t]") == 1
    assert code.index("test[t]") < code.index("search_n:")


def test_a_module_is_emitted_once_and_its_result_is_not_scaled_up_and_down():
    kernel = generator("bayer").kernel("--schedule", "none")
    assert functions_of(kernel) == ["mean2", "bayer_kernel"]
    assert "<<" not in code_of(kernel)


@pytest.mark.parametrize("name", ["gemm", "digits"])
def test_a_generators_kernel_gives_no_warning(name):
    kernels.compile_strictly(generator(name).kernel(), "-c")


# ---- Statements, ports and pragmas ----

MIXED = """
    HCL_STRUCT(pair, (re, hcl_int(5)), (im, hcl_int(6)));
    HCL_DEF(shift_row, hcl_void) {
        HCL_ARG(from, hcl_int(5), 9);
        HCL_ARG(to, hcl_int(16), 9);
        HCL_ARG(spare, hcl_int(8));
        HCL_FOR((j, 9)) { HCL_DO(to[j] = from[j] - j); }
    }
    HCL_DEF(first_over, hcl_int(8)) {
        HCL_ARG(row, hcl_int(16), 9);
        HCL_ARG(limit, hcl_uint(1));
        HCL_FOR((j, 9)) { HCL_IF(row[j] > limit) { HCL_RETURN(j); } }
        HCL_RETURN(-1);
    }
    HCL_INPUT(X, hcl_int(5), 4, 9);
    HCL_INPUT(s, hcl_uint(19));
    HCL_INPUT(n, hcl_uint(3));
    HCL_INPUT(big, hcl_int(70));
    HCL_INPUT(ignored, hcl_fixed(12, 4), 2);
    HCL_INPUT(total, hcl_int(40));
    HCL_CONST(taps, hcl_int(7), (2, 3), 1, -2, 3, -4, 5, -64);
    HCL_TENSOR(Y, hcl_int(16), 4, 9);
    HCL_TENSOR(kept, pair, 4, 6);
    HCL_STAGE(rows) {
        HCL_FOR((t, 4)) { HCL_DO(shift_row(X[t], Y[t], t)); }
        HCL_FOR((a, 4), (b, 6)) { HCL_DO(kept[a][b] = pair(Y[a][b], taps[a & 1][b >> 1])); }
    }
    HCL_STAGE(walk) {
        HCL_FOR((k, n)) { HCL_DO(total += s * k + kept[k & 3][n >> 1].im); }
        HCL_FOR((m, Y[0][0] & 3)) { HCL_DO(Y[0][0] += 1); }
        HCL_VAR(left, hcl_uint(19), s);
        HCL_WHILE(left > 1) {
            HCL_IF(left == 9) { HCL_BREAK(); }
            HCL_ELIF(left & 1) { HCL_DO(total -= big >> 40); }
            HCL_ELSE { HCL_DO(total ^= first_over(Y[left & 3], n)); }
            HCL_DO(left >>= 1);
            HCL_ASSERT(left > 0, "it ends at 1");
        }
    }
    HCL_OUTPUT(total, Y);
    HCL_SCHEDULE(fpga) {
        hcl_partition(kept, 0, .block = 2);
        hcl_partition(kept, 1, .cyclic = 3);
        hcl_storage(kept, HCL_URAM);
        hcl_partition(taps, 0);
        hcl_pipeline(rows, "b", .ii = 3);
    }
"""


@pytest.mark.parametrize("flags", [[], ["--flatten"]], ids=["nested", "flat"])
def test_every_kind_of_statement_runs(flags):
    support.design(MIXED).check("sw_emu", *flags)
    kernels.assert_clean(support.design(MIXED).kernel(*flags))


def test_scalars_go_by_value_and_each_array_has_a_bundle():
    kernel = support.design(MIXED).kernel()
    assert "(const int8_t X[4][9], uint32_t s, uint32_t n, const ap_int<128> big[1]," in code_of(
        kernel
    )
    ports = re.findall(r"m_axi port=(\w+) offset=slave bundle=(\w+) depth=(\d+)", kernel)
    depths = {port: int(depth) for port, _, depth in ports}
    assert depths == {"X": 36, "big": 1, "ignored": 2, "total": 1, "Y": 36}
    assert len({bundle for _, bundle, _ in ports}) == 5
    assert "// ignored is fixed(12,4)." in kernel


def test_memories_have_their_pragmas():
    kernel = support.design(MIXED).kernel()
    assert [pragma for pragma in pragmas_of(kernel) if "variable=" in pragma] == [
        "array_partition variable=taps complete dim=1",
        "array_partition variable=kept block factor=2 dim=1",
        "array_partition variable=kept cyclic factor=3 dim=2",
        "bind_storage variable=kept type=ram_t2p impl=uram",
    ]
    assert "ap_uint<11> kept[4][6]; // pair" in kernel


def test_each_loop_says_whether_it_is_pipelined_and_how_long_it_may_run():
    kernel = support.design(MIXED).kernel()
    assert pragmas_of_loop(kernel, "rows_t") == ["pipeline off"]
    assert pragmas_of_loop(kernel, "rows_b") == ["pipeline II=3", "loop_flatten"]
    assert pragmas_of_loop(kernel, "walk_k") == ["pipeline off", "loop_tripcount min=0 max=7"]
    assert pragmas_of_loop(kernel, "first_over_j")[1] == "loop_tripcount min=1 max=9"
    assert pragmas_of_loop(kernel, "walk_while") == ["pipeline off"]
    assert sorted(functions_of(kernel)) == ["first_over", "gen_kernel", "shift_row"]


def test_assertions_are_left_out_of_synthesis():
    kernel = support.design(MIXED).kernel()
    assert "it ends at 1" in kernel
    assert "check" not in re.sub(r"#ifndef __SYNTHESIS__.*?#endif", "", kernel, flags=re.DOTALL)


def test_an_overlapped_loop_is_a_canonical_dataflow_loop():
    generator = support.design("""
        HCL_INPUT(X, hcl_int(12), 8, 5);
        HCL_INPUT(n, hcl_uint(2));
        HCL_CONST(gains, hcl_int(4), (5), 1, -2, 3, -4, 5);
        HCL_TENSOR(Y, hcl_int(20), 8, 5);
        HCL_STAGE(tiles) {
            HCL_FOR((t, 2, n + 4)) {
                HCL_COMPUTE(row, hcl_int(16), (i, 5)) { HCL_YIELD(X[t][i] * gains[i]); }
                HCL_STAGE(mirror) { HCL_FOR((j, 5)) { HCL_DO(Y[t][j] = row[4 - j] + gains[j]); } }
            }
        }
        HCL_OUTPUT(Y);
        HCL_SCHEDULE(fpga) { hcl_dataflow(tiles, "t"); }
    """)
    kernel = generator.kernel()
    assert "tiles_t: for (int t = 0; t < count; t++)" in kernel
    assert "dataflow" in pragmas_of_loop(kernel, "tiles_t")
    assert kernel.count("gains_table[5] = {1, -2, 3, -4, 5};") == 1
    generator.check("sw_emu")


# ---- Names ----

TAKEN = """
    class new int auto this operator not xor true std hls hcl modules ap_int ap_uint uint8_t int32_t
    size_t half abs min y0 j1 index signgam timezone main errno stdout assert NULL EOF NAN I M_PI
    INT64_MIN AP_INT_MAX_W INLINE linux _Reserved __x a__b gen_kernel
"""


def test_names_that_the_language_or_its_headers_claim_still_work():
    """Each is the name of an input, a module, a table and a local array."""
    lines = ["HCL_TENSOR(B, hcl_int(32), 2);", "HCL_OUTPUT(B);"]
    for k, name in enumerate(TAKEN.split()):
        lines.append(f"""{{
            HCL_INPUT(A{k}, hcl_int(8), 2);
            HCL_CONST(K{k}, hcl_int(9), (2), {k}, -1);
            HCL_DEF(f{k}, hcl_int(32)) {{
                HCL_ARG(a, hcl_int(32));
                HCL_RETURN(abs(a) + K{k}[a & 1]);
            }}
            HCL_COMPUTE(T{k}, hcl_int(11), (i, 2)) {{ HCL_YIELD(f{k}(A{k}[i]) + K{k}[i]); }}
            HCL_FOR((j, 2)) {{ HCL_DO(B[j] = B[j] * 3 + T{k}[1 - j]); }}
            {" ".join(f'hcl_name({handle}{k}, "{name}");' for handle in "AKfT")}
        }}""")
    generator = support.design("\n".join(lines))
    generator.check("sw_emu")
    kernels.assert_clean(generator.kernel())


def test_no_macro_of_the_headers_can_become_a_name():
    headers = "ap_int.h hls_stream.h algorithm cmath cstdint cstdio cstdlib limits string"
    text = "".join(f"#include <{header}>\n" for header in headers.split())
    defined = kernels.compile_strictly(text, "-E", "-dM", "-std=gnu++14").read_text()
    macros = sorted(set(re.findall(r"^#define ([A-Za-z]\w*)", defined, re.MULTILINE)))
    assert len(macros) > 500
    generator = support.design(
        """
        HCL_TENSOR(B, hcl_int(8), 1);
        HCL_OUTPUT(B);
        for (size_t k = 0; k < sizeof names / sizeof *names; k++) HCL_SCOPE {
            HCL_INPUT(A, hcl_int(8));
            hcl_name(A, names[k]);
        }""",
        before="static const char *names[] = {" + ", ".join(f'"{m}"' for m in macros) + "};",
    )
    ports = set(re.findall(r"s_axilite port=(\w+)", generator.kernel()))
    assert len(ports) > len(macros)
    assert sorted(ports & set(macros)) == []


def test_names_that_become_the_same_identifier_stay_apart():
    names = ["row sum", "row-sum", "row_sum", "2nd"]
    lines = ["HCL_INPUT(A, hcl_int(8), 3);"]
    for k, name in enumerate(names):
        lines += [f"HCL_COMPUTE(T{k}, hcl_int(16), (i, 3)) {{ HCL_YIELD(A[i] + {k}); }}"]
        lines += [f'hcl_name(T{k}, "{name}");']
    lines += ["HCL_COMPUTE(B, hcl_int(32), (i, 3)) HCL_YIELD(T0[i] * T1[i] - T2[i] * T3[2 - i]);"]
    generator = support.design("\n".join([*lines, "HCL_OUTPUT(B);"]))
    assert list(arrays_of(generator.kernel())) == ["row_sum", "row_sum_1", "row_sum_2", "n2nd"]
    a = np.array([5, -7, 100])
    expected = a * (a + 1) - (a + 2) * (a[::-1] + 3)
    np.testing.assert_array_equal(generator.run("sw_emu", {"A": a}, "B"), expected)
