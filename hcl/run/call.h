/* hcl/run/call.h - what the public functions on a built design share. */
#ifndef HCL__RUN_CALL_H
#define HCL__RUN_CALL_H

#include "../front/design.h"

/* Declares `ctx`, or returns the design's status if it has an error or gets one. */
#define HCL__ENTER_DESIGN(design)   \
    if (!(design))                  \
        return HCL_FAILED;          \
    hcl__ctx *ctx = &(design)->ctx; \
    HCL__ENTER(ctx, (design)->ctx.status)

/* A stretch of work of which nothing is kept but its notices. */
typedef struct {
    hcl__mark mark;
    const char *notices;
} hcl__scratch;

static hcl__scratch hcl__open_scratch(const hcl__ctx *ctx) {
    return (hcl__scratch){hcl__mark_arena(ctx), ctx->notices};
}

/* A new notice keeps the stretch's memory. Each is given only once, so that is bounded. */
static void hcl__close_scratch(hcl__ctx *ctx, hcl__scratch scratch) {
    if (ctx->notices == scratch.notices)
        hcl__release_to(ctx, scratch.mark);
}

#endif
