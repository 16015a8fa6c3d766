/* Each rule of the verifier can fail. */
#include "programs.h"

#define REJECTS(body, words)                                                     \
    do {                                                                         \
        ASSERT_FAILS(compile(body), "internal error: after 'the test', " words); \
    } while (0)

static hcl__ir use(hcl__ir value) {
    return hcl__let(ctx, hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "used", value), value);
}

static hcl__ir scalar(hcl_type format) {
    return var(argument(value_symbol("s", format), true, false));
}

static hcl__ir bare(hcl__op op, hcl__sym symbol) {
    return hcl__node_of(ctx, op, symbol, 0, NULL);
}

/* A node that no builder would make. */
static hcl__ir with_op(hcl__ir node, hcl__op op) {
    hcl__node *copy = hcl__copy(ctx, node, sizeof *node);
    copy->op = op;
    return copy;
}

TEST(scopes) {
    hcl__sym i = counter("i", 4), t = tensor("t", sint(8), SHAPE(4));
    hcl__ir let = hcl__let(ctx, i, num(1)), test = OP(LT, scalar(sint(8)), num(0));
    compile(SEQ(hcl__when(ctx, test, let), loop(i, use(var(i))), let, use(var(i))));
    REJECTS(SEQ(let, let), "a symbol is declared twice (let i)");
    REJECTS(loop(i, loop(i, use(var(i)))), "a symbol is declared twice");
    REJECTS(SEQ(use(var(i)), let), "a symbol is used outside its scope (var i)");
    REJECTS(hcl__let(ctx, i, var(i)), "a symbol is used outside its scope");
    REJECTS(SEQ(loop(i, use(num(1))), use(var(i))), "a symbol is used outside its scope");
    REJECTS(hcl__for(ctx, i, num(0), var(i), use(num(1))), "a symbol is used outside its scope");
    REJECTS(hcl__if(ctx, test, let, use(var(i))), "a symbol is used outside its scope");
    REJECTS(hcl__clear(ctx, t), "a symbol is used outside its scope (clear t)");
    REJECTS(hcl__when(ctx, test, bare(HCL__BREAK, NULL)), "a break has no loop");
}

TEST(operands) {
    hcl__ir n = scalar(sint(8)), f = scalar(real(32)), d = scalar(real(64));
    REJECTS(use(OP(ADD, f, n)), "operands differ in type");
    REJECTS(use(OP(ADD, f, d)), "operands differ in type");
    REJECTS(use(OP(MOD, f, f)), "an operand has the wrong type");
    REJECTS(use(OP(SQRT, n)), "an operand has the wrong type");
    REJECTS(use(OP(ANDALSO, n, n)), "an operand has the wrong type");
    REJECTS(use(with_op(OP(NEG, n), HCL__ADD)), "the number of children is wrong");
}

TEST(accesses) {
    hcl__sym a = output("a", sint(8), 4);
    hcl__ir f = scalar(real(32));
    REJECTS(use(bare(HCL__LOAD, f->symbol)), "it does not name a tensor");
    REJECTS(use(AT(a, num(0), num(0))), "the rank is wrong (load a)");
    REJECTS(NODE(STORE, a, num(0)), "the rank is wrong (store a)");
    REJECTS(use(AT(a, f)), "a subscript has the wrong type");
    hcl__symbol *table = tensor("table", sint(8), SHAPE(2));
    table->table = "ab";
    HCL__APPEND(ctx, program.tables, hcl__allocate(ctx, table));
    compile(put(a, num(0), AT(table, num(1))));
    REJECTS(put(table, num(0), num(1)), "a table is written");
}

TEST(calls) {
    hcl__sym params[] = {tensor("row", sint(8), SHAPE(3)), value_symbol("v", sint(8))};
    hcl__sym f = define("f", (hcl_type){0}, 2, params, hcl__nothing(ctx));
    hcl__sym a = argument(tensor("a", sint(8), SHAPE(2, 3)), true, false);
    hcl__sym longer = argument(tensor("b", sint(8), SHAPE(2, 4)), true, false);
    hcl__sym wider = argument(tensor("c", sint(9), SHAPE(2, 3)), true, false);
    hcl__ir row = NODE(REF, a, num(1));
    compile(NODE(CALL, f, row, num(127)));
    REJECTS(NODE(CALL, f, row), "a call matches no earlier function");
    REJECTS(bare(HCL__CALL, hcl__derive(ctx, f)), "a call matches no earlier function");
    const hcl__ir wrong[][2] = {{row, num(128)},
                                {row, row},
                                {num(0), num(0)},
                                {bare(HCL__REF, a), num(0)},
                                {NODE(REF, longer, num(1)), num(0)},
                                {NODE(REF, wider, num(1)), num(0)}};
    for (volatile int i = 0; i < HCL__COUNT_OF(wrong); i++)
        REJECTS(hcl__node_of(ctx, HCL__CALL, f, 2, wrong[i]), "an argument does not match");
}

TEST(types) {
    hcl__sym a = output("a", sint(8), 4), c = channel("c");
    hcl__ir n = scalar(sint(16)), f = scalar(real(32)), test = OP(LT, n, num(0));
    hcl__ir nothing = hcl__nothing(ctx);
    hcl__type byte = hcl__scalar_type(HCL__UINT, 8);
    const hcl__ir wrong[] = {use(hcl__cast(ctx, hcl__scalar_type(HCL__FLOAT, 64), n)),
                             use(hcl__bitcast(ctx, byte, f)),
                             use(hcl__bitcast(ctx, f->type, n)),
                             use(hcl__convert(ctx, byte, n, 0, HCL__DOWN)),
                             use(with_op(hcl__convert(ctx, byte, f, 0, HCL__DOWN), HCL__TO_FLOAT)),
                             use(hcl__select(ctx, n, n, n)),
                             use(hcl__select(ctx, test, n, f)),
                             use(bare(HCL__VAR, a)),
                             use(bare(HCL__POP, a)),
                             hcl__when(ctx, n, nothing),
                             hcl__while(ctx, n, nothing),
                             hcl__assert(ctx, n, "text"),
                             hcl__for(ctx, counter("i", 4), num(0), f, nothing),
                             hcl__let(ctx, counter("i", 4), f),
                             NODE(STORE, a, num(0), n),
                             SEQ(fifo(c, 2), NODE(PUSH, c, f)),
                             OP(RETURN, n)};
    for (volatile int i = 0; i < HCL__COUNT_OF(wrong); i++)
        REJECTS(wrong[i], "types do not agree");
    define("f", sint(8), 0, NULL, bare(HCL__RETURN, NULL));
    REJECTS(nothing, "types do not agree (return node)");
}

TEST(places) {
    hcl__sym a = output("a", sint(8), 4), c = channel("c"), i = counter("i", 4);
    hcl__ir store = put(a, num(0), num(1)), worker = process("worker", store);
    const hcl__ir wrong[] = {SEQ(store, num(1)),
                             SEQ(store, worker),
                             OP(PAR, store),
                             OP(PAR, fifo(c, 2), worker),
                             loop(i, OP(DATAFLOW, process("leaver", bare(HCL__BREAK, NULL)))),
                             loop(i, num(1)),
                             SEQ(fifo(c, 2), use(OP(NEG, pop(c)))),
                             use(NODE(REF, a, num(0))),
                             hcl__let(ctx, i, NODE(AXIS, i, num(0), num(1))),
                             hcl__let(ctx, i, store)};
    for (volatile int k = 0; k < HCL__COUNT_OF(wrong); k++)
        REJECTS(wrong[k], "a node stands in the wrong place");
}

TEST(ports_and_the_line_that_is_blamed) {
    hcl__sym a = output("a", sint(8), 4);
    ctx->site.line = 77;
    hcl__ir wrong = NODE(STORE, a, num(0), num(128));
    ctx->site.line = 78;
    ASSERT_FAILS(compile(SEQ(wrong, use(num(1)))), "gen.c:77: error: internal error");
    program.ports.count = 0;
    REJECTS(use(num(1)), "a parameter has no port");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(scopes),
        CASE(operands),
        CASE(accesses),
        CASE(calls),
        CASE(types),
        CASE(places),
        CASE(ports_and_the_line_that_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
