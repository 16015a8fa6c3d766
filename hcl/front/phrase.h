/* hcl/front/phrase.h - what an expression stands for: a value, and maybe the place that holds it;
 * or a slice, a type or a module. The parser and the typed builders both use these. */
#ifndef HCL__FRONT_PHRASE_H
#define HCL__FRONT_PHRASE_H

#include "builder.h"
#include "numbers/numbers.h"

typedef enum {
    HCL__VALUE_PHRASE,
    HCL__TENSOR_PHRASE, /* an element, or with fewer subscripts a slice */
    HCL__FIELD_PHRASE,
    HCL__BITS_PHRASE,
    HCL__AXIS_PHRASE,
    HCL__TYPE_PHRASE, /* value.format */
    HCL__MODULE_PHRASE
} hcl__phrase_kind;

typedef const struct hcl__phrase *hcl__phrase;
typedef HCL__LIST(hcl__phrase) hcl__phrases;

struct hcl__phrase {
    hcl__phrase_kind kind;
    hcl__value value; /* without a node for a slice, a type or a module */
    hcl__sym symbol;
    union {
        struct {
            int count;
            const hcl__ir *at;
        } subscripts;
        struct {
            hcl__phrase whole;
            const char *field;
            hcl__phrase low, count;
        } part;
        struct {
            hcl__ir node, start; /* the value is start + step * counter */
            int64_t step;
        } axis;
    } as;
};

/* For a type that C code hands over. A struct's fields lie in the memory of its own design. */
static void hcl__check_given_type(hcl_design *design, hcl_type type) {
    if (type.record && !hcl__get(&design->builder->structs, type.record))
        hcl__fail(&design->ctx, design->ctx.site,
                  "this struct type belongs to another design" HCL__HELP
                  "declare it with HCL_STRUCT in each run of a body");
    hcl__check_format(&design->ctx, type);
}

static bool hcl__same_format(hcl_type a, hcl_type b) {
    return hcl__same_encoding(a, b) && a.saturates == b.saturates && a.rounding == b.rounding;
}

static hcl__phrase hcl__keep_phrase(hcl__ctx *ctx, struct hcl__phrase phrase) {
    return hcl__copy(ctx, &phrase, sizeof phrase);
}

static hcl__phrase hcl__value_phrase(hcl__ctx *ctx, hcl__value value) {
    return hcl__keep_phrase(ctx, (struct hcl__phrase){.value = value});
}

static hcl__phrase hcl__integer_phrase(hcl__ctx *ctx, int64_t integer) {
    return hcl__value_phrase(ctx, hcl__integer_constant(ctx, hcl__int_of(integer)));
}

static hcl__phrase hcl__type_phrase(hcl__ctx *ctx, hcl_type type) {
    return hcl__keep_phrase(ctx, (struct hcl__phrase){HCL__TYPE_PHRASE, .value.format = type});
}

static hcl__phrase hcl__slice_phrase(hcl__ctx *ctx, hcl__sym tensor, int count, const hcl__ir *at) {
    struct hcl__phrase phrase = {HCL__TENSOR_PHRASE, .value.format = tensor->format,
                                 .symbol = tensor};
    phrase.as.subscripts.count = count;
    phrase.as.subscripts.at = hcl__copy(ctx, at, (size_t)count * sizeof(hcl__ir));
    if (count == tensor->rank)
        phrase.value = hcl__declared_value(hcl__load(ctx, tensor, at), tensor->format);
    return hcl__keep_phrase(ctx, phrase);
}

static hcl__phrase hcl__tensor_phrase(hcl_design *design, hcl__sym tensor) {
    /* A module's scalar argument has become a value by the time that its block has ended. */
    if (tensor->kind != HCL__TENSOR_SYMBOL || tensor->is_buffer)
        hcl__check_exists(design, tensor);
    return hcl__slice_phrase(&design->ctx, tensor, 0, NULL);
}

static hcl_expr hcl__expr_of(const hcl_design *design, hcl__phrase phrase) {
    return (hcl_expr){phrase, design->serial};
}

static hcl__phrase hcl__phrase_of(hcl_design *design, hcl_expr expr) {
    if (expr.design != design->serial)
        hcl__fail(&design->ctx, design->ctx.site,
                  "this hcl_expr is empty, or belongs to another design" HCL__HELP
                  "use one that this run of the generator made");
    return expr.phrase;
}

static _Noreturn void hcl__wrong_rank(hcl__ctx *ctx, hcl__sym tensor, int count) {
    hcl__fail(ctx, ctx->site, "'%s' has rank %d, but is given %d subscript%s" HCL__HELP "%s%s",
              tensor->name, tensor->rank, count, count == 1 ? "" : "s",
              tensor->rank ? "give one for each dimension of " : "write the name alone",
              hcl__bracketed(ctx, tensor->dims, tensor->rank));
}

static hcl__value hcl__phrase_value(hcl__ctx *ctx, hcl__phrase phrase) {
    if (phrase->kind == HCL__TYPE_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "the type %s stands where a value is needed" HCL__HELP
                  "to convert a value, write cast(type, e)",
                  hcl__format_name(ctx, phrase->value.format));
    if (phrase->kind == HCL__MODULE_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "the module '%s' stands where a value is needed" HCL__HELP "call it: %s(...)",
                  phrase->symbol->name, phrase->symbol->name);
    if (!phrase->value.node)
        hcl__wrong_rank(ctx, phrase->symbol, phrase->as.subscripts.count);
    if (phrase->value.node->type.kind == HCL__VOID)
        hcl__fail(ctx, ctx->site,
                  "'%s' returns nothing, but a value is needed" HCL__HELP
                  "call it alone, in an HCL_DO",
                  phrase->value.node->symbol->name);
    return phrase->value;
}

static hcl__value *hcl__phrase_values(hcl__ctx *ctx, int count, const hcl__phrase *phrases) {
    hcl__value *values = HCL__NEW(ctx, hcl__value, count);
    for (int i = 0; i < count; i++)
        values[i] = hcl__phrase_value(ctx, phrases[i]);
    return values;
}

static hcl__ir hcl__integer_in(hcl__ctx *ctx, hcl__phrase phrase, const char *role) {
    return hcl__integer_of(ctx, hcl__phrase_value(ctx, phrase), role);
}

static int64_t hcl__constant_in(hcl__ctx *ctx, hcl__phrase phrase, const char *role) {
    int64_t constant = 0;
    if (!hcl__const_value(hcl__integer_in(ctx, phrase, role), &constant) || constant < -INT32_MAX ||
        constant > INT32_MAX)
        hcl__fail(ctx, ctx->site,
                  "%s must be a constant that a C int holds" HCL__HELP
                  "write a number, or a name from HCL_PARAM or HCL_BIND",
                  role);
    return constant;
}

/* ---- Operations ---- */

static hcl__phrase hcl__subscripted(hcl__ctx *ctx, hcl__phrase slice, hcl__phrase subscript) {
    if (slice->kind != HCL__TENSOR_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "only a tensor takes a subscript" HCL__HELP
                  "for the bits of a value, write bit(e, i) or bits(e, low, count)");
    int count = slice->as.subscripts.count;
    if (count == slice->symbol->rank)
        hcl__wrong_rank(ctx, slice->symbol, count + 1);
    hcl__ir at[HCL_MAX_RANK];
    memcpy(at, slice->as.subscripts.at, (size_t)count * sizeof(hcl__ir));
    at[count] = hcl__integer_in(ctx, subscript, "a subscript");
    return hcl__slice_phrase(ctx, slice->symbol, count + 1, at);
}

static hcl__phrase hcl__field_phrase(hcl__ctx *ctx, hcl__phrase whole, const char *field) {
    hcl__value value = hcl__field_of(ctx, hcl__phrase_value(ctx, whole), field);
    return hcl__keep_phrase(
        ctx, (struct hcl__phrase){HCL__FIELD_PHRASE, value, .as.part = {whole, .field = field}});
}

/* A built-in function that takes only values. */
static hcl__phrase hcl__builtin_phrase(hcl__ctx *ctx, const char *name, int count,
                                       const hcl__phrase *phrases) {
    hcl__value value = hcl__call_builtin(ctx, name, count, hcl__phrase_values(ctx, count, phrases));
    if (strcmp(name, "bit") != 0 && strcmp(name, "bits") != 0)
        return hcl__value_phrase(ctx, value);
    hcl__phrase width = count == 3 ? phrases[2] : hcl__integer_phrase(ctx, 1);
    return hcl__keep_phrase(ctx,
                            (struct hcl__phrase){HCL__BITS_PHRASE, value,
                                                 .as.part = {phrases[0], NULL, phrases[1], width}});
}

/* C's precedence for an operator of two operands, higher binding tighter; 0 for any other text. */
static int hcl__binding_power(const char *sign) {
    static const struct {
        char sign[3];
        int power;
    } operators[] = {{"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6},
                     {"!=", 6}, {"<", 7},  {"<=", 7}, {">", 7},  {">=", 7}, {"<<", 8},
                     {">>", 8}, {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    for (int i = 0; i < HCL__COUNT_OF(operators); i++)
        if (!strcmp(operators[i].sign, sign))
            return operators[i].power;
    return 0;
}

static bool hcl__is_prefix_sign(const char *sign) {
    return sign[0] && !sign[1] && strchr("+-~!", sign[0]);
}

/* An operator, "?:", or a built-in function that takes only values. */
static hcl__phrase hcl__operation_phrase(hcl__ctx *ctx, const char *operation, int count,
                                         const hcl__phrase *phrases) {
    if (hcl__is_builtin(operation))
        return hcl__builtin_phrase(ctx, operation, count, phrases);
    const hcl__value *of = hcl__phrase_values(ctx, count, phrases);
    if (count == 1 && hcl__is_prefix_sign(operation))
        return hcl__value_phrase(ctx, hcl__apply_unary(ctx, operation[0], of[0]));
    if (count == 2 && hcl__binding_power(operation))
        return hcl__value_phrase(ctx, hcl__apply_binary(ctx, operation, of[0], of[1]));
    if (count == 3 && !strcmp(operation, "?:"))
        return hcl__value_phrase(ctx, hcl__choose(ctx, of[0], of[1], of[2]));
    hcl__fail(ctx, ctx->site,
              "there is no operation '%s' of %d operand%s" HCL__HELP
              "give one of C's operators, \"?:\", or a built-in function such as \"min\"",
              operation, count, count == 1 ? "" : "s");
}

/* ---- Counters ---- */

static hcl__ir hcl__axis_value(hcl__ctx *ctx, hcl__phrase axis, hcl__ir counter) {
    int64_t step = axis->as.axis.step;
    hcl__ir offset = hcl__binary(ctx, HCL__MUL, hcl__const(ctx, step < 0 ? -step : step), counter);
    return hcl__binary(ctx, step < 0 ? HCL__SUB : HCL__ADD, axis->as.axis.start, offset);
}

/* An AXIS whose counter steps by 1. Any other step counts trips from 0, and scales the counter. */
static hcl__phrase hcl__axis_phrase(hcl__ctx *ctx, const char *name, hcl__ir lo, hcl__ir hi,
                                    int64_t step) {
    if (!step || step < -INT32_MAX || step > INT32_MAX)
        hcl__fail(ctx, ctx->site,
                  "the step of '%s' cannot be %" PRId64 HCL__HELP
                  "give a C int other than 0; a negative one counts down",
                  name, step);
    hcl__ir start = hcl__const(ctx, 0);
    if (step != 1) {
        int64_t stride = step < 0 ? -step : step;
        hcl__ir span = hcl__binary(ctx, HCL__SUB, step < 0 ? lo : hi, step < 0 ? hi : lo);
        hi = hcl__binary_const(ctx, HCL__DIV, hcl__plus(ctx, span, stride - 1), stride);
        start = lo;
        lo = hcl__const(ctx, 0);
    }
    hcl__sym counter = hcl__new_counter(ctx, name, lo, hi);
    struct hcl__phrase phrase = {HCL__AXIS_PHRASE, .symbol = counter,
                                 .as.axis = {NULL, start, step}};
    phrase.as.axis.node = hcl__node_of(ctx, HCL__AXIS, counter, HCL__KIDS(lo, hi));
    phrase.value = hcl__integer_value(hcl__axis_value(ctx, &phrase, hcl__var(ctx, counter)));
    return hcl__keep_phrase(ctx, phrase);
}

static hcl__phrase hcl__reduction_phrase(hcl__ctx *ctx, hcl__reduction reduction, int count,
                                         const hcl__phrase *axes, hcl__phrase phrase) {
    hcl__ir *nodes = HCL__NEW(ctx, hcl__ir, count);
    for (int i = 0; i < count; i++) {
        if (axes[i]->kind != HCL__AXIS_PHRASE)
            hcl__fail(ctx, ctx->site,
                      "axis %d of the reduction is not an axis" HCL__HELP "make it with hcl_axis",
                      i);
        nodes[i] = axes[i]->as.axis.node;
    }
    hcl__value value =
        hcl__reduce_value(ctx, reduction, count, nodes, hcl__phrase_value(ctx, phrase));
    if (reduction == HCL__ARGMIN || reduction == HCL__ARGMAX)
        value = hcl__integer_value(hcl__axis_value(ctx, axes[0], value.node));
    return hcl__value_phrase(ctx, value);
}

#endif
