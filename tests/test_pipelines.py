"""hcl_pipeline: the nest that it flattens, and the interval that it reaches or is refused."""

import re

import numpy as np
import pytest

import support


def loops(text):
    """Each loop's counter and marks, in order."""
    return [name + marks for name, marks in re.findall(r"for (\w+)\S* in \[.*?\)(.*):", text)]


def pipelines(text):
    return [loop for loop in loops(text) if "pipeline" in loop]


# ---- Nests ----

NESTS = """
    HCL_INPUT(A, hcl_int(8), 3, 4, 5);
    HCL_INPUT(n, hcl_uint(2));
    HCL_COMPUTE(perfect, hcl_int(10), (c, 3), (y, 4), (x, 5)) { HCL_YIELD(A[c][y][x] + y); }
    HCL_COMPUTE(imperfect, hcl_int(12), (c, 3), (y, 4)) { HCL_YIELD(sum((x, 5), A[c][y][x])); }
    HCL_TENSOR(B, hcl_int(12), 4, 5);
    HCL_STAGE(triangle) { HCL_FOR((y, 4), (x, y + 1)) { HCL_DO(B[y][x] += A[0][y][x]); } }
    HCL_STAGE(counted) { HCL_FOR((y, 4), (x, n)) { HCL_DO(B[y][x] += n); } }
    HCL_STAGE(early) {
        HCL_FOR((y, 4)) {
            HCL_FOR((x, 5)) { HCL_IF(A[1][y][x] < 0) { HCL_BREAK(); } HCL_DO(B[y][x] += 1); }
        }
    }
    HCL_TENSOR(C, hcl_int(12), 4, 5);
    HCL_STAGE(named) {
        HCL_FOR((y, 4)) {
            HCL_LET(row, (3 * y + 1) % 4);
            HCL_FOR((x, 5)) { HCL_DO(C[y][x] = A[2][row][x] + row); }
        }
    }
    HCL_COMPUTE(P, hcl_int(12), (y, 4)) { HCL_YIELD(A[0][y][0] * 3); }
    HCL_COMPUTE(Q, hcl_int(16), (y, 4), (x, 5)) { HCL_YIELD(P[y] + C[y][x]); }
    HCL_OUTPUT(perfect, imperfect, B, Q);
    HCL_SCHEDULE(whole) { hcl_pipeline(perfect, "x"); }
    HCL_SCHEDULE(middle) { hcl_pipeline(perfect, "y", .ii = 5); }
    HCL_SCHEDULE(sums) { hcl_pipeline(imperfect, "x"); }
    HCL_SCHEDULE(fused_sums) { hcl_fuse(imperfect, "y", "x"); hcl_pipeline(imperfect, "yx"); }
    HCL_SCHEDULE(moved) { hcl_fuse(Q, "y", "x"); hcl_compute_at(P, Q, "yx");
        hcl_pipeline(Q, "yx"); }
    HCL_SCHEDULE(run_time) { hcl_pipeline(counted, "x"); }
    HCL_SCHEDULE(varying) { hcl_pipeline(triangle, "x"); }
    HCL_SCHEDULE(leaving) { hcl_pipeline(early, "x"); }
    HCL_SCHEDULE(lets) { hcl_pipeline(named, "x"); }
    HCL_SCHEDULE(tail) { hcl_split(perfect, "x", 2); hcl_pipeline(perfect, "xi"); }
"""


@pytest.mark.parametrize(
    ("schedule", "stage", "expected"),
    [
        ("whole", "perfect", ["c", "y joined", "x joined pipeline"]),
        ("middle", "perfect", ["c", "y joined pipeline(5)"]),
        ("tail", "perfect", ["c", "y joined", "xo joined", "xi joined pipeline"]),
        ("sums", "imperfect", ["c", "y", "x pipeline"]),
        ("fused_sums", "imperfect", ["c", "y as yx joined", "x joined pipeline"]),
        ("moved", "Q", ["y as yx", "x joined pipeline"]),
        ("run_time", "counted", ["y", "x joined pipeline"]),
        ("varying", "triangle", ["y", "x pipeline"]),
        ("leaving", "early", ["y", "x pipeline"]),
        ("lets", "named", ["y", "x joined pipeline"]),
    ],
)
def test_the_perfect_nest_around_a_pipeline_is_flattened(schedule, stage, expected):
    gen = support.design(NESTS)
    text = gen.ir("--schedule", schedule, after="nests")
    own = re.search(rf"stage {stage}:\n((?:    .*\n)+)", text)[1]
    assert loops(own) == expected
    assert "/" not in own
    gen.check("sim", "--schedule", schedule)


def test_a_flattened_nest_compiles():
    support.design(NESTS).check("sw_emu", "--schedule", "fused_sums")


BETWEEN = """
    HCL_INPUT(A, hcl_int(8), 4, 6);
    HCL_INPUT(n, hcl_uint(2));
    HCL_COMPUTE(V, hcl_int(8), (y, 4)) { HCL_YIELD(A[y][0] + 1); }
    HCL_COMPUTE(R, hcl_int(8), (y, 4)) { HCL_YIELD(A[y][1] + 1); }
    HCL_COMPUTE(Z, hcl_int(12), (y, 4), (x, 4)) { HCL_YIELD(V[y] + x); }
    HCL_STAGE(some) { HCL_FOR((y, 4), (x, n)) { HCL_DO(Z[y][x] += R[y]); } }
    HCL_COMPUTE(W, hcl_int(9), (y, 3), (x, 5)) { HCL_YIELD(A[y][x] + A[y + 1][x + 1]); }
    HCL_OUTPUT(Z, W);
    HCL_SCHEDULE(popped) { hcl_stream(V); hcl_fuse(Z, "y", "x"); hcl_pipeline(Z, "yx", .ii = 1); }
    HCL_SCHEDULE(maybe_empty) { hcl_stream(R); hcl_fuse(some, "y", "x"); }
    HCL_SCHEDULE(guarded) { hcl_fuse(W, "y", "x"); hcl_reuse_at(A, W, "yx"); }
    HCL_SCHEDULE(beside) { hcl_fuse(W, "y", "x"); hcl_reuse_at(A, W, "yx"); hcl_pipeline(W, "yx"); }
"""


@pytest.mark.parametrize("schedule", ["popped", "maybe_empty", "guarded"])
def test_what_a_later_request_puts_between_fused_loops_moves_inside(rng, schedule):
    gen = support.design(BETWEEN)
    assert re.search(r"as yx:\n +for x .* joined", gen.ir("--schedule", schedule))
    a = rng.integers(-100, 100, (4, 6))
    for n in [0, 3]:
        z, w = gen.run("sim", {"A": a, "n": np.array(n)}, ["Z", "W"], "--schedule", schedule)
        assert (z == a[:, :1] + 1 + np.arange(4) + (a[:, 1:2] + 1) * (np.arange(4) < n)).all()
        assert (w == a[:-1, :-1] + a[1:, 1:]).all()


def test_fused_loops_that_must_stay_nested_are_noted():
    said = support.design(BETWEEN).check("sim", "--schedule", "beside").stderr
    assert "fused as 'yx' stay nested: another loop stands beside the pipelined one" in said


def test_a_nest_stays_apart_where_flattening_would_slow_it():
    gen = support.design("""
        HCL_PARAM(N, 4);
        HCL_PARAM(II, 0);
        HCL_INPUT(A, hcl_float(32), 20, N);
        HCL_TENSOR(total, hcl_float(32), N);
        HCL_STAGE(add) { HCL_FOR((k, 20), (j, N)) { HCL_DO(total[j] += A[k][j]); } }
        HCL_COMPUTE(B, hcl_float(32), (j, N)) { HCL_YIELD(total[j]); }
        HCL_STAGE(again) { HCL_FOR((k, 20), (j, N)) { HCL_DO(B[j] += A[k][j]); } }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(on_chip) { hcl_pipeline(add, "j", .ii = II); }
        HCL_SCHEDULE(off_chip) { hcl_pipeline(again, "j"); }
    """)
    # A read, an addition and a write take 9 cycles, and a column's turn comes every N iterations.
    assert "j pipeline(1)" in loops(gen.ir("N=8", "II=1"))
    assert "j joined pipeline(1)" in loops(gen.ir("N=9", "II=1"))
    assert "j joined pipeline(2)" in loops(gen.ir("N=5", "II=2"))
    # With none stated, the cycles lost are weighed against those of filling the pipeline anew.
    assert "j joined pipeline interval(3)" in loops(gen.ir("N=3"))
    assert "j pipeline" in loops(gen.ir("N=32", "--schedule", "off_chip"))


# ---- Intervals ----

LIMITS = """
    HCL_PARAM(II, 0);
    HCL_INPUT(A, hcl_int(16), 32, 32);
    HCL_INPUT(F, hcl_float(32), 32);
    HCL_COMPUTE(T, hcl_int(16), (y, 32), (x, 32)) { HCL_YIELD(A[y][x] + 1); }
    HCL_COMPUTE(column, hcl_int(20), (x, 32)) { HCL_YIELD(sum((k, 6), T[k][x])); }
    HCL_COMPUTE(taps, hcl_int(20), (x, 30)) { HCL_YIELD(sum((k, 3), A[0][x + k])); }
    HCL_COMPUTE(words, hcl_int(20), (x, 8)) { HCL_YIELD(sum((k, 4), A[1][4 * x + k])); }
    HCL_COMPUTE(choice, hcl_int(20), (x, 32)) { HCL_YIELD(x < 9 ? A[2][x] : A[5][x]); }
    HCL_COMPUTE(spread, hcl_int(16), (k, 3), (x, 32)) { HCL_YIELD(x + k); }
    HCL_COMPUTE(exact, hcl_int(24), (i, 1)) { HCL_YIELD(sum((k, 32), A[3][k])); }
    HCL_COMPUTE(real, hcl_float(32), (i, 1)) { HCL_YIELD(sum((k, 32), F[k])); }
    HCL_TENSOR(G, hcl_float(32), 35);
    HCL_STAGE(lagged) { HCL_FOR((i, 32)) { HCL_DO(G[i + 3] = G[i] + F[i]); } }
    HCL_TENSOR(bins, hcl_uint(8), 16);
    HCL_STAGE(count) { HCL_FOR((i, 32)) { HCL_DO(bins[A[4][i] & 15] += 1); } }
    HCL_TENSOR(prefix, hcl_int(16), 32);
    HCL_STAGE(scan) { HCL_FOR((i, 1, 32)) { HCL_DO(prefix[i] = prefix[i - 1] + A[6][i]); } }
    HCL_VAR(left, hcl_float(32), 100);
    HCL_VAR(steps, hcl_uint(8), 0);
    HCL_STAGE(search) {
        HCL_FOR((i, 32)) { HCL_IF(F[i] * left > 3) { HCL_BREAK(); } HCL_DO(steps += 1); }
    }
    HCL_DEF(halve, hcl_float(32)) { HCL_ARG(v, hcl_float(32)); HCL_RETURN(v * 0.5); }
    HCL_STAGE(shrink) { HCL_WHILE(left > 1) { HCL_DO(left = halve(left)); } }
    HCL_COMPUTE(rest, hcl_float(32), (i, 16)) { HCL_YIELD(G[i] + bins[i] + steps + left); }
    HCL_OUTPUT(column, taps, words, choice, spread, exact, real, prefix, rest);
    HCL_SCHEDULE(ram) { hcl_pipeline(column, "x", .ii = II); }
    HCL_SCHEDULE(banks) { hcl_pipeline(column, "x", .ii = II); hcl_partition(T, 0, .cyclic = 3); }
    HCL_SCHEDULE(blocks) { hcl_pipeline(column, "x", .ii = II); hcl_partition(T, 0, .block = 8); }
    HCL_SCHEDULE(other_dim) { hcl_pipeline(column, "x", .ii = II); hcl_partition(T, 1); }
    HCL_SCHEDULE(port) { hcl_pipeline(taps, "x", .ii = II); }
    HCL_SCHEDULE(window) { hcl_pipeline(taps, "x", .ii = II); hcl_reuse_at(A, taps, "x"); }
    HCL_SCHEDULE(word) { hcl_pipeline(words, "x", .ii = II); }
    HCL_SCHEDULE(either) { hcl_pipeline(choice, "x", .ii = II); }
    HCL_SCHEDULE(writes) { hcl_reorder(spread, "x", "k"); hcl_pipeline(spread, "x", .ii = II); }
    HCL_SCHEDULE(ports) { hcl_reorder(spread, "x", "k"); hcl_pipeline(spread, "x", .ii = II);
        hcl_partition(spread, 0); }
    HCL_SCHEDULE(integer_sum) { hcl_pipeline(exact, "k", .ii = II); }
    HCL_SCHEDULE(float_sum) { hcl_pipeline(real, "k", .ii = II); }
    HCL_SCHEDULE(distance) { hcl_pipeline(lagged, "i", .ii = II); }
    HCL_SCHEDULE(histogram) { hcl_pipeline(count, "i", .ii = II); }
    HCL_SCHEDULE(registers) { hcl_pipeline(count, "i", .ii = II); hcl_partition(bins, 0); }
    HCL_SCHEDULE(off_chip) { hcl_pipeline(scan, "i", .ii = II); }
    HCL_SCHEDULE(call) { hcl_pipeline(shrink, "while", .ii = II); }
    HCL_SCHEDULE(exit) { hcl_pipeline(search, "i", .ii = II); }
"""


@pytest.mark.parametrize(
    "schedule", ["banks", "window", "word", "either", "ports", "integer_sum", "registers"]
)
def test_an_interval_of_one_is_met(schedule):
    gen = support.design(LIMITS)
    assert "pipeline(1)" in gen.ir("--schedule", schedule, "II=1")
    assert "interval" not in gen.ir("--schedule", schedule)


# At 300 MHz a float addition takes 7 cycles, a product 5, and a RAM's read and write 1 each.
@pytest.mark.parametrize(
    ("schedule", "least", "words"),
    [
        ("ram", 3, ["6 accesses to one bank of 'T'", "hcl_partition"]),
        ("blocks", 2, ["4 accesses to one bank of 'T'"]),
        ("other_dim", 3, ["6 accesses to one bank of 'T'"]),
        ("port", 3, ["reads the argument 'A' 3 times", "hcl_reuse_at"]),
        ("writes", 3, ["writes the argument 'spread' 3 times"]),
        ("float_sum", 7, ["recurrence", "7 cycles at distance 1", "float '+'", "hcl_reassociate"]),
        ("distance", 3, ["recurrence through 'G' takes 9 cycles at distance 3"]),
        ("histogram", 2, ["recurrence through 'bins'", "in registers"]),
        ("off_chip", 65, ["recurrence through 'prefix'", "hcl_buffer_at"]),
        ("call", 5, ["recurrence through 'left'", "the float '*'"]),
        ("exit", 7, ["its exit test", "float '*'"]),
    ],
)
def test_a_stated_interval_is_met_or_refused_with_its_limit(schedule, least, words):
    gen = support.design(LIMITS)
    assert f"pipeline interval({least})" in gen.ir("--schedule", schedule)
    assert f"pipeline({least})" in gen.ir("--schedule", schedule, f"II={least}")
    words = [f"cannot reach .ii = {least - 1}", f"give .ii = {least}", *words]
    args = ["--schedule", schedule, f"II={least - 1}"]
    gen.refuses("emit", *args, at=f"HCL_SCHEDULE({schedule})", words=words)


WEIGHTS = """
    HCL_INPUT(A, hcl_int(8), 8, 40);
    HCL_INPUT(K, hcl_int(8), 3, 3, 3);
    HCL_COMPUTE(T, hcl_int(8), (k, 5)) { HCL_YIELD(A[0][k]); }
    HCL_COMPUTE(B, hcl_int(20), (o, 3), (y, 6), (x, 38)) {
        HCL_YIELD(sum((r, 3), (c, 3), A[y + r][x + c] * K[o][r][c]));
    }
    HCL_COMPUTE(C, hcl_int(20), (o, 4), (x, 40)) {
        HCL_YIELD(sum((k, 5), T[k] * x) + (o > 0 ? sum((r, 3), K[o - 1][r][0]) : 0));
    }
    HCL_STAGE(repeat) {
        HCL_FOR((t, 2)) {
            HCL_STAGE(fold) { HCL_FOR((x, 40)) { HCL_DO(C[t][x] += C[t][3]); } }
        }
    }
    HCL_OUTPUT(B, C);
    HCL_SCHEDULE(s) {
        hcl_reuse_at(hcl_reuse_at(A, B, "y"), B, "x");
        hcl_pipeline(B, "x", .ii = 1);
        hcl_pipeline(C, "x", .ii = 1);
        hcl_pipeline(hcl_find_stage("repeat.fold"), "x", .ii = 100);
    }
"""


def test_weights_are_read_before_the_pipeline_that_does_not_move_them(rng):
    gen = support.design(WEIGHTS)
    assert loops(gen.ir())[1:] == [
        *["o", "y", "x joined pipeline(1)"],
        *["o", "x pipeline(1)"],
        *["t", "x joined pipeline(100)"],
    ]
    a, k = rng.integers(-128, 128, (8, 40)), rng.integers(-128, 128, (3, 3, 3))
    b = np.einsum("yxrc,orc->oyx", np.lib.stride_tricks.sliding_window_view(a, (3, 3)), k)
    c = a[0, :5].sum() * np.arange(40) + np.append(0, k[:, :, 0].sum(axis=1))[:, None]
    for t, x in np.ndindex(2, 40):
        c[t, x] += c[t, 3]
    for mode in ["sim", "sw_emu"]:
        results = gen.run(mode, {"A": a, "K": k}, ["B", "C"])
        assert (results[0] == b).all()
        assert (results[1] == c).all()


def test_a_slower_clock_shortens_a_recurrence():
    text = support.design(LIMITS).ir("--schedule", "float_sum", "--platform", "zc706")
    assert "interval(4)" in text


def test_a_fifo_moves_one_word_a_cycle():
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(8), 4, 3, 256);
        HCL_COMPUTE(P, hcl_uint(9), (i, 4), (j, 3), (k, 256)) { HCL_YIELD(A[i][j][k] + 1); }
        HCL_COMPUTE(B, hcl_uint(16), (i, 4)) { HCL_YIELD(sum((j, 3), (k, 256), P[i][j][k])); }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(s) { hcl_stream(P); hcl_pipeline(B, "i", .ii = 1); }
    """)
    gen.refuses("emit", at="hcl_pipeline", words=["reads the FIFO 'P_fifo'", "one word a cycle"])


# ---- The generators keep the promises of their comments ----


def with_every_interval_one(name):
    """The generator, with .ii = 1 stated for each of its pipelines."""
    source = (support.ROOT / "generators" / name).read_text()
    source = re.sub(r'(hcl_pipeline\(\w+, "\w+")\)', r"\1, .ii = 1)", source)
    return support.Generator(source, name)


def layouts(text, name):
    return re.findall(rf"alloc {name}\S*: [^\[\n]*(.*)", text)


def test_edges_takes_a_pixel_a_cycle():
    text = with_every_interval_one("edges.c").ir()
    assert pipelines(text) == ["x joined pipeline(1)"] * 2
    assert layouts(text, r"\w+_lines") == [
        f"[2][{width}] complete(dim 0, 2 banks)" for width in (1024, 1022)
    ]
    assert (
        layouts(text, r"\w+_window")
        == ["[3][3] complete(dim 0, 3 banks) complete(dim 1, 3 banks)"] * 2
    )


def test_gemm_makes_eight_multiply_adds_a_cycle():
    gen = with_every_interval_one("gemm.c")
    text = gen.ir(after="intervals")
    banked = "[8][64] complete(dim 0, 8 banks)"
    assert layouts(text, "A_local") == [banked] * 2
    assert layouts(text, "B_local") == ["[64][64]"]
    bodies = re.findall(r"( +)for j\S* in \[0, 64\) joined pipeline\(1\):\n((?:\1 .*\n)+)", text)
    products = [body.count(" * B") for _, body in bodies if "A_local" in body]
    assert products
    assert set(products) == {8}
    gen.check("sim", "M=24", "N=16", "K=5")


def test_digits_compares_ten_samples_a_cycle():
    gen = with_every_interval_one("digits.c")
    text = gen.ir()
    assert "n pipeline(1)" in pipelines(text)
    assert layouts(text, "train_local") == ["[10][1800] complete(dim 0, 10 banks)"]
    assert layouts(text, "best") == ["[10][3] complete(dim 0, 10 banks) complete(dim 1, 3 banks)"]
    gen.check("sim", "TESTS=4", "SAMPLES=9")
