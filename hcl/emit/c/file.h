/* hcl/emit/c/file.h - a file of C99 or OpenCL C: its tables, its modules and, in C99, a function
 * for each program. emit/opencl/kernels.h adds a program to an OpenCL file.
 *
 * Requires fully lowered programs. Every global name has a suffix, so none is a library's. */
#ifndef HCL__EMIT_C_FILE_H
#define HCL__EMIT_C_FILE_H

#include "../tables.h"
#include "statements.h"

static hcl__c_file *hcl__new_c_file(hcl__ctx *ctx, hcl__backend backend) {
    hcl__c_file file = {.source = {.ctx = ctx,
                                   .dialect = &hcl__c_layout,
                                   .names = hcl__new_names(ctx, hcl__c_words),
                                   .labels = hcl__new_names(ctx, hcl__c_words)},
                        .ctx = ctx,
                        .backend = backend,
                        .dialect = &hcl__c_dialects[backend],
                        .vector_of = hcl__vector_of,
                        .pieces.by_text = true};
    return hcl__copy(ctx, &file, sizeof file);
}

/* ---- Tables ---- */

static const char *hcl__c_entry(hcl__source *s, hcl__ir constant) {
    hcl__c_file *f = (hcl__c_file *)s;
    if (constant->op == HCL__REAL)
        return hcl__c_text(f, constant, constant->type);
    return hcl__c_integer(f, constant->range.lo, hcl__exact_c_type(constant), false);
}

static const char *hcl__c_wide_entry(hcl__source *s, hcl__ir constant) {
    hcl__c_file *f = (hcl__c_file *)s;
    return hcl__c_words_of(f, constant->range.lo, f->entry_type);
}

static void hcl__c_table(hcl__c_file *f, hcl__ir alloc) {
    hcl__sym table = alloc->symbol;
    const char *declarator = hcl__c_declarator(f, table, "_table");
    const char *declaration = hcl__format(f->ctx, "%s %s%s", f->dialect->table_qualifier,
                                          declarator, hcl__c_memory_attributes(f, alloc));
    f->entry_type = table->type;
    hcl__source_table(&f->source, table, declaration, hcl__format_remark(f->ctx, table),
                      hcl__is_wide(table->type) ? hcl__c_wide_entry : hcl__c_entry);
    hcl__source_gap(&f->source);
}

/* ---- Functions ---- */

/* No two parameters of a kernel overlap, unless both are only read. */
static const char *hcl__c_parameter(hcl__c_file *f, hcl__sym param, bool of_kernel) {
    hcl__ctx *ctx = f->ctx;
    hcl__role role = hcl__role_of(&f->roles, param);
    const char *space = hcl__get(&f->spaces, param), *type = hcl__c_type(f, param->type);
    const char *name = hcl__c_declare(f, param, "");
    hcl__describe_parameter(&f->source, name, param->origin->format);
    if (param->kind == HCL__VALUE_SYMBOL)
        return hcl__format(ctx, "%s %s%s", type, name, hcl__unused_mark(role.users));
    if (of_kernel && param->rank > 1)
        name = hcl__format(ctx, "(*restrict %s)%s", name,
                           hcl__bracketed(ctx, param->dims + 1, param->rank - 1));
    else if (of_kernel || !param->rank)
        name = hcl__format(ctx, "*%s%s", of_kernel ? "restrict " : "", name);
    else
        name = hcl__format(ctx, "%s%s", name, hcl__bracketed(ctx, param->dims, param->rank));
    return hcl__format(ctx, "%s%s%s %s%s", space ? space : "", role.is_written ? "" : "const ",
                       type, name, hcl__unused_mark(role.users));
}

/* The channels among a kernel's parameters have their global identifiers already. */
static void hcl__c_function(hcl__c_file *f, const hcl__function *function, const char *identifier,
                            const char *kernel_attributes) {
    hcl__source *s = &f->source;
    hcl__sym symbol = function->symbol;
    bool has_own_arrays = kernel_attributes || symbol == f->top ||
                          (symbol->is_outlined && f->top && symbol->parent == f->top);
    hcl__c_shares(f, function->body);
    int scope = s->names.claimed.count;
    hcl__text params = {0};
    f->function = function;
    f->announced = s->stage = symbol->name;
    hcl__release_names(&s->labels, 0);
    HCL__EACH(i, function->params)
        if (function->params.at[i]->kind != HCL__CHANNEL_SYMBOL)
            hcl__write_item(f->ctx, &params, ", ",
                            hcl__c_parameter(f, function->params.at[i], has_own_arrays));
    if (f->reports_failure && symbol->has_messages)
        hcl__write_item(f->ctx, &params, ", ", "global int *failure");
    hcl__describe_parameter(&f->source, "The result", symbol->format);
    if (kernel_attributes)
        hcl__source_line(s, "__attribute__((%s))", kernel_attributes);
    hcl__source_line(s, "%s %s %s(%s) {", kernel_attributes ? "kernel" : "static",
                     hcl__c_type(f, symbol->type), identifier,
                     params.length ? params.chars : "void");
    s->depth++;
    hcl__source_statement(s, function->body);
    if (symbol->type.kind != HCL__VOID && !hcl__ends_in_return(function->body))
        hcl__source_line(s, "%s // not reached", hcl__c_bare_return(f));
    s->depth--;
    hcl__source_line(s, "}");
    hcl__source_gap(s);
    hcl__release_names(&s->names, scope);
}

/* The tables and the modules: all but the top function and the kernels. */
static void hcl__c_definitions(hcl__c_file *f, const hcl__program *program) {
    f->roles = hcl__find_roles(f->ctx, program);
    HCL__EACH(i, program->tables)
        hcl__c_table(f, program->tables.at[i]);
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        hcl__put(f->ctx, &f->functions, function->symbol, function);
        if (function != hcl__top(program) && !function->symbol->is_kernel)
            hcl__c_function(
                f, function,
                hcl__c_declare(f, function->symbol,
                               function->symbol->is_outlined && f->top ? "_task" : "_module"),
                NULL);
    }
}

/* Adds `static void ID(void *const *ports)` to a C99 file, and returns ID. It takes the address of
 * each port, even of one that is a value. A failed assertion calls assertion_failed(message), which
 * the including file defines, and which must not return. Without a team, arrays are on the stack
 * and parallel loops are plain ones. */
static const char *hcl__add_c_function(hcl__c_file *f, const hcl__program *program,
                                       const char *name) {
    hcl__ctx *ctx = f->ctx;
    hcl__source *s = &f->source;
    const hcl__function *top = hcl__top(program);
    const char *typed = hcl__claim_name(&s->names, name, "_stages");
    const char *identifier = hcl__claim_name(&s->names, name, f->has_team ? "_entry" : "_on_host");
    f->top = top->symbol;
    hcl__c_definitions(f, program);
    hcl__c_function(f, top, typed, NULL);
    hcl__text arguments = {0};
    HCL__EACH(i, top->params)
        hcl__write_item(ctx, &arguments, ", ", hcl__c_unpacked(f, top->params.at[i], "ports", i));
    hcl__source_line(s, "static void %s(void *const *ports%s) {", identifier,
                     hcl__unused_mark(top->params.count));
    s->depth++;
    hcl__source_line(s, "%s(%s);", typed, hcl__chars(&arguments));
    s->depth--;
    hcl__source_line(s, "}");
    hcl__source_gap(s);
    return identifier;
}

/* ---- The file ---- */

static void hcl__write_c_preamble(const hcl__c_file *f, hcl__text *text) {
    hcl__ctx *ctx = f->ctx;
    if (f->backend == HCL__C) {
        hcl__write(ctx, text,
                   "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
                   "#include <stdio.h>\n%s",
                   f->has_floats ? hcl__no_contraction : "");
        if (f->has_vectors)
            hcl__write(ctx, text, "\n#include \"kernel-vectors.h\"\n");
        return;
    }
    if (f->has_channels && f->backend == HCL__INTEL_OPENCL)
        hcl__write(ctx, text, "#pragma OPENCL EXTENSION cl_intel_channels : enable\n");
    if (f->has_doubles)
        hcl__write(ctx, text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    if (f->has_floats)
        hcl__write(ctx, text, "#pragma OPENCL FP_CONTRACT OFF // round after every operation\n");
}

/* All but an opening comment. */
static const char *hcl__c_file_text(const hcl__c_file *f) {
    hcl__text text = {0};
    hcl__write_c_preamble(f, &text);
    hcl__write(f->ctx, &text, "%s\n%s", hcl__chars(&f->library), hcl__chars(&f->source.text));
    if (f->source.text.length)
        text.chars[--text.length] = '\0'; /* the gap after the last function */
    return text.chars + strspn(text.chars, "\n");
}

#endif
