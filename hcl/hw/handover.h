/* hcl/hw/handover.h - the cycles that control and FIFOs take in the printed Verilog.
 *
 * A step's time runs from the cycle in which it is told to go to the cycle in which it says that it
 * is done, which is when the next one is told to go. With no stalls, and n trips:
 *
 *     block      HCL__BLOCK_CYCLES + (n ? (n - 1) * ii + hcl__stage_count(block) : 0)
 *     sequence   the sum of its kids; with none, HCL__EMPTY_CYCLES
 *     loop       HCL__LOOP_CYCLES + n * (kid + HCL__TURN_CYCLES)
 *     branch     the kid that is taken
 *     call       HCL__CALL_CYCLES + the callee's body
 *     parallel   the latest end of a kid + HCL__JOIN_CYCLES; a kid with an `after` starts
 *                HCL__JOIN_CYCLES after the latest of those has ended
 *     design     the top machine's body + HCL__FINISH_CYCLES, from `start` to `done`
 *
 * A block's first iteration is in stage 0 in the cycle after go. All pops and pushes of a stage
 * happen together. While one of them cannot, that stage and all earlier ones wait, and later ones
 * run on. A stream port that is served in every cycle never causes a wait. */
#ifndef HCL__HW_HANDOVER_H
#define HCL__HW_HANDOVER_H

#include "circuit.h"

enum {
    HCL__BLOCK_CYCLES = 1,
    HCL__EMPTY_CYCLES = 1,
    HCL__LOOP_CYCLES = 1,
    HCL__TURN_CYCLES = 1,
    HCL__CALL_CYCLES = 1,
    HCL__JOIN_CYCLES = 1,
    HCL__FINISH_CYCLES = 1,

    HCL__ROOM_CYCLES = 1,      /* from a pop of a full FIFO to the push that takes its place */
    HCL__DEEPEST_REGISTERS = 8 /* a deeper FIFO is a RAM; either holds just its depth */
};

static inline int hcl__stage_count(const hcl__hw_block *block) {
    return block->depth > block->ii ? block->depth : block->ii;
}

/* From a push to the earliest pop of that word. */
static inline int hcl__fifo_cycles(int64_t depth) {
    return depth > HCL__DEEPEST_REGISTERS ? 2 : 1;
}

#endif
