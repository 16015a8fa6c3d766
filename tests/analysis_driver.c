/* tests/analysis_driver.c - answers questions about linear systems and loop nests, for
 * test_dependences.py to compare with isl. Each is a line of words in prefix order:
 *
 *     solve WIDTH ROWS (IS_EQUALITY K...)...                 the objective's bounds
 *     bounds NEST GUARD EXPR                                 the expression's bounds
 *     meet NEST RANK (GUARD SUBSCRIPT...)x2 GAPS (LEVEL LEAST MOST)...   0, or 1 and a distance
 *
 * A nest is DEPTH (LO HI)...; an expression is a number, $LEVEL, or an operator and operands. */
#include "hcl/analysis/dependence.h"
#include "hcl/analysis/prove.h"

static hcl__ctx context, *const ctx = &context;
static hcl__sym counters[HCL_MAX_RANK];
static hcl__ir loops[HCL_MAX_RANK];

static const char *read_word(void) {
    char *word = HCL__NEW(ctx, char, 32);
    return scanf("%31s", word) == 1 ? word : "end";
}

static int64_t read_number(void) {
    return strtoll(read_word(), NULL, 10);
}

static hcl__ir read_expr(void) {
    const char *word = read_word();
    if (*word == '$')
        return hcl__var(ctx, counters[word[1] - '0']);
    if (!strcmp(word, "cast")) {
        hcl__type type = hcl__scalar_type(read_number() ? HCL__INT : HCL__UINT, 3);
        return hcl__cast(ctx, type, read_expr());
    }
    for (int op = HCL__ADD; op <= HCL__SELECT; op++)
        if (!strcmp(word, hcl__ops[op].spelling)) {
            hcl__ir kids[3];
            for (int i = 0; i < hcl__ops[op].arity; i++)
                kids[i] = read_expr();
            return hcl__node_of(ctx, (hcl__op)op, NULL, hcl__ops[op].arity, kids);
        }
    return hcl__const(ctx, strtoll(word, NULL, 10));
}

static const hcl__facts *read_nest(void) {
    const hcl__facts *facts = NULL;
    for (int64_t level = 0, depth = read_number(); level < depth; level++) {
        hcl__ir lo = read_expr(), hi = read_expr();
        counters[level] = hcl__new_counter(ctx, "i", lo, hi);
        loops[level] = hcl__for(ctx, counters[level], lo, hi, hcl__nothing(ctx));
        facts = hcl__knowing(ctx, facts, loops[level], true);
    }
    return facts;
}

static void answer_solve(void) {
    int width = (int)read_number();
    hcl__constraints rows = {0};
    for (int64_t count = read_number(); count > 0; count--) {
        hcl__constraint row = {HCL__NEW(ctx, int64_t, width), read_number(), 0};
        for (int j = 0; j < width; j++)
            row.k[j] = read_number();
        HCL__APPEND(ctx, rows, row);
    }
    hcl__interval found = hcl__solve(ctx, rows, width);
    printf("%" PRId64 " %" PRId64 "\n", found.lo, found.hi);
}

static void answer_bounds(void) {
    const hcl__facts *facts = read_nest();
    facts = hcl__knowing(ctx, facts, read_expr(), true);
    hcl__range found = hcl__bounds_of(ctx, facts, read_expr());
    printf("%d %" PRId64 " %" PRId64 "\n", hcl__proves(ctx, facts, hcl__const(ctx, 0)),
           hcl__int_saturated(found.lo), hcl__int_saturated(found.hi));
}

static hcl__access read_access(const hcl__facts *facts, hcl__sym tensor) {
    hcl__ir subscripts[HCL_MAX_RANK];
    facts = hcl__knowing(ctx, facts, read_expr(), true);
    for (int d = 0; d < tensor->rank; d++)
        subscripts[d] = read_expr();
    return (hcl__access){hcl__load(ctx, tensor, subscripts), facts};
}

static void answer_meet(void) {
    const hcl__facts *facts = read_nest();
    hcl__symbol *tensor =
        hcl__new_symbol(ctx, HCL__TENSOR_SYMBOL, "A", (hcl_type){.kind = HCL__INT, .bits = 8});
    tensor->rank = (int)read_number();
    hcl__access first = read_access(facts, tensor), second = read_access(facts, tensor);
    hcl__gap gaps[HCL_MAX_RANK];
    int count = (int)read_number();
    for (int i = 0; i < count; i++) {
        gaps[i].loop = loops[read_number()];
        gaps[i].least = read_number();
        gaps[i].most = read_number();
    }
    int64_t distance = 0;
    bool meets = hcl__may_meet(ctx, first, second, count, gaps, &distance);
    printf("%d %" PRId64 "\n", meets, distance);
}

int main(void) {
    jmp_buf on_failure;
    ctx->on_failure = &on_failure;
    if (setjmp(on_failure)) {
        fprintf(stderr, "%s\n", ctx->error);
        return 1;
    }
    for (const char *word; strcmp(word = read_word(), "end") != 0; hcl__free_context(ctx))
        if (!strcmp(word, "solve"))
            answer_solve();
        else if (!strcmp(word, "bounds"))
            answer_bounds();
        else
            answer_meet();
    hcl__free_context(ctx);
    return 0;
}
