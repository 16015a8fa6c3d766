/* The depths of FIFOs. */
#include "../../hcl/pass/fifos.h"
#include "programs.h"

static hcl__ir pipelined(hcl__sym index, hcl__ir body) {
    return hcl__with_loop(ctx, loop(index, body), (hcl__loop){.pipelined = true});
}

static hcl__ir every(int64_t count, int64_t ii, hcl__ir body) {
    return hcl__with_loop(ctx, loop(counter("i", count), body),
                          (hcl__loop){.pipelined = true, .interval = ii});
}

static hcl__ir token(hcl__sym to) {
    return push(to, num(1));
}

/* Sizes the FIFOs, and checks that the result runs. */
static hcl__ir sized(hcl__ir body, bool runs) {
    define_top(body);
    hcl__lowering lowering = {.target.platform = hcl__platforms};
    hcl__program result = hcl__size_fifos(ctx, program, &lowering);
    program.functions.count--;
    if (runs)
        RUN(hcl__top(&result)->body, NULL);
    return hcl__top(&result)->body;
}

static int64_t depth_of(hcl__ir body, hcl__sym symbol) {
    return hcl__find(body, hcl__names_symbol, symbol)->as.memory->depth;
}

/* A 3x3 window over a stream, which gives a value for each full window. */
static hcl__ir stencil(hcl__sym from, hcl__sym to, int64_t height, int64_t width) {
    hcl__sym y = counter("y", height), x = counter("x", width);
    hcl__sym row = hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, "row", hcl__range_of(-2, height));
    hcl__ir full = OP(ANDALSO, OP(LE, num(0), var(row)), OP(LE, num(2), var(x)));
    hcl__ir body = SEQ(drop(from), hcl__when(ctx, full, token(to)));
    return process("stencil", loop(y, SEQ(hcl__let(ctx, row, plus(y, -2)), pipelined(x, body))));
}

TEST(a_tree_is_not_run_whatever_its_size) {
    hcl__sym a = channel("a"), b = channel("b"), c = channel("c");
    int64_t count = (int64_t)1 << 50;
    hcl__ir body = sized(OP(DATAFLOW, fifo(a, 0), fifo(b, 0), fifo(c, 7),
                            process("source", every(count, 1, SEQ(token(a), token(b)))),
                            process("left", every(count, 1, SEQ(drop(a), token(c)))),
                            process("right", every(count, 1, drop(b))),
                            process("sink", every(count, 1, drop(c)))),
                         false);
    assert_true(depth_of(body, a) == 2 && depth_of(body, b) == 2 && depth_of(body, c) == 7);
}

enum { HEIGHT = 40, WIDTH = 200 };

/* The sink pairs each window with the pixel at its top left corner. */
static hcl__ir diamond(hcl__sym bypass, int64_t depth, int64_t source_ii, int64_t sink_ii) {
    hcl__sym in = channel("in"), out = channel("out"), y = counter("y", HEIGHT),
             x = counter("x", WIDTH);
    hcl__ir inside = OP(ANDALSO, OP(LT, var(y), num(HEIGHT - 2)), OP(LT, var(x), num(WIDTH - 2)));
    hcl__ir row =
        hcl__with_loop(ctx, loop(x, SEQ(hcl__when(ctx, inside, drop(out)), drop(bypass))),
                       (hcl__loop){.pipelined = true, .joined = true, .interval = sink_ii});
    ctx->site.line = 30;
    hcl__ir alloc = fifo(bypass, depth);
    ctx->site.line = 31;
    return OP(DATAFLOW, fifo(in, 0), fifo(out, 0), alloc,
              process("source", every(HEIGHT * WIDTH, source_ii, SEQ(token(in), token(bypass)))),
              stencil(in, out, HEIGHT, WIDTH), process("sink", loop(y, row)));
}

TEST(a_bypass_holds_two_lines_at_any_pace) {
    hcl__sym bypass = channel("bypass");
    static const int paces[][2] = {{1, 1}, {5, 1}, {1, 5}};
    for (int i = 0; i < HCL__COUNT_OF(paces); i++) {
        hcl__ir body = sized(diamond(bypass, 0, paces[i][0], paces[i][1]), true);
        assert_in_range(depth_of(body, bypass), 2 * WIDTH + (i ? 2 : 10), 2 * WIDTH + 40);
        assert_in_range(body->kids[0]->as.memory->depth, 2, 16);
        assert_in_range(body->kids[1]->as.memory->depth, 2, 16);
    }
}

TEST(a_stated_depth_is_kept_or_refused_with_its_cure) {
    hcl__sym bypass = channel("bypass");
    assert_int_equal(depth_of(sized(diamond(bypass, 402, 1, 1), true), bypass), 402);
    ASSERT_FAILS(RUN(diamond(bypass, 401, 1, 1), NULL), "deadlock");
    ASSERT_FAILS(
        sized(diamond(bypass, 5, 1, 1), false),
        "gen.c:30: error: the FIFO 'bypass' would deadlock at depth 5: 'source' waits to "
        "write the full FIFO 'bypass' (depth 5); 'sink' waits to read the empty FIFO 'out'; "
        "'stencil' waits to read the empty FIFO 'in'\n  help: give 'bypass' a depth of at "
        "least 402");
}

/* `stages` processes, each taking a whole block and then giving it, beside a bypass. */
static int64_t bypass_of_blocks(int stages, int64_t block, int64_t ii, bool relayed) {
    hcl__sym bypass = channel("bypass"), relay = relayed ? channel("relay") : bypass;
    hcl__sym last = channel("link");
    hcl__nodes allocs = {0}, processes = {0};
    HCL__APPEND(ctx, allocs, fifo(bypass, 0));
    HCL__APPEND(ctx, allocs, fifo(last, 0));
    HCL__APPEND(ctx, processes,
                process("source", every(60 * block, 1, SEQ(token(last), token(bypass)))));
    for (int i = 0; i < stages; i++) {
        hcl__sym next = channel("link");
        hcl__ir body = SEQ(every(block, ii, drop(last)), every(block, ii, token(next)));
        HCL__APPEND(ctx, allocs, fifo(next, 0));
        HCL__APPEND(ctx, processes, process("block", loop(counter("b", 60), body)));
        last = next;
    }
    if (relayed) {
        HCL__APPEND(ctx, allocs, fifo(relay, 0));
        HCL__APPEND(ctx, processes,
                    process("relay", every(60 * block, 1, SEQ(drop(bypass), token(relay)))));
    }
    HCL__APPEND(ctx, processes,
                process("sink", every(60 * block, 1, SEQ(drop(last), drop(relay)))));
    hcl__ir parts = SEQ(hcl__block(ctx, allocs), hcl__block(ctx, processes));
    hcl__ir body = sized(hcl__node_of(ctx, HCL__DATAFLOW, NULL, parts->count, parts->kids), true);
    return depth_of(body, bypass) + (relayed ? depth_of(body, relay) : 0);
}

/* One block would avoid deadlock; five stages that alternate hold three when all are busy. */
TEST(a_bypass_covers_all_that_the_other_path_holds_at_full_speed) {
    assert_in_range(bypass_of_blocks(5, 100, 1, false), 280, 360);
    assert_in_range(bypass_of_blocks(5, 100, 1, true), 280, 360);
    assert_in_range(bypass_of_blocks(12, 1, 1000, false), 5, 12);
}

TEST(a_stream_beside_a_tensor_is_held_whole) {
    hcl__sym c = channel("c"), t = tensor("t", sint(32), SHAPE(1));
    hcl__ir writer = process("writer", SEQ(put(t, num(0), num(1)), every(77, 1, token(c))));
    hcl__ir use = hcl__let(ctx, value_symbol("v", sint(32)), AT(t, num(0)));
    hcl__ir reader = process("reader", SEQ(use, every(77, 1, drop(c))));
    hcl__ir body = sized(OP(DATAFLOW, fifo(c, 0), hcl__allocate(ctx, t), writer, reader), true);
    assert_int_equal(depth_of(body, c), 77);
}

static hcl__ir late_reader(hcl__sym early, hcl__ir count) {
    hcl__sym late = channel("late"), i = counter("i", 30);
    hcl__ir in_use = OP(LT, var(i), count);
    hcl__ir writer = SEQ(loop(i, hcl__when(ctx, in_use, token(early))), token(late));
    hcl__ir reader = SEQ(drop(late), loop(i, hcl__when(ctx, in_use, drop(early))));
    return OP(DATAFLOW, fifo(early, 0), fifo(late, 0), process("writer", writer),
              process("reader", reader));
}

TEST(a_region_in_a_loop_is_sized_for_its_worst_iteration) {
    hcl__sym early = channel("early"), t = counter("t", 4), count = counter("count", 30);
    hcl__ir let = hcl__let(ctx, count, OP(MUL, var(t), num(9)));
    assert_in_range(depth_of(sized(loop(t, SEQ(let, late_reader(early, var(count)))), true), early),
                    27, 40);
}

TEST(a_use_that_depends_on_data_is_an_internal_error) {
    hcl__sym x = input("x", sint(32), 1);
    ASSERT_FAILS(sized(late_reader(channel("early"), AT(x, num(0))), false),
                 "internal error: the use of a FIFO depends on data");
}

/* The inner FIFO must not pass for one that takes all the first process gives. */
TEST(a_region_inside_a_process_holds_only_what_its_fifos_do) {
    hcl__sym in = channel("in"), inner = channel("inner"), out = channel("out");
    hcl__sym late = channel("late");
    hcl__ir nested =
        OP(DATAFLOW, fifo(inner, 0), process("first", every(50, 1, SEQ(drop(in), token(inner)))),
           process("second", every(50, 1, SEQ(drop(inner), token(out)))));
    hcl__ir body = sized(OP(DATAFLOW, fifo(in, 0), fifo(out, 0), fifo(late, 2),
                            process("source", SEQ(every(50, 1, token(in)), token(late))),
                            process("both", nested),
                            process("sink", SEQ(drop(late), every(50, 1, drop(out))))),
                         true);
    assert_in_range(depth_of(body, in) + depth_of(body, out), 44, 60);
}

TEST(paths_may_part_outside_a_region_and_rejoin_inside_it) {
    hcl__sym a = channel("a"), b = channel("b"), inner = channel("inner");
    hcl__ir blocks = loop(counter("n", 50), SEQ(every(20, 1, drop(a)), every(20, 1, token(inner))));
    hcl__ir nested = OP(DATAFLOW, fifo(inner, 0), process("first", blocks),
                        process("second", every(1000, 1, SEQ(drop(inner), drop(b)))));
    hcl__ir body = sized(OP(DATAFLOW, fifo(a, 0), fifo(b, 0),
                            process("source", every(3000, 1, SEQ(token(a), token(b)))),
                            process("thrice", loop(counter("t", 3), nested))),
                         true);
    assert_in_range(depth_of(body, b), 19, 50);
}

/* Runs `body` at each pixel of some frames, in one fused loop or in three. */
static hcl__ir scan(bool fused, const int64_t size[3], hcl__sym y, hcl__sym x, hcl__ir body) {
    if (!fused)
        return loop(counter("n", size[0]), loop(y, pipelined(x, body)));
    hcl__sym i = counter("i", size[0] * size[1] * size[2]);
    hcl__ir row = OP(MOD, OP(DIV, var(i), num(size[2])), num(size[1]));
    hcl__ir column = OP(MOD, var(i), num(size[2]));
    return pipelined(i, SEQ(hcl__let(ctx, y, size[0] > 1 ? row : OP(DIV, var(i), num(size[2]))),
                            hcl__let(ctx, x, column), body));
}

/* Every third pixel of each other row goes two ways. In the row `late`, one way's tokens all
 * leave at the row's end, so the other must hold a third of a row. */
static int64_t depth_for_late_row(bool fused, const int64_t size[3], int64_t late, bool runs) {
    hcl__sym a = channel("a"), b = channel("b"), y = counter("y", size[1]),
             x = counter("x", size[2]);
    hcl__ir taken = OP(ANDALSO, OP(EQ, OP(AND, var(y), num(1)), num(0)),
                       OP(EQ, OP(MOD, var(x), num(3)), num(2)));
    hcl__ir at_end =
        hcl__when(ctx, OP(EQ, var(x), num(size[2] - 1)), loop(counter("k", size[2] / 3), token(b)));
    hcl__ir write = SEQ(token(a), hcl__if(ctx, OP(EQ, var(y), num(late)), at_end, token(b)));
    hcl__ir read = SEQ(drop(a), drop(b));
    hcl__ir region = OP(DATAFLOW, fifo(a, 0), fifo(b, 0),
                        process("writer", scan(fused, size, y, x, hcl__when(ctx, taken, write))),
                        process("reader", scan(false, size, y, x, hcl__when(ctx, taken, read))));
    return depth_of(sized(region, runs), a);
}

TEST(skipping_the_steady_state_misses_no_row) {
    for (int fused = 0; fused < 2; fused++)
        for (int late = 0; late < 400; late += late < 390 ? 78 : 2)
            assert_in_range(depth_for_late_row(fused, (int64_t[]){1, 400, 300}, late, late == 398),
                            99, 130);
}

/* These would take days, pixel by pixel. */
TEST(huge_pictures_and_batches_are_sized_from_their_steady_state) {
    const int64_t sizes[][3] = {{1, 4000000000, 3000}, {1000000000, 60, 300}};
    for (int i = 0; i < 4; i++) {
        const int64_t *size = sizes[i / 2];
        assert_in_range(depth_for_late_row(i % 2, size, size[1] - 30, false), size[2] / 3 - 1,
                        size[2] / 3 + 30);
        assert_in_range(depth_for_late_row(i % 2, size, -1, false), 2, 8);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_tree_is_not_run_whatever_its_size),
        CASE(a_bypass_holds_two_lines_at_any_pace),
        CASE(a_stated_depth_is_kept_or_refused_with_its_cure),
        CASE(a_bypass_covers_all_that_the_other_path_holds_at_full_speed),
        CASE(a_stream_beside_a_tensor_is_held_whole),
        CASE(a_region_in_a_loop_is_sized_for_its_worst_iteration),
        CASE(a_use_that_depends_on_data_is_an_internal_error),
        CASE(a_region_inside_a_process_holds_only_what_its_fifos_do),
        CASE(paths_may_part_outside_a_region_and_rejoin_inside_it),
        CASE(skipping_the_steady_state_misses_no_row),
        CASE(huge_pictures_and_batches_are_sized_from_their_steady_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
