/* The range of an operation holds all its values, and is exact on single ones. */
#include "programs.h"

static const hcl__op operations[] = {
    HCL__ADD, HCL__SUB, HCL__MUL, HCL__DIV,      HCL__MOD,     HCL__MIN,   HCL__MAX, HCL__NEG,
    HCL__ABS, HCL__SHL, HCL__SHR, HCL__AND,      HCL__OR,      HCL__XOR,   HCL__EQ,  HCL__NE,
    HCL__LT,  HCL__LE,  HCL__NOT, HCL__POPCOUNT, HCL__ANDALSO, HCL__ORELSE};

static int64_t in_c(hcl__op op, int64_t a, int64_t b) {
    switch (op) {
    case HCL__ADD: return a + b;
    case HCL__SUB: return a - b;
    case HCL__MUL: return a * b;
    case HCL__DIV: return b ? a / b : 0;
    case HCL__MOD: return b ? a % b : 0;
    case HCL__MIN: return a < b ? a : b;
    case HCL__MAX: return a > b ? a : b;
    case HCL__NEG: return -a;
    case HCL__ABS: return llabs(a);
    case HCL__SHL: return a * (1 << b);
    case HCL__SHR: return a >> b;
    case HCL__AND: return a & b;
    case HCL__OR: return a | b;
    case HCL__XOR: return a ^ b;
    case HCL__EQ: return a == b;
    case HCL__NE: return a != b;
    case HCL__LT: return a < b;
    case HCL__LE: return a <= b;
    case HCL__NOT: return !a;
    case HCL__ANDALSO: return a && b;
    case HCL__ORELSE: return a || b;
    default: return __builtin_popcountll((uint64_t)a);
    }
}

static bool accepts(hcl__op op, hcl__range a, hcl__range b) {
    if (hcl__ops[op].accepts == HCL__ON_TRUTHS)
        return hcl__range_within(hcl__range_union(a, b), hcl__range_of(0, 1));
    if (op == HCL__SHL || op == HCL__SHR)
        return hcl__range_within(b, hcl__range_of(0, 1000));
    return op != HCL__POPCOUNT || !hcl__int_negative(a.lo);
}

static void check_all_values(hcl__op op, hcl__range a, hcl__range b) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int64_t x = a.lo.small; x <= a.hi.small; x++)
        for (int64_t y = b.lo.small; y <= b.hi.small; y++) {
            least = hcl__min64(least, in_c(op, x, y));
            most = hcl__max64(most, in_c(op, x, y));
        }
    hcl__range range = hcl__op_range(ctx, op, a, b);
    bool may_be_loose = op == HCL__MOD || (op >= HCL__AND && op <= HCL__POPCOUNT);
    bool is_exact = !may_be_loose || (hcl__range_is_point(a) && hcl__range_is_point(b));
    if (!hcl__range_within(hcl__range_of(least, most), range) ||
        (is_exact && !hcl__range_within(range, hcl__range_of(least, most))))
        fail_msg("[%d, %d] %s [%d, %d]", (int)a.lo.small, (int)a.hi.small, hcl__ops[op].spelling,
                 (int)b.lo.small, (int)b.hi.small);
}

TEST(every_pair_of_small_ranges) {
    HCL__LIST(hcl__range) ranges = {0};
    for (int lo = -5; lo <= 5; lo++)
        for (int hi = lo; hi <= 5; hi++)
            HCL__APPEND(ctx, ranges, hcl__range_of(lo, hi));
    for (int op = 0; op < HCL__COUNT_OF(operations); op++)
        HCL__EACH(i, ranges)
            HCL__EACH(j, ranges)
                if (accepts(operations[op], ranges.at[i], ranges.at[j]))
                    check_all_values(operations[op], ranges.at[i], ranges.at[j]);
}

static hcl__range random_range(uint64_t *seed) {
    int bits = 1 + (int)(hcl__random(seed) % (hcl__random(seed) % 2 ? 200 : 8));
    hcl__range all = hcl__full_range(ctx, hcl__scalar_type(bits % 2 ? HCL__INT : HCL__UINT, bits));
    hcl__int a = random_within(seed, all);
    return hcl__range_union(hcl__point(a), hcl__point(random_within(seed, all)));
}

TEST(wide_ranges_hold_their_samples) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 10000; trial++) {
        hcl__op op = operations[trial % HCL__COUNT_OF(operations)];
        hcl__range a = random_range(&seed), b = random_range(&seed);
        hcl__range x = hcl__point(random_within(&seed, a)), y = hcl__point(random_within(&seed, b));
        if (!accepts(op, a, b))
            continue;
        hcl__range range = hcl__op_range(ctx, op, a, b);
        assert_true(hcl__range_within(hcl__op_range(ctx, op, x, y), range));
        hcl__type type = hcl__type_for(range);
        assert_true(hcl__range_within(range, hcl__full_range(ctx, type)) && hcl__fits(range, type));
        assert_true(--type.bits == 0 || !hcl__fits(range, type));
    }
}

static hcl__ir reduction(hcl__reduction kind, hcl__ir trips, int64_t least, int64_t most) {
    hcl__sym term = hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, "t", hcl__range_of(least, most));
    hcl__ir kids[] = {NODE(AXIS, hcl__new_counter(ctx, "k", num(0), trips), num(0), trips),
                      var(term)};
    return hcl__make(
        ctx, (hcl__node){.op = HCL__REDUCE, .count = 2, .kids = kids, .as.reduction = kind});
}

static void assert_range(hcl__ir node, int64_t least, int64_t most) {
    assert_true(hcl__int_is(node->range.lo, least) && hcl__int_is(node->range.hi, most));
}

TEST(a_reduction_holds_every_partial_result) {
    assert_range(reduction(HCL__SUM, num(9), 3, 255), 0, 2295);
    assert_range(reduction(HCL__SUM, var(counter("n", 5)), -7, 2), -28, 8);
    assert_range(reduction(HCL__SUM, num(-1), 3, 255), 0, 0);
    assert_range(reduction(HCL__PRODUCT, num(3), -5, 2), -125, 125);
    assert_range(reduction(HCL__PRODUCT, num(INT64_MAX), 0, 1), 0, 1);
    assert_range(reduction(HCL__LEAST, num(9), 3, 255), 3, 255);
    ASSERT_FAILS(reduction(HCL__PRODUCT, num(INT64_MAX), 0, 2), "more than 4096 bits");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_pair_of_small_ranges),
        CASE(wide_ranges_hold_their_samples),
        CASE(a_reduction_holds_every_partial_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
