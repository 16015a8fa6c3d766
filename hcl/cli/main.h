/* hcl/cli/main.h - a generator's commands. Results go to stdout, errors and notices to stderr. */
#ifndef HCL__CLI_MAIN_H
#define HCL__CLI_MAIN_H

#include "../run/check.h"
#include "../run/data.h"
#include "../run/report/report.h"
#include "help.h"

typedef struct {
    HCL__LIST(hcl__data_flag) inputs, outputs;
    void **arrays;
} hcl__job;

static void hcl__plan_inputs(hcl_design *design, hcl__strings flags, hcl__job *job) {
    HCL__EACH(i, flags) {
        hcl__data_flag flag = hcl__read_data_flag(design, flags.at[i], true);
        hcl__sym tensor = design->algorithm.arguments.at[flag.argument];
        if (job->arrays[flag.argument])
            hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                           "the input '%s' is given twice" HCL__HELP "keep one --in for it",
                           tensor->name);
        job->arrays[flag.argument] = hcl__alloc(&design->ctx, hcl__tensor_bytes(tensor), 1);
        HCL__APPEND(&design->ctx, job->inputs, flag);
    }
}

/* One spelling for all the paths to a file, which need not exist yet. */
static const char *hcl__file_identity(hcl__ctx *ctx, const char *path) {
    path = hcl__resolve_path(ctx, path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *folder = hcl__format(ctx, "%.*s.", (int)(name - path), path);
    return hcl__join_path(ctx, hcl__resolve_path(ctx, folder), name);
}

static void hcl__plan_outputs(hcl_design *design, hcl__strings flags, hcl__job *job) {
    HCL__EACH(i, flags) {
        hcl__data_flag flag = hcl__read_data_flag(design, flags.at[i], false);
        HCL__EACH(j, job->outputs)
            if (!strcmp(hcl__file_identity(&design->ctx, job->outputs.at[j].path),
                        hcl__file_identity(&design->ctx, flag.path)))
                hcl__fail_with(&design->ctx, HCL_BAD_USAGE,
                               "two outputs would go to '%s'" HCL__HELP "give each its own file",
                               flag.path);
        hcl__data data = hcl__data_of(design, flag.argument, NULL);
        data.path = flag.path;
        hcl__check_destination(&data);
        HCL__APPEND(&design->ctx, job->outputs, flag);
    }
}

/* Gives an array to each argument that has none yet. */
static void hcl__complete_arrays(hcl_design *design, uint64_t seed, void **arrays) {
    HCL__EACH(i, design->algorithm.arguments) {
        hcl__sym tensor = design->algorithm.arguments.at[i];
        if (arrays[i])
            continue;
        arrays[i] = hcl__alloc(&design->ctx, hcl__tensor_bytes(tensor), 1);
        if (!tensor->is_input)
            continue;
        hcl__data data = hcl__data_of(design, i, arrays[i]);
        hcl__fill_with_samples(&data, hcl__sampler_for(seed, 0, i));
        hcl__notice(&design->ctx, (hcl__site){0},
                    "the input '%s' was not given, so it is random (seed %" PRIu64 ")",
                    tensor->name, seed);
    }
}

static hcl_status hcl__plan_job(hcl_design *design, const hcl__cli *cli, hcl__job *job) {
    HCL__ENTER_DESIGN(design);
    job->arrays = HCL__NEW(ctx, void *, design->algorithm.arguments.count);
    hcl__plan_inputs(design, cli->inputs, job);
    hcl__plan_outputs(design, cli->outputs, job);
    if (cli->command == HCL__CLI_RUN)
        hcl__complete_arrays(design, cli->run.seed, job->arrays);
    return HCL_OK;
}

static void hcl__print_summary(const hcl__data *data) {
    enum { HCL__SHOWN = 8 };
    int64_t count = hcl__element_count(data->tensor);
    bool is_struct = data->tensor->format.record;
    printf("%s =", hcl__argument_text(data->ctx, data->tensor));
    for (int64_t index = 0; index < count && index < HCL__SHOWN; index++)
        HCL__EACH(i, data->leaves) {
            const hcl__leaf *leaf = &data->leaves.at[i];
            printf(" %s%s%s", is_struct && !i ? "(" : "",
                   hcl__raw_text(data->ctx, leaf->format, hcl__get_leaf(data, leaf, index)),
                   is_struct && i + 1 == data->leaves.count ? ")" : "");
        }
    uint64_t hash = hcl__hash_bytes(0, data->array, hcl__tensor_bytes(data->tensor));
    if (count > HCL__SHOWN)
        printf(" ... (hash %016" PRIx64 ")", hash);
    printf("\n");
}

/* Writes all the files or none. */
static hcl_status hcl__deliver_outputs(hcl_design *design, const hcl__job *job) {
    HCL__ENTER_DESIGN(design);
    hcl__replacements batch = {0};
    HCL__EACH(i, job->outputs) {
        hcl__data_flag flag = job->outputs.at[i];
        hcl__data data =
            hcl__data_file(design, flag.argument, flag.path, job->arrays[flag.argument]);
        hcl__plan_data_file(&data, &batch);
    }
    hcl__replace_files(ctx, batch);
    HCL__EACH(i, design->algorithm.arguments)
        if (!job->outputs.count && design->algorithm.arguments.at[i]->is_output) {
            hcl__data data = hcl__data_of(design, i, job->arrays[i]);
            hcl__print_summary(&data);
        }
    return HCL_OK;
}

/* An error sticks, so each step does nothing once one has failed. */
static void hcl__run_or_check(hcl_design *design, const hcl__cli *cli) {
    hcl__job job = {0};
    if (hcl__plan_job(design, cli, &job) != HCL_OK)
        return;
    HCL__EACH(i, job.inputs) {
        hcl__data_flag flag = job.inputs.at[i];
        hcl_read_data(design, flag.argument, flag.path, job.arrays[flag.argument]);
    }
    if (cli->command == HCL__CLI_CHECK) {
        if (hcl_check(design, job.arrays, &cli->run) == HCL_OK)
            printf("ok: %s agrees with the reference\n", hcl__mode_names[cli->run.mode]);
        return;
    }
    hcl_run(design, job.arrays, &cli->run);
    if (hcl__deliver_outputs(design, &job) == HCL_OK && cli->run.repeat)
        printf("median_ms=%.6f\n", hcl_median_ms(design));
    int64_t cycles = hcl_cycles(design);
    if (cycles)
        printf("cycles=%" PRId64 "\n", cycles);
}

static void hcl__emit_and_tell(hcl_design *design, const hcl__cli *cli) {
    const char *folder = cli->values[HCL__FLAG_FOLDER];
    hcl_emit_options options = {.force = cli->values[HCL__FLAG_FORCE]};
    if (hcl_emit(design, folder, &options) == HCL_OK)
        printf("wrote %s%s\n", folder ? folder : design->name, folder ? "" : ".prj");
}

static void hcl__report_as_asked(hcl_design *design, const char *const *values) {
    hcl_report_options options = {.directory = values[HCL__FLAG_FOLDER],
                                  .synthesis = values[HCL__FLAG_SYNTHESIS]};
    if (values[HCL__FLAG_JSON] || values[HCL__FLAG_DOT])
        options.format = values[HCL__FLAG_JSON] ? HCL_REPORT_JSON : HCL_REPORT_DOT;
    hcl_report(design, stdout, &options);
}

static hcl_status hcl__obey(const hcl__cli *cli, const char *name, void (*body)(void *user)) {
    const char *const *values = cli->values;
    hcl_build_options options = {.params = cli->params.at,
                                 .schedule =
                                     values[HCL__FLAG_USAGE] ? "none" : values[HCL__FLAG_SCHEDULE],
                                 .scheme = values[HCL__FLAG_SCHEME],
                                 .platform = values[HCL__FLAG_PLATFORM],
                                 .backend = values[HCL__FLAG_BACKEND],
                                 .flatten = values[HCL__FLAG_FLATTEN],
                                 .budget = values[HCL__FLAG_USAGE] ? (hcl_budget){0} : cli->budget};
    hcl_design *design =
        cli->command != HCL__CLI_TUNE ? hcl_build(name, body, &options)
        : values[HCL__FLAG_TRIAL]
            ? hcl__single_trial(name, body, &options, &cli->tune, values[HCL__FLAG_TRIAL])
            : hcl_tune(name, body, &options, &cli->tune);
    if (design)
        design->body = body;
    fputs(hcl_schedule_text(design), cli->command == HCL__CLI_EMIT ? stdout : stderr);
    if (values[HCL__FLAG_USAGE])
        hcl__describe_design(design);
    else if (cli->command == HCL__CLI_EMIT)
        hcl__emit_and_tell(design, cli);
    else if (cli->command == HCL__CLI_REPORT)
        hcl__report_as_asked(design, values);
    else if (cli->command == HCL__CLI_IR)
        hcl_print_ir(design, values[HCL__FLAG_AFTER], stdout);
    else if (cli->command != HCL__CLI_TUNE)
        hcl__run_or_check(design, cli);
    hcl_status status = hcl_status_of(design);
    fflush(stdout);
    const char *error = hcl_error(design);
    if (error)
        fprintf(stderr, "%s\n", error);
    fputs(hcl_notices(design), stderr);
    hcl_free(design);
    return status;
}

int hcl_main(const char *name, void (*body)(void *user), int argc, char **argv) {
    signal(SIGXFSZ,
           SIG_IGN); /* a limit on the size of files then gives an error, as a full disk does */
    hcl__cli cli = {0};
    hcl_status status = hcl__read_command_line(&cli, argc, argv);
    if (status != HCL_OK) {
        fprintf(stderr, "%s\n", cli.ctx.error);
    } else if (cli.values[HCL__FLAG_VERSION]) {
        printf("hcl %s\n", HCL_VERSION);
    } else {
        if (cli.values[HCL__FLAG_USAGE])
            hcl__print_usage(argv[0]);
        status = hcl__obey(&cli, name, body);
    }
    hcl__free_context(&cli.ctx);
    if (status == HCL_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        fputs("error: cannot write the standard output" HCL__HELP "send it where there is room\n",
              stderr);
        return HCL_FAILED;
    }
    return (int)status;
}

#endif
