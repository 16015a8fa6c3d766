/* hcl/pass/memories.h - gives partitioned arguments their ports, and hcl's own buffers their banks.
 *
 * Requires the marks of the pass "layouts", and loops that are unrolled and simplified, so that
 * subscripts show their banks. */
#ifndef HCL__PASS_MEMORIES_H
#define HCL__PASS_MEMORIES_H

#include "memory/auto_banks.h"
#include "memory/bank_ports.h"
#include "simplify.h"

static hcl__program hcl__lay_out_memories(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    hcl__program split = hcl__split_ports(ctx, program);
    if (split.ports.count > program.ports.count)
        split = hcl__simplify_program(ctx, split, lowering);
    return hcl__bank_buffers(ctx, split);
}

#endif
