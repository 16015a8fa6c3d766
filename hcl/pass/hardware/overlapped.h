/* hcl/pass/hardware/overlapped.h - for Verilog, makes plain processes of each overlapped loop. */
#ifndef HCL__PASS_HARDWARE_OVERLAPPED_H
#define HCL__PASS_HARDWARE_OVERLAPPED_H

#include "../../hw/overlapped.h"
#include "../lowering.h"

static hcl__program hcl__pass_tokens(hcl__ctx *ctx, hcl__program program,
                                     const hcl__lowering *lowering) {
    return lowering->target.backend == HCL__VERILOG ? hcl__without_overlapped_loops(ctx, program)
                                                    : program;
}

#endif
