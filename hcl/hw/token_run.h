/* hcl/hw/token_run.h - runs processes on tokens and clocks alone, deepening FIFOs where that pays.
 *
 * The peak occupancy of unbounded FIFOs would be a whole frame wherever a writer is faster than its
 * reader. So they start small, and one grows for two reasons only:
 *
 *  - Of the full ones on the cycle of a deadlock, it has the least traffic.
 *  - Its writer lost time waiting for room, and that delay came round by another path and starved
 *    the very process that was holding the room up. For this, every time carries the latest wait
 *    for room that it depends on. A slow reader never starves, so it deepens nothing. */
#ifndef HCL__HW_TOKEN_RUN_H
#define HCL__HW_TOKEN_RUN_H

#include "token_skip.h"

static void hcl__resume_actor(hcl__token_run *run, hcl__token_actor *actor) {
    actor->waits = false;
    run->ready.at[run->ready.count++] = actor;
}

static void hcl__widen_token_ring(hcl__ctx *ctx, hcl__token_link *link) {
    int64_t capacity = link->capacity ? 2 * link->capacity : 4;
    hcl__token_time *ring = HCL__NEW(ctx, hcl__token_time, capacity);
    for (int64_t i = link->reused; i < link->pushed; i++)
        ring[i & (capacity - 1)] = link->ring[i & (link->capacity - 1)];
    link->ring = ring;
    link->capacity = capacity;
}

static bool hcl__push_token(hcl__token_run *run, register hcl__token_link *link, int64_t latency) {
    register hcl__token_actor *writer = link->writer;
    if (link->pushed - link->popped == link->depth)
        return false;
    if (link->pushed - link->reused == link->depth) {
        const hcl__token_time *room = &link->ring[link->reused++ & (link->capacity - 1)];
        int64_t delay = room->cycle - latency - writer->now.cycle;
        if (delay > 0) {
            writer->now = (hcl__token_time){writer->now.cycle + delay, link, link->depth, delay};
            link->behind =
                room->blamed && room->blamed->writer == link->reader ? room->blamed : NULL;
        }
    }
    if (link->pushed - link->reused == link->capacity)
        hcl__widen_token_ring(run->ctx, link);
    hcl__token_time *arrival = &link->ring[link->pushed++ & (link->capacity - 1)];
    *arrival = writer->now;
    arrival->cycle += latency + 1;
    if (link->reader->waits && link->reader->event->link == link)
        hcl__resume_actor(run, link->reader);
    return true;
}

/* Whether the FIFO was full because of the actor, directly or through other full ones. */
static bool hcl__is_held_up_by(const hcl__token_run *run, const hcl__token_link *link,
                               const hcl__token_actor *actor) {
    for (int steps = 0; link && steps < run->links.count; link = link->behind, steps++)
        if (link->reader == actor)
            return true;
    return false;
}

/* Adds the tokens that would have passed in the time lost, at the pace of the busiest process. */
static void hcl__deepen_for_speed(hcl__token_run *run, hcl__token_actor *starved,
                                  hcl__token_time late) {
    hcl__token_link *link = late.blamed;
    if (late.depth != link->depth || link->alloc->as.memory->depth_stated ||
        !hcl__is_held_up_by(run, link, starved))
        return;
    int64_t lost = hcl__min64(late.delay, late.cycle - starved->now.cycle);
    int64_t pace = hcl__max64(1, run->busiest / hcl__tokens_passed(link));
    link->depth += hcl__ceil_div(lost, pace);
    link->grown_at = hcl__tokens_passed(link);
    if (link->writer->waits && link->writer->event->link == link)
        hcl__resume_actor(run, link->writer);
}

static bool hcl__pop_token(hcl__token_run *run, register hcl__token_link *link) {
    register hcl__token_actor *reader = link->reader;
    if (link->popped == link->pushed)
        return false;
    hcl__token_time *time = &link->ring[link->popped++ & (link->capacity - 1)];
    if (time->cycle > reader->now.cycle) {
        if (time->blamed)
            hcl__deepen_for_speed(run, reader, *time);
        reader->now = *time;
    }
    *time = reader->now;
    time->cycle++;
    if (link->writer->waits && link->writer->event->link == link)
        hcl__resume_actor(run, link->writer);
    return true;
}

/* Returns how many events it passed. */
static int64_t hcl__run_actor(hcl__token_run *run, register hcl__token_actor *actor) {
    register const hcl__token_event *event = actor->event;
    register int64_t count = 0;
    for (; event || (event = hcl__next_token_event(&actor->trace)); event = NULL, count++) {
        if (!event->link) {
            actor->now.cycle += event->cycles;
            actor->busy += event->cycles;
            run->busiest = actor->busy > run->busiest ? actor->busy : run->busiest;
        } else if (event->pushes ? !hcl__push_token(run, event->link, event->cycles)
                                 : !hcl__pop_token(run, event->link)) {
            break;
        }
    }
    actor->event = event;
    actor->waits = event != NULL;
    actor->ended = !event;
    return count;
}

/* ---- Deadlocks ---- */

static hcl__token_actor *hcl__awaited_actor(hcl__ctx *ctx, const hcl__token_actor *actor) {
    const hcl__token_link *link = actor->event->link;
    hcl__token_actor *other = actor->event->pushes ? link->reader : link->writer;
    if (other->ended) {
        ctx->site = link->alloc->site;
        hcl__internal_error(ctx, hcl__format(ctx, "the FIFO '%s' is not read as often as written",
                                             link->alloc->symbol->name));
    }
    return other;
}

static const char *hcl__actor_cycle_text(hcl__ctx *ctx, const hcl__token_actor *first) {
    hcl__text cycle = {0};
    const hcl__token_actor *actor = first;
    do {
        const hcl__token_link *link = actor->event->link;
        hcl__wait_kind kind = actor->event->pushes ? HCL__WAITS_TO_WRITE : HCL__WAITS_TO_READ;
        if (link->alloc->as.memory == &hcl__token_memory)
            kind = HCL__WAITS_FOR_TENSOR;
        hcl__describe_wait(ctx, &cycle, actor->process->symbol->name, kind,
                           link->alloc->symbol->name, link->depth);
        actor = hcl__awaited_actor(ctx, actor);
    } while (actor != first);
    return hcl__chars(&cycle);
}

/* A FIFO that fewer bits pass through makes the same room for less. */
static double hcl__traffic_of(const hcl__token_link *link) {
    hcl__type type = link->alloc->symbol->type;
    return (double)hcl__tokens_passed(link) * type.bits * type.lanes;
}

static bool hcl__grows_sooner(const hcl__token_link *a, const hcl__token_link *b) {
    bool a_stated = a->alloc->as.memory->depth_stated, b_stated = b->alloc->as.memory->depth_stated;
    return a_stated == b_stated ? hcl__traffic_of(a) < hcl__traffic_of(b) : b_stated;
}

static void hcl__deepen_for_progress(hcl__token_run *run, hcl__token_actor *actor) {
    hcl__ctx *ctx = run->ctx;
    for (run->searches++; actor->visit != run->searches; actor = hcl__awaited_actor(ctx, actor))
        actor->visit = run->searches;
    hcl__token_link *chosen = NULL;
    const hcl__token_actor *at = actor;
    do {
        if (at->event->pushes && (!chosen || hcl__grows_sooner(at->event->link, chosen)))
            chosen = at->event->link;
        at = hcl__awaited_actor(ctx, at);
    } while (at != actor);
    if (!chosen)
        hcl__internal_error(ctx, hcl__format(ctx, "a deadlock that no depth cures: %s",
                                             hcl__actor_cycle_text(ctx, actor)));
    if (chosen->alloc->as.memory->depth_stated && !run->deadlock)
        run->deadlock = hcl__actor_cycle_text(ctx, chosen->writer);
    chosen->depth++;
    hcl__resume_actor(run, chosen->writer);
}

/* Each actor must have a fresh trace. Returns whether the depths settled in the first half. */
static bool hcl__run_tokens(hcl__token_run *run) {
    run->ready.at = HCL__NEW(run->ctx, hcl__token_actor *, run->actors.count);
    run->busiest = 0;
    HCL__EACH(i, run->links) {
        hcl__token_link *link = run->links.at[i];
        link->reused = link->popped = link->pushed = link->skipped = link->grown_at = 0;
    }
    HCL__EACH(i, run->actors)
        hcl__resume_actor(run, run->actors.at[i]);
    hcl__period_finder finder = hcl__new_period_finder(run);
    for (int live = 0; live < run->actors.count;) {
        while (run->ready.count) {
            hcl__token_actor *actor = run->ready.at[--run->ready.count];
            hcl__skip_periods(&finder, actor, hcl__run_actor(run, actor));
        }
        if (run->actors.at[live]->ended)
            live++;
        else
            hcl__deepen_for_progress(run, run->actors.at[live]);
    }
    HCL__EACH(i, run->links)
        if (2 * run->links.at[i]->grown_at > hcl__tokens_passed(run->links.at[i]))
            return false;
    return true;
}

#endif
