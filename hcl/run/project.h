/* hcl/run/project.h - runs a design as its emitted project: the modes cpu, sw_emu, hw_emu and hw.
 *
 * The project's own Makefile builds it and its own main runs it, so these modes test what the user
 * gets. The first call starts that host, and later ones only copy arrays and wake it. */
#ifndef HCL__RUN_PROJECT_H
#define HCL__RUN_PROJECT_H

#include "lowered.h"
#include "profile.h"

/* One call of a design in one of those modes. */
typedef struct {
    hcl_design *design;
    hcl__host *host;
    void *const *arrays;
    const hcl_run_options *options;
} hcl__project_call;

/* The host says "FILE:LINE: error: assertion failed: TEXT". */
static void hcl__relay_assertion(hcl__ctx *ctx, const char *errors) {
    const char *place_end = strstr(errors, ": error: assertion failed: "), *start = place_end;
    if (!place_end)
        return;
    const char *colon = NULL, *cause = place_end + strlen(": error: ");
    for (; start > errors && start[-1] != '\n'; start--)
        colon = !colon && start[-1] == ':' ? start - 1 : colon;
    if (!colon)
        return;
    hcl__site site = {.file = hcl__format(ctx, "%.*s", (int)(colon - start), start)};
    site.line = (int)strtol(colon + 1, NULL, 10);
    hcl__fail(ctx, site, "%.*s" HCL__HELP "give inputs for which it holds, or correct the design",
              (int)strlen(cause) - 1, cause);
}

static _Noreturn void hcl__fail_as_host_did(const hcl__project_call *call) {
    hcl__ctx *ctx = &call->design->ctx;
    const hcl__host *host = call->host;
    int status = host->process.status;
    const char *how = status > 128 ? hcl__format(ctx, "died of signal %d", status - 128)
                                   : hcl__format(ctx, "failed with status %d", status);
    bool crashed = call->options->mode <= HCL_SW_EMU && status > 128 && status != 128 + SIGKILL;
    hcl__fail_with(ctx, status == HCL_MISSING_TOOL ? HCL_MISSING_TOOL : HCL_FAILED,
                   "the host %s in the mode '%s'%s" HCL__HELP "%s%sthe project is in '%s'", how,
                   hcl__mode_names[call->options->mode], hcl__log_excerpt(ctx, host->errors.chars),
                   crashed ? "the mode sim checks every subscript; " : "",
                   status == 128 + SIGKILL ? "memory may have run out; " : "", host->project);
}

static _Noreturn void hcl__fail_for_hang(const hcl__project_call *call, double limit) {
    hcl__ctx *ctx = &call->design->ctx;
    hcl_mode mode = call->options->mode;
    hcl__backend backend = call->design->target.backend;
    bool cannot_deadlock = mode == HCL_CPU || (mode == HCL_SW_EMU && backend == HCL__VITIS_HLS) ||
                           (mode == HCL_HW_EMU && backend == HCL__VERILOG);
    const char *cause = "the likely cause is a deadlock on a FIFO that is too shallow, which the "
                        "mode sim would name, or else a loop that never ends";
    if (cannot_deadlock)
        cause = "the likely cause is a loop that never ends";
    if (!call->host->runs)
        cause = "the vendor's runtime may be stuck, or another program may hold the device";
    char text[32];
    hcl__fail_with(
        ctx, HCL_FAILED,
        "timed out: the %s within %s in the mode '%s', so the host was stopped%s" HCL__HELP
        "%s; if it is only slow, raise the limit with --timeout SECONDS, or .timeout in "
        "hcl_run_options",
        call->host->runs ? "run did not finish" : "device did not open",
        hcl__duration_text(text, limit), hcl__mode_names[mode],
        hcl__log_excerpt(ctx, call->host->errors.chars), cause);
}

/* Returns the host's next answer. */
static double hcl__need_answer(const hcl__project_call *call, FILE *messages) {
    hcl__host *host = call->host;
    host->stated_limit = call->options->timeout;
    double limit = hcl__time_limit(host, host->runs > 0), answer = 0;
    hcl__outcome outcome = hcl__await_host(
        host, limit, host->runs ? "running" : "opening the device", messages, &answer);
    if (outcome == HCL__ENDED) /* A failed assertion leaves data in the streams too. */
        hcl__relay_assertion(&call->design->ctx, host->errors.chars);
    if (*host->warning)
        hcl__fail_with(&call->design->ctx, HCL_FAILED,
                       "the kernel's streams are out of step, so hardware would hang:\n"
                       "    %s" HCL__HELP
                       "this is a bug in hcl; please report it with the generator",
                       host->warning);
    if (outcome == HCL__HUNG)
        hcl__fail_for_hang(call, limit);
    if (outcome == HCL__ENDED)
        hcl__fail_as_host_did(call);
    return answer;
}

/* A simulator writes large files, so its host gets a folder of its own to run in. */
static hcl__command hcl__host_command(hcl__ctx *ctx, hcl__host *host, hcl__flow flow) {
    hcl__strings argv = {0};
    HCL__APPEND(ctx, argv, hcl__join_path(ctx, host->project, flow.host));
    HCL__APPEND(ctx, argv, "--serve");
    if (flow.binary) {
        HCL__APPEND(ctx, argv, "--binary");
        HCL__APPEND(ctx, argv, hcl__join_path(ctx, host->project, flow.binary));
    }
    if (flow.mode == HCL_HW_EMU)
        snprintf(host->scratch, sizeof host->scratch, "%s",
                 hcl__make_scratch_folder(ctx, host->project));
    if (flow.is_profiled)
        hcl__ask_for_profile(ctx, host->scratch, &flow.host_environment);
    return (hcl__command){hcl__ended_list(ctx, argv), hcl__ended_list(ctx, flow.host_environment),
                          .folder = *host->scratch ? host->scratch : host->project};
}

static void hcl__tell_of_lost_messages(hcl__ctx *ctx, const hcl__system *system) {
    HCL__EACH(i, system->parts)
        if (!system->parts.at[i].on_host &&
            hcl__top(&system->parts.at[i].program)->body->traits & HCL__SPEAKS)
            hcl__notice(ctx, (hcl__site){0},
                        "Verilog has no prints or assertions, so those on the device are left out; "
                        "the mode sim runs them");
}

static void hcl__build_and_start(const hcl__project_call *call) {
    hcl_design *design = call->design;
    hcl__ctx *ctx = &design->ctx;
    hcl__host *host = call->host;
    bool is_native = call->options->mode == HCL_CPU;
    const hcl__system *system = is_native ? hcl__lowered_natively(design) : hcl__lowered(design);
    hcl__target target = is_native ? hcl__on_processor(design->target) : design->target;
    hcl__files files = hcl__project_files(ctx, design->name, system, target);
    hcl__flow flow = hcl__plan_flow(ctx, design->name, target, call->options);
    if (target.backend == HCL__VERILOG)
        hcl__tell_of_lost_messages(ctx, system);
    if (is_native && call->options->threads)
        hcl__add_item(ctx, &flow.host_environment, "HCL_THREADS=%d", call->options->threads);
    snprintf(host->project, sizeof host->project, "%s",
             hcl__build_in_cache(ctx, design->name, files, &flow, &host->locks));
    hcl__need_reachable_board(ctx, &flow, target.platform, host->project);
    host->patience = hcl__default_patience(ctx, system, target, flow.mode);
    size_t bytes = system->arguments.count ? 0 : HCL__PAGE;
    HCL__EACH(i, system->arguments)
        bytes += hcl__paged_bytes(system->arguments.at[i]);
    int cause = hcl__start_host(ctx, host, hcl__host_command(ctx, host, flow), bytes);
    if (cause)
        hcl__fail_with(ctx, HCL_FAILED,
                       "cannot start the host with %zu bytes of shared memory: %s" HCL__HELP
                       "free other designs, or raise the limit that ulimit shows",
                       bytes, strerror(cause));
    hcl__need_answer(call, call->options->messages);
}

typedef enum { HCL__SEND_INPUTS, HCL__RESTORE_IN_OUTS, HCL__FETCH_OUTPUTS } hcl__array_move;

static void hcl__move_arrays(const hcl__project_call *call, hcl__array_move move) {
    hcl__symbols arguments = call->design->algorithm.arguments;
    char *shared = call->host->memory.bytes;
    HCL__EACH(i, arguments) {
        hcl__sym argument = arguments.at[i];
        if (move == HCL__FETCH_OUTPUTS && argument->is_output)
            memcpy(call->arrays[i], shared, hcl__tensor_bytes(argument));
        else if (argument->is_input && (move == HCL__SEND_INPUTS ||
                                        (move == HCL__RESTORE_IN_OUTS && argument->is_output)))
            memcpy(shared, call->arrays[i], hcl__tensor_bytes(argument));
        shared += hcl__paged_bytes(argument);
    }
}

static void hcl__call_host(const hcl__project_call *call, double *times, int count) {
    const hcl_run_options *options = call->options;
    int choices[] = {options->mode == HCL_CPU ? options->threads : 0, options->stalls};
    uint64_t settings = hcl__hash_piece(hcl__hash_bytes(0, choices, sizeof choices),
                                        options->waveform ? options->waveform : "");
    if (settings != call->host->settings || !hcl__is_our_process(&call->host->process)) {
        hcl__dismiss_host(call->host);
        hcl__release_host(call->host);
        hcl__build_and_start(call);
        call->host->settings = settings;
    }
    for (int run = 0; run < count; run++) {
        hcl__move_arrays(call, run ? HCL__RESTORE_IN_OUTS : HCL__SEND_INPUTS);
        hcl__ask_for_run(call->host);
        times[run] = hcl__need_answer(call, run ? NULL : options->messages);
        call->host->busy_ms += times[run];
        call->host->timed_runs++;
    }
    hcl__move_arrays(call, HCL__FETCH_OUTPUTS);
}

/* Runs the design `count` times on the same inputs, and gives the kernel's times in ms. The arrays
 * change only if all went well; otherwise the host and its memory are released at once. */
static void hcl__run_project(hcl_design *design, void *const *arrays,
                             const hcl_run_options *options, double *times, int count) {
    hcl__ctx *ctx = &design->ctx;
    const hcl__project_call call = {design, design->runner->hosts[options->mode], arrays, options};
    jmp_buf on_failure, *const outer = ctx->on_failure;
    ctx->on_failure = &on_failure;
    if (setjmp(on_failure)) {
        hcl__release_host(call.host);
        longjmp(*outer, 1);
    }
    hcl__call_host(&call, times, count);
    ctx->on_failure = outer;
}

/* Keeps the mean of the runs in hw_emu. A vendor's simulator must be ended for that. */
static hcl_status hcl__count_cycles(hcl_design *design) {
    HCL__ENTER_DESIGN(design);
    hcl__host *host = design->runner ? design->runner->hosts[HCL_HW_EMU] : NULL;
    if (!host || !hcl__is_our_process(&host->process))
        return HCL_OK;
    if (design->target.backend == HCL__VERILOG) {
        double cycles = host->busy_ms * 1e3 * hcl__simulated_mhz(design->target.platform);
        if (host->timed_runs)
            design->runner->cycles = llround(cycles / (double)host->timed_runs);
        host->busy_ms = 0, host->timed_runs = 0;
        return HCL_OK;
    }
    hcl__dismiss_host(host);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    double busy = hcl__busy_microseconds(
        ctx, host->scratch, hcl__overlap_of_kernels(design->runner->lowered, design->target));
    design->runner->cycles =
        llround(busy * design->target.platform->clock_mhz / (double)host->runs);
    hcl__release_host(host);
    if (!design->runner->cycles)
        hcl__notice(ctx, (hcl__site){0}, "the vendor's simulator did not tell the run's cycles");
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

int64_t hcl_cycles(hcl_design *design) {
    return hcl__count_cycles(design) == HCL_OK && design->runner ? design->runner->cycles : 0;
}

#endif
