"""Automatic schedules: what they choose, their budget, and the block that they print."""

import re

import numpy as np
import pytest

import support
from support import design
from test_generators import SMALL

AUTO = ("--schedule", "auto")
ECP5 = support.ECP5


def block_of(gen, *args):
    done = gen.succeeds("ir", "--after", "algorithm", *args)
    return re.search(r"(?ms)^// For .*?^}\n", done.stderr)[0]


def calls_of(gen, *args):
    """The block's calls, with bare names in place of hcl_find_stage and hcl_find_tensor."""
    text = re.sub(r'hcl_find_\w+\("([^"]*)"\)', r"\1", block_of(gen, *args))
    return re.findall(r"(?m)^    (?:hcl_tensor \w+ = )?hcl_(.*);$", text)


def figures_of(gen, *args):
    found = re.findall(r"(\d+) (cycles|LUTs|flip-flops|block RAMs|DSPs)", block_of(gen, *args))
    return {name: int(count) for count, name in found[:5]}


def assert_block_gives_the_same_kernel(gen, *args, schedule=AUTO):
    block = block_of(gen, *args, *schedule)
    end = gen.source.rindex("}")
    pasted = support.Generator(gen.source[:end] + block + gen.source[end:], gen.name)
    name = re.search(r"HCL_SCHEDULE\((\w+)\)", block)[1]
    assert pasted.kernel(*args, "--schedule", name) == gen.kernel(*args, *schedule)
    lines = block.splitlines()[2:-1]
    calls = [i for i, line in enumerate(lines) if not re.match(r"    (// \S|hcl_name)", line)]
    assert calls and all(lines[i - 1].startswith("    // ") for i in calls), block


@pytest.mark.parametrize("name", sorted(SMALL))
def test_each_generator_is_scheduled_rightly(name):
    gen = support.generator_file(f"generators/{name}.c")
    small = SMALL[name].replace(" --schedule fpga", "").split()
    for platform in ("u280", "ecp5-85k", "cpu"):
        gen.check("sim", *small, *AUTO, "--platform", platform, "--resources", "10%")


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("edges", "H=20 W=32 --platform ecp5-85k"),
        ("edges", "--platform cpu"),
        ("fft", "FRAMES=8 LOG_N=4 --platform arria10"),
        ("gemm", "M=32 N=16 K=16 --platform zc706"),
        ("lenet", SMALL["lenet"]),
    ],
)
def test_the_printed_block_gives_the_same_kernel(name, args):
    assert_block_gives_the_same_kernel(
        support.generator_file(f"generators/{name}.c"), *args.split()
    )


def test_the_block_survives_odd_names_and_names_out_of_scope():
    gen = design(
        r"""
        HCL_INPUT(A, hcl_int(16), 40, 40);
        hcl_name(A, "a \"b\" */ ?\?/ \\\n\303\251\\");
        hcl_tensor last = blur(blur(A));
        hcl_name(last, "x.y");
        HCL_STAGE(twice) {
            HCL_BIND(last);
            HCL_FOR((i, 40), (j, 40)) { HCL_DO(last[i][j] += i); }
            HCL_FOR((i, 40), (j, 40)) { HCL_DO(last[j][i] ^= j); }
        }
        HCL_OUTPUT(last);
        HCL_SCHEDULE(automatic) { hcl_pipeline(twice, "j"); }
        """,
        before="""
        static hcl_tensor blur(hcl_tensor in) {
            HCL_BIND(in);
            HCL_COMPUTE(out, hcl_int(16), (y, 40), (x, 40)) {
                HCL_YIELD(in[min(y + 1, 39)][x] + in[y][max(x - 1, 0)]);
            }
            return out;
        }""",
    )
    block = block_of(gen, *AUTO)
    assert "HCL_SCHEDULE(automatic2)" in block and '"j#2"' in block
    assert_block_gives_the_same_kernel(gen)


def test_the_block_stays_out_of_results(tmp_path):
    gen = support.generator_file("generators/edges.c")
    args = ("H=10", "W=16", *AUTO)
    assert "HCL_SCHEDULE" not in gen.ir(*args) + gen.succeeds("run", *args).stdout
    assert gen.succeeds("emit", "-o", tmp_path, *args).stdout.startswith(block_of(gen, *args))
    assert "HCL_SCHEDULE" not in gen.succeeds("ir", "H=10", "W=16").stderr


DIAMOND = """
    HCL_INPUT(img, hcl_uint(8), 60, 100);
    HCL_COMPUTE(soft, hcl_uint(8), (y, 60), (x, 100)) {
        HCL_YIELD(sum((r, 3), (c, 3), img[clamp(y + r - 1, 0, 59)][clamp(x + c - 1, 0, 99)]) >> 4);
    }
    HCL_COMPUTE(across, hcl_int(10), (y, 60), (x, 100)) {
        HCL_YIELD(x > 0 && x < 99 ? soft[y][x + 1] - soft[y][x - 1] : 0);
    }
    HCL_COMPUTE(down, hcl_int(10), (y, 60), (x, 100)) {
        HCL_YIELD((y < 59 ? soft[y + 1][x] : 0) - (y > 0 ? soft[y - 1][x] : 0));
    }
    HCL_COMPUTE(out, hcl_int(12), (y, 60), (x, 100)) {
        HCL_YIELD(abs(across[y][x]) + abs(down[y][x]) + img[y][x]);
    }
    HCL_OUTPUT(out);
"""


def test_a_diamond_of_stencils_takes_a_cycle_a_pixel():
    img = np.random.default_rng(1).integers(0, 256, (60, 100), dtype=np.uint8)
    padded = np.pad(img.astype(int), 1, mode="edge")
    soft = sum(padded[r : r + 60, c : c + 100] for r in range(3) for c in range(3)) >> 4
    across, rows = (
        np.pad(soft[:, 2:] - soft[:, :-2], [(0, 0), (1, 1)]),
        np.pad(soft, [(1, 1), (0, 0)]),
    )
    gen, args = design(DIAMOND), (*AUTO, "--platform", "ice40-hx8k", "--resources", "luts=1500")
    got = gen.run("hw_emu", {"img": img}, "out", *args)
    assert np.array_equal(got, abs(across) + abs(rows[2:] - rows[:-2]) + img)
    assert gen.cycles(*args) <= 63 * 102


def test_stages_that_share_only_an_input_run_at_once():
    gen = design("""
        HCL_INPUT(A, hcl_uint(8), 50, 50);
        HCL_COMPUTE(B, hcl_uint(8), (y, 49), (x, 50)) { HCL_YIELD(A[y][x] ^ A[y + 1][x]); }
        HCL_COMPUTE(C, hcl_uint(8), (y, 50), (x, 49)) { HCL_YIELD(A[y][x] | A[y][x + 1]); }
        HCL_OUTPUT(B, C);
    """)
    assert "stream(A)" in calls_of(gen, *AUTO, *ECP5)
    assert figures_of(gen, *AUTO, *ECP5)["cycles"] < 2600
    gen.check("sim", *AUTO, *ECP5)


def test_a_larger_budget_buys_speed_and_none_is_exceeded():
    gen = support.generator_file("generators/gemm.c")
    args = ("--scheme", "q16", *AUTO, *ECP5)
    found = {n: figures_of(gen, *args, "--resources", f"dsps={n}") for n in (1, 4, 16)}
    for dsps, figures in found.items():
        assert figures["DSPs"] <= dsps and figures["cycles"] < 1.6 * 64**3 / dsps
    assert figures_of(gen, *args, "--resources", "5%")["DSPs"] <= 0.05 * 156


def test_lanes_are_found_where_they_alone_need_no_block_ram():
    gen = support.generator_file("generators/edges.c")
    figures = figures_of(gen, *AUTO, *ECP5, "--resources", "luts=12000,block_rams=0")
    assert figures["block RAMs"] == 0 and figures["cycles"] < 1.05 * 436 * 1024 / 8


def test_a_budget_that_nothing_meets_gets_a_note():
    gen = support.generator_file("generators/gemm.c")
    done = gen.check("sim", "M=4", "N=4", "K=4", *AUTO, *ECP5, "--resources", "luts=10")
    assert re.search(
        r"note: no schedule was found within the budget.* LUTs, and 10 are", done.stderr
    )


def test_a_float_sum_keeps_its_order_and_its_pace():
    gen = support.generator_file("generators/gemm.c")
    args = ("M=16", "N=32", "K=32", *AUTO, *ECP5, "--resources", "dsps=4")
    assert not any("reassociate" in call for call in calls_of(gen, *args))
    assert figures_of(gen, *args)["cycles"] < 1.25 * 16 * 32 * 32
    gen.check("sim", *args)


def test_modules_and_updates_in_place_are_scheduled():
    gen = design("""
        HCL_DEF(smooth, hcl_void) {
            HCL_ARG(from, hcl_uint(8), 512);
            HCL_ARG(to, hcl_uint(8), 510);
            HCL_FOR((i, 510)) { HCL_DO(to[i] = (from[i] + from[i + 1] + from[i + 2]) >> 2); }
        }
        HCL_INPUT(A, hcl_uint(8), 8, 512);
        HCL_TENSOR(counts, hcl_uint(16), 16);
        HCL_STAGE(rows) {
            HCL_FOR((r, 8)) {
                HCL_TENSOR(row, hcl_uint(8), 510);
                HCL_IF(r < 4) { HCL_DO(smooth(A[r], row)); }
                HCL_ELSE { HCL_DO(smooth(A[11 - r], row)); }
                HCL_FOR((i, 510)) { HCL_DO(counts[row[i] >> 4] += 1); }
            }
        }
        HCL_OUTPUT(counts);
    """)
    calls = calls_of(gen, *AUTO, *ECP5)
    assert {'pipeline(smooth, "i")', 'reuse_at(smooth.from, smooth, "i")'} <= set(calls)
    gen.check("hw_emu", *AUTO, *ECP5)
    assert gen.cycles(*AUTO, *ECP5) < 2.2 * 8 * 512
    assert_block_gives_the_same_kernel(gen)


def test_a_tensor_that_cannot_be_a_stream_or_fit_is_computed_where_it_is_read(tmp_path):
    gen = design("""
        HCL_INPUT(A, hcl_uint(8), 256, 256);
        HCL_COMPUTE(scaled, hcl_uint(8), (y, 256), (x, 256)) { HCL_YIELD(A[y][x] * 5 >> 3); }
        HCL_COMPUTE(B, hcl_uint(8), (y, 256), (x, 256)) { HCL_YIELD(scaled[x][y]); }
        HCL_OUTPUT(B);
    """)
    gen.refuses("emit", *support.ICE40, words="the design needs")
    assert re.match(r"(inline|compute_at)\(scaled", calls_of(gen, *AUTO, *support.ICE40)[0])
    gen.emit(tmp_path, *AUTO, *support.ICE40)


def test_guarded_reads_of_one_element_share_a_port():
    gen = design("""
        HCL_INPUT(A, hcl_uint(8), 40);
        HCL_COMPUTE(B, hcl_uint(16), (x, 40), (o, 4)) {
            HCL_YIELD(sum((c, 3), (x + c > 0 && x + c < 41 ? A[x + c - 1] : 0) * (o + c + 1)));
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(banked) {
            hcl_buffer_at(A, B, NULL);
            hcl_pipeline(B, "x", .ii = 1);
        }
    """)
    gen.check("hw_emu", *ECP5)


PARTIAL = (
    DIAMOND
    + """
    HCL_SCHEDULE(partial) {
        hcl_tensor lines = hcl_reuse_at(img, soft, "y");
        hcl_name(lines, "held");
        hcl_storage(lines, HCL_BRAM);
        hcl_autoschedule(.luts = 3000);
        hcl_pipeline(down, "x", .ii = 1);
        hcl_to(out, HCL_HOST, .width = 64, .memory = "HBM[0:3]");
    }
    """
)


def test_a_partial_schedule_is_kept_and_finished():
    gen = design(PARTIAL)
    calls = calls_of(gen)
    assert calls[3:5] == [
        'pipeline(down, "x", .ii = 1)',
        'to(out, HCL_HOST, .width = 64, .memory = "HBM[0:3]")',
    ]
    assert {'reuse_at(soft, down, "y")', "stream(soft)", 'pipeline(soft, "x")'} <= set(calls)
    assert figures_of(gen)["cycles"] < 6600
    gen.check()
    assert_block_gives_the_same_kernel(gen, schedule=())
    assert "pipeline" not in gen.ir("--schedule", "none")


def test_a_wrong_request_is_still_blamed_at_its_own_line():
    gen = design(PARTIAL.replace('down, "x"', 'down, "z"'))
    gen.refuses("ir", at='"z"', words="no loop named 'z'")


def test_stages_on_the_host_are_left_alone():
    source = (support.ROOT / "generators/digits.c").read_text()
    source = re.sub(r"(?s)hcl_partition\(hcl_buffer_at.*?(?=hcl_to)", "hcl_autoschedule();", source)
    gen = support.Generator(source)
    calls = calls_of(gen, "TESTS=2", "SAMPLES=50")
    assert any("search" in call for call in calls) and not any("label" in call for call in calls)
    gen.check("sim", "TESTS=2", "SAMPLES=50")


def test_a_processor_gets_strips_tiles_vectors_and_threads():
    edges, gemm = (support.generator_file(f"generators/{name}.c") for name in ("edges", "gemm"))
    cpu = (*AUTO, "--platform", "cpu")
    assert {'compute_at(blur, out, "y")', 'vectorize(out, "x", 32)', 'parallel(out, "y")'} <= set(
        calls_of(edges, *cpu)
    )
    assert {'reorder(C, "j", "k", "ii")', 'vectorize(C, "j", 16)'} <= set(calls_of(gemm, *cpu))
    gemm.check("cpu", "M=30", "N=37", *cpu)


def test_the_budget_and_the_text_from_c():
    program = support.compile_program(r"""
        #include "hcl.h"
        HCL_DESIGN(squares) {
            HCL_INPUT(A, hcl_int(16), 1024);
            HCL_COMPUTE(B, hcl_int(32), (i, 1024)) { HCL_YIELD(A[i] * A[i]); }
            HCL_OUTPUT(B);
            hcl_autoschedule(.dsps = 2);
        }
        int main(void) {
            for (int dsps = 0; dsps <= 8; dsps += 8) {
                hcl_build_options options = {.platform = "ecp5-85k", .budget.dsps = dsps};
                hcl_design *design = hcl_build("squares", squares, &options);
                fputs(hcl_schedule_text(design), stdout);
                hcl_free(design);
            }
            return *hcl_schedule_text(NULL);
        }
    """)
    text = support.succeed(program).stdout
    assert re.findall(r'hcl_vectorize\(.*"i", (\d+)\)', text) == ["2", "8"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--schedule auto --resources 25", "--resources cannot take '25'"),
        ("--schedule auto --resources 0%", "cannot take '0%'"),
        ("--schedule auto --resources dsps=-1", "cannot take 'dsps=-1'"),
        ("--schedule auto --resources 5%,", "cannot take ''"),
        ("--schedule auto --resources lut=5", "did you mean 'luts'?"),
        ("--resources 5%", "nothing is scheduled automatically"),
    ],
)
def test_a_bad_budget_is_bad_usage(line, words):
    support.generator_file("generators/gemm.c").refuses("ir", *line.split(), words=words, status=2)


def test_bad_calls_are_refused():
    gen = design(
        DIAMOND
        + """
        HCL_SCHEDULE(negative) { hcl_autoschedule(.share = -1); }
        HCL_SCHEDULE(twice) {
            hcl_autoschedule();
            hcl_autoschedule(.share = 0.5);
        }"""
    )
    gen.refuses("ir", at="share = -1", words=".share cannot be -1")
    gen.refuses("ir", "--schedule", "twice", at="share = 0.5", words="hcl_autoschedule already")


def test_a_diamond_whose_paths_run_at_different_rates_gets_deeper_fifos():
    gen = design("""
        HCL_INPUT(A, hcl_uint(8), 80, 99);
        HCL_COMPUTE(small, hcl_uint(8), (y, 80), (x, 33)) {
            HCL_YIELD(sum((c, 3), A[y][3 * x + c]) >> 2);
        }
        HCL_COMPUTE(B, hcl_uint(8), (y, 80), (x, 33)) { HCL_YIELD(small[y][x] - A[y][x + 60]); }
        HCL_COMPUTE(C, hcl_uint(8), (y, 79), (x, 99)) { HCL_YIELD(A[y][x] - A[y + 1][x]); }
        HCL_OUTPUT(B, C);
    """)
    assert figures_of(gen, *AUTO, *ECP5)["cycles"] < 1.1 * 80 * 99
    gen.check("sim", *AUTO, *ECP5)


@pytest.mark.parametrize("size", [(24, 40), (480, 640)])
def test_an_input_is_read_twice_if_its_second_reader_needs_all_of_the_first(size):
    gen = design("""
        HCL_PARAM(H, 1);
        HCL_PARAM(W, 1);
        HCL_INPUT(img, hcl_uint(8), H, W);
        HCL_TENSOR(hist, hcl_uint(20), 256);
        HCL_STAGE(count) { HCL_FOR((y, H), (x, W)) { HCL_DO(hist[img[y][x]] += 1); } }
        HCL_STAGE(scan) { HCL_FOR((i, 1, 256)) { HCL_DO(hist[i] += hist[i - 1]); } }
        HCL_COMPUTE(out, hcl_uint(8), (y, H), (x, W)) { HCL_YIELD(hist[img[y][x]] >> 11); }
        HCL_OUTPUT(out);
    """)
    args = (f"H={size[0]}", f"W={size[1]}", *AUTO, *ECP5)
    figures = figures_of(gen, *args)
    assert "stream(img)" not in calls_of(gen, *args)
    assert figures_of(gen, *args[:2], *AUTO)["LUTs"] < 100000  # nor is a row of updates unrolled
    assert figures["block RAMs"] <= 8 and figures["cycles"] < 3 * size[0] * size[1] + 1200


def test_a_module_with_one_call_does_not_hold_back_its_caller():
    gen = design("""
        HCL_DEF(dot, hcl_int(32)) {
            HCL_ARG(a, hcl_int(8), 64);
            HCL_ARG(b, hcl_int(8), 64);
            HCL_RETURN(sum((k, 64), a[k] * b[k]));
        }
        HCL_INPUT(A, hcl_int(8), 48, 64);
        HCL_INPUT(v, hcl_int(8), 64);
        HCL_COMPUTE(out, hcl_int(32), (i, 48)) { HCL_YIELD(dot(A[i], v)); }
        HCL_OUTPUT(out);
    """)
    assert figures_of(gen, *AUTO, *ECP5)["cycles"] < 48 * 64 / 8
    gen.check("sim", *AUTO, *ECP5)
    assert_block_gives_the_same_kernel(gen, *ECP5)
