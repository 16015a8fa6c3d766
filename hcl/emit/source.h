/* hcl/emit/source.h - the part of printing a kernel that all C-like languages share: lines, names
 * in scope, blocks, branches and labelled loops. A dialect supplies the rest. */
#ifndef HCL__EMIT_SOURCE_H
#define HCL__EMIT_SOURCE_H

#include "../ir/program.h"
#include "names.h"
#include "remarks.h"
#include "template.h"

typedef struct hcl__source hcl__source;

typedef struct {
    const char *(*condition)(hcl__source *source, hcl__ir truth);
    /* Declares the counter and returns "for (...)". It may first print lines of its own. */
    const char *(*for_head)(hcl__source *source, hcl__ir loop);
    /* Prints what stands before a loop, and returns whether that takes a label. May be NULL. */
    bool (*before_loop)(hcl__source *source, hcl__ir loop);
    /* Prints what opens the body of a FOR, WHILE or DATAFLOW. May be NULL if none is a DATAFLOW. */
    void (*directives)(hcl__source *source, hcl__ir node);
    /* Declares a tensor of rank 0 with its first value. */
    void (*variable)(hcl__source *source, hcl__sym variable, hcl__ir value);
    /* Prints a statement that holds no other. */
    void (*simple_statement)(hcl__source *source, hcl__ir node);
    /* Prints a statement that has a form of its own, and returns whether it has. May be NULL. */
    bool (*special_statement)(hcl__source *source, hcl__ir node);
} hcl__dialect;

/* A dialect's own state starts with one of these. */
struct hcl__source {
    hcl__ctx *ctx;
    const hcl__dialect *dialect;
    hcl__text text;
    int depth;
    hcl__names names, labels;
    hcl__map identifiers; /* symbol -> its identifier */
    const char *stage;    /* the name of the innermost stage or function */
    hcl__nodes loops;     /* those around this point, outermost first */
};

enum { HCL__LINE_WIDTH = 100, HCL__INDENT_WIDTH = 4 };

/* In columns: a line is best broken after an operator that binds loosely. */
static int hcl__reluctance_to_break(char last, bool is_doubled) {
    if (last == ':' || last == ',' || last == ';')
        return last == ':' ? -40 : -20;
    if (last == '*' || last == '=')
        return is_doubled ? 45 : 25;
    return is_doubled ? -15 : 0;
}

/* The space at which to break a line that is longer than `room`: after an operator or a comma,
 * outside literals, and within as few brackets as can be. 0 if there is none. */
static int hcl__line_break(const char *line, int room) {
    int best = 0, best_cost = 0, depth = 0;
    bool quoted = false;
    for (int i = 0; line[i] && (i <= room || !best); i++) {
        if (quoted && line[i] == '\\')
            i++;
        else if (line[i] == '"')
            quoted = !quoted;
        else if (!quoted && line[i] == '/' && line[i + 1] == '/')
            return i <= room ? 0 : best;
        else if (!quoted)
            depth += (strchr("([", line[i]) != NULL) - (strchr(")]", line[i]) != NULL);
        if (quoted || line[i] != ' ' || !i || !strchr(",;+-*&|^?:=", line[i - 1]))
            continue;
        int cost =
            30 * depth - i + hcl__reluctance_to_break(line[i - 1], i > 1 && line[i - 2] != ' ');
        if (!best || cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

/* Writes a line of code, broken into several if it is long. */
static void hcl__write_wrapped(hcl__ctx *ctx, hcl__text *text, int indent, const char *line) {
    const char *end = line + strlen(line);
    for (int margin = indent;; margin = indent + 2 * HCL__INDENT_WIDTH) {
        int room = (int)hcl__max64(HCL__LINE_WIDTH - margin, 40);
        int length = end - line > room ? hcl__line_break(line, room) : 0;
        hcl__write(ctx, text, "%*s%.*s\n", *line ? margin : 0, "",
                   length ? length : (int)(end - line), line);
        if (!length)
            return;
        line += length + 1;
    }
}

/* A line for the preprocessor starts at the margin and is never broken. */
HCL__PRINTF(2) static void hcl__source_line(hcl__source *s, const char *format, ...) {
    hcl__text line = {0};
    va_list args;
    va_start(args, format);
    hcl__vwrite(s->ctx, &line, format, args);
    va_end(args);
    if (line.chars[0] == '#')
        hcl__write(s->ctx, &s->text, "%s\n", line.chars);
    else
        hcl__write_wrapped(s->ctx, &s->text, s->depth * HCL__INDENT_WIDTH, line.chars);
}

/* An empty line, unless one is there already or a block has just opened. */
static void hcl__source_gap(hcl__source *s) {
    if (s->text.length > 1 && !strchr("\n{", s->text.chars[s->text.length - 2]))
        hcl__write(s->ctx, &s->text, "\n");
}

static const char *hcl__declare_identifier(hcl__source *s, hcl__sym symbol, const char *suffix) {
    const char *identifier = hcl__claim_name(&s->names, symbol->name, suffix);
    hcl__put(s->ctx, &s->identifiers, symbol, identifier);
    return identifier;
}

static const char *hcl__identifier_of(const hcl__source *s, hcl__sym symbol) {
    return hcl__get(&s->identifiers, symbol);
}

static hcl__ir hcl__inside_stages(hcl__ir node) {
    while (node->op == HCL__STAGE)
        node = node->kids[0];
    return node;
}

/* Whether `inner` is one more counter of the loop `outer`. */
static bool hcl__joins_loop(hcl__ir outer, hcl__ir inner) {
    return outer->op == HCL__FOR && inner->op == HCL__FOR && inner->as.loop->joined &&
           hcl__inside_stages(hcl__last(outer)) == inner;
}

static void hcl__source_statement(hcl__source *s, hcl__ir node);

/* The inside of a pair of braces. `owner`, if not NULL, has directives to go first. */
static void hcl__source_block(hcl__source *s, hcl__ir owner, hcl__ir body) {
    int scope = s->names.claimed.count;
    s->depth++;
    if (owner && s->dialect->directives)
        s->dialect->directives(s, owner);
    hcl__source_statement(s, body);
    s->depth--;
    hcl__release_names(&s->names, scope);
}

static void hcl__source_branch(hcl__source *s, hcl__ir node) {
    for (const char *lead = ""; node->op == HCL__IF && node->kids[HCL__TEST]->type.lanes == 1;
         lead = "} else ") {
        hcl__ir test = node->kids[HCL__TEST], if_so = node->kids[HCL__THEN];
        node = node->kids[HCL__ELSE];
        if (hcl__is_empty(if_so) && node->op != HCL__IF) {
            hcl__ir nothing = if_so;
            test = hcl__unary(s->ctx, HCL__NOT, test);
            if_so = node;
            node = nothing;
        }
        hcl__source_line(s, "%sif (%s) {", lead, s->dialect->condition(s, test));
        hcl__source_block(s, NULL, if_so);
    }
    if (!hcl__is_empty(node)) {
        hcl__source_line(s, "} else {");
        hcl__source_block(s, NULL, node);
    }
    hcl__source_line(s, "}");
}

/* The label is what the tools' reports call the loop. */
static void hcl__source_loop(hcl__source *s, hcl__ir loop) {
    hcl__ctx *ctx = s->ctx;
    HCL__APPEND(ctx, s->loops, loop);
    const char *head =
        loop->op == HCL__FOR
            ? s->dialect->for_head(s, loop)
            : hcl__format(ctx, "while (%s)", s->dialect->condition(s, loop->kids[HCL__TEST]));
    int scope = s->names.claimed.count - (loop->op == HCL__FOR);
    const char *name = hcl__format(ctx, "%s_%s", s->stage, hcl__loop_name(loop));
    if (!s->dialect->before_loop || s->dialect->before_loop(s, loop))
        head = hcl__format(ctx, "%s: %s", hcl__claim_name(&s->labels, name, ""), head);
    hcl__source_line(s, "%s {", head);
    hcl__source_block(s, loop, hcl__last(loop));
    hcl__source_line(s, "}");
    hcl__release_names(&s->names, scope);
    s->loops.count--;
}

/* Whether two statements declare a variable and give it its first value. */
static bool hcl__initialises(hcl__ir alloc, hcl__ir store) {
    return alloc->op == HCL__ALLOC && store->op == HCL__STORE && store->symbol == alloc->symbol &&
           !alloc->symbol->rank && !hcl__mentions(hcl__last(store), alloc->symbol);
}

static void hcl__source_statement(hcl__source *s, hcl__ir node) {
    const char *outer_stage = s->stage;
    s->ctx->site = node->site;
    if (s->dialect->special_statement && s->dialect->special_statement(s, node))
        return;
    switch (node->op) {
    case HCL__IF: hcl__source_branch(s, node); return;
    case HCL__FOR:
    case HCL__WHILE: hcl__source_loop(s, node); return;
    case HCL__BREAK: hcl__source_line(s, "break;"); return;
    case HCL__STAGE: s->stage = node->symbol->name; break;
    case HCL__DATAFLOW: s->dialect->directives(s, node); break;
    case HCL__PAR: hcl__source_line(s, "// These calls are independent, so they overlap."); break;
    case HCL__PROCESS:
    case HCL__SEQ: break;
    default: s->dialect->simple_statement(s, node); return;
    }
    for (int i = 0; i < node->count; i++) {
        if (i && !s->loops.count && node->kids[i - 1]->traits & HCL__LOOPS)
            hcl__source_gap(s);
        if (i + 1 < node->count && hcl__initialises(node->kids[i], node->kids[i + 1])) {
            i++;
            s->dialect->variable(s, node->kids[i]->symbol, hcl__last(node->kids[i]));
        } else {
            hcl__source_statement(s, node->kids[i]);
        }
    }
    s->stage = outer_stage;
}

/* Whether the statement cannot end but by a RETURN, as far as a C compiler can tell. */
static bool hcl__ends_in_return(hcl__ir node) {
    if (node->op == HCL__IF)
        return hcl__ends_in_return(node->kids[HCL__THEN]) &&
               hcl__ends_in_return(node->kids[HCL__ELSE]);
    if (node->op == HCL__STAGE || (node->op == HCL__SEQ && node->count))
        return hcl__ends_in_return(hcl__last(node));
    return node->op == HCL__RETURN;
}

/* Says what a parameter's raw bits mean, where its type does not. */
static void hcl__describe_parameter(hcl__source *source, const char *name, hcl_type format) {
    const char *meaning = hcl__meaning_of_bits(source->ctx, format);
    if (meaning)
        hcl__source_line(source, "// %s is %s.", name, meaning);
}

#endif
