/* hcl/emit/c/vector/statements.h - vector declarations, stores and branches.
 *
 * A branch on a vector narrows a mask, and its arm runs if any lane is still on. */
#ifndef HCL__EMIT_C_VECTOR_STATEMENTS_H
#define HCL__EMIT_C_VECTOR_STATEMENTS_H

#include "expressions.h"

static hcl__type hcl__lanes_of_symbol(hcl__sym symbol) {
    return hcl__is_integer(symbol->type) ? hcl__lane_type_for(symbol->range, symbol->type.lanes)
                                         : symbol->type;
}

/* Also gives each lane a text, for the scalar printer. */
static void hcl__declare_vector(hcl__c_file *f, const char *qualifier, hcl__sym symbol,
                                hcl__registers value) {
    hcl__ctx *ctx = f->ctx;
    hcl__registers named = hcl__name_registers(f, qualifier, symbol->name, value);
    hcl__put(ctx, &f->vectors, symbol, hcl__copy(ctx, &named, sizeof named));
    const hcl__sym *parts = hcl__split_symbol(ctx, &f->lanes, symbol);
    hcl__type held = hcl__scalar_type(named.type.kind, named.type.bits), meant = held;
    meant.kind = hcl__int_negative(symbol->range.lo) ? HCL__INT : held.kind;
    for (int lane = 0, each = hcl__lanes_in_register(held); lane < symbol->type.lanes; lane++) {
        const char *text = hcl__format(ctx, "%s[%d]", named.at[lane / each].text, lane % each);
        hcl__c_value part = hcl__c_convert(f, hcl__c_atom(text, held), meant);
        hcl__put(ctx, &f->source.identifiers, parts[lane],
                 hcl__c_convert(f, part, parts[lane]->type).code.text);
    }
}

/* A value stays as wide as it was computed. */
static void hcl__vector_let(hcl__c_file *f, hcl__sym symbol, hcl__ir value) {
    int bits = hcl__lanes_of_symbol(symbol).bits;
    hcl__registers computed = hcl__vector_of(f, value, bits);
    hcl__declare_vector(f, "const ", symbol,
                        computed.type.bits < bits || !hcl__range_within(value->range, symbol->range)
                            ? hcl__resized(f, computed, value->range, bits)
                            : computed);
}

/* The value may be NULL. */
static void hcl__vector_variable(hcl__c_file *f, hcl__sym variable, hcl__ir value) {
    hcl__type type = hcl__lanes_of_symbol(variable);
    hcl__declare_vector(f, "", variable,
                        value ? hcl__vector_as(f, value, type.bits) : hcl__new_registers(f, type));
}

/* ---- Stores ---- */

/* Whether lanes that are off may be read and written back: they are in range, and no other thread
 * has the tensor. */
static bool hcl__may_blend_into(const hcl__c_file *f, hcl__ir store) {
    hcl__sym tensor = store->symbol;
    return hcl__range_within(store->kids[0]->range, hcl__range_of(0, tensor->dims[0] - 1)) &&
           (f->function->symbol == f->top || hcl__index_of(f->function->params, tensor) < 0);
}

static void hcl__store_by_lane(hcl__c_file *f, hcl__ir store, int lanes) {
    hcl__ctx *ctx = f->ctx;
    hcl__lane_walk walk = hcl__new_lane_walk(f, lanes);
    hcl__ir scalar = hcl__map_kids(ctx, store, hcl__spill, &walk);
    hcl__stretch mask = {0};
    if (f->mask.at) {
        mask = hcl__lane_array(f, f->mask.type, hcl__full_range(ctx, f->mask.type));
        hcl__store_registers(f, mask, f->mask);
    }
    hcl__open_lane_loop(&walk);
    if (mask.tensor)
        hcl__source_line(&f->source, "if (%s)",
                         hcl__c_element(f, hcl__load(ctx, mask.tensor, &walk.lane)).text);
    f->source.depth += mask.tensor != NULL;
    f->source.dialect->simple_statement(&f->source, scalar);
    f->source.depth -= 1 + (mask.tensor != NULL);
}

/* All lanes are read before any is stored. */
static void hcl__vector_store(hcl__c_file *f, hcl__ir store, int lanes) {
    const hcl__registers *variable = hcl__get(&f->vectors, store->symbol);
    hcl__stretch stretch = hcl__stretch_of(store);
    if (f->mask.at && f->mask.type.lanes != lanes)
        hcl__internal_error(f->ctx, "a store has other lanes than its guard");
    if (!variable && (!stretch.tensor || (f->mask.at && !hcl__may_blend_into(f, store)))) {
        hcl__store_by_lane(f, store, lanes);
        return;
    }
    int bits = variable ? variable->type.bits : stretch.tensor->type.bits;
    f->updates_variable = variable != NULL;
    hcl__registers value = hcl__vector_as(f, hcl__broadcast(f->ctx, hcl__last(store), lanes), bits);
    f->updates_variable = false;
    if (f->mask.at)
        value = hcl__blended(f, f->mask, value,
                             variable ? *variable : hcl__load_registers(f, stretch, lanes, bits));
    if (value.count > 1 && hcl__mentions(hcl__last(store), store->symbol))
        value = hcl__name_registers(f, "const ", "v", value);
    if (variable) {
        hcl__assign_registers(f, *variable, value);
        return;
    }
    if (value.count > 1 && hcl__mentions(stretch.first, store->symbol)) {
        hcl__symbol *first =
            hcl__new_ranged(f->ctx, HCL__VALUE_SYMBOL, "first", stretch.first->range);
        first->type = hcl__carrier_of(first->range);
        f->source.dialect->simple_statement(&f->source, hcl__let(f->ctx, first, stretch.first));
        stretch.first = hcl__var(f->ctx, first);
    }
    hcl__store_registers(f, stretch, value);
}

/* ---- Branches ---- */

static const char *hcl__any_lane_on(hcl__c_file *f, hcl__registers mask) {
    hcl__text tests = {0};
    HCL__EACH(i, mask) {
        uint64_t bytes = (UINT64_C(1) << hcl__lanes_used(mask.type, i) * mask.type.bits / 8) - 1;
        const char *on = hcl__format(f->ctx, "hcl_bytes_on((u8x32_t)%s)", mask.at[i].text);
        hcl__write_item(f->ctx, &tests, " || ",
                        bytes == UINT32_MAX ? on
                                            : hcl__format(f->ctx, "%s & 0x%" PRIx64, on, bytes));
    }
    return tests.chars;
}

/* Whether the statement does nothing while all lanes are off, and is too cheap to skip. */
static bool hcl__only_blends(hcl__ir node) {
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++)
        if (!hcl__only_blends(node->kids[i]))
            return false;
    return node->op == HCL__SEQ ||
           (node->op == HCL__STORE && node->symbol->type.lanes > 1 && !hcl__last(node)->count);
}

static void hcl__vector_branch(hcl__c_file *f, hcl__ir node) {
    hcl__source *s = &f->source;
    hcl__registers outer = f->mask;
    hcl__registers test =
        hcl__name_registers(f, "const ", "on", hcl__mask_of(f, node->kids[HCL__TEST]));
    for (int arm = HCL__THEN; arm <= HCL__ELSE; arm++) {
        if (hcl__is_empty(node->kids[arm]))
            continue;
        f->mask = arm == HCL__THEN ? test : hcl__inverted(f, test);
        f->mask = hcl__held(f, outer.at ? hcl__combined(f, f->mask, HCL__AND, outer) : f->mask);
        if (hcl__only_blends(node->kids[arm])) {
            hcl__source_statement(s, node->kids[arm]);
            continue;
        }
        hcl__source_line(s, "if (%s) {", hcl__any_lane_on(f, f->mask));
        hcl__source_block(s, NULL, node->kids[arm]);
        hcl__source_line(s, "}");
    }
    f->mask = outer;
}

/* Prints the statement if it acts on vectors, and returns whether it does. */
static bool hcl__vector_statement(hcl__c_file *f, hcl__ir node) {
    int lanes = node->symbol ? node->symbol->type.lanes : 1;
    for (int i = 0; i < node->count && !hcl__is_statement(node->kids[i]); i++)
        lanes = (int)hcl__max64(lanes, node->kids[i]->type.lanes);
    if (lanes <= 1)
        return false;
    switch (node->op) {
    case HCL__LET: hcl__vector_let(f, node->symbol, node->kids[0]); break;
    case HCL__ALLOC: hcl__vector_variable(f, node->symbol, NULL); break;
    case HCL__STORE: hcl__vector_store(f, node, lanes); break;
    case HCL__IF: hcl__vector_branch(f, node); break;
    default: hcl__internal_error(f->ctx, "a statement with no vector form reached the C printer");
    }
    return true;
}

#endif
