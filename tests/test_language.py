"""Every builder, against values worked out in Python. Cases share designs, to save builds."""

import re

import numpy as np
import pytest

import support


def assert_outputs(gen, mode, inputs, expected, *args):
    results = gen.run(mode, inputs, list(expected), *args)
    for (name, wanted), got in zip(expected.items(), results, strict=True):
        np.testing.assert_array_equal(got, wanted, err_msg=name)


def test_loops_and_conditions(mode):
    gen = support.design("""
        HCL_INPUT(A, hcl_int(8), 12);
        HCL_INPUT(n, hcl_uint(4));
        HCL_TENSOR(stepped, hcl_int(16), 5, 12);
        HCL_TENSOR(graded, hcl_int(8), 12);
        HCL_VAR(trips, hcl_int(16), 0);
        HCL_VAR(found, hcl_int(16), -1);
        HCL_VAR(collatz, hcl_uint(8), 0);
        HCL_STAGE(loops) {
            HCL_FOR((i, 1, 12, 4)) { HCL_DO(stepped[0][i] = A[i]); }
            HCL_FOR((i, 11, 2, -3)) { HCL_DO(stepped[1][i] = i); }
            HCL_FOR((i, n, -1, -2)) { HCL_DO(stepped[2][i] = n - i + 1); }
            HCL_FOR((i, 3), (j, i, 2 * i + 1)) { HCL_DO(stepped[3][4 * i + j - i] = 10 * i + j); }
            HCL_FOR((i, 5, 2), (j, 2)) { HCL_DO(stepped[4][0] = 99); }
            HCL_FOR((i, 2, 5, -1)) { HCL_DO(stepped[4][1] = 99); }
            HCL_DO(stepped[4][2] = sum((k, 11, 0, -5), A[k]));
            HCL_DO(stepped[4][3] = argmin((k, 10, -1, -2), A[k]));
        }
        HCL_STAGE(bounds_are_read_once) {
            HCL_VAR(limit, hcl_int(8), 3);
            HCL_FOR((i, limit)) { HCL_DO(limit += 2); HCL_DO(trips++); }
            HCL_FOR((i, limit, 14, 2)) { HCL_DO(limit = 0); HCL_DO(trips += 10 * i); }
        }
        HCL_FOR((i, 12)) {
            HCL_IF(A[i] < 0) { HCL_DO(graded[i] = -1); }
            HCL_ELIF(A[i] == 0) { HCL_IF(i) { HCL_DO(graded[i] = 7); } }
            HCL_ELIF(A[i] < 50) { HCL_DO(graded[i] = 1); }
            HCL_ELSE { HCL_DO(graded[i] = 2); }
            HCL_IF(i == 11) { HCL_DO(--graded[i]); }
        }
        HCL_STAGE(search) {
            HCL_FOR((y, 3), (x, 4)) {
                HCL_IF(A[4 * y + x] > 40) { HCL_DO(found = 10 * found + x); HCL_BREAK(); }
            }
            HCL_VAR(v, hcl_uint(16), n);
            HCL_WHILE(v > 1) { HCL_DO(v = v & 1 ? 3 * v + 1 : v / 2); HCL_DO(collatz += 1); }
        }
        HCL_OUTPUT(stepped, graded, trips, found, collatz);
    """)
    a = [0, -7, 60, 90, 0, 3, -100, 49, 50, 8, -100, 127]
    stepped = np.zeros((5, 12), int)
    stepped[0, 1::4] = a[1::4]
    stepped[1, [11, 8, 5]] = 11, 8, 5
    stepped[2, [7, 5, 3, 1]] = 1, 3, 5, 7
    stepped[3, [0, 4, 5, 8, 9, 10]] = 0, 11, 12, 22, 23, 24
    stepped[4, 2:4] = a[11] + a[6] + a[1], 10
    expected = {
        "stepped": stepped,
        "graded": [0, -1, 2, 2, 7, 1, -1, 1, 2, 1, -1, 1],
        "trips": 3 + 10 * (9 + 11 + 13),
        "found": ((-1 * 10 + 2) * 10 + 3) * 10 + 0,
        "collatz": 16,
    }
    assert_outputs(gen, mode, {"A": a, "n": 7}, expected)


C_EXPRESSIONS = {
    "a + b * c - a / b % c": lambda a, b, c: a + b * c - a // b % c,
    "a - b - c": lambda a, b, c: (a - b) - c,
    "a << c + 1 >> 2": lambda a, b, c: (a << (c + 1)) >> 2,
    "a & b == b | c ^ a": lambda a, b, c: (a & 1) | (c ^ a),
    "a > b > c": lambda a, b, c: int(int(a > b) > c),
    "a < b == c >= 9": lambda a, b, c: int((a < b) == (c >= 9)),
    "!a || b && !c": lambda a, b, c: 0,
    "a || b && !c": lambda a, b, c: 1,
    "c ? a : b ? 1 : 2": lambda a, b, c: a,
    "!c ? a : !b ? 1 : 2": lambda a, b, c: 2,
    "- - a + ~b * +c": lambda a, b, c: a + ~b * c,
    "0x1F + 010 + 3u + 'a' + '\\n' + true": lambda a, b, c: 31 + 8 + 3 + 97 + 10 + 1,
    "TWICE(a + 1) - WIDE": lambda a, b, c: 2 * (a + 1) - 64,
    "(a < INT32_MAX) + (cast(hcl_float(32), a) < INFINITY)": lambda a, b, c: 2,
    "cast(hcl_saturate(hcl_int(HALF + 1)), a) + cast(narrow, a)": lambda a, b, c: 15 + a % 8,
    "cast(hcl_type_of(c), -1) + hcl_rank(B) + hcl_dim(B, 0)": lambda a, b, c: 7 + 1 + 16,
}


def test_expressions_have_the_syntax_and_precedence_of_c(mode):
    stores = "\n".join(f"HCL_DO(B[{i}] = {text});" for i, text in enumerate(C_EXPRESSIONS))
    gen = support.design(
        f"""
        HCL_PARAM(HALF, 4);
        const hcl_type narrow = hcl_uint(3);
        HCL_BIND(narrow);
        HCL_INPUT(a, hcl_uint(8));
        HCL_INPUT(b, hcl_uint(8));
        HCL_INPUT(c, hcl_uint(3));
        HCL_TENSOR(B, hcl_int(32), {len(C_EXPRESSIONS)});
        {stores}
        HCL_OUTPUT(B);
        """,
        before="#include <math.h>\n#define WIDE 64\n#define TWICE(x) (2 * (x))",
    )
    expected = [value(201, 13, 4) for value in C_EXPRESSIONS.values()]
    assert gen.run(mode, {"a": 201, "b": 13, "c": 4}, "B").tolist() == expected


def test_assignments(mode):
    signs = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]
    updates = "\n".join(f"HCL_DO(X[{i}] {sign}= k);" for i, sign in enumerate(signs))
    gen = support.design(f"""
        HCL_STRUCT(pair, (re, hcl_int(6)), (im, hcl_uint(5)));
        HCL_STRUCT(tagged, (tag, hcl_uint(2)), (z, pair));
        HCL_INPUT(X, hcl_uint(16), 10);
        HCL_INPUT(k, hcl_uint(3));
        HCL_INPUT(total, hcl_int(16));
        {updates}
        HCL_DO(total += k);
        HCL_TENSOR(T, tagged, 2);
        HCL_DO(T[1] = tagged(3, pair(-k, 9)));
        HCL_DO(T[k & 1].z.im += 30);
        HCL_DO(bit(T[0].z.re, 5) = 1);
        HCL_VAR(word, hcl_uint(12), 0xfff);
        HCL_DO(bits(word, k, 4) -= 10);
        HCL_COMPUTE(fields, hcl_int(16), (i, 2), (f, 4)) {{
            HCL_LET(t, T[i]);
            HCL_LET(whole, bitcast(hcl_uint(13), t));
            HCL_YIELD(f == 0 ? t.tag : f == 1 ? t.z.re : f == 2 ? t.z.im : whole);
        }}
        HCL_OUTPUT(X, total, word, fields);
    """)
    packed = 3 | (-5 & 63) << 2 | 7 << 8
    expected = {
        "X": [1008, 998, 5015, 200, 3, 1003 & 5, 1003 | 5, 1003 ^ 5, 1003 << 5, 1003 >> 5],
        "total": -95,
        "word": 0xFFF - (10 << 5),
        "fields": [[0, -32, 0, 32 << 2], [3, -5, 7, packed]],
    }
    assert_outputs(gen, mode, {"X": [1003] * 10, "k": 5, "total": -100}, expected)


def test_tables(mode):
    gen = support.design(
        """
        const int scale = 3;
        const double *second_row = reals[1];
        HCL_CONST(listed, hcl_uint(64), (3), UINT64_MAX, (1ULL << 53) + 1, scale * 2);
        HCL_CONST(least, hcl_int(64), (1), INT64_MIN + 1);
        HCL_CONST(rounded, hcl_fixed(8, 2), (2, 2), 0.3, -0.3, 1.4, 2);
        HCL_CONST_FROM(nested, hcl_int(8), (2, 1, 2, 2), deep);
        HCL_CONST_FROM(flat, hcl_uint(8), (2, 2), bytes);
        HCL_CONST_FROM(floats, hcl_float(32), (2, 2), reals);
        HCL_CONST_FROM(pointed, hcl_fixed(8, 1), (2), second_row);
        HCL_COMPUTE(a, hcl_uint(64), (i, 3)) { HCL_YIELD(listed[i]); }
        HCL_COMPUTE(b, hcl_int(64)) { HCL_YIELD(least[0]); }
        HCL_COMPUTE(c, hcl_float(32), (t, 5), (y, 2), (x, 2)) {
            HCL_IF(t == 0) { HCL_YIELD(rounded[y][x]); }
            HCL_ELIF(t == 1) { HCL_YIELD(nested[1][0][y][x]); }
            HCL_ELIF(t == 2) { HCL_YIELD(flat[y][x]); }
            HCL_ELIF(t == 3) { HCL_YIELD(floats[y][x]); }
            HCL_ELSE { HCL_YIELD(pointed[x]); }
        }
        HCL_OUTPUT(a, b, c);
        """,
        before="""
        static const short deep[2][1][2][2] = {{{{1, 2}, {3, 4}}}, {{{-5, 6}, {7, -128}}}};
        static unsigned char bytes[] = {0, 200, 255, 7};
        static const double reals[2][2] = {{0.1, -2.5}, {3.3, -7.9}};
        """,
    )
    tables = [0.25, -0.25, 1.5, 2, -5, 6, 7, -128, 0, 200, 255, 7, 0.1, -2.5, 3.3, -7.9]
    expected = {
        "a": np.array([2**64 - 1, 2**53 + 1, 6], np.uint64),
        "b": -(2**63) + 1,
        "c": np.array([*tables, 3.5, -8, 3.5, -8], np.float32).reshape(5, 2, 2),
    }
    assert_outputs(gen, mode, {}, expected)


MODULES = """
    HCL_INPUT(X, hcl_int(32), 5, 9);
    HCL_INPUT(gain, hcl_int(8));
    HCL_CONST(weights, hcl_int(4), (3), 1, -2, 3);
    HCL_TENSOR(Y, hcl_int(32), 5, 9);
    HCL_TENSOR(Z, hcl_int(32), 5, 9);
    HCL_TENSOR(R, hcl_int(32), 6);
    HCL_VAR(calls, hcl_uint(8), 0);
    HCL_DEF(ramp_down, hcl_void) {
        HCL_ARG(a, hcl_int(32), 9);
        HCL_ARG(b, hcl_int(32), 9);
        HCL_FOR((j, 9)) { HCL_DO(b[j] = a[j] - j); }
    }
    HCL_DEF(gcd, hcl_uint(8)) {
        HCL_ARG(a, hcl_uint(8));
        HCL_ARG(b, hcl_uint(8));
        HCL_WHILE(1) {
            HCL_IF(!b) { HCL_RETURN(a); }
            HCL_LET(rest, a % b);
            HCL_DO(a = b);
            HCL_DO(b = rest);
        }
    }
    HCL_DEF(weighted, hcl_int(32)) {
        HCL_ARG(row, hcl_uint(3));
        HCL_COMPUTE(terms, hcl_int(32), (k, 3)) { HCL_YIELD(X[row][k] * weights[k]); }
        HCL_RETURN(gain * sum((k, 3), terms[k]) + calls);
    }
    HCL_DEF(record, hcl_void) {
        HCL_ARG(place, hcl_uint(3));
        HCL_DO(calls += 1);
        HCL_IF(place == 1) { HCL_RETURN(); }
        HCL_DO(R[place] = weighted(place));
    }
    HCL_STAGE(rows) { HCL_FOR((t, 5)) { HCL_DO(ramp_down(X[t], Y[t])); } }
    HCL_STAGE(within_one_tensor) { HCL_FOR((t, 4)) { HCL_DO(ramp_down(Z[t], Z[t + 1])); } }
    HCL_FOR((t, 3)) { HCL_DO(record(t)); }
    HCL_VAR(kept, hcl_int(16), 256 + 84);
    HCL_DO(R[3] = gcd(kept, 36));
    HCL_DO(R[4] = kept);
    HCL_FOR((t, 2, 4)) {
        HCL_DEF(plus_counter, hcl_int(8)) { HCL_ARG(v, hcl_int(8)); HCL_RETURN(v + t); }
        HCL_DO(R[5] += plus_counter(10));
    }
    HCL_OUTPUT(Y, Z, R);
"""


def test_modules(mode, rng):
    x = rng.integers(-1000, 1000, (5, 9))
    weighted = x[:, :3] @ [1, -2, 3] * -4
    expected = {
        "Y": x - np.arange(9),
        "Z": -np.outer(np.arange(5), np.arange(9)),
        "R": [weighted[0] + 1, 0, weighted[2] + 3, 12, 340, 25],
    }
    assert_outputs(support.design(MODULES), mode, {"X": x, "gain": -4}, expected)


def test_a_module_called_on_rows_is_emitted_once():
    assert len(re.findall(r"\bvoid ramp_down\w*\(", support.design(MODULES).kernel())) == 1


GUARDS = """
    HCL_INPUT(X, hcl_int(32), 5, 6);
    HCL_INPUT(start, hcl_int(32), 3);
    HCL_COMPUTE(padded, hcl_int(32), (i, 7), (j, 9)) { HCL_YIELD(i < 5 && j < 6 ? X[i][j] : -1); }
    HCL_COMPUTE(retested, hcl_int(32), (t, 3)) {
        HCL_VAR(n, hcl_int(32), start[t]);
        HCL_IF(n == 5) { HCL_YIELD(1); }
        HCL_ELSE {
            HCL_DO(n = n + 2);
            HCL_IF(n == 5) { HCL_YIELD(2); }
            HCL_ELSE { HCL_YIELD(3); }
        }
    }
    HCL_OUTPUT(padded, retested);
"""


def test_a_guard_makes_an_access_legal_and_a_test_is_repeated_after_a_write(mode, rng):
    x = rng.integers(-(2**31), 2**31, (5, 6))
    expected = {"padded": np.pad(x, ((0, 2), (0, 3)), constant_values=-1), "retested": [1, 2, 3]}
    assert_outputs(support.design(GUARDS), mode, {"X": x, "start": [5, 3, 0]}, expected)


def test_a_guarded_subscript_is_emitted_as_written():
    assert "X[i][j]" in support.design(GUARDS).kernel()


HELPERS = """
static hcl_tensor scaled(hcl_tensor x, int by) {
    HCL_BIND(x, by);
    HCL_COMPUTE(step, hcl_type_of(x), (i, hcl_dim(x, 0))) { HCL_YIELD(by * x[i]); }
    return step;
}

static hcl_expr tree_sum(hcl_tensor x, int from, int to) {
    hcl_expr result;
    HCL_SCOPE {
        HCL_BIND(x, from);
        if (to - from == 1) {
            result = HCL_EXPR(x[from]);
        } else {
            HCL_LET(mark, 100 * from);
            hcl_expr left = tree_sum(x, from, (from + to) / 2);
            hcl_expr right = tree_sum(x, (from + to) / 2, to);
            HCL_BIND(left, right);
            result = HCL_EXPR(left + right + mark - 100 * from);
        }
    }
    return result;
}

static void swap(hcl_expr a, hcl_expr b) {
    HCL_BIND(a, b);
    HCL_LET(held, a);
    HCL_DO(a = b);
    HCL_DO(b = held);
}
"""


def test_helpers_formulas_and_bindings(mode):
    gen = support.design(
        """
        HCL_INPUT(x, hcl_int(16), 5);
        hcl_tensor twice = scaled(x, 2), six_times = scaled(twice, 3);
        HCL_TENSOR(R, hcl_int(32), 8);
        hcl_expr total = tree_sum(x, 0, 5);
        HCL_VAR(v, hcl_int(8), 1);
        hcl_expr formula = HCL_EXPR(v * 10);
        HCL_BIND(total, formula);
        HCL_LET(fixed, formula);
        HCL_DO(v = 2);
        HCL_DO(R[0] = total);
        HCL_DO(R[1] = formula);
        HCL_DO(R[2] = fixed);
        swap(HCL_EXPR(R[1]), HCL_EXPR(R[2]));
        for (int k = 3; k < 5; k++) {
            HCL_BIND(k);
            HCL_DO(R[k] = k);
        }
        int copied = 7;
        HCL_BIND(copied, x);
        copied = 8;
        HCL_SCOPE { HCL_BIND(copied); HCL_DO(R[5] = copied); }
        const uint64_t huge = UINT64_MAX;
        const float half = 0.5f;
        const bool yes = true;
        HCL_BIND(huge, half, yes);
        HCL_DO(R[6] = copied);
        HCL_COMPUTE(sum, hcl_int(32), (i, 1)) { HCL_YIELD((huge >> 60) + yes + half * 4); }
        HCL_DO(R[7] = sum((i, 2), sum[0]));
        HCL_OUTPUT(twice, six_times, R);
        """,
        before=HELPERS,
    )
    x = np.array([3, -1, 4, 15, -9])
    expected = {"step": 2 * x, "step_1": 6 * x, "R": [12, 10, 20, 3, 4, 8, 7, 36]}
    assert_outputs(gen, mode, {"x": x}, expected)


ODD_NAMES = ["row sum", "row-sum", "row_sum", "2nd", "class", "hls", "uint8_t", "a.b", '*/"%s\\']


def test_any_text_is_a_name(mode):
    names = ", ".join(
        '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in ODD_NAMES
    )
    gen = support.design(f"""
        static const char *const names[] = {{{names}}};
        HCL_INPUT(template, hcl_int(16), 3);
        for (int n = 0; n < {len(ODD_NAMES)}; n++) {{
            HCL_BIND(n);
            HCL_COMPUTE(inner, hcl_int(16), (new, 3)) {{ HCL_YIELD(template[new] + n); }}
            HCL_COMPUTE(outer, hcl_int(16), (this, 3)) {{ HCL_YIELD(inner[2 - this]); }}
            hcl_name(outer, names[n]);
            hcl_name(inner, names[n]);
            HCL_OUTPUT(hcl_find_tensor(names[n]));
        }}
    """)
    expected = {name: np.array([30, 20, 10]) + n for n, name in enumerate(ODD_NAMES)}
    assert_outputs(gen, mode, {"template": [10, 20, 30]}, expected)


def test_messages(mode, tmp_path):
    gen = support.design(r"""
        HCL_INPUT(A, hcl_fixed(8, 2), 2);
        HCL_PRINT("start, 100%%\n");
        HCL_FOR((i, 2)) {
            HCL_ASSERT(max(A[i], 0) < 20, "A is below 20");
            HCL_PRINT("%ld: %6.2f %03x %g%c", i, A[i], 250 + i, 0.5, '\n');
        }
        HCL_COMPUTE(B, hcl_int(8)) { HCL_YIELD(A[0]); }
        HCL_OUTPUT(B);
    """)
    done = gen.succeeds("run", "--mode", mode, *support.save_inputs({"A": [1.25, -3]}, tmp_path))
    assert done.stdout.startswith("start, 100%\n0:   1.25 0fa 0.5\n1:  -3.00 0fb 0.5\n")
    done = gen("run", "--mode", mode, *support.save_inputs({"A": [1, 25]}, tmp_path))
    assert done.returncode == 1
    assert f"gen.c:{gen.line_of('HCL_ASSERT')}: error: assertion failed: A is below" in done.stderr


CHOICES = """
    HCL_PARAM(N, 4);
    HCL_COMPUTE(first, hcl_uint(8), (i, N)) { HCL_YIELD(i); }
    HCL_INPUT(both, hcl_int(8), N);
    HCL_INPUT(x, hcl_float(32), N);
    HCL_CONST(K, hcl_float(32), (1), 0.3);
    HCL_DEF(same, hcl_float(32)) { HCL_ARG(v, hcl_float(32)); HCL_RETURN(v); }
    hcl_tensor kept = scaled(x, 1), narrowed = scaled(kept, 1), follows = scaled(narrowed, 3);
    HCL_COMPUTE(mixed, hcl_float(32), (j, 3)) {
        HCL_VAR(local, hcl_float(32), x[0]);
        HCL_IF(j == 0) { HCL_YIELD(K[0]); }
        HCL_ELSE { HCL_YIELD(j == 1 ? same(x[0]) : local); }
    }
    HCL_OUTPUT(mixed, follows, kept, both, first);
    HCL_SCHEME(coarse) {
        hcl_quantize(narrowed, hcl_fixed(8, 1));
        hcl_quantize(K, hcl_fixed(8, 2));
        hcl_quantize(hcl_find_tensor("same.v"), hcl_int(8));
        hcl_quantize(hcl_find_tensor("mixed.local"), hcl_type_of(K));
    }
    HCL_SCHEME(unused) { hcl_quantize(kept, hcl_int(2)); }
    HCL_SCHEDULE(one) { hcl_unroll(hcl_find_stage("first"), "i"); }
    HCL_SCHEDULE(two) { hcl_unroll(mixed, "j"); }
"""


def choices():
    return support.design(CHOICES, before=HELPERS.split("static hcl_expr tree_sum")[0])


def test_a_scheme_changes_the_declarations_that_it_names_and_what_follows_them(mode):
    x = np.array([1.875, -0.25], np.float32)
    inputs = {"x": x, "both": [0, 0]}
    expected = {"step": x, "step_2": [4.5, -1.5], "mixed": [0.25, 1, 1.75]}
    assert_outputs(choices(), mode, inputs, expected, "N=2", "--scheme", "coarse")


def test_no_scheme_applies_unless_it_is_chosen():
    x = np.array([1.875, -0.25, 7, 0], np.float32)
    expected = {"step": x, "step_2": 3 * x, "mixed": np.array([0.3, 1.875, 1.875], np.float32)}
    assert_outputs(choices(), "sim", {"x": x, "both": [0] * 4}, expected)


@pytest.mark.parametrize(
    ("args", "unrolled"),
    [
        ([], {"first"}),
        (["--scheme", "coarse"], {"first"}),
        (["--schedule", "two"], {"mixed"}),
        (["--schedule", "none"], set()),
    ],
)
def test_only_the_chosen_schedule_runs(args, unrolled):
    text = choices().ir(*args, after="unroll")
    assert {name for name in ["first", "mixed"] if f"{name}[1] =" in text} == unrolled


def test_arguments_come_in_declaration_order_with_outputs_last():
    signature = re.search(r"def gen\((.*)\)", choices().ir(after="algorithm"))[1]
    assert re.findall(r"(\w+):", signature) == ["x", "first", "both", "step", "step_2", "mixed"]


def test_the_typed_builders_work_on_tensors_of_every_rank():
    source = (support.ROOT / "tests" / "typed_builders.c").read_text()
    done = support.succeed(support.compile_program(source, "typed_builders.c", ("-O2",)))
    assert done.stdout.split() == [str(rank) for rank in range(1, 9)]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_manual_builds_cleanly_when_optimised(compiler):
    options = [*support.WARNINGS, "-O2", "-DHCL_PREBUILT", f"-I{support.ROOT}", "-S", "-o", "-"]
    support.succeed(support.need_tool(compiler), *options, "-xc", "-", input=manual().source)


def manual():
    """One generator of the manual's examples: its functions, and then its statements."""
    page = (support.ROOT / "docs" / "language.md").read_text()
    blocks = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
    functions = [block for block in blocks if block.startswith("static")]
    statements = [block for block in blocks if block not in functions]
    return support.design("".join(statements), before="".join(functions))


def test_the_examples_of_the_manual_run(rng):
    a = rng.integers(0, 256, (4, 6))
    blur = (a[:, :-2] + a[:, 1:-1] + a[:, 2:]) // 3
    expected = {
        "blur": blur,
        "counts": np.bincount(blur.ravel() >> 6, minlength=4),
        "mirror": blur[:, ::-1],
        "limited": np.minimum(blur, 100),
        "total": blur[0].sum(),
    }
    assert_outputs(manual(), "sim", {"A": a}, expected, "H=4", "W=6")
    manual().check("sim", "H=4", "W=6", "--scheme", "small")
