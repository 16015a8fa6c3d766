/* hcl/emit/c/vectors.h - each vector expression, on native registers.
 *
 * As for scalars, an integer is asked for with some number of bits, and computed in the narrowest
 * lanes that give those. An operation with no instruction is a loop over the lanes, in which the
 * scalar printer does the work. Printing an expression may first print lines that it needs. */
#ifndef HCL__EMIT_C_VECTORS_H
#define HCL__EMIT_C_VECTORS_H

#include "shuffles.h"

/* In lanes that hold the node, or that hold at least its low `bits`. */
static hcl__registers hcl__vector_of(hcl__c_file *f, hcl__ir node, int bits);

/* Whether every lane has one value that fits an int64_t, and if so which. */
static bool hcl__uniform_value(hcl__ir node, int64_t *value) {
    return hcl__const_value(node->op == HCL__BROADCAST ? node->kids[0] : node, value);
}

static bool hcl__is_uniformly(hcl__ir node, int64_t wanted) {
    int64_t value;
    return hcl__uniform_value(node, &value) && value == wanted;
}

static bool hcl__lanes_fit(hcl__ir node, hcl__kind kind, int bits) {
    return hcl__fits(node->range, hcl__scalar_type(kind, bits));
}

/* What the node clamps to the unsigned `bits`, if packing that would do the same; or NULL. */
static hcl__ir hcl__saturated_operand(hcl__ir node, int bits) {
    bool has_floor = false, has_ceiling = false;
    for (; bits < 32 && (node->op == HCL__MIN || node->op == HCL__MAX); node = node->kids[0]) {
        if (!hcl__is_uniformly(node->kids[1], node->op == HCL__MIN ? (1 << bits) - 1 : 0))
            break;
        *(node->op == HCL__MIN ? &has_ceiling : &has_floor) = true;
    }
    return has_ceiling && (has_floor || !hcl__int_negative(node->range.lo)) &&
                   hcl__lanes_fit(node, HCL__INT, 2 * bits)
               ? node
               : NULL;
}

/* In lanes of exactly that width. */
static hcl__registers hcl__vector_as(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__ir unclamped = hcl__saturated_operand(node, bits);
    if (unclamped)
        return hcl__packed(f, hcl__vector_as(f, unclamped, 2 * bits), HCL__UINT);
    return hcl__resized(f, hcl__vector_of(f, node, bits), node->range, bits);
}

/* The lanes of the node, or else those of its low `bits`. */
static hcl__type hcl__working_lanes(hcl__ir node, int bits) {
    hcl__type type = hcl__lane_type(node);
    type.bits = hcl__is_integer(type) ? (int)hcl__min64(type.bits, bits) : type.bits;
    return type;
}

static hcl__type hcl__common_lanes(hcl__ir node) {
    hcl__ir a = node->kids[0];
    if (!hcl__is_integer(a->type))
        return a->type;
    return hcl__lane_type_for(hcl__range_union(a->range, hcl__last(node)->range), node->type.lanes);
}

/* ---- Lane by lane ---- */

typedef struct {
    hcl__c_file *file;
    hcl__ir lane;
    bool distrusts_ranges;
} hcl__lane_walk;

static hcl__lane_walk hcl__new_lane_walk(hcl__c_file *f, int lanes) {
    hcl__symbol *counter = hcl__new_index(f->ctx, "lane", lanes);
    counter->type = hcl__c_int;
    return (hcl__lane_walk){.file = f, .lane = hcl__var(f->ctx, counter)};
}

/* Puts the vector in memory, and gives its element for the walk's lane. */
static hcl__ir hcl__spill(hcl__ctx *ctx, hcl__ir vector, void *env) {
    const hcl__lane_walk *walk = env;
    if (vector->op == HCL__BROADCAST && hcl__is_pure(vector))
        return vector->kids[0];
    if (vector->type.lanes == 1)
        return vector;
    hcl__type type = hcl__lane_type(vector);
    hcl__registers value = hcl__vector_as(walk->file, vector, type.bits);
    hcl__stretch stretch = hcl__lane_array(
        walk->file, type, walk->distrusts_ranges ? hcl__full_range(ctx, type) : vector->range);
    hcl__store_registers(walk->file, stretch, value);
    return hcl__load(ctx, stretch.tensor, &walk->lane);
}

static void hcl__open_lane_loop(const hcl__lane_walk *walk) {
    hcl__c_file *f = walk->file;
    const char *lane = hcl__c_declare(f, walk->lane->symbol, "");
    hcl__source_line(&f->source, "for (int %s = 0; %s <= %s; %s++)", lane, lane,
                     hcl__int_decimal(f->ctx, walk->lane->range.hi), lane);
    f->source.depth++;
}

/* A lane that is off may hold a divisor that its range does not. */
static hcl__registers hcl__by_lane(hcl__c_file *f, hcl__ir node, int bits) {
    hcl__lane_walk walk = hcl__new_lane_walk(f, node->type.lanes);
    walk.distrusts_ranges = node->op == HCL__DIV || node->op == HCL__MOD;
    hcl__ir scalar = hcl__map_kids(f->ctx, node, hcl__spill, &walk);
    hcl__type type = hcl__working_lanes(node, bits);
    type.kind = hcl__is_integer(type) && !hcl__int_negative(node->range.lo) ? HCL__UINT : type.kind;
    hcl__stretch result = hcl__lane_array(f, type, hcl__full_range(f->ctx, type));
    hcl__open_lane_loop(&walk);
    hcl__source_line(&f->source, "%s[%s] = %s;", hcl__identifier_of(&f->source, result.tensor),
                     hcl__identifier_of(&f->source, walk.lane->symbol),
                     hcl__c_text(f, scalar, result.tensor->type));
    f->source.depth--;
    return hcl__load_registers(f, result, type.lanes, type.bits);
}

/* ---- One instruction for each register ---- */

/* The operator on the node's children, or else the function `name`, in lanes of the type. */
static hcl__registers hcl__on_lanes(hcl__c_file *f, const char *name, hcl__ir node,
                                    hcl__type type) {
    hcl__registers a = hcl__vector_as(f, node->kids[0], type.bits);
    hcl__registers b = node->count > 1 ? hcl__vector_as(f, node->kids[1], type.bits) : a;
    hcl__registers result = hcl__new_registers(f, type);
    HCL__EACH(i, result) {
        const char *x = a.at[i].text, *y = b.at[i].text;
        if (node->count == 1)
            result.at[i] = name ? hcl__intrinsic(f, name, type, "%s", x)
                                : hcl__prefix_code(f->ctx, node->op, a.at[i]);
        else
            result.at[i] = name ? hcl__intrinsic(f, name, type, "%s, %s", x, y)
                                : hcl__infix(f, a.at[i], node->op, b.at[i]);
    }
    return result;
}

static hcl__registers hcl__blended(hcl__c_file *f, hcl__registers mask, hcl__registers a,
                                   hcl__registers b) {
    hcl__registers result = hcl__new_registers(f, a.type);
    mask = hcl__resized_mask(f, mask, a.type.bits);
    HCL__EACH(i, result)
        result.at[i] = hcl__intrinsic(f, "choose", a.type, "%s, %s, %s", mask.at[i].text,
                                      a.at[i].text, b.at[i].text);
    return result;
}

/* ---- Masks ---- */

static hcl__registers hcl__compared(hcl__c_file *f, hcl__registers a, hcl__op op, hcl__registers b,
                                    hcl__type type) {
    hcl__registers mask = hcl__new_registers(f, (hcl__type){HCL__UINT, type.bits, type.lanes});
    bool needs_sign = type.kind == HCL__INT && (op == HCL__LT || op == HCL__LE);
    HCL__EACH(i, mask) {
        hcl__code x = needs_sign ? hcl__reinterpret(f, type, a.at[i]) : a.at[i];
        hcl__code y = needs_sign ? hcl__reinterpret(f, type, b.at[i]) : b.at[i];
        mask.at[i] = hcl__reinterpret(f, mask.type, hcl__infix(f, x, op, y));
    }
    return mask;
}

static hcl__registers hcl__inverted(hcl__c_file *f, hcl__registers mask) {
    hcl__registers result = hcl__new_registers(f, mask.type);
    HCL__EACH(i, mask) {
        const char *text = hcl__operand_text(f->ctx, HCL__NEG, mask.at[i], false);
        result.at[i] = (hcl__code){hcl__format(f->ctx, "~%s", text), HCL__NEG};
    }
    return result;
}

static hcl__registers hcl__combined(hcl__c_file *f, hcl__registers a, hcl__op op,
                                    hcl__registers b) {
    hcl__registers result = hcl__new_registers(f, a.type);
    b = hcl__resized_mask(f, b, a.type.bits);
    HCL__EACH(i, a)
        result.at[i] = hcl__infix(f, a.at[i], op, b.at[i]);
    return result;
}

static bool hcl__has_mask_form(hcl__ir node) {
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    return accepts == HCL__ON_TRUTHS ||
           (accepts == HCL__ON_COMPARES && !hcl__is_wide(hcl__common_lanes(node)));
}

/* All ones in each lane where the truth holds, at whatever width comes of it. */
static hcl__registers hcl__mask_of(hcl__c_file *f, hcl__ir truth) {
    if (!hcl__has_mask_form(truth)) {
        hcl__registers bit = hcl__vector_of(f, truth, 8), mask = hcl__new_registers(f, bit.type);
        HCL__EACH(i, bit)
            mask.at[i] = hcl__prefix_code(f->ctx, HCL__NEG, bit.at[i]);
        return mask;
    }
    if (truth->op == HCL__NOT)
        return hcl__inverted(f, hcl__mask_of(f, truth->kids[0]));
    if (truth->op == HCL__ANDALSO || truth->op == HCL__ORELSE) {
        hcl__registers a = hcl__mask_of(f, truth->kids[0]);
        return hcl__combined(f, a, truth->op == HCL__ANDALSO ? HCL__AND : HCL__OR,
                             hcl__mask_of(f, truth->kids[1]));
    }
    hcl__type type = hcl__common_lanes(truth);
    hcl__registers a = hcl__vector_as(f, truth->kids[0], type.bits);
    return hcl__compared(f, a, truth->op, hcl__vector_as(f, truth->kids[1], type.bits), type);
}

static hcl__registers hcl__vector_truth(hcl__c_file *f, hcl__ir truth) {
    hcl__registers mask = hcl__mask_of(f, truth), bit = hcl__new_registers(f, mask.type);
    HCL__EACH(i, mask)
        bit.at[i] = hcl__prefix_code(f->ctx, HCL__NEG, mask.at[i]);
    return bit;
}

/* Under a scalar test only one arm may be evaluated. */
static hcl__registers hcl__vector_choice(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__source *s = &f->source;
    hcl__ir test = node->kids[HCL__TEST];
    if (test->type.lanes > 1 && test->op != HCL__BROADCAST) {
        hcl__registers mask = hcl__mask_of(f, test);
        hcl__registers if_so = hcl__vector_as(f, node->kids[HCL__THEN], type.bits);
        return hcl__blended(f, mask, if_so, hcl__vector_as(f, node->kids[HCL__ELSE], type.bits));
    }
    hcl__registers result = hcl__name_registers(f, "", "chosen", hcl__new_registers(f, type));
    hcl__source_line(s, "if (%s) {",
                     hcl__c_truth(f, test->type.lanes > 1 ? test->kids[0] : test).text);
    for (int arm = HCL__THEN; arm <= HCL__ELSE; arm++) {
        s->depth++;
        hcl__assign_registers(f, result, hcl__vector_as(f, node->kids[arm], type.bits));
        s->depth--;
        hcl__source_line(s, arm == HCL__THEN ? "} else {" : "}");
    }
    return result;
}

static hcl__registers hcl__vector_extreme(hcl__c_file *f, hcl__ir node) {
    hcl__type type = hcl__common_lanes(node);
    if (hcl__is_integer(type) && type.bits < 64)
        return hcl__on_lanes(f, hcl__ops[node->op].spelling, node, type);
    hcl__registers a = hcl__held(f, hcl__vector_as(f, node->kids[0], type.bits));
    hcl__registers b = hcl__held(f, hcl__vector_as(f, node->kids[1], type.bits));
    bool is_min = node->op == HCL__MIN;
    return hcl__blended(f, hcl__compared(f, is_min ? b : a, HCL__LT, is_min ? a : b, type), b, a);
}

/* ---- Shifts and products ---- */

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
    case HCL__ADD:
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
        return hcl__on_lanes(f, "popcount", node,
                             (hcl__type){HCL__UINT, hcl__common_lanes(node).bits, type.lanes});
    default: break;
    }
    return hcl__by_lane(f, node, bits);
}

#endif
