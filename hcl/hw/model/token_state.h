/* hcl/hw/model/token_state.h - processes and FIFOs, as a run on tokens and clocks sees them. */
#ifndef HCL__HW_MODEL_TOKEN_STATE_H
#define HCL__HW_MODEL_TOKEN_STATE_H

#include "count.h"

/* Clocks stop here, so that no sum of them overflows. */
#define HCL__END_OF_TIME (INT64_MAX / 4)

typedef struct {
    int64_t cycle;
    hcl__token_queue *blamed; /* the FIFO that was full, or NULL */
    int64_t depth, delay;     /* how deep it was then, and what that cost */
} hcl__token_time;

/* An actor takes one iteration at a time, to its end. An iteration that waits in a late stage holds
 * up the later iterations too, so such stalls are kept until the clock has passed them. */
struct hcl__token_actor {
    hcl__sketch *process, *at; /* `at` is NULL unless it has started and not ended */
    hcl__token_actor *parent;
    int children;                 /* that it waits for */
    const hcl__transfer *awaited; /* or NULL */
    hcl__token_time now;          /* when the iteration starts */
    HCL__LIST(hcl__ends) stalls;  /* in order; `hi` is the first cycle after one */
    int64_t busy;                 /* the cycles in which it did not wait */
    uint64_t visit;
};

/* The ring holds when tokens [reused, popped) made room, and when [popped, pushed) arrive. */
struct hcl__token_queue {
    hcl__link *link;
    hcl__token_actor *ends[2]; /* its reader and its writer just now */
    int64_t reused, popped, pushed, capacity;
    int64_t skipped; /* tokens that passed in periods that were not run */
    hcl__token_time *ring;
    uint64_t sum;             /* of the cycles in the ring */
    hcl__token_queue *behind; /* what the reader waited to write, when the writer last waited */
    bool may_grow;
};

typedef struct hcl__token_loop {
    hcl__sketch *sketch;
    bool is_innermost; /* of those that the run follows */
    int64_t trips, entries;
    int64_t next_look; /* for a period, in the run's acts */
    struct hcl__snapshot *snapshot;
} hcl__token_loop;

typedef struct {
    hcl__ctx *ctx;
    hcl__counting *counting;
    bool seeks_speed; /* or else FIFOs grow only to end a deadlock */
    HCL__LIST(hcl__token_actor *) actors, ready, paused;
    HCL__LIST(hcl__token_queue *) queues;
    HCL__LIST(hcl__token_loop *) loops;
    int64_t acts, busiest;
    uint64_t searches;
} hcl__token_run;

static int64_t hcl__tokens_passed(const hcl__token_queue *queue) {
    return queue->pushed + queue->skipped;
}

#endif
