/* hcl/emit/c/vector/lanes.h - an operation on every lane: by an instruction, or else by a loop in
 * which the scalar printer does the work. */
#ifndef HCL__EMIT_C_VECTOR_LANES_H
#define HCL__EMIT_C_VECTOR_LANES_H

#include "registers.h"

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
    return hcl__resized(f, f->vector_of(f, node, bits), node->range, bits);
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

/* The vector's element for the walk's lane, from memory unless it is simple or too wide. */
static hcl__ir hcl__spill(hcl__ctx *ctx, hcl__ir vector, void *env) {
    const hcl__lane_walk *walk = env;
    hcl__type type = hcl__lane_type(vector);
    bool stays_out = hcl__is_pure(vector) || hcl__is_wide(type);
    if (vector->type.lanes == 1)
        return vector;
    if (vector->op == HCL__BROADCAST && stays_out)
        return vector->kids[0];
    if (vector->op == HCL__RAMP && stays_out)
        return hcl__binary(ctx, HCL__ADD, vector->kids[0],
                           hcl__binary(ctx, HCL__MUL, vector->kids[1], walk->lane));
    if (hcl__is_wide(type))
        return hcl__map_kids(ctx, vector, hcl__spill, env);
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

#endif
