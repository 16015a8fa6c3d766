/* hcl/hw/model/sketch_circuit.h - sketches a circuit, with the cycles that handover.h states. */
#ifndef HCL__HW_MODEL_SKETCH_CIRCUIT_H
#define HCL__HW_MODEL_SKETCH_CIRCUIT_H

#include "../handover.h"
#include "sketch.h"

/* One call of a machine. Both are by the index of a holder. */
typedef struct {
    hcl__sketcher *s;
    const hcl__foreseen **values;
    hcl__link **links;
    int listed_level;
} hcl__machine_sketcher;

static const hcl__foreseen *hcl__foresee_table_gate(hcl__ctx *ctx, const hcl__holder *holder,
                                                    const hcl__foreseen *place) {
    if (!holder->contents || holder->words > HCL__LARGEST_FORESEEN_TABLE)
        return NULL;
    int64_t *table = HCL__NEW(ctx, int64_t, holder->words);
    for (int64_t i = 0; i < holder->words; i++)
        if (!hcl__const_value(holder->contents[i], &table[i]))
            return NULL;
    return hcl__foresee_element(ctx, table, holder->words, place);
}

/* `seen` holds the gates of the block that have been asked for. */
static const hcl__foreseen *hcl__foresee_gate(hcl__machine_sketcher *m, hcl__map *seen,
                                              const hcl__gate *gate) {
    hcl__ctx *ctx = m->s->ctx;
    int64_t number = 1;
    if (!gate || gate->kind == HCL__CONSTANT_GATE)
        return !gate || hcl__const_value(gate->node, &number) ? hcl__foreseen_number(ctx, number)
                                                              : NULL;
    if (gate->kind == HCL__READ_GATE || gate->kind == HCL__COUNTER_GATE)
        return m->values[gate->holder->index];
    const hcl__foreseen **value = hcl__get(seen, gate), *kids[3] = {0};
    if (value || (gate->kind != HCL__COMPUTE_GATE && gate->kind != HCL__LOAD_GATE))
        return value ? *value : NULL;
    value = HCL__RECORD(ctx, seen, gate, const hcl__foreseen *);
    for (int i = 0; i < gate->count; i++)
        if (!(kids[i] = hcl__foresee_gate(m, seen, gate->operands[i])))
            return NULL;
    *value = gate->kind == HCL__LOAD_GATE
                 ? hcl__foresee_table_gate(ctx, gate->holder, kids[0])
                 : hcl__foresee_op(ctx, gate->op, gate->type, gate->count, kids);
    return *value = hcl__foresee_wrapped(ctx, *value, gate->type);
}

static const hcl__foreseen *hcl__foresee_input(hcl__machine_sketcher *m, const hcl__gate *gate) {
    return gate ? hcl__foresee_gate(m, &(hcl__map){0}, gate) : NULL;
}

/* What the step writes is no longer known. */
static void hcl__unsee_written(hcl__machine_sketcher *m, const hcl__hw_step *step) {
    for (int i = 0; step->block && i < step->block->gates.count; i++)
        if (step->block->gates.at[i]->kind == HCL__WRITE_GATE)
            m->values[step->block->gates.at[i]->holder->index] = NULL;
    HCL__EACH(i, step->bindings)
        if (step->bindings.at[i].holder && step->bindings.at[i].parameter->write_ports)
            m->values[step->bindings.at[i].holder->index] = NULL;
    HCL__EACH(i, step->kids)
        hcl__unsee_written(m, step->kids.at[i]);
}

/* ---- Blocks ---- */

/* An act for each stage that uses FIFOs, and the cycles until the next iteration. */
static hcl__sketch *hcl__sketch_iteration(hcl__machine_sketcher *m, const hcl__hw_block *block,
                                          hcl__map *seen) {
    hcl__ctx *ctx = m->s->ctx;
    hcl__sketch **stages = HCL__NEW(ctx, hcl__sketch *, block->depth);
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        hcl__link *link = gate->holder ? m->links[gate->holder->index] : NULL;
        if (!link)
            continue;
        if (!stages[gate->start])
            stages[gate->start] = hcl__sketch_delay(m->s, 0);
        stages[gate->start]->offset = gate->start;
        hcl__add_transfer(ctx, stages[gate->start],
                          (hcl__transfer){link, gate->kind == HCL__PUSH_GATE,
                                          hcl__foresee_gate(m, seen, gate->guard), false});
    }
    hcl__sketch *series = hcl__new_sketch(m->s, HCL__SERIES_SKETCH), *last = NULL;
    for (int i = 0; i < block->depth; i++)
        if (stages[i]) {
            hcl__adopt(ctx, series, last);
            last = stages[i];
        }
    last = last ? last : hcl__sketch_delay(m->s, 0);
    last->cycles = block->ii;
    return series->kids.count ? hcl__adopt(ctx, series, last) : last;
}

static hcl__sketch *hcl__sketch_straight_block(hcl__machine_sketcher *m,
                                               const hcl__hw_block *block) {
    hcl__ctx *ctx = m->s->ctx;
    hcl__map seen = {0};
    hcl__sketch *once = hcl__sketch_iteration(m, block, &seen);
    const hcl__foreseen **written = HCL__NEW(ctx, const hcl__foreseen *, block->gates.count);
    HCL__EACH(i, block->gates) {
        const hcl__gate *gate = block->gates.at[i];
        if (gate->kind != HCL__WRITE_GATE)
            continue;
        const hcl__foreseen *value = hcl__foresee_gate(m, &seen, gate->operands[0]);
        const hcl__foreseen *choice[] = {hcl__foresee_gate(m, &seen, gate->guard), value,
                                         m->values[gate->holder->index]};
        if (gate->guard)
            value = hcl__foresee_op(ctx, HCL__SELECT, gate->holder->type, 3, choice);
        written[i] = hcl__foresee_wrapped(ctx, value, gate->holder->type);
    }
    HCL__EACH(i, block->gates)
        if (block->gates.at[i]->kind == HCL__WRITE_GATE)
            m->values[block->gates.at[i]->holder->index] = written[i];
    return hcl__sketch_pair(m->s, once,
                            hcl__sketch_delay(m->s, hcl__stage_count(block) - block->ii));
}

/* `counter` may have no holder. */
static hcl__sketch *hcl__open_counter_sketch(hcl__machine_sketcher *m, hcl__hw_counter counter,
                                             hcl__ir loop) {
    const hcl__foreseen *value;
    /* Whatever data makes their end, those loops pass the same tokens, so any one value will do. */
    if (loop->as.loop->is_one_of_overlapped && counter.hi->holder &&
        !hcl__foresee_input(m, counter.hi))
        m->values[counter.hi->holder->index] =
            hcl__foreseen_number(m->s->ctx, hcl__assumed_trips(m->s, loop));
    hcl__sketch *sketch = hcl__open_loop_sketch(m->s, counter.holder ? counter.loop : loop,
                                                hcl__foresee_input(m, counter.lo),
                                                hcl__foresee_input(m, counter.hi), &value);
    if (counter.holder)
        m->values[counter.holder->index] = value;
    return sketch;
}

static bool hcl__has_exit_gate(const hcl__hw_block *block) {
    HCL__EACH(i, block->gates)
        if (block->gates.at[i]->kind == HCL__EXIT_GATE)
            return true;
    return false;
}

static hcl__sketch *hcl__sketch_looping_block(hcl__machine_sketcher *m,
                                              const hcl__hw_block *block) {
    hcl__sketcher *s = m->s;
    hcl__ctx *ctx = s->ctx;
    int count = (int)hcl__max64(block->counters.count, 1);
    int row = hcl__list_loop(s, block->loop, m->listed_level);
    hcl__sketched_loop *listed = &s->loops.at[row];
    hcl__sketch **loops = HCL__NEW(ctx, hcl__sketch *, count);
    const hcl__foreseen *least_trips = hcl__foreseen_number(ctx, 1);
    for (int i = 0; i < count; i++) {
        hcl__hw_counter counter =
            block->counters.count ? block->counters.at[i] : (hcl__hw_counter){0};
        loops[i] = hcl__open_counter_sketch(m, counter, block->loop);
        if (hcl__has_exit_gate(block) && i == count - 1)
            hcl__assume_no_exit(s, loops[i], block->loop);
        least_trips = hcl__foresee_pair(ctx, HCL__MIN, least_trips, loops[i]->value);
        listed->figures.is_assumed |= loops[i]->is_assumed;
        if (counter.holder)
            HCL__APPEND(ctx, listed->figures.nest, counter.loop);
    }
    hcl__sketch *sketch = hcl__sketch_iteration(m, block, &(hcl__map){0});
    listed->trip = sketch;
    while (count--)
        sketch = hcl__close_loop_sketch(s, loops[count], sketch);
    hcl__sketch *drain = hcl__sketch_delay(s, hcl__stage_count(block) - block->ii);
    listed->whole = sketch =
        hcl__sketch_pair(s, sketch, hcl__sketch_choice(s, least_trips, drain, NULL));
    listed->figures.ii = block->ii;
    listed->figures.depth = block->depth;
    listed->figures.limit = block->limit;
    return sketch;
}

/* ---- Control ---- */

static hcl__sketch *hcl__sketch_step(hcl__machine_sketcher *m, const hcl__hw_step *step);

static hcl__sketch *hcl__sketch_loop_step(hcl__machine_sketcher *m, const hcl__hw_step *step) {
    hcl__sketcher *s = m->s;
    int row = hcl__list_loop(s, step->node, m->listed_level++);
    hcl__sketch *loop = hcl__open_counter_sketch(m, step->counter, step->node);
    if (step->test)
        hcl__assume_no_exit(s, loop, step->node);
    hcl__sketch *turn = hcl__sketch_step(m, step->kids.at[0]);
    turn = hcl__sketch_pair(s, turn, hcl__sketch_delay(s, HCL__TURN_CYCLES));
    m->listed_level--;
    hcl__sketched_loop *listed = &s->loops.at[row];
    listed->whole = hcl__close_loop_sketch(s, loop, turn);
    listed->trip = turn;
    listed->figures.is_assumed = loop->is_assumed;
    listed->figures.is_pipelined = false;
    if (step->counter.holder)
        HCL__APPEND(s->ctx, listed->figures.nest, step->node);
    return hcl__sketch_pair(s, hcl__sketch_delay(s, HCL__LOOP_CYCLES), loop);
}

static hcl__sketch *hcl__sketch_branch_step(hcl__machine_sketcher *m, const hcl__hw_step *step) {
    const hcl__foreseen *test = hcl__foresee_input(m, step->test);
    hcl__sketch *arms[2];
    if (!test)
        hcl__note_assumption(m->s->ctx, &m->s->assumptions, step->node->site,
                             "data decides this branch; the longer side is counted");
    for (int i = 0; i < 2; i++) {
        arms[i] = hcl__sketch_step(m, step->kids.at[i]);
        hcl__unsee_written(m, step->kids.at[i]);
    }
    return hcl__sketch_choice(m->s, test, arms[0], arms[1]);
}

static hcl__sketch *hcl__sketch_parallel_step(hcl__machine_sketcher *m, const hcl__hw_step *step) {
    hcl__sketcher *s = m->s;
    hcl__sketch **kids = HCL__NEW(s->ctx, hcl__sketch *, step->kids.count);
    hcl__sym outer = s->stage;
    HCL__EACH(i, step->kids) {
        const hcl__hw_step *kid = step->kids.at[i];
        hcl__sketch *waits = NULL;
        HCL__EACH(j, kid->after) {
            hcl__sketch **earlier = &kids[kid->after.at[j]];
            hcl__link *link = hcl__new_link(s, HCL__TURN_LINK, (*earlier)->stage, INT64_MAX);
            *earlier = hcl__sketch_pair(s, *earlier, hcl__sketch_transfer(s, link, true));
            (*earlier)->stage = link->symbol;
            waits = hcl__sketch_pair(s, waits, hcl__sketch_transfer(s, link, false));
        }
        kids[i] = hcl__sketch_pair(s, waits, hcl__sketch_step(m, kid));
        kids[i]->stage = kid->stage ? kid->stage : kid->node->symbol ? kid->node->symbol : outer;
    }
    hcl__sketch *region = hcl__new_sketch(s, HCL__REGION_SKETCH);
    region->cycles = HCL__JOIN_CYCLES;
    HCL__EACH(i, step->kids)
        hcl__adopt(s->ctx, region, kids[i]);
    return hcl__close_region(s->ctx, region);
}

/* `caller` is NULL for the top machine, and `call` then too. */
static hcl__sketch *hcl__sketch_machine(hcl__sketcher *s, const hcl__hw_machine *machine,
                                        hcl__machine_sketcher *caller, const hcl__hw_step *call) {
    hcl__machine_sketcher m = {s, HCL__NEW(s->ctx, const hcl__foreseen *, machine->holders.count),
                               HCL__NEW(s->ctx, hcl__link *, machine->holders.count),
                               caller ? caller->listed_level : 0};
    HCL__EACH(i, machine->holders) {
        const hcl__holder *holder = machine->holders.at[i];
        const hcl__hw_binding *bound =
            call && i < call->bindings.count ? &call->bindings.at[i] : NULL;
        if (bound && bound->holder)
            m.links[i] = caller->links[bound->holder->index];
        else if (bound)
            m.values[i] = hcl__foresee_input(caller, bound->value);
        else if (holder->kind == HCL__FIFO)
            m.links[i] = hcl__new_link(s, HCL__FIFO_LINK, holder->symbol, holder->words);
    }
    hcl__sym outer = s->stage;
    if (!call || !machine->function->symbol->is_outlined)
        s->stage = machine->function->symbol;
    hcl__sketch *body = hcl__sketch_step(&m, machine->body);
    s->stage = outer;
    return hcl__sketch_pair(s, hcl__sketch_delay(s, call ? HCL__CALL_CYCLES : HCL__FINISH_CYCLES),
                            body);
}

static hcl__sketch *hcl__sketch_step(hcl__machine_sketcher *m, const hcl__hw_step *step) {
    hcl__sketcher *s = m->s;
    hcl__sym outer = s->stage;
    hcl__sketch *sketch = NULL;
    bool is_unfollowed = step->kind == HCL__LOOP_STEP || step->kind == HCL__CALL_STEP ||
                         (step->block && step->block->loop);
    bool is_part_of_stage = step->callee && step->callee->function->symbol->is_outlined &&
                            outer->kind == HCL__STAGE_SYMBOL;
    s->stage = step->stage && !is_part_of_stage ? step->stage : outer;
    s->ctx->site = step->node ? step->node->site : s->ctx->site;
    if (is_unfollowed)
        hcl__unsee_written(m, step);
    switch (step->kind) {
    case HCL__BLOCK_STEP:
        sketch = step->block->loop ? hcl__sketch_looping_block(m, step->block)
                                   : hcl__sketch_straight_block(m, step->block);
        sketch = hcl__sketch_pair(s, hcl__sketch_delay(s, HCL__BLOCK_CYCLES), sketch);
        break;
    case HCL__SEQUENCE_STEP:
        sketch = hcl__new_sketch(s, HCL__SERIES_SKETCH);
        HCL__EACH(i, step->kids)
            hcl__adopt(s->ctx, sketch, hcl__sketch_step(m, step->kids.at[i]));
        sketch = step->kids.count ? sketch : hcl__sketch_delay(s, HCL__EMPTY_CYCLES);
        break;
    case HCL__LOOP_STEP: sketch = hcl__sketch_loop_step(m, step); break;
    case HCL__BRANCH_STEP: sketch = hcl__sketch_branch_step(m, step); break;
    case HCL__CALL_STEP: sketch = hcl__sketch_machine(s, step->callee, m, step); break;
    case HCL__PARALLEL_STEP: sketch = hcl__sketch_parallel_step(m, step); break;
    }
    if (is_unfollowed)
        hcl__unsee_written(m, step);
    s->stage = outer;
    return sketch;
}

static hcl__sketch *hcl__sketch_circuit(hcl__sketcher *s, const hcl__circuit *circuit) {
    return hcl__sketch_machine(s, circuit->machines.at[circuit->machines.count - 1], NULL, NULL);
}

#endif
