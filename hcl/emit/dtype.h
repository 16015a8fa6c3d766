/* hcl/emit/dtype.h - the NumPy dtype of each format, which generators and their hosts share. */
#ifndef HCL__EMIT_DTYPE_H
#define HCL__EMIT_DTYPE_H

#include "../ir/layout.h"

/* The widest fixed point that a double always holds. */
enum { HCL__DOUBLE_BITS = 53 };

/* How many raw words a value takes; 0 if an ordinary dtype holds it. */
static int hcl__npy_words(hcl_type format) {
    int widest = format.fixed_point ? HCL__DOUBLE_BITS : 64;
    return format.bits > widest ? (format.bits + 63) / 64 : 0;
}

static bool hcl__npy_as_real(hcl_type format) {
    return format.fixed_point && !hcl__npy_words(format);
}

static void hcl__npy_describe(hcl__ctx *ctx, hcl__text *header, hcl_type format) {
    if (!format.record) {
        size_t bytes = hcl__element_bytes(hcl__type_of_format(format));
        const char *kind = format.kind == HCL__FLOAT ? "f" : format.kind == HCL__INT ? "i" : "u";
        if (format.fixed_point || hcl__npy_words(format))
            bytes = 8, kind = hcl__npy_as_real(format) ? "f" : "u";
        hcl__write(ctx, header, "'%s%s%zu'", bytes == 1 ? "|" : "<", kind, bytes);
        return;
    }
    for (int i = 0; i < format.record->count; i++) {
        const hcl__field *field = &format.record->fields[i];
        hcl__write(ctx, header, "%s('%s', ", i ? ", " : "[", field->name);
        hcl__npy_describe(ctx, header, field->format);
        if (!field->format.record && hcl__npy_words(field->format))
            hcl__write(ctx, header, ", (%d,)", hcl__npy_words(field->format));
        hcl__write(ctx, header, ")");
    }
    hcl__write(ctx, header, "]");
}

#endif
