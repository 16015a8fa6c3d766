/* The interpreter on sequential programs. */
#include "programs.h"

static hcl_type random_format(uint64_t *seed) {
    static const int widths[] = {1, 3, 8, 31, 32, 33, 62, 63, 64, 65, 127, 128, 129, 300};
    int bits = widths[hcl__random(seed) % (uint64_t)HCL__COUNT_OF(widths)];
    return hcl__random(seed) % 2 ? sint(bits) : unsigned_int(bits);
}

/* The same seed builds the same expression, of loads or of constants. */
static hcl__ir random_expression(uint64_t *seed, const hcl__ir *leaves, int depth) {
    if (!depth)
        return leaves[hcl__random(seed) % 3];
    hcl__op op = (hcl__op)(HCL__ADD + hcl__random(seed) % (HCL__NOT - HCL__ADD + 4));
    hcl__ir a = random_expression(seed, leaves, depth - 1);
    hcl__ir b = random_expression(seed, leaves, (int)(hcl__random(seed) % (uint64_t)depth));
    hcl__ir less = OP(LT, a, b), odd = OP(AND, a, num(1));
    if (op == HCL__NOT + 1)
        return OP(SELECT, less, b, leaves[0]);
    if (op > HCL__NOT)
        return hcl__cast(ctx, hcl__type_of_format(random_format(seed)), a);
    if (hcl__ops[op].accepts == HCL__ON_TRUTHS)
        return op == HCL__NOT ? OP(NOT, less) : hcl__binary(ctx, op, less, odd);
    if (op == HCL__SHL || op == HCL__SHR)
        b = op == HCL__SHL ? OP(AND, b, num(65)) : OP(ABS, b);
    if (op == HCL__POPCOUNT)
        a = OP(ABS, a);
    return hcl__ops[op].arity == 1 ? hcl__unary(ctx, op, a) : hcl__binary(ctx, op, a, b);
}

TEST(integer_expressions_of_every_width_equal_exact_arithmetic) {
    for (uint64_t trial = 0, seed = 7; trial < 4000; trial++) {
        hcl__mark mark = hcl__mark_arena(ctx);
        program = (hcl__program){0};
        uint64_t data[3][8] = {{0}}, result[64], shape = trial, same_shape = trial;
        hcl__ir loads[3], constants[3];
        for (int i = 0; i < 3; i++) {
            hcl__sym operand = input("x", random_format(&seed), 1);
            loads[i] = AT(operand, num(0));
            constants[i] = hcl__big_const(ctx, random_within(&seed, operand->range));
            hcl__set_element(operand->type, data[i], 0, constants[i]->range.lo);
        }
        hcl__ir expr = random_expression(&shape, loads, 1 + (int)(trial % 3));
        hcl__ir folded = random_expression(&same_shape, constants, 1 + (int)(trial % 3));
        hcl__sym out = output("out", hcl__format_of_type(expr->type), 1);
        RUN(put(out, num(0), expr), data[0], data[1], data[2], result);
        assert_int_equal(folded->op, HCL__CONST);
        assert_string_equal(hcl__int_decimal(ctx, hcl__get_element(ctx, out->type, result, 0)),
                            hcl__int_decimal(ctx, folded->range.lo));
        hcl__release_to(ctx, mark);
    }
}

TEST(floats_round_after_each_operation_in_their_own_width) {
    hcl__sym x = input("x", real(32), 3), y = output("y", real(32), 6);
    hcl__ir a = AT(x, num(0)), b = AT(x, num(1)), nan = AT(x, num(2));
    float in[] = {1 + 0x1p-12F, -(1 + 0x1p-11F), NAN}, out[6];
    RUN(SEQ(put(y, num(0), OP(ADD, OP(MUL, a, a), b)), put(y, num(1), OP(MIN, a, nan)),
            put(y, num(2), OP(MAX, nan, a)), put(y, num(3), OP(DIV, a, OP(ABS, b))),
            put(y, num(4), OP(SELECT, OP(NOT, OP(LT, nan, a)), OP(NEG, a), b)),
            put(y, num(5), OP(SQRT, OP(CEIL, a)))),
        in, out);
    assert_true(out[0] == 0); /* a fused multiply-add would give 2^-24 */
    assert_true(out[1] == in[0] && isnan(out[2]) && out[3] == in[0] / -in[1]);
    assert_true(out[4] == -in[0] && out[5] == 0x1.6a09e6p0F);
}

TEST(conversions_scale_round_and_saturate) {
    hcl__sym x = input("x", real(64), 2), y = output("y", unsigned_int(64), 4);
    hcl__type word = y->type, single = hcl__scalar_type(HCL__FLOAT, 32);
    hcl__ir small = AT(x, num(0)), huge = AT(x, num(1));
    hcl__ir scaled = hcl__convert(ctx, word, small, 1, HCL__HALF_EVEN);
    hcl__ir back = hcl__convert(ctx, single, scaled, 3, HCL__DOWN);
    double in[] = {3.25, -1e300};
    uint64_t out[4];
    RUN(SEQ(put(y, num(0), scaled),
            put(y, num(1), hcl__convert(ctx, word, OP(NEG, huge), 0, HCL__DOWN)),
            put(y, num(2), hcl__raw_bits(ctx, single, back)),
            put(y, num(3), hcl__raw_bits(ctx, x->type, OP(NEG, small)))),
        in, out);
    assert_memory_equal(out, ((uint64_t[]){6, UINT64_MAX, 0x3f400000, 0xc00a000000000000}), 32);
}

static hcl__ir reduce(hcl__reduction kind, int count, const hcl__ir *kids) {
    return hcl__make(
        ctx, (hcl__node){.op = HCL__REDUCE, .count = count, .kids = kids, .as.reduction = kind});
}

TEST(reductions_are_exact_and_take_the_first_best) {
    hcl__sym x = input("x", sint(32), 5), y = output("y", sint(32), 6);
    hcl__sym r = counter("r", 5), c = counter("c", 5);
    hcl__ir axis = NODE(AXIS, r, num(0), num(5)), term = AT(x, var(r));
    hcl__ir triangle = reduce(HCL__SUM, HCL__KIDS(axis, NODE(AXIS, c, num(0), var(r)), var(c)));
    int32_t in[] = {1 << 20, -7, 1 << 30, -7, 1 << 30}, out[6];
    RUN(SEQ(put(y, num(0), triangle),
            put(y, num(1), OP(SHR, reduce(HCL__PRODUCT, HCL__KIDS(axis, term)), num(80))),
            put(y, num(2), reduce(HCL__LEAST, HCL__KIDS(axis, term))),
            put(y, num(3), reduce(HCL__GREATEST, HCL__KIDS(axis, term))),
            put(y, num(4), reduce(HCL__ARGMIN, HCL__KIDS(axis, term, var(r)))),
            put(y, num(5), reduce(HCL__ARGMAX, HCL__KIDS(axis, term, var(r))))),
        in, out);
    ASSERT_ELEMENTS(out, 10, 49, -7, 1 << 30, 1, 2);
}

TEST(an_empty_choice_and_a_false_assertion_fail_at_their_lines) {
    hcl__sym x = input("x", sint(32), 1), y = output("y", sint(32), 1);
    hcl__sym r = value_symbol("r", sint(32));
    int32_t in[] = {0}, out[] = {5};
    ctx->site.line = 12;
    hcl__ir least = reduce(HCL__LEAST, HCL__KIDS(NODE(AXIS, r, num(0), AT(x, num(0))), var(r)));
    ctx->site.line = 13;
    hcl__ir check = hcl__assert(ctx, OP(LT, num(0), AT(x, num(0))), "100%s positive");
    ASSERT_FAILS(RUN(put(y, num(0), least), in, out),
                 "gen.c:12: error: reduce_min over 'r' has no");
    ASSERT_FAILS(RUN(SEQ(put(y, num(0), num(1)), check), in, out),
                 "gen.c:13: error: assertion failed: 100%s positive\n  help: ");
    assert_int_equal(out[0], 5);
}

TEST(every_dimension_is_checked_at_any_width) {
    hcl__sym at = input("at", sint(128), 2);
    hcl__sym grid = argument(tensor("grid", sint(32), SHAPE(2, 3)), true, false);
    hcl__sym y = output("y", sint(32), 1);
    hcl__ir column = hcl__cast(ctx, y->type, AT(at, num(1)));
    const hcl__bytecode *code = compile(put(y, num(0), AT(grid, AT(at, num(0)), column)));
    int32_t cells[] = {1, 2, 3, 4, 5, 6}, out[1];
    RUN_SEEDED(code, 0, (int64_t[]){1, 0, 2, 0}, cells, out);
    assert_int_equal(out[0], 6);
    ASSERT_FAILS(RUN_SEEDED(code, 0, (int64_t[]){0, 0, 3, 0}, cells, out),
                 "grid[0][3] is out of range: 'grid' has the shape [2][3]\n  help: ");
    ASSERT_FAILS(RUN_SEEDED(code, 0, (int64_t[]){1, 0, -1, -1}, cells, out), "grid[1][-1]");
    ASSERT_FAILS(RUN_SEEDED(code, 0, (int64_t[]){1, 1, 0, 0}, cells, out),
                 "grid[18446744073709551617][0]");
}

TEST(a_let_keeps_its_value_and_loops_can_be_left) {
    hcl__sym y = output("y", sint(32), 3), n = tensor("n", sint(32), 0, NULL);
    hcl__sym before = value_symbol("before", sint(32)), i = counter("i", 9);
    hcl__ir leave = hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL);
    hcl__ir step = hcl__store(ctx, n, NULL, plus(n, 1));
    hcl__ir inner = loop(i, SEQ(hcl__when(ctx, OP(EQ, var(i), num(3)), leave), step));
    hcl__ir far = hcl__big_const(ctx, hcl__power_of_two(ctx, 64));
    hcl__ir lo = hcl__plus(ctx, far, -2), hi = hcl__plus(ctx, far, 3);
    int32_t out[3];
    RUN(SEQ(hcl__allocate(ctx, n), hcl__clear(ctx, n), hcl__let(ctx, before, var(n)),
            hcl__while(ctx, OP(LT, var(n), num(10)), inner), put(y, num(0), var(before)),
            put(y, num(1), var(n)), hcl__for(ctx, hcl__new_counter(ctx, "k", lo, hi), lo, hi, step),
            put(y, num(2), var(n))),
        out);
    ASSERT_ELEMENTS(out, 0, 12, 17);
}

TEST(the_loop_budget_stops_an_endless_loop) {
    const hcl__bytecode *code = compile(hcl__while(ctx, num(1), hcl__nothing(ctx)));
    ASSERT_FAILS(hcl__interpret(ctx, code, NULL, (hcl__eval_options){.loop_budget = 50}),
                 "the loop 'while' is still running after 50");
}

TEST(modules_take_values_rows_and_flat_slices) {
    hcl__sym grid = argument(tensor("grid", sint(32), SHAPE(2, 2)), true, false);
    hcl__sym at = input("at", sint(32), 1), y = output("y", sint(32), 3);
    hcl__sym row = tensor("row", sint(32), SHAPE(2)), k = value_symbol("k", sint(100));
    hcl__ir value = OP(ADD, OP(MUL, AT(row, num(0)), var(k)), AT(row, num(1)));
    hcl__sym f = define("f", sint(140), 2, (hcl__sym[]){row, k}, OP(RETURN, value));
    hcl__ir second_row = hcl__ref(ctx, grid, HCL__READS, HCL__KIDS(num(1)));
    hcl__ir slice = hcl__ref(ctx, y, HCL__READS, HCL__KIDS(AT(at, num(0))));
    const hcl__bytecode *code =
        compile(SEQ(put(y, num(0), NODE(CALL, f, second_row, num(-10))), put(y, num(1), num(2)),
                    put(y, num(2), NODE(CALL, f, slice, num(3)))));
    int32_t cells[] = {1, 2, 3, 4}, out[3];
    RUN_SEEDED(code, 0, cells, (int32_t[]){0}, out);
    ASSERT_ELEMENTS(out, -26, 2, -76);
    ASSERT_FAILS(RUN_SEEDED(code, 0, cells, (int32_t[]){2}, out), "within 0 to 1");
}

TEST(ports_may_be_banks_aliases_wider_or_values) {
    hcl__sym x = input("x", sint(5), 4);
    argument(tensor("s", sint(7), 0, NULL), true, false);
    output("y", sint(12), 4);
    hcl__sym s = value_symbol("s", sint(8)), odd = tensor("x_1", sint(70), SHAPE(2));
    hcl__sym low = tensor("y_0", sint(16), SHAPE(2)), high = tensor("y_1", sint(16), SHAPE(1, 2));
    hcl__sym i = counter("i", 2);
    program.ports.at[2] = (hcl__port){.argument = 2, {0}, {2}, {2}};
    HCL__APPEND(ctx, program.ports, (hcl__port){.argument = 2, {1}, {2}, {2}});
    HCL__APPEND(ctx, program.ports, (hcl__port){.argument = 0, {1}, {2}, {2}});
    hcl__ir to_high = hcl__store(ctx, high, (hcl__ir[]){num(0), var(i)}, AT(x, var(i)));
    define("top", (hcl_type){0}, 5, (hcl__sym[]){x, s, low, high, odd},
           loop(i, SEQ(put(low, var(i), OP(MUL, AT(odd, var(i)), var(s))), to_high)));
    static const uint8_t in[] = {1, 0x1e, 0xe3, 4}; /* the padding is not the sign */
    int16_t out[4];
    RUN_SEEDED(hcl__compile_program(ctx, &program), 0, (void *)in, (int8_t[]){-9}, out);
    assert_memory_equal(out, ((int16_t[]){18, 1, -36, -2}), sizeof out);
}

TEST(poison_shows_what_was_never_written_and_cannot_crash) {
    hcl__sym y = output("y", sint(32), 3), i = counter("i", 500);
    hcl__symbol *junk = tensor("junk", sint(64), SHAPE(500));
    hcl__sym lookup = tensor("lookup", sint(32), SHAPE(4)),
             scratch = tensor("t", sint(32), 0, NULL);
    junk->range = hcl__range_of(0, 3);
    hcl__ir garbage = AT(junk, var(i));
    hcl__ir use = OP(DIV, OP(SHL, AT(lookup, garbage), garbage), OP(SHR, garbage, garbage));
    const hcl__bytecode *code =
        compile(SEQ(hcl__allocate(ctx, junk), hcl__allocate(ctx, lookup),
                    hcl__allocate(ctx, scratch), put(y, num(0), var(scratch)),
                    loop(i, hcl__store(ctx, scratch, NULL, use)), put(y, num(2), num(7))));
    int32_t first[3], again[3], other[3];
    RUN_SEEDED(code, 1, first);
    RUN_SEEDED(code, 1, again);
    RUN_SEEDED(code, 2, other);
    assert_memory_equal(first, again, sizeof first);
    assert_true(first[0] != other[0] && first[1] != other[1] && other[2] == 7);
    hcl__interpret(ctx, code, (void *[]){first}, (hcl__eval_options){0});
    ASSERT_ELEMENTS(first, 0, 0, 7);
}

TEST(a_false_range_is_an_internal_error) {
    hcl__sym y = output("y", sint(32), 3), liar = counter("liar", 3);
    int32_t out[3];
    ASSERT_FAILS(RUN(SEQ(hcl__let(ctx, liar, num(3)), put(y, var(liar), num(1))), out),
                 "internal error: a subscript of y[liar] has left its range");
}

TEST(runs_leave_no_memory_behind) {
    hcl__sym x = input("x", sint(32), 1), big = tensor("big", sint(32), SHAPE(100000));
    const hcl__bytecode *code =
        compile(SEQ(hcl__allocate(ctx, big), put(big, AT(x, num(0)), num(1))));
    hcl__mark before = hcl__mark_arena(ctx);
    RUN_SEEDED(code, 0, (int32_t[]){1});
    ASSERT_FAILS(RUN_SEEDED(code, 0, (int32_t[]){-1}), "big[-1]");
    hcl__mark after = hcl__mark_arena(ctx);
    assert_true(before.chunk == after.chunk && before.used == after.used);
}

static const char *printed(const char *format, hcl_type type, hcl__ir value) {
    hcl__message message = {format, &type};
    hcl__node draft = {.op = HCL__PRINT, .count = 1, .kids = &value, .as.message = &message};
    FILE *file = tmpfile();
    hcl__interpret(ctx, compile(hcl__make(ctx, draft)), NULL,
                   (hcl__eval_options){.messages = file});
    char *text = HCL__NEW(ctx, char, 100);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    text[fread(text, 1, 99, file)] = '\0';
    fclose(file);
    return text;
}

TEST(prints_match_printf) {
    static const char *const formats[] = {"%d",    "<%5i>", "%-6d|", "%+d",  "% d",   "%06d",
                                          "%8.4d", "%.0d",  "%u",    "%#x",  "%#08X", "%o",
                                          "%#o",   "%#.0o", "%%%3c", "%-#9x"};
    static const int values[] = {0, 65, -191, 123457};
    for (int i = 0; i < HCL__COUNT_OF(formats); i++)
        for (int j = strchr(formats[i], 'c') != NULL; j < HCL__COUNT_OF(values); j++)
            assert_string_equal(printed(formats[i], sint(32), num(values[j])),
                                hcl__format(ctx, formats[i], values[j]));
    hcl__ir huge = hcl__big_const(ctx, hcl__power_of_two(ctx, 100));
    hcl_type fixed = {.kind = HCL__INT, .bits = 12, .fraction = 3, .fixed_point = true};
    assert_string_equal(printed("%d", sint(128), OP(NEG, huge)),
                        "-1267650600228229401496703205376");
    assert_string_equal(printed("%x", sint(128), huge), "10000000000000000000000000");
    assert_string_equal(printed("%.3f", fixed, num(-19)), "-2.375");
    assert_string_equal(printed("%d", fixed, num(-19)), "-3");
    assert_string_equal(printed("%g", real(32), hcl__real(ctx, 32, 0.5)), "0.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(integer_expressions_of_every_width_equal_exact_arithmetic),
        CASE(floats_round_after_each_operation_in_their_own_width),
        CASE(conversions_scale_round_and_saturate),
        CASE(reductions_are_exact_and_take_the_first_best),
        CASE(an_empty_choice_and_a_false_assertion_fail_at_their_lines),
        CASE(every_dimension_is_checked_at_any_width),
        CASE(a_let_keeps_its_value_and_loops_can_be_left),
        CASE(the_loop_budget_stops_an_endless_loop),
        CASE(modules_take_values_rows_and_flat_slices),
        CASE(ports_may_be_banks_aliases_wider_or_values),
        CASE(poison_shows_what_was_never_written_and_cannot_crash),
        CASE(a_false_range_is_an_internal_error),
        CASE(runs_leave_no_memory_behind),
        CASE(prints_match_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
