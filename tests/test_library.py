"""The operators of hcl/lib.h against NumPy."""

import functools

import numpy as np
import pytest

from operators import Cases, conv2d, windows

I8, U8, Q8, Q16, F32 = (
    "hcl_int(8)",
    "hcl_uint(8)",
    "hcl_fixed(8, 4)",
    "hcl_fixed(16, 12)",
    "hcl_float(32)",
)


@functools.cache
def arrays():
    c = Cases()
    a, v = c.input("a", I8, 2, 3, 4), c.input("v", "hcl_ufixed(6, 2)", 4)
    f, s = c.input("f", F32, 3, 1), c.input("s", U8, values=np.array(200))
    pads = [(0, 1), (2, 0), (3, 3)]
    amounts = ".before = {0, 2, 3}, .after = {1, 0, 3}"
    c.expect(f"hcl_op_pad(a, {amounts}, .value = -7)", np.pad(a, pads, constant_values=-7))
    c.expect(f"hcl_op_pad(a, {amounts}, .mode = HCL_OP_EDGE)", np.pad(a, pads, "edge"))
    c.expect(f"hcl_op_pad(a, {amounts}, .mode = HCL_OP_REFLECT)", np.pad(a, pads, "reflect"))
    c.expect("hcl_op_pad(v, {1}, {2}, .value = 0.75)", np.pad(v, (1, 2), constant_values=0.75))
    for shape in [(6, 4), (4, -1), (3, 8), (2, 2, 3, 2), (1, 24, 1), (2, 1, 3, 4), (8, 3)]:
        c.expect(f"hcl_op_reshape(a, {{{str(shape)[1:-1]}}})", a.reshape(shape))
    c.expect("hcl_op_reshape(s, {1, 1})", s.reshape(1, 1))
    c.expect("hcl_op_flatten(a)", a.ravel())
    c.expect("hcl_op_flatten(f)", f.ravel())
    c.expect("hcl_op_flatten(a, .keep = 1)", a.reshape(2, 12))
    c.expect("hcl_op_transpose(a)", a.T)
    c.expect("hcl_op_transpose(a, {-1, 0, 1})", a.transpose(2, 0, 1))
    b = c.input("b", "hcl_ufixed(10, 1)", 2, 1, 4)
    c.expect("hcl_op_concatenate({a, b, a}, -2)", np.concatenate([a, b, a], 1))
    c.expect("hcl_op_concatenate({f, f}, 1)", np.concatenate([f, f], 1))

    for sign, result in [("+", a + v), ("-", a - v), ("*", a * v), ("<", a < v)]:
        c.expect(f'hcl_op_broadcast("{sign}", a, v)', result)
    c.expect('hcl_op_broadcast("-", v, b)', v - b)
    c.expect('hcl_op_broadcast("*", a, a)', a * a)
    c.expect('hcl_op_broadcast("max", s, a)', np.maximum(s, a))
    c.expect('hcl_op_broadcast("^", s, a)', s ^ a)
    c.expect('hcl_op_broadcast("*", f, v)', f * v.astype("f4"))
    c.expect('hcl_op_broadcast("/", a, s, .type = hcl_fixed(8, 6))', a * 64 // s / 64)

    packed = c.expect("hcl_op_pack(a, -1, 2)", a.astype("i1").view("<u2"))
    c.expect(f"hcl_op_unpack({packed}, 2, {I8})", a)
    c.expect("hcl_op_pack(a, 0, 2)", (a[:1] & 255) | (a[1:] & 255) << 8)
    c.expect(f"hcl_op_unpack(hcl_op_pack(f, 0, 3), 0, {F32})", f)
    c.expect("hcl_op_unpack(v, 0, hcl_uint(3))", (v * 4).astype(int).repeat(2) >> [0, 3] * 4 & 7)
    c.lines.append("HCL_STRUCT(pair, (low, hcl_uint(3)), (high, hcl_int(5)));")
    moved = "hcl_op_transpose(hcl_op_pad(hcl_op_unpack(a, 0, pair), {1}))"
    c.expect(f"hcl_op_pack({moved}, 0, 1)", np.pad(a, [(1, 0), (0, 0), (0, 0)]).T & 255)
    return c


@functools.cache
def order():
    c = Cases()
    a, w = c.input("a", "hcl_int(4)", 3, 2, 7), c.input("w", Q16, 37)
    f = c.input("f", F32, values=np.array([2, np.nan, -np.inf, 0, np.nan, -3, 2], "f4"))
    for method in ["", ", .merge = true"]:
        for axis in [0, 1, -1]:
            c.expect(f"hcl_op_sort(a, {axis}{method})", np.sort(a, axis))
        c.expect(f"hcl_op_sort(w, 0, .descending = true{method})", np.sort(w)[::-1])
        c.expect(f"hcl_op_sort(f, 0{method})", np.sort(f))
    for axis in [0, 1, -1]:
        c.expect(f"hcl_op_argmax(a, {axis})", a.argmax(axis))
    c.expect("hcl_op_argmax(w, 0)", w.argmax())
    c.lines.append("""
        hcl_module sorter = hcl_op_sort_module(HCL_OP_SHAPE(hcl_int(4), 2, 7), -1);
        hcl_module best = hcl_op_argmax_module(HCL_OP_SHAPE(hcl_int(4), 7), 0);
        hcl_module bests = hcl_op_argmax_module(hcl_op_shape_of(a), 0, .type = hcl_uint(8));
        HCL_BIND(sorter, best, bests);
        HCL_TENSOR(sorted, hcl_int(4), 3, 2, 7);
        HCL_TENSOR(planes, hcl_uint(8), 2, 7);
        HCL_STAGE(calls) {
            HCL_FOR((i, 2)) { HCL_DO(sorter(a[i], sorted[i])); }
            HCL_DO(sorter(a[2], sorted[2]));
            HCL_DO(bests(a, planes));
        }
        HCL_COMPUTE(places, hcl_uint(4), (i, 3)) { HCL_YIELD(best(a[i][0]) + best(a[i][1])); }
    """)
    c.output("sorted", np.sort(a))
    c.output("planes", a.argmax(0))
    c.output("places", a.argmax(2).sum(1))
    return c


@functools.cache
def layers():
    c = Cases()
    x, w, bias = c.input("x", I8, 2, 4, 7, 8), c.input("w", Q8, 3, 4, 2, 3), c.input("b", Q16, 3)
    grouped, depthwise = c.input("g", I8, 6, 2, 3, 3), c.input("d", U8, 4, 1, 3, 3)
    same, biases = ((1, 1), (1, 1)), bias[:, None, None]
    c.expect("hcl_op_conv2d(x, w, .bias = b)", conv2d(x, w) + biases)
    c.expect(
        "hcl_op_conv2d(x, w, .stride = 2, .stride_x = 3, .padding = 1, .right = 2, .top = -1)",
        conv2d(x, w, (2, 3), padding=((0, 1), (1, 3))),
    )
    c.expect("hcl_op_conv2d(x, w, .dilation = 2, .dilation_y = 3)", conv2d(x, w, dilation=(3, 2)))
    c.expect("hcl_op_conv2d(x, g, .groups = 2)", conv2d(x, grouped, groups=2))
    c.expect(
        "hcl_op_conv2d(x, d, .groups = 4, .padding = 1)",
        conv2d(x, depthwise, groups=4, padding=same),
    )
    c.expect(
        "hcl_op_conv2d(x, w, .type = hcl_saturate(hcl_round(hcl_int(10))))",
        np.clip(np.floor(conv2d(x, w) + 0.5), -512, 511),
    )
    c.input("last", I8, values=x.transpose(0, 2, 3, 1))
    c.input("g_last", I8, values=grouped.transpose(2, 3, 1, 0))
    c.expect(
        "hcl_op_conv2d(last, g_last, .layout = HCL_OP_NHWC, .groups = 2, "
        ".stride = 2, .padding = 1)",
        conv2d(x, grouped, (2, 2), 2, padding=same).transpose(0, 2, 3, 1),
    )
    least = c.input("least", I8, values=np.full((1, 2, 2, 2), -128))
    c.expect("hcl_op_conv2d(least, least)", conv2d(least, least))
    f = c.input("f", F32, 4, 5, 5)
    c.expect("hcl_op_conv2d(f, w, .padding = 1)", conv2d(f, w, padding=same), 1e-4)
    c.lines.append("""
        hcl_module convolve = hcl_op_conv2d_module(
            HCL_OP_SHAPE(hcl_int(8), 4, 7, 8), hcl_op_shape_of(w), .bias = hcl_op_shape_of(b),
            .stride = 2, .type = hcl_fixed(32, 12));
        HCL_BIND(convolve);
        HCL_TENSOR(both, hcl_fixed(32, 12), 2, 3, 3, 3);
        HCL_DO(convolve(x[0], w, b, both[0]));
        HCL_DO(convolve(x[1], w, b, both[1]));
    """)
    c.output("both", conv2d(x, w, (2, 2)) + biases)

    m, v = c.input("m", Q8, 3, 8), c.input("v", U8, 8)
    c.expect("hcl_op_dense(x, m, .bias = b)", x @ m.T + bias)
    c.expect("hcl_op_dense(v, m)", m @ v)

    over = (-2, -1)
    tiles, wide = (
        windows(x, (2, 2), (2, 2)),
        functools.partial(windows, x * 1.0, (3, 2), (2, 1), same),
    )
    options = ".size_y = 3, .size_x = 2, .stride = 1, .stride_y = 2, .padding = 1"
    c.expect("hcl_op_max_pool2d(x, 2)", tiles.max(over))
    c.expect(f"hcl_op_max_pool2d(x, {options})", wide(fill=-np.inf).max(over))
    c.expect(
        "hcl_op_max_pool2d(last, 2, .layout = HCL_OP_NHWC)", tiles.max(over).transpose(0, 2, 3, 1)
    )
    c.expect(
        "hcl_op_max_pool2d(f, 2, .padding = 1)",
        windows(f, (2, 2), (2, 2), same, fill=-np.inf).max(over),
    )
    c.expect("hcl_op_avg_pool2d(x, 2)", np.floor(tiles.mean(over)))
    c.expect(
        f"hcl_op_avg_pool2d(x, {options}, .type = hcl_round(hcl_fixed(12, 4)))",
        np.floor(np.nanmean(wide(fill=np.nan), over) * 16 + 0.5) / 16,
    )
    c.expect(f"hcl_op_avg_pool2d(x, {options}, .count_padding = true)", np.floor(wide().mean(over)))
    c.expect("hcl_op_avg_pool2d(f, 5)", f.mean((1, 2), keepdims=True), 1e-6)
    c.expect("hcl_op_relu(w)", np.maximum(w, 0))
    c.expect("hcl_op_relu(f)", np.maximum(f, 0))
    c.expect("hcl_op_relu(x, .type = hcl_saturate(hcl_uint(5)))", np.clip(x, 0, 31))
    return c


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2


def softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def response_norm(x, axis, size, alpha=1e-4, beta=0.75, k=1):
    squares = np.moveaxis(x * 1.0 * x, axis, 0)
    sums = [
        squares[max(c - (size - 1) // 2, 0) : c + size // 2 + 1].sum(0) for c in range(len(squares))
    ]
    return x / (k + alpha / size * np.moveaxis(np.array(sums), 0, axis)) ** beta


def batch_norm(x, gamma, beta, mean, variance, epsilon=1e-5):
    return (x - mean) * gamma / np.sqrt(variance + float(np.float32(epsilon))) + beta


def saturated(values, bits, fraction):
    return np.clip(values, -(2.0 ** (bits - fraction - 1)), (2 ** (bits - 1) - 1) / 2**fraction)


@functools.cache
def curves(count=24):
    """Fixed point alone. Each result must lie within one step of the true value."""
    c = Cases()
    formats = [(8, 4), (16, 12), (20, 10), (32, 26), (6, 0), (8, 10), (5, -2)]
    for bits, fraction in formats if count > 24 else formats[:2]:
        name, type_ = f"x{len(c.inputs)}", f"hcl_fixed({bits}, {fraction})"
        x = c.input(name, type_, 2, count, spread=24 if bits == 20 else None)
        width, step = max(bits, 8), 2.0**-fraction
        c.expect(f"hcl_op_sigmoid({name})", sigmoid(x), 2.0**-width)
        c.expect(f"hcl_op_tanh({name})", np.tanh(x), 2.0 ** (1 - width))
        c.expect(f"hcl_op_softmax({name}, 0)", softmax(x, 0), 2.0**-width)
        c.expect(f"hcl_op_leaky_relu({name}, 0.01)", np.where(x < 0, x * 0.01, x), step)
        c.expect(f"hcl_op_local_response_norm({name}, 1, 5)", response_norm(x, 1, 5), step)
        if count == 24:
            continue
        c.expect(f"hcl_op_tanh({name}, .type = hcl_fixed(42, 40))", np.tanh(x), 2.0**-40)
        c.expect(f"hcl_op_sigmoid({name}, .type = hcl_fixed(6, 3))", sigmoid(x), 2.0**-3)
        c.expect(f"hcl_op_softmax({name}, -1, .type = hcl_ufixed(25, 24))", softmax(x, 1), 2.0**-24)
        options = ".alpha = 3, .beta = 1.7, .k = 0.3, .type = hcl_fixed(20, 14)"
        c.expect(
            f"hcl_op_local_response_norm({name}, 1, 4, {options})",
            response_norm(x, 1, 4, 3, 1.7, 0.3),
            2.0**-14,
        )
    x = c.input("x", Q16, 3, count)
    types = {"gamma": Q8, "beta": Q16, "mean": I8, "variance": "hcl_ufixed(12, 8)"}
    vectors = [c.input(name, type_, count, spread=6) for name, type_ in types.items()]
    call = "hcl_op_batch_norm(x, -1, gamma, beta, mean, variance"
    c.expect(f"{call})", saturated(batch_norm(x, *vectors), 16, 12), 2.0**-12)
    c.expect(
        f"{call}, .epsilon = 0.3, .type = hcl_fixed(32, 20))",
        batch_norm(x, *vectors, 0.3),
        2.0**-20,
    )
    c.expect(f"{call}, .type = hcl_int(20))", batch_norm(x, *vectors), 1)
    return c


@functools.cache
def float_curves():
    c = Cases()
    q = c.input("q", Q8, 3, 5)
    c.expect("hcl_op_sigmoid(q, .type = hcl_float(32))", sigmoid(q), 1e-6)
    c.expect("hcl_op_softmax(q, 1, .type = hcl_float(32))", softmax(q, 1), 1e-6)
    for bits, error in [(32, 1e-5), (64, 1e-13)]:
        f, type_ = f"f{bits}", f"hcl_float({bits})"
        x = c.input(f, type_, 3, 5, spread=4).astype(float)
        c.expect(f"hcl_op_sigmoid({f})", sigmoid(x), error)
        c.expect(f"hcl_op_tanh({f})", np.tanh(x), error)
        c.expect(f"hcl_op_tanh({f}, .type = {Q8})", np.tanh(x), 1 / 16)
        c.expect(f"hcl_op_softmax({f}, 0)", softmax(x, 0), error)
        c.expect(f"hcl_op_leaky_relu({f}, 0.1)", np.where(x < 0, x * 0.1, x), error)
        c.expect(
            f"hcl_op_local_response_norm({f}, 1, 3, .alpha = 2, .k = 2)",
            response_norm(x, 1, 3, 2, k=2),
            error,
        )
        v = c.input(f"v{bits}", type_, values=np.array([0.5, 2, 7], f"float{bits}"))[:, None]
        c.expect(
            f"hcl_op_batch_norm({f}, 0{f', v{bits}' * 4}, .epsilon = 0.25)",
            batch_norm(x, v, v, v, v, 0.25),
            error,
        )
    huge = c.input("huge", F32, values=np.array([1000, 999, -1000], "f4"))
    c.expect("hcl_op_softmax(huge, 0)", softmax(huge, 0), 1e-6)
    c.expect("hcl_op_sigmoid(huge)", [1, 1, 0])
    return c


GROUPS = [arrays, order, layers, curves, float_curves]


@pytest.mark.parametrize("mode", ["reference", "sim"])
@pytest.mark.parametrize("group", GROUPS)
def test_operators_equal_numpy(group, mode):
    group().verify(mode)


def test_curves_come_within_one_step_in_many_formats():
    curves(500).verify("reference")


def test_sigmoid_and_tanh_come_within_one_step_of_every_16_bit_value():
    c = Cases()
    x = c.input("x", "hcl_fixed(16, 11)", values=np.arange(-(2**15), 2**15) / 2**11)
    c.expect("hcl_op_sigmoid(x)", sigmoid(x), 2.0**-16)
    c.expect("hcl_op_tanh(x)", np.tanh(x), 2.0**-15)
    c.verify("reference")


def test_curves_in_fixed_point_use_no_floats():
    assert "float" not in curves().generator().ir()


def test_a_module_is_emitted_once():
    kernel = layers().generator().kernel()
    assert len([line for line in kernel.split("\n") if "void conv2d" in line]) == 1
    assert order().generator().ir().count("def sort") == 1


def test_reshape_between_any_two_shapes():
    shapes = [
        (a, b, 12 // (a * b)) for a in range(1, 13) for b in range(1, 13) if 12 % (a * b) == 0
    ]
    c = Cases()
    for i, start in enumerate(shapes[1::3]):
        a = c.input(f"a{i}", I8, values=np.arange(12).reshape(start))
        for shape in shapes[i % 2 :: 2]:
            c.expect(f"hcl_op_reshape(a{i}, {{{str(shape)[1:-1]}}})", a.reshape(shape))
    c.verify("reference")


def test_lines_of_one_element_and_types_of_one_bit():
    c = Cases()
    a, bit = c.input("a", Q8, 3, 1), c.input("flag", "hcl_uint(1)", 6)
    c.expect("hcl_op_sort(a, 1, .merge = true)", a)
    c.expect("hcl_op_argmax(a, 1)", [0, 0, 0])
    c.expect("hcl_op_softmax(a, 1)", np.ones((3, 1)), 2.0**-8)
    c.expect("hcl_op_local_response_norm(a, 1, 3, .alpha = 1)", response_norm(a, 1, 3, 1), 2.0**-4)
    c.expect("hcl_op_sort(flag, 0)", np.sort(bit))
    c.expect("hcl_op_sigmoid(flag)", sigmoid(bit), 2.0**-8)
    c.expect("hcl_op_softmax(flag, 0)", softmax(bit, 0), 2.0**-8)
    c.expect("hcl_op_leaky_relu(a, -2)", saturated(np.where(a < 0, -2 * a, a), 8, 4))
    c.expect("hcl_op_batch_norm(flag, 0, flag, flag, flag, flag)", bit)
    c.verify("sim")


def test_sort_is_stable():
    zeros = np.array([0.0, -0.0, 1, -0.0, 0.0, 0.0, -1, -0.0], "f4")
    c = Cases()
    c.input("z", F32, values=zeros)
    for method in ["false", "true"]:
        words = f"hcl_op_pack(hcl_op_sort(z, 0, .merge = {method}), 0, 1)"
        c.expect(words, np.array(sorted(zeros)).view("u4"))
    c.verify("sim")
