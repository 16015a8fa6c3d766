/* hcl/cli/help.h - the text of --help, with what the design itself declares. */
#ifndef HCL__CLI_HELP_H
#define HCL__CLI_HELP_H

#include "options.h"

static void hcl__print_usage(const char *program) {
    printf("usage: %s [COMMAND] [PARAM=VALUE...] [OPTION...]\n\n"
           "Commands:\n"
           "  emit   write the project (the default)\n"
           "  run    run the design on data\n"
           "  check  compare a mode with the reference\n"
           "  ir     print the compiler's form of the design\n"
           "  report estimate cycles, II, FIFO depths, memory traffic and resources\n"
           "  tune   search for the cheapest number formats that meet a limit\n\n"
           "Options:\n",
           program);
    for (int i = 0; i < HCL__FLAG_COUNT; i++) {
        const char *value = hcl__cli_flags[i].value, *commands = hcl__cli_flags[i].commands;
        int width = printf("  %s %s", hcl__cli_flags[i].spelling, value ? value : "");
        printf("%*s%-17s%s\n", 24 - width, "", commands ? commands : "", hcl__cli_flags[i].meaning);
    }
}

static const char *hcl__argument_text(hcl__ctx *ctx, hcl__sym tensor) {
    return hcl__format(ctx, "%s: %s%s", tensor->name, hcl__format_name(ctx, tensor->format),
                       hcl__bracketed(ctx, tensor->dims, tensor->rank));
}

static void hcl__print_choices(hcl__ctx *ctx, const char *title, hcl__strings names) {
    if (names.count)
        printf("%s: %s\n", title, hcl__comma_list(ctx, names));
}

static hcl_status hcl__describe_design(hcl_design *design) {
    HCL__ENTER_DESIGN(design);
    printf("\nThe design '%s':\n", design->name);
    HCL__EACH(i, design->params) {
        hcl__param param = design->params.at[i];
        printf("  parameter  %s=%d", param.name, param.value);
        if (param.value != param.default_value)
            printf(" (by default %d)", param.default_value);
        printf("\n");
    }
    HCL__EACH(i, design->algorithm.arguments) {
        hcl__sym tensor = design->algorithm.arguments.at[i];
        printf("  %-11s%s\n", hcl__argument_role(tensor), hcl__argument_text(ctx, tensor));
    }
    printf("\n");
    hcl__print_choices(ctx, "Schedules", design->schedule_names);
    hcl__print_choices(ctx, "Schemes", design->scheme_names);
    hcl__print_choices(ctx, "Platforms", hcl__platform_names(ctx));
    return HCL_OK;
}

#endif
