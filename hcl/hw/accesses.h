/* hcl/hw/accesses.h - what a block does to its holders, in as few gates as will do.
 *
 * A register is read once, as the iteration finds it, and written once, with its final value. A
 * load of what was just stored takes that value. Accesses that have one address, or that exclude
 * each other, become one gate and so take one turn at a port. */
#ifndef HCL__HW_ACCESSES_H
#define HCL__HW_ACCESSES_H

#include "guards.h"
#include "holders.h"

typedef struct {
    hcl__holder *holder;
    hcl__gates effects; /* of a memory or a channel, in the order in which they must be seen */
    /* Of a register: */
    hcl__gate *value;  /* the latest that it was given, if any of the guards held */
    hcl__gates guards; /* under which it was given one */
    hcl__ir store;     /* the last statement that did */
    bool is_undefined; /* declared in this block, and not yet written */
} hcl__holder_use;

typedef struct {
    hcl__graph graph;
    hcl__map uses; /* holder -> hcl__holder_use */
    HCL__LIST(hcl__holder_use *) used;
} hcl__block_effects;

static hcl__holder_use *hcl__use_of_holder(hcl__block_effects *p, hcl__holder *holder) {
    hcl__holder_use *use = HCL__RECORD(p->graph.ctx, &p->uses, holder, hcl__holder_use);
    if (!use->holder)
        HCL__APPEND(p->graph.ctx, p->used, use);
    use->holder = holder;
    return use;
}

/* ---- Registers ---- */

static hcl__gate *hcl__any_gate(hcl__graph *g, hcl__gate **truths, int count) {
    if (count == 1)
        return truths[0];
    hcl__gate *first = hcl__any_gate(g, truths, count / 2);
    return hcl__or_gate(g, first, hcl__any_gate(g, truths + count / 2, count - count / 2));
}

static hcl__gate *hcl__register_as_found(hcl__graph *g, hcl__holder *holder) {
    return hcl__shared_gate(
        g, (hcl__gate){.kind = HCL__READ_GATE, .type = holder->type, .holder = holder});
}

static hcl__gate *hcl__read_register(hcl__block_effects *p, hcl__holder *holder, hcl__gate *guard) {
    hcl__graph *g = &p->graph;
    hcl__holder_use *use = hcl__use_of_holder(p, holder);
    if (use->is_undefined)
        return hcl__constant_gate(g, hcl__zero(g->ctx, holder->type));
    bool is_untouched = true;
    HCL__EACH(i, use->guards) {
        if (hcl__gate_implies(guard, use->guards.at[i]))
            return use->value;
        is_untouched &= hcl__gates_exclude(guard, use->guards.at[i]);
    }
    hcl__gate *found = hcl__register_as_found(g, holder);
    if (is_untouched)
        return found;
    hcl__gate *written = hcl__any_gate(g, use->guards.at, use->guards.count);
    return hcl__select_gate(g, holder->type, written, use->value, found);
}

static void hcl__write_register(hcl__block_effects *p, hcl__holder *holder, hcl__gate *value,
                                hcl__gate *guard, hcl__ir store) {
    hcl__graph *g = &p->graph;
    hcl__holder_use *use = hcl__use_of_holder(p, holder);
    if (use->is_undefined)
        guard = NULL;
    value = hcl__gate_within(g, holder->type, value);
    while (use->guards.count && hcl__gate_implies(use->guards.at[use->guards.count - 1], guard))
        use->guards.count--;
    if (use->guards.count)
        value = hcl__select_gate(g, holder->type, guard, value, use->value);
    while (use->guards.count &&
           hcl__guards_unite(use->guards.at[use->guards.count - 1], guard, &guard))
        use->guards.count--;
    HCL__APPEND(g->ctx, use->guards, guard);
    use->value = value;
    use->store = store;
    use->is_undefined = false;
}

static void hcl__forget_register(hcl__block_effects *p, hcl__holder *holder) {
    *hcl__use_of_holder(p, holder) = (hcl__holder_use){.holder = holder, .is_undefined = true};
}

/* Gives each register that was written its one WRITE gate. */
static void hcl__commit_registers(hcl__block_effects *p) {
    HCL__EACH(i, p->used) {
        hcl__holder_use *use = p->used.at[i];
        if (!use->value)
            continue;
        hcl__gate *guard = hcl__any_gate(&p->graph, use->guards.at, use->guards.count);
        hcl__gate *write = hcl__add_gate(&p->graph, (hcl__gate){.kind = HCL__WRITE_GATE,
                                                                .node = use->store,
                                                                .count = 1,
                                                                .operands = {use->value},
                                                                .guard = guard,
                                                                .holder = use->holder});
        HCL__APPEND(p->graph.ctx, use->effects, write);
    }
}

/* ---- Memories and channels ---- */

static bool hcl__touches_exclude(const hcl__gate *a, const hcl__gate *b) {
    HCL__EACH(i, a->touches)
        HCL__EACH(j, b->touches)
            if (!hcl__gates_exclude(a->touches.at[i].condition, b->touches.at[j].condition))
                return false;
    return true;
}

/* Whether the order of two gates of one holder can matter within an iteration. */
static bool hcl__gates_interfere(const hcl__gate *a, const hcl__gate *b) {
    if (a->kind == HCL__LOAD_GATE && b->kind == HCL__LOAD_GATE)
        return false;
    HCL__EACH(i, a->touches)
        HCL__EACH(j, b->touches) {
            hcl__touch x = a->touches.at[i], y = b->touches.at[j];
            if (!hcl__gates_exclude(x.condition, y.condition) &&
                (hcl__is_channel_holder(a->holder) ||
                 hcl__compare_addresses(x.address, y.address) != HCL__APART))
                return true;
        }
    return false;
}

static bool hcl__have_one_address(const hcl__gate *a, const hcl__gate *b) {
    return !hcl__is_channel_holder(a->holder) && a->operands[0] == b->operands[0];
}

/* `gate` also does the work of `other`; where both apply, `later`'s operands count. */
static void hcl__absorb_gate(hcl__graph *g, hcl__gate *gate, const hcl__gate *other,
                             const hcl__gate *later) {
    const hcl__gate *earlier = later == gate ? other : gate;
    hcl__gate *condition = later->touches.at[0].condition;
    if (hcl__gate_implies(earlier->guard, condition))
        condition = NULL;
    for (int i = 0; i < gate->count; i++) {
        bool is_word = hcl__gate_gives_data(gate) && i == gate->count - 1;
        hcl__type type = is_word ? gate->holder->type : hcl__address_type(gate->holder);
        gate->operands[i] =
            hcl__select_gate(g, type, condition, later->operands[i], earlier->operands[i]);
    }
    gate->guard = hcl__or_gate(g, earlier->guard, later->guard);
    HCL__EACH(i, other->touches)
        HCL__APPEND(g->ctx, gate->touches, other->touches.at[i]);
}

static bool hcl__is_known_before(const hcl__gate *value, const hcl__gate *gate) {
    return !value || value->latest_input < gate->serial;
}

/* Whether a new load or pop can be made by `earlier`, which must not come to wait for itself. */
static bool hcl__can_ride_with(const hcl__gate *earlier, const hcl__gate *taker) {
    if (earlier->kind != taker->kind)
        return false;
    if (hcl__have_one_address(earlier, taker))
        return hcl__gate_implies(taker->guard, earlier->guard) ||
               hcl__is_known_before(taker->guard, earlier);
    return hcl__touches_exclude(earlier, taker) &&
           hcl__is_known_before(taker->touches.at[0].condition, earlier) &&
           hcl__is_known_before(taker->operands[0], earlier);
}

static int hcl__first_searched(hcl__gates effects) {
    return (int)hcl__max64(effects.count - HCL__TURNS_SEARCHED, 0);
}

/* The earlier gate that can also make this load or pop, or NULL. */
static hcl__gate *hcl__gate_to_ride_with(hcl__gates effects, const hcl__gate *taker) {
    hcl__gate *found = NULL;
    for (int i = effects.count - 1; i >= hcl__first_searched(effects); i--) {
        hcl__gate *earlier = effects.at[i];
        if (hcl__gates_interfere(earlier, taker))
            break;
        if (hcl__can_ride_with(earlier, taker)) {
            found = earlier;
            if (hcl__have_one_address(earlier, taker))
                break;
        }
    }
    return found;
}

static bool hcl__has_pure_subscripts(hcl__touch touch) {
    hcl__ir access = touch.address.access.node;
    bool is_pure = true;
    for (int d = 0; d < hcl__subscript_count(access); d++)
        is_pure &= hcl__is_pure(access->kids[d]);
    return is_pure;
}

/* The earlier gate that loads this very element whenever it is wanted, among others; or NULL. */
static hcl__gate *hcl__gate_that_loads(hcl__gates effects, const hcl__gate *load) {
    hcl__touch wanted = load->touches.at[0];
    for (int i = effects.count - 1; i >= hcl__first_searched(effects); i--) {
        hcl__gate *earlier = effects.at[i];
        if (earlier->kind != HCL__LOAD_GATE || !hcl__has_pure_subscripts(wanted))
            break;
        HCL__EACH(j, earlier->touches)
            if (earlier->touches.count > 1 && hcl__has_pure_subscripts(earlier->touches.at[j]) &&
                hcl__gate_implies(wanted.condition, earlier->touches.at[j].condition) &&
                hcl__compare_addresses(wanted.address, earlier->touches.at[j].address) ==
                    HCL__SAME_ELEMENT)
                return earlier;
    }
    return NULL;
}

/* A load or a pop. The draft has one touch, whose condition is its guard. */
static hcl__gate *hcl__take_word(hcl__block_effects *p, hcl__gate draft) {
    hcl__graph *g = &p->graph;
    hcl__holder_use *use = hcl__use_of_holder(p, draft.holder);
    hcl__touch *touch = &draft.touches.at[0];
    for (int i = use->effects.count - 1; i >= hcl__first_searched(use->effects); i--) {
        hcl__gate *store = use->effects.at[i];
        if (!hcl__gates_interfere(store, &draft))
            continue;
        if (store->kind != HCL__STORE_GATE || !hcl__have_one_address(store, &draft))
            break;
        hcl__gate *stored = store->operands[1], *guard = store->guard, *wanted = touch->condition;
        if (hcl__gate_implies(wanted, guard))
            return stored;
        touch->condition = hcl__and_gate(g, wanted, hcl__not_gate(g, guard));
        if (!hcl__gates_interfere(store, &draft))
            return hcl__select_gate(g, draft.type, guard, stored, hcl__take_word(p, draft));
        touch->condition = wanted;
        break;
    }
    if (draft.holder->kind == HCL__RAM) /* where a needless read does no harm */
        draft.guard = NULL;
    hcl__gate *gate = hcl__gate_that_loads(use->effects, &draft);
    if (gate)
        return gate;
    gate = hcl__gate_to_ride_with(use->effects, &draft);
    if (gate) {
        hcl__absorb_gate(g, gate, &draft, &draft);
        return gate;
    }
    gate = hcl__add_gate(g, draft);
    HCL__APPEND(g->ctx, use->effects, gate);
    return gate;
}

/* A store or a push. An earlier one that it can stand in for moves down into it. */
static void hcl__give_word(hcl__block_effects *p, hcl__gate draft) {
    hcl__graph *g = &p->graph;
    hcl__gates *effects = &hcl__use_of_holder(p, draft.holder)->effects;
    for (int i = effects->count - 1; i >= hcl__first_searched(*effects); i--) {
        hcl__gate *earlier = effects->at[i];
        bool can_move = earlier->kind == draft.kind && (hcl__have_one_address(earlier, &draft) ||
                                                        hcl__touches_exclude(earlier, &draft));
        for (int j = i + 1; can_move && j < effects->count; j++)
            can_move = !hcl__gates_interfere(earlier, effects->at[j]);
        if (!can_move)
            continue;
        hcl__absorb_gate(g, &draft, earlier, &draft);
        memmove(&effects->at[i], &effects->at[i + 1],
                (size_t)(--effects->count - i) * sizeof(hcl__gate *));
        break;
    }
    hcl__gate *gate = hcl__add_gate(g, draft);
    HCL__APPEND(g->ctx, *effects, gate);
}

#endif
