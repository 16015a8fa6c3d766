/* hcl/front/typed.h - the typed builders of expressions, for C code that has no text to parse. */
#ifndef HCL__FRONT_TYPED_H
#define HCL__FRONT_TYPED_H

#include "../base/choices.h"
#include "phrase.h"

static const hcl__phrase *hcl__phrases_of(hcl_design *design, int count, const hcl_expr *exprs) {
    hcl__ctx *ctx = &design->ctx;
    if (count && !exprs)
        hcl__fail(ctx, ctx->site, "the array of expressions is NULL" HCL__HELP "give one of %d",
                  count);
    hcl__phrase *phrases = HCL__NEW(ctx, hcl__phrase, count);
    for (int i = 0; i < count; i++)
        phrases[i] = hcl__phrase_of(design, exprs[i]);
    return phrases;
}

hcl_expr hcl__integer_expr(hcl__site site, int64_t value) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    return hcl__expr_of(design, hcl__integer_phrase(ctx, value));
}

hcl_expr hcl__real_expr(hcl__site site, double value) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    return hcl__expr_of(design, hcl__value_phrase(ctx, hcl__real_constant(ctx, value)));
}

hcl_expr hcl__element_expr(hcl__site site, hcl_tensor tensor, const hcl_expr *index) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__phrase element = hcl__tensor_phrase(design, hcl__symbol_of(design, tensor.handle));
    int rank = element->symbol->rank;
    const hcl__phrase *subscripts = hcl__phrases_of(design, rank, index);
    for (int d = 0; d < rank; d++)
        element = hcl__subscripted(ctx, element, subscripts[d]);
    return hcl__expr_of(design, element);
}

hcl_expr hcl__apply_expr(hcl__site site, const char *operation, int count,
                         const hcl_expr *operands) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    operation = hcl__given_text(ctx, operation, "the operation");
    const hcl__phrase *phrases = hcl__phrases_of(design, count, operands);
    return hcl__expr_of(design, hcl__operation_phrase(ctx, operation, count, phrases));
}

hcl_expr hcl__cast_expr(hcl__site site, hcl_type type, hcl_expr value) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__check_given_type(design, type);
    hcl__value given = hcl__phrase_value(ctx, hcl__phrase_of(design, value));
    return hcl__expr_of(design, hcl__value_phrase(ctx, hcl__narrow_to(ctx, type, given)));
}

hcl_expr hcl__axis_expr(hcl__site site, const char *name, hcl_expr lo, hcl_expr hi) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    name = hcl__given_text(ctx, name, "an axis's name");
    hcl__ir from = hcl__integer_in(ctx, hcl__phrase_of(design, lo), "a loop bound");
    hcl__ir to = hcl__integer_in(ctx, hcl__phrase_of(design, hi), "a loop bound");
    return hcl__expr_of(design, hcl__axis_phrase(ctx, name, from, to, 1));
}

hcl_expr hcl__reduce_expr(hcl__site site, const char *reduction, int count, const hcl_expr *axes,
                          hcl_expr term) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__reduction kind = HCL__SUM;
    if (!hcl__reduction_named(hcl__given_text(ctx, reduction, "the reduction"), &kind))
        hcl__fail(
            ctx, ctx->site,
            "there is no reduction '%s'" HCL__HELP
            "%sgive sum, prod, reduce_min, reduce_max, argmin or argmax",
            reduction,
            hcl__suggested_word(ctx, reduction, "sum prod reduce_min reduce_max argmin argmax"));
    if (count < 1 || count > HCL__MAX_NESTING)
        hcl__fail(ctx, ctx->site, "a reduction cannot have %d axes" HCL__HELP "give from 1 to %d",
                  count, HCL__MAX_NESTING);
    const hcl__phrase *phrases = hcl__phrases_of(design, count, axes);
    return hcl__expr_of(
        design, hcl__reduction_phrase(ctx, kind, count, phrases, hcl__phrase_of(design, term)));
}

void hcl__refuse_design(hcl__site site, const char *format, ...) {
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    HCL__ENTER_BUILDER(site, );
    hcl__fail(ctx, ctx->site, "%s", text);
}

#endif
