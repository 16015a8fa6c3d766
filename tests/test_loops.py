"""hcl_split, hcl_tile, hcl_fuse, hcl_reorder, hcl_unroll, hcl_parallel and hcl_reassociate: the
loops that they make, and that the results stay those of NumPy or plain Python."""

import itertools
import re

import numpy as np
import pytest

import support


def scheduled(algorithm, schedules):
    """One generator with a schedule for each text; `chosen` gives the words that pick one."""
    blocks = [f"HCL_SCHEDULE(s{i}) {{ {text} }}" for i, text in enumerate(schedules)]
    return support.design("\n".join([algorithm, *blocks]))


def chosen(schedules, text):
    return "--schedule", f"s{list(schedules).index(text)}"


def outline(ir):
    """The loops of printed IR, as in "y:3(x:4 x:2)"; a count is left out unless constant."""
    text, open_loops = "", []
    for indent, name, end in re.findall(r"(?m)^( *)for ([a-z]+)\S* in \[.*, (.*?)\)[ :]", ir):
        while open_loops and open_loops[-1] >= len(indent):
            text += ")"
            open_loops.pop()
        text += (
            (" " if text.endswith(")") else "") + name + (f":{end}" if end.isdigit() else "") + "("
        )
        open_loops.append(len(indent))
    return (text + ")" * len(open_loops)).replace("()", "")


# ---- A stage whose value and condition depend on its coordinates ----

POINTWISE = """
    HCL_INPUT(A, hcl_int(8), 6, 10);
    HCL_COMPUTE(B, hcl_int(16), (y, 6), (x, 10)) {
        HCL_YIELD(x >= 3 && y != 4 ? 7 * A[y][x - 3] - x : 100 * y);
    }
    HCL_OUTPUT(B);
"""
SHAPES = {
    'hcl_split(B, "x", 5);': "y:6(xo:2(xi:5))",
    'hcl_split(B, "x", 4);': "y:6(xo:3(xi:4))",
    'hcl_split(B, "x", 1);': "y:6(xo:10(xi:1))",
    'hcl_split(B, "x", 64);': "y:6(xo:1(xi:10))",
    'hcl_split(B, "y", 4, .outer = "band", .inner = "row");': "band:2(row:4(x:10))",
    'hcl_split(B, "x", 7); hcl_split(B, "xi", 3);': "y:6(xo:2(xio:3(xii:3)))",
    'hcl_split(B, "x", 3); hcl_reorder(B, "xi", "xo", "y");': "xi:3(xo:4(y:6))",
    'hcl_tile(B, "y", "x", 4, 3);': "yo:2(xo:4(yi:4(xi:3)))",
    'hcl_tile(B, "x", "y", 5, 2);': "xo:2(yo:3(xi:5(yi:2)))",
    'hcl_reorder(B, "x", "y");': "x:10(y:6)",
    'hcl_fuse(B, "y", "x");': "y:6(x:10)",
    'hcl_fuse(B, "y", "x"); hcl_split(B, "yx", 7);': "yxo:9(yxi:7)",
    'hcl_tile(B, "y", "x", 4, 4); hcl_fuse(B, "yo", "xo"); hcl_reorder(B, "xi", "yoxo");': (
        "xi:4(yi:4(yoxo:6))"
    ),
    'hcl_fuse(B, "y", "x"); hcl_unroll(B, "yx", .factor = 7);': "y:6(x:10)",
    'hcl_unroll(B, "x"); hcl_split(B, "x", 4);': "y:6(xo:3(xi:4))",
    'hcl_split(B, "y", 4); hcl_parallel(B, "yi", .factor = 3); hcl_pipeline(B, "x");': (
        "yo:2(yi:4(x:10))"
    ),
}


@pytest.mark.parametrize("schedule", SHAPES)
def test_loops_take_their_shape_and_conditions_keep_their_coordinates(rng, schedule):
    gen, words = scheduled(POINTWISE, SHAPES), chosen(SHAPES, schedule)
    a = rng.integers(-128, 128, (6, 10))
    y, x = np.indices(a.shape)
    expected = np.where((x >= 3) & (y != 4), 7 * np.roll(a, 3, axis=1) - x, 100 * y)
    assert (gen.run("sim", {"A": a}, "B", *words) == expected).all()
    assert outline(gen.ir(*words, after="loops")) == SHAPES[schedule]


def test_only_a_factor_that_does_not_divide_costs_a_guard():
    gen = scheduled(POINTWISE, SHAPES)
    assert " if " not in gen.ir(*chosen(SHAPES, 'hcl_split(B, "x", 5);'), after="loops")
    assert "if 4 * xo + xi < 10" in gen.ir(*chosen(SHAPES, 'hcl_split(B, "x", 4);'), after="loops")


def test_a_fused_loop_needs_no_division():
    text = scheduled(POINTWISE, SHAPES).ir(*chosen(SHAPES, 'hcl_fuse(B, "y", "x");'))
    assert " as yx" in text and " joined" in text and not re.search("[/%]", text)


def test_a_fused_loop_is_unrolled_by_the_whole_factor():
    words = chosen(SHAPES, 'hcl_fuse(B, "y", "x"); hcl_unroll(B, "yx", .factor = 7);')
    assert outline(scheduled(POINTWISE, SHAPES).ir(*words, after="unroll")) == "yx:9"


# ---- Reductions and imperfect nests ----

CONVOLUTION = """
    HCL_INPUT(X, hcl_int(32), 3, 5);
    HCL_INPUT(K, hcl_int(32), 5, 3, 2);
    HCL_COMPUTE(Y, hcl_int(32), (o, 5), (i, 4)) {
        HCL_YIELD(sum((c, 3), (k, 2), X[c][i + k] * K[o][c][k]) >> 20);
    }
    HCL_OUTPUT(Y);
"""
ORDERS = {
    "hcl_reorder(Y, {});".format(", ".join(f'"{name}"' for name in order)): order
    for order in itertools.permutations("oick")
}


@pytest.mark.parametrize("schedule", ORDERS)
def test_output_and_reduction_axes_go_in_any_order(rng, schedule):
    gen, words = scheduled(CONVOLUTION, ORDERS), chosen(ORDERS, schedule)
    x, k = (rng.integers(-(2**31), 2**31, shape) for shape in [(3, 5), (5, 3, 2)])
    sums = sum(k[:, :, t].astype(object) @ x[:, t : t + 4].astype(object) for t in range(2))
    assert (gen.run("sim", {"X": x, "K": k}, "Y", *words) == support.wrap(sums >> 20, 32)).all()
    nests = re.findall(r"(?m)^( *)for (\w)", gen.ir(*words, after="loops").split(" * K[")[0])
    around_update = {len(indent): name for indent, name in nests}
    assert tuple(around_update.values()) == ORDERS[schedule]


def test_each_output_inside_a_reduction_has_one_partial_sum_started_once():
    words = chosen(ORDERS, 'hcl_reorder(Y, "i", "c", "k", "o");')
    text = scheduled(CONVOLUTION, ORDERS).ir(*words, after="loops")
    assert outline(text) == "i:4(o:5 c:3(k:2(o:5)) o:5)"
    assert re.search(r"alloc Y_sum: int\d+\[5\]\n", text)


IMPERFECT = """
    HCL_INPUT(A, hcl_int(8), 5, 7);
    HCL_INPUT(n, hcl_uint(3));
    HCL_TENSOR(B, hcl_int(16), 5, 7);
    HCL_TENSOR(C, hcl_int(16), 5);
    HCL_STAGE(rows) {
        HCL_FOR((i, 5)) {
            HCL_LET(first, A[i][0]);
            HCL_VAR(h, hcl_int(12), i);
            HCL_TENSOR(counts, hcl_uint(4), 2);
            HCL_IF(first > -60) {
                HCL_FOR((j, i, n)) {
                    HCL_DO(h = 3 * h + A[i][j]);
                    HCL_DO(counts[A[i][j] & 1] += 1);
                    HCL_DO(B[i][j] = h - first);
                }
            }
            HCL_ELSE { HCL_DO(h = -1); }
            HCL_DO(C[i] = h + counts[1]);
        }
    }
    HCL_OUTPUT(B, C);
"""
REWRITES = [
    'hcl_reorder(rows, "j", "i");',
    'hcl_fuse(rows, "i", "j");',
    'hcl_fuse(rows, "i", "j"); hcl_split(rows, "ij", 4); hcl_pipeline(rows, "iji");',
    'hcl_tile(rows, "i", "j", 2, 3);',
    'hcl_split(rows, "j", 2); hcl_unroll(rows, "ji");',
    'hcl_split(rows, "i", 3); hcl_reorder(rows, "j", "ii"); hcl_unroll(rows, "ii");',
    'hcl_unroll(rows, "i"); hcl_unroll(rows, "j", .factor = 3);',
    'hcl_parallel(rows, "i", .factor = 2);',
]


def imperfect_rows(a, n):
    b, c = np.zeros((5, 7), int), []
    for i, row in enumerate(a.tolist()):
        h, odd = (i if row[0] > -60 else -1), 0
        for j in range(i, n) if row[0] > -60 else []:
            h, odd = support.wrap(3 * h + row[j], 12), odd + row[j] % 2
            b[i][j] = h - row[0]
        c.append(h + odd)
    return b, c


@pytest.mark.parametrize("schedule", REWRITES)
def test_locals_guards_and_varying_bounds_survive(rng, schedule):
    gen, words = scheduled(IMPERFECT, REWRITES), chosen(REWRITES, schedule)
    a = rng.integers(-128, 128, (5, 7))
    a[:, 0] = [5, -100, 0, 90, -3]
    for n in (0, 3, 7):
        b, c = gen.run("sim", {"A": a, "n": n}, ["B", "C"], *words)
        assert (b.tolist(), c.tolist()) == (
            imperfect_rows(a, n)[0].tolist(),
            imperfect_rows(a, n)[1],
        )


def test_a_fused_loop_that_clears_a_local_can_move_outward(rng):
    gen = support.design("""
        HCL_INPUT(A, hcl_int(8), 2, 3, 4);
        HCL_COMPUTE(B, hcl_int(16), (z, 2), (y, 3)) {
            HCL_TENSOR(halves, hcl_int(16), 2);
            HCL_FOR((x, 4)) { HCL_DO(halves[x % 2] += A[z][y][x]); }
            HCL_YIELD(halves[0] - halves[1]);
        }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(moved) { hcl_fuse(B, "y", "x"); hcl_reorder(B, "yx", "z"); }
    """)
    a = rng.integers(-128, 128, (2, 3, 4))
    assert (gen.run("sim", {"A": a}, "B") == a @ [1, -1, 1, -1]).all()


@pytest.mark.parametrize("schedule", ["fused", "swapped"])
def test_a_loop_that_leaves_its_guard_keeps_to_its_range(schedule):
    gen = support.design("""
        HCL_INPUT(n, hcl_uint(60));
        HCL_COMPUTE(B, hcl_int(16), (y, 3), (x, 2)) {
            HCL_YIELD(sum((k, y + 1), k + x) + (n < 8 ? sum((j, n), j) : 100));
        }
        HCL_OUTPUT(B);
        HCL_COMPUTE(C, hcl_int(16), (y, 3), (x, 1)) { HCL_YIELD(prod((k, y + 1), 2)); }
        HCL_OUTPUT(C);
        HCL_SCHEDULE(fused) { hcl_fuse(B, "x", "j"); hcl_split(C, "y", 2); hcl_fuse(C, "x", "k"); }
        HCL_SCHEDULE(swapped) {
            hcl_split(B, "y", 2); hcl_reorder(B, "j", "x"); hcl_reorder(B, "k", "x");
        }
    """)
    for n, extra in [(5, 10), (2**59, 100)]:
        b, c = gen.run("sim", {"n": n}, ["B", "C"], "--schedule", schedule)
        assert (b - extra).tolist() == [[0, 1], [1, 3], [3, 6]] and c.tolist() == [[2], [4], [8]]


COMMUTING = {
    "h + X[r][c]": lambda h, x: h + x,
    "X[r][c] + h - 3": lambda h, x: h + x - 3,
    "h - X[r][c]": lambda h, x: h - x,
    "h * (X[r][c] | 1)": lambda h, x: h * (x | 1),
    "h ^ X[r][c]": lambda h, x: h ^ x,
    "h | X[r][c] & 0x11111": lambda h, x: h | x & 0x11111,
    "max(h, X[r][c])": max,
}


def test_wrapping_updates_commute(rng):
    stages = [
        f"""HCL_VAR(h{i}, hcl_uint(32), 1);
        HCL_STAGE(fold{i}) {{
            HCL_FOR((r, 3), (c, 4)) {{ HCL_DO(h{i} = {update.replace("h", f"h{i}")}); }}
            HCL_DO(Y[{i}] = h{i});
        }}"""
        for i, update in enumerate(COMMUTING)
    ]
    swaps = "".join(f'hcl_reorder(fold{i}, "c", "r");' for i in range(len(stages)))
    head = f"HCL_INPUT(X, hcl_uint(32), 3, 4); HCL_TENSOR(Y, hcl_uint(32), {len(stages)});"
    gen = scheduled("\n".join([head, *stages, "HCL_OUTPUT(Y);"]), [swaps])
    x = rng.integers(0, 2**32, (3, 4))
    expected = [1] * len(stages)
    for value in x.flatten().tolist():
        expected = [f(h, value) % 2**32 for f, h in zip(COMMUTING.values(), expected, strict=True)]
    assert gen.run("sim", {"X": x}, "Y").tolist() == expected
    assert outline(gen.ir(after="loops")) == " ".join(["c:4(r:3)"] * len(stages))


def test_a_histogram_and_a_forward_recurrence_can_be_tiled(rng):
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(8), 7, 9);
        HCL_TENSOR(H, hcl_uint(8), 4);
        HCL_STAGE(count) { HCL_FOR((y, 7), (x, 9)) { HCL_DO(H[A[y][x] >> 6] += 1); } }
        HCL_STAGE(spread) {
            HCL_FOR((y, 1, 7), (x, 1, 9)) { HCL_DO(A[y][x] += A[y - 1][x] ^ A[y][x - 1]); }
        }
        HCL_OUTPUT(H, A);
        HCL_SCHEDULE(tiled) { hcl_tile(count, "x", "y", 2, 3); hcl_tile(spread, "y", "x", 4, 3); }
    """)
    a = rng.integers(0, 256, (7, 9))
    h, spread = gen.run("sim", {"A": a}, ["H", "A"])
    assert (h == np.bincount(a.flatten() >> 6, minlength=4)).all()
    for y, x in itertools.product(range(1, 7), range(1, 9)):
        a[y, x] = (a[y, x] + (a[y - 1, x] ^ a[y, x - 1])) % 256
    assert (spread == a).all()


FLOATS = """
    HCL_INPUT(A, hcl_float(32), 2, 3, 4);
    HCL_COMPUTE(B, hcl_float(32), (i, 2)) { HCL_YIELD(sum((r, 3), (c, 4), A[i][r][c])); }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(in_order) { hcl_reorder(B, "r", "c", "i"); hcl_split(B, "c", 3); }
    HCL_SCHEDULE(first) { hcl_reassociate(B); hcl_reorder(B, "c", "r"); }
    HCL_SCHEDULE(last) { hcl_reorder(B, "c", "r"); hcl_reassociate(B); }
"""


def test_floats_are_summed_in_order_unless_reassociated(rng):
    gen = support.design(FLOATS)
    a = rng.normal(size=(2, 3, 4)).astype(np.float32)
    a[:, 0, 0], a[:, 1, 0] = 1e6, -1e6
    by_rows, by_columns = (
        np.add.accumulate(terms.reshape(2, 12), axis=1)[:, -1] for terms in (a, a.swapaxes(1, 2))
    )
    assert (by_rows != by_columns).any()
    for schedule, expected in [("in_order", by_rows), ("first", by_columns), ("last", by_columns)]:
        assert (gen.run("sim", {"A": a}, "B", "--schedule", schedule) == expected).all()


def test_reassociating_integers_gets_a_notice():
    done = scheduled(POINTWISE, ["hcl_reassociate(B);"]).check()
    assert "note: hcl_reassociate has no effect: 'B' has no float reduction" in done.stderr


SEARCH = """
    HCL_INPUT(A, hcl_int(8), 11);
    HCL_TENSOR(B, hcl_int(8), 11);
    HCL_STAGE(copy) {
        HCL_FOR((i, 10, -1, -2)) {
            HCL_IF(A[i] < 0) { HCL_BREAK(); }
            HCL_DO(B[i] = A[i]);
        }
    }
    HCL_OUTPUT(B);
"""
SPLITS = [f'hcl_split(copy, "i", 4); {then}' for then in ["", 'hcl_unroll(copy, "ii");']]


@pytest.mark.parametrize("schedule", SPLITS)
def test_a_break_leaves_both_parts_of_a_loop_that_counts_down(schedule):
    gen = scheduled(SEARCH, SPLITS)
    for stop in (8, 2, 1):
        a = np.where(np.arange(11) == stop, -1, np.arange(11) + 1)
        expected = [v if i % 2 == 0 and (i > stop or stop == 1) else 0 for i, v in enumerate(a)]
        assert gen.run("sim", {"A": a}, "B", *chosen(SPLITS, schedule)).tolist() == expected


def test_a_name_means_every_such_loop_and_a_number_picks_one():
    algorithm = """
        HCL_INPUT(A, hcl_int(8), 6);
        HCL_COMPUTE(B, hcl_int(16), (i, 2)) {
            HCL_YIELD(sum((r, 4), A[i + r]) * sum((r, 6), A[r]));
        }
        HCL_OUTPUT(B);
    """
    gen = scheduled(algorithm, ['hcl_split(B, "r", 2);', 'hcl_split(B, "r#2", 2);'])
    assert outline(gen.ir("--schedule", "s0", after="loops")) == "i:2(ro:2(ri:2) ro:3(ri:2))"
    assert outline(gen.ir("--schedule", "s1", after="loops")) == "i:2(r:4 ro:3(ri:2))"


# ---- Replicated units ----

UNITS = [
    'hcl_parallel(B, "y", .factor = 4);',
    'hcl_parallel(B, "x", .factor = 5);',
    'hcl_parallel(B, "y");',
]


def test_units_share_their_inner_loops():
    text = scheduled(POINTWISE, UNITS).ir("--schedule", "s0", after="unroll")
    assert outline(text) == "y:1(x:10) x:10"
    assert [part.count("B[") for part in text.split("for x")[1:]] == [4, 2]


def test_units_of_an_innermost_loop_are_copies_of_its_body():
    text = scheduled(POINTWISE, UNITS).ir("--schedule", "s1", after="unroll")
    assert outline(text) == "y:6(x:2)" and text.count("B[") == 5


def test_without_a_factor_a_parallel_loop_stays_serial_with_a_notice():
    gen = scheduled(POINTWISE, UNITS)
    note = f"gen.c:{gen.line_of(UNITS[2])}: note: 'y' of 'B' stays serial on an FPGA"
    assert note in gen.check("sim", "--schedule", "s2").stderr
    assert gen.ir("--schedule", "s2") == gen.ir("--schedule", "none")


def test_units_that_cannot_run_in_step_say_so():
    done = scheduled(IMPERFECT, REWRITES).check("sim", *chosen(REWRITES, REWRITES[-1]))
    assert "note: the units of 'i' take turns in loop 'j'" in done.stderr


# ---- Modules, names and several schedules ----

MODULE = """
    HCL_INPUT(X, hcl_int(16), 2, 24);
    HCL_DEF(g, hcl_void) {
        HCL_ARG(a, hcl_int(16), 24);
        HCL_ARG(b, hcl_int(32), 24);
        HCL_FOR((i, 24)) { HCL_DO(b[i] = 5 * a[i]); }
    }
    HCL_TENSOR(Y, hcl_int(32), 2, 24);
    HCL_STAGE(both) { HCL_DO(g(X[1], Y[0])); HCL_DO(g(X[0], Y[1])); }
    HCL_OUTPUT(Y);
    HCL_SCHEDULE(split) { hcl_split(g, "i", 4); hcl_pipeline(g, "ii"); }
    HCL_SCHEDULE(inlined) { hcl_parallel(g, "i", .factor = 3); hcl_inline(g); }
"""


def test_a_module_is_scheduled_once_for_all_its_calls(rng):
    gen, x = support.design(MODULE), rng.integers(-(2**15), 2**15, (2, 24))
    assert (gen.run("sim", {"X": x}, "Y") == 5 * x[::-1]).all()
    module = re.search(r"(?ms)^(static )?void g\(.*?^}", gen.kernel()).group()
    assert "io" in module and "ii" in module and "#pragma HLS pipeline" in module


def test_an_inlined_module_keeps_its_units(rng):
    gen, x = support.design(MODULE), rng.integers(-(2**15), 2**15, (2, 24))
    assert (gen.run("sim", {"X": x}, "Y", "--schedule", "inlined") == 5 * x[::-1]).all()
    assert outline(gen.ir("--schedule", "inlined")) == "i:8 i:8"


def test_of_two_stages_with_one_name_only_the_one_meant_changes(rng):
    step = """static hcl_tensor make_step(hcl_tensor X, int scale, int offset) {
        HCL_BIND(X, scale, offset);
        HCL_COMPUTE(step, hcl_int(32), (y, 4), (x, 5)) { HCL_YIELD(scale * X[y][x] + offset); }
        return step;
    }"""
    body = """
        HCL_INPUT(X, hcl_int(16), 4, 5);
        hcl_tensor U = make_step(X, 1, 3), V = make_step(X, 2, 0);
        HCL_BIND(U, V);
        HCL_COMPUTE(Y, hcl_int(32), (i, 4), (j, 5)) { HCL_YIELD(U[i][j] - V[i][j]); }
        HCL_OUTPUT(Y);
        HCL_SCHEDULE(swap) { hcl_reorder(U, "x", "y"); }
    """
    gen, x = support.design(body, before=step), rng.integers(-999, 999, (4, 5))
    assert (gen.run("sim", {"X": x}, "Y") == 3 - x).all()
    assert outline(gen.ir(after="loops")) == "x:5(y:4) y:4(x:5) i:4(j:5)"
    assert {"step", "step_1"} <= set(re.findall(r"(\w+)\[4\]\[5\];", gen.kernel()))


def test_one_schedule_leaves_no_trace_in_the_next(tmp_path):
    source = f"""{support.PRELUDE}
    static void body(void *user) {{
        (void)user;
        HCL_INPUT(X, hcl_int(32), 6, 10);
        HCL_COMPUTE(Y, hcl_int(32), (y, 6), (x, 10)) {{ HCL_YIELD(7 * X[y][x] - 1); }}
        HCL_OUTPUT(Y);
        HCL_SCHEDULE(a) {{ hcl_split(Y, "x", 5); }}
        HCL_SCHEDULE(b) {{ hcl_reorder(Y, "x", "y"); }}
    }}
    int main(int argc, char **argv) {{
        int status = 0;
        for (int i = 1; i < argc; i += 2) {{
            hcl_build_options options = {{.schedule = argv[i]}};
            hcl_design *design = hcl_build("two", body, &options);
            status |= hcl_emit(design, argv[i + 1], NULL);
            hcl_free(design);
        }}
        return status;
    }}"""
    program = support.compile_program(source)
    support.succeed(program, "a", "first", "b", "between", "a", "again", cwd=tmp_path)
    support.succeed(program, "b", "alone", cwd=tmp_path)
    text = {path.parent.name: path.read_text() for path in tmp_path.glob("*/kernel.cpp")}
    assert text["first"] == text["again"] != text["between"] == text["alone"]


# ---- The emitted kernel ----


def copies_of(algorithm, names, schedules):
    """The algorithm once for each schedule, with these names numbered; and one schedule."""

    def numbered(text, i):
        return re.sub(rf"\b({'|'.join(names)})\b", rf"\g<1>{i}", text)

    lines = algorithm.strip().splitlines()
    inputs = [line for line in lines if "HCL_INPUT" in line]
    rest = "\n".join(line for line in lines if line not in inputs)
    body = "\n".join([*inputs, *(numbered(rest, i) for i in range(len(schedules)))])
    return scheduled(body, [" ".join(numbered(text, i) for i, text in enumerate(schedules))])


@pytest.mark.parametrize(
    ("algorithm", "names", "schedules"),
    [
        (POINTWISE, ["B"], [*SHAPES, *UNITS]),
        (CONVOLUTION, ["Y"], list(ORDERS)[1::3]),
        (IMPERFECT, ["B", "C", "rows"], REWRITES),
    ],
    ids=["pointwise", "convolution", "imperfect"],
)
def test_the_emitted_kernel_agrees(algorithm, names, schedules):
    copies_of(algorithm, names, schedules).check("sw_emu")
