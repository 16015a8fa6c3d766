/* hcl/base/process.h - runs other programs, with no shell between, so arguments stay text.
 *
 * A program never outlives this one. It joins a process group whose leader, the guard, waits on a
 * socket that only this process holds, and kills the group when that closes. */
#ifndef HCL__BASE_PROCESS_H
#define HCL__BASE_PROCESS_H

#include "files.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <time.h>

/* Strict C11 hides these. */
extern char **environ;
int(kill)(pid_t, int);

enum { HCL__MOST_DESCRIPTORS = 5 };

typedef struct {
    const char *const *argv;        /* ended by NULL; the first is looked for on the PATH */
    const char *const *environment; /* "NAME=value" to set or "NAME" to unset, ended by NULL */
    const char *folder;             /* to run in; NULL for the current one */
    int descriptors[HCL__MOST_DESCRIPTORS]; /* that become its 0, 1 and so on; 0 for /dev/null */
} hcl__command;

/* All zero if there is none. */
typedef struct {
    pid_t parent, guard, child; /* the last is 0 once it has ended */
    int lifeline;
    int status; /* as a shell gives it: death by a signal is 128 plus its number */
} hcl__process;

enum { HCL__NOT_STARTED = 127 };

static double hcl__seconds(void) {
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Starts when it is first read. */
typedef struct {
    double last_read, seconds;
} hcl__stopwatch;

/* Read it several times a second: a longer gap is taken for a suspension, or a change of clock. */
static double hcl__read_stopwatch(hcl__stopwatch *watch) {
    double now = hcl__seconds(), gap = watch->last_read > 0 ? now - watch->last_read : 0;
    watch->last_read = now;
    return watch->seconds += gap < 0 ? 0 : gap > 1 ? 1 : gap;
}

static const char *hcl__duration_text(char text[static 32], double seconds) {
    if (seconds < 120)
        snprintf(text, 32, "%.3g s", seconds);
    else if (seconds < 7200)
        snprintf(text, 32, "%.0f min", seconds / 60);
    else
        snprintf(text, 32, "%.3g h", seconds / 3600);
    return text;
}

static void hcl__pause(int milliseconds) {
    poll(NULL, 0, milliseconds);
}

/* NULL if it is not there. */
static const char *hcl__find_on_path(hcl__ctx *ctx, const char *program) {
    if (strchr(program, '/'))
        return access(program, X_OK) == 0 ? program : NULL;
    for (const char *next = getenv("PATH"); next && *next; next += *next == ':') {
        int length = (int)strcspn(next, ":");
        const char *path = hcl__format(ctx, "%.*s%s/%s", length, next, length ? "" : ".", program);
        if (access(path, X_OK) == 0 && !hcl__is_folder(path))
            return path;
        next += length;
    }
    return NULL;
}

static bool hcl__is_on_path(hcl__ctx *ctx, const char *program) {
    return hcl__find_on_path(ctx, program) != NULL;
}

/* ---- Descriptors, of which 0 means none ---- */

/* Takes the result of a call such as open, and moves it clear of the standard streams and of the
 * programs that the user starts. After a failure errno says why. */
static int hcl__keep_descriptor(int opened) {
    if (opened < 0)
        return 0;
    int kept = fcntl(opened, F_DUPFD, HCL__MOST_DESCRIPTORS), cause = errno;
    close(opened);
    errno = cause;
    return kept >= 0 && fcntl(kept, F_SETFD, FD_CLOEXEC) == 0 ? kept : 0;
}

static void hcl__close_descriptor(int *descriptor) {
    if (*descriptor)
        close(*descriptor);
    *descriptor = 0;
}

/* Unlike a pipe, it can be written without a signal when the other end is gone. */
static bool hcl__open_socket_pair(int *ours, int *theirs) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    *ours = hcl__keep_descriptor(ends[0]);
    *theirs = hcl__keep_descriptor(ends[1]);
    return *ours && *theirs;
}

/* Beyond every open descriptor, with room for those that other threads are opening. */
static int hcl__descriptor_bound(void) {
    DIR *folder = opendir("/dev/fd");
    int64_t highest = folder ? 0 : 1024;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        highest = hcl__max64(highest, strtol(entry->d_name, NULL, 10));
    if (folder)
        closedir(folder);
    return (int)highest + 64;
}

/* ---- Processes ---- */

static char **hcl__environment_with(hcl__ctx *ctx, const char *const *changes) {
    hcl__strings all = {0};
    for (const char *const *change = changes; change && *change; change++)
        if (strchr(*change, '='))
            HCL__APPEND(ctx, all, *change);
    for (char **old = environ; old && *old; old++) {
        bool changed = false;
        for (const char *const *change = changes; change && *change; change++) {
            size_t length = strcspn(*change, "=");
            changed = changed || (!strncmp(*old, *change, length) && (*old)[length] == '=');
        }
        if (!changed)
            HCL__APPEND(ctx, all, *old);
    }
    HCL__APPEND(ctx, all, NULL);
    return (char **)all.at;
}

/* Runs in the child, which must not hold the user's pipes open. */
static bool hcl__pass_descriptors(const int *descriptors, int bound) {
    int nothing = hcl__keep_descriptor(open("/dev/null", O_RDWR));
    for (int i = 0; i < HCL__MOST_DESCRIPTORS; i++)
        if (!nothing || dup2(descriptors[i] ? descriptors[i] : nothing, i) < 0)
            return false;
    for (int i = HCL__MOST_DESCRIPTORS; i < bound; i++)
        close(i);
    return true;
}

/* Returns its id, or 0. A `group` of 0 is a new one. */
static pid_t hcl__fork_command(const hcl__command *command, char **environment, pid_t group) {
    int bound = hcl__descriptor_bound();
    pid_t child = fork();
    if (child > 0)
        setpgid(child, group); /* as the child does, since either may run first */
    if (child != 0)
        return child < 0 ? 0 : child;
    environ = environment;
    if (setpgid(0, group) == 0 && hcl__pass_descriptors(command->descriptors, bound) &&
        (!command->folder || chdir(command->folder) == 0))
        execvp(command->argv[0], (char *const *)command->argv);
    _exit(HCL__NOT_STARTED);
}

/* Takes the status of a child that has ended. `options` are waitpid's. */
static bool hcl__reap(pid_t *child, int *status, int options) {
    int raw = 0;
    pid_t ended = 0;
    while (*child && (ended = waitpid(*child, &raw, options)) < 0 && errno == EINTR)
        continue;
    if (ended) {
        *child = 0;
        *status = ended < 0        ? HCL__NOT_STARTED
                  : WIFEXITED(raw) ? WEXITSTATUS(raw)
                                   : 128 + WTERMSIG(raw);
    }
    return !*child;
}

static bool hcl__has_ended(hcl__process *process) {
    return hcl__reap(&process->child, &process->status, WNOHANG);
}

/* Not so in a copy of this program that the user has forked. */
static bool hcl__is_our_process(const hcl__process *process) {
    return process->guard && process->parent == getpid();
}

/* Kills whatever is left of the program and of all that it started. Returns its status. */
static int hcl__end_process(hcl__process *process) {
    int ignored = 0;
    if (hcl__is_our_process(process)) {
        kill(-process->guard, SIGKILL);
        if (process->child)
            kill(process->child, SIGKILL); /* it may have left the group */
        hcl__reap(&process->child, &process->status, 0);
        hcl__reap(&process->guard, &ignored, 0);
    }
    hcl__close_descriptor(&process->lifeline);
    int status = process->status;
    *process = (hcl__process){0};
    return status;
}

/* Returns errno, or 0. The descriptors must be kept ones, and stay the caller's to close. */
static int hcl__start_process(hcl__ctx *ctx, hcl__process *process, hcl__command command) {
    static const char *const watch[] = {
        "/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0", "hcl-guard", NULL};
    char **environment = hcl__environment_with(ctx, command.environment);
    hcl__command guard = {.argv = watch, .folder = "/"};
    *process = (hcl__process){.parent = getpid()};
    if (hcl__open_socket_pair(&process->lifeline, &guard.descriptors[0]))
        process->guard = hcl__fork_command(&guard, environment, 0);
    if (process->guard)
        process->child = hcl__fork_command(&command, environment, process->guard);
    int cause = process->child ? 0 : errno;
    hcl__close_descriptor(&guard.descriptors[0]);
    if (cause)
        hcl__end_process(process);
    return cause;
}

#endif
