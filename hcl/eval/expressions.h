/* hcl/eval/expressions.h - compiles scalar expressions to bytecode.
 *
 * Each function returns where the value is. It may use the caller's `hint` for that, but writes
 * there only when it has read all its operands. The place may be a variable's own, which serves
 * because no expression writes a tensor that its caller can see. */
#ifndef HCL__EVAL_EXPRESSIONS_H
#define HCL__EVAL_EXPRESSIONS_H

#include "assembler.h"

static hcl__operand hcl__encode_value(hcl__assembler *as, hcl__ir expr, hcl__operand hint);

static void hcl__encode_into(hcl__assembler *as, hcl__ir expr, hcl__operand to) {
    hcl__assemble_move(as, to, hcl__encode_value(as, expr, to));
}

/* The value, in at least as many slots as the type has. */
static hcl__operand hcl__encode_as(hcl__assembler *as, hcl__ir expr, hcl__type type) {
    hcl__operand value = hcl__encode_value(as, expr, hcl__anywhere);
    if (hcl__slots_for(value.type) >= hcl__slots_for(type))
        return (hcl__operand){value.slot, type};
    hcl__operand wider = hcl__new_operand(as, type);
    hcl__assemble_move(as, wider, value);
    return wider;
}

/* The value, in a place that no store changes. */
static hcl__operand hcl__encode_fixed(hcl__assembler *as, hcl__ir expr, hcl__type type) {
    if (hcl__is_pure(expr))
        return hcl__encode_as(as, expr, type);
    hcl__operand copy = hcl__new_operand(as, type);
    hcl__encode_into(as, expr, copy);
    return copy;
}

static bool hcl__comes_from_data(hcl__ir node, const void *assembler) {
    const hcl__assembler *as = assembler;
    const hcl__whereabouts *value =
        node->op == HCL__VAR ? hcl__get(&as->places, node->symbol) : NULL;
    return !hcl__is_pure(node) || (value && value->from_data);
}

/* A LET or a WITH. */
static void hcl__encode_binding(hcl__assembler *as, hcl__ir node) {
    hcl__operand value = hcl__encode_fixed(as, node->kids[0], node->symbol->type);
    bool from_data = hcl__find(node->kids[0], hcl__comes_from_data, as) != NULL;
    hcl__settle(as, node->symbol, (hcl__whereabouts){.operand = value, .from_data = from_data});
}

/* Jumps if the truth is `outcome`, and otherwise goes on. */
static void hcl__encode_branch(hcl__assembler *as, hcl__ir test, bool outcome, int label) {
    if (test->op == HCL__NOT) {
        hcl__encode_branch(as, test->kids[0], !outcome, label);
    } else if (test->op == HCL__ANDALSO || test->op == HCL__ORELSE) {
        bool decisive = test->op == HCL__ORELSE;
        int after = hcl__new_jump_label(as);
        hcl__encode_branch(as, test->kids[0], decisive, outcome == decisive ? label : after);
        hcl__encode_branch(as, test->kids[1], outcome, label);
        hcl__place_jump_label(as, after);
    } else if (hcl__ops[test->op].accepts == HCL__ON_COMPARES) {
        hcl__operand a = hcl__encode_value(as, test->kids[0], hcl__anywhere);
        hcl__operand b = hcl__encode_value(as, test->kids[1], hcl__anywhere);
        hcl__assemble_comparison(as, test->op, a, b, outcome, label);
    } else {
        hcl__operand zero = {HCL__ZERO_SLOT, hcl__slot_type};
        hcl__assemble_comparison(as, HCL__NE, hcl__encode_as(as, test, hcl__slot_type), zero,
                                 outcome, label);
    }
}

static void hcl__encode_assertion(hcl__assembler *as, hcl__ir node) {
    int end = hcl__new_jump_label(as);
    hcl__encode_branch(as, node->kids[HCL__TEST], true, end);
    HCL__ASSEMBLE(as, HCL__VM_FAIL, .about.node = node);
    hcl__place_jump_label(as, end);
}

static hcl__operand hcl__encode_choice(hcl__assembler *as, hcl__ir test, hcl__ir if_so,
                                       hcl__ir if_not, hcl__operand to) {
    int otherwise = hcl__new_jump_label(as), end = hcl__new_jump_label(as);
    hcl__encode_branch(as, test, false, otherwise);
    hcl__encode_into(as, if_so, to);
    HCL__ASSEMBLE(as, HCL__VM_JUMP, .amount = end);
    hcl__place_jump_label(as, otherwise);
    hcl__encode_into(as, if_not, to);
    hcl__place_jump_label(as, end);
    return to;
}

/* ---- Arithmetic ---- */

/* Whether the low bits of the result depend on the low bits of the operands alone. */
static bool hcl__keeps_low_bits(hcl__ir expr) {
    hcl__op op = expr->op;
    return hcl__is_integer(expr->type) && ((op >= HCL__ADD && op <= HCL__MUL) || op == HCL__NEG ||
                                           (op >= HCL__AND && op <= HCL__XOR));
}

/* The low 64 bits of an integer, which is all that a narrow result or a cast needs. */
static int hcl__encode_low_slot(hcl__assembler *as, hcl__ir expr, hcl__operand hint) {
    if (!hcl__keeps_low_bits(expr))
        return hcl__encode_value(as, expr, hcl__anywhere).slot;
    hcl__ir left = expr->kids[0], right = hcl__last(expr);
    hcl__instruction step = {.code = hcl__opcode_for(expr->op, hcl__slot_type)};
    if (expr->op == HCL__ADD && right->op == HCL__MUL) {
        step.code = HCL__VM_MUL_ADD;
        step.c = hcl__encode_low_slot(as, left, hcl__anywhere);
        left = right->kids[0];
        right = right->kids[1];
    }
    step.a = hcl__encode_low_slot(as, left, hcl__anywhere);
    step.b = expr->count == 1 ? step.a : hcl__encode_low_slot(as, right, hcl__anywhere);
    step.to = hcl__destination(as, hint, hcl__slot_type).slot;
    HCL__APPEND(as->ctx, as->routine->code, step);
    return step.to;
}

static hcl__operand hcl__encode_operation(hcl__assembler *as, hcl__ir expr, hcl__operand hint) {
    if (hcl__keeps_low_bits(expr) && hcl__slots_for(expr->type) == 1)
        return (hcl__operand){hcl__encode_low_slot(as, expr, hint), expr->type};
    hcl__operand a = hcl__encode_value(as, expr->kids[0], hcl__anywhere);
    hcl__operand b = expr->count == 1 ? a : hcl__encode_value(as, expr->kids[1], hcl__anywhere);
    hcl__operand to = hcl__destination(as, hint, expr->type);
    hcl__assemble_operation(as, expr->op, to, a, b);
    return to;
}

static hcl__operand hcl__encode_conversion(hcl__assembler *as, hcl__ir expr, hcl__operand hint) {
    hcl__type type = expr->type;
    hcl__operand to = hcl__destination(as, hint, type);
    if (expr->op == HCL__CAST && hcl__is_integer(type) && hcl__slots_for(type) == 1) {
        int low = hcl__encode_low_slot(as, expr->kids[0], hcl__anywhere);
        bool has_sign = type.kind == HCL__INT && type.bits < 64;
        HCL__ASSEMBLE(as, HCL__VM_WRAP, .to = to.slot, .a = low,
                      .amount = has_sign ? (int64_t)1 << (type.bits - 1) : 0,
                      .limit = UINT64_MAX >> (64 - type.bits));
        return to;
    }
    hcl__operand a = hcl__encode_value(as, expr->kids[0], hcl__anywhere);
    hcl__calculation calculation = {
        expr->op, type, a.type, a.type, expr->as.conversion.fraction, expr->as.conversion.rounding};
    hcl__assemble_calculation(as, calculation, to.slot, a.slot, a.slot);
    return to;
}

/* ---- Tensors ---- */

static const hcl__evidence *hcl__new_evidence(hcl__assembler *as, hcl__ir node,
                                              const hcl__operand *operands, int dimension) {
    return hcl__copy(as->ctx, &(hcl__evidence){node, operands, dimension}, sizeof(hcl__evidence));
}

/* Adds `stride` times the slot to the element's offset. */
static void hcl__add_to_offset(hcl__assembler *as, hcl__instruction *access, int slot,
                               int64_t stride) {
    if (access->scale && (stride != 1 || access->b != HCL__ZERO_SLOT)) {
        int scale = hcl__constant_slot(as, (int64_t)access->scale), sum = hcl__new_slots(as, 1);
        HCL__ASSEMBLE(as, HCL__VM_MUL_ADD, .to = sum, .a = access->a, .b = scale, .c = access->b);
        access->b = sum;
    } else if (access->scale) {
        access->b = slot;
        return;
    }
    access->a = slot;
    access->scale = (uint64_t)stride;
}

/* A subscript that needs no check gives its constant part to the instruction. */
static void hcl__encode_sure_subscript(hcl__assembler *as, hcl__instruction *access,
                                       hcl__ir subscript, int64_t stride) {
    int64_t part = 0;
    bool is_sum = subscript->op == HCL__ADD || subscript->op == HCL__SUB;
    if (is_sum && hcl__const_value(subscript->kids[1], &part)) {
        stride = subscript->op == HCL__SUB ? -stride : stride;
        hcl__add_to_offset(as, access, hcl__encode_low_slot(as, subscript->kids[0], hcl__anywhere),
                           llabs(stride));
    } else if (!hcl__const_value(subscript, &part)) {
        hcl__add_to_offset(as, access, hcl__encode_low_slot(as, subscript, hcl__anywhere), stride);
    }
    access->amount = (int64_t)((uint64_t)access->amount + (uint64_t)part * (uint64_t)stride);
}

/* Evaluates every subscript, so that a message can give them all, then checks those in doubt. */
static const hcl__operand *hcl__encode_checked_subscripts(hcl__assembler *as, hcl__ir node,
                                                          const int64_t *extents) {
    int count = hcl__subscript_count(node);
    hcl__operand *subscripts = HCL__NEW(as->ctx, hcl__operand, count);
    for (int d = 0; d < count; d++)
        subscripts[d] = hcl__encode_value(as, node->kids[d], hcl__anywhere);
    for (int d = 0; d < count; d++)
        if (!hcl__range_within(node->kids[d]->range, hcl__range_of(0, extents[d] - 1)))
            HCL__ASSEMBLE(
                as, hcl__slots_for(subscripts[d].type) > 1 ? HCL__VM_CHECK_WIDE : HCL__VM_CHECK,
                .a = subscripts[d].slot, .limit = (uint64_t)extents[d],
                .about.evidence = hcl__new_evidence(as, node, subscripts, d));
    return subscripts;
}

/* The instruction for the element or slice that a node names. A slice of a flat tensor runs on for
 * `overhang` elements after the one named. */
static hcl__instruction hcl__encode_access(hcl__assembler *as, hcl__opcode code, hcl__ir node,
                                           int64_t overhang) {
    hcl__sym tensor = node->symbol;
    int count = hcl__subscript_count(node);
    int64_t extents[HCL_MAX_RANK] = {0}, stride = hcl__tensor_slots(tensor);
    hcl__instruction access = {.code = code,
                               .a = HCL__ZERO_SLOT,
                               .b = HCL__ZERO_SLOT,
                               .c = hcl__whereabouts_of(as, tensor)->operand.slot,
                               .limit = (uint64_t)stride,
                               .about.node = node};
    bool sure = true;
    for (int d = 0; d < count; d++) {
        extents[d] = tensor->dims[d] - overhang;
        sure = sure && hcl__range_within(node->kids[d]->range, hcl__range_of(0, extents[d] - 1));
        access.from_data = access.from_data || hcl__find(node->kids[d], hcl__comes_from_data, as);
    }
    const hcl__operand *checked = sure ? NULL : hcl__encode_checked_subscripts(as, node, extents);
    for (int d = 0; d < count; d++) {
        stride /= tensor->dims[d];
        if (checked)
            hcl__add_to_offset(as, &access, checked[d].slot, stride);
        else
            hcl__encode_sure_subscript(as, &access, node->kids[d], stride);
    }
    return access;
}

/* The element's own slot, if it is a fixed one of the frame; or else 0. */
static int hcl__home_of_element(hcl__assembler *as, hcl__instruction access) {
    int home = hcl__whereabouts_of(as, access.about.node->symbol)->home;
    return home && !access.scale ? home + (int)access.amount : 0;
}

/* Loads or stores the value, a slot at a time. */
static void hcl__assemble_transfer(hcl__assembler *as, hcl__instruction access,
                                   hcl__operand value) {
    for (int i = 0; i < hcl__slots_for(value.type); i++) {
        access.to = value.slot + i;
        HCL__APPEND(as->ctx, as->routine->code, access);
        access.amount = (int64_t)((uint64_t)access.amount + 1);
    }
}

static hcl__operand hcl__encode_load(hcl__assembler *as, hcl__ir load, hcl__operand hint) {
    hcl__instruction access = hcl__encode_access(as, HCL__VM_LOAD, load, 0);
    hcl__operand value = {hcl__home_of_element(as, access), load->type};
    if (!value.slot) {
        /* The first slot of a wide hint may be a subscript. */
        value =
            hcl__destination(as, hcl__slots_for(load->type) > 1 ? hcl__anywhere : hint, load->type);
        hcl__assemble_transfer(as, access, value);
    }
    return value;
}

/* ---- Calls ---- */

static int hcl__encode_reference(hcl__assembler *as, hcl__ir ref, hcl__sym param) {
    if (!ref->count)
        return hcl__whereabouts_of(as, ref->symbol)->operand.slot;
    bool flat = ref->symbol->rank == 1 && param->rank == 1;
    hcl__instruction refer =
        hcl__encode_access(as, HCL__VM_REFER, ref, flat ? param->dims[0] - 1 : 0);
    refer.limit = (uint64_t)(hcl__tensor_slots(ref->symbol) - hcl__tensor_slots(param) + 1);
    refer.to = hcl__new_slots(as, 1);
    HCL__APPEND(as->ctx, as->routine->code, refer);
    return refer.to;
}

static hcl__operand hcl__encode_call(hcl__assembler *as, hcl__ir call, hcl__operand hint) {
    const hcl__routine *callee = hcl__get(&as->routines, call->symbol);
    hcl__call_plan *plan = HCL__NEW(as->ctx, hcl__call_plan, 1);
    plan->routine = (int)(callee - as->bytecode->routines);
    for (int i = 0; i < call->count; i++) {
        hcl__sym param = as->bytecode->program.functions.at[plan->routine].params.at[i];
        bool by_value = param->kind == HCL__VALUE_SYMBOL;
        int slot = by_value ? hcl__encode_as(as, call->kids[i], param->type).slot
                            : hcl__encode_reference(as, call->kids[i], param);
        for (int j = 0; j < (by_value ? hcl__slots_for(param->type) : 1); j++)
            HCL__APPEND(as->ctx, plan->slots, slot + j);
    }
    hcl__operand to = hcl__destination(as, hint, call->type);
    HCL__ASSEMBLE(as, HCL__VM_CALL, .to = to.slot, .about.call = plan);
    return to;
}

/* ---- Loops and reductions ---- */

typedef struct {
    hcl__ir loop;
    hcl__operand counter, end;
    int top, after; /* labels */
} hcl__open_count;

/* Starts a FOR or an AXIS. The counter has room for `hi`, which its symbol may lack. */
static hcl__open_count hcl__encode_loop_start(hcl__assembler *as, hcl__ir loop) {
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    hcl__type type = hcl__type_for(hcl__range_union(lo->range, hi->range));
    hcl__open_count open = {.loop = loop, .counter = hcl__new_operand(as, type)};
    hcl__encode_into(as, lo, open.counter);
    open.end = hcl__encode_fixed(as, hi, type);
    open.top = hcl__new_jump_label(as);
    open.after = hcl__new_jump_label(as);
    hcl__assemble_comparison(as, HCL__LT, open.counter, open.end, false, open.after);
    hcl__place_jump_label(as, open.top);
    bool from_data =
        hcl__find(lo, hcl__comes_from_data, as) || hcl__find(hi, hcl__comes_from_data, as);
    if (from_data)
        HCL__ASSEMBLE(as, HCL__VM_SPEND, .about.node = loop);
    hcl__settle(as, loop->symbol,
                (hcl__whereabouts){.operand = open.counter, .from_data = from_data});
    return open;
}

static void hcl__encode_loop_end(hcl__assembler *as, hcl__open_count open) {
    if (hcl__slots_for(open.counter.type) == 1) {
        HCL__ASSEMBLE(as, HCL__VM_COUNT, .a = open.counter.slot, .b = open.end.slot,
                      .amount = open.top, .about.node = open.loop);
    } else {
        hcl__operand one = hcl__integer_operand(as, hcl__int_of(1));
        hcl__assemble_operation(as, HCL__ADD, open.counter, open.counter, one);
        hcl__assemble_comparison(as, HCL__LT, open.counter, open.end, false, open.after);
        HCL__ASSEMBLE(as, HCL__VM_REPEAT, .amount = open.top);
    }
    hcl__place_jump_label(as, open.after);
}

/* Takes the term if it is the first, or strictly better than the best so far. */
static void hcl__encode_contest(hcl__assembler *as, hcl__ir reduce, int axes, hcl__operand result,
                                hcl__operand found) {
    hcl__ir term = reduce->kids[axes];
    bool has_payload = axes + 1 < reduce->count;
    bool least = reduce->as.reduction == HCL__LEAST || reduce->as.reduction == HCL__ARGMIN;
    hcl__operand best = has_payload ? hcl__new_operand(as, term->type) : result;
    hcl__operand value = hcl__encode_value(as, term, hcl__anywhere);
    int take = hcl__new_jump_label(as), skip = hcl__new_jump_label(as);
    HCL__ASSEMBLE(as, HCL__VM_JUMP_EQ, .a = found.slot, .b = HCL__ZERO_SLOT, .amount = take);
    hcl__assemble_comparison(as, HCL__LT, least ? value : best, least ? best : value, false, skip);
    hcl__place_jump_label(as, take);
    hcl__assemble_move(as, found, hcl__integer_operand(as, hcl__int_of(1)));
    hcl__assemble_move(as, best, value);
    if (has_payload)
        hcl__encode_into(as, hcl__last(reduce), result);
    hcl__place_jump_label(as, skip);
}

static void hcl__encode_accumulation(hcl__assembler *as, hcl__ir reduce, hcl__operand result) {
    hcl__ir term = hcl__last(reduce);
    hcl__op op = reduce->as.reduction == HCL__SUM ? HCL__ADD : HCL__MUL;
    if (op == HCL__ADD && term->op == HCL__MUL && hcl__is_integer(result.type) &&
        hcl__slots_for(result.type) == 1) {
        int a = hcl__encode_low_slot(as, term->kids[0], hcl__anywhere);
        int b = hcl__encode_low_slot(as, term->kids[1], hcl__anywhere);
        HCL__ASSEMBLE(as, HCL__VM_MUL_ADD, .to = result.slot, .a = a, .b = b, .c = result.slot);
    } else {
        hcl__assemble_operation(as, op, result, result, hcl__encode_value(as, term, hcl__anywhere));
    }
}

static hcl__operand hcl__encode_reduction(hcl__assembler *as, hcl__ir reduce) {
    bool accumulates = reduce->as.reduction == HCL__SUM || reduce->as.reduction == HCL__PRODUCT;
    int start = reduce->as.reduction == HCL__PRODUCT, axes = 0;
    hcl__operand result = hcl__new_operand(as, reduce->type);
    hcl__operand found = hcl__new_operand(as, hcl__slot_type);
    if (!accumulates)
        HCL__ASSEMBLE(as, HCL__VM_MOVE, .to = found.slot, .a = HCL__ZERO_SLOT);
    else if (reduce->type.kind == HCL__FLOAT)
        hcl__assemble_move(as, result, hcl__real_operand(as, reduce->type, start));
    else
        hcl__assemble_move(as, result, hcl__integer_operand(as, hcl__int_of(start)));
    hcl__open_count *loops = HCL__NEW(as->ctx, hcl__open_count, reduce->count);
    for (; reduce->kids[axes]->op == HCL__AXIS; axes++)
        loops[axes] = hcl__encode_loop_start(as, reduce->kids[axes]);
    if (accumulates)
        hcl__encode_accumulation(as, reduce, result);
    else
        hcl__encode_contest(as, reduce, axes, result, found);
    while (axes--)
        hcl__encode_loop_end(as, loops[axes]);
    if (!accumulates) {
        int end = hcl__new_jump_label(as);
        HCL__ASSEMBLE(as, HCL__VM_JUMP_NE, .a = found.slot, .b = HCL__ZERO_SLOT, .amount = end);
        HCL__ASSEMBLE(as, HCL__VM_FAIL, .about.node = reduce);
        hcl__place_jump_label(as, end);
    }
    return result;
}

static hcl__operand hcl__encode_value(hcl__assembler *as, hcl__ir expr, hcl__operand hint) {
    switch (expr->op) {
    case HCL__CONST: return hcl__integer_operand(as, expr->range.lo);
    case HCL__REAL: return hcl__real_operand(as, expr->type, expr->as.real);
    case HCL__VAR: return hcl__whereabouts_of(as, expr->symbol)->operand;
    case HCL__LOAD: return hcl__encode_load(as, expr, hint);
    case HCL__CALL: return hcl__encode_call(as, expr, hint);
    case HCL__REDUCE: return hcl__encode_reduction(as, expr);
    case HCL__POP:
        hint = hcl__destination(as, hint, expr->type);
        HCL__ASSEMBLE(as, HCL__VM_POP, .to = hint.slot,
                      .c = hcl__whereabouts_of(as, expr->symbol)->operand.slot);
        return hint;
    case HCL__CAST:
    case HCL__BITCAST:
    case HCL__TO_FLOAT:
    case HCL__TO_INT: return hcl__encode_conversion(as, expr, hint);
    case HCL__WITH:
        hcl__encode_binding(as, expr);
        if (expr->symbol->demand)
            hcl__encode_assertion(as, hcl__demand_check(as->ctx, expr->symbol));
        return hcl__encode_value(as, expr->kids[1], hint);
    case HCL__SELECT:
        return hcl__encode_choice(as, expr->kids[HCL__TEST], expr->kids[HCL__THEN],
                                  expr->kids[HCL__ELSE], hcl__destination(as, hint, expr->type));
    case HCL__ANDALSO:
    case HCL__ORELSE:
    case HCL__NOT:
        return hcl__encode_choice(as, expr, hcl__const(as->ctx, 1), hcl__const(as->ctx, 0),
                                  hcl__destination(as, hint, expr->type));
    default: return hcl__encode_operation(as, expr, hint);
    }
}

#endif
