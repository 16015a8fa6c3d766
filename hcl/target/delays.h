/* hcl/target/delays.h - the speed of a platform's logic, for chaining operations within a cycle.
 *
 * The figures include routing. Those of the Lattice chips follow nextpnr's timing reports; for any
 * other chip they are a guess at a fabric about three times as fast. */
#ifndef HCL__TARGET_DELAYS_H
#define HCL__TARGET_DELAYS_H

#include "platform.h"

/* In picoseconds. */
typedef struct {
    int period;     /* what a cycle leaves for logic */
    int flip_flop;  /* the rest of it */
    int lut;        /* one level */
    int carry;      /* one bit of an adder */
    int ram;        /* until a block RAM gives its word, beyond a flip-flop's time */
    int multiplier; /* 18 by 18 bits; 0 if the chip has none */
} hcl__delays;

static hcl__delays hcl__delays_of(const hcl__platform *platform) {
    hcl__delays delays = {0, 500, 350, 15, 1200, 2200};
    if (hcl__fabric_of(platform) == HCL__ICE40_FABRIC)
        delays = (hcl__delays){0, 2000, 1200, 150, 2400, 0};
    if (hcl__fabric_of(platform) == HCL__ECP5_FABRIC)
        delays = (hcl__delays){0, 1500, 1100, 45, 5500, 7000};
    delays.period = 1000000 / hcl__simulated_mhz(platform) - delays.flip_flop;
    return delays;
}

#endif
