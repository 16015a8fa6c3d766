/* hcl/pass/kernels.h - divides a program into OpenCL kernels, since only channels and global memory
 * join those, and only a host starts them. For plain C it makes all processes run in turn.
 *
 * Afterwards the top function is what the host does: it declares the scratch buffers, and then each
 * of its statements is the call of a kernel, or a DATAFLOW of channels and such calls. No function
 * but a kernel names a channel.
 *
 * A tensor that several kernels use becomes a scratch buffer. If it was meant to be on chip, each
 * of them works on a copy there. */
#ifndef HCL__PASS_KERNELS_H
#define HCL__PASS_KERNELS_H

#include "../ir/extract.h"
#include "../schedule/inline_calls.h"
#include "kernels/banks.h"
#include "kernels/lift.h"
#include "ports.h"

/* ---- Bringing regions to the top ---- */

/* The halves of a double buffer share their banks, which two kernels cannot. */
static hcl__ir hcl__without_pars(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (node->op != HCL__PAR)
        return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__without_pars, env) : node;
    hcl__notice(ctx, node->site,
                "in OpenCL the two banks of this double buffer are filled and used in turn, since "
                "kernels share no on-chip memory" HCL__HELP
                "use hcl_dataflow on its loop instead, which makes a kernel of each step");
    return hcl__run_in_turn(ctx, node);
}

static bool hcl__uses_channels(hcl__ir node, const void *unused) {
    (void)unused;
    return node->traits & HCL__SIGNALS;
}

static bool hcl__leads_to_region(hcl__ir node, const void *program) {
    if (node->op != HCL__CALL)
        return node->op == HCL__DATAFLOW;
    return hcl__uses_channels(node, NULL) ||
           hcl__find(hcl__function_of(program, node->symbol)->body, hcl__leads_to_region, program);
}

static hcl__ir hcl__body_in_turn(hcl__ctx *ctx, hcl__ir body, void *program) {
    return hcl__run_in_turn(ctx, hcl__inline_calls(ctx, program, body, hcl__uses_channels, NULL));
}

/* The top function's body, in which every region is a statement, and holds no other. */
static hcl__ir hcl__with_regions_on_top(hcl__ctx *ctx, const hcl__program *program) {
    hcl__ir body =
        hcl__inline_calls(ctx, program, hcl__top(program)->body, hcl__leads_to_region, program);
    hcl__nodes statements = {0};
    hcl__open_stages(ctx, hcl__declare_once(ctx, body, &(hcl__declarations){0}), &statements);
    HCL__EACH(i, statements)
        if (statements.at[i]->op != HCL__DATAFLOW && hcl__holds_region(statements.at[i]))
            statements.at[i] = hcl__lifted_or_in_turn(ctx, statements.at[i]);
    return hcl__block(ctx, statements);
}

/* ---- Memory ---- */

/* Gives the users of a tensor their copies, and returns the declaration of its scratch buffer. */
static hcl__ir hcl__share_by_scratch(hcl__ctx *ctx, hcl__nodes processes, hcl__ir alloc,
                                     const hcl__symbol_users *usage) {
    hcl__sym tensor = alloc->symbol;
    hcl__memory global = {.is_off_chip = true};
    if (tensor->rank && !tensor->is_buffer && !alloc->as.memory->storage &&
        hcl__all_banks(alloc) == 1)
        return hcl__allocate_as(ctx, tensor, global);
    hcl__sym saved = hcl__new_buffer(ctx, hcl__format(ctx, "%s_saved", tensor->name), tensor,
                                     tensor->rank, tensor->dims);
    bool is_written = false;
    HCL__EACH(i, usage->users) {
        hcl__user user = usage->users.at[i];
        hcl__ir before = alloc, after = hcl__nothing(ctx);
        if (is_written)
            before = hcl__seq(ctx, HCL__KIDS(alloc, hcl__copy_tensor(ctx, tensor, saved)));
        if (user.access & HCL__WRITES && i + 1 < usage->users.count)
            after = hcl__copy_tensor(ctx, saved, tensor);
        hcl__surround(ctx, &processes.at[user.statement], before, after);
        is_written |= user.access & HCL__WRITES;
    }
    return hcl__allocate_as(ctx, saved, global);
}

/* Declares each tensor in its one user, or else as a scratch buffer; returns those. */
static hcl__nodes hcl__place_tensors(hcl__ctx *ctx, hcl__nodes processes, hcl__nodes allocs) {
    hcl__block_usage all = hcl__find_users(ctx, processes);
    hcl__nodes scratch = {0};
    HCL__EACH(i, allocs) {
        const hcl__symbol_users *usage = hcl__get(&all.by_symbol, allocs.at[i]->symbol);
        ctx->site = allocs.at[i]->site;
        if (usage && usage->users.count > 1)
            HCL__APPEND(ctx, scratch, hcl__share_by_scratch(ctx, processes, allocs.at[i], usage));
        else if (usage)
            hcl__surround(ctx, &processes.at[usage->users.at[0].statement], allocs.at[i],
                          hcl__nothing(ctx));
    }
    return scratch;
}

/* The depth of one of AMD's pipes is a power of two, from 16 up. */
static hcl__ir hcl__as_pipe(hcl__ctx *ctx, hcl__ir alloc) {
    hcl__memory memory = *alloc->as.memory;
    const char *name = alloc->symbol->origin->name;
    int64_t asked = memory.depth;
    if (asked > HCL__DEEPEST_PIPE)
        hcl__fail(ctx, memory.site,
                  "the FIFO of '%s' needs a depth of %" PRId64 ", and AMD's pipes hold at most %d"
                  " words" HCL__HELP "%s, or use the back end vitis-hls",
                  name, asked, HCL__DEEPEST_PIPE,
                  memory.depth_stated ? "give a smaller .depth" : "do not stream it");
    memory.depth = hcl__power_of_two_from(hcl__max64(asked, 16));
    if (memory.depth_stated && memory.depth != asked)
        hcl__notice(ctx, memory.site,
                    "the FIFO of '%s' gets a depth of %" PRId64
                    ", since that of AMD's pipes is a power of two, from 16 up",
                    name, memory.depth);
    return hcl__allocate_as(ctx, alloc->symbol, memory);
}

/* ---- Kernels ---- */

/* Moves a process into a kernel, and returns the process that calls that. */
static hcl__ir hcl__make_kernel(hcl__ctx *ctx, hcl__program *program, hcl__ir process,
                                const char *name) {
    hcl__function kernel;
    hcl__ir call = hcl__extract_function(ctx, hcl__instantiate(ctx, process->kids[0], NULL, NULL),
                                         name, NULL, &kernel);
    ((hcl__symbol *)kernel.symbol)->is_kernel = true;
    HCL__APPEND(ctx, program->functions, kernel);
    return hcl__with_last(ctx, process, call);
}

static hcl__program hcl__divide_top(hcl__ctx *ctx, hcl__program program, hcl__backend backend) {
    hcl__steps block = hcl__cut_at_regions(ctx, hcl__with_regions_on_top(ctx, &program));
    hcl__function top = program.functions.at[--program.functions.count];
    if (!block.steps.count)
        HCL__APPEND(ctx, block.steps, hcl__nothing(ctx));
    hcl__crew *crews = HCL__NEW(ctx, hcl__crew, block.steps.count), all = {0};
    HCL__EACH(i, block.steps) {
        if (block.steps.at[i]->op == HCL__DATAFLOW)
            crews[i] = hcl__crew_of_region(ctx, block.steps.at[i], &block.shared);
        else
            HCL__APPEND(ctx, crews[i].processes, hcl__process_of(ctx, block.steps.at[i]));
        hcl__join_crew(ctx, &all, crews[i]);
    }
    hcl__nodes body = hcl__place_tensors(ctx, all.processes, block.shared);
    const hcl__ir *next = all.processes.at;
    HCL__EACH(i, block.steps) {
        hcl__crew crew = crews[i];
        for (int j = 0; j < crew.processes.count; j++, next++)
            crew.processes.at[j] =
                hcl__make_kernel(ctx, &program, *next,
                                 (all.processes.count > 1 ? (*next)->symbol : top.symbol)->name);
        for (int j = 0; backend == HCL__XILINX_OPENCL && j < crew.channels.count; j++)
            crew.channels.at[j] = hcl__as_pipe(ctx, crew.channels.at[j]);
        HCL__APPEND(ctx, body,
                    block.steps.at[i]->op == HCL__DATAFLOW ? hcl__region_of_crew(ctx, crew)
                                                           : hcl__last(crew.processes.at[0]));
    }
    top.body = hcl__block(ctx, body);
    HCL__APPEND(ctx, program.functions, top);
    return hcl__without_uncalled(ctx, program);
}

static hcl__program hcl__divide_into_kernels(hcl__ctx *ctx, hcl__program program,
                                             const hcl__lowering *lowering) {
    hcl__backend backend = lowering->target.backend;
    if (backend == HCL__C)
        return hcl__without_uncalled(ctx,
                                     hcl__map_bodies(ctx, program, hcl__body_in_turn, &program));
    if (!hcl__is_opencl(backend))
        return program;
    program = hcl__divide_top(ctx, hcl__map_bodies(ctx, program, hcl__without_pars, NULL), backend);
    return backend == HCL__INTEL_OPENCL ? hcl__bank_for_intel(ctx, program) : program;
}

#endif
