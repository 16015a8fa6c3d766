/* hcl/front/numbers/demands.h - checks shift counts and bit positions against loops and guards.
 *
 *     n >= 0 ? x << n : x >> -n        for j < i: bit(x, i - j - 1)
 *
 * A demand that is proved goes away. A shift count must be proved. A bit position is treated as a
 * subscript is: refused if some iteration is sure to be out of range, and else checked in runs. */
#ifndef HCL__FRONT_NUMBERS_DEMANDS_H
#define HCL__FRONT_NUMBERS_DEMANDS_H

#include "../../analysis/bounds.h"

typedef struct {
    const hcl__facts *facts;
    bool certain; /* no jump or missing call can pass over the point */
} hcl__demand_point;

/* Searches as for a subscript of a tensor that has an element for each legal position. */
static void hcl__refuse_bad_position(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir with,
                                     hcl__ir legal) {
    const hcl__legal_values *demand = with->symbol->demand;
    hcl__symbol *positions = hcl__derive(ctx, with->symbol);
    positions->rank = 1;
    positions->dims[0] = hcl__int_saturated(hcl__int_plus(ctx, demand->legal.hi, 1));
    if (positions->dims[0] == INT64_MAX)
        return;
    hcl__witness w = {.access = hcl__load(ctx, positions, with->kids), .tries = HCL__WITNESS_TRIES};
    for (const hcl__facts *fact = facts; fact; fact = fact->outer)
        HCL__APPEND(ctx, w.path, fact);
    if (hcl__find_witness(ctx, &w, w.path.count - 1, hcl__knowing(ctx, facts, legal, false)))
        hcl__fail(ctx, with->site,
                  "%s" HCL__HELP "it is %.200s%s; change the bounds, or guard it with a condition",
                  demand->failure,
                  hcl__expr_text(ctx, hcl__evaluate_known(ctx, with->kids[0], &w.values)),
                  hcl__witness_text(ctx, &w));
}

static hcl__ir hcl__settle_demand(hcl__ctx *ctx, hcl__demand_point point, hcl__ir with) {
    hcl__ir value = with->kids[0],
            legal = hcl__lies_within(ctx, value, with->symbol->demand->legal);
    if (hcl__proves(ctx, point.facts, legal))
        return hcl__substitute(ctx, hcl__last(with), with->symbol, value);
    if (!with->symbol->demand->failure)
        hcl__fail(ctx, with->site,
                  "the shift count %.200s may be negative" HCL__HELP
                  "give it an unsigned type, write max(count, 0), or name it with HCL_LET and "
                  "guard the shift with a condition",
                  hcl__expr_text(ctx, value));
    if (point.certain)
        hcl__refuse_bad_position(ctx, point.facts, with, legal);
    return with;
}

static hcl__ir hcl__settle_demands_in(hcl__ctx *ctx, hcl__demand_point point, hcl__ir node) {
    if (!(node->traits & HCL__COMPOUND))
        return node;
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    hcl__demand_point inner = point;
    for (int i = 0; i < node->count; i++) {
        inner.facts = hcl__facts_at_kid(ctx, node, i, inner.facts);
        inner.certain = point.certain && !(node->traits & HCL__JUMPS);
        kids[i] = hcl__settle_demands_in(ctx, inner, node->kids[i]);
    }
    ctx->site = node->site;
    node = hcl__with_values(ctx, node, kids);
    return node->op == HCL__WITH && node->symbol->demand ? hcl__settle_demand(ctx, point, node)
                                                         : node;
}

static hcl__program hcl__settle_demands(hcl__ctx *ctx, hcl__program program) {
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__demand_point entry = {.certain = function == hcl__top(&program)};
        function->body = hcl__settle_demands_in(ctx, entry, function->body);
    }
    return program;
}

#endif
