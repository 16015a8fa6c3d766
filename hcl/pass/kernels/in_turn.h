/* hcl/pass/kernels/in_turn.h - runs processes one after another.
 *
 * A channel becomes an array with room for all that passes through it. Streams come of a program
 * that ran in order, so a channel's writer stands before its reader. */
#ifndef HCL__PASS_KERNELS_IN_TURN_H
#define HCL__PASS_KERNELS_IN_TURN_H

#include "../../ir/walk.h"

typedef struct {
    hcl__sym words, pushed, popped;
} hcl__kept_stream;

/* In doubles, which do not overflow. */
static double hcl__most_pushes(hcl__ctx *ctx, hcl__ir node, hcl__sym channel) {
    double count = node->op == HCL__PUSH && node->symbol == channel;
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & HCL__SIGNALS)
            count += hcl__most_pushes(ctx, node->kids[i], channel);
    if (node->op == HCL__FOR)
        return count * (double)hcl__int_saturated(hcl__most_trips(ctx, node));
    return node->op == HCL__WHILE ? count * 0x1p63 : count;
}

static hcl__sym hcl__stream_counter(hcl__ctx *ctx, hcl__sym words, const char *role,
                                    hcl__nodes *block) {
    hcl__symbol *counter =
        hcl__new_symbol(ctx, HCL__TENSOR_SYMBOL, hcl__format(ctx, "%s_%s", words->name, role),
                        (hcl_type){.kind = HCL__INT, .bits = 32});
    counter->range = hcl__range_of(0, words->dims[0]);
    HCL__APPEND(ctx, *block, hcl__allocate(ctx, counter));
    HCL__APPEND(ctx, *block, hcl__store(ctx, counter, NULL, hcl__const(ctx, 0)));
    return counter;
}

static bool hcl__signals_on(hcl__ir node, const void *channel) {
    return node->symbol == channel && hcl__own_access(node);
}

static void hcl__keep_stream(hcl__ctx *ctx, hcl__map *streams, hcl__ir region, hcl__ir alloc,
                             hcl__nodes *block) {
    hcl__sym channel = alloc->symbol;
    hcl__ir first = hcl__find(region, hcl__signals_on, channel);
    double count = hcl__most_pushes(ctx, region, channel);
    if (first && first->op != HCL__PUSH)
        hcl__internal_error(ctx, "a channel's reader stands before its writer");
    if (count >= INT32_MAX)
        hcl__fail(ctx, alloc->as.memory->site,
                  "the stream of '%s' may be too long to keep whole, as it must be where its ends "
                  "run in turn" HCL__HELP "remove this hcl_stream, or bound the loops around it",
                  channel->origin->name);
    hcl__kept_stream *stream = HCL__RECORD(ctx, streams, channel, hcl__kept_stream);
    stream->words =
        hcl__new_buffer(ctx, channel->name, channel, 1, (int64_t[]){hcl__max64((int64_t)count, 1)});
    HCL__APPEND(ctx, *block, hcl__allocate(ctx, stream->words));
    stream->pushed = hcl__stream_counter(ctx, stream->words, "written", block);
    stream->popped = hcl__stream_counter(ctx, stream->words, "read", block);
}

/* A PUSH, or a LET or STORE of a POP. */
static hcl__ir hcl__use_kept_stream(hcl__ctx *ctx, const hcl__kept_stream *stream, hcl__ir node) {
    hcl__sym counter = node->op == HCL__PUSH ? stream->pushed : stream->popped;
    hcl__ir place = hcl__load(ctx, counter, NULL);
    hcl__ir move = node->op == HCL__PUSH
                       ? hcl__store(ctx, stream->words, &place, node->kids[0])
                       : hcl__with_last(ctx, node, hcl__load(ctx, stream->words, &place));
    return hcl__seq(ctx, HCL__KIDS(move, hcl__store(ctx, counter, NULL, hcl__plus(ctx, place, 1))));
}

static hcl__ir hcl__take_turns(hcl__ctx *ctx, hcl__ir node, void *streams) {
    if (!hcl__is_statement(node))
        return node;
    if (node->op == HCL__PUSH || (node->count && hcl__last(node)->op == HCL__POP)) {
        const hcl__kept_stream *stream =
            hcl__get(streams, (node->op == HCL__PUSH ? node : hcl__last(node))->symbol);
        return stream ? hcl__use_kept_stream(ctx, stream, node) : node;
    }
    if (hcl__is_overlapped_loop(node)) {
        hcl__loop marks = *node->as.loop;
        marks.overlapped = false;
        node = hcl__with_loop(ctx, node, marks);
    }
    if (node->op != HCL__DATAFLOW && node->op != HCL__PAR)
        return hcl__map_kids(ctx, node, hcl__take_turns, streams);
    hcl__nodes block = {0};
    for (int i = 0; i < node->count; i++) {
        hcl__ir kid = node->kids[i];
        if (kid->symbol->kind == HCL__CHANNEL_SYMBOL) {
            hcl__keep_stream(ctx, streams, node, kid, &block);
            continue;
        }
        if (kid->op == HCL__PROCESS)
            kid = hcl__node_of(ctx, HCL__STAGE, kid->symbol,
                               HCL__KIDS(hcl__take_turns(ctx, kid->kids[0], streams)));
        HCL__APPEND(ctx, block, kid);
    }
    return hcl__block(ctx, block);
}

/* The statement without any PAR or DATAFLOW. Channels that are declared outside it stay. */
static hcl__ir hcl__run_in_turn(hcl__ctx *ctx, hcl__ir statement) {
    return hcl__take_turns(ctx, statement, &(hcl__map){0});
}

#endif
