/* hcl/eval/execute.h - runs bytecode.
 *
 * Integer arithmetic wraps and nothing traps, because poison may break any range. Each float
 * operation is an instruction of its own, so the C compiler has none to contract. */
#ifndef HCL__EVAL_EXECUTE_H
#define HCL__EVAL_EXECUTE_H

#include "machine.h"
#include "messages.h"

/* The ranges said that this access lies within its tensor, and it does not. That is harmless if the
 * subscript is poison, since the result is then as undefined as the subscript was. */
static void hcl__excuse_access(hcl__vm *vm, const hcl__instruction *access) {
    if (vm->options.poison && access->from_data)
        return;
    hcl__ctx *ctx = vm->ctx;
    ctx->site = access->about.node->site;
    hcl__internal_error(ctx, hcl__format(ctx, "a subscript of %.200s has left its range",
                                         hcl__expr_text(ctx, access->about.node)));
}

static void hcl__check_wide_subscript(hcl__ctx *ctx, const hcl__slot *frame,
                                      const hcl__instruction *check) {
    const hcl__evidence *evidence = check->about.evidence;
    int slots = hcl__slots_for(evidence->operands[evidence->dimension].type);
    if (hcl__words_length(&frame[check->a].bits, slots) > 63 ||
        frame[check->a].bits >= check->limit)
        hcl__fail_subscript(ctx, frame, check);
}

static void hcl__check_drained(hcl__ctx *ctx, const hcl__queue *queue) {
    if (!queue->count)
        return;
    ctx->site = queue->alloc->site;
    hcl__internal_error(ctx, hcl__format(ctx, "the FIFO '%s' ends with %" PRId64 " unread",
                                         queue->alloc->symbol->name, queue->count));
}

static hcl__slot *hcl__enter_call(hcl__vm *vm, hcl__slot *caller, const hcl__instruction *call) {
    const hcl__call_plan *plan = call->about.call;
    hcl__slot *frame = hcl__take_frame(vm, plan->routine);
    frame[HCL__CALLER_SLOT].slots = caller;
    frame[HCL__CALL_SLOT].call = call;
    HCL__EACH(i, plan->slots)
        frame[HCL__FIRST_PARAM_SLOT + i] = caller[plan->slots.at[i]];
    return frame;
}

static hcl__slot *hcl__leave_call(hcl__vm *vm, hcl__slot *frame, const hcl__instruction *leave) {
    hcl__slot *caller = frame[HCL__CALLER_SLOT].slots;
    const hcl__instruction *call = frame[HCL__CALL_SLOT].call;
    for (int i = 0; i < leave->amount; i++)
        caller[call->to + i] = frame[leave->a + i];
    frame[HCL__CALLER_SLOT].slots = vm->spare_frames[call->about.call->routine];
    vm->spare_frames[call->about.call->routine] = frame;
    return caller;
}

/* Pushes or pops the value; or makes the process wait, and returns false. */
static bool hcl__use_queue(hcl__vm *vm, hcl__task *task, register hcl__queue *queue,
                           hcl__slot *value, bool pushes) {
    if (queue->count == (pushes ? queue->depth : 0)) {
        task->awaited = queue;
        task->also_waiting = queue->waiting;
        queue->waiting = task;
        return false;
    }
    for (register int i = 0; i < queue->width; i++) {
        if (pushes && queue->tail - queue->head == queue->capacity)
            hcl__widen_ring(vm->ctx, queue);
        if (pushes)
            queue->ring[queue->tail++ & (queue->capacity - 1)] = value[i];
        else
            value[i] = queue->ring[queue->head++ & (queue->capacity - 1)];
    }
    queue->count += pushes ? 1 : -1;
    if (queue->waiting)
        hcl__wake_waiting(vm, queue);
    return true;
}

/* The instructions that are rare, and go on to the next one. */
static void hcl__execute_seldom(hcl__vm *vm, hcl__slot *frame, const hcl__instruction *step) {
    hcl__ctx *ctx = vm->ctx;
    switch (step->code) {
    case HCL__VM_CHECK_WIDE: hcl__check_wide_subscript(ctx, frame, step); break;
    case HCL__VM_CLEAR: memset(frame[step->c].slots, 0, step->limit * sizeof *frame); break;
    case HCL__VM_CLOSE: hcl__check_drained(ctx, frame[step->c].queue); break;
    case HCL__VM_PRINT:
        if (vm->options.watcher)
            vm->options.watcher(step->about.evidence, frame, vm->spent);
        if (vm->options.messages)
            hcl__say_print(ctx, vm->options.messages, frame, step->about.evidence);
        break;
    default: hcl__fail_at_run_time(ctx, step->about.node);
    }
}

#define HCL__VM_TO frame[step->to]
#define HCL__VM_A frame[step->a]
#define HCL__VM_B frame[step->b]
#define HCL__VM_C frame[step->c]
#define HCL__VM_ELEMENT (HCL__VM_A.bits * step->scale + HCL__VM_B.bits + (uint64_t)step->amount)
#define HCL__VM_BINARY(name, result, member, sign)                  \
    case HCL__VM_##name:                                            \
        HCL__VM_TO.result = HCL__VM_A.member sign HCL__VM_B.member; \
        continue
#define HCL__VM_JUMP_IF(name, sign)                   \
    case HCL__VM_JUMP_##name:                         \
        if (HCL__VM_A.integer sign HCL__VM_B.integer) \
            step += step->amount - 1;                 \
        continue

/* Runs the process until it waits, ends, or has gone round loops `slice` times. Most generators are
 * built without optimisation, which is why this is one function, with `register` variables. */
static void hcl__execute(hcl__vm *vm, hcl__task *task, int64_t slice) {
    register hcl__slot *frame = task->frame;
    register uint64_t offset = 0;
    for (register const hcl__instruction *step = task->next;; step++) {
        switch (step->code) {
            HCL__VM_BINARY(ADD, bits, bits, +);
            HCL__VM_BINARY(SUB, bits, bits, -);
            HCL__VM_BINARY(MUL, bits, bits, *);
            HCL__VM_BINARY(AND, bits, bits, &);
            HCL__VM_BINARY(OR, bits, bits, |);
            HCL__VM_BINARY(XOR, bits, bits, ^);
            HCL__VM_BINARY(EQ, bits, integer, ==);
            HCL__VM_BINARY(NE, bits, integer, !=);
            HCL__VM_BINARY(LT, bits, integer, <);
            HCL__VM_BINARY(LE, bits, integer, <=);
            HCL__VM_BINARY(ADD_SINGLE, single, single, +);
            HCL__VM_BINARY(SUB_SINGLE, single, single, -);
            HCL__VM_BINARY(MUL_SINGLE, single, single, *);
            HCL__VM_BINARY(ADD_REAL, real, real, +);
            HCL__VM_BINARY(SUB_REAL, real, real, -);
            HCL__VM_BINARY(MUL_REAL, real, real, *);
            HCL__VM_JUMP_IF(EQ, ==);
            HCL__VM_JUMP_IF(NE, !=);
            HCL__VM_JUMP_IF(LT, <);
            HCL__VM_JUMP_IF(LE, <=);
        case HCL__VM_JUMP: step += step->amount - 1; continue;
        case HCL__VM_MOVE: HCL__VM_TO = HCL__VM_A; continue;
        case HCL__VM_MUL_ADD:
            HCL__VM_TO.bits = HCL__VM_A.bits * HCL__VM_B.bits + HCL__VM_C.bits;
            continue;
        case HCL__VM_DIV:
            if (HCL__VM_B.integer == 0 || HCL__VM_B.integer == -1)
                HCL__VM_TO.bits = HCL__VM_A.bits * HCL__VM_B.bits;
            else
                HCL__VM_TO.integer = HCL__VM_A.integer / HCL__VM_B.integer;
            continue;
        case HCL__VM_MOD:
            if (HCL__VM_B.integer == 0 || HCL__VM_B.integer == -1)
                HCL__VM_TO.integer = 0;
            else
                HCL__VM_TO.integer = HCL__VM_A.integer % HCL__VM_B.integer;
            continue;
        case HCL__VM_MIN:
            HCL__VM_TO = HCL__VM_B.integer < HCL__VM_A.integer ? HCL__VM_B : HCL__VM_A;
            continue;
        case HCL__VM_MAX:
            HCL__VM_TO = HCL__VM_A.integer < HCL__VM_B.integer ? HCL__VM_B : HCL__VM_A;
            continue;
        case HCL__VM_NEG: HCL__VM_TO.bits = 0 - HCL__VM_A.bits; continue;
        case HCL__VM_ABS:
            HCL__VM_TO.bits = HCL__VM_A.integer < 0 ? 0 - HCL__VM_A.bits : HCL__VM_A.bits;
            continue;
        case HCL__VM_SHL:
            HCL__VM_TO.bits = HCL__VM_B.bits < 64 ? HCL__VM_A.bits << HCL__VM_B.bits : 0;
            continue;
        case HCL__VM_SHR:
            offset = HCL__VM_B.bits < 63 ? HCL__VM_B.bits : 63;
            HCL__VM_TO.bits =
                HCL__VM_A.integer < 0 ? ~(~HCL__VM_A.bits >> offset) : HCL__VM_A.bits >> offset;
            continue;
        case HCL__VM_WRAP:
            offset = (uint64_t)step->amount;
            HCL__VM_TO.bits = ((HCL__VM_A.bits & step->limit) ^ offset) - offset;
            continue;
        case HCL__VM_CALCULATE:
            hcl__calculate(step->about.calculation, &HCL__VM_TO, &HCL__VM_A, &HCL__VM_B);
            continue;
        case HCL__VM_CHECK:
            if (HCL__VM_A.bits >= step->limit)
                hcl__fail_subscript(vm->ctx, frame, step);
            continue;
        case HCL__VM_LOAD:
            offset = HCL__VM_ELEMENT;
            if (offset < step->limit)
                HCL__VM_TO = HCL__VM_C.slots[offset];
            else
                hcl__excuse_access(vm, step);
            continue;
        case HCL__VM_STORE:
            offset = HCL__VM_ELEMENT;
            if (offset < step->limit)
                HCL__VM_C.slots[offset] = HCL__VM_TO;
            else
                hcl__excuse_access(vm, step);
            continue;
        case HCL__VM_REFER:
            offset = HCL__VM_ELEMENT;
            if (offset >= step->limit) {
                hcl__excuse_access(vm, step);
                offset = 0;
            }
            HCL__VM_TO.slots = HCL__VM_C.slots + offset;
            continue;
        case HCL__VM_POISON:
            if (vm->options.poison)
                hcl__poison_slots(vm, HCL__VM_C.slots, step->limit, step->about.node->symbol->type);
            continue;
        case HCL__VM_SPEND:
            if (vm->spent++ == vm->options.loop_budget && vm->options.loop_budget)
                hcl__fail_over_budget(vm->ctx, step->about.node, vm->options.loop_budget);
            continue;
        case HCL__VM_COUNT:
            if (++HCL__VM_A.integer >= HCL__VM_B.integer)
                continue;
            /* fall through */
        case HCL__VM_REPEAT:
            step += step->amount - 1;
            if (--slice)
                continue;
            step++;
            hcl__make_ready(vm, task);
            break;
        case HCL__VM_CALL:
            frame = task->frame = hcl__enter_call(vm, frame, step);
            step = vm->bytecode->routines[step->about.call->routine].code.at;
            continue;
        case HCL__VM_RETURN:
            if (frame[HCL__CALL_SLOT].call) {
                task->frame = hcl__leave_call(vm, frame, step);
                step = frame[HCL__CALL_SLOT].call;
                frame = task->frame;
                continue;
            }
            /* fall through */
        case HCL__VM_END: hcl__end_task(vm, task); break;
        case HCL__VM_PUSH:
        case HCL__VM_POP:
            if (hcl__use_queue(vm, task, HCL__VM_C.queue, &HCL__VM_TO, step->code == HCL__VM_PUSH))
                continue;
            break;
        case HCL__VM_FORK:
            hcl__fork_tasks(vm, task, step);
            step += step->amount;
            break;
        default: hcl__execute_seldom(vm, frame, step); continue;
        }
        task->next = step;
        return;
    }
}

/* Runs until every process has ended or waits. Most slices are short, to interleave finely, and
 * some are long, to let one process get far ahead. */
static void hcl__run_while_ready(hcl__vm *vm) {
    while (vm->ready.count) {
        uint64_t dice = hcl__random(&vm->schedule_seed);
        int chosen = (int)((dice >> 32) * (uint64_t)vm->ready.count >> 32);
        hcl__task *task = vm->ready.at[chosen];
        vm->ready.at[chosen] = vm->ready.at[--vm->ready.count];
        int length = (int)(dice & 3 ? dice >> 2 & 3 : dice >> 2 & 31);
        hcl__execute(vm, task, 1 + (int64_t)(dice >> 7 & (((uint64_t)1 << length) - 1)));
    }
}

#endif
