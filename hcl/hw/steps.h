/* hcl/hw/steps.h - divides a straightened function into steps: blocks, and the control between
 * them.
 *
 * Statements gather in one open block until a loop, a call or a region ends it. What a step needs
 * to know, such as a bound or an argument, is computed in the block before it and kept in a
 * register. */
#ifndef HCL__HW_STEPS_H
#define HCL__HW_STEPS_H

#include "blocks.h"

typedef struct {
    hcl__premises premises;
    const hcl__map *machines; /* function symbol -> hcl__hw_machine */
    hcl__map flags;           /* loop -> the flag that ends it */
    hcl__block_plans plans;
    hcl__hw_step *sequence; /* that steps are being added to */
    hcl__wirer *open;
    hcl__sym stage;
} hcl__stepper;

static hcl__hw_step *hcl__new_step(hcl__stepper *s, hcl__hw_step_kind kind, hcl__ir node) {
    hcl__hw_step step = {.kind = kind, .node = node, .stage = s->stage};
    return hcl__copy(s->premises.ctx, &step, sizeof step);
}

static void hcl__add_block_step(hcl__stepper *s, hcl__block_plan plan) {
    hcl__hw_step *step =
        hcl__new_step(s, HCL__BLOCK_STEP, plan.nest.count ? plan.nest.at[0] : NULL);
    step->block = plan.block;
    HCL__APPEND(s->premises.ctx, s->plans, plan);
    HCL__APPEND(s->premises.ctx, s->sequence->kids, step);
}

static void hcl__close_open_block(hcl__stepper *s) {
    if (!s->open->path.used.count)
        return;
    hcl__commit_registers(&s->open->path);
    hcl__add_block_step(
        s, (hcl__block_plan){HCL__NEW(s->premises.ctx, hcl__hw_block, 1), s->open, {0}});
    s->open = hcl__new_wirer(&s->premises);
}

static void hcl__add_step(hcl__stepper *s, hcl__hw_step *step) {
    hcl__close_open_block(s);
    HCL__APPEND(s->premises.ctx, s->sequence->kids, step);
}

/* ---- What steps are given ---- */

static hcl__gate *hcl__register_input(hcl__ctx *ctx, hcl__holder *holder) {
    hcl__gate read = {.kind = HCL__READ_GATE,
                      .type = holder->type,
                      .index = -1,
                      .holder = holder,
                      .is_steady = true};
    return hcl__copy(ctx, &read, sizeof read);
}

/* The gate's value, for a step that follows the open block. */
static hcl__gate *hcl__step_input(hcl__stepper *s, hcl__gate *gate, const char *name) {
    hcl__ctx *ctx = s->premises.ctx;
    if (gate->kind == HCL__CONSTANT_GATE) {
        hcl__graph apart = {.ctx = ctx};
        return hcl__constant_gate(&apart, gate->node);
    }
    hcl__sym symbol = gate->kind == HCL__READ_GATE ? gate->holder->symbol : NULL;
    if (symbol && symbol->kind == HCL__VALUE_SYMBOL)
        return hcl__register_input(ctx, gate->holder);
    hcl__holder *holder = hcl__add_register(&s->premises, name, gate->type);
    hcl__write_register(&s->open->path, holder, gate, NULL, NULL);
    return hcl__register_input(ctx, holder);
}

static void hcl__bound_counter(hcl__stepper *s, hcl__hw_counter *counter, const hcl__facts *facts) {
    hcl__gate **bounds[] = {&counter->lo, &counter->hi};
    for (int end = HCL__LO; end <= HCL__HI; end++) {
        hcl__gate *bound = hcl__wire(s->open, counter->loop->kids[end], (hcl__reach){facts, NULL});
        const char *name =
            hcl__format(s->premises.ctx, "%s_%s", counter->holder->name, end ? "end" : "first");
        *bounds[end] = hcl__step_input(s, bound, name);
    }
}

/* ---- Calls ---- */

/* The callee's holders of one tensor or channel parameter stand for a run of the caller's. */
static void hcl__bind_holders(hcl__stepper *s, hcl__hw_step *call, int index, hcl__ir ref,
                              const hcl__facts *facts) {
    hcl__ctx *ctx = s->premises.ctx;
    const hcl__housing *housing = hcl__housing_of(&s->premises, ref->symbol);
    hcl__gate *offset = NULL;
    int bank = 0;
    bool fits = true;
    if (ref->count) {
        hcl__address address = hcl__settled_address(s->open, ref, (hcl__reach){facts, NULL});
        hcl__candidates banks = hcl__candidate_banks(s->open, address, &housing->banking);
        bank = banks.count ? banks.at[0].bank : 0;
        fits = banks.count <= 1;
        offset = hcl__wire_word_address(s->open, address, housing);
        if (hcl__gate_is(offset, 0) || hcl__is_channel_holder(housing->banks.at[0]))
            offset = NULL;
        else
            offset = hcl__step_input(s, offset, hcl__format(ctx, "%s_slice", ref->symbol->name));
    }
    for (int i = call->bindings.count; i < call->callee->holders.count; i++, bank++) {
        hcl__holder *parameter = call->callee->holders.at[i];
        if (parameter->parameter != index)
            break;
        hcl__holder *holder = housing->banks.at[bank % housing->banks.count];
        fits &= bank < housing->banks.count && holder->kind == parameter->kind;
        HCL__APPEND(ctx, call->bindings, (hcl__hw_binding){parameter, holder, .value = offset});
    }
    if (!fits && s->premises.hardware->is_exact)
        hcl__internal_error(ctx, "an argument is not laid out as its parameter is");
}

/* `result` is the value that the call defines, or NULL. */
static void hcl__step_call(hcl__stepper *s, hcl__ir node, hcl__sym result,
                           const hcl__facts *facts) {
    hcl__ctx *ctx = s->premises.ctx;
    hcl__hw_step *call = hcl__new_step(s, HCL__CALL_STEP, node);
    call->callee = hcl__get(s->machines, node->symbol);
    for (int i = 0; i < node->count + (result != NULL); i++) {
        hcl__hw_binding binding = {.parameter = call->callee->holders.at[call->bindings.count]};
        if (i == node->count) {
            binding.holder = hcl__sole_holder(&s->premises, result);
            binding.holder->type = binding.parameter->type;
        } else if (node->kids[i]->op == HCL__REF) {
            hcl__bind_holders(s, call, i, node->kids[i], facts);
            continue;
        } else {
            hcl__gate *value = hcl__wire(s->open, node->kids[i], (hcl__reach){facts, NULL});
            const char *name =
                hcl__format(ctx, "%s_%s", node->symbol->name, binding.parameter->name);
            binding.value = hcl__step_input(s, value, name);
        }
        HCL__APPEND(ctx, call->bindings, binding);
    }
    hcl__add_step(s, call);
}

/* ---- Control ---- */

static void hcl__step_statement(hcl__stepper *s, hcl__ir node, const hcl__facts *facts);

static hcl__hw_step *hcl__steps_of(hcl__stepper *s, hcl__ir node, const hcl__facts *facts) {
    hcl__hw_step *outer = s->sequence, *own = hcl__new_step(s, HCL__SEQUENCE_STEP, node);
    s->sequence = own;
    hcl__step_statement(s, node, facts);
    hcl__close_open_block(s);
    s->sequence = outer;
    return own;
}

static void hcl__add_kid_steps(hcl__stepper *s, hcl__hw_step *step, hcl__ir node,
                               const hcl__facts *facts) {
    hcl__hw_step *kid = hcl__steps_of(s, node, facts);
    HCL__APPEND(s->premises.ctx, step->kids, kid);
}

static void hcl__step_loop(hcl__stepper *s, hcl__ir loop, const hcl__facts *facts) {
    hcl__ctx *ctx = s->premises.ctx;
    hcl__nodes nest = hcl__counters_of(ctx, loop);
    if (!(hcl__last(nest.at[nest.count - 1])->traits & (HCL__LOOPS | HCL__CALLS))) {
        hcl__block_plan plan = hcl__wire_loop(s->open, nest, facts, &s->flags);
        HCL__EACH(i, plan.block->counters)
            hcl__bound_counter(s, &plan.block->counters.at[i], facts);
        hcl__close_open_block(s);
        hcl__add_block_step(s, plan);
        return;
    }
    hcl__hw_step *step = hcl__new_step(s, HCL__LOOP_STEP, loop);
    hcl__sym flag = hcl__get(&s->flags, loop);
    if (flag)
        step->test = hcl__register_input(ctx, hcl__sole_holder(&s->premises, flag));
    if (loop->op == HCL__FOR) {
        step->counter.holder = hcl__sole_holder(&s->premises, loop->symbol);
        step->counter.loop = loop;
        hcl__bound_counter(s, &step->counter, facts);
    }
    hcl__add_step(s, step);
    hcl__add_kid_steps(s, step, hcl__last(loop), hcl__knowing(ctx, facts, loop, true));
}

static void hcl__step_branch(hcl__stepper *s, hcl__ir node, const hcl__facts *facts) {
    hcl__hw_step *step = hcl__new_step(s, HCL__BRANCH_STEP, node);
    hcl__gate *test = hcl__wire_truth(s->open, node->kids[HCL__TEST], (hcl__reach){facts, NULL});
    step->test = hcl__step_input(s, hcl__gate_of_truth(&s->open->path.graph, test), "taken");
    hcl__add_step(s, step);
    for (int arm = HCL__THEN; arm <= HCL__ELSE; arm++) {
        facts = hcl__facts_at_kid(s->premises.ctx, node, arm, facts);
        hcl__add_kid_steps(s, step, node->kids[arm], facts);
    }
}

/* In a dataflow region, a process follows those that use a tensor of its own that either writes. */
static void hcl__order_processes(hcl__ctx *ctx, hcl__hw_step *region) {
    hcl__map users = {0}; /* tensor -> hcl__ints: twice each kid's index, plus 1 if it writes */
    HCL__EACH(k, region->kids) {
        hcl__ints *after = &region->kids.at[k]->after;
        hcl__uses uses = hcl__free_uses(ctx, region->kids.at[k]->node);
        HCL__EACH(i, uses) {
            hcl__ints *earlier = HCL__RECORD(ctx, &users, uses.at[i].symbol, hcl__ints);
            bool writes = uses.at[i].access & HCL__WRITES;
            HCL__EACH(j, *earlier) {
                bool is_new = writes || earlier->at[j] % 2;
                HCL__EACH(m, *after)
                    is_new &= after->at[m] != earlier->at[j] / 2;
                if (is_new)
                    HCL__APPEND(ctx, *after, earlier->at[j] / 2);
            }
            HCL__APPEND(ctx, *earlier, 2 * k + writes);
        }
    }
}

static void hcl__step_region(hcl__stepper *s, hcl__ir node, const hcl__facts *facts) {
    hcl__hw_step *step = hcl__new_step(s, HCL__PARALLEL_STEP, node);
    int first = 0;
    for (; first < node->count && node->kids[first]->op == HCL__ALLOC; first++)
        hcl__wire_alloc(s->open, node->kids[first]);
    hcl__add_step(s, step);
    for (int i = first; i < node->count; i++)
        hcl__add_kid_steps(s, step, node->kids[i], facts);
    if (node->op == HCL__DATAFLOW)
        hcl__order_processes(s->premises.ctx, step);
}

static void hcl__step_statement(hcl__stepper *s, hcl__ir node, const hcl__facts *facts) {
    hcl__sym outer = s->stage;
    s->premises.ctx->site = node->site;
    switch (node->traits & (HCL__LOOPS | HCL__CALLS) ? node->op : HCL__STORE) {
    case HCL__FOR:
    case HCL__WHILE: hcl__step_loop(s, node, facts); break;
    case HCL__IF: hcl__step_branch(s, node, facts); break;
    case HCL__CALL: hcl__step_call(s, node, NULL, facts); break;
    case HCL__LET: hcl__step_call(s, node->kids[0], node->symbol, facts); break;
    case HCL__PAR:
    case HCL__DATAFLOW: hcl__step_region(s, node, facts); break;
    case HCL__STAGE:
    case HCL__PROCESS:
        s->stage = node->symbol;
        hcl__step_statement(s, node->kids[0], facts);
        s->stage = outer;
        break;
    case HCL__SEQ:
        for (int i = 0; i < node->count; i++) {
            facts = hcl__facts_at_kid(s->premises.ctx, node, i, facts);
            hcl__step_statement(s, node->kids[i], facts);
        }
        break;
    default: hcl__wire_statement(s->open, node, (hcl__reach){facts, NULL});
    }
}

#endif
