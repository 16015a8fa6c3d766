/* hcl/eval/messages.h - what a running design says: its prints, and why it failed. */
#ifndef HCL__EVAL_MESSAGES_H
#define HCL__EVAL_MESSAGES_H

#include "../ir/print.h"
#include "calculate.h"

static hcl__int hcl__operand_int(hcl__ctx *ctx, const hcl__slot *frame, hcl__operand operand) {
    return hcl__int_of_words(ctx, &frame[operand.slot].bits, hcl__slots_for(operand.type));
}

/* ---- Failures ---- */

static _Noreturn void hcl__fail_subscript(hcl__ctx *ctx, const hcl__slot *frame,
                                          const hcl__instruction *check) {
    const hcl__evidence *evidence = check->about.evidence;
    hcl__ir access = evidence->node;
    hcl__sym tensor = access->symbol;
    hcl__text indices = {0};
    for (int d = 0; d < hcl__subscript_count(access); d++)
        hcl__write(ctx, &indices, "[%s]",
                   hcl__int_decimal(ctx, hcl__operand_int(ctx, frame, evidence->operands[d])));
    hcl__fail(ctx, access->site,
              "%s%s is out of range: '%s' has the shape %s" HCL__HELP
              "keep the subscript '%.200s' within 0 to %" PRIu64
              ", or guard the access with a condition",
              tensor->name, hcl__chars(&indices), tensor->name,
              hcl__bracketed(ctx, tensor->dims, tensor->rank),
              hcl__expr_text(ctx, access->kids[evidence->dimension]), check->limit - 1);
}

/* An ASSERT that does not hold, or a REDUCE that had nothing to choose from. */
static _Noreturn void hcl__fail_at_run_time(hcl__ctx *ctx, hcl__ir node) {
    if (node->op == HCL__ASSERT)
        hcl__fail(ctx, node->site,
                  "assertion failed: %s" HCL__HELP
                  "give inputs for which it holds, or correct the design",
                  node->as.message->text);
    hcl__fail(ctx, node->site,
              "%s, so it has no value" HCL__HELP
              "make its range hold at least one term, or guard it with a condition",
              hcl__no_terms_text(ctx, node));
}

static _Noreturn void hcl__fail_over_budget(hcl__ctx *ctx, hcl__ir loop, int64_t budget) {
    hcl__fail(ctx, loop->site,
              "the loop '%s' is still running after %" PRId64
              " iterations that depend on data" HCL__HELP
              "bound the loop, or give inputs on which it ends sooner",
              loop->op == HCL__AXIS ? loop->symbol->name : hcl__loop_name(loop), budget);
}

/* ---- Prints ---- */

typedef struct {
    const char *text; /* the whole conversion, from its '%' */
    char flags[8], letter;
    int width, precision; /* -1 if no precision is given */
} hcl__print_conversion;

static hcl__print_conversion hcl__read_conversion(hcl__ctx *ctx, const char *start) {
    hcl__print_conversion conversion = {.precision = -1};
    size_t flags = strspn(start + 1, "-+ #0");
    for (size_t i = 1; i <= flags; i++)
        if (!strchr(conversion.flags, start[i]))
            conversion.flags[strlen(conversion.flags)] = start[i];
    const char *rest = start + 1 + flags;
    conversion.width = (int)strtol(rest, NULL, 10);
    rest += strspn(rest, "0123456789");
    if (*rest == '.') {
        conversion.precision = (int)strtol(++rest, NULL, 10);
        rest += strspn(rest, "0123456789");
    }
    conversion.letter = *rest;
    conversion.text = hcl__format(ctx, "%.*s", (int)(rest + 1 - start), start);
    return conversion;
}

static const char *hcl__digits_of(hcl__ctx *ctx, hcl__int magnitude, char letter) {
    if (!strchr("xXo", letter))
        return hcl__int_decimal(ctx, magnitude);
    int bits = letter == 'o' ? 3 : 4;
    int count = (int)hcl__max64(1, hcl__ceil_div(hcl__int_length(magnitude), bits));
    const char *alphabet = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char *digits = HCL__NEW(ctx, char, count + 1);
    for (; count--; magnitude = hcl__int_shift(ctx, magnitude, -bits))
        digits[count] = alphabet[hcl__int_wrap(ctx, magnitude, bits, false).small];
    return digits;
}

static const char *hcl__integer_prefix(hcl__print_conversion how, hcl__int value) {
    if (how.letter == 'd' || how.letter == 'i') {
        if (hcl__int_negative(value))
            return "-";
        return strchr(how.flags, '+') ? "+" : strchr(how.flags, ' ') ? " " : "";
    }
    if (!strchr(how.flags, '#') || hcl__int_is(value, 0))
        return "";
    return how.letter == 'x' ? "0x" : how.letter == 'X' ? "0X" : "";
}

/* As printf would, if it had integers of every width. */
static void hcl__say_integer(hcl__ctx *ctx, FILE *out, hcl__print_conversion how, hcl__int value) {
    const char *prefix = hcl__integer_prefix(how, value);
    const char *digits = hcl__digits_of(ctx, hcl__int_abs(ctx, value), how.letter);
    if (how.precision == 0 && hcl__int_is(value, 0))
        digits = "";
    int zeros = (int)hcl__max64(0, how.precision - (int)strlen(digits));
    if (how.letter == 'o' && strchr(how.flags, '#') && !zeros && digits[0] != '0')
        zeros = 1;
    int padding = (int)hcl__max64(0, how.width - zeros - (int)(strlen(prefix) + strlen(digits)));
    bool left = strchr(how.flags, '-') != NULL;
    if (!left && strchr(how.flags, '0') && how.precision < 0) {
        zeros += padding;
        padding = 0;
    }
    fprintf(out, "%*s%s", left ? 0 : padding, "", prefix);
    while (zeros--)
        fputc('0', out);
    fprintf(out, "%s%*s", digits, left ? padding : 0, "");
}

/* An integer conversion drops a fraction as a store would, and one that has no sign shows a
 * negative value as its bits in its own format. */
static void hcl__say_value(hcl__ctx *ctx, FILE *out, hcl__print_conversion how, hcl_type format,
                           const hcl__slot *frame, hcl__operand operand) {
    if (operand.type.kind == HCL__FLOAT) {
        fprintf(out, how.text, hcl__slot_real(&frame[operand.slot], operand.type));
        return;
    }
    hcl__int value = hcl__operand_int(ctx, frame, operand);
    if (!strchr("diuxXoc", how.letter)) {
        fprintf(out, how.text, hcl__int_to_float(value, format.fraction, 64));
        return;
    }
    value = hcl__int_shift(ctx, value, -format.fraction);
    if (how.letter != 'd' && how.letter != 'i' && hcl__int_negative(value))
        value = hcl__int_wrap(ctx, value, format.bits, false);
    if (how.letter == 'c')
        fprintf(out, how.text, (int)hcl__int_wrap(ctx, value, 8, false).small);
    else
        hcl__say_integer(ctx, out, how, value);
}

static void hcl__say_print(hcl__ctx *ctx, FILE *out, const hcl__slot *frame,
                           const hcl__evidence *print) {
    hcl__mark mark = hcl__mark_arena(ctx);
    const hcl__message *message = print->node->as.message;
    int index = 0;
    for (const char *text = message->text; *text; text++) {
        if (*text != '%' || text[1] == '%') {
            text += *text == '%';
            fputc(*text, out);
            continue;
        }
        hcl__print_conversion how = hcl__read_conversion(ctx, text);
        hcl__say_value(ctx, out, how, message->formats[index], frame, print->operands[index]);
        text += strlen(how.text) - 1;
        index++;
    }
    hcl__release_to(ctx, mark);
}

#endif
