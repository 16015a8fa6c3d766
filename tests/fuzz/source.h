/* tests/fuzz/source.h - a case is the body of a generator, as lines of C: one builder or schedule
 * call to a line, with "}" alone on its own. What is printed is therefore exactly what ran. */
#ifndef FUZZ_SOURCE_H
#define FUZZ_SOURCE_H

#include "../../hcl/base/list.h"
#include "../../hcl/base/text.h"

typedef hcl__strings Lines;

/* The fuzzer's own memory, wound back after each case. */
static hcl__ctx arena;

#define FORMAT(...) hcl__format(&arena, __VA_ARGS__)
#define APPEND(list, ...) HCL__APPEND(&arena, list, __VA_ARGS__)

/* In the printed generator, the body starts on this line. */
enum { FIRST_LINE = 5 };

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static bool opens_block(const char *line) {
    return *line && line[strlen(line) - 1] == '{';
}

/* The last line of the statement or block that starts at `first`. */
static int end_of_statement(Lines lines, int first) {
    int last = first;
    for (int depth = opens_block(lines.at[first]); depth && last + 1 < lines.count;) {
        last++;
        depth += opens_block(lines.at[last]) - (*lines.at[last] == '}');
    }
    return last;
}

/* The bracket that closes the one at `open`, or the end of the text. */
static const char *closing_bracket(const char *open) {
    for (int depth = 0; *open; open++) {
        depth += (*open == '(' || *open == '[') - (*open == ')' || *open == ']');
        if (!depth)
            break;
    }
    return open;
}

/* The comma-separated parts inside the text's first parentheses. */
static hcl__strings arguments_in(const char *text) {
    hcl__strings parts = {0};
    const char *open = strchr(text, '('), *close = open ? closing_bracket(open) : NULL;
    for (const char *start = open, *at = open; open && at < close;) {
        at = *++at == '(' || *at == '[' ? closing_bracket(at) : at;
        if (at != close && *at != ',')
            continue;
        start += 1 + (start[1] == ' ');
        if (at > start)
            APPEND(parts, FORMAT("%.*s", (int)(at - start), start));
        start = at;
    }
    return parts;
}

static const char *joined(hcl__strings parts, const char *separator) {
    hcl__text text = {0};
    HCL__EACH(i, parts)
        hcl__write(&arena, &text, "%s%s", i ? separator : "", parts.at[i]);
    return hcl__chars(&text);
}

static bool has_text(Lines lines, const char *text) {
    HCL__EACH(i, lines)
        if (strstr(lines.at[i], text))
            return true;
    return false;
}

static void print_generator(FILE *out, Lines lines) {
    fprintf(out, "#define HCL_IMPLEMENTATION\n#include \"hcl.h\"\n\nHCL_GENERATOR(fuzz) {\n");
    for (int i = 0, depth = 1; i < lines.count; i++) {
        depth -= *lines.at[i] == '}';
        fprintf(out, "%*s%s\n", 4 * depth, "", lines.at[i]);
        depth += opens_block(lines.at[i]);
    }
    fprintf(out, "}\n");
}

#endif
