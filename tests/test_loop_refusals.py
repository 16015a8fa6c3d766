"""What the loop primitives refuse, and what they say. All cases are in one generator, whose
parameter CASE picks an algorithm and the requests on it; the last request is the one to blame."""

import functools

import pytest

import support

COMMON = """
    HCL_PARAM(CASE, 0);
    HCL_INPUT(X, hcl_int(32), 3, 4);
    HCL_INPUT(F, hcl_float(32), 3, 4);
    HCL_INPUT(n, hcl_uint(32));
    HCL_INPUT(A, hcl_int(32), 8, 8);
    HCL_OUTPUT(A);
"""
SWAP = 'hcl_reorder(s, "c", "r");'
NEST = "HCL_FOR((r, 3), (c, 4)) { HCL_DO(A[r][c] = X[r][c]); }"
SKEWED = "HCL_FOR((r, 1, 8), (c, 7)) { HCL_DO(A[r][c] = A[r - 1][c + 1] + 1); }"
BREAKING = "HCL_FOR((r, 3), (c, 4)) { HCL_IF(X[r][c] < 0) { HCL_BREAK(); } HCL_DO(A[r][c] = 1); }"
WAITING = "HCL_FOR((r, 3)) { HCL_WHILE(A[r][0] > 9) { HCL_DO(A[r][0] /= 2); } }"
UNBOUNDED = "HCL_FOR((r, 3)) { HCL_FOR((c, X[r][0])) { HCL_DO(A[r][0] += c); } }"
SIBLINGS = "HCL_FOR((r, 3)) { HCL_FOR((c, 4)) { HCL_DO(A[r][c] = 1); } %s }"


def fold(type_, update):
    loops = f"HCL_FOR((r, 3), (c, 4)) {{ HCL_DO(h = {update}); }}"
    return f"HCL_VAR(h, {type_}, 1); {loops} HCL_DO(A[0][0] = h);"


ORDER_OF_H = ["cannot move 'c' outside 'r' in 's'", "element of 'h'"]
CASES = {
    "backward dependence": (
        SKEWED,
        SWAP,
        [
            "the read of A[r - 1][c + 1]",
            "element of 'A'",
            "the write of A[r][c]",
            "distance (1, -1) in ('r', 'c')",
        ],
    ),
    "backward dependence in a tile": (SKEWED, 'hcl_tile(s, "r", "c", 2, 2);', ["element of 'A'"]),
    "read before a later write": (
        "HCL_FOR((r, 6), (c, 3, 8)) { HCL_DO(A[r][c] = A[r + 2][c - 3]); }",
        SWAP,
        ["distance (2, -3)"],
    ),
    "last write wins": (
        "HCL_FOR((r, 3), (c, 4)) { HCL_DO(A[0][r + c] = X[r][c]); }",
        SWAP,
        ["the write of A[0][r + c]", "distance (1, -1)"],
    ),
    "subscript from data": (
        "HCL_FOR((r, 3), (c, 4)) { HCL_DO(A[0][X[r][c] & 7] = r); }",
        SWAP,
        ["element of 'A'"],
    ),
    "hash": (fold("hcl_uint(32)", "3 * h + X[r][c]"), SWAP, ORDER_OF_H),
    "alternating sum": (fold("hcl_int(32)", "X[r][c] - h"), SWAP, ORDER_OF_H),
    "saturating sum": (fold("hcl_saturate(hcl_int(32))", "h + X[r][c]"), SWAP, ORDER_OF_H),
    "sum rounded to even": (
        fold("hcl_round_even(hcl_int(32))", "h + X[r][c] * 0.5"),
        SWAP,
        ORDER_OF_H,
    ),
    "wrapping maximum": (fold("hcl_int(8)", "max(h, X[r][c])"), SWAP, ORDER_OF_H),
    "float sum": (fold("hcl_float(32)", "h + F[r][c]"), SWAP, [*ORDER_OF_H, "hcl_reassociate"]),
    "float recurrence, even if reassociated": (
        fold("hcl_float(32)", "h * 0.5 + F[r][c]"),
        "hcl_reassociate(s);\n" + SWAP,
        ORDER_OF_H,
    ),
    "a sum and a product": (
        "HCL_FOR((r, 3), (c, 4)) { HCL_DO(A[0][0] += X[r][c]); HCL_DO(A[0][0] *= 3); }",
        SWAP,
        ["element of 'A'"],
    ),
    "a sum that is watched": (
        "HCL_FOR((r, 3), (c, 4)) { HCL_IF(A[0][0] < 9) { HCL_DO(A[0][0] += X[r][c]); } }",
        SWAP,
        ["element of 'A'"],
    ),
    "a later statement feeds the next row": (
        "HCL_FOR((r, 3)) { HCL_FOR((c, 4)) { HCL_DO(A[r][c] += 1); } HCL_DO(A[r + 1][0] = 0); }",
        SWAP,
        ["the write of A[r + 1][0]", "distance 1 in 'r'"],
    ),
    "reorder a break": (BREAKING, SWAP, ["a break or return leaves 'c' early"]),
    "reorder a while": (WAITING, 'hcl_reorder(s, "while", "r");', ["while loop has no counter"]),
    "reorder unbounded": (UNBOUNDED, SWAP, ["bounds depend on data"]),
    "reorder siblings": (
        SIBLINGS % "HCL_FOR((d, 4)) { HCL_DO(A[r][d] += 1); }",
        'hcl_reorder(s, "d", "c");',
        ["no nest of 's' has all the loops"],
    ),
    "reorder twice": (NEST, 'hcl_reorder(s, "c", "r", "c");', ["names the loop 'c' twice"]),
    "too many copies": (
        "HCL_FOR((r, n)) { HCL_DO(A[0][0] += sum((c, 4), X[r & 1][c])); }",
        SWAP,
        ["would need a copy for each of up to 4294967295 iterations"],
    ),
    "parallel recurrence": (
        "HCL_FOR((r, 2, 8)) { HCL_DO(A[r][0] += A[r - 2][0]); }",
        'hcl_parallel(s, "r", .factor = 2);',
        ["the read of A[r - 2][0]", "element of 'A'", "write of A[r][0]", "distance 2 in 'r'"],
    ),
    "parallel sum": (fold("hcl_int(32)", "h + X[r][c]"), 'hcl_parallel(s, "c");', ["of 'h'"]),
    "parallel once fused": (
        SKEWED,
        'hcl_fuse(s, "r", "c");\nhcl_parallel(s, "rc");',
        ["'rc' of 's' cannot be parallel"],
    ),
    "parallel break": (BREAKING, 'hcl_parallel(s, "c");', ["leaves it early"]),
    "parallel while": (WAITING, 'hcl_parallel(s, "while");', ["cannot be parallel"]),
    "parallel twice": (
        NEST,
        'hcl_parallel(s, "r", .factor = 2);\nhcl_parallel(s, "r", .factor = 3);',
        ["already parallel"],
    ),
    "unknown loop": (NEST, 'hcl_split(s, "x", 2);', ["no loop named 'x'", "are now r, c"]),
    "a loop that was split": (
        NEST,
        'hcl_split(s, "c", 2);\nhcl_unroll(s, "c");',
        ["no loop named 'c'", "r, co, ci"],
    ),
    "no second loop": (NEST, 'hcl_unroll(s, "c#2");', ["no loop named 'c#2'"]),
    "factor zero": (NEST, 'hcl_split(s, "c", 0);', ["factor cannot be 0"]),
    "negative tile": (NEST, 'hcl_tile(s, "r", "c", 2, -1);', ["side cannot be -1"]),
    "split a while": (WAITING, 'hcl_split(s, "while", 2);', ["has no counter"]),
    "split to one name": (
        NEST,
        'hcl_split(s, "c", 2, .inner = "co");',
        ["both parts of 'c' would be named 'co'"],
    ),
    "split across copies": (
        NEST,
        'hcl_unroll(s, "c", .factor = 2);\nhcl_split(s, "c", 3);',
        ["unrolled by 2"],
    ),
    "fuse inside out": (NEST, 'hcl_fuse(s, "c", "r");', ["the second is not inside the first"]),
    "fuse across a loop": (
        NEST,
        'hcl_split(s, "c", 2);\nhcl_fuse(s, "r", "ci");',
        ["another loop lies between"],
    ),
    "fuse with two": (
        SIBLINGS % "HCL_FOR((c, 4)) { HCL_DO(A[r][c] += 1); }",
        'hcl_fuse(s, "r", "c");',
        ["several loops of that name", '"c#1"'],
    ),
    "fuse a break": (BREAKING, 'hcl_fuse(s, "r", "c");', ["a break leaves 'c' early"]),
    "fuse a while": (WAITING, 'hcl_fuse(s, "r", "while");', ["has no counter"]),
    "fuse unbounded": (UNBOUNDED, 'hcl_fuse(s, "r", "c");', ["bounds depend on data"]),
    "fuse unrolled": (NEST, 'hcl_unroll(s, "c");\nhcl_fuse(s, "r", "c");', ["to be unrolled"]),
    "unroll a while": (WAITING, 'hcl_unroll(s, "while");', ["nothing bounds it"]),
    "unroll unbounded": (UNBOUNDED, 'hcl_unroll(s, "c");', ["its bounds vary"]),
    "unroll twice": (
        NEST,
        'hcl_unroll(s, "c");\nhcl_unroll(s, "c", .factor = 2);',
        ["already unrolled completely"],
    ),
    "unroll a pipeline": (
        NEST,
        'hcl_pipeline(s, "c");\nhcl_unroll(s, "c");',
        ["both pipelined and unrolled"],
    ),
    "two intervals": (
        NEST,
        'hcl_pipeline(s, "c", .ii = 2);\nhcl_pipeline(s, "c", .ii = 3);',
        ["already pipelined with .ii = 2"],
    ),
    "constant subscript out of range": (
        "HCL_DO(A[0][0] = X[3][0]);",
        "",
        ["X[3][0] is out of range"],
    ),
    "last iteration out of range": (
        "HCL_FOR((c, 4)) { HCL_DO(A[0][c] = X[0][c + 1]); }",
        "",
        ["when c = 3", "[3][4]"],
    ),
}


@functools.cache
def generator():
    cases = [
        f"if (CASE == {i}) {{ HCL_STAGE(s) {{ {body} }}"
        + (f"\nHCL_SCHEDULE(bad) {{\n{requests} }}" if requests else "")
        + f" }} /* {name} */"
        for i, (name, (body, requests, _)) in enumerate(CASES.items())
    ]
    return support.design("\n".join([COMMON, *cases]))


@pytest.mark.parametrize("name", CASES)
def test_refusal(name):
    case = f"CASE={list(CASES).index(name)}"
    generator().refuses("emit", case, at=f"/* {name} */", words=CASES[name][2])


def test_a_reorder_that_spoils_an_earlier_parallel_loop_is_refused():
    gen = support.design("""
        HCL_INPUT(A, hcl_int(32), 8, 8);
        HCL_STAGE(s) { HCL_FOR((r, 1, 8), (c, 1, 8)) { HCL_DO(A[r][c] += A[r - 1][c - 1]); } }
        HCL_OUTPUT(A);
        HCL_SCHEDULE(inner) { hcl_parallel(s, "c", .factor = 2); }
        HCL_SCHEDULE(outer) {
            hcl_parallel(s, "c", .factor = 3);
            hcl_reorder(s, "c", "r");
        }
    """)
    gen.check()
    gen.refuses("emit", "--schedule", "outer", at=".factor = 3", words="distance 1 in 'c'")
