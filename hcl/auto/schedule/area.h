/* hcl/auto/schedule/area.h - a rough price of code and memories, before any lowering.
 *
 * It only ranks the many ways to build a nest. The few schedules that are then tried are priced by
 * hw/estimate.h, and those figures correct the scale of these. */
#ifndef HCL__AUTO_SCHEDULE_AREA_H
#define HCL__AUTO_SCHEDULE_AREA_H

#include "../../hw/homes.h"
#include "../../target/latency.h"

/* Nodes of the IR are scarce too: they set how long a schedule takes to try, and to build. */
enum {
    HCL__OF_LUTS,
    HCL__OF_FLIP_FLOPS,
    HCL__OF_RAMS,
    HCL__OF_DSPS,
    HCL__OF_NODES,
    HCL__AREA_KINDS
};

typedef struct {
    double of[HCL__AREA_KINDS];
} hcl__area;

static void hcl__add_area(hcl__area *sum, hcl__area part, double copies) {
    for (int k = 0; k < HCL__AREA_KINDS; k++)
        sum->of[k] += part.of[k] * copies;
}

static hcl__area hcl__logic_area(double luts, double dsps) {
    return (hcl__area){
        {[HCL__OF_LUTS] = luts, [HCL__OF_FLIP_FLOPS] = luts / 3, [HCL__OF_DSPS] = dsps}};
}

static bool hcl__is_known_factor(hcl__ir node) {
    return node->op == HCL__CONST || (node->op == HCL__LOAD && node->symbol->table);
}

static hcl__area hcl__product_area(const hcl__platform *platform, int a, int b, bool is_known) {
    int widest_in_logic = platform->backend != HCL__VERILOG ? 9 : is_known ? 5 : 3;
    if (!platform->dsps || hcl__min64(a, b) <= widest_in_logic)
        return hcl__logic_area(a * b / (is_known ? 4.0 : 1.0), 0);
    return hcl__logic_area(0, (double)(hcl__ceil_div(a, 18) * hcl__ceil_div(b, 18)));
}

/* Of the node's own operation. */
static hcl__area hcl__rough_area(const hcl__platform *platform, hcl__ir node) {
    if (!node->count || hcl__is_statement(node) || hcl__is_access(node) || node->op == HCL__CALL)
        return (hcl__area){0};
    hcl__ir a = node->kids[0], b = hcl__last(node);
    hcl__type real = a->type.kind == HCL__FLOAT ? a->type : node->type;
    if (real.kind == HCL__FLOAT) {
        hcl__area area = hcl__logic_area(real.bits * (1 + 3.0 * hcl__float_stages(node->op)), 0);
        if (node->op == HCL__MUL)
            hcl__add_area(&area, hcl__product_area(platform, real.bits * 3 / 4, 24, false), 1);
        return area;
    }
    bool is_wiring = node->op == HCL__CAST || (b->op == HCL__CONST && node->op != HCL__ADD);
    bool divides = node->op == HCL__DIV || node->op == HCL__MOD;
    if ((node->op == HCL__MUL || divides) && !hcl__is_power_of_two(a) && !hcl__is_power_of_two(b)) {
        if (divides && b->op != HCL__CONST)
            return hcl__logic_area(1.5 * a->type.bits * b->type.bits, 0);
        return hcl__product_area(platform, a->type.bits, b->type.bits,
                                 hcl__is_known_factor(a) || hcl__is_known_factor(b));
    }
    return hcl__logic_area(is_wiring ? 0 : (double)hcl__max64(node->type.bits, a->type.bits), 0);
}

/* Small banks are built of logic. */
static hcl__area hcl__memory_area(const hcl__platform *platform, hcl__sym tensor, double elements,
                                  double banks) {
    double bits = elements * tensor->type.bits;
    if (bits <= 1024 * banks)
        return hcl__logic_area(bits / 8, 0);
    double size = (double)hcl__max64(platform->block_ram_bits, 1);
    double blocks =
        ceil(fmax(bits / banks / size, tensor->type.bits / (size > 4096 ? 36.0 : 16.0)));
    return (hcl__area){{[HCL__OF_RAMS] = blocks * banks}};
}

static hcl__area hcl__whole_memory_area(const hcl__platform *platform, hcl__sym tensor) {
    if (hcl__is_small_table(tensor))
        return hcl__logic_area(tensor->type.bits, 0);
    return hcl__memory_area(platform, tensor,
                            hcl__is_argument(tensor) ? 0 : (double)hcl__element_count(tensor), 1);
}

/* ---- From rough figures to the estimate's ---- */

typedef struct {
    hcl__area rough, estimated;
} hcl__priced_plan;

typedef HCL__LIST(hcl__priced_plan) hcl__priced_plans;

/* Between the plans that were priced, it interpolates. Beyond them it hopes for the best, since
 * the least plan is mostly control, and a plan that is passed over is never corrected. */
static double hcl__expected_amount(hcl__priced_plans priced, int kind, double rough) {
    double below[2] = {0, 0}, above[2] = {INFINITY, 0};
    HCL__EACH(i, priced) {
        double own = priced.at[i].rough.of[kind], *side = own <= rough ? below : above;
        if (own > 0 && (own <= rough ? own >= below[0] : own <= above[0])) {
            side[0] = own;
            side[1] = priced.at[i].estimated.of[kind];
        }
    }
    if (above[0] < INFINITY)
        return below[1] + (above[1] - below[1]) * (rough - below[0]) / (above[0] - below[0]);
    double slope = below[0] > 0 ? below[1] / below[0] : 1;
    if (kind < HCL__OF_RAMS)
        slope = fmin((kind == HCL__OF_LUTS ? 0.85 : 0.6) * slope,
                     priced.count > 1 ? 0.5 + 0.5 * slope : 0.9);
    return below[1] + (rough - below[0]) * (kind == HCL__OF_RAMS ? fmin(slope, 1) : slope);
}

#endif
