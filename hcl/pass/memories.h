/* hcl/pass/memories.h - gives partitioned arguments their ports, and hcl's own buffers their banks.
 *
 * Requires the marks of the pass "layouts", and loops that are unrolled and simplified, so that
 * subscripts show their banks. */
#ifndef HCL__PASS_MEMORIES_H
#define HCL__PASS_MEMORIES_H

#include "memory/auto_banks.h"
#include "memory/bank_ports.h"
#include "simplify.h"

static bool hcl__hold_the_same(const hcl__port *a, const hcl__port *b) {
    return a->argument == b->argument && !memcmp(a->first, b->first, sizeof a->first);
}

/* Each process that reads an input has a port for every bank, but may use only some. */
static hcl__program hcl__drop_idle_ports(hcl__ctx *ctx, hcl__program program) {
    hcl__program result = hcl__copy_program(ctx, program);
    const hcl__function *top = hcl__top(&program);
    hcl__symbols params = {0};
    bool *dropped = HCL__NEW(ctx, bool, program.ports.count);
    memset(&result.ports, 0, sizeof result.ports);
    for (int i = program.ports.count - 1; i >= 0; i--)
        HCL__EACH(j, program.ports)
            if (j != i && !dropped[j] &&
                hcl__hold_the_same(&program.ports.at[i], &program.ports.at[j]))
                dropped[i] = !hcl__mentions(top->body, top->params.at[i]);
    HCL__EACH(i, program.ports)
        if (!dropped[i]) {
            HCL__APPEND(ctx, params, top->params.at[i]);
            HCL__APPEND(ctx, result.ports, program.ports.at[i]);
        }
    result.functions.at[result.functions.count - 1].params = params;
    return result;
}

static hcl__program hcl__lay_out_memories(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    hcl__program split = hcl__split_ports(ctx, program);
    if (split.ports.count > program.ports.count)
        split = hcl__drop_idle_ports(ctx, hcl__simplify_program(ctx, split, lowering));
    return hcl__bank_buffers(ctx, split, lowering->target.backend);
}

#endif
