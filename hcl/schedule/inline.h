/* hcl/schedule/inline.h - hcl_inline: computes each element where it is read, or copies a module
 * into its callers.
 *
 *     for i: P[i] = uint8(A[i] + 1)
 *     for j: Q[j] = P[2 * j] * 3       =>    for j: Q[j] = uint8(A[2 * j] + 1) * 3
 *
 * Requests that stand together are carried out in one walk, from each reader back to its
 * producers, so that a long chain is copied once and not once for each link. */
#ifndef HCL__SCHEDULE_INLINE_H
#define HCL__SCHEDULE_INLINE_H

#include "../analysis/affine.h"
#include "draft.h"
#include "inline_calls.h"

typedef struct {
    const hcl__request *request;
    hcl__sym counters[HCL_MAX_RANK];
    hcl__ir body; /* computes the element that the counters name */
    hcl__uses inputs;
    int64_t time;
} hcl__recipe;

typedef struct {
    hcl__ir node;
    int64_t time;
} hcl__timed_write;

typedef struct {
    const hcl__program *program;
    hcl__map requests; /* origin of a tensor -> the request to inline it */
    hcl__map recipes;  /* tensor -> hcl__recipe */
    hcl__map writes;   /* tensor -> the latest hcl__timed_write that may have run */
    int64_t time, copied;
    int nesting;
} hcl__stage_inliner;

static _Noreturn void hcl__cannot_inline(hcl__ctx *ctx, const hcl__request *request,
                                         const char *cause, const char *remedy) {
    hcl__fail(ctx, request->site, "cannot inline '%s': %s" HCL__HELP "%s", request->stage->name,
              cause, remedy);
}

static const hcl__request *hcl__inline_request(const hcl__stage_inliner *in, hcl__sym tensor) {
    return tensor ? hcl__get(&in->requests, tensor->origin) : NULL;
}

static void hcl__note_writes(hcl__ctx *ctx, hcl__stage_inliner *in, hcl__ir node) {
    if (hcl__own_access(node) & HCL__WRITES)
        *HCL__RECORD(ctx, &in->writes, node->symbol, hcl__timed_write) =
            (hcl__timed_write){node, ++in->time};
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & HCL__WRITES)
            hcl__note_writes(ctx, in, node->kids[i]);
}

static bool hcl__stores_to(hcl__ir node, const void *tensor) {
    return node->op == HCL__STORE && node->symbol->origin == tensor;
}

/* Takes the stage apart into its counters and the code for one element. */
static void hcl__define_recipe(hcl__ctx *ctx, hcl__stage_inliner *in, hcl__ir stage) {
    const hcl__request *request = hcl__inline_request(in, stage->symbol->computes);
    hcl__ir store = hcl__find(stage, hcl__stores_to, request->tensor), body = hcl__last(stage);
    hcl__recipe *recipe = HCL__NEW(ctx, hcl__recipe, 1);
    bool intact = store && store->symbol->rank == request->tensor->rank;
    for (int d = 0; intact && d < request->tensor->rank; d++) {
        intact = body->op == HCL__FOR && store->kids[d]->symbol == body->symbol;
        recipe->counters[d] = body->symbol;
        body = intact ? hcl__last(body) : body;
    }
    if (!intact)
        hcl__cannot_inline(ctx, request, "an earlier request changed its loops or its shape",
                           "put hcl_inline first in the schedule");
    if (body->traits & HCL__SPEAKS && hcl__find(body, hcl__prints, in->program))
        hcl__cannot_inline(ctx, request, "it prints, and would do so at each read instead",
                           "remove the HCL_PRINT, or this request");
    recipe->request = request;
    recipe->body = body;
    recipe->inputs = hcl__free_uses(ctx, body);
    recipe->time = ++in->time;
    hcl__put(ctx, &in->recipes, store->symbol, recipe);
}

static void hcl__check_inputs_unchanged(hcl__ctx *ctx, const hcl__stage_inliner *in,
                                        const hcl__recipe *recipe, hcl__ir load) {
    HCL__EACH(i, recipe->inputs) {
        hcl__use input = recipe->inputs.at[i];
        const hcl__timed_write *write = hcl__get(&in->writes, input.symbol);
        if (input.access & HCL__READS && write && write->time > recipe->time)
            hcl__cannot_inline(ctx, recipe->request,
                               hcl__format(ctx,
                                           "it reads '%s', which line %d may change before line "
                                           "%d reads '%s'",
                                           input.symbol->name, write->node->site.line,
                                           load->site.line, load->symbol->name),
                               "remove this request, or write the new values to another tensor");
    }
}

/* `tensors` holds the inlined tensor, and the variable that takes its place. */
static hcl__ir hcl__yield_to_variable(hcl__ctx *ctx, hcl__ir node, void *tensors) {
    const hcl__sym *pair = tensors;
    if (node->op == HCL__STORE && node->symbol == pair[0])
        return hcl__with_address(ctx, node, pair[1], 0, NULL);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__yield_to_variable, tensors)
                                   : node;
}

/* Emits a copy of the recipe's body, and gives what it yields. */
static hcl__ir hcl__emit_element(hcl__expander *x, hcl__sym tensor, hcl__ir body) {
    hcl__ctx *ctx = x->ctx;
    hcl__nodes all = hcl__statements(ctx, body);
    hcl__ir last = all.count ? all.at[all.count - 1] : body;
    if (last->op == HCL__STORE && last->symbol == tensor) {
        hcl__emit_statement(x, hcl__expand_block(x, hcl__seq(ctx, all.count - 1, all.at)));
        hcl__ir reader = x->statement;
        x->statement = last;
        hcl__ir value = hcl__expand(x, hcl__last(last));
        x->statement = reader;
        return value;
    }
    hcl__sym pair[] = {tensor, hcl__new_buffer(ctx, tensor->name, tensor, 0, NULL)};
    hcl__emit_statement(x, hcl__allocate(ctx, pair[1]));
    hcl__emit_statement(x, hcl__expand_block(x, hcl__yield_to_variable(ctx, body, pair)));
    return hcl__load(ctx, pair[1], NULL);
}

static int hcl__count_in_expressions(hcl__ir node, hcl__ir part) {
    if (node->size <= part->size)
        return hcl__same_expr(node, part);
    int count = 0;
    for (int i = 0; i < node->count; i++)
        if (!hcl__is_statement(node->kids[i]))
            count += hcl__count_in_expressions(node->kids[i], part);
    return count;
}

static hcl__ir hcl__inline_load(hcl__expander *x, const hcl__recipe *recipe, hcl__ir load) {
    hcl__ctx *ctx = x->ctx;
    hcl__stage_inliner *in = x->env;
    for (int i = 0; i < x->known.count; i += 2)
        if (hcl__same_expr(x->known.at[i], load))
            return x->known.at[i + 1];
    hcl__check_inputs_unchanged(ctx, in, recipe, load);
    hcl__count_inlined(ctx, &in->copied, recipe->body, load->symbol);
    if (++in->nesting > HCL__MAX_DEPTH)
        hcl__cannot_inline(ctx, recipe->request, "the chain of inlined stages is too long",
                           "keep one stage in every thousand");
    hcl__substitution with = {.fresh = true};
    for (int d = 0; d < load->count; d++) {
        hcl__ir index = hcl__expand(x, load->kids[d]);
        index = hcl__is_pure(index) ? hcl__tidy(ctx, index) : index;
        hcl__put(ctx, &with.values, recipe->counters[d],
                 hcl__bind_once(x, recipe->counters[d], index));
    }
    hcl__ir body = hcl__substitute_all(ctx, recipe->body, &with);
    hcl__ir value = hcl__emit_element(x, load->symbol, body);
    in->nesting--;
    if (value->depth <= 16 && hcl__count_in_expressions(x->statement, load) < 2)
        return value;
    hcl__symbol *element = hcl__new_buffer(ctx, load->symbol->name, load->symbol, 0, NULL);
    element->kind = HCL__VALUE_SYMBOL;
    value = hcl__emit_let(x, element, value);
    HCL__APPEND(ctx, x->known, load);
    HCL__APPEND(ctx, x->known, value);
    return value;
}

/* A module needs memory to read, so the slice that it is given is computed just before the call. */
static hcl__ir hcl__inline_slice(hcl__expander *x, hcl__ir slice) {
    hcl__ctx *ctx = x->ctx;
    slice = hcl__fix_slice(x, hcl__expand_kids(x, slice));
    hcl__sym tensor = slice->symbol;
    hcl__sym part = hcl__new_buffer(ctx, tensor->name, tensor, tensor->rank - slice->count,
                                    tensor->dims + slice->count);
    hcl__ir at[HCL_MAX_RANK];
    for (int d = 0; d < tensor->rank; d++)
        at[d] =
            d < slice->count
                ? slice->kids[d]
                : hcl__var(ctx, hcl__new_index(ctx, hcl__format(ctx, "i%d", d), tensor->dims[d]));
    hcl__ir fill = hcl__store(ctx, part, at + slice->count, hcl__load(ctx, tensor, at));
    for (int d = tensor->rank - 1; d >= slice->count; d--)
        fill = hcl__for_all(ctx, at[d]->symbol, fill);
    hcl__emit_statement(x, hcl__allocate(ctx, part));
    hcl__emit_statement(x, hcl__expand_block(x, fill));
    return hcl__with_address(ctx, slice, part, 0, NULL);
}

static hcl__ir hcl__expand_inlined(hcl__expander *x, hcl__ir node) {
    hcl__ctx *ctx = x->ctx;
    hcl__stage_inliner *in = x->env;
    if (node->op == HCL__STAGE && hcl__inline_request(in, node->symbol->computes)) {
        hcl__define_recipe(ctx, in, node);
        return hcl__nothing(ctx);
    }
    const hcl__request *request = hcl__inline_request(in, node->symbol);
    if (request && hcl__own_access(node) & HCL__WRITES)
        hcl__cannot_inline(ctx, request, hcl__format(ctx, "line %d writes to it", node->site.line),
                           "remove this request, or write the new values to another tensor");
    const hcl__recipe *recipe = request ? hcl__get(&in->recipes, node->symbol) : NULL;
    if (request && !recipe)
        hcl__cannot_inline(ctx, request, "an earlier request moved it past a reader",
                           "put hcl_inline first in the schedule");
    if (request)
        return node->op == HCL__LOAD ? hcl__inline_load(x, recipe, node)
                                     : hcl__inline_slice(x, node);
    /* What a loop writes late, it writes before its next trip. */
    if (hcl__is_loop(node))
        hcl__note_writes(ctx, in, node);
    hcl__ir result = hcl__expand_kids(x, node);
    if (node->op == HCL__STORE || node->op == HCL__CLEAR || node->op == HCL__CALL)
        hcl__note_writes(ctx, in, node);
    return result;
}

static hcl__ir hcl__drop_inlined_storage(hcl__ctx *ctx, hcl__ir node, void *inliner) {
    if (node->op == HCL__ALLOC && hcl__inline_request(inliner, node->symbol))
        return hcl__nothing(ctx);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__drop_inlined_storage, inliner)
                                   : node;
}

/* `gone` maps each stage, module, tensor or parameter that goes to the request that removes it. */
static void hcl__check_not_needed(hcl__ctx *ctx, hcl__requests requests, const hcl__map *gone) {
    HCL__EACH(i, requests) {
        const hcl__request *other = requests.at[i];
        const hcl__request *request = other->stage ? hcl__get(gone, other->stage) : NULL;
        /* What has been done to a module's loops goes with each copy. */
        if (request && !request->tensor && other->honoured)
            continue;
        if (!request && other->tensor)
            request = hcl__get(gone, other->tensor);
        if (request && other->kind != HCL__ASK_INLINE)
            hcl__cannot_inline(ctx, request,
                               hcl__format(ctx, "%s at line %d needs it",
                                           hcl__request_calls[other->kind], other->site.line),
                               "remove one of the two requests");
    }
}

static void hcl__inline_module(hcl__ctx *ctx, hcl__draft *draft, const hcl__request *request) {
    for (int i = 0; i < hcl__first_top_item(draft); i++)
        draft->program.functions.at[i].body = draft->items.at[i];
    hcl__map gone = {0};
    hcl__symbols params = hcl__function_of(&draft->program, request->stage)->params;
    hcl__put(ctx, &gone, request->stage, request);
    HCL__EACH(i, params)
        hcl__put(ctx, &gone, params.at[i]->origin, request);
    hcl__check_not_needed(ctx, draft->requests, &gone);
    hcl__ints users = hcl__users_of(ctx, draft, request->stage);
    HCL__EACH(i, users)
        hcl__set_item(ctx, draft, users.at[i],
                      hcl__inline_calls(ctx, &draft->program, draft->items.at[users.at[i]],
                                        hcl__names_symbol, request->stage));
}

/* Inlines the stages of `batch`, walking only the items from their first mention to their last. */
static void hcl__inline_stages(hcl__ctx *ctx, hcl__draft *draft, hcl__requests batch) {
    hcl__stage_inliner in = {.program = &draft->program};
    hcl__map gone = {0};
    int first = draft->items.count, last = -1;
    HCL__EACH(i, batch) {
        const hcl__request *request = batch.at[i];
        if (hcl__is_argument(request->tensor))
            hcl__cannot_inline(ctx, request, "it is an output, so it must be stored",
                               "remove this request, or output a copy of it");
        hcl__put(ctx, &in.requests, request->tensor, request);
        hcl__put(ctx, &gone, request->tensor, request);
        hcl__put(ctx, &gone, request->stage, request);
        hcl__ints users = hcl__users_of(ctx, draft, request->tensor);
        if (!users.count)
            hcl__stage_is_gone(ctx, request, request->stage);
        first = (int)hcl__min64(first, users.at[0]);
        last = (int)hcl__max64(last, users.at[users.count - 1]);
    }
    hcl__check_not_needed(ctx, draft->requests, &gone);
    hcl__expander x = {ctx, HCL__READS | HCL__WRITES, hcl__expand_inlined, .env = &in};
    for (int i = first; i <= last; i++) {
        hcl__ir item = hcl__expand_block(&x, draft->items.at[i]);
        hcl__set_item(ctx, draft, i, hcl__drop_inlined_storage(ctx, item, &in));
    }
}

static void hcl__apply_inline(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    if (request->honoured)
        return;
    request->honoured = true;
    ctx->site = request->site;
    if (!request->tensor) {
        hcl__inline_module(ctx, draft, request);
        return;
    }
    hcl__requests batch = {0};
    HCL__EACH(i, draft->requests) {
        hcl__request *next = draft->requests.at[i];
        if (batch.count && (next->kind != HCL__ASK_INLINE || !next->tensor))
            break;
        if (batch.count || next == request) {
            next->honoured = true;
            HCL__APPEND(ctx, batch, next);
        }
    }
    hcl__inline_stages(ctx, draft, batch);
}

#endif
