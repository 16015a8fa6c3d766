/* hcl/run/progress.h - tells the user how a build is going, from its log, while it runs.
 *
 * This goes straight to the standard error, as a notice would be shown only afterwards. A terminal
 * gets one line that keeps changing. A long build also gets a line for each of its steps. */
#ifndef HCL__RUN_PROGRESS_H
#define HCL__RUN_PROGRESS_H

#include "../base/process.h"

typedef struct {
    int log; /* open for reading */
    bool is_long, on_terminal;
    hcl__stopwatch watch;
    double told_at, shown_at; /* of the last line that stays, and of the one that changes */
    char line[120], latest[120];
    size_t length; /* of `line`, which is not complete yet */
} hcl__progress;

/* A command of the Makefile that runs a vendor's compiler, or one of that compiler's own steps. */
static bool hcl__begins_step(const char *line) {
    static const char *const starts[] = {"v++ ", "xocc ", "aoc ", "aoc: "};
    for (int i = 0; i < HCL__COUNT_OF(starts); i++)
        if (!strncmp(line, starts[i], strlen(starts[i])))
            return true;
    return strstr(line, "Run vpl: Step ") && strstr(line, ": Started");
}

static bool hcl__stderr_is_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

static void hcl__erase_progress(hcl__progress *progress) {
    if (progress->shown_at > 0)
        fputs("\r\033[K", stderr);
    progress->shown_at = 0;
}

static void hcl__print_progress(const hcl__progress *progress, int width, const char *ending) {
    int seconds = (int)progress->watch.seconds;
    fprintf(stderr, "  [%d:%02d:%02d] %.*s%s", seconds / 3600, seconds / 60 % 60, seconds % 60,
            width, progress->latest, ending);
    fflush(stderr);
}

static void hcl__tell_progress(hcl__progress *progress) {
    hcl__erase_progress(progress);
    hcl__print_progress(progress, sizeof progress->latest, "\n");
    progress->told_at = progress->watch.seconds;
}

static void hcl__take_log_character(hcl__progress *progress, char next) {
    if (next >= ' ' && next <= '~' && progress->length + 1 < sizeof progress->line)
        progress->line[progress->length++] = next;
    if ((next != '\n' && next != '\r') || !progress->length)
        return;
    progress->line[progress->length] = '\0';
    progress->length = 0;
    memcpy(progress->latest, progress->line, sizeof progress->line);
    if (progress->is_long && hcl__begins_step(progress->latest))
        hcl__tell_progress(progress);
}

static void hcl__update_progress(hcl__progress *progress) {
    enum { hcl__longest_silence = 300, hcl__changing_width = 66 };
    double now = hcl__read_stopwatch(&progress->watch);
    char chunk[4096];
    for (ssize_t count; (count = read(progress->log, chunk, sizeof chunk)) > 0;)
        for (ssize_t i = 0; i < count; i++)
            hcl__take_log_character(progress, chunk[i]);
    if (progress->on_terminal && now > progress->shown_at + 0.25) {
        hcl__erase_progress(progress);
        hcl__print_progress(progress, hcl__changing_width, "");
        progress->shown_at = now;
    } else if (!progress->on_terminal && now > progress->told_at + hcl__longest_silence) {
        hcl__tell_progress(progress);
    }
}

/* Returns the exit status of the process that writes the log. */
static int hcl__follow_build(hcl__process *process, const char *log, bool is_long) {
    hcl__progress progress = {.log = hcl__keep_descriptor(open(log, O_RDONLY)), .is_long = is_long};
    progress.on_terminal = hcl__stderr_is_terminal();
    for (bool ended = false; !ended;) {
        hcl__pause(progress.watch.seconds < 10 ? 5 : 200);
        ended = hcl__has_ended(process);
        if (progress.log)
            hcl__update_progress(&progress);
    }
    hcl__erase_progress(&progress);
    hcl__close_descriptor(&progress.log);
    return hcl__end_process(process);
}

#endif
