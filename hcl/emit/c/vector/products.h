/* hcl/emit/c/vector/products.h - shifts and products, and the instructions that do several of those
 * steps at once. */
#ifndef HCL__EMIT_C_VECTOR_PRODUCTS_H
#define HCL__EMIT_C_VECTOR_PRODUCTS_H

#include "../../../pass/strength.h"
#include "lanes.h"

static hcl__registers hcl__shifted_by(hcl__c_file *f, hcl__registers a, hcl__op op, hcl__ir count,
                                      hcl__kind kind) {
    hcl__registers result = hcl__new_registers(f, a.type), counts = {0};
    hcl__type view = {kind, a.type.bits, 1};
    bool needs_sign = kind == HCL__INT && op == HCL__SHR;
    count = count->op == HCL__BROADCAST ? count->kids[0] : count;
    if (count->type.lanes > 1)
        counts = hcl__vector_as(f, count, a.type.bits);
    HCL__EACH(i, a) {
        hcl__code by = counts.at ? counts.at[i] : hcl__c_as(f, count, hcl__c_int).code;
        by = counts.at && needs_sign ? hcl__reinterpret(f, view, by) : by;
        hcl__code code =
            hcl__infix(f, needs_sign ? hcl__reinterpret(f, view, a.at[i]) : a.at[i], op, by);
        result.at[i] = needs_sign ? hcl__reinterpret(f, a.type, code) : code;
    }
    return result;
}

/* The two terms of (a + b + 1) >> 1 as the children of one node, if they have under 32 bits. */
static hcl__ir hcl__averaged_terms(hcl__ir shift) {
    hcl__ir sum = shift->kids[0];
    if (!hcl__is_uniformly(shift->kids[1], 1) || sum->op != HCL__ADD ||
        !hcl__is_uniformly(sum->kids[1], 1) || sum->kids[0]->op != HCL__ADD)
        return NULL;
    sum = sum->kids[0];
    return hcl__lanes_fit(sum->kids[0], HCL__UINT, 16) &&
                   hcl__lanes_fit(sum->kids[1], HCL__UINT, 16)
               ? sum
               : NULL;
}

/* (a * b) >> k on factors of 16 bits. A constant factor is scaled, where k is less. */
static bool hcl__high_product(hcl__c_file *f, hcl__ir shift, hcl__registers *result) {
    hcl__ctx *ctx = f->ctx;
    hcl__ir product = shift->kids[0];
    int64_t places, factor;
    if (product->op != HCL__MUL || hcl__lane_type(product).bits != 32 ||
        !hcl__uniform_value(shift->kids[1], &places) || places >= 32)
        return false;
    if (places < 16 && hcl__uniform_value(product->kids[1], &factor)) {
        factor *= factor > -0x10000 && factor < 0x10000 ? 1 << (16 - places) : 1;
        product = hcl__binary_const(ctx, HCL__MUL, product->kids[0], factor);
        places = 16;
    }
    if (places < 16 || product->op != HCL__MUL || hcl__common_lanes(product).bits > 16)
        return false;
    hcl__type type = hcl__lane_type_for(
        hcl__range_union(hcl__range_of(0, 256),
                         hcl__range_union(product->kids[0]->range, product->kids[1]->range)),
        shift->type.lanes);
    *result = hcl__on_lanes(f, "mulhi", product, type);
    if (places > 16)
        *result = hcl__shifted_by(f, *result, HCL__SHR, hcl__const(ctx, places - 16), type.kind);
    return true;
}

static hcl__registers hcl__vector_shift(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__ir a = node->kids[0], count = node->kids[1];
    hcl__ir terms = node->op == HCL__SHR ? hcl__averaged_terms(node) : NULL;
    hcl__registers high;
    if (terms)
        return hcl__on_lanes(
            f, "mean", terms,
            (hcl__type){HCL__UINT, hcl__common_lanes(terms).bits, node->type.lanes});
    if (node->op == HCL__SHR && hcl__high_product(f, node, &high))
        return high;
    hcl__type type = node->op == HCL__SHL ? hcl__working_lanes(node, bits) : hcl__lane_type(a);
    if (hcl__is_wide(type) || hcl__shifts_too_far(node, type))
        return hcl__by_lane(f, node, bits);
    return hcl__shifted_by(f, hcl__vector_as(f, a, type.bits), node->op, count,
                           hcl__int_negative(a->range.lo) ? HCL__INT : HCL__UINT);
}

static hcl__registers hcl__vector_product(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__type factors = hcl__common_lanes(node);
    if (type.bits < 64 || factors.bits > 32)
        return hcl__on_lanes(f, NULL, node, type);
    return hcl__on_lanes(f, "mul", node, (hcl__type){factors.kind, 64, type.lanes});
}

/* ---- Sums of two products ---- */

/* If both are shuffles of the same vectors, the one shuffle that takes their lanes in turn. */
static hcl__ir hcl__woven_shuffles(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    if (a->op != HCL__SHUFFLE || b->op != HCL__SHUFFLE || a->count != b->count)
        return NULL;
    for (int i = 0; i < a->count; i++)
        if (!hcl__same_expr(a->kids[i], b->kids[i]))
            return NULL;
    int *picks = HCL__NEW(ctx, int, 2 * a->type.lanes);
    for (int i = 0; i < 2 * a->type.lanes; i++)
        picks[i] = (i % 2 ? b : a)->as.picks[i / 2];
    return hcl__shuffle(ctx, (hcl__nodes){(hcl__ir *)a->kids, a->count, 0}, picks,
                        2 * a->type.lanes);
}

/* Whether the scalars are an element of 16 bits and the next one. */
static bool hcl__are_neighbours(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    return a->op == HCL__LOAD && b->op == HCL__LOAD && a->symbol == b->symbol && a->count == 1 &&
           a->symbol->type.bits == 16 && hcl__is_pure(a->kids[0]) &&
           hcl__is_const(hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, b->kids[0], a->kids[0])), 1);
}

/* Lanes of 32 bits, with a in their low halves and b in their high ones. */
static hcl__registers hcl__paired(hcl__c_file *f, hcl__ir a, hcl__ir b) {
    hcl__registers pairs = hcl__new_registers(f, (hcl__type){HCL__UINT, 32, a->type.lanes});
    hcl__type half = hcl__scalar_type(HCL__UINT, 16);
    if (a->op == HCL__BROADCAST && b->op == HCL__BROADCAST) {
        const char *low = hcl__c_text(f, a->kids[0], half),
                   *high = hcl__c_text(f, b->kids[0], half);
        hcl__code all = hcl__are_neighbours(f->ctx, a->kids[0], b->kids[0])
                            ? hcl__intrinsic(f, "load_pair", pairs.type, "&%s",
                                             hcl__c_element(f, a->kids[0]).text)
                            : hcl__intrinsic(f, "all_pairs", pairs.type, "%s, %s", low, high);
        HCL__EACH(i, pairs)
            pairs.at[i] = all;
        return pairs;
    }
    hcl__ir woven = hcl__woven_shuffles(f->ctx, a, b);
    hcl__registers low = hcl__held(f, hcl__vector_as(f, woven ? woven : a, 16));
    hcl__registers high = woven ? low : hcl__held(f, hcl__vector_as(f, b, 16));
    HCL__EACH(i, pairs)
        pairs.at[i] = woven ? hcl__reinterpret(f, pairs.type, low.at[i])
                            : hcl__intrinsic(f, i % 2 ? "high_pairs" : "low_pairs", pairs.type,
                                             "%s, %s", low.at[i / 2].text, high.at[i / 2].text);
    return pairs;
}

/* One instruction makes and adds two short products. */
static hcl__registers hcl__vector_sum(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__ir left = node->kids[0], q = node->kids[1];
    hcl__ir p = left->op == HCL__ADD ? left->kids[1] : left;
    if (type.bits != 32 || !hcl__is_short_product(p) || !hcl__is_short_product(q))
        return hcl__on_lanes(f, NULL, node, type);
    hcl__registers rest = p == left ? (hcl__registers){0} : hcl__vector_as(f, left->kids[0], 32);
    hcl__registers a = hcl__paired(f, p->kids[0], q->kids[0]);
    hcl__registers b = hcl__paired(f, p->kids[1], q->kids[1]), sum = hcl__new_registers(f, type);
    HCL__EACH(i, sum) {
        hcl__code dot = hcl__intrinsic(f, "dot", sum.type, "%s, %s", a.at[i].text, b.at[i].text);
        sum.at[i] = rest.at ? hcl__infix(f, rest.at[i], HCL__ADD, dot) : dot;
    }
    return sum;
}

#endif
