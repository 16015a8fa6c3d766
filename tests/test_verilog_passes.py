"""What lowering does for the Verilog back end: ports, copies of modules, overlap and arithmetic."""

import inspect
import re

import numpy as np
import pytest

import support
from scheduled import Cases
from support import ECP5, ICE40

CASES = Cases()
STREAMS = {}  # of each case: its parameters that are sequential


def case(name, source, expected, streams=None):
    CASES.works(name, source, expected)
    if streams is not None:
        STREAMS[name] = streams.split()


def each(term, *extents, inputs="INPUT(X, 24);"):
    axes = ", ".join(f"({axis}, {n})" for axis, n in zip("ijk", extents or [24], strict=False))
    return f"{inputs} HCL_COMPUTE(Y, I32, {axes}) {{ HCL_YIELD({term}); }} HCL_OUTPUT(Y);"


def stage(body, *dims, inputs="INPUT(X, 24);"):
    shape = ", ".join(map(str, dims or [24]))
    return f"{inputs} HCL_TENSOR(Y, I32, {shape}); HCL_STAGE(work) {{ {body} }} HCL_OUTPUT(Y);"


# ---- Ports ----

GRID = "INPUT(X, 4, 6);"
ROW_SUM = """HCL_DEF(total, I32) { HCL_ARG(row, I8, 6); HCL_RETURN(sum((k, 6), row[k])); }"""

case("read_twice", each("X[i] > 0 ? X[i] * X[i] : 1"), lambda X: np.where(X > 0, X * X, 1), "X Y")
case("pairs", each("X[2 * i + 1] - 3 * X[2 * i]", 12), lambda X: X[1::2] - 3 * X[::2], "X Y")
case("digits", each("X[i / 6][i % 6]", inputs=GRID), lambda X: X.ravel(), "X Y")
case("reversed_input", each("X[23 - i]"), lambda X: X[::-1], "Y")
case("part_of_input", each("X[i]", 23), lambda X: X[:23], "Y")
case("transposed", each("X[j][i]", 6, 4, inputs=GRID), lambda X: X.T, "Y")
case(
    "read_in_an_arm",
    each("X[i] > 0 ? Z[i] : 0", inputs="INPUT(X, 24); INPUT(Z, 24);"),
    lambda X, Z: np.where(X > 0, Z, 0),
    "X Y",
)
case(
    "padded",
    each("i < 2 || i > 25 ? 0 : X[i - 2]", 29),
    lambda X: np.pad(X, (2, 3)),
    "X Y",
)
case(
    "successive_loops",
    stage("HCL_FOR((i, 7)) HCL_DO(Y[i] = X[i]); HCL_FOR((i, 7, 24)) HCL_DO(Y[i] = -X[i]);"),
    lambda X: np.r_[X[:7], -X[7:]],
    "X Y",
)
case(
    "partly_written",
    stage("HCL_FOR((i, 24)) HCL_IF(X[i] > 0) HCL_DO(Y[i] = X[i]);"),
    lambda X: np.maximum(X, 0),
    "X",
)
case(
    "a_stream_and_a_memory_to_one_module",
    ROW_SUM + each("total(X[i]) - total(Z[3 - i])", 4, inputs=GRID + "INPUT(Z, 4, 6);"),
    lambda X, Z: X.sum(1) - Z.sum(1)[::-1],
    "X Y",
)
case(
    "asked_for_streams",
    each("X[20 - i]", 20)
    + "hcl_to(X, HCL_DEVICE, .mode = HCL_STREAM); hcl_to(Y, HCL_HOST, .mode = HCL_STREAM);",
    lambda X: X[20:0:-1],
    "X Y",
)
case(
    "stream_partly_used",
    each("X[2 * i]", 11) + "hcl_to(X, HCL_DEVICE, .mode = HCL_STREAM);",
    lambda X: X[:22:2],
    "X Y",
)
case(
    "in_out_stream",
    """INPUT(Y, 24); HCL_STAGE(work) { HCL_FOR((i, 24)) HCL_DO(Y[i] = Y[23 - i] >> 1); }
    HCL_OUTPUT(Y); hcl_to(Y, HCL_DEVICE, .mode = HCL_STREAM);""",
    lambda Y: np.r_[Y[:11:-1] >> 1, Y[12:] >> 2],
    "Y Y_out",
)
case(
    "lanes",
    each("X[i] + 1") + 'hcl_vectorize(Y, "i", 4); hcl_pipeline(Y, "i");',
    lambda X: X + 1,
    "X Y",
)

# ---- Calls ----

COPIES = """HCL_COMPUTE(P, I8, (i, 4), (j, 6)) { HCL_YIELD(X[i][j]); }
    HCL_COMPUTE(Q, I8, (i, 4), (j, 6)) { HCL_YIELD(X[i][j] >> 1); }"""


def rows_of_two(name, requests):
    source = ROW_SUM + each("total(P[i]) - total(Q[3 - i])", 4, inputs=GRID + COPIES) + requests
    case(name, source, lambda X: X.sum(1) - (X >> 1).sum(1)[::-1])


rows_of_two("like_memories", "")
rows_of_two("unlike_banks", "hcl_partition(P, 1, .cyclic = 2); hcl_partition(Q, 1, .block = 2);")
rows_of_two("rows_in_banks", "hcl_partition(P, 0); hcl_partition(Q, 0, .cyclic = 3);")
rows_of_two("rows_of_registers", "hcl_partition(P, HCL_ALL_DIMS); hcl_storage(Q, HCL_REGISTERS);")
case(
    "two_rows_read",
    """HCL_DEF(dot, I32) {
        HCL_ARG(a, I8, 6); HCL_ARG(b, I8, 6); HCL_RETURN(sum((k, 6), a[k] * b[k]));
    }"""
    + each("dot(X[i], X[3 - i]) + dot(P[i], P[0])", 4, inputs=GRID + COPIES),
    lambda X: (X * (X[::-1] + X[0])).sum(1),
)
case(
    "two_rows_written",
    """HCL_DEF(swap, hcl_void) {
        HCL_ARG(a, I8, 6); HCL_ARG(b, I8, 6);
        HCL_FOR((k, 6)) { HCL_LET(t, a[k]); HCL_DO(a[k] = b[k]); HCL_DO(b[k] = t); }
    }
    INPUT(Y, 4, 6); HCL_FOR((i, 2)) HCL_DO(swap(Y[i], Y[3 - i])); HCL_OUTPUT(Y);""",
    lambda Y: Y[::-1],
)
case(
    "rows_of_a_table",
    ROW_SUM
    + "HCL_CONST(K, I8, (2, 6), 1, 2, 3, 4, 5, 6, -7, -8, 9, 10, 11, 12);"
    + each("total(X[i]) * total(K[i & 1]) + total(K[1])", 4, inputs=GRID),
    lambda X: X.sum(1) * [21, 27, 21, 27] + 27,
)

# ---- Overlap ----

STEPS = each("X[i][39 - j] * 3", 8, 40, inputs="INPUT(X, 8, 40);") + (
    'hcl_buffer_at(X, Y, "i"); hcl_buffer_at(Y, Y, "i"); hcl_pipeline(Y, "j");'
)
case("overlapped", STEPS + 'hcl_dataflow(Y, "i");', lambda X: X[:, ::-1] * 3, "X Y")
case(
    "overlapped_for_some_trips",
    stage(
        """HCL_FOR((r, 4)) HCL_FOR((i, r & 1, X[r][0] & 3)) {
            HCL_TENSOR(row, I32, 6);
            HCL_VAR(total, I32, 0);
            HCL_FOR((j, 6)) { HCL_DO(row[j] = X[i][j] + r); HCL_DO(total += X[i][j]); }
            HCL_FOR((j, 6)) HCL_DO(Y[i][j] += row[5 - j] * total);
        }""",
        4,
        6,
        inputs=GRID,
    )
    + 'hcl_dataflow(work, "i");',
    lambda X: [
        sum((X[i, ::-1] + r) * X[i].sum() * (r & 1 <= i < X[r, 0] & 3) for r in range(4))
        for i in range(4)
    ],
)
case(
    "two_pushes_in_one_stage",
    each(
        "Q[2 - i] - X[i]",
        3,
        inputs="INPUT(X, 3); HCL_COMPUTE(Q, I32, (i, 3)) { HCL_YIELD(3 * X[i]); }",
    )
    + "hcl_to(X, HCL_DEVICE, .mode = HCL_STREAM);",
    lambda X: 3 * X[::-1] - X,
)
case(
    "two_units",
    each("X[i][j] + 1", 4, 6, inputs=GRID)
    + 'hcl_buffer_at(Y, Y, NULL); hcl_parallel(Y, "i", .factor = 2);',
    lambda X: X + 1,
)
case(
    "fill_and_use_write_one_tensor",
    GRID
    + """HCL_TENSOR(T, I8, 2, 4, 6);
    HCL_STAGE(work) { HCL_FOR((i, 4)) {
        HCL_TENSOR(row, I8, 6);
        HCL_FOR((j, 6)) { HCL_DO(row[j] = X[i][j]); HCL_DO(T[0][i][j] = X[i][j] >> 1); }
        HCL_FOR((j, 6)) HCL_DO(T[1][i][j] = row[5 - j]);
        hcl_double_buffer(row);
    } }"""
    + each("T[0][i][j] - T[1][i][j]", 4, 6, inputs=""),
    lambda X: (X >> 1) - X[:, ::-1],
)

# ---- Arithmetic ----

WIDE = "(X[i] * 8388607 + X[23 - i])"


def truncated(a, b):
    return np.sign(a) * (abs(a) // b)


def wide(X):
    return X * 8388607 + X[::-1]


case(
    "constant_divisors",
    each(f"{WIDE} / 7 + {WIDE} % 1000 + X[i] / -8"),
    lambda X: truncated(wide(X), 7) + np.fmod(wide(X), 1000) - truncated(X, 8),
)
case("wide_product", each(f"{WIDE} * ({WIDE} + 5) >> 29"), lambda X: wide(X) * (wide(X) + 5) >> 29)
case(
    "counted_bits",
    each(f"popcount(cast(hcl_uint(40), {WIDE}))"),
    lambda X: [(int(value) % 2**40).bit_count() for value in wide(X)],
)


def lowered(name):
    return CASES.generator.ir(CASES.choice(name), *ECP5)


@pytest.mark.parametrize("name", CASES.expected)
def test_the_lowered_design_equals_numpy(name):
    rng, inputs = np.random.default_rng(1), {}
    for tensor in inspect.signature(CASES.expected[name]).parameters:
        dims = re.search(rf"INPUT\({tensor}, ([\d, ]+)\)", CASES.sources[name])[1]
        inputs[tensor] = rng.integers(-100, 100, [int(d) for d in dims.split(",")])
    got = CASES.generator.run("sim", inputs, "Y", CASES.choice(name), *ECP5)
    np.testing.assert_array_equal(got, CASES.expected[name](**inputs))


def test_the_verilog_of_every_case_is_clean_and_right_under_stalls(tmp_path):
    support.lint_verilog(CASES.generator.emit(tmp_path, *ECP5))
    CASES.generator.check("hw_emu", *ECP5, "--stalls")


@pytest.mark.parametrize("name", STREAMS)
def test_just_the_ports_that_are_swept_once_are_streams(name):
    assert re.findall(r"(\w+): \S+ sequential", lowered(name)) == STREAMS[name]


@pytest.mark.parametrize("name", ["stream_partly_used", "lanes"])
def test_no_process_only_copies_a_port(name):
    assert not re.search(r"process (load|store)_", lowered(name))


def test_a_port_is_as_wide_as_its_elements_or_its_lanes():
    narrow = support.design("""
        HCL_INPUT(A, hcl_int(5), 4);
        HCL_INPUT(s, hcl_uint(3));
        HCL_COMPUTE(B, hcl_int(70), (i, 4)) { HCL_YIELD(A[i] << 8 * s); }
        HCL_OUTPUT(B);""")
    assert "(A: int5[4] sequential, s: uint3, B: int70[4] sequential)" in narrow.ir(*ECP5)
    narrow.check("sim", *ECP5)
    assert "(X: uint32[6] sequential, Y: uint128[6] sequential)" in lowered("lanes")


def test_edges_with_8_lanes_moves_8_pixels_a_cycle():
    lanes = 'hcl_vectorize(blur, "x", 8); hcl_vectorize(out, "x", 8); hcl_stream(blur);'
    source = (support.ROOT / "generators" / "edges.c").read_text()
    edges = support.Generator(source.replace("hcl_stream(blur);", lanes))
    edges.check("hw_emu", "H=12", *ECP5, "--stalls")
    assert edges.cycles("H=12", *ECP5) <= 12 * 1024 * 1.05 / 8


@pytest.mark.parametrize(
    ("name", "copies"), [("like_memories", 1), ("unlike_banks", 2), ("rows_of_a_table", 3)]
)
def test_a_module_has_a_copy_for_each_layout(name, copies):
    assert lowered(name).count("def total(") == copies


def test_rows_that_a_module_writes_share_one_port():
    kernel = CASES.generator.kernel(CASES.choice("two_rows_written"), *ECP5)
    assert "Y_wen" in kernel and "Y_wen1" not in kernel


def test_the_least_depth_that_is_accepted_serves_in_hardware():
    fork = support.design("""
        HCL_PARAM(DEPTH, 1);
        HCL_INPUT(X, hcl_int(16), 30);
        HCL_COMPUTE(P, hcl_int(32), (i, 30)) { HCL_YIELD(X[i] * 3); }
        HCL_COMPUTE(Q, hcl_int(32), (i, 28)) { HCL_YIELD(P[i + 2] - P[i]); }
        HCL_COMPUTE(Y, hcl_int(32), (i, 28)) { HCL_YIELD(P[i] + Q[i]); }
        HCL_OUTPUT(Y);
        hcl_reuse_at(P, Q, "i");
        hcl_stream_to(P, Q, .depth = 1);
        hcl_stream_to(P, Y, .depth = DEPTH);
        hcl_stream(Q, .depth = 1);""")
    fork.refuses("emit", *ECP5, at="= DEPTH", words="a depth of at least 2")
    fork.check("hw_emu", "DEPTH=2", *ECP5, "--stalls")


@pytest.mark.parametrize("platform", ["ecp5-85k", "u280", "arria10"])
def test_the_report_assumes_the_trips_of_an_overlapped_loop_that_data_ends(platform):
    choice = CASES.choice("overlapped_for_some_trips")
    said = CASES.generator.succeeds("report", choice, "--platform", platform).stdout
    assert "data decides the trips of loop 'i'" in said


def test_units_write_to_banks_of_their_own():
    assert re.search(r"alloc Y_local: .* cyclic\(dim 0, 2 banks\)", lowered("two_units"))


def test_three_equal_steps_overlap():
    assert CASES.generator.cycles(CASES.choice("overlapped"), *ECP5) < (8 + 2) * (40 + 12)


@pytest.mark.parametrize("name", ["constant_divisors", "wide_product"])
def test_the_ice40_needs_no_divider_and_no_multiplier(name):
    text = CASES.generator.kernel(CASES.choice(name), *ICE40)
    assert "hcl_divide" not in text and " * " not in re.sub("//.*", "", text)


@pytest.fixture(scope="module")
def unbuildable():
    return support.design("""
        HCL_PARAM(CASE, 0);
        HCL_INPUT(A, hcl_float(CASE == 1 || CASE == 3 ? 64 : 32), 4);
        HCL_COMPUTE(P, hcl_type_of(A), (i, 4)) { HCL_YIELD(-A[i]); }
        HCL_COMPUTE(B, hcl_type_of(A), (i, 4)) {
            if (CASE == 1)
                HCL_YIELD(P[i] * 3);
            else if (CASE == 3)
                HCL_YIELD(abs(P[i]));
            else
                HCL_YIELD(tanh(P[i]));
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(placed) {
            if (CASE == 2)
                hcl_to(P, HCL_HOST);
        }""")


@pytest.mark.parametrize(
    ("choice", "at", "words"),
    [("CASE=0", "tanh", ["cannot compute tanh", "table"]), ("CASE=1", "* 3", ["with float64"])],
)
def test_what_has_no_unit_is_simulated_but_not_built(unbuildable, choice, at, words):
    unbuildable.check("sim", choice, *ECP5)
    unbuildable.refuses("emit", choice, *ECP5, at=at, words=words)
    unbuildable.refuses("run", "--mode", "hw_emu", choice, *ECP5, at=at, words=words)


@pytest.mark.parametrize("choice", ["CASE=2", "CASE=3"])
def test_the_host_computes_anything_and_the_device_moves_a_float64(unbuildable, choice):
    unbuildable.check("hw_emu", choice, *ECP5)


def test_a_complement_takes_no_adder():
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(32), 8);
        HCL_INPUT(B, hcl_int(70), 8);
        HCL_PARAM(MORE, 0);
        HCL_COMPUTE(C, hcl_uint(32), (i, 8)) { HCL_YIELD(~A[i]); }
        HCL_OUTPUT(C);
        if (MORE) {
            HCL_COMPUTE(D, hcl_int(90), (i, 8), (k, 4)) {
                HCL_VAR(v, hcl_int(7), B[i]);
                HCL_YIELD(k == 0 ? B[i] & ~A[i] : k == 1 ? ~(4 * v + 2 * A[i])
                        : k == 2 ? cast(hcl_int(5), ~(B[i] << 3)) : ~(v * A[i] + 11 * B[i]));
            }
            HCL_OUTPUT(D);
        }""")
    assert not re.search(r" - (32'd1|A_)", gen.kernel(*ICE40))
    gen.check("hw_emu", "MORE=1", *ECP5)
