/* hcl/emit/c/messages.h - prints and assertions, which say what they say in the interpreter. A
 * kernel leaves them out where HCL_SYNTHESIS is defined. */
#ifndef HCL__EMIT_C_MESSAGES_H
#define HCL__EMIT_C_MESSAGES_H

#include "../../pass/messages.h"
#include "../prints.h"
#include "expressions.h"

static void hcl__c_debug_line(hcl__c_file *f, const char *line) {
    if (hcl__is_opencl(f->backend))
        hcl__simulation_only(&f->source, "HCL_SYNTHESIS", line);
    else
        hcl__source_line(&f->source, "%s", line);
}

static void hcl__flush_printf(hcl__c_file *f, hcl__printf_call *call) {
    if (call->format.length)
        hcl__c_debug_line(f, hcl__format(f->ctx, "printf(%s%s);",
                                         hcl__string_literal(f->ctx, call->format.chars),
                                         hcl__chars(&call->arguments)));
    *call = (hcl__printf_call){0};
}

/* Whichever of the wanted flags is in effect, as a character constant; or 0. */
static const char *hcl__flag_among(hcl__ctx *ctx, hcl__print_conversion how, const char *wanted) {
    const char *flag = strpbrk(hcl__effective_flags(ctx, how), wanted);
    return flag ? hcl__format(ctx, "'%c'", *flag) : "0";
}

static void hcl__c_print_wide(hcl__c_file *f, hcl__print_conversion how, hcl__ir value) {
    hcl__ctx *ctx = f->ctx;
    hcl__type type = hcl__exact_c_type(value);
    type.bits = (int)hcl__max64(type.bits, 128);
    const char *text = hcl__c_text(f, value, type);
    hcl__c_debug_line(
        f, hcl__format(ctx, "%s(%s, %s, %s, %d, %d, '%c');", hcl__c_helper(f, "print", type), text,
                       hcl__flag_among(ctx, how, "+ #"), hcl__flag_among(ctx, how, "-0"), how.width,
                       how.precision, how.letter));
}

static void hcl__c_print_value(hcl__c_file *f, hcl__printf_call *call, hcl__print_conversion how,
                               hcl__ir value) {
    hcl__ctx *ctx = f->ctx;
    hcl__type type = hcl__scalar_type(strchr("dic", how.letter) ? HCL__INT : HCL__UINT, 32);
    if (value->type.kind == HCL__FLOAT || hcl__fits(value->range, type)) {
        hcl__add_conversion(
            ctx, call, how, "",
            hcl__c_text(f, value, hcl__is_integer(value->type) ? type : value->type));
        return;
    }
    type.bits = 64;
    if (!hcl__fits(value->range, type)) {
        hcl__flush_printf(f, call);
        hcl__c_print_wide(f, how, value);
    } else if (hcl__is_opencl(f->backend)) {
        hcl__add_conversion(ctx, call, how, "l", hcl__c_text(f, value, type));
    } else {
        hcl__add_conversion(
            ctx, call, how, "ll",
            hcl__format(ctx, "(%slong long)%s", type.kind == HCL__UINT ? "unsigned " : "",
                        hcl__operand_text(ctx, HCL__NEG, hcl__c_as(f, value, type).code, false)));
    }
}

static void hcl__c_print(hcl__c_file *f, hcl__ir print) {
    hcl__printf_call call = {0};
    const char *text = print->as.message->text;
    for (int i = 0; i < print->count; i++) {
        const char *start = hcl__next_conversion(text);
        hcl__print_conversion how = hcl__read_conversion(f->ctx, start);
        hcl__write_bytes(f->ctx, &call.format, text, (size_t)(start - text));
        /* Intel's emulator misreads a conversion that follows "%%". */
        if (hcl__is_opencl(f->backend) && memchr(text, '%', (size_t)(start - text)))
            hcl__flush_printf(f, &call);
        hcl__c_print_value(f, &call, how, print->kids[i]);
        text = start + strlen(how.text);
    }
    hcl__write(f->ctx, &call.format, "%s", text);
    hcl__flush_printf(f, &call);
}

/* Leaves the function with any value. */
static const char *hcl__c_bare_return(hcl__c_file *f) {
    hcl__type type = f->function->symbol->type;
    if (type.kind == HCL__VOID)
        return "return;";
    return hcl__format(f->ctx, "return %s;", hcl__c_text(f, hcl__zero(f->ctx, type), type));
}

/* A kernel cannot end its run, so it notes the first failure for the host. It goes on if it has
 * channels, since other kernels would otherwise wait for ever. */
static void hcl__c_assert(hcl__c_file *f, hcl__ir node) {
    hcl__ctx *ctx = f->ctx;
    hcl__ir test = node->kids[HCL__TEST];
    const char *message = hcl__format(ctx, "%s: error: assertion failed: %s",
                                      hcl__place_text(ctx, node->site), node->as.message->text);
    hcl__ir failed = test->op == HCL__NOT ? test->kids[0] : hcl__unary(ctx, HCL__NOT, test);
    hcl__c_debug_line(f, hcl__format(ctx, "if (%s) {", hcl__c_truth(f, failed).text));
    f->source.depth++;
    if (f->reports_failure) {
        HCL__APPEND(ctx, f->assertions, message);
        hcl__c_debug_line(f, hcl__format(ctx, "*failure = *failure != 0 ? *failure : %d; // %s",
                                         f->assertions.count,
                                         hcl__comment_text(ctx, node->as.message->text)));
        if (!(f->function->body->traits & HCL__SIGNALS))
            hcl__c_debug_line(f, hcl__c_bare_return(f));
    } else {
        hcl__source_line(&f->source, "assertion_failed(%s);", hcl__string_literal(ctx, message));
    }
    f->source.depth--;
    hcl__c_debug_line(f, "}");
}

#endif
