/* hcl/ir/fill.h - a CLEAR, written out as loops. */
#ifndef HCL__IR_FILL_H
#define HCL__IR_FILL_H

#include "build.h"

/* Bit d of `at_once` unrolls dimension d, inside the others. A loop inside a pipelined one will be
 * unrolled, and takes no directive of its own. */
static hcl__ir hcl__zero_fill(hcl__ctx *ctx, hcl__sym tensor, bool in_pipeline, unsigned at_once) {
    hcl__ir at[HCL_MAX_RANK];
    for (int d = 0; d < tensor->rank; d++) {
        const char *name = tensor->rank == 1 ? "clear_i" : hcl__format(ctx, "clear_i%d", d);
        at[d] = hcl__var(ctx, hcl__new_index(ctx, name, tensor->dims[d]));
    }
    hcl__ir fill = hcl__store(ctx, tensor, at, hcl__zero(ctx, tensor->type));
    for (int d = tensor->rank - 1; d >= 0; d--)
        if (at_once >> d & 1)
            fill = hcl__with_loop(ctx, hcl__for_all(ctx, at[d]->symbol, fill),
                                  (hcl__loop){.site = ctx->site, .unroll = HCL__COMPLETELY});
    for (int d = tensor->rank - 1; d >= 0; d--) {
        if (at_once >> d & 1)
            continue;
        hcl__loop loop = {.site = ctx->site, .pipelined = !in_pipeline && tensor->dims[d] > 1};
        in_pipeline |= loop.pipelined;
        fill = hcl__with_loop(ctx, hcl__for_all(ctx, at[d]->symbol, fill), loop);
    }
    return fill;
}

#endif
