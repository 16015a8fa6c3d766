/* hcl/pass/hardware/movers.h - joins processes to their ports, with no process between.
 *
 *     process load_A:  for i: push A_fifo, A[i]      =>      process B:  ... A[A_next] ...
 *     process B:       ... pop(A_fifo) ...                               A_next = A_next + 1
 *
 * The pass "transfers" adds stages that burst a port's words and pass them on. In Verilog a port
 * that is used in order is a stream itself, so those stages would be only latency and area. */
#ifndef HCL__PASS_HARDWARE_MOVERS_H
#define HCL__PASS_HARDWARE_MOVERS_H

#include "../../analysis/sequence.h"
#include "../lowering.h"

/* A process that does nothing but take a word and give on a function of it. */
typedef struct {
    hcl__ir source; /* a POP, or the LOAD of a port */
    hcl__ir sink;   /* a PUSH, or the STORE to a port */
    hcl__sym word;
    hcl__ir value;         /* in terms of `word` */
    hcl__sym dropped;      /* the channel that goes with the process */
    hcl__sym port, cursor; /* the former in one dimension; both NULL between two channels */
} hcl__mover_plan;

static bool hcl__takes_a_word(hcl__ir node, const void *unused) {
    (void)unused;
    return node->op == HCL__POP || (node->op == HCL__LOAD && node->count);
}

static hcl__ir hcl__in_terms_of_word(hcl__ctx *ctx, hcl__ir node, void *pair) {
    const hcl__sym *symbols = pair;
    return node->symbol == symbols[0] ? hcl__var(ctx, symbols[1])
                                      : hcl__map_kids(ctx, node, hcl__in_terms_of_word, pair);
}

static bool hcl__find_relay(hcl__ctx *ctx, hcl__ir process, hcl__mover_plan *relay) {
    hcl__ir node = hcl__last(process);
    int64_t trips;
    if (node->op != HCL__STAGE || !node->symbol->is_mover)
        return false;
    node = hcl__last(node);
    for (int i = 0; node->op == HCL__SEQ && i < node->count - 1; i++)
        if (node->kids[i]->traits & (HCL__SIGNALS | HCL__READS | HCL__LOOPS))
            return false;
    node = node->op == HCL__SEQ && node->count ? hcl__last(node) : node;
    while (node->op == HCL__FOR && hcl__const_trips(node, &trips))
        node = hcl__last(node);
    hcl__nodes steps = hcl__statements(ctx, node);
    if (steps.count < 1 || steps.count > 2)
        return false;
    hcl__ir first = steps.at[0], sink = steps.at[steps.count - 1];
    hcl__ir source = hcl__find(first, hcl__takes_a_word, NULL);
    if (!source || (sink->op != HCL__PUSH && sink->op != HCL__STORE) ||
        (first != sink &&
         (first->count != 1 || first->op == HCL__PUSH || first->kids[0] != source)))
        return false;
    *relay = (hcl__mover_plan){.source = source, .sink = sink};
    relay->word = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "word", source);
    relay->value = hcl__in_terms_of_word(
        ctx, hcl__last(sink), (hcl__sym[]){(first == sink ? source : first)->symbol, relay->word});
    relay->dropped = (sink->op == HCL__PUSH ? sink : source)->symbol;
    hcl__uses uses = hcl__free_uses(ctx, relay->value);
    return relay->dropped->kind == HCL__CHANNEL_SYMBOL && uses.count == 1 &&
           uses.at[0].symbol == relay->word;
}

/* Does the relay's work where the other end of its channel was. */
static hcl__ir hcl__take_over_relay(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__mover_plan *relay = env;
    bool pushes = node->op == HCL__PUSH && node->symbol == relay->dropped;
    bool pops = (node->op == HCL__LET || node->op == HCL__STORE) &&
                hcl__last(node)->symbol == relay->dropped;
    if (!pushes && !pops)
        return node->traits & HCL__SIGNALS ? hcl__map_kids(ctx, node, hcl__take_over_relay, env)
                                           : node;
    hcl__ir at = relay->port ? hcl__load(ctx, relay->cursor, NULL) : NULL;
    hcl__ir taken = pushes ? hcl__last(node)
                    : at   ? hcl__load(ctx, relay->port, &at)
                           : relay->source;
    hcl__nodes steps = {0};
    if (relay->value->op != HCL__VAR) {
        hcl__sym word = hcl__derive(ctx, relay->word);
        HCL__APPEND(ctx, steps, hcl__let(ctx, word, taken));
        taken = hcl__replace_symbol(ctx, relay->value, relay->word, word);
    }
    HCL__APPEND(ctx, steps,
                pushes ? hcl__store(ctx, relay->port, &at, taken)
                       : hcl__with_last(ctx, node, taken));
    if (at)
        HCL__APPEND(ctx, steps, hcl__store(ctx, relay->cursor, NULL, hcl__plus(ctx, at, 1)));
    return hcl__block(ctx, steps);
}

/* Makes the relay's port one-dimensional, if the relay is its only user and sweeps it once. */
static bool hcl__claim_port(hcl__ctx *ctx, hcl__program *program, hcl__mover_plan *relay) {
    hcl__function *top = &program->functions.at[program->functions.count - 1];
    hcl__sym tensor = (relay->sink->op == HCL__PUSH ? relay->source : relay->sink)->symbol;
    int index = hcl__index_of(top->params, tensor);
    if (index < 0 || hcl__accesses_in(ctx, top->body, NULL, tensor).count != 1 ||
        !hcl__is_swept_once(ctx, program, top->body, tensor))
        return false;
    hcl__symbol *port = hcl__derive(ctx, tensor);
    port->rank = 1;
    port->dims[0] = hcl__element_count(tensor);
    relay->port = top->params.at[index] = port;
    relay->cursor =
        hcl__new_ranged(ctx, HCL__TENSOR_SYMBOL, hcl__format(ctx, "%s_next", port->name),
                        hcl__range_of(0, port->dims[0]));
    program->ports.at[index].is_sequential = true;
    return true;
}

static bool hcl__is_stated_fifo(hcl__ir node, const void *channel) {
    return node->op == HCL__ALLOC && node->symbol == channel &&
           (node->as.memory->depth_stated || node->as.memory->storage);
}

static hcl__ir hcl__without_relay(hcl__ctx *ctx, hcl__ir region, int index,
                                  hcl__mover_plan *relay) {
    hcl__nodes kids = {0};
    for (int i = 0; i < region->count; i++) {
        hcl__ir kid = region->kids[i];
        if (i == index || kid->symbol == relay->dropped)
            continue;
        hcl__ir changed = hcl__take_over_relay(ctx, kid, relay);
        if (changed != kid && relay->port) {
            hcl__ir start = hcl__store(ctx, relay->cursor, NULL, hcl__const(ctx, 0));
            changed = hcl__with_last(ctx, kid,
                                     hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, relay->cursor),
                                                             start, hcl__last(changed))));
        }
        HCL__APPEND(ctx, kids, changed);
    }
    return hcl__with_kids(ctx, region, kids.count, kids.at);
}

/* Those between two channels go first, since a cursor would hide what a process does. */
static hcl__ir hcl__without_relays(hcl__ctx *ctx, hcl__program *program, hcl__ir region) {
    for (int has_port = 0; has_port < 2; has_port++)
        for (int i = 0; i < region->count; i++) {
            hcl__mover_plan relay;
            ctx->site = region->kids[i]->site;
            if (region->kids[i]->op == HCL__PROCESS &&
                hcl__find_relay(ctx, region->kids[i], &relay) &&
                has_port == (relay.source->op != HCL__POP || relay.sink->op != HCL__PUSH) &&
                !hcl__find(region, hcl__is_stated_fifo, relay.dropped) &&
                (!has_port || hcl__claim_port(ctx, program, &relay))) {
                region = hcl__without_relay(ctx, region, i, &relay);
                i = -1;
            }
        }
    return region->count == 1 ? hcl__last(region->kids[0]) : region;
}

static hcl__ir hcl__store_to_second(hcl__ctx *ctx, hcl__ir node, void *pair) {
    const hcl__sym *symbols = pair;
    if (node->op == HCL__STORE && node->symbol == symbols[0])
        return hcl__with_symbol(ctx, node, symbols[1]);
    return hcl__is_statement(node) ? hcl__map_kids(ctx, node, hcl__store_to_second, pair) : node;
}

/* A stream goes one way, so an in-out argument needs two. */
static void hcl__separate_directions(hcl__ctx *ctx, hcl__program *program, hcl__function *top) {
    for (int i = 0, count = program->ports.count; i < count; i++) {
        hcl__port port = program->ports.at[i];
        hcl__sym param = top->params.at[i];
        if (port.crossing.mode != HCL_STREAM ||
            hcl__access_to(top->body, param) != (HCL__READS | HCL__WRITES))
            continue;
        hcl__symbol *outward = hcl__derive(ctx, param);
        outward->name = hcl__format(ctx, "%s_out", param->name);
        top->body = hcl__store_to_second(ctx, top->body, (hcl__sym[]){param, outward});
        HCL__APPEND(ctx, top->params, outward);
        HCL__APPEND(ctx, program->ports, port);
    }
}

static hcl__program hcl__remove_movers(hcl__ctx *ctx, hcl__program program,
                                       const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    program = hcl__with_own_ports(ctx, program);
    hcl__function *top = &program.functions.at[program.functions.count - 1];
    hcl__separate_directions(ctx, &program, top);
    hcl__nodes block = hcl__statements(ctx, top->body), result = {0};
    HCL__EACH(i, block)
        HCL__APPEND(ctx, result,
                    block.at[i]->op == HCL__DATAFLOW
                        ? hcl__without_relays(ctx, &program, block.at[i])
                        : block.at[i]);
    top->body = hcl__block(ctx, result);
    return program;
}

#endif
