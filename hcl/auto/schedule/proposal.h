/* hcl/auto/schedule/proposal.h - requests that hcl makes for itself, and trying them out.
 *
 * They are the public primitives' own requests, and lowering checks them as it would a user's. Each
 * has its index for a line, so a refusal or a notice tells which one to give up. */
#ifndef HCL__AUTO_SCHEDULE_PROPOSAL_H
#define HCL__AUTO_SCHEDULE_PROPOSAL_H

#include "../../front/paths.h"
#include "../../pass/place.h"
#include "../../schedule/record.h"

#define HCL__PROPOSAL_FILE "<proposal>"

enum { HCL__MOST_REFUSALS = 100 }; /* in one search */

typedef struct {
    hcl__request *request;
    const char *reason;
    const char *key; /* the same for the same request in any proposal */
    void *owner;     /* what cannot do without it; NULL if it can just be left out */
} hcl__auto_move;

typedef HCL__LIST(hcl__auto_move) hcl__auto_moves;

typedef struct {
    hcl_design *design;
    hcl__ctx *ctx;
    hcl__requests given; /* the user's */
    hcl__map directed;   /* the stages whose loops those name, and the tensors that they lay out */
    hcl__map refused;    /* keys of moves */
    bool may_add_bursts; /* there is a bus, and the user has placed nothing */
    uint64_t deadline;   /* the effort at which an attempt is cut short; 0 for none */
    uint64_t start;      /* the context's effort before the search */
} hcl__autoscheduler;

typedef struct {
    hcl__autoscheduler *scheduler;
    hcl__auto_moves moves;
    hcl__map by_key; /* -> request */
    void *owner;     /* of the moves being added */
} hcl__proposal;

/* The path by which hcl_find_tensor or hcl_find_stage reaches a symbol; NULL if none does. */
static const char *hcl__path_to(hcl_design *design, hcl__sym symbol) {
    symbol = symbol->computes ? symbol->computes : symbol;
    if (symbol->is_buffer ||
        hcl__get(&hcl__family_of(design, symbol->parent)->by_name, symbol->name) != symbol)
        return NULL;
    const char *around = symbol->parent ? hcl__path_to(design, symbol->parent) : "";
    if (!around || !*around)
        return around ? symbol->name : NULL;
    const char *path = hcl__format(&design->ctx, "%s.%s", around, symbol->name);
    /* A name with a dot in it may hide the path. */
    for (hcl__sym outer = symbol->parent; outer; outer = outer->parent) {
        size_t start = outer->parent ? strlen(hcl__path_to(design, outer->parent)) + 1 : 0;
        for (size_t end = start + strlen(outer->name) + 1; path[end - 1]; end++) {
            const char *name = hcl__format(&design->ctx, "%.*s", (int)(end - start), path + start);
            if ((!path[end] || path[end] == '.') &&
                hcl__get(&hcl__family_of(design, outer->parent)->by_name, name))
                return NULL;
        }
    }
    return path;
}

static bool hcl__can_name(const hcl__proposal *p, hcl__sym symbol) {
    hcl__sym buffer = symbol && symbol->computes ? symbol->computes : symbol;
    for (int i = 0; buffer && buffer->is_buffer && i < p->moves.count; i++)
        if (p->moves.at[i].request->buffer == buffer)
            return true;
    return !symbol || hcl__path_to(p->scheduler->design, symbol);
}

static const char *hcl__move_key(hcl__ctx *ctx, const hcl__request *request) {
    hcl__text key = {0};
    hcl__write(ctx, &key, "%d %" PRId64 " %d", request->kind, request->amount,
               request->kind == HCL__ASK_PARTITION ? request->as.partition.dim : 0);
    for (int i = 0; i < 2; i++) {
        hcl__sym symbol = i ? request->stage : request->tensor;
        symbol = symbol && symbol->computes ? symbol->computes : symbol;
        if (symbol && symbol->is_buffer)
            hcl__write(ctx, &key, " %s@%d", symbol->name, symbol->parent->id);
        else
            hcl__write(ctx, &key, " %d", symbol ? symbol->id : 0);
    }
    HCL__EACH(i, request->loops)
        hcl__write(ctx, &key, " %s", request->loops.at[i]);
    return key.chars;
}

/* Adds a request, on the loop if that is not NULL. Returns it, or the same one from before; or NULL
 * if it was refused earlier, or names what a schedule could not. */
HCL__PRINTF(4)
static hcl__request *hcl__propose(hcl__proposal *p, hcl__request wanted, const char *loop,
                                  const char *reason, ...) {
    hcl__ctx *ctx = p->scheduler->ctx;
    if (loop)
        HCL__APPEND(ctx, wanted.loops, loop);
    if (!hcl__can_name(p, wanted.stage) || !hcl__can_name(p, wanted.tensor))
        return NULL;
    const char *key = hcl__move_key(ctx, &wanted);
    p->by_key.by_text = true;
    hcl__request *request = hcl__get(&p->by_key, key);
    if (request || (!p->owner && hcl__get(&p->scheduler->refused, key)))
        return request;
    request = hcl__copy(ctx, &wanted, sizeof wanted);
    ctx->site = request->site = (hcl__site){HCL__PROPOSAL_FILE, NULL, p->moves.count + 1};
    if (request->kind == HCL__ASK_REUSE_AT)
        hcl__promise_buffer(ctx, request, "reuse");
    if (request->kind == HCL__ASK_BUFFER_AT)
        hcl__promise_copy(ctx, request);
    hcl__text text = {0};
    va_list args;
    va_start(args, reason);
    hcl__vwrite(ctx, &text, reason, args);
    va_end(args);
    HCL__APPEND(ctx, p->moves, (hcl__auto_move){request, text.chars, key, p->owner});
    hcl__put(ctx, &p->by_key, key, request);
    return request;
}

/* A copy that more can be added to. */
static hcl__proposal hcl__proposal_after(hcl__autoscheduler *scheduler, hcl__auto_moves moves) {
    hcl__proposal p = {scheduler, moves, .by_key.by_text = true};
    p.moves.capacity = 0;
    HCL__EACH(i, moves)
        hcl__put(scheduler->ctx, &p.by_key, moves.at[i].key, moves.at[i].request);
    return p;
}

static hcl__schedule hcl__proposed_schedule(hcl__autoscheduler *scheduler, hcl__auto_moves moves) {
    hcl__schedule schedule = {.requests = scheduler->given};
    schedule.requests.capacity = 0; /* so that appending copies the list */
    HCL__EACH(i, moves)
        HCL__APPEND(scheduler->ctx, schedule.requests, moves.at[i].request);
    return schedule;
}

/* The index of the move that a site stands for, or -1. */
static int hcl__move_at(hcl__site site) {
    return site.file && !strcmp(site.file, HCL__PROPOSAL_FILE) ? site.line - 1 : -1;
}

/* Runs `step`, and returns whether it ended with no error. It leaves no error and no notice;
 * `culprit` gets the index of a move that caused one, or -1. */
static bool hcl__attempt(hcl__autoscheduler *s, void (*step)(hcl__ctx *ctx, void *env), void *env,
                         int *culprit) {
    hcl__ctx *ctx = s->ctx;
    jmp_buf on_failure, *outer = ctx->on_failure;
    const char *notices = ctx->notices;
    const hcl__site site = ctx->site;
    ctx->on_failure = &on_failure;
    ctx->notices = NULL;
    ctx->most_effort =
        s->deadline ? (uint64_t)hcl__max64((int64_t)s->deadline, (int64_t)ctx->effort + 1) : 0;
    if (!setjmp(on_failure))
        step(ctx, env);
    ctx->most_effort = 0;
    bool succeeded = ctx->status == HCL_OK;
    const char *text = !succeeded ? ctx->error : ctx->notices ? ctx->notices : "";
    const char *blamed = strstr(text, HCL__PROPOSAL_FILE ":");
    *culprit = blamed ? (int)strtol(blamed + sizeof HCL__PROPOSAL_FILE, NULL, 10) - 1 : -1;
    ctx->on_failure = outer;
    ctx->notices = notices;
    if (ctx->is_exhausted) { /* or the schedule would depend on how much memory was free */
        ctx->site = site;
        hcl__out_of_memory(ctx);
    }
    ctx->status = HCL_OK;
    return succeeded;
}

typedef struct {
    const hcl_design *design;
    hcl__schedule schedule;
    const char *last;
    hcl__system system;
} hcl__trial_lowering;

static void hcl__lower_for_trial(hcl__ctx *ctx, void *env) {
    hcl__trial_lowering *t = env;
    t->system =
        hcl__lower_system(ctx, t->design->algorithm, &t->schedule, t->design->target, t->last);
}

static double hcl__program_nodes(const hcl__program *program) {
    double nodes = 0;
    HCL__EACH(i, program->functions)
        nodes += (double)program->functions.at[i].body->size;
    return nodes;
}

static bool hcl__is_out_of_time(const hcl__autoscheduler *s) {
    return s->deadline && s->ctx->effort >= s->deadline;
}

static double hcl__effort_so_far(const hcl__autoscheduler *s) {
    return (double)(s->ctx->effort - s->start);
}

/* Lowers the design as far as the pass `last`. If that fails, or a move gets a notice, it returns
 * false, and that move is not made again; `culprit` gets it, or NULL if no move is to blame. */
static bool hcl__try_moves(hcl__autoscheduler *s, hcl__auto_moves moves, const char *last,
                           hcl__system *system, const hcl__auto_move **culprit) {
    hcl__trial_lowering trial = {s->design, hcl__proposed_schedule(s, moves), .last = last};
    int blamed = -1;
    bool succeeded = hcl__attempt(s, hcl__lower_for_trial, &trial, &blamed);

    *system = trial.system;
    blamed = hcl__is_out_of_time(s) ? -1 : blamed;
    const hcl__request *request =
        blamed >= 0 && blamed < moves.count ? moves.at[blamed].request : NULL;
    if (succeeded && request && request->kind == HCL__ASK_PIPELINE && request->amount)
        blamed = -1; /* the notice is of a slower clock, which the caller weighs */
    *culprit = blamed >= 0 && blamed < moves.count ? &moves.at[blamed] : NULL;
    if (*culprit && !(*culprit)->owner)
        hcl__put(s->ctx, &s->refused, (*culprit)->key, s);
    return succeeded && !*culprit;
}

#endif
