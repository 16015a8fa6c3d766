/* hcl/hw/synthesizable.h - refuses what the Verilog back end has no unit or memory for. */
#ifndef HCL__HW_SYNTHESIZABLE_H
#define HCL__HW_SYNTHESIZABLE_H

#include "../ir/program.h"
#include "../target/platform.h"

static bool hcl__is_float64(hcl__ir node) {
    return node->type.kind == HCL__FLOAT && node->type.bits == 64;
}

/* A float64 may be stored, chosen and negated, all of which only moves its bits. */
static void hcl__check_operations(hcl__ctx *ctx, hcl__ir node) {
    if (node->op == HCL__PRINT || node->op == HCL__ASSERT)
        return;
    for (int i = 0; i < node->count; i++)
        hcl__check_operations(ctx, node->kids[i]);
    if (node->op >= HCL__EXP && node->op <= HCL__TANH)
        hcl__fail(ctx, node->site,
                  "the Verilog back end cannot compute %s" HCL__HELP
                  "look it up in a table that HCL_CONST_FROM makes, write it as a polynomial, or "
                  "run this stage on the host with hcl_to",
                  hcl__ops[node->op].spelling);
    bool computes = node->op == HCL__CAST || node->op == HCL__TO_FLOAT || node->op == HCL__TO_INT ||
                    (hcl__ops[node->op].accepts < HCL__ON_OTHER && node->op != HCL__NEG &&
                     node->op != HCL__ABS);
    if (computes && (hcl__is_float64(node) || hcl__is_float64(node->kids[0])))
        hcl__fail(ctx, node->site,
                  "the Verilog back end cannot compute with float64" HCL__HELP
                  "use hcl_float(32) or fixed point, or run this stage on the host with hcl_to");
}

static void hcl__refuse_lut_ram(hcl__ctx *ctx, const hcl__platform *platform, hcl__ir node) {
    if (node->op == HCL__ALLOC && node->as.memory->storage == HCL_LUTRAM)
        hcl__fail(ctx, node->as.memory->site,
                  "%s has no LUT RAM to hold '%s'" HCL__HELP
                  "give hcl_storage HCL_BRAM or HCL_REGISTERS",
                  platform->name, node->symbol->name);
    for (int i = 0; i < node->count && hcl__is_statement(node); i++)
        hcl__refuse_lut_ram(ctx, platform, node->kids[i]);
}

/* For a lowered part that runs on the device. */
static void hcl__check_synthesizable(hcl__ctx *ctx, const hcl__program *program,
                                     const hcl__platform *platform) {
    HCL__EACH(i, program->functions)
        hcl__check_operations(ctx, program->functions.at[i].body);
    if (hcl__fabric_of(platform) != HCL__ICE40_FABRIC)
        return;
    HCL__EACH(i, program->tables)
        hcl__refuse_lut_ram(ctx, platform, program->tables.at[i]);
    HCL__EACH(i, program->functions)
        hcl__refuse_lut_ram(ctx, platform, program->functions.at[i].body);
}

#endif
