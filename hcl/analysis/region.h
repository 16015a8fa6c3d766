/* hcl/analysis/region.h - the box of a tensor that some accesses touch while an outer point is
 * held.
 *
 *     for yo: for yi in [0, 8): for r in [0, 3): A[8 * yo + yi + r - 1]
 *
 * touches, with yo held, 10 rows from 8 * yo - 1. A box may hold more than is touched, and may
 * reach outside the tensor. `scope` is the facts at the held point, which the accesses' facts
 * extend. */
#ifndef HCL__ANALYSIS_REGION_H
#define HCL__ANALYSIS_REGION_H

#include "affine.h"
#include "prove.h"

typedef struct {
    hcl__ir origin[HCL_MAX_RANK]; /* pure, and known at the held point */
    int64_t extent[HCL_MAX_RANK];
} hcl__region;

static hcl__ir hcl__subscript_at(hcl__ctx *ctx, hcl__access access, int dim) {
    return hcl__resolve(ctx, access.facts, access.node->kids[dim]);
}

/* Whether the expression has one value for all that happens inside the scope. */
static bool hcl__is_held(hcl__ir expr, const hcl__facts *inner, const hcl__facts *scope) {
    for (; inner != scope; inner = inner->outer)
        if (hcl__declares(inner->node) && hcl__mentions(expr, inner->node->symbol))
            return false;
    return hcl__is_pure(expr);
}

typedef struct {
    hcl__ctx *ctx;
    const hcl__facts *inner, *scope;
    bool through_borders; /* takes clamp(y - 1, 0, n) to follow y, though it is held as a whole */
} hcl__anchor_search;

static hcl__affine hcl__anchor_of(const hcl__anchor_search *search, hcl__ir expr);

/* A clamp, a mirror or a choice follows the operand that moves the most. */
static hcl__affine hcl__anchor_of_border(const hcl__anchor_search *search, hcl__ir atom) {
    hcl__affine best = {0};
    for (int i = atom->op == HCL__SELECT; i < atom->count; i++) {
        hcl__affine own = hcl__anchor_of(search, atom->kids[i]);
        bool ascends = own.terms.count && own.terms.at[0].scale > 0;
        if (own.terms.count > best.terms.count || (own.terms.count == best.terms.count && ascends))
            best = own;
    }
    return best;
}

/* (8 * yo + yi) / 2 follows 4 * yo. */
static hcl__affine hcl__anchor_of_quotient(const hcl__anchor_search *search, hcl__ir dividend,
                                           int64_t divisor) {
    hcl__affine whole = hcl__anchor_of(search, dividend), quotient = {0}, rest = {0};
    HCL__EACH(i, whole.terms) {
        hcl__term term = whole.terms.at[i];
        bool divides = term.scale % divisor == 0;
        hcl__add_term(search->ctx, divides ? &quotient : &rest, term.atom,
                      divides ? term.scale / divisor : term.scale);
    }
    hcl__ir remaining = hcl__affine_expr(search->ctx, rest);
    hcl__add_scaled(search->ctx, &quotient,
                    hcl__binary_const(search->ctx, HCL__DIV, remaining, divisor), 1);
    return quotient;
}

/* The divisor of a division or right shift by a positive constant, or else 0. */
static int64_t hcl__constant_divisor(hcl__ir node) {
    int64_t amount;
    if ((node->op != HCL__DIV && node->op != HCL__SHR) || !hcl__const_value(node->kids[1], &amount))
        return 0;
    if (node->op == HCL__SHR)
        return amount < 31 ? (int64_t)1 << amount : 0;
    return amount > 0 && amount <= INT32_MAX ? amount : 0;
}

/* The modulus of a remainder by a positive constant, or of a mask of low bits; or else 0. */
static int64_t hcl__constant_modulus(hcl__ir node) {
    int64_t n;
    if ((node->op != HCL__MOD && node->op != HCL__AND) || !hcl__const_value(node->kids[1], &n) ||
        n < 1 || n > INT32_MAX)
        return 0;
    return node->op == HCL__MOD ? n : n & (n + 1) ? 0 : n + 1;
}

/* The held part of a subscript, without its constant. This is only a guess at where a box should
 * start: the bounds around it are proved. */
static hcl__affine hcl__anchor_of(const hcl__anchor_search *search, hcl__ir expr) {
    hcl__affine form = hcl__affine_of(search->ctx, expr), anchor = {0};
    HCL__EACH(i, form.terms) {
        hcl__ir atom = form.terms.at[i].atom;
        bool held = hcl__is_held(atom, search->inner, search->scope);
        bool border = atom->op == HCL__MIN || atom->op == HCL__MAX || atom->op == HCL__ABS ||
                      atom->op == HCL__SELECT || atom->op == HCL__CAST;
        hcl__affine part = {0};
        if (border && (!held || search->through_borders) && hcl__is_integer(hcl__last(atom)->type))
            part = hcl__anchor_of_border(search, atom);
        else if (held)
            hcl__add_term(search->ctx, &part, atom, 1);
        else if (hcl__constant_divisor(atom))
            part = hcl__anchor_of_quotient(search, atom->kids[0], hcl__constant_divisor(atom));
        hcl__add_scaled(search->ctx, &anchor, hcl__affine_expr(search->ctx, part),
                        form.terms.at[i].scale);
    }
    anchor.constant = 0;
    return anchor;
}

static hcl__ir hcl__anchor(hcl__ctx *ctx, hcl__access access, int dim, const hcl__facts *scope,
                           bool through_borders) {
    hcl__anchor_search search = {ctx, access.facts, scope, through_borders};
    return hcl__affine_expr(ctx, hcl__anchor_of(&search, hcl__subscript_at(ctx, access, dim)));
}

/* Both ends are included, and lie far enough inside int64_t to be added. */
typedef struct {
    int64_t lo, hi;
} hcl__span;

static int64_t hcl__span_width(hcl__span span) {
    return span.hi - span.lo + 1;
}

/* How far from the anchor one access's subscript lies. */
static hcl__span hcl__offsets_of(hcl__ctx *ctx, hcl__access access, int dim, hcl__ir anchor) {
    hcl__ir offset =
        hcl__affine_expr(ctx, hcl__difference(ctx, hcl__subscript_at(ctx, access, dim), anchor));
    hcl__range range = hcl__bounds_of(ctx, access.facts, offset);
    int64_t lo = hcl__int_saturated(range.lo), hi = hcl__int_saturated(range.hi);
    if (lo < -HCL__AFFINE_LIMIT || hi > HCL__AFFINE_LIMIT)
        return (hcl__span){-HCL__AFFINE_LIMIT, HCL__AFFINE_LIMIT};
    return (hcl__span){lo, hi};
}

static hcl__span hcl__span_from(hcl__ctx *ctx, hcl__accesses accesses, int dim, hcl__ir anchor) {
    hcl__span all = hcl__offsets_of(ctx, accesses.at[0], dim, anchor);
    for (int i = 1; i < accesses.count; i++) {
        hcl__span own = hcl__offsets_of(ctx, accesses.at[i], dim, anchor);
        all = (hcl__span){hcl__min64(all.lo, own.lo), hcl__max64(all.hi, own.hi)};
    }
    return all;
}

static bool hcl__all_subscript(hcl__accesses accesses, int dim) {
    HCL__EACH(i, accesses)
        if (dim >= hcl__subscript_count(accesses.at[i].node))
            return false;
    return true;
}

static hcl__region hcl__whole_region(hcl__ctx *ctx, hcl__sym tensor) {
    hcl__region region = {0};
    for (int d = 0; d < tensor->rank; d++) {
        region.origin[d] = hcl__const(ctx, 0);
        region.extent[d] = tensor->dims[d];
    }
    return region;
}

/* The places that the box might follow: none, then what the first and last accesses follow. */
static hcl__nodes hcl__anchors(hcl__ctx *ctx, hcl__accesses accesses, int dim,
                               const hcl__facts *scope) {
    hcl__nodes anchors = {0};
    HCL__APPEND(ctx, anchors, hcl__const(ctx, 0));
    for (int i = 0; i < 4; i++) {
        hcl__ir anchor =
            hcl__anchor(ctx, accesses.at[i < 2 ? 0 : accesses.count - 1], dim, scope, i % 2);
        bool is_new = true;
        HCL__EACH(j, anchors)
            is_new = is_new && !hcl__same_expr(anchors.at[j], anchor);
        if (is_new)
            HCL__APPEND(ctx, anchors, anchor);
    }
    return anchors;
}

/* There must be at least one access, and all must be to one tensor. */
static hcl__region hcl__region_of(hcl__ctx *ctx, hcl__accesses accesses, const hcl__facts *scope) {
    hcl__sym tensor = accesses.at[0].node->symbol;
    hcl__region region = hcl__whole_region(ctx, tensor);
    for (int d = 0; d < tensor->rank && hcl__all_subscript(accesses, d); d++) {
        hcl__nodes anchors = hcl__anchors(ctx, accesses, d, scope);
        HCL__EACH(i, anchors) {
            hcl__span span = hcl__span_from(ctx, accesses, d, anchors.at[i]);
            if (i == 0)
                span =
                    (hcl__span){hcl__max64(span.lo, 0), hcl__min64(span.hi, tensor->dims[d] - 1)};
            if (span.lo > span.hi || hcl__span_width(span) >= region.extent[d])
                continue;
            region.origin[d] = hcl__tidy(ctx, hcl__plus(ctx, anchors.at[i], span.lo));
            region.extent[d] = hcl__span_width(span);
        }
    }
    return region;
}

#endif
