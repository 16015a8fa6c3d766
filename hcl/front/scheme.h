/* hcl/front/scheme.h - number formats that override those declared.
 *
 * With a scheme chosen, the body runs twice. The rehearsal records the scheme's types, each under
 * the line, name and count of its declaration. The second run gives those declarations the types.
 */
#ifndef HCL__FRONT_SCHEME_H
#define HCL__FRONT_SCHEME_H

#include "phrase.h"

typedef struct {
    hcl_type format;
    hcl__site site; /* of the hcl_quantize */
    const char *name;
    bool applied;
} hcl__override;

typedef struct hcl__scheme {
    hcl__map by_declaration;
    HCL__LIST(hcl__override *) overrides;
} hcl__scheme;

/* What tells a declaration here from every other, in both runs. NULL if no scheme is chosen. */
static const char *hcl__declaration_key(hcl_design *design, const char *name) {
    hcl__ctx *ctx = &design->ctx;
    if (!design->builder->scheme)
        return NULL;
    const char *place = hcl__format(ctx, "%s:%d:%s", ctx->site.file, ctx->site.line, name);
    int earlier = (*HCL__RECORD(ctx, &design->builder->occurrences, place, int))++;
    return hcl__format(ctx, "%d:%s", earlier, place);
}

static hcl__override *hcl__override_of(const hcl_design *design, const char *key) {
    return key ? hcl__get(&design->builder->scheme->by_declaration, key) : NULL;
}

void hcl__quantize(hcl__site site, hcl_tensor tensor, hcl_type type) {
    HCL__ENTER_BUILDER(site, );
    hcl__sym symbol = hcl__symbol_of(design, tensor.handle);
    if (!hcl__enclosing(design->builder, HCL__IN_SCHEME))
        hcl__fail(ctx, ctx->site,
                  "hcl_quantize stands outside any HCL_SCHEME" HCL__HELP
                  "put it in HCL_SCHEME(name) {...}, and choose that with --scheme name");
    hcl__check_given_type(design, type);
    const hcl__declaration *declaration = hcl__require_declared(design, symbol);
    hcl__scheme *scheme = design->builder->scheme;
    hcl__override *override =
        HCL__RECORD(ctx, &scheme->by_declaration, declaration->key, hcl__override);
    if (!override->name)
        HCL__APPEND(ctx, scheme->overrides, override);
    *override = (hcl__override){type, ctx->site, symbol->name, false};
}

void hcl__add_metric(hcl__site site, const char *name, hcl_metric *function) {
    HCL__ENTER_BUILDER(site, );
    if (!design->builder->rehearsal)
        HCL__APPEND(ctx, design->metrics, (hcl__named_metric){name, function});
}

static void hcl__check_scheme_applied(hcl__ctx *ctx, const hcl__scheme *scheme) {
    HCL__EACH(i, scheme->overrides)
        if (!scheme->overrides.at[i]->applied)
            hcl__fail(ctx, scheme->overrides.at[i]->site,
                      "'%s' was not declared when the body ran again with this scheme" HCL__HELP
                      "make the body declare the same things each time that it runs",
                      scheme->overrides.at[i]->name);
}

#endif
