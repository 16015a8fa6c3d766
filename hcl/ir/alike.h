/* hcl/ir/alike.h - whether two functions are written the same, but for their own symbols. */
#ifndef HCL__IR_ALIKE_H
#define HCL__IR_ALIKE_H

#include "program.h"

/* `model` must hold all that `other` does, since types and ranges decide how code is printed. */
static bool hcl__symbol_can_stand_for(hcl__sym model, hcl__sym other) {
    return model->kind == other->kind && hcl__same_type(model->type, other->type) &&
           hcl__range_within(other->range, model->range) && model->rank == other->rank &&
           model->is_axi_stream == other->is_axi_stream &&
           !memcmp(model->dims, other->dims, (size_t)model->rank * sizeof(int64_t));
}

static bool hcl__same_loop_marks(const hcl__loop *a, const hcl__loop *b) {
    return a->joined == b->joined && a->pipelined == b->pipelined && a->ii == b->ii &&
           a->interval == b->interval && a->unroll == b->unroll && a->units == b->units &&
           a->overlapped == b->overlapped;
}

static bool hcl__same_memory(const hcl__memory *a, const hcl__memory *b) {
    for (int d = 0; d < HCL_MAX_RANK; d++)
        if (a->dims[d].kind != b->dims[d].kind || a->dims[d].banks != b->dims[d].banks)
            return false;
    return a->storage == b->storage && a->depth == b->depth;
}

static bool hcl__same_marks(hcl__ir a, hcl__ir b) {
    switch (a->op) {
    case HCL__FOR:
    case HCL__WHILE: return hcl__same_loop_marks(a->as.loop, b->as.loop);
    case HCL__ALLOC: return hcl__same_memory(a->as.memory, b->as.memory);
    case HCL__REF: return a->as.access == b->as.access;
    case HCL__PRINT:
    case HCL__ASSERT: return a->as.message == b->as.message;
    case HCL__CAST:
    case HCL__BITCAST:
    case HCL__TO_FLOAT:
    case HCL__TO_INT:
    case HCL__REAL:
    case HCL__RAMP:
    case HCL__BROADCAST:
    case HCL__SHUFFLE: return hcl__same_type(a->type, b->type) && hcl__same_attributes(a, b);
    default: return hcl__same_attributes(a, b);
    }
}

/* `pairs` maps each symbol that `other` has declared to the model's. */
static bool hcl__node_can_stand_for(hcl__ctx *ctx, hcl__map *pairs, hcl__ir model, hcl__ir other) {
    if (model->op != other->op || model->size != other->size || model->count != other->count ||
        !hcl__same_marks(model, other))
        return false;
    if (hcl__declares(other)) {
        if (!hcl__symbol_can_stand_for(model->symbol, other->symbol))
            return false;
        hcl__put(ctx, pairs, other->symbol, model->symbol);
    } else if (other->symbol && other->symbol->kind != HCL__STAGE_SYMBOL) {
        hcl__sym paired = hcl__get(pairs, other->symbol);
        if (model->symbol != (paired ? paired : other->symbol))
            return false;
    }
    for (int i = 0; i < model->count; i++)
        if (!hcl__node_can_stand_for(ctx, pairs, model->kids[i], other->kids[i]))
            return false;
    return true;
}

/* Whether every call of `other` may go to `model` instead. */
static bool hcl__can_stand_for(hcl__ctx *ctx, const hcl__function *model,
                               const hcl__function *other) {
    hcl__map pairs = {0};
    if (model->params.count != other->params.count ||
        !hcl__same_type(model->symbol->type, other->symbol->type))
        return false;
    HCL__EACH(i, model->params) {
        if (!hcl__symbol_can_stand_for(model->params.at[i], other->params.at[i]))
            return false;
        hcl__put(ctx, &pairs, other->params.at[i], model->params.at[i]);
    }
    return hcl__node_can_stand_for(ctx, &pairs, model->body, other->body);
}

#endif
