/* hcl/front/numbers/value.h - a value as the user sees it, and all that can be done with one.
 *
 * The IR has exact integers and floats only. A value adds what the user's rules need: the binary
 * point, the fields of a struct, and whether its width was declared. Include numbers.h for the
 * definitions. Every function blames ctx->site, and evaluates each operand once. */
#ifndef HCL__FRONT_NUMBERS_VALUE_H
#define HCL__FRONT_NUMBERS_VALUE_H

#include "../../ir/build.h"

typedef struct {
    hcl__ir node;    /* a float, or the integer that is the value times 2^format.fraction */
    hcl_type format; /* unless declared: the narrowest that holds the node's range */
    bool declared;   /* the user chose the width, by a declaration or a cast */
    bool untyped;    /* a source real: a float64 constant, or a choice among such constants */
} hcl__value;

/* ---- Types ---- */

/* Refuses a width or fraction out of range, void, and rounding or saturation on a float or struct.
 */
static void hcl__check_format(hcl__ctx *ctx, hcl_type format);
/* A packed type; copies the fields, whose names must outlive the design, and sets their offsets. */
static hcl_type hcl__struct_format(hcl__ctx *ctx, const char *name, int count,
                                   const hcl__field *fields);

/* ---- Making values ---- */

/* One C number token of `length` characters: decimal, octal, hex, binary, real, with any suffix. */
static hcl__value hcl__literal(hcl__ctx *ctx, const char *text, size_t length);
/* A bound C number; see hcl__int_of and hcl__int_of_unsigned. */
static hcl__value hcl__integer_constant(hcl__ctx *ctx, hcl__int integer);
static hcl__value hcl__real_constant(hcl__ctx *ctx, double real);
/* A load, a scalar argument or a call, whose symbol has this format. */
static hcl__value hcl__declared_value(hcl__ir node, hcl_type format);
/* An integer without a declared width: a loop counter, a truth. */
static hcl__value hcl__integer_value(hcl__ir node);
/* For HCL_LET: appends the LET, if one is needed, and gives what the name stands for. */
static hcl__value hcl__let_value(hcl__ctx *ctx, const char *name, hcl__value value,
                                 hcl__nodes *statements);
/* Gives an untyped real a type where nothing else does, as for HCL_PRINT: float64. */
static hcl__value hcl__typed(hcl__value value);

/* ---- Operators ---- */

/* `sign` is one of + - ~ ! */
static hcl__value hcl__apply_unary(hcl__ctx *ctx, char sign, hcl__value a);
/* `sign` is one of + - * / % << >> & | ^ == != < <= > >= && || */
static hcl__value hcl__apply_binary(hcl__ctx *ctx, const char *sign, hcl__value a, hcl__value b);
/* test ? a : b */
static hcl__value hcl__choose(hcl__ctx *ctx, hcl__value test, hcl__value a, hcl__value b);
/* Whether the value is not zero, for IF, WHILE and ASSERT. */
static hcl__ir hcl__truth_of(hcl__ctx *ctx, hcl__value value);
/* Refuses all but an integer. `role` is "a subscript", "a loop bound" and so on. */
static hcl__ir hcl__integer_of(hcl__ctx *ctx, hcl__value value, const char *role);

/* ---- Conversions ---- */

/* A store, cast(type, e), argument or return. The result's node fits the format. */
static hcl__value hcl__narrow_to(hcl__ctx *ctx, hcl_type format, hcl__value value);
static hcl__value hcl__bitcast_to(hcl__ctx *ctx, hcl_type format, hcl__value value);
/* div(type, a, b) */
static hcl__value hcl__divide_to(hcl__ctx *ctx, hcl_type format, hcl__value a, hcl__value b);
/* Sets element `index` of the table `name` from a constant. A real rounds to nearest, and a value
 * out of range is refused. */
static void hcl__set_table_element(hcl__ctx *ctx, const char *name, hcl_type format, void *table,
                                   int64_t index, hcl__value constant);

/* ---- Built-in functions ---- */

/* min max abs clamp concat popcount bit bits sqrt exp log pow sin cos tanh floor ceil */
static bool hcl__is_builtin(const char *name);
/* Checks the number of arguments too. */
static hcl__value hcl__call_builtin(hcl__ctx *ctx, const char *name, int count,
                                    const hcl__value *arguments);

/* ---- Parts of a value. The `with` functions give the new whole, of the same format. ---- */

/* bits(whole, low, count) = part; for bit(), `count` is the constant 1. */
static hcl__value hcl__with_bits(hcl__ctx *ctx, hcl__value whole, hcl__value low, hcl__value count,
                                 hcl__value part);
static hcl__value hcl__struct_value(hcl__ctx *ctx, hcl_type format, int count,
                                    const hcl__value *fields);
static hcl__value hcl__field_of(hcl__ctx *ctx, hcl__value whole, const char *name);
static hcl__value hcl__with_field(hcl__ctx *ctx, hcl__value whole, const char *name,
                                  hcl__value part);

/* ---- Reductions ---- */

/* Whether the name is sum, prod, reduce_min, reduce_max, argmin or argmax, and if so which. */
static bool hcl__reduction_named(const char *name, hcl__reduction *reduction);
/* `axes` are AXIS nodes, outermost first. argmin and argmax give the counter of their one axis. */
static hcl__value hcl__reduce_value(hcl__ctx *ctx, hcl__reduction reduction, int count,
                                    const hcl__ir *axes, hcl__value term);

#endif
