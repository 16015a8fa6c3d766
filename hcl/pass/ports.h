/* hcl/pass/ports.h - gives the top function parameters that a bus can carry.
 *
 *     def f(A: int5[8], s: uint19)      =>      def f(A: int8[8], s: uint32 by value)
 *       ... A[i] * s ...                          ... int5(A[i]) * uint19(s) ...
 *
 * Host and device agree on the size of an element only if it is a power of two, and nothing says
 * what the spare bits hold, so every load wraps. A module that is handed such a port gets a copy
 * for it. (C and OpenCL C take any number of 64-bit words as they are, and Verilog any type.) Each
 * parameter keeps its place, so the program's ports stay as they are. */
#ifndef HCL__PASS_PORTS_H
#define HCL__PASS_PORTS_H

#include "lowering.h"
#include "narrow.h"

typedef struct {
    hcl__program result;
    hcl__map functions; /* function symbol -> the function as it was */
    hcl__map copies;    /* a module and the types of its parameters, as text -> the copy's symbol */
    hcl__map widened;   /* parameter -> the one that replaces it */
} hcl__port_assigner;

static hcl__symbol *hcl__retyped(hcl__ctx *ctx, hcl__sym param, hcl__type type) {
    hcl__symbol *copy = hcl__derive(ctx, param);
    if (!hcl__same_type(type, param->type))
        hcl__set_format(ctx, copy, hcl__format_of_type(type));
    return copy;
}

static hcl__sym hcl__port_parameter(hcl__ctx *ctx, hcl__sym param, hcl__sym argument,
                                    hcl__backend backend) {
    bool by_value =
        !argument->rank && !param->rank && !argument->is_output && argument->type.bits <= 64;
    hcl__type container = hcl__scalar_type(param->type.kind, by_value ? 32 : 8);
    while (container.bits < param->type.bits)
        container.bits +=
            container.bits > 64 && hcl__has_only_c_types(backend) ? 64 : container.bits;
    if (backend == HCL__VERILOG)
        container = param->type;
    if (param->rank && container.bits == param->type.bits)
        return param;
    hcl__symbol *port = hcl__retyped(ctx, param, container);
    if (by_value) {
        port->kind = HCL__VALUE_SYMBOL;
    } else if (!port->rank) {
        port->kind = HCL__TENSOR_SYMBOL;
        port->rank = 1;
        port->dims[0] = 1;
    }
    return port;
}

static hcl__ir hcl__use_ports(hcl__ctx *ctx, hcl__ir node, void *env);

/* The parameter of a module that takes `port`, or a slice of it, in place of `param`. */
static hcl__sym hcl__parameter_for_port(hcl__ctx *ctx, hcl__sym param, hcl__sym port) {
    hcl__symbol *copy = hcl__retyped(ctx, param, port->type);
    copy->kind = port->kind;
    return copy;
}

/* Makes, once, the copy of the callee that suits the call's arguments. */
static hcl__sym hcl__callee_for_ports(hcl__ctx *ctx, hcl__port_assigner *a, hcl__ir call) {
    hcl__function copy = *(const hcl__function *)hcl__get(&a->functions, call->symbol);
    hcl__map widened = {0};
    hcl__symbols params = {0};
    hcl__text key = {0};
    for (int i = 0; i < call->count; i++) {
        hcl__sym param = copy.params.at[i];
        hcl__sym port =
            call->kids[i]->op == HCL__REF ? hcl__get(&a->widened, call->kids[i]->symbol) : NULL;
        if (port && (port->kind != param->kind || port->type.bits != param->type.bits)) {
            param = hcl__parameter_for_port(ctx, param, port);
            hcl__put(ctx, &widened, copy.params.at[i], param);
            hcl__write(ctx, &key, "%d:%d:%d:%d ", call->symbol->id, i, port->kind, port->type.bits);
        }
        HCL__APPEND(ctx, params, param);
    }
    hcl__sym known = key.length ? hcl__get(&a->copies, key.chars) : call->symbol;
    if (known)
        return known;
    hcl__map outer = a->widened;
    a->widened = widened;
    copy.symbol = hcl__derive(ctx, copy.symbol);
    copy.params = params;
    copy.body = hcl__use_ports(ctx, hcl__instantiate(ctx, copy.body, NULL, NULL), a);
    a->widened = outer;
    HCL__APPEND(ctx, a->result.functions, copy);
    hcl__put(ctx, &a->copies, key.chars, copy.symbol);
    return copy.symbol;
}

static hcl__ir hcl__use_ports(hcl__ctx *ctx, hcl__ir node, void *env) {
    hcl__port_assigner *a = env;
    if (node->op == HCL__CAST && hcl__is_integer(node->type))
        return hcl__wrap_once(ctx, node->type, hcl__use_ports(ctx, node->kids[0], a));
    if (node->op == HCL__CALL)
        node = hcl__with_symbol(ctx, node, hcl__callee_for_ports(ctx, a, node));
    node = hcl__map_kids(ctx, node, hcl__use_ports, a);
    hcl__sym old = node->symbol, port = old ? hcl__get(&a->widened, old) : NULL;
    if (!port)
        return node;
    hcl__ir access;
    if (port->kind == HCL__VALUE_SYMBOL)
        access = hcl__var(ctx, port);
    else if (port->rank > old->rank)
        access = hcl__with_address(ctx, node, port, HCL__KIDS(hcl__const(ctx, 0)));
    else
        access = hcl__with_symbol(ctx, node, port);
    return node->op == HCL__LOAD || node->op == HCL__VAR ? hcl__cast(ctx, old->type, access)
                                                         : access;
}

static void hcl__mark_callees(hcl__ctx *ctx, hcl__ir node, hcl__map *called) {
    if (node->op == HCL__CALL)
        hcl__put(ctx, called, node->symbol, node);
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & HCL__CALLS)
            hcl__mark_callees(ctx, node->kids[i], called);
}

/* Drops the functions that no call from the top one reaches. */
static hcl__program hcl__without_uncalled(hcl__ctx *ctx, hcl__program program) {
    hcl__map called = {0};
    int first = program.functions.count;
    hcl__put(ctx, &called, hcl__top(&program)->symbol, &program);
    for (int i = program.functions.count - 1; i >= 0; i--)
        if (hcl__get(&called, program.functions.at[i].symbol)) {
            hcl__mark_callees(ctx, program.functions.at[i].body, &called);
            program.functions.at[--first] = program.functions.at[i];
        }
    program.functions.at += first;
    program.functions.capacity = program.functions.count -= first;
    return program;
}

/* A scalar that is too wide to pass by value is read once. */
static hcl__ir hcl__read_wide_scalar(hcl__ctx *ctx, hcl__sym value, hcl__sym port) {
    hcl__ir element = hcl__load(ctx, port, (hcl__ir[]){hcl__const(ctx, 0)});
    return hcl__let(ctx, value, hcl__cast(ctx, value->type, element));
}

static hcl__program hcl__assign_ports(hcl__ctx *ctx, hcl__program program,
                                      const hcl__lowering *lowering) {
    hcl__port_assigner a = {.result = hcl__copy_program(ctx, program), .copies.by_text = true};
    HCL__EACH(i, program.functions)
        hcl__put(ctx, &a.functions, program.functions.at[i].symbol, &program.functions.at[i]);
    hcl__function top = a.result.functions.at[--a.result.functions.count];
    hcl__symbols params = {0};
    hcl__nodes body = {0};
    HCL__EACH(i, top.params) {
        hcl__sym argument = program.arguments.at[program.ports.at[i].argument];
        hcl__sym port =
            hcl__port_parameter(ctx, top.params.at[i], argument, lowering->target.backend);
        if (top.params.at[i]->kind == HCL__VALUE_SYMBOL && port->kind != HCL__VALUE_SYMBOL)
            HCL__APPEND(ctx, body, hcl__read_wide_scalar(ctx, top.params.at[i], port));
        else if (port != top.params.at[i])
            hcl__put(ctx, &a.widened, top.params.at[i], port);
        HCL__APPEND(ctx, params, port);
    }
    top.params = params;
    HCL__APPEND(ctx, body, hcl__use_ports(ctx, top.body, &a));
    top.body = hcl__block(ctx, body);
    HCL__APPEND(ctx, a.result.functions, top);
    return hcl__without_uncalled(ctx, a.result);
}

#endif
