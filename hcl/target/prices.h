/* hcl/target/prices.h - what the parts of a circuit take of a chip.
 *
 * The prices for the iCE40 and the ECP5 follow what Yosys makes of hcl's Verilog, and
 * tools/report_errors.py measures them. Those for vendors' chips are reasoned, not measured. */
#ifndef HCL__TARGET_PRICES_H
#define HCL__TARGET_PRICES_H

#include "../ir/node.h"
#include "platform.h"

/* clang-format off */
/* name; its LUTs on an iCE40 (logic cells), on an ECP5, and on a chip with 6-input LUTs */
#define HCL__LOGIC_PARTS(X) \
    X(CARRY_CHAIN,   0.5,  2.0,  0.0) \
    X(SUM_BIT,       1.0,  1.0,  1.0) \
    X(NEGATED_BIT,   0.7,  0.0,  0.0) /* besides, if it is subtracted */ \
    X(MERGED_BIT,    0.7,  1.0,  0.0) /* besides, if the sum is of another in the same cycle */ \
    X(ORDER_BIT,     1.6,  1.0,  0.5) /* of a comparison */ \
    X(EQUAL_BIT,     0.35, 0.5,  0.2) /* for each operand that is not constant */ \
    X(CHOICE_BIT,    0.8,  0.8,  0.5) \
    X(GATE_BIT,      0.35, 0.35,  0.3) /* of a bitwise operation, or a choice with a constant */ \
    X(SHIFT_BIT,     0.9,  1.2,  0.5) /* for each bit of the count */ \
    X(PRODUCT_BIT,   2.6,  2.6,  1.0) /* of the partial products */ \
    X(TABLE_BIT,     0.09, 0.1,  0.016) \
    X(COUNTER_BIT,   1.6,  1.8,  1.3) \
    X(CONTROL_BIT,   1.5,  1.3,  1.0) \
    X(LONE_REGISTER, 1.0,  0.0,  0.0) /* a bit that shares no cell with the logic that feeds it */ \
    X(LUT_RAM_WORDS, 0.0,  1.5,  0.25) /* 16 words of one bit */ \
    X(UNIT_LUT,      1.0,  1.0,  0.5)
/* clang-format on */

#define HCL__PART_ENUM(name, ice40, ecp5, vendor) HCL__##name,
#define HCL__PART_PRICES(name, ice40, ecp5, vendor) {ice40, ecp5, vendor},

enum { HCL__LOGIC_PARTS(HCL__PART_ENUM) HCL__LOGIC_PART_COUNT };

static const double hcl__logic_prices[][HCL__VENDOR_FABRIC + 1] = {
    HCL__LOGIC_PARTS(HCL__PART_PRICES)};

/* A ready-made float32 unit. */
typedef struct {
    double ice40_cells, luts, flip_flops, dsps;
} hcl__unit_price;

static hcl__unit_price hcl__float_price(hcl__op op) {
    switch (op) {
    case HCL__ADD:
    case HCL__SUB: return (hcl__unit_price){900, 820, 282, 0};
    case HCL__MUL: return (hcl__unit_price){2400, 660, 355, 4};
    case HCL__DIV: return (hcl__unit_price){3500, 2090, 2130, 0};
    case HCL__SQRT: return (hcl__unit_price){2000, 1200, 1200, 0};
    case HCL__FLOOR:
    case HCL__CEIL:
    case HCL__CAST: return (hcl__unit_price){250, 250, 90, 0};
    case HCL__TO_INT:
    case HCL__TO_FLOAT: return (hcl__unit_price){450, 390, 140, 0};
    case HCL__MIN:
    case HCL__MAX: return (hcl__unit_price){150, 130, 0, 0};
    case HCL__EXP:
    case HCL__LOG: return (hcl__unit_price){0, 2000, 900, 7};
    case HCL__SIN:
    case HCL__COS:
    case HCL__TANH:
    case HCL__POW: return (hcl__unit_price){0, 6000, 3000, 14};
    default: return (hcl__unit_price){110, 100, 0, 0}; /* a comparison */
    }
}

#endif
