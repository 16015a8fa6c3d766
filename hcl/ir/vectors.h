/* hcl/ir/vectors.h - making ramps and shuffles, and keeping vector arithmetic in its plainest form.
 *
 *     ramp<4>(i, 1) * broadcast<4>(2) + broadcast<4>(1)    =>    ramp<4>(i * 2 + 1, 2) */
#ifndef HCL__IR_VECTORS_H
#define HCL__IR_VECTORS_H

#include "walk.h"

/* With one lane it is its base. */
static hcl__ir hcl__ramp(hcl__ctx *ctx, hcl__ir base, hcl__ir stride, int lanes) {
    hcl__ir kids[] = {base, stride};
    if (lanes == 1 || hcl__is_const(stride, 0))
        return hcl__broadcast(ctx, base, lanes);
    return hcl__make(ctx,
                     (hcl__node){.op = HCL__RAMP, .type.lanes = lanes, .count = 2, .kids = kids});
}

/* The picks must outlive the node. */
static hcl__ir hcl__shuffle(hcl__ctx *ctx, hcl__nodes sources, const int *picks, int lanes) {
    bool is_first = sources.at[0]->type.lanes == lanes;
    for (int i = 0; i < lanes; i++)
        is_first &= picks[i] == i;
    if (is_first)
        return sources.at[0];
    return hcl__make(ctx, (hcl__node){.op = HCL__SHUFFLE,
                                      .type.lanes = lanes,
                                      .count = sources.count,
                                      .kids = sources.at,
                                      .as.picks = picks});
}

static bool hcl__is_vector(hcl__ir node, const void *unused) {
    (void)unused;
    return node->type.lanes > 1;
}

/* A broadcast counts as a ramp with the stride 0. */
static hcl__ir hcl__stride_of(hcl__ctx *ctx, hcl__ir ramp) {
    return ramp->op == HCL__RAMP ? ramp->kids[1] : hcl__const(ctx, 0);
}

/* An operation on broadcasts and ramps as one of those, where it is; else the node itself. */
static hcl__ir hcl__fold_lanes(hcl__ctx *ctx, hcl__ir node) {
    hcl__op op = node->op;
    if (hcl__ops[op].accepts >= HCL__ON_OTHER)
        return node;
    hcl__ir a = node->kids[0], b = hcl__last(node);
    if (b->op == HCL__BROADCAST && hcl__fold_neutral(op, a, b->kids[0], true))
        return a;
    if ((a->op != HCL__RAMP && a->op != HCL__BROADCAST) ||
        (b->op != HCL__RAMP && b->op != HCL__BROADCAST))
        return node;
    hcl__ir stride = NULL, bases[] = {a->kids[0], b->kids[0]};
    if (a->op == HCL__BROADCAST && b->op == HCL__BROADCAST)
        stride = hcl__const(ctx, 0);
    else if (op == HCL__ADD || op == HCL__SUB || op == HCL__NEG)
        stride = hcl__with_kids(ctx, node, node->count,
                                (hcl__ir[]){hcl__stride_of(ctx, a), hcl__stride_of(ctx, b)});
    else if ((op == HCL__MUL || op == HCL__SHL) && b->op == HCL__BROADCAST && hcl__is_pure(b))
        stride = hcl__binary(ctx, op, a->kids[1], bases[1]);
    else if (op == HCL__MUL && a->op == HCL__BROADCAST && hcl__is_pure(a))
        stride = hcl__binary(ctx, op, bases[0], b->kids[1]);
    if (!stride)
        return node;
    return hcl__ramp(ctx, hcl__with_kids(ctx, node, node->count, bases), stride, node->type.lanes);
}

static hcl__ir hcl__fold_all_lanes(hcl__ctx *ctx, hcl__ir node, void *unused) {
    return hcl__fold_lanes(ctx, hcl__map_kids(ctx, node, hcl__fold_all_lanes, unused));
}

#endif
