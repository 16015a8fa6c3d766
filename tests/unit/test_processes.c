/* The interpreter on concurrent programs. */
#include "programs.h"

enum { SEEDS = 200 };

/* How many seeds give other results than those expected. */
static int wrong_runs(hcl__ir body, const int32_t *expected, size_t count) {
    const hcl__bytecode *code = compile(body);
    int wrong = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        int32_t out[16];
        RUN_SEEDED(code, seed, out);
        wrong += memcmp(out, expected, count * sizeof *out) != 0;
    }
    return wrong;
}

#define WRONG_RUNS(body, ...) \
    wrong_runs(body, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / 4)

TEST(seeds_expose_a_race_that_dataflow_orders) {
    hcl__sym y = output("y", sint(32), 4), t = tensor("t", sint(32), SHAPE(4)), i = counter("i", 4);
    hcl__ir writer = process("writer", loop(i, put(t, var(i), plus(i, 5))));
    hcl__ir update = process("update", loop(i, put(t, var(i), OP(MUL, AT(t, var(i)), num(2)))));
    hcl__ir reader = process("reader", loop(i, put(y, var(i), AT(t, var(i)))));
    hcl__ir alloc = hcl__allocate(ctx, t);
    assert_in_range(WRONG_RUNS(SEQ(alloc, OP(PAR, writer, reader)), 5, 6, 7, 8), 20, SEEDS - 20);
    assert_int_equal(WRONG_RUNS(OP(DATAFLOW, alloc, writer, update, reader), 10, 12, 14, 16), 0);
}

TEST(an_overlapped_loop_has_two_banks_for_its_own_tensors_only) {
    hcl__sym y = output("y", sint(32), 5), t = counter("t", 5), i = counter("i", 3);
    hcl__sym a = tensor("a", sint(32), SHAPE(3)), b = tensor("b", sint(32), SHAPE(3));
    hcl__ir load = process("load", loop(i, put(a, var(i), OP(MUL, var(t), plus(i, 1)))));
    hcl__ir turn = process("turn", loop(i, put(b, var(i), AT(a, OP(SUB, num(2), var(i))))));
    hcl__ir save = process("save", put(y, var(t), OP(ADD, AT(b, num(0)), AT(a, num(0)))));
    hcl__ir own_a = hcl__allocate(ctx, a), own_b = hcl__allocate(ctx, b);
    hcl__ir sound = overlapped(t, OP(DATAFLOW, own_a, own_b, load, turn, save));
    hcl__ir racy = SEQ(own_a, overlapped(t, OP(DATAFLOW, own_b, load, turn, save)));
    assert_int_equal(WRONG_RUNS(sound, 0, 4, 8, 12, 16), 0);
    assert_in_range(WRONG_RUNS(racy, 0, 4, 8, 12, 16), 20, SEEDS);
}

TEST(a_bank_does_not_keep_its_contents) {
    hcl__sym y = output("y", sint(32), 1), t = counter("t", 3), a = tensor("a", sint(32), SHAPE(1));
    hcl__ir once = process("once", hcl__when(ctx, OP(EQ, var(t), num(0)), put(a, num(0), num(9))));
    hcl__ir save = process("save", put(y, num(0), AT(a, num(0))));
    assert_int_equal(WRONG_RUNS(overlapped(t, OP(DATAFLOW, hcl__allocate(ctx, a), once, save)), 9),
                     SEEDS);
}

TEST(one_module_with_a_region_runs_in_several_processes) {
    hcl__sym y = output("y", sint(32), 6), i = counter("i", 3), round = counter("round", 2);
    hcl__sym from = channel("from"), to = channel("to"), inner = channel("inner");
    hcl__sym v = value_symbol("v", sint(32));
    hcl__ir twice = loop(i, SEQ(hcl__let(ctx, v, pop(from)), push(inner, OP(MUL, var(v), num(2)))));
    hcl__ir more = loop(i, SEQ(hcl__let(ctx, v, pop(inner)), push(to, plus(v, 1))));
    hcl__ir region = OP(DATAFLOW, fifo(inner, 1), process("twice", twice), process("more", more));
    hcl__sym f = define("f", (hcl_type){0}, 2, (hcl__sym[]){from, to}, loop(round, region));
    hcl__sym a = channel("a"), b = channel("b"), c = channel("c"), k = counter("k", 6);
    hcl__ir ref_a = hcl__ref(ctx, a, HCL__SIGNALS, 0, NULL);
    hcl__ir ref_b = hcl__with_symbol(ctx, ref_a, b), ref_c = hcl__with_symbol(ctx, ref_a, c);
    hcl__ir body = OP(DATAFLOW, fifo(a, 1), fifo(b, 2), fifo(c, 3),
                      process("source", loop(k, push(a, var(k)))),
                      process("first", NODE(CALL, f, ref_a, ref_b)),
                      process("second", NODE(CALL, f, ref_b, ref_c)),
                      process("sink", loop(k, put(y, var(k), pop(c)))));
    assert_int_equal(WRONG_RUNS(body, 3, 7, 11, 15, 19, 23), 0);
}

TEST(a_thousand_processes_pass_wide_values_in_order) {
    hcl__sym y = output("y", sint(32), 4), i = counter("i", 4), v = value_symbol("v", sint(130));
    hcl__sym last = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, "link", v->format);
    hcl__nodes allocs = {0}, processes = {0};
    HCL__APPEND(ctx, allocs, fifo(last, 3));
    HCL__APPEND(ctx, processes, process("source", loop(i, push(last, OP(SHL, var(i), num(100))))));
    hcl__ir unit = OP(SHL, num(1), num(100));
    for (int stage = 0; stage < 1000; stage++) {
        hcl__sym next = hcl__derive(ctx, last);
        hcl__ir step = SEQ(hcl__let(ctx, v, pop(last)), push(next, OP(ADD, var(v), unit)));
        HCL__APPEND(ctx, allocs, fifo(next, 3));
        HCL__APPEND(ctx, processes, process("step", loop(i, step)));
        last = next;
    }
    hcl__ir save = SEQ(hcl__let(ctx, v, pop(last)), put(y, var(i), OP(SHR, var(v), num(100))));
    HCL__APPEND(ctx, processes, process("sink", loop(i, save)));
    int32_t out[4];
    RUN(SEQ(hcl__block(ctx, allocs),
            hcl__node_of(ctx, HCL__PAR, NULL, processes.count, processes.at)),
        out);
    ASSERT_ELEMENTS(out, 1000, 1001, 1002, 1003);
}

/* The consumer takes nothing from `early` until all ten values are in it. */
static hcl__ir late_reader(int64_t depth) {
    hcl__sym early = channel("early"), late = channel("late"), i = counter("i", 10);
    ctx->site.line = 40;
    hcl__ir alloc = fifo(early, depth);
    ctx->site.line = 41;
    hcl__ir writer = process("writer", SEQ(loop(i, push(early, var(i))), push(late, num(1))));
    hcl__ir reader = process("reader", SEQ(drop(late), loop(i, drop(early))));
    return OP(DATAFLOW, alloc, fifo(late, 2), process("outer", OP(PAR, writer)), reader);
}

TEST(a_deadlock_names_its_cycle_and_its_cure) {
    ASSERT_FAILS(RUN(late_reader(9), NULL), "depth of at least 10");
    ASSERT_FAILS(RUN(late_reader(2), NULL),
                 "gen.c:40: error: deadlock: 'writer' waits to write the full FIFO 'early' (depth "
                 "2); 'reader' waits to read the empty FIFO 'late'\n  help: give 'early' a depth "
                 "of at least 10");
    RUN(late_reader(10), NULL);
}

TEST(unequal_counts_are_internal_errors) {
    hcl__sym c = channel("c");
    hcl__ir once = push(c, num(1)), reader = process("reader", SEQ(drop(c), drop(c)));
    ASSERT_FAILS(
        RUN(OP(DATAFLOW, fifo(c, 2), process("writer", once), reader), NULL),
        "internal error: a deadlock that no depth cures: 'reader' waits to read the empty");
    ASSERT_FAILS(
        RUN(OP(DATAFLOW, fifo(c, 2), process("writer", SEQ(once, once, once)), reader), NULL),
        "internal error: the FIFO 'c' ends with 1 unread");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(seeds_expose_a_race_that_dataflow_orders),
        CASE(an_overlapped_loop_has_two_banks_for_its_own_tensors_only),
        CASE(a_bank_does_not_keep_its_contents),
        CASE(one_module_with_a_region_runs_in_several_processes),
        CASE(a_thousand_processes_pass_wide_values_in_order),
        CASE(a_deadlock_names_its_cycle_and_its_cure),
        CASE(unequal_counts_are_internal_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
