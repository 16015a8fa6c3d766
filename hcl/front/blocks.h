/* hcl/front/blocks.h - opens and closes stages, loops, conditions, modules and the other blocks. */
#ifndef HCL__FRONT_BLOCKS_H
#define HCL__FRONT_BLOCKS_H

#include "declare.h"
#include "modules.h"

/* ---- Stages and modules ---- */

static hcl__user_block *hcl__push_owner(hcl_design *design, hcl__block_kind kind, hcl__sym owner) {
    hcl__user_block *block = hcl__push_block(design, kind);
    block->owner = owner;
    return block;
}

hcl_stage hcl__begin_stage(hcl__site site, const char *name) {
    HCL__ENTER_BUILDER(site, (hcl_stage){0});
    hcl__sym stage =
        hcl__new_member(design, HCL__STAGE_SYMBOL, name, hcl_void, design->builder->block->owner);
    hcl__push_owner(design, HCL__IN_STAGE, stage);
    return (hcl_stage){hcl__handle_to(design, stage)};
}

hcl_module hcl__begin_module(hcl__site site, const char *name, hcl_type type) {
    HCL__ENTER_BUILDER(site, (hcl_module){0});
    if (type.kind != HCL__VOID)
        hcl__check_given_type(design, type);
    hcl__sym module =
        hcl__new_member(design, HCL__FUNCTION_SYMBOL, name, type, design->builder->block->owner);
    hcl__give_name(design, name, false, hcl__module_phrase(ctx, module));
    hcl__push_owner(design, HCL__IN_MODULE, module);
    return (hcl_module){hcl__handle_to(design, module)};
}

hcl_tensor hcl__begin_compute(hcl__site site, const char *const *axes, const char *name,
                              hcl_type type, int rank, const int64_t *dims, hcl_expr *index) {
    for (int d = 0; index && d < rank && d < HCL_MAX_RANK; d++)
        index[d] = (hcl_expr){0};
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__symbol *tensor = hcl__declare_storage(design, name, type, rank, dims);
    hcl__symbol *stage = hcl__new_symbol(ctx, HCL__STAGE_SYMBOL, tensor->name, hcl_void);
    stage->parent = tensor->parent;
    stage->computes = tensor;
    tensor->computed_by = stage;
    hcl__declaration_for(design, tensor)->being_computed = true;
    if (axes && !index)
        hcl__give_name(design, hcl__format(ctx, "%s", name), false,
                       hcl__tensor_phrase(design, tensor));
    hcl__user_block *block = hcl__push_owner(design, HCL__IN_COMPUTE, stage);
    for (int d = 0; d < rank; d++) {
        const char *loop =
            axes ? hcl__given_text(ctx, axes[d], "a loop's name") : hcl__format(ctx, "i%d", d);
        hcl__sym counter = hcl__new_index(ctx, loop, dims[d]);
        hcl__phrase phrase = hcl__value_phrase(ctx, hcl__integer_value(hcl__var(ctx, counter)));
        hcl__admit(design, counter);
        HCL__APPEND(ctx, block->symbols, counter);
        if (index)
            index[d] = hcl__expr_of(design, phrase);
        else if (axes)
            hcl__give_name(design, loop, false, phrase);
    }
    return (hcl_tensor){hcl__handle_to(design, tensor)};
}

/* What the paths through a compute have done so far: a set of these. */
enum { HCL__NOT_YIELDED = 1, HCL__YIELDED = 2 };

static unsigned hcl__follow_yields(hcl__ctx *ctx, hcl__ir node, hcl__sym tensor, unsigned paths) {
    if (node->op == HCL__IF)
        return hcl__follow_yields(ctx, node->kids[HCL__THEN], tensor, paths) |
               hcl__follow_yields(ctx, node->kids[HCL__ELSE], tensor, paths);
    for (int i = 0; (node->op == HCL__SEQ || node->op == HCL__STAGE) && i < node->count; i++)
        paths = hcl__follow_yields(ctx, node->kids[i], tensor, paths);
    if (node->op != HCL__STORE || node->symbol != tensor)
        return paths;
    if (paths & HCL__YIELDED)
        hcl__fail(ctx, node->site,
                  "an element of '%s' can be yielded twice" HCL__HELP
                  "HCL_YIELD does not leave the block: put this one in an HCL_ELSE",
                  tensor->name);
    return HCL__YIELDED;
}

static hcl__ir hcl__finish_compute(hcl_design *design, const hcl__user_block *block, hcl__ir body) {
    hcl__ctx *ctx = &design->ctx;
    hcl__sym tensor = block->owner->computes;
    if (hcl__follow_yields(ctx, body, tensor, HCL__NOT_YIELDED) & HCL__NOT_YIELDED)
        hcl__fail(ctx, block->site,
                  "the HCL_COMPUTE of '%s' can end without an HCL_YIELD" HCL__HELP
                  "yield once on every path; an HCL_IF that yields needs an HCL_ELSE",
                  tensor->name);
    hcl__declaration_for(design, tensor)->being_computed = false;
    for (int d = block->symbols.count - 1; d >= 0; d--)
        body = hcl__for_all(ctx, block->symbols.at[d], body);
    return hcl__node_of(ctx, HCL__STAGE, block->owner, 1, &body);
}

/* ---- Loops ---- */

static hcl__ir hcl__held_bound(hcl_design *design, const char *counter, const char *which,
                               hcl__phrase bound) {
    hcl__ctx *ctx = &design->ctx;
    hcl__ir given = hcl__integer_in(ctx, bound, "a loop bound");
    hcl__check_uses(design, given);
    if (hcl__is_pure(given))
        return given;
    hcl__ir held = hcl__hold_here(design, hcl__format(ctx, "%s_%s", counter, which), given);
    hcl__put(ctx, &design->builder->held_bounds, held->symbol, held);
    return held;
}

/* Returns the counter. */
static hcl__phrase hcl__open_for(hcl_design *design, const char *name, hcl__phrase from,
                                 hcl__phrase to, int64_t step) {
    hcl__ctx *ctx = &design->ctx;
    hcl__ir lo = hcl__held_bound(design, name, "start", from);
    hcl__ir hi = hcl__held_bound(design, name, "end", to);
    hcl__phrase axis = hcl__axis_phrase(ctx, name, lo, hi, step);
    hcl__push_block(design, HCL__IN_FOR)->head = axis->as.axis.node;
    hcl__admit(design, axis->symbol);
    if (step == 1)
        return hcl__value_phrase(ctx, axis->value);
    /* The bounds say more of the scaled counter than its own range does. */
    hcl__range range = axis->value.node->range;
    if (step > 0)
        range.hi =
            hcl__int_max(range.lo, hcl__int_min(range.hi, hcl__int_plus(ctx, hi->range.hi, -1)));
    else
        range.lo =
            hcl__int_min(range.hi, hcl__int_max(range.lo, hcl__int_plus(ctx, hi->range.lo, 1)));
    hcl__sym scaled = hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, name, range);
    hcl__add_statement(design, hcl__let(ctx, scaled, axis->value.node));
    return hcl__value_phrase(ctx, hcl__integer_value(hcl__var(ctx, scaled)));
}

hcl_expr hcl__begin_for(hcl__site site, const char *name, hcl_expr lo, hcl_expr hi, int64_t step) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    name = hcl__given_text(ctx, name, "a loop's name");
    hcl__phrase from = hcl__phrase_of(design, lo), to = hcl__phrase_of(design, hi);
    return hcl__expr_of(design, hcl__open_for(design, name, from, to, step));
}

static void hcl__push_test(hcl_design *design, hcl__block_kind kind, hcl_expr test) {
    hcl__ctx *ctx = &design->ctx;
    hcl__ir truth = hcl__truth_of(ctx, hcl__phrase_value(ctx, hcl__phrase_of(design, test)));
    truth = hcl__use_here(design, truth);
    hcl__push_block(design, kind)->head = truth;
}

void hcl__begin_while(hcl__site site, hcl_expr test) {
    HCL__ENTER_BUILDER(site, );
    hcl__push_test(design, HCL__IN_WHILE, test);
}

/* ---- Conditions ---- */

void hcl__begin_if(hcl__site site, hcl_expr test) {
    HCL__ENTER_BUILDER(site, );
    hcl__settle_arms(ctx, design->builder->block->holder);
    hcl__push_test(design, HCL__IN_IF, test);
}

static void hcl__require_open_if(hcl_design *design, const char *what) {
    if (!design->builder->block->holder->arms.count)
        hcl__fail(&design->ctx, design->ctx.site,
                  "%s does not follow an HCL_IF or HCL_ELIF" HCL__HELP
                  "put it right after one, with no statement between them",
                  what);
}

void hcl__begin_elif(hcl__site site, hcl_expr test) {
    HCL__ENTER_BUILDER(site, );
    hcl__require_open_if(design, "HCL_ELIF");
    hcl__push_test(design, HCL__IN_IF, test);
}

void hcl__begin_else(hcl__site site) {
    HCL__ENTER_BUILDER(site, );
    hcl__require_open_if(design, "HCL_ELSE");
    hcl__push_block(design, HCL__IN_ELSE);
}

static void hcl__add_arm(hcl__ctx *ctx, const hcl__user_block *block, hcl__ir body) {
    hcl__user_block *holder = block->outer->holder;
    HCL__APPEND(ctx, holder->arms, (hcl__user_branch){block->head, body, block->site});
    if (block->kind == HCL__IN_ELSE)
        hcl__settle_arms(ctx, holder);
}

/* ---- Scopes, schemes and schedules ---- */

void hcl__begin_scope(hcl__site site) {
    HCL__ENTER_BUILDER(site, );
    hcl__push_block(design, HCL__IN_SCOPE);
}

void hcl_begin_operator(hcl_site caller) {
    HCL__ENTER_BUILDER(caller, );
    hcl__push_block(design, HCL__IN_SCOPE)->sets_caller = !design->caller.file;
    design->caller = ctx->site;
}

/* Several blocks may have one name, as when a helper is called twice; they are chosen together. */
static void hcl__list_choice(hcl__ctx *ctx, hcl__strings *names, const char *name) {
    HCL__EACH(i, *names)
        if (!strcmp(names->at[i], name))
            return;
    HCL__APPEND(ctx, *names, name);
}

bool hcl__begin_scheme(hcl__site site, const char *name) {
    HCL__ENTER_BUILDER(site, false);
    hcl__require_algorithm(design);
    hcl__list_choice(ctx, &design->scheme_names, name);
    if (!design->builder->rehearsal || strcmp(design->options.scheme, name) != 0)
        return false;
    hcl__push_block(design, HCL__IN_SCHEME);
    return true;
}

bool hcl__begin_schedule(hcl__site site, const char *name) {
    HCL__ENTER_BUILDER(site, false);
    hcl__require_algorithm(design);
    if (!strcmp(name, "none") || !strcmp(name, "auto"))
        hcl__fail(ctx, ctx->site,
                  "a schedule cannot be named '%s': --schedule %s has a meaning already" HCL__HELP
                  "choose another name",
                  name, name);
    hcl__list_choice(ctx, &design->schedule_names, name);
    const char *wanted = design->options.schedule;
    if (design->builder->rehearsal ||
        strcmp(wanted ? wanted : design->schedule_names.at[0], name) != 0)
        return false;
    design->chosen_schedule = name;
    hcl__push_block(design, HCL__IN_SCHEDULE);
    return true;
}

/* ---- Closing ---- */

static hcl__ir hcl__body_of(hcl__ctx *ctx, hcl__user_block *block) {
    hcl__settle_arms(ctx, block);
    return hcl__block(ctx, block->statements);
}

static void hcl__close_block(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    hcl__user_block *block = design->builder->block;
    ctx->site = block->site;
    hcl__end_names(design, NULL);
    design->builder->block = block->outer;
    block->closed = true;
    if (block->sets_caller)
        design->caller = (hcl__site){0};
    hcl__ir body = hcl__body_of(ctx, block), head = block->head, whole = NULL;
    switch (block->kind) {
    case HCL__IN_MODULE: hcl__finish_module(design, block, body); break;
    case HCL__IN_COMPUTE: whole = hcl__finish_compute(design, block, body); break;
    case HCL__IN_STAGE: whole = hcl__node_of(ctx, HCL__STAGE, block->owner, 1, &body); break;
    case HCL__IN_FOR:
        whole = hcl__for(ctx, head->symbol, head->kids[HCL__LO], head->kids[HCL__HI], body);
        break;
    case HCL__IN_WHILE: whole = hcl__while(ctx, head, body); break;
    case HCL__IN_IF:
    case HCL__IN_ELSE: hcl__add_arm(ctx, block, body); break;
    default: break;
    }
    if (whole)
        hcl__append_statement(design, whole);
}

#endif
