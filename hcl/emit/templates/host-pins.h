/* The pins of a kernel in Verilog, and what a simulator of it offers. */
#ifndef HOST_PINS_H
#define HOST_PINS_H

#include "host-ports.h"

/* The pins of a port follow its data in this list. */
/* clang-format off */
enum role {
    VALUE,
    IN_DATA, IN_VALID, IN_READY,
    OUT_DATA, OUT_VALID, OUT_READY, OUT_LAST,
    READ_DATA, READ_ENABLE, READ_ADDRESS,
    WRITE_DATA, WRITE_ENABLE, WRITE_ADDRESS,
    CONTROL
};
/* clang-format on */

enum { RST, START, DONE }; /* the first pins of every kernel */

struct pin {
    const char *name;
    enum role role;
    int bits;
    bool is_output;
    int parameter, port; /* of the kernel; and of that parameter's memory */

    /* Of a pin with data: the array's elements. */
    size_t words, size;
    int value_bits;
    bool is_signed;
};

struct pinout {
    const struct pin *pins;
    int count;
};

/* One kernel in a simulator. */
struct model {
    unsigned char **pins; /* the value of each, in pin_bytes */
    const void *state;    /* all that the kernel remembers; NULL if the simulator hides it */
    size_t state_bytes;
    void *handle;
};

/* A simulator defines these. It fills in the model, whose `pins` has room. Registers and memories
 * start random or unknown. `waveform` may be NULL. */
static int open_model(struct model *model, int kernel, const char *name, struct pinout pinout,
                      const char *binary, uint64_t seed, const char *waveform);
/* Gives the inputs to the kernel while the clock is low, and brings the outputs up to date. */
static int settle_model(struct model *model);
/* The rising edge. */
static void clock_model(struct model *model);
/* A run has ended. Returns NULL, or why its waveform could not be written. */
static const char *flush_model(struct model *model);
static void close_model(struct model *model);

/* As Verilator stores a signal. */
static size_t pin_bytes(int bits) {
    return bits <= 8 ? 1 : bits <= 16 ? 2 : ((size_t)bits + 31) / 32 * 4;
}

/* Fills all above the lowest `bits` with zeros, or with the highest of them. */
static void extend_bits(unsigned char *bytes, size_t size, int bits, bool is_signed) {
    size_t top = ((size_t)bits - 1) / 8;
    unsigned kept = 0xffU >> (7 - (bits - 1) % 8);
    unsigned fill = is_signed && (bytes[top] & (kept + 1) / 2) ? 0xff : 0;
    bytes[top] = (unsigned char)((bytes[top] & kept) | (fill & ~kept));
    while (++top < size)
        bytes[top] = (unsigned char)fill;
}

static void load_element(const struct pin *pin, unsigned char *value, const char *element) {
    memcpy(value, element, ((size_t)pin->value_bits + 7) / 8);
    extend_bits(value, pin_bytes(pin->bits), pin->value_bits, false);
}

static void store_element(const struct pin *pin, char *element, const unsigned char *value) {
    memcpy(element, value, ((size_t)pin->value_bits + 7) / 8);
    extend_bits((unsigned char *)element, pin->size, pin->value_bits, pin->is_signed);
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static void scramble_pin(unsigned char *pin, int bits, uint64_t *random) {
    for (int i = 0; 8 * i < bits; i++)
        pin[i] = (unsigned char)(next_random(random) >> 8);
    extend_bits(pin, pin_bytes(bits), bits, false);
}

#endif
