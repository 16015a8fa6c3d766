/* hcl/base/process.h - runs other programs, with no shell between, so arguments stay text. */
#ifndef HCL__BASE_PROCESS_H
#define HCL__BASE_PROCESS_H

#include "files.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <time.h>

/* Strict C11 hides these. */
extern char **environ;
int(kill)(pid_t, int);
int(nanosleep)(const struct timespec *, struct timespec *);

typedef struct {
    const char *const *argv;        /* ended by NULL; the first is looked for on the PATH */
    const char *const *environment; /* "NAME=value" to add or replace, ended by NULL; or NULL */
    const char *folder;             /* to run in; NULL for the current one */
    const char *log;                /* a file for its errors and output; NULL for our own */
    const char *output;             /* a file for its output, if that is to be kept apart */
    double timeout;                 /* in seconds; 0 for none */
} hcl__command;

/* As a shell gives them. Death by a signal is 128 plus its number. */
enum { HCL__TIMED_OUT = 124, HCL__NOT_STARTED = 127 };

static double hcl__seconds(void) {
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool hcl__is_on_path(hcl__ctx *ctx, const char *program) {
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    for (const char *next = getenv("PATH"); next && *next; next += *next == ':') {
        int length = (int)strcspn(next, ":");
        const char *path = hcl__format(ctx, "%.*s%s/%s", length, next, length ? "" : ".", program);
        if (access(path, X_OK) == 0 && !hcl__is_folder(path))
            return true;
        next += length;
    }
    return false;
}

static char **hcl__environment_with(hcl__ctx *ctx, const char *const *extra) {
    hcl__strings all = {0};
    for (; extra && *extra; extra++)
        HCL__APPEND(ctx, all, *extra);
    int extra_count = all.count;
    for (char **old = environ; old && *old; old++) {
        bool replaced = false;
        for (int i = 0; i < extra_count; i++)
            replaced = replaced || !strncmp(*old, all.at[i], strcspn(all.at[i], "=") + 1);
        if (!replaced)
            HCL__APPEND(ctx, all, *old);
    }
    HCL__APPEND(ctx, all, NULL);
    return (char **)all.at;
}

static bool hcl__redirect_descriptor(int descriptor, const char *path, int flags) {
    int opened = open(path, flags, 0666);
    return opened == descriptor ||
           (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

/* Runs in the child. A command with a timeout leads a group, so that all it starts can be ended. */
static _Noreturn void hcl__become_command(const hcl__command *command, char **environment) {
    const int fresh = O_WRONLY | O_CREAT | O_TRUNC;
    environ = environment;
    if ((command->timeout <= 0 || setpgid(0, 0) == 0) &&
        hcl__redirect_descriptor(0, "/dev/null", O_RDONLY) &&
        (!command->log || (hcl__redirect_descriptor(2, command->log, fresh) && dup2(2, 1) >= 0)) &&
        (!command->output || hcl__redirect_descriptor(1, command->output, fresh)) &&
        (!command->folder || chdir(command->folder) == 0))
        execvp(command->argv[0], (char *const *)command->argv);
    _exit(HCL__NOT_STARTED);
}

static int hcl__wait_for_command(pid_t child, double timeout) {
    double deadline = hcl__seconds() + timeout;
    int status = 0;
    for (pid_t ended; (ended = waitpid(child, &status, timeout > 0 ? WNOHANG : 0)) != child;) {
        if (ended < 0 && errno != EINTR)
            return HCL__NOT_STARTED;
        if (timeout > 0 && hcl__seconds() > deadline) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return HCL__TIMED_OUT;
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns the command's exit status. It reads no input. */
static int hcl__run_command(hcl__ctx *ctx, hcl__command command) {
    char **environment = hcl__environment_with(ctx, command.environment);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        hcl__become_command(&command, environment);
    return child < 0 ? HCL__NOT_STARTED : hcl__wait_for_command(child, command.timeout);
}

#endif
