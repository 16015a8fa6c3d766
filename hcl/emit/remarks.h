/* hcl/emit/remarks.h - what a declaration says beyond its type and name. */
#ifndef HCL__EMIT_REMARKS_H
#define HCL__EMIT_REMARKS_H

#include "../ir/symbol.h"
#include "template.h"

static const char *hcl__unused_mark(bool is_used) {
    return is_used ? "" : " __attribute__((unused))";
}

/* What the raw bits of a fixed-point number or a struct mean; NULL for any other symbol. */
static const char *hcl__meaning_of_bits(hcl__ctx *ctx, hcl_type format) {
    if (!format.record && !format.fraction)
        return NULL;
    return hcl__comment_text(ctx, hcl__format_name(ctx, format));
}

static const char *hcl__format_remark(hcl__ctx *ctx, hcl__sym symbol) {
    const char *meaning = hcl__meaning_of_bits(ctx, symbol->format);
    hcl__text remark = {0};
    if (meaning)
        hcl__write_item(ctx, &remark, "; ", meaning);
    if (symbol->purpose)
        hcl__write_item(ctx, &remark, "; ", hcl__comment_text(ctx, symbol->purpose));
    return remark.length ? hcl__format(ctx, " // %s", remark.chars) : "";
}

#endif
