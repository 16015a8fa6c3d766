/* tests/fuzz/shrink.h - makes a failing case smaller, by edits to its text that keep the failure.
 *
 * An edit need not be valid: a design that hcl refuses does not fail in the same way. */
#ifndef FUZZ_SHRINK_H
#define FUZZ_SHRINK_H

#include "trial.h"

typedef struct {
    Lines lines;
    Verdict verdict;
    Trial trial;
    int trials_left;
    bool changed;
} Shrinker;

static bool try_lines(Shrinker *s, Lines lines) {
    if (s->trials_left <= 0)
        return false;
    s->trials_left--;
    Verdict verdict = run_trial(lines, s->trial);
    if (verdict.outcome != s->verdict.outcome ||
        strcmp(kind_of(&verdict), kind_of(&s->verdict)) != 0)
        return false;
    s->lines = lines;
    s->verdict = verdict;
    s->changed = true;
    return true;
}

/* Whether the line declares, or uses, a name; names end in a digit, so none is part of a word. */
static bool mentions(const char *line, const char *name) {
    for (const char *at = line; (at = strstr(at, name)) != NULL; at++)
        if (!isdigit((unsigned char)at[strlen(name)]) &&
            (at == line || !isalnum((unsigned char)at[-1])))
            return true;
    return false;
}

/* Removes a statement or block, with the outputs and requests that name what it declares. */
static bool try_removing(Shrinker *s, int first) {
    const char *name = part(s->lines.at[first], 0);
    bool declares = *name && !starts_with(s->lines.at[first], "hcl_") &&
                    !starts_with(s->lines.at[first], "HCL_OUTPUT");
    Lines kept = {0};
    HCL__EACH(i, s->lines) {
        const char *line = s->lines.at[i];
        if (i == first)
            i = end_of_statement(s->lines, first);
        else if (!declares || !mentions(line, name) ||
                 !(starts_with(line, "hcl_") || starts_with(line, "HCL_OUTPUT")))
            APPEND(kept, line);
    }
    return try_lines(s, kept);
}

/* Keeps the body of a block alone. */
static bool try_unwrapping(Shrinker *s, int first) {
    int last = end_of_statement(s->lines, first);
    Lines kept = {0};
    HCL__EACH(i, s->lines)
        if (i != first && i != last)
            APPEND(kept, s->lines.at[i]);
    return starts_with(s->lines.at[first], "HCL_IF") && try_lines(s, kept);
}

static bool try_replacing(Shrinker *s, int index, const char *start, const char *end,
                          const char *text) {
    const char *line = s->lines.at[index];
    Lines lines = {hcl__copy(&arena, s->lines.at, (size_t)s->lines.count * sizeof line),
                   s->lines.count, 0};
    lines.at[index] = FORMAT("%.*s%s%s", (int)(start - line), line, text, end);
    return strcmp(lines.at[index], line) != 0 && try_lines(s, lines);
}

/* The end of a name and all its arguments, subscripts and fields; or of a bracketed expression. */
static const char *end_of_operand(const char *at) {
    while (isalnum((unsigned char)*at) || (*at && strchr("_.([", *at)))
        at = (*at == '(' || *at == '[' ? closing_bracket(at) : at) + 1;
    return at;
}

static bool try_smaller_number(Shrinker *s, int index, const char *at) {
    const char *end = at + strspn(at, "0123456789");
    int value = number(at);
    return value > 1 && (try_replacing(s, index, at, end, FORMAT("%d", value / 2)) ||
                         (value > 2 && try_replacing(s, index, at, end, FORMAT("%d", value - 1))));
}

/* Lets a stage be passed over, or the design end sooner. */
static bool try_earlier_tensor(Shrinker *s, int index, const char *at) {
    size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789");
    for (int i = 0;
         i < index && (at[length] == '[' || starts_with(s->lines.at[index], "HCL_OUTPUT")); i++) {
        const char *line = s->lines.at[i], *name = part(line, 0);
        if (strlen(name) == length && starts_with(at, name))
            return false;
        if ((starts_with(line, "HCL_INPUT") || starts_with(line, "HCL_COMPUTE") ||
             starts_with(line, "HCL_TENSOR")) &&
            try_replacing(s, index, at, at + length, name))
            return true;
    }
    return false;
}

/* Replaces an operand with 1, or with an operand directly inside it. */
static bool try_simpler_operand(Shrinker *s, int index, const char *at) {
    const char *end = end_of_operand(at), *open = at + strcspn(at, "([");
    if (open >= end)
        return false;
    if (try_replacing(s, index, at, end, "1"))
        return true;
    for (const char *inner = open + 1; *open == '(' && inner < end - 1; inner++) {
        const char *inner_end = end_of_operand(inner);
        if (inner_end > inner &&
            try_replacing(s, index, at, end, FORMAT("%.*s", (int)(inner_end - inner), inner)))
            return true;
        inner = inner_end;
    }
    return false;
}

static bool try_edit_at(Shrinker *s, int index, const char *at) {
    const char *line = s->lines.at[index];
    if (starts_with(at, ", .") || (starts_with(line, "hcl_reorder") && starts_with(at, ", \"")))
        return try_replacing(s, index, at, at + 1 + strcspn(at + 1, ",)"), "");
    if (!strchr(" ([", at[-1]) || starts_with(at, "hcl_find"))
        return false;
    if (isdigit((unsigned char)*at))
        return !starts_with(at - strlen("hcl_int("), "hcl_int(") &&
               try_smaller_number(s, index, at);
    if (starts_with(line, "hcl_"))
        return false;
    if (starts_with(at, "hcl_") || starts_with(at, "pair,"))
        return try_replacing(s, index, at, end_of_operand(at), "hcl_int(16)");
    return try_simpler_operand(s, index, at) || try_earlier_tensor(s, index, at);
}

static void shrink_line(Shrinker *s, int index) {
    size_t at = hcl__max64((int64_t)strcspn(s->lines.at[index], "("), (int64_t)strlen("hcl_int("));
    while (at < strlen(s->lines.at[index]))
        at += !try_edit_at(s, index, s->lines.at[index] + at);
}

/* A trial in sw_emu, or one that hangs, takes seconds, so those get few. */
static Shrinker shrink(Lines lines, Verdict verdict, Trial trial) {
    trial.emulates = starts_with(verdict.message, "in sw_emu");
    trial.simulates = trial.simulates && !starts_with(verdict.message, "hang");
    int trials = trial.emulates || trial.simulates      ? 150
                 : starts_with(verdict.message, "hang") ? 30
                                                        : 4000;
    Shrinker s = {lines, verdict, trial, trials, true};
    while (s.changed) {
        s.changed = false;
        for (int i = s.lines.count - 1; i >= 0; i--)
            if (i < s.lines.count && *s.lines.at[i] != '}' && !try_removing(&s, i))
                try_unwrapping(&s, i);
        for (int i = s.lines.count - 1; i >= 0; i--)
            if (!starts_with(s.lines.at[i], "HCL_CONST"))
                shrink_line(&s, i);
    }
    return s;
}

#endif
