/* hcl/pass/legalise.h - leaves only the types of standard C, for the back ends that have no others.
 *
 *     alloc B: int5[8]; B[i] = int5(x)    =>    alloc B: int8[8]; B[i] = ((x & 31) ^ 16) - 16
 *
 * Afterwards every symbol is a float, an integer of 8, 16, 32 or 64 bits, or a whole number of
 * 64-bit words, and memory is laid out as the host's arrays are. Symbols keep their ranges, and
 * operations stay exact: emit/c/ computes each in a type that holds it, or that holds as many of
 * its low bits as are used. An operation on several words, a cast to over 64 bits included, is
 * there a call to a function of emit/templates/c/, so that it takes one line at any width. */
#ifndef HCL__PASS_LEGALISE_H
#define HCL__PASS_LEGALISE_H

#include "../ir/lanes.h"
#include "legalise/types.h"
#include "lowering.h"

static hcl__sym hcl__give_type(hcl__ctx *ctx, hcl__map *legal, hcl__sym symbol, hcl__type type) {
    hcl__symbol *copy = NULL;
    type.lanes = symbol->type.lanes;
    if (hcl__is_integer(symbol->type) && !hcl__same_type(type, symbol->type)) {
        copy = hcl__derive(ctx, symbol);
        copy->type = type;
    }
    hcl__put(ctx, legal, symbol, copy);
    return copy ? copy : symbol;
}

/* Memory takes the least room that it can, and a value the type that it is computed in. */
static hcl__sym hcl__legal_symbol(hcl__ctx *ctx, hcl__map *legal, hcl__sym symbol) {
    bool is_stored = symbol->kind == HCL__TENSOR_SYMBOL || symbol->kind == HCL__CHANNEL_SYMBOL;
    return hcl__give_type(ctx, legal, symbol,
                          is_stored ? hcl__container_of(symbol->type)
                                    : hcl__carrier_of(symbol->range));
}

static hcl__ir hcl__masked(hcl__ctx *ctx, hcl__type type, hcl__ir value) {
    hcl__int ones = hcl__int_plus(ctx, hcl__power_of_two(ctx, type.bits), -1);
    value = hcl__binary(ctx, HCL__AND, value, hcl__big_const(ctx, ones));
    if (type.kind == HCL__UINT)
        return value;
    hcl__ir sign = hcl__big_const(ctx, hcl__power_of_two(ctx, type.bits - 1));
    return hcl__binary(ctx, HCL__SUB, hcl__binary(ctx, HCL__XOR, value, sign), sign);
}

/* A count comes to fit an int, and C leaves the left shift of a negative number undefined. */
static hcl__ir hcl__legal_shift(hcl__ctx *ctx, hcl__ir shift) {
    hcl__ir a = shift->kids[0], count = shift->kids[1];
    int64_t places;
    if (hcl__int_less(hcl__int_of(INT32_MAX), count->range.hi))
        return hcl__with_last(ctx, shift, hcl__binary_const(ctx, HCL__MIN, count, HCL__MAX_BITS));
    if (shift->op == HCL__SHL && hcl__int_negative(a->range.lo) && !hcl__is_wide(shift->type) &&
        hcl__const_value(count, &places) && places < 31)
        return hcl__binary_const(ctx, HCL__MUL, a, (int64_t)1 << places);
    return shift;
}

static hcl__ir hcl__legalise_node(hcl__ctx *ctx, hcl__ir node, void *legal) {
    if (node->op == HCL__FOR) /* the counter also holds its end */
        hcl__give_type(ctx, legal, node->symbol,
                       hcl__carrier_of(hcl__range_union(
                           node->symbol->range, hcl__range_union(node->kids[HCL__LO]->range,
                                                                 node->kids[HCL__HI]->range))));
    else if (hcl__declares(node))
        hcl__legal_symbol(ctx, legal, node->symbol);
    hcl__sym symbol = node->symbol ? hcl__get(legal, node->symbol) : NULL;
    node = hcl__map_kids(ctx, symbol ? hcl__with_symbol(ctx, node, symbol) : node,
                         hcl__legalise_node, legal);
    if (node->op == HCL__SHL || node->op == HCL__SHR)
        return hcl__legal_shift(ctx, node);
    bool is_odd_cast = node->op == HCL__CAST && !hcl__is_wide(node->type) &&
                       node->type.bits != hcl__container_of(node->type).bits;
    return is_odd_cast ? hcl__masked(ctx, node->type, node->kids[0]) : node;
}

static hcl__program hcl__legalise(hcl__ctx *ctx, hcl__program program,
                                  const hcl__lowering *lowering) {
    if (!hcl__has_only_c_types(lowering->target.backend))
        return program;
    program = lowering->target.backend == HCL__C ? hcl__copy_program(ctx, program)
                                                 : hcl__scalarize(ctx, &program);
    hcl__map legal = {0}; /* symbol -> the one that replaces it */
    program.tables = hcl__map_tables(ctx, program.tables, hcl__legalise_node, &legal);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__symbols params = {0};
        ctx->site = function->symbol->site;
        HCL__EACH(j, function->params)
            HCL__APPEND(ctx, params, hcl__legal_symbol(ctx, &legal, function->params.at[j]));
        function->params = params;
        function->symbol = hcl__legal_symbol(ctx, &legal, function->symbol);
        function->body = hcl__legalise_node(ctx, function->body, &legal);
    }
    return program;
}

#endif
