/* hcl/target/latency.h - how many cycles an operation takes on a platform.
 *
 * These are estimates of what synthesis builds at the platform's clock, not measurements. An
 * operation of latency 0 is chained with its neighbours within one cycle. */
#ifndef HCL__TARGET_LATENCY_H
#define HCL__TARGET_LATENCY_H

#include "../ir/node.h"
#include "platform.h"

enum {
    HCL__RAM_LATENCY = 1,         /* of a read, and until a write can be read */
    HCL__ROUND_TRIP_LATENCY = 64, /* until what was written to an argument can be read back */
};

/* For float32 at 100 MHz. */
static int hcl__float_stages(hcl__op op) {
    switch (op) {
    case HCL__ADD:
    case HCL__SUB: return 4;
    case HCL__MUL:
    case HCL__TO_FLOAT: return 3;
    case HCL__CAST:
    case HCL__TO_INT:
    case HCL__FLOOR:
    case HCL__CEIL: return 2;
    case HCL__DIV:
    case HCL__SQRT: return 15;
    case HCL__EXP:
    case HCL__LOG: return 18;
    case HCL__SIN:
    case HCL__COS:
    case HCL__TANH:
    case HCL__POW: return 40;
    case HCL__MIN:
    case HCL__MAX: return 1;
    default: return hcl__ops[op].accepts == HCL__ON_COMPARES;
    }
}

static bool hcl__is_power_of_two(hcl__ir node) {
    return node->op == HCL__CONST && hcl__int_log2(node->range.lo) >= 0;
}

/* Small products and those by a short constant are adders; the rest take 27 x 18 multipliers. */
static int hcl__multiplier_stages(hcl__ir a, hcl__ir b) {
    int narrow = (int)hcl__min64(a->type.bits, b->type.bits);
    int wide = (int)hcl__max64(a->type.bits, b->type.bits);
    if (narrow <= 8 || hcl__is_power_of_two(a) || hcl__is_power_of_two(b))
        return 0;
    int stages = 1;
    for (int64_t parts = hcl__ceil_div(wide, 27) * hcl__ceil_div(narrow, 18); parts > 1; parts /= 4)
        stages++;
    return stages;
}

/* A faster clock cuts the same logic into more stages: 7 for a float addition at 300 MHz. */
static int hcl__stages_at_clock(const hcl__platform *platform, int stages) {
    return stages + stages * (int)hcl__max64(platform->clock_mhz - 100, 0) * 3 / 800;
}

/* Of the operation alone: memories, channels and calls are not counted here. */
static int hcl__operator_latency(const hcl__platform *platform, hcl__ir node) {
    if (!node->count || hcl__is_statement(node))
        return 0;
    hcl__ir a = node->kids[0], b = hcl__last(node);
    hcl__type real = a->type.kind == HCL__FLOAT ? a->type : node->type;
    if (real.kind == HCL__FLOAT) {
        int stages = hcl__float_stages(node->op);
        return hcl__stages_at_clock(platform, real.bits == 64 ? stages * 3 / 2 : stages);
    }
    if (node->op == HCL__MUL)
        return hcl__stages_at_clock(platform, hcl__multiplier_stages(a, b));
    if ((node->op != HCL__DIV && node->op != HCL__MOD) || hcl__is_power_of_two(b))
        return 0;
    if (b->op == HCL__CONST) /* a product with the reciprocal */
        return hcl__stages_at_clock(platform, hcl__multiplier_stages(a, a));
    return a->type.bits + 3;
}

#endif
