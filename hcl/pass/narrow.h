/* hcl/pass/narrow.h - makes values no wider than they need to be.
 *
 * Forward, a let or a local takes the range of what is put in it. Backward, a value of which only
 * the low bits are used is computed in those bits, which is right for + - * << & | ^ and a choice:
 *
 *     B = uint8(x * y)    =>    B = uint8(uint8(x) * uint8(y))
 *
 * Arguments, channels and the arrays that the user declared keep their types. */
#ifndef HCL__PASS_NARROW_H
#define HCL__PASS_NARROW_H

#include "lowering.h"
#include "simplify.h"

/* A demand for the exact value. */
enum { HCL__ALL_BITS = 2 * HCL__MAX_BITS };

typedef struct {
    bool is_local, is_fixed;
    int stores; /* that the forward walk has yet to reach */
    bool has_range;
    hcl__range range; /* of those that it has reached */
    int demand;       /* the number of low bits that are used */
    hcl__sym narrower;
} hcl__width;

typedef struct {
    hcl__ctx *ctx;
    hcl__map widths; /* symbol -> hcl__width */
    bool grew;       /* a demand did, in this walk */
    bool is_late;    /* one that still grows is in a cycle, such as t = t >> 1 */
} hcl__narrower;

static void hcl__survey_widths(hcl__narrower *n, hcl__ir node) {
    if (node->op == HCL__LET || node->op == HCL__ALLOC || node->op == HCL__STORE ||
        node->op == HCL__REF || node->op == HCL__CLEAR) {
        hcl__sym symbol = node->symbol;
        hcl__width *width = HCL__RECORD(n->ctx, &n->widths, symbol, hcl__width);
        width->is_local |= hcl__declares(node);
        width->stores += node->op == HCL__STORE;
        width->is_fixed |= !hcl__is_integer(symbol->type) || symbol->format.record ||
                           symbol->type.lanes > 1 || symbol->kind == HCL__CHANNEL_SYMBOL ||
                           (symbol->rank && !symbol->is_buffer) || node->op == HCL__REF ||
                           node->op == HCL__CLEAR ||
                           (node->count && hcl__last(node)->op == HCL__POP);
    }
    for (int i = 0; i < node->count; i++)
        hcl__survey_widths(n, node->kids[i]);
}

/* NULL if the node's symbol must keep its type. */
static hcl__width *hcl__free_width(const hcl__narrower *n, hcl__ir node) {
    hcl__width *width = node->symbol ? hcl__get(&n->widths, node->symbol) : NULL;
    return width && width->is_local && !width->is_fixed ? width : NULL;
}

/* ---- Forward ---- */

/* A read sees the tighter range if every store is written before it. */
static hcl__ir hcl__find_ranges(hcl__ctx *ctx, hcl__ir node, void *narrower) {
    hcl__width *width = hcl__free_width(narrower, node);
    node = hcl__map_kids(ctx, node, hcl__find_ranges, narrower);
    if (!width || node->op == HCL__ALLOC)
        return node;
    if (node->op == HCL__VAR || node->op == HCL__LOAD)
        return width->narrower ? hcl__with_symbol(ctx, node, width->narrower) : node;
    hcl__ir value = hcl__last(node);
    if (value->op != HCL__LOAD || value->symbol != node->symbol) {
        width->range =
            width->has_range ? hcl__range_union(width->range, value->range) : value->range;
        width->has_range = true;
    }
    if ((node->op == HCL__LET || !--width->stores) && width->has_range) {
        hcl__sym tight = hcl__tightened(ctx, node->symbol, width->range);
        width->narrower = tight == node->symbol ? NULL : tight;
    }
    return node;
}

static hcl__ir hcl__apply_ranges(hcl__ctx *ctx, hcl__ir node, void *narrower) {
    const hcl__width *width = hcl__free_width(narrower, node);
    node = hcl__map_kids(ctx, node, hcl__apply_ranges, narrower);
    if (!width || !width->narrower)
        return node;
    node = hcl__with_symbol(ctx, node, width->narrower);
    if (node->op != HCL__STORE)
        return node;
    return hcl__with_last(ctx, node, hcl__cast(ctx, node->symbol->type, hcl__last(node)));
}

/* ---- Backward ---- */

/* How many low bits of child `index` decide the low `bits` bits of the node. */
static int hcl__bits_needed(const hcl__narrower *n, hcl__ir node, int index, int bits) {
    hcl__ir kid = node->kids[index], other = node->kids[node->count - 1 - index];
    const hcl__width *width = hcl__free_width(n, node);
    int64_t needed = HCL__ALL_BITS;
    switch (node->op) {
    case HCL__ADD:
    case HCL__SUB:
    case HCL__MUL:
    case HCL__NEG:
    case HCL__OR:
    case HCL__XOR: needed = bits; break;
    case HCL__AND:
        needed = bits;
        if (other->op == HCL__CONST && !hcl__int_negative(other->range.lo))
            needed = hcl__min64(bits, hcl__max64(hcl__int_length(other->range.lo), 1));
        break;
    case HCL__SHL: needed = index ? needed : bits; break;
    case HCL__SHR:
        needed = index ? needed : bits + hcl__min64(hcl__int_saturated(other->range.hi), needed);
        break;
    case HCL__SELECT: needed = index == HCL__TEST ? needed : bits; break;
    case HCL__CAST: needed = hcl__min64(bits, node->type.bits); break;
    case HCL__LET:
    case HCL__STORE:
        if (width && index == node->count - 1 && width->demand < node->symbol->type.bits)
            needed = hcl__max64(width->demand, 1);
        break;
    default: break;
    }
    bool is_cut = hcl__is_integer(kid->type) && kid->type.lanes == 1 && needed < kid->type.bits;
    return is_cut ? (int)needed : HCL__ALL_BITS;
}

static void hcl__find_demands(hcl__narrower *n, hcl__ir node, int bits) {
    hcl__width *width = hcl__free_width(n, node);
    if (width && (node->op == HCL__VAR || node->op == HCL__LOAD) && width->demand < bits) {
        width->demand = n->is_late ? HCL__ALL_BITS : bits;
        n->grew = true;
    }
    for (int i = node->count - 1; i >= 0; i--)
        hcl__find_demands(n, node->kids[i], hcl__bits_needed(n, node, i, bits));
}

static hcl__type hcl__low_bits_type(hcl__range range, int bits) {
    return hcl__scalar_type(hcl__int_negative(range.lo) ? HCL__INT : HCL__UINT, bits);
}

static hcl__ir hcl__wrap_once(hcl__ctx *ctx, hcl__type type, hcl__ir value) {
    bool rewraps = value->op == HCL__CAST && value->type.bits >= type.bits;
    return hcl__cast(ctx, type, rewraps ? value->kids[0] : value);
}

/* A multiplier shrinks with its operands. An adder is cut only where they are far too wide, since
 * a cast on every term would bury the sum. */
static bool hcl__is_worth_cutting(hcl__ir node, hcl__ir kid, int bits) {
    if (node->op == HCL__CAST || kid->type.bits <= bits)
        return false;
    if (node->op == HCL__MUL)
        return true;
    bool is_cut_inside = kid->op == HCL__ADD || kid->op == HCL__SUB || kid->op == HCL__MUL ||
                         kid->op == HCL__SELECT || kid->op == HCL__NEG;
    return !is_cut_inside && kid->type.bits > 32 && kid->type.bits > bits + 16;
}

static hcl__sym hcl__cut_symbol(hcl__ctx *ctx, hcl__width *width, hcl__sym symbol) {
    if (!width || width->demand >= symbol->type.bits)
        return symbol;
    if (!width->narrower) {
        hcl__symbol *cut = hcl__derive(ctx, symbol);
        cut->type = hcl__low_bits_type(symbol->range, (int)hcl__max64(width->demand, 1));
        cut->range = hcl__full_range(ctx, cut->type);
        cut->format.kind = cut->type.kind;
        cut->format.bits = cut->type.bits;
        width->narrower = cut;
    }
    return width->narrower;
}

/* Gives a node whose low `bits` bits are those of this one. */
static hcl__ir hcl__apply_demands(hcl__narrower *n, hcl__ir node, int bits) {
    hcl__ctx *ctx = n->ctx;
    hcl__sym symbol = hcl__cut_symbol(ctx, hcl__free_width(n, node), node->symbol);
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++) {
        int needed = hcl__bits_needed(n, node, i, bits);
        kids[i] = hcl__apply_demands(n, node->kids[i], needed);
        ctx->site = node->site;
        if (symbol != node->symbol && hcl__is_statement(node) && i == node->count - 1)
            kids[i] = hcl__wrap_once(ctx, symbol->type, kids[i]);
        else if (hcl__is_worth_cutting(node, kids[i], needed))
            kids[i] = hcl__wrap_once(ctx, hcl__low_bits_type(kids[i]->range, needed), kids[i]);
    }
    if (node->op == HCL__CAST && hcl__is_integer(node->type) && node->type.lanes == 1) {
        int kept = (int)hcl__min64(bits, node->type.bits);
        return hcl__wrap_once(ctx, hcl__scalar_type(node->type.kind, kept), kids[0]);
    }
    if (symbol != node->symbol)
        node = hcl__with_symbol(ctx, node, symbol);
    return hcl__with_values(ctx, node, kids);
}

static hcl__ir hcl__narrow_body(hcl__ctx *ctx, hcl__ir body, void *unused) {
    (void)unused;
    body = hcl__declare_once(ctx, body, &(hcl__declarations){0});
    hcl__narrower n = {.ctx = ctx};
    hcl__survey_widths(&n, body);
    body = hcl__find_ranges(ctx, body, &n);
    body = hcl__apply_ranges(ctx, body, &n);
    n = (hcl__narrower){.ctx = ctx, .grew = true};
    hcl__survey_widths(&n, body);
    for (int walks = 0; n.grew; walks++) {
        n.grew = false;
        n.is_late = walks >= 4;
        hcl__find_demands(&n, body, HCL__ALL_BITS);
    }
    return hcl__apply_demands(&n, body, HCL__ALL_BITS);
}

static hcl__program hcl__narrow_program(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    (void)lowering;
    return hcl__map_bodies(ctx, program, hcl__narrow_body, NULL);
}

#endif
