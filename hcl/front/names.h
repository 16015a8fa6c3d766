/* hcl/front/names.h - the names that expressions know.
 *
 * Each C function has names of its own, so that a helper cannot pick up its caller's. A name holds
 * to the end of the block in which it was declared or bound, and hides any earlier one till then.
 */
#ifndef HCL__FRONT_NAMES_H
#define HCL__FRONT_NAMES_H

#include "../base/choices.h"
#include "phrase.h"

typedef struct hcl__namespace {
    const char *file;
    struct hcl__namespace *namesake; /* a function of the same name in another file */
    hcl__map bindings;               /* name -> the hcl__binding in force */
    hcl__map ended;                  /* name -> one that no longer is, for diagnostics */
} hcl__namespace;

typedef struct hcl__binding {
    const char *name;
    hcl__phrase phrase;
    bool bound; /* by HCL_BIND */
    int line;
    hcl__namespace *space;
    struct hcl__binding *hidden, *previous_in_block;
} hcl__binding;

/* That of the C function which is calling. */
static hcl__namespace *hcl__caller_names(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    hcl__namespace *first = hcl__get(&design->builder->functions, design->written_at.function);
    for (hcl__namespace *space = first; space; space = space->namesake)
        if (!strcmp(space->file, design->written_at.file))
            return space;
    hcl__namespace *space = HCL__NEW(ctx, hcl__namespace, 1);
    *space = (hcl__namespace){design->written_at.file, first, {.by_text = true}, {.by_text = true}};
    hcl__put(ctx, &design->builder->functions, design->written_at.function, space);
    return space;
}

static const hcl__binding *hcl__binding_named(hcl_design *design, const char *name) {
    return hcl__get(&hcl__caller_names(design)->bindings, name);
}

static bool hcl__starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c & 0x80;
}

static bool hcl__continues_name(char c) {
    return hcl__starts_name(c) || (c >= '0' && c <= '9');
}

static bool hcl__same_meaning(hcl__phrase a, hcl__phrase b) {
    if (a == b || a->kind != b->kind)
        return a == b;
    if (a->kind == HCL__TYPE_PHRASE)
        return hcl__same_format(a->value.format, b->value.format);
    if (a->value.node && b->value.node)
        return hcl__same_expr(a->value.node, b->value.node) &&
               hcl__same_format(a->value.format, b->value.format);
    return a->symbol == b->symbol && !a->as.subscripts.count && !b->as.subscripts.count;
}

static void hcl__check_bindable(hcl_design *design, const char *name, hcl__phrase phrase) {
    hcl__ctx *ctx = &design->ctx;
    for (const char *c = name; *c; c++)
        if (!(c == name ? hcl__starts_name(*c) : hcl__continues_name(*c)))
            hcl__fail(ctx, ctx->site,
                      "HCL_BIND takes the names of C variables, and '%s' is not one" HCL__HELP
                      "put the value in a variable, and bind that",
                      name);
    const hcl__binding *earlier = hcl__binding_named(design, name);
    if (earlier && !earlier->bound && !hcl__same_meaning(earlier->phrase, phrase))
        hcl__fail(ctx, ctx->site,
                  "HCL_BIND cannot replace '%s', which line %d declares" HCL__HELP
                  "put the value in a C variable of another name, and bind that",
                  name, earlier->line);
}

/* The name must outlive the design. */
static void hcl__give_name(hcl_design *design, const char *name, bool bound, hcl__phrase phrase) {
    hcl__ctx *ctx = &design->ctx;
    hcl__user_block *block = design->builder->block;
    hcl__namespace *space = hcl__caller_names(design);
    hcl__binding *earlier = hcl__get(&space->bindings, name);
    if (bound)
        hcl__check_bindable(design, name, phrase);
    if (bound && earlier && !earlier->bound)
        return;
    hcl__binding *binding = HCL__NEW(ctx, hcl__binding, 1);
    *binding = (hcl__binding){name, phrase, bound, ctx->site.line, space, earlier, block->latest};
    block->latest = binding;
    hcl__put(ctx, &space->bindings, name, binding);
}

/* Ends the current block's names that came after `last_kept`. */
static void hcl__end_names(hcl_design *design, const hcl__binding *last_kept) {
    hcl__user_block *block = design->builder->block;
    for (; block->latest != last_kept; block->latest = block->latest->previous_in_block) {
        const hcl__binding *binding = block->latest;
        hcl__put(&design->ctx, &binding->space->bindings, binding->name, binding->hidden);
        hcl__put(&design->ctx, &binding->space->ended, binding->name, binding);
    }
}

/* Those that the calling function knows here, the latest first. */
static hcl__strings hcl__known_names(hcl_design *design) {
    const hcl__namespace *space = hcl__caller_names(design);
    hcl__strings names = {0};
    for (const hcl__user_block *block = design->builder->block; block; block = block->outer)
        for (const hcl__binding *known = block->latest; known; known = known->previous_in_block)
            if (known->space == space)
                HCL__APPEND(&design->ctx, names, known->name);
    return names;
}

static _Noreturn void hcl__unknown_name(hcl_design *design, const char *name) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__binding *ended = hcl__get(&hcl__caller_names(design)->ended, name);
    if (ended)
        hcl__fail(ctx, ctx->site,
                  "unknown name '%s': the one from line %d ended with its block" HCL__HELP
                  "declare or bind it in a block that is still open here",
                  name, ended->line);
    hcl__fail(
        ctx, ctx->site,
        "unknown name '%s'" HCL__HELP
        "%san expression knows only what its own C function has declared or bound; if this is "
        "a C variable, write HCL_BIND(%s) first",
        name, hcl__suggestion(ctx, name, hcl__known_names(design)), name);
}

void hcl__bind_signed(hcl__site site, const char *name, bool bound, long long value) {
    HCL__ENTER_BUILDER(site, );
    hcl__give_name(design, name, bound, hcl__integer_phrase(ctx, value));
}

void hcl__bind_unsigned(hcl__site site, const char *name, bool bound, unsigned long long value) {
    HCL__ENTER_BUILDER(site, );
    hcl__value constant = hcl__integer_constant(ctx, hcl__int_of_unsigned(ctx, value));
    hcl__give_name(design, name, bound, hcl__value_phrase(ctx, constant));
}

void hcl__bind_real(hcl__site site, const char *name, bool bound, double value) {
    HCL__ENTER_BUILDER(site, );
    hcl__give_name(design, name, bound, hcl__value_phrase(ctx, hcl__real_constant(ctx, value)));
}

void hcl__bind_type(hcl__site site, const char *name, bool bound, hcl_type value) {
    HCL__ENTER_BUILDER(site, );
    hcl__check_given_type(design, value);
    hcl__give_name(design, name, bound, hcl__type_phrase(ctx, value));
}

void hcl__bind_tensor(hcl__site site, const char *name, bool bound, hcl_tensor value) {
    HCL__ENTER_BUILDER(site, );
    hcl__phrase phrase = hcl__tensor_phrase(design, hcl__symbol_of(design, value.handle));
    hcl__give_name(design, name, bound, phrase);
}

static hcl__phrase hcl__module_phrase(hcl__ctx *ctx, hcl__sym module) {
    return hcl__keep_phrase(ctx, (struct hcl__phrase){HCL__MODULE_PHRASE, .symbol = module});
}

void hcl__bind_module(hcl__site site, const char *name, bool bound, hcl_module value) {
    HCL__ENTER_BUILDER(site, );
    hcl__give_name(design, name, bound,
                   hcl__module_phrase(ctx, hcl__symbol_of(design, value.handle)));
}

void hcl__bind_expr(hcl__site site, const char *name, bool bound, hcl_expr value) {
    HCL__ENTER_BUILDER(site, );
    hcl__give_name(design, name, bound, hcl__phrase_of(design, value));
}

/* An empty handle if there is no such name. */
hcl_expr hcl__named_counter(hcl__site site, const char *name) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    const hcl__binding *binding = hcl__binding_named(design, name);
    return binding ? hcl__expr_of(design, binding->phrase) : (hcl_expr){0};
}

#endif
