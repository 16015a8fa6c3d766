/* hcl/hw/wiring.h - turns straight code into gates. A branch becomes guards on what it does.
 *
 * The code holds no loop, jump or call. Messages are left out. */
#ifndef HCL__HW_WIRING_H
#define HCL__HW_WIRING_H

#include "../target/delays.h"
#include "accesses.h"
#include "arithmetic.h"

/* What the blocks of one function share. */
typedef struct {
    hcl__ctx *ctx;
    const hcl__hardware *hardware;
    hcl__map housings; /* symbol -> hcl__housing */
    hcl__holders holders;
    bool is_rough; /* only a vendor's timing is wanted, so size is never a reason to refuse */
} hcl__premises;

/* A rough block with this many gates takes a run-time subscript to choose between two banks. */
enum { HCL__ROUGH_GATES = 32768 };

typedef struct {
    hcl__block_effects path;
    hcl__premises *premises;
    hcl__map values;       /* a counter of this block, or a stand-in -> its gate */
    hcl__map stand_ins;    /* gate -> the VAR that stands for it in subscripts */
    hcl__accesses traffic; /* the loads, stores, pushes and pops as they were written */
    hcl__sym stored;       /* by the statement at hand, or NULL */
    bool is_addressing;
    bool is_cheap; /* the expression at hand is what hcl__cheapen_arithmetic gave */
} hcl__wirer;

/* A point of the code. */
typedef struct {
    const hcl__facts *facts;
    hcl__gate *guard;
} hcl__reach;

static hcl__wirer *hcl__new_wirer(hcl__premises *premises) {
    hcl__wirer *w = HCL__NEW(premises->ctx, hcl__wirer, 1);
    w->path.graph.ctx = premises->ctx;
    w->path.graph.most_gates = premises->is_rough ? 0 : HCL__MAX_GATES;
    w->premises = premises;
    return w;
}

static const hcl__housing *hcl__house_at(hcl__premises *premises, hcl__sym symbol, hcl__home home) {
    hcl__ctx *ctx = premises->ctx;
    hcl__housing *housing = hcl__get(&premises->housings, symbol);
    if (housing)
        return housing;
    housing = HCL__RECORD(ctx, &premises->housings, symbol, hcl__housing);
    *housing = hcl__house(ctx, premises->hardware->program, symbol, home, premises->is_rough);
    HCL__EACH(i, housing->banks)
        HCL__APPEND(ctx, premises->holders, housing->banks.at[i]);
    return housing;
}

static const hcl__housing *hcl__housing_of(hcl__premises *premises, hcl__sym symbol) {
    return hcl__house_at(premises, symbol, hcl__home_of(premises->hardware, symbol));
}

static hcl__holder *hcl__sole_holder(hcl__premises *premises, hcl__sym symbol) {
    return hcl__housing_of(premises, symbol)->banks.at[0];
}

static hcl__holder *hcl__add_register(hcl__premises *premises, const char *name, hcl__type type) {
    hcl__holder *holder = hcl__new_register(premises->ctx, name, type);
    HCL__APPEND(premises->ctx, premises->holders, holder);
    return holder;
}

static hcl__gate *hcl__wire(hcl__wirer *w, hcl__ir node, hcl__reach at);

/* ---- Addresses ---- */

/* What reads memory is evaluated once, and a value stands in for it. So subscripts that are written
 * alike are equal. */
static hcl__address hcl__settled_address(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    hcl__ctx *ctx = w->premises->ctx;
    hcl__affine *subscripts = HCL__NEW(ctx, hcl__affine, node->symbol->rank);
    hcl__address written = hcl__address_of(ctx, (hcl__access){node, at.facts});
    for (int d = 0; d < node->symbol->rank; d++) {
        subscripts[d].constant = written.subscripts[d].constant;
        HCL__EACH(i, written.subscripts[d].terms) {
            hcl__term term = written.subscripts[d].terms.at[i];
            hcl__gate *gate = hcl__is_pure(term.atom) ? NULL : hcl__wire(w, term.atom, at);
            if (gate && hcl__is_integer_constant(gate)) {
                term.atom = gate->node;
            } else if (gate) {
                if (!hcl__get(&w->stand_ins, gate)) {
                    hcl__sym value = hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, "index",
                                                     hcl__format_of_type(gate->type));
                    hcl__put(ctx, &w->values, value, gate);
                    hcl__put(ctx, &w->stand_ins, gate, hcl__var(ctx, value));
                }
                term.atom = hcl__get(&w->stand_ins, gate);
            }
            hcl__add_scaled(ctx, &subscripts[d], term.atom, term.scale);
        }
    }
    return (hcl__address){written.access, subscripts};
}

static hcl__gate *hcl__wire_address_part(hcl__wirer *w, hcl__ir part) {
    w->is_addressing = true;
    hcl__gate *gate = hcl__wire(w, part, (hcl__reach){0});
    w->is_addressing = false;
    return gate;
}

/* A bank in which an element may lie, and the truth that it does. */
typedef struct {
    int bank;
    hcl__gate *test;
} hcl__bank_candidate;

typedef HCL__LIST(hcl__bank_candidate) hcl__candidates;

static hcl__candidates hcl__candidate_banks(hcl__wirer *w, hcl__address address,
                                            const hcl__memory *banking) {
    hcl__graph *g = &w->path.graph;
    hcl__candidates found = {0};
    HCL__APPEND(g->ctx, found, (hcl__bank_candidate){0, NULL});
    for (int d = 0; d < address.access.node->symbol->rank; d++) {
        int64_t banks = hcl__banks_along(banking, d);
        if (banks == 1)
            continue;
        hcl__bank_selector selector = hcl__bank_selector_of(g->ctx, address, banking, d);
        hcl__gate *choice = hcl__wire_address_part(w, selector.choice);
        hcl__range range =
            (hcl__is_integer_constant(choice) ? choice->node : selector.choice)->range;
        bool is_cyclic = banking->dims[d].kind == HCL__CYCLIC;
        int64_t least = hcl__int_saturated(range.lo), most = hcl__int_saturated(range.hi);
        least = hcl__max64(least, is_cyclic ? 0 : -selector.offset);
        most = hcl__min64(most, banks - 1 - (is_cyclic ? 0 : selector.offset));
        if (w->premises->is_rough && most > least &&
            g->gates.count + found.count * (most - least) > HCL__ROUGH_GATES)
            most = least + 1;
        hcl__candidates finer = {0};
        HCL__EACH(i, found)
            for (int64_t value = least; value <= most; value++) {
                hcl__gate *test = found.at[i].test, *wanted = hcl__number_gate(g, value);
                if (least < most) {
                    wanted = hcl__compute_gate(g, HCL__EQ, hcl__one_bit, NULL, choice, wanted);
                    test = hcl__and_gate(g, test, wanted);
                }
                int64_t bank = found.at[i].bank * banks + (value + selector.offset) % banks;
                HCL__APPEND(g->ctx, finer, (hcl__bank_candidate){(int)bank, test});
            }
        found = finer;
    }
    return found;
}

static hcl__gate *hcl__wire_word_address(hcl__wirer *w, hcl__address address,
                                         const hcl__housing *housing) {
    hcl__gate *word =
        hcl__wire_address_part(w, hcl__word_address(w->premises->ctx, address, &housing->banking));
    return hcl__gate_within(&w->path.graph, hcl__address_type(housing->banks.at[0]), word);
}

/* ---- Accesses ---- */

/* `word` is the address within the holder, and `value` is NULL for a read. */
static hcl__gate *hcl__access_holder(hcl__wirer *w, hcl__holder *holder, hcl__touch touch,
                                     hcl__gate *word, hcl__gate *value) {
    hcl__graph *g = &w->path.graph;
    hcl__ir node = touch.address.access.node;
    if (holder->kind == HCL__REGISTER && !value)
        return hcl__read_register(&w->path, holder, touch.condition);
    if (holder->kind == HCL__REGISTER) {
        hcl__write_register(&w->path, holder, value, touch.condition, node);
        return NULL;
    }
    int64_t place;
    if (holder->contents && hcl__is_integer_constant(word) && hcl__const_value(word->node, &place))
        return hcl__constant_gate(g, holder->contents[place % holder->words]);
    hcl__gate draft = {.type = holder->type, .node = node, .holder = holder};
    if (hcl__is_channel_holder(holder)) {
        draft.kind = value ? HCL__PUSH_GATE : HCL__POP_GATE;
    } else {
        draft.kind = value ? HCL__STORE_GATE : HCL__LOAD_GATE;
        draft.operands[draft.count++] = word;
    }
    if (holder->kind == HCL__LOGIC_TABLE)
        return hcl__shared_gate(g, draft);
    draft.guard = touch.condition;
    HCL__APPEND(g->ctx, draft.touches, touch);
    if (!value)
        return hcl__take_word(&w->path, draft);
    draft.operands[draft.count++] = hcl__gate_within(g, holder->type, value);
    hcl__give_word(&w->path, draft);
    return NULL;
}

/* The value whose test holds, by a balanced tree. */
static hcl__gate *hcl__pick_gate(hcl__graph *g, hcl__type type, hcl__gate **tests,
                                 hcl__gate **values, int count) {
    if (count == 1)
        return values[0];
    int half = count / 2;
    hcl__gate *first = hcl__pick_gate(g, type, tests, values, half);
    hcl__gate *second = hcl__pick_gate(g, type, tests + half, values + half, count - half);
    return hcl__select_gate(g, type, hcl__any_gate(g, tests, half), first, second);
}

/* A LOAD or POP, or with a value a STORE or PUSH. */
static hcl__gate *hcl__wire_access(hcl__wirer *w, hcl__ir node, hcl__reach at, hcl__gate *value) {
    hcl__graph *g = &w->path.graph;
    const hcl__housing *housing = hcl__housing_of(w->premises, node->symbol);
    hcl__address address = {{node, at.facts}, NULL};
    hcl__holder *first = housing->banks.at[0];
    if (first->kind != HCL__REGISTER && first->kind != HCL__LOGIC_TABLE)
        HCL__APPEND(g->ctx, w->traffic, address.access);
    int64_t place = first->kind == HCL__FIFO ? 0 : -1;
    if (first->kind == HCL__REGISTER && housing->banks.count == hcl__element_count(node->symbol))
        place = hcl__constant_place(node);
    if (place >= 0)
        return hcl__access_holder(w, housing->banks.at[place], (hcl__touch){address, at.guard},
                                  NULL, value);
    address = hcl__settled_address(w, node, at);
    hcl__candidates banks = hcl__candidate_banks(w, address, &housing->banking);
    hcl__gate *word = hcl__wire_word_address(w, address, housing);
    hcl__gate **tests = HCL__NEW(g->ctx, hcl__gate *, banks.count);
    hcl__gate **values = HCL__NEW(g->ctx, hcl__gate *, banks.count);
    HCL__EACH(i, banks) {
        tests[i] = banks.at[i].test;
        hcl__touch touch = {address, hcl__and_gate(g, at.guard, tests[i])};
        hcl__holder *holder = housing->banks.at[banks.at[i].bank % housing->banks.count];
        values[i] = hcl__access_holder(w, holder, touch, word, value);
    }
    if (value || !banks.count) /* an element out of range is never reached */
        return hcl__constant_gate(g, hcl__zero(g->ctx, node->symbol->type));
    return hcl__pick_gate(g, first->type, tests, values, banks.count);
}

/* ---- Expressions and statements ---- */

static void hcl__name_gate(hcl__gate *gate, hcl__sym symbol) {
    if (!gate->name && !symbol->rank && gate->kind != HCL__CONSTANT_GATE &&
        gate->kind != HCL__READ_GATE && gate->kind != HCL__COUNTER_GATE)
        gate->name = symbol->name;
}

static void hcl__wire_let(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    hcl__gate *value = hcl__wire(w, node->kids[0], at);
    hcl__name_gate(value, node->symbol);
    hcl__write_register(&w->path, hcl__sole_holder(w->premises, node->symbol), value, NULL, node);
}

/* The point at a child, for which `test` must hold too. */
static hcl__reach hcl__reach_kid(hcl__wirer *w, hcl__ir node, int index, hcl__reach at,
                                 hcl__gate *test) {
    for (int i = 0; i <= index; i++)
        at.facts = hcl__facts_at_kid(w->premises->ctx, node, i, at.facts);
    return (hcl__reach){at.facts, hcl__and_gate(&w->path.graph, at.guard, test)};
}

static hcl__gate *hcl__wire_truth(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    return hcl__truth_of_gate(&w->path.graph, hcl__wire(w, node, at));
}

static hcl__gate *hcl__wire_choice(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    hcl__graph *g = &w->path.graph;
    hcl__gate *test = hcl__wire_truth(w, node->kids[0], at), *untrue = hcl__not_gate(g, test);
    if (node->op == HCL__NOT)
        return hcl__gate_of_truth(g, untrue);
    hcl__reach next = hcl__reach_kid(w, node, 1, at, node->op == HCL__ORELSE ? untrue : test);
    if (node->op != HCL__SELECT) {
        hcl__gate *second = hcl__wire_truth(w, node->kids[1], next);
        return hcl__gate_of_truth(g, node->op == HCL__ORELSE ? hcl__or_gate(g, test, second)
                                                             : hcl__and_gate(g, test, second));
    }
    hcl__gate *if_so = hcl__wire(w, node->kids[HCL__THEN], next);
    next = hcl__reach_kid(w, node, HCL__ELSE, at, untrue);
    return hcl__select_gate(g, node->type, test, if_so, hcl__wire(w, hcl__last(node), next));
}

typedef struct {
    hcl__wirer *wirer;
    hcl__reach at;
} hcl__operand_place;

static hcl__ir hcl__wire_operand(hcl__ctx *ctx, hcl__ir operand, void *env) {
    const hcl__operand_place *place = env;
    hcl__gate *gate = hcl__wire(place->wirer, operand, place->at);
    if (hcl__is_integer_constant(gate))
        return gate->node;
    hcl__sym value = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "operand", operand);
    hcl__put(ctx, &place->wirer->values, value, gate);
    return hcl__var(ctx, value);
}

/* The operands are wired in the order written, and the facts stay as the IR states them. NULL if
 * the node has no cheaper form, or a vendor's tool is to find one. */
static hcl__gate *hcl__wire_cheaply(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    const hcl__hardware *hardware = w->premises->hardware;
    if (w->is_cheap || !hardware->is_exact)
        return NULL;
    hcl__cheapener c = {w->premises->ctx, hcl__delays_of(hardware->platform).multiplier != 0,
                        w->stored, hcl__wire_operand, &(hcl__operand_place){w, at}};
    hcl__ir cheap = hcl__cheapen_arithmetic(&c, node);
    w->is_cheap = true;
    hcl__gate *gate = cheap ? hcl__wire(w, cheap, at) : NULL;
    w->is_cheap = false;
    return gate;
}

static hcl__gate *hcl__wire_value(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    hcl__graph *g = &w->path.graph;
    switch (node->op) {
    case HCL__CONST:
    case HCL__REAL: return hcl__constant_gate(g, node);
    case HCL__VAR: {
        hcl__gate *known = hcl__get(&w->values, node->symbol);
        return known ? known
                     : hcl__read_register(&w->path, hcl__sole_holder(w->premises, node->symbol),
                                          NULL);
    }
    case HCL__LOAD:
    case HCL__POP: return hcl__wire_access(w, node, at, NULL);
    case HCL__WITH:
        hcl__wire_let(w, node, at);
        return hcl__wire(w, hcl__last(node), hcl__reach_kid(w, node, 1, at, NULL));
    case HCL__NOT:
    case HCL__ANDALSO:
    case HCL__ORELSE:
    case HCL__SELECT: {
        hcl__gate *cheap = hcl__wire_cheaply(w, node, at);
        return cheap ? cheap : hcl__wire_choice(w, node, at);
    }
    default:
        if (node->op == HCL__CALL || node->op >= HCL__REDUCE)
            hcl__internal_error(g->ctx, "this operation has no gate");
        hcl__gate *cheap = hcl__wire_cheaply(w, node, at);
        if (cheap)
            return cheap;
        hcl__gate *a = hcl__wire(w, node->kids[0], at);
        hcl__gate *b = node->count > 1 ? hcl__wire(w, node->kids[1], at) : NULL;
        /* A vendor's tool makes addresses its own way, so they are given no latency. */
        bool is_free = w->is_addressing && !w->premises->hardware->is_exact;
        return hcl__compute_gate(g, node->op, node->type, is_free ? NULL : node, a, b);
    }
}

static hcl__gate *hcl__wire(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    if (hcl__gate_is(at.guard, 0))
        return hcl__constant_gate(&w->path.graph, hcl__zero(w->premises->ctx, node->type));
    return hcl__gate_within(&w->path.graph, node->type, hcl__wire_value(w, node, at));
}

static void hcl__wire_alloc(hcl__wirer *w, hcl__ir node) {
    const hcl__housing *housing =
        hcl__house_at(w->premises, node->symbol, (hcl__home){*node->as.memory, node->symbol});
    HCL__EACH(i, housing->banks)
        if (housing->banks.at[i]->kind == HCL__REGISTER)
            hcl__forget_register(&w->path, housing->banks.at[i]);
}

static void hcl__wire_statement(hcl__wirer *w, hcl__ir node, hcl__reach at) {
    if (hcl__gate_is(at.guard, 0) || node->op == HCL__PRINT || node->op == HCL__ASSERT)
        return;
    w->premises->ctx->site = node->site;
    w->stored = node->op == HCL__STORE ? node->symbol : NULL;
    if (node->op == HCL__LET) {
        hcl__wire_let(w, node, at);
    } else if (node->op == HCL__ALLOC) {
        hcl__wire_alloc(w, node);
    } else if (node->op == HCL__STORE || node->op == HCL__PUSH) {
        hcl__gate *value = hcl__wire(w, hcl__last(node), at);
        if (node->op == HCL__STORE)
            hcl__name_gate(value, node->symbol);
        hcl__wire_access(w, node, at, value);
    } else if (node->op == HCL__IF) {
        hcl__gate *test = hcl__wire_truth(w, node->kids[HCL__TEST], at);
        hcl__wire_statement(w, node->kids[HCL__THEN], hcl__reach_kid(w, node, HCL__THEN, at, test));
        test = hcl__not_gate(&w->path.graph, test);
        hcl__wire_statement(w, node->kids[HCL__ELSE], hcl__reach_kid(w, node, HCL__ELSE, at, test));
    } else if (node->op == HCL__SEQ || node->op >= HCL__STAGE) {
        for (int i = 0; i < node->count; i++) {
            at.facts = hcl__facts_at_kid(w->premises->ctx, node, i, at.facts);
            hcl__wire_statement(w, node->kids[i], at);
        }
    } else {
        hcl__internal_error(w->premises->ctx, "this statement has no gates");
    }
}

#endif
