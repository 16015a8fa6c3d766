/* hcl/emit/verilog/blocks.h - a block as a pipeline that can stall.
 *
 * Each stage has a valid bit. A stage whose pop or push cannot happen stalls, with all before it,
 * while later ones run on, so a starved pipeline drains. That can put iterations out of step, so
 * one also waits a cycle for an older one that wants the same memory port. */
#ifndef HCL__EMIT_VERILOG_BLOCKS_H
#define HCL__EMIT_VERILOG_BLOCKS_H

#include "counters.h"
#include "stages.h"

static void hcl__list_port_users(hcl__pipe *p) {
    hcl__ctx *ctx = p->d.m->ctx;
    for (int s = 0; s < p->count; s++)
        HCL__EACH(i, p->stages[s].gates) {
            hcl__gate *gate = p->stages[s].gates.at[i];
            if (!hcl__uses_memory_port(gate))
                continue;
            hcl__gates *users = HCL__RECORD(ctx, &p->accesses, gate->holder, hcl__gates);
            HCL__APPEND(ctx, *users, gate);
        }
}

static void hcl__find_waits(hcl__pipe *p) {
    hcl__gates gates = p->d.block->gates;
    bool stalls = false;
    for (int s = 0; s < p->count; s++)
        p->stages[s].waits = hcl__atom("1'b0");
    HCL__EACH(i, gates)
        if (gates.at[i]->kind == HCL__POP_GATE || gates.at[i]->kind == HCL__PUSH_GATE)
            stalls = p->stages[gates.at[i]->start].may_wait = true;
    for (int i = 0; stalls && i < gates.count; i++) {
        if (!hcl__uses_memory_port(gates.at[i]))
            continue;
        hcl__rtl_stage *stage = &p->stages[gates.at[i]->start];
        hcl__gates rivals = hcl__rivals_for_port(p, gates.at[i]);
        HCL__EACH(j, rivals) {
            hcl__code rival = hcl__stage_valid(p, rivals.at[j]->start);
            if (!strstr(stage->waits.text, rival.text))
                stage->waits = hcl__bit_or(p->d.m->ctx, stage->waits, rival);
            stage->may_wait = true;
        }
    }
}

static bool hcl__holds_several(const hcl__pipe *p) {
    return p->d.stride < p->count;
}

/* Gives each stage the wire that stalls it, and declares which stages move. */
static void hcl__declare_stalls(hcl__pipe *p) {
    hcl__rtl *m = p->d.m;
    hcl__ctx *ctx = m->ctx;
    for (int s = p->count - 1; s >= 0; s--) {
        hcl__rtl_stage *stage = &p->stages[s];
        if (stage->may_wait)
            stage->stall =
                hcl__control_bit(m, "wire", p->name, hcl__format(ctx, "_stall%d", s), NULL).text;
        else if (s + 1 < p->count && hcl__holds_several(p))
            stage->stall = stage[1].stall;
    }
    hcl__text stalled = {0};
    bool stalls = false;
    int runs = 0;
    for (int s = p->count - 1, run = 1; s >= 0; s -= run) {
        const char *stall = p->stages[s].stall;
        for (run = 1; s >= run && p->stages[s - run].stall == stall;)
            run++;
        hcl__code bits =
            stall ? hcl__repeated_bit(ctx, hcl__atom(stall), run) : hcl__sized(ctx, 0, run);
        hcl__write(ctx, &stalled, "%s%s", runs++ ? ", " : "", bits.text);
        stalls |= stall != NULL;
    }
    p->moves = p->valid;
    if (stalls)
        p->moves = hcl__declare_net(
            m, "wire", hcl__claim_name(&m->names, p->name, "_moves"), 0, p->count,
            hcl__format(ctx, runs > 1 ? "%s & ~{%s}" : "%s & ~%s", p->valid->name, stalled.chars));
}

static void hcl__print_stalls(hcl__pipe *p) {
    hcl__rtl *m = p->d.m;
    hcl__code later = hcl__atom("1'b0");
    for (int s = p->count - 1; s >= 0; s--) {
        const hcl__rtl_stage *stage = &p->stages[s];
        if (!stage->may_wait)
            continue;
        hcl__code own = hcl__bit_and(m->ctx, hcl__stage_valid(p, s), stage->waits);
        hcl__rtl_line(m, "assign %s = %s;", stage->stall, hcl__bit_or(m->ctx, own, later).text);
        if (hcl__holds_several(p))
            later = hcl__atom(stage->stall);
    }
}

/* Steps the counters as an iteration leaves stage ii - 1; returns whether it is the last. */
static hcl__code hcl__print_counters(hcl__pipe *p, hcl__code go) {
    hcl__rtl *m = p->d.m;
    hcl__hw_counters counters = p->d.block->counters;
    hcl__code all_last = hcl__atom("1'b1");
    for (int i = counters.count - 1; i >= 0; i--) {
        hcl__code last = hcl__declare_last(m, &counters.at[i]);
        hcl__print_counter(m, &counters.at[i], last, go,
                           hcl__bit_and(m->ctx, hcl__stage_moves(p, p->d.stride - 1), all_last));
        all_last = hcl__bit_and(m->ctx, all_last, last);
    }
    return counters.count ? hcl__bit_or(m->ctx, all_last, hcl__meets_exit(p)) : hcl__meets_exit(p);
}

/* Splits `go` by whether the loop makes a trip: returns the part that does. */
static hcl__code hcl__split_go(hcl__ctx *ctx, hcl__code go, hcl__code runs, hcl__code *skips) {
    *skips = hcl__is_level(runs, true) ? hcl__atom("1'b0")
                                       : hcl__bit_and(ctx, go, hcl__bit_not(ctx, runs));
    return hcl__bit_and(ctx, go, runs);
}

static void hcl__print_valid_bits(hcl__pipe *p, hcl__code go, hcl__code done) {
    hcl__rtl *m = p->d.m;
    hcl__ctx *ctx = m->ctx;
    const hcl__hw_block *block = p->d.block;
    hcl__code runs = hcl__atom("1'b1"), skips, ends = hcl__stage_moves(p, p->count - 1);
    HCL__EACH(i, block->counters)
        runs = hcl__bit_and(ctx, runs, hcl__makes_a_trip(m, &block->counters.at[i]));
    hcl__code enters = hcl__split_go(ctx, go, runs, &skips), older = {0};
    if (block->loop) {
        hcl__code last = hcl__print_counters(p, go);
        enters = hcl__bit_or(
            ctx, enters,
            hcl__bit_and(ctx, hcl__stage_moves(p, p->d.stride - 1), hcl__bit_not(ctx, last)));
        if (hcl__holds_several(p))
            last = hcl__rtl_infix(ctx, hcl__net_bits(m, p->valid, 0, p->count - 1), HCL__EQ,
                                  hcl__sized(ctx, 0, p->count - 1));
        ends = hcl__bit_and(ctx, ends, last);
    }
    if (p->count > 1)
        older = hcl__net_bits(m, p->moves, 0, p->count - 1);
    hcl__code next = hcl__joined_bits(ctx, older, enters), valid = hcl__whole_net(m, p->valid);
    if (p->moves != p->valid) {
        hcl__code stay = {hcl__format(ctx, "%s & ~%s", valid.text, p->moves->name), HCL__AND};
        next = hcl__rtl_infix(ctx, stay, HCL__OR, next);
    }
    hcl__drive_control(m, valid, p->count, next);
    hcl__drive_control(m, done, 1, hcl__bit_or(ctx, skips, ends));
}

/* Returns the signal that says that it is done. */
static hcl__code hcl__print_rtl_block(hcl__rtl *m, const hcl__hw_block *block, const char *name,
                                      hcl__code go) {
    hcl__ctx *ctx = m->ctx;
    hcl__pipe p = {.name = name, .count = hcl__stage_count(block)};
    p.d = (hcl__datapath){m, block, block->loop ? block->ii : p.count,
                          .values = HCL__NEW(ctx, hcl__tapped, block->gates.count)};
    p.stages = HCL__NEW(ctx, hcl__rtl_stage, p.count + 1);
    hcl__measure_taps(&p);

    hcl__code done = hcl__control_bit(m, "reg", name, "_done", NULL);
    p.valid =
        hcl__declare_net(m, "reg", hcl__claim_name(&m->names, name, "_valid"), 0, p.count, NULL);
    hcl__list_port_users(&p);
    hcl__find_waits(&p);
    hcl__declare_stalls(&p);
    for (int s = 0; s < p.count; s++)
        hcl__print_stage(&p, s);
    if (p.count > 1)
        hcl__rtl_heading(m, "Control");
    hcl__print_stalls(&p);
    hcl__print_valid_bits(&p, go, done);
    return done;
}

#endif
