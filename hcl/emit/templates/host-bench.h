/* The world around a simulated kernel: the memories and streams at its ports, and the checks on
 * them. */
#ifndef HOST_BENCH_H
#define HOST_BENCH_H

#include "host-pins.h"

/* The pins of one value, one stream, or one read or write port of a memory. */
struct port {
    const struct pin *pin; /* the one with the data */
    char *memory;
    unsigned char *data, *valid, *ready, *last, *address; /* a memory's enable is `valid` */
    int address_bits;
    unsigned char *word; /* that was read, or that an output offered in vain */
    size_t moved;
    bool is_offered;

    enum { FLOWS, STUTTERS, PAUSES, AWAITS_VALID } mood;
    unsigned mood_cycles;
};

struct bench {
    struct model model;
    const char *name;
    struct port *ports;
    int port_count;
    bool stalls, is_reset;
    uint64_t random;
    uint64_t cycle, quiet; /* of this run; since the last word was moved or written */
    void *snapshot;
};

enum { QUIET_BEFORE_SNAPSHOT = 1024, LONGEST_PERIOD = 256 };

/* ---- Stalls ---- */

/* Long pauses fill and drain every FIFO, and short ones find each stage in each state. */
static bool is_stalled(struct bench *b, struct port *port) {
    if (!b->stalls || b->quiet >= QUIET_BEFORE_SNAPSHOT / 2)
        return false;
    if (!port->mood_cycles--) {
        port->mood = next_random(&b->random) % 4;
        port->mood_cycles = next_random(&b->random) % (2U << next_random(&b->random) % 8);
    }
    if (port->mood == AWAITS_VALID && port->pin->role == OUT_DATA)
        return !port->is_offered;
    return port->mood == PAUSES || (port->mood != FLOWS && next_random(&b->random) % 2);
}

/* ---- One cycle ---- */

static void drive_port(struct bench *b, struct port *port, bool is_running) {
    const struct pin *pin = port->pin;
    if (pin->role == VALUE && is_running) {
        load_element(pin, port->data, port->memory);
    } else if (pin->role == READ_DATA) {
        memcpy(port->data, port->word, pin_bytes(pin->bits));
    } else if (pin->role == OUT_DATA) {
        *port->ready = !is_stalled(b, port);
    } else if (pin->role == IN_DATA && !port->is_offered) {
        *port->valid = is_running && port->moved < pin->words && !is_stalled(b, port);
        if (*port->valid)
            load_element(pin, port->data, port->memory + port->moved * pin->size);
        else if (b->quiet < QUIET_BEFORE_SNAPSHOT / 2)
            scramble_pin(port->data, pin->bits, &b->random);
    }
}

static int blame(const struct bench *b, const struct port *port, const char *fault) {
    return fail(FAILED, "in cycle %llu of %s, the port '%s' %s", (unsigned long long)b->cycle,
                b->name, port->pin->name, fault);
}

static int watch_output(struct bench *b, struct port *port) {
    const struct pin *pin = port->pin;
    size_t bytes = pin_bytes(pin->bits);
    if (port->is_offered && (!*port->valid || memcmp(port->word, port->data, bytes) != 0))
        return blame(b, port, "broke AXI4-Stream's rule that a word stays until it is taken");
    port->is_offered = *port->valid && !*port->ready;
    if (!*port->valid)
        return SUCCESS;
    if (port->moved == pin->words)
        return blame(b, port, "offered more words than its array has");
    if (port->last && *port->last != (port->moved + 1 == pin->words))
        return blame(b, port, "broke the rule that tlast marks the last word and no other");
    if (port->is_offered) {
        memcpy(port->word, port->data, bytes);
    } else {
        store_element(pin, port->memory + port->moved++ * pin->size, port->data);
        b->quiet = 0;
    }
    return SUCCESS;
}

static int watch_memory(struct bench *b, struct port *port) {
    const struct pin *pin = port->pin;
    uint64_t address = 0;
    if (port->address)
        memcpy(&address, port->address, pin_bytes(port->address_bits));
    if (address >= pin->words)
        return blame(b, port, "gave an address beyond its array");
    char *element = port->memory + address * pin->size;
    if (pin->role == READ_DATA) {
        load_element(pin, port->word, element);
    } else {
        store_element(pin, element, port->data);
        b->quiet = 0;
    }
    return SUCCESS;
}

static int watch_port(struct bench *b, struct port *port, bool is_running) {
    enum role role = port->pin->role;
    if (!is_running && (role == OUT_DATA || role == WRITE_DATA) && *port->valid)
        return blame(b, port, "wrote while the kernel was not running");
    if (!is_running || role == VALUE)
        return SUCCESS;
    if (role == OUT_DATA)
        return watch_output(b, port);
    if (role != IN_DATA)
        return *port->valid ? watch_memory(b, port) : SUCCESS;
    port->is_offered = *port->valid && !*port->ready;
    if (*port->valid && *port->ready)
        port->moved++, b->quiet = 0;
    return SUCCESS;
}

/* Leaves in `*is_done` what the kernel said before the clock's edge. */
static int run_cycle(struct bench *b, bool is_running, bool *is_done) {
    for (int i = 0; i < b->port_count; i++)
        drive_port(b, &b->ports[i], is_running);
    int status = settle_model(&b->model);
    for (int i = 0; status == SUCCESS && !*b->model.pins[RST] && i < b->port_count; i++)
        status = watch_port(b, &b->ports[i], is_running);
    *is_done = *b->model.pins[DONE];
    clock_model(&b->model);
    return status;
}

/* ---- One run ---- */

/* A kernel that comes back to an earlier state, and has moved nothing since, never will. */
static bool is_stuck(struct bench *b) {
    uint64_t quiet = ++b->quiet, snapshot_at = QUIET_BEFORE_SNAPSHOT;
    if (quiet < snapshot_at || !b->model.state)
        return false;
    while (2 * snapshot_at <= quiet)
        snapshot_at *= 2;
    if (quiet == snapshot_at)
        memcpy(b->snapshot, b->model.state, b->model.state_bytes);
    return quiet > snapshot_at && quiet <= snapshot_at + LONGEST_PERIOD &&
           !memcmp(b->snapshot, b->model.state, b->model.state_bytes);
}

/* Fails with `fault` if a stream is unfinished, or in any case if `is_certain`. */
static int check_streams(const struct bench *b, const char *fault, bool is_certain) {
    char streams[600] = "";
    for (const struct port *port = b->ports; port < b->ports + b->port_count; port++) {
        size_t used = strlen(streams);
        if ((port->pin->role == IN_DATA || port->pin->role == OUT_DATA) &&
            port->moved < port->pin->words)
            snprintf(streams + used, sizeof streams - used, "; '%s' has moved %zu of %zu words",
                     port->pin->name, port->moved, port->pin->words);
    }
    if (!*streams && !is_certain)
        return SUCCESS;
    return fail(FAILED, "%s %s after cycle %llu%s", b->name, fault,
                (unsigned long long)(b->cycle - (is_certain ? b->quiet : 0)), streams);
}

static int idle(struct bench *b, unsigned cycles) {
    int status = SUCCESS;
    for (bool is_done; status == SUCCESS && cycles > 0; cycles--)
        status = run_cycle(b, false, &is_done);
    return status;
}

/* Only the first run, or one after a failure, has a reset, which lasts one cycle. */
static int prepare_run(struct bench *b) {
    b->cycle = b->quiet = 0;
    for (struct port *port = b->ports; port < b->ports + b->port_count; port++)
        port->moved = 0, port->is_offered = false;
    *b->model.pins[START] = 0;
    *b->model.pins[RST] = !b->is_reset;
    int status = idle(b, !b->is_reset);
    *b->model.pins[RST] = 0;
    if (status == SUCCESS && b->stalls)
        status = idle(b, next_random(&b->random) % 4);
    return status;
}

/* Leaves in `cycle` how many passed from the one with `start` to the one with `done`. */
static int run_bench(struct bench *b) {
    bool is_done = false;
    int status = prepare_run(b);
    for (; status == SUCCESS; b->cycle++) {
        *b->model.pins[START] = b->cycle == 0;
        status = run_cycle(b, true, &is_done);
        if (status != SUCCESS || (is_done && b->cycle > 0))
            break;
        if (is_stuck(b))
            status = check_streams(b, "is in a deadlock or an endless loop: nothing moved", true);
    }
    if (status == SUCCESS)
        status = check_streams(b, "said that it was done", false);
    b->is_reset = status == SUCCESS;
    return status;
}

#endif
