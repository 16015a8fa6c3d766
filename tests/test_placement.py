"""hcl_to: which side each stage runs on, and how data crosses."""

import itertools
import re

import numpy as np
import pytest

from scheduled import Cases, correlate

CASES = Cases()

CHAIN = """INPUT(X, 5, 12);
    HCL_COMPUTE(A, hcl_int(12), (y, 5), (x, 12)) { HCL_YIELD(X[y][x] + y); }
    HCL_COMPUTE(B, I32, (y, 5), (x, 12)) { HCL_YIELD(A[y][x] * 3); }
    HCL_COMPUTE(C, hcl_int(80), (y, 5), (x, 12)) { HCL_YIELD(B[y][11 - x] << 60); }
    HCL_COMPUTE(Y, I32, (y, 5), (x, 12)) { HCL_YIELD((C[y][x] >> 60) - X[y][x]); }
    HCL_OUTPUT(Y);
    """
SIDES = {
    "all_on_the_device": ("hcl_to(X, HCL_DEVICE); hcl_to(Y, HCL_HOST);", ["ABCY"]),
    "host_before": ("hcl_to(A, HCL_DEVICE);", ["a", "BCY"]),
    "host_after": ("hcl_to(B, HCL_HOST);", ["AB", "cy"]),
    "host_around": ("hcl_to(A, HCL_DEVICE); hcl_to(C, HCL_HOST);", ["a", "BC", "y"]),
    "host_between": ("hcl_to(A, HCL_HOST); hcl_to(C, HCL_DEVICE);", ["A", "bc", "Y"]),
    "two_regions": (
        "hcl_to(A, HCL_HOST); hcl_to(B, HCL_DEVICE); hcl_to(C, HCL_HOST);",
        ["A", "b", "C", "y"],
    ),
    "streams_inside_a_region": (
        'hcl_stream(A); hcl_stream(B); hcl_to(B, HCL_HOST); hcl_split(Y, "x", 5);',
        ["AB", "cy"],
    ),
    "options_between_parts": (
        """hcl_to(A, HCL_DEVICE, .width = 64, .memory = "HBM[3]");
        hcl_to(B, HCL_HOST, .mode = HCL_STREAM);""",
        ["a", "B", "cy"],
    ),
}
for case, (requests, _) in SIDES.items():
    CASES.works(case, CHAIN + requests, lambda X: 3 * (X + np.arange(5)[:, None])[:, ::-1] - X)

CASES.works(
    "with_scalars_and_a_module_on_both_sides",
    """INPUT(X, 7);
    HCL_DEF(twice, I32) { HCL_ARG(a, I32); HCL_RETURN(2 * a); }
    HCL_CONST(K, I8, (7), 1, 2, 3, 4, 5, 6, 7);
    HCL_LET(first, X[0]);
    HCL_VAR(total, I32, sum((i, 7), twice(X[i]) * K[i]));
    HCL_COMPUTE(P, I32, (i, 7)) { HCL_YIELD(X[i] + first); }
    HCL_COMPUTE(Y, I32, (i, 7)) { HCL_YIELD(twice(P[i]) + total + first + K[i]); }
    HCL_OUTPUT(Y);
    hcl_to(P, HCL_HOST); hcl_to(total, HCL_HOST);""",
    lambda X: 2 * (X + X[0]) + 2 * X @ np.arange(1, 8) + X[0] + np.arange(1, 8),
)
CASES.works(
    "updated_on_both_sides",
    """HCL_INPUT(Y, I32, 9);
    HCL_COMPUTE(P, I32, (i, 9)) { HCL_YIELD(Y[8 - i]); }
    HCL_STAGE(first) { HCL_FOR((i, 9)) { HCL_DO(Y[i] += P[i]); } }
    HCL_COMPUTE(Q, I32, (i, 9)) { HCL_YIELD(Y[i] + P[0]); }
    HCL_STAGE(second) { HCL_FOR((i, 4)) { HCL_DO(Y[i] = Q[i + 1]); } }
    HCL_OUTPUT(Y);
    hcl_to(Q, HCL_HOST);""",
    lambda Y: np.concatenate([(Y + Y[::-1])[1:5] + Y[8], (Y + Y[::-1])[4:]]),
)

OPTIONS = {
    "burst": ".mode = HCL_BURST",
    "stream": ".mode = HCL_STREAM",
    "words": ".width = 64",
    "wide_words": ".width = 512",
    "stream_of_words": ".mode = HCL_STREAM, .width = 128",
}
USES = {
    "in_order": ("X[y][x] - 1", "", lambda X: X - 1),
    "mirrored": ("X[5 - y][9 - x]", 'hcl_reorder(Y, "x", "y");', lambda X: X[::-1, ::-1]),
    "stencil": (
        "(y > 0 ? X[y - 1][x] : 0) + (x < 9 ? X[y][x + 1] : 0)",
        'hcl_reuse_at(hcl_reuse_at(X, Y, "y"), Y, "x"); hcl_pipeline(Y, "x", .ii = 1);',
        lambda X: correlate(np.pad(X, ((1, 0), (0, 1))), [[1, 0], [0, 1]]),
    ),
    "in_tiles": (
        "2 * X[y][x]",
        'hcl_tile(Y, "y", "x", 4, 4); hcl_buffer_at(X, Y, "xo"); hcl_buffer_at(Y, Y, "xo");',
        lambda X: 2 * X,
    ),
}
for (way, options), (use, (term, requests, expected)) in itertools.product(
    OPTIONS.items(), USES.items()
):
    CASES.works(
        f"{way}_{use}",
        f"""INPUT(X, 6, 10);
        HCL_COMPUTE(Y, hcl_int(11), (y, 6), (x, 10)) {{ HCL_YIELD({term}); }}
        HCL_OUTPUT(Y);
        hcl_to(X, HCL_DEVICE, {options}); {requests} hcl_to(Y, HCL_HOST, {options});""",
        expected,
    )
for way, options in OPTIONS.items():
    CASES.works(
        f"{way}_in_place",
        f"""HCL_INPUT(Y, I32, 7); INPUT(X, 7);
        HCL_STAGE(S) {{ HCL_FOR((i, 7)) {{ HCL_DO(Y[i] += X[i]); }} }}
        HCL_OUTPUT(Y);
        hcl_to(Y, HCL_DEVICE, {options}); hcl_to(Y, HCL_HOST, {options});""",
        lambda Y, X: X + Y,
    )
for way, options in OPTIONS.items():
    CASES.works(
        f"{way}_with_two_readers",
        f"""INPUT(X, 6, 10);
        HCL_COMPUTE(Y, I32, (y, 6), (x, 10)) {{ HCL_YIELD(3 * X[y][x]); }}
        HCL_COMPUTE(Z, I32, (y, 6)) {{ HCL_YIELD(sum((x, 10), X[y][x])); }}
        HCL_OUTPUT(Y, Z);
        hcl_to(X, HCL_DEVICE, {options});""",
        lambda X: 3 * X,
    )
PIXELS = {
    "pixels": "",
    "pixels_read_again": """HCL_COMPUTE(Z, I32, (y, 5)) {
        HCL_YIELD(sum((x, 7), (c, 3), Y[y][x][c] - X[y][x][c])); }
        HCL_OUTPUT(Z); hcl_pipeline(Z, "x");""",
    "pixels_in_bursts": "hcl_to(X, HCL_DEVICE); hcl_to(Y, HCL_HOST);",
    "pixels_in_fifos": "hcl_stream(X); hcl_stream(Y);",
    "pixels_in_axi_streams": """hcl_to(X, HCL_DEVICE, .mode = HCL_STREAM);
        hcl_to(Y, HCL_HOST, .mode = HCL_STREAM);""",
}
for case, requests in PIXELS.items():
    CASES.works(
        case,
        """INPUT(X, 5, 7, 3);
        HCL_COMPUTE(Y, hcl_int(16), (y, 5), (x, 7), (c, 3)) { HCL_YIELD(X[y][x][2 - c] * 2); }
        HCL_OUTPUT(Y);
        hcl_pipeline(Y, "x", .ii = 1);"""
        + requests,
        lambda X: 2 * X[..., ::-1],
    )
CASES.works(
    "pairs_in_bursts",
    """INPUT(X, 5, 7, 2);
    HCL_COMPUTE(Y, I32, (y, 5), (x, 7), (c, 2)) { HCL_YIELD(X[y][x][1 - c] * 2); }
    HCL_OUTPUT(Y);
    hcl_pipeline(Y, "x", .ii = 1); hcl_to(X, HCL_DEVICE); hcl_to(Y, HCL_HOST);""",
    lambda X: 2 * X[..., ::-1],
)
CASES.works(
    "planes_for_two_processes",
    """INPUT(X, 3, 8);
    HCL_COMPUTE(A, I32, (x, 8)) { HCL_YIELD(X[0][x] * X[1][x]); }
    HCL_COMPUTE(Y, I32, (x, 8)) { HCL_YIELD(A[x] + X[1][x] - X[2][x]); }
    HCL_OUTPUT(Y);
    hcl_partition(X, 0); hcl_stream(A);""",
    lambda X: X[0] * X[1] + X[1] - X[2],
)
CASES.works(
    "weights_outside_the_pipeline",
    """INPUT(X, 8); INPUT(K, 4, 3);
    HCL_COMPUTE(Y, I32, (o, 4), (i, 8)) { HCL_YIELD(sum((k, 3), X[i] * K[o][k])); }
    HCL_OUTPUT(Y);
    hcl_pipeline(Y, "i", .ii = 1);""",
    lambda X, K: np.outer(K.sum(1), X),
)
CASES.works(
    "words_into_aligned_tiles",
    """INPUT(X, 4, 32);
    HCL_COMPUTE(Y, I32, (y, 4), (x, 32)) { HCL_YIELD(X[y][x] * 5); }
    HCL_OUTPUT(Y);
    hcl_tile(Y, "y", "x", 2, 16);
    hcl_double_buffer(hcl_buffer_at(X, Y, "xo")); hcl_buffer_at(Y, Y, "xo");
    hcl_to(X, HCL_DEVICE, .width = 64); hcl_to(Y, HCL_HOST, .width = 256);""",
    lambda X: 5 * X,
)

IN_ANY_ORDER = [
    "hcl_partition(X, 1, .cyclic = 2);",
    'hcl_reuse_at(X, Y, "x");',
    "hcl_to(X, HCL_DEVICE);",
]
for number, order in enumerate(itertools.permutations(IN_ANY_ORDER)):
    CASES.works(
        f"order_{number}",
        """INPUT(X, 8, 6);
        HCL_COMPUTE(Y, I32, (y, 8), (x, 5)) { HCL_YIELD(X[y][x] - X[y][x + 1]); }
        HCL_OUTPUT(Y);"""
        + "".join(order),
        lambda X: -np.diff(X),
    )

for case, (requests, *words) in {
    "to_both_sides": ("hcl_to(A, HCL_HOST);\nhcl_to(A, HCL_DEVICE);", "moves it already"),
    "with_a_stage_on_both": (
        "hcl_to(A, HCL_HOST);\nhcl_to(B, HCL_HOST);",
        "'B' would run on the device",
        "hcl_to of 'A'",
    ),
    "result_to_the_device": ("hcl_to(Y, HCL_DEVICE);", "results end on the host"),
    "nothing_on_the_device": ("hcl_to(X, HCL_HOST);", "nothing would be left"),
    "pipeline_on_the_host": ('hcl_to(B, HCL_HOST);\nhcl_pipeline(Y, "x");', "placed on the host"),
    "inlined_across": ("hcl_to(B, HCL_HOST);\nhcl_inline(B);", "from one side to the other"),
    "no_such_side": ("hcl_to(A, (hcl_side)7);", "7 is not a side"),
    "no_such_mode": ("hcl_to(X, HCL_DEVICE, .mode = (hcl_transfer)7);", "not a way"),
    "odd_width": ("hcl_to(X, HCL_DEVICE, .width = 96);", "96 bits wide"),
    "too_wide": ("hcl_to(X, HCL_DEVICE, .width = 1024);", "to 512"),
    "narrower_than_an_element": ("hcl_to(Y, HCL_HOST, .width = 16);", "whole elements"),
    "misspelt_bank": ('hcl_to(X, HCL_DEVICE, .memory = "HBM2");', "'HBM2' does not name"),
    "backward_range": ('hcl_to(X, HCL_DEVICE, .memory = "HBM[3:1]");', "does not name"),
    "absent_bank": (
        'hcl_to(X, HCL_DEVICE, .memory = "DDR[2]");',
        "u280 has no DDR[2]",
        "HBM[0:31]",
    ),
    "range_of_ddr": ('hcl_to(X, HCL_DEVICE, .memory = "DDR[0:1]");', "only HBM"),
}.items():
    CASES.refused(case, CHAIN + requests + " // here", *words)

OTHERS = """HCL_INPUT(X, I32, 20000); HCL_INPUT(Z, I32, 20000); HCL_INPUT(s, I8); INPUT(idle, 2);
    HCL_CONST(K, I8, (2), 1, 2);
    HCL_STAGE(S) {
        HCL_FOR((i, 20000)) { HCL_VAR(v, I32, Z[i] * s); HCL_DO(X[i] += v + K[i & 1]); }
    }
    HCL_OUTPUT(X);
    """
for case, (requests, words) in {
    "a_table": ("hcl_to(K, HCL_DEVICE);", "constant table"),
    "a_local": ('hcl_to(hcl_find_tensor("S.v"), HCL_HOST);', "inside a stage"),
    "unused": ("hcl_to(idle, HCL_DEVICE);", "nothing uses it"),
    "a_streamed_scalar": ("hcl_to(s, HCL_DEVICE, .mode = HCL_STREAM);", "single value"),
    "into_a_full_bank": (
        'hcl_to(X, HCL_DEVICE, .memory = "PLRAM[1]");\n'
        'hcl_to(Z, HCL_DEVICE, .memory = "PLRAM[1]");',
        "holds 131072 bytes, and would need 160000",
    ),
    "back_another_way": (
        "hcl_to(X, HCL_DEVICE, .width = 64);\nhcl_to(X, HCL_HOST, .width = 128);",
        "other options",
    ),
}.items():
    CASES.refused(case, OTHERS + requests + " // here", words)


@pytest.mark.parametrize("name", CASES.expected)
def test_equals_numpy(name, rng):
    CASES.assert_right(name, rng)


@pytest.mark.parametrize("name", CASES.messages)
def test_refusal(name):
    CASES.assert_refused(name)


@pytest.mark.parametrize("name", SIDES)
def test_stages_run_on_their_sides(name):
    """A capital is a stage on the device."""
    parts = []
    for text in re.split(r"^(?=# on the )", CASES.ir(name, after="reductions"), flags=re.MULTILINE):
        stages = "".join(re.findall(r"stage (\w):", text))
        parts += [stages.lower() if text.startswith("# on the host") else stages] if stages else []
    assert parts == SIDES[name][1]


@pytest.mark.parametrize("way", ["burst", "stream"])
@pytest.mark.parametrize("use", ["in_order", "mirrored", "stencil"])
def test_a_port_is_swept_once_in_ascending_order(way, use):
    traffic = CASES.traffic(f"{way}_{use}")
    assert traffic.elements("read", "X") == list(np.ndindex(6, 10))
    assert traffic.elements("write", "Y") == list(np.ndindex(6, 10))


@pytest.mark.parametrize(
    ("name", "reads", "writes"),
    [("words_in_order", 8, 15), ("wide_words_stencil", 1, 2), ("words_into_aligned_tiles", 16, 16)],
)
def test_each_word_crosses_once(name, reads, writes):
    traffic = CASES.traffic(name)
    assert sorted(traffic.elements("read", "X")) == list(np.ndindex(reads))
    assert sorted(traffic.elements("write", "Y")) == list(np.ndindex(writes))


@pytest.mark.parametrize(
    "name",
    [f"{way}_{use}" for way in OPTIONS for use in ("in_order", "stencil", "with_two_readers")]
    + ["burst_in_tiles"],
)
def test_data_used_in_order_is_not_held_whole(name):
    assert all(np.prod(shape) < 60 for shape in CASES.arrays(name).values())
    assert CASES.notices(name) == ""


@pytest.mark.parametrize("name", PIXELS)
def test_a_port_is_widened_to_move_a_pixel_a_cycle(name):
    traffic = CASES.traffic(name)
    assert (traffic.counts["read", "X"], traffic.counts["write", "Y"]) == (27, 27)
    assert "interval" not in CASES.ir(name)


def test_bursts_keep_up_with_a_pair_a_cycle():
    traffic = CASES.traffic("pairs_in_bursts")
    assert (traffic.counts["read", "X"], traffic.counts["write", "Y"]) == (35, 35)


def test_a_process_has_ports_only_for_the_banks_that_it_reads():
    signature = re.search(r"def gen\((.*)\)", CASES.ir("planes_for_two_processes"))[1]
    assert sorted(re.findall(r"X_(\d)", signature)) == ["0", "1", "1", "2"]


def test_a_port_that_holds_nothing_back_stays_plain():
    assert "channel" not in CASES.ir("weights_outside_the_pipeline")


def test_a_stream_that_must_be_held_says_so():
    assert "'X' is held whole" in CASES.notices("stream_mirrored")


def test_the_order_of_placement_and_memory_requests_makes_no_difference():
    kernels = {CASES.generator.kernel(CASES.choice(f"order_{number}")) for number in range(6)}
    assert len(kernels) == 1
    assert re.search(r"X_0\[8\]\[3\].*X_1\[8\]\[3\]", kernels.copy().pop(), re.DOTALL)
    assert "X_window" in kernels.pop()
