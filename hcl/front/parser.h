/* hcl/front/parser.h - parses design expressions by recursive descent, making phrases as it goes.
 *
 * Each function starts at `p->next` and leaves it after what it has read. A name of the user's
 * hides a built-in function only if it can be called, so a tensor may be named `sum`. */
#ifndef HCL__FRONT_PARSER_H
#define HCL__FRONT_PARSER_H

#include "blocks.h"
#include "functions.h"
#include "lexer.h"
#include "statements.h"

typedef struct {
    hcl_design *design;
    hcl__ctx *ctx;
    const char *source;
    const hcl__token *first, *next;
    int depth;
} hcl__parser;

static hcl__parser hcl__start_parser(hcl_design *design, const char *text) {
    const hcl__token *tokens = hcl__tokens_of(&design->ctx, text);
    return (hcl__parser){design, &design->ctx, text, tokens, tokens, 0};
}

static bool hcl__sees(const hcl__parser *p, const char *text) {
    return !strcmp(p->next->text, text);
}

static bool hcl__takes(hcl__parser *p, const char *sign) {
    bool seen = hcl__sees(p, sign);
    p->next += seen;
    return seen;
}

static _Noreturn void hcl__syntax_error(const hcl__parser *p, const char *expected) {
    const char *found = p->next->kind ? hcl__format(p->ctx, "'%s'", p->next->text) : "the end";
    const char *where =
        p->next > p->first ? hcl__format(p->ctx, " after '%s'", p->next[-1].text) : "";
    bool assigns = hcl__sees(p, "=") || hcl__sees(p, "++") || hcl__sees(p, "--");
    hcl__fail(p->ctx, p->ctx->site, "expected %s%s, but found %s in '%.300s'" HCL__HELP "%s",
              expected, where, found, p->source,
              assigns ? "compare with ==; an assignment stands alone, in an HCL_DO of its own"
                      : "a design expression has C's syntax, with A[y][x] for an element");
}

static void hcl__expect_sign(hcl__parser *p, const char *sign) {
    if (!hcl__takes(p, sign))
        hcl__syntax_error(p, hcl__format(p->ctx, "'%s'", sign));
}

static void hcl__expect_end(const hcl__parser *p) {
    if (p->next->kind != HCL__END_TOKEN)
        hcl__syntax_error(p, "an operator or the end");
}

static const char *hcl__expect_name(hcl__parser *p, const char *what) {
    if (p->next->kind != HCL__NAME_TOKEN)
        hcl__syntax_error(p, what);
    return p->next++->text;
}

static void hcl__descend(hcl__parser *p) {
    if (++p->depth > HCL__MAX_NESTING)
        hcl__fail(p->ctx, p->ctx->site,
                  "this expression nests over %d deep" HCL__HELP "name its parts with HCL_LET",
                  HCL__MAX_NESTING);
}

static hcl__phrase hcl__parse_choice(hcl__parser *p);

/* ---- Axes and reductions ---- */

typedef struct {
    const char *name;
    hcl__phrase lo, hi;
    int64_t step;
} hcl__parsed_axis;

/* "(" name "," [lo ","] hi ["," step] ")" */
static hcl__parsed_axis hcl__parse_axis(hcl__parser *p) {
    hcl__expect_sign(p, "(");
    hcl__parsed_axis axis = {hcl__expect_name(p, "the name of a counter"), .step = 1};
    hcl__expect_sign(p, ",");
    axis.lo = hcl__integer_phrase(p->ctx, 0);
    axis.hi = hcl__parse_choice(p);
    if (hcl__takes(p, ",")) {
        axis.lo = axis.hi;
        axis.hi = hcl__parse_choice(p);
    }
    if (hcl__takes(p, ","))
        axis.step = hcl__constant_in(p->ctx, hcl__parse_choice(p), "a loop's step");
    hcl__expect_sign(p, ")");
    return axis;
}

static bool hcl__sees_axis(const hcl__parser *p) {
    return hcl__sees(p, "(") && p->next[1].kind == HCL__NAME_TOKEN && !strcmp(p->next[2].text, ",");
}

/* {axis ","} term ")" */
static hcl__phrase hcl__parse_reduction(hcl__parser *p, const char *name,
                                        hcl__reduction reduction) {
    hcl__ctx *ctx = p->ctx;
    const hcl__binding *outer_names = p->design->builder->block->latest;
    hcl__phrases axes = {0};
    if (!hcl__sees_axis(p))
        hcl__fail(ctx, ctx->site,
                  "%s needs an axis before its term" HCL__HELP "write %s((k, n), e)", name, name);
    while (hcl__sees_axis(p)) {
        hcl__parsed_axis given = hcl__parse_axis(p);
        hcl__ir lo = hcl__integer_in(ctx, given.lo, "a loop bound");
        hcl__ir hi = hcl__integer_in(ctx, given.hi, "a loop bound");
        hcl__phrase axis = hcl__axis_phrase(ctx, given.name, lo, hi, given.step);
        HCL__APPEND(ctx, axes, axis);
        hcl__give_name(p->design, given.name, false, axis);
        hcl__expect_sign(p, ",");
    }
    hcl__phrase phrase = hcl__parse_choice(p);
    hcl__expect_sign(p, ")");
    hcl__end_names(p->design, outer_names);
    return hcl__reduction_phrase(ctx, reduction, axes.count, axes.at, phrase);
}

/* ---- Operands ---- */

/* [expression {"," expression}] ")" */
static hcl__phrases hcl__parse_arguments(hcl__parser *p) {
    hcl__phrases arguments = {0};
    while (!hcl__takes(p, ")")) {
        if (arguments.count && !hcl__takes(p, ","))
            hcl__syntax_error(p, "',' or ')'");
        hcl__phrase argument = hcl__parse_choice(p);
        HCL__APPEND(p->ctx, arguments, argument);
    }
    return arguments;
}

/* hcl_dim and its like are macros, which put the user's line before their arguments. */
static void hcl__skip_site(hcl__parser *p) {
    if (!hcl__takes(p, "hcl__site_at"))
        return;
    while (p->next->kind && !hcl__takes(p, ")"))
        p->next++;
    hcl__expect_sign(p, ",");
}

static hcl__phrase hcl__parse_call(hcl__parser *p, const char *name) {
    const hcl__binding *binding = hcl__binding_named(p->design, name);
    hcl__phrase callee = binding ? binding->phrase : NULL;
    bool is_module = callee && callee->kind == HCL__MODULE_PHRASE;
    bool is_struct = callee && callee->kind == HCL__TYPE_PHRASE && callee->value.format.record;
    hcl__reduction reduction = HCL__SUM;
    if (!is_module && !is_struct && hcl__reduction_named(name, &reduction))
        return hcl__parse_reduction(p, name, reduction);
    if (!is_module && !is_struct)
        hcl__require_function(p->design, name, callee);
    hcl__skip_site(p);
    if (!strncmp(name, "__builtin_nan", 13) && p->next->kind == HCL__QUOTED_TOKEN)
        p->next++;
    hcl__phrases given = hcl__parse_arguments(p);
    if (is_module)
        return hcl__call_phrase(p->design, callee->symbol, given.count, given.at);
    if (!is_struct)
        return hcl__function_phrase(p->ctx, name, given);
    const hcl__value *fields = hcl__phrase_values(p->ctx, given.count, given.at);
    return hcl__value_phrase(p->ctx,
                             hcl__struct_value(p->ctx, callee->value.format, given.count, fields));
}

static hcl__phrase hcl__character_phrase(const hcl__parser *p, const char *text) {
    static const char escapes[] = "0ntr\\'\"", meanings[] = "\0\n\t\r\\'\"";
    const char *escape = text[1] == '\\' && strlen(text) == 4 ? strchr(escapes, text[2]) : NULL;
    if (text[0] != '\'' || (!escape && strlen(text) != 3))
        hcl__fail(p->ctx, p->ctx->site,
                  "%s is not a number" HCL__HELP "write a number, or one character such as 'a'",
                  text);
    return hcl__integer_phrase(p->ctx,
                               (unsigned char)(escape ? meanings[escape - escapes] : text[1]));
}

/* Whether what follows a "(" is a C type and its ")". */
static bool hcl__sees_c_cast(const hcl__parser *p) {
    const char *word = p->next->text;
    if (p->next->kind != HCL__NAME_TOKEN)
        return false;
    if (hcl__is_listed(word, "char short int long signed unsigned float double _Bool bool const"))
        return true;
    if (strcmp(p->next[1].text, ")") != 0)
        return false;
    const hcl__binding *binding = hcl__binding_named(p->design, word);
    const hcl__token *after = p->next + 2;
    size_t length = strlen(word);
    bool operand_follows =
        after->kind == HCL__SIGN_TOKEN ? *after->text == '(' : after->kind != HCL__END_TOKEN;
    if (binding)
        return binding->phrase->kind == HCL__TYPE_PHRASE && operand_follows;
    return operand_follows || (length > 2 && !strcmp(word + length - 2, "_t"));
}

static hcl__phrase hcl__parse_group(hcl__parser *p) {
    if (hcl__sees_c_cast(p))
        hcl__fail(p->ctx, p->ctx->site,
                  "a design expression cannot hold the C cast to '%s'" HCL__HELP
                  "write cast(type, e), with a type such as hcl_int(32)",
                  p->next->text);
    hcl__phrase inner = hcl__parse_choice(p);
    hcl__expect_sign(p, ")");
    return inner;
}

static hcl__phrase hcl__parse_primary(hcl__parser *p) {
    if (hcl__takes(p, "("))
        return hcl__parse_group(p);
    if (p->next->kind == HCL__END_TOKEN || p->next->kind == HCL__SIGN_TOKEN)
        hcl__syntax_error(p, "a value");
    hcl__token token = *p->next++;
    if (token.kind == HCL__NUMBER_TOKEN)
        return hcl__value_phrase(p->ctx, hcl__literal(p->ctx, token.text, strlen(token.text)));
    if (token.kind == HCL__QUOTED_TOKEN)
        return hcl__character_phrase(p, token.text);
    if (hcl__takes(p, "("))
        return hcl__parse_call(p, token.text);
    const hcl__binding *binding = hcl__binding_named(p->design, token.text);
    if (!binding && hcl__is_listed(token.text, "false true")) /* keywords since C23 */
        return hcl__integer_phrase(p->ctx, token.text[0] == 't');
    if (!binding)
        hcl__unknown_name(p->design, token.text);
    return binding->phrase;
}

/* primary {"[" expression "]" | "." name} */
static hcl__phrase hcl__parse_postfix(hcl__parser *p) {
    hcl__phrase phrase = hcl__parse_primary(p);
    for (;;) {
        if (hcl__takes(p, "[")) {
            phrase = hcl__subscripted(p->ctx, phrase, hcl__parse_choice(p));
            hcl__expect_sign(p, "]");
        } else if (hcl__takes(p, ".")) {
            phrase = hcl__field_phrase(p->ctx, phrase, hcl__expect_name(p, "the name of a field"));
        } else {
            return phrase;
        }
    }
}

/* ---- Operators ---- */

static hcl__phrase hcl__parse_unary(hcl__parser *p) {
    if (!hcl__is_prefix_sign(p->next->text))
        return hcl__parse_postfix(p);
    const char *sign = p->next++->text;
    hcl__descend(p);
    hcl__phrase operand = hcl__parse_unary(p);
    p->depth--;
    return hcl__operation_phrase(p->ctx, sign, 1, &operand);
}

/* Takes the operators that bind tighter than `outer_power`. */
static hcl__phrase hcl__parse_binary(hcl__parser *p, int outer_power) {
    hcl__phrase left = hcl__parse_unary(p);
    for (int power; (power = hcl__binding_power(p->next->text)) > outer_power;) {
        const char *sign = p->next++->text;
        hcl__phrase operands[] = {left, hcl__parse_binary(p, power)};
        left = hcl__operation_phrase(p->ctx, sign, 2, operands);
    }
    return left;
}

/* binary ["?" expression ":" expression] */
static hcl__phrase hcl__parse_choice(hcl__parser *p) {
    hcl__descend(p);
    hcl__phrase phrases[3] = {hcl__parse_binary(p, 0)};
    if (hcl__takes(p, "?")) {
        phrases[1] = hcl__parse_choice(p);
        hcl__expect_sign(p, ":");
        phrases[2] = hcl__parse_choice(p);
        phrases[0] = hcl__operation_phrase(p->ctx, "?:", 3, phrases);
    }
    p->depth--;
    return phrases[0];
}

static hcl__phrase hcl__parse_rest(hcl__parser *p) {
    hcl__phrase phrase = hcl__parse_choice(p);
    hcl__expect_end(p);
    return phrase;
}

/* ---- What the macros call ---- */

hcl_expr hcl__parse_expression(hcl__site site, const char *text) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__parser p = hcl__start_parser(design, text);
    return hcl__expr_of(design, hcl__parse_rest(&p));
}

/* "+" for ++, "-" for --, or else NULL. */
static const char *hcl__parse_increment(hcl__parser *p) {
    return hcl__takes(p, "++") ? "+" : hcl__takes(p, "--") ? "-" : NULL;
}

void hcl__parse_statement(hcl__site site, const char *text) {
    HCL__ENTER_BUILDER(site, );
    hcl__parser p = hcl__start_parser(design, text);
    const char *sign = hcl__parse_increment(&p);
    hcl__phrase left = hcl__parse_choice(&p);
    sign = sign ? sign : hcl__parse_increment(&p);
    if (!sign && hcl__is_listed(p.next->text, "= += -= *= /= %= &= |= ^= <<= >>=")) {
        int length = (int)strlen(p.next->text) - 1;
        sign = length ? hcl__format(ctx, "%.*s", length, p.next->text) : NULL;
        p.next++;
        hcl__assign(design, left, sign, hcl__parse_rest(&p));
        return;
    }
    hcl__expect_end(&p);
    if (sign)
        hcl__assign(design, left, sign, hcl__integer_phrase(ctx, 1));
    else
        hcl__add_call(design, left);
}

hcl_expr hcl__parse_loop(hcl__site site, const char *text) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__parser p = hcl__start_parser(design, text);
    hcl__parsed_axis axis = hcl__parse_axis(&p);
    hcl__expect_end(&p);
    hcl__phrase counter = hcl__open_for(design, axis.name, axis.lo, axis.hi, axis.step);
    hcl__give_name(design, axis.name, false, counter);
    design->builder->new_loops++;
    return hcl__expr_of(design, counter);
}

void hcl__add_return(hcl__site site, const char *text) {
    HCL__ENTER_BUILDER(site, );
    hcl__parser p = hcl__start_parser(design, text);
    hcl__return(design, p.next->kind ? hcl__parse_rest(&p) : NULL);
}

/* In the text, a comma follows each value. */
void hcl__add_print(hcl__site site, const char *format, const char *text) {
    HCL__ENTER_BUILDER(site, );
    hcl__parser p = hcl__start_parser(design, text);
    hcl__phrases values = {0};
    while (p.next->kind) {
        hcl__phrase value = hcl__parse_choice(&p);
        HCL__APPEND(ctx, values, value);
        hcl__expect_sign(&p, ",");
    }
    hcl__print_values(design, format, values.count, values.at);
}

#endif
