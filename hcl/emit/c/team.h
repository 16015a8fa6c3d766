/* hcl/emit/c/team.h - what a kernel asks of templates/cpu/threads.h: threads for the loops of
 * pass/tasks.h, and memory for arrays that do not belong on a stack. */
#ifndef HCL__EMIT_C_TEAM_H
#define HCL__EMIT_C_TEAM_H

#include "../remarks.h"
#include "expressions.h"

/* In bytes: an array that always is on the stack, one that may be, and all of the latter. */
enum { HCL__SMALL_ARRAY = 256, HCL__LARGE_ARRAY = 16 << 10, HCL__STACKED_ARRAYS = 64 << 10 };

/* Declares the array if it is to be on the heap, and returns whether it is. */
static bool hcl__c_large_array(hcl__c_file *f, hcl__sym array) {
    hcl__ctx *ctx = f->ctx;
    size_t bytes = hcl__tensor_bytes(array);
    if (!f->has_team || !array->rank || bytes <= HCL__SMALL_ARRAY)
        return false;
    if (bytes <= HCL__LARGE_ARRAY && f->stacked_bytes + bytes <= HCL__STACKED_ARRAYS) {
        f->stacked_bytes += bytes;
        return false;
    }
    const char *type = hcl__c_type(f, array->type), *name = hcl__c_declare(f, array, "");
    const char *failure = hcl__format(ctx, "no memory for '%s'", array->origin->name);
    hcl__source_line(&f->source, "%s %s*restrict %s%s%s%s = hcl_array(%d, %zu, %s);%s", type,
                     array->rank > 1 ? "(" : "", name, array->rank > 1 ? ")" : "",
                     hcl__bracketed(ctx, array->dims + 1, array->rank - 1),
                     hcl__unused_mark(hcl__role_of(&f->roles, array).is_read), f->large_arrays++,
                     bytes, hcl__string_literal(ctx, failure), hcl__format_remark(ctx, array));
    return true;
}

static bool hcl__c_is_shared_loop(const hcl__c_file *f, hcl__ir node) {
    return f->has_team && node->op == HCL__FOR && node->as.loop->units;
}

static bool hcl__is_counter_of(hcl__ir loop, hcl__ir argument) {
    return argument->op == HCL__VAR && argument->symbol == loop->symbol;
}

/* An argument for the parameter, from an array of addresses. */
static const char *hcl__c_unpacked(hcl__c_file *f, hcl__sym param, const char *array, int index) {
    if (param->kind != HCL__VALUE_SYMBOL)
        return hcl__format(f->ctx, "%s[%d]", array, index);
    return hcl__format(f->ctx, "*(const %s *)%s[%d]", hcl__c_type(f, param->type), array, index);
}

/* Defines an hcl_task for each parallel loop in the node. */
static void hcl__c_shares(hcl__c_file *f, hcl__ir node) {
    hcl__source *s = &f->source;
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & HCL__LOOPS)
            hcl__c_shares(f, node->kids[i]);
    if (!hcl__c_is_shared_loop(f, node))
        return;
    hcl__ir call = hcl__last(node);
    hcl__text arguments = {0};
    int shared = 0;
    for (int i = 0; i < call->count; i++)
        hcl__write_item(f->ctx, &arguments, ", ",
                        hcl__is_counter_of(node, call->kids[i])
                            ? hcl__format(f->ctx, "(%s)i", hcl__c_type(f, node->symbol->type))
                            : hcl__c_unpacked(f, call->kids[i]->symbol, "shared", shared++));
    hcl__sym share = hcl__derive(f->ctx, call->symbol);
    hcl__put(f->ctx, &f->shares, node, share);
    hcl__source_line(s, "static void %s(void *const *shared%s, int64_t first, int64_t end) {",
                     hcl__c_declare(f, share, "_share"), hcl__unused_mark(shared));
    s->depth++;
    hcl__source_line(s, "for (int64_t i = first; i < end; i++)");
    s->depth++;
    hcl__source_line(s, "%s(%s);", hcl__identifier_of(s, call->symbol), hcl__chars(&arguments));
    s->depth -= 2;
    hcl__source_line(s, "}");
    hcl__source_gap(s);
}

static void hcl__c_shared_loop(hcl__c_file *f, hcl__ir loop) {
    hcl__ir call = hcl__last(loop);
    hcl__text shared = {0};
    for (int i = 0; i < call->count; i++) {
        hcl__sym used = call->kids[i]->symbol;
        bool is_address = used->rank || hcl__is_c_pointer(f, used);
        if (!hcl__is_counter_of(loop, call->kids[i]))
            hcl__write_item(f->ctx, &shared, ", ",
                            hcl__format(f->ctx, "(void *)%s%s", is_address ? "" : "&",
                                        hcl__identifier_of(&f->source, used)));
    }
    const char *first = hcl__c_text(f, loop->kids[HCL__LO], loop->symbol->type);
    hcl__source_line(&f->source, "hcl_parallel_for(%s, (void *[]){%s}, %s, %s);",
                     hcl__identifier_of(&f->source, hcl__get(&f->shares, loop)),
                     shared.length ? shared.chars : "0", first,
                     hcl__c_text(f, loop->kids[HCL__HI], loop->symbol->type));
}

#endif
