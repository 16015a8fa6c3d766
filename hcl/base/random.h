/* hcl/base/random.h - seeded random numbers (SplitMix64), the same on every machine. */
#ifndef HCL__BASE_RANDOM_H
#define HCL__BASE_RANDOM_H

#include <stdint.h>

static uint64_t hcl__random(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

#endif
