/* hcl/emit/c/statements.h - declarations, assignments, channels and loop heads: the dialect that
 * emit/source.h lays out. */
#ifndef HCL__EMIT_C_STATEMENTS_H
#define HCL__EMIT_C_STATEMENTS_H

#include "../remarks.h"
#include "attributes.h"
#include "messages.h"
#include "team.h"
#include "vector/statements.h"

/* ---- Declarations ---- */

/* Declares the symbol, and gives "uchar A[4][8]". */
static const char *hcl__c_declarator(hcl__c_file *f, hcl__sym symbol, const char *suffix) {
    const char *type = hcl__c_type(f, symbol->type);
    return hcl__format(f->ctx, "%s %s%s%s", type, hcl__c_declare(f, symbol, suffix),
                       hcl__bracketed(f->ctx, symbol->dims, symbol->rank),
                       hcl__unused_mark(hcl__role_of(&f->roles, symbol).is_read));
}

/* A value that the printer itself needs a name for. */
static hcl__sym hcl__c_temporary(hcl__c_file *f, hcl__sym owner, const char *role, hcl__type type,
                                 hcl__range range) {
    hcl__symbol *symbol = hcl__new_symbol(f->ctx, HCL__VALUE_SYMBOL,
                                          hcl__format(f->ctx, "%s_%s", owner->origin->name, role),
                                          hcl__format_of_type(type));
    symbol->range = range;
    HCL__RECORD(f->ctx, &f->roles.by_symbol, symbol, hcl__role)->is_read = true;
    return symbol;
}

/* What stands for the value. If that is read from a pipe, a variable must first receive it. */
static hcl__ir hcl__c_received(hcl__c_file *f, hcl__ir value) {
    if (value->op != HCL__POP || !f->dialect->moves_words_by_address)
        return value;
    hcl__sym word = hcl__c_temporary(f, value->symbol, "word", value->type, value->range);
    hcl__source_line(&f->source, "%s;", hcl__c_declarator(f, word, ""));
    hcl__source_line(&f->source, "%s(%s, &%s);", f->dialect->read,
                     hcl__identifier_of(&f->source, value->symbol),
                     hcl__identifier_of(&f->source, word));
    return hcl__var(f->ctx, word);
}

static void hcl__c_define(hcl__c_file *f, const char *qualifier, hcl__sym symbol, hcl__ir value) {
    const char *text = hcl__c_text(f, hcl__c_received(f, value), symbol->type);
    hcl__source_line(&f->source, "%s%s = %s;%s", qualifier, hcl__c_declarator(f, symbol, ""), text,
                     hcl__format_remark(f->ctx, symbol));
}

static void hcl__c_variable(hcl__source *source, hcl__sym variable, hcl__ir value) {
    if (variable->type.lanes > 1)
        hcl__vector_variable((hcl__c_file *)source, variable, value);
    else
        hcl__c_define((hcl__c_file *)source, "", variable, value);
}

/* ---- Assignments ---- */

/* Writes `sum += term` where the text would be `sum = sum + term`. */
static void hcl__c_store(hcl__c_file *f, hcl__ir store) {
    hcl__ir value = hcl__c_received(f, hcl__last(store));
    const char *target = hcl__c_element(f, store).text;
    hcl__code code = hcl__c_as(f, value, store->symbol->type).code;
    const char *sign = hcl__ops[code.outermost].spelling;
    const char *start = hcl__format(f->ctx, "%s %s ", target, sign);
    hcl__ir operation = value->op == HCL__CAST ? value->kids[0] : value;
    if (operation->op == code.outermost && operation->count == 2 &&
        !(store->traits & HCL__SPEAKS) && hcl__ops[operation->op].accepts <= HCL__ON_INTEGERS &&
        operation->kids[0]->op == HCL__LOAD && !strncmp(code.text, start, strlen(start)))
        hcl__source_line(&f->source, "%s %s= %s;", target, sign, code.text + strlen(start));
    else
        hcl__source_line(&f->source, "%s = %s;", target, code.text);
}

static void hcl__c_push(hcl__c_file *f, hcl__ir push) {
    hcl__sym channel = push->symbol;
    const char *text;
    if (f->dialect->moves_words_by_address) {
        hcl__sym word = hcl__c_temporary(f, channel, "word", channel->type, channel->range);
        hcl__c_define(f, "", word, push->kids[0]);
        text = hcl__format(f->ctx, "&%s", hcl__identifier_of(&f->source, word));
    } else {
        text = hcl__c_text(f, push->kids[0], channel->type);
    }
    hcl__source_line(&f->source, "%s(%s, %s);", f->dialect->write,
                     hcl__identifier_of(&f->source, channel), text);
}

static void hcl__c_simple_statement(hcl__source *s, hcl__ir node) {
    hcl__c_file *f = (hcl__c_file *)s;
    switch (node->op) {
    case HCL__LET: hcl__c_define(f, "const ", node->symbol, node->kids[0]); break;
    case HCL__STORE: hcl__c_store(f, node); break;
    case HCL__PUSH: hcl__c_push(f, node); break;
    case HCL__PRINT: hcl__c_print(f, node); break;
    case HCL__ASSERT: hcl__c_assert(f, node); break;
    case HCL__ALLOC: {
        const char *declarator = hcl__c_declarator(f, node->symbol, "");
        /* A window shifts elements that nothing has set yet, which compilers warn of. */
        bool is_zeroed = f->has_team && hcl__tensor_bytes(node->symbol) <= HCL__SMALL_ARRAY;
        hcl__source_line(s, "%s%s;%s", declarator,
                         is_zeroed ? " = {0}" : hcl__c_memory_attributes(f, node),
                         hcl__format_remark(f->ctx, node->symbol));
        break;
    }
    case HCL__RETURN:
        hcl__source_line(s, "return%s%s;", node->count ? " " : "",
                         node->count ? hcl__c_text(f, node->kids[0], f->function->symbol->type)
                                     : "");
        break;
    default: hcl__source_line(s, "%s;", hcl__c_text(f, node, node->type));
    }
}

/* ---- Control ---- */

static const char *hcl__c_condition(hcl__source *s, hcl__ir truth) {
    return hcl__c_truth((hcl__c_file *)s, truth).text;
}

/* The end is worked out first if it reads memory. */
static const char *hcl__c_for_head(hcl__source *s, hcl__ir loop) {
    hcl__c_file *f = (hcl__c_file *)s;
    hcl__ctx *ctx = f->ctx;
    hcl__type type = loop->symbol->type;
    hcl__ir hi = loop->kids[HCL__HI], counter = hcl__var(ctx, loop->symbol);
    if (!hcl__is_pure(hi)) {
        hcl__sym end = hcl__c_temporary(f, loop->symbol, "end", type, hi->range);
        hcl__c_define(f, "const ", end, hi);
        hi = hcl__var(ctx, end);
    }
    const char *first = hcl__c_text(f, loop->kids[HCL__LO], type);
    const char *name = hcl__c_declare(f, loop->symbol, "");
    const char *test = hcl__c_comparison(f, hcl__binary(ctx, HCL__LT, counter, hi), type).text;
    const char *step = hcl__format(ctx, "%s++", name);
    if (hcl__is_wide(type))
        step = hcl__format(ctx, "%s = %s(%s, %s)", name, hcl__c_helper(f, "add", type), name,
                           hcl__c_literal(f, hcl__int_of(1), type, false).code.text);
    return hcl__format(ctx, "for (%s %s = %s; %s; %s)", hcl__c_type(f, type), name, first, test,
                       step);
}

static bool hcl__c_special_statement(hcl__source *s, hcl__ir node) {
    hcl__c_file *f = (hcl__c_file *)s;
    if (hcl__vector_statement(f, node))
        return true;
    if (!hcl__c_is_shared_loop(f, node))
        return node->op == HCL__ALLOC && hcl__c_large_array(f, node->symbol);
    hcl__c_shared_loop(f, node);
    return true;
}

static const hcl__dialect hcl__c_layout = {.condition = hcl__c_condition,
                                           .for_head = hcl__c_for_head,
                                           .before_loop = hcl__c_before_loop,
                                           .variable = hcl__c_variable,
                                           .simple_statement = hcl__c_simple_statement,
                                           .special_statement = hcl__c_special_statement};

#endif
