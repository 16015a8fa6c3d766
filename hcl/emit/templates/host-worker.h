/* A thread with a large stack. Stages keep their arrays in local variables, and may need far more
 * room than the caller has. */
#ifndef HOST_WORKER_H
#define HOST_WORKER_H

#include "host-ports.h"

#include <pthread.h>
#include <unistd.h>

/* Returns NULL, or the cause of a failure. */
typedef const char *task(void *argument);

struct worker {
    size_t stack_mib;
    pid_t process; /* that has the thread, which a fork does not copy; 0 if none has */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_busy;
    task *function; /* NULL ends the thread */
    void *argument;
    const char *failure;
};

static void await(struct worker *worker, bool is_busy) {
    pthread_mutex_lock(&worker->lock);
    while (worker->is_busy != is_busy)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

static void announce(struct worker *worker, bool is_busy) {
    pthread_mutex_lock(&worker->lock);
    worker->is_busy = is_busy;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

static void *serve(void *argument) {
    struct worker *worker = argument;
    for (await(worker, true); worker->function; await(worker, true)) {
        worker->failure = worker->function(worker->argument);
        announce(worker, false);
    }
    return NULL;
}

static int start_worker(struct worker *worker, size_t stack_mib) {
    pthread_attr_t attributes;
    *worker = (struct worker){.stack_mib = stack_mib,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    pthread_attr_init(&attributes);
    int cause = pthread_attr_setstacksize(&attributes, stack_mib < SIZE_MAX >> 20 ? stack_mib << 20
                                                                                  : SIZE_MAX / 2);
    if (!cause)
        cause = pthread_create(&worker->thread, &attributes, serve, worker);
    pthread_attr_destroy(&attributes);
    if (cause)
        return fail(FAILED, "cannot give the design a stack of %zu MiB: %s", stack_mib,
                    strerror(cause));
    worker->process = getpid();
    return SUCCESS;
}

static int delegate(struct worker *worker, task *function, void *argument) {
    if (worker->process != getpid() && start_worker(worker, worker->stack_mib) != SUCCESS)
        return FAILED;
    worker->function = function;
    worker->argument = argument;
    announce(worker, true);
    await(worker, false);
    return worker->failure ? fail(FAILED, "%s", worker->failure) : SUCCESS;
}

static void stop_worker(struct worker *worker) {
    if (worker->process != getpid())
        return;
    worker->function = NULL;
    announce(worker, true);
    pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
}

#endif
