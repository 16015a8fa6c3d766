/* hcl/analysis/address.h - comparing the accesses of one iteration of a loop.
 *
 * In an unrolled body most subscripts differ by constants, so their affine forms tell at a glance
 * whether two accesses meet. This serves estimates of speed: it takes subscripts that are written
 * alike to be equal, even if they read memory, so no rewrite's legality may rest on it. */
#ifndef HCL__ANALYSIS_ADDRESS_H
#define HCL__ANALYSIS_ADDRESS_H

#include "affine.h"
#include "facts.h"

typedef struct {
    hcl__access access;
    const hcl__affine *subscripts; /* one a dimension; 0 where a REF or CLEAR gives none */
} hcl__address;

typedef HCL__LIST(hcl__address) hcl__addresses;

static hcl__address hcl__address_of(hcl__ctx *ctx, hcl__access access) {
    hcl__affine *subscripts = HCL__NEW(ctx, hcl__affine, access.node->symbol->rank);
    for (int d = 0; d < hcl__subscript_count(access.node); d++)
        subscripts[d] = hcl__affine_of(ctx, hcl__resolve(ctx, access.facts, access.node->kids[d]));
    return (hcl__address){access, subscripts};
}

/* Whether the forms differ by a constant at most. */
static bool hcl__same_terms(hcl__affine a, hcl__affine b) {
    int shared = 0;
    HCL__EACH(i, a.terms)
        HCL__EACH(j, b.terms)
            shared += a.terms.at[i].scale == b.terms.at[j].scale &&
                      hcl__same_expr(a.terms.at[i].atom, b.terms.at[j].atom);
    return shared == a.terms.count && shared == b.terms.count;
}

typedef enum { HCL__APART, HCL__MAY_MEET, HCL__SAME_ELEMENT } hcl__meeting;

/* Both must be of one tensor. */
static hcl__meeting hcl__compare_addresses(hcl__address a, hcl__address b) {
    hcl__meeting meeting = HCL__SAME_ELEMENT;
    for (int d = 0; d < a.access.node->symbol->rank; d++) {
        if (!hcl__same_terms(a.subscripts[d], b.subscripts[d]))
            meeting = HCL__MAY_MEET;
        else if (a.subscripts[d].constant != b.subscripts[d].constant)
            return HCL__APART;
    }
    return meeting;
}

/* Whether the guards are `e == 1` and `e == 2`, or one test with its two outcomes. */
static bool hcl__guards_conflict(const hcl__facts *a, const hcl__facts *b) {
    hcl__ir x = a->node, y = b->node;
    if (a->holds != b->holds)
        return x == y || (hcl__is_pure(x) && hcl__same_expr(x, y));
    return a->holds && x->op == HCL__EQ && y->op == HCL__EQ && hcl__is_pure(x) &&
           hcl__last(x)->op == HCL__CONST && hcl__last(y)->op == HCL__CONST &&
           hcl__same_expr(x->kids[0], y->kids[0]) && !hcl__same_expr(x, y);
}

/* Whether no iteration reaches both points. */
static bool hcl__are_exclusive(const hcl__facts *a, const hcl__facts *b) {
    for (a = hcl__nearest_guard(a); a; a = hcl__nearest_guard(a->outer))
        for (const hcl__facts *g = hcl__nearest_guard(b); g; g = hcl__nearest_guard(g->outer))
            if (hcl__guards_conflict(a, g))
                return true;
    return false;
}

/* Whether each iteration that reaches `inner` also reaches `outer`. */
static bool hcl__is_reached_with(const hcl__facts *outer, const hcl__facts *inner) {
    const hcl__facts *guard = hcl__nearest_guard(outer);
    while (inner && inner != guard)
        inner = inner->outer;
    return inner == guard;
}

#endif
