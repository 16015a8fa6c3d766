/* hcl/target/units.h - the operations that the Verilog back end builds from ready-made modules.
 *
 * The modules are in emit/templates/verilog/units, each in a file of its name. Their ports are `a`,
 * `b` if there is a second operand, and `y`, each exactly as wide as its type. One with a latency
 * also has `clk`, and `en` with a bit for each stage: en[k] loads the registers of stage k, the
 * operands are taken with en[0], and `y` is the last stage's register. The stages suit 100 MHz on
 * an ECP5.
 */
#ifndef HCL__TARGET_UNITS_H
#define HCL__TARGET_UNITS_H

#include "../ir/node.h"
#include "platform.h"

typedef struct {
    const char *module; /* NULL if the operation is a plain expression */
    int latency;        /* 0 if it has no registers, and so no clock */
} hcl__hw_unit;

/* `operand` is the type of the first. A float's sign and bits need no unit. */
static hcl__hw_unit hcl__hw_unit_for(hcl__op op, hcl__type operand) {
    if (op == HCL__TO_FLOAT)
        return (hcl__hw_unit){"hcl_to_float", 4};
    if (operand.kind != HCL__FLOAT && (op == HCL__DIV || op == HCL__MOD))
        return (hcl__hw_unit){"hcl_divide", operand.bits + 2};
    if (operand.kind != HCL__FLOAT)
        return (hcl__hw_unit){0};
    switch (op) {
    case HCL__ADD:
    case HCL__SUB: return (hcl__hw_unit){"hcl_float_add", 6};
    case HCL__MUL: return (hcl__hw_unit){"hcl_float_multiply", 6};
    case HCL__DIV: return (hcl__hw_unit){"hcl_float_divide", 30};
    case HCL__SQRT: return (hcl__hw_unit){"hcl_float_sqrt", 28};
    case HCL__FLOOR:
    case HCL__CEIL: return (hcl__hw_unit){"hcl_float_whole", 2};
    case HCL__TO_INT: return (hcl__hw_unit){"hcl_to_int", 4};
    case HCL__MIN:
    case HCL__MAX: return (hcl__hw_unit){"hcl_float_choose", 0};
    case HCL__EQ:
    case HCL__NE:
    case HCL__LT:
    case HCL__LE: return (hcl__hw_unit){"hcl_float_compare", 0};
    default: return (hcl__hw_unit){0};
    }
}

/* What goes between the parentheses of the instance's #(); "" if it takes no parameters. `b` is
 * read only for an integer division, and `node` only for a conversion. */
static const char *hcl__unit_parameters(hcl__ctx *ctx, hcl__op op, hcl__type a, hcl__type b,
                                        hcl__type y, hcl__ir node) {
    static const char *const roundings[] = {[HCL__DOWN] = "down",
                                            [HCL__HALF_UP] = "high",
                                            [HCL__HALF_EVEN] = "even",
                                            [HCL__TOWARD_ZERO] = "zero"};
    switch (op) {
    case HCL__TO_FLOAT:
        return hcl__format(ctx, ".WIDTH(%d), .SIGNED(%d), .FRACTION(%d)", a.bits,
                           a.kind == HCL__INT, node->as.conversion.fraction);
    case HCL__TO_INT:
        return hcl__format(ctx, ".WIDTH(%d), .SIGNED(%d), .FRACTION(%d), .ROUND(\"%s\")", y.bits,
                           y.kind == HCL__INT, node->as.conversion.fraction,
                           roundings[node->as.conversion.rounding]);
    case HCL__DIV:
    case HCL__MOD:
        if (a.kind == HCL__FLOAT)
            return "";
        return hcl__format(ctx, ".A(%d), .A_SIGNED(%d), .B(%d), .B_SIGNED(%d), .Y(%d)%s", a.bits,
                           a.kind == HCL__INT, b.bits, b.kind == HCL__INT, y.bits,
                           op == HCL__MOD ? ", .REMAINDER(1)" : "");
    case HCL__SUB: return ".SUBTRACT(1)";
    case HCL__CEIL: return ".CEIL(1)";
    case HCL__MAX: return ".MAX(1)";
    case HCL__EQ: return ".EQUAL(1)";
    case HCL__NE: return ".LESS(1), .OTHER(1)";
    case HCL__LT: return ".LESS(1)";
    case HCL__LE: return ".LESS(1), .EQUAL(1)";
    default: return "";
    }
}

#endif
