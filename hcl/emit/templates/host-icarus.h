/* Icarus Verilog as the simulator. It runs testbench.sv in a process of its own. In each cycle that
 * reads a line with the inputs, in hexadecimal, and answers with a line of the outputs. */
#ifndef HOST_ICARUS_H
#define HOST_ICARUS_H

#include "host-pins.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

struct icarus {
    struct pinout pinout;
    unsigned char *values;
    char *line; /* has room for either */
    size_t room;
    int socket;
    FILE *answers;
    pid_t process;
    uint64_t random;
};

static int start_icarus(struct icarus *icarus, const char *name, const char *folder) {
    char program[4096];
    snprintf(program, sizeof program, "%s/%s.vvp", folder ? folder : "build/icarus", name);
    if (access(program, R_OK) != 0)
        return fail(FAILED, "cannot read '%s'; give its folder with --binary", program);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return fail(FAILED, "cannot make a socket for Icarus");
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    icarus->socket = ends[0];
    icarus->answers = fdopen(ends[0], "r");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *const argv[] = {"vvp", "-n", program, NULL};
    int cause = posix_spawnp(&icarus->process, "vvp", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause || !icarus->answers)
        return fail(NO_DEVICE, "cannot start vvp; on Debian, apt install iverilog");
    return SUCCESS;
}

static int open_model(struct model *model, int kernel, const char *name, struct pinout pinout,
                      const char *binary, uint64_t seed, const char *waveform) {
    (void)kernel;
    if (waveform)
        return fail(BAD_USAGE, "Icarus writes no waveform here; unset HCL_WAVEFORM");
    size_t bytes = 0;
    for (int i = 0; i < pinout.count; i++)
        bytes += pin_bytes(pinout.pins[i].bits);
    struct icarus *icarus = model->handle = calloc(1, sizeof *icarus);
    if (!icarus || !(icarus->values = calloc(bytes, 1)) || !(icarus->line = malloc(3 * bytes + 2)))
        return fail(FAILED, "out of memory");
    icarus->pinout = pinout, icarus->room = 3 * bytes + 2, icarus->random = seed;
    for (int i = 0, at = 0; i < pinout.count; at += (int)pin_bytes(pinout.pins[i++].bits))
        model->pins[i] = icarus->values + at;
    return start_icarus(icarus, name, binary);
}

/* Unknown bits of data become random, so that they spoil any result that they reach. Returns
 * whether there were any. */
static bool parse_pin(struct icarus *icarus, const char *text, int bits, unsigned char *value) {
    static const char digits[] = "0123456789abcdef";
    bool is_unknown = false;
    memset(value, 0, pin_bytes(bits));
    for (int i = (bits + 3) / 4; i-- > 0 && *text; text++) {
        const char *digit = strchr(digits, *text);
        is_unknown |= !digit;
        unsigned number = digit ? (unsigned)(digit - digits) : next_random(&icarus->random) % 16;
        value[i / 2] |= (unsigned char)(number << i % 2 * 4);
    }
    extend_bits(value, pin_bytes(bits), bits, false);
    return is_unknown;
}

static bool send_inputs(const struct model *model) {
    struct icarus *icarus = model->handle;
    const struct pin *pins = icarus->pinout.pins;
    char *end = icarus->line;
    for (int i = 0; i < icarus->pinout.count; i++)
        for (int byte = (pins[i].bits + 7) / 8; !pins[i].is_output && byte-- > 0;)
            end += sprintf(end, byte ? "%02x" : "%02x ", model->pins[i][byte]);
    end[-1] = '\n';
    return send(icarus->socket, icarus->line, (size_t)(end - icarus->line), MSG_NOSIGNAL) ==
           end - icarus->line;
}

static int settle_model(struct model *model) {
    struct icarus *icarus = model->handle;
    if (!send_inputs(model) || !fgets(icarus->line, (int)icarus->room, icarus->answers))
        return fail(FAILED, "Icarus ended early");
    const char *text = icarus->line;
    for (int i = 0; i < icarus->pinout.count; i++) {
        const struct pin *pin = &icarus->pinout.pins[i];
        if (!pin->is_output)
            continue;
        bool is_control = pin->role == CONTROL || pin->role == IN_READY || pin->role == OUT_VALID ||
                          pin->role == READ_ENABLE || pin->role == WRITE_ENABLE;
        if (parse_pin(icarus, text, pin->bits, model->pins[i]) && is_control && !*model->pins[RST])
            return fail(FAILED, "the port '%s' is unknown after the reset", pin->name);
        text += strcspn(text, " ");
        text += *text == ' ';
    }
    return SUCCESS;
}

/* The test bench gives the edge once it has answered. */
static void clock_model(struct model *model) {
    (void)model;
}

static const char *flush_model(struct model *model) {
    (void)model;
    return NULL;
}

static void close_model(struct model *model) {
    struct icarus *icarus = model->handle;
    if (icarus->answers) {
        shutdown(icarus->socket, SHUT_RDWR);
        fclose(icarus->answers);
    }
    if (icarus->process)
        waitpid(icarus->process, NULL, 0);
    free(icarus->values);
    free(icarus->line);
    free(icarus);
}

#endif
