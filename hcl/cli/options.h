/* hcl/cli/options.h - reads a generator's command line. */
#ifndef HCL__CLI_OPTIONS_H
#define HCL__CLI_OPTIONS_H

#include "../auto/tune/tune.h"
#include "../run/build.h"
#include "../run/modes.h"

typedef enum {
    HCL__CLI_EMIT,
    HCL__CLI_RUN,
    HCL__CLI_CHECK,
    HCL__CLI_IR,
    HCL__CLI_TUNE,
    HCL__CLI_REPORT
} hcl__cli_command;

static const char *const hcl__command_names[] = {"emit", "run", "check", "ir", "tune", "report"};

/* clang-format off */
/* name, spelling, its value if it takes one, the commands that it serves (NULL: all), meaning */
#define HCL__FLAGS(X) \
    X(SCHEDULE, "--schedule", "NAME",        NULL,        "a schedule, none or auto; by default the first") \
    X(RESOURCES, "--resources", "LIST",      NULL,        "for auto: 25%, or luts=N,flip_flops=N,block_rams=N,dsps=N") \
    X(SCHEME,   "--scheme",   "NAME",        NULL,        "number formats; by default those declared") \
    X(PLATFORM, "--platform", "NAME",        NULL,        "the board; by default u280") \
    X(BACKEND,  "--backend",  "NAME",        NULL,        "by default the platform's") \
    X(FLATTEN,  "--flatten",  NULL,          NULL,        "one-dimensional arrays in the kernel") \
    X(FOLDER,   "-o",         "DIR",         "emit report tune", "the folder; by default NAME.prj or NAME.tune") \
    X(FORCE,    "--force",    NULL,          "emit tune", "overwrite files that you made or edited") \
    X(MODE,     "--mode",     "MODE",        "run check", "reference, sim (default), cpu, sw_emu, hw_emu or hw") \
    X(INPUT,    "--in",       "TENSOR=FILE", "run check tune", ".npy, .pgm, .ppm or .csv; by default random") \
    X(SEED,     "--seed",     "N",           "run check tune", "of random inputs and of sim's interleaving") \
    X(OUTPUT,   "--out",      "TENSOR=FILE", "run",       "by default a summary is printed") \
    X(REPEAT,   "--repeat",   "N",           "run",       "run N times and print median_ms") \
    X(TIMEOUT,  "--timeout",  "SECONDS",     "run check", "for a run in cpu, sw_emu, hw_emu or hw") \
    X(THREADS,  "--threads",  "N",           "run check", "for the mode cpu; by default one for each processor") \
    X(STALLS,   "--stalls",   NULL,          "run check", "in Verilog's hw_emu, stall every stream at random") \
    X(WAVEFORM, "--waveform", "FILE",        "run check", "in Verilog's hw_emu, write a VCD file") \
    X(AFTER,    "--after",    "PASS",        "ir",        "by default the last") \
    X(JSON,     "--json",     NULL,          "report",    "as JSON") \
    X(DOT,      "--dot",      NULL,          "report",    "the dataflow graph, for Graphviz") \
    X(SYNTHESIS, "--synthesis", "FILE",      "report",    "a tool's figures; by default those in the folder") \
    X(LIMIT,    "--limit",    "METRIC=VALUE", "tune",     "max, rms, psnr, agreement or an HCL_METRIC") \
    X(KEEP,     "--keep",     "PATH",        "tune",      "a declaration whose type stays") \
    X(BUDGET,   "--budget",   "SECONDS",     "tune",      "ends the search; the next run resumes it") \
    X(JOBS,     "--jobs",     "N",           "tune",      "trials at a time; by default 1") \
    X(LAUNCHER, "--launcher", "COMMAND",     "tune",      "runs the trials, such as srun or parallel") \
    X(TRIAL,    "--trial",    "CODE",        "tune",      "one trial, as a launcher is given it") \
    X(USAGE,    "--help",     NULL,          NULL,        "this text") \
    X(VERSION,  "--version",  NULL,          NULL,        "hcl's version")
/* clang-format on */

#define HCL__FLAG_ENUM(name, spelling, value, commands, meaning) HCL__FLAG_##name,
#define HCL__FLAG_INFO(name, spelling, value, commands, meaning) \
    {spelling, value, commands, meaning},

typedef enum { HCL__FLAGS(HCL__FLAG_ENUM) HCL__FLAG_COUNT } hcl__cli_flag;

static const struct {
    const char *spelling, *value, *commands, *meaning;
} hcl__cli_flags[] = {HCL__FLAGS(HCL__FLAG_INFO)};

typedef struct {
    hcl__ctx ctx;
    const char *command_name; /* NULL if none was given */
    hcl__cli_command command;
    const char *values[HCL__FLAG_COUNT]; /* the last of each; "" for a flag that takes none */
    hcl__strings params, inputs, outputs, limits, kept;
    hcl_run_options run;
    hcl_tune_options tune;
    hcl_budget budget;
} hcl__cli;

/* Returns how many words it took. `next` may be NULL. */
static int hcl__read_flag(hcl__cli *cli, const char *word, const char *next) {
    hcl__ctx *ctx = &cli->ctx;
    hcl__strings spellings = {0};
    for (int i = 0; i < HCL__FLAG_COUNT; i++)
        HCL__APPEND(ctx, spellings, hcl__cli_flags[i].spelling);
    const char *equals = strchr(word, '=');
    const char *name = hcl__format(ctx, "%.*s", (int)strcspn(word, "="), word);
    int flag = hcl__chosen(ctx, "option", strcmp(name, "-h") ? name : "--help", spellings);
    const char *takes = hcl__cli_flags[flag].value, *value = equals ? equals + 1 : next;
    if (takes ? !value || !*value || (!equals && !strncmp(value, "--", 2)) : equals != NULL)
        hcl__fail_with(ctx, HCL_BAD_USAGE, "%s %s value" HCL__HELP "write %s %s", name,
                       takes ? "needs a" : "takes no", name, takes ? takes : "alone");
    cli->values[flag] = takes ? value : "";
    if (flag == HCL__FLAG_INPUT)
        HCL__APPEND(ctx, cli->inputs, value);
    if (flag == HCL__FLAG_OUTPUT)
        HCL__APPEND(ctx, cli->outputs, value);
    if (flag == HCL__FLAG_LIMIT)
        HCL__APPEND(ctx, cli->limits, value);
    if (flag == HCL__FLAG_KEEP)
        HCL__APPEND(ctx, cli->kept, value);
    return takes && !equals ? 2 : 1;
}

static void hcl__read_word(hcl__cli *cli, const char *word) {
    if (strchr(word, '='))
        HCL__APPEND(&cli->ctx, cli->params, word);
    else if (!cli->command_name)
        cli->command_name = word;
    else
        hcl__fail_with(&cli->ctx, HCL_BAD_USAGE,
                       "unexpected '%s' after the command '%s'" HCL__HELP
                       "give one command, PARAM=VALUE without spaces, and options; see --help",
                       word, cli->command_name);
}

static void hcl__choose_command(hcl__cli *cli) {
    const char *name = cli->command_name ? cli->command_name : "emit";
    int command = hcl__chosen(&cli->ctx, "command", name, HCL__NAMES_IN(hcl__command_names));
    cli->command = (hcl__cli_command)command;
    for (int i = 0; i < HCL__FLAG_COUNT; i++) {
        const char *commands = hcl__cli_flags[i].commands;
        if (cli->values[i] && commands && !strstr(commands, name))
            hcl__fail_with(&cli->ctx, HCL_BAD_USAGE,
                           "%s is not an option of '%s'" HCL__HELP
                           "leave it out, or use a command that takes it: %s",
                           hcl__cli_flags[i].spelling, name, commands);
    }
}

/* 0 if the flag was not given. */
static long long hcl__flag_number(hcl__cli *cli, hcl__cli_flag flag, long long least,
                                  long long most) {
    long long number = 0;
    if (cli->values[flag] && !hcl__parse_integer(cli->values[flag], least, most, &number))
        hcl__fail_with(&cli->ctx, HCL_BAD_USAGE,
                       "%s cannot be '%s'" HCL__HELP "give a whole number from %lld to %lld",
                       hcl__cli_flags[flag].spelling, cli->values[flag], least, most);
    return number;
}

static hcl_tune_options hcl__read_tune_flags(hcl__cli *cli, const char *called_as) {
    return (hcl_tune_options){.limits = hcl__ended_list(&cli->ctx, cli->limits),
                              .inputs = hcl__ended_list(&cli->ctx, cli->inputs),
                              .keep = hcl__ended_list(&cli->ctx, cli->kept),
                              .seed = cli->run.seed,
                              .budget = (double)hcl__flag_number(cli, HCL__FLAG_BUDGET, 1, INT_MAX),
                              .jobs = (int)hcl__flag_number(cli, HCL__FLAG_JOBS, 1, 4096),
                              .launcher = cli->values[HCL__FLAG_LAUNCHER],
                              .program =
                                  hcl__path_exists(HCL__OWN_PROGRAM) ? HCL__OWN_PROGRAM : called_as,
                              .folder = cli->values[HCL__FLAG_FOLDER],
                              .force = cli->values[HCL__FLAG_FORCE]};
}

static void hcl__read_resource(hcl__cli *cli, const char *item) {
    hcl_budget *budget = &cli->budget;
    int64_t *counts[] = {&budget->luts, &budget->flip_flops, &budget->block_rams, &budget->dsps};
    const char *equals = strchr(item, '=');
    char *end = NULL;
    long long count = 0;
    double percent = strtod(item, &end);
    if (equals && hcl__parse_integer(equals + 1, 0, INT_MAX, &count))
        *counts[hcl__chosen(&cli->ctx, "resource",
                            hcl__format(&cli->ctx, "%.*s", (int)(equals - item), item),
                            HCL__NAMES_IN(hcl__budget_names))] = count ? count : -1;
    else if (!strcmp(end, "%") && percent > 0 && percent <= 10000)
        budget->share = percent / 100;
    else
        hcl__fail_with(&cli->ctx, HCL_BAD_USAGE,
                       "--resources cannot take '%s'" HCL__HELP
                       "give a share of the chip or whole numbers, as in 25%%,dsps=16",
                       item);
}

static void hcl__read_resources(hcl__cli *cli) {
    for (const char *rest = cli->values[HCL__FLAG_RESOURCES]; rest;) {
        size_t length = strcspn(rest, ",");
        hcl__read_resource(cli, hcl__format(&cli->ctx, "%.*s", (int)length, rest));
        rest = rest[length] ? rest + length + 1 : NULL;
    }
}

static hcl_status hcl__read_command_line(hcl__cli *cli, int argc, char **argv) {
    HCL__ENTER(&cli->ctx, cli->ctx.status);
    for (int i = 1; i < argc;) {
        if (argv[i][0] == '-')
            i += hcl__read_flag(cli, argv[i], i + 1 < argc ? argv[i + 1] : NULL);
        else
            hcl__read_word(cli, argv[i++]);
    }
    HCL__APPEND(&cli->ctx, cli->params, NULL);
    if (cli->values[HCL__FLAG_USAGE] || cli->values[HCL__FLAG_VERSION])
        return HCL_OK;
    hcl__choose_command(cli);
    if (cli->values[HCL__FLAG_JSON] && cli->values[HCL__FLAG_DOT])
        hcl__fail_with(&cli->ctx, HCL_BAD_USAGE,
                       "a report has one format" HCL__HELP "give --json or --dot");
    hcl__read_resources(cli);
    if (cli->values[HCL__FLAG_MODE])
        cli->run.mode = (hcl_mode)hcl__chosen(&cli->ctx, "mode", cli->values[HCL__FLAG_MODE],
                                              HCL__NAMES_IN(hcl__mode_names));
    cli->run.seed = (uint64_t)hcl__flag_number(cli, HCL__FLAG_SEED, 0, LLONG_MAX);
    cli->run.repeat = (int)hcl__flag_number(cli, HCL__FLAG_REPEAT, 1, 1000000);
    cli->run.timeout = (double)hcl__flag_number(cli, HCL__FLAG_TIMEOUT, 1, INT_MAX);
    cli->run.threads = (int)hcl__flag_number(cli, HCL__FLAG_THREADS, 1, 4096);
    cli->run.stalls = cli->values[HCL__FLAG_STALLS];
    cli->run.waveform = cli->values[HCL__FLAG_WAVEFORM];
    cli->tune = hcl__read_tune_flags(cli, argv[0]);
    return HCL_OK;
}

#endif
