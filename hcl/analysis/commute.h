/* hcl/analysis/commute.h - updates whose order does not matter, such as `h = h + x`.
 *
 * Exact and wrapping integer sums, products, bitwise operations, minima and maxima commute.
 * Saturating and rounding ones have another shape, and so are never taken for these. */
#ifndef HCL__ANALYSIS_COMMUTE_H
#define HCL__ANALYSIS_COMMUTE_H

#include "../ir/walk.h"

static bool hcl__reads_stored_element(hcl__ir load, hcl__ir store) {
    if (load->op != HCL__LOAD || load->symbol != store->symbol)
        return false;
    for (int d = 0; d < load->count; d++)
        if (!hcl__same_expr(load->kids[d], store->kids[d]))
            return false;
    return true;
}

/* The ADD or SUB in ((h << n) + x) >> n, which is h + (x >> n): how fixed point takes a term with
 * more fraction bits. Otherwise the node itself. */
static hcl__ir hcl__without_alignment(hcl__ctx *ctx, hcl__ir node) {
    hcl__ir sum = node->op == HCL__SHR ? node->kids[0] : node;
    if (sum == node || (sum->op != HCL__ADD && sum->op != HCL__SUB))
        return node;
    for (int i = 0; i < 2; i++)
        if (sum->kids[i]->op == HCL__SHL && node->kids[1]->op == HCL__CONST &&
            hcl__same_expr(sum->kids[i]->kids[1], node->kids[1]))
            return hcl__binary(ctx, sum->op, i ? hcl__const(ctx, 0) : sum->kids[0]->kids[0],
                               i ? sum->kids[1]->kids[0] : hcl__const(ctx, 0));
    return node;
}

/* The read of the stored element, if the value is that combined by `op` with other terms. */
static hcl__ir hcl__updated_operand(hcl__ctx *ctx, hcl__ir value, hcl__ir store, hcl__op op) {
    if (hcl__reads_stored_element(value, store))
        return value;
    bool wraps = op != HCL__MIN && op != HCL__MAX;
    if (value->op == HCL__CAST && wraps && value->type.bits >= store->symbol->type.bits)
        return hcl__updated_operand(ctx, value->kids[0], store, op);
    if (op == HCL__ADD && value->op == HCL__SHR) {
        hcl__ir aligned = hcl__without_alignment(ctx, value);
        return aligned == value ? NULL : hcl__updated_operand(ctx, aligned, store, op);
    }
    if (value->op != op && (op != HCL__ADD || value->op != HCL__SUB))
        return NULL;
    hcl__ir left = hcl__updated_operand(ctx, value->kids[0], store, op);
    return left || value->op == HCL__SUB ? left
                                         : hcl__updated_operand(ctx, value->kids[1], store, op);
}

static int hcl__mention_count(hcl__ir node, hcl__sym symbol) {
    int count = node->symbol == symbol;
    for (int i = 0; i < node->count; i++)
        count += hcl__mention_count(node->kids[i], symbol);
    return count;
}

/* The operation with which a STORE updates its element, or else CONST. Two updates with the same
 * one commute; floats only up to rounding. The store reads its tensor nowhere else. */
static hcl__op hcl__update_op(hcl__ctx *ctx, hcl__ir store) {
    static const hcl__op ops[] = {HCL__ADD, HCL__MUL, HCL__MIN, HCL__MAX,
                                  HCL__AND, HCL__OR,  HCL__XOR};
    if (hcl__mention_count(store, store->symbol) == 2)
        for (int i = 0; i < HCL__COUNT_OF(ops); i++)
            if (hcl__updated_operand(ctx, hcl__last(store), store, ops[i]))
                return ops[i];
    return HCL__CONST;
}

#endif
