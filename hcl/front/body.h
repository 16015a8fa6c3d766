/* hcl/front/body.h - runs a design's body, and makes the algorithm of what it declared. */
#ifndef HCL__FRONT_BODY_H
#define HCL__FRONT_BODY_H

#include "../analysis/bounds.h"
#include "nesting.h"
#include "parser.h"
#include "tables.h"
#include "typed.h"

/* In declaration order, outputs last. */
static hcl__symbols hcl__declared_arguments(hcl_design *design) {
    hcl__symbols members = hcl__family_of(design, NULL)->members, arguments = {0};
    HCL__EACH(i, members)
        if (members.at[i]->is_input && !members.at[i]->is_output)
            HCL__APPEND(&design->ctx, arguments, members.at[i]);
    HCL__EACH(i, members)
        if (members.at[i]->is_output)
            HCL__APPEND(&design->ctx, arguments, members.at[i]);
    return arguments;
}

static void hcl__require_unwritten(hcl_design *design, hcl__sym input) {
    hcl__site write = hcl__declaration_for(design, input)->first_write;
    if (write.file)
        hcl__fail(&design->ctx, write,
                  "the input '%s' is written" HCL__HELP
                  "name it in HCL_OUTPUT to make it in-out, or write to a copy",
                  input->name);
}

/* An output is the caller's memory. */
static hcl__ir hcl__without_output_storage(hcl__ctx *ctx, hcl__ir body) {
    hcl__nodes all = hcl__statements(ctx, body), kept = {0};
    HCL__EACH(i, all)
        if (all.at[i]->op != HCL__ALLOC || !all.at[i]->symbol->is_output)
            HCL__APPEND(ctx, kept, all.at[i]);
    return hcl__block(ctx, kept);
}

static void hcl__add_top_function(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    hcl__program *program = &design->algorithm;
    ctx->site.function = NULL; /* the last line that ran, which may be a schedule's */
    hcl__function top = {hcl__new_symbol(ctx, HCL__FUNCTION_SYMBOL, design->name, hcl_void),
                         .body = hcl__body_of(ctx, design->builder->top)};
    hcl__scalar_reads reads = {.held_bounds = &design->builder->held_bounds};
    program->arguments = hcl__declared_arguments(design);
    HCL__EACH(i, program->arguments) {
        hcl__sym argument = program->arguments.at[i];
        if (!argument->is_output)
            hcl__require_unwritten(design, argument);
        if (!argument->is_output && !argument->rank)
            hcl__make_value(ctx, &reads, argument);
        HCL__APPEND(ctx, top.params, argument);
        HCL__APPEND(ctx, program->ports, hcl__whole_port(program->arguments, i));
    }
    top.body = hcl__without_output_storage(ctx, hcl__read_scalars(ctx, top.body, &reads));
    ((hcl__symbol *)top.symbol)->has_messages = top.body->traits & HCL__SPEAKS;
    HCL__APPEND(ctx, program->functions, top);
}

static void hcl__require_results(hcl__ctx *ctx, const hcl__program *program) {
    hcl__symbols arguments = program->arguments;
    hcl__sym top = hcl__top(program)->symbol;
    if (top->has_messages || (arguments.count && arguments.at[arguments.count - 1]->is_output))
        return;
    hcl__check_bounds(ctx, program); /* a mistake with a line of its own comes first */
    hcl__fail(ctx, top->site,
              "the design '%s' has no output" HCL__HELP "name its results with HCL_OUTPUT",
              top->name);
}

static void hcl__finish_run(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    hcl__builder *builder = design->builder;
    if (hcl__innermost_macro(builder))
        hcl__blame_left_macro(design, hcl__innermost_macro(builder));
    HCL__ENTER(ctx, );
    hcl__require_ended(design, builder->top);
    if (builder->rehearsal)
        return;
    if (builder->scheme)
        hcl__check_scheme_applied(ctx, builder->scheme);
    hcl__add_top_function(design);
    if (builder->passes_one_tensor_twice)
        HCL__EACH(i, design->algorithm.functions)
            hcl__check_overlaps(ctx, design->algorithm.functions.at[i].body, NULL);
    hcl__require_results(ctx, &design->algorithm);
}

/* Forgets all that a rehearsal made, but for the scheme. */
static void hcl__start_run(hcl_design *design, bool rehearsal) {
    hcl__ctx *ctx = &design->ctx;
    HCL__ENTER(ctx, );
    hcl__builder *builder = HCL__NEW(ctx, hcl__builder, 1);
    builder->block = builder->top = HCL__NEW(ctx, hcl__user_block, 1);
    builder->top->holder = builder->top;
    builder->functions.by_text = builder->occurrences.by_text = true;
    builder->rehearsal = rehearsal;
    builder->scheme = design->builder ? design->builder->scheme : design->given_scheme;
    if (rehearsal) {
        builder->scheme = HCL__NEW(ctx, hcl__scheme, 1);
        builder->scheme->by_declaration.by_text = true;
    }
    design->builder = builder;
    design->algorithm = (hcl__program){0};
    design->schedule = NULL;
    design->caller = (hcl__site){0};
    design->params.count = design->schedule_names.count = design->scheme_names.count = 0;
    ctx->notices = NULL;
}

static void hcl__run_once(hcl_design *design, void (*body)(void *user), bool rehearsal) {
    hcl__start_run(design, rehearsal);
    if (design->ctx.status != HCL_OK)
        return;
    hcl_design *outer = hcl__current;
    hcl__current = design;
    body(design->options.user);
    hcl__current = outer;
    hcl__finish_run(design);
}

/* Leaves the algorithm, the schedule's requests and the names of the choices in the design. */
static void hcl__run_body(hcl_design *design, void (*body)(void *user)) {
    if (design->options.scheme) {
        uint64_t serial = design->serial;
        design->serial = ~serial; /* so that a handle kept from the rehearsal is refused */
        hcl__run_once(design, body, true);
        design->serial = serial;
    }
    hcl__run_once(design, body, false);
}

#endif
