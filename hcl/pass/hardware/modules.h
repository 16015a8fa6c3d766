/* hcl/pass/hardware/modules.h - for Verilog, inlines the modules that hold no loop. */
#ifndef HCL__PASS_HARDWARE_MODULES_H
#define HCL__PASS_HARDWARE_MODULES_H

#include "../../schedule/inline_calls.h"
#include "../lowering.h"

/* They become logic in their callers, where their arguments may be constants. */
static hcl__program hcl__inline_straight_modules(hcl__ctx *ctx, hcl__program program,
                                                 const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    hcl__map straight = {0};
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        ctx->site = function->symbol->site;
        function->body =
            hcl__inline_calls(ctx, &program, function->body, hcl__calls_one_of, &straight);
        if (!function->symbol->is_outlined && !(function->body->traits & (HCL__LOOPS | HCL__CALLS)))
            hcl__put(ctx, &straight, function->symbol, function);
    }
    return program;
}

#endif
