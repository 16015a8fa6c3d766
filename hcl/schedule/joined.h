/* hcl/schedule/joined.h - finding the next counter of a fused loop, which statements, guards and
 * stages may have come to surround. */
#ifndef HCL__SCHEDULE_JOINED_H
#define HCL__SCHEDULE_JOINED_H

#include "loops.h"

static bool hcl__may_surround_counter(hcl__ir node) {
    return node->op == HCL__SEQ || node->op == HCL__IF || node->op == HCL__STAGE;
}

static void hcl__collect_joined(hcl__ctx *ctx, hcl__ir node, hcl__nodes *found) {
    if (node->op == HCL__FOR && node->as.loop->joined)
        HCL__APPEND(ctx, *found, node);
    if (hcl__may_surround_counter(node))
        for (int i = 0; i < node->count; i++)
            if (node->kids[i]->traits & HCL__LOOPS)
                hcl__collect_joined(ctx, node->kids[i], found);
}

/* The loops that are joined to this one. There can be several once code has been copied. */
static hcl__nodes hcl__loops_joined_to(hcl__ctx *ctx, hcl__ir loop) {
    hcl__nodes found = {0};
    if (loop->op == HCL__FOR)
        hcl__collect_joined(ctx, hcl__last(loop), &found);
    return found;
}

/* The joined loop that is the whole body of this one, or NULL. */
static hcl__ir hcl__joined_to(hcl__ir loop) {
    hcl__ir body = hcl__last(loop);
    return body->op == HCL__FOR && body->as.loop->joined ? body : NULL;
}

static hcl__ir hcl__innermost_counter(hcl__ir loop) {
    while (hcl__joined_to(loop))
        loop = hcl__joined_to(loop);
    return loop;
}

static hcl__ir hcl__set_joined(hcl__ctx *ctx, hcl__ir loop, bool joined) {
    hcl__loop marks = *loop->as.loop;
    marks.joined = joined;
    return joined == loop->as.loop->joined ? loop : hcl__with_loop(ctx, loop, marks);
}

#endif
