/* hcl/hw/token_state.h - processes and FIFOs, as a run on tokens and clocks sees them. */
#ifndef HCL__HW_TOKEN_STATE_H
#define HCL__HW_TOKEN_STATE_H

#include "token_trace.h"

typedef struct hcl__token_link hcl__token_link;

typedef struct {
    int64_t cycle;
    hcl__token_link *blamed; /* the FIFO that was full, or NULL */
    int64_t depth, delay;    /* how deep it was then, and what that cost */
} hcl__token_time;

typedef struct {
    hcl__ir process;
    hcl__token_trace trace;
    const hcl__token_event *event; /* the one that it waits at, if any */
    hcl__token_time now;
    int64_t busy; /* the cycles in which it did not wait */
    bool waits, ended;
    uint64_t visit;
} hcl__token_actor;

/* The ring holds when tokens [reused, popped) made room, and when [popped, pushed) arrive. */
struct hcl__token_link {
    hcl__ir alloc;
    hcl__token_actor *writer, *reader;
    int64_t depth;
    int64_t reused, popped, pushed, capacity;
    int64_t skipped; /* tokens that passed in periods that were not run */
    hcl__token_time *ring;
    hcl__token_link *behind; /* what the reader waited to write, when the writer last waited */
    int64_t grown_at;        /* the tokens that had passed when it last grew to save time */
};

typedef struct {
    hcl__ctx *ctx;
    HCL__LIST(hcl__token_actor *) actors, ready;
    HCL__LIST(hcl__token_link *) links;
    int64_t busiest;
    uint64_t searches;
    const char *deadlock; /* the first that only a stated depth could cure */
} hcl__token_run;

static int64_t hcl__tokens_passed(const hcl__token_link *link) {
    return link->pushed + link->skipped;
}

#endif
