/* hcl/front/statements.h - lets, assignments, jumps and messages. */
#ifndef HCL__FRONT_STATEMENTS_H
#define HCL__FRONT_STATEMENTS_H

#include "phrase.h"

hcl_expr hcl__add_let(hcl__site site, const char *name, hcl_expr value) {
    HCL__ENTER_BUILDER(site, (hcl_expr){0});
    hcl__nodes lets = {0};
    hcl__value given = hcl__phrase_value(ctx, hcl__phrase_of(design, value));
    hcl__value held = hcl__let_value(ctx, hcl__given_text(ctx, name, "a name"), given, &lets);
    HCL__EACH(i, lets)
        hcl__add_statement(design, lets.at[i]);
    return hcl__expr_of(design, hcl__value_phrase(ctx, held));
}

/* ---- Assignments ---- */

static void hcl__require_place(hcl__ctx *ctx, hcl__phrase place) {
    while (place->kind == HCL__FIELD_PHRASE || place->kind == HCL__BITS_PHRASE)
        place = place->as.part.whole;
    hcl__ir node = hcl__phrase_value(ctx, place).node;
    if (place->kind != HCL__TENSOR_PHRASE)
        hcl__fail(ctx, ctx->site,
                  "%s cannot be assigned" HCL__HELP
                  "assign to an element or an HCL_VAR, or to a field or bits of one; a counter, "
                  "an HCL_LET and a bound number are fixed",
                  node->op == HCL__VAR ? hcl__format(ctx, "'%s'", node->symbol->name)
                                       : "this value");
}

/* The same place, with what says where it lies evaluated once, so it can be read and written. */
static hcl__phrase hcl__pinned_place(hcl_design *design, hcl__phrase place) {
    hcl__ctx *ctx = &design->ctx;
    if (place->kind == HCL__FIELD_PHRASE)
        return hcl__field_phrase(ctx, hcl__pinned_place(design, place->as.part.whole),
                                 place->as.part.field);
    if (place->kind == HCL__BITS_PHRASE) {
        hcl__phrase whole = hcl__pinned_place(design, place->as.part.whole);
        hcl__ir low = hcl__integer_in(ctx, place->as.part.low, "a bit position");
        hcl__value held = hcl__integer_value(hcl__hold_here(design, "low", low));
        hcl__phrase phrases[] = {whole, hcl__value_phrase(ctx, held), place->as.part.count};
        return hcl__builtin_phrase(ctx, "bits", 3, phrases);
    }
    hcl__ir at[HCL_MAX_RANK];
    for (int d = 0; d < place->symbol->rank; d++)
        at[d] = hcl__hold_here(design, "index", place->as.subscripts.at[d]);
    return hcl__slice_phrase(ctx, place->symbol, place->symbol->rank, at);
}

/* `sign` is the operator of a compound assignment, or NULL. */
static void hcl__assign(hcl_design *design, hcl__phrase place, const char *sign,
                        hcl__phrase source) {
    hcl__ctx *ctx = &design->ctx;
    hcl__require_place(ctx, place);
    hcl__value value = hcl__phrase_value(ctx, source);
    if (sign || place->kind != HCL__TENSOR_PHRASE)
        place = hcl__pinned_place(design, place);
    if (sign)
        value = hcl__apply_binary(ctx, sign, place->value, value);
    for (; place->kind != HCL__TENSOR_PHRASE; place = place->as.part.whole) {
        hcl__value whole = place->as.part.whole->value;
        value = place->kind == HCL__FIELD_PHRASE
                    ? hcl__with_field(ctx, whole, place->as.part.field, value)
                    : hcl__with_bits(ctx, whole, place->as.part.low->value,
                                     place->as.part.count->value, value);
    }
    value = hcl__narrow_to(ctx, place->symbol->format, value);
    hcl__add_statement(design, hcl__store(ctx, place->symbol, place->as.subscripts.at, value.node));
}

void hcl__add_assignment(hcl__site site, hcl_expr place, hcl_expr value) {
    HCL__ENTER_BUILDER(site, );
    hcl__assign(design, hcl__phrase_of(design, place), NULL, hcl__phrase_of(design, value));
}

/* A result that is dropped is still computed, for what the module prints and asserts. */
static void hcl__add_call(hcl_design *design, hcl__phrase call) {
    hcl__ctx *ctx = &design->ctx;
    hcl__ir node = call->value.node;
    if (!node || node->op != HCL__CALL)
        hcl__fail(ctx, ctx->site,
                  "this HCL_DO has no effect" HCL__HELP
                  "write an assignment, such as x = e, or the call of a module");
    if (node->type.kind != HCL__VOID)
        node = hcl__let(ctx, hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "unused", node), node);
    hcl__add_statement(design, node);
}

/* ---- Yields and jumps ---- */

static bool hcl__is_user_loop(const hcl__user_block *block) {
    return block->kind == HCL__IN_FOR || block->kind == HCL__IN_WHILE;
}

/* The innermost loop, compute or module, or else the design. */
static const hcl__user_block *hcl__nearest_barrier(const hcl_design *design) {
    const hcl__user_block *block = design->builder->block;
    while (!hcl__is_user_loop(block) && block->kind > HCL__IN_COMPUTE)
        block = block->outer;
    return block;
}

void hcl__add_yield(hcl__site site, hcl_expr value) {
    HCL__ENTER_BUILDER(site, );
    const hcl__user_block *compute = hcl__enclosing(design->builder, HCL__IN_COMPUTE);
    if (!compute)
        hcl__fail(ctx, ctx->site,
                  "HCL_YIELD stands outside any HCL_COMPUTE" HCL__HELP
                  "a stage assigns with HCL_DO, and a module gives its result with HCL_RETURN");
    hcl__sym tensor = compute->owner->computes;
    if (hcl__nearest_barrier(design) != compute)
        hcl__fail(ctx, ctx->site,
                  "an HCL_YIELD in a loop may not give an element of '%s' exactly once" HCL__HELP
                  "keep the result in an HCL_VAR, and yield that after the loop",
                  tensor->name);
    hcl__ir at[HCL_MAX_RANK] = {0};
    HCL__EACH(d, compute->symbols)
        at[d] = hcl__var(ctx, compute->symbols.at[d]);
    hcl__value element = hcl__phrase_value(ctx, hcl__phrase_of(design, value));
    hcl__ir node = hcl__use_here(design, hcl__narrow_to(ctx, tensor->format, element).node);
    hcl__append_statement(design, hcl__store(ctx, tensor, at, node));
}

void hcl__add_break(hcl__site site) {
    HCL__ENTER_BUILDER(site, );
    if (!hcl__is_user_loop(hcl__nearest_barrier(design)))
        hcl__fail(ctx, ctx->site,
                  "HCL_BREAK has no loop to leave" HCL__HELP
                  "put it in an HCL_FOR or HCL_WHILE; it cannot leave a compute or a module");
    hcl__add_statement(design, hcl__break(ctx));
}

/* `result` is NULL if none is given. */
static void hcl__return(hcl_design *design, hcl__phrase result) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__user_block *block = hcl__enclosing(design->builder, HCL__IN_MODULE);
    if (!block || hcl__enclosing(design->builder, HCL__IN_COMPUTE))
        hcl__fail(ctx, ctx->site,
                  "HCL_RETURN %s" HCL__HELP "a compute gives its element with HCL_YIELD",
                  block ? "cannot leave an HCL_COMPUTE" : "stands outside any HCL_DEF");
    hcl__sym module = block->owner;
    if (!result != (module->type.kind == HCL__VOID))
        hcl__fail(ctx, ctx->site, "'%s' returns %s" HCL__HELP "write HCL_RETURN(%s)", module->name,
                  result ? "nothing, but is given a value" : "a value, but is given none",
                  result ? "" : "e");
    hcl__ir node =
        result ? hcl__narrow_to(ctx, module->format, hcl__phrase_value(ctx, result)).node : NULL;
    hcl__add_statement(design, hcl__node_of(ctx, HCL__RETURN, NULL, result != NULL, &node));
}

/* ---- Messages ---- */

/* Copies the conversion at `*rest` without its length, which the value's type decides. */
static char hcl__copy_conversion(hcl__ctx *ctx, const char **rest, hcl__text *kept) {
    const char *start = *rest, *end = start + 1 + strspn(start + 1, "-+ #0");
    size_t width = strspn(end, "0123456789"), precision = 0;
    end += width;
    if (*end == '.') {
        precision = strspn(end + 1, "0123456789");
        end += 1 + precision;
    }
    const char *letter = end + strspn(end, "hljztL");
    if (!*letter || !strchr("diuxXocfFeEgGaA", *letter) || width > 3 || precision > 3)
        hcl__fail(ctx, ctx->site,
                  "HCL_PRINT has no conversion '%.*s'" HCL__HELP
                  "use %%d %%i %%u %%x %%X %%o %%c %%f %%e %%g %%a or %%%%, with a width and "
                  "precision of up to three digits",
                  (int)(letter + 1 - start), start);
    hcl__write(ctx, kept, "%.*s%c", (int)(end - start), start, *letter);
    *rest = letter + 1;
    return *letter;
}

static const char *hcl__checked_print_format(hcl__ctx *ctx, const char *format, int count,
                                             const hcl_type *formats) {
    hcl__text kept = {0};
    int used = 0;
    for (const char *rest = format; *rest;) {
        if (*rest != '%' || rest[1] == '%') {
            size_t length = *rest == '%' ? 2 : 1;
            hcl__write_bytes(ctx, &kept, rest, length);
            rest += length;
            continue;
        }
        char letter = hcl__copy_conversion(ctx, &rest, &kept);
        if (used < count && formats[used].kind == HCL__FLOAT && strchr("diuxXoc", letter))
            hcl__fail(ctx, ctx->site,
                      "%%%c cannot print value %d, which is a float" HCL__HELP
                      "use %%f, %%e or %%g, or cast the value",
                      letter, used + 1);
        used++;
    }
    if (used != count)
        hcl__fail(ctx, ctx->site,
                  "the format has %d conversion%s, but HCL_PRINT is given %d value%s" HCL__HELP
                  "give one value for each; write %%%% for a percent sign",
                  used, used == 1 ? "" : "s", count, count == 1 ? "" : "s");
    return hcl__chars(&kept);
}

static void hcl__print_values(hcl_design *design, const char *format, int count,
                              const hcl__phrase *phrases) {
    hcl__ctx *ctx = &design->ctx;
    hcl__ir *nodes = HCL__NEW(ctx, hcl__ir, count);
    hcl_type *formats = HCL__NEW(ctx, hcl_type, count);
    for (int i = 0; i < count; i++) {
        hcl__value value = hcl__typed(hcl__phrase_value(ctx, phrases[i]));
        nodes[i] = value.node;
        formats[i] = value.format;
    }
    hcl__message *message = HCL__NEW(ctx, hcl__message, 1);
    format = hcl__given_text(ctx, format, "the format");
    *message = (hcl__message){hcl__checked_print_format(ctx, format, count, formats), formats};
    hcl__node print = {.op = HCL__PRINT, .count = count, .kids = nodes, .as.message = message};
    hcl__add_statement(design, hcl__make(ctx, print));
}

void hcl__add_assert(hcl__site site, hcl_expr test, const char *message) {
    HCL__ENTER_BUILDER(site, );
    hcl__ir truth = hcl__truth_of(ctx, hcl__phrase_value(ctx, hcl__phrase_of(design, test)));
    message = hcl__given_text(ctx, message, "the assertion's text");
    hcl__add_statement(design, hcl__assert(ctx, truth, message));
}

#endif
