"""hcl_inline, of computes and of modules."""

import numpy as np
import pytest

import support

RICH = """
    HCL_INPUT(A, hcl_int(8), 12);
    HCL_DEF(first_over, hcl_int(8)) {
        HCL_ARG(a, hcl_int(8), 12);
        HCL_ARG(limit, hcl_int(8));
        HCL_FOR((k, 12)) { HCL_IF(a[k] > limit) { HCL_RETURN(k); } }
        HCL_RETURN(-1);
    }
    HCL_COMPUTE(P, hcl_int(6), (i, 10)) {
        HCL_TENSOR(seen, hcl_int(8), 2);
        HCL_LET(v, A[i] + sum((r, 3), A[i + r]));
        HCL_DO(seen[i % 2] = first_over(A, A[i]));
        HCL_IF(v > 0) { HCL_YIELD(v + seen[0]); }
        HCL_ELSE { HCL_YIELD(i - seen[1]); }
    }
    HCL_COMPUTE(Q, hcl_uint(4), (i, 10)) { HCL_YIELD(i); }
    HCL_COMPUTE(B, hcl_int(16), (x, 12)) {
        HCL_YIELD(x >= 1 && x <= 10 ? P[x - 1] * P[x - 1] + P[Q[10 - x]] : 7);
    }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(stages) { hcl_inline(P); hcl_inline(Q); }
    HCL_SCHEDULE(all) { hcl_inline(first_over); hcl_inline(Q); hcl_inline(P); }
    HCL_SCHEDULE(module_last) { hcl_inline(P); hcl_inline(first_over); }
"""


@pytest.mark.parametrize("schedule", ["stages", "all", "module_last"])
def test_any_body_is_inlined_under_its_guard_and_still_narrows(rng, schedule):
    gen = support.design(RICH)
    a = rng.integers(-128, 128, 12).tolist()
    p = []
    for i in range(10):
        seen = [0, 0]
        seen[i % 2] = next((k for k in range(12) if a[k] > a[i]), -1)
        v = a[i] + sum(a[i : i + 3])
        p.append(support.wrap(v + seen[0] if v > 0 else i - seen[1], 6))
    expected = [p[x - 1] ** 2 + p[10 - x] if 1 <= x <= 10 else 7 for x in range(12)]
    assert gen.run("sim", {"A": a}, "B", "--schedule", schedule).tolist() == expected
    text = gen.ir("--schedule", schedule)
    assert "P[" not in text
    assert ("def first_over" in text) == (schedule == "stages")


def test_a_slice_is_computed_for_the_module_that_reads_it(rng):
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(8), 3, 4);
        HCL_DEF(total, hcl_uint(12)) { HCL_ARG(a, hcl_uint(8), 4); HCL_RETURN(sum((k, 4), a[k])); }
        HCL_COMPUTE(P, hcl_uint(8), (y, 3), (x, 4)) { HCL_YIELD(A[y][x] * 3); }
        HCL_COMPUTE(B, hcl_uint(12), (y, 3)) { HCL_YIELD(total(P[2 - y])); }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(s) { hcl_inline(P); }
    """)
    a = rng.integers(0, 256, (3, 4))
    assert (gen.run("sim", {"A": a}, "B") == (a * 3 % 256).sum(axis=1)[::-1]).all()
    assert "[3][4]" not in gen.ir().split("def gen")[1].split("\n", 1)[1]


def test_a_module_takes_its_arguments_once_and_keeps_its_directives(rng):
    gen = support.design("""
        HCL_INPUT(T, hcl_int(16), 4, 4);
        HCL_DEF(bump, hcl_void) {
            HCL_ARG(row, hcl_int(16), 4);
            HCL_ARG(step, hcl_int(16));
            HCL_FOR((j, 4)) { HCL_DO(row[j] += step + 1); }
        }
        HCL_STAGE(update) { HCL_FOR((t, 3)) { HCL_DO(bump(T[T[0][0] & 3], T[0][1])); } }
        HCL_OUTPUT(T);
        HCL_SCHEDULE(s) { hcl_pipeline(bump, "j"); hcl_inline(bump); }
    """)
    t = rng.integers(0, 100, (4, 4))
    t[0][0] = 4
    expected = t.copy()
    for _ in range(3):
        expected[expected[0][0] & 3] += expected[0][1] + 1
    assert (gen.run("sim", {"T": t}, "T") == expected).all()
    assert "bump(" not in gen.ir()
    assert "pipeline" in gen.ir()


CHAIN = """
    HCL_PARAM(LINKS, 1000);
    HCL_PARAM(REACH, 0);
    HCL_INPUT(A, hcl_uint(16), 64);
    hcl_tensor last = A;
    for (int n = 0; n < LINKS; n++) {
        hcl_tensor before = last;
        HCL_SCOPE {
            HCL_BIND(before, n);
            HCL_COMPUTE(link, hcl_uint(16), (i, 64)) {
                HCL_YIELD(before[i] * before[(i + REACH) % 64] + n);
            }
            last = link;
        }
        if (n < LINKS - 1)
            hcl_inline(last);
    }
    HCL_OUTPUT(last);
    hcl_name(last, "B");
""".replace("before[(i + REACH) % 64]", "(REACH ? before[(i + 1) % 64] : before[i])")


def test_a_long_chain_is_copied_once(rng):
    gen = support.design(CHAIN)
    expected = a = rng.integers(0, 2**16, 64)
    for n in range(1000):
        expected = (expected * expected + n) % 2**16
    assert (gen.run("sim", {"A": a}, "B") == expected).all()
    assert gen.ir().count("\n") < 1100


def test_code_that_would_grow_without_bound_is_refused():
    gen = support.design(CHAIN)
    gen.refuses("emit", "LINKS=40", "REACH=1", words="makes over 1000000 operations")
    gen.refuses("emit", "LINKS=2100", at="hcl_inline", words="chain of inlined stages is too long")


REFUSED = """
    HCL_INPUT(A, hcl_int(8), 4);
    HCL_DEF(noisy, hcl_int(8)) { HCL_ARG(a, hcl_int(8)); HCL_PRINT("%d", a); HCL_RETURN(a); }
    HCL_DEF(pick, hcl_int(8)) { HCL_ARG(row, hcl_int(8), 4); HCL_RETURN(sum((k, 4), row[k])); }
    HCL_TENSOR(T, hcl_int(8), 4);
    HCL_COMPUTE(early, hcl_int(8), (i, 4)) { HCL_YIELD(T[i] + 1); }
    HCL_COMPUTE(relay, hcl_int(8), (i, 4)) { HCL_YIELD(early[i]); }
    HCL_COMPUTE(edited, hcl_int(8), (i, 4)) { HCL_YIELD(A[i]); }
    HCL_COMPUTE(loud, hcl_int(8), (i, 4)) { HCL_YIELD(noisy(A[i])); }
    HCL_COMPUTE(plain, hcl_int(8), (i, 4)) { HCL_YIELD(pick(A) + i); }
    HCL_STAGE(change) {
        HCL_DO(edited[0] = 1);
        HCL_FOR((i, 4)) {
            HCL_LET(v, relay[3 - i]);
            HCL_DO(T[i] = v);
        }
    }
    HCL_COMPUTE(B, hcl_int(8), (i, 4)) { HCL_YIELD(T[i] + edited[i] + loud[i] + plain[i]); }
    HCL_OUTPUT(B);
    HCL_SCHEDULE(legal) { hcl_inline(early); }
    HCL_SCHEDULE(stale) { hcl_inline(early); hcl_inline(relay); }
    HCL_SCHEDULE(stale_in_turn) { hcl_inline(early); hcl_unroll(B, "i"); hcl_inline(relay); }
    HCL_SCHEDULE(written) { hcl_inline(edited); }
    HCL_SCHEDULE(prints) { hcl_inline(loud); }
    HCL_SCHEDULE(output) { hcl_inline(B); }
    HCL_SCHEDULE(loop) { hcl_pipeline(plain, "i"); hcl_inline(plain); }
    HCL_SCHEDULE(memory) { hcl_inline(plain); hcl_partition(plain, 0); }
    HCL_SCHEDULE(module) { hcl_inline(pick); hcl_unroll(pick, "k"); }
"""


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("stale", ["'early'", "it reads 'T', which line"]),
        ("stale_in_turn", ["'relay'", "it reads 'T', which line"]),
        ("written", ["'edited'", "writes to it"]),
        ("prints", ["'loud'", "it prints"]),
        ("output", ["'B'", "it is an output"]),
        ("loop", ["'plain'", "hcl_pipeline at line"]),
        ("memory", ["'plain'", "hcl_partition at line"]),
        ("module", ["'pick'", "hcl_unroll at line"]),
    ],
)
def test_refusals(schedule, words):
    gen = support.design(REFUSED)
    gen.refuses("emit", "--schedule", schedule, at=f"HCL_SCHEDULE({schedule})", words=words)


def test_a_write_after_the_last_reader_does_not_matter():
    gen = support.design(REFUSED)
    a = np.array([1, 2, 3, 4])
    assert gen.run("sim", {"A": a}, "B").tolist() == [13, 16, 19, 22]
