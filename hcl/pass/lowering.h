/* hcl/pass/lowering.h - what every pass is given. */
#ifndef HCL__PASS_LOWERING_H
#define HCL__PASS_LOWERING_H

#include "../ir/program.h"
#include "../schedule/request.h"
#include "../target/platform.h"

typedef struct {
    hcl__target target;
    hcl__requests requests;
} hcl__lowering;

typedef hcl__program hcl__pass(hcl__ctx *ctx, hcl__program program, const hcl__lowering *lowering);

static bool hcl__is_asked(hcl__requests requests, hcl__request_kind kind, hcl__sym origin) {
    HCL__EACH(i, requests)
        if (requests.at[i]->kind == kind && requests.at[i]->tensor == origin)
            return true;
    return false;
}

#endif
