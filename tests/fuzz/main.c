/* tests/fuzz/main.c - the schedule fuzzer. Each seed gives an algorithm and a schedule, which hcl
 * must refuse properly or run to the reference's result. tools/fuzz builds and runs it. */
#include "automatic.h"
#include "shrink.h"
#include "tally.h"

static const char usage[] =
    "usage: tools/fuzz [--seed N] [--cases N] [--only LIST | --without LIST] [--sw-emu N]\n"
    "                  [--platform P] [--backend B] [--emit DIR] [--refusals N] [--no-shrink]\n"
    "                  [--cpu N] [--hw-emu N] [--auto KIND]\n"
    "       tools/fuzz --show | --shrink [--seed N] [--only LIST | --without LIST]\n"
    "       tools/fuzz --replay FILE [--shrink] [--sw-emu 1] [--cpu 1] [--hw-emu 1]\n"
    "  --seed N        the first seed (1)\n"
    "  --cases N       how many seeds to try (1000)\n"
    "  --only LIST     use only these primitives, such as split,reorder\n"
    "  --without LIST  use all but these\n"
    "  --sw-emu N      also check every Nth accepted case in sw_emu\n"
    "  --cpu N         likewise in the mode cpu, under ASan and UBSan\n"
    "  --hw-emu N      likewise as Verilog, linted and with stalls; no case has a float64\n"
    "  --auto KIND     hcl schedules the whole design, finishes a partial schedule, or must reach\n"
    "                  a pixel a cycle on stencils: whole, partial or stencils\n"
    "  --platform P    build for this platform (u280; with --hw-emu, ecp5-85k)\n"
    "  --backend B     with this back end (the platform's)\n"
    "  --emit DIR      write the project of each accepted case into DIR/SEED\n"
    "  --refusals N    how many of the commonest refusals to list (10)\n"
    "  --no-shrink     only count failures\n"
    "  --show          print one case and its verdict\n"
    "  --shrink        the same, but shrunk first; a refusal can be shrunk too\n"
    "  --replay FILE   take the case from a generator that this tool printed\n"
    "Exit status: 1 if a case failed or under half were accepted, 2 for bad usage.\n";

static struct {
    uint64_t seed, cases, sw_emu, hw_emu, cpu, refusals;
    bool show, shrink, no_shrink;
    const char *replay, *emit, *automatic;
} options = {.seed = 1, .cases = 1000, .refusals = 10};

static _Noreturn void bad_usage(const char *problem, const char *text) {
    fprintf(stderr, "fuzz: %s '%s'\n%s", problem, text, usage);
    exit(2);
}

static uint64_t count_from(const char *text) {
    if (!*text || text[strspn(text, "0123456789")])
        bad_usage("expected a number, not", text);
    return strtoull(text, NULL, 10);
}

static void choose_primitives(const char *list, bool only) {
    for (int i = 0; i < PRIMITIVE_COUNT; i++)
        excluded[i] |= only;
    do {
        int primitive = primitive_named(list, strcspn(list, ","));
        if (primitive < 0)
            bad_usage("there is no primitive at", list);
        excluded[primitive] = !only;
        list += strcspn(list, ",");
    } while (*list++);
}

static void take_value(const char *name, const char *value) {
    if (!strcmp(name, "--seed"))
        options.seed = count_from(value);
    else if (!strcmp(name, "--cases"))
        options.cases = count_from(value);
    else if (!strcmp(name, "--sw-emu"))
        options.sw_emu = count_from(value);
    else if (!strcmp(name, "--hw-emu"))
        options.hw_emu = count_from(value);
    else if (!strcmp(name, "--cpu"))
        options.cpu = count_from(value);
    else if (!strcmp(name, "--refusals"))
        options.refusals = count_from(value);
    else if (!strcmp(name, "--only") || !strcmp(name, "--without"))
        choose_primitives(value, !strcmp(name, "--only"));
    else if (!strcmp(name, "--platform"))
        target.platform = value;
    else if (!strcmp(name, "--backend"))
        target.backend = value;
    else if (!strcmp(name, "--emit"))
        options.emit = value;
    else if (!strcmp(name, "--auto"))
        options.automatic = value;
    else if (!strcmp(name, "--replay"))
        options.replay = value;
    else
        bad_usage("unknown option", name);
}

static void design_nothing(void *user) {
    (void)user;
}

/* A wrong name would otherwise fail every case. */
static void check_target(void) {
    hcl_design *design = hcl_build("fuzz", design_nothing, &target);
    if (hcl_status_of(design) == HCL_BAD_USAGE) {
        fprintf(stderr, "fuzz: %s\n", hcl_error(design));
        exit(2);
    }
    hcl_free(design);
}

static void read_options(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        const char *name = argv[i];
        if (!strcmp(name, "--show"))
            options.show = true;
        else if (!strcmp(name, "--shrink"))
            options.shrink = true;
        else if (!strcmp(name, "--help"))
            exit(fputs(usage, stdout) < 0);
        else if (!strcmp(name, "--no-shrink"))
            options.no_shrink = true;
        else
            take_value(name, ++i < argc ? argv[i] : "");
    }
    const char *kind = options.automatic ? options.automatic : "whole";
    wants_a_pixel_a_cycle = !strcmp(kind, "stencils");
    if (!wants_a_pixel_a_cycle && strcmp(kind, "whole") != 0 && strcmp(kind, "partial") != 0)
        bad_usage("--auto takes whole, partial or stencils, not", kind);
    avoids_float64 = options.hw_emu;
    if (options.hw_emu && !target.platform)
        target.platform = "ecp5-85k";
}

/* The indented lines of a printed generator. */
static Lines read_case(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        bad_usage("cannot read", path);
    Lines lines = {0};
    static char line[1 << 16];
    while (fgets(line, sizeof line, file)) {
        const char *start = line + strspn(line, " ");
        if (starts_with(line, "    "))
            APPEND(lines, FORMAT("%.*s", (int)strcspn(start, "\n"), start));
    }
    fclose(file);
    return lines;
}

/* The verdict comes last, so that the line numbers in it are right. */
static void print_case(Lines lines, Verdict verdict, Trial trial, bool shrunk, const char *origin) {
    static const char *const outcomes[] = {"accepted", "refused", "FAILED"};
    if (shrunk && verdict.outcome != ACCEPTED) {
        Shrinker smallest = shrink(lines, verdict, trial);
        lines = smallest.lines;
        verdict = smallest.verdict;
    }
    print_generator(stdout, lines);
    printf("/* %s: %s\n%s */\n\n", origin, outcomes[verdict.outcome], verdict.message);
}

static Lines case_of(uint64_t seed) {
    Lines lines = wants_a_pixel_a_cycle ? write_stencil_case(seed)
                  : options.automatic
                      ? write_automatic_case(seed, !strcmp(options.automatic, "partial"))
                      : write_case(seed);
    if (!lines.count)
        bad_usage("no schedule can be made of the primitives given with", "--only");
    return lines;
}

/* `earlier` counts the cases that were not refused. */
static Trial trial_for(uint64_t seed, long earlier) {
    return (Trial){options.sw_emu && (uint64_t)earlier % options.sw_emu == 0,
                   options.cpu && (uint64_t)earlier % options.cpu == 0,
                   options.hw_emu && (uint64_t)earlier % options.hw_emu == 0,
                   options.emit ? FORMAT("%s/%" PRIu64, options.emit, seed) : NULL};
}

static int run_one(void) {
    Lines lines = options.replay ? read_case(options.replay) : case_of(options.seed);
    Trial trial = trial_for(options.seed, 0);
    Verdict verdict = run_trial(lines, trial);
    print_case(lines, verdict, trial, options.shrink,
               options.replay ? "replay" : FORMAT("seed %" PRIu64, options.seed));
    return verdict.outcome == FAILED;
}

/* Shrinks the first failure of each kind. */
static int run_many(void) {
    static Tally tally;
    for (uint64_t i = 0; i < options.cases; i++, hcl__free_context(&arena)) {
        uint64_t seed = options.seed + i;
        Lines lines = case_of(seed);
        Trial trial = trial_for(seed, tally.cases - tally.outcomes[REFUSED]);
        Verdict verdict = run_trial(lines, trial);
        tally.emulated += trial.emulates && verdict.outcome == ACCEPTED;
        tally.simulated += trial.simulates && verdict.outcome == ACCEPTED;
        tally.compiled += trial.compiles && verdict.outcome == ACCEPTED;
        if (count_verdict(&tally, lines, &verdict, seed) && verdict.outcome == FAILED &&
            !options.no_shrink)
            print_case(lines, verdict, trial, true, FORMAT("seed %" PRIu64, seed));
    }
    print_tally(&tally, options.refusals < INT32_MAX ? (int)options.refusals : INT32_MAX);
    return tally.outcomes[FAILED] || 2 * tally.outcomes[ACCEPTED] < tally.cases;
}

int main(int argc, char **argv) {
    static jmp_buf out_of_memory;
    arena.on_failure = &out_of_memory;
    if (setjmp(out_of_memory)) {
        fprintf(stderr, "fuzz: %s\n", arena.error);
        return 2;
    }
    read_options(argc, argv);
    check_target();
    int status = options.show || options.shrink || options.replay ? run_one() : run_many();
    hcl__free_context(&arena);
    return status;
}
