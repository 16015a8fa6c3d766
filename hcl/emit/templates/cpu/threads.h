/* What a kernel on a processor runs on: a team of threads for its parallel loops, memory for its
 * large arrays, and a way out of a failed assertion. */
#ifndef KERNEL_THREADS_H
#define KERNEL_THREADS_H

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* Runs the iterations [first, end) of a parallel loop. */
typedef void hcl_task(void *const *shared, int64_t first, int64_t end);

struct hcl_member {
    struct hcl_team *team;
    pthread_t thread;
    void **arrays; /* made on first need, and kept from run to run */
    bool is_in_loop;
    jmp_buf *way_out;
    const char *failure;
    int64_t failed_at; /* where its latest share of a loop starts */
};

struct hcl_team {
    int size, array_count;
    int started;   /* members that have a thread; the caller is the first */
    pid_t process; /* that has those threads, which a fork does not copy; 0 if none has */
    pthread_mutex_t lock;
    pthread_cond_t changed;

    hcl_task *task;
    void *const *shared;
    int64_t end, share;
    _Atomic int64_t next;
    atomic_uint loops;  /* odd while one is open to helpers */
    atomic_uint inside; /* how many helpers may be reading the fields above */
    atomic_uint sleepers;
    atomic_bool is_closing;
    struct hcl_member members[];
};

static _Thread_local struct hcl_member *hcl_self;

static inline _Noreturn void assertion_failed(const char *message) {
    hcl_self->failure = message;
    longjmp(*hcl_self->way_out, 1);
}

/* This thread's memory for the array numbered `index`. */
static inline void *hcl_array(int index, size_t bytes, const char *failure) {
    void **array = &hcl_self->arrays[index];
    if (!*array && posix_memalign(array, 64, bytes) != 0)
        assertion_failed(failure);
    return *array;
}

/* ---- Waiting ---- */

/* Loops come in quick succession, so a thread looks for a while before it sleeps. */
static void hcl_await_change(struct hcl_team *team, atomic_uint *value, unsigned seen) {
    for (int tries = 0; tries < 4000; tries++) {
        if (*value != seen)
            return;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    while (*value == seen)
        pthread_cond_wait(&team->changed, &team->lock);
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
}

static void hcl_announce_change(struct hcl_team *team) {
    if (!team->sleepers)
        return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

/* ---- Parallel loops ---- */

/* Shares are taken in order, so all those before a failure still run. */
static void hcl_take_shares(struct hcl_member *member) {
    struct hcl_team *team = member->team;
    jmp_buf way_out, *outer = member->way_out;
    member->way_out = &way_out;
    member->is_in_loop = true;
    if (setjmp(way_out))
        team->next = team->end;
    for (int64_t first; (first = atomic_fetch_add(&team->next, team->share)) < team->end;) {
        member->failed_at = first;
        team->task(team->shared, first,
                   team->end - first > team->share ? first + team->share : team->end);
    }
    member->is_in_loop = false;
    member->way_out = outer;
}

/* No loop waits for a helper that comes late. */
static void *hcl_help(void *member) {
    hcl_self = member;
    struct hcl_team *team = hcl_self->team;
    for (unsigned seen = team->loops; !team->is_closing; seen = team->loops) {
        if (seen % 2) {
            team->inside++;
            if (team->loops == seen)
                hcl_take_shares(member);
            team->inside--;
            hcl_announce_change(team);
        }
        hcl_await_change(team, &team->loops, seen);
    }
    return NULL;
}

/* If the system refuses a thread, the others do its work. */
static void hcl_start_helpers(struct hcl_team *team) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    team->process = getpid();
    team->inside = team->sleepers = 0;
    for (team->started = 1; team->started < team->size; team->started++) {
        struct hcl_member *member = &team->members[team->started];
        if (pthread_create(&member->thread, &attributes, hcl_help, member) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
}

/* Reports the failure that one thread alone would have met first. */
static void hcl_relay_failure(struct hcl_team *team) {
    const char *failure = NULL;
    int64_t earliest = INT64_MAX;
    for (struct hcl_member *m = team->members; m < team->members + team->started; m++) {
        if (m->failure && m->failed_at < earliest)
            failure = m->failure, earliest = m->failed_at;
        m->failure = NULL;
    }
    if (failure)
        assertion_failed(failure);
}

/* A loop inside another stays with the thread that reached it. */
static inline void hcl_parallel_for(hcl_task *task, void *const *shared, int64_t first,
                                    int64_t end) {
    struct hcl_team *team = hcl_self->team;
    if (team->size == 1 || hcl_self->is_in_loop || end - first < 2) {
        task(shared, first, end);
        return;
    }
    if (!team->started)
        hcl_start_helpers(team);
    team->task = task;
    team->shared = shared;
    team->next = first;
    team->end = end;
    team->share = (end - first - 1) / (16 * team->size) + 1;
    team->loops++;
    hcl_announce_change(team);
    hcl_take_shares(hcl_self);
    team->loops++;
    for (unsigned inside; (inside = team->inside) != 0;)
        hcl_await_change(team, &team->inside, inside);
    hcl_relay_failure(team);
}

/* ---- The team ---- */

static void hcl_close_team(struct hcl_team *team) {
    if (team->started && team->process == getpid()) {
        team->is_closing = true;
        team->loops += 2;
        hcl_announce_change(team);
        for (int i = 1; i < team->started; i++)
            pthread_join(team->members[i].thread, NULL);
        pthread_cond_destroy(&team->changed);
        pthread_mutex_destroy(&team->lock);
    }
    for (int i = 0; i < team->size * team->array_count; i++)
        free(team->members[0].arrays[i]);
    free(team->members[0].arrays);
    free(team);
}

/* Returns NULL if there is no memory. */
static struct hcl_team *hcl_open_team(int size, int array_count) {
    struct hcl_team *team = calloc(1, sizeof *team + (size_t)size * sizeof *team->members);
    void **arrays = calloc((size_t)size * (size_t)array_count + 1, sizeof *arrays);
    if (!team || !arrays) {
        free(team);
        free(arrays);
        return NULL;
    }
    team->size = size;
    team->array_count = array_count;
    for (int i = 0; i < size; i++) {
        team->members[i].team = team;
        team->members[i].arrays = arrays + (size_t)i * (size_t)array_count;
    }
    return team;
}

/* Returns NULL, or the cause of a failure. */
static const char *hcl_lead_team(struct hcl_team *team, void (*kernel)(void *const *),
                                 void *const *ports) {
    jmp_buf way_out;
    if (team->started && team->process != getpid())
        team->started = 0;
    hcl_self = team->members;
    hcl_self->way_out = &way_out;
    hcl_self->failure = NULL;
    if (!setjmp(way_out))
        kernel(ports);
    hcl_self->way_out = NULL;
    return hcl_self->failure;
}

#endif
