/* hcl/hw/token_skip.h - skips the steady state of a run on tokens, so that a picture costs a few of
 * its rows.
 *
 * The run is compared with an earlier snapshot, which is renewed at growing intervals. A period has
 * passed if every FIFO holds as much as then, and every process stands at the same place with at
 * most one counter further on. It repeats for as long as no guard or bound can tell a value of that
 * counter from the one a period later, and the solver says how long that is. */
#ifndef HCL__HW_TOKEN_SKIP_H
#define HCL__HW_TOKEN_SKIP_H

#include "../analysis/prove.h"
#include "token_state.h"

/* A proof costs about as much as running this many events. */
enum { HCL__EVENTS_PER_PROOF = 4096 };

/* A loop that a process stands in. `count` is the instruction that ends it. */
typedef struct {
    const hcl__instruction *count;
    int64_t value;
} hcl__seen_counter;

typedef struct {
    const hcl__instruction *next;
    HCL__LIST(hcl__seen_counter) counters; /* innermost first */
    int64_t cycle, busy;
    int moved; /* the counter that is further on now, or -1 */
} hcl__seen_actor;

typedef struct {
    int64_t depth, held, passed;
} hcl__seen_link;

typedef struct {
    hcl__token_run *run;
    hcl__seen_actor *actors;
    hcl__seen_link *links;
    const hcl__token_actor *last; /* whose turn it had just been */
    int64_t age, lifetime;        /* of the snapshot, in events */
    int64_t quiet_until, saved;   /* likewise */
    bool impossible;              /* a process has a nested region, or a counter of over 64 bits */
} hcl__period_finder;

static hcl__period_finder hcl__new_period_finder(hcl__token_run *run) {
    return (hcl__period_finder){.run = run,
                                .actors = HCL__NEW(run->ctx, hcl__seen_actor, run->actors.count),
                                .links = HCL__NEW(run->ctx, hcl__seen_link, run->links.count),
                                .lifetime = HCL__EVENTS_PER_PROOF};
}

static int64_t *hcl__counter_of(const hcl__token_actor *actor, hcl__seen_counter counter) {
    return &actor->trace.vm->root.frame[counter.count->a].integer;
}

static void hcl__see_actor(hcl__period_finder *f, const hcl__token_actor *actor,
                           hcl__seen_actor *seen) {
    const hcl__vm *vm = actor->trace.vm;
    seen->next = actor->ended ? NULL : vm->root.next;
    seen->counters.count = 0;
    seen->cycle = actor->now.cycle;
    seen->busy = actor->busy;
    f->impossible = f->impossible || actor->trace.nested.count;
    for (const hcl__instruction *step = seen->next; step && step->code != HCL__VM_RETURN; step++) {
        f->impossible = f->impossible || step->code == HCL__VM_REPEAT;
        if (step->code == HCL__VM_COUNT && step + step->amount < seen->next)
            HCL__APPEND(f->run->ctx, seen->counters,
                        (hcl__seen_counter){step, vm->root.frame[step->a].integer});
    }
}

/* A lifetime that pays well is kept, so that the next frame of a batch is skipped as soon. */
static void hcl__take_snapshot(hcl__period_finder *f, const hcl__token_actor *last) {
    HCL__EACH(i, f->run->actors)
        hcl__see_actor(f, f->run->actors.at[i], &f->actors[i]);
    HCL__EACH(i, f->run->links) {
        const hcl__token_link *link = f->run->links.at[i];
        f->links[i] =
            (hcl__seen_link){link->depth, link->pushed - link->popped, hcl__tokens_passed(link)};
    }
    f->last = last;
    f->lifetime *= f->saved / 16 < f->lifetime ? 2 : 1;
    f->age = f->saved = 0;
    f->quiet_until = HCL__EVENTS_PER_PROOF;
}

static bool hcl__stands_as_seen(const hcl__token_actor *actor, hcl__seen_actor *seen) {
    if (seen->next != (actor->ended ? NULL : actor->trace.vm->root.next))
        return false;
    seen->moved = -1;
    HCL__EACH(i, seen->counters)
        if (*hcl__counter_of(actor, seen->counters.at[i]) != seen->counters.at[i].value) {
            if (seen->moved >= 0)
                return false;
            seen->moved = i;
        }
    return true;
}

/* Also requires that the two ends of each FIFO have taken equally long. */
static bool hcl__period_has_passed(hcl__period_finder *f) {
    int64_t period = -1;
    HCL__EACH(i, f->run->actors) {
        int64_t elapsed = f->run->actors.at[i]->now.cycle - f->actors[i].cycle;
        if (!hcl__stands_as_seen(f->run->actors.at[i], &f->actors[i]))
            return false;
        if (f->actors[i].moved >= 0 && period >= 0 && elapsed != period)
            return false;
        period = f->actors[i].moved >= 0 ? elapsed : period;
    }
    HCL__EACH(i, f->run->links) {
        const hcl__token_link *link = f->run->links.at[i];
        if (link->depth != f->links[i].depth || link->pushed - link->popped != f->links[i].held)
            return false;
    }
    return period >= 0 && !f->impossible;
}

/* ---- How long a period repeats ---- */

typedef struct {
    hcl__ctx *ctx;
    hcl__sym counter;
    hcl__substitution now, later;
} hcl__shifted_counter;

static bool hcl__ignores_shift(hcl__shifted_counter *shift, hcl__ir node) {
    hcl__ctx *ctx = shift->ctx;
    bool ignores = node->op != HCL__VAR || node->symbol != shift->counter;
    for (int i = 0; ignores && i < node->count; i++)
        ignores = hcl__ignores_shift(shift, node->kids[i]);
    if (ignores || hcl__is_statement(node) || !hcl__is_integer(node->type) || !node->count)
        return ignores;
    hcl__ir now = hcl__substitute_all(ctx, node, &shift->now);
    hcl__ir later = hcl__substitute_all(ctx, node, &shift->later);
    if (!hcl__is_truth(node))
        return hcl__proves(ctx, NULL, hcl__binary(ctx, HCL__EQ, now, later));
    now = hcl__cast(ctx, node->type, now);
    later = hcl__cast(ctx, node->type, later);
    return hcl__proves(ctx, hcl__knowing(ctx, NULL, now, true), later) &&
           hcl__proves(ctx, hcl__knowing(ctx, NULL, later, true), now);
}

/* Whether the actor does what it did in the last period `times` times more. */
static bool hcl__actor_repeats(hcl__ctx *ctx, const hcl__token_actor *actor,
                               const hcl__seen_actor *seen, int64_t times) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__seen_counter moved = seen->counters.at[seen->moved];
    hcl__ir loop = moved.count->about.node;
    int64_t step = *hcl__counter_of(actor, moved) - moved.value;
    hcl__range span = hcl__range_of(moved.value, moved.value + times * step);
    hcl__ir now = hcl__var(ctx, hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, "now", span));
    hcl__shifted_counter shift = {.ctx = ctx, .counter = loop->symbol};
    hcl__put(ctx, &shift.now.values, loop->symbol, now);
    hcl__put(ctx, &shift.later.values, loop->symbol, hcl__plus(ctx, now, step));
    for (int i = seen->moved + 1; i < seen->counters.count; i++) {
        hcl__sym outer = seen->counters.at[i].count->about.node->symbol;
        hcl__ir value = hcl__const(ctx, seen->counters.at[i].value);
        hcl__put(ctx, &shift.now.values, outer, value);
        hcl__put(ctx, &shift.later.values, outer, value);
    }
    bool repeats = hcl__ignores_shift(&shift, hcl__last(loop));
    hcl__release_to(ctx, mark);
    return repeats;
}

static int64_t hcl__most_repeats(hcl__ctx *ctx, const hcl__token_actor *actor,
                                 const hcl__seen_actor *seen, int64_t most) {
    hcl__seen_counter moved = seen->counters.at[seen->moved];
    int64_t value = *hcl__counter_of(actor, moved), least = 0;
    int64_t end = actor->trace.vm->root.frame[moved.count->b].integer;
    most = hcl__min64(most, (int64_t)(((uint64_t)end - 1 - (uint64_t)value) /
                                      (uint64_t)(value - moved.value) % INT64_MAX));
    for (int64_t guess = most; least < most; guess = most - (most - least) / 2)
        if (hcl__actor_repeats(ctx, actor, seen, guess))
            least = guess;
        else
            most = guess - 1;
    return least;
}

static void hcl__jump_periods(hcl__period_finder *f, int64_t times) {
    hcl__token_run *run = f->run;
    int64_t cycles = 0;
    HCL__EACH(i, run->actors) {
        hcl__token_actor *actor = run->actors.at[i];
        const hcl__seen_actor *seen = &f->actors[i];
        if (seen->moved < 0)
            continue;
        int64_t *counter = hcl__counter_of(actor, seen->counters.at[seen->moved]);
        *counter += times * (*counter - seen->counters.at[seen->moved].value);
        cycles = times * (actor->now.cycle - seen->cycle);
        actor->now.cycle += cycles;
        actor->busy += times * (actor->busy - seen->busy);
        run->busiest = hcl__max64(run->busiest, actor->busy);
    }
    HCL__EACH(i, run->links) {
        hcl__token_link *link = run->links.at[i];
        int64_t passed = hcl__tokens_passed(link) - f->links[i].passed;
        link->skipped += times * passed;
        for (int64_t token = link->reused; passed && token < link->pushed; token++)
            link->ring[token & (link->capacity - 1)].cycle += cycles;
    }
}

/* To be called after each turn of a process. */
static void hcl__skip_periods(hcl__period_finder *f, const hcl__token_actor *last, int64_t events) {
    f->age += events;
    if (f->age >= f->lifetime)
        hcl__take_snapshot(f, last);
    if (last != f->last || f->age < f->quiet_until || !hcl__period_has_passed(f))
        return;
    int64_t times = INT64_MAX;
    HCL__EACH(i, f->run->actors)
        if (f->actors[i].moved >= 0)
            times = hcl__most_repeats(f->run->ctx, f->run->actors.at[i], &f->actors[i], times);
    hcl__jump_periods(f, times);
    f->saved += hcl__min64(times, 1024) * f->age;
    f->quiet_until = f->age + HCL__EVENTS_PER_PROOF;
}

#endif
