/* Vector IR, lane by lane. */
#include "programs.h"

static hcl__ir with_lanes(hcl__op op, int lanes, const int *picks, int count, const hcl__ir *kids) {
    return hcl__make(
        ctx, (hcl__node){
                 .op = op, .type.lanes = lanes, .count = count, .kids = kids, .as.picks = picks});
}

static hcl__ir ramp(hcl__ir base, int64_t stride) {
    return with_lanes(HCL__RAMP, 4, NULL, HCL__KIDS(base, num(stride)));
}

static hcl__ir all(int64_t value) {
    return with_lanes(HCL__BROADCAST, 4, NULL, HCL__KIDS(num(value)));
}

static hcl__sym vector(hcl__symbol *symbol) {
    symbol->type.lanes = 4;
    return symbol;
}

static const int reversed[] = {3, 2, 1, 0};

TEST(a_lane_is_a_plain_expression) {
    hcl__sym x = input("x", sint(32), 99), i = counter("i", 9);
    hcl__ir sum = OP(ADD, AT(x, ramp(var(i), 2)), all(7));
    hcl__ir mixed = with_lanes(HCL__SHUFFLE, 3, (int[]){8, 4, 1}, HCL__KIDS(sum, var(i), sum));
    static const char *const expected[] = {"x[i + 6] + 7", "i", "x[i + 2] + 7"};
    for (int lane = 0; lane < 3; lane++) {
        hcl__ir scalar = hcl__lane(ctx, &(hcl__lane_symbols){0}, mixed, lane);
        assert_string_equal(hcl__expr_text(ctx, scalar), expected[lane]);
        assert_int_equal(scalar->type.lanes, 1);
    }
}

TEST(a_store_reads_all_lanes_and_subscripts_first) {
    hcl__sym y = argument(tensor("y", sint(32), SHAPE(4)), true, true);
    int32_t data[] = {1, 2, 3, 4}, places[] = {1, 2, 3, 0};
    RUN(put(y, ramp(num(0), 1), AT(y, ramp(num(3), -1))), data);
    ASSERT_ELEMENTS(data, 4, 3, 2, 1);
    RUN(put(y, AT(y, ramp(num(0), 1)), ramp(num(10), 10)), places);
    ASSERT_ELEMENTS(places, 40, 10, 20, 30);
}

TEST(a_lane_that_is_off_touches_nothing) {
    hcl__sym x = input("x", sint(32), 6), y = output("y", sint(32), 8), i = counter("i", 2);
    hcl__sym v = vector(value_symbol("v", sint(32)));
    hcl__ir at = ramp(OP(MUL, var(i), num(4)), 1), load = AT(x, OP(SUB, at, all(1)));
    hcl__ir inside = OP(ANDALSO, OP(LE, all(1), at), OP(LE, at, all(6)));
    hcl__ir signs =
        hcl__if(ctx, OP(LT, var(v), all(0)), put(y, at, OP(NEG, var(v))), put(y, at, var(v)));
    int32_t in[] = {1, -2, 3, -4, 5, -6}, out[8];
    RUN(loop(i, hcl__if(ctx, inside, SEQ(hcl__let(ctx, v, load), signs), put(y, at, all(9)))), in,
        out);
    ASSERT_ELEMENTS(out, 9, 1, 2, 3, 4, 5, 6, 9);
    hcl__ir twice = NODE(WITH, v, load, OP(ADD, var(v), var(v)));
    RUN(loop(i, put(y, at, OP(SELECT, inside, twice, all(0)))), in, out);
    ASSERT_ELEMENTS(out, 0, 2, -4, 6, -8, 10, -12, 0);
    ASSERT_FAILS(RUN(loop(i, put(y, at, load)), in, out), "x[-1] is out of range");
}

TEST(variables_channels_and_parameters_hold_vectors) {
    hcl__sym y = output("y", sint(32), 8), i = counter("i", 2);
    hcl__sym c = vector(channel("c")), to = vector(channel("to"));
    hcl__sym step = vector(value_symbol("step", sint(32)));
    hcl__sym sum = vector(tensor("sum", sint(32), 0, NULL));
    hcl__ir turned = with_lanes(HCL__SHUFFLE, 4, reversed, HCL__KIDS(var(sum)));
    hcl__ir update = hcl__store(ctx, sum, NULL, OP(ADD, turned, var(step)));
    hcl__sym f = define("f", (hcl_type){0}, 2, (hcl__sym[]){step, to},
                        SEQ(hcl__allocate(ctx, sum), hcl__clear(ctx, sum),
                            loop(i, SEQ(update, push(to, var(sum))))));
    hcl__ir call = NODE(CALL, f, ramp(num(1), 1), hcl__ref(ctx, c, HCL__SIGNALS, 0, NULL));
    hcl__ir save = loop(i, put(y, ramp(OP(MUL, var(i), num(4)), 1), pop(c)));
    int32_t out[8];
    RUN(OP(DATAFLOW, fifo(c, 1), process("source", call), process("sink", save)), out);
    ASSERT_ELEMENTS(out, 1, 2, 3, 4, 5, 5, 5, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_lane_is_a_plain_expression),
        CASE(a_store_reads_all_lanes_and_subscripts_first),
        CASE(a_lane_that_is_off_touches_nothing),
        CASE(variables_channels_and_parameters_hold_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
