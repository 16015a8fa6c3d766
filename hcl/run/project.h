/* hcl/run/project.h - runs a design as its emitted project: the modes sw_emu, hw_emu and hw.
 *
 * The project's own Makefile builds it and its own main runs it, in another process, on files that
 * hold the raw arrays. So these modes test what the user gets. */
#ifndef HCL__RUN_PROJECT_H
#define HCL__RUN_PROJECT_H

#include "../emit/project.h"
#include "../front/design.h"
#include "cache.h"

/* One run of the host, and what came of it. */
typedef struct {
    hcl__ctx *ctx;
    hcl__symbols arguments;
    const hcl__project_build *build;
    hcl__strings argv;
    const char *scratch;
    int status;
    hcl__text output, errors;
    void **results; /* of each output */
} hcl__host_run;

/* The binary that the host loads. Fails if only the user can take the next step. */
static const char *hcl__board_binary(hcl_design *design, const hcl__project_build *build) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__platform *platform = design->target.platform;
    const char *target = hcl__make_target(build->mode);
    const char *folder = hcl__path_for_shell(ctx, build->folder);
    if (hcl__host_is_embedded(platform))
        hcl__fail_with(ctx, HCL_MISSING_TOOL,
                       "the design is built, but its host runs on the Arm processor of %s, which a "
                       "generator cannot reach" HCL__HELP
                       "boot build/%s/package/sd_card.img, as README.md in %s explains",
                       platform->name, target, folder);
    bool is_image = build->mode == HCL_HW && platform->host == HCL__CLOUD_HOST;
    const char *binary = hcl__format(ctx, "%s/build/%s/%s.%s", build->folder, target,
                                     hcl__identifier_stem(ctx, design->name),
                                     is_image ? hcl__binary_extension(platform) : "xclbin");
    if (is_image && !hcl__path_exists(binary))
        hcl__fail_with(
            ctx, HCL_MISSING_TOOL,
            "the design is built, but %s loads only an image that AWS has made" HCL__HELP
            "run make -C %s afi S3_BUCKET=..., and try again once the image is available",
            platform->name, folder);
    return binary;
}

static void hcl__start_host_command(hcl_design *design, hcl__host_run *run, int repeat) {
    hcl__ctx *ctx = run->ctx;
    hcl_mode mode = run->build->mode;
    if (mode != HCL_SW_EMU) {
        HCL__APPEND(ctx, run->argv, "env");
        HCL__APPEND(ctx, run->argv,
                    mode == HCL_HW ? "-uXCL_EMULATION_MODE" : "XCL_EMULATION_MODE=hw_emu");
    }
    HCL__APPEND(ctx, run->argv, run->build->host);
    if (mode != HCL_SW_EMU) {
        const char *binary = hcl__board_binary(design, run->build);
        HCL__APPEND(ctx, run->argv, "--binary");
        HCL__APPEND(ctx, run->argv, binary);
    }
    HCL__APPEND(ctx, run->argv, "--repeat");
    hcl__add_item(ctx, &run->argv, "%d", repeat ? repeat : 1);
}

static const char *hcl__array_path(const hcl__host_run *run, int argument) {
    return hcl__format(run->ctx, "%s/%d.bin", run->scratch, argument);
}

/* Writes the inputs, and names every file on the command line. Returns errno, or 0. */
static int hcl__hand_over_arrays(hcl__host_run *run, void *const *arrays) {
    hcl__ctx *ctx = run->ctx;
    hcl__strings labels = hcl__argument_labels(ctx, run->arguments);
    HCL__EACH(i, run->arguments) {
        hcl__sym argument = run->arguments.at[i];
        const char *path = hcl__array_path(run, i);
        for (int outward = !argument->is_input; outward <= argument->is_output; outward++) {
            HCL__APPEND(ctx, run->argv, outward ? "--out" : "--in");
            hcl__add_item(ctx, &run->argv, "%s=%s", labels.at[i], path);
        }
        int cause = argument->is_input
                        ? hcl__try_write_file(path, arrays[i], hcl__tensor_bytes(argument))
                        : 0;
        if (cause)
            return cause;
    }
    HCL__APPEND(ctx, run->argv, NULL);
    return 0;
}

static void hcl__run_host(hcl__host_run *run) {
    hcl__ctx *ctx = run->ctx;
    hcl__command command = {run->argv.at, .folder = run->build->folder};
    command.log = hcl__join_path(ctx, run->scratch, "errors");
    command.output = hcl__join_path(ctx, run->scratch, "output");
    run->status = hcl__run_command(ctx, command);
    hcl__try_read_file(ctx, command.log, &run->errors);
    hcl__try_read_file(ctx, command.output, &run->output);
    run->results = HCL__NEW(ctx, void *, run->arguments.count);
    HCL__EACH(i, run->arguments) {
        hcl__text result = {0};
        if (run->status || !run->arguments.at[i]->is_output)
            continue;
        hcl__try_read_file(ctx, hcl__array_path(run, i), &result);
        run->results[i] = result.chars;
        if (result.length != hcl__tensor_bytes(run->arguments.at[i]))
            run->status = HCL_FAILED;
    }
}

/* The last place of `word` in text that may hold zero bytes; NULL if there is none. */
static char *hcl__find_last(hcl__text text, const char *word) {
    size_t length = strlen(word);
    for (size_t end = text.length; end >= length; end--)
        if (!memcmp(text.chars + end - length, word, length))
            return text.chars + end - length;
    return NULL;
}

/* Takes the host's own line out of the output, which leaves the design's prints. */
static double hcl__take_median(hcl__text *output) {
    char *line = hcl__find_last(*output, "median_ms=");
    if (!line)
        return 0;
    double nanoseconds = 0; /* it has six decimals; strtod would depend on the locale */
    char *end = line + strlen("median_ms=");
    for (; *end && *end != '\n'; end++)
        nanoseconds = *end == '.' ? nanoseconds : 10 * nanoseconds + (*end - '0');
    end += *end == '\n';
    memmove(line, end, (size_t)(output->chars + output->length - end) + 1);
    output->length -= (size_t)(end - line);
    return nanoseconds / 1e6;
}

/* AMD's streams only warn of a read while empty, or of data left over, and let the run succeed. */
static void hcl__refuse_stream_warnings(const hcl__host_run *run) {
    static const char *const starts[] = {"WARNING: Hls::stream '", "WARNING: hls::stream '",
                                         "WARNING [HLS SIM]: ", "ERROR [HLS SIM]: "};
    for (int i = 0; i < 2 * HCL__COUNT_OF(starts); i++) {
        const char *line = hcl__find_last(i % 2 ? run->errors : run->output, starts[i / 2]);
        if (line)
            hcl__fail_with(run->ctx, HCL_FAILED,
                           "the kernel's streams are out of step, so hardware would hang:\n"
                           "    %.*s" HCL__HELP
                           "this is a bug in hcl; please report it with the generator",
                           (int)strcspn(line, "\n"), line);
    }
}

/* The kernel says "FILE:LINE: error: assertion failed: TEXT". */
static void hcl__relay_assertion(const hcl__host_run *run) {
    const char *errors = hcl__chars(&run->errors), *cause = strstr(errors, "assertion failed: ");
    const char *place_end = strstr(errors, ": error: "), *colon = place_end;
    if (!cause || !place_end || place_end + strlen(": error: ") != cause)
        return;
    while (colon > errors && *--colon != ':')
        continue;
    hcl__site site = {.file = hcl__format(run->ctx, "%.*s", (int)(colon - errors), errors)};
    site.line = (int)strtol(colon + 1, NULL, 10);
    hcl__fail(run->ctx, site,
              "%.*s" HCL__HELP "give inputs for which it holds, or correct the design",
              (int)strlen(cause) - 1, cause);
}

static _Noreturn void hcl__fail_as_host_did(const hcl__host_run *run) {
    hcl__ctx *ctx = run->ctx;
    hcl_mode mode = run->build->mode;
    hcl__relay_assertion(run);
    const char *how = run->status > 128 ? hcl__format(ctx, "died of signal %d", run->status - 128)
                                        : hcl__format(ctx, "failed with status %d", run->status);
    bool crashed = mode == HCL_SW_EMU && run->status > 128;
    hcl__fail_with(ctx, run->status == HCL_MISSING_TOOL ? HCL_MISSING_TOOL : HCL_FAILED,
                   "the host %s in the mode '%s'%s" HCL__HELP "%sthe project is in '%s'", how,
                   hcl__make_target(mode), hcl__log_excerpt(ctx, hcl__chars(&run->errors)),
                   crashed ? "the mode sim checks every subscript; " : "", run->build->folder);
}

/* Returns the kernel's median time in ms. The arrays change only if all went well. */
static double hcl__run_project(hcl_design *design, const hcl__system *system, void *const *arrays,
                               const hcl_run_options *options) {
    hcl__ctx *ctx = &design->ctx;
    hcl__files files = hcl__project_files(ctx, design->name, system, design->target);
    hcl__need_toolchain(ctx, options->mode, design->target.platform);
    hcl__project_build build = hcl__plan_build(ctx, design->name, files, options->mode);
    hcl__build_in_cache(ctx, &build);

    hcl__host_run run = {ctx, system->arguments, .build = &build};
    hcl__start_host_command(design, &run, options->repeat);
    run.scratch = hcl__resolve_path(ctx, hcl__make_scratch_folder(ctx, NULL));
    int cause = hcl__hand_over_arrays(&run, arrays);
    if (!cause)
        hcl__run_host(&run);
    hcl__remove_tree(run.scratch);
    if (cause)
        hcl__cannot_write(ctx, run.scratch, cause);

    double median_ms = run.status ? 0 : hcl__take_median(&run.output);
    hcl__refuse_stream_warnings(&run);
    if (options->messages)
        fwrite(hcl__chars(&run.output), 1, run.output.length, options->messages);
    if (run.status)
        hcl__fail_as_host_did(&run);
    HCL__EACH(i, run.arguments)
        if (run.results[i])
            memcpy(arrays[i], run.results[i], hcl__tensor_bytes(run.arguments.at[i]));
    return median_ms;
}

#endif
