/* hcl/pass/borders.h - cuts the loops around a processor's lanes at guards and clamps, so that the
 * steady state has none.
 *
 *     for x in [0, 8):                          for lane: B[lane] = A[max(lane - 1, 0)]
 *       for lane in [0, 4) vectorized:    =>    for x in [1, 7):
 *         if 4 * x + lane < 30:                   for lane: B[4 * x + lane] = A[4 * x + lane - 1]
 *           B[..] = A[max(.. - 1, 0)]           for lane: B[lane + 26] = A[lane + 25]
 *
 * An outer or parallel loop stays one loop, and chooses between two bodies. */
#ifndef HCL__PASS_BORDERS_H
#define HCL__PASS_BORDERS_H

#include "../schedule/fuse.h"
#include "../schedule/joined.h"
#include "simplify.h"
#include "vector/tails.h"

/* A larger body is not copied again. */
enum { HCL__MAX_BORDER_SIZE = 20000 };

typedef struct {
    hcl__ir loop;
    hcl__ir lo, hi; /* of the steady state */
    bool in_lanes, is_outer;
} hcl__steady_state;

static double hcl__middle_of(hcl__range range) {
    return ((double)hcl__int_saturated(range.lo) + (double)hcl__int_saturated(range.hi)) / 2;
}

/* A multiple of the slack in which the counter is not divided: n * (a / n) is a - a % n. */
static hcl__affine hcl__without_division(hcl__ctx *ctx, hcl__affine slack, hcl__sym counter) {
    HCL__EACH(i, slack.terms) {
        hcl__ir atom = slack.terms.at[i].atom;
        int64_t by, scale = slack.terms.at[i].scale;
        if ((atom->op != HCL__DIV && atom->op != HCL__SHR) || !hcl__mentions(atom, counter) ||
            !hcl__const_value(atom->kids[1], &by) || by < 1 ||
            by > (atom->op == HCL__DIV ? 256 : 8))
            continue;
        by = atom->op == HCL__DIV ? by : (int64_t)1 << by;
        hcl__affine multiple = {0};
        hcl__add_scaled(ctx, &multiple, hcl__affine_expr(ctx, slack), by);
        hcl__add_scaled(ctx, &multiple, atom, -scale * by);
        hcl__add_scaled(ctx, &multiple, atom->kids[0], scale);
        hcl__add_scaled(ctx, &multiple,
                        atom->op == HCL__DIV
                            ? hcl__binary_const(ctx, HCL__MOD, atom->kids[0], by)
                            : hcl__binary_const(ctx, HCL__AND, atom->kids[0], by - 1),
                        -scale);
        return multiple;
    }
    return slack;
}

/* Keeps the steady state to where `sign * slack >= margin` throughout an iteration. */
static void hcl__confine(hcl__ctx *ctx, hcl__steady_state *s, hcl__affine slack, int sign,
                         int margin) {
    int64_t scale = sign * hcl__scale_of(slack, s->loop->symbol);
    hcl__ir rest = hcl__const(ctx, sign * slack.constant - margin);
    HCL__EACH(i, slack.terms) {
        hcl__term term = slack.terms.at[i];
        hcl__ir part = hcl__binary_const(ctx, HCL__MUL, term.atom, sign * term.scale);
        if (hcl__find(part, hcl__is_local_to, s->loop))
            part = hcl__big_const(ctx, part->range.lo);
        if (term.atom->symbol != s->loop->symbol)
            rest = hcl__binary(ctx, HCL__ADD, rest, part);
    }
    /* The counter is not negative, so neither need the dividend be. */
    hcl__ir room = scale > 0 ? hcl__binary(ctx, HCL__SUB, hcl__const(ctx, scale - 1), rest)
                             : hcl__plus(ctx, rest, -scale);
    room = hcl__binary_const(ctx, HCL__MAX, hcl__tidy(ctx, room), 0);
    hcl__ir bound = hcl__binary_const(ctx, HCL__DIV, room, llabs(scale));
    if (scale > 0)
        s->lo = hcl__binary(ctx, HCL__MAX, s->lo, bound);
    else
        s->hi = hcl__binary(ctx, HCL__MIN, s->hi, bound);
}

/* The sign that the slack is likely to have: that in the middle of every range. It is 0 if the
 * loop's counter does not decide it. */
static int hcl__usual_sign(const hcl__steady_state *s, hcl__affine slack) {
    double middle = (double)slack.constant, within = 0;
    HCL__EACH(i, slack.terms) {
        hcl__term term = slack.terms.at[i];
        middle += (double)term.scale * hcl__middle_of(term.atom->range);
        if (term.atom->symbol != s->loop->symbol && hcl__find(term.atom, hcl__is_local_to, s->loop))
            within +=
                2 * fabs((double)term.scale * (hcl__middle_of(term.atom->range) -
                                               (double)hcl__int_saturated(term.atom->range.lo)));
    }
    double step = fabs((double)hcl__scale_of(slack, s->loop->symbol));
    return !step || within > 4 * step + 16 ? 0 : middle >= 0 ? 1 : -1;
}

static hcl__ir hcl__steady_form(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts, void *env) {
    hcl__steady_state *s = env;
    bool was_in_lanes = s->in_lanes, is_clamp = node->op == HCL__MIN || node->op == HCL__MAX;
    s->in_lanes |= hcl__is_lane_loop(node, NULL);
    node = hcl__map_kids_informed(ctx, node, facts, hcl__steady_form, s);
    s->in_lanes = was_in_lanes;
    hcl__affine slack;
    if (!s->in_lanes || !hcl__slack_of(ctx, facts, node, &slack))
        return node;
    slack = hcl__without_division(ctx, slack, s->loop->symbol);
    bool is_hoisted = is_clamp && s->is_outer; /* a clamp of outer counters alone costs nothing */
    HCL__EACH(i, slack.terms)
        is_hoisted &= slack.terms.at[i].atom->symbol == s->loop->symbol ||
                      !hcl__find(slack.terms.at[i].atom, hcl__is_local_to, s->loop);
    int sign = is_hoisted ? 0 : hcl__usual_sign(s, slack);
    if (!sign)
        return node;
    bool is_equation = node->op == HCL__EQ || node->op == HCL__NE;
    hcl__confine(ctx, s, slack, sign, is_equation || node->op == (sign > 0 ? HCL__LT : HCL__LE));
    if (is_clamp)
        return node->kids[sign < 0];
    return hcl__const(ctx, is_equation ? node->op == HCL__NE : sign > 0);
}

static bool hcl__is_around_lanes(hcl__ir node, const void *unused) {
    return hcl__is_loop(node) && !hcl__is_lane_loop(node, unused) && hcl__holds_lanes(node);
}

static hcl__ir hcl__cut_borders(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts, void *unused);

static hcl__ir hcl__cut_within(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop, hcl__ir body) {
    return hcl__cut_borders(ctx, body, hcl__knowing(ctx, facts, loop, true), NULL);
}

static hcl__ir hcl__cut_loop(hcl__ctx *ctx, const hcl__facts *facts, hcl__ir loop) {
    hcl__ir lo = loop->kids[HCL__LO], hi = loop->kids[HCL__HI];
    hcl__steady_state s = {loop, lo, hi, false,
                           hcl__find(hcl__last(loop), hcl__is_around_lanes, NULL)};
    hcl__ir body = hcl__cut_within(ctx, facts, loop, hcl__last(loop));
    s.loop = loop = hcl__with_last(ctx, loop, body);
    if (body->size > HCL__MAX_BORDER_SIZE)
        return loop;
    hcl__ir steady = hcl__steady_form(ctx, body, hcl__knowing(ctx, facts, loop, true), &s);
    if (steady == body || hcl__proves(ctx, facts, hcl__binary(ctx, HCL__LE, s.hi, s.lo)))
        return loop;
    if (s.is_outer || loop->as.loop->units) {
        hcl__ir at = hcl__var(ctx, loop->symbol), from = hcl__binary(ctx, HCL__LE, s.lo, at);
        hcl__ir inside = hcl__both(ctx, from, hcl__binary(ctx, HCL__LT, at, s.hi));
        steady = hcl__instantiate(ctx, steady, NULL, NULL);
        return hcl__with_last(ctx, loop, hcl__if(ctx, inside, steady, body));
    }
    hcl__ir start = hcl__binary(ctx, HCL__MIN, s.lo, hi),
            end = hcl__binary(ctx, HCL__MAX, s.lo, s.hi);
    hcl__ir first = s.lo == lo ? hcl__nothing(ctx) : hcl__loop_over(ctx, loop, lo, start, body);
    hcl__ir middle = hcl__loop_over(ctx, loop, s.lo, s.hi, steady);
    hcl__ir last = s.hi == hi ? hcl__nothing(ctx) : hcl__loop_over(ctx, loop, end, hi, body);
    return hcl__seq(ctx, HCL__KIDS(first, middle, last));
}

static hcl__ir hcl__cut_borders(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                void *unused) {
    if (!hcl__holds_lanes(node) || hcl__is_lane_loop(node, NULL))
        return node;
    if (node->op != HCL__FOR || node->as.loop->overlapped || hcl__last(node)->traits & HCL__JUMPS ||
        (node->kids[HCL__LO]->traits | node->kids[HCL__HI]->traits) ||
        hcl__int_negative(node->kids[HCL__LO]->range.lo))
        return hcl__map_kids_informed(ctx, node, facts, hcl__cut_borders, unused);
    hcl__ir tail = hcl__shift_tail(ctx, facts, &node);
    return hcl__seq(ctx, HCL__KIDS(hcl__cut_loop(ctx, facts, node), tail));
}

/* A processor gains nothing from joined counters, and they could not be cut apart. */
static hcl__ir hcl__unjoin_serial(hcl__ctx *ctx, hcl__ir node, void *unused) {
    if (!hcl__holds_lanes(node))
        return node;
    if (node->op == HCL__FOR)
        node = node->as.loop->units ? hcl__single_counter(ctx, node)
                                    : hcl__set_joined(ctx, node, false);
    return hcl__map_kids(ctx, node, hcl__unjoin_serial, unused);
}

static hcl__ir hcl__cut_borders_in(hcl__ctx *ctx, hcl__ir body, void *kept) {
    if (!hcl__holds_lanes(body))
        return body;
    body = hcl__cut_borders(ctx, hcl__unjoin_serial(ctx, body, NULL), NULL, NULL);
    return hcl__make_tails_scalar(ctx, hcl__simplify_keeping(ctx, NULL, body, kept), NULL);
}

static hcl__program hcl__separate_borders(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    hcl__kept kept = hcl__tensors_to_keep(ctx, lowering->requests);
    return hcl__map_bodies(ctx, program, hcl__cut_borders_in, &kept);
}

#endif
