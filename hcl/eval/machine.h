/* hcl/eval/machine.h - the state of one run: frames, channels and processes.
 *
 * A process is a program counter and a frame. It runs until it waits or its time slice ends, and
 * the seed chooses both the slices and who runs next. All of it lives in the arena, and frames and
 * processes are used again, so memory does not grow with the length of a run. */
#ifndef HCL__EVAL_MACHINE_H
#define HCL__EVAL_MACHINE_H

#include "../base/random.h"
#include "bytecode.h"

/* Is shown each PRINT, with how much of the loop budget is spent. */
typedef void hcl__watcher(const hcl__evidence *print, const hcl__slot *frame, int64_t spent);

typedef struct {
    uint64_t seed;
    FILE *messages;      /* where prints go; NULL silences them */
    bool poison;         /* undefined contents are garbage, and not zero */
    int64_t loop_budget; /* for all loops whose length depends on data; 0 sets none */
    hcl__watcher *watcher;
} hcl__eval_options;

typedef struct hcl__task hcl__task;

/* A channel. Its ring counts slots, and grows on demand. */
typedef struct hcl__queue {
    hcl__ir alloc;
    int width; /* of a value, in slots */
    int64_t count, depth;
    hcl__slot *ring;
    uint64_t capacity, head, tail;
    hcl__task *waiting;
    HCL__LIST(hcl__task *) users; /* the live processes that name it, outer ones first */
} hcl__queue;

struct hcl__task {
    const hcl__task_plan *plan;
    const hcl__instruction *next;
    hcl__slot *frame;
    hcl__task *parent, *children;
    int live_children;
    bool ended;
    hcl__queue *awaited;
    hcl__task *also_waiting;
    uint64_t visit; /* the latest search for a deadlock that passed here */
};

typedef struct {
    hcl__ctx *ctx;
    const hcl__bytecode *bytecode;
    hcl__eval_options options;
    uint64_t schedule_seed, poison_seed;
    int64_t spent;            /* of the loop budget */
    hcl__slot **spare_frames; /* for each routine, linked through HCL__CALLER_SLOT */
    hcl__task root;
    HCL__LIST(hcl__task *) ready;
} hcl__vm;

/* A depth of 0 sets no bound. */
static hcl__queue *hcl__new_queue(hcl__ctx *ctx, hcl__ir alloc) {
    hcl__queue *queue = HCL__NEW(ctx, hcl__queue, 1);
    queue->alloc = alloc;
    queue->width = hcl__slots_for(alloc->symbol->type);
    queue->depth = alloc->as.memory->depth ? alloc->as.memory->depth : INT64_MAX;
    return queue;
}

static void hcl__widen_ring(hcl__ctx *ctx, hcl__queue *queue) {
    uint64_t capacity = queue->capacity ? 2 * queue->capacity : 8;
    hcl__slot *ring = HCL__NEW(ctx, hcl__slot, capacity);
    for (uint64_t i = queue->head; i < queue->tail; i++)
        ring[i & (capacity - 1)] = queue->ring[i & (queue->capacity - 1)];
    queue->ring = ring;
    queue->capacity = capacity;
}

static hcl__slot *hcl__take_frame(hcl__vm *vm, int index) {
    hcl__slot *frame = vm->spare_frames[index];
    if (frame) {
        vm->spare_frames[index] = frame[HCL__CALLER_SLOT].slots;
        return frame;
    }
    hcl__ctx *ctx = vm->ctx;
    const hcl__routine *routine = &vm->bytecode->routines[index];
    frame = hcl__copy(ctx, routine->image.at, (size_t)routine->image.count * sizeof *frame);
    HCL__EACH(i, routine->possessions) {
        hcl__possession owned = routine->possessions.at[i];
        hcl__sym symbol = owned.alloc->symbol;
        ctx->site = symbol->site;
        if (symbol->kind == HCL__CHANNEL_SYMBOL)
            frame[owned.slot].queue = hcl__new_queue(ctx, owned.alloc);
        else if (owned.home)
            frame[owned.slot].slots = frame + owned.home;
        else
            frame[owned.slot].slots = HCL__NEW(ctx, hcl__slot, hcl__tensor_slots(symbol));
    }
    return frame;
}

static void hcl__poison_slots(hcl__vm *vm, hcl__slot *slots, uint64_t count, hcl__type type) {
    for (uint64_t i = 0; i < count; i++)
        slots[i].bits = hcl__random(&vm->poison_seed);
    for (uint64_t i = 0, width = (uint64_t)hcl__slots_for(type); i < count; i += width)
        hcl__wrap_slots(slots + i, type);
}

/* ---- Scheduling ---- */

static void hcl__make_ready(hcl__vm *vm, hcl__task *task) {
    if (vm->ready.count < vm->ready.capacity)
        vm->ready.at[vm->ready.count++] = task;
    else
        HCL__APPEND(vm->ctx, vm->ready, task);
}

static void hcl__wake_waiting(hcl__vm *vm, hcl__queue *queue) {
    for (hcl__task *task = queue->waiting; task; task = task->also_waiting) {
        task->awaited = NULL;
        hcl__make_ready(vm, task);
    }
    queue->waiting = NULL;
}

/* The root process is ready to run the top function, once its parameters are filled. */
static hcl__vm *hcl__new_vm(hcl__ctx *ctx, const hcl__bytecode *bytecode,
                            hcl__eval_options options) {
    int top = bytecode->program.functions.count - 1;
    hcl__vm *vm = HCL__NEW(ctx, hcl__vm, 1);
    hcl__task_plan *plan = HCL__NEW(ctx, hcl__task_plan, 1);
    plan->name = bytecode->routines[top].symbol->name;
    *vm = (hcl__vm){.ctx = ctx,
                    .bytecode = bytecode,
                    .options = options,
                    .schedule_seed = options.seed,
                    .poison_seed = ~options.seed,
                    .spare_frames = HCL__NEW(ctx, hcl__slot *, top + 1),
                    .root = {.plan = plan, .next = bytecode->routines[top].code.at}};
    vm->root.frame = hcl__take_frame(vm, top);
    hcl__make_ready(vm, &vm->root);
    return vm;
}

static void hcl__fork_tasks(hcl__vm *vm, hcl__task *parent, const hcl__instruction *fork) {
    hcl__slot *frame = parent->frame;
    if (!frame[fork->c].tasks)
        frame[fork->c].tasks = HCL__NEW(vm->ctx, hcl__task, fork->limit);
    parent->children = frame[fork->c].tasks;
    parent->live_children = (int)fork->limit;
    for (int i = 0; i < parent->live_children; i++) {
        const hcl__task_plan *plan = &fork->about.tasks[i];
        hcl__task *task = &parent->children[i];
        *task = (hcl__task){.plan = plan, .next = fork + plan->start, frame, parent};
        HCL__EACH(j, plan->channels)
            HCL__APPEND(vm->ctx, frame[plan->channels.at[j]].queue->users, task);
        hcl__make_ready(vm, task);
    }
    if (!parent->live_children)
        hcl__make_ready(vm, parent);
}

static void hcl__end_task(hcl__vm *vm, hcl__task *task) {
    task->ended = true;
    HCL__EACH(i, task->plan->channels) {
        hcl__queue *queue = task->frame[task->plan->channels.at[i]].queue;
        int kept = 0;
        HCL__EACH(j, queue->users)
            if (queue->users.at[j] != task)
                queue->users.at[kept++] = queue->users.at[j];
        queue->users.count = kept;
    }
    if (task->parent && !--task->parent->live_children)
        hcl__make_ready(vm, task->parent);
}

#endif
