/* Random programs give the same results and messages before and after the passes that expand,
 * inline, clear, simplify and narrow. An argument sets how many are tried. */
#include "../../hcl/ir/verify.h"
#include "../../hcl/pass/clears.h"
#include "../../hcl/pass/narrow.h"
#include "../../hcl/pass/reductions.h"
#include "../../hcl/schedule/inline_calls.h"
#include "random_programs.h"

static int program_count = 1500;

static bool every_call(hcl__ir node, const void *unused) {
    (void)node, (void)unused;
    return true;
}

static hcl__program inline_all(hcl__ctx *ctx, hcl__program program, const hcl__lowering *lowering) {
    (void)lowering;
    program = hcl__copy_program(ctx, program);
    hcl__function *top = &program.functions.at[program.functions.count - 1];
    top->body = hcl__inline_calls(ctx, &program, top->body, every_call, NULL);
    return program;
}

static void check_program(hcl__ctx *ctx, int seed) {
    static const struct {
        const char *name;
        hcl__pass *run;
    } passes[] = {{"reductions", hcl__expand_reductions},
                  {"inline", inline_all},
                  {"clears", hcl__lower_clears},
                  {"simplify", hcl__simplify_program},
                  {"narrow", hcl__narrow_program}};
    hcl__program program = random_program(ctx, (uint64_t)seed);
    hcl__verify(ctx, &program, "the test");
    const char *expected = outcome(ctx, &program, (uint64_t)seed, NULL);
    for (int i = 0; i < HCL__COUNT_OF(passes); i++) {
        if (passes[i].run == inline_all && seed % 2)
            continue;
        hcl__program next = passes[i].run(ctx, program, &(hcl__lowering){0});
        hcl__verify(ctx, &next, passes[i].name);
        const char *got = outcome(ctx, &next, (uint64_t)seed, NULL);
        if (strcmp(expected, got) != 0) {
            printf("%s\n%s\n\n", hcl__program_text(ctx, &program), expected);
            printf("%s\n%s\n", hcl__program_text(ctx, &next), got);
            hcl__fail_with(ctx, HCL_FAILED, "'%s' changed the outcome", passes[i].name);
        }
        program = next;
    }
}

static bool program_agrees(hcl__ctx *ctx, int seed) {
    HCL__ENTER(ctx, false);
    check_program(ctx, seed);
    return true;
}

static void passes_keep_the_outcome(void **state) {
    (void)state;
    for (int seed = 0; seed < program_count; seed++) {
        hcl__ctx ctx = {0};
        bool agrees = program_agrees(&ctx, seed);
        hcl__free_context(&ctx);
        if (!agrees)
            fail_msg("seed %d: %s", seed, ctx.error);
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        program_count = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(passes_keep_the_outcome)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
