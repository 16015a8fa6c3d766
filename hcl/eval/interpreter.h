/* hcl/eval/interpreter.h - runs a program, as written or after any pass.
 *
 * It is the oracle that schedules are checked against, so it shares no rewrite with the passes. */
#ifndef HCL__EVAL_INTERPRETER_H
#define HCL__EVAL_INTERPRETER_H

#include "../ir/lanes.h"
#include "arguments.h"
#include "deadlock.h"
#include "statements.h"

static hcl__bytecode *hcl__compile_program(hcl__ctx *ctx, const hcl__program *program) {
    hcl__site site = ctx->site;
    hcl__bytecode *bytecode = HCL__NEW(ctx, hcl__bytecode, 1);
    bytecode->program = hcl__scalarize(ctx, program);
    bytecode->routines = HCL__NEW(ctx, hcl__routine, program->functions.count);
    bytecode->port_owners = hcl__find_port_owners(ctx, program);
    hcl__assembler assembler = {.ctx = ctx, .bytecode = bytecode};
    HCL__EACH(i, program->functions)
        hcl__encode_function(&assembler, i);
    ctx->site = site;
    return bytecode;
}

/* Returns false if the run failed. */
static bool hcl__try_to_interpret(hcl__ctx *ctx, const hcl__bytecode *bytecode, void *const *arrays,
                                  hcl__eval_options options) {
    jmp_buf on_failure;
    ctx->on_failure = &on_failure;
    if (setjmp(on_failure))
        return false;
    hcl__vm *vm = hcl__new_vm(ctx, bytecode, options);
    hcl__slot **held = hcl__pass_arguments(vm, arrays);
    hcl__run_while_ready(vm);
    if (!vm->root.ended)
        hcl__fail_deadlocked(vm);
    hcl__return_results(bytecode, arrays, held);
    return true;
}

/* Takes one array for each of the program's arguments, laid out as ir/layout.h says. Writes only
 * the outputs, and those only if the run succeeds. Leaves the arena as it found it. */
static void hcl__interpret(hcl__ctx *ctx, const hcl__bytecode *bytecode, void *const *arrays,
                           hcl__eval_options options) {
    hcl__mark mark = hcl__mark_arena(ctx);
    hcl__site site = ctx->site;
    jmp_buf *on_failure = ctx->on_failure;
    bool succeeded = hcl__try_to_interpret(ctx, bytecode, arrays, options);
    hcl__release_to(ctx, mark);
    ctx->site = site;
    ctx->on_failure = on_failure;
    if (!succeeded)
        longjmp(*on_failure, 1);
}

#endif
