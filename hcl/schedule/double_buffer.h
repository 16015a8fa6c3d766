/* hcl/schedule/double_buffer.h - rewrites a loop so that its phases run at once, on two banks.
 *
 *     for t in [0, n):          fill(0, ping)
 *       fill(t, B)        =>    for t in [0, n):
 *       use(t, B)                 if t is even: par { if t + 1 < n: fill(t + 1, pong); use(t, ping)
 * } else:         the same, with the banks swapped
 *
 * The banks are separate arrays, since one array indexed by t % 2 would make synthesis run the two
 * in turn. `.split = 1` peels the guarded steps off the end. An even `.split` also unrolls the
 * steady state, which then needs no test. */
#ifndef HCL__SCHEDULE_DOUBLE_BUFFER_H
#define HCL__SCHEDULE_DOUBLE_BUFFER_H

#include "fuse.h"
#include "phases.h"
#include "team.h"

typedef struct {
    const hcl__phases *phases;
    hcl__nodes *code;  /* of each phase, by its lead */
    hcl__map banks[2]; /* tensor -> its bank for even iterations, and for odd */
    hcl__ir trips;
} hcl__overlap;

/* Returns the declarations of the banks. A tensor of one phase is declared in that phase. */
static hcl__ir hcl__share_out_phases(hcl__ctx *ctx, hcl__overlap *overlap) {
    const hcl__phases *phases = overlap->phases;
    hcl__nodes declarations = {0};
    overlap->code = HCL__NEW(ctx, hcl__nodes, phases->count);
    HCL__EACH(i, phases->block) {
        hcl__ir node = phases->block.at[i];
        const hcl__symbol_users *usage =
            node->op == HCL__ALLOC ? hcl__get(&phases->usage.by_symbol, node->symbol) : NULL;
        if (!usage || !hcl__phase_spread(phases, usage)) {
            int lead = phases->lead[usage && usage->users.count ? usage->users.at[0].statement : i];
            HCL__APPEND(ctx, overlap->code[lead], node);
            continue;
        }
        for (int parity = 0; parity < 2; parity++) {
            hcl__symbol *bank = hcl__derive(ctx, node->symbol);
            bank->name = hcl__format(ctx, "%s_%s", bank->name, parity ? "pong" : "ping");
            bank->is_bank = true;
            bank->purpose = parity ? "for odd iterations" : "for even iterations";
            hcl__put(ctx, &overlap->banks[parity], node->symbol, bank);
            HCL__APPEND(ctx, declarations, hcl__with_symbol(ctx, node, bank));
        }
    }
    return hcl__block(ctx, declarations);
}

/* One phase of the iteration with this number, counted from 0. */
static hcl__ir hcl__phase_at(hcl__ctx *ctx, const hcl__overlap *overlap, int lead, hcl__ir number,
                             int parity) {
    hcl__ir loop = overlap->phases->loop;
    hcl__substitution with = {.fresh = true};
    HCL__EACH(i, overlap->phases->usage.all) {
        hcl__sym symbol = overlap->phases->usage.all.at[i]->symbol;
        hcl__put(ctx, &with.symbols, symbol, hcl__get(&overlap->banks[parity], symbol));
    }
    hcl__put(ctx, &with.values, loop->symbol,
             hcl__tidy(ctx, hcl__binary(ctx, HCL__ADD, number, loop->kids[HCL__LO])));
    return hcl__substitute_all(ctx, hcl__block(ctx, overlap->code[lead]), &with);
}

/* What runs while the last phase has iteration `number`, which is negative in the prologue. */
static hcl__ir hcl__overlapped_step(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir number,
                                    int parity, bool guarded) {
    hcl__nodes running = {0};
    for (int lead = overlap->phases->count - 1; lead >= 0; lead--) {
        hcl__ir own = hcl__tidy(ctx, hcl__plus(ctx, number, lead));
        hcl__ir exists =
            guarded && lead ? hcl__binary(ctx, HCL__LT, own, overlap->trips) : hcl__const(ctx, 1);
        if (hcl__int_negative(own->range.hi) || hcl__is_const(exists, 0))
            continue;
        hcl__ir code = hcl__phase_at(ctx, overlap, lead, own, (parity + lead) & 1);
        hcl__ir process = hcl__process_of(ctx, code);
        HCL__APPEND(ctx, running, hcl__with_last(ctx, process, hcl__when(ctx, exists, code)));
    }
    if (running.count < 2)
        return running.count ? hcl__last(running.at[0]) : hcl__nothing(ctx);
    return hcl__node_of(ctx, HCL__PAR, NULL, running.count, running.at);
}

/* The steps from `first` up to `end`, each of which tests which banks are its own. */
static hcl__ir hcl__alternating_steps(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir first,
                                      hcl__ir end, bool guarded) {
    int64_t from, to;
    if (hcl__const_value(first, &from) && hcl__const_value(end, &to) && to - from < 2)
        return to > from ? hcl__overlapped_step(ctx, overlap, first, (int)(from & 1), guarded)
                         : hcl__nothing(ctx);
    hcl__sym counter = hcl__new_counter(ctx, hcl__loop_name(overlap->phases->loop), first, end);
    hcl__ir number = hcl__var(ctx, counter);
    hcl__ir is_even =
        hcl__binary_const(ctx, HCL__EQ, hcl__binary_const(ctx, HCL__AND, number, 1), 0);
    hcl__ir even = hcl__overlapped_step(ctx, overlap, number, 0, guarded);
    hcl__ir odd = hcl__overlapped_step(ctx, overlap, number, 1, guarded);
    return hcl__for(ctx, counter, first, end, hcl__if(ctx, is_even, even, odd));
}

static hcl__ir hcl__unrolled_steps(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir rounds,
                                   int64_t split) {
    if (hcl__is_const(rounds, 0))
        return hcl__nothing(ctx);
    hcl__ir zero = hcl__const(ctx, 0);
    hcl__sym round = hcl__new_counter(ctx, hcl__loop_name(overlap->phases->loop), zero, rounds);
    hcl__nodes steps = {0};
    for (int64_t i = 0; i < split; i++) {
        hcl__ir number =
            hcl__plus(ctx, hcl__binary_const(ctx, HCL__MUL, hcl__var(ctx, round), split), i);
        HCL__APPEND(ctx, steps, hcl__overlapped_step(ctx, overlap, number, (int)(i & 1), false));
    }
    return hcl__for(ctx, round, zero, rounds, hcl__block(ctx, steps));
}

static hcl__ir hcl__overlap_phases(hcl__ctx *ctx, const hcl__phases *phases, int64_t split) {
    hcl__overlap overlap = {.phases = phases, .trips = hcl__trip_count(ctx, phases->loop)};
    hcl__nodes result = {0};
    HCL__APPEND(ctx, result, hcl__share_out_phases(ctx, &overlap));
    for (int number = 1 - phases->count; number < 0; number++)
        HCL__APPEND(ctx, result,
                    hcl__overlapped_step(ctx, &overlap, hcl__const(ctx, number), number & 1, true));
    /* In the steady state every phase has an iteration. */
    hcl__ir zero = hcl__const(ctx, 0), done = zero;
    hcl__ir steady =
        hcl__binary_const(ctx, HCL__MAX, hcl__plus(ctx, overlap.trips, 1 - phases->count), 0);
    if (split == 1) {
        HCL__APPEND(ctx, result, hcl__alternating_steps(ctx, &overlap, zero, steady, false));
        done = steady;
    } else if (split) {
        hcl__ir rounds = hcl__binary_const(ctx, HCL__DIV, steady, split);
        HCL__APPEND(ctx, result, hcl__unrolled_steps(ctx, &overlap, rounds, split));
        done = hcl__binary_const(ctx, HCL__MUL, rounds, split);
    }
    HCL__APPEND(ctx, result, hcl__alternating_steps(ctx, &overlap, done, overlap.trips, true));
    return hcl__block(ctx, result);
}

#endif
