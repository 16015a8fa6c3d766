/* The proof that a tensor is swept once in order, against running the loops in C. */
#include "../../hcl/analysis/sequence.h"
#include "../../hcl/base/random.h"
#include "programs.h"

static uint64_t seed;

static int below(int n) {
    return (int)(hcl__random(&seed) % (uint64_t)n);
}

/* Now and then off by one. */
static int nearly(int value) {
    return below(25) ? value : value + (value > 1 && below(2) ? -1 : 1);
}

/* for y, x: if (top <= y && left <= x && x % stride == phase && (!triangle || x <= y))
 *     for each of `run`: T[pitch * (y - row) + (x - column) / step * run + ...] */
typedef struct {
    int rows, columns, top, left, stride, phase, triangle, run, pitch, row, column, step, length;
} Nest;

static Nest some_nest(void) {
    Nest n = {.top = below(3), .stride = 1 + below(3), .triangle = !below(8), .run = 1 + below(2)};
    int height = 1 + below(12), width = 1 + below(12);
    n.left = below(4);
    n.rows = nearly(n.top + height);
    n.columns = nearly(n.left + width * n.stride);
    n.phase = nearly(n.left % n.stride);
    n.pitch = nearly(width * n.run);
    n.row = nearly(n.top);
    n.column = nearly(n.left);
    n.step = nearly(n.stride);
    n.length = nearly(height * width * n.run);
    return n;
}

static bool sweeps_in_c(Nest n) {
    int next = 0;
    for (int y = n.top; y < n.rows; y++)
        for (int x = n.left; x < n.columns; x++)
            for (int i = 0; x % n.stride == n.phase && (!n.triangle || x <= y) && i < n.run; i++)
                if (n.pitch * (y - n.row) + (x - n.column) / n.step * n.run + i != next++)
                    return false;
    return next == n.length;
}

static bool is_proved(Nest n) {
    hcl__sym T = tensor("T", sint(8), SHAPE(n.length));
    hcl__sym y = counter("y", n.rows), x = counter("x", n.columns);
    hcl__ir test = OP(ANDALSO, OP(LE, num(n.top), var(y)), OP(LE, num(n.left), var(x)));
    test = OP(ANDALSO, test, OP(EQ, OP(MOD, var(x), num(n.stride)), num(n.phase)));
    test = n.triangle ? OP(ANDALSO, test, OP(LE, var(x), var(y))) : test;
    hcl__ir index = OP(ADD, OP(MUL, plus(y, -n.row), num(n.pitch)),
                       OP(MUL, OP(DIV, plus(x, -n.column), num(n.step)), num(n.run)));
    hcl__nodes stores = {0};
    for (int i = 0; i < n.run; i++)
        HCL__APPEND(ctx, stores, NODE(STORE, T, hcl__plus(ctx, index, i), num(0)));
    hcl__ir body = hcl__when(ctx, test, hcl__block(ctx, stores));
    return hcl__is_swept_once(ctx, &program, hcl__for_all(ctx, y, hcl__for_all(ctx, x, body)), T);
}

TEST(the_proof_agrees_with_running_the_loops) {
    int sweeps = 0;
    for (int trial = 0; trial < 1000; trial++) {
        Nest n = some_nest();
        assert_int_equal(is_proved(n), sweeps_in_c(n));
        sweeps += sweeps_in_c(n);
    }
    assert_in_range(sweeps, 400, 800);
}

TEST(a_large_nest_stays_within_the_budget) {
    assert_true(is_proved((Nest){20002, 60003, 2, 3, 3, 0, 0, 2, 40000, 2, 3, 3, 800000000}));
}

TEST(a_jump_or_a_guard_on_data_leaves_it_unproved) {
    hcl__sym T = tensor("T", sint(8), SHAPE(8)), mask = tensor("mask", unsigned_int(1), SHAPE(8));
    hcl__sym i = counter("i", 8);
    hcl__ir store = NODE(STORE, T, var(i), num(0)), test = AT(mask, var(i));
    hcl__ir leave = hcl__when(ctx, test, hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL));
    hcl__ir bodies[] = {hcl__if(ctx, test, store, store), hcl__when(ctx, test, store),
                        SEQ(store, leave), SEQ(store, store)};
    for (int k = 0; k < HCL__COUNT_OF(bodies); k++)
        assert_int_equal(hcl__is_swept_once(ctx, &program, hcl__for_all(ctx, i, bodies[k]), T), !k);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_proof_agrees_with_running_the_loops),
        CASE(a_large_nest_stays_within_the_budget),
        CASE(a_jump_or_a_guard_on_data_leaves_it_unproved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
