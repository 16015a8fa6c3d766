/* hcl/emit/code.h - the text of expressions in C-like languages: brackets and literals.
 *
 * Brackets go where precedence needs them, and where compilers warn that a reader does. */
#ifndef HCL__EMIT_CODE_H
#define HCL__EMIT_CODE_H

#include "../ir/print.h"

/* `outermost` is the operator that binds last, or VAR for a name, a call or a subscript. */
typedef struct {
    const char *text;
    hcl__op outermost;
} hcl__code;

static hcl__code hcl__atom(const char *text) {
    return (hcl__code){text, text[0] == '-' ? HCL__NEG : HCL__VAR};
}

static bool hcl__is_bitwise_op(hcl__op op) {
    return op == HCL__AND || op == HCL__OR || op == HCL__XOR;
}

static bool hcl__is_shift_op(hcl__op op) {
    return op == HCL__SHL || op == HCL__SHR;
}

static bool hcl__needs_brackets(hcl__op outer, hcl__op inner, bool on_right) {
    int around = hcl__precedence(outer), within = hcl__precedence(inner);
    bool compares = hcl__ops[outer].accepts == HCL__ON_COMPARES;
    if (!within)
        return false;
    if (within < around || (within == around && (on_right || compares)))
        return true;
    if (inner == HCL__NEG || inner == HCL__NOT)
        return inner == HCL__NOT && (compares || hcl__is_bitwise_op(outer));
    if (hcl__is_bitwise_op(outer) || hcl__is_shift_op(outer))
        return inner != outer || hcl__is_shift_op(outer);
    if (compares)
        return hcl__ops[inner].accepts == HCL__ON_COMPARES || hcl__is_shift_op(inner);
    return outer == HCL__ORELSE && inner == HCL__ANDALSO;
}

static const char *hcl__operand_text(hcl__ctx *ctx, hcl__op outer, hcl__code code, bool on_right) {
    return hcl__needs_brackets(outer, code.outermost, on_right)
               ? hcl__format(ctx, "(%s)", code.text)
               : code.text;
}

static hcl__code hcl__prefix_code(hcl__ctx *ctx, hcl__op op, hcl__code a) {
    return (hcl__code){
        hcl__format(ctx, "%s%s", hcl__ops[op].spelling, hcl__operand_text(ctx, op, a, true)), op};
}

static hcl__code hcl__infix_code(hcl__ctx *ctx, hcl__code a, hcl__op op, const char *spelling,
                                 hcl__code b) {
    const char *left = hcl__operand_text(ctx, op, a, false);
    return (hcl__code){
        hcl__format(ctx, "%s %s %s", left, spelling, hcl__operand_text(ctx, op, b, true)), op};
}

/* A chain of choices needs no brackets in its last arm. */
static hcl__code hcl__choice_code(hcl__ctx *ctx, hcl__code test, hcl__code if_so,
                                  hcl__code if_not) {
    const char *condition = hcl__operand_text(ctx, HCL__SELECT, test, true);
    const char *middle = hcl__operand_text(ctx, HCL__SELECT, if_so, true);
    return (hcl__code){hcl__format(ctx, "%s ? %s : %s", condition, middle, if_not.text),
                       HCL__SELECT};
}

/* "0x1f" or "-0x1f", of any length. */
static const char *hcl__hexadecimal(hcl__ctx *ctx, hcl__int value) {
    uint64_t words[HCL__MAX_WORDS];
    hcl__int magnitude = hcl__int_abs(ctx, value);
    int count = (int)hcl__max64(hcl__ceil_div(hcl__int_length(magnitude), 64), 1);
    hcl__int_to_words(magnitude, words, count + 1);
    hcl__text text = {0};
    hcl__write(ctx, &text, "%s0x%" PRIx64, hcl__int_negative(value) ? "-" : "", words[--count]);
    while (count--)
        hcl__write(ctx, &text, "%016" PRIx64, words[count]);
    return text.chars;
}

static const char hcl__no_contraction[] =
    "\n// Floats round after every operation: no multiply may be fused with an add.\n"
    "#ifdef __clang__\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#else\n"
    "#pragma GCC optimize(\"fp-contract=off\")\n"
    "#endif\n";

/* What is not finite is named by a macro of <math.h>, whose type is float. */
static hcl__code hcl__real_literal(hcl__ctx *ctx, double value, int bits) {
    if (isfinite(value))
        return hcl__atom(
            hcl__format(ctx, "%s%s", hcl__real_text(ctx, value, bits), bits == 32 ? "f" : ""));
    return hcl__atom(hcl__format(ctx, "%s%s%s", signbit(value) ? "-" : "",
                                 bits == 32 ? "" : "(double)", isnan(value) ? "NAN" : "INFINITY"));
}

#endif
