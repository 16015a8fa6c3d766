"""Loops, branches, calls, FIFOs and stalls in the printed Verilog, against NumPy.

All cases stand in one design, which is built once for each simulator. In a case, X and Z are inputs
of 24 int8, N is a scalar input, and Y is the output."""

import functools
import re

import numpy as np
import pytest

import support
import verilog

N = 5


def compute(name, term, count=24):
    return f"HCL_COMPUTE({name}, I32, (i, {count})) {{ HCL_YIELD({term}); }}"


def stage(body, count=24):
    return f"HCL_TENSOR(Y, I32, {count}); HCL_STAGE(work) {{ {body} }}"


def first_above(values, limit):
    return next((i for i, value in enumerate(values) if value > limit), len(values))


def collatz(n):
    steps = 0
    while n > 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


def through_a_fifo(depth):
    """The reader is the slower, so the FIFO fills."""
    source = compute("P", "X[i] * 3") + compute("Y", "P[i] + 1")
    return (
        f"""{source} hcl_stream(P, .depth = {depth});
        hcl_pipeline(P, "i"); hcl_pipeline(Y, "i", .ii = 3);""",
        lambda X, Z: X * 3 + 1,
    )


CASES = {
    "one_trip": (compute("Y", "X[3]", 1) + 'hcl_pipeline(Y, "i");', lambda X, Z: X[3:4]),
    "two_trips": (compute("Y", "X[i]", 2) + 'hcl_pipeline(Y, "i");', lambda X, Z: X[:2]),
    "negative_start": (
        stage("HCL_FOR((i, -7, 17)) HCL_DO(Y[i + 7] = X[16 - i] * i);")
        + 'hcl_pipeline(work, "i");',
        lambda X, Z: X[::-1] * np.arange(-7, 17),
    ),
    "bounds_in_registers": (
        stage("HCL_FOR((j, 12)) HCL_FOR((i, N - 3, j)) HCL_DO(Y[j] += X[i & 15]);", 12)
        + 'hcl_pipeline(work, "i");',
        lambda X, Z: [X[N - 3 : j].sum() for j in range(12)],
    ),
    "empty_outer_loop": (
        stage("HCL_FOR((j, N, 5)) { HCL_DO(Y[0] = 9); HCL_FOR((i, 24)) HCL_DO(Y[1] += X[i]); }", 2),
        lambda X, Z: [0, 0],
    ),
    "three_counters": (
        """HCL_COMPUTE(Y, I32, (a, 4), (b, 1), (c, 6)) HCL_YIELD(X[c * 4 + a] + b);
        hcl_pipeline(Y, "c");""",
        lambda X, Z: X.reshape(6, 1, 4).T,
    ),
    "leaves_a_pipeline": (
        stage("HCL_FOR((i, 24)) { HCL_IF(X[i] > 70) HCL_BREAK(); HCL_DO(Y[i] = X[i] * Z[i]); }")
        + 'hcl_pipeline(work, "i");',
        lambda X, Z: X * Z * (np.arange(24) < first_above(X, 70)),
    ),
    "while_loop": (
        """HCL_COMPUTE(Y, I32, (i, 4)) {
            HCL_VAR(n, hcl_uint(16), X[i] & 15); HCL_VAR(steps, hcl_uint(8), 0);
            HCL_WHILE(n > 1) { HCL_DO(n = n & 1 ? 3 * n + 1 : n >> 1); HCL_DO(steps += 1); }
            HCL_YIELD(steps);
        }""",
        lambda X, Z: [collatz(x & 15) for x in X[:4]],
    ),
    "loops_in_branches": (
        stage(
            """HCL_FOR((j, 8)) {
                HCL_IF(X[j] > 30) { HCL_FOR((i, 3)) HCL_DO(Y[j] += Z[i]); }
                HCL_ELIF(X[j] < -30) { HCL_FOR((i, 4)) HCL_DO(Y[j] -= Z[i]); }
            }""",
            8,
        ),
        lambda X, Z: (X[:8] > 30) * Z[:3].sum() - (X[:8] < -30) * Z[:4].sum(),
    ),
    "calls_share_a_module": (
        """HCL_DEF(add, hcl_void) {
            HCL_ARG(from, I8, 24); HCL_ARG(to, I32, 6); HCL_ARG(k, hcl_int(4));
            HCL_FOR((i, 6)) HCL_DO(to[i] += k * from[4 * i]);
        }
        HCL_TENSOR(Y, I32, 2, 6);
        HCL_STAGE(work) {
            HCL_DO(add(X, Y[0], -3)); HCL_DO(add(Z, Y[0], N));
            HCL_FOR((j, 2)) HCL_DO(add(X, Y[j], j + 1));
        }""",
        lambda X, Z: [(N * Z - 2 * X)[::4], 2 * X[::4]],
    ),
    "returns_from_a_loop": (
        """HCL_DEF(find, hcl_uint(5)) {
            HCL_ARG(in, I8, 24); HCL_ARG(limit, I8);
            HCL_FOR((k, 24)) HCL_IF(in[k] > limit) HCL_RETURN(k);
            HCL_RETURN(24);
        }"""
        + compute("Y", "find(X, Z[i]) - find(Z, X[i])", 4),
        lambda X, Z: [first_above(X, Z[i]) - first_above(Z, X[i]) for i in range(4)],
    ),
    "tables": (
        """int cubes[200];
        for (int n = 0; n < 200; n++) cubes[n] = n * n * n - 500;
        HCL_CONST_FROM(large, I32, (200), cubes); HCL_CONST(little, I8, (3), 4, -9, 2);"""
        + compute("Y", "large[clamp(X[i] + 100, 0, 199)] + little[i % 3]")
        + 'hcl_pipeline(Y, "i");',
        lambda X, Z: (X + 100) ** 3 - 500 + np.tile([4, -9, 2], 8),
    ),
    "histogram": (
        """HCL_TENSOR(counts, I32, 4);
        HCL_STAGE(work) { HCL_FOR((i, 24)) HCL_DO(counts[X[i] & 3] += 1); }"""
        + compute("Y", "counts[i]", 4)
        + 'hcl_pipeline(work, "i");',
        lambda X, Z: np.bincount(X & 3, minlength=4),
    ),
    "long_division_beside_a_delay_line": (
        compute("Y", "(X[i] + 128) / ((Z[i] & 7) + 1) + X[i]") + 'hcl_pipeline(Y, "i", .ii = 1);',
        lambda X, Z: (X + 128) // ((Z & 7) + 1) + X,
    ),
    "guarded_push": (
        compute("Y", "X[i] - X[i + 2]", 22) + 'hcl_reuse_at(X, Y, "i"); hcl_pipeline(Y, "i");',
        lambda X, Z: X[:22] - X[2:],
    ),
    "paths_that_rejoin": (
        compute("P", "X[i] + 1")
        + compute("Q", "(P[i] + 200) / ((Z[i] & 3) + 1)")
        + compute("Y", "P[i] - Q[i]")
        + """hcl_stream(P); hcl_stream(Q);
        hcl_pipeline(P, "i"); hcl_pipeline(Q, "i"); hcl_pipeline(Y, "i");""",
        lambda X, Z: X + 1 - (X + 201) // ((Z & 3) + 1),
    ),
    "double_buffer": (
        """HCL_COMPUTE(Y, I32, (j, 4), (i, 6)) HCL_YIELD(X[6 * j + 5 - i] - X[6 * j]);
        hcl_double_buffer(hcl_buffer_at(X, Y, "j")); hcl_pipeline(Y, "i");""",
        lambda X, Z: X.reshape(4, 6)[:, ::-1] - X[::6, None],
    ),
    "parallel_units": (
        """HCL_COMPUTE(Y, I32, (j, 4)) HCL_YIELD(sum((i, 6), X[6 * j + i] * Z[i]));
        hcl_parallel(Y, "j", .factor = 2);""",
        lambda X, Z: X.reshape(4, 6) @ Z[:6],
    ),
}
for places in [1, 2, 8, 9, 16]:
    CASES[f"fifo_of_{places}"] = through_a_fifo(places)


def chased(X, Z, hops):
    at = X + 128
    for _ in range(hops):
        at = (Z[at & 15] + 128) // ((X & 3) + 1)
    return at


def chase(hops):
    """Loads that share a port lie far apart, and the pushes between them can stall."""
    hop = "HCL_LET(t{0}, T[at & 15]); HCL_DO(W{0}[i] = t{0}); "
    hop += "HCL_DO(at = (t{0} + 128) / ((first & 3) + 1));"
    traces = "".join(f"HCL_TENSOR(W{n}, I32, 24); HCL_OUTPUT(W{n});" for n in range(hops))
    body = f"""HCL_FOR((i, 24)) {{
        HCL_LET(first, X[i]); HCL_VAR(at, hcl_uint(8), first + 128);
        {"".join(map(hop.format, range(hops)))} HCL_DO(Y[i] = at);
    }}"""
    source = "HCL_COMPUTE(T, I8, (i, 16)) { HCL_YIELD(Z[i]); }" + traces + stage(body)
    return source + f'hcl_pipeline(work, "i", .ii = {hops});', lambda X, Z: chased(X, Z, hops)


for count in [2, 3]:
    CASES[f"shares_a_port_{count}_ways"] = chase(count)


@functools.cache
def generator():
    functions, calls = [], []
    for name, (source, _) in CASES.items():
        inputs = [f"HCL_INPUT({t}, I8, 24);" for t in "XZ" if re.search(rf"\b{t}\b", source)]
        text = re.sub(r"\b[XYZ]\b", rf"{name}_\g<0>", f"{''.join(inputs)}\n{source} HCL_OUTPUT(Y);")
        functions += [f"static void {name}(hcl_tensor N) {{ HCL_BIND(N);\n{text}\n}}\n"]
        calls += [f"{name}(N);"]
    before = "#define I8 hcl_int(8)\n#define I32 hcl_int(32)\n" + "".join(functions)
    return support.design(
        "HCL_INPUT(N, hcl_int(6));\n" + "\n".join(calls),
        before,
        flags=["-Wno-misleading-indentation"],
    )


@functools.cache
def data():
    return dict(zip("XZ", np.random.default_rng(3).integers(-100, 100, (2, 24)), strict=True))


@functools.cache
def results(way):
    names = re.findall(r"HCL_INPUT\((\w+_([XZ])),", generator().source)
    inputs = {name: data()[letter] for name, letter in names} | {"N": np.array(N)}
    outputs = [f"{name}_Y" for name in CASES]
    return dict(zip(CASES, verilog.WAYS[way](generator(), inputs, outputs), strict=True))


@pytest.mark.parametrize("way", verilog.WAYS)
@pytest.mark.parametrize("name", CASES)
def test_equals_numpy(name, way):
    np.testing.assert_array_equal(results(way)[name], CASES[name][1](**data()))


def test_the_kernel_is_clean_and_has_each_kind_of_part(tmp_path):
    kernel = verilog.clean_kernel(generator(), tmp_path)
    for part in ["hcl_fifo #", "hcl_ram_fifo #", "hcl_delay #", "_kept", "_called", "endfunction"]:
        assert part in kernel
