/* hcl/emit/vitis/expressions.h - each expression node as C++. */
#ifndef HCL__EMIT_VITIS_EXPRESSIONS_H
#define HCL__EMIT_VITIS_EXPRESSIONS_H

#include "integers.h"

static hcl__cpp hcl__cpp_of(hcl__vitis *v, hcl__ir node);

static const char *hcl__cpp_text(hcl__vitis *v, hcl__ir node) {
    return hcl__cpp_of(v, node).code.text;
}

static hcl__cpp_pair hcl__cpp_operands(hcl__vitis *v, hcl__ir node) {
    hcl__cpp both[2];
    for (int i = 0; i < 2; i++) {
        hcl__ir kid = node->kids[node->count - 2 + i];
        both[i] = kid->op == HCL__CONST && hcl__is_bitwise_op(node->op)
                      ? hcl__cpp_integer(v, kid->range.lo, true)
                      : hcl__cpp_of(v, kid);
    }
    return (hcl__cpp_pair){both[0], both[1]};
}

/* An ap_int's own conversion to bool sees only 64 bits. */
static hcl__cpp hcl__cpp_test(hcl__vitis *v, hcl__ir node, bool holds) {
    hcl__cpp a = hcl__cpp_of(v, node);
    if (a.is_literal)
        return hcl__cpp_atom(hcl__int_is(a.range.lo, 0) == holds ? "false" : "true", hcl__cpp_bool,
                             hcl__range_of(0, 1));
    if (!hcl__same_cpp_type(a.type, hcl__cpp_bool)) {
        hcl__cpp zero = hcl__cpp_integer(v, hcl__int_of(0), false);
        return hcl__cpp_comparison(v, holds ? HCL__NE : HCL__EQ, (hcl__cpp_pair){a, zero});
    }
    hcl__code code = holds ? a.code : hcl__prefix_code(v->ctx, HCL__NOT, a.code);
    return (hcl__cpp){code, hcl__cpp_bool, hcl__range_of(0, 1), false};
}

static hcl__cpp hcl__cpp_truth(hcl__vitis *v, hcl__ir node) {
    return hcl__cpp_test(v, node, true);
}

/* The node without a cast that storing it in `type` makes anyway. */
static hcl__ir hcl__without_implied_cast(hcl__cpp_type type, hcl__ir node) {
    bool implied = node->op == HCL__CAST && hcl__is_integer(node->type) &&
                   hcl__same_cpp_type(hcl__cpp_type_of(node->type), type);
    return implied ? node->kids[0] : node;
}

/* The text of a value that goes to a variable, parameter or stream of the type. */
static const char *hcl__cpp_assigned(hcl__vitis *v, hcl__cpp_type type, hcl__ir node) {
    if (hcl__same_cpp_type(type, hcl__cpp_bool))
        return hcl__cpp_truth(v, node).code.text;
    return hcl__cpp_text(v, hcl__without_implied_cast(type, node));
}

static const char *hcl__cpp_element(hcl__vitis *v, hcl__ir access) {
    hcl__text text = {0};
    hcl__write(v->ctx, &text, "%s", hcl__identifier_of(&v->source, access->symbol));
    for (int d = 0; d < hcl__subscript_count(access); d++)
        hcl__write(v->ctx, &text, "[%s]", hcl__cpp_text(v, access->kids[d]));
    return text.chars;
}

static const char *hcl__cpp_argument(hcl__vitis *v, hcl__sym param, hcl__ir argument) {
    if (argument->op != HCL__REF)
        return hcl__cpp_assigned(v, hcl__declared_type(v, param), argument);
    bool starts_within = argument->count + param->rank > argument->symbol->rank;
    return hcl__format(v->ctx, "%s%s", starts_within ? "&" : "", hcl__cpp_element(v, argument));
}

static const char *hcl__cpp_call(hcl__vitis *v, hcl__ir call) {
    const hcl__function *callee = hcl__get(&v->functions, call->symbol);
    hcl__text arguments = {0};
    for (int i = 0; i < call->count; i++)
        hcl__write_item(v->ctx, &arguments, ", ",
                        hcl__cpp_argument(v, callee->params.at[i], call->kids[i]));
    return hcl__format(v->ctx, "%s%s(%s)", call->symbol->is_outlined ? "" : "modules::",
                       hcl__identifier_of(&v->source, call->symbol), hcl__chars(&arguments));
}

/* A value of the node's own type, that the text names or calls for. */
static hcl__cpp hcl__cpp_result(hcl__ir node, const char *text) {
    return hcl__cpp_atom(text, hcl__cpp_type_of(node->type), node->range);
}

/* ---- Floats ---- */

static hcl__cpp hcl__cpp_real(hcl__vitis *v, double value, int bits) {
    v->uses |= isfinite(value) ? 0 : HCL__USES_CMATH;
    return (hcl__cpp){hcl__real_literal(v->ctx, value, bits), .type = {HCL__FLOAT, bits, false},
                      .is_literal = true};
}

/* C converts its own integers with one rounding, and scaling is exact while the result is normal.
 */
static hcl__cpp hcl__cpp_to_float(hcl__vitis *v, hcl__ir node) {
    hcl__cpp a = hcl__cpp_of(v, node->kids[0]);
    hcl__cpp_type type = hcl__cpp_type_of(node->type);
    int fraction = node->as.conversion.fraction;
    if (hcl__carrier_for(a.range).is_ap || fraction < 0 || fraction > 126) {
        a = hcl__as_ap(v, a);
        hcl__note_width(v, a.type.bits + 1);
        v->uses |= HCL__USES_TO_FLOAT;
        return hcl__cpp_result(node, hcl__format(v->ctx, "hcl::to_float<%s, %d>(%s)",
                                                 hcl__spell_type(v, type), fraction, a.code.text));
    }
    a = hcl__cpp_cast(v, type, hcl__as_plain(v, a));
    if (!fraction)
        return a;
    hcl__cpp_pair scaled = {a, hcl__cpp_real(v, ldexp(1, -fraction), type.bits)};
    return hcl__cpp_infix(v, HCL__MUL, scaled, node->range);
}

static hcl__cpp hcl__cpp_to_int(hcl__vitis *v, hcl__ir node) {
    static const char *const modes[] = {[HCL__DOWN] = "down",
                                        [HCL__HALF_UP] = "half_up",
                                        [HCL__HALF_EVEN] = "half_even",
                                        [HCL__TOWARD_ZERO] = "toward_zero"};
    hcl__ctx *ctx = v->ctx;
    hcl__cpp_type type = hcl__ap_type(node->type);
    int fraction = node->as.conversion.fraction;
    const char *real = hcl__cpp_text(v, node->kids[0]);
    hcl__note_width(v, type.bits + 55);
    v->uses |= HCL__USES_TO_INT;
    const char *text = hcl__format(ctx, "hcl::to_int<%s, hcl::%s%s>(%s)", hcl__spell_type(v, type),
                                   modes[node->as.conversion.rounding],
                                   fraction ? hcl__format(ctx, ", %d", fraction) : "", real);
    return hcl__cpp_atom(text, type, node->range);
}

static hcl__cpp hcl__cpp_bitcast(hcl__vitis *v, hcl__ir node) {
    const char *function = "bits_of";
    if (node->type.kind == HCL__FLOAT)
        function = node->type.bits == 32 ? "from_bits<float>" : "from_bits<double>";
    v->uses |= HCL__USES_FLOAT_BITS;
    return hcl__cpp_result(
        node, hcl__format(v->ctx, "hcl::%s(%s)", function, hcl__cpp_text(v, node->kids[0])));
}

static hcl__cpp hcl__cpp_math_call(hcl__vitis *v, hcl__ir node) {
    hcl__text arguments = {0};
    for (int i = 0; i < node->count; i++)
        hcl__write_item(v->ctx, &arguments, ", ", hcl__cpp_text(v, node->kids[i]));
    v->uses |= HCL__USES_CMATH;
    const char *function = node->op == HCL__ABS ? "fabs" : hcl__ops[node->op].spelling;
    return hcl__cpp_result(node, hcl__format(v->ctx, "std::%s(%s)", function, arguments.chars));
}

/* ---- Operations ---- */

/* The standard library defines both just as the IR does, NaN included. */
static hcl__cpp hcl__cpp_extreme(hcl__vitis *v, hcl__ir node) {
    hcl__cpp_pair p = hcl__cpp_operands(v, node);
    const char *function = node->op == HCL__MIN ? "std::min" : "std::max";
    v->uses |= HCL__USES_ALGORITHM;
    /* int64_t need not be the type of a literal or of std::abs that has its width. */
    if (!hcl__same_cpp_type(p.a.type, p.b.type) ||
        (p.a.type.kind != HCL__FLOAT && !p.a.type.is_ap && p.a.type.bits == 64))
        return hcl__cpp_call_on(v, function, hcl__carrier_for(hcl__span_of(p, node->range)), p,
                                node->range);
    const char *text = hcl__format(v->ctx, "%s(%s, %s)", function, p.a.code.text, p.b.code.text);
    return hcl__cpp_atom(text, p.a.type, node->range);
}

static hcl__cpp hcl__cpp_choice(hcl__vitis *v, hcl__ir node) {
    hcl__cpp test = hcl__cpp_truth(v, node->kids[HCL__TEST]);
    hcl__cpp_pair p = hcl__choice_arms(v, hcl__cpp_operands(v, node));
    bool alike = hcl__same_cpp_type(p.a.type, p.b.type);
    return (hcl__cpp){hcl__choice_code(v->ctx, test.code, p.a.code, p.b.code),
                      alike ? p.a.type : hcl__usual_type(p.a.type, p.b.type), node->range, false};
}

static hcl__cpp hcl__cpp_logic(hcl__vitis *v, hcl__ir node) {
    hcl__cpp a = hcl__cpp_test(v, node->kids[0], node->op != HCL__NOT);
    if (node->op != HCL__NOT)
        a.code = hcl__infix_code(v->ctx, a.code, node->op, hcl__ops[node->op].spelling,
                                 hcl__cpp_truth(v, node->kids[1]).code);
    a.range = node->range;
    return a;
}

static hcl__cpp hcl__cpp_popcount(hcl__vitis *v, hcl__ir node) {
    hcl__cpp a = hcl__cpp_of(v, node->kids[0]);
    v->uses |= HCL__USES_POPCOUNT;
    const char *text =
        hcl__format(v->ctx, "hcl::popcount<%d>(%s)", hcl__type_for(a.range).bits, a.code.text);
    return hcl__cpp_atom(text, hcl__cpp_int, node->range);
}

static hcl__cpp hcl__cpp_integer_operation(hcl__vitis *v, hcl__ir node) {
    switch (node->op) {
    case HCL__NEG: return hcl__cpp_negation(v, hcl__cpp_of(v, node->kids[0]), node->range);
    case HCL__ABS: return hcl__cpp_magnitude(v, hcl__cpp_of(v, node->kids[0]), node->range);
    case HCL__POPCOUNT: return hcl__cpp_popcount(v, node);
    case HCL__DIV:
    case HCL__MOD: return hcl__cpp_division(v, node->op, hcl__cpp_operands(v, node), node->range);
    case HCL__SHL: return hcl__cpp_left_shift(v, hcl__cpp_operands(v, node), node->range);
    case HCL__SHR: return hcl__cpp_right_shift(v, hcl__cpp_operands(v, node), node->range);
    default: return hcl__cpp_arithmetic(v, node->op, hcl__cpp_operands(v, node), node->range);
    }
}

static hcl__cpp hcl__cpp_operation(hcl__vitis *v, hcl__ir node) {
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    if (accepts >= HCL__ON_OTHER)
        hcl__internal_error(v->ctx, hcl__format(v->ctx, "'%s' reached the kernel printer",
                                                hcl__ops[node->op].spelling));
    if (accepts == HCL__ON_TRUTHS)
        return hcl__cpp_logic(v, node);
    if (accepts == HCL__ON_COMPARES)
        return hcl__cpp_comparison(v, node->op, hcl__cpp_operands(v, node));
    if (hcl__is_integer(node->type))
        return hcl__cpp_integer_operation(v, node);
    if (accepts == HCL__ON_FLOATS || node->op == HCL__ABS)
        return hcl__cpp_math_call(v, node);
    if (node->op != HCL__NEG)
        return hcl__cpp_infix(v, node->op, hcl__cpp_operands(v, node), node->range);
    hcl__cpp a = hcl__cpp_of(v, node->kids[0]);
    a.code = hcl__prefix_code(v->ctx, HCL__NEG, a.code);
    return a;
}

static hcl__cpp hcl__cpp_conversion(hcl__vitis *v, hcl__ir node) {
    hcl__cpp a = hcl__cpp_cast(v, hcl__cpp_type_of(node->type), hcl__cpp_of(v, node->kids[0]));
    a.range = node->range;
    return a;
}

static hcl__cpp hcl__cpp_of(hcl__vitis *v, hcl__ir node) {
    if (node->type.lanes > 1)
        hcl__internal_error(v->ctx, "a vector reached the kernel printer");
    switch (node->op) {
    case HCL__CONST: return hcl__cpp_integer(v, node->range.lo, false);
    case HCL__REAL: return hcl__cpp_real(v, node->as.real, node->type.bits);
    case HCL__VAR:
        return hcl__cpp_atom(hcl__identifier_of(&v->source, node->symbol),
                             hcl__declared_type(v, node->symbol), node->range);
    case HCL__LOAD: return hcl__cpp_result(node, hcl__cpp_element(v, node));
    case HCL__POP:
        return hcl__cpp_result(
            node, hcl__format(v->ctx, "%s.read()", hcl__identifier_of(&v->source, node->symbol)));
    case HCL__CALL: return hcl__cpp_result(node, hcl__cpp_call(v, node));
    case HCL__CAST: return hcl__cpp_conversion(v, node);
    case HCL__BITCAST: return hcl__cpp_bitcast(v, node);
    case HCL__TO_FLOAT: return hcl__cpp_to_float(v, node);
    case HCL__TO_INT: return hcl__cpp_to_int(v, node);
    case HCL__MIN:
    case HCL__MAX: return hcl__cpp_extreme(v, node);
    case HCL__SELECT: return hcl__cpp_choice(v, node);
    default: return hcl__cpp_operation(v, node);
    }
}

#endif
