/* hcl/ir/fill.h - a CLEAR, written out as loops. */
#ifndef HCL__IR_FILL_H
#define HCL__IR_FILL_H

#include "build.h"

/* A loop inside a pipelined one will be unrolled, and takes no directive of its own. */
static hcl__ir hcl__zero_fill(hcl__ctx *ctx, hcl__sym tensor, bool in_pipeline) {
    hcl__ir at[HCL_MAX_RANK];
    for (int d = 0; d < tensor->rank; d++) {
        const char *name = tensor->rank == 1 ? "clear_i" : hcl__format(ctx, "clear_i%d", d);
        at[d] = hcl__var(ctx, hcl__new_index(ctx, name, tensor->dims[d]));
    }
    hcl__ir fill = hcl__store(ctx, tensor, at, hcl__zero(ctx, tensor->type));
    for (int d = tensor->rank - 1; d >= 0; d--) {
        hcl__loop loop = {.site = ctx->site, .pipelined = !in_pipeline && tensor->dims[d] > 1};
        in_pipeline |= loop.pipelined;
        fill = hcl__with_loop(ctx, hcl__for_all(ctx, at[d]->symbol, fill), loop);
    }
    return fill;
}

#endif
