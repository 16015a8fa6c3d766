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

#endif
