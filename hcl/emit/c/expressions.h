/* hcl/emit/c/expressions.h - each expression node as C.
 *
 * An integer is printed as some type, and the text has that very type and the node's low bits. The
 * low bits of + - * << & | ^ and of a choice need only those of the operands, so uint64(a * b) is
 * one multiplication, however wide the exact product is. Any other operation is computed in a type
 * that holds its operands. Ranges decide where C's own operator is safe. */
#ifndef HCL__EMIT_C_EXPRESSIONS_H
#define HCL__EMIT_C_EXPRESSIONS_H

#include "values.h"

static hcl__c_value hcl__c_as(hcl__c_file *f, hcl__ir node, hcl__type type);

static const char *hcl__c_text(hcl__c_file *f, hcl__ir node, hcl__type type) {
    return hcl__c_as(f, node, type).code.text;
}

static hcl__type hcl__exact_c_type(hcl__ir node) {
    return hcl__is_integer(node->type) ? hcl__carrier_of(node->range) : node->type;
}

/* The type that holds both operands. */
static hcl__type hcl__common_c_type(hcl__ir node) {
    hcl__ir a = node->kids[0];
    return hcl__is_integer(a->type)
               ? hcl__carrier_of(hcl__range_union(a->range, hcl__last(node)->range))
               : a->type;
}

static hcl__code hcl__c_operand(hcl__c_file *f, hcl__ir node, int index, hcl__type type) {
    hcl__ir kid = node->kids[index];
    if (kid->op == HCL__CONST && hcl__is_bitwise_op(node->op))
        return hcl__c_literal(f, kid->range.lo, type, true).code;
    return hcl__c_as(f, kid, index && hcl__is_shift_op(node->op) ? hcl__c_int : type).code;
}

/* The operator, on operands of the type. */
static hcl__c_value hcl__c_operator(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__code a = hcl__c_operand(f, node, 0, type);
    if (node->count == 1 && a.outermost == HCL__NEG && a.text[0] == '(') /* a cast */
        a.outermost = HCL__VAR;
    if (node->count == 1)
        return (hcl__c_value){hcl__prefix_code(f->ctx, node->op, a), type};
    return (hcl__c_value){hcl__infix_code(f->ctx, a, node->op, hcl__ops[node->op].spelling,
                                          hcl__c_operand(f, node, 1, type)),
                          type};
}

/* The function, on operands of the type. */
static hcl__c_value hcl__c_applied(hcl__c_file *f, const char *function, hcl__ir node,
                                   hcl__type type) {
    hcl__text arguments = {0};
    for (int i = 0; i < node->count; i++)
        hcl__write_item(f->ctx, &arguments, ", ", hcl__c_operand(f, node, i, type).text);
    return hcl__c_call(f, type, function, arguments.chars);
}

static hcl__c_value hcl__c_by_helper(hcl__c_file *f, hcl__ir node, hcl__type type) {
    static const char *const names[] = {
        [HCL__ADD] = "add", [HCL__SUB] = "sub", [HCL__MUL] = "mul",   [HCL__DIV] = "div",
        [HCL__MOD] = "rem", [HCL__MIN] = "min", [HCL__MAX] = "max",   [HCL__NEG] = "neg",
        [HCL__ABS] = "abs", [HCL__SHL] = "shl", [HCL__SHR] = "shr",   [HCL__AND] = "and",
        [HCL__OR] = "or",   [HCL__XOR] = "xor", [HCL__SQRT] = "sqrt", [HCL__POPCOUNT] = "popcount"};
    return hcl__c_applied(f, hcl__c_helper(f, names[node->op], type), node, type);
}

/* min, max, abs and popcount, which OpenCL has for its own integers. */
static hcl__c_value hcl__c_by_function(hcl__c_file *f, hcl__ir node, hcl__type type) {
    if (hcl__is_opencl(f->backend) && hcl__is_integer(type) && !hcl__is_wide(type))
        return hcl__c_applied(f, hcl__ops[node->op].spelling, node, type);
    return hcl__c_by_helper(f, node, type);
}

/* ---- Truths ---- */

static bool hcl__is_c_test(hcl__ir node) {
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    return node->op == HCL__CONST || accepts == HCL__ON_COMPARES || accepts == HCL__ON_TRUTHS;
}

static hcl__code hcl__c_truth(hcl__c_file *f, hcl__ir node) {
    hcl__code code = hcl__c_as(f, node, hcl__c_int).code;
    return hcl__is_c_test(node) ? code
                                : hcl__infix_code(f->ctx, code, HCL__NE, "!=", hcl__atom("0"));
}

static hcl__code hcl__c_logic(hcl__c_file *f, hcl__ir node) {
    if (node->op == HCL__NOT) {
        hcl__code code = hcl__c_as(f, node->kids[0], hcl__c_int).code;
        return hcl__is_c_test(node->kids[0])
                   ? hcl__prefix_code(f->ctx, HCL__NOT, code)
                   : hcl__infix_code(f->ctx, code, HCL__EQ, "==", hcl__atom("0"));
    }
    hcl__code a = hcl__c_truth(f, node->kids[0]);
    return hcl__infix_code(f->ctx, a, node->op, hcl__ops[node->op].spelling,
                           hcl__c_truth(f, node->kids[1]));
}

static hcl__code hcl__c_comparison(hcl__c_file *f, hcl__ir node, hcl__type type) {
    if (!hcl__is_wide(type))
        return hcl__c_operator(f, node, type).code;
    bool orders = node->op == HCL__LT || node->op == HCL__LE;
    hcl__node asked = *node;
    hcl__ir swapped[] = {node->kids[1], node->kids[0]};
    asked.kids = node->op == HCL__LE ? swapped : node->kids;
    hcl__code code =
        hcl__c_applied(f, hcl__c_helper(f, orders ? "less" : "equal", type), &asked, type).code;
    return node->op == HCL__NE || node->op == HCL__LE ? hcl__prefix_code(f->ctx, HCL__NOT, code)
                                                      : code;
}

/* ---- Operations whose low bits need only low bits ---- */

/* One that holds the node, or else one that has at least the wanted bits. */
static hcl__type hcl__working_type(hcl__ir node, hcl__type wanted) {
    hcl__type own = hcl__exact_c_type(node);
    if (!hcl__is_integer(own) || own.bits < wanted.bits)
        return own;
    if (wanted.bits < 32)
        return own.bits == 32 ? own : hcl__as_unsigned(hcl__c_int);
    bool has_sign = false;
    for (int i = 0; i < node->count; i++)
        has_sign |= hcl__int_negative(node->kids[i]->range.lo);
    return own.bits > wanted.bits || (wanted.kind == HCL__UINT && !has_sign) ? wanted : own;
}

static bool hcl__shifts_too_far(hcl__ir node, hcl__type type) {
    return hcl__is_shift_op(node->op) &&
           !hcl__int_less(node->kids[1]->range.hi, hcl__int_of(type.bits));
}

static bool hcl__may_overflow(hcl__ir node, hcl__type type) {
    hcl__range a = node->kids[0]->range, all = hcl__range_union(a, hcl__last(node)->range);
    if (node->op == HCL__SHL && (hcl__int_negative(a.lo) || hcl__shifts_too_far(node, type)))
        return true;
    return !hcl__is_bitwise_op(node->op) && !hcl__fits(hcl__range_union(all, node->range), type);
}

static hcl__c_value hcl__c_modular(hcl__c_file *f, hcl__ir node, hcl__type type) {
    if (hcl__is_wide(type))
        return hcl__c_by_helper(f, node, type);
    hcl__type safe = hcl__may_overflow(node, type) ? hcl__as_unsigned(type) : type;
    return hcl__c_convert(f,
                          hcl__shifts_too_far(node, safe) ? hcl__c_by_helper(f, node, safe)
                                                          : hcl__c_operator(f, node, safe),
                          type);
}

static hcl__c_value hcl__c_choice(hcl__c_file *f, hcl__ir node, hcl__type type) {
    hcl__code test = hcl__c_truth(f, node->kids[HCL__TEST]);
    hcl__code if_so = hcl__c_as(f, node->kids[HCL__THEN], type).code;
    hcl__code if_not = hcl__c_as(f, node->kids[HCL__ELSE], type).code;
    return (hcl__c_value){hcl__choice_code(f->ctx, test, if_so, if_not), type};
}

static hcl__c_value hcl__c_cast(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    hcl__ir a = node->kids[0];
    if (!hcl__is_integer(a->type))
        return hcl__c_as(f, a, a->type);
    if (wanted.bits <= node->type.bits)
        return hcl__c_as(f, a, wanted);
    hcl__type type = hcl__is_wide(node->type) ? hcl__container_of(node->type) : node->type;
    hcl__c_value value = hcl__c_as(f, a, type);
    if (type.bits == node->type.bits)
        return value;
    return hcl__c_call(f, type, hcl__c_helper(f, "wrap", type),
                       hcl__format(f->ctx, "%s, %d", value.code.text, node->type.bits));
}

/* ---- Other integer operations ---- */

/* A field of a wide integer is picked out without shifting the rest. */
static hcl__c_value hcl__c_right_shift(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    hcl__type type = hcl__exact_c_type(node->kids[0]), working = hcl__working_type(node, wanted);
    if (!hcl__is_wide(type) && !hcl__shifts_too_far(node, type))
        return hcl__c_operator(f, node, type);
    if (!hcl__is_wide(type) || hcl__is_wide(working))
        return hcl__c_by_helper(f, node, type);
    hcl__code field = hcl__c_applied(f, hcl__c_helper(f, "bits", type), node, type).code;
    return hcl__c_convert(f, (hcl__c_value){field, hcl__c_word}, working);
}

/* The least number of a type, divided by -1, has a quotient that the type does not hold. */
static hcl__c_value hcl__c_division(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    hcl__type type = hcl__common_c_type(node);
    hcl__range a = node->kids[0]->range, b = node->kids[1]->range;
    hcl__range quotient = hcl__op_range(f->ctx, HCL__DIV, a, b);
    if (node->op == HCL__DIV && wanted.bits > type.bits)
        type = hcl__carrier_of(hcl__range_union(quotient, hcl__range_union(a, b)));
    bool traps = hcl__range_within(hcl__range_of(0, 0), b) || !hcl__fits(quotient, type);
    return traps || hcl__is_wide(type) ? hcl__c_by_helper(f, node, type)
                                       : hcl__c_operator(f, node, type);
}

/* abs and popcount give an unsigned type. */
static hcl__c_value hcl__c_measure(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    hcl__type type = hcl__common_c_type(node), result = hcl__as_unsigned(type);
    if (node->op == HCL__POPCOUNT)
        return (hcl__c_value){hcl__c_by_function(f, node, result).code,
                              hcl__is_wide(type) ? hcl__c_word : result};
    if (!hcl__int_negative(node->kids[0]->range.lo))
        return hcl__c_as(f, node->kids[0], wanted);
    return (hcl__c_value){hcl__c_by_function(f, node, type).code, result};
}

/* ---- Floats ---- */

static hcl__c_value hcl__c_float_operation(hcl__c_file *f, hcl__ir node) {
    hcl__type type = node->type;
    bool is_loose = hcl__is_opencl(f->backend) && type.bits == 32 &&
                    (node->op == HCL__DIV || node->op == HCL__SQRT);
    hcl__c_type(f, type);
    if (is_loose || node->op == HCL__MIN || node->op == HCL__MAX)
        return hcl__c_by_helper(f, node, type);
    if (hcl__precedence(node->op))
        return hcl__c_operator(f, node, type);
    const char *function =
        hcl__format(f->ctx, "%s%s", node->op == HCL__ABS ? "fabs" : hcl__ops[node->op].spelling,
                    type.bits == 32 ? f->dialect->float_suffix : "");
    return hcl__c_applied(f, function, node, type);
}

/* C converts its own integers with one rounding, and scaling is exact while the result is normal.
 */
static hcl__c_value hcl__c_to_float(hcl__c_file *f, hcl__ir node) {
    hcl__type type = hcl__exact_c_type(node->kids[0]);
    int fraction = node->as.conversion.fraction;
    if (hcl__is_wide(type) || fraction < 0 || fraction > 126) {
        type.bits = (int)hcl__max64(type.bits, 128);
        const char *a = hcl__c_text(f, node->kids[0], type);
        return hcl__c_call(f, node->type, hcl__c_piece(f, "real", node->type, type),
                           hcl__format(f->ctx, "%s, %d", a, fraction));
    }
    hcl__c_value real = hcl__c_convert(f, hcl__c_as(f, node->kids[0], type), node->type);
    const char *scale =
        hcl__format(f->ctx, "0x1p-%d%s", fraction, node->type.bits == 32 ? "f" : "");
    if (fraction)
        real.code = hcl__infix_code(f->ctx, real.code, HCL__MUL, "*", hcl__atom(scale));
    return real;
}

static hcl__c_value hcl__c_to_int(hcl__c_file *f, hcl__ir node) {
    static const char *const modes[] = {[HCL__DOWN] = "DOWN",
                                        [HCL__HALF_UP] = "HALF_UP",
                                        [HCL__HALF_EVEN] = "HALF_EVEN",
                                        [HCL__TOWARD_ZERO] = "TO_ZERO"};
    hcl__ir real = node->kids[0];
    hcl__type type = hcl__container_of(node->type);
    type.bits = (int)hcl__max64(type.bits, 64);
    const char *arguments = hcl__format(
        f->ctx, "%s, %d, ROUND_%s, %d", hcl__c_text(f, real, real->type),
        node->as.conversion.fraction, modes[node->as.conversion.rounding], node->type.bits);
    return hcl__c_call(f, type, hcl__c_piece(f, "round", type, real->type), arguments);
}

static hcl__c_value hcl__c_bitcast(hcl__c_file *f, hcl__ir node) {
    hcl__type from =
        hcl__scalar_type(node->type.kind == HCL__FLOAT ? HCL__UINT : HCL__FLOAT, node->type.bits);
    const char *function = hcl__c_piece(f, "bitcast", node->type, from);
    return hcl__c_call(f, node->type, function, hcl__c_text(f, node->kids[0], from));
}

/* ---- Memory and calls ---- */

static hcl__code hcl__c_element(hcl__c_file *f, hcl__ir access) {
    hcl__text text = {0};
    bool is_pointer = hcl__is_c_pointer(f, access->symbol);
    hcl__write(f->ctx, &text, "%s%s", is_pointer ? "*" : "",
               hcl__identifier_of(&f->source, access->symbol));
    for (int d = 0; d < hcl__subscript_count(access); d++) {
        hcl__type type = hcl__exact_c_type(access->kids[d]);
        hcl__write(f->ctx, &text, "[%s]",
                   hcl__c_text(f, access->kids[d], hcl__is_wide(type) ? hcl__c_word : type));
    }
    return (hcl__code){text.chars, is_pointer ? HCL__NEG : HCL__VAR};
}

/* Before C23, an array of arrays takes on `const` only by a cast. */
static const char *hcl__c_argument(hcl__c_file *f, hcl__sym param, hcl__ir argument) {
    if (argument->op != HCL__REF)
        return hcl__c_text(f, argument, param->type);
    const char *text = hcl__c_element(f, argument).text;
    if (!param->rank || argument->count + param->rank > argument->symbol->rank)
        return *text == '*' ? text + 1 : hcl__format(f->ctx, "&%s", text);
    if (f->backend != HCL__C || param->rank < 2 || hcl__role_of(&f->roles, param).is_written)
        return text;
    return hcl__format(f->ctx, "(const %s (*)%s)%s", hcl__c_type(f, param->type),
                       hcl__bracketed(f->ctx, param->dims + 1, param->rank - 1), text);
}

static hcl__c_value hcl__c_module_call(hcl__c_file *f, hcl__ir call) {
    const hcl__function *callee = hcl__get(&f->functions, call->symbol);
    hcl__text arguments = {0};
    for (int i = 0; i < call->count; i++)
        hcl__write_item(f->ctx, &arguments, ", ",
                        hcl__c_argument(f, callee->params.at[i], call->kids[i]));
    if (f->reports_failure && call->symbol->has_messages)
        hcl__write_item(f->ctx, &arguments, ", ", "failure");
    return hcl__c_call(f, call->type, hcl__identifier_of(&f->source, call->symbol),
                       hcl__chars(&arguments));
}

/* ---- Any node ---- */

static hcl__c_value hcl__c_operation(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    hcl__op_class accepts = hcl__ops[node->op].accepts;
    if (accepts >= HCL__ON_OTHER)
        hcl__internal_error(
            f->ctx, hcl__format(f->ctx, "'%s' reached the C printer", hcl__ops[node->op].spelling));
    if (accepts == HCL__ON_TRUTHS)
        return (hcl__c_value){hcl__c_logic(f, node), hcl__c_int};
    if (accepts == HCL__ON_COMPARES)
        return (hcl__c_value){hcl__c_comparison(f, node, hcl__common_c_type(node)), hcl__c_int};
    if (!hcl__is_integer(node->type))
        return hcl__c_float_operation(f, node);
    switch (node->op) {
    case HCL__DIV:
    case HCL__MOD: return hcl__c_division(f, node, wanted);
    case HCL__MIN:
    case HCL__MAX: return hcl__c_by_function(f, node, hcl__common_c_type(node));
    case HCL__ABS:
    case HCL__POPCOUNT: return hcl__c_measure(f, node, wanted);
    case HCL__SHR: return hcl__c_right_shift(f, node, wanted);
    default: return hcl__c_modular(f, node, hcl__working_type(node, wanted));
    }
}

/* In a type that holds the node, or that has at least the wanted bits. */
static hcl__c_value hcl__c_of(hcl__c_file *f, hcl__ir node, hcl__type wanted) {
    switch (node->op) {
    case HCL__CONST: return hcl__c_literal(f, node->range.lo, wanted, false);
    case HCL__REAL:
        hcl__c_type(f, node->type);
        return (hcl__c_value){hcl__real_literal(f->ctx, node->as.real, node->type.bits),
                              node->type};
    case HCL__VAR: return hcl__c_atom(hcl__identifier_of(&f->source, node->symbol), node->type);
    case HCL__LOAD: return (hcl__c_value){hcl__c_element(f, node), node->type};
    case HCL__POP:
        return hcl__c_call(f, node->type, f->dialect->read,
                           hcl__identifier_of(&f->source, node->symbol));
    case HCL__SHUFFLE: return hcl__c_of(f, hcl__lane(f->ctx, &f->lanes, node, 0), wanted);
    case HCL__CALL: return hcl__c_module_call(f, node);
    case HCL__CAST: return hcl__c_cast(f, node, wanted);
    case HCL__BITCAST: return hcl__c_bitcast(f, node);
    case HCL__TO_FLOAT: return hcl__c_to_float(f, node);
    case HCL__TO_INT: return hcl__c_to_int(f, node);
    case HCL__SELECT: return hcl__c_choice(f, node, hcl__working_type(node, wanted));
    default: return hcl__c_operation(f, node, wanted);
    }
}

/* A float is printed as its own type. */
static hcl__c_value hcl__c_as(hcl__c_file *f, hcl__ir node, hcl__type type) {
    return hcl__c_convert(f, hcl__c_of(f, node, type), type);
}

#endif
