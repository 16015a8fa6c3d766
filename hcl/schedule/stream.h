/* hcl/schedule/stream.h - hcl_stream and hcl_stream_to: a channel from a tensor's producer to each
 * consumer.
 *
 * The producer is every statement of the tensor's block up to the last that writes it; a consumer
 * is a later one that reads it. The statements stay in sequence here: pass/processes.h makes them
 * concurrent. */
#ifndef HCL__SCHEDULE_STREAM_H
#define HCL__SCHEDULE_STREAM_H

#include "../analysis/users.h"
#include "stream_transfer.h"
#include "stream_word.h"

/* A block's statements are replaced in place, so that indices into it stay good. */
typedef struct {
    hcl__nodes block;
    hcl__requests requests;
    hcl__sym tensor;
    int declared, cleared; /* its ALLOC and CLEAR, or -1 */
    hcl__ints producers, consumers;
    bool keeps_array; /* some reader takes no stream */
    int rank;         /* without the last dimensions that travel as one word */
    hcl__sym uncut;   /* the tensor, before any dimension was cut into runs */
} hcl__stream_plan;

static _Noreturn void hcl__refuse_stream(hcl__ctx *ctx, const hcl__request *request,
                                         const char *why) {
    hcl__fail(ctx, request->site, "cannot stream '%s': %s", request->tensor->name, why);
}

static bool hcl__asks_for(const hcl__request *request, hcl__ir consumer) {
    return !request->stage || hcl__find(consumer, hcl__has_origin, request->stage);
}

/* Meets the requests that cover the consumer, and gives the depth that they state. One that names
 * the consumer overrides one that does not. */
static hcl__memory hcl__stated_depth(hcl__ctx *ctx, const hcl__stream_plan *plan,
                                     hcl__ir consumer) {
    const hcl__request *stated[2] = {NULL, NULL};
    HCL__EACH(i, plan->requests) {
        hcl__request *request = plan->requests.at[i];
        if (!hcl__asks_for(request, consumer))
            continue;
        request->honoured = true;
        const hcl__request **same = &stated[request->stage != NULL];
        if (request->amount && *same && (*same)->amount != request->amount)
            hcl__refuse_stream(ctx, request,
                               hcl__format(ctx,
                                           "line %d gives the same FIFO another depth" HCL__HELP
                                           "state one depth",
                                           (*same)->site.line));
        *same = request->amount ? request : *same;
    }
    const hcl__request *chosen = stated[1] ? stated[1] : stated[0];
    if (!chosen)
        return (hcl__memory){.site = plan->requests.at[0]->site};
    return (hcl__memory){.depth = chosen->amount, .depth_stated = true, .site = chosen->site};
}

/* The code of a statement. Changed code goes back inside a stage, to stay one process. */
static hcl__ir hcl__code_of(hcl__ir statement) {
    return statement->op == HCL__STAGE ? hcl__last(statement) : statement;
}

static void hcl__set_code(hcl__ctx *ctx, hcl__stream_plan *plan, int index, const char *verb,
                          hcl__ir code) {
    hcl__ir *statement = &plan->block.at[index];
    if ((*statement)->op == HCL__STAGE)
        *statement = hcl__with_last(ctx, *statement, code);
    else
        *statement = hcl__stage_node(ctx, hcl__new_stage(ctx, verb, plan->tensor), code);
}

static hcl__accesses hcl__accesses_at(hcl__ctx *ctx, const hcl__stream_plan *plan, int index) {
    return hcl__accesses_in(ctx, plan->block.at[index], NULL, plan->tensor);
}

/* The last producer, then the consumers. */
static int hcl__end_index(const hcl__stream_plan *plan, int end) {
    return end ? plan->consumers.at[end - 1] : plan->producers.at[plan->producers.count - 1];
}

static void hcl__view_plan_in_runs(hcl__ctx *ctx, hcl__stream_plan *plan, int64_t length) {
    hcl__run_view view = hcl__cut_into_runs(ctx, plan->tensor, plan->rank - 1, length);
    hcl__ints users = {0};
    HCL__APPEND(ctx, users, plan->declared);
    if (plan->cleared >= 0)
        HCL__APPEND(ctx, users, plan->cleared);
    for (int end = 0; end <= plan->consumers.count; end++)
        HCL__APPEND(ctx, users, hcl__end_index(plan, end));
    HCL__EACH(i, users)
        plan->block.at[users.at[i]] = hcl__view_in_runs(ctx, plan->block.at[users.at[i]], &view);
    plan->tensor = view.to;
}

/* The word is the widest that every end with lanes can move whole. */
static void hcl__choose_word(hcl__ctx *ctx, hcl__stream_plan *plan) {
    hcl__accesses firsts = {0};
    plan->uncut = plan->tensor;
    plan->rank = plan->tensor->rank;
    for (int end = 0; end <= plan->consumers.count; end++) {
        hcl__accesses accesses = hcl__accesses_at(ctx, plan, hcl__end_index(plan, end));
        plan->rank = (int)hcl__min64(plan->rank, hcl__rank_outside_word(ctx, accesses));
        HCL__APPEND(ctx, firsts, accesses.at[0]);
    }
    int64_t run = 0;
    HCL__EACH(i, firsts) {
        int64_t own = hcl__run_length(ctx, firsts.at[i], plan->rank - 1);
        run = own > 1 ? hcl__common_divisor(run, own) : run;
    }
    if (run > 1 && !plan->keeps_array && plan->producers.count == 1)
        hcl__view_plan_in_runs(ctx, plan, run);
}

static hcl__sym hcl__new_channel(hcl__ctx *ctx, const hcl__stream_plan *plan,
                                 const hcl__stream_end *end, hcl__ir consumer) {
    hcl__sym tensor = plan->tensor;
    const char *name = hcl__format(ctx, "%s_fifo", tensor->name);
    if (plan->consumers.count > 1 && consumer->op == HCL__STAGE)
        name = hcl__format(ctx, "%s_to_%s", tensor->name, consumer->symbol->name);
    int64_t elements = hcl__word_elements(end);
    hcl_type format =
        elements == 1 ? tensor->format
                      : (hcl_type){.kind = HCL__UINT, .bits = (int)elements * tensor->type.bits};
    hcl__symbol *channel = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, name, format);
    channel->origin = tensor->origin;
    return channel;
}

/* The first element of a word, in the user's shape. */
static const char *hcl__element_words(hcl__ctx *ctx, const hcl__stream_plan *plan,
                                      const int64_t *word) {
    int64_t at[HCL_MAX_RANK];
    memcpy(at, word, sizeof at);
    if (plan->tensor != plan->uncut)
        at[plan->rank - 1] *= plan->tensor->dims[plan->rank];
    return hcl__format(ctx, "%s%s", plan->uncut->name, hcl__bracketed(ctx, at, plan->uncut->rank));
}

static _Noreturn void hcl__refuse_order(hcl__ctx *ctx, const hcl__stream_plan *plan,
                                        hcl__ir consumer, const hcl__disagreement *first) {
    const char *from = hcl__statement_name(ctx, plan->block.at[hcl__end_index(plan, 0)]),
               *to = hcl__statement_name(ctx, consumer);
    const hcl__request *request = plan->requests.at[0];
    HCL__EACH(i, plan->requests)
        request = hcl__asks_for(plan->requests.at[i], consumer) ? plan->requests.at[i] : request;
    hcl__refuse_stream(ctx, request,
                       hcl__format(ctx,
                                   "the orders differ: as word %" PRId64
                                   " of the FIFO, %s writes %s but %s reads %s" HCL__HELP
                                   "give both the same loop order with hcl_reorder, or let the "
                                   "reader keep a window with hcl_reuse_at or a copy with "
                                   "hcl_buffer_at",
                                   first->position, from,
                                   hcl__element_words(ctx, plan, first->offered), to,
                                   hcl__element_words(ctx, plan, first->wanted)));
}

static void hcl__tell_if_all_is_held(hcl__ctx *ctx, const hcl__stream_plan *plan,
                                     const hcl__stream_end *end, hcl__sym held, int index) {
    int64_t elements = hcl__element_count(plan->tensor);
    if (hcl__element_count(held) < elements || elements == hcl__word_elements(end))
        return;
    const char *remedy = end->produces ? "finish each element before starting the next, in one nest"
                                       : "a window over it needs hcl_reuse_at; otherwise reorder "
                                         "the loops so that each part is used up in turn";
    hcl__notice(ctx, plan->requests.at[0]->site,
                "'%s' is streamed, but %s still holds all its %" PRId64 " elements" HCL__HELP "%s",
                plan->tensor->name, hcl__statement_name(ctx, plan->block.at[index]), elements,
                remedy);
}

/* Rewrites one consumer, and returns the code with which the producer feeds it. */
static hcl__ir hcl__connect_consumer(hcl__ctx *ctx, hcl__stream_plan *plan,
                                     const hcl__stream_end *producer, int index,
                                     hcl__nodes *channels) {
    hcl__ir statement = plan->block.at[index], body = hcl__code_of(statement);
    hcl__stream_end end = hcl__find_end(ctx, body, plan->tensor, false, plan->rank);
    hcl__disagreement first;
    bool agree = hcl__orders_agree(ctx, &producer->order, &end.order, &first);
    /* An end that holds the whole tensor anyway can take the other's order. */
    bool producer_follows = !agree && !producer->paces.count, follows = !agree && !producer_follows;
    bool has_remedy = !hcl__takes_a_counter_apart(&end) && !hcl__takes_a_counter_apart(producer);
    if (follows && end.paces.count && has_remedy)
        hcl__refuse_order(ctx, plan, statement, &first);
    if (follows)
        end = hcl__whole_end(ctx, body, plan->tensor, false, plan->rank);
    hcl__sym channel = hcl__new_channel(ctx, plan, &end, statement);
    HCL__APPEND(ctx, *channels,
                hcl__allocate_as(ctx, channel, hcl__stated_depth(ctx, plan, statement)));
    hcl__holding holding = hcl__plan_holding(ctx, &end);
    hcl__tell_if_all_is_held(ctx, plan, &end, holding.local, index);
    hcl__ir pops = hcl__pop_box(ctx, &end, channel, follows ? &producer->order : NULL);
    hcl__ir code =
        hcl__use_holding(ctx, &holding, hcl__seq(ctx, HCL__KIDS(pops, hcl__place_of(&end)->node)));
    hcl__set_code(ctx, plan, index, "read", hcl__rebuild_end(ctx, &holding, code, false));
    return hcl__push_box(ctx, producer, channel, &end.order, producer_follows);
}

/* The producer works on a local tensor, and the streamed one goes unless others need it. */
static void hcl__localise_producer(hcl__ctx *ctx, hcl__stream_plan *plan,
                                   const hcl__stream_end *end, hcl__ir code) {
    int index = hcl__end_index(plan, 0);
    bool is_padded = hcl__element_count(plan->tensor) > hcl__element_count(plan->uncut);
    hcl__holding holding = hcl__plan_holding(ctx, end);
    hcl__tell_if_all_is_held(ctx, plan, end, holding.local, index);
    code = hcl__use_holding(ctx, &holding, code);
    if (plan->keeps_array)
        code = hcl__seq(ctx, HCL__KIDS(code, hcl__keep_box(ctx, &holding)));
    hcl__set_code(ctx, plan, index, "write",
                  hcl__rebuild_end(ctx, &holding, code, plan->cleared >= 0 || is_padded));
    if (plan->cleared >= 0)
        plan->block.at[plan->cleared] = hcl__nothing(ctx);
    if (!plan->keeps_array)
        plan->block.at[plan->declared] = hcl__nothing(ctx);
}

/* Returns the declarations of the channels. */
static hcl__ir hcl__connect_stream(hcl__ctx *ctx, hcl__stream_plan *plan) {
    ctx->site = plan->requests.at[0]->site;
    hcl__choose_word(ctx, plan);
    int index = hcl__end_index(plan, 0);
    hcl__ir body = hcl__code_of(plan->block.at[index]);
    bool one_nest = plan->producers.count == 1 && !plan->tensor->is_input;
    hcl__stream_end end =
        (one_nest ? hcl__find_end : hcl__whole_end)(ctx, body, plan->tensor, true, plan->rank);
    if (!end.paces.count)
        end = hcl__whole_end(ctx, body, plan->tensor, true, plan->rank);
    hcl__nodes channels = {0}, code = {0};
    HCL__APPEND(ctx, code, hcl__place_of(&end)->node);
    HCL__EACH(i, plan->consumers)
        HCL__APPEND(ctx, code,
                    hcl__connect_consumer(ctx, plan, &end, plan->consumers.at[i], &channels));
    if (end.paces.count) {
        hcl__localise_producer(ctx, plan, &end, hcl__block(ctx, code));
    } else {
        hcl__tell_if_all_is_held(ctx, plan, &end, plan->tensor, index);
        hcl__set_code(ctx, plan, index, "write", hcl__block(ctx, code));
    }
    return hcl__block(ctx, channels);
}

#endif
