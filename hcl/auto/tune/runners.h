/* hcl/auto/tune/runners.h - runs a round of trials: in this process, in copies, or by a launcher.
 *
 * The search chooses a round without knowing the number of jobs, and sees its trials in the order
 * asked. So who ran them, and when, changes nothing. */
#ifndef HCL__AUTO_TUNE_RUNNERS_H
#define HCL__AUTO_TUNE_RUNNERS_H

#include "../../run/progress.h"
#include "journal.h"
#include "trial.h"

typedef struct hcl__trial_runner {
    hcl__trials trials;   /* that it was given; none if it is idle */
    hcl__process process; /* of a launcher; of a copy of this program, only its `child` */
} hcl__trial_runner;

/* ---- Progress ---- */

static void hcl__erase_tune_progress(hcl__study *study) {
    if (study->line_is_open)
        fputs("\r\033[K", study->options.progress);
    study->line_is_open = false;
}

/* A terminal gets a line that keeps changing, and a log one every ten seconds. */
static void hcl__show_tune_progress(hcl__study *study, int unjudged, bool stays) {
    FILE *out = study->options.progress;
    bool changes = !stays && out == stderr && hcl__stderr_is_terminal();
    double now = hcl__seconds();
    if (!stays && now < study->told_at + (changes ? 0.25 : 10))
        return;
    const hcl__trial *best = hcl__cheapest_within(study, 1);
    int seconds = (int)(now - study->started);
    hcl__erase_tune_progress(study);
    fprintf(out, "  [%d:%02d] %s: %d trials", seconds / 60, seconds % 60, study->phase,
            study->trials.count + unjudged);
    if (best)
        fprintf(out, ", least cost %.0f", best->verdict->measures.cost);
    fputs(changes ? "" : "\n", out);
    fflush(out);
    study->line_is_open = changes;
    study->told_at = now;
}

/* ---- Commands ---- */

/* GNU parallel reads a round's commands. Any other launcher is given one, as further words. */
static bool hcl__launcher_reads_commands(const char *launcher) {
    const char *name = "parallel";
    for (const char *at = launcher; at && (at = strstr(at, name)); at++)
        if ((at == launcher || strchr(" /'\"", at[-1])) && strchr(" '\"", at[strlen(name)]))
            return true;
    return false;
}

static hcl__strings hcl__trial_command(const hcl__study *study, const hcl__trial *trial) {
    hcl__ctx *ctx = study->ctx;
    const hcl_build_options *build = &study->base->options;
    const char *const choices[][2] = {{"schedule", build->schedule},
                                      {"scheme", build->scheme},
                                      {"platform", build->platform},
                                      {"backend", build->backend},
                                      {"resources", hcl__resources_option(ctx, build->budget)}};
    hcl__strings words = {0};
    HCL__APPEND(ctx, words, study->options.program);
    HCL__APPEND(ctx, words, "tune");
    for (const char *const *param = build->params; *param; param++)
        HCL__APPEND(ctx, words, *param);
    for (int i = 0; i < HCL__COUNT_OF(choices); i++)
        if (choices[i][1])
            HCL__APPEND(ctx, words, hcl__format(ctx, "--%s=%s", choices[i][0], choices[i][1]));
    if (build->flatten)
        HCL__APPEND(ctx, words, "--flatten");
    HCL__EACH(i, study->limits)
        HCL__APPEND(ctx, words, hcl__format(ctx, "--limit=%s", study->limits.at[i].text));
    HCL__APPEND(ctx, words, "-o");
    HCL__APPEND(ctx, words, study->work_folder);
    HCL__APPEND(ctx, words, hcl__format(ctx, "--trial=%s:%s", trial->key, trial->code));
    return words;
}

/* A line of shell for each. */
static const char *hcl__trial_commands(const hcl__study *study, hcl__trials trials) {
    hcl__text text = {0};
    HCL__EACH(i, trials) {
        hcl__strings words = hcl__trial_command(study, trials.at[i]);
        HCL__EACH(j, words)
            hcl__write(study->ctx, &text, "%s%c", hcl__path_for_shell(study->ctx, words.at[j]),
                       j + 1 < words.count ? ' ' : '\n');
    }
    return text.chars;
}

static const char *hcl__write_work_file(const hcl__study *study, const char *name,
                                        const char *bytes, size_t count) {
    hcl__replacements batch = {0};
    const char *path = hcl__join_path(study->ctx, study->work_folder, name);
    hcl__plan_file(study->ctx, &batch, path, bytes, count);
    hcl__replace_files(study->ctx, batch);
    return path;
}

static const char *hcl__runner_log_name(const hcl__study *study, const hcl__trial_runner *runner) {
    return hcl__format(study->ctx, "log-%d", (int)(runner - study->runners));
}

/* Returns errno, or 0. */
static int hcl__launch_trials(const hcl__study *study, hcl__trial_runner *runner) {
    hcl__ctx *ctx = study->ctx;
    const char *launcher = study->options.launcher;
    const char *commands = hcl__trial_commands(study, runner->trials);
    const char *log = hcl__write_work_file(study, hcl__runner_log_name(study, runner), "", 0);
    const char *script = hcl__format(ctx, "%s %s", launcher, commands);
    if (hcl__launcher_reads_commands(launcher)) {
        const char *list = hcl__write_work_file(study, "commands", commands, strlen(commands));
        script =
            hcl__format(ctx, "%s%s < %s", launcher,
                        study->options.jobs ? hcl__format(ctx, " -j%d", study->options.jobs) : "",
                        hcl__path_for_shell(ctx, list));
    }
    int output = hcl__keep_descriptor(open(log, O_WRONLY | O_APPEND));
    int cause =
        hcl__start_process(ctx, &runner->process,
                           (hcl__command){.argv = (const char *[]){"/bin/sh", "-c", script, NULL},
                                          .descriptors = {0, output, output}});
    hcl__close_descriptor(&output);
    return cause;
}

/* Returns errno, or 0. If this process is killed, the copy still leaves its verdict. */
static int hcl__fork_trial(hcl__study *study, hcl__trial_runner *runner) {
    fflush(NULL);
    pid_t child = fork();
    if (child) {
        runner->process.child = child > 0 ? child : 0;
        return child > 0 ? 0 : errno;
    }
    jmp_buf on_failure;
    study->ctx->on_failure = &on_failure;
    if (setjmp(on_failure)) {
        fprintf(stderr, "%s\n", study->ctx->error);
        _exit(HCL_FAILED);
    }
    hcl__close_descriptor(&study->journal);
    hcl__verdict verdict = hcl__run_trial(study, runner->trials.at[0]->formats);
    hcl__leave_verdict(study, runner->trials.at[0]->key, &verdict);
    _exit(HCL_OK);
}

/* ---- Rounds ---- */

static int hcl__runner_count(const hcl__study *study) {
    return study->options.jobs && !hcl__launcher_reads_commands(study->options.launcher)
               ? study->options.jobs
               : 1;
}

static void hcl__stop_runners(hcl__study *study) {
    for (int i = 0; study->runners && i < hcl__runner_count(study); i++) {
        hcl__process *process = &study->runners[i].process;
        if (process->child && !process->guard) {
            kill(process->child, SIGKILL);
            hcl__reap(&process->child, &process->status, 0);
        }
        hcl__end_process(process);
        study->runners[i].trials.count = 0;
    }
}

static _Noreturn void hcl__fail_for_lost_trial(hcl__study *study, const hcl__trial_runner *runner,
                                               int status) {
    hcl__ctx *ctx = study->ctx;
    hcl__text log = {0};
    if (!study->options.launcher)
        hcl__fail_with(ctx, HCL_FAILED,
                       "a trial ended with status %d, and left no verdict" HCL__HELP
                       "run again without --jobs to debug it; the finished trials are kept",
                       status);
    hcl__try_read_file(
        ctx, hcl__join_path(ctx, study->work_folder, hcl__runner_log_name(study, runner)), &log);
    while (log.length && log.chars[log.length - 1] == '\n')
        log.chars[--log.length] = '\0';
    hcl__fail_with(
        ctx, status == HCL__NOT_STARTED ? HCL_MISSING_TOOL : HCL_FAILED,
        "the launcher '%s' ended with status %d, and a trial left no verdict%s%s" HCL__HELP
        "it must wait for its commands, and run them where '%s' and '%s' have the same "
        "paths; the finished trials are kept",
        study->options.launcher, status, log.length ? "\n" : "",
        hcl__chars(&log) + (log.length > 1000 ? log.length - 1000 : 0), study->options.program,
        study->work_folder);
}

static bool hcl__runner_is_busy(hcl__study *study, hcl__trial_runner *runner) {
    if (!runner->trials.count || !hcl__has_ended(&runner->process))
        return runner->trials.count;
    int status = hcl__end_process(&runner->process);
    hcl__collect_verdicts(study);
    HCL__EACH(i, runner->trials)
        if (!hcl__get(&study->by_key, runner->trials.at[i]->key))
            hcl__fail_for_lost_trial(study, runner, status);
    runner->trials.count = 0;
    return false;
}

/* Takes one or all of the trials that wait, from their front. */
static void hcl__start_runner(hcl__study *study, hcl__trial_runner *runner, hcl__trials *waiting) {
    int count = hcl__launcher_reads_commands(study->options.launcher) ? waiting->count : 1;
    hcl__trials taken = {waiting->at, count, 0};
    *waiting = (hcl__trials){waiting->at + count, waiting->count - count, 0};
    if (!study->options.launcher && study->options.jobs <= 1) {
        hcl__verdict verdict = hcl__run_trial(study, taken.at[0]->formats);
        hcl__record_verdict(study, hcl__verdict_line(study->ctx, taken.at[0]->key, &verdict));
        return;
    }
    runner->trials = taken;
    int cause = study->options.launcher ? hcl__launch_trials(study, runner)
                                        : hcl__fork_trial(study, runner);
    if (cause)
        hcl__fail_with(study->ctx, HCL_FAILED,
                       "cannot start a trial: %s" HCL__HELP "run fewer at a time with --jobs",
                       strerror(cause));
}

/* The first round always runs, so that there is something to report. */
static void hcl__await_verdicts(hcl__study *study, hcl__trials waiting) {
    size_t known = study->by_key.count;
    for (bool busy = false; waiting.count || busy;) {
        study->out_of_time = study->options.budget > 0 && study->trials.count &&
                             hcl__seconds() >= study->started + study->options.budget;
        if (study->out_of_time) {
            hcl__stop_runners(study);
            hcl__collect_verdicts(study);
            return;
        }
        busy = false;
        for (int i = 0; i < hcl__runner_count(study); i++) {
            if (!hcl__runner_is_busy(study, &study->runners[i]) && waiting.count)
                hcl__start_runner(study, &study->runners[i], &waiting);
            busy = busy || study->runners[i].trials.count;
        }
        if (busy) {
            hcl__pause(study->options.launcher ? 10 : 1);
            hcl__collect_verdicts(study);
        }
        hcl__show_tune_progress(study, (int)(study->by_key.count - known), false);
    }
}

/* Gives each its verdict, but for those that the time budget cuts off. One may be listed twice. */
static void hcl__run_round(hcl__study *study, hcl__trials round) {
    hcl__trials waiting = {0};
    hcl__map seen = {0};
    HCL__EACH(i, round) {
        hcl__trial *trial = round.at[i];
        if (trial->verdict || hcl__get(&seen, trial))
            continue;
        hcl__put(study->ctx, &seen, trial, trial);
        if (hcl__get(&study->by_key, trial->key))
            study->resumed++;
        else
            HCL__APPEND(study->ctx, waiting, trial);
    }
    hcl__await_verdicts(study, waiting);
    HCL__EACH(i, round) {
        const hcl__verdict *verdict = hcl__get(&study->by_key, round.at[i]->key);
        if (verdict && !round.at[i]->verdict) {
            hcl__judge_trial(study, round.at[i], verdict);
            HCL__APPEND(study->ctx, study->trials, round.at[i]);
        }
    }
}

#endif
