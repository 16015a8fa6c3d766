/* hcl/schedule/line_buffer.h - rewrites a nest of sliding loops to read each element once.
 *
 *     for y in [0, H - 2):              for y in [0, H): for x in [0, W):
 *       for x in [0, W - 2):              shift the window left
 *         B[y][x] = f(A[y+r][x+c])  =>    its last column = lines[0][x], lines[1][x], A[y][x]
 *                                         lines[0][x], lines[1][x] = the lower two of those
 *                                         if y >= 2 && x >= 2: B[y-2][x-2] = f(window[r][c])
 *
 * The loops now run over the input and its trailing halo, and the old body runs when its window is
 * complete. Each sliding loop but the innermost keeps one line less than its window is high.
 * A loop that holds lanes slides by whole words, so its results stay aligned to them. */
#ifndef HCL__SCHEDULE_LINE_BUFFER_H
#define HCL__SCHEDULE_LINE_BUFFER_H

#include "local.h"
#include "loosen.h"
#include "window.h"

/* The sliding loops lie directly inside one another, and move different dimensions. */
typedef struct {
    hcl__sym source;
    hcl__slide slides[HCL_MAX_RANK];
    int count;
    hcl__region others; /* what is read of the other dimensions; extent 1 for those that slide */
    hcl__sym window, lines[HCL_MAX_RANK];
    hcl__sym positions[HCL_MAX_RANK]; /* the new counters, which count words */
    hcl__sym lane;                    /* runs over the word of the innermost loop */
} hcl__reuse;

/* One step of all the sliding loops, for one element of the other dimensions. */
typedef struct {
    const hcl__reuse *reuse;
    hcl__ir taps[HCL_MAX_RANK]; /* a place in the window */
    hcl__symbols counters;      /* that run over taps */
} hcl__tap_sweep;

static int64_t hcl__window_width(const hcl__reuse *reuse, int level) {
    return hcl__span_width(reuse->slides[level].reach);
}

/* Which of its word's positions the level is bringing in. */
static hcl__ir hcl__lane_of(hcl__ctx *ctx, const hcl__reuse *reuse, int level) {
    return reuse->slides[level].word > 1 ? hcl__var(ctx, reuse->lane) : hcl__const(ctx, 0);
}

static hcl__ir hcl__position_of(hcl__ctx *ctx, const hcl__reuse *reuse, int level) {
    hcl__ir first = hcl__binary(ctx, HCL__MUL, hcl__const(ctx, reuse->slides[level].word),
                                hcl__var(ctx, reuse->positions[level]));
    return hcl__binary(ctx, HCL__ADD, first, hcl__lane_of(ctx, reuse, level));
}

/* Visits every tap of the levels before `level`, all but the newest of its own, and the newest of
 * those after it. */
static hcl__tap_sweep hcl__older_taps(hcl__ctx *ctx, const hcl__reuse *reuse, int level,
                                      const hcl__ir *others) {
    hcl__tap_sweep sweep = {.reuse = reuse};
    memcpy(sweep.taps, others, sizeof sweep.taps);
    for (int i = 0; i < reuse->count; i++) {
        int64_t width = hcl__window_width(reuse, i), older = width - reuse->slides[i].word;
        hcl__ir *tap = &sweep.taps[reuse->slides[i].dim];
        *tap = hcl__plus(ctx, hcl__lane_of(ctx, reuse, i), older);
        if (i <= level) {
            hcl__sym counter = hcl__new_index(ctx, "tap", i == level ? older : width);
            HCL__APPEND(ctx, sweep.counters, counter);
            *tap = hcl__var(ctx, counter);
        }
    }
    return sweep;
}

static hcl__ir hcl__for_each_tap(hcl__ctx *ctx, const hcl__tap_sweep *sweep, hcl__ir body) {
    for (int i = sweep->counters.count - 1; i >= 0; i--)
        body = hcl__with_loop(ctx, hcl__for_all(ctx, sweep->counters.at[i], body),
                              (hcl__loop){.unroll = HCL__COMPLETELY, .site = ctx->site});
    return body;
}

static hcl__ir hcl__next_tap(hcl__ctx *ctx, hcl__tap_sweep sweep, int level) {
    int dim = sweep.reuse->slides[level].dim;
    sweep.taps[dim] = hcl__plus(ctx, sweep.taps[dim], sweep.reuse->slides[level].word);
    return hcl__load(ctx, sweep.reuse->window, sweep.taps);
}

static hcl__ir hcl__shift_window(hcl__ctx *ctx, const hcl__reuse *reuse, const hcl__ir *others) {
    int level = reuse->count - 1;
    if (hcl__window_width(reuse, level) <= reuse->slides[level].word)
        return hcl__nothing(ctx);
    hcl__tap_sweep sweep = hcl__older_taps(ctx, reuse, level, others);
    return hcl__for_each_tap(
        ctx, &sweep, hcl__store(ctx, reuse->window, sweep.taps, hcl__next_tap(ctx, sweep, level)));
}

/* Moves a column of the level's lines into the window, and stores it again one place older. */
static hcl__ir hcl__rotate_lines(hcl__ctx *ctx, const hcl__reuse *reuse, int level,
                                 const hcl__ir *others) {
    hcl__tap_sweep sweep = hcl__older_taps(ctx, reuse, level, others);
    hcl__ir place[HCL_MAX_RANK], stored = hcl__const(ctx, 1);
    memcpy(place, sweep.taps, sizeof place);
    for (int i = level + 1; i < reuse->count; i++) {
        hcl__span span = reuse->slides[i].stored;
        hcl__ir position = hcl__position_of(ctx, reuse, i);
        place[reuse->slides[i].dim] = hcl__plus(ctx, position, -span.lo);
        stored = hcl__both(ctx, stored, hcl__between(ctx, position, span.lo, span.hi + 1));
    }
    hcl__sym lines = reuse->lines[level];
    hcl__ir fetch = hcl__store(ctx, reuse->window, sweep.taps, hcl__load(ctx, lines, place));
    hcl__ir keep = hcl__store(ctx, lines, place, hcl__next_tap(ctx, sweep, level));
    keep = hcl__instantiate(ctx, hcl__for_each_tap(ctx, &sweep, keep), NULL, NULL);
    return hcl__when(ctx, stored,
                     hcl__seq(ctx, HCL__KIDS(hcl__for_each_tap(ctx, &sweep, fetch), keep)));
}

static hcl__ir hcl__slide_coordinate(hcl__ctx *ctx, const hcl__slide *slide, hcl__ir position) {
    return hcl__tidy(
        ctx, hcl__binary(ctx, slide->direction > 0 ? HCL__ADD : HCL__SUB, slide->base, position));
}

/* Brings the element at the new position into the window. */
static hcl__ir hcl__advance_window(hcl__ctx *ctx, const hcl__reuse *reuse) {
    hcl__sym source = reuse->source;
    hcl__sweep sweep = hcl__sweep_over(ctx, source->rank, &reuse->others);
    for (int i = 0; i < reuse->count; i++)
        sweep.global[reuse->slides[i].dim] =
            hcl__slide_coordinate(ctx, &reuse->slides[i], hcl__position_of(ctx, reuse, i));
    hcl__ir element =
        hcl__select(ctx, hcl__inside_tensor(ctx, source, sweep.global),
                    hcl__load(ctx, source, sweep.global), hcl__zero(ctx, source->type));
    hcl__nodes steps = {0};

    HCL__APPEND(
        ctx, steps,
        hcl__store(ctx, reuse->window, hcl__older_taps(ctx, reuse, -1, sweep.local).taps, element));
    for (int i = 0; i < reuse->count - 1; i++)
        if (reuse->lines[i])
            HCL__APPEND(ctx, steps, hcl__rotate_lines(ctx, reuse, i, sweep.local));
    hcl__ir advance = hcl__block(ctx, steps);
    const hcl__slide *last = &reuse->slides[reuse->count - 1];
    if (last->word > 1)
        advance = hcl__with_loop(ctx, hcl__for_all(ctx, reuse->lane, advance),
                                 (hcl__loop){.unroll = HCL__COMPLETELY,
                                             .vectorized = last->counts_vectors,
                                             .site = ctx->site});
    advance = hcl__seq(ctx, HCL__KIDS(hcl__shift_window(ctx, reuse, sweep.local), advance));
    /* A few rows of a window move at once; a whole line moves an element a cycle. */
    int64_t elements = 1;
    for (int d = 0; d < source->rank; d++)
        elements *= reuse->others.extent[d];
    hcl__loop innermost = {.pipelined = elements > 4, .unroll = elements > 4 ? 0 : HCL__COMPLETELY};
    return hcl__nest_over(ctx, sweep.counters, innermost, advance);
}

static bool hcl__runs_counter(hcl__ir node, const void *counter) {
    return node->op == HCL__FOR && node->symbol == counter;
}

static hcl__ir hcl__slide_loop(hcl__ctx *ctx, const hcl__reuse *reuse, int level, hcl__ir loop,
                               hcl__ir active);

/* Rewrites what lies between two sliding loops. The inner one must now run at every position; all
 * else runs only when `active` says that the old code would have reached it. */
static hcl__ir hcl__slide_through(hcl__ctx *ctx, const hcl__reuse *reuse, int level, hcl__ir node,
                                  hcl__ir active) {
    hcl__sym counter = reuse->slides[level].loop->symbol;
    hcl__nodes result = {0};
    if (hcl__runs_counter(node, counter))
        return hcl__slide_loop(ctx, reuse, level, node, active);
    if (!hcl__find(node, hcl__runs_counter, counter))
        return hcl__guard_statement(ctx, active, node);
    if (node->op == HCL__SEQ) {
        hcl__nodes block = hcl__without_lets(ctx, hcl__statements(ctx, node), 0, node->count);
        HCL__EACH(i, block)
            HCL__APPEND(ctx, result, hcl__slide_through(ctx, reuse, level, block.at[i], active));
        return hcl__block(ctx, result);
    }
    hcl__ir test = node->kids[HCL__TEST];
    if (!hcl__is_pure(test)) {
        hcl__sym taken = hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, "taken", hcl__range_of(0, 1));
        HCL__APPEND(ctx, result, hcl__let(ctx, taken, hcl__both(ctx, active, test)));
        test = hcl__var(ctx, taken);
    }
    for (int i = HCL__THEN; i <= HCL__ELSE; i++) {
        hcl__ir branch = i == HCL__THEN ? test : hcl__unary(ctx, HCL__NOT, test);
        if (!hcl__is_empty(node->kids[i]))
            HCL__APPEND(ctx, result,
                        hcl__slide_through(ctx, reuse, level, node->kids[i],
                                           hcl__both(ctx, active, branch)));
    }
    return hcl__block(ctx, result);
}

static hcl__ir hcl__slide_loop(hcl__ctx *ctx, const hcl__reuse *reuse, int level, hcl__ir loop,
                               hcl__ir active) {
    const hcl__slide *slide = &reuse->slides[level];
    hcl__ir position = hcl__var(ctx, reuse->positions[level]);
    int64_t delay = hcl__floor_div(slide->reach.hi, slide->word),
            pace = slide->stride / slide->word;
    hcl__ir steps = hcl__plus(ctx, position, -delay);
    active = hcl__both(ctx, active,
                       hcl__between(ctx, position, pace * slide->trips.lo + delay,
                                    pace * slide->trips.hi + delay + 1));
    if (pace > 1) {
        hcl__ir phase = hcl__binary_const(ctx, HCL__MOD, steps, pace);
        active = hcl__both(ctx, active, hcl__binary_const(ctx, HCL__EQ, phase, 0));
    }
    hcl__ir body = hcl__substitute(ctx, hcl__last(loop), loop->symbol,
                                   hcl__binary_const(ctx, HCL__DIV, steps, pace));
    if (level + 1 < reuse->count)
        body = hcl__slide_through(ctx, reuse, level + 1, body, active);
    else
        body =
            hcl__seq(ctx, HCL__KIDS(hcl__advance_window(ctx, reuse), hcl__when(ctx, active, body)));
    return hcl__with_loop(ctx, hcl__for_all(ctx, reuse->positions[level], body), *loop->as.loop);
}

/* The buffer that a request returned, or one of hcl's own. It is named for what it holds, unless
 * the user named it. */
static hcl__sym hcl__reuse_buffer(hcl__ctx *ctx, const hcl__reuse *reuse, int level,
                                  const int64_t *dims) {
    static const char *const roles[] = {"window", "lines", "planes"};
    const hcl__request *request = reuse->slides[level].request;
    const char *name = hcl__format(ctx, "%s_%s", reuse->source->name,
                                   roles[hcl__min64(reuse->count - 1 - level, 2)]);
    hcl__symbol *buffer =
        request ? hcl__shaped(ctx, request->buffer, reuse->source->rank, dims)
                : hcl__new_buffer(ctx, name, reuse->source, reuse->source->rank, dims);
    buffer->purpose =
        hcl__format(ctx,
                    level == reuse->count - 1 ? "slides over %s along %s"
                                              : "keeps %s from earlier steps along %s",
                    reuse->source->name, hcl__loop_name(reuse->slides[level].loop));
    if (request && !strcmp(buffer->name, hcl__format(ctx, "%s_reuse", request->tensor->name)))
        buffer->name = name;
    return buffer;
}

static void hcl__make_reuse_symbols(hcl__ctx *ctx, hcl__reuse *reuse) {
    for (int level = 0; level < reuse->count; level++) {
        const hcl__slide *own = &reuse->slides[level];
        hcl__region box = reuse->others;
        for (int i = 0; i < reuse->count; i++)
            box.extent[reuse->slides[i].dim] =
                i <= level ? hcl__window_width(reuse, i) : hcl__span_width(reuse->slides[i].stored);
        if (level == reuse->count - 1)
            reuse->window = hcl__reuse_buffer(ctx, reuse, level, box.extent);
        else if (--box.extent[own->dim] > 0)
            reuse->lines[level] = hcl__reuse_buffer(ctx, reuse, level, box.extent);
        hcl__symbol *position =
            hcl__new_ranged(ctx, HCL__VALUE_SYMBOL, own->loop->symbol->name,
                            hcl__range_of(hcl__floor_div(own->positions.lo, own->word),
                                          hcl__floor_div(own->positions.hi, own->word)));
        position->origin = own->loop->symbol->origin;
        reuse->positions[level] = position;
    }
    reuse->lane = hcl__new_index(ctx, "lane", reuse->slides[reuse->count - 1].word);
}

/* The buffers and the new nest. `facts` are those at the outermost sliding loop. */
static hcl__ir hcl__add_line_buffers(hcl__ctx *ctx, hcl__reuse *reuse, const hcl__facts *facts) {
    hcl__make_reuse_symbols(ctx, reuse);
    hcl__region oldest = reuse->others;
    int directions[HCL_MAX_RANK];
    for (int d = 0; d < HCL_MAX_RANK; d++)
        directions[d] = 1;
    hcl__nodes result = {0};
    for (int i = 0; i < reuse->count; i++) {
        const hcl__slide *slide = &reuse->slides[i];
        hcl__ir moved =
            hcl__binary_const(ctx, HCL__MUL, hcl__var(ctx, slide->loop->symbol), slide->stride);
        oldest.origin[slide->dim] =
            hcl__slide_coordinate(ctx, slide, hcl__plus(ctx, moved, slide->reach.lo));
        directions[slide->dim] = slide->direction;
        if (reuse->lines[i])
            HCL__APPEND(ctx, result, hcl__allocate(ctx, reuse->lines[i]));
    }
    HCL__APPEND(ctx, result, hcl__allocate(ctx, reuse->window));
    hcl__redirection to_window = {reuse->source, reuse->window, oldest.origin, directions};
    hcl__ir nest = hcl__redirect(ctx, reuse->slides[0].loop, facts, &to_window);
    HCL__APPEND(ctx, result, hcl__slide_loop(ctx, reuse, 0, nest, hcl__const(ctx, 1)));
    return hcl__block(ctx, result);
}

#endif
