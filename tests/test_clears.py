"""A tensor starts as zero, and is cleared only where that can be seen."""

import re

import pytest

import support

# Each case works on T, which is 6 by 10, and may add to B. `sim` fills what is not cleared with
# garbage, so `check` notices a clear that should have stayed.
COPY = "HCL_FOR((p, 6), (q, 10)) { HCL_DO(B[p][q] = T[p][q]); }"
NEEDLESS = {
    "whole": f"HCL_FOR((y, 6), (x, 10)) {{ HCL_DO(T[y][x] = A[y][x]); }} {COPY}",
    "backward": f"HCL_FOR((x, 9, -1, -1), (y, 6)) {{ HCL_DO(T[5 - y][x] = x); }} {COPY}",
    "flat": f"HCL_FOR((a, 2), (x, 10), (b, 3)) {{ HCL_DO(T[3 * a + b][x] = x); }} {COPY}",
    "pieces": f"""HCL_FOR((y, 6)) {{ HCL_DO(T[y][0] = 1); HCL_DO(T[y][9] = 2); }}
                  HCL_FOR((y, 6), (x, 1, 9)) {{ HCL_DO(T[y][x] = A[y][x]); }} {COPY}""",
    "interleaved": f"""HCL_FOR((y, 6), (x, 5)) {{
                           HCL_DO(T[y][2 * x] = 1); HCL_DO(T[y][2 * x + 1] = 2); }} {COPY}""",
    "both_arms": f"""HCL_FOR((y, 6), (x, 10)) {{
                         HCL_IF(A[y][x] > 0) {{ HCL_DO(T[y][x] = 1); }}
                         HCL_ELSE {{ HCL_DO(T[y][x] = 2); }} }} {COPY}""",
    "part": """HCL_FOR((y, 6), (x, 4)) { HCL_DO(T[y][x] = A[y][x]); }
               HCL_FOR((y, 6), (x, 3)) { HCL_DO(B[y][x] = T[y][x + 1]); }""",
    "started": f"""HCL_FOR((y, 6), (x, 10)) {{
                       HCL_DO(T[y][x] = 1);
                       HCL_FOR((k, 3)) {{ HCL_DO(T[y][x] += A[k][x]); }} }} {COPY}""",
    "first_trip": f"""HCL_FOR((k, 3), (y, 6), (x, 10)) {{
                          HCL_IF(k == 0) {{ HCL_DO(T[y][x] = 1); }}
                          HCL_DO(T[y][x] += A[k][x]); }} {COPY}""",
    "scan": f"""HCL_FOR((y, 6)) {{
                    HCL_DO(T[y][0] = 3);
                    HCL_FOR((x, 1, 10)) {{ HCL_DO(T[y][x] = T[y][x - 1] + A[y][x]); }} }} {COPY}""",
    "module": f"HCL_FOR((y, 6)) {{ HCL_DO(fill(T[y], 0)); }} {COPY}",
}
NEEDED = {
    "short": f"HCL_FOR((y, 6), (x, 9)) {{ HCL_DO(T[y][x] = A[y][x]); }} {COPY}",
    "diagonal": f"HCL_FOR((y, 6)) {{ HCL_DO(T[y][y] = 1); }} {COPY}",
    "strided": f"HCL_FOR((y, 6), (x, 0, 10, 3)) {{ HCL_DO(T[y][x] = 1); }} {COPY}",
    "triangle": f"HCL_FOR((y, 6), (x, y, 10)) {{ HCL_DO(T[y][x] = 1); }} {COPY}",
    "one_arm": f"""HCL_FOR((y, 6), (x, 10)) {{
                       HCL_IF(A[y][x] > 0) {{ HCL_DO(T[y][x] = 1); }} }} {COPY}""",
    "let": f"""HCL_FOR((y, 6), (x, 10)) {{
                   HCL_LET(v, A[y][x]);
                   HCL_IF(v > 0) {{ HCL_DO(T[y][x] = 1); }}
                   HCL_ELSE {{ HCL_DO(T[y][9 - x] = 2); }} }} {COPY}""",
    "breaks": f"""HCL_FOR((y, 6), (x, 10)) {{
                      HCL_DO(T[y][x] = 1); HCL_IF(A[y][x] > 0) {{ HCL_BREAK(); }} }} {COPY}""",
    "adds": f"HCL_FOR((y, 6), (x, 10)) {{ HCL_DO(T[y][x] += A[y][x]); }} {COPY}",
    "ahead": "HCL_FOR((y, 6), (x, 9)) { HCL_DO(T[y][x] = 1); HCL_DO(B[y][x] = T[y][x + 1]); }",
    "scatter": f"HCL_FOR((y, 6), (x, 10)) {{ HCL_DO(T[y][A[y][x] & 7] = 1); }} {COPY}",
    "module_returns": f"HCL_FOR((y, 6)) {{ HCL_DO(fill_some(T[y], A[y][0])); }} {COPY}",
}
CASES = NEEDLESS | NEEDED


def generator():
    stages = "\n".join(
        f"if (CASE == {n}) {{ HCL_STAGE(work) {{ {body} }}"
        ' if (SPLIT) { hcl_split(work, "x", 4); } }'
        for n, body in enumerate(CASES.values())
    )
    return support.design(f"""
        HCL_PARAM(CASE, 0);
        HCL_PARAM(SPLIT, 0);
        HCL_PARAM(SHOW, 0);
        HCL_DEF(fill, hcl_void) {{
            HCL_ARG(row, hcl_int(16), 10);
            HCL_ARG(base, hcl_int(8));
            HCL_FOR((j, 10)) {{ HCL_DO(row[j] = base + j); }}
        }}
        HCL_DEF(fill_some, hcl_void) {{
            HCL_ARG(row, hcl_int(16), 10);
            HCL_ARG(skip, hcl_int(8));
            HCL_IF(skip < 0) {{ HCL_DO(fill(row, skip)); }}
        }}
        HCL_INPUT(A, hcl_int(8), 6, 10);
        HCL_TENSOR(B, hcl_int(16), 6, 10);
        HCL_TENSOR(T, hcl_int(16), 6, 10);
        {stages}
        HCL_OUTPUT(B);
        if (SHOW)
            HCL_OUTPUT(T);
    """)


def clears_t(name, *args):
    gen, case = generator(), f"CASE={list(CASES).index(name)}"
    gen.check("sim", case, *args)
    return "T[clear_i0][clear_i1] = 0" in gen.ir(case, *args, after="clears")


@pytest.mark.parametrize("name", CASES)
def test_a_clear_stays_exactly_where_it_can_be_seen(name):
    assert clears_t(name) == (name in NEEDED)


@pytest.mark.parametrize("name", ["whole", "backward", "pieces", "interleaved", "short"])
def test_a_split_that_does_not_divide_changes_nothing(name):
    assert clears_t(name, "SPLIT=1") == (name in NEEDED)


def test_an_output_is_seen_whole():
    assert clears_t("part", "SHOW=1")
    assert not clears_t("pieces", "SHOW=1")


def test_a_tensor_in_a_loop_is_zero_on_each_trip(mode):
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(2), 3, 4);
        HCL_COMPUTE(B, hcl_uint(3), (y, 3)) {
            HCL_TENSOR(votes, hcl_uint(3), 4);
            HCL_FOR((x, 4)) { HCL_DO(votes[A[y][x]] += 1); }
            HCL_YIELD(votes[1]);
        }
        HCL_OUTPUT(B);
    """)
    a = [[1, 1, 1, 0], [0, 2, 3, 3], [1, 2, 1, 2]]
    assert gen.run(mode, {"A": a}, "B").tolist() == [3, 0, 2]
    assert "for clear_i in [0, 4) pipeline" in gen.ir(after="clears")


@pytest.mark.parametrize(
    ("schedule", "loops"),
    [("banks", ["0, 3"]), ("partitioned", []), ("registers", []), ("reshaped", ["0, 3", "0, 4"])],
)
def test_banks_are_cleared_at_once(schedule, loops):
    gen = support.design("""
        HCL_INPUT(A, hcl_uint(2), 5, 6);
        HCL_COMPUTE(B, hcl_uint(3), (y, 5)) {
            HCL_TENSOR(votes, hcl_uint(3), 4, 3);
            HCL_FOR((x, 6)) { HCL_DO(votes[A[y][x]][x % 3] += 1); }
            HCL_YIELD(votes[A[y][0]][1] + votes[1][2]);
        }
        HCL_OUTPUT(B);
        hcl_tensor held = hcl_find_tensor("B.votes");
        HCL_SCHEDULE(banks) { hcl_partition(held, 0); }
        HCL_SCHEDULE(partitioned) { hcl_partition(held, HCL_ALL_DIMS); }
        HCL_SCHEDULE(registers) { hcl_storage(held, HCL_REGISTERS); }
        HCL_SCHEDULE(reshaped) { hcl_reshape(held, 2, 6); hcl_partition(held, 0); }
    """)
    gen.check("sim", "--schedule", schedule)
    text = gen.ir("--schedule", schedule, after="fifos")
    assert sorted(re.findall(r"for clear_\w+ in \[(.*)\)", text)) == loops
