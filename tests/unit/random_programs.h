/* tests/unit/random_programs.h - random programs in the IR, and what they do on random inputs. */
#ifndef TESTS_UNIT_RANDOM_PROGRAMS_H
#define TESTS_UNIT_RANDOM_PROGRAMS_H

#include "../../hcl/eval/interpreter.h"

#include <cmocka.h>

enum { EXTENT = 4, ARGUMENTS = 6 };

typedef struct {
    hcl__ctx *ctx;
    uint64_t random;
    hcl__program program;
    hcl__symbols values, counters, tensors; /* in scope */
    hcl__sym function;
    bool in_loop;
    hcl__nodes tests; /* in scope, for using again */
} maker;

static int pick(maker *m, int count) {
    return (int)(hcl__random(&m->random) % (uint64_t)count);
}

static hcl_type some_format(maker *m) {
    static const int widths[] = {1, 3, 8, 8, 12, 16, 32, 32, 64, 100};
    if (!pick(m, 8))
        return (hcl_type){.kind = HCL__FLOAT, .bits = 32};
    hcl__kind kind = pick(m, 2) ? HCL__INT : HCL__UINT;
    return (hcl_type){.kind = kind, .bits = widths[pick(m, HCL__COUNT_OF(widths))]};
}

static hcl__symbol *some_tensor(maker *m, const char *name, int rank) {
    hcl__symbol *tensor = hcl__new_symbol(m->ctx, HCL__TENSOR_SYMBOL, name, some_format(m));
    tensor->rank = rank;
    tensor->dims[0] = tensor->dims[1] = EXTENT;
    return tensor;
}

static hcl__ir converted(maker *m, hcl__type type, hcl__ir value) {
    if (hcl__is_integer(type) == hcl__is_integer(value->type))
        return hcl__cast(m->ctx, type, value);
    return hcl__convert(m->ctx, type, value, 0, HCL__DOWN);
}

static hcl__ir expression(maker *m, int depth);

static hcl__ir integer(maker *m, int depth) {
    hcl__ir value = expression(m, depth);
    bool fits = hcl__is_integer(value->type) && value->type.bits < 300;
    return fits ? value : converted(m, hcl__scalar_type(HCL__INT, 20), value);
}

static hcl__ir counter(maker *m) {
    if (!m->counters.count || !pick(m, 5))
        return hcl__const(m->ctx, pick(m, EXTENT));
    return hcl__var(m->ctx, m->counters.at[pick(m, m->counters.count)]);
}

static hcl__ir index_arithmetic(maker *m) {
    static const hcl__op ops[] = {HCL__DIV, HCL__MOD, HCL__SHR, HCL__AND, HCL__MIN, HCL__MAX};
    hcl__ir sum = counter(m);
    for (int terms = pick(m, 3); terms > 0; terms--) {
        hcl__ir term = counter(m);
        term = hcl__binary_const(m->ctx, HCL__MUL, term, pick(m, 7) - 2);
        sum = hcl__binary(m->ctx, HCL__ADD, sum, term);
    }
    sum = hcl__plus(m->ctx, sum, pick(m, 2) ? 0 : pick(m, 7) - 3);
    hcl__op op = ops[pick(m, HCL__COUNT_OF(ops))];
    return pick(m, 2) ? sum : hcl__binary_const(m->ctx, op, sum, 1 + pick(m, 4));
}

static hcl__ir subscript(maker *m) {
    hcl__ir index = pick(m, 3) ? counter(m) : pick(m, 3) ? index_arithmetic(m) : integer(m, 1);
    return hcl__cast(m->ctx, hcl__scalar_type(HCL__UINT, 2), index);
}

static hcl__ir element(maker *m, hcl__sym tensor) {
    hcl__ir at[2];
    for (int d = 0; d < tensor->rank; d++)
        at[d] = subscript(m);
    return hcl__load(m->ctx, tensor, at);
}

static hcl__sym recent_tensor(maker *m) {
    int count = m->tensors.count;
    return m->tensors.at[count - 1 - pick(m, pick(m, 2) && count > 2 ? 2 : count)];
}

static hcl__ir truth(maker *m, int depth) {
    if (m->tests.count && !pick(m, 4))
        return m->tests.at[pick(m, m->tests.count)];
    if (depth > 0 && !pick(m, 3)) {
        hcl__ir a = truth(m, depth - 1);
        if (!pick(m, 3))
            return hcl__unary(m->ctx, HCL__NOT, a);
        hcl__op op = pick(m, 2) ? HCL__ANDALSO : HCL__ORELSE;
        return hcl__binary(m->ctx, op, a, truth(m, depth - 1));
    }
    bool is_pure = pick(m, 2);
    hcl__ir a = is_pure ? index_arithmetic(m) : expression(m, depth - 1);
    hcl__ir b = is_pure ? counter(m) : integer(m, depth - 1);
    b = hcl__is_integer(a->type) ? b : converted(m, a->type, b);
    return hcl__binary(m->ctx, (hcl__op)(HCL__EQ + pick(m, 4)), a, b);
}

static hcl__ir reduction(maker *m, int depth) {
    hcl__reduction kind = (hcl__reduction)pick(m, HCL__ARGMAX + 1);
    hcl__ir lo = pick(m, 3) ? hcl__const(m->ctx, 0) : subscript(m);
    hcl__ir hi = hcl__const(m->ctx, kind > HCL__PRODUCT ? EXTENT : pick(m, EXTENT));
    hcl__sym axis = hcl__new_counter(m->ctx, "r", lo, hi);
    HCL__APPEND(m->ctx, m->counters, axis);
    hcl__ir term = pick(m, 4) ? integer(m, depth) : element(m, recent_tensor(m));
    m->counters.count--;
    hcl__ir kids[] = {hcl__node_of(m->ctx, HCL__AXIS, axis, HCL__KIDS(lo, hi)), term,
                      hcl__var(m->ctx, axis)};
    return hcl__make(m->ctx, (hcl__node){.op = HCL__REDUCE,
                                         .count = kind >= HCL__ARGMIN ? 3 : 2,
                                         .kids = kids,
                                         .as.reduction = kind});
}

static hcl__ir call(maker *m, int depth) {
    const hcl__function *callee = &m->program.functions.at[pick(m, m->program.functions.count)];
    hcl__ir arguments[2];
    HCL__EACH(i, callee->params)
        arguments[i] = converted(m, callee->params.at[i]->type, expression(m, depth));
    return hcl__node_of(m->ctx, HCL__CALL, callee->symbol, callee->params.count, arguments);
}

static hcl__ir operation(maker *m, int depth) {
    static const hcl__op ops[] = {HCL__ADD, HCL__SUB, HCL__MUL, HCL__MIN, HCL__MAX, HCL__DIV,
                                  HCL__NEG, HCL__ABS, HCL__ADD, HCL__SUB, HCL__MUL, HCL__MOD,
                                  HCL__AND, HCL__OR,  HCL__XOR, HCL__SHL, HCL__SHR};
    hcl__ir a = pick(m, 3) ? integer(m, depth) : element(m, recent_tensor(m));
    hcl__op op = ops[pick(m, hcl__is_integer(a->type) ? HCL__COUNT_OF(ops) : 8)];
    if (hcl__ops[op].arity == 1)
        return hcl__unary(m->ctx, op, a);
    hcl__ir b = op == HCL__SHL || op == HCL__SHR ? subscript(m) : integer(m, depth);
    return hcl__binary(m->ctx, op, a, hcl__is_integer(a->type) ? b : converted(m, a->type, b));
}

static hcl__ir expression(maker *m, int depth) {
    static const int64_t constants[] = {0, 1, -1, 2, -2, 3, 7, 255, -128, 65535};
    switch (pick(m, depth > 0 ? 16 : 5)) {
    case 0: return hcl__const(m->ctx, constants[pick(m, HCL__COUNT_OF(constants))]);
    case 1: return index_arithmetic(m);
    case 2:
        if (!m->values.count)
            return counter(m);
        return hcl__var(m->ctx, m->values.at[pick(m, m->values.count)]);
    case 3:
    case 4: return element(m, recent_tensor(m));
    case 5: {
        hcl__ir test = truth(m, depth), if_so = integer(m, depth - 1);
        return hcl__select(m->ctx, test, if_so, integer(m, depth - 1));
    }
    case 6: return truth(m, depth);
    case 7: {
        hcl__type type = hcl__type_of_format(some_format(m));
        return converted(m, type, expression(m, depth - 1));
    }
    case 8: return reduction(m, depth - 1);
    case 9: return m->program.functions.count ? call(m, depth - 1) : counter(m);
    default: return operation(m, depth - 1);
    }
}

static hcl__ir assignment(maker *m, hcl__ir place) {
    hcl__ir value = converted(m, place->type, expression(m, pick(m, 3)));
    if (!pick(m, 3))
        value = hcl__binary(m->ctx, HCL__ADD, place, value);
    return hcl__store(m->ctx, place->symbol, place->kids, value);
}

static hcl__ir some_assignment(maker *m) {
    hcl__sym tensor = recent_tensor(m);
    return tensor->is_input ? hcl__nothing(m->ctx) : assignment(m, element(m, tensor));
}

static hcl__ir block(maker *m, int depth);

static hcl__ir for_loop(maker *m, int depth) {
    hcl__ir lo = pick(m, 3) ? hcl__const(m->ctx, 0) : counter(m);
    hcl__ir hi = pick(m, 2) ? hcl__const(m->ctx, EXTENT) : hcl__plus(m->ctx, counter(m), 1);
    hcl__sym index = hcl__new_counter(m->ctx, "i", lo, hi);
    bool in_loop = m->in_loop;
    m->in_loop = true;
    HCL__APPEND(m->ctx, m->counters, index);
    hcl__ir body = block(m, depth);
    m->counters.count--;
    m->in_loop = in_loop;
    return hcl__for(m->ctx, index, lo, hi, body);
}

/* Writes all of the tensor, or nearly. */
static hcl__ir fill(maker *m, hcl__sym tensor) {
    hcl__ir at[2];
    for (int d = 0; d < tensor->rank; d++) {
        HCL__APPEND(m->ctx, m->counters, hcl__new_index(m->ctx, "f", EXTENT));
        at[d] = pick(m, 4) ? hcl__var(m->ctx, m->counters.at[m->counters.count - 1]) : subscript(m);
    }
    hcl__ir place = hcl__load(m->ctx, tensor, at), body = assignment(m, place);
    if (!pick(m, 3)) {
        hcl__ir test = truth(m, 1);
        body = hcl__if(m->ctx, test, body, pick(m, 2) ? assignment(m, place) : some_assignment(m));
    }
    for (int d = 0; d < tensor->rank; d++)
        body = hcl__for_all(m->ctx, m->counters.at[--m->counters.count], body);
    return body;
}

static hcl__ir declaration(maker *m) {
    hcl__symbol *tensor = some_tensor(m, "t", pick(m, 2) ? 0 : 1 + pick(m, 2));
    tensor->is_buffer = pick(m, 2);
    HCL__APPEND(m->ctx, m->tensors, tensor);
    hcl__ir first = pick(m, 4) ? fill(m, tensor) : hcl__nothing(m->ctx);
    return hcl__seq(m->ctx,
                    HCL__KIDS(hcl__allocate(m->ctx, tensor), hcl__clear(m->ctx, tensor), first));
}

static hcl__ir give_back(maker *m) {
    return hcl__unary(m->ctx, HCL__RETURN, converted(m, m->function->type, expression(m, 1)));
}

static hcl__ir print(maker *m) {
    static const hcl_type formats[] = {{.kind = HCL__INT, .bits = 32}};
    static const hcl__message message = {"%d\n", formats};
    hcl__ir value = converted(m, hcl__type_of_format(formats[0]), expression(m, 1));
    return hcl__make(
        m->ctx, (hcl__node){.op = HCL__PRINT, .count = 1, .kids = &value, .as.message = &message});
}

/* Its test may be anything, since a variable that nothing else sees ends it. */
static hcl__ir while_loop(maker *m, int depth) {
    hcl__ctx *ctx = m->ctx;
    hcl__sym trips = hcl__new_ranged(ctx, HCL__TENSOR_SYMBOL, "trips", hcl__range_of(0, 3));
    hcl__ir so_far = hcl__load(ctx, trips, NULL);
    hcl__ir test = hcl__both(ctx, hcl__binary_const(ctx, HCL__LT, so_far, 2), truth(m, 2));
    hcl__ir step = hcl__store(ctx, trips, NULL, hcl__plus(ctx, so_far, 1));
    hcl__ir loop = hcl__while(ctx, test, hcl__seq(ctx, HCL__KIDS(step, block(m, depth))));
    return hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, trips), hcl__clear(ctx, trips), loop));
}

static hcl__ir statement(maker *m, int depth) {
    hcl__ctx *ctx = m->ctx;
    switch (pick(m, depth > 0 ? 17 : 10)) {
    case 0:
    case 1: return declaration(m);
    case 2: {
        hcl__ir value = expression(m, 2);
        hcl__symbol *name = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "v", value);
        name->is_buffer = pick(m, 2);
        HCL__APPEND(ctx, m->values, name);
        return hcl__let(ctx, name, value);
    }
    case 3: return m->function->has_messages ? print(m) : some_assignment(m);
    case 4: {
        hcl__ir test = truth(m, 1);
        if (m->function->type.kind != HCL__VOID && pick(m, 2))
            return hcl__when(ctx, test, give_back(m));
        return m->in_loop ? hcl__when(ctx, test, hcl__node_of(ctx, HCL__BREAK, NULL, 0, NULL))
                          : some_assignment(m);
    }
    case 10:
    case 11:
    case 12: {
        hcl__ir test = truth(m, 2);
        HCL__APPEND(ctx, m->tests, test);
        hcl__ir if_so = block(m, depth - 1);
        return hcl__if(ctx, test, if_so, pick(m, 2) ? block(m, depth - 1) : hcl__nothing(ctx));
    }
    case 13:
    case 14:
    case 15: return for_loop(m, depth - 1);
    case 16: return while_loop(m, depth - 1);
    default: return some_assignment(m);
    }
}

static hcl__ir block(maker *m, int depth) {
    maker outer = *m;
    hcl__nodes all = {0};
    for (int count = 1 + pick(m, 3 + depth); count > 0; count--) {
        hcl__ir next = statement(m, depth);
        HCL__APPEND(m->ctx, all, next);
    }
    m->values.count = outer.values.count;
    m->tensors.count = outer.tensors.count;
    m->tests.count = outer.tests.count;
    return hcl__block(m->ctx, all);
}

static void add_module(maker *m) {
    hcl__symbol *symbol = hcl__new_symbol(m->ctx, HCL__FUNCTION_SYMBOL, "f", some_format(m));
    symbol->has_messages = m->program.functions.count || pick(m, 2);
    hcl__function module = {.symbol = m->function = symbol};
    for (int i = 0; i < 2; i++) {
        hcl__sym param = hcl__new_symbol(m->ctx, HCL__VALUE_SYMBOL, "p", some_format(m));
        HCL__APPEND(m->ctx, module.params, param);
        HCL__APPEND(m->ctx, m->values, param);
    }
    hcl__ir start = declaration(m), middle = block(m, 2);
    module.body = hcl__seq(m->ctx, HCL__KIDS(start, middle, give_back(m)));
    HCL__APPEND(m->ctx, m->program.functions, module);
    m->values.count = m->tensors.count = 0;
}

static hcl__program random_program(hcl__ctx *ctx, uint64_t seed) {
    maker state = {.ctx = ctx, .random = seed}, *m = &state;
    for (int count = pick(m, 3); count > 0; count--)
        add_module(m);
    hcl__symbol *symbol = hcl__new_symbol(ctx, HCL__FUNCTION_SYMBOL, "top", (hcl_type){0});
    symbol->has_messages = true;
    hcl__function top = {.symbol = m->function = symbol};
    hcl__nodes body = {0};
    for (int i = 0; i < ARGUMENTS; i++) {
        hcl__symbol *argument = some_tensor(m, i < 3 ? "in" : "out", i % 3);
        argument->is_input = i < 3;
        argument->is_output = i >= 3;
        HCL__APPEND(ctx, top.params, argument);
        HCL__APPEND(ctx, m->tensors, argument);
        HCL__APPEND(ctx, m->program.ports, hcl__whole_port(top.params, i));
        HCL__APPEND(ctx, body, argument->is_output ? hcl__clear(ctx, argument) : hcl__nothing(ctx));
        if (argument->is_output && !pick(m, 3))
            HCL__APPEND(ctx, body, fill(m, argument));
    }
    HCL__APPEND(ctx, body, block(m, 3));
    top.body = hcl__block(ctx, body);
    m->program.arguments = top.params;
    HCL__APPEND(ctx, m->program.functions, top);
    return m->program;
}

/* Often small, short, or next to a power of two. */
static hcl__int some_integer(hcl__ctx *ctx, hcl__type type, uint64_t *seed) {
    uint64_t words[HCL__MAX_WORDS], kind = hcl__random(seed) % 6;
    int n = type.bits / 64 + 1, place = (int)(hcl__random(seed) % (uint64_t)type.bits);
    for (int i = 0; i < n; i++)
        words[i] = hcl__random(seed);
    hcl__int value = hcl__int_of_words(ctx, words, n);
    if (kind == 0)
        value = hcl__int_of((int64_t)(words[0] % 5) - 2);
    if (kind == 1 || kind == 2)
        value = hcl__int_plus(ctx, hcl__power_of_two(ctx, kind == 1 ? type.bits - 1 : place),
                              (int64_t)(words[0] % 3) - 1);
    if (kind == 3)
        value = hcl__int_shift(ctx, value, -place);
    return hcl__int_wrap(ctx, value, type.bits, type.kind == HCL__INT);
}

/* Often special, or a whole number of halves. */
static double some_real(uint64_t *seed) {
    static const double special[] = {0.0,   -0.0,   1,        -1,        0.1, 1e30,
                                     1e-40, 1e-310, INFINITY, -INFINITY, NAN};
    uint64_t kind = hcl__random(seed) % 4, bits = hcl__random(seed);
    if (kind == 0)
        return special[bits % HCL__COUNT_OF(special)];
    if (kind == 1)
        return ((double)(bits % 41) - 20) / 2;
    int exponent = (int)(hcl__random(seed) % (kind == 2 ? 90 : 1200));
    return ldexp((double)(int64_t)bits, exponent - (kind == 2 ? 80 : 300));
}

/* The program as native code, which takes the arguments' arrays. */
typedef void compiled_program(void *const *arrays, FILE *messages);

/* The outputs and the messages, as text; the interpreter's, if `compiled` is NULL. All NaNs are
 * alike. */
static const char *outcome(hcl__ctx *ctx, const hcl__program *program, uint64_t seed,
                           compiled_program *compiled) {
    void *arrays[ARGUMENTS];
    HCL__EACH(i, program->arguments) {
        hcl__sym argument = program->arguments.at[i];
        hcl__type type = argument->type;
        arrays[i] = hcl__alloc(ctx, hcl__tensor_bytes(argument), 1);
        for (int e = 0; argument->is_input && e < hcl__element_count(argument); e++)
            if (type.kind == HCL__FLOAT)
                hcl__set_real(type, arrays[i], e, some_real(&seed));
            else
                hcl__set_element(type, arrays[i], e, some_integer(ctx, type, &seed));
    }
    FILE *messages = tmpfile();
    assert_non_null(messages);
    if (compiled)
        compiled(arrays, messages);
    else
        hcl__interpret(ctx, hcl__compile_program(ctx, program), arrays,
                       (hcl__eval_options){.seed = seed, .messages = messages, .poison = true});
    hcl__text text = {0};
    HCL__EACH(i, program->arguments) {
        hcl__sym argument = program->arguments.at[i];
        for (int e = 0; argument->is_output && e < hcl__element_count(argument); e++) {
            bool is_nan = argument->type.kind == HCL__FLOAT &&
                          isnan(hcl__get_real(argument->type, arrays[i], e));
            hcl__int value = hcl__get_element(ctx, argument->type, arrays[i], e);
            hcl__write(ctx, &text, "%s ", is_nan ? "nan" : hcl__int_decimal(ctx, value));
        }
    }
    rewind(messages);
    char part[256];
    for (size_t count = 1; count;) {
        count = fread(part, 1, sizeof part, messages);
        hcl__write_bytes(ctx, &text, part, count);
    }
    fclose(messages);
    return hcl__chars(&text);
}

#endif
