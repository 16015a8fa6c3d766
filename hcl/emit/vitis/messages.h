/* hcl/emit/vitis/messages.h - prints and assertions, which say in C simulation what they say in the
 * interpreter, and are left out of synthesis. Requires the pass "messages". */
#ifndef HCL__EMIT_VITIS_MESSAGES_H
#define HCL__EMIT_VITIS_MESSAGES_H

#include "../prints.h"
#include "expressions.h"

static void hcl__add_integer_conversion(hcl__vitis *v, hcl__printf_call *call,
                                        hcl__print_conversion how, hcl__cpp a) {
    hcl__ctx *ctx = v->ctx;
    bool is_signed = strchr("dic", how.letter) != NULL;
    if (hcl__cpp_holds(hcl__cpp_int, a.range)) {
        if (!hcl__same_cpp_type(hcl__promoted(a.type), hcl__cpp_int))
            a = hcl__cpp_cast(v, hcl__cpp_int, a);
        hcl__add_conversion(ctx, call, how, "", a.code.text);
    } else if (hcl__fits(a.range, hcl__scalar_type(is_signed ? HCL__INT : HCL__UINT, 64))) {
        hcl__add_conversion(ctx, call, how, "ll",
                            hcl__format(ctx, "static_cast<%slong long>(%s)",
                                        is_signed ? "" : "unsigned ", a.code.text));
    } else {
        a = hcl__as_ap(v, a);
        hcl__note_width(v, a.type.bits + 2);
        v->uses |= HCL__USES_WIDE_TEXT;
        hcl__write(ctx, &call->format, "%%s");
        hcl__write(ctx, &call->arguments, ", hcl::text(%s, \"%s\", %d, %d, '%c').c_str()",
                   a.code.text, hcl__effective_flags(ctx, how), how.width, how.precision,
                   how.letter);
    }
}

static void hcl__vitis_print(hcl__vitis *v, hcl__ir node) {
    hcl__ctx *ctx = v->ctx;
    hcl__printf_call call = {0};
    int index = 0;
    for (const char *text = node->as.message->text; *text;) {
        size_t plain = text[0] == '%' && text[1] == '%' ? 2 : strcspn(text, "%");
        hcl__write_bytes(ctx, &call.format, text, plain);
        text += plain;
        if (plain)
            continue;
        hcl__print_conversion how = hcl__read_conversion(ctx, text);
        hcl__cpp value = hcl__cpp_of(v, node->kids[index++]);
        if (value.type.kind == HCL__FLOAT)
            hcl__add_conversion(ctx, &call, how, "", value.code.text);
        else
            hcl__add_integer_conversion(v, &call, how, value);
        text += strlen(how.text);
    }
    if (!call.format.length)
        return;
    v->uses |= HCL__USES_CSTDIO;
    hcl__simulation_only(&v->source, "__SYNTHESIS__",
                         hcl__format(ctx, "std::printf(%s%s);",
                                     hcl__string_literal(ctx, call.format.chars),
                                     hcl__chars(&call.arguments)));
}

static void hcl__vitis_assert(hcl__vitis *v, hcl__ir node) {
    hcl__ctx *ctx = v->ctx;
    v->uses |= HCL__USES_CHECK;
    hcl__simulation_only(&v->source, "__SYNTHESIS__",
                         hcl__format(ctx, "hcl::check(%s, %s, %s);",
                                     hcl__cpp_truth(v, node->kids[HCL__TEST]).code.text,
                                     hcl__string_literal(ctx, hcl__place_text(ctx, node->site)),
                                     hcl__string_literal(ctx, node->as.message->text)));
}

#endif
