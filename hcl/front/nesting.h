/* hcl/front/nesting.h - matches the ends of blocks with their starts.
 *
 * A block that C's break, return or goto has left is noticed only when the next one ends. By then
 * its staying open may have caused another error, so that error gives way to the real cause. */
#ifndef HCL__FRONT_NESTING_H
#define HCL__FRONT_NESTING_H

#include "blocks.h"

static _Thread_local bool hcl__entered;

hcl__site hcl__site_at(const char *file, const char *function, int line) {
    return (hcl__site){file, function, line};
}

static bool hcl__same_site(hcl__site a, hcl__site b) {
    return a.line == b.line && !strcmp(a.function, b.function) && !strcmp(a.file, b.file);
}

/* NULL if there is none, or if it lies too deep to have been recorded. */
static const hcl__running_macro *hcl__innermost_macro(const hcl__builder *builder) {
    int count = builder->macro_count;
    return count > 0 && count <= HCL__MAX_NESTING ? &builder->macros[count - 1] : NULL;
}

static void hcl__blame_left_macro(hcl_design *design, const hcl__running_macro *macro) {
    hcl__ctx *ctx = &design->ctx;
    if (!macro->block || design->builder->jumped)
        return;
    design->builder->jumped = true;
    ctx->status = HCL_OK;
    HCL__ENTER(ctx, );
    hcl__fail(ctx, macro->site,
              "this %s was left by C's break, return or goto, so it never ended" HCL__HELP
              "let the C code reach the closing brace; to leave a loop or module when the design "
              "runs, write HCL_BREAK() or HCL_RETURN(e)",
              hcl__block_texts[macro->block->kind]);
}

static void hcl__require_ended(hcl_design *design, const hcl__user_block *innermost) {
    if (design->builder->block != innermost)
        hcl__fail(&design->ctx, design->builder->block->site,
                  "the block that starts here never ends" HCL__HELP
                  "call hcl_end() once for each hcl_begin_...");
}

void hcl__enter_block(hcl__site site) {
    hcl__entered = true;
    hcl__builder *builder = hcl__current ? hcl__current->builder : NULL;
    if (!builder)
        return;
    hcl__running_macro macro = {site, NULL, builder->new_loops ? builder->new_loops : 1};
    macro.block = hcl__current->ctx.status == HCL_OK ? builder->block : NULL;
    builder->new_loops = 0;
    if (builder->macro_count++ < HCL__MAX_NESTING)
        builder->macros[builder->macro_count - 1] = macro;
}

bool hcl__just_entered(void) {
    return hcl__entered;
}

static void hcl__close_macro(hcl__running_macro macro) {
    HCL__ENTER_BUILDER(macro.site, );
    hcl__require_ended(design, macro.block);
    for (int i = 0; i < macro.count; i++)
        hcl__close_block(design);
}

void hcl__leave_block(hcl__site site) {
    hcl__entered = false;
    hcl__builder *builder = hcl__current ? hcl__current->builder : NULL;
    if (!builder)
        return;
    const hcl__running_macro *macro = hcl__innermost_macro(builder);
    builder->macro_count--;
    if (macro && hcl__same_site(macro->site, site))
        hcl__close_macro(*macro);
    else if (macro)
        hcl__blame_left_macro(hcl__current, macro);
}

void hcl__end_block(hcl__site site) {
    HCL__ENTER_BUILDER(site, );
    const hcl__running_macro *macro = hcl__innermost_macro(design->builder);
    if (design->builder->block == (macro ? macro->block : design->builder->top))
        hcl__fail(ctx, ctx->site,
                  "this hcl_end() has no block to end" HCL__HELP
                  "it ends what an hcl_begin_... opened; a macro's block ends at its brace");
    hcl__close_block(design);
}

#endif
