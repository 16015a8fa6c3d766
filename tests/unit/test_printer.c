/* The IR as text. */
#include "programs.h"

#define PRINTS(node, text) assert_string_equal(hcl__expr_text(ctx, node), text)

TEST(brackets_stand_only_where_c_needs_them) {
    hcl__ir a = var(value_symbol("a", sint(8))), b = var(value_symbol("b", unsigned_int(3)));
    hcl__ir less = OP(LT, a, b), choice = hcl__select(ctx, less, a, b);
    PRINTS(OP(SUB, OP(SUB, a, b), OP(SUB, a, b)), "a - b - (a - b)");
    PRINTS(OP(ADD, OP(MUL, OP(ADD, a, b), a), OP(MOD, a, b)), "(a + b) * a + a % b");
    PRINTS(OP(SHL, OP(ADD, a, b), OP(AND, a, b)), "a + b << (a & b)");
    PRINTS(OP(EQ, OP(XOR, a, b), OP(OR, a, OP(AND, a, b))), "(a ^ b) == (a | a & b)");
    PRINTS(OP(ANDALSO, OP(ORELSE, less, less), OP(NOT, less)), "(a < b || a < b) && !(a < b)");
    PRINTS(OP(NEG, OP(NEG, a)), "-(-a)");
    PRINTS(hcl__select(ctx, less, choice, choice), "a < b ? (a < b ? a : b) : a < b ? a : b");
    PRINTS(OP(MIN, choice, OP(ABS, a)), "min(a < b ? a : b, abs(a))");
}

TEST(numbers_read_back_as_themselves) {
    PRINTS(hcl__big_const(ctx, hcl__power_of_two(ctx, 70)), "1180591620717411303424");
    PRINTS(hcl__real(ctx, 32, 0.1), "0.1f");
    PRINTS(hcl__real(ctx, 64, 0.1F), "0.10000000149011612");
    PRINTS(hcl__real(ctx, 64, 100), "100.0");
    PRINTS(hcl__real(ctx, 64, -0.0), "-0.0");
    PRINTS(hcl__real(ctx, 64, -HUGE_VAL), "-inf");
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        hcl__slot any = {.bits = hcl__random(&seed)};
        assert_true(isnan(any.real) || strtod(hcl__real_text(ctx, any.real, 64), NULL) == any.real);
        assert_true(isnan(any.single) ||
                    strtof(hcl__real_text(ctx, any.single, 32), NULL) == any.single);
    }
}

TEST(conversions_show_their_types) {
    hcl__ir n = var(value_symbol("n", sint(16))), f = var(value_symbol("f", real(32)));
    hcl__type byte = hcl__scalar_type(HCL__UINT, 8);
    PRINTS(hcl__cast(ctx, byte, n), "uint8(n)");
    PRINTS(hcl__raw_bits(ctx, f->type, f), "bitcast<uint32>(f)");
    PRINTS(hcl__convert(ctx, f->type, n, 4, HCL__DOWN), "to<float32, 4>(n)");
    PRINTS(hcl__convert(ctx, byte, f, 2, HCL__HALF_EVEN), "to<uint8, 2, half_even>(f)");
}

TEST(a_program_shows_its_requests_and_tells_like_names_apart) {
    hcl__sym v = value_symbol("v", sint(8));
    hcl__sym f = define("f", sint(8), 1, &v, OP(RETURN, var(v)));
    hcl_type fixed = {.kind = HCL__INT, 8, 4, true, true, HCL__HALF_UP};
    hcl__sym a = output("a", fixed, 4), t = tensor("t", sint(8), SHAPE(2, 4)), c = channel("c");
    hcl__sym i = counter("i", 4), inner = counter("i", 2), again = counter("i", 4);
    hcl__ir banks =
        hcl__allocate_as(ctx, t, (hcl__memory){.dims[1] = {HCL__CYCLIC, 2}, .storage = HCL_URAM});
    hcl__ir step = hcl__if(ctx, OP(LT, var(inner), var(i)), push(c, AT(t, var(inner), var(i))),
                           hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL));
    hcl__ir unrolled = hcl__with_loop(ctx, loop(inner, step), (hcl__loop){.unroll = 2});
    hcl__ir writer =
        hcl__with_loop(ctx, loop(i, unrolled), (hcl__loop){.pipelined = true, .ii = 3});
    hcl__ir reader = loop(again, SEQ(drop(c), put(a, var(again), NODE(CALL, f, num(1)))));
    define_top(OP(DATAFLOW, banks, fifo(c, 5), process("writer", SEQ(hcl__clear(ctx, t), writer)),
                  process("reader", reader)));
    assert_string_equal(hcl__program_text(ctx, &program),
                        "def f(v: int8) -> int8:\n"
                        "  return v\n"
                        "\n"
                        "def top(a: saturate(round(fixed(8,4)))[4]):\n"
                        "  dataflow:\n"
                        "    alloc t: int8[2][4] cyclic(dim 1, 2 banks) uram\n"
                        "    alloc c: channel<int32> depth(5)\n"
                        "    process writer:\n"
                        "      clear t\n"
                        "      for i in [0, 4) pipeline(3):\n"
                        "        for i.1 in [0, 2) unroll(2):\n"
                        "          if i.1 < i:\n"
                        "            push c, t[i.1][i]\n"
                        "          else:\n"
                        "            break\n"
                        "    process reader:\n"
                        "      for i in [0, 4):\n"
                        "        let dropped: int32 = pop(c)\n"
                        "        a[i] = f(1)\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(brackets_stand_only_where_c_needs_them),
        CASE(numbers_read_back_as_themselves),
        CASE(conversions_show_their_types),
        CASE(a_program_shows_its_requests_and_tells_like_names_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
