/* hcl/eval/assembler.h - slots, labels and instructions for the function being compiled. */
#ifndef HCL__EVAL_ASSEMBLER_H
#define HCL__EVAL_ASSEMBLER_H

#include "bytecode.h"

/* Where a symbol is. The slot of a tensor or channel points to it. */
typedef struct {
    hcl__operand operand;
    int home;       /* as in hcl__possession */
    bool from_data; /* of a value: it may depend on memory */
} hcl__whereabouts;

typedef struct {
    hcl__ctx *ctx;
    hcl__bytecode *bytecode;
    hcl__map routines; /* by function symbol */
    hcl__map tables;   /* constant tensor -> its slots */

    hcl__routine *routine;
    hcl__map places;  /* by symbol; a later declaration replaces an earlier one */
    hcl__ints labels; /* the index of each one's instruction */
    int break_label;
} hcl__assembler;

/* A destination that leaves the choice to the callee. */
static const hcl__operand hcl__anywhere = {-1, {HCL__VOID, 0, 1}};
static const hcl__type hcl__slot_type = {HCL__INT, 64, 1};

static int hcl__new_slots(hcl__assembler *as, int64_t count) {
    int first = as->routine->image.count;
    for (int64_t i = 0; i < count; i++)
        HCL__APPEND(as->ctx, as->routine->image, (hcl__slot){0});
    return first;
}

static hcl__operand hcl__new_operand(hcl__assembler *as, hcl__type type) {
    return (hcl__operand){hcl__new_slots(as, hcl__slots_for(type)), type};
}

/* The hinted place if it is the right size for the type, or else a new one. */
static hcl__operand hcl__destination(hcl__assembler *as, hcl__operand hint, hcl__type type) {
    if (hint.slot >= 0 && hcl__slots_for(hint.type) == hcl__slots_for(type))
        return (hcl__operand){hint.slot, type};
    return hcl__new_operand(as, type);
}

static hcl__operand hcl__integer_operand(hcl__assembler *as, hcl__int value) {
    hcl__operand operand = hcl__new_operand(as, hcl__type_for((hcl__range){value, value}));
    hcl__int_to_words(value, &as->routine->image.at[operand.slot].bits,
                      hcl__slots_for(operand.type));
    return operand;
}

static int hcl__constant_slot(hcl__assembler *as, int64_t value) {
    return value ? hcl__integer_operand(as, hcl__int_of(value)).slot : HCL__ZERO_SLOT;
}

static hcl__operand hcl__real_operand(hcl__assembler *as, hcl__type type, double value) {
    hcl__operand operand = hcl__new_operand(as, type);
    hcl__set_real(type, &as->routine->image.at[operand.slot], 0, value);
    return operand;
}

static hcl__whereabouts *hcl__settle(hcl__assembler *as, hcl__sym symbol, hcl__whereabouts place) {
    hcl__whereabouts *copy = hcl__copy(as->ctx, &place, sizeof place);
    hcl__put(as->ctx, &as->places, symbol, copy);
    return copy;
}

/* A table is converted once, and each function that uses it has a pointer in its image. */
static const hcl__whereabouts *hcl__whereabouts_of(hcl__assembler *as, hcl__sym symbol) {
    const hcl__whereabouts *known = hcl__get(&as->places, symbol);
    if (known)
        return known;
    if (!symbol->table)
        hcl__internal_error(as->ctx, hcl__format(as->ctx, "'%s' is not declared", symbol->name));
    hcl__slot *elements = hcl__get(&as->tables, symbol);
    if (!elements) {
        elements = HCL__NEW(as->ctx, hcl__slot, hcl__tensor_slots(symbol));
        const char *table = symbol->table;
        for (int64_t i = 0, count = hcl__element_count(symbol); i < count; i++)
            hcl__unpack_element(elements + i * hcl__slots_for(symbol->type), symbol->type,
                                table + (size_t)i * hcl__element_bytes(symbol->type), symbol->type);
        hcl__put(as->ctx, &as->tables, symbol, elements);
    }
    int slot = hcl__new_slots(as, 1);
    as->routine->image.at[slot].slots = elements;
    return hcl__settle(as, symbol, (hcl__whereabouts){.operand = {slot, symbol->type}});
}

#define HCL__ASSEMBLE(as, ...) \
    HCL__APPEND((as)->ctx, (as)->routine->code, (hcl__instruction){.code = __VA_ARGS__})

/* Until the function ends, a jump's `amount` is a label. */
static int hcl__new_jump_label(hcl__assembler *as) {
    HCL__APPEND(as->ctx, as->labels, 0);
    return as->labels.count - 1;
}

static void hcl__place_jump_label(hcl__assembler *as, int label) {
    as->labels.at[label] = as->routine->code.count;
}

static void hcl__resolve_jumps(hcl__assembler *as) {
    HCL__EACH(i, as->routine->code) {
        hcl__instruction *jump = &as->routine->code.at[i];
        if ((jump->code >= HCL__VM_JUMP && jump->code <= HCL__VM_REPEAT) ||
            jump->code == HCL__VM_FORK)
            jump->amount = as->labels.at[jump->amount] - i;
    }
}

static void hcl__assemble_calculation(hcl__assembler *as, hcl__calculation calculation, int to,
                                      int a, int b) {
    const hcl__calculation *copy = hcl__copy(as->ctx, &calculation, sizeof calculation);
    HCL__ASSEMBLE(as, HCL__VM_CALCULATE, .to = to, .a = a, .b = b, .about.calculation = copy);
}

/* The value must fit the destination. */
static void hcl__assemble_move(hcl__assembler *as, hcl__operand to, hcl__operand from) {
    int count = hcl__slots_for(to.type);
    if (count > hcl__slots_for(from.type)) {
        hcl__calculation widen = {.op = HCL__CAST, .result = to.type, from.type, from.type};
        hcl__assemble_calculation(as, widen, to.slot, from.slot, from.slot);
        return;
    }
    for (int i = 0; i < count && to.slot != from.slot; i++)
        HCL__ASSEMBLE(as, HCL__VM_MOVE, .to = to.slot + i, .a = from.slot + i);
}

/* The instruction for operands of one slot. */
static hcl__opcode hcl__opcode_for(hcl__op op, hcl__type type) {
    if (type.kind == HCL__FLOAT) {
        int first = type.bits == 32 ? HCL__VM_ADD_SINGLE : HCL__VM_ADD_REAL;
        return op >= HCL__ADD && op <= HCL__MUL ? (hcl__opcode)(first + (int)op - HCL__ADD)
                                                : HCL__VM_CALCULATE;
    }
    switch (op) {
    case HCL__ADD: return HCL__VM_ADD;
    case HCL__SUB: return HCL__VM_SUB;
    case HCL__MUL: return HCL__VM_MUL;
    case HCL__DIV: return HCL__VM_DIV;
    case HCL__MOD: return HCL__VM_MOD;
    case HCL__MIN: return HCL__VM_MIN;
    case HCL__MAX: return HCL__VM_MAX;
    case HCL__NEG: return HCL__VM_NEG;
    case HCL__ABS: return HCL__VM_ABS;
    case HCL__SHL: return HCL__VM_SHL;
    case HCL__SHR: return HCL__VM_SHR;
    case HCL__AND: return HCL__VM_AND;
    case HCL__OR: return HCL__VM_OR;
    case HCL__XOR: return HCL__VM_XOR;
    case HCL__EQ: return HCL__VM_EQ;
    case HCL__NE: return HCL__VM_NE;
    case HCL__LT: return HCL__VM_LT;
    case HCL__LE: return HCL__VM_LE;
    default: return HCL__VM_CALCULATE;
    }
}

/* An operation of one operand is given it twice. */
static void hcl__assemble_operation(hcl__assembler *as, hcl__op op, hcl__operand to, hcl__operand a,
                                    hcl__operand b) {
    hcl__opcode code = hcl__opcode_for(op, a.type);
    if (code == HCL__VM_CALCULATE ||
        hcl__slots_for(to.type) + hcl__slots_for(a.type) + hcl__slots_for(b.type) > 3)
        hcl__assemble_calculation(as, (hcl__calculation){.op = op, to.type, a.type, b.type},
                                  to.slot, a.slot, b.slot);
    else
        HCL__ASSEMBLE(as, code, .to = to.slot, .a = a.slot, .b = b.slot);
}

/* Jumps if the comparison comes out as `outcome`. */
static void hcl__assemble_comparison(hcl__assembler *as, hcl__op op, hcl__operand a, hcl__operand b,
                                     bool outcome, int label) {
    if (!hcl__is_integer(a.type) || hcl__slots_for(a.type) + hcl__slots_for(b.type) > 2) {
        hcl__operand truth = hcl__new_operand(as, hcl__slot_type);
        hcl__assemble_operation(as, op, truth, a, b);
        HCL__ASSEMBLE(as, outcome ? HCL__VM_JUMP_NE : HCL__VM_JUMP_EQ, .a = truth.slot,
                      .b = HCL__ZERO_SLOT, .amount = label);
        return;
    }
    hcl__opcode code = (op == HCL__LT) == outcome ? HCL__VM_JUMP_LT : HCL__VM_JUMP_LE;
    if (op == HCL__EQ || op == HCL__NE)
        code = (op == HCL__EQ) == outcome ? HCL__VM_JUMP_EQ : HCL__VM_JUMP_NE;
    HCL__ASSEMBLE(as, code, .a = outcome ? a.slot : b.slot, .b = outcome ? b.slot : a.slot,
                  .amount = label);
}

#endif
