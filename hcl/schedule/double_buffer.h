/* hcl/schedule/double_buffer.h - rewrites a loop so that its phases run at once, on two banks.
 *
 *     for t in [0, n):          fill(0, ping)
 *       fill(t, B)        =>    for t in [0, n):
 *       use(t, B)                 if t is even: par { if t + 1 < n: fill(t + 1, pong); use(t, ping)
 * } else:         the same, with the banks swapped
 *
 * The banks are separate arrays, since one array indexed by t % 2 would make synthesis run the two
 * in turn. Each phase is a function, so that it is built once. `.split = 1` peels the guarded steps
 * off the end. An even `.split` also unrolls the steady state, which then needs no test. */
#ifndef HCL__SCHEDULE_DOUBLE_BUFFER_H
#define HCL__SCHEDULE_DOUBLE_BUFFER_H

#include "../ir/extract.h"
#include "fuse.h"
#include "phases.h"
#include "team.h"

typedef struct {
    const hcl__phases *phases;
    hcl__sym owner;    /* the stage or function around the loop */
    hcl__nodes *code;  /* of each phase, by its lead */
    hcl__map banks[2]; /* tensor -> its bank for even iterations, and for odd */
    hcl__ir trips;
    bool is_static;    /* every step knows which of its phases have an iteration */
    hcl__sym *numbers; /* of each phase: stands for its iteration, counted from 0 */
    hcl__ir *runs;     /* and the process that runs that iteration, if there is one */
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

/* A phase that uses a FIFO stays in place, where the FIFOs are sized. */
static void hcl__prepare_phase(hcl__ctx *ctx, hcl__overlap *overlap, int lead,
                               hcl__program *program) {
    hcl__ir loop = overlap->phases->loop, code = hcl__block(ctx, overlap->code[lead]);
    hcl__ir process = hcl__process_of(ctx, code);
    int overrun = overlap->is_static ? 0 : lead;
    hcl__sym number = hcl__new_counter(ctx, loop->symbol->name, hcl__const(ctx, 0),
                                       hcl__plus(ctx, overlap->trips, overrun));
    hcl__ir value = hcl__binary(ctx, HCL__ADD, hcl__var(ctx, number), loop->kids[HCL__LO]);
    code = hcl__substitute(ctx, code, loop->symbol, value);
    if (overrun)
        code =
            hcl__when(ctx, hcl__binary(ctx, HCL__LT, hcl__var(ctx, number), overlap->trips), code);
    if (program && !(code->traits & HCL__SIGNALS)) {
        hcl__function function;
        code = hcl__extract_function(ctx, code, process->symbol->name, overlap->owner, &function);
        HCL__APPEND(ctx, program->functions, function);
    }
    overlap->numbers[lead] = number;
    overlap->runs[lead] = hcl__with_last(ctx, process, code);
}

static hcl__ir hcl__phase_at(hcl__ctx *ctx, const hcl__overlap *overlap, int lead, hcl__ir number,
                             int parity) {
    hcl__substitution with = {.fresh = true};
    HCL__EACH(i, overlap->phases->usage.all) {
        hcl__sym symbol = overlap->phases->usage.all.at[i]->symbol;
        hcl__put(ctx, &with.symbols, symbol, hcl__get(&overlap->banks[parity], symbol));
    }
    hcl__put(ctx, &with.values, overlap->numbers[lead], number);
    return hcl__substitute_all(ctx, overlap->runs[lead], &with);
}

/* What runs while the last phase has iteration `number`, which is negative in the prologue. */
static hcl__ir hcl__overlapped_step(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir number,
                                    int parity) {
    hcl__nodes running = {0};
    for (int lead = overlap->phases->count - 1; lead >= 0; lead--) {
        hcl__ir own = hcl__tidy(ctx, hcl__plus(ctx, number, lead));
        if (!hcl__int_negative(own->range.hi) &&
            hcl__int_less(own->range.lo, overlap->trips->range.hi))
            HCL__APPEND(ctx, running, hcl__phase_at(ctx, overlap, lead, own, (parity + lead) & 1));
    }
    if (running.count < 2)
        return running.count ? hcl__last(running.at[0]) : hcl__nothing(ctx);
    return hcl__node_of(ctx, HCL__PAR, NULL, running.count, running.at);
}

static hcl__ir hcl__steps_written_out(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir base,
                                      int64_t first, int64_t end) {
    hcl__nodes steps = {0};
    for (int64_t i = first; i < end; i++)
        HCL__APPEND(ctx, steps,
                    hcl__overlapped_step(ctx, overlap, hcl__plus(ctx, base, i), (int)(i & 1)));
    return hcl__block(ctx, steps);
}

/* The steps from `first` up to `end`, each of which tests which banks are its own. */
static hcl__ir hcl__alternating_steps(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir first,
                                      hcl__ir end) {
    if (!hcl__int_less(first->range.lo, end->range.hi))
        return hcl__nothing(ctx);
    hcl__sym counter = hcl__new_counter(ctx, hcl__loop_name(overlap->phases->loop), first, end);
    hcl__ir number = hcl__var(ctx, counter);
    hcl__ir is_even =
        hcl__binary_const(ctx, HCL__EQ, hcl__binary_const(ctx, HCL__AND, number, 1), 0);
    hcl__ir even = hcl__overlapped_step(ctx, overlap, number, 0);
    hcl__ir odd = hcl__overlapped_step(ctx, overlap, number, 1);
    return hcl__for(ctx, counter, first, end, hcl__if(ctx, is_even, even, odd));
}

static hcl__ir hcl__unrolled_steps(hcl__ctx *ctx, const hcl__overlap *overlap, hcl__ir rounds,
                                   int64_t split) {
    if (hcl__is_const(rounds, 0))
        return hcl__nothing(ctx);
    hcl__ir zero = hcl__const(ctx, 0);
    hcl__sym round = hcl__new_counter(ctx, hcl__loop_name(overlap->phases->loop), zero, rounds);
    hcl__ir base = hcl__binary_const(ctx, HCL__MUL, hcl__var(ctx, round), split);
    return hcl__for(ctx, round, zero, rounds, hcl__steps_written_out(ctx, overlap, base, 0, split));
}

/* Adds the phases' functions to the program, which holds those that they may call.
 * With no program the phases stay in place, so that a parallel loop around them can still tell
 * which elements they touch. */
static hcl__ir hcl__overlap_phases(hcl__ctx *ctx, const hcl__phases *phases, int64_t split,
                                   hcl__sym owner, hcl__program *program) {
    hcl__overlap overlap = {
        .phases = phases, .owner = owner, .trips = hcl__trip_count(ctx, phases->loop)};
    int64_t trips = 0, first;
    overlap.is_static = split && hcl__const_value(overlap.trips, &trips);
    overlap.numbers = HCL__NEW(ctx, hcl__sym, phases->count);
    overlap.runs = HCL__NEW(ctx, hcl__ir, phases->count);
    hcl__ir banks = hcl__share_out_phases(ctx, &overlap), zero = hcl__const(ctx, 0);
    for (int lead = phases->count - 1; lead >= 0; lead--)
        hcl__prepare_phase(ctx, &overlap, lead, program);
    hcl__ir prologue = hcl__steps_written_out(ctx, &overlap, zero, 1 - phases->count, 0);
    /* In the steady state every phase has an iteration. */
    hcl__ir length =
        hcl__binary_const(ctx, HCL__MAX, hcl__plus(ctx, overlap.trips, 1 - phases->count), 0);
    hcl__ir rounds = split ? hcl__binary_const(ctx, HCL__DIV, length, split) : zero;
    hcl__ir done = hcl__binary_const(ctx, HCL__MUL, rounds, split);
    hcl__ir steady = split > 1 ? hcl__unrolled_steps(ctx, &overlap, rounds, split)
                               : hcl__alternating_steps(ctx, &overlap, zero, done);
    hcl__ir tail = overlap.is_static && hcl__const_value(done, &first)
                       ? hcl__steps_written_out(ctx, &overlap, zero, first, trips)
                       : hcl__alternating_steps(ctx, &overlap, done, overlap.trips);
    return hcl__seq(ctx, HCL__KIDS(banks, prologue, steady, tail));
}

#endif
