/* hcl/emit/c/vector/expressions.h - each vector expression, on native registers.
 *
 * As for scalars, an integer is asked for with some number of bits, and computed in the narrowest
 * lanes that give those. Printing an expression may first print lines that it needs. */
#ifndef HCL__EMIT_C_VECTOR_EXPRESSIONS_H
#define HCL__EMIT_C_VECTOR_EXPRESSIONS_H

#include "masks.h"
#include "products.h"
#include "shuffles.h"

/* ---- Floats ---- */

static hcl__code hcl__scale(hcl__c_file *f, hcl__code a, int exponent) {
    return exponent
               ? hcl__infix(f, a, HCL__MUL, hcl__atom(hcl__format(f->ctx, "0x1p%df", exponent)))
               : a;
}

/* Scaling is exact while results are normal, and a float holds every integer of 24 bits. */
static hcl__registers hcl__vector_conversion(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__ir a = node->kids[0];
    int fraction = node->as.conversion.fraction;
    hcl__rounding rounding = node->as.conversion.rounding;
    bool is_native = node->op == HCL__TO_FLOAT
                         ? node->type.bits == 32 && hcl__lanes_fit(a, HCL__INT, 32)
                         : a->type.bits == 32 && node->type.bits <= 24 &&
                               (rounding == HCL__DOWN || rounding == HCL__TOWARD_ZERO);
    if (!is_native || fraction < 0 || fraction > 126)
        return hcl__by_lane(f, node, bits);
    hcl__registers from = hcl__vector_as(f, a, 32);
    hcl__registers to = hcl__new_registers(f, (hcl__type){node->type.kind, 32, node->type.lanes});
    HCL__EACH(i, to) {
        if (node->op == HCL__TO_FLOAT) {
            to.at[i] =
                hcl__scale(f, hcl__intrinsic(f, "real", to.type, "%s", from.at[i].text), -fraction);
            continue;
        }
        hcl__range limits = hcl__full_range(f->ctx, node->type);
        hcl__code real = hcl__scale(f, from.at[i], fraction);
        if (rounding == HCL__DOWN)
            real = hcl__intrinsic(f, "floor", from.type, "%s", real.text);
        to.at[i] = hcl__intrinsic(f, "whole", to.type, "%s, hcl_all_f32x8(%d), hcl_all_f32x8(%d)",
                                  real.text, (int)limits.lo.small, (int)limits.hi.small);
    }
    return to;
}

static hcl__registers hcl__vector_bitcast(hcl__c_file *f, hcl__ir node) {
    hcl__registers from = hcl__vector_as(f, node->kids[0], node->type.bits);
    hcl__registers to = hcl__new_registers(f, node->type);
    HCL__EACH(i, to)
        to.at[i] = hcl__reinterpret(f, to.type, from.at[i]);
    return to;
}

/* ---- Lanes ---- */

static hcl__registers hcl__vector_broadcast(hcl__c_file *f, hcl__ir scalar, hcl__type type) {
    hcl__registers result = hcl__new_registers(f, type);
    HCL__EACH(i, result)
        result.at[i] = i ? result.at[0] : hcl__in_every_lane(f, result.type, scalar);
    return result;
}

static hcl__registers hcl__vector_ramp(hcl__c_file *f, hcl__ir ramp, hcl__type type) {
    hcl__ctx *ctx = f->ctx;
    hcl__registers result = hcl__vector_broadcast(f, ramp->kids[0], type);
    HCL__EACH(i, result) {
        hcl__text numbers = {0};
        for (int lane = 0; lane < hcl__lanes_used(type, i); lane++)
            hcl__write(ctx, &numbers, "%s%d", lane ? "," : "",
                       (i * hcl__lanes_in_register(type) + lane) % (type.bits == 8 ? 256 : 65536));
        hcl__code steps = hcl__atom(
            hcl__format(ctx, "((%s_t){%s})", hcl__shape_name(f, result.type), numbers.chars));
        if (!hcl__is_const(ramp->kids[1], 1))
            steps =
                hcl__infix(f, steps, HCL__MUL, hcl__in_every_lane(f, result.type, ramp->kids[1]));
        result.at[i] = hcl__infix(f, result.at[i], HCL__ADD, steps);
    }
    return result;
}

static hcl__registers hcl__vector_shuffle(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__type type = hcl__working_lanes(node, bits);
    hcl__shuffle_sources sources = {0};
    int source_bits = type.bits;
    for (int i = 0; i < node->count; i++) {
        hcl__stretch stretch = hcl__stretch_of(node->kids[i]);
        stretch.tensor =
            stretch.tensor && stretch.tensor->type.bits == source_bits ? stretch.tensor : NULL;
        hcl__add_shuffle_source(f, &sources, hcl__vector_as(f, node->kids[i], source_bits),
                                stretch);
    }
    if (hcl__is_integer(type) && !hcl__int_negative(node->range.lo))
        type.bits = bits;
    return hcl__shuffled(f, &sources, source_bits, node->as.picks, type);
}

/* ---- Any node ---- */

static hcl__registers hcl__vector_cast(hcl__c_file *f, hcl__ir node, int bits) {
    if (!hcl__is_integer(node->type))
        return hcl__by_lane(f, node, bits);
    return hcl__vector_as(f, node->kids[0], (int)hcl__min64(bits, node->type.bits));
}

/* In lanes that hold the node, or that hold at least its low `bits`. */
static hcl__registers hcl__vector_of(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__type type = hcl__working_lanes(node, bits), asked = {type.kind, bits, type.lanes};
    bool is_float = type.kind == HCL__FLOAT;
    if (type.lanes == 1 || node->op == HCL__BROADCAST)
        return hcl__vector_broadcast(f, type.lanes == 1 ? node : node->kids[0], asked);
    if (hcl__has_mask_form(node))
        return hcl__vector_truth(f, node);
    if (hcl__stretch_of(node).tensor)
        return hcl__load_registers(f, hcl__stretch_of(node), type.lanes, bits);
    if (node->symbol && node->symbol->type.lanes > 1)
        return *(const hcl__registers *)hcl__get(&f->vectors, node->symbol);
    switch (node->op) {
    case HCL__RAMP: return hcl__vector_ramp(f, node, asked);
    case HCL__SHUFFLE: return hcl__vector_shuffle(f, node, bits);
    case HCL__SELECT: return hcl__vector_choice(f, node, type);
    case HCL__CAST: return hcl__vector_cast(f, node, bits);
    case HCL__BITCAST: return hcl__vector_bitcast(f, node);
    case HCL__TO_FLOAT:
    case HCL__TO_INT: return hcl__vector_conversion(f, node, bits);
    case HCL__ADD: return hcl__vector_sum(f, node, type);
    case HCL__SUB:
    case HCL__NEG:
    case HCL__AND:
    case HCL__OR:
    case HCL__XOR: return hcl__on_lanes(f, NULL, node, type);
    case HCL__MUL:
        return is_float ? hcl__on_lanes(f, NULL, node, type) : hcl__vector_product(f, node, type);
    case HCL__SHL:
    case HCL__SHR: return hcl__vector_shift(f, node, bits);
    case HCL__SQRT:
    case HCL__FLOOR:
    case HCL__CEIL: return hcl__on_lanes(f, hcl__ops[node->op].spelling, node, type);
    case HCL__DIV:
        if (is_float)
            return hcl__on_lanes(f, NULL, node, type);
        break;
    case HCL__MIN:
    case HCL__MAX:
        if (!hcl__is_wide(hcl__common_lanes(node)))
            return hcl__vector_extreme(f, node);
        break;
    case HCL__ABS:
        if (!is_float && !hcl__int_negative(node->kids[0]->range.lo))
            return hcl__vector_of(f, node->kids[0], bits);
        if (is_float || hcl__common_lanes(node).bits < 64)
            return hcl__on_lanes(f, "abs", node, hcl__common_lanes(node));
        break;
    case HCL__POPCOUNT:
        if (hcl__is_wide(hcl__common_lanes(node)))
            break;
        return hcl__on_lanes(f, "popcount", node,
                             (hcl__type){HCL__UINT, hcl__common_lanes(node).bits, type.lanes});
    default: break;
    }
    return hcl__by_lane(f, node, bits);
}

#endif
