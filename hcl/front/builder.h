/* hcl/front/builder.h - the state of a running body: its open blocks, and where each symbol lives.
 *
 * Expressions are made first and placed later, so every statement is checked as it is added: what
 * it uses must still exist, and what it writes must be its to write. */
#ifndef HCL__FRONT_BUILDER_H
#define HCL__FRONT_BUILDER_H

#include "design.h"

enum { HCL__MAX_NESTING = 200 };

/* The last three hold names only; the others hold statements too. */
#define HCL__BLOCK_KINDS(X)   \
    X(DESIGN, "the design")   \
    X(MODULE, "HCL_DEF")      \
    X(COMPUTE, "HCL_COMPUTE") \
    X(STAGE, "HCL_STAGE")     \
    X(FOR, "HCL_FOR")         \
    X(WHILE, "HCL_WHILE")     \
    X(IF, "HCL_IF")           \
    X(ELSE, "HCL_ELSE")       \
    X(SCOPE, "HCL_SCOPE")     \
    X(SCHEME, "HCL_SCHEME")   \
    X(SCHEDULE, "HCL_SCHEDULE")

#define HCL__BLOCK_ENUM(name, text) HCL__IN_##name,
#define HCL__BLOCK_TEXT(name, text) text,

typedef enum { HCL__BLOCK_KINDS(HCL__BLOCK_ENUM) } hcl__block_kind;

static const char *const hcl__block_texts[] = {HCL__BLOCK_KINDS(HCL__BLOCK_TEXT)};

/* One branch of a condition; an ELSE has no test. */
typedef struct {
    hcl__ir test, body;
    hcl__site site;
} hcl__user_branch;

typedef struct hcl__user_block hcl__user_block;

struct hcl__user_block {
    hcl__block_kind kind;
    hcl__site site;
    int depth;
    bool closed;
    bool sets_caller; /* it is the outermost operator */
    hcl__user_block *outer;
    hcl__user_block *holder; /* takes the statements: itself, unless it holds names only */
    hcl__sym owner;          /* the nearest stage or module, or NULL */
    hcl__ir head;            /* the AXIS of a FOR, or the test of a WHILE or IF */
    hcl__symbols symbols;    /* the counters of a compute, or the arguments of a module */
    hcl__nodes statements;
    HCL__LIST(hcl__user_branch) arms; /* of an IF that an ELIF or ELSE may yet continue */
    struct hcl__binding *latest;      /* of the names that end with this block */
};

/* Where a value or tensor was declared, and what has been done to it. */
typedef struct {
    const hcl__user_block *block;
    bool is_parameter, being_computed;
    hcl__site first_write;
    const char *key; /* by which a scheme knows it */
} hcl__declaration;

/* A block macro whose body is running. These are tracked after an error too. */
typedef struct {
    hcl__site site;
    const hcl__user_block *block; /* NULL if the design had failed already */
    int count;                    /* HCL_FOR opens a block for each counter */
} hcl__running_macro;

typedef struct hcl__builder {
    hcl__user_block *top, *block;
    hcl__map declarations; /* symbol -> hcl__declaration */
    hcl__symbols inner;    /* the axes and shared values around a point of an expression */
    hcl__map held_bounds;  /* the LETs that hold loop bounds */
    hcl__map modules;      /* symbol -> hcl__signature, once its block has closed */
    hcl__map structs;      /* the hcl__record of each struct that this run declared */
    hcl__map functions;    /* name of a C function -> hcl__namespace */
    hcl__map children;     /* stage or module (the builder, for the top) -> hcl__family */
    hcl__map occurrences;  /* "file:line:name" -> int */
    struct hcl__scheme *scheme;
    bool rehearsal; /* this run only finds out what the chosen scheme says */
    bool passes_one_tensor_twice;
    int new_loops; /* opened by the HCL_FOR that is about to run */
    bool jumped;   /* C code has left a block, and that has been reported */
    int macro_count;
    hcl__running_macro macros[HCL__MAX_NESTING];
} hcl__builder;

static const char *hcl__given_text(hcl__ctx *ctx, const char *text, const char *what) {
    if (!text || !*text)
        hcl__fail(ctx, ctx->site, "%s is empty" HCL__HELP "give it as a string", what);
    return hcl__format(ctx, "%s", text);
}

/* ---- Blocks ---- */

/* The innermost open block of the kind, or NULL. Beyond a module lies code that is not around it.
 */
static hcl__user_block *hcl__enclosing(const hcl__builder *builder, hcl__block_kind kind) {
    hcl__user_block *block = builder->block;
    while (block && block->kind != kind)
        block = block->kind == HCL__IN_MODULE ? NULL : block->outer;
    return block;
}

static void hcl__require_algorithm(hcl_design *design) {
    for (const hcl__user_block *block = design->builder->block; block != block->holder;
         block = block->outer)
        if (block->kind != HCL__IN_SCOPE)
            hcl__fail(&design->ctx, design->ctx.site,
                      "an %s cannot add to the algorithm" HCL__HELP "move this line out of it",
                      hcl__block_texts[block->kind]);
}

/* Ends the block's chain of IF and ELIF, if it has one. */
static void hcl__settle_arms(hcl__ctx *ctx, hcl__user_block *block) {
    if (!block->arms.count)
        return;
    hcl__site site = ctx->site;
    hcl__ir chain = hcl__nothing(ctx);
    while (block->arms.count) {
        hcl__user_branch arm = block->arms.at[--block->arms.count];
        ctx->site = arm.site;
        chain = arm.test ? hcl__if(ctx, arm.test, arm.body, chain) : arm.body;
    }
    ctx->site = site;
    HCL__APPEND(ctx, block->statements, chain);
}

static hcl__user_block *hcl__push_block(hcl_design *design, hcl__block_kind kind) {
    hcl__ctx *ctx = &design->ctx;
    hcl__user_block *outer = design->builder->block, *block = HCL__NEW(ctx, hcl__user_block, 1);
    if (outer->depth == HCL__MAX_NESTING)
        hcl__fail(ctx, ctx->site,
                  "blocks nest over %d deep" HCL__HELP "use a loop, or split the work into stages",
                  HCL__MAX_NESTING);
    if (kind != HCL__IN_SCOPE)
        hcl__require_algorithm(design);
    *block = (hcl__user_block){.kind = kind,
                               .site = ctx->site,
                               .depth = outer->depth + 1,
                               .outer = outer,
                               .holder = kind >= HCL__IN_SCOPE ? outer->holder : block,
                               .owner = outer->owner};
    return design->builder->block = block;
}

/* ---- Symbols ---- */

static hcl__declaration *hcl__declaration_for(const hcl_design *design, hcl__sym symbol) {
    return hcl__get(&design->builder->declarations, symbol);
}

/* Makes the symbol exist until the current block ends. */
static hcl__declaration *hcl__admit(hcl_design *design, hcl__sym symbol) {
    hcl__declaration *declaration =
        HCL__RECORD(&design->ctx, &design->builder->declarations, symbol, hcl__declaration);
    declaration->block = design->builder->block->holder;
    return declaration;
}

static hcl__declaration *hcl__require_declared(hcl_design *design, hcl__sym symbol) {
    hcl__ctx *ctx = &design->ctx;
    hcl__declaration *declaration = hcl__declaration_for(design, symbol);
    if (!declaration && symbol->is_buffer)
        hcl__fail(ctx, ctx->site,
                  "'%s' is a buffer that a schedule makes" HCL__HELP
                  "the algorithm must use the tensor that it copies",
                  symbol->name);
    if (!declaration)
        hcl__fail(ctx, ctx->site,
                  "the axis '%s' is used outside its reduction" HCL__HELP
                  "give it to the hcl_reduce whose term uses it",
                  symbol->name);
    return declaration;
}

static void hcl__check_exists(hcl_design *design, hcl__sym symbol) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__declaration *declaration = hcl__require_declared(design, symbol);
    if (declaration->block->closed)
        hcl__fail(ctx, ctx->site,
                  "'%s' is used after the end of its %s, which starts at line %d" HCL__HELP
                  "a formula or handle is valid only inside that block; store the value in a "
                  "tensor that is declared outside it",
                  symbol->name, hcl__block_texts[declaration->block->kind],
                  declaration->block->site.line);
    if (declaration->being_computed)
        hcl__fail(ctx, ctx->site,
                  "'%s' is used inside its own HCL_COMPUTE" HCL__HELP
                  "give the element with HCL_YIELD; for a recurrence, write an HCL_TENSOR in an "
                  "HCL_STAGE",
                  symbol->name);
}

/* Also records the write; whether an input may be written is known only at the end. */
static void hcl__check_writable(hcl_design *design, hcl__sym tensor) {
    hcl__ctx *ctx = &design->ctx;
    hcl__check_exists(design, tensor);
    hcl__declaration *declaration = hcl__declaration_for(design, tensor);
    const hcl__user_block *compute = hcl__enclosing(design->builder, HCL__IN_COMPUTE);
    const hcl__user_block *module = hcl__enclosing(design->builder, HCL__IN_MODULE);
    if (tensor->table)
        hcl__fail(ctx, ctx->site,
                  "'%s' is a constant table and cannot be written" HCL__HELP
                  "copy it with an HCL_COMPUTE, and write to the copy",
                  tensor->name);
    if (compute && declaration->block->depth < compute->depth)
        hcl__fail(ctx, ctx->site,
                  "the HCL_COMPUTE of '%s' writes '%s', which is not one of its locals" HCL__HELP
                  "update tensors in an HCL_STAGE",
                  compute->owner->name, tensor->name);
    if (module && module->owner->type.kind != HCL__VOID &&
        (declaration->block->depth < module->depth || (declaration->is_parameter && tensor->rank)))
        hcl__fail(ctx, ctx->site,
                  "'%s' returns a value, so it may write only its locals, and not '%s'" HCL__HELP
                  "make it an hcl_void module, and write the result to an argument",
                  module->owner->name, tensor->name);
    if (!declaration->first_write.file)
        declaration->first_write = ctx->site;
}

static void hcl__check_uses(hcl_design *design, hcl__ir node) {
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols *inner = &design->builder->inner;
    int outer_count = inner->count;
    if (hcl__own_access(node) & HCL__WRITES)
        hcl__check_writable(design, node->symbol);
    else if ((node->op == HCL__VAR && hcl__index_of(*inner, node->symbol) < 0) ||
             hcl__is_access(node))
        hcl__check_exists(design, node->symbol);
    for (int i = 0; i < node->count; i++) {
        if (node->op == HCL__WITH && i == 1)
            HCL__APPEND(ctx, *inner, node->symbol);
        hcl__check_uses(design, node->kids[i]);
    }
    inner->count = outer_count;
    if (node->op != HCL__AXIS)
        return;
    if (hcl__index_of(*inner, node->symbol) >= 0)
        hcl__fail(ctx, ctx->site,
                  "the axis '%s' is reduced inside its own reduction" HCL__HELP
                  "make another with hcl_axis",
                  node->symbol->name);
    HCL__APPEND(ctx, *inner, node->symbol);
}

/* ---- Statements ---- */

static hcl__ir hcl__own_copy(hcl__ctx *ctx, hcl__ir expr, void *unused) {
    (void)unused;
    return expr->traits & HCL__COMPOUND ? hcl__instantiate(ctx, expr, NULL, NULL) : expr;
}

/* Readies an expression for use here. Each use of a formula gets reduction loops of its own. */
static hcl__ir hcl__use_here(hcl_design *design, hcl__ir expr) {
    hcl__check_uses(design, expr);
    return hcl__own_copy(&design->ctx, expr, NULL);
}

/* Adds a statement that has been checked. */
static void hcl__append_statement(hcl_design *design, hcl__ir statement) {
    hcl__user_block *block = design->builder->block->holder;
    hcl__require_algorithm(design);
    hcl__settle_arms(&design->ctx, block);
    HCL__APPEND(&design->ctx, block->statements, statement);
}

/* For a statement whose children are all expressions. */
static void hcl__add_statement(hcl_design *design, hcl__ir statement) {
    hcl__check_uses(design, statement);
    hcl__append_statement(design, hcl__map_kids(&design->ctx, statement, hcl__own_copy, NULL));
    if (statement->op == HCL__LET)
        hcl__admit(design, statement->symbol);
}

/* An integer that is evaluated once, here, however often the result is used. */
static hcl__ir hcl__hold_here(hcl_design *design, const char *name, hcl__ir expr) {
    hcl__ctx *ctx = &design->ctx;
    if (hcl__is_pure(expr))
        return expr;
    hcl__sym value = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, expr);
    hcl__add_statement(design, hcl__let(ctx, value, expr));
    return hcl__var(ctx, value);
}

#endif
