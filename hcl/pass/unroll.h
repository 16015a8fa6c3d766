/* hcl/pass/unroll.h - copies the bodies of unrolled loops, and of all loops inside a pipeline.
 *
 *     for i in [0, 5) unroll(2): f(i)   =>   for i in [0, 3): f(2 * i); if i < 2: f(2 * i + 1)
 *
 * hcl unrolls by itself, and leaves nothing to a vendor's pragma, so that later passes see the
 * constant subscripts. Outer loops go first, which makes the bounds of a triangular nest constant.
 * Afterwards no loop has an `unroll`, and a pipelined loop holds no other. */
#ifndef HCL__PASS_UNROLL_H
#define HCL__PASS_UNROLL_H

#include "../analysis/affine.h"
#include "../analysis/prove.h"
#include "../schedule/fuse.h"
#include "../schedule/inline_calls.h"
#include "../schedule/joined.h"
#include "../schedule/unroll.h"
#include "lowering.h"

enum {
    HCL__MAX_COPIES = 8192,        /* of one statement, through all the loops around it */
    HCL__MAX_GUARDED_COPIES = 256, /* of a loop whose bounds are not constant */
    HCL__MAX_UNROLLED_SIZE = 2000000
};

typedef struct {
    const hcl__program *program;
    const hcl__map *bulky; /* the modules that a pipeline inlines */
    const hcl__facts *facts;
    hcl__ir pipeline; /* the loop around this point, or NULL */
    int64_t copies;   /* that the loops around this point make */
} hcl__unroller;

static hcl__ir hcl__unroll_node(hcl__ctx *ctx, hcl__ir node, void *env);

/* ---- Refusals ---- */

static hcl__site hcl__request_site(hcl__ir loop) {
    return loop->as.loop->site.file ? loop->as.loop->site : loop->site;
}

static _Noreturn void hcl__cannot_unroll(hcl__ctx *ctx, const hcl__unroller *u, hcl__ir loop,
                                         const char *why, const char *remedy) {
    if (!u->pipeline || u->pipeline->as.loop == loop->as.loop)
        hcl__fail(ctx, hcl__request_site(loop), "cannot unroll loop '%s': %s" HCL__HELP "%s",
                  hcl__loop_name(loop), why, remedy);
    hcl__fail(ctx, hcl__request_site(u->pipeline),
              "cannot pipeline loop '%s': loop '%s' (line %d) inside it must be unrolled, but "
              "%s" HCL__HELP "pipeline '%s' instead, or %s",
              hcl__loop_name(u->pipeline), hcl__loop_name(loop), loop->site.line, why,
              hcl__loop_name(loop), remedy);
}

static _Noreturn void hcl__refuse_in_pipeline(hcl__ctx *ctx, hcl__ir pipeline, const char *what) {
    hcl__fail(ctx, hcl__request_site(pipeline),
              "cannot pipeline loop '%s': all inside it becomes one step, but it holds %s" HCL__HELP
              "remove one of the two requests, or pipeline only loops further in",
              hcl__loop_name(pipeline), what);
}

/* Gives the state inside a loop that is copied `count` times. */
static hcl__unroller hcl__count_copies(hcl__ctx *ctx, hcl__unroller u, hcl__ir loop,
                                       int64_t count) {
    const char *remedy = "unroll less: split the loop, or give hcl_unroll a smaller .factor";
    if (count > HCL__MAX_COPIES / u.copies)
        hcl__cannot_unroll(ctx, &u, loop,
                           hcl__format(ctx,
                                       "that makes %.0f copies of its body, and the limit is %d",
                                       (double)count * (double)u.copies, HCL__MAX_COPIES),
                           remedy);
    u.copies *= hcl__max64(count, 1);
    if (u.copies * hcl__last(loop)->size > HCL__MAX_UNROLLED_SIZE)
        hcl__cannot_unroll(
            ctx, &u, loop,
            hcl__format(ctx, "that makes over %d operations", HCL__MAX_UNROLLED_SIZE), remedy);
    return u;
}

/* ---- Copies of a body ---- */

/* A BREAK clears the flag instead, and what follows it runs only if the flag is still set. */
static hcl__ir hcl__break_by_flag(hcl__ctx *ctx, hcl__ir node, void *running) {
    if (!(node->traits & HCL__BREAKS))
        return node;
    if (node->op == HCL__BREAK)
        return hcl__store(ctx, running, NULL, hcl__const(ctx, 0));
    if (node->op != HCL__SEQ)
        return hcl__map_kids(ctx, node, hcl__break_by_flag, running);
    int i = 0;
    while (!(node->kids[i]->traits & HCL__BREAKS))
        i++;
    hcl__ir before = hcl__seq(ctx, i, node->kids);
    hcl__ir first = hcl__break_by_flag(ctx, node->kids[i], running);
    hcl__ir rest = hcl__seq(ctx, node->count - i - 1, node->kids + i + 1);
    if (!hcl__is_empty(rest))
        rest =
            hcl__when(ctx, hcl__load(ctx, running, NULL), hcl__break_by_flag(ctx, rest, running));
    return hcl__seq(ctx, HCL__KIDS(before, first, rest));
}

/* a < b, or a constant where their ranges settle it. */
static hcl__ir hcl__settled_less(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    hcl__ir less = hcl__binary(ctx, HCL__LT, a, b);
    return hcl__range_is_point(less->range) ? hcl__big_const(ctx, less->range.lo) : less;
}

static hcl__ir hcl__iteration_at(hcl__ctx *ctx, hcl__ir loop, hcl__ir value) {
    return hcl__instantiate(ctx, hcl__last(loop), loop->symbol, hcl__tidy(ctx, value));
}

/* The counter takes no values but `first` and the `count` - 1 after it. */
typedef struct {
    hcl__ir first;
    int64_t count;
} hcl__counter_values;

/* Counts from a constant unless counting from the loop's own start takes fewer copies. */
static hcl__counter_values hcl__values_of_counter(hcl__ctx *ctx, const hcl__facts *facts,
                                                  hcl__ir loop) {
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    hcl__int least = hcl__bounds_of(ctx, facts, lo).lo, end = hcl__bounds_of(ctx, facts, hi).hi;
    hcl__int all = hcl__int_apply(ctx, end, '-', least);
    hcl__int span = hcl__bounds_of(ctx, facts, hcl__binary(ctx, HCL__SUB, hi, lo)).hi;
    hcl__ir first = hcl__int_less(span, all) ? lo : hcl__big_const(ctx, least);
    return (hcl__counter_values){first, hcl__max64(hcl__int_saturated(hcl__int_min(span, all)), 0)};
}

/* Whether the counter takes this one of its values. */
static hcl__ir hcl__takes_value(hcl__ctx *ctx, hcl__ir loop, hcl__ir value) {
    hcl__ir from = hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, value, loop->kids[HCL__LO]));
    hcl__ir left = hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, loop->kids[HCL__HI], value));
    hcl__ir test = hcl__const(ctx, 1);
    if (hcl__int_negative(from->range.lo))
        test = hcl__binary(ctx, HCL__LE, loop->kids[HCL__LO], value);
    if (hcl__int_less(left->range.lo, hcl__int_of(1)))
        test = hcl__both(ctx, test, hcl__binary(ctx, HCL__LT, value, loop->kids[HCL__HI]));
    return test;
}

static hcl__ir hcl__unroll_completely(hcl__ctx *ctx, const hcl__unroller *u, hcl__ir loop) {
    hcl__nodes block = {0};
    int64_t trips;
    hcl__counter_values values = hcl__values_of_counter(ctx, u->facts, loop);
    if (!hcl__const_trips(loop, &trips) && values.count > HCL__MAX_GUARDED_COPIES)
        hcl__cannot_unroll(ctx, u, loop,
                           hcl__format(ctx, "its bounds vary, and allow over %d iterations",
                                       HCL__MAX_GUARDED_COPIES),
                           "bound it, as in min(n, 16)");
    hcl__unroller inner = hcl__count_copies(ctx, *u, loop, values.count);
    bool from_start = values.first == loop->kids[HCL__LO];
    loop = hcl__hold_bounds(ctx, loop, &block);
    hcl__symbol *running = NULL;
    if (hcl__last(loop)->traits & HCL__BREAKS) {
        const char *name = hcl__format(ctx, "%s_running", loop->symbol->name);
        running = hcl__new_flag(ctx, name);
        HCL__APPEND(ctx, block, hcl__allocate(ctx, running));
        HCL__APPEND(ctx, block, hcl__store(ctx, running, NULL, hcl__const(ctx, 1)));
        loop = hcl__with_last(ctx, loop, hcl__break_by_flag(ctx, hcl__last(loop), running));
    }
    for (int64_t i = 0; i < values.count; i++) {
        hcl__ir value = hcl__plus(ctx, from_start ? loop->kids[HCL__LO] : values.first, i);
        hcl__ir test = hcl__takes_value(ctx, loop, value);
        if (running && i)
            test = hcl__both(ctx, hcl__load(ctx, running, NULL), test);
        hcl__ir copy = hcl__when(ctx, test, hcl__iteration_at(ctx, loop, value));
        HCL__APPEND(ctx, block, hcl__unroll_node(ctx, copy, &inner));
    }
    return hcl__block(ctx, block);
}

/* The copies that a last, partial round lacks stand under guards: a pipeline stays one loop. */
static hcl__ir hcl__unroll_by_factor(hcl__ctx *ctx, hcl__nodes *before, hcl__ir loop,
                                     int64_t factor) {
    loop = hcl__hold_bounds(ctx, loop, before);
    hcl__ir lo = loop->kids[HCL__LO], zero = hcl__const(ctx, 0);
    hcl__ir trips = hcl__tidy(ctx, hcl__binary(ctx, HCL__SUB, loop->kids[HCL__HI], lo));
    hcl__ir rounds =
        hcl__binary_const(ctx, HCL__DIV, hcl__tidy(ctx, hcl__plus(ctx, trips, factor - 1)), factor);
    hcl__sym round = hcl__new_counter(ctx, loop->symbol->name, zero, rounds);
    hcl__ir done = hcl__binary(ctx, HCL__MUL, hcl__const(ctx, factor), hcl__var(ctx, round));
    hcl__nodes body = {0};
    for (int64_t i = 0; i < factor; i++) {
        hcl__ir step = hcl__plus(ctx, done, i);
        hcl__ir test = i ? hcl__settled_less(ctx, step, trips) : hcl__const(ctx, 1);
        hcl__ir copy = hcl__iteration_at(ctx, loop, hcl__binary(ctx, HCL__ADD, lo, step));
        HCL__APPEND(ctx, body, hcl__when(ctx, test, copy));
    }
    hcl__ir all = hcl__block(ctx, body);
    return hcl__with_kids(ctx, hcl__with_symbol(ctx, loop, round), HCL__KIDS(zero, rounds, all));
}

static hcl__ir hcl__unroll_while(hcl__ctx *ctx, hcl__ir loop, int64_t factor) {
    hcl__ir ends = hcl__unary(ctx, HCL__NOT, loop->kids[HCL__TEST]);
    hcl__ir leave = hcl__when(ctx, ends, hcl__break(ctx));
    hcl__nodes body = {0};
    for (int64_t i = 0; i < factor; i++) {
        if (i)
            HCL__APPEND(ctx, body, hcl__instantiate(ctx, leave, NULL, NULL));
        HCL__APPEND(ctx, body, hcl__instantiate(ctx, hcl__last(loop), NULL, NULL));
    }
    return hcl__with_last(ctx, loop, hcl__block(ctx, body));
}

/* ---- The walk ---- */

/* A fused loop hands its pipeline and its factor to its inner counter. If the factor does not
 * divide that counter's trips, the copies would idle at the end of each row, so it gets one
 * counter. */
static hcl__ir hcl__hand_marks_inward(hcl__ctx *ctx, hcl__ir loop) {
    int64_t factor = loop->as.loop->unroll, trips;
    if (factor > 1 && hcl__const_trips(hcl__innermost_counter(loop), &trips) && trips % factor)
        loop = hcl__single_counter(ctx, loop);
    hcl__loop own = *loop->as.loop;
    hcl__nodes joined = hcl__loops_joined_to(ctx, loop);
    if (!joined.count || !(own.pipelined || own.unroll))
        return loop;
    HCL__EACH(i, joined) {
        hcl__loop marks = *joined.at[i]->as.loop;
        marks.pipelined |= own.pipelined;
        marks.ii = hcl__max64(marks.ii, own.ii);
        marks.unroll = own.unroll ? own.unroll : marks.unroll;
        marks.site = own.site;
        loop = hcl__replace_node(ctx, loop, joined.at[i], hcl__with_loop(ctx, joined.at[i], marks));
    }
    own.pipelined = false;
    own.ii = 0;
    own.unroll = hcl__min64(own.unroll, 0);
    return hcl__with_loop(ctx, loop, own);
}

static hcl__ir hcl__unroll_kids(hcl__ctx *ctx, hcl__ir node, hcl__unroller u) {
    hcl__ir *kids = hcl__copy(ctx, node->kids, (size_t)node->count * sizeof(hcl__ir));
    bool changed = false;
    for (int i = 0; i < node->count; i++) {
        u.facts = hcl__facts_at_kid(ctx, node, i, u.facts);
        kids[i] = hcl__unroll_node(ctx, node->kids[i], &u);
        changed |= kids[i] != node->kids[i];
    }
    return changed ? hcl__with_kids(ctx, node, node->count, kids) : node;
}

static hcl__ir hcl__unroll_in_pipeline(hcl__ctx *ctx, const hcl__unroller *u, hcl__ir loop) {
    const hcl__loop *marks = loop->as.loop;
    if (hcl__pipelined_by_request(marks))
        hcl__refuse_in_pipeline(ctx, u->pipeline,
                                hcl__format(ctx, "the pipeline of loop '%s' (line %d)",
                                            hcl__loop_name(loop), marks->site.line));
    if (loop->op == HCL__WHILE)
        hcl__cannot_unroll(ctx, u, loop, "nothing bounds a while loop",
                           "write it as an HCL_FOR with an HCL_BREAK");
    if (marks->unroll > 0 && marks->site.file)
        hcl__notice(ctx, marks->site,
                    "loop '%s' is unrolled completely, not by %" PRId64
                    ", since it is inside the pipelined loop '%s'",
                    hcl__loop_name(loop), marks->unroll, hcl__loop_name(u->pipeline));
    return hcl__unroll_completely(ctx, u, loop);
}

/* A loop that stays one. */
static hcl__ir hcl__unroll_within(hcl__ctx *ctx, hcl__unroller u, hcl__ir loop) {
    hcl__loop marks = *loop->as.loop;
    hcl__nodes block = {0};
    int64_t factor = marks.unroll, trips;
    if (hcl__const_trips(loop, &trips))
        factor = hcl__min64(factor, trips);
    if (factor > 1) {
        u = hcl__count_copies(ctx, u, loop, factor);
        loop = loop->op == HCL__WHILE ? hcl__unroll_while(ctx, loop, factor)
                                      : hcl__unroll_by_factor(ctx, &block, loop, factor);
    }
    if (marks.unroll) {
        marks.unroll = 0;
        loop = hcl__with_loop(ctx, loop, marks);
    }
    if (marks.pipelined) {
        u.pipeline = loop;
        hcl__ir body = hcl__last(loop);
        if (hcl__find(body, hcl__calls_one_of, u.bulky))
            body = hcl__inline_calls(ctx, u.program, body, hcl__calls_one_of, u.bulky);
        loop = hcl__with_last(ctx, loop, body);
    }
    HCL__APPEND(ctx, block, hcl__unroll_kids(ctx, loop, u));
    return hcl__block(ctx, block);
}

/* A call in a while loop's test runs in each iteration, so it belongs to the pipeline too. */
static hcl__ir hcl__with_test_in_body(hcl__ctx *ctx, hcl__ir loop) {
    hcl__ir leave = hcl__break(ctx);
    leave = hcl__when(ctx, hcl__unary(ctx, HCL__NOT, loop->kids[HCL__TEST]), leave);
    hcl__ir body = hcl__seq(ctx, HCL__KIDS(leave, hcl__last(loop)));
    return hcl__with_kids(ctx, loop, HCL__KIDS(hcl__const(ctx, 1), body));
}

static hcl__ir hcl__unroll_node(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__unroller *u = env;
    if (u->pipeline && (node->op == HCL__DATAFLOW || node->op == HCL__PAR))
        hcl__refuse_in_pipeline(ctx, u->pipeline,
                                node->op == HCL__PAR
                                    ? "a double buffer's fill and use"
                                    : "stages that a stream or hcl_dataflow joins");
    if (!hcl__is_statement(node) || !(node->traits & HCL__LOOPS || u->pipeline))
        return node;
    ctx->site = node->site;
    if (!hcl__is_loop(node))
        return hcl__unroll_kids(ctx, node, *u);
    if (u->pipeline)
        return hcl__unroll_in_pipeline(ctx, u, node);
    if (node->as.loop->overlapped && (node->as.loop->unroll || node->as.loop->pipelined))
        hcl__fail(ctx, hcl__request_site(node),
                  "loop '%s' cannot be %s, since hcl_dataflow overlaps its iterations" HCL__HELP
                  "remove one of the two requests",
                  hcl__loop_name(node), node->as.loop->pipelined ? "pipelined" : "unrolled");
    node = hcl__hand_marks_inward(ctx, node);
    if (node->as.loop->unroll == HCL__COMPLETELY)
        return hcl__unroll_completely(ctx, u, node);
    if (node->op == HCL__WHILE && node->as.loop->pipelined &&
        hcl__find(node->kids[HCL__TEST], hcl__calls_one_of, u->bulky))
        node = hcl__with_test_in_body(ctx, node);
    return hcl__unroll_within(ctx, *u, node);
}

static bool hcl__is_bulky(const hcl__function *function, const hcl__map *bulky) {
    HCL__EACH(i, function->params)
        if (function->params.at[i]->kind != HCL__VALUE_SYMBOL)
            return true;
    return function->body->traits & HCL__LOOPS ||
           hcl__find(function->body, hcl__calls_one_of, bulky);
}

static hcl__program hcl__unroll_loops(hcl__ctx *ctx, hcl__program program,
                                      const hcl__lowering *lowering) {
    (void)lowering;
    hcl__map bulky = {0};
    for (int i = 0; i < program.functions.count - 1; i++)
        if (hcl__is_bulky(&program.functions.at[i], &bulky))
            hcl__put(ctx, &bulky, program.functions.at[i].symbol, &bulky);
    hcl__unroller unroller = {.program = &program, .bulky = &bulky, .copies = 1};
    return hcl__map_bodies(ctx, program, hcl__unroll_node, &unroller);
}

#endif
