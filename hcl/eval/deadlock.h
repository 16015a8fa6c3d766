/* hcl/eval/deadlock.h - says why a run stopped, and what would cure it.
 *
 * Each waiting process waits for the one at the other end of its channel, so a deadlock is a cycle.
 * The smallest full FIFO on the cycle is made one deeper and the run goes on, until it ends; the
 * depths that it ends with are the cure. */
#ifndef HCL__EVAL_DEADLOCK_H
#define HCL__EVAL_DEADLOCK_H

#include "execute.h"
#include "handshake.h"

typedef enum { HCL__WAITS_TO_READ, HCL__WAITS_TO_WRITE, HCL__WAITS_FOR_TENSOR } hcl__wait_kind;

/* Adds one link to the description of a cycle. */
static void hcl__describe_wait(hcl__ctx *ctx, hcl__text *cycle, const char *process,
                               hcl__wait_kind kind, const char *channel, int64_t depth) {
    if (cycle->length > 2000) /* leaves room in the message for the cure */
        return;
    hcl__write(ctx, cycle, "%s'%s' waits ", cycle->length ? "; " : "", process);
    if (kind == HCL__WAITS_TO_WRITE)
        hcl__write(ctx, cycle, "to write the full FIFO '%s' (depth %" PRId64 ")", channel, depth);
    else if (kind == HCL__WAITS_TO_READ)
        hcl__write(ctx, cycle, "to read the empty FIFO '%s'", channel);
    else
        hcl__write(ctx, cycle, "for its turn at '%s'", channel);
}

static hcl__wait_kind hcl__wait_of(const hcl__task *task) {
    if (task->awaited->alloc->as.memory == &hcl__token_memory)
        return HCL__WAITS_FOR_TENSOR;
    return task->awaited->count ? HCL__WAITS_TO_WRITE : HCL__WAITS_TO_READ;
}

/* The process itself, or if it waits for its children, one of those that waits on a channel. */
static hcl__task *hcl__waiting_within(hcl__task *task) {
    while (!task->awaited)
        for (task = task->children; task->ended;)
            task++;
    return task;
}

static bool hcl__runs_within(const hcl__task *task, const hcl__task *outer) {
    while (task && task != outer)
        task = task->parent;
    return task != NULL;
}

/* Whom a waiting process waits for; itself, if no other has the channel. */
static hcl__task *hcl__awaited_task(hcl__task *task) {
    for (int i = task->awaited->users.count - 1; i >= 0; i--)
        if (!hcl__runs_within(task, task->awaited->users.at[i]))
            return hcl__waiting_within(task->awaited->users.at[i]);
    return task;
}

/* A process on a cycle. `search` differs from call to call. */
static hcl__task *hcl__find_wait_cycle(hcl__vm *vm, uint64_t search) {
    hcl__task *task = hcl__waiting_within(&vm->root);
    for (; task->visit != search; task = hcl__awaited_task(task))
        task->visit = search;
    return task;
}

static const char *hcl__wait_cycle_text(hcl__ctx *ctx, hcl__task *first) {
    hcl__text cycle = {0};
    hcl__task *task = first;
    do {
        hcl__describe_wait(ctx, &cycle, task->plan->name, hcl__wait_of(task),
                           task->awaited->alloc->symbol->name, task->awaited->depth);
        task = hcl__awaited_task(task);
    } while (task != first);
    return hcl__chars(&cycle);
}

static hcl__queue *hcl__smallest_full_queue(hcl__task *first) {
    hcl__queue *smallest = NULL;
    hcl__task *task = first;
    do {
        if (hcl__wait_of(task) == HCL__WAITS_TO_WRITE &&
            (!smallest || task->awaited->depth < smallest->depth))
            smallest = task->awaited;
        task = hcl__awaited_task(task);
    } while (task != first);
    return smallest;
}

static _Noreturn void hcl__fail_deadlocked(hcl__vm *vm) {
    hcl__ctx *ctx = vm->ctx;
    const char *cycle = hcl__wait_cycle_text(ctx, hcl__find_wait_cycle(vm, 1));
    HCL__LIST(hcl__queue *) grown = {0};
    vm->options.messages = NULL;
    for (uint64_t search = 2; !vm->root.ended; search++) {
        hcl__task *task = hcl__find_wait_cycle(vm, search);
        hcl__queue *queue = hcl__smallest_full_queue(task);
        if (!queue) {
            ctx->site = task->awaited->alloc->site;
            hcl__internal_error(ctx, hcl__format(ctx, "a deadlock that no depth cures: %s",
                                                 hcl__wait_cycle_text(ctx, task)));
        }
        if (queue->depth++ == queue->alloc->as.memory->depth)
            HCL__APPEND(ctx, grown, queue);
        hcl__wake_waiting(vm, queue);
        hcl__run_while_ready(vm);
    }
    hcl__text cure = {0};
    hcl__site site = ctx->site;
    HCL__EACH(i, grown) {
        hcl__ir alloc = grown.at[i]->alloc;
        hcl__write(ctx, &cure, "%s'%s' a depth of at least %" PRId64, i ? ", and " : "",
                   alloc->symbol->name, grown.at[i]->depth);
        if (i == 0)
            site = alloc->as.memory->site.file ? alloc->as.memory->site : alloc->site;
    }
    hcl__fail(ctx, site, "deadlock: %s" HCL__HELP "give %s", cycle, hcl__chars(&cure));
}

#endif
