/* hcl/ir/lanes.h - one lane of a vector expression, and vector statements as scalar ones.
 *
 *     A[ramp<2>(i, 1)] = A[ramp<2>(i + 1, -1)]    =>    let a = A[i + 1]; let b = A[i]
 *                                                       A[i] = a; A[i + 1] = b
 *
 * This is what vector IR means. A statement reads all its lanes before it stores any, and stores
 * them in order. Under a vector test, a lane that is off evaluates nothing, and a scalar statement
 * runs if any lane is on. A vector value, variable, channel or parameter becomes one for each lane;
 * the elements of other tensors, and the results of functions, are scalars. */
#ifndef HCL__IR_LANES_H
#define HCL__IR_LANES_H

#include "program.h"

/* A zeroed one knows no vector symbol. */
typedef struct {
    hcl__map parts;   /* vector symbol -> a scalar symbol for each lane */
    hcl__map callees; /* function symbol -> the function, before it was split */
} hcl__lane_symbols;

typedef struct {
    hcl__lane_symbols *known;
    int lane;
} hcl__lane_choice;

/* Which lanes run: a truth for each, or all of them if the list is empty. */
typedef hcl__nodes hcl__lane_mask;

static hcl__ir hcl__lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__ir expr, int lane);

static hcl__sym *hcl__split_symbol(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__sym vector) {
    hcl__sym *parts = HCL__NEW(ctx, hcl__sym, vector->type.lanes);
    for (int lane = 0; lane < vector->type.lanes; lane++) {
        hcl__symbol *part = hcl__derive(ctx, vector);
        part->type.lanes = 1;
        parts[lane] = part;
    }
    hcl__put(ctx, &known->parts, vector, parts);
    return parts;
}

static hcl__sym hcl__symbol_lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__sym symbol,
                                 int lane) {
    if (symbol->type.lanes <= 1)
        return symbol;
    const hcl__sym *parts = hcl__get(&known->parts, symbol);
    if (!parts)
        hcl__internal_error(ctx, "a lane is taken of a vector that was not split");
    return parts[lane];
}

static hcl__ir hcl__holder_value(hcl__ctx *ctx, hcl__sym holder) {
    return hcl__node_of(ctx, holder->kind == HCL__VALUE_SYMBOL ? HCL__VAR : HCL__LOAD, holder, 0,
                        NULL);
}

static hcl__ir hcl__chosen_lane(hcl__ctx *ctx, hcl__ir expr, void *choice) {
    const hcl__lane_choice *chosen = choice;
    return hcl__lane(ctx, chosen->known, expr, chosen->lane);
}

static hcl__ir hcl__shuffled_lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__ir shuffle,
                                  int lane) {
    int pick = shuffle->as.picks[lane], source = 0;
    while (pick >= shuffle->kids[source]->type.lanes)
        pick -= shuffle->kids[source++]->type.lanes;
    return hcl__lane(ctx, known, shuffle->kids[source], pick);
}

/* Binds only the lanes that this lane of the result uses, since the others may be guarded off. */
static hcl__ir hcl__bound_lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__ir with, int lane) {
    const hcl__sym *parts = hcl__split_symbol(ctx, known, with->symbol);
    hcl__ir result = hcl__lane(ctx, known, hcl__last(with), lane);
    for (int i = with->symbol->type.lanes - 1; i >= 0; i--)
        if (hcl__mentions(result, parts[i])) {
            hcl__ir value = hcl__lane(ctx, known, with->kids[0], i);
            result = hcl__node_of(ctx, HCL__WITH, parts[i], HCL__KIDS(value, result));
        }
    return result;
}

/* A vector parameter takes every lane of its argument, and a scalar one takes this lane. */
static hcl__ir hcl__called_lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__ir call, int lane) {
    const hcl__function *callee = hcl__get(&known->callees, call->symbol);
    hcl__nodes arguments = {0};
    for (int i = 0; i < call->count; i++) {
        int lanes = callee ? callee->params.at[i]->type.lanes : 1;
        for (int part = 0; part < lanes; part++) {
            hcl__ir argument = hcl__lane(ctx, known, call->kids[i], lanes > 1 ? part : lane);
            HCL__APPEND(ctx, arguments, argument);
        }
    }
    return hcl__with_kids(ctx, call, arguments.count, arguments.at);
}

/* An expression with no vector in it. A scalar is the same in every lane. */
static hcl__ir hcl__lane(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__ir expr, int lane) {
    switch (expr->op) {
    case HCL__BROADCAST: return hcl__lane(ctx, known, expr->kids[0], 0);
    case HCL__SHUFFLE: return hcl__shuffled_lane(ctx, known, expr, expr->type.lanes > 1 ? lane : 0);
    case HCL__CALL: return hcl__called_lane(ctx, known, expr, lane);
    case HCL__RAMP: {
        hcl__ir base = hcl__lane(ctx, known, expr->kids[0], 0);
        hcl__ir stride = hcl__lane(ctx, known, expr->kids[1], 0);
        return hcl__binary(ctx, HCL__ADD, base, hcl__binary_const(ctx, HCL__MUL, stride, lane));
    }
    default: break;
    }
    if (expr->symbol && expr->symbol->type.lanes > 1) {
        if (expr->op == HCL__WITH)
            return hcl__bound_lane(ctx, known, expr, lane);
        hcl__sym part = hcl__symbol_lane(ctx, known, expr->symbol, lane);
        return expr->op == HCL__VAR ? hcl__holder_value(ctx, part)
                                    : hcl__with_symbol(ctx, expr, part);
    }
    return hcl__map_kids(ctx, expr, hcl__chosen_lane, &(hcl__lane_choice){known, lane});
}

/* ---- Statements ---- */

typedef struct {
    hcl__ctx *ctx;
    hcl__lane_symbols *known;
    hcl__lane_mask mask;
    hcl__nodes done;
} hcl__scalarizer;

static hcl__ir hcl__scalar_block(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__lane_mask mask,
                                 hcl__ir block);

/* Whether the lane of a statement of `lanes` lanes runs. */
static hcl__ir hcl__lane_is_on(hcl__scalarizer *s, int lane, int lanes) {
    if (s->mask.count == lanes)
        return s->mask.at[lane];
    hcl__ir any = hcl__const(s->ctx, s->mask.count == 0);
    HCL__EACH(i, s->mask)
        any = hcl__binary(s->ctx, HCL__ORELSE, any, s->mask.at[i]);
    return any;
}

static void hcl__add_in_lane(hcl__scalarizer *s, int lane, int lanes, hcl__ir statement) {
    HCL__APPEND(s->ctx, s->done, hcl__when(s->ctx, hcl__lane_is_on(s, lane, lanes), statement));
}

/* Evaluates one lane of the expression now. Under a mask it takes a variable to hold it. */
static hcl__sym hcl__hold_lane(hcl__scalarizer *s, const char *name, hcl__ir expr, int lane,
                               int lanes) {
    hcl__ctx *ctx = s->ctx;
    hcl__ir value = hcl__lane(ctx, s->known, expr, lane);
    hcl__sym holder =
        hcl__new_holder(ctx, s->mask.count ? HCL__TENSOR_SYMBOL : HCL__VALUE_SYMBOL, name, value);
    HCL__APPEND(ctx, s->done,
                s->mask.count ? hcl__allocate(ctx, holder) : hcl__let(ctx, holder, value));
    if (s->mask.count)
        hcl__add_in_lane(s, lane, lanes, hcl__store(ctx, holder, NULL, value));
    return holder;
}

static void hcl__scalarize_let(hcl__scalarizer *s, hcl__ir let) {
    hcl__ctx *ctx = s->ctx;
    int lanes = let->symbol->type.lanes;
    if (lanes == 1) {
        hcl__ir value = hcl__lane(ctx, s->known, let->kids[0], 0);
        HCL__APPEND(ctx, s->done, hcl__with_last(ctx, let, value));
        return;
    }
    hcl__sym *parts = HCL__NEW(ctx, hcl__sym, lanes);
    for (int lane = 0; lane < lanes; lane++)
        parts[lane] = hcl__hold_lane(s, let->symbol->name, let->kids[0], lane, lanes);
    hcl__put(ctx, &s->known->parts, let->symbol, parts);
}

/* A statement whose children are all expressions. */
static void hcl__scalarize_simple(hcl__scalarizer *s, hcl__ir node) {
    hcl__ctx *ctx = s->ctx;
    int lanes = node->symbol ? node->symbol->type.lanes : 1;
    for (int i = 0; i < node->count; i++)
        lanes = (int)hcl__max64(lanes, node->kids[i]->type.lanes);
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, lanes * node->count);
    for (int i = 0; i < lanes * node->count; i++) {
        hcl__ir kid = node->kids[i % node->count];
        int lane = i / node->count;
        kids[i] = node->op == HCL__STORE && lanes > 1 && !hcl__is_pure(kid)
                      ? hcl__holder_value(ctx, hcl__hold_lane(s, "lane", kid, lane, lanes))
                      : hcl__lane(ctx, s->known, kid, lane);
    }
    for (int lane = 0; lane < lanes; lane++) {
        hcl__node draft = *node;
        draft.kids = kids + lane * node->count;
        draft.symbol = node->symbol ? hcl__symbol_lane(ctx, s->known, node->symbol, lane) : NULL;
        if (node->op == HCL__ALLOC)
            HCL__APPEND(ctx, s->done, hcl__make(ctx, draft));
        else
            hcl__add_in_lane(s, lane, lanes, hcl__make(ctx, draft));
    }
}

static void hcl__scalarize_guard(hcl__scalarizer *s, hcl__ir guard) {
    hcl__ctx *ctx = s->ctx;
    int lanes = guard->kids[HCL__TEST]->type.lanes;
    hcl__lane_mask masks[2] = {{0}};
    hcl__ir any[2] = {hcl__const(ctx, 0), hcl__const(ctx, 0)};
    for (int lane = 0; lane < lanes; lane++) {
        hcl__ir on = hcl__lane_is_on(s, lane, lanes);
        hcl__ir test = hcl__both(ctx, on, hcl__lane(ctx, s->known, guard->kids[HCL__TEST], lane));
        hcl__sym taken = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "taken", test);
        HCL__APPEND(ctx, s->done, hcl__let(ctx, taken, test));
        HCL__APPEND(ctx, masks[0], hcl__var(ctx, taken));
        HCL__APPEND(ctx, masks[1],
                    hcl__both(ctx, on, hcl__unary(ctx, HCL__NOT, masks[0].at[lane])));
        for (int arm = 0; arm < 2; arm++)
            any[arm] = hcl__binary(ctx, HCL__ORELSE, any[arm], masks[arm].at[lane]);
    }
    for (int arm = 0; arm < 2; arm++) {
        hcl__ir body = hcl__scalar_block(ctx, s->known, masks[arm], guard->kids[HCL__THEN + arm]);
        if (!hcl__is_empty(body))
            HCL__APPEND(ctx, s->done, hcl__when(ctx, any[arm], body));
    }
}

/* A statement that holds others. */
static void hcl__scalarize_compound(hcl__scalarizer *s, hcl__ir node) {
    hcl__nodes kids = {0};
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = hcl__is_statement(node->kids[i])
                          ? hcl__scalar_block(s->ctx, s->known, s->mask, node->kids[i])
                          : hcl__lane(s->ctx, s->known, node->kids[i], 0);
        bool splices = node->op == HCL__DATAFLOW && kid->op == HCL__SEQ;
        for (int j = 0; j < (splices ? kid->count : 1); j++)
            HCL__APPEND(s->ctx, kids, splices ? kid->kids[j] : kid);
    }
    HCL__APPEND(s->ctx, s->done, hcl__with_kids(s->ctx, node, kids.count, kids.at));
}

static hcl__ir hcl__scalar_block(hcl__ctx *ctx, hcl__lane_symbols *known, hcl__lane_mask mask,
                                 hcl__ir block) {
    hcl__scalarizer s = {ctx, known, mask, {0}};
    hcl__nodes statements = hcl__statements(ctx, block);
    HCL__EACH(i, statements) {
        hcl__ir node = statements.at[i];
        ctx->site = node->site;
        if (node->op == HCL__ALLOC && node->symbol->type.lanes > 1)
            hcl__split_symbol(ctx, known, node->symbol);
        if (node->op == HCL__LET)
            hcl__scalarize_let(&s, node);
        else if (node->op == HCL__CALL)
            HCL__APPEND(ctx, s.done, hcl__lane(ctx, known, node, 0));
        else if (node->op == HCL__IF && node->kids[HCL__TEST]->type.lanes > 1)
            hcl__scalarize_guard(&s, node);
        else if (node->count && hcl__is_statement(hcl__last(node)))
            hcl__scalarize_compound(&s, node);
        else
            hcl__scalarize_simple(&s, node);
    }
    return hcl__block(ctx, s.done);
}

static bool hcl__involves_lanes(hcl__ir node, const void *unused) {
    (void)unused;
    return node->type.lanes > 1 || node->op == HCL__SHUFFLE || node->op == HCL__RAMP ||
           node->op == HCL__BROADCAST || (node->symbol && node->symbol->type.lanes > 1);
}

static hcl__program hcl__scalarize(hcl__ctx *ctx, const hcl__program *vectors) {
    hcl__program program = hcl__copy_program(ctx, *vectors);
    hcl__lane_symbols known = {0};
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__symbols params = {0};
        HCL__EACH(j, function->params) {
            hcl__sym param = function->params.at[j];
            if (param->type.lanes > 1)
                hcl__split_symbol(ctx, &known, param);
            for (int lane = 0; lane < param->type.lanes; lane++)
                HCL__APPEND(ctx, params, hcl__symbol_lane(ctx, &known, param, lane));
        }
        function->params = params;
        if (hcl__find(function->body, hcl__involves_lanes, NULL))
            function->body = hcl__scalar_block(ctx, &known, (hcl__lane_mask){0}, function->body);
        hcl__put(ctx, &known.callees, function->symbol, &vectors->functions.at[i]);
    }
    return program;
}

#endif
