/* Each rule of the passes "simplify" and "narrow", and what each must leave alone. */
#include "../../hcl/pass/narrow.h"
#include "programs.h"

#define GET(symbol) hcl__load(ctx, symbol, NULL)
#define SET(symbol, value) hcl__store(ctx, symbol, NULL, value)
#define ALLOC(symbol) hcl__allocate(ctx, symbol)
#define WHEN(test, ...) hcl__when(ctx, test, SEQ(__VA_ARGS__))

static hcl__ir after(hcl__pass *pass, hcl__ir body, hcl__requests requests) {
    define_top(body);
    hcl__program result = pass(ctx, program, &(hcl__lowering){.requests = requests});
    program.functions.count--;
    hcl__verify(ctx, &result, "the pass");
    return hcl__top(&result)->body;
}

static const char *statement_text(hcl__ir node) {
    hcl__ir_printer printer = {.ctx = ctx};
    hcl__print_statement(&printer, node, 0);
    return hcl__chars(&printer.text);
}

static void assert_becomes(hcl__pass *pass, hcl__ir body, const char *expected) {
    assert_string_equal(statement_text(after(pass, body, (hcl__requests){0})), expected);
}

static void assert_simplifies(hcl__ir body, const char *expected) {
    assert_becomes(hcl__simplify_program, body, expected);
}

static void assert_stays(hcl__ir body) {
    assert_simplifies(body, statement_text(body));
}

static void assert_folds(hcl__ir expr, const char *expected) {
    assert_string_equal(hcl__expr_text(ctx, hcl__fold_sweep(ctx, NULL, expr, 100)), expected);
}

static hcl__ir times(int64_t factor, hcl__ir a) {
    return OP(MUL, num(factor), a);
}

static hcl__ir single(double value) {
    return hcl__real(ctx, 32, value);
}

static hcl__symbol *variable(const char *name) {
    return tensor(name, sint(32), 0, NULL);
}

static hcl__sym temporary(const char *name) {
    hcl__symbol *symbol = value_symbol(name, sint(32));
    symbol->is_buffer = true;
    return symbol;
}

TEST(counter_arithmetic_is_gathered) {
    hcl__ir x = var(counter("x", 100)), xo = var(counter("xo", 9)), xi = var(counter("xi", 8));
    hcl__ir split = OP(ADD, times(8, xo), xi);
    assert_folds(OP(SUB, OP(ADD, x, num(2)), num(2)), "x");
    assert_folds(OP(LE, num(0), OP(SUB, x, num(2))), "2 <= x");
    assert_folds(OP(NOT, OP(LT, OP(ADD, x, num(1)), num(5))), "4 <= x");
    assert_folds(OP(DIV, split, num(8)), "xo");
    assert_folds(OP(MOD, OP(ADD, split, num(16)), num(8)), "xi");
    assert_folds(OP(SHR, split, num(2)), "8 * xo + xi >> 2");
    assert_folds(OP(AND, split, num(7)), "xi");
    assert_folds(OP(MIN, x, num(99)), "x");
    assert_folds(OP(LT, xi, num(8)), "1");
}

TEST(a_division_that_may_truncate_upward_stays) {
    hcl__ir xo = var(counter("xo", 9)), xi = var(counter("xi", 8));
    assert_folds(OP(DIV, OP(SUB, OP(ADD, times(8, xo), xi), num(8)), num(8)),
                 "(8 * xo + xi - 8) / 8");
    assert_folds(OP(SHR, OP(SUB, OP(ADD, times(8, xo), xi), num(8)), num(3)), "xo - 1");
}

TEST(data_keeps_its_order_and_loses_its_units) {
    hcl__sym data = input("A", sint(8), 4);
    hcl__ir a = AT(data, num(0)), b = AT(data, num(1)), c = AT(data, num(2));
    assert_folds(OP(ADD, OP(ADD, OP(MUL, a, num(-1)), OP(MUL, b, num(0))), c), "A[2] - A[0]");
    assert_folds(OP(ADD, a, OP(MUL, b, num(-2))), "A[0] - A[1] * 2");
    assert_folds(OP(MUL, OP(ADD, OP(SUB, a, b), c), num(3)), "(A[0] - A[1] + A[2]) * 3");
    assert_folds(OP(SHR, OP(SHL, a, num(5)), num(3)), "A[0] << 2");
    hcl__ir wide = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, 12), OP(MUL, a, b));
    assert_folds(hcl__cast(ctx, hcl__scalar_type(HCL__INT, 8), wide), "int8(A[0] * A[1])");
}

TEST(floats_fold_only_where_the_bits_are_fixed) {
    hcl__ir x = AT(input("X", real(32), 1), num(0));
    assert_folds(OP(ADD, single(16777216), single(1)), "16777216.0f");
    assert_folds(OP(SQRT, OP(MIN, OP(CEIL, single(8.5)), OP(FLOOR, single(10.5)))), "3.0f");
    assert_folds(OP(MUL, x, single(1)), "X[0]");
    assert_folds(OP(ADD, x, single(0)), "X[0] + 0.0f");
    assert_folds(OP(SUB, x, single(-0.0)), "X[0] - -0.0f");
    assert_folds(OP(MUL, x, single(0)), "X[0] * 0.0f");
    assert_folds(OP(ADD, OP(ADD, x, single(1)), single(2)), "X[0] + 1.0f + 2.0f");
    assert_folds(OP(EQ, x, x), "X[0] == X[0]");
    assert_folds(OP(NOT, OP(LT, x, single(1))), "!(X[0] < 1.0f)");
    assert_folds(OP(EXP, single(1)), "exp(1.0f)");
    assert_folds(hcl__raw_bits(ctx, x->type, single(1)), "1065353216");
    assert_folds(hcl__bitcast(ctx, x->type, num(0xc0000000)), "-2.0f");
    assert_folds(hcl__bitcast(ctx, x->type, hcl__raw_bits(ctx, x->type, x)), "X[0]");
}

TEST(a_table_that_folds_away_is_dropped) {
    static const int8_t entries[] = {4, -1};
    hcl__symbol *table = tensor("K", sint(8), SHAPE(2));
    table->table = entries;
    HCL__APPEND(ctx, program.tables, ALLOC(table));
    hcl__sym b = output("B", sint(32), 1);
    define("unused", sint(8), 0, NULL, OP(RETURN, AT(table, num(0))));
    define_top(put(b, num(0), OP(ADD, AT(table, num(0)), AT(table, num(1)))));
    hcl__program result = hcl__simplify_program(ctx, program, &(hcl__lowering){0});
    assert_string_equal(hcl__program_text(ctx, &result), "def top(B: int32[1]):\n  B[0] = 3\n");
}

TEST(guards_and_bounds_settle_the_tests_inside_them) {
    hcl__sym b = output("B", sint(32), 9), x = counter("x", 9), y = counter("y", 9);
    hcl__ir inner = WHEN(OP(LE, var(y), var(x)), put(b, OP(MAX, plus(x, -2), num(0)), var(y)));
    assert_simplifies(
        loop(x, WHEN(OP(LE, num(2), var(x)), hcl__for(ctx, y, num(0), var(x), inner))),
        "for x in [0, 9):\n  if 2 <= x:\n    for y in [0, x):\n      B[x - 2] = y\n");
}

TEST(a_test_of_memory_is_repeated_after_a_write) {
    hcl__sym b = output("B", sint(32), 3);
    hcl__ir is_five = OP(EQ, AT(b, num(0)), num(5));
    hcl__ir bump = put(b, num(0), AT(b, num(2)));
    assert_stays(WHEN(is_five, bump, WHEN(is_five, put(b, num(1), num(2)))));
    assert_stays(SEQ(WHEN(is_five, bump), WHEN(is_five, put(b, num(1), num(2)))));
}

TEST(branches_merge_and_become_selects) {
    hcl__sym b = output("B", sint(32), 3), x = counter("x", 9);
    hcl__ir early = OP(LT, var(x), num(4));
    assert_simplifies(
        loop(x, SEQ(WHEN(early, put(b, num(0), var(x))), WHEN(early, put(b, num(1), var(x))),
                    hcl__if(ctx, early, put(b, num(2), num(1)), put(b, num(2), num(0))))),
        "for x in [0, 9):\n  if x < 4:\n    B[0] = x\n    B[1] = x\n  B[2] = x < 4\n");
}

TEST(unit_and_empty_loops_go_unless_they_carry_something) {
    hcl__sym b = output("B", sint(32), 9), x = counter("x", 9), u = counter("u", 1);
    assert_simplifies(hcl__for(ctx, x, num(4), num(5), put(b, var(x), var(x))), "B[4] = 4\n");
    assert_simplifies(hcl__for(ctx, x, num(4), num(4), put(b, var(x), var(x))), "");
    hcl__ir once = loop(u, put(b, num(0), num(1)));
    assert_stays(hcl__with_loop(ctx, once, (hcl__loop){.pipelined = true}));
    assert_stays(loop(x, hcl__with_loop(ctx, once, (hcl__loop){.joined = true})));
    assert_stays(
        loop(u, WHEN(OP(LT, AT(b, num(1)), num(0)), hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL))));
}

TEST(an_unrolled_sum_becomes_one_expression_in_the_branch_that_uses_it) {
    hcl__sym a = input("A", sint(8), 9), x = counter("x", 9), out = channel("out");
    hcl__symbol *total = variable("total");
    total->is_buffer = true;
    hcl__ir body = SEQ(ALLOC(total), SET(total, num(0)));
    for (int i = 0; i < 3; i++)
        body = SEQ(body, SET(total, OP(ADD, GET(total), AT(a, num(i)))));
    body = SEQ(body, WHEN(OP(LE, num(2), var(x)), push(out, GET(total))));
    assert_simplifies(SEQ(ALLOC(out), loop(x, body)),
                      "alloc out: channel<int32>\nfor x in [0, 9):\n  if 2 <= x:\n"
                      "    push out, A[0] + A[1] + A[2]\n");
}

TEST(elements_are_forwarded_only_where_subscripts_tell_them_apart) {
    hcl__sym a = input("A", sint(8), 4), b = output("B", sint(32), 4), x = counter("x", 4);
    hcl__ir first = put(b, var(x), AT(a, num(0)));
    hcl__ir more = put(b, var(x), OP(ADD, AT(b, var(x)), AT(a, num(1))));
    assert_simplifies(loop(x, SEQ(first, more)), "for x in [0, 4):\n  B[x] = A[0] + A[1]\n");
    assert_stays(loop(x, SEQ(first, put(b, num(1), AT(a, num(2))), more)));
    hcl__ir leave =
        WHEN(OP(LT, AT(a, var(x)), num(0)), hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL));
    assert_stays(loop(x, SEQ(first, leave, more)));
}

TEST(a_let_stays_before_a_write_to_what_it_reads_and_outside_a_loop) {
    hcl__sym b = output("B", sint(32), 4), held = temporary("held"), x = counter("x", 4);
    hcl__ir read = hcl__let(ctx, held, AT(b, num(0))), write = put(b, num(0), AT(b, num(1)));
    assert_stays(SEQ(read, write, put(b, num(1), var(held))));
    assert_stays(SEQ(read, write, WHEN(OP(LT, AT(b, num(2)), num(0)), put(b, num(1), var(held)))));
    assert_stays(SEQ(read, loop(x, put(b, var(x), var(held)))));
}

TEST(a_name_of_the_users_stays_unless_it_is_only_passed_on) {
    hcl__sym a = input("A", sint(8), 4), b = output("B", sint(32), 4);
    hcl__sym gx = value_symbol("gx", sint(9));
    hcl__ir named = hcl__let(ctx, gx, OP(ADD, AT(a, num(0)), AT(a, num(1))));
    assert_simplifies(SEQ(named, put(b, num(0), OP(ABS, var(gx)))),
                      "let gx: int9 = A[0] + A[1]\nB[0] = abs(gx)\n");
    assert_simplifies(SEQ(named, put(b, num(0), var(gx))), "B[0] = A[0] + A[1]\n");
}

TEST(channel_operations_keep_their_number_and_order) {
    hcl__sym b = output("B", sint(32), 4), in = channel("in");
    hcl__sym first = temporary("first"), second = temporary("second");
    hcl__ir take = SEQ(ALLOC(in), hcl__let(ctx, first, pop(in)));
    assert_stays(take);
    assert_stays(SEQ(take, hcl__let(ctx, second, pop(in)), put(b, num(0), var(first))));
    assert_stays(SEQ(take, WHEN(OP(LT, AT(b, num(1)), num(0)), put(b, num(0), var(first)))));
    assert_stays(SEQ(take, push(in, var(first))));
    assert_simplifies(SEQ(take, put(b, num(0), var(first))),
                      "alloc in: channel<int32>\nB[0] = pop(in)\n");
}

TEST(only_an_assertion_that_cannot_fail_goes) {
    hcl__ir a = AT(input("A", unsigned_int(8), 1), num(0));
    assert_stays(hcl__assert(ctx, OP(LT, a, num(255)), "small"));
    assert_simplifies(hcl__assert(ctx, OP(LT, a, num(256)), "small"), "");
}

TEST(nothing_moves_between_processes) {
    hcl__sym a = input("A", sint(32), 1), b = output("B", sint(32), 1), t = variable("t");
    hcl__ir make = process("make", SET(t, AT(a, num(0))));
    hcl__ir use = process("use", put(b, num(0), GET(t)));
    assert_stays(OP(DATAFLOW, ALLOC(t), make, use));
    assert_stays(SEQ(ALLOC(t), SET(t, AT(a, num(0))), OP(PAR, use)));
    assert_simplifies(OP(DATAFLOW, ALLOC(t), make), "dataflow:\n  process make:\n");
}

TEST(a_dead_tensor_goes_unless_a_request_names_it) {
    hcl__sym t = tensor("T", sint(32), SHAPE(4)), x = counter("x", 4);
    hcl__ir fill = loop(x, put(t, var(x), OP(ADD, AT(t, num(0)), num(1))));
    hcl__ir body = SEQ(ALLOC(t), fill);
    assert_simplifies(body, "");
    assert_stays(SEQ(hcl__allocate_as(ctx, t, (hcl__memory){.storage = HCL_URAM}), fill));
    hcl__request *request = &(hcl__request){.kind = HCL__ASK_PARTITION, .tensor = t};
    assert_ptr_equal(after(hcl__simplify_program, body, (hcl__requests){&request, 1, 1}), body);
}

TEST(a_long_chain_stays_shallow_and_right) {
    enum { LENGTH = 50000 };
    hcl__sym a = input("A", sint(32), 7), b = output("B", sint(32), 1), h = variable("h");
    int32_t data[] = {3, -1, 4, 1, -5, 9, 2}, result;
    uint32_t expected = 1;
    hcl__nodes all = {0};
    HCL__APPEND(ctx, all, SEQ(ALLOC(h), SET(h, num(1))));
    for (int i = 0; i < LENGTH; i++) {
        HCL__APPEND(ctx, all, SET(h, OP(ADD, times(3, GET(h)), AT(a, num(i % 7)))));
        expected = 3 * expected + (uint32_t)data[i % 7];
    }
    HCL__APPEND(ctx, all, put(b, num(0), GET(h)));
    hcl__ir body = after(hcl__simplify_program, hcl__block(ctx, all), (hcl__requests){0});
    assert_in_range(body->depth, 10, 200);
    assert_in_range(body->count, 2, LENGTH / 10);
    RUN(body, data, &result);
    assert_int_equal((uint32_t)result, expected);
}

TEST(only_the_bits_that_are_used_are_computed) {
    hcl__sym a = input("A", unsigned_int(1024), 2), b = output("B", unsigned_int(8), 1);
    hcl__ir x = AT(a, num(0)), y = AT(a, num(1));
    assert_becomes(hcl__narrow_program, put(b, num(0), OP(MUL, x, y)),
                   "B[0] = uint8(uint8(A[0]) * uint8(A[1]))\n");
    assert_becomes(hcl__narrow_program, put(b, num(0), OP(SHR, OP(ADD, x, y), num(4))),
                   "B[0] = uint8(uint12(A[0]) + uint12(A[1]) >> 4)\n");
    assert_becomes(hcl__narrow_program, put(b, num(0), OP(MAX, OP(DIV, x, y), y)),
                   "B[0] = uint8(max(A[0] / A[1], A[1]))\n");
}

TEST(a_variable_is_as_wide_as_what_it_holds_and_what_is_read_of_it) {
    hcl__sym a = input("A", sint(20), 4), b = output("B", sint(16), 1);
    hcl__sym t = variable("t"), x = counter("x", 4);
    hcl__ir start = SEQ(ALLOC(t), SET(t, num(0))), end = put(b, num(0), GET(t));
    hcl__ir adds = loop(x, SET(t, OP(ADD, GET(t), AT(a, var(x)))));
    assert_becomes(hcl__narrow_program, SEQ(start, adds, end),
                   "alloc t: int16\nt = 0\nfor x in [0, 4):\n  t = int16(t + A[x])\nB[0] = t\n");
    assert_becomes(hcl__narrow_program, SEQ(start, loop(x, SET(t, var(x))), end),
                   "alloc t: uint2\nt = 0\nfor x in [0, 4):\n  t = x\nB[0] = t\n");
    hcl__ir shifts = SEQ(start, adds, loop(x, SET(t, OP(SHR, GET(t), num(1)))), end);
    assert_becomes(hcl__narrow_program, shifts, statement_text(shifts));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(counter_arithmetic_is_gathered),
        CASE(a_division_that_may_truncate_upward_stays),
        CASE(data_keeps_its_order_and_loses_its_units),
        CASE(floats_fold_only_where_the_bits_are_fixed),
        CASE(a_table_that_folds_away_is_dropped),
        CASE(guards_and_bounds_settle_the_tests_inside_them),
        CASE(a_test_of_memory_is_repeated_after_a_write),
        CASE(branches_merge_and_become_selects),
        CASE(unit_and_empty_loops_go_unless_they_carry_something),
        CASE(an_unrolled_sum_becomes_one_expression_in_the_branch_that_uses_it),
        CASE(elements_are_forwarded_only_where_subscripts_tell_them_apart),
        CASE(a_let_stays_before_a_write_to_what_it_reads_and_outside_a_loop),
        CASE(a_name_of_the_users_stays_unless_it_is_only_passed_on),
        CASE(channel_operations_keep_their_number_and_order),
        CASE(only_an_assertion_that_cannot_fail_goes),
        CASE(nothing_moves_between_processes),
        CASE(a_dead_tensor_goes_unless_a_request_names_it),
        CASE(a_long_chain_stays_shallow_and_right),
        CASE(only_the_bits_that_are_used_are_computed),
        CASE(a_variable_is_as_wide_as_what_it_holds_and_what_is_read_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
