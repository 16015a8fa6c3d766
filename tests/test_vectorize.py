"""hcl_vectorize: what is refused, the vector code of a processor, and lanes in step in hardware."""

import re

import numpy as np
import pytest

import support
from scheduled import Cases, correlate

CASES = Cases()
CPU = ["--platform", "cpu"]
SHAPES = {}  # name -> patterns that a processor's IR has, or with a leading ! has not
NO_MASKS = ["!if ", r"!\?", "!min", "!max"]


def case(name, source, expected, *patterns):
    CASES.works(name, source, expected)
    SHAPES[name] = patterns


def compute(name, inputs, axes, term, schedule, expected, *patterns):
    body = f"{inputs}; HCL_COMPUTE(Y, I32, {axes}) {{ HCL_YIELD({term}); }} HCL_OUTPUT(Y);"
    case(name, body + schedule, expected, *patterns)


def lanes(count, loop="x", stage="Y"):
    return f'hcl_vectorize({stage}, "{loop}", {count});'


def update(size, body, schedule, start="0"):
    return f"""HCL_COMPUTE(Y, I32, (i, {size})) {{ HCL_YIELD({start}); }} HCL_OUTPUT(Y);
    HCL_STAGE(S) {{ {body} }}
    {schedule}"""


# ---- Tails and borders ----

for count in [3, 8]:
    compute(
        f"tail_moves_inward_{count}",
        *("INPUT(X, 29)", "(x, 29)", "2 * X[x]", lanes(count), lambda X: 2 * X),
        *(rf"Y\[ramp<{count}>\({29 - count}, 1\)\] =", "!for lane", *NO_MASKS),
    )
for n in [3, 13, 16]:
    case(
        f"update_in_place_{n}",
        f"INPUT(X, {n});"
        + update(n, f"HCL_FOR((x, {n})) {{ HCL_DO(Y[x] += X[x]); }}", lanes(8, stage="S"), "i"),
        lambda X: X + np.arange(len(X)),
        *([r"for lane in \[0, 8\):\n", "ramp<8>"] if n == 13 else ["!for lane"]),
    )
compute(
    "tail_that_depends_on_its_lane",
    *("INPUT(X, 13); INPUT(T, 4)", "(x, 13)", "X[x] + T[x % 4]"),
    *(lanes(4) + 'hcl_buffer_at(T, Y, "x");', lambda X, T: X + np.resize(T, 13), "ramp<4>"),
)
compute(
    "guard_differs_between_lanes",
    *("INPUT(X, 10)", "(x, 12)", "1 <= x && x <= 10 ? X[x - 1] : 0", lanes(4)),
    *(lambda X: np.pad(X, 1), r"Y\[ramp<4>\(4, 1\)\] = X\[ramp<4>\(3, 1\)\]\n"),
)
compute(
    "clamped_borders",
    *("INPUT(X, 45)", "(x, 45)", "X[max(x - 2, 0)] - X[min(x + 9, 44)]", lanes(8)),
    lambda X: np.pad(X, (2, 0), "edge")[:45] - np.pad(X, (0, 9), "edge")[9:],
    r"for x in \[1, 4\):\n.*= X\[ramp<8>\(8 \* x - 2, 1\)\] - X\[ramp<8>\(8 \* x \+ 9, 1\)\]\n",
    *NO_MASKS,
)
compute(
    "guarded_rows_and_columns",
    *("INPUT(X, 9, 32)", "(y, 9), (x, 32)", "y > 0 && x > 0 ? X[y - 1][x - 1] : 0"),
    *(lanes(4) + 'hcl_parallel(Y, "y");', lambda X: np.pad(X, 1)[:9, :32]),
    r"for x in \[1, 8\):\n.*\] = X\[ramp<4>\([^)]*, 1\)\]\n",
)
case(
    "length_known_at_run_time",
    "INPUT(X, 40); INPUT(N, 1);"
    + update(
        40,
        "HCL_LET(n, abs(N[0]) % 41); HCL_FOR((x, n)) { HCL_DO(Y[x] = X[x]); }",
        lanes(8, stage="S"),
    ),
    lambda X, N: X * (np.arange(40) < abs(N[0]) % 41),
    r"Y\[ramp<8>\(n - 8, 1\)\]",
)

# ---- What lanes may hold ----

compute(
    "gather_under_a_mask",
    *("INPUT(X, 16); INPUT(T, 50)", "(x, 16)", "X[x] >= 0 && X[x] < 50 ? T[X[x]] : -1", lanes(8)),
    lambda X, T: np.where((X >= 0) & (X < 50), T[X.clip(0, 49)], -1),
    r"T\[min\(max\(X\[ramp<8>",
)
case(
    "masked_stores_and_a_call",
    """HCL_DEF(fold, I32) { HCL_ARG(a, I8); HCL_IF(a < 0) { HCL_RETURN(-2 * a); } HCL_RETURN(a); }
    INPUT(X, 16);"""
    + update(
        16,
        "HCL_FOR((x, 16)) { HCL_IF(X[x] & 1) { HCL_DO(Y[x] = fold(X[x])); } }",
        lanes(8, stage="S"),
    ),
    lambda X: np.where(X < 0, -2 * X, X) * (X & 1),
    *("if .*ramp<8>", r"!fold\(", "!for lane"),
)
case(
    "local_array_in_each_lane",
    """INPUT(X, 20, 8);
    HCL_COMPUTE(Y, I32, (x, 8)) {
        HCL_TENSOR(counts, I8, 4);
        HCL_FOR((k, 20)) { HCL_DO(counts[X[k][x] & 3] += 1); }
        HCL_YIELD(counts[1]);
    }
    HCL_OUTPUT(Y);"""
    + lanes(4),
    lambda X: (X & 3 == 1).sum(0),
    *(r"for k in \[0, 20\):\n.*ramp<4>", "!for lane"),
)
compute(
    "stencil_is_unrolled",
    *("INPUT(X, 4, 18)", "(y, 2), (x, 16)", "sum((r, 3), (c, 3), X[y + r][x + c])", lanes(16)),
    *(lambda X: correlate(X, np.ones((3, 3), int)), "!for [rc] ", "ramp<16>"),
)
case(
    "reads_ahead_and_far_behind",
    "INPUT(X, 21);"
    + update(
        21,
        "HCL_FOR((x, 4, 20)) { HCL_DO(Y[x] = Y[x - 4] + Y[x + 1]); }",
        lanes(4, stage="S"),
        "X[i]",
    ),
    lambda X: [
        X[x] if x in (0, 1, 2, 3, 20) else X[x % 4] + X[x % 4 + 5 : x + 2 : 4].sum()
        for x in range(21)
    ],
    *("ramp<4>", "!for lane"),
)
TURNS = {
    "histogram": (
        "HCL_DO(Y[X[x] & 3] += 1);",
        lambda X: np.bincount(X & 3, minlength=8),
        "several may touch one element of 'Y'",
    ),
    "loop_of_its_own": (
        "HCL_FOR((k, X[x] & 31)) { HCL_DO(Y[x] += 1); }",
        lambda X: X & 31,
        "a loop inside them may run longer in some",
    ),
    "assertion": (
        'HCL_ASSERT(X[x] * X[x] >= 0, "a square"); HCL_DO(Y[x] = 1);',
        lambda X: np.ones(8),
        "they print or assert",
    ),
    "wide_values": (
        "HCL_DO(Y[x] = ((X[x] << 70) + X[7 - x]) >> 70);",
        lambda X: X - (X[::-1] < 0),
        "they compute values of over 64 bits",
    ),
    "one_result": (
        "HCL_DO(last = X[x]);",
        lambda X: np.eye(8)[0] * X[7],
        "they all write 'last'",
    ),
}
for name, (body, expected, _) in TURNS.items():
    loop = f"HCL_VAR(last, I8, 0); HCL_FOR((x, 8)) {{ {body} }} HCL_DO(Y[0] += last);"
    case(name, "INPUT(X, 8);" + update(8, loop, lanes(4, stage="S")), expected, "!ramp")

# ---- Reductions ----

for name, (call, function) in {
    "sum": ("sum", lambda X: X.sum((1, 2))),
    "least": ("reduce_min", lambda X: X.min((1, 2))),
}.items():
    compute(
        f"{name}_in_lanes",
        *("INPUT(X, 2, 3, 21)", "(y, 2)", f"{call}((r, 3), (x, 21), X[y][r][x])", lanes(4)),
        function,
        r"alloc \w+_lanes: \w+x4\n.*\n *for r in",
    )
compute(
    "float_sum_in_lanes",
    *("INPUT(X, 32)", "(y, 1)", "sum((x, 32), cast(hcl_float(32), X[x]))"),
    *(lanes(8) + "hcl_reassociate(Y);", lambda X: [X.sum()], "float32x8"),
)

# ---- With other requests ----

PRODUCT = (
    "INPUT(A, 6, 20); INPUT(B, 20, 19)",
    "(y, 6), (x, 19)",
    "sum((k, 20), A[y][k] * B[k][x])",
)
TILE = 'hcl_split(Y, "y", 2); hcl_reorder(Y, "yo", "x", "k", "yi"); hcl_unroll(Y, "yi");'
for name, (schedule, *patterns) in {
    "product": (lanes(8), r"for k in \[0, 20\):\n.*broadcast<8>\(A\[.*B\[ramp<8>"),
    "register_tile": (lanes(8) + TILE, r"(alloc Y_sum\S*: \w+x8\n *){2}", "!for lane"),
    "then_reorder": (lanes(4) + 'hcl_reorder(Y, "k", "x");', r"for k .*\n *for x .*\n.*ramp<4>"),
    "then_split": (lanes(2) + 'hcl_split(Y, "x", 4); hcl_unroll(Y, "xi");', "ramp<2>"),
    "then_fuse_outer": (lanes(4) + 'hcl_fuse(Y, "y", "x");', "ramp<4>"),
    "then_buffer": (lanes(4) + 'hcl_buffer_at(B, Y, "x");', "ramp<4>"),
    "then_pipeline": (lanes(4) + 'hcl_pipeline(Y, "k");', "ramp<4>"),
    "in_two_loops": (lanes(4) + lanes(2, "y"), "ramp<4>"),
}.items():
    compute(name, *PRODUCT, schedule, lambda A, B: A @ B, *patterns)
compute(
    "then_fuse_inner",
    *("INPUT(X, 3, 8)", "(x, 8), (c, 3)", "X[c][x]", lanes(4) + 'hcl_fuse(Y, "x", "c");'),
    *(lambda X: X.T, r"X\[ramp<4>"),
)
compute(
    "after_fuse",
    *("INPUT(X, 4, 6)", "(y, 4), (x, 6)", "-X[y][x]", 'hcl_fuse(Y, "y", "x");' + lanes(8, "yx")),
    *(lambda X: -X, r"Y\[ramp<8>\(8 \* yx, 1\)\] = -X\[ramp<8>\(8 \* yx, 1\)\]"),
)
compute(
    "then_compute_at",
    "INPUT(X, 17); HCL_COMPUTE(P, I32, (x, 17)) { HCL_YIELD(3 * X[x]); }",
    *("(x, 16)", "P[x] + P[x + 1]", lanes(4) + 'hcl_compute_at(P, Y, "x");'),
    *(lambda X: 3 * (X[1:] + X[:-1]), r"alloc P: \w+\[5\]"),
)

# ---- Deinterleaving ----


def at_period(k, expected):
    return lambda X: expected(X, k)


DENSE = [r"!\[ramp<\d+>\([^)]*, (?!1\))[-\d]+\)\]", r"![XY]\[(?!ramp)[^]]*ramp", "![/%] broadcast"]
for k in [2, 3, 4]:
    compute(
        f"planar_to_packed_{k}",
        *(f"INPUT(X, {k}, 16)", f"(x, 16), (c, {k})", "X[c][x]", lanes(8), lambda X: X.T),
        *(rf"Y\[ramp<{8 * k}>\(", r"!Y\[(.|\n)*Y\[ramp", *DENSE),
    )
    compute(
        f"last_of_every_{k}",
        *(
            f"INPUT(X, {15 * k + 1})",
            "(x, 16)",
            f"X[{k} * x]",
            lanes(8),
            at_period(k, lambda X, k: X[::k]),
        ),
        *("shuffle", *DENSE),
    )
    compute(
        f"quotient_and_remainder_{k}",
        *("INPUT(X, 25)", "(x, 48)", f"x % {k} == 0 ? X[x / {k}] : X[x / {k} + 1] * (x % {k})"),
        lanes(12),
        at_period(k, lambda X, k: [X[x // k + (x % k > 0)] * (x % k or 1) for x in range(48)]),
        *(rf"X\[ramp<{12 // k}>", r"!\?", *DENSE),
    )
case(
    "through_lets_casts_and_calls",
    """HCL_DEF(mean, I8) { HCL_ARG(a, I8); HCL_ARG(b, I8); HCL_RETURN((a + b) >> 1); }
    INPUT(X, 17);
    HCL_COMPUTE(Y, I32, (x, 32)) {
        HCL_LET(near, cast(hcl_int(5), X[x >> 1]));
        HCL_YIELD(x & 1 ? mean(near, X[x / 2 + 1]) : near);
    }
    HCL_OUTPUT(Y);"""
    + lanes(8),
    lambda X: np.stack([near := (X[:16] + 16) % 32 - 16, (near + X[1:]) >> 1], 1).ravel(),
    *(r"let near\w*: \w+x4", r"!\?", *DENSE),
)
compute(
    "clamped_upsampling",
    *("INPUT(X, 24)", "(x, 48)", "X[clamp(x / 2 + 2 * (x % 2) - 1, 0, 23)]", lanes(8)),
    *(lambda X: X[(np.arange(48) // 2 + np.resize([-1, 1], 48)).clip(0, 23)], *NO_MASKS, *DENSE),
)
compute(
    "thirds_of_eight_lanes",
    *("INPUT(X, 8)", "(x, 24)", "X[x / 3]", lanes(8), lambda X: X.repeat(3), *DENSE),
)
compute(
    "reversed",
    *("INPUT(X, 16)", "(x, 16)", "X[15 - x]", lanes(8), lambda X: X[::-1], *DENSE),
)
compute(
    "transpose_in_tiles",
    *("INPUT(X, 10, 12)", "(y, 12), (x, 10)", "X[x][y]"),
    lanes(4) + 'hcl_split(Y, "y", 3); hcl_reorder(Y, "x", "yi"); hcl_unroll(Y, "yi");',
    *(lambda X: X.T, r"(let row\S*: \w+x3 = X\[ramp<3>.*\n *){4}", *DENSE),
)
case(
    "transpose_at_an_offset",
    "INPUT(X, 16);"
    + update(
        28,
        "HCL_FOR((p, 4), (x, 4)) { HCL_DO(Y[12 + 4 * p + x] = X[4 * x + p]); }",
        'hcl_unroll(S, "p");' + lanes(4, stage="S"),
        "-i",
    ),
    lambda X: [*-np.arange(12), *X.reshape(4, 4).T.flat],
    r"Y\[ramp<16>\(12, 1\)\] = shuffle<[\d, ]+>\(X\[ramp<16>\(0, 1\)\]\)",
)
for name, (between, expected, pattern) in {
    "stores_stay_before_a_load": (
        "HCL_DO(Y[2 * x + 1] = Y[2 * x] + 1);",
        lambda X: np.stack([X, X + 1], 1).ravel(),
        "!ramp<8>",
    ),
    "stores_stay_outside_a_branch": (
        "HCL_IF(X[0] > 0) { HCL_DO(Y[2 * x + 1] = 7); }",
        lambda X: np.stack([X, 0 * X + 7 * (X[0] > 0)], 1).ravel(),
        "!ramp<8>",
    ),
    "stores_keep_values_that_change": (
        "HCL_DO(T[x] += 5); HCL_DO(Y[2 * x + 1] = T[x]);",
        lambda X: np.stack([X, X + 5], 1).ravel(),
        r"Y\[ramp<8>",
    ),
}.items():
    body = f"HCL_FOR((x, 8)) {{ HCL_DO(Y[2 * x] = T[x]); {between} }}"
    source = "INPUT(X, 8); HCL_COMPUTE(T, I32, (i, 8)) { HCL_YIELD(X[i]); }"
    case(name, source + update(16, body, lanes(4, stage="S")), expected, pattern)

CASES.works(
    "double_buffered_copy",
    """INPUT(X, 10, 12);
    HCL_COMPUTE(Y, I32, (t, 10), (j, 12)) { HCL_YIELD(X[t][11 - j] + t); }
    HCL_OUTPUT(Y);
    hcl_tensor row = hcl_buffer_at(X, Y, "t");
    hcl_split(row, "i1", 4); hcl_vectorize(row, "i1i", 4); hcl_double_buffer(row);""",
    lambda X: X[:, ::-1] + np.arange(10)[:, None],
)

# ---- Refusals ----

for distance, remedy in [(1, "iterations are independent"), (3, "at most 3 lanes")]:
    CASES.refused(
        f"recurrence_{distance}",
        update(
            20,
            f"HCL_FOR((x, 3, 20)) {{ HCL_DO(Y[x] = 2 * Y[x - {distance}]); }}",
            lanes(4, stage="S") + " // here",
        ),
        *("cannot vectorize 'x' of 'S'", "the read of Y[", "the write of Y[", "element of 'Y'"),
        *(f"at distance {distance} in 'x'", remedy),
    )
CASES.refused(
    "recurrence_through_an_inner_loop",
    update(
        40,
        "HCL_FOR((x, 8), (k, 2)) { HCL_DO(Y[x + k] = 2 * Y[x + k] + k); }",
        lanes(4, stage="S") + " // here",
    ),
    "at distance 1 in 'x'",
)
CASES.refused(
    "float_sum",
    """HCL_INPUT(X, hcl_float(32), 16);
    HCL_COMPUTE(Y, hcl_float(32), (y, 1)) { HCL_YIELD(sum((x, 16), X[x])); } HCL_OUTPUT(Y);
    hcl_vectorize(Y, "x", 4); // here""",
    "hcl_reassociate",
)
CASES.refused(
    "saturating_sum",
    """INPUT(X, 16); HCL_TENSOR(Y, hcl_saturate(I8), 1); HCL_OUTPUT(Y);
    HCL_STAGE(S) { HCL_FOR((x, 16)) { HCL_DO(Y[0] += X[x]); } }
    hcl_vectorize(S, "x", 4); // here""",
    "at distance 1 in 'x'",
)
CASES.refused("too_many", update(5000, "", lanes(5000, "i") + " // here"), "at most 4096 lanes")
CASES.refused(
    "early_exit",
    update(
        8,
        "HCL_FOR((x, 8)) { HCL_IF(Y[x] > 3) { HCL_BREAK(); } HCL_DO(Y[x] = 1); }",
        lanes(4, stage="S") + " // here",
    ),
    "each iteration decides",
)


def vector_ir(name):
    return CASES.generator.ir(CASES.choice(name), *CPU, after="deinterleave")


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)
    CASES.generator.check("sim", CASES.choice(name), *CPU)


def test_the_emitted_kernels_equal_the_reference():
    CASES.generator.check("sw_emu")


@pytest.mark.parametrize("name", SHAPES)
def test_the_vector_code_has_its_shape(name):
    ir = vector_ir(name)
    for pattern in SHAPES[name]:
        assert bool(re.search(pattern.lstrip("!"), ir)) != (pattern[0] == "!"), f"{pattern}\n{ir}"


@pytest.mark.parametrize("name", CASES.messages)
def test_refused_on_every_platform(name):
    CASES.assert_refused(name)
    CASES.generator.refuses("ir", CASES.choice(name), *CPU, words=CASES.messages[name])


@pytest.mark.parametrize("name", TURNS)
def test_lanes_that_take_turns_get_a_note(name):
    notes = CASES.generator.succeeds("ir", CASES.choice(name), *CPU).stderr
    assert f"take turns, since {TURNS[name][2]}" in notes


def test_lanes_share_an_inner_loop_in_hardware():
    ir = CASES.ir("then_pipeline")
    assert len(re.findall("for k ", ir)) == 1
    assert "ramp" not in ir
    assert len(re.findall(r"B\[k\]", ir)) == 4


def test_each_lane_has_an_accumulator_in_hardware():
    assert len(set(re.findall(r"(\S+) = \w*\(?\1 \+ ", CASES.ir("sum_in_lanes")))) == 4


def test_a_vectorized_copy_keeps_both_banks():
    assert len(CASES.arrays("double_buffered_copy")) == 2


def test_bayer_has_dense_loads_and_one_dense_store():
    bayer = support.generator_file("generators/bayer.c")
    ir = bayer.ir("--schedule", "cpu", *CPU)
    assert re.findall(r"rgb\[(.*?)\(", ir) == ["ramp<96>"]
    assert set(re.findall(r"(?:raw|rgb)\[ramp<\d+>\([^,]*, (\d+)\)", ir)) == {"1"}
    assert ir.count("raw[") == ir.count("raw[ramp<32>")
    bayer.check("sim", "--schedule", "cpu", *CPU, "H=6", "W=150")


def test_edges_with_eight_lanes():
    source = (support.ROOT / "generators" / "edges.c").read_text()
    wide = lanes(8, stage="blur") + lanes(8, stage="out") + "hcl_stream(blur);"
    edges = support.Generator(source.replace("hcl_stream(blur);", wide))
    assert "uint64" in edges.ir("--schedule", "fpga", "H=9", "W=48")
    for mode in ["sim", "sw_emu"]:
        edges.check(mode, "--schedule", "fpga", "H=9", "W=48")
