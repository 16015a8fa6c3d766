/* hcl/schedule/reassociate.h - hcl_reassociate: lets the float updates of a stage change order.
 *
 * It rewrites nothing. A reorder asks for it, wherever the two stand in the schedule. */
#ifndef HCL__SCHEDULE_REASSOCIATE_H
#define HCL__SCHEDULE_REASSOCIATE_H

#include "draft.h"

static bool hcl__is_reassociated(const hcl__draft *draft, hcl__sym stage) {
    HCL__EACH(i, draft->requests)
        if (draft->requests.at[i]->kind == HCL__ASK_REASSOCIATE &&
            draft->requests.at[i]->stage == stage)
            return true;
    return false;
}

static bool hcl__is_float_update(hcl__ir node, const void *env) {
    (void)env;
    return node->op == HCL__STORE && node->symbol->type.kind == HCL__FLOAT &&
           hcl__mentions(hcl__last(node), node->symbol);
}

static hcl__ir hcl__look_for_float_update(hcl__ctx *ctx, const hcl__request *request, hcl__ir body,
                                          void *env) {
    if (!hcl__find(body, hcl__is_float_update, env))
        hcl__notice(ctx, request->site,
                    "hcl_reassociate has no effect: '%s' has no float reduction",
                    request->stage->name);
    return body;
}

static void hcl__apply_reassociate(hcl__ctx *ctx, hcl__draft *draft, hcl__request *request) {
    hcl__edit_stage(ctx, draft, request, hcl__look_for_float_update, NULL);
}

#endif
