/* hcl/auto/tune/schemes.h - the formats of all knobs as text: a code for trials, and C for users.
 */
#ifndef HCL__AUTO_TUNE_SCHEMES_H
#define HCL__AUTO_TUNE_SCHEMES_H

#include "../../emit/template.h"
#include "knobs.h"

/* Bits, fraction and the other fields as one number, for each knob: a word that no shell changes.
 */
static const char *hcl__code_of_formats(const hcl__study *study, const hcl_type *formats) {
    hcl__text code = {0};
    HCL__EACH(k, study->knobs) {
        hcl_type f = formats[k];
        hcl__write(study->ctx, &code, "%d,%d,%d,", f.bits, f.fraction,
                   (int)f.kind + 4 * (int)f.rounding + 16 * f.fixed_point + 32 * f.saturates);
    }
    return hcl__chars(&code);
}

/* NULL if it is not the code of this study's knobs. */
static const hcl_type *hcl__formats_of_code(const hcl__study *study, const char *code) {
    hcl_type *formats = HCL__NEW(study->ctx, hcl_type, study->knobs.count);
    char *next = (char *)code;
    HCL__EACH(k, study->knobs) {
        int fields[3];
        for (int i = 0; i < 3; i++, next += *next == ',')
            fields[i] = (int)strtol(next, &next, 10);
        formats[k] = (hcl_type){(hcl__kind)(fields[2] & 3),
                                fields[0],
                                fields[1],
                                .fixed_point = fields[2] & 16,
                                .saturates = fields[2] & 32,
                                .rounding = (hcl__rounding)(fields[2] >> 2 & 3)};
    }
    return strcmp(code, hcl__code_of_formats(study, formats)) ? NULL : formats;
}

static const char *hcl__format_in_c(hcl__ctx *ctx, hcl_type format) {
    const char *sign = format.kind == HCL__UINT ? "u" : "";
    const char *text = format.kind == HCL__FLOAT ? hcl__format(ctx, "hcl_float(%d)", format.bits)
                       : format.fixed_point      ? hcl__format(ctx, "hcl_%sfixed(%d, %d)", sign,
                                                               format.bits, format.fraction)
                                            : hcl__format(ctx, "hcl_%sint(%d)", sign, format.bits);
    if (format.rounding != HCL__DOWN)
        text = hcl__format(ctx, "hcl_round%s(%s)", format.rounding == HCL__HALF_UP ? "" : "_even",
                           text);
    return format.saturates ? hcl__format(ctx, "hcl_saturate(%s)", text) : text;
}

/* A path reaches a declaration wherever it is, and whatever its C variable is called. */
static const char *hcl__scheme_in_c(const hcl__study *study, const hcl_type *formats,
                                    const char *name) {
    hcl__ctx *ctx = study->ctx;
    hcl__text text = {0};
    /* Blocks of one name are chosen together. */
    name = hcl__unused_choice(ctx, name, study->base->scheme_names);
    hcl__write(ctx, &text, "HCL_SCHEME(%s) {\n", name);
    HCL__EACH(k, study->knobs)
        HCL__EACH(i, study->knobs.at[k].members) {
            const hcl__knob *knob = &study->knobs.at[k];
            hcl__write(ctx, &text, "    hcl_quantize(hcl_find_tensor(%s), %s);%s\n",
                       hcl__string_literal(ctx, hcl__path_from_top(ctx, knob->members.at[i])),
                       hcl__format_in_c(ctx, formats[k]),
                       hcl__same_format(formats[k], knob->declared) ? " // as declared" : "");
        }
    hcl__write(ctx, &text, "}\n");
    return text.chars;
}

#endif
