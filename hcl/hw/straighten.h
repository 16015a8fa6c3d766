/* hcl/hw/straighten.h - rewrites code into the few forms of control that a circuit has.
 *
 * Modules without loops are inlined, and any other call is a statement or the value of a LET.
 * Nothing jumps: a loop that may be left early has a flag, and ends after an iteration that set it.
 *
 *     while c: a; if d: break; b
 *  => while 1: stop = !c; if !stop: a; if d: stop = 1; if !stop: b */
#ifndef HCL__HW_STRAIGHTEN_H
#define HCL__HW_STRAIGHTEN_H

#include "../schedule/inline_calls.h"
#include "homes.h"

static hcl__ir hcl__name_call_results(hcl__expander *x, hcl__ir node) {
    if (node->op == HCL__PRINT || node->op == HCL__ASSERT)
        return hcl__nothing(x->ctx);
    node = hcl__expand_kids(x, node);
    if (node->op != HCL__CALL || hcl__is_statement(node))
        return node;
    const char *name = hcl__format(x->ctx, "%s_result", node->symbol->name);
    return hcl__emit_let(x, hcl__new_holder(x->ctx, HCL__VALUE_SYMBOL, name, node), node);
}

typedef struct {
    hcl__sym flag;   /* of the nearest loop */
    hcl__map *flags; /* loop -> its flag */
} hcl__break_remover;

static hcl__ir hcl__unless_stopped(hcl__ctx *ctx, hcl__sym flag, hcl__ir code) {
    return hcl__when(ctx, hcl__unary(ctx, HCL__NOT, hcl__load(ctx, flag, NULL)), code);
}

static hcl__ir hcl__remove_breaks(hcl__ctx *ctx, hcl__ir node, void *remover);

static hcl__ir hcl__flag_loop(hcl__ctx *ctx, hcl__ir loop, hcl__map *flags) {
    const char *name = hcl__format(ctx, "%s_stop", hcl__loop_name(loop));
    hcl__sym flag = hcl__new_ranged(ctx, HCL__TENSOR_SYMBOL, name, hcl__range_of(0, 1));
    hcl__ir body = hcl__remove_breaks(ctx, hcl__last(loop), &(hcl__break_remover){flag, flags});
    hcl__ir stops = hcl__const(ctx, 0);
    if (loop->op == HCL__WHILE) {
        stops = hcl__unary(ctx, HCL__NOT, loop->kids[HCL__TEST]);
        body = hcl__unless_stopped(ctx, flag, body);
        loop = hcl__with_kid(ctx, loop, HCL__TEST, hcl__const(ctx, 1));
    }
    hcl__ir declared = hcl__allocate(ctx, flag);
    body = hcl__seq(ctx, HCL__KIDS(declared, hcl__store(ctx, flag, NULL, stops), body));
    loop = hcl__with_last(ctx, loop, body);
    hcl__put(ctx, flags, loop, flag);
    return loop;
}

static hcl__ir hcl__remove_breaks(hcl__ctx *ctx, hcl__ir node, void *remover) {
    const hcl__break_remover *r = remover;
    if (!(node->traits & (HCL__LOOPS | HCL__BREAKS)))
        return node;
    if (node->op == HCL__BREAK)
        return hcl__store(ctx, r->flag, NULL, hcl__const(ctx, 1));
    if (node->op == HCL__WHILE || (node->op == HCL__FOR && hcl__last(node)->traits & HCL__BREAKS))
        return hcl__flag_loop(ctx, node, r->flags);
    for (int i = 0; node->op == HCL__SEQ && i < node->count - 1; i++)
        if (node->kids[i]->traits & HCL__BREAKS) {
            hcl__ir first = hcl__remove_breaks(ctx, hcl__seq(ctx, i + 1, node->kids), remover);
            hcl__ir rest = hcl__seq(ctx, node->count - i - 1, node->kids + i + 1);
            rest = hcl__unless_stopped(ctx, r->flag, hcl__remove_breaks(ctx, rest, remover));
            return hcl__seq(ctx, HCL__KIDS(first, rest));
        }
    return hcl__map_kids(ctx, node, hcl__remove_breaks, remover);
}

/* The function's body, with what it returns stored in `result`, and breaks in place of returns. */
static hcl__ir hcl__body_without_returns(hcl__ctx *ctx, const hcl__function *function,
                                         hcl__sym result) {
    hcl__return_remover r = {ctx, function->symbol, result, NULL};
    hcl__ir body = hcl__without_returns(&r, function->body, HCL__NOTHING_FOLLOWS);
    if (!r.returned)
        return body;
    hcl__ir running = hcl__store(ctx, r.returned, NULL, hcl__const(ctx, 0));
    return hcl__seq(ctx, HCL__KIDS(running, body));
}

/* To an innermost loop taken alone, a return is just another way out. */
static hcl__ir hcl__returns_as_breaks(hcl__ctx *ctx, hcl__ir node, void *unused) {
    if (node->op == HCL__RETURN)
        return hcl__break(ctx);
    return node->traits & HCL__RETURNS ? hcl__map_kids(ctx, node, hcl__returns_as_breaks, unused)
                                       : node;
}

/* The code must hold no return. */
static hcl__ir hcl__straighten(hcl__ctx *ctx, const hcl__hardware *hardware, hcl__ir code,
                               hcl__map *flags) {
    code = hcl__inline_calls(ctx, hardware->program, code, hcl__calls_one_of, &hardware->straight);
    code = hcl__expand_block(&(hcl__expander){ctx, HCL__CALLS, hcl__name_call_results, .env = NULL},
                             code);
    return hcl__remove_breaks(ctx, code, &(hcl__break_remover){NULL, flags});
}

#endif
