/* tests/unit/programs.h - shorthand for building programs by hand, running them, and expecting
 * them to fail. Each test has a fresh context, `ctx`. */
#ifndef TESTS_UNIT_PROGRAMS_H
#define TESTS_UNIT_PROGRAMS_H

#include "../../hcl/eval/interpreter.h"
#include "../../hcl/ir/verify.h"

#include <cmocka.h>

static hcl__ctx context, *const ctx = &context;
static hcl__program program;
static jmp_buf unexpected;

static int set_up(void **state) {
    (void)state;
    context = (hcl__ctx){.site = {"gen.c", "gen", 1}};
    program = (hcl__program){0};
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    hcl__free_context(ctx);
    return 0;
}

#define TEST(name)                      \
    static void name##_body(void);      \
    static void name(void **state) {    \
        (void)state;                    \
        ctx->on_failure = &unexpected;  \
        if (setjmp(unexpected))         \
            fail_msg("%s", ctx->error); \
        name##_body();                  \
    }                                   \
    static void name##_body(void)

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void assert_error_has(const char *words) {
    if (!strstr(ctx->error, words))
        fail_msg("'%s' lacks '%s'", ctx->error, words);
}

#define ASSERT_FAILS(statement, words)             \
    do {                                           \
        jmp_buf expected;                          \
        ctx->on_failure = &expected;               \
        if (!setjmp(expected)) {                   \
            statement;                             \
            fail_msg("no failure with %s", words); \
        }                                          \
        ctx->on_failure = &unexpected;             \
        ctx->status = HCL_OK;                      \
        assert_error_has(words);                   \
    } while (0)

#define SEQ(...) hcl__seq(ctx, HCL__KIDS(__VA_ARGS__))
#define NODE(op, symbol, ...) hcl__node_of(ctx, HCL__##op, symbol, HCL__KIDS(__VA_ARGS__))
#define OP(op, ...) NODE(op, NULL, __VA_ARGS__)
#define AT(tensor, ...) NODE(LOAD, tensor, __VA_ARGS__)
#define SHAPE(...)                                             \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / 8), (int64_t[]) { \
        __VA_ARGS__                                            \
    }

static hcl_type sint(int bits) {
    return (hcl_type){.kind = HCL__INT, .bits = bits};
}

static hcl_type unsigned_int(int bits) {
    return (hcl_type){.kind = HCL__UINT, .bits = bits};
}

static hcl_type real(int bits) {
    return (hcl_type){.kind = HCL__FLOAT, .bits = bits};
}

static hcl__ir num(int64_t value) {
    return hcl__const(ctx, value);
}

static hcl__ir var(hcl__sym symbol) {
    return hcl__holder_value(ctx, symbol);
}

static hcl__ir plus(hcl__sym symbol, int64_t amount) {
    return hcl__plus(ctx, var(symbol), amount);
}

static hcl__symbol *value_symbol(const char *name, hcl_type format) {
    return hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, name, format);
}

static hcl__sym counter(const char *name, int64_t extent) {
    return hcl__new_index(ctx, name, extent);
}

static hcl__symbol *tensor(const char *name, hcl_type format, int rank, const int64_t *dims) {
    hcl__symbol *symbol = hcl__new_symbol(ctx, HCL__TENSOR_SYMBOL, name, format);
    symbol->rank = rank;
    for (int d = 0; d < rank; d++)
        symbol->dims[d] = dims[d];
    return symbol;
}

static hcl__symbol *argument(hcl__symbol *symbol, bool is_input, bool is_output) {
    symbol->is_input = is_input;
    symbol->is_output = is_output;
    HCL__APPEND(ctx, program.arguments, symbol);
    HCL__APPEND(ctx, program.ports,
                hcl__whole_port(program.arguments, program.arguments.count - 1));
    return symbol;
}

static hcl__symbol *input(const char *name, hcl_type format, int64_t length) {
    return argument(tensor(name, format, 1, &length), true, false);
}

static hcl__symbol *output(const char *name, hcl_type format, int64_t length) {
    return argument(tensor(name, format, 1, &length), false, true);
}

static hcl__ir put(hcl__sym vector, hcl__ir subscript, hcl__ir value) {
    return hcl__store(ctx, vector, &subscript, value);
}

static hcl__ir loop(hcl__sym index, hcl__ir body) {
    return hcl__for_all(ctx, index, body);
}

static hcl__symbol *channel(const char *name) {
    return hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, name, sint(32));
}

static hcl__ir fifo(hcl__sym symbol, int64_t depth) {
    return hcl__allocate_as(
        ctx, symbol, (hcl__memory){.depth = depth, .depth_stated = depth > 0, .site = ctx->site});
}

static hcl__ir push(hcl__sym symbol, hcl__ir value) {
    return NODE(PUSH, symbol, hcl__cast(ctx, symbol->type, value));
}

static hcl__ir pop(hcl__sym symbol) {
    return hcl__node_of(ctx, HCL__POP, symbol, 0, NULL);
}

static hcl__ir drop(hcl__sym symbol) {
    return hcl__let(ctx, value_symbol("dropped", symbol->format), pop(symbol));
}

static hcl__ir process(const char *name, hcl__ir body) {
    return NODE(PROCESS, hcl__new_symbol(ctx, HCL__STAGE_SYMBOL, name, (hcl_type){0}), body);
}

static hcl__ir overlapped(hcl__sym index, hcl__ir region) {
    return hcl__with_loop(ctx, loop(index, region), (hcl__loop){.overlapped = true});
}

static hcl__sym define(const char *name, hcl_type result, int count, const hcl__sym *params,
                       hcl__ir body) {
    hcl__function function = {.symbol = hcl__new_symbol(ctx, HCL__FUNCTION_SYMBOL, name, result),
                              .body = body};
    for (int i = 0; i < count; i++)
        HCL__APPEND(ctx, function.params, params[i]);
    HCL__APPEND(ctx, program.functions, function);
    return function.symbol;
}

static void define_top(hcl__ir body) {
    define("top", (hcl_type){0}, program.arguments.count, program.arguments.at, body);
}

/* Makes `body` the top function; a later call replaces it. */
static const hcl__bytecode *compile(hcl__ir body) {
    define_top(body);
    hcl__program whole = hcl__copy_program(ctx, program);
    program.functions.count--;
    hcl__verify(ctx, &whole, "the test");
    return hcl__compile_program(ctx, &whole);
}

#define RUN_SEEDED(bytecode, number, ...)                  \
    hcl__interpret(ctx, bytecode, (void *[]){__VA_ARGS__}, \
                   (hcl__eval_options){.seed = (uint64_t)(number), .poison = true})
#define RUN(body, ...) RUN_SEEDED(compile(body), 1, __VA_ARGS__)

#define ASSERT_ELEMENTS(array, ...) \
    assert_memory_equal(array, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

/* Often an end of the range, or near a power of two. */
static hcl__int random_within(uint64_t *seed, hcl__range range) {
    uint64_t words[HCL__MAX_WORDS], kind = hcl__random(seed) % 6;
    int n = hcl__type_for(range).bits / 64 + 2;
    for (int i = 0; i < n; i++)
        words[i] = hcl__random(seed);
    hcl__int span = hcl__int_plus(ctx, hcl__int_apply(ctx, range.hi, '-', range.lo), 1);
    hcl__int value =
        hcl__int_apply(ctx, hcl__int_abs(ctx, hcl__int_of_words(ctx, words, n)), '%', span);
    value = hcl__int_apply(ctx, value, '+', range.lo);
    if (kind < 2)
        return kind ? range.lo : range.hi;
    if (kind == 2)
        value = hcl__int_of((int64_t)(words[0] % 5) - 2);
    if (kind == 3)
        value =
            hcl__int_shift(ctx, value, -(int64_t)(words[0] % (uint64_t)hcl__type_for(range).bits));
    return hcl__int_max(range.lo, hcl__int_min(range.hi, value));
}

#endif
