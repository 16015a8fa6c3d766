/* hcl/emit/vitis/kernel.h - kernel.cpp, for AMD's Vitis HLS: its headers, tables and functions.
 *
 * Requires fully lowered programs, without lanes. Headers declare too many global names to avoid,
 * so modules are in a namespace, and every other global name has a suffix. */
#ifndef HCL__EMIT_VITIS_KERNEL_H
#define HCL__EMIT_VITIS_KERNEL_H

#include "../../target/platform.h"
#include "../tables.h"
#include "statements.h"
#include "units.h"

/* ---- Tables ---- */

static const char *hcl__vitis_literal(hcl__source *s, hcl__ir constant) {
    return hcl__cpp_text((hcl__vitis *)s, constant);
}

static void hcl__vitis_table(hcl__vitis *v, hcl__sym table) {
    const char *declaration =
        hcl__format(v->ctx, "static const %s%s", hcl__cpp_declarator(v, table, ""),
                    hcl__unused_mark(hcl__role_of(&v->roles, table).is_read));
    hcl__source_table(&v->source, table, declaration, hcl__format_remark(v->ctx, table),
                      hcl__vitis_literal);
}

static bool hcl__is_region(hcl__ir body) {
    body = hcl__inside_stages(body);
    if (body->op == HCL__FOR)
        body = hcl__inside_stages(hcl__last(body));
    return body->op == HCL__DATAFLOW;
}

/* A short table stands in the one function that uses it, unless that is a dataflow region. */
static bool hcl__is_local_table(const hcl__vitis *v, hcl__sym table) {
    hcl__role role = hcl__role_of(&v->roles, table);
    const hcl__function *user = role.users == 1 ? hcl__get(&v->functions, role.last_user) : NULL;
    return user && hcl__element_count(table) <= 256 && !hcl__is_region(user->body);
}

/* A pragma must stand in a function, so each that uses a table repeats the table's. */
static void hcl__vitis_used_tables(hcl__vitis *v, hcl__ir body) {
    hcl__uses uses = hcl__free_uses(v->ctx, body);
    HCL__EACH(i, uses) {
        hcl__ir alloc = hcl__get(&v->tables, uses.at[i].symbol);
        if (alloc && hcl__is_local_table(v, alloc->symbol)) {
            hcl__declare_identifier(&v->source, alloc->symbol, "");
            hcl__vitis_table(v, alloc->symbol);
        }
        if (alloc)
            hcl__memory_pragmas(v, alloc);
    }
}

/* ---- Functions ---- */

static const char *hcl__vitis_parameter(hcl__vitis *v, hcl__sym param, bool may_be_written) {
    hcl__role role = hcl__role_of(&v->roles, param);
    bool is_constant = param->kind == HCL__TENSOR_SYMBOL && !may_be_written;
    bool by_reference = param->kind != HCL__VALUE_SYMBOL && !param->rank;
    return hcl__format(v->ctx, "%s%s%s", is_constant ? "const " : "",
                       hcl__cpp_declarator(v, param, by_reference ? "&" : ""),
                       hcl__unused_mark(role.users));
}

static void hcl__vitis_body(hcl__vitis *v, const hcl__function *function) {
    hcl__source *s = &v->source;
    v->function = function->symbol;
    s->stage = (function->symbol->is_outlined ? function->symbol->parent : function->symbol)->name;
    hcl__release_names(&s->labels, 0);
    s->depth++;
    hcl__vitis_used_tables(v, function->body);
    hcl__source_statement(s, function->body);
    if (function->symbol->type.kind != HCL__VOID && !hcl__ends_in_return(function->body))
        hcl__source_line(s, "return 0; // not reached");
    s->depth--;
    hcl__source_line(s, "}");
}

/* Processes run side by side, and a module's loops exist once, only if they are not inlined. */
static void hcl__vitis_function(hcl__vitis *v, const hcl__function *function) {
    hcl__source *s = &v->source;
    hcl__sym symbol = function->symbol;
    int scope = s->names.claimed.count;
    hcl__text params = {0};
    HCL__EACH(i, function->params) {
        hcl__sym param = function->params.at[i];
        hcl__describe_parameter(&v->source, hcl__declare_identifier(s, param, ""), param->format);
        hcl__write_item(v->ctx, &params, ", ",
                        hcl__vitis_parameter(v, param, hcl__role_of(&v->roles, param).is_written));
    }
    hcl__describe_parameter(&v->source, "The result", symbol->format);
    hcl__source_line(s, "static %s %s(%s) {", hcl__spell_type(v, hcl__cpp_type_of(symbol->type)),
                     hcl__identifier_of(s, symbol), hcl__chars(&params));
    if (symbol->is_outlined || function->body->traits & HCL__LOOPS)
        HCL__PRAGMA(v, "inline off");
    hcl__vitis_body(v, function);
    hcl__release_names(&s->names, scope);
}

static void hcl__vitis_top(hcl__vitis *v, const hcl__function *top,
                           const hcl__interface *interface) {
    hcl__source *s = &v->source;
    int scope = s->names.claimed.count;
    hcl__text params = {0};
    HCL__EACH(i, interface->ports) {
        const hcl__interface_port *port = &interface->ports.at[i];
        hcl__put(v->ctx, &s->identifiers, port->param, port->identifier);
        hcl__describe_parameter(&v->source, port->identifier, port->argument->format);
        hcl__write_item(v->ctx, &params, ", ",
                        hcl__vitis_parameter(v, port->param, port->from_device));
    }
    hcl__source_line(s, "extern \"C\" void %s(%s) {", interface->kernel, hcl__chars(&params));
    hcl__interface_pragmas(v, interface);
    hcl__source_gap(s);
    hcl__vitis_body(v, top);
    hcl__release_names(&s->names, scope);
}

/* Takes the names of the ports out of use, or with `taken` false gives them back. */
static void hcl__reserve_ports(hcl__vitis *v, const hcl__interface *interface, bool taken) {
    HCL__EACH(i, interface->ports) {
        const char *identifier = interface->ports.at[i].identifier;
        hcl__put(v->ctx, &v->source.names.taken, identifier, taken ? identifier : NULL);
    }
}

/* Several kernels may use one table. */
static void hcl__vitis_global_table(hcl__vitis *v, hcl__sym table) {
    hcl__source *s = &v->source;
    const char *identifier = hcl__get(&v->global_tables, table);
    if (identifier) {
        hcl__put(v->ctx, &s->identifiers, table, identifier);
        return;
    }
    hcl__put(v->ctx, &v->global_tables, table, hcl__declare_identifier(s, table, "_table"));
    hcl__vitis_table(v, table);
    hcl__source_gap(s);
}

/* A function that hcl made may have only a stage's name, which the headers may have too. */
static const char *hcl__global_suffix(hcl__sym function) {
    static const char *const affixes[] = {"_process", "_region", "load_", "store_", "compute_"};
    for (int i = 0; i < HCL__COUNT_OF(affixes); i++)
        if (strstr(function->name, affixes[i]))
            return "";
    return function->is_outlined ? "_process" : "";
}

/* No kernel's port may hide a global name. */
static void hcl__vitis_globals(hcl__vitis *v, const hcl__program *program, hcl__vitis_units all) {
    HCL__EACH(i, all)
        hcl__reserve_ports(v, &all.at[i].interface, true);
    for (int i = 0; i < program->functions.count - 1; i++)
        hcl__declare_identifier(&v->source, program->functions.at[i].symbol,
                                hcl__global_suffix(program->functions.at[i].symbol));
    HCL__EACH(i, program->tables)
        if (!hcl__is_local_table(v, program->tables.at[i]->symbol))
            hcl__vitis_global_table(v, program->tables.at[i]->symbol);
    HCL__EACH(i, all)
        hcl__reserve_ports(v, &all.at[i].interface, false);
}

static void hcl__vitis_definitions(hcl__vitis *v, const hcl__vitis_unit *unit,
                                   hcl__vitis_units all) {
    hcl__source *s = &v->source;
    const hcl__program *program = &unit->program;
    const hcl__interface *interface = &unit->interface;
    v->roles = hcl__find_roles(v->ctx, program);
    HCL__EACH(i, program->functions)
        hcl__put(v->ctx, &v->functions, program->functions.at[i].symbol, &program->functions.at[i]);
    HCL__EACH(i, program->tables)
        hcl__put(v->ctx, &v->tables, program->tables.at[i]->symbol, program->tables.at[i]);
    hcl__vitis_globals(v, program, all);
    for (int i = 0; i < program->functions.count - 1; i++) {
        const hcl__function *function = &program->functions.at[i];
        bool is_module = !function->symbol->is_outlined;
        if (is_module && (!i || function[-1].symbol->is_outlined))
            hcl__source_line(s, "namespace modules {\n");
        hcl__vitis_function(v, function);
        hcl__source_gap(s);
        if (is_module && (function[1].symbol->is_outlined || function + 1 == hcl__top(program)))
            hcl__source_line(s, "} // namespace modules\n");
    }
    hcl__reserve_ports(v, interface, true);
    hcl__vitis_top(v, hcl__top(program), interface);
    hcl__reserve_ports(v, interface, false);
}

/* ---- The file ---- */

static void hcl__write_vitis_includes(hcl__vitis *v, hcl__text *text) {
    static const struct {
        unsigned use;
        const char *line;
    } includes[] = {{0, "#include <ap_int.h>"},
                    {HCL__USES_STREAMS, "#include <hls_stream.h>"},
                    {0, ""},
                    {HCL__USES_ALGORITHM, "#include <algorithm>"},
                    {HCL__USES_CMATH, "#include <cmath>"},
                    {0, "#include <cstdint>"},
                    {HCL__USES_CSTDIO, "#include <cstdio>"},
                    {HCL__USES_CSTDLIB, "#include <cstdlib>"},
                    {HCL__USES_LIMITS, "#include <limits>"},
                    {HCL__USES_CHECK, "#include <stdexcept>"},
                    {HCL__USES_WIDE_TEXT | HCL__USES_CHECK, "#include <string>"}};
    if (v->widest > 1024)
        hcl__write(v->ctx, text,
                   "// ap_int stops at 1024 bits unless it is told otherwise.\n"
                   "#undef AP_INT_MAX_W\n#define AP_INT_MAX_W %d\n\n",
                   v->widest);
    for (int i = 0; i < HCL__COUNT_OF(includes); i++)
        if (!includes[i].use || v->uses & includes[i].use)
            hcl__write(v->ctx, text, "%s\n", includes[i].line);
}

static const char *hcl__vitis_kernels(hcl__ctx *ctx, hcl__vitis_units units, hcl__target target) {
    hcl__vitis v = {.source = {.ctx = ctx,
                               .dialect = &hcl__vitis_dialect,
                               .names = hcl__new_names(ctx, hcl__vitis_words),
                               .labels = hcl__new_names(ctx, hcl__vitis_words)},
                    .ctx = ctx};
    HCL__EACH(i, units)
        hcl__put(ctx, &v.source.names.taken, units.at[i].interface.kernel, &units.at[i]);
    HCL__EACH(i, units) {
        if (i)
            hcl__source_gap(&v.source);
        hcl__vitis_definitions(&v, &units.at[i], units);
    }
    v.uses = hcl__with_helpers_needs(v.uses);

    hcl__text text = {0};
    hcl__write(ctx, &text,
               "// The Vitis HLS kernel of %s, for %s. Written by hcl: change the generator, not "
               "this file.\n\n",
               units.at[0].interface.prefix, target.platform->name);
    hcl__write_vitis_includes(&v, &text);
    if (v.uses & HCL__USES_FLOATS)
        hcl__write(ctx, &text, "%s", hcl__no_contraction);
    hcl__write_vitis_helpers(ctx, &text, v.uses);
    hcl__write(ctx, &text, "\n%s", hcl__chars(&v.source.text));
    return text.chars;
}

#endif
