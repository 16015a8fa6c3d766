/* Legalised programs have only legal types, and do what they did before: in the interpreter, and as
 * C that is compiled to trap on undefined behaviour. An argument sets the first seed. */
#include "../../hcl/emit/c/file.h"
#include "../../hcl/ir/verify.h"
#include "../../hcl/pass/clears.h"
#include "../../hcl/pass/legalise.h"
#include "../../hcl/pass/narrow.h"
#include "../../hcl/pass/reductions.h"
#include "random_programs.h"

#include <dlfcn.h>
#include <unistd.h>

enum { PROGRAMS = 24, SAMPLES = 24 };

static int first_seed;

/* ---- Every operation, on one pair of types ---- */

static hcl__type any_type(maker *m) {
    static const int widths[] = {1,  2,  7,  8,  15,  16,  17,  31,  32,  32,   33,   63,
                                 64, 64, 65, 96, 127, 128, 129, 192, 520, 1024, 2047, 4093};
    hcl__kind kind = pick(m, 2) ? HCL__INT : HCL__UINT;
    return hcl__scalar_type(kind, widths[pick(m, HCL__COUNT_OF(widths))]);
}

static hcl__nodes integer_results(maker *m, hcl__ir a, hcl__ir b, hcl__ir real) {
    hcl__ctx *ctx = m->ctx;
    hcl__nodes all = {0};
    int room = HCL__MAX_BITS - 1 - a->type.bits;
    hcl__ir count = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, room > 128 ? 7 : 1), b);
    for (hcl__op op = HCL__ADD; op <= HCL__LE; op++) {
        hcl__ir other = op == HCL__SHL   ? count
                        : op == HCL__SHR ? hcl__raw_bits(ctx, b->type, b)
                                         : b;
        if (hcl__ops[op].arity == 1)
            HCL__APPEND(
                ctx, all,
                hcl__unary(ctx, op, op == HCL__POPCOUNT ? hcl__raw_bits(ctx, a->type, a) : a));
        else if (op != HCL__MUL || b->type.bits < room)
            HCL__APPEND(ctx, all, hcl__binary(ctx, op, a, other));
    }
    HCL__APPEND(ctx, all, hcl__binary(ctx, HCL__SHR, a, count));
    HCL__APPEND(ctx, all, hcl__binary_const(ctx, HCL__SHR, a, pick(m, a->type.bits + 2)));
    HCL__APPEND(ctx, all, hcl__binary_const(ctx, HCL__SHL, a, pick(m, room > 70 ? 70 : room)));
    HCL__APPEND(ctx, all, hcl__binary_const(ctx, HCL__DIV, a, pick(m, 2) ? -1 : 10));
    HCL__APPEND(ctx, all, hcl__binary_const(ctx, HCL__MOD, a, pick(m, 2) ? -1 : 10));
    HCL__APPEND(ctx, all, hcl__select(ctx, hcl__binary_const(ctx, HCL__LT, b, 1), a, b));
    HCL__APPEND(ctx, all, hcl__cast(ctx, any_type(m), a));
    for (hcl__rounding mode = HCL__DOWN; mode <= HCL__TOWARD_ZERO; mode++)
        HCL__APPEND(ctx, all,
                    hcl__convert(ctx, a->type, real, pick(m, 2) * pick(m, a->type.bits + 1), mode));
    return all;
}

static hcl__sym add_argument(maker *m, hcl__type type, int rows) {
    hcl__program *program = &m->program;
    hcl__symbol *argument =
        hcl__new_symbol(m->ctx, HCL__TENSOR_SYMBOL, rows ? "out" : "in", hcl__format_of_type(type));
    argument->is_input = !rows;
    argument->is_output = rows;
    argument->rank = rows ? 2 : 1;
    argument->dims[0] = SAMPLES;
    argument->dims[1] = rows;
    HCL__APPEND(m->ctx, program->arguments, argument);
    HCL__APPEND(m->ctx, program->ports,
                hcl__whole_port(program->arguments, program->arguments.count - 1));
    return argument;
}

static void add_output(maker *m, hcl__type type, hcl__ir i, hcl__nodes values, hcl__nodes *body) {
    hcl__sym output = add_argument(m, type, values.count);
    HCL__EACH(k, values) {
        hcl__ir at[] = {i, hcl__const(m->ctx, k)};
        HCL__APPEND(m->ctx, *body, hcl__store(m->ctx, output, at, values.at[k]));
    }
}

/* Each result is stored whole, and wrapped into some other type. */
static hcl__program operations_program(hcl__ctx *ctx, uint64_t seed) {
    maker state = {.ctx = ctx, .random = seed}, *m = &state;
    hcl__sym index = hcl__new_index(ctx, "i", SAMPLES);
    hcl__type first = any_type(m), real_type = hcl__scalar_type(HCL__FLOAT, 32 << pick(m, 2));
    hcl__ir i = hcl__var(ctx, index), a = hcl__load(ctx, add_argument(m, first, 0), &i);
    hcl__ir b = hcl__load(ctx, add_argument(m, pick(m, 3) ? any_type(m) : first, 0), &i);
    hcl__ir real = hcl__load(ctx, add_argument(m, real_type, 0), &i);
    hcl__nodes integers = integer_results(m, a, b, real), reals = {0}, body = {0};
    hcl__range all = a->range;
    HCL__EACH(k, integers)
        all = hcl__range_union(all, integers.at[k]->range);
    int fractions[] = {0, pick(m, first.bits + 1), first.bits + 110 + pick(m, 40), 1050, -100};
    for (int k = 0; k < HCL__COUNT_OF(fractions); k++)
        HCL__APPEND(ctx, reals, hcl__convert(ctx, real_type, a, fractions[k], HCL__HALF_EVEN));
    add_output(m, hcl__type_for(all), i, integers, &body);
    add_output(m, any_type(m), i, integers, &body);
    add_output(m, real_type, i, reals, &body);
    hcl__function top = {hcl__new_symbol(ctx, HCL__FUNCTION_SYMBOL, "top", (hcl_type){0}),
                         m->program.arguments, hcl__for_all(ctx, index, hcl__block(ctx, body))};
    HCL__APPEND(ctx, m->program.functions, top);
    return m->program;
}

/* ---- Running them ---- */

static bool is_illegal(hcl__ir node, const void *unused) {
    (void)unused;
    hcl__type type = node->symbol ? node->symbol->type : node->type;
    bool is_typed = node->symbol || (node->op == HCL__CAST && type.bits <= 64);
    return is_typed && hcl__is_integer(type) && type.bits != 8 && type.bits != 16 &&
           type.bits != 32 && type.bits % 64 != 0;
}

static hcl__program legalised(hcl__ctx *ctx, hcl__program program, int seed) {
    static hcl__pass *const passes[] = {hcl__expand_reductions, hcl__lower_clears,
                                        hcl__simplify_program, hcl__narrow_program};
    hcl__lowering lowering = {.target.backend = HCL__C};
    for (int i = 0; i < (seed % 2 ? 2 : HCL__COUNT_OF(passes)); i++)
        program = passes[i](ctx, program, &lowering);
    program = hcl__legalise(ctx, program, &lowering);
    hcl__verify(ctx, &program, "legalise");
    HCL__EACH(i, program.functions)
        assert_null(hcl__find(program.functions.at[i].body, is_illegal, NULL));
    return program;
}

static void *compiled_library(hcl__ctx *ctx, const char *source) {
    const char *base = hcl__format(ctx, "./legalised-%d", (int)getpid());
    const char *path = hcl__format(ctx, "%s.c", base), *library = hcl__format(ctx, "%s.so", base);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(source, file);
    fclose(file);
    /* Random programs do much that compilers warn of. */
    const char *command =
        hcl__format(ctx,
                    "cc -std=c99 -pedantic-errors -w -fsanitize=undefined,float-cast-overflow "
                    "-fsanitize-undefined-trap-on-error -shared -fPIC %s -lm -o %s",
                    path, library);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
    void *handle = dlopen(library, RTLD_NOW);
    remove(path);
    remove(library);
    assert_non_null(handle);
    return handle;
}

static void compare(const char *expected, const char *got, int seed, const char *where) {
    size_t same = 0;
    while (expected[same] && expected[same] == got[same])
        same++;
    if (expected[same] != got[same])
        fail_msg("seed %d, %s, at %zu: %.60s is not %.60s", seed, where, same, got + same,
                 expected + same);
}

static void check_programs(hcl__program (*make)(hcl__ctx *ctx, uint64_t seed)) {
    static hcl__ctx context, *const ctx = &context;
    jmp_buf failed;
    context = (hcl__ctx){.on_failure = &failed};
    if (setjmp(failed))
        fail_msg("%s", ctx->error);
    hcl__c_file *file = hcl__new_c_file(ctx, HCL__C);
    hcl__program programs[PROGRAMS];
    const char *expected[PROGRAMS];
    hcl__text entries = {0};
    for (int i = 0, seed = first_seed; i < PROGRAMS; i++, seed++) {
        hcl__program program = make(ctx, (uint64_t)seed);
        expected[i] = outcome(ctx, &program, (uint64_t)seed, NULL);
        programs[i] = legalised(ctx, program, seed);
        compare(expected[i], outcome(ctx, &programs[i], (uint64_t)seed, NULL), seed, "interpreted");
        hcl__write(ctx, &entries,
                   "void run%d(void *const *arrays, FILE *to) { messages = to; %s(arrays); }\n", i,
                   hcl__add_c_function(file, &programs[i], "program"));
    }
    void *library = compiled_library(
        ctx, hcl__format(
                 ctx,
                 "#include <stdio.h>\nstatic FILE *messages;\n"
                 "#define printf(...) fprintf(messages, __VA_ARGS__)\n"
                 "static void assertion_failed(const char *text) { printf(\"%%s\", text); }\n%s%s",
                 hcl__c_file_text(file), entries.chars));
    for (int i = 0, seed = first_seed; i < PROGRAMS; i++, seed++) {
        compiled_program *compiled;
        void *address = dlsym(library, hcl__format(ctx, "run%d", i));
        memcpy(&compiled, &address, sizeof compiled);
        compare(expected[i], outcome(ctx, &programs[i], (uint64_t)seed, compiled), seed,
                "compiled");
    }
    dlclose(library);
    hcl__free_context(ctx);
}

static void every_operation_is_exact_at_every_width(void **state) {
    (void)state;
    check_programs(operations_program);
}

static void random_programs_keep_their_outcome(void **state) {
    (void)state;
    check_programs(random_program);
}

int main(int argc, char **argv) {
    if (argc > 1)
        first_seed = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_is_exact_at_every_width),
                                       cmocka_unit_test(random_programs_keep_their_outcome)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
