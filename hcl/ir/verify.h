/* hcl/ir/verify.h - checks the rules of ir/node.h. It runs after every pass, so that a broken
 * rewrite is an internal error and never a wrong kernel. */
#ifndef HCL__IR_VERIFY_H
#define HCL__IR_VERIFY_H

#include "print.h"

typedef struct {
    hcl__ctx *ctx;
    const char *after;
    hcl__map callable; /* function symbol -> its function */
    hcl__sym function;
    hcl__map in_scope;
    hcl__symbols declared; /* those in scope, innermost last */
} hcl__verifier;

static void hcl__require(hcl__verifier *v, hcl__ir node, bool holds, const char *otherwise) {
    if (holds)
        return;
    v->ctx->site = node->site;
    hcl__internal_error(v->ctx, hcl__format(v->ctx, "after '%s', %s (%s %s)", v->after, otherwise,
                                            hcl__ops[node->op].spelling,
                                            node->symbol ? node->symbol->name : "node"));
}

static void hcl__bring_into_scope(hcl__verifier *v, hcl__ir node, hcl__sym symbol) {
    hcl__require(v, node, !hcl__get(&v->in_scope, symbol), "a symbol is declared twice");
    hcl__put(v->ctx, &v->in_scope, symbol, symbol);
    HCL__APPEND(v->ctx, v->declared, symbol);
}

static void hcl__leave_scope(hcl__verifier *v, int outer_count) {
    while (v->declared.count > outer_count)
        hcl__put(v->ctx, &v->in_scope, v->declared.at[--v->declared.count], NULL);
}

static bool hcl__same_class(hcl__type a, hcl__type b) {
    return hcl__is_integer(a) ? hcl__is_integer(b) : a.kind == b.kind && a.bits == b.bits;
}

static bool hcl__holds_value(hcl__type type, hcl__ir value) {
    return hcl__same_class(type, value->type) &&
           (!hcl__is_integer(type) || hcl__fits(value->range, type));
}

static void hcl__verify_operation(hcl__verifier *v, hcl__ir node) {
    hcl__ir a = node->kids[0], b = hcl__last(node);
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    hcl__require(v, node, hcl__same_class(a->type, b->type) && a->type.lanes == b->type.lanes,
                 "operands differ in type");
    bool accepted = a->type.kind != HCL__VOID;
    if (accepts == HCL__ON_INTEGERS || accepts == HCL__ON_FLOATS)
        accepted = hcl__is_integer(a->type) == (accepts == HCL__ON_INTEGERS);
    if (accepts == HCL__ON_TRUTHS)
        accepted = hcl__is_truth(a) && hcl__is_truth(b);
    hcl__require(v, node, accepted, "an operand has the wrong type");
}

static void hcl__verify_access(hcl__verifier *v, hcl__ir node) {
    hcl__sym tensor = node->symbol;
    int count = hcl__subscript_count(node);
    bool whole = node->op == HCL__LOAD || node->op == HCL__STORE;
    hcl__require(v, node, tensor->kind == HCL__TENSOR_SYMBOL, "it does not name a tensor");
    hcl__require(v, node, whole ? count == tensor->rank : count <= tensor->rank,
                 "the rank is wrong");
    for (int d = 0; d < count; d++)
        hcl__require(v, node,
                     hcl__is_integer(node->kids[d]->type) &&
                         node->kids[d]->type.lanes == hcl__last(node)->type.lanes,
                     "a subscript has the wrong type");
    hcl__require(v, node, !tensor->table || !(hcl__own_access(node) & HCL__WRITES),
                 "a table is written");
}

static bool hcl__slice_matches(hcl__ir ref, hcl__sym param) {
    hcl__sym tensor = ref->symbol;
    if (tensor->kind != param->kind || !hcl__same_type(tensor->type, param->type))
        return false;
    if (tensor->rank == 1 && ref->count == 1 && param->rank == 1)
        return param->dims[0] <= tensor->dims[0];
    return tensor->rank - ref->count == param->rank &&
           !memcmp(tensor->dims + ref->count, param->dims, (size_t)param->rank * sizeof(int64_t));
}

static void hcl__verify_call(hcl__verifier *v, hcl__ir node) {
    const hcl__function *callee = hcl__get(&v->callable, node->symbol);
    hcl__require(v, node, callee && callee->params.count == node->count,
                 "a call matches no earlier function");
    for (int i = 0; callee && i < node->count; i++) {
        hcl__sym param = callee->params.at[i];
        hcl__ir argument = node->kids[i];
        bool matches = argument->op == HCL__REF ? hcl__slice_matches(argument, param)
                                                : param->kind == HCL__VALUE_SYMBOL &&
                                                      hcl__holds_value(param->type, argument);
        hcl__require(v, node, matches, "an argument does not match its parameter");
    }
}

static bool hcl__conversion_is_sound(hcl__ir node) {
    hcl__type from = node->kids[0]->type, to = node->type;
    if (node->op == HCL__CAST)
        return hcl__is_integer(from) == hcl__is_integer(to);
    if (hcl__is_integer(from) == hcl__is_integer(to))
        return false;
    if (node->op != HCL__BITCAST)
        return hcl__is_integer(to) == (node->op == HCL__TO_INT);
    if (hcl__is_integer(to))
        return to.kind == HCL__UINT && to.bits == from.bits;
    return hcl__fits(node->kids[0]->range, hcl__scalar_type(HCL__UINT, to.bits));
}

static bool hcl__types_agree(const hcl__verifier *v, hcl__ir node) {
    switch (node->op) {
    case HCL__CAST:
    case HCL__BITCAST:
    case HCL__TO_FLOAT:
    case HCL__TO_INT: return hcl__conversion_is_sound(node);
    case HCL__SELECT:
        return hcl__is_truth(node->kids[HCL__TEST]) &&
               hcl__same_class(node->kids[HCL__THEN]->type, node->kids[HCL__ELSE]->type);
    case HCL__IF:
    case HCL__WHILE:
    case HCL__ASSERT: return hcl__is_truth(node->kids[HCL__TEST]);
    case HCL__FOR:
    case HCL__AXIS:
        return hcl__is_integer(node->kids[HCL__LO]->type) &&
               hcl__is_integer(node->kids[HCL__HI]->type);
    case HCL__LET:
    case HCL__WITH: return hcl__same_class(node->symbol->type, node->kids[0]->type);
    case HCL__VAR: return node->symbol->kind == HCL__VALUE_SYMBOL;
    case HCL__POP: return node->symbol->kind == HCL__CHANNEL_SYMBOL;
    case HCL__PUSH:
    case HCL__STORE: return hcl__holds_value(node->symbol->type, hcl__last(node));
    case HCL__RETURN:
        return node->count ? hcl__holds_value(v->function->type, node->kids[0])
                           : v->function->type.kind == HCL__VOID;
    default: return true;
    }
}

static bool hcl__may_stand_in(hcl__ir parent, int index) {
    hcl__ir kid = parent->kids[index];
    bool concurrent = parent->op == HCL__PAR || parent->op == HCL__DATAFLOW;
    if (concurrent || kid->op == HCL__PROCESS)
        return concurrent && !(kid->traits & HCL__JUMPS) &&
               (kid->op == HCL__PROCESS || (kid->op == HCL__ALLOC && parent->op == HCL__DATAFLOW));
    if (kid->op == HCL__POP)
        return (parent->op == HCL__LET || parent->op == HCL__STORE) && index == parent->count - 1;
    if (kid->op == HCL__REF || kid->op == HCL__AXIS)
        return parent->op == (kid->op == HCL__REF ? HCL__CALL : HCL__REDUCE);
    switch (parent->op) {
    case HCL__SEQ:
    case HCL__STAGE:
    case HCL__PROCESS: return hcl__is_statement(kid);
    case HCL__IF: return hcl__is_statement(kid) == (index != HCL__TEST);
    case HCL__FOR:
    case HCL__WHILE: return hcl__is_statement(kid) == (index == parent->count - 1);
    default: return !hcl__is_statement(kid);
    }
}

static void hcl__verify_node(hcl__verifier *v, hcl__ir node) {
    int arity = hcl__ops[node->op].arity, outer_count = v->declared.count;
    hcl__require(v, node, arity < 0 || arity == node->count, "the number of children is wrong");
    if (node->symbol && node->symbol->kind < HCL__STAGE_SYMBOL && !hcl__declares(node))
        hcl__require(v, node, hcl__get(&v->in_scope, node->symbol) != NULL,
                     "a symbol is used outside its scope");
    bool keeps_declarations =
        node->op == HCL__SEQ || node->op == HCL__DATAFLOW || node->op == HCL__REDUCE;
    for (int i = 0; i < node->count; i++) {
        hcl__require(v, node->kids[i], hcl__may_stand_in(node, i),
                     "a node stands in the wrong place");
        if ((node->op == HCL__FOR || node->op == HCL__WITH) && i == node->count - 1)
            hcl__bring_into_scope(v, node, node->symbol);
        hcl__verify_node(v, node->kids[i]);
        if (!keeps_declarations)
            hcl__leave_scope(v, outer_count);
    }
    hcl__leave_scope(v, outer_count);
    if (node->op == HCL__LET || node->op == HCL__ALLOC || node->op == HCL__AXIS)
        hcl__bring_into_scope(v, node, node->symbol);
    if (hcl__ops[node->op].accepts < HCL__ON_OTHER)
        hcl__verify_operation(v, node);
    else if (hcl__is_access(node))
        hcl__verify_access(v, node);
    else if (node->op == HCL__CALL)
        hcl__verify_call(v, node);
    hcl__require(v, node, hcl__types_agree(v, node), "types do not agree");
}

/* `after` names the pass to blame. */
static void hcl__verify(hcl__ctx *ctx, const hcl__program *program, const char *after) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__verifier v = {.ctx = ctx, .after = after};
    HCL__EACH(i, program->tables)
        hcl__verify_node(&v, program->tables.at[i]);
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        v.function = function->symbol;
        HCL__EACH(j, function->params)
            hcl__bring_into_scope(&v, function->body, function->params.at[j]);
        hcl__require(&v, function->body, !(function->body->traits & HCL__BREAKS),
                     "a break has no loop");
        hcl__verify_node(&v, function->body);
        hcl__leave_scope(&v, program->tables.count);
        hcl__put(ctx, &v.callable, function->symbol, function);
    }
    const hcl__function *top = hcl__top(program);
    hcl__require(&v, top->body, top->params.count == program->ports.count,
                 "a parameter has no port");
    hcl__release_to(ctx, mark);
}

#endif
