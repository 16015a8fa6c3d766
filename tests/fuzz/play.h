/* tests/fuzz/play.h - builds a case without a C compiler, by making for each line the calls that
 * its macro expands to. A line that shrinking has spoilt gives an empty handle or type, which hcl
 * refuses. */
#ifndef FUZZ_PLAY_H
#define FUZZ_PLAY_H

#include "../../hcl/base/map.h"
#include "source.h"

typedef struct {
    hcl__site site;
    hcl__map handles;   /* C variable -> hcl__handle */
    hcl_type structure; /* a case has at most one */
    hcl__strings args;  /* of the current line */
    HCL__LIST(hcl__site) blocks;
} Player;

static const char *word(const Player *p, int index) {
    return index < p->args.count ? p->args.at[index] : "";
}

static const char *part(const char *call, int index) {
    hcl__strings parts = arguments_in(call);
    return index < parts.count ? parts.at[index] : "";
}

static int number(const char *text) {
    return (int)strtol(text, NULL, 10);
}

/* NULL if the text is not in quotes. */
static const char *unquoted(const char *text) {
    return *text == '"' ? FORMAT("%.*s", (int)strlen(text) - 2, text + 1) : NULL;
}

/* The value of ".name = 3" among the arguments, or 0. */
static int option(const Player *p, const char *name) {
    HCL__EACH(i, p->args)
        if (starts_with(p->args.at[i], name))
            return number(p->args.at[i] + strlen(name) + strlen(" = "));
    return 0;
}

static hcl_type type_named(const Player *p, const char *text) {
    const char *first = part(text, 0);
    if (starts_with(text, "hcl_int("))
        return hcl_int(number(first));
    if (starts_with(text, "hcl_uint("))
        return hcl_uint(number(first));
    if (starts_with(text, "hcl_fixed("))
        return hcl_fixed(number(first), number(part(text, 1)));
    if (starts_with(text, "hcl_ufixed("))
        return hcl_ufixed(number(first), number(part(text, 1)));
    if (starts_with(text, "hcl_float("))
        return hcl_float(number(first));
    if (starts_with(text, "hcl_saturate("))
        return hcl_saturate(type_named(p, first));
    if (starts_with(text, "hcl_round("))
        return hcl_round(type_named(p, first));
    if (starts_with(text, "hcl_round_even("))
        return hcl_round_even(type_named(p, first));
    return strcmp(text, "hcl_void") ? p->structure : hcl_void;
}

static hcl__handle handle_named(const Player *p, const char *text) {
    if (starts_with(text, "hcl_find_tensor("))
        return hcl__find_tensor(p->site, unquoted(part(text, 0))).handle;
    if (starts_with(text, "hcl_find_stage("))
        return hcl__find_stage(p->site, unquoted(part(text, 0))).handle;
    const hcl__handle *handle = hcl__get(&p->handles, text);
    return handle ? *handle : (hcl__handle){0};
}

static void remember(Player *p, const char *name, hcl__handle handle) {
    *HCL__RECORD(&arena, &p->handles, name, hcl__handle) = handle;
}

static int64_t *numbers_from(hcl__strings words, int first) {
    int64_t *numbers = HCL__NEW(&arena, int64_t, words.count + 1);
    for (int i = first; i < words.count; i++)
        numbers[i - first] = number(words.at[i]);
    return numbers;
}

static hcl_expr parsed(const Player *p, int index) {
    return hcl__parse_expression(p->site, word(p, index));
}

/* ---- The algorithm ---- */

static void declare(Player *p, hcl_tensor tensor) {
    hcl__bind_tensor(p->site, word(p, 0), false, tensor);
    remember(p, word(p, 0), tensor.handle);
}

static void play_tensor(Player *p, hcl__tensor_role role) {
    declare(p, hcl__new_tensor(p->site, role, word(p, 0), type_named(p, word(p, 1)),
                               p->args.count - 2, numbers_from(p->args, 2)));
}

static void play_table(Player *p) {
    hcl__strings dims = arguments_in(word(p, 2));
    int64_t *values = numbers_from(p->args, 3);
    hcl__c_array array = {values, values, (size_t)(p->args.count - 3) * sizeof *values,
                          sizeof *values, HCL__C_SIGNED};
    declare(p, hcl__new_table(p->site, word(p, 0), type_named(p, word(p, 1)), dims.count,
                              numbers_from(dims, 0), array));
}

static void play_struct(Player *p) {
    hcl__member *members = HCL__NEW(&arena, hcl__member, p->args.count);
    for (int i = 1; i < p->args.count; i++)
        members[i - 1] = (hcl__member){part(word(p, i), 0), type_named(p, part(word(p, i), 1))};
    p->structure = hcl__new_struct(p->site, word(p, 0), p->args.count - 1, members);
    hcl__bind_type(p->site, word(p, 0), false, p->structure);
}

static void play_compute(Player *p) {
    int rank = p->args.count - 2;
    int64_t *dims = HCL__NEW(&arena, int64_t, p->args.count);
    const char **axes = HCL__NEW(&arena, const char *, p->args.count);
    for (int d = 0; d < rank; d++) {
        axes[d] = part(word(p, d + 2), 0);
        dims[d] = number(part(word(p, d + 2), 1));
    }
    hcl_type type = type_named(p, word(p, 1));
    remember(p, word(p, 0),
             hcl__begin_compute(p->site, axes, word(p, 0), type, rank, dims, NULL).handle);
    for (int d = 0; d < rank; d++)
        hcl__named_counter(p->site, axes[d]);
}

static void play_declaration(Player *p, const char *line) {
    const char *name = word(p, 0);
    if (starts_with(line, "HCL_INPUT("))
        play_tensor(p, HCL__AS_INPUT);
    else if (starts_with(line, "HCL_TENSOR("))
        play_tensor(p, HCL__AS_STORAGE);
    else if (starts_with(line, "HCL_ARG("))
        play_tensor(p, HCL__AS_ARGUMENT);
    else if (starts_with(line, "HCL_CONST("))
        play_table(p);
    else if (starts_with(line, "HCL_STRUCT("))
        play_struct(p);
    else if (starts_with(line, "HCL_VAR("))
        declare(p, hcl__new_variable(p->site, name, type_named(p, word(p, 1)), parsed(p, 2)));
    else if (starts_with(line, "HCL_LET("))
        hcl__bind_expr(p->site, name, false, hcl__add_let(p->site, name, parsed(p, 1)));
    else if (starts_with(line, "HCL_OUTPUT("))
        hcl__mark_outputs(p->site, 1, &(hcl_tensor){handle_named(p, name)});
}

static void play_statement(Player *p, const char *line) {
    if (starts_with(line, "HCL_YIELD("))
        hcl__add_yield(p->site, parsed(p, 0));
    else if (starts_with(line, "HCL_DO("))
        hcl__parse_statement(p->site, word(p, 0));
    else if (starts_with(line, "HCL_RETURN("))
        hcl__add_return(p->site, word(p, 0));
    else if (starts_with(line, "HCL_BREAK("))
        hcl__add_break(p->site);
    else
        play_declaration(p, line);
}

static void play_opening(Player *p, const char *line) {
    const char *name = word(p, 0);
    if (starts_with(line, "HCL_COMPUTE("))
        play_compute(p);
    else if (starts_with(line, "HCL_STAGE("))
        remember(p, name, hcl__begin_stage(p->site, name).handle);
    else if (starts_with(line, "HCL_DEF("))
        remember(p, name, hcl__begin_module(p->site, name, type_named(p, word(p, 1))).handle);
    else if (starts_with(line, "HCL_WHILE("))
        hcl__begin_while(p->site, parsed(p, 0));
    else if (starts_with(line, "HCL_IF("))
        hcl__begin_if(p->site, parsed(p, 0));
    else if (starts_with(line, "HCL_ELSE"))
        hcl__begin_else(p->site);
    else if (starts_with(line, "HCL_SCHEDULE("))
        hcl__begin_schedule(p->site, name);
    else
        HCL__EACH(i, p->args)
            hcl__parse_loop(p->site, word(p, i));
    hcl__enter_block(p->site);
    APPEND(p->blocks, p->site);
}

/* ---- The schedule ---- */

static void play_loop_request(const Player *p, const char *call, hcl__handle stage) {
    const char *loop = unquoted(word(p, 1)), *second = unquoted(word(p, 2));
    if (starts_with(call, "hcl_split(")) {
        hcl__split(p->site, stage, loop, (hcl__split_options){.factor = number(word(p, 2))});
    } else if (starts_with(call, "hcl_tile(")) {
        hcl__tile(p->site, stage, loop, second, number(word(p, 3)), number(word(p, 4)));
    } else if (starts_with(call, "hcl_reorder(")) {
        const char **loops = HCL__NEW(&arena, const char *, p->args.count + 1);
        for (int i = 1; i < p->args.count; i++)
            loops[i - 1] = unquoted(word(p, i));
        hcl__reorder(p->site, stage, loops);
    } else if (starts_with(call, "hcl_fuse(")) {
        hcl__fuse(p->site, stage, loop, second);
    } else if (starts_with(call, "hcl_unroll(")) {
        hcl__unroll(p->site, stage, (hcl__factor_options){loop, option(p, ".factor")});
    } else if (starts_with(call, "hcl_parallel(")) {
        hcl__parallel(p->site, stage, (hcl__factor_options){loop, option(p, ".factor")});
    } else if (starts_with(call, "hcl_vectorize(")) {
        hcl__vectorize(p->site, stage, loop, number(word(p, 2)));
    } else if (starts_with(call, "hcl_pipeline(")) {
        hcl__pipeline(p->site, stage, (hcl__pipeline_options){loop, option(p, ".ii")});
    } else if (starts_with(call, "hcl_dataflow(")) {
        hcl__dataflow(p->site, stage, loop);
    } else if (starts_with(call, "hcl_compute_at(")) {
        hcl__compute_at(p->site, stage, handle_named(p, word(p, 1)), second);
    } else if (starts_with(call, "hcl_inline(")) {
        hcl__inline(p->site, stage);
    } else if (starts_with(call, "hcl_reassociate(")) {
        hcl__reassociate(p->site, stage);
    }
}

/* In the order of hcl_storage_kind, from 1. */
static const char *const storage_kinds[] = {"HCL_BRAM", "HCL_URAM", "HCL_LUTRAM", "HCL_REGISTERS"};

static void play_move(const Player *p, hcl_tensor tensor) {
    hcl__to_options options = {strcmp(word(p, 1), "HCL_HOST") ? HCL_DEVICE : HCL_HOST,
                               .width = option(p, ".width")};
    HCL__EACH(i, p->args) {
        if (starts_with(p->args.at[i], ".mode"))
            options.mode = HCL_STREAM;
        if (starts_with(p->args.at[i], ".memory = "))
            options.memory = unquoted(p->args.at[i] + strlen(".memory = "));
    }
    hcl__to(p->site, tensor, options);
}

static void play_request(const Player *p, const char *call) {
    hcl_tensor tensor = {handle_named(p, word(p, 0))};
    hcl__stream_options stream = {tensor, option(p, ".depth")};
    if (starts_with(call, "hcl_partition(")) {
        int dim = strcmp(word(p, 1), "HCL_ALL_DIMS") ? number(word(p, 1)) : HCL_ALL_DIMS;
        hcl__partition(p->site, tensor,
                       (hcl__partition_options){dim, option(p, ".cyclic"), option(p, ".block")});
    } else if (starts_with(call, "hcl_reshape(")) {
        hcl__reshape(p->site, tensor, numbers_from(p->args, 1), p->args.count - 1);
    } else if (starts_with(call, "hcl_storage(")) {
        for (int i = 0; i < HCL__COUNT_OF(storage_kinds); i++)
            if (!strcmp(word(p, 1), storage_kinds[i]))
                hcl__storage(p->site, tensor, (hcl_storage_kind)(i + 1));
    } else if (starts_with(call, "hcl_stream(")) {
        hcl__stream(p->site, stream);
    } else if (starts_with(call, "hcl_stream_to(")) {
        hcl__stream_to(p->site, tensor, handle_named(p, word(p, 1)), stream);
    } else if (starts_with(call, "hcl_to(")) {
        play_move(p, tensor);
    } else if (starts_with(call, "hcl_double_buffer(")) {
        hcl__double_buffer(p->site, (hcl__double_buffer_options){tensor, option(p, ".split")});
    } else {
        play_loop_request(p, call, tensor.handle);
    }
}

/* "hcl_tensor b1 = hcl_reuse_at(...)", or hcl_buffer_at. */
static void play_buffer(Player *p, const char *line) {
    const char *name = line + strlen("hcl_tensor "), *loop = unquoted(word(p, 2));
    hcl_tensor tensor = {handle_named(p, word(p, 0))};
    hcl__handle stage = handle_named(p, word(p, 1));
    hcl_tensor buffer = strstr(line, "hcl_reuse_at(")
                            ? hcl__reuse_at(p->site, tensor, stage, loop)
                            : hcl__buffer_at(p->site, tensor, stage, loop);
    remember(p, FORMAT("%.*s", (int)strcspn(name, " "), name), buffer.handle);
}

/* A body for hcl_build. */
static void play(void *case_lines) {
    const Lines *lines = case_lines;
    Player p = {.handles.by_text = true};
    HCL__EACH(i, *lines) {
        const char *line = lines->at[i];
        p.site = (hcl__site){"fuzz.c", "fuzz", FIRST_LINE + i};
        p.args = arguments_in(line);
        if (opens_block(line))
            play_opening(&p, line);
        else if (*line == '}' && p.blocks.count)
            hcl__leave_block(p.blocks.at[--p.blocks.count]);
        else if (starts_with(line, "hcl_tensor "))
            play_buffer(&p, line);
        else if (starts_with(line, "hcl_autoschedule("))
            hcl__autoschedule(p.site, (hcl__autoschedule_options){.luts = option(&p, ".luts")});
        else if (starts_with(line, "hcl_"))
            play_request(&p, line);
        else
            play_statement(&p, line);
    }
}

#endif
