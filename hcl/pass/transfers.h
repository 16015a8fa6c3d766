/* hcl/pass/transfers.h - makes each tensor that hcl_to names cross its port as it was asked to.
 *
 * Accesses that make bursts already stay as they are. Otherwise the design works on a copy, which
 * stages of its own load and store in row-major order. The copy is streamed where every statement
 * uses it in that order, and else held whole. Requires buffers, which may be such stages. */
#ifndef HCL__PASS_TRANSFERS_H
#define HCL__PASS_TRANSFERS_H

#include "../schedule/crossing.h"
#include "../schedule/stream.h"
#include "lowering.h"
#include "transfer/gearbox.h"

typedef struct {
    hcl__program program;
    const hcl__lowering *lowering;
    hcl__function *top;
} hcl__transferrer;

static _Noreturn void hcl__refuse_transfer(hcl__ctx *ctx, const hcl__request *request,
                                           const char *why) {
    hcl__fail(ctx, request->site, "cannot transfer '%s' that way: %s", request->tensor->name, why);
}

static bool hcl__passes_tensor(hcl__ir node, const void *tensor) {
    return node->op == HCL__REF && node->symbol == tensor;
}

/* Whether one statement can take its part of a stream in row-major order, without holding all. */
static bool hcl__follows_rows(hcl__ctx *ctx, hcl__ir user, hcl__sym tensor, bool produces,
                              int rank) {
    hcl__stream_end end = hcl__find_end(ctx, hcl__code_of(user), tensor, produces, rank);
    hcl__stream_end rows = hcl__whole_end(ctx, user, tensor, true, rank);
    hcl__disagreement first;
    return hcl__element_count(hcl__plan_holding(ctx, &end).local) < hcl__element_count(tensor) &&
           hcl__orders_agree(ctx, &rows.order, &end.order, &first);
}

/* Whether FIFOs in row-major order can stand in for the tensor, in every statement that uses it. */
static bool hcl__is_used_in_order(hcl__ctx *ctx, hcl__nodes block, const hcl__symbol_users *usage) {
    hcl__sym tensor = usage->symbol;
    int first = block.at[usage->users.at[0].statement]->op == HCL__CLEAR, rank = tensor->rank;
    if (first == usage->users.count || (tensor->is_input && tensor->is_output) ||
        (tensor->is_output && hcl__last_writer(usage) != first))
        return false;
    for (int i = first; i < usage->users.count; i++) {
        hcl__ir user = block.at[usage->users.at[i].statement];
        if (user->op == HCL__CLEAR || hcl__find(user, hcl__passes_tensor, tensor))
            return false;
        rank = (int)hcl__min64(
            rank, hcl__rank_outside_word(ctx, hcl__accesses_in(ctx, user, NULL, tensor)));
    }
    for (int i = first; i < usage->users.count; i++)
        if (!hcl__follows_rows(ctx, block.at[usage->users.at[i].statement], tensor,
                               tensor->is_output && i == first, rank))
            return false;
    return true;
}

/* The elements that the design takes or gives in one step, as a stream would carry them. */
typedef struct {
    int dim;
    int64_t run, count;
    bool are_lanes;
    bool feeds_pipeline; /* which may take more than one new element a cycle */
} hcl__port_demand;

static bool hcl__moves_with(hcl__ctx *ctx, hcl__access access, hcl__ir loop) {
    for (int d = 0; d < hcl__subscript_count(access.node); d++)
        if (hcl__mentions(hcl__subscript_at(ctx, access, d), loop->symbol))
            return true;
    return false;
}

static hcl__port_demand hcl__demand_on(hcl__ctx *ctx, hcl__ir code, hcl__sym tensor) {
    hcl__accesses all = hcl__accesses_in(ctx, code, NULL, tensor), elements = {0};
    HCL__EACH(i, all)
        if (all.at[i].node->op != HCL__CLEAR)
            HCL__APPEND(ctx, elements, all.at[i]);
    if (!elements.count)
        return (hcl__port_demand){.dim = tensor->rank - 1, .run = 1, .count = 1};
    int rank = hcl__rank_outside_word(ctx, elements);
    hcl__port_demand demand = {.dim = rank ? rank - 1 : 0};
    demand.count = demand.run =
        rank ? hcl__run_length(ctx, elements.at[0], demand.dim) : tensor->dims[0];
    for (int d = demand.dim + 1; d < tensor->rank; d++)
        demand.count *= tensor->dims[d];
    for (const hcl__facts *fact = elements.at[0].facts; fact; fact = fact->outer)
        if (fact->node->op == HCL__FOR) {
            demand.are_lanes |= fact->node->as.loop->vectorized;
            demand.feeds_pipeline |= fact->node->as.loop->pipelined &&
                                     fact->node->as.loop->ii < demand.count &&
                                     hcl__moves_with(ctx, elements.at[0], fact->node);
        }
    return demand;
}

/* The width of port that keeps up with a design that uses the tensor in order, or 0 if the plain
 * port does. That moves an aligned run a cycle; but one element in Verilog, or through a stage of
 * its own. */
static int hcl__width_to_keep_up(hcl__ctx *ctx, hcl__ir body, hcl__sym tensor, bool has_mover,
                                 bool is_verilog) {
    hcl__port_demand demand = hcl__demand_on(ctx, body, tensor);
    int64_t stored = 8 * (int64_t)hcl__element_bytes(tensor->type), width = stored;
    bool fits = stored * demand.count <= HCL__WIDEST_PORT;
    bool falls_behind = demand.feeds_pipeline && fits &&
                        (has_mover || is_verilog || demand.count & (demand.count - 1));
    if (is_verilog && !fits) /* the gearbox would move one element a cycle, as a plain port does */
        return 0;
    if (!(demand.are_lanes || falls_behind) || demand.count < 2 || stored & (stored - 1) ||
        stored >= HCL__WIDEST_PORT)
        return 0;
    hcl__nodes block = hcl__statements(ctx, body);
    hcl__block_usage all = hcl__find_users(ctx, block);
    while (width < stored * demand.count && width < HCL__WIDEST_PORT)
        width *= 2;
    return hcl__is_used_in_order(ctx, block, hcl__get(&all.by_symbol, tensor)) ? (int)width : 0;
}

static void hcl__replace_argument(hcl__transferrer *t, int index, hcl__sym port) {
    hcl__crossing crossing = t->program.ports.at[index].crossing;
    t->top->params.at[index] = t->program.arguments.at[index] = port;
    t->program.ports.at[index] = hcl__whole_port(t->program.arguments, index);
    t->program.ports.at[index].crossing = crossing;
}

/* A port of its own width gives up its bursts rather than a quarter of the chip. */
static bool hcl__is_too_large_to_hold(hcl__sym tensor, const hcl__platform *platform) {
    double bits = (double)hcl__element_count(tensor) * tensor->type.bits;
    return 4 * bits > (double)(platform->block_rams * platform->block_ram_bits);
}

static void hcl__work_on_copy(hcl__ctx *ctx, hcl__transferrer *t, int index, hcl__request *request,
                              hcl__packing *packing) {
    hcl__sym tensor = packing->tensor;
    hcl__nodes block = hcl__statements(ctx, t->top->body), result = {0};
    hcl__block_usage all = hcl__find_users(ctx, block);
    const hcl__symbol_users *usage = hcl__get(&all.by_symbol, tensor);
    bool is_streamed = hcl__is_asked(t->lowering->requests, HCL__ASK_STREAM, tensor->origin);
    request->as.to.streams = !is_streamed && hcl__is_used_in_order(ctx, block, usage);
    bool is_optional = packing->per_word == 1 && !packing->is_axi_stream;
    if (is_optional && !request->as.to.streams &&
        hcl__is_too_large_to_hold(tensor, t->lowering->target.platform)) {
        hcl__notice(ctx, request->site,
                    "'%s' crosses an element at a time: its accesses make no bursts, and it is too "
                    "large to copy whole" HCL__HELP "copy a part at a time with hcl_buffer_at",
                    tensor->name);
        return;
    }
    if (!is_optional && !is_streamed && !request->as.to.streams)
        hcl__notice(
            ctx, request->site,
            "'%s' is held whole on chip, since it is not used in one row-major sweep" HCL__HELP
            "use hcl_reorder or hcl_reuse_at so that each stage sweeps it once, or "
            "copy a part at a time with hcl_buffer_at and .mode = HCL_BURST",
            tensor->name);
    hcl__port_demand demand = hcl__demand_on(ctx, t->top->body, tensor);
    if ((is_streamed || request->as.to.streams) && demand.count <= packing->per_word) {
        packing->dim = demand.dim;
        packing->run = demand.run;
    }
    hcl__symbol *copy = hcl__derive(ctx, tensor);
    copy->is_input = copy->is_output = false;
    copy->is_buffer = true;
    int first = usage->users.at[0].statement, last_writer = hcl__last_writer(usage);
    HCL__EACH(i, block) {
        if (i == first)
            HCL__APPEND(ctx, result, hcl__allocate(ctx, copy));
        if (i == first && tensor->is_input)
            HCL__APPEND(ctx, result, hcl__carry(ctx, packing, copy, true));
        HCL__APPEND(ctx, result, hcl__replace_symbol(ctx, block.at[i], tensor, copy));
        if (last_writer >= 0 && i == usage->users.at[last_writer].statement)
            HCL__APPEND(ctx, result, hcl__carry(ctx, packing, copy, false));
    }
    t->top->body = hcl__block(ctx, result);
    hcl__replace_argument(t, index, packing->port);
}

static void hcl__check_crossing(hcl__ctx *ctx, const hcl__request *request, hcl__sym tensor) {
    hcl__crossing crossing = request->as.to.crossing;
    int stored = 8 * (int)hcl__element_bytes(tensor->type);
    if (!tensor->rank &&
        (crossing.mode == HCL_STREAM || crossing.width || (crossing.memory && !tensor->is_output)))
        hcl__refuse_transfer(ctx, request, "it is a single value" HCL__HELP "remove the options");
    if (crossing.width % stored)
        hcl__refuse_transfer(ctx, request,
                             hcl__format(ctx,
                                         "a word of %d bits cannot hold whole elements, which the "
                                         "host stores in %d bits each" HCL__HELP
                                         "give a .width that is a multiple of that, or none",
                                         crossing.width, stored));
}

static void hcl__transfer_argument(hcl__ctx *ctx, hcl__transferrer *t, int index,
                                   hcl__request *request) {
    hcl__sym tensor = t->top->params.at[index];
    const hcl__lowering *lowering = t->lowering;
    hcl__crossing *crossing = &t->program.ports.at[index].crossing;
    if (!tensor->rank || !hcl__mentions(t->top->body, tensor))
        return;
    bool is_banked = hcl__is_asked(lowering->requests, HCL__ASK_PARTITION, tensor->origin) ||
                     hcl__is_asked(lowering->requests, HCL__ASK_RESHAPE, tensor->origin);
    bool is_laid_out =
        is_banked || hcl__is_asked(lowering->requests, HCL__ASK_STREAM, tensor->origin);
    bool keeps_accesses = is_laid_out || request->as.to.is_implied;
    if (!crossing->width && !is_banked)
        crossing->width = hcl__width_to_keep_up(ctx, t->top->body, tensor,
                                                crossing->mode == HCL_STREAM || !keeps_accesses,
                                                lowering->target.backend == HCL__VERILOG);
    hcl__packing packing = hcl__packing_of(ctx, tensor, *crossing);
    bool is_plain = packing.per_word == 1 && !packing.is_axi_stream;
    if (is_plain && (keeps_accesses || hcl__element_count(tensor) == 1))
        return;
    hcl__ir trimmed = hcl__trim_copies(ctx, t->top->body, (void *)tensor);
    if (is_plain && hcl__makes_bursts(ctx, &t->program, trimmed, tensor)) {
        t->top->body = trimmed;
        return;
    }
    hcl__ir widened = packing.per_word > 1 ? hcl__widen_copies(ctx, trimmed, &packing) : trimmed;
    if (packing.is_axi_stream || is_laid_out || hcl__mentions(widened, tensor)) {
        hcl__work_on_copy(ctx, t, index, request, &packing);
        return;
    }
    t->top->body = widened;
    hcl__replace_argument(t, index, packing.port);
}

/* An in-out has one port, so its two requests must not differ in what they state. */
static void hcl__merge_crossings(hcl__ctx *ctx, hcl__request *first, const hcl__request *second) {
    hcl__crossing *a = &first->as.to.crossing, b = second->as.to.crossing;
    bool banks_differ =
        a->memory && b.memory && strcmp(hcl__banks_text(ctx, *a), hcl__banks_text(ctx, b)) != 0;
    if (banks_differ || a->mode != b.mode || (a->width && b.width && a->width != b.width))
        hcl__refuse_transfer(ctx, second,
                             hcl__format(ctx,
                                         "line %d gives its port other options" HCL__HELP
                                         "give both requests the same",
                                         first->site.line));
    int width = a->width ? a->width : b.width;
    *a = b.memory ? b : *a;
    a->width = width;
}

static hcl__program hcl__arrange_transfers(hcl__ctx *ctx, hcl__program program,
                                           const hcl__lowering *lowering) {
    hcl__map asked = {0};
    HCL__EACH(i, lowering->requests) {
        hcl__request *request = lowering->requests.at[i];
        if (request->kind != HCL__ASK_TO)
            continue;
        request->honoured = true;
        hcl__request *first = hcl__get(&asked, request->tensor);
        if (first)
            hcl__merge_crossings(ctx, first, request);
        else
            hcl__put(ctx, &asked, request->tensor, request);
    }
    if (!asked.count)
        return program;
    hcl__transferrer t = {hcl__with_own_ports(ctx, program), lowering, NULL};
    size_t count = (size_t)program.arguments.count;
    t.top = &t.program.functions.at[program.functions.count - 1];
    t.program.arguments.at = hcl__copy(ctx, program.arguments.at, count * sizeof(hcl__sym));
    t.program.arguments.capacity = 0;
    HCL__EACH(i, program.arguments) {
        hcl__request *request = hcl__get(&asked, program.arguments.at[i]->origin);
        if (!request)
            continue;
        ctx->site = request->site;
        hcl__check_crossing(ctx, request, program.arguments.at[i]);
        t.program.ports.at[i].crossing = request->as.to.crossing;
        hcl__transfer_argument(ctx, &t, i, request);
    }
    return t.program;
}

#endif
