/* hcl/eval/statements.h - compiles scalar statements and functions to bytecode. */
#ifndef HCL__EVAL_STATEMENTS_H
#define HCL__EVAL_STATEMENTS_H

#include "expressions.h"
#include "handshake.h"

/* A tensor of up to this many slots lies in the frame, where constant subscripts cost nothing. */
enum { HCL__MOST_FRAME_SLOTS = 256 };

static void hcl__encode_block(hcl__assembler *as, hcl__ir block);

/* A CLEAR or a POISON. */
static void hcl__encode_fill(hcl__assembler *as, hcl__opcode code, hcl__ir node) {
    const hcl__whereabouts *tensor = hcl__whereabouts_of(as, node->symbol);
    int64_t slots = hcl__tensor_slots(node->symbol);
    if (code == HCL__VM_CLEAR && tensor->home && slots == 1)
        HCL__ASSEMBLE(as, HCL__VM_MOVE, .to = tensor->home, .a = HCL__ZERO_SLOT);
    else
        HCL__ASSEMBLE(as, code, .c = tensor->operand.slot, .limit = (uint64_t)slots,
                      .about.node = node);
}

static void hcl__encode_alloc(hcl__assembler *as, hcl__ir alloc) {
    hcl__sym symbol = alloc->symbol;
    bool is_tensor = symbol->kind == HCL__TENSOR_SYMBOL;
    if (symbol->table)
        return;
    if (alloc->as.memory != &hcl__renewed_memory) {
        hcl__possession owned = {.alloc = alloc, .slot = hcl__new_slots(as, 1)};
        if (is_tensor && hcl__tensor_slots(symbol) <= HCL__MOST_FRAME_SLOTS)
            owned.home = hcl__new_slots(as, hcl__tensor_slots(symbol));
        HCL__APPEND(as->ctx, as->routine->possessions, owned);
        hcl__settle(as, symbol,
                    (hcl__whereabouts){.operand = {owned.slot, symbol->type}, .home = owned.home});
    }
    if (is_tensor)
        hcl__encode_fill(as, HCL__VM_POISON, alloc);
}

static void hcl__encode_store(hcl__assembler *as, hcl__ir store) {
    hcl__instruction access = hcl__encode_access(as, HCL__VM_STORE, store, 0);
    hcl__operand element = {hcl__home_of_element(as, access), store->symbol->type};
    if (element.slot)
        hcl__encode_into(as, hcl__last(store), element);
    else
        hcl__assemble_transfer(as, access, hcl__encode_as(as, hcl__last(store), element.type));
}

static void hcl__encode_loop(hcl__assembler *as, hcl__ir loop) {
    int outer_break = as->break_label;
    if (loop->op == HCL__FOR) {
        hcl__open_count open = hcl__encode_loop_start(as, loop);
        as->break_label = open.after;
        hcl__encode_block(as, hcl__last(loop));
        hcl__encode_loop_end(as, open);
    } else {
        int top = hcl__new_jump_label(as), after = hcl__new_jump_label(as);
        as->break_label = after;
        hcl__place_jump_label(as, top);
        hcl__encode_branch(as, loop->kids[HCL__TEST], false, after);
        HCL__ASSEMBLE(as, HCL__VM_SPEND, .about.node = loop);
        hcl__encode_block(as, hcl__last(loop));
        HCL__ASSEMBLE(as, HCL__VM_REPEAT, .amount = top);
        hcl__place_jump_label(as, after);
    }
    as->break_label = outer_break;
}

static void hcl__encode_if(hcl__assembler *as, hcl__ir node) {
    int otherwise = hcl__new_jump_label(as), end = hcl__new_jump_label(as);
    hcl__encode_branch(as, node->kids[HCL__TEST], false, otherwise);
    hcl__encode_block(as, node->kids[HCL__THEN]);
    if (!hcl__is_empty(node->kids[HCL__ELSE]))
        HCL__ASSEMBLE(as, HCL__VM_JUMP, .amount = end);
    hcl__place_jump_label(as, otherwise);
    hcl__encode_block(as, node->kids[HCL__ELSE]);
    hcl__place_jump_label(as, end);
}

static void hcl__encode_print(hcl__assembler *as, hcl__ir node) {
    hcl__operand *values = HCL__NEW(as->ctx, hcl__operand, node->count);
    for (int i = 0; i < node->count; i++)
        values[i] = hcl__encode_value(as, node->kids[i], hcl__anywhere);
    HCL__ASSEMBLE(as, HCL__VM_PRINT, .about.evidence = hcl__new_evidence(as, node, values, 0));
}

static void hcl__encode_par(hcl__assembler *as, hcl__ir par) {
    hcl__task_plan *plans = HCL__NEW(as->ctx, hcl__task_plan, par->count);
    int fork = as->routine->code.count, end = hcl__new_jump_label(as);
    HCL__ASSEMBLE(as, HCL__VM_FORK, .c = hcl__new_slots(as, 1), .amount = end,
                  .limit = (uint64_t)par->count, .about.tasks = plans);
    for (int i = 0; i < par->count; i++) {
        plans[i].name = par->kids[i]->symbol->name;
        plans[i].start = as->routine->code.count - fork;
        hcl__uses uses = hcl__free_uses(as->ctx, par->kids[i]);
        HCL__EACH(j, uses)
            if (uses.at[j].symbol->kind == HCL__CHANNEL_SYMBOL)
                HCL__APPEND(as->ctx, plans[i].channels,
                            hcl__whereabouts_of(as, uses.at[j].symbol)->operand.slot);
        hcl__encode_block(as, hcl__last(par->kids[i]));
        HCL__ASSEMBLE(as, HCL__VM_END);
    }
    hcl__place_jump_label(as, end);
}

static void hcl__encode_statement(hcl__assembler *as, hcl__ir node) {
    as->ctx->site = node->site;
    switch (node->op) {
    case HCL__LET: hcl__encode_binding(as, node); break;
    case HCL__ALLOC: hcl__encode_alloc(as, node); break;
    case HCL__CLEAR: hcl__encode_fill(as, HCL__VM_CLEAR, node); break;
    case HCL__STORE: hcl__encode_store(as, node); break;
    case HCL__IF: hcl__encode_if(as, node); break;
    case HCL__BREAK: HCL__ASSEMBLE(as, HCL__VM_JUMP, .amount = as->break_label); break;
    case HCL__PRINT: hcl__encode_print(as, node); break;
    case HCL__ASSERT: hcl__encode_assertion(as, node); break;
    case HCL__STAGE: hcl__encode_block(as, hcl__last(node)); break;
    case HCL__PAR: hcl__encode_par(as, node); break;
    case HCL__DATAFLOW: hcl__encode_block(as, hcl__with_handshakes(as->ctx, node, NULL)); break;
    case HCL__FOR:
    case HCL__WHILE:
        if (node->as.loop->overlapped && hcl__last(node)->op == HCL__DATAFLOW)
            hcl__encode_block(as, hcl__with_handshakes(as->ctx, hcl__last(node), node));
        else
            hcl__encode_loop(as, node);
        break;
    case HCL__PUSH: {
        int value = hcl__encode_as(as, node->kids[0], node->symbol->type).slot;
        HCL__ASSEMBLE(as, HCL__VM_PUSH, .to = value,
                      .c = hcl__whereabouts_of(as, node->symbol)->operand.slot);
        break;
    }
    case HCL__RETURN: {
        hcl__type type = as->routine->symbol->type;
        int value = node->count ? hcl__encode_as(as, node->kids[0], type).slot : 0;
        HCL__ASSEMBLE(as, HCL__VM_RETURN, .a = value, .amount = node->count * hcl__slots_for(type));
        break;
    }
    default: hcl__encode_call(as, node, hcl__anywhere);
    }
}

static void hcl__encode_block(hcl__assembler *as, hcl__ir block) {
    const hcl__ir *statements = block->op == HCL__SEQ ? block->kids : &block;
    int count = block->op == HCL__SEQ ? block->count : 1;
    for (int i = 0; i < count; i++)
        hcl__encode_statement(as, statements[i]);
    for (int i = 0; i < count; i++)
        if (statements[i]->op == HCL__ALLOC && statements[i]->symbol->kind == HCL__CHANNEL_SYMBOL)
            HCL__ASSEMBLE(as, HCL__VM_CLOSE,
                          .c = hcl__whereabouts_of(as, statements[i]->symbol)->operand.slot);
}

static void hcl__encode_function(hcl__assembler *as, int index) {
    const hcl__function *function = &as->bytecode->program.functions.at[index];
    as->routine = &as->bytecode->routines[index];
    as->routine->symbol = function->symbol;
    as->places = (hcl__map){0};
    as->labels.count = 0;
    hcl__new_slots(as, HCL__FIRST_PARAM_SLOT);
    HCL__EACH(i, function->params) {
        hcl__sym param = function->params.at[i];
        int slots = param->kind == HCL__VALUE_SYMBOL ? hcl__slots_for(param->type) : 1;
        hcl__operand operand = {hcl__new_slots(as, slots), param->type};
        hcl__settle(as, param, (hcl__whereabouts){.operand = operand, .from_data = true});
    }
    HCL__ASSEMBLE(as, HCL__VM_MOVE); /* a call lands here and steps past it */
    hcl__encode_block(as, function->body);
    HCL__ASSEMBLE(as, HCL__VM_RETURN);
    hcl__resolve_jumps(as);
    hcl__put(as->ctx, &as->routines, function->symbol, as->routine);
}

#endif
