/* hcl/front/functions.h - the functions of design expressions that take or give types and tensors,
 * and those that <math.h>'s constants expand to. The others are in numbers/builtins.h. */
#ifndef HCL__FRONT_FUNCTIONS_H
#define HCL__FRONT_FUNCTIONS_H

#include "declare.h"
#include "lexer.h"
#include "names.h"

typedef struct {
    const char *name;
    int count;
    const char *usage;
} hcl__function_form;

static const hcl__function_form *hcl__form_named(const char *name) {
    static const hcl__function_form forms[] = {
        {"cast", 2, "cast(type, e)"},
        {"bitcast", 2, "bitcast(type, e)"},
        {"div", 3, "div(type, a, b)"},
        {"hcl_int", 1, "hcl_int(bits)"},
        {"hcl_uint", 1, "hcl_uint(bits)"},
        {"hcl_float", 1, "hcl_float(bits)"},
        {"hcl_fixed", 2, "hcl_fixed(bits, fraction_bits)"},
        {"hcl_ufixed", 2, "hcl_ufixed(bits, fraction_bits)"},
        {"hcl_saturate", 1, "hcl_saturate(type)"},
        {"hcl_round", 1, "hcl_round(type)"},
        {"hcl_round_even", 1, "hcl_round_even(type)"},
        {"hcl__type_of", 1, "hcl_type_of(tensor)"},
        {"hcl__rank_of", 1, "hcl_rank(tensor)"},
        {"hcl__dim_of", 2, "hcl_dim(tensor, dim)"},
    };
    for (int i = 0; i < HCL__COUNT_OF(forms); i++)
        if (!strcmp(forms[i].name, name))
            return &forms[i];
    return NULL;
}

static bool hcl__names_special_real(const char *name) {
    return hcl__is_listed(name, "__builtin_inf __builtin_inff __builtin_huge_val "
                                "__builtin_huge_valf __builtin_nan __builtin_nanf");
}

/* `known` is what the name stands for, if anything; it cannot be called. */
static void hcl__require_function(hcl_design *design, const char *name, hcl__phrase known) {
    hcl__ctx *ctx = &design->ctx;
    if (hcl__is_builtin(name) || hcl__form_named(name) || hcl__names_special_real(name))
        return;
    if (known)
        hcl__fail(ctx, ctx->site, "'%s' cannot be called" HCL__HELP "%s", name,
                  known->kind == HCL__TYPE_PHRASE ? "to convert a value, write cast(type, e)"
                                                  : "write an element as A[y][x]");
    if (!strncmp(name, "hcl_", 4))
        hcl__fail(ctx, ctx->site,
                  "a builder cannot be called inside a design expression" HCL__HELP
                  "keep its result in a C variable, and make that known with HCL_BIND");
    const char *built_in =
        "min max abs clamp concat popcount cast bitcast div bit bits sqrt exp "
        "log pow sin cos tanh floor ceil sum prod reduce_min reduce_max argmin argmax";
    const char *guess = hcl__suggested_word(ctx, name, built_in);
    hcl__fail(ctx, ctx->site,
              "unknown function '%s'" HCL__HELP
              "%san expression cannot call C: bind the C function's result, or a module, with "
              "HCL_BIND. Built in are %s",
              name, *guess ? guess : hcl__suggestion(ctx, name, hcl__known_names(design)),
              built_in);
}

static hcl_type hcl__type_in(hcl__ctx *ctx, const hcl__function_form *form, hcl__phrase phrase) {
    if (phrase->kind != HCL__TYPE_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "the first argument of %s is not a type" HCL__HELP
                  "give a bound hcl_type, or a constructor such as hcl_int(8)",
                  form->usage);
    return phrase->value.format;
}

static hcl_type hcl__constructed_type(hcl__ctx *ctx, const hcl__function_form *form,
                                      const hcl__phrase *given) {
    const char *name = form->name + strlen("hcl_");
    if (!strcmp(name, "saturate"))
        return hcl_saturate(hcl__type_in(ctx, form, given[0]));
    if (name[0] == 'r')
        return (strcmp(name, "round") ? hcl_round_even
                                      : hcl_round)(hcl__type_in(ctx, form, given[0]));
    int bits = (int)hcl__constant_in(ctx, given[0], "a type's width");
    if (form->count == 1)
        return name[0] == 'i' ? hcl_int(bits) : name[0] == 'u' ? hcl_uint(bits) : hcl_float(bits);
    int fraction = (int)hcl__constant_in(ctx, given[1], "a type's fraction");
    return name[0] == 'u' ? hcl_ufixed(bits, fraction) : hcl_fixed(bits, fraction);
}

/* hcl_type_of, hcl_rank or hcl_dim. */
static hcl__phrase hcl__answer_phrase(hcl__ctx *ctx, const hcl__function_form *form,
                                      const hcl__phrase *given) {
    if (given[0]->kind != HCL__TENSOR_PHRASE || given[0]->as.subscripts.count)
        hcl__fail(ctx, ctx->site, "%s is not given a tensor" HCL__HELP "give its name alone",
                  form->usage);
    hcl__sym tensor = given[0]->symbol;
    if (!strcmp(form->name, "hcl__type_of"))
        return hcl__type_phrase(ctx, tensor->format);
    if (form->count == 1)
        return hcl__integer_phrase(ctx, tensor->rank);
    int64_t dim = hcl__constant_in(ctx, given[1], "a dimension");
    return hcl__integer_phrase(ctx, hcl__extent_of(ctx, tensor, dim));
}

/* cast, bitcast or div. */
static hcl__value hcl__converted(hcl__ctx *ctx, const hcl__function_form *form,
                                 const hcl__phrase *given) {
    hcl_type type = hcl__type_in(ctx, form, given[0]);
    const hcl__value *of = hcl__phrase_values(ctx, form->count - 1, given + 1);
    if (form->count == 3)
        return hcl__divide_to(ctx, type, of[0], of[1]);
    return (strcmp(form->name, "cast") ? hcl__bitcast_to : hcl__narrow_to)(ctx, type, of[0]);
}

/* For a name that hcl__require_function accepts. */
static hcl__phrase hcl__function_phrase(hcl__ctx *ctx, const char *name, hcl__phrases given) {
    if (hcl__names_special_real(name))
        return hcl__value_phrase(ctx,
                                 hcl__real_constant(ctx, strstr(name, "nan") ? NAN : INFINITY));
    const hcl__function_form *form = hcl__form_named(name);
    if (!form)
        return hcl__operation_phrase(ctx, name, given.count, given.at);
    if (given.count != form->count)
        hcl__fail(ctx, ctx->site, "%.*s takes %d argument%s, but is given %d" HCL__HELP "write %s",
                  (int)strcspn(form->usage, "("), form->usage, form->count,
                  form->count == 1 ? "" : "s", given.count, form->usage);
    if (!strncmp(name, "hcl__", 5))
        return hcl__answer_phrase(ctx, form, given.at);
    if (strncmp(name, "hcl_", 4) != 0)
        return hcl__value_phrase(ctx, hcl__converted(ctx, form, given.at));
    hcl_type type = hcl__constructed_type(ctx, form, given.at);
    hcl__check_format(ctx, type);
    return hcl__type_phrase(ctx, type);
}

#endif
