"""The operation scheduler: the intervals that Verilog is built with, and what it then computes."""

import re

import numpy as np
import pytest

import support

N = 200

LOOPS = """
    HCL_PARAM(II, 0);
    HCL_INPUT(A, hcl_uint(8), 200);
    HCL_INPUT(F, hcl_float(32), 200);
    HCL_COMPUTE(T, hcl_uint(8), (i, 200)) { HCL_YIELD(A[i]); }

    HCL_TENSOR(bins, hcl_uint(8), 4);
    HCL_STAGE(count) { HCL_FOR((i, 200)) { HCL_DO(bins[T[i] & 3] += 1); } }
    HCL_TENSOR(prefix, hcl_uint(16), 200);
    HCL_STAGE(scan) { HCL_FOR((i, 1, 200)) { HCL_DO(prefix[i] = prefix[i - 1] + T[i]); } }
    HCL_TENSOR(sides, hcl_uint(8), 2, 200);
    HCL_STAGE(part) {
        HCL_FOR((i, 200)) {
            HCL_IF(T[i] & 1) { HCL_DO(sides[0][i] = T[i]); }
            HCL_ELSE { HCL_DO(sides[1][199 - i] = T[i]); }
        }
    }
    HCL_COMPUTE(taps, hcl_uint(11), (i, 198)) { HCL_YIELD(sum((k, 3), T[i + k] << k)); }
    HCL_TENSOR(pairs, hcl_uint(8), 400);
    HCL_STAGE(twice) {
        HCL_FOR((i, 200)) { HCL_DO(pairs[2 * i] = T[i]); HCL_DO(pairs[2 * i + 1] = i); }
    }
    HCL_VAR(hash, hcl_uint(24), 1);
    HCL_STAGE(mix) {
        HCL_FOR((i, 200)) { HCL_DO(hash = max((hash + T[i]) * 77 ^ hash >> 3, hash - 9) + 1); }
    }
    HCL_COMPUTE(total, hcl_float(32), (j, 1)) { HCL_YIELD(sum((i, 200), F[i])); }
    HCL_DEF(find, hcl_int(9)) {
        HCL_ARG(row, hcl_uint(8), 200);
        HCL_FOR((i, 200)) { HCL_IF(row[i] > 250) { HCL_RETURN(i); } }
        HCL_RETURN(-1);
    }
    HCL_COMPUTE(rest, hcl_int(32), (i, 400)) {
        HCL_YIELD(i < 4 ? bins[i] : i == 4 ? hash : i == 5 ? find(T) : pairs[i]);
    }
    HCL_OUTPUT(prefix, sides, taps, total, rest);

    HCL_SCHEDULE(all) {
        hcl_pipeline(count, "i", .ii = 1);
        hcl_pipeline(scan, "i", .ii = 1);
        hcl_pipeline(part, "i", .ii = 1);
        hcl_partition(T, 0, .cyclic = 3);
        hcl_pipeline(taps, "i", .ii = 1);
        hcl_pipeline(twice, "i");
        hcl_pipeline(mix, "i", .ii = 1);
        hcl_pipeline(total, "i");
        hcl_pipeline(find, "i");
    }
    HCL_SCHEDULE(reads) { hcl_pipeline(taps, "i", .ii = II); }
    HCL_SCHEDULE(writes) { hcl_pipeline(twice, "i", .ii = II); }
    HCL_SCHEDULE(floats) { hcl_pipeline(total, "i", .ii = II); }
    HCL_SCHEDULE(exit) { hcl_pipeline(find, "i", .ii = II); }
    HCL_SCHEDULE(logic) { hcl_pipeline(mix, "i", .ii = II); }
"""


def test_pipelines_that_share_memories_with_themselves_equal_numpy(rng):
    a = rng.integers(0, 256, N)
    a[50:60], a[120] = 7, 255  # a run that meets one bin in every cycle
    f = rng.standard_normal(N).astype(np.float32)
    names = ["prefix", "sides", "taps", "total", "rest"]
    options = [*support.ECP5, "--stalls"]
    prefix, sides, taps, total, rest = support.design(LOOPS).run(
        "hw_emu", {"A": a, "F": f}, names, *options
    )
    state = 1
    for value in a.tolist():
        state = (max((state + value) * 77 ^ state >> 3, state - 9) + 1) % 2**24
    pairs = np.stack([a, np.arange(N)], axis=1).ravel()
    pairs[:6] = [*np.bincount(a & 3, minlength=4), state, np.argmax(a > 250)]
    assert (prefix == np.cumsum(a) - a[0]).all()
    assert (sides == [a * (a & 1), (a * (1 - (a & 1)))[::-1]]).all()
    assert (taps == a[:-2] + 2 * a[1:-1] + 4 * a[2:]).all()
    assert total[0] == np.cumsum(f)[-1]
    assert (rest == pairs).all()


# A float addition is a unit of 6 stages, and its sum takes a cycle to reach the register.
@pytest.mark.parametrize(
    ("schedule", "least", "words"),
    [
        ("reads", 2, ["3 reads of one bank of 'T', which has 2 read ports"]),
        ("writes", 2, ["2 writes to one bank of 'pairs', which has 1 write port"]),
        ("floats", 7, ["a recurrence", "7 cycles at distance 1", "float '+'"]),
        ("exit", 2, ["its exit test"]),
    ],
)
def test_a_stated_interval_is_built_or_refused_with_its_cause(schedule, least, words):
    gen, options = support.design(LOOPS), [*support.ECP5, "--schedule", schedule]
    assert f"pipeline({least})" in gen.ir(*options, f"II={least}")
    words = [f"cannot reach .ii = {least - 1}", f"give .ii = {least}", *words]
    gen.refuses("emit", *options, f"II={least - 1}", at=f"HCL_SCHEDULE({schedule})", words=words)


def test_slow_logic_costs_cycles_unless_the_interval_is_stated():
    gen, options = support.design(LOOPS), [*support.ICE40, "--schedule", "logic"]
    assert re.search(r"pipeline interval\([2-9]\)", gen.ir(*options))
    said = gen.check("sim", *options, "II=1").stderr
    assert (
        10 < int(re.search(r"keeps .ii = 1 only at a slower clock, of about (\d+)", said)[1]) < 90
    )


def test_a_return_leaves_a_vendors_pipeline_too():
    assert "pipeline" in support.design(LOOPS).ir("--schedule", "exit")


def test_a_longer_outer_gap_may_bring_two_accesses_nearer():
    gen = support.design("""
        HCL_TENSOR(T, hcl_int(16), 200);
        HCL_STAGE(s) {
            HCL_FOR((y, 6), (x, 8)) { HCL_DO(T[12 * y + x + 19] = T[12 * y + x] + 1); }
        }
        HCL_COMPUTE(B, hcl_int(16), (i, 200)) { HCL_YIELD(T[i]); }
        HCL_OUTPUT(B);
        HCL_SCHEDULE(p) { hcl_pipeline(s, "x"); }
    """)
    places = [12 * y + x for y in range(6) for x in range(8)]
    nearest = min(places.index(p + 19) - i for i, p in enumerate(places) if p + 19 in places)
    promised = re.search(r"ivdep safelen\((\d+)\) array\(T\)", gen.kernel("--platform", "arria10"))
    assert int(promised[1]) <= nearest
    assert nearest == 11  # two rows on; one row on, it is 15
