/* hcl/analysis/affine.h - an integer expression as a constant plus multiples of atoms.
 *
 * An atom is any expression that is not a sum or a multiple, so every expression has such a form.
 */
#ifndef HCL__ANALYSIS_AFFINE_H
#define HCL__ANALYSIS_AFFINE_H

#include "../ir/walk.h"

typedef struct {
    hcl__ir atom;
    int64_t scale; /* never 0 */
} hcl__term;

typedef struct {
    HCL__LIST(hcl__term) terms; /* in order of first appearance */
    int64_t constant;
} hcl__affine;

/* What would pass this stays inside an atom. With the limit on an expression's size, no sum of
 * scales can then overflow. */
#define HCL__AFFINE_LIMIT ((int64_t)1 << 40)

static void hcl__add_term(hcl__ctx *ctx, hcl__affine *form, hcl__ir atom, int64_t scale) {
    HCL__EACH(i, form->terms) {
        hcl__term *term = &form->terms.at[i];
        if (!hcl__same_expr(term->atom, atom))
            continue;
        term->scale += scale;
        if (!term->scale)
            memmove(term, term + 1, (size_t)(--form->terms.count - i) * sizeof *term);
        return;
    }
    if (scale)
        HCL__APPEND(ctx, form->terms, (hcl__term){atom, scale});
}

/* Whether the node is a constant that `scale` can be multiplied by, and if so the product. */
static bool hcl__scaled_const(hcl__ir node, int64_t scale, int64_t *product) {
    int64_t value, room = HCL__AFFINE_LIMIT / hcl__max64(llabs(scale), 1);
    if (!hcl__const_value(node, &value) || value > room || value < -room)
        return false;
    *product = value * scale;
    return true;
}

/* Adds `scale` times the expression to the form. */
static void hcl__add_scaled(hcl__ctx *ctx, hcl__affine *form, hcl__ir expr, int64_t scale) {
    int64_t amount;
    if (hcl__scaled_const(expr, scale, &amount)) {
        form->constant += amount;
    } else if (expr->op == HCL__ADD || expr->op == HCL__SUB) {
        hcl__add_scaled(ctx, form, expr->kids[0], scale);
        hcl__add_scaled(ctx, form, expr->kids[1], expr->op == HCL__ADD ? scale : -scale);
    } else if (expr->op == HCL__NEG) {
        hcl__add_scaled(ctx, form, expr->kids[0], -scale);
    } else if (expr->op == HCL__MUL && hcl__scaled_const(expr->kids[1], scale, &amount)) {
        hcl__add_scaled(ctx, form, expr->kids[0], amount);
    } else if (expr->op == HCL__MUL && hcl__scaled_const(expr->kids[0], scale, &amount)) {
        hcl__add_scaled(ctx, form, expr->kids[1], amount);
    } else if (expr->op == HCL__SHL && hcl__const_value(expr->kids[1], &amount) && amount < 40 &&
               llabs(scale) <= HCL__AFFINE_LIMIT >> amount) {
        hcl__add_scaled(ctx, form, expr->kids[0], scale * ((int64_t)1 << amount));
    } else {
        hcl__add_term(ctx, form, expr, scale);
    }
}

static hcl__affine hcl__affine_of(hcl__ctx *ctx, hcl__ir expr) {
    hcl__affine form = {0};
    hcl__add_scaled(ctx, &form, expr, 1);
    return form;
}

static hcl__affine hcl__difference(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    hcl__affine form = hcl__affine_of(ctx, a);
    hcl__add_scaled(ctx, &form, b, -1);
    return form;
}

static int64_t hcl__scale_of(hcl__affine form, hcl__sym value) {
    HCL__EACH(i, form.terms)
        if (form.terms.at[i].atom->op == HCL__VAR && form.terms.at[i].atom->symbol == value)
            return form.terms.at[i].scale;
    return 0;
}

static hcl__ir hcl__term_magnitude(hcl__ctx *ctx, hcl__term term) {
    return hcl__binary(ctx, HCL__MUL, hcl__const(ctx, llabs(term.scale)), term.atom);
}

/* As a person would write it: what is added, then what is subtracted, then the constant. */
static hcl__ir hcl__affine_expr(hcl__ctx *ctx, hcl__affine form) {
    hcl__ir sum = NULL;
    HCL__EACH(i, form.terms)
        if (form.terms.at[i].scale > 0) {
            hcl__ir term = hcl__term_magnitude(ctx, form.terms.at[i]);
            sum = sum ? hcl__binary(ctx, HCL__ADD, sum, term) : term;
        }
    if (!sum && (form.constant > 0 || !form.terms.count)) {
        sum = hcl__const(ctx, form.constant);
        form.constant = 0;
    }
    HCL__EACH(i, form.terms)
        if (form.terms.at[i].scale < 0) {
            hcl__ir term = hcl__term_magnitude(ctx, form.terms.at[i]);
            sum = sum ? hcl__binary(ctx, HCL__SUB, sum, term) : hcl__unary(ctx, HCL__NEG, term);
        }
    return hcl__plus(ctx, sum, form.constant);
}

/* Collects like terms, which may tighten the range. */
static hcl__ir hcl__tidy(hcl__ctx *ctx, hcl__ir expr) {
    return hcl__affine_expr(ctx, hcl__affine_of(ctx, expr));
}

#endif
