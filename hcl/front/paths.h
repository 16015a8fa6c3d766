/* hcl/front/paths.h - the names that tensors, stages and modules have in the output.
 *
 * They are unique among those declared in one stage or module, so a path such as "stage.inner"
 * leads to one symbol. A compute's stage goes by the name of its tensor. */
#ifndef HCL__FRONT_PATHS_H
#define HCL__FRONT_PATHS_H

#include "../base/choices.h"
#include "builder.h"

typedef struct {
    hcl__symbols members;
    hcl__map by_name;
    hcl__map suffixes; /* name -> the last number that was put after it */
} hcl__family;

static hcl__family *hcl__family_of(hcl_design *design, hcl__sym parent) {
    const void *key = parent ? (const void *)parent : design->builder;
    hcl__family *family = HCL__RECORD(&design->ctx, &design->builder->children, key, hcl__family);
    family->by_name.by_text = family->suffixes.by_text = true;
    return family;
}

static void hcl__take_name(hcl_design *design, hcl__symbol *symbol, const char *name) {
    hcl__ctx *ctx = &design->ctx;
    hcl__family *family = hcl__family_of(design, symbol->parent);
    symbol->name = name;
    while (hcl__get(&family->by_name, symbol->name))
        symbol->name =
            hcl__format(ctx, "%s_%d", name, ++*HCL__RECORD(ctx, &family->suffixes, name, int));
    hcl__put(ctx, &family->by_name, symbol->name, symbol);
}

/* A tensor, stage or module of the user's, in `parent`. */
static hcl__symbol *hcl__new_member(hcl_design *design, hcl__symbol_kind kind, const char *name,
                                    hcl_type format, hcl__sym parent) {
    hcl__ctx *ctx = &design->ctx;
    hcl__require_algorithm(design);
    hcl__symbol *symbol = hcl__new_symbol(ctx, kind, hcl__given_text(ctx, name, "a name"), format);
    symbol->parent = parent;
    hcl__take_name(design, symbol, symbol->name);
    hcl__family *family = hcl__family_of(design, parent);
    HCL__APPEND(ctx, family->members, symbol);
    return symbol;
}

void hcl__rename(hcl__site site, hcl__handle handle, const char *name) {
    HCL__ENTER_BUILDER(site, );
    hcl__sym named = hcl__symbol_of(design, handle);
    /* A name bears on no node, so it may change while nodes use the symbol. */
    hcl__symbol *symbol = (hcl__symbol *)(named->computes ? named->computes : named);
    hcl__family *family = hcl__family_of(design, symbol->parent);
    if (hcl__get(&family->by_name, symbol->name) == symbol)
        hcl__put(ctx, &family->by_name, symbol->name, NULL);
    hcl__take_name(design, symbol, hcl__given_text(ctx, name, "a name"));
    if (symbol->computed_by && !symbol->is_buffer)
        ((hcl__symbol *)symbol->computed_by)->name = symbol->name;
}

static _Noreturn void hcl__no_such_member(hcl_design *design, hcl__sym parent, const char *name) {
    hcl__ctx *ctx = &design->ctx;
    hcl__symbols members = hcl__family_of(design, parent)->members;
    hcl__strings names = {0};
    HCL__EACH(i, members)
        HCL__APPEND(ctx, names, members.at[i]->name);
    const char *guess = hcl__suggestion(ctx, name, names);
    names.count = names.count < 30 ? names.count : 30;
    hcl__fail(ctx, ctx->site,
              "%s has nothing named '%s'" HCL__HELP
              "%sgive the path from the top, as in \"stage.inner\"%s%s",
              parent ? hcl__format(ctx, "'%s'", parent->name) : "the design", name, guess,
              names.count ? "; it has " : "", hcl__comma_list(ctx, names));
}

/* A name may itself hold a dot, so the longest one that matches is taken at each step. */
static hcl__sym hcl__follow_path(hcl_design *design, const char *path) {
    hcl__ctx *ctx = &design->ctx;
    path = hcl__given_text(ctx, path, "the path");
    for (hcl__sym parent = NULL;;) {
        char *name = hcl__copy(ctx, path, strlen(path) + 1);
        hcl__sym found;
        while (!(found = hcl__get(&hcl__family_of(design, parent)->by_name, name))) {
            char *dot = strrchr(name, '.');
            if (!dot)
                hcl__no_such_member(design, parent, name);
            *dot = '\0';
        }
        path += strlen(name);
        if (!*path++)
            return found;
        parent = found->computed_by ? found->computed_by : found;
    }
}

hcl_tensor hcl__find_tensor(hcl__site site, const char *path) {
    HCL__ENTER_BUILDER(site, (hcl_tensor){0});
    hcl__sym found = hcl__follow_path(design, path);
    if (found->kind == HCL__STAGE_SYMBOL || found->kind == HCL__FUNCTION_SYMBOL)
        hcl__fail(ctx, ctx->site, "'%s' is not a tensor" HCL__HELP "find it with hcl_find_stage",
                  path);
    return (hcl_tensor){hcl__handle_to(design, found)};
}

hcl_stage hcl__find_stage(hcl__site site, const char *path) {
    HCL__ENTER_BUILDER(site, (hcl_stage){0});
    hcl__sym found = hcl__follow_path(design, path);
    found = found->computed_by ? found->computed_by : found;
    if (found->kind != HCL__STAGE_SYMBOL && found->kind != HCL__FUNCTION_SYMBOL)
        hcl__fail(ctx, ctx->site, "'%s' is not a stage" HCL__HELP "find it with hcl_find_tensor",
                  path);
    return (hcl_stage){hcl__handle_to(design, found)};
}

#endif
