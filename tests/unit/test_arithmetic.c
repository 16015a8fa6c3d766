/* The cheaper forms of integer arithmetic have the values of the plain ones, and the shapes that
 * hardware needs. Values come from constant folding, which test_ranges.c checks. */
#include "../../hcl/base/random.h"
#include "../../hcl/hw/arithmetic.h"
#include "programs.h"

static uint64_t seed;
static hcl__cheapener cheapener;
static hcl__nodes lets; /* of the named operands, in order */

static int below(int n) {
    return (int)(hcl__random(&seed) % (uint64_t)n);
}

static hcl__ir cheapened(hcl__ctx *unused, hcl__ir node, void *env) {
    hcl__ir cheap = hcl__cheapen_arithmetic(&cheapener, node);
    return cheap ? cheap : hcl__map_kids(unused, node, cheapened, env);
}

static hcl__ir named(hcl__ctx *unused, hcl__ir node, void *env) {
    if (node->op == HCL__VAR)
        return node;
    hcl__sym symbol = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "t", node);
    hcl__ir let = hcl__let(ctx, symbol, cheapened(unused, node, env));
    HCL__APPEND(ctx, lets, let);
    return var(symbol);
}

static hcl__ir cheap_form(hcl__ir node, bool has_multipliers, hcl__sym carried) {
    cheapener = (hcl__cheapener){ctx, has_multipliers, carried, named, NULL};
    lets = (hcl__nodes){0};
    return cheapened(ctx, node, NULL);
}

/* Often at an end of the range, or small. */
static hcl__int some_value(hcl__type type) {
    hcl__range range = hcl__full_range(ctx, type);
    uint64_t words[] = {hcl__random(&seed), hcl__random(&seed), 0};
    hcl__int any = below(4) ? hcl__int_of_words(ctx, words, 3) : hcl__int_of(below(25) - 12);
    if (!below(3))
        any = hcl__int_plus(ctx, below(2) ? range.lo : range.hi, below(3) - 1);
    return hcl__int_wrap(ctx, any, type.bits, type.kind == HCL__INT);
}

static hcl__type some_type(void) {
    static const int widths[] = {1, 2, 3, 4, 8, 12, 17, 18, 19, 32, 35, 36, 64, 70};
    return hcl__scalar_type(below(2) ? HCL__INT : HCL__UINT, widths[below(HCL__COUNT_OF(widths))]);
}

static hcl__ir some_expression(const hcl__sym *inputs, int depth) {
    static const hcl__op ops[] = {HCL__ADD, HCL__ADD, HCL__SUB, HCL__MUL, HCL__MUL,      HCL__DIV,
                                  HCL__MOD, HCL__SHL, HCL__AND, HCL__OR,  HCL__POPCOUNT, HCL__XOR,
                                  HCL__MIN, HCL__MAX, HCL__NEG, HCL__CAST};
    if (!depth)
        return var(inputs[below(4)]);
    hcl__op op = ops[below(HCL__COUNT_OF(ops))];
    hcl__ir a = some_expression(inputs, depth - 1);
    switch (op) {
    case HCL__CAST: return hcl__cast(ctx, some_type(), a);
    case HCL__NEG: return OP(NEG, a);
    case HCL__POPCOUNT: return OP(POPCOUNT, OP(ABS, a));
    case HCL__SHL: return OP(SHL, a, num(below(40)));
    default:
        do {
            bool is_constant = op == HCL__DIV || op == HCL__MOD || !below(3);
            a = hcl__binary(ctx, op, a,
                            is_constant ? hcl__big_const(ctx, some_value(some_type()))
                                        : some_expression(inputs, below(depth)));
        } while (op != HCL__MUL && below(2));
        return a;
    }
}

static bool is_too_large(hcl__ir node, const void *unused) {
    (void)unused;
    if (node->op == HCL__POPCOUNT)
        return node->kids[0]->type.bits > HCL__COUNTED_BITS;
    if (node->op != HCL__MUL)
        return node->op == HCL__DIV || node->op == HCL__MOD;
    hcl__type a = node->kids[0]->type, b = node->kids[1]->type;
    return !cheapener.has_multipliers ||
           a.bits + (a.kind == HCL__UINT && b.kind == HCL__INT) > 18 ||
           b.bits + (b.kind == HCL__UINT && a.kind == HCL__INT) > 18;
}

static void assert_same_value(hcl__ir plain, hcl__ir cheap, hcl__substitution *with) {
    HCL__EACH(i, lets)
        hcl__put(ctx, &with->values, lets.at[i]->symbol,
                 hcl__substitute_all(ctx, lets.at[i]->kids[0], with));
    hcl__ir wanted = hcl__substitute_all(ctx, plain, with);
    assert_int_equal(wanted->op, HCL__CONST);
    if (!hcl__same_expr(wanted, hcl__substitute_all(ctx, cheap, with)))
        fail_msg("%s is not %s", hcl__expr_text(ctx, cheap), hcl__expr_text(ctx, plain));
}

TEST(random_expressions_keep_their_values_and_need_no_large_unit) {
    for (int trial = 0; trial < 1500; trial++) {
        hcl__mark mark = hcl__mark_arena(ctx);
        hcl__sym inputs[4];
        for (int i = 0; i < 4; i++)
            inputs[i] = value_symbol("x", hcl__format_of_type(some_type()));
        hcl__ir plain = some_expression(inputs, 1 + trial % 3);
        hcl__ir cheap = cheap_form(plain, trial & 1, NULL);
        assert_null(hcl__find(cheap, is_too_large, NULL));
        for (int round = 0; round < 4; round++) {
            hcl__substitution with = {0};
            for (int i = 0; i < 4; i++)
                hcl__put(ctx, &with.values, inputs[i],
                         hcl__big_const(ctx, some_value(inputs[i]->type)));
            assert_same_value(plain, cheap, &with);
        }
        hcl__release_to(ctx, mark);
    }
}

TEST(small_quotients_and_remainders_are_those_of_c) {
    for (int trial = 0; trial < 4 * 41; trial++) {
        int divisor = trial / 4 - 20, least = trial & 1 ? -64 : 0;
        hcl__sym x = value_symbol("x", least ? sint(7) : unsigned_int(7));
        hcl__op op = trial & 2 ? HCL__DIV : HCL__MOD;
        hcl__ir cheap = cheap_form(hcl__binary_const(ctx, op, var(x), divisor), false, NULL);
        for (int value = least; value < least + 128; value++) {
            int wanted = !divisor ? 0 : op == HCL__DIV ? value / divisor : value % divisor;
            assert_true(hcl__is_const(hcl__substitute(ctx, cheap, x, num(value)), wanted));
        }
    }
}

TEST(a_long_sum_is_a_tree_that_its_accumulator_joins_last) {
    hcl__sym sums = tensor("sums", unsigned_int(8), SHAPE(4));
    hcl__ir sum = AT(sums, num(1));
    for (int i = 0; i < 32; i++)
        sum = OP(ADD, sum, var(value_symbol("x", unsigned_int(8))));
    hcl__ir cheap = cheap_form(sum, true, sums);
    assert_int_equal(cheap->depth, 1 + 5 + 1);
    assert_ptr_equal(cheap->kids[0]->symbol, lets.at[0]->symbol);
}

TEST(terms_with_one_factor_share_its_shift_or_its_product) {
    hcl__ir a = var(value_symbol("a", unsigned_int(8))), b = var(value_symbol("b", sint(8)));
    hcl__ir shifted = OP(SUB, OP(MUL, a, num(8)), OP(MUL, num(8), b));
    assert_string_equal(hcl__expr_text(ctx, cheap_form(shifted, true, NULL)), "a - b << 3");
    hcl__ir taps = OP(ADD, OP(MUL, a, num(1365)), OP(MUL, b, num(1365)));
    assert_string_equal(hcl__expr_text(ctx, cheap_form(taps, true, NULL)), "(a + b) * 1365");
}

static int adders_in(hcl__ir node) {
    int count = node->op == HCL__ADD || node->op == HCL__SUB || node->op == HCL__NEG;
    for (int i = 0; i < node->count; i++)
        count += adders_in(node->kids[i]);
    return count;
}

TEST(one_adder_both_adds_and_subtracts) {
    for (int trial = 0; trial < 600; trial++) {
        hcl__sym inputs[3];
        hcl__substitution with = {0};
        for (int i = 0; i < 3; i++) {
            inputs[i] = value_symbol("x", i ? hcl__format_of_type(some_type()) : unsigned_int(1));
            hcl__put(ctx, &with.values, inputs[i],
                     hcl__big_const(ctx, some_value(inputs[i]->type)));
        }
        hcl__ir t = var(inputs[0]), a = var(inputs[1]), b = var(inputs[2]);
        hcl__ir plus = hcl__select(ctx, t, b, OP(NEG, b)),
                minus = hcl__select(ctx, t, OP(NEG, b), b);
        hcl__ir forms[] = {OP(ADD, a, plus),
                           OP(ADD, a, minus),
                           OP(SUB, a, plus),
                           OP(SUB, a, minus),
                           hcl__select(ctx, t, OP(ADD, a, b), OP(SUB, a, b)),
                           hcl__select(ctx, t, OP(SUB, a, b), OP(ADD, a, b))};
        hcl__ir plain = below(2) ? forms[trial % 6] : hcl__cast(ctx, some_type(), forms[trial % 6]);
        hcl__ir cheap = cheap_form(plain, true, NULL);
        assert_int_equal(adders_in(cheap), 1);
        assert_same_value(plain, cheap, &with);
    }
}

TEST(a_comparison_with_zero_is_the_sign_bit) {
    hcl__sym x = value_symbol("x", sint(4));
    hcl__ir below_zero = cheap_form(OP(LT, var(x), num(0)), true, NULL);
    hcl__ir from_zero = cheap_form(OP(LE, num(0), var(x)), true, NULL);
    assert_string_equal(hcl__expr_text(ctx, below_zero), "uint1(x >> 3)");
    for (int value = -8; value < 8; value++) {
        assert_true(hcl__is_const(hcl__substitute(ctx, below_zero, x, num(value)), value < 0));
        assert_true(hcl__is_const(hcl__substitute(ctx, from_zero, x, num(value)), value >= 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(random_expressions_keep_their_values_and_need_no_large_unit),
        CASE(small_quotients_and_remainders_are_those_of_c),
        CASE(a_long_sum_is_a_tree_that_its_accumulator_joins_last),
        CASE(terms_with_one_factor_share_its_shift_or_its_product),
        CASE(one_adder_both_adds_and_subtracts),
        CASE(a_comparison_with_zero_is_the_sign_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
