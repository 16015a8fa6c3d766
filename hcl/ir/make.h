/* hcl/ir/make.h - the one place where nodes are made: type, range and traits follow from the
 * children, and constants fold.
 *
 * Folding never drops an operand that would have been evaluated, so the reference still sees every
 * access that the user wrote. Anything cleverer belongs to the simplifier. */
#ifndef HCL__IR_MAKE_H
#define HCL__IR_MAKE_H

#include "layout.h"
#include "ranges.h"

/* Passes recurse over trees, and visit a shared node at each use. */
enum { HCL__MAX_DEPTH = 2000, HCL__MAX_EXPRESSION = 1000000 };

static hcl__ir hcl__make(hcl__ctx *ctx, hcl__node draft);

static hcl__ir hcl__big_const(hcl__ctx *ctx, hcl__int value) {
    return hcl__make(ctx, (hcl__node){.op = HCL__CONST, .range = hcl__point(value)});
}

static hcl__ir hcl__const(hcl__ctx *ctx, int64_t value) {
    return hcl__big_const(ctx, hcl__int_of(value));
}

/* Rounds the value to a float of 32 or 64 bits. */
static hcl__ir hcl__real(hcl__ctx *ctx, int bits, double value) {
    return hcl__make(ctx, (hcl__node){.op = HCL__REAL,
                                      .type = hcl__scalar_type(HCL__FLOAT, bits),
                                      .as.real = bits == 32 ? (float)value : value});
}

static hcl__ir hcl__nothing(hcl__ctx *ctx) {
    return hcl__make(ctx, (hcl__node){.op = HCL__SEQ});
}

/* Gives a vector as it is. */
static hcl__ir hcl__broadcast(hcl__ctx *ctx, hcl__ir a, int lanes) {
    if (a->type.lanes >= lanes)
        return a;
    return hcl__make(
        ctx, (hcl__node){.op = HCL__BROADCAST, .type.lanes = lanes, .count = 1, .kids = &a});
}

static void hcl__set_range(hcl__node *node, hcl__range range) {
    node->range = range;
    node->type = hcl__type_for(range);
}

static void hcl__copy_type(hcl__node *node, hcl__ir from) {
    node->type = from->type;
    node->range = from->range;
}

static void hcl__infer_operation(hcl__ctx *ctx, hcl__node *node) {
    hcl__ir a = node->kids[0], b = hcl__last(node);
    if (a->type.kind != HCL__FLOAT)
        hcl__set_range(node, hcl__op_range(ctx, node->op, a->range, b->range));
    else if (hcl__ops[node->op].accepts == HCL__ON_COMPARES)
        hcl__set_range(node, hcl__range_of(0, 1));
    else
        hcl__copy_type(node, a);
}

/* The type and range of a node that gives one of its children from `first` on. */
static void hcl__infer_choice(hcl__node *node, int first) {
    hcl__copy_type(node, node->kids[first]);
    for (int i = first + 1; i < node->count && hcl__is_integer(node->type); i++)
        hcl__set_range(node, hcl__range_union(node->range, node->kids[i]->range));
}

/* Conversions and the lane operations keep what the draft's type says. */
static void hcl__infer_type(hcl__ctx *ctx, hcl__node *node) {
    int lanes = node->type.lanes;
    switch (node->op) {
    case HCL__REAL:
    case HCL__AXIS: break;
    case HCL__CONST: hcl__set_range(node, node->range); break;
    case HCL__VAR:
    case HCL__LOAD:
    case HCL__REF:
    case HCL__POP:
    case HCL__CALL:
        node->type = node->symbol->type;
        node->range = node->symbol->range;
        break;
    case HCL__CAST:
    case HCL__BITCAST:
    case HCL__TO_FLOAT:
    case HCL__TO_INT: node->range = hcl__full_range(ctx, node->type); break;
    case HCL__SELECT: hcl__infer_choice(node, HCL__THEN); break;
    case HCL__WITH: hcl__copy_type(node, hcl__last(node)); break;
    case HCL__REDUCE:
        hcl__copy_type(node, hcl__last(node));
        if (hcl__is_integer(node->type))
            hcl__set_range(node, hcl__reduction_range(ctx, node));
        break;
    case HCL__RAMP: {
        hcl__range steps =
            hcl__op_range(ctx, HCL__MUL, node->kids[1]->range, hcl__range_of(0, lanes - 1));
        hcl__set_range(node, hcl__op_range(ctx, HCL__ADD, node->kids[0]->range, steps));
        break;
    }
    case HCL__BROADCAST:
    case HCL__SHUFFLE: hcl__infer_choice(node, 0); break;
    default: hcl__infer_operation(ctx, node);
    }
    if (node->op == HCL__RAMP || node->op == HCL__BROADCAST || node->op == HCL__SHUFFLE)
        node->type.lanes = lanes;
    else if (node->count && node->op != HCL__REDUCE)
        node->type.lanes = hcl__last(node)->type.lanes;
    if (node->type.bits > HCL__MAX_BITS)
        hcl__too_wide(ctx);
}

static unsigned hcl__own_traits(hcl__ir node) {
    switch (node->op) {
    case HCL__PRINT:
    case HCL__ASSERT: return HCL__SPEAKS;
    case HCL__CALL: return HCL__CALLS | (node->symbol->has_messages ? HCL__SPEAKS : 0);
    case HCL__BREAK: return HCL__BREAKS;
    case HCL__RETURN: return HCL__RETURNS;
    case HCL__WITH:
    case HCL__REDUCE: return HCL__COMPOUND;
    case HCL__FOR:
    case HCL__WHILE: return HCL__LOOPS;
    default: return hcl__own_access(node);
    }
}

static void hcl__measure(hcl__ctx *ctx, hcl__node *node) {
    node->traits = hcl__own_traits(node);
    node->depth = 1;
    node->size = 1;
    for (int i = 0; i < node->count; i++) {
        node->traits |= node->kids[i]->traits;
        node->depth = (int)hcl__max64(node->depth, node->kids[i]->depth + 1);
        node->size += node->kids[i]->size;
    }
    if (hcl__is_loop(node))
        node->traits &= ~(unsigned)HCL__BREAKS;
    if (node->depth > HCL__MAX_DEPTH ||
        (node->size > HCL__MAX_EXPRESSION && !hcl__is_statement(node)))
        hcl__fail(ctx, node->site,
                  "this expression has over %d operations or nests over %d deep" HCL__HELP
                  "name its parts with HCL_LET, or write it as a loop",
                  HCL__MAX_EXPRESSION, HCL__MAX_DEPTH);
}

static hcl__ir hcl__fold_conversion(hcl__ctx *ctx, hcl__ir node) {
    hcl__ir a = node->kids[0];
    hcl__type type = node->type;
    bool is_signed = type.kind == HCL__INT;
    if (node->op == HCL__CAST &&
        (type.kind == HCL__FLOAT ? a->type.bits == type.bits : hcl__fits(a->range, type)))
        return a;
    if (a->op != HCL__CONST && a->op != HCL__REAL)
        return NULL;
    if (node->op == HCL__TO_FLOAT)
        return hcl__real(ctx, type.bits,
                         hcl__int_to_float(a->range.lo, node->as.conversion.fraction, type.bits));
    if (node->op == HCL__TO_INT)
        return hcl__big_const(ctx, hcl__int_of_float(ctx, a->as.real, node->as.conversion.fraction,
                                                     node->as.conversion.rounding, type.bits,
                                                     is_signed));
    if (node->op == HCL__CAST && a->op == HCL__REAL)
        return hcl__real(ctx, type.bits, a->as.real);
    if (node->op == HCL__CAST)
        return hcl__big_const(ctx, hcl__int_wrap(ctx, a->range.lo, type.bits, is_signed));
    return NULL;
}

/* What `kept` op `other` comes to when `other` is the operation's neutral constant. */
static hcl__ir hcl__fold_neutral(hcl__op op, hcl__ir kept, hcl__ir other, bool other_is_right) {
    switch (op) {
    case HCL__ADD:
    case HCL__OR:
    case HCL__XOR:
    case HCL__ORELSE: return hcl__is_const(other, 0) ? kept : NULL;
    case HCL__MUL:
    case HCL__ANDALSO: return hcl__is_const(other, 1) ? kept : NULL;
    case HCL__SUB:
    case HCL__SHL:
    case HCL__SHR: return other_is_right && hcl__is_const(other, 0) ? kept : NULL;
    case HCL__DIV: return other_is_right && hcl__is_const(other, 1) ? kept : NULL;
    default: return NULL;
    }
}

static hcl__ir hcl__fold_operation(hcl__ctx *ctx, hcl__ir node) {
    hcl__ir a = node->kids[0], b = hcl__last(node);
    if (a->op == HCL__CONST && b->op == HCL__CONST)
        return hcl__big_const(ctx, node->range.lo);
    if (node->op == HCL__NEG && a->op == HCL__REAL)
        return hcl__real(ctx, a->type.bits, -a->as.real);
    if ((node->op == HCL__ANDALSO && hcl__is_const(a, 0)) ||
        (node->op == HCL__ORELSE && hcl__is_const(a, 1)))
        return a;
    hcl__ir folded = hcl__fold_neutral(node->op, a, b, true);
    return folded ? folded : hcl__fold_neutral(node->op, b, a, false);
}

/* The simpler node that this one comes to, or NULL. */
static hcl__ir hcl__fold(hcl__ctx *ctx, hcl__ir node) {
    switch (node->op) {
    case HCL__CAST:
    case HCL__TO_FLOAT:
    case HCL__TO_INT: return hcl__fold_conversion(ctx, node);
    case HCL__IF:
    case HCL__SELECT:
        if (node->kids[HCL__TEST]->op != HCL__CONST)
            return NULL;
        return node->kids[hcl__is_const(node->kids[HCL__TEST], 1) ? HCL__THEN : HCL__ELSE];
    case HCL__SEQ: return node->count == 1 ? node->kids[0] : NULL;
    default:
        return hcl__ops[node->op].accepts < HCL__ON_OTHER ? hcl__fold_operation(ctx, node) : NULL;
    }
}

/* Copies the children into the arena, splicing a SEQ that stands in a SEQ. */
static void hcl__adopt_kids(hcl__ctx *ctx, hcl__node *node) {
    bool splices = node->op == HCL__SEQ;
    int count = 0;
    for (int i = 0; i < node->count; i++)
        count += splices && node->kids[i]->op == HCL__SEQ ? node->kids[i]->count : 1;
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, count);
    count = 0;
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (!splices || kid->op != HCL__SEQ)
            kids[count++] = kid;
        else
            for (int j = 0; j < kid->count; j++)
                kids[count++] = kid->kids[j];
    }
    node->kids = kids;
    node->count = count;
}

/* A shift count or popcount operand is never negative where it is evaluated, but after a rewrite
 * its range may no longer show that. */
static void hcl__restore_sign(hcl__ctx *ctx, hcl__node *node) {
    bool needs = node->op == HCL__SHL || node->op == HCL__SHR || node->op == HCL__POPCOUNT;
    if (!needs || !hcl__int_negative(hcl__last(node)->range.lo))
        return;
    hcl__ir operands[] = {hcl__last(node), hcl__const(ctx, 0)};
    ((hcl__ir *)node->kids)[node->count - 1] =
        hcl__make(ctx, (hcl__node){.op = HCL__MAX, .count = 2, .kids = operands});
}

/* A scalar beside a vector is the same in every lane. The test of a SELECT may stay a scalar. */
static void hcl__match_lanes(hcl__ctx *ctx, hcl__node *node) {
    if (hcl__ops[node->op].accepts >= HCL__ON_OTHER && node->op != HCL__SELECT &&
        node->op != HCL__LOAD && node->op != HCL__STORE)
        return;
    int lanes = node->op == HCL__STORE ? node->symbol->type.lanes : 1;
    for (int i = 0; i < node->count; i++)
        lanes = (int)hcl__max64(lanes, node->kids[i]->type.lanes);
    for (int i = node->op == HCL__SELECT; lanes > 1 && i < node->count; i++)
        ((hcl__ir *)node->kids)[i] = hcl__broadcast(ctx, node->kids[i], lanes);
}

/* The draft gives the op, children, symbol and attributes, and the type of a conversion. Its site
 * defaults to the context's. */
static hcl__ir hcl__make(hcl__ctx *ctx, hcl__node draft) {
    if (!draft.site.file)
        draft.site = ctx->site;
    hcl__adopt_kids(ctx, &draft);
    hcl__restore_sign(ctx, &draft);
    hcl__match_lanes(ctx, &draft);
    if (hcl__ops[draft.op].accepts != HCL__ON_STATEMENT)
        hcl__infer_type(ctx, &draft);
    hcl__measure(ctx, &draft);
    hcl__ir folded = hcl__fold(ctx, &draft);
    return folded ? folded : hcl__copy(ctx, &draft, sizeof draft);
}

#endif
