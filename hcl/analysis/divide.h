/* hcl/analysis/divide.h - a subscript's quotient and remainder, with no more division than needed.
 *
 *     8 * i + j + 4 by 4, for j in [0, 4)   =>   2 * i + 1 and j */
#ifndef HCL__ANALYSIS_DIVIDE_H
#define HCL__ANALYSIS_DIVIDE_H

#include "affine.h"

/* The index is not negative wherever it is evaluated, and `n` is positive. A part of the index may
 * appear in both results, so it must not print. */
static void hcl__divide_subscript(hcl__ctx *ctx, hcl__ir index, int64_t n, hcl__ir *quotient,
                                  hcl__ir *remainder) {
    hcl__affine all = hcl__affine_of(ctx, index), whole = {0}, part = {.constant = all.constant};
    HCL__EACH(i, all.terms) {
        hcl__term term = all.terms.at[i];
        if (term.scale % n == 0)
            hcl__add_term(ctx, &whole, term.atom, term.scale / n);
        else
            hcl__add_term(ctx, &part, term.atom, term.scale);
    }
    /* What is divided must not be negative, since division truncates. With no multiples to take
     * out, the index itself will do. */
    hcl__int least = hcl__affine_expr(ctx, part)->range.lo;
    if (!hcl__int_is_short(least) || (!whole.terms.count && hcl__int_negative(least))) {
        *quotient = hcl__binary_const(ctx, HCL__DIV, index, n);
        *remainder = n == 1 ? hcl__const(ctx, 0) : hcl__binary_const(ctx, HCL__MOD, index, n);
        return;
    }
    whole.constant = hcl__floor_div(least.small, n);
    part.constant -= whole.constant * n;
    *remainder = hcl__affine_expr(ctx, part);
    if (!hcl__int_less((*remainder)->range.hi, hcl__int_of(n))) {
        hcl__add_term(ctx, &whole, hcl__binary_const(ctx, HCL__DIV, *remainder, n), 1);
        *remainder = hcl__binary_const(ctx, HCL__MOD, *remainder, n);
    }
    *quotient = hcl__affine_expr(ctx, whole);
}

#endif
