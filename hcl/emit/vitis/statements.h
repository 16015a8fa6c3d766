/* hcl/emit/vitis/statements.h - declarations, assignments and loop heads: the dialect that
 * emit/source.h lays out. */
#ifndef HCL__EMIT_VITIS_STATEMENTS_H
#define HCL__EMIT_VITIS_STATEMENTS_H

#include "../remarks.h"
#include "messages.h"
#include "pragmas.h"

/* ---- Declarations ---- */

/* "ap_uint<5> A[4][8]". `mark` is "&" for a reference. */
static const char *hcl__cpp_declarator(hcl__vitis *v, hcl__sym symbol, const char *mark) {
    const char *type = hcl__spell_type(v, hcl__declared_type(v, symbol));
    if (!strcmp(type, "int") && !hcl__serves_as_index(&v->roles, symbol))
        type = "int32_t";
    if (symbol->kind == HCL__CHANNEL_SYMBOL) {
        v->uses |= HCL__USES_STREAMS;
        type = hcl__format(v->ctx, "hls::stream<%s>", type);
    }
    return hcl__format(v->ctx, "%s %s%s%s", type, mark, hcl__identifier_of(&v->source, symbol),
                       hcl__bracketed(v->ctx, symbol->dims, symbol->rank));
}

/* `value` may be NULL. It is printed first, since it cannot name what it initialises. */
static void hcl__vitis_local(hcl__vitis *v, hcl__sym symbol, hcl__ir value) {
    hcl__ctx *ctx = v->ctx;
    const char *start = "";
    if (value)
        start =
            hcl__format(ctx, " = %s", hcl__cpp_assigned(v, hcl__declared_type(v, symbol), value));
    const char *name = hcl__declare_identifier(&v->source, symbol, "");
    if (symbol->kind == HCL__CHANNEL_SYMBOL)
        start = hcl__format(ctx, "(\"%s\")", name);
    hcl__source_line(&v->source, "%s%s%s%s;%s", symbol->kind == HCL__VALUE_SYMBOL ? "const " : "",
                     hcl__cpp_declarator(v, symbol, ""),
                     hcl__unused_mark(hcl__role_of(&v->roles, symbol).is_read), start,
                     hcl__format_remark(ctx, symbol));
}

static void hcl__vitis_let(hcl__vitis *v, hcl__ir let) {
    hcl__sym symbol = let->symbol;
    hcl__ir value = let->kids[0];
    if (value->op == HCL__POP && !hcl__role_of(&v->roles, symbol).is_read) {
        hcl__source_line(&v->source, "%s; // unused", hcl__cpp_text(v, value));
        return;
    }

    hcl__vitis_local(v, symbol, value);
}

static void hcl__vitis_variable(hcl__source *source, hcl__sym variable, hcl__ir value) {
    hcl__vitis_local((hcl__vitis *)source, variable, value);
}

/* ---- Assignments ---- */

static bool hcl__reads_own_target(hcl__ir store, hcl__ir node) {
    if (node->op != HCL__LOAD || node->symbol != store->symbol || node->traits & HCL__CALLS)
        return false;
    for (int d = 0; d < node->count; d++)
        if (!hcl__same_expr(node->kids[d], store->kids[d]))
            return false;
    return true;
}

/* Writes `sum += term` where that needs no cast on the left, and one kind of integer will do. */
static void hcl__vitis_store(hcl__vitis *v, hcl__ir store) {
    hcl__cpp_type type = hcl__cpp_type_of(store->symbol->type);
    hcl__ir value = hcl__without_implied_cast(type, hcl__last(store));
    const char *target = hcl__cpp_element(v, store);
    bool accumulates =
        value->op == HCL__ADD || value->op == HCL__SUB || hcl__is_bitwise_op(value->op);
    if (accumulates && hcl__reads_own_target(store, value->kids[0])) {
        hcl__cpp_pair p = hcl__cpp_operands(v, value);
        if (type.kind != HCL__FLOAT)
            p = hcl__arithmetic_operands(v, p, value->range);
        hcl__note_width(v, (int)hcl__max64(p.a.type.bits, p.b.type.bits) + 2);
        if (hcl__same_cpp_type(p.a.type, type) && (type.is_ap || !p.b.type.is_ap)) {
            hcl__source_line(&v->source, "%s %s= %s;", target, hcl__ops[value->op].spelling,
                             p.b.code.text);
            return;
        }
    }
    hcl__source_line(&v->source, "%s = %s;", target, hcl__cpp_text(v, value));
}

static void hcl__vitis_simple_statement(hcl__source *s, hcl__ir node) {
    hcl__vitis *v = (hcl__vitis *)s;
    switch (node->op) {
    case HCL__LET: hcl__vitis_let(v, node); break;
    case HCL__STORE: hcl__vitis_store(v, node); break;
    case HCL__PRINT: hcl__vitis_print(v, node); break;
    case HCL__ASSERT: hcl__vitis_assert(v, node); break;
    case HCL__ALLOC:
        hcl__vitis_local(v, node->symbol, NULL);
        hcl__memory_pragmas(v, node);
        break;
    case HCL__PUSH:
        hcl__source_line(s, "%s.write(%s);", hcl__identifier_of(s, node->symbol),
                         hcl__cpp_assigned(v, hcl__cpp_type_of(node->symbol->type), node->kids[0]));
        break;
    case HCL__RETURN:
        hcl__source_line(
            s, "return%s%s;", node->count ? " " : "",
            node->count ? hcl__cpp_assigned(v, hcl__cpp_type_of(v->function->type), node->kids[0])
                        : "");
        break;
    default: hcl__source_line(s, "%s;", hcl__cpp_text(v, node));
    }
}

/* ---- Control ---- */

static const char *hcl__vitis_condition(hcl__source *s, hcl__ir truth) {
    return hcl__cpp_truth((hcl__vitis *)s, truth).code.text;
}

/* The counter's type also holds the end, which is worked out first if it reads memory. */
static const char *hcl__vitis_for_head(hcl__source *s, hcl__ir loop) {
    hcl__vitis *v = (hcl__vitis *)s;
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    if (!hcl__is_pure(hi)) {
        const char *name = hcl__format(v->ctx, "%s_end", loop->symbol->name);
        hcl__sym end = hcl__new_holder(v->ctx, HCL__VALUE_SYMBOL, name, hi);
        HCL__RECORD(v->ctx, &v->roles.by_symbol, end, hcl__role)->is_read = true;
        hcl__vitis_local(v, end, hi);
        hi = hcl__var(v->ctx, end);
    }
    hcl__range range = hcl__range_union(lo->range, hi->range);
    hcl__cpp_type type = hcl__carrier_for(range);
    hcl__choose_type(v, loop->symbol, type);
    const char *first = hcl__cpp_text(v, lo);
    hcl__cpp end = hcl__cpp_of(v, hi);
    const char *counter = hcl__declare_identifier(s, loop->symbol, "");
    hcl__cpp test =
        hcl__cpp_comparison(v, HCL__LT, (hcl__cpp_pair){hcl__cpp_atom(counter, type, range), end});
    return hcl__format(v->ctx, "for (%s %s = %s; %s; %s++)", hcl__spell_type(v, type), counter,
                       first, test.code.text, counter);
}

static void hcl__vitis_directives(hcl__source *s, hcl__ir node) {
    if (node->op == HCL__DATAFLOW)
        HCL__PRAGMA((hcl__vitis *)s, "dataflow");
    else
        hcl__loop_pragmas((hcl__vitis *)s, node);
}

static const hcl__dialect hcl__vitis_dialect = {.condition = hcl__vitis_condition,
                                                .for_head = hcl__vitis_for_head,
                                                .directives = hcl__vitis_directives,
                                                .variable = hcl__vitis_variable,
                                                .simple_statement = hcl__vitis_simple_statement};

#endif
