/* Hardware emulation: each kernel is Verilog in a simulator, and its buffers are on the heap.
 *
 * The file that includes this defines CLOCK_MHZ, `pinouts` with one for each kernel, and the
 * functions of a simulator. */
#ifndef HOST_SIMULATION_H
#define HOST_SIMULATION_H

#include "host-bench.h"

#include <errno.h>

struct board {
    const struct design *design;
    void **memory;
    struct bench *benches; /* one for each kernel */
    uint64_t cycles;       /* of all runs */
};

/* The kernels' time is that of their own clock. */
#define BOARD_MS(board) ((double)(board)->cycles / (CLOCK_MHZ * 1e3))

static int read_setting(const char *name, uint64_t most, uint64_t *value) {
    const char *text = getenv(name);
    char *end = NULL;
    errno = 0;
    *value = text && *text ? strtoull(text, &end, 10) : 0;
    if (end && (*end || errno || *text == '-' || *value > most))
        return fail(BAD_USAGE, "%s cannot be '%s'; set it to a whole number from 0 to %llu", name,
                    text, (unsigned long long)most);
    return SUCCESS;
}

static struct port find_port(struct pinout pinout, unsigned char **values, int data) {
    const struct pin *pin = &pinout.pins[data];
    struct port port = {.pin = pin, .data = values[data]};
    bool is_stream = pin->role == IN_DATA || pin->role == OUT_DATA;
    for (int i = 0; pin->role != VALUE && i < pinout.count; i++) {
        const struct pin *other = &pinout.pins[i];
        int place = (int)other->role - (int)pin->role;
        if (other->role == CONTROL || other->parameter != pin->parameter ||
            other->port != pin->port)
            continue;
        if (place == 1)
            port.valid = values[i];
        else if (place == 2 && is_stream)
            port.ready = values[i];
        else if (place == 2)
            port.address = values[i], port.address_bits = other->bits;
        else if (place == 3 && pin->role == OUT_DATA)
            port.last = values[i];
    }
    return port;
}

/* Reads come before writes, so that one in the same cycle gives the old word. */
static int open_bench(struct bench *b, int kernel, const char *binary, uint64_t seed) {
    static const enum role order[] = {VALUE, IN_DATA, READ_DATA, OUT_DATA, WRITE_DATA};
    struct pinout pinout = pinouts[kernel];
    const char *waveform = getenv("HCL_WAVEFORM");
    b->random = seed * 0x9e3779b97f4a7c15U + (uint64_t)kernel;
    b->model.pins = calloc((size_t)pinout.count, sizeof *b->model.pins);
    b->ports = calloc((size_t)pinout.count, sizeof *b->ports);
    if (!b->model.pins || !b->ports)
        return fail(FAILED, "out of memory");
    int status = open_model(&b->model, kernel, b->name, pinout, binary, next_random(&b->random),
                            waveform && *waveform ? waveform : NULL);
    for (size_t k = 0; status == SUCCESS && k < sizeof order / sizeof *order; k++)
        for (int i = 0; i < pinout.count; i++)
            if (pinout.pins[i].role == order[k]) {
                struct port *port = &b->ports[b->port_count++];
                *port = find_port(pinout, b->model.pins, i);
                if (!(port->word = malloc(pin_bytes(port->pin->bits))))
                    return fail(FAILED, "out of memory");
                scramble_pin(port->word, port->pin->bits, &b->random);
            }
    if (status == SUCCESS && !(b->snapshot = malloc(b->model.state_bytes + 1)))
        return fail(FAILED, "out of memory");
    return status;
}

static int open_board(struct board *board, const struct design *design, void **memory,
                      const char *binary, unsigned index) {
    uint64_t seed, stalls;
    (void)index;
    if (read_setting("HCL_SEED", UINT64_MAX, &seed) || read_setting("HCL_STALLS", 1, &stalls))
        return BAD_USAGE;
    board->benches = calloc((size_t)design->kernel_count + 1, sizeof *board->benches);
    if (!board->benches)
        return fail(FAILED, "out of memory");
    board->design = design;
    board->memory = memory;
    for (int i = 0; i < design->buffer_count; i++) {
        const struct buffer *buffer = &design->buffers[i];
        if (buffer->place != ON_BOARD)
            continue;
        if (!(memory[i] = malloc(buffer->bytes)))
            return fail(FAILED, "no memory for the %zu bytes of '%s'", buffer->bytes, buffer->name);
        memset(memory[i], 0xa5, buffer->bytes); /* a board's memory is not zero either */
    }
    int status = SUCCESS;
    for (int i = 0; status == SUCCESS && i < design->kernel_count; i++) {
        board->benches[i] = (struct bench){.name = design->kernels[i].name, .stalls = stalls};
        status = open_bench(&board->benches[i], i, binary, seed);
    }
    return status;
}

static bool close_board(struct board *board) {
    for (int i = board->design ? board->design->kernel_count : 0; i-- > 0;) {
        struct bench *b = &board->benches[i];
        if (b->model.handle)
            close_model(&b->model);
        while (b->port_count)
            free(b->ports[--b->port_count].word);
        free(b->ports);
        free(b->snapshot);
        free(b->model.pins);
    }
    for (int i = 0; board->design && i < board->design->buffer_count; i++)
        if (board->design->buffers[i].place == ON_BOARD)
            free(board->memory[i]);
    free(board->benches);
    return true;
}

static int adopt(struct board *board, int buffer, void *pages) {
    board->memory[buffer] = pages;
    return SUCCESS;
}

static int transfer(struct board *board, int buffer, int direction) {
    (void)board, (void)buffer, (void)direction;
    return SUCCESS;
}

static int launch(struct board *board, int first, int count) {
    (void)count;
    struct bench *b = &board->benches[first];
    const int *buffers = board->design->kernels[first].buffers.at;
    for (struct port *port = b->ports; port < b->ports + b->port_count; port++)
        port->memory = board->memory[buffers[port->pin->parameter]];
    int status = run_bench(b);
    const char *cause = flush_model(&b->model);
    board->cycles += b->cycle;
    return cause && status == SUCCESS ? fail(FAILED, "%s", cause) : status;
}

#endif
