"""The operator library as its callers meet it: schedules, schemes, refusals and linking."""

import re

import numpy as np
import pytest

import support
from operators import INCLUDE, Cases, conv2d, windows

I8, Q8 = "hcl_int(8)", "hcl_fixed(8, 4)"
OVER = (-2, -1)
SAME = ((1, 1), (1, 1))


def scheduled_layers():
    """Convolution into pooling, in both layouts, and the operators that are no computes."""
    c = Cases()
    x, w = c.input("x", I8, 2, 8, 12), c.input("w", I8, 3, 2, 3, 3)
    c.input("last", I8, values=x.transpose(1, 2, 0))
    c.input("w_last", I8, values=w.transpose(2, 3, 1, 0))
    plane, k = c.input("plane", I8, 1, 8, 16), c.input("k", I8, 1, 1, 3, 3)
    rows = c.input("rows", Q8, 2, 6)
    c.lines.append("""
        hcl_tensor conv = hcl_op_conv2d(x, w, .padding = 1);
        hcl_tensor conv_last = hcl_op_conv2d(last, w_last, .stride = 2, .layout = HCL_OP_NHWC);
        hcl_tensor wide = hcl_op_conv2d(plane, k, .padding = 1);
    """)
    pool = c.expect(
        "hcl_op_max_pool2d(conv, 2)", windows(conv2d(x, w, padding=SAME), (2, 2), (2, 2)).max(OVER)
    )
    mean = c.expect(
        "hcl_op_avg_pool2d(conv_last, 3, .stride = 1, .padding = 1, .layout = HCL_OP_NHWC)",
        np.floor(
            np.nanmean(windows(conv2d(x, w, (2, 2)) * 1.0, (3, 3), (1, 1), SAME, fill=np.nan), OVER)
        ).transpose(1, 2, 0),
    )
    lanes = c.expect(
        "hcl_op_max_pool2d(wide, 2)",
        windows(conv2d(plane, k, padding=SAME), (2, 2), (2, 2)).max(OVER),
    )
    c.expect("hcl_op_sort(rows, 1)", np.sort(rows))
    c.lines.append(f"""
        HCL_SCHEDULE(fpga) {{
            const hcl_tensor pairs[][2] = {{{{x, conv}}, {{conv, {pool}}}, {{last, conv_last}},
                {{conv_last, {mean}}}, {{plane, wide}}, {{wide, {lanes}}}}};
            hcl_vectorize(wide, "x", 4);
            hcl_vectorize({lanes}, "x", 2);
            for (int i = 0; i < 6; i++) {{
                hcl_reuse_at(hcl_reuse_at(pairs[i][0], pairs[i][1], "y"), pairs[i][1], "x");
                hcl_pipeline(pairs[i][1], i / 2 == 1 ? "o" : "x", .ii = 1);
                if (i % 2)
                    hcl_stream(pairs[i][0]);
            }}
            hcl_partition(x, 0);
            hcl_partition(last, 2);
            hcl_buffer_at(w, conv, NULL);
            hcl_buffer_at(w_last, conv_last, NULL);
            hcl_pipeline(hcl_find_stage("sort_stage"), "take", .ii = 1);
            hcl_partition(hcl_find_tensor("sort_stage.held"), 0);
        }}
        HCL_SCHEDULE(cpu) {{
            hcl_compute_at(conv, {pool}, "o");
            hcl_parallel({pool}, "o");
            hcl_vectorize(conv, "x", 4);
            hcl_vectorize({pool}, "x", 4);
            hcl_vectorize(conv_last, "o", 2);
            hcl_inline(wide);
        }}
    """)
    return c


def test_convolution_and_pooling_take_the_usual_schedules():
    cases = scheduled_layers()
    cases.verify("sim")
    listing = cases.generator().ir()
    assert listing.count("pipeline(1)") == 7
    assert len(re.findall(r"alloc conv2d\w*_fifo: channel", listing)) == 3
    assert len(re.findall(r"alloc \w+_window", listing)) >= 6


@pytest.mark.parametrize("options", ["cpu --schedule cpu", "hw_emu --platform ecp5-85k"])
def test_scheduled_operators_on_back_ends(options):
    if "hw_emu" in options:
        support.need_tool("verilator")
    scheduled_layers().verify(*options.split())


def test_array_operators_stream_into_each_other():
    c = Cases()
    a, b = c.input("a", I8, 3, 4), c.input("b", I8, 3, 2)
    c.lines.append("""
        hcl_tensor joined = hcl_op_concatenate({a, b}, 1);
        hcl_tensor padded = hcl_op_pad(joined, {1, 1}, {0, 1});
        hcl_tensor shaped = hcl_op_reshape(padded, {2, -1});
        hcl_tensor words = hcl_op_pack(shaped, 1, 4);
        hcl_tensor bytes = hcl_op_unpack(words, 1, hcl_int(8));
        hcl_tensor positive = hcl_op_relu(bytes);
    """)
    padded = np.pad(np.hstack([a, b]), [(1, 0), (1, 1)])
    c.expect("hcl_op_sort(positive, 1, .merge = true)", np.sort(padded.reshape(2, -1).clip(0)))
    c.lines.append("""
        HCL_SCHEDULE(fpga) {
            const hcl_tensor chain[] = {joined, padded, shaped, words, bytes, positive};
            for (int i = 0; i < 6; i++) {
                hcl_stream(chain[i]);
                hcl_pipeline(chain[i], "i1");
            }
        }
    """)
    c.verify("sim")


def test_curves_in_fixed_point_run_as_verilog():
    from test_library import curves

    support.need_tool("verilator")
    curves().verify("hw_emu", *support.ECP5)


def test_a_scheme_sets_the_precision_of_a_curve():
    c = Cases()
    x = c.input("x", "hcl_float(32)", values=np.arange(-40, 40, dtype="f4") / 8)
    y = c.expect("hcl_op_tanh(x)", np.tanh(x.astype(float)), 2.0**-28)
    c.lines.append(
        f"HCL_SCHEME(q) {{ hcl_quantize(x, {Q8}); hcl_quantize({y}, hcl_fixed(30, 28)); }}"
    )
    c.verify("sim", "--scheme", "q")


REFUSALS = [
    ("hcl_op_conv2d(m, w)", "cannot take 'm'[3][4] as an image"),
    ("hcl_op_conv2d(x, m)", "the weights 'm'[3][4] do not fit the 4 channels of 'x'[1][4][5][5]"),
    ("hcl_op_conv2d(x, w, .layout = HCL_OP_NHWC)", "[R][C][I][O]"),
    ("hcl_op_conv2d(x, w, .groups = 3)", "3 groups of 4 input and 2 output"),
    ("hcl_op_conv2d(x, w, .bias = v)", "must have the shape [2], but is 'v'[4]"),
    ("hcl_op_conv2d(x, w, .dilation = 3)", "spans 7 rows"),
    ("hcl_op_conv2d(x, w, .stride_x = -1)", "cannot slide its window along x"),
    ("hcl_op_conv2d(x)", "handle is empty"),
    ("hcl_op_conv2d(x, w, .type = hcl_int(2000))", "2000"),
    ("hcl_op_conv2d_module(hcl_op_shape_of(x), hcl_op_shape_of(m))", "'weights'[3][4] do not fit"),
    ("hcl_op_dense(x, m)", "the weights 'm'[3][4] do not fit 'x'"),
    ("hcl_op_dense(v, m, .bias = v)", "bias of hcl_op_dense"),
    ("hcl_op_max_pool2d(x)", "give a size"),
    ("hcl_op_avg_pool2d(x, 2, .padding = 2)", "nothing but padding"),
    ("hcl_op_max_pool2d(x, 2, .count_padding = true)", "no .count_padding"),
    (
        "hcl_op_batch_norm(x, 2, v, v, v, v)",
        "the gamma of hcl_op_batch_norm must have the shape [5]",
    ),
    ("hcl_op_batch_norm(x, 1, v, v, v, v, .epsilon = -1)", ".epsilon = -1"),
    ("hcl_op_local_response_norm(x, 1, 0)", "size 0"),
    ("hcl_op_local_response_norm(x, 1, 3, .beta = 1e9)", "narrower types"),
    ("hcl_op_leaky_relu(x, NAN)", "slope"),
    ("hcl_op_tanh(x, .type = hcl_fixed(64, 60))", "tables of 62 fraction bits"),
    ("hcl_op_softmax(m, 2)", "the axis 2, which 'm'[3][4] does not have"),
    ("hcl_op_sort(m, -3)", "axis -3"),
    ("hcl_op_sort_module(HCL_OP_SHAPE(hcl_int(8), 0), 0)", "extent at least 1"),
    ("hcl_op_argmax(v, 1)", "axis 1"),
    ("hcl_op_argmax_module(hcl_op_shape_of(v), 1)", "axis 1"),
    ("hcl_op_pad(m, {0, 0, 1})", "to the axis 2 of 'm'"),
    ("hcl_op_pad(m, {3}, .mode = HCL_OP_REFLECT)", "cannot reflect 3"),
    ("hcl_op_pad(m, {1}, .mode = HCL_OP_EDGE, .value = 1)", "with a .value"),
    ("hcl_op_reshape(m, {5, -1})", "cannot make [5][-1] of 'm'[3][4]"),
    ("hcl_op_reshape(m, {2, 3})", "product is 12"),
    ("hcl_op_flatten(m, .keep = 2)", "cannot keep 2"),
    ("hcl_op_transpose(x, {1, 0})", "each of its 4 axes once"),
    ("hcl_op_concatenate({m, v}, 0)", "cannot join 'm'[3][4] and 'v'[4]"),
    ('hcl_op_broadcast("+", x, v)', "cannot match 'x'[1][4][5][5] with 'v'[4]"),
    ('hcl_op_broadcast("/", m, v)', "no exact type for '/'"),
    ('hcl_op_broadcast("plus", m, v, .type = hcl_int(8))', "no operation 'plus'"),
    ("hcl_op_pack(m, 0, 2)", "words of 2 along the axis 0"),
    ("hcl_op_unpack(m, 0, hcl_int(3))", "8 bits of 'm' into parts of 3"),
]


@pytest.mark.parametrize("case", range(len(REFUSALS)), ids=[call for call, _ in REFUSALS])
def test_a_mistake_is_reported_at_the_callers_line(case):
    """Every operator then runs on the failed design, which none may mind."""
    calls = [f"if (CASE <= {i}) {call};" for i, (call, _) in enumerate(REFUSALS)]
    shapes = {"x": "1, 4, 5, 5", "w": "2, 4, 3, 3", "m": "3, 4", "v": "4"}
    inputs = [f"HCL_INPUT({name}, {I8}, {dims});" for name, dims in shapes.items()]
    gen = support.design("\n".join(["HCL_PARAM(CASE, 0);", *inputs, *calls]), before=INCLUDE)
    gen.refuses("ir", f"CASE={case}", at=calls[case], words=REFUSALS[case][1])


def test_a_users_operator_answers_at_its_outermost_caller():
    helper = """
        #define residual(t, n) residual_at(HCL_HERE, t, n)
        static hcl_tensor residual_at(hcl_site caller, hcl_tensor t, int n) {
            HCL_BIND(t);
            hcl_begin_operator(caller);
            if (n < 0)
                hcl_refuse("'%s' cannot shift by %d" HCL_HELP "give 0 or more", hcl_name_of(t), n);
            HCL_BIND(n);
            HCL_COMPUTE(shifted, hcl_type_of(t), (i, n == 9 ? 3 : 4)) { HCL_YIELD(t[i + n % 9]); }
            hcl_tensor sum = hcl_op_broadcast("+", t, shifted);
            hcl_end();
            return sum;
        }
    """
    body = """
        HCL_PARAM(N, 0); HCL_INPUT(A, hcl_int(8), 4);
        hcl_tensor B = residual(A, N);
        HCL_OUTPUT(B);
        HCL_SCHEDULE(late) { hcl_pipeline(B, "nothing"); }
    """
    gen = support.design(body, before=INCLUDE + helper)
    for n, words in [(-1, "'A' cannot shift by -1"), (9, "cannot match"), (4, "'A'")]:
        gen.refuses("ir", f"N={n}", "--schedule", "none", at="residual(A, N)", words=words)
    gen.refuses("ir", at="hcl_pipeline", words="nothing")


def test_the_library_uses_only_the_public_interface():
    for header in (support.ROOT / "hcl" / "lib").glob("*.h"):
        text = header.read_text()
        assert not re.findall(r"\bhcl__(?!op_)\w+|\bHCL__(?!OP_|LIB_)\w+|\.handle\b", text), header


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_library_compiles_cleanly_when_little_of_it_is_used(compiler):
    source = f"""#include <tgmath.h>\n#include <complex.h>\n{INCLUDE}
        hcl_tensor layer(hcl_tensor x, hcl_tensor w) {{
            return hcl_op_transpose(hcl_op_conv2d(x, w, .stride = 2), {{0, 2, 1}});
        }}\n"""
    options = [*support.WARNINGS, f"-I{support.ROOT}", "-fsyntax-only", "-xc", "-"]
    support.succeed(support.need_tool(compiler), *options, input=source)


def test_two_files_of_a_program_may_use_the_library(tmp_path):
    other = tmp_path / "other.c"
    other.write_text(f"{INCLUDE}hcl_tensor rectify(hcl_tensor x) {{ return hcl_op_relu(x); }}")
    body = "HCL_INPUT(A, hcl_int(8), 3); HCL_OUTPUT(hcl_op_sort(rectify(A), 0));"
    gen = support.design(body, f"{INCLUDE}hcl_tensor rectify(hcl_tensor x);", flags=[str(other)])
    assert list(gen.run("sim", {"A": np.array([5, -2, 3])}, "sort")) == [0, 3, 5]


def test_the_manuals_generators_run():
    page = (support.ROOT / "docs" / "library.md").read_text()
    sources = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
    assert len(sources) == 3
    for source in sources:
        generator = support.Generator(source)
        generator.check("sim")
        assert "interval" not in generator.ir()
