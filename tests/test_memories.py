"""hcl_reshape, hcl_partition and hcl_storage, and the banks that hcl gives its own buffers."""

import itertools
import re

import numpy as np
import pytest

import support


def scheduled(body, schedules, before=""):
    """A design with one schedule a line."""
    lines = [f"HCL_SCHEDULE({name}) {{ {calls} }}" for name, calls in schedules.items()]
    return support.design("\n".join([body, *lines]), before)


def lowered(gen, schedule, *args):
    return gen.ir("--schedule", schedule, *args, after="memories")


def declarations(text, name):
    """What follows the type in each declaration of the tensor."""
    return re.findall(rf"(?:alloc|table) {name}(?:\.\d+)?: [^\[\n]*(.*)", text)


def parameters(text, function="gen"):
    head = re.search(rf"def {function}\((.*)\)", text)[1]
    return [name + shape for name, shape in re.findall(r"(\w+): [^\[ ]*((?:\[\d+\])*)", head)]


TENSORS = """
    HCL_INPUT(A, hcl_int(8), 4, 6);
    HCL_INPUT(pick, hcl_uint(2), 4);
    HCL_INPUT(scale, hcl_int(4));
    HCL_CONST(K, hcl_int(5), (2, 3), 1, -2, 3, -4, 5, -6);
    HCL_COMPUTE(T, hcl_int(12), (y, 4), (x, 6)) { HCL_YIELD(A[y][x] * K[y / 2][x / 2]); }
    HCL_COMPUTE(B, hcl_int(16), (y, 4), (x, 6)) {
        HCL_YIELD(T[y][5 - x] * scale + A[pick[y]][x]);
    }
    HCL_STAGE(scatter) { HCL_FOR((i, 4)) { HCL_DO(B[pick[i]][i + 1] += i); } }
    HCL_OUTPUT(B);
"""

ON_CHIP = {
    "complete": ("hcl_partition(T, 1);", "T", "[4][6] complete(dim 1, 6 banks)"),
    "cyclic": ("hcl_partition(T, 1, .cyclic = 4);", "T", "[4][6] cyclic(dim 1, 4 banks)"),
    "block": ("hcl_partition(T, 0, .block = 2);", "T", "[4][6] block(dim 0, 2 banks)"),
    "all_dims": (
        "hcl_partition(T, HCL_ALL_DIMS, .cyclic = 2);",
        "T",
        "[4][6] cyclic(dim 0, 2 banks) cyclic(dim 1, 2 banks)",
    ),
    "twice": ("hcl_partition(T, 0); hcl_partition(T, 0);", "T", "[4][6] complete(dim 0, 4 banks)"),
    "table": (
        'hcl_partition(K, 1); hcl_unroll(T, "y"); hcl_unroll(T, "x");',
        "K",
        "[2][3] complete(dim 1, 3 banks)",
    ),
    "flat": ("hcl_reshape(T, 24);", "T", "[24]"),
    "regrouped": ("hcl_reshape(T, 3, 1, 8);", "T", "[3][1][8]"),
    "table_shape": ("hcl_reshape(K, 3, 2); hcl_storage(K, HCL_LUTRAM);", "K", "[3][2] lutram"),
    "shape_last": (
        "hcl_partition(T, 2); hcl_reshape(T, 4, 2, 3);",
        "T",
        "[4][2][3] complete(dim 2, 3 banks)",
    ),
    "ultra": (
        "hcl_storage(T, HCL_URAM); hcl_partition(T, 0);",
        "T",
        "[4][6] complete(dim 0, 4 banks) uram",
    ),
    "registers": (
        "hcl_storage(T, HCL_REGISTERS);",
        "T",
        "[4][6] complete(dim 0, 4 banks) complete(dim 1, 6 banks) registers",
    ),
    "shrunk": (
        'hcl_partition(T, 1, .block = 3); hcl_compute_at(T, B, "y");',
        "T",
        "[1][6] block(dim 1, 3 banks)",
    ),
}

PORTS = {
    "rows": ("hcl_partition(A, 0);", [f"A_{i}[6]" for i in range(4)]),
    "uneven_cycle": (
        "hcl_partition(A, 1, .cyclic = 4);",
        ["A_0[4][2]", "A_1[4][2]", "A_2[4][1]", "A_3[4][1]"],
    ),
    "both_dims": (
        "hcl_partition(B, 0, .cyclic = 3); hcl_partition(B, 1, .block = 2);",
        ["B_0_0[2][3]", "B_0_1[2][3]", "B_1_0[1][3]", "B_1_1[1][3]", "B_2_0[1][3]", "B_2_1[1][3]"],
    ),
    "elements": (
        "hcl_partition(A, HCL_ALL_DIMS); hcl_partition(pick, 0);",
        [f"A_{y}_{x}" for y in range(4) for x in range(6)],
    ),
    "output_elements": ("hcl_partition(B, HCL_ALL_DIMS);", ["B_0_0", "B_3_5"]),
    "reshaped_port": ("hcl_reshape(A, 2, 12); hcl_reshape(B, 24);", ["A[2][12]", "B[24]"]),
    "reshaped_banks": (
        "hcl_reshape(A, 24); hcl_partition(A, 0, .cyclic = 3); "
        "hcl_reshape(B, 2, 12); hcl_partition(B, 0);",
        ["A_0[8]", "A_1[8]", "A_2[8]", "B_0[12]", "B_1[12]"],
    ),
    "unrolled": (
        'hcl_partition(A, 1, .cyclic = 2); hcl_unroll(T, "x", .factor = 2); '
        'hcl_unroll(B, "x", .factor = 2);',
        ["A_0[4][3]", "A_1[4][3]"],
    ),
}

REFUSED = {
    "no_dim": ("hcl_partition(T, 2);", ["'T' has no dimension 2", "[4][6]"]),
    "negative_dim": ("hcl_partition(T, -2);", ["'T' has no dimension -2"]),
    "dim_lost": ("hcl_partition(T, 1); hcl_reshape(T, 24);", ["no dimension 1", "[24]"]),
    "scalar": ("hcl_partition(scale, HCL_ALL_DIMS);", ["'scale' is a single value"]),
    "two_partitions": (
        "hcl_partition(T, 1, .cyclic = 2); hcl_partition(T, 1, .block = 2);",
        ["'T' already has another partition"],
    ),
    "both_kinds": ("hcl_partition(T, 1, .cyclic = 2, .block = 2);", ["both .cyclic and .block"]),
    "wrong_count": ("hcl_reshape(T, 5, 5);", ["'T' to [5][5]", "product is 24"]),
    "huge_count": ("hcl_reshape(T, 1 << 30, 1 << 30, 1 << 30);", ["product is 24"]),
    "two_shapes": ("hcl_reshape(T, 24); hcl_reshape(T, 2, 12);", ["already has another shape"]),
    "ragged_banks": (
        "hcl_reshape(A, 24); hcl_partition(A, 0, .cyclic = 4);",
        ["'A'", "not evenly spaced", "hcl_buffer_at"],
    ),
    "off_chip": ("hcl_storage(A, HCL_BRAM);", ["'A'", "not on the chip"]),
    "two_kinds": (
        "hcl_storage(T, HCL_BRAM); hcl_storage(T, HCL_URAM);",
        ["already has another kind of storage"],
    ),
    "ultra_table": ("hcl_storage(K, HCL_URAM);", ["'K'", "cannot start with a table's values"]),
    "ram_of_registers": (
        "hcl_storage(T, HCL_BRAM); hcl_partition(T, HCL_ALL_DIMS);",
        ["a register of its own"],
    ),
    "banks_of_registers": (
        "hcl_storage(T, HCL_REGISTERS); hcl_partition(T, 0, .cyclic = 2);",
        ["registers have none"],
    ),
}

NOTED = {
    "spare_banks": "hcl_partition(T, 0, .cyclic = 8);",
    "spare_blocks": "hcl_partition(A, 1, .block = 4);",
}


@pytest.fixture(scope="module")
def tensors():
    calls = {name: case[0] for name, case in {**ON_CHIP, **PORTS, **REFUSED}.items()}
    return scheduled(TENSORS, calls | NOTED)


def assert_tensors_right(gen, rng, mode, schedule, *args):
    a, pick = rng.integers(-128, 128, (4, 6)), np.array([2, 0, 3, 2])
    t = a * np.array([[1, -2, 3], [-4, 5, -6]]).repeat(2, 0).repeat(2, 1)
    expected = t[:, ::-1] * -7 + a[pick]
    expected[pick, np.arange(1, 5)] += np.arange(4)
    inputs = {"A": a, "pick": pick, "scale": np.array(-7)}
    assert (gen.run(mode, inputs, "B", "--schedule", schedule, *args) == expected).all()


@pytest.mark.parametrize("schedule", ON_CHIP)
def test_a_tensor_gets_the_layout_that_was_asked(tensors, rng, schedule):
    _, name, layout = ON_CHIP[schedule]
    assert declarations(lowered(tensors, schedule), name) == [layout]
    assert_tensors_right(tensors, rng, "sim", schedule)
    assert_tensors_right(tensors, rng, "sim", schedule, "--flatten")


@pytest.mark.parametrize("schedule", PORTS)
def test_an_argument_gets_a_port_for_each_bank(tensors, rng, schedule):
    assert set(PORTS[schedule][1]) <= set(parameters(lowered(tensors, schedule)))
    assert_tensors_right(tensors, rng, "sim", schedule)


@pytest.mark.parametrize("schedule", ["both_dims", "reshaped_banks"])
def test_the_host_deals_an_array_out_to_its_banks(tensors, rng, schedule):
    assert_tensors_right(tensors, rng, "sw_emu", schedule)


def test_layouts_reach_the_kernel_as_directives(tensors):
    kernel = tensors.kernel("--schedule", "ultra")
    assert re.search(r"array_partition variable=T complete dim=1\n", kernel)
    assert re.search(r"bind_storage variable=T .*impl=uram", kernel)


def test_subscripts_that_show_their_place_need_no_division(tensors):
    assert "T[6 * y + x]" in lowered(tensors, "flat")
    reads = re.findall(r"A_\d\[.*?\]\[(.*?)\]", lowered(tensors, "unrolled"))
    assert reads == ["x"] * 4


@pytest.mark.parametrize("schedule", REFUSED)
def test_a_layout_that_cannot_be_is_refused(tensors, schedule):
    at = f"HCL_SCHEDULE({schedule})"
    tensors.refuses("emit", "--schedule", schedule, at=at, words=REFUSED[schedule][1])


def test_banks_that_would_stay_empty_are_left_out_with_a_note(tensors):
    assert "only 4 of the 8 banks" in tensors.check("sim", "--schedule", "spare_banks").stderr
    assert "only 3 of the 4 banks" in tensors.check("sim", "--schedule", "spare_blocks").stderr


def test_subscripts_that_only_a_guard_keeps_in_range(rng):
    gen = support.design("""
        HCL_PARAM(BLOCK, 0);
        HCL_INPUT(A, hcl_int(8), 12);
        HCL_COMPUTE(B, hcl_int(9), (y, 6), (x, 16)) {
            HCL_YIELD((x >= 4 ? A[x - 4] : 0) + (3 * y >= x && 3 * y - x < 12 ? A[3 * y - x] : 0));
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(s) { hcl_partition(A, 0, .cyclic = BLOCK ? 0 : 3, .block = BLOCK); }
    """)
    a = rng.integers(-128, 128, 12)
    padded, (y, x) = np.pad(a, 16), np.indices((6, 16))
    for block in [0, 4, 12]:
        result = gen.run("sim", {"A": a}, "B", f"BLOCK={block}")
        assert (result == padded[x + 12] + padded[3 * y - x + 16]).all()


def test_very_many_banks():
    gen = scheduled(
        """
        HCL_INPUT(A, hcl_int(8), 5000);
        HCL_COMPUTE(T, hcl_int(8), (i, 5000)) { HCL_YIELD(A[i]); }
        HCL_COMPUTE(B, hcl_int(8), (i, 5000)) { HCL_YIELD(T[4999 - i]); }
        HCL_OUTPUT(B);
        """,
        {
            "ports": "hcl_partition(A, 0);",
            "most": "hcl_partition(A, 0, .cyclic = 512);",
            "banks": "hcl_partition(T, 0);",
        },
    )
    gen.refuses("emit", at="(ports)", words=["'A' would need 5000 ports", "limit is 512"])
    gen.check("sim", "--schedule", "most")
    assert "'T' has 5000 banks" in gen.succeeds("ir", "--schedule", "banks").stderr


def test_every_reshape_and_partition_of_an_argument_is_right_or_refused(rng):
    gen = support.design("""
        HCL_PARAM(P, 1); HCL_PARAM(Q, 1); HCL_PARAM(DIM, 0); HCL_PARAM(CYCLIC, 0);
        HCL_INPUT(A, hcl_int(16), 2, 3, 4);
        HCL_STAGE(s) { HCL_FOR((i, 2), (j, 3), (k, 4)) { HCL_DO(A[i][j][k] += i + 2*j + 6*k); } }
        HCL_OUTPUT(A);
        HCL_SCHEDULE(banks) {
            hcl_reshape(A, P, Q, 24 / P / Q);
            hcl_partition(A, DIM, .cyclic = CYCLIC, .block = CYCLIC ? 0 : 2);
        }
    """)
    a = rng.integers(0, 1000, (2, 3, 4))
    expected = a + np.tensordot([1, 2, 6], np.indices(a.shape), 1)
    shapes = [(1, 1), (2, 6), (4, 3), (3, 2), (6, 2)]
    for (p, q), dim, cyclic in itertools.product(shapes, range(3), [0, 2, 3]):
        places = np.arange(24).reshape(p, q, -1)
        extent = places.shape[dim]
        banks = np.arange(extent) % cyclic if cyclic else np.arange(extent) // -(-extent // 2)
        args = [f"P={p}", f"Q={q}", f"DIM={dim}", f"CYCLIC={cyclic}"]
        if all(is_strided_box(places.compress(banks == b, dim), a.shape) for b in set(banks)):
            assert (gen.run("sim", {"A": a}, "A", *args) == expected).all(), args
        else:
            gen.refuses("ir", *args, at="hcl_partition", words="not evenly spaced")


def is_strided_box(places, shape):
    axes = [np.unique(axis) for axis in np.unravel_index(places.ravel(), shape)]
    evenly = all(len(set(np.diff(axis))) <= 1 for axis in axes)
    return evenly and np.prod([len(axis) for axis in axes]) == places.size


MODULES = """
    HCL_INPUT(A, hcl_int(8), 3, 4);
    HCL_DEF(total, hcl_int(12)) { HCL_ARG(row, hcl_int(8), 4); HCL_RETURN(sum((k, 4), row[k])); }
    HCL_DEF(centre, hcl_void) {
        HCL_ARG(from, hcl_int(8), 4);
        HCL_ARG(to, hcl_int(8), 4);
        HCL_FOR((j, 4)) { HCL_DO(to[j] = from[j] - (total(from) >> 2)); }
    }
    HCL_DEF(idle, hcl_void) { HCL_ARG(spare, hcl_int(8), 4); HCL_DO(spare[0] = 1); }
    HCL_DEF(noisy, hcl_uint(2)) { HCL_ARG(n, hcl_uint(2)); HCL_ASSERT(n < 3, "n"); HCL_RETURN(n); }
    HCL_TENSOR(T, hcl_int(8), 3, 4);
    HCL_STAGE(rows) { HCL_FOR((t, 3)) { HCL_DO(centre(A[t], T[t])); } }
    HCL_COMPUTE(U, hcl_int(8), (i, 3)) { HCL_YIELD(T[i][0]); }
    HCL_COMPUTE(B, hcl_int(16), (i, 3)) { HCL_YIELD(total(T[i]) * 3 + U[noisy(i)]); }
    HCL_OUTPUT(B);
"""

TO, FROM, ROW = (f'hcl_find_tensor("{n}")' for n in ["centre.to", "centre.from", "total.row"])


@pytest.fixture(scope="module")
def modules():
    return scheduled(
        MODULES,
        {
            "on_chip": f"hcl_partition({TO}, 0, .cyclic = 2);",
            "ports": f"hcl_partition({FROM}, 0, .block = 2);",
            "inlined": f'hcl_partition({ROW}, 0); hcl_pipeline(B, "i"); hcl_pipeline(centre, "j");',
            "chosen_row": "hcl_partition(A, 0); hcl_partition(A, 1, .cyclic = 3);",
            "own_shape": f"hcl_reshape({TO}, 2, 2); hcl_partition({TO}, 1);",
            "callers_shape": "hcl_reshape(T, 1, 3, 2, 2); hcl_reshape(A, 6, 2, 1);",
            "slices_kept": "hcl_reshape(T, 1, 3, 2, 2); hcl_reshape(A, 3, 4, 1);",
            "disagreeing": f"hcl_partition(T, 1, .block = 2); hcl_partition({TO}, 0, .cyclic = 2);",
            "too_deep": f"hcl_reshape({TO}, 1, 1, 1, 1, 1, 1, 1, 4);",
            "repeated": "hcl_reshape(U, 1, 3);",
            "by_value": 'hcl_storage(hcl_find_tensor("noisy.n"), HCL_REGISTERS);',
            "uncalled": 'hcl_partition(hcl_find_tensor("idle.spare"), 0);',
        },
    )


def assert_modules_right(gen, rng, mode, schedule):
    a = rng.integers(-50, 50, (3, 4))
    t = a - (a.sum(axis=1, keepdims=True) >> 2)
    assert (gen.run(mode, {"A": a}, "B", "--schedule", schedule) == t.sum(1) * 3 + t[:, 0]).all()


@pytest.mark.parametrize(
    ("schedule", "layout", "takes"),
    [
        ("on_chip", "[3][4] cyclic(dim 1, 2 banks)", ["from[4]", "to[4]"]),
        ("ports", "[3][4]", ["from_0[2]", "from_1[2]", "to[4]"]),
        ("inlined", "[3][4] complete(dim 1, 4 banks)", [*(f"from_{i}" for i in range(4)), "to[4]"]),
        ("chosen_row", "[3][4]", ["from_0[2]", "from_1[1]", "from_2[1]", "to[4]"]),
        ("own_shape", "[3][2][2] complete(dim 2, 2 banks)", ["from[4]", "to[2][2]"]),
        ("slices_kept", "[1][3][2][2]", ["from[4][1]", "to[2][2]"]),
    ],
)
def test_a_module_and_its_callers_agree_on_a_layout(modules, rng, schedule, layout, takes):
    text = lowered(modules, schedule)
    assert declarations(text, "T") == [layout]
    assert parameters(text, "centre") == takes
    assert text.count("def centre") == 1
    assert_modules_right(modules, rng, "sim", schedule)


def test_a_module_with_banks_for_arguments_compiles(modules, rng):
    assert_modules_right(modules, rng, "sw_emu", "chosen_row")


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("callers_shape", ["'A' to [6][2][1]", "no longer be a slice"]),
        ("disagreeing", ["'T' (passed as 'to') already has another partition"]),
        ("too_deep", ["'T' (passed as 'to')", "over 8 dimensions"]),
        ("repeated", ["'U'", "prints or asserts", "HCL_LET"]),
        ("by_value", ["'n'", "passed by value"]),
    ],
)
def test_a_layout_that_a_module_cannot_take_is_refused(modules, schedule, words):
    modules.refuses("emit", "--schedule", schedule, at=f"HCL_SCHEDULE({schedule})", words=words)


def test_a_request_that_meets_no_memory_is_noted(modules):
    said = modules.succeeds("ir", "--schedule", "uncalled").stderr
    assert "hcl_partition has nothing to act on" in said


def test_a_local_that_a_reorder_expands_keeps_its_own_dimensions():
    gen = support.design("""
        HCL_INPUT(A, hcl_int(8), 3, 5);
        HCL_COMPUTE(B, hcl_int(16), (i, 3)) {
            HCL_TENSOR(seen, hcl_int(12), 4);
            HCL_FOR((k, 5)) { HCL_DO(seen[k % 4] += A[i][k]); }
            HCL_YIELD(seen[0] - seen[3]);
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(s) {
            hcl_reorder(B, "k", "i");
            hcl_reshape(hcl_find_tensor("B.seen"), 2, 2);
            hcl_partition(hcl_find_tensor("B.seen"), 1);
        }
    """)
    assert declarations(lowered(gen, "s"), "seen") == ["[3][2][2] complete(dim 2, 2 banks)"]
    gen.check()


# ---- Buffers that hcl made ----

WINDOW_SUM = """
    HCL_INPUT(X, hcl_int(32), 9, 10);
    HCL_INPUT(K, hcl_int(32), 4, 6);
    HCL_COMPUTE(Y, hcl_int(32), (y, 6), (x, 5)) {
        HCL_YIELD(sum((r, 4), (c, 6), X[y + r][x + c] * K[r][c]));
    }
    HCL_OUTPUT(Y);
"""


def test_partitions_by_dimension_stay_on_their_arrays(rng):
    banks = "hcl_partition({0}, 0, .block = 2); hcl_partition({0}, 1, .cyclic = 3);"
    lines = 'hcl_partition(hcl_reuse_at(X, Y, "y"), 0);'
    copy = "hcl_tensor k = hcl_buffer_at(K, Y, NULL);"
    gen = scheduled(
        WINDOW_SUM, {"ports": banks.format("K") + lines, "copy": copy + banks.format("k") + lines}
    )
    x, k = rng.integers(-1000, 1000, (9, 10)), rng.integers(-1000, 1000, (4, 6))
    expected = (np.lib.stride_tricks.sliding_window_view(x, (4, 6)) * k).sum(axis=(2, 3))
    for mode, schedule in [("sim", "ports"), ("sim", "copy"), ("sw_emu", "copy")]:
        assert (gen.run(mode, {"X": x, "K": k}, "Y", "--schedule", schedule) == expected).all()
    ports = [f"K_{r}_{c}[2][2]" for r in range(2) for c in range(3)]
    assert parameters(lowered(gen, "ports"))[1:-1] == ports
    directives = re.findall(r"array_partition variable=(.*)", gen.kernel("--schedule", "copy"))
    assert sorted(directives) == [
        "K_local block factor=2 dim=1",
        "K_local cyclic factor=3 dim=2",
        "X_lines complete dim=1",
        "X_window complete dim=0",
    ]


def test_a_partition_and_a_reuse_come_in_either_order(rng):
    calls = ["hcl_partition(X, 1, .cyclic = 2);", 'hcl_reuse_at(X, Y, "x");']
    gen = scheduled(
        """
        HCL_INPUT(X, hcl_int(32), 8, 6);
        HCL_COMPUTE(Y, hcl_int(32), (y, 8), (x, 5)) { HCL_YIELD(X[y][x] - X[y][x + 1]); }
        HCL_OUTPUT(Y);
        """,
        {"banks_first": "".join(calls), "reuse_first": "".join(calls[::-1])},
    )
    x = rng.integers(-(2**30), 2**30, (8, 6))
    for mode, schedule in [
        ("sim", "banks_first"),
        ("sim", "reuse_first"),
        ("sw_emu", "reuse_first"),
    ]:
        assert (gen.run(mode, {"X": x}, "Y", "--schedule", schedule) == -np.diff(x)).all()
    kernel = gen.kernel("--schedule", "banks_first")
    assert all(name in kernel for name in ["X_0[8][3]", "X_1[8][3]", "X_window[1][2]"])
    assert lowered(gen, "banks_first") == lowered(gen, "reuse_first")


COPIED = """
    HCL_INPUT(A, hcl_uint(8), 6, 48);
    HCL_DEF(fold, hcl_uint(16)) {
        HCL_ARG(row, hcl_uint(8), 48);
        HCL_RETURN(sum((m, 12), (n, 4), row[4 * m + n]));
    }
    HCL_COMPUTE(runs, hcl_uint(12), (y, 6), (x, 16)) { HCL_YIELD(sum((k, 3), A[y][3 * x + k])); }
    HCL_COMPUTE(apart, hcl_uint(12), (y, 6), (x, 12)) { HCL_YIELD(sum((k, 4), A[y][x + 12 * k])); }
    HCL_COMPUTE(taps, hcl_uint(12), (y, 6), (x, 46)) { HCL_YIELD(sum((k, 3), A[y][x + k])); }
    HCL_COMPUTE(columns, hcl_uint(12), (x, 48)) { HCL_YIELD(sum((k, 6), A[k][x])); }
    HCL_COMPUTE(diagonal, hcl_uint(12), (x, 40)) { HCL_YIELD(sum((k, 6), A[k][x + k])); }
    HCL_COMPUTE(looked_up, hcl_uint(12), (y, 6), (x, 8)) {
        HCL_YIELD(sum((k, 3), A[y][runs[y][x + k] % 48]));
    }
    HCL_COMPUTE(called, hcl_uint(16), (y, 6)) { HCL_YIELD(fold(A[y])); }
    HCL_OUTPUT(runs, apart, taps, columns, diagonal, looked_up, called);
"""


def copied(stage, loop, calls):
    return f"hcl_tensor b = hcl_buffer_at(A, {stage}, {loop}); (void)b; {calls}"


AUTOMATIC = {
    "plain": (copied("runs", '"y"', ""), "[1][48]"),
    "by_runs": (
        copied("runs", '"y"', 'hcl_pipeline(runs, "x");'),
        "[1][48] cyclic(dim 1, 3 banks)",
    ),
    "unrolled": (copied("runs", '"y"', 'hcl_unroll(runs, "k");'), "[1][48] cyclic(dim 1, 3 banks)"),
    "slow": (copied("runs", '"y"', 'hcl_pipeline(runs, "x", .ii = 3);'), "[1][48]"),
    "blocks": (
        copied("apart", '"y"', 'hcl_pipeline(apart, "x", .ii = 1);'),
        "[1][48] block(dim 1, 4 banks)",
    ),
    "sliding": (
        copied("taps", '"y"', 'hcl_pipeline(taps, "x", .ii = 1);'),
        "[1][48] cyclic(dim 1, 4 banks)",
    ),
    "by_rows": (
        copied("columns", "NULL", 'hcl_pipeline(columns, "x", .ii = 1);'),
        "[6][48] complete(dim 0, 6 banks)",
    ),
    "one_dim_serves": (
        copied("diagonal", "NULL", 'hcl_pipeline(diagonal, "x", .ii = 1);'),
        "[6][45] complete(dim 0, 6 banks)",
    ),
    "by_data": (
        copied("looked_up", '"y"', 'hcl_pipeline(looked_up, "x");'),
        "[1][48] complete(dim 1, 48 banks)",
    ),
    "in_module": (
        copied("called", '"y"', 'hcl_pipeline(fold, "m", .ii = 1);'),
        "[1][48] cyclic(dim 1, 4 banks)",
    ),
    "users_choice": (
        copied("runs", '"y"', 'hcl_pipeline(runs, "x"); hcl_partition(b, 1, .cyclic = 2);'),
        "[1][48] cyclic(dim 1, 2 banks)",
    ),
    "reshaped": (
        copied("runs", '"y"', 'hcl_pipeline(runs, "x"); hcl_reshape(b, 16, 3);'),
        "[16][3] complete(dim 1, 3 banks)",
    ),
}


@pytest.fixture(scope="module")
def copies():
    doubled = copied("runs", '"y"', "hcl_partition(b, 1, .block = 2); hcl_double_buffer(b);")
    calls = {name: case[0] for name, case in AUTOMATIC.items()}
    return scheduled(COPIED, calls | {"doubled": doubled + "hcl_storage(b, HCL_LUTRAM);"})


@pytest.mark.parametrize("schedule", AUTOMATIC)
def test_a_buffer_gets_the_banks_that_its_loops_need(copies, schedule):
    assert declarations(lowered(copies, schedule), "A_local") == [AUTOMATIC[schedule][1]]
    copies.check("sim", "--schedule", schedule)


def test_both_halves_of_a_double_buffer_take_a_request(copies):
    halves = declarations(lowered(copies, "doubled"), r"A_local\w*")
    assert halves == ["[1][48] block(dim 1, 2 banks) lutram"] * 2
    copies.check("sim", "--schedule", "doubled")


def test_requests_on_a_tensor_that_is_only_a_fifo():
    wide = 'hcl_unroll(P, "x", .factor = 4); hcl_unroll(Y, "x", .factor = 4);'
    gen = scheduled(
        """
        HCL_INPUT(X, hcl_int(8), 4, 8);
        HCL_COMPUTE(P, hcl_int(9), (y, 4), (x, 8)) { HCL_YIELD(X[y][x] + 1); }
        HCL_COMPUTE(Y, hcl_int(10), (y, 4), (x, 8)) { HCL_YIELD(P[y][x] * 2); }
        HCL_OUTPUT(Y);
        """,
        {
            "stored": "hcl_storage(P, HCL_BRAM); hcl_stream(P, .depth = 8);",
            "words": f"hcl_partition(P, 1, .cyclic = 4); hcl_stream(P); {wide}",
            "banks": "hcl_stream(P); hcl_partition(P, 0);",
            "shape": "hcl_stream(P); hcl_reshape(P, 32);",
        },
    )
    assert "channel<int9> bram depth(8)" in lowered(gen, "stored")
    assert re.search(r"bind_storage variable=P_fifo\w* type=fifo impl=bram", gen.kernel())
    assert "channel<uint36>" in lowered(gen, "words")
    gen.check("sim", "--schedule", "words")
    for schedule in ["banks", "shape"]:
        gen.refuses(
            "emit", "--schedule", schedule, at=f"({schedule})", words=["'P'", "only a FIFO"]
        )


# ---- Capacity ----


@pytest.fixture(scope="module")
def frames():
    return scheduled(
        """
        HCL_PARAM(H, 1024);
        HCL_INPUT(X, hcl_uint(32), H, 1024);
        HCL_COMPUTE(frame, hcl_uint(32), (y, H), (x, 1024)) { HCL_YIELD(X[y][x] + 1); }
        HCL_COMPUTE(Y, hcl_uint(32), (y, H), (x, 1024)) { HCL_YIELD(frame[y][x] ^ 5); }
        HCL_OUTPUT(Y);
        """,
        {
            "whole": "",
            "streamed": "hcl_stream(frame);",
            "deep": "hcl_stream(frame, .depth = 1 << 20);",
            "copied": "hcl_stream(frame); hcl_buffer_at(X, frame, NULL);",
            "ultra": "hcl_storage(frame, HCL_URAM);",
            "block": "hcl_storage(frame, HCL_BRAM);",
        },
    )


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("whole --platform zc706", ["'frame' takes 4 MiB", "zc706 has 2.4 MiB", "hcl_compute_at"]),
        ("deep --platform zc706", ["the FIFO 'frame_fifo' takes 4 MiB", "smaller .depth"]),
        ("copied --platform zc706", ["'X_local' takes 4 MiB", "at a loop further in"]),
        ("ultra --platform zcu102 H=4", ["16 KiB of UltraRAM and zcu102 has 0 bytes"]),
        ("block H=4096", ["16 MiB of block RAM and u280 has 8.9 MiB", "another kind"]),
    ],
)
def test_a_design_that_cannot_fit_is_not_emitted(frames, args, words):
    frames.refuses("emit", "--schedule", *args.split(), words=words)


def test_a_design_that_cannot_fit_still_runs_with_a_note(frames):
    line = frames.line_of("HCL_COMPUTE(frame")
    said = frames.succeeds("run", "H=640", "--platform", "zc706").stderr
    assert f"gen.c:{line}: note: the design needs 2.5 MiB of on-chip memory" in said


def test_a_design_that_fits_is_emitted(frames):
    assert "frame[1024][1024]" in frames.kernel()
    assert "frame_fifo" in frames.kernel("--schedule", "streamed", "--platform", "zc706")
