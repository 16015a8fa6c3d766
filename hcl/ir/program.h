/* hcl/ir/program.h - a whole design: its functions, its tables and how its arguments reach it. */
#ifndef HCL__IR_PROGRAM_H
#define HCL__IR_PROGRAM_H

#include "walk.h"

/* A body uses only its parameters, its own declarations and the constant tables. A value parameter
 * takes an expression that fits it. A tensor parameter takes a REF to a slice of its type and
 * shape; or, if all is flat, a REF whose one subscript says where the slice starts. */
typedef struct {
    hcl__sym symbol;
    hcl__symbols params;
    hcl__ir body;
} hcl__function;

enum { HCL__WIDEST_PORT = 512 };

typedef enum { HCL__ANY_MEMORY, HCL__DDR, HCL__HBM, HCL__PLRAM } hcl__memory_kind;

static const char *const hcl__memory_kind_names[] = {"", "DDR", "HBM", "PLRAM"};

/* How hcl_to asked an argument to reach the device, or to leave it. */
typedef struct {
    hcl_transfer mode;
    hcl__memory_kind memory;
    int first_bank, last_bank;
    int width; /* in bits; 0 if none was given */
} hcl__crossing;

/* The part of an argument that one parameter of the top function holds. In row-major order its
 * elements are the argument's [first + step * i], for i below `extent`, in each dimension. The
 * parameter may have another shape, and a wider type. A value parameter holds a scalar input. */
typedef struct {
    int argument;
    int64_t first[HCL_MAX_RANK], step[HCL_MAX_RANK], extent[HCL_MAX_RANK];
    const hcl__memory *banking; /* a partition that the pass "memories" has yet to make, or NULL */
    hcl__crossing crossing;
    bool is_sequential; /* in Verilog: only read, or only written, each word once and in order */
} hcl__port;

/* A pass returns a changed copy, and never writes into the lists that it was given. */
typedef struct {
    hcl__symbols arguments;             /* as the user declared them, outputs last */
    HCL__LIST(hcl__port) ports;         /* one for each parameter of the top function */
    hcl__nodes tables;                  /* an ALLOC for each constant tensor */
    HCL__LIST(hcl__function) functions; /* callees before callers, so the top one is last */
} hcl__program;

static const hcl__function *hcl__top(const hcl__program *program) {
    return &program->functions.at[program->functions.count - 1];
}

static const hcl__function *hcl__function_of(const hcl__program *program, hcl__sym symbol) {
    HCL__EACH(i, program->functions)
        if (program->functions.at[i].symbol == symbol)
            return &program->functions.at[i];
    return NULL;
}

static hcl__port hcl__whole_port(hcl__symbols arguments, int argument) {
    hcl__port port = {.argument = argument};
    for (int d = 0; d < arguments.at[argument]->rank; d++) {
        port.step[d] = 1;
        port.extent[d] = arguments.at[argument]->dims[d];
    }
    return port;
}

/* A copy whose functions may be changed in place. */
static hcl__program hcl__copy_program(hcl__ctx *ctx, hcl__program program) {
    program.functions.at = hcl__copy(ctx, program.functions.at,
                                     (size_t)program.functions.count * sizeof(hcl__function));
    program.functions.capacity = program.functions.count;
    program.tables.capacity = program.ports.capacity = 0; /* so that appending copies them */
    return program;
}

/* Likewise, and so may its ports and the parameters of its top function. */
static hcl__program hcl__with_own_ports(hcl__ctx *ctx, hcl__program program) {
    program = hcl__copy_program(ctx, program);
    hcl__symbols *params = &program.functions.at[program.functions.count - 1].params;
    params->at = hcl__copy(ctx, params->at, (size_t)params->count * sizeof(hcl__sym));
    params->capacity = 0;
    program.ports.at = hcl__copy(ctx, program.ports.at, (size_t)params->count * sizeof(hcl__port));
    return program;
}

/* Whether a pass gave back just what it was given. */
static bool hcl__same_program(const hcl__program *a, const hcl__program *b) {
    bool same = a->functions.count == b->functions.count && a->ports.count == b->ports.count &&
                a->tables.at == b->tables.at && a->tables.count == b->tables.count;
    for (int i = 0; same && i < a->functions.count; i++) {
        const hcl__function *f = &a->functions.at[i], *g = &b->functions.at[i];
        same = f->symbol == g->symbol && f->body == g->body && f->params.at == g->params.at &&
               f->params.count == g->params.count;
    }
    return same;
}

static hcl__program hcl__map_bodies(hcl__ctx *ctx, hcl__program program, hcl__rewriter *rewrite,
                                    void *env) {
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        ctx->site = program.functions.at[i].symbol->site;
        program.functions.at[i].body = rewrite(ctx, program.functions.at[i].body, env);
    }
    return program;
}

static hcl__nodes hcl__map_tables(hcl__ctx *ctx, hcl__nodes tables, hcl__rewriter *rewrite,
                                  void *env) {
    hcl__nodes result = {0};
    HCL__EACH(i, tables)
        HCL__APPEND(ctx, result, rewrite(ctx, tables.at[i], env));
    return result;
}

/* For hcl__find: whether the node is a PRINT, or a call that leads to one. */
static bool hcl__prints(hcl__ir node, const void *program) {
    if (node->op == HCL__CALL && node->symbol->has_messages)
        return hcl__find(hcl__function_of(program, node->symbol)->body, hcl__prints, program);
    return node->op == HCL__PRINT;
}

static bool hcl__program_has(const hcl__program *program, bool (*test)(hcl__ir, const void *)) {
    HCL__EACH(i, program->functions)
        if (hcl__find(program->functions.at[i].body, test, NULL))
            return true;
    return false;
}

#endif
