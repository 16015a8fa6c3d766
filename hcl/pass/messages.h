/* hcl/pass/messages.h - leaves prints nothing to do but write numbers, in a fixed order. */
#ifndef HCL__PASS_MESSAGES_H
#define HCL__PASS_MESSAGES_H

#include "../eval/messages.h"
#include "../schedule/expand.h"
#include "lowering.h"

/* The integer or float that a conversion shows, as hcl__say_value finds it. */
static hcl__ir hcl__shown_value(hcl__ctx *ctx, char letter, hcl_type format, hcl__ir value) {
    hcl__type real = hcl__scalar_type(HCL__FLOAT, 64);
    if (value->type.kind == HCL__FLOAT)
        return hcl__cast(ctx, real, value);
    if (!strchr("diuxXoc", letter))
        return hcl__convert(ctx, real, value, format.fraction, HCL__HALF_EVEN);
    value = hcl__binary_const(ctx, format.fraction < 0 ? HCL__SHL : HCL__SHR, value,
                              abs(format.fraction));
    if (!strchr("di", letter) && hcl__int_negative(value->range.lo))
        value = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, format.bits), value);
    return letter == 'c' ? hcl__cast(ctx, hcl__scalar_type(HCL__UINT, 8), value) : value;
}

/* The first conversion of a format, or its end. */
static const char *hcl__next_conversion(const char *text) {
    while (*text && (*text != '%' || text[1] == '%'))
        text += *text == '%' ? 2 : 1;
    return text;
}

/* A print may take several calls of printf, so its values do their own printing before it. */
static hcl__ir hcl__plain_print(hcl__expander *x, hcl__ir print) {
    hcl__ctx *ctx = x->ctx;
    hcl__ir *values = HCL__NEW(ctx, hcl__ir, print->count);
    hcl_type *formats = HCL__NEW(ctx, hcl_type, print->count);
    const char *text = print->as.message->text;
    for (int i = 0; i < print->count; i++) {
        text = hcl__next_conversion(text);
        hcl__print_conversion how = hcl__read_conversion(ctx, text);
        hcl__ir value = hcl__expand(x, print->kids[i]);
        if (value->traits & HCL__SPEAKS)
            value =
                hcl__emit_let(x, hcl__new_temporary(x, HCL__VALUE_SYMBOL, "shown", value), value);
        values[i] = hcl__shown_value(ctx, how.letter, print->as.message->formats[i], value);
        formats[i] = hcl__format_of_type(values[i]->type);
        text += strlen(how.text);
    }
    hcl__message message = {print->as.message->text, formats};
    hcl__node draft = *print;
    draft.kids = values;
    draft.as.message = hcl__copy(ctx, &message, sizeof message);
    return hcl__make(ctx, draft);
}

static hcl__ir hcl__expand_speaker(hcl__expander *x, hcl__ir node) {
    return node->op == HCL__PRINT ? hcl__plain_print(x, node) : hcl__expand_kids(x, node);
}

/* C evaluates operands in any order, so of those that print or assert all but the last are named
 * beforehand. */
static hcl__ir hcl__order_messages_in(hcl__ctx *ctx, hcl__ir body, void *env) {
    hcl__expander x = {ctx, HCL__SPEAKS, .expand = hcl__expand_speaker, .env = env};
    return hcl__expand_block(&x, body);
}

static hcl__program hcl__order_messages(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    (void)lowering;
    return hcl__map_bodies(ctx, program, hcl__order_messages_in, NULL);
}

#endif
