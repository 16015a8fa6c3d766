/* hcl/emit/vitis/messages.h - prints and assertions, which say in C simulation what they say in the
 * interpreter, and are left out of synthesis. */
#ifndef HCL__EMIT_VITIS_MESSAGES_H
#define HCL__EMIT_VITIS_MESSAGES_H

#include "../../eval/messages.h"
#include "expressions.h"

typedef struct {
    hcl__text format, arguments;
} hcl__printf_call;

/* The flags that have an effect; compilers warn of the others. */
static const char *hcl__effective_flags(hcl__ctx *ctx, hcl__print_conversion how) {
    bool is_integer = strchr("diuxXoc", how.letter) != NULL;
    hcl__text flags = {0};
    for (const char *flag = how.flags; *flag; flag++) {
        bool idle = how.letter == 'c' && *flag != '-';
        idle |= strchr("+ ", *flag) && strchr("uxXo", how.letter);
        idle |= *flag == ' ' && strchr(how.flags, '+');
        idle |= *flag == '#' && strchr("diu", how.letter);
        idle |= *flag == '0' && (strchr(how.flags, '-') || (is_integer && how.precision >= 0));
        if (!idle)
            hcl__write(ctx, &flags, "%c", *flag);
    }
    return hcl__chars(&flags);
}

static void hcl__add_conversion(hcl__vitis *v, hcl__printf_call *call, hcl__print_conversion how,
                                const char *length, const char *argument) {
    hcl__write(v->ctx, &call->format, "%%%s", hcl__effective_flags(v->ctx, how));
    if (how.width)
        hcl__write(v->ctx, &call->format, "%d", how.width);
    if (how.precision >= 0 && how.letter != 'c')
        hcl__write(v->ctx, &call->format, ".%d", how.precision);
    hcl__write(v->ctx, &call->format, "%s%c", length, how.letter);
    hcl__write(v->ctx, &call->arguments, ", %s", argument);
}

static void hcl__add_integer_conversion(hcl__vitis *v, hcl__printf_call *call,
                                        hcl__print_conversion how, hcl__cpp a) {
    hcl__ctx *ctx = v->ctx;
    bool is_signed = strchr("dic", how.letter) != NULL;
    if (hcl__cpp_holds(hcl__cpp_int, a.range)) {
        if (!hcl__same_cpp_type(hcl__promoted(a.type), hcl__cpp_int))
            a = hcl__cpp_cast(v, hcl__cpp_int, a);
        hcl__add_conversion(v, call, how, "", a.code.text);
    } else if (hcl__fits(a.range, hcl__scalar_type(is_signed ? HCL__INT : HCL__UINT, 64))) {
        hcl__add_conversion(v, call, how, "ll",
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

/* As hcl__say_value does. */
static void hcl__add_printed_value(hcl__vitis *v, hcl__printf_call *call, hcl__print_conversion how,
                                   hcl_type format, hcl__ir value) {
    hcl__ctx *ctx = v->ctx;
    if (value->type.kind == HCL__FLOAT || !strchr("diuxXoc", how.letter)) {
        if (value->type.kind != HCL__FLOAT)
            value = hcl__convert(ctx, hcl__scalar_type(HCL__FLOAT, 64), value, format.fraction,
                                 HCL__HALF_EVEN);
        hcl__add_conversion(v, call, how, "", hcl__cpp_text(v, value));
        return;
    }
    value = hcl__binary_const(ctx, format.fraction < 0 ? HCL__SHL : HCL__SHR, value,
                              abs(format.fraction));
    if (!strchr("di", how.letter) && hcl__int_negative(value->range.lo))
        value = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, format.bits), value);
    if (how.letter == 'c')
        value = hcl__cast(ctx, hcl__scalar_type(HCL__UINT, 8), value);
    hcl__add_integer_conversion(v, call, how, hcl__cpp_of(v, value));
}

/* A run of such lines shares one guard. */
static void hcl__simulation_only(hcl__vitis *v, const char *line) {
    hcl__text *text = &v->source.text;
    size_t closer = strlen("#endif\n");
    if (text->length >= closer && !strcmp(text->chars + text->length - closer, "#endif\n"))
        text->length -= closer;
    else
        hcl__source_line(&v->source, "#ifndef __SYNTHESIS__");
    hcl__source_line(&v->source, "%s", line);
    hcl__source_line(&v->source, "#endif");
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
        hcl__add_printed_value(v, &call, how, node->as.message->formats[index], node->kids[index]);
        text += strlen(how.text);
        index++;
    }
    if (!call.format.length)
        return;
    v->uses |= HCL__USES_CSTDIO;
    hcl__simulation_only(v, hcl__format(ctx, "std::printf(%s%s);",
                                        hcl__string_literal(ctx, call.format.chars),
                                        hcl__chars(&call.arguments)));
}

/* The file's folder is left out, so that the text does not depend on how the generator was built.
 */
static void hcl__vitis_assert(hcl__vitis *v, hcl__ir node) {
    hcl__ctx *ctx = v->ctx;
    const char *file = node->site.file ? node->site.file : "", *slash = strrchr(file, '/');
    const char *place = hcl__format(ctx, "%s:%d", slash ? slash + 1 : file, node->site.line);
    v->uses |= HCL__USES_CHECK;
    hcl__simulation_only(v, hcl__format(ctx, "hcl::check(%s, %s, %s);",
                                        hcl__cpp_truth(v, node->kids[HCL__TEST]).code.text,
                                        hcl__string_literal(ctx, place),
                                        hcl__string_literal(ctx, node->as.message->text)));
}

#endif
