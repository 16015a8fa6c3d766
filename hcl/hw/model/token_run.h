/* hcl/hw/model/token_run.h - runs a region on tokens and clocks alone, by the rules of handover.h.
 * That times it, and finds the depths of its FIFOs.
 *
 * The peak occupancy of unbounded FIFOs would be a whole frame wherever a writer is faster than its
 * reader. So they start small, and one grows for two reasons only:
 *
 *  - Of the full ones on the cycle of a deadlock, it has the least traffic. Actors take one
 *    iteration at a time, as a pipeline may when it is starved, so no stall can bring one back.
 *  - Its writer lost time waiting for room, and that delay came round by another path and starved
 *    the very process that was holding the room up. For this, every time carries the latest wait
 *    for room that it depends on. A slow reader never starves, so it deepens nothing. */
#ifndef HCL__HW_MODEL_TOKEN_RUN_H
#define HCL__HW_MODEL_TOKEN_RUN_H

#include "../../eval/deadlock.h"
#include "../handover.h"
#include "token_skip.h"

/* ---- Clocks ---- */

/* The cycle in which the iteration gets to that stage, with `after` the end of any stall there. */
static int64_t hcl__arrival(const hcl__token_actor *actor, int64_t stage, bool after) {
    int64_t cycle = actor->now.cycle + stage;
    for (int i = 0; i < actor->stalls.count && actor->stalls.at[i].lo < cycle + after; i++)
        cycle += actor->stalls.at[i].hi - actor->stalls.at[i].lo;
    return cycle;
}

static void hcl__pass_cycles(hcl__token_run *run, hcl__token_actor *actor, int64_t cycles) {
    cycles = hcl__max64(hcl__min64(cycles, HCL__END_OF_TIME - actor->now.cycle), 0);
    actor->now.cycle = hcl__arrival(actor, cycles, false);
    actor->busy += cycles;
    run->busiest = actor->busy > run->busiest ? actor->busy : run->busiest;
    int past = 0;
    while (past < actor->stalls.count && actor->stalls.at[past].lo < actor->now.cycle)
        past++;
    actor->stalls.count -= past;
    if (past)
        memmove(actor->stalls.at, actor->stalls.at + past,
                (size_t)actor->stalls.count * sizeof(hcl__ends));
}

/* Returns the cycle in which the actor moves again. */
static int64_t hcl__add_stall(hcl__ctx *ctx, hcl__token_actor *actor, hcl__ends stall) {
    int kept = 0;
    HCL__EACH(i, actor->stalls) {
        hcl__ends other = actor->stalls.at[i];
        if (other.hi < stall.lo || other.lo > stall.hi)
            actor->stalls.at[kept++] = other;
        else
            stall = (hcl__ends){hcl__min64(stall.lo, other.lo), hcl__max64(stall.hi, other.hi)};
    }
    actor->stalls.count = kept;
    HCL__APPEND(ctx, actor->stalls, stall);
    for (; kept && actor->stalls.at[kept - 1].lo > stall.lo; kept--)
        actor->stalls.at[kept] = actor->stalls.at[kept - 1];
    actor->stalls.at[kept] = stall;
    return stall.hi;
}

/* ---- Tokens ---- */

static void hcl__wake_actor(hcl__token_run *run, const hcl__token_queue *queue, bool writer) {
    hcl__token_actor *actor = queue->ends[writer];
    if (actor->awaited && actor->awaited->link == queue->link) {
        actor->awaited = NULL;
        HCL__APPEND(run->ctx, run->ready, actor);
    }
}

static hcl__token_time *hcl__ring_at(const hcl__token_queue *queue, int64_t token) {
    return &queue->ring[token & (queue->capacity - 1)];
}

static void hcl__widen_token_ring(hcl__ctx *ctx, hcl__token_queue *queue) {
    int64_t capacity = queue->capacity ? 2 * queue->capacity : 4;
    hcl__token_time *ring = HCL__NEW(ctx, hcl__token_time, capacity);
    for (int64_t i = queue->reused; i < queue->pushed; i++)
        ring[i & (capacity - 1)] = *hcl__ring_at(queue, i);
    queue->ring = ring;
    queue->capacity = capacity;
}

/* Whether the FIFO was full because of the actor, directly or through other full ones. */
static bool hcl__is_held_up_by(const hcl__token_run *run, const hcl__token_queue *queue,
                               const hcl__token_actor *actor) {
    for (int steps = 0; queue && steps < run->queues.count; queue = queue->behind, steps++)
        if (queue->ends[0] == actor)
            return true;
    return false;
}

/* Adds the tokens that would have passed in the time lost, at the pace of the busiest process. */
static void hcl__deepen_for_speed(hcl__token_run *run, const hcl__token_actor *starved,
                                  hcl__token_time late, int64_t wanted) {
    hcl__token_queue *queue = late.blamed;
    hcl__link *link = queue->link;
    if (late.depth != link->depth || !queue->may_grow || link->kind != HCL__FIFO_LINK ||
        link->depth >= link->most || !hcl__is_held_up_by(run, queue, starved))
        return;
    int64_t lost = hcl__min64(late.delay, late.cycle - wanted);
    int64_t pace = hcl__max64(1, run->busiest / hcl__tokens_passed(queue));
    link->depth = hcl__min64(link->depth + hcl__ceil_div(lost, pace), link->most);
    hcl__wake_actor(run, queue, true);
}

/* When a transfer that is wanted in that cycle can be made, and what a wait is to be blamed on. */
static hcl__token_time hcl__time_of_transfer(hcl__token_run *run, const hcl__transfer *transfer,
                                             int64_t wanted) {
    hcl__token_queue *queue = transfer->link->queue;
    if (!transfer->pushes) {
        hcl__token_time arrival = *hcl__ring_at(queue, queue->popped);
        if (arrival.cycle > wanted && arrival.blamed && run->seeks_speed)
            hcl__deepen_for_speed(run, queue->ends[0], arrival, wanted);
        return arrival;
    }
    if (queue->pushed - queue->reused < transfer->link->depth)
        return (hcl__token_time){0};
    const hcl__token_time *room = hcl__ring_at(queue, queue->reused++);
    queue->sum -= (uint64_t)room->cycle;
    if (room->cycle > wanted)
        queue->behind =
            room->blamed && room->blamed->ends[1] == queue->ends[0] ? room->blamed : NULL;
    return (hcl__token_time){room->cycle, queue, transfer->link->depth, room->cycle - wanted};
}

static void hcl__move_token(hcl__token_run *run, const hcl__transfer *transfer,
                            hcl__token_time time) {
    hcl__link *link = transfer->link;
    hcl__token_queue *queue = link->queue;
    if (transfer->pushes && queue->pushed - queue->reused == queue->capacity)
        hcl__widen_token_ring(run->ctx, queue);
    hcl__token_time *slot =
        hcl__ring_at(queue, transfer->pushes ? queue->pushed++ : queue->popped++);
    time.cycle += !transfer->pushes              ? HCL__ROOM_CYCLES
                  : link->kind == HCL__TURN_LINK ? HCL__JOIN_CYCLES
                                                 : hcl__fifo_cycles(link->depth);
    queue->sum += (uint64_t)time.cycle - (transfer->pushes ? 0 : (uint64_t)slot->cycle);
    *slot = time;
    hcl__wake_actor(run, queue, !transfer->pushes);
}

/* Returns false, having done nothing, if the actor must wait. */
static bool hcl__make_transfers(hcl__token_run *run, hcl__token_actor *actor, hcl__sketch *act) {
    int count = 0;
    HCL__EACH(i, act->transfers) {
        hcl__transfer *transfer = &act->transfers.at[i];
        const hcl__token_queue *queue = transfer->link->queue;
        transfer->is_due = queue && hcl__value_now(transfer->guard);
        if (transfer->is_due &&
            queue->pushed - queue->popped == (transfer->pushes ? transfer->link->depth : 0)) {
            actor->awaited = transfer;
            return false;
        }
        count += transfer->is_due;
    }
    if (!count)
        return true;
    int64_t wanted = hcl__arrival(actor, act->offset, true);
    hcl__token_time time = actor->now;
    time.cycle = wanted;
    HCL__EACH(i, act->transfers)
        if (act->transfers.at[i].is_due) {
            hcl__token_time can = hcl__time_of_transfer(run, &act->transfers.at[i], wanted);
            time = can.cycle > time.cycle ? can : time;
        }
    if (time.cycle > wanted)
        time.cycle = hcl__add_stall(run->ctx, actor, (hcl__ends){wanted, time.cycle});
    actor->now = (hcl__token_time){actor->now.cycle, time.blamed, time.depth, time.delay};
    HCL__EACH(i, act->transfers)
        if (act->transfers.at[i].is_due)
            hcl__move_token(run, &act->transfers.at[i], time);
    return true;
}

/* ---- Actors ---- */

static void hcl__claim_ends(hcl__token_actor *actor, const hcl__sketch *sketch) {
    HCL__EACH(i, sketch->transfers) {
        hcl__transfer end = sketch->transfers.at[i];
        if (end.link->queue)
            end.link->queue->ends[end.pushes] = actor;
    }
}

static void hcl__start_actors(hcl__token_run *run, hcl__token_actor *parent, hcl__sketch *region) {
    HCL__EACH(i, region->kids) {
        hcl__token_actor *actor = region->kids.at[i]->actor;
        if (!actor)
            continue;
        actor->at = actor->process;
        actor->parent = parent;
        actor->now = parent->now;
        actor->busy = parent->busy;
        parent->children++;
        hcl__claim_ends(actor, actor->process);
        HCL__APPEND(run->ctx, run->ready, actor);
    }
}

/* Moves on from the sketch that the actor has done. Returns whether it can go on at once. */
static bool hcl__leave_sketch(hcl__token_run *run, hcl__token_actor *actor) {
    for (hcl__sketch *done = actor->at; done != actor->process; done = done->parent) {
        hcl__sketch *around = done->parent;
        actor->at = around->kind == HCL__SERIES_SKETCH ? done->next : done;
        if (around->kind == HCL__SERIES_SKETCH && done->next)
            return true;
        if (around->kind != HCL__LOOP_SKETCH)
            continue;
        hcl__token_loop *loop = around->loop;
        if (++around->counter->value == loop->trips)
            continue;
        if (run->acts < loop->next_look || loop->trips - around->counter->value < 4)
            return true;
        if (loop->is_innermost)
            hcl__skip_periods(run, loop);
        else /* the others catch up first, so that the state depends on this turn alone */
            HCL__APPEND(run->ctx, run->paused, actor);
        return loop->is_innermost;
    }
    hcl__token_actor *parent = actor->parent;
    actor->at = NULL;
    if (--parent->children)
        return false;
    HCL__EACH(i, parent->at->kids) {
        const hcl__token_actor *child = parent->at->kids.at[i]->actor;
        parent->now = child && child->now.cycle >= parent->now.cycle ? child->now : parent->now;
        parent->busy = hcl__max64(parent->busy, child ? child->busy : 0);
    }
    hcl__claim_ends(parent, parent->at);
    if (parent->parent && hcl__leave_sketch(run, parent))
        HCL__APPEND(run->ctx, run->ready, parent);
    return false;
}

/* Returns whether the actor can go on at once. */
static bool hcl__take_step(hcl__token_run *run, hcl__token_actor *actor) {
    hcl__sketch *at = actor->at;
    while (at->is_traced && at->kind != HCL__ACT_SKETCH) {
        int64_t value = at->value ? hcl__value_now(at->value) : 1;
        if (at->kind == HCL__REGION_SKETCH) {
            hcl__start_actors(run, actor, at);
            return false;
        }
        if (at->kind == HCL__LOOP_SKETCH) {
            at->loop->trips = value;
            at->loop->entries++;
            at->counter->value = 0;
            if (!value)
                return hcl__leave_sketch(run, actor);
        }
        actor->at = at = at->kids.at[!value];
    }
    if (at->is_traced && !hcl__make_transfers(run, actor, at))
        return false;
    run->acts++;
    if (at->kind != HCL__ACT_SKETCH)
        hcl__pass_cycles(run, actor, hcl__whole_count(hcl__count_sketch(run->counting, at, 0)));
    else if (at->cycles)
        hcl__pass_cycles(run, actor, at->cycles);
    return hcl__leave_sketch(run, actor);
}

/* ---- Deadlocks ---- */

/* The actor itself, or one that waits for a FIFO among those that it waits for. */
static hcl__token_actor *hcl__waiting_actor(hcl__token_actor *actor) {
    while (actor->children) {
        const hcl__sketch *kid = actor->at->kids.at[0];
        while (!kid->actor || !kid->actor->at)
            kid = kid->next;
        actor = kid->actor;
    }
    return actor;
}

static hcl__token_actor *hcl__awaited_actor(hcl__ctx *ctx, const hcl__token_actor *actor) {
    const hcl__link *link = actor->awaited->link;
    hcl__token_actor *other = link->queue->ends[!actor->awaited->pushes];
    while (other && !other->at) /* those around it may start it again */
        other = other->parent->parent ? other->parent : NULL;
    if (!other) {
        ctx->site = link->symbol->site;
        hcl__internal_error(ctx, hcl__format(ctx, "the FIFO '%s' is not read as often as written",
                                             link->symbol->name));
    }
    return hcl__waiting_actor(other);
}

static const char *hcl__actor_cycle_text(hcl__ctx *ctx, const hcl__token_actor *first) {
    hcl__text cycle = {0};
    const hcl__token_actor *actor = first;
    do {
        const hcl__link *link = actor->awaited->link;
        hcl__wait_kind kind = actor->awaited->pushes ? HCL__WAITS_TO_WRITE : HCL__WAITS_TO_READ;
        hcl__describe_wait(ctx, &cycle, actor->process->stage->name,
                           link->kind == HCL__TURN_LINK ? HCL__WAITS_FOR_TENSOR : kind,
                           link->symbol->name, link->depth);
        actor = hcl__awaited_actor(ctx, actor);
    } while (actor != first);
    return hcl__chars(&cycle);
}

/* A FIFO that fewer bits pass through makes the same room for less. Stated ones come last. */
static bool hcl__grows_sooner(const hcl__link *a, const hcl__link *b) {
    if (a->kind != b->kind)
        return a->kind == HCL__FIFO_LINK;
    return (double)hcl__tokens_passed(a->queue) * a->symbol->type.bits <
           (double)hcl__tokens_passed(b->queue) * b->symbol->type.bits;
}

static void hcl__deepen_for_progress(hcl__token_run *run, hcl__token_actor *actor) {
    hcl__ctx *ctx = run->ctx;
    for (run->searches++; actor->visit != run->searches; actor = hcl__awaited_actor(ctx, actor))
        actor->visit = run->searches;
    hcl__link *chosen = NULL;
    const hcl__token_actor *at = actor;
    do {
        if (at->awaited->pushes && (!chosen || hcl__grows_sooner(at->awaited->link, chosen)))
            chosen = at->awaited->link;
        at = hcl__awaited_actor(ctx, at);
    } while (at != actor);
    if (!chosen)
        hcl__internal_error(ctx, hcl__format(ctx, "a deadlock that no depth cures: %s",
                                             hcl__actor_cycle_text(ctx, actor)));
    if (chosen->kind == HCL__STATED_LINK && !chosen->deadlock)
        chosen->deadlock = hcl__actor_cycle_text(ctx, chosen->queue->ends[1]);
    chosen->depth++;
    hcl__wake_actor(run, chosen->queue, true);
}

/* ---- Runs ---- */

static void hcl__follow_links(hcl__token_run *run, hcl__links links, bool may_grow) {
    HCL__EACH(i, links) {
        hcl__token_queue queue = {.link = links.at[i], .may_grow = may_grow};
        links.at[i]->queue = hcl__copy(run->ctx, &queue, sizeof queue);
        HCL__APPEND(run->ctx, run->queues, links.at[i]->queue);
    }
}

static bool hcl__meets_followed_link(const hcl__sketch *sketch) {
    HCL__EACH(i, sketch->transfers)
        if (sketch->transfers.at[i].link->queue)
            return true;
    return false;
}

/* What uses no link that the run follows is only a delay. */
static void hcl__prepare_trace(hcl__token_run *run, hcl__sketch *sketch, bool is_process) {
    hcl__ctx *ctx = run->ctx;
    sketch->actor = is_process ? HCL__NEW(ctx, hcl__token_actor, 1) : NULL;
    if (is_process) {
        sketch->actor->process = sketch;
        HCL__APPEND(ctx, run->actors, sketch->actor);
    }
    sketch->is_traced = hcl__meets_followed_link(sketch);
    if (!sketch->is_traced)
        return;
    if (sketch->is_assumed) {
        ctx->site = sketch->site;
        hcl__internal_error(ctx, "the use of a FIFO depends on data, so it cannot be sized");
    }
    hcl__follow_links(run, sketch->links, false);
    int outer_loops = run->loops.count;
    HCL__EACH(i, sketch->kids)
        hcl__prepare_trace(run, sketch->kids.at[i], sketch->kind == HCL__REGION_SKETCH);
    if (sketch->kind == HCL__LOOP_SKETCH) {
        hcl__token_loop loop = {.sketch = sketch, .is_innermost = run->loops.count == outer_loops};
        sketch->loop = hcl__copy(ctx, &loop, sizeof loop);
        HCL__APPEND(ctx, run->loops, sketch->loop);
    }
}

/* Runs the processes that those links of the region join, and returns their cycles. Notes in each
 * link how many tokens passed. */
static int64_t hcl__run_tokens(hcl__counting *counting, hcl__sketch *region, hcl__links links,
                               bool seeks_speed) {
    hcl__token_run run = {.ctx = counting->ctx, .counting = counting, .seeks_speed = seeks_speed};
    hcl__follow_links(&run, links, true);
    HCL__EACH(i, region->kids)
        region->kids.at[i]->actor = NULL;
    HCL__EACH(i, links)
        for (int end = 0; end < 2; end++)
            if (!links.at[i]->ends[end]->actor)
                hcl__prepare_trace(&run, links.at[i]->ends[end], true);
    hcl__token_actor root = {.at = region};
    hcl__start_actors(&run, &root, region);
    for (uint64_t steps = 0; root.children;) {
        hcl__token_actor *actor = NULL;
        if (run.ready.count) {
            actor = run.ready.at[--run.ready.count];
        } else if (run.paused.count) {
            actor = run.paused.at[--run.paused.count];
            hcl__skip_periods(&run, actor->at->parent->loop);
        } else {
            hcl__deepen_for_progress(&run, hcl__waiting_actor(&root));
        }
        for (bool goes_on = actor; goes_on; steps++) {
            goes_on = hcl__take_step(&run, actor);
            if (steps % 4 == 0) /* a step takes far less than an allocation stands for */
                hcl__spend_effort(run.ctx);
        }
    }
    HCL__EACH(i, run.queues) {
        run.queues.at[i]->link->passed = hcl__tokens_passed(run.queues.at[i]);
        run.queues.at[i]->link->queue = NULL;
    }
    counting->work += run.acts;
    return root.now.cycle;
}

static bool hcl__data_decides_transfers(const hcl__sketch *sketch) {
    HCL__EACH(i, sketch->kids)
        if (hcl__data_decides_transfers(sketch->kids.at[i]))
            return true;
    return sketch->is_assumed && sketch->transfers.count;
}

/* For hcl__counting: the cycles of the processes that links join. Waits are ignored where they
 * cannot be foreseen, as between OpenCL kernels that each run a loop whose end is data. */
static double hcl__time_region(hcl__counting *counting, hcl__sketch *region) {
    if (hcl__data_decides_transfers(region))
        return 0;
    hcl__mark mark = hcl__mark_arena(counting->ctx);
    int64_t cycles = hcl__run_tokens(counting, region, region->links, false);
    hcl__release_to(counting->ctx, mark);
    return cycles < HCL__END_OF_TIME / 4 ? (double)cycles : 0x1p63;
}

#endif
