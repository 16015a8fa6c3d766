/* hcl/hw/model/sketch_program.h - sketches a program as it is written: each access in its order.
 *
 * That is the order of the interpreter and of vendors' emulators, and gives the traffic. Time is
 * only rough here, and has a margin for vendor tools, whose pipelines may be deeper than hcl's. */
#ifndef HCL__HW_MODEL_SKETCH_PROGRAM_H
#define HCL__HW_MODEL_SKETCH_PROGRAM_H

#include "../../eval/handshake.h"
#include "../blocks.h"
#include "sketch.h"

/* A vendor's pipeline is taken to be this many times as deep, and this many cycles more. */
enum { HCL__LATENCY_FACTOR = 2, HCL__LATENCY_MARGIN = 4 };

typedef struct {
    const hcl__sketch *act;
    hcl__sym symbol; /* the tensor or channel as it was declared, and not a module's parameter */
    hcl__ir alloc;   /* NULL for an argument or a table */
    hcl__ir node;
} hcl__sketched_access;

/* What a symbol stands for in the present call. A value is worked out when it is first needed. */
typedef struct {
    hcl__ir formula;
    const hcl__foreseen *value;
    hcl__sym declared;
    hcl__ir alloc;
    hcl__link *link;
} hcl__sketched_symbol;

typedef struct {
    hcl__sketcher s;
    const hcl__program *program;
    const hcl__hardware *hardware; /* that times loops; may be NULL */
    unsigned wanted;               /* the kinds of access to sketch, as traits */
    hcl__map symbols;
    int regions; /* around this point */
    int listed_level;
    int64_t latency; /* of the pipeline around this point */
    HCL__LIST(hcl__sketched_access) accesses;
} hcl__program_sketcher;

static hcl__sketched_symbol *hcl__sketched(hcl__program_sketcher *p, hcl__sym symbol) {
    hcl__sketched_symbol *known = HCL__RECORD(p->s.ctx, &p->symbols, symbol, hcl__sketched_symbol);
    known->declared = known->declared ? known->declared : symbol;
    return known;
}

static const hcl__foreseen *hcl__foresee_expr(hcl__program_sketcher *p, hcl__ir expr);

static const hcl__foreseen *hcl__foresee_load(hcl__program_sketcher *p, hcl__ir load) {
    hcl__ctx *ctx = p->s.ctx;
    hcl__sym tensor = load->symbol;
    int64_t count = hcl__element_count(tensor);
    if (!tensor->table || !hcl__is_integer(tensor->type) || count > HCL__LARGEST_FORESEEN_TABLE)
        return NULL;
    const hcl__foreseen *place = hcl__foreseen_number(ctx, 0);
    for (int d = 0; d < tensor->rank; d++) {
        place = hcl__foresee_pair(ctx, HCL__MUL, place, hcl__foreseen_number(ctx, tensor->dims[d]));
        place = hcl__foresee_pair(ctx, HCL__ADD, place, hcl__foresee_expr(p, load->kids[d]));
    }
    int64_t *table = HCL__NEW(ctx, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        table[i] = hcl__int_saturated(hcl__get_element(ctx, tensor->type, tensor->table, i));
    return tensor->type.bits > 61 ? NULL : hcl__foresee_element(ctx, table, count, place);
}

static const hcl__foreseen *hcl__foresee_expr(hcl__program_sketcher *p, hcl__ir expr) {
    const hcl__foreseen *kids[3] = {0};
    int64_t number;
    if (hcl__const_value(expr, &number))
        return hcl__foreseen_number(p->s.ctx, number);
    if (expr->op == HCL__LOAD)
        return hcl__foresee_load(p, expr);
    if (expr->op == HCL__VAR) {
        hcl__sketched_symbol *known = hcl__sketched(p, expr->symbol);
        if (known->formula)
            known->value = hcl__foresee_expr(p, known->formula);
        known->formula = NULL;
        return known->value;
    }
    if (expr->op == HCL__WITH) {
        hcl__sketched(p, expr->symbol)->formula = expr->kids[0];
        return hcl__foresee_expr(p, hcl__last(expr));
    }
    if (expr->op < HCL__CAST || expr->op > HCL__SELECT)
        return NULL;
    for (int i = 0; i < expr->count; i++)
        if (!(kids[i] = hcl__foresee_expr(p, expr->kids[i])))
            return NULL;
    return hcl__foresee_op(p->s.ctx, expr->op, expr->type, expr->count, kids);
}

/* NULL if there is nothing to it. */
static hcl__sketch *hcl__sketch_node(hcl__program_sketcher *p, hcl__ir node);

static hcl__sketch *hcl__sketch_access(hcl__program_sketcher *p, hcl__ir node) {
    const hcl__sketched_symbol *known = hcl__sketched(p, node->symbol);
    bool pushes = node->op == HCL__PUSH;
    if (!(hcl__own_access(node) & p->wanted) ||
        (!known->link && !known->declared->rank && known->alloc))
        return NULL;
    hcl__sketch *act = known->link ? hcl__sketch_transfer(&p->s, known->link, pushes)
                                   : hcl__sketch_delay(&p->s, 0);
    act->offset = pushes ? p->latency : 0;
    if (!known->link || known->link->kind != HCL__TURN_LINK)
        HCL__APPEND(p->s.ctx, p->accesses,
                    (hcl__sketched_access){act, known->declared, known->alloc, node});
    return act;
}

/* The part of a test that is known still counts, where nothing is done if it fails. */
static hcl__sketch *hcl__sketch_guarded(hcl__program_sketcher *p, hcl__ir test, hcl__sketch *if_so,
                                        hcl__sketch *if_not) {
    if (!if_so && !if_not)
        return NULL;
    const hcl__foreseen *value = hcl__foresee_expr(p, test);
    if (!value && !if_not && test->op == HCL__ANDALSO)
        return hcl__sketch_guarded(p, test->kids[0],
                                   hcl__sketch_guarded(p, test->kids[1], if_so, NULL), NULL);
    return hcl__sketch_choice(&p->s, value, if_so, if_not);
}

static hcl__sketch *hcl__sketch_conditional(hcl__program_sketcher *p, hcl__ir node) {
    hcl__sketch *test = hcl__sketch_node(p, node->kids[HCL__TEST]), *arms[2] = {0};
    for (int i = 1; i < node->count; i++)
        arms[i - 1 + (node->op == HCL__ORELSE)] = hcl__sketch_node(p, node->kids[i]);
    return hcl__sketch_pair(&p->s, test, hcl__sketch_guarded(p, node->kids[0], arms[0], arms[1]));
}

/* What an iteration of the loop takes, apart from the loops inside it. */
static int64_t hcl__own_iteration_cycles(const hcl__program_sketcher *p, hcl__ir loop) {
    if (loop->as.loop->pipelined)
        return hcl__max64(loop->as.loop->interval, 1);
    if (!p->hardware || !p->regions ||
        hcl__last(loop)->traits & (HCL__LOOPS | HCL__CALLS | HCL__RETURNS))
        return !hcl__joined_to(loop);
    return hcl__tempo_of(p->s.ctx, p->hardware, NULL, loop).depth;
}

static hcl__sketch *hcl__sketch_loop(hcl__program_sketcher *p, hcl__ir node) {
    hcl__sketcher *s = &p->s;
    const hcl__foreseen *bounds[2] = {0}, *counter;
    hcl__sketch *before = NULL;
    for (int i = 0; node->op == HCL__FOR && i < 2; i++) {
        before = hcl__sketch_pair(s, before, hcl__sketch_node(p, node->kids[i]));
        bounds[i] = hcl__foresee_expr(p, node->kids[i]);
    }
    int row = hcl__list_loop(s, node, p->listed_level++);
    hcl__sketch *loop = hcl__open_loop_sketch(s, node, bounds[HCL__LO], bounds[HCL__HI], &counter);
    if (hcl__last(node)->traits & HCL__JUMPS)
        hcl__assume_no_exit(s, loop, node);
    if (node->op == HCL__FOR)
        hcl__sketched(p, node->symbol)->value = counter;
    int64_t outer = p->latency;
    if (node->as.loop->pipelined && p->hardware)
        p->latency = HCL__LATENCY_FACTOR * node->as.loop->depth + HCL__LATENCY_MARGIN;
    hcl__sketch *turn = node->op == HCL__WHILE ? hcl__sketch_node(p, node->kids[0]) : NULL;
    turn = hcl__sketch_pair(s, turn, hcl__sketch_node(p, hcl__last(node)));
    int64_t cycles = hcl__own_iteration_cycles(p, node);
    if (cycles || !turn)
        turn = hcl__sketch_pair(s, turn, hcl__sketch_delay(s, cycles));
    p->latency = outer;
    p->listed_level--;
    s->loops.at[row].whole = hcl__close_loop_sketch(s, loop, turn);
    s->loops.at[row].trip = turn;
    s->loops.at[row].figures.is_assumed = loop->is_assumed;
    return hcl__sketch_pair(s, before, loop);
}

static hcl__sketch *hcl__sketch_callee(hcl__program_sketcher *p, hcl__ir call) {
    const hcl__function *callee = hcl__function_of(p->program, call->symbol);
    HCL__EACH(i, callee->params) {
        hcl__ir kid = call->kids[i];
        hcl__sketched_symbol given =
            kid->op == HCL__REF ? *hcl__sketched(p, kid->symbol)
                                : (hcl__sketched_symbol){.value = hcl__foresee_expr(p, kid)};
        *hcl__sketched(p, callee->params.at[i]) = given;
    }
    hcl__sym outer = p->s.stage;
    if (!callee->symbol->is_outlined && !callee->symbol->is_kernel)
        p->s.stage = callee->symbol;
    hcl__sketch *body = hcl__sketch_node(p, callee->body);
    p->s.stage = outer;
    return body;
}

static void hcl__sketch_channel(hcl__program_sketcher *p, hcl__ir alloc) {
    const hcl__memory *memory = alloc->as.memory;
    hcl__sketched(p, alloc->symbol)->link =
        memory == &hcl__token_memory
            ? hcl__new_link(&p->s, HCL__TURN_LINK, alloc->symbol, INT64_MAX)
            : hcl__new_link(&p->s, memory->depth_stated ? HCL__STATED_LINK : HCL__FIFO_LINK,
                            alloc->symbol, memory->depth ? memory->depth : HCL__PLAIN_DEPTH);
}

static hcl__sketch *hcl__sketch_kids(hcl__program_sketcher *p, hcl__ir node) {
    hcl__ctx *ctx = p->s.ctx;
    HCL__LIST(hcl__sketch *) parts = {0};
    for (int i = 0; i < node->count; i++) {
        hcl__sketch *part = hcl__sketch_node(p, node->kids[i]);
        if (part)
            HCL__APPEND(ctx, parts, part);
    }
    if (parts.count < 2)
        return parts.count ? parts.at[0] : NULL;
    bool at_once = node->op == HCL__PAR;
    hcl__sketch *all = hcl__new_sketch(&p->s, at_once ? HCL__REGION_SKETCH : HCL__SERIES_SKETCH);
    HCL__EACH(i, parts)
        hcl__adopt(ctx, all, parts.at[i]);
    return at_once ? hcl__close_region(ctx, all) : all;
}

static hcl__sketch *hcl__sketch_node(hcl__program_sketcher *p, hcl__ir node) {
    hcl__sym outer = p->s.stage;
    hcl__sketch *sketch = NULL;
    if (node->op == HCL__LET || node->op == HCL__WITH)
        hcl__sketched(p, node->symbol)->formula = node->kids[0];
    if (node->op == HCL__ALLOC)
        hcl__sketched(p, node->symbol)->alloc = node;
    if (node->op == HCL__ALLOC && node->symbol->kind == HCL__CHANNEL_SYMBOL)
        hcl__sketch_channel(p, node);
    if (!(node->traits & (p->wanted | HCL__LOOPS | HCL__CALLS)))
        return NULL;
    p->s.ctx->site = node->site;
    switch (node->op) {
    case HCL__PRINT:
    case HCL__ASSERT: return NULL;
    case HCL__FOR:
    case HCL__WHILE: return hcl__sketch_loop(p, node);
    case HCL__IF:
    case HCL__SELECT:
    case HCL__ANDALSO:
    case HCL__ORELSE: return hcl__sketch_conditional(p, node);
    case HCL__DATAFLOW:
        p->regions++;
        sketch = hcl__sketch_node(p, hcl__with_handshakes(p->s.ctx, node, NULL));
        p->regions--;
        return sketch;
    case HCL__STAGE:
    case HCL__PROCESS:
        if (node->op == HCL__STAGE || outer->kind != HCL__STAGE_SYMBOL)
            p->s.stage = node->symbol;
        sketch = hcl__sketch_kids(p, node);
        if (sketch && sketch->kind != HCL__ACT_SKETCH)
            sketch->stage = node->symbol;
        p->s.stage = outer;
        return sketch;
    default: sketch = hcl__sketch_kids(p, node);
    }
    if (node->op == HCL__CALL)
        return hcl__sketch_pair(&p->s, sketch, hcl__sketch_callee(p, node));
    return node->op == HCL__REF
               ? sketch
               : hcl__sketch_pair(&p->s, sketch, node->symbol ? hcl__sketch_access(p, node) : NULL);
}

/* Never NULL. */
static hcl__sketch *hcl__sketch_program(hcl__program_sketcher *p) {
    p->s.stage = hcl__top(p->program)->symbol;
    hcl__sketch *body = hcl__sketch_node(p, hcl__top(p->program)->body);
    return body ? body : hcl__sketch_delay(&p->s, 0);
}

#endif
