/* hcl/run/build.h - makes a design from its body and options, and answers questions about it. */
#ifndef HCL__RUN_BUILD_H
#define HCL__RUN_BUILD_H

#include "../analysis/bounds.h"
#include "../auto/schedule/autoschedule.h"
#include "../base/choices.h"
#include "../front/body.h"
#include "../front/numbers/demands.h"
#include "../ir/layout.h"
#include "../ir/verify.h"
#include "call.h"
#include "lowered.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>

static hcl__strings hcl__platform_names(hcl__ctx *ctx) {
    hcl__strings names = {0};
    for (int i = 0; i < HCL__COUNT_OF(hcl__platforms); i++)
        HCL__APPEND(ctx, names, hcl__platforms[i].name);
    return names;
}

static const char *hcl__platforms_for(hcl__ctx *ctx, hcl__backend backend) {
    hcl__strings names = {0};
    for (int i = 0; i < HCL__COUNT_OF(hcl__platforms); i++)
        if (hcl__builds_for(backend, &hcl__platforms[i]))
            HCL__APPEND(ctx, names, hcl__platforms[i].name);
    return hcl__comma_list(ctx, names);
}

static hcl__target hcl__choose_target(hcl__ctx *ctx, const hcl_build_options *options) {
    hcl__target target = {.platform = hcl__platforms, .flatten = options->flatten};
    if (options->platform)
        target.platform +=
            hcl__chosen(ctx, "platform", options->platform, hcl__platform_names(ctx));
    target.backend = target.platform->backend;
    if (options->backend)
        target.backend = (hcl__backend)hcl__chosen(ctx, "back end", options->backend,
                                                   HCL__NAMES_IN(hcl__backend_names));
    if (!hcl__builds_for(target.backend, target.platform))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the back end %s cannot build for '%s'" HCL__HELP
                       "leave the back end to the platform, or choose one of %s",
                       hcl__backend_names[target.backend], target.platform->name,
                       hcl__platforms_for(ctx, target.backend));
    return target;
}

/* Whether the text is a decimal integer within the limits. */
static bool hcl__parse_integer(const char *text, long long least, long long most,
                               long long *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *value >= least && *value <= most;
}

static const char *const *hcl__copy_params(hcl__ctx *ctx, const char *const *params) {
    hcl__strings copies = {0};
    for (; params && *params; params++) {
        const char *equals = strchr(*params, '=');
        long long value = 0;
        if (!equals || !hcl__parse_integer(equals + 1, INT_MIN, INT_MAX, &value))
            hcl__fail_with(ctx, HCL_BAD_USAGE,
                           "'%s' does not give a parameter a whole number" HCL__HELP
                           "write NAME=VALUE, as in N=128, with a value that a C int holds",
                           *params);
        HCL__APPEND(ctx, copies, hcl__format(ctx, "%s", *params));
    }
    HCL__APPEND(ctx, copies, NULL);
    return copies.at;
}

static const char *hcl__copy_option(hcl__ctx *ctx, const char *text) {
    return text ? hcl__format(ctx, "%s", text) : NULL;
}

static hcl_status hcl__configure(hcl_design *design, const char *name, bool has_body,
                                 hcl_build_options options) {
    HCL__ENTER_DESIGN(design);
    if (!name || !*name || !has_body)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the design has no name or no body" HCL__HELP "give hcl_build both");
    design->name = hcl__copy_option(ctx, name);
    design->options = options;
    design->options.params = hcl__copy_params(ctx, options.params);
    design->options.schedule = hcl__copy_option(ctx, options.schedule);
    design->options.scheme = hcl__copy_option(ctx, options.scheme);
    design->options.platform = hcl__copy_option(ctx, options.platform);
    design->options.backend = hcl__copy_option(ctx, options.backend);
    design->target = hcl__choose_target(ctx, &options);
    return HCL_OK;
}

/* Only the body can say which parameters, schedules and schemes there are. */
static void hcl__check_option_names(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    const hcl_build_options *options = &design->options;
    hcl__strings params = {0}, schedules = design->schedule_names;
    HCL__EACH(i, design->params)
        HCL__APPEND(ctx, params, design->params.at[i].name);
    for (const char *const *given = options->params; *given; given++)
        hcl__chosen(ctx, "parameter", hcl__format(ctx, "%.*s", (int)strcspn(*given, "="), *given),
                    params);
    if (options->scheme)
        hcl__chosen(ctx, "scheme", options->scheme, design->scheme_names);
    if (!options->schedule || design->chosen_schedule)
        return;
    HCL__APPEND(ctx, schedules, "none");
    HCL__APPEND(ctx, schedules, "auto");
    hcl__chosen(ctx, "schedule", options->schedule, schedules);
}

static hcl_status hcl__accept_algorithm(hcl_design *design) {
    HCL__ENTER_DESIGN(design);
    hcl__check_option_names(design);
    hcl__verify(ctx, &design->algorithm, "algorithm");
    design->algorithm = hcl__settle_demands(ctx, design->algorithm);
    hcl__check_bounds(ctx, &design->algorithm);
    hcl__finish_schedule(design);
    return HCL_OK;
}

/* `scheme` may be NULL, and gives way to one that the options name. */
static hcl_design *hcl__build_with(const char *name, void (*body)(void *user),
                                   const hcl_build_options *options, hcl__scheme *scheme) {
    static atomic_ullong serials;
    hcl_design *design = calloc(1, sizeof *design);
    if (!design)
        return NULL;
    design->serial = atomic_fetch_add(&serials, 1) + 1;
    design->given_scheme = scheme;
    if (hcl__configure(design, name, body, options ? *options : (hcl_build_options){0}) == HCL_OK)
        hcl__run_body(design, body);
    hcl__accept_algorithm(design);
    return design;
}

hcl_design *hcl_build(const char *name, void (*body)(void *user),
                      const hcl_build_options *options) {
    return hcl__build_with(name, body, options, NULL);
}

void hcl_free(hcl_design *design) {
    if (!design)
        return;
    hcl__stop_hosts(design->runner);
    hcl__free_context(&design->ctx);
    free(design);
}

hcl_status hcl_status_of(const hcl_design *design) {
    return design ? design->ctx.status : HCL_FAILED;
}

const char *hcl_error(const hcl_design *design) {
    if (!design)
        return "error: out of memory" HCL__HELP "free some, and build the design again";
    return design->ctx.status == HCL_OK ? NULL : design->ctx.error;
}

const char *hcl_notices(const hcl_design *design) {
    return design && design->ctx.notices ? design->ctx.notices : "";
}

int hcl_argument_count(const hcl_design *design) {
    return design ? design->algorithm.arguments.count : 0;
}

hcl_argument hcl_argument_at(const hcl_design *design, int index) {
    if (index < 0 || index >= hcl_argument_count(design))
        return (hcl_argument){0};
    hcl__sym tensor = design->algorithm.arguments.at[index];
    hcl_argument argument = {.name = tensor->name,
                             .type = tensor->format,
                             .rank = tensor->rank,
                             .bytes = hcl__tensor_bytes(tensor),
                             .is_input = tensor->is_input,
                             .is_output = tensor->is_output};
    memcpy(argument.dims, tensor->dims, sizeof argument.dims);
    return argument;
}

#endif
