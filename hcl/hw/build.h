/* hcl/hw/build.h - makes the circuit of a lowered program: a machine for each function, with what
 * is not needed left out, its blocks scheduled, and its ports and instances numbered. */
#ifndef HCL__HW_BUILD_H
#define HCL__HW_BUILD_H

#include "steps.h"

/* ---- What steps need ---- */

static void hcl__need_step_inputs(hcl__liveness *l, const hcl__hw_step *step) {
    int count = step->block ? step->block->counters.count : step->counter.holder != NULL;
    const hcl__hw_counter *counters = step->block ? step->block->counters.at : &step->counter;
    for (int i = 0; i < count; i++) {
        hcl__need_holder(l, counters[i].holder);
        hcl__need_gate(l, counters[i].lo);
        hcl__need_gate(l, counters[i].hi);
    }
    hcl__need_gate(l, step->test);
    HCL__EACH(i, step->bindings) {
        hcl__need_gate(l, step->bindings.at[i].value);
        if (step->bindings.at[i].holder)
            hcl__need_holder(l, step->bindings.at[i].holder);
    }
    HCL__EACH(i, step->kids)
        hcl__need_step_inputs(l, step->kids.at[i]);
}

/* Drops straight blocks with nothing left to do, and sequences of one step. */
static hcl__hw_step *hcl__pruned_step(hcl__hw_step *step) {
    int kept = 0;
    HCL__EACH(i, step->kids) {
        hcl__hw_step *kid = step->kids.at[i];
        if (!kid->block || kid->block->loop || kid->block->gates.count)
            step->kids.at[kept++] = hcl__pruned_step(kid);
    }
    step->kids.count = kept;
    if (step->kind != HCL__SEQUENCE_STEP || kept != 1)
        return step;
    step->kids.at[0]->after = step->after;
    return step->kids.at[0];
}

/* ---- Ports and instances ---- */

/* Steps that follow each other take the same ports of a holder, or the same instance of a callee.
 * Those that run at once take the next. */
typedef struct {
    int first; /* that the present step may take */
    int end;   /* of those that it took */
} hcl__turn_claim;

typedef struct {
    hcl__turn_claim *claim;
    int first, end;
    bool is_of_written; /* it is a port of a holder that the same call writes */
} hcl__taken_turn;

typedef struct {
    hcl__ctx *ctx;
    hcl__map claims; /* a holder's count of ports, or a callee -> hcl__turn_claim */
    HCL__LIST(hcl__taken_turn) taken;
} hcl__numbering;

static int hcl__take_numbers(hcl__numbering *n, const void *what, int count) {
    hcl__turn_claim *claim = HCL__RECORD(n->ctx, &n->claims, what, hcl__turn_claim);
    HCL__APPEND(n->ctx, n->taken,
                (hcl__taken_turn){claim, claim->first, claim->first + count, false});
    return claim->first;
}

/* Returns the first of `count` ports. */
static int hcl__take_ports(hcl__numbering *n, const hcl__holder *holder, int *ports, int count) {
    bool is_numbered = holder->kind == HCL__RAM || holder->kind == HCL__MEMORY_PORT;
    int first = is_numbered && count ? hcl__take_numbers(n, ports, count) : 0;
    *ports = (int)hcl__max64(*ports, is_numbered ? first + count : count > 0);
    return first;
}

static void hcl__note_step_input(hcl__gate *input) {
    if (input && input->holder)
        input->holder->read_ports = 1;
}

static void hcl__number_step(hcl__numbering *n, hcl__hw_step *step);

/* What was taken from `first` on stays taken for the steps or arguments that follow. */
static void hcl__hold_turns(hcl__numbering *n, int first, bool even_of_written) {
    for (int i = first; i < n->taken.count; i++) {
        hcl__taken_turn turn = n->taken.at[i];
        if (even_of_written || !turn.is_of_written)
            turn.claim->first = (int)hcl__max64(turn.claim->first, turn.end);
    }
}

static void hcl__release_turns(hcl__numbering *n, int first) {
    for (int i = first; i < n->taken.count; i++) {
        hcl__taken_turn turn = n->taken.at[i];
        turn.claim->first = (int)hcl__min64(turn.claim->first, turn.first);
    }
}

/* In a dataflow region no other user of a tensor runs beside its writer, whose ports stay free. */
static void hcl__number_parallel_kids(hcl__numbering *n, hcl__hw_step *step) {
    int start = n->taken.count;
    HCL__EACH(k, step->kids) {
        int own = n->taken.count;
        hcl__number_step(n, step->kids.at[k]);
        hcl__hold_turns(n, own, step->node->op != HCL__DATAFLOW);
    }
    hcl__release_turns(n, start);
}

/* Two arguments may be slices of one memory, which the callee then uses at once. */
static void hcl__number_call(hcl__numbering *n, hcl__hw_step *step) {
    int start = n->taken.count;
    step->instance = hcl__take_numbers(n, step->callee, 1);
    HCL__EACH(i, step->bindings) {
        hcl__hw_binding *b = &step->bindings.at[i];
        hcl__note_step_input(b->value);
        if (!b->holder)
            continue;
        int own = n->taken.count;
        b->first_read_port =
            hcl__take_ports(n, b->holder, &b->holder->read_ports, b->parameter->read_ports);
        b->first_write_port =
            hcl__take_ports(n, b->holder, &b->holder->write_ports, b->parameter->write_ports);
        hcl__hold_turns(n, own, true);
        for (; own < n->taken.count; own++)
            n->taken.at[own].is_of_written = b->parameter->write_ports > 0;
    }
    hcl__release_turns(n, start);
}

static void hcl__number_step(hcl__numbering *n, hcl__hw_step *step) {
    hcl__note_step_input(step->test);
    hcl__note_step_input(step->counter.lo);
    hcl__note_step_input(step->counter.hi);
    if (step->kind == HCL__CALL_STEP)
        hcl__number_call(n, step);
    if (step->kind == HCL__PARALLEL_STEP)
        hcl__number_parallel_kids(n, step);
    else
        HCL__EACH(i, step->kids)
            hcl__number_step(n, step->kids.at[i]);
    if (!step->block)
        return;
    HCL__EACH(i, step->block->counters) {
        hcl__note_step_input(step->block->counters.at[i].lo);
        hcl__note_step_input(step->block->counters.at[i].hi);
    }
    HCL__EACH(i, step->block->gates) {
        hcl__gate *gate = step->block->gates.at[i];
        if (gate->holder)
            gate->port += hcl__take_ports(n, gate->holder, hcl__ports_for(gate), gate->port + 1);
    }
}

/* ---- Machines ---- */

static void hcl__house_parameter(hcl__premises *premises, hcl__sym parameter, int index) {
    const hcl__housing *housing = hcl__housing_of(premises, parameter);
    HCL__EACH(i, housing->banks)
        housing->banks.at[i]->parameter = index;
}

static hcl__range hcl__returned_range(hcl__ir node, hcl__range range) {
    if (node->op == HCL__RETURN)
        return hcl__range_union(range, node->kids[0]->range);
    for (int i = 0; i < node->count && node->traits & HCL__RETURNS; i++)
        range = hcl__returned_range(node->kids[i], range);
    return range;
}

/* No wider than what the function returns, which may be far less than its type. */
static hcl__sym hcl__new_result(hcl__ctx *ctx, const hcl__function *function) {
    if (!hcl__is_integer(function->symbol->type))
        return hcl__new_buffer(ctx, "result", function->symbol, 0, NULL);
    return hcl__new_ranged(ctx, HCL__TENSOR_SYMBOL, "result",
                           hcl__returned_range(function->body, hcl__range_of(0, 0)));
}

static hcl__hw_machine *hcl__machine_of(hcl__ctx *ctx, const hcl__hardware *hardware,
                                        const hcl__map *machines, const hcl__function *function) {
    hcl__stepper *s = HCL__NEW(ctx, hcl__stepper, 1);
    *s = (hcl__stepper){.premises = {.ctx = ctx, .hardware = hardware}, .machines = machines};
    s->open = hcl__new_wirer(&s->premises);
    ctx->site = function->symbol->site;
    HCL__EACH(i, function->params)
        hcl__house_parameter(&s->premises, function->params.at[i], i);
    hcl__sym result = NULL;
    if (function->symbol->type.kind != HCL__VOID) {
        result = hcl__new_result(ctx, function);
        hcl__house_parameter(&s->premises, result, function->params.count);
    }
    hcl__hw_machine *machine = HCL__NEW(ctx, hcl__hw_machine, 1);
    machine->function = function;
    hcl__ir body = hcl__body_without_returns(ctx, function, result);
    machine->body = hcl__steps_of(s, hcl__straighten(ctx, hardware, body, &s->flags), NULL);

    hcl__liveness l = {.ctx = ctx};
    HCL__EACH(i, s->plans)
        hcl__survey_effects(&l, s->plans.at[i].wiring);
    HCL__EACH(i, s->premises.holders)
        if (s->premises.holders.at[i]->parameter >= 0)
            hcl__need_holder(&l, s->premises.holders.at[i]);
    hcl__need_step_inputs(&l, machine->body);
    hcl__spread_needs(&l);
    HCL__EACH(i, s->premises.holders)
        if (hcl__get(&l.needed, s->premises.holders.at[i])) {
            s->premises.holders.at[i]->index = machine->holders.count;
            HCL__APPEND(ctx, machine->holders, s->premises.holders.at[i]);
        }

    HCL__EACH(i, s->plans) {
        hcl__schedule_block(&s->plans.at[i]);
        if (hardware->is_exact)
            hcl__require_stated_interval(ctx, s->plans.at[i].block);
    }
    machine->body = hcl__pruned_step(machine->body);
    hcl__number_step(&(hcl__numbering){.ctx = ctx}, machine->body);
    return machine;
}

/* The program must outlive the circuit. */
static hcl__circuit hcl__circuit_of(hcl__ctx *ctx, const hcl__program *program,
                                    hcl__target target) {
    hcl__hardware hardware = hcl__hardware_of(ctx, target, program);
    hcl__circuit circuit = {.program = program, .target = target};
    hcl__map machines = {0};
    HCL__EACH(i, program->functions) {
        const hcl__function *function = &program->functions.at[i];
        if (hcl__get(&hardware.straight, function->symbol) && function != hcl__top(program))
            continue;
        hcl__hw_machine *machine = hcl__machine_of(ctx, &hardware, &machines, function);
        hcl__put(ctx, &machines, function->symbol, machine);
        HCL__APPEND(ctx, circuit.machines, machine);
    }
    return circuit;
}

#endif
