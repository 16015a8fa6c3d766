/* tests/fuzz/tally.h - counts verdicts: in all, by primitive, and by kind of message. */
#ifndef FUZZ_TALLY_H
#define FUZZ_TALLY_H

#include "requests.h"
#include "trial.h"

typedef struct {
    char text[160];
    long count;
    uint64_t first_seed;
} Kind;

typedef struct {
    long cases, requests, emulated, compiled, simulated, outcomes[FAILED + 1];
    struct {
        long used, accepted, blamed;
    } primitives[PRIMITIVE_COUNT];
    struct {
        Kind at[500];
        int count;
    } kinds[FAILED + 1];
} Tally;

/* Returns whether this is the first verdict of its kind. */
static bool count_kind(Tally *tally, Outcome outcome, const char *text, uint64_t seed) {
    Kind *kinds = tally->kinds[outcome].at;
    int i = 0, *count = &tally->kinds[outcome].count;
    while (i < *count && strcmp(kinds[i].text, text) != 0)
        i++;
    if (i == HCL__COUNT_OF(tally->kinds[outcome].at))
        return false;
    if (i == *count) {
        snprintf(kinds[(*count)++].text, sizeof kinds->text, "%s", text);
        kinds[i].first_seed = seed;
    }
    return !kinds[i].count++;
}

/* Likewise. */
static bool count_verdict(Tally *tally, Lines lines, const Verdict *verdict, uint64_t seed) {
    bool used[PRIMITIVE_COUNT] = {0};
    const char *kind = kind_of(verdict);
    tally->cases++;
    tally->outcomes[verdict->outcome]++;
    HCL__EACH(i, lines) {
        int primitive = primitive_of(lines.at[i]);
        if (primitive < 0)
            continue;
        tally->requests++;
        tally->primitives[primitive].used += !used[primitive];
        tally->primitives[primitive].accepted += !used[primitive] && verdict->outcome == ACCEPTED;
        used[primitive] = true;
        if (verdict->outcome == REFUSED && verdict->line == i) {
            tally->primitives[primitive].blamed++;
            kind = FORMAT("%s: %s", primitives[primitive], kind);
        }
    }
    return count_kind(tally, verdict->outcome, kind, seed);
}

static double percent(long some, long all) {
    return all ? 100.0 * (double)some / (double)all : 0;
}

static int commoner_first(const void *a, const void *b) {
    const Kind *first = a, *second = b;
    return first->count != second->count ? (first->count < second->count ? 1 : -1)
                                         : strcmp(first->text, second->text);
}

static void print_kinds(Tally *tally, Outcome outcome, const char *title, int most) {
    Kind *kinds = tally->kinds[outcome].at;
    int count = tally->kinds[outcome].count;
    qsort(kinds, (size_t)count, sizeof *kinds, commoner_first);
    if (count)
        printf("\n%7s %10s  %s\n", "cases", "first seed", title);
    for (int i = 0; i < count && i < most; i++)
        printf("%7ld %10" PRIu64 "  %s\n", kinds[i].count, kinds[i].first_seed, kinds[i].text);
}

static void print_tally(Tally *tally, int refusals) {
    printf("%-14s %7s %9s %7s\n", "primitive", "cases", "accepted", "blamed");
    for (int i = 0; i < PRIMITIVE_COUNT; i++)
        if (tally->primitives[i].used)
            printf("%-14s %7ld %8.1f%% %6.1f%%\n", primitives[i], tally->primitives[i].used,
                   percent(tally->primitives[i].accepted, tally->primitives[i].used),
                   percent(tally->primitives[i].blamed, tally->primitives[i].used));
    print_kinds(tally, REFUSED, "commonest refusals", refusals);
    print_kinds(tally, FAILED, "failures", INT32_MAX);
    printf("\n%ld cases with %ld requests: %ld accepted (%.1f%%), %ld refused, %ld failed; %ld "
           "also in sw_emu, %ld in cpu, %ld in hw_emu\n",
           tally->cases, tally->requests, tally->outcomes[ACCEPTED],
           percent(tally->outcomes[ACCEPTED], tally->cases), tally->outcomes[REFUSED],
           tally->outcomes[FAILED], tally->emulated, tally->compiled, tally->simulated);
}

#endif
