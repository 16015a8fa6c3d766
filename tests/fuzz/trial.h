/* tests/fuzz/trial.h - runs one case, in a child process so that a crash or a hang is a verdict. */
#ifndef FUZZ_TRIAL_H
#define FUZZ_TRIAL_H

#include "play.h"

#include <ctype.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { ACCEPTED, REFUSED, FAILED } Outcome;

typedef struct {
    Outcome outcome;
    int line;          /* of a refusal: the index of the request that it blames */
    char message[480]; /* the whole verdict fits one atomic write to a pipe */
} Verdict;

/* What to do with a case that sim gets right. */
typedef struct {
    bool emulates;       /* check it in sw_emu too */
    bool compiles;       /* and in cpu */
    bool simulates;      /* and as Verilog */
    const char *project; /* emit it into this folder, unless NULL */
} Trial;

/* The platform and the back end of every trial. */
static hcl_build_options target;
static bool wants_a_pixel_a_cycle;

enum { SIM_SECONDS = 20, SW_EMU_SECONDS = 300 };

static Verdict verdict_of(Outcome outcome, const char *prefix, const char *message) {
    Verdict verdict = {.outcome = outcome};
    snprintf(verdict.message, sizeof verdict.message, "%s%s", prefix, message);
    return verdict;
}

/* A refusal blames a line of the schedule, or a tensor that the chip has no room for, and offers
 * help. */
static Verdict judge_refusal(Lines lines, const char *error) {
    int line = starts_with(error, "fuzz.c:") ? number(error + strlen("fuzz.c:")) - FIRST_LINE : -1;
    if (strstr(error, "internal error") ||
        (line >= 0 && line < lines.count && starts_with(lines.at[line], "hcl_autoschedule(")))
        return verdict_of(FAILED, "", error);
    bool lacks_room = strstr(error, "error: the design needs");
    if (line < 0 || line >= lines.count || !(lacks_room || starts_with(lines.at[line], "hcl_")))
        return verdict_of(FAILED, "no request is blamed: ", error);
    if (!strstr(error, "\n  help: "))
        return verdict_of(FAILED, "no help is given: ", error);
    Verdict verdict = verdict_of(REFUSED, "", error);
    verdict.line = line;
    return verdict;
}

/* The user's own KERNEL_FLAGS and LDFLAGS stay. */
static hcl_status check_natively(hcl_design *design) {
    int setenv(const char *name, const char *value, int overwrite);
    setenv("KERNEL_FLAGS",
           "-O1 -march=native -fsanitize=address,undefined -fno-sanitize-recover=all", 0);
    setenv("LDFLAGS", "-fsanitize=address,undefined", 0);
    return hcl_check(design, NULL, &(hcl_run_options){.mode = HCL_CPU, .threads = 2});
}

/* The linter's first words, or else those of a run with stalls on every stream. */
static Verdict judge_verilog(hcl_design *design, Lines lines) {
    int setenv(const char *name, const char *value, int overwrite), pclose(FILE *);
    FILE *popen(const char *command, const char *mode);
    const char *folder =
        FORMAT("%s/hcl-fuzz-%ld", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", (long)getpid());
    if (hcl_emit(design, folder, NULL) != HCL_OK)
        return judge_refusal(lines, hcl_error(design));
    char said[400] = "";
    setenv("PROJECT", folder, 1);
    const char *command = "make -s -C \"$PROJECT\" lint 2>&1 | head -c 399; rm -r \"$PROJECT\"";
    FILE *linter = popen(command, "r"); /* NOLINT(cert-env33-c) */
    if (!linter || fread(said, 1, sizeof said - 1, linter) | (size_t)pclose(linter))
        return verdict_of(FAILED, "in lint: ", said);
    if (hcl_check(design, NULL, &(hcl_run_options){.mode = HCL_HW_EMU, .stalls = true}) != HCL_OK)
        return verdict_of(FAILED, "in hw_emu: ", hcl_error(design));
    return verdict_of(ACCEPTED, "", "");
}

/* The largest argument may pass with the halos of five stages, and some cycles to fill them. */
static bool takes_a_pixel_a_cycle(hcl_design *design, double cycles) {
    double most = 0;
    for (int i = 0; i < hcl_argument_count(design); i++) {
        hcl_argument argument = hcl_argument_at(design, i);
        double pixels = 1;
        for (int d = 0; d < argument.rank; d++)
            pixels *= (double)argument.dims[d] + (d ? 4 : 12);
        most = pixels > most ? pixels : most;
    }
    return cycles > 0 && cycles <= most + 500;
}

/* By the estimate, and in Verilog by a run too. */
static Verdict judge_pace(hcl_design *design, Trial trial) {
    const char *estimate = strstr(hcl_schedule_text(design), "Estimated: ");
    if (!estimate || !takes_a_pixel_a_cycle(design, number(estimate + strlen("Estimated: "))))
        return verdict_of(FAILED, "slower than a pixel a cycle: ", estimate ? estimate : "");
    if (trial.simulates &&
        (hcl_check(design, NULL, &(hcl_run_options){.mode = HCL_HW_EMU}) != HCL_OK ||
         !takes_a_pixel_a_cycle(design, (double)hcl_cycles(design))))
        return verdict_of(FAILED,
                          "wrong or slow in hw_emu: ", hcl_error(design) ? hcl_error(design) : "");
    return verdict_of(ACCEPTED, "", "");
}

static Verdict judge_design(hcl_design *design, Lines lines, Trial trial) {
    FILE *sink = fopen("/dev/null", "w");
    hcl_status lowered = hcl_print_ir(design, NULL, sink);
    if (sink)
        fclose(sink);
    if (lowered != HCL_OK)
        return judge_refusal(lines, hcl_error(design));
    if (hcl_check(design, NULL, &(hcl_run_options){.mode = HCL_SIM}) != HCL_OK) {
        /* Only a depth that the schedule chose may be too small. */
        if (strstr(hcl_error(design), "error: deadlock") && has_text(lines, ".depth"))
            return judge_refusal(lines, hcl_error(design));
        return verdict_of(FAILED, "", hcl_error(design));
    }
    if (wants_a_pixel_a_cycle)
        return judge_pace(design, trial);
    if (trial.project && hcl_emit(design, trial.project, NULL) != HCL_OK)
        return judge_refusal(lines, hcl_error(design)); /* the chip may lack a kind of memory */
    if (trial.emulates && hcl_check(design, NULL, &(hcl_run_options){.mode = HCL_SW_EMU}) != HCL_OK)
        return verdict_of(FAILED, "in sw_emu: ", hcl_error(design));
    if (trial.compiles && check_natively(design) != HCL_OK)
        return verdict_of(FAILED, "in cpu: ", hcl_error(design));
    return trial.simulates ? judge_verilog(design, lines) : verdict_of(ACCEPTED, "", "");
}

static Verdict run_trial(Lines lines, Trial trial) {
    Verdict verdict = {0};
    int ends[2], status = 0;
    fflush(NULL);
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0) {
        perror("fuzz: cannot start a trial");
        exit(2);
    }
    if (child == 0) {
        alarm(trial.emulates || trial.compiles || trial.simulates ? SW_EMU_SECONDS : SIM_SECONDS);
        target.user = &lines;
        hcl_design *design = hcl_build("fuzz", play, &target);
        verdict = judge_design(design, lines, trial);
        hcl_free(design);
        _exit(write(ends[1], &verdict, sizeof verdict) != sizeof verdict);
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status))
        verdict = WTERMSIG(status) == SIGALRM
                      ? verdict_of(FAILED, "hang", "")
                      : verdict_of(FAILED, "crash: ", FORMAT("signal %d", WTERMSIG(status)));
    else if (WEXITSTATUS(status) || read(ends[0], &verdict, sizeof verdict) != sizeof verdict)
        verdict = verdict_of(FAILED, "crash: ", FORMAT("exit status %d", WEXITSTATUS(status)));
    close(ends[0]);
    return verdict;
}

/* The start of the message without names, numbers and code, so that like verdicts compare equal. */
static const char *kind_of(const Verdict *verdict) {
    hcl__text kind = {0};
    for (const char *at = verdict->message; *at && *at != '\n' && kind.length < 110;) {
        size_t length = strcspn(at, " \n"),
               letters = strspn(at, "abcdefghijklmnopqrstuvwxyzFIO_.-");
        bool plain = letters > 1 && letters + strspn(at + letters, ",:;") == length;
        if (plain && !starts_with(at, "error:"))
            hcl__write(&arena, &kind, "%s%.*s", kind.length ? " " : "", (int)length, at);
        if (starts_with(at, "mismatch:") || starts_with(at, "deadlock:"))
            break;
        at += length + (at[length] == ' ');
    }
    return hcl__chars(&kind);
}

#endif
