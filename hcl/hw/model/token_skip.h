/* hcl/hw/model/token_skip.h - skips the steady state of a run on tokens, so that a picture costs a
 * few of its rows, and a row a few of its pixels.
 *
 * As a loop starts a turn, the run is compared with a snapshot from an earlier turn, which is
 * renewed at growing intervals. A period has passed if all is as it was but for some counters, and
 * later by the same time. It repeats for as long as no guard or bound can tell those counters from
 * their values a period later. */
#ifndef HCL__HW_MODEL_TOKEN_SKIP_H
#define HCL__HW_MODEL_TOKEN_SKIP_H

#include "token_state.h"

/* `sum` is of `count` times: of an actor's stalls, or of a queue's ring. */
typedef struct {
    const void *place;
    int64_t count, cycle, busy;
    uint64_t sum;
} hcl__seen_actor;

typedef struct {
    int64_t depth, held, count, passed;
    uint64_t sum;
} hcl__seen_queue;

typedef struct {
    int64_t turn, entries;
} hcl__seen_loop;

typedef struct hcl__snapshot {
    hcl__seen_actor *actors;
    hcl__seen_queue *queues;
    hcl__seen_loop *loops;
    int64_t entries;              /* of its own loop */
    int64_t age, lifetime;        /* in looks */
    struct hcl__snapshot *longer; /* looked at after each jump: one loop may run many rows */
} hcl__snapshot;

static hcl__seen_actor hcl__see_actor(const hcl__token_actor *actor) {
    hcl__seen_actor seen = {actor->at, 2 * (int64_t)actor->stalls.count, actor->now.cycle,
                            actor->busy, 0};
    HCL__EACH(i, actor->stalls)
        seen.sum += (uint64_t)actor->stalls.at[i].lo + (uint64_t)actor->stalls.at[i].hi;
    return seen;
}

static hcl__seen_queue hcl__see_queue(const hcl__token_queue *queue) {
    return (hcl__seen_queue){queue->link->depth, queue->pushed - queue->popped,
                             queue->pushed - queue->reused, hcl__tokens_passed(queue), queue->sum};
}

static void hcl__take_snapshot(hcl__token_run *run, const hcl__token_loop *loop,
                               hcl__snapshot *seen, int64_t lifetime) {
    if (!seen->actors) {
        seen->actors = HCL__NEW(run->ctx, hcl__seen_actor, run->actors.count);
        seen->queues = HCL__NEW(run->ctx, hcl__seen_queue, run->queues.count);
        seen->loops = HCL__NEW(run->ctx, hcl__seen_loop, run->loops.count);
    }
    HCL__EACH(i, run->actors)
        seen->actors[i] = hcl__see_actor(run->actors.at[i]);
    HCL__EACH(i, run->queues)
        seen->queues[i] = hcl__see_queue(run->queues.at[i]);
    HCL__EACH(i, run->loops)
        seen->loops[i] =
            (hcl__seen_loop){run->loops.at[i]->sketch->counter->value, run->loops.at[i]->entries};
    seen->entries = loop->entries;
    seen->age = 0;
    seen->lifetime = lifetime;
}

/* The cycles of the period that has passed, or 0. */
static int64_t hcl__period_since(const hcl__token_run *run, const hcl__snapshot *seen) {
    int64_t period = 0;
    HCL__EACH(i, run->loops)
        if (run->loops.at[i]->entries != seen->loops[i].entries &&
            run->loops.at[i]->sketch->counter->value != seen->loops[i].turn)
            return 0;
    HCL__EACH(i, run->actors) {
        hcl__seen_actor now = hcl__see_actor(run->actors.at[i]), then = seen->actors[i];
        int64_t elapsed = now.cycle - then.cycle;
        if (now.place != then.place || now.count != then.count ||
            now.sum - then.sum != (uint64_t)elapsed * (uint64_t)now.count ||
            (period && elapsed && elapsed != period))
            return 0;
        period = elapsed ? elapsed : period;
    }
    HCL__EACH(i, run->queues) {
        hcl__seen_queue now = hcl__see_queue(run->queues.at[i]), then = seen->queues[i];
        bool rings_agree =
            now.count == then.count && now.sum - then.sum == (uint64_t)period * (uint64_t)now.count;
        if (now.depth != then.depth || now.held != then.held ||
            (now.passed != then.passed && !rings_agree))
            return 0;
    }
    return period;
}

/* How many times more, up to `most`, the loop does what it did in its last `step` turns. */
static int64_t hcl__most_repeats(const hcl__token_loop *loop, int64_t step, int64_t most) {
    const hcl__sketch *sketch = loop->sketch;
    int64_t turn = sketch->counter->value, least = 0;
    most = hcl__min64(most, (loop->trips - 1 - turn) / step);
    for (int64_t guess = most; least < most; guess = most - (most - least) / 2) {
        hcl__turn_sweep sweep = {sketch->level, {turn - step, turn + guess * step}, step};
        if (hcl__sketch_recurs(sketch->kids.at[0], &sweep))
            least = guess;
        else
            most = guess - 1;
        if (guess > 1 && !least) { /* most failures show at once */
            sweep.turns.hi = turn + step;
            least = hcl__sketch_recurs(sketch->kids.at[0], &sweep);
            most = least ? most : 0;
        }
    }
    return least;
}

static int64_t hcl__turns_since(const hcl__token_run *run, const hcl__snapshot *seen, int loop) {
    return run->loops.at[loop]->sketch->counter->value - seen->loops[loop].turn;
}

static void hcl__jump_periods(hcl__token_run *run, const hcl__snapshot *seen, int64_t times,
                              int64_t period) {
    int64_t cycles = hcl__whole_count((double)times * (double)period) < HCL__END_OF_TIME / 4
                         ? times * period
                         : HCL__END_OF_TIME / 4;
    HCL__EACH(i, run->loops)
        run->loops.at[i]->sketch->counter->value += times * hcl__turns_since(run, seen, i);
    HCL__EACH(i, run->actors) {
        hcl__token_actor *actor = run->actors.at[i];
        if (actor->now.cycle == seen->actors[i].cycle)
            continue;
        actor->now.cycle += cycles;
        actor->busy += cycles / period * (actor->busy - seen->actors[i].busy);
        run->busiest = hcl__max64(run->busiest, actor->busy);
        HCL__EACH(j, actor->stalls)
            actor->stalls.at[j] =
                (hcl__ends){actor->stalls.at[j].lo + cycles, actor->stalls.at[j].hi + cycles};
    }
    HCL__EACH(i, run->queues) {
        hcl__token_queue *queue = run->queues.at[i];
        int64_t passed = hcl__tokens_passed(queue) - seen->queues[i].passed;
        queue->skipped += cycles / period * passed;
        for (int64_t token = queue->reused; passed && token < queue->pushed; token++) {
            queue->ring[token & (queue->capacity - 1)].cycle += cycles;
            queue->sum += (uint64_t)cycles;
        }
    }
}

static void hcl__look_for_period(hcl__token_run *run, const hcl__token_loop *loop,
                                 hcl__snapshot **snapshot) {
    hcl__snapshot *seen = *snapshot = *snapshot ? *snapshot : HCL__NEW(run->ctx, hcl__snapshot, 1);
    if (seen->entries != loop->entries) {
        hcl__take_snapshot(run, loop, seen, 2);
        return;
    }
    int64_t period = hcl__period_since(run, seen), times = period ? INT64_MAX : 0;
    for (int i = 0; times && i < run->loops.count; i++)
        if (hcl__turns_since(run, seen, i))
            times = hcl__most_repeats(run->loops.at[i], hcl__turns_since(run, seen, i), times);
    if (times > 2) {
        hcl__jump_periods(run, seen, times, period);
        hcl__look_for_period(run, loop, &seen->longer);
        hcl__take_snapshot(run, loop, seen, 2);
    } else if (++seen->age >= seen->lifetime) {
        hcl__take_snapshot(run, loop, seen, 2 * seen->lifetime);
    }
}

/* To be called as the loop starts a turn, once `next_look` has come. */
static void hcl__skip_periods(hcl__token_run *run, hcl__token_loop *loop) {
    /* Every actor looks, and a look reads the whole state. */
    loop->next_look = run->acts + (int64_t)run->actors.count * run->actors.count;
    hcl__look_for_period(run, loop, &loop->snapshot);
}

#endif
