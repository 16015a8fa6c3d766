/* hcl/run/host.h - a project's host program, kept running to serve one call after another.
 *
 * It is started as `host --serve`, and templates/command-line.h has its side. Descriptor 4 is
 * memory that holds each argument in whole pages. On descriptor 3 a byte asks for a run, and the
 * kernel's time in ms answers, as a double; one such answer says that the device is open. */
#ifndef HCL__RUN_HOST_H
#define HCL__RUN_HOST_H

#include "../base/shared.h"
#include "make.h"
#include "patience.h"

/* The host's descriptors. */
enum { HCL__HOST_PRINTS = 1, HCL__HOST_ERRORS, HCL__HOST_REQUESTS, HCL__HOST_MEMORY };
enum { HCL__PAGE = 4096 };

/* The end of what it has written to a stream, which may hold zero bytes. */
typedef struct {
    char chars[0x4000];
    size_t length;
} hcl__tail;

/* It points into no arena, so it can be filled in a stretch of work that is wound back. */
typedef struct {
    hcl__process process;
    hcl__shared_memory memory;
    hcl__build_locks locks;
    int sockets[HCL__HOST_MEMORY], their_sockets[HCL__HOST_MEMORY]; /* by its descriptor */
    hcl__tail prints, errors;
    char warning[256];  /* the first from AMD's streams */
    char project[4096]; /* its folder */
    char scratch[4096]; /* where a simulator keeps its files; or empty */
    hcl__patience patience;
    double stated_limit; /* by the latest call; or 0 */
    uint64_t settings;   /* a hash of the options that it was started with */
    int64_t runs;
    int64_t timed_runs; /* since its cycles were last asked for */
    double busy_ms;     /* in those */
} hcl__host;

typedef enum { HCL__ANSWERED, HCL__ENDED, HCL__HUNG } hcl__outcome;

static size_t hcl__paged_bytes(hcl__sym argument) {
    return (hcl__tensor_bytes(argument) + HCL__PAGE - 1) / HCL__PAGE * HCL__PAGE;
}

/* AMD's streams only warn of a read while empty, or of data left over, and let the run succeed. */
static void hcl__look_for_stream_warning(hcl__host *host, const hcl__tail *tail) {
    static const char *const starts[] = {"WARNING: Hls::stream '", "WARNING: hls::stream '",
                                         "WARNING [HLS SIM]: ", "ERROR [HLS SIM]: "};
    for (const char *text = tail->chars; text < tail->chars + tail->length;
         text += strlen(text) + 1)
        for (int i = 0; i < HCL__COUNT_OF(starts) && !*host->warning; i++) {
            const char *line = strstr(text, starts[i]);
            if (line)
                snprintf(host->warning, sizeof host->warning, "%.*s", (int)strcspn(line, "\n"),
                         line);
        }
}

/* Takes some of what waits on a stream, and returns whether there was any. */
static bool hcl__hear_stream(hcl__host *host, int stream, FILE *messages) {
    hcl__tail *tail = stream == HCL__HOST_PRINTS ? &host->prints : &host->errors;
    size_t half = sizeof tail->chars / 2;
    struct pollfd ready = {host->sockets[stream], POLLIN, 0};
    if (!ready.fd || poll(&ready, 1, 0) <= 0)
        return false;
    if (tail->length + 1 == sizeof tail->chars) {
        hcl__look_for_stream_warning(host, tail);
        memmove(tail->chars, tail->chars + half, half);
        tail->length -= half;
    }
    char *end = tail->chars + tail->length;
    ssize_t count = read(ready.fd, end, sizeof tail->chars - tail->length - 1);
    if (count <= 0) {
        hcl__close_descriptor(&host->sockets[stream]);
        return false;
    }
    end[count] = '\0';
    tail->length += (size_t)count;
    if (stream == HCL__HOST_PRINTS && messages)
        fwrite(end, 1, (size_t)count, messages);
    return true;
}

/* A socket holds less than this takes, so nothing that was written before the call is left. */
static void hcl__hear_streams(hcl__host *host, FILE *messages) {
    for (int stream = HCL__HOST_PRINTS; stream <= HCL__HOST_ERRORS; stream++)
        for (int i = 0; i < 1024 && hcl__hear_stream(host, stream, messages); i++)
            continue;
}

/* Waits a moment for anything from the host. Returns whether it has answered. */
static bool hcl__hear_answer(hcl__host *host, double *answer) {
    struct pollfd ready[HCL__HOST_MEMORY];
    for (int i = 0; i < HCL__HOST_MEMORY; i++)
        ready[i] = (struct pollfd){host->sockets[i] ? host->sockets[i] : -1, POLLIN, 0};
    int *requests = &host->sockets[HCL__HOST_REQUESTS];
    if (poll(ready, HCL__HOST_MEMORY, *requests ? 100 : 2) <= 0 ||
        !ready[HCL__HOST_REQUESTS].revents)
        return false;
    if (read(*requests, answer, sizeof *answer) == sizeof *answer)
        return true;
    hcl__close_descriptor(requests);
    return false;
}

static double hcl__time_limit(const hcl__host *host, bool is_run) {
    if (host->stated_limit > 0)
        return host->stated_limit;
    return is_run ? host->patience.to_run : host->patience.to_open;
}

/* Passes its prints on meanwhile. A long wait gets a note of what it is `doing`. */
static hcl__outcome hcl__await_host(hcl__host *host, double limit, const char *doing,
                                    FILE *messages, double *answer) {
    enum { hcl__seconds_before_a_note = 30 };
    for (hcl__stopwatch watch = {0}; hcl__read_stopwatch(&watch) <= limit;) {
        bool answered = hcl__hear_answer(host, answer);
        bool ended = !answered && hcl__has_ended(&host->process);
        hcl__hear_streams(host, messages);
        if (answered || ended) {
            hcl__look_for_stream_warning(host, &host->prints);
            hcl__look_for_stream_warning(host, &host->errors);
            return answered ? HCL__ANSWERED : HCL__ENDED;
        }
        if (doing && watch.seconds > hcl__seconds_before_a_note) {
            char text[32];
            fprintf(stderr, "note: still %s; the time limit is %s\n", doing,
                    hcl__duration_text(text, limit));
            doing = NULL;
        }
    }
    return HCL__HUNG;
}

static void hcl__ask_for_run(hcl__host *host) {
    host->prints.length = host->errors.length = 0;
    host->prints.chars[0] = host->errors.chars[0] = '\0';
    host->runs++;
    while (send(host->sockets[HCL__HOST_REQUESTS], "r", 1, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue; /* a host that has gone is found out while waiting */
}

/* Returns errno, or 0. */
static int hcl__start_host(hcl__ctx *ctx, hcl__host *host, hcl__command command, size_t bytes) {
    if (!hcl__open_shared_memory(&host->memory, bytes))
        return errno;
    memset(host->memory.bytes, 0xa5, bytes); /* a board's memory is not zero either */
    command.descriptors[HCL__HOST_MEMORY] = host->memory.descriptor;
    for (int i = HCL__HOST_PRINTS; i <= HCL__HOST_REQUESTS; i++) {
        if (!hcl__open_socket_pair(&host->sockets[i], &host->their_sockets[i]))
            return errno;
        command.descriptors[i] = host->their_sockets[i];
    }
    int cause = hcl__start_process(ctx, &host->process, command);
    for (int i = HCL__HOST_PRINTS; i <= HCL__HOST_REQUESTS; i++)
        hcl__close_descriptor(&host->their_sockets[i]);
    hcl__close_descriptor(&host->memory.descriptor);
    return cause;
}

/* Lets it close its device and end, as it does when there can be no more requests. */
static void hcl__dismiss_host(hcl__host *host) {
    double unused = 0;
    if (!hcl__is_our_process(&host->process))
        return;
    shutdown(host->sockets[HCL__HOST_REQUESTS], SHUT_WR);
    hcl__await_host(host, hcl__time_limit(host, false), "closing the device", NULL, &unused);
}

/* Kills it if need be, and frees all that it had, however far its start had come. */
static void hcl__release_host(hcl__host *host) {
    bool is_inherited = host->process.guard && !hcl__is_our_process(&host->process);
    hcl__end_process(&host->process);
    for (int i = 0; i < HCL__HOST_MEMORY; i++) {
        hcl__close_descriptor(&host->sockets[i]);
        hcl__close_descriptor(&host->their_sockets[i]);
    }
    hcl__close_shared_memory(&host->memory);
    if (*host->scratch && !is_inherited)
        hcl__remove_tree(host->scratch);
    hcl__finish_build(&host->locks);
    hcl__close_descriptor(&host->locks.project);
    memset(host, 0, sizeof *host);
}

#endif
